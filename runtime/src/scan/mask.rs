//! Bit streams: bit *n* of a mask stands for byte *n* of the text. A mask covers one block, or four in a vector.
//!
//! The operations that reach from one byte to the next take a carry, which links each mask to the one before.

use std::ops::{BitAnd, BitOr, BitXor, Not};

use super::block::within;

pub(super) trait Mask:
    Copy + BitAnd<Output = Self> + BitOr<Output = Self> + BitXor<Output = Self> + Not<Output = Self>
{
    /// The same bits for every block.
    fn splat(bits: u64) -> Self;
    /// Moves each bit to the next byte.
    fn after(self, carry: &mut Self) -> Self;
    /// Adds `starts`, which lie within these runs of ones: a run with a start carries a bit to just past its end.
    fn carry_through(self, starts: Self, carry: &mut u64) -> Self;
}

impl Mask for u64 {
    #[inline(always)]
    fn splat(bits: u64) -> Self {
        bits
    }

    #[inline(always)]
    fn after(self, carry: &mut Self) -> Self {
        (self << 1) + std::mem::replace(carry, self >> 63)
    }

    #[inline(always)]
    fn carry_through(self, starts: Self, carry: &mut u64) -> Self {
        let sum = self.wrapping_add(starts).wrapping_add(*carry);
        *carry = (starts | self & !sum) >> 63;
        sum
    }
}

/// The masks of four blocks.
pub(super) trait Group: Mask {
    fn from_words(words: [u64; 4]) -> Self;
    fn words(self) -> [u64; 4];
    /// The bits that lie within the text, when `remaining` bytes, fewer than 65,536, are left.
    fn within(remaining: usize) -> Self;
    fn any(self) -> bool;
    /// A bit for each block that has any.
    fn occupied(self) -> u64;
    /// Bit *n* is the parity of all the bits up to *n*.
    fn parity(self, carry: &mut u64) -> Self;
}

macro_rules! operators {
    ($type:ty: $($name:ident $method:ident $body:expr;)*) => {
        $(impl $name for $type {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                $body(self, other)
            }
        })*

        impl Not for $type {
            type Output = Self;

            #[inline(always)]
            fn not(self) -> Self {
                self ^ Self::splat(!0)
            }
        }
    };
}

/// Plain Rust, which the compiler vectorizes as far as it can.
#[derive(Clone, Copy)]
pub(super) struct Words([u64; 4]);

impl Words {
    #[inline(always)]
    fn zip(self, other: Self, mut combine: impl FnMut(u64, u64) -> u64) -> Self {
        Self(std::array::from_fn(|block| combine(self.0[block], other.0[block])))
    }
}

operators! {
    Words:
    BitAnd bitand |left, right| Words::zip(left, right, u64::bitand);
    BitOr bitor |left, right| Words::zip(left, right, u64::bitor);
    BitXor bitxor |left, right| Words::zip(left, right, u64::bitxor);
}

impl Mask for Words {
    #[inline(always)]
    fn splat(bits: u64) -> Self {
        Self([bits; 4])
    }

    #[inline(always)]
    fn after(self, carry: &mut Self) -> Self {
        Self(self.0.map(|word| word.after(&mut carry.0[0])))
    }

    #[inline(always)]
    fn carry_through(self, starts: Self, carry: &mut u64) -> Self {
        self.zip(starts, |runs, starts| runs.carry_through(starts, carry))
    }
}

impl Group for Words {
    #[inline(always)]
    fn from_words(words: [u64; 4]) -> Self {
        Self(words)
    }

    #[inline(always)]
    fn words(self) -> [u64; 4] {
        self.0
    }

    #[inline(always)]
    fn within(remaining: usize) -> Self {
        Self([0, 64, 128, 192].map(|start| within(remaining.saturating_sub(start))))
    }

    #[inline(always)]
    fn occupied(self) -> u64 {
        (0..4).fold(0, |occupied, block| occupied | u64::from(self.0[block] != 0) << block)
    }

    #[inline(always)]
    fn any(self) -> bool {
        self.0 != [0; 4]
    }

    #[inline(always)]
    fn parity(self, carry: &mut u64) -> Self {
        Self(self.0.map(|word| continued(prefix_xor(word), carry)))
    }
}

#[inline(always)]
pub(super) fn prefix_xor(bits: u64) -> u64 {
    [1, 2, 4, 8, 16, 32].into_iter().fold(bits, |bits, distance| bits ^ bits << distance)
}

/// A block's own parities, continued from the blocks before.
#[inline(always)]
pub(super) fn continued(parities: u64, carry: &mut u64) -> u64 {
    let parities = parities ^ *carry;
    *carry = (parities as i64 >> 63) as u64;
    parities
}

#[cfg(target_arch = "x86_64")]
pub(super) mod x86 {
    use std::arch::x86_64::*;
    use std::mem::transmute;

    use super::*;

    /// Only the kernels that have checked for AVX2 name this type.
    #[derive(Clone, Copy)]
    pub struct Vector(__m256i);

    /// Wraps code that is nothing but intrinsics.
    macro_rules! avx2 {
        ($($body:tt)*) => {
            // SAFETY: the processor has AVX2, and any bits are a valid vector or valid words.
            unsafe { $($body)* }
        };
    }

    /// Hides where `bits` came from, or LLVM moves the scalar work on them into vectors, at great cost.
    #[inline(always)]
    pub fn opaque(mut bits: u64) -> u64 {
        // SAFETY: there is no instruction.
        unsafe {
            std::arch::asm!("/* {0} */", inout(reg) bits, options(pure, nomem, nostack, preserves_flags))
        };
        bits
    }

    /// For four bits, the words that are all ones where a bit is set.
    static SPREAD: [[u64; 4]; 16] = {
        let (mut table, mut entry) = ([[0; 4]; 16], 0);
        while entry < 64 {
            table[entry / 4][entry % 4] = ((entry as u64 / 4) >> (entry % 4) & 1).wrapping_neg();
            entry += 1;
        }
        table
    };

    impl Vector {
        #[inline(always)]
        fn top_bits(self) -> u64 {
            avx2!(_mm256_movemask_pd(_mm256_castsi256_pd(self.0)) as u64)
        }

        #[inline(always)]
        fn spread(bits: u64) -> Self {
            Self::from_words(SPREAD[bits as usize % 16])
        }

        #[inline(always)]
        fn and(self, other: Self) -> Self {
            Self(avx2!(_mm256_and_si256(self.0, other.0)))
        }

        #[inline(always)]
        fn or(self, other: Self) -> Self {
            Self(avx2!(_mm256_or_si256(self.0, other.0)))
        }

        #[inline(always)]
        fn xor(self, other: Self) -> Self {
            Self(avx2!(_mm256_xor_si256(self.0, other.0)))
        }

        #[inline(always)]
        fn xor_shifted<const DISTANCE: i32>(self) -> Self {
            self ^ Self(avx2!(_mm256_slli_epi64::<DISTANCE>(self.0)))
        }
    }

    operators! {
        Vector:
        BitAnd bitand Vector::and;
        BitOr bitor Vector::or;
        BitXor bitxor Vector::xor;
    }

    impl Mask for Vector {
        #[inline(always)]
        fn splat(bits: u64) -> Self {
            Self::from_words([bits; 4])
        }

        #[inline(always)]
        fn after(self, carry: &mut Self) -> Self {
            avx2! {
                let rotated = _mm256_permute4x64_epi64::<0b10_01_00_11>(_mm256_srli_epi64::<63>(self.0));
                let carried = _mm256_blend_epi32::<0b11>(rotated, std::mem::replace(&mut carry.0, rotated));
                Self(_mm256_or_si256(_mm256_add_epi64(self.0, self.0), carried))
            }
        }

        /// Adds the words apart, then works out in a four-bit addition which of them get a carry.
        #[inline(always)]
        fn carry_through(self, starts: Self, carry: &mut u64) -> Self {
            let sum = Self(avx2!(_mm256_add_epi64(self.0, starts.0)));
            let generating = (starts | self & !sum).top_bits();
            let propagating = Self(avx2!(_mm256_cmpeq_epi64(sum.0, Self::splat(!0).0))).top_bits();
            let carries = opaque(2 * generating + propagating + *carry);
            *carry = opaque(carries >> 4);
            Self(avx2!(_mm256_sub_epi64(sum.0, Self::spread(carries ^ propagating).0)))
        }
    }

    impl Group for Vector {
        #[inline(always)]
        fn from_words(words: [u64; 4]) -> Self {
            Self(avx2!(transmute::<[u64; 4], __m256i>(words)))
        }

        #[inline(always)]
        fn words(self) -> [u64; 4] {
            avx2!(transmute::<__m256i, [u64; 4]>(self.0))
        }

        #[inline(always)]
        fn within(remaining: usize) -> Self {
            avx2! {
                let lengths = _mm256_subs_epu16(Self::splat(remaining as u64).0, Self::from_words([0, 64, 128, 192]).0);
                !Self(_mm256_sllv_epi64(Self::splat(!0).0, lengths))
            }
        }

        #[inline(always)]
        fn occupied(self) -> u64 {
            Self(avx2!(_mm256_cmpeq_epi64(self.0, Self::splat(0).0))).top_bits() ^ 15
        }

        #[inline(always)]
        fn any(self) -> bool {
            avx2!(_mm256_testz_si256(self.0, self.0) == 0)
        }

        #[inline(always)]
        fn parity(self, carry: &mut u64) -> Self {
            let own = self.xor_shifted::<1>().xor_shifted::<2>().xor_shifted::<4>();
            let own = own.xor_shifted::<8>().xor_shifted::<16>().xor_shifted::<32>();
            let before = own.top_bits() << 1;
            let before = before ^ before << 1;
            let before = before ^ before << 2 ^ *carry;
            *carry = (before >> 4 & 1).wrapping_neg();
            own ^ Self::spread(before)
        }
    }
}
