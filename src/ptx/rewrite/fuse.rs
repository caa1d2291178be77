//! A product that names no rounding is fused if all that needs it is sums that name none either.
//! They must lie in its own block of machine code, unless a factor is a constant or a parameter, and
//! so needs no register to wait in. Products with one use go first. Of a sum's operands, the first goes first.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::{
    Edits, Form, Guesses, Values,
    pairs::PAIR,
    values::{Role, Term},
};
use crate::Format;

const ACROSS_BRANCHES: &str = "a branch lies between this product and its sum, so it is not fused; ptxas would fuse it if it removed the branch";
const UNROLLED: &str = "this product goes into a sum in the next turn of its loop; ptxas fuses them in the turns that it unrolls";
const CONTESTED: &str = "this product shares a sum with another that also has several, and ptxas may choose otherwise between them";
const THROUGH_MEMORY: &str = "this product is packed or kept in local memory, so it is not fused; ptxas may see through that";
const SCALED: &str = "ptxas merges this scaling into the product before it, which may matter if that overflows or is subnormal";

pub(super) fn fuse(values: &Values, edits: &mut Edits, guesses: &mut Guesses) {
    let (product_in, steps) = (choose(values), &values.routine.steps);
    let mut fused = BTreeSet::new();
    fused.extend(product_in.values().copied());
    for product in &fused {
        let sums = &values.uses[product];
        let furthest = sums.iter().max_by_key(|sum| {
            (values.stretches.of_step[**sum] != values.stretches.of_step[*product], **sum)
        });
        let factors = values.factors(*product, *furthest.expect("it has a sum"), edits);
        edits.remove(*product);
        for sum in sums {
            write_fma(values, *sum, *product, &factors, edits);
            guesses.fused.insert((steps[*product].line, steps[*sum].line));
        }
    }
    for index in
        (0..steps.len()).filter(|index| !fused.contains(index) && !product_in.contains_key(index))
    {
        let is_from_fused =
            |operand| values.id_in(index, operand).is_some_and(|id| fused.contains(&id));
        let is_taken_by_shared =
            |sum: &usize| product_in.get(sum).is_some_and(|other| values.uses[other].len() > 1);
        let is_unneeded =
            values.stretches.of_step[index].is_none() && values.forms[index].is_some();
        // What passed a fused product on, or read it in vain, would now read a register that nothing writes.
        if matches!(values.roles[index], Role::Copy { .. }) && is_from_fused(0)
            || values.is_dead(index) && (1..4).any(is_from_fused)
            || is_unneeded && !fused.is_empty()
        {
            edits.remove(index);
        } else if values.suits(index)
            && values.uses.get(&index).is_some_and(|sums| {
                sums.len() > 1
                    && sums.iter().any(is_taken_by_shared)
                    && !sums.iter().all(|sum| product_in.contains_key(sum))
            })
        {
            guesses.doubt(CONTESTED, steps[index].line);
        } else if let Some(doubt) = values.doubt_of(index) {
            guesses.doubt(doubt, steps[index].line);
        }
    }
}

/// For each sum that takes a product in, that product.
fn choose(values: &Values) -> HashMap<usize, usize> {
    let (blocks, mut product_in) = (values.blocks(), HashMap::new());
    let passes = [blocks.clone(), values.after_hoisting(blocks)];
    for (block_of, wants_one_use) in
        passes.iter().flat_map(|blocks| [(blocks, true), (blocks, false)])
    {
        let mut tried = HashSet::new();
        for sum in values.steps().filter(|index| values.is_sum(*index)) {
            for product in [1, 2].into_iter().filter_map(|operand| values.id_in(sum, operand)) {
                let Some(sums) =
                    values.uses.get(&product).filter(|sums| (sums.len() == 1) == wants_one_use)
                else {
                    continue;
                };
                if !values.is_dead(sum)
                    && tried.insert(product)
                    && values.suits(product)
                    && !values.lasting.contains_key(&product)
                    && sums.iter().all(|sum| !product_in.contains_key(sum))
                    && (values.has_fixed_factor(product)
                        || sums.iter().all(|sum| block_of[*sum] == block_of[product]))
                {
                    product_in.extend(sums.iter().map(|sum| (*sum, product)));
                }
            }
        }
    }
    product_in
}

fn write_fma(values: &Values, sum: usize, product: usize, [a, b]: &[String; 2], edits: &mut Edits) {
    let form = values.forms[sum].expect("a sum has a form");
    let own = if values.id_in(sum, 1) == Some(product) { 1 } else { 2 };
    let is_subtracted = |operand| operand == 2 && form.mnemonic == "sub";
    let is_negated = matches!(values.terms[sum][own], Some(Term::Value { negated: true, .. }));
    let addend = edits.hold(sum, 3 - own, sum);
    let a = edits.negated_if(is_negated != is_subtracted(own), a.clone(), sum);
    let addend = edits.negated_if(is_subtracted(3 - own), addend, sum);
    edits.replace(sum, &form.nearest("fma"), &[a, b.clone(), addend]);
}

impl Values<'_, '_> {
    pub fn id_in(&self, index: usize, operand: usize) -> Option<usize> {
        match self.terms[index].get(operand)? {
            Some(Term::Value { id, .. }) => Some(*id),
            _ => None,
        }
    }

    fn is_sum(&self, index: usize) -> bool {
        self.forms[index].is_some_and(|form| form.is_plain_sum())
            && self.roles[index] == Role::Maker
    }

    fn product(&self, id: usize) -> Option<Form<'_>> {
        let form = self
            .forms
            .get(id)?
            .filter(|form| form.is_product() && self.roles[id] == Role::Maker)?;
        // With a factor of 1, what is left only flushes, or is a bare reciprocal.
        let is_by_one = |operand| {
            self.unit_sign(id, operand).is_some() && (operand == 2 || form.manner != Some("full"))
        };
        let is_bare = form.flushes && (is_by_one(1) || is_by_one(2));
        (!is_bare && self.id_in(id, 0) == Some(id) && self.routine.steps[id].guard.is_none())
            .then_some(form)
    }

    /// Whether a value is a product that could go into each of the steps that need it.
    fn suits(&self, id: usize) -> bool {
        let Some(product) = self.product(id) else { return false };
        let uses = self.uses.get(&id).map_or(&[][..], Vec::as_slice);
        let takes = |sum: &usize| {
            let is_alike = self.forms[*sum]
                .is_some_and(|form| (form.kind, form.flushes) == (product.kind, product.flushes));
            self.is_sum(*sum)
                && is_alike
                && [1, 2].iter().any(|operand| self.id_in(*sum, *operand) == Some(id))
        };
        uses.iter().all(takes) && uses.windows(2).all(|pair| pair[0] != pair[1])
    }

    /// What cannot be known of a step that was not fused.
    fn doubt_of(&self, index: usize) -> Option<&'static str> {
        let (form, steps) = (self.product(index)?, &self.routine.steps);
        let may_take = |reader: &usize| {
            self.forms[*reader].is_some_and(|form| form.is_plain_sum() || form.mnemonic == "neg")
                || steps[*reader].mnemonic() == "mov"
        };
        let stretch = &self.stretches.all[self.stretches.of_step[index]?];
        let is_own_sum = |reader: &usize| {
            self.stretches.of_step[*reader] == self.stretches.of_step[index] && may_take(reader)
        };
        if stretch.is_loop
            && stretch.may_unroll
            && self
                .lasting
                .get(&index)
                .is_some_and(|it| self.stretches.readers[*it].iter().any(is_own_sum))
            && self.suits(index)
        {
            return Some(UNROLLED);
        }
        let is_elsewhere =
            |user: &usize| self.stretches.of_step[*user] != self.stretches.of_step[index];
        let goes_on = match self.lasting.get(&index) {
            Some(register) => self.stretches.readers[*register].iter().all(may_take),
            None => {
                !self.has_fixed_factor(index) && self.uses.get(&index)?.iter().any(is_elsewhere)
            }
        };
        if goes_on && self.suits(index) {
            return Some(ACROSS_BRANCHES);
        }
        let is_scale = |operand| {
            let layout = Format::F32.layout();
            self.constant(index, operand)
                .is_some_and(|bits| (-3..=3).any(|power| layout.power_of_two(power) == bits))
        };
        let is_lone_product = |operand| {
            self.id_in(index, operand).is_some_and(|id| {
                self.product(id).is_some()
                    && self.uses.get(&id).is_some_and(|uses| uses.len() == 1)
                    && !self.lasting.contains_key(&id)
            })
        };
        if form.is_f32()
            && form.mnemonic != "rcp"
            && (is_scale(2) && is_lone_product(1)
                || form.mnemonic == "mul" && is_scale(1) && is_lone_product(2))
        {
            return Some(SCALED);
        }
        // A pair of f32 that is taken apart reaches a sum only if it is put together again.
        let is_pair = form.kind == PAIR;
        let is_moved_on = |register: &usize| {
            self.stretches.readers[*register].iter().any(|it| steps[*it].mnemonic() == "mov")
        };
        let hides = |user: &usize| {
            steps[*user].mnemonic() == "mov"
                && (!is_pair || steps[*user].writes().iter().any(is_moved_on))
                || steps[*user].opcode.starts_with("st.local")
        };
        let uses = self.uses.get(&index)?;
        ((self.reveals_to_sums || is_pair)
            && uses.iter().any(hides)
            && uses.iter().all(|user| hides(user) || self.is_sum(*user)))
        .then_some(THROUGH_MEMORY)
    }
}
