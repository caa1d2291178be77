//! A kernel in the place of an instruction.

use std::fs;

use gpufloat::{
    Instruction,
    program::{Options, Program, Source},
};

use super::nvcc;
use crate::{
    command::{json, output, refuses},
    common::{columns, cpus, decompress, in_repository, resolve},
};

fn compile(chip: &str, ptx: &str, entry: &str) -> gpufloat::Result<Instruction> {
    let source = Source::ptx(ptx, Some(entry))?;
    Ok(Program::new(chip.parse()?, &source, &Options::default())?.instruction().clone())
}

#[test]
#[ignore = "needs tests/tools.sh"]
fn cudas_math_library_matches_the_card() {
    let ptx = nvcc("libm.cu", &["-arch=sm_90"]);
    let capture = decompress(&in_repository("tests/captures/sm90/libm.tsv.xz"));
    let rows: Vec<Vec<_>> = capture.lines().map(|line| line.split('\t').collect()).collect();
    let column = |i: usize| {
        Vec::from_iter(rows[1..].iter().map(|row| u64::from_str_radix(row[i], 16).unwrap()))
    };
    assert_eq!((rows[0].len() - 1, rows.len() - 1), (25, 2048));
    for (i, name) in rows[0].iter().enumerate().skip(1) {
        let kernel = compile("sm_90", &ptx, &format!("k_{name}")).unwrap();
        let ours = cpus().last().unwrap().map_bits(&kernel, &[column(0)]).unwrap().remove(0);
        let wrong = ours.iter().zip(column(i)).position(|(ours, card)| *ours != card);
        assert_eq!(wrong.map(|row| rows[row + 1][0]), None, "{name}");
    }
}

/// The captures hold few corners. On others, every path must end within CUDA's widest bound, 4 ulp.
#[test]
#[ignore = "needs tests/tools.sh"]
fn cudas_math_library_runs_on_corners_and_from_other_compiler_options() {
    let options: [&[&str]; 3] =
        [&["-arch=sm_90", "-lineinfo"], &["-arch=sm_100a"], &["-arch=sm_75", "-G"]];
    let builds = options.map(|flags| nvcc("libm.cu", flags));
    let inputs = columns(&resolve("sm_90", "abs.f32"), 500);
    let functions = [
        ("expf", f64::exp as fn(f64) -> f64),
        ("logf", f64::ln),
        ("sinf", f64::sin),
        ("tanf", f64::tan),
        ("erfcf", libm::erfc),
        ("cbrtf", f64::cbrt),
        ("roundf", f64::round),
        ("pow25", |x| x.powf(2.5)),
    ];
    for (name, function) in functions {
        let results = builds.iter().map(|ptx| {
            let kernel = compile("sm_100a", ptx, &format!("k_{name}")).unwrap();
            cpus().last().unwrap().map_bits(&kernel, &inputs).unwrap().remove(0)
        });
        let results: Vec<_> = results.collect();
        // These state each rounding, or leave nothing to fuse, so the options change no bit.
        if ["logf", "roundf", "sinf"].contains(&name) {
            assert!(results[0] == results[1] && results[0] == results[2], "{name}");
        }
        for (x, ours) in results.iter().flat_map(|column| inputs[0].iter().zip(column)) {
            let [x, ours] = [x, ours].map(|bits| f32::from_bits(*bits as u32));
            let wanted = function(x.into()) as f32;
            let is_near = ours.to_bits().abs_diff(wanted.to_bits()) <= 4;
            assert!(is_near || ours.is_nan() && wanted.is_nan(), "{name}({x:e}) = {ours:e}");
        }
    }
}

#[test]
#[ignore = "needs tests/tools.sh"]
fn trunc_runs_from_old_and_new_ptx() {
    let old = fs::read_to_string(in_repository("tests/kernels/old.ptx")).unwrap();
    let mut kernels =
        vec![("sm_60", old.clone(), ["f", "g"]), ("h100", old, ["_Z1ffRf", "_Z1gdRd"])];
    for (chip, flag) in [("h100", "-arch=sm_90"), ("b200", "-arch=sm_100a")] {
        kernels.push((chip, nvcc("shapes.cu", &[flag]), ["truncate", "truncate_wide"]));
    }
    for (chip, ptx, entries) in kernels {
        for (entry, name) in entries.iter().zip(["cvt.rzi.f32.f32", "cvt.rzi.f64.f64"]) {
            let (kernel, instruction) = (compile(chip, &ptx, entry).unwrap(), resolve(chip, name));
            assert_eq!(
                (kernel.operands(), kernel.results()),
                (instruction.operands(), instruction.results())
            );
            let (cpu, inputs) = (cpus().last().unwrap(), columns(&instruction, 2000));
            assert_eq!(cpu.map_bits(&kernel, &inputs), cpu.map_bits(&instruction, &inputs));
        }
    }
}

#[test]
#[ignore = "needs tests/tools.sh"]
fn operands_and_results_follow_the_parameters() {
    for flag in ["-arch=sm_75", "-arch=sm_100a"] {
        let ptx = nvcc("shapes.cu", &[flag]);
        let run = |entry: &str, operands: &[&str]| -> gpufloat::Result<String> {
            let kernel = compile("b200", &ptx, entry)?;
            let outcome = kernel.eval_bits(&kernel.parse_operands(operands)?)?;
            let values =
                kernel.results().iter().zip(outcome.results).map(|(kind, bits)| kind.value(bits));
            Ok(values.collect::<Vec<_>>().join(" "))
        };
        for (entry, operands, results) in [
            ("saxpy", &["1", "2", "3", "4"][..], "10.0"),
            ("both", &["0"], "0.0 1.0"),
            ("called", &["3"], "2.5"),
            ("looked_up", &["6", "3"], "0.75"),
            ("halves", &["2048", "1"], "2048.0"),
            ("vector", &["3", "1"], "2.0"),
            ("wide_sin", &["1e22"], "-0.8522008497671888"),
            ("wide_exp", &["1"], "2.718281828459045"),
        ] {
            assert_eq!(run(entry, operands).unwrap(), results, "{entry} with {flag}");
        }
        let refusal = run("shuffled", &["1"]).unwrap_err().to_string();
        assert!(refusal.starts_with("line ") && refusal.contains("shfl.sync"), "{refusal}");
        assert!(run("endless", &["2"]).unwrap_err().to_string().contains("may be endless"));

        let integers = compile("b200", &ptx, "integers").unwrap();
        let inputs = columns(&integers, 2000);
        for (a, b) in inputs[0].iter().zip(&inputs[1]).map(|(a, b)| (*a as u32, *b as u32)) {
            let (both, [a0, a1, ..], [b0, b1, ..]) =
                (u64::from(b) << 32 | u64::from(a), a.to_le_bytes(), b.to_le_bytes());
            let expected = [
                (both << (a % 32) >> 32) as u32,
                (both >> b.min(32)) as u32,
                ((u64::from(a) * u64::from(b)) >> 32) as u32,
                u32::from_le_bytes([a0, b0, a1, b1]),
                a.count_ones() + b.leading_zeros(),
                a.reverse_bits() ^ (b as i32 >> (a % 32)) as u32,
            ];
            assert_eq!(
                integers.eval_bits(&[a.into(), b.into()]).unwrap().results,
                expected.map(u64::from)
            );
        }
    }
}

#[test]
fn a_product_is_fused_unless_the_user_says_not() {
    let question = "eval tests/kernels/inlined.ptx 1.5 0x3f800001 -2.25 --chip h100";
    let (fused, apart) = (&json(question)[0], &json(&format!("{question} --contract off"))[0]);
    assert_eq!([&fused["bits"], &apart["bits"]], ["0x34900000", "0x34800000"]);
    assert!(fused["notes"].to_string().contains("fused: 15 into 16"));
    assert!(!apart["notes"].to_string().contains("fused"));
}

#[test]
fn a_kernel_goes_wherever_an_instruction_does() {
    let kernel = "tests/kernels/old.ptx:f";
    assert_eq!(output(&format!("batch {kernel} --chip h100"), "c0200000\n"), "c0000000\n");
    assert_eq!(
        output(&format!("digest {kernel} --chip h100 --blocks 127"), ""),
        "1792a2781fae3430\n"
    );
    assert_eq!(json(&format!("diff {kernel} cvt.rzi.f32.f32 --samples 5000"))["differences"], 0);
    assert_eq!(
        json(&format!("error {kernel} 1..1.001 --reference 'trunc(x)'"))[0]["ulp"]["error"],
        0.0
    );
    assert!(output(&format!("table {kernel}"), "").contains("inf"));
    assert!(output(&format!("vectors {kernel}"), "").contains("\n3fc00000 3f800000\n"));
    refuses("eval tests/kernels/old.ptx:_Z1ffRg 1", "", &["old.ptx", "`_Z1ffRf`"]);
    refuses(&format!("eval {kernel} 1 --chip mi300x"), "", &["NVIDIA"]);
    refuses("eval missing.ptx:f 1", "", &["missing.ptx"]);
}

#[test]
fn a_file_reads_as_people_save_it_and_within_a_limit() {
    let (folder, old) = (
        tempfile::tempdir().unwrap(),
        fs::read_to_string(in_repository("tests/kernels/old.ptx")).unwrap(),
    );
    let path = folder.path().join("My Kernel.PTX");
    let question = format!("eval '{}:f' 2.5 --chip h100", path.display());
    let untidy = format!("\u{feff}/* caf\u{e9} */{}", old.replace('\n', "\r\n"));
    for bytes in
        [untidy.clone().into_bytes(), untidy.encode_utf16().flat_map(u16::to_le_bytes).collect()]
    {
        fs::write(&path, bytes).unwrap();
        assert_eq!(json(&question)[0]["value"], "2.0");
    }
    fs::write(&path, old + &" ".repeat(16 << 20)).unwrap();
    refuses(&question, "", &["16 MiB"]);
}

#[test]
fn a_batch_keeps_the_results_before_a_case_that_fails_and_names_its_line() {
    let file = tempfile::Builder::new().suffix(".ptx").tempfile().unwrap();
    let ptx = ".version 8.0\n.target sm_70\n.func (.param .f32 y) f(.param .f32 x) {
        .reg .f32 %f; .reg .pred %p; ld.param.f32 %f, [x]; setp.lt.f32 %p, %f, 0f00000000;
        again: @%p bra again; st.param.f32 [y], %f; ret; }";
    fs::write(&file, ptx).unwrap();
    let question = format!("batch '{}' --chip h100", file.path().display());
    let (status, results, error) = crate::command::run(&question, b"3f800000\n\nbf800000\n0\n");
    assert_eq!((status, &*results), (2, "3f800000\n"));
    assert!(error.contains("line 3: in the PTX, on [0xbf800000]: line 5"), "{error}");
}

#[test]
#[ignore = "needs tests/tools.sh"]
fn guesses_at_operands_follow_what_the_code_does_with_them() {
    for flag in ["-arch=sm_75", "-arch=sm_100a"] {
        let ptx = nvcc("shapes.cu", &[flag]);
        let program = |entry| {
            Program::new(
                "b200".parse().unwrap(),
                &Source::ptx(&ptx, Some(entry)).unwrap(),
                &Options::default(),
            )
        };
        for (entry, operands, wanted) in [
            ("pick", &["3", "11"][..], "3.0"),
            ("pick", &["3", "10"], "-3.0"),
            ("strided", &["1", "4"], "8.0"),
            ("copied", &["1.5"], "1.5"),
            ("byte_at", &["0", "7"], "8"),
            ("geometry::area", &["3"], "9.0"),
            ("area", &["3"], "9.0"),
        ] {
            let program = program(entry).unwrap();
            let result = program
                .instruction()
                .eval_bits(&program.parse_operands(operands).unwrap())
                .unwrap()
                .results[0];
            assert_eq!(
                program.instruction().results()[0].value(result),
                wanted,
                "{entry} with {flag}"
            );
        }
        assert!(
            program("unset").unwrap().notes().concat().contains("Nothing sets the constant `gain`")
        );
        let refusal = program("reversed").unwrap_err().to_string();
        assert!(
            refusal.starts_with("line ")
                && refusal.contains("by a barrier")
                && refusal.contains("gpufloat run"),
            "{refusal}"
        );
    }
}

#[test]
#[ignore = "needs tests/tools.sh"]
fn a_case_that_stores_nothing_has_no_result() {
    let ptx = nvcc("shapes.cu", &["-arch=sm_90"]);
    let file = tempfile::Builder::new().suffix(".ptx").tempfile().unwrap();
    fs::write(&file, &ptx).unwrap();
    let kernel = format!("'{}:if_negative'", file.path().display());
    assert!(
        json(&format!("eval {kernel} 1 --chip h100"))[0]["notes"]
            .to_string()
            .contains("stores nothing through p1")
    );
    for question in [
        "batch KERNEL --chip h100",
        "diff KERNEL abs.f32 --samples 5000 --chip h100",
        "error KERNEL 1..2 --reference x --chip h100",
    ] {
        let question = question.replace("KERNEL", &kernel);
        refuses(&question, "3f800000\n", &["stores nothing through p1"]);
    }
    // What it stores may be the very bits that stand for nothing.
    assert_eq!(output(&format!("batch {kernel} --chip h100"), "a5a5a5a5\n"), "a5a5a5a5\n");
    refuses(
        &format!("eval '{}:geometry::volume' 1", file.path().display()),
        "",
        &["unknown entry `geometry::volume`"],
    );
}

#[test]
fn a_parameter_answers_to_its_own_name_too() {
    let kernel = "tests/kernels/inlined.ptx";
    let answer = &json(&format!("eval {kernel} offset=1 x=3 p1=2 --chip h100"))[0];
    assert_eq!([&answer["value"], &answer["operands"][0]["name"]], ["19.0", "p0"]);
    assert_eq!(
        output(
            &format!("batch {kernel} --chip h100 --header --decimal"),
            "offset,scale,x\n1,2,3\n"
        ),
        "41980000\n"
    );
    let question =
        format!("error {kernel} x=3 scale=2 offset=1 --reference 'offset + scale*x*x' --chip h100");
    assert_eq!(json(&question)[0]["ulp"]["error"], 0.0);
    refuses(&format!("eval {kernel} x=1 p0=1 2"), "", &["twice"]);
}
