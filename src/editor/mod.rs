//! The editor: a page on the loopback address that shows a live build, and changes its config file.
//!
//! The file is the one truth. A change from the page is written to it, and comes back through the build like any other.

mod changes;
mod document;
mod history;
mod matching;
mod routes;
mod rules;
mod server;
mod session;
mod state;
mod view;

use std::cell::Cell;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

use self::session::Session;
use self::view::Views;
use crate::model::{Diagnostic, Result};
use crate::run::live::{Change, LiveBuild};
use crate::run::{Batch, RunOptions};

/// How often a config that is missing or faulty at the start is looked at.
const PAUSE_WITHOUT_CONFIG: Duration = Duration::from_millis(100);

/// An editor whose server is listening.
pub(crate) struct Editor {
    session: Arc<Session>,
    /// The address of its page, with the secret that lets a browser in.
    pub address: String,
}

impl Editor {
    /// Starts the server for a config file, which need not exist yet. A `port` of 0 is any that is free.
    pub fn listen(config: PathBuf, port: u16) -> Result<Self> {
        let session = Arc::new(Session::new(config));
        let address = server::start(port, Arc::clone(&session))?;
        Ok(Self { session, address })
    }

    /// Builds on every change until the user quits. `warn` gets the warnings that concern the editor itself.
    pub fn run(self, ends_with_its_page: bool, warn: fn(&Diagnostic)) -> ExitCode {
        let session = Arc::clone(&self.session);
        std::thread::spawn(move || build_forever(&session, warn));
        self.session.wait_for_the_end(ends_with_its_page)
    }
}

fn build_forever(session: &Session, warn: fn(&Diagnostic)) {
    // A page must not go on showing a build that has died.
    let _end = session.end_when_dropped();
    let (file, loaded) = (session.file(), Cell::new(0));
    let load = || {
        loaded.set(history::stamp_of_file(file));
        Batch::load(file)
    };
    let views = Arc::new(Views::default());
    let mut live = loop {
        match LiveBuild::new(&load, RunOptions { observer: Some(views.clone()), ..RunOptions::default() }, false) {
            Ok(live) => break live,
            Err(error) => session.note_config_fault(loaded.get(), &error),
        }
        wait_for_other_text(file, loaded.get());
    };
    session.listen(live.waker());
    let mut next = Ok(Change::Settings);
    loop {
        match next {
            Ok(change) => {
                live.follow().iter().for_each(warn);
                session.note_start(&change);
                let result = live.build(&change, None);
                session.note_build(loaded.get(), &live, views.all(), result);
            }
            Err(error) => session.note_config_fault(loaded.get(), &error),
        }
        next = live.next_change();
    }
}

fn wait_for_other_text(file: &Path, stamp: u64) {
    while history::stamp_of_file(file) == stamp {
        std::thread::sleep(PAUSE_WITHOUT_CONFIG);
    }
}
