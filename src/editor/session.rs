//! The state that the build's thread shares with the threads that answer the page.

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::{Condvar, Mutex, MutexGuard, OnceLock};
use std::time::{Duration, Instant};

use super::builder::{Order, Results};
use super::workspace::Workspace;
use crate::run::live::Waker;
use crate::support::locks;

/// How long a request for the next revision waits, before it is answered with the present one.
const LONGEST_WAIT: Duration = Duration::from_secs(20);
/// How long after its last request the page counts as closed. An open page asks far more often.
const PAGE_CLOSED_AFTER: Duration = Duration::from_secs(600);

/// One run of the editor, for one config file.
pub(super) struct Session {
    config_file: PathBuf,
    /// Take this lock before that of `status`.
    workspace: Mutex<Workspace>,
    status: Mutex<Status>,
    /// Signalled for each new revision, and when the session ends.
    status_changed: Condvar,
    /// Starts the live build at once. It is set when that build has started.
    waker: OnceLock<Waker>,
}

/// The part of a session that other threads wait on.
pub(super) struct Status {
    /// A number that grows whenever something happens that the page should hear of.
    pub revision: u64,
    /// How often a build has been asked for.
    pub requests: u64,
    /// What the next build is to do besides its usual work.
    pub orders: Vec<Order>,
    /// The target that the next build is for.
    pub wanted_target: Option<String>,
    pub is_building: bool,
    /// Whether the build has seen art change since the workspace last read it.
    pub has_new_art: bool,
    pub results: Results,
    /// When the page last asked for the state.
    last_request: Instant,
    /// What the program is to exit with, once the session has ended.
    exit_code: Option<ExitCode>,
}

impl Status {
    /// Whether the results are those of a finished build that has read the config with this hash.
    pub fn is_built(&self, config_hash: u64) -> bool {
        !self.is_building && self.results.requests == self.requests && self.results.config_hash == Some(config_hash)
    }
}

impl Session {
    pub fn new(config_file: PathBuf) -> Self {
        let status = Status {
            revision: 0,
            requests: 0,
            orders: Vec::new(),
            wanted_target: None,
            is_building: false,
            has_new_art: false,
            results: Results::default(),
            last_request: Instant::now(),
            exit_code: None,
        };
        Self {
            workspace: Mutex::new(Workspace::new(&config_file)),
            config_file,
            status: Mutex::new(status),
            status_changed: Condvar::new(),
            waker: OnceLock::new(),
        }
    }

    pub fn config_file(&self) -> &Path {
        &self.config_file
    }

    /// Locks the workspace, and tells it of any art that has changed.
    pub fn workspace(&self) -> MutexGuard<'_, Workspace> {
        let mut workspace = locks::lock(&self.workspace);
        if std::mem::take(&mut self.status().has_new_art) {
            workspace.forget_art();
        }
        workspace
    }

    pub fn status(&self) -> MutexGuard<'_, Status> {
        locks::lock(&self.status)
    }

    /// Waits a while for a revision other than the one that the page has `seen`.
    pub fn wait_for_news(&self, seen: Option<u64>) {
        let mut status = self.status();
        status.last_request = Instant::now();
        drop(self.status_changed.wait_timeout_while(status, LONGEST_WAIT, |status| Some(status.revision) == seen));
    }

    /// Waits until every build that has been asked for has ended.
    pub fn wait_for_the_build(&self) {
        let is_busy = |status: &mut Status| {
            status.exit_code.is_none() && (status.is_building || status.results.requests != status.requests)
        };
        drop(self.status_changed.wait_while(self.status(), is_busy));
    }

    /// Sets the means to wake the live build.
    pub fn set_waker(&self, waker: Waker) {
        self.waker.get_or_init(|| waker).reload();
    }

    /// Asks for a build of the workspace as it is now.
    pub fn request_build(&self, workspace: &Workspace, order: Option<Order>) {
        self.publish(|status| {
            status.requests += 1;
            status.orders.extend(order);
            status.wanted_target.clone_from(&workspace.wanted_target);
        });
        if let Some(waker) = self.waker.get() {
            waker.reload();
        }
    }

    /// Changes the status, gives it the next revision, and wakes the requests that wait for one.
    pub fn publish(&self, change: impl FnOnce(&mut Status)) {
        let mut status = self.status();
        change(&mut status);
        status.revision += 1;
        self.status_changed.notify_all();
    }

    /// Ends the session, so that [`Self::wait_for_the_end`] returns this code.
    pub fn end(&self, code: ExitCode) {
        self.status().exit_code = Some(code);
        self.status_changed.notify_all();
    }

    /// Blocks until the session is ended or, if it `ends_with_its_page`, until the page has been closed for a while.
    pub fn wait_for_the_end(&self, ends_with_its_page: bool) -> ExitCode {
        let mut status = self.status();
        let code = loop {
            if let Some(code) = status.exit_code {
                break code;
            }
            if ends_with_its_page && status.last_request.elapsed() > PAGE_CLOSED_AFTER && !status.is_building {
                break ExitCode::SUCCESS;
            }
            status = locks::ignore_poison(self.status_changed.wait_timeout(status, LONGEST_WAIT)).0;
        };
        drop(status);
        // Taking the lock waits for an edit that is being written.
        drop(self.workspace());
        code
    }
}
