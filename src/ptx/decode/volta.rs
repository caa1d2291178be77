//! Volta's `mma.m8n8k4` in f16: four small products at once, each in a pair of quads of lanes.

use std::sync::Arc;

use super::Opcode;
use crate::{
    Result, Type,
    machine::{Action, Adder, Fragment, Source, TileProduct},
    ptx::{link::Linker, operands::U32, routine::Operand},
};

const DEPTH: usize = 4;

/// The first row and column of the lane's product, when the four lie along a diagonal.
fn corner(lane: usize) -> usize {
    lane / 4 % 4 * 8
}

/// The row of a or the column of b that a lane holds.
fn line(lane: usize) -> usize {
    corner(lane) + lane / 16 * 4 + lane % 4
}

fn place_of_f16_sum(lane: usize, element: usize) -> [usize; 2] {
    [line(lane), corner(lane) + element]
}

fn place_of_f32_sum(lane: usize, element: usize) -> [usize; 2] {
    [line(lane & !2) + (element & 2), corner(lane) + (element & 5) + (lane & 2)]
}

impl<'a> Linker<'a> {
    pub(super) fn quad_pairs(
        &mut self,
        opcode: &Opcode,
        adder: Adder,
        kind: Type,
        operands: &[Operand<'a>],
    ) -> Result<()> {
        let (packed, lengths) =
            (4 / kind.size(), Vec::from_iter(operands.iter().map(|it| it.items().len())));
        if lengths != [8 / packed, 2, 2, 8 / packed] {
            return Err(opcode.misused());
        }
        let mut inputs = vec![self.constant(U32, u64::MAX), self.constant(Type::Predicate, 1)];
        for operand in &operands[1..] {
            inputs.extend(self.sources(operand.items(), U32)?);
        }
        let side = || {
            let place = Box::new(|lane, k| [line(lane), k]);
            (Source::Registers(Fragment { width: 1, registers: 2, packed: 2, place }), 16, false)
        };
        let place = Box::new(if packed == 2 { place_of_f16_sum } else { place_of_f32_sum });
        let sums = Fragment { width: 1, registers: 8 / packed, packed, place };
        let product = TileProduct::new(adder, [side(), side()], &sums, 0..DEPTH, 1);
        self.emit_to(Action::Collective(Arc::new(product)), operands[0].items(), U32, &inputs)
    }
}
