//! Units whose type is known only at run time.

use std::{any::Any, sync::Arc};

use super::{
    Accelerated,
    scalar::{Ready, as_defined},
    vector::{HostLoop, Lanes, Settings},
};
use crate::{
    Flags, SPECIALISES,
    arith::Log,
    unit::{Inputs, Unit},
};

/// [`Accelerated`], for use behind `dyn`.
pub(crate) trait AnyUnit: Any + Send + Sync {
    fn eval(&self, inputs: Inputs, flags: &mut Flags) -> u64;
    fn observe(&self, inputs: Inputs, log: &mut Log) -> u64;
    fn ready(self: Arc<Self>, wants_flags: bool) -> Ready;
    fn host_loop(&self, settings: Settings) -> Option<HostLoop>;
    fn map_16(&self, lanes: Lanes<u16>) -> Flags;
    fn map_32(&self, lanes: Lanes<u32>) -> Flags;
    fn map_64(&self, lanes: Lanes<u64>) -> Flags;
    fn fits_16_bit_lanes(&self) -> bool;
    fn needs_64_bit_lanes(&self, settings: Settings) -> bool;
    fn is_native(&self, settings: Settings) -> bool;
}

impl<U: Accelerated> AnyUnit for U {
    fn eval(&self, inputs: Inputs, flags: &mut Flags) -> u64 {
        Unit::eval(self, inputs, flags)
    }
    fn observe(&self, inputs: Inputs, log: &mut Log) -> u64 {
        Unit::observe(self, inputs, log)
    }
    fn ready(self: Arc<Self>, wants_flags: bool) -> Ready {
        if !SPECIALISES {
            unreachable!("no circuit is made ready");
        }
        Accelerated::specialised(&*self, wants_flags).unwrap_or_else(|| as_defined(self))
    }
    fn host_loop(&self, settings: Settings) -> Option<HostLoop> {
        Accelerated::host_loop(self, settings)
    }
    fn map_16(&self, lanes: Lanes<u16>) -> Flags {
        Accelerated::map_16(self, lanes)
    }
    fn map_32(&self, lanes: Lanes<u32>) -> Flags {
        self.map(lanes)
    }
    fn map_64(&self, lanes: Lanes<u64>) -> Flags {
        self.map(lanes)
    }
    fn fits_16_bit_lanes(&self) -> bool {
        Accelerated::fits_16_bit_lanes(self)
    }
    fn needs_64_bit_lanes(&self, settings: Settings) -> bool {
        Accelerated::needs_64_bit_lanes(self, settings)
    }
    fn is_native(&self, settings: Settings) -> bool {
        Accelerated::is_native(self, settings)
    }
}
