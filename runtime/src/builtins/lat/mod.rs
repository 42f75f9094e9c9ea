//! What column maps and LAT pipelines add to JMESPath. The front end gives null for a null first argument.

pub mod cells;
pub mod geometry;
pub mod timestamps;
