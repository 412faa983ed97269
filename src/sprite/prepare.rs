//! Makes sprites of sources, through the cache of a live build. Each file is decoded once for all scales.

use std::collections::HashMap;
use std::sync::OnceLock;

use super::builder::{Prepared, SpriteBuilder};
use super::{Recipe, SharedSprites, Sprite};
use crate::config::Options;
use crate::model::{Diagnostic, Error, ErrorKind, MapKind, ProgressReporter, Result, diagnostic, setting};
use crate::source::{MapSources, Probe, Source};
use crate::support::names::natural_order;
use crate::support::sorting::Sorting;
use crate::support::wording::{counted, first_few};

/// An atlas's sprites, kept from one run of a live build to the next.
#[derive(Default)]
pub(crate) struct SpriteCache {
    /// The scale factors at which the sprites were made.
    factors: Vec<f64>,
    /// The kinds of map that the sprites were given.
    map_kinds: Vec<MapKind>,
    sprites: HashMap<PixelKey, Prepared>,
}

impl SpriteCache {
    pub fn is_empty(&self) -> bool {
        self.sprites.is_empty()
    }

    /// A slot that holds the cached sprites for this key, or an empty one if there are none.
    fn slot_for(&self, key: &PixelKey) -> OnceLock<Prepared> {
        match self.sprites.get(key) {
            Some(prepared) => OnceLock::from(prepared.clone()),
            None => OnceLock::new(),
        }
    }

    /// Whether the cache holds any sprites, and they were made for the scales and the kinds of map of these options.
    fn suits(&self, options: &Options) -> bool {
        !self.is_empty() && self.factors.iter().copied().eq(options.factors()) && self.map_kinds == options.map
    }
}

/// The key of a sprite in the cache, which holds all that decides its pixels and those of its maps at a given scale.
#[derive(PartialEq, Eq, Hash)]
struct PixelKey {
    source_hash: u128,
    /// For each map of the sprite, the index of its kind in `Options::map` and its source's hash.
    map_hashes: Vec<(usize, u128)>,
    recipe: Recipe,
}

/// The cache key of each source, in order.
fn pixel_keys(sources: &[Source], maps: &[MapSources], options: &Options) -> Vec<PixelKey> {
    let key = |source: &Source| PixelKey {
        source_hash: source.hash,
        map_hashes: Vec::new(),
        recipe: Recipe::new(options, source.settings()),
    };
    let mut keys: Vec<PixelKey> = sources.iter().map(key).collect();
    for (kind, maps_of_kind) in maps.iter().enumerate() {
        for (map, &sprite) in maps_of_kind.sources.iter().zip(&maps_of_kind.sprites) {
            keys[sprite].map_hashes.push((kind, map.hash));
        }
    }
    keys
}

/// An atlas's sources, with the sprites that were made of them.
pub(crate) struct Sprites<'a> {
    pub sources: Vec<Source<'a>>,
    /// For each scale, one sprite for each source.
    pub by_scale: Vec<Vec<Sprite>>,
}

/// Decodes the sources of a probe and makes their sprites at every scale, reusing and then updating the cache.
///
/// Fails with every fault of the art, those of the probe included.
pub(crate) fn prepare<'a>(
    probe: Probe<'a>,
    options: &Options,
    cache: Option<&mut SpriteCache>,
    shared: &SharedSprites,
    progress: ProgressReporter,
    warnings: &mut Vec<Diagnostic>,
) -> Result<Sprites<'a>> {
    let Probe { sources, files, maps, mut faults, .. } = probe;
    for source in &sources {
        if let Err(fault) = check_nine_slice(source) {
            faults.push(fault);
        }
    }

    // Give each source a slot, which is already filled if the cache has its sprites.
    let keys = if cache.is_some() { pixel_keys(&sources, &maps, options) } else { Vec::new() };
    let usable_cache = cache.as_deref().filter(|cache| cache.suits(options));
    let slots = match usable_cache {
        Some(cache) => keys.iter().map(|key| cache.slot_for(key)).collect(),
        None => vec![OnceLock::new(); sources.len()],
    };

    // Fill the other slots.
    let missing_sprites = slots.iter().filter(|slot| slot.get().is_none()).count();
    let map_count: usize = maps.iter().map(|maps| maps.sources.len()).sum();
    let stage = progress.stage("decoding", missing_sprites + map_count);
    let builder = SpriteBuilder::new(&sources, options, shared, usable_cache.is_some(), stage);
    let mut slots = builder.build_sprites(files, slots, &mut faults);
    for (kind, maps_of_kind) in maps.into_iter().enumerate() {
        builder.add_maps(kind, maps_of_kind, &mut slots, &mut faults);
    }
    // The pixels can be read only once the builder's stores are dropped.
    drop(builder);

    if let Some(cache) = cache {
        let sprites = keys.into_iter().zip(&slots).filter_map(|(key, slot)| Some((key, slot.clone()?))).collect();
        *cache = SpriteCache { factors: options.factors().collect(), map_kinds: options.map.clone(), sprites };
    }
    fail_if_any(faults)?;

    let prepared: Vec<Prepared> = slots.into_iter().flatten().collect();
    warn_of_losses(&sources, &prepared, options, warnings);
    let mut by_scale: Vec<Vec<Sprite>> = options.scale.iter().map(|_| Vec::with_capacity(sources.len())).collect();
    for sprites in prepared {
        for (sprites_of_scale, sprite) in by_scale.iter_mut().zip(sprites) {
            sprites_of_scale.push(sprite);
        }
    }
    Ok(Sprites { sources, by_scale })
}

/// Fails if opposite borders of a source's nine-slice overlap.
fn check_nine_slice(source: &Source) -> Result<(), Diagnostic> {
    let Some(borders) = source.settings().nine_slice else { return Ok(()) };
    let size = source.size;
    if borders.left.saturating_add(borders.right) <= size.w && borders.top.saturating_add(borders.bottom) <= size.h {
        return Ok(());
    }
    Err(source.locate(diagnostic!(
        InvalidNineSlice,
        "the nine-slice borders overlap on an image of {size}; make them smaller"
    )))
}

/// Fails if there are any faults. The error lists them in the order of their sprites, each once.
fn fail_if_any(mut faults: Vec<Diagnostic>) -> Result<()> {
    faults.order_by(|a, b| {
        let by_sprite = natural_order(a.sprite().unwrap_or(""), b.sprite().unwrap_or(""));
        by_sprite.then_with(|| (a.file(), a.cause()).cmp(&(b.file(), b.cause())))
    });
    faults.dedup();
    Error::unless_empty(ErrorKind::Input, faults)
}

/// Warns of pixel art that enlarging has blurred, and of alpha that the pixel format drops.
fn warn_of_losses(sources: &[Source], prepared: &[Prepared], options: &Options, warnings: &mut Vec<Diagnostic>) {
    let mut blurred = Vec::new();
    let mut losing_alpha = Vec::new();
    for (source, prepared) in sources.iter().zip(prepared) {
        if prepared.iter().any(|sprite| sprite.is_blurred) {
            blurred.push(source.name());
        }
        if prepared.iter().any(|sprite| sprite.loses_alpha) {
            losing_alpha.push(source.name());
        }
    }
    // A few plain shapes among paintings also look like pixel art, and are no reason to warn.
    if blurred.len() * 2 > sources.len() {
        let names = first_few(&blurred);
        let fix = setting("filter=nearest");
        let warning = diagnostic!(BlurredPixelArt, "enlarging blurs what looks like pixel art: {names}; set {fix}");
        warnings.push(warning.of_sprites(blurred));
    }
    if !losing_alpha.is_empty() {
        let format = options.pixel_format;
        let count = counted(losing_alpha.len(), "sprite");
        let names = first_few(&losing_alpha);
        let warning = diagnostic!(AlphaDropped, "{format} drops alpha that is used by {count}: {names}");
        warnings.push(warning.of_sprites(losing_alpha).of_option("pixel-format"));
    }
}
