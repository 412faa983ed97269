//! Tries the config of a project through the checks of a build, and gives up what they refuse.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::Path;

use super::migration::{AtlasDraft, Migration};
use crate::config::{Config, escape_glob};
use crate::migrate::text::{cause_without_fix, exact_glob};
use crate::model::{Code, Error, Result, Size};
use crate::pipeline::{CheckedSettings, rehearse};
use crate::run::AtlasConfig;
use crate::source::SourceFile;
use crate::support::limits;

/// Mends the first atlas of `config` that would not build, and lists what that costs. Returns whether all would build.
///
/// Fails with an error that no change would mend.
pub(super) fn try_once(migration: &mut Migration, config: Config) -> Result<bool> {
    for (index, (name, mut settings)) in config.atlases.into_iter().enumerate() {
        // The config's own paths start from a folder that may not exist yet.
        settings.inputs.clone_from(&migration.atlases[index].art.inputs);
        let checked = CheckedSettings::new(&settings, &[])?;
        let table = AtlasConfig { name, settings, ..AtlasConfig::default() };
        let files = table.list(&BTreeSet::new())?.files;
        let Err(error) = rehearse(&table.name, &checked, &files) else { continue };
        if !make_room(migration, &error) {
            let mut atlas = migration.atlases.remove(index);
            exclude_culprits(migration, &mut atlas, &files, error)?;
            migration.atlases.insert(index, atlas);
        }
        return Ok(false);
    }
    Ok(true)
}

/// Allows more pages or larger ones, if the error is for want of those. Returns whether it has.
fn make_room(migration: &mut Migration, error: &Error) -> bool {
    if error.has_code(Code::DoesNotFit) && migration.in_force.single_page {
        migration.lost.push("the single page: the sprites do not fit it, so pages are added".to_owned());
        return migration.set("single-page", false, "the single page");
    }
    if !error.has_code(Code::SpriteTooLarge) {
        return false;
    }
    let Size { w, h } = migration.in_force.max_size;
    let side = if w == h { (w + 1).next_power_of_two() } else { w.max(h) };
    migration.set_max_size([side.min(limits::PAGE_SIDE); 2], "the largest size");
    let has_grown = migration.in_force.max_size != Size::new(w, h);
    if has_grown {
        migration.lost.push("the largest size of a page: a sprite does not fit it, so `max-size` is larger".to_owned());
    }
    has_grown
}

/// Excludes the files that the error blames, among the atlas's `files`. Fails with it if it blames none.
fn exclude_culprits(
    migration: &mut Migration,
    atlas: &mut AtlasDraft,
    files: &[SourceFile],
    error: Error,
) -> Result<()> {
    let by_disk_path: HashMap<&Path, &SourceFile> = files.iter().map(|file| (&*file.disk_path, file)).collect();
    let mut reasons = BTreeMap::new();
    for fault in error.diagnostics() {
        if let Some(file) = fault.file().and_then(|path| by_disk_path.get(path)) {
            reasons.insert(file.path.trim_end_matches('/'), cause_without_fix(fault));
        }
    }
    let globs: Vec<String> = reasons.keys().copied().map(exact_glob).collect();
    if globs.iter().all(|glob| atlas.art.excludes.contains(glob)) {
        return Err(error);
    }
    atlas.art.exclude(migration, globs)?;

    let kept: HashSet<&Path> = atlas.art.files.iter().map(|file| &*file.disk_path).collect();
    for file in files.iter().filter(|file| !kept.contains(&*file.disk_path)) {
        let path = file.path.trim_end_matches('/');
        let reason = reasons.get(path).map_or("the glob for another file matches it too", String::as_str);
        migration.lost.push(format!("{path}: it is excluded, since it cannot be packed: {reason}"));
        atlas.single_frame_animations.retain(|(_, glob)| *glob != escape_glob(file.plain_stem()));
    }
    Ok(())
}
