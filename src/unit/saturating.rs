//! An operation and a clamp, as one unit.

use super::{Arithmetic, Clamp, Inputs, Lanes, Settings, Unit};
use crate::{Flags, arith::Log, format::Word};

/// An operation, and then a clamp to the range from +0 to 1. One loop of the host does both.
pub(crate) struct Saturating(pub Arithmetic);

impl Saturating {
    fn clamp(&self) -> Clamp {
        Clamp::unit_interval(self.0.rounder.layout, false)
    }
}

impl Unit for Saturating {
    fn eval(&self, inputs: Inputs, flags: &mut Flags) -> u64 {
        self.clamp().eval([self.0.eval(inputs, flags), 0, 0, 0], flags)
    }

    fn observe(&self, inputs: Inputs, log: &mut Log) -> u64 {
        self.clamp().observe([self.0.observe(inputs, log), 0, 0, 0], log)
    }

    fn map<W: Word>(&self, mut lanes: Lanes<W>) -> Flags {
        let settings = lanes.settings;
        #[cfg(target_arch = "x86_64")]
        if super::native::serves::<W>(&self.0, settings)
            && !settings.wants_flags
            && let Some((flags, _)) = super::mxcsr::run::<W, true>(&self.0, self, &mut lanes)
        {
            return flags;
        }
        let unclamped = lanes.take_spare();
        let flags = self.0.map(Lanes { output: unclamped, ..lanes });
        flags | self.clamp().map(settings.pass(&[unclamped], lanes.output))
    }

    fn needs_wide_lanes(&self, settings: Settings) -> bool {
        self.0.needs_wide_lanes(settings)
    }

    fn is_native(&self, settings: Settings) -> bool {
        self.0.is_native(settings)
    }
}
