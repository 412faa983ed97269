//! TexturePacker's two JSON layouts, with the frames in an object or in a list.

use std::collections::HashSet;
use std::fmt::{self, Write};

use super::{frames, json};
use crate::config::Options;
use crate::export::engines::EngineSpec;
use crate::export::loader::{Loader, no_gpu_files};
use crate::export::spec::{FormatSpec, Metadata, Premultiplied, Rotation, ShapeSupport, Writer};
use crate::model::{
    Alpha, Atlas, AtlasImage, Description, Diagnostic, Engine, Format, ImageFormat, PageDescription, diagnostic,
    setting,
};

/// What the format `json-hash` writes and can express, and what its engine needs.
pub(super) const HASH_SPEC: FormatSpec = FormatSpec {
    suffix: ".hash.json",
    writer: Writer::PerPage { write: write_hash, first_names_others: false, needs_scale_mark: false },
    project_file: None,
    check: |_| {},
    rotation: Rotation::Clockwise,
    premultiplied_alpha: PREMULTIPLIED_ALPHA,
    shapes: ShapeSupport { pieces: true, mesh: true, hit_area: false },
    metadata: &[Metadata::Pivot, Metadata::NineSlice, Metadata::Data, Metadata::Animation, Metadata::Scale],
    cannot_play_across_pages: None,
    // Many engines read this layout.
    loader: None,
};

/// What the format `json-array` writes and can express, and what its engine needs.
pub(super) const ARRAY_SPEC: FormatSpec = FormatSpec {
    suffix: ".array.json",
    writer: Writer::PerPage { write: write_array, first_names_others: false, needs_scale_mark: false },
    ..HASH_SPEC
};

/// What the readers of both layouts make of premultiplied pages.
const PREMULTIPLIED_ALPHA: Premultiplied = Premultiplied::TwiceByFile {
    image: "most readers of TexturePacker's JSON; drop the option, unless yours can be told of it",
    gpu: None,
};

/// The formats and conventions that suit HaxeFlixel.
pub(in crate::export) const FLIXEL: EngineSpec = EngineSpec {
    engine: Engine::Flixel,
    label: "HaxeFlixel",
    formats: &[Format::JsonHash],
    conventions: &[],
    loader: Some(&FLIXEL_LOADER),
    platforms: &[],
    wants_one_atlas: false,
    assets_folder: None,
    next_step: "load NAME.png and NAME.hash.json with `FlxAtlasFrames.fromTexturePackerJson`",
    loading_code: &[
        r#"frames = FlxAtlasFrames.fromTexturePackerJson("{folder}{name}.png", "{folder}{name}.hash.json");"#,
    ],
};

/// The formats and conventions that suit any other engine which reads the frames by name.
pub(in crate::export) const ANY_HASH_READER: EngineSpec = EngineSpec {
    engine: Engine::JsonHash,
    label: "TexturePacker's JSON hash",
    formats: &[Format::JsonHash],
    conventions: &[],
    loader: None,
    platforms: &[],
    wants_one_atlas: false,
    assets_folder: None,
    next_step: "load NAME.png and NAME.hash.json",
    loading_code: &[],
};

/// The formats and conventions that suit any engine which reads the frames as a list.
pub(in crate::export) const ANY_ARRAY_READER: EngineSpec = EngineSpec {
    engine: Engine::JsonArray,
    label: "TexturePacker's JSON array",
    formats: &[Format::JsonArray],
    conventions: &[],
    loader: None,
    platforms: &[],
    wants_one_atlas: false,
    assets_folder: None,
    next_step: "load NAME.png and NAME.array.json",
    loading_code: &[],
};

/// What HaxeFlixel needs of the pages.
const FLIXEL_LOADER: Loader = Loader {
    name: "HaxeFlixel",
    images: &[ImageFormat::PNG, ImageFormat::JPG],
    containers: no_gpu_files,
    allows_srgb: |_| true,
    needs: |_| Vec::new(),
    check: refuse_premultiplied_alpha,
};

fn refuse_premultiplied_alpha(options: &Options) -> Result<(), Diagnostic> {
    if options.alpha == Alpha::Premultiply {
        let fix = format!("drop {}", setting("alpha=premultiply"));
        return Err(diagnostic!(UnsupportedByFormat, "HaxeFlixel multiplies every bitmap by its alpha; {fix}"));
    }
    Ok(())
}

/// Writes the file of one page, with the frames in an object.
pub(super) fn write_hash(out: &mut String, _: &Description, page: &PageDescription) -> fmt::Result {
    out.push_str("{\n  \"frames\": ");
    frames::write_by_name(out, &page.images, &page.atlas, write_extras)?;
    write_after_frames(out, page, &page.atlas.name, "")
}

/// Writes the file of one page, with the frames in a list.
fn write_array(out: &mut String, _: &Description, page: &PageDescription) -> fmt::Result {
    out.push_str("{\n  \"frames\": ");
    frames::write_as_list(out, &page.images, &page.atlas, write_extras)?;
    write_after_frames(out, page, &page.atlas.name, "")
}

/// Writes a frame's pivot, duration and nine-slice, as far as it has them.
fn write_extras(out: &mut String, image: &AtlasImage, _: &Atlas) -> fmt::Result {
    frames::write_pivot(out, "pivot", image)?;
    if let Some(duration) = image.duration {
        write!(out, r#", "duration": {duration}"#)?;
    }
    frames::write_scale9_borders(out, image)
}

/// Writes the animations and `meta`, and ends the file.
/// `image` names the page, and `more_meta` is added to the keys of `meta`.
///
/// A reader looks frames up in this file alone, so only the animations that are wholly on this page are written.
pub(super) fn write_after_frames(
    out: &mut String,
    page: &PageDescription,
    image: &str,
    more_meta: &str,
) -> fmt::Result {
    let on_page: HashSet<&String> = page.images.iter().map(|image| &image.name).collect();
    let animations = page.atlas.animations.iter();
    let complete = animations.filter(|animation| animation.frames.iter().all(|name| on_page.contains(name)));
    json::write_animations(out, complete)?;
    out.push_str(",\n  \"meta\": { \"app\": \"atlasmith\", ");
    frames::write_page(out, image, &page.atlas)?;
    write!(out, "{more_meta} }}\n}}\n")
}
