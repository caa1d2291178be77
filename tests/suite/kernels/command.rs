//! `gpufloat run`, as a script meets it.

use std::{fs, path::Path};

use gpufloat::files::Array;

use super::{HEADING, cuda::BUILDS};
use crate::command::{json, output, refuses};

fn save(path: &Path, descr: &str, shape: &str, bytes: &[u8]) {
    let header = format!("{{'descr': {descr}, 'fortran_order': False, 'shape': {shape}, }}\n");
    fs::write(
        path,
        [b"\x93NUMPY\x01\x00", &[header.len() as u8, 0][..], header.as_bytes(), bytes].concat(),
    )
    .unwrap();
}

fn floats(path: &Path) -> Vec<f32> {
    bytemuck::cast_slice(Array::read(path).unwrap().bytes_mut()).into()
}

#[test]
fn written_buffers_are_saved_and_inputs_never_change() {
    let folder = tempfile::tempdir().unwrap();
    let (here, at) = (folder.path().display(), |name: &str| folder.path().join(name));
    save(&at("x.npy"), "'>f4'", "(2, 2)", &[1.0_f32, 2.0, 3.0, 4.0].map(f32::to_be_bytes).concat());
    let (before, kernel) =
        (fs::read(at("x.npy")).unwrap(), "run tests/kernels/saxpy.ptx --grid 2 --block 2");
    let question = format!("{kernel} 4 -0.5 '{here}/x.npy' 'y={here}/x.npy'");

    let report = &json(&format!("{question} --chip h100 --out '{here}/new/results'"))[0];
    assert_eq!(
        [&report["arguments"][1]["value"], &report["written"][0]["name"]],
        ["-0.5 (f32)", "y"]
    );
    assert_eq!(
        (floats(&at("new/results/y.npy")), at("new/results").read_dir().unwrap().count()),
        (vec![0.5, 1.0, 1.5, 2.0], 1)
    );
    assert!(
        String::from_utf8_lossy(&fs::read(at("new/results/y.npy")).unwrap())
            .contains("'<f4', 'fortran_order': False, 'shape': (2, 2)")
    );
    output(&format!("{question} --chip a100,h100 --out '{here}/both'"), "");
    assert_eq!(floats(&at("both/sm_80/y.npy")), floats(&at("both/sm_90a/y.npy")));
    assert!(
        output(&format!("{kernel} 4 2 '{here}/x.npy' f32[4] --chip h100"), "")
            .contains("p3: f32[4] = 2.0 4.0 6.0 8.0\n")
    );

    for (rest, cause) in [
        (
            "4 1 'HERE/x.npy' f32[3] --out 'HERE/none'",
            "thread (1,0,0): an access of 4 bytes is out of bounds",
        ),
        ("4 1 f32[4] 'x=HERE/x.npy' --out 'HERE'", "is an input"),
        ("4 1 f32[4]", "null pointer"),
        ("4", "takes 4 arguments (n: u32, a: f32, x: u64, y: u64), not 1"),
        ("4.5 1 f32[4] f32[4]", "p0: `4.5` is not a value of u32"),
        ("4 f16:1 f32[4] f32[4]", "takes f32 here, not f16"),
        ("4 f32[1] f32[4] f32[4]", "not an array of 4 bytes"),
        ("4 1 a=f32[4] a=f32[4]", "two arguments are called `a`"),
        ("4 1 f32[4,x] f32[4]", "a shape is"),
        ("4 1 f32[99999999,99999999] f32[4]", "at most"),
        ("4 1 missing.npy f32[4]", "missing.npy"),
        ("4 1 f32[4] f32[4] --set gain=2", "unknown variable `gain`"),
    ] {
        refuses(
            &format!("{kernel} --chip h100 {}", rest.replace("HERE", &here.to_string())),
            "",
            &[cause],
        );
    }
    assert!(!at("none").exists() && fs::read(at("x.npy")).unwrap() == before);
    refuses(&format!("{question} --chip mi300x"), "", &["NVIDIA"]);
    refuses("run add.f32 --chip h100 --grid 1 --block 1", "", &["no kernel"]);
}

#[test]
fn a_size_alone_leaves_the_type_to_the_number() {
    let file = tempfile::Builder::new().suffix(".ptx").tempfile().unwrap();
    fs::write(&file, format!("{HEADING}.entry k(.param .b32 a, .param .b32 b, .param .b32 c, .param .align 2 .b8 d[2], .param .b64 e) {{ ret; }}")).unwrap();
    let report = json(&format!(
        "run '{}' --chip h100 --grid 1 --block 1 2 2.0 -2 bf16:0.5",
        file.path().display()
    ));
    let read = Vec::from_iter(
        report[0]["arguments"].as_array().unwrap().iter().map(|one| one["value"].as_str().unwrap()),
    );
    assert_eq!(read, ["2 (u32)", "2.0 (f32)", "-2 (s32)", "0.5 (bf16)", "null"]);
}

#[test]
#[ignore = "needs tests/tools.sh"]
fn a_structure_and_a_variable_come_from_files() {
    let ((_, ptx), folder) = (BUILDS.last().unwrap(), tempfile::tempdir().unwrap());
    let (here, at) = (folder.path().display(), |name: &str| folder.path().join(name));
    fs::write(at("grids.ptx"), ptx).unwrap();
    let fields = "[('scale', '<f8'), ('offset', '<f4'), ('repeats', '<i2'), ('', '|V2')]";
    save(
        &at("map.npy"),
        fields,
        "()",
        &[&2.0_f64.to_le_bytes()[..], &0.5_f32.to_le_bytes(), &[1, 0, 0, 0]].concat(),
    );
    save(&at("c.npy"), "'<f4'", "(3,)", bytemuck::cast_slice(&[10.0_f32, 0.0, 0.0]));
    let question = format!(
        "run '{here}/grids.ptx:spaces' --chip h100 --grid 1 --block 32 f32[32] y=f32[32] '{here}/map.npy'"
    );
    output(&format!("{question} --set 'coefficients={here}/c.npy' --out '{here}'"), "");
    assert_eq!(floats(&at("y.npy"))[3], 20.5);
}

#[test]
fn neighbours_in_tf32_are_one_ulp_apart() {
    let folder = tempfile::tempdir().unwrap();
    let [first, second] = ["0x3f800000", "0x3f802000"].map(|bits| {
        let path = folder.path().join(format!("{bits}.ptx"));
        std::fs::write(&path, super::faults::around(&format!("st.global.u32 [at], {bits};")))
            .unwrap();
        format!("'{}'", path.display())
    });
    let question =
        format!("run {first} --against {second} --chip a100 --grid 1 --block 1 'y=tf32[1]'");
    let (status, text, _) = crate::command::run(&question, b"");
    assert!(status == 1 && text.contains("by 1 ulp"), "{text}");
}
