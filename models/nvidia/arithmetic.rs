//! The exactly rounded arithmetic, and the instructions that choose or classify.

use super::{convert::converter, limit, nans};
use crate::{
    Flags, Format, Rounding,
    arith::Rounder,
    fast::FastLogic,
    format::{Bits, Layout},
    isa::{Circuit, Wire},
    models::ptx_syntax::{Form, shared},
    unit::*,
};

pub(super) fn unit(
    operation: Operation,
    format: Format,
    rounding: Rounding,
    flush: bool,
) -> Arithmetic {
    let mut nans = nans(format);
    if operation == Operation::Div && format == Format::F64 {
        nans.prefer = Prefer::A;
    }
    let rounder = Rounder { flush, ..Rounder::new(format, rounding) };
    Arithmetic { operation, from: rounder.layout, flush, rounder, nans }
}

pub(super) fn arithmetic(form: &Form) -> Circuit {
    rounding_as(form, form.rounding())
}

fn rounding_as(form: &Form, rounding: Rounding) -> Circuit {
    let operation = Operation::named(form.mnemonic());
    let unit = unit(operation, form.result_format(), rounding, form.has("ftz"));
    Circuit::elementwise(
        &vec![form.source(); operation.arity()],
        form.result(),
        |circuit, operands| {
            if form.has("sat") && form.result_format() == Format::F32 {
                return circuit.step(Saturating(unit), operands);
            }
            let mut result = circuit.step(unit, operands);
            if form.has("oob") {
                result = circuit.step(ZeroOutOfBounds, &[operands[0], operands[1], result]);
            }
            limit(circuit, form, result)
        },
    )
}

/// c, or +0 if a or b is the NaN with which a tensor copy fills what lies out of bounds.
#[derive(Clone, Copy)]
struct ZeroOutOfBounds;

impl Logic for ZeroOutOfBounds {
    #[inline(always)]
    fn apply<W: Bits>(self, [a, b, c, _]: Inputs<W>, _: &mut Flags) -> W {
        let fill = W::cut(0x7ff7);
        c.when((a != fill) & (b != fill))
    }
}

impl FastLogic for ZeroOutOfBounds {
    fn fits_16_bit_lanes(self) -> bool {
        true
    }
}

/// All the operands but the last have 16 bits, and are widened first.
pub(super) fn mixed(form: &Form) -> Circuit {
    let operation = Operation::named(form.mnemonic());
    let widen = converter(Format::F32, form.layout().format, Rounding::NearestEven);
    let unit = unit(operation, Format::F32, form.rounding(), false);
    let narrow = operation.arity() - 1;
    let kinds = [vec![form.source(); narrow], vec![form.result()]].concat();
    Circuit::elementwise(&kinds, form.result(), |circuit, operands| {
        let mut operands = operands.to_vec();
        operands[..narrow].iter_mut().for_each(|it| *it = circuit.step(widen, &[*it]));
        match form.has("sat") {
            true => circuit.step(Saturating(unit), &operands),
            false => circuit.step(unit, &operands),
        }
    })
}

/// The hardware rounds bf16 only to nearest, and the manual lists no other rounding.
pub(super) fn fma_always_nearest(form: &Form) -> Circuit {
    rounding_as(form, Rounding::NearestEven)
        .noting("ptxas 13.0 accepts this form but ignores its rounding: the result is the nearest.")
}

/// As above, but ptxas goes further astray.
pub(super) fn fma_read_as_f16(form: &Form) -> Circuit {
    let widen = converter(Format::F32, Format::F16, Rounding::NearestEven);
    let narrow = converter(Format::F16, Format::F32, Rounding::NearestEven);
    let circuit = Circuit::elementwise(&[form.source(); 3], form.result(), |circuit, operands| {
        let widened: Vec<_> =
            operands.iter().map(|operand| circuit.step(widen, &[*operand])).collect();
        let result =
            circuit.step(unit(Operation::Fma, Format::F32, form.rounding(), false), &widened);
        circuit.step(narrow, &[result])
    });
    circuit.noting(
        "ptxas 13.0 accepts this form but reads its bits as f16: it does the fma in f32, rounds \
         that to the nearest f16, and ignores .relu.",
    )
}

/// In f64, ptxas accepts `.ftz` and ignores it.
pub(super) fn reciprocal(form: &Form) -> Circuit {
    let format = form.result_format();
    let divide =
        unit(Operation::Div, format, form.rounding(), form.has("ftz") && format == Format::F32);
    Circuit::elementwise(&[form.source()], form.result(), |circuit, operands| {
        let one = circuit.constant(format.layout().power_of_two(0));
        circuit.step(divide, &[one, operands[0]])
    })
}

pub(super) fn abs_neg(form: &Form) -> Circuit {
    let (layout, abs) = (form.layout(), form.mnemonic() == "abs");
    let unit = Move { layout, flush: form.has("ftz"), abs, neg: !abs, nans: nans(layout.format) };
    Circuit::of_unit(&[form.source()], form.result(), unit)
}

pub(super) fn extreme(form: &Form) -> MinMax {
    MinMax {
        layout: form.layout(),
        flush: form.has("ftz"),
        max: form.mnemonic().starts_with("max"),
        one_nan: if form.has("NaN") { OneNan::Wins } else { OneNan::Loses },
        nans: nans(form.result_format()),
    }
}

/// With `.abs`, it chooses among the magnitudes.
pub(super) fn min_max_of_three(form: &Form) -> Circuit {
    let (unit, magnitude) = (extreme(form), CopySign { layout: form.layout(), opposite: false });
    Circuit::elementwise(&[form.source(); 3], form.result(), |circuit, operands| {
        let [a, b, c] = [0, 1, 2].map(|place| match form.has("abs") {
            true => circuit.step(magnitude, &[operands[place], Wire::ZERO]),
            false => operands[place],
        });
        let of_two = circuit.step(unit, &[a, b]);
        circuit.step(unit, &[of_two, c])
    })
}

pub(super) fn min_max(form: &Form) -> Circuit {
    let (layout, unit) = (form.layout(), extreme(form));
    Circuit::elementwise(&[form.source(); 2], form.result(), |circuit, operands| {
        if !form.has("xorsign") {
            return circuit.step(unit, operands);
        }
        let (a, b) = (operands[0], operands[1]);
        let magnitudes =
            [a, b].map(|x| circuit.step(CopySign { layout, opposite: false }, &[x, Wire::ZERO]));
        let chosen = circuit.step(unit, &magnitudes);
        circuit.step(XorSign(layout), &[chosen, a, b])
    })
}

/// Unless a is a NaN, gives it the sign that a product of b and c would have.
#[derive(Clone, Copy)]
struct XorSign(Layout);

impl Logic for XorSign {
    #[inline(always)]
    fn apply<W: Bits>(self, [a, b, c, _]: Inputs<W>, _: &mut Flags) -> W {
        a | self.0.sign_of(b ^ c).when(!self.0.is_nan(a))
    }
}

impl FastLogic for XorSign {
    fn fits_16_bit_lanes(self) -> bool {
        self.0.bits <= 16
    }
}

/// Zero counts as normal.
pub(super) fn testp(form: &Form) -> Circuit {
    shared::testp(form, Classes::NORMAL | Classes::ZERO)
}
