//! The host's floating-point environment.

/// While it lives, the thread rounds to nearest and keeps subnormals, whatever another library
/// left behind. Work under it lies behind a call that is never inlined, so none is moved across it.
pub(crate) struct DefaultEnvironment(Control);

impl DefaultEnvironment {
    pub fn enter() -> Self {
        Self(swap_control(DEFAULT_CONTROL))
    }
}

impl Drop for DefaultEnvironment {
    fn drop(&mut self) {
        swap_control(self.0);
    }
}

#[cfg(target_arch = "x86_64")]
type Control = u32;
#[cfg(not(target_arch = "x86_64"))]
type Control = u64;

/// On x86, MXCSR with every exception masked and no flag set.
pub(crate) const DEFAULT_CONTROL: Control = if cfg!(target_arch = "x86_64") { 0x1f80 } else { 0 };

#[cfg(target_arch = "x86_64")]
fn swap_control(new: Control) -> Control {
    let mut old = 0;
    // SAFETY: both pointers are to live words. Both callers are above, and pass the default or a
    // value that the register held before.
    unsafe {
        std::arch::asm!("stmxcsr [{}]", "ldmxcsr [{}]", in(reg) &mut old, in(reg) &new, options(nostack));
    }
    old
}

#[cfg(target_arch = "aarch64")]
fn swap_control(new: Control) -> Control {
    let old;
    // SAFETY: both callers are above, and pass the default or a value that the register held before.
    unsafe {
        std::arch::asm!("mrs {}, fpcr", "msr fpcr, {}", out(reg) old, in(reg) new, options(nostack));
    }
    old
}

#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
fn swap_control(new: Control) -> Control {
    new
}
