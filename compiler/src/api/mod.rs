//! The public interface. No type of the IR or of a back end appears in it.

mod functions;
mod lookup;
mod resolver;
mod runner;
mod spec;
mod table;
mod transform;

pub use functions::FunctionReference;
pub(crate) use lookup::Declared;
pub use lookup::{Layout, LookupTable, TableError, TableLoader};
pub use resolver::{FileResolver, Resolved, Resolver};
pub use runner::{Context, Error, Record, Runner};
pub use spec::{JoltAppend, Language, Spec};
pub use table::{Delimited, Table};
pub use transform::{Compiler, Listing, Transform};
