//! The kernels of `grids.cu`, against the same operations in the same order on the host.

use std::sync::LazyLock;

use gpufloat::{
    Cpu, Matmul, Matrix,
    half::{bf16, f16},
    kernel::{Argument as A, Exception, Kernel, Launch},
    program::Options,
};

use super::{AMD, bits, compiled, from_source, kernel_of, launch, noise, nvcc, on_amd, run};
use crate::common::{cpus, resolve};

pub static BUILDS: LazyLock<Vec<(&str, String)>> = LazyLock::new(|| {
    let build = |chip| (chip, nvcc("grids.cu", &[&format!("-arch={chip}"), "-lineinfo"]));
    ["sm_80", "sm_90"].map(build).into()
});

pub fn each(entry: &str) -> impl Iterator<Item = Kernel> {
    BUILDS.iter().map(move |(chip, ptx)| kernel_of(chip, ptx, Some(entry)))
}

/// With those of AMD's chips.
pub fn everywhere(entry: &str) -> impl Iterator<Item = Kernel> {
    each(entry).chain(on_amd("grids.cu", entry))
}

/// Adds the upper half to the lower, until one is left.
fn by_halves(values: &[f32]) -> f32 {
    let (low, high) = values.split_at(values.len() / 2);
    if low.is_empty() {
        high[0]
    } else {
        by_halves(&Vec::from_iter(low.iter().zip(high).map(|(a, b)| a + b)))
    }
}

#[test]
#[ignore = "needs tests/tools.sh"]
fn a_reduction_is_exact_at_every_vector_level() {
    let (x, mut launch) = (noise(20_000, 1), launch(79, 256));
    let padded = [&x[..], &[0.0; 224]].concat();
    let wanted = Vec::from_iter(padded.chunks(256).map(by_halves));
    launch.shared = 1024;
    for kernel in everywhere("reduction") {
        for cpu in cpus() {
            let mut sums = vec![0.0_f32; 79];
            kernel
                .run(cpu, &launch, vec![A::read_only(&x), A::buffer(&mut sums), 20_000.into()])
                .unwrap();
            assert_eq!(bits(&sums), bits(&wanted));
        }
    }
}

#[test]
#[ignore = "needs tests/tools.sh"]
fn a_scan() {
    let x = noise(256 * 40, 2);
    let mut wanted = x.clone();
    for (block, step) in (0..40).flat_map(|block| (0..8).map(move |power| (block, 1 << power))) {
        (256 * block + step..256 * (block + 1)).rev().for_each(|i| wanted[i] += wanted[i - step]);
    }
    for kernel in everywhere("scan") {
        let mut y = vec![0.0_f32; x.len()];
        run(&kernel, &launch(40, 256), vec![A::read_only(&x), A::buffer(&mut y)]);
        assert_eq!(bits(&y), bits(&wanted));
    }
}

#[test]
#[ignore = "needs tests/tools.sh"]
fn a_tiled_sgemm() {
    let (n, a, b) = (100, noise(10_000, 3), noise(10_000, 4));
    let wanted = Vec::from_iter(
        (0..n * n)
            .map(|i| (0..n).fold(0.0, |sum, k| a[i / n * n + k].mul_add(b[k * n + i % n], sum))),
    );
    // Left to itself, clang packs some products in pairs, and then does not fuse them.
    let mut unpacked = Options::default();
    unpacked.flags.push("-fno-slp-vectorize".into());
    let of_amd = AMD.iter().map(|chip| from_source(chip, "grids.cu", "sgemm", &unpacked));
    for kernel in each("sgemm").chain(of_amd) {
        let mut c = vec![0.0_f32; n * n];
        run(
            &kernel,
            &Launch::new([7, 7, 1], [16, 16, 1]),
            vec![A::read_only(&a), A::read_only(&b), A::buffer(&mut c), 100.into()],
        );
        assert_eq!(bits(&c), bits(&wanted));
    }
}

#[test]
#[ignore = "needs tests/tools.sh"]
fn a_kahan_sum() {
    let x = noise(50_001, 5);
    let add = |(sum, lost): (f32, f32), x: &f32| {
        (sum + (x - lost), (sum + (x - lost) - sum) - (x - lost))
    };
    let wanted = Vec::from_iter(
        (0..150).map(|first| x[first..].iter().step_by(150).fold((0.0, 0.0), add).0),
    );
    for kernel in everywhere("kahan") {
        let mut sums = vec![0.0_f32; 150];
        run(
            &kernel,
            &launch(3, 50),
            vec![A::read_only(&x), A::buffer(&mut sums), 50_001_u64.into()],
        );
        assert_eq!(bits(&sums), bits(&wanted));
    }
}

#[test]
#[ignore = "needs tests/tools.sh"]
fn a_histogram() {
    let x = Vec::from_iter(noise(100_000, 6).iter().map(|x| (x * x * 255.0) as u8));
    let wanted =
        Vec::from_iter((0..=255).map(|bin| x.iter().filter(|x| **x == bin).count() as u32));
    for kernel in everywhere("histogram") {
        let mut counts = vec![0_u32; 256];
        let report = run(
            &kernel,
            &launch(50, 96),
            vec![A::read_only(&x), A::buffer(&mut counts), 100_000.into()],
        );
        assert_eq!((counts, report.depends_on_order), (wanted.clone(), false));
    }
}

#[test]
#[ignore = "needs tests/tools.sh"]
fn a_transpose_in_three_dimensions() {
    let (rows, columns, x) = (70, 45, Vec::from_iter((0..3 * 70 * 45).map(f64::from)));
    let wanted = Vec::from_iter(
        (0..x.len()).map(|i| x[i / 3150 * 3150 + i % rows * columns + i % 3150 / rows]),
    );
    for kernel in everywhere("transpose") {
        let mut y = vec![0.0; x.len()];
        run(
            &kernel,
            &Launch::new([2, 3, 3], [32, 8, 1]),
            vec![A::read_only(&x), A::buffer(&mut y), 70.into(), 45.into()],
        );
        assert_eq!(y, wanted);
    }
}

type Made<T> = fn(f32) -> T;

/// `by_rows` says how a and b are stored.
fn check_wmma<F: gpufloat::Element + bytemuck::Pod, S: gpufloat::Element + bytemuck::Pod>(
    (entry, instruction): (&str, &str),
    [m, n]: [usize; 2],
    by_rows: [bool; 2],
    (factor, sum): (Made<F>, Made<S>),
) {
    let [a, b] = [(m, 7), (n, 8)]
        .map(|(size, seed)| Vec::from_iter(noise(size * 64, seed).into_iter().map(factor)));
    let c = Vec::from_iter(noise(m * n, 9).into_iter().map(sum));
    let stored = |data, rows, columns, by_rows| {
        if by_rows {
            Matrix::new(data, rows, columns).unwrap()
        } else {
            Matrix::new(data, columns, rows).unwrap().transposed()
        }
    };
    let (left, right) = (stored(&a[..], m, 64, by_rows[0]), stored(&b[..], 64, n, by_rows[1]));
    let kernels = Vec::from_iter(each(entry));
    for (kernel, cpu) in kernels.iter().flat_map(|kernel| cpus().map(move |cpu| (kernel, cpu))) {
        let (mut ours, mut wanted) = (c.clone(), c.clone());
        let matmul = Matmul::new(&resolve(kernel.chip().name(), instruction)).unwrap();
        matmul.run(cpu, &left, &right, Some(&Matrix::new(&c, m, n).unwrap()), &mut wanted).unwrap();
        kernel
            .run(
                cpu,
                &launch(1, 32),
                vec![A::read_only(&a), A::read_only(&b), A::buffer(&mut ours), 64.into()],
            )
            .unwrap();
        assert!(
            bytemuck::cast_slice::<_, u8>(&ours) == bytemuck::cast_slice::<_, u8>(&wanted),
            "{kernel:?} at {}",
            cpu.simd()
        );
    }
}

#[test]
#[ignore = "needs tests/tools.sh"]
fn wmma_in_each_shape_layout_and_format() {
    let (half, single): (Made<f16>, Made<f32>) = (f16::from_f32, |x| x);
    check_wmma(("wmma_f16", "mma.m16n8k16.f32.f16"), [16, 16], [true, false], (half, single));
    check_wmma(("wmma_f16_sum", "mma.m16n8k16.f16.f16"), [16, 16], [false, true], (half, half));
    check_wmma(("wmma_tall", "mma.m16n8k16.f32.f16"), [32, 8], [true, true], (half, single));
    check_wmma(
        ("wmma_wide", "mma.m16n8k16.f32.bf16"),
        [8, 32],
        [false, false],
        (bf16::from_f32, single),
    );
    check_wmma(("wmma_tf32", "mma.m16n8k4.f32.tf32"), [16, 16], [true, false], (single, single));
    check_wmma(
        ("wmma_f64", "mma.m8n8k4.f64.f64"),
        [8, 8],
        [true, false],
        (|x| f64::from(x) / 3.0, f64::from),
    );
    // Subnormals, zeros and infinities leave the quickest path, or test its edges.
    check_wmma(
        ("wmma_f16", "mma.m16n8k16.f32.f16"),
        [16, 16],
        [true, false],
        (|x| f16::from_f32(x.powi(9) / 64.0), |_| 0.0_f32),
    );
    check_wmma(
        ("wmma_f16", "mma.m16n8k16.f32.f16"),
        [16, 16],
        [true, false],
        (|x| f16::from_f32(x * 66_000.0), single),
    );
    check_wmma(
        ("wmma_wide", "mma.m16n8k16.f32.bf16"),
        [8, 32],
        [false, false],
        (|x| bf16::from_f32(x.powi(15)), single),
    );
}

#[test]
#[ignore = "needs tests/tools.sh"]
fn cubs_block_algorithms() {
    let x = noise(128 * 20, 10);
    // Each warp adds neighbours in a tree, and the first thread adds the warps' sums in order.
    fn by_pairs(values: &[f32]) -> f32 {
        if let [only] = values {
            *only
        } else {
            by_pairs(&Vec::from_iter(values.chunks(2).map(|pair| pair[0] + pair[1])))
        }
    }
    let wanted = Vec::from_iter(
        x.chunks(128).map(|block| block.chunks(32).map(by_pairs).reduce(|a, b| a + b).unwrap()),
    );
    for kernel in each("cub_sum") {
        let mut sums = vec![0.0_f32; 20];
        run(&kernel, &launch(20, 128), vec![A::read_only(&x), A::buffer(&mut sums)]);
        assert_eq!(bits(&sums), bits(&wanted));
    }
    for kernel in each("cub_sort_and_scan") {
        let (mut keys, mut sums) =
            (Vec::from_iter(x[..256].iter().map(|x| (x * 1e6) as i32)), vec![0; 256]);
        let mut sorted = keys.clone();
        sorted.sort();
        run(&kernel, &launch(1, 64), vec![A::buffer(&mut keys), A::buffer(&mut sums)]);
        assert_eq!(
            sums,
            Vec::from_iter((1..=256).map(|count| sorted[..count].iter().sum::<i32>()))
        );
        assert_eq!(keys, sorted);
    }
}

#[test]
#[ignore = "needs tests/tools.sh"]
fn warps_vote_shuffle_part_and_meet_again() {
    let x = bits(&noise(64, 11));
    for kernel in each("warps") {
        let mut y = vec![[0_u32; 8]; 64];
        run(&kernel, &launch(1, 64), vec![A::read_only(&x), A::buffer(&mut y)]);
        for (t, (own, y)) in x.iter().zip(y).enumerate() {
            let warp = &x[t / 32 * 32..][..32];
            let ballot = |holds: &dyn Fn(u32) -> bool| {
                (0..32).map(|lane| u32::from(holds(warp[lane])) << lane).sum()
            };
            let mut alike = warp.iter().copied().filter(|other| other & 1 == own & 1);
            let wanted = [
                ballot(&|other| other & 1 == 1),
                ballot(&|other| other % 3 == own % 3),
                *warp.iter().max().unwrap(),
                x[if t % 8 < 3 { t } else { t - 3 }],
                x.iter().filter(|other| *other & 2 != 0).count() as u32,
                if own & 1 == 1 { alike.fold(0, u32::wrapping_add) } else { alike.next().unwrap() },
                x[..*own as usize % 5].iter().copied().fold(0, u32::wrapping_add),
                u32::MAX,
            ];
            assert_eq!(y, wanted, "thread {t}");
        }
    }
}

#[test]
#[ignore = "needs tests/tools.sh"]
fn every_space_and_kind_of_call() {
    let (x, coefficients) = (noise(32, 12), [0.25_f32, -7.0, 11.5]);
    let map = [1.1_f64.to_bits(), u64::from(0.3_f32.to_bits()) | 3 << 32];
    let wanted = Vec::from_iter((0..32).map(|t| {
        let picked = [x[t % 3], x[31 - t % 3], x[t] + (t % 3) as f32, coefficients[t % 3]][t % 4];
        let value =
            (0..3).fold(picked, |value, _| f64::from(value).mul_add(1.1, 0.3_f32.into()) as f32);
        [
            value + 1.0,
            2.0 * value,
            value + f32::from(b"eo"[t & 1]),
            value.max(3.0),
            value,
            -value,
            value,
        ][t % 7]
    }));
    for kernel in everywhere("spaces") {
        let mut y = [0.0_f32; 32];
        let set = A::read_only(&coefficients).for_variable("coefficients");
        run(
            &kernel,
            &launch(1, 32),
            vec![A::read_only(&x), set, A::buffer(&mut y), A::read_only(&map)],
        );
        assert_eq!(bits(&y), bits(&wanted));
        let report = run(
            &kernel,
            &launch(1, 32),
            vec![A::read_only(&x), A::buffer(&mut y), A::read_only(&map)],
        );
        assert!(
            report.to_string().contains("Nothing sets the constant `coefficients`"),
            "{report}"
        );
    }
    for kernel in everywhere("indirect") {
        let mut y = [1.0_f32, 2.0, 3.0];
        run(&kernel, &launch(1, 3), vec![A::buffer(&mut y)]);
        assert_eq!(y, [-1.0, 4.0, -3.0]);
    }
    for (chip, ptx) in &*BUILDS {
        let refusal = compiled(chip, ptx, Some("recursive")).unwrap_err().to_string();
        assert!(
            refusal.starts_with("line ") && refusal.contains("`_Z9fibonaccij` calls itself"),
            "{refusal}"
        );
    }
}

#[test]
#[ignore = "needs tests/tools.sh"]
fn blocks_and_threads_can_wait_for_each_other_in_memory() {
    for kernel in everywhere("last_block") {
        let (x, mut parts, mut total, mut arrivals) =
            (Vec::from_iter(0..500), [0; 500], [0], [0_u32]);
        let counter = A::buffer(&mut arrivals).for_variable("arrivals");
        run(
            &kernel,
            &launch(500, 1),
            vec![A::read_only(&x), A::buffer(&mut parts), A::buffer(&mut total), counter],
        );
        assert_eq!((total, arrivals), ([500 * 499], [500]));
    }
    for kernel in each("locked") {
        let (mut lock, mut count) = ([0], [0]);
        run(&kernel, &launch(40, 70), vec![A::buffer(&mut lock), A::buffer(&mut count)]);
        assert_eq!((lock, count), ([0], [2800]));
    }
}

#[test]
#[ignore = "needs tests/tools.sh"]
fn atomics_go_in_ascending_order_unless_a_seed_says_otherwise() {
    let x = noise(64_000, 13);
    for kernel in everywhere("atomic_sum") {
        let sum = |seed, threads| {
            let (mut sum, mut launch) = ([0.0_f32], launch(1000, 64));
            launch.seed = seed;
            let cpu = Cpu::detect().unwrap().with_threads(threads);
            let report =
                kernel.run(cpu, &launch, vec![A::read_only(&x), A::buffer(&mut sum)]).unwrap();
            assert!(
                report.depends_on_order
                    && report.to_string().contains("other seeds show the spread")
            );
            sum[0]
        };
        // clang has a wave add its lanes up in order, and send one atomic.
        let together = match kernel.chip().name() {
            "gfx942" | "gfx90a" => 64,
            "gfx1100" | "gfx1201" => 32,
            _ => 1,
        };
        assert_eq!(
            sum(0, 1),
            x.chunks(together).map(|lanes| lanes.iter().sum::<f32>()).sum::<f32>()
        );
        let mut sums = Vec::from_iter((0..6).map(|seed| sum(seed, 1)));
        assert_eq!(sums, Vec::from_iter((0..6).map(|seed| sum(seed, 2))));
        assert!(sums.iter().all(|other| (other - sums[0]).abs() < 0.01));
        sums.dedup();
        assert!(sums.len() > 3, "{sums:?}");
    }
}

#[test]
#[ignore = "needs tests/tools.sh"]
fn the_birth_of_each_nan_infinity_and_flush_is_found() {
    for kernel in each("naive_softmax") {
        let (mut x, mut y, mut launch) = ([1.0_f32; 32], [0.0_f32; 32], launch(1, 32));
        (x[5], x[9], launch.traces_births) = (100.0, 200.0, true);
        let births =
            run(&kernel, &launch, vec![A::read_only(&x), A::buffer(&mut y)]).births.unwrap();
        let found = Vec::from_iter(births.iter().map(|it| {
            (it.exception, &*it.instruction, it.count, it.thread[0], &*it.operands[0].value)
        }));
        assert_eq!(
            found,
            [
                (Exception::Infinity, "ex2.approx.f32", 2, 5, "144.2695"),
                (Exception::Nan, "div.approx.f32", 2, 5, "inf")
            ]
        );
        let source = include_str!("../../kernels/grids.cu")
            .lines()
            .position(|line| line.contains("__fdividef"))
            .unwrap()
            + 1;
        assert_eq!(births[1].source, Some(format!("grids.cu:{source}")));
    }
    for kernel in each("atomic_sum") {
        let (x, mut sum, mut launch) = ([1.0, 1e-40_f32], [0.0_f32], launch(2, 1));
        launch.traces_births = true;
        let births =
            run(&kernel, &launch, vec![A::read_only(&x), A::buffer(&mut sum)]).births.unwrap();
        assert_eq!(
            Vec::from_iter(births.iter().map(|it| (it.exception, it.block))),
            [(Exception::Flush, [1, 0, 0])]
        );
    }
}
