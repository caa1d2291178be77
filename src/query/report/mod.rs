//! What all reports are made of.

pub(super) mod about;
pub(super) mod chips;
pub(super) mod measure;
pub(super) mod operand;
pub(super) mod table;
