//! What made one element.

use gpufloat::{
    half::f16,
    kernel::{Argument as A, History, Kernel, Launch},
};

use super::{cuda, launch, noise, run, triton};
use crate::command::{output, refuses};

fn history(kernel: &Kernel, launch: &Launch, arguments: Vec<A>) -> History {
    let history = run(kernel, launch, arguments).history.unwrap();
    assert_eq!(
        history.steps.last().map(|step| &step.result),
        Some(&history.value),
        "{kernel:?}: {history}"
    );
    history
}

fn watched<'a>(y: &'a mut [f32], shape: &[usize], index: &[usize]) -> A<'a> {
    A::buffer(y).named("y").holding("f32".parse().unwrap(), shape).watched(index)
}

#[test]
#[ignore = "needs tests/tools.sh"]
fn a_short_history_lists_each_step_with_its_inputs() {
    let x = noise(256 * 3, 1);
    for kernel in cuda::everywhere("scan") {
        let history = history(
            &kernel,
            &launch(3, 256),
            vec![A::read_only(&x).named("x"), watched(&mut [0.0; 768], &[3, 256], &[1, 3])],
        );
        let mut inputs = Vec::from_iter(
            history
                .steps
                .iter()
                .flat_map(|step| step.elements.iter().flatten().map(String::as_str)),
        );
        inputs.sort();
        assert_eq!(
            (&*history.element, inputs),
            ("y[1,3]", vec!["x[256]", "x[257]", "x[258]", "x[259]"]),
            "{kernel:?}"
        );
        assert_eq!(
            (history.operations, history.steps[2].block, history.steps[2].thread),
            (3, [1, 0, 0], [3, 0, 0])
        );
        assert!(history.steps[0].source.as_ref().unwrap().starts_with("grids.cu:"));
    }
}

#[test]
#[ignore = "needs tests/tools.sh"]
fn a_reduction_has_its_shape_told() {
    let (x, mut grid) = (noise(256 * 200, 2), launch(200, 256));
    grid.shared = 1024;
    for kernel in cuda::everywhere("reduction") {
        let history = history(
            &kernel,
            &grid,
            vec![A::read_only(&x), watched(&mut [0.0; 200], &[], &[7]), 51_200.into()],
        );
        assert!(history.is_whole && history.operations == 255, "{history}");
        assert!(
            history.sums[0].starts_with("A sum of 256 terms is a tree of 8 levels (grids.cu:"),
            "{history}"
        );
    }
    for kernel in cuda::everywhere("atomic_sum") {
        let history = history(
            &kernel,
            &launch(20, 50),
            vec![A::read_only(&x), watched(&mut [0.0], &[], &[0])],
        );
        // clang has a wave add its lanes up, and send one atomic.
        let shape = if kernel.chip().name().starts_with("sm_") {
            "A sum of 1001 terms is a chain of 1000 additions"
        } else {
            " partial sums"
        };
        assert!(
            history.sums[0].starts_with("A sum of 1001 terms") && history.sums[0].contains(shape),
            "{kernel:?}: {history}"
        );
    }
    for kernel in cuda::each("cub_sum") {
        let history = history(
            &kernel,
            &launch(2, 128),
            vec![A::read_only(&x), watched(&mut [0.0; 2], &[], &[1])],
        );
        assert!(
            history.sums[0].contains("a tree of 5 levels (grids.cu:")
                && history.sums[0].contains("then a chain of 3 additions"),
            "{history}"
        );
    }
}

#[test]
#[ignore = "needs tests/tools.sh"]
fn a_product_is_followed_through_shared_memory_to_its_row_and_its_column() {
    let [a, b] =
        [3, 4].map(|seed| Vec::from_iter(noise(128 * 32, seed).into_iter().map(f16::from_f32)));
    let half = "f16".parse().unwrap();
    for (kernel, launch) in triton::each("f16_by_rows", [1, 1]) {
        let factors = [
            A::read_only(&a).named("a").holding(half, &[128, 32]),
            A::read_only(&b).named("b").holding(half, &[32, 128]),
        ];
        let mut y = vec![0.0; 128 * 128];
        let arguments = factors
            .into_iter()
            .chain([watched(&mut y, &[128, 128], &[77, 101])])
            .chain([128, 128, 32].map(A::from));
        let history = history(&kernel, &launch, arguments.collect());
        let mut seen = Vec::new();
        for step in &history.steps {
            // The instruction, on the operands that are shown, gives the result that is shown.
            let instruction = kernel.chip().instruction(&step.instruction).unwrap();
            let operands = instruction
                .parse_operands(&Vec::from_iter(step.operands.iter().map(|it| &it.bits)))
                .unwrap();
            assert_eq!(
                format!("{:#010x}", instruction.eval_bits(&operands).unwrap().results[0]),
                step.result.bits
            );
            seen.extend(step.elements.iter().flatten().cloned());
        }
        let mut wanted =
            Vec::from_iter((0..32).flat_map(|k| [format!("a[77,{k}]"), format!("b[{k},101]")]));
        [&mut seen, &mut wanted].into_iter().for_each(|names| names.sort());
        assert_eq!(seen, wanted, "{kernel:?}");
    }
}

#[test]
#[ignore = "needs tests/tools.sh"]
fn a_history_too_long_to_keep_says_so() {
    let x = noise(1 << 23, 5);
    for kernel in cuda::each("kahan").take(1) {
        let history = history(
            &kernel,
            &launch(1, 512),
            vec![A::read_only(&x), watched(&mut [0.0; 512], &[], &[5]), (1_u64 << 23).into()],
        );
        assert!(
            !history.is_whole && history.to_string().contains("only a part of its history"),
            "{history}"
        );
    }
}

#[test]
fn the_command_takes_an_element_by_its_name() {
    let question = "run tests/kernels/saxpy.ptx --chip h100 --grid 1 --block 2 2 inf x=f32[2,2] y=f32[2,2] --why";
    assert!(
        output(&format!("{question} 'y[0][1]'"), "")
            .contains("fma.rn.f32(inf, x[0,1] = 0.0, y[0,1] = 0.0) = nan")
    );
    assert!(
        output(&format!("{question} y[3]"), "")
            .contains("y[1,1] = 0.0 (0x00000000), as it was given")
    );
    for (element, cause) in [
        ("y[2,0]", "no element [2,0] in f32[2,2]"),
        ("z[0]", "unknown argument `z`"),
        ("y", "such as y[3]"),
        ("p0[0]", "only a buffer"),
    ] {
        refuses(&format!("{question} {element}"), "", &[cause]);
    }
}

/// JuliaGPU/CUDA.jl 1773 asks why a GPU's sum differs from a CPU's.
#[test]
#[ignore = "needs tests/tools.sh"]
fn one_command_shows_the_order_of_a_sum() {
    let told = output(
        "run tests/kernels/grids.cu:reduction --chip h100 --grid 1 --block 256 --shared 1024 x=f32[256] sum=f32[1] 256 --why sum[0]",
        "",
    );
    assert!(told.contains("A sum of 256 terms is a tree of 8 levels"), "{told}");
}
