//! JSLT's functions on arrays and objects.

use super::operators::pair_maker;
use super::strings::string;
use crate::builtins::Elements;
use crate::builtins::collections::{NEW_ARRAY, contains_element};
use crate::builtins::java::utf16_length;
use crate::{ArrayBuilder, Fault, Heap, Kinds, Value};

const SEQUENCE: &str = "an array, an object or a string";

builtins! {
    /// Tells whether `wanted` is an element of an array, a key of an object or part of a string. False if
    /// `sequence` is null. Only an array can contain null.
    #[name(jslt = "contains")]
    #[example(jslt, r#"[contains(2, [1, 2]), contains("a", {"a": 0}), contains(12, "bay 12")]"# => "[true,true,true]")]
    fn contains(heap, wanted: Value<'a>, sequence: Value<'a>) -> Result<bool, Fault> {
        if let Some(elements) = heap.elements(sequence) {
            return contains_element(heap, Elements(elements), wanted);
        }
        if sequence.is(Kinds::BOOLEAN | Kinds::NUMBER) {
            return Err(Fault::wrong_type(SEQUENCE, sequence));
        }
        if wanted.is(Kinds::NULLISH) {
            return Ok(false);
        }
        let wanted = string(heap, wanted)?;
        Ok(match heap.str(sequence).zip(heap.str(wanted)) {
            Some((text, part)) => text.contains(part),
            None => !heap.member(sequence, wanted).is_absent(),
        })
    }

    /// `size`, of anything but a container.
    fn size_of_scalar(heap, value: Value<'a>) -> Result<Option<usize>, Fault> {
        match heap.str(value) {
            None if !value.is(Kinds::NULLISH) => Err(Fault::wrong_type(SEQUENCE, value)),
            text => Ok(text.map(utf16_length)),
        }
    }

    /// Removes the nesting of arrays, at every depth.
    #[name(jslt = "flatten")]
    #[example(jslt, "flatten([1, [2, [3, []]]])" => "[1,2,3]")]
    #[is(total, returning(NEW_ARRAY))]
    fn flatten(heap, array: Elements<'a>) -> Result<Value<'a>, Fault> {
        let mut flat = ArrayBuilder::with_capacity(heap, 2 * array.0.len());
        push_leaves(heap, array.0, &mut flat)?;
        Ok(flat.finish())
    }

    /// Pairs up the elements of two arrays of one length. Null if either is null.
    #[name(jslt = "zip")]
    #[example(jslt, r#"zip(["a", "b"], [1, 2])"# => r#"[["a",1],["b",2]]"#)]
    #[example(jslt, "zip([1], [])" => "error")]
    #[is(returning(NEW_ARRAY))]
    fn zip(heap, first: Elements<'a>, second: Elements<'a>) -> Result<Value<'a>, Fault> {
        let (first, second) = (first.0, second.0);
        if first.len() != second.len() {
            return Err(Fault::invalid(format!("the arrays differ in length: {} and {}", first.len(), second.len())));
        }
        heap.charge(first.len())?;
        Ok(heap.array(first.iter().zip(second).map(|(first, second)| heap.array([*first, *second]))))
    }

    /// Numbers the elements of `array` from 0.
    #[name(jslt = "zip-with-index")]
    #[example(jslt, r#"zip-with-index(["a"])"# => r#"[{"index":0,"value":"a"}]"#)]
    #[is(total, returning(NEW_ARRAY))]
    fn zip_with_index(heap, array: Elements<'a>) -> Result<Value<'a>, Fault> {
        heap.charge(array.0.len())?;
        let entry = pair_maker(heap, ["index", "value"]);
        Ok(heap.array(array.0.iter().enumerate().map(|(index, value)| entry(Value::integer(index as i64), *value))))
    }

    /// The position of the first element that equals `wanted`, or -1.
    #[name(jslt = "index-of")]
    #[example(jslt, "[index-of([5, 6], 6.0), index-of([5, 6], 7)]" => "[1,-1]")]
    #[is(total)]
    fn index_of(heap, array: Elements<'a>, wanted: Value<'a>) -> Result<i64, Fault> {
        for (position, element) in (0..).zip(array.0) {
            heap.charge(1)?;
            if heap.equal(*element, wanted)? {
                return Ok(position);
            }
        }
        Ok(-1)
    }
}

fn push_leaves<'a>(heap: &'a Heap, elements: &[Value<'a>], flat: &mut ArrayBuilder<'a>) -> Result<(), Fault> {
    heap.charge(elements.len())?;
    for element in elements {
        match heap.elements(*element) {
            Some(inner) => heap.descend(|| push_leaves(heap, inner, flat))?,
            None => flat.push(*element),
        }
    }
    Ok(())
}
