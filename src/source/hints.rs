//! Recognises art that needs an option, such as sheets and normal maps. A run without the option warns and says
//! what to set, and `init` sets it.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::SourceFile;
use super::select::bare_stem;
use crate::config::Options;
use crate::decode::{self, Encoded, FileHeaders};
use crate::import;
use crate::model::{Code, Diagnostic, Image, InputType, diagnostic, setting};
use crate::support::names;
use crate::support::sorting::Sorting;
use crate::support::wording::{counted, first_few};

/// The suffixes that artists commonly give to normal maps.
const NORMAL_SUFFIXES: [&str; 8] = ["_n", "_normal", "_nrm", "_norm", "_normals", "-n", "-normal", ".normal"];
/// The most files with one suffix that are decoded to tell normal maps from, say, arrows that point north.
const MAX_SAMPLES: usize = 3;
/// The most pixels that are decoded of one file for the sake of a hint.
const MAX_SAMPLE_PIXELS: u64 = 1 << 24;

/// The warning for the images that were skipped because their types are not among `types`, if there are any.
pub(crate) fn skipped_images_warning(images: &[SourceFile], types: &[InputType]) -> Option<Diagnostic> {
    if images.is_empty() {
        return None;
    }
    let mut paths: Vec<&String> = images.iter().map(|image| &image.path).collect();
    paths.order();

    let chosen: BTreeSet<InputType> = types.iter().copied().collect();
    let mut needed = chosen.clone();
    needed.extend(paths.iter().filter_map(|path| decode::type_of(path)));
    let set_types = if needed == chosen {
        String::new()
    } else {
        format!("set {}, or ", setting(&format!("input-types={}", with_commas(&needed))))
    };
    let chosen = if types == [InputType::Png] {
        "PNG".to_owned()
    } else {
        format!("{} has ({})", setting("input-types"), with_commas(&chosen))
    };
    let count = counted(paths.len(), "image");
    let names = first_few(&paths);
    Some(diagnostic!(
        SkippedImages,
        "skipped {count} of another type than {chosen}: {names}; {set_types}export or exclude them"
    ))
}

/// Writes types as the value of `input-types`, such as `png,webp`.
fn with_commas(types: &BTreeSet<InputType>) -> String {
    let words: Vec<String> = types.iter().map(InputType::to_string).collect();
    words.join(",")
}

/// The warnings about files of one atlas that are probably packed in the wrong way. `data_files` are the data files
/// that lie in its input folders.
pub(crate) fn warnings(files: &[SourceFile], data_files: &[PathBuf], options: &Options) -> Vec<Diagnostic> {
    let mut warnings = Vec::new();
    let mut warn = |code: Code, mut paths: Vec<&str>, cause: &str, fix: &str| {
        if !paths.is_empty() {
            paths.order_by(|a, b| names::natural_order(a, b));
            warnings.push(Diagnostic::new(code, format!("{cause}: {}; {fix}", first_few(&paths))).of_sprites(paths));
        }
    };
    warn(
        Code::SheetAsSprite,
        sheets_with_data_file(files, data_files),
        "sheets with a data file beside them are packed as one sprite each",
        "add the data files to the inputs, or exclude them",
    );
    warn(
        Code::LargerCopies,
        larger_copies(files),
        "larger copies of sprites are packed beside them, at every scale",
        &format!("exclude one size, and for art at @2x set {}", setting("source-scale=2")),
    );
    if let Some(suffix) = normal_suffix(files, options) {
        warn(
            Code::MapAsSprite,
            with_suffix(files, suffix).into_iter().map(|file| file.path.as_str()).collect(),
            "normal maps are packed as sprites",
            &format!("set {}", setting(&format!("map=normal={suffix}"))),
        );
    }
    warnings
}

/// The paths of the images that have the data file of an atlas beside them, under the same name.
fn sheets_with_data_file<'a>(files: &'a [SourceFile], data_files: &[PathBuf]) -> Vec<&'a str> {
    if data_files.is_empty() {
        return Vec::new();
    }
    let mut images_by_stem: HashMap<PathBuf, &SourceFile> = HashMap::new();
    for file in files {
        if matches!(file.input_type(), Some(InputType::Png | InputType::Jpeg | InputType::Webp)) {
            images_by_stem.insert(without_extensions(&file.disk_path), file);
        }
    }
    let mut sheets = BTreeSet::new();
    for data_file in data_files {
        let Some(sheet) = images_by_stem.get(&without_extensions(data_file)) else { continue };
        if !sheets.contains(sheet.path.as_str()) && import::has_regions(data_file) {
            sheets.insert(sheet.path.as_str());
        }
    }
    sheets.into_iter().collect()
}

/// A path without any of its extensions: `art/ui` for both `art/ui.png` and `art/ui.atlas.txt`.
pub(super) fn without_extensions(file: &Path) -> PathBuf {
    file.with_file_name(file.file_prefix().unwrap_or_default())
}

/// The paths of the files that also exist at a smaller scale: `icon@2x.png` beside `icon.png` or `icon@1x.png`.
fn larger_copies(files: &[SourceFile]) -> Vec<&str> {
    fn name_and_scale(file: &SourceFile) -> (&str, f64) {
        names::split_scale(file.stem()).unwrap_or((file.stem(), 1.0))
    }
    if !files.iter().any(|file| names::split_scale(file.stem()).is_some()) {
        return Vec::new();
    }
    let mut smallest_scales: HashMap<&str, f64> = HashMap::new();
    for file in files {
        let (name, scale) = name_and_scale(file);
        let smallest = smallest_scales.entry(name).or_insert(scale);
        *smallest = smallest.min(scale);
    }
    let mut copies = Vec::new();
    for file in files {
        let (name, scale) = name_and_scale(file);
        if scale > smallest_scales[name] {
            copies.push(file.path.as_str());
        }
    }
    copies
}

/// The files whose stem is that of another file plus this suffix, sorted by path.
pub(crate) fn with_suffix<'a>(files: &'a [SourceFile], suffix: &str) -> Vec<&'a SourceFile> {
    let stem_before_suffix = |file: &'a SourceFile| names::strip_ending(bare_stem(&file.path), suffix);
    let mut found: Vec<&SourceFile> = files.iter().filter(|file| stem_before_suffix(file).is_some()).collect();
    if !found.is_empty() {
        let stems: HashSet<&str> = files.iter().map(|file| bare_stem(&file.path)).collect();
        found.retain(|file| stem_before_suffix(file).is_some_and(|stem| stems.contains(stem)));
        found.order_by_key(|file| &file.path);
    }
    found
}

/// The suffix of files that are named and coloured like normal maps, but that the options do not declare as maps.
pub(crate) fn normal_suffix(files: &[SourceFile], options: &Options) -> Option<&'static str> {
    let stems: Vec<&str> = files.iter().map(|file| bare_stem(&file.path)).collect();
    let is_used = |suffix: &str| stems.iter().any(|stem| names::strip_ending(stem, suffix).is_some());
    let is_declared = |suffix: &str| options.map.iter().any(|kind| kind.suffix.eq_ignore_ascii_case(suffix));
    let has_normals = |suffix: &str| with_suffix(files, suffix).into_iter().take(MAX_SAMPLES).any(looks_like_normals);
    NORMAL_SUFFIXES.into_iter().find(|suffix| is_used(suffix) && !is_declared(suffix) && has_normals(suffix))
}

/// Whether more than 80% of a file's visible pixels, read as vectors, have about unit length and face the viewer.
fn looks_like_normals(file: &SourceFile) -> bool {
    let Some(image) = decode_sample(file) else { return false };
    let mut visible = 0u64;
    let mut normals = 0u64;
    for [red, green, blue, alpha] in image.pixels.iter().map(|pixel| pixel.to_ne_bytes()) {
        // A unit vector has the length 255 here.
        let squared_length: i32 = [red, green, blue].iter().map(|&value| (2 * i32::from(value) - 255).pow(2)).sum();
        // Black does not count, since many normal maps have an opaque black background.
        if alpha > 0 && [red, green, blue] != [0; 3] {
            visible += 1;
            normals += u64::from(blue >= 127 && (200 * 200..290 * 290).contains(&squared_length));
        }
    }
    normals * 10 > visible * 8
}

/// Reads an image file and its header, or returns `None` if that fails.
fn try_open(file: &SourceFile) -> Option<(Encoded, FileHeaders)> {
    let bytes = file.read().ok()?;
    Encoded::open(bytes, file.input_type()?, Default::default()).ok()
}

/// Decodes one frame of a file. A large or faulty file gives `None`, since a hint is worth neither time nor an error.
fn decode_sample(file: &SourceFile) -> Option<Image> {
    let (encoded, headers) = try_open(file)?;
    let pixels = headers.size.area() * headers.frames.len().max(1) as u64 + headers.extra_pixels;
    if pixels > MAX_SAMPLE_PIXELS {
        return None;
    }
    let mut image = Image::default();
    encoded.decode_still(&mut image).ok()?;
    Some(image)
}

/// The type that a file really has, if its content tells that it is no PNG.
#[cfg(feature = "cli")]
pub(crate) fn type_other_than_png(file: &SourceFile) -> Option<InputType> {
    let bytes = file.read().ok()?;
    decode::type_by_content(&bytes).filter(|&kind| kind != InputType::Apng)
}

/// Whether a file is animated. An animated PNG counts, although its frames are only read on request.
#[cfg(feature = "cli")]
pub(crate) fn has_frames(file: &SourceFile) -> bool {
    try_open(file).is_some_and(|(_, headers)| headers.has_unread_frames || headers.frames.len() > 1)
}
