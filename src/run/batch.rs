//! A run over one or more tables: find their atlases, build them side by side, and clear away those that are gone.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::atlas_config::{FoundArt, list_shared};
use super::folders::{Folders, GoneAtlas};
use super::job::{Job, JobContext, JobOutcome};
use super::memory_budget::MemoryBudget;
use super::outcome::Outcome;
use super::protected::ProtectedFiles;
use super::threads::{Workers, in_parallel};
use super::{AtlasConfig, Owner, RunOptions, among_art};
use crate::config::{Clip, Config, Rule, RuleSet};
use crate::model::{Code, Diagnostic, Error, ErrorKind, Result, Spelling, diagnostic};
use crate::output::Inputs;
use crate::source::unused_exclude_warning;
use crate::support::files;
use crate::support::wording::suggestion;

/// The most atlases that are built at once. More would take more memory without keeping the cores any busier.
const MOST_AT_ONCE: usize = 4;

/// Everything that one command, `Packer` or `Project` builds.
#[derive(Clone)]
pub(crate) struct Batch {
    pub configs: Vec<AtlasConfig>,
    pub owner: Owner,
    /// The names of the tables or atlases to build, or none for all.
    pub only: Vec<String>,
    /// How messages name options.
    pub spelling: Spelling,
}

impl Batch {
    /// The batch of a `pack` command or a `Packer`.
    pub fn of_one(mut config: AtlasConfig, spelling: Spelling) -> Self {
        config.name.clone_from(&config.settings.options.name);
        Self { owner: Owner::of(&config.settings), configs: vec![config], only: Vec::new(), spelling }
    }

    /// The batch of a config file.
    pub fn load(file: &Path) -> Result<Self> {
        let Config { output, atlases } = Config::load(file).map_err(|error| error.spelt(&Spelling::KEYS))?;
        let configs = atlases.into_iter().map(|(name, settings)| AtlasConfig { name, settings, closures: Vec::new() });
        let owner = Owner::Config { file: file.to_owned(), output: Some(output) };
        Ok(Self { configs: configs.collect(), owner, only: Vec::new(), spelling: Spelling::KEYS })
    }

    /// Sends every atlas to one folder, and leaves the folders that the config names alone.
    pub fn redirect(&mut self, folder: &Path) {
        for config in &mut self.configs {
            config.settings.change_all(|settings| {
                settings.options.output = folder.to_owned();
                settings.options.preview = None;
            });
        }
        if let Owner::Config { output, .. } = &mut self.owner {
            *output = None;
        }
    }

    /// Builds the atlases. It fails only for a fault of the batch as a whole; those of one atlas are in the outcome.
    pub fn run(&self, run: &RunOptions) -> Result<Outcome> {
        match self.find_and_build(run) {
            Ok(outcome) => Ok(outcome.spelt(&self.spelling)),
            Err(error) => Err(error.spelt(&self.spelling)),
        }
    }

    fn find_and_build(&self, run: &RunOptions) -> Result<Outcome> {
        let pool = Workers::start(run.threads)?;
        let mut outcome = Outcome::default();

        // Tables that are not built are still searched, since their inputs need protecting and their names are taken.
        let (found, protected) = pool.install(|| self.find_art(&mut outcome));
        let all_jobs: Vec<Job> = found.iter().flat_map(|art| Job::all_of(art, &self.owner)).collect();
        // A table that is not built has no claim to a folder that only this run's `--output` sends it to.
        let is_redirected = matches!(self.owner, Owner::Config { output: None, .. });
        let claimants: Vec<&Job> = all_jobs.iter().filter(|job| !is_redirected || self.wants_job(job)).collect();
        refuse_shared_names(&claimants, |job| self.wants_job(job))?;
        self.refuse_unknown_names(&all_jobs)?;
        let art_paths = found.iter().flat_map(FoundArt::paths);
        let inputs = Inputs::new(art_paths.chain(protected.paths.iter().map(PathBuf::as_path)).collect());

        let mut folders = Folders::survey(self, &all_jobs, &found);
        if !run.check {
            folders.prepare_for_writing()?;
        }
        forget_gone_atlases(&all_jobs, run);

        // Warnings about whole tables are cheapest to find after the atlases, but they may have to stop those.
        let warnings_of_tables = || pool.install(|| self.warnings_of_tables(&found, &all_jobs));
        let context = JobContext {
            run,
            pool: &pool,
            inputs: &inputs,
            claimants: Job::by_name(&claimants),
            folders: &folders,
            suspects: among_art::suspects(&found, &all_jobs),
            warnings_of_tables: if run.deny_warnings { warnings_of_tables() } else { Vec::new() },
            budget: MemoryBudget::default(),
        };
        let jobs: Vec<&Job> = all_jobs.iter().filter(|job| self.wants_job(job)).collect();
        let results = run_jobs(&jobs, &context);
        outcome.report.diagnostics = warnings_of_tables();
        for (job, JobOutcome { warnings, result }) in jobs.iter().zip(results) {
            if run.check
                && result.is_ok()
                && let Err(error) = job.deny_warnings(&context, &warnings)
            {
                outcome.fail(job.name, error);
            }
            let warnings = warnings.into_iter().map(|warning| warning.in_atlas(job.name, all_jobs.len() > 1));
            outcome.report.diagnostics.extend(warnings);
            match result {
                Ok(report) => outcome.report.atlases.push(report),
                Err(error) => outcome.fail(job.name, error),
            }
        }

        refuse_broken_links_to_gone_atlases(&found, &folders, &mut outcome);
        // After any failure it is not certain that what takes the place of a gone atlas has been written.
        if outcome.failures.is_empty() {
            self.remove_gone_atlases(&mut folders, &inputs, run, &mut outcome)?;
        }
        Ok(outcome)
    }

    /// The real paths of the folders that the tables write to.
    pub(super) fn output_folders(&self) -> BTreeSet<PathBuf> {
        self.configs.iter().flat_map(|config| config.settings.output_folders()).map(files::resolve).collect()
    }

    /// Whether `--only` lets the table or the atlas of this name be built.
    fn wants(&self, name: &str) -> bool {
        self.only.is_empty() || self.only.iter().any(|only| only == name)
    }

    /// Whether `--only` lets this atlas be built.
    fn wants_job(&self, job: &Job) -> bool {
        self.wants(&job.config.name) || self.wants(job.name)
    }

    /// Whether `--only` lets any atlas of this table be built.
    fn wants_any_of(&self, art: &FoundArt) -> bool {
        self.wants(&art.config.name) || art.atlases.iter().any(|atlas| self.wants(&atlas.name))
    }

    /// Searches the inputs of every table. A table for which that fails becomes a failure of the `outcome`.
    fn find_art(&self, outcome: &mut Outcome) -> (Vec<FoundArt<'_>>, ProtectedFiles) {
        let outputs = self.output_folders();
        let searches = self.configs.par_iter().zip(list_shared(&self.configs, &outputs));
        let results: Vec<_> = searches.map(|(config, listed)| config.find_art(&outputs, listed)).collect();
        let mut protected = ProtectedFiles::default();
        if let Some(file) = self.owner.config_file() {
            protected.add_file(file);
        }
        let mut found = Vec::new();
        for (config, result) in self.configs.iter().zip(results) {
            protected.add_config(config, result.as_ref().ok(), &outputs);
            match result {
                Ok(art) => {
                    outcome.other_inputs.extend_from_slice(&art.listing.other_inputs);
                    found.push(art);
                }
                Err(error) if self.wants(&config.name) => outcome.fail(&config.name, error),
                Err(_) => {}
            }
        }
        (found, protected)
    }

    /// Fails if `--only` names something that is neither a table nor an atlas.
    fn refuse_unknown_names(&self, jobs: &[Job]) -> Result<()> {
        let tables = self.configs.iter().map(|config| config.name.as_str());
        let known: Vec<&str> = tables.chain(jobs.iter().map(|job| job.name)).collect();
        let mut faults = Vec::new();
        for only in self.only.iter().filter(|only| !known.contains(&only.as_str())) {
            let hint = suggestion(only, known.iter().copied());
            faults.push(diagnostic!(WrongUsage, "--only: there is no atlas `{only}`{hint}"));
        }
        Error::unless_empty(ErrorKind::Config, faults)
    }

    /// The warnings that concern no one atlas: those of the search, and those about rules that match nothing.
    fn warnings_of_tables(&self, found: &[FoundArt], jobs: &[Job]) -> Vec<Diagnostic> {
        let mut warnings = Vec::new();
        let used_excludes: HashSet<&String> = found.iter().flat_map(|art| &art.listing.used_excludes).collect();
        for art in found.iter().filter(|art| self.wants_any_of(art)) {
            let settings = &art.config.settings;
            // An inherited glob need only match in one of the tables.
            let inherited = settings.options.exclude.iter().filter(|glob| !settings.own_excludes.contains(glob));
            let excused: HashSet<Diagnostic> = inherited
                .filter(|glob| used_excludes.contains(glob))
                .map(|glob| unused_exclude_warning(glob))
                .collect();
            let is_shown = |warning: &&Diagnostic| !settings.options.allows(warning) && !excused.contains(warning);
            let shown = art.listing.warnings.iter().filter(is_shown);
            warnings.extend(shown.map(|warning| warning.clone().in_atlas(&art.config.name, self.configs.len() > 1)));
        }
        jobs.iter().for_each(Job::mark_rules_used_by_paths);
        if !self.unused_settings(found).is_empty() {
            jobs.iter().for_each(Job::mark_rules_used_by_contents);
            if !jobs.iter().any(Job::has_unread_art) {
                warnings.extend(self.unused_settings(found));
            }
        }
        warnings
    }

    /// A warning for each rule and each animation that has matched nothing so far in any table that inherits it.
    fn unused_settings(&self, found: &[FoundArt]) -> Vec<Diagnostic> {
        let wanted = || found.iter().filter(|art| self.wants_any_of(art)).flat_map(|art| &art.settings);
        let all = || found.iter().flat_map(|art| &art.settings);

        let showing =
            wanted().filter(|settings| !settings.options.allow.iter().any(|code| code.0 == Code::UnusedRule.name()));
        let rules =
            RuleSet::unused_in_all(showing.map(|settings| &settings.rules), all().map(|settings| &settings.rules));
        let mut unused: Vec<Diagnostic> = rules.into_iter().map(Rule::unused_warning).collect();

        let used_clips = all().flat_map(|settings| settings.clips.filter_by_use(true));
        let mut dealt_with: HashSet<Diagnostic> = used_clips.map(Clip::unused_warning).collect();
        for settings in wanted() {
            let warnings = settings.clips.filter_by_use(false).map(Clip::unused_warning);
            unused.extend(
                warnings.filter(|warning| !settings.options.allows(warning) && dealt_with.insert(warning.clone())),
            );
        }
        unused
    }

    /// Deletes the files of the atlases that the batch once made, and no longer does.
    fn remove_gone_atlases(
        &self,
        folders: &mut Folders,
        inputs: &Inputs,
        run: &RunOptions,
        outcome: &mut Outcome,
    ) -> Result<()> {
        let is_wanted = |gone: &GoneAtlas| self.wants(&gone.table) || self.wants(&gone.name);
        // A gone atlas has no options any more, so a warning is hidden if every table allows it.
        let is_allowed =
            |warning: &Diagnostic| self.configs.iter().all(|config| config.settings.options.allows(warning));
        folders.remove_gone(is_wanted, |gone, folder| {
            let remove = |check| gone.remove(folder, inputs, check);
            let mut result = remove(run.check || run.deny_warnings);
            if let Ok(changes) = &mut result {
                changes.warnings.retain(|warning| !is_allowed(warning));
                let denial = (!changes.warnings.is_empty()).then(|| Error::warnings_denied(&changes.warnings));
                outcome.report.diagnostics.append(&mut changes.warnings);
                if run.deny_warnings {
                    result = denial.map_or_else(|| remove(run.check), Err);
                }
            }
            match result {
                Ok(changes) => outcome.report.removed.extend(changes.removed.iter().map(|path| gone.folder.join(path))),
                Err(error) => outcome.fail(&gone.name, error),
            }
            outcome.failures.last().is_none_or(|failure| failure.name != gone.name)
        });
        if run.check { Ok(()) } else { folders.update_ledger() }
    }
}

/// Tells those who keep something for each atlas which atlases there are now.
fn forget_gone_atlases(jobs: &[Job], run: &RunOptions) {
    let keys = || jobs.iter().map(|job| job.key.clone()).collect();
    if let Some(memory) = &run.memory {
        memory.keep_only(&keys());
    }
    if let Some(observer) = &run.observer {
        observer.keep_only(&keys());
    }
}

/// Runs the jobs side by side, and returns their outcomes in order.
fn run_jobs(jobs: &[&Job], context: &JobContext) -> Vec<JobOutcome> {
    let threads = context.pool.current_num_threads().min(MOST_AT_ONCE);
    let mut outcomes = in_parallel(jobs, threads, |job| job.run(context));
    // One atlas may have given up the name of a file just after another was refused it.
    let has_removed_files =
        |outcome: &JobOutcome| outcome.result.as_ref().is_ok_and(|report| !report.removed.is_empty());
    if !context.run.check && outcomes.iter().any(has_removed_files) {
        for (job, outcome) in jobs.iter().zip(&mut outcomes) {
            if outcome.result.as_ref().is_err_and(|error| error.kind() == ErrorKind::Output) {
                *outcome = job.run(context);
            }
        }
    }
    outcomes
}

/// Fails each atlas that seems gone only because the link to its subfolder is broken, as when a drive is unplugged.
///
/// The search passes over a broken link with a dot in its name, since that looks like a file of no interest.
fn refuse_broken_links_to_gone_atlases(found: &[FoundArt], folders: &Folders, outcome: &mut Outcome) {
    for link in found.iter().flat_map(|art| &art.listing.broken_links) {
        if let Some(gone) = folders.gone.iter().find(|gone| link.ends_with(&gone.name)) {
            let fault = diagnostic!(UnreadableFile, "cannot follow this link; mend, remove or exclude it");
            outcome.fail(&gone.name, Error::at(ErrorKind::Input, link, fault));
        }
    }
}

/// Fails if two atlases have the same name and write to the same folder, unless neither `is_built`.
fn refuse_shared_names(jobs: &[&Job], is_built: impl Fn(&Job) -> bool) -> Result<()> {
    let mut seen = HashMap::new();
    let mut faults = Vec::new();
    for job in jobs {
        for dir in job.dirs() {
            let Some(earlier) = seen.insert((&dir.real_folder, job.name.to_lowercase()), job) else { continue };
            if !is_built(earlier) && !is_built(job) {
                continue;
            }
            let extension =
                if dir.is_for_previews { "html".to_owned() } else { job.settings.options.image_format[0].to_string() };
            let file = dir.folder.join(format!("{}.{extension}", job.name));
            faults.push(diagnostic!(
                OutputClash,
                "{} and {} would both write {}; give one another name or output",
                earlier.label(),
                job.label(),
                file.display()
            ));
        }
    }
    Error::unless_empty(ErrorKind::Output, faults)
}
