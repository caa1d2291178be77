//! Questions about formats and their values, which need no chip.

pub(super) mod cast;
pub(super) mod decode;
pub(super) mod inspect;
pub(super) mod values;
