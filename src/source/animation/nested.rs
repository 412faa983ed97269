//! Spells out the frames of a tag that has other tags inside it, which play in their own direction and repeat.

use std::cmp::Reverse;
use std::ops::Range;

use super::check_frame_count;
use super::playback::Playback;
use crate::decode::Tag;
use crate::model::{Diagnostic, Direction, diagnostic};
use crate::support::limits;
use crate::support::sorting::Sorting;

/// The tags of one file that change how a tag around them plays. Each comes before the tags inside it.
pub(super) struct InnerTags<'t>(Vec<&'t Tag>);

/// What a tag plays at one point.
#[derive(Clone, Copy)]
enum Item<'t> {
    Frame(usize),
    /// An inner tag, and the tags that follow it in the order of [`InnerTags`].
    Tag(&'t Tag, &'t [&'t Tag]),
}

impl<'t> InnerTags<'t> {
    pub fn new(tags: impl Iterator<Item = &'t Tag>) -> Self {
        let changes_order =
            |tag: &&Tag| !tag.frames.is_empty() && (tag.direction != Direction::Forward || tag.plays > 1);
        let mut tags: Vec<&Tag> = tags.filter(changes_order).collect();
        tags.order_by_key(|tag| outer_first(&tag.frames));
        Self(tags)
    }

    /// Lists the indexes of the frames that a tag shows. Tags over just the same frames are other ways to play those,
    /// and do not count as inside it.
    pub fn play(&self, frames: Range<usize>, playback: Playback) -> Result<Vec<usize>, Diagnostic> {
        let first_inside = self.0.partition_point(|tag| outer_first(&tag.frames) <= outer_first(&frames));
        let mut shown = Vec::new();
        append_frames(frames, playback, &self.0[first_inside..], 0, &mut shown)?;
        Ok(shown)
    }
}

/// The key that sorts a tag before the tags inside it.
fn outer_first(frames: &Range<usize>) -> (usize, Reverse<usize>) {
    (frames.start, Reverse(frames.end))
}

/// Appends the frames of one tag to `shown`. `later_tags` follow it in the order of [`InnerTags`].
fn append_frames(
    frames: Range<usize>,
    playback: Playback,
    later_tags: &[&Tag],
    depth: usize,
    shown: &mut Vec<usize>,
) -> Result<(), Diagnostic> {
    let limit = limits::LAYER_DEPTH;
    if depth > limit {
        return Err(diagnostic!(PastLimit, "tags nest deeper than the limit of {limit}; remove some"));
    }
    for (item, is_backwards) in playback.expand_with_directions(&items(frames, later_tags)) {
        match item {
            Item::Frame(index) => shown.push(index),
            Item::Tag(tag, later_tags) => {
                // Inside another tag, one that loops for ever plays a single round.
                let own = Playback::new(tag.direction, tag.plays.min(limits::PLAYS), Some(false));
                let playback = if is_backwards { own.reversed() } else { own };
                append_frames(tag.frames.clone(), playback, later_tags, depth + 1, shown)?;
            }
        }
        check_frame_count(shown.len())?;
    }
    Ok(())
}

/// Splits a range into the outermost tags within it, and the frames between those. Tags that overlap are both whole.
fn items<'t>(frames: Range<usize>, mut later_tags: &'t [&'t Tag]) -> Vec<Item<'t>> {
    let mut items = Vec::new();
    let mut next_frame = frames.start;
    while let Some(&tag) = later_tags.split_off_first()
        && tag.frames.start < frames.end
    {
        let is_within = tag.frames.end <= frames.end;
        let is_inside_earlier_tag = tag.frames.end <= next_frame;
        if is_within && !is_inside_earlier_tag {
            items.extend((next_frame..tag.frames.start).map(Item::Frame));
            items.push(Item::Tag(tag, later_tags));
            next_frame = tag.frames.end;
        }
    }
    items.extend((next_frame..frames.end).map(Item::Frame));
    items
}
