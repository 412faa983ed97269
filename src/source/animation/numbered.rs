//! Makes animations of sprites whose names differ only in a final number, such as `run_1` and `run_2`.

use std::collections::{HashMap, HashSet};

use super::Sequence;
use crate::model::{InputType, SpriteId};
use crate::source::{Part, Source};
use crate::support::names::{Numbered, natural_order, split_number, split_scale};
use crate::support::sorting::{Sorting, grouped};

/// A sprite whose name ends in a number.
#[derive(Clone, Copy)]
struct NumberedSprite<'a> {
    /// The sprite's name, split before the number.
    numbered: Numbered<'a>,
    sprite: SpriteId,
}

impl NumberedSprite<'_> {
    /// Whether the number has leading zeros, as in `run_01`.
    fn is_padded(&self) -> bool {
        self.numbered.number.len() > 1 && self.numbered.number.starts_with('0')
    }

    /// The scale that the name marks: 2 for `run_1@2x`, and 1 without a mark.
    fn scale(&self) -> f64 {
        split_scale(self.numbered.scale_mark).map_or(1.0, |(_, scale)| scale)
    }

    /// Whether the number is the width or the height of the image. The numbers of cells and islands only count them.
    fn states_size_of(&self, source: &Source) -> bool {
        let Ok(number) = self.numbered.number.parse::<f64>() else { return false };
        let is_side = |length: f64| length == f64::from(source.size.w) || length == f64::from(source.size.h);
        !matches!(source.part, Part::Cell(_) | Part::Island(..)) && (is_side(number) || is_side(number * self.scale()))
    }
}

/// Finds the animations of numbered sprites, in no order. Sprites that are named by a number alone and are in no folder
/// make an animation with the name of the atlas.
pub(super) fn find(sources: &[Source], atlas_name: &str) -> Vec<Sequence> {
    let mut frames_by_name: HashMap<&str, Vec<NumberedSprite>> = HashMap::new();
    for (sprite, source) in SpriteId::of_each(sources) {
        // The frames of an animated file get their animations from its tags.
        if matches!(source.part, Part::Frame(_) | Part::Split(_, Some(_))) || source.settings().animation == Some(false)
        {
            continue;
        }
        // Editors number new layers and slices by themselves.
        if matches!(source.part, Part::Split(..)) && source.settings().animation.is_none() {
            continue;
        }
        if let Some(numbered) = split_number(source.stem()) {
            let name = if numbered.name.is_empty() { atlas_name } else { numbered.name };
            frames_by_name.entry(name).or_default().push(NumberedSprite { numbered, sprite });
        }
    }
    let mut sequences = Vec::new();
    for (name, mut frames) in frames_by_name {
        if frames.len() < 2 {
            continue;
        }
        frames.order_by(|a, b| {
            a.scale().total_cmp(&b.scale()).then_with(|| natural_order(a.numbered.number, b.numbered.number))
        });
        // The smallest copy of an animation has the plain name, and each larger one keeps its scale mark.
        let copies = frames.chunk_by(|a, b| a.scale() == b.scale()).map(|copy| without_sizes(copy, sources));
        for (index, frames) in copies.filter(|frames| frames.len() > 1).enumerate() {
            let scale_mark = if index == 0 { "" } else { frames[0].numbered.scale_mark };
            let name = format!("{name}{scale_mark}");
            for series in split_by_spelling(frames, sources) {
                let sprites = series.iter().map(|frame| frame.sprite).collect();
                sequences.push(numbered_sequence(&name, sprites, sources));
            }
        }
    }
    sequences
}

/// Leaves out the sprites whose numbers state their sizes, such as `icon16` and `icon32`.
///
/// That must hold for most of them, and their sizes must differ, since `run_16` may be 16 pixels wide by chance.
fn without_sizes<'a>(frames: &[NumberedSprite<'a>], sources: &[Source]) -> Vec<NumberedSprite<'a>> {
    let size_of = |frame: &NumberedSprite| sources[frame.sprite].size;
    if frames.iter().all(|frame| size_of(frame) == size_of(&frames[0])) {
        return frames.to_vec();
    }
    let others: Vec<NumberedSprite> =
        frames.iter().filter(|frame| !frame.states_size_of(&sources[frame.sprite])).copied().collect();
    if others.len() * 2 < frames.len() { others } else { frames.to_vec() }
}

/// Splits the frames of one name into series that are spelt differently. `walk/1` and `walk/2` beside `walk_1` and
/// `walk_2` are two series, but a single frame that is spelt another way stays with the others.
fn split_by_spelling<'a>(frames: Vec<NumberedSprite<'a>>, sources: &'a [Source]) -> Vec<Vec<NumberedSprite<'a>>> {
    let numbers: HashSet<&str> = frames.iter().map(|frame| frame.numbered.number.trim_start_matches('0')).collect();
    let has_repeats = numbers.len() < frames.len();
    let has_one_separator = frames.iter().all(|frame| frame.numbered.separator == frames[0].numbered.separator);
    if !has_repeats && has_one_separator {
        return vec![frames];
    }

    let separator_and_digits = |frame: &NumberedSprite<'a>| (frame.numbered.separator, frame.numbered.number.len());
    let padded_forms: HashSet<_> = frames.iter().filter(|frame| frame.is_padded()).map(separator_and_digits).collect();
    let mut with_spellings = Vec::new();
    for frame in &frames {
        // Padding and the type of the file tell series apart only where nothing else could explain a repeat.
        let mut padded_digits = 0;
        let mut file_type: Option<InputType> = None;
        if has_repeats {
            if padded_forms.contains(&separator_and_digits(frame)) {
                padded_digits = frame.numbered.number.len();
            }
            file_type = sources[frame.sprite].file.input_type();
        }
        with_spellings.push(((frame.numbered.separator, padded_digits, file_type), *frame));
    }
    let by_spelling = grouped(with_spellings).into_iter().map(|(_, series)| series);
    let series: Vec<Vec<NumberedSprite>> = by_spelling.filter(|series| series.len() > 1).collect();
    if series.len() > 1 || (series.len() == 1 && has_repeats) { series } else { vec![frames] }
}

/// The animation of one series. The first frame that has a speed, or says whether to loop, decides that for all.
fn numbered_sequence(name: &str, frames: Vec<SpriteId>, sources: &[Source]) -> Sequence {
    let mut sequence = Sequence::new(name, frames, sources);
    sequence.animation.fps = sequence.frames.iter().find_map(|&frame| sources[frame].settings().fps);
    sequence.animation.looping = sequence.frames.iter().find_map(|&frame| sources[frame].settings().looping);
    sequence.animation.is_numbered = true;
    sequence
}
