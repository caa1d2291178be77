//! What there is to ask about: chips, instructions, MODE fields and names.

pub(super) mod list;
pub(super) mod mode;
pub(super) mod vocabulary;
