//! The validator, against a stand-in for a card: the model itself, with a fault planted in it.

use std::fs;

use gpufloat::{
    Cpu, ErrorKind, Evaluator, Instruction, Result,
    gpu::Card,
    validate::{self, Options, Report},
};

use crate::{
    command::{gpufloat, json, refuses, run},
    common::{decompress, in_repository, resolve},
};

/// Flips the lowest bit of the result for one first operand.
struct Faulty(u64);

impl Evaluator for Faulty {
    fn map_bits(&self, instruction: &Instruction, operands: &[&[u64]]) -> Result<Vec<Vec<u64>>> {
        let mut results = Cpu::detect()?.map_bits(instruction, operands)?;
        results[0]
            .iter_mut()
            .zip(operands[0])
            .for_each(|(result, a)| *result ^= u64::from(*a == self.0));
        Ok(results)
    }

    /// Only the faulty block takes the slow way through `map_bits`.
    fn digests(&self, instruction: &Instruction, blocks: &[u32]) -> Result<Vec<u64>> {
        struct Slow<'a>(&'a Faulty);
        impl Evaluator for Slow<'_> {
            fn map_bits(
                &self,
                instruction: &Instruction,
                operands: &[&[u64]],
            ) -> Result<Vec<Vec<u64>>> {
                self.0.map_bits(instruction, operands)
            }
        }
        let (mut digests, block) =
            (Cpu::detect()?.digests(instruction, blocks)?, (self.0 >> 23) as u32);
        digests[block as usize] = Slow(self).digests(instruction, &[block])?[0];
        Ok(digests)
    }
}

fn card(sm: u32) -> Card {
    Card::nvidia("a stand-in for a card", "none", sm).unwrap()
}

fn options(only: &str, exhaustive: bool) -> Options {
    let mut options = Options::default();
    (options.only, options.exhaustive) = (Some(only.into()), exhaustive);
    options
}

fn live(sm: u32, device: &dyn Evaluator, options: &Options) -> Result<Report> {
    validate::live(&card(sm), device, Cpu::detect().unwrap(), options, |_| ())
}

#[test]
fn a_faithful_card_passes_on_every_form() {
    let report = live(120, &Cpu::detect().unwrap(), &options("", false)).unwrap();
    assert_eq!((report.forms, report.mismatches), (card(120).chip.instruction_names().len(), 0));
}

#[test]
fn a_fault_at_a_corner_is_found_by_default() {
    let report = live(90, &Faulty(0x7f80_0000), &options("abs.f32", false)).unwrap();
    assert_eq!(
        (report.examples[0].card.as_str(), report.examples[0].model.as_str()),
        ("0x7f800001", "0x7f800000")
    );
}

#[test]
fn a_sweep_narrows_a_fault_down_to_its_one_input() {
    let faulty = Faulty(0xffd2_3457);
    assert_eq!(live(90, &faulty, &options("cvt.f32.f32", false)).unwrap().mismatches, 0);
    let report = live(90, &faulty, &options("cvt.f32.f32", true)).unwrap();
    assert_eq!((report.blocks, report.mismatches), (512, 1));
    assert_eq!(report.examples[0].command, "gpufloat eval cvt.f32.f32 0xffd23457 --chip sm_90a");
    assert_eq!(
        json(&report.examples[0].command["gpufloat ".len()..])[0]["bits"],
        report.examples[0].model
    );
}

#[test]
fn an_unknown_card_gets_the_nearest_model_and_the_report_says_so() {
    let models = [63, 86, 90, 111, 130].map(|sm| (card(sm).chip.name(), card(sm).known));
    assert_eq!(
        models,
        [("sm_62", false), ("sm_86", true), ("sm_90a", true), ("sm_110", false), ("sm_121", false)]
    );
    assert!(
        live(63, &Cpu::detect().unwrap(), &options("abs.f16", false))
            .unwrap()
            .to_string()
            .contains("sm_62 (the nearest")
    );
    let nearest = |target| Card::amd("new", "", target).map(|it| (it.chip.name(), it.known)).ok();
    assert_eq!(
        ["gfx90a", "gfx940", "gfx1154", "gfx1310"].map(nearest),
        [Some(("gfx90a", true)), Some(("gfx942", false)), Some(("gfx1153", false)), None]
    );
    assert_eq!(Card::nvidia("old", "", 21).unwrap_err().kind(), ErrorKind::Device);
}

#[test]
fn a_card_takes_typed_slices_and_answers_in_eval() {
    let (negate, mut results) = (resolve("h100", "neg.f32"), [0.0_f32; 2]);
    Faulty(0x3f80_0000).map(&negate, &[1.0_f32, 2.0], &mut results).unwrap();
    assert_eq!(results, [-1.0000001, -2.0]);
    let report =
        gpufloat::query::eval_on(&card(90), &Faulty(0x3f80_0000), "neg.f32", &["1"]).unwrap();
    assert!(
        report.answers[0].result.bits == "0xbf800001"
            && report.to_string().contains("The model gives -1.0 (0xbf800000)")
    );
}

#[test]
fn saved_captures_hold_what_the_card_returned_and_replay_alike() {
    let folder = tempfile::tempdir().unwrap();
    let (path, mut options) = (folder.path().join("card"), options("cvt.f32.f16", true));
    options.save = Some(path.clone());
    let found = live(90, &Faulty(0x3c00), &options).unwrap();
    let replayed =
        validate::replay(&path, found.chip, Cpu::detect().unwrap(), &options, |_| ()).unwrap();
    assert!(
        found.mismatches > 1
            && replayed.passed_over.is_empty()
            && replayed.source.contains("a stand-in")
    );
    assert_eq!((replayed.cases, replayed.mismatches), (found.cases, found.mismatches));
    assert!(live(90, &Faulty(0), &options).unwrap_err().to_string().contains("not empty"));
    assert_eq!(folder.path().read_dir().unwrap().count(), 1);
}

#[test]
fn a_run_that_captures_nothing_leaves_nothing() {
    struct Failing;
    impl Evaluator for Failing {
        fn map_bits(&self, _: &Instruction, _: &[&[u64]]) -> Result<Vec<Vec<u64>>> {
            Err(gpufloat::chip("lost").unwrap_err())
        }
    }
    let (folder, mut options) = (tempfile::tempdir().unwrap(), options("abs.f32", false));
    options.save = Some(folder.path().join("card"));
    assert!(live(90, &Failing, &options).is_err());
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
}

/// Moves each ordinary result of the model's by so many steps.
struct Apart(u64);

impl Evaluator for Apart {
    fn map_bits(&self, instruction: &Instruction, operands: &[&[u64]]) -> Result<Vec<Vec<u64>>> {
        let mut results = Cpu::detect()?.map_bits(instruction, operands)?;
        let kind = instruction.results()[0];
        for result in &mut results[0] {
            let is_ordinary =
                kind.value(*result).parse().is_ok_and(|it: f64| (0.5..2.0).contains(&it));
            *result +=
                if is_ordinary && instruction.stand_in_warning().is_some() { self.0 } else { 0 };
        }
        Ok(results)
    }
}

#[test]
fn a_bounded_form_is_held_to_its_bound_and_its_results_are_kept() {
    let amd = |target| Card::amd("a stand-in for a card", "none", target).unwrap();
    for (card, name, within, beyond) in [
        (amd("gfx942"), "v_rcp_f64", 1 << 29, 1 << 30),
        (amd("gfx900"), "v_exp_legacy_f32", 2, 3),
        (amd("gfx950"), "v_cvt_sr_f16_f32", 1, 2),
        (amd("gfx950"), "v_dot2_f32_f16", 1, 64),
        (card(61), "sin.approx.f32", 6, 32),
        (card(50), "sqrt.approx.f32", 2, 5),
    ] {
        let (folder, cpu, mut options) =
            (tempfile::tempdir().unwrap(), Cpu::detect().unwrap(), options(name, false));
        let run = |steps, options: &_| {
            validate::live(&card, &Apart(steps), cpu, options, |_| ()).unwrap()
        };
        assert!(run(beyond, &options).mismatches > 0, "{name}");
        options.save = Some(folder.path().into());
        let report = run(within, &options);
        assert!(report.mismatches == 0 && report.bounded_forms > 0, "{report}");
        let replayed = validate::replay(folder.path(), card.chip, cpu, &options, |_| ()).unwrap();
        assert_eq!((replayed.cases, replayed.mismatches), (report.cases, 0));
        let matched = fs::read_to_string(folder.path().join("matched.tsv")).unwrap();
        assert_eq!(matched.lines().count(), report.forms - report.bounded_forms);
    }
}

/// `tests/format-1` was saved from the model itself. It stays as it is, to be read by every release.
#[test]
fn format_version_1_is_read_whole_and_a_later_one_is_refused() {
    let report = json("validate --chip sm_90 --replay tests/format-1");
    assert_eq!([&report["forms"], &report["blocks"], &report["mismatches"]], [1, 1, 0]);
    assert_eq!(report["passed_over"], serde_json::json!([]));
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("manifest.json"), r#"{"format_version": 3}"#).unwrap();
    refuses(
        &format!("validate --chip sm_90 --replay '{}'", folder.path().display()),
        "",
        &["version 3"],
    );
}

#[test]
fn replay_reads_untidy_files_and_names_the_line_of_a_bad_word() {
    let folder = tempfile::tempdir().unwrap();
    let arguments = format!("validate --chip sm_90 --replay '{}'", folder.path().display());
    let write = |text: &str| fs::write(folder.path().join("f16.tsv"), text).unwrap();
    write("\u{feff}# notes\r\nA\tNEG.F16\r\n\r\n3C00\t0xBC00\r\n0X4000\tc000\r\n");
    assert_eq!(json(&arguments)["cases"], 2);
    write("a\tneg.f16\n\n3c00\t1bc00\n");
    refuses(&arguments, "", &["f16.tsv", "line 3", "does not fit"]);
}

#[test]
fn replay_exits_1_when_a_digit_of_a_digest_changes() {
    let (folder, digests) = (
        tempfile::tempdir().unwrap(),
        decompress(&in_repository("tests/captures/sm90/digests.tsv.xz")),
    );
    let line = digests.lines().find(|line| line.starts_with("abs.f16\t")).unwrap();
    let (head, last) = line.split_at(line.len() - 1);
    fs::write(folder.path().join("digests.tsv"), format!("{head}{}", u8::from(last == "0")))
        .unwrap();
    let (status, report, _) =
        run(&format!("validate --chip sm_90 --replay '{}'", folder.path().display()), b"");
    assert!(
        status == 1 && report.contains("gpufloat digest abs.f16 --chip sm_90 --blocks 0"),
        "{report}"
    );
}

#[test]
fn without_a_card_nothing_falls_back_to_the_model() {
    for (arguments, cause) in [
        ("validate", "no NVIDIA"),
        ("validate", "no AMD"),
        ("validate --backend hip", "no AMD"),
        ("eval abs.f32 1 --backend cuda", "no NVIDIA"),
        ("eval v_rcp_f32 1 --backend hip", "no AMD"),
        ("batch abs.f32 --backend cuda", "no NVIDIA"),
        ("digest abs.f16 --backend cuda", "no NVIDIA"),
        ("run tests/kernels/saxpy.ptx --grid 1 --block 1 --backend cuda", "no NVIDIA"),
    ] {
        let hidden = ["CUDA_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES", "WGPU_ADAPTER_NAME"];
        let output = gpufloat(arguments).envs(hidden.map(|name| (name, "-1"))).output().unwrap();
        let errors = String::from_utf8(output.stderr).unwrap();
        assert!(
            output.status.code() == Some(2) && output.stdout.is_empty() && errors.contains(cause),
            "{errors}"
        );
    }
    let output = gpufloat("validate --backend wgpu")
        .env("WGPU_ADAPTER_NAME", "no such card")
        .output()
        .unwrap();
    assert!(output.status.code() == Some(2) && output.stdout.is_empty());
}

/// What the playground copies as Rust for "My GPU" compiles.
#[cfg(feature = "wgpu")]
mod copied {
    include!("../../web/tests/copied/gpu.rs");
    const _: fn() -> gpufloat::Result<()> = main;
}

/// `tests/run` installs lavapipe, a Vulkan driver that runs on the CPU, and sets `LAVAPIPE`.
#[cfg(feature = "wgpu")]
#[test]
#[ignore = "needs tests/tools.sh"]
fn wgpu_runs_on_lavapipe() {
    let prefix = crate::common::tool("LAVAPIPE");
    let mut command = gpufloat("validate --backend wgpu --json");
    command
        .env("LD_LIBRARY_PATH", prefix.join("lib"))
        .env("VK_DRIVER_FILES", prefix.join("share/vulkan/icd.d"));
    let output = command.output().unwrap();
    let survey: serde_json::Value =
        serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{output:?}"));
    let rows = survey["resemblances"].as_array().unwrap();
    let matches_fully = |operation: &str, instruction: &str| {
        let row = rows
            .iter()
            .find(|row| row["operation"] == operation && row["instruction"] == instruction)
            .unwrap();
        assert!(row["ordinary_cases"].as_u64() > Some(1000));
        row["ordinary_matches"] == row["ordinary_cases"]
    };
    assert!(survey["card"].as_str().unwrap().contains("llvmpipe"));
    assert!(
        matches_fully("add", "add.f32")
            && matches_fully("sqrt", "sqrt.f32")
            && matches_fully("min", "min.f32")
    );
    assert!(!matches_fully("sqrt", "sqrt.approx.f32") && !matches_fully("rcp", "v_rcp_f32"));
}

#[test]
fn an_evaluator_that_leaves_results_out_is_an_error() {
    struct Short;
    impl Evaluator for Short {
        fn map_bits(&self, _: &Instruction, _: &[&[u64]]) -> Result<Vec<Vec<u64>>> {
            Ok(vec![vec![0]])
        }
    }
    let abs = gpufloat::chip("sm_90").unwrap().instruction("abs.f32").unwrap();
    let errors = [
        Short.map(&abs, &[1f32, 2.0], &mut [0f32; 2]).unwrap_err(),
        Short.digests(&abs, &[0]).unwrap_err(),
    ];
    assert!(errors.iter().all(|error| error.kind() == gpufloat::ErrorKind::Device));
}

#[test]
fn replay_takes_the_chip_from_the_manifest_and_names_empty_files() {
    let report = crate::command::json("validate --replay tests/format-1");
    assert_eq!((&report["chip"], &report["mismatches"]), (&"sm_90a".into(), &0.into()));

    let folder = tempfile::tempdir().unwrap();
    let empty = [
        ("abs.f32-00000000-1.u32", ""),
        ("digests.tsv", "# none\n"),
        ("f32.tsv", "a\tabs.f32\n"),
        ("f64.tsv", ""),
        ("mma.m16n8k8.f32.f16.tsv", "\n"),
    ];
    for (name, text) in empty.into_iter().chain([("f16.tsv", "a\tabs.f16\n0001\t0001\n")]) {
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    let question = format!("validate --replay '{}'", folder.path().display());
    crate::command::refuses(&question, "", &["give --chip", "manifest.json"]);
    let expected =
        empty.map(|(name, _)| serde_json::json!({"name": name, "reason": "it holds no case"}));
    assert_eq!(
        crate::command::json(&format!("{question} --chip h100"))["passed_over"],
        serde_json::json!(expected)
    );
}

/// `tests/format-2` was saved from the stand-in driver, in three runs. It too stays as it is.
#[test]
fn format_version_2_is_read_whole() {
    let report = json("validate --replay tests/format-2");
    assert_eq!([&report["forms"], &report["blocks"], &report["mismatches"]], [11, 1, 0]);
    assert_eq!(report["passed_over"], serde_json::json!([]));
}
