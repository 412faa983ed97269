//! Tries a drafted config through the checks of a build, and changes its plan until it passes them.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::Path;
use std::slice;

use super::plan::{LargeSprites, Plan};
use super::targets::TargetDraft;
use super::text::cause_without_fix;
use crate::config::{CONFIG_NAME, Config};
use crate::model::{Code, Error, ErrorKind, Result, diagnostic};
use crate::pipeline::{CheckedSettings, rehearse};
use crate::run::AtlasConfig;
use crate::source::SourceFile;
use crate::support::limits;
use crate::support::names::split_extension;
use crate::support::wording::first_few;

/// An atlas that a drafted config makes.
struct TrialAtlas<'a> {
    /// The index of its table in the config.
    table: usize,
    name: &'a str,
    settings: &'a CheckedSettings,
    files: &'a [SourceFile],
}

/// Changes the plan until the config that it gives builds.
pub(super) fn mend(plan: &mut Plan) -> Result<()> {
    // The atlases that have passed, by their tables and files, so that they are not decoded again.
    let mut passed = HashSet::new();
    loop {
        refuse_if_empty(plan)?;
        if try_once(plan, &mut passed)? {
            return Ok(());
        }
    }
}

/// Fails if every file has had to be left out.
fn refuse_if_empty(plan: &Plan) -> Result<()> {
    if plan.packed().next().is_some() {
        return Ok(());
    }
    let faults: Vec<String> = plan.unusable.iter().map(|(path, reason)| format!("{path} ({reason})")).collect();
    let fault = diagnostic!(NoArt, "none of its images can be packed: {}; mend or rename them", first_few(&faults));
    Err(Error::at(ErrorKind::Input, plan.folder, fault))
}

/// Tries every atlas of the plan's config, and mends what fails. Returns whether nothing did, and fails
/// with an error that no change would mend.
fn try_once(plan: &mut Plan, passed: &mut HashSet<(usize, Vec<String>)>) -> Result<bool> {
    let config = Config::parse(&plan.config_text(), &plan.folder.join(CONFIG_NAME))?;
    let before = plan.clone();
    let mut found = HashSet::new();
    let mut last_error = None;
    for (table, (name, settings)) in config.atlases.into_iter().enumerate() {
        let checked = CheckedSettings::new(&settings, &[])?;
        let config = AtlasConfig { name, settings, ..AtlasConfig::default() };
        let atlases = files_by_subfolder(&config)?;
        found.extend(atlases.values().flatten().map(|file| file.path.clone()));
        for (subfolder, files) in &atlases {
            let key = (table, files.iter().map(|file| file.path.clone()).collect());
            if passed.contains(&key) {
                continue;
            }
            let name = subfolder.as_ref().unwrap_or(&config.name);
            match rehearse(name, &checked, files) {
                Ok(()) => drop(passed.insert(key)),
                Err(error) => {
                    TrialAtlas { table, name, settings: &checked, files }.mend(plan, &error);
                    last_error = Some(error);
                }
            }
        }
    }
    if plan.has_choices_of(&before) {
        if let Some(error) = last_error {
            return Err(error);
        }
        place_stranded_files(plan, &found);
    }
    if plan.unusable.len() > before.unusable.len() {
        // A file may have given way to one that is now left out.
        plan.moved.clear();
    }
    Ok(plan.has_choices_of(&before))
}

/// The files of each atlas of a table, by the subfolder that the atlas is made of.
fn files_by_subfolder(config: &AtlasConfig) -> Result<BTreeMap<Option<String>, Vec<SourceFile>>> {
    let files = match config.list(&BTreeSet::new()) {
        Err(error) if error.diagnostics()[0].has_code(Code::NoArt) => Vec::new(),
        listing => listing?.files,
    };
    let mut atlases: BTreeMap<Option<String>, Vec<SourceFile>> = BTreeMap::new();
    for file in files {
        let subfolder = file.subfolder().filter(|_| config.settings.options.per_folder);
        atlases.entry(subfolder.map(str::to_owned)).or_default().push(file);
    }
    Ok(atlases)
}

/// Adds a target to a plan that builds, unless the target would not. The error is the cause.
pub(super) fn add_target(plan: &mut Plan, target: TargetDraft) -> std::result::Result<(), String> {
    let alone = Plan { targets: vec![target], ..plan.clone() };
    try_targets(&alone).map_err(|error| cause_without_fix(&error.diagnostics()[0]))?;
    plan.targets.push(target);
    Ok(())
}

/// Tries every atlas of every target of the plan's config.
fn try_targets(plan: &Plan) -> Result<()> {
    let config = Config::parse(&plan.config_text(), &plan.folder.join(CONFIG_NAME))?;
    for (name, settings) in config.targets.into_iter().flat_map(|target| target.atlases) {
        let checked = CheckedSettings::new(&settings, &[])?;
        let config = AtlasConfig { name, settings, ..AtlasConfig::default() };
        for (subfolder, files) in files_by_subfolder(&config)? {
            rehearse(subfolder.as_ref().unwrap_or(&config.name), &checked, &files)?;
        }
    }
    Ok(())
}

/// Finds a place for the files that no table has `found`. A map is excluded with its sprite, for example.
fn place_stranded_files(plan: &mut Plan, found: &HashSet<String>) {
    let stranded: Vec<&str> = plan.packed().filter(|&path| !found.contains(path)).collect();
    for path in stranded {
        if plan.moved.insert(path.to_owned(), 1).is_some() {
            plan.leave_out_as_ambiguous(path);
        }
    }
}

impl TrialAtlas<'_> {
    /// Changes the plan so that this error goes away, if any change can do that.
    fn mend(&self, plan: &mut Plan, error: &Error) {
        if error.has_code(Code::SpriteTooLarge)
            && let Some(more_room) = self.more_room()
        {
            plan.large_sprites = more_room;
            return;
        }
        let blamed: HashSet<&Path> = error.diagnostics().iter().filter_map(|fault| fault.file()).collect();
        let mut culprits: Vec<&SourceFile> =
            self.files.iter().filter(|file| blamed.contains(&*file.disk_path)).collect();
        if culprits.is_empty() && error.has_code(Code::PastLimit) {
            culprits = self.files[self.files.len() / 2..].iter().collect();
        }

        let mut is_any_unusable = false;
        for &file in &culprits {
            if plan.table_of(&file.path) != self.table {
                plan.leave_out_as_ambiguous(&file.path);
                is_any_unusable = true;
            } else if let Some(reason) = self.reason_to_leave_out(file) {
                plan.unusable.insert(file.path.trim_end_matches('/').to_owned(), reason);
                is_any_unusable = true;
            }
        }
        if !is_any_unusable {
            let movers = self.movers(culprits);
            plan.moved.extend(movers.into_iter().map(|file| (file.path.clone(), self.table + 1)));
        }
    }

    /// The next way to make room for a sprite that is larger than a page, if there is one.
    fn more_room(&self) -> Option<LargeSprites> {
        let options = &self.settings.options;
        if options.derived.pages_of_one_size {
            let side = options.max_size.w * 2;
            (side <= limits::PAGE_SIDE).then_some(LargeSprites::LargerPages(side))
        } else {
            (!options.is_set("oversize")).then_some(LargeSprites::OwnPages)
        }
    }

    /// Why a file cannot be packed even alone, if it cannot.
    fn reason_to_leave_out(&self, file: &SourceFile) -> Option<String> {
        let error = rehearse(self.name, self.settings, slice::from_ref(file)).err()?;
        let fault = &error.diagnostics()[0];
        let needs_only_room = fault.has_code(Code::SpriteTooLarge) && self.more_room().is_some();
        (!needs_only_room).then(|| cause_without_fix(fault))
    }

    /// The files that go to the next table: the `culprits`, each with the other frames of its animation.
    ///
    /// Some file always stays, or the next table would have the same fault.
    fn movers<'s>(&'s self, mut culprits: Vec<&'s SourceFile>) -> Vec<&'s SourceFile> {
        let series: HashSet<_> = culprits.iter().filter_map(|file| series_of(file)).collect();
        let paths: HashSet<&str> = culprits.iter().map(|file| file.path.as_str()).collect();
        let moves = |file: &&SourceFile| {
            paths.contains(file.path.as_str()) || series_of(file).is_some_and(|own| series.contains(&own))
        };
        let movers: Vec<&SourceFile> = self.files.iter().filter(moves).collect();
        if movers.len() < self.files.len() {
            return movers;
        }
        if culprits.len() == self.files.len() {
            culprits.remove(0);
        }
        culprits
    }
}

/// What comes before and after the number of a numbered file.
fn series_of(file: &SourceFile) -> Option<(&str, &str)> {
    let (stem, extension) = split_extension(&file.path);
    let series = stem.trim_end_matches(|c: char| c.is_ascii_digit());
    (series.len() < stem.len()).then_some((series, extension))
}
