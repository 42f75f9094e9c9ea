//! The built-in functions that are lowered to ops, each with its reference text.

use remold_runtime::FaultKind;
use remold_runtime::builtins::Documentation;
use remold_runtime::builtins::braces::system::UUID;
use remold_runtime::builtins::collections::VALUES;
use remold_runtime::builtins::jslt::{collections, strings};

use super::Function;
use crate::frontend::jslt::lower::{Lowered, Lowering};
use crate::frontend::jslt::operators::ordered;
use crate::frontend::jslt::scope::Current;
use crate::frontend::jslt::syntax::Expression;
use crate::frontend::signature::documentation;
use crate::ir::{Comparison, Constant, Control, Id, Kinds, WriteMode};

macro_rules! functions {
    ($(
        $(#[doc = $text:literal])+
        $(#[example($expression:literal => $result:literal)])*
        $name:literal $parameters:tt = $lower:expr;
    )*) => {
        pub(super) static FUNCTIONS: &[Function] =
            &[$(Function::Ops(&documentation!("jslt", $name, $parameters, concat!($($text, "\n"),+)), $lower)),*];
        pub(crate) const LOWERED: &[Documentation] =
            &[$(documentation!("jslt", $name, $parameters, concat!($($text, "\n"),+) $(, $expression => $result)*)),*];
    };
}

functions! {
    /// Tells whether every element of `array` counts as true.
    #[example(r#"[all([1, "a"]), all([1, ""]), all([])]"# => "[true,false,true]")]
    "all"("array") = |this, arguments| quantified(this, &arguments[0], Id::TRUE);

    /// Tells whether some element of `array` counts as true.
    #[example("[any([0, 1]), any([])]" => "[true,false]")]
    "any"("array") = |this, arguments| quantified(this, &arguments[0], Id::FALSE);

    /// False for `false`, null, zero, `""`, `[]` and `{}`, and true for anything else.
    #[example(r#"[boolean("0"), boolean(0.0), boolean(null)]"# => "[true,false,false]")]
    "boolean"("value") = |this, arguments| this.condition(&arguments[0]);

    /// Fails the record with this message.
    #[example(r#"error("no lines")"# => "error")]
    "error"("message") = error;

    /// The first argument that is not null, `[]` or `{}`, or else null. Later ones are not evaluated.
    #[example(r#"fallback(null, [], "", error("unreached"))"# => r#""""#)]
    "fallback"("first", "others...") = fallback;

    /// The member with a computed key. `default` stands in for a missing key, but not for a null value.
    /// Null if `object` or `key` is null.
    #[example(r#"get-key({"7": "July"}, 3 + 4)"# => r#""July""#)]
    #[example(r#"get-key({}, "a", 0)"# => "0")]
    "get-key"("object", "key", "[default]") = get_key;

    /// Tells whether `value` is an array.
    #[example("is-array([])" => "true")]
    "is-array"("value") = |this, arguments| is(this, &arguments[0], Kinds::ARRAY);

    /// Tells whether `value` is `true` or `false`.
    #[example("is-boolean(null)" => "false")]
    "is-boolean"("value") = |this, arguments| is(this, &arguments[0], Kinds::BOOLEAN);

    /// Tells whether `value` is a number.
    #[example(r#"is-number("7")"# => "false")]
    "is-number"("value") = |this, arguments| is(this, &arguments[0], Kinds::NUMBER);

    /// Tells whether `value` is an object.
    #[example("is-object({})" => "true")]
    "is-object"("value") = |this, arguments| is(this, &arguments[0], Kinds::OBJECT);

    /// Tells whether `value` is a string.
    #[example(r#"is-string("")"# => "true")]
    "is-string"("value") = |this, arguments| is(this, &arguments[0], Kinds::STRING);

    /// The rows of a [pipeline's table](../joins.md) that have this key, which has a value for each key column.
    /// Gives an array, or from a table that matches `one`, the row or null. `table` must be a constant string.
    "lookup"("table", "key...") = |this, arguments| {
        let values = this.expressions(arguments)?;
        this.program.tables.lookup(this.ir, &values, arguments[0].span)
    };

    /// The greater of two numbers or two strings. Null if either is null.
    #[example("[max(2, 10), max(2, null)]" => "[10,null]")]
    "max"("first", "second") = |this, arguments| extreme(this, arguments, [1, 0]);

    /// The lesser of two numbers or two strings. Null if either is null.
    #[example(r#"min("2", "10")"# => r#""10""#)]
    "min"("first", "second") = |this, arguments| extreme(this, arguments, [0, 1]);

    /// The opposite of [`boolean`](#boolean).
    #[example("not([])" => "true")]
    "not"("value") = |this, arguments| this.condition(&arguments[0]).map(|holds| this.ir.not(holds));

    /// The number of an array's elements, an object's members or a string's UTF-16 units.
    #[example(r#"[size([1, 2]), size("a😀")]"# => "[2,3]")]
    "size"("sequence") = size;

    /// With no arguments, a random version 4 UUID. With two integers, the version 1 UUID of those halves; one
    /// null counts as 0, and two give the nil UUID.
    #[example("uuid()[14]" => r#""4""#)]
    #[example("uuid(4660, 255)" => r#""00000000-0000-1123-8000-0000000000ff""#)]
    "uuid"("[high", "low]") = uuid;
}

pub(super) static GROUP_BY: Function =
    Function::Ops(&documentation!("jslt", "group-by", ("sequence", "key", "value"), ""), group_by);

fn is(this: &mut Lowering, value: &Expression, kinds: Kinds) -> Lowered {
    this.expression(value).map(|value| this.ir.is(value, kinds))
}

fn quantified(this: &mut Lowering, argument: &Expression, if_empty: Id) -> Lowered {
    let array = this.expression(argument)?;
    this.unless_null(&[array], Id::ABSENT, |this| {
        let is_array = this.ir.is(array, Kinds::ARRAY);
        this.require_at(
            argument,
            is_array,
            FaultKind::InvalidType,
            array,
            "expected an array, but found {kind}",
        );
        let answer = this.for_each(array, &[if_empty], |this, _, element, so_far| {
            let holds = this.truth(element);
            Ok(vec![if if_empty == Id::TRUE {
                this.ir.and(so_far[0], holds)
            } else {
                this.ir.or(so_far[0], holds)
            }])
        })?;
        Ok(answer[0])
    })
}

fn error(this: &mut Lowering, arguments: &[Expression]) -> Lowered {
    let message = this.expression(&arguments[0])?;
    let message = this.text(message);
    this.ir.fail(FaultKind::InvalidValue, message, "{text}", None);
    Ok(Id::ABSENT)
}

fn fallback(this: &mut Lowering, arguments: &[Expression]) -> Lowered {
    let candidate =
        |this: &mut Lowering, argument| this.expression(argument).map(|value| this.filtered(value));
    let first = candidate(this, &arguments[0])?;
    arguments[1..].iter().try_fold(first, |found, next| this.or_else(found, |this| candidate(this, next)))
}

fn get_key(this: &mut Lowering, arguments: &[Expression]) -> Lowered {
    let values = this.expressions(arguments)?;
    this.unless_null(&values[..2], Id::ABSENT, |this| {
        let is_object = this.ir.is(values[0], Kinds::OBJECT);
        let message = "expected an object, but found {kind}";
        this.require_at(&arguments[0], is_object, FaultKind::InvalidType, values[0], message);
        let key = this.text(values[1]);
        let member = this.ir.member(values[0], key);
        Ok(values.get(2).map_or(member, |default| this.ir.keep(member, Kinds::PRESENT, *default)))
    })
}

/// The first argument if the one at `lower` is below the one at `higher`, else the second.
fn extreme(this: &mut Lowering, arguments: &[Expression], [lower, higher]: [usize; 2]) -> Lowered {
    let values = this.expressions(arguments)?;
    this.unless_null(&values, Id::ABSENT, |this| {
        let first_wins = ordered(this.ir, Comparison::Less, values[lower], values[higher])?;
        Ok(this.ir.select(first_wins, values[0], values[1]))
    })
}

fn size(this: &mut Lowering, arguments: &[Expression]) -> Lowered {
    let value = this.expression(&arguments[0])?;
    let count = this.ir.count(value);
    this.or_else(count, |this| Ok(this.ir.call(&collections::SIZE_OF_SCALAR, &[value])))
}

fn uuid(this: &mut Lowering, arguments: &[Expression]) -> Lowered {
    let halves = this.expressions(arguments)?;
    Ok(this.ir.call(if halves.is_empty() { &UUID } else { &strings::UUID_OF_HALVES }, &halves))
}

/// `[{"key": key, "values": [value, ...]}, ...]`, in the order in which the keys first appear.
fn group_by(this: &mut Lowering, arguments: &[Expression]) -> Lowered {
    let items = this.items(&arguments[0])?;
    let [none, key_name, values_name] =
        [Constant::empty_object(), "key".into(), "values".into()].map(|constant| this.ir.constant(constant));
    this.unless_null(&[items], Id::ABSENT, |this| {
        let groups = this.for_each(items, &[none], |this, _, item, groups| {
            let mut of_item = |argument| {
                this.with_current(Current::Value(item), |this| {
                    this.expression(argument).map(|it| this.ir.or_null(it))
                })
            };
            let (key, value) = (of_item(&arguments[1])?, of_item(&arguments[2])?);
            let group = this.ir.call(&strings::CANONICAL_TEXT, &[key]);
            let groups = this.ir.write(groups[0], &[group, key_name], WriteMode::Fill, key);
            Ok(vec![this.ir.write(groups, &[group, values_name, Id::APPEND], WriteMode::Set, value)])
        })?;
        let groups = this.ir.seal(groups[0]);
        Ok(this.ir.call(&VALUES, &[groups]))
    })
}
