//! A tree of art for libGDX's packer, in which each `pack.json` overrides those above it.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use super::art::Art;
use super::cover::Reach;
use super::fields::{self, Fields, Harmless};
use super::places::folder_of;
use super::project::{Atlas, Project};
use super::scales::{self, Variant};
use super::{indexes, lenient_json};
use crate::config::OtherPacker;
use crate::migrate::engines::Engine;
use crate::model::{Error, ErrorKind, Result};
use crate::source::SourceFile;
use crate::support::{files, limits};

const FILE_NAME: &str = "pack.json";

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

/// The defaults of what is carried over for the whole atlas. A subfolder that repeats one has changed nothing.
const DEFAULTS: &str = r#"{
    pot: true, paddingX: 2, paddingY: 2, edgePadding: true, rotation: false, square: false, multipleOfFour: false,
    alphaThreshold: 0, filterMin: Nearest, filterMag: Nearest, format: RGBA8888, alias: true, premultiplyAlpha: false,
    bleed: true, bleedIterations: 2, fast: false, grid: false, scale: [1], scaleSuffix: [""], scaleResampling: [bicubic]
}"#;

/// What can differ from folder to folder in one atlas of ours.
#[derive(Clone, Copy)]
struct Folder {
    is_ignored: bool,
    is_flat: bool,
    has_indexes: bool,
    strips: [bool; 2],
    duplicates_padding: bool,
    max_size: [u16; 2],
}

impl Folder {
    const DEFAULT: Self = Self {
        is_ignored: false,
        is_flat: false,
        has_indexes: true,
        strips: [false; 2],
        duplicates_padding: false,
        max_size: [1024; 2],
    };

    fn overridden(self, fields: &mut Fields) -> Self {
        let ([strips_x, strips_y], [w, h]) = (self.strips, self.max_size);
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

    fn trims(self) -> bool {
        self.strips == [true; 2]
    }
}

pub(super) fn read(root: &Path, engine: Option<&'static Engine>) -> Result<Project> {
    let own_engine = Engine::named("libgdx").expect("it is in the table");
    let mut project = Project::new(OtherPacker::Libgdx, root, engine.unwrap_or(own_engine));
    let base = project.base.clone();
    if base.parent().and_then(settings_file).is_some() {
        project.lose("../pack.json", "it is not read; name it instead, if the atlas starts in its folder");
    }
    let mut fields = settings_in(root)?;
    let top = Folder::DEFAULT.overridden(&mut fields);
    let mut art = Art::find(&mut project, vec![base.clone()], false)?;
    let folders = subfolders(&mut project, &art, top, &fields)?;
    let folder = |file: &SourceFile| folders.get(folder_of(&file.file)).copied().unwrap_or(top);
    art.leave_out(&mut project, Reach::Folders, |file| folder(file).is_ignored)?;
    art.flatten(&mut project, |file| folder(file).is_flat)?;

    project.set("trim-names", true, "names");
    project.set("nine-patch", true, "nine-patches");
    project.set("trim", top.trims(), "stripWhitespaceX");
    let used = Vec::from_iter(art.files.iter().map(folder));
    if used.iter().any(|folder| folder.strips[0] != folder.strips[1]) {
        project.lose("stripWhitespaceX", "trimming along one axis has no counterpart, so these sprites are whole");
    }
    let largest = |axis: usize| used.iter().map(|folder| folder.max_size[axis]).max().unwrap_or(top.max_size[axis]);
    if used.iter().any(|folder| folder.max_size != used[0].max_size) {
        project.lose("maxWidth", "the folders differ in it or in maxHeight, and all get the largest");
    }
    project.set_max_size([largest(0).into(), largest(1).into()], "maxWidth");
    let padding = carry_layout(&mut project, &mut fields, top);
    carry_pixels(&mut project, &mut fields);
    carry_scales_and_filters(&mut project, &mut fields);
    project.lose_rest(fields, HARMLESS, "");

    let mut atlas = Atlas::new("pack", art);
    if project.engine.setting("trim").is_none() {
        let trim =
            |file: &SourceFile| (folder(file).trims() != top.trims()).then(|| format!("trim = {}", !top.trims()));
        atlas.rules.extend(atlas.art.rules(&mut project, Reach::Folders, None, trim));
    }
    let extrude = |file: &SourceFile| {
        let depth = if top.duplicates_padding { 0 } else { (padding / 2).min(limits::SPACING) };
        (folder(file).duplicates_padding != top.duplicates_padding).then(|| format!("extrude = {depth}"))
    };
    atlas.rules.extend(atlas.art.rules(&mut project, Reach::Folders, None, extrude));
    indexes::carry(&mut project, &mut atlas, |file| folder(file).has_indexes);
    project.atlases.push(atlas);
    Ok(project)
}

/// In any letter case, so that every system finds the same. Among several, the lower case wins.
fn settings_file(folder: &Path) -> Option<PathBuf> {
    let named = fs::read_dir(folder).ok()?.flatten().filter(|entry| entry.file_name().eq_ignore_ascii_case(FILE_NAME));
    named.map(|entry| entry.path()).filter(|path| path.is_file()).max()
}

fn settings_in(folder: &Path) -> Result<Fields> {
    let Some(file) = settings_file(folder) else { return Ok(Fields::default()) };
    let text = files::read_text(&file, limits::TEXT_FILE_BYTES).map_err(Into::into);
    let root = text.and_then(|text| lenient_json::read(&text));
    root.map(Fields::of).map_err(|fault| Error::at(ErrorKind::Input, &file, fault))
}

/// The settings of each subfolder with art. What one sets for its pages alone is listed.
fn subfolders(project: &mut Project, art: &Art, top: Folder, top_fields: &Fields) -> Result<BTreeMap<PathBuf, Folder>> {
    let base = project.base.clone();
    let mut places = BTreeSet::new();
    for file in &art.files {
        places.extend(folder_of(&file.file).ancestors().take_while(|&folder| folder != base));
    }
    let mut defaults = Fields::of(lenient_json::read(DEFAULTS).expect("the defaults are valid"));
    defaults.overlay(top_fields);
    let mut folders: BTreeMap<PathBuf, Folder> = BTreeMap::new();
    // A folder sorts before those inside it.
    for place in places {
        let mut fields = settings_in(place)?;
        let folder = folders.get(folder_of(place)).copied().unwrap_or(top).overridden(&mut fields);
        folders.insert(place.to_owned(), folder);
        fields.drop_those_of(&defaults);
        if !folder.is_ignored {
            let place = format!(" in {}/{FILE_NAME}: all folders share their pages", files::relative(place, &base));
            project.lose_rest(fields, HARMLESS, &place);
        }
    }
    Ok(folders)
}

/// Returns the padding.
fn carry_layout(project: &mut Project, fields: &mut Fields, top: Folder) -> u32 {
    let [across, down] = ["paddingX", "paddingY"].map(|key| fields.whole(key).unwrap_or(2));
    if across != down {
        project.lose("paddingX", "it differs from paddingY, and the larger counts for both");
    }
    let padding = u32::from(across.max(down));
    let extrude = if top.duplicates_padding { padding / 2 } else { 0 };
    project.set("padding", padding, "paddingX");
    project.set("extrude", extrude, "duplicatePadding");
    if fields.flag("edgePadding").unwrap_or(true) {
        project.set("border", if top.duplicates_padding { extrude } else { padding }, "edgePadding");
    }
    for (key, origin, default) in
        [("pot", "pot", true), ("dedupe", "alias", true), ("rotate", "rotation", false), ("square", "square", false)]
    {
        project.set(key, fields.flag(origin).unwrap_or(default), origin);
    }
    for (origin, key, value) in [
        ("forceSquareOutput", "square", "true"),
        ("multipleOfFour", "align", "4"),
        ("grid", "algorithm", "\"grid\""),
        ("fast", "effort", "\"fast\""),
    ] {
        if fields.flag(origin) == Some(true) {
            project.set(key, value, origin);
        }
    }
    project.set("trim-threshold", fields.whole("alphaThreshold").unwrap_or(0), "alphaThreshold");
    padding
}

fn carry_pixels(project: &mut Project, fields: &mut Fields) {
    let (bleeds, depth) = (fields.flag("bleed").unwrap_or(true), fields.whole("bleedIterations").unwrap_or(2));
    if fields.flag("premultiplyAlpha") == Some(true) {
        project.set_text("alpha", "premultiply", "premultiplyAlpha");
    } else if bleeds {
        project.set("bleed", depth, "bleedIterations");
    } else {
        project.set_text("alpha", "keep", "bleed");
    }
    if let Some(format) =
        fields.choice("format", &["RGBA8888", "RGBA4444", "RGB888", "RGB565"].map(|word| (word, word)))
    {
        project.set_text("pixel-format", format, "format");
    }
    if fields.choice("outputFormat", &[("jpg", ()), ("jpeg", ())]).is_some() {
        project.set_jpeg(100.0 * fields.number("jpegQuality").unwrap_or(0.9), "outputFormat");
    }
}

fn carry_scales_and_filters(project: &mut Project, fields: &mut Fields) {
    let (factors, suffixes) = (fields.list("scale", fields::number), fields.texts("scaleSuffix"));
    let mut variants = Vec::new();
    for (at, &factor) in factors.iter().enumerate() {
        let suffix = suffixes.get(at).filter(|suffix| !suffix.is_empty()).cloned();
        let folder = if factors.len() > 1 { format!("{factor}/") } else { String::new() };
        variants.push(Variant { factor, mark: suffix.unwrap_or(folder) });
    }
    if !variants.is_empty() {
        scales::carry(project, &variants, "scale");
    }
    let [min, mag] = ["filterMin", "filterMag"].map(|key| fields.text(key).unwrap_or_else(|| "Nearest".into()));
    let is_nearest = carry_filters(project, &min, &mag, "filterMin");
    let resampling = fields.texts("scaleResampling");
    let resamples_alike = |at: usize| resampling.get(at).is_some_and(|word| word == "nearest") == is_nearest;
    if factors.iter().enumerate().any(|(at, &factor)| factor != 1.0 && !resamples_alike(at)) {
        project.lose(
            "scaleResampling",
            "`filter` is both the page's filter and the way of scaling, and follows filterMag",
        );
    }
}

/// The texture filters in the header of a page. Returns whether they are for pixel art.
pub(super) fn carry_filters(project: &mut Project, min: &str, mag: &str, origin: &str) -> bool {
    let (is_nearest, has_mipmaps) = (mag.ends_with("Nearest"), min.starts_with("MipMap"));
    let own_mag = if is_nearest { "Nearest" } else { "Linear" };
    let own_min = if has_mipmaps { format!("MipMap{own_mag}{own_mag}") } else { own_mag.to_owned() };
    if is_nearest {
        project.set_text("filter", "nearest", origin);
    }
    if has_mipmaps {
        project.set("mipmaps", 1, origin);
    }
    if mag != own_mag || (min != own_min && (min != "MipMap" || is_nearest)) {
        project.lose(&format!("{origin} = {min}, {mag}"), format_args!("the pages get {own_min}, {own_mag}"));
    }
    is_nearest
}
