//! The editor: a page on the loopback address that shows a live build, and changes its config file.
//!
//! The editor keeps no settings of its own. A change from the page is written to the file, and comes back through the
//! build like any other.

mod changes;
mod document;
mod entries;
mod history;
mod keys;
mod matching;
mod routes;
mod rules;
mod server;
mod session;
mod snapshot;
mod state;
mod view;

use std::cell::Cell;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

use self::session::{EndOnDrop, Session};
use self::view::Views;
use crate::model::{Diagnostic, Result};
use crate::run::live::{Change, LiveBuild};
use crate::run::{Batch, RunOptions};

/// How long to wait between looks at a config that is missing or faulty when the editor starts.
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

/// Builds the config, builds again whenever it or the art changes, and tells the session of each result.
fn build_forever(session: &Session, warn: fn(&Diagnostic)) {
    // A page must not go on showing a build that has died.
    let _end_on_panic = EndOnDrop(session);
    let file = session.config_file();
    let loaded_hash = Cell::new(0);
    let load = || {
        loaded_hash.set(history::hash_of_file(file));
        let mut batch = Batch::load(file)?;
        batch.targets = batch.target_names().into_iter().take(1).map(str::to_owned).collect();
        Ok(batch)
    };
    let views = Arc::new(Views::default());
    let mut live = loop {
        match LiveBuild::new(&load, RunOptions { observer: Some(views.clone()), ..RunOptions::default() }, false) {
            Ok(live) => break live,
            Err(error) => session.note_config_error(loaded_hash.get(), &error),
        }
        wait_until_changed(file, loaded_hash.get());
    };
    session.set_waker(live.waker());
    let mut next_change = Ok(Change::Settings);
    loop {
        match next_change {
            Ok(change) => {
                if let Some(warning) = live.follow() {
                    warn(&warning);
                }
                session.note_build_started(&change);
                let result = live.build(&change, None);
                let problems = snapshot::problems_of_build(result, live.configs());
                session.note_build_finished(loaded_hash.get(), views.all(), problems);
            }
            Err(error) => session.note_config_error(loaded_hash.get(), &error),
        }
        next_change = live.next_change();
    }
}

/// Blocks for as long as the file has this hash.
fn wait_until_changed(file: &Path, hash: u64) {
    while history::hash_of_file(file) == hash {
        std::thread::sleep(PAUSE_WITHOUT_CONFIG);
    }
}
