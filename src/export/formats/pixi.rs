//! A PixiJS spritesheet: the hash layout, with borders of its own and links to the other pages.

use std::fmt::{self, Write};

use super::{Abilities, Audit, Exporter, Premultiplied, Rotation, ShapeSupport, Writer, frames, texture_packer};
use crate::export::page_needs;
use crate::export::text::{json_string, relative_url};
use crate::model::{Atlas, AtlasImage, Description, File, NineSlice, PageDescription, diagnostic, tidy};

const SUFFIX: &str = ".pixi.json";

pub(crate) const EXPORTER: Exporter = Exporter {
    suffix: SUFFIX,
    abilities: Abilities {
        rotation: Rotation::Clockwise,
        premultiplied_alpha: Premultiplied::Twice(
            "PixiJS; load the sheet with `data: { textureOptions: { alphaMode: \"premultiplied-alpha\" } }`",
        ),
        pages: page_needs::PIXI,
        shapes: ShapeSupport::MESHES,
    },
    check,
    write: Writer::PerPage(write),
};

fn check(audit: &mut Audit) {
    let objection = |name: &str| (name == "__proto__").then_some("JavaScript reserves it");
    audit.refuse_names("pixi", objection);
    audit.refuse_animation_names("pixi", objection);
    if audit.options.scale.len() > 1 && has_scale_mark(audit.atlas) {
        let fix = "choose another --name, or give each file its `resolution` in the game";
        audit.warnings.push(diagnostic!(
            NameTroublesEngine,
            "PixiJS reads one scale for all files from the name {}; {fix}",
            audit.atlas
        ));
    }
}

/// Whether it holds something like `@2x`.
fn has_scale_mark(name: &str) -> bool {
    name.split('@').skip(1).any(|after| {
        let rest = after.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.');
        rest.len() < after.len() && rest.starts_with('x')
    })
}

fn write(out: &mut String, description: &Description, page: &PageDescription) -> fmt::Result {
    out.push_str("{\n  \"frames\": ");
    frames::by_name(out, &page.images, &page.atlas, write_borders)?;
    texture_packer::write_rest(out, page, &relative_url(&page.atlas.name), &links(description, page))
}

/// The resolver takes a sheet's scale from its name alone, and passes over one without a mark.
pub(crate) fn marked_copy(description: &Description) -> Option<File> {
    let stem = description.marked_stem.as_ref()?;
    Some(EXPORTER.file(stem, |out| write(out, description, &description.pages[0])))
}

/// Only the first page has links. Pages that link to each other wait for each other forever when loaded together.
fn links(description: &Description, page: &PageDescription) -> String {
    let [first, others @ ..] = description.pages.as_slice() else { return String::new() };
    if first.stem != page.stem || others.is_empty() {
        return String::new();
    }
    let urls: Vec<String> = others.iter().map(|other| json_string(&(relative_url(&other.stem) + SUFFIX))).collect();
    format!(r#", "related_multi_packs": [{}]"#, urls.join(", "))
}

/// PixiJS divides every other length by the scale, and takes these as they are.
fn write_borders(out: &mut String, image: &AtlasImage, atlas: &Atlas) -> fmt::Result {
    let Some(NineSlice { left, top, right, bottom }) = image.nine_slice else { return Ok(()) };
    let [left, top, right, bottom] = [left, top, right, bottom].map(|border| tidy(f64::from(border) / atlas.scale));
    write!(out, r#", "borders": {{ "left": {left}, "top": {top}, "right": {right}, "bottom": {bottom} }}"#)
}
