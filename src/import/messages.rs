//! A list of errors or warnings with a bounded length, since one data file can cause millions.

use crate::model::Diagnostic;
use crate::support::limits;

/// A list of diagnostics that keeps the first ones, and only counts those past a limit.
#[derive(Default)]
pub(crate) struct Messages {
    kept: Vec<Diagnostic>,
    dropped_count: usize,
}

impl Messages {
    pub fn push(&mut self, message: Diagnostic) {
        if self.kept.len() < limits::MESSAGES {
            self.kept.push(message);
        } else {
            self.dropped_count += 1;
        }
    }

    #[cfg(feature = "cli")]
    pub fn has_code(&self, code: crate::model::Code) -> bool {
        self.kept.iter().any(|message| message.has_code(code))
    }

    pub fn is_empty(&self) -> bool {
        self.kept.is_empty()
    }

    /// Appends the messages of `other`, each after passing it through `add_place`, and adds those that it has dropped
    /// to the count.
    pub fn absorb(&mut self, other: Self, add_place: impl Fn(Diagnostic) -> Diagnostic) {
        for message in other.kept {
            self.push(add_place(message));
        }
        self.dropped_count += other.dropped_count;
    }

    /// The messages that were kept, followed by "and 12 more" if any were dropped.
    pub fn into_list(mut self) -> Vec<Diagnostic> {
        if self.dropped_count > 0
            && let Some(last) = self.kept.last()
        {
            self.kept.push(last.followed_by(format!("and {} more", self.dropped_count)));
        }
        self.kept
    }
}
