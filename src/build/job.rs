//! One atlas of a run: read it, ask the cache, and otherwise build and write it.

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};

use rayon::ThreadPool;

use super::budget::MemoryBudget;
use super::cache::{self, Earlier, LiveCache, WrittenPages};
use super::folders::Folders;
use super::plan::Plan;
use super::table::{AtlasFiles, FoundTable};
use super::{Owner, Run, Table, keep, owner, pipeline};
use crate::config::check_name;
use crate::model::{AtlasReport, Error, ErrorKind, File, Result, Summary, fault};
use crate::output::{Changes, Destination, Inputs, Manifest, OwnerMark};
use crate::support::files;
use crate::{source, sprite};

pub(super) struct Job<'a> {
    pub table: &'a Table,
    pub name: &'a str,
    pub plan: &'a Plan,
    /// The output folder in its one true spelling.
    pub real_folder: PathBuf,
    art: &'a AtlasFiles,
    owner: Option<OwnerMark>,
    is_probed: AtomicBool,
}

/// What the jobs of a run have in common.
pub(super) struct Shared<'a> {
    pub run: &'a Run,
    pub pool: &'a ThreadPool,
    pub inputs: &'a Inputs<'a>,
    pub all_jobs: &'a [Job<'a>],
    pub folders: &'a Folders,
    pub budget: MemoryBudget,
}

pub(super) struct Done {
    pub report: AtlasReport,
    pub warnings: Vec<String>,
}

impl<'a> Job<'a> {
    pub fn all_of(table: &'a FoundTable, owner: &Owner) -> Vec<Self> {
        let real_folder = files::resolve(&table.plan.options.output);
        let owner = owner.mark(&real_folder, table.name);
        let mut jobs = Vec::new();
        for art in &table.atlases {
            jobs.push(Self {
                table: table.table,
                name: &art.name,
                plan: &table.plan,
                real_folder: real_folder.clone(),
                art,
                owner: owner.clone(),
                is_probed: AtomicBool::new(false),
            });
        }
        jobs
    }

    pub fn label(&self) -> String {
        match self.art.is_subfolder {
            true => format!("the subfolder `{}` of `{}`", self.name, self.table.name),
            false => format!("the atlas `{}`", self.table.name),
        }
    }

    /// What tells the atlas from every other.
    pub fn key(&self) -> PathBuf {
        self.real_folder.join(self.name)
    }

    /// A rule is not unused just because its sprites were not looked at in this run.
    pub fn match_rules_unless_probed(&self) {
        if !self.is_probed.load(Ordering::Relaxed) {
            source::match_rules(&self.art.files, &self.plan.rules);
        }
    }

    pub fn run(&self, shared: &Shared) -> Result<Done> {
        check_name(self.name)
            .map_err(|cause| Error::new(ErrorKind::Input, fault!("{}: {cause}; rename it", self.label())))?;
        match &shared.run.caches {
            Some(caches) => caches.with(self.key(), |cache| self.run_with(Some(cache), shared)),
            None => self.run_with(None, shared),
        }
    }

    fn run_with(&self, live: Option<&mut LiveCache>, shared: &Shared) -> Result<Done> {
        let (Shared { run, pool, inputs, .. }, options) = (shared, &self.plan.options);
        let (folder, meter) = (&options.output, run.meter(self.name));
        let probe = pool.install(|| source::probe(&self.art.files, options, &self.plan.rules))?;
        self.is_probed.store(probe.faults.is_empty(), Ordering::Relaxed);
        let destination = Destination {
            folder,
            atlas: self.name,
            known: shared.folders.get(&self.real_folder),
            inputs,
            check: run.check,
            replace_any: run.force || run.owns_folder,
        };
        let last = Manifest::read(folder, self.name);
        if let Some(last) = last.as_ref().filter(|_| !destination.replace_any) {
            self.refuse_atlas_of_rival(last)?;
        }
        let last = last.filter(|last| !last.is_damaged && !run.force);
        let places = keep::read(self.table, self.name, options, run)?;
        // Places in the output folder are among the manifest's files, and a second run leaves them as they are.
        let outside_places = if self.table.layout_folder.is_some() { places.as_slice() } else { &[] };
        let fingerprint = cache::fingerprint(self.plan, &probe, outside_places);
        if let Some(last) = &last
            && last.owner == self.owner
            && !(run.repack && options.keep_layout)
            && pool.install(|| cache::is_fresh(last, fingerprint, folder))
            && !destination.has_orphans(last)
        {
            // Decoding now makes the first change as quick as the later ones.
            if let Some(live) = live.filter(|live| live.sprites.is_empty()) {
                pool.install(|| sprite::prepare(probe, options, Some(&mut live.sprites), meter, &mut Vec::new()))?;
            }
            return Ok(self.done(last.summary.clone(), None));
        }

        let _share = shared.budget.take(probe.sources.iter().map(|source| source.pixels(&options.scale)).sum());
        let earlier = Earlier { live, pages: WrittenPages::new(folder, last.as_ref()), places };
        let product = pool.install(|| pipeline::build(self.plan, probe, earlier, meter))?;
        let files: Vec<File> = product.pages.into_iter().chain(product.data_files).collect();
        self.refuse_names_of_others(&files, shared.all_jobs)?;
        let (owner, drawings, summary) = (self.owner.clone(), product.drawings, product.summary.clone());
        let mut changes =
            destination.update(&files, Manifest { owner, fingerprint, drawings, summary, ..Manifest::default() })?;
        changes.warnings.extend(product.news);
        Ok(self.done(product.summary, Some(changes)))
    }

    /// Two owners of one atlas would replace each other's work at every run.
    fn refuse_atlas_of_rival(&self, last: &Manifest) -> Result<()> {
        let Some((ours, theirs)) = self.owner.as_ref().zip(last.owner.as_ref()) else { return Ok(()) };
        let inputs = &self.table.settings.inputs;
        let Some(rival) = owner::rival(ours, theirs, inputs, &self.real_folder) else { return Ok(()) };
        let fix = "give one another name or output, or take it over with --force";
        let cause = fault!("the atlas `{}` in this folder belongs to {rival}; {fix}", self.name);
        Err(Error::at(ErrorKind::Output, &self.plan.options.output, cause))
    }

    /// The second page of `ui` and the first of `ui-2` are one file. The atlas with the shorter name gives way.
    fn refuse_names_of_others(&self, files: &[File], all_jobs: &[Job]) -> Result<()> {
        let name = self.name.to_lowercase();
        let mut faults = Vec::new();
        for other in all_jobs.iter().filter(|other| other.name.len() > self.name.len()) {
            let stem = other.name.to_lowercase();
            if stem.starts_with(&name)
                && other.real_folder == self.real_folder
                && let Some(file) = files.iter().find(|file| has_stem(&file.path.to_lowercase(), &stem))
            {
                let (ours, theirs) = (self.label(), other.label());
                faults.push(fault!("{ours} and {theirs} would both write {}; rename one", file.path));
            }
        }
        Error::unless_empty(ErrorKind::Output, faults)
    }

    /// There are no changes if the cache answered.
    fn done(&self, summary: Summary, changes: Option<Changes>) -> Done {
        let Summary { sprites, duplicates, pages, mut warnings } = summary;
        let (name, output, cached) = (self.name.to_owned(), self.plan.options.output.clone(), changes.is_none());
        let Changes { written, removed, warnings: news } = changes.unwrap_or_default();
        warnings.extend(news);
        Done { report: AtlasReport { name, output, sprites, duplicates, pages, cached, written, removed }, warnings }
    }
}

fn has_stem(path: &str, stem: &str) -> bool {
    path.strip_prefix(stem).is_some_and(|rest| rest.starts_with(['.', '@']))
}
