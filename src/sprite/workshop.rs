//! Canvases to sprites and maps, on any number of threads.

use std::io;
use std::sync::OnceLock;

use super::map::Model;
use super::{MapImage, Recipe, Sprite, Store, scale};
use crate::config::Options;
use crate::model::{Diagnostic, Filter, Image, SpriteId, Stage, fault};
use crate::source::{MapSources, OpenFiles, Source};
use crate::support::pool::Pool;

/// One source at every scale.
#[derive(Clone)]
pub(super) struct Prepared {
    pub sprites: Vec<Sprite>,
    /// Whether it is pixel art that was enlarged smoothly.
    pub is_blurred: bool,
}

/// What the threads share. The sprites can be read once it is dropped.
pub(super) struct SpriteBuilder<'a> {
    sources: &'a [Source<'a>],
    options: &'a Options,
    stage: Stage<'a>,
    benches: Pool<Workbench>,
    /// How many pixels the stores should expect.
    pixels: u64,
}

/// The working memory for one sprite.
struct Workbench {
    trimmed: Image,
    store: Store,
}

impl<'a> SpriteBuilder<'a> {
    /// `is_update` is whether most sprites are known from an earlier run.
    pub fn new(sources: &'a [Source], options: &'a Options, is_update: bool, stage: Stage<'a>) -> Self {
        // One sprite keeps its whole slab alive, so a slab for each change would add up in a live build.
        let pixels = if is_update { 0 } else { sources.iter().map(|source| source.pixels(options)).sum() };
        Self { sources, options, stage, benches: Pool::new(), pixels }
    }

    /// Fills the empty slots. Those of faulty sources stay empty.
    pub fn sprites(
        &self,
        files: OpenFiles,
        slots: Vec<OnceLock<Prepared>>,
        faults: &mut Vec<Diagnostic>,
    ) -> Vec<Option<Prepared>> {
        let may_blur = self.options.filter == Filter::Smooth && self.options.factors().any(|factor| factor > 1.0);
        let prepare = |id: SpriteId, canvas: &Image| {
            let sprites = self.at_every_scale(id, |_, factor, recipe, Workbench { trimmed, store }| {
                Sprite::new(canvas, factor, recipe, trimmed, store)
            })?;
            slots[id].get_or_init(|| Prepared { sprites, is_blurred: may_blur && scale::is_pixel_art(canvas) });
            Ok(())
        };
        faults.extend(files.decode(self.sources, |id| slots[id].get().is_none(), prepare));
        slots.into_iter().map(OnceLock::into_inner).collect()
    }

    /// Gives the new sprites their maps of the next kind. The slot of one whose map is faulty is emptied.
    pub fn add_maps(
        &self,
        kind: usize,
        maps: MapSources,
        slots: &mut [Option<Prepared>],
        faults: &mut Vec<Diagnostic>,
    ) {
        let lacks_it =
            |slot: &Option<Prepared>| slot.as_ref().is_some_and(|one| one.sprites[0].tile.maps.len() == kind);
        let (is_normal, made) = (self.options.map[kind].is_normal(), vec![OnceLock::new(); maps.sources.len()]);
        let prepare = |map: SpriteId, canvas: &Image| {
            let id = maps.sprites[map];
            let Some(Prepared { sprites, .. }) = &slots[id] else { return Ok(()) };
            let images = self.at_every_scale(id, |at, factor, recipe, Workbench { trimmed, store }| {
                MapImage::new(canvas, Model { sprite: &sprites[at], factor, recipe }, is_normal, trimmed, store)
            })?;
            made[map].get_or_init(|| images);
            Ok(())
        };
        faults.extend(maps.files.decode(&maps.sources, |map| lacks_it(&slots[maps.sprites[map]]), prepare));

        for (&id, images) in maps.sprites.iter().zip(made) {
            match (images.into_inner(), &mut slots[id]) {
                (Some(images), Some(Prepared { sprites, .. })) => {
                    sprites.iter_mut().zip(images).for_each(|(sprite, image)| sprite.tile.maps.push(Some(image)));
                }
                (_, slot) if lacks_it(slot) => *slot = None,
                _ => {}
            }
        }
        for without in slots.iter_mut().filter(|slot| lacks_it(slot)).flatten() {
            without.sprites.iter_mut().for_each(|sprite| sprite.tile.maps.push(None));
        }
    }

    /// `make` takes the place of a scale and its factor.
    fn at_every_scale<T>(
        &self,
        id: SpriteId,
        make: impl Fn(usize, f64, Recipe, &mut Workbench) -> io::Result<T>,
    ) -> Result<Vec<T>, Diagnostic> {
        let recipe = Recipe::new(self.options, self.sources[id].settings());
        let new_bench = || Workbench { trimmed: Image::default(), store: Store::new(self.pixels) };
        let mut made = Vec::with_capacity(self.options.scale.len());
        for (at, factor) in self.options.factors().enumerate() {
            let one = self.benches.with(new_bench, |bench| make(at, factor, recipe, bench));
            made.push(one.map_err(|cause| self.sources[id].fault(fault!("out of memory ({cause}); split the atlas")))?);
        }
        self.stage.step();
        Ok(made)
    }
}
