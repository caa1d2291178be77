//! The assembler's expressions, such as `table@rel32@lo+4` or `max(12, callee.private_seg_size)`.

use super::{
    syntax::{Module, Symbol, is_of_names},
    unsupported,
};
pub(super) use crate::program::amd_literal::integer;
use crate::{Error, Result, error::Quoted, program::MAX_NESTING};

/// The most numbers and names in an expression, with those of each name that it uses.
const MAX_TERMS: usize = 10_000;

type Rule = fn(i64, i64) -> Option<i64>;

/// Each with how tightly it binds. One that begins another comes after it.
const OPERATORS: [(&str, u8, Rule); 16] = [
    ("<<", 3, |a, b| Some(a.wrapping_shl(b as u32))),
    (">>", 3, |a, b| Some((a as u64).wrapping_shr(b as u32) as i64)),
    ("*", 3, |a, b| Some(a.wrapping_mul(b))),
    ("/", 3, i64::checked_div),
    ("%", 3, i64::checked_rem),
    ("&&", 0, |a, b| Some((a != 0 && b != 0).into())),
    ("||", 0, |a, b| Some((a != 0 || b != 0).into())),
    ("&", 2, |a, b| Some(a & b)),
    ("|", 2, |a, b| Some(a | b)),
    ("^", 2, |a, b| Some(a ^ b)),
    ("+", 1, |a, b| Some(a.wrapping_add(b))),
    ("-", 1, |a, b| Some(a.wrapping_sub(b))),
    // What holds is all ones.
    ("==", 0, |a, b| Some(-i64::from(a == b))),
    ("!=", 0, |a, b| Some(-i64::from(a != b))),
    (">", 0, |a, b| Some(-i64::from(a > b))),
    ("<", 0, |a, b| Some(-i64::from(a < b))),
];

struct Evaluator<'a, 'b> {
    module: &'b Module<'a>,
    address: &'b mut dyn FnMut(&'a str) -> Result<u64>,
    rest: &'a str,
    terms: usize,
}

impl<'a> Module<'a> {
    /// `address` gives that of a label or a variable.
    pub fn evaluate(
        &self,
        text: &'a str,
        address: &mut dyn FnMut(&'a str) -> Result<u64>,
    ) -> Result<i64> {
        Evaluator { module: self, address, rest: "", terms: 0 }.whole(text, 0)
    }
}

impl<'a> Evaluator<'a, '_> {
    fn whole(&mut self, text: &'a str, depth: usize) -> Result<i64> {
        let outer = std::mem::replace(&mut self.rest, text);
        let value = self.chain(0, depth)?;
        if !self.rest.trim().is_empty() {
            return Err(self.malformed());
        }
        self.rest = outer;
        Ok(value)
    }

    fn malformed(&self) -> Error {
        unsupported(format!("an operand is not understood, at {}", Quoted(self.rest)))
    }

    fn takes(&mut self, token: &str) -> bool {
        self.rest.trim_start().strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    fn chain(&mut self, loosest: u8, depth: usize) -> Result<i64> {
        let mut value = self.term(depth)?;
        while let Some((token, binding, rule)) =
            OPERATORS.iter().find(|(token, ..)| self.rest.trim_start().starts_with(token))
            && *binding >= loosest
        {
            self.takes(token);
            value = rule(value, self.chain(binding + 1, depth)?)
                .ok_or_else(|| unsupported("an expression divides by zero"))?;
        }
        Ok(value)
    }

    fn term(&mut self, depth: usize) -> Result<i64> {
        self.terms += 1;
        if depth > 4 * MAX_NESTING || self.terms > MAX_TERMS {
            return Err(unsupported("an expression is too long, or is nested too deeply"));
        }
        if self.takes("-") {
            return self.term(depth + 1).map(i64::wrapping_neg);
        } else if self.takes("~") {
            return self.term(depth + 1).map(|value| !value);
        }
        let text = self.rest.trim_start();
        let (name, rest) =
            text.split_at(text.find(|it| !is_of_names(it) && it != '@').unwrap_or(text.len()));
        self.rest = rest;
        if self.takes("(") {
            let mut values = vec![self.chain(0, depth + 1)?];
            while self.takes(",") {
                values.push(self.chain(0, depth + 1)?);
            }
            return match (name, &values[..]) {
                _ if !self.takes(")") => Err(self.malformed()),
                ("" | "lit", [value]) => Ok(*value),
                ("max", _) => Ok(values.into_iter().fold(i64::MIN, i64::max)),
                ("or", _) => Ok(values.into_iter().fold(0, |all, value| all | value)),
                ("alignto", [value @ 0..=0xffff_ffff, step @ 1..=0xffff_ffff]) => {
                    Ok((value + step - 1) / step * step)
                }
                _ => Err(unsupported(format!("the function {} is not supported", Quoted(name)))),
            };
        }
        match (integer(name), self.module.symbols.get(name)) {
            (Some(number), _) => Ok(number),
            (_, Some(Symbol::Set(text))) => self.whole(text, depth + 1),
            _ if name.is_empty() => Err(self.malformed()),
            _ => (self.address)(name).map(|address| address as i64),
        }
    }
}
