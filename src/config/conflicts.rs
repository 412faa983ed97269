//! Refuses settings that are each valid, but contradict one another.

use super::{Options, RuleList, Settings, Subfolder};
use crate::model::{Algorithm, Diagnostic, MapKind, Oversize, diagnostic, setting};

/// Fails with the first contradiction among a table's `options`, or between those and the rest of its `settings`.
pub(super) fn check(options: &Options, settings: &Settings) -> Result<(), Diagnostic> {
    check_page_files(options)?;
    check_page_sizes(options)?;
    if options.algorithm == Algorithm::Grid {
        check_grid(options, &settings.rules)?;
    }
    if options.rotate {
        options.check_rotation_of_normals()?;
    }
    if !options.per_folder
        && let Some(subfolder) = settings.subfolders.first()
    {
        return Err(diagnostic!(
            ConflictingOptions,
            "the folder `{}` has settings, but is no atlas of its own; add {}",
            subfolder.folder,
            setting("per-folder=true")
        ));
    }
    check_merged_folders(&settings.subfolders)
}

/// Fails if a subfolder is merged into one that has no atlas itself.
fn check_merged_folders(subfolders: &[Subfolder]) -> Result<(), Diagnostic> {
    let merged = || subfolders.iter().filter_map(|one| Some((&one.folder, one.settings.merge_into.as_ref()?)));
    for (folder, host) in merged() {
        if let Some((_, further)) = merged().find(|(other, _)| *other == host) {
            let cause = format!("the folder `{folder}` is merged into `{host}`, which is merged into `{further}`");
            return Err(diagnostic!(ConflictingOptions, "{cause}; name a folder that has an atlas in `merge-into`"));
        }
    }
    Ok(())
}

impl Options {
    /// The end of a fix that suggests `oversize = "own-page"`. It is empty if that would be refused.
    pub fn or_set_oversize(&self) -> String {
        if self.derived.pages_of_one_size || self.single_page || self.algorithm == Algorithm::Grid {
            return String::new();
        }
        format!(", or set {}", setting("oversize=own-page"))
    }

    /// Fails if the atlas has normal maps, which rule out rotated sprites.
    pub fn check_rotation_of_normals(&self) -> Result<(), Diagnostic> {
        if self.map.iter().any(MapKind::is_normal) {
            return Err(diagnostic!(
                ConflictingOptions,
                "engines differ on whether the normals of a rotated sprite turn with it; drop {} or the normal map",
                setting("rotate")
            ));
        }
        Ok(())
    }
}

/// Fails if a page cannot be both a power of two and whole blocks of its codec. Call it once `align` covers the blocks.
pub(super) fn check_block_alignment(options: &Options) -> Result<(), Diagnostic> {
    if options.pot && !options.align.is_power_of_two() {
        return Err(diagnostic!(
            ConflictingOptions,
            "no power of two has whole blocks of this codec; take astc4x4 or astc8x8{}",
            or_drop_pot(options)
        )
        .of_option("pot"));
    }
    Ok(())
}

/// The advice to drop `pot`, unless it is an engine that needs it.
fn or_drop_pot(options: &Options) -> String {
    if options.is_set("pot") { format!(", or drop {}", setting("pot")) } else { String::new() }
}

/// Fails if `flip-y` applies to none of the chosen image formats.
fn check_page_files(options: &Options) -> Result<(), Diagnostic> {
    let has_gpu_file = options.image_format.iter().any(|format| format.codec().is_some());
    if options.flip_y && !has_gpu_file {
        return Err(diagnostic!(
            ConflictingOptions,
            "{} applies to GPU files; add one to {}, or drop it",
            setting("flip-y"),
            setting("image-format")
        ));
    }
    Ok(())
}

/// Fails if the options for the size and the number of pages disagree.
fn check_page_sizes(options: &Options) -> Result<(), Diagnostic> {
    if options.pot && !options.align.is_power_of_two() {
        return Err(diagnostic!(
            ConflictingOptions,
            "no power of two is a multiple of {}; change {}{}",
            options.align,
            setting("align"),
            or_drop_pot(options)
        )
        .of_option(if options.is_set("pot") { "align" } else { "pot" }));
    }
    if options.pot_split && !options.pot {
        return Err(diagnostic!(
            ConflictingOptions,
            "{} applies to powers of two; add {}",
            setting("pot-split"),
            setting("pot=true")
        ));
    }
    if options.oversize == Oversize::OwnPage && options.single_page {
        return Err(diagnostic!(
            ConflictingOptions,
            "{} adds pages; drop it or {}",
            setting("oversize=own-page"),
            setting("single-page")
        ));
    }
    Ok(())
}

/// Fails if the settings ask for something that the grid algorithm cannot do.
fn check_grid(options: &Options, rules: &RuleList) -> Result<(), Diagnostic> {
    if options.keep_layout {
        return Err(diagnostic!(
            ConflictingOptions,
            "a grid is in name order, so a new sprite moves others; drop {} or the grid",
            setting("keep-layout")
        ));
    }
    if options.oversize == Oversize::OwnPage {
        return Err(diagnostic!(
            ConflictingOptions,
            "the cells of a grid are all as large as its largest sprite; drop {} or the grid",
            setting("oversize")
        ));
    }
    if options.pieces || rules.iter().any(|rule| rule.settings.shapes.pieces == Some(true)) {
        return Err(diagnostic!(
            ConflictingOptions,
            "a grid has one cell for each sprite; drop {} or the grid",
            setting("pieces")
        ));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use crate::config::Config;

    #[test]
    fn each_contradiction_is_refused_and_names_an_option() {
        for (keys, option) in [
            ("flip-y = true", "flip-y"),
            ("pot = true\nalign = 3", "align"),
            ("pot = true\nimage-format = 'astc6x6.ktx'", "pot"),
            ("pot-split = true", "pot-split"),
            ("oversize = 'own-page'\nsingle-page = true", "oversize"),
            ("algorithm = 'grid'\nkeep-layout = true", "keep-layout"),
            ("algorithm = 'grid'\noversize = 'own-page'", "oversize"),
            ("algorithm = 'grid'\npieces = true", "pieces"),
            ("algorithm = 'grid'\n[[rule]]\nmatch = 'a'\npieces = true", "pieces"),
            ("rotate = true\nmap = 'normal=_n'", "rotate"),
            ("[atlas.a.folder.b]\npadding = 1", "per-folder"),
        ] {
            let config = Config::parse(&format!("[atlas.a]\ninput = 'art'\n{keys}"), Path::new("a.toml")).unwrap();
            let (_, settings) = &config.atlases[0];
            let fault = settings.checked(settings.options.clone()).unwrap_err();
            assert_eq!((fault.code(), fault.option()), ("conflicting-options", Some(option)), "{keys}");
        }
    }
}
