//! The XML of Sparrow, Starling and HaxeFlixel.

use std::collections::HashSet;
use std::fmt::{self, Write};

use quick_xml::escape::escape;

use super::{Abilities, Exporter, Premultiplied, Rotation, ShapeSupport, Writer};
use crate::export::page_needs;
use crate::export::text::{XML_DECLARATION, xml_objection};
use crate::model::{Atlas, AtlasImage, Description, PageDescription};

pub(crate) const EXPORTER: Exporter = Exporter {
    suffix: ".xml",
    abilities: Abilities {
        rotation: Rotation::Clockwise,
        premultiplied_alpha: Premultiplied::Twice(
            "Starling and HaxeFlixel, which multiply a bitmap as they load it; drop the option",
        ),
        pages: page_needs::NONE,
        shapes: ShapeSupport::NONE,
    },
    check: |audit| audit.refuse_names("sparrow", xml_objection),
    write: Writer::PerPage(write),
};

/// Starling takes 0,0 for no pivot at all. This counts as one, and leaves the origin in the corner.
const NEARLY_ZERO: &str = "0.000000001";

/// Starling gives the pivot of `run_1` to each sprite of the page that has none, and whose name starts with `run_`.
fn spreading_prefixes(images: &[AtlasImage]) -> HashSet<&str> {
    let mut spreading = HashSet::new();
    for AtlasImage { name, .. } in images.iter().filter(|image| image.pivot.is_some_and(|pivot| pivot != (0.0, 0.0))) {
        // Of a name that is all digits, it keeps the first.
        let length = name.trim_end_matches(|c: char| c.is_ascii_digit()).len().max(1);
        if length < name.len() {
            spreading.insert(&name[..length]);
        }
    }
    spreading
}

fn prefixes(name: &str) -> impl Iterator<Item = &str> {
    (1..=name.len()).filter_map(|length| name.get(..length))
}

fn write(out: &mut String, _: &Description, page: &PageDescription) -> fmt::Result {
    let Atlas { name, w, h, .. } = &page.atlas;
    writeln!(out, r#"{XML_DECLARATION}<TextureAtlas imagePath="{}" width="{w}" height="{h}">"#, escape(name))?;
    let spreading = spreading_prefixes(&page.images);
    for image in &page.images {
        // Unlike in the other formats, the size is that on the page: swapped, if the sprite is rotated.
        let AtlasImage { name, x, y, w, h, src_w, src_h, .. } = image;
        write!(out, r#"  <SubTexture name="{}" x="{x}" y="{y}" width="{w}" height="{h}""#, escape(name))?;
        if image.is_trimmed {
            let (left, top) = (-i64::from(image.crop_x), -i64::from(image.crop_y));
            write!(out, r#" frameX="{left}" frameY="{top}" frameWidth="{src_w}" frameHeight="{src_h}""#)?;
        }
        let would_inherit = !spreading.is_empty() && prefixes(name).any(|prefix| spreading.contains(prefix));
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
