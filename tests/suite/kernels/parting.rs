//! Two chips or two builds, and where they part.

use gpufloat::{
    Cpu,
    half::f16,
    kernel::{Argument as A, Cause, Comparison, Kernel, Launch, compare},
    program::Options,
};

use super::{bits, from_source, launch, noise, run, triton};
use crate::command::{differences, output, refuses};

fn compared(sides: [(&Kernel, &Launch); 2], arguments: &[A]) -> Comparison {
    compare(Cpu::detect().unwrap(), sides, arguments, |_| true).unwrap()
}

fn options(change: impl FnOnce(&mut Options)) -> Options {
    let mut options = Options::default();
    change(&mut options);
    options
}

#[test]
#[ignore = "needs tests/tools.sh"]
fn each_planted_difference_is_found_on_its_line() {
    let (plain, apart) = (Options::default, || options(|it| it.contract = Some(false)));
    let (flushing, fast) =
        (|| options(|it| it.ftz = true), || options(|it| it.division = "fast".parse().unwrap()));
    let cases = [
        ("fusion", Cause::Fusion, ("sm_90", plain()), ("sm_90", apart())),
        ("fusion", Cause::Fusion, ("sm_90", apart()), ("gfx942", plain())),
        ("fusion", Cause::Fusion, ("gfx1100", plain()), ("gfx1100", apart())),
        ("approximation", Cause::Approximation, ("sm_90", plain()), ("gfx942", plain())),
        ("approximation", Cause::Approximation, ("gfx1201", plain()), ("sm_80", plain())),
        ("division", Cause::Approximation, ("sm_90", fast()), ("gfx942", plain())),
        ("division", Cause::Approximation, ("sm_90", plain()), ("sm_90", fast())),
        ("flushing", Cause::Flushing, ("sm_90", flushing()), ("gfx942", plain())),
        ("flushing", Cause::Flushing, ("gfx942", plain()), ("gfx803", plain())),
        ("order", Cause::Order, ("sm_90", plain()), ("gfx942", plain())),
        ("order", Cause::Order, ("gfx1100", plain()), ("sm_90", plain())),
        ("algorithm", Cause::Algorithm, ("sm_90", plain()), ("gfx942", plain())),
        ("special", Cause::SpecialValue, ("sm_90", plain()), ("gfx942", plain())),
        (
            "rounding",
            Cause::Rounding,
            ("sm_90", plain()),
            ("gfx942", options(|it| it.mode = Some("round32=zero".into()))),
        ),
    ];
    let (x, launch, mut misses) = (noise(514, 1), launch(4, 128), Vec::new());
    for (name, cause, first, second) in cases {
        let [a, b] =
            [first, second].map(|(chip, options)| from_source(chip, "planted.cu", name, &options));
        let [ours, theirs] = [&a, &b].map(|kernel| {
            let mut y = [0.0_f32; 512];
            run(kernel, &launch, vec![A::read_only(&x), A::buffer(&mut y)]);
            bits(&y)
        });
        let differing = Vec::from_iter((0..512).filter(|i| ours[*i] != theirs[*i]));
        assert!(!differing.is_empty(), "{name}");
        let lines = include_str!("../../kernels/planted.cu")
            .lines()
            .zip(1..)
            .filter(|(text, _)| text.ends_with(&format!("// {name}")));
        let lines = Vec::from_iter(lines.map(|(_, line)| Some(format!("planted.cu:{line}"))));
        // The worst element, and then others.
        for element in [None]
            .into_iter()
            .chain(differing.iter().step_by(differing.len().div_ceil(12)).map(Some))
        {
            let mut y = [0.0_f32; 512];
            let output = A::buffer(&mut y).holding("f32".parse().unwrap(), &[]);
            let output =
                if let Some(element) = element { output.watched(&[*element]) } else { output };
            let comparison = compared([(&a, &launch), (&b, &launch)], &[A::read_only(&x), output]);
            let parting = comparison.parting.as_ref().unwrap();
            assert_eq!(comparison.differences[0].differing, differing.len());
            if parting.cause != cause
                || !parting
                    .steps
                    .iter()
                    .all(|steps| steps.first().is_some_and(|step| lines.contains(&step.source)))
            {
                misses.push(format!("{name}: {comparison}"));
            }
        }
    }
    assert!(misses.is_empty(), "{} misses:\n{}", misses.len(), misses.join("\n"));
}

#[test]
#[ignore = "needs tests/tools.sh"]
fn matrix_units_part_at_the_first_product() {
    let [a, b] =
        [2, 3].map(|seed| Vec::from_iter(noise(128 * 64, seed).into_iter().map(f16::from_f32)));
    let built = Vec::from_iter(triton::each("f16_by_rows", [1, 1]));
    for pair in built.windows(2) {
        let mut y = vec![0.0_f32; 128 * 128];
        let buffers = [
            A::read_only(&a),
            A::read_only(&b),
            A::buffer(&mut y).holding("f32".parse().unwrap(), &[128, 128]),
        ];
        let arguments = Vec::from_iter(buffers.into_iter().chain([128, 128, 64].map(A::from)));
        let comparison = compared([0, 1].map(|side| (&pair[side].0, &pair[side].1)), &arguments);
        let parting = comparison.parting.as_ref().unwrap();
        let line = include_str!("../../kernels/triton_kernels.py")
            .lines()
            .position(|line| line.contains("tl.dot(left"))
            .unwrap()
            + 1;
        assert_eq!(parting.cause, Cause::MatrixUnit, "{comparison}");
        assert!(
            parting
                .steps
                .iter()
                .all(|steps| steps[0].source == Some(format!("triton_kernels.py:{line}"))),
            "{comparison}"
        );
    }
}

#[test]
#[ignore = "needs tests/tools.sh"]
fn the_command_compares_chips_files_and_options() {
    let folder = tempfile::tempdir().unwrap();
    let (here, question) = (
        folder.path().display(),
        "run tests/kernels/planted.cu:fusion --grid 1 --block 254 x=docs/logits.npy y=f32[254]",
    );
    assert!(
        output(&format!("{question} --chip h100,mi300x,gfx1100"), "")
            .ends_with("y: all 254 elements are the same.\n")
    );
    let report =
        differences(&format!("{question} --chip h100 --against @contract=off --out '{here}'"));
    assert_eq!(report[1]["comparison"]["parting"]["cause"], "fusion");
    assert!(["first", "second"].iter().all(|side| folder.path().join(side).join("y.npy").exists()));
    let report = differences(&format!(
        "{question} --chip h100 --against tests/kernels/planted.cu:division@mi300x,grid=2,block=127 --why y[9]"
    ));
    assert_eq!(
        [
            &report[1]["block"][0].to_string(),
            report[1]["comparison"]["parting"]["element"].as_str().unwrap()
        ],
        ["127", "y[9]"]
    );
    refuses(&format!("{question} --chip h100,a100 --against @mi300x"), "", &["at most two chips"]);
    refuses(&format!("{question} --chip h100 --against @block=x"), "", &["whole numbers"]);
}
