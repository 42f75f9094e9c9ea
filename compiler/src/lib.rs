//! Compiles JSON transformation specs to native code.
//!
//! Compile a spec once into a [`Transform`], then give each thread a [`Runner`]. A warm runner allocates nothing, and
//! dropping the last clone of a transform frees its machine code.
//!
//! ```
//! use remold::{Language, Transform};
//!
//! let spec = r#"[{"operation": "shift", "spec": {"ship": {"name": "vessel"}}}]"#;
//! let mut runner = Transform::compile(Language::Jolt, spec)?.runner();
//! let mut out = Vec::new();
//! runner.run(br#"{"ship": {"name": "Tern", "tons": 90}}"#, &mut out)?;
//! assert_eq!(out, br#"{"vessel":"Tern"}"#);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! | To | Use |
//! |---|---|
//! | Transform bytes, or a batch of lines | [`Runner::run`], [`Runner::run_batch`] |
//! | Transform a `serde_json::Value`, or your own types | [`Runner::run_value`], [`Runner::run_value_into`], [`Runner::run_typed`] |
//! | Scan once and run several transforms | [`Runner::load`], [`Record::run_with`] |
//! | Pass values beside the record | [`Runner::set_context`], [`Record::with_context`] |
//! | Fuse a chain of specs in any languages | [`Compiler::compile`] |
//! | Call your own code from a spec | [`Compiler::function`] |
//! | See what each step and rule does | [`Compiler::trace`] |
//! | Compile at build time | [`build`], [`Transform::to_object`] |
//!
//! # Errors and limits
//!
//! A spec that does not compile gives a [`Diagnostic`]. A record that fails gives an [`Error`] with a kind and a
//! place, and leaves the runner ready for the next. [`Limits`] bound what one record may cost.
//!
//! ```
//! use remold::{Compiler, Error, FaultKind, Language, Limits, Spec};
//!
//! let mut limits = Limits::default();
//! limits.steps = 10_000;
//! let spec = Spec::new(Language::JmesPath, "{total: sum(weights)}").named("cargo.jmespath");
//! let mut runner = Compiler::new().limits(limits).compile(&[spec])?.runner();
//! let Err(Error::Failed { kind, diagnostic }) = runner.run(br#"{"weights": "n/a"}"#, &mut Vec::new()) else {
//!     unreachable!()
//! };
//! assert_eq!(kind, FaultKind::InvalidType);
//! assert_eq!((diagnostic.location().spec, diagnostic.location().line), ("cargo.jmespath", 1));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![warn(missing_docs)]
#![deny(unsafe_code)]
mod api;
#[allow(unsafe_code, reason = "it owns and calls machine code")]
mod codegen;
mod diagnostic;
mod engine;
mod frames;
mod frontend;
#[allow(unsafe_code, reason = "its registers outlive a record")]
mod interp;
mod ir;
mod opt;
mod secrecy;

pub use api::{BuildError, ObjectFile, build};
pub use api::{Compiler, Error, JoltAppend, Language, Listing, Record, Runner, Spec, Transform};
pub use api::{Delimited, FunctionReference, Table};
pub use api::{DroppedWrite, LevelReference, Place, Trace, TracedRule, TracedStep, Tracer};
pub use api::{FileResolver, Resolved, Resolver};
pub use api::{Function, FunctionError, NameError, ValueError};
pub use api::{Layout, LookupTable, TableError, TableLoader};
pub use api::{MakeTree, Name, Reads, Tree, TreeError, View};
pub use diagnostic::{Diagnostic, Location, Severity};
pub use engine::Engine;
/// For hosts that must not abort when the system is out of memory.
pub mod memory {
    pub use remold_runtime::memory::{REFUSED, is_available};
}
pub use remold_runtime::scan::{SyntaxError, SyntaxErrorKind};
pub use remold_runtime::{Context, FaultKind, Limits, PADDING};
