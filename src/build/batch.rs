//! A run over one or more tables: find their atlases, build them side by side, and clear away those that are gone.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::budget::MemoryBudget;
use super::folders::{Folders, GoneAtlas};
use super::job::{Done, Job, Shared};
use super::run::in_parallel;
use super::table::{FoundTable, Protected};
use super::workers::Workers;
use super::{Owner, Run, Table, among_art};
use crate::model::{Error, ErrorKind, Report, Result, fault};
use crate::output::Inputs;
use crate::support::files;
use crate::support::wording::suggestion;

/// More atlases at once than this would take more memory without keeping the cores any busier.
const MOST_AT_ONCE: usize = 4;

#[derive(Clone)]
pub(crate) struct Batch {
    pub tables: Vec<Table>,
    pub owner: Owner,
    /// The names of the tables or atlases to build; empty for all.
    pub only: Vec<String>,
}

/// One faulty atlas does not stop the others, so a run can have both a report and failures.
#[derive(Default)]
pub(crate) struct Outcome {
    pub report: Report,
    pub failures: Vec<Failure>,
    /// The files that were read besides those in the inputs.
    pub other_inputs: Vec<PathBuf>,
}

pub(crate) struct Failure {
    /// The atlas or, if its atlases were not found, the table.
    pub name: String,
    pub error: Error,
}

impl Outcome {
    fn add(&mut self, name: &str, result: Result<Done>, atlases: usize) {
        match result {
            Ok(done) => {
                self.report.warnings.extend(done.warnings.iter().map(|warning| about(name, warning, atlases)));
                self.report.atlases.push(done.report);
            }
            Err(error) => self.failures.push(Failure { name: name.to_owned(), error }),
        }
    }

    pub fn into_result(mut self) -> Result<Report> {
        let Some(first) = self.failures.first() else { return Ok(self.report) };
        if self.failures.len() == 1 && self.report.atlases.is_empty() {
            return Err(self.failures.remove(0).error);
        }
        let lines = self.failures.iter().map(|Failure { name, error }| format!("atlas `{name}`: {error}"));
        Err(Error::new(first.error.kind(), Vec::from_iter(lines).join("\n")))
    }
}

impl Batch {
    /// The batch of a command or a packer.
    pub fn of(mut table: Table) -> Self {
        table.name.clone_from(&table.settings.options.name);
        Self { owner: Owner::of(&table.settings), tables: vec![table], only: Vec::new() }
    }

    /// Sends every atlas to one folder, and leaves the folders that the config names alone.
    pub fn redirect(&mut self, folder: &Path) {
        for table in &mut self.tables {
            table
                .settings
                .change_all(|settings| (settings.options.output, settings.options.preview) = (folder.to_owned(), None));
        }
        if let Owner::Config { output, .. } = &mut self.owner {
            *output = None;
        }
    }

    pub fn run(&self, run: &Run) -> Result<Outcome> {
        let pool = Workers::start(run.threads)?;
        let mut outcome = Outcome::default();
        let mut protected = Protected::default();
        // Tables that are not built are still found, since their inputs need protecting and their names are taken.
        let tables = pool.install(|| self.find_tables(&mut protected, &mut outcome.failures));
        let all_jobs: Vec<Job> = tables.iter().flat_map(|table| Job::all_of(table, &self.owner)).collect();
        refuse_shared_names(&all_jobs)?;
        self.refuse_unknown_names(&all_jobs)?;
        let art = tables.iter().flat_map(FoundTable::art);
        let inputs = Inputs::new(art.chain(protected.files.iter().map(PathBuf::as_path)).collect());
        let is_faulty = |name: &str| {
            self.tables.iter().any(|table| table.name == name) && !tables.iter().any(|table| table.name == name)
        };
        let mut folders = Folders::survey(self, &all_jobs, is_faulty);
        if !run.check {
            folders.open()?;
        }
        if let Some(caches) = &run.caches {
            caches.keep_only(all_jobs.iter().map(Job::key));
        }

        let jobs: Vec<&Job> =
            all_jobs.iter().filter(|job| self.wants(&job.table.name) || self.wants(job.name)).collect();
        let budget = MemoryBudget::default();
        let suspects = among_art::suspects(&tables, &all_jobs);
        let shared =
            Shared { run, pool: &pool, inputs: &inputs, all_jobs: &all_jobs, folders: &folders, suspects, budget };
        let results = run_jobs(&jobs, &shared);
        all_jobs.iter().for_each(Job::match_rules_unless_probed);
        if !self.unused_settings(&tables).is_empty() {
            pool.install(|| all_jobs.iter().for_each(Job::probe_for_names));
        }
        self.note_tables(&tables, &mut outcome);
        for (job, result) in jobs.iter().zip(results) {
            outcome.add(job.name, result, all_jobs.len());
        }

        outcome.failures.extend(broken_links_to_gone_atlases(&tables, &folders));
        // After any failure it is not certain that what takes the place of a gone atlas has been written.
        if outcome.failures.is_empty() {
            let is_wanted = |gone: &GoneAtlas| self.wants(&gone.table) || self.wants(&gone.name);
            folders.remove_gone(is_wanted, &inputs, run.check, &mut outcome)?;
        }
        Ok(outcome)
    }

    /// Real paths.
    pub(super) fn output_folders(&self) -> BTreeSet<PathBuf> {
        self.tables.iter().flat_map(|table| table.settings.output_folders()).map(files::resolve).collect()
    }

    fn wants(&self, name: &str) -> bool {
        self.only.is_empty() || self.only.iter().any(|only| only == name)
    }

    fn find_tables(&self, protected: &mut Protected, failures: &mut Vec<Failure>) -> Vec<FoundTable<'_>> {
        let outputs = self.output_folders();
        let results: Vec<_> = self.tables.par_iter().map(|table| table.find(&outputs)).collect();
        if let Some(config) = self.owner.config_file() {
            protected.add_file(config);
        }
        let mut found = Vec::new();
        for (table, result) in self.tables.iter().zip(results) {
            protected.add_table(table, result.as_ref().ok(), &outputs);
            match result {
                Ok(table) => found.push(table),
                Err(error) if self.wants(&table.name) => failures.push(Failure { name: table.name.clone(), error }),
                Err(_) => {}
            }
        }
        found
    }

    fn refuse_unknown_names(&self, jobs: &[Job]) -> Result<()> {
        let tables = self.tables.iter().map(|table| table.name.as_str());
        let known: Vec<&str> = tables.chain(jobs.iter().map(|job| job.name)).collect();
        let mut faults = Vec::new();
        for only in &self.only {
            if !known.contains(&only.as_str()) {
                faults.push(fault!("--only: there is no atlas `{only}`{}", suggestion(only, known.iter().copied())));
            }
        }
        Error::unless_empty(ErrorKind::Config, faults)
    }

    /// Passes on what discovery found.
    fn note_tables(&self, tables: &[FoundTable], outcome: &mut Outcome) {
        for table in tables {
            outcome.other_inputs.extend(table.listing.other_inputs.iter().cloned());
            for warning in table.listing.warnings.iter().filter(|_| self.wants(table.name)) {
                outcome.report.warnings.push(about(table.name, warning, self.tables.len()));
            }
        }
        outcome.report.warnings.extend(self.unused_settings(tables));
    }

    /// A rule or an animation that several tables inherit needs a match in just one of them.
    fn unused_settings(&self, tables: &[FoundTable]) -> Vec<String> {
        let wanted = tables.iter().filter(|table| self.wants(table.name)).flat_map(|table| &table.plans);
        let mut unused: Vec<String> = wanted.flat_map(|plan| plan.warnings_by_use(false)).collect();
        if !unused.is_empty() {
            let plans = tables.iter().flat_map(|table| &table.plans);
            let mut settled: HashSet<String> = plans.flat_map(|plan| plan.warnings_by_use(true)).collect();
            unused.retain(|warning| settled.insert(warning.clone()));
        }
        unused
    }
}

fn run_jobs(jobs: &[&Job], shared: &Shared) -> Vec<Result<Done>> {
    let mut results = in_parallel(jobs, shared.pool.current_num_threads().min(MOST_AT_ONCE), |job| job.run(shared));
    // One atlas may have given up the name of a file just after another was refused it.
    if !shared.run.check && results.iter().flatten().any(|done| !done.report.removed.is_empty()) {
        for (job, result) in jobs.iter().zip(&mut results) {
            if result.as_ref().is_err_and(|error| error.kind() == ErrorKind::Output) {
                *result = job.run(shared);
            }
        }
    }
    results
}

/// A link with a dot in its name passes for a file, unless it was a subfolder with an atlas until now.
fn broken_links_to_gone_atlases(tables: &[FoundTable], folders: &Folders) -> Vec<Failure> {
    let mut failures = Vec::new();
    for link in tables.iter().flat_map(|table| &table.listing.broken_links) {
        if let Some(gone) = folders.gone.iter().find(|gone| link.ends_with(&gone.name)) {
            let error = Error::at(ErrorKind::Input, link, "cannot follow this link; mend, remove or exclude it");
            failures.push(Failure { name: gone.name.clone(), error });
        }
    }
    failures
}

/// Names the atlas in a message, if there are several.
fn about(name: &str, message: &str, count: usize) -> String {
    if count > 1 { format!("{name}: {message}") } else { message.to_owned() }
}

fn refuse_shared_names(jobs: &[Job]) -> Result<()> {
    let (mut seen, mut faults) = (HashMap::new(), Vec::new());
    for (job, site) in jobs.iter().flat_map(|job| job.sites().map(move |site| (job, site))) {
        if let Some(earlier) = seen.insert((&site.real_folder, job.name.to_lowercase()), job) {
            let (earlier, later) = (earlier.label(), job.label());
            let file = site.folder.join(format!(
                "{}.{}",
                job.name,
                if site.is_for_previews { "html".to_owned() } else { job.plan.options.image_format[0].to_string() }
            ));
            let fix = "give one another name or output";
            faults.push(fault!("{earlier} and {later} would both write {}; {fix}", file.display()));
        }
    }
    Error::unless_empty(ErrorKind::Output, faults)
}
