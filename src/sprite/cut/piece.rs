//! Makes the tile of a piece: a window of a sprite, inside a ring of the pixels that surround it there.

use std::io;
use std::ops::Range;

use xxhash_rust::xxh3::xxh3_64;

use crate::config::Options;
use crate::model::{Alpha, Image, Pixel, Rect, Sides, Size};
use crate::sprite::{MapImage, Store, StoredImage, Tile, alpha};

/// For each side of a whole sprite, the bits of an edge pixel that are repeated beyond it: all where the sprite would
/// be extruded, and otherwise none.
pub(super) fn edge_masks(whole: &Tile) -> Sides<Pixel> {
    whole.extrusion.map(|depth| if depth > 0 { Pixel::MAX } else { 0 })
}

/// Appends some columns of the row `y` of an image to `out`. They may lie outside the image, where they get the nearest
/// edge pixel under the mask of that side.
pub(super) fn append_row(
    out: &mut Vec<Pixel>,
    image: &StoredImage,
    edge_masks: Sides<Pixel>,
    y: i32,
    columns: Range<i32>,
) {
    let [left, top, right, bottom] = edge_masks;
    let w = image.size.w as i32;
    let h = image.size.h as i32;
    if (y < 0 && top == 0) || (y >= h && bottom == 0) {
        out.resize(out.len() + columns.len(), 0);
        return;
    }
    let row = &image.pixels()[y.clamp(0, h - 1) as usize * w as usize..][..w as usize];
    out.resize(out.len() + (columns.start..0).len(), row[0] & left);
    out.extend_from_slice(&row[columns.start.max(0) as usize..columns.end.min(w) as usize]);
    out.resize(out.len() + (w..columns.end).len(), row[row.len() - 1] & right);
}

/// Copies a window of a whole tile and of its maps, with the ring around it, into `store` as a new tile.
///
/// `scratch` is working memory, whose content does not matter. Fails if memory runs out.
pub(super) fn cut_tile(
    whole: &Tile,
    window: Rect,
    options: &Options,
    scratch: &mut Image,
    store: &mut Store,
) -> io::Result<Tile> {
    let ring = options.piece_margin();
    let w = window.w.next_multiple_of(options.mip_texel()) + 2 * ring;
    let h = window.h.next_multiple_of(options.mip_texel()) + 2 * ring;
    let left = window.x as i32 - ring as i32;
    let top = window.y as i32 - ring as i32;
    let bleed_depth = options.bleed_depth(whole.page_kind);
    let mut cut_with_ring = |source: &StoredImage, is_normal: bool| {
        // As on a page of whole sprites, normals are repeated on every side.
        let masks = if is_normal { [Pixel::MAX; 4] } else { edge_masks(whole) };
        scratch.size = Size::new(w, h);
        scratch.pixels.clear();
        for y in top..top + h as i32 {
            append_row(&mut scratch.pixels, source, masks, y, left..left + w as i32);
        }
        // Colour that has bled in from further away would keep equal pieces apart.
        if !is_normal && bleed_depth > 0 {
            alpha::clear_or_premultiply(Alpha::Clear, &mut scratch.pixels);
            alpha::bleed(scratch, bleed_depth);
        }
        io::Result::Ok(MapImage { hash: xxh3_64(scratch.bytes()), image: store.keep(scratch)? })
    };
    let MapImage { image, hash } = cut_with_ring(&whole.image, false)?;
    let mut maps = Vec::with_capacity(whole.maps.len());
    for (map, kind) in whole.maps.iter().zip(&options.map) {
        match map {
            Some(map) => maps.push(Some(cut_with_ring(&map.image, kind.is_normal())?)),
            None => maps.push(None),
        }
    }
    let dither_phase = dither_phase_at(whole, [left, top], options);
    Ok(Tile {
        size: window.size(),
        ring,
        image,
        hash,
        maps,
        dither_phase,
        extrusion: [0; 4],
        may_rotate: false,
        ..*whole
    })
}

/// The `dither_phase` of an image that starts at `corner` of a whole tile. It is 0 unless a palette is dithered.
pub(super) fn dither_phase_at(whole: &Tile, corner: [i32; 2], options: &Options) -> [u8; 2] {
    if !options.dithers_a_palette() {
        return [0; 2];
    }
    [0, 1].map(|axis| (i32::from(whole.dither_phase[axis]) + corner[axis]).rem_euclid(4) as u8)
}
