//! The two steps of `P0 + P10 * i + P20 * j`, by which a pixel shader interpolates an attribute.

use super::{Valu, arithmetic::fma_into};
use crate::{
    Format::{F16, F32},
    Rounding::TowardZero,
    Type,
};

/// The operands are P10, i and P0, or in the second step P20, j and the result of the first. Only
/// the attribute and the last result can be f16.
pub(super) fn interpolate(valu: &mut Valu) {
    if valu.has("rtz") {
        let mode = valu.mode.with_round32(TowardZero).and_then(|it| it.with_round64(TowardZero));
        valu.mode = mode.expect("MODE has this rounding");
    }
    let attribute = if valu.has("f16") { F16 } else { F32 };
    let (addend, to) = if valu.has("p2") { (F32, attribute) } else { (attribute, F32) };
    let formats = [attribute, F32, addend];
    let mut x = valu.sources(&formats.map(Type::Float));
    for i in (0..3).filter(|i| formats[*i] == F16) {
        x[i] = valu.convert(F32, F16, None, x[i]);
    }
    let result = fma_into(valu, to, &x);
    valu.finish(to, result);
}
