//! How far a product has come, over all its threads.

use std::sync::{Mutex, PoisonError};

use crate::{Error, ErrorKind, Result};

pub(super) struct Progress<'a> {
    /// The products that are done, or nothing once the caller has asked to stop.
    done: Mutex<Option<f64>>,
    total: f64,
    goes_on: &'a (dyn Fn(f64) -> bool + Sync),
}

impl<'a> Progress<'a> {
    pub fn new(size: [usize; 3], goes_on: &'a (dyn Fn(f64) -> bool + Sync)) -> Self {
        let total = size.iter().map(|side| *side as f64).product::<f64>().max(1.0);
        Self { done: Mutex::new(Some(0.0)), total, goes_on }
    }

    /// It is an error once the caller has asked to stop.
    pub fn advance(&self, products: usize) -> Result<()> {
        let mut done = self.done.lock().unwrap_or_else(PoisonError::into_inner);
        *done = done.map(|done| done + products as f64);
        *done = done.filter(|done| (self.goes_on)(done / self.total));
        done.map(drop).ok_or_else(|| Error::new(ErrorKind::Fault, "the product was interrupted"))
    }
}
