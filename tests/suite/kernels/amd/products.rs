//! MFMA and WMMA in Triton's matmul, against each chip's matrix model.

use bytemuck::{Pod, cast_slice};
use gpufloat::{
    Element, Matmul, Matrix,
    half::{bf16, f16},
    kernel::Argument as A,
};

use crate::{
    common::{cpus, resolve},
    kernels::{noise, triton::built},
};

const M: usize = 80;
const N: usize = 48;
const K: usize = 128;

/// b is given column by column. `order` has the kernel's ks in each run of so many, in the order of its instructions' words.
fn check<F: Element + Pod, S: Element + Pod>(
    (name, tile): (&str, usize),
    (chip, instruction): (&str, &str),
    order: &[usize],
    factor: impl Fn(f32) -> F,
) {
    let (kernel, launch) = built(name, chip, [M.div_ceil(tile), N.div_ceil(tile)]);
    assert!(kernel.explicit_ptx().contains(instruction), "{name} on {chip}");
    let [a, b] = [(M, 1), (N, 2)]
        .map(|(size, seed)| Vec::from_iter(noise(size * K, seed).into_iter().map(&factor)));
    let in_order = |side: &[F]| {
        Vec::from_iter(side.chunks(order.len()).flat_map(|run| order.iter().map(|k| run[*k])))
    };
    let (left, right, matmul) =
        (in_order(&a), in_order(&b), Matmul::new(&resolve(chip, instruction)).unwrap());
    let given = if name.ends_with("by_rows") {
        Vec::from_iter((0..K * N).map(|i| b[i % N * K + i / N]))
    } else {
        b
    };
    for cpu in cpus() {
        let [mut ours, mut wanted] = [(); 2].map(|()| vec![S::zeroed(); M * N]);
        let (left, right) =
            (Matrix::new(&left, M, K).unwrap(), Matrix::new(&right, N, K).unwrap().transposed());
        matmul.run(cpu, &left, &right, None, &mut wanted).unwrap();
        let buffers = [A::read_only(&a), A::read_only(&given), A::buffer(&mut ours)];
        kernel
            .run(
                cpu,
                &launch,
                buffers.into_iter().chain([M, N, K].map(|size| (size as u32).into())).collect(),
            )
            .unwrap();
        assert!(
            cast_slice::<_, u8>(&ours) == cast_slice::<_, u8>(&wanted),
            "{name} on {chip} at {}",
            cpu.simd()
        );
    }
}

const ASCENDING: &[usize] = &[0];

#[test]
#[ignore = "needs tests/tools.sh"]
fn products_in_16_bits() {
    let of_f16 = [
        ("gfx942", "v_mfma_f32_32x32x8_f16"),
        ("gfx90a", "v_mfma_f32_32x32x8f16"),
        ("gfx1100", "v_wmma_f32_16x16x16_f16"),
        ("gfx1201", "v_wmma_f32_16x16x16_f16"),
    ];
    for unit in of_f16 {
        check::<_, f32>(("f16_by_rows", 128), unit, ASCENDING, f16::from_f32);
        // Infinities make NaNs, whose bits RDNA chooses among.
        check::<_, f32>(("f16_by_rows", 128), unit, ASCENDING, |x| f16::from_f32(x * 66_000.0));
    }
    for unit in [("gfx942", "v_mfma_f32_32x32x8_bf16"), ("gfx1100", "v_wmma_f32_16x16x16_bf16")] {
        check::<_, f32>(("bf16_f32", 128), unit, ASCENDING, bf16::from_f32);
    }
}

#[test]
#[ignore = "needs tests/tools.sh"]
fn products_in_the_other_formats() {
    check::<_, f32>(("tf32", 64), ("gfx942", "v_mfma_f32_32x32x4_xf32"), ASCENDING, |x| x);
    check::<_, f32>(("tf32_by_rows", 64), ("gfx90a", "v_mfma_f32_32x32x2f32"), ASCENDING, |x| x);
    for unit in [("gfx942", "v_mfma_f64_16x16x4_f64"), ("gfx90a", "v_mfma_f64_16x16x4f64")] {
        check::<_, f64>(("f64", 32), unit, ASCENDING, |x| f64::from(x) / 3.0);
    }
    let byte = |x: f32| (x.to_bits() >> 3) as u8 & 0xf7 | 1;
    check::<_, f32>(("e4m3fnuz", 64), ("gfx942", "v_mfma_f32_32x32x16_fp8_fp8"), ASCENDING, byte);
    check::<_, f32>(("e4m3", 64), ("gfx1201", "v_wmma_f32_16x16x16_fp8_fp8"), ASCENDING, byte);
}

#[test]
#[ignore = "needs tests/tools.sh"]
fn products_of_integers() {
    let [a, b] = [(M, 3), (N, 4)].map(|(size, seed)| {
        Vec::from_iter(noise(size * K, seed).iter().map(|x| (x * 128.0) as i8))
    });
    let wanted = Vec::from_iter((0..M * N).map(|i| {
        (0..K).map(|k| i32::from(a[i / N * K + k]) * i32::from(b[i % N * K + k])).sum::<i32>()
    }));
    for (kernel, launch) in crate::kernels::AMD.into_iter().map(|chip| built("i8", chip, [2, 1])) {
        let mut ours = vec![0_i32; M * N];
        let buffers = [A::read_only(&a), A::read_only(&b), A::buffer(&mut ours)];
        crate::kernels::run(
            &kernel,
            &launch,
            buffers.into_iter().chain([M, N, K].map(|size| (size as u32).into())).collect(),
        );
        assert!(ours == wanted, "{kernel:?}");
    }
}
