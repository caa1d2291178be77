//! The scalar unit's instructions on integers, and what each leaves in SCC.

use crate::{
    Result, Type,
    amdgcn::{
        functions::{Integer, function},
        link::Linker,
        operand::{Cell, Opcode, Operand, Place},
        values::{BOOL, U32},
    },
    machine::{Function, Register},
};

/// The stems that set SCC if their result is not zero.
const TESTING: &str =
    "and or xor andn2 orn2 nand nor xnor not lshl lshr ashr bfe abs absdiff bcnt0 bcnt1";

impl<'a> Linker<'a> {
    pub(super) fn scalar(&mut self, opcode: &mut Opcode<'a>) -> Result<()> {
        let mut name = Integer::named(&opcode.name).ok_or_else(|| opcode.refusal())?;
        let (kind, mut operands) = (name.kind, opcode.operands.clone());
        let to = operands.first().ok_or_else(|| opcode.misused())?.place;
        // After `k`, the last operand has 16 bits, and the result's register is the first.
        let short = ["movk", "cmovk", "addk", "mulk", "cmpk"]
            .into_iter()
            .find(|start| name.stem.starts_with(start));
        if let Some(start) = short {
            name.stem = name.stem.replacen(start, &start[..start.len() - 1], 1);
        }
        if !name.stem.starts_with("cmp") && !name.stem.starts_with("bitcmp") {
            operands.remove(0);
        }
        match &*name.stem {
            "add" | "mul" if short.is_some() => operands.insert(0, Operand::of(to)),
            "cmov" | "bitset0" | "bitset1" => operands.push(Operand::of(to)),
            stem if stem.ends_with("_saveexec") => {
                operands.push(Operand::of(Place::Exec(0, kind.size() / 4)))
            }
            _ => {}
        }
        let (stem, mut types) = (name.stem.clone(), vec![kind; 2]);
        name.stem = stem.trim_end_matches("_saveexec").replace("bfe", "s_bfe");
        let own = name.function().filter(|_| !["addc", "subb"].contains(&&*stem));
        own.iter().for_each(|own| types = own.operands.into());
        if operands.len() != types.len() {
            return Err(opcode.misused());
        }
        let mut inputs = Vec::new();
        for (operand, read_as) in operands.iter().zip(types) {
            let value = self.read_plain(*operand, read_as)?;
            inputs.push(match operand.place {
                // The mnemonic's type says whether the sign is extended.
                Place::Constant(_) if short.is_some() => {
                    self.values.compute_with("bfe", kind, value, &[0, 16])
                }
                _ => self.low_bits(value, read_as),
            });
        }
        let (result, scc) = self.scalar_result(opcode, (&stem, kind), own, &inputs)?;
        match result {
            Some(mask) if stem.ends_with("_saveexec") => {
                self.write(to, inputs[1])?;
                self.write(Place::Exec(0, kind.size() / 4), mask)?;
            }
            Some(result) => self.write(to, result)?,
            None => {}
        }
        scc.into_iter().for_each(|scc| self.set(Cell::Scc, scc));
        Ok(())
    }

    /// The result and SCC, where it has them.
    fn scalar_result(
        &mut self,
        opcode: &Opcode,
        (stem, kind): (&str, Type),
        own: Option<Function>,
        inputs: &[Register],
    ) -> Result<(Option<Register>, Option<Register>)> {
        let scc = self.get(Cell::Scc);
        let shift = stem
            .strip_prefix("lshl")
            .and_then(|rest| rest.strip_suffix("_add")?.parse::<u64>().ok());
        let (result, scc) = match (stem, inputs) {
            ("cselect" | "cmov", &[a, b]) => (self.values.select(scc, a, b), None),
            ("add" | "sub" | "addc" | "subb", &[a, b]) if kind == U32 => {
                let has_carry = stem.len() > 3 || opcode.has("ci");
                let carry = if has_carry { scc } else { self.values.constant(BOOL, 0) };
                let (result, carry) = self.with_carry(stem.starts_with("sub"), [a, b, carry]);
                (result, Some(carry))
            }
            (_, &[a, b]) if stem.starts_with("cmp_") => {
                return Ok((
                    None,
                    Some(self.compare(&stem[4..], kind, [a, b]).ok_or_else(|| opcode.refusal())?),
                ));
            }
            (_, &[a, b]) if shift.is_some() && kind == U32 => {
                let inputs = [a, self.values.constant(U32, shift.unwrap_or(0)), b];
                (
                    self.values.compute("lshl_add", U32, &inputs),
                    Some(self.values.compute("lshl_add.carry", U32, &inputs)),
                )
            }
            _ => {
                let own = own.ok_or_else(|| opcode.refusal())?;
                let result = self.values.apply(own, inputs);
                let scc = match stem {
                    _ if own.result == BOOL => return Ok((None, Some(result))),
                    "add" | "sub" => function(&format!("{stem}.overflows"), kind)
                        .map(|it| self.values.apply(it, inputs)),
                    "min" => self.compare("lt", kind, [inputs[0], inputs[1]]),
                    "max" => self.compare(
                        if self.major >= 11 { "ge" } else { "gt" },
                        kind,
                        [inputs[0], inputs[1]],
                    ),
                    _ => (stem.ends_with("_saveexec") || TESTING.split(' ').any(|it| it == stem))
                        .then(|| self.values.is_not_zero(result)),
                };
                (result, scc)
            }
        };
        Ok((Some(result), scc))
    }

    /// A sum or a difference of 32 bits, and its carry or borrow.
    pub(super) fn with_carry(
        &mut self,
        subtracts: bool,
        inputs: [Register; 3],
    ) -> (Register, Register) {
        let [result, carry] = if subtracts { ["subb", "borrow"] } else { ["addc", "carry"] };
        (self.values.compute(result, U32, &inputs), self.values.compute(carry, U32, &inputs))
    }

    /// Nothing, if there is no such relation between integers.
    pub(super) fn compare(
        &mut self,
        relation: &str,
        kind: Type,
        [a, b]: [Register; 2],
    ) -> Option<Register> {
        let (name, inputs) = match relation {
            "f" | "t" => return Some(self.values.constant(BOOL, (relation == "t").into())),
            "eq" => ("setp.eq", [a, b]),
            "ne" | "lg" => ("setp.ne", [a, b]),
            "lt" => ("setp.lt", [a, b]),
            "le" => ("setp.le", [a, b]),
            "gt" => ("setp.lt", [b, a]),
            "ge" => ("setp.le", [b, a]),
            _ => return None,
        };
        function(name, kind).map(|function| self.values.apply(function, &inputs))
    }
}
