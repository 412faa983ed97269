//! A PixiJS spritesheet: the hash layout, with borders of its own and links to the other pages.

use std::fmt::{self, Write};

use super::{frames, texture_packer};
use crate::config::Options;
use crate::export::engines::{EngineSpec, Platform};
use crate::export::format_check::FormatCheck;
use crate::export::loader::{Loader, Need, upright_gpu_files};
use crate::export::spec::{FormatSpec, Metadata, Premultiplied, Rotation, ShapeSupport, Writer};
use crate::export::text::{json_string, relative_url};
use crate::model::{
    Alpha, Atlas, AtlasImage, Codec, Container, Description, Diagnostic, Engine, Format, ImageFormat, NineSlice,
    PageDescription, diagnostic, round_for_printing, setting,
};
use crate::support::names::without_scale_marks;

/// What the format `pixi` writes and can express, and what its engine needs.
pub(super) const SPEC: FormatSpec = FormatSpec {
    suffix: ".pixi.json",
    writer: Writer::PerPage {
        write,
        first_names_others: true,
        // The resolver takes a sheet's scale from its name alone, and passes over one without a mark.
        needs_scale_mark: true,
    },
    project_file: None,
    check,
    rotation: Rotation::Clockwise,
    premultiplied_alpha: Premultiplied::Twice(
        "PixiJS; load the sheet with `data: { textureOptions: { alphaMode: \"premultiplied-alpha\" } }`",
    ),
    shapes: ShapeSupport { pieces: true, mesh: true, hit_area: false },
    metadata: &[Metadata::Pivot, Metadata::NineSlice, Metadata::Data, Metadata::Animation, Metadata::Scale],
    cannot_play_across_pages: Some("PixiJS"),
    loader: Some(&LOADER),
};

/// The formats and conventions that suit PixiJS.
pub(in crate::export) const ENGINE: EngineSpec = EngineSpec {
    engine: Engine::Pixi,
    label: "PixiJS",
    formats: &[Format::Pixi],
    conventions: &[],
    loader: Some(&LOADER),
    platforms: &[Platform::Web],
    wants_one_atlas: false,
    assets_folder: None,
    next_step: "load NAME.pixi.json with `Assets.load`",
    loading_code: &[r#"await Assets.load("{folder}{name}.pixi.json");"#, r#"const sprite = Sprite.from("{sprite}");"#],
};

/// What PixiJS needs of the pages.
const LOADER: Loader = Loader {
    name: "PixiJS",
    images: &[ImageFormat::PNG, ImageFormat::JPG, ImageFormat::WEBP],
    containers,
    allows_srgb: |_| false,
    needs,
    check: check_gpu_files,
};

/// PixiJS takes the size in a GPU file for one in points, and multiplies it by the `@2x` in the file's URL.
fn needs(options: &Options) -> Vec<Need> {
    let mut needs = upright_gpu_files(options);
    needs.push(Need::GpuFilesWithoutScaleMarks);
    needs
}

/// The containers from which PixiJS loads a codec. In KTX 1 it takes every block for 4x4, and in KTX2 it knows no blocks.
fn containers(codec: Codec) -> &'static [Container] {
    match codec {
        Codec::Bc1 | Codec::Bc3 | Codec::Bc5 | Codec::Bc7 => &[Container::Dds, Container::Ktx],
        Codec::Rgba8 => &[Container::Dds, Container::Ktx2, Container::ZstdKtx2],
        Codec::Etc2 | Codec::Astc4x4 => &[Container::Ktx],
        _ => &[],
    }
}

/// Refuses premultiplied GPU files, which PixiJS cannot be told of.
fn check_gpu_files(options: &Options) -> Result<(), Diagnostic> {
    if options.image_format[0].codec().is_some() && options.alpha == Alpha::Premultiply {
        let fix = format!("drop {}", setting("alpha=premultiply"));
        return Err(diagnostic!(UnsupportedByFormat, "PixiJS takes GPU files only with straight alpha; {fix}"));
    }
    Ok(())
}

/// Refuses the name that JavaScript reserves, and warns if the atlas's name would be taken for the mark of a scale.
fn check(checker: &mut FormatCheck) {
    let unsupported_reason = |name: &str| (name == "__proto__").then_some("JavaScript reserves it");
    checker.refuse_names("pixi", unsupported_reason);
    checker.refuse_animation_names("pixi", unsupported_reason);
    if checker.options.scale.len() > 1 && without_scale_marks(checker.atlas) != checker.atlas {
        let cause = format!("PixiJS reads one scale for all files from the name {}", checker.atlas);
        let fix = format!("choose another {}, or give each file its `resolution` in the game", setting("name"));
        checker.warnings.push(diagnostic!(NameTroublesEngine, "{cause}; {fix}"));
    }
}

/// Writes the spritesheet of one page.
fn write(out: &mut String, description: &Description, page: &PageDescription) -> fmt::Result {
    out.push_str("{\n  \"frames\": ");
    frames::write_by_name(out, &page.images, &page.atlas, write_borders)?;
    texture_packer::write_after_frames(
        out,
        page,
        &relative_url(&page.atlas.name),
        &links_to_other_pages(description, page),
    )
}

/// A comma and the key that lists the other pages' files, for the first page, and nothing for the others.
///
/// Pages that link to each other would wait for each other forever when loaded together.
fn links_to_other_pages(description: &Description, page: &PageDescription) -> String {
    let [first, others @ ..] = description.pages.as_slice() else { return String::new() };
    if first.stem != page.stem || others.is_empty() {
        return String::new();
    }
    let urls: Vec<String> =
        others.iter().map(|other| json_string(&(relative_url(&other.stem) + SPEC.suffix))).collect();
    format!(r#", "related_multi_packs": [{}]"#, urls.join(", "))
}

/// Writes a comma and a nine-slice's borders, if the sprite has one.
///
/// They are divided by the scale here, since PixiJS divides every other length itself but takes these as they are.
fn write_borders(out: &mut String, image: &AtlasImage, atlas: &Atlas) -> fmt::Result {
    let Some(NineSlice { left, top, right, bottom }) = image.nine_slice else { return Ok(()) };
    let [left, top, right, bottom] =
        [left, top, right, bottom].map(|border| round_for_printing(f64::from(border) / atlas.scale));
    write!(out, r#", "borders": {{ "left": {left}, "top": {top}, "right": {right}, "bottom": {bottom} }}"#)
}
