//! Operands, as reports show them.

use std::fmt;

use serde::Serialize;

use crate::{
    Type,
    program::{Program, dot},
    query::{Shown, joined},
};

/// One operand, as it was read.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Operand {
    /// Its name.
    pub name: String,
    /// Its type.
    #[serde(rename = "type")]
    pub kind: Type,
    /// Its bits and value.
    #[serde(flatten)]
    pub number: Shown,
    /// In a matrix instruction, the list that it is part of.
    #[serde(skip)]
    run: Option<&'static str>,
}

impl Operand {
    pub(in crate::query) fn each(program: &Program, bits: &[u64]) -> Vec<Self> {
        let instruction = program.instruction();
        let mut runs = instruction.dot_shape().into_iter().flat_map(dot::names).map(|(run, _)| run);
        let operand = |((name, &kind), bits): ((&String, _), &u64)| Self {
            name: name.clone(),
            kind,
            number: Shown::new(kind, *bits),
            run: runs.next(),
        };
        program.operand_names().iter().zip(instruction.operands()).zip(bits).map(operand).collect()
    }

    /// In one line, with each list in the shortest form that reads back as it.
    pub(in crate::query) fn listed(operands: &[Self]) -> String {
        let list = |list: &[Self]| {
            let [first @ Self { run: Some(run), .. }, _, ..] = list else {
                return list[0].to_string();
            };
            let padding = if run.starts_with('s') { "1.0" } else { "0.0" };
            let length = match list
                .iter()
                .all(|other| other.number == first.number && other.number.value != "nan")
            {
                true => 1,
                false => {
                    list.iter().rposition(|other| other.number.value != padding).unwrap_or(0).max(1)
                        + 1
                }
            };
            let texts = list[..length].iter().map(|Self { number, .. }| {
                if number.value == "nan" { &number.bits } else { &number.value }
            });
            let whole = format!("{run} = {}", joined(texts, ":"));
            let named = joined(list.iter().filter(|other| other.number.value != padding), ", ");
            if !named.is_empty() && named.len() < whole.len() { named } else { whole }
        };
        joined(operands.chunk_by(|a, b| a.run.is_some() && a.run == b.run).map(list), ", ")
    }
}

impl fmt::Display for Operand {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} = {}", self.name, self.number)
    }
}
