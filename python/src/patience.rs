//! Long work, during which Python still sees its signals.

use std::{
    sync::{
        atomic::{AtomicBool, Ordering::Relaxed},
        mpsc::{self, RecvTimeoutError},
    },
    time::Duration,
};

use pyo3::prelude::*;

use crate::{Raised, Result};

/// How long a signal such as Ctrl-C may wait to be seen.
const PATIENCE: Duration = Duration::from_millis(50);

/// Runs `work` without the GIL, and `tick` now and then with it. Once that or a signal raises, the
/// function that `work` is given says to go on no further.
pub fn interruptibly<R: Send>(
    py: Python,
    work: impl FnOnce(&(dyn Fn() -> bool + Sync)) -> gpufloat::Result<R> + Send,
    tick: impl Fn(Python) -> PyResult<()> + Send,
) -> Result<R> {
    let (is_interrupted, (sender, receiver)) = (&AtomicBool::new(false), mpsc::channel());
    // Only Python's main thread sees signals, so this one does nothing but wait and look for them.
    py.detach(move || {
        std::thread::scope(|scope| {
            scope.spawn(move || _ = sender.send(work(&|| !is_interrupted.load(Relaxed))));
            loop {
                match receiver.recv_timeout(PATIENCE) {
                    Ok(outcome) => return Ok(outcome?),
                    Err(RecvTimeoutError::Disconnected) => unreachable!("the work panicked"),
                    Err(RecvTimeoutError::Timeout) => {
                        Python::attach(|py| py.check_signals().and_then(|()| tick(py)))
                            .inspect_err(|_| is_interrupted.store(true, Relaxed))
                            .map_err(Raised)?;
                    }
                }
            }
        })
    })
}
