//! Rounds doubles to decimal places, as Java's `BigDecimal` does.

use std::cmp::Ordering;
use std::fmt::Write;

use crate::Heap;

#[derive(Clone, Copy, PartialEq)]
pub enum Rounding {
    Up,
    Down,
    Ceiling,
    Floor,
    HalfUp,
    HalfDown,
    HalfEven,
    Unnecessary,
}

/// Which decimal number a double stands for.
#[derive(Clone, Copy, PartialEq)]
pub enum Reading {
    Exact,
    Shortest,
}

impl Rounding {
    pub fn named(name: &str) -> Option<Self> {
        const NAMES: [(&str, Rounding); 8] = [
            ("UP", Rounding::Up),
            ("DOWN", Rounding::Down),
            ("CEILING", Rounding::Ceiling),
            ("FLOOR", Rounding::Floor),
            ("HALF_UP", Rounding::HalfUp),
            ("HALF_DOWN", Rounding::HalfDown),
            ("HALF_EVEN", Rounding::HalfEven),
            ("UNNECESSARY", Rounding::Unnecessary),
        ];
        NAMES.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)).map(|(_, rounding)| *rounding)
    }

    /// `None` if `value` is not finite, or needs rounding that was declared unnecessary.
    pub fn apply(self, heap: &Heap, value: f64, places: i64, reading: Reading) -> Option<f64> {
        /// No double has more significant digits, or any further from the point.
        const ALL_DIGITS: usize = 767;
        const FURTHEST: i64 = 1100;
        if value == 0.0 {
            return Some(0.0);
        }
        let places = places.clamp(-FURTHEST, FURTHEST);
        let mut cut = Cut::new(heap, value, None, places)?;
        // The shortest digits lie on the same side of every boundary as the exact value, unless they lie on one.
        let to_nearest = matches!(self, Self::HalfUp | Self::HalfDown | Self::HalfEven);
        if reading == Reading::Exact && cut.dropped == if to_nearest { b"5".as_slice() } else { b"" } {
            cut = Cut::new(heap, value, Some(ALL_DIGITS), places)?;
        }
        if cut.dropped.is_empty() {
            return Some(value);
        }
        let against_half = if cut.is_tiny { Ordering::Less } else { cut.dropped.cmp(b"5") };
        let away_from_zero = match self {
            Self::Up => true,
            Self::Down => false,
            Self::Ceiling => value > 0.0,
            Self::Floor => value < 0.0,
            Self::HalfUp => against_half.is_ge(),
            Self::HalfDown => against_half.is_gt(),
            Self::HalfEven => against_half.then((cut.kept.last()? % 2).cmp(&0)).is_gt(),
            Self::Unnecessary => return None,
        };
        if away_from_zero {
            let last = cut.kept.iter().rposition(|digit| *digit != b'9')?;
            cut.kept[last] += 1;
            cut.kept[last + 1..].fill(b'0');
        }
        let digits = str::from_utf8(cut.kept).ok()?;
        let text = heap.joined(&[digits, "e", itoa::Buffer::new().format(-places)]);
        // Adding zero turns -0 into 0.
        Some(heap.str(text)?.parse::<f64>().ok()?.copysign(value) + 0.0)
    }
}

/// The digits of a magnitude, on both sides of the place that it is rounded at.
struct Cut<'a> {
    /// With a zero in front, for a carry.
    kept: &'a mut [u8],
    /// Without trailing zeros.
    dropped: &'a [u8],
    /// Whether zeros come before the dropped digits.
    is_tiny: bool,
}

impl<'a> Cut<'a> {
    fn new(heap: &'a Heap, value: f64, precision: Option<usize>, places: i64) -> Option<Self> {
        let text = heap.try_build_string(|out| match precision {
            Some(precision) => write!(out, "{:.precision$e}", value.abs()),
            None => write!(out, "{:e}", value.abs()),
        });
        let (mantissa, exponent) = heap.str(text.ok()?)?.split_once('e')?;
        let mantissa = mantissa.trim_end_matches('0');
        // `d.ddd` becomes `0dddd`.
        let digits = heap.collect((0..mantissa.len().max(2)).map(|position| match position {
            0 => b'0',
            1 => mantissa.as_bytes()[0],
            _ => mantissa.as_bytes()[position],
        }));
        let kept = exponent.parse::<i64>().ok()? + 2 + places;
        let (kept_digits, dropped) = digits.split_at_mut(kept.clamp(1, digits.len() as i64) as usize);
        Some(Self { kept: kept_digits, dropped, is_tiny: kept < 1 })
    }
}
