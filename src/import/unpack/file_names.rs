//! Turns the name of a region into a path that file systems accept, and that stays inside the output folder.

use std::fmt::Write;

use crate::support::{limits, names};

/// The longest name of one file or folder that common file systems allow.
const MAX_PART_BYTES: usize = 255;
/// The length to which a stem is cut before a suffix is added. It leaves room for a number and `.png`.
const MAX_STEM_BYTES: usize = 240;

/// A path that is safe to create, split at its slashes.
pub(super) struct SafePath {
    /// The names of the folders, and then that of the file.
    pub parts: Vec<String>,
    /// Whether the region's name had to change, apart from adding `.png`.
    pub is_changed: bool,
}

/// The path of the PNG for a region of this name.
pub(super) fn safe_path(region: &str) -> SafePath {
    let name = if names::strip_png(region).is_some() { region.to_owned() } else { format!("{region}.png") };
    // At the limit on depth, the rest becomes the file's name, however many slashes are left in it.
    let wanted: Vec<&str> = name.splitn(limits::FOLDER_DEPTH, '/').filter(|part| !matches!(*part, "" | ".")).collect();
    let mut parts: Vec<String> = wanted.iter().enumerate().map(|(index, part)| safe_part(part, index == 0)).collect();
    if let Some(file_name) = parts.last_mut()
        && names::without_png(file_name).is_empty()
    {
        file_name.insert(0, '_');
    }
    let is_changed = name.starts_with('/') || parts != wanted;
    SafePath { parts, is_changed }
}

/// Makes one part of a path usable as the name of a file or folder. Characters that cannot stay are escaped as in a
/// URL rather than dropped, so that the glyphs of a font keep different names.
fn safe_part(part: &str, is_first: bool) -> String {
    let mut safe = String::new();
    for (offset, character) in part.char_indices() {
        let leads_elsewhere = "\\/".contains(character) || part == "..";
        let makes_a_drive = is_first && offset == 1 && character == ':';
        let is_trailing_dot_or_space = offset + 1 == part.len() && ". ".contains(character);
        let is_barred_on_windows = names::BARRED_ON_WINDOWS.contains(&character) || is_trailing_dot_or_space;
        if character.is_control() || leads_elsewhere || makes_a_drive || (cfg!(windows) && is_barred_on_windows) {
            let _ = write!(safe, "%{:02X}", u32::from(character));
        } else {
            safe.push(character);
        }
    }
    let looks_like_own_file = safe.starts_with('.') && safe.to_lowercase().contains(".atlasmith");
    if names::is_windows_device(&safe) || looks_like_own_file {
        safe.insert(0, '_');
    }
    if safe.len() > MAX_PART_BYTES { with_suffix(&safe, "~") } else { safe }
}

/// Adds a suffix to a name, before any `.png`. A long name is shortened to make room for it.
pub(super) fn with_suffix(part: &str, suffix: &str) -> String {
    let (stem, extension) = part.split_at(names::without_png(part).len());
    format!("{}{suffix}{extension}", &stem[..stem.floor_char_boundary(MAX_STEM_BYTES)])
}
