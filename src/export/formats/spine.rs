//! Spine 4's atlas. Spine looks regions up by name alone, so frames keep their numbers.

use std::fmt::{self, Write};

use super::libgdx;
use crate::config::Options;
use crate::export::engines::EngineSpec;
use crate::export::format_check::FormatCheck;
use crate::export::loader::{Loader, Need, Setting};
use crate::export::spec::{FormatSpec, Metadata, Premultiplied, Rotation, ShapeSupport, Writer};
use crate::export::text::separated;
use crate::model::{AtlasImage, Description, Engine, Format, ImageFormat};

/// What the format `spine` writes and can express, and what its engine needs.
pub(super) const SPEC: FormatSpec = FormatSpec {
    suffix: ".spine.atlas",
    writer: Writer::PerAtlas(write),
    project_file: None,
    check,
    rotation: Rotation::CounterClockwise,
    premultiplied_alpha: Premultiplied::Understood,
    shapes: ShapeSupport { pieces: false, mesh: false, hit_area: false },
    metadata: &[Metadata::NineSlice, Metadata::Content, Metadata::GdxFields, Metadata::Filter, Metadata::Scale],
    cannot_play_across_pages: None,
    loader: Some(&LOADER),
};

/// The formats and conventions that suit Spine.
pub(in crate::export) const ENGINE: EngineSpec = EngineSpec {
    engine: Engine::Spine,
    label: "Spine",
    formats: &[Format::Spine],
    conventions: &[Setting::TRIM_NAMES],
    loader: Some(&LOADER),
    platforms: &[],
    wants_one_atlas: true,
    assets_folder: None,
    next_step: "load NAME.spine.atlas as the skeleton's atlas",
    loading_code: &[],
};

/// What Spine's runtimes need of the pages. The one for libGDX is the reference, and those for the web also load WebP.
const LOADER: Loader = Loader {
    name: "Spine",
    images: &[ImageFormat::PNG, ImageFormat::JPG, ImageFormat::WEBP],
    containers: libgdx::LOADER.containers,
    allows_srgb: libgdx::LOADER.allows_srgb,
    needs,
    check: |_| Ok(()),
};

fn needs(options: &Options) -> Vec<Need> {
    let reason = "a mesh attachment spans its untrimmed image, and would show the neighbours of a trimmed one";
    let mut needs = libgdx::needs(options);
    needs.push(Need::Preferred(Setting { key: "trim", value: "false", reason }));
    needs
}

/// Refuses the names that cannot be a line of their own.
fn check(checker: &mut FormatCheck) {
    checker.refuse_names("spine", libgdx::unsupported_reason);
}

/// Writes the atlas: the header of each page, and then its regions.
fn write(out: &mut String, description: &Description) -> fmt::Result {
    separated(out, "\n", &description.pages, |out, page| {
        libgdx::write_page(out, &page.atlas, description)?;
        if page.atlas.scale != 1.0 {
            writeln!(out, "scale: {}", page.atlas.scale)?;
        }
        for image in &page.images {
            write_region(out, image)?;
        }
        Ok(())
    })
}

/// Writes the region of one sprite.
fn write_region(out: &mut String, image: &AtlasImage) -> fmt::Result {
    let AtlasImage { name, x, y, src_w, src_h, crop_x, crop_w, crop_h, .. } = image;
    writeln!(out, "{name}\n  bounds: {x}, {y}, {crop_w}, {crop_h}")?;
    if image.is_trimmed {
        writeln!(out, "  offsets: {crop_x}, {}, {src_w}, {src_h}", image.trimmed_bottom())?;
    }
    if image.rotation != 0 {
        out.push_str("  rotate: 90\n");
    }
    libgdx::write_split(out, image)?;
    libgdx::write_own_fields(out, image)
}
