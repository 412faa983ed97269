//! Sources to sprites, in parallel. Each file is decoded once, whatever the number of its sprites and of the scales.

use std::collections::HashMap;
use std::sync::OnceLock;

use rayon::prelude::*;

use super::{Recipe, Sprite, Store};
use crate::config::Options;
use crate::model::{Diagnostic, Error, ErrorKind, Image, Meter, Result, SpriteId, Stage, fault};
use crate::source::{Decoded, OpenFile, Probe, Source, SpritesByFile};
use crate::support::names::natural_order;
use crate::support::pool::Pool;
use crate::support::wording::{counted, first_few};

/// An atlas's sprites, kept from one run of a live build to the next.
#[derive(Default)]
pub(crate) struct SpriteCache {
    scales: Vec<f64>,
    sprites: HashMap<PixelKey, Prepared>,
}

impl SpriteCache {
    pub fn is_empty(&self) -> bool {
        self.sprites.is_empty()
    }
}

/// All that decides the pixels of a sprite at a given scale.
#[derive(PartialEq, Eq, Hash)]
struct PixelKey {
    source: u128,
    recipe: Recipe,
}

impl PixelKey {
    fn of(source: &Source, options: &Options) -> Self {
        Self { source: source.hash, recipe: Recipe::new(options, source.settings()) }
    }
}

/// One source at every scale.
#[derive(Clone)]
struct Prepared {
    sprites: Vec<Sprite>,
    is_animated: bool,
}

pub(crate) struct Sprites<'a> {
    pub sources: Vec<Source<'a>>,
    /// For each scale, one sprite for each source.
    pub by_scale: Vec<Vec<Sprite>>,
}

/// Fails with every fault of the art, those of the probe included.
pub(crate) fn prepare<'a>(
    Probe { sources, files, sprites_by_file, mut faults }: Probe<'a>,
    options: &Options,
    cache: Option<&mut SpriteCache>,
    meter: Meter,
    warnings: &mut Vec<String>,
) -> Result<Sprites<'a>> {
    faults.extend(sources.iter().filter_map(|source| check_nine_slice(source).err()));
    let known = cache.as_deref().filter(|cache| cache.scales == options.scale && !cache.is_empty());
    let slots = Workshop::new(&sources, options, known, meter).prepare_all(files, &sprites_by_file, &mut faults);
    if let Some(cache) = cache {
        cache.scales.clone_from(&options.scale);
        cache.sprites.clear();
        for (source, slot) in sources.iter().zip(&slots) {
            if let Some(prepared) = slot {
                cache.sprites.insert(PixelKey::of(source, options), prepared.clone());
            }
        }
    }
    report(faults)?;

    let prepared: Vec<Prepared> = slots.into_iter().flatten().collect();
    warn_of_losses(&sources, &prepared, options, warnings);
    let mut by_scale: Vec<Vec<Sprite>> = options.scale.iter().map(|_| Vec::with_capacity(sources.len())).collect();
    for one in prepared {
        for (at_scale, sprite) in by_scale.iter_mut().zip(one.sprites) {
            at_scale.push(sprite);
        }
    }
    Ok(Sprites { sources, by_scale })
}

fn check_nine_slice(source: &Source) -> Result<(), Diagnostic> {
    let Some(borders) = source.settings().nine_slice else { return Ok(()) };
    let size = source.size;
    if borders.left.saturating_add(borders.right) <= size.w && borders.top.saturating_add(borders.bottom) <= size.h {
        return Ok(());
    }
    Err(source.fault(fault!("the nine-slice borders overlap on an image of {size}; make them smaller")))
}

/// Lists the faults in the order of their sprites, each once.
fn report(mut faults: Vec<Diagnostic>) -> Result<()> {
    faults.sort_by(|a, b| {
        let by_sprite = natural_order(a.sprite.as_deref().unwrap_or(""), b.sprite.as_deref().unwrap_or(""));
        by_sprite.then_with(|| (&a.file, &a.cause).cmp(&(&b.file, &b.cause)))
    });
    faults.dedup();
    Error::unless_empty(ErrorKind::Input, faults)
}

fn warn_of_losses(sources: &[Source], prepared: &[Prepared], options: &Options, warnings: &mut Vec<String>) {
    let (mut animated, mut losing_alpha) = (Vec::new(), Vec::new());
    for (source, one) in sources.iter().zip(prepared) {
        if one.is_animated {
            animated.push(source.name());
        }
        if one.sprites.iter().any(|sprite| sprite.loses_alpha) {
            losing_alpha.push(source.name());
        }
    }
    if !animated.is_empty() {
        let (count, names) = (counted(animated.len(), "sprite"), first_few(&animated));
        warnings.push(format!("only the still image of an animated PNG is packed, for {count}: {names}"));
    }
    if !losing_alpha.is_empty() {
        let (count, names) = (counted(losing_alpha.len(), "sprite"), first_few(&losing_alpha));
        warnings.push(format!("{} drops alpha that is used by {count}: {names}", options.pixel_format));
    }
}

/// What the threads share. The sprites can be read once it is dropped.
struct Workshop<'a> {
    sources: &'a [Source<'a>],
    options: &'a Options,
    known: Option<&'a SpriteCache>,
    stage: Stage<'a>,
    canvases: Pool<Image>,
    benches: Pool<Workbench>,
    /// How many pixels the stores should expect.
    pixels: u64,
    /// One for each source.
    slots: Vec<OnceLock<Prepared>>,
}

/// The working memory for one sprite.
struct Workbench {
    trimmed: Image,
    store: Store,
}

impl<'a> Workshop<'a> {
    fn new(sources: &'a [Source], options: &'a Options, known: Option<&'a SpriteCache>, meter: Meter<'a>) -> Self {
        Self {
            sources,
            options,
            known,
            stage: meter.stage("decoding", sources.len()),
            canvases: Pool::new(),
            benches: Pool::new(),
            pixels: sources.iter().map(|source| source.pixels(&options.scale)).sum(),
            slots: vec![OnceLock::new(); sources.len()],
        }
    }

    /// The slots of faulty sources stay empty.
    fn prepare_all(
        self,
        files: Vec<OpenFile>,
        sprites: &SpritesByFile,
        faults: &mut Vec<Diagnostic>,
    ) -> Vec<Option<Prepared>> {
        // Sizes differ widely, so long runs would leave one core with the large files.
        let longest_run = files.len() / 64 + 1;
        let files = files.into_par_iter().with_max_len(longest_run);
        faults.par_extend(files.filter_map(|file| self.prepare_file(&file, sprites.of(&file)).err()));
        self.slots.into_iter().map(OnceLock::into_inner).collect()
    }

    fn prepare_file(&self, file: &OpenFile, sprites: &[SpriteId]) -> Result<(), Diagnostic> {
        let mut result = Ok(());
        if !sprites.iter().all(|&id| self.look_up(id).is_some_and(|known| self.slots[id].set(known).is_ok())) {
            result = self.canvases.with(Image::default, |scratch| {
                let decoded = file.decode(scratch)?;
                match *sprites {
                    [id] => self.prepare_sprite(&decoded, id),
                    _ => sprites.par_iter().try_for_each(|&id| self.prepare_sprite(&decoded, id)),
                }
            });
        }
        sprites.iter().for_each(|_| self.stage.step());
        result
    }

    fn look_up(&self, id: SpriteId) -> Option<Prepared> {
        self.known?.sprites.get(&PixelKey::of(&self.sources[id], self.options)).cloned()
    }

    fn prepare_sprite(&self, decoded: &Decoded, id: SpriteId) -> Result<(), Diagnostic> {
        let source = &self.sources[id];
        let (canvas, recipe) = (decoded.canvas(source), Recipe::new(self.options, source.settings()));
        self.benches.with(
            || self.new_bench(),
            |Workbench { trimmed, store }| {
                let mut sprites = Vec::with_capacity(self.options.scale.len());
                for &scale in &self.options.scale {
                    let sprite = Sprite::new(&canvas, scale, recipe, trimmed, store)
                        .map_err(|cause| source.fault(fault!("out of memory ({cause}); split the atlas")))?;
                    sprites.push(sprite);
                }
                self.slots[id].get_or_init(|| Prepared { sprites, is_animated: decoded.is_animated() });
                Ok(())
            },
        )
    }

    fn new_bench(&self) -> Workbench {
        // One sprite keeps its whole slab alive, so a slab for each change would add up in a live build.
        let store = if self.known.is_some() { Store::without_slabs() } else { Store::new(self.pixels) };
        Workbench { trimmed: Image::default(), store }
    }
}
