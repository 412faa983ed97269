//! The library's entry point for a config file.

use std::fmt;
use std::path::Path;

use super::build_script;
use crate::build::{Batch, Owner, Run, Table};
use crate::config::Config;
use crate::model::{Report, Result};

/// Every atlas of an `atlasmith.toml`.
///
/// ```no_run
/// // build.rs
/// fn main() -> Result<(), atlasmith::Error> {
///     atlasmith::Project::load("atlasmith.toml")?.run_in_build_script()?;
///     Ok(())
/// }
/// ```
#[derive(Clone)]
pub struct Project {
    pub(crate) batch: Batch,
    run: Run,
}

impl Project {
    /// Reads a config file. Paths in it are relative to it.
    pub fn load(file: impl AsRef<Path>) -> Result<Self> {
        let Config { output, atlases } = Config::load(file.as_ref())?;
        let tables = atlases.into_iter().map(|(name, settings)| Table { name, settings, ..Table::default() }).collect();
        let owner = Owner::Config { file: file.as_ref().to_owned(), output: Some(output) };
        Ok(Self { batch: Batch { tables, owner, only: Vec::new() }, run: Run::default() })
    }

    /// Builds just this table or per-folder atlas, and any others named so.
    #[must_use]
    pub fn only(mut self, name: impl Into<String>) -> Self {
        self.batch.only.push(name.into());
        self
    }

    /// Packs even if the cache says that nothing changed, and replaces the files in the way that were changed since
    /// atlasmith wrote them, or that it did not write. It deletes nothing more, and never touches an input.
    #[must_use]
    pub fn force(mut self, on: bool) -> Self {
        self.run.force = on;
        self
    }

    /// Starts the layouts of the tables with `keep-layout` afresh.
    #[must_use]
    pub fn repack(mut self, on: bool) -> Self {
        self.run.repack = on;
        self
    }

    /// The number of threads; 0, the default, is one for each core.
    #[must_use]
    pub fn threads(mut self, count: usize) -> Self {
        self.run.threads = count;
        self
    }

    /// Writes the atlases, as `atlasmith build` does. If one fails, the others are still written.
    pub fn run(&self) -> Result<Report> {
        self.batch.run(&self.run)?.into_result()
    }

    /// Writes nothing, and reports what [`run`](Self::run) would change.
    pub fn check(&self) -> Result<Report> {
        self.batch.run(&Run { check: true, ..self.run.clone() })?.into_result()
    }

    /// Writes every atlas and its Rust module to `OUT_DIR`, and tells Cargo when to run the script again.
    pub fn run_in_build_script(&self) -> Result<Report> {
        build_script::run(self.batch.clone(), self.run.clone())
    }
}

impl fmt::Debug for Project {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names = Vec::from_iter(self.batch.tables.iter().map(|table| &table.name));
        f.debug_struct("Project").field("atlases", &names).finish_non_exhaustive()
    }
}
