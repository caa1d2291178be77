//! Gathers what the captures in `tests/captures` say has matched, for `models/captured.rs`.

use std::{env, fs, io, path::Path};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=tests/captures");
    let folders = fs::read_dir("tests/captures").into_iter().flatten();
    let mut lists = Vec::new();
    for folder in folders {
        let list = folder?.path().join("matched.tsv");
        if list.is_file() {
            lists.push(fs::read_to_string(list)?);
        }
    }
    lists.sort();
    let folder = env::var_os("OUT_DIR").expect("cargo sets it");
    fs::write(Path::new(&folder).join("matched.tsv"), lists.join("\n"))
}
