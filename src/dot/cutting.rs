//! NVIDIA's kind of adder, for operands far from the ends of the range. There a product is exact in
//! f32 and a count of units fits an `i32`, so a vector holds twice the lanes.

use super::{Cutting, DotUnit, Exponents, LANES, exponents::NONE};
use crate::format::Layout;

/// Nonzero factors must lie between two to the minus this power and two to this power.
const REACH: i32 = 45;
/// The same bound for c. It is also a floor for the exponent that a step aligns its terms to, which
/// keeps the scale factors within f32. The floor changes no result: any nonzero product has a larger
/// exponent, so it applies only where all are zero, and then the sum passes through whole.
const SUM_REACH: i32 = 100;

/// The factors at one k, in `WIDTH` lanes. Those are `PARTS` times [`LANES`].
#[derive(Clone, Copy)]
#[cfg_attr(not(target_family = "wasm"), repr(align(64)))]
pub(crate) struct Line<const WIDTH: usize = LANES, const PARTS: usize = 1> {
    pub values: [f32; WIDTH],
    pub exponents: [Exponents; PARTS],
}

/// The factors of a at one k: the same for every lane, or one for each.
pub(crate) trait Side {
    fn value(&self, lane: usize) -> f32;
    fn exponents(&self, part: usize) -> Exponents;
}

impl Side for (f32, i16) {
    #[inline(always)]
    fn value(&self, _: usize) -> f32 {
        self.0
    }

    #[inline(always)]
    fn exponents(&self, _: usize) -> Exponents {
        Exponents::all(self.1.into())
    }
}

impl<const WIDTH: usize, const PARTS: usize> Side for Line<WIDTH, PARTS> {
    #[inline(always)]
    fn value(&self, lane: usize) -> f32 {
        self.values[lane]
    }

    #[inline(always)]
    fn exponents(&self, part: usize) -> Exponents {
        self.exponents[part]
    }
}

/// A packed factor is an f32 whose low bits, which no factor needs, hold its exponent.
const EXPONENT_FIELD: u32 = 0x1fff;

impl<const WIDTH: usize, const PARTS: usize> Line<WIDTH, PARTS> {
    pub const ZEROS: Self = Self { values: [0.0; WIDTH], exponents: [Exponents::NONE; PARTS] };

    /// Factors of this format as words that [`Self::unpacked`] takes, and whether all are within reach.
    #[inline(always)]
    pub fn packed(layout: &Layout, bits: &[u64; WIDTH]) -> ([u32; WIDTH], bool) {
        let (mut words, mut strays) = ([0; WIDTH], 0);
        let (shift, rebias) = (23 - layout.exponent_shift(), (127 - layout.bias) as u32);
        // The last place of a subnormal. Where f32 cannot hold that, the factor is out of reach anyway.
        let least = f32::from_bits(
            ((127 + layout.min_exponent - layout.exponent_shift() as i32).max(1) as u32) << 23,
        );
        // In a pass of its own, so that the rest has twice the lanes.
        words.iter_mut().zip(bits).for_each(|(word, bits)| *word = *bits as u32);
        for word in &mut words {
            let (bits, magnitude) = (*word, layout.magnitude_of(*word));
            let (normal, is_zero) = ((magnitude << shift) + (rebias << 23), magnitude == 0);
            let is_subnormal = magnitude < layout.min_normal as u32;
            let value =
                if is_subnormal { (magnitude as i32 as f32 * least).to_bits() } else { normal };
            let exponent = ((normal >> 23) as i32 - 127).max(layout.min_exponent);
            strays |= u32::from(
                !is_zero & ((exponent.abs() > REACH) | (magnitude > layout.max_finite as u32)),
            );
            let field = if is_zero { 0 } else { (exponent - i32::from(NONE)) as u32 };
            *word = u32::from(layout.is_negative(bits)) << 31 | value | field;
        }
        (words, strays == 0)
    }

    #[inline(always)]
    pub fn unpacked(words: [u32; WIDTH]) -> Self {
        let mut line = Self::ZEROS;
        for (value, word) in line.values.iter_mut().zip(&words) {
            *value = f32::from_bits(word & !EXPONENT_FIELD);
        }
        for (exponents, words) in line.exponents.iter_mut().zip(words.as_chunks::<LANES>().0) {
            for (exponent, word) in exponents.0.iter_mut().zip(words) {
                *exponent = (word & EXPONENT_FIELD) as i16 + NONE;
            }
        }
        line
    }

    /// One lane's value and exponent.
    #[inline(always)]
    pub fn factor(&self, lane: usize) -> (f32, i16) {
        (self.values[lane], self.exponents[lane / LANES].0[lane % LANES])
    }
}

impl DotUnit {
    /// Its adder, if that is of this kind.
    pub fn cutting_in_f32(&self) -> Option<Cutting> {
        let fits = |cutting: &Cutting| (cutting.step as u64) << (cutting.kept_bits + 2) <= 1 << 31;
        let is_plain = self.shape.scales.is_none() && self.exponents.is_none();
        self.cutting.filter(fits).filter(|_| is_plain)
    }
}

#[inline(always)]
pub(crate) fn is_sum_within_reach(bits: u32) -> bool {
    (bits << 1 == 0) | (((bits >> 23 & 0xff) as i32 - 127).abs() <= SUM_REACH)
}

impl Cutting {
    /// One step, on the bits of f32 sums.
    ///
    /// # Safety
    ///
    /// Factors and sums must be finite, with their true exponents, and a count of
    /// 2^(`kept_bits` + 2) units must fit an `i32`.
    #[inline(always)]
    #[expect(
        clippy::needless_range_loop,
        reason = "loops over a constant count are vectorised whole"
    )]
    pub unsafe fn add<const WIDTH: usize, const PARTS: usize>(
        self,
        a: &[impl Side],
        b: &[Line<WIDTH, PARTS>],
        mut sums: [u32; WIDTH],
    ) -> [u32; WIDTH] {
        let mut per_unit = [0.0; WIDTH];
        for part in 0..PARTS {
            let mut top = Exponents::all(-SUM_REACH);
            for (a, line) in a.iter().zip(b) {
                top = top.max(a.exponents(part) + line.exponents[part]);
                // Or LLVM lays its vectors along k, and spends most of a product gathering them.
                std::hint::black_box(());
            }
            let mut fields = [0; LANES];
            for lane in 0..LANES {
                fields[lane] = top.0[lane].wrapping_add(127) as u32;
            }
            for lane in 0..LANES {
                let field = (sums[part * LANES + lane] >> 23 & 0xff).max(fields[lane]);
                per_unit[part * LANES + lane] =
                    f32::from_bits((254 + self.kept_bits).wrapping_sub(field) << 23);
            }
        }
        // SAFETY: every term is below four times the largest exponent's power of two, so it counts
        // less than 2^(kept_bits + 2) units.
        let count = |term: f32, i: usize| unsafe { (term * per_unit[i]).to_int_unchecked::<i32>() };
        let mut products = [0i32; WIDTH];
        for (a, line) in a.iter().zip(b) {
            for i in 0..WIDTH {
                products[i] = products[i].wrapping_add(count(a.value(i) * line.values[i], i));
            }
        }
        let kept = !0 << (23 - self.fraction_bits);
        for i in 0..WIDTH {
            // The total can pass 31 bits, but only where both parts have one sign.
            let (products, c) = (products[i], count(f32::from_bits(sums[i]), i));
            let total = products.wrapping_add(c);
            let negative = (products & c | total & (products | c)) >> 31;
            let magnitude = (total ^ negative).wrapping_sub(negative) as u32;
            // With the 25th bit cleared, the conversion to nearest rounds down.
            let cut = ((magnitude & !(magnitude >> 24)) as f32).to_bits() & kept;
            let unit = f32::from_bits((254u32 << 23).wrapping_sub(per_unit[i].to_bits()));
            sums[i] = (f32::from_bits(cut) * unit).to_bits() | (negative as u32) << 31;
        }
        sums
    }
}
