//! Whether a card's result keeps to the bound of a form whose real bits are unknown.
//!
//! The card and the stand-in each lie within the bound of the true value, so they may be twice that apart.

use crate::{Instruction, Type, query::f64_of};

enum Allowance {
    Ulps(u64),
    Absolute(f64),
}

/// Nothing, where the vendor promises nothing.
fn allowance(instruction: &Instruction, operands: &[u64], model: f64) -> Option<Allowance> {
    let has = |word| instruction.name().split([' ', '.', '_']).any(|own| own == word);
    let values =
        Vec::from_iter(instruction.operands().iter().zip(operands).map(
            |(kind, bits)| match kind {
                Type::Packed { .. } => 0.0,
                _ => f64_of(*kind, *bits).abs(),
            },
        ));
    Some(match values[..] {
        [a0, a1, b0, b1, c] if has("dot2") || has("dot2c") => {
            let largest = (a0 * b0).max(a1 * b1).max(c);
            Allowance::Absolute((largest * (-21_f64).exp2()).max(f32::MIN_POSITIVE.into()))
        }
        _ if has("mfma") => return None,
        [angle] if has("sin") || has("cos") => {
            (angle <= std::f64::consts::PI).then_some(Allowance::Absolute((-20.19_f64).exp2()))?
        }
        _ if has("approx") => Allowance::Absolute(model.abs() * (-21.9_f64).exp2()),
        _ if has("f64") => Allowance::Ulps((1 << 29) + 1),
        _ if has("legacy") => Allowance::Ulps(2),
        // A stochastic conversion gives either neighbour.
        _ => Allowance::Ulps(1),
    })
}

pub(super) fn holds(instruction: &Instruction, operands: &[u64], card: u64, model: u64) -> bool {
    instruction.results()[0].elements().all(|(kind, lowest)| {
        let pair = [card, model].map(|bits| bits >> lowest & kind.mask());
        let [card, model] = pair.map(|bits| f64_of(kind, bits));
        match (allowance(instruction, operands, model), kind.ulps_between(pair)) {
            (None, _) | (_, Some(0)) => true,
            (_, None) => false,
            (Some(Allowance::Ulps(most)), Some(ulps)) => ulps <= most,
            (Some(Allowance::Absolute(most)), _) => (card - model).abs() <= most,
        }
    })
}
