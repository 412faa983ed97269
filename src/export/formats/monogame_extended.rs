//! The JSON that MonoGame.Extended's content pipeline reads. That takes one texture from a file.

use std::fmt::{self, Write};

use super::frames;
use crate::config::Options;
use crate::export::engines::EngineSpec;
use crate::export::loader::{Loader, Need, Setting, upright_gpu_files};
use crate::export::spec::{FormatSpec, Metadata, Premultiplied, Rotation, ShapeSupport, Writer};
use crate::export::text::{json_string, separated};
use crate::model::{Atlas, AtlasImage, Codec, Container, Description, Engine, Format, ImageFormat, PageDescription};

/// What the format `monogame-extended` writes and can express, and what its engine needs.
pub(super) const SPEC: FormatSpec = FormatSpec {
    suffix: ".mge.json",
    writer: Writer::PerPage { write, first_names_others: false, needs_scale_mark: false },
    project_file: None,
    check: |_| {},
    rotation: Rotation::Clockwise,
    premultiplied_alpha: Premultiplied::TwiceByFile {
        image: "MonoGame; set `PremultiplyAlpha` to `False` for the page in the content project",
        gpu: None,
    },
    shapes: ShapeSupport { pieces: false, mesh: false, hit_area: false },
    metadata: &[Metadata::Pivot, Metadata::NineSlice, Metadata::Scale],
    cannot_play_across_pages: None,
    loader: Some(&LOADER),
};

/// The formats and conventions that suit MonoGame.Extended.
pub(in crate::export) const ENGINE: EngineSpec = EngineSpec {
    engine: Engine::MonogameExtended,
    label: "MonoGame.Extended",
    formats: &[Format::MonogameExtended],
    conventions: &[Setting::TRIM_NAMES],
    loader: Some(&LOADER),
    platforms: &[],
    wants_one_atlas: false,
    assets_folder: None,
    next_step: "add NAME.png and NAME.mge.json to the content project, and load a Texture2DAtlas",
    loading_code: &[r#"var atlas = Content.Load<Texture2DAtlas>("{name}.mge");"#],
};

/// What MonoGame's content pipeline needs of the pages.
pub(super) const LOADER: Loader = Loader {
    name: "MonoGame",
    images: &[ImageFormat::PNG, ImageFormat::JPG],
    containers,
    allows_srgb: |_| true,
    needs,
    check: |_| Ok(()),
};

/// The containers from which the pipeline's importer reads a codec. It knows only the old header of DDS.
fn containers(codec: Codec) -> &'static [Container] {
    if matches!(codec, Codec::Bc1 | Codec::Bc3) { &[Container::Dds] } else { &[] }
}

pub(super) fn needs(options: &Options) -> Vec<Need> {
    let mut needs = upright_gpu_files(options);
    needs.push(Need::SidesOfWholeBlocks);
    // The pipeline multiplies images by alpha, but passes compressed files on as they are.
    if options.image_format[0].codec().is_some() {
        needs.push(Need::PremultipliedGpuFiles);
    }
    needs
}

/// The text that follows the last frame.
const END: &str = r#"
  } }],
  "meta": { "app": "atlasmith", "dataformat": "monogame-extended", "version": "1.2" }
}
"#;

/// Writes the file of one page.
fn write(out: &mut String, _: &Description, page: &PageDescription) -> fmt::Result {
    let Atlas { name, format, w, h, scale, premultiplied, .. } = &page.atlas;
    write!(out, "{{\n  \"textures\": [{{ \"filename\": {}, \"format\": \"{format}\"", json_string(name))?;
    write!(out, r#", "size": {{ "w": {w}, "h": {h} }}, "scale": "{scale}", "premultiplied": {premultiplied}"#)?;
    out.push_str(", \"frames\": {\n");
    separated(out, ",\n", &page.images, write_frame)?;
    out.write_str(END)
}

/// Writes the entry of one sprite. Its `frame` is the rectangle on the page, whose sides are swapped if it is rotated.
fn write_frame(out: &mut String, image: &AtlasImage) -> fmt::Result {
    let AtlasImage { name, x, y, w, h, src_w, src_h, crop_x, crop_y, rotation, .. } = image;
    write!(out, r#"    {}: {{ "frame": {{ "x": {x}, "y": {y}, "w": {w}, "h": {h} }}"#, json_string(name))?;
    if *rotation != 0 {
        write!(out, r#", "rotated": {rotation}"#)?;
    }
    if image.is_trimmed {
        write!(out, r#", "size": {{ "w": {src_w}, "h": {src_h} }}, "offset": {{ "x": {crop_x}, "y": {crop_y} }}"#)?;
    }
    frames::write_pivot(out, "pivot", image)?;
    frames::write_nine_slice_centre(out, "scale9", image)?;
    out.write_str(" }")
}
