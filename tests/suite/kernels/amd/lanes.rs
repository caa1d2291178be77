//! Each way in which a lane reads another, by AMD's manuals.

use gpufloat::{
    kernel::{Argument as A, Kernel},
    program::{Options, Source},
};

use super::refusals::module;
use crate::kernels::{launch, run};

/// What a lane keeps where nothing is written.
const KEPT: u32 = 99;
const ALL: &str = "row_mask:0xf bank_mask:0xf";

#[test]
fn each_lane_reads_the_one_that_the_manual_names() {
    type Wanted = fn(u32) -> u32;
    let dpp = |control: &str| format!("v_mov_b32_dpp v1, v0 {control}");
    let swizzle = |pattern: &str| format!("ds_swizzle_b32 v1, v0 offset:swizzle({pattern})");
    let in_even_lanes = |line: String| {
        format!(
            "s_mov_b32 exec_lo, 0x55555555\ns_mov_b32 exec_hi, 0x55555555\n{line}\ns_mov_b64 exec, -1"
        )
    };
    #[rustfmt::skip]
    let cases: [(&str, String, Wanted); 17] = [
        ("gfx942", dpp(&format!("row_ror:3 {ALL}")), |i| i / 16 * 16 + (i + 13) % 16),
        ("gfx942", dpp(&format!("row_half_mirror {ALL}")), |i| i / 8 * 8 + 7 - i % 8),
        ("gfx942", dpp(&format!("row_newbcast:5 {ALL}")), |i| i / 16 * 16 + 5),
        ("gfx942", dpp(&format!("wave_rol:1 {ALL}")), |i| (i + 1) % 64),
        ("gfx942", dpp(&format!("wave_ror:1 {ALL}")), |i| (i + 63) % 64),
        ("gfx942", dpp(&format!("wave_shl:1 {ALL}")), |i| if i == 63 { KEPT } else { i + 1 }),
        ("gfx942", dpp("row_bcast:15 row_mask:0xa bank_mask:0xf"), |i| if i / 16 % 2 == 1 { i / 16 * 16 - 1 } else { KEPT }),
        ("gfx942", dpp("row_bcast:31 row_mask:0xc bank_mask:0xf"), |i| if i >= 32 { 31 } else { KEPT }),
        ("gfx942", dpp("quad_perm:[3,2,1,0] row_mask:0xf bank_mask:0x2"), |i| if i % 16 / 4 == 1 { i ^ 3 } else { KEPT }),
        ("gfx942", in_even_lanes(dpp(&format!("quad_perm:[1,0,0,0] {ALL}"))), |i| if i % 4 == 2 { i - 2 } else { KEPT }),
        ("gfx1100", in_even_lanes(dpp(&format!("quad_perm:[1,0,0,0] {ALL} fi:1"))), |i| [i + 1, KEPT, i.wrapping_sub(2), KEPT][i as usize % 4]),
        ("gfx1100", dpp(&format!("row_xmask:5 {ALL}")), |i| i ^ 5),
        ("gfx1100", dpp("dpp8:[7,6,5,4,3,2,1,0]"), |i| i ^ 7),
        ("gfx1100", "v_permlane64_b32 v1, v0".into(), |i| (i + 32) % 64),
        ("gfx942", swizzle("BROADCAST,8,3"), |i| i / 8 * 8 + 3),
        ("gfx942", swizzle("REVERSE,4"), |i| i / 4 * 4 + 3 - i % 4),
        ("gfx942", swizzle("BITMASK_PERM,\"p01ip\""), |i| i & 0b11_0011 ^ 0b10 | 0b100),
    ];
    for (chip, lines, wanted) in cases {
        let text = module(chip, &format!("v_mov_b32 v1, {KEPT}\n{lines}"));
        let wave64 = ".amdhsa_wavefront_size32 0\n.end_amdhsa_kernel";
        let text = if chip == "gfx942" { text } else { text.replace(".end_amdhsa_kernel", wave64) };
        let source = Source::amdgcn(&text, None).unwrap();
        let kernel = Kernel::new(chip.parse().unwrap(), &source, &Options::default()).unwrap();
        let mut y = [0_u32; 64];
        run(&kernel, &launch(1, 64), vec![A::buffer(&mut y)]);
        assert_eq!(y, std::array::from_fn(|lane| wanted(lane as u32)), "{lines}");
    }
}
