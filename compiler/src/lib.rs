//! Compiles JSON transformation specs to native code.
//!
//! Compile a spec once into a [`Transform`], then give each thread a [`Runner`].

#![allow(dead_code, unused_imports)]

mod api;
mod codegen;
mod diagnostic;
mod engine;
mod frontend;
mod interp;
mod ir;
mod opt;
mod secrecy;

pub use api::{Compiler, Context, Error, JoltAppend, Language, Listing, Record, Runner, Spec, Transform};
pub use api::{Delimited, FunctionReference, Table};
pub use api::{FileResolver, Resolved, Resolver};
pub use api::{Layout, LookupTable, TableError, TableLoader};
pub use diagnostic::{Diagnostic, Location, Severity};
pub use engine::Engine;
pub use remold_runtime::scan::{SyntaxError, SyntaxErrorKind};
pub use remold_runtime::{FaultKind, Limits, PADDING};
