//! A few forms under criterion, at each vector level, beside their peers.
//! It ends with a table of the ratios, since only those carry over from one run to the next.

use std::{fs, hint::black_box, path::Path, time::Duration};

use criterion::{Criterion, SamplingMode, Throughput};
use gpufloat::{Cpu, Simd};
use gpufloat_benches::{Columns, Form, Peer};

const LENGTH: usize = 1 << 20;
const TO_FP8: &str = "IEEE cvt.e4m3.f32";
const LABELS: [&str; 12] = [
    "NVIDIA add.rn.f32",
    "NVIDIA mul.rz.ftz.f32",
    "NVIDIA fma.rn.f32",
    "NVIDIA div.rn.f32",
    "NVIDIA sqrt.rn.f32",
    "NVIDIA fma.rn.f16",
    "NVIDIA fma.rn.f64",
    "AMD v_fma_f32 0x2f0",
    TO_FP8,
    "NVIDIA rcp.approx.ftz.f32",
    "NVIDIA ex2.approx.ftz.f32",
    "AMD v_exp_f32",
];

fn peers(form: &Form) -> Vec<Peer> {
    if form.label == TO_FP8 { vec![Peer::float8()] } else { form.peers() }
}

fn levels() -> impl Iterator<Item = Simd> {
    Simd::available().filter(|simd| *simd != Simd::Scalar)
}

fn compare(criterion: &mut Criterion, form: &Form) {
    let mut group = criterion.benchmark_group(&form.label);
    group.throughput(Throughput::Elements(LENGTH as u64)).sampling_mode(SamplingMode::Flat);
    let mut time = |name: &str, mut columns: Columns, work: &dyn Fn(&mut Columns)| {
        group.bench_function(name, |bencher| bencher.iter(|| work(black_box(&mut columns))));
    };
    let ours = || form.columns(form.ordinary(), LENGTH);
    for simd in levels() {
        let cpu = Cpu::detect().unwrap().with_simd(simd).with_threads(1);
        time(&simd.to_string(), ours(), &|columns| form.run(cpu, columns));
    }
    for peer in peers(form) {
        time(peer.name, peer.columns(LENGTH), &peer.run);
    }
}

/// A cell is the peer's time over ours, so more is faster.
fn print_ratios(output: &Path, forms: &[&Form]) {
    let median = |form: &Form, name: &str| {
        let text = fs::read(output.join(&form.label).join(name).join("new/estimates.json")).ok()?;
        serde_json::from_slice::<serde_json::Value>(&text).ok()?["median"]["point_estimate"]
            .as_f64()
    };
    let ours = Vec::from_iter(levels().map(|simd| simd.to_string()));
    println!("| form | peer | {} |\n|---|---|{}", ours.join(" | "), "---|".repeat(ours.len()));
    for (form, peer) in
        forms.iter().flat_map(|form| peers(form).into_iter().map(move |peer| (form, peer)))
    {
        let Some(theirs) = median(form, peer.name) else { continue };
        let ratio = |name: &String| {
            median(form, name).map_or("-".into(), |ours| format!("{:.2}", theirs / ours))
        };
        println!(
            "| {} | {} | {} |",
            form.label,
            peer.name,
            Vec::from_iter(ours.iter().map(ratio)).join(" | ")
        );
    }
}

fn main() {
    let output = tempfile::tempdir().unwrap();
    let mut criterion = Criterion::default()
        .output_directory(output.path())
        .sample_size(10)
        .warm_up_time(Duration::from_millis(50))
        .measurement_time(Duration::from_millis(400))
        .nresamples(2000)
        .configure_from_args();
    let all = Form::all();
    let forms = LABELS.map(|label| all.iter().find(|form| form.label == label).expect(label));
    forms.iter().for_each(|form| compare(&mut criterion, form));
    print_ratios(output.path(), &forms);
}
