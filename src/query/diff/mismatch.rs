//! What can be told of differences from the bits alone, a vector at a time.

use crate::{
    Type,
    bulk::Lane,
    format::{Bits, Layout},
    query::search::{Axis, Batch},
};

// The kinds of mismatch between the two sides' results for one case. Where a case has several
// results, or packed ones, its kind is the highest of their numbers.
pub(super) const SAME: u8 = 0;
pub(super) const BOTH_NAN: u8 = 1;
pub(super) const BOTH_ZERO: u8 = 2;
pub(super) const ONE_NAN: u8 = 3;
pub(super) const ONE_INFINITE: u8 = 4;
pub(super) const BOTH_FINITE: u8 = 5;
/// Added where an operand is subnormal, or a result is no larger than the smallest normal value.
pub(super) const TINY: u8 = 8;

#[derive(Default)]
pub(super) struct Mismatches<W> {
    /// For each side, a column for each result.
    pub results: [Vec<Vec<W>>; 2],
    /// For each case, its kind of mismatch.
    pub mismatches: Vec<W>,
    /// Between finite results, in steps from one value to the next.
    pub distances: Vec<W>,
    /// Bit n is set if some case has a mismatch of kind n.
    pub present: u64,
    pub farthest: W,
}

impl<W: Lane> Mismatches<W> {
    /// Works out the other fields from the results.
    #[inline(always)]
    pub fn refresh(&mut self, batch: &Batch<W>, axes: &[Axis], types: &[Type]) {
        let Self { results, mismatches, distances, .. } = self;
        for lanes in [&mut *mismatches, distances] {
            lanes.clear();
            lanes.resize(batch.length, W::ZERO);
        }
        for (kind, (a, b)) in types.iter().zip(results[0].iter().zip(&results[1])) {
            for (element, shift) in kind.elements() {
                let mask = W::cut(element.mask());
                let pairs = a.iter().zip(b).map(|(a, b)| (*a >> shift & mask, *b >> shift & mask));
                let lanes = mismatches.iter_mut().zip(&mut *distances).zip(pairs);
                match element.format().map(|format| *format.layout()) {
                    Some(layout) => {
                        for ((mismatch, distance), (a, b)) in lanes {
                            let (seen, apart) = compare(&layout, a, b);
                            (*mismatch, *distance) = (seen.max(*mismatch), apart.max(*distance));
                        }
                    }
                    None => {
                        let sign = W::cut(Axis::whole(element).key(0));
                        for ((mismatch, distance), (a, b)) in lanes {
                            *mismatch = code::<W>(BOTH_FINITE).when(a != b).max(*mismatch);
                            *distance = between(a ^ sign, b ^ sign).max(*distance);
                        }
                    }
                }
            }
        }
        for (axis, column) in axes.iter().zip(&batch.operands) {
            for (element, shift) in axis.kind.elements() {
                let Some(layout) = element.format().map(|format| *format.layout()) else {
                    continue;
                };
                for (mismatch, x) in mismatches.iter_mut().zip(column) {
                    *mismatch = *mismatch
                        | code::<W>(TINY)
                            .when(layout.is_subnormal(*x >> shift) & (*mismatch != W::ZERO));
                }
            }
        }
        let (mut present, mut farthest) = (W::ZERO, W::ZERO);
        for (mismatch, distance) in mismatches.iter().zip(&*distances) {
            (present, farthest) = (present | W::ONE.shl_by(*mismatch), farthest.max(*distance));
        }
        (self.present, self.farthest) = (present.into() & !(1 << SAME), farthest);
    }
}

#[inline(always)]
pub(super) fn code<W: Bits>(mismatch: u8) -> W {
    W::cut(mismatch.into())
}

#[inline(always)]
fn between<W: Bits>(a: W, b: W) -> W {
    a.max(b).minus(a.min(b))
}

#[inline(always)]
fn compare<W: Bits>(layout: &Layout, a: W, b: W) -> (W, W) {
    let (x, y) = (layout.magnitude_of(a), layout.magnitude_of(b));
    let (small, large) = (x.min(y), x.max(y));
    let (a_nan, b_nan) = (layout.is_nan(a), layout.is_nan(b));
    let (any_nan, is_beyond) = (a_nan | b_nan, large > W::cut(layout.max_finite));
    let mut mismatch = if is_beyond { code::<W>(ONE_INFINITE) } else { code(BOTH_FINITE) };
    mismatch = if large == W::ZERO { code(BOTH_ZERO) } else { mismatch };
    mismatch = if any_nan { code(ONE_NAN) } else { mismatch };
    mismatch = if a_nan & b_nan { code(BOTH_NAN) } else { mismatch };
    let tiny = code::<W>(TINY).when(small <= W::cut(layout.min_normal));
    let apart = if layout.is_negative(a ^ b) { large.plus(small) } else { large.minus(small) };
    ((mismatch | tiny).when(a != b), (apart >> layout.padding).when(!any_nan & !is_beyond))
}

/// `lanes.iter().position`, but quick where matches are rare.
#[inline(always)]
pub(super) fn find<W: Bits>(lanes: &[W], wanted: W) -> Option<usize> {
    let block = lanes.chunks(BLOCK).position(|block| count(block, wanted) > 0)? * BLOCK;
    Some(block + lanes[block..].iter().position(|lane| *lane == wanted)?)
}

#[inline(always)]
pub(super) fn find_last<W: Bits>(lanes: &[W], wanted: W) -> Option<usize> {
    let block = lanes.chunks(BLOCK).rposition(|block| count(block, wanted) > 0)? * BLOCK;
    lanes[..lanes.len().min(block + BLOCK)].iter().rposition(|lane| *lane == wanted)
}

const BLOCK: usize = 256;

#[inline(always)]
pub(super) fn count<W: Bits>(lanes: &[W], wanted: W) -> u64 {
    let mut count = W::ZERO;
    for lane in lanes {
        count = count.plus((*lane == wanted).into());
    }
    count.into()
}
