//! Runs transforms that were compiled ahead of time, by `remold build` or by `remold::build` in a build script.
//!
//! Their code is part of the executable, so no compiler is linked and no page is ever both written and run.
//! [`precompiled!`](crate::precompiled!) finds one by its name.

#![warn(missing_docs)]

#[doc(hidden)]
#[allow(missing_docs)]
pub mod descriptor;

use std::sync::Arc;
use std::{fmt, slice};

use crate::abi::{Entry, Table};
use crate::scan::SyntaxError;
use crate::stack::{self, Deep};
use crate::{Context, Failure, FaultKind, Limits, Machine, State, memory};
use descriptor::{Descriptor, Site};

/// Loads the transform that was built under this name, as a `Result<Transform, LoadError>`.
///
/// ```ignore
/// let mut runner = remold_runtime::precompiled!(labels)?.runner();
/// ```
#[macro_export]
macro_rules! precompiled {
    ($name:ident) => {{
        // SAFETY: only remold's object files define symbols with this prefix.
        unsafe extern "C" {
            #[link_name = concat!("remold_spec_", stringify!($name))]
            safe static OBJECT: $crate::precompiled::Object;
        }
        $crate::precompiled::Transform::load(&OBJECT)
    }};
}

/// The one symbol that an object file exports. Its layout is the same in every version.
#[repr(C)]
pub struct Object {
    descriptor: *const u8,
    length: usize,
    entries: [Option<Entry>; 2],
}

// SAFETY: it points only at code and constants.
unsafe impl Sync for Object {}

/// Why this runtime cannot run an object file.
#[derive(Clone, Debug)]
pub struct LoadError(String);

impl fmt::Display for LoadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "cannot load the precompiled transform: {}", self.0)
    }
}

impl std::error::Error for LoadError {}

/// Why a record gave no output.
#[derive(Clone, Debug)]
pub enum Error {
    /// The record is not one valid JSON value.
    Malformed(SyntaxError),
    /// The spec failed on it.
    Failed {
        /// The class of the cause.
        kind: FaultKind,
        /// The cause.
        message: String,
        /// The name of the spec.
        spec: String,
        /// In the spec, from 1.
        line: usize,
        /// In characters, from 1.
        column: usize,
    },
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Malformed(error) => write!(f, "malformed JSON at byte {}: {error}", error.offset),
            Self::Failed { message, spec, line, column, .. } => {
                write!(f, "{spec}:{line}:{column}: {message}")
            }
        }
    }
}

impl std::error::Error for Error {}

/// A loaded transform: immutable, cheap to clone, and shared between threads.
#[derive(Clone)]
pub struct Transform(Arc<Deep<Linked>>);

struct Linked {
    limits: Limits,
    tables: Vec<String>,
    /// Each runs the records that fail a guard of the one before.
    programs: Vec<(Entry, Table, usize, Vec<Site>)>,
}

impl Transform {
    /// Prepares the constants and patterns. Do it once.
    pub fn load(object: &'static Object) -> Result<Self, LoadError> {
        memory::catch(|| stack::deep(|| Self::link(object))).map_err(|_| LoadError(memory::REFUSED.into()))?
    }

    fn link(object: &'static Object) -> Result<Self, LoadError> {
        // SAFETY: an `Object` comes only from an object file, which holds these bytes too.
        let bytes = unsafe { slice::from_raw_parts(object.descriptor, object.length) };
        let Descriptor { limits, tables, programs } = Descriptor::read(bytes).map_err(LoadError)?;
        let programs = object.entries.into_iter().flatten().zip(programs);
        let programs = programs
            .map(|(entry, program)| (entry, Table::load(program.links), program.frame_bytes, program.sites));
        Ok(Self(Arc::new(Deep::new(Linked { limits, tables, programs: programs.collect() }))))
    }

    /// The names of a LAT pipeline's tables, which [`Runner::outputs`] numbers in this order.
    pub fn tables(&self) -> &[String] {
        &self.0.tables
    }

    /// The state for one thread to run this transform, within the limits that it was built with.
    pub fn runner(&self) -> Runner {
        Runner { machine: Machine::new(self.0.limits), transform: self.clone(), context: None }
    }
}

/// Runs a transform on one thread. It keeps its memory from record to record, so once warm it allocates nothing.
pub struct Runner {
    machine: Machine,
    transform: Transform,
    context: Option<Context>,
}

impl Runner {
    /// Applies to all later records.
    pub fn set_context(&mut self, context: Option<Context>) {
        self.context = context;
    }

    /// Transforms one JSON value, and appends the result to `out` as compact JSON. If the transform gives several
    /// documents, newlines separate them. On error `out` is as it was.
    #[inline]
    pub fn run(&mut self, record: &[u8], out: &mut Vec<u8>) -> Result<(), Error> {
        let (start, context) = (out.len(), self.context.as_ref());
        let mut loaded = self.machine.load(record, 0..record.len()).map_err(Error::Malformed)?;
        for (entry, table, frame_bytes, sites) in &self.transform.0.programs {
            let program = |state: &mut State| {
                // SAFETY: this is the table that the code was generated for, and loading checked the state's layout.
                stack::with_frames(*frame_bytes, || unsafe { entry(state, table.as_ptr()) })
            };
            match loaded.run(context.map(Context::document), out, program) {
                Ok(()) => {
                    out.truncate(start.max(out.len().saturating_sub(1)));
                    return Ok(());
                }
                Err(Failure::Guard) => {}
                Err(Failure::Fault { fault, site }) => {
                    let (spec, line, column, is_public) = sites[(site as usize).min(sites.len() - 1)].clone();
                    let is_shown = is_public || !context.is_some_and(Context::has_secrets);
                    let fault = if is_shown { fault } else { fault.redacted() };
                    return Err(Error::Failed {
                        kind: fault.kind(),
                        message: fault.message().into(),
                        spec,
                        line,
                        column,
                    });
                }
            }
        }
        unreachable!("the last program has no guards")
    }

    /// For a transform with several outputs: the one that each document of the last record went to.
    pub fn outputs(&self) -> &[u32] {
        self.machine.outputs()
    }
}
