//! The numbers that both halves of the binding give to kinds of values. `remold.Tag` explains them.

pub const NULL: u32 = 0;
pub const BOOLEAN: u32 = 1;
pub const INTEGER: u32 = 2;
pub const DOUBLE: u32 = 3;
pub const NUMBER: u32 = 4;
pub const STRING: u32 = 5;
pub const ARRAY: u32 = 6;
pub const OBJECT: u32 = 7;
pub const ABSENT: u32 = 8;
pub const DOCUMENT: u32 = 9;
pub const NAMED: u32 = 16;
