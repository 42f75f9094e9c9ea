//! Matching, making and ordering keys.

use std::cmp::Ordering;
use std::fmt::{self, Write};

use super::text::{is_integer, scalar_text};
use crate::builtins::java::compare_utf16;
use crate::builtins::{Pattern, PatternRef};
use crate::object::Built;
use crate::{ArrayBuilder, Fault, Kinds, Number, ObjectBuilder, Tag, Value};

/// A key with stars, each of which takes one or more characters: the leftmost as few as it can.
pub struct Stars {
    prefix: String,
    between: Vec<String>,
    suffix: String,
}

impl Pattern for Stars {
    /// In `source`, `\` makes the next character ordinary.
    fn prepare(source: &str) -> Result<Self, Fault> {
        let (mut pieces, mut piece, mut characters) = (Vec::new(), String::new(), source.chars());
        while let Some(character) = characters.next() {
            match character {
                '*' => pieces.push(std::mem::take(&mut piece)),
                '\\' => piece.extend(characters.next()),
                _ => piece.push(character),
            }
        }
        match pieces.split_first() {
            Some((prefix, between)) if between.iter().all(|text| !text.is_empty()) => {
                Ok(Self { prefix: prefix.clone(), between: between.to_vec(), suffix: piece })
            }
            _ => Err(Fault::invalid("stars in a key need text between them")),
        }
    }
}

impl Stars {
    pub fn count(&self) -> usize {
        self.between.len() + 1
    }

    pub fn prefix(&self) -> &str {
        &self.prefix
    }

    #[inline]
    pub fn matches(&self, key: &str) -> bool {
        self.capture(key, self.count()).is_some()
    }

    /// What a star takes, counting from 1. Those to its right are not checked.
    #[inline]
    fn capture<'k>(&self, key: &'k str, number: usize) -> Option<&'k str> {
        let mut rest = key.get(self.prefix.len()..key.len().checked_sub(self.suffix.len())?)?;
        // These are short, and most keys differ at once: a call of `memcmp` would take longer.
        let (starts, ends) =
            (key.bytes().zip(self.prefix.bytes()), key.bytes().rev().zip(self.suffix.bytes().rev()));
        starts.chain(ends).all(|(ours, theirs)| ours == theirs).then_some(())?;
        for (star, text) in (1..).zip(&self.between) {
            let least = rest.chars().next()?.len_utf8();
            let after = &rest.as_bytes()[least..];
            let length = least
                + match text.as_bytes() {
                    [only] => after.iter().position(|byte| byte == only),
                    longer => memchr::memmem::find(after, longer),
                }?;
            if star == number {
                return Some(&rest[..length]);
            }
            rest = &rest[length + text.len()..];
        }
        (!rest.is_empty()).then_some(rest)
    }
}

impl fmt::Display for Stars {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.prefix)?;
        self.between.iter().chain([&self.suffix]).try_for_each(|text| write!(f, "*{text}"))
    }
}

#[inline]
fn member_order(left: &str, right: &str) -> Ordering {
    right.starts_with('~').cmp(&left.starts_with('~')).then_with(|| compare_utf16(left, right))
}

builtins! {
    /// Whether `key` is a string that the stars match.
    fn matches_stars(heap, stars: PatternRef<'a, Stars>, key: Value<'a>) -> bool {
        heap.str(key).is_some_and(|key| stars.matches(key))
    }

    /// What a star takes of a key that matches.
    fn capture(heap, stars: PatternRef<'a, Stars>, key: Value<'a>, number: i64) -> Option<&'a str> {
        stars.capture(heap.str(key)?, number as usize)
    }

    /// What a scalar offers to the keys below it: an object with its text as the one key, and null as the value.
    #[is(returning(Kinds::of(&[Tag::Object])))]
    fn scalar_as_key(heap, scalar: Value<'a>) -> Value<'a> {
        let mut object = ObjectBuilder::with_capacity(heap, 1);
        object.insert(scalar_text(heap, scalar), Value::NULL);
        object.finish()
    }

    /// The key that a scalar stands for in a path; a number loses its fraction. Anything else is absent.
    #[is(keeping(Kinds::STRING), returning(Kinds::STRING.or(Kinds::ABSENT)))]
    fn name_from(heap, value: Value<'a>) -> Option<Value<'a>> {
        match value.number().filter(|_| !is_integer(value)).map(Number::to_f64) {
            // Adding zero turns -0 into 0.
            Some(double) if double.is_finite() => heap.try_build_string(|out| write!(out, "{}", double.trunc() + 0.0)).ok(),
            Some(_) => None,
            None => value.is(Kinds::SCALAR).then(|| scalar_text(heap, value)),
        }
    }

    /// Orders the members of every object: keys that start with `~` first, then by UTF-16 units.
    #[is(total, ordering_members(member_order), keeping(Kinds::NULLISH.or(Kinds::SCALAR)))]
    fn sort(heap, value: Value<'a>) -> Result<Value<'a>, Fault> {
        let holds_no_object = |text: &str| memchr::memchr(b'{', text.as_bytes()).is_none();
        if !value.is(Kinds::CONTAINER) || value.is_empty() || value.spelling().is_some_and(holds_no_object) {
            return Ok(value);
        }
        let sorted = |part: Value<'a>| if part.is(Kinds::CONTAINER) { sort(heap, part) } else { Ok(part) };
        heap.descend(|| {
            if let Some(elements) = heap.elements(value) {
                let mut array = ArrayBuilder::with_capacity(heap, elements.len());
                for element in elements {
                    array.push(sorted(*element)?);
                }
                return Ok(array.finish());
            }
            let members = heap.collect(heap.members(value).unwrap_or_default().iter().copied());
            members.sort_unstable_by(|left, right| member_order(left.name(), right.name()));
            for member in &mut *members {
                member.value = sorted(member.value)?;
            }
            Ok(Built::copy(heap, members, 0).value().finished())
        })
    }
}
