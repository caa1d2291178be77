//! Times whole kernels beside the library's own instructions and products, and prints their figures for
//! `docs/speed.md`. It compiles them with the nvcc and the Triton that `tests/tools.sh` names.

use std::{fs, path::Path, process::Command, time::Instant};

use gpufloat::{
    Cpu, Format, Matmul, Matrix,
    half::{bf16, f16},
    kernel::{Argument, Kernel, Launch},
    program::{Options, Program, Source},
};

const SOURCES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/kernels");
const BUILT: &str = concat!(env!("CARGO_TARGET_TMPDIR"), "/kernels");
const SIDE: usize = 512;
/// A shared machine is slow for seconds at a time, so all is timed so often, and the best counts.
const ROUNDS: usize = 15;

fn compile(tool: &str, arguments: &[&str]) {
    let program =
        std::env::var(tool).unwrap_or_else(|_| panic!("{tool} is not set: use benches/run"));
    assert!(Command::new(program).args(arguments).status().unwrap().success());
}

fn built(name: &str) -> String {
    fs::read_to_string(Path::new(BUILT).join(name)).unwrap()
}

/// The best time of the first over that of the second. They take turns.
fn row(work: &str, peer: &str, goal: &str, mut both: [&mut dyn FnMut(); 2]) {
    let mut best = [f64::INFINITY; 2];
    for _ in 0..ROUNDS {
        for (best, work) in best.iter_mut().zip(&mut both) {
            let start = Instant::now();
            work();
            *best = best.min(start.elapsed().as_secs_f64());
        }
    }
    eprintln!("{work}\t{best:.4?}");
    println!("| {work} | {peer} | {goal} | {:.2} |", best[0] / best[1]);
}

fn math_library(cpu: Cpu) {
    let chip = gpufloat::chip("H100").unwrap();
    let peer = chip.instruction("ex2.approx.f32").unwrap();
    for (name, goal) in [("expf", "at most 6"), ("logf", "-"), ("sinf", "-")] {
        let source = Source::ptx(&built("libm.ptx"), Some(&format!("k_{name}"))).unwrap();
        let program = Program::new(chip, &source, &Options::default()).unwrap();
        let digest = |instruction| _ = cpu.digests(instruction, &[127]).unwrap();
        let work = format!("`digest` of CUDA's `{name}`, from 1 to 2");
        row(
            &work,
            "that of `ex2.approx.f32`",
            goal,
            [&mut || digest(program.instruction()), &mut || digest(&peer)],
        );
    }
}

fn triton_matmul(cpu: Cpu, target: &str, tile: usize) {
    let (chip, name) =
        (gpufloat::chip(target).unwrap(), if tile == 128 { "bf16_f32" } else { "bf16" });
    let (kernel, launch) = triton(name, target, [SIDE / tile; 2]);
    let factors = Vec::from_iter((0..SIDE * SIDE).map(|i| bf16::from_f32((i as f32).sin())));
    let (matrix, matmul) = (
        Matrix::new(&factors, SIDE, SIDE).unwrap(),
        Matmul::for_formats(chip, Format::Bf16, Format::Bf16).unwrap(),
    );
    let launch_on = |cpu| {
        let mut product = vec![0.0_f32; SIDE * SIDE];
        let buffers = [
            Argument::read_only(&factors),
            Argument::read_only(&factors),
            Argument::buffer(&mut product),
        ];
        kernel
            .run(
                cpu,
                &launch,
                buffers.into_iter().chain([SIDE as u32; 3].map(Argument::from)).collect(),
            )
            .unwrap();
    };
    let (one, work) = (
        cpu.with_threads(1),
        format!("Triton's 512-cubed bf16 matmul for {target}, in tiles of {tile}"),
    );
    let mut whole = || {
        matmul
            .run(one, &matrix, &matrix.transposed(), None, &mut vec![0.0_f32; SIDE * SIDE])
            .unwrap()
    };
    row(&work, "`Matmul`", "at most 3", [&mut || launch_on(one), &mut whole]);
    row(
        "the same",
        "itself on two threads",
        "1.8",
        [&mut || launch_on(one), &mut || launch_on(cpu.with_threads(2))],
    );
}

/// A kernel of `triton_kernels.py`, and its launch.
fn triton(name: &str, target: &str, grid: [usize; 2]) -> (Kernel, Launch) {
    let file = if target.starts_with("sm_") {
        format!("{name}.{}.ptx", &target[..5])
    } else {
        format!("{name}.{target}.s")
    };
    let numbers = Vec::from_iter(
        built(&file).split_whitespace().skip(1).take(2).map(|word| word.parse().unwrap()),
    );
    let mut launch = Launch::new([grid[0] as u32, grid[1] as u32, 1], [numbers[0], 1, 1]);
    launch.shared = numbers[1] as usize;
    let source = Source::open(&format!("{BUILT}/{file}")).unwrap();
    (Kernel::new(target.parse().unwrap(), &source, &Options::default()).unwrap(), launch)
}

/// AMD's kernels beside NVIDIA's, and a watched run beside a plain one.
fn across_vendors(cpu: Cpu) {
    let x = Vec::from_iter((0..SIDE * 2048).map(|i| (i as f32).sin()));
    let halves = Vec::from_iter(x.iter().copied().map(f16::from_f32));
    let ([x, halves], side) =
        ([bytemuck::cast_slice::<_, u8>(&x), bytemuck::cast_slice(&halves)], SIDE as u32);
    let [side, count, length] = [side, 2048 * side, 256].map(|number| number.to_string());
    let work: [(_, _, &[&[u8]], &[&str]); 5] = [
        ("add", [1024, 1], &[x, x], &[&count]),
        ("softmax", [2048, 1], &[x], &[&side]),
        ("layernorm", [2048, 1], &[x, x, x], &[&side, "1e-5"]),
        ("f16_by_rows", [4, 4], &[halves, halves], &[&side, &side, &side]),
        ("attention", [16, 1], &[halves, halves, halves], &[&length, "0.25"]),
    ];
    for (name, grid, inputs, numbers) in work {
        let runner = |target: &str, watches: bool| {
            let ((kernel, launch), mut y) =
                (triton(name, target, grid), vec![0.0_f32; SIDE * 2048]);
            move || {
                let output = Argument::buffer(&mut y).holding("f32".parse().unwrap(), &[]);
                let output = if watches { output.watched(&[1000]) } else { output };
                let numbers = numbers
                    .iter()
                    .zip(&kernel.parameters()[inputs.len() + 1..])
                    .map(|(text, own)| own.parse(text).unwrap());
                let arguments = inputs
                    .iter()
                    .map(|input| Argument::read_only(input))
                    .chain([output])
                    .chain(numbers);
                kernel.run(cpu, &launch, arguments.collect()).unwrap();
            }
        };
        for (target, peer) in [("gfx942", "sm_80"), ("gfx942", "sm_90a"), ("gfx1100", "sm_80")] {
            row(
                &format!("Triton's {name} for {target}"),
                peer,
                "at most 2",
                [&mut runner(target, false), &mut runner(peer, false)],
            );
        }
        for target in ["sm_90a", "gfx942"] {
            row(
                &format!("the same for {target}, watched"),
                "a plain run",
                "at most 10",
                [&mut runner(target, true), &mut runner(target, false)],
            );
        }
    }
}

fn elementwise_grid(cpu: Cpu) {
    let source = Source::ptx(&built("libm.ptx"), Some("k_expf")).unwrap();
    let kernel =
        Kernel::new(gpufloat::chip("H100").unwrap(), &source, &Options::default()).unwrap();
    let x = Vec::from_iter((0..1 << 22).map(|i| (i as f32).sin()));
    let [mut y, mut z] = [x.clone(), x.clone()];
    let launch_on = |threads, y: &mut [f32]| {
        let (launch, arguments) = (
            Launch::new([1 << 14, 1, 1], [256, 1, 1]),
            vec![Argument::read_only(&x), Argument::buffer(y)],
        );
        kernel.run(cpu.with_threads(threads), &launch, arguments).unwrap();
    };
    row(
        "`expf` on a grid of 2^22 threads",
        "itself on two threads",
        "1.8",
        [&mut || launch_on(1, &mut y), &mut || launch_on(2, &mut z)],
    );
}

fn main() {
    fs::create_dir_all(BUILT).unwrap();
    compile(
        "NVCC",
        &["-ptx", "-arch=sm_90", &format!("{SOURCES}/libm.cu"), "-o", &format!("{BUILT}/libm.ptx")],
    );
    compile("TRITON_PYTHON", &[&format!("{SOURCES}/triton_kernels.py"), BUILT]);
    let cpu = Cpu::detect().unwrap();
    println!(
        "| kernel, on one thread | peer | goal | its time over the peer's |\n|---|---|---|---|"
    );
    math_library(cpu.with_threads(1));
    for (target, tile) in [("sm_90a", 128), ("sm_90a", 64), ("sm_80", 128), ("sm_80", 64)] {
        triton_matmul(cpu, target, tile);
    }
    elementwise_grid(cpu);
    across_vendors(cpu.with_threads(1));
}
