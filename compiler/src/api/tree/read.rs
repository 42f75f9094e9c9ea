//! Converts the demanded parts of a tree.

use std::fmt::Display;

use remold_runtime::{ArrayBuilder, Heap, Member, ObjectBuilder, Value};

use super::{Conversion, Name, Origin, Tree, TreeError, View};
use crate::opt::Demand;

static WHOLE: Demand = Demand::WHOLE;

#[derive(Clone, Copy)]
struct Target<'a> {
    heap: &'a Heap,
    names: &'a [Member<'a>],
}

impl<T: Tree> Conversion<'_, T> {
    pub(super) fn read_root<'a>(
        &mut self,
        heap: &'a Heap,
        names: Value<'a>,
        root: T::Node,
        demand: &Demand,
    ) -> Option<Value<'a>> {
        self.read(Target { heap, names: heap.members(names).unwrap_or_default() }, root, demand)
    }

    #[inline]
    fn read<'a>(&mut self, target: Target<'a>, node: T::Node, demand: &Demand) -> Option<Value<'a>> {
        let heap = target.heap;
        let value = match self.readable(heap.call_back(|| self.tree.view(&node)))? {
            View::Null => return Some(Value::NULL),
            View::Boolean(boolean) => return Some(Value::boolean(boolean)),
            View::Integer(integer) => return Some(Value::integer(integer)),
            View::Float(float) => return Some(read_float(heap, float)),
            View::Number(text) => heap.spelled_number(&text).unwrap_or(Value::NULL),
            View::String(text) => heap.string(&text),
            View::Array(length) => self.level(heap, |this| this.read_array(target, &node, length, demand))?,
            View::Object(length) => {
                self.level(heap, |this| this.read_object(target, &node, length, demand))?
            }
        };
        let Some(value) = value.marked(self.origins.len()) else {
            return self
                .fail(TreeError::Limit("the input changed while it was read, or is too large".into()));
        };
        self.origins.push(Origin { words: value.words(), node, is_used: false });
        self.within_limits(heap.charge(0))?;
        Some(value)
    }

    fn read_array<'a>(
        &mut self,
        target: Target<'a>,
        node: &T::Node,
        length: usize,
        demand: &Demand,
    ) -> Option<Value<'a>> {
        let (tree, (each, count)) =
            (self.tree, entries(demand, demand.whole_array, demand.array_entries, length));
        self.within_limits(target.heap.reserve(count.saturating_mul(size_of::<Value>())))?;
        let mut array = ArrayBuilder::with_capacity(target.heap, count + 1);
        for (index, element) in (0..count).zip(called_back(target.heap, || tree.elements(node))) {
            let element = self.readable(element).and_then(|element| self.read(target, element, each));
            array.push(element.or_else(|| self.under(format_args!("[{index}]")))?);
        }
        Some(array.finish())
    }

    fn read_object<'a>(
        &mut self,
        target: Target<'a>,
        node: &T::Node,
        length: usize,
        demand: &Demand,
    ) -> Option<Value<'a>> {
        let (tree, (each, count)) =
            (self.tree, entries(demand, demand.whole_object, demand.object_entries, length));
        let named = if demand.whole_object { &[] } else { &demand.members[..] };
        let looked_up = if count == length { &[] } else { named };
        self.within_limits(target.heap.reserve(count.saturating_mul(size_of::<Member>())))?;
        let mut object = ObjectBuilder::with_capacity(target.heap, count + looked_up.len() + 1);
        if count > 0 {
            for member in called_back(target.heap, || tree.members(node)).take(count) {
                let (key, member) = self.readable(member)?;
                let key = key.as_ref();
                let (name, demand) = match named.binary_search_by(|named| (*named.name).cmp(key)) {
                    Ok(position) => (target.names[named[position].number].key(), &named[position].demand),
                    Err(_) => (target.heap.string(key), each),
                };
                let value =
                    self.read(target, member, demand).or_else(|| self.under(format_args!(".{key}")))?;
                object.insert(name, value);
            }
        }
        for named in looked_up {
            let member =
                target.heap.call_back(|| tree.member(node, Name { text: &named.name, number: named.number }));
            let value = self.readable(member).and_then(|member| {
                member.map_or(Some(Value::ABSENT), |member| self.read(target, member, &named.demand))
            });
            let value = value.or_else(|| self.under(format_args!(".{}", named.name)))?;
            object.insert(target.names[named.number].key(), value);
        }
        Some(object.finish())
    }

    #[inline]
    pub(super) fn level<V>(&mut self, heap: &Heap, inside: impl FnOnce(&mut Self) -> Option<V>) -> Option<V> {
        let result = heap.descend(|| Ok(inside(self)));
        self.within_limits(result)?
    }

    #[inline]
    fn readable<V>(&mut self, result: Result<V, T::Error>) -> Option<V> {
        result.map_or_else(|error| self.fail(TreeError::Input { path: String::new(), error }), Some)
    }

    /// Adds a step to the front of the error's path.
    #[cold]
    fn under<V>(&mut self, step: impl Display) -> Option<V> {
        if let Some(TreeError::Input { path, .. }) = &mut self.error {
            *path = format!("{step}{path}");
        }
        None
    }
}

/// An iterator of the application's, whose code runs on its own stack however deep we are.
#[inline]
fn called_back<I: Iterator>(heap: &Heap, make: impl FnOnce() -> I) -> impl Iterator<Item = I::Item> {
    let mut items = heap.call_back(make);
    std::iter::from_fn(move || heap.call_back(|| items.next()))
}

/// What is needed of how many of the first entries.
#[inline]
fn entries(demand: &Demand, is_whole: bool, first: usize, length: usize) -> (&Demand, usize) {
    match &demand.each {
        _ if is_whole => (&WHOLE, length),
        Some(each) => (each, length.min(first)),
        None => (&WHOLE, 0),
    }
}

/// A spec can see a number's text. Within these bounds a double has the one that `serde_json` would write.
#[inline]
fn read_float(heap: &Heap, float: f64) -> Value<'_> {
    if float == 0.0 || (1e-3..1e7).contains(&float.abs()) {
        return Value::double(float);
    }
    let text = serde_json::Number::from_f64(float).map(|number| number.to_string());
    text.and_then(|text| heap.spelled_number(&text)).unwrap_or(Value::NULL)
}
