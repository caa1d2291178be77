//! Dot, WMMA and MFMA instructions. They raise no flags, and of MODE heed only `fp16_ovfl`.

mod cdna;
mod exact;
mod group;
mod rdna;
mod sums;

use cdna::Cdna3;
pub(super) use exact::exact;
use rdna::{Rdna3, Rdna4};
use sums::Sums;

use super::{Generation::*, Valu};
use crate::{
    Format::{self, Bf16, F32, Tf32},
    Rounding::NearestEven,
    arith::Rounder,
    dot::{DotShape, DotUnit, Precision},
    isa::{Circuit, Wire},
    unit::{Arithmetic, Convert, Nans, Operation, Prefer, rule},
};

const F32_PRECISION: Precision = Precision::of(F32, NearestEven);
const INVALID: u64 = 0xffc0_0000;

fn nans(format: Format) -> Nans {
    let layout = format.layout();
    Nans { default: layout.sign | layout.nan, prefer: Prefer::A, quiet: true }
}

/// Whether `older` spells this name of CDNA3's as CDNA2 would have: with no count of blocks, and
/// no `_` after the shape.
pub(super) fn is_older_name(older: &str, name: &str) -> bool {
    let stem = older.strip_suffix("_1k").filter(|stem| stem.ends_with("bf16")).unwrap_or(older);
    let mut words = name.split('_').filter(|word| !word.ends_with('b')).enumerate();
    let rest = words.try_fold(stem, |rest, (place, word)| {
        let rest = rest.strip_prefix(word)?;
        if place < 3 { rest.strip_prefix('_') } else { Some(rest) }
    });
    rest == Some("")
}

/// Before CDNA3, a name has no `_` between its shape and its format. A sparse instruction has only
/// the half of the products for which A stores a factor.
fn shape(valu: &Valu) -> DotShape {
    let ([fp8, bf8], mut length) = (valu.generation.eight_bit_formats(), 0);
    let mut formats = Vec::new();
    for word in valu.words.iter().flat_map(|word| word.split('.')) {
        let last = word.strip_prefix("dot").or(word.splitn(3, 'x').nth(2));
        let (digits, rest) = last.map_or(("", word), |last| {
            last.split_at(last.find(char::is_alphabetic).unwrap_or(last.len()))
        });
        length = digits.parse().unwrap_or(length);
        formats.extend(match rest {
            "fp8" => Some(fp8),
            "bf8" => Some(bf8),
            "xf32" => Some(Tf32),
            name => Format::named(name),
        });
    }
    let length = if valu.has("smfmac") || valu.has("swmmac") { length / 2 } else { length };
    DotShape::new(length, [formats[1], formats[formats.len() - 1]], formats[0])
}

pub(super) fn aligned(valu: &mut Valu) {
    let shape @ DotShape { length, a, .. } = shape(valu);
    let per_register = 32 / a.bits() as usize;
    let (flush, saturate) = (!valu.generation.is_gfx12(), valu.mode.fp16_ovfl());
    let sums = Sums { format: shape.sum, flush, saturate };
    let unit = match valu.generation {
        Gfx942 | Gfx950 => DotUnit::new(
            shape,
            Cdna3 { length, step: length.min(4 * per_register), is_split: a.bits() == 8 },
        ),
        Gfx1201 => {
            let is_wave64 = valu.words.iter().any(|word| word.ends_with("wave64"));
            let interleaved = length == 16 && a.bits() == 16 && !is_wave64;
            DotUnit::new(shape, Rdna4 { length, group: per_register, interleaved, sums })
        }
        _ => {
            let mut unit = DotUnit::new(shape, Rdna3 { length, sums });
            unit.flush = a == Bf16;
            unit
        }
    };
    valu.circuit = Circuit::aligned(unit, nans);
}

fn arithmetic(operation: Operation, format: Format, flush: bool) -> Arithmetic {
    let rounder = Rounder { flush, ..Rounder::new(format, NearestEven) };
    Arithmetic { operation, from: rounder.layout, flush, rounder, nans: nans(format) }
}

fn widen(circuit: &mut Circuit, from: Format, flush: bool, x: Wire) -> Wire {
    let rounder = Rounder::new(F32, NearestEven);
    circuit.step(
        Convert { from: *from.layout(), flush, integral: false, rounder, nans: nans(F32) },
        &[x],
    )
}

/// In f32 and f64, MFMA is a chain of fused multiply-adds.
pub(super) fn chained(valu: &mut Valu) {
    let shape = shape(valu);
    valu.circuit = Circuit::chained(shape, nans, arithmetic(Operation::Fma, shape.sum, false));
}

/// The manual's dot2, for chips whose alignment is unknown. In every mode, CDNA2 and CDNA3 flush
/// the factors, and all but CDNA4 the sums.
pub(super) fn unaligned(valu: &mut Valu) {
    let (shape, flush) = (shape(valu), valu.generation != Gfx950);
    let flush_factors = matches!(valu.generation, Gfx90a | Gfx942);
    valu.circuit = Circuit::dot(shape, nans, |circuit, pairs, c| {
        pairs.iter().fold(c, |c, pair| {
            let [a, b] = pair.map(|x| widen(circuit, shape.a, flush_factors, x));
            circuit.step(arithmetic(Operation::Fma, F32, flush), &[a, b, c])
        })
    });
}

/// CDNA2 adds its products in pairs, rounding and flushing after every operation. A subnormal
/// operand counts as +0.
pub(super) fn pairwise(valu: &mut Valu) {
    let shape = shape(valu);
    let (add, group) = (
        arithmetic(Operation::Add, F32, true),
        if shape.a == Bf16 && !valu.has("1k") { 2 } else { 4 },
    );
    let cleared = |circuit: &mut Circuit, format: Format, x| {
        let layout = *format.layout();
        circuit.step(rule!(|[x, ..]| if layout.is_subnormal(x) { 0 } else { x }), &[x])
    };
    valu.circuit = Circuit::dot(shape, nans, |circuit, pairs, c| {
        let c = cleared(circuit, F32, c);
        pairs.chunks(group).fold(c, |c, pairs| {
            let product = |pair: &[Wire; 2]| {
                let factors = pair.map(|x| {
                    let x = cleared(circuit, shape.a, x);
                    widen(circuit, shape.a, false, x)
                });
                circuit.step(arithmetic(Operation::Mul, F32, true), &factors)
            };
            let mut terms: Vec<_> = pairs.iter().map(product).collect();
            while terms.len() > 1 {
                terms = terms.chunks(2).map(|two| circuit.step(add, two)).collect();
            }
            circuit.step(add, &[c, terms[0]])
        })
    });
}
