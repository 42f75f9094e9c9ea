//! Functions that look beyond the record: at randomness and at files.

use std::fs::Metadata;
use std::path::{Component, Path};

use super::coercion::{Subject, Whole, choose};
use crate::builtins::strings::{NEW_STRING, uuid_text};
use crate::builtins::{Pattern, PatternRef};
use crate::{Fault, FaultKind, Value};

#[derive(Clone, Copy)]
pub struct CharacterSet(fn(&mut fastrand::Rng) -> char);

impl Pattern for CharacterSet {
    fn prepare(source: &str) -> Result<Self, Fault> {
        let sets = [
            ("ALPHANUMERIC", Self(fastrand::Rng::alphanumeric)),
            ("ALPHABETIC", Self(fastrand::Rng::alphabetic)),
            ("NUMERIC", Self(|random| random.digit(10))),
            ("ASCII", Self(|random| random.char(' '..='~'))),
        ];
        choose("set of characters", source, &sets)
    }
}

/// `directory` is canonical. A link that leads out of it looks like a missing file, so it tells nothing of the outside.
fn look_up(directory: &str, name: &str) -> Result<Option<Metadata>, Fault> {
    if !Path::new(name).components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir)) {
        return Err(Fault::invalid("a file's name must be relative, and may not hold `..`"));
    }
    let target =
        Path::new(directory).join(name).canonicalize().ok().filter(|target| target.starts_with(directory));
    Ok(target.and_then(|target| target.metadata().ok()).filter(Metadata::is_file))
}

builtins! {
    /// `length` random characters, at most 1000, of the set `ALPHANUMERIC`, `ALPHABETIC`, `NUMERIC` or `ASCII`. They
    /// are not fit for secrets.
    #[name(braces = "RANDOMSTRINGS")]
    #[example(braces, r#"MATCHES(RANDOMSTRINGS("NUMERIC", 6), "\d{6}")"# => "true")]
    #[is(varying, returning(NEW_STRING))]
    fn random_string(heap, set: PatternRef<'a, CharacterSet>, length: Whole) -> Result<Value<'a>, Fault> {
        if !(0..=1000).contains(&length.0) {
            return Err(Fault::invalid(format!("the length must be from 0 to 1000, but is {}", length.0)));
        }
        Ok(heap.build_string(|out| heap.random(|random| out.extend((0..length.0).map(|_| set.0(random))))))
    }

    /// A new random UUID of version 4, in lower case.
    #[name(braces = "UUID")]
    #[example(braces, r#"MATCHES(UUID(), "[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}")"# => "true")]
    #[example(braces, "EQUALTO(UUID(), UUID())" => "false")]
    #[is(total, varying, returning(NEW_STRING))]
    fn uuid(heap) -> Result<Value<'a>, Fault> {
        let mut bytes = [0; 16];
        // The seeded generator has 64 bits of state: enough to repeat a run, too few to keep all ids apart.
        match heap.fixed_clock {
            Some(_) => heap.random(|random| random.fill(&mut bytes)),
            None => getrandom::fill(&mut bytes).map_err(|error| Fault::new(FaultKind::Internal, error.to_string()))?,
        }
        (bytes[6], bytes[8]) = (bytes[6] & 0x0F | 0x40, bytes[8] & 0x3F | 0x80);
        Ok(uuid_text(heap, u128::from_be_bytes(bytes)))
    }

    #[is(varying)]
    fn file_exists(_heap, directory: &'a str, name: Subject<'a>) -> Result<bool, Fault> {
        Ok(look_up(directory, name.0.unwrap_or_default())?.is_some())
    }

    #[is(varying)]
    fn file_size(_heap, directory: &'a str, name: Subject<'a>) -> Result<Option<i64>, Fault> {
        let Some(name) = name.0 else { return Ok(None) };
        let file = look_up(directory, name)?.ok_or_else(|| Fault::invalid(format!("there is no file `{name:.60}`")))?;
        Ok(Some(file.len() as i64))
    }
}
