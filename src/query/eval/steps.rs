//! What the instructions reported as they ran, in words.

use serde::Serialize;

use super::terms::{Term, terms};
use crate::{
    Flags, Result, Rounding, Rule, Type,
    arith::{Event, Rounded, Value},
    program::{Program, Traced},
    query::{
        Exact, Shown,
        report::measure::{digits, truth},
    },
    text::decimal,
};

/// The most steps that an answer lists. The first exception is listed wherever it comes.
const MAX_STEPS_SHOWN: usize = 200;
/// Below these, the lowest dropped bit may only stand for others that are not zero.
const DROPPED_BITS_SHOWN: usize = 32;

/// One floating-point instruction, as it ran.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Step {
    /// The instruction.
    pub instruction: String,
    /// The part of the expression, or the line of the kernel.
    pub place: String,
    /// Its operands.
    pub operands: Vec<Shown>,
    /// Its first result.
    #[serde(flatten)]
    pub result: Shown,
    /// The true value for these operands, where there is one.
    pub exact: Option<Exact>,
    /// The flags that it raised, recorded or not.
    pub flags: Flags,
    /// The rules that it applied, in order.
    pub decisions: Vec<Decision>,
    /// For a matrix or dot instruction, what it kept of each term.
    pub terms: Vec<Term>,
}

/// One rule, applied.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Decision {
    /// The kind of rule.
    pub rule: Rule,
    /// What happened, in a sentence.
    pub text: String,
    /// For a rounding, the bits.
    pub rounded: Option<RoundedBits>,
}

/// The significand of a value that was rounded.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct RoundedBits {
    /// The value before rounding, printed as [`Exact::value`] is.
    pub value: String,
    /// The value with the dropped bits cut off, and the one a step further from zero.
    pub neighbours: [String; 2],
    /// The bits that fit, in binary.
    pub kept: String,
    /// The bits that did not, in binary. If there are more, it ends in `...`.
    pub dropped: String,
    /// The exponent of the last bit that was kept.
    pub last_place: i32,
    /// Whether one was added to the kept bits.
    pub incremented: bool,
}

#[derive(Default)]
pub(super) struct Trace {
    pub steps: Vec<Step>,
    pub first_exception: Option<usize>,
    pub notes: Vec<String>,
}

pub(super) fn trace(program: &Program, operands: &[u64]) -> Result<Trace> {
    let (mut trace, mut left_out) = (Trace::default(), 0);
    let note = program.trace(operands, |traced| {
        if trace.first_exception.is_none() && is_exceptional(&traced) {
            trace.first_exception = Some(trace.steps.len());
        } else if trace.steps.len() >= MAX_STEPS_SHOWN {
            return left_out += 1;
        }
        trace.steps.push(Step::new(traced));
    })?;
    trace.notes.extend(note);
    trace.notes.extend((left_out > 0).then(|| format!("{left_out} later steps are not listed.")));
    Ok(trace)
}

fn is_exceptional(traced: &Traced) -> bool {
    let has_nan = |(kind, bits): (&Type, &u64)| {
        kind.elements().any(|(element, shift)| {
            element
                .format()
                .is_some_and(|format| format.layout().is_nan(bits >> shift & element.mask()))
        })
    };
    let loses =
        |event: &Event| matches!(event.rule(), Rule::Flush | Rule::Overflow | Rule::Saturation);
    traced.log.events.iter().any(loses)
        || traced.instruction.results().iter().zip(&traced.results).any(has_nan)
}

impl Step {
    fn new(traced: Traced) -> Self {
        let Traced { instruction, operands, results, log, .. } = &traced;
        let kind = instruction.results()[0];
        // How a result was rounded says nothing if it is then flushed.
        let is_moot = |i: usize| {
            matches!(log.events[i..], [Event::Rounded(_), Event::Decided(Rule::Flush, _), ..])
        };
        let events = log.events.iter().enumerate().filter(|(i, _)| !is_moot(*i));
        let mut decisions = Vec::new();
        for decision in events.filter_map(|(_, event)| Decision::new(*event, kind)) {
            if !decisions.contains(&decision) {
                decisions.push(decision);
            }
        }
        let truth =
            traced.formula().and_then(|formula| truth(&formula, instruction.operands(), operands));
        let exact = truth.map(|truth| Exact::new(truth, kind, results[0]));
        if decisions.is_empty()
            && exact.as_ref().is_none_or(|exact| exact.ulps.is_none_or(|ulps| ulps == 0.0))
        {
            decisions.push(Decision {
                rule: Rule::Exact,
                text: "Nothing was rounded.".into(),
                rounded: None,
            });
        }
        Self {
            instruction: instruction.name().into(),
            operands: Shown::each(instruction.operands(), operands),
            result: Shown::new(kind, results[0]),
            exact,
            flags: log.flags,
            decisions,
            terms: terms(&log.events),
            place: traced.place,
        }
    }
}

impl Decision {
    fn new(event: Event, result: Type) -> Option<Self> {
        let (rule, mut bits) = (event.rule(), None);
        let text = match event {
            _ if rule == Rule::Exact => return None,
            Event::Aligned(_) => {
                "Terms lost the bits below the grid on which they were added.".into()
            }
            Event::Rounded(rounded) => {
                bits = Some(RoundedBits::new(rounded, result));
                why_rounded(rounded, rule)
            }
            Event::FlushedOperand(operand) => {
                format!("The subnormal operand {} counts as zero.", Shown::from(operand))
            }
            Event::Nan(None, _) => "The operation is invalid, and gives the chip's own NaN.".into(),
            Event::Nan(Some(operand), survives) => {
                let fate = if survives {
                    "passes its sign and payload on"
                } else {
                    "gives way to the chip's own NaN"
                };
                format!("The NaN {} {fate}.", Shown::from(operand).bits)
            }
            Event::Row(row) => {
                format!("The approximate unit interpolates in row {row} of its table.")
            }
            Event::Decided(_, text) => text.into(),
        };
        Some(Self { rule, text, rounded: bits })
    }
}

fn why_rounded(rounded: Rounded, rule: Rule) -> String {
    let direction = if rounded.away { "away from zero" } else { "toward zero" };
    let reason = match rounded.rounding {
        Rounding::NearestEven if rule == Rule::Tie => {
            "It lies halfway, and ties go to the even neighbour"
        }
        Rounding::NearestAway if rule == Rule::Tie => {
            "It lies halfway, and ties go to the larger magnitude"
        }
        Rounding::NearestEven | Rounding::NearestAway if rounded.away => {
            "The dropped bits are over half"
        }
        Rounding::NearestEven | Rounding::NearestAway => "The dropped bits are under half",
        Rounding::TowardZero => "The rounding truncates",
        Rounding::Up => "The rounding is toward +infinity",
        Rounding::Down => "The rounding is toward -infinity",
        Rounding::Stochastic => "The random bits decide",
    };
    format!("{reason}, so it goes {direction}.")
}

impl RoundedBits {
    fn new(Rounded { value, kept, dropped, last_place, away, .. }: Rounded, result: Type) -> Self {
        let all = format!("{dropped:064b}");
        let dropped = match all.trim_end_matches('0') {
            long if long.len() > DROPPED_BITS_SHOWN => {
                format!("{}...", &long[..DROPPED_BITS_SHOWN])
            }
            short => short.into(),
        };
        Self {
            value: decimal(value, digits(result)),
            neighbours: [0, 1].map(|step| {
                decimal(
                    Value::scaled(value.negative, u128::from(kept) + step, last_place),
                    digits(result),
                )
            }),
            kept: format!("{kept:b}"),
            dropped,
            last_place,
            incremented: away,
        }
    }
}
