//! What every instruction shares: source modifiers, MODE's say in each unit, and output modifiers.

use super::{Generation, Modifiers, denormal::Denormal};
use crate::{
    Denormals, Flags,
    Format::{self, Bf16, F16, F32},
    Mode, Overflow, Rounding, Type,
    arith::{Rounder, Rule},
    fast::Accelerated,
    isa::{Circuit, Wire},
    unit::*,
};

/// An instruction that is being wired, for one generation and one MODE.
pub(super) struct Valu {
    pub circuit: Circuit,
    pub generation: Generation,
    pub mode: Mode,
    pub modifiers: Modifiers,
    /// The mnemonic's words, after the `v`.
    pub words: Vec<&'static str>,
}

impl Valu {
    pub fn new(
        generation: Generation,
        mode: Mode,
        mnemonic: &'static str,
        modifiers: Modifiers,
    ) -> Self {
        let hidden = if mode.dx10_clamp() { Flags::ALL } else { Flags::NONE };
        let circuit = Circuit { hidden, trapping: mode.excp_en(), ..Circuit::default() };
        Self { circuit, generation, mode, modifiers, words: mnemonic.split('_').skip(1).collect() }
    }

    pub fn has(&self, word: &str) -> bool {
        self.words.contains(&word)
    }

    /// The first word that names an operation.
    pub fn operation(&self) -> &'static str {
        self.words[usize::from(matches!(self.words[0], "pk" | "s"))]
    }

    /// The types in the mnemonic: the result's first, and the operands' last.
    fn types(&self) -> impl DoubleEndedIterator<Item = Type> {
        let [fp8, bf8] = self.generation.eight_bit_formats();
        self.words.iter().filter_map(move |word| match *word {
            "fp8" => Some(Type::Float(fp8)),
            "bf8" => Some(Type::Float(bf8)),
            word => Type::named(word),
        })
    }

    pub fn result_type(&self) -> Type {
        self.types().next().expect("the mnemonic names a type")
    }

    pub fn source_type(&self) -> Type {
        self.types().next_back().expect("the mnemonic names a type")
    }

    pub fn result_format(&self) -> Format {
        self.result_type().format().expect("the row has a floating-point result")
    }

    /// The operands' format.
    pub fn format(&self) -> Format {
        self.source_type().format().expect("the row has floating-point operands")
    }

    pub fn step(&mut self, unit: impl Accelerated, inputs: &[Wire]) -> Wire {
        self.circuit.step(unit, inputs)
    }

    pub fn note(&mut self, note: &'static str) {
        if !self.circuit.notes.contains(&note) {
            self.circuit.notes.push(note);
        }
    }

    /// Runs `build` as if MODE were `mode`.
    pub fn under<R>(&mut self, mode: Mode, build: impl FnOnce(&mut Self) -> R) -> R {
        let outer = std::mem::replace(&mut self.mode, mode);
        let built = build(self);
        self.mode = outer;
        built
    }

    /// Of the flags that the steps added by `build` raise, only `flags` count.
    pub fn reporting<R>(&mut self, flags: Flags, build: impl FnOnce(&mut Self) -> R) -> R {
        let first = self.circuit.steps.len();
        let built = build(self);
        self.circuit.limit_flags(first, flags);
        built
    }

    pub fn denormals(&self, format: Format) -> Denormals {
        match format {
            F32 => self.mode.denorm32(),
            F16 if !self.generation.has_f16_arithmetic() => Denormals::Keep,
            F16 | Format::F64 => self.mode.denorm64(),
            _ => Denormals::Keep,
        }
    }

    pub fn flushes(&self, format: Format) -> bool {
        self.denormals(format).flushes_inputs()
    }

    pub fn rounder(&self, format: Format) -> Rounder {
        let follows_f32 = format == F32 || format == F16 && !self.generation.has_f16_arithmetic();
        let saturates = format != Bf16 && format.bits() <= 16 && self.mode.fp16_ovfl();
        Rounder {
            flush: self.denormals(format).flushes_results(),
            overflow: if saturates { Overflow::Saturate } else { Overflow::Ieee },
            ..Rounder::new(
                format,
                if follows_f32 { self.mode.round32() } else { self.mode.round64() },
            )
        }
    }

    /// The first NaN wins, and the default one is negative.
    pub fn nans(&self, format: Format) -> Nans {
        let layout = format.layout();
        Nans {
            default: layout.sign | layout.nan,
            prefer: Prefer::A,
            quiet: self.generation.is_gfx12() || self.mode.ieee(),
        }
    }

    /// Raises the denormal flag for those of `operands` that are kept.
    pub fn watch_denormals(&mut self, from: Format, operands: &[Wire], to: Format, result: Wire) {
        if !self.flushes(from) {
            let operand = |i| operands.get(i).copied().unwrap_or(Wire::ZERO);
            let unit = Denormal { operands: *from.layout(), result: *to.layout() };
            self.circuit.watch(unit, &[operand(0), operand(1), operand(2), result]);
        }
    }

    pub fn arithmetic_unit(&self, operation: Operation, format: Format) -> Arithmetic {
        let (flush, rounder, nans) =
            (self.flushes(format), self.rounder(format), self.nans(format));
        Arithmetic { operation, from: *format.layout(), flush, rounder, nans }
    }

    pub fn compute(&mut self, operation: Operation, format: Format, operands: &[Wire]) -> Wire {
        let result = self.step(self.arithmetic_unit(operation, format), operands);
        self.watch_denormals(format, operands, format, result);
        result
    }

    pub fn converter(&self, to: Format, from: Format) -> Convert {
        let nans = self.nans(to);
        Convert {
            from: *from.layout(),
            flush: self.flushes(from),
            integral: false,
            rounder: self.rounder(to),
            nans,
        }
    }

    /// Converts as MODE says, or with a fixed rounding.
    pub fn convert(
        &mut self,
        to: Format,
        from: Format,
        rounding: Option<Rounding>,
        x: Wire,
    ) -> Wire {
        let mut unit = self.converter(to, from);
        unit.rounder.rounding = rounding.unwrap_or(unit.rounder.rounding);
        let result = self.step(unit, &[x]);
        self.watch_denormals(from, &[x], to, result);
        result
    }

    /// Converts with a power of two on the way. The inputs are those of [`Scale`].
    pub fn scale(&mut self, unit: Convert, inputs: &[Wire]) -> Wire {
        let result = self.step(Scale(unit), inputs);
        self.watch_denormals(unit.from.format, &inputs[..1], unit.rounder.layout.format, result);
        result
    }

    /// `abs`, then `neg`. They touch only the sign bit.
    pub fn with_signs(&mut self, format: Format, abs: bool, neg: bool, x: Wire) -> Wire {
        let sign = format.layout().sign;
        let unit = Field { shift: 0, mask: !(sign * u64::from(abs)), flip: sign * u64::from(neg) };
        if abs || neg { self.step(unit, &[x]) } else { x }
    }

    /// The source modifiers of an operand, applied to a value from it.
    pub fn modified(&mut self, operand: usize, format: Format, x: Wire) -> Wire {
        self.with_signs(
            format,
            self.modifiers.is_set("abs", operand),
            self.modifiers.is_set("neg", operand),
            x,
        )
    }

    /// Declares the operands, and gives each after its source modifiers.
    pub fn sources(&mut self, types: &[Type]) -> Vec<Wire> {
        let operands: Vec<_> = types.iter().map(|kind| self.circuit.operand(*kind)).collect();
        let modified = |(i, (kind, x)): (usize, (&Type, Wire))| match kind {
            Type::Float(format) => self.modified(i, *format, x),
            _ => x,
        };
        types.iter().zip(operands).enumerate().map(modified).collect()
    }

    /// A whole instruction with `arity` operands of its format; after `pk`, pairs of them.
    pub fn elementwise(&mut self, arity: usize, element: impl Fn(&mut Self, &[Wire]) -> Wire) {
        if self.words[0] == "pk" {
            self.packed(arity, &element)
        } else {
            self.unpacked(arity, &element)
        }
    }

    fn unpacked(&mut self, arity: usize, element: &dyn Fn(&mut Self, &[Wire]) -> Wire) {
        let sources = self.sources(&vec![Type::Float(self.format()); arity]);
        let result = element(self, &sources);
        self.finish(self.format(), result);
    }

    fn packed(&mut self, arity: usize, element: &dyn Fn(&mut Self, &[Wire]) -> Wire) {
        let format = self.format();
        if self.modifiers.is_at_most_clamp() {
            let (modifiers, words) = (self.modifiers.clone(), self.words.clone());
            let mut half = Self { circuit: Circuit::default(), modifiers, words, ..*self };
            half.unpacked(arity, element);
            self.circuit.element = Some(Box::new(half.circuit));
        }
        let pair = Type::pair(format);
        let registers = self.sources(&vec![pair; arity]);
        let halves: Vec<_> =
            registers.iter().map(|register| self.circuit.unpack(pair, *register)).collect();
        let results = [("op_sel", "neg_lo", false), ("op_sel_hi", "neg_hi", true)].map(
            |(selection, negation, high)| {
                let source = |i: usize| {
                    let half =
                        halves[i][usize::from(self.modifiers.digit(selection, i).unwrap_or(high))];
                    let neg = self.modifiers.is_set(negation, i) || self.modifiers.is_set("neg", i);
                    self.with_signs(format, false, neg, half)
                };
                let sources: Vec<_> = (0..arity).map(source).collect();
                element(self, &sources)
            },
        );
        self.finish_pair(format, results);
    }

    /// Applies the output modifiers, and declares the result.
    pub fn finish(&mut self, format: Format, x: Wire) {
        let multiplied = self.multiplied(format, x);
        let result = self.clamped(format, multiplied);
        self.circuit.result(Type::Float(format), result);
    }

    pub fn finish_pair(&mut self, format: Format, halves: [Wire; 2]) {
        let halves = halves.map(|half| self.clamped(format, half));
        let packed = self.circuit.pack(Type::pair(format), &halves);
        self.finish_unmodified(Type::pair(format), packed);
    }

    pub fn finish_unmodified(&mut self, kind: Type, x: Wire) {
        if self.modifiers.multiplier().is_some() {
            self.note("The output multiplier is ignored for an integer or packed result.");
        }
        self.circuit.result(kind, x);
    }

    /// It acts on the rounded result, and makes +0 of any zero or subnormal.
    fn multiplied(&mut self, format: Format, x: Wire) -> Wire {
        let Some(exponent) = self.modifiers.multiplier() else { return x };
        if !self.generation.is_gfx12()
            && (self.mode.ieee() || !self.denormals(format).flushes_results())
        {
            self.note("Before gfx12, the output multiplier is ignored unless MODE has ieee=0 and flushes results.");
            return x;
        }
        let (layout, mut multiply) =
            (*format.layout(), self.arithmetic_unit(Operation::Mul, format));
        multiply.rounder.flush = true;
        let normal =
            self.step(rule!(any | [x, ..] | if layout.vanishes(true, x) { 0 } else { x }), &[x]);
        let text = "The output multiplier turns a subnormal into +0.";
        self.circuit.remark(Rule::Flush, text, &[x], move |[x, ..]| layout.is_subnormal(x));
        let factor = self.circuit.constant(layout.power_of_two(exponent));
        self.step(multiply, &[normal, factor])
    }

    fn clamped(&mut self, format: Format, x: Wire) -> Wire {
        let (layout, keeps_nan) =
            (*format.layout(), !self.generation.is_gfx12() && !self.mode.dx10_clamp());
        if self.modifiers.clamp {
            self.step(Clamp::unit_interval(layout, keeps_nan), &[x])
        } else {
            x
        }
    }
}
