//! Art that an option is for. A run without the option says which to set, and `init` sets it.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::SourceFile;
use super::select::bare_stem;
use crate::config::Options;
use crate::decode;
use crate::decode::{Encoded, Outline};
use crate::import;
use crate::model::{Code, Diagnostic, Image, InputType, diagnostic};
use crate::support::wording::{counted, first_few};
use crate::support::{files, limits, names};

const NORMAL_SUFFIXES: [&str; 8] = ["_n", "_normal", "_nrm", "_norm", "_normals", "-n", "-normal", ".normal"];
/// So many files with one suffix are decoded, to tell normal maps from arrows that point north.
const MOST_SAMPLES: usize = 3;

pub(crate) fn of_other_images(images: &[SourceFile], types: &[InputType]) -> Option<Diagnostic> {
    let mut paths = Vec::from_iter(images.iter().map(|image| &image.path));
    paths.sort();
    let list = |types: &BTreeSet<InputType>| Vec::from_iter(types.iter().map(InputType::to_string)).join(",");
    let taken = BTreeSet::from_iter(types.iter().copied());
    let needed: BTreeSet<InputType> =
        paths.iter().filter_map(|path| decode::type_of(path)).chain(taken.clone()).collect();
    let setting = if needed == taken { String::new() } else { format!("set input-types = \"{}\", or ", list(&needed)) };
    let taken =
        if types == [InputType::Png] { "PNG".to_owned() } else { format!("input-types has ({})", list(&taken)) };
    let (count, names) = (counted(paths.len(), "image"), first_few(&paths));
    (!paths.is_empty()).then(|| {
        diagnostic!(
            SkippedImages,
            "skipped {count} of another type than {taken}: {names}; {setting}export or exclude them"
        )
    })
}

/// For the files of one atlas. `data_files` are those that lie in its input folders.
pub(crate) fn warnings(files: &[SourceFile], data_files: &[PathBuf], options: &Options) -> Vec<Diagnostic> {
    let mut warnings = Vec::new();
    let mut warn = |code: Code, mut paths: Vec<&str>, what: &str, fix: &str| {
        if !paths.is_empty() {
            paths.sort_by(|a, b| names::natural_order(a, b));
            warnings.push(Diagnostic::new(code, format!("{what}: {}; {fix}", first_few(&paths))).of_sprites(paths));
        }
    };
    let nine_patches = files.iter().filter(|file| !options.nine_patch && file.stem_of_nine_patch().is_some());
    warn(
        Code::NinePatchAsSprite,
        nine_patches.map(|file| &*file.path).collect(),
        "the frames of nine-patches are packed as art",
        "set nine-patch = true",
    );
    warn(
        Code::SheetAsSprite,
        sheets_with_data(files, data_files),
        "sheets with a data file beside them are packed as one sprite each",
        "add the data files to the inputs, or exclude them",
    );
    warn(
        Code::LargerCopies,
        larger_copies(files),
        "larger copies of sprites are packed beside them, at every scale",
        "exclude one size, and for art at @2x set source-scale = 2",
    );
    if let Some(suffix) = normal_suffix(files, options) {
        let maps = with_suffix(files, suffix).into_iter().map(|file| &*file.path).collect();
        warn(
            Code::MapAsSprite,
            maps,
            "normal maps are packed as sprites",
            &format!("set map = {{ normal = \"{suffix}\" }}"),
        );
    }
    warnings
}

fn sheets_with_data<'a>(files: &'a [SourceFile], data_files: &[PathBuf]) -> Vec<&'a str> {
    if data_files.is_empty() {
        return Vec::new();
    }
    let images =
        files.iter().filter(|file| matches!(file.kind(), Some(InputType::Png | InputType::Jpeg | InputType::Webp)));
    let by_stem: HashMap<PathBuf, &SourceFile> = images.map(|file| (before_dots(&file.file), file)).collect();
    let mut sheets = BTreeSet::new();
    for data_file in data_files {
        let Some(sheet) = by_stem.get(&before_dots(data_file)) else { continue };
        if !sheets.contains(&*sheet.path) && import::has_regions(data_file) {
            sheets.insert(sheet.path.as_str());
        }
    }
    Vec::from_iter(sheets)
}

/// `art/ui` for `art/ui.png` and `art/ui.gdx.atlas`.
fn before_dots(file: &Path) -> PathBuf {
    file.with_file_name(file.file_prefix().unwrap_or_default())
}

/// `icon@2x.png`, where there is an `icon.png` or an `icon@1x.png` too.
fn larger_copies(files: &[SourceFile]) -> Vec<&str> {
    fn split_scale(stem: &str) -> Option<(&str, f64)> {
        let (name, scale) = names::strip_ending(stem, "x")?.rsplit_once('@')?;
        Some((name, scale.parse().ok()?))
    }
    if !files.iter().any(|file| split_scale(file.stem()).is_some()) {
        return Vec::new();
    }
    let mut least_scales: HashMap<&str, f64> = HashMap::new();
    let scaled = || files.iter().map(|file| (file, split_scale(file.stem()).unwrap_or((file.stem(), 1.0))));
    for (_, (name, scale)) in scaled() {
        least_scales.entry(name).and_modify(|least| *least = least.min(scale)).or_insert(scale);
    }
    scaled().filter(|(_, (name, scale))| *scale > least_scales[name]).map(|(file, _)| &*file.path).collect()
}

/// The files that are named after another with this suffix, in order.
pub(crate) fn with_suffix<'a>(files: &'a [SourceFile], suffix: &str) -> Vec<&'a SourceFile> {
    let mut found =
        Vec::from_iter(files.iter().filter(|file| names::strip_ending(bare_stem(&file.path), suffix).is_some()));
    if !found.is_empty() {
        let stems: HashSet<&str> = files.iter().map(|file| bare_stem(&file.path)).collect();
        found
            .retain(|file| names::strip_ending(bare_stem(&file.path), suffix).is_some_and(|stem| stems.contains(stem)));
        found.sort_by_key(|file| &file.path);
    }
    found
}

/// The suffix of normal maps that are not declared as maps.
pub(crate) fn normal_suffix(files: &[SourceFile], options: &Options) -> Option<&'static str> {
    let stems = Vec::from_iter(files.iter().map(|file| bare_stem(&file.path)));
    let is_used = |suffix: &str| stems.iter().any(|stem| names::strip_ending(stem, suffix).is_some());
    let is_declared = |suffix: &str| options.map.iter().any(|kind| kind.suffix.eq_ignore_ascii_case(suffix));
    let has_normals = |suffix: &str| with_suffix(files, suffix).into_iter().take(MOST_SAMPLES).any(shows_normals);
    NORMAL_SUFFIXES.into_iter().find(|suffix| is_used(suffix) && !is_declared(suffix) && has_normals(suffix))
}

fn shows_normals(file: &SourceFile) -> bool {
    let Some(image) = any_frame(file) else { return false };
    let (mut visible, mut normals) = (0, 0);
    for [red, green, blue, alpha] in image.pixels.iter().map(|pixel| pixel.to_ne_bytes()) {
        let square: i32 = [red, green, blue].iter().map(|&value| (2 * i32::from(value) - 255).pow(2)).sum();
        // Many have an opaque black background.
        if alpha > 0 && [red, green, blue] != [0; 3] {
            visible += 1u64;
            normals += u64::from(blue >= 127 && (200 * 200..290 * 290).contains(&square));
        }
    }
    normals * 10 > visible * 8
}

fn open(file: &SourceFile) -> Option<(Encoded, Outline)> {
    let bytes = files::read_bytes(&file.file, limits::IMAGE_FILE_BYTES).ok()?;
    Encoded::open(bytes, file.kind()?, Default::default()).ok()
}

/// A hint is not worth a large file, nor a fault.
fn any_frame(file: &SourceFile) -> Option<Image> {
    let (encoded, outline) = open(file)?;
    let mut image = Image::default();
    let is_small = outline.size.area() * outline.frames.len().max(1) as u64 + outline.extra_pixels <= 1 << 24;
    (is_small && encoded.still(&mut image).is_ok()).then_some(image)
}

/// Whether it is animated, even if it is a PNG.
#[cfg(feature = "cli")]
pub(crate) fn has_frames(file: &SourceFile) -> bool {
    open(file).is_some_and(|(_, outline)| outline.has_unread_frames || outline.frames.len() > 1)
}
