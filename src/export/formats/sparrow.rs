//! The XML of Sparrow, Starling and HaxeFlixel.

use std::collections::HashSet;
use std::fmt::{self, Write};

use crate::export::engines::EngineSpec;
use crate::export::format_check::FormatCheck;
use crate::export::loader::{Loader, Setting, no_gpu_files};
use crate::export::spec::{FormatSpec, Metadata, Premultiplied, Rotation, ShapeSupport, Writer};
use crate::export::text::{XML_DECLARATION, xml_unsupported_reason};
use crate::model::{Atlas, AtlasImage, Description, Engine, Format, ImageFormat, PageDescription};
use crate::support::xml::escape;

/// What the format `sparrow` writes and can express, and what its engine needs.
pub(super) const SPEC: FormatSpec = FormatSpec {
    suffix: ".xml",
    writer: Writer::PerPage { write, first_names_others: false, needs_scale_mark: false },
    project_file: None,
    check,
    rotation: Rotation::Clockwise,
    // Starling and HaxeFlixel multiply every bitmap as they load it.
    premultiplied_alpha: Premultiplied::Refused,
    shapes: ShapeSupport { pieces: false, mesh: false, hit_area: false },
    metadata: &[Metadata::Pivot],
    cannot_play_across_pages: None,
    loader: Some(&LOADER),
};

/// The formats and conventions that suit Starling.
pub(in crate::export) const STARLING: EngineSpec = EngineSpec {
    engine: Engine::Starling,
    label: "Starling",
    formats: &[Format::Sparrow],
    conventions: &[Setting::TRIM_NAMES],
    loader: Some(&LOADER),
    platforms: &[],
    wants_one_atlas: false,
    assets_folder: None,
    next_step: "make a TextureAtlas of NAME.png and NAME.xml",
    loading_code: &[r#"assets.enqueue("{folder}{name}.png", "{folder}{name}.xml");"#],
};

/// What Starling needs of the pages.
const LOADER: Loader = Loader {
    name: "Starling",
    images: &[ImageFormat::PNG, ImageFormat::JPG],
    containers: no_gpu_files,
    allows_srgb: |_| true,
    needs: |_| Vec::new(),
    check: |_| Ok(()),
};

/// Refuses the names that XML cannot hold.
fn check(checker: &mut FormatCheck) {
    checker.refuse_names("sparrow", xml_unsupported_reason);
}

/// A coordinate that counts as a pivot, but leaves the origin in the corner. Starling takes 0,0 for no pivot at all.
const NEARLY_ZERO: &str = "0.000000001";

/// The names of the numbered sprites that have a pivot, without their numbers.
///
/// Starling gives the pivot of `run_1` to each sprite of the page that has none, and whose name starts with `run_`.
fn prefixes_that_pass_on_pivots(images: &[AtlasImage]) -> HashSet<&str> {
    let mut pivot_prefixes = HashSet::new();
    for AtlasImage { name, .. } in images.iter().filter(|image| image.pivot.is_some_and(|pivot| pivot != (0.0, 0.0))) {
        // Of a name that is all digits, Starling keeps the first digit.
        let length = name.trim_end_matches(|c: char| c.is_ascii_digit()).len().max(1);
        if length < name.len() {
            pivot_prefixes.insert(&name[..length]);
        }
    }
    pivot_prefixes
}

/// Every start of a name, from its first character alone to the whole of it.
fn prefixes(name: &str) -> impl Iterator<Item = &str> {
    (1..=name.len()).filter_map(|length| name.get(..length))
}

/// Writes the file of one page.
fn write(out: &mut String, _: &Description, page: &PageDescription) -> fmt::Result {
    let Atlas { name, w, h, .. } = &page.atlas;
    writeln!(out, r#"{XML_DECLARATION}<TextureAtlas imagePath="{}" width="{w}" height="{h}">"#, escape(name))?;
    let pivot_prefixes = prefixes_that_pass_on_pivots(&page.images);
    for image in &page.images {
        // Unlike in the other formats, the size is that on the page: swapped, if the sprite is rotated.
        let AtlasImage { name, x, y, w, h, src_w, src_h, .. } = image;
        write!(out, r#"  <SubTexture name="{}" x="{x}" y="{y}" width="{w}" height="{h}""#, escape(name))?;
        if image.is_trimmed {
            let left = -i64::from(image.crop_x);
            let top = -i64::from(image.crop_y);
            write!(out, r#" frameX="{left}" frameY="{top}" frameWidth="{src_w}" frameHeight="{src_h}""#)?;
        }
        let would_inherit = !pivot_prefixes.is_empty() && prefixes(name).any(|prefix| pivot_prefixes.contains(prefix));
        match image.pivot {
            None if would_inherit => write!(out, r#" pivotX="{NEARLY_ZERO}""#)?,
            Some((0.0, 0.0)) if would_inherit => write!(out, r#" pivotX="{NEARLY_ZERO}" pivotY="0""#)?,
            Some((x, y)) => write!(out, r#" pivotX="{x}" pivotY="{y}""#)?,
            None => {}
        }
        out.push_str(if image.rotation == 0 { "/>\n" } else { " rotated=\"true\"/>\n" });
    }
    out.write_str("</TextureAtlas>\n")
}
