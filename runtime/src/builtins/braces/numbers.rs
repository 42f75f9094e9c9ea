//! Mathematics beyond the IR's arithmetic, and conversions between numbers and text.

use super::coercion::{Condition, DOUBLE, NOT_FINITE, Real, Text, Whole, about, finite, number, truncated};
use crate::builtins::strings::NEW_STRING;
use crate::builtins::{Pattern, PatternRef};
use crate::pattern::Locale;
use crate::pattern::decimal::DecimalPattern;
use crate::{Fault, Number, Value};

/// ISO 639-1.
const LANGUAGES: &str = "aa ab ae af ak am an ar as av ay az ba be bg bi bm bn bo br bs ca ce ch co cr cs cu cv cy \
    da de dv dz ee el en eo es et eu fa ff fi fj fo fr fy ga gd gl gn gu gv ha he hi ho hr ht hu hy hz ia id ie ig \
    ii ik io is it iu ja jv ka kg ki kj kk kl km kn ko kr ks ku kv kw ky la lb lg li ln lo lt lu lv mg mh mi mk ml \
    mn mr ms mt my na nb nd ne ng nl nn no nr nv ny oc oj om or os pa pi pl ps pt qu rm rn ro ru rw sa sc sd se sg \
    si sk sl sm sn so sq sr ss st su sv sw ta te tg th ti tk tl tn to tr ts tt tw ty ug uk ur uz ve vi vo wa wo xh \
    yi yo za zh zu";

/// As in Java, a tag that names no language, such as `us-EN`, stands for the default. A real locale that remold lacks
/// is an error, since the default would misread its numbers.
pub struct TaggedLocale(Locale);

impl Pattern for TaggedLocale {
    fn prepare(tag: &str) -> Result<Self, Fault> {
        let language = tag.split(['-', '_']).next().unwrap_or(tag);
        let is_real = LANGUAGES.split(' ').any(|known| known.eq_ignore_ascii_case(language));
        Ok(Self(if is_real { Locale::new(tag)? } else { Locale::default() }))
    }
}

pub(super) type LocaleTag<'a> = Option<PatternRef<'a, TaggedLocale>>;

#[inline]
pub(super) fn locale_of(tag: LocaleTag<'_>) -> Locale {
    tag.map_or_else(Locale::default, |tagged| tagged.0)
}

builtins! {
    /// `base` raised to `exponent`, as a double.
    #[name(braces = "POW")]
    #[example(braces, "POW(2, 10)" => "1024.0")]
    #[is(returning(DOUBLE))]
    fn power(_heap, base: Real, exponent: Real) -> Result<Value<'a>, Fault> {
        finite(base.0.powf(exponent.0))
    }

    /// The square root, as a double.
    #[name(braces = "SQRT")]
    #[example(braces, "SQRT(6.25)" => "2.5")]
    #[example(braces, "SQRT(-1)" => "error")]
    #[is(returning(DOUBLE))]
    fn square_root(_heap, number: Real) -> Result<Value<'a>, Fault> {
        finite(number.0.sqrt())
    }

    /// The logarithm of `number` to `base`, as a double.
    #[name(braces = "LOG")]
    #[example(braces, "LOG(16, 4)" => "2.0")]
    #[is(returning(DOUBLE))]
    fn logarithm(_heap, number: Real, base: Real) -> Result<Value<'a>, Fault> {
        finite(number.0.ln() / base.0.ln())
    }

    /// The remainder, as a double with the sign of `dividend`.
    #[name(braces = "MOD")]
    #[example(braces, "MOD(-9.5, 4)" => "-1.5")]
    #[is(returning(DOUBLE))]
    fn remainder(_heap, dividend: Real, divisor: Real) -> Result<Value<'a>, Fault> {
        finite(dividend.0 % divisor.0)
    }

    /// The least whole number that is not below `number`, as a double.
    #[name(braces = "CEIL")]
    #[example(braces, "CEIL(4.1)" => "5.0")]
    #[is(returning(DOUBLE))]
    fn ceiling(_heap, number: Real) -> Result<Value<'a>, Fault> {
        finite(number.0.ceil())
    }

    /// The nearest whole number, as a double. A tie goes up, also below zero.
    #[name(braces = "ROUND")]
    #[example(braces, "ROUND(6.5)" => "7.0")]
    #[example(braces, "ROUND(-6.5)" => "-6.0")]
    #[is(returning(DOUBLE))]
    fn round(_heap, number: Real) -> Result<Value<'a>, Fault> {
        let below = number.0.floor();
        finite(below + f64::from(number.0 - below >= 0.5))
    }

    /// `number` without its fraction. It must fit 32 bits.
    #[name(braces = "TOINT")]
    #[example(braces, r#"TOINT("-007.9")"# => "-7")]
    #[example(braces, "TOINT(2147483648)" => "error")]
    fn to_int(heap, number: Value<'a>) -> Result<i64, Fault> {
        let narrow = i32::try_from(truncated(heap, number)?).map(i64::from);
        narrow.map_err(|_| about(heap, number, "{value} does not fit 32 bits").with_help("use TOLONG"))
    }

    /// `number` without its fraction. It must fit 64 bits, and every digit is kept.
    #[name(braces = "TOLONG")]
    #[example(braces, r#"TOLONG("9007199254740993")"# => "9007199254740993")]
    #[is(keeping(Kinds::INDEX))]
    fn to_long(heap, number: Value<'a>) -> Result<i64, Fault> {
        i64::try_from(truncated(heap, number)?).map_err(|_| about(heap, number, "{value} does not fit 64 bits"))
    }

    /// Prints `value` by a pattern of Java's `DecimalFormat`, rounding half to even. The locale, en-US by default,
    /// gives the separators that are printed.
    #[name(braces = "FORMATNUMBER")]
    #[example(braces, r##"FORMATNUMBER(48210.5, "#,##0.00", "de-DE")"## => r#""48.210,50""#)]
    #[is(returning(NEW_STRING))]
    fn format_number(
        heap, value: Value<'a>, pattern: PatternRef<'a, DecimalPattern>, locale: LocaleTag<'a>,
    ) -> Result<Value<'a>, Fault> {
        let locale = locale_of(locale);
        match number(heap, value)? {
            Number::Integer(integer) => Ok(heap.build_string(|out| pattern.format_integer(integer, locale, out.for_short_text()))),
            Number::Float(float) if float.is_finite() => Ok(heap.build_string(|out| pattern.format(float, locale, out.for_short_text()))),
            Number::Float(_) => Err(Fault::invalid(NOT_FINITE)),
        }
    }

    /// Reads `text` by a pattern of Java's `DecimalFormat`, keeping every digit. `as_integer` drops the fraction.
    #[name(braces = "TONUMBER")]
    #[example(braces, r##"TONUMBER("7.480,255", "#,##0.00", "pt-BR")"## => "7480.255")]
    #[example(braces, r#"TONUMBER("61.9", "0.0", null, true)"# => "61")]
    #[is(returning(Kinds::NUMBER))]
    fn parse_number(
        heap, text: Text<'a>, pattern: PatternRef<'a, DecimalPattern>, locale: LocaleTag<'a>,
        as_integer: Option<Condition>,
    ) -> Result<Value<'a>, Fault> {
        let digits = heap.try_build_string(|out| pattern.parse(text.0, locale_of(locale), out.for_short_text()))?;
        let exact = heap.str(digits).and_then(|digits| heap.spelled_number(digits)).expect("parsing gives JSON");
        if as_integer.is_some_and(|wanted| wanted.0) { to_long(heap, exact).map(Value::integer) } else { Ok(exact) }
    }

    /// A random integer from `least` to `most`, both included. It is not fit for secrets.
    #[name(braces = "RANDOMNUMBERS")]
    #[example(braces, "RANDOMNUMBERS(6, 6)" => "6")]
    #[is(varying)]
    fn random_number(heap, least: Whole, most: Whole) -> Result<i64, Fault> {
        if least.0 > most.0 {
            return Err(Fault::invalid(format!("no number is at least {} and at most {}", least.0, most.0)));
        }
        Ok(heap.random(|random| random.i64(least.0..=most.0)))
    }
}
