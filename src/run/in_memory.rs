//! Builds atlases without a cache and without writing, for the `pack` methods of the library.

use std::collections::BTreeSet;

use super::atlas_config::{AtlasFiles, FoundArt};
use super::budget::TargetCost;
use super::job::Job;
use super::outcome::Outcome;
use super::{AtlasConfig, Batch, RunOptions, search, shared_files};
use crate::model::{AtlasCost, Budget, Diagnostic, Error, ErrorKind, File, Result, Spelling, diagnostic};
use crate::pipeline::{self, BuildRequest, CheckedSettings, DrawnPage, PreviousRun, ScaleOutput};
use crate::source::{self, Probe};

/// An atlas that exists only in memory.
pub(crate) struct InMemory {
    pub name: String,
    pub target: Option<String>,
    pub scales: Vec<ScaleOutput>,
    /// The files that belong to no one scale.
    pub other_files: Vec<File>,
    /// Every warning that the options do not allow.
    pub warnings: Vec<Diagnostic>,
    cost: AtlasCost,
}

/// One atlas whose art has been found.
#[derive(Clone, Copy)]
struct FoundAtlas<'a> {
    art: &'a AtlasFiles,
    settings: &'a CheckedSettings,
    run: &'a RunOptions,
}

/// Builds the one atlas of a config that has no `per-folder`.
pub(crate) fn build_in_memory(config: &AtlasConfig, run: &RunOptions) -> Result<InMemory> {
    let table = find_only_atlas(config)?;
    let found = FoundAtlas { art: &table.atlases[0], settings: &table.settings[0], run };
    let mut built = found.build()?;
    check_budget(found.settings.options.budget, std::slice::from_ref(&built))?;
    built.warnings = found.checked_warnings(&table, built.warnings)?;
    Ok(built)
}

/// Draws the pages of the one atlas of a config that has no `per-folder`, and returns them with the warnings.
pub(crate) fn draw_in_memory(config: &AtlasConfig, run: &RunOptions) -> Result<(Vec<DrawnPage>, Vec<Diagnostic>)> {
    let table = find_only_atlas(config)?;
    let found = FoundAtlas { art: &table.atlases[0], settings: &table.settings[0], run };
    let mut warnings = Vec::new();
    let (request, probe, previous) = found.start(&mut warnings)?;
    let pages = pipeline::draw(request, probe, previous, &mut warnings)?;
    Ok((pages, found.checked_warnings(&table, warnings)?))
}

fn find_only_atlas(config: &AtlasConfig) -> Result<FoundArt<'_>> {
    if config.settings.options.per_folder {
        let fault = diagnostic!(
            WrongUsage,
            "a `Packer` makes one atlas in memory; with `per_folder`, use `run` or `Project::pack`"
        );
        return Err(Error::new(ErrorKind::Options, fault.of_option("per-folder")));
    }
    search::find_art(std::slice::from_ref(config), &BTreeSet::new()).remove(0)
}

impl Batch {
    /// Builds every atlas that is wanted, one after the other. If any fails, the error has the faults of all.
    ///
    /// The warnings that concern no one atlas go with the first.
    pub fn build_in_memory(&self, run: &RunOptions) -> Result<Vec<InMemory>> {
        self.refuse_unknown_targets()?;
        let mut outcome = Outcome::default();
        let (tables, _) = self.find_art(&mut outcome);
        let all_jobs: Vec<Job> = tables.iter().flat_map(|art| Job::all_of(art, &self.owner)).collect();
        if outcome.failures.is_empty() {
            self.refuse_unknown_names(&tables)?;
        }

        let jobs: Vec<&Job> = all_jobs.iter().filter(|job| self.wants_job(job)).collect();
        let mut atlases = Vec::new();
        for of_target in jobs.chunk_by(|a, b| a.target() == b.target()) {
            let target = of_target[0].target();
            let first = atlases.len();
            for job in of_target {
                match (FoundAtlas { art: job.art, settings: job.settings, run }).build() {
                    Ok(mut built) => {
                        built.warnings.retain(|warning| !job.settings.options.allows(warning));
                        atlases.push(InMemory { target: target.map(str::to_owned), ..built });
                    }
                    Err(error) => outcome.fail(target, job.name, error),
                }
            }
            if let Err(error) = check_budget(of_target[0].settings.options.budget, &atlases[first..]) {
                outcome.fail_target(target, error);
            }
        }
        outcome.into_result()?;

        if let Some(first) = atlases.first_mut() {
            first.warnings.splice(..0, self.warnings_of_tables(&tables, &all_jobs));
        }
        deny_warnings(run, atlases.iter().flat_map(|atlas| &atlas.warnings))?;
        Ok(atlases)
    }
}

impl<'a> FoundAtlas<'a> {
    /// Reads the art and any kept layout, which gives what the pipeline starts from.
    fn start(self, warnings: &mut Vec<Diagnostic>) -> Result<(BuildRequest<'a>, Probe<'a>, PreviousRun<'a>)> {
        let Self { art, settings, run } = self;
        let mut probe = source::probe(&art.files, settings.probe_settings())?;
        warnings.extend_from_slice(&art.warnings);
        warnings.append(&mut probe.warnings);
        let name = &art.name;
        let progress = run.progress_reporter(name);
        let request = BuildRequest { name, settings, wants_previews: false, audit_after: None, progress };
        let layouts = shared_files::read_layouts(settings, name, run)?;
        let previous = PreviousRun { memory: None, shared: None, find_page: &|_| None, blocks_on_disk: None, layouts };
        Ok((request, probe, previous))
    }

    /// Makes the atlas's files. The result has all its warnings, also those that the options allow.
    fn build(self) -> Result<InMemory> {
        let mut warnings = Vec::new();
        let (request, probe, previous) = self.start(&mut warnings)?;
        let mut output = pipeline::build(request, probe, previous)?;
        let cost = output.summary().cost;
        let merged = shared_files::merge(self.settings, request.name, &output)?;

        warnings.append(&mut output.warnings);
        for scale in &mut output.scales {
            warnings.append(&mut scale.one_time_warnings);
        }
        warnings.extend(merged.warnings);
        let mut other_files = output.name_files;
        other_files.extend(output.index.into_iter().chain(merged.files.into_iter().map(|shared| shared.file)));
        Ok(InMemory { name: request.name.to_owned(), target: None, scales: output.scales, other_files, warnings, cost })
    }

    /// The warnings to show for the only atlas of a table, given its `own`. Fails if the run denies them.
    fn checked_warnings(self, table: &FoundArt, own: Vec<Diagnostic>) -> Result<Vec<Diagnostic>> {
        let mut warnings = table.listing.warnings.clone();
        warnings.extend(self.settings.unused_warnings());
        warnings.extend(own);
        warnings.retain(|warning| !self.settings.options.allows(warning));
        deny_warnings(self.run, warnings.iter())?;
        Ok(warnings)
    }
}

/// Fails if these atlases, which are of one target, exceed its budget together.
fn check_budget(budget: Option<Budget>, atlases: &[InMemory]) -> Result<()> {
    let Some(budget) = budget else { return Ok(()) };
    let atlases = atlases.iter().map(|atlas| (atlas.name.as_str(), atlas.cost.clone())).collect();
    Error::unless_empty(ErrorKind::DoesNotFit, TargetCost { target: None, budget, atlases }.overruns())
}

/// Fails if the run denies warnings, and there are some.
fn deny_warnings<'a>(run: &RunOptions, warnings: impl Iterator<Item = &'a Diagnostic>) -> Result<()> {
    let denied: Vec<Diagnostic> =
        warnings.filter(|_| run.deny_warnings).map(|warning| warning.clone().spelt(&Spelling::KEYS)).collect();
    if denied.is_empty() { Ok(()) } else { Err(Error::warnings_denied(&denied).with_warnings(denied)) }
}
