//! What LLVM, and so nvcc too, makes of an operation whose operands are constant or negated. Little of
//! it changes a value, but it decides which product is fused.

use super::{
    F32_TYPE,
    graph::{Origin, Role, Term},
    lower::Lowering,
};
use crate::{Type, Vendor, error::Quoted, models::language::Optimiser, program::Division};

impl Lowering<'_> {
    /// CUDA's arithmetic on halves is assembly, which nvcc cannot see into.
    pub fn simplifies(&self, kind: Type) -> bool {
        match self.optimiser {
            Optimiser::None => false,
            Optimiser::Nvvm => kind.bits() >= 32,
            Optimiser::Llvm => true,
        }
    }

    /// The inputs of the step that made a term, if that is this operation.
    pub fn made_by(&self, operation: &'static str, term: Term) -> Option<Vec<Term>> {
        let step = &self.steps[term.step()?];
        (step.role == Role::Operation(operation) && step.inputs[0].kind == term.kind)
            .then(|| step.inputs.clone())
    }

    /// The bits of a term that depends on no operand.
    pub fn value(&self, term: Term) -> Option<u64> {
        match term.origin {
            Origin::Constant(bits) => Some(bits),
            Origin::Step(index) => self.steps[index].value,
            _ => None,
        }
    }

    pub fn negation_of(&self, term: Term) -> Option<Term> {
        self.made_by("neg", term).map(|inputs| inputs[0])
    }

    pub fn built(&mut self, operation: &'static str, terms: &[Term], text: &str) -> Option<Term> {
        self.simplified(operation, terms, text).or_else(|| self.operation(operation, terms, text))
    }

    /// The negative of a term, if that takes no step more: a constant or a negation lies within it.
    fn freely_negated(&mut self, term: Term) -> Option<Term> {
        if let Some(bits) = self.value(term) {
            return Some(Term::constant(term.kind, bits ^ term.kind.format()?.layout().sign));
        }
        self.negation_of(term).or_else(|| {
            let (operation, mut inputs) =
                ["mul", "div"].into_iter().find_map(|it| Some((it, self.made_by(it, term)?)))?;
            let is_free =
                |input: &Term| self.value(*input).or(self.negation_of(*input).map(|_| 0)).is_some();
            let place = inputs.iter().rposition(is_free)?;
            inputs[place] = self.freely_negated(inputs[place])?;
            self.built(operation, &inputs, &self.steps[term.step()?].text.clone())
        })
    }

    /// Nothing, if the operation stays as it is.
    fn simplified(&mut self, operation: &'static str, terms: &[Term], text: &str) -> Option<Term> {
        let (kind, a, b) = (terms[0].kind, terms[0], terms[terms.len() - 1]);
        let layout = kind.format().filter(|_| self.simplifies(kind) && !self.stands_in)?.layout();
        let (one, [of_a, of_b]) = (layout.power_of_two(0), [a, b].map(|term| self.value(term)));
        let is_fast_math = self.options.division == Division::Approximate && kind == F32_TYPE;
        let mut drop = |kept: Term| {
            self.remarks.push(format!(
                "As the compiler would, {} is taken to change nothing.",
                Quoted(text)
            ));
            Some(kept)
        };
        match (operation, of_a, of_b) {
            // A constant is worked out in full, whatever the kind of division.
            ("div", Some(_), Some(_)) => self.follow(self.chip, "div", terms, kind, text),
            (_, Some(_), Some(_)) => None,
            ("add" | "mul", Some(_), None) => self.built(operation, &[b, a], text),
            ("mul" | "div", _, Some(bits)) if bits == one => drop(a),
            ("add", _, Some(bits)) if bits == layout.sign => drop(a),
            ("sub", _, Some(0)) => drop(a),
            ("min" | "max", ..) if a == b => drop(a),
            ("mul" | "div", _, Some(bits)) if bits == one | layout.sign => {
                self.built("neg", &[a], text)
            }
            ("sub", Some(bits), _) if bits == layout.sign => self.built("neg", &[b], text),
            ("div", _, Some(bits)) if !is_fast_math && has_exact_inverse(layout, bits) => {
                let inverse = bits & layout.sign | (2 * one - layout.magnitude_of(bits));
                self.built("mul", &[a, Term::constant(kind, inverse)], text)
            }
            ("div", Some(bits), None)
                if bits == one
                    && self.chip.vendor() == Vendor::Nvidia
                    && self.negation_of(b).is_none() =>
            {
                match self.made_by("sqrt", b).filter(|_| is_fast_math) {
                    Some(radicand) => self.operation("rsqrt", &radicand, text),
                    None if self.optimiser == Optimiser::Nvvm => {
                        self.operation("inverse", &[b], text)
                    }
                    None => None,
                }
            }
            ("neg", ..) => self.freely_negated(a),
            ("abs", ..) => {
                let inner = self
                    .negation_of(a)
                    .or_else(|| self.made_by("abs", a).map(|inputs| inputs[0]))?;
                self.built("abs", &[inner], text)
            }
            ("add", ..) => {
                let (kept, negated) = (self.negation_of(a).map(|a| (b, a)))
                    .or(self.negation_of(b).map(|b| (a, b)))?;
                self.built("sub", &[kept, negated], text)
            }
            ("sub", ..) => {
                // A product with a constant stays, until it is known what else needs it.
                let negated =
                    self.freely_negated(b).filter(|_| self.made_by("mul", b).is_none())?;
                self.built("add", &[a, negated], text)
            }
            ("mul", ..)
                if self.optimiser == Optimiser::Llvm
                    && [a, b].iter().all(|it| self.made_by("abs", *it).is_some()) =>
            {
                let product = self.built(
                    "mul",
                    &[self.made_by("abs", a)?[0], self.made_by("abs", b)?[0]],
                    text,
                )?;
                if a == b { Some(product) } else { self.built("abs", &[product], text) }
            }
            ("mul" | "div", ..) => self.without_negations(operation, [a, b], text),
            _ => None,
        }
    }

    /// Signs cancel or go into a constant, and otherwise leave a product.
    fn without_negations(
        &mut self,
        operation: &'static str,
        [a, b]: [Term; 2],
        text: &str,
    ) -> Option<Term> {
        let is_signed = |term: Term| self.negation_of(term).is_some() || self.value(term).is_some();
        match [a, b].map(|term| self.negation_of(term)) {
            [None, None] => None,
            _ if is_signed(a) && is_signed(b) => {
                let terms = [self.freely_negated(a)?, self.freely_negated(b)?];
                self.built(operation, &terms, text)
            }
            [inner_a, inner_b] if operation == "mul" => {
                let product =
                    self.built("mul", &[inner_a.unwrap_or(a), inner_b.unwrap_or(b)], text)?;
                self.built("neg", &[product], text)
            }
            _ => None,
        }
    }
}

/// Whether it is a power of two, and both it and its reciprocal are normal.
fn has_exact_inverse(layout: &crate::format::Layout, bits: u64) -> bool {
    let (size, least) = (layout.magnitude_of(bits), layout.min_normal);
    size % least == 0 && (least..2 * layout.power_of_two(0)).contains(&size)
}
