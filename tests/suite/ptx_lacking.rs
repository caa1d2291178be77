//! Asks ptxas which floating-point forms exist, and keeps the list in the docs of those that have no model.
//!
//! The words to try are PTX's own. One word stands for each choice that cannot matter, as `lt` does for the comparisons.

use std::{
    collections::{BTreeMap, BTreeSet, HashSet},
    fmt::Write,
    path::Path,
};

use gpufloat::Chip;

use crate::{
    common::{in_repository, tool},
    docs::keep_current,
    ptxas::{complaints, refused, scalar_statement},
};

const FLOATS: &str = "f64 f32 f32x2 f16 f16x2 bf16 bf16x2";
const CONVERTED: &str =
    "f64 f32 tf32 f16 f16x2 bf16 bf16x2 e4m3x2 e4m3x4 e3m2x2 e3m2x4 e2m1x2 e2m1x4 ue8m0x2 s32 u8";
const MANNERS: &str = "- rn rz rp rna rs rni approx full";
const MODIFIERS: &str = "ftz sat relu satfinite NaN xorsign.abs abs oob";

/// `-` stands for no word.
fn words(list: &str) -> impl Iterator<Item = &str> + Clone {
    list.split(' ').map(|word| if word == "-" { "" } else { word })
}

/// Every way to take one word from each list, joined by dots.
fn product(lists: &[&str]) -> Vec<String> {
    lists.iter().fold(vec![String::new()], |starts, list| {
        let longer = |start: &String| {
            Vec::from_iter(
                words(list).map(|word| format!("{start}.{word}").trim_matches('.').into()),
            )
        };
        starts.iter().flat_map(longer).collect()
    })
}

fn register(kind: &str) -> String {
    let (element, count) =
        kind.split_once('x').map_or((kind, 1), |(it, n)| (it, n.parse().unwrap()));
    let bits = match element.trim_start_matches(char::is_alphabetic).parse() {
        Ok(bits) => bits,
        _ if element == "e2m1" => 4,
        _ => 8,
    };
    format!("r{}", bits * count)
}

/// A form that has no modifier yet: the words before them, the types, and how many operands it takes.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Stem(String, String, usize);

fn stems() -> Vec<Stem> {
    let mut stems = Vec::new();
    let mut add = |heads: &[&str], types: &[&str], arity| {
        for head in product(heads) {
            stems.extend(product(types).into_iter().map(|kinds| Stem(head.clone(), kinds, arity)));
        }
    };
    add(&["rcp sqrt rsqrt sin cos lg2 ex2 tanh abs neg testp.finite", MANNERS], &[FLOATS], 1);
    add(&["add sub mul div min max copysign setp.lt", MANNERS], &[FLOATS], 2);
    add(&["fma mad min3 max3", MANNERS], &[FLOATS], 3);
    add(&["add sub mul", MANNERS], &["f32 f64", "f16 bf16"], 2);
    add(&["fma mad", MANNERS], &["f32 f64", "f16 bf16"], 3);
    add(&["set.lt"], &[&format!("{FLOATS} u16 s32 u64"), FLOATS], 2);
    add(&["slct"], &[&format!("{FLOATS} u16 s32 u64"), FLOATS], 3);
    add(&["cvt", MANNERS], &[CONVERTED, CONVERTED], 1);
    add(&["red atom", "global shared", "add min max", "- noftz"], &["- v2 v4 v8", FLOATS], 2);
    add(&["redux.sync", "add min max"], &[FLOATS], 2);
    stems.retain(|Stem(_, kinds, _)| kinds.contains(['f', 'e']));
    stems
}

impl Stem {
    fn name(&self, modifiers: &BTreeSet<&str>) -> String {
        let ordered = words(MODIFIERS).filter(|word| modifiers.contains(word));
        Vec::from_iter([&*self.0].into_iter().chain(ordered).chain([&*self.1])).join(".")
    }

    fn statement(&self, name: &str) -> String {
        let kinds = Vec::from_iter(self.1.split('.').filter(|word| !word.starts_with('v')));
        let (to, from) = (kinds[0], kinds[kinds.len() - 1]);
        let mut operands = vec![register(from); self.2];
        let mut result = register(to);
        match self.0.split('.').next().unwrap() {
            "setp" if from.ends_with("x2") => result = "p|p".into(),
            "setp" | "testp" => result = "p".into(),
            "slct" => operands[..2].fill(register(to)),
            "redux" => operands[1] = "r32".into(),
            "cvt" if from == "f32" => {
                let count = to.split_once('x').map_or(1, |(_, count)| count.parse().unwrap());
                operands = vec![register(from); count + usize::from(self.0 == "cvt.rs")];
            }
            "add" | "sub" | "mul" | "fma" | "mad" => operands[self.2 - 1] = register(to),
            _ => {}
        }
        scalar_statement(name, &result, &operands)
    }
}

/// Each statement that is accepted, with its name. It tries no modifier and each one alone, and then adds one at a time to whatever was accepted.
fn scalar_forms(ptxas: &Path, chip: Chip) -> Vec<(String, String)> {
    let (stems, mut found) = (stems(), Vec::new());
    let mut known = BTreeSet::from_iter(stems.iter().map(|stem| (stem, BTreeSet::new())));
    let mut fresh = known.clone();
    while !known.is_empty() {
        for (stem, modifiers) in &known {
            let further = words(MODIFIERS).filter(|word| !modifiers.contains(word));
            fresh.extend(further.map(|word| (*stem, modifiers | &BTreeSet::from([word]))));
        }
        let names = Vec::from_iter(fresh.iter().map(|(stem, modifiers)| stem.name(modifiers)));
        let texts =
            Vec::from_iter(fresh.iter().zip(&names).map(|((stem, _), it)| stem.statement(it)));
        let refused = refused(ptxas, chip, &Vec::from_iter(texts.iter().map(String::as_str)));
        let accepted =
            std::mem::take(&mut fresh).into_iter().zip(texts.into_iter().zip(names)).enumerate();
        let (forms, tries): (_, Vec<_>) =
            accepted.filter(|(place, _)| !refused.contains(place)).map(|(_, form)| form).unzip();
        known = forms;
        found.extend(tries);
    }
    found
}

/// The registers of each matrix are found by trying, since ptxas takes only the right number.
fn matrix_forms(ptxas: &Path, chip: Chip) -> Vec<(String, String)> {
    const SUMS: &str = "f16 f32 f64";
    const FACTORS: &str = "f16.f16 bf16.bf16 tf32.tf32 f64.f64 e4m3.e5m2 e3m2.e2m1";
    let list = |count: usize, name: &str| {
        format!("{{{}}}", vec![if name.contains("f64") { "r64" } else { "r32" }; count].join(", "))
    };
    let mut tries = Vec::new();
    let shapes = "m8n8k4 m16n8k4 m16n8k8 m16n8k16 m16n8k32 m16n8k64";
    let dense_or_sparse = "mma.sync.aligned mma.sp::ordered_metadata.sync.aligned";
    for name in
        product(&[dense_or_sparse, shapes, "row.col", "- rz kind::f8f6f4", SUMS, FACTORS, SUMS])
    {
        let kinds = Vec::from_iter(name.rsplit('.').take(4));
        let per_thread = if name.contains("m8n8") && !name.contains("f64") { 8 } else { 4 };
        let per_thread = if name.contains("m8n8") && name.contains("f64") { 2 } else { per_thread };
        let [c, d] = [0, 3].map(|it| list(per_thread >> u8::from(kinds[it] == "f16"), &name));
        let metadata = if name.contains(".sp") { ", r32, 0" } else { "" };
        for [a, b] in [[1, 1], [2, 1], [2, 2], [4, 2], [4, 4], [8, 4]] {
            let (a, b) = (list(a, &name), list(b, &name));
            tries.push((format!("{name} {d}, {a}, {b}, {c}{metadata};"), name.clone()));
        }
    }
    let dense_or_sparse = "wgmma.mma_async.sync.aligned wgmma.mma_async.sp.sync.aligned";
    for name in product(&[dense_or_sparse, "m64n8k8 m64n8k16 m64n8k32 m64n8k64", SUMS, FACTORS]) {
        let metadata = if name.contains(".sp") { ", r32, 0" } else { "" };
        for (sums, transposes) in [(2, ""), (4, ""), (2, ", 0, 0"), (4, ", 0, 0")] {
            let sums = list(sums, &name);
            tries.push((
                format!("{name} {sums}, r64, r64{metadata}, p, 1, 1{transposes};"),
                name.clone(),
            ));
        }
    }
    let (name, eight) = ("wmma.mma.sync.aligned.row.col.m16n16k16.f32.f32", list(8, ""));
    tries.push((format!("{name} {eight}, {eight}, {eight}, {eight};"), name.into()));
    let refused =
        refused(ptxas, chip, &Vec::from_iter(tries.iter().map(|(text, _)| text.as_str())));
    let accepted = tries.into_iter().enumerate().filter(|(place, _)| !refused.contains(place));
    accepted.map(|(_, form)| form).collect()
}

#[test]
#[ignore = "needs tests/tools.sh"]
fn the_list_of_what_has_no_model_is_current_and_gives_a_reason_for_each() {
    let ptxas = tool("PTXAS");
    let mut lacking = BTreeMap::<String, BTreeSet<String>>::new();
    let mut seen = HashSet::new();
    for chip in ["sm_90a", "sm_100a", "sm_120a"].map(|name| gpufloat::chip(name).unwrap()) {
        let forms = [scalar_forms(&ptxas, chip), matrix_forms(&ptxas, chip)].concat();
        let listed = HashSet::<_>::from_iter(chip.instruction_names());
        assert!(forms.iter().filter(|(_, name)| listed.contains(name)).count() > 400);
        for (statement, name) in forms {
            if listed.contains(&name) || !seen.insert(name.clone()) {
                continue;
            }
            // Some faults show only in a module that has no others.
            let exists = || complaints(&ptxas, chip, &[&statement]).is_none();
            if let Some(error) = chip.instruction(&name).err().filter(|_| exists()) {
                let message = error.to_string();
                let reason = message.split_once("is not modelled: ").map_or("", |(_, it)| it);
                lacking.entry(reason.into()).or_default().insert(name);
            }
        }
    }
    assert_eq!(lacking.get(""), None, "these have no reason");

    let mut table =
        String::from("| forms found | such as | why it has no model |\n|---|---|---|\n");
    for (reason, names) in &lacking {
        let shortest = names.iter().min_by_key(|name| name.len()).unwrap();
        writeln!(table, "| {} | `{shortest}` | {reason} |", names.len()).unwrap();
    }
    let path = in_repository("docs/nvidia.md");
    let text = std::fs::read_to_string(&path).unwrap();
    keep_current(&path, &format!("{}{table}", text.split("| forms found |").next().unwrap()));
}
