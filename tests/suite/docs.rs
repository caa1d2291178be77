//! The docs say what the product does. With `UPDATE_DOCS=1`, the tests rewrite what is stale.

use std::{fmt::Write, fs};

use gpufloat::{Chip, Evidence};

use crate::{command, common::in_repository};

fn keep_current(path: &std::path::Path, current: &str) {
    if std::env::var_os("UPDATE_DOCS").is_some() {
        fs::write(path, current).unwrap();
    }
    let text = fs::read_to_string(path).unwrap();
    let stale = text.lines().zip(current.lines()).find(|(old, new)| old != new);
    assert!(
        text == current,
        "{} is stale at {stale:?}; run the tests with UPDATE_DOCS=1",
        path.display()
    );
}

#[test]
fn the_table_of_chips_is_current() {
    let levels: Vec<_> = Evidence::ALL.iter().map(Evidence::to_string).collect();
    let mut table = format!(
        "| chip | architecture | products | {} |\n{}|\n",
        levels.join(" | "),
        "|---".repeat(3 + levels.len())
    );
    for chip in Chip::all().filter(|chip| chip.is_fullest_target()) {
        let names = chip.instruction_names();
        let evidence: Vec<_> =
            names.iter().map(|name| chip.instruction(name).unwrap().evidence()).collect();
        write!(table, "| `{chip}` | {} | {} |", chip.architecture(), chip.products().join(", "))
            .unwrap();
        for level in Evidence::ALL {
            write!(table, " {} |", evidence.iter().filter(|other| *other == level).count())
                .unwrap();
        }
        table += "\n";
    }
    let path = in_repository("docs/chips.md");
    let text = fs::read_to_string(&path).unwrap();
    keep_current(&path, &format!("{}{table}", text.split("| chip |").next().unwrap()));
}

/// In a `console` block, a line that begins with `$` is run, and the lines after it are its output.
#[test]
fn every_console_example_is_current() {
    let pages = in_repository("docs").read_dir().unwrap().map(|entry| entry.unwrap().path());
    let pages =
        pages.filter(|path| path.extension().unwrap() == "md" && !path.ends_with("chips.md"));
    for path in pages.chain([in_repository("README.md")]) {
        let (mut current, mut in_console) = (String::new(), false);
        for line in fs::read_to_string(&path).unwrap().lines() {
            in_console &= line != "```";
            if let Some(typed) = line.strip_prefix("$ ").filter(|_| in_console) {
                let (before, arguments) = typed.split_once("gpufloat ").unwrap();
                let input = before.trim_start_matches("echo ").trim_end_matches(" | ");
                writeln!(current, "{line}").unwrap();
                let (status, output, errors) = command::run(arguments, input.as_bytes());
                assert!(
                    status == 0 || arguments.starts_with("diff") && status == 1,
                    "{arguments}: {errors}"
                );
                current += &output;
            } else if !in_console {
                writeln!(current, "{line}").unwrap();
            }
            in_console |= line == "```console";
        }
        keep_current(&path, &current);
    }
}
