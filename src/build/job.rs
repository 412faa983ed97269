//! One atlas of a run: read it, ask the cache, and otherwise build and write it.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::PoisonError;

use rayon::ThreadPool;

use super::batch::{Family, Run, Table};
use super::budget::Gate;
use super::pipeline;
use crate::config::{Plan, check_name};
use crate::model::{AtlasReport, Error, ErrorKind, File, Meter, Result, Summary};
use crate::output::{Changes, Destination, Inputs, Manifest, Owner};
use crate::source::Source;
use crate::sprite::prepare;
use crate::sprite::prepare::Memo;
use crate::support::files;
use crate::{output, source};

pub(super) struct Job<'a> {
    pub table: &'a str,
    pub name: &'a str,
    pub plan: &'a Plan,
    /// The output folder in its one true spelling.
    pub real_folder: PathBuf,
    sources: &'a [Source],
    owner: Option<Owner>,
}

/// What the jobs of a run have in common.
pub(super) struct Shared<'a> {
    pub run: &'a Run,
    pub pool: &'a ThreadPool,
    pub inputs: &'a Inputs<'a>,
    pub all_jobs: &'a [Job<'a>],
    /// By real output folder, the atlases that were in it when the run began.
    pub neighbours: HashMap<&'a Path, Vec<String>>,
    pub gate: Gate,
}

impl<'a> Job<'a> {
    pub fn all_of(table: &'a Table, family: &Family) -> impl Iterator<Item = Self> + use<'a> {
        let real_folder = files::resolve(&table.plan.options.output);
        let owner = family.id(&real_folder).map(|family| Owner { family, table: table.name.to_owned() });
        let (table_name, plan) = (table.name, &table.plan);
        let job = move |(name, sources): &'a (String, Vec<Source>)| Self {
            table: table_name,
            name,
            plan,
            real_folder: real_folder.clone(),
            sources,
            owner: owner.clone(),
        };
        table.atlases.iter().map(job)
    }

    pub fn label(&self) -> String {
        match self.sources.first().and_then(|source| source.path.split_once('/')) {
            Some((folder, _)) if self.plan.options.per_folder => {
                format!("the subfolder `{folder}` of `{}`", self.table)
            }
            _ => format!("the atlas `{}`", self.table),
        }
    }

    /// Returns the report and the warnings.
    pub fn run(&self, shared: &Shared) -> Result<(AtlasReport, Vec<String>)> {
        check_name(self.name)
            .map_err(|cause| Error::new(ErrorKind::Input, format!("{}: {cause}; rename it", self.label())))?;
        let Some(memos) = &shared.run.memos else { return self.run_with(None, shared) };
        let memos = || memos.lock().unwrap_or_else(PoisonError::into_inner);
        let key = self.real_folder.join(self.name);
        let mut memo = memos().remove(&key).unwrap_or_default();
        let result = self.run_with(Some(&mut memo), shared);
        memos().insert(key, memo);
        result
    }

    fn run_with(&self, memo: Option<&mut Memo>, shared: &Shared) -> Result<(AtlasReport, Vec<String>)> {
        let (Shared { run, pool, inputs, .. }, options) = (shared, &self.plan.options);
        let meter = Meter { atlas: self.name, callback: run.progress.as_ref() };
        let loaded = pool.install(|| source::load_all(self.sources, &options.scale))?;
        let fingerprint = super::cache::fingerprint(self.plan, self.sources, &loaded);
        let look_up = |fingerprint| {
            pool.install(|| super::cache::fresh_summary(&options.output, self.name, fingerprint, self.owner.as_ref()))
        };
        if let Some(summary) = fingerprint.filter(|_| !run.force).and_then(look_up) {
            // Decoding now makes the first change as quick as the later ones.
            if let Some(memo) = memo.filter(|memo| memo.is_empty()) {
                pool.install(|| prepare::prepare(self.sources, loaded, options, Some(memo), &meter, &mut Vec::new()))?;
            }
            return Ok(self.report(summary, None));
        }

        let _pass = shared.gate.enter(loaded.iter().flatten().map(|loaded| loaded.pixels(&options.scale)).sum());
        let product = pool.install(|| pipeline::build(self.plan, self.sources, loaded, memo, meter))?;
        let files: Vec<File> = product.pages.into_iter().chain(product.data_files).collect();
        self.refuse_names_of_others(&files, shared.all_jobs)?;
        let manifest =
            Manifest { owner: self.owner.clone(), fingerprint, files: Vec::new(), summary: product.summary.clone() };
        let destination = Destination {
            folder: &options.output,
            atlas: self.name,
            inputs,
            check: run.check,
            replace_any: run.force || run.owns_folder,
        };
        let changes = destination.update(&files, manifest, &shared.neighbours[self.real_folder.as_path()])?;
        Ok(self.report(product.summary, Some(changes)))
    }

    /// The second page of `ui` and the first of `ui-2` are one file. The atlas with the shorter name gives way.
    fn refuse_names_of_others(&self, files: &[File], all_jobs: &[Job]) -> Result<()> {
        let name = self.name.to_lowercase();
        let is_longer =
            |other: &&Job| other.name.len() > self.name.len() && other.name.to_lowercase().starts_with(&name);
        let clash = |other: &Job| {
            let stem = other.name.to_lowercase();
            let has_stem = |file: &&File| {
                file.path.to_lowercase().strip_prefix(&stem).is_some_and(|rest| rest.starts_with(['.', '@']))
            };
            let file = files.iter().find(has_stem).filter(|_| other.real_folder == self.real_folder)?;
            Some(format!("{} and {} would both write {}; rename one", self.label(), other.label(), file.path))
        };
        Error::unless_empty(ErrorKind::Output, all_jobs.iter().filter(is_longer).filter_map(clash).collect())
    }

    /// There are no changes if the cache answered.
    fn report(&self, summary: Summary, changes: Option<Changes>) -> (AtlasReport, Vec<String>) {
        let Summary { sprites, duplicates, pages, warnings } = summary;
        let (name, output, cached) = (self.name.to_owned(), self.plan.options.output.clone(), changes.is_none());
        let Changes { written, removed } = changes.unwrap_or_default();
        (AtlasReport { name, output, sprites, duplicates, pages, cached, written, removed }, warnings)
    }
}
