//! Sources to sprites, through the cache of a live build. Each file is decoded once, whatever the number of scales.

use std::collections::HashMap;
use std::sync::OnceLock;

use super::workshop::{Prepared, SpriteBuilder};
use super::{Recipe, Sprite};
use crate::config::Options;
use crate::model::{Diagnostic, Error, ErrorKind, MapKind, Meter, Result, diagnostic, fault};
use crate::source::{MapSources, Probe, Source};
use crate::support::names::natural_order;
use crate::support::wording::{counted, first_few};

/// An atlas's sprites, kept from one run of a live build to the next.
#[derive(Default)]
pub(crate) struct SpriteCache {
    factors: Vec<f64>,
    kinds: Vec<MapKind>,
    sprites: HashMap<PixelKey, Prepared>,
}

impl SpriteCache {
    pub fn is_empty(&self) -> bool {
        self.sprites.is_empty()
    }

    fn suits(&self, options: &Options) -> bool {
        !self.is_empty() && self.factors.iter().copied().eq(options.factors()) && self.kinds == options.map
    }
}

/// All that decides the pixels of a sprite and its maps at a given scale.
#[derive(PartialEq, Eq, Hash)]
struct PixelKey {
    source: u128,
    /// Each with the place of its kind.
    maps: Vec<(usize, u128)>,
    recipe: Recipe,
}

fn pixel_keys(sources: &[Source], maps: &[MapSources], options: &Options) -> Vec<PixelKey> {
    let key = |source: &Source| PixelKey {
        source: source.hash,
        maps: Vec::new(),
        recipe: Recipe::new(options, source.settings()),
    };
    let mut keys: Vec<PixelKey> = sources.iter().map(key).collect();
    for (kind, of_kind) in maps.iter().enumerate() {
        for (map, &sprite) in of_kind.sources.iter().zip(&of_kind.sprites) {
            keys[sprite].maps.push((kind, map.hash));
        }
    }
    keys
}

pub(crate) struct Sprites<'a> {
    pub sources: Vec<Source<'a>>,
    /// For each scale, one sprite for each source.
    pub by_scale: Vec<Vec<Sprite>>,
}

/// Fails with every fault of the art, those of the probe included.
pub(crate) fn prepare<'a>(
    Probe { sources, files, maps, mut faults, .. }: Probe<'a>,
    options: &Options,
    cache: Option<&mut SpriteCache>,
    meter: Meter,
    warnings: &mut Vec<Diagnostic>,
) -> Result<Sprites<'a>> {
    faults.extend(sources.iter().filter_map(|source| check_nine_slice(source).err()));
    let keys = if cache.is_some() { pixel_keys(&sources, &maps, options) } else { Vec::new() };
    let known = cache.as_deref().filter(|cache| cache.suits(options));
    let slots = match known {
        Some(cache) => {
            keys.iter().map(|key| cache.sprites.get(key).cloned().map_or(OnceLock::new(), OnceLock::from)).collect()
        }
        None => vec![OnceLock::new(); sources.len()],
    };
    let steps = slots.iter().filter(|slot| slot.get().is_none()).count()
        + maps.iter().map(|maps| maps.sources.len()).sum::<usize>();
    let workshop = SpriteBuilder::new(&sources, options, known.is_some(), meter.stage("decoding", steps));
    let mut slots = workshop.sprites(files, slots, &mut faults);
    for (kind, of_kind) in maps.into_iter().enumerate() {
        workshop.add_maps(kind, of_kind, &mut slots, &mut faults);
    }
    drop(workshop);
    if let Some(cache) = cache {
        let sprites = keys.into_iter().zip(&slots).filter_map(|(key, slot)| Some((key, slot.clone()?))).collect();
        *cache = SpriteCache { factors: options.factors().collect(), kinds: options.map.clone(), sprites };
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
        let by_sprite = natural_order(a.sprite().unwrap_or(""), b.sprite().unwrap_or(""));
        by_sprite.then_with(|| (a.file(), a.cause()).cmp(&(b.file(), b.cause())))
    });
    faults.dedup();
    Error::unless_empty(ErrorKind::Input, faults)
}

fn warn_of_losses(sources: &[Source], prepared: &[Prepared], options: &Options, warnings: &mut Vec<Diagnostic>) {
    let (mut blurred, mut losing_alpha) = (Vec::new(), Vec::new());
    for (source, one) in sources.iter().zip(prepared) {
        if one.is_blurred {
            blurred.push(source.name());
        }
        if one.sprites.iter().any(|sprite| sprite.loses_alpha) {
            losing_alpha.push(source.name());
        }
    }
    // A few plain shapes among paintings are no reason.
    if blurred.len() * 2 > sources.len() {
        let names = first_few(&blurred);
        warnings.push(
            diagnostic!(
                BlurredPixelArt,
                "enlarging blurs what looks like pixel art: {names}; set filter = \"nearest\""
            )
            .of_sprites(blurred),
        );
    }
    if !losing_alpha.is_empty() {
        let (count, names) = (counted(losing_alpha.len(), "sprite"), first_few(&losing_alpha));
        warnings.push(
            diagnostic!(AlphaDropped, "{} drops alpha that is used by {count}: {names}", options.pixel_format)
                .of_sprites(losing_alpha)
                .of_option("pixel-format"),
        );
    }
}
