//! Sprites whose names differ only in a final number.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::Sequence;
use crate::model::SpriteId;
use crate::source::{Part, Source};
use crate::support::names::{Numbered, natural_order, split_number};

#[derive(Clone, Copy)]
struct Frame<'a> {
    numbered: Numbered<'a>,
    sprite: SpriteId,
}

/// Files that are named by a number alone and are in no folder take the name of the atlas.
pub(super) fn find(sources: &[Source], atlas_name: &str) -> Vec<Sequence> {
    let mut by_name: HashMap<&str, Vec<Frame>> = HashMap::new();
    for (sprite, source) in SpriteId::of_each(sources) {
        let is_free = !matches!(source.part, Part::Frame(_)) && source.settings().animation != Some(false);
        if let Some(numbered) = split_number(source.stem()).filter(|_| is_free) {
            let name = if numbered.name.is_empty() { atlas_name } else { numbered.name };
            by_name.entry(name).or_default().push(Frame { numbered, sprite });
        }
    }
    let mut sequences = Vec::new();
    for (name, mut frames) in by_name.into_iter().filter(|(_, frames)| frames.len() > 1) {
        frames.sort_by(|a, b| natural_order(a.numbered.number, b.numbered.number));
        for series in separate(frames, sources) {
            sequences.push(sequence(name, series.iter().map(|frame| frame.sprite).collect(), sources));
        }
    }
    sequences
}

/// `walk/1` and `walk/2` beside `walk_1` and `walk_2` are two series. One frame that is spelt another way is not.
fn separate<'a>(frames: Vec<Frame<'a>>, sources: &'a [Source]) -> Vec<Vec<Frame<'a>>> {
    let value = |frame: &Frame<'a>| frame.numbered.number.trim_start_matches('0');
    let has_repeats = frames.iter().map(value).collect::<HashSet<_>>().len() < frames.len();
    if !has_repeats && frames.iter().all(|frame| frame.numbered.separator == frames[0].numbered.separator) {
        return vec![frames];
    }
    let form = |frame: &Frame<'a>| (frame.numbered.separator, frame.numbered.number.len());
    let is_padded = |frame: &&Frame| frame.numbered.number.len() > 1 && frame.numbered.number.starts_with('0');
    let padded_forms: HashSet<_> = frames.iter().filter(is_padded).map(form).collect();
    let mut by_spelling: BTreeMap<_, Vec<Frame>> = BTreeMap::new();
    for frame in &frames {
        // Padding and the type of the file tell series apart only where nothing else could explain a repeat.
        let digits = if padded_forms.contains(&form(frame)) { frame.numbered.number.len() } else { 0 };
        let details = has_repeats.then(|| (digits, sources[frame.sprite].file.kind()));
        by_spelling.entry((frame.numbered.separator, details)).or_default().push(*frame);
    }
    let series: Vec<Vec<Frame>> = by_spelling.into_values().filter(|series| series.len() > 1).collect();
    if series.len() > 1 || (series.len() == 1 && has_repeats) { series } else { vec![frames] }
}

/// The first frame that has a speed, or says whether to loop, decides for all.
fn sequence(name: &str, frames: Vec<SpriteId>, sources: &[Source]) -> Sequence {
    let mut sequence = Sequence::new(name, frames, sources);
    let settings = || sequence.frames.iter().map(|&frame| sources[frame].settings());
    sequence.animation.fps = settings().find_map(|settings| settings.fps);
    sequence.animation.looping = settings().find_map(|settings| settings.looping);
    sequence.animation.is_numbered = true;
    sequence
}
