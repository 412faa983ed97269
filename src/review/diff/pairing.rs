//! Finds for each sprite or animation of one side its partner on the other.

use std::collections::{BTreeSet, HashMap, VecDeque};
use std::hash::Hash;

use super::likeness::{Precision, brightness, look_same};
use super::side::{SideAnimation, SideSprite};
use crate::decode::without_image_extension;
use crate::model::Size;
use crate::support::names::split_number;

/// With how many sprites of about its brightness a lossy one is compared, to find its new name.
const CANDIDATES: usize = 16;

/// The partners so far, as indexes into the lists of the two sides.
pub(super) struct Pairing {
    /// For each old item, its new one.
    pub new_of: Vec<Option<usize>>,
    /// For each new item, its old one.
    pub old_of: Vec<Option<usize>>,
    /// For each old item, whether its partner has another name.
    pub is_renamed: Vec<bool>,
}

impl Pairing {
    fn new(old_count: usize, new_count: usize) -> Self {
        Self { new_of: vec![None; old_count], old_of: vec![None; new_count], is_renamed: vec![false; old_count] }
    }

    /// Pairs sprites by their names, however their formats spell those, and then the rest by their pixels.
    pub fn of_sprites(old: &[SideSprite], new: &[SideSprite]) -> Self {
        let mut pairing = Self::new(old.len(), new.len());
        pairing.pair_by([old, new], false, |sprite| (&*sprite.atlas, sprite.name()));
        pairing.pair_by([old, new], false, |sprite| (&*sprite.atlas, plain_name(sprite.name())));
        // Several atlases may have a sprite of one name.
        pairing.pair_by([old, new], false, |sprite| (plain_name(sprite.name()), sprite.hash));
        pairing.pair_by([old, new], false, |sprite| plain_name(sprite.name()));

        let pixels = |sprite: &SideSprite| (sprite.hash, sprite.frame.picture.canvas);
        pairing.pair_by([old, new], true, |sprite| (pixels(sprite), sprite.name().rsplit('/').next()));
        pairing.pair_by([old, new], true, pixels);
        pairing.pair_inexact_sprites(old, new);
        pairing
    }

    /// Pairs animations by their names, and then the rest by their frames. `frames` has those of each old and each new
    /// animation, as indexes of new sprites.
    pub fn of_animations(old: &[SideAnimation], new: &[SideAnimation], frames: [&[Vec<Option<usize>>]; 2]) -> Self {
        let mut pairing = Self::new(old.len(), new.len());
        pairing.pair_by([old, new], false, |animation| (&*animation.atlas, &animation.name));
        pairing.pair_by([old, new], false, |animation| &animation.name);
        pairing.pair_by(frames, true, |frames| frames);
        pairing
    }

    /// The pairs, as the indexes of the old and the new item, in the order of the new ones.
    pub fn pairs(&self) -> impl Iterator<Item = (usize, usize)> {
        self.old_of.iter().enumerate().filter_map(|(new, old)| Some(((*old)?, new)))
    }

    /// The indexes of the old items without a partner.
    pub fn removed(&self) -> impl Iterator<Item = usize> {
        (0..self.new_of.len()).filter(|&old| self.new_of[old].is_none())
    }

    /// The indexes of the new items without a partner.
    pub fn added(&self) -> impl Iterator<Item = usize> {
        (0..self.old_of.len()).filter(|&new| self.old_of[new].is_none())
    }

    /// Pairs, in their order, the items that have no partner yet and the same key.
    fn pair_by<'a, T, K: Eq + Hash>(&mut self, [old, new]: [&'a [T]; 2], renames: bool, key: impl Fn(&'a T) -> K) {
        let mut waiting: HashMap<K, VecDeque<usize>> = HashMap::new();
        for index in self.added() {
            waiting.entry(key(&new[index])).or_default().push_back(index);
        }
        for index in self.removed().collect::<Vec<_>>() {
            if let Some(partner) = waiting.get_mut(&key(&old[index])).and_then(VecDeque::pop_front) {
                self.pair(index, partner, renames);
            }
        }
    }

    fn pair(&mut self, old: usize, new: usize, is_renamed: bool) {
        self.new_of[old] = Some(new);
        self.old_of[new] = Some(old);
        self.is_renamed[old] = is_renamed;
    }

    /// Pairs the sprites that look the same, though a page has changed their pixels.
    fn pair_inexact_sprites(&mut self, old: &[SideSprite], new: &[SideSprite]) {
        if old.iter().chain(new).all(|sprite| sprite.precision == Precision::Exact) {
            return;
        }
        let place =
            |sprite: &SideSprite, index| (sprite.frame.picture.canvas, brightness(&sprite.frame.picture), index);
        let mut waiting: BTreeSet<(Size, i64, usize)> = self.added().map(|index| place(&new[index], index)).collect();
        for index in self.removed().collect::<Vec<_>>() {
            let sprite = &old[index];
            let own = place(sprite, 0);
            let darker = waiting.range(..own).rev().take(CANDIDATES / 2);
            let mut near: Vec<_> = darker.chain(waiting.range(own..).take(CANDIDATES / 2)).copied().collect();
            near.sort_by_key(|&(_, brightness, _)| brightness.abs_diff(own.1));
            let is_same = |&(canvas, _, other): &(Size, i64, usize)| {
                let other = &new[other];
                canvas == own.0
                    && look_same(&sprite.frame.picture, &other.frame.picture, sprite.precision.max(other.precision))
            };
            if let Some(found) = near.into_iter().find(is_same) {
                waiting.remove(&found);
                self.pair(index, found.2, true);
            }
        }
    }
}

/// A name without what formats spell in their own ways: its extension, and the zeros and the sign before its number.
fn plain_name(name: &str) -> (&str, Option<u64>) {
    let stem = without_image_extension(name);
    match split_number(stem).filter(|numbered| numbered.scale_mark.is_empty()) {
        Some(numbered) if !numbered.name.is_empty() => {
            numbered.number.parse().map_or((stem, None), |number| (numbered.name, Some(number)))
        }
        _ => (stem, None),
    }
}
