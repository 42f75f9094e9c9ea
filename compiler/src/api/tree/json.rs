//! `serde_json::Value` as a tree, with results that are written over an earlier value.
//!
//! Allocating and freeing a result's maps and strings would cost more than all the rest of a run. So what is there
//! already is reused wherever it has the right kind. Only memory is: the outcome never depends on the old content.

use std::marker::PhantomData;
use std::mem;
use std::sync::LazyLock;

use remold_runtime::{Heap, Member};
use serde_json::{Map, Number, Value};

use super::write::Part;
use super::{Conversion, Name, Tree, TreeError, View, same_name};

type Object = Map<String, Value>;

/// Whether some crate of the build has turned on the `preserve_order` feature.
static KEEPS_ORDER: LazyLock<bool> = LazyLock::new(|| {
    Object::from_iter(["b", "a"].map(|key| (key.to_owned(), Value::Null))).keys().eq(["b", "a"])
});

/// The map of a larger object is made anew.
const SEARCHED_MEMBERS: usize = 32;

pub struct Values<'v>(pub PhantomData<&'v Value>);

impl<'v> Tree for Values<'v> {
    type Node = &'v Value;
    type Error = serde_json::Error;

    const FEW_MEMBERS: usize = 24;
    const RUNS_ON_ANY_STACK: bool = true;

    #[inline(always)]
    fn view<'n>(&self, node: &'n &'v Value) -> serde_json::Result<View<'n>> {
        Ok(match node {
            Value::Null => View::Null,
            Value::Bool(boolean) => View::Boolean(*boolean),
            Value::Number(number) => match (number.as_i64(), number.as_f64().filter(|_| number.is_f64())) {
                (Some(integer), _) => View::Integer(integer),
                // With `arbitrary_precision`, a number may have more digits than a double.
                (_, Some(float)) if Number::from_f64(float).as_ref() == Some(number) => View::Float(float),
                _ => View::Number(number.to_string().into()),
            },
            Value::String(text) => View::String(text.into()),
            Value::Array(elements) => View::Array(elements.len()),
            Value::Object(members) => View::Object(members.len()),
        })
    }

    #[inline]
    fn elements(&self, array: &&'v Value) -> impl Iterator<Item = serde_json::Result<&'v Value>> {
        array.as_array().map_or(&[][..], Vec::as_slice).iter().map(Ok)
    }

    #[inline]
    fn members(
        &self,
        object: &&'v Value,
    ) -> impl Iterator<Item = serde_json::Result<(impl AsRef<str>, &'v Value)>> {
        object.as_object().into_iter().flatten().map(Ok)
    }

    #[inline]
    fn member(&self, object: &&'v Value, name: Name<'_>) -> serde_json::Result<Option<&'v Value>> {
        Ok(object.get(name.text))
    }

    fn original_bytes(&self, node: &&'v Value) -> usize {
        let (mut bytes, mut left) = (0, vec![*node]);
        while let Some(value) = left.pop() {
            bytes += size_of::<Value>() + value.as_str().map_or(0, str::len);
            left.extend(value.as_array().into_iter().flatten());
            for (key, member) in value.as_object().into_iter().flatten() {
                bytes += size_of::<String>() + key.len();
                left.push(member);
            }
        }
        bytes
    }
}

/// Elements that arrays have lost, for the next that grows.
#[derive(Default)]
pub struct Spares(Vec<Value>);

impl Spares {
    const MOST: usize = 64;

    #[inline]
    fn resize(&mut self, array: &mut Vec<Value>, length: usize) {
        if length < array.len() {
            self.0.extend(array.drain(length..).take(Self::MOST - self.0.len()));
        } else {
            array.resize_with(length, || self.0.pop().unwrap_or_default());
        }
    }
}

impl Conversion<'_, Values<'_>> {
    #[inline(always)]
    pub fn overwrite<'a>(
        &mut self,
        heap: &'a Heap,
        value: remold_runtime::Value<'a>,
        slot: &mut Value,
        spares: &mut Spares,
    ) -> Option<()> {
        match (self.part(heap, value)?, slot) {
            (Part::Original(mark), slot) => copy(self.origins[mark].node, slot, spares),
            (Part::Scalar(View::String(text)), Value::String(old)) => (*text).clone_into(old),
            (Part::Scalar(View::Integer(integer)), Value::Number(old)) => *old = integer.into(),
            (Part::Scalar(View::Float(float)), Value::Number(old))
                if let Some(new) = Number::from_f64(float) =>
            {
                *old = new
            }
            (Part::Scalar(scalar), slot) => self.replace(scalar, slot)?,
            (Part::Array(elements), slot) => self.overwrite_array(heap, elements, slot, spares)?,
            (Part::Object(members), slot) => self.overwrite_object(heap, members, slot, spares)?,
        }
        Some(())
    }

    #[inline]
    fn replace(&mut self, scalar: View<'_>, slot: &mut Value) -> Option<()> {
        *slot = match scalar {
            View::Boolean(boolean) => boolean.into(),
            View::Integer(integer) => integer.into(),
            View::Float(float) => float.into(),
            View::Number(text) => {
                Value::Number(text.parse().map_err(|error| self.fail(TreeError::Output(error))).ok()?)
            }
            View::String(text) => text.into(),
            View::Null | View::Array(_) | View::Object(_) => Value::Null,
        };
        Some(())
    }

    #[inline(never)]
    fn overwrite_array<'a>(
        &mut self,
        heap: &'a Heap,
        elements: &[remold_runtime::Value<'a>],
        slot: &mut Value,
        spares: &mut Spares,
    ) -> Option<()> {
        if !slot.is_array() {
            *slot = Value::Array(Vec::with_capacity(elements.len()));
        }
        let array = slot.as_array_mut()?;
        spares.resize(array, elements.len());
        self.level(heap, |this| {
            for (element, slot) in elements.iter().zip(array) {
                this.overwrite(heap, *element, slot, spares)?;
            }
            Some(())
        })
    }

    #[inline(never)]
    fn overwrite_object<'a>(
        &mut self,
        heap: &'a Heap,
        members: &[Member<'a>],
        slot: &mut Value,
        spares: &mut Spares,
    ) -> Option<()> {
        self.level(heap, |this| {
            let mut slots = [const { None }; SEARCHED_MEMBERS];
            if !slot.as_object_mut().is_some_and(|old| find_slots(old, members, &mut slots)) {
                return this.rebuild_object(heap, members, slot, spares);
            }
            for (member, slot) in members.iter().zip(&mut slots) {
                this.overwrite(heap, member.value, slot.take()?, spares)?;
            }
            Some(())
        })
    }

    /// Makes a new map, into which the members that stay are moved.
    #[inline(never)]
    fn rebuild_object<'a>(
        &mut self,
        heap: &'a Heap,
        members: &[Member<'a>],
        slot: &mut Value,
        spares: &mut Spares,
    ) -> Option<()> {
        let mut old = mem::replace(slot, Value::Object(Object::with_capacity(members.len())));
        let (mut old, new) = (old.as_object_mut(), slot.as_object_mut()?);
        for member in members {
            let slot = match old.as_mut().and_then(|old| old.remove_entry(member.name())) {
                Some((key, value)) => new.entry(key).or_insert(value),
                None => new.entry(member.name()).or_insert(Value::Null),
            };
            self.overwrite(heap, member.value, slot, spares)?;
        }
        Some(())
    }
}

/// Whether `object` has just the keys of `members`, in the order that a new one would. If so, fills in their slots.
#[inline(always)]
fn find_slots<'o>(
    object: &'o mut Object,
    members: &[Member<'_>],
    slots: &mut [Option<&'o mut Value>],
) -> bool {
    let keeps_order = *KEEPS_ORDER;
    object.len() == members.len()
        && members.len() <= slots.len()
        && object.iter_mut().enumerate().all(|(place, (key, slot))| {
            let position = members.iter().position(|member| same_name(member.name(), key));
            position
                .filter(|position| !keeps_order || *position == place)
                .map(|at| slots[at] = Some(slot))
                .is_some()
        })
}

/// Like `clone_from`, which for a `Value` reuses nothing.
#[inline(always)]
fn copy(original: &Value, slot: &mut Value, spares: &mut Spares) {
    match (original, slot) {
        (Value::String(text), Value::String(old)) => old.clone_from(text),
        (_, slot) => copy_other(original, slot, spares),
    }
}

fn copy_other(original: &Value, slot: &mut Value, spares: &mut Spares) {
    match (original, slot) {
        (Value::Array(elements), Value::Array(old)) => {
            spares.resize(old, elements.len());
            elements.iter().zip(old).for_each(|(element, slot)| copy(element, slot, spares));
        }
        (Value::Object(members), Value::Object(old)) if members.keys().eq(old.keys()) => {
            members.values().zip(old.values_mut()).for_each(|(member, slot)| copy(member, slot, spares));
        }
        (_, slot) => *slot = original.clone(),
    }
}
