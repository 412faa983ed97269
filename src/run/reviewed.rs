//! Builds the atlases of one target in memory, for `audit` and `diff`. Nothing is written, not even to a cache.

use super::outcome::Outcome;
use super::threads::Workers;
use super::{Batch, RunOptions, shared_files};
use crate::config::Options;
use crate::export::viewer::PreviewPage;
use crate::model::{Diagnostic, Error, ErrorKind, Result};
use crate::pipeline::{self, BuildOutput, BuildRequest, EarlierSprites, PreviousRun};
use crate::source;

/// An atlas that has been built to be looked at. It has its pages in a form that a browser shows.
pub(crate) struct ReviewedAtlas<'a> {
    /// The name of its table in the config.
    pub table: &'a str,
    /// The subfolder of the inputs that it is made from, if its table has `per-folder`.
    pub subfolder: Option<&'a str>,
    pub name: &'a str,
    pub options: &'a Options,
    pub output: &'a BuildOutput<'a>,
}

impl ReviewedAtlas<'_> {
    /// The pages of its largest scale.
    pub fn previews(&self) -> &[PreviewPage] {
        self.output.largest_scale().preview_pages.as_ref().map_or(&[], |previews| &previews.pages)
    }
}

impl Batch {
    /// The target that a review is of: the one that was asked for, or else the first, if the config has any.
    pub fn reviewed_target(&self) -> Option<&str> {
        self.targets.first().map(String::as_str).or(self.target_names().first().copied())
    }

    /// Builds each atlas of the [reviewed target](Self::reviewed_target), and returns what `review` makes of each.
    /// With `audits`, each is also audited, and compared with those before it.
    pub fn review<T: Send>(
        &self,
        audits: bool,
        run: &RunOptions,
        review: impl Fn(ReviewedAtlas) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let mut batch = self.clone();
        batch.targets = self.reviewed_target().map(str::to_owned).into_iter().collect();
        for config in &mut batch.configs {
            // An atlas that is too large is just what a review is for.
            config.settings.options.max_memory = None;
            config.settings.subfolders.iter_mut().for_each(|folder| folder.settings.options.max_memory = None);
        }
        let results = batch.refuse_unknown_targets().and_then(|()| {
            Workers::start(run.threads)?
                .install(|| batch.review_each(audits, &RunOptions { check: true, ..run.clone() }, &review))
        });
        results.map_err(|error| error.spelt(&self.spelling))
    }

    fn review_each<T>(
        &self,
        audits: bool,
        run: &RunOptions,
        review: impl Fn(ReviewedAtlas) -> Result<T>,
    ) -> Result<Vec<T>> {
        let mut outcome = Outcome::default();
        let (found, _) = self.find_art(&mut outcome);
        let mut faults: Vec<Diagnostic> =
            outcome.failures.iter().flat_map(|failure| failure.error.diagnostics()).cloned().collect();
        let blocks_on_disk = run.blocks_on_disk();
        let mut earlier = EarlierSprites::new();
        let mut results = Vec::new();
        for art in found.iter().filter(|art| self.wants_any_of(art)) {
            for atlas in &art.atlases {
                let name = atlas.name.as_str();
                let settings = &art.settings[atlas.settings_index];
                let audit_after = audits.then_some(&earlier);
                let request = BuildRequest {
                    name,
                    settings,
                    wants_previews: true,
                    audit_after,
                    progress: run.progress_reporter(name),
                };
                let build = || {
                    let layouts = shared_files::read_layouts(settings, name, run)?;
                    let blocks_on_disk = blocks_on_disk.as_ref();
                    let previous =
                        PreviousRun { memory: None, shared: None, find_page: &|_| None, blocks_on_disk, layouts };
                    pipeline::build(request, source::probe(&atlas.files, settings.probe_settings())?, previous)
                };
                let reviewed = build().and_then(|output| {
                    let table = &art.config.name;
                    let subfolder = atlas.subfolder.as_deref();
                    results.push(review(ReviewedAtlas {
                        table,
                        subfolder,
                        name,
                        options: &settings.options,
                        output: &output,
                    })?);
                    Ok(output.largest_scale().audit.clone())
                });
                match reviewed {
                    Ok(audit) => {
                        for (hash, sprite) in audit.iter().flat_map(|audit| &audit.pixel_hashes) {
                            earlier.entry(*hash).or_insert_with(|| (name.to_owned(), sprite.clone()));
                        }
                    }
                    Err(error) => {
                        faults.extend(error.diagnostics().iter().map(|fault| fault.clone().in_atlas(name, true)))
                    }
                }
            }
        }
        Error::unless_empty(ErrorKind::Input, faults)?;
        Ok(results)
    }
}
