//! libGDX's atlas, in the older syntax that every version reads. Spine shares the header of a page.

use std::collections::HashMap;
use std::fmt::{self, Write};

use super::{Abilities, Audit, Exporter, Rotation, Writer};
use crate::export::audit::DerivedName;
use crate::export::handwriting::Handwriting;
use crate::model::{Animation, Atlas, AtlasImage, Description, NineSlice, PixelFormat, fault};
use crate::source::animation::split_number;

pub(crate) const EXPORTER: Exporter = Exporter {
    suffix: ".gdx.atlas",
    abilities: Abilities { rotation: Rotation::CounterClockwise, premultiplied_alpha: true },
    check,
    handwriting: Handwriting::Common(is_own),
    write: Writer::PerAtlas(write),
};

/// Of one frame. Durations that would need more are rounded.
const MOST_REPEATS: usize = 100;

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
fn index(stem: &str) -> Option<i32> {
    split_number(stem)?.number.parse().ok()
}

/// The header of a page as [`write_page`] has it, and regions to the end.
pub(super) fn is_own(text: &str) -> bool {
    let filters = ["\nfilter: Linear, Linear\nrepeat: none\n", "\nfilter: Nearest, Nearest\nrepeat: none\n"];
    filters.iter().any(|lines| text.contains(lines)) && text.lines().last().is_some_and(|last| last.starts_with("  "))
}

fn check(audit: &mut Audit) {
    audit.refuse_names("libgdx", objection);
    audit.refuse_animation_names("libgdx", objection);
    let mut regions = Vec::new();
    for sequence in audit.sequences.iter().filter(|sequence| sequence.animation.is_numbered) {
        for &frame in &sequence.frames {
            let source = &audit.sources[frame];
            if let Some(index) = index(source.stem()) {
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

/// The regions that the frames of animations become, by the names of their sprites.
#[derive(Default)]
struct FrameRegions<'a> {
    /// A numbered sprite is known by its index alone.
    numbered: HashMap<&'a String, RegionName<'a>>,
    /// Any other keeps its name, and has a further region for each time that it shows.
    further: HashMap<&'a String, Vec<RegionName<'a>>>,
}

impl<'a> FrameRegions<'a> {
    fn new(description: &'a Description) -> Self {
        let mut regions = Self::default();
        for animation @ Animation { name, frames, .. } in &description.animations {
            let mut indices = 0..;
            for (frame, repeats) in frames.iter().zip(repeats(animation)) {
                if !animation.is_numbered {
                    let further = indices.by_ref().take(repeats).map(|index| RegionName { name, index });
                    regions.further.entry(frame).or_default().extend(further);
                } else if let Some(index) = index(description.stem_of(frame)) {
                    regions.numbered.insert(frame, RegionName { name, index });
                }
            }
        }
        regions
    }
}

/// libGDX plays at one rate, so a long frame shows several times. A step is the longest that divides all durations.
fn repeats(animation: &Animation) -> Vec<usize> {
    let durations = Vec::from_iter(animation.all_durations().map(|time| (time.round() as usize).max(1)));
    let divisor = durations.iter().copied().fold(0, greatest_common_divisor);
    let step = divisor.max(durations.iter().max().map_or(1, |longest| longest.div_ceil(MOST_REPEATS)));
    durations.iter().map(|time| ((time + step / 2) / step).max(1)).collect()
}

fn greatest_common_divisor(a: usize, b: usize) -> usize {
    if b == 0 { a } else { greatest_common_divisor(b, a % b) }
}

fn write(out: &mut String, description: &Description) -> fmt::Result {
    let regions = FrameRegions::new(description);
    for page in &description.pages {
        out.push('\n');
        write_page(out, &page.atlas, description.pixel_art)?;
        for image in &page.images {
            let still = RegionName { name: &image.name, index: -1 };
            write_region(out, image, regions.numbered.get(&image.name).copied().unwrap_or(still))?;
            for &further in regions.further.get(&image.name).into_iter().flatten() {
                write_region(out, image, further)?;
            }
        }
    }
    Ok(())
}

fn write_region(out: &mut String, image: &AtlasImage, RegionName { name, index }: RegionName) -> fmt::Result {
    let AtlasImage { x, y, src_w, src_h, crop_x, crop_w, crop_h, .. } = image;
    writeln!(out, "{name}\n  rotate: {}\n  xy: {x}, {y}\n  size: {crop_w}, {crop_h}", image.rotation != 0)?;
    write_split(out, image)?;
    writeln!(out, "  orig: {src_w}, {src_h}\n  offset: {crop_x}, {}\n  index: {index}", image.cut_below())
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
    writeln!(out, "  split: {left}, {right}, {top}, {bottom}")?;
    let Some(NineSlice { left, top, right, bottom }) = image.content else { return Ok(()) };
    let axis = |is_marked, start, end| if is_marked { format!("{start}, {end}") } else { "-1, -1".to_owned() };
    let [across, down] = image.content_marks;
    writeln!(out, "  pad: {}, {}", axis(across, left, right), axis(down, top, bottom))
}
