//! min, max, med3, compares and class.

use super::Valu;
use crate::{
    Flags, Format, Type,
    fast::FastLogic,
    format::{Bits, Layout},
    isa::Wire,
    unit::*,
};

/// A name's place here is its set of relations.
const RELATIONS: [&str; 16] = [
    "f", "lt", "eq", "le", "gt", "lg", "ge", "o", "u", "nge", "nlg", "ngt", "nle", "neq", "nlt",
    "tru",
];

/// The lesser or greater operand, by the NaN rule of this instruction on this chip.
pub(super) fn extreme(valu: &mut Valu, format: Format, max: bool, operands: [Wire; 2]) -> Wire {
    let mut nans = valu.nans(format);
    let one_nan = if valu.operation().contains("imum") {
        nans.quiet = true;
        OneNan::Wins
    } else {
        nans.prefer = if valu.generation.is_rdna() { Prefer::A } else { Prefer::B };
        if valu.mode.ieee() { OneNan::LosesIfQuiet } else { OneNan::Loses }
    };
    let flush = valu.generation.min_max_flush() && valu.flushes(format);
    let result =
        valu.step(MinMax { layout: *format.layout(), flush, max, one_nan, nans }, &operands);
    valu.watch_denormals(format, &operands, format, result);
    result
}

pub(super) fn min_max(valu: &mut Valu) {
    valu.elementwise(2, |valu, x| {
        extreme(valu, valu.format(), valu.operation().starts_with("max"), [x[0], x[1]])
    });
}

/// min3 and max3 do the same twice; minmax and maxmin do one, then the other.
pub(super) fn min_max_of_three(valu: &mut Valu) {
    let first_max = valu.operation().starts_with("max");
    let second_max = first_max == valu.operation().ends_with('3');
    valu.elementwise(3, |valu, x| {
        let first = extreme(valu, valu.format(), first_max, [x[0], x[1]]);
        extreme(valu, valu.format(), second_max, [first, x[2]])
    });
}

/// With a NaN among the operands, it is min3.
pub(super) fn median(valu: &mut Valu) {
    let (format, layout) = (valu.format(), *valu.format().layout());
    valu.elementwise(3, |valu, x| {
        let [low, high] = [false, true].map(|max| extreme(valu, format, max, [x[0], x[1]]));
        let [least, capped] = [low, high].map(|bound| extreme(valu, format, false, [bound, x[2]]));
        let median = extreme(valu, format, true, [low, capped]);
        let any_nan = valu.step(AnyNan(layout), x);
        valu.step(Select, &[any_nan, least, median])
    });
}

/// 1 if a, b or c is a NaN.
#[derive(Clone, Copy)]
struct AnyNan(Layout);

impl Logic for AnyNan {
    #[inline(always)]
    fn apply<W: Bits>(self, [a, b, c, _]: Inputs<W>, _: &mut Flags) -> W {
        W::from(self.0.is_nan(a) | self.0.is_nan(b) | self.0.is_nan(c))
    }
}

impl FastLogic for AnyNan {
    fn fits_16_bit_lanes(self) -> bool {
        self.0.bits <= 16
    }
}

/// a if it lies below (or above) b, and otherwise b.
pub(super) fn min_max_legacy(valu: &mut Valu) {
    let relations = if valu.operation() == "max" { Relations::GREATER } else { Relations::LESS };
    let unit = Compare {
        layout: *valu.format().layout(),
        flush: false,
        outcomes: relations.giving(1),
        signals: false,
    };
    valu.elementwise(2, |valu, x| {
        let takes_a = valu.step(unit, x);
        valu.step(Select, &[takes_a, x[0], x[1]])
    });
}

/// `cmps`, and later the clamp bit, make a quiet NaN invalid too.
pub(super) fn compare(valu: &mut Valu) {
    let format = valu.format();
    let relation = if valu.words[1] == "t" { "tru" } else { valu.words[1] };
    let place = RELATIONS.iter().position(|name| *name == relation);
    let relations = Relations::from_bits_retain(place.expect("the row names a relation") as u8);
    let signals = valu.modifiers.clamp || valu.operation().starts_with("cmps");
    let x = valu.sources(&[Type::Float(format); 2]);
    let result = valu.step(
        Compare {
            layout: *format.layout(),
            flush: valu.flushes(format),
            outcomes: relations.giving(1),
            signals,
        },
        &x,
    );
    valu.watch_denormals(format, &x, format, Wire::ZERO);
    valu.finish_unmodified(Type::Predicate, result);
}

pub(super) fn class(valu: &mut Valu) {
    let x = valu.sources(&[valu.source_type(), Type::U32]);
    let result = valu.step(Classify(*valu.format().layout()), &x);
    valu.finish_unmodified(Type::Predicate, result);
}
