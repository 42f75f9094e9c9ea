//! What the languages that grew up on the JVM have in common: Java's patterns as arguments, and its view of strings.

mod patterns;
mod replacer;
mod strings;

pub use replacer::Replacer;
pub use strings::{compare_utf16, slice_utf16, trim, utf16_length};
