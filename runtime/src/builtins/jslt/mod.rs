//! JSLT's functions, and the cases of its operators that are more than an op.
//!
//! Absent and null mean the same in JSLT. Where a null argument makes the result null, the front end skips the call.

pub mod collections;
pub mod numbers;
pub mod operators;
pub mod strings;
pub mod time;
pub mod url;
