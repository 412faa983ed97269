//! Lists of faults or warnings, of which one file can cause millions.

use crate::support::limits;

/// Past a limit, messages are only counted.
#[derive(Default)]
pub(crate) struct Messages<T> {
    listed: Vec<T>,
    unlisted: usize,
}

impl<T: From<String>> Messages<T> {
    pub fn push(&mut self, message: T) {
        if self.listed.len() < limits::MESSAGES {
            self.listed.push(message);
        } else {
            self.unlisted += 1;
        }
    }

    pub fn is_empty(&self) -> bool {
        self.listed.is_empty()
    }

    /// Takes over the messages of `other`, each as `place` completes it, and the count of its others.
    pub fn absorb(&mut self, other: Self, place: impl Fn(T) -> T) {
        for message in other.listed {
            self.push(place(message));
        }
        self.unlisted += other.unlisted;
    }

    pub fn into_list(mut self) -> Vec<T> {
        if self.unlisted > 0 {
            self.listed.push(format!("and {} more", self.unlisted).into());
        }
        self.listed
    }
}
