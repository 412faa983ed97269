//! Makes sprites and maps of decoded canvases, on any number of threads.

use std::io;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering};

use super::map::SpriteTemplate;
use super::scale::DrawingFault;
use super::shared::{SharedSprites, SpriteKey};
use super::{MapImage, Recipe, Sprite, Store};
use crate::config::Options;
use crate::model::{Diagnostic, Image, SpriteId, Stage, diagnostic};
use crate::source::{Canvas, MapSources, OpenFiles, Source};
use crate::support::limits;
use crate::support::parallel;
use crate::support::pool::Pool;

/// The sprites of one source, one for each scale.
pub(super) type Prepared = Vec<Sprite>;

/// Makes the sprites and maps of an atlas, and holds what its threads share.
///
/// The pixels of those sprites can be read only once the builder is dropped, since that seals its stores.
pub(super) struct SpriteBuilder<'a> {
    sources: &'a [Source<'a>],
    options: &'a Options,
    /// What earlier targets have made for this one, and what it is to make for later ones.
    shared: &'a SharedSprites,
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
    pub fn new(
        sources: &'a [Source],
        options: &'a Options,
        shared: &'a SharedSprites,
        is_update: bool,
        stage: Stage<'a>,
    ) -> Self {
        // One sprite keeps its whole slab alive, so a slab for each change would add up in a live build.
        let expected_pixels = if is_update { 0 } else { sources.iter().map(|source| source.pixel_cost(options)).sum() };
        Self { sources, options, shared, stage, scratch_pool: Pool::new(), expected_pixels }
    }

    /// Fills each empty slot with the sprites of its source, which is decoded unless an earlier target has made them.
    /// The slot of a faulty source stays empty.
    pub fn build_sprites(
        &self,
        files: OpenFiles,
        slots: Vec<OnceLock<Prepared>>,
        faults: &mut Vec<Diagnostic>,
    ) -> Vec<Option<Prepared>> {
        let kept_pixels = AtomicU64::new(0);
        let images_per_sprite = 1 + self.options.map.len() as u64;
        let is_past_limit = || kept_pixels.load(Ordering::Relaxed) * images_per_sprite > limits::TOTAL_PIXELS;
        let fill = |id: SpriteId, sprites: Prepared| {
            kept_pixels.fetch_add(sprites.iter().map(|sprite| sprite.crop.size().area()).sum(), Ordering::Relaxed);
            slots[id].get_or_init(|| sprites);
            self.stage.step();
        };
        for (id, source) in SpriteId::of_each(self.sources) {
            if slots[id].get().is_none()
                && !self.shared.sprites_of(source.hash).is_empty()
                && let Some(sprites) = self.keys(id).map(|key| self.shared.sprite(key).cloned()).collect()
            {
                fill(id, sprites);
            }
        }
        let prepare = |id: SpriteId, canvas: &Image| {
            fill(id, self.with_scratch(id, |scratch| self.make_sprites(id, canvas, scratch))?);
            Ok(())
        };
        faults.extend(self.decode(files, self.sources, |id| slots[id].get().is_none() && !is_past_limit(), prepare));
        if is_past_limit() {
            let limit = limits::TOTAL_PIXELS;
            faults.push(diagnostic!(
                PastLimit,
                "the trimmed sprites are past the limit of {limit} pixels; split the atlas"
            ));
        }
        slots.into_iter().map(OnceLock::into_inner).collect()
    }

    /// Calls `take` with the canvas of each source that `is_needed`, which must be false once it has been taken.
    /// A canvas that an earlier target has kept is not decoded again.
    fn decode(
        &self,
        files: OpenFiles,
        sources: &[Source],
        is_needed: impl Fn(SpriteId) -> bool + Sync,
        take: impl Fn(SpriteId, &Image) -> Result<(), Diagnostic> + Sync,
    ) -> Vec<Diagnostic> {
        let mut faults = Vec::new();
        if self.shared.has_canvases() {
            let ids = (0..sources.len()).map(SpriteId).filter(|&id| is_needed(id));
            let take_shared = |id: SpriteId| take(id, &self.shared.canvas(sources[id].hash)?.restore()).err();
            faults.extend(parallel::flat_map(ids, take_shared));
        }
        if faults.is_empty() { files.decode(sources, is_needed, take) } else { faults }
    }

    /// Makes a source's sprite at each scale, and provides for what later targets want of it.
    fn make_sprites(&self, id: SpriteId, canvas: &Image, scratch: &mut Scratch) -> io::Result<Prepared> {
        let hash = self.sources[id].hash;
        let is_own = |key: SpriteKey| self.keys(id).any(|own| own == key);
        let missing = || self.shared.sprites_of(hash).iter().filter(|wanted| wanted.sprite.get().is_none());
        let later_area: f64 =
            missing().filter(|wanted| !is_own(wanted.key)).map(|wanted| wanted.key.relative_area()).sum();
        let keeps_canvas = later_area >= 1.0 || (later_area > 0.0 && self.shared.canvas(hash).is_some());
        if keeps_canvas {
            self.shared.keep_canvas(hash, canvas);
        }

        let canvas = self.sources[id].canvas(canvas);
        let mut make =
            |key: SpriteKey| Sprite::new(canvas, key.factor, key.recipe, &mut scratch.trimmed, &mut scratch.store);
        for wanted in missing().filter(|wanted| !keeps_canvas || is_own(wanted.key)) {
            let sprite = make(wanted.key)?;
            wanted.sprite.get_or_init(|| sprite);
        }
        let mut sprites = Vec::with_capacity(self.options.scale.len());
        for key in self.keys(id) {
            sprites.push(match self.shared.sprite(key) {
                Some(sprite) => sprite.clone(),
                None => make(key)?,
            });
        }
        Ok(sprites)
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
        let lacks_map =
            |slot: &Option<Prepared>| slot.as_ref().is_some_and(|sprites| sprites[0].tile.maps.len() == kind);
        let is_normal = self.options.map[kind].is_normal();
        let mut built_maps: Vec<OnceLock<Vec<MapImage>>> = Vec::with_capacity(maps.sources.len());
        for (map, &id) in maps.sources.iter().zip(&maps.sprites) {
            let shared: Option<Vec<MapImage>> =
                self.keys(id).map(|key| self.shared.map(map.hash, key, is_normal).cloned()).collect();
            built_maps.push(shared.inspect(|_| self.stage.step()).map_or_else(OnceLock::new, OnceLock::from));
        }
        let prepare = |map: SpriteId, canvas: &Image| {
            let id = maps.sprites[map];
            let Some(sprites) = &slots[id] else { return Ok(()) };
            let source =
                MapSource { hash: maps.sources[map].hash, canvas: maps.sources[map].canvas(canvas), is_normal };
            let images = self.with_scratch(id, |scratch| self.make_maps(id, sprites, source, scratch))?;
            built_maps[map].get_or_init(|| images);
            self.stage.step();
            Ok(())
        };
        let is_needed = |map: SpriteId| lacks_map(&slots[maps.sprites[map]]) && built_maps[map].get().is_none();
        faults.extend(self.decode(maps.files, &maps.sources, is_needed, prepare));

        for (&id, images) in maps.sprites.iter().zip(built_maps) {
            if !lacks_map(&slots[id]) {
                continue;
            }
            let Some(images) = images.into_inner() else {
                slots[id] = None;
                continue;
            };
            for (sprite, image) in slots[id].iter_mut().flatten().zip(images) {
                sprite.tile.maps.push(Some(image));
            }
        }
        // The remaining sprites have no map of this kind.
        for sprite in slots.iter_mut().filter(|slot| lacks_map(slot)).flatten().flatten() {
            sprite.tile.maps.push(None);
        }
    }

    /// Makes a map for each of the `sprites` of the source `id`, and provides for what later targets want of it.
    fn make_maps(
        &self,
        id: SpriteId,
        sprites: &[Sprite],
        source: MapSource,
        scratch: &mut Scratch,
    ) -> io::Result<Vec<MapImage>> {
        let mut make = |sprite: &Sprite, SpriteKey { recipe, factor, .. }: SpriteKey, is_normal: bool| {
            let template = SpriteTemplate { sprite, factor, recipe };
            MapImage::new(source.canvas, template, is_normal, &mut scratch.trimmed, &mut scratch.store)
        };
        for wanted in self.shared.maps_of(source.hash).iter().filter(|wanted| wanted.image.get().is_none()) {
            match self.shared.sprite(wanted.key) {
                Some(sprite) => {
                    let image = make(sprite, wanted.key, wanted.is_normal)?;
                    wanted.image.get_or_init(|| image);
                }
                None => self.shared.keep_canvas(source.hash, source.canvas.image),
            }
        }
        let mut images = Vec::with_capacity(sprites.len());
        for (sprite, key) in sprites.iter().zip(self.keys(id)) {
            images.push(match self.shared.map(source.hash, key, source.is_normal) {
                Some(image) => image.clone(),
                None => make(sprite, key, source.is_normal)?,
            });
        }
        Ok(images)
    }

    /// The key of a source's sprite at each scale.
    fn keys(&self, id: SpriteId) -> impl Iterator<Item = SpriteKey> {
        let source_hash = self.sources[id].hash;
        let recipe = Recipe::new(self.options, self.sources[id].settings());
        self.options.factors().map(move |factor| SpriteKey { source_hash, recipe, factor })
    }

    /// Lends a thread's working memory to `make`, which works on the source `id`.
    fn with_scratch<T>(&self, id: SpriteId, make: impl FnOnce(&mut Scratch) -> io::Result<T>) -> Result<T, Diagnostic> {
        let new_scratch = || Scratch { trimmed: Image::default(), store: Store::new(self.expected_pixels) };
        self.scratch_pool.with(new_scratch, make).map_err(|cause| {
            self.sources[id].locate(match cause.downcast() {
                Ok(DrawingFault(fault)) => fault,
                Err(cause) => diagnostic!(OutOfResources, "out of memory ({cause}); split the atlas"),
            })
        })
    }
}

/// The decoded source of a map.
#[derive(Clone, Copy)]
struct MapSource<'m> {
    hash: u128,
    canvas: Canvas<'m>,
    is_normal: bool,
}
