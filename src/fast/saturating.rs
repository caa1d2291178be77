//! An operation and a clamp, in one loop of the host's instructions where that can be.

use super::{
    Accelerated,
    vector::{Lanes, Settings},
};
use crate::{Flags, format::Word, unit::Saturating};

impl Accelerated for Saturating {
    fn map<W: Word>(&self, mut lanes: Lanes<W>) -> Flags {
        let settings = lanes.settings;
        #[cfg(target_arch = "x86_64")]
        if super::vector::native::serves::<W>(&self.0, settings)
            && !settings.wants_flags
            && let Some((flags, _)) =
                super::vector::mxcsr::run::<W, true>(&self.0, self, &mut lanes)
        {
            return flags;
        }
        let unclamped = lanes.take_spare();
        let flags = self.0.map(Lanes { output: unclamped, ..lanes });
        flags | self.clamp().map(settings.lanes(&[unclamped], lanes.output))
    }

    fn needs_64_bit_lanes(&self, settings: Settings) -> bool {
        self.0.needs_64_bit_lanes(settings)
    }

    fn is_native(&self, settings: Settings) -> bool {
        self.0.is_native(settings)
    }
}
