//! A bound on the pixels that atlases built side by side hold together.

use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

/// 512 MiB before trimming. An atlas larger than this is built alone.
const MOST_PIXELS: u64 = 1 << 27;

#[derive(Default)]
pub(super) struct MemoryBudget {
    pixels: Mutex<u64>,
    freed: Condvar,
}

pub(super) struct Share<'a> {
    budget: &'a MemoryBudget,
    pixels: u64,
}

impl MemoryBudget {
    /// Waits until there is room.
    pub fn take(&self, pixels: u64) -> Share<'_> {
        let is_full = |taken: &mut u64| *taken > 0 && *taken + pixels > MOST_PIXELS;
        *self.freed.wait_while(self.taken(), is_full).unwrap_or_else(PoisonError::into_inner) += pixels;
        Share { budget: self, pixels }
    }

    fn taken(&self) -> MutexGuard<'_, u64> {
        self.pixels.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Share<'_> {
    fn drop(&mut self) {
        *self.budget.taken() -= self.pixels;
        self.budget.freed.notify_all();
    }
}
