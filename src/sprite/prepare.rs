//! Sources to sprites, in parallel: each is decoded once, whatever the number of scales.

use std::collections::HashMap;
use std::io;

use rayon::prelude::*;

use super::{Recipe, Sprite, Store};
use crate::config::Options;
use crate::model::{Error, ErrorKind, Image, Meter, Result, sift};
use crate::source::{Loaded, Source};
use crate::support::pool::Pool;
use crate::support::wording::{counted, first_few};

/// One source at every scale.
#[derive(Clone)]
pub(crate) struct Prepared {
    sprites: Vec<Sprite>,
    animated: bool,
}

/// An atlas's sprites by content and recipe, kept from one run to the next. The scales must stay the same.
pub(crate) type Memo = HashMap<(u128, Recipe), Prepared>;

/// For each scale, one sprite for each source.
pub(crate) fn prepare(
    sources: &[Source],
    loaded: Vec<Result<Loaded, String>>,
    options: &Options,
    memo: Option<&mut Memo>,
    meter: &Meter,
    warnings: &mut Vec<String>,
) -> Result<Vec<Vec<Sprite>>> {
    let stage = meter.stage("decoding", sources.len());
    let known = memo.as_deref();
    let key_of = |source: &Source, loaded: &Loaded| (loaded.hash, Recipe::new(options, &source.settings));
    let new_pixels = |(source, loaded): (&Source, &Result<Loaded, String>)| {
        let loaded = loaded
            .as_ref()
            .ok()
            .filter(|loaded| !known.is_some_and(|known| known.contains_key(&key_of(source, loaded))))?;
        Some(loaded.pixels(&options.scale))
    };
    let pixels = sources.iter().zip(&loaded).filter_map(new_pixels).sum();
    let prepare_one = |(decoded, trimmed, store): &mut (Image, Image, Store),
                       source: &Source,
                       loaded: Result<Loaded, String>| {
        let loaded = loaded?;
        check_nine_slice(source, &loaded)?;
        let key @ (_, recipe) = key_of(source, &loaded);
        if let Some(prepared) = known.and_then(|known| known.get(&key)) {
            return Ok((key, prepared.clone()));
        }
        let (canvas, animated) = source.decode(&loaded, decoded)?;
        let sprites: io::Result<_> =
            options.scale.iter().map(|&scale| Sprite::new(canvas, scale, recipe, trimmed, store)).collect();
        let sprites = sprites.map_err(|cause| source.fault(&format!("out of memory ({cause}); split the atlas")))?;
        Ok((key, Prepared { sprites, animated }))
    };
    // Sizes differ widely, so long runs would leave one core with the large files.
    let work = sources.par_iter().zip(loaded).with_max_len(sources.len() / 64 + 1);
    let (benches, new_bench) = (Pool::new(), || (Image::default(), Image::default(), Store::new(pixels)));
    let results = work.map(|(source, loaded)| benches.with(new_bench, |bench| prepare_one(bench, source, loaded)));
    let results: Vec<_> = results.inspect(|_| stage.step()).collect();
    drop(benches);

    let mut faults = Vec::new();
    let prepared = sift(results, &mut faults);
    if let Some(memo) = memo {
        *memo = prepared.iter().cloned().collect();
    }
    faults.dedup();
    Error::unless_empty(ErrorKind::Input, faults)?;

    let mut warn = |applies: fn(&Prepared) -> bool, message: &dyn Fn(String) -> String| {
        let names: Vec<_> = sources
            .iter()
            .zip(&prepared)
            .filter(|(_, (_, one))| applies(one))
            .map(|(source, _)| &source.name)
            .collect();
        warnings.extend(
            (!names.is_empty()).then(|| format!("{}: {}", message(counted(names.len(), "sprite")), first_few(&names))),
        );
    };
    warn(|one| one.animated, &|count| format!("only the still image of an animated PNG is packed, for {count}"));
    warn(|one| one.sprites.iter().any(|sprite| sprite.loses_alpha), &|count| {
        format!("{} drops alpha that is used by {count}", options.pixel_format)
    });

    let mut by_scale: Vec<Vec<Sprite>> = options.scale.iter().map(|_| Vec::with_capacity(sources.len())).collect();
    for (_, one) in prepared {
        by_scale.iter_mut().zip(one.sprites).for_each(|(all, sprite)| all.push(sprite));
    }
    Ok(by_scale)
}

fn check_nine_slice(source: &Source, loaded: &Loaded) -> Result<(), String> {
    let Some(borders) = source.settings.nine_slice else { return Ok(()) };
    if borders.left.saturating_add(borders.right) <= loaded.size.w
        && borders.top.saturating_add(borders.bottom) <= loaded.size.h
    {
        return Ok(());
    }
    Err(source.fault(&format!("the nine-slice borders overlap on an image of {}; make them smaller", loaded.size)))
}
