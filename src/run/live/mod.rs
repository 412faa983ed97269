//! A build that outlives one run, and follows its files.
//!
//! It never reasons from events, which get lost. It compares the state of the files with the state that it last built
//! from, whenever an event wakes it and every so often besides.

mod stamp;
mod watcher;

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::{Batch, Outcome, RunOptions};
use crate::model::{Callback, Diagnostic, ErrorKind, Result};
use stamp::Stamps;
pub(crate) use watcher::Waker;
use watcher::Watcher;

/// How long a file that is gone gets to return. Some programs move the old file away before they write the new one.
const WAIT_AFTER_REMOVAL: Duration = Duration::from_millis(400);
/// The coarsest step of file times. A second save within it looks like the first, so one more run follows after it.
const LONGEST_TICK: Duration = Duration::from_secs(2);

/// Why the next run is due.
pub(crate) enum Change {
    /// The build has just started, or its config is new. Its inputs may have changed at the same moment.
    Settings { has_new_art: bool },
    /// The inputs of these tables have changed.
    Art(Vec<String>),
    /// Nothing is known to have changed in the inputs, but the outputs may not be what they should be.
    Recheck,
}

/// A batch that is built again whenever its config, its art or its outputs change.
pub(crate) struct LiveBuild<'a> {
    /// Reads the config afresh.
    load: &'a dyn Fn() -> Result<Batch>,
    batch: Batch,
    run: RunOptions,
    watcher: Watcher,
    /// The state of the files that the last run saw.
    seen: Stamps,
    has_failed: bool,
    /// When to run again even if nothing seems to have changed.
    next_recheck: Option<Instant>,
}

impl<'a> LiveBuild<'a> {
    /// Loads the batch, which is then due for a build with [`Change::Settings`]. With `poll`, it does without the system's events.
    pub fn new(load: &'a dyn Fn() -> Result<Batch>, run: RunOptions, poll: bool) -> Result<Self> {
        let mut batch = load()?;
        batch.refuse_unknown_targets()?;
        if batch.owner.config_file().is_none() {
            // Flags cannot be mended while this runs.
            match batch.configs[0].check_settings() {
                Err(error) if error.kind() == ErrorKind::Options => return Err(error),
                _ => {}
            }
        }
        // A config that is saved between the first reading and its stamp must not be missed.
        let config = stamp::of_config(&batch);
        batch = load()?;
        let seen = Stamps { config, ..Stamps::take(&batch) };
        let run = RunOptions { memory: Some(Arc::default()), ..run };
        Ok(Self { load, batch, run, watcher: Watcher::new(poll), seen, has_failed: false, next_recheck: None })
    }

    /// Starts to follow the files that the last look found. Returns a warning if it has to fall back on polling.
    pub fn follow(&mut self) -> Option<Diagnostic> {
        self.watcher.watch(&self.seen.roots)
    }

    /// Blocks until a run is due. If the config has become faulty, it fails, and the last good one stays in force.
    pub fn next_change(&mut self) -> Result<Change> {
        let mut cost_of_looking = Duration::ZERO;
        loop {
            if !self.watcher.is_reload_due() {
                self.watcher.wait(cost_of_looking);
            }
            if self.watcher.take_reload() {
                return self.reload(stamp::of_config(&self.batch));
            }
            let start = Instant::now();
            // A new config has files of its own to look at.
            if let Some(config) = stamp::of_config(&self.batch).filter(|&config| Some(config) != self.seen.config) {
                return self.reload(Some(config));
            }
            let mut now = Stamps::take(&self.batch);
            cost_of_looking = start.elapsed();
            if now.art_files() < self.seen.art_files() || (now.config.is_none() && self.seen.config.is_some()) {
                self.watcher.wait_at_most(WAIT_AFTER_REMOVAL);
                now = Stamps::take(&self.batch);
            }
            if now.config != self.seen.config {
                return self.reload(now.config);
            }
            let before = std::mem::replace(&mut self.seen, now);
            let mut changed = Vec::new();
            for (config, (old, new)) in self.batch.configs.iter().zip(before.tables.iter().zip(&self.seen.tables)) {
                if old != new {
                    changed.push(config.name.clone());
                }
            }
            changed.sort();
            changed.dedup();
            if !changed.is_empty() {
                return Ok(Change::Art(changed));
            }
            if before.outputs != self.seen.outputs || self.next_recheck.take_if(|due| *due <= start).is_some() {
                return Ok(Change::Recheck);
            }
        }
    }

    /// Loads the config again. `config` is the stamp of its new text.
    fn reload(&mut self, config: Option<u64>) -> Result<Change> {
        self.seen.config = config;
        self.batch = (self.load)()?;
        let before = std::mem::replace(&mut self.seen, Stamps { config, ..Stamps::take(&self.batch) });
        Ok(Change::Settings { has_new_art: before.tables != self.seen.tables })
    }

    pub fn waker(&self) -> Waker {
        self.watcher.waker()
    }

    /// Runs once on a variant of the batch and with other flags, which `change` sets.
    pub fn build_once(&self, change: impl FnOnce(&mut Batch, &mut RunOptions)) -> Result<Outcome> {
        let mut batch = self.batch.clone();
        let mut run = self.run.clone();
        change(&mut batch, &mut run);
        batch.run(&run)
    }

    /// Builds the atlases that the change may have touched.
    pub fn build(&mut self, change: &Change, progress: Option<Callback>) -> Result<Outcome> {
        let start = Instant::now();
        let mut batch = self.batch.clone();
        // After a failure only a whole run can tell what is mended, and what is gone.
        if let Change::Art(tables) = change
            && batch.only.is_empty()
            && !self.has_failed
            // An observer lists the warnings of all tables.
            && self.run.observer.is_none()
        {
            batch.only.clone_from(tables);
        }
        let result = batch.run(&RunOptions { progress, ..self.run.clone() });
        // These two are meant for the first run alone.
        self.run.force = false;
        self.run.repack = false;
        self.seen.outputs = stamp::of_outputs(&self.batch);
        self.has_failed = result.as_ref().map_or(true, |outcome| !outcome.failures.is_empty());
        if !matches!(change, Change::Recheck) || result.as_ref().is_ok_and(is_unsettled) {
            // A slow run that keeps failing must not keep the machine busy.
            let pause = if matches!(change, Change::Recheck) { start.elapsed() * 10 } else { Duration::ZERO };
            self.next_recheck = Some(Instant::now() + LONGEST_TICK + pause);
        }
        result
    }
}

/// Whether the run wrote files, which may have been changed since, or could not write them, which may pass.
fn is_unsettled(outcome: &Outcome) -> bool {
    !outcome.report.is_up_to_date() || outcome.failures.iter().any(|failure| failure.error.kind() == ErrorKind::Output)
}
