//! Once an instruction has run, calls on one case, a short column or a wave allocate nothing. This
//! is a program of its own, since it replaces the allocator.

use std::{
    alloc::{GlobalAlloc, Layout, System},
    cell::Cell,
};

use gpufloat::{Alu, Mode};

struct Counting;

thread_local! {
    static ALLOCATIONS: Cell<usize> = const { Cell::new(0) };
}

// SAFETY: it only passes calls on.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        // SAFETY: as the caller promises.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: as the caller promises.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

#[test]
fn short_calls_allocate_nothing() {
    let chip = gpufloat::chip("gfx1100").unwrap();
    let (x, mut y, mut alu) = ([0x4040_0000_u32; 64], [0_u32; 64], Alu::new(chip).unwrap());
    for name in ["v_add_f32", "v_max_f32", "v_pk_mul_f16", "v_ldexp_f32", "seq_div_f32"] {
        let instruction = chip.instruction(name).unwrap();
        let mut calls = || {
            y[0] = instruction.eval((x[0], x[1])).unwrap();
            instruction.map((&x, &x), &mut y).unwrap();
            for mode in [0x3f0, 0x2f0] {
                alu.set_mode(Mode::from_bits(mode)).unwrap();
                y[0] = alu.run(name, (x[0], x[1])).unwrap();
                alu.run_wave(name, !2, (&x, &x), &mut y).unwrap();
            }
        };
        calls();
        let before = ALLOCATIONS.get();
        calls();
        assert_eq!(ALLOCATIONS.get(), before, "{name}");
    }
}
