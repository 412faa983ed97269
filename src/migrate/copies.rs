//! Finds the files that are exports of others, by their names and then by their pixels.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Mutex;

use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_128_with_seed;

use super::open_image;
use crate::decode;
use crate::model::{ALPHA, Diagnostic, Image, InputType};
use crate::source::SourceFile;
use crate::support::limits;
use crate::support::locks::lock;
use crate::support::names::split_number;

/// A file, and what it shows.
struct Pictures<'a> {
    file: &'a SourceFile,
    is_animated: bool,
    /// A hash of each frame.
    frames: HashSet<u128>,
}

/// Maps the path of each copy to that of its original. Only the export of a working file can be a copy itself.
///
/// A copy is named like its original, or like a frame of it, and shows nothing that the original does not. A working
/// file beside its export counts as a copy whatever it shows, since the export is what the game has used.
pub(super) fn find(art: &[SourceFile]) -> BTreeMap<&str, &str> {
    // The frame of a nine-patch means something, which the same pixels in another file do not.
    let images = || art.iter().filter(|file| file.input_type().is_some() && file.stem_of_nine_patch().is_none());
    let exports: HashMap<&str, &str> =
        images().filter(|file| !is_working_file(&file.path)).map(|file| (file.stem(), &*file.path)).collect();
    let export_of = |file: &SourceFile| exports.get(file.stem()).copied().filter(|_| is_working_file(&file.path));
    let exported: Vec<(&str, &str)> = images().filter_map(|file| Some((&*file.path, export_of(file)?))).collect();
    let images = || images().filter(|file| export_of(file).is_none());
    let mut namesakes: HashMap<&str, Vec<&SourceFile>> = HashMap::new();
    for file in images() {
        namesakes.entry(file.stem()).or_default().push(file);
    }
    for file in images() {
        let Some(numbered) = split_number(file.stem()) else { continue };
        if !namesakes.contains_key(numbered.name) || file.stem()[numbered.name.len()..].contains('/') {
            continue;
        }
        namesakes.entry(numbered.name).or_default().push(file);
    }
    let found: Vec<(&str, &str)> = namesakes.par_iter().flat_map_iter(|(stem, files)| among(stem, files)).collect();

    // A numbered file is in two groups, so it may be a copy in one and an original in the other.
    let originals: HashSet<&str> = found.iter().map(|&(_, original)| original).collect();
    let mut copies: Vec<(&str, &str)> = found.into_iter().filter(|(copy, _)| !originals.contains(copy)).collect();
    copies.sort_unstable();
    copies.into_iter().chain(exported).collect()
}

/// Whether a file is of a type that artists usually export from.
pub(super) fn is_working_file(path: &str) -> bool {
    matches!(decode::type_of(path), Some(InputType::Psd | InputType::Krita | InputType::Svg))
}

/// The copies with their originals, among files that have this stem, with or without a number after it.
fn among<'a>(stem: &str, files: &[&'a SourceFile]) -> Vec<(&'a str, &'a str)> {
    if files.len() < 2 {
        return Vec::new();
    }
    let mut unnumbered: Vec<Pictures> =
        files.iter().filter(|file| file.stem() == stem).filter_map(|file| Pictures::of(file)).collect();
    unnumbered.sort_by_key(Pictures::rank);

    let mut copies = Vec::new();
    let mut originals: Vec<Pictures> = Vec::new();
    for pictures in unnumbered {
        match pictures.original_among(&originals) {
            Some(original) => copies.push((pictures.file.path.as_str(), original)),
            None => originals.push(pictures),
        }
    }
    originals.retain(|original| original.is_animated);
    if !originals.is_empty() {
        for file in files.iter().filter(|file| file.stem() != stem) {
            let still = Pictures::of(file).filter(|pictures| !pictures.is_animated);
            if let Some(original) = still.and_then(|still| still.original_among(&originals)) {
                copies.push((file.path.as_str(), original));
            }
        }
    }
    copies
}

impl<'a> Pictures<'a> {
    /// Decodes a file, or returns `None` if it is faulty.
    fn of(file: &'a SourceFile) -> Option<Self> {
        let (encoded, headers) = open_image(file)?;
        if headers.size.area() * headers.frames.len() as u64 + headers.extra_pixels > limits::TOTAL_PIXELS {
            return None;
        }
        let is_animated = headers.frames.len() > 1;
        let frames = Mutex::new(HashSet::new());
        let add = |_: u32, frame: &Image| -> Result<(), Diagnostic> {
            let hash = hash_of_visible(frame);
            lock(&frames).insert(hash);
            Ok(())
        };
        if is_animated {
            encoded.decode_frames(&add).ok()?;
        } else {
            let mut image = Image::default();
            encoded.decode_still(&mut image).ok()?;
            add(0, &image).ok()?;
        }
        Some(Self { file, is_animated, frames: frames.into_inner().ok()? })
    }

    /// Of files that show the same, the one that ranks lowest is kept. Tags and durations are worth keeping.
    fn rank(&self) -> [bool; 3] {
        let kind = self.file.input_type();
        [kind != Some(InputType::Aseprite), !self.is_animated, kind != Some(InputType::Png)]
    }

    /// The path of the first of `originals` that has all its frames.
    fn original_among(&self, originals: &[Self]) -> Option<&'a str> {
        let original = originals.iter().find(|original| self.frames.is_subset(&original.frames))?;
        Some(&original.file.path)
    }
}

/// A hash of an image's size and pixels, to which the colour under alpha 0 makes no difference.
fn hash_of_visible(image: &Image) -> u128 {
    let pixels = image.pixels.iter().map(|&pixel| if pixel & ALPHA == 0 { 0 } else { pixel }).collect();
    xxh3_128_with_seed(Image { size: image.size, pixels }.bytes(), image.size.w.into())
}
