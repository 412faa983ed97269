//! Lists of faults or warnings, of which one file can cause millions.

use crate::model::Diagnostic;
use crate::support::limits;

/// Past a limit, messages are only counted.
#[derive(Default)]
pub(crate) struct Messages {
    listed: Vec<Diagnostic>,
    unlisted: usize,
}

impl Messages {
    pub fn push(&mut self, message: Diagnostic) {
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
    pub fn absorb(&mut self, other: Self, place: impl Fn(Diagnostic) -> Diagnostic) {
        for message in other.listed {
            self.push(place(message));
        }
        self.unlisted += other.unlisted;
    }

    pub fn into_list(mut self) -> Vec<Diagnostic> {
        if let Some(last) = self.listed.last().filter(|_| self.unlisted > 0) {
            self.listed.push(last.followed_by(format!("and {} more", self.unlisted)));
        }
        self.listed
    }
}
