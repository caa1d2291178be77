//! What a kernel is given: its parameters, and what its registers hold when a wave starts.

use super::{
    descriptor::Descriptor,
    link::Linker,
    metadata::{Fields, Metadata},
    operand::{Cell, FIRST_TTMP, Place},
    refusal,
    values::{BOOL, U8, U32, U64},
};
use crate::{
    Result, Type,
    machine::{Hidden, MAX_PARAMETER_BYTES, Placed, Register, Space, Start},
};

/// After the parameters lie HSA's dispatch packet, and then its queue.
const PACKET_BYTES: usize = 64;
const QUEUE_BYTES: usize = 128;

/// The parameters, and what else lies with them.
#[derive(Default)]
pub(super) struct Interface {
    pub parameters: Vec<Placed>,
    pub hidden: Vec<(Hidden, usize, usize)>,
    /// The offset of the dispatch packet.
    packet: usize,
}

fn aperture(space: Space) -> Hidden {
    Hidden::Constant(space.base() >> 32)
}

/// The types in OpenCL's metadata.
fn number_named(name: &str) -> Option<Type> {
    let unsigned = name.strip_prefix('u').map(|rest| format!("unsigned {rest}"));
    Type::of_c(unsigned.as_deref().unwrap_or(name))
        .filter(|kind| !matches!(kind, Type::Packed { .. }))
}

impl Interface {
    pub fn new(metadata: &Metadata, declared: &[Option<Type>], entry: &str) -> Result<Self> {
        let mut interface = Self::default();
        let mut end = metadata.fields.number(".kernarg_segment_size")?.unwrap_or(0) as usize;
        let mut queue = None;
        for argument in &metadata.arguments {
            let (Some(offset), Some(bytes)) =
                (argument.number(".offset")?, argument.number(".size")?)
            else {
                return Err(refusal(argument.line, "an argument needs `.offset` and `.size`"));
            };
            let (offset, bytes) = (offset as usize, bytes as usize);
            end = end.max(offset.saturating_add(bytes));
            match argument.text(".value_kind").unwrap_or_default().strip_prefix("hidden_") {
                Some("queue_ptr") if bytes == 8 => queue = Some(offset),
                Some(name) => interface.hidden.extend(
                    Self::hidden(name).filter(|_| bytes <= 8).map(|it| (it, offset, bytes)),
                ),
                None => {
                    let place = interface.parameters.len();
                    let name = argument
                        .text(".name")
                        .map_or(format!("{entry}_param_{place}"), String::from);
                    let placed = Placed {
                        bytes,
                        ..Placed::new(
                            &name,
                            Space::Parameters,
                            Space::Parameters.base() + offset as u64,
                            U8,
                        )
                    };
                    interface.parameters.push(Self::parameter(
                        argument,
                        placed,
                        declared.get(place).copied().flatten(),
                    )?);
                }
            }
        }
        if end > MAX_PARAMETER_BYTES {
            return Err(refusal(
                metadata.fields.line,
                format!("a kernel has at most {MAX_PARAMETER_BYTES} bytes of parameters"),
            ));
        }
        let packet = end.next_multiple_of(PACKET_BYTES);
        let along_axes = (0..3).flat_map(|axis| {
            [(Hidden::BlockSize(axis), 4 + 2 * axis, 2), (Hidden::Threads(axis), 12 + 4 * axis, 4)]
        });
        let others = [
            (Hidden::Axes, 2, 2),
            (Hidden::SharedSize, 28, 4),
            (aperture(Space::Shared), PACKET_BYTES + 64, 4),
            (aperture(Space::Local), PACKET_BYTES + 68, 4),
        ];
        interface.hidden.extend(
            along_axes.chain(others).map(|(what, offset, bytes)| (what, packet + offset, bytes)),
        );
        let of_queue = Hidden::Constant(Space::Parameters.base() + (packet + PACKET_BYTES) as u64);
        interface.hidden.extend(queue.map(|offset| (of_queue, offset, 8)));
        Ok(Self { packet, ..interface })
    }

    pub fn bytes(&self) -> usize {
        self.packet + PACKET_BYTES + QUEUE_BYTES
    }

    /// The others are zero: there is no offset, no partial block, and no host to call.
    fn hidden(name: &str) -> Option<Hidden> {
        let axis = ["_x", "_y", "_z"].iter().position(|suffix| name.ends_with(suffix));
        match (&name[..name.len() - 2 * usize::from(axis.is_some())], axis) {
            ("block_count", Some(axis)) => Some(Hidden::Blocks(axis)),
            ("group_size", Some(axis)) => Some(Hidden::BlockSize(axis)),
            ("grid_dims", _) => Some(Hidden::Axes),
            ("dynamic_lds_size", _) => Some(Hidden::DynamicShared),
            ("shared_base", _) => Some(aperture(Space::Shared)),
            ("private_base", _) => Some(aperture(Space::Local)),
            _ => None,
        }
    }

    fn parameter(argument: &Fields, placed: Placed, declared: Option<Type>) -> Result<Placed> {
        let declared = declared.or(argument.text(".type_name").and_then(number_named));
        match (
            argument.text(".value_kind"),
            placed.bytes,
            declared.filter(|kind| kind.size() == placed.bytes),
        ) {
            (Some("global_buffer"), 8, _) => Ok(Placed { kind: U64, is_pointer: true, ..placed }),
            (Some("dynamic_shared_pointer"), 4, _) => {
                Ok(Placed { kind: U32, asks_for_shared: true, ..placed })
            }
            (Some("by_value"), _, Some(kind)) => Ok(Placed { kind, ..placed }),
            (Some("by_value"), _, None) => Ok(Placed { is_array: true, ..placed }),
            _ => Err(refusal(argument.line, "this kind of argument is not supported")),
        }
    }
}

impl<'a> Linker<'a> {
    pub fn start(&mut self, descriptor: &Descriptor<'a>, interface: &Interface) -> Result<()> {
        let module = self.module;
        let field = |name: &str| descriptor.get(module, name);
        let [parameters, packet] =
            [0, interface.packet].map(|offset| Space::Parameters.base() + offset as u64);
        let scratch = self.values.code.regions[Space::Local as usize].size as u64;
        let split = |address: u64| vec![address, address >> 32];
        let user = [
            (
                "private_segment_buffer",
                [split(Space::Local.base() | 1 << 63), vec![u64::MAX, 3 << 28]].concat(),
            ),
            ("dispatch_ptr", split(packet)),
            ("queue_ptr", split(packet + PACKET_BYTES as u64)),
            ("kernarg_segment_ptr", split(parameters)),
            ("dispatch_id", split(0)),
            ("flat_scratch_init", split(0)),
            ("private_segment_size", vec![scratch]),
        ];
        let mut scalars = Vec::new();
        for (name, words) in user {
            if field(&format!("user_sgpr_{name}"))?.unwrap_or(0) != 0 {
                scalars.extend(words.into_iter().map(|word| Some(self.values.constant(U32, word))));
            }
        }
        let skipped = field("user_sgpr_kernarg_preload_offset")?.unwrap_or(0).min(1 << 16);
        for word in (skipped..)
            .take(field("user_sgpr_kernarg_preload_length")?.unwrap_or(0).min(32) as usize)
        {
            let address = self.values.constant(U64, parameters + 4 * word);
            scalars.push(Some(self.load_scalars(address, 0, U32, 1)[0]));
        }
        scalars.resize(
            scalars.len().max(field("user_sgpr_count")?.unwrap_or(0).min(32) as usize),
            None,
        );
        let blocks = [0, 1, 2].map(|axis| self.values.fixed(U32, Start::Block(axis)));
        for ((block, axis), default) in blocks.into_iter().zip('x'..).zip([1, 0, 0]) {
            if field(&format!("system_sgpr_workgroup_id_{axis}"))?.unwrap_or(default) != 0 {
                scalars.push(Some(block));
            }
        }
        scalars.extend((field("system_sgpr_workgroup_info")?.unwrap_or(0) != 0).then_some(None));
        if field("system_sgpr_private_segment_wavefront_offset")?.unwrap_or(0) != 0 {
            scalars.push(Some(self.values.constant(U32, 0)));
        }
        for (index, value) in scalars.into_iter().enumerate() {
            value.into_iter().for_each(|value| self.set(Cell::Scalar(index), value));
        }
        self.start_lanes(blocks, field("system_vgpr_workitem_id")?.unwrap_or(0).min(2) as usize)
    }

    fn start_lanes(&mut self, [x, y, z]: [Register; 3], last_axis: usize) -> Result<()> {
        let values = &mut self.values;
        let [rank, sixteen, zero] =
            [values.fixed(U32, Start::Rank), values.constant(U32, 16), values.constant(U32, 0)];
        let sizes = [0, 1, 2].map(|axis| values.fixed(U32, Start::BlockSize(axis)));
        let threads = sizes
            .into_iter()
            .reduce(|a, b| values.compute("mul.lo", U32, &[a, b]))
            .expect("there are three");
        let exec = values.compute("setp.lt", U32, &[rank, threads]);
        let mut indices =
            Vec::from_iter((0..=last_axis).map(|axis| values.fixed(U32, Start::Thread(axis))));
        if self.major >= 11 || ["gfx90a", "gfx942", "gfx950"].contains(&self.chip.name()) {
            let ten = values.constant(U32, 10);
            indices = Vec::from_iter(
                indices
                    .into_iter()
                    .rev()
                    .reduce(|high, low| values.compute("lshl_or", U32, &[high, ten, low])),
            );
        }
        if self.major >= 12 {
            let wave = values.compute_with("lshr", U32, rank, &[values.wave.ilog2().into()]);
            let (wave, y_and_z) = (
                values.compute_with("lshl", U32, wave, &[25]),
                values.compute("lshl_or", U32, &[z, sixteen, y]),
            );
            self.write_words(Place::Scalars(FIRST_TTMP + 7, 3), &[y_and_z, wave, x])?;
        }
        let [scc, mode] =
            [self.values.constant(BOOL, 0), self.values.constant(U32, self.mode.bits().into())];
        [(Cell::Exec, exec), (Cell::Scc, scc), (Cell::Mode, mode)]
            .into_iter()
            .for_each(|(cell, value)| self.set(cell, value));
        self.flags.into_iter().for_each(|flags| self.copy(flags, zero, None));
        self.write_words(Place::Vectors(0, indices.len()), &indices)
    }
}
