//! Paints the frames of an Aseprite file, by blending the cels of each over one another.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ops::Range;

use super::blend::{BlendMode, Blender};
use super::document::{AsepriteSlice, Cel, Document, DocumentPart, Frame, Layer, LayerKind, TileFormat, Tileset};
use super::{TYPE_NAME, damaged};
use crate::decode::guard::{inflate, transparent_image};
use crate::decode::{EachFrame, WantedParts};
use crate::model::{Diagnostic, Image, Pixel, Size};
use crate::support::parallel;
use crate::support::sorting::Sorting;

/// Paints the frames of one document, and holds what all of them need.
pub(in crate::decode) struct Painter<'a> {
    document: &'a Document,
    /// The bytes of the file, into which the document's ranges point.
    file: &'a [u8],
    /// The decompressed samples of each tileset that is used, by its id.
    tileset_samples: BTreeMap<u32, Vec<u8>>,
    /// The indexes of the layers that are painted on each canvas, from the bottom up. The key is `None` for the frame's
    /// own canvas, and otherwise the index of a group that is painted apart.
    layers_by_canvas: BTreeMap<Option<usize>, Vec<usize>>,
}

/// Converts the stored samples of one layer in one frame to RGBA pixels.
struct SampleReader<'a> {
    pixel_bytes: usize,
    palette: &'a [Pixel; 256],
    /// The index of the palette that stands for transparency. The background layer has none.
    transparent_index: Option<u8>,
}

impl SampleReader<'_> {
    /// Converts the pixel with this index, which counts pixels and not bytes.
    fn pixel(&self, samples: &[u8], index: usize) -> Pixel {
        match samples[index * self.pixel_bytes..][..self.pixel_bytes] {
            [red, green, blue, alpha] => Pixel::from_ne_bytes([red, green, blue, alpha]),
            [grey, alpha] => Pixel::from_ne_bytes([grey, grey, grey, alpha]),
            [entry] if Some(entry) != self.transparent_index => self.palette[usize::from(entry)],
            _ => 0,
        }
    }
}

impl Document {
    /// Prepares to paint this document, which was parsed from `file`. This decompresses the tilesets.
    pub fn painter<'a>(&'a self, file: &'a [u8]) -> Result<Painter<'a>, Diagnostic> {
        let mut tileset_samples = BTreeMap::new();
        for id in self.used_tilesets() {
            let tileset = &self.tilesets[&id];
            let data = &file[tileset.data.clone().unwrap_or_default()];
            tileset_samples.insert(
                id,
                inflate(data, tileset.pixel_count() as usize * self.pixel_bytes, tileset.tile_size, TYPE_NAME)?,
            );
        }
        let mut layers_by_canvas: BTreeMap<_, Vec<usize>> = BTreeMap::new();
        for (index, layer) in self.layers.iter().enumerate() {
            let group = if self.composes_groups { layer.parent } else { None };
            layers_by_canvas.entry(group).or_default().push(index);
        }
        Ok(Painter { document: self, file, tileset_samples, layers_by_canvas })
    }
}

impl Painter<'_> {
    /// Paints the frames in parallel, and hands each to `each_frame`. Fails with the error of the earliest bad frame.
    pub fn paint_all_frames(&self, each_frame: EachFrame) -> Result<(), Diagnostic> {
        parallel::try_each_index(self.document.frames.len(), &|index| {
            each_frame(index as u32, &self.paint_frame(index)?)
        })
    }

    /// Paints the wanted frames of layers or slices in parallel. A frame is painted once for all its slices.
    pub fn paint_parts(&self, wanted: WantedParts) -> Result<(), Diagnostic> {
        let part_at = |at: usize| self.document.parts[wanted.list[at].part as usize];
        let mut order: Vec<usize> = (0..wanted.list.len()).collect();
        order.order_by_key(|&at| wanted.list[at].frame);
        let shares_picture = |&a: &usize, &b: &usize| {
            wanted.list[a].frame == wanted.list[b].frame && matches!(part_at(a), DocumentPart::Slice(_))
        };
        let batches: Vec<&[usize]> = order.chunk_by(shares_picture).collect();
        parallel::try_each_index(batches.len(), &|index| {
            let batch = batches[index];
            let frame = wanted.list[batch[0]].frame as usize;
            wanted.with_canvas(self.document.size, |canvas| {
                match part_at(batch[0]) {
                    DocumentPart::Layer(root) => self.paint_alone(canvas, root, &self.document.frames[frame])?,
                    DocumentPart::Slice(_) => {
                        self.paint_layers(canvas, self.layers_of(None), &self.document.frames[frame])?
                    }
                }
                (wanted.finish)(canvas);
                parallel::try_each_index(batch.len(), &|index| match part_at(batch[index]) {
                    DocumentPart::Layer(_) => (wanted.take)(batch[index], canvas),
                    DocumentPart::Slice(slice) => {
                        (wanted.take)(batch[index], &cut_slice(&self.document.slices[slice], frame, canvas)?)
                    }
                })
            })
        })
    }

    /// Paints one layer or group on a transparent canvas, with the opacity of the groups around it.
    fn paint_alone(&self, canvas: &mut Image, root: usize, frame: &Frame) -> Result<(), Diagnostic> {
        let document = self.document;
        if !document.composes_groups {
            return self.paint_layers(canvas, document.members(root), frame);
        }
        self.paint_layers(canvas, root..root + 1, frame)?;
        let parent_of = |layer: &Layer| layer.parent.map(|parent| &document.layers[parent]);
        let groups = std::iter::successors(parent_of(&document.layers[root]), |group| parent_of(group));
        for group in groups.filter(|group| group.opacity < 255) {
            let blender = Blender::new(BlendMode::Normal, group.opacity, 255);
            for pixel in &mut canvas.pixels {
                let own = std::mem::take(pixel);
                blender.paint(pixel, own);
            }
        }
        Ok(())
    }

    pub fn paint_frame(&self, index: usize) -> Result<Image, Diagnostic> {
        self.paint_group(None, &self.document.frames[index])
    }

    /// Paints the layers of a group on a new canvas. `None` stands for the whole frame.
    fn paint_group(&self, group: Option<usize>, frame: &Frame) -> Result<Image, Diagnostic> {
        let mut canvas = transparent_image(self.document.size)?;
        self.paint_layers(&mut canvas, self.layers_of(group), frame)?;
        Ok(canvas)
    }

    /// The indexes of the layers that are painted on the canvas of a group, or else on that of the frame.
    fn layers_of(&self, group: Option<usize>) -> impl Iterator<Item = usize> {
        self.layers_by_canvas.get(&group).into_iter().flatten().copied()
    }

    /// Paints the layers with these indexes on a canvas.
    fn paint_layers(
        &self,
        canvas: &mut Image,
        layer_indexes: impl Iterator<Item = usize>,
        frame: &Frame,
    ) -> Result<(), Diagnostic> {
        // A cel's z-index moves it up or down among the layers, and also breaks ties. The background stays below.
        let mut order = Vec::new();
        for (position, layer_index) in (0..).zip(layer_indexes) {
            let z_index = frame.cels.get(&layer_index).map_or(0, |cel| cel.z_index);
            order.push((!self.document.layers[layer_index].is_background, position + z_index, z_index, layer_index));
        }
        order.order();

        for (.., layer_index) in order {
            let layer = &self.document.layers[layer_index];
            if self.layers_by_canvas.contains_key(&Some(layer_index)) {
                let inner = self.paint_group(Some(layer_index), frame)?;
                let blender = Blender::new(layer.blend_mode, layer.opacity, 255);
                paint_clipped(canvas, [0, 0], inner.size, blender, |x, y| inner.row(y)[x as usize]);
            } else if layer.is_shown
                && let Some(cel) = frame.cels.get(&layer_index)
                && !cel.is_empty()
            {
                self.paint_cel(canvas, cel, layer, frame)?;
            }
        }
        Ok(())
    }

    /// Blends the pixels or the tiles of one cel onto the canvas.
    fn paint_cel(&self, canvas: &mut Image, cel: &Cel, layer: &Layer, frame: &Frame) -> Result<(), Diagnostic> {
        let document = self.document;
        let reader = SampleReader {
            pixel_bytes: document.pixel_bytes,
            palette: &frame.palette,
            transparent_index: if layer.is_background { None } else { Some(document.transparent_index) },
        };
        let blender = Blender::new(layer.blend_mode, layer.opacity, cel.opacity);
        let size = cel.content.size;

        if let LayerKind::Tilemap { tileset_id } = layer.kind
            && let Some(format) = cel.content.tile_format
        {
            let tileset = &document.tilesets[&tileset_id];
            let samples = &self.tileset_samples[&tileset_id];
            let stored_tiles = self.cel_data(cel, format.bytes)?;
            for (cell, stored) in (0..).zip(stored_tiles.chunks_exact(format.bytes)) {
                let Some(tile) = MapTile::decode(stored, format, tileset) else { continue };
                let left = cel.x + i64::from(cell % size.w * tile.size.w);
                let top = cel.y + i64::from(cell / size.w * tile.size.h);
                let pixel_at = |x, y| tile.pixel_index(x, y).map_or(0, |index| reader.pixel(samples, index));
                paint_clipped(canvas, [left, top], tile.size, blender, pixel_at);
            }
        } else {
            let samples = self.cel_data(cel, document.pixel_bytes)?;
            let index_of = |x: u32, y: u32| (y * size.w + x) as usize;
            // RGBA needs no conversion, and a loop of its own is much faster.
            if let (4, (pixels, _)) = (document.pixel_bytes, samples.as_chunks()) {
                paint_clipped(canvas, [cel.x, cel.y], size, blender, |x, y| {
                    Pixel::from_ne_bytes(pixels[index_of(x, y)])
                });
            } else {
                paint_clipped(canvas, [cel.x, cel.y], size, blender, |x, y| reader.pixel(&samples, index_of(x, y)));
            }
        }
        Ok(())
    }

    /// The uncompressed bytes of a cel, in which each pixel or tile takes `item_bytes`.
    fn cel_data(&self, cel: &Cel, item_bytes: usize) -> Result<Cow<'_, [u8]>, Diagnostic> {
        let data = &self.file[cel.content.data.clone()];
        let length = cel.content.size.area() as usize * item_bytes;
        if cel.content.is_compressed {
            return inflate(data, length, cel.content.size, TYPE_NAME).map(Cow::Owned);
        }
        data.get(..length).map(Cow::Borrowed).ok_or_else(|| damaged("a cel is cut short"))
    }
}

/// One cell of a tilemap: which tile of the tileset it shows, and how that is flipped.
struct MapTile {
    size: Size,
    /// The index of the tile's first pixel in the tileset.
    first_pixel: usize,
    flip_x: bool,
    flip_y: bool,
    flip_diagonal: bool,
}

impl MapTile {
    /// Decodes the bytes of one cell. Returns `None` if the cell is empty, or refers to a tile that does not exist.
    fn decode(stored: &[u8], format: TileFormat, tileset: &Tileset) -> Option<Self> {
        let value = stored.iter().rev().fold(0, |value, &byte| value << 8 | u32::from(byte));
        let index = (value & format.index_mask).checked_shr(format.index_mask.trailing_zeros())?;
        if index >= tileset.tile_count || (index == 0 && tileset.first_is_empty) {
            return None;
        }
        Some(Self {
            size: tileset.tile_size,
            first_pixel: index as usize * tileset.tile_size.area() as usize,
            flip_x: value & format.flip_x_mask != 0,
            flip_y: value & format.flip_y_mask != 0,
            flip_diagonal: value & format.flip_diagonal_mask != 0,
        })
    }

    /// The index in the tileset of the pixel that shows at a point of the cell.
    ///
    /// Returns `None` in the gaps that a diagonal flip leaves if the tile is not square.
    fn pixel_index(&self, x: u32, y: u32) -> Option<usize> {
        let Size { w, h } = self.size;
        let mut x = if self.flip_x { w - 1 - x } else { x };
        let mut y = if self.flip_y { h - 1 - y } else { y };
        if self.flip_diagonal {
            std::mem::swap(&mut x, &mut y);
        }
        (x < w && y < h).then(|| self.first_pixel + (y * w + x) as usize)
    }
}

/// Copies what a slice holds out of the picture of a frame. It is blank where it is hidden, or beyond the canvas.
fn cut_slice(slice: &AsepriteSlice, frame: usize, picture: &Image) -> Result<Image, Diagnostic> {
    let Some(key) = slice.shown_key(frame) else { return transparent_image(slice.first_size().unwrap_or_default()) };
    let mut sprite = transparent_image(key.size)?;
    let copier = Blender::new(BlendMode::Normal, 255, 255);
    paint_clipped(&mut sprite, key.corner.map(|edge| -edge), picture.size, copier, |x, y| picture.row(y)[x as usize]);
    Ok(sprite)
}

/// Blends as much of a picture as lies on the canvas. `pixel_at` gives the pixel at a column and a row of the picture.
fn paint_clipped(
    canvas: &mut Image,
    corner: [i64; 2],
    size: Size,
    blender: Blender,
    pixel_at: impl Fn(u32, u32) -> Pixel,
) {
    let [left, top] = corner;
    let columns = range_on_canvas(left, size.w, canvas.size.w);
    if columns.is_empty() {
        return;
    }
    for y in range_on_canvas(top, size.h, canvas.size.h) {
        let row = canvas.row_mut((top + y) as u32);
        for x in columns.clone() {
            blender.paint(&mut row[(left + x) as usize], pixel_at(x as u32, y as u32));
        }
    }
}

/// The columns or rows of a picture that lie on the canvas, if the picture starts at `start` along that axis.
fn range_on_canvas(start: i64, picture_length: u32, canvas_length: u32) -> Range<i64> {
    (-start).max(0)..i64::from(picture_length).min(i64::from(canvas_length) - start)
}
