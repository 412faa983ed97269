//! A Phaser multiatlas. The same file serves `load.animation`.

use std::fmt::{self, Write};

use super::frames;
use crate::config::Options;
use crate::export::engines::{EngineSpec, Platform};
use crate::export::format_check::FormatCheck;
use crate::export::loader::{Loader, Need, Setting};
use crate::export::spec::{FormatSpec, Metadata, Premultiplied, Rotation, ShapeSupport, Writer};
use crate::export::text::{json_string, relative_url, separated};
use crate::model::{
    Atlas, AtlasImage, Codec, Container, Description, Diagnostic, Engine, Format, ImageFormat, diagnostic, setting,
};
use crate::source::Source;

/// What the format `phaser` writes and can express, and what its engine needs.
pub(super) const SPEC: FormatSpec = FormatSpec {
    suffix: ".phaser.json",
    writer: Writer::PerAtlas(write),
    project_file: None,
    check,
    // Phaser parses `rotated`, and then draws such frames wrongly.
    rotation: Rotation::Never,
    premultiplied_alpha: Premultiplied::TwiceByFile {
        image: "Phaser; drop the option, or set `pma = false` on each page's `glTexture` and update it",
        gpu: None,
    },
    shapes: ShapeSupport { pieces: true, mesh: true, hit_area: true },
    metadata: &[Metadata::Pivot, Metadata::NineSlice, Metadata::Data, Metadata::Animation, Metadata::Scale],
    cannot_play_across_pages: None,
    loader: Some(&LOADER),
};

/// The formats and conventions that suit Phaser.
pub(in crate::export) const ENGINE: EngineSpec = EngineSpec {
    engine: Engine::Phaser,
    label: "Phaser",
    formats: &[Format::Phaser],
    conventions: &[],
    loader: Some(&LOADER),
    platforms: &[Platform::Web],
    wants_one_atlas: false,
    assets_folder: None,
    next_step: "load NAME.phaser.json with `this.load.multiatlas`",
    loading_code: &[
        r#"this.load.multiatlas("{name}", "{folder}{name}.phaser.json", "{folder}");"#,
        "// in create():",
        r#"this.add.sprite(x, y, "{name}", "{sprite}");"#,
    ],
};

/// What Phaser needs of the pages.
const LOADER: Loader = Loader {
    name: "Phaser",
    images: &[ImageFormat::PNG, ImageFormat::JPG, ImageFormat::WEBP],
    containers: |codec| if codec == Codec::Rgba8 { &[] } else { &[Container::Ktx] },
    allows_srgb: |_| false,
    needs,
    check: check_gpu_files,
};

/// A game gives Phaser a GPU file for each kind of device, so all that it can load count, and not only the first.
fn needs(options: &Options) -> Vec<Need> {
    let mut needs = vec![Need::UprightSprites("Phaser draws rotated frames wrongly")];
    if options.image_format.iter().any(|&file| file.codec().is_some() && LOADER.loads(file)) {
        let reason = "it takes GPU files from the bottom row";
        needs.push(Need::Required(Setting { key: "flip-y", value: "true", reason }));
        needs.push(Need::PremultipliedGpuFiles);
    }
    if options.mipmaps > 0 {
        needs.push(Need::Required(Setting::POT_FOR_MIPMAPS));
    }
    needs
}

/// Refuses a normal map in a GPU file.
fn check_gpu_files(options: &Options) -> Result<(), Diagnostic> {
    if options.image_format[0].codec().is_some() && options.map.iter().any(|kind| kind.is_normal()) {
        let fix = format!("put png first in {}", setting("image-format"));
        return Err(diagnostic!(UnsupportedByFormat, "Phaser cannot load a normal map from a GPU file; {fix}"));
    }
    Ok(())
}

/// Refuses the names that Phaser reserves, and GPU files beside images.
fn check(checker: &mut FormatCheck) {
    refuse_exact_pages_beside_gpu_files(checker);
    checker.refuse_names("phaser", |name| RESERVED_NAMES.contains(&name).then_some("Phaser reserves it"));
}

/// Refuses the first sprite that needs an exact page while others are in GPU files. Phaser loads all pages of an atlas
/// with one call, and has one call for images and another for GPU files.
fn refuse_exact_pages_beside_gpu_files(checker: &mut FormatCheck) {
    let options = checker.options;
    let is_exact = |source: &Source| options.page_kind(source.settings()).is_exact;
    if options.image_format[0].codec().is_some()
        && let Some(source) = checker.sources.iter().find(|source| is_exact(source))
        && !checker.sources.iter().all(is_exact)
    {
        let cause = "Phaser cannot load GPU files and an exact page as one atlas";
        checker.refuse(
            source,
            diagnostic!(UnsupportedByFormat, "{cause}; give the lossless sprites an atlas of their own"),
        );
    }
}

/// The names that Phaser, or JavaScript, keeps for itself among the frames of a texture.
const RESERVED_NAMES: [&str; 3] = ["__BASE", "__proto__", "hasOwnProperty"];

/// Writes the multiatlas: a texture for each page, and then the animations.
fn write(out: &mut String, description: &Description) -> fmt::Result {
    out.push_str("{\n  \"textures\": [");
    separated(out, ", ", &description.pages, |out, page| {
        out.push_str("{ ");
        frames::write_page(out, &relative_url(&page.atlas.name), &page.atlas)?;
        if let Some(normals) = page.atlas.maps.get("normal") {
            write!(out, r#", "normalMap": {}"#, json_string(&relative_url(normals)))?;
        }
        out.push_str(r#", "frames": "#);
        frames::write_as_list(out, &page.images, &page.atlas, write_extras)?;
        out.write_str(" }")
    })?;
    out.push_str("],\n  \"anims\": [");
    let texture = json_string(&description.name);
    separated(out, ",", &description.animations, |out, animation| {
        let key = json_string(&animation.name);
        let fps = animation.fps_or_default();
        let repeat = if animation.loops() { -1 } else { 0 };
        write!(out, "\n    {{ \"key\": {key}, \"frameRate\": {fps}, \"repeat\": {repeat}, \"frames\": [")?;
        separated(out, ", ", animation.frames.iter().enumerate(), |out, (index, frame)| {
            write!(out, r#"{{ "key": {texture}, "frame": {}"#, json_string(frame))?;
            if let Some(duration) = animation.durations.get(index) {
                write!(out, r#", "duration": {duration}"#)?;
            }
            out.write_str(" }")
        })?;
        out.write_str("] }")
    })?;
    out.write_str("\n  ],\n  \"meta\": { \"app\": \"atlasmith\" }\n}\n")
}

/// Writes a frame's nine-slice, and its hit area as the `shape` that Matter's game objects take under that name.
///
/// An empty hit area is left out, since a shape without a fixture would make no body.
fn write_extras(out: &mut String, image: &AtlasImage, _: &Atlas) -> fmt::Result {
    frames::write_scale9_borders(out, image)?;
    let Some(hit_area) = &image.hit_area else { return Ok(()) };
    if hit_area.convex.is_empty() {
        return Ok(());
    }
    out.push_str(r#", "shape": { "type": "fromPhysicsEditor", "fixtures": [{ "vertices": ["#);
    separated(out, ", ", &hit_area.convex, |out, part| {
        out.push('[');
        separated(out, ", ", part, |out, [x, y]| write!(out, r#"{{ "x": {x}, "y": {y} }}"#))?;
        out.write_char(']')
    })?;
    out.write_str("] }] }")
}
