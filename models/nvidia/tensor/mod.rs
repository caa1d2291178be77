//! The tensor cores, from Volta to Blackwell.

mod evidence;
mod routine;
mod rows;
mod step;

use std::sync::LazyLock;

use rows::{Path, ROWS, Row, SHORTHAND};
use step::{ByWayOfF16, Core};

use super::{Target, arithmetic, nans};
use crate::{
    Format::{self, E4M3, E8M0, F16, F32, F64},
    Instruction,
    Rounding::{self, NearestEven, TowardZero},
    dot::{DotShape, DotUnit, Precision},
    isa::Circuit,
    models::name_patterns::expand,
    sorted::sorted_by_key,
    unit::Operation,
};

static NAMES: LazyLock<Vec<(String, &Row)>> = LazyLock::new(|| {
    let spell = |row: &Row| {
        SHORTHAND
            .iter()
            .fold(row.names.to_owned(), |names, (short, long)| names.replace(short, long))
    };
    ROWS.iter()
        .flat_map(|row| expand(&spell(row)).into_iter().map(move |name| (name, row)))
        .collect()
});

/// The parts of a name that decide its arithmetic.
#[derive(PartialEq)]
struct Spelling {
    words: Vec<String>,
    /// Those of the result, a and b.
    formats: [Format; 3],
}

impl Spelling {
    /// Words that change no bits may be left out, and so may formats that repeat.
    fn of(text: &str) -> Option<Self> {
        const IDLE: [&str; 8] =
            ["sync", "aligned", "row", "col", "rn", "mma_async", "cta_group::1", "cta_group::2"];
        let format = |word: &str| Format::named(word).filter(|_| !word.starts_with("ue"));
        let text = text.trim().to_ascii_lowercase().replace("::ordered_metadata", "");
        let words = text.split('.').filter(|word| !IDLE.contains(word) && format(word).is_none());
        let narrowest = |word: &str| {
            let (n, k) = word.strip_prefix("m64n")?.split_once('k')?;
            (1..=32).any(|eighths| (8 * eighths).to_string() == n).then(|| format!("m64n8k{k}"))
        };
        let mut words: Vec<_> = words.map(|word| narrowest(word).unwrap_or(word.into())).collect();
        words = sorted_by_key(words, Clone::clone);
        let formats = match Vec::from_iter(text.split('.').filter_map(format))[..] {
            [d, a] => [d, a, a],
            [d, a, b] => [d, a, b],
            [d, a, b, c] if c == d => [d, a, b],
            _ => return None,
        };
        Some(Self { words, formats })
    }

    fn has(&self, word: &str) -> bool {
        self.words.iter().any(|own| own == word)
    }

    fn rounding(&self) -> Rounding {
        let named = [("rz", TowardZero), ("rm", Rounding::Down), ("rp", Rounding::Up)];
        named.into_iter().find(|(word, _)| self.has(word)).map_or(NearestEven, |(_, own)| own)
    }

    /// `tcgen05` names no shape: it takes 32 bytes of each side. A sparse form keeps half of its K.
    fn shape(&self, path: Path) -> DotShape {
        let [sum, a, b] = self.formats;
        let named = self
            .words
            .iter()
            .find_map(|word| word.strip_prefix('m')?.split_once('k')?.1.parse().ok())
            .map(|k: usize| if self.has("sp") { k / 2 } else { k });
        let length =
            named.unwrap_or(if path == Path::Grouped { 64 } else { 256 / container_bits(a) });
        let scales = [("ue8m0", (E8M0, 32)), ("ue4m3", (E4M3, 16))]
            .into_iter()
            .find(|(word, _)| self.has(word));
        DotShape { scales: scales.map(|(_, scales)| scales), ..DotShape::new(length, [a, b], sum) }
    }
}

fn container_bits(format: Format) -> usize {
    format.bits().max(8) as usize
}

impl Target {
    pub(super) fn matrix_names(self) -> impl Iterator<Item = String> {
        self.matrix_rows().filter(move |_| self.has_tensor_cores).map(|(name, _)| name.clone())
    }

    /// Those for dense matrices.
    pub fn dot_names(self, [a, b]: [Format; 2]) -> impl Iterator<Item = &'static str> {
        let rows = self
            .matrix_rows()
            .filter(move |(name, _)| self.has_tensor_cores && !name.contains(".sp"));
        let formats = format!(".{a}.{b}");
        rows.map(|(name, _)| name.as_str()).filter(move |name| name.contains(&formats))
    }

    /// Every matrix instruction that ptxas takes for this target.
    fn matrix_rows(self) -> impl Iterator<Item = &'static (String, &'static Row)> {
        NAMES.iter().filter(move |(_, row)| row.chips.contains(&self.sm) && (row.is_on)(self))
    }

    fn matrix_row(self, text: &str) -> Option<(Spelling, &'static String, &'static Row)> {
        let wanted =
            Spelling::of(text).filter(|wanted| wanted.has("mma") || wanted.has("wgmma"))?;
        let stem = format!(".{}.{}.{}", wanted.formats[0], wanted.formats[1], wanted.formats[2]);
        let respelled = || {
            self.matrix_rows().find(|(name, _)| {
                name.contains(&stem) && Spelling::of(name).as_ref() == Some(&wanted)
            })
        };
        let (name, row) = self.matrix_rows().find(|(name, _)| name == text).or_else(respelled)?;
        Some((wanted, name, row))
    }

    /// Whether ptxas takes this matrix instruction for the target, even if the card has no tensor cores.
    pub fn has_matrix_instruction(self, text: &str) -> bool {
        self.matrix_row(text).is_some()
    }

    pub(super) fn find_matrix(self, text: &str) -> Option<Instruction> {
        let (wanted, name, row) = self.matrix_row(text).filter(|_| self.has_tensor_cores)?;
        let shape = wanted.shape(row.path);
        let mut circuit = self.matrix_circuit(shape, row.path, wanted.rounding());
        if wanted.has("sp") {
            circuit = circuit.noting("a is the half of a row that is stored, and b is the half of a column that the metadata selects.");
        }
        Some(Instruction::new(name.clone(), circuit, evidence::of(self.sm, &wanted, row.path)))
    }

    fn matrix_circuit(self, shape: DotShape, path: Path, rounding: Rounding) -> Circuit {
        let unit = match path {
            Path::Core { width, kept_bits } => DotUnit::new(
                shape,
                self.core::<1>(shape, width / container_bits(shape.a), kept_bits),
            ),
            Path::Widened => {
                let mut unit = DotUnit::new(
                    shape,
                    ByWayOfF16(self.core(shape, shape.length / 2, 25), shape.sum),
                );
                unit.exponents = Some((F16.layout().min_exponent, F16.bias()));
                unit
            }
            Path::Grouped => {
                // A group is aligned by the exponent of its scales alone.
                let mut unit =
                    DotUnit::new(shape, Core { floor: -139, ..self.core::<16>(shape, 64, 35) });
                unit.exponents = Some((0, 0));
                unit
            }
            Path::Routine => return routine::circuit(shape),
            Path::Chained => {
                return Circuit::chained(
                    shape,
                    nans,
                    arithmetic::unit(Operation::Fma, F64, rounding, false),
                );
            }
        };
        let circuit = Circuit::aligned(unit, nans);
        match (path, shape.a) {
            (Path::Widened, _) => circuit.noting("On this chip, mma.sync widens fp8 and runs it on the f16 units."),
            (Path::Core { kept_bits: 13, .. }, _) => circuit.noting("With fp8, the accumulator keeps only 13 fraction bits."),
            (_, Format::Tf32) => circuit.noting("The tensor core ignores the low 13 bits of each factor. PyTorch rounds them first; Triton does not."),
            _ => circuit,
        }
    }

    fn core<const GROUP: usize>(self, shape: DotShape, step: usize, kept_bits: i32) -> Core<GROUP> {
        let floors = match self.sm {
            ..75 => [-131, -19],
            75..90 => [-132, -20],
            _ => [-133, -21],
        };
        let (floor, precision) = match shape.sum {
            F16 => (floors[1], Precision::of(F16, NearestEven)),
            _ => (
                floors[0],
                Precision { fraction_bits: kept_bits.min(23), ..Precision::of(F32, TowardZero) },
            ),
        };
        Core {
            length: shape.length,
            step: step.min(shape.length),
            kept_bits,
            floor,
            precision,
            nan: nans(shape.sum).default,
        }
    }
}
