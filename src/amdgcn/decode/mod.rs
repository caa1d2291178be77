//! What each of AMD's instructions becomes. The floating-point ones are the chip's own.

mod atomic;
mod control;
mod division;
mod environment;
mod float;
mod lanes;
mod matrix;
mod memory;
mod scalar;
mod selection;
mod vector;

pub(super) use control::falls_through;
pub(super) use environment::Environment;

use super::{link::Linker, operand::Opcode, syntax::Statement};
use crate::Result;

/// How the mnemonics begin that wait, flush caches or give hints. The machine does one thing after another.
const WITHOUT_EFFECT: &str = "s_nop v_nop s_wait s_clause s_delay_alu s_setprio s_sleep s_inst_prefetch \
    s_set_inst_prefetch s_prefetch s_dcache s_icache s_gl1_inv s_barrier_signal s_sched s_incperflevel s_decperflevel \
    buffer_gl buffer_inv buffer_wb global_inv global_wb";

impl<'a> Linker<'a> {
    pub fn decode(&mut self, Statement { mnemonic, rest, .. }: &Statement<'a>) -> Result<()> {
        let is_hint = WITHOUT_EFFECT.split(' ').any(|start| mnemonic.starts_with(start))
            && !mnemonic.contains("isfirst")
            || *mnemonic == "s_sendmsg" && rest.contains("MSG_DEALLOC_VGPRS");
        match rest.split_once("::") {
            _ if is_hint => {}
            Some((first, second)) => {
                let second = second.trim().split_once(char::is_whitespace).unwrap_or((second, ""));
                self.registers.delayed = Some(Vec::new());
                self.decode_one(mnemonic, first)?;
                self.decode_one(second.0, second.1)?;
                self.registers
                    .delayed
                    .take()
                    .into_iter()
                    .flatten()
                    .for_each(|(cell, value)| self.set(cell, value));
            }
            None => self.decode_one(mnemonic, rest)?,
        }
        // Only a sequence that follows `s_getpc` needs this, and in that only a relocation makes a long instruction.
        if !mnemonic.starts_with("s_getpc") {
            self.program_counter += if rest.contains('@') { 8 } else { 4 };
        }
        Ok(())
    }

    fn decode_one(&mut self, mnemonic: &'a str, rest: &'a str) -> Result<()> {
        let opcode = &mut Opcode::parse(mnemonic, rest)?;
        let name = opcode.name.clone();
        let words = Vec::from_iter(name.split('_'));
        let is_float =
            ["f16", "f32", "f64", "bf16", "fp8", "bf8"].iter().any(|word| opcode.has(word));
        match words[..] {
            [
                "s",
                "branch" | "cbranch" | "endpgm" | "trap" | "getpc" | "setpc" | "swappc" | "call"
                | "barrier",
                ..,
            ] => self.control(opcode)?,
            ["s", "getreg" | "setreg" | "round" | "denorm", ..] => self.environment(opcode)?,
            ["s", "load", ..] => self.scalar_load(opcode)?,
            ["ds", "swizzle" | "bpermute" | "permute", ..]
            | [
                "v",
                "readlane" | "readfirstlane" | "writelane" | "permlane16" | "permlanex16"
                | "permlane64" | "mbcnt",
                ..,
            ] => self.across_lanes(opcode)?,
            ["ds" | "global" | "flat" | "scratch" | "buffer", ..] => self.access(opcode)?,
            ["v", "mfma" | "wmma", ..] => self.matrix(opcode)?,
            ["v", "smfmac" | "swmmac", ..] => return Err(opcode.refusal()),
            // Earlier chips read the attribute from where only a pixel shader has one.
            ["v", "interp", ..] if self.major < 11 => return Err(opcode.refusal()),
            ["s", ..] | ["v", "s", ..] if is_float => self.scalar_float(opcode)?,
            ["s", ..] => self.scalar(opcode)?,
            ["v", stem, ..] if is_float || stem == "prng" => self.float(opcode)?,
            ["v", ..] => self.vector(opcode)?,
            _ if self.instructions.contains_key(&name) => self.given(opcode)?,
            _ => return Err(opcode.refusal()),
        }
        opcode.finish()
    }
}
