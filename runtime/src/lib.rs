//! Everything a compiled program needs while it runs: values, memory, the JSON scanner and writer, and builtins.
//!
//! This crate knows no spec syntax and no code generator. Its interface serves the `remold` crate and changes
//! with it; applications depend on `remold`, or use only [`mod@precompiled`] and the types that it names.

pub mod abi;
mod arena;
pub mod builtins;
mod compare;
mod constant;
mod context;
mod delivery;
mod document;
mod draft;
mod fault;
mod heap;
mod input;
mod limits;
mod machine;
pub mod memory;
pub mod number;
mod object;
pub mod pattern;
pub mod precompiled;
mod runs;
pub mod scan;
pub mod stack;
pub mod table;
mod text;
mod text_builder;
mod value;
mod wide;
mod writer;

pub use compare::Comparison;
pub use constant::Constant;
pub use context::{Context, SECRET_SCOPE};
pub use document::Document;
pub use draft::{ArrayBuilder, ObjectBuilder, WriteMode};
pub use fault::{Fault, FaultKind};
pub use heap::{Heap, Json};
pub use limits::Limits;
pub use machine::{Environment, Failure, Loaded, Machine, State, Status};
pub use number::Number;
pub use object::Member;
pub use text_builder::TextBuilder;
pub use value::{Kinds, Tag, Value};
pub use writer::{Bookmark, quote};

/// Readable bytes after every buffer that is read in wide words.
pub const PADDING: usize = 64;
