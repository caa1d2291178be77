//! The files that `tests/card/run` takes to a machine with a card.

use std::{collections::BTreeMap, fs, path::Path, process::Command};

use proptest::test_runner::{RngAlgorithm, TestRng};

use super::{
    noise, nvcc,
    random::{SCALAR, WORDS, Writer},
    rewrites::memory,
};
use crate::{
    cards::Host,
    common::{decompress, in_repository, tool},
    matrix::command::save,
};

const X: &str = "x=inputs/f32.npy";
const HALVES: &str = "a=inputs/f16.npy b=inputs/f16.npy";
const PLANTED: [&str; 7] =
    ["fusion", "approximation", "division", "flushing", "order", "algorithm", "special"];

/// A line for each launch: the file without its suffix, the entry, and the arguments.
fn launches() -> Vec<String> {
    let mut lines = vec![
        format!("grids reduction --grid 8 --block 256 --shared 1024 {X} y=f32[8] 2000"),
        format!("grids scan --grid 4 --block 256 {X} y=f32[1024]"),
        "grids sgemm --grid 3,3 --block 16,16 a=inputs/f32.npy b=inputs/f32.npy y=f32[40,40] 40"
            .into(),
        format!("grids kahan --grid 1 --block 50 {X} y=f32[50] 2048"),
        format!("grids naive_softmax --grid 1 --block 32 {X} y=f32[32]"),
        format!("grids cub_sum --grid 8 --block 128 {X} y=f32[8]"),
        format!("grids wmma_f16 --grid 1 --block 32 {HALVES} y=f32[16,16] 64"),
        format!("grids wmma_f16_sum --grid 1 --block 32 {HALVES} y=f16[16,16] 64"),
        format!("softmax softmax --grid 8 --block 256 {X} y=f32[8,256]"),
    ];
    lines.extend(
        PLANTED.map(|entry| format!("planted {entry} --grid 4 --block 128 {X} y=f32[512]")),
    );
    lines
}

/// With so many random kernels in each of three formats.
fn write_into(kit: &Path, count: usize) {
    let write = |name: &str, text: String| fs::write(kit.join(name), text).unwrap();
    for file in ["grids", "softmax", "planted"].map(|stem| format!("{stem}.cu")) {
        // Nothing in it is newer, and so a driver of CUDA 12 takes it.
        let ptx =
            nvcc(&file, &["-arch=sm_80", "-lineinfo"]).replace(".version 9.0", ".version 8.0");
        write(&file.replace(".cu", ".ptx"), ptx);
        fs::copy(in_repository("tests/kernels").join(&file), kit.join(&file)).unwrap();
    }
    for script in ["run", "unmodelled.py", "pytorch.py"] {
        fs::copy(in_repository("tests/card").join(script), kit.join(script)).unwrap();
    }
    write("h200-digests.tsv", decompress(&in_repository("tests/captures/sm90/digests.tsv.xz")));

    fs::create_dir(kit.join("inputs")).unwrap();
    let input = |name: &str, kind, count: usize, bytes: &[u8]| {
        save(&kit.join(format!("inputs/{name}.npy")), kind, "False", &format!("{count},"), bytes)
    };
    let x = noise(2048, 1);
    let halves = Vec::from_iter(x.iter().copied().map(gpufloat::half::f16::from_f32));
    input("f32", "<f4", x.len(), bytemuck::cast_slice(&x));
    input("f16", "<f2", x.len(), bytemuck::cast_slice(&halves));

    let (mut lines, random) =
        (launches(), &mut TestRng::from_seed(RngAlgorithm::ChaCha, &[77; 32]));
    let threads = ["f32", "f64", "f16"].map(|kind| {
        let words = memory(kind, random);
        input(&format!("random-{kind}"), "<u8", words.len(), bytemuck::cast_slice(&words));
        (kind, words.len() / WORDS)
    });
    for (number, (kind, threads)) in (0..count).flat_map(|number| threads.map(|it| (number, it))) {
        let name = format!("random_{kind}_{number}");
        let heading = ".version 7.0\n.target sm_70\n.address_size 64\n.visible ";
        write(&format!("{name}.ptx"), format!("{heading}{}", Writer::kernel(&name, kind, random)));
        lines.push(format!(
            "{name} {name} --grid 1 --block {threads} y=inputs/random-{kind}.npy {SCALAR}"
        ));
    }
    write("kernels.txt", lines.join("\n") + "\n");
}

#[test]
#[ignore = "it is a step of tests/card/prepare"]
fn write() {
    write_into(&tool("KIT"), 100);
}

#[test]
#[ignore = "needs tests/tools.sh"]
fn the_script_gets_all_that_a_stand_in_can_give() {
    let host = Host::with("sm_90a");
    let kit = host.path("a kit");
    fs::create_dir(&kit).unwrap();
    write_into(&kit, 2);
    std::os::unix::fs::symlink(env!("CARGO_BIN_EXE_gpufloat"), kit.join("gpufloat")).unwrap();
    let mut script = Command::new(kit.join("run"));
    host.prepare(script.arg(host.path("the results")).env("ONLY", "cvt.r*i.s32.f16"));
    let output = script.output().unwrap();
    assert!(output.status.success(), "{output:?}");

    let read = |name: &str| fs::read_to_string(host.path("the results").join(name)).unwrap();
    for (list, count) in [("kernels.tsv", launches().len() + 6), ("against-h200.tsv", 4)] {
        assert_eq!(read(list).matches("\tsame\n").count(), count, "{}", read(list));
    }
    assert!(host.path("the results/card.zip").exists());
    let sums = read("unmodelled/atom.shared.add.f32.tsv");
    let add = gpufloat::chip("h100").unwrap().instruction("add.f32").unwrap();
    for line in sums.lines().filter(|line| !line.starts_with('#')) {
        let words =
            Vec::from_iter(line.split_whitespace().map(|it| u64::from_str_radix(it, 16).unwrap()));
        assert_eq!(add.eval_bits(&words[..2]).unwrap().results[0], words[16]);
    }
}

#[test]
#[ignore = "needs tests/tools.sh"]
fn the_forms_with_no_model_assemble() {
    let (ptxas, folder) = (tool("PTXAS"), tempfile::tempdir().unwrap());
    let script = in_repository("tests/card/unmodelled.py");
    let printed =
        Command::new("python3").arg(script).args(["--print", "90"]).output().unwrap().stdout;
    let modules: BTreeMap<String, String> = serde_json::from_slice(&printed).unwrap();
    assert!(modules.contains_key("fma.rn.oob.f16x2"));
    for (name, text) in modules {
        fs::write(folder.path().join("k.ptx"), text).unwrap();
        let output = Command::new(&ptxas)
            .current_dir(&folder)
            .args(["-arch=sm_90", "k.ptx"])
            .output()
            .unwrap();
        assert!(output.status.success(), "{name}: {output:?}");
    }
}
