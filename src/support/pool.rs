//! A pool of working memory for tasks to share. Fresh buffers would cost more in page faults than many tasks take.

use std::sync::Mutex;

use super::locks;

/// Spare values that tasks on any thread can borrow. It holds as many as were ever in use at once.
pub(crate) struct Pool<T>(Mutex<Vec<T>>);

impl<T> Pool<T> {
    pub fn new() -> Self {
        Self(Mutex::default())
    }

    /// Runs `work` on a spare value, or else on a new one from `make`, and then keeps the value for the next task.
    pub fn with<R>(&self, make: impl FnOnce() -> T, work: impl FnOnce(&mut T) -> R) -> R {
        let spare = locks::lock(&self.0).pop();
        let mut value = spare.unwrap_or_else(make);
        let result = work(&mut value);
        locks::lock(&self.0).push(value);
        result
    }
}
