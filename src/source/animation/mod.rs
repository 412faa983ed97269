//! Finds the animations of an atlas. They come from numbered sprites, from the frames of files, from the data files of
//! existing atlases, and from the config.

mod clips;
mod listed;
mod nested;
mod numbered;
pub(crate) mod playback;
mod stated;

use std::collections::{HashMap, HashSet};

pub(super) use listed::find_listed;

use super::Source;
use crate::model::{Animation, Diagnostic, SpriteId, diagnostic};
use crate::support::limits;
use crate::support::names::natural_order;
use crate::support::sets::DisjointSets;
use crate::support::sorting::Sorting;
use crate::support::wording::first_few;

/// An animation, and the sprites that are its frames.
pub(crate) struct Sequence {
    /// The animation as data files describe it, with its frames as names.
    pub animation: Animation,
    /// The sprite of each frame, in the order in which they show.
    pub frames: Vec<SpriteId>,
    origin: Origin,
}

/// Each frame that rules also match by its animation's name, with that name. Numbered files have it among their aliases.
#[cfg(feature = "cli")]
pub(crate) fn frame_aliases(sequences: &[Sequence]) -> impl Iterator<Item = (SpriteId, &str)> {
    let named = sequences.iter().filter(|sequence| !sequence.animation.is_numbered);
    named.flat_map(|sequence| sequence.frames.iter().map(|&frame| (frame, sequence.animation.name.as_str())))
}

/// Where an animation is defined. An animation replaces those of the same name whose origin is listed earlier here.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Origin {
    /// Numbered sprites, or the frames and tags of an image file.
    Art,
    /// The data file of an existing atlas.
    DataFile,
    /// The config, or a call to the library.
    ByHand,
}

/// One frame of an animation.
#[derive(Clone, Copy)]
struct Step {
    sprite: SpriteId,
    /// How many milliseconds it shows, if that is known.
    duration: Option<f64>,
}

impl Sequence {
    /// An animation of these frames that comes from the art, and has no timing yet.
    fn new(name: &str, frames: Vec<SpriteId>, sources: &[Source]) -> Self {
        let animation = Animation {
            name: name.to_owned(),
            frames: frames.iter().map(|&frame| sources[frame].name().to_owned()).collect(),
            fps: None,
            durations: Vec::new(),
            looping: None,
            is_numbered: false,
            tag_start: None,
        };
        Self { animation, frames, origin: Origin::Art }
    }

    /// Whether the data file of an existing atlas defines the animation.
    pub fn is_from_data_file(&self) -> bool {
        self.origin == Origin::DataFile
    }

    /// Whether the config or a call to the library defines the animation.
    #[cfg(feature = "cli")]
    pub fn is_by_hand(&self) -> bool {
        self.origin == Origin::ByHand
    }

    fn has_same_name(&self, other: &Self) -> bool {
        self.animation.name == other.animation.name
    }
}

/// All animations of an atlas, sorted by their unique names: the `listed` ones, and those of numbered sprites.
pub(crate) fn all(
    sources: &[Source],
    listed: Vec<Sequence>,
    atlas_name: &str,
    warnings: &mut Vec<Diagnostic>,
) -> Vec<Sequence> {
    let mut sequences = numbered::find(sources, atlas_name);
    sequences.extend(listed);
    sort_by_name(&mut sequences);
    sequences = without_replaced(sequences);
    if sequences.windows(2).any(|pair| pair[0].has_same_name(&pair[1])) {
        let renamed = first_few(&make_names_unique(&mut sequences));
        warnings.push(diagnostic!(
            AnimationRenamed,
            "animations would share a name, so some get a number: {renamed}; rename their files or tags"
        ));
        sort_by_name(&mut sequences);
    }
    sequences
}

/// Of the animations with one name, keeps only those with the highest [`Origin`]. They must be sorted by name.
fn without_replaced(mut sequences: Vec<Sequence>) -> Vec<Sequence> {
    let mut is_kept = Vec::with_capacity(sequences.len());
    for same_name in sequences.chunk_by_mut(Sequence::has_same_name) {
        // A data file that only lists what the numbers say leaves the animation a numbered one.
        if let [numbered, .., stated] = same_name
            && stated.is_from_data_file()
            && stated.frames == numbered.frames
            && stated.animation.durations.windows(2).all(|pair| pair[0] == pair[1])
        {
            stated.animation.is_numbered = numbered.animation.is_numbered;
        }
        let highest = same_name.iter().map(|sequence| sequence.origin).max();
        is_kept.extend(same_name.iter().map(|sequence| Some(sequence.origin) == highest));
    }
    sequences.into_iter().zip(is_kept).filter_map(|(sequence, is_kept)| is_kept.then_some(sequence)).collect()
}

fn sort_by_name(sequences: &mut [Sequence]) {
    sequences.order_by(|a, b| natural_order(&a.animation.name, &b.animation.name));
}

/// Adds `-2`, `-3` and so on to the names of animations that repeat the name before them. Returns each new name with
/// the animation's first frame, as words for a message.
fn make_names_unique(sequences: &mut [Sequence]) -> Vec<String> {
    let taken: HashSet<String> = sequences.iter().map(|sequence| sequence.animation.name.clone()).collect();
    let mut renamed = Vec::new();
    for same_name in sequences.chunk_by_mut(Sequence::has_same_name) {
        let name = same_name[0].animation.name.clone();
        let free_names = (2..).map(|number| format!("{name}-{number}")).filter(|name| !taken.contains(name));
        for (sequence, new_name) in same_name[1..].iter_mut().zip(free_names) {
            renamed.push(format!("{new_name} (from {})", sequence.animation.frames[0]));
            sequence.animation.name = new_name;
        }
    }
    renamed
}

/// Groups the sprites that should share a page, which are the frames of each animation. A sprite has only one place,
/// so animations that share a frame form one group.
pub(crate) fn groups(sequences: &[Sequence]) -> Vec<Vec<SpriteId>> {
    // Numbered animations never share a frame.
    if sequences.iter().all(|sequence| sequence.animation.is_numbered) {
        return sequences.iter().map(|sequence| sequence.frames.clone()).collect();
    }

    // Give each frame to the first animation that has it, and join the others that have it to that one.
    let mut sets = DisjointSets::default();
    let mut owners = HashMap::new();
    let mut groups = Vec::new();
    for sequence in sequences {
        let index = sets.add();
        let mut owned_frames = Vec::new();
        for &frame in &sequence.frames {
            if let Some(&owner) = owners.get(&frame) {
                sets.join(owner, index);
            } else {
                owners.insert(frame, index);
                owned_frames.push(frame);
            }
        }
        groups.push(owned_frames);
    }

    // Gather the frames of joined animations in the first of them.
    for index in 0..groups.len() {
        let frames = std::mem::take(&mut groups[index]);
        groups[sets.lowest(index)].extend(frames);
    }
    groups.retain(|group| group.len() > 1);
    groups
}

/// Fails if this many frames are more than all animations of an atlas may have together.
fn check_frame_count(count: usize) -> Result<(), Diagnostic> {
    let limit = limits::ANIMATION_FRAMES;
    if count > limit {
        return Err(diagnostic!(
            PastLimit,
            "the animations together are past the limit of {limit} frames; split the atlas"
        ));
    }
    Ok(())
}

/// The steps of these frames, each with the duration that its own file gives it.
fn steps_with_own_durations(frames: &[SpriteId], sources: &[Source]) -> Vec<Step> {
    frames.iter().map(|&sprite| Step { sprite, duration: sources[sprite].settings().duration }).collect()
}
