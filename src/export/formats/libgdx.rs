//! libGDX's atlas, in the older syntax that every version reads. Spine shares the header of a page.

use std::collections::{HashMap, HashSet};
use std::fmt::{self, Write};

use crate::config::Options;
use crate::export::engines::{EngineSpec, Platform};
use crate::export::format_check::{DerivedName, FormatCheck};
use crate::export::loader::{Loader, Need, Setting, upright_gpu_files};
use crate::export::spec::{FormatSpec, Metadata, Premultiplied, Rotation, ShapeSupport, Writer};
use crate::model::{
    Animation, Atlas, AtlasImage, Container, Description, Engine, Format, GdxEntry, ImageFormat, NineSlice,
    PixelFormat, Size, diagnostic, setting,
};
use crate::source::Source;
use crate::source::animation::Sequence;
use crate::support::names::{split_number, strip_png, without_png};
use crate::support::wording::first_few;

/// What the format `libgdx` writes and can express, and what its engine needs.
pub(super) const SPEC: FormatSpec = FormatSpec {
    suffix: ".gdx.atlas",
    writer: Writer::PerAtlas(write),
    project_file: None,
    check,
    rotation: Rotation::CounterClockwise,
    premultiplied_alpha: Premultiplied::Twice(
        "libGDX; call `batch.setBlendFunction(GL20.GL_ONE, GL20.GL_ONE_MINUS_SRC_ALPHA)`",
    ),
    shapes: ShapeSupport { pieces: false, mesh: false, hit_area: false },
    metadata: &[Metadata::NineSlice, Metadata::Content, Metadata::GdxFields, Metadata::Animation, Metadata::Filter],
    cannot_play_across_pages: None,
    loader: Some(&LOADER),
};

/// The formats and conventions that suit libGDX.
pub(in crate::export) const ENGINE: EngineSpec = EngineSpec {
    engine: Engine::Libgdx,
    label: "libGDX",
    formats: &[Format::Libgdx],
    conventions: &[Setting::TRIM_NAMES],
    loader: Some(&LOADER),
    platforms: &[Platform::Phone],
    wants_one_atlas: false,
    assets_folder: None,
    next_step: "load NAME.gdx.atlas as a TextureAtlas, and draw with `createSprite`",
    loading_code: &[r#"TextureAtlas atlas = new TextureAtlas("{folder}{name}.gdx.atlas");"#],
};

/// What libGDX needs of the pages.
pub(super) const LOADER: Loader = Loader {
    name: "libGDX",
    images: &[ImageFormat::PNG, ImageFormat::JPG],
    containers: |_| &[Container::Ktx],
    allows_srgb: |_| false,
    needs,
    check: |_| Ok(()),
};

pub(super) fn needs(options: &Options) -> Vec<Need> {
    let mut needs = upright_gpu_files(options);
    // It takes a single channel for alpha.
    needs.push(Need::JpegsInColour);
    // On phones and in browsers libGDX uses OpenGL ES 2, which draws other mipmapped pages black.
    if options.mipmaps > 0 {
        needs.push(Need::Preferred(Setting::POT_FOR_MIPMAPS));
    }
    needs
}

/// The most times that one frame is repeated. Durations that would need more are rounded.
const MAX_REPEATS: usize = 100;

/// Why a name cannot be a line of its own, if it cannot. The format has neither quotes nor escapes.
pub(super) fn unsupported_reason(name: &str) -> Option<&'static str> {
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

/// The number at the end of a frame's name, if it has one that a Java `int` holds.
fn frame_index(stem: &str) -> Option<i32> {
    split_number(stem)?.number.parse().ok()
}

/// Refuses the names and frame numbers that the format cannot hold, and warns of names that libGDX may not find.
fn check(checker: &mut FormatCheck) {
    checker.refuse_names("libgdx", unsupported_reason);
    checker.refuse_animation_names("libgdx", unsupported_reason);
    refuse_sprites_named_as_animations(checker);
    warn_of_hidden_sprites(checker);
    warn_of_non_ascii_names(checker);
    check_frame_numbers(checker);
}

/// Refuses the numbered frames whose number is too large for an index, or whose name and index another frame has.
fn check_frame_numbers(checker: &mut FormatCheck) {
    let mut regions = Vec::new();
    for sequence in checker.sequences.iter().filter(|sequence| sequence.animation.is_numbered) {
        for &frame in &sequence.frames {
            let source = &checker.sources[frame];
            if has_own_entry(source) {
                continue;
            }
            if let Some(index) = frame_index(source.stem()) {
                let derived = format!("{}, {index}", sequence.animation.name);
                regions.push(DerivedName { derived, name: source.name(), source });
            } else {
                let cause = format!("the libgdx format cannot hold a frame number above {}", i32::MAX);
                let fix = format!("renumber it, or choose another {}", setting("format"));
                checker.refuse(source, diagnostic!(UnsupportedByFormat, "{cause}; {fix}"));
            }
        }
    }
    checker.refuse_clashes("libGDX name and index", &regions);
}

/// Refuses a sprite that has the name of a listed animation, unless it is that animation's first frame.
///
/// It would be taken for one more frame, and could not be found itself.
fn refuse_sprites_named_as_animations(checker: &mut FormatCheck) {
    let mut names = HashSet::new();
    for Sequence { animation, .. } in checker.sequences {
        if !animation.is_numbered && animation.frames[0] != animation.name {
            names.insert(animation.name.as_str());
        }
    }
    checker.refuse_names("libgdx", |name| names.contains(name).then_some("an animation has it too"));
}

/// Whether a source is a region of a libGDX file. Such a one keeps its name and its index, whatever they look like.
fn has_own_entry(source: &Source) -> bool {
    source.settings().original_entry.is_some()
}

/// Warns of the sprites that have the name of a numbered animation, whose frames libGDX finds in their place.
fn warn_of_hidden_sprites(checker: &mut FormatCheck) {
    let mut animations = HashSet::new();
    for Sequence { animation, frames, .. } in checker.sequences {
        if animation.is_numbered && frames.iter().any(|&frame| !has_own_entry(&checker.sources[frame])) {
            animations.insert(animation.name.as_str());
        }
    }
    let hidden: Vec<&str> = checker.sources.iter().map(Source::stem).filter(|stem| animations.contains(stem)).collect();
    if !hidden.is_empty() {
        let cause = "a sprite and an animation have one name, so libGDX's findRegion gives a frame for it";
        let fix = "rename one, or give the frames a rule with `animation = false`";
        let warning = diagnostic!(NameTroublesEngine, "{cause}: {}; {fix}", first_few(&hidden));
        checker.warnings.push(warning.of_sprites(hidden));
    }
}

/// Warns if the name of a sprite or of the atlas has a character beyond ASCII.
fn warn_of_non_ascii_names(checker: &mut FormatCheck) {
    let names = checker.sources.iter().map(Source::name).chain([checker.options.name.as_str()]);
    let non_ascii: Vec<&str> = names.filter(|name| !name.is_ascii()).collect();
    if !non_ascii.is_empty() {
        let cause = "on Windows before Java 18, libGDX does not find names beyond ASCII";
        let fix = "start the game with -Dfile.encoding=UTF-8";
        let warning = diagnostic!(NameTroublesEngine, "{cause}: {}; {fix}", first_few(&non_ascii));
        checker.warnings.push(warning.of_sprites(non_ascii));
    }
}

/// The name and the index by which libGDX finds a region. An animation is the regions of one name, in order of index.
#[derive(Clone, Copy)]
struct RegionName<'a> {
    name: &'a str,
    /// The region's place in its animation, or -1 for a sprite that is no frame.
    index: i32,
}

/// The regions that the frames of animations become, by the names of their sprites.
#[derive(Default)]
struct FrameRegions<'a> {
    /// The regions of each sprite that is a frame: one for each time that it shows.
    indexed: HashMap<&'a String, Vec<RegionName<'a>>>,
    /// The frames that are named after their animations. They get no region under their own name.
    only_indexed: HashSet<&'a String>,
}

impl<'a> FrameRegions<'a> {
    fn new(description: &'a Description) -> Self {
        let images = description.pages.iter().flat_map(|page| &page.images);
        let with_entries: HashSet<&String> =
            images.filter(|image| image.original_entry.is_some()).map(|image| &image.name).collect();
        let mut regions = Self::default();
        for animation in &description.animations {
            let Animation { name, frames, .. } = animation;
            let mut indices = 0..;
            for (frame, repeats) in frames.iter().zip(repeats(animation)) {
                if animation.is_numbered && with_entries.contains(frame) {
                    continue;
                }
                let stem = description.stem_of(frame);
                if frame == name || is_named_after(stem, animation) {
                    regions.only_indexed.insert(frame);
                }
                let of_frame = regions.indexed.entry(frame).or_default();
                if !animation.is_numbered {
                    of_frame.extend(indices.by_ref().take(repeats).map(|index| RegionName { name, index }));
                } else if let Some(index) = frame_index(stem) {
                    of_frame.push(RegionName { name, index });
                }
            }
        }
        regions
    }
}

/// Whether a frame's stem is the name of its animation and a number.
fn is_named_after(stem: &str, animation: &Animation) -> bool {
    let Some(numbered) = split_number(stem) else { return false };
    if numbered.name != animation.name {
        return false;
    }
    // libGDX's own packer needs the underscore. To it, `panel1` is a name like any other.
    !animation.is_numbered || stem[animation.name.len()..] == format!("_{}", numbered.number)
}

/// How many times each frame of an animation is listed. libGDX plays at one rate, so a long frame shows several times.
///
/// Each time stands for the longest step that divides all durations.
fn repeats(animation: &Animation) -> Vec<usize> {
    let durations: Vec<usize> = animation.all_durations().map(|time| (time.round() as usize).max(1)).collect();
    let divisor = durations.iter().copied().fold(0, greatest_common_divisor);
    let shortest_step = durations.iter().max().map_or(1, |longest| longest.div_ceil(MAX_REPEATS));
    let step = divisor.max(shortest_step);
    durations.iter().map(|time| ((time + step / 2) / step).max(1)).collect()
}

fn greatest_common_divisor(a: usize, b: usize) -> usize {
    if b == 0 { a } else { greatest_common_divisor(b, a % b) }
}

/// Writes the atlas: the header of each page, and then its regions.
fn write(out: &mut String, description: &Description) -> fmt::Result {
    let regions = FrameRegions::new(description);
    for page in &description.pages {
        out.push('\n');
        write_page(out, &page.atlas, description)?;
        for image in &page.images {
            if !regions.only_indexed.contains(&image.name) {
                write_region(out, image, own_name(image))?;
            }
            for &region in regions.indexed.get(&image.name).into_iter().flatten() {
                write_region(out, image, region)?;
            }
        }
    }
    Ok(())
}

/// The name and index of a sprite's own region. One that came from a libGDX file keeps those that it had there.
fn own_name(image: &AtlasImage) -> RegionName<'_> {
    let Some(GdxEntry { name, index, .. }) = image.original_entry.as_deref() else {
        return RegionName { name: &image.name, index: -1 };
    };
    // If `trim-names` has taken `.png` from the sprite's name, the region's name loses it too.
    let name = if strip_png(&image.name).is_some() { name } else { without_png(name) };
    RegionName { name, index: *index }
}

/// Writes one region that shows a sprite.
fn write_region(out: &mut String, image: &AtlasImage, RegionName { name, index }: RegionName) -> fmt::Result {
    let AtlasImage { x, y, src_w, src_h, crop_x, crop_w, crop_h, .. } = image;
    writeln!(out, "{name}\n  rotate: {}\n  xy: {x}, {y}\n  size: {crop_w}, {crop_h}", image.rotation != 0)?;
    write_split(out, image)?;
    writeln!(out, "  orig: {src_w}, {src_h}\n  offset: {crop_x}, {}\n  index: {index}", image.trimmed_bottom())?;
    write_own_fields(out, image)
}

/// Writes back the fields that a game has defined for itself, if the sprite came from a libGDX or Spine file with any.
///
/// Only loaders of the new syntax take such fields, but only such a loader can have read the old file.
pub(super) fn write_own_fields(out: &mut String, image: &AtlasImage) -> fmt::Result {
    let Some(entry) = &image.original_entry else { return Ok(()) };
    for (key, value) in &entry.fields {
        writeln!(out, "  {key}: {value}")?;
    }
    Ok(())
}

/// Writes the header of a page.
pub(super) fn write_page(out: &mut String, atlas: &Atlas, description: &Description) -> fmt::Result {
    let Atlas { name, w, h, .. } = atlas;
    // The loader throws on a format that it does not know.
    let format = match atlas.format {
        PixelFormat::Rgba5551 | PixelFormat::Indexed8 => PixelFormat::Rgba8888,
        known => known,
    };
    let format = description.inherited_pixel_format.clone().unwrap_or(format.to_string());
    let filter = filter(description);
    writeln!(out, "{name}\nsize: {w}, {h}\nformat: {format}\nfilter: {filter}\nrepeat: none")?;
    out.write_str(if atlas.premultiplied { "pma: true\n" } else { "" })
}

/// The filters for shrinking and for enlarging. Those of the inputs are kept, unless they would ignore our mipmaps.
fn filter(description: &Description) -> &str {
    if let Some(inherited) = &description.inherited_filter
        && (inherited.contains("MipMap") || !description.has_mipmaps)
    {
        return inherited;
    }
    match (description.has_mipmaps, description.pixel_art) {
        (false, false) => "Linear, Linear",
        (false, true) => "Nearest, Nearest",
        (true, false) => "MipMapLinearLinear, Linear",
        (true, true) => "MipMapNearestNearest, Nearest",
    }
}

/// Writes a sprite's nine-slice as `split`, and the borders around its content as `pad`, as far as it has them.
pub(super) fn write_split(out: &mut String, image: &AtlasImage) -> fmt::Result {
    // A region of a libGDX file keeps its own numbers, unless its size or its nine-slice has changed.
    if let Some(entry) = &image.original_entry
        && entry.canvas == Size::new(image.src_w, image.src_h)
        && entry.nine_slice == image.nine_slice
    {
        for (key, sides) in [("split", entry.split), ("pad", entry.pad)] {
            if let Some([left, right, top, bottom]) = sides {
                writeln!(out, "  {key}: {left}, {right}, {top}, {bottom}")?;
            }
        }
        return Ok(());
    }
    let Some(NineSlice { left, top, right, bottom }) = image.nine_slice else { return Ok(()) };
    writeln!(out, "  split: {left}, {right}, {top}, {bottom}")?;
    let Some(NineSlice { left, top, right, bottom }) = image.content else { return Ok(()) };
    let axis = |is_marked, start, end| if is_marked { format!("{start}, {end}") } else { "-1, -1".to_owned() };
    let [is_marked_across, is_marked_down] = image.content_marks;
    writeln!(out, "  pad: {}, {}", axis(is_marked_across, left, right), axis(is_marked_down, top, bottom))
}
