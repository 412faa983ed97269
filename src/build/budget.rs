//! A bound on the pixels that atlases built side by side hold together.

use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

/// 512 MiB before trimming. An atlas larger than this is built alone.
const MOST_PIXELS: u64 = 1 << 27;

#[derive(Default)]
pub(super) struct Gate {
    pixels: Mutex<u64>,
    freed: Condvar,
}

pub(super) struct Pass<'a> {
    gate: &'a Gate,
    pixels: u64,
}

impl Gate {
    /// Waits until there is room.
    pub fn enter(&self, pixels: u64) -> Pass<'_> {
        let is_full = |inside: &mut u64| *inside > 0 && *inside + pixels > MOST_PIXELS;
        *self.freed.wait_while(self.inside(), is_full).unwrap_or_else(PoisonError::into_inner) += pixels;
        Pass { gate: self, pixels }
    }

    fn inside(&self) -> MutexGuard<'_, u64> {
        self.pixels.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Pass<'_> {
    fn drop(&mut self) {
        *self.gate.inside() -= self.pixels;
        self.gate.freed.notify_all();
    }
}
