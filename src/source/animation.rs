//! Numbered sprites to animations.

use std::collections::HashMap;

use super::Source;
use crate::model::Animation;
use crate::support::names::{natural_order, strip_png};

/// An animation, and its frames as indices of sources.
pub(crate) struct Sequence {
    pub animation: Animation,
    pub frames: Vec<usize>,
}

/// `hero/run_01.png` to `hero/run` and `01`.
pub(crate) fn split_number(name: &str) -> Option<(&str, &str)> {
    let stem = strip_png(name).unwrap_or(name);
    let prefix = stem.trim_end_matches(|c: char| c.is_ascii_digit());
    (prefix.len() < stem.len()).then(|| (prefix.trim_end_matches(['_', '-', '/', ' ', '.']), &stem[prefix.len()..]))
}

/// Files that are named by a number alone and are in no folder take the name of the atlas.
pub(crate) fn find(sources: &[Source], atlas_name: &str) -> Vec<Sequence> {
    let mut numbered: HashMap<&str, Vec<(&str, usize)>> = HashMap::new();
    for (at, source) in sources.iter().enumerate() {
        if let Some((prefix, number)) = split_number(&source.name) {
            numbered.entry(if prefix.is_empty() { atlas_name } else { prefix }).or_default().push((number, at));
        }
    }
    let sequence = |(name, mut frames): (&str, Vec<(&str, usize)>)| {
        frames.sort_by(|a, b| natural_order(a.0, b.0));
        let frames: Vec<usize> = frames.into_iter().map(|(_, at)| at).collect();
        let of_frames = || frames.iter().map(|&at| &sources[at]);
        let animation = Animation {
            name: name.to_owned(),
            frames: of_frames().map(|source| source.name.clone()).collect(),
            fps: of_frames().find_map(|source| source.settings.fps),
            looping: of_frames().find_map(|source| source.settings.looping),
        };
        Sequence { animation, frames }
    };
    let mut sequences: Vec<Sequence> =
        numbered.into_iter().filter(|(_, frames)| frames.len() > 1).map(sequence).collect();
    sequences.sort_by(|a, b| natural_order(&a.animation.name, &b.animation.name));
    sequences
}
