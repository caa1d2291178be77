//! The kernels of `triton_blackwell.py`. `PRODUCTS` adds so many random products, and `SEED` makes them others.

use std::{fs, path::PathBuf, sync::LazyLock};

use gpufloat::{
    Cpu, Format, Matmul, Matrix, Type,
    half::f16,
    kernel::{Argument as A, Kernel, Launch, Report, TensorMap},
};
use serde_json::Value;

use super::{
    bits, kernel_of, noise,
    triton::{assert_close, script},
};
use crate::common::{resolve, setting};

static FOLDER: LazyLock<PathBuf> = LazyLock::new(|| {
    let folder = concat!(env!("CARGO_TARGET_TMPDIR"), "/blackwell");
    _ = fs::remove_dir_all(folder);
    fs::create_dir_all(folder).unwrap();
    let [count, seed] = [setting("PRODUCTS", 0), setting("SEED", 1)].map(|it| it.to_string());
    script("triton_blackwell.py", &[folder, &count, &seed]);
    folder.into()
});

struct Built {
    name: String,
    kernel: Kernel,
    facts: Value,
}

/// Those whose name begins so, for each of their chips.
fn each(prefix: &str) -> impl Iterator<Item = Built> {
    let files = FOLDER.read_dir().unwrap();
    let mut paths = Vec::from_iter(files.map(|file| file.unwrap().path()));
    let name = |path: &PathBuf| path.file_stem().unwrap().to_str().unwrap().to_owned();
    paths.retain(|path| name(path).starts_with(prefix) && path.extension().unwrap() == "ptx");
    paths.sort();
    assert!(!paths.is_empty());
    paths.into_iter().map(move |path| {
        let (name, facts) = (name(&path), fs::read(path.with_extension("json")).unwrap());
        let chip = name.split_once('.').unwrap().1;
        let kernel = kernel_of(chip, &fs::read_to_string(path).unwrap(), None);
        Built { name, kernel, facts: serde_json::from_slice(&facts).unwrap() }
    })
}

impl Built {
    fn number(&self, name: &str) -> usize {
        self.facts[name].as_u64().unwrap() as usize
    }

    /// The arguments that a tensor becomes: a pointer, or its map, its shape and its strides.
    fn tensor<'a>(&self, index: usize, tensor: A<'a>, kind: &str, shape: &[usize]) -> Vec<A<'a>> {
        let Some(meta) = self.facts["tensordesc_meta"].get(index) else { return vec![tensor] };
        let box_shape: Vec<usize> = serde_json::from_value(meta["block_size"].clone()).unwrap();
        let dense = TensorMap::new(kind.parse().unwrap(), shape, &box_shape);
        let mut map = dense.clone();
        if meta["fp4_padded"] == true {
            map = TensorMap::new(Type::Float(Format::E2M1), &[shape[0], 2 * shape[1]], &box_shape);
            map.is_padded = true;
        }
        map.swizzle = [0, 32, 64, 128][meta["swizzle"].as_u64().unwrap() as usize];
        let sizes = shape.iter().map(|size| A::from(*size as i32));
        let strides = dense.strides.iter().map(|stride| A::from(*stride as i64));
        [tensor.mapped(map)].into_iter().chain(sizes).chain(strides).collect()
    }

    /// The first hidden pointer is to the scratch in which blocks make their maps.
    fn run(&self, [x, y]: [usize; 2], arguments: Vec<A>) -> Report {
        let threads = 32 * self.number("num_warps") as u32;
        let mut launch = Launch::new([x as u32, y as u32, 1], [threads, 1, 1]);
        launch.shared = self.number("shared");
        let mut scratch = vec![0_u8; x * y * self.number("global_scratch_size")];
        let mut arguments: Vec<A> = arguments;
        arguments.push(A::buffer(&mut scratch));
        let outcome = self.kernel.run(Cpu::detect().unwrap().with_threads(3), &launch, arguments);
        outcome.unwrap_or_else(|error| panic!("{}: {error}", self.name))
    }
}

/// Random bits of ordinary values. `tf32` keeps the low bits that a tensor core ignores.
fn elements(kind: &str, count: usize, seed: u64) -> Vec<u64> {
    let (kept, set) = match kind {
        "f16" => (0x8fff, 0x3000),
        "bf16" => (0x81ff, 0x3e00),
        "tf32" => (0x81ff_ffff, 0x3e00_0000),
        "e4m3" | "e5m2" => (0xbf, 0),
        "e2m1" => (0xf, 0),
        "s8" => (0xff, 0),
        "scales in e8m0" => (0x7, 0x78),
        _ => (0x1f, 0x20),
    };
    let mixed = |x: &f32| u64::from(x.to_bits()).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32;
    noise(count, seed).iter().map(|x| mixed(x) & kept | set).collect()
}

fn packed(elements: &[u64], bits: u32) -> Vec<u8> {
    match bits {
        4 => elements.chunks(2).map(|pair| (pair[0] | pair[1] << 4) as u8).collect(),
        _ => elements
            .iter()
            .flat_map(|it| it.to_le_bytes().into_iter().take(bits as usize / 8))
            .collect(),
    }
}

fn transposed(elements: &[u64], columns: usize) -> Vec<u64> {
    (0..columns).flat_map(|column| elements[column..].iter().step_by(columns).copied()).collect()
}

/// In tiles of 128 lines and 4 groups, in which line 32i + j has the place 4j + i.
fn tiled(scales: &[u64], groups: usize) -> Vec<u64> {
    let one = |place: usize| {
        let (tile, within) = (place / 512, place % 512);
        let line = tile / (groups / 4) * 128 + within / 4 % 4 * 32 + within / 16;
        scales[line * groups + tile % (groups / 4) * 4 + within % 4]
    };
    (0..scales.len()).map(one).collect()
}

/// Each side is by lines along k. The model is that of the instruction which the kernel's text has.
fn whole_product(
    built: &Built,
    formats: &[String],
    sides: [&[u64]; 4],
    k: usize,
) -> Option<Vec<u64>> {
    let [m, n] = [0, 1].map(|side| sides[side].len() / k);
    if formats[0] == "s8" {
        let dot = |a: &[u64], b: &[u64]| {
            a.iter().zip(b).map(|(a, b)| i32::from(*a as i8) * i32::from(*b as i8)).sum::<i32>()
        };
        let row = |a| sides[1].chunks(k).map(move |b| u64::from(dot(a, b) as u32));
        return Some(sides[0].chunks(k).flat_map(row).collect());
    }
    let mut words = built.kernel.explicit_ptx().split_whitespace();
    let text = words.find(|word| {
        ["mma.sync", "wgmma.mma_async", "tcgen05.mma"].iter().any(|it| word.starts_with(it))
    })?;
    let [a, b, sums, ..] = formats else { unreachable!() };
    let name = match (text.split_once(".block_scale"), &formats[3..]) {
        _ if !text.starts_with("tcgen05") => text.into(),
        (Some((stem, _)), [scales]) => {
            let count = if stem.ends_with("f8f6f4") {
                1
            } else if scales == "e8m0" {
                2
            } else {
                4
            };
            format!("{stem}.block_scale.scale_vec::{count}X.{sums}.{a}.{b}.u{scales}")
        }
        _ => format!("{text}.{sums}.{a}.{b}"),
    };
    let matmul = Matmul::new(&resolve(built.kernel.chip().name(), &name)).unwrap();
    // Where a chip lacks the instruction, Triton widens the factors, and rounds as it scales them.
    if [matmul.shape().a, matmul.shape().b].map(|it| it.to_string()) != formats[..2] {
        return None;
    }
    let [left, right] = [(0, m), (1, n)].map(|(side, lines)| {
        let (matrix, scales) = (Matrix::new(sides[side], lines, k).unwrap(), sides[2 + side]);
        match scales.len() / lines {
            0 => matrix,
            groups => matrix.with_scales(Matrix::new(scales, lines, groups).unwrap()),
        }
    });
    let mut wanted = vec![0_u64; m * n];
    matmul.run(Cpu::detect().unwrap(), &left, &right.transposed(), None, &mut wanted).unwrap();
    Some(wanted)
}

#[test]
#[ignore = "needs tests/tools.sh"]
fn products_equal_the_matrix_model_of_their_chip() {
    let mut compared = 0;
    for built in each("").filter(|built| built.facts.get("formats").is_some()) {
        let formats: Vec<String> = serde_json::from_value(built.facts["formats"].clone()).unwrap();
        let widths = Vec::from_iter(formats.iter().map(|it| it.parse::<Type>().unwrap().bits()));
        let [rows, columns, depth] = ["BM", "BN", "BK"].map(|name| built.number(name));
        // The edges are ragged wherever the kernel allows it, and there are more steps than stages.
        let (m, n, k, groups) = match built.facts.get("GROUP") {
            Some(_) => (rows, 2 * columns, 3 * depth, 3 * depth / built.number("GROUP")),
            None => (rows + 16, 2 * columns + 16, 5 * depth, 0),
        };
        let scales = format!("scales in {}", formats.last().unwrap());
        let sides = [
            (&formats[0], m * k),
            (&formats[1], n * k),
            (&scales, m * groups),
            (&scales, n * groups),
        ];
        let mut seed = 0..;
        let sides = sides.map(|(kind, count)| elements(kind, count, seed.next().unwrap()));
        let [a, b] = [(0, b'r'), (1, b'c')].map(|(side, along_k)| {
            let is_along_k = built.facts["orders"].as_str().unwrap().as_bytes()[side] == along_k;
            packed(
                &if is_along_k { sides[side].clone() } else { transposed(&sides[side], k) },
                widths[side],
            )
        });
        let has_maps = built.facts["tensordesc_meta"].get(0).is_some();
        let scales = [2, 3].map(|side| {
            packed(&if has_maps { tiled(&sides[side], groups) } else { sides[side].clone() }, 8)
        });
        let (mut ours, mut arguments) = (vec![0_u8; m * n * widths[2] as usize / 8], Vec::new());
        for (side, (bytes, lines)) in [(&a, m), (&b, n)].into_iter().enumerate() {
            let width = widths[side].max(8);
            let shape = [lines, k * widths[side] as usize / width as usize];
            arguments.extend(built.tensor(side, A::read_only(bytes), &format!("u{width}"), &shape));
        }
        arguments.extend(built.tensor(2, A::buffer(&mut ours), &formats[2], &[m, n]));
        arguments.extend([m, n, k].map(|size| A::from(size as i32)));
        for (side, lines) in [m, n].into_iter().enumerate().filter(|_| groups > 0) {
            let shape = [1, lines / 128, groups / 4, 2, 256];
            arguments.extend(built.tensor(3 + side, A::read_only(&scales[side]), "u8", &shape));
        }
        let grid = [m.div_ceil(rows), n.div_ceil(columns)];
        built.run(if built.facts["persists"] == true { [2, 1] } else { grid }, arguments);
        match whole_product(&built, &formats, sides.each_ref().map(Vec::as_slice), k) {
            Some(wanted) => {
                assert!(ours == packed(&wanted, widths[2]), "{}: {}", built.name, built.facts)
            }
            None if built.name.starts_with("random") => continue,
            None => panic!("{} has no instruction for its formats", built.name),
        }
        compared += 1;
    }
    println!("{compared} products were compared");
}

#[test]
#[ignore = "needs tests/tools.sh"]
fn attention() {
    const LENGTH: usize = 256;
    let halves = |values: Vec<f32>| Vec::from_iter(values.into_iter().map(f16::from_f32));
    let attend = |built: &Built, inputs: [&[f16]; 3], scale: f32| {
        let mut out = vec![0.0_f32; LENGTH * 64];
        let mut arguments = Vec::from(inputs.map(A::read_only));
        arguments.extend([A::buffer(&mut out), A::from(LENGTH as i32), scale.into()]);
        built.run([LENGTH / built.number("BM"), 1], arguments);
        out
    };
    let [q, k, v] = [21, 22, 23].map(|seed| halves(noise(LENGTH * 64, seed)));
    let wanted = Vec::from_iter(q.chunks(64).flat_map(|query| {
        let score =
            |key: &[f16]| query.iter().zip(key).map(|(q, k)| q.to_f64() * k.to_f64()).sum::<f64>();
        let powers = Vec::from_iter(k.chunks(64).map(|key| (score(key) / 4.0).exp2()));
        let weighted = |d: usize| {
            powers.iter().zip(v.chunks(64)).map(|(it, v)| it * v[d].to_f64()).sum::<f64>()
        };
        Vec::from_iter((0..64).map(|d| weighted(d) / powers.iter().sum::<f64>()))
    }));
    // With every score the same, no exponential rounds, and the result is a whole product over the length.
    let zeros = vec![f16::ZERO; LENGTH * 64];
    for built in each("attention") {
        assert_close(&attend(&built, [&q, &k, &v], 0.25), wanted.iter().copied(), 6e-5);
        let (ones, mut sums) = (vec![f16::ONE; LENGTH], vec![0.0_f32; 64]);
        let (ones, values) =
            (Matrix::new(&ones, 1, LENGTH).unwrap(), Matrix::new(&v, LENGTH, 64).unwrap());
        let matmul = Matmul::for_formats(built.kernel.chip(), Format::F16, Format::F16).unwrap();
        matmul.run(Cpu::detect().unwrap(), &ones, &values, None, &mut sums).unwrap();
        let means = Vec::from_iter(sums.iter().map(|sum| sum / LENGTH as f32)).repeat(LENGTH);
        assert!(bits(&attend(&built, [&zeros, &k, &v], 0.25)) == bits(&means), "{}", built.name);
    }
}

#[test]
#[ignore = "needs tests/tools.sh"]
fn each_shape_of_access_to_tensor_memory_has_the_layout_that_triton_counts_on() {
    let x = noise(128 * 16, 24);
    for built in each("shape") {
        let mut y = vec![0.0_f32; x.len()];
        built.run([1, 1], vec![A::read_only(&x), A::buffer(&mut y)]);
        assert!(built.kernel.explicit_ptx().contains(built.name.split(['_', '.']).nth(1).unwrap()));
        assert!(x == y, "{}", built.name);
    }
}

#[test]
#[ignore = "needs tests/tools.sh"]
fn maxima_across_a_warp() {
    let mut x = noise(4 * 32, 25);
    x[32..64].fill(-0.0);
    x[96..].fill(f32::from_bits(0xffc0_0005));
    (x[40], x[70]) = (0.0, f32::NAN);
    let largest = |row: &[f32]| row.iter().copied().fold(f32::MIN, f32::max).to_bits();
    for built in each("row_maxima") {
        let mut y = [0.0_f32; 4];
        built.run([1, 1], vec![A::read_only(&x), A::buffer(&mut y)]);
        assert!(built.kernel.explicit_ptx().contains("redux.sync.max.f32"));
        assert_eq!(bits(&y), [largest(&x[..32]), 0, largest(&x[64..96]), 0x7fff_ffff]);
    }
}

#[test]
#[ignore = "needs tests/tools.sh"]
fn a_box_beyond_every_edge_is_added_to_a_smaller_tensor() {
    let (x, before) = (noise(3 * 5 * 20, 26), noise(2 * 7 * 12, 27));
    let source = |[layer, row, column]: [usize; 3]| {
        let is_within = layer == 0 && (2..7).contains(&row) && column < 8;
        if is_within { x[(2 * 5 + row - 2) * 20 + 12 + column] } else { 0.0 }
    };
    let sum = |(i, old): (usize, &f32)| {
        let term = source([i / 84, i / 12 % 7, i % 12]);
        old + term + term
    };
    for built in each("adding_boxes") {
        let mut y = before.clone();
        let mut arguments = built.tensor(0, A::read_only(&x), "f32", &[3, 5, 20]);
        arguments.extend(built.tensor(1, A::buffer(&mut y), "f32", &[2, 7, 12]));
        arguments.extend([2, -2, 12].map(A::from));
        assert!(built.run([2, 1], arguments).depends_on_order);
        assert_eq!(y, Vec::from_iter(before.iter().enumerate().map(sum)));
    }
}

#[test]
#[ignore = "needs tests/tools.sh"]
fn rows_are_gathered_and_scattered() {
    let (x, rows) = (noise(20 * 40, 28), Vec::from_iter((0..32).map(|i| i * 7 % 23 - 1)));
    let wanted = (0..32 * 32).map(|i| match (rows[31 - i / 32], 16 + i % 32) {
        (row @ 0..20, column @ ..40) => x[row as usize * 40 + column],
        _ => 0.0,
    });
    for built in each("moving_rows") {
        let mut y = vec![1.0_f32; 32 * 32];
        let mut arguments = built.tensor(0, A::read_only(&x), "f32", &[20, 40]);
        arguments.extend(built.tensor(1, A::buffer(&mut y), "f32", &[32, 32]));
        arguments.push(A::read_only::<i32>(&rows));
        built.run([1, 1], arguments);
        assert_eq!(y, Vec::from_iter(wanted.clone()));
    }
}
