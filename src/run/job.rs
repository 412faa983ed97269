//! One atlas of a run: probe its art, ask the cache, and otherwise build and write it.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ops::Bound;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};

use super::among_art::{self, Suspect};
use super::atlas_config::{AtlasFiles, FoundArt};
use super::cache::{self, WrittenPages};
use super::folders::Folders;
use super::memory_budget::MemoryBudget;
use super::options::BuiltAtlas;
use super::output_dir::{OutputDir, OutputDirState};
use super::threads::Workers;
use super::{AtlasConfig, Owner, RunOptions, shared_files};
use crate::config::check_name;
use crate::encode::EncodedPage;
use crate::export;
use crate::model::{
    AtlasReport, Diagnostic, Error, ErrorKind, File, InputType, Result, SharedFile, Summary, diagnostic,
};
use crate::output::{Changes, Inputs, Manifest};
use crate::pipeline::{
    self, BuildOutput, BuildRequest, CheckedSettings, FindPage, MemoryCache, PreviousRun, SharedWork,
};
use crate::source::{self, Probe, ProbeSettings, SharedReads};
use crate::sprite::{self, SharedSprites};
use crate::support::disk_cache::DiskCache;
use crate::support::files;
use crate::support::names::fold_case;

/// One atlas that a batch makes.
pub(super) struct Job<'a> {
    pub config: &'a AtlasConfig,
    pub name: &'a str,
    /// Its output folder joined with its name, which tells it from every other atlas.
    pub key: PathBuf,
    pub settings: &'a CheckedSettings,
    pub art: &'a AtlasFiles,
    pub output: OutputDir<'a>,
    previews: Option<OutputDir<'a>>,
    /// Whether its files have been read, so that every rule has had its chance to match.
    is_probed: AtomicBool,
    /// Whether some of its files could not be read. Nobody knows then which names those hold.
    has_unread_art: AtomicBool,
}

/// Atlases by their names in lower case.
pub(super) type JobsByName<'a> = BTreeMap<String, Vec<&'a Job<'a>>>;

/// What the jobs of a run have in common.
pub(super) struct JobContext<'a> {
    pub run: &'a RunOptions,
    pub workers: &'a Workers,
    pub inputs: &'a Inputs<'a>,
    /// The atlases whose file names are taken, which includes those that `--only` leaves out.
    pub claimants: JobsByName<'a>,
    pub folders: &'a Folders,
    pub suspects: Vec<Suspect<'a>>,
    /// The warnings about whole tables, if `--deny-warnings` needs them before any atlas is written.
    pub warnings_of_tables: Vec<Diagnostic>,
    pub budget: MemoryBudget,
    pub blocks_on_disk: Option<DiskCache>,
}

/// What a job finds when it starts.
pub(super) enum Start<'a> {
    /// The cache has shown that there is nothing to do.
    UpToDate(Box<AtlasReport>),
    Stale(Box<Stale<'a>>),
}

/// A job that has read its art, and has to be built.
pub(super) struct Stale<'a> {
    state: StartingState<'a>,
    pub probe: Probe<'a>,
}

/// A job whose files are in memory, and are yet to be written.
pub(super) struct Built<'a> {
    state: StartingState<'a>,
    pub output: BuildOutput<'a>,
    pub summary: Summary,
}

/// A job whose files are on the disk.
pub(super) struct Written {
    pub report: AtlasReport,
    /// Its pages by their cache keys, which the next target may need too.
    pub pages: HashMap<u128, EncodedPage>,
}

/// The state of a job's folders, and of its art and settings, when it starts.
struct StartingState<'a> {
    output: OutputDirState<'a>,
    previews: Option<OutputDirState<'a>>,
    fingerprint: Option<u128>,
}

impl<'a> Job<'a> {
    /// One job for each atlas that a table makes.
    pub fn all_of(found: &'a FoundArt, owner: &Owner) -> Vec<Self> {
        let config = found.config;
        let mut jobs = Vec::new();
        for art in &found.atlases {
            let settings = &found.settings[art.settings_index];
            let output = OutputDir::new(&settings.options.output, owner, &config.name, false);
            jobs.push(Self {
                config,
                name: &art.name,
                key: output.real_folder.join(&art.name),
                settings,
                art,
                output,
                previews: settings
                    .options
                    .preview
                    .as_ref()
                    .map(|folder| OutputDir::new(folder, owner, &config.name, true)),
                is_probed: AtomicBool::new(false),
                has_unread_art: AtomicBool::new(false),
            });
        }
        jobs
    }

    /// Sorts jobs by name, so that those whose names start alike are quick to find.
    pub fn by_name(jobs: &[&'a Self]) -> JobsByName<'a> {
        let mut by_name = JobsByName::new();
        for &job in jobs {
            by_name.entry(fold_case(job.name)).or_default().push(job);
        }
        by_name
    }

    /// The target that it is built for, if the config has targets.
    pub fn target(&self) -> Option<&'a str> {
        self.config.target.as_deref()
    }

    /// The folders that it writes to.
    pub fn dirs(&self) -> impl Iterator<Item = &OutputDir<'a>> {
        [&self.output].into_iter().chain(&self.previews)
    }

    /// How a message names the atlas.
    pub fn label(&self) -> String {
        if self.art.subfolder.is_some() {
            format!("the subfolder `{}` of `{}`", self.name, self.config.name)
        } else {
            format!("the atlas `{}`", self.config.name)
        }
    }

    /// Lets the rules match the paths of the files, if those have not been read. A rule is not unused just because its
    /// atlas was left out of this run.
    pub fn mark_rules_used_by_paths(&self) {
        if !self.is_probed.load(Ordering::Relaxed) {
            source::mark_used_rules(&self.art.files, &self.settings.rules);
        }
    }

    /// Lets rules and animations match the names that only reading the files tells: those of cells, frames and tags.
    pub fn mark_rules_used_by_contents(&self) {
        let CheckedSettings { options, rules, clips, .. } = self.settings;
        let has_only_plain_images = options.slice.is_none()
            && self.art.files.iter().all(|file| file.stem_of_nine_patch().is_none())
            && !rules.has_file_keys
            && clips.list.is_empty()
            && !InputType::Apng.is_among(&options.input_types)
            && self.art.files.iter().all(|file| file.input_type().is_none_or(|kind| kind == InputType::Png));
        if !has_only_plain_images && !self.is_probed.load(Ordering::Relaxed) {
            // Its faults are for the run that builds it to report.
            let probe = source::probe(&self.art.files, self.settings.probe_settings());
            self.has_unread_art.store(!probe.is_ok_and(|probe| probe.faults.is_empty()), Ordering::Relaxed);
        }
    }

    /// Whether a rule or an animation may only seem unused, because it is for a file that could not be read.
    pub fn has_unread_art(&self) -> bool {
        self.has_unread_art.load(Ordering::Relaxed)
    }

    /// Reads the atlas's art, and asks the cache whether its files are up to date.
    pub fn start(
        &'a self,
        context: &'a JobContext,
        shared_reads: Option<&SharedReads>,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<Start<'a>> {
        check_name(self.name).map_err(|fault| {
            Error::new(ErrorKind::Input, diagnostic!(InvalidName, "{}: {}; rename it", self.label(), fault.cause()))
        })?;
        among_art::refuse_suspects(self, &context.suspects)?;

        let probe_settings = ProbeSettings { shared_reads, ..self.settings.probe_settings() };
        let mut probe = context.workers.install(|| source::probe(&self.art.files, probe_settings))?;
        self.is_probed.store(probe.faults.is_empty(), Ordering::Relaxed);
        warnings.append(&mut probe.warnings);
        let state = self.starting_state(context, &probe)?;

        if let Some(manifest) = self.manifest_if_up_to_date(context, &state) {
            // The other atlases are no part of the fingerprint.
            self.refuse_names_of_others(manifest.files.iter().map(|file| file.path.as_str()), &context.claimants)?;
            self.with_memory(context, |memory| self.warm_up(context, probe, memory))?;
            warnings.extend_from_slice(&manifest.summary.warnings);
            self.refuse_warnings(context, warnings)?;
            return Ok(Start::UpToDate(Box::new(self.report(manifest.summary.clone(), None))));
        }
        Ok(Start::Stale(Box::new(Stale { state, probe })))
    }

    /// Lends `work` what a live build keeps in memory for this atlas.
    fn with_memory<R>(&self, context: &JobContext, work: impl FnOnce(Option<&mut MemoryCache>) -> R) -> R {
        match &context.run.memory {
            Some(caches) => caches.with(&self.key, |memory| work(Some(memory))),
            None => work(None),
        }
    }

    fn starting_state<'s>(&'s self, context: &'s JobContext, probe: &Probe) -> Result<StartingState<'s>> {
        let output = self.output.state(self, context)?;
        // Previews do not ship, so a check leaves them out.
        let previews = self.previews.as_ref().filter(|_| !context.run.check);
        let previews = previews.map(|dir| dir.state(self, context)).transpose()?;
        // The manifest covers the layouts in the output folder, but not those that a build script reads from elsewhere.
        let mut outside_layouts = Default::default();
        if self.settings.layout_folder.is_some() {
            outside_layouts = shared_files::read_layouts(self.settings, self.name, context.run)?;
        }
        Ok(StartingState { output, previews, fingerprint: cache::fingerprint(self.settings, probe, &outside_layouts) })
    }

    /// The last run's manifest, if this run would only write the same files again.
    fn manifest_if_up_to_date<'s>(&self, context: &JobContext, state: &'s StartingState) -> Option<&'s Manifest> {
        let run = context.run;
        let options = &self.settings.options;
        if run.repack && (options.keep_layout || export::ties_sprites_to_pages(&options.format)) {
            return None;
        }
        if run.observer.as_ref().is_some_and(|observer| !observer.has_seen(&self.identity(state))) {
            return None;
        }
        let mut dirs = state.previews.iter().chain([&state.output]);
        let is_up_to_date = context.workers.install(|| dirs.all(|dir| dir.is_up_to_date(state.fingerprint)));
        state.output.manifest.as_ref().filter(|_| is_up_to_date)
    }

    /// Decodes the sprites for a live build that has started up to date, so that its first change is as quick as later ones.
    fn warm_up(&self, context: &JobContext, probe: Probe, memory: Option<&mut MemoryCache>) -> Result<()> {
        let Some(memory) = memory.filter(|memory| memory.sprites.is_empty()) else { return Ok(()) };
        let progress = context.run.progress_reporter(self.name);
        let options = &self.settings.options;
        let cache = Some(&mut memory.sprites);
        let decode = || sprite::prepare(probe, options, cache, &SharedSprites::default(), progress, &mut Vec::new());
        context.workers.install(decode).map(drop)
    }

    /// Runs the pipeline with everything that earlier runs have left, and that earlier targets of this run have `shared`
    /// or offer through `find_page`.
    pub fn build(
        &self,
        context: &JobContext,
        Stale { state, probe }: Stale<'a>,
        shared: Option<&mut SharedWork>,
        find_page: FindPage,
    ) -> Result<Built<'a>> {
        let run = context.run;
        let written_pages = WrittenPages::new(self.output.folder, state.output.manifest.as_ref());
        let layouts = shared_files::read_layouts(self.settings, self.name, run)?;
        let request = BuildRequest {
            name: self.name,
            settings: self.settings,
            wants_previews: run.observer.is_some(),
            audit_after: None,
            progress: run.progress_reporter(self.name),
        };
        let output = self.with_memory(context, |mut memory| {
            if let Some(memory) = &mut memory {
                memory.layouts.start_run();
            }
            let find_page = &|key| written_pages.read(key).or_else(|| find_page(key));
            let blocks_on_disk = context.blocks_on_disk.as_ref();
            let previous = PreviousRun { memory: memory.as_deref_mut(), shared, find_page, blocks_on_disk, layouts };
            let output = context.workers.install(|| pipeline::build(request, probe, previous))?;
            if let Some(memory) = memory {
                cache::remember(memory, &output);
            }
            Ok::<_, Error>(output)
        })?;
        if let Some(observer) = &run.observer {
            // Writing merges them again, and reports any fault.
            let shared = shared_files::merge(self.settings, self.name, &output).unwrap_or_default();
            observer.see(&self.identity(&state), &output, &shared.files);
        }
        Ok(Built { state, summary: output.summary(), output })
    }

    /// Writes a built atlas to its output folder, and its previews to theirs.
    pub fn write(&self, context: &JobContext, built: Built, warnings: &mut Vec<Diagnostic>) -> Result<Written> {
        let Built { state, output, summary } = built;
        let state = &state;
        let merged = shared_files::merge(self.settings, self.name, &output)?;
        let page_keys: Vec<_> = output.pages().map(|page| page.cache_entry).collect();
        let blank = state.output.new_manifest(state.fingerprint);
        let manifest = Manifest { page_keys: page_keys.clone(), summary: summary.clone(), ..blank };
        warnings.extend(output.warnings);

        // The manifest expects the pages before all other files.
        let mut files = Vec::new();
        let mut data_files = Vec::new();
        let mut preview_files = Vec::new();
        let mut shared = merged.files;
        for scale in output.scales {
            files.extend(scale.pages.into_iter().map(|page| page.file));
            data_files.extend(scale.data_files);
            preview_files.extend(scale.preview_files);
            shared.extend(scale.layout_file);
            warnings.extend(scale.one_time_warnings);
        }
        files.extend(data_files.into_iter().chain(output.name_files).chain(output.index));
        warnings.extend(merged.warnings);

        self.refuse_names_of_others(files.iter().map(|file| file.path.as_str()), &context.claimants)?;
        self.rehearse(context, state, &files, &shared, &preview_files, warnings)?;
        let mut changes = state.output.destination.update(&files, &shared, manifest)?;
        if let Some(previews) = &state.previews {
            let of_previews =
                previews.destination.update(&preview_files, &[], previews.new_manifest(state.fingerprint))?;
            changes.add(of_previews, &files::relative(&previews.dir.real_folder, &self.output.real_folder));
        }
        warnings.append(&mut changes.warnings);

        let mut pages = HashMap::new();
        for ((file, entry), report) in files.into_iter().zip(page_keys).zip(&summary.pages) {
            pages.insert(
                entry.key,
                EncodedPage { chunks: file.chunks, lost_colours: entry.lost_colours, psnr: report.psnr },
            );
        }
        Ok(Written { report: self.report(summary, Some(changes)), pages })
    }

    /// Fails before anything is written if the previews could not be, or if there would be a warning that is denied.
    fn rehearse(
        &self,
        context: &JobContext,
        state: &StartingState,
        files: &[File],
        shared: &[SharedFile],
        preview_files: &[File],
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<()> {
        let mut expected = warnings.clone();
        if let Some(previews) = &state.previews {
            expected.extend(previews.destination.rehearse(preview_files, &[])?);
        }
        if context.run.deny_warnings {
            expected.extend(state.output.destination.rehearse(files, shared)?);
        }
        self.refuse_warnings(context, &expected).inspect_err(|_| *warnings = expected)
    }

    /// Fails if a run with `--deny-warnings` must not write the atlas. A check goes on, so that it still finds stale files.
    fn refuse_warnings(&self, context: &JobContext, warnings: &[Diagnostic]) -> Result<()> {
        if context.run.check { Ok(()) } else { self.deny_warnings(context, warnings) }
    }

    /// Fails if `--deny-warnings` is set, and one of these `warnings` or of its table's is not allowed.
    pub fn deny_warnings(&self, context: &JobContext, warnings: &[Diagnostic]) -> Result<()> {
        if !context.run.deny_warnings {
            return Ok(());
        }
        let mut unused = HashSet::new();
        if !context.warnings_of_tables.is_empty() {
            unused.extend(self.settings.unused_warnings().map(|warning| (warning.code(), warning.line())));
        }
        let is_of_table = |warning: &&Diagnostic| {
            (warning.atlas() == Some(&self.config.name) && warning.target() == self.target())
                || unused.contains(&(warning.code(), warning.line()))
        };
        let all = warnings.iter().chain(context.warnings_of_tables.iter().filter(is_of_table));
        let denied: Vec<&Diagnostic> = all.filter(|warning| !self.settings.options.allows(warning)).collect();
        if denied.is_empty() { Ok(()) } else { Err(Error::warnings_denied(denied)) }
    }

    /// Fails if one of these files is named after another atlas in the folder, as the second page of `ui` is after `ui-2`.
    fn refuse_names_of_others<'p>(
        &self,
        paths: impl Iterator<Item = &'p str> + Clone,
        jobs: &JobsByName,
    ) -> Result<()> {
        let name = fold_case(self.name);
        let mut faults = Vec::new();
        // The names that continue this one come right after it.
        let later = jobs.range::<String, _>((Bound::Excluded(&name), Bound::Unbounded));
        for other in later.take_while(|(stem, _)| stem.starts_with(&name)).flat_map(|(_, others)| others) {
            let stem = fold_case(other.name);
            if other.output.real_folder == self.output.real_folder
                && let Some(path) = paths.clone().find(|path| has_stem(&fold_case(path), &stem))
            {
                faults.push(diagnostic!(
                    OutputClash,
                    "{} and {} would both write {path}; rename one",
                    self.label(),
                    other.label()
                ));
            }
        }
        Error::unless_empty(ErrorKind::Output, faults)
    }

    fn identity(&self, state: &StartingState) -> BuiltAtlas<'_> {
        BuiltAtlas {
            key: &self.key,
            name: self.name,
            table: &self.config.name,
            subfolder: self.art.subfolder.as_deref(),
            options: &self.settings.options,
            target: self.target(),
            fingerprint: state.fingerprint,
        }
    }

    /// The atlas's part of the run's report. There are no `changes` if the cache answered.
    fn report(&self, summary: Summary, changes: Option<Changes>) -> AtlasReport {
        let cached = changes.is_none();
        let changes = changes.unwrap_or_default();
        AtlasReport {
            name: self.name.to_owned(),
            target: self.config.target.clone(),
            cost: summary.cost,
            output: self.settings.options.output.clone(),
            sprites: summary.sprites,
            duplicates: summary.duplicates,
            pages: summary.pages,
            cached,
            has_data_files: self.settings.exporters.hold_places(),
            written: changes.written,
            removed: changes.removed,
        }
    }
}

/// Whether a file's name is this stem, followed by an extension or a scale.
fn has_stem(path: &str, stem: &str) -> bool {
    path.strip_prefix(stem).is_some_and(|rest| rest.starts_with(['.', '@']))
}
