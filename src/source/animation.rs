//! Numbered sprites to animations.

use std::collections::HashMap;

use super::Source;
use crate::model::{Animation, SpriteId};
use crate::support::names::{natural_order, without_extension};

/// An animation, and the sprites that are its frames.
pub(crate) struct Sequence {
    pub animation: Animation,
    pub frames: Vec<SpriteId>,
}

struct Frame<'a> {
    number: &'a str,
    sprite: SpriteId,
}

/// `hero/run_01.png` to `hero/run` and `01`.
pub(crate) fn split_number(name: &str) -> Option<(&str, &str)> {
    let stem = without_extension(name);
    let prefix = stem.trim_end_matches(|c: char| c.is_ascii_digit());
    let number = &stem[prefix.len()..];
    if number.is_empty() { None } else { Some((prefix.trim_end_matches(['_', '-', '/', ' ', '.']), number)) }
}

/// Files that are named by a number alone and are in no folder take the name of the atlas.
pub(crate) fn find(sources: &[Source], atlas_name: &str) -> Vec<Sequence> {
    let mut series: HashMap<&str, Vec<Frame>> = HashMap::new();
    for (sprite, source) in SpriteId::of_each(sources) {
        if let Some((prefix, number)) = split_number(source.name()) {
            let name = if prefix.is_empty() { atlas_name } else { prefix };
            series.entry(name).or_default().push(Frame { number, sprite });
        }
    }
    let mut sequences = Vec::new();
    for (name, mut frames) in series {
        if frames.len() > 1 {
            frames.sort_by(|a, b| natural_order(a.number, b.number));
            sequences.push(sequence(name, frames.iter().map(|frame| frame.sprite).collect(), sources));
        }
    }
    sequences.sort_by(|a, b| natural_order(&a.animation.name, &b.animation.name));
    sequences
}

/// The first frame that has a speed, or says whether to loop, decides for all.
fn sequence(name: &str, frames: Vec<SpriteId>, sources: &[Source]) -> Sequence {
    let mut animation = Animation { name: name.to_owned(), frames: Vec::new(), fps: None, looping: None };
    for &frame in &frames {
        let source = &sources[frame];
        animation.frames.push(source.name().to_owned());
        animation.fps = animation.fps.or(source.settings().fps);
        animation.looping = animation.looping.or(source.settings().looping);
    }
    Sequence { animation, frames }
}
