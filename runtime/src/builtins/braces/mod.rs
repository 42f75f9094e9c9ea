//! The functions of Double Braces that do real work. The front end lowers the others to ops.
//!
//! The language has one null, so an absent argument counts as null, and an absent result stands for it.

pub mod coercion;
pub mod dates;
pub mod encodings;
mod entities;
pub mod escapes;
pub mod json;
pub mod jsonpath;
pub mod numbers;
pub mod regexes;
pub mod strings;
pub mod system;
