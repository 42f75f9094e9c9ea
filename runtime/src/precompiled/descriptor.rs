//! What an object file holds beside its code: the links of each program, and the places where it can fail.
//!
//! The first line names the version and the layout of the state that the code was generated for, and must be this
//! runtime's own. JSON follows. Links are written in postfix order, so no constant makes that JSON nest.

use std::sync::Arc;

use crate::abi::{Import, Link, offset};
use crate::builtins::{self, Builtin, Prepared};
use crate::{Constant, Limits, State};

pub struct Descriptor {
    pub limits: Limits,
    /// The names of the numbered outputs.
    pub tables: Vec<String>,
    /// The fused program, and the general one if that has guards.
    pub programs: Vec<Program>,
}

pub struct Program {
    pub links: Vec<Link>,
    /// The most stack that its functions take.
    pub frame_bytes: usize,
    /// By number, and never empty: the last stands for any that is not listed.
    pub sites: Vec<Site>,
}

/// The spec's name, a line, a column, and whether no secret can reach that place.
pub type Site = (String, usize, usize, bool);

/// A kind, with the text and the number that it needs.
type Item = (String, String, u64);
type Written = ((usize, usize, u64), Vec<String>, Vec<(Vec<Item>, usize, Vec<Site>)>);

const HELPERS: [Import; 10] = {
    use Import::*;
    [Allocate, Pick, Number, Decode, Key, Expand, Repetition, Print, PrintContent, Route]
};

fn version() -> String {
    use offset::*;
    let heap =
        [ARENA_CURSOR, ARENA_END, FUEL, DEPTH, TEXT, TEXT_LENGTH, TOKENS, WALKABLE_OBJECT, TAG_BY_FIRST_BYTE];
    let rest =
        [OUTPUT_CURSOR, OUTPUT_END, OPEN_TEXT, INPUT, CONTEXT, TOKEN_POSITION, size_of::<State>() as i32];
    format!("remold {} (layout {heap:?} {rest:?})", env!("CARGO_PKG_VERSION"))
}

impl Descriptor {
    /// Fails with the name of the first link that exists only in this process.
    pub fn write(self) -> Result<String, String> {
        let mut programs = Vec::new();
        for Program { links, frame_bytes, sites } in self.programs {
            let mut items = Vec::new();
            links.iter().try_for_each(|link| write_link(link, &mut items))?;
            programs.push((items, frame_bytes, sites));
        }
        let Limits { record_bytes, memory_bytes, steps, .. } = self.limits;
        let written: Written = ((record_bytes, memory_bytes, steps), self.tables, programs);
        Ok(format!("{}\n{}", version(), serde_json::to_string(&written).expect("tuples and lists are JSON")))
    }

    pub(super) fn read(bytes: &[u8]) -> Result<Self, String> {
        let damaged = || "its descriptor is damaged".to_owned();
        let (theirs, json) =
            str::from_utf8(bytes).ok().and_then(|text| text.split_once('\n')).ok_or_else(damaged)?;
        if theirs != version() {
            return Err(format!("it was built by {theirs}, but this is {}; build it again", version()));
        }
        let ((record_bytes, memory_bytes, steps), tables, programs): Written =
            serde_json::from_str(json).map_err(|_| damaged())?;
        let programs = programs.into_iter().map(|(items, frame_bytes, sites)| {
            Some(Program { links: read_links(items)?, frame_bytes, sites })
        });
        let programs = programs.collect::<Option<_>>().ok_or_else(damaged)?;
        Ok(Self {
            limits: Limits { record_bytes, memory_bytes, steps, ..Limits::default() },
            tables,
            programs,
        })
    }
}

fn write_link(link: &Link, items: &mut Vec<Item>) -> Result<(), String> {
    let (kind, name) = match link {
        Link::Constant(constant) => return write_constant(constant, items),
        Link::Import(Import::Builtin(builtin)) => ("builtin", builtin.symbol.into()),
        Link::Import(helper) => ("helper", format!("{helper:?}")),
    };
    items.push((kind.into(), name, 0));
    Ok(())
}

fn write_constant(constant: &Constant, items: &mut Vec<Item>) -> Result<(), String> {
    let (kind, text, number) = match constant {
        Constant::Absent => ("absent", "", 0),
        Constant::Null => ("null", "", 0),
        Constant::Boolean(boolean) => ("boolean", "", u64::from(*boolean)),
        Constant::Integer(integer) => ("integer", "", integer.cast_unsigned()),
        Constant::Float(float) => ("float", "", float.to_bits()),
        Constant::Double(double) => ("double", "", double.to_bits()),
        Constant::Number(text) => ("number", &**text, 0),
        Constant::String(text) => ("string", &**text, 0),
        Constant::Array(elements) => {
            elements.iter().try_for_each(|element| write_constant(element, items))?;
            ("array", "", elements.len() as u64)
        }
        Constant::Object(members) => {
            for (key, value) in members.iter() {
                items.push(("string".into(), key.to_string(), 0));
                write_constant(value, items)?;
            }
            ("object", "", 2 * members.len() as u64)
        }
        Constant::Spelled(plain) => {
            write_constant(plain, items)?;
            ("spelled", "", 1)
        }
        Constant::Pattern(pattern) => {
            let (builtin, position) = preparer(pattern).ok_or_else(|| format!("the {}", pattern.source()))?;
            write_link(&Link::Import(Import::Builtin(builtin)), items)?;
            ("pattern", pattern.source(), position as u64)
        }
        Constant::Document(_) => return Err("a loaded document".into()),
    };
    items.push((kind.into(), text.into(), number));
    Ok(())
}

/// A parameter that makes the same type of pattern from its source.
fn preparer(pattern: &Prepared) -> Option<(&'static Builtin, usize)> {
    builtins::all().find_map(|builtin| {
        let again =
            |position| builtin.parameters.get(position).and_then(|it: &builtins::Requirement| it.prepare);
        let makes_it = |position: &usize| {
            again(*position)
                .is_some_and(|prepare| prepare(pattern.source()).is_ok_and(|it| it.has_type_of(pattern)))
        };
        Some((builtin, (0..builtin.parameters.len()).find(makes_it)?))
    })
}

fn read_links(items: Vec<Item>) -> Option<Vec<Link>> {
    let mut links = Vec::new();
    for (kind, text, number) in items {
        let link = match &*kind {
            "builtin" => {
                Link::Import(Import::Builtin(builtins::all().find(|builtin| builtin.symbol == text)?))
            }
            "helper" => Link::Import(HELPERS.into_iter().find(|helper| format!("{helper:?}") == text)?),
            _ => Link::Constant(read_constant(&kind, &text, number, &mut links)?),
        };
        links.push(link);
    }
    Some(links)
}

/// Takes the constant's parts from the end of `earlier`.
fn read_constant(kind: &str, text: &str, number: u64, earlier: &mut Vec<Link>) -> Option<Constant> {
    let mut parts = || -> Option<Vec<Constant>> {
        let parts = earlier.drain(earlier.len().checked_sub(number as usize)?..);
        parts.map(|link| if let Link::Constant(constant) = link { Some(constant) } else { None }).collect()
    };
    Some(match kind {
        "absent" => Constant::Absent,
        "null" => Constant::Null,
        "boolean" => Constant::Boolean(number != 0),
        "integer" => Constant::Integer(number.cast_signed()),
        "float" => Constant::Float(f64::from_bits(number)),
        "double" => Constant::Double(f64::from_bits(number)),
        "number" => Constant::Number(text.into()),
        "string" => Constant::String(text.into()),
        "array" => Constant::Array(parts()?.into()),
        "object" => {
            let member = |[key, value]: &[Constant; 2]| Some((key.as_str()?.clone(), value.clone()));
            Constant::Object(parts()?.as_chunks().0.iter().map(member).collect::<Option<_>>()?)
        }
        "spelled" => parts()?.first()?.spelled()?,
        "pattern" => {
            let Link::Import(Import::Builtin(builtin)) = earlier.pop()? else { return None };
            Constant::Pattern(Arc::new(builtin.parameters.get(number as usize)?.prepare?(text).ok()?))
        }
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn another_version_is_refused() {
        let descriptor = Descriptor { limits: Limits::default(), tables: Vec::new(), programs: Vec::new() };
        let written = descriptor.write().unwrap();
        assert!(Descriptor::read(written.as_bytes()).is_ok());
        let error = Descriptor::read(written.replacen("remold ", "remold 9", 1).as_bytes()).err().unwrap();
        assert!(error.ends_with("build it again"), "{error}");
    }
}
