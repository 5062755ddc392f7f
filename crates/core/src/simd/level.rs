//! Choosing the instruction set at run time.

use fearless_simd::Level;

use crate::error::{Error, Result};
use crate::names::named;

/// The instruction set to draw with. It changes the speed and never the picture.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum SimdLevel {
    /// The widest that this CPU has.
    #[default]
    Auto,
    /// AVX-512, as on Intel's Ice Lake, AMD's Zen 4 and later.
    Avx512,
    /// AVX2 with fused multiply-add.
    Avx2,
    /// What every CPU of the architecture has: SSE2 or NEON.
    Baseline,
}

named!(SimdLevel, "simd", { "auto" => Auto, "avx512" => Avx512, "avx2" => Avx2, "baseline" => Baseline });

/// Proof that this CPU has a level.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Cpu {
    #[cfg(target_arch = "x86_64")]
    Avx512(fearless_simd::Avx512),
    #[cfg(target_arch = "x86_64")]
    Avx2(fearless_simd::Avx2),
    Baseline(Baseline),
}

#[cfg(target_arch = "x86_64")]
type Baseline = fearless_simd::Sse2;
#[cfg(target_arch = "aarch64")]
type Baseline = fearless_simd::Neon;
#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
compile_error!("softshade runs on x86-64 and AArch64");

impl Cpu {
    pub fn new(level: SimdLevel) -> Result<Self> {
        let found = Level::new();
        let cpu = match level {
            SimdLevel::Auto => Some(Self::widest()),
            #[cfg(target_arch = "x86_64")]
            SimdLevel::Avx512 => found.as_avx512().map(Self::Avx512),
            #[cfg(target_arch = "x86_64")]
            SimdLevel::Avx2 => found.as_avx2().map(Self::Avx2),
            #[cfg(target_arch = "x86_64")]
            SimdLevel::Baseline => found.as_sse2().map(Self::Baseline),
            #[cfg(target_arch = "aarch64")]
            SimdLevel::Baseline => found.as_neon().map(Self::Baseline),
            #[cfg(target_arch = "aarch64")]
            SimdLevel::Avx512 | SimdLevel::Avx2 => None,
        };
        cpu.ok_or_else(|| Error::invalid("simd", format_args!("level {level} is not available on this CPU")))
    }

    pub fn widest() -> Self {
        Self::available().next().expect("the architecture guarantees its baseline")
    }

    /// Every level that this CPU has, widest first.
    pub fn available() -> impl Iterator<Item = Self> {
        [SimdLevel::Avx512, SimdLevel::Avx2, SimdLevel::Baseline].into_iter().filter_map(|level| Self::new(level).ok())
    }

    pub fn level(self) -> SimdLevel {
        match self {
            #[cfg(target_arch = "x86_64")]
            Self::Avx512(_) => SimdLevel::Avx512,
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(_) => SimdLevel::Avx2,
            Self::Baseline(_) => SimdLevel::Baseline,
        }
    }
}

/// Calls a `#[simd]` function with the token of a [`Cpu`].
///
/// `fearless_simd::dispatch!` would also compile SSE4.2, a third more build time for nothing:
/// like SSE2, it has to emulate fused multiply-add.
macro_rules! dispatch {
    ($cpu:expr, $simd:ident => $call:expr) => {
        match $cpu {
            #[cfg(target_arch = "x86_64")]
            $crate::simd::Cpu::Avx512($simd) => $call,
            #[cfg(target_arch = "x86_64")]
            $crate::simd::Cpu::Avx2($simd) => $call,
            $crate::simd::Cpu::Baseline($simd) => $call,
        }
    };
}
pub(crate) use dispatch;
