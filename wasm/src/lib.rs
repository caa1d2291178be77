//! The library and its queries, for JavaScript.
