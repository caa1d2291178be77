//! Operands that are worth trying: corners crossed, then seeded random ones.

use crate::{Float, Format, Type, sorted::sorted_by_key};

/// Where there are more ways to cross the corners, this many are drawn.
const MAX_CROSSED: usize = 1 << 17;
const MAX_CROSSED_OPERANDS: usize = 4;
const LONG_CASES: usize = 2048;

/// A column for each operand. Instructions with the same operand types get the same cases.
pub(crate) fn columns(types: &[Type], random_cases: usize, seed: u64) -> Vec<Vec<u64>> {
    if let [only] = types
        && only.bits() <= 8
    {
        return vec![(0..=only.mask()).collect()];
    }
    let corners: Vec<_> = types.iter().map(|kind| corners(*kind, types.len() == 1)).collect();
    let mut random = Random::new(seed, &signature(types));
    if types.len() > MAX_CROSSED_OPERANDS {
        return long_cases(types, &corners, LONG_CASES + random_cases, &mut random);
    }
    let mut columns = crossed(&corners, MAX_CROSSED).unwrap_or_else(|| {
        let draw = |corners: &Vec<u64>| (0..MAX_CROSSED).map(|_| *random.pick(corners)).collect();
        corners.iter().map(draw).collect()
    });
    for (kind, column) in types.iter().zip(&mut columns) {
        column.extend((0..random_cases).map(|_| pattern(*kind, &mut random)));
    }
    columns
}

/// With many operands, crossed corners would nearly all hold a NaN. So each case has its own odds
/// of a corner and of a zero, and its other values are finite.
fn long_cases(
    types: &[Type],
    corners: &[Vec<u64>],
    count: usize,
    random: &mut Random,
) -> Vec<Vec<u64>> {
    let (mut columns, length) = (vec![Vec::new(); types.len()], types.len() as u64);
    for _ in 0..count {
        let (corner_odds, kept_odds) =
            (*random.pick(&[4, length, u64::MAX]), *random.pick(&[1, 1, 2, 4]));
        for ((kind, corners), column) in types.iter().zip(corners).zip(&mut columns) {
            let bits = pattern(*kind, random);
            let is_finite = kind.format().is_none_or(|format| {
                format.layout().magnitude_of(bits) <= format.layout().max_finite
            });
            column.push(match random.next() {
                draw if draw.is_multiple_of(corner_odds) => *random.pick(corners),
                draw if is_finite && (draw >> 32).is_multiple_of(kept_odds) => bits,
                _ => 0,
            });
        }
    }
    columns
}

/// Every way to take one of each, with the last changing fastest, unless there are too many.
pub(crate) fn crossed(choices: &[Vec<u64>], limit: usize) -> Option<Vec<Vec<u64>>> {
    let count = choices
        .iter()
        .map(Vec::len)
        .try_fold(1, usize::checked_mul)
        .filter(|count| *count <= limit)?;
    let mut period = count;
    let column = |choices: &Vec<u64>| {
        period /= choices.len();
        (0..count).map(|case| choices[case / period % choices.len()]).collect()
    };
    Some(choices.iter().map(column).collect())
}

/// One case, out of a column for each operand.
pub(crate) fn row<W: Copy + Into<u64>>(columns: &[Vec<W>], index: usize) -> Vec<u64> {
    columns.iter().map(|column| column[index].into()).collect()
}

/// The types, as in the name of a file of vectors.
pub(crate) fn signature(types: &[Type]) -> String {
    types.iter().map(Type::to_string).collect::<Vec<_>>().join("_")
}

/// With `thresholds`, also where every narrower format and integer ends, ties included.
pub(crate) fn corners(kind: Type, thresholds: bool) -> Vec<u64> {
    let mut corners = match kind {
        Type::Float(format) => {
            let layout = format.layout();
            let (one, small, large) =
                (layout.power_of_two(0), layout.min_normal, layout.max_finite);
            let mut magnitudes = vec![
                0,
                1,
                small.saturating_sub(1),
                small,
                one - 1,
                one,
                one + 1,
                one + small * 3 / 2,
            ];
            magnitudes.extend(
                [large, large + 1, large + 4, layout.nan.saturating_add(5)]
                    .map(|bits| bits.min(layout.magnitude)),
            );
            if thresholds {
                magnitudes.extend(
                    marks(format).flat_map(|bits| [bits.saturating_sub(1), bits, bits + 1]),
                );
            }
            magnitudes
                .iter()
                .flat_map(|bits| [0, layout.sign].map(|sign| bits & layout.magnitude | sign))
                .collect()
        }
        Type::Packed { format, count, stride } => {
            let elements = corners(Type::Float(format), thresholds);
            let word = |i: usize| {
                (0..count)
                    .map(|place| {
                        elements[(i + 7 * place as usize) % elements.len()] << (place * stride)
                    })
                    .sum()
            };
            (0..elements.len()).map(word).collect()
        }
        _ => {
            let near = |bit: u32| [(1u64 << bit) - 1, 1 << bit, (1 << bit) + 1];
            (0..kind.bits())
                .flat_map(near)
                .flat_map(|bits| [bits, bits.wrapping_neg()])
                .map(|bits| bits & kind.mask())
                .collect::<Vec<_>>()
        }
    };
    corners = sorted_by_key(corners, Clone::clone);
    corners.dedup();
    corners
}

fn marks(format: Format) -> impl Iterator<Item = u64> {
    let of_format = |other: &Format| {
        let (least, most) = (
            other.layout().min_exponent,
            (other.max_finite().exponent_field() as i32) - other.bias(),
        );
        let precision = other.fraction_bits() as i32;
        // A 1, that many more ones, and then a tie.
        let all_ones = |ones: i32| format!("0x{:x}p{}", (2u64 << ones) - 1, most - ones);
        [
            format!("2^{least}"),
            format!("2^{}", least - precision - 1),
            all_ones(precision),
            all_ones(precision + 1),
            other.max_finite().exact(),
        ]
    };
    let integers = [7, 8, 15, 16, 31, 32, 63, 64].map(|bits| format!("2^{bits}"));
    let texts = Format::ALL
        .iter()
        .flat_map(of_format)
        .chain(integers)
        .chain(["0.5", "1.5", "2.5"].map(String::from));
    texts.flat_map(move |text| Float::parse(format, &text)).map(Float::bits)
}

/// Any bits, or a moderate value whose low bits are often zero, so that sums cancel and tie.
pub(crate) fn pattern(kind: Type, random: &mut Random) -> u64 {
    let (bits, shape) = (random.next() & kind.mask(), random.next());
    match kind {
        Type::Packed { format, count, stride } => {
            (0..count).map(|i| pattern(Type::Float(format), random) << (i * stride)).sum()
        }
        _ if shape.is_multiple_of(3) => bits,
        Type::Float(format) => {
            let (layout, reach) = (format.layout(), format.bias().min(16));
            let exponent = layout.power_of_two((shape >> 8) as u8 as i32 % (2 * reach) - reach + 1);
            let zeros = ((shape >> 16) as u32 % (2 * layout.fraction_bits + 1))
                .saturating_sub(layout.fraction_bits);
            layout.sign_of(bits) | exponent | (bits % (1 << layout.fraction_bits)) >> zeros << zeros
        }
        _ => bits >> ((shape >> 8) as u32 % kind.bits()),
    }
}

/// SplitMix64, so that a seed means the same on every host and in every release.
pub(crate) struct Random(pub u64);

impl Random {
    pub fn new(seed: u64, name: &str) -> Self {
        Self(name.bytes().fold(seed, |state, byte| Self(state ^ u64::from(byte)).next()))
    }

    pub fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let z = (self.0 ^ self.0 >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let z = (z ^ z >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
        z ^ z >> 31
    }

    pub fn pick<'a, T>(&mut self, items: &'a [T]) -> &'a T {
        &items[(self.next() % items.len() as u64) as usize]
    }
}
