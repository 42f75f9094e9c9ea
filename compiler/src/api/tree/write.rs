//! Makes the nodes of a result, as reading its JSON text would.

use remold_runtime::number::FloatText;
use remold_runtime::{Heap, Kinds, Member, Number, Tag, Value};

use super::{Conversion, MakeTree, Tree, TreeError, View};

/// What a node counts against the memory limit, besides its text.
const NODE_BYTES: usize = 16;

/// A value of a result, one level deep.
pub(super) enum Part<'a> {
    /// A node of the input, by its place among the origins.
    Original(usize),
    Scalar(View<'a>),
    Array(&'a [Value<'a>]),
    Object(&'a [Member<'a>]),
}

impl<T: Tree> Conversion<'_, T> {
    /// Also counts it against the memory limit.
    #[inline(always)]
    pub(super) fn part<'a>(&mut self, heap: &'a Heap, value: Value<'a>) -> Option<Part<'a>> {
        self.bytes += NODE_BYTES;
        if let Some(mark) = value.possible_mark()
            && let Some(origin) = self.origins.get_mut(mark).filter(|it| it.words == value.words())
        {
            if std::mem::replace(&mut origin.is_used, true) {
                self.count_copy(heap, mark)?;
            }
            return Some(Part::Original(mark));
        }
        Some(if let Some(integer) = value.index() {
            Part::Scalar(View::Integer(integer))
        } else if value.tag() == Tag::Double {
            Part::Scalar(View::Float(f64::from_bits(value.words()[0])))
        } else if value.is(Kinds::NUMBER) {
            Part::Scalar(number_view(value, value.number()?))
        } else if let Some(members) = heap.members(value) {
            self.count(heap, members.iter().map(|member| member.name().len()).sum())?;
            Part::Object(members)
        } else if let Some(elements) = heap.elements(value) {
            self.count(heap, 0)?;
            Part::Array(elements)
        } else if let Some(text) = heap.str(value) {
            self.count(heap, text.len())?;
            Part::Scalar(View::String(text.into()))
        } else if value.is(Kinds::BOOLEAN) {
            Part::Scalar(View::Boolean(value.is(Kinds::TRUE)))
        } else {
            Part::Scalar(View::Null)
        })
    }

    #[inline(always)]
    fn count(&mut self, heap: &Heap, bytes: usize) -> Option<()> {
        self.bytes += bytes;
        self.within_limits(heap.reserve(self.bytes))
    }

    #[inline(never)]
    fn count_copy(&mut self, heap: &Heap, mark: usize) -> Option<()> {
        self.count(heap, Self::call(heap, || self.tree.original_bytes(&self.origins[mark].node)))
    }
}

impl<T: MakeTree> Conversion<'_, T> {
    /// Leaves the node on a stack that all levels share.
    pub(super) fn write<'a>(
        &mut self,
        heap: &'a Heap,
        value: Value<'a>,
        made: &mut Vec<T::Output>,
    ) -> Option<()> {
        let (tree, start) = (self.tree, made.len());
        let node = match self.part(heap, value)? {
            Part::Original(mark) => Self::call(heap, || tree.original(&self.origins[mark].node)),
            Part::Scalar(scalar) => Self::call(heap, || tree.scalar(scalar)),
            Part::Array(elements) => {
                self.level(heap, |this| elements.iter().try_for_each(|it| this.write(heap, *it, made)))?;
                Self::call(heap, || tree.array(made.drain(start..)))
            }
            Part::Object(members) => {
                self.level(heap, |this| members.iter().try_for_each(|it| this.write(heap, it.value, made)))?;
                Self::call(heap, || tree.object(members.iter().map(Member::name).zip(made.drain(start..))))
            }
        };
        node.map(|node| made.push(node)).map_err(|error| self.fail(TreeError::Output(error))).ok()
    }
}

#[inline(always)]
fn number_view(value: Value<'_>, number: Number) -> View<'_> {
    const EXACT: f64 = (1u64 << f64::MANTISSA_DIGITS) as f64;
    match (number, value.spelling()) {
        (_, Some(text @ "-0")) => View::Number(text.into()),
        (Number::Integer(integer), _) => View::Integer(integer),
        (Number::Float(float), Some(text)) if float.is_infinite() || !text.contains(['.', 'e', 'E']) => {
            View::Number(text.into())
        }
        (Number::Float(float), _) if value.tag() == Tag::Float && float.abs() >= EXACT => {
            View::Number(FloatText::javascript(float).as_str().to_owned().into())
        }
        (Number::Float(float), _) if value.tag() == Tag::Float && float as i64 as f64 == float => {
            View::Integer(float as i64)
        }
        (Number::Float(float), _) => View::Float(float),
    }
}
