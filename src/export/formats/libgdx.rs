//! libGDX's atlas, in the older syntax that every version reads. Spine shares the header of a page.

use std::collections::HashMap;
use std::fmt::{self, Write};

use super::{Abilities, Audit, Exporter, Rotation, Writer};
use crate::export::audit::DerivedName;
use crate::export::handwriting::Handwriting;
use crate::model::{Atlas, AtlasImage, Description, NineSlice, PixelFormat, fault};
use crate::source::animation::split_number;

pub(crate) const EXPORTER: Exporter = Exporter {
    suffix: ".gdx.atlas",
    abilities: Abilities { rotation: Rotation::CounterClockwise, premultiplied_alpha: true },
    check,
    handwriting: Handwriting::Common(is_own),
    write: Writer::PerAtlas(write),
};

/// Why a name cannot be a line of its own. The format has neither quotes nor escapes.
pub(super) fn objection(name: &str) -> Option<&'static str> {
    if name.contains(':') {
        Some("a line with `:` is read as a field")
    } else if name.contains(char::is_control) {
        Some("it holds a line break or a control character")
    } else if name.is_empty() || name.trim() != name {
        Some("it is empty, or starts or ends with a space")
    } else {
        None
    }
}

/// The number of a frame, if a Java `int` holds it.
fn index(frame: &str) -> Option<i32> {
    let (_, number) = split_number(frame)?;
    number.parse().ok()
}

/// The header of a page as [`write_page`] has it, and regions to the end.
pub(super) fn is_own(text: &str) -> bool {
    let filters = ["\nfilter: Linear, Linear\nrepeat: none\n", "\nfilter: Nearest, Nearest\nrepeat: none\n"];
    filters.iter().any(|lines| text.contains(lines)) && text.lines().last().is_some_and(|last| last.starts_with("  "))
}

fn check(audit: &mut Audit) {
    audit.refuse_names("libgdx", objection);
    let mut regions = Vec::new();
    for sequence in audit.sequences {
        for &frame in &sequence.frames {
            let source = &audit.sources[frame];
            if let Some(index) = index(source.name()) {
                let derived = format!("{}, {index}", sequence.animation.name);
                regions.push(DerivedName { derived, name: source.name(), source });
            } else {
                let fix = "renumber it, or choose another --format";
                audit.refuse(source, fault!("the libgdx format cannot hold a frame number above {}; {fix}", i32::MAX));
            }
        }
    }
    audit.refuse_clashes("libGDX name and index", &regions);
}

/// libGDX finds an animation as the regions of one name, in the order of their indices.
#[derive(Clone, Copy)]
struct RegionName<'a> {
    name: &'a str,
    /// -1 for a sprite that is no frame.
    index: i32,
}

/// The region that each frame of an animation becomes, by the name of its sprite.
fn regions_of_frames(description: &Description) -> HashMap<&String, RegionName<'_>> {
    let mut regions = HashMap::new();
    for animation in &description.animations {
        for frame in &animation.frames {
            if let Some(index) = index(frame) {
                regions.insert(frame, RegionName { name: &animation.name, index });
            }
        }
    }
    regions
}

fn write(out: &mut String, description: &Description) -> fmt::Result {
    let frames = regions_of_frames(description);
    for page in &description.pages {
        out.push('\n');
        write_page(out, &page.atlas, description.pixel_art)?;
        for image in &page.images {
            let AtlasImage { x, y, src_w, src_h, crop_x, crop_w, crop_h, .. } = image;
            let still = RegionName { name: &image.name, index: -1 };
            let RegionName { name, index } = frames.get(&image.name).copied().unwrap_or(still);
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
