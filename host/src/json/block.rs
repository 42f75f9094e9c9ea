//! Compares 64 bytes at once. In a mask, bit `n` stands for byte `n`.

use wide::u8x16;

/// The position of the first of `bytes`. Unlike `memchr` it makes no call, which would cost more than a short search.
#[inline]
pub fn first_of<const N: usize>(bytes: [u8; N], text: &[u8]) -> Option<usize> {
    let within = |start: usize, lane: &[u8; 16]| {
        let equal = |byte| u8x16::from(*lane).simd_eq(u8x16::splat(byte));
        let found = bytes.into_iter().fold(u8x16::splat(0), |found, byte| found | equal(byte)).to_bitmask();
        (found != 0).then(|| start + found.trailing_zeros() as usize)
    };
    let Some(last) = text.last_chunk() else { return text.iter().position(|byte| bytes.contains(byte)) };
    let mut lanes = text.as_chunks().0.iter().enumerate();
    lanes.find_map(|(number, lane)| within(16 * number, lane)).or_else(|| within(text.len() - 16, last))
}

pub struct Block([u8x16; 4]);

impl Block {
    pub const SIZE: usize = 64;

    /// The bytes from `start`, with line feeds in place of those past the end.
    #[inline]
    pub fn at(text: &[u8], start: usize) -> Self {
        let rest = &text[start..];
        let bytes = rest.first_chunk().copied().unwrap_or_else(|| {
            let mut padded = [b'\n'; Self::SIZE];
            padded[..rest.len()].copy_from_slice(rest);
            padded
        });
        let (lanes, _) = bytes.as_chunks();
        Self([lanes[0].into(), lanes[1].into(), lanes[2].into(), lanes[3].into()])
    }

    #[inline]
    fn mask(&self, test: impl Fn(u8x16) -> u8x16) -> u64 {
        let bits = |lane: usize| u64::from(test(self.0[lane]).to_bitmask()) << (16 * lane);
        bits(0) | bits(1) | bits(2) | bits(3)
    }

    #[inline]
    pub fn equal(&self, byte: u8) -> u64 {
        self.mask(|lane| lane.simd_eq(u8x16::splat(byte)))
    }

    #[inline]
    pub fn at_most(&self, byte: u8) -> u64 {
        self.mask(|lane| lane.min(u8x16::splat(byte)).simd_eq(lane))
    }

    /// Where `brace` or the square bracket that faces the same way stands: they differ in one bit.
    #[inline]
    pub fn brackets(&self, brace: u8) -> u64 {
        self.mask(|lane| (lane | u8x16::splat(0x20)).simd_eq(u8x16::splat(brace)))
    }
}
