//! Patterns that stand for families of names, such as `v_{add,mul}_f32`.

/// Splits at blanks, and expands braces as a shell does.
pub(crate) fn expand(patterns: &str) -> Vec<String> {
    let expand_one = |pattern: &str| {
        let Some((head, rest)) = pattern.split_once('{') else { return vec![pattern.to_owned()] };
        let (choices, tail) = rest.split_once('}').expect("braces come in pairs");
        choices.split(',').flat_map(|choice| expand(&[head, choice, tail].concat())).collect()
    };
    patterns.split_whitespace().flat_map(expand_one).collect()
}
