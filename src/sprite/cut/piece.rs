//! A window of a sprite as a tile, inside a ring of what surrounds it.

use std::io;
use std::ops::Range;

use xxhash_rust::xxh3::xxh3_64;

use crate::config::Options;
use crate::model::{Alpha, Image, Pixel, Rect, Sides, Size};
use crate::sprite::{MapImage, Store, Stored, Tile, alpha};

/// What of each edge is repeated beyond it: all where the whole sprite would be extruded, and otherwise nothing.
pub(super) fn edge_masks(whole: &Tile) -> Sides<Pixel> {
    whole.extrusion.map(|depth| if depth > 0 { Pixel::MAX } else { 0 })
}

/// Appends a row of an image, which may reach past it on any side.
pub(super) fn append_row(out: &mut Vec<Pixel>, image: &Stored, edge_masks: Sides<Pixel>, y: i32, columns: Range<i32>) {
    let ([left, top, right, bottom], w, h) = (edge_masks, image.size.w as i32, image.size.h as i32);
    if (y < 0 && top == 0) || (y >= h && bottom == 0) {
        return out.resize(out.len() + columns.len(), 0);
    }
    let row = &image.pixels()[y.clamp(0, h - 1) as usize * w as usize..][..w as usize];
    out.resize(out.len() + (columns.start..0).len(), row[0] & left);
    out.extend_from_slice(&row[columns.start.max(0) as usize..columns.end.min(w) as usize]);
    out.resize(out.len() + (w..columns.end).len(), row[row.len() - 1] & right);
}

/// Works in `image`, whose content does not matter. Fails if memory runs out.
pub(super) fn new(
    whole: &Tile,
    window: Rect,
    options: &Options,
    image: &mut Image,
    store: &mut Store,
) -> io::Result<Tile> {
    let ring = options.ring();
    let [w, h] = [window.w, window.h].map(|side| side.next_multiple_of(options.mip_texel()) + 2 * ring);
    let [left, top] = [window.x, window.y].map(|edge| edge as i32 - ring as i32);
    let mut ringed = |source: &Stored, is_normal: bool| {
        // As on a page of whole sprites, normals are repeated on every side.
        let masks = if is_normal { [Pixel::MAX; 4] } else { edge_masks(whole) };
        image.size = Size::new(w, h);
        image.pixels.clear();
        (top..top + h as i32).for_each(|y| append_row(&mut image.pixels, source, masks, y, left..left + w as i32));
        // Colour that has bled in from further away would keep equal pieces apart.
        if !is_normal && options.bleed_depth() > 0 {
            alpha::apply(Alpha::Clear, &mut image.pixels);
            alpha::bleed(image, options.bleed_depth());
        }
        io::Result::Ok(MapImage { hash: xxh3_64(image.bytes()), image: store.keep(image)? })
    };
    let MapImage { image, hash } = ringed(&whole.image, false)?;
    let mut maps = Vec::with_capacity(whole.maps.len());
    for (map, kind) in whole.maps.iter().zip(&options.map) {
        maps.push(map.as_ref().map(|map| ringed(&map.image, kind.is_normal())).transpose()?);
    }
    let dither_phase = dither_phase_at(whole, [left, top], options);
    Ok(Tile { size: window.size(), ring, image, hash, maps, dither_phase, extrusion: [0; 4], may_rotate: false })
}

pub(super) fn dither_phase_at(whole: &Tile, corner: [i32; 2], options: &Options) -> [u8; 2] {
    let phase = [0, 1].map(|axis| (i32::from(whole.dither_phase[axis]) + corner[axis]).rem_euclid(4) as u8);
    if options.dithers_a_palette() { phase } else { [0; 2] }
}
