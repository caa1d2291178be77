//! Moves 8 x 8 matrices of 16-bit elements between shared memory and a warp's registers.

use bytemuck::{cast, cast_slice, cast_slice_mut};

use super::{Access, Collective, Event, Machine, Origin, Party, Spot, Stop, WARP, memory::Request};

const ROW_BYTES: usize = 16;

/// The second input of lane 8i + r is the address of row r of matrix i. A register holds a matrix,
/// with two elements in each lane, row by row. Outputs are loaded, and further inputs are stored.
pub(crate) struct MatrixMove {
    pub access: Access,
    pub transposes: bool,
}

type Matrix = [[u16; 8]; 8];

impl MatrixMove {
    fn turned_place(&self, [row, column]: [usize; 2]) -> [usize; 2] {
        if self.transposes { [column, row] } else { [row, column] }
    }

    #[inline(always)]
    fn turned(&self, matrix: Matrix) -> Matrix {
        if self.transposes {
            std::array::from_fn(|row| matrix.map(|line| line[row]))
        } else {
            matrix
        }
    }
}

impl Collective for MatrixMove {
    fn run(&self, machine: &mut Machine, parties: &[Party]) -> Result<(), Stop> {
        let (operation, active) = machine.whole_warps(parties)?;
        let (stored, mut rows) = (&operation.inputs[2..], active.lanes);
        let count = stored.len().max(operation.outputs.len());
        rows.0.iter_mut().for_each(|bits| *bits &= u32::MAX >> (WARP - 8 * count));
        let addresses = machine.registers.column(operation.inputs[1]);
        let request =
            Request { access: &self.access, addresses, stride: ROW_BYTES, length: ROW_BYTES };
        let staged: &mut [[Matrix; 4]] = cast_slice_mut(&mut machine.staged);
        for (index, register) in stored.iter().enumerate() {
            let matrices = machine.registers.lanes::<[u32; WARP]>(*register);
            staged
                .iter_mut()
                .zip(matrices)
                .for_each(|(own, matrix)| own[index] = self.turned(cast(*matrix)));
        }
        if !stored.is_empty() {
            return machine.memory.store(request, rows, cast_slice(staged));
        }
        machine.memory.load(request, rows, cast_slice_mut(staged))?;
        for (index, register) in operation.outputs.iter().enumerate() {
            machine.registers.write(*register, &active, |_, output| {
                let matrices = cast_slice_mut::<_, Matrix>(output.bytes).iter_mut();
                matrices
                    .zip(&staged[active.span.start / WARP..])
                    .for_each(|(matrix, own)| *matrix = self.turned(own[index]));
            });
        }
        Ok(())
    }

    fn origin(&self, event: &Event, output: usize, lane: usize, byte: usize) -> Origin {
        let [row, column] = self.turned_place([lane % WARP / 4, lane % 4 * 2 + byte / 2]);
        event.loaded(lane / WARP * WARP + 8 * output + row, 2 * column + byte % 2)
    }

    fn origin_of_stored(&self, _: &Event, _: usize, lane: usize, byte: usize) -> Origin {
        let [row, column] = self.turned_place([lane % 8, byte / 2]);
        Origin::Copied(vec![Spot::Input {
            input: 2 + lane % WARP / 8,
            lane: lane / WARP * WARP + 4 * row + column / 2,
            byte: column % 2 * 2 + byte % 2,
        }])
    }
}
