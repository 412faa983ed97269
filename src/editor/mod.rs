//! The editor: a page on the loopback address that shows a project, and changes its config file.
//!
//! The editor keeps no settings of its own. The page shows the `project` that the config and the art resolve to. It
//! posts what the user has done, and `edit` turns that into a new text of the config. The `builder` packs meanwhile, and
//! its pages and figures reach the page when they are ready. `protocol` has all that the two sides say.

mod actions;
mod art;
mod builder;
mod document;
mod edit;
mod effective;
mod folders;
mod history;
mod problems;
mod project;
mod protocol;
mod renames;
mod routes;
mod savings;
mod server;
mod session;
mod state;
mod view;
mod workspace;

use std::io;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use self::server::Server;
use self::session::Session;
use crate::model::{Diagnostic, Result};

/// An editor whose server is listening.
pub(crate) struct Editor {
    session: Arc<Session>,
    server: Arc<Server>,
}

impl Editor {
    /// Starts the server for a config file, which need not exist yet. A `port` of 0 is any that is free.
    pub fn listen(config: PathBuf, port: u16) -> Result<Self> {
        let session = Arc::new(Session::new(config));
        let server = server::start(port, Arc::clone(&session))?;
        Ok(Self { session, server })
    }

    /// The address of its page, with the secret that lets a browser in.
    pub fn address(&self) -> String {
        self.server.address()
    }

    /// Opens its page in the user's browser, without showing the secret to other users of the machine.
    pub fn open_browser(&self) -> io::Result<()> {
        open::that_detached(self.server.write_redirect()?)
    }

    /// Builds on every change until the user quits. `warn` gets the warnings that concern the editor itself.
    pub fn run(self, ends_with_its_page: bool, warn: fn(&Diagnostic)) -> ExitCode {
        let session = Arc::clone(&self.session);
        std::thread::spawn(move || builder::build_forever(&session, warn));
        let code = self.session.wait_for_the_end(ends_with_its_page);
        self.server.remove_redirect();
        code
    }
}
