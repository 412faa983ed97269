//! Working memory that passes from task to task. Fresh buffers would cost more in page faults than many tasks take.

use std::sync::{Mutex, PoisonError};

/// It holds as many values as were ever in use at once.
pub(crate) struct Pool<T>(Mutex<Vec<T>>);

impl<T> Pool<T> {
    pub fn new() -> Self {
        Self(Mutex::default())
    }

    pub fn with<R>(&self, make: impl FnOnce() -> T, work: impl FnOnce(&mut T) -> R) -> R {
        let all = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let spare = all().pop();
        let mut value = spare.unwrap_or_else(make);
        let result = work(&mut value);
        all().push(value);
        result
    }
}
