//! The command still answers as the release did. `tests/promises/record` wrote down how that was.
#![cfg(unix)]

use std::{
    collections::{BTreeSet, HashSet},
    env, fs,
    path::Path,
    process::Command,
    sync::LazyLock,
};

use gpufloat::program::Source;
use serde_json::{Value, json};

use crate::{
    command::json,
    common::{decompress, in_repository},
};

static RELEASED: LazyLock<Value> = LazyLock::new(|| {
    let path = in_repository("tests/promises/released/command.json.xz");
    serde_json::from_str(&decompress(&path)).unwrap()
});

/// Fields that explain an answer or weigh it. Their values may improve.
const FREE: [&str; 6] = ["basis", "evidence", "instruction", "notes", "reason", "steps"];

/// As `record_command.py` asks it. There may be no card.
fn ask(question: &str) -> Value {
    let (folder, tests) = (tempfile::tempdir().unwrap(), in_repository("tests"));
    for file in tests.join("promises/inputs").read_dir().unwrap().map(Result::unwrap) {
        fs::copy(file.path(), folder.path().join(file.file_name())).unwrap();
    }
    let programs = Path::new(env!("CARGO_BIN_EXE_gpufloat")).parent().unwrap();
    let output = Command::new("sh")
        .args(["-c", question])
        .current_dir(&folder)
        .env("PATH", format!("{}:{}", programs.display(), env::var("PATH").unwrap()))
        .env("TESTS", &tests)
        .envs(["CUDA_VISIBLE_DEVICES", "WGPU_ADAPTER_NAME"].map(|name| (name, "-1")))
        .output()
        .unwrap();
    let [printed, errors] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
    assert!(!errors.contains("--help"), "{question}\n{errors}");
    let printed = printed.replace(tests.to_str().unwrap(), "$TESTS");
    json!({
        "question": question,
        "status": output.status.code(),
        "json": serde_json::from_str::<Value>(&printed).ok(),
        "lines": Vec::from_iter(printed.lines().filter(|line| !line.starts_with('#'))),
    })
}

/// The path and the type of every value that is not null.
fn fields(path: &str, value: &Value) -> BTreeSet<String> {
    let kind = match value {
        // Strings are left out, since there may be no flags or notes.
        Value::Array(items) => {
            let inner = items.iter().filter(|it| !it.is_string());
            let inner = inner.flat_map(|it| fields(&format!("{path}[]"), it));
            return inner.chain([format!("{path} (list)")]).collect();
        }
        Value::Object(items) => {
            return items
                .iter()
                .flat_map(|(key, it)| fields(&format!("{path}.{key}"), it))
                .collect();
        }
        Value::Null => return BTreeSet::new(),
        Value::Bool(_) => "boolean",
        Value::Number(number) if number.is_f64() => "float",
        Value::Number(_) => "integer",
        Value::String(_) => "string",
    };
    [format!("{path} ({kind})")].into()
}

/// Where a value of `old` is another in `new`. Lists of chips and of their answers may grow.
fn changes(path: &str, old: &Value, new: &Value) -> Vec<String> {
    match (old, new) {
        (Value::Object(old), _) => old
            .iter()
            .filter(|(key, _)| !FREE.contains(&key.as_str()))
            .flat_map(|(key, old)| changes(&format!("{path}.{key}"), old, &new[key]))
            .collect(),
        (Value::Array(old), Value::Array(new)) if old.len() == new.len() => (0..old.len())
            .flat_map(|i| changes(&format!("{path}[{i}]"), &old[i], &new[i]))
            .collect(),
        (Value::Array(old), Value::Array(new)) if path == ".json" || path.ends_with(".chips") => {
            old.iter()
                .filter(|old| !new.iter().any(|new| changes(path, old, new).is_empty()))
                .map(|old| format!("{path} lacks {old}"))
                .collect()
        }
        _ => Vec::from_iter((old != new).then(|| format!("{path} was {old} and is {new}"))),
    }
}

#[test]
fn every_question_gets_the_status_the_fields_and_the_values_that_it_got() {
    let mut broken = Vec::new();
    for old in RELEASED["answers"].as_array().unwrap() {
        let question = old["question"].as_str().unwrap();
        let new = ask(question);
        let mut found = Vec::from_iter(
            (&fields("", old) - &fields("", &new)).iter().map(|it| format!("{it} is gone")),
        );
        found.extend(match question.contains(" # ") {
            true => changes(".status", &old["status"], &new["status"]),
            false => changes("", old, &new),
        });
        broken.extend(found.iter().map(|change| format!("{question}: {change}")));
    }
    assert!(broken.is_empty(), "{}", broken.join("\n"));
}

#[test]
fn every_name_stands_for_the_chip_that_it_stood_for() {
    for (name, chip) in RELEASED["chips"].as_object().unwrap() {
        assert_eq!(gpufloat::chip(name).unwrap().name(), chip, "{name}");
    }
}

#[test]
fn every_chip_lists_the_instructions_that_it_listed_with_their_types() {
    for (chip, old) in RELEASED["instructions"].as_object().unwrap() {
        let listed = json(&format!("list --chip {chip}"));
        let row = |it: &Value| json!([it["instruction"], it["operands"], it["results"]]);
        let new: HashSet<_> = listed.as_array().unwrap().iter().map(row).collect();
        let lost = Vec::from_iter(old.as_array().unwrap().iter().filter(|it| !new.contains(it)));
        assert!(lost.is_empty(), "{chip}: {}", json!(lost));
    }
}

#[test]
fn no_instruction_has_come_to_be_read_as_a_file_or_an_expression() {
    let lists = RELEASED["instructions"].as_object().unwrap().values();
    let rows = lists.flat_map(|list| list.as_array().unwrap());
    for name in BTreeSet::from_iter(rows.map(|row| row[0].as_str().unwrap())) {
        assert_eq!(Source::open(name).unwrap().instruction(), Some(name));
    }
}
