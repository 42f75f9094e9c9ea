//! Array and object builtins on which the languages agree.

use super::{Elements, Members};
use crate::{ArrayBuilder, Fault, Kinds, Member, Tag, Value};

/// What a builtin returns that always makes a new array.
pub(crate) const NEW_ARRAY: Kinds = Kinds::of(&[Tag::Array]);

builtins! {
    /// The keys of `object`, in order.
    #[name(jmespath = "keys")]
    #[example(jmespath, r#"keys(`{"b": 1, "a": 2}`)"# => r#"["b","a"]"#)]
    #[is(returning(NEW_ARRAY))]
    fn keys(heap, object: Members<'a>) -> Value<'a> {
        heap.array(object.0.iter().map(Member::key))
    }

    /// The values of `object`, in order.
    #[name(jmespath = "values")]
    #[example(jmespath, r#"values(`{"b": 1, "a": null}`)"# => "[1,null]")]
    #[is(returning(NEW_ARRAY))]
    fn values(heap, object: Members<'a>) -> Value<'a> {
        heap.array(object.0.iter().map(|member| member.value))
    }

    /// Replaces each array among the elements of `array` with its own elements. Absent for anything but an array.
    #[is(total, returning(NEW_ARRAY.or(Kinds::ABSENT)))]
    fn flatten_once(heap, array: Value<'a>) -> Result<Value<'a>, Fault> {
        let Some(elements) = heap.elements(array) else { return Ok(Value::ABSENT) };
        let mut flat = ArrayBuilder::with_capacity(heap, 2 * elements.len());
        for element in elements {
            let inner = heap.elements(*element).unwrap_or(std::slice::from_ref(element));
            heap.charge(inner.len())?;
            inner.iter().for_each(|value| flat.push(*value));
        }
        Ok(flat.finish())
    }

    /// Tells whether some element of `array` equals `wanted`.
    #[is(total)]
    fn contains_element(heap, array: Elements<'a>, wanted: Value<'a>) -> Result<bool, Fault> {
        heap.charge(array.0.len())?;
        for element in array.0 {
            if heap.equal(*element, wanted)? {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
