//! JOLT's functions on lists, and its guards.

use foldhash::{HashSet, HashSetExt};

use super::arguments::{Answer, integer, led, list, single};
use super::keys;
use super::text::{is_integer, push_scalar};
use crate::builtins::Elements;
use crate::builtins::java::{compare_utf16, utf16_length};
use crate::builtins::jmespath::sorting;
use crate::{ArrayBuilder, Fault, Heap, Kinds, Number, ObjectBuilder, TextBuilder, Value, memory};

fn or_null(value: Value<'_>) -> Value<'_> {
    if value.is_absent() { Value::NULL } else { value }
}

/// A sole absent argument is no argument.
fn first_argument<'a>(arguments: &[Value<'a>]) -> Option<Value<'a>> {
    match arguments {
        [first, _, ..] => Some(or_null(*first)),
        _ => arguments.first().copied().filter(|only| !only.is_absent()),
    }
}

fn without_nulls<'a>(heap: &'a Heap, value: Value<'a>, deep: bool) -> Result<Value<'a>, Fault> {
    let part = |part| if deep { heap.descend(|| without_nulls(heap, part, deep)) } else { Ok(part) };
    if let Some(elements) = heap.elements(value) {
        let mut array = ArrayBuilder::with_capacity(heap, elements.len());
        for element in elements.iter().filter(|element| !element.is(Kinds::NULL)) {
            array.push(part(*element)?);
        }
        Ok(array.finish())
    } else if let Some(members) = heap.members(value) {
        let mut object = ObjectBuilder::with_capacity(heap, members.len());
        for member in members.iter().filter(|member| !member.value.is(Kinds::NULL)) {
            object.insert(member.key(), part(member.value)?);
        }
        Ok(object.finish())
    } else {
        Ok(value)
    }
}

/// What two items share only if they are duplicates.
#[derive(PartialEq, Eq, Hash)]
enum Identity<'a> {
    String(&'a str),
    Integer(i64),
    Double(u64),
    Other(&'a str),
}

fn identity<'a>(heap: &'a Heap, item: Value<'a>) -> Result<Identity<'a>, Fault> {
    Ok(match (heap.str(item), item.number()) {
        (Some(text), _) => Identity::String(text),
        (_, Some(Number::Integer(integer))) => Identity::Integer(integer),
        (_, Some(Number::Float(double))) if double.is_finite() && !is_integer(item) => {
            Identity::Double(double.to_bits())
        }
        _ if let Some(integer) = integer(item) => Identity::Integer(integer),
        _ => {
            let sorted = keys::sort(heap, item)?;
            let text = heap.try_build_string(|out| push_identity(heap, sorted, out))?;
            Identity::Other(heap.str(text).unwrap_or_default())
        }
    })
}

/// Text that two values share only if they are of the same kinds and equal, member for member in order.
fn push_identity<'a>(heap: &'a Heap, value: Value<'a>, out: &mut TextBuilder) -> Result<(), Fault> {
    heap.reserve(out.len())?;
    if let Some(text) = heap.str(value) {
        out.extend(["\"", itoa::Buffer::new().format(text.len()), ":", text]);
    } else if value.is(Kinds::CONTAINER) {
        let container = heap.expanded(value);
        out.push(if value.is(Kinds::ARRAY) { '[' } else { '{' });
        for (key, entry) in (0..).map_while(|position| heap.entry(container, position)) {
            push_identity(heap, key, out)?;
            heap.descend(|| push_identity(heap, entry, out))?;
        }
    } else {
        push_scalar(heap, value, out);
    }
    out.push(';');
    Ok(())
}

builtins! {
    /// The first item of a list.
    #[name(jolt = "firstElement")]
    #[example(jolt, "=firstElement(4, 5)" => "4")]
    fn first_element(heap, items: &[Value<'a>]) -> Option<Value<'a>> {
        list(heap, items)?.first().copied().map(or_null)
    }

    /// The last item of a list.
    #[name(jolt = "lastElement")]
    #[example(jolt, "=lastElement(4, 5)" => "5")]
    fn last_element(heap, items: &[Value<'a>]) -> Option<Value<'a>> {
        list(heap, items)?.last().copied().map(or_null)
    }

    /// `(index, list)`: the item at an index, counting from 0.
    #[name(jolt = "elementAt")]
    #[example(jolt, "=elementAt(1, 'a', 'b')" => r#""b""#)]
    #[example(jolt, "=elementAt(-1, 'a', 'b')" => "absent")]
    fn element_at(heap, arguments: &[Value<'a>]) -> Option<Value<'a>> {
        let (index, items) = led(heap, arguments)?;
        items.get(usize::try_from(integer(index)?).ok()?).copied().map(or_null)
    }

    /// The arguments as an array. An array stays as it is.
    #[name(jolt = "toList")]
    #[example(jolt, "=toList(7)" => "[7]")]
    fn to_list(heap, items: &[Value<'a>]) -> Option<Value<'a>> {
        match items {
            [only] if single(items).is_none() => (only.is(Kinds::ARRAY) && !only.is_empty()).then_some(*only),
            _ => Some(heap.array(items.iter().copied())),
        }
    }

    /// Sorts a list of only strings, only integers, only doubles or only booleans.
    #[name(jolt = "sort")]
    #[example(jolt, "=sort('b', 'B', 'a')" => r#"["B","a","b"]"#)]
    #[example(jolt, "=sort(2, 1.5)" => "absent")]
    #[is(total)]
    fn sort_list(heap, items: &[Value<'a>]) -> Answer<'a> {
        let Some(items) = list(heap, items) else { return Ok(single(items)) };
        let all = |test: fn(Value<'a>) -> bool| items.iter().copied().all(test);
        let sorted = heap.collect(items.iter().map(|item| heap.decoded(*item)));
        // Without surrogate pairs, Java's order of strings is that of their code points.
        let has_no_pair = |item: &Value<'a>| heap.str(*item).is_some_and(|text| text.bytes().all(|byte| byte < 0xF0));
        if all(is_integer) || sorted.iter().all(has_no_pair) {
            return sorting::sort(heap, Elements(sorted)).map(Some);
        } else if all(|item| item.is(Kinds::STRING)) {
            let text = |item: &Value<'a>| heap.str(*item).unwrap_or_default();
            sorted.sort_unstable_by(|left, right| compare_utf16(text(left), text(right)));
        } else if all(|item| item.is(Kinds::NUMBER) && !is_integer(item)) {
            let double = |position: usize| (items[position].number().map_or(0.0, Number::to_f64), position);
            let order = heap.collect((0..items.len()).map(double));
            order.sort_unstable_by(|left, right| left.0.total_cmp(&right.0).then(left.1.cmp(&right.1)));
            return Ok(Some(heap.array(order.iter().map(|(_, position)| items[*position]))));
        } else if all(|item| item.is(Kinds::BOOLEAN)) {
            sorted.sort_unstable_by_key(|item| item.is(Kinds::TRUE));
        } else if items.len() > 1 {
            return Ok(None);
        }
        Ok(Some(heap.array(sorted.iter().copied())))
    }

    /// A list or an object without its nulls.
    #[name(jolt = "squashNulls")]
    #[example(jolt, "=squashNulls(1, , 2)" => "[1,2]")]
    #[is(total)]
    fn squash_nulls(heap, items: &[Value<'a>]) -> Answer<'a> {
        single(items).or_else(|| to_list(heap, items)).map(|value| without_nulls(heap, value, false)).transpose()
    }

    /// A list or an object without its nulls, at every depth. Emptied containers stay.
    #[name(jolt = "recursivelySquashNulls")]
    #[example(jolt, "=recursivelySquashNulls(, 'a')" => r#"["a"]"#)]
    #[is(total)]
    fn recursively_squash_nulls(heap, items: &[Value<'a>]) -> Answer<'a> {
        single(items).or_else(|| to_list(heap, items)).map(|value| without_nulls(heap, value, true)).transpose()
    }

    /// The first of each equal item in a list. The order of members does not count; `1`, `1.0` and `"1"` differ.
    #[name(jolt = "squashDuplicates")]
    #[example(jolt, "=squashDuplicates(1, '1', 1.0, 1)" => r#"[1,"1",1.0]"#)]
    #[is(total)]
    fn squash_duplicates(heap, items: &[Value<'a>]) -> Answer<'a> {
        let Some(items) = list(heap, items) else { return Ok(single(items)) };
        heap.charge(items.len())?;
        memory::require(3 * size_of::<Identity>() * items.len());
        let (mut seen, mut distinct) = (HashSet::with_capacity(items.len()), ArrayBuilder::new(heap));
        for &item in items {
            if seen.insert(identity(heap, item)?) {
                distinct.push(item);
            }
        }
        Ok(Some(distinct.finish()))
    }

    /// The length of a string in UTF-16 units, of an array or of an object; or the number of several arguments.
    #[name(jolt = "size")]
    #[example(jolt, "=size('naïve')" => "5")]
    #[example(jolt, "=size(12)" => "absent")]
    fn size(heap, values: &[Value<'a>]) -> Option<usize> {
        let [only] = values else { return Some(values.len()) };
        heap.str(*only).map(utf16_length).or_else(|| heap.count(*only))
    }

    /// The first argument, if there is one. It guards an alternative: `["=isPresent", "fallback"]`.
    #[name(jolt = "isPresent")]
    #[example(jolt, "=isPresent(@(1,missing))" => "absent")]
    fn is_present(_heap, value: &[Value<'a>]) -> Option<Value<'a>> {
        first_argument(value)
    }

    /// The first argument, unless it is null.
    #[name(jolt = "notNull")]
    #[example(jolt, "=notNull(0)" => "0")]
    fn not_null(_heap, value: &[Value<'a>]) -> Option<Value<'a>> {
        first_argument(value).filter(|first| !first.is(Kinds::NULL))
    }

    /// The first argument, if it is null.
    #[name(jolt = "isNull")]
    #[example(jolt, "=isNull(0)" => "absent")]
    fn is_null(_heap, value: &[Value<'a>]) -> Option<Value<'a>> {
        first_argument(value).filter(|first| first.is(Kinds::NULL))
    }

    /// Never gives a value.
    #[name(jolt = "noop")]
    #[example(jolt, "=noop(1)" => "absent")]
    fn noop(_heap, _ignored: &[Value<'a>]) -> Option<Value<'a>> {
        None
    }
}
