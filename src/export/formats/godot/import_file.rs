//! The `.import` file beside each image, which holds the settings that Godot imports the image with.
//!
//! atlasmith starts the file with the settings whose defaults do not suit an atlas. Godot adds the rest, and from then
//! on the file is the user's.

use crate::export::shared::{Merged, SharedFolder, shared_file};
use crate::model::{Description, ImageFormat, Result, SharedFile};

/// The start of a new file. Fix Alpha Border would recolour faint pixels, and atlasmith bleeds colour by itself.
///
/// It names no importer, since Godot would then pass over the project's own import defaults.
const START: &str = "[params]\n\nprocess/fix_alpha_border=false\n";
const MIPMAPS_ON: &str = "mipmaps/generate=true\n";
const MIPMAPS_OFF: &str = "mipmaps/generate=false\n";

/// Makes the `.import` file of each page and each map. Godot loads GPU files as they are, so those get none.
pub(super) fn merge(descriptions: &[Description], folder: &SharedFolder, merged: &mut Merged) -> Result<()> {
    for description in descriptions {
        for page in &description.pages {
            for image in [&page.atlas.name].into_iter().chain(page.atlas.maps.values()) {
                let is_gpu_file = ImageFormat::split(image).is_some_and(|(_, format)| format.codec().is_some());
                if !is_gpu_file {
                    merged.files.push(import_file(image, description.has_mipmaps, folder)?);
                }
            }
        }
    }
    Ok(())
}

/// The `.import` file of one image. In a file that Godot or the user has saved, it only ever turns mipmaps on.
fn import_file(image: &str, has_mipmaps: bool, folder: &SharedFolder) -> Result<SharedFile> {
    let name = format!("{image}.import");
    let found = folder.read(&name)?;
    let old_text = found.as_ref().map_or("", |found| &found.text);
    let is_only_ours = ["", START, &format!("{START}{MIPMAPS_ON}")].contains(&old_text);
    let text = match (is_only_ours, has_mipmaps) {
        (true, false) => START.to_owned(),
        (true, true) => format!("{START}{MIPMAPS_ON}"),
        (false, false) => old_text.to_owned(),
        (false, true) => old_text.replace(&format!("\n{MIPMAPS_OFF}"), &format!("\n{MIPMAPS_ON}")),
    };
    let has_changed = text != old_text;
    let mut file = shared_file(name, found, has_changed, || text);
    if is_only_ours {
        file.notes.insert(SharedFile::ONLY_OURS.to_owned(), "true".to_owned());
    }
    Ok(file)
}
