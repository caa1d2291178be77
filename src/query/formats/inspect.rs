//! One operand of any type, taken apart for an editor.

use serde::Serialize;

use crate::{Class, Float, Format, Result, Type, program::constant, query::Shown};

/// A bit pattern, its parts, and the patterns that an editor offers next.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Anatomy {
    /// Its type.
    #[serde(rename = "type")]
    pub kind: Type,
    /// Its bits and value.
    #[serde(flatten)]
    pub number: Shown,
    /// The values in it, lowest first. A scalar has one.
    pub parts: Vec<Part>,
    /// The special values of its type.
    pub landmarks: Vec<Landmark>,
}

/// One value within a pattern.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Part {
    /// The value with every digit.
    pub exact: String,
    /// The kind of value, if it is a floating-point one.
    pub class: Option<Class>,
    /// All its bits, highest first.
    pub fields: Vec<BitField>,
    /// The whole pattern, with the next smaller value in this place.
    pub below: Option<Shown>,
    /// The whole pattern, with the next larger value in this place.
    pub above: Option<Shown>,
}

/// Neighbouring bits with one purpose.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct BitField {
    /// `sign`, `exponent`, `mantissa`, `integer` or `unused`.
    pub name: &'static str,
    /// The bits, in binary.
    pub binary: String,
}

/// A special value. In a packed type it fills every place.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Landmark {
    /// What it is called.
    pub name: &'static str,
    /// Its bits and value.
    #[serde(flatten)]
    pub number: Shown,
}

/// Reads an operand as [`crate::query::eval`] does, and takes it apart.
pub fn inspect(kind: Type, text: &str) -> Result<Anatomy> {
    let bits = constant(kind, text.trim())?;
    let stride = kind.bits() / kind.elements().count() as u32;
    let part = |(element, shift): (Type, u32)| {
        let own = bits >> shift & element.mask();
        let float = element.format().map(|format| Float::new(format, own));
        let neighbour = |steps: i128| {
            let next = at_rank(element, rank(element, own)? + steps)?;
            Some(Shown::new(kind, bits ^ (own ^ next) << shift))
        };
        Part {
            exact: float.map_or_else(|| element.value(own), Float::exact),
            class: float.map(Float::class),
            fields: fields(element, stride, bits >> shift),
            below: neighbour(-1),
            above: neighbour(1),
        }
    };
    let landmark = |(name, own): (_, u64)| Landmark {
        name,
        number: Shown::new(kind, kind.elements().map(|(_, shift)| own << shift).sum()),
    };
    let landmarks = kind.format().map_or_else(|| integer_landmarks(kind), float_landmarks);
    Ok(Anatomy {
        kind,
        number: Shown::new(kind, bits),
        parts: kind.elements().map(part).collect(),
        landmarks: landmarks.into_iter().map(landmark).collect(),
    })
}

/// How many steps a scalar lies from zero, unless it is a NaN.
pub(in crate::query) fn rank(kind: Type, bits: u64) -> Option<i128> {
    let Some(layout) = kind.format().map(Format::layout) else {
        return Some(kind.integer().value(bits));
    };
    let steps = i128::from(layout.magnitude_of(bits) >> layout.padding);
    (!layout.is_nan(bits)).then(|| if layout.is_negative(bits) { -steps } else { steps })
}

/// The scalar of that [`rank`], if there is one.
pub(in crate::query) fn at_rank(kind: Type, steps: i128) -> Option<u64> {
    let bits = kind.format().map(Format::layout).map_or(steps as u64 & kind.mask(), |layout| {
        layout.with_sign(steps < 0, (steps.unsigned_abs() as u64) << layout.padding)
    });
    (rank(kind, bits) == Some(steps)).then_some(bits)
}

fn fields(element: Type, stride: u32, bits: u64) -> Vec<BitField> {
    let mut widths = vec![("unused", stride - element.bits())];
    match element.format() {
        Some(format) => widths.extend([
            ("sign", format.layout().sign.count_ones()),
            ("exponent", format.exponent_bits()),
            ("mantissa", format.fraction_bits()),
            ("unused", format.layout().padding),
        ]),
        None => widths.push(("integer", element.bits())),
    }
    let mut binary = format!("{bits:064b}").split_off(64 - stride as usize);
    let field = |(name, width): (_, u32)| BitField {
        name,
        binary: binary.drain(..width as usize).collect(),
    };
    widths.into_iter().filter(|(_, width)| *width > 0).map(field).collect()
}

fn float_landmarks(format: Format) -> Vec<(&'static str, u64)> {
    let layout = format.layout();
    let (least, has_zero, is_ieee) =
        (1 << layout.padding, !layout.is_scale(), layout.has_infinity());
    let candidates = [
        ("0", 0, has_zero),
        ("-0", layout.sign, layout.zero_sign != 0),
        ("1", layout.power_of_two(0), true),
        ("min subnormal", least, has_zero),
        ("min normal", layout.min_normal, true),
        ("max", layout.max_finite, true),
        ("inf", layout.largest, is_ieee),
        ("-inf", layout.sign | layout.largest, is_ieee),
        ("NaN", layout.nan, layout.has_nan()),
        ("sNaN", layout.largest | least, is_ieee),
    ];
    candidates.into_iter().filter(|(.., exists)| *exists).map(|(name, x, _)| (name, x)).collect()
}

fn integer_landmarks(kind: Type) -> Vec<(&'static str, u64)> {
    let mut landmarks = vec![("0", 0), ("1", 1)];
    if let Type::Integer { signed, .. } = kind {
        let max = kind.integer().limit(false);
        landmarks.extend(
            [("-1", kind.mask()), ("min", max + u64::from(signed))].iter().filter(|_| signed),
        );
        landmarks.push(("max", max));
    }
    landmarks
}
