//! Lowers each kind of call.

use super::{
    F32_TYPE, F64_TYPE, Node, Tree,
    dialect::{Dialect, has_suffix, is_arithmetic, keeps_numbers_wide, stays_narrow},
    graph::{Role, Term},
    lower::{Lowering, Scope, refusal},
    moves,
    names::{Callee, check_arity, unknown_function},
    select::Wish,
};
use crate::{
    Format, Result, Type, Vendor,
    error::Quoted,
    exact::Function,
    models::{intrinsics, language::Definition},
};

const S32_TYPE: Type = Type::Integer { signed: true, bits: 32 };

impl Lowering<'_> {
    pub fn call(&mut self, name: &str, arguments: &[Tree], scope: Scope) -> Result<Term> {
        let inner = Scope {
            role: if scope.arguments.is_some() { Role::Chosen } else { Role::Named },
            ..scope
        };
        if let Some(term) = self.call_move(name, arguments, inner)? {
            return Ok(term);
        }
        let of_library = name.strip_prefix("library.").filter(|_| scope.arguments.is_some());
        let Some(callee) = Callee::named(of_library.unwrap_or(name)) else {
            return self.call_instruction(name, arguments, scope, inner);
        };
        check_arity(name, callee.arity(), arguments.len())?;
        match callee {
            Callee::Cast(to) => self
                .term(&arguments[0], None, inner)
                .and_then(|term| self.cast(to, term, scope.text)),
            Callee::CastInC(to) => self
                .term(&arguments[0], None, inner)
                .and_then(|term| self.cast_in_c(to, term, scope.text)),
            Callee::Operation(function) => {
                let wish = if of_library.is_some() { Wish::Library } else { Wish::Operation };
                self.call_function(function, wish, None, arguments, inner)
            }
            Callee::InF32(function) => {
                self.call_function(function, Wish::Library, Some(F32_TYPE), arguments, inner)
            }
            Callee::Intrinsic(_) => self.call_intrinsic(name, arguments, inner),
            Callee::Defined(definition) => self.call_defined(name, &definition, arguments, inner),
            Callee::Comparison(relation, is_swapped) => {
                let mut terms = self.comparable(arguments, inner)?;
                terms.rotate_left(is_swapped.into());
                self.compare(relation, &terms, scope.text)
            }
            Callee::Choice => {
                let (condition, typed) =
                    (self.condition(&arguments[0], inner)?, self.typed(&arguments[1..], inner)?);
                let kind = match typed[..] {
                    [Some(a), Some(b)] if a.kind == b.kind => a.kind,
                    _ => self.common_type(&typed),
                };
                let terms = self.converted(&arguments[1..], typed, kind, inner)?;
                Ok(self.select(condition, terms[0], terms[1], scope.text))
            }
        }
    }

    /// The logical operators, and what definitions take pairs apart with. Nothing, if it is none of them.
    fn call_move(&mut self, name: &str, arguments: &[Tree], scope: Scope) -> Result<Option<Term>> {
        let ([no, yes], text) =
            ([0, 1].map(|bits| Term::constant(Type::Predicate, bits)), scope.text);
        if let "!" | "&&" | "||" = name {
            let conditions = arguments
                .iter()
                .map(|tree| self.condition(tree, scope))
                .collect::<Result<Vec<_>>>()?;
            return Ok(Some(match (name, &conditions[..]) {
                ("&&", &[a, b]) => self.select(a, b, no, text),
                ("||", &[a, b]) => self.select(a, yes, b, text),
                ("!", &[a]) => self.select(a, no, yes, text),
                _ => return Err(unknown_function(name)),
            }));
        }
        if scope.arguments.is_none()
            || !matches!(name.split('.').next(), Some("low" | "high" | "pair" | "bits"))
        {
            return Ok(None);
        }
        let terms = arguments
            .iter()
            .map(|tree| self.term(tree, None, scope))
            .collect::<Result<Vec<_>>>()?;
        Ok(Some(match name.split_once('.') {
            Some((_, kind)) => Term { kind: kind.parse()?, ..terms[0] },
            None if name == "pair" => self.pair(terms, text),
            None => self.element(terms[0], usize::from(name == "high"), text),
        }))
    }

    /// Compilers convert a float or a double into 32 bits, and keep the low ones.
    fn cast_in_c(&mut self, to: Type, term: Term, text: &str) -> Result<Term> {
        let (Type::Integer { signed, bits: ..32 }, F32_TYPE | F64_TYPE) = (to, term.kind) else {
            return self.cast(to, term, text);
        };
        let whole = self.cast(
            Type::Integer { signed: signed || self.chip.vendor() == Vendor::Cpu, bits: 32 },
            term,
            text,
        )?;
        Ok(self.push(moves::low_bits(to, whole.kind), vec![whole], text, Role::Chosen))
    }

    fn pair(&mut self, elements: Vec<Term>, text: &str) -> Term {
        self.push(
            moves::pair(elements[0].kind.format().expect("they are halves")),
            elements,
            text,
            Role::Chosen,
        )
    }

    fn element(&mut self, pair: Term, place: usize, text: &str) -> Term {
        let format = pair.kind.format().expect("it is a pair");
        let maker = pair.step().map(|index| &self.steps[index]);
        match maker.filter(|step| step.instruction.name() == moves::pair(format).name()) {
            Some(step) => step.inputs[place],
            None => self.push(moves::element(format, place), vec![pair], text, Role::Chosen),
        }
    }

    pub fn select(&mut self, condition: Term, a: Term, b: Term, text: &str) -> Term {
        self.push(moves::select(a.kind), vec![condition, a, b], text, Role::Chosen)
    }

    /// Anything but zero is true.
    fn condition(&mut self, tree: &Tree, scope: Scope) -> Result<Term> {
        let term = self.term(tree, None, scope)?;
        if term.kind == Type::Predicate {
            return Ok(term);
        }
        let term = self.cast(self.common_type(&[Some(term)]), term, scope.text)?;
        self.compare("ne", &[term, Term::constant(term.kind, 0)], scope.text)
    }

    /// Integers are compared in f64, which holds those of 32 bits exactly.
    fn comparable(&mut self, arguments: &[Tree], scope: Scope) -> Result<Vec<Term>> {
        let typed = self.typed(arguments, scope)?;
        let types = Vec::from_iter(typed.iter().flatten().map(|term| term.kind));
        let are_integers =
            !types.is_empty() && types.iter().all(|kind| matches!(kind, Type::Integer { .. }));
        if are_integers && types.iter().any(|kind| kind.bits() > 32) {
            return Err(refusal(format!(
                "{}: integers of 64 bits are not compared",
                Quoted(scope.text)
            )));
        }
        let kind = if are_integers { F64_TYPE } else { self.common_type(&typed) };
        self.widened(arguments, typed, [kind, self.working_type(kind, true)], scope)
    }

    /// The arguments in the working type. PyTorch first rounds a number to the tensors' own type.
    fn widened(
        &mut self,
        arguments: &[Tree],
        typed: Vec<Option<Term>>,
        [own, working]: [Type; 2],
        scope: Scope,
    ) -> Result<Vec<Term>> {
        let are_numbers = Vec::from_iter(typed.iter().map(Option::is_none));
        let mut terms = self.converted(arguments, typed, working, scope)?;
        for (term, is_number) in terms.iter_mut().zip(are_numbers) {
            if is_number && self.dialect == Dialect::PyTorch {
                let narrow = self.cast(own, *term, scope.text)?;
                *term = self.cast(working, narrow, scope.text)?;
            }
        }
        Ok(terms)
    }

    /// PyTorch's kernels work on 16-bit types in f32, and so do Triton's functions and its division.
    fn working_type(&self, kind: Type, is_native_in_triton: bool) -> Type {
        let widens = self.dialect == Dialect::PyTorch
            || self.dialect == Dialect::Triton && !is_native_in_triton;
        if widens && kind.bits() < 32 { F32_TYPE } else { kind }
    }

    fn call_function(
        &mut self,
        function: &'static Function,
        wish: Wish,
        kind: Option<Type>,
        arguments: &[Tree],
        scope: Scope,
    ) -> Result<Term> {
        let (floats, exponent) =
            arguments.split_at(if function.name == "ldexp" { 1 } else { arguments.len() });
        let typed = self.typed(floats, scope)?;
        let kind = kind.unwrap_or(self.common_type(&typed));
        let is_whole = |(tree, term): (&Tree, &Option<Term>)| match term {
            Some(term) => matches!(term.kind, Type::Integer { .. }),
            None => tree.text.chars().all(|it| it.is_ascii_digit() || it == '-'),
        };
        if self.dialect == Dialect::C
            && is_arithmetic(function.name)
            && typed.iter().any(Option::is_some)
            && floats.iter().zip(&typed).all(is_whole)
        {
            return Err(refusal(format!(
                "{} is arithmetic on integers, which is not modelled: cast to a float",
                Quoted(scope.text)
            )));
        }
        let working = if is_arithmetic(function.name) {
            self.working_type(kind, function.name != "div")
        } else {
            kind
        };
        let mut terms = self.converted(floats, typed, working, scope)?;
        for tree in exponent {
            terms.push(self.converted_parameter(tree, S32_TYPE, scope)?);
        }
        self.apply(function, wish, &terms, scope.text)
            .and_then(|result| self.cast(kind, result, scope.text))
    }

    /// The argument for a parameter of this type, not yet converted. A type that is given for all variables outranks that of a float.
    fn parameter(&mut self, tree: &Tree, kind: Type, scope: Scope) -> Result<Term> {
        let keeps_default = matches!((kind, &tree.node), (Type::Float(_), Node::Variable(_)))
            && self.default.is_some();
        self.term(tree, Some(kind).filter(|_| !keeps_default), scope)
    }

    fn converted_parameter(&mut self, tree: &Tree, kind: Type, scope: Scope) -> Result<Term> {
        let term = self.parameter(tree, kind, scope)?;
        self.cast(kind, term, scope.text)
    }

    fn call_intrinsic(&mut self, name: &str, arguments: &[Tree], scope: Scope) -> Result<Term> {
        if self.chip.vendor() != Vendor::Nvidia {
            return Err(refusal(format!(
                "{} is CUDA's, and is modelled on NVIDIA's chips, not on {}",
                Quoted(name),
                self.chip
            )));
        }
        let defined_for = |kind: Option<Type>| {
            let half = kind
                .and_then(Type::format)
                .filter(|format| *format == Format::Bf16)
                .unwrap_or(Format::F16);
            let definition = intrinsics::definition(name, half).expect("it has one for either");
            let whole = |kind: &Option<Type>| match kind.and_then(Type::format) {
                Some(format) if definition.is_for_pairs => Some(Type::pair(format)),
                _ => *kind,
            };
            (Vec::from_iter(definition.takes.iter().flat_map(whole)), definition)
        };
        let first = self.parameter(&arguments[0], defined_for(self.default).0[0], scope)?;
        let half = Some(first.kind).filter(|kind| kind.format().is_some_and(|it| it.bits() == 16));
        let (types, definition) = defined_for(half.or(self.default));
        let mut terms = vec![first];
        for (tree, kind) in arguments.iter().zip(&types).skip(1) {
            terms.push(self.parameter(tree, *kind, scope)?);
        }
        let terms = terms
            .into_iter()
            .zip(types)
            .map(|(term, kind)| self.cast(kind, term, scope.text))
            .collect::<Result<Vec<_>>>()?;
        if !definition.is_for_pairs {
            return self.intrinsic(name, &definition, &terms, scope.text);
        }
        let mut results = Vec::new();
        for place in 0..2 {
            let elements =
                Vec::from_iter(terms.iter().map(|pair| self.element(*pair, place, scope.text)));
            let result =
                self.intrinsic(&name.replacen('2', "", 1), &definition, &elements, scope.text)?;
            results.push(self.cast(elements[0].kind, result, scope.text)?);
        }
        Ok(self.pair(results, scope.text))
    }

    /// A function that is rounded once, at its end, to the type of its arguments.
    fn call_defined(
        &mut self,
        name: &str,
        definition: &Definition,
        arguments: &[Tree],
        scope: Scope,
    ) -> Result<Term> {
        let (shared, fixed) =
            arguments.split_at(definition.takes.iter().take_while(|kind| kind.is_none()).count());
        let (typed, is_cast) = (self.typed(shared, scope)?, name.contains(".float"));
        // In <cmath>, an integer or a double among the arguments chooses the function for doubles.
        let is_no_float = |tree: &Tree| matches!(tree.node, Node::Number(_)) && !has_suffix(tree);
        let is_of_cmath = name.contains("std::")
            && !["::min", "::max", "::clamp"].iter().any(|it| name.ends_with(it));
        let kind = if is_of_cmath && shared.iter().any(is_no_float) {
            F64_TYPE
        } else {
            self.common_type(&typed)
        };
        if !is_cast && typed.iter().flatten().any(|term| term.kind.format().is_none()) {
            return Err(refusal(format!(
                "{} is modelled on floats: cast the integers in {}",
                Quoted(name),
                Quoted(scope.text)
            )));
        }
        if name.contains("std::") && kind.bits() < 32 {
            return Err(refusal(format!("{} takes no {kind}: cast it to float", Quoted(name))));
        }
        let working = if name == "%" && kind.bits() < 32 {
            F32_TYPE
        } else if stays_narrow(name) {
            kind
        } else {
            self.working_type(kind, name == "tl.fma")
        };
        let mut terms = match typed[..] {
            [Some(term)] if is_cast => vec![term],
            _ if is_cast => self.converted(shared, typed, F64_TYPE, scope)?,
            _ if keeps_numbers_wide(name) => self.converted(shared, typed, working, scope)?,
            _ => self.widened(shared, typed, [kind, working], scope)?,
        };
        for (tree, kind) in fixed.iter().zip(definition.takes.iter().flatten()) {
            terms.push(self.converted_parameter(tree, *kind, scope)?);
        }
        self.remarks.extend(definition.note.map(String::from));
        let result =
            self.expanded(definition.body.as_deref().unwrap_or_default(), &terms, scope.text);
        let result = result.map_err(|error| error.at(Quoted(name)))?;
        if is_cast || result.kind == Type::Predicate {
            Ok(result)
        } else {
            self.cast(kind, result, scope.text)
        }
    }

    /// In a recipe, a packed operand or result stands for its lowest element. The others are zero.
    fn call_instruction(
        &mut self,
        name: &str,
        arguments: &[Tree],
        scope: Scope,
        inner: Scope,
    ) -> Result<Term> {
        let in_recipe = scope.arguments.is_some();
        let instruction = match name.split_once("::") {
            Some((lender, name)) if !name.contains("::") && lender != "std" => {
                crate::chip(lender)?.find(name, None)?
            }
            _ => self.chip.find(name, self.mode)?,
        };
        let instruction = instruction.ok_or_else(|| match super::dialect::refusal_of(name) {
            _ if in_recipe => refusal(format!("{} lacks {}", self.chip, Quoted(name))),
            None if name.contains(['.', '_']) && !name.starts_with("__") => self.chip.lacks(name),
            _ => unknown_function(name),
        })?;
        if instruction.dot_shape().is_some() {
            return Err(refusal(format!(
                "`{instruction}` is a matrix or dot instruction, and runs only alone"
            )));
        }
        check_arity(name, instruction.operands().len(), arguments.len())?;
        let element = |kind| match kind {
            Type::Packed { format, .. } if in_recipe => Type::Float(format),
            _ => kind,
        };
        let mut inputs = Vec::new();
        for (tree, wanted) in
            arguments.iter().zip(instruction.operands().iter().copied().map(element))
        {
            let term = self.term(tree, Some(wanted), inner)?;
            if term.kind != wanted {
                let (argument, given) =
                    (Quoted(if in_recipe { scope.text } else { &tree.text }), term.kind);
                return Err(refusal(format!(
                    "`{instruction}` takes {wanted}, but {argument} is {given}: cast it, or declare its type"
                )));
            }
            inputs.push(term);
        }
        let kind = element(instruction.results()[0]);
        let instruction =
            if name.contains("::") { instruction.renamed(name.into(), None) } else { instruction };
        Ok(Term { kind, ..self.push(instruction, inputs, scope.text, scope.role) })
    }
}
