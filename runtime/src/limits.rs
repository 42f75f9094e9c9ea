//! What one record may cost, and how large a spec may be.

/// Bounds on the work for one record. Past one, that record fails and the next starts afresh.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Limits {
    /// Bytes of one input record, at most [`Limits::MAX_BYTES`].
    pub record_bytes: usize,
    /// Bytes of intermediate values, and separately of output, at most [`Limits::MAX_BYTES`].
    pub memory_bytes: usize,
    /// Loop iterations, calls, visits of values, and work on long strings and regexes.
    pub steps: u64,
    /// Bytes of one spec, at most [`Limits::MAX_BYTES`]. A larger one does not compile.
    pub spec_bytes: usize,
}

impl Limits {
    /// How deep arrays and objects may nest, and functions may call one another.
    pub const DEPTH: usize = 1000;
    /// How many nulls a write at an index may put before its value.
    pub const GAP: usize = 10_000_000;
    /// Lengths are 32 bits wide.
    pub const MAX_BYTES: usize = 2 << 30;
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            record_bytes: 1 << 30,
            memory_bytes: Self::MAX_BYTES,
            steps: 1_000_000_000,
            spec_bytes: 16 << 20,
        }
    }
}
