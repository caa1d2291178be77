//! Shows where LLVM's division in f64 does not hang on the unknown bits of `v_rcp_f64`.
//!
//! The manual bounds that instruction's relative error by 2^-23. Two steps of Newton's method bring it
//! below 2^-52. The first quotient is then within 2 ulp, its remainder is rounded by at most 2^-53, and
//! so the last fma rounds a value within 2^-50 ulp of the true quotient. Unless that lies so near a tie,
//! every reciprocal within the bound gives the same result.

use crate::{
    amdgcn::{
        link::Linker,
        values::{BOOL, U64},
    },
    machine::{Action, Register},
};

const FMA: &str = "v_fma_f64";
const NEGATED_FMA: &str = "v_fma_f64 neg:[1,0,0]";

const SURE: &str = "a division in f64 starts from `v_rcp_f64`, but unless a note says otherwise, any value within its bound gives the same quotient";
const UNSURE: &str = "a quotient lies very near a tie or an end of the range, so its last bit may hang on the unknown bits of `v_rcp_f64`";

impl Linker<'_> {
    /// The reciprocal that one step of Newton's method made this one from.
    fn before_step(&self, reciprocal: Register, denominator: Register) -> Option<Register> {
        let [a, b, before] = self.values.made_by(FMA, reciprocal)?[..] else { return None };
        let [own, factor, one] =
            self.values.made_by(NEGATED_FMA, if a == before { b } else { a })?[..]
        else {
            return None;
        };
        let is_step = (a == before || b == before) && [own, factor] == [denominator, before];
        (is_step && self.values.code.constant_in(one) == Some(1_f64.to_bits())).then_some(before)
    }

    /// The scaled numerator and denominator, if these operands of `v_div_fmas_f64` end the usual sequence.
    fn division_behind(
        &self,
        [remainder, reciprocal, quotient]: [Register; 3],
    ) -> Option<[Register; 2]> {
        let [denominator, factor, numerator] = self.values.made_by(NEGATED_FMA, remainder)?[..]
        else {
            return None;
        };
        let factors = self.values.made_by("v_mul_f64", quotient)?;
        let first = self.before_step(self.before_step(reciprocal, denominator)?, denominator)?;
        let is_product = factors == [numerator, reciprocal] || factors == [reciprocal, numerator];
        (factor == quotient
            && is_product
            && self.values.made_by("v_rcp_f64", first)? == [denominator])
        .then_some([numerator, denominator])
    }

    pub(super) fn certify_division(&mut self, inputs: &[Register]) {
        let is_usual = !self.changes_mode && self.mode.bits() & 0xcc == 0xc0 && self.major > 6;
        let Some(operands) =
            self.division_behind([inputs[0], inputs[1], inputs[2]]).filter(|_| is_usual)
        else {
            return;
        };
        let (exec, is_near) = (self.exec(), self.values.compute("is_near_tie", U64, &operands));
        // With VCC set, the result may be subnormal, and its ties lie elsewhere.
        let is_unsure = self.values.compute("or", BOOL, &[is_near, inputs[3]]);
        let unsure = self.values.and(is_unsure, exec);
        self.values.emit(Action::Caution(SURE), Some(exec), &[], &[]);
        self.values.emit(Action::Caution(UNSURE), Some(unsure), &[], &[]);
    }
}
