//! Godot 4 resources: a texture for each sprite, and a SpriteFrames for each folder that has animations.

mod shapes;

use std::collections::BTreeMap;
use std::fmt::{self, Write};

use super::{Abilities, Audit, Exporter, Premultiplied, Rotation, ShapeSupport, Writer};
use crate::export::page_needs;
use crate::export::shapes::mesh_of;
// Godot reads the escapes of JSON in its strings.
use crate::export::text::{json_object, json_string as string, rendered, separated};
use crate::model::{Animation, Atlas, AtlasImage, Description, File, NineSlice, diagnostic};
use crate::support::names::{is_windows_device, without_png};

pub(crate) const EXPORTER: Exporter = Exporter {
    suffix: ".godot",
    abilities: Abilities {
        rotation: Rotation::Never,
        premultiplied_alpha: Premultiplied::TwiceByFile {
            image: "Godot; draw with a CanvasItemMaterial whose blend mode is Premultiplied Alpha, \
                and import the pages with Fix Alpha Border off",
            gpu: Some("Godot; draw with a CanvasItemMaterial whose blend mode is Premultiplied Alpha"),
        },
        pages: page_needs::GODOT,
        shapes: ShapeSupport::ALL,
    },
    check,
    write: Writer::Folder(write),
};

const FILE_NAME_BYTES: usize = 255;
const CANVAS: &str = ".canvas";
/// The kinds of maps that a CanvasTexture has a place for.
const LIGHT_MAPS: [&str; 2] = ["normal", "specular"];

/// One part of a name as a file name that every system takes, that Godot does not hide, and that is never `..`.
fn portable(part: &str) -> String {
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

fn resource_path(name: &str) -> String {
    Vec::from_iter(name.split('/').map(portable)).join("/") + ".tres"
}

/// The CanvasTexture that joins a page and its maps.
fn canvas_path(page_stem: &str) -> String {
    resource_path(&format!("{page_stem}{CANVAS}"))
}

/// `hero/run` gives `hero/`.
fn folder_of(animation: &str) -> &str {
    &animation[..animation.rfind('/').map_or(0, |slash| slash + 1)]
}

/// `hero/run` gives `run`.
fn leaf_of(animation: &str) -> &str {
    &animation[folder_of(animation).len()..]
}

/// `hero/` gives `hero/hero.frames.tres`, a name that tells it apart in the editor's lists.
fn frames_path(folder: &str) -> String {
    resource_path(&format!("{folder}{}.frames", folder.rsplit('/').nth(1).unwrap_or("root")))
}

/// The way from the resource at `path` up to the folder of all resources.
fn way_up(path: &str) -> String {
    "../".repeat(path.matches('/').count())
}

fn objection(sprite: &str) -> Option<&'static str> {
    let is_too_long = resource_path(without_png(sprite)).split('/').any(|part| part.len() > FILE_NAME_BYTES);
    is_too_long.then_some("it gives a file name of more than 255 bytes")
}

fn check(audit: &mut Audit) {
    if audit.atlas.contains('"') {
        audit.warnings.push(diagnostic!(
            NameTroublesEngine,
            "Godot cannot import a page with `\"` in its name; choose another --name"
        ));
    }
    audit.refuse_names("godot", objection);
    audit.refuse_animation_names("godot", objection);
    if audit.options.map.iter().any(|kind| LIGHT_MAPS.contains(&kind.name.as_str())) {
        let is_taken = |name: &str| !name.contains('/') && name.to_lowercase().contains(CANVAS);
        audit.refuse_names("godot", |name| is_taken(name).then_some("`.canvas` marks the textures with maps"));
    }
    // Windows and macOS do not tell case apart.
    let mut paths = audit.sprite_names(|stem| resource_path(stem).to_lowercase());
    for mut path in audit.animation_names(|name| frames_path(folder_of(name)).to_lowercase()) {
        // The animations of one folder are meant to share a file.
        path.name = folder_of(path.name);
        paths.push(path);
    }
    audit.refuse_clashes("Godot file", &paths);
}

fn write(description: &Description) -> Vec<File> {
    let mut files = Vec::new();
    for page in &description.pages {
        let mut texture = format!("../{}", page.atlas.name);
        if LIGHT_MAPS.iter().any(|&kind| page.atlas.maps.contains_key(kind)) {
            texture = canvas_path(&page.stem);
            files.push(File::new(texture.clone(), rendered(|out| write_canvas(out, &page.atlas))));
        }
        for image in &page.images {
            let path = resource_path(description.stem_of(&image.name));
            let page_path = way_up(&path) + &texture;
            files.push(File::new(path, rendered(|out| write_texture(out, image, &page.atlas, page_path))));
        }
    }
    let mut by_folder: BTreeMap<&str, Vec<&Animation>> = BTreeMap::new();
    for animation in &description.animations {
        by_folder.entry(folder_of(&animation.name)).or_default().push(animation);
    }
    for (folder, animations) in by_folder {
        let path = frames_path(folder);
        let text = rendered(|out| write_frames(out, description, &animations, &way_up(&path)));
        files.push(File::new(path, text));
    }
    files
}

fn write_header(out: &mut String, kind: &str, textures: impl IntoIterator<Item = String>) -> fmt::Result {
    writeln!(out, "[gd_resource type=\"{kind}\" format=3]\n")?;
    for (id, path) in (1..).zip(textures) {
        writeln!(out, r#"[ext_resource type="Texture2D" path={} id="{id}"]"#, string(&path))?;
    }
    out.write_char('\n')
}

fn write_canvas(out: &mut String, atlas: &Atlas) -> fmt::Result {
    let maps = LIGHT_MAPS.into_iter().filter_map(|kind| Some((kind, atlas.maps.get(kind)?)));
    let textures = Vec::from_iter([("diffuse", &atlas.name)].into_iter().chain(maps));
    write_header(out, "CanvasTexture", textures.iter().map(|(_, file)| format!("../{file}")))?;
    out.push_str("[resource]\n");
    for (id, (kind, _)) in (1..).zip(textures) {
        writeln!(out, "{kind}_texture = ExtResource(\"{id}\")")?;
    }
    Ok(())
}

fn write_texture(out: &mut String, image: &AtlasImage, page: &Atlas, page_path: String) -> fmt::Result {
    let AtlasImage { x, y, w, h, src_w, src_h, crop_x, crop_y, .. } = image;
    let mesh = mesh_of(image);
    write_header(out, if mesh.is_some() { "MeshTexture" } else { "AtlasTexture" }, [page_path])?;
    if let Some(hit_area) = &image.hit_area {
        shapes::write_convex_parts(out, hit_area)?;
    }
    if let Some(mesh) = mesh {
        shapes::write_mesh(out, &mesh, image, page)?;
        out.push_str("[resource]\nmesh = SubResource(\"mesh\")\nbase_texture = ExtResource(\"1\")\n");
        writeln!(out, "image_size = Vector2({src_w}, {src_h})")?;
    } else {
        writeln!(out, "[resource]\natlas = ExtResource(\"1\")\nregion = Rect2({x}, {y}, {w}, {h})")?;
        if image.is_trimmed {
            // The margin's size is all that was cut, on both sides together.
            writeln!(out, "margin = Rect2({crop_x}, {crop_y}, {}, {})", src_w - w, src_h - h)?;
        }
    }
    if let Some((x, y)) = image.pivot {
        writeln!(out, "metadata/pivot = Vector2({x}, {y})")?;
    }
    for (key, borders) in [("nine_slice", image.nine_slice), ("content", image.content)] {
        if let Some(NineSlice { left, top, right, bottom }) = borders {
            writeln!(out, "metadata/{key} = Vector4i({left}, {top}, {right}, {bottom})")?;
        }
    }
    if !image.data.is_empty() {
        writeln!(out, "metadata/data = {}", json_object(&image.data))?;
    }
    image.hit_area.as_ref().map_or(Ok(()), |hit_area| shapes::write_metadata(out, hit_area))
}

fn write_frames(out: &mut String, description: &Description, animations: &[&Animation], way_up: &str) -> fmt::Result {
    let frames = animations.iter().flat_map(|animation| &animation.frames);
    write_header(
        out,
        "SpriteFrames",
        frames.map(|frame| format!("{way_up}{}", resource_path(description.stem_of(frame)))),
    )?;
    out.push_str("[resource]\nanimations = [");
    let mut ids = 1..;
    separated(out, ", ", animations, |out, animation| {
        out.push_str("{\n\"frames\": [\n");
        let (name, (speed, steps)) = (string(leaf_of(&animation.name)), animation.steps());
        separated(out, ",\n", steps.into_iter().zip(ids.by_ref()), |out, (duration, id)| {
            write!(out, r#"{{ "duration": {duration:?}, "texture": ExtResource("{id}") }}"#)
        })?;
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
            assert_eq!(resource_path(without_png(name)), path);
        }
    }
}
