//! The description of a builtin, and the macro that derives it from a Rust function.

use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::panic::{AssertUnwindSafe, catch_unwind};

use super::{Count, Requirement};
use crate::memory::Shortage;
use crate::{Fault, FaultKind, Heap, Kinds, Value};

/// What generated code calls. A failure is left in the heap, and the result is then [`Tag::Failed`](crate::Tag).
pub type NativeEntry = for<'a> unsafe extern "C" fn(&'a Heap, *const Value<'a>, usize) -> Value<'a>;

type Body = for<'a> fn(&'a Heap, &[Value<'a>]) -> Result<Value<'a>, Fault>;

pub struct Builtin {
    pub symbol: &'static str,
    pub documentation: Documentation,
    pub parameters: &'static [Requirement],
    pub returns: Kinds,
    /// Whether it can fail on arguments of the right kinds, other than by running out of a budget.
    pub fallible: bool,
    pub effect: Effect,
    /// A first argument of these kinds is the result, so no call is needed.
    pub keeps: Kinds,
    /// Set if all it does is order the members of every object in its argument, at every depth, in this way.
    pub member_order: Option<fn(&str, &str) -> Ordering>,
    pub(crate) body: Body,
    pub native: NativeEntry,
}

/// What a language's reference page says of a function.
#[derive(Clone, Copy)]
pub struct Documentation {
    /// Pairs of a language and the function's name there.
    pub names: &'static [(&'static str, &'static str)],
    pub parameters: &'static [&'static str],
    pub text: &'static str,
    pub examples: &'static [Example],
}

#[derive(Clone, Copy)]
pub struct Example {
    pub language: &'static str,
    pub expression: &'static str,
    /// JSON text, `absent` or `error`.
    pub result: &'static str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    /// The result depends on the arguments alone.
    Pure,
    /// Reads the clock, randomness or files: each call counts, but an extra one does no harm.
    Varying,
    /// Runs the application's code: each call is made exactly once.
    External,
}

impl Builtin {
    pub fn call<'a>(&self, heap: &'a Heap, arguments: &[Value<'a>]) -> Result<Value<'a>, Fault> {
        heap.catching(|| (self.body)(heap, arguments))?
    }

    /// The least and the most arguments.
    pub fn arity(&self) -> (usize, Option<usize>) {
        let count = |wanted| self.parameters.iter().filter(|parameter| parameter.count == wanted).count();
        (count(Count::One), (count(Count::Rest) == 0).then_some(self.parameters.len()))
    }

    /// Fails only by running out of a budget.
    pub const fn total(self) -> Self {
        Self { fallible: false, ..self }
    }

    pub const fn varying(self) -> Self {
        Self { effect: Effect::Varying, ..self }
    }

    pub const fn external(self) -> Self {
        Self { effect: Effect::External, ..self }
    }

    /// Narrows what the return type promises. Every call checks it.
    pub const fn returning(self, returns: Kinds) -> Self {
        Self { returns, ..self }
    }

    pub const fn keeping(self, keeps: Kinds) -> Self {
        Self { keeps, ..self }
    }

    pub const fn ordering_members(self, order: fn(&str, &str) -> Ordering) -> Self {
        Self { member_order: Some(order), ..self }
    }
}

impl PartialEq for Builtin {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Eq for Builtin {}

impl Hash for Builtin {
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::ptr::hash(self, state);
    }
}

impl fmt::Debug for Builtin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.symbol)
    }
}

/// Runs Rust code for generated code, which must never be unwound.
#[inline(always)]
pub(crate) fn enter<'a>(heap: &'a Heap, body: impl FnOnce() -> Result<Value<'a>, Fault>) -> Value<'a> {
    let fault = match catch_unwind(AssertUnwindSafe(body)) {
        Ok(Ok(value)) => return value,
        Ok(Err(fault)) => fault,
        Err(payload) if let Some(shortage) = Shortage::of(&*payload) => heap.run_short(shortage),
        Err(_) => Fault::new(FaultKind::Internal, "a builtin panicked, which is a bug in remold"),
    };
    heap.fault.set(Some(fault));
    Value::FAILED
}

/// Defines a module's builtins: for each, the Rust function, a [`Builtin`] named in upper case, and an entry in `ALL`.
///
/// ```text
/// builtins! {
///     /// Tells whether `text` begins with `prefix`.
///     #[name(jmespath = "starts_with", jslt = "starts-with")]
///     #[example(jmespath, "starts_with('HFD-01', 'HFD')" => "true")]
///     #[is(total)]
///     fn starts_with(_heap, text: &'a str, prefix: &'a str) -> bool { text.starts_with(prefix) }
/// }
/// ```
///
/// The attributes are optional and come in this order; `is` lists methods of [`Builtin`]. Parameters implement
/// [`Parameter`](super::Parameter) and the result [`Outcome`](super::Outcome), with `'a` as the record's lifetime.
macro_rules! builtins {
    ($(
        $(#[doc = $text:literal])*
        $(#[name($($language:ident = $name:literal),+)])?
        $(#[example($example_language:ident, $expression:literal => $result:literal)])*
        $(#[is($($property:ident $(($argument:expr))?),+)])?
        fn $function:ident($heap:ident $(, $parameter:ident: $type:ty)* $(,)?) -> $outcome:ty $body:block
    )*) => { pastey::paste! {
        pub const ALL: &[&$crate::builtins::Builtin] = &[$(&[<$function:upper>]),*];
        $(
            $(#[doc = $text])*
            #[inline]
            #[allow(clippy::needless_lifetimes, clippy::too_many_arguments, reason = "the language fixes the signature")]
            pub(crate) fn $function<'a>($heap: &'a $crate::Heap $(, $parameter: $type)*) -> $outcome $body

            $(#[doc = $text])*
            pub static [<$function:upper>]: $crate::builtins::Builtin = {
                use $crate::builtins::{Builtin, Documentation, Effect, Outcome};
                use $crate::{Fault, Heap, Kinds, Value};

                #[inline(always)]
                fn body<'a>(heap: &'a Heap, _arguments: &[Value<'a>]) -> Result<Value<'a>, Fault> {
                    let mut _positions = 0..;
                    let outcome = $function(heap $(, {
                        let position = _positions.next().unwrap_or_default();
                        <$type as $crate::builtins::Parameter>::take(heap, _arguments, position)?
                    })*);
                    let value = outcome.into_value(heap)?;
                    heap.charge(0)?;
                    // Generated code relies on the declared kinds.
                    assert!(value.is([<$function:upper>].returns));
                    Ok(value)
                }

                unsafe extern "C" fn native<'a>(heap: &'a Heap, start: *const Value<'a>, count: usize) -> Value<'a> {
                    // SAFETY: generated code passes `count` values.
                    $crate::builtins::enter(heap, || body(heap, unsafe { std::slice::from_raw_parts(start, count) }))
                }

                #[allow(clippy::extra_unused_lifetimes, reason = "the types may name it")]
                const fn describe<'a>() -> Builtin {
                    Builtin {
                        symbol: concat!(module_path!(), "::", stringify!($function)),
                        documentation: Documentation {
                            names: &[$($((stringify!($language), $name)),+)?],
                            parameters: &[$(stringify!($parameter)),*],
                            text: concat!($($text, "\n"),*),
                            examples: &[$($crate::builtins::Example {
                                language: stringify!($example_language),
                                expression: $expression,
                                result: $result,
                            }),*],
                        },
                        parameters: const { &[$(<$type as $crate::builtins::Parameter>::REQUIREMENT),*] },
                        returns: <$outcome as Outcome>::KINDS,
                        fallible: <$outcome as Outcome>::FALLIBLE,
                        effect: Effect::Pure,
                        keeps: Kinds::NONE,
                        member_order: None,
                        body,
                        native,
                    }
                }
                describe()$($(.$property($($argument)?))+)?
            };
        )*
    }};
}
