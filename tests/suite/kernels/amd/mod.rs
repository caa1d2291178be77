//! Kernels on AMD's chips, beyond those that both vendors share.

mod lanes;
mod library;
mod products;
mod random;
mod refusals;
mod tiles;

use gpufloat::{
    Cpu, Evidence, Flags,
    kernel::{Argument as A, Kernel, Launch},
    program::{Options, Source},
};

use super::{bits, from_source, launch, noise, on_amd, run, triton};
use crate::common::resolve;

fn wave_of(kernel: &Kernel) -> usize {
    if kernel.chip().name().len() == 6 { 64 } else { 32 }
}

#[test]
#[ignore = "needs tests/tools.sh"]
fn a_kernel_reads_back_the_flags_that_its_wave_raised() {
    for kernel in on_amd("amd.hip", "flags") {
        let wave = wave_of(&kernel);
        let cases = [
            (2.0, 3.0, Flags::NONE),
            (0.1, 0.3, Flags::INEXACT),
            (1e30, 1e30, Flags::OVERFLOW | Flags::INEXACT),
            (0.0, f32::INFINITY, Flags::INVALID),
            (1e-40, 2.0, Flags::DENORMAL),
            (1e-30, 1e-30, Flags::UNDERFLOW | Flags::INEXACT),
        ];
        let [mut a, mut b, mut y] = [(); 3].map(|()| vec![1.0_f32; 6 * wave]);
        for (place, (x, factor, _)) in cases.into_iter().enumerate() {
            (a[place * (wave + 1)], b[place * (wave + 1)]) = (x, factor);
        }
        let mut raised = vec![[9_u32; 2]; 6 * wave];
        let arguments =
            vec![A::read_only(&a), A::read_only(&b), A::buffer(&mut y), A::buffer(&mut raised)];
        let report = run(&kernel, &launch(3, 2 * wave), arguments);
        let wanted = cases.iter().flat_map(|(.., flags)| vec![[flags.bits().into(), 0]; wave]);
        assert_eq!(raised, Vec::from_iter(wanted), "{kernel:?}");
        assert!(report.to_string().contains("the kernel reads its flags"));
    }
}

#[test]
#[ignore = "needs tests/tools.sh"]
fn mode_is_live_and_each_wave_has_its_own() {
    for kernel in on_amd("amd.hip", "roundings") {
        let (mut y, mut modes) = ([0.0_f32; 64], [0_u32; 64]);
        // A whole number is read as the source's own type.
        let a = kernel.parameters()[0].parse("-1").unwrap();
        run(
            &kernel,
            &launch(64, 1),
            vec![a, (-1e-10_f32).into(), A::buffer(&mut y), A::buffer(&mut modes)],
        );
        assert_eq!(y[..], [-1.0, -1.0, -1.000_000_1, -1.0].repeat(16));
        assert_eq!(modes[..], [0xf0, 0xf1, 0xf2, 0xf3].repeat(16));
    }
}

#[test]
#[ignore = "needs tests/tools.sh"]
fn an_enabled_exception_is_a_fault() {
    let mut options = Options::default();
    options.mode = Some("dx10_clamp=0,excp_en=overflow".into());
    let kernel = from_source("gfx942", "amd.hip", "twice<float>", &options);
    let mut x = [1.5_f32, 3e38];
    run(&kernel, &launch(1, 1), vec![A::buffer(&mut x)]);
    assert_eq!(x, [3.0, 3e38]);
    let fault = kernel
        .run(Cpu::detect().unwrap(), &launch(1, 2), vec![A::buffer(&mut x)])
        .unwrap_err()
        .to_string();
    assert!(
        fault.contains("(amd.hip:18), block (0,0,0), thread (1,0,0)")
            && fault.contains("raises overflow"),
        "{fault}"
    );
}

#[test]
#[ignore = "needs tests/tools.sh"]
fn hidden_arguments_tell_the_launch() {
    for kernel in on_amd("amd.hip", "sizes") {
        let (mut y, mut launch) = ([0_u32; 8], Launch::new([2, 3, 4], [5, 6, 7]));
        launch.shared = 28;
        run(&kernel, &launch, vec![A::buffer(&mut y)]);
        assert_eq!(y, [2, 3, 4, 5, 6, 7, 1, wave_of(&kernel) as u32]);
    }
}

#[test]
#[ignore = "needs tests/tools.sh"]
fn values_move_between_lanes() {
    for kernel in on_amd("amd.hip", "lanes") {
        let (wave, mut y) = (wave_of(&kernel) as i32, [[-7_i32; 8]; 64]);
        run(&kernel, &launch(1, 64), vec![A::buffer(&mut y)]);
        for (t, y) in (0..).zip(y) {
            let (first, row, within) = (t / wave * wave, t % wave / 16, t % 16);
            let if_even = |value| if t % 2 == 0 { value } else { -7 };
            let wanted = [
                if within == 0 { -1 } else { 99 + t },
                if row == 1 || within >= 12 { -1 } else { 103 + t },
                100 + (t ^ 15),
                100 + (t ^ 1),
                100 + first + (t + wave - 3) % wave,
                107 + first,
                if_even(if t / 2 % 2 == 0 { 100 + first + t / 2 % wave } else { 0 }),
                if_even((first..first + wave).filter(|t| t % 6 == 0).count() as i32),
            ];
            assert_eq!(y, wanted, "{kernel:?}, thread {t}");
        }
    }
}

#[test]
#[ignore = "needs tests/tools.sh"]
fn a_division_in_f64_is_bounded_and_says_where_that_cannot_matter() {
    let [a, b] =
        [1, 2].map(|seed| Vec::from_iter(noise(1024, seed).iter().map(|x| f64::from(*x) / 3.0)));
    for kernel in on_amd("amd.hip", "quotients") {
        let divide = |a: &[f64], b: &[f64]| {
            let mut y = vec![0.0; a.len()];
            let report = run(
                &kernel,
                &launch(1, a.len()),
                vec![A::read_only(a), A::read_only(b), A::buffer(&mut y)],
            );
            assert_eq!(
                (report.evidence, y),
                (Evidence::Bounded, Vec::from_iter(a.iter().zip(b).map(|(a, b)| a / b)))
            );
            ["gives the same quotient", "very near a tie"]
                .map(|note| report.to_string().contains(note))
        };
        assert_eq!(divide(&a, &b), [true, false], "{kernel:?}");
        // The reciprocal of a significand of all ones lies 2^-54 ulp from a tie.
        assert_eq!(divide(&[1.0], &[2.0_f64.next_down()]), [true, true]);
    }
}

fn on_gfx600(entry: &str) -> Kernel {
    from_source("gfx600", "southern_islands.cl", entry, &Options::default())
}

#[test]
#[ignore = "needs tests/tools.sh"]
fn the_fract_of_gfx600_reaches_one_and_llvm_goes_round_that() {
    let x = [-1e-30_f32, -0.25, 2.75];
    for (chip, first) in [("gfx600", 1.0), ("gfx700", 1.0_f32.next_down())] {
        let kernel = from_source(chip, "southern_islands.cl", "fractions", &Options::default());
        let [mut raw, mut safe] = [[0.0_f32; 3]; 2];
        run(
            &kernel,
            &launch(1, 3),
            vec![A::read_only(&x), A::buffer(&mut raw), A::buffer(&mut safe)],
        );
        assert_eq!([raw, safe], [[first, 0.75, 0.75], [1.0_f32.next_down(), 0.75, 0.75]], "{chip}");
    }
    let (kernel, x, mut y) = (on_gfx600("floors"), [2.5, -2.5, -1e-30, -0.0, 1e300], [0.0_f64; 5]);
    run(&kernel, &launch(1, 5), vec![A::read_only(&x), A::buffer(&mut y)]);
    assert!(kernel.explicit_ptx().contains("v_fract_f64"));
    assert_eq!(
        y.map(f64::to_bits),
        x.map(|x| resolve("gfx600", "seq_floor_f64").eval::<_, f64>(x).unwrap().to_bits())
    );
}

#[test]
#[ignore = "needs tests/tools.sh"]
fn the_fast_reciprocal_of_gfx600_is_one_instruction() {
    let (kernel, x) = (on_gfx600("reciprocals"), noise(256, 3));
    let [mut fast, mut quotients, mut wanted] = [[0.0_f32; 256]; 3];
    run(
        &kernel,
        &launch(4, 64),
        vec![A::read_only(&x), A::buffer(&mut fast), A::buffer(&mut quotients), 3.0_f32.into()],
    );
    resolve("gfx600", "seq_recip_f32").map(&x[..], &mut wanted).unwrap();
    assert_eq!(bits(&fast), bits(&wanted));
    assert!(fast.iter().zip(&x).any(|(fast, x)| *fast != 1.0 / x));
    // OpenCL allows a division 2.5 ulp.
    assert!(
        quotients.iter().zip(&x).all(|(ours, x)| ours.to_bits().abs_diff((3.0 / x).to_bits()) <= 2)
    );
}

#[test]
#[ignore = "needs tests/tools.sh"]
fn a_local_parameter_of_opencl_takes_a_size() {
    for kernel in on_amd("southern_islands.cl", "reversed").chain([on_gfx600("reversed")]) {
        let mut x = [1.0_f32, 2.0, 3.0, 4.0, 5.0, 6.0];
        let [size, offset] = [(1, "12"), (2, "-1")]
            .map(|(place, text)| kernel.parameters()[place].parse(text).unwrap());
        run(&kernel, &launch(2, 3), vec![A::buffer(&mut x), size, offset]);
        assert_eq!(x, [2.0, 1.0, 0.0, 5.0, 4.0, 3.0], "{kernel:?}");
    }
}

#[test]
#[ignore = "needs tests/tools.sh"]
fn a_function_may_call_itself() {
    for kernel in on_amd("grids.cu", "recursive") {
        let mut y = [0_u32; 12];
        run(&kernel, &launch(1, 12), vec![A::buffer(&mut y)]);
        assert_eq!(y, [0, 1, 1, 2, 3, 5, 8, 13, 21, 34, 55, 89]);
    }
}

#[test]
#[ignore = "needs tests/tools.sh"]
fn a_code_object_runs_as_its_assembly_does() {
    let x = noise(400 * 3, 4);
    for (kernel, launch) in triton::each("softmax", [3, 1]).skip(2) {
        let source = Source::open(
            triton::FOLDER.join(format!("softmax.{}.hsaco", kernel.chip())).to_str().unwrap(),
        )
        .unwrap();
        let [ours, wanted] =
            [&Kernel::new(kernel.chip(), &source, &Options::default()).unwrap(), &kernel].map(
                |kernel| {
                    let mut y = vec![0.0_f32; x.len()];
                    run(kernel, &launch, vec![A::read_only(&x), A::buffer(&mut y), 400.into()]);
                    bits(&y)
                },
            );
        assert_eq!(ours, wanted, "{kernel:?}");
    }
}
