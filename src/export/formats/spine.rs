//! Spine 4's atlas. Spine looks regions up by name alone, so frames keep their numbers.

use std::fmt::{self, Write};

use super::libgdx;
use crate::export::audit::Audit;
use crate::export::engines::{Engine, Setting};
use crate::export::page_needs::{GpuSupport, ImageSupport, PageNeeds};
use crate::export::spec::{FormatSpec, Metadata, Premultiplied, Rotation, ShapeSupport, Writer};
use crate::export::text::separated;
use crate::model::{AtlasImage, Description};

/// What the format `spine` writes and can express, and what its engine needs.
pub(super) const SPEC: FormatSpec = FormatSpec {
    suffix: ".spine.atlas",
    writer: Writer::PerAtlas(write),
    project_file: None,
    check,
    rotation: Rotation::CounterClockwise,
    allows_trim: true,
    premultiplied_alpha: Premultiplied::Understood,
    shapes: ShapeSupport { pieces: false, mesh: false, hit_area: false },
    metadata: &[Metadata::NineSlice, Metadata::Content, Metadata::GdxFields, Metadata::Filter, Metadata::Scale],
    cannot_play_across_pages: None,
    // Spine's runtimes leave the loading of pages to their engines, so every type is accepted.
    pages: PageNeeds {
        png: ImageSupport::Accepted,
        jpeg: ImageSupport::Accepted,
        webp: ImageSupport::Accepted,
        gpu: GpuSupport::Accepted,
        allows_srgb: |_| true,
        of_one_size: false,
    },
};

/// The formats and settings that suit Spine.
pub(in crate::export) const ENGINE: Engine = Engine {
    word: "spine",
    aliases: &[],
    label: "Spine",
    formats: &["spine"],
    settings: &[Setting::TRIM_NAMES],
    wants_one_atlas: true,
    next_step: "load NAME.spine.atlas as the skeleton's atlas",
};

/// Refuses the names that cannot be a line of their own.
fn check(audit: &mut Audit) {
    audit.refuse_names("spine", libgdx::unsupported_reason);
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
