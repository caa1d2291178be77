//! The kinds of instruction that PTX has, and no chip's model does.

use crate::models::name_patterns::expand;

/// Words that all stand in an instruction's name, and the kind that it then is.
#[rustfmt::skip]
const NOWHERE: &[(&str, &str)] = &[
    ("set slct", "`set` and `slct`"),
    ("setp.{f16x2,bf16x2}", "packed comparisons"),
    ("fma.oob", "`fma.oob`"),
    ("atom red.{shared,min,max,f16x2,bf16x2,v2,v4,v8}", "atomics other than a scalar `red.global.add`"),
    ("cvt.rs.{f16x2,bf16x2,e4m3x4,e5m2x4,e3m2x4,e2m3x4,e2m1x4}", "stochastic conversions"),
    ("{mma,wgmma}.{sp,sp::ordered_metadata}", "sparse matrix instructions"),
    ("wmma", "`wmma`; name the `mma.sync` of the same formats"),
];

/// The kind of instruction that this is, if no chip's model has that kind.
pub fn kind_of(text: &str) -> Option<&'static str> {
    let text = text.trim().to_ascii_lowercase();
    let has_all = |words: &String| words.split('.').all(|word| text.split('.').any(|w| w == word));
    NOWHERE.iter().find(|(words, _)| expand(words).iter().any(has_all)).map(|(_, kind)| *kind)
}
