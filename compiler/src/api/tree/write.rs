//! Makes the nodes of a result, as reading its JSON text would.

use remold_runtime::number::FloatText;
use remold_runtime::{Heap, Json, Number, Tag, Value};

use super::{Conversion, Tree, TreeError, View};

/// What a node counts against the memory limit, besides its text.
const NODE_BYTES: usize = 16;

impl<T: Tree> Conversion<'_, T> {
    pub(super) fn write<'a>(&mut self, heap: &'a Heap, value: Value<'a>) -> Option<T::Output> {
        let tree = self.tree;
        let scalar = |view| heap.call_back(|| tree.scalar(view));
        let origin = value.possible_mark().and_then(|mark| self.origins.get_mut(mark));
        let made = if let Some(origin) = origin.filter(|origin| origin.words == value.words()) {
            let is_repeated = std::mem::replace(&mut origin.is_used, true);
            self.bytes += if is_repeated { heap.call_back(|| tree.original_bytes(&origin.node)) } else { 0 };
            heap.call_back(|| tree.original(&origin.node))
        } else {
            match heap.view(value) {
                Json::Absent | Json::Null => scalar(View::Null),
                Json::Boolean(boolean) => scalar(View::Boolean(boolean)),
                Json::Number(number) => heap.call_back(|| self.write_number(value, number)),
                Json::String(text) => {
                    self.bytes += text.len();
                    scalar(View::String(text.into()))
                }
                Json::Array(elements) => self.level(heap, |this| {
                    this.gather(heap, elements.iter().copied(), |elements| tree.array(elements))
                })?,
                Json::Object(members) => self.level(heap, |this| {
                    this.bytes += members.iter().map(|member| member.name().len()).sum::<usize>();
                    this.gather(heap, members.iter().map(|member| member.value), |values| {
                        tree.object(members.iter().map(|member| member.name()).zip(values))
                    })
                })?,
            }
        };
        self.bytes += NODE_BYTES;
        self.within_limits(heap.reserve(self.bytes))?;
        made.map_or_else(|error| self.fail(TreeError::Output(error)), Some)
    }

    /// Makes the entries of a container, on a stack that all levels share, and shows them to `make`.
    #[inline]
    fn gather<'a, V>(
        &mut self,
        heap: &'a Heap,
        values: impl ExactSizeIterator<Item = Value<'a>>,
        make: impl FnOnce(std::vec::Drain<'_, T::Output>) -> V,
    ) -> Option<V> {
        let start = self.made.len();
        self.made.reserve(values.len().max(16));
        for value in values {
            let node = self.write(heap, value)?;
            self.made.push(node);
        }
        Some(heap.call_back(|| make(self.made.drain(start..))))
    }

    #[inline]
    fn write_number(&self, value: Value<'_>, number: Number) -> Result<T::Output, T::Error> {
        const EXACT: f64 = (1u64 << f64::MANTISSA_DIGITS) as f64;
        let printed;
        self.tree.scalar(match (number, value.spelling()) {
            (_, Some(text @ "-0")) => View::Number(text.into()),
            (Number::Integer(integer), _) => View::Integer(integer),
            (Number::Float(float), Some(text)) if float.is_infinite() || !text.contains(['.', 'e', 'E']) => {
                View::Number(text.into())
            }
            (Number::Float(float), _) if value.tag() == Tag::Float && float.abs() >= EXACT => {
                printed = FloatText::javascript(float);
                View::Number(printed.as_str().into())
            }
            (Number::Float(float), _) if value.tag() == Tag::Float && float as i64 as f64 == float => {
                View::Integer(float as i64)
            }
            (Number::Float(float), _) => View::Float(float),
        })
    }
}
