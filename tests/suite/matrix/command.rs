//! Matrix instructions and products, on the command line.

use std::{fs, path::Path};

use serde_json::json;

use crate::{
    command::{differences, json, output, refuses, run},
    common::{decompress, in_repository},
};

#[test]
fn operands_come_one_by_one_by_name_as_lists_or_as_registers() {
    for operands in
        ["3 8 8 4 -1", "3:8 8:4 -1", "c=-1 a=3:8 b=8 b1=4", "0x48004200 0x44004800 0xbf800000"]
    {
        assert_eq!(
            json(&format!("eval v_dot2_f32_f16 {operands} --chip gfx1100"))[0]["bits"],
            "0x425c0001",
            "{operands}"
        );
    }
    assert_eq!(
        json("eval wgmma.mma_async.sync.aligned.m64n256k16.f32.bf16.bf16 a=2 b=1:2:3")[0]["value"],
        "12.0"
    );
    assert_eq!(
        output(
            "batch v_dot4_f32_fp8_bf8 --chip gfx1201",
            "79 0d 21 73 fe 83 4e 03 b51466a6\n73210d79 034e83fe b51466a6\n"
        ),
        "ffc00a3d\nffc00a3d\n"
    );
    refuses("eval v_dot2_f32_f16 1 2 3 4", "", &["neither all 5"]);
    refuses("eval v_dot2_f32_f16 a=1:2:3", "", &["operand a", "room for 2"]);
    refuses(
        "eval mma.m16n8k16.f32.bf16",
        "",
        &["33 operands (16 bf16 of a, 16 bf16 of b, 1 f32 of c)"],
    );
    refuses("eval wgmma.m64n8k16.f32.bf16 1 1 --chip a100", "", &["sm_80 lacks", "sm_90a"]);
    refuses("eval 'v_dot2_f32_f16(a,b,c,d,e)' 1 1 1 1 1 --chip gfx1100", "", &["runs only alone"]);
}

#[test]
fn an_explanation_shows_what_each_term_lost() {
    let answer = &json("explain mma.m16n8k8.f32.bf16 a=1:1.5 b=1:2^-24 c=0.5 --chip a100")[0];
    let terms = answer["steps"][0]["terms"].as_array().unwrap();
    let rows: Vec<_> =
        terms.iter().map(|term| json!([term["name"], term["grid"], term["lost"]])).collect();
    assert_eq!(
        json!(rows),
        json!([["c", -24, "0.0"], ["a0*b0", -24, "0.0"], ["a1*b1", -24, "~2.9802322387695e-8"]])
    );
    assert_eq!([&answer["value"], &answer["exact"]["ulps"]], [&json!("1.5"), &json!(-0.75)]);
}

#[test]
fn diff_finds_a_small_case_between_two_units() {
    let report = differences("diff mma.m16n8k32.f32.e4m3 wgmma.m64n8k32.f32.e4m3 --samples 2000");
    let operands = report["causes"][0]["witness"]["operands"].as_array().unwrap();
    assert!(
        operands.iter().filter(|operand| operand["value"] != "0.0").count() <= 5,
        "{operands:?}"
    );
    assert_eq!(
        json("diff mma.m16n8k16.f32.f16 wgmma.m64n8k16.f32.f16 --samples 2000")["differences"],
        0
    );
}

#[test]
fn replay_finds_a_changed_tile_and_refuses_a_short_one() {
    let (folder, name) =
        (tempfile::tempdir().unwrap(), "wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16.tsv");
    let text = decompress(&in_repository(&format!("tests/captures/sm90/mma/{name}.xz")));
    let (question, cut) =
        (format!("validate --chip h100 --replay '{}'", folder.path().display()), text.len() - 9);
    fs::write(folder.path().join(name), format!("{}12345678\n", &text[..cut])).unwrap();
    let (status, report, _) = run(&question, b"");
    assert!(status == 1 && report.contains("card 0x12345678"), "{report}");
    let command = report.lines().next().unwrap().split_once(": gpufloat ").unwrap().1;
    assert_eq!(json(command)[0]["bits"], format!("0x{}", text[cut..].trim()));
    for cut in [cut, cut + 4] {
        fs::write(folder.path().join(name), &text[..cut]).unwrap();
        refuses(&question, "", &[name, "line 64"]);
    }
}

pub fn save(path: &Path, descr: &str, order: &str, shape: &str, data: &[u8]) {
    let header =
        format!("{{'descr': '{descr}', 'fortran_order': {order}, 'shape': ({shape}), }}\n");
    fs::write(
        path,
        [b"\x93NUMPY\x01\x00", &(header.len() as u16).to_le_bytes()[..], header.as_bytes(), data]
            .concat(),
    )
    .unwrap();
}

#[test]
fn matmul_reads_and_writes_what_numpy_does() {
    let folder = tempfile::tempdir().unwrap();
    let [a, b, d] = ["a.npy", "b.npy", "d.npy"].map(|name| folder.path().join(name));
    let question = format!("matmul '{}' '{}'", a.display(), b.display());
    let floats = |bytes: fn(f32) -> [u8; 4]| [1.0, 2.0, 3.0, 4.0, 5.0, 6.0].map(bytes).concat();
    let printed = |options: &str| {
        let (status, values, errors) = run(&format!("{question} {options}"), b"");
        assert_eq!(status, 0, "{errors}");
        values
    };
    save(&a, "<f4", "False", "2, 3", &floats(f32::to_le_bytes));
    save(&b, ">f4", "True", "3, 2", &floats(f32::to_be_bytes));
    assert_eq!(printed("--chip h100"), "14.0 32.0\n32.0 77.0\n");
    assert_eq!(
        printed("--chip h100 --format e5m2 --round-inputs down --output-format e4m3"),
        "14.0 32.0\n32.0 80.0\n"
    );
    printed(&format!("--preset torch-tf32 -o '{}'", d.display()));
    let written = fs::read(&d).unwrap();
    assert!(written.starts_with(
        b"\x93NUMPY\x01\x00\x76\x00{'descr': '<f4', 'fortran_order': False, 'shape': (2, 2), }"
    ));
    assert_eq!(written[128..], [14f32, 32.0, 32.0, 77.0].map(f32::to_le_bytes).concat());
    assert_eq!(printed(&format!("'{}' --chip mi300x", d.display())), "28.0 64.0\n64.0 154.0\n");

    refuses(&format!("{question} --chip h100 --transpose-b"), "", &["a is 2 x 3 and b is 2 x 3"]);
    refuses(&format!("{question} --preset torch-bf16"), "", &["takes bf16, not f32"]);
    for (descr, shape, length, cause) in [
        ("<f4", "3, 2", 23, "after 23 of 24 bytes"),
        ("<f4", "6,", 24, "(6,)"),
        ("<f4", "99999999, 99999999", 24, "2^28"),
        ("<c8", "3, 2", 48, "`<c8`"),
        ("|O", "3, 2", 48, "`|O`"),
        ("<V2", "3, 2", 12, "give --stored"),
    ] {
        save(&b, descr, "False", shape, &vec![0; length]);
        refuses(&format!("{question} --chip h100"), "", &["b.npy", cause]);
    }
    refuses(&format!("{question} --preset torch-tf32"), "", &["b.npy", "2 bytes are not tf32"]);
    save(&a, "<V2", "False", "1, 1", &[0x20, 0x41]);
    save(&b, "<V2", "False", "1, 1", &[0x40, 0x40]);
    assert_eq!(printed("--preset torch-f16 --stored bf16 --round-inputs up"), "30.0\n");
    refuses(&format!("{question} --preset torch-f16 --stored bf16"), "", &["takes f16, not bf16"]);
    assert!(run(&format!("{question} --preset torch-f16"), b"").2.contains("is read as f16"));
    save(&b, "<V2", "False", "1L, 1L", &[0x40, 0x40]);
    assert_eq!(printed("--preset torch-bf16"), "30.0\n");
    let stand_in = run(&format!("{question} --chip mi355x --stored bf16"), b"").2;
    assert!(stand_in.contains("warning: the real bits of `v_mfma"), "{stand_in}");
    for (start, cause) in [(b"PK\x03\x04", ".npz"), (b"\x1f\x8b\x08\x00", "gzip")] {
        fs::write(&b, start.repeat(9)).unwrap();
        refuses(&format!("{question} --chip h100"), "", &["b.npy", cause]);
    }
    fs::write(&b, "1,2\n3,4\n5,6\n").unwrap();
    refuses(&format!("{question} --chip h100"), "", &["b.npy", "no .npy file"]);
}
