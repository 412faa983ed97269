//! The state that the build's thread shares with the threads that answer the page.

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, OnceLock};
use std::time::{Duration, Instant};

use super::history::History;
use super::snapshot::{self, Problem, Snapshot};
use super::view::View;
use crate::model::Error;
use crate::run::live::{Change, Waker};
use crate::support::locks;
use crate::support::names::natural_order;

/// How long a request for the next revision waits, before it is answered with the present one.
const LONGEST_WAIT: Duration = Duration::from_secs(20);
/// How long after its last request the page counts as closed. An open page asks far more often.
const PAGE_CLOSED_AFTER: Duration = Duration::from_secs(600);
/// How long the program stays after the session has ended, so that the answer to Quit reaches the page.
const DELAY_BEFORE_EXIT: Duration = Duration::from_millis(200);

/// One run of the editor, for one config file.
pub(super) struct Session {
    config_file: PathBuf,
    history: Mutex<History>,
    status: Mutex<Status>,
    /// Signalled for each new revision of the snapshot, and when the session ends.
    status_changed: Condvar,
    /// Makes the live build look at its files at once. It is set when that build has started.
    waker: OnceLock<Waker>,
}

/// The part of a session that other threads wait on.
struct Status {
    snapshot: Snapshot,
    /// When the page last asked for the snapshot.
    last_request: Instant,
    /// What the program is to exit with, once the session has ended.
    exit_code: Option<ExitCode>,
}

/// Ends the session as a failure when it is dropped, as it is when its thread panics.
pub(super) struct EndOnDrop<'a>(pub &'a Session);

impl Drop for EndOnDrop<'_> {
    fn drop(&mut self) {
        self.0.end(ExitCode::FAILURE);
    }
}

impl Session {
    pub fn new(config_file: PathBuf) -> Self {
        let status = Status { snapshot: Snapshot::default(), last_request: Instant::now(), exit_code: None };
        Self {
            config_file,
            history: Mutex::default(),
            status: Mutex::new(status),
            status_changed: Condvar::new(),
            waker: OnceLock::new(),
        }
    }

    pub fn config_file(&self) -> &Path {
        &self.config_file
    }

    /// Locks the history of the config. Only the holder of this lock may change the file.
    pub fn history(&self) -> MutexGuard<'_, History> {
        locks::lock(&self.history)
    }

    /// A copy of the snapshot as it is now, for a request of the page.
    pub fn snapshot(&self) -> Snapshot {
        self.snapshot_after(None)
    }

    /// As [`Self::snapshot`], but it first waits a while for a revision other than the one that the page has `seen`.
    pub fn snapshot_after(&self, seen: Option<u64>) -> Snapshot {
        let mut status = self.status();
        status.last_request = Instant::now();
        let is_unchanged = |status: &mut Status| Some(status.snapshot.revision) == seen;
        let waited = self.status_changed.wait_timeout_while(status, LONGEST_WAIT, is_unchanged);
        let (status, _) = locks::ignore_poison(waited);
        status.snapshot.clone()
    }

    /// Sets the means to wake the live build.
    pub fn set_waker(&self, waker: Waker) {
        self.waker.get_or_init(|| waker);
    }

    /// Tells the build and the page that the config file may have changed.
    pub fn note_config_changed(&self) {
        if let Some(waker) = self.waker.get() {
            waker.wake();
        }
        self.publish(|_| {});
    }

    /// Tells the page that the config with this hash does not load.
    pub fn note_config_error(&self, config_hash: u64, error: &Error) {
        let problems = snapshot::problems_of_error(error, &[]);
        self.publish(|snapshot| {
            snapshot.config_hash = Some(config_hash);
            snapshot.config_errors = problems;
        });
    }

    /// Tells the page that a build has started, unless that is only a routine check.
    pub fn note_build_started(&self, change: &Change) {
        match change {
            Change::Settings => self.publish(|snapshot| {
                snapshot.is_building = true;
                snapshot.config_errors.clear();
            }),
            Change::Art(_) => self.publish(|snapshot| snapshot.is_building = true),
            Change::Recheck => {}
        }
    }

    /// Tells the page what a build of the config with this hash has given.
    pub fn note_build_finished(&self, config_hash: u64, mut views: Vec<Arc<View>>, problems: Vec<Problem>) {
        views.sort_by(|a, b| natural_order(&a.name, &b.name).then_with(|| a.table.cmp(&b.table)));
        self.publish(|snapshot| {
            snapshot.config_hash = Some(config_hash);
            snapshot.is_building = false;
            snapshot.views = views;
            snapshot.problems = problems;
        });
    }

    /// Ends the session, so that [`Self::wait_for_the_end`] returns this code.
    pub fn end(&self, code: ExitCode) {
        self.status().exit_code = Some(code);
        self.status_changed.notify_all();
    }

    /// Blocks until the session is ended or, if it `ends_with_its_page`, until the page has been closed for a while.
    ///
    /// It does not wait for a build. One that is cut off leaves whole files, and the next one mends the rest.
    pub fn wait_for_the_end(&self, ends_with_its_page: bool) -> ExitCode {
        let mut status = self.status();
        let code = loop {
            if let Some(code) = status.exit_code {
                break code;
            }
            if ends_with_its_page && status.last_request.elapsed() > PAGE_CLOSED_AFTER {
                break ExitCode::SUCCESS;
            }
            status = locks::ignore_poison(self.status_changed.wait_timeout(status, LONGEST_WAIT)).0;
        };
        drop(status);
        // The answer to Quit needs the history's lock, so the delay comes before taking it.
        std::thread::sleep(DELAY_BEFORE_EXIT);
        // Taking the lock waits for a change that is being written.
        drop(self.history());
        code
    }

    fn status(&self) -> MutexGuard<'_, Status> {
        locks::lock(&self.status)
    }

    /// Changes the snapshot, gives it the next revision, and wakes the requests that wait for one.
    fn publish(&self, change: impl FnOnce(&mut Snapshot)) {
        let mut status = self.status();
        change(&mut status.snapshot);
        status.snapshot.revision += 1;
        self.status_changed.notify_all();
    }
}
