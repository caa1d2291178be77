//! The docs say what the product does. With `UPDATE_DOCS=1`, the tests rewrite what is stale.

use std::{fmt::Write, fs, path::PathBuf};

use gpufloat::{Chip, Evidence};

use crate::{command, common::in_repository, matrix::command::save};

pub fn keep_current(path: &std::path::Path, current: &str) {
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

fn pages() -> impl Iterator<Item = PathBuf> {
    let files = in_repository("docs").read_dir().unwrap().map(|entry| entry.unwrap().path());
    files.filter(|path| path.extension().unwrap() == "md").chain([in_repository("README.md")])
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

#[test]
fn every_console_example_is_current() {
    check_console_examples(false);
}

#[test]
#[ignore = "needs tests/tools.sh"]
fn every_console_example_on_a_page_that_compiles_is_current() {
    check_console_examples(true);
}

/// In a `console` block, a line that begins with `$` is run, and the lines after it are its output.
fn check_console_examples(compiles: bool) {
    let is_wanted =
        |path: &PathBuf| fs::read_to_string(path).unwrap().contains("Compiled by") == compiles;
    for path in pages().filter(|path| !path.ends_with("chips.md")).filter(is_wanted) {
        let (mut current, mut in_console) = (String::new(), false);
        for line in fs::read_to_string(&path).unwrap().lines() {
            in_console &= line != "```";
            if let Some(typed) = line.strip_prefix("$ ").filter(|_| in_console) {
                let (before, arguments) = typed.split_once("gpufloat ").unwrap();
                let input = before.trim_start_matches("echo ").trim_end_matches(" | ");
                writeln!(current, "{line}").unwrap();
                let (status, output, errors) = command::run(arguments, input.as_bytes());
                let compares = arguments.starts_with("diff") || output.contains("elements differ");
                assert!(status == 0 || compares && status == 1, "{arguments}: {errors}");
                current += &output;
            } else if !in_console {
                writeln!(current, "{line}").unwrap();
            }
            in_console |= line == "```console";
        }
        keep_current(&path, &current);
    }
}

/// In an `sh` block no output is shown. `validate` is held to one form, and may find no card.
#[test]
fn every_command_without_output_runs() {
    let (folder, mut count) = (tempfile::tempdir().unwrap(), 0);
    for name in ["a.npy", "b.npy"] {
        save(&folder.path().join(name), "<u2", "False", "1, 1", &[0x80, 0x3f]);
    }
    for page in pages().map(|path| fs::read_to_string(path).unwrap()) {
        let blocks = page.split("```sh\n").skip(1).flat_map(|rest| rest.split("```").next());
        for line in blocks.flat_map(str::lines) {
            let typed =
                line.strip_prefix("gpufloat ").or(line.strip_prefix("cargo run --release -- "));
            let Some(typed) = typed else { continue };
            let mut run = command::gpufloat(
                &typed.replace("tests/", &format!("'{}'", in_repository("tests/").display())),
            );
            if typed.starts_with("validate") {
                run.args(["--only", "cvt.f64.f16"]);
            }
            let output = run.current_dir(&folder).output().unwrap();
            let errors = String::from_utf8(output.stderr).unwrap();
            let needs_card = typed.starts_with("validate") && !typed.contains("--replay");
            assert!(
                output.status.success() || needs_card && !errors.contains("Usage"),
                "{line}: {errors}"
            );
            count += 1;
        }
    }
    assert!(count >= 7, "{count}");
}
