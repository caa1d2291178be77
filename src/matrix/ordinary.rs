//! Whole products on NVIDIA's kind of adder, for operands far from the ends of the range. There a
//! product is exact in f32 and a count of units fits an `i32`, so a vector holds twice the lanes.

use std::ops::Range;

use super::factors::Factors;
use crate::{
    Cpu, Simd,
    bulk::in_parallel,
    dot::{Cutting, DotUnit, Exponents, LANES},
    simd::DefaultEnvironment,
};

/// The columns that go through the adder together.
const WIDTH: usize = 2 * LANES;
/// Nonzero factors must lie between two to the minus this power and two to this power.
const REACH: i32 = 45;
/// The same bound for c. It is also a floor for the exponent that a step aligns its terms to, which
/// keeps the scale factors within f32. The floor changes no result: any nonzero product has a larger
/// exponent, so it applies only where all are zero, and then the sum passes through whole.
const SUM_REACH: i32 = 100;

#[derive(Clone, Copy)]
#[cfg_attr(not(target_family = "wasm"), repr(align(64)))]
struct Line {
    values: [f32; WIDTH],
    exponents: [Exponents; 2],
}

pub(super) struct Ordinary {
    cutting: Cutting,
    /// By step, then by row, then by k.
    a: Vec<(f32, i16)>,
    /// By group of columns, then by k.
    b: Vec<Line>,
    /// The rows, K and the columns.
    size: [usize; 3],
}

impl Ordinary {
    /// Nothing, if the adder is of another kind or any factor is out of reach.
    pub fn new(unit: &DotUnit, [a, b]: &[Factors; 2], cpu: Cpu) -> Option<Self> {
        let fits = |cutting: &Cutting| (cutting.step as u64) << (cutting.kept_bits + 2) <= 1 << 31;
        let is_plain = unit.shape.scales.is_none() && unit.exponents.is_none();
        let cutting @ Cutting { step, .. } = unit.cutting.filter(fits).filter(|_| is_plain)?;
        let size @ [rows, depth, columns] = [a.width, a.depth, b.width];
        let (mut by_rows, mut lines) = (Vec::new(), Vec::new());
        let mut read_a = || {
            let _environment = DefaultEnvironment::enter();
            by_rows = vec![(0.0, 0); rows * depth];
            read(unit, 0, a, cpu.simd(), |k, row, factor| {
                by_rows[(k / step * rows + row) * step + k % step] = factor
            })
        };
        let mut read_b = || {
            let _environment = DefaultEnvironment::enter();
            let blank = Line { values: [0.0; WIDTH], exponents: [Exponents::NONE; 2] };
            lines = vec![blank; columns.div_ceil(WIDTH) * depth];
            read(unit, 1, b, cpu.simd(), |k, column, factor| {
                let Line { values, exponents } = &mut lines[column / WIDTH * depth + k];
                (values[column % WIDTH], exponents[column / LANES % 2].0[column % LANES]) = factor;
            })
        };
        let sides: [&mut (dyn FnMut() -> bool + Send); 2] = [&mut read_a, &mut read_b];
        let reach = in_parallel(cpu.threads(), sides.into_iter(), |read| read());
        (reach == [true; 2]).then_some(Self { cutting, a: by_rows, b: lines, size })
    }

    /// Adds these products to the rows in `sums`, and says so, unless a sum is out of reach.
    #[inline(never)]
    pub fn accumulate(
        &self,
        first_row: usize,
        ks: Range<usize>,
        sums: &mut [u64],
        simd: Simd,
    ) -> bool {
        let ([rows, depth, columns], cutting, step) = (self.size, self.cutting, self.cutting.step);
        if !sums.iter().all(|bits| is_within(f32::from_bits(*bits as u32).into(), SUM_REACH)) {
            return false;
        }
        let mut lanes = vec![[0; WIDTH]; sums.len() / columns];
        for (lines, first) in self.b.chunks(depth).zip((0..columns).step_by(WIDTH)) {
            for (lanes, row) in lanes.iter_mut().zip(sums.chunks(columns)) {
                lanes.iter_mut().zip(&row[first..]).for_each(|(lane, bits)| *lane = *bits as u32);
            }
            for k in ks.clone().step_by(step) {
                let (a, b) = (&self.a[k * rows + first_row * step..], &lines[k..k + step]);
                simd.run(
                    #[inline(always)]
                    || {
                        for (sums, a) in lanes.iter_mut().zip(a.chunks_exact(step)) {
                            // SAFETY: `new` checked the factors and the count. Sums begin within
                            // reach, and no K that fits in memory takes one to infinity.
                            *sums = unsafe { add(cutting, a, b, *sums) };
                        }
                    },
                );
            }
            for (lanes, row) in lanes.iter().zip(sums.chunks_mut(columns)) {
                row[first..].iter_mut().zip(lanes).for_each(|(bits, lane)| *bits = (*lane).into());
            }
        }
        true
    }
}

/// Gives `put` each factor with its k and its row or column, and says whether all are within reach.
#[inline(never)]
fn read(
    unit: &DotUnit,
    side: usize,
    factors: &Factors,
    simd: Simd,
    mut put: impl FnMut(usize, usize, (f32, i16)),
) -> bool {
    let mut reaches = true;
    for first in (0..factors.width).step_by(LANES) {
        for k in 0..factors.depth {
            let term = unit.read_lanes(side, factors.line(k, first), &[], simd);
            for lane in 0..LANES.min(factors.width - first) {
                reaches &= is_within(term.value.0[lane], REACH);
                put(k, first + lane, (term.value.0[lane] as f32, term.exponent.0[lane]));
            }
        }
    }
    reaches
}

fn is_within(x: f64, reach: i32) -> bool {
    let exponent = (x.to_bits() >> 52 & 0x7ff) as i32 - 1023;
    (x == 0.0) | (exponent.abs() <= reach)
}

/// One step, on the bits of f32 sums.
///
/// # Safety
///
/// Factors and sums must be finite, with their true exponents, and a count of
/// 2^(`kept_bits` + 2) units must fit an `i32`.
#[inline(always)]
#[expect(clippy::needless_range_loop, reason = "loops over a constant count are vectorised whole")]
unsafe fn add(
    cutting: Cutting,
    a: &[(f32, i16)],
    b: &[Line],
    mut sums: [u32; WIDTH],
) -> [u32; WIDTH] {
    let mut per_unit = [0.0; WIDTH];
    for half in 0..2 {
        let mut top = Exponents::all(-SUM_REACH);
        for ((_, exponent), line) in a.iter().zip(b) {
            top = top.max(Exponents::all((*exponent).into()) + line.exponents[half]);
        }
        let mut fields = [0; LANES];
        for lane in 0..LANES {
            fields[lane] = top.0[lane].wrapping_add(127) as u32;
        }
        for lane in 0..LANES {
            let field = (sums[half * LANES + lane] >> 23 & 0xff).max(fields[lane]);
            per_unit[half * LANES + lane] =
                f32::from_bits((254 + cutting.kept_bits).wrapping_sub(field) << 23);
        }
    }
    // SAFETY: every term is below four times the largest exponent's power of two, so it counts
    // less than 2^(kept_bits + 2) units.
    let count = |term: f32, i: usize| unsafe { (term * per_unit[i]).to_int_unchecked::<i32>() };
    let mut products = [0i32; WIDTH];
    for ((value, _), line) in a.iter().zip(b) {
        for i in 0..WIDTH {
            products[i] = products[i].wrapping_add(count(value * line.values[i], i));
        }
    }
    let kept = !0 << (23 - cutting.fraction_bits);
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
