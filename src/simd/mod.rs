//! The host's vector levels.

mod environment;
mod permute;
mod prefetch;

use std::{fmt, str::FromStr, sync::LazyLock};

pub(crate) use environment::DefaultEnvironment;
#[cfg(target_arch = "x86_64")]
pub(crate) use environment::{DEFAULT_CONTROL, STICKY_FLAGS};
pub(crate) use prefetch::{CACHE_LINE, Prefetch};

use crate::{Error, Result};

/// How slice calls run. Every level gives the same bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Simd {
    /// The integer definition, one element at a time.
    Scalar,
    /// The vectors that the build's target always has: NEON, SSE2 or simd128.
    Portable,
    /// AVX2 with FMA and F16C.
    Avx2,
    /// AVX-512 F, BW, CD, DQ and VL.
    Avx512,
}

const NAMES: [(&str, Simd); 5] = [
    ("scalar", Simd::Scalar),
    ("portable", Simd::Portable),
    ("avx2", Simd::Avx2),
    ("avx512", Simd::Avx512),
    ("neon", Simd::Portable),
];

impl Simd {
    pub(crate) const LEVELS: [Self; 4] = [Self::Scalar, Self::Portable, Self::Avx2, Self::Avx512];

    /// The levels that this processor has, lowest first.
    pub fn available() -> impl Iterator<Item = Self> {
        Self::LEVELS.into_iter().filter(|level| *level <= Self::best())
    }

    pub(crate) fn best() -> Self {
        static BEST: LazyLock<Simd> = LazyLock::new(host::detect);
        *BEST
    }

    /// Whether an fma is one instruction at this level.
    pub(crate) fn has_fma(self) -> bool {
        cfg!(target_arch = "aarch64") || cfg!(target_arch = "x86_64") && self >= Self::Avx2
    }

    /// Runs `work` as compiled for this level. Only what is inlined into it is so compiled.
    #[inline(always)]
    pub(crate) fn run<R>(self, work: impl FnOnce() -> R) -> R {
        #[cfg(target_arch = "x86_64")]
        match self.min(Self::best()) {
            // SAFETY: the level is at most the one that was detected.
            Self::Avx512 => return unsafe { host::avx512(work) },
            // SAFETY: as above.
            Self::Avx2 => return unsafe { host::avx2(work) },
            Self::Scalar | Self::Portable => {}
        }
        work()
    }
}

impl FromStr for Simd {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let found = NAMES.iter().find(|(known, _)| known.eq_ignore_ascii_case(name));
        let unknown = || Error::unknown("vector level", name, NAMES.map(|(name, _)| name));
        found.map(|(_, level)| *level).ok_or_else(unknown)
    }
}

impl fmt::Display for Simd {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(NAMES[*self as usize].0)
    }
}

#[cfg(target_arch = "x86_64")]
mod host {
    use super::Simd;

    pub fn detect() -> Simd {
        use std::is_x86_feature_detected as has;
        if !(has!("avx2") && has!("fma") && has!("f16c")) {
            Simd::Portable
        } else if has!("avx512bw") && has!("avx512cd") && has!("avx512dq") && has!("avx512vl") {
            Simd::Avx512
        } else {
            Simd::Avx2
        }
    }

    #[target_feature(enable = "avx2,fma")]
    pub fn avx2<R>(work: impl FnOnce() -> R) -> R {
        work()
    }

    #[target_feature(enable = "avx512f,avx512bw,avx512cd,avx512dq,avx512vl")]
    pub fn avx512<R>(work: impl FnOnce() -> R) -> R {
        work()
    }
}

#[cfg(not(target_arch = "x86_64"))]
mod host {
    use super::Simd;

    /// The host's floats serve only where their environment is fixed, or can be set.
    pub fn detect() -> Simd {
        let trusted = cfg!(any(target_arch = "aarch64", target_arch = "wasm32"));
        if trusted { Simd::Portable } else { Simd::Scalar }
    }
}
