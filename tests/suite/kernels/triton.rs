//! The kernels of `triton_kernels.py`, as Triton compiles them.

use std::{fs, path::Path, process::Command, sync::LazyLock};

use gpufloat::{
    Cpu, Matmul, Matrix,
    files::Array,
    half::f16,
    kernel::{Argument as A, Kernel, Launch},
    program::{Options, Source},
};

use super::{AMD, bits, noise, run};
use crate::common::{cpus, in_repository, resolve, tool};

const WORK: &str = concat!(env!("CARGO_TARGET_TMPDIR"), "/triton");

/// What a script in `tests/kernels` prints.
pub fn script(name: &str, arguments: &[&str]) -> Vec<u8> {
    let mut command = Command::new(tool("TRITON_PYTHON"));
    fs::create_dir_all(WORK).unwrap();
    command
        .arg(in_repository("tests/kernels").join(name))
        .args(arguments)
        .env("TRITON_CACHE_DIR", format!("{WORK}/cache"));
    let made = command.output().unwrap();
    assert!(made.status.success(), "{}", String::from_utf8_lossy(&made.stderr));
    made.stdout
}

pub static FOLDER: LazyLock<&Path> = LazyLock::new(|| {
    script("triton_kernels.py", &[WORK]);
    Path::new(WORK)
});

/// The PTX of a kernel for each expression in a and b.
pub fn elementwise(expressions: &[&str]) -> Vec<String> {
    serde_json::from_slice(&script("triton_expressions.py", expressions)).unwrap()
}

pub fn built(name: &str, chip: &str, grid: [usize; 2]) -> (Kernel, Launch) {
    let file = if chip.starts_with("sm_") {
        format!("{name}.{}.ptx", &chip[..5])
    } else {
        format!("{name}.{chip}.s")
    };
    let path = FOLDER.join(file);
    let numbers = Vec::from_iter(
        fs::read_to_string(&path)
            .unwrap()
            .split_whitespace()
            .skip(1)
            .take(2)
            .map(|word| word.parse::<u32>().unwrap()),
    );
    let mut launch = Launch::new([grid[0] as u32, grid[1] as u32, 1], [numbers[0], 1, 1]);
    launch.shared = numbers[1] as usize;
    let kernel = Kernel::new(
        chip.parse().unwrap(),
        &Source::open(path.to_str().unwrap()).unwrap(),
        &Options::default(),
    );
    (kernel.unwrap_or_else(|error| panic!("{name} on {chip}: {error}")), launch)
}

fn on_nvidia(name: &str, grid: [usize; 2]) -> impl Iterator<Item = (Kernel, Launch)> {
    ["sm_80", "sm_90a"].into_iter().map(move |chip| built(name, chip, grid))
}

pub fn each(name: &str, grid: [usize; 2]) -> impl Iterator<Item = (Kernel, Launch)> {
    on_nvidia(name, grid).chain(AMD.into_iter().map(move |chip| built(name, chip, grid)))
}

pub fn assert_close(ours: &[f32], wanted: impl IntoIterator<Item = f64>, bound: f64) {
    let errors = ours.iter().zip(wanted).map(|(ours, wanted)| (f64::from(*ours) - wanted).abs());
    let worst = errors.max_by(f64::total_cmp).unwrap();
    assert!(worst <= bound, "{worst:e}");
}

#[test]
#[ignore = "needs tests/tools.sh"]
fn a_matmul_gives_the_bits_of_pytorch_on_an_h200() {
    let folder = tempfile::tempdir().unwrap();
    let archive = fs::File::open(in_repository("tests/captures/sm90/torch-mm.npz")).unwrap();
    zip::ZipArchive::new(archive).unwrap().extract(&folder).unwrap();
    for case in ["bf16", "bf16_f32", "f16", "tf32", "e4m3", "e4m3_fast"] {
        let (kernel, launch) = built(case, "sm_90a", [1, 1]);
        let [mut a, mut b, mut card] = ["a", "b", "d"]
            .map(|part| Array::read(&folder.path().join(format!("{case}_{part}.npy"))).unwrap());
        // PyTorch rounds to tf32 first, and Triton leaves that to its user.
        for factors in [&mut a, &mut b].into_iter().filter(|_| case == "tf32") {
            let words = bytemuck::cast_slice_mut::<_, u32>(factors.bytes_mut());
            resolve("sm_90", "cvt.rn.tf32.f32").map(&words.to_vec(), words).unwrap();
        }
        for cpu in cpus().skip(1) {
            let mut ours = vec![0_u8; card.bytes_mut().len()];
            let arguments = vec![
                A::buffer(a.bytes_mut()),
                A::buffer(b.bytes_mut()),
                A::buffer(&mut ours),
                48.into(),
                48.into(),
                512.into(),
            ];
            kernel.run(cpu, &launch, arguments).unwrap();
            assert!(ours == card.bytes_mut(), "{case} at {}", cpu.simd());
        }
    }
}

#[test]
#[ignore = "needs tests/tools.sh"]
fn matmuls_of_many_tiles_equal_whole_products() {
    let (m, n, k) = (272, 144, 128);
    let (a, b) = (noise(m * k, 1), noise(k * n, 2));
    let [a16, b16] = [&a, &b].map(|side| Vec::from_iter(side.iter().copied().map(f16::from_f32)));
    let tiles = |size: usize| [m.div_ceil(size), n.div_ceil(size)];
    let halves = on_nvidia("f16_by_rows", tiles(128)).map(|built| {
        (
            built,
            bytemuck::cast_slice::<_, u8>(&a16),
            bytemuck::cast_slice(&b16),
            [Matrix::new(&a16, m, k), Matrix::new(&b16, k, n)],
            "mma.m16n8k16.f32.f16",
        )
    });
    let singles = on_nvidia("tf32_by_rows", tiles(64)).map(|built| {
        (
            built,
            bytemuck::cast_slice(&a),
            bytemuck::cast_slice::<_, u8>(&b),
            [Matrix::new(&a, m, k), Matrix::new(&b, k, n)],
            "mma.m16n8k8.f32.tf32",
        )
    });
    for ((kernel, launch), a, b, [left, right], instruction) in halves.chain(singles) {
        let (mut ours, mut wanted) = (vec![0.0_f32; m * n], vec![0.0_f32; m * n]);
        let matmul = Matmul::new(&resolve(kernel.chip().name(), instruction)).unwrap();
        matmul
            .run(Cpu::detect().unwrap(), &left.unwrap(), &right.unwrap(), None, &mut wanted)
            .unwrap();
        run(
            &kernel,
            &launch,
            vec![
                A::read_only(a),
                A::read_only(b),
                A::buffer(&mut ours),
                272.into(),
                144.into(),
                128.into(),
            ],
        );
        assert!(bits(&ours) == bits(&wanted), "{kernel:?}, {instruction}");
    }
}

#[test]
#[ignore = "needs tests/tools.sh"]
fn a_sum_of_vectors_in_place() {
    let (x, y) = (noise(50_000, 3), noise(50_000, 4));
    for (kernel, launch) in each("add", [49, 1]) {
        let mut sum = x.clone();
        run(
            &kernel,
            &launch,
            vec![A::buffer(&mut sum), A::read_only(&y), A::within(0, 0), 50_000.into()],
        );
        assert_eq!(sum, Vec::from_iter(x.iter().zip(&y).map(|(x, y)| x + y)));
    }
}

#[test]
#[ignore = "needs tests/tools.sh"]
fn softmax() {
    // With 64 equal largest values and the rest far below, each share is exactly 1/64 or 0.
    let plain =
        Vec::from_iter((0..400).map(|i| if i % 6 == 1 && i < 384 { 3.5 } else { -1000.0_f32 }));
    let x = [plain.clone(), noise(400 * 20, 5)].concat();
    for (kernel, launch) in each("softmax", [21, 1]) {
        let mut y = vec![0.0_f32; x.len()];
        run(&kernel, &launch, vec![A::read_only(&x), A::buffer(&mut y), 400.into()]);
        assert_eq!(
            y[..400],
            Vec::from_iter(plain.iter().map(|x| if *x > 0.0 { 1.0 / 64.0 } else { 0.0 }))
        );
        for (x, y) in x.chunks(400).zip(y.chunks(400)).skip(1) {
            let powers = x.iter().map(|x| f64::from(*x).exp());
            let total: f64 = powers.clone().sum();
            assert_close(y, powers.map(|power| power / total), 2e-9);
        }
    }
}

#[test]
#[ignore = "needs tests/tools.sh"]
fn layernorm() {
    // The mean is 5 and the deviation 2, with no rounding in any order.
    let plain = Vec::from_iter(
        (0..256).map(|i: u32| if i.count_ones().is_multiple_of(2) { 7.0 } else { 3.0_f32 }),
    );
    let (x, weights, biases) =
        ([plain.clone(), noise(256 * 20, 6)].concat(), noise(256, 7), noise(256, 8));
    for (kernel, launch) in each("layernorm", [21, 1]) {
        let mut y = vec![0.0_f32; x.len()];
        run(
            &kernel,
            &launch,
            vec![
                A::read_only(&x),
                A::read_only(&weights),
                A::read_only(&biases),
                A::buffer(&mut y),
                256.into(),
                0.0_f32.into(),
            ],
        );
        assert_eq!(
            y[..256],
            Vec::from_iter((0..256).map(|i| (plain[i] - 5.0) / 2.0 * weights[i] + biases[i]))
        );
        for (x, y) in x.chunks(256).zip(y.chunks(256)) {
            let mean = x.iter().map(|x| f64::from(*x)).sum::<f64>() / 256.0;
            let centred = x.iter().map(|x| f64::from(*x) - mean);
            let deviation = (centred.clone().map(|x| x * x).sum::<f64>() / 256.0).sqrt();
            assert_close(
                y,
                centred
                    .zip(&weights)
                    .zip(&biases)
                    .map(|((x, w), b)| x / deviation * f64::from(*w) + f64::from(*b)),
                6e-7,
            );
        }
    }
}

#[test]
#[ignore = "needs tests/tools.sh"]
fn scan_sort_and_an_atomic_sum() {
    let whole = Vec::from_iter(noise(1024, 9).iter().map(|x| (x * 1000.0).round()));
    let x = [whole, noise(1024, 10)].concat();
    let running = |x: &[f32]| {
        Vec::from_iter(
            (1..=1024).map(|count| x[..count].iter().map(|x| f64::from(*x)).sum::<f64>()),
        )
    };
    let mut y = vec![0.0_f32; 2048];
    for (kernel, launch) in each("scan", [2, 1]) {
        run(&kernel, &launch, vec![A::read_only(&x), A::buffer(&mut y)]);
        assert_close(&y[..1024], running(&x[..1024]), 0.0);
        assert_close(&y[1024..], running(&x[1024..]), 8e-6);
    }
    let mut sorted = x.clone();
    sorted.chunks_mut(512).for_each(|block| block.sort_by(f32::total_cmp));
    for (kernel, launch) in each("sort", [4, 1]) {
        run(&kernel, &launch, vec![A::read_only(&x), A::buffer(&mut y)]);
        assert_eq!(y, sorted);
    }
    for (kernel, launch) in each("atomic_sum", [4, 1]) {
        let mut sum = [0.0_f32];
        assert!(
            run(&kernel, &launch, vec![A::read_only(&x), A::buffer(&mut sum)]).depends_on_order
        );
        assert_eq!(sum[0], x[..1024].iter().sum::<f32>());
    }
}

#[test]
#[ignore = "needs tests/tools.sh"]
fn flash_attention() {
    let halves = |values: Vec<f32>| Vec::from_iter(values.into_iter().map(f16::from_f32));
    let attend = |(kernel, launch): &(Kernel, Launch), [q, k, v]: [&[f16]; 3], scale: f32| {
        let mut out = vec![0.0_f32; 256 * 64];
        run(
            kernel,
            launch,
            vec![
                A::read_only(q),
                A::read_only(k),
                A::read_only(v),
                A::buffer(&mut out),
                256.into(),
                scale.into(),
            ],
        );
        out
    };
    let [q, k, v] = [11, 12, 13].map(|seed| halves(noise(256 * 64, seed)));
    let wanted = Vec::from_iter(q.chunks(64).flat_map(|query| {
        let score =
            |key: &[f16]| query.iter().zip(key).map(|(q, k)| q.to_f64() * k.to_f64()).sum::<f64>();
        let powers = Vec::from_iter(k.chunks(64).map(|key| (score(key) / 4.0).exp2()));
        Vec::from_iter((0..64).map(|d| {
            powers.iter().zip(v.chunks(64)).map(|(power, v)| power * v[d].to_f64()).sum::<f64>()
                / powers.iter().sum::<f64>()
        }))
    }));
    // Each query singles out four keys, and the mean of their values is exact.
    let one_hot = |stride: usize| {
        halves(Vec::from_iter((0..256 * 64).map(|i| f32::from(i / 64 * stride % 64 == i % 64))))
    };
    let whole = halves(noise(256 * 64, 14).iter().map(|x| (x * 500.0).round()).collect());
    let picked = (0..256 * 64).map(|i| {
        (0..4).map(|tile| whole[(tile * 64 + i / 64 * 5 % 64) * 64 + i % 64].to_f64()).sum::<f64>()
            / 4.0
    });
    for built in each("attention", [4, 1]) {
        // RDNA3's matrix unit is inexact even on small integers, if a product is negative.
        let bound = if built.0.chip().name() == "gfx1100" { 6e-5 } else { 0.0 };
        assert_close(
            &attend(&built, [&one_hot(5), &one_hot(1), &whole], 512.0),
            picked.clone(),
            bound,
        );
        assert_close(&attend(&built, [&q, &k, &v], 0.25), wanted.iter().copied(), 6e-5);
    }
}
