//! What Aseprite adds to TexturePacker's JSON: durations, tags and slices. Those count frames, and do not name them.

use std::collections::BTreeMap;

use super::StatedAnimation;
use super::findings::Findings;
use super::raw::RawRegion;
use super::tree::Node;
use crate::decode::without_extension;
use crate::model::{Diagnostic, Direction, Word, diagnostic, fault};
use crate::support::limits;
use crate::support::names::split_number;
use crate::support::wording::quoted;

/// What Aseprite gives a new frame.
const USUAL_DURATION: f64 = 100.0;

pub(super) struct Frame {
    /// In the document that it was exported from.
    pub number: usize,
    pub name: String,
    pub duration: Option<f64>,
}

/// Each frame's place in the list, unless their names show that empty ones were skipped.
pub(super) fn frame_numbers(names: &[&str]) -> Vec<usize> {
    let numbers: Option<Vec<usize>> =
        names.iter().map(|name| split_number(without_extension(name))?.number.parse().ok()).collect();
    let has_gaps = |numbers: &Vec<usize>| {
        numbers.is_sorted_by(|a, b| a < b) && numbers.windows(2).any(|pair| pair[1] - pair[0] > 1)
    };
    numbers.filter(has_gaps).unwrap_or_else(|| (0..names.len()).collect())
}

/// `frames` are in the order of their numbers. Without tags, those that are named alike are an animation.
pub(super) fn add_animations(
    meta: &Node,
    frames: &[Frame],
    stem: &str,
    findings: &mut Findings,
) -> Result<(), Diagnostic> {
    let tags = meta.list("frameTags");
    for tag in tags {
        add_tag(tag, frames, findings)?;
    }
    let mut by_name: BTreeMap<&str, Vec<&Frame>> = BTreeMap::new();
    for frame in frames.iter().filter(|frame| tags.is_empty() && frame.duration.is_some()) {
        let own = without_extension(&frame.name);
        let name = split_number(own).map_or(own, |numbered| numbered.name.trim_end_matches('~'));
        by_name.entry(if name.is_empty() { stem } else { name }).or_default().push(frame);
    }
    for (name, frames) in by_name.into_iter().filter(|(_, frames)| frames.len() > 1) {
        findings.add_animation(animation_of(name, frames))?;
    }
    Ok(())
}

fn add_tag(tag: &Node, frames: &[Frame], findings: &mut Findings) -> Result<(), Diagnostic> {
    let name = tag.get("name").and_then(Node::as_name).unwrap_or_default();
    let [from, to, plays] = ["from", "to", "repeat"].map(|key| tag.get(key).and_then(Node::as_number).unwrap_or(0.0));
    let start = frames.partition_point(|frame| (frame.number as f64) < from);
    let mut animation = animation_of(&name, frames[start..].iter().take_while(|frame| frame.number as f64 <= to));
    if !animation.frames.is_empty() && (animation.frames.len() as f64) < to - from + 1.0 {
        findings.warnings.push(diagnostic!(
            IncompleteAnimation,
            "the tag {} has frames that the sheet lacks, so it is shorter",
            quoted(&name)
        ));
    }
    let direction = tag.text("direction").unwrap_or_default().replace('_', "-");
    animation.direction = Direction::from_word(&direction).unwrap_or(Direction::Forward);
    animation.plays = plays as u32;
    animation.looping = Some(animation.plays == 0 || animation.plays > limits::PLAYS);
    findings.add_animation(animation)
}

fn animation_of<'a>(name: &str, frames: impl IntoIterator<Item = &'a Frame>) -> StatedAnimation {
    let timed =
        |frame: &Frame| (frame.name.clone(), frame.duration.filter(|&time| time > 0.0).unwrap_or(USUAL_DURATION));
    let (names, durations) = frames.into_iter().map(timed).unzip();
    StatedAnimation { durations, ..StatedAnimation::new(name, names) }
}

pub(super) struct Slices<'a> {
    list: &'a [Node],
}

impl<'a> Slices<'a> {
    pub fn of(meta: &'a Node, frames: usize, findings: &mut Findings) -> Result<Self, Diagnostic> {
        let list = meta.list("slices");
        let weight = |slice: &Node| 1 + slice.list("keys").len() + slice.text("name").map_or(0, str::len) / 16;
        if list.iter().map(weight).sum::<usize>() * frames > limits::DATA_FILE_VALUES {
            return Err(fault!(
                "its slices times its frames are past the limit of {}; split it",
                limits::DATA_FILE_VALUES
            ));
        }
        for (key, what) in [("pivot", "a pivot"), ("center", "a nine-slice")] {
            let mut having = list.iter().filter(|slice| slice.list("keys").iter().any(|one| one.has(key)));
            if let (Some(first), Some(_)) = (having.next(), having.next()) {
                let name = quoted(first.text("name").unwrap_or_default());
                findings.losses.insert(format!("several slices have {what}, and only that of {name} is used"));
            }
        }
        Ok(Self { list })
    }

    /// Each slice becomes data, and the first that has one gives the pivot or the nine-slice.
    pub fn apply(&self, number: usize, raw: &mut RawRegion) {
        for slice in self.list {
            let has_begun = |key: &&Node| key.get("frame").and_then(Node::as_number).unwrap_or(0.0) <= number as f64;
            let Some(key) = slice.list("keys").iter().rfind(has_begun) else { continue };
            let bounds = raw.optional(key.numbers_in("bounds", ["x", "y", "w", "h"]));
            // A key without an area hides the slice.
            let Some([x, y, w, h]) = bounds.filter(|[_, _, w, h]| w * h > 0.0) else { continue };
            let name = slice.text("name").unwrap_or_default();
            let mut data_key = format!("slice.{name}");
            if raw.data.contains_key(&data_key) {
                data_key = format!("{data_key}~{}", raw.data.len() + 1);
            }
            raw.data.insert(data_key, format!("{x},{y},{w},{h}"));
            let pivot = raw.optional(key.numbers_in("pivot", ["x", "y"]));
            raw.pivot = raw.pivot.or(pivot.map(|[across, down]| [x + across, y + down]));
            if let Some([left, top, w, h]) = raw.optional(key.numbers_in("center", ["x", "y", "w", "h"])) {
                raw.nine_slice = raw.nine_slice.or(Some(raw.around([x + left, y + top, w, h])));
            }
        }
    }
}
