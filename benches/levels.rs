//! Each piece of work beside its peers, on one thread and 2^20 elements. It ends with a table of
//! the ratios, since only those carry over from one run to the next.

mod peers;
mod ratios;

use std::{hint::black_box, time::Duration};

use bytemuck::Pod;
use criterion::{Criterion, SamplingMode, Throughput};
use gpufloat::{Cpu, Element, Instruction, Mode, Simd};
use peers::{Peer, Peers};

const LENGTH: usize = 1 << 20;

/// Three columns of operands.
type Columns<T> = [Vec<T>; 3];

/// Roughly normal values, as bits of `format`.
fn operands<T: Element + Pod>(format: &str, positive: bool) -> Columns<T> {
    let mut state = 1u64;
    let mut uniform = move || {
        state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (state >> 11) as f64 / (1u64 << 53) as f64
    };
    let convert = resolve("ieee", &format!("cvt.{format}.f64"));
    [(); 3].map(|()| {
        let normal = (0..LENGTH).map(|_| (0..12).map(|_| uniform()).sum::<f64>() - 6.0);
        let values: Vec<_> = normal.map(|x| if positive { x.abs() } else { x }).collect();
        let mut column = vec![T::zeroed(); LENGTH];
        convert.map(&values, &mut column).unwrap();
        column
    })
}

fn resolve(chip: &str, name: &str) -> Instruction {
    gpufloat::chip(chip).unwrap().instruction(name).unwrap()
}

struct Suite {
    criterion: Criterion,
    groups: Vec<String>,
}

impl Suite {
    /// Times a slice call at each of the host's wide vector levels, a scalar call, and the peers.
    fn compare<T: Element + Pod, R: Element + Pod>(
        &mut self,
        instruction: &Instruction,
        label: &str,
        with_flags: bool,
        peers: Peers<T, R>,
    ) {
        let format = instruction.operands()[0].to_string();
        let positive = ["sqrt", "lg2", "log", "rsq"].iter().any(|name| label.contains(name));
        let columns @ [a, b, c] = &operands::<T>(&format, positive);
        let (arity, mut results) = (instruction.operands().len(), vec![R::zeroed(); LENGTH]);
        let mut group = self.criterion.benchmark_group(label);
        group.throughput(Throughput::Elements(LENGTH as u64)).sampling_mode(SamplingMode::Flat);
        let mut time = |name: &str, work: &dyn Fn(&mut [R])| {
            group.bench_function(name, |bencher| bencher.iter(|| work(black_box(&mut results))));
        };
        for simd in Simd::available().filter(|simd| *simd >= Simd::Avx2) {
            let cpu = Cpu::detect().unwrap().with_simd(simd).with_threads(1);
            time(&simd.to_string(), &|results| {
                match (arity, with_flags) {
                    (1, false) => cpu.map(instruction, a, results),
                    (2, false) => cpu.map(instruction, (a, b), results),
                    (_, false) => cpu.map(instruction, (a, b, c), results),
                    (1, true) => cpu.map_with_flags(instruction, a, results).map(drop),
                    (2, true) => cpu.map_with_flags(instruction, (a, b), results).map(drop),
                    (_, true) => cpu.map_with_flags(instruction, (a, b, c), results).map(drop),
                }
                .unwrap()
            });
        }
        time(ratios::SCALAR_CALL, &|results| match arity {
            1 => peers::each(columns, results, |a, _, _| instruction.eval(a).unwrap()),
            2 => peers::each(columns, results, |a, b, _| instruction.eval((a, b)).unwrap()),
            _ => peers::each(columns, results, |a, b, c| instruction.eval((a, b, c)).unwrap()),
        });
        for Peer { name, run } in peers {
            time(name, &|results| run(columns, results));
        }
        self.groups.push(label.into());
    }

    fn nvidia<T: Element + Pod, R: Element + Pod>(&mut self, name: &str, peers: Peers<T, R>) {
        self.compare(&resolve("sm_90", name), name, false, peers);
    }
}

fn main() {
    let output = tempfile::tempdir().unwrap();
    let criterion = Criterion::default()
        .output_directory(output.path())
        .sample_size(10)
        .warm_up_time(Duration::from_millis(50))
        .measurement_time(Duration::from_millis(250))
        .nresamples(2000);
    let mut suite = Suite { criterion: criterion.configure_from_args(), groups: Vec::new() };

    for operation in ["add", "mul", "fma"] {
        for (rounding, ftz) in
            ["rn", "rz", "rm", "rp"].into_iter().flat_map(|r| [(r, ""), (r, ".ftz")])
        {
            let peers = vec![peers::softfloat32(operation, rounding), peers::native(operation)];
            suite.nvidia(&format!("{operation}.{rounding}{ftz}.f32"), peers);
        }
    }
    for operation in ["div", "sqrt"] {
        suite.nvidia(&format!("{operation}.rn.f32"), vec![peers::softfloat32(operation, "rn")]);
    }
    for operation in ["add", "fma"] {
        suite.nvidia(&format!("{operation}.rn.f16"), vec![peers::softfloat16(operation, "rn")]);
        suite.nvidia(&format!("{operation}.rn.f64"), vec![peers::softfloat64(operation, "rn")]);
    }
    let to_fp8 = resolve("ieee", "cvt.rn.satfinite.e4m3.f32");
    suite.compare(&to_fp8, to_fp8.name(), false, vec![peers::float8()]);
    for function in ["rcp", "rsqrt", "sqrt", "ex2", "lg2", "sin", "cos"] {
        for ftz in ["", ".ftz"] {
            suite.nvidia(&format!("{function}.approx{ftz}.f32"), vec![peers::exp2f()]);
        }
    }
    suite.nvidia("tanh.approx.f32", vec![peers::exp2f()]);

    let amd = |name: &str, mode| {
        gpufloat::chip("gfx1100").unwrap().instruction_in(name, Mode::from_bits(mode)).unwrap()
    };
    // Subnormals kept and flushed, each way, under each rounding; DX10_CLAMP is clear.
    for (mode, rounding) in [(0x2f0, "rn"), (0x2c1, "rp"), (0x0d2, "rm"), (0x0e3, "rz")] {
        for operation in ["add", "mul", "fma"] {
            let name = format!("v_{operation}_f32");
            suite.compare(
                &amd(&name, mode),
                &format!("{name} {mode:#x}"),
                true,
                vec![peers::softfloat32(operation, rounding)],
            );
        }
    }
    for name in ["v_rcp_f32", "v_exp_f32", "v_log_f32"] {
        suite.compare(&amd(name, 0x2f0), name, true, vec![peers::exp2f()]);
    }

    ratios::print(output.path(), &suite.groups);
}
