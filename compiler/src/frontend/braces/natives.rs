//! The functions that are lowered to ops, or to builtins that take other arguments than the user writes.

use remold_runtime::FaultKind;
use remold_runtime::builtins::Documentation;
use remold_runtime::builtins::braces::{strings, system};

use super::lower::{Lowering, Operand};
use crate::diagnostic::Problem;
use crate::frontend::signature::documentation;
use crate::ir::{Builder, Comparison, Id, Kinds, Operator};

/// Gets as many operands as the function's parameters allow.
pub(super) type Native = fn(&mut Lowering<'_>, &[Operand]) -> Result<Id, Problem>;

macro_rules! natives {
    ($(
        $(#[doc = $text:literal])*
        $(#[example($expression:literal => $result:literal)])*
        $name:ident $parameters:tt = $lower:expr;
    )*) => {
        pub(crate) const DOCUMENTATION: &[Documentation] = &[$(
            documentation!("braces", stringify!($name), $parameters, concat!($($text, "\n"),*) $(, $expression => $result)*)
        ),*];
        pub(super) const LOWERINGS: &[Native] = &[$($lower),*];
    };
}

natives! {
    /// Tells whether every condition holds.
    #[example(r#"AND(true, "true", null)"# => "false")]
    AND("condition...") = |this, all| Ok(this.logic(all, Builder::and));

    /// Tells whether any condition holds.
    #[example("OR(null, true)" => "true")]
    OR("condition...") = |this, all| Ok(this.logic(all, Builder::or));

    /// Tells whether an odd number of the conditions hold.
    #[example("XOR(true, true, true)" => "true")]
    XOR("condition...") = |this, all| Ok(this.logic(all, |ir, left, right| {
        let opposite = ir.not(right);
        ir.select(left, opposite, right)
    }));

    /// Tells whether `condition` does not hold.
    #[example("NOT(null)" => "true")]
    NOT("condition") = |this, all| {
        let condition = this.condition(all[0]);
        Ok(this.ir().not(condition))
    };

    /// `then` if `condition` holds, else `otherwise`. Both are evaluated, so an error in either fails the record.
    #[example(r#"IF(false, "in", ["out"])"# => r#"["out"]"#)]
    #[example("IF(true, 1, SIZE(null))" => "error")]
    IF("condition", "then", "otherwise") = |this, all| Ok(this.first_case(all[2], &all[..2]));

    /// The result after the first condition that holds, or `default`. More pairs may follow the first.
    #[example(r#"SWITCHCASE("none", false, "first", true, "second")"# => r#""second""#)]
    SWITCHCASE("default", "condition", "result...") = |this, all| Ok(this.first_case(all[0], &all[1..]));

    /// `fallback` if `value` is null or missing, else `value`.
    #[example("DEFAULT(message.missing, 3)" => "3")]
    #[example(r#"DEFAULT("", 3)"# => r#""""#)]
    DEFAULT("value", "fallback") = |this, all| Ok(this.ir().keep_or(all[0].value, !Kinds::NULLISH, all[1].value));

    /// The rows of a [pipeline's table](../joins.md) that have this key, which has a value for each key column.
    /// Gives an array, or from a table that matches `one`, the row or null. `table` must be a constant string.
    LOOKUP("table", "key...") = |this, all| {
        let arguments: Vec<_> = all.iter().map(|operand| operand.value).collect();
        this.session.tables.visible.lookup(&mut this.session.ir, &arguments, all[0].span)
    };

    /// Deep equality. Numbers compare by value, keys may come in any order, and different kinds are unequal.
    #[example("EQUALTO([2], [2.0])" => "true")]
    #[example(r#"EQUALTO("2", 2)"# => "false")]
    EQUALTO("left", "right") = |this, all| Ok(this.ir().equal_as_json(all[0].value, all[1].value));

    /// Compares numbers. Null is below every number.
    #[example(r#"LESSTHAN("9", 10)"# => "true")]
    LESSTHAN("left", "right") = |this, all| Ok(this.order(all, Comparison::Less, false));

    /// Compares numbers. Null is below every number, and equal to null.
    #[example("LESSTHANEQUAL(null, null)" => "true")]
    LESSTHANEQUAL("left", "right") = |this, all| Ok(this.order(all, Comparison::LessOrEqual, false));

    /// Compares numbers. Null is below every number.
    #[example("GREATERTHAN(-5, null)" => "true")]
    #[example(r#"GREATERTHAN("b", "a")"# => "error")]
    GREATERTHAN("left", "right") = |this, all| Ok(this.order(all, Comparison::Less, true));

    /// Compares numbers. Null is below every number, and equal to null.
    #[example("GREATERTHANEQUAL(3, 3.0)" => "true")]
    GREATERTHANEQUAL("left", "right") = |this, all| Ok(this.order(all, Comparison::LessOrEqual, true));

    /// Tells whether `value` is an object.
    #[example("ISOBJECT({})" => "true")]
    ISOBJECT("value") = |this, all| Ok(this.ir().is(all[0].value, Kinds::OBJECT));

    /// Tells whether `value` is an array.
    #[example("ISARRAY({})" => "false")]
    ISARRAY("value") = |this, all| Ok(this.ir().is(all[0].value, Kinds::ARRAY));

    /// Tells whether `value` is `true` or `false`.
    #[example("ISBOOLEAN(false)" => "true")]
    ISBOOLEAN("value") = |this, all| Ok(this.ir().is(all[0].value, Kinds::BOOLEAN));

    /// Tells whether `value` is a string.
    #[example(r#"ISSTRING("")"# => "true")]
    ISSTRING("value") = |this, all| Ok(this.ir().is(all[0].value, Kinds::STRING));

    /// Tells whether `value` is a number. A string of digits is not.
    #[example(r#"ISNUMBER("5")"# => "false")]
    ISNUMBER("value") = |this, all| Ok(this.ir().is(all[0].value, Kinds::NUMBER));

    /// Tells whether `value` is null or missing.
    #[example("ISNULL(message.missing)" => "true")]
    ISNULL("value") = |this, all| Ok(this.ir().is(all[0].value, Kinds::NULLISH));

    /// The sum of the arguments, as a double.
    #[example(r#"SUM(4, "5", 6)"# => "15.0")]
    #[example("SUM(4, null)" => "error")]
    SUM("number...") = |this, all| Ok(this.compute(Operator::Add, all));

    /// The difference, as a double.
    #[example("SUBTRACT(4, 6.5)" => "-2.5")]
    SUBTRACT("left", "right") = |this, all| Ok(this.compute(Operator::Subtract, all));

    /// The product of the arguments, as a double.
    #[example("MULTIPLY(5000, 4000)" => "2.0E7")]
    MULTIPLY("number...") = |this, all| Ok(this.compute(Operator::Multiply, all));

    /// The quotient, as a double.
    #[example("DIVIDE(9, 4)" => "2.25")]
    #[example("DIVIDE(9, 0)" => "error")]
    DIVIDE("dividend", "divisor") = |this, all| Ok(this.compute(Operator::Divide, all));

    /// `number` as a double.
    #[example(r#"TODOUBLE("08")"# => "8.0")]
    TODOUBLE("number") = |this, all| Ok(this.compute(Operator::Multiply, all));

    /// The greater number, as a double.
    #[example("MAX(3, 11)" => "11.0")]
    MAX("left", "right") = |this, all| Ok(this.extreme(all, true));

    /// The lesser number, as a double.
    #[example("MIN(3, 11)" => "3.0")]
    MIN("left", "right") = |this, all| Ok(this.extreme(all, false));

    /// `number` without its sign, as a double.
    #[example("ABS(-3)" => "3.0")]
    ABS("number") = |this, all| Ok(this.absolute(all[0]));

    /// The text of each argument, joined. Null adds nothing.
    #[example(r#"CONCAT("bay ", 4, null, [true])"# => r#""bay 4[true]""#)]
    CONCAT("value...") = |this, all| Ok(this.joined(all));

    /// Like `CONCAT`, with a space in place of each tab.
    #[example(r#"CONCATWITHOUTTAB("bay\t", 4)"# => r#""bay 4""#)]
    CONCATWITHOUTTAB("value...") = |this, all| {
        let text = this.joined(all);
        Ok(this.ir().call(&strings::TABS_TO_SPACES, &[text]))
    };

    /// The text of each value, with `separator` between them. An array is one value.
    #[example(r#"JOIN("/", "a", null, 3)"# => r#""a//3""#)]
    JOIN("separator", "value...") = |this, all| {
        let separator = Operand { value: this.text(all[0]), ..all[0] };
        let parts: Vec<_> = all[1..].iter().flat_map(|value| [separator, *value]).skip(1).collect();
        Ok(this.joined(&parts))
    };

    /// A string as it is, null as `""`, and anything else as its JSON text. Every string parameter is read in this way.
    #[example(r#"TOSTRING({"n": 1.50})"# => r#""{\"n\":1.50}""#)]
    TOSTRING("value") = |this, all| Ok(this.text(all[0]));

    /// Every match of `regex` in `text`. `flag` names one of Java's, such as `MULTILINE` or `CASE_INSENSITIVE`.
    #[example(r#"STRINGMATCHES("A1 b22", "[a-z]\d+", "CASE_INSENSITIVE")"# => r#"["A1","b22"]"#)]
    STRINGMATCHES("text", "regex", "[flag]") = |this, all| this.all_matches(all);

    /// Queries `value`, or the JSON in a string, in Jayway's dialect. A path of single members and indexes gives that
    /// value or null. One with a wildcard, list, slice, `..` or filter gives the array of matches. A final `length()`,
    /// `sum()`, `min()`, `max()`, `avg()` or `stddev()` applies to that result.
    #[example(r#"JSONPATH([{"n": 4}, {"n": 9}], "$[?(@.n > 5)].n")"# => "[9]")]
    #[example(r#"JSONPATH([{"n": 4}, {"n": 9}], "$..n.sum()")"# => "13.0")]
    #[example(r#"JSONPATH("{\"a b\": [7]}", "$['a b'][0]")"# => "7")]
    JSONPATH("value", "path") = |this, all| this.query(all[0], all[1]);

    /// The last element, or null.
    #[example("LASTELEMENT([5, 6, 7])" => "7")]
    #[example("LASTELEMENT(5)" => "error")]
    LASTELEMENT("array") = |this, all| {
        let is_array = this.ir().is(all[0].value, Kinds::ARRAY);
        this.ir().require(is_array, FaultKind::InvalidType, all[0].value, "expected an array, but found {kind}", None);
        Ok(this.element(all[0].value, -1))
    };

    /// An array's first element, or null if it has none. Anything else as it is.
    #[example("CARDINALITYONE([5, 6])" => "5")]
    CARDINALITYONE("value") = |this, all| {
        let first = this.element(all[0].value, 0);
        Ok(this.ir().keep_or(all[0].value, !Kinds::ARRAY, first))
    };

    /// An array as it is, null as `[]`, and anything else as an array of one.
    #[example("CARDINALITYMANY(5)" => "[5]")]
    #[example("CARDINALITYMANY(null)" => "[]")]
    CARDINALITYMANY("value") = |this, all| {
        let (value, ir) = (all[0].value, this.ir());
        let (is_null, none, one) = (ir.is(value, Kinds::NULLISH), ir.array(&[]), ir.array(&[value]));
        let wrapped = ir.select(is_null, none, one);
        Ok(this.ir().keep_or(value, Kinds::ARRAY, wrapped))
    };

    /// An object with no members.
    #[example("NEWEMPTYOBJECT()" => "{}")]
    NEWEMPTYOBJECT() = |this, _| Ok(this.ir().object([]));

    /// An array with no elements.
    #[example("NEWEMPTYARRAY()" => "[]")]
    NEWEMPTYARRAY() = |this, _| Ok(this.ir().array(&[]));

    /// Tells whether the directory that `--files-dir` names holds this file. The name must be relative and free of
    /// `..`, and a link that leads out of the directory counts as missing.
    FILEEXISTS("name") = |this, all| this.on_file(&system::FILE_EXISTS, all[0]);

    /// The size in bytes of a file that `FILEEXISTS` finds. A missing file is an error.
    FILESIZE("name") = |this, all| this.on_file(&system::FILE_SIZE, all[0]);
}
