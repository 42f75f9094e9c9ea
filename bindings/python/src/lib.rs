//! The native half of the Python package, `remold._native`.
//!
//! It holds what runs for each record. What runs once, such as finding a spec's language or pickling, is in Python.

mod batch;
mod compile;
mod context;
mod errors;
mod functions;
mod keys;
mod objects;
mod program;
mod text;
mod worker;

use pyo3::prelude::*;

/// Compiling makes many small allocations, and a first `jmespath.search` is mostly compiling.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[pymodule(gil_used = true)]
mod _native {
    use std::collections::BTreeMap;

    use pyo3::prelude::*;
    use remold::{Language, Limits};

    #[pymodule_export]
    use crate::{context::Context, program::Program};

    /// The language that a name such as `orders.jolt.json` tells.
    #[pyfunction]
    fn language_of_file(name: &str) -> Option<&'static str> {
        Language::of_file(name).map(Language::name)
    }

    #[pymodule_init]
    fn add_constants(module: &Bound<'_, PyModule>) -> PyResult<()> {
        let Limits { record_bytes, memory_bytes, steps, spec_bytes, .. } = Limits::default();
        let limits = [
            ("record_bytes", record_bytes as u64),
            ("memory_bytes", memory_bytes as u64),
            ("steps", steps),
            ("spec_bytes", spec_bytes as u64),
        ];
        module.add("DEFAULT_LIMITS", BTreeMap::from(limits))?;
        module.add("MOST_BYTES", Limits::MAX_BYTES)?;
        module.add("VERSION", env!("CARGO_PKG_VERSION"))
    }
}
