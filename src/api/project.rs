//! The library's entry point for a config file.

use std::fmt;
use std::path::Path;

use super::{Packed, build_script, run_batch};
use crate::model::{Report, Result, Spelling};
use crate::run::{self, Batch, RunOptions};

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
    batch: Batch,
    run: RunOptions,
}

impl Project {
    /// Reads a config file. Paths in it are relative to it.
    pub fn load(file: impl AsRef<Path>) -> Result<Self> {
        Ok(Self { batch: Batch::load(file.as_ref())?, run: RunOptions::default() })
    }

    /// Builds just this table or per-folder atlas, and any others named so.
    #[must_use]
    pub fn only(mut self, name: impl Into<String>) -> Self {
        self.batch.only.push(name.into());
        self
    }

    /// Builds just this target, and any others named so. In a build script, the files of a single target go to `OUT_DIR`
    /// itself, and otherwise those of each go to a subfolder with its name.
    #[must_use]
    pub fn target(mut self, name: impl Into<String>) -> Self {
        self.batch.targets.push(name.into());
        self
    }

    /// Packs even if the cache says that nothing changed, and replaces the files in the way that were changed since
    /// atlasmith wrote them, or that it did not write. It deletes nothing more, and never touches an input.
    #[must_use]
    pub fn force(mut self, on: bool) -> Self {
        self.run.force = on;
        self
    }

    /// Whether to use the cache of GPU blocks that all runs share, which is the default. The output is the same either way.
    #[must_use]
    pub fn cache(mut self, on: bool) -> Self {
        self.run.no_cache = !on;
        self
    }

    /// Starts the layouts of the tables with `keep-layout` afresh.
    #[must_use]
    pub fn repack(mut self, on: bool) -> Self {
        self.run.repack = on;
        self
    }

    /// Makes any warning that `allow` does not list an error, so that the atlas fails and is not written.
    #[must_use]
    pub fn deny_warnings(mut self, on: bool) -> Self {
        self.run.deny_warnings = on;
        self
    }

    /// The number of threads; 0, the default, is one for each core. With 1, the caller's thread does all the work.
    #[must_use]
    pub fn threads(mut self, count: usize) -> Self {
        self.run.threads = count;
        self
    }

    /// Writes the atlases, as `atlasmith build` does. If one fails, the others are still written, and the
    /// error has each one in `failures()`, and the others in `report()`.
    pub fn run(&self) -> Result<Report> {
        run_batch(self.batch.clone(), self.run.clone())?.into_result()
    }

    /// Writes nothing, and reports what [`run`](Self::run) would change.
    pub fn check(&self) -> Result<Report> {
        run_batch(self.batch.clone(), RunOptions { check: true, ..self.run.clone() })?.into_result()
    }

    /// Packs every atlas of every target without writing anything. If one fails, all do.
    ///
    /// ```
    /// let atlases = atlasmith::Project::load("assets-example/atlasmith.toml")?.only("ui").pack()?;
    /// assert_eq!(atlases[0].name, "ui");
    /// # Ok::<(), atlasmith::Error>(())
    /// ```
    pub fn pack(&self) -> Result<Vec<Packed>> {
        let Self { batch, run } = self.clone();
        let built = run::on_threads(run.threads, move || batch.build_in_memory(&run));
        Ok(built.map_err(|error| error.spelt(&Spelling::KEYS))?.into_iter().map(Packed::new).collect())
    }

    /// Writes every atlas and its Rust module to `OUT_DIR`, and tells Cargo when to run the script again.
    pub fn run_in_build_script(&self) -> Result<Report> {
        build_script::run(self.batch.clone(), self.run.clone())
    }
}

impl fmt::Debug for Project {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names: Vec<_> = self.batch.configs.iter().map(|config| &config.name).collect();
        f.debug_struct("Project").field("atlases", &names).finish_non_exhaustive()
    }
}
