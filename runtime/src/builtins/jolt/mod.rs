//! JOLT's builtins: what its walk needs, and the functions of modify.
//!
//! A function takes any number of arguments of any kind. It never fails, other than by running out of a budget:
//! where it has no answer it gives absent.

mod arguments;
pub(super) mod dates;
pub(super) mod keys;
pub(super) mod lists;
pub(super) mod math;
mod rounding;
pub(super) mod strings;
mod text;

pub use arguments::{read_boolean, read_number};
pub use keys::{CAPTURE, MATCHES_STARS, NAME_FROM, SCALAR_AS_KEY, SORT, Stars};
pub use lists::{FIRST_ELEMENT, LAST_ELEMENT, SIZE};

use super::java::Replacer;
use super::{Builtin, Prepared};
use crate::Fault;
use crate::pattern::date::{DatePattern, Zone};
use crate::pattern::regex::Regex;

/// The functions of modify, by name.
pub fn functions() -> impl Iterator<Item = (&'static str, &'static Builtin)> {
    let builtins = [strings::ALL, math::ALL, lists::ALL, dates::ALL].into_iter().flatten();
    builtins.flat_map(|builtin| builtin.documentation.names.iter().map(|(_, name)| (*name, *builtin)))
}

/// Prepares a constant argument, if the function takes a pattern at that position.
pub fn prepare_argument(
    function: &Builtin,
    position: usize,
    source: &str,
) -> Option<Result<Prepared, Fault>> {
    Some(match (function.documentation.names.first()?.1, position) {
        ("split", 0) => Prepared::new::<Regex>(source),
        ("replaceAll", 1) => Prepared::new::<Replacer>(source),
        ("now", 0)
        | ("fromEpochMilli" | "toEpochMilli" | "dateAdd" | "dateSubstract", 1)
        | ("formatDate", 1 | 2) => Prepared::new::<DatePattern>(source),
        ("now", 1)
        | ("fromEpochMilli" | "toEpochMilli", 2)
        | ("dateAdd" | "dateSubstract", 3)
        | ("formatDate", 3 | 4) => Prepared::new::<Zone>(source),
        _ => return None,
    })
}
