//! Chooses a chip's instructions for one operation, by its recipes.

use super::{
    F32_TYPE, Tree,
    graph::{Origin, Term},
    lower::{Lowering, Scope, refusal},
    rounded_function,
};
use crate::{
    Chip, Result, Type, Vendor,
    exact::Function,
    models::language::{COMMON, Recipe},
    program::Division,
};

impl Lowering<'_> {
    /// The terms have one type, which is a float's.
    pub fn apply(
        &mut self,
        function: &'static Function,
        terms: &[Term],
        text: &str,
    ) -> Result<Term> {
        let (name, kind) = (function.name, terms[0].kind);
        let variants: &[&str] = match self.options.division {
            Division::Precise => &[""],
            Division::Fast => &[".fast", ""],
            Division::Approximate => &[".approximate", ".fast", ""],
        };
        let own = self.contract(name, terms, text).or_else(|| {
            variants.iter().find_map(|variant| {
                self.follow(self.chip, &format!("{name}{variant}"), terms, kind, text)
            })
        });
        if let Some(term) = own {
            if let ("mul", Origin::Step(index)) = (name, term.origin) {
                self.products.push(index);
            }
            return Ok(term);
        }
        if kind.bits() < 32 && self.chip.vendor() != Vendor::Ieee {
            let widened = terms
                .iter()
                .map(|term| self.cast(F32_TYPE, *term, text))
                .collect::<Result<Vec<_>>>()?;
            let result = self.apply(function, &widened, text)?;
            return self.cast(kind, result, text);
        }
        self.standing_in(|this, ieee| {
            this.follow(ieee, name, terms, kind, text).or_else(|| {
                let format = kind.format()?;
                let flush = this.options.ftz && (ieee.language().flushes)(format);
                Some(this.push(
                    rounded_function::function(function, format, flush),
                    terms.into(),
                    text,
                ))
            })
        })
        .ok_or_else(|| refusal(format!("`{name}` does not take {kind}")))
    }

    pub fn cast(&mut self, to: Type, term: Term, text: &str) -> Result<Term> {
        let from = term.kind;
        if from == to {
            return Ok(term);
        }
        if let Some(own) = self.follow(self.chip, "cast", &[term], to, text) {
            return Ok(own);
        }
        if to != F32_TYPE && matches!(from, Type::Float(format) if format.bits() < 32) {
            let widened = self.cast(F32_TYPE, term, text)?;
            return self.cast(to, widened, text);
        }
        self.standing_in(|this, ieee| this.follow(ieee, "cast", &[term], to, text))
            .ok_or_else(|| refusal(format!("there is no cast from {from} to {to}")))
    }

    /// A sum with a product in it, as one fma. Of two products, compilers fuse the first.
    fn contract(&mut self, operation: &str, terms: &[Term], text: &str) -> Option<Term> {
        let contracts = self.options.contract.unwrap_or(self.chip.language().contracts);
        let factors = |term: &Term| match term.origin {
            Origin::Step(index) if contracts && self.products.contains(&index) => {
                Some(self.steps[index].inputs.clone())
            }
            _ => None,
        };
        let (place, factors) =
            (0..).zip(terms).find_map(|(place, term)| Some((place, factors(term)?)))?;
        let fused = match operation {
            "add" => "fma",
            "sub" => ["fms", "fnma"][place],
            _ => return None,
        };
        // An fma by way of f32 would be no fused one, so the chip must have its own.
        let terms = [factors[0], factors[1], terms[1 - place]];
        self.follow(self.chip, "fma", &terms, terms[0].kind, text)?;
        self.follow(self.chip, fused, &terms, terms[0].kind, text)
    }

    /// The first recipe that gives a result of this type. Steps that others left are pruned later.
    fn follow(
        &mut self,
        chip: Chip,
        operation: &str,
        terms: &[Term],
        kind: Type,
        text: &str,
    ) -> Option<Term> {
        let language = chip.language();
        let flushes =
            [kind, terms[0].kind].iter().filter_map(|kind| kind.format()).any(language.flushes);
        let ftz = if self.options.ftz && flushes { ".ftz" } else { "" };
        let attempt = |recipe: &Recipe| {
            let spell = if recipe.text.contains("::") {
                |kind: Type| kind.to_string()
            } else {
                language.spell
            };
            let [to, from] = [kind, terms[0].kind].map(spell);
            let spelled =
                recipe.text.replace("{T}", &to).replace("{F}", &from).replace("{ftz}", ftz);
            let (tree, scope) =
                (Tree::parse(&spelled).ok()?, Scope { text, arguments: Some(terms) });
            let term = self
                .on(chip, |this| this.term(&tree, None, scope))
                .ok()
                .filter(|term| term.kind == kind)?;
            if let (Some(note), Origin::Step(index)) = (recipe.note, term.origin) {
                self.steps[index].note = Some(note);
            }
            Some(term)
        };
        language
            .recipes
            .iter()
            .chain(COMMON)
            .filter(|recipe| recipe.operation == operation)
            .find_map(attempt)
    }

    fn on<R>(&mut self, chip: Chip, build: impl FnOnce(&mut Self) -> R) -> R {
        let own = std::mem::replace(&mut self.chip, chip);
        let built = build(self);
        self.chip = own;
        built
    }

    /// What `build` adds is `ieee`'s, and never passes for the chip's own.
    fn standing_in(&mut self, build: impl FnOnce(&mut Self, Chip) -> Option<Term>) -> Option<Term> {
        let (first, ieee) = (self.steps.len(), crate::chip("ieee").ok()?);
        let term = build(self, ieee);
        for step in self.steps[first..].iter_mut().filter(|_| self.chip != ieee) {
            step.instruction = step
                .instruction
                .renamed(format!("ieee::{}", step.instruction), Some(rounded_function::EVIDENCE));
        }
        term
    }
}
