//! Both back ends through the real calls of their drivers, which `tests/driver` answers from our own machine.
#![cfg(target_os = "linux")]

use std::{
    collections::HashSet,
    fs,
    os::unix::fs::{PermissionsExt, symlink},
    path::{Path, PathBuf},
    process::Command,
};

use serde_json::Value;
use tempfile::TempDir;

use crate::{
    command::{gpufloat, json},
    common::{in_repository, setting, tool},
    matrix::command::save,
};

/// A machine with the stand-in for a driver, and with these cards.
pub struct Host {
    folder: TempDir,
    cards: &'static str,
}

impl Host {
    pub fn with(cards: &'static str) -> Self {
        let library = Path::new(env!("CARGO_BIN_EXE_gpufloat"))
            .with_file_name("examples/libstand_in_driver.so");
        assert!(library.exists(), "run `cargo test` without --test, which builds the stand-in too");
        let folder = tempfile::tempdir().unwrap();
        for name in ["libcuda.so.1", "libamdhip64.so"] {
            symlink(&library, folder.path().join(name)).unwrap();
        }
        Self { folder, cards }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// Has the driver given assembly in place of code objects, which is far quicker. Each is kept in `modules`.
    fn without_assembler(self) -> Self {
        let keep = format!("cp kernel.s '{}'/$$.s", self.path("modules").display());
        ["bin", "modules"].into_iter().for_each(|name| fs::create_dir(self.path(name)).unwrap());
        for (name, script) in [("bin/llvm-mc", &*keep), ("bin/ld.lld", "mv kernel.s kernel.hsaco")]
        {
            fs::write(self.path(name), format!("#!/bin/sh\n{script}\n")).unwrap();
            fs::set_permissions(self.path(name), fs::Permissions::from_mode(0o755)).unwrap();
        }
        self
    }

    pub fn prepare(&self, command: &mut Command) {
        command.env("LD_LIBRARY_PATH", self.folder.path()).env("STAND_IN_CARDS", self.cards);
        if self.path("bin").exists() {
            command.env("ROCM_PATH", self.folder.path());
        }
    }

    /// The exit status, and all that it printed. `HERE` stands for the host's own folder.
    fn run(&self, fault: &str, arguments: &str) -> (Option<i32>, String) {
        let mut command =
            gpufloat(&arguments.replace("HERE", &format!("'{}'", self.folder.path().display())));
        self.prepare(command.env("STAND_IN_FAULT", fault));
        let output = command.output().unwrap();
        (output.status.code(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
    }

    fn json(&self, status: i32, fault: &str, arguments: &str) -> Value {
        let (own, text) = self.run(fault, &format!("{arguments} --json"));
        assert_eq!(own, Some(status), "{arguments} on {}: {text}", self.cards);
        serde_json::Deserializer::from_str(&text).into_iter().next().unwrap().unwrap()
    }

    fn replay(&self, name: &str) -> Value {
        json(&format!("validate --replay '{}'", self.path(name).display()))
    }
}

fn passed_over(report: &Value) -> impl Iterator<Item = (&str, &str)> {
    let all = report["passed_over"].as_array().unwrap().iter();
    all.map(|it| (it["name"].as_str().unwrap(), it["reason"].as_str().unwrap()))
}

/// Every form runs that has a kernel.
fn check_every_form(host: &Host, options: &str) {
    let chip = gpufloat::chip(host.cards).unwrap();
    let report = host.json(0, "", &format!("validate {options} --cases {}", setting("CASES", 400)));
    assert!(
        passed_over(&report).all(|(_, reason)| reason.starts_with("no kernel runs it")),
        "{report}"
    );
    assert_eq!(report["forms"], chip.instruction_names().len() - passed_over(&report).count());
}

#[test]
fn every_kernel_for_nvidia_gives_the_models_bits() {
    for card in ["sm_70", "sm_89", "sm_90a", "sm_100a", "sm_120a"] {
        check_every_form(&Host::with(card), "");
    }
}

#[test]
#[ignore = "needs tests/tools.sh"]
fn every_kernel_for_amd_gives_the_models_bits_and_flags_and_assembles() {
    for card in ["gfx900", "gfx908", "gfx90a", "gfx942", "gfx950", "gfx1030", "gfx1100", "gfx1201"]
    {
        let host = Host::with(card).without_assembler();
        check_every_form(
            &host,
            if card == "gfx1201" { "--mode compute" } else { "--mode dx10_clamp=0" },
        );
        for module in host.path("modules").read_dir().unwrap() {
            let mut assembler = Command::new(tool("LLVM_BIN").join("llvm-mc"));
            assembler.args([
                "-triple=amdgcn-amd-amdhsa",
                "-filetype=null",
                "-mattr=-real-true16",
                "-mcpu",
                card,
            ]);
            let output = assembler.arg(module.unwrap().path()).output().unwrap();
            assert!(output.status.success(), "{card}: {}", String::from_utf8_lossy(&output.stderr));
        }
    }
}

#[test]
fn captures_of_five_operands_and_of_two_results_replay() {
    let host = Host::with("sm_100a");
    for name in ["cvt.rs.satfinite.e2m1x4.f32", "setp.lt.f16x2"] {
        let report = host.json(0, "", &format!("validate --only {name} --save HERE/{name}"));
        let replayed = host.replay(name);
        assert_eq!(
            [&replayed["forms"], &replayed["cases"]],
            [&1.into(), &report["cases"]] as [&Value; 2]
        );
    }
}

#[test]
#[ignore = "needs tests/tools.sh"]
fn code_objects_run_under_each_mode_and_their_capture_replays() {
    for card in ["gfx900", "gfx942", "gfx1030", "gfx1100", "gfx1201"] {
        let host = Host::with(card);
        let report = host.json(0, "", "validate --only v_cvt_f16_f32 --save HERE/card");
        let replayed = host.replay("card");
        assert_eq!(report["forms"], if card == "gfx1201" { 4 } else { 5 });
        assert_eq!([&replayed["forms"], &replayed["cases"]], [&report["forms"], &report["cases"]]);
        let matched = fs::read_to_string(host.path("card/matched.tsv")).unwrap();
        assert!(matched.contains(&format!("{card}\tv_cvt_f16_f32@0x5\tsampled\n")), "{matched}");
    }
}

#[test]
#[ignore = "needs tests/tools.sh"]
fn an_instruction_runs_on_a_card_with_its_modifiers_mode_and_flags() {
    let host = Host::with("gfx942");
    let (status, text) = host
        .run("", "eval 'v_mul_f32 neg:[1,0] abs:[0,1] mul:2' 0.1 -3 --backend hip --mode 0x005");
    assert!(
        status == Some(0) && text.contains("-0.59999996") && text.contains("The model agrees."),
        "{text}"
    );
    assert!(text.contains("The card's are: inexact."), "{text}");
    let (status, text) = host.run("", "eval v_mul_f32 1 3 --backend hip --mode excp_en=invalid");
    assert!(status == Some(2) && text.contains("a trap"), "{text}");
}

#[test]
#[ignore = "needs tests/tools.sh"]
fn a_card_digests_each_kind_of_sweep_as_the_model_does() {
    for (card, backend, names) in [
        (
            "sm_90a",
            "cuda",
            &[
                "ex2.approx.f16",
                "rcp.approx.f32",
                "add.f16",
                "cvt.rn.f16x2.f32",
                "rcp.approx.ftz.f64",
            ][..],
        ),
        (
            "gfx942",
            "hip",
            &["v_exp_f16", "v_rcp_f32", "v_add_f16", "v_cvt_pkrtz_f16_f32", "v_fract_f64"],
        ),
        ("gfx1100", "hip", &["v_log_f16", "v_cmp_lt_f16"]),
        ("gfx1201", "hip", &["v_s_rcp_f16", "v_sqrt_f32"]),
    ] {
        let host = Host::with(card);
        for (place, name) in names.iter().enumerate() {
            let question = format!(
                "digest {name} --chip {card} --blocks {}",
                if place == 0 { 0 } else { 383 }
            );
            let (status, digest) = host.run("", &format!("{question} --backend {backend}"));
            assert_eq!(
                (status, digest),
                (Some(0), crate::command::output(&question, "")),
                "{name}"
            );
        }
    }
}

#[test]
fn a_fault_planted_in_a_kernel_is_found() {
    for (card, only, fault, shown) in [
        ("sm_90a", "add.rz.f32", "swap=add.rz.f32=add.rn.f32", "gpufloat eval add.rz.f32"),
        ("sm_80", "m16n8k8*f32.f16", "swap={b0}={a0}", "gpufloat eval mma"),
        ("sm_90a", "cvt.f64.f16 --exhaustive", "swap=0xBF58476D1CE4E5B9=3", "gpufloat digest cvt"),
        ("gfx942", "v_sub_f32", "swap=v_sub_f32=v_subrev_f32", "gpufloat eval v_sub_f32"),
        ("gfx942", "v_rcp_f16", "swap=.amdhsa_dx10_clamp 0=.amdhsa_dx10_clamp 1", "--mode 0x2f0"),
        (
            "gfx942",
            "v_div_scale_f32 --mode compute",
            "swap=v4, 0, 1, vcc=v4, 1, 0, vcc",
            "card vcc",
        ),
        ("gfx942", "16x16x4_f32", "swap=v3, v0, 4, 2=v3, v0, 4, 1", "gpufloat eval v_mfma"),
        ("gfx1201", "v_rcp_f16", "swap=v4, s28=v4, 0", "card flags none, model flags"),
    ] {
        let host = Host::with(card).without_assembler();
        let (status, text) = host.run(fault, &format!("validate --only {only}"));
        assert!(status == Some(1) && text.contains(shown), "{fault}: {text}");
    }
}

#[test]
fn a_form_that_the_driver_refuses_is_reported_with_its_log_and_the_rest_is_kept() {
    let host = Host::with("sm_90a");
    let report = host.json(0, "refuse=abs.ftz.f32", "validate --only abs --save HERE/card");
    let refused = Vec::from_iter(passed_over(&report));
    assert!(
        matches!(refused[..], [("abs.ftz.f32", reason)] if reason.ends_with("error: planted")),
        "{report}"
    );
    assert_eq!(host.replay("card")["forms"], report["forms"]);
    assert!(fs::read_to_string(host.path("card/report.md")).unwrap().contains("error: planted"));
}

#[test]
#[ignore = "needs tests/tools.sh"]
fn a_run_that_is_cut_short_keeps_its_capture_and_resumes() {
    for (card, only, victim) in
        [("sm_90a", "abs", "abs.f64"), ("gfx942", "v_rndne --mode compute", "v_rndne_f64")]
    {
        let whole = Host::with(card).json(0, "", &format!("validate --only {only}"));
        for (fault, status, cause, skipped) in [
            ("lose", Some(2), "LAUNCH_FAILED", 1),
            ("interrupt", Some(2), "interrupted", 0),
            ("abort", None, "", 1),
        ] {
            let host = Host::with(card).without_assembler();
            let (own, text) = host.run(
                &format!("{fault}={victim}"),
                &format!("validate --only {only} --save HERE/card"),
            );
            assert!(
                own == status && text.contains(cause) && text.contains("--resume") == own.is_some(),
                "{text}"
            );
            let kept = host.replay("card")["forms"].as_u64().unwrap();
            assert!(0 < kept && kept < whole["forms"].as_u64().unwrap());

            // Were the first form asked for again, this would lose the device.
            let first = format!("lose= {}", victim.replace("f64", "f32 "));
            let resumed =
                host.json(0, &first, &format!("validate --only {only} --resume HERE/card"));
            assert_eq!(
                resumed["forms"],
                whole["forms"].as_u64().unwrap() - skipped,
                "{fault}: {resumed}"
            );
            assert_eq!(
                passed_over(&resumed).filter(|(name, _)| *name == victim).count() as u64,
                skipped
            );
            assert_eq!(host.replay("card")["cases"], resumed["cases"]);
        }
    }
}

#[test]
fn a_run_that_dies_on_its_first_form_can_go_on() {
    let host = Host::with("sm_80");
    let question = "validate --only abs.f16 --resume HERE/card";
    assert_eq!(host.run("lose= abs.f16 ", question).0, Some(2));
    assert_eq!(passed_over(&host.json(0, "lose= abs.f16 ", question)).next().unwrap().0, "abs.f16");
}

#[test]
#[ignore = "needs tests/tools.sh"]
fn the_card_that_is_there_is_found_and_another_can_be_chosen() {
    let host = Host::with("sm_80,sm_120a,gfx1100");
    let chip = |options| {
        host.json(0, "", &format!("validate --only 'cvt*f64*32' {options}"))["chip"].clone()
    };
    assert_eq!(
        ["", "--card 1", "--chip gfx1100 --mode compute"].map(chip),
        ["sm_80", "sm_120a", "gfx1100"]
    );
    host.json(0, "", "validate --only cvt.f32.f16 --exhaustive --save HERE/card");
    for (arguments, cause) in [
        ("validate --backend cuda --card 2", "1 is a stand-in for sm_120a"),
        ("validate --card 1 --resume HERE/card", "only its own card"),
        ("validate --resume HERE/card", "was exhaustive"),
        ("validate --save HERE/card", "not empty"),
        ("validate --chip h100", "modelled as sm_80"),
    ] {
        let (status, text) = host.run("", arguments);
        assert!(status == Some(2) && text.contains(cause), "{text}");
    }
    assert_eq!(Host::with("gfx90a").json(0, "", "validate --only v_trunc_f16")["chip"], "gfx90a");
}

#[test]
fn one_command_writes_a_file_to_send() {
    let host = Host::with("sm_120a");
    host.json(
        1,
        "swap=cvt.rzi.s32.f16=cvt.rni.s32.f16",
        "validate --only cvt.r*i.s32.f16 --report HERE/mine",
    );
    let mut archive = zip::ZipArchive::new(fs::File::open(host.path("mine.zip")).unwrap()).unwrap();
    archive.extract(host.path("received")).unwrap();
    let read = |name: &str| fs::read_to_string(host.path("received/mine").join(name)).unwrap();
    assert!(
        read("report.md").contains("| `gpufloat eval cvt.rzi.s32.f16 "),
        "{}",
        read("report.md")
    );
    assert_eq!(
        Vec::from_iter(read("matched.tsv").lines()),
        ["rmi", "rni", "rpi"]
            .map(|rounding| format!("sm_120a\tcvt.{rounding}.s32.f16\texhaustive"))
    );
    let (status, text) = host.run("", "validate --replay HERE/received/mine");
    assert!(status == Some(1) && !text.contains("passed over"), "{text}");
    let narrower = host.json(1, "", "validate --only cvt.f32.f16 --report HERE/mine");
    assert_eq!(narrower["forms"], 5);
    let (_, text) = host.run("", "validate --report HERE/late --minutes 0");
    assert!(text.contains("the time ran out"), "{text}");
}

#[test]
#[ignore = "needs tests/tools.sh"]
fn a_kernel_runs_on_the_card_and_on_the_model() {
    let host = Host::with("sm_90a");
    let question = "run tests/kernels/saxpy.ptx --backend cuda --grid 2 --block 256 512 0.3 x=docs/logits.npy y=docs/logits.npy";
    let (status, text) = host.run("", &format!("{question} --out HERE/out"));
    assert!(status == Some(0) && text.ends_with("y: all 512 elements are the same.\n"), "{text}");
    assert_eq!(
        fs::read(host.path("out/card/y.npy")).unwrap(),
        fs::read(host.path("out/model/y.npy")).unwrap()
    );
    let (status, text) = host.run("swap=add.f32=add.rz.f32", question);
    assert!(
        status == Some(1) && text.contains("model against card:") && text.contains("by 1 ulp"),
        "{text}"
    );

    let host = Host::with("sm_90a,gfx942");
    // It takes a structure by value, and reads a constant.
    let map = [1.1_f64.to_bits(), u64::from(0.3_f32.to_bits()) | 3 << 32];
    save(&host.path("map.npy"), "<u8", "False", "2,", bytemuck::cast_slice(&map));
    save(
        &host.path("set.npy"),
        "<f4",
        "False",
        "3,",
        bytemuck::cast_slice(&[0.25_f32, -7.0, 11.5]),
    );
    for backend in ["cuda", "hip"] {
        let question = "run tests/kernels/grids.cu:spaces --grid 1 --block 32 x=docs/logits.npy y=f32[32] HERE/map.npy";
        let (status, text) = host
            .run("", &format!("{question} --set coefficients=HERE/set.npy --backend {backend}"));
        assert!(
            status == Some(0) && text.ends_with("y: all 32 elements are the same.\n"),
            "{text}"
        );
    }
}

/// A capture raises the evidence of what its `matched.tsv` lists, so that list must be true.
#[test]
fn every_capture_shows_what_it_claims() {
    let sent =
        in_repository("tests/captures").read_dir().unwrap().map(|entry| entry.unwrap().path());
    for folder in
        sent.chain([in_repository("tests/format-2")]).filter(|it| it.join("matched.tsv").exists())
    {
        let report = json(&format!("validate --replay '{}'", folder.display()));
        let digests = fs::read_to_string(folder.join("digests.tsv")).unwrap_or_default();
        let swept =
            HashSet::<_>::from_iter(digests.lines().filter_map(|line| line.split('\t').next()));
        let claims = fs::read_to_string(folder.join("matched.tsv")).unwrap();
        let exact = report["forms"].as_u64().unwrap() - report["bounded_forms"].as_u64().unwrap();
        assert_eq!(
            (claims.lines().count() as u64, passed_over(&report).count()),
            (exact, 0),
            "{folder:?}"
        );
        for claim in claims.lines().map(|line| Vec::from_iter(line.split('\t'))) {
            assert!(
                claim[0] == report["chip"] && (claim[2] == "sampled" || swept.contains(claim[1])),
                "{claim:?}"
            );
        }
    }
}
