//! An operation and a clamp, in one loop of the host's instructions where that can be.

use super::{
    Accelerated,
    scalar::Ready,
    vector::{HostLoop, Lanes, Settings},
};
use crate::{
    Flags,
    format::Word,
    unit::{Logic, Saturating},
};

impl Accelerated for Saturating {
    fn specialised(&self, wants_flags: bool) -> Option<Ready> {
        let (operation, clamp) = (self.0.specialised(wants_flags)?, self.clamp());
        Some(Box::new(move |a, b, c, d| {
            let (result, mut flags) = operation(a, b, c, d);
            (clamp.apply([result, 0, 0, 0], &mut flags), flags)
        }))
    }

    fn host_loop(&self, settings: Settings) -> Option<HostLoop> {
        HostLoop::new::<true>(&self.0, settings).filter(|_| !settings.wants_flags)
    }

    fn map<W: Word>(&self, mut lanes: Lanes<W>) -> Flags {
        let settings = lanes.settings;
        if let Some((flags, _)) = self.host_loop(settings).and_then(|host| host.fill(&mut lanes)) {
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
