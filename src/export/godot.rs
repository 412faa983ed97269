//! Godot 4 resources: an AtlasTexture for each sprite, and a SpriteFrames for each folder that has animations.

use std::collections::BTreeMap;
use std::fmt::{self, Write};

// Godot reads the escapes of JSON in its strings.
use super::text::{json_object, json_string as string, rendered, separated};
use super::{Audit, Exporter, Turn, Writer};
use crate::model::{Animation, AtlasImage, Description, NineSlice};
use crate::support::names::strip_png;

pub(super) const EXPORTER: Exporter =
    Exporter { suffix: ".godot", turn: Turn::Never, check, write: Writer::Folder(write) };

const FILE_NAME_BYTES: usize = 255;

/// One part of a name as a file name that every system takes, that Godot does not hide, and that is never `..`.
fn portable(part: &str) -> String {
    let mut safe = part.replace(|c: char| c.is_control() || r#"<>:"\|?*%"#.contains(c), "_");
    let first_word = safe.split('.').next().unwrap_or_default().trim().to_ascii_lowercase();
    let is_device = matches!(
        first_word.as_bytes(),
        b"con" | b"prn" | b"aux" | b"nul" | [b'c', b'o', b'm', b'0'..=b'9'] | [b'l', b'p', b't', b'0'..=b'9']
    );
    if is_device || first_word.is_empty() {
        safe.insert(0, '_');
    }
    // A folder named like a resource could take the place of one.
    if safe.ends_with(['.', ' ']) || safe.to_ascii_lowercase().ends_with(".tres") {
        safe.push('_');
    }
    safe
}

fn resource_path(name: &str) -> String {
    Vec::from_iter(name.split('/').map(portable)).join("/") + ".tres"
}

fn texture_path(sprite: &str) -> String {
    resource_path(strip_png(sprite).unwrap_or(sprite))
}

/// `hero/run` gives `hero/` and `run`.
fn split_folder(animation: &str) -> (&str, &str) {
    animation.split_at(animation.rfind('/').map_or(0, |slash| slash + 1))
}

/// `hero/` gives `hero/hero.frames.tres`, a name that tells it apart in the editor's lists.
fn frames_path(folder: &str) -> String {
    resource_path(&format!("{folder}{}.frames", folder.rsplit('/').nth(1).unwrap_or("root")))
}

/// The way from the resource at `path` up to the folder of all resources.
fn way_up(path: &str) -> String {
    "../".repeat(path.matches('/').count())
}

fn check(audit: &mut Audit) {
    let is_too_long = |name: &str| texture_path(name).split('/').any(|part| part.len() > FILE_NAME_BYTES);
    audit.refuse_names("godot", |name| is_too_long(name).then_some("it gives a file name of more than 255 bytes"));
    let textures = audit.sprites().map(|(name, source)| (texture_path(name), name, source));
    let folders = audit.animations().map(|(name, source)| (split_folder(name).0, source));
    let paths = textures.chain(folders.map(|(folder, source)| (frames_path(folder), folder, source)));
    // Windows and macOS do not tell case apart.
    audit.refuse_shared("Godot file", paths.map(|(path, name, source)| (path.to_lowercase(), name, source)));
}

fn write(description: &Description) -> Vec<(String, String)> {
    let mut files = Vec::new();
    for page in &description.pages {
        for image in &page.images {
            let path = texture_path(&image.name);
            let page = format!("../{}{}", way_up(&path), page.atlas.name);
            files.push((path, rendered(|out| write_texture(out, image, &page))));
        }
    }
    let mut by_folder: BTreeMap<&str, Vec<&Animation>> = BTreeMap::new();
    for animation in &description.animations {
        by_folder.entry(split_folder(&animation.name).0).or_default().push(animation);
    }
    for (folder, animations) in by_folder {
        let path = frames_path(folder);
        let text = rendered(|out| write_frames(out, &animations, &way_up(&path)));
        files.push((path, text));
    }
    files
}

fn write_header(out: &mut String, kind: &str, textures: impl IntoIterator<Item = String>) -> fmt::Result {
    writeln!(out, "[gd_resource type=\"{kind}\" format=3]\n")?;
    for (id, path) in (1..).zip(textures) {
        writeln!(out, r#"[ext_resource type="Texture2D" path={} id="{id}"]"#, string(&path))?;
    }
    out.write_str("\n[resource]\n")
}

fn write_texture(out: &mut String, image: &AtlasImage, page: &str) -> fmt::Result {
    let AtlasImage { x, y, w, h, src_w, src_h, crop_x, crop_y, .. } = image;
    write_header(out, "AtlasTexture", [page.to_owned()])?;
    writeln!(out, "atlas = ExtResource(\"1\")\nregion = Rect2({x}, {y}, {w}, {h})")?;
    if image.is_trimmed {
        // The margin's size is all that was cut, on both sides together.
        writeln!(out, "margin = Rect2({crop_x}, {crop_y}, {}, {})", src_w - w, src_h - h)?;
    }
    if let Some((x, y)) = image.pivot {
        writeln!(out, "metadata/pivot = Vector2({x}, {y})")?;
    }
    if let Some(NineSlice { left, top, right, bottom }) = image.nine_slice {
        writeln!(out, "metadata/nine_slice = Vector4i({left}, {top}, {right}, {bottom})")?;
    }
    if !image.data.is_empty() {
        writeln!(out, "metadata/data = {}", json_object(&image.data))?;
    }
    Ok(())
}

fn write_frames(out: &mut String, animations: &[&Animation], way_up: &str) -> fmt::Result {
    let frames = animations.iter().flat_map(|animation| &animation.frames);
    write_header(out, "SpriteFrames", frames.map(|frame| format!("{way_up}{}", texture_path(frame))))?;
    out.push_str("animations = [");
    let mut ids = 1..;
    separated(out, ", ", animations, |out, animation| {
        out.push_str("{\n\"frames\": [\n");
        separated(out, ",\n", animation.frames.iter().zip(&mut ids), |out, (_, id)| {
            write!(out, r#"{{ "duration": 1.0, "texture": ExtResource("{id}") }}"#)
        })?;
        let (name, speed) = (string(split_folder(&animation.name).1), animation.fps_or_default());
        write!(out, "\n],\n\"loop\": {},\n\"name\": &{name},\n\"speed\": {speed:?}\n}}", animation.loops())
    })?;
    out.write_str("]\n")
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
            assert_eq!(texture_path(name), path);
        }
    }
}
