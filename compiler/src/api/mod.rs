//! The public interface. No type of the IR or of a back end appears in it.

mod ahead;
mod functions;
mod lookup;
mod reads;
mod resolver;
mod runner;
mod shape;
mod spec;
mod table;
mod trace;
mod tracer;
mod transform;
mod tree;
mod user;
mod values;

pub use ahead::{BuildError, ObjectFile, build};
pub use functions::FunctionReference;
pub(crate) use lookup::Declared;
pub use lookup::{Layout, LookupTable, TableError, TableLoader};
pub use reads::Reads;
pub use resolver::{FileResolver, Resolved, Resolver};
pub use runner::{Error, Record, Runner};
pub use spec::{JoltAppend, Language, Spec};
pub use table::{Delimited, Table};
pub use trace::{DroppedWrite, LevelReference, Place, Trace, TracedRule, TracedStep};
pub use tracer::Tracer;
pub use transform::{Compiler, Listing, Transform};
pub use tree::{MakeTree, Name, Tree, TreeError, View};
pub use user::{Function, FunctionError, NameError};
pub use values::ValueError;
