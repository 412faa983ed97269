//! A PixiJS spritesheet: the hash layout, with borders of its own and links to the other pages.

use std::fmt::{self, Write};

use super::{frames, texture_packer};
use crate::config::Options;
use crate::export::audit::Audit;
use crate::export::engines::Engine;
use crate::export::page_needs::{Fix, GpuSupport, ImageSupport, PageNeeds, Unsupported};
use crate::export::spec::{FormatSpec, Metadata, Premultiplied, Rotation, ShapeSupport, Writer};
use crate::export::text::{json_string, relative_url};
use crate::model::{
    Alpha, Atlas, AtlasImage, Codec, Container, Description, NineSlice, PageDescription, diagnostic,
    round_for_printing, setting,
};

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
    allows_trim: true,
    premultiplied_alpha: Premultiplied::Twice(
        "PixiJS; load the sheet with `data: { textureOptions: { alphaMode: \"premultiplied-alpha\" } }`",
    ),
    shapes: ShapeSupport { pieces: true, mesh: true, hit_area: false },
    metadata: &[Metadata::Pivot, Metadata::NineSlice, Metadata::Data, Metadata::Animation, Metadata::Scale],
    cannot_play_across_pages: Some("PixiJS"),
    pages: PageNeeds {
        png: ImageSupport::Accepted,
        jpeg: ImageSupport::Accepted,
        webp: ImageSupport::Accepted,
        gpu: GpuSupport::Depends(gpu_unsupported_reason),
        allows_srgb: |_| false,
        of_one_size: false,
    },
};

/// The formats and settings that suit PixiJS.
pub(in crate::export) const ENGINE: Engine = Engine {
    word: "pixi",
    aliases: &["pixijs", "pixi.js"],
    label: "PixiJS",
    formats: &["pixi"],
    settings: &[],
    wants_one_atlas: false,
    next_step: "load NAME.pixi.json with `Assets.load`",
};

/// Why PixiJS cannot draw from a GPU file with these options, if it cannot.
fn gpu_unsupported_reason(codec: Codec, container: Container, options: &Options) -> Option<Unsupported> {
    let is_rejected = match container {
        Container::Dds => false,
        Container::Ktx => codec == Codec::Rgba8,
        Container::Ktx2 => codec == Codec::Bc7,
    };
    if is_rejected {
        return Some(Unsupported {
            cause: "PixiJS rejects this pair of codec and container",
            fix: Fix::Choose(".dds"),
        });
    }
    if container == Container::Ktx && codec.astc_number() > Some(0) {
        return Some(Unsupported {
            cause: "PixiJS takes every block in KTX 1 for 4x4",
            fix: Fix::Choose("astc4x4.ktx"),
        });
    }
    if options.flip_y || options.alpha == Alpha::Premultiply {
        return Some(Unsupported {
            cause: "PixiJS takes GPU files from the top row and with straight alpha",
            fix: Fix::Drop(&["flip-y=true", "alpha=premultiply"]),
        });
    }
    None
}

/// Refuses the name that JavaScript reserves, and warns if the atlas's name would be taken for the mark of a scale.
fn check(audit: &mut Audit) {
    let unsupported_reason = |name: &str| (name == "__proto__").then_some("JavaScript reserves it");
    audit.refuse_names("pixi", unsupported_reason);
    audit.refuse_animation_names("pixi", unsupported_reason);
    if audit.options.scale.len() > 1 && has_scale_mark(audit.atlas) {
        let cause = format!("PixiJS reads one scale for all files from the name {}", audit.atlas);
        let fix = format!("choose another {}, or give each file its `resolution` in the game", setting("name"));
        audit.warnings.push(diagnostic!(NameTroublesEngine, "{cause}; {fix}"));
    }
}

/// Whether a name holds something like `@2x`.
fn has_scale_mark(name: &str) -> bool {
    name.split('@').skip(1).any(|after| {
        let rest = after.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.');
        rest.len() < after.len() && rest.starts_with('x')
    })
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
