//! Operands of any type, ordinary or hostile, and room for results.

use bytemuck::{Pod, cast_slice, cast_slice_mut};
use gpufloat::{Cpu, Format, Type};

/// A column repeats after so many words. No branch predictor learns that many.
const PERIOD: usize = 1 << 16;

/// What fills the columns.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operands {
    /// Roughly normal values; for an integer, eight times that.
    Ordinary,
    /// Their magnitudes, for roots and logarithms.
    Positive,
    /// Subnormals of either sign.
    Subnormal,
    /// NaNs of any payload, where the format has them.
    Nan,
    /// Random bits.
    Random,
}

impl Operands {
    /// Those that might take a slow path.
    pub const HOSTILE: [Self; 3] = [Self::Subnormal, Self::Nan, Self::Random];

    fn floats(self, format: Format, random: &mut Random) -> Vec<u64> {
        let width = if format == Format::Tf32 { 23 } else { format.fraction_bits() };
        let exponent = ((1 << format.exponent_bits()) - 1) << width;
        let bits = (0..PERIOD).map(|_| random.bits(format.bits()));
        match self {
            Self::Random => bits.collect(),
            Self::Subnormal => bits.map(|x| x & !exponent | 1 << width >> 1).collect(),
            Self::Nan => bits.map(|x| x | exponent | 7.min((1 << width) - 1)).collect(),
            Self::Ordinary | Self::Positive => {
                let is_positive = self == Self::Positive || format == Format::E8M0;
                let normal = (0..PERIOD).map(|_| random.normal());
                let values = normal.map(|x| if is_positive { x.abs() } else { x }.to_bits());
                let cast = format!("cvt.{format}.f64");
                let cast = gpufloat::chip("ieee").unwrap().instruction(&cast).unwrap();
                Cpu::detect().unwrap().map_bits(&cast, &[Vec::from_iter(values)]).unwrap().remove(0)
            }
        }
    }

    fn words(self, kind: Type, random: &mut Random) -> Vec<u64> {
        let is_signed = matches!(kind, Type::Integer { signed: true, .. });
        match (kind, self) {
            (Type::Float(format), _) => self.floats(format, random),
            (Type::Packed { format, count, stride, .. }, _) => {
                (0..count).fold(vec![0; PERIOD], |words, _| {
                    let elements = self.floats(format, random);
                    words.iter().zip(elements).map(|(word, x)| word << stride | x).collect()
                })
            }
            (Type::Predicate, Self::Ordinary | Self::Positive) => vec![0; PERIOD],
            (_, Self::Ordinary | Self::Positive) => (0..PERIOD)
                .map(|_| (8.0 * random.normal()) as i64)
                .map(
                    |x| if is_signed { x } else { x.abs() } as u64 & u64::MAX >> (64 - kind.bits()),
                )
                .collect(),
            _ => (0..PERIOD).map(|_| random.bits(kind.bits())).collect(),
        }
    }
}

struct Random(u64);

impl Random {
    fn bits(&mut self, width: u32) -> u64 {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 ^ self.0 >> 32) >> (64 - width)
    }

    fn normal(&mut self) -> f64 {
        (0..12).map(|_| self.bits(53) as f64 / (1u64 << 53) as f64).sum::<f64>() - 6.0
    }
}

/// Words in the smallest integer that holds them, from the start of a cache line.
struct Column {
    lines: Vec<Line>,
    bytes: usize,
}

#[derive(Clone, Copy, Pod, bytemuck::Zeroable)]
#[repr(C, align(64))]
struct Line([u8; 64]);

impl Column {
    fn new(kind: Type, words: &[u64], length: usize) -> Self {
        let size = kind.size();
        let period: Vec<_> =
            words.iter().flat_map(|word| word.to_le_bytes().into_iter().take(size)).collect();
        let lines = period.as_chunks().0.iter().cycle().take((length * size).div_ceil(64));
        Self { lines: lines.copied().map(Line).collect(), bytes: length * size }
    }

    fn read<T: Pod>(&self) -> &[T] {
        cast_slice(&cast_slice::<_, u8>(&self.lines)[..self.bytes])
    }

    fn write<T: Pod>(&mut self) -> &mut [T] {
        cast_slice_mut(&mut cast_slice_mut::<_, u8>(&mut self.lines)[..self.bytes])
    }
}

/// A column for each operand and each result.
pub struct Columns {
    operands: Vec<Column>,
    results: Vec<Column>,
}

impl Columns {
    /// Each column has `length` words.
    pub fn new(fill: Operands, [operands, results]: [&[Type]; 2], length: usize) -> Self {
        let mut random = Random(1);
        let operand = |(place, kind): (usize, &Type)| {
            // After the first operand, an unsigned integer is a mask or random bits.
            let is_raw = place > 0 && matches!(kind, Type::Integer { signed: false, .. });
            let fill = if is_raw { Operands::Random } else { fill };
            Column::new(*kind, &fill.words(*kind, &mut random), length)
        };
        let result = |kind: &Type| Column::new(*kind, &[1; 64], length);
        Self {
            operands: operands.iter().enumerate().map(operand).collect(),
            results: results.iter().map(result).collect(),
        }
    }

    /// Every column.
    pub fn bytes(&mut self) -> (Vec<&[u8]>, Vec<&mut [u8]>) {
        let results = self.results.iter_mut().map(Column::write).collect();
        (self.operands.iter().map(Column::read).collect(), results)
    }

    /// Each operand as raw bits, given its type.
    pub fn words(&self, kinds: &[Type]) -> Vec<Vec<u64>> {
        let word =
            |bytes: &[u8]| bytes.iter().rev().fold(0, |word, byte| word << 8 | u64::from(*byte));
        let words = |(column, kind): (&Column, &Type)| {
            column.read().chunks(kind.size()).map(word).collect()
        };
        self.operands.iter().zip(kinds).map(words).collect()
    }

    /// Three operands, of which those that it lacks repeat the last, and the first result.
    pub fn typed<T: Pod, R: Pod>(&mut self) -> ([&[T]; 3], &mut [R]) {
        let operand = |i: usize| self.operands[i.min(self.operands.len() - 1)].read();
        ([0, 1, 2].map(operand), self.results[0].write())
    }
}
