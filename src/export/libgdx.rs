//! libGDX's atlas, in the older syntax that every version reads. Spine shares the header of a page.

use std::collections::HashMap;
use std::fmt::{self, Write};

use super::{Audit, Exporter, Turn, Writer};
use crate::model::{Atlas, AtlasImage, Description, NineSlice, PixelFormat};
use crate::source::animation::split_number;

pub(super) const EXPORTER: Exporter =
    Exporter { suffix: ".gdx.atlas", turn: Turn::CounterClockwise, check, write: Writer::PerAtlas(write) };

/// Why a name cannot be a line of its own. The format has neither quotes nor escapes.
pub(super) fn objection(name: &str) -> Option<&'static str> {
    match () {
        () if name.contains(':') => Some("a line with `:` is read as a field"),
        () if name.contains(char::is_control) => Some("it holds a line break or a control character"),
        () if name.is_empty() || name.trim() != name => Some("it is empty, or starts or ends with a space"),
        () => None,
    }
}

/// The number of a frame, if a Java `int` holds it.
fn index(frame: &str) -> Option<i32> {
    split_number(frame)?.1.parse().ok()
}

fn check(audit: &mut Audit) {
    audit.refuse_names("libgdx", objection);
    let sources = audit.sources;
    let mut regions = Vec::new();
    for sequence in audit.sequences {
        for source in sequence.frames.iter().map(|&frame| &sources[frame]) {
            match index(&source.name) {
                Some(index) => regions.push((format!("{}, {index}", sequence.animation.name), &*source.name, source)),
                None => audit.faults.push(source.fault(&format!(
                    "the libgdx format cannot hold a frame number above {}; renumber it, or choose another --format",
                    i32::MAX
                ))),
            }
        }
    }
    audit.refuse_shared("libGDX name and index", regions);
}

fn write(out: &mut String, description: &Description) -> fmt::Result {
    // libGDX finds an animation as the regions of one name, in the order of their indices.
    let mut frames: HashMap<&String, (&String, i32)> = HashMap::new();
    for animation in &description.animations {
        frames.extend(animation.frames.iter().filter_map(|frame| Some((frame, (&animation.name, index(frame)?)))));
    }
    for page in &description.pages {
        out.push('\n');
        write_page(out, &page.atlas, description.pixel_art)?;
        for image in &page.images {
            let AtlasImage { x, y, src_w, src_h, crop_x, crop_w, crop_h, .. } = image;
            let (name, index) = frames.get(&image.name).copied().unwrap_or((&image.name, -1));
            writeln!(out, "{name}\n  rotate: {}\n  xy: {x}, {y}\n  size: {crop_w}, {crop_h}", image.rotation != 0)?;
            write_split(out, image)?;
            writeln!(out, "  orig: {src_w}, {src_h}\n  offset: {crop_x}, {}\n  index: {index}", image.cut_below())?;
        }
    }
    Ok(())
}

pub(super) fn write_page(out: &mut String, atlas: &Atlas, pixel_art: bool) -> fmt::Result {
    let Atlas { name, w, h, .. } = atlas;
    // The loader throws on a format that it does not know.
    let format = match atlas.format {
        PixelFormat::Rgba5551 | PixelFormat::Indexed8 => PixelFormat::Rgba8888,
        known => known,
    };
    let filter = if pixel_art { "Nearest" } else { "Linear" };
    writeln!(out, "{name}\nsize: {w}, {h}\nformat: {format}\nfilter: {filter}, {filter}\nrepeat: none")?;
    out.write_str(if atlas.premultiplied { "pma: true\n" } else { "" })
}

pub(super) fn write_split(out: &mut String, image: &AtlasImage) -> fmt::Result {
    let Some(NineSlice { left, top, right, bottom }) = image.nine_slice else { return Ok(()) };
    writeln!(out, "  split: {left}, {right}, {top}, {bottom}")
}
