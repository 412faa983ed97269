//! Telling the caller how far a long job has come.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

/// How far one stage of one atlas has come.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Progress<'a> {
    /// The atlas's name.
    pub atlas: &'a str,
    /// A word for people, such as "decoding".
    pub stage: &'a str,
    /// The steps that are done.
    pub done: usize,
    /// All the steps of this stage.
    pub total: usize,
}

pub(crate) type Callback = Arc<dyn Fn(Progress) + Send + Sync>;

#[derive(Clone, Copy, Default)]
pub(crate) struct Meter<'a> {
    pub atlas: &'a str,
    pub callback: Option<&'a Callback>,
}

pub(crate) struct Stage<'a> {
    meter: Meter<'a>,
    name: &'static str,
    done: AtomicUsize,
    total: usize,
}

impl<'a> Meter<'a> {
    pub fn stage(self, name: &'static str, total: usize) -> Stage<'a> {
        let stage = Stage { meter: self, name, done: AtomicUsize::new(0), total };
        stage.step();
        stage
    }
}

impl Stage<'_> {
    pub fn step(&self) {
        if let Some(callback) = self.meter.callback {
            let done = self.done.fetch_add(1, Ordering::Relaxed);
            callback(Progress { atlas: self.meter.atlas, stage: self.name, done, total: self.total });
        }
    }
}
