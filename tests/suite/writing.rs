//! The command loses nothing: not an old file, an input, a result or an error.
#![cfg(target_os = "linux")]

use std::{fs, path::Path, process::Command};

use tempfile::TempDir;

use crate::{common::in_repository, matrix::command::save};

/// With `a.npy`, a 1 x 1 matrix that holds 2.
fn folder() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    save(&folder.path().join("a.npy"), "<f2", "False", "1, 1", &[0, 0x40]);
    folder
}

/// Runs a line of the shell in which `$G` is the command; gives its status, output and errors.
fn shell(folder: &Path, line: &str) -> (Option<i32>, String, String) {
    let mut shell = Command::new("sh");
    shell.args(["-c", line]).env("G", env!("CARGO_BIN_EXE_gpufloat")).current_dir(folder);
    let output = shell.output().unwrap();
    let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
    (output.status.code(), text(&output.stdout), text(&output.stderr))
}

fn names(folder: &Path) -> Vec<String> {
    let entries = folder.read_dir().unwrap().map(|entry| entry.unwrap().file_name());
    let mut names = Vec::from_iter(entries.map(|name| name.into_string().unwrap()));
    names.sort();
    names
}

#[test]
fn a_write_that_fails_leaves_the_old_file() {
    let folder = folder();
    let (path, old) = (folder.path(), folder.path().join("old"));
    fs::write(&old, "precious").unwrap();
    for command in ["matmul a.npy a.npy --chip h100 -o", "error ex2.approx.f16 --chip h100 --plot"]
    {
        let (status, _, errors) =
            shell(path, &format!("trap '' XFSZ; ulimit -f 0; $G {command} old"));
        assert!(status == Some(2) && errors.contains("old: File too large"), "{errors}");
        assert_eq!(names(path), ["a.npy", "old"]);
        assert_eq!(fs::read(&old).unwrap(), b"precious");
    }
    // This time the signal ends the program in the middle of the write.
    assert_ne!(
        shell(path, "ulimit -c 0; ulimit -f 0; $G matmul a.npy a.npy --chip h100 -o old").0,
        Some(0)
    );
    assert_eq!(fs::read(&old).unwrap(), b"precious");
}

#[test]
fn a_replaced_file_keeps_its_links_and_permissions() {
    let line =
        "echo > old; chmod 640 old; ln -s old link; $G matmul a.npy a.npy --chip h100 -o link &&
        stat -c '%a %s %F' old link && $G matmul a.npy a.npy --chip h100 -o /dev/stdout | wc -c";
    assert_eq!(shell(folder().path(), line).1, "640 132 regular file\n777 3 symbolic link\n132\n");
}

#[test]
fn an_input_is_never_overwritten() {
    let folder = folder();
    fs::copy(in_repository("tests/kernels/inlined.ptx"), folder.path().join("k.ptx")).unwrap();
    let contents = || ["a.npy", "k.ptx"].map(|name| fs::read(folder.path().join(name)).unwrap());
    let before = contents();
    for line in [
        "$G matmul a.npy a.npy --chip h100 -o ./a.npy",
        "ln a.npy same.npy; $G matmul a.npy a.npy --chip h100 -o same.npy",
        "$G error k.ptx:scaled --reference p0 --samples 9 --plot k.ptx",
    ] {
        let (status, _, errors) = shell(folder.path(), line);
        assert!(status == Some(2) && errors.contains("is an input"), "{line}: {errors}");
    }
    assert_eq!(contents(), before);
}

#[test]
fn a_full_or_closed_stream_loses_neither_a_result_nor_an_error() {
    let folder = folder();
    for redirection in ["2>/dev/full", "2>&-"] {
        let (status, product, _) =
            shell(folder.path(), &format!("$G matmul a.npy a.npy --chip h100 {redirection}"));
        assert_eq!((status, &*product), (Some(0), "4.0\n"));
    }
    for command in ["diff abs.f16 neg.f16", "list", "matmul a.npy a.npy --chip h100", "--help"] {
        let (status, _, errors) = shell(folder.path(), &format!("$G {command} >/dev/full"));
        assert!(status == Some(2) && errors.contains("No space left"), "{command}: {errors}");
    }
}

#[test]
fn a_name_that_begins_with_a_hyphen_stays_as_it_was_typed() {
    let folder = folder();
    let line = "$G matmul a.npy a.npy --chip h100 -od.npy && $G matmul a.npy a.npy -o -d.npy --chip h100 &&
        $G matmul --chip h100 -- a.npy a.npy -d.npy && echo 1 > -c.txt &&
        $G batch neg.f16 --chip h100 -- -c.txt && $G batch neg.f16 -c.txt --chip h100 &&
        $G error -x --type f16 --plot -p.svg > /dev/null && $G eval '-half(o)' -2 --json | grep -c 0x4000";
    let (status, output, errors) = shell(folder.path(), line);
    assert!(status == Some(0) && output.starts_with("8.0\n8001\n8001\n"), "{output} {errors}");
    assert_eq!(names(folder.path()), ["-c.txt", "-d.npy", "-p.svg", "a.npy", "d.npy"]);
}

#[test]
fn no_escape_code_reaches_the_terminal() {
    let folder = folder();
    let captures = folder.path().join("\x1b[2Jcaptures");
    fs::create_dir(&captures).unwrap();
    fs::write(captures.join("f16.tsv"), "a\tabs.f16\n0001\t0001\n").unwrap();
    fs::write(captures.join("\x1b[2J\"notes\".txt"), "").unwrap();
    save(&folder.path().join("\x1b[2J.npy"), "<u2", "False", "1, 1", &[0, 0]);
    for command in [
        "matmul \x1b[2J a.npy --chip h100",
        "matmul \x1b[2J.npy a.npy --preset torch-f16",
        "batch abs.f16 --chip h100 \x1b[2J",
        "eval \x1b[2J.ptx",
        "list --\x1b[2J\x07",
        "validate --replay \x1b[2Jcaptures --chip h100",
    ] {
        let (_, output, errors) = shell(folder.path(), &format!("set -f; $G {command}"));
        let all = output + &errors;
        assert!(!all.is_empty() && !all.contains(['\x1b', '\x07']), "{all:?}");
    }
    let (_, json, _) = shell(folder.path(), "$G validate --replay *captures --chip h100 --json");
    let report: serde_json::Value = serde_json::from_str(&json).unwrap();
    assert_eq!(report["passed_over"][0]["name"], "\x1b[2J\"notes\".txt");
}

#[test]
fn a_product_needs_little_more_memory_than_its_matrices() {
    let folder = tempfile::tempdir().unwrap();
    for ([rows, depth, columns], last) in [([1, 10_000_000, 1], 1e7_f32), ([3000, 1, 3000], 1.0)] {
        let ones = |count: usize| [0, 0x3c].repeat(count);
        save(
            &folder.path().join("a.npy"),
            "<f2",
            "False",
            &format!("{rows}, {depth}"),
            &ones(rows * depth),
        );
        save(
            &folder.path().join("b.npy"),
            "<f2",
            "False",
            &format!("{depth}, {columns}"),
            &ones(depth * columns),
        );
        let bytes = 2 * depth * (rows + columns) + 4 * rows * columns;
        let limit = (2 * bytes + (64 << 20)) >> 10;
        let line =
            format!("ulimit -d {limit}; $G matmul a.npy b.npy --chip h100 --threads 2 -o d.npy");
        let (status, _, errors) = shell(folder.path(), &line);
        assert_eq!(status, Some(0), "{errors}");
        assert!(fs::read(folder.path().join("d.npy")).unwrap().ends_with(&last.to_le_bytes()));
    }
}

#[test]
fn a_link_to_nothing_is_written_through() {
    let line = "ln -s new link; $G matmul a.npy a.npy --chip h100 -o link && stat -c %F new link";
    assert_eq!(shell(folder().path(), line).1, "regular file\nsymbolic link\n");
}
