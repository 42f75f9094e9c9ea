//! Makes the nodes of a result, as reading its JSON text would.

use remold_runtime::number::FloatText;
use remold_runtime::{Heap, Json, Member, Number, Tag, Value};

use super::{Conversion, Tree, TreeError, View};

/// What a node counts against the memory limit, besides its text.
const NODE_BYTES: usize = 16;

impl<T: Tree> Conversion<'_, T> {
    pub(super) fn write_root<'a>(&mut self, heap: &'a Heap, value: Value<'a>) -> Option<T::Output> {
        self.made.reserve(16);
        self.write(heap, value)?;
        self.made.pop()
    }

    /// Leaves the node on a stack that all levels share. Returning it would move it several times.
    fn write<'a>(&mut self, heap: &'a Heap, value: Value<'a>) -> Option<()> {
        let tree = self.tree;
        self.bytes += NODE_BYTES;
        let origin = value
            .possible_mark()
            .filter(|mark| self.origins.get(*mark).is_some_and(|it| it.words == value.words()));
        if let Some(mark) = origin {
            let origin = &mut self.origins[mark];
            if std::mem::replace(&mut origin.is_used, true) {
                self.bytes += heap.call_back(|| tree.original_bytes(&origin.node));
                self.within_limits(heap.reserve(self.bytes))?;
            }
            return self.make(heap, |this| tree.original(&this.origins[mark].node));
        }
        let start = self.made.len();
        match heap.view(value) {
            Json::Absent | Json::Null => self.make(heap, |_| tree.scalar(View::Null)),
            Json::Boolean(boolean) => self.make(heap, |_| tree.scalar(View::Boolean(boolean))),
            Json::Number(number) => self.make(heap, |_| tree.scalar(number_view(value, number))),
            Json::String(text) => {
                self.bytes += text.len();
                self.within_limits(heap.reserve(self.bytes))?;
                self.make(heap, |_| tree.scalar(View::String(text.into())))
            }
            Json::Array(elements) => {
                self.level(heap, |this| elements.iter().try_for_each(|element| this.write(heap, *element)))?;
                self.within_limits(heap.reserve(self.bytes))?;
                self.make(heap, |this| tree.array(this.made.drain(start..)))
            }
            Json::Object(members) => {
                self.level(heap, |this| {
                    members.iter().try_for_each(|member| this.write(heap, member.value))
                })?;
                let names = members.iter().map(Member::name);
                self.bytes += names.clone().map(str::len).sum::<usize>();
                self.within_limits(heap.reserve(self.bytes))?;
                self.make(heap, |this| tree.object(names.zip(this.made.drain(start..))))
            }
        }
    }

    #[inline(always)]
    fn make(
        &mut self,
        heap: &Heap,
        node: impl FnOnce(&mut Self) -> Result<T::Output, T::Error>,
    ) -> Option<()> {
        heap.call_back(
            #[inline(always)]
            || {
                let made = node(self).map(|node| self.made.push(node));
                made.map_or_else(|error| self.fail(TreeError::Output(error)), Some)
            },
        )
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
