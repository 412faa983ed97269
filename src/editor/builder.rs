//! The thread that builds the shown target on every change, and what it has to tell.

use std::cell::{Cell, RefCell};
use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

use super::history;
use super::project::shown_target;
use super::protocol::{AtlasId, Remedy, Totals};
use super::session::Session;
use super::view::{View, Views};
use crate::model::{Diagnostic, Result};
use crate::run::live::{Change, LiveBuild};
use crate::run::{Batch, Outcome, RunOptions};

/// How long to wait between looks at a config that is missing or faulty when the editor starts.
const PAUSE_WITHOUT_CONFIG: Duration = Duration::from_millis(100);

/// Something that the user has asked to be done once.
pub(super) enum Order {
    BuildAll,
    Rebuild(AtlasId, Remedy),
}

/// What the builds so far have given.
#[derive(Clone, Default)]
pub(super) struct Results {
    /// How many requests for a build the last one has covered.
    pub requests: u64,
    /// The hash of the config that it has read.
    pub config_hash: Option<u64>,
    /// The last pages of each atlas, of any target.
    pub views: Vec<Arc<View>>,
    /// The last build of each target since the editor started.
    pub targets: HashMap<Option<String>, TargetResult>,
}

/// The last build of one target.
#[derive(Clone, Default)]
pub(super) struct TargetResult {
    /// The output folder and the name of each atlas that was written or is up to date.
    pub built: Arc<HashSet<(PathBuf, String)>>,
    /// The errors, followed by the warnings.
    pub diagnostics: Arc<[Diagnostic]>,
    pub totals: Option<Totals>,
    /// Whether neither the config nor the art has changed since.
    pub is_current: bool,
}

/// Ends the session as a failure when it is dropped, as it is when its thread panics.
struct EndOnDrop<'a>(&'a Session);

impl Drop for EndOnDrop<'_> {
    fn drop(&mut self) {
        self.0.end(ExitCode::FAILURE);
    }
}

/// What the live build has last loaded.
#[derive(Default)]
struct Loaded {
    requests: Cell<u64>,
    config_hash: Cell<u64>,
    target: RefCell<Option<String>>,
    all_targets: RefCell<Vec<String>>,
}

impl Loaded {
    fn load(&self, session: &Session) -> Result<Batch> {
        let status = session.status();
        self.requests.set(status.requests);
        let wanted = status.wanted_target.clone();
        drop(status);
        self.config_hash.set(history::hash_of_file(session.config_file()));
        let mut batch = Batch::load(session.config_file())?;
        let target = shown_target(&batch.target_names(), wanted.as_deref());
        batch.targets.extend(target.clone());
        self.target.replace(target);
        self.all_targets.replace(batch.target_names().into_iter().map(str::to_owned).collect());
        Ok(batch)
    }

    /// Tells the session that all which was asked for until the last load is done.
    fn finish(&self, session: &Session, change: impl FnOnce(&mut Results)) {
        session.publish(|status| {
            status.is_building = false;
            status.results.requests = self.requests.get();
            status.results.config_hash = Some(self.config_hash.get());
            change(&mut status.results);
        });
    }
}

/// Builds the config, builds again whenever it or the art changes, and tells the session of each result.
pub(super) fn build_forever(session: &Session, warn: fn(&Diagnostic)) {
    // A page must not go on showing a build that has died.
    let _end_on_panic = EndOnDrop(session);
    let loaded = Loaded::default();
    let load = || loaded.load(session);
    let views = Arc::new(Views::default());
    let mut live = loop {
        if let Ok(live) =
            LiveBuild::new(&load, RunOptions { observer: Some(views.clone()), ..Default::default() }, false)
        {
            break live;
        }
        loaded.finish(session, |_| {});
        while history::hash_of_file(session.config_file()) == loaded.config_hash.get()
            && session.status().requests == loaded.requests.get()
        {
            std::thread::sleep(PAUSE_WITHOUT_CONFIG);
        }
    };
    session.set_waker(live.waker());
    loop {
        // The workspace reports a config that does not load.
        let Ok(change) = live.next_change() else {
            loaded.finish(session, |_| {});
            continue;
        };
        if let Some(warning) = live.follow() {
            warn(&warning);
        }
        let orders = note_start(session, &change, loaded.config_hash.get());
        let mut results = Vec::new();
        for order in orders {
            results.extend(carry_out(&live, &order, &loaded.all_targets.borrow()));
        }
        let target = loaded.target.borrow().clone();
        results.push((target.clone(), result_of(&live.build(&change, None), target.as_deref())));
        loaded.finish(session, |old| {
            let has_failed = results.last().is_some_and(|(_, result)| result.totals.is_none());
            old.views = with_older(views.all(), if has_failed { &old.views } else { &[] });
            old.targets.extend(results);
        });
    }
}

/// Tells the page that a build has started, unless that is only a routine check. Returns the orders for it.
fn note_start(session: &Session, change: &Change, config_hash: u64) -> Vec<Order> {
    let mut orders = Vec::new();
    if matches!(change, Change::Recheck) {
        session.status().has_new_art = true;
        return orders;
    }
    session.publish(|status| {
        let is_art = matches!(change, Change::Art(_) | Change::Settings { has_new_art: true });
        status.is_building = true;
        status.has_new_art |= is_art;
        if is_art || status.results.config_hash != Some(config_hash) {
            status.results.targets.values_mut().for_each(|result| result.is_current = false);
        }
        orders = std::mem::take(&mut status.orders);
    });
    orders
}

/// Runs an order, and returns the results of the targets that it has built whole.
fn carry_out(live: &LiveBuild, order: &Order, targets: &[String]) -> Vec<(Option<String>, TargetResult)> {
    let outcome = live.build_once(|batch, run| match order {
        Order::BuildAll => {
            batch.targets.clear();
            // What is kept for one target would be too much for all.
            run.memory = None;
            run.observer = None;
        }
        Order::Rebuild(atlas, remedy) => {
            batch.only_atlas = Some((atlas.table.clone(), atlas.folder.clone()));
            run.force = *remedy != Remedy::Repack;
            run.repack = *remedy != Remedy::Replace;
        }
    });
    match order {
        Order::BuildAll => targets.iter().map(|name| (Some(name.clone()), result_of(&outcome, Some(name)))).collect(),
        // The usual build follows, and reports whatever is still wrong.
        Order::Rebuild(..) => Vec::new(),
    }
}

/// The part of a run's outcome that concerns one target.
fn result_of(outcome: &Result<Outcome>, target: Option<&str>) -> TargetResult {
    let Outcome { report, failures, .. } = match outcome {
        Ok(outcome) => outcome,
        Err(error) => {
            return TargetResult { diagnostics: error.diagnostics().into(), is_current: true, ..Default::default() };
        }
    };
    let atlases = || report.atlases.iter().filter(|atlas| atlas.target.as_deref() == target);
    let failures = || failures.iter().filter(|failure| failure.target.as_deref() == target);
    let errors = failures().flat_map(|failure| failure.error.diagnostics());
    let warnings = report.diagnostics.iter().filter(|warning| warning.target().is_none() || warning.target() == target);
    // A target that is over its budget has written nothing, but its totals are known.
    let totals = match report.targets.iter().find(|totals| totals.name.as_deref() == target) {
        Some(totals) => Totals { download: totals.download_bytes, memory: totals.gpu_bytes },
        None => Totals {
            download: atlases().map(|atlas| atlas.cost.total.download).sum(),
            memory: atlases().map(|atlas| atlas.cost.total.memory).sum(),
        },
    };
    TargetResult {
        built: Arc::new(atlases().map(|atlas| (atlas.output.clone(), atlas.name.clone())).collect()),
        diagnostics: errors.chain(warnings).cloned().collect(),
        totals: failures().all(|failure| failure.name.is_empty()).then_some(totals),
        is_current: true,
    }
}

/// The `views`, and those of `older` that are of other atlases. So an atlas whose settings fail keeps its last pages.
fn with_older(mut views: Vec<Arc<View>>, older: &[Arc<View>]) -> Vec<Arc<View>> {
    let present: HashSet<_> = views.iter().map(|view| (view.target.clone(), view.id.clone())).collect();
    views.extend(older.iter().filter(|view| !present.contains(&(view.target.clone(), view.id.clone()))).cloned());
    views
}
