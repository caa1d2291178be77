//! Times single calls and waves beside softfloat-wrapper, and prints their figures for `docs/speed.md`.
//! Each form's own time goes to the standard error.

use std::hint::black_box;

use gpufloat::{Alu, Chip, Format, Matmul, Mode};
use gpufloat_benches::{ENOUGH, Form, Operation, Work, additions_from_c, time};

/// A shared machine is slow for seconds at a time, so all is timed so often, and the best counts.
const ROUNDS: usize = 30;

/// What it is, its goal in additions, how many calls it makes, and the calls.
type Call<'a> = (&'a str, Option<f64>, usize, Box<dyn FnMut() + 'a>);

fn form<'a>(forms: &'a [Form], label: &str) -> &'a Form {
    forms.iter().find(|form| form.label == label).expect(label)
}

fn each<'a>([a, b]: [&'a [f32]; 2], call: impl Fn(f32, f32) -> f32 + 'a) -> Box<dyn FnMut() + 'a> {
    let mut results = vec![0.0; a.len()];
    Box::new(move || {
        results.iter_mut().zip(a.iter().zip(b)).for_each(|(y, (a, b))| *y = call(*a, *b));
        black_box(&results);
    })
}

fn short_calls(forms: &[Form]) {
    let (add, rcp) = (form(forms, "NVIDIA add.rn.f32"), form(forms, "NVIDIA rcp.approx.ftz.f32"));
    let mut columns = add.columns(add.ordinary(), ENOUGH);
    let ([a, b, _], _) = columns.typed::<f32, f32>();
    let (peer, add, rcp) = (add.softfloat(), &add.instruction, &rcp.instruction);
    let mut theirs = peer.columns(ENOUGH);
    let cases = |length: usize| a.chunks(length).zip(b.chunks(length)).take(32);
    let wave = |mode: u32| {
        let (mut alu, mut sums) =
            (Alu::new(gpufloat::chip("gfx1100").unwrap()).unwrap(), [0.0_f32; 64]);
        alu.set_mode(Mode::from_bits(mode)).unwrap();
        Box::new(move || {
            for case in cases(64) {
                alu.run_wave(
                    black_box("v_add_f32"),
                    black_box(!(1 << 17)),
                    case,
                    black_box(&mut sums),
                )
                .unwrap();
            }
        })
    };
    let mut sums = [0.0_f32; 32];
    let mut calls: [Call; _] = [
        ("", None, ENOUGH, Box::new(|| (peer.run)(black_box(&mut theirs)))),
        (
            "`eval` of `add.rn.f32`",
            Some(0.5),
            ENOUGH,
            each([a, b], |a, b| add.eval((a, b)).unwrap()),
        ),
        ("the same from C, by `gpufloat_eval2`", None, ENOUGH, Box::new(additions_from_c(a, b))),
        (
            "`eval` of `rcp.approx.ftz.f32`",
            Some(1.0),
            ENOUGH,
            each([a, b], |a, _| rcp.eval(a).unwrap()),
        ),
        (
            "`map` of 32 adds",
            Some(3.0),
            32,
            Box::new(|| cases(32).for_each(|case| add.map(case, black_box(&mut sums)).unwrap())),
        ),
        ("`Alu::run_wave` of `v_add_f32`, 64 lanes, one masked off", Some(8.0), 32, wave(0x3f0)),
        ("the same, where MODE records flags", None, 32, wave(0x2f0)),
    ];
    let mut best = [f64::INFINITY; 7];
    for _ in 0..ROUNDS {
        for (best, (_, _, count, work)) in best.iter_mut().zip(&mut calls) {
            *best = best.min(time(*count, work));
        }
    }
    println!("| call | goal | softfloat-wrapper f32 adds, of {:.1} ns |\n|---|---|---|", best[0]);
    for ((call, goal, ..), ours) in calls.iter().zip(best).skip(1) {
        let ratio = ours / best[0];
        let verdict = goal.map_or("", |goal| if ratio <= goal { ", met" } else { ", **missed**" });
        println!(
            "| {call} | {} | {ratio:.2}{verdict} |",
            goal.map_or("-".into(), |goal| goal.to_string())
        );
    }
    println!(
        "\nThe call from C takes {:.1} ns more than from Rust; the goal is 2.",
        best[2] - best[1]
    );
}

/// SoftFloat's time over ours, for one value.
fn speedup(form: &Form) -> f64 {
    let cases = ENOUGH / 2;
    let elements = cases * form.elements_per_case();
    let ours = form.columns(form.ordinary(), elements).words(form.instruction.operands());
    let (peer, mut results) = (form.softfloat(), vec![0; cases]);
    let mut theirs = peer.columns(cases);
    let (mut our_best, mut their_best) = (f64::INFINITY, f64::INFINITY);
    for _ in 0..2 {
        our_best =
            our_best.min(time(elements, || form.call_by_call(&ours, black_box(&mut results))));
        their_best = their_best.min(time(cases, || (peer.run)(black_box(&mut theirs))));
    }
    eprintln!("{}\t{:?}\t{our_best:.2}\t{their_best:.2}", form.label, form.nearest().0);
    their_best / our_best
}

/// The forms of a family have the same nearest operation.
fn families(forms: &[Form]) {
    let mut families: Vec<(Operation, Vec<f64>)> = Vec::new();
    for form in forms
        .iter()
        .filter(|form| matches!(form.work, Work::NvidiaBasic | Work::AmdBasic | Work::Exact))
    {
        let operation = form.nearest().0;
        let place = families.iter().position(|family| family.0 == operation).unwrap_or_else(|| {
            families.push((operation, Vec::new()));
            families.len() - 1
        });
        families[place].1.push(speedup(form));
    }
    families.sort_by_key(|family| family.0 as u8);
    println!(
        "\n| nearest operation | forms | SoftFloat's time over ours, at the median |\n|---|---|---|"
    );
    for (operation, mut speedups) in families {
        speedups.sort_by(f64::total_cmp);
        let median = speedups[speedups.len() / 2];
        let verdict = if median >= 1.0 { "met" } else { "**missed**" };
        println!("| {operation:?} | {} | {median:.2}, {verdict} |", speedups.len());
    }
}

fn choosing_a_matrix_instruction() {
    let formats = [Format::F16, Format::Bf16, Format::F32, Format::E4M3];
    let slowest =
        Chip::all().flat_map(|chip| formats.map(|format| (chip, format))).map(|(chip, format)| {
            let once = |_| {
                let start = std::time::Instant::now();
                _ = black_box(Matmul::for_formats(chip, format, format));
                start.elapsed()
            };
            (0..ROUNDS).map(once).min()
        });
    println!("\n`Matmul::for_formats` takes at most {:.0?}.", slowest.max().flatten().unwrap());
}

fn main() {
    let filters = Vec::from_iter(std::env::args().skip(1).filter(|argument| argument != "--bench"));
    let mut forms = Form::all();
    short_calls(&forms);
    forms.retain(|form| filters.is_empty() || filters.iter().any(|part| form.label.contains(part)));
    families(&forms);
    choosing_a_matrix_instruction();
}
