//! Sources to sprites, in parallel. Each file is decoded once, whatever the number of its sprites and of the scales.

use std::collections::HashMap;

use rayon::prelude::*;

use super::{Recipe, Sprite, Store};
use crate::config::Options;
use crate::model::{Diagnostic, Error, ErrorKind, Image, Meter, Result, SpriteId, Stage, fault};
use crate::source::{Decoded, OpenFile, Probe, Source};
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
        Self { source: source.hash, recipe: Recipe::new(options, &source.settings) }
    }
}

/// One source at every scale.
#[derive(Clone)]
struct Prepared {
    sprites: Vec<Sprite>,
    is_animated: bool,
}

pub(crate) struct Sprites {
    pub sources: Vec<Source>,
    /// For each scale, one sprite for each source.
    pub by_scale: Vec<Vec<Sprite>>,
}

/// Fails with every fault of the art, those of the probe included.
pub(crate) fn prepare(
    Probe { sources, files, mut faults }: Probe,
    options: &Options,
    cache: Option<&mut SpriteCache>,
    meter: Meter,
    warnings: &mut Vec<String>,
) -> Result<Sprites> {
    faults.extend(sources.iter().filter_map(|source| check_nine_slice(source).err()));
    let known = cache.as_deref().filter(|cache| cache.scales == options.scale && !cache.is_empty());
    let mut slots: Vec<Option<Prepared>> = vec![None; sources.len()];
    for result in Workshop::new(&sources, options, known, meter).prepare_all(files) {
        match result {
            Ok((id, prepared)) => slots[id] = Some(prepared),
            Err(fault) => faults.push(fault),
        }
    }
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
    let Some(borders) = source.settings.nine_slice else { return Ok(()) };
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
            animated.push(&source.name);
        }
        if one.sprites.iter().any(|sprite| sprite.loses_alpha) {
            losing_alpha.push(&source.name);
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

type Made = Result<(SpriteId, Prepared), Diagnostic>;

/// What the threads share. The sprites can be read once it is dropped.
struct Workshop<'a> {
    sources: &'a [Source],
    options: &'a Options,
    known: Option<&'a SpriteCache>,
    stage: Stage<'a>,
    canvases: Pool<Image>,
    benches: Pool<Workbench>,
    /// How many pixels the stores should expect.
    pixels: u64,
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
        }
    }

    fn prepare_all(self, files: Vec<OpenFile>) -> Vec<Made> {
        // Sizes differ widely, so long runs would leave one core with the large files.
        let longest_run = files.len() / 64 + 1;
        files.into_par_iter().with_max_len(longest_run).flat_map_iter(|file| self.prepare_file(file)).collect()
    }

    fn prepare_file(&self, file: OpenFile) -> Vec<Made> {
        let known: Option<Vec<Made>> = file.sprites.iter().map(|&id| Some(Ok((id, self.look_up(id)?)))).collect();
        let made = known.unwrap_or_else(|| {
            self.canvases.with(Image::default, |scratch| match file.decode(scratch) {
                Ok(decoded) => file.sprites.par_iter().map(|&id| self.prepare_sprite(&decoded, id)).collect(),
                Err(fault) => vec![Err(fault)],
            })
        });
        for _ in &file.sprites {
            self.stage.step();
        }
        made
    }

    fn look_up(&self, id: SpriteId) -> Option<Prepared> {
        self.known?.sprites.get(&PixelKey::of(&self.sources[id], self.options)).cloned()
    }

    fn prepare_sprite(&self, decoded: &Decoded, id: SpriteId) -> Made {
        let source = &self.sources[id];
        let (canvas, recipe) = (decoded.canvas(source), Recipe::new(self.options, &source.settings));
        self.benches.with(
            || self.new_bench(),
            |Workbench { trimmed, store }| {
                let mut sprites = Vec::with_capacity(self.options.scale.len());
                for &scale in &self.options.scale {
                    let sprite = Sprite::new(&canvas, scale, recipe, trimmed, store)
                        .map_err(|cause| source.fault(fault!("out of memory ({cause}); split the atlas")))?;
                    sprites.push(sprite);
                }
                Ok((id, Prepared { sprites, is_animated: decoded.is_animated() }))
            },
        )
    }

    fn new_bench(&self) -> Workbench {
        // One sprite keeps its whole slab alive, so a slab for each change would add up in a live build.
        let store = if self.known.is_some() { Store::without_slabs() } else { Store::new(self.pixels) };
        Workbench { trimmed: Image::default(), store }
    }
}
