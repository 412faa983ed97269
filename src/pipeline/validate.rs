//! The checks that need a layout, and that come before any page is encoded.

use super::describe::ScaledAtlas;
use crate::model::{ALPHA, Diagnostic, Error, ErrorKind, ImageFormat, Memory, Result, diagnostic, setting};
use crate::sprite::{StoredImage, Tile};

/// Fails if the pages could not hold the sprites' alpha, or would take too much memory.
pub(super) fn validate(atlas: &ScaledAtlas) -> Result<()> {
    if atlas.options.image_format.contains(&ImageFormat::JPG) {
        refuse_alpha(atlas)?;
    }
    if let Some(budget) = atlas.options.max_memory {
        check_memory(atlas, budget)?;
    }
    Ok(())
}

/// Refuses the sprites that still have transparency after trimming, since a JPEG has none. An exact page is no JPEG.
fn refuse_alpha(atlas: &ScaledAtlas) -> Result<()> {
    let mut faults = Vec::new();
    for (source, sprite) in
        atlas.sources.iter().zip(atlas.sprites).filter(|(_, sprite)| !sprite.tile.page_kind.is_exact)
    {
        if let Some(fault) = alpha_fault(&sprite.tile, atlas.options.pixel_format.is_opaque()) {
            faults.push(source.locate(fault));
        }
    }
    Error::unless_empty(ErrorKind::Export, faults)
}

/// The error for a tile whose colour or map has transparency. The colour's does not count if the user `drops_alpha`.
fn alpha_fault(tile: &Tile, drops_alpha: bool) -> Option<Diagnostic> {
    let has_alpha = |image: &StoredImage| image.pixels().iter().any(|pixel| pixel & ALPHA != ALPHA);
    let cause = || format!("has transparency, which a JPEG cannot hold; choose {}", setting("image-format=webp"));
    if !drops_alpha && has_alpha(&tile.image) {
        return Some(diagnostic!(
            UnsupportedByFormat,
            "it {}, give it a rule with `lossless = true`, or drop the alpha with {}",
            cause(),
            setting("pixel-format=RGB888")
        ));
    }
    let is_in_map = tile.maps.iter().flatten().any(|map| has_alpha(&map.image));
    is_in_map.then(|| diagnostic!(UnsupportedByFormat, "its map {}", cause()))
}

/// Compares the budget with what a game loads: one scale, and the first image format of each page and map.
fn check_memory(atlas: &ScaledAtlas, budget: Memory) -> Result<()> {
    let mut needed = Memory(0);
    for (page, page_type) in atlas.layout.pages.iter().zip(atlas.page_types) {
        for files in page_type.maps.iter().chain([&page_type.colour]) {
            needed.0 += files[0].encoding.gpu_bytes(page.size);
        }
    }
    if needed <= budget {
        return Ok(());
    }
    let fault = diagnostic!(
        OverBudget,
        "at scale {} the pages take {needed} on the GPU, {} more than {} allows; raise it, or choose a smaller {}, {} or {}",
        atlas.scale,
        Memory(needed.0 - budget.0),
        setting("max-memory"),
        setting("scale"),
        setting("pixel-format"),
        setting("image-format")
    );
    Err(Error::new(ErrorKind::DoesNotFit, fault))
}
