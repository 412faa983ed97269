//! Godot 4 resources: a texture for each sprite, and a SpriteFrames for each folder that has animations.
//!
//! Strings are written as in JSON, whose escapes Godot reads.

mod import_file;
pub(super) mod names;
mod paths;
mod shapes;

use std::fmt::{self, Write};

use self::paths::{CANVAS_SUFFIX, canvas_path, frames_path, path_to_root, resource_path, unsupported_reason};
use crate::config::Options;
use crate::export::engines::EngineSpec;
use crate::export::format_check::{DerivedName, FormatCheck};
use crate::export::loader::{Loader, Need, Setting, upright_gpu_files};
use crate::export::shapes::mesh_of;
use crate::export::spec::{FormatSpec, Metadata, Premultiplied, Rotation, ShapeSupport, Writer};
use crate::export::text::{json_object, json_string, rendered, separated};
use crate::model::{
    Animation, Atlas, AtlasImage, Codec, Container, Description, Diagnostic, Engine, File, FileKind, Format,
    ImageFormat, NineSlice, diagnostic, setting,
};
use crate::support::sorting::grouped;

/// What the format `godot` writes and can express, and what its engine needs.
pub(super) const SPEC: FormatSpec = FormatSpec {
    suffix: ".godot",
    writer: Writer::Folder { write, merge: import_file::merge },
    project_file: None,
    check,
    rotation: Rotation::Never,
    premultiplied_alpha: Premultiplied::Twice(
        "Godot; draw with a CanvasItemMaterial whose blend mode is Premultiplied Alpha",
    ),
    shapes: ShapeSupport { pieces: true, mesh: true, hit_area: true },
    metadata: &[Metadata::Pivot, Metadata::NineSlice, Metadata::Content, Metadata::Data, Metadata::Animation],
    cannot_play_across_pages: None,
    loader: Some(&LOADER),
};

/// The formats and conventions that suit Godot 4.
pub(in crate::export) const ENGINE: EngineSpec = EngineSpec {
    engine: Engine::Godot,
    label: "Godot 4",
    formats: &[Format::Godot],
    conventions: &[],
    loader: Some(&LOADER),
    platforms: &[],
    wants_one_atlas: false,
    assets_folder: None,
    next_step: "keep `output` inside the project, and use the .tres files in NAME.godot",
    loading_code: &[
        r#"var atlas := "res://{folder}{name}.godot""#,
        r#"$Sprite2D.texture = load(atlas + "/{bare}.tres")"#,
    ],
};

/// What Godot needs of the pages.
const LOADER: Loader = Loader {
    name: "Godot",
    images: &[ImageFormat::PNG, ImageFormat::JPG, ImageFormat::WEBP],
    containers,
    allows_srgb,
    needs,
    check: check_gpu_files,
};

/// The containers from which Godot loads a codec. It draws plain pixels in KTX2 too dark.
fn containers(codec: Codec) -> &'static [Container] {
    match codec {
        Codec::Bc1 | Codec::Bc3 | Codec::Bc5 | Codec::Bc7 => {
            &[Container::ZstdKtx2, Container::Dds, Container::Ktx, Container::Ktx2]
        }
        Codec::Rgba8 => &[Container::Dds, Container::Ktx],
        Codec::Etc2 | Codec::Astc4x4 | Codec::Astc8x8 => &[Container::ZstdKtx2, Container::Ktx, Container::Ktx2],
        _ => &[],
    }
}

fn needs(options: &Options) -> Vec<Need> {
    let mut needs = upright_gpu_files(options);
    // Where the GPU lacks ASTC, as in the editor on most desktops, Godot decodes it. That fails on a level of odd area.
    if options.mipmaps > 0 && options.image_format[0].codec().and_then(Codec::astc_number).is_some() {
        let reason = "it decodes the mipmaps of ASTC only in powers of two";
        needs.push(Need::Preferred(Setting { reason, ..Setting::POT_FOR_MIPMAPS }));
    }
    needs
}

/// Refuses BC1 for pages that may have transparent pixels, and ASTC in blocks of 8x8 that is not sRGB.
fn check_gpu_files(options: &Options) -> Result<(), Diagnostic> {
    let file = options.image_format[0];
    if file.codec() == Some(Codec::Bc1) && !options.pixel_format.is_opaque() {
        let cause = "Godot cannot draw bc1 with transparent pixels";
        let fix =
            format!("choose {}, or {} for opaque art", setting("image-format=bc3"), setting("pixel-format=RGB888"));
        return Err(diagnostic!(UnsupportedByFormat, "{cause}; {fix}"));
    }
    let has_linear_files = !crate::export::allows_srgb(options, file) || !options.map.is_empty();
    if file.codec() == Some(Codec::Astc8x8) && has_linear_files {
        let cause = "Godot loads astc8x8 only as sRGB, which a map or another format rules out";
        return Err(diagnostic!(UnsupportedByFormat, "{cause}; choose {}", setting("image-format=astc4x4")));
    }
    Ok(())
}

/// Whether a page file may say that it is sRGB. Of the KTX files that do, Godot draws only ASTC rightly.
fn allows_srgb(file: ImageFormat) -> bool {
    match file.0 {
        FileKind::Gpu(codec, Container::Ktx | Container::Ktx2 | Container::ZstdKtx2) => codec.astc_number().is_some(),
        _ => true,
    }
}

/// The kinds of maps that a CanvasTexture has a place for.
const LIGHT_MAPS: [&str; 2] = ["normal", "specular"];

/// Refuses the names that give no file, or the same file as another, and warns of an atlas's name that Godot
/// cannot import.
fn check(checker: &mut FormatCheck) {
    if checker.atlas.contains('"') {
        let cause = "Godot cannot import a page with `\"` in its name";
        checker.warnings.push(diagnostic!(NameTroublesEngine, "{cause}; choose another {}", setting("name")));
    }
    checker.refuse_names("godot", unsupported_reason);
    checker.refuse_animation_names("godot", unsupported_reason);
    if checker.options.map.iter().any(|kind| LIGHT_MAPS.contains(&kind.name.as_str())) {
        let is_taken = |name: &str| !name.contains('/') && name.to_lowercase().contains(CANVAS_SUFFIX);
        checker.refuse_names("godot", |name| is_taken(name).then_some("`.canvas` marks the textures with maps"));
    }
    // Windows and macOS do not tell case apart.
    let mut paths = checker.sprite_names(|stem| resource_path(stem).to_lowercase());
    for sequence in checker.sequences {
        // The animations of one folder are meant to share a file.
        let folder = sequence.animation.folder();
        let source = &checker.sources[sequence.frames[0]];
        paths.push(DerivedName { derived: frames_path(folder).to_lowercase(), name: folder, source });
    }
    checker.refuse_clashes("Godot file", &paths);
}

/// Makes all resources, with their paths inside the format's folder.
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
            let page_path = path_to_root(&path) + &texture;
            files.push(File::new(path, rendered(|out| write_texture(out, image, &page.atlas, page_path))));
        }
    }
    let by_folder = grouped(description.animations.iter().map(|animation| (animation.folder(), animation)).collect());
    for (folder, animations) in by_folder {
        let path = frames_path(folder);
        let text = rendered(|out| write_frames(out, description, &animations, &path_to_root(&path)));
        files.push(File::new(path, text));
    }
    files
}

/// Writes the start of a resource of the class `kind`, and the paths of the textures that it uses.
/// Their ids count from 1.
fn write_header(out: &mut String, kind: &str, textures: impl IntoIterator<Item = String>) -> fmt::Result {
    writeln!(out, "[gd_resource type=\"{kind}\" format=3]\n")?;
    for (id, path) in (1..).zip(textures) {
        writeln!(out, r#"[ext_resource type="Texture2D" path={} id="{id}"]"#, json_string(&path))?;
    }
    out.write_char('\n')
}

/// Writes the CanvasTexture that joins a page and its maps.
fn write_canvas(out: &mut String, atlas: &Atlas) -> fmt::Result {
    let mut textures = vec![("diffuse", &atlas.name)];
    for kind in LIGHT_MAPS {
        if let Some(file) = atlas.maps.get(kind) {
            textures.push((kind, file));
        }
    }
    write_header(out, "CanvasTexture", textures.iter().map(|(_, file)| format!("../{file}")))?;
    out.push_str("[resource]\n");
    for (id, (kind, _)) in (1..).zip(textures) {
        writeln!(out, "{kind}_texture = ExtResource(\"{id}\")")?;
    }
    Ok(())
}

/// Writes a sprite's resource: a MeshTexture if it has a mesh or pieces, and otherwise an AtlasTexture.
///
/// `page_path` leads from that resource to the page, or to the page's CanvasTexture.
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
    let data = image.data_with_boxes();
    if !data.is_empty() {
        writeln!(out, "metadata/data = {}", json_object(&data))?;
    }
    if let Some(hit_area) = &image.hit_area {
        shapes::write_hit_area_metadata(out, hit_area)?;
    }
    Ok(())
}

/// Writes the SpriteFrames with the animations of one folder.
/// `path_to_root` leads from it to the folder of all resources.
fn write_frames(
    out: &mut String,
    description: &Description,
    animations: &[&Animation],
    path_to_root: &str,
) -> fmt::Result {
    let frames = animations.iter().flat_map(|animation| &animation.frames);
    let textures = frames.map(|frame| format!("{path_to_root}{}", resource_path(description.stem_of(frame))));
    write_header(out, "SpriteFrames", textures)?;
    out.push_str("[resource]\nanimations = [");
    let mut ids = 1..;
    separated(out, ", ", animations, |out, animation| {
        out.push_str("{\n\"frames\": [\n");
        let name = json_string(animation.name_in_folder());
        let (speed, steps) = animation.steps();
        separated(out, ",\n", steps.into_iter().zip(ids.by_ref()), |out, (duration, id)| {
            write!(out, r#"{{ "duration": {duration:?}, "texture": ExtResource("{id}") }}"#)
        })?;
        write!(out, "\n],\n\"loop\": {},\n\"name\": &{name},\n\"speed\": {speed:?}\n}}", animation.loops())
    })?;
    out.write_str("]\n")
}
