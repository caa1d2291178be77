//! The host's floating-point environment.

/// While it lives, the thread rounds to nearest and keeps subnormals, whatever another library
/// left behind. Work under it lies behind a call that is never inlined, so none is moved across it.
///
/// Writing the register would be much of a short call, so that is done only where it differs.
pub(crate) struct DefaultEnvironment(Control);

impl DefaultEnvironment {
    pub fn enter() -> Self {
        let found = control();
        if found & !STICKY_FLAGS != DEFAULT_CONTROL {
            set_control(DEFAULT_CONTROL);
        }
        Self(found)
    }
}

impl Drop for DefaultEnvironment {
    fn drop(&mut self) {
        if control() != self.0 {
            set_control(self.0);
        }
    }
}

#[cfg(target_arch = "x86_64")]
type Control = u32;
#[cfg(not(target_arch = "x86_64"))]
type Control = u64;

/// On x86, MXCSR with every exception masked and no flag set.
pub(crate) const DEFAULT_CONTROL: Control = if cfg!(target_arch = "x86_64") { 0x1f80 } else { 0 };
pub(crate) const STICKY_FLAGS: Control = if cfg!(target_arch = "x86_64") { 0x3f } else { 0 };

fn control() -> Control {
    cfg_select! {
        target_arch = "x86_64" => {
            let mut found = 0;
            // SAFETY: the pointer is to a live word.
            unsafe { std::arch::asm!("stmxcsr [{}]", in(reg) &mut found, options(nostack)) };
            found
        }
        target_arch = "aarch64" => {
            let found;
            // SAFETY: it only reads a register.
            unsafe { std::arch::asm!("mrs {}, fpcr", out(reg) found, options(nostack)) };
            found
        }
        _ => DEFAULT_CONTROL,
    }
}

/// Both callers are above, and pass the default or a value that the register held before.
fn set_control(new: Control) {
    cfg_select! {
        // SAFETY: the pointer is to a live word, and the value is one of those.
        target_arch = "x86_64" => unsafe { std::arch::asm!("ldmxcsr [{}]", in(reg) &new, options(nostack)) },
        // SAFETY: the value is one of those.
        target_arch = "aarch64" => unsafe { std::arch::asm!("msr fpcr, {}", in(reg) new, options(nostack)) },
        _ => _ = new,
    }
}
