//! A vendor's adder, with the reading of its operands and the writing of its result.

use std::sync::Arc;

use super::{DotShape, Exponents, LANES, Number, Term, Wide};
use crate::{
    Flags, Float, Rounding, Simd,
    arith::{Event, Log, Observer, Rounder, Value},
    fast::vector::{Case, Narrower},
    format::Layout,
};

/// Reads the factors of a product.
pub(crate) type Pairs<'a> = &'a dyn Fn(usize) -> [Value; 2];

pub(crate) trait Adder: Copy + Send + Sync + 'static {
    /// The sum of c and the instruction's products, already rounded to the result's format.
    fn sum<X: Number>(
        self,
        product: impl Fn(usize) -> Term<X>,
        c: X,
        observer: &mut impl Observer,
    ) -> X;

    /// The bits of a NaN result, if they are always the same.
    fn only_nan(self) -> Option<u64>;

    fn cutting(self) -> Option<Cutting> {
        None
    }

    /// The bits of a NaN result, given each pair of factors and the bits of c.
    fn nan(self, _factors: Pairs, _c: u64) -> u64 {
        self.only_nan().expect("an adder with several NaNs chooses among them")
    }
}

/// An adder that cuts `step` products and an f32 toward zero, `kept_bits` below the largest
/// exponent, and cuts their sum toward zero too.
#[derive(Clone, Copy)]
pub(crate) struct Cutting {
    pub step: usize,
    pub kept_bits: u32,
    pub fraction_bits: u32,
}

/// One factor, for all lanes.
#[derive(Clone, Copy, Default)]
pub(crate) struct Factor {
    value: f64,
    exponent: i16,
}

impl Factor {
    pub const ONE: Self = Self { value: 1.0, exponent: 0 };

    pub fn in_lane(term: &Term<Wide>, lane: usize) -> Self {
        Self { value: term.value.0[lane], exponent: term.exponent.0[lane] }
    }

    /// The first in the lower half of the lanes, and the second in the upper.
    #[inline(always)]
    fn by_halves([low, high]: [Self; 2]) -> Term<Wide> {
        let mut term =
            Term { value: Wide([low.value; LANES]), exponent: Exponents([low.exponent; LANES]) };
        term.value.0[LANES / 2..].fill(high.value);
        term.exponent.0[LANES / 2..].fill(high.exponent);
        term
    }
}

/// [`Adder`], for use behind `dyn`.
trait AnyAdder: Send + Sync {
    fn define(&self, factors: &[[Term<Value>; 2]], c: Value, log: Option<&mut Log>) -> Value;
    fn accumulate(&self, a: &[Factor], b: &[Term<Wide>], sums: &mut [Wide], simd: Simd);
    fn add_two_rows(&self, a: &[[Factor; 2]], b: &[Term<Wide>], sums: &mut Wide, simd: Simd);
    fn add_lanes(&self, a: &[Term<Wide>], b: &[Term<Wide>], sums: &mut Wide, simd: Simd);
    fn nan(&self, factors: Pairs, c: u64) -> u64;
}

impl Observer for Option<&mut Log> {
    fn raise_if(&mut self, _: bool, _: Flags) {}

    fn sees(&mut self, event: Event) {
        self.iter_mut().for_each(|log| log.sees(event));
    }
}

impl<A: Adder> AnyAdder for A {
    fn define(&self, factors: &[[Term<Value>; 2]], c: Value, mut log: Option<&mut Log>) -> Value {
        self.sum(|k| factors[k][0].times(factors[k][1]), c, &mut log)
    }

    fn accumulate(&self, a: &[Factor], b: &[Term<Wide>], sums: &mut [Wide], simd: Simd) {
        let adder = *self;
        simd.run(
            #[inline(always)]
            move || {
                for (a, sum) in a.chunks_exact(b.len()).zip(sums) {
                    *sum = adder.sum(
                        #[inline(always)]
                        |k| {
                            let Factor { value, exponent } = a[k];
                            Term {
                                value: Wide([value; LANES]),
                                exponent: Exponents([exponent; LANES]),
                            }
                            .times(b[k])
                        },
                        *sum,
                        &mut Flags::default(),
                    );
                }
            },
        )
    }

    fn add_two_rows(&self, a: &[[Factor; 2]], b: &[Term<Wide>], sums: &mut Wide, simd: Simd) {
        // Short vectors never take this way, and a browser is spared its code.
        if !crate::SPECIALISES {
            unreachable!();
        }
        let adder = *self;
        simd.run(
            #[inline(always)]
            move || {
                *sums = adder.sum(
                    #[inline(always)]
                    |k| Factor::by_halves(a[k]).times(b[k]),
                    *sums,
                    &mut Flags::default(),
                );
            },
        )
    }

    fn add_lanes(&self, a: &[Term<Wide>], b: &[Term<Wide>], sums: &mut Wide, simd: Simd) {
        if !crate::SPECIALISES {
            unreachable!("short vectors never take this way");
        }
        let adder = *self;
        simd.run(
            #[inline(always)]
            move || {
                *sums = adder.sum(
                    #[inline(always)]
                    |k| a[k].times(b[k]),
                    *sums,
                    &mut Flags::default(),
                );
            },
        )
    }

    fn nan(&self, factors: Pairs, c: u64) -> u64 {
        Adder::nan(*self, factors, c)
    }
}

#[derive(Clone)]
pub(crate) struct DotUnit {
    pub shape: DotShape,
    /// Whether subnormal factors count as zero.
    pub flush: bool,
    /// The least and the greatest exponent by which a factor is aligned, if not its format's own.
    pub exponents: Option<(i32, i32)>,
    pub only_nan: Option<u64>,
    pub cutting: Option<Cutting>,
    adder: Arc<dyn AnyAdder>,
}

impl DotUnit {
    pub fn new(shape: DotShape, adder: impl Adder) -> Self {
        Self {
            shape,
            flush: false,
            exponents: None,
            only_nan: adder.only_nan(),
            cutting: adder.cutting(),
            adder: Arc::new(adder),
        }
    }

    /// A factor of side 0 or 1, times its scale. A scale has no sign.
    #[inline(always)]
    fn read<X: Number>(
        &self,
        side: usize,
        bits: impl Fn(usize) -> u64,
        scale: impl Fn(usize) -> u64,
        observer: &mut impl Observer,
    ) -> Term<X> {
        let own = |layout: &Layout| (layout.min_exponent, layout.bias + 1);
        let layout = *[self.shape.a, self.shape.b][side].layout();
        let (least, most) = self.exponents.unwrap_or(own(&layout));
        let value = X::decode(&layout, self.flush, bits, observer);
        let factor = Term { value, exponent: value.leading().nominal(least, most) };
        let Some(layout) = self.shape.scales.map(|(format, _)| *format.layout()) else {
            return factor;
        };
        let (least, most) = own(&layout);
        let value = X::decode(
            &layout,
            false,
            #[inline(always)]
            |lane| layout.magnitude_of(scale(lane)),
            observer,
        );
        factor.times(Term { value, exponent: value.leading().nominal(least, most) })
    }

    /// The definition.
    pub fn eval(&self, operands: &[u64], mut log: Option<&mut Log>) -> u64 {
        let shape = &self.shape;
        let mut read = |side, k| self.read_factor(side, k, |place| operands[place], &mut log);
        let factors: Vec<_> = (0..shape.length).map(|k| [read(0, k), read(1, k)]).collect();
        let c = operands[shape.place_of_c()];
        let sum =
            self.adder.define(&factors, Value::decode(shape.sum.layout(), c), log.as_deref_mut());
        self.rounder().round(sum, 0, &mut Flags::default()).unwrap_or_else(|| {
            let nan = self.adder.nan(&|k| factors[k].map(|term| term.value), c);
            let mut floats =
                shape.formats().zip(operands).map(|(format, bits)| Float::new(format, *bits));
            let is_passed_on = self.only_nan.is_none() && nan == c | shape.sum.layout().quiet;
            let seen = if is_passed_on {
                Some(Float::new(shape.sum, c))
            } else {
                floats.find(|float| float.is_nan())
            };
            log.sees(Event::Nan(seen, is_passed_on));
            nan
        })
    }

    /// The bits of a result that is known to be a NaN, given each operand by its place.
    pub fn nan(&self, operand: impl Fn(usize) -> u64) -> u64 {
        let factor = |side, k| self.read_factor(side, k, &operand, &mut Flags::default()).value;
        self.adder.nan(&|k| [factor(0, k), factor(1, k)], operand(self.shape.place_of_c()))
    }

    /// Factor k of a or b, with its scale. `operand` gives the bits at a place among the operands.
    fn read_factor(
        &self,
        side: usize,
        k: usize,
        operand: impl Fn(usize) -> u64,
        observer: &mut impl Observer,
    ) -> Term<Value> {
        let (place, scale) = self.shape.places(side, k);
        self.read(side, |_| operand(place), |_| scale.map_or(0, &operand), observer)
    }

    fn rounder(&self) -> Rounder {
        Rounder::new(self.shape.sum, Rounding::NearestEven)
    }

    /// The first lanes of `bits`, and of `scales` if the instruction has any.
    pub fn read_lanes(&self, side: usize, bits: &[u64], scales: &[u64], simd: Simd) -> Term<Wide> {
        let (bits, scales) = (&bits[..LANES], scales.first_chunk().unwrap_or(&[0; LANES]));
        simd.run(
            #[inline(always)]
            || {
                self.read(
                    side,
                    #[inline(always)]
                    |lane| bits[lane],
                    #[inline(always)]
                    |lane| scales[lane],
                    &mut Flags::default(),
                )
            },
        )
    }

    pub fn read_sums(&self, bits: &[u64], simd: Simd) -> Wide {
        let (layout, bits) = (*self.shape.sum.layout(), &bits[..LANES]);
        simd.run(
            #[inline(always)]
            || {
                Wide::decode(
                    &layout,
                    false,
                    #[inline(always)]
                    |lane| bits[lane],
                    &mut Flags::default(),
                )
            },
        )
    }

    /// Runs the instruction on each of `sums`, with the next row of `a` and all of `b`.
    pub fn accumulate(&self, a: &[Factor], b: &[Term<Wide>], sums: &mut [Wide], simd: Simd) {
        self.adder.accumulate(a, b, sums, simd);
    }

    /// Runs the instruction once, with a row of `a` for each half of the lanes, from bits to bits.
    pub fn add_two_rows(
        &self,
        a: &[[Factor; 2]],
        b: &[Term<Wide>],
        c: &[u64],
        simd: Simd,
    ) -> [u64; LANES] {
        let mut sums = self.read_sums(c, simd);
        self.adder.add_two_rows(a, b, &mut sums, simd);
        self.write_sums(&sums, simd)
    }

    /// Likewise, with factors of its own in each lane.
    pub fn add_lanes(&self, [a, b]: [&[Term<Wide>]; 2], c: &[u64], simd: Simd) -> [u64; LANES] {
        let mut sums = self.read_sums(c, simd);
        self.adder.add_lanes(a, b, &mut sums, simd);
        self.write_sums(&sums, simd)
    }

    /// The bits of each lane, or [`Self::UNSETTLED`].
    pub fn write_sums(&self, sums: &Wide, simd: Simd) -> [u64; LANES] {
        let narrower = Narrower::<u64>::new(&self.rounder());
        let nan = self.only_nan.unwrap_or(Self::UNSETTLED);
        simd.run(
            #[inline(always)]
            move || {
                let mut all = [0; LANES];
                for (bits, sum) in all.iter_mut().zip(sums.0) {
                    let number = narrower.narrow(
                        Case::Deterministic,
                        sum.to_bits(),
                        0,
                        &mut Flags::default(),
                    );
                    *bits = if sum.is_nan() { nan } else { number };
                }
                all
            },
        )
    }

    /// Stands for a NaN that the definition must choose.
    pub const UNSETTLED: u64 = u64::MAX;
}
