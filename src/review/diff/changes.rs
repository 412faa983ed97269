//! Works out how the sprites and animations of two sides differ.

use std::collections::{HashMap, HashSet};

use rayon::prelude::*;

use super::likeness::look_same;
use super::pairing::Pairing;
use super::side::{Holds, Side, SideAnimation, SideSprite};
use crate::model::{AtlasImage, NineSlice};
use crate::support::names::natural_order;

/// How far a pivot may move, in pixels. Formats that state it as a fraction round it.
const PIVOT_TOLERANCE: f64 = 0.05;
/// How far the time of a frame may differ, in milliseconds.
const DURATION_TOLERANCE: f64 = 0.5;

/// Two builds, and how they differ.
pub(crate) struct Diff {
    pub(super) old: Side,
    pub(super) new: Side,
    pub(super) sprites: Comparison,
    pub(super) animations: Comparison,
    /// The frames of each old and each new animation, as indexes of the sprites of its own side.
    pub(super) frames: [Vec<Vec<usize>>; 2],
}

/// How the sprites or the animations of two sides differ.
pub(super) struct Comparison {
    pub pairing: Pairing,
    /// The pairs that differ in more than their names.
    pub changed: Vec<Changed>,
}

pub(super) struct Changed {
    pub old: usize,
    pub new: usize,
    pub changes: Vec<Change>,
}

/// One way in which two partners differ.
pub(super) struct Change {
    /// The word for it in the JSON report, such as `pivot`.
    pub what: &'static str,
    /// The old and the new value, if they are short and hold no text of the user's.
    pub values: Option<[String; 2]>,
}

impl Comparison {
    fn new(pairing: Pairing, changes_of: impl Fn(usize, usize) -> Vec<Change> + Sync) -> Self {
        let pairs: Vec<(usize, usize)> = pairing.pairs().collect();
        let all = pairs.into_par_iter().map(|(old, new)| Changed { old, new, changes: changes_of(old, new) });
        Self { changed: all.filter(|changed| !changed.changes.is_empty()).collect(), pairing }
    }

    pub fn renamed(&self) -> impl Iterator<Item = (usize, usize)> {
        self.pairing.pairs().filter(|&(old, _)| self.pairing.is_renamed[old])
    }

    fn is_empty(&self) -> bool {
        self.changed.is_empty()
            && self.pairing.added().chain(self.pairing.removed()).next().is_none()
            && self.renamed().next().is_none()
    }
}

impl Diff {
    pub(super) fn between(mut old: Side, mut new: Side) -> Self {
        let holds = old.holds.and(new.holds);
        for side in [&mut old, &mut new] {
            side.sprites
                .sort_by(|a, b| natural_order(&a.atlas, &b.atlas).then_with(|| natural_order(a.name(), b.name())));
            side.animations.retain(|_| holds.animations);
            side.animations
                .sort_by(|a, b| natural_order(&a.atlas, &b.atlas).then_with(|| natural_order(&a.name, &b.name)));
        }

        drop_unpaired_frame_names(&mut old, &mut new);

        // To move from one atlas to another counts only if both atlases are on both sides.
        let atlases_of = |side: &Side| -> HashSet<_> {
            side.sprites.iter().filter(|_| side.has_atlas_names).map(|sprite| sprite.atlas.clone()).collect()
        };
        let lasting_atlases = &atlases_of(&old) & &atlases_of(&new);
        let sprites = Comparison::new(Pairing::of_sprites(&old.sprites, &new.sprites), |before, after| {
            let pair = [&old.sprites[before], &new.sprites[after]];
            let mut changes = changes_of_sprite(pair, holds);
            if pair[0].atlas != pair[1].atlas && pair.iter().all(|sprite| lasting_atlases.contains(&sprite.atlas)) {
                changes.push(Change { what: "atlas", values: None });
            }
            changes
        });

        let frames = [frames_of(&old), frames_of(&new)];
        let old_frames: Vec<Vec<_>> =
            frames[0].iter().map(|list| list.iter().map(|&frame| sprites.pairing.new_of[frame]).collect()).collect();
        let new_frames: Vec<Vec<_>> = frames[1].iter().map(|list| list.iter().copied().map(Some).collect()).collect();
        let pairing = Pairing::of_animations(&old.animations, &new.animations, [&old_frames, &new_frames]);
        let animations = Comparison::new(pairing, |before, after| {
            changes_of_animation(
                [&old.animations[before], &new.animations[after]],
                old_frames[before] == new_frames[after],
            )
        });
        Self { old, new, sprites, animations, frames }
    }

    /// Whether every sprite and animation is the same on both sides. Their costs may still differ.
    pub fn is_empty(&self) -> bool {
        self.sprites.is_empty() && self.animations.is_empty()
    }
}

/// Drops the second names that a libGDX file gives to frames, unless the other side has a partner for them.
///
/// libGDX finds an animation by a name and indexes, so a frame may have such a region besides its own.
fn drop_unpaired_frame_names(old: &mut Side, new: &mut Side) {
    let [of_old, of_new] = [&*old, &*new].map(second_names);
    if of_old.is_empty() && of_new.is_empty() {
        return;
    }
    let pairing = Pairing::of_sprites(&old.sprites, &new.sprites);
    let removed: HashSet<usize> = pairing.removed().collect();
    let added: HashSet<usize> = pairing.added().collect();
    for (side, unpaired) in [(old, &removed & &of_old), (new, &added & &of_new)] {
        let mut indexes = 0..;
        side.sprites.retain(|_| indexes.next().is_some_and(|index| !unpaired.contains(&index)));
    }
}

/// The indexes of the regions of a libGDX file that have an index there, and the place of a region without one.
fn second_names(side: &Side) -> HashSet<usize> {
    let with_entries = side.sprites.iter().enumerate().filter_map(|(at, sprite)| {
        let image = &sprite.frame.image;
        Some((at, image.original_entry.as_ref()?.index, (&sprite.atlas, image.x, image.y, sprite.hash)))
    });
    let (indexed, plain): (Vec<_>, Vec<_>) = with_entries.partition(|&(_, index, _)| index >= 0);
    let plain_places: HashSet<_> = plain.into_iter().map(|(.., place)| place).collect();
    indexed.into_iter().filter(|(.., place)| plain_places.contains(place)).map(|(at, ..)| at).collect()
}

/// The frames of each animation of a side, as indexes of its sprites. Those that the side lacks are left out.
fn frames_of(side: &Side) -> Vec<Vec<usize>> {
    let mut in_atlas = HashMap::new();
    let mut anywhere = HashMap::new();
    for (index, sprite) in side.sprites.iter().enumerate().filter(|_| !side.animations.is_empty()) {
        in_atlas.insert((&*sprite.atlas, sprite.name()), index);
        anywhere.insert(sprite.name(), index);
    }
    let frames = |animation: &SideAnimation| {
        let find = |name: &String| in_atlas.get(&(&*animation.atlas, &**name)).or(anywhere.get(&**name)).copied();
        animation.frames.iter().filter_map(find).collect()
    };
    side.animations.iter().map(frames).collect()
}

fn changes_of_sprite(pair: [&SideSprite; 2], holds: Holds) -> Vec<Change> {
    let [old, new] = pair.map(|sprite| &sprite.frame.image);
    let [old_picture, new_picture] = pair.map(|sprite| &sprite.frame.picture);
    let precision = pair[0].precision.max(pair[1].precision);
    let mut changes = Vec::new();
    let mut note = |what, values| changes.push(Change { what, values });

    let has_same_pixels = pair[0].hash == pair[1].hash || look_same(old_picture, new_picture, precision);
    if !has_same_pixels {
        note("pixels", None);
    }
    if old_picture.canvas != new_picture.canvas {
        note("size", Some([old_picture, new_picture].map(|picture| picture.canvas.to_string())));
    }
    if holds.pivots && !have_same_pivot(old, new, holds) {
        note("pivot", Some([old, new].map(|image| image.pivot.map_or("none".to_owned(), |(x, y)| format!("{x},{y}")))));
    }
    if holds.borders && old.nine_slice != new.nine_slice {
        let text = |NineSlice { left, top, right, bottom }| format!("{left},{top},{right},{bottom}");
        note("borders", Some([old, new].map(|image| image.nine_slice.map_or("none".to_owned(), text))));
    } else if holds.shapes && old.content != new.content {
        note("borders", None);
    }
    let [old_outlines, new_outlines] =
        [old, new].map(|image| image.hit_area.as_ref().map_or(&[][..], |area| &area.outlines));
    if holds.shapes && old_outlines != new_outlines {
        note("shapes", None);
    }
    if holds.data && old.data_with_boxes() != new.data_with_boxes() {
        note("data", None);
    }
    // A map is known only where its sprite is visible, so it cannot be compared once the sprite has changed.
    let is_other = |(kind, map)| pair[1].maps.get(kind).is_some_and(|other| !look_same(map, other, precision));
    let has_other_kinds = holds.shapes && !pair[0].maps.keys().eq(pair[1].maps.keys());
    if has_other_kinds || (has_same_pixels && pair[0].maps.iter().any(is_other)) {
        note("maps", None);
    }
    changes
}

/// Most formats cannot tell a pivot in the top left corner from none.
fn have_same_pivot(old: &AtlasImage, new: &AtlasImage, holds: Holds) -> bool {
    let [(old_x, old_y), (new_x, new_y)] = [old, new].map(|image| image.pivot.unwrap_or_default());
    let is_near = (old_x - new_x).abs() <= PIVOT_TOLERANCE && (old_y - new_y).abs() <= PIVOT_TOLERANCE;
    is_near && (old.pivot.is_some() == new.pivot.is_some() || !holds.shapes)
}

fn changes_of_animation([old, new]: [&SideAnimation; 2], has_same_frames: bool) -> Vec<Change> {
    let mut changes = Vec::new();
    if !has_same_frames {
        let counts = [old, new].map(|animation| animation.frames.len().to_string());
        changes.push(Change { what: "frames", values: (counts[0] != counts[1]).then_some(counts) });
    }
    if old.durations.iter().zip(&new.durations).any(|(old, new)| (old - new).abs() > DURATION_TOLERANCE) {
        let lengths = [old, new].map(|animation| format!("{:.0} ms", animation.durations.iter().sum::<f64>()));
        changes.push(Change { what: "timing", values: (lengths[0] != lengths[1]).then_some(lengths) });
    }
    if old.loops != new.loops {
        changes.push(Change { what: "loop", values: Some([old, new].map(|animation| animation.loops.to_string())) });
    }
    changes
}
