//! The functions that are lowered to ops. Their parameters, as documented here, are what calls are checked against.

use remold_runtime::builtins::Documentation;

use crate::frontend::signature::documentation;

macro_rules! documented {
    ($language:literal: $($name:literal $parameters:tt $text:literal $($expression:literal => $result:literal),*;)*) => {
        &[$(documentation!($language, $name, $parameters, $text $(, $expression => $result)*)),*]
    };
}

pub(crate) const FUNCTIONS: &[Documentation] = documented! { "jmespath":
    "avg"("numbers") "The mean of an array of numbers; null if it is empty."
        "avg(`[1, 2]`)" => "1.5", "avg(`[]`)" => "null";
    "contains"("subject", "wanted")
        "Tells whether an array has an element equal to `wanted`, or a string has `wanted` in it."
        "contains(`[1, 2]`, `2.0`)" => "true", "contains('dock-12', '12')" => "true",
        "contains('dock-12', `12`)" => "false";
    "group_by"("array", "&key")
        "An object with, for each key, the array of the elements that have it, in the order first seen.
        A key must be a string; a null key drops the element."
        "group_by(`[[\"b\", 1], [\"a\", 2], [\"b\", 3], []]`, &[0])" => r#"{"b":[["b",1],["b",3]],"a":[["a",2]]}"#;
    "length"("subject") "The number of code points in a string, elements in an array or members in an object."
        "length('naïve')" => "5", "length(`[null]`)" => "1", "length(missing)" => "error";
    "lookup"("table", "key", "more...")
        "The rows of a [pipeline's table](../joins.md) that have this key, which has a value for each key column.
        Gives an array, or from a table that matches `one`, the row or null. `table` must be a constant string.";
    "map"("&each", "array") "Evaluates `each` on every element. Unlike a projection, it keeps null results."
        "map(&[0], `[[1], [], [3]]`)" => "[1,null,3]";
    "max_by"("array", "&key")
        "The first element with the greatest key; null if there are none. Keys must be all numbers or all strings."
        "max_by(['fig', 'plum', 'pear'], &length(@))" => r#""plum""#;
    "min_by"("array", "&key")
        "The first element with the least key; null if there are none. Keys must be all numbers or all strings."
        "min_by(['plum', 'fig', 'yam'], &length(@))" => r#""fig""#;
    "not_null"("first", "others...") "The first argument that is not null, or else null."
        "not_null(missing, '', 'x')" => r#""""#;
    "reverse"("subject") "The elements of an array, or the code points of a string, in reverse order."
        "reverse(`[1, 2]`)" => "[2,1]", "reverse('été!')" => r#""!été""#;
    "sort_by"("array", "&key")
        "The elements in the order of their keys, which must be all numbers or all strings. Ties keep their order."
        "sort_by(['plum', 'fig', 'pear'], &length(@))" => r#"["fig","plum","pear"]"#,
        "sort_by(`[{}]`, &rank)" => "error";
    "sum"("numbers") "The sum of an array of numbers; 0 if it is empty."
        "sum(`[1, 2.5]`)" => "3.5", "sum(['1'])" => "error";
    "to_array"("value") "An array as it is, and any other value as an array of one."
        "to_array(`1`)" => "[1]", "to_array(missing)" => "[null]";
    "type"("value") "One of `number`, `string`, `boolean`, `array`, `object` and `null`."
        "type(`1.5`)" => r#""number""#, "type(missing)" => r#""null""#;
};

pub(crate) const COLUMN_FUNCTIONS: &[Documentation] = documented! { "lat":
    "add"("left", "right") "As `+`, but null if either operand is null."
        "add(`2`, `3`)" => "5", "add(`2`, missing)" => "null";
    "subtract"("left", "right") "As `-`, but null if either operand is null."
        "subtract(`2`, `3`)" => "-1";
    "multiply"("left", "right") "As `*`, but null if either operand is null."
        "multiply(to_number('2.5E-1'), `6`)" => "1.5", "multiply('2', `3`)" => "error";
    "divide"("left", "right") "As `/`, but null if either operand is null."
        "divide(`3`, `2`)" => "1.5", "divide(`3`, `0`)" => "error";
    "concat"("first", "others...") "Joins strings as they are and other values as JSON text, skipping nulls."
        "concat('bay-', `7`, missing)" => r#""bay-7""#;
    "explode_outer"("array")
        "Makes a row for each element, repeating the other columns. Several exploded arrays advance together, the
        shorter padded with null. An empty array, or null, gives one row with null."
        "upper(explode_outer(['a']))" => r#""A""#, "explode_outer(`[]`)" => "null", "explode_outer('a')" => "error";
    "explode_array"("array") "Another name for [`explode_outer`](#explode_outer)."
        "explode_array(`[[1, 2]]`)" => "[1,2]";
};
