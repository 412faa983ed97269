//! What an atlas must meet before its pages are worth encoding.

use super::describe::Variant;
use crate::model::{ALPHA, Error, ErrorKind, ImageFormat, Memory, Result, fault};
use crate::sprite::{Stored, Tile};

pub(super) fn vet(variant: &Variant) -> Result<()> {
    if variant.options.image_format.contains(&ImageFormat::Jpg) {
        refuse_alpha(variant)?;
    }
    variant.options.max_memory.map_or(Ok(()), |budget| check_memory(variant, budget))
}

/// Transparent borders that were trimmed need no alpha.
fn refuse_alpha(Variant { options, sources, tiles, .. }: &Variant) -> Result<()> {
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
    let objections = Vec::from_iter(tiles.list.iter().map(objection));
    let faults =
        sources.iter().zip(&tiles.of_sprite).filter_map(|(source, &tile)| Some(source.fault(objections[tile]?)));
    Error::unless_empty(ErrorKind::Export, faults.collect())
}

/// A game loads one scale, and one file of each page and of each of its maps.
fn check_memory(Variant { options, layout, scale, .. }: &Variant, budget: Memory) -> Result<()> {
    let pixels: u64 = layout.pages.iter().map(|page| page.size.area()).sum();
    let needed = Memory(pixels * (options.pixel_format.pixel_bytes() + 4 * options.map.len() as u64));
    if needed <= budget {
        return Ok(());
    }
    let over = Memory(needed.0 - budget.0);
    let fix = "raise it, or choose a smaller --scale or --pixel-format";
    let cause =
        fault!("at scale {scale} the pages take {needed} on the GPU, {over} more than --max-memory allows; {fix}");
    Err(Error::new(ErrorKind::DoesNotFit, cause))
}
