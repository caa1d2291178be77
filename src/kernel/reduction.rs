//! The shape of each long sum in a history: where it is a chain, and where a tree.

use std::collections::BTreeSet;

use super::history::Record;
use crate::{
    machine::{Made, Term},
    query::{f64_of, joined},
};

/// A shorter sum is plain enough from its steps.
const LEAST_TERMS: usize = 4;
/// The most sums that are told, and the most stages of each.
const MOST_TOLD: usize = 6;

/// What an instruction does, as far as sums are concerned.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Sum,
    Product,
    /// It adds a product to its third operand.
    MultiplyAdd,
    Matrix,
    Other,
}

impl Made {
    pub(super) fn role(&self) -> Role {
        let name = self.instruction.name().split(' ').next().unwrap_or_default();
        let has = |words: &[&str]| name.split(['.', '_']).any(|word| words.contains(&word));
        match self.operands.len() {
            _ if self.instruction.dot_shape().is_some() => Role::Matrix,
            2 if has(&["add", "sub", "subrev"]) => Role::Sum,
            2 if has(&["mul"]) => Role::Product,
            3 if has(&["fma", "fmac", "fmaak", "fmamk", "mad", "mac", "madak", "madmk"]) => {
                Role::MultiplyAdd
            }
            _ => Role::Other,
        }
    }

    /// The operands that it adds as they are, and how many products it adds to them.
    pub(super) fn addends(&self) -> Option<(&[Term], usize)> {
        match (self.role(), self.instruction.dot_shape()) {
            (Role::Sum, _) => Some((&self.operands, 0)),
            (Role::MultiplyAdd, _) => Some((&self.operands[2..], 1)),
            (_, Some(shape)) => {
                Some((self.operands.get(shape.place_of_c()..=shape.place_of_c())?, shape.length))
            }
            _ => None,
        }
    }
}

/// A step, as the root of the sum so far.
#[derive(Clone, Copy, Default)]
struct Partial {
    terms: usize,
    depth: usize,
    /// Its deepest addend, if that is a sum too.
    before: Option<usize>,
    /// Whether its two addends are equally deep.
    is_balanced: bool,
    /// Whether both are sums themselves.
    joins_sums: bool,
    is_root: bool,
}

/// The zero that a sum starts from is no term.
fn is_starting_zero(addend: &Term) -> bool {
    addend.makers.is_empty() && addend.input.is_none() && f64_of(addend.kind, addend.bits) == 0.0
}

fn partials(steps: &[Made]) -> Vec<Partial> {
    let mut all = vec![Partial::default(); steps.len()];
    for (index, made) in steps.iter().enumerate() {
        let Some((addends, products)) = made.addends() else { continue };
        let (mut own, mut depths) =
            (Partial { terms: products, is_root: true, ..Partial::default() }, Vec::new());
        for addend in addends.iter().filter(|addend| !is_starting_zero(addend)) {
            let maker = addend
                .makers
                .iter()
                .copied()
                .max_by_key(|maker| all[*maker].depth)
                .filter(|maker| all[*maker].depth > 0);
            // A partial sum that is used twice, as in Kahan's method, counts whole only once.
            own.terms += maker
                .filter(|maker| std::mem::take(&mut all[*maker].is_root))
                .map_or(1, |maker| all[maker].terms);
            depths.push(maker.map_or(0, |maker| all[maker].depth));
            if depths[depths.len() - 1] > own.depth {
                (own.depth, own.before) = (depths[depths.len() - 1], maker);
            }
        }
        all[index] = Partial {
            depth: own.depth + 1,
            is_balanced: matches!(depths[..], [a, b] if a == b),
            joins_sums: matches!(depths[..], [a, b] if a > 0 && b > 0),
            ..own
        };
    }
    all
}

/// A stretch of a sum's longest way, whose steps are alike.
#[derive(PartialEq)]
enum Stage {
    Chain,
    ChainOfSums,
    Tree,
    /// A matrix unit's.
    Products,
}

/// From its first terms to its root, along its longest way.
fn stages(record: &Record, partials: &[Partial], root: usize) -> Vec<String> {
    let steps = &record.lineage.steps;
    let mut way = Vec::from_iter(std::iter::successors(Some(root), |step| partials[*step].before));
    way.reverse();
    // The first link of a chain is balanced too.
    let is_of_tree =
        |place: usize| way[place..].iter().take(2).all(|step| partials[*step].is_balanced);
    let kind = |place: &usize| match way[*place] {
        step if steps[step].role() == Role::Matrix => Stage::Products,
        _ if is_of_tree(*place) => Stage::Tree,
        step if partials[step].joins_sums => Stage::ChainOfSums,
        _ => Stage::Chain,
    };
    let places = Vec::from_iter(0..way.len());
    let continues = |a: &usize, b: &usize| {
        kind(a) == kind(b) && (is_of_tree(*b) || !partials[way[*b]].is_balanced)
    };
    let describe = |stage: &[usize]| {
        let (first, count) = (&steps[way[stage[0]]], stage.len());
        let lines = BTreeSet::from_iter(stage.iter().map(|place| steps[way[*place]].at));
        let lines = BTreeSet::from_iter(
            lines
                .into_iter()
                .map(|at| record.code.operations[at].source())
                .map(Option::unwrap_or_default),
        );
        let what = match (kind(&stage[0]), first.instruction.dot_shape()) {
            (_, Some(shape)) if count == 1 => {
                format!("one `{}`, with {} products", first.instruction, shape.length)
            }
            (_, Some(shape)) => format!(
                "a chain of {count} `{}`, each with {} products",
                first.instruction, shape.length
            ),
            _ if count == 1 => "one addition".into(),
            (Stage::Tree, _) => format!("a tree of {count} levels"),
            (Stage::ChainOfSums, _) => format!("a chain of {count} additions of partial sums"),
            _ => format!("a chain of {count} additions"),
        };
        let lines = joined(lines.iter().filter(|line| !line.is_empty()).take(3), ", ");
        format!(
            "{what} ({})",
            if lines.is_empty() { format!("from {}", record.place(first)) } else { lines }
        )
    };
    places.chunk_by(continues).map(describe).collect()
}

/// Those of one shape are told once.
pub(super) fn shapes(record: &Record) -> Vec<String> {
    let (partials, mut shapes) =
        (partials(&record.lineage.steps), Vec::<(usize, Vec<String>, usize)>::new());
    for (root, partial) in
        partials.iter().enumerate().filter(|(_, it)| it.is_root && it.terms >= LEAST_TERMS)
    {
        let stages = stages(record, &partials, root);
        match shapes
            .iter_mut()
            .take(100)
            .find(|(terms, known, _)| (*terms, known) == (partial.terms, &stages))
        {
            Some((.., count)) => *count += 1,
            None => shapes.push((partial.terms, stages, 1)),
        }
    }
    // The longest are what a reader asks about. The short ones are mostly the insides of a function.
    let longest = shapes.iter().map(|(terms, ..)| *terms).max().unwrap_or(0);
    shapes.retain(|(terms, ..)| *terms * 8 > longest.min(128));
    let tell = |(terms, stages, count): &(usize, Vec<String>, usize)| {
        let subject = if *count == 1 { "A sum".into() } else { format!("Each of {count} sums") };
        let rest = if stages.len() > MOST_TOLD {
            format!(", and {} more stages", stages.len() - MOST_TOLD)
        } else {
            String::new()
        };
        format!(
            "{subject} of {terms} terms is {}{rest}.",
            joined(stages.iter().take(MOST_TOLD), ", then ")
        )
    };
    shapes[shapes.len().saturating_sub(MOST_TOLD)..].iter().map(tell).collect()
}
