//! The additions of `from_c.c`.

use std::{ffi::c_void, ptr::null_mut};

unsafe extern "C" {
    fn eval_each_from_c(
        instruction: *const c_void,
        a: *const f32,
        b: *const f32,
        results: *mut f32,
        length: usize,
    );
}

/// What runs `add.rn.f32` from C, once for each pair.
pub fn additions_from_c<'a>(a: &'a [f32], b: &'a [f32]) -> impl FnMut() + 'a {
    let (mut add, mut sums) = (null_mut(), vec![0.0; a.len().min(b.len())]);
    // SAFETY: the pointers are to strings and a live word.
    unsafe { gpufloat_c::gpufloat_resolve(c"H100".as_ptr(), c"add.rn.f32".as_ptr(), &mut add) };
    // SAFETY: no column is shorter than the sums.
    move || unsafe {
        eval_each_from_c(add.cast(), a.as_ptr(), b.as_ptr(), sums.as_mut_ptr(), sums.len())
    }
}
