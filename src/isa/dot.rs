//! The circuits of matrix and dot instructions.

use super::{Circuit, Instruction, Type, Wire};
use crate::{
    Flags, Format,
    dot::{DotShape, DotUnit},
    fast::Accelerated,
    unit::Nans,
};

#[derive(Clone)]
pub(crate) struct Dot {
    pub shape: DotShape,
    /// The chip's rule for NaNs, for what a matrix product does between instructions.
    pub nans: fn(Format) -> Nans,
    /// With this, the circuit only declares the types.
    pub unit: Option<DotUnit>,
}

impl Circuit {
    /// `sum` gets each pair of factors, and c.
    pub fn dot(
        shape: DotShape,
        nans: fn(Format) -> Nans,
        sum: impl FnOnce(&mut Self, &[[Wire; 2]], Wire) -> Wire,
    ) -> Self {
        let mut circuit = Self { dot: Some(Dot { shape, nans, unit: None }), ..Self::default() };
        let wires: Vec<_> =
            shape.formats().map(|format| circuit.operand(Type::Float(format))).collect();
        let pairs: Vec<_> =
            (0..shape.length).map(|k| [0, 1].map(|side| wires[shape.places(side, k).0])).collect();
        let result = circuit
            .reporting(Flags::NONE, |circuit| sum(circuit, &pairs, wires[shape.place_of_c()]));
        circuit.result(Type::Float(shape.sum), result);
        circuit
    }

    /// One fused multiply-add after another, with k ascending.
    pub fn chained(
        shape: DotShape,
        nans: fn(Format) -> Nans,
        fma: impl Accelerated + Copy,
    ) -> Self {
        Self::dot(shape, nans, |circuit, pairs, c| {
            pairs.iter().fold(c, |c, [a, b]| circuit.step(fma, &[*a, *b, c]))
        })
    }

    /// A unit that aligns its terms, and so is no circuit of ordinary ones.
    pub fn aligned(unit: DotUnit, nans: fn(Format) -> Nans) -> Self {
        let shape = unit.shape;
        Self {
            dot: Some(Dot { shape, nans, unit: Some(unit) }),
            ..Self::dot(shape, nans, |_, _, _| Wire::ZERO)
        }
    }

    pub fn dot_unit(&self) -> Option<&DotUnit> {
        self.dot.as_ref()?.unit.as_ref()
    }
}

impl Instruction {
    /// For a matrix or dot instruction, how its operands are laid out.
    ///
    /// ```
    /// let dot2 = gpufloat::chip("gfx1100")?.instruction("v_dot2_f32_f16")?;
    /// assert_eq!(dot2.dot_shape().map(|shape| shape.length), Some(2));
    ///
    /// // 3 * 8 + 8 * 4 - 1 is not 55 on this chip.
    /// let operands = dot2.parse_operands(&["3", "8", "8", "4", "-1"])?;
    /// assert_eq!(dot2.eval_bits(&operands)?.results, [u64::from(55.000004_f32.to_bits())]);
    /// # Ok::<(), gpufloat::Error>(())
    /// ```
    pub fn dot_shape(&self) -> Option<DotShape> {
        self.circuit().dot.as_ref().map(|dot| dot.shape)
    }
}

impl DotShape {
    /// The types of the registers that hold all of a and all of b, if 32 bits do.
    pub(crate) fn registers(&self) -> Option<[Type; 2]> {
        let (count, stride) = (self.length as u32, self.a.bits());
        (count > 1 && count * stride == 32)
            .then(|| [self.a, self.b].map(|format| Type::Packed { format, count, stride }))
    }
}
