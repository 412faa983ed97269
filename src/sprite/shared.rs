//! The sprites that several targets make of the same art.
//!
//! A file is decoded once. The first target that decodes a source also makes the sprites that later targets want of it,
//! or keeps its canvas for them if that takes less memory.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock};

use super::kept_canvas::KeptCanvas;
use super::{MapImage, Recipe, Sprite};
use crate::config::Options;
use crate::model::Image;
use crate::source::Probe;
use crate::support::locks::lock;

/// The sprites and maps that targets have asked for in advance, by the hashes of their sources.
#[derive(Default)]
pub(crate) struct SharedSprites {
    sprites: HashMap<u128, Vec<WantedSprite>>,
    maps: HashMap<u128, Vec<WantedMap>>,
    /// The canvases of the sources and maps whose sprites are not made in advance.
    canvases: Mutex<HashMap<u128, Arc<KeptCanvas>>>,
}

/// Everything that decides a sprite.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct SpriteKey {
    pub source_hash: u128,
    pub recipe: Recipe,
    pub factor: f64,
}

impl SpriteKey {
    /// How many times as many pixels the sprite has as its source.
    pub fn relative_area(&self) -> f64 {
        (self.factor * f64::from_bits(self.recipe.own_scale_bits)).powi(2)
    }
}

/// A sprite that a target will need.
pub(super) struct WantedSprite {
    pub key: SpriteKey,
    pub sprite: OnceLock<Sprite>,
    /// The turn of the last target that needs it.
    last_turn: usize,
}

/// A map that a target will need for the sprite `key`.
pub(super) struct WantedMap {
    pub key: SpriteKey,
    pub is_normal: bool,
    pub image: OnceLock<MapImage>,
    last_turn: usize,
}

impl SharedSprites {
    /// Notes what the target that is built at this `turn` will need. Call it in the order of the turns.
    pub fn ask(&mut self, turn: usize, probe: &Probe, options: &Options) {
        for factor in options.factors() {
            let mut keys = Vec::with_capacity(probe.sources.len());
            for source in &probe.sources {
                let key =
                    SpriteKey { source_hash: source.hash, recipe: Recipe::new(options, source.settings()), factor };
                let wanted = self.sprites.entry(source.hash).or_default();
                match wanted.iter_mut().find(|wanted| wanted.key == key) {
                    Some(wanted) => wanted.last_turn = turn,
                    None => {
                        // Most sources are wanted in one form, and a sprite is large.
                        wanted.reserve_exact(1);
                        wanted.push(WantedSprite { key, sprite: OnceLock::new(), last_turn: turn });
                    }
                }
                keys.push(key);
            }
            for (kind, maps) in options.map.iter().zip(&probe.maps) {
                for (map, &sprite) in maps.sources.iter().zip(&maps.sprites) {
                    self.ask_for_map(turn, map.hash, keys[sprite], kind.is_normal());
                }
            }
        }
    }

    fn ask_for_map(&mut self, turn: usize, map_hash: u128, key: SpriteKey, is_normal: bool) {
        let wanted = self.maps.entry(map_hash).or_default();
        match wanted.iter_mut().find(|wanted| wanted.key == key && wanted.is_normal == is_normal) {
            Some(wanted) => wanted.last_turn = turn,
            None => wanted.push(WantedMap { key, is_normal, image: OnceLock::new(), last_turn: turn }),
        }
    }

    /// Frees what no target after this `turn` needs.
    pub fn end_turn(&mut self, turn: usize) {
        self.sprites.values_mut().for_each(|wanted| wanted.retain(|wanted| wanted.last_turn > turn));
        self.maps.values_mut().for_each(|wanted| wanted.retain(|wanted| wanted.last_turn > turn));
        lock(&self.canvases).retain(|&hash, _| {
            self.sprites_of(hash).iter().any(|wanted| wanted.sprite.get().is_none())
                || self.maps_of(hash).iter().any(|wanted| wanted.image.get().is_none())
        });
    }

    /// Keeps the canvas of the source with this hash, unless that has been done.
    pub(super) fn keep_canvas(&self, hash: u128, canvas: &Image) {
        if self.canvas(hash).is_none() {
            let kept = Arc::new(KeptCanvas::of(canvas));
            lock(&self.canvases).insert(hash, kept);
        }
    }

    pub(super) fn canvas(&self, hash: u128) -> Option<Arc<KeptCanvas>> {
        lock(&self.canvases).get(&hash).cloned()
    }

    pub(super) fn has_canvases(&self) -> bool {
        !lock(&self.canvases).is_empty()
    }

    /// The sprites that are wanted of the source with this hash.
    pub(super) fn sprites_of(&self, source_hash: u128) -> &[WantedSprite] {
        self.sprites.get(&source_hash).map_or(&[], Vec::as_slice)
    }

    /// The maps that are wanted of the source with this hash.
    pub(super) fn maps_of(&self, map_hash: u128) -> &[WantedMap] {
        self.maps.get(&map_hash).map_or(&[], Vec::as_slice)
    }

    /// The sprite with this key, if it was asked for and has been made.
    pub(super) fn sprite(&self, key: SpriteKey) -> Option<&Sprite> {
        self.sprites_of(key.source_hash).iter().find(|wanted| wanted.key == key)?.sprite.get()
    }

    /// The map of the sprite `key`, if it was asked for and has been made.
    pub(super) fn map(&self, map_hash: u128, key: SpriteKey, is_normal: bool) -> Option<&MapImage> {
        self.maps_of(map_hash).iter().find(|wanted| wanted.key == key && wanted.is_normal == is_normal)?.image.get()
    }
}
