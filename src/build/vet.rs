//! What an atlas must meet before its pages are worth encoding.

use super::describe::Variant;
use crate::encode::Encoding;
use crate::model::{ALPHA, Error, ErrorKind, ImageFormat, Memory, Result, fault};
use crate::sprite::{Stored, Tile};

pub(super) fn vet(variant: &Variant) -> Result<()> {
    if variant.options.image_format.contains(&ImageFormat::JPG) {
        refuse_alpha(variant)?;
    }
    variant.options.max_memory.map_or(Ok(()), |budget| check_memory(variant, budget))
}

/// Transparent borders that were trimmed need no alpha.
fn refuse_alpha(Variant { options, sources, sprites, .. }: &Variant) -> Result<()> {
    let has_alpha = |image: &Stored| image.pixels().iter().any(|pixel| pixel & ALPHA != ALPHA);
    let objection = |tile: &Tile| {
        if !options.pixel_format.is_opaque() && has_alpha(&tile.image) {
            return Some(
                "it has transparency, which a JPEG cannot hold; choose --image-format webp, or drop it with --pixel-format RGB888",
            );
        }
        let is_in_map = tile.maps.iter().flatten().any(|map| has_alpha(&map.image));
        is_in_map.then_some("its map has transparency, which a JPEG cannot hold; choose --image-format webp")
    };
    let faults =
        sources.iter().zip(*sprites).filter_map(|(source, sprite)| Some(source.fault(objection(&sprite.tile)?)));
    Error::unless_empty(ErrorKind::Export, faults.collect())
}

/// A game loads one scale, and the first file of each page and of each of its maps.
fn check_memory(Variant { options, layout, scale, .. }: &Variant, budget: Memory) -> Result<()> {
    let maps = [None].into_iter().chain(options.map.iter().map(Some));
    let encodings = Vec::from_iter(maps.map(|map| Encoding::of(options, options.image_format[0], map)));
    let needed =
        Memory(layout.pages.iter().flat_map(|page| encodings.iter().map(|one| one.gpu_bytes(page.size))).sum());
    if needed <= budget {
        return Ok(());
    }
    let over = Memory(needed.0 - budget.0);
    let fix = "raise it, or choose a smaller --scale, --pixel-format or --image-format";
    let cause =
        fault!("at scale {scale} the pages take {needed} on the GPU, {over} more than --max-memory allows; {fix}");
    Err(Error::new(ErrorKind::DoesNotFit, cause))
}
