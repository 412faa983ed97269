//! A bound on the pixels that atlases built side by side hold together.

use std::sync::{Condvar, Mutex, MutexGuard};

use crate::support::locks;

/// The untrimmed pixels that may be in work at once, which is 512 MiB. An atlas larger than this is built alone.
const MOST_PIXELS: u64 = 1 << 27;

/// Counts the pixels of the atlases that are being built, and makes another wait while there are too many.
#[derive(Default)]
pub(super) struct MemoryBudget {
    pixels: Mutex<u64>,
    freed: Condvar,
}

/// One atlas's part of the budget, which it gives back when this is dropped.
pub(super) struct Share<'a> {
    budget: &'a MemoryBudget,
    pixels: u64,
}

impl MemoryBudget {
    /// Waits until there is room for this many more pixels, and takes that room.
    pub fn take(&self, pixels: u64) -> Share<'_> {
        let is_full = |taken: &mut u64| *taken > 0 && *taken + pixels > MOST_PIXELS;
        *locks::ignore_poison(self.freed.wait_while(self.taken(), is_full)) += pixels;
        Share { budget: self, pixels }
    }

    fn taken(&self) -> MutexGuard<'_, u64> {
        locks::lock(&self.pixels)
    }
}

impl Drop for Share<'_> {
    fn drop(&mut self) {
        *self.budget.taken() -= self.pixels;
        self.budget.freed.notify_all();
    }
}
