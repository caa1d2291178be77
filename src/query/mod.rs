//! Questions, and reports that answer them. A report prints as text, and serialises as JSON.
//!
//! ```
//! use gpufloat::{program::Options, query};
//!
//! let report = query::eval(&"abs.f16".parse()?, &["0xfe05"], &"ieee,h100".parse()?, &Options::default())?;
//! let bits: Vec<_> = report.answers.iter().map(|answer| &answer.result.bits).collect();
//! assert_eq!(bits, ["0x7e05", "0x7fff"]);
//! # Ok::<(), gpufloat::Error>(())
//! ```

mod accuracy;
mod catalog;
mod diff;
mod eval;
mod formats;
mod report;

mod search;
mod webgpu;

pub use accuracy::{Accuracy, AccuracyReport, Band, PlotAxis, Worst, accuracy};
pub use catalog::list::{
    ChipEntry, ChipList, InstructionEntry, InstructionList, list_chips, list_instructions,
};
pub use catalog::mode::{ModeField, ModeReport, mode};
pub use catalog::vocabulary::{EvidenceEntry, FormatEntry, Vocabulary, vocabulary};
pub use diff::{Cause, DiffReport, Finding, Side, Witness, diff};
#[cfg(feature = "files")]
pub use eval::eval_on;
#[cfg(feature = "files")]
pub(crate) use eval::eval_program_on;
pub use eval::line::{NumberLine, Tick};
pub use eval::specials::{SpecialCase, SpecialsReport, specials};
pub use eval::vectors::{VectorOptions, vectors};
pub use eval::{Answer, Decision, EvalReport, RoundedBits, Step, Term, eval};
pub use formats::cast::{Cast, CastReport, cast};
pub use formats::decode::{DecodeReport, Decoded, decode};
pub use formats::inspect::{Anatomy, BitField, Landmark, Part, inspect};
pub use formats::values::{FormatValue, ValuesReport, values};
pub use report::about::About;
use report::about::{caveats, shared_by_chips, write_notes};
pub use report::chips::Chips;
pub use report::measure::Exact;
pub(crate) use report::measure::f64_of;
pub use report::operand::Operand;
pub(crate) use report::table::Table;
pub use search::{Progress, Search};
use serde::{Serialize, Serializer};
pub use webgpu::survey::{Likeness, Survey};
pub use webgpu::trial::{Resemblance, Trial};

use crate::{Chip, Class, Evidence, Flags, Float, Format, Overflow, Rounding, Rule, Type, Vendor};

/// A bit pattern and its value. Both are text, since JSON's numbers hold neither exactly.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Shown {
    /// The pattern, such as `0x3f800000`.
    pub bits: String,
    /// Its value, such as `1.0`.
    pub value: String,
}

impl Shown {
    /// These bits, as a value of this type.
    pub fn new(kind: Type, bits: u64) -> Self {
        Self { bits: format!("0x{}", kind.hex(bits)), value: kind.value(bits) }
    }

    pub(crate) fn each(types: &[Type], bits: &[u64]) -> Vec<Self> {
        types.iter().zip(bits).map(|(kind, bits)| Self::new(*kind, *bits)).collect()
    }
}

impl From<Float> for Shown {
    fn from(float: Float) -> Self {
        Self::new(Type::Float(float.format()), float.bits())
    }
}

impl std::fmt::Display for Shown {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} ({})", self.value, self.bits)
    }
}

pub(crate) fn joined(items: impl IntoIterator<Item = impl ToString>, separator: &str) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(separator)
}

macro_rules! serialise_as_text {
    ($($name:ty),*) => {$(
        impl Serialize for $name {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_str(self)
            }
        }
    )*};
}

serialise_as_text!(Chip, Class, Evidence, Format, Overflow, Rounding, Rule, Type, Vendor, Cause);

impl Serialize for Flags {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.names())
    }
}
