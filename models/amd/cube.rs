//! The four instructions that take a direction (x, y, z) to a place on a cube map.

use super::{Valu, arithmetic::always_flushing};
use crate::{
    Format::F32,
    arith::Rule,
    isa::Wire,
    models::f32_bits::{INFINITY, SIGN, select},
    unit::{Operation::Fma, rule},
};

/// The faces are +x, -x, +y, -y, +z and -z, in this order.
const FIRST_OF_Y: u32 = 2;
const FIRST_OF_Z: u32 = 4;

#[inline(always)]
fn size(x: u32) -> u32 {
    F32.layout().flush_if(true, x) & !SIGN
}

/// A tie goes to z, and then to y. No comparison with a NaN holds.
#[inline(always)]
fn face(x: u32, y: u32, z: u32) -> u32 {
    let reaches = |a: u32, b: u32| (size(b) <= size(a)) & (size(a) <= INFINITY);
    let first =
        select(reaches(z, x) & reaches(z, y), FIRST_OF_Z, select(reaches(y, x), FIRST_OF_Y, 0));
    let major = major(x, y, z, first);
    first + u32::from((major & SIGN != 0) & (size(major) != 0) & (size(major) <= INFINITY))
}

#[inline(always)]
fn major(x: u32, y: u32, z: u32, face: u32) -> u32 {
    select(face >= FIRST_OF_Z, z, select(face >= FIRST_OF_Y, y, x))
}

/// The coordinate s or t within the face. It is a copy, so a subnormal survives.
fn coordinate(valu: &mut Valu, inputs: &[Wire]) -> Wire {
    let (is_s, quiet) =
        (valu.has("cubesc"), F32.layout().quiet as u32 * u32::from(valu.nans(F32).quiet));
    let copy = rule!(|[x, y, z, face]| {
        let (side, is_on_y) = (face << 31, face & !1 == FIRST_OF_Y);
        let s = select(face >= FIRST_OF_Z, x ^ side, select(is_on_y, x, z ^ side ^ SIGN));
        let chosen = select(is_s, s, select(is_on_y, z ^ side, y ^ SIGN));
        select(size(chosen) > INFINITY, chosen | quiet, chosen)
    });
    valu.step(copy, inputs)
}

/// MODE's denormal fields have no say.
pub(super) fn cube(valu: &mut Valu) {
    valu.mode = always_flushing(valu.mode);
    valu.elementwise(3, |valu, x| {
        let text = "In the choice of the face, a subnormal counts as +0.";
        valu.circuit.remark(Rule::Flush, text, x, |x| {
            x.iter().any(|x| F32.layout().is_subnormal(*x))
                && x.iter().all(|x| size(*x as u32) == 0)
        });
        let face = valu.step(rule!(|[x, y, z, _]| face(x, y, z)), x);
        let inputs = [x[0], x[1], x[2], face];
        match valu.operation() {
            "cubeid" => valu.step(rule!(|[face, ..]| (face as i32 as f32).to_bits()), &[face]),
            "cubema" => {
                let major = valu.step(rule!(|[x, y, z, face]| major(x, y, z, face)), &inputs);
                let two = valu.circuit.constant(F32.layout().power_of_two(1));
                // As on the chip, adding +0 loses the sign of a zero unless MODE rounds down.
                valu.compute(Fma, F32, &[major, two, Wire::ZERO])
            }
            _ => coordinate(valu, &inputs),
        }
    });
}
