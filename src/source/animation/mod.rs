//! The animations of an atlas: from numbered sprites, from the frames of files, and written by hand.

mod listed;
mod numbered;
mod playback;
mod stated;

use std::collections::{HashMap, HashSet};

pub(super) use listed::listed;

use super::Source;
use crate::model::{Animation, Diagnostic, SpriteId, diagnostic};
use crate::support::names::natural_order;
use crate::support::sets::DisjointSets;
use crate::support::wording::first_few;

/// An animation, and the sprites that are its frames.
pub(crate) struct Sequence {
    pub animation: Animation,
    pub frames: Vec<SpriteId>,
    origin: Origin,
}

/// Of animations with one name, those of the last origin replace the others.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Origin {
    Art,
    DataFile,
    ByHand,
}

impl Sequence {
    fn new(name: &str, frames: Vec<SpriteId>, sources: &[Source]) -> Self {
        let names = frames.iter().map(|&frame| sources[frame].name().to_owned()).collect();
        let animation = Animation {
            name: name.to_owned(),
            frames: names,
            fps: None,
            durations: Vec::new(),
            looping: None,
            is_numbered: false,
        };
        Self { animation, frames, origin: Origin::Art }
    }

    pub fn is_from_data_file(&self) -> bool {
        self.origin == Origin::DataFile
    }
}

/// Adds those of numbered sprites to the `listed` ones.
pub(crate) fn all(
    sources: &[Source],
    listed: Vec<Sequence>,
    atlas_name: &str,
    warnings: &mut Vec<Diagnostic>,
) -> Vec<Sequence> {
    let mut sequences = numbered::find(sources, atlas_name);
    sequences.extend(listed);
    sort(&mut sequences);
    sequences = without_replaced(sequences);
    if sequences.windows(2).any(|pair| pair[0].animation.name == pair[1].animation.name) {
        let renamed = first_few(&number_namesakes(&mut sequences));
        warnings.push(diagnostic!(
            AnimationRenamed,
            "animations would share a name, so some get a number: {renamed}; rename their files or tags"
        ));
        sort(&mut sequences);
    }
    sequences
}

fn without_replaced(mut sequences: Vec<Sequence>) -> Vec<Sequence> {
    let mut origins = Vec::with_capacity(sequences.len());
    for namesakes in sequences.chunk_by_mut(|a, b| a.animation.name == b.animation.name) {
        // A data file that lists what the numbers say leaves the animation a numbered one.
        if let [numbered, .., stated] = namesakes
            && stated.is_from_data_file()
            && stated.frames == numbered.frames
            && stated.animation.durations.windows(2).all(|pair| pair[0] == pair[1])
        {
            stated.animation.is_numbered = numbered.animation.is_numbered;
        }
        origins.resize(origins.len() + namesakes.len(), namesakes.iter().map(|one| one.origin).max());
    }
    sequences.into_iter().zip(origins).filter(|(one, last)| Some(one.origin) == *last).map(|(one, _)| one).collect()
}

fn sort(sequences: &mut [Sequence]) {
    sequences.sort_by(|a, b| natural_order(&a.animation.name, &b.animation.name));
}

/// Returns how each is told in a message.
fn number_namesakes(sequences: &mut [Sequence]) -> Vec<String> {
    let taken: HashSet<String> = sequences.iter().map(|sequence| sequence.animation.name.clone()).collect();
    let mut renamed = Vec::new();
    for namesakes in sequences.chunk_by_mut(|a, b| a.animation.name == b.animation.name) {
        let name = namesakes[0].animation.name.clone();
        let free_names = (2..).map(|number| format!("{name}-{number}")).filter(|name| !taken.contains(name));
        for (Sequence { animation, .. }, name) in namesakes[1..].iter_mut().zip(free_names) {
            renamed.push(format!("{name} (from {})", animation.frames[0]));
            animation.name = name;
        }
    }
    renamed
}

/// The sprites that should share a page. A sprite has one place, so animations that share a frame form one group.
pub(crate) fn groups(sequences: &[Sequence]) -> Vec<Vec<SpriteId>> {
    if sequences.iter().all(|sequence| sequence.animation.is_numbered) {
        return sequences.iter().map(|sequence| sequence.frames.clone()).collect();
    }
    let (mut sets, mut first_with, mut groups) = (DisjointSets::default(), HashMap::new(), Vec::new());
    for sequence in sequences {
        let (own, mut new_frames) = (sets.add(), Vec::new());
        for &frame in &sequence.frames {
            let first = *first_with.entry(frame).or_insert_with(|| {
                new_frames.push(frame);
                own
            });
            sets.join(first, own);
        }
        groups.push(new_frames);
    }
    for at in 0..groups.len() {
        let frames = std::mem::take(&mut groups[at]);
        groups[sets.lowest(at)].extend(frames);
    }
    groups.retain(|group| group.len() > 1);
    groups
}
