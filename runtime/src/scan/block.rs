//! The few operations on 64 bytes that the scanner is written in, once for each instruction set.

use super::mask::{Group, Words, prefix_xor};

/// Every method requires that the processor has the implementation's instructions.
pub(super) trait Block: Copy {
    type Group: Group;

    /// Reads 64 bytes.
    unsafe fn load(bytes: *const u8) -> Self;
    unsafe fn equal(self, byte: u8) -> u64;
    /// The ASCII bytes that equal the entry of `table` for their low four bits.
    unsafe fn listed(self, table: &[u8; 16]) -> u64;
    /// The bytes that have a bit set, by its position.
    unsafe fn plane(self, bit: usize) -> u64;
    /// Sets bit 5 of each byte, which maps `[` to `{` and `]` to `}`.
    unsafe fn folded(self) -> Self;

    /// The eight bit planes of four blocks.
    #[inline(always)]
    unsafe fn transpose(blocks: [*const u8; 4]) -> [[u64; 4]; 8] {
        let mut planes = [[0; 4]; 8];
        for (position, block) in blocks.into_iter().enumerate() {
            // SAFETY: the caller has checked for the instructions, and provides the blocks.
            let block = unsafe { Self::load(block) };
            for (bit, plane) in planes.iter_mut().enumerate() {
                // SAFETY: as above.
                plane[position] = unsafe { block.plane(bit) };
            }
        }
        planes
    }

    /// Bit *n* is the parity of bits 0 to *n*.
    #[inline(always)]
    unsafe fn prefix_xor(bits: u64) -> u64 {
        prefix_xor(bits)
    }

    /// Copies eight bytes, with those of `keep` moved to the front.
    #[inline(always)]
    unsafe fn pack(from: *const u8, keep: u8, to: *mut u8) {
        // SAFETY: the caller provides eight bytes on each side, and the orders stay within them.
        unsafe {
            to.cast::<[u8; 8]>().write(PACKING_ORDERS[usize::from(keep)].map(|at| *from.add(at.into())))
        }
    }
}

/// For each mask of eight bits, the positions of its ones.
static PACKING_ORDERS: [[u8; 8]; 256] = {
    let mut orders = [[0; 8]; 256];
    let mut entry = 0;
    while entry < 256 * 8 {
        let (mask, bit) = (entry / 8, entry % 8);
        if mask >> bit & 1 == 1 {
            orders[mask][(mask & ((1usize << bit) - 1)).count_ones() as usize] = bit as u8;
        }
        entry += 1;
    }
    orders
};

/// Plain Rust: the twin that tests compare the others with.
#[derive(Clone, Copy)]
pub(super) struct Portable([u8; 64]);

impl Portable {
    #[inline(always)]
    fn mask(self, test: impl Fn(u8) -> bool) -> u64 {
        let flags = self.0.map(|byte| u8::from(test(byte)));
        // The product gathers the low bit of each byte in the top byte.
        let gather = |word: &[u8; 8]| u64::from_le_bytes(*word).wrapping_mul(0x0102_0408_1020_4080) >> 56;
        flags.as_chunks().0.iter().rev().fold(0, |mask, word| mask << 8 | gather(word))
    }
}

impl Block for Portable {
    type Group = Words;

    #[inline(always)]
    unsafe fn load(bytes: *const u8) -> Self {
        // SAFETY: the caller provides 64 bytes.
        Self(unsafe { bytes.cast::<[u8; 64]>().read() })
    }

    #[inline(always)]
    unsafe fn equal(self, byte: u8) -> u64 {
        self.mask(|other| other == byte)
    }

    #[inline(always)]
    unsafe fn listed(self, table: &[u8; 16]) -> u64 {
        self.mask(|byte| table[usize::from(byte & 15)] == byte)
    }

    #[inline(always)]
    unsafe fn plane(self, bit: usize) -> u64 {
        self.mask(|byte| byte >> bit & 1 == 1)
    }

    #[inline(always)]
    unsafe fn folded(self) -> Self {
        Self(self.0.map(|byte| byte | 0x20))
    }
}

/// Implements methods whose bodies are nothing but intrinsics.
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
macro_rules! intrinsics {
    ($(fn $name:ident $parameters:tt $(-> $result:ty)? { $($body:tt)* })*) => {$(
        #[inline(always)]
        unsafe fn $name $parameters $(-> $result)? {
            // SAFETY: the caller has checked for the instructions, and provides the bytes.
            unsafe { $($body)* }
        }
    )*};
}

#[cfg(target_arch = "x86_64")]
pub(super) mod x86 {
    use std::arch::x86_64::*;

    use super::super::mask::x86::{Vector, opaque};
    use super::{Block, PACKING_ORDERS};

    #[derive(Clone, Copy)]
    pub struct Avx2(__m256i, __m256i);

    impl Avx2 {
        /// Swaps the high bits of each row with the `low` bits of the row at a distance.
        #[inline(always)]
        unsafe fn swap_bits<const DISTANCE: i32>(rows: &mut [__m256i; 8], low: i8) {
            for first in 0..8 {
                let second = first | DISTANCE as usize;
                if first != second {
                    // SAFETY: the caller has checked for the instructions.
                    unsafe {
                        let differing =
                            _mm256_xor_si256(_mm256_srli_epi64::<DISTANCE>(rows[first]), rows[second]);
                        let differing = _mm256_and_si256(differing, _mm256_set1_epi8(low));
                        rows[first] = _mm256_xor_si256(rows[first], _mm256_slli_epi64::<DISTANCE>(differing));
                        rows[second] = _mm256_xor_si256(rows[second], differing);
                    }
                }
            }
        }

        intrinsics! {
            fn mask(low: __m256i, high: __m256i) -> u64 {
                opaque(u64::from(_mm256_movemask_epi8(low) as u32) | (_mm256_movemask_epi8(high) as u64) << 32)
            }
        }
    }

    impl Block for Avx2 {
        type Group = Vector;

        intrinsics! {
            fn load(bytes: *const u8) -> Self {
                Self(_mm256_loadu_si256(bytes.cast()), _mm256_loadu_si256(bytes.add(32).cast()))
            }
            fn equal(self, byte: u8) -> u64 {
                let byte = _mm256_set1_epi8(byte as i8);
                Self::mask(_mm256_cmpeq_epi8(self.0, byte), _mm256_cmpeq_epi8(self.1, byte))
            }
            fn listed(self, table: &[u8; 16]) -> u64 {
                let table = _mm256_broadcastsi128_si256(_mm_loadu_si128(table.as_ptr().cast()));
                let (first, second) = (_mm256_shuffle_epi8(table, self.0), _mm256_shuffle_epi8(table, self.1));
                Self::mask(_mm256_cmpeq_epi8(first, self.0), _mm256_cmpeq_epi8(second, self.1))
            }
            fn plane(self, bit: usize) -> u64 {
                let distance = _mm_cvtsi32_si128(7 - bit as i32);
                Self::mask(_mm256_sll_epi16(self.0, distance), _mm256_sll_epi16(self.1, distance))
            }
            // Gathering 64 masks would take three times as long as moving the bits within the vectors.
            fn transpose(blocks: [*const u8; 4]) -> [[u64; 4]; 8] {
                // First, vector `n` gets every eighth byte, from byte `n`.
                let pairs = _mm256_broadcastsi128_si256(_mm_setr_epi8(0, 8, 1, 9, 2, 10, 3, 11, 4, 12, 5, 13, 6, 14, 7, 15));
                let mut rows = [pairs; 8];
                for (number, row) in rows.iter_mut().enumerate() {
                    let (low, high) = (blocks[number / 4].add(number % 4 * 16), blocks[2 + number / 4].add(number % 4 * 16));
                    *row = _mm256_shuffle_epi8(_mm256_loadu2_m128i(high.cast(), low.cast()), pairs);
                }
                for _ in 0..3 {
                    let old = rows;
                    for number in 0..4 {
                        rows[2 * number] = _mm256_unpacklo_epi16(old[number], old[number + 4]);
                        rows[2 * number + 1] = _mm256_unpackhi_epi16(old[number], old[number + 4]);
                    }
                }
                // Then bit `k` of vector `n` changes places with bit `n` of vector `k`.
                Self::swap_bits::<4>(&mut rows, 0x0F);
                Self::swap_bits::<2>(&mut rows, 0x33);
                Self::swap_bits::<1>(&mut rows, 0x55);
                std::mem::transmute::<[__m256i; 8], [[u64; 4]; 8]>(rows)
            }
            fn folded(self) -> Self {
                let bit = _mm256_set1_epi8(0x20);
                Self(_mm256_or_si256(self.0, bit), _mm256_or_si256(self.1, bit))
            }
            fn prefix_xor(bits: u64) -> u64 {
                _mm_cvtsi128_si64(_mm_clmulepi64_si128(_mm_cvtsi64_si128(bits as i64), _mm_set1_epi8(-1), 0)) as u64
            }
            fn pack(from: *const u8, keep: u8, to: *mut u8) {
                let order = _mm_loadl_epi64(PACKING_ORDERS.as_ptr().add(keep.into()).cast());
                _mm_storel_epi64(to.cast(), _mm_shuffle_epi8(_mm_loadl_epi64(from.cast()), order))
            }
        }
    }

    #[derive(Clone, Copy)]
    pub struct Avx512(__m512i);

    impl Block for Avx512 {
        type Group = Vector;

        intrinsics! {
            fn load(bytes: *const u8) -> Self {
                Self(_mm512_loadu_si512(bytes.cast()))
            }
            fn equal(self, byte: u8) -> u64 {
                _mm512_cmpeq_epi8_mask(self.0, _mm512_set1_epi8(byte as i8))
            }
            fn listed(self, table: &[u8; 16]) -> u64 {
                let table = _mm512_broadcast_i32x4(_mm_loadu_si128(table.as_ptr().cast()));
                _mm512_cmpeq_epi8_mask(_mm512_shuffle_epi8(table, self.0), self.0)
            }
            fn plane(self, bit: usize) -> u64 {
                _mm512_test_epi8_mask(self.0, _mm512_set1_epi8((1u8 << bit) as i8))
            }
            fn folded(self) -> Self {
                Self(_mm512_or_si512(self.0, _mm512_set1_epi8(0x20)))
            }
            fn prefix_xor(bits: u64) -> u64 {
                Avx2::prefix_xor(bits)
            }
            fn pack(from: *const u8, keep: u8, to: *mut u8) {
                Avx2::pack(from, keep, to)
            }
        }
    }
}

#[cfg(target_arch = "aarch64")]
pub(super) mod arm {
    use std::arch::aarch64::*;

    use super::{Block, PACKING_ORDERS, Words};

    #[derive(Clone, Copy)]
    pub struct Neon([uint8x16_t; 4]);

    impl Neon {
        intrinsics! {
            fn mask(self, test: impl Fn(uint8x16_t) -> uint8x16_t) -> u64 {
                let weights = vreinterpretq_u8_u64(vdupq_n_u64(0x8040_2010_0804_0201));
                let [a, b, c, d] = self.0.map(|lanes| vandq_u8(test(lanes), weights));
                let quarters = vpaddq_u8(vpaddq_u8(a, b), vpaddq_u8(c, d));
                vgetq_lane_u64(vreinterpretq_u64_u8(vpaddq_u8(quarters, quarters)), 0)
            }
        }
    }

    impl Block for Neon {
        type Group = Words;

        intrinsics! {
            fn load(bytes: *const u8) -> Self {
                Self([0, 16, 32, 48].map(|offset| vld1q_u8(bytes.add(offset))))
            }
            fn equal(self, byte: u8) -> u64 {
                self.mask(|lanes| vceqq_u8(lanes, vdupq_n_u8(byte)))
            }
            fn listed(self, table: &[u8; 16]) -> u64 {
                let table = vld1q_u8(table.as_ptr());
                self.mask(|lanes| vceqq_u8(vqtbl1q_u8(table, vandq_u8(lanes, vdupq_n_u8(15))), lanes))
            }
            fn plane(self, bit: usize) -> u64 {
                self.mask(|lanes| vtstq_u8(lanes, vdupq_n_u8(1 << bit)))
            }
            fn folded(self) -> Self {
                Self(self.0.map(|lanes| vorrq_u8(lanes, vdupq_n_u8(0x20))))
            }
            fn pack(from: *const u8, keep: u8, to: *mut u8) {
                vst1_u8(to, vtbl1_u8(vld1_u8(from), vld1_u8(PACKING_ORDERS[usize::from(keep)].as_ptr())))
            }
        }
    }
}

/// A table for [`Block::listed`], of ASCII bytes that differ in their low four bits.
pub(super) const fn table(bytes: &[u8]) -> [u8; 16] {
    match bytes {
        // No byte equals its own low bits plus one.
        [] => [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16],
        [byte, rest @ ..] => {
            let mut table = table(rest);
            table[(*byte & 15) as usize] = *byte;
            table
        }
    }
}

/// The bits of a block that lie within the text, when `remaining` bytes are left.
#[inline(always)]
pub(super) fn within(remaining: usize) -> u64 {
    !u64::MAX.unbounded_shl(remaining.min(64) as u32)
}
