//! The checks that need a layout, and that come before any page is encoded.

use super::describe::ScaledAtlas;
use super::page_types::PageType;
use crate::config::Options;
use crate::export;
use crate::model::{ALPHA, Codec, Diagnostic, Error, ErrorKind, ImageFormat, Memory, Result, diagnostic, setting};
use crate::pack::PageLayout;
use crate::sprite::{StoredImage, Tile};
use crate::support::limits;
use crate::support::wording::first_few;

/// Fails if the pages are too large for their files, could not hold the sprites' alpha, or take too much memory.
pub(super) fn validate(atlas: &ScaledAtlas) -> Result<()> {
    refuse_large_webp(&atlas.layout.pages, atlas.page_types)?;
    if atlas.options.image_format.contains(&ImageFormat::JPG) {
        refuse_alpha(atlas)?;
    }
    if let Some(budget) = atlas.options.max_memory {
        check_memory(atlas, budget)?;
    }
    Ok(())
}

/// Fails if a page that is written as WebP is larger than that format allows.
pub(super) fn refuse_large_webp(pages: &[PageLayout], page_types: &[PageType]) -> Result<()> {
    const SIDE: u32 = limits::WEBP_SIDE;
    for (PageLayout { size, .. }, page_type) in pages.iter().zip(page_types) {
        let mut files = page_type.maps.iter().flatten().chain(&page_type.colour);
        if size.w.max(size.h) > SIDE && files.any(|file| file.encoding.image_format == ImageFormat::WEBP) {
            let fix = format!("lower {}, or choose another {}", setting("max-size"), setting("image-format"));
            let fault = diagnostic!(PastLimit, "a page of {size} is past WebP's limit of {SIDE} pixels a side; {fix}");
            return Err(Error::new(ErrorKind::Export, fault));
        }
    }
    Ok(())
}

/// Refuses the sprites that still have transparency after trimming, since a JPEG has none. An exact page is no JPEG.
fn refuse_alpha(atlas: &ScaledAtlas) -> Result<()> {
    let mut faults = Vec::new();
    for (source, sprite) in
        atlas.sources.iter().zip(atlas.sprites).filter(|(_, sprite)| !sprite.tile.page_kind.is_exact)
    {
        if let Some(fault) = alpha_fault(&sprite.tile, atlas.options) {
            faults.push(source.locate(fault));
        }
    }
    Error::unless_empty(ErrorKind::Export, faults)
}

/// The error for a tile whose colour or map has transparency. The colour's does not count if the pixel format drops it.
fn alpha_fault(tile: &Tile, options: &Options) -> Option<Diagnostic> {
    let cause = || {
        let with_alpha = if export::engines_load(options, ImageFormat::WEBP) { "webp" } else { "png" };
        format!("has transparency, which a JPEG cannot hold; choose {}", setting(&format!("image-format={with_alpha}")))
    };
    if !options.pixel_format.is_opaque() && has_alpha(&tile.image) {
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

fn has_alpha(image: &StoredImage) -> bool {
    image.pixels().iter().any(|pixel| pixel & ALPHA != ALPHA)
}

/// The warning that sprites with transparency go into BC5, which has none. The measure of a page's loss cannot tell,
/// since to it a sprite's clear pixels are like the gaps.
pub(super) fn alpha_lost_to_bc5(atlas: &ScaledAtlas) -> Option<Diagnostic> {
    let options = atlas.options;
    let has_bc5 = options.image_format.iter().any(|format| format.codec() == Some(Codec::Bc5));
    // One warning serves all scales.
    if !has_bc5 || options.pixel_format.is_opaque() || atlas.scale != options.scale[0] {
        return None;
    }
    let mut names = Vec::new();
    for (source, sprite) in atlas.sources.iter().zip(atlas.sprites) {
        if !sprite.tile.page_kind.is_exact && has_alpha(&sprite.tile.image) {
            names.push(source.name());
        }
    }
    if names.is_empty() {
        return None;
    }
    let fix = format!("choose another codec as {}", setting("image-format"));
    Some(diagnostic!(AlphaDropped, "bc5 drops the transparency of {}; {fix}", first_few(&names)).of_sprites(&names))
}

/// Compares the budget with what a game loads: one scale, and the first image format of each page and map.
fn check_memory(atlas: &ScaledAtlas, budget: Memory) -> Result<()> {
    let pages = atlas.layout.pages.iter().zip(atlas.page_types);
    let needed = Memory(pages.map(|(page, page_type)| page_type.gpu_bytes(page.size)).sum());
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
