//! Times every form beside its peers, and prints how they meet the goals in `docs/speed.md`.
//!
//! An argument that is a number chooses a size, as a power of two; any other keeps only the forms
//! whose labels contain it. Each form's own times go to the standard error.

use std::{
    collections::{BTreeMap, HashMap},
    hint::black_box,
};

use gpufloat::Cpu;
use gpufloat_benches::{Columns, ENOUGH, Form, Operands, Peer, Work, time};

const SIZES: [u32; 3] = [10, 20, 25];
const THINNING: usize = 16;
/// A shared machine is slow for seconds at a time, so all is timed so often, and the best counts.
const ROUNDS: usize = 3;

/// One form at one size, in nanoseconds for each element.
struct Times {
    label: String,
    work: Work,
    ordinary: f64,
    hostile: [f64; 3],
    two_threads: Option<f64>,
    peers: BTreeMap<&'static str, f64>,
}

impl Times {
    fn speedup(&self, peer: &str) -> Option<f64> {
        Some(self.peers.get(peer)? / self.ordinary)
    }

    fn best((mut one, other): (Self, Self)) -> Self {
        one.ordinary = one.ordinary.min(other.ordinary);
        one.hostile = [0, 1, 2].map(|i| one.hostile[i].min(other.hostile[i]));
        one.two_threads = one.two_threads.zip(other.two_threads).map(|(a, b)| a.min(b));
        one.peers.iter_mut().for_each(|(peer, time)| *time = time.min(other.peers[peer]));
        one
    }
}

struct Goal {
    work: &'static str,
    text: &'static str,
    /// Whether more is better, and the bound.
    bound: (bool, f64),
    ratio: fn(Work, &Times) -> Option<f64>,
}

const SOFTFLOAT: &str = "softfloat-wrapper";

#[rustfmt::skip]
const GOALS: [Goal; 10] = [
    Goal { work: "f32 add, mul, fma on NVIDIA", text: "at most 1.2x a native loop's time", bound: (false, 1.2),
        ratio: |work, times| times.speedup("native").filter(|_| work == Work::NvidiaBasic).map(f64::recip) },
    Goal { work: "the same", text: "at most 1.5x a native loop's time", bound: (false, 1.5),
        ratio: |work, times| times.speedup("native").filter(|_| work == Work::NvidiaBasic).map(f64::recip) },
    Goal { work: "the same", text: "30x softfloat-wrapper", bound: (true, 30.0),
        ratio: |work, times| times.speedup(SOFTFLOAT).filter(|_| work == Work::NvidiaBasic) },
    Goal { work: "the same on AMD, with flags", text: "15x softfloat-wrapper", bound: (true, 15.0),
        ratio: |work, times| times.speedup(SOFTFLOAT).filter(|_| work == Work::AmdBasic) },
    Goal { work: "every other exact form", text: "10x softfloat-wrapper, or at most 2x native", bound: (true, 1.0),
        ratio: |work, times| {
            let of_native = times.speedup("native").map_or(0.0, |speedup| speedup * 2.0);
            Some(of_native.max(times.speedup(SOFTFLOAT)? / 10.0)).filter(|_| work == Work::Exact)
        } },
    Goal { work: "approximate, NVIDIA", text: "3x `exp2f`", bound: (true, 3.0),
        ratio: |work, times| times.speedup("exp2f").filter(|_| work == Work::NvidiaApproximate) },
    Goal { work: "approximate, AMD", text: "2x `exp2f`", bound: (true, 2.0),
        ratio: |work, times| times.speedup("exp2f").filter(|_| work == Work::AmdApproximate) },
    Goal { work: "a product in a matrix instruction", text: "1x softfloat-wrapper's fma", bound: (true, 1.0),
        ratio: |work, times| times.speedup(SOFTFLOAT).filter(|_| work == Work::Dot) },
    Goal { work: "hostile operands", text: "at most 3x ordinary ones' time", bound: (false, 3.0),
        ratio: |_, times| Some(times.hostile.into_iter().fold(0.0, f64::max) / times.ordinary) },
    Goal { work: "two threads, approximate forms", text: "1.8x one", bound: (true, 1.8),
        ratio: |_, times| Some(times.ordinary / times.two_threads?) },
];

impl Goal {
    /// The median, the worst, and how many forms miss.
    fn cell(&self, times: &[Times]) -> String {
        let (rising, bound) = self.bound;
        let mut ratios =
            Vec::from_iter(times.iter().flat_map(|times| (self.ratio)(times.work, times)));
        ratios.sort_by(|a, b| if rising { a.total_cmp(b) } else { b.total_cmp(a) });
        let [worst, ..] = ratios[..] else { return "-".into() };
        let (median, count) = (ratios[ratios.len() / 2], ratios.len());
        let verdict = match ratios.iter().filter(|ratio| (**ratio < bound) == rising).count() {
            0 => format!("met by all {count}"),
            misses => format!("**missed by {misses}** of {count}"),
        };
        let shown = |ratio: f64| {
            format!("{ratio:.*}", usize::from(ratio < 10.0) + usize::from(ratio < 2.0))
        };
        format!("{} ({}), {verdict}", shown(median), shown(worst))
    }
}

/// Forms with the same types share their columns.
fn measure(alike: &[&Form], elements: usize, theirs: &mut HashMap<String, Columns>) -> Vec<Times> {
    let cpu = Cpu::detect().unwrap();
    let ours = |form: &Form, threads, columns: &mut Columns| {
        time(elements, || form.run(cpu.with_threads(threads), black_box(columns)))
    };
    let mut columns = alike[0].columns(alike[0].ordinary(), elements);
    let beside_peers = |form: &&Form| {
        let ordinary = ours(form, 1, &mut columns);
        let is_heavy = matches!(form.work, Work::NvidiaApproximate | Work::AmdApproximate);
        let two_threads = (is_heavy && elements > ENOUGH).then(|| ours(form, 2, &mut columns));
        let time_peer = |peer: Peer| {
            let length = if peer.name == "native" { elements } else { elements.min(ENOUGH) };
            let columns = theirs.entry(peer.key()).or_insert_with(|| peer.columns(length));
            (peer.name, time(length, || (peer.run)(black_box(columns))))
        };
        let peers = form.peers().into_iter().map(time_peer).collect();
        Times {
            label: form.label.clone(),
            work: form.work,
            ordinary,
            hostile: [0.0; 3],
            two_threads,
            peers,
        }
    };
    let mut all = Vec::from_iter(alike.iter().map(beside_peers));
    for (i, fill) in Operands::HOSTILE.into_iter().enumerate() {
        columns = alike[0].columns(fill, elements);
        for (form, times) in alike.iter().zip(&mut all) {
            times.hostile[i] = ours(form, 1, &mut columns);
        }
    }
    all
}

fn main() {
    let arguments = std::env::args().skip(1).filter(|argument| argument != "--bench");
    let (sizes, filters): (Vec<_>, Vec<_>) =
        arguments.partition(|word| word.parse::<u32>().is_ok());
    let sizes: Vec<u32> = sizes.iter().flat_map(|size| size.parse()).collect();
    let sizes = if sizes.is_empty() { SIZES.into() } else { sizes };
    let mut forms = Form::all();
    forms.retain(|form| filters.is_empty() || filters.iter().any(|part| form.label.contains(part)));
    let kind = |form: &Form| {
        let instruction = &form.instruction;
        format!("{:?}", (instruction.operands(), instruction.results(), form.ordinary()))
    };
    forms.sort_by_cached_key(kind);

    let measure_all = |size: &u32| {
        // Past the cache, all would take hours. Of the large families, a part stands for the rest.
        let is_thinned = |form: &Form| {
            *size > 20 && filters.is_empty() && matches!(form.work, Work::Exact | Work::Dot)
        };
        let kept = forms.iter().zip(0..).filter(|(form, i)| !is_thinned(form) || i % THINNING == 0);
        let (kept, mut theirs) = (Vec::from_iter(kept.map(|(form, _)| form)), HashMap::new());
        let groups = Vec::from_iter(kept.chunk_by(|a, b| kind(a) == kind(b)));
        let round = |_| {
            Vec::from_iter(groups.iter().flat_map(|alike| measure(alike, 1 << size, &mut theirs)))
        };
        let rounds = (0..if *size > 20 { 1 } else { ROUNDS }).map(round);
        let best = rounds
            .reduce(|best, next| best.into_iter().zip(next).map(Times::best).collect())
            .unwrap();
        for Times { label, work, ordinary, hostile, peers, .. } in &best {
            eprintln!("{label}\t{work:?}\t{size}\t{ordinary:.3}\t{hostile:.3?}\t{peers:.3?}");
        }
        best
    };
    let times: Vec<_> = sizes.iter().map(measure_all).collect();
    let headings: String = sizes.iter().map(|size| format!(" 2^{size} |")).collect();
    println!("| work | goal |{headings}\n|---|---|{}", "---|".repeat(sizes.len()));
    for goal in GOALS {
        let cells: Vec<_> = times.iter().map(|times| goal.cell(times)).collect();
        println!("| {} | {} | {} |", goal.work, goal.text, cells.join(" | "));
    }
}
