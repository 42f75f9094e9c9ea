//! The decimal digits of a number, and rounding them half to even.

use std::cmp::Ordering;
use std::io::Write;

/// A magnitude of `0.digits × 10^point`. The digits have no zero at either end, so zero has none.
pub(super) struct Digits {
    digits: [u8; 32],
    count: usize,
    pub point: isize,
    /// The double that the digits are the shortest spelling of, and so perhaps only close to.
    double: Option<f64>,
}

impl Digits {
    pub fn of_integer(magnitude: u128) -> Self {
        Self::read(itoa::Buffer::new().format(magnitude), None)
    }

    pub fn of_finite(magnitude: f64) -> Self {
        Self::read(zmij::Buffer::new().format_finite(magnitude), Some(magnitude))
    }

    fn read(text: &str, double: Option<f64>) -> Self {
        let mut result = Self { digits: [b'0'; 32], count: 0, point: 0, double };
        let mut in_fraction = false;
        for (index, byte) in text.bytes().enumerate() {
            match byte {
                b'.' => in_fraction = true,
                b'e' => {
                    result.point += text[index + 1..].parse::<isize>().expect("an exponent is an integer");
                    break;
                }
                b'0' if result.count == 0 => result.point -= isize::from(in_fraction),
                _ => {
                    result.digits[result.count] = byte;
                    result.count += 1;
                    result.point += isize::from(!in_fraction);
                }
            }
        }
        result.truncate(result.count);
        result
    }

    pub fn count(&self) -> isize {
        self.count as isize
    }

    /// The digit at `index`, with zeros stretching away on both sides.
    #[inline]
    pub fn at(&self, index: isize) -> char {
        self.digits[..self.count].get(index as usize).map_or('0', |&digit| digit.into())
    }

    /// Rounds to the first `kept` digits.
    pub fn round(&mut self, kept: isize) {
        let Ok(kept) = usize::try_from(kept) else { return self.truncate(0) };
        if kept >= self.count {
            return;
        }
        let against_half = match (&self.digits[kept..self.count], self.double) {
            (b"5", Some(double)) => exact_tail_against_half(double, kept),
            (tail, _) => tail.cmp(b"5"),
        };
        let is_odd = kept > 0 && self.digits[kept - 1] % 2 == 1;
        if against_half.is_lt() || against_half.is_eq() && !is_odd {
            self.truncate(kept);
        } else if let Some(last) = self.digits[..kept].iter().rposition(|&digit| digit != b'9') {
            self.digits[last] += 1;
            self.count = last + 1;
        } else {
            (self.digits[0], self.count) = (b'1', 1);
            self.point += 1;
        }
    }

    fn truncate(&mut self, count: usize) {
        self.count = self.digits[..count].iter().rposition(|&digit| digit != b'0').map_or(0, |last| last + 1);
        if self.count == 0 {
            self.point = 0;
        }
    }
}

/// Settles an apparent tie: 2.675 is really 2.67499..., while 0.125 is exactly that.
fn exact_tail_against_half(double: f64, kept: usize) -> Ordering {
    const DECIMALS: usize = 60;
    let mut text = [0; DECIMALS + 8];
    write!(&mut text[..], "{double:.DECIMALS$e}").expect("the buffer holds the digits and any exponent");
    // Moving the first digit onto the point makes the digits contiguous.
    text[1] = text[0];
    let tail = &text[1 + kept..DECIMALS + 2];
    tail[0].cmp(&b'5').then(tail[1..].iter().any(|&digit| digit != b'0').cmp(&false))
}
