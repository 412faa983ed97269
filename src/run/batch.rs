//! A run over one or more tables: find their atlases, build them side by side, and clear away those that are gone.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::atlas_config::FoundArt;
use super::folders::{Folders, GoneAtlas};
use super::job::{Job, JobContext};
use super::memory_budget::MemoryBudget;
use super::outcome::Outcome;
use super::protected::ProtectedFiles;
use super::schedule::{self, Ended};
use super::threads::Workers;
use super::{AtlasConfig, Owner, RunOptions, among_art, search};
use crate::config::{Clip, Config, Options, RuleSet};
use crate::model::{Code, Diagnostic, Error, ErrorKind, Result, Spelling, diagnostic};
use crate::output::Inputs;
use crate::source::unused_exclude_warning;
use crate::support::files;
use crate::support::names::fold_case;
use crate::support::wording::suggestion;

/// Everything that one command, `Packer` or `Project` builds.
#[derive(Clone)]
pub(crate) struct Batch {
    pub configs: Vec<AtlasConfig>,
    pub owner: Owner,
    /// The names of the tables or atlases to build, or none for all.
    pub only: Vec<String>,
    /// The table and the subfolder of the one atlas to build. Unlike a name, they cannot stand for a whole table.
    pub only_atlas: Option<(String, Option<String>)>,
    /// The names of the targets to build, or none for all.
    pub targets: Vec<String>,
    /// How messages name options.
    pub spelling: Spelling,
}

impl Batch {
    /// The batch of a `pack` command or a `Packer`.
    pub fn of_one(mut config: AtlasConfig, spelling: Spelling) -> Self {
        config.name.clone_from(&config.settings.options.name);
        Self {
            owner: Owner::of(&config.settings),
            configs: vec![config],
            only: Vec::new(),
            only_atlas: None,
            targets: Vec::new(),
            spelling,
        }
    }

    /// The batch of a config file.
    pub fn load(file: &Path) -> Result<Self> {
        let config = Config::load(file).map_err(|error| error.spelt(&Spelling::KEYS))?;
        Ok(Self::of_config(config, file))
    }

    /// The batch of a config that has been read as the text of `file`.
    pub fn of_config(Config { output, atlases, targets }: Config, file: &Path) -> Self {
        let mut versions: Vec<_> = targets.into_iter().map(|target| (Some(target.name), target.atlases)).collect();
        if versions.is_empty() {
            versions.push((None, atlases));
        }
        let mut configs = Vec::new();
        for (target, atlases) in versions {
            for (name, settings) in atlases {
                configs.push(AtlasConfig { name, target: target.clone(), settings, closures: Vec::new() });
            }
        }
        let owner = Owner::Config { file: file.to_owned(), output: Some(output) };
        Self { configs, owner, only: Vec::new(), only_atlas: None, targets: Vec::new(), spelling: Spelling::KEYS }
    }

    /// Sends every atlas to one folder, and leaves the folders that the config names alone.
    pub fn redirect(&mut self, folder: &Path) {
        self.send_to(folder, |options, folder| {
            options.output = folder;
            options.preview = None;
        });
        if let Owner::Config { output, .. } = &mut self.owner {
            *output = None;
        }
    }

    /// Calls `set` with the options of each atlas, and with the folder that stands for `folder` in its target. That is
    /// `folder` itself for the one target that was asked for, and otherwise a subfolder with the target's name.
    pub fn send_to(&mut self, folder: &Path, set: impl Fn(&mut Options, PathBuf)) {
        for config in &mut self.configs {
            let folder = match &config.target {
                Some(target) if self.targets.is_empty() || self.targets.iter().any(|other| other != target) => {
                    folder.join(target)
                }
                _ => folder.to_owned(),
            };
            config.settings.change_all(|settings| set(&mut settings.options, folder.clone()));
        }
    }

    /// The names of the config's targets, in its order.
    pub fn target_names(&self) -> Vec<&str> {
        let mut names: Vec<&str> = self.configs.iter().filter_map(|config| config.target.as_deref()).collect();
        names.dedup();
        names
    }

    /// Builds the atlases. It fails only for a fault of the batch as a whole; those of one atlas are in the outcome.
    pub fn run(&self, run: &RunOptions) -> Result<Outcome> {
        match self.find_and_build(run) {
            Ok(outcome) => Ok(outcome.spelt(&self.spelling)),
            Err(error) => Err(error.spelt(&self.spelling)),
        }
    }

    fn find_and_build(&self, run: &RunOptions) -> Result<Outcome> {
        self.refuse_unknown_targets()?;
        let workers = Workers::start(run.threads)?;
        let mut outcome = Outcome::default();

        // Tables that are not built are still searched, since their inputs need protecting and their names are taken.
        let (found, protected) = workers.install(|| self.find_art(&mut outcome));
        let all_jobs: Vec<Job> = found.iter().flat_map(|art| Job::all_of(art, &self.owner)).collect();
        // A table that is not built has no claim to a folder that only this run's `--output` sends it to.
        let is_redirected = matches!(self.owner, Owner::Config { output: None, .. });
        let claimants: Vec<&Job> = all_jobs.iter().filter(|job| !is_redirected || self.wants_job(job)).collect();
        refuse_shared_names(&claimants, |job| self.wants_job(job))?;
        if outcome.failures.is_empty() {
            self.refuse_unknown_names(&found)?;
        }
        let art_paths = found.iter().flat_map(FoundArt::paths);
        let inputs = Inputs::new(art_paths.chain(protected.paths.iter().map(PathBuf::as_path)).collect());

        let mut folders = Folders::survey(self, &all_jobs, &found);
        if !run.check {
            folders.prepare_for_writing()?;
        }
        forget_gone_atlases(&all_jobs, run);

        // Warnings about whole tables are cheapest to find after the atlases, but they may have to stop those.
        let warnings_of_tables = || workers.install(|| self.warnings_of_tables(&found, &all_jobs));
        let context = JobContext {
            run,
            workers: &workers,
            inputs: &inputs,
            claimants: Job::by_name(&claimants),
            folders: &folders,
            suspects: among_art::suspects(&found, &all_jobs),
            warnings_of_tables: if run.deny_warnings { warnings_of_tables() } else { Vec::new() },
            budget: MemoryBudget::default(),
            blocks_on_disk: run.blocks_on_disk(),
        };
        let jobs: Vec<&Job> = all_jobs.iter().filter(|job| self.wants_job(job)).collect();
        let ended = schedule::run(&jobs, &all_jobs, &context, &mut outcome);
        outcome.report.diagnostics = warnings_of_tables();
        for (job, Ended { warnings, result }) in jobs.iter().zip(ended) {
            if run.check
                && matches!(result, Some(Ok(_)))
                && let Err(error) = job.deny_warnings(&context, &warnings)
            {
                outcome.fail(job.target(), job.name, error);
            }
            let located = |warning: Diagnostic| warning.in_atlas(job.name, all_jobs.len() > 1).in_target(job.target());
            outcome.report.diagnostics.extend(warnings.into_iter().map(located));
            match result {
                Some(Ok(report)) => outcome.report.atlases.push(report),
                Some(Err(error)) => outcome.fail(job.target(), job.name, error),
                None => {}
            }
        }
        let built_targets = self.target_names().into_iter().filter(|&target| self.wants_target(Some(target))).count();
        if built_targets > 1 {
            outcome.merge_warnings_of_all_targets(built_targets);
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
    pub(super) fn wants(&self, name: &str) -> bool {
        self.only.is_empty() || self.only.iter().any(|only| only == name)
    }

    /// Whether `--target` lets the atlases of this target be built.
    fn wants_target(&self, target: Option<&str>) -> bool {
        self.targets.is_empty() || self.targets.iter().any(|wanted| Some(wanted.as_str()) == target)
    }

    /// Whether `--target` and `--only` let this atlas be built.
    pub(super) fn wants_job(&self, job: &Job) -> bool {
        let is_it = |(table, subfolder): &(String, _)| *table == job.config.name && *subfolder == job.art.subfolder;
        self.wants_target(job.target())
            && (self.wants(&job.config.name) || self.wants(job.name))
            && self.only_atlas.as_ref().is_none_or(is_it)
    }

    /// Whether `--target` and `--only` let any atlas of this table be built.
    pub(super) fn wants_any_of(&self, art: &FoundArt) -> bool {
        let is_named = self.wants(&art.config.name) || art.atlases.iter().any(|atlas| self.wants(&atlas.name));
        is_named && self.wants_target(art.config.target.as_deref())
    }

    /// Searches the inputs of every table. A table for which that fails becomes a failure of the `outcome`.
    pub(super) fn find_art(&self, outcome: &mut Outcome) -> (Vec<FoundArt<'_>>, ProtectedFiles) {
        let outputs = self.output_folders();
        let results = search::find_art(&self.configs, &outputs);
        let mut protected = ProtectedFiles::default();
        if let Some(file) = self.owner.config_file() {
            protected.add_file(file);
        }
        let mut found = Vec::new();
        let mut failed = Vec::new();
        for (config, result) in self.configs.iter().zip(results) {
            protected.add_config(config, result.as_ref().ok(), &outputs);
            match result {
                Ok(art) => {
                    outcome.other_inputs.extend_from_slice(&art.listing.other_inputs);
                    found.push(art);
                }
                Err(error) if self.wants_target(config.target.as_deref()) => failed.push((config, error)),
                Err(_) => {}
            }
        }
        // An atlas that is asked for but not found may be a subfolder of a table that has failed.
        let known = self.known_names(&found);
        let lacks_one = self.only.iter().any(|only| !known.contains(&only.as_str()));
        for (config, error) in failed {
            if self.wants(&config.name) || (lacks_one && config.settings.options.per_folder) {
                outcome.fail(config.target.as_deref(), &config.name, error);
            }
        }
        (found, protected)
    }

    /// Fails if `--target` names a target that the config does not have.
    pub(super) fn refuse_unknown_targets(&self) -> Result<()> {
        let known = self.target_names();
        let mut faults = Vec::new();
        for name in self.targets.iter().filter(|name| !known.contains(&name.as_str())) {
            let fix = if known.is_empty() {
                format!("add [target.{name}] to the config, or drop the flag")
            } else {
                format!("choose among {}", known.join(", "))
            };
            faults.push(diagnostic!(WrongUsage, "--target: there is no target `{name}`; {fix}"));
        }
        Error::unless_empty(ErrorKind::Config, faults)
    }

    /// The advice to write `--target`, for a `word` such as `web` or `web/ui` that starts with the name of a target.
    pub fn hint_at_target(&self, word: &str) -> Option<String> {
        let (target, atlas) = word.split_once('/').unwrap_or((word, ""));
        let only = if atlas.is_empty() { String::new() } else { format!(" --only {atlas}") };
        self.target_names().contains(&target).then(|| format!("; for the target, write --target {target}{only}"))
    }

    /// Fails if `--only` names something that is neither a table nor an atlas.
    pub(super) fn refuse_unknown_names(&self, found: &[FoundArt]) -> Result<()> {
        let known = self.known_names(found);
        let mut faults = Vec::new();
        for only in self.only.iter().filter(|only| !known.contains(&only.as_str())) {
            let hint = self.hint_at_target(only).unwrap_or_else(|| suggestion(only, known.iter().copied()));
            faults.push(diagnostic!(WrongUsage, "--only: there is no atlas `{only}`{hint}"));
        }
        Error::unless_empty(ErrorKind::Config, faults)
    }

    /// The names of all tables, and of the atlases that were found.
    fn known_names<'a>(&'a self, found: &'a [FoundArt]) -> Vec<&'a str> {
        let tables = self.configs.iter().map(|config| config.name.as_str());
        tables.chain(found.iter().flat_map(|art| &art.atlases).map(|atlas| atlas.name.as_str())).collect()
    }

    /// The warnings that concern no one atlas: those of the search, and those about rules that match nothing.
    pub(super) fn warnings_of_tables(&self, found: &[FoundArt], jobs: &[Job]) -> Vec<Diagnostic> {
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
            for warning in shown.cloned() {
                let warning = warning.in_atlas(&art.config.name, self.configs.len() > 1);
                warnings.push(warning.in_target(art.config.target.as_deref()));
            }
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
        let mut unused =
            RuleSet::unused_warnings(showing.map(|settings| &settings.rules), all().map(|settings| &settings.rules));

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
        // A folder that no target writes to any more is cleared only by a run of all targets.
        let is_wanted = |gone: &GoneAtlas| {
            self.wants_target(gone.target.as_deref()) && (self.wants(&gone.table) || self.wants(&gone.name))
        };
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
            let is_removed = result.is_ok();
            match result {
                Ok(changes) => outcome.report.removed.extend(changes.removed.iter().map(|path| gone.folder.join(path))),
                Err(error) => outcome.fail(gone.target.as_deref(), &gone.name, error),
            }
            is_removed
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

/// Fails each atlas that seems gone only because the link to its subfolder is broken, as when a drive is unplugged.
///
/// The search passes over a broken link with a dot in its name, since that looks like a file of no interest.
fn refuse_broken_links_to_gone_atlases(found: &[FoundArt], folders: &Folders, outcome: &mut Outcome) {
    for link in found.iter().flat_map(|art| &art.listing.broken_links) {
        if let Some(gone) = folders.gone.iter().find(|gone| link.ends_with(&gone.name)) {
            let fault = diagnostic!(UnreadableFile, "cannot follow this link; mend, remove or exclude it");
            outcome.fail(gone.target.as_deref(), &gone.name, Error::at(ErrorKind::Input, link, fault));
        }
    }
}

/// Fails if two atlases have the same name and write to the same folder, unless neither `is_built`.
fn refuse_shared_names(jobs: &[&Job], is_built: impl Fn(&Job) -> bool) -> Result<()> {
    let mut seen = HashMap::new();
    let mut faults = Vec::new();
    for job in jobs {
        for dir in job.dirs() {
            let Some(earlier) = seen.insert((&dir.real_folder, fold_case(job.name)), job) else { continue };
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
