//! Fuses products into sums, as a compiler does before it writes assembly. What ptxas fuses later is
//! its own rules' business.

use super::{
    graph::{Graph, Origin, Role, Step, Term},
    lower::Lowering,
};
use crate::{Format, Type, Vendor, models::language::Optimiser};

const PAIRED: &str = "clang may pack it with another product into one instruction on this chip, and then fuses neither";
const KEPT_WIDE: &str =
    "this chip has no arithmetic in f16, and clang may keep this value in f32 between operations";

impl Lowering<'_> {
    pub fn fused(&mut self, graph: Graph) -> Graph {
        self.steps = graph.steps.clone();
        let ranks = graph.ranks(self.optimiser);
        let choices =
            Vec::from_iter(graph.steps.iter().map(|step| self.product_in(step, &graph, &ranks)));
        let (doubts, mut terms) = (self.doubts(&graph, &choices), Vec::<Origin>::new());
        let moved = |terms: &[Origin], term: &Term| Term {
            origin: term.step().map_or(term.origin, |index| terms[index]),
            ..*term
        };
        self.steps.clear();
        for (step, choice) in graph.steps.iter().zip(choices) {
            let inputs = Vec::from_iter(step.inputs.iter().map(|input| moved(&terms, input)));
            let fused = choice.and_then(|Choice { product, place, is_negated }| {
                let factors =
                    graph.steps[product].inputs.iter().map(|factor| moved(&terms, factor));
                let fused = self.fma(
                    step,
                    Vec::from_iter(factors.chain([inputs[1 - place]])),
                    place,
                    is_negated,
                )?;
                // The product may be gone, but what is to be said of it still holds.
                self.steps[fused.step()?].note = graph.steps[product].note;
                Some(fused)
            });
            terms.push(fused.or_else(|| self.doubled(step, &inputs)).map_or_else(
                || {
                    self.steps.push(Step { inputs, ..step.clone() });
                    Origin::Step(self.steps.len() - 1)
                },
                |term| term.origin,
            ));
        }
        Graph {
            steps: std::mem::take(&mut self.steps),
            result: moved(&terms, &graph.result),
            doubts,
            ..graph
        }
        .pruned()
    }

    fn fma(
        &mut self,
        sum: &Step,
        mut terms: Vec<Term>,
        place: usize,
        is_negated: bool,
    ) -> Option<Term> {
        let (kind, is_difference) = (terms[0].kind, sum.role == Role::Operation("sub"));
        let variant = self.chip.fusion(self.mode, kind.format()?)?;
        // An fma by way of f32 would be no fused one, so the chip must have its own.
        self.follow(self.chip, "fma", &terms, kind, &sum.text)?;
        if is_negated {
            terms[0] = self.operation("neg", &terms[..1], &sum.text)?;
        }
        let name = if is_difference { ["fms", "fnma"][place] } else { "fma" };
        self.follow(self.chip, &format!("{name}{variant}"), &terms, kind, &sum.text)
    }

    /// A product with 2 that nvcc has not fused becomes a sum, so ptxas cannot fuse it either.
    fn doubled(&mut self, step: &Step, inputs: &[Term]) -> Option<Term> {
        let [a, b] = inputs[..] else { return None };
        let is_product = step.role == Role::Operation("mul")
            && self.optimiser == Optimiser::Nvvm
            && self.simplifies(a.kind);
        (is_product && self.value(b) == Some(a.kind.format()?.layout().power_of_two(1)))
            .then(|| self.operation("add", &[a, a], &step.text))?
    }

    fn product_in(&self, sum: &Step, graph: &Graph, ranks: &[usize]) -> Option<Choice> {
        // To nvcc a difference is a sum only if the sign can go into a product's constant.
        let is_scaled = |term: Term| {
            self.made_by("mul", term).is_some_and(|factors| self.value(factors[1]).is_some())
                && term.step().is_some_and(|product| graph.users(product).count() == 1)
        };
        let is_sum = |step: &Step| match (self.optimiser, step.role) {
            (Optimiser::Nvvm, _) if !self.simplifies(step.instruction.results()[0]) => false,
            (Optimiser::Nvvm, Role::Operation("sub")) => is_scaled(step.inputs[1]),
            (_, role) => matches!(role, Role::Operation("add" | "sub")),
        };
        let choice = |place: usize| {
            let negated =
                self.negation_of(sum.inputs[place]).filter(|_| self.optimiser == Optimiser::Llvm);
            let term = negated.unwrap_or(sum.inputs[place]);
            let product = self.made_by("mul", term).and(term.step())?;
            let is_folded = self.optimiser != Optimiser::None && self.value(term).is_some();
            let is_needed_whole =
                self.optimiser == Optimiser::Nvvm && !graph.users(product).all(is_sum);
            (!is_folded && !is_needed_whole).then_some(Choice {
                product,
                place,
                is_negated: negated.is_some(),
            })
        };
        // Of two products, today's LLVM takes the one with fewer uses. Otherwise the first is taken, once they are in order.
        let rank = |choice: &Choice| {
            let uses = if self.optimiser == Optimiser::Llvm {
                graph.users(choice.product).count()
            } else {
                0
            };
            let is_ordered =
                self.optimiser != Optimiser::None && sum.role == Role::Operation("add");
            (choice.is_negated, uses, if is_ordered { ranks[choice.product] } else { 0 })
        };
        (self.contracts() && is_sum(sum))
            .then(|| [0, 1].into_iter().filter_map(choice).min_by_key(rank))?
    }

    /// Where clang follows no rule.
    fn doubts(&self, graph: &Graph, choices: &[Option<Choice>]) -> Vec<(String, &'static str)> {
        let has = |name| self.chip.vendor() == Vendor::Amd && self.chip.instruction(name).is_ok();
        let is_product_in =
            |step: &&Step, kind| step.role == Role::Operation("mul") && step.inputs[0].kind == kind;
        let mut doubts = Vec::new();
        for (format, packed) in [(Format::F32, "v_pk_mul_f32"), (Format::F16, "v_pk_mul_f16")] {
            let kind = Type::Float(format);
            if graph.steps.iter().filter(|step| is_product_in(step, kind)).count() > 1
                && has(packed)
            {
                let fused = choices.iter().flatten().map(|choice| &graph.steps[choice.product]);
                doubts.extend(
                    fused
                        .filter(|step| is_product_in(step, kind))
                        .take(1)
                        .map(|step| (step.text.clone(), PAIRED)),
                );
            }
        }
        let is_widened_again = |index: usize| {
            graph.users(index).any(|user| user.instruction.name() == "v_cvt_f32_f16")
        };
        let narrowed = graph.steps.iter().enumerate().find(|(index, step)| {
            step.instruction.name() == "v_cvt_f16_f32" && is_widened_again(*index)
        });
        doubts.extend(
            narrowed.filter(|_| !has("v_add_f16")).map(|(_, step)| (step.text.clone(), KEPT_WIDE)),
        );
        doubts
    }
}

impl Graph {
    /// LLVM puts the operands of a sum in the order of their ranks. A variable's is its place among the
    /// declarations, that of arithmetic is one more than its operands' greatest, and to nvcc a call outranks all before it.
    fn ranks(&self, optimiser: Optimiser) -> Vec<usize> {
        let (mut ranks, mut last) = (Vec::<usize>::new(), self.operands.len());
        for step in &self.steps {
            let of = |input: &Term| match input.origin {
                Origin::Operand(index) => {
                    1 + self.declared.iter().take_while(|it| **it != index).count()
                }
                Origin::Step(index) => ranks[index],
                _ => 0,
            };
            let greatest = step.inputs.iter().map(of).max().unwrap_or(0);
            ranks.push(match step.role {
                Role::Operation("neg") => greatest,
                Role::Operation("add" | "sub" | "mul" | "div" | "inverse") => greatest + 1,
                _ if optimiser == Optimiser::Llvm => greatest + 1,
                _ => {
                    last += 1;
                    last
                }
            });
        }
        ranks
    }
}

/// The product that goes into a sum.
#[derive(Clone, Copy)]
struct Choice {
    product: usize,
    /// Which of the sum's operands it is.
    place: usize,
    is_negated: bool,
}
