//! Makes sprites and maps of decoded canvases, on any number of threads.

use std::io;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering};

use super::map::SpriteTemplate;
use super::{MapImage, Recipe, Sprite, Store, scale};
use crate::config::Options;
use crate::model::{Diagnostic, Filter, Image, SpriteId, Stage, diagnostic};
use crate::source::{MapSources, OpenFiles, Source};
use crate::support::limits;
use crate::support::pool::Pool;

/// The sprites of one source, one for each scale.
#[derive(Clone)]
pub(super) struct Prepared {
    pub sprites: Vec<Sprite>,
    /// Whether the source is pixel art that was enlarged smoothly.
    pub is_blurred: bool,
}

/// Makes the sprites and maps of an atlas, and holds what its threads share.
///
/// The pixels of those sprites can be read only once the builder is dropped, since that seals its stores.
pub(super) struct SpriteBuilder<'a> {
    sources: &'a [Source<'a>],
    options: &'a Options,
    /// The stage of the progress report, which advances with each sprite and each map.
    stage: Stage<'a>,
    scratch_pool: Pool<Scratch>,
    /// How many pixels the stores should expect.
    expected_pixels: u64,
}

/// The memory that one thread works in, which is reused from sprite to sprite.
struct Scratch {
    trimmed: Image,
    store: Store,
}

impl<'a> SpriteBuilder<'a> {
    /// Makes a builder for these sources. `is_update` says whether most sprites are known from an earlier run.
    pub fn new(sources: &'a [Source], options: &'a Options, is_update: bool, stage: Stage<'a>) -> Self {
        // One sprite keeps its whole slab alive, so a slab for each change would add up in a live build.
        let expected_pixels = if is_update { 0 } else { sources.iter().map(|source| source.pixel_cost(options)).sum() };
        Self { sources, options, stage, scratch_pool: Pool::new(), expected_pixels }
    }

    /// Decodes each source whose slot is empty, and fills the slot with its sprites. The slot of a faulty source stays
    /// empty.
    pub fn build_sprites(
        &self,
        files: OpenFiles,
        slots: Vec<OnceLock<Prepared>>,
        faults: &mut Vec<Diagnostic>,
    ) -> Vec<Option<Prepared>> {
        let may_blur = self.options.filter == Filter::Smooth && self.options.factors().any(|factor| factor > 1.0);
        let kept_pixels = AtomicU64::new(0);
        let images_per_sprite = 1 + self.options.map.len() as u64;
        let is_past_limit = || kept_pixels.load(Ordering::Relaxed) * images_per_sprite > limits::TOTAL_PIXELS;
        let prepare = |id: SpriteId, canvas: &Image| {
            let sprites = self.at_every_scale(id, |_, factor, recipe, Scratch { trimmed, store }| {
                Sprite::new(canvas, factor, recipe, trimmed, store)
            })?;
            kept_pixels.fetch_add(sprites.iter().map(|sprite| sprite.crop.size().area()).sum(), Ordering::Relaxed);
            slots[id].get_or_init(|| Prepared { sprites, is_blurred: may_blur && scale::is_pixel_art(canvas) });
            Ok(())
        };
        faults.extend(files.decode(self.sources, |id| slots[id].get().is_none() && !is_past_limit(), prepare));
        if is_past_limit() {
            let limit = limits::TOTAL_PIXELS;
            faults.push(diagnostic!(
                PastLimit,
                "the trimmed sprites are past the limit of {limit} pixels; split the atlas"
            ));
        }
        slots.into_iter().map(OnceLock::into_inner).collect()
    }

    /// Gives the new sprites their maps of one kind, and empties the slot of any whose map is faulty.
    ///
    /// `kind` is an index into `Options::map`, and the kinds must be added in order.
    pub fn add_maps(
        &self,
        kind: usize,
        maps: MapSources,
        slots: &mut [Option<Prepared>],
        faults: &mut Vec<Diagnostic>,
    ) {
        // A sprite from the cache already has its maps of all kinds.
        let lacks_map = |slot: &Option<Prepared>| match slot {
            Some(prepared) => prepared.sprites[0].tile.maps.len() == kind,
            None => false,
        };
        let is_normal = self.options.map[kind].is_normal();
        let built_maps = vec![OnceLock::new(); maps.sources.len()];
        let prepare = |map: SpriteId, canvas: &Image| {
            let id = maps.sprites[map];
            let Some(Prepared { sprites, .. }) = &slots[id] else { return Ok(()) };
            let images = self.at_every_scale(id, |scale_index, factor, recipe, Scratch { trimmed, store }| {
                let template = SpriteTemplate { sprite: &sprites[scale_index], factor, recipe };
                MapImage::new(canvas, template, is_normal, trimmed, store)
            })?;
            built_maps[map].get_or_init(|| images);
            Ok(())
        };
        faults.extend(maps.files.decode(&maps.sources, |map| lacks_map(&slots[maps.sprites[map]]), prepare));

        for (&id, images) in maps.sprites.iter().zip(built_maps) {
            match (images.into_inner(), &mut slots[id]) {
                (Some(images), Some(Prepared { sprites, .. })) => {
                    for (sprite, image) in sprites.iter_mut().zip(images) {
                        sprite.tile.maps.push(Some(image));
                    }
                }
                (_, slot) if lacks_map(slot) => *slot = None,
                _ => {}
            }
        }
        // The remaining sprites have no map of this kind.
        for prepared in slots.iter_mut().filter(|slot| lacks_map(slot)).flatten() {
            for sprite in &mut prepared.sprites {
                sprite.tile.maps.push(None);
            }
        }
    }

    /// Calls `make` for one source at each scale, with the index and the factor of that scale, and collects the
    /// results.
    fn at_every_scale<T>(
        &self,
        id: SpriteId,
        make: impl Fn(usize, f64, Recipe, &mut Scratch) -> io::Result<T>,
    ) -> Result<Vec<T>, Diagnostic> {
        let recipe = Recipe::new(self.options, self.sources[id].settings());
        let new_scratch = || Scratch { trimmed: Image::default(), store: Store::new(self.expected_pixels) };
        let mut results = Vec::with_capacity(self.options.scale.len());
        let out_of_memory = |cause: io::Error| {
            self.sources[id].locate(diagnostic!(OutOfResources, "out of memory ({cause}); split the atlas"))
        };
        for (scale_index, factor) in self.options.factors().enumerate() {
            let result = self.scratch_pool.with(new_scratch, |scratch| make(scale_index, factor, recipe, scratch));
            results.push(result.map_err(out_of_memory)?);
        }
        self.stage.step();
        Ok(results)
    }
}
