//! Turns criterion's estimates into a table of ratios.

use std::{fs, path::Path};

pub const SCALAR_CALL: &str = "scalar call";
const OURS: [&str; 3] = ["avx512", "avx2", SCALAR_CALL];
const PEERS: [&str; 4] = ["softfloat-wrapper", "native", "float8", "exp2f"];

fn median(output: &Path, group: &str, name: &str) -> Option<f64> {
    let text = fs::read(output.join(group).join(name).join("new/estimates.json")).ok()?;
    serde_json::from_slice::<serde_json::Value>(&text).ok()?["median"]["point_estimate"].as_f64()
}

/// A cell is the peer's time over ours, so more is faster.
pub fn print(output: &Path, groups: &[String]) {
    println!("| work | peer | {} |\n|---|---|---|---|---|", OURS.join(" | "));
    for (group, peer) in groups.iter().flat_map(|group| PEERS.map(|peer| (group, peer))) {
        let Some(theirs) = median(output, group, peer) else { continue };
        let ratio = |name| {
            median(output, group, name).map_or("-".into(), |ours| format!("{:.2}", theirs / ours))
        };
        println!("| `{group}` | {peer} | {} |", OURS.map(ratio).join(" | "));
    }
}
