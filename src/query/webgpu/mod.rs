//! Which model a card resembles, when only WGSL reaches it.

pub(super) mod survey;
pub(super) mod trial;
