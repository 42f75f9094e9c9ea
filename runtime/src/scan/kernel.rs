//! Chooses the instruction set when the program runs, so that a default build is fast.

use std::sync::LazyLock;

use super::block::{self, Portable};
use super::compact::compact;
use super::index::{Index, index};

/// The scanner, compiled for an instruction set that this processor has.
#[derive(Clone, Copy)]
pub struct Kernel {
    name: &'static str,
    index: unsafe fn(&[u8], usize, &mut Index) -> bool,
    compact: unsafe fn(&[u8], usize, &mut Vec<u8>) -> Option<usize>,
}

macro_rules! kernel {
    ($name:literal, $block:ty $(, $features:literal)?) => {{
        $(#[target_feature(enable = $features)])?
        unsafe fn index_with(text: &[u8], length: usize, into: &mut Index) -> bool {
            // SAFETY: the kernel exists only where its instructions do.
            unsafe { index::<$block>(text, length, into) }
        }
        $(#[target_feature(enable = $features)])?
        unsafe fn compact_with(text: &[u8], length: usize, into: &mut Vec<u8>) -> Option<usize> {
            // SAFETY: as above.
            unsafe { compact::<$block>(text, length, into) }
        }
        Kernel { name: $name, index: index_with, compact: compact_with }
    }};
}

impl Kernel {
    /// The kernels that can run here, fastest first.
    pub fn available() -> Vec<Self> {
        let mut kernels = Vec::new();
        #[cfg(target_arch = "x86_64")]
        {
            use std::arch::is_x86_feature_detected as has;
            if has!("avx2") && has!("bmi1") && has!("bmi2") && has!("pclmulqdq") && has!("popcnt") {
                if has!("avx512bw") {
                    kernels.push(kernel!(
                        "avx512",
                        block::x86::Avx512,
                        "avx512bw,bmi1,bmi2,pclmulqdq,popcnt"
                    ));
                }
                kernels.push(kernel!("avx2", block::x86::Avx2, "avx2,bmi1,bmi2,pclmulqdq,popcnt"));
            }
        }
        #[cfg(target_arch = "aarch64")]
        if std::arch::is_aarch64_feature_detected!("neon") {
            kernels.push(kernel!("neon", block::arm::Neon, "neon"));
        }
        kernels.push(kernel!("portable", Portable));
        kernels
    }

    /// The available kernel that `REMOLD_SCANNER` names, or else the fastest.
    pub fn chosen() -> Self {
        static CHOSEN: LazyLock<Kernel> = LazyLock::new(|| {
            let (kernels, wanted) = (Kernel::available(), std::env::var("REMOLD_SCANNER").ok());
            *kernels.iter().find(|kernel| Some(kernel.name) == wanted.as_deref()).unwrap_or(&kernels[0])
        });
        *CHOSEN
    }

    pub fn name(self) -> &'static str {
        self.name
    }

    #[inline]
    pub(super) fn index(&self, padded: &[u8], length: usize, into: &mut Index) -> bool {
        // SAFETY: `available` checked the processor.
        unsafe { (self.index)(padded, length, into) }
    }

    #[inline]
    pub(super) fn compact(&self, padded: &[u8], length: usize, into: &mut Vec<u8>) -> Option<usize> {
        // SAFETY: `available` checked the processor.
        unsafe { (self.compact)(padded, length, into) }
    }
}
