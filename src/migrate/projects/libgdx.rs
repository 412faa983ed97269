//! Reads a tree of art for libGDX's packer, in which each `pack.json` overrides those above it.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use super::cover::GlobReach;
use super::fields::{self, Fields, Harmless};
use super::inputs::AtlasInputs;
use super::migration::{AtlasDraft, Migration};
use super::scales::{self, ScaleVariant};
use super::{indexes, lenient_json};
use crate::config::OtherPacker;
use crate::export::engines::EngineSpec;
use crate::model::{Error, ErrorKind, Result};
use crate::source::SourceFile;
use crate::support::{files, limits};

/// The name of the file that holds a folder's settings.
const FILE_NAME: &str = "pack.json";

/// The settings that may be dropped without a warning.
const HARMLESS: &Harmless = &[
    ("atlasExtension", &[".atlas"]),
    ("combineSubdirectories", &["*"]),
    ("debug", &["false"]),
    ("ignoreBlankImages", &["*"]),
    ("jpegQuality", &["0.9"]),
    ("legacyOutput", &["true"]),
    ("limitMemory", &["*"]),
    ("minHeight", &["16"]),
    ("minWidth", &["16"]),
    ("outputFormat", &["png"]),
    ("prettyPrint", &["true"]),
    ("silent", &["*"]),
    ("wrapX", &["ClampToEdge"]),
    ("wrapY", &["ClampToEdge"]),
];

/// libGDX's defaults for the settings that are carried over for the whole atlas. A subfolder that repeats one has
/// changed nothing.
const DEFAULTS: &str = r#"{
    pot: true, paddingX: 2, paddingY: 2, edgePadding: true, rotation: false, square: false, multipleOfFour: false,
    alphaThreshold: 0, filterMin: Nearest, filterMag: Nearest, format: RGBA8888, alias: true, premultiplyAlpha: false,
    bleed: true, bleedIterations: 2, fast: false, grid: false, scale: [1], scaleSuffix: [""], scaleResampling: [bicubic]
}"#;

/// The settings of a folder that can be carried over although its sprites share their pages with other folders.
#[derive(Clone, Copy)]
struct FolderSettings {
    is_ignored: bool,
    /// Whether its sprites' names have no folders.
    is_flat: bool,
    /// Whether a number after `_` is the index of a frame.
    has_indexes: bool,
    /// Whether sprites are trimmed in x, and in y.
    strips: [bool; 2],
    /// Whether sprites are extruded into their padding.
    duplicates_padding: bool,
    max_size: [u16; 2],
}

impl FolderSettings {
    const DEFAULT: Self = Self {
        is_ignored: false,
        is_flat: false,
        has_indexes: true,
        strips: [false; 2],
        duplicates_padding: false,
        max_size: [1024; 2],
    };

    /// These settings, with those that a `pack.json` has in their place.
    fn overridden(self, fields: &mut Fields) -> Self {
        let [strips_x, strips_y] = self.strips;
        let [w, h] = self.max_size;
        Self {
            is_ignored: fields.flag("ignore").unwrap_or(self.is_ignored),
            is_flat: fields.flag("flattenPaths").unwrap_or(self.is_flat),
            has_indexes: fields.flag("useIndexes").unwrap_or(self.has_indexes),
            strips: [
                fields.flag("stripWhitespaceX").unwrap_or(strips_x),
                fields.flag("stripWhitespaceY").unwrap_or(strips_y),
            ],
            duplicates_padding: fields.flag("duplicatePadding").unwrap_or(self.duplicates_padding),
            max_size: [fields.whole("maxWidth").unwrap_or(w), fields.whole("maxHeight").unwrap_or(h)],
        }
    }

    /// Whether sprites are trimmed on all sides, which is the only trimming that atlasmith has.
    fn trims(self) -> bool {
        self.strips == [true; 2]
    }
}

/// Carries over the folder `root` as one atlas. An `engine` replaces libGDX.
pub(super) fn read(root: &Path, engine: Option<&'static EngineSpec>) -> Result<Migration> {
    let own_engine = EngineSpec::named("libgdx").expect("it is in the table");
    let mut migration = Migration::new(OtherPacker::Libgdx, root, engine.unwrap_or(own_engine));
    let base = migration.base.clone();
    if base.parent().and_then(settings_file).is_some() {
        migration.lose("../pack.json", "it is not read; name it instead, if the atlas starts in its folder");
    }
    let mut fields = settings_in(root)?;
    let top = FolderSettings::DEFAULT.overridden(&mut fields);
    let mut art = AtlasInputs::find(&mut migration, vec![base.clone()], false)?;
    let folders = subfolders(&mut migration, &art, top, &fields)?;
    let settings_of = |file: &SourceFile| folders.get(files::folder_of(&file.disk_path)).copied().unwrap_or(top);
    art.leave_out(&mut migration, GlobReach::Folders, |file| settings_of(file).is_ignored)?;
    art.flatten(&mut migration, |file| settings_of(file).is_flat)?;

    migration.set("trim-names", true, "names");
    migration.set("nine-patch", true, "nine-patches");
    migration.set("trim", top.trims(), "stripWhitespaceX");
    let used: Vec<FolderSettings> = art.files.iter().map(settings_of).collect();
    if used.iter().any(|folder| folder.strips[0] != folder.strips[1]) {
        migration.lose("stripWhitespaceX", "trimming along one axis has no counterpart, so these sprites are whole");
    }
    let largest = |axis: usize| used.iter().map(|folder| folder.max_size[axis]).max().unwrap_or(top.max_size[axis]);
    if used.iter().any(|folder| folder.max_size != used[0].max_size) {
        migration.lose("maxWidth", "the folders differ in it or in maxHeight, and all get the largest");
    }
    migration.set_max_size([largest(0).into(), largest(1).into()], "maxWidth");
    let padding = carry_layout(&mut migration, &mut fields, top);
    carry_pixels(&mut migration, &mut fields);
    carry_scales_and_filters(&mut migration, &mut fields);
    migration.lose_rest(fields, HARMLESS, "");

    let mut atlas = AtlasDraft::new("pack", art);
    if migration.engine_decides("trim").is_none() {
        let trim =
            |file: &SourceFile| (settings_of(file).trims() != top.trims()).then(|| format!("trim = {}", !top.trims()));
        atlas.rules.extend(atlas.art.rules(&mut migration, GlobReach::Folders, None, trim));
    }
    let extrude = |file: &SourceFile| {
        let depth = if top.duplicates_padding { 0 } else { (padding / 2).min(limits::SPACING) };
        (settings_of(file).duplicates_padding != top.duplicates_padding).then(|| format!("extrude = {depth}"))
    };
    atlas.rules.extend(atlas.art.rules(&mut migration, GlobReach::Folders, None, extrude));
    indexes::carry(&mut migration, &mut atlas, |file| settings_of(file).has_indexes);
    migration.atlases.push(atlas);
    Ok(migration)
}

/// Finds a folder's `pack.json` in any letter case, so that every system finds the same. Among several, the lower case
/// wins.
fn settings_file(folder: &Path) -> Option<PathBuf> {
    let named = fs::read_dir(folder).ok()?.flatten().filter(|entry| entry.file_name().eq_ignore_ascii_case(FILE_NAME));
    named.map(|entry| entry.path()).filter(|path| path.is_file()).max()
}

/// Reads a folder's `pack.json`. A folder without one has no settings.
fn settings_in(folder: &Path) -> Result<Fields> {
    let Some(file) = settings_file(folder) else { return Ok(Fields::default()) };
    let text =
        files::read_text(&file, limits::TEXT_FILE_BYTES).map_err(|cause| Error::at(ErrorKind::Input, &file, cause))?;
    let root = lenient_json::read(&text).map_err(|fault| Error::at(ErrorKind::Input, &file, fault))?;
    Ok(Fields::of(root))
}

/// Reads the settings of each subfolder with art. What one sets for its own pages is listed as not carried over.
fn subfolders(
    migration: &mut Migration,
    art: &AtlasInputs,
    top: FolderSettings,
    top_fields: &Fields,
) -> Result<BTreeMap<PathBuf, FolderSettings>> {
    let base = migration.base.clone();
    let mut folder_paths = BTreeSet::new();
    for file in &art.files {
        folder_paths.extend(files::folder_of(&file.disk_path).ancestors().take_while(|&folder| folder != base));
    }
    let mut defaults = Fields::of(lenient_json::read(DEFAULTS).expect("the defaults are valid"));
    defaults.overlay(top_fields);
    let mut folders: BTreeMap<PathBuf, FolderSettings> = BTreeMap::new();
    // A folder sorts before those inside it.
    for path in folder_paths {
        let mut fields = settings_in(path)?;
        let folder = folders.get(files::folder_of(path)).copied().unwrap_or(top).overridden(&mut fields);
        folders.insert(path.to_owned(), folder);
        fields.drop_those_of(&defaults);
        if !folder.is_ignored {
            let place = format!(" in {}/{FILE_NAME}: all folders share their pages", files::relative(path, &base));
            migration.lose_rest(fields, HARMLESS, &place);
        }
    }
    Ok(folders)
}

/// Sets the options for spacing and packing, and returns the padding.
fn carry_layout(migration: &mut Migration, fields: &mut Fields, top: FolderSettings) -> u32 {
    let across = fields.whole("paddingX").unwrap_or(2);
    let down = fields.whole("paddingY").unwrap_or(2);
    if across != down {
        migration.lose("paddingX", "it differs from paddingY, and the larger counts for both");
    }
    let padding = u32::from(across.max(down));
    let extrude = if top.duplicates_padding { padding / 2 } else { 0 };
    migration.set("padding", padding, "paddingX");
    migration.set("extrude", extrude, "duplicatePadding");
    if fields.flag("edgePadding").unwrap_or(true) {
        migration.set("border", if top.duplicates_padding { extrude } else { padding }, "edgePadding");
    }
    for (key, origin, default) in
        [("pot", "pot", true), ("dedupe", "alias", true), ("rotate", "rotation", false), ("square", "square", false)]
    {
        migration.set(key, fields.flag(origin).unwrap_or(default), origin);
    }
    for (origin, key, value) in [
        ("forceSquareOutput", "square", "true"),
        ("multipleOfFour", "align", "4"),
        ("grid", "algorithm", "\"grid\""),
        ("fast", "effort", "\"fast\""),
    ] {
        if fields.flag(origin) == Some(true) {
            migration.set(key, value, origin);
        }
    }
    migration.set("trim-threshold", fields.whole("alphaThreshold").unwrap_or(0), "alphaThreshold");
    padding
}

/// Sets the options for alpha, the pixel format and the type of the page files.
fn carry_pixels(migration: &mut Migration, fields: &mut Fields) {
    let bleeds = fields.flag("bleed").unwrap_or(true);
    let depth = fields.whole("bleedIterations").unwrap_or(2);
    if fields.flag("premultiplyAlpha") == Some(true) {
        migration.set_text("alpha", "premultiply", "premultiplyAlpha");
    } else if bleeds {
        migration.set("bleed", depth, "bleedIterations");
    } else {
        migration.set_text("alpha", "keep", "bleed");
    }
    if let Some(format) = fields.word_among("format", &["RGBA8888", "RGBA4444", "RGB888", "RGB565"]) {
        migration.set_text("pixel-format", format, "format");
    }
    if fields.word_among("outputFormat", &["jpg", "jpeg"]).is_some() {
        migration.set_jpeg(100.0 * fields.number("jpegQuality").unwrap_or(0.9), "outputFormat");
    }
}

/// Sets the scales and the texture filter.
fn carry_scales_and_filters(migration: &mut Migration, fields: &mut Fields) {
    let factors = fields.list("scale", fields::number);
    let suffixes = fields.texts("scaleSuffix");
    let mut variants = Vec::new();
    for (index, &factor) in factors.iter().enumerate() {
        let suffix = suffixes.get(index).filter(|suffix| !suffix.is_empty()).cloned();
        let folder = if factors.len() > 1 { format!("{factor}/") } else { String::new() };
        variants.push(ScaleVariant { factor, mark: suffix.unwrap_or(folder) });
    }
    if !variants.is_empty() {
        scales::carry(migration, &variants, "scale");
    }
    let [min, mag] = ["filterMin", "filterMag"].map(|key| fields.text(key).unwrap_or_else(|| "Nearest".into()));
    let is_nearest = carry_filters(migration, &min, &mag, "filterMin");
    let resampling = fields.texts("scaleResampling");
    let resamples_alike = |index: usize| resampling.get(index).is_some_and(|word| word == "nearest") == is_nearest;
    if factors.iter().enumerate().any(|(index, &factor)| factor != 1.0 && !resamples_alike(index)) {
        migration.lose(
            "scaleResampling",
            "`filter` is both the page's filter and the way of scaling, and follows filterMag",
        );
    }
}

/// Sets the options that put these texture filters into the header of each page, as nearly as they can.
///
/// Returns whether the filter is `nearest`, as for pixel art.
pub(super) fn carry_filters(migration: &mut Migration, min: &str, mag: &str, origin: &str) -> bool {
    let is_nearest = mag.ends_with("Nearest");
    let has_mipmaps = min.starts_with("MipMap");
    let new_mag = if is_nearest { "Nearest" } else { "Linear" };
    let new_min = if has_mipmaps { format!("MipMap{new_mag}{new_mag}") } else { new_mag.to_owned() };
    if is_nearest {
        migration.set_text("filter", "nearest", origin);
    }
    if has_mipmaps {
        migration.set("mipmaps", 1, origin);
    }
    let is_same_min = min == new_min || (min == "MipMap" && !is_nearest);
    if mag != new_mag || !is_same_min {
        migration.lose(&format!("{origin} = {min}, {mag}"), format_args!("the pages get {new_min}, {new_mag}"));
    }
    is_nearest
}
