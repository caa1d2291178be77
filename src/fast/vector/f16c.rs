//! x86's own conversions between f16 and f32, which come with AVX2.

use std::arch::x86_64::*;

use bytemuck::cast;

use crate::{Format::F16, Overflow, Rounding, Simd, arith::Rounder, format::Word};

fn serves<W: Word>(simd: Simd) -> bool {
    W::BITS == 32 && simd.min(Simd::best()) >= Simd::Avx2
}

/// Widens f16, and says so, if it can.
pub(super) fn widen<W: Word>(input: &[W], output: &mut [W], simd: Simd) -> bool {
    #[target_feature(enable = "avx2,f16c")]
    fn all(input: &[u32], output: &mut [u32]) {
        in_eights(input, output, |x| {
            let x = _mm256_and_si256(x, _mm256_set1_epi32(0xffff));
            let halves =
                _mm_packus_epi32(_mm256_castsi256_si128(x), _mm256_extracti128_si256::<1>(x));
            cast(_mm256_cvtph_ps(halves))
        });
    }
    if serves::<W>(simd) {
        // SAFETY: that level has both.
        unsafe { all(bytemuck::cast_slice(input), bytemuck::cast_slice_mut(output)) };
    }
    serves::<W>(simd)
}

/// Rounds to f16 without flags or flushing, if it can, and says whether any lane is a NaN. Those stay as they are.
pub(super) fn narrow<W: Word>(
    rounder: &Rounder,
    input: &[W],
    output: &mut [W],
    simd: Simd,
) -> Option<bool> {
    #[target_feature(enable = "avx2,f16c")]
    fn all<const ROUNDING: i32>(limit: f32, input: &[u32], output: &mut [u32]) -> bool {
        let (mut nans, [least, most]) =
            (_mm256_setzero_ps(), [-limit, limit].map(|it| _mm256_set1_ps(it)));
        in_eights(input, output, |x| {
            let x: __m256 = cast(x);
            let (is_nan, limited) =
                (_mm256_cmp_ps::<_CMP_UNORD_Q>(x, x), _mm256_min_ps(_mm256_max_ps(x, least), most));
            nans = _mm256_or_ps(nans, is_nan);
            let rounded = _mm256_cvtepu16_epi32(_mm256_cvtps_ph::<ROUNDING>(limited));
            cast(_mm256_blendv_ps(cast(rounded), x, is_nan))
        });
        _mm256_movemask_ps(nans) != 0
    }
    let limit = match rounder.overflow {
        _ if !serves::<W>(simd) || rounder.layout.format != F16 => return None,
        Overflow::Ieee => f32::INFINITY,
        Overflow::SaturateInfinity => half::f16::MAX.to_f32_const(),
        Overflow::Saturate => return None,
    };
    let all = match rounder.rounding {
        Rounding::NearestEven => all::<_MM_FROUND_TO_NEAREST_INT>,
        Rounding::TowardZero => all::<_MM_FROUND_TO_ZERO>,
        Rounding::Up => all::<_MM_FROUND_TO_POS_INF>,
        Rounding::Down => all::<_MM_FROUND_TO_NEG_INF>,
        Rounding::NearestAway | Rounding::Stochastic => return None,
    };
    // SAFETY: that level has both.
    Some(unsafe { all(limit, bytemuck::cast_slice(input), bytemuck::cast_slice_mut(output)) })
}

/// The lanes that fill no vector are padded with zeros.
#[inline(always)]
fn in_eights(input: &[u32], output: &mut [u32], mut convert: impl FnMut(__m256i) -> [u32; 8]) {
    let ((whole, rest), (results, last)) =
        (input[..output.len()].as_chunks::<8>(), output.as_chunks_mut());
    for (x, result) in whole.iter().zip(results) {
        *result = convert(cast(*x));
    }
    if !rest.is_empty() {
        let mut padded = [0; 8];
        padded[..rest.len()].copy_from_slice(rest);
        last.copy_from_slice(&convert(cast(padded))[..rest.len()]);
    }
}
