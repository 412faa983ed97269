//! Telling the caller how far a long job has come.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

/// How far one stage of one atlas has come.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Progress<'a> {
    /// The atlas's name.
    pub atlas: &'a str,
    /// The name of the stage for people to read, such as "decoding".
    pub stage: &'a str,
    /// How many steps of this stage are done.
    pub done: usize,
    /// How many steps this stage has.
    pub total: usize,
}

/// The caller's function that is told of progress, from any thread.
pub(crate) type Callback = Arc<dyn Fn(Progress) + Send + Sync>;

/// Reports the progress of one atlas to the caller's callback, if there is one.
#[derive(Clone, Copy, Default)]
pub(crate) struct ProgressReporter<'a> {
    pub atlas: &'a str,
    pub callback: Option<&'a Callback>,
}

/// Counts the steps of one stage, and reports each.
pub(crate) struct Stage<'a> {
    progress: ProgressReporter<'a>,
    name: &'static str,
    /// The number of finished steps that the next report will state.
    done: AtomicUsize,
    total: usize,
}

impl<'a> ProgressReporter<'a> {
    /// Starts a stage of `total` steps, and reports that none is done yet.
    pub fn stage(self, name: &'static str, total: usize) -> Stage<'a> {
        let stage = Stage { progress: self, name, done: AtomicUsize::new(0), total };
        stage.step();
        stage
    }
}

impl Stage<'_> {
    /// Reports that one more step is done.
    pub fn step(&self) {
        if let Some(callback) = self.progress.callback {
            let done = self.done.fetch_add(1, Ordering::Relaxed);
            callback(Progress { atlas: self.progress.atlas, stage: self.name, done, total: self.total });
        }
    }
}
