//! Chooses a chip's instructions for one operation: by its recipes, from its library, or as a stand-in.

use super::{
    F32_TYPE, F64_TYPE, Tree, formula,
    graph::{Role, Term},
    lower::{Lowering, Scope, refusal},
    moves, rounded_function,
};
use crate::{
    Chip, Format, Result, Type, Vendor,
    error::Quoted,
    exact::{Formula, Function},
    models::{
        intrinsics,
        language::{COMMON, Definition, Recipe},
    },
    program::Division,
};

const NO_COMPILER: &str = "For the real bits of CUDA's math library, install the command and a compiler for this chip: `pip install 'gpufloat[cuda]'`.";
const NO_CLANG: &str = "For the real bits of AMD's math library, install the command, and ROCm or a clang with AMD's device libraries.";

/// Which of a function's meanings is wanted.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Wish {
    /// The hardware's form if there is one, however rough.
    Operation,
    /// The math library's.
    Library,
}

impl Lowering<'_> {
    /// The terms have one type, which is a float's; but an exponent is an integer.
    pub fn apply(
        &mut self,
        function: &'static Function,
        wish: Wish,
        terms: &[Term],
        text: &str,
    ) -> Result<Term> {
        let (name, kind) = (function.name, terms[0].kind);
        let own = match wish == Wish::Library && !function.is_basic() {
            true => self.follow(self.chip, &format!("{name}.library"), terms, kind, text),
            false => self.built(name, terms, text),
        };
        if let Some(term) = own {
            return Ok(term);
        }
        if kind.bits() < 32 && self.chip.vendor() != Vendor::Ieee {
            let widen = |term: &Term| {
                if term.kind == kind { self.cast(F32_TYPE, *term, text) } else { Ok(*term) }
            };
            let widened = terms.iter().map(widen).collect::<Result<Vec<_>>>()?;
            let result = self.apply(function, wish, &widened, text)?;
            return self.cast(kind, result, text);
        }
        let in_cuda = format!("{name}{}", if kind == F32_TYPE { "f" } else { "" });
        if self.chip.vendor() == Vendor::Nvidia
            && self.options.fast_math
            && kind == F32_TYPE
            && intrinsics::FAST_MATH.contains(&name)
        {
            let fast =
                intrinsics::definition(&format!("__{in_cuda}"), Format::F16).and_then(|it| it.body);
            if let Some(term) = fast.and_then(|body| self.expanded(&body, terms, text).ok()) {
                return Ok(term);
            }
        }
        if let Some(term) = self.library_call(&in_cuda, terms, kind, text)? {
            return Ok(term);
        }
        let formula = Formula::Apply(function, (0..function.arity).map(Formula::Operand).collect());
        self.standing_in(|this, ieee| {
            this.follow(ieee, name, terms, kind, text).filter(|_| function.is_basic())
        })
        .map_or_else(|| self.rounded(name, formula, terms, kind, text), Ok)
    }

    /// By the recipe that suits the kind of division.
    pub fn operation(&mut self, name: &'static str, terms: &[Term], text: &str) -> Option<Term> {
        let variants: &[&str] = match self.options.division {
            Division::Precise => &[""],
            Division::Fast => &[".fast", ""],
            Division::Approximate => &[".approximate", ".fast", ""],
        };
        variants.iter().find_map(|variant| {
            self.follow(self.chip, &format!("{name}{variant}"), terms, terms[0].kind, text)
        })
    }

    /// One of CUDA's functions. Where this chip lacks its instruction, the library knows another way.
    pub fn intrinsic(
        &mut self,
        name: &str,
        definition: &Definition,
        terms: &[Term],
        text: &str,
    ) -> Result<Term> {
        let kind = definition.gives.expect("an intrinsic has a type");
        let own = definition.body.as_ref().map(|body| self.expanded(body, terms, text));
        if let Some(Ok(term)) = own {
            return Ok(term);
        }
        if let Some(term) = self.library_call(name, terms, kind, text)? {
            return Ok(term);
        }
        let meaning = definition.meaning.as_ref().ok_or_else(|| {
            refusal(format!(
                "{} needs a CUDA compiler, which `pip install 'gpufloat[cuda]'` brings",
                Quoted(name)
            ))
        })?;
        let formula = formula::defined(meaning, (0..terms.len()).map(Formula::Operand).collect())?;
        let rounded = self.rounded(
            name,
            formula,
            terms,
            if kind.format().is_some() { kind } else { F64_TYPE },
            text,
        )?;
        self.cast(kind, rounded, text)
    }

    /// The body of a definition.
    pub fn expanded(&mut self, body: &str, terms: &[Term], text: &str) -> Result<Term> {
        let tree = Tree::parse(&body.replace("{ftz}", if self.options.ftz { ".ftz" } else { "" }))?;
        self.term(&tree, None, Scope { text, arguments: Some(terms), role: Role::Chosen })
    }

    /// Nothing, unless the vendor's compiler is at hand.
    fn library_call(
        &mut self,
        name: &str,
        terms: &[Term],
        kind: Type,
        text: &str,
    ) -> Result<Option<Term>> {
        let is_at_hand = matches!(self.chip.vendor(), Vendor::Nvidia | Vendor::Amd)
            && crate::compiler::is_at_hand(self.chip, &self.options)?;
        let declared =
            moves::declared(name, &Vec::from_iter(terms.iter().map(|term| term.kind)), kind);
        Ok(is_at_hand.then(|| self.push(declared, terms.into(), text, Role::Library)))
    }

    /// The formula, correctly rounded, in the place of the library's function.
    fn rounded(
        &mut self,
        name: &str,
        formula: Formula,
        terms: &[Term],
        kind: Type,
        text: &str,
    ) -> Result<Term> {
        let format =
            kind.format().ok_or_else(|| refusal(format!("`{name}` does not give {kind}")))?;
        let types = Vec::from_iter(terms.iter().map(|term| term.kind));
        let term = self.standing_in(|this, ieee| {
            let flush = this.options.ftz && (ieee.language().flushes)(format);
            Some(this.push(
                rounded_function::function(name, formula, &types, format, flush),
                terms.into(),
                text,
                Role::Chosen,
            ))
        });
        let term = term.expect("a step was added");
        if let Some(index) = term.step() {
            self.steps[index].note = match self.chip.vendor() {
                Vendor::Nvidia => Some(NO_COMPILER),
                Vendor::Amd => Some(NO_CLANG),
                _ => None,
            };
        }
        Ok(term)
    }

    pub fn cast(&mut self, to: Type, term: Term, text: &str) -> Result<Term> {
        let from = term.kind;
        let no_cast = || refusal(format!("there is no cast from {from} to {to}"));
        match (from, to) {
            _ if from == to => return Ok(term),
            (Type::Packed { .. }, _) | (_, Type::Packed { .. }) => return Err(no_cast()),
            (Type::Predicate, _) => {
                let [zero, one] =
                    ["0", "1"].map(|number| to.parse(number).map(|bits| Term::constant(to, bits)));
                return Ok(self.select(term, one?, zero?, text));
            }
            _ => {}
        }
        if let Some(own) = self.follow(self.chip, "cast", &[term], to, text) {
            return Ok(own);
        }
        if to != F32_TYPE && matches!(from, Type::Float(format) if format.bits() < 32) {
            let widened = self.cast(F32_TYPE, term, text)?;
            return self.cast(to, widened, text);
        }
        self.standing_in(|this, ieee| this.follow(ieee, "cast", &[term], to, text))
            .ok_or_else(no_cast)
    }

    pub fn compare(&mut self, relation: &str, terms: &[Term], text: &str) -> Result<Term> {
        let compared = self.follow(self.chip, relation, terms, Type::Predicate, text);
        compared.ok_or_else(|| refusal(format!("values of {} are not compared", terms[0].kind)))
    }

    /// The first recipe that gives a result of this type. Steps that others left are pruned later.
    pub fn follow(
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
            let role = Role::Operation(recipe.operation.split('.').next()?);
            let (tree, scope) =
                (Tree::parse(&spelled).ok()?, Scope { text, arguments: Some(terms), role });
            let term = self
                .on(chip, |this| this.term(&tree, None, scope))
                .ok()
                .filter(|term| term.kind == kind)?;
            if let (Some(note), Some(index)) = (recipe.note, term.step()) {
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
        let (outer, ieee) = (self.stands_in, crate::chip("ieee").ok()?);
        self.stands_in |= self.chip != ieee;
        let term = build(self, ieee);
        self.stands_in = outer;
        term
    }
}
