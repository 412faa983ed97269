//! A run over one or more atlases: plan and discover them all, clear away the gone, and build the rest in parallel.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

pub(crate) use super::owner::Family;
use rayon::ThreadPool;
use rayon::prelude::*;

use super::job::{Job, Shared};
use crate::api::packer::Packer;
use crate::config::{Plan, Rule};
use crate::model::{Callback, Error, ErrorKind, Report, Result};
use crate::output;
use crate::output::Inputs;
use crate::source::discover::Discovery;
use crate::source::{Source, discover};
use crate::sprite::prepare::Memo;
use crate::support::wording::suggestion;

/// More atlases at once than this would take more memory without keeping the cores any busier.
const MOST_AT_ONCE: usize = 4;

/// How to run, as opposed to what to make. Nothing here changes a byte of the output.
#[derive(Clone, Default)]
pub(crate) struct Run {
    pub force: bool,
    pub check: bool,
    /// Whether nothing in the output folder is a user's, as in Cargo's `OUT_DIR`.
    pub owns_folder: bool,
    /// 0 is one for each core.
    pub threads: usize,
    pub progress: Option<Callback>,
    /// Decoded sprites by output folder and atlas, for the next run.
    pub memos: Option<Arc<Mutex<HashMap<PathBuf, Memo>>>>,
}

impl Run {
    pub fn pool(&self) -> Result<ThreadPool> {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(self.threads.min(256)).build();
        pool.map_err(|cause| Error::new(ErrorKind::Options, format!("cannot start threads: {cause}; lower --threads")))
    }
}

#[derive(Clone)]
pub(crate) struct Batch {
    /// Each table of a config file by its name, or the one packer of a command.
    pub tables: Vec<(String, Packer)>,
    pub family: Family,
    /// The names of the tables or atlases to build; empty for all.
    pub only: Vec<String>,
}

/// One faulty atlas does not stop the others, so a run can have both a report and failures.
#[derive(Default)]
pub(crate) struct Outcome {
    pub report: Report,
    /// Each atlas that failed, by name.
    pub failures: Vec<(String, Error)>,
    /// By table, the files that were read besides those in its inputs.
    pub other_inputs: Vec<(String, PathBuf)>,
}

impl Outcome {
    pub fn into_result(mut self) -> Result<Report> {
        let messages: Vec<String> =
            self.failures.iter().map(|(name, error)| format!("atlas `{name}`: {error}")).collect();
        match self.failures.len() {
            0 => Ok(self.report),
            1 if self.report.atlases.is_empty() => Err(self.failures.remove(0).1),
            _ => Err(Error::new(self.failures[0].1.kind(), messages.join("\n"))),
        }
    }
}

/// A table whose inputs have been found.
pub(super) struct Table<'a> {
    pub name: &'a str,
    pub plan: Plan,
    discovery: Discovery,
    pub atlases: Vec<(String, Vec<Source>)>,
}

impl<'a> Table<'a> {
    fn new(name: &'a str, packer: &Packer) -> Result<Self> {
        let plan = Plan::new(packer)?;
        let mut discovery = discover::discover(packer, &plan)?;
        let (sources, stem) = (std::mem::take(&mut discovery.sources), &plan.options.name);
        let atlases =
            if plan.options.per_folder { discover::by_folder(sources, stem) } else { vec![(stem.clone(), sources)] };
        Ok(Self { name, plan, discovery, atlases })
    }

    fn inputs(&self) -> impl Iterator<Item = &Path> {
        let sources = self.atlases.iter().flat_map(|(_, sources)| sources).map(|source| &source.file);
        sources.chain(&self.discovery.other_inputs).chain(&self.plan.options.script).map(PathBuf::as_path)
    }
}

impl Batch {
    pub fn run(&self, run: &Run) -> Result<Outcome> {
        let pool = run.pool()?;
        let mut outcome = Outcome::default();
        // Tables that are not built are still found, since their inputs need protecting and their names are taken.
        let found: Vec<_> =
            pool.install(|| self.tables.par_iter().map(|(name, packer)| Table::new(name, packer)).collect());
        let mut tables = Vec::new();
        for ((name, _), table) in self.tables.iter().zip(found) {
            match table {
                Ok(table) => tables.push(table),
                Err(error) => outcome.failures.extend(self.wants(name).then(|| (name.clone(), error))),
            }
        }
        let all_jobs: Vec<Job> = tables.iter().flat_map(|table| Job::all_of(table, &self.family)).collect();
        refuse_shared_names(&all_jobs)?;
        self.refuse_unknown_names(&all_jobs)?;
        let inputs = Inputs(tables.iter().flat_map(Table::inputs).chain(self.family.config_file()).collect());
        self.note_tables(&tables, &mut outcome);

        let is_faulty = |name: &str| {
            self.tables.iter().any(|table| table.0 == name) && !tables.iter().any(|table| table.name == name)
        };
        let may_remove = |table: &str, atlas: &str| !is_faulty(table) && (self.wants(table) || self.wants(atlas));
        outcome.report.removed = self.family.remove_gone(&self.tables, &all_jobs, &inputs, run.check, may_remove)?;

        let jobs: Vec<&Job> = all_jobs.iter().filter(|job| self.wants(job.table) || self.wants(job.name)).collect();
        let folders: HashSet<&Path> = jobs.iter().map(|job| job.real_folder.as_path()).collect();
        folders.iter().filter(|_| !run.check).try_for_each(|folder| output::clear_litter(folder))?;
        let neighbours = folders.into_iter().map(|folder| (folder, output::atlases_in(folder))).collect();
        let shared = Shared {
            run,
            pool: &pool,
            inputs: &inputs,
            all_jobs: &all_jobs,
            neighbours,
            gate: super::budget::Gate::default(),
        };
        let results = in_parallel(&jobs, pool.current_num_threads().min(MOST_AT_ONCE), |job| job.run(&shared));
        for (job, result) in jobs.iter().zip(results) {
            match result {
                Ok((report, warnings)) => {
                    outcome
                        .report
                        .warnings
                        .extend(warnings.iter().map(|warning| about(job.name, warning, all_jobs.len())));
                    outcome.report.atlases.push(report);
                }
                Err(error) => outcome.failures.push((job.name.to_owned(), error)),
            }
        }
        Ok(outcome)
    }

    /// Sends every atlas to one folder, and leaves the folders that the config names alone.
    pub fn redirect(&mut self, folder: &Path) {
        self.tables.iter_mut().for_each(|(_, packer)| packer.options.output = folder.to_owned());
        if let Family::Config { output, .. } = &mut self.family {
            *output = None;
        }
    }

    fn wants(&self, name: &str) -> bool {
        self.only.is_empty() || self.only.iter().any(|only| only == name)
    }

    fn refuse_unknown_names(&self, jobs: &[Job]) -> Result<()> {
        let known = || self.tables.iter().map(|(name, _)| name.as_str()).chain(jobs.iter().map(|job| job.name));
        let unknown = self.only.iter().filter(|only| !known().any(|name| name == *only));
        let fault = |only: &String| format!("--only: there is no atlas `{only}`{}", suggestion(only, known()));
        Error::unless_empty(ErrorKind::Config, unknown.map(fault).collect())
    }

    /// Passes on what discovery found. A rule that several tables inherit needs a match in just one of them.
    fn note_tables(&self, tables: &[Table], outcome: &mut Outcome) {
        fn rules<'a>(table: &'a Table) -> impl Iterator<Item = (&'a Rule, bool)> {
            table.plan.rules.iter().map(|(_, rule)| rule).zip(table.discovery.rules_used.iter().copied())
        }
        let mut settled: HashSet<_> = tables
            .iter()
            .flat_map(rules)
            .filter(|(_, used)| *used)
            .map(|(rule, _)| (&rule.place, &rule.globs))
            .collect();
        for table in tables {
            outcome
                .other_inputs
                .extend(table.discovery.other_inputs.iter().map(|file| (table.name.to_owned(), file.clone())));
            if self.wants(table.name) {
                let warnings = &mut outcome.report.warnings;
                warnings.extend(
                    table.discovery.warnings.iter().map(|warning| about(table.name, warning, self.tables.len())),
                );
                let unused = rules(table).filter(|(rule, _)| settled.insert((&rule.place, &rule.globs)));
                warnings.extend(unused.map(|(rule, _)| rule.unused_warning()));
            }
        }
    }
}

/// Names the atlas in a message, if there are several.
fn about(name: &str, message: &str, count: usize) -> String {
    if count > 1 { format!("{name}: {message}") } else { message.to_owned() }
}

fn refuse_shared_names(jobs: &[Job]) -> Result<()> {
    let mut seen = HashMap::new();
    let clash = |job: &Job| {
        let earlier = seen.insert((job.real_folder.clone(), job.name.to_lowercase()), job.label())?;
        let file = job.plan.options.output.join(format!("{}.png", job.name));
        Some(format!(
            "{earlier} and {} would both write {}; give one another name or output",
            job.label(),
            file.display()
        ))
    };
    Error::unless_empty(ErrorKind::Output, jobs.iter().filter_map(clash).collect())
}

/// Maps on plain threads, which may wait for a lock or for memory as the pool's threads must not.
fn in_parallel<T: Sync, R: Send>(items: &[T], threads: usize, work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    let next = AtomicUsize::new(0);
    let worker = || {
        let claims = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        claims.map_while(|at| Some((at, work(items.get(at)?)))).collect::<Vec<_>>()
    };
    let mut results = std::thread::scope(|scope| {
        let others: Vec<_> = (1..threads.min(items.len())).map(|_| scope.spawn(worker)).collect();
        let mut results = worker();
        others
            .into_iter()
            .for_each(|other| results.extend(other.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))));
        results
    });
    results.sort_by_key(|&(at, _)| at);
    results.into_iter().map(|(_, result)| result).collect()
}
