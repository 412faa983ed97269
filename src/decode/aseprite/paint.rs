//! The cels of a frame, painted over each other.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ops::Range;

use rayon::prelude::*;

use super::blend::Brush;
use super::damaged;
use super::document::{Cel, Document, Frame, Layer, LayerKind, TileBits, Tileset};
use crate::decode::EachFrame;
use crate::decode::guard::blank;
use crate::model::{Diagnostic, Image, Pixel, Size};

pub(in crate::decode) struct Painter<'a> {
    document: &'a Document,
    file: &'a [u8],
    /// The samples of each tileset that is used.
    tiles: BTreeMap<u32, Vec<u8>>,
    /// The layers that are painted on one canvas: those at the top, and those of each group that is painted apart.
    stacks: BTreeMap<Option<usize>, Vec<usize>>,
}

/// Turns the samples of one layer in one frame into pixels.
struct Colours<'a> {
    pixel_bytes: usize,
    palette: &'a [Pixel; 256],
    transparent_index: Option<u8>,
}

impl Colours<'_> {
    fn pixel(&self, samples: &[u8], at: usize) -> Pixel {
        match samples[at * self.pixel_bytes..][..self.pixel_bytes] {
            [red, green, blue, alpha] => Pixel::from_ne_bytes([red, green, blue, alpha]),
            [grey, alpha] => Pixel::from_ne_bytes([grey, grey, grey, alpha]),
            [index] if Some(index) != self.transparent_index => self.palette[usize::from(index)],
            _ => 0,
        }
    }
}

impl Document {
    pub fn painter<'a>(&'a self, file: &'a [u8]) -> Result<Painter<'a>, Diagnostic> {
        let mut painter = Painter { document: self, file, tiles: BTreeMap::new(), stacks: BTreeMap::new() };
        for number in self.used_tilesets() {
            let tileset = &self.tilesets[&number];
            let data = &file[tileset.data.clone().unwrap_or_default()];
            painter.tiles.insert(number, inflate(data, tileset.pixels() as usize * self.pixel_bytes)?);
        }
        for (at, layer) in self.layers.iter().enumerate() {
            painter.stacks.entry(layer.parent.filter(|_| self.composes_groups)).or_default().push(at);
        }
        Ok(painter)
    }
}

impl Painter<'_> {
    pub fn all_frames(&self, each: EachFrame) -> Result<(), Diagnostic> {
        let numbers = (0..self.document.frames.len()).into_par_iter();
        let paint = |number: usize| each(number as u32, &self.frame(number)?);
        numbers.find_map_first(|number| paint(number).err()).map_or(Ok(()), Err)
    }

    pub fn frame(&self, number: usize) -> Result<Image, Diagnostic> {
        self.stack(None, &self.document.frames[number])
    }

    fn stack(&self, group: Option<usize>, frame: &Frame) -> Result<Image, Diagnostic> {
        let mut order = Vec::new();
        for (place, &layer) in (0..).zip(self.stacks.get(&group).into_iter().flatten()) {
            let z = frame.cels.get(&layer).map_or(0, |cel| cel.z);
            order.push((place + z, z, layer));
        }
        order.sort_unstable();
        let mut canvas = blank(self.document.size)?;
        for (_, _, at) in order {
            let layer = &self.document.layers[at];
            if self.stacks.contains_key(&Some(at)) {
                let (group, brush) = (self.stack(Some(at), frame)?, Brush::new(layer.mode, [layer.opacity, 255]));
                paint(&mut canvas, [0, 0], group.size, brush, |x, y| group.row(y)[x as usize]);
            } else if let Some(cel) = frame.cels.get(&at).filter(|_| layer.is_shown) {
                self.cel(&mut canvas, cel, layer, frame)?;
            }
        }
        Ok(canvas)
    }

    fn cel(&self, canvas: &mut Image, cel: &Cel, layer: &Layer, frame: &Frame) -> Result<(), Diagnostic> {
        let Document { pixel_bytes, transparent_index, ref tilesets, .. } = *self.document;
        let transparent_index = (!layer.is_background).then_some(transparent_index);
        let colours = Colours { pixel_bytes, palette: &frame.palette, transparent_index };
        let (brush, size) = (Brush::new(layer.mode, [layer.opacity, cel.opacity]), cel.picture.size);
        let (LayerKind::Tilemap { tileset }, Some(bits)) = (layer.kind, cel.picture.tile_bits) else {
            let samples = self.samples(cel, pixel_bytes)?;
            paint(canvas, [cel.x, cel.y], size, brush, |x, y| colours.pixel(&samples, (y * size.w + x) as usize));
            return Ok(());
        };
        let (samples, tileset) = (&self.tiles[&tileset], &tilesets[&tileset]);
        for (at, stored) in (0..).zip(self.samples(cel, bits.bytes)?.chunks_exact(bits.bytes)) {
            let Some(tile) = Tile::new(stored, bits, tileset) else { continue };
            let corner = [cel.x + i64::from(at % size.w * tile.size.w), cel.y + i64::from(at / size.w * tile.size.h)];
            paint(canvas, corner, tile.size, brush, |x, y| tile.index(x, y).map_or(0, |at| colours.pixel(samples, at)));
        }
        Ok(())
    }

    fn samples(&self, cel: &Cel, bytes_each: usize) -> Result<Cow<'_, [u8]>, Diagnostic> {
        let (data, length) = (&self.file[cel.picture.data.clone()], cel.picture.size.area() as usize * bytes_each);
        if cel.picture.is_compressed {
            return inflate(data, length).map(Cow::Owned);
        }
        data.get(..length).map(Cow::Borrowed).ok_or_else(|| damaged("a cel is cut short"))
    }
}

/// One tile of a map.
struct Tile {
    size: Size,
    /// Of its first pixel in the tileset.
    start: usize,
    flips: [bool; 3],
}

impl Tile {
    /// There is none for an empty one.
    fn new(stored: &[u8], bits: TileBits, tileset: &Tileset) -> Option<Self> {
        let value = stored.iter().rev().fold(0, |value, &byte| value << 8 | u32::from(byte));
        let number = (value & bits.number).checked_shr(bits.number.trailing_zeros())?;
        if number >= tileset.count || (number == 0 && tileset.first_is_empty) {
            return None;
        }
        let flips = [bits.flip_x, bits.flip_y, bits.flip_diagonal].map(|bit| value & bit != 0);
        Some(Self { size: tileset.tile, start: number as usize * tileset.tile.area() as usize, flips })
    }

    /// Where the pixel that shows at a point is in the tileset. A diagonal flip leaves gaps unless the tile is square.
    fn index(&self, x: u32, y: u32) -> Option<usize> {
        let ([flip_x, flip_y, flip_diagonal], Size { w, h }) = (self.flips, self.size);
        let (x, y) = (if flip_x { w - 1 - x } else { x }, if flip_y { h - 1 - y } else { y });
        let (x, y) = if flip_diagonal { (y, x) } else { (x, y) };
        (x < w && y < h).then(|| self.start + (y * w + x) as usize)
    }
}

/// Paints as much of a picture as lies on the canvas.
fn paint(canvas: &mut Image, [left, top]: [i64; 2], size: Size, brush: Brush, pixel_at: impl Fn(u32, u32) -> Pixel) {
    let columns = inside(left, size.w, canvas.size.w);
    for y in inside(top, size.h, canvas.size.h).take_while(|_| !columns.is_empty()) {
        let row = canvas.row_mut((top + y) as u32);
        for x in columns.clone() {
            brush.paint(&mut row[(left + x) as usize], pixel_at(x as u32, y as u32));
        }
    }
}

/// The part of a picture's side that lies on the canvas's.
fn inside(start: i64, length: u32, room: u32) -> Range<i64> {
    (-start).max(0)..i64::from(length).min(i64::from(room) - start)
}

/// Memory grows with the data that is really there, and not with `length`.
fn inflate(data: &[u8], length: usize) -> Result<Vec<u8>, Diagnostic> {
    let samples = miniz_oxide::inflate::decompress_to_vec_zlib_with_limit(data, length + 1);
    samples.ok().filter(|samples| samples.len() == length).ok_or_else(|| damaged("its pixels cannot be unpacked"))
}
