//! Progress, on standard error.

use gpufloat::validate::Progress;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

/// Draws only on a terminal, and clears itself when dropped.
pub fn bar() -> impl FnMut(Progress) {
    let style = ProgressStyle::with_template("{elapsed_precise} {bar:30} {pos}/{len} {wide_msg}");
    let bar = ProgressBar::new(0)
        .with_style(style.expect("the template is sound"))
        .with_finish(ProgressFinish::AndClear);
    move |progress| {
        bar.set_length(progress.total as u64);
        bar.set_position(progress.done as u64);
        bar.set_message(progress.current.to_owned());
    }
}
