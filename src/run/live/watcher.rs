//! Decides when to look at the files again: after the system's events have settled, or after a while without any.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::time::{Duration, Instant, SystemTime};

use notify::{Event, EventKind, RecommendedWatcher, RecursiveMode, Watcher as _};

use crate::model::{Diagnostic, diagnostic};
use crate::support::files;

/// How long no event must come for a save to count as finished. A paint program's save is several events.
const QUIET: Duration = Duration::from_millis(20);
/// How long a stream of events can put off a run.
const LONGEST_SETTLING: Duration = Duration::from_secs(1);
const PAUSE_WHEN_POLLING: Duration = Duration::from_millis(250);
/// How soon a change is found whose events were lost.
const PAUSE_BETWEEN_EVENTS: Duration = Duration::from_secs(2);

/// Waits for the system to report a change in some folders, or for time to pass.
pub(super) struct Watcher {
    /// Whether it does without the system's events.
    polls: bool,
    /// The channel holds one wakeup at most, however many events come during a run.
    sender: SyncSender<Wakeup>,
    wakeups: Receiver<Wakeup>,
    is_reload_due: Arc<AtomicBool>,
    watcher: Option<RecommendedWatcher>,
    watched: BTreeMap<PathBuf, Watch>,
}

/// Why a wait has ended early.
#[derive(PartialEq, Eq)]
enum Wakeup {
    /// The system has reported an event, and more may follow.
    Event,
    /// The program has itself finished a change.
    Done,
}

/// Lets another thread start a live build at once.
pub(crate) struct Waker {
    sender: SyncSender<Wakeup>,
    is_reload_due: Arc<AtomicBool>,
}

impl Waker {
    /// Makes the build load its config and run, whether or not anything has changed.
    pub fn reload(&self) {
        self.is_reload_due.store(true, Ordering::SeqCst);
        let _ = self.sender.try_send(Wakeup::Done);
    }
}

/// How one folder is watched.
#[derive(PartialEq, Eq)]
struct Watch {
    mode: RecursiveMode,
    /// When the folder was made. One that was deleted and made again has lost its watch.
    created: Option<SystemTime>,
}

impl Watcher {
    pub fn new(polls: bool) -> Self {
        let (sender, wakeups) = mpsc::sync_channel(1);
        Self { polls, sender, wakeups, is_reload_due: Arc::default(), watcher: None, watched: BTreeMap::new() }
    }

    pub fn waker(&self) -> Waker {
        Waker { sender: self.sender.clone(), is_reload_due: Arc::clone(&self.is_reload_due) }
    }

    /// Whether a [`Waker`] has asked for a reload.
    pub fn is_reload_due(&self) -> bool {
        self.is_reload_due.load(Ordering::SeqCst)
    }

    /// As [`Self::is_reload_due`], but it then counts as done.
    pub fn take_reload(&self) -> bool {
        self.is_reload_due.swap(false, Ordering::SeqCst)
    }

    /// Watches these files and folders from now on. If the system cannot, it polls instead, and returns a warning.
    pub fn watch(&mut self, roots: &BTreeSet<PathBuf>) -> Option<Diagnostic> {
        let folders = folders_for(roots);
        if self.polls || folders == self.watched {
            return None;
        }
        self.watcher = None;
        self.watched = folders;
        let cause = self.start_watcher().err()?;
        self.polls = true;
        Some(diagnostic!(Polling, "cannot watch the inputs: {cause}; polling them instead, as --poll does"))
    }

    fn start_watcher(&mut self) -> notify::Result<()> {
        let sender = self.sender.clone();
        let mut watcher = notify::recommended_watcher(move |event: notify::Result<Event>| {
            // Reading the inputs is an event too.
            if !matches!(event, Ok(Event { kind: EventKind::Access(_), .. })) {
                let _ = sender.try_send(Wakeup::Event);
            }
        })?;
        let mut covering: Option<&PathBuf> = None;
        for (folder, watch) in &self.watched {
            if covering.is_some_and(|covering| folder.starts_with(covering)) {
                continue;
            }
            match watcher.watch(folder, watch.mode) {
                Ok(()) => covering = (watch.mode == RecursiveMode::Recursive).then_some(folder),
                Err(cause) if matches!(cause.kind, notify::ErrorKind::MaxFilesWatch) => return Err(cause),
                // What happens in a folder without a watch is still found, only later.
                Err(_) => {}
            }
        }
        self.watcher = Some(watcher);
        // Something may have changed while no watcher ran.
        let _ = self.sender.try_send(Wakeup::Event);
        Ok(())
    }

    /// Waits for events, or for the usual pause. That grows with the time that a look at the files takes, so that a
    /// large tree does not keep the machine busy.
    pub fn wait(&self, cost_of_looking: Duration) {
        if self.polls {
            self.wait_at_most(PAUSE_WHEN_POLLING.max(cost_of_looking * 10));
        } else {
            self.wait_at_most(PAUSE_BETWEEN_EVENTS.max(cost_of_looking * 100));
        }
    }

    /// Waits until events have come and settled, or until `pause` has passed without any.
    pub fn wait_at_most(&self, pause: Duration) {
        if self.wakeups.recv_timeout(pause) == Ok(Wakeup::Event) && !self.is_reload_due() {
            let start = Instant::now();
            while self.wakeups.recv_timeout(QUIET) == Ok(Wakeup::Event) && start.elapsed() < LONGEST_SETTLING {}
        }
    }
}

/// The folders to watch for these files and folders. Each is also watched through its parent, since a program may save
/// by replacing it.
fn folders_for(roots: &BTreeSet<PathBuf>) -> BTreeMap<PathBuf, Watch> {
    let mut modes = BTreeMap::new();
    for root in roots {
        let real = files::resolve(root);
        // For a link, these are two folders.
        for parent in [root.parent().map(files::resolve), real.parent().map(PathBuf::from)].into_iter().flatten() {
            if let Some(existing) = parent.ancestors().find(|folder| folder.is_dir()) {
                modes.entry(existing.to_owned()).or_insert(RecursiveMode::NonRecursive);
            }
        }
        if real.is_dir() {
            modes.insert(real, RecursiveMode::Recursive);
        }
    }
    let mut folders = BTreeMap::new();
    for (folder, mode) in modes {
        let created = folder.metadata().and_then(|folder| folder.created()).ok();
        folders.insert(folder, Watch { mode, created });
    }
    folders
}
