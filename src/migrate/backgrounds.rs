//! Finds the large opaque pictures in a folder of art, which are best shipped as pages by themselves.

use std::collections::{BTreeMap, HashSet};

use rayon::prelude::*;

use super::open_image;
use super::text::{exact_glob, list};
use crate::model::{ALPHA, Image, InputType};
use crate::source::{SourceFile, hints};
use crate::support::limits;
use crate::support::names::split_extension;

/// The fewest pixels of a JPEG that is a background. It is low, since a JPEG takes several times its bytes on a shared page.
const LEAST_JPEG_AREA: u64 = 256 * 256;
/// The fewest pixels of any other background.
const LEAST_AREA: u64 = 512 * 512;

/// The paths of the backgrounds among the files. Maps, which have one of these suffixes, follow their sprites.
pub(super) fn find<'a>(art: &'a [SourceFile], map_suffixes: &[&str]) -> HashSet<&'a str> {
    let mut backgrounds: HashSet<&str> =
        art.par_iter().filter(|file| is_background(file) == Some(true)).map(|file| file.path.as_str()).collect();
    for map in map_suffixes.iter().flat_map(|suffix| hints::with_suffix(art, suffix)) {
        backgrounds.remove(map.path.as_str());
    }
    backgrounds
}

/// Whether a file is one large picture without transparency, or `None` if it cannot be read.
fn is_background(file: &SourceFile) -> Option<bool> {
    let (encoded, headers) = open_image(file)?;
    if file.input_type() == Some(InputType::Jpeg) {
        return Some(headers.size.area() >= LEAST_JPEG_AREA);
    }
    if headers.size.area() < LEAST_AREA || headers.frames.len() > 1 || headers.extra_pixels > limits::TOTAL_PIXELS {
        return Some(false);
    }
    let mut image = Image::default();
    encoded.decode_still(&mut image).ok()?;
    Some(image.pixels.iter().all(|pixel| pixel & ALPHA == ALPHA))
}

/// The rule for the backgrounds among the `files` of the table named `atlas`. It is empty if there are none.
pub(super) fn rule(atlas: &str, files: &[&str], backgrounds: &HashSet<&str>) -> String {
    let mut by_folder_and_extension: BTreeMap<(&str, &str), Vec<&str>> = BTreeMap::new();
    for &path in files {
        let folder = path.rsplit_once('/').map_or("", |(folder, _)| folder);
        by_folder_and_extension.entry((folder, split_extension(path).1)).or_default().push(path);
    }
    let mut globs = Vec::new();
    for ((folder, extension), paths) in by_folder_and_extension {
        let found: Vec<&str> = paths.iter().copied().filter(|path| backgrounds.contains(path)).collect();
        // A later JPEG in such a folder is opaque too, but a later PNG may be anything.
        let is_jpeg = ["jpg", "jpeg"].contains(&extension.trim_start_matches('.').to_lowercase().as_str());
        if is_jpeg && found.len() == paths.len() && found.len() > 1 && !folder.is_empty() {
            globs.push(format!("{}/*.{}", exact_glob(folder), extension.trim_start_matches('.')));
        } else {
            globs.extend(found.into_iter().map(exact_glob));
        }
    }
    if globs.is_empty() {
        return String::new();
    }
    let mut text = String::from("\n# Each large opaque picture is a page by itself, and a JPEG is shipped as it is.\n");
    text += &format!("[[atlas.{atlas}.rule]]\nmatch = {}\nown-page = true\n", list(&globs));
    text + "# Remove this line if numbered ones are the frames of an animation.\nanimation = false\n"
}
