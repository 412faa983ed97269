//! libGDX's atlas, in the older syntax that every version reads. Spine shares the header of a page.

use std::collections::{HashMap, HashSet};
use std::fmt::{self, Write};

use super::{Abilities, Audit, Exporter, Premultiplied, Rotation, ShapeSupport, Writer};
use crate::export::audit::DerivedName;
use crate::export::page_needs;
use crate::model::{
    Animation, Atlas, AtlasImage, Description, GdxEntry, NineSlice, PixelFormat, Size, diagnostic, fault,
};
use crate::source::Source;
use crate::source::animation::Sequence;
use crate::support::names::{Numbered, split_number};
use crate::support::names::{strip_png, without_png};
use crate::support::wording::first_few;

pub(crate) const EXPORTER: Exporter = Exporter {
    suffix: ".gdx.atlas",
    abilities: Abilities {
        rotation: Rotation::CounterClockwise,
        premultiplied_alpha: Premultiplied::Twice(
            "libGDX; call `batch.setBlendFunction(GL20.GL_ONE, GL20.GL_ONE_MINUS_SRC_ALPHA)`",
        ),
        pages: page_needs::LIBGDX,
        shapes: ShapeSupport::NONE,
    },
    check,
    write: Writer::PerAtlas(write),
};

/// Without mipmaps and with them, each for painted art and for pixel art.
const FILTERS: [[&str; 2]; 2] =
    [["Linear, Linear", "Nearest, Nearest"], ["MipMapLinearLinear, Linear", "MipMapNearestNearest, Nearest"]];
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

fn check(audit: &mut Audit) {
    audit.refuse_names("libgdx", objection);
    audit.refuse_animation_names("libgdx", objection);
    refuse_namesakes(audit);
    warn_of_names(audit);
    let mut regions = Vec::new();
    for sequence in audit.sequences.iter().filter(|sequence| sequence.animation.is_numbered) {
        for source in sequence.frames.iter().map(|&frame| &audit.sources[frame]).filter(|one| !has_own_entry(one)) {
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

/// A sprite with the name of an animation would be taken for one more frame, and could not be found itself.
fn refuse_namesakes(audit: &mut Audit) {
    let listed = audit.sequences.iter().map(|sequence| &sequence.animation).filter(|one| !one.is_numbered);
    let names: HashSet<&str> = listed.filter(|one| one.frames[0] != one.name).map(|one| one.name.as_str()).collect();
    audit.refuse_names("libgdx", |name| names.contains(name).then_some("an animation has it too"));
}

/// A region of a libGDX file keeps its name and its index, whatever they look like.
fn has_own_entry(source: &Source) -> bool {
    source.settings().gdx.is_some()
}

fn warn_of_names(audit: &mut Audit) {
    let is_new = |sequence: &&Sequence| sequence.frames.iter().any(|&frame| !has_own_entry(&audit.sources[frame]));
    let numbered = audit.sequences.iter().filter(|sequence| sequence.animation.is_numbered).filter(is_new);
    let animations: HashSet<&str> = numbered.map(|sequence| sequence.animation.name.as_str()).collect();
    let hidden = Vec::from_iter(audit.sources.iter().map(Source::stem).filter(|stem| animations.contains(stem)));
    if !hidden.is_empty() {
        let cause = "a sprite and an animation have one name, so libGDX's findRegion gives a frame for it";
        audit.warnings.push(
            diagnostic!(
                NameTroublesEngine,
                "{cause}: {}; rename one, or give the frames animation = false",
                first_few(&hidden)
            )
            .of_sprites(hidden),
        );
    }
    let names = audit.sources.iter().map(Source::name).chain([audit.options.name.as_str()]);
    let foreign = Vec::from_iter(names.filter(|name| !name.is_ascii()));
    if !foreign.is_empty() {
        let cause = "on Windows before Java 18, libGDX does not find names beyond ASCII";
        audit.warnings.push(
            diagnostic!(
                NameTroublesEngine,
                "{cause}: {}; start the game with -Dfile.encoding=UTF-8",
                first_few(&foreign)
            )
            .of_sprites(foreign),
        );
    }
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
    /// One for each time that it shows.
    indexed: HashMap<&'a String, Vec<RegionName<'a>>>,
    /// The frames that are named after their animations. They are known by an index alone.
    nameless: HashSet<&'a String>,
}

impl<'a> FrameRegions<'a> {
    fn new(description: &'a Description) -> Self {
        let images = description.pages.iter().flat_map(|page| &page.images);
        let with_entries: HashSet<&String> =
            images.filter(|image| image.gdx.is_some()).map(|image| &image.name).collect();
        let mut regions = Self::default();
        for animation @ Animation { name, frames, .. } in &description.animations {
            let mut indices = 0..;
            for (frame, repeats) in frames.iter().zip(repeats(animation)) {
                if animation.is_numbered && with_entries.contains(frame) {
                    continue;
                }
                let stem = description.stem_of(frame);
                // To libGDX's own packer, `panel1` is a name like any other.
                let is_named_after = |numbered: Numbered| {
                    numbered.name == name
                        && (!animation.is_numbered || stem[name.len()..] == format!("_{}", numbered.number))
                };
                if frame == name || split_number(stem).is_some_and(is_named_after) {
                    regions.nameless.insert(frame);
                }
                let own = regions.indexed.entry(frame).or_default();
                match animation.is_numbered {
                    true => own.extend(index(stem).map(|index| RegionName { name, index })),
                    false => own.extend(indices.by_ref().take(repeats).map(|index| RegionName { name, index })),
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
        write_page(out, &page.atlas, description)?;
        for image in &page.images {
            if !regions.nameless.contains(&image.name) {
                write_region(out, image, own_name(image))?;
            }
            for &region in regions.indexed.get(&image.name).into_iter().flatten() {
                write_region(out, image, region)?;
            }
        }
    }
    Ok(())
}

fn own_name(image: &AtlasImage) -> RegionName<'_> {
    let Some(GdxEntry { name, index, .. }) = image.gdx.as_deref() else {
        return RegionName { name: &image.name, index: -1 };
    };
    // `trim-names` applies to it too.
    RegionName { name: if strip_png(&image.name).is_some() { name } else { without_png(name) }, index: *index }
}

fn write_region(out: &mut String, image: &AtlasImage, RegionName { name, index }: RegionName) -> fmt::Result {
    let AtlasImage { x, y, src_w, src_h, crop_x, crop_w, crop_h, .. } = image;
    writeln!(out, "{name}\n  rotate: {}\n  xy: {x}, {y}\n  size: {crop_w}, {crop_h}", image.rotation != 0)?;
    write_split(out, image)?;
    writeln!(out, "  orig: {src_w}, {src_h}\n  offset: {crop_x}, {}\n  index: {index}", image.cut_below())?;
    write_own_fields(out, image)
}

/// Only loaders of the new syntax take them, and only such a loader can have read them.
pub(super) fn write_own_fields(out: &mut String, image: &AtlasImage) -> fmt::Result {
    image.gdx.iter().flat_map(|entry| &entry.fields).try_for_each(|(key, value)| writeln!(out, "  {key}: {value}"))
}

pub(super) fn write_page(out: &mut String, atlas: &Atlas, description: &Description) -> fmt::Result {
    let Atlas { name, w, h, .. } = atlas;
    // The loader throws on a format that it does not know.
    let format = match atlas.format {
        PixelFormat::Rgba5551 | PixelFormat::Indexed8 => PixelFormat::Rgba8888,
        known => known,
    };
    let format = description.gdx_format.clone().unwrap_or(format.to_string());
    let stated =
        description.gdx_filter.as_deref().filter(|filter| filter.contains("MipMap") || !description.has_mipmaps);
    let filter = stated.unwrap_or(FILTERS[usize::from(description.has_mipmaps)][usize::from(description.pixel_art)]);
    writeln!(out, "{name}\nsize: {w}, {h}\nformat: {format}\nfilter: {filter}\nrepeat: none")?;
    out.write_str(if atlas.premultiplied { "pma: true\n" } else { "" })
}

pub(super) fn write_split(out: &mut String, image: &AtlasImage) -> fmt::Result {
    let is_unchanged =
        |entry: &&GdxEntry| (entry.canvas, entry.nine_slice) == (Size::new(image.src_w, image.src_h), image.nine_slice);
    if let Some(GdxEntry { split, pad, .. }) = image.gdx.as_deref().filter(is_unchanged) {
        for (key, [left, right, top, bottom]) in
            [("split", split), ("pad", pad)].into_iter().filter_map(|(key, sides)| Some((key, (*sides)?)))
        {
            writeln!(out, "  {key}: {left}, {right}, {top}, {bottom}")?;
        }
        return Ok(());
    }
    let Some(NineSlice { left, top, right, bottom }) = image.nine_slice else { return Ok(()) };
    writeln!(out, "  split: {left}, {right}, {top}, {bottom}")?;
    let Some(NineSlice { left, top, right, bottom }) = image.content else { return Ok(()) };
    let axis = |is_marked, start, end| if is_marked { format!("{start}, {end}") } else { "-1, -1".to_owned() };
    let [across, down] = image.content_marks;
    writeln!(out, "  pad: {}, {}", axis(across, left, right), axis(down, top, bottom))
}
