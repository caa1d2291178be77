//! Questions, and reports that answer them. A report prints as text, and serialises as JSON.
//!
//! ```
//! use gpufloat::query::{self, Chips};
//!
//! let report = query::eval("abs.f16", &["0xfe05"], &"ieee,h100".parse::<Chips>()?, None)?;
//! let bits: Vec<_> = report.answers.iter().map(|answer| &answer.result.bits).collect();
//! assert_eq!(bits, ["0x7e05", "0x7fff"]);
//! # Ok::<(), gpufloat::Error>(())
//! ```

mod cast;
mod chips;
mod decode;
mod eval;
mod list;
mod table;

pub use cast::{Cast, CastReport, cast};
pub use chips::{Chips, resolve};
pub use decode::{DecodeReport, Decoded, decode};
#[cfg(feature = "files")]
pub use eval::eval_on;
pub use eval::{Answer, EvalReport, eval};
pub use list::{
    ChipEntry, ChipList, InstructionEntry, InstructionList, list_chips, list_instructions,
};
use serde::{Serialize, Serializer};
pub(crate) use table::Table;

use crate::{Chip, Class, Evidence, Flags, Float, Format, Overflow, Rounding, Type, Vendor};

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
    pub(crate) fn new(kind: Type, bits: u64) -> Self {
        Self { bits: format!("0x{}", kind.hex(bits)), value: kind.value(bits) }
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

macro_rules! serialise_as_text {
    ($($name:ty),*) => {$(
        impl Serialize for $name {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_str(self)
            }
        }
    )*};
}

serialise_as_text!(Chip, Class, Evidence, Format, Overflow, Rounding, Type, Vendor);

impl Serialize for Flags {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.names())
    }
}
