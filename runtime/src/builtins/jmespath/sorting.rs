//! Sorting and extremes. The keys must be all numbers or all strings.

use std::cmp::Ordering;

use super::wrong_part;
use crate::builtins::Elements;
use crate::builtins::collections::NEW_ARRAY;
use crate::{Fault, Heap, Kinds, Value};

/// A key's position, after a word that orders it against most others.
#[derive(Clone, Copy)]
struct Ranked {
    rank: u64,
    position: usize,
}

/// Keys of different ranks are in the order of those.
#[inline(always)]
fn rank<'a>(heap: &'a Heap, key: Value<'a>) -> u64 {
    let Some(number) = key.number() else { return heap.leading_word(key) };
    // Adding zero turns -0 into 0.
    let bits = (number.to_f64() + 0.0).to_bits();
    bits ^ ((bits as i64 >> 63) as u64 | 1 << 63)
}

#[inline(always)]
fn compare<'a>(heap: &'a Heap, keys: &[Value<'a>], left: &Ranked, right: &Ranked) -> Ordering {
    let closely = || heap.order(keys[left.position], keys[right.position]).unwrap_or(Ordering::Equal);
    if left.rank == right.rank { closely() } else { left.rank.cmp(&right.rank) }
}

fn ranked<'a>(
    heap: &'a Heap,
    function: &str,
    keys: &'a [Value<'a>],
) -> Result<impl ExactSizeIterator<Item = Ranked>, Fault> {
    heap.charge(keys.len())?;
    let kinds =
        if keys.first().is_some_and(|first| first.is(Kinds::NUMBER)) { Kinds::NUMBER } else { Kinds::STRING };
    if let Some(position) = keys.iter().position(|key| !key.is(kinds)) {
        let wanted = match (position, kinds) {
            (0, _) => "a number or a string",
            (_, Kinds::NUMBER) => "a number, like the first,",
            _ => "a string, like the first,",
        };
        let need = format!("`{function}` needs {wanted} for the element at index {position}");
        let help = "filter such elements out first, or give a default with … || `0` or … || ''";
        return Err(wrong_part(heap, &need, keys[position], help));
    }
    Ok(keys.iter().enumerate().map(|(position, key)| Ranked { rank: rank(heap, *key), position }))
}

fn sorted<'a>(
    heap: &'a Heap,
    function: &str,
    array: Elements<'a>,
    keys: Elements<'a>,
) -> Result<Value<'a>, Fault> {
    let order = heap.collect(ranked(heap, function, keys.0)?);
    sort_by_rank(order);
    for tied in order.chunk_by_mut(|left, right| left.rank == right.rank).filter(|tied| tied.len() > 1) {
        // The rank of a number that a double holds exactly tells all about it.
        if keys.0[tied[0].position].number().is_some_and(|number| number.to_f64().abs() < 1e15) {
            tied.sort_unstable_by_key(|key| key.position);
            continue;
        }
        let decoded = heap.collect(tied.iter().map(|key| (heap.decoded(keys.0[key.position]), *key)));
        // Breaking ties by position is stable without the memory that a stable sort allocates.
        decoded.sort_unstable_by(|(left, first), (right, second)| {
            heap.order(*left, *right).unwrap_or(Ordering::Equal).then(first.position.cmp(&second.position))
        });
        tied.iter_mut().zip(decoded).for_each(|(key, (_, sorted))| *key = *sorted);
    }
    Ok(heap.array(order.iter().map(|key| array.0[key.position])))
}

/// A few keys are placed by counting, since a mispredicted branch costs as much as twenty comparisons.
fn sort_by_rank(keys: &mut [Ranked]) {
    const FEW: usize = 12;
    if keys.len() > FEW {
        return keys.sort_unstable_by_key(|key| key.rank);
    }
    let ranks: [u64; FEW] =
        std::array::from_fn(|position| keys.get(position).map_or(u64::MAX, |key| key.rank));
    let mut taken = [0; FEW];
    for (position, &rank) in ranks.iter().enumerate().take(keys.len()) {
        let below = ranks.iter().filter(|other| **other < rank).count();
        keys[below + taken[below]] = Ranked { rank, position };
        taken[below] += 1;
    }
}

/// The first element whose key no other key lies `beyond`.
fn extreme<'a>(
    heap: &'a Heap,
    function: &str,
    array: Elements<'a>,
    keys: Elements<'a>,
    beyond: Ordering,
) -> Result<Value<'a>, Fault> {
    let best = ranked(heap, function, keys.0)?.reduce(|best, next| {
        std::hint::select_unpredictable(compare(heap, keys.0, &next, &best) == beyond, next, best)
    });
    Ok(best.map_or(Value::NULL, |best| array.0[best.position]))
}

builtins! {
    /// Sorts an array of numbers by value, or of strings by code point.
    #[name(jmespath = "sort")]
    #[example(jmespath, "sort(['b', 'a', 'Z'])" => r#"["Z","a","b"]"#)]
    #[example(jmespath, "sort(['b', `1`])" => "error")]
    #[is(returning(NEW_ARRAY))]
    fn sort(heap, array: Elements<'a>) -> Result<Value<'a>, Fault> {
        sorted(heap, "sort", array, array)
    }

    /// The greatest in an array of numbers or of strings; null if it is empty.
    #[name(jmespath = "max")]
    #[example(jmespath, "max(`[9, 10.0]`)" => "10.0")]
    fn max(heap, array: Elements<'a>) -> Result<Value<'a>, Fault> {
        extreme(heap, "max", array, array, Ordering::Greater)
    }

    /// The least in an array of numbers or of strings; null if it is empty.
    #[name(jmespath = "min")]
    #[example(jmespath, "min(['9', '10'])" => r#""10""#)]
    fn min(heap, array: Elements<'a>) -> Result<Value<'a>, Fault> {
        extreme(heap, "min", array, array, Ordering::Less)
    }

    /// `keys` has one for each element.
    #[is(returning(NEW_ARRAY))]
    fn sort_by(heap, array: Elements<'a>, keys: Elements<'a>) -> Result<Value<'a>, Fault> {
        sorted(heap, "sort_by", array, keys)
    }

    fn max_by(heap, array: Elements<'a>, keys: Elements<'a>) -> Result<Value<'a>, Fault> {
        extreme(heap, "max_by", array, keys, Ordering::Greater)
    }

    fn min_by(heap, array: Elements<'a>, keys: Elements<'a>) -> Result<Value<'a>, Fault> {
        extreme(heap, "min_by", array, keys, Ordering::Less)
    }
}
