//! `Matmul`, against loops over single instructions.

use gpufloat::{
    Chip, Cpu, Format, Instruction, Matmul, Matrix, Rounding, Type,
    half::{bf16, f16},
    program::{Options, Program},
    query::{self, VectorOptions},
};

use super::instructions;
use crate::common::{cpus, resolve};

/// One instruction of each kind of unit, on each chip.
fn assortment() -> impl Iterator<Item = (Chip, Instruction)> {
    let of_chip = |chip: Chip| {
        let mut seen = std::collections::HashSet::new();
        let is_new = move |instruction: &Instruction| {
            let (shape, name) = (instruction.dot_shape().unwrap(), instruction.name());
            seen.insert((
                shape.length,
                shape.a,
                shape.sum,
                shape.scales,
                name[..3].to_owned(),
                name.ends_with("64"),
            ))
        };
        // AMD's sparse instructions use the units of the dense ones.
        let dense = instructions(chip).filter(|instruction| !instruction.name().contains("mac_"));
        dense.filter(is_new).map(move |instruction| (chip, instruction))
    };
    ["v100", "ada", "h100", "b200", "sm_120a", "gfx908", "gfx90a", "gfx942", "gfx1100", "gfx1201"]
        .into_iter()
        .flat_map(move |name| of_chip(name.parse().unwrap()))
}

/// Lines of operands with the definition's result. Few of them hold a NaN.
fn cases(chip: Chip, instruction: &Instruction) -> Vec<Vec<u64>> {
    let program =
        Program::new(chip, &instruction.name().parse().unwrap(), &Options::default()).unwrap();
    let text = query::vectors(&program, VectorOptions::default()).unwrap();
    text.lines()
        .skip(2)
        .map(|line| line.split(' ').map(|word| u64::from_str_radix(word, 16).unwrap()).collect())
        .collect()
}

#[test]
fn slices_are_the_same_at_every_level() {
    for (chip, instruction) in assortment() {
        let cases = cases(chip, &instruction);
        let mut columns: Vec<Vec<_>> =
            (0..cases[0].len()).map(|i| cases.iter().map(|case| case[i]).collect()).collect();
        let defined = columns.pop().unwrap();
        for cpu in cpus().skip(1) {
            let ours = cpu.map_bits(&instruction, &columns).unwrap().remove(0);
            let wrong = (0..ours.len())
                .find(|i| ours[*i] != defined[*i])
                .map(|i| format!("{:x?} gave {:x}", cases[i], ours[i]));
            assert_eq!(wrong, None, "{instruction} on {chip} at {}", cpu.simd());
        }
    }
}

#[test]
fn a_product_is_one_instruction_after_another_on_any_shape() {
    for ((chip, instruction), turn) in assortment().zip(0..) {
        let (shape, cases) = (instruction.dot_shape().unwrap(), cases(chip, &instruction));
        let (length, block) = (shape.length, shape.scales.map_or(shape.length, |(_, block)| block));
        let blocks = shape.scales.map_or(0, |_| length / block);
        let (rows, depth, columns) =
            [(3, 2 * length + 1, 35), (34, 2 * length, 1), (2, 1, 2), (1, 300, 3)][turn % 4];
        // Each line along K comes from neighbouring cases.
        let lines = |count: usize, depth: usize, first: usize, run: usize| -> Vec<u64> {
            (0..count * depth)
                .map(|i| {
                    cases[(i / depth * 7 + i % depth / run.max(1)) % cases.len()]
                        [first + i % depth % run.max(1)]
                })
                .collect()
        };
        let (a, b, c) = (
            lines(rows, depth, 0, length),
            lines(columns, depth, length, length),
            lines(rows * columns, 1, 2 * length, 1),
        );
        let per_line = if blocks > 0 { depth.div_ceil(block) } else { 0 };
        let (sa, sb) = (
            lines(rows, per_line, 2 * length + 1, blocks),
            lines(columns, per_line, 2 * length + 1 + blocks, blocks),
        );

        let element = |i: usize| {
            (0..depth.div_ceil(length)).fold(c[i], |c, n| {
                let take = |all: &[u64], line: usize, per_line: usize, count: usize, padding| {
                    Vec::from_iter((n * count..(n + 1) * count).map(|k| {
                        all[line * per_line..][..per_line].get(k).copied().unwrap_or(padding)
                    }))
                };
                let (row, column, one) = (
                    i / columns,
                    i % columns,
                    shape.scales.map_or(0, |(format, _)| Type::Float(format).parse("1").unwrap()),
                );
                let operands = [
                    take(&a, row, depth, length, 0),
                    take(&b, column, depth, length, 0),
                    vec![c],
                    take(&sa, row, per_line, blocks, one),
                    take(&sb, column, per_line, blocks, one),
                ];
                instruction.eval_bits(&operands.concat()).unwrap().results[0]
            })
        };
        let expected: Vec<_> = (0..rows * columns).map(element).collect();
        let [a, b] = [(&a, &sa, rows), (&b, &sb, columns)].map(|(bits, scales, count)| {
            let plain = Matrix::new(bits, count, depth).unwrap();
            if blocks > 0 {
                plain.with_scales(Matrix::new(scales, count, per_line).unwrap())
            } else {
                plain
            }
        });
        for cpu in cpus() {
            let (mut ours, c) =
                (vec![0u64; rows * columns], Matrix::new(&c, rows, columns).unwrap());
            Matmul::new(&instruction)
                .unwrap()
                .run(cpu, &a, &b.transposed(), Some(&c), &mut ours)
                .unwrap();
            assert_eq!(ours, expected, "{instruction} on {chip} at {}", cpu.simd());
        }
    }
}

#[test]
fn a_plain_product_is_one_fma_after_another() {
    for (chip, name) in [
        ("h100", "fma.rn.f32"),
        ("h100", "fma.rz.f32"),
        ("h100", "fma.rn.ftz.f32"),
        ("h100", "fma.rn.f64"),
        ("mi300x", "v_fma_f32"),
        ("mi300x", "v_fma_f64"),
    ] {
        let fma = resolve(chip, name);
        let (kind, matmul) = (fma.results()[0], Matmul::new(&fma).unwrap());
        let tiny = if kind.bits() == 32 { "e-21" } else { "e-160" };
        let shapes = [[3, 200, 70], [70, 5, 2], [2, 3, 2]];
        for ([rows, depth, columns], size) in shapes.into_iter().zip(["", tiny, ""]) {
            let numbers = |count: usize, step: usize| {
                let text = |i: usize| format!("{}.3{size}", (i * step % 19) as i32 - 9);
                Vec::from_iter((0..count).map(|i| kind.parse(&text(i)).unwrap()))
            };
            let (mut a, b) = (numbers(rows * depth, 7), numbers(depth * columns, 11));
            if depth == 3 {
                a[1] = kind.parse("nan").unwrap() | 5;
            }
            let expected = Vec::from_iter((0..rows * columns).map(|i| {
                (0..depth).fold(0, |sum, k| {
                    let factors = [a[i / columns * depth + k], b[k * columns + i % columns], sum];
                    fma.eval_bits(&factors).unwrap().results[0]
                })
            }));
            let a = Matrix::new(&a, rows, depth).unwrap();
            let b = Matrix::new(&b, depth, columns).unwrap();
            for cpu in cpus() {
                let mut ours = vec![0u64; rows * columns];
                matmul.run(cpu, &a, &b, None, &mut ours).unwrap();
                assert_eq!(ours, expected, "{name} at {}", cpu.simd());
            }
        }
    }
    for (chip, name) in
        [("h100", "fma.rn.sat.f32"), ("h100", "fma.rn.f16"), ("mi300x", "v_med3_f32")]
    {
        assert!(Matmul::new(&resolve(chip, name)).is_err(), "{name}");
    }
}

#[test]
fn a_product_tells_its_progress_and_stops_when_told() {
    let (ones, mut product) = (vec![bf16::ONE; 300 * 400], vec![0f32; 300 * 300]);
    let (a, matmul) =
        (Matrix::new(&ones, 300, 400).unwrap(), Matmul::preset("torch-bf16-f32").unwrap());
    let mut run_until = |limit: f64| {
        let seen = std::sync::Mutex::new(Vec::new());
        let goes_on = |done| {
            seen.lock().unwrap().push(done);
            done <= limit
        };
        let cpu = Cpu::detect().unwrap();
        let outcome =
            matmul.run_with_progress(cpu, &a, &a.transposed(), None, &mut product, goes_on);
        (outcome, seen.into_inner().unwrap())
    };
    let (outcome, seen) = run_until(1.0);
    assert!(outcome.is_ok() && seen.is_sorted() && seen.last() == Some(&1.0));
    let (outcome, seen) = run_until(0.3);
    assert!(outcome.unwrap_err().to_string().contains("interrupted"));
    assert_eq!(seen.iter().filter(|done| **done > 0.3).count(), 1);
}

/// Small whole numbers lose nothing, except on RDNA3.
#[test]
fn a_large_product_of_whole_numbers_is_exact() {
    let (rows, depth, columns) = (131, 270, 1030);
    let numbers = |count: usize| Vec::from_iter((0..count).map(|i| (i * i / 3 % 7) as f32 - 3.0));
    let (a, b) = (numbers(rows * depth), numbers(depth * columns));
    let expected = Vec::from_iter((0..rows * columns).map(|i| {
        (0..depth).map(|k| a[i / columns * depth + k] * b[k * columns + i % columns]).sum::<f32>()
    }));
    let (a, b) = (Matrix::new(&a, rows, depth).unwrap(), Matrix::new(&b, depth, columns).unwrap());
    for (chip, format) in [
        ("h100", Format::Bf16),
        ("b200", Format::E2M1),
        ("mi300x", Format::E4M3Fnuz),
        ("gfx1201", Format::F16),
    ] {
        let matmul = Matmul::for_formats(chip.parse().unwrap(), format, format)
            .unwrap()
            .with_input_rounding(Rounding::NearestEven)
            .unwrap();
        let mut ours = vec![0f32; rows * columns];
        matmul.run(Cpu::detect().unwrap(), &a, &b, None, &mut ours).unwrap();
        assert!(ours == expected, "{chip}");
    }
}

fn dot<T: gpufloat::Element + bytemuck::Pod>(
    matmul: &Matmul,
    a: &[T],
    b: &[T],
) -> gpufloat::Result<f32> {
    let mut sum = [0f32];
    matmul.run(
        Cpu::detect()?,
        &Matrix::new(a, 1, a.len())?,
        &Matrix::new(b, b.len(), 1)?,
        None,
        &mut sum,
    )?;
    Ok(sum[0])
}

#[test]
fn promotion_and_split_k_restart_the_sum() {
    // After 2^14, an accumulator with 13 fraction bits loses every 1.
    let (mut a, plain) = (
        vec![1f32; 256],
        Matmul::preset("torch-e4m3-fast")
            .unwrap()
            .with_input_rounding(Rounding::NearestEven)
            .unwrap(),
    );
    a[0] = 128.0;
    let sum = |matmul: gpufloat::Result<Matmul>| dot(&matmul.unwrap(), &a, &a).unwrap() - 16384.0;
    assert_eq!(sum(Ok(plain.clone())), 0.0);
    assert_eq!(sum(plain.clone().with_promotion(64)), 192.0);
    assert_eq!(sum(plain.clone().with_split_k(2)), 128.0);
    assert_eq!(sum(plain.clone().with_split_k(3)), 160.0);
    assert_eq!(sum(plain.clone().with_split_k(usize::MAX)), 224.0);
    assert_eq!(sum(plain.with_split_k(2).and_then(|matmul| matmul.with_promotion(96))), 160.0);
}

#[test]
fn block_scales_multiply_their_blocks() {
    let run = |name: &str, operands: &[&str]| {
        let program =
            Program::new("sm_120a".parse().unwrap(), &name.parse().unwrap(), &Options::default())
                .unwrap();
        f32::from_bits(
            program
                .instruction()
                .eval_bits(&program.parse_operands(operands).unwrap())
                .unwrap()
                .results[0] as u32,
        )
    };
    let (mx, nv) = (
        "mma.m16n8k32.kind::mxf8f6f4.block_scale.scale_vec::1X.f32.e4m3.e2m1.f32.ue8m0",
        "mma.m16n8k64.kind::mxf4nvf4.block_scale.scale_vec::4X.f32.e2m1.ue4m3",
    );
    assert_eq!(run(mx, &["a=1.5", "b=-6", "c=1", "sa=2^100", "sb=2^-104"]), -17.0);
    assert_eq!(run(nv, &["a=1.5", "b=6", "sa=1:2:0.375:0", "sb=1:1:8:448"]), 144.0 * 6.0);
    assert_eq!(run(mx, &["a=1", "sa=nan"]).to_bits(), 0x7fff_ffff);
    // Below scales of 1, the grid is 2^-35 even where the group's products cancel.
    assert_eq!(run(nv, &["a=6:-6", "b=6:6", "c=0x1.8p-35"]), 2f32.powi(-35));
}

#[test]
fn cdna2_rounds_and_flushes_after_every_operation() {
    let matmul = Matmul::for_formats("mi250".parse().unwrap(), Format::F16, Format::F16).unwrap();
    let [big, one, tiny] = [4096.0, 1.0, 2f32.powi(-15)].map(f16::from_f32);
    assert_eq!(dot(&matmul, &[big, one, one, one], &[big, one, one, one]), Ok(16777218.0));
    assert_eq!(dot(&matmul, &[tiny], &[big]), Ok(0.0));
}

#[test]
fn empty_products_are_products() {
    let (matmul, none) = (Matmul::preset("torch-bf16-f32").unwrap(), [bf16::ONE; 0]);
    assert_eq!(dot(&matmul, &none, &none), Ok(0.0));
    let (tall, wide) = (Matrix::new(&none, 2, 0).unwrap(), Matrix::new(&none, 0, 1).unwrap());
    let (c, mut sums, cpu) = ([1.5f32, -0.0], [0u32; 2], Cpu::detect().unwrap());
    matmul.run(cpu, &tall, &wide, Some(&Matrix::new(&c, 2, 1).unwrap()), &mut sums).unwrap();
    assert_eq!(sums, c.map(f32::to_bits));
    matmul
        .run(cpu, &wide, &Matrix::new(&[bf16::ONE], 1, 1).unwrap(), None, &mut sums[..0])
        .unwrap();
}

#[test]
fn what_does_not_fit_is_refused() {
    let matmul = Matmul::preset("torch-bf16-f32").unwrap();
    let refusals = [
        (dot(&matmul, &[bf16::ONE; 2], &[bf16::ONE; 3]).map(drop), "a is 1 x 2 and b is 3 x 1"),
        (dot(&matmul, &[1f32], &[1f32]).map(drop), "takes bf16, not f32"),
        (dot(&matmul, &[1i16], &[1i16]).map(drop), "i16 does not hold bf16"),
        (dot(&matmul, &[1u32 << 16], &[1u32]).map(drop), "does not fit"),
        (dot(&matmul.clone().with_output(Format::F16), &[1u16], &[1u16]).map(drop), "1 x 1 of f16"),
        (matmul.clone().with_promotion(24).map(drop), "16 products"),
        (matmul.with_split_k(0).map(drop), "0 parts"),
        (Matrix::new(&[1u8; 5], 2, 3).map(drop), "5 elements"),
        (Matmul::new(&resolve("h100", "add.f32")).map(drop), "no matrix"),
        (
            Matmul::for_formats("a100".parse().unwrap(), Format::E4M3, Format::E4M3).map(drop),
            "e4m3 times e4m3",
        ),
        (Matmul::preset("torch-bf61").map(drop), "`torch-bf16`"),
    ];
    for (outcome, cause) in refusals {
        let message = outcome.unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}

/// Operands that are all far from the ends of the range have a vector path of their own.
#[test]
fn ordinary_products_equal_the_definition() {
    let mut state = 1u64;
    let mut below = |limit: u64| {
        state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (state >> 33) % limit
    };
    for (chip, instruction) in assortment().filter(|(chip, _)| chip.compute_capability().is_some())
    {
        let shape = instruction.dot_shape().unwrap();
        if shape.sum != Format::F32 || shape.scales.is_some() {
            continue;
        }
        let depth = 3 * shape.length;
        // The middle exponent, the spread about it, and how likely a zero and a minus sign are.
        for (middle, spread, zeros, minuses) in
            [(0, 4, 1, 4), (0, 0, 0, 0), (0, 0, 0, 8), (0, 44, 5, 4), (-44, 1, 6, 4), (44, 1, 0, 4)]
        {
            let (rows, columns) = if spread == 1 { (67, 3) } else { (3, 67) };
            let mut floats = |format: Format, count: usize, power: i32| -> Vec<u64> {
                let value = |_| {
                    let exponent = middle - spread + below(2 * spread as u64 + 1) as i32;
                    let significand = if spread == 0 {
                        1.9999999
                    } else {
                        1.0 + below(1 << 24) as f64 / 16777216.0
                    };
                    let sign =
                        if below(8) < minuses && format == shape.sum || below(16) < minuses % 8 {
                            -1.0
                        } else {
                            1.0
                        };
                    (sign
                        * f64::from(below(8) >= zeros)
                        * significand
                        * 2f64.powi(power * exponent))
                    .to_bits()
                };
                let cast = resolve("ieee", &format!("cvt.rz.satfinite.{format}.f64"));
                Cpu::detect()
                    .unwrap()
                    .map_bits(&cast, &[Vec::from_iter((0..count).map(value))])
                    .unwrap()
                    .remove(0)
            };
            let (a, b) = (floats(shape.a, rows * depth, 1), floats(shape.b, depth * columns, 1));
            let c = floats(shape.sum, rows * columns, 2);
            let [a, b, c] = [(&a, rows, depth), (&b, depth, columns), (&c, rows, columns)]
                .map(|(bits, rows, columns)| Matrix::new(bits, rows, columns).unwrap());
            let mut products = cpus().map(|cpu| {
                let mut product = vec![0u32; rows * columns];
                Matmul::new(&instruction)
                    .unwrap()
                    .run(cpu, &a, &b, Some(&c), &mut product)
                    .unwrap();
                product
            });
            let defined = products.next().unwrap();
            assert!(
                products.all(|product| product == defined),
                "{instruction} on {chip}, {middle} ± {spread}"
            );
        }
    }
}

/// A product is worked through in blocks and panels, whose edges must not show.
#[test]
fn an_element_of_a_large_product_is_that_of_its_own_row_and_column() {
    let (b200, cpu) = (gpufloat::chip("b200").unwrap(), Cpu::detect().unwrap());
    let plain = Matmul::for_formats(b200, Format::E4M3, Format::E4M3).unwrap();
    let scaled =
        Matmul::for_scaled_formats(b200, Format::E4M3, Format::E4M3, Format::E8M0).unwrap();
    let [rows, depth, columns] = [1030_usize, 1100, 1027];
    let bytes = |count: usize, base: usize, modulus: usize| {
        Vec::from_iter((0..count).map(|i| (base + i * i % 1009 % modulus) as u8))
    };
    let blocks = depth.div_ceil(32);
    let (a, b) = (bytes(rows * depth, 0, 0x70), bytes(columns * depth, 0x80, 0x70));
    let (a_scales, b_scales) = (bytes(rows * blocks, 120, 9), bytes(columns * blocks, 125, 5));
    let c = Vec::from_iter((0..rows * columns).map(|i| i as f32));
    for matmul in [plain.with_split_k(2).unwrap(), scaled] {
        let run = |rows: std::ops::Range<usize>, columns: std::ops::Range<usize>, c: &[f32]| {
            let [a, b] =
                [(&a, &a_scales, &rows), (&b, &b_scales, &columns)].map(|(all, scales, lines)| {
                    let part = |all, length| {
                        let all: &[u8] = all;
                        Matrix::new(
                            &all[lines.start * length..lines.end * length],
                            lines.len(),
                            length,
                        )
                        .unwrap()
                    };
                    let matrix = part(all, depth);
                    if matmul.shape().scales.is_some() {
                        matrix.with_scales(part(scales, blocks))
                    } else {
                        matrix
                    }
                });
            let (c, mut product) =
                (Matrix::new(c, rows.len(), columns.len()).unwrap(), vec![0_u32; c.len()]);
            matmul.run(cpu, &a, &b.transposed(), Some(&c), &mut product).unwrap();
            product
        };
        let whole = run(0..rows, 0..columns, &c);
        for (row, column) in [(0, 0), (1023, 1024), (1024, 1023), (1029, 1026), (500, 1025)] {
            let at = row * columns + column;
            assert_eq!(run(row..row + 1, column..column + 1, &c[at..=at]), [whole[at]]);
        }
    }
}

#[test]
fn the_instruction_for_formats_is_the_last_that_fits() {
    for chip in gpufloat::Chip::all() {
        let names = chip.instruction_names().into_iter();
        let names = names
            .filter(|name| ["mma.", "wmma", "mfma", "dot"].iter().any(|kind| name.contains(kind)))
            // A sparse instruction is never chosen.
            .filter(|name| !name.contains("mac_") && !name.contains(".sp"));
        let mut last = std::collections::HashMap::new();
        for instruction in names.map(|name| chip.instruction(&name).unwrap()) {
            let shape = instruction.dot_shape().unwrap();
            if shape.sum.bits() >= 32 {
                last.insert((shape.a, shape.b, shape.scales.map(|scales| scales.0)), instruction);
            }
        }
        for ((a, b, scale), instruction) in last {
            let found = match scale {
                Some(scale) => Matmul::for_scaled_formats(chip, a, b, scale),
                None => Matmul::for_formats(chip, a, b),
            };
            assert_eq!(found.unwrap().instruction().name(), instruction.name(), "{chip}");
        }
    }
}
