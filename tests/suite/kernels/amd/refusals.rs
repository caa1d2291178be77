//! What is refused in AMD's assembly, and what is a fault as it runs.

use gpufloat::{
    Cpu,
    kernel::{Argument as A, Kernel},
    program::{Options, Source},
};

use crate::{
    command::{output, refuses},
    kernels::{launch, on_amd},
};

/// The kernel has its pointer in `s[0:1]`, and stores `v1` there at the end. Its body begins on line 5.
pub(super) fn module(chip: &str, body: &str) -> String {
    let (load, store) = if chip.len() == 6 { ("dwordx2", "dword") } else { ("b64", "b32") };
    format!(
        ".amdgcn_target \"amdgcn-amd-amdhsa--{chip}\"\nk:\ns_load_{load} s[0:1], s[0:1], 0\nv_lshlrev_b32 v9, 2, v0\n{body}
global_store_{store} v9, v1, s[0:1]\ns_endpgm
.amdhsa_kernel k\n.amdhsa_user_sgpr_kernarg_segment_ptr 1\n.end_amdhsa_kernel
.amdgpu_metadata\namdhsa.kernels:\n  - .symbol: k.kd\n    .args:
      - .offset: 0\n        .size: 8\n        .value_kind: global_buffer\n.end_amdgpu_metadata\n"
    )
}

fn outcome(chip: &str, text: &str) -> gpufloat::Result<u32> {
    let (kernel, mut y) = (
        Kernel::new(chip.parse()?, &Source::amdgcn(text, None)?, &Options::default())?,
        [0_u32; 4],
    );
    kernel.run(Cpu::detect()?, &launch(1, 4), vec![A::buffer(&mut y)]).map(|_| y[3])
}

#[test]
fn halves_bytes_and_modifiers_are_chosen_as_each_generation_does() {
    let start = "v_mov_b32 v1, 0x11223344\nv_mov_b32 v2, 0x3c004000\n";
    let with_lds = |text: String| {
        text.replace(
            ".end_amdhsa_kernel",
            ".amdhsa_group_segment_fixed_size 16\n.end_amdhsa_kernel",
        )
    };
    for (chip, line, wanted) in [
        ("gfx942", "v_add_f16 v1, v2, v2", 0x4400),
        ("gfx1100", "v_add_f16 v1, v2, v2", 0x1122_4400),
        ("gfx942", "v_fma_f16 v1, v2, v2, v2 op_sel:[1,0,0,1]", 0x4400_3344),
        ("gfx1100", "v_mul_f16 v1.h, -v2.h, v2.l", 0xc000_3344),
        (
            "gfx942",
            "v_add_f16_sdwa v1, v2, v2 dst_sel:WORD_1 dst_unused:UNUSED_PAD src0_sel:WORD_1 src1_sel:WORD_0",
            0x4200_0000,
        ),
        (
            "gfx942",
            "v_not_b32_sdwa v1, v1 dst_sel:BYTE_1 dst_unused:UNUSED_SEXT src0_sel:BYTE_2",
            0xffff_dd00,
        ),
        (
            "gfx942",
            "v_mov_b32_sdwa v1, v2 dst_sel:BYTE_0 dst_unused:UNUSED_PRESERVE src0_sel:BYTE_3",
            0x1122_333c,
        ),
        ("gfx942", "v_pk_add_f16 v1, v2, 0.5 op_sel_hi:[1,0]", 0x3e00_4100),
        ("gfx942", "v_pk_sub_u16 v1, v2, v1 op_sel:[1,0] clamp", 0x2ade_08bc),
        ("gfx942", "v_fma_mixhi_f16 v1, v2, 2.0, 0 op_sel_hi:[1,0,0]", 0x4400_3344),
        ("gfx942", "v_cvt_pk_fp8_f32 v1, 1.0, 2.0 op_sel:[0,0,1]", 0x4840_3344),
        ("gfx1201", "v_cvt_f32_fp8 v1, v2 byte_sel:1", 0x4000_0000),
        ("gfx1100", "v_dot2_f32_f16 v1, v2, v2, 1.0", 0x40c0_0000),
        ("gfx1030", "v_dot2c_f32_f16 v1, v2, v2", 0x40a0_0000),
        ("gfx1100", "v_dot2_f16_f16 v1, v2, v2, v2 op_sel:[0,0,1,1]", 0x4600_3344),
        ("gfx1201", "v_dot2_f16_f16 v1.l, v2, v2, v2.l", 0x1122_4700),
        ("gfx942", "v_cubesc_f32 v1, 1.0, 2.0, -4.0", 0xbf80_0000),
        (
            "gfx1100",
            "v_cvt_f32_u32 v3, v0\nv_add_f32 v3, 1.0, v3\nv_interp_p10_f32 v1, v3, v3, -v3 wait_exp:7",
            0x40e0_0000,
        ),
        ("gfx1100", "v_cvt_f32_u32 v3, v0\nv_interp_p2_f32 v1, v3, v3, v3", 0x4110_0000),
        (
            "gfx1201",
            "v_cvt_f32_u32 v3, v0\nv_interp_p2_f16_f32 v1, v2, v3, v3 op_sel:[1,0,0,1]",
            0x4600_3344,
        ),
        ("gfx1100", "v_dual_mov_b32 v2, v1 :: v_dual_mov_b32 v1, v2", 0x3c00_4000),
        ("gfx950", "v_bitop3_b32 v1, v1, v2, -1 bitop3:0x30", 0x0122_3344),
        ("gfx942", "v_perm_b32 v1, v2, v1, 0x0d0c0700", 0xff00_3c44),
        (
            "gfx1201",
            "s_mov_b32 s2, 3.0\ns_fmaak_f32 s2, s2, s2, 0x3f800000\nv_mov_b32 v1, s2",
            0x4120_0000,
        ),
        ("gfx942", "s_mov_b64 exec, 7\nv_mov_b32 v1, 0\ns_mov_b64 exec, 15", 0x1122_3344),
        ("gfx942", "s_movk_i32 s2, 0xfefe\nv_mov_b32 v1, s2", 0xffff_fefe),
        ("gfx942", "s_mov_b32 s2, 0\ns_addk_i32 s2, 0xfc00\nv_mov_b32 v1, s2", 0xffff_fc00),
        ("gfx942", "s_mov_b32 s2, 3\ns_mulk_i32 s2, 0xffff\nv_mov_b32 v1, s2", 0xffff_fffd),
        ("gfx942", "s_cmpk_eq_i32 s77, 0xffff\ns_cselect_b32 s2, 1, 0\nv_mov_b32 v1, s2", 1),
        ("gfx942", "s_cmpk_eq_u32 s77, 0xffff\ns_cselect_b32 s2, 1, 0\nv_mov_b32 v1, s2", 0),
        ("gfx942", "v_mov_b32 v1, v77", u32::MAX),
        ("gfx942", "v_add_co_u32_e64 v1, s[2:3], -2, v1 clamp", u32::MAX),
        ("gfx942", "v_sub_co_u32_e64 v1, s[2:3], v1, v2 clamp", 0),
        // Division by zero stays, through an operation that raises only inexact.
        (
            "gfx1201",
            "v_rcp_f32 v3, 0\nv_add_f32 v3, 0x30000001, 1.0\ns_getreg_b32 s2, hwreg(18, 0, 6)\nv_mov_b32 v1, s2",
            0x24,
        ),
        // Before gfx11, what is compared comes first.
        ("gfx942", "ds_write_b32 v9, v1\nds_cmpst_b32 v9, v1, v2\nds_read_b32 v1, v9", 0x3c00_4000),
        (
            "gfx1100",
            "ds_store_b32 v9, v1\nds_cmpstore_b32 v9, v2, v1\nds_load_b32 v1, v9",
            0x3c00_4000,
        ),
        // The upper two bits of each field are those of f16 and f64.
        ("gfx1100", "s_round_mode 4\nv_add_f16 v1, 0x0400, v2", 0x1122_4001),
        ("gfx1100", "s_denorm_mode 0\ns_denorm_mode 12\nv_mul_f16 v1, 0x0001, v2", 0x1122_0002),
        ("gfx1100", "s_denorm_mode 3\nv_mul_f16 v1, 0x0001, v2", 0x1122_0000),
    ] {
        assert_eq!(
            outcome(chip, &with_lds(module(chip, &[start, line].concat()))),
            Ok(wanted),
            "{line}: {wanted:#x}"
        );
    }
}

#[test]
fn what_only_some_generations_cannot_run_is_refused() {
    for (chip, line, cause) in [
        ("gfx900", "v_interp_p1_f32 v1, v0, attr0.x", "`v_interp_p1_f32` is not supported"),
        ("gfx950", "ds_read_b64_tr_b16 v[2:3], v9", "`ds_read_b64_tr_b16` is not supported"),
        ("gfx1100", "v_dot2_f16_f16 v1, v0, 1.0, v0", "the upper half of the constant `1.0`"),
    ] {
        let error = outcome(chip, &module(chip, line)).unwrap_err().to_string();
        assert!(error.contains(cause), "{line}: {error}");
    }
    refuses("eval 'v_interp_p10_f32 v3, v0, v1, v0' 1 2 --chip gfx1100", "", &["other lanes"]);
}

#[test]
fn a_file_as_windows_saves_it_reads_the_same() {
    let text = module("gfx942", "v_mov_b32 v1, 5 ; five\n  // nothing");
    for saved in [
        format!("\u{feff}{}", text.replace('\n', "\r\n")),
        text.replace('\n', "\r"),
        text.trim_end().into(),
    ] {
        assert_eq!(outcome("gfx942", &saved), Ok(5));
    }
}

#[test]
fn what_cannot_run_is_refused_by_its_line() {
    for (body, cause) in [
        (
            "v_smfmac_f32_16x16x32_f16 v[0:3], v[0:1], v[0:3], v4",
            "line 5: `v_smfmac_f32_16x16x32_f16` is not supported",
        ),
        ("image_load v1, v0, s[0:7] dmask:1", "line 5: `image_load` is not supported"),
        ("v_add_u32 v1, v0", "line 5: `v_add_u32` does not take these operands"),
        ("v_add_f64 v1, v0, v0", "line 5: an operand has 1 registers, and needs 2"),
        ("v_mov_b32 v256, 0", "there is no register `v256`"),
        ("v_mov_b32 v1, 0 row_shr:1 twisted", "not supported with `twisted`"),
        (
            "v_mfma_f32_16x16x4_4b_f16 v[0:15], v[0:1], v[0:1], 0 blgp:1",
            "not supported with `blgp:1`",
        ),
        ("ds_write_b32 v0, v0 gds", "not supported with `gds`"),
        ("s_getreg_b32 s2, hwreg(HW_REG_HW_ID)", "only MODE and the flags"),
        ("s_add_f32 s2, s2, s2", "has no floating point"),
        ("s_branch nowhere", "`nowhere` is no label"),
        ("s_mov_b32 s2, table@rel32@lo+4", "`table` is neither a register nor defined"),
        (".rept 4\n.endr", "expand it with `llvm-mc`"),
        (".set a, b\n.set b, a\ns_mov_b32 s2, a", "nested too deeply"),
        (
            "v_mfma_f32_16x16x16_f16 v[0:3], v[0:1], v[0:1], 0",
            "thread (0,0,1): a matrix instruction runs while some lanes are inactive",
        ),
        (
            "ds_read_b32 v1, v9",
            "line 5, block (0,0,0), thread (0,0,0): an access of 4 bytes is out of bounds",
        ),
        ("s_setpc_b64 s[0:1]", "this jump leads to no function"),
        ("loop: s_branch loop", "may be endless"),
    ] {
        let error = outcome("gfx942", &module("gfx942", body)).unwrap_err().to_string();
        assert!(error.contains(cause), "{body}: {error}");
    }
    for (chip, cause) in [
        ("gfx90a", "is for `gfx942`, and gfx90a has other instructions"),
        ("h100", "runs on AMD's chips"),
    ] {
        assert!(outcome(chip, &module("gfx942", "")).unwrap_err().to_string().contains(cause));
    }
    let bare = module("gfx942", "").split(".amdgpu_metadata").next().unwrap().to_owned();
    assert!(
        outcome("gfx942", &bare)
            .unwrap_err()
            .to_string()
            .contains("does not tell this kernel's arguments")
    );
}

#[test]
#[ignore = "needs tests/tools.sh"]
fn faults_name_the_users_own_line() {
    for kernel in on_amd("grids.cu", "stray") {
        let fault = kernel
            .run(
                Cpu::detect().unwrap(),
                &launch(2, 40),
                vec![A::buffer(&mut [0.0_f32; 80]), 1.into()],
            )
            .unwrap_err()
            .to_string();
        assert!(
            fault.contains("(grids.cu:")
                && fault.contains("block (1,0,0), thread (39,0,0): an access of 4 bytes is out"),
            "{fault}"
        );
    }
    for kernel in on_amd("grids.cu", "checked") {
        let fault = kernel
            .run(Cpu::detect().unwrap(), &launch(1, 2), vec![A::read_only(&[1, -1])])
            .unwrap_err()
            .to_string();
        assert!(fault.contains("a failed `assert`"), "{fault}");
    }
}

#[test]
#[ignore = "needs tests/tools.sh"]
fn source_with_host_code_compiles_and_errors_are_the_compilers_own() {
    let folder = tempfile::tempdir().unwrap();
    let file = |name: &str, text: &str| {
        std::fs::write(folder.path().join(name), text).unwrap();
        format!("run '{}' --grid 1 --block 1", folder.path().join(name).display())
    };
    let whole = "#include <cuda_runtime.h>\n#include <cstdio>\n#include <vector>\n__global__ void k(float* y, float a) { *y = std::sqrt(a); }
        int main() { float* y; cudaMalloc(&y, 4); k<<<1, 1>>>(y, 4); std::vector<float> host(1); printf(\"%d\", cudaGetLastError()); }";
    assert!(
        output(&format!("{} f32[1] 9 --chip mi300x", file("whole.cu", whole)), "")
            .contains("f32[1] = 3.0")
    );
    refuses(
        &format!("{} --chip mi300x", file("typo.hip", "\n__global__ void k() { expff(1); }")),
        "",
        &["clang 19.1.7", "typo.hip:2:"],
    );
    refuses(
        &format!("{} --chip h100", file("k.cl", "kernel void k() {}")),
        "",
        &["OpenCL C is compiled for AMD's chips"],
    );
    refuses(
        &format!("{} --chip mi300x", file("k.hsaco", "no object")),
        "",
        &["k.hsaco: it is no code object"],
    );
    refuses(
        &format!("{} --chip mi300x --compiler none", file("k.cu", "")),
        "",
        &["no clang with AMD's device libraries"],
    );
}
