//! The name of a region as the parts of a path that stays inside its folder.

use std::fmt::Write;

use crate::support::{limits, names};

/// What common file systems allow for the name of one file or folder.
const PART_BYTES: usize = 255;
/// It leaves room for a number that tells two files apart.
const SHORTENED_BYTES: usize = 240;

/// Its folders, and then its file. The second value is whether anything had to change, apart from adding `.png`.
pub(super) fn parts_of(region: &str) -> (Vec<String>, bool) {
    let name = if names::strip_png(region).is_some() { region.to_owned() } else { format!("{region}.png") };
    // The last part is the file's, however many slashes are left.
    let plain = Vec::from_iter(name.splitn(limits::FOLDER_DEPTH, '/').filter(|part| !matches!(*part, "" | ".")));
    let mut parts = Vec::from_iter(plain.iter().enumerate().map(|(at, part)| usable(part, at == 0)));
    if let Some(leaf) = parts.last_mut().filter(|leaf| names::without_png(leaf).is_empty()) {
        leaf.insert(0, '_');
    }
    let is_changed = name.starts_with('/') || parts != plain;
    (parts, is_changed)
}

/// What cannot be in a file's name is escaped as in a URL, so that the glyphs of a font stay apart.
fn usable(part: &str, is_first: bool) -> String {
    let mut safe = String::new();
    for (at, c) in part.char_indices() {
        let is_drive = is_first && at == 1 && c == ':';
        let is_odd_for_windows = names::BARRED_ON_WINDOWS.contains(&c) || (at + 1 == part.len() && ". ".contains(c));
        if c.is_control() || "\\/".contains(c) || is_drive || part == ".." || (cfg!(windows) && is_odd_for_windows) {
            let _ = write!(safe, "%{:02X}", u32::from(c));
        } else {
            safe.push(c);
        }
    }
    if names::is_windows_device(&safe) || (safe.starts_with('.') && safe.to_lowercase().contains(".atlasmith")) {
        safe.insert(0, '_');
    }
    if safe.len() > PART_BYTES { with_mark(&safe, "~") } else { safe }
}

/// Puts the mark before `.png`, and makes room for it.
pub(super) fn with_mark(part: &str, mark: &str) -> String {
    let (stem, extension) = part.split_at(names::without_png(part).len());
    format!("{}{mark}{extension}", &stem[..stem.floor_char_boundary(SHORTENED_BYTES)])
}
