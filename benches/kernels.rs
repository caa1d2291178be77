//! Times whole kernels beside the library's own instructions and products, and prints the table in
//! `docs/speed.md`. It compiles them with the nvcc and the Triton that `tests/tools.sh` names.

use std::{fs, path::Path, process::Command, time::Instant};

use gpufloat::{
    Cpu, Format, Matmul, Matrix,
    half::bf16,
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
    let ptx = built(&format!("{name}.{}.ptx", &target[..5]));
    let kernel = Kernel::new(chip, &Source::ptx(&ptx, None).unwrap(), &Options::default()).unwrap();
    let mut launch = Launch::new([(SIDE / tile) as u32, (SIDE / tile) as u32, 1], [128, 1, 1]);
    launch.shared = ptx.split_whitespace().nth(2).unwrap().parse().unwrap();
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
}
