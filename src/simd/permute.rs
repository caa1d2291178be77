//! A permutation of 32 words, which no compiler finds in a loop.

use super::Simd;

impl Simd {
    /// Word i of the result is `words[places[i] % 32]`. Call it within [`Self::run`].
    #[inline(always)]
    pub(crate) fn permuted(self, words: &[u32; 32], places: &[u32; 32]) -> [u32; 32] {
        #[cfg(target_arch = "x86_64")]
        match self.min(Self::best()) {
            // SAFETY: the level is at most the one that was detected.
            Self::Avx512 => return unsafe { x86::with_avx512(words, places) },
            // SAFETY: as above.
            Self::Avx2 => return unsafe { x86::with_avx2(words, places) },
            Self::Scalar | Self::Portable => {}
        }
        places.map(|place| words[place as usize % 32])
    }
}

#[cfg(target_arch = "x86_64")]
mod x86 {
    use std::arch::x86_64::*;

    use bytemuck::cast;

    #[inline]
    #[target_feature(enable = "avx512f")]
    pub fn with_avx512(words: &[u32; 32], places: &[u32; 32]) -> [u32; 32] {
        let ([low, high], [first, second]): ([__m512i; 2], [__m512i; 2]) =
            (cast(*words), cast(*places));
        cast([
            _mm512_permutex2var_epi32(low, first, high),
            _mm512_permutex2var_epi32(low, second, high),
        ])
    }

    #[inline]
    #[target_feature(enable = "avx2")]
    pub fn with_avx2(words: &[u32; 32], places: &[u32; 32]) -> [u32; 32] {
        let (words, places): ([__m256; 4], [__m256i; 4]) = (cast(*words), cast(*places));
        let mut chosen = words;
        for (chosen, places) in chosen.iter_mut().zip(places) {
            // A blend goes by the top bit, so bits 3 and 4 of each place are moved there.
            let [odd, upper] =
                [cast(_mm256_slli_epi32::<28>(places)), cast(_mm256_slli_epi32::<27>(places))];
            let of = |quarter: usize| _mm256_permutevar8x32_ps(words[quarter], places);
            *chosen = _mm256_blendv_ps(
                _mm256_blendv_ps(of(0), of(1), odd),
                _mm256_blendv_ps(of(2), of(3), odd),
                upper,
            );
        }
        cast(chosen)
    }
}
