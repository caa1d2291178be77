//! Answers side by side, and their explanations.

use std::fmt::{self, Display};

use super::{Answer, EvalReport, Step, Term};
use crate::{
    Rule,
    query::{Exact, Operand, Table, joined, report::measure::figure, shared_by_chips, write_notes},
};

impl EvalReport {
    /// The same report, with the reason for each result.
    pub fn explained(&self) -> impl Display {
        fmt::from_fn(|f| self.write(f, |answer| Some(explanation(answer))))
    }

    fn write(
        &self,
        f: &mut fmt::Formatter<'_>,
        details: fn(&Answer) -> Option<String>,
    ) -> fmt::Result {
        let by_chip = |text: fn(&Answer) -> Option<String>| {
            shared_by_chips(
                self.answers.iter().filter_map(|answer| Some((answer.chip, text(answer)?))),
            )
        };
        by_chip(|answer| Some(question(answer)))
            .iter()
            .try_for_each(|(_, question)| writeln!(f, "{question}"))?;
        write!(f, "\n{}", self.table())?;
        if self.answers.iter().any(|answer| answer.differs) {
            writeln!(f, "\n* differs from {}", self.answers[0].chip)?;
        }
        by_chip(details).iter().try_for_each(|(chips, text)| write!(f, "\n{chips}:\n{text}"))?;
        write_notes(f, self.answers.iter().map(|answer| (answer.chip, &answer.notes)))
    }

    fn table(&self) -> Table {
        let mut table =
            Table::new(&["chip", "instruction", "bits", "value", "ulps", "flags", "evidence"]);
        let mut truths = Vec::from_iter(
            self.answers.iter().filter_map(|answer| Some(&answer.exact.as_ref()?.value)),
        );
        truths.dedup();
        if let [truth] = truths[..] {
            table.row(&[&"exact", &"", &"", truth]);
        }
        for answer in &self.answers {
            let is_implied =
                answer.instruction == answer.source || answer.instruction.contains(';');
            let bits = joined(answer.results().map(|shown| &shown.bits), " ");
            table.row(&[
                &answer.chip,
                &if is_implied { "" } else { &answer.instruction },
                &if answer.differs { bits + " *" } else { bits },
                &joined(answer.results().map(|shown| &shown.value), " "),
                &answer.exact.as_ref().and_then(ulps).unwrap_or_default(),
                &answer.flags,
                &answer.evidence,
            ]);
        }
        table
    }
}

impl Display for EvalReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write(f, |answer| {
            let is_kernel =
                answer.steps.first().is_some_and(|step| answer.instruction != step.instruction);
            (is_kernel || answer.steps.len() > 1).then(|| intermediates(answer))
        })
    }
}

fn question(answer: &Answer) -> String {
    let operands = Operand::listed(&answer.operands);
    if operands.is_empty() {
        answer.source.clone()
    } else {
        format!("{} with {operands}", answer.source)
    }
}

fn ulps(exact: &Exact) -> Option<String> {
    exact.ulps.map(|ulps| format!("{}{}", if ulps > 0.0 { "+" } else { "" }, figure(ulps)))
}

fn call(step: &Step) -> String {
    if step.operands.len() > 5 {
        return step.instruction.clone();
    }
    format!(
        "{}({})",
        step.instruction,
        joined(step.operands.iter().map(|shown| &shown.value), ", ")
    )
}

fn pointer(answer: &Answer, index: usize) -> String {
    if answer.first_exception != Some(index) || answer.steps.len() == 1 {
        return String::new();
    }
    let mut rules = answer.steps[index].decisions.iter().map(|decision| decision.rule);
    let rule = rules.find(|rule| matches!(rule, Rule::Flush | Rule::Overflow | Rule::Saturation));
    format!("<- first {}", rule.map_or("NaN".into(), |rule| rule.to_string()))
}

fn intermediates(answer: &Answer) -> String {
    let mut table = Table::indented(2);
    for (index, step) in answer.steps.iter().enumerate() {
        table.row(&[
            &step.place,
            &call(step),
            &format_args!("= {}", step.result),
            &pointer(answer, index),
        ]);
    }
    table.to_string()
}

fn explanation(answer: &Answer) -> String {
    let explain = |(index, step): (usize, &Step)| {
        let place =
            if answer.steps.len() > 1 { format!("{}: ", step.place) } else { String::new() };
        let heading =
            format!("  {place}{} = {}  {}", call(step), step.result, pointer(answer, index));
        format!("{}\n{}{}", heading.trim_end(), terms(step), reasons(step))
    };
    let steps = joined(answer.steps.iter().enumerate().map(explain), "");
    let error = answer
        .exact
        .as_ref()
        .filter(|exact| answer.steps.len() > 1 && exact.ulps != Some(0.0))
        .and_then(ulps);
    let error =
        error.map(|ulps| format!("  In all, the error is {ulps} ulp.\n")).unwrap_or_default();
    format!("{steps}{error}  Evidence: {}, {}.\n", answer.evidence, answer.basis)
}

fn terms(step: &Step) -> Table {
    let mut table = Table::indented(4);
    if !step.terms.is_empty() {
        table.row(&[&"term", &"value", &"grid", &"kept", &"lost"]);
    }
    for Term { name, value, kept, lost, grid } in &step.terms {
        table.row(&[name, value, &format_args!("2^{grid}"), kept, lost]);
    }
    table
}

fn reasons(step: &Step) -> Table {
    let mut table = Table::indented(4);
    if let Some(exact) = step
        .exact
        .as_ref()
        .filter(|exact| exact.ulps != Some(0.0) && exact.value != step.result.value)
    {
        table.row(&[&"exact", &exact.value]);
        for (side, neighbour) in [("below", &exact.below), ("above", &exact.above)] {
            neighbour
                .iter()
                .filter(|_| exact.below != exact.above)
                .for_each(|shown| table.row(&[&side, shown]));
        }
        ulps(exact).iter().for_each(|ulps| table.row(&[&"error", &format_args!("{ulps} ulp")]));
    }
    for decision in &step.decisions {
        if let Some(bits) = &decision.rounded {
            let (kept, dropped, value) = (&bits.kept, &bits.dropped, &bits.value);
            if step.exact.is_none() {
                table.row(&[
                    &"exact",
                    &format_args!("{value}, between {}", bits.neighbours.join(" and ")),
                ]);
            }
            table.row(&[
                &"bits",
                &format_args!("of {value}, {kept} are kept and {dropped} dropped"),
            ]);
        }
        table.row(&[&decision.rule, &decision.text]);
    }
    table
}
