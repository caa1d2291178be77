//! A few of the results and digests that rocjitsu and GoC captured on gfx1100 and gfx1201. See `NOTICE`.

use std::array;

use gpufloat::{Float, Instruction, Type};

use super::{resolve_in, words};
use crate::common::{cpus, resolve};

const SHOWN: [(&str, &str); 2] = [
    ("gfx1100", "v_wmma_f16_16x16x16_f16 v_wmma_f16_16x16x16_f16.wave64 v_wmma_bf16_16x16x16_bf16"),
    (
        "gfx1201",
        "v_wmma_f16_16x16x16_f16 v_wmma_f16_16x16x16_f16.wave64 v_wmma_bf16_16x16x16_bf16 \
        v_wmma_bf16_16x16x16_bf16.wave64 v_swmmac_f32_16x16x32_f16.wave64 \
        v_cubeid_f32 v_cubesc_f32 v_cubetc_f32 v_cubema_f32 v_interp_p10_f32 v_interp_p2_f32 \
        v_interp_p10_f16_f32 v_interp_p2_f16_f32 v_interp_p10_rtz_f16_f32 v_interp_p2_rtz_f16_f32",
    ),
];

/// The chips and instructions that these tests show to be `sampled`.
pub fn shown() -> impl Iterator<Item = (&'static str, &'static str)> {
    SHOWN.into_iter().flat_map(|(chip, names)| names.split(' ').map(move |name| (chip, name)))
}

/// The result of each case, which every vector level must give.
fn results(instruction: &Instruction, cases: &[Vec<u64>]) -> Vec<u64> {
    let column = |place: usize| Vec::from_iter(cases.iter().map(|case| case[place]));
    let columns = Vec::from_iter((0..cases[0].len()).map(column));
    let mut all = Vec::from_iter(cpus().map(|cpu| cpu.map_bits(instruction, &columns).unwrap()));
    all.dedup();
    assert_eq!(all.len(), 1, "{instruction}");
    all.remove(0).remove(0)
}

/// GoC's digest: FNV-1a over the bytes of 32-bit words.
fn digest(words: impl IntoIterator<Item = u64>) -> u64 {
    let bytes = words.into_iter().flat_map(|word| (word as u32).to_le_bytes());
    bytes.fold(14695981039346656037, |hash, byte| {
        (hash ^ u64::from(byte)).wrapping_mul(1099511628211)
    })
}

#[test]
fn the_cube_instructions_match_gocs_digests() {
    let values = words(
        "0 80000000 1 80000001 7fffff 800000 3f800000 bf800000 40000000 c0000000 7effffff 7f7fffff \
        7f800000 ff800000 7f812345 ffc54321",
    );
    let cases = Vec::from_iter((0..4096).map(|i| [8, 4, 0].map(|by| values[i >> by & 15]).into()));
    let modifiers = ["", "abs:[1,1,0] neg:[1,0,1]", "mul:2", "div:2", "clamp mul:4"];
    for (name, digests) in [
        (
            "id",
            "1cfc5af80e29e1e5 32679342c0c6cc55 ee25fc41d78d0365 a806ae23a92543d5 fc956157c08121b5",
        ),
        (
            "sc",
            "46fa971691d3a342 1ab88bf95d3d3bc2 3e0018c399083254 f8ef0e64c92a9b35 2e1dd020b9a09d2b",
        ),
        (
            "tc",
            "be753f8a3000a27c d232890bb808b77c eacf6be547b4e9aa 7f684723f2d3fb95 89b80be39ce5f1b2",
        ),
        (
            "ma",
            "6edd44698911966f 47bf1a20540b79ef 036c09106ddc3812 353396f849d0c7ff 7bbbbbffad94a7bf",
        ),
    ] {
        for (modifiers, wanted) in modifiers.iter().zip(words(digests)) {
            let instruction = resolve("gfx1201", &format!("v_cube{name}_f32 {modifiers}"));
            assert_eq!(digest(results(&instruction, &cases)), wanted, "{instruction}");
        }
    }
}

/// What interpolation gives in so many lanes, where `register` has a source's word in a lane.
fn interpolated(
    instruction: &Instruction,
    lanes: u32,
    register: fn(usize, u32) -> u32,
) -> Vec<u64> {
    let case = |lane: u32| {
        let quad = lane / 4 * 4;
        let is_second = instruction.name().contains("p2");
        let holders = if is_second { [quad + 2, lane, lane] } else { [quad + 1, lane, quad] };
        let low_bits = |(i, kind): (usize, &Type)| {
            u64::from(register(i, holders[i]) & u32::MAX >> (32 - kind.bits()))
        };
        instruction.operands().iter().enumerate().map(low_bits).collect()
    };
    results(instruction, &Vec::from_iter((0..lanes).map(case)))
}

#[test]
fn interpolation_in_f32_matches_gocs_digests() {
    let register = |source: usize, lane: u32| {
        let (step, start, unit) = [(13, 7, 0.125), (29, 3, 0.0625), (37, 17, 0.03125)][source];
        f32::to_bits((((lane * step + start) % 64) as f32 - 32.0) * unit)
    };
    for (name, wanted) in [
        ("v_interp_p10_f32", 0x77e199946a3b5789),
        ("v_interp_p10_f32 neg:[0,0,1] clamp", 0xf452bead8ee9a7fa),
        ("v_interp_p2_f32", 0xd4f4f5f12e02c794),
    ] {
        assert_eq!(digest(interpolated(&resolve("gfx1201", name), 32, register)), wanted, "{name}");
    }
}

#[test]
fn interpolation_in_f16_matches_gocs_digests() {
    let register = |source: usize, lane: u32| {
        let (step, mask) =
            [(0x7395a831, 0xa7925163), (0x83a1459d, 0x5389d241), (0x38459317, 0x187abd31)][source];
        lane.wrapping_mul(step) ^ mask
    };
    for (name, mode, wanted) in [
        ("v_interp_p10_f16_f32", "compute", 0xf466f8872c898b5d),
        ("v_interp_p10_f16_f32 neg:[1,0,0]", "compute", 0x31ac2fc96ba24fec),
        ("v_interp_p2_f16_f32", "compute", 0x5e38e3ec01fa6218),
        ("v_interp_p2_f16_f32", "fp16_ovfl=1", 0x5c2f0158e0fea67a),
        ("v_interp_p10_rtz_f16_f32", "compute", 0x5511c9c0062592fb),
        ("v_interp_p2_rtz_f16_f32", "compute", 0x3d3821c672eed0f3),
        ("v_interp_p2_rtz_f16_f32 neg:[0,0,1] clamp", "compute", 0x1335c7a99a26f919),
    ] {
        let instruction = resolve_in("gfx1201", mode, name);
        let format = instruction.results()[0].format().unwrap();
        // The capture has one NaN for all, and above an f16 what the register held before.
        let (nan, above) =
            if format.bits() == 16 { (0x7e00, 0xcafe_0000) } else { (0x7fc0_0000, 0) };
        let word = |bits| {
            above | if Float::from_bits(format, bits).unwrap().is_nan() { nan } else { bits }
        };
        let ours = interpolated(&instruction, 1024, register).into_iter().map(word);
        assert_eq!(digest(ours), wanted, "{name} under {mode}");
    }
}

#[test]
fn wmma_with_16_bit_sums_matches_rocjitsus_captures() {
    // A row of A; then columns of B, each with c and the results of the three units below.
    let of_f16 = [
        "b873 1d4c 9275 2a00 05ad ab14 ab60 ae25 9206 2972 04af 885c 8671 99ed 0ee1 9b0a",
        "02f7 9e46 9510 1b8d 039c 025c befa a343 8181 9eaa 8a4f 80cd 821e 21fc 961a 0ecf 0279 2e81 2e82 2e81",
        "01e4 25e9 8e48 0fe4 86ec 8bcc 038a 0329 026b 0208 010d 00ae 037d 810a 85dd 81f3 80da 07de 07df 07df",
        "83e8 1aa1 0334 0258 2e4c 0187 0376 919a 80d3 98cc 191d b26f 0055 8afe 0711 8240 83e6 80aa 80a8 80a8",
    ];
    let of_bf16 = [
        "3f01 c192 c14f bfd5 3d81 3e6c bf32 bd46 3df0 4202 c15e 41db bdfe 3dc2 3cc0 c0a4",
        "bd1e 3cee c0fe bcda c130 3cf5 4167 c2b0 c0c5 c23d 3ec7 3cec 3caf 3f67 be9c c0b5 3c66 c4af c4af c4b0",
        "bfc5 41fc c188 3e1f c19e 3d60 3d89 c0f0 c2f3 c151 40e7 3cda 3f40 c1e2 4220 402a 3f6f c460 c462 c462",
        "c059 c119 41fe 3e19 4009 4242 41d4 3efa 3e67 4166 3e5d c193 bdb0 c053 3ca3 c0af 3e62 c37d c37c c37e",
    ];
    let units = [("gfx1100", 32), ("gfx1201", 32), ("gfx1201", 64)];
    for (format, lines) in [("f16", of_f16), ("bf16", of_bf16)] {
        let [a, columns @ ..] = lines.map(words);
        let cases = columns.each_ref().map(|column| [&a, &column[..17]].concat());
        for ((chip, wave), place) in units.into_iter().zip(17..) {
            let name = format!("v_wmma_{format}_16x16x16_{format}.wave{wave}");
            let wanted = columns.each_ref().map(|column| column[place]);
            assert_eq!(results(&resolve(chip, &name), &cases), wanted, "{name} on {chip}");
        }
    }
}

#[test]
fn under_fp16_ovfl_each_step_of_wmma_saturates() {
    // The first step has two products of 2a, and the second takes the largest f16 away from that.
    for (a, away, on_gfx1100, on_gfx1201) in [
        (0x7bff, 0, 0x7bff, 0x7bff),
        (0x7bff, 0xfbff, 0x9800, 0),
        (0xfbff, 0x7bff, 0x1c00, 0),
        (0x7c00, 0xfbff, 0x7c00, 0x7c00),
    ] {
        for (chip, second, wanted) in [("gfx1100", 2, on_gfx1100), ("gfx1201", 4, on_gfx1201)] {
            let mut case = vec![0; 33];
            (case[0], case[1], case[16], case[17]) = (a, a, 0x4000, 0x4000);
            (case[second], case[16 + second]) = (away, if away == 0 { 0 } else { 0x3c00 });
            for (mode, wanted) in [("fp16_ovfl=1", wanted), ("compute", a & 0x8000 | 0x7c00)] {
                let instruction = resolve_in(chip, mode, "v_wmma_f16_16x16x16_f16.wave64");
                assert_eq!(results(&instruction, &[case.clone()]), [wanted], "{chip} {mode} {a:x}");
            }
        }
    }
}

/// The seeded wave of 64 that rocjitsu captured from: A from register 0, B from 8, C from 16, and
/// the indices of a sparse A in 32.
struct Wave([[u32; 64]; 33]);

impl Wave {
    fn new() -> Self {
        let sums = words("0 1 80000000 3f800001 bf800001 43800001 c3800001 80000001");
        let mut x = 0x1205_6f10_u32;
        let mut word = |register| {
            x ^= x << 13;
            x ^= x >> 17;
            x ^= x << 5;
            let finite = |half: u32| half & 0x8000 | ((half & 0x7fff) % 0x7c00);
            let indices =
                |i: u32| [4, 8, 12, 9, 13, 14][(x >> (4 * i) & 15) as usize % 6] << (4 * i);
            match register {
                ..16 => finite(x) | finite(x >> 16) << 16,
                32 => (0..8).map(indices).sum(),
                _ => sums[(x >> 24 & 7) as usize] as u32,
            }
        };
        Self(array::from_fn(|register| array::from_fn(|_| word(register))))
    }

    /// The f16 at this place of a lane, counted from register `first`.
    fn half(&self, first: usize, lane: usize, place: usize) -> u64 {
        (self.0[first + place / 2][lane] >> (place % 2 * 16) & 0xffff).into()
    }
}

#[test]
fn seeded_waves_of_64_match_rocjitsus_captures() {
    // Each result is given by its register and its lane.
    let wave = Wave::new();
    let dense =
        [(0, 9), (0, 26), (1, 0), (1, 51), (2, 35), (3, 29), (3, 45)].map(|(register, lane)| {
            let a = (0..16).map(|k| wave.half(0, 4 * register + lane / 16, k));
            let b = (0..16).map(|k| wave.half(8, lane % 16, k));
            a.chain(b).chain([wave.half(16 + register, lane, 1)]).collect()
        });
    assert_eq!(
        results(&resolve("gfx1100", "v_wmma_f16_16x16x16_f16.wave64"), &dense),
        words("68bd 76ae f399 e1f3 dcf5 d423 6e3f")
    );

    let places = (0..16).map(|lane| (0, lane)).chain([(0, 63), (1, 31), (2, 32), (3, 63)]);
    let sparse = Vec::from_iter(places.map(|(register, lane)| {
        let row = lane / 16 % 2 * 8 + lane / 32 * 4 + register;
        let a = (0..16).map(|k| wave.half(0, k / 4 * 16 + row, k % 4));
        let b = (0..16).map(|k| {
            let index = wave.0[32][k / 4 * 16 + row] >> (k % 4 * 2) & 3;
            wave.half(8, k / 4 * 16 + lane % 16, k % 4 / 2 * 4 + index as usize)
        });
        a.chain(b).chain([wave.0[29 + register][lane].into()]).collect()
    }));
    assert_eq!(
        results(&resolve("gfx1201", "v_swmmac_f32_16x16x32_f16.wave64"), &sparse),
        words(
            "4babaedf c99a6a3e ca32be36 cc681f72 c9704ca9 4622cf1e 45a8bfee 4c8540d1 475f8357 c934f0d1 \
            48aef528 c8242b91 ccc20108 c4130fed 3fcd1b4e 488e1ce6 464eefd2 ce5ab34a cb4183e8 d8948ed9"
        )
    );
}
