//! The paths of the resources inside the folder that holds them all.

use crate::support::names::{is_windows_device, without_png};

/// The longest name of a file or a folder that file systems take.
const MAX_FILE_NAME_BYTES: usize = 255;
/// What follows a page's stem in the name of its CanvasTexture.
pub(super) const CANVAS_SUFFIX: &str = ".canvas";

/// Makes one part of a name into a file name that every system takes, that Godot does not hide, and that is never `..`.
fn portable_file_name(part: &str) -> String {
    let mut safe = part.replace(|c: char| c.is_control() || r#"<>:"\|?*%"#.contains(c), "_");
    let stem = safe.split('.').next().unwrap_or_default();
    if is_windows_device(&safe) || stem.trim().is_empty() {
        safe.insert(0, '_');
    }
    // A folder named like a resource could take the place of one.
    if safe.ends_with(['.', ' ']) || safe.to_ascii_lowercase().ends_with(".tres") {
        safe.push('_');
    }
    safe
}

/// The path of the `.tres` file for a name, inside the folder of all resources.
pub(super) fn resource_path(name: &str) -> String {
    let parts: Vec<String> = name.split('/').map(portable_file_name).collect();
    parts.join("/") + ".tres"
}

/// The path of the CanvasTexture that joins a page and its maps.
pub(super) fn canvas_path(page_stem: &str) -> String {
    resource_path(&format!("{page_stem}{CANVAS_SUFFIX}"))
}

/// The path of the SpriteFrames of a folder: `hero/` gives `hero/hero.frames.tres`, which the editor's lists
/// tell apart.
pub(super) fn frames_path(folder: &str) -> String {
    resource_path(&format!("{folder}{}.frames", folder.rsplit('/').nth(1).unwrap_or("root")))
}

/// The relative path from the resource at `path` up to the folder of all resources, such as `../../`.
pub(super) fn path_to_root(path: &str) -> String {
    "../".repeat(path.matches('/').count())
}

/// Why a name cannot be that of a resource, if it cannot.
pub(super) fn unsupported_reason(sprite: &str) -> Option<&'static str> {
    let is_too_long = resource_path(without_png(sprite)).split('/').any(|part| part.len() > MAX_FILE_NAME_BYTES);
    is_too_long.then_some("it gives a file name of more than 255 bytes")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_name_leaves_the_folder_or_breaks_a_rule_of_windows() {
        for (name, path) in [
            ("../../a.png", "_.._/_.._/a.tres"),
            ("/etc/a", "_/etc/a.tres"),
            (r"C:\..\a", "C__.._a.tres"),
            ("a//./b ", "a/_/_._/b _.tres"),
            ("Nul.png", "_Nul.tres"),
            ("com1.x/a?\n", "_com1.x/a__.tres"),
            ("a.tres/b", "a.tres_/b.tres"),
            (".png", "_.tres"),
        ] {
            assert_eq!(resource_path(without_png(name)), path);
        }
    }
}
