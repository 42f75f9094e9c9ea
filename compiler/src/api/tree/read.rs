//! Converts the demanded parts of a tree.

use remold_runtime::{ArrayBuilder, Heap, Member, ObjectBuilder, Value};

use super::wanted::Plan;
use super::{Conversion, Name, Origin, Tree, TreeError, View, Wanted};

/// What stays the same while a record is read.
struct Target<'a, 'w> {
    heap: &'a Heap,
    wanted: &'w Wanted,
    keys: &'a [Value<'a>],
}

impl<T: Tree> Conversion<'_, T> {
    #[inline]
    pub(super) fn read_root<'a>(
        &mut self,
        heap: &'a Heap,
        wanted: &Wanted,
        keys: Value<'a>,
        root: T::Node,
    ) -> Option<Value<'a>> {
        self.origins.clear();
        let target = Target { heap, wanted, keys: heap.elements(keys).unwrap_or_default() };
        self.read(&target, root, wanted.plans.len() - 1)
    }

    #[inline(always)]
    fn read<'a>(&mut self, target: &Target<'a, '_>, node: T::Node, plan: usize) -> Option<Value<'a>> {
        let (tree, heap) = (self.tree, target.heap);
        let view = Self::call(
            heap,
            #[inline(always)]
            || tree.view(&node),
        );
        let value = match self.readable(view)? {
            View::Null => return Some(Value::NULL),
            View::Boolean(boolean) => return Some(Value::boolean(boolean)),
            View::Integer(integer) => return Some(Value::integer(integer)),
            View::Float(float) => return Some(read_float(heap, float)),
            View::Number(text) => heap.spelled_number(&text).unwrap_or(Value::NULL),
            View::String(text) => heap.string(&text),
            View::Array(length) => self.read_array(target, &node, length, &target.wanted.plans[plan]),
            View::Object(length) => self.read_object(target, &node, length, &target.wanted.plans[plan]),
        };
        let Some(value) = value.marked(self.origins.len()) else {
            // A container that has failed already keeps its own error.
            self.fail(TreeError::Limit("the input changed while it was read, or is too large".into()));
            return None;
        };
        self.origins.push(Origin { words: value.words(), node, is_used: false });
        self.within_limits(heap.charge(0))?;
        Some(value)
    }

    /// Reads one level deeper. Absent if that fails: an option would be returned through memory, which stalls.
    #[inline(always)]
    fn container<'a>(&mut self, heap: &Heap, read: impl FnOnce(&mut Self) -> Option<Value<'a>>) -> Value<'a> {
        let mut container = Value::ABSENT;
        self.level(heap, |this| read(this).map(|value| container = value));
        container
    }

    #[inline(never)]
    fn read_array<'a>(
        &mut self,
        target: &Target<'a, '_>,
        node: &T::Node,
        length: usize,
        plan: &Plan,
    ) -> Value<'a> {
        let (tree, heap, count) = (self.tree, target.heap, length.min(plan.elements.count));
        self.container(heap, |this| {
            this.within_limits(heap.reserve(count.saturating_mul(size_of::<Value>())))?;
            let mut array = ArrayBuilder::with_capacity(heap, count + 1);
            for (index, element) in (0..count).zip(Self::iterate(heap, || tree.elements(node))) {
                let element = this.readable(element).and_then(|it| this.read(target, it, plan.elements.plan));
                array.push(this.under(element, move || format!("[{index}]"))?);
            }
            Some(array.finish())
        })
    }

    #[inline(never)]
    fn read_object<'a>(
        &mut self,
        target: &Target<'a, '_>,
        node: &T::Node,
        length: usize,
        plan: &Plan,
    ) -> Value<'a> {
        self.container(target.heap, |this| match length.min(plan.members.count) {
            0 if length <= T::FEW_MEMBERS => this.sift_members(target, node, plan),
            count => this.read_members(target, node, count, count < length, plan),
        })
    }

    /// Finds the named members in one pass.
    #[inline(always)]
    fn sift_members<'a>(
        &mut self,
        target: &Target<'a, '_>,
        node: &T::Node,
        plan: &Plan,
    ) -> Option<Value<'a>> {
        let (tree, Target { heap, wanted, keys }) = (self.tree, target);
        let mut missing = plan.names.len();
        let mut object = ObjectBuilder::with_capacity(heap, missing.min(T::FEW_MEMBERS) + 1);
        let mut members = Self::iterate(heap, || tree.members(node));
        while missing > 0
            && let Some(member) = members.next()
        {
            let (key, member) = self.readable(member)?;
            if let Some(number) = wanted.number_of(key.as_ref(), plan) {
                let value = self.read(target, member, wanted.named(number).plan);
                object.append(keys[number], self.under(value, move || format!(".{}", key.as_ref()))?);
                missing -= 1;
            }
        }
        Some(object.finish())
    }

    /// Reads the first `count` members, and looks the named ones up if there are more.
    #[inline(always)]
    fn read_members<'a>(
        &mut self,
        target: &Target<'a, '_>,
        node: &T::Node,
        count: usize,
        has_more: bool,
        plan: &Plan,
    ) -> Option<Value<'a>> {
        let (tree, Target { heap, wanted, keys }) = (self.tree, target);
        let looked_up = if has_more { plan.names.clone() } else { 0..0 };
        self.within_limits(heap.reserve(count.saturating_mul(size_of::<Member>())))?;
        let mut object = ObjectBuilder::with_capacity(heap, count + looked_up.len() + 1);
        if count > 0 {
            for member in Self::iterate(heap, || tree.members(node)).take(count) {
                let (key, member) = self.readable(member)?;
                let key = key.as_ref();
                let (name, plan) = match wanted.number_of(key, plan) {
                    Some(number) => (keys[number], wanted.named(number).plan),
                    None => (heap.string(key), plan.members.plan),
                };
                let value = self.read(target, member, plan);
                object.insert(name, self.under(value, move || format!(".{key}"))?);
            }
        }
        for number in looked_up {
            let named = wanted.named(number);
            let member = Self::call(heap, || tree.member(node, Name { text: &named.name, number }));
            let value = match self.readable(member) {
                Some(Some(member)) => self.read(target, member, named.plan),
                Some(None) => continue,
                None => None,
            };
            let value = self.under(value, || format!(".{}", named.name))?;
            if count == 0 { object.append(keys[number], value) } else { object.insert(keys[number], value) }
        }
        Some(object.finish())
    }

    #[inline]
    fn readable<V>(&mut self, result: Result<V, T::Error>) -> Option<V> {
        result.map_err(|error| self.fail(TreeError::Input { path: String::new(), error })).ok()
    }

    /// If the entry has failed, adds the step to it to the front of the error's path.
    #[inline(always)]
    fn under<V>(&mut self, entry: Option<V>, step: impl FnOnce() -> String) -> Option<V> {
        if entry.is_none()
            && let Some(TreeError::Input { path, .. }) = self.error.as_deref_mut()
        {
            path.insert_str(0, &step());
        }
        entry
    }

    /// Runs an iterator of the tree's.
    #[inline(always)]
    fn iterate<I: Iterator>(heap: &Heap, make: impl FnOnce() -> I) -> impl Iterator<Item = I::Item> {
        let mut items = Self::call(heap, make);
        std::iter::from_fn(
            #[inline(always)]
            move || Self::call(heap, || items.next()),
        )
    }
}

/// A spec can see a number's text. Within these bounds a double has the one that `serde_json` would write.
#[inline]
fn read_float(heap: &Heap, float: f64) -> Value<'_> {
    if float == 0.0 || (1e-3..1e7).contains(&float.abs()) { Value::double(float) } else { spell(heap, float) }
}

#[inline(never)]
fn spell(heap: &Heap, float: f64) -> Value<'_> {
    let text = serde_json::Number::from_f64(float).map(|number| number.to_string());
    text.and_then(|text| heap.spelled_number(&text)).unwrap_or(Value::NULL)
}
