//! Functions written in Rust that programs call.
//!
//! One definition serves the interpreter, generated code, constant folding and the reference pages. A builtin never
//! asks which language is calling: where two disagree, the front end lowers the difference.

#[macro_use]
mod definition;
mod measure;
mod signature;

pub mod braces;
pub mod collections;
pub mod column_types;
pub mod core;
pub mod java;
pub mod jmespath;
pub mod jolt;
pub mod jslt;
pub mod lat;
pub mod probes;
pub mod strings;
pub mod tables;
pub mod user;

pub(crate) use definition::enter;
pub use definition::{Builtin, Documentation, Effect, Example, NativeEntry};
pub(crate) use signature::PatternCache;
pub use signature::{
    Count, Elements, Members, Outcome, Parameter, Pattern, PatternRef, Prepared, Requirement,
};

/// Every builtin.
pub fn all() -> impl Iterator<Item = &'static Builtin> {
    const MODULES: &[&[&Builtin]] = &[
        braces::coercion::ALL,
        braces::dates::ALL,
        braces::encodings::ALL,
        braces::escapes::ALL,
        braces::json::ALL,
        braces::jsonpath::ALL,
        braces::numbers::ALL,
        braces::regexes::ALL,
        braces::strings::ALL,
        braces::system::ALL,
        collections::ALL,
        column_types::ALL,
        core::ALL, //
        jmespath::collections::ALL,
        jmespath::numbers::ALL,
        jmespath::sorting::ALL,
        jmespath::strings::ALL,
        jolt::dates::ALL,
        jolt::keys::ALL,
        jolt::lists::ALL,
        jolt::math::ALL,
        jolt::strings::ALL,
        jslt::collections::ALL,
        jslt::numbers::ALL,
        jslt::operators::ALL,
        jslt::strings::ALL,
        jslt::time::ALL,
        jslt::url::ALL,
        lat::cells::ALL,
        lat::geometry::ALL,
        lat::timestamps::ALL,
        probes::ALL,
        strings::ALL,
        tables::ALL,
        user::ALL,
    ];
    MODULES.iter().flat_map(|module| module.iter().copied())
}
