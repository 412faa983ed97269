//! A PixiJS spritesheet: the hash layout, with borders of its own and links to the other pages.

use std::fmt::{self, Write};

use super::text::{json_string, relative_url};
use super::{Exporter, Turn, Writer, frames, texture_packer};
use crate::model::{Atlas, AtlasImage, Description, NineSlice, PageDescription, tidy};

const SUFFIX: &str = ".pixi.json";

pub(super) const EXPORTER: Exporter = Exporter {
    suffix: SUFFIX,
    turn: Turn::Clockwise,
    check: |audit| audit.refuse_names("pixi", |name| (name == "__proto__").then_some("JavaScript reserves it")),
    write: Writer::PerPage(write),
};

fn write(out: &mut String, description: &Description, page: &PageDescription) -> fmt::Result {
    out.push_str("{\n  \"frames\": ");
    frames::by_name(out, &page.images, &page.atlas, write_borders)?;
    let links = match description.pages.as_slice() {
        // Pages that link to each other wait for each other forever when a game loads them together.
        [first, others @ ..] if first.stem == page.stem && !others.is_empty() => {
            let link = |other: &PageDescription| json_string(&(relative_url(&other.stem) + SUFFIX));
            format!(r#", "related_multi_packs": [{}]"#, Vec::from_iter(others.iter().map(link)).join(", "))
        }
        _ => String::new(),
    };
    texture_packer::write_rest(out, page, &relative_url(&page.atlas.name), &links)
}

/// PixiJS divides every other length by the scale, and takes these as they are.
fn write_borders(out: &mut String, image: &AtlasImage, atlas: &Atlas) -> fmt::Result {
    let Some(NineSlice { left, top, right, bottom }) = image.nine_slice else { return Ok(()) };
    let [left, top, right, bottom] = [left, top, right, bottom].map(|border| tidy(f64::from(border) / atlas.scale));
    write!(out, r#", "borders": {{ "left": {left}, "top": {top}, "right": {right}, "bottom": {bottom} }}"#)
}
