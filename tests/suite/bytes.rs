//! Slice calls on columns that are given as bytes.

use bytemuck::{cast_slice, cast_slice_mut};
use gpufloat::Cpu;

#[test]
fn columns_of_bytes_give_what_typed_slices_give() {
    let scale = gpufloat::chip("gfx1100").unwrap().instruction("v_ldexp_f64").unwrap();
    let (x, n, mut y) = ([1.5_f64, -3.0], [4_i32, -1], [0.0_f64; 2]);
    let operands = [cast_slice(&x), cast_slice(&n)];
    Cpu::detect().unwrap().map_bytes(&scale, &operands, &mut [cast_slice_mut(&mut y)]).unwrap();
    assert_eq!(y, [24.0, -1.5]);
}

#[test]
fn malformed_columns_are_refused() {
    let negate = gpufloat::chip("ieee").unwrap().instruction("neg.f32").unwrap();
    let run = |operands: &[&[u8]], results: &mut [&mut [u8]]| {
        Cpu::detect().unwrap().map_bytes(&negate, operands, results).map_err(|e| e.to_string())
    };
    let (x, mut y) = ([0_u32; 2], [0_u32; 1]);
    let (x, y): (&[u8], &mut [u8]) = (cast_slice(&x), cast_slice_mut(&mut y));
    assert!(run(&[&x[1..5]], &mut [y]).unwrap_err().contains("whole, aligned"));
    assert!(run(&[&x[..5]], &mut [y]).unwrap_err().contains("whole, aligned"));
    assert!(run(&[x], &mut [y]).unwrap_err().contains("one length"));
    assert!(run(&[], &mut [y]).unwrap_err().contains("takes 1 operand"));
    assert!(run(&[x], &mut []).unwrap_err().contains("each result"));
    assert_eq!(run(&[&x[1..1]], &mut [&mut []]), Ok(()));
}
