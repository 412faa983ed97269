//! Reads what Aseprite adds to TexturePacker's JSON: durations, tags and slices. Tags and slices refer to frames by
//! their numbers, and not by their names.

use super::StatedAnimation;
use super::findings::Findings;
use super::raw::RawRegion;
use super::tree::Node;
use crate::decode::without_image_extension;
use crate::model::{Diagnostic, Direction, FromWord, diagnostic};
use crate::support::limits;
use crate::support::names::split_number;
use crate::support::sorting::grouped;
use crate::support::wording::quoted;

/// The milliseconds that Aseprite gives a new frame. A frame without a duration gets them here too.
const DEFAULT_DURATION: f64 = 100.0;

/// A region of the sheet as a frame of the Aseprite document that it was exported from.
pub(super) struct SheetFrame {
    /// The frame's number in the document, from 0.
    pub number: usize,
    /// The name that the region has got.
    pub name: String,
    /// How many milliseconds it shows.
    pub duration: Option<f64>,
}

/// The number in the document of each frame, given their names in the file's order. It is the frame's index, unless
/// the names end in rising numbers with gaps, which shows that empty frames were skipped.
pub(super) fn frame_numbers(names: &[&str]) -> Vec<usize> {
    let in_names: Option<Vec<usize>> =
        names.iter().map(|name| split_number(without_image_extension(name))?.number.parse().ok()).collect();
    if let Some(numbers) = in_names
        && numbers.is_sorted_by(|a, b| a < b)
        && numbers.windows(2).any(|pair| pair[1] - pair[0] > 1)
    {
        return numbers;
    }
    (0..names.len()).collect()
}

/// Adds an animation for each tag. If there are no tags, frames that have a duration and are named alike make one, and
/// those that are named by a number alone take `file_stem`. `frames` must be sorted by their numbers.
pub(super) fn add_animations(
    meta: &Node,
    frames: &[SheetFrame],
    file_stem: &str,
    findings: &mut Findings,
) -> Result<(), Diagnostic> {
    let tags = meta.list("frameTags");
    if !tags.is_empty() {
        return tags.iter().try_for_each(|tag| add_tag(tag, frames, findings));
    }
    let mut named_frames: Vec<(&str, &SheetFrame)> = Vec::new();
    for frame in frames.iter().filter(|frame| frame.duration.is_some()) {
        let stem = without_image_extension(&frame.name);
        // Repeats of a name have got `~2` and so on.
        let name = split_number(stem).map_or(stem, |numbered| numbered.name.trim_end_matches('~'));
        named_frames.push((if name.is_empty() { file_stem } else { name }, frame));
    }
    for (name, frames) in grouped(named_frames) {
        if frames.len() > 1 {
            findings.add_animation(animation_of(name, frames))?;
        }
    }
    Ok(())
}

/// Adds the animation of one entry of `frameTags`, with a warning if the sheet lacks some of its frames.
fn add_tag(tag: &Node, frames: &[SheetFrame], findings: &mut Findings) -> Result<(), Diagnostic> {
    let name = tag.get("name").and_then(Node::as_name).unwrap_or_default();
    let first = tag.lenient_number("from").unwrap_or(0.0);
    let last = tag.lenient_number("to").unwrap_or(0.0);
    let start = frames.partition_point(|frame| (frame.number as f64) < first);
    let mut animation = animation_of(&name, frames[start..].iter().take_while(|frame| frame.number as f64 <= last));
    if !animation.frames.is_empty() && (animation.frames.len() as f64) < last - first + 1.0 {
        findings.warnings.push(diagnostic!(
            IncompleteAnimation,
            "the tag {} has frames that the sheet lacks, so it is shorter",
            quoted(&name)
        ));
    }
    animation.is_tag = true;
    let direction = tag.text("direction").unwrap_or_default().replace('_', "-");
    animation.direction = Direction::from_word(&direction).unwrap_or(Direction::Forward);
    animation.plays = tag.lenient_number("repeat").unwrap_or(0.0) as u32;
    animation.looping = Some(animation.plays == 0 || animation.plays > limits::PLAYS);
    findings.add_animation(animation)
}

/// An animation of these frames, with a duration for each.
fn animation_of<'a>(name: &str, frames: impl IntoIterator<Item = &'a SheetFrame>) -> StatedAnimation {
    let mut animation = StatedAnimation::new(name, Vec::new());
    for frame in frames {
        animation.frames.push(frame.name.clone());
        animation.durations.push(frame.duration.filter(|&duration| duration > 0.0).unwrap_or(DEFAULT_DURATION));
    }
    animation
}

/// The slices of an Aseprite document: named rectangles, each of which may have a pivot and a nine-slice. A slice has
/// a list of keys, and each key holds from its frame on.
pub(super) struct Slices<'a> {
    list: &'a [Node],
}

impl<'a> Slices<'a> {
    /// Takes the slices of `meta`, unless applying them to every frame would be too much work. It notes a loss if
    /// several have a pivot or a nine-slice, since a sprite has only one.
    pub fn read(meta: &'a Node, frame_count: usize, findings: &mut Findings) -> Result<Self, Diagnostic> {
        let list = meta.list("slices");
        let cost = |slice: &Node| 1 + slice.list("keys").len() + slice.text("name").map_or(0, str::len) / 16;
        let cost_per_frame: usize = list.iter().map(cost).sum();
        let limit = limits::DATA_FILE_VALUES;
        if cost_per_frame * frame_count > limit {
            return Err(diagnostic!(PastLimit, "its slices times its frames are past the limit of {limit}; split it"));
        }
        for (field, what) in [("pivot", "a pivot"), ("center", "a nine-slice")] {
            let mut with_field = list.iter().filter(|slice| slice.list("keys").iter().any(|key| key.has(field)));
            if let Some(first) = with_field.next()
                && with_field.next().is_some()
            {
                let name = quoted(first.text("name").unwrap_or_default());
                findings.note_loss(format!("several slices have {what}, and only that of {name} is used"));
            }
        }
        Ok(Self { list })
    }

    /// Adds each slice's rectangle in this frame to the region's data, as `slice.NAME`. If the region has no pivot or
    /// no nine-slice yet, the first slice that has one gives it.
    pub fn apply(&self, frame_number: usize, raw: &mut RawRegion) {
        for slice in self.list {
            let has_begun = |key: &&Node| key.lenient_number("frame").unwrap_or(0.0) <= frame_number as f64;
            let Some(key) = slice.list("keys").iter().rfind(has_begun) else { continue };
            let bounds = raw.optional(key.numbers_in("bounds", ["x", "y", "w", "h"]));
            // A key without an area hides the slice.
            let Some([x, y, w, h]) = bounds.filter(|[_, _, w, h]| w * h > 0.0) else { continue };

            let mut data_key = format!("slice.{}", slice.text("name").unwrap_or_default());
            if raw.data.contains_key(&data_key) {
                data_key = format!("{data_key}~{}", raw.data.len() + 1);
            }
            raw.data.insert(data_key, format!("{x},{y},{w},{h}"));

            // The pivot and the centre count from the slice's corner.
            if let Some([pivot_x, pivot_y]) = raw.optional(key.numbers_in("pivot", ["x", "y"])) {
                raw.pivot.get_or_insert([x + pivot_x, y + pivot_y]);
            }
            if let Some([left, top, centre_w, centre_h]) = raw.optional(key.numbers_in("center", ["x", "y", "w", "h"]))
            {
                let borders = raw.borders_around([x + left, y + top, centre_w, centre_h]);
                raw.nine_slice.get_or_insert(borders);
            }
        }
    }
}
