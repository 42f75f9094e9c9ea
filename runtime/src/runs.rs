//! Shortens an object for printing an edit of it, so that the members which it leaves alone are copied in one piece.
//!
//! ```text
//! {"a":1,"b":2,"c":3,"d":4}  with `c` named  has three members:  a → 1,"b":2   c → 3   d → 4
//! ```

use std::mem::MaybeUninit;

use crate::object::{Built, SMALL};
use crate::{Heap, Member, Tag, Value};

impl Heap {
    /// A built object that prints as `object` does, and has all of its members that `names` has. It is only for printing.
    #[inline]
    pub(crate) fn in_runs<'a>(&'a self, object: Value<'a>, names: Value<'a>) -> Value<'a> {
        let names = Built::of(names).filter(|_| object.tag() as u64 == self.walkable_object);
        names.and_then(|names| self.runs_if_distinct(object, names)).unwrap_or_else(|| self.expanded(object))
    }

    /// Keys are told apart by length and fingerprint. If two agree, they may repeat, and nothing is joined.
    #[inline]
    fn runs_if_distinct<'a>(&'a self, object: Value<'a>, names: Built<'a>) -> Option<Value<'a>> {
        let named = names.members().iter().fold(0, |bits, name| bits | name.key.filter_bit());
        let (mut keys, mut seen) = ([MaybeUninit::<u64>::uninit(); SMALL], 0);
        let capacity = SMALL.min(2 * names.members().len() + 1);
        let (start, mut length, mut is_open) = (self.allocate::<Member>(capacity), 0, false);
        for (count, entry) in self.entries(object).enumerate() {
            let member = entry.member();
            let ([_, key], bit) = (member.key.words(), member.key.filter_bit());
            keys.get_mut(count)?.write(key);
            // SAFETY: the keys before `count` have been written.
            if seen & bit != 0 && keys[..count].iter().any(|earlier| unsafe { earlier.assume_init() } == key)
            {
                return None;
            }
            seen |= bit;
            let is_named = named & bit != 0 && names.may_have(member.key);
            // SAFETY: each name starts at most two entries, since no two keys agree. A run is text of the record,
            // and is tagged as a number, in which nothing looks for tokens.
            unsafe {
                if is_named || !is_open {
                    start.add(length).write(member);
                    length += 1;
                } else {
                    let run = &mut (*start.add(length - 1)).value;
                    let bytes = entry.end().offset_from_unsigned(run.pointer::<u8>());
                    *run = Value::pointing(Tag::SpelledNumber, run.pointer::<u8>(), bytes, 0);
                }
            }
            is_open = !is_named;
        }
        // SAFETY: the keys are distinct.
        Some(unsafe { Built::small(start, length, capacity) }.value().finished())
    }
}
