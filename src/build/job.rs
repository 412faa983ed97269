//! One atlas of a run: read it, ask the cache, and otherwise build and write it.

use std::mem::take;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use rayon::ThreadPool;

use super::among_art::{self, Suspect};
use super::budget::MemoryBudget;
use super::cache::{self, Earlier, LiveCache, WrittenPages};
use super::folders::Folders;
use super::pipeline::Product;
use super::plan::Plan;
use super::site::{Site, Visit};
use super::table::{AtlasFiles, FoundTable};
use super::view::View;
use super::{Owner, Run, Table, keep, pipeline, shared};
use crate::config::check_name;
use crate::model::{AtlasReport, Error, ErrorKind, File, InputType, Result, Summary, fault};
use crate::output::{Changes, Inputs, Manifest};
use crate::support::files;
use crate::{source, sprite};

pub(super) struct Job<'a> {
    pub table: &'a Table,
    pub name: &'a str,
    pub plan: &'a Plan,
    pub output: Site<'a>,
    previews: Option<Site<'a>>,
    pub art: &'a AtlasFiles,
    is_probed: AtomicBool,
}

/// What the jobs of a run have in common.
pub(super) struct Shared<'a> {
    pub run: &'a Run,
    pub pool: &'a ThreadPool,
    pub inputs: &'a Inputs<'a>,
    pub all_jobs: &'a [Job<'a>],
    pub folders: &'a Folders,
    pub suspects: Vec<Suspect<'a>>,
    pub budget: MemoryBudget,
}

pub(super) struct Done {
    pub report: AtlasReport,
    pub warnings: Vec<String>,
}

impl<'a> Job<'a> {
    pub fn all_of(table: &'a FoundTable, owner: &Owner) -> Vec<Self> {
        let mut jobs = Vec::new();
        for art in &table.atlases {
            let plan = &table.plans[art.plan];
            jobs.push(Self {
                table: table.table,
                name: &art.name,
                plan,
                output: Site::new(&plan.options.output, owner, table.name, false),
                previews: plan.options.preview.as_ref().map(|folder| Site::new(folder, owner, table.name, true)),
                art,
                is_probed: AtomicBool::new(false),
            });
        }
        jobs
    }

    pub fn sites(&self) -> impl Iterator<Item = &Site<'a>> {
        [&self.output].into_iter().chain(&self.previews)
    }

    pub fn label(&self) -> String {
        match self.art.is_subfolder {
            true => format!("the subfolder `{}` of `{}`", self.name, self.table.name),
            false => format!("the atlas `{}`", self.table.name),
        }
    }

    /// What tells the atlas from every other.
    pub fn key(&self) -> PathBuf {
        self.output.real_folder.join(self.name)
    }

    /// A rule is not unused just because its sprites were not looked at in this run.
    pub fn match_rules_unless_probed(&self) {
        if !self.is_probed.load(Ordering::Relaxed) {
            source::match_rules(&self.art.files, &self.plan.rules);
        }
    }

    /// Only reading the files tells the names of cells, frames and tags, which rules and animations may be for.
    pub fn probe_for_names(&self) {
        let Plan { options, rules, clips, .. } = self.plan;
        let is_plain = options.slice.is_none()
            && !options.nine_patch
            && !rules.concern_files
            && clips.list.is_empty()
            && !InputType::Apng.is_among(&options.input_types)
            && self.art.files.iter().all(|file| file.kind().is_none_or(|kind| kind == InputType::Png));
        if !is_plain && !self.is_probed.load(Ordering::Relaxed) {
            // Its faults are for the run that builds it.
            let _ = source::probe(&self.art.files, self.plan.wanted());
        }
    }

    pub fn run(&self, shared: &Shared) -> Result<Done> {
        check_name(self.name)
            .map_err(|cause| Error::new(ErrorKind::Input, fault!("{}: {cause}; rename it", self.label())))?;
        among_art::refuse_suspects(self, &shared.suspects)?;
        match &shared.run.caches {
            Some(caches) => caches.with(self.key(), |cache| self.run_with(Some(cache), shared)),
            None => self.run_with(None, shared),
        }
    }

    fn run_with(&self, mut live: Option<&mut LiveCache>, shared: &Shared) -> Result<Done> {
        let (Shared { run, pool, .. }, options) = (shared, &self.plan.options);
        let meter = run.meter(self.name);
        let probe = pool.install(|| source::probe(&self.art.files, self.plan.wanted()))?;
        self.is_probed.store(probe.faults.is_empty(), Ordering::Relaxed);
        let output = self.output.visit(self, shared)?;
        // Previews do not ship, so a check leaves them out.
        let previews =
            self.previews.as_ref().filter(|_| !run.check).map(|site| site.visit(self, shared)).transpose()?;
        let places = keep::read(self.plan, self.name, run)?;
        // Places in the output folder are among the manifest's files, and a second run leaves them as they are.
        let outside_places = if self.plan.layout_folder.is_some() { places.as_slice() } else { &[] };
        let fingerprint = cache::fingerprint(self.plan, &probe, outside_places);
        let view = live.as_ref().and_then(|live| live.view.clone());
        if let Some(last) = &output.last
            && (!run.keeps_views || view.as_ref().is_some_and(|view| view.is_of(fingerprint, &self.table.name)))
            && !(run.repack && options.keep_layout)
            && pool.install(|| previews.iter().chain([&output]).all(|visit| visit.is_fresh(fingerprint)))
        {
            // The other atlases are no part of the fingerprint.
            self.refuse_names_of_others(last.files.iter().map(|file| file.path.as_str()), shared.all_jobs)?;
            // Decoding now makes the first change as quick as the later ones.
            if let Some(live) = live.filter(|live| live.sprites.is_empty()) {
                pool.install(|| sprite::prepare(probe, options, Some(&mut live.sprites), meter, &mut Vec::new()))?;
            }
            return Ok(self.done(last.summary.clone(), None));
        }

        let _share = shared.budget.take(probe.sources.iter().map(|source| source.pixels(options)).sum());
        let pages = WrittenPages::new(&options.output, output.last.as_ref());
        let shown = run.keeps_views.then(|| view.map(|view| view.shown.clone()).unwrap_or_default());
        let earlier = Earlier { live: live.as_deref_mut(), pages, places, shown };
        let mut product = pool.install(|| pipeline::build(self.plan, probe, earlier, meter))?;
        let mut merged = shared::merge(self.plan, self.name, &product.descriptions)?;
        merged.files.append(&mut product.layouts);
        if let Some(live) = live.filter(|_| run.keeps_views) {
            live.view = Some(Arc::new(self.view(&mut product, fingerprint)));
        }
        let files: Vec<File> = product.pages.into_iter().chain(product.data_files).collect();
        self.refuse_names_of_others(files.iter().map(|file| file.path.as_str()), shared.all_jobs)?;
        if let Some(previews) = &previews {
            // A file in the way of a preview must stop the atlas before anything is written.
            previews.destination.rehearse(&product.previews)?;
        }
        let (drawings, summary) = (product.drawings, product.summary.clone());
        let mut changes = output.destination.update(
            &files,
            &merged.files,
            Manifest { drawings, summary, ..output.new_manifest(fingerprint) },
        )?;
        if let Some(previews) = previews {
            self.write_previews(&previews, &product.previews, fingerprint, &mut changes)?;
        }
        changes.warnings.extend(product.news.into_iter().chain(merged.news));
        Ok(self.done(product.summary, Some(changes)))
    }

    fn view(&self, product: &mut Product, fingerprint: Option<u128>) -> View {
        View {
            name: self.name.to_owned(),
            table: self.table.name.clone(),
            subfolder: self.art.files[0].subfolder().filter(|_| self.art.is_subfolder).map(str::to_owned),
            fingerprint,
            descriptions: take(&mut product.descriptions),
            reports: product.summary.pages.clone(),
            ..take(&mut product.view)
        }
    }

    /// Adds them to the changes as seen from the output folder.
    fn write_previews(
        &self,
        visit: &Visit,
        previews: &[File],
        fingerprint: Option<u128>,
        changes: &mut Changes,
    ) -> Result<()> {
        let Changes { written, removed, warnings } =
            visit.destination.update(previews, &[], visit.new_manifest(fingerprint))?;
        let folder = files::relative(&files::resolve(visit.destination.folder), &self.output.real_folder);
        changes.written.extend(written.iter().map(|file| format!("{folder}/{file}")));
        changes.removed.extend(removed.iter().map(|file| format!("{folder}/{file}")));
        changes.warnings.extend(warnings);
        Ok(())
    }

    /// The second page of `ui` and the first of `ui-2` are one file. The atlas with the shorter name gives way.
    fn refuse_names_of_others<'p>(&self, paths: impl Iterator<Item = &'p str> + Clone, all_jobs: &[Job]) -> Result<()> {
        let name = self.name.to_lowercase();
        let mut faults = Vec::new();
        for other in all_jobs.iter().filter(|other| other.name.len() > self.name.len()) {
            let stem = other.name.to_lowercase();
            if stem.starts_with(&name)
                && other.output.real_folder == self.output.real_folder
                && let Some(path) = paths.clone().find(|path| has_stem(&path.to_lowercase(), &stem))
            {
                let (ours, theirs) = (self.label(), other.label());
                faults.push(fault!("{ours} and {theirs} would both write {path}; rename one"));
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
