//! The bytes of an Aseprite file to a document. Colour profiles and user data are passed over.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::blend::Mode;
use super::cursor::Cursor;
use super::damaged;
use super::document::{Cel, Document, Frame, Layer, LayerKind, Picture, Slice, SliceKey, TileBits, Tileset};
use crate::decode::Tag;
use crate::model::{Diagnostic, Direction, Pixel, fault};
use crate::support::limits;

const HEADER_BYTES: usize = 128;
const FILE_MAGIC: u16 = 0xa5e0;
const FRAME_MAGIC: u16 = 0xf1fa;

const OLD_PALETTE: u16 = 0x0004;
const SIX_BIT_PALETTE: u16 = 0x0011;
const LAYER: u16 = 0x2004;
const CEL: u16 = 0x2005;
const TAGS: u16 = 0x2018;
const PALETTE: u16 = 0x2019;
const SLICE: u16 = 0x2022;
const TILESET: u16 = 0x2023;

const DIRECTIONS: [Direction; 4] =
    [Direction::Forward, Direction::Reverse, Direction::Pingpong, Direction::PingpongReverse];

struct Parser {
    document: Document,
    has_layer_opacity: bool,
    /// For frames that have no duration of their own.
    speed: u16,
    /// The last layer at each depth.
    ancestors: Vec<usize>,
    palette: Arc<[Pixel; 256]>,
    /// A file may have its palette in the old form too, for old programs.
    has_new_palette: bool,
}

pub(super) fn document(bytes: &[u8]) -> Result<Document, Diagnostic> {
    if bytes.starts_with(b"ASEF") {
        return Err("this is one of Adobe's swatch files, not an Aseprite file; exclude it".into());
    }
    let mut file = Cursor::new(bytes);
    let mut header = file.take(HEADER_BYTES)?;
    header.skip(4)?;
    if header.u16()? != FILE_MAGIC {
        return Err("this is not an Aseprite file; save it again from Aseprite, or exclude it".into());
    }
    let (frames, size, bits, flags, speed) =
        (header.u16()?, header.size()?, header.u16()?, header.u32()?, header.u16()?);
    header.skip(8)?;
    if frames == 0 || !matches!(bits, 8 | 16 | 32) {
        return Err(damaged("it has no frames, or an unknown colour mode"));
    }
    let (pixel_bytes, transparent_index, composes_groups) = (usize::from(bits / 8), header.u8()?, flags & 2 != 0);
    let mut parser = Parser {
        document: Document { size, pixel_bytes, transparent_index, composes_groups, ..Document::default() },
        has_layer_opacity: flags & 1 != 0,
        speed,
        ancestors: Vec::new(),
        palette: Arc::new([0; 256]),
        has_new_palette: false,
    };
    for _ in 0..frames {
        parser.frame(file.take_record()?)?;
    }
    Ok(parser.document)
}

impl Parser {
    fn frame(&mut self, mut frame: Cursor) -> Result<(), Diagnostic> {
        if frame.u16()? != FRAME_MAGIC {
            return Err(damaged("a frame has no header"));
        }
        let (old_count, duration, _, count) = (frame.u16()?, frame.u16()?, frame.u16()?, frame.u32()?);
        let mut cels = BTreeMap::new();
        for _ in 0..if count == 0 { old_count.into() } else { count } {
            let mut chunk = frame.take_record()?;
            match chunk.u16()? {
                LAYER => self.layer(chunk)?,
                CEL => cels.extend([self.cel(chunk)?]),
                TAGS => self.tags(chunk)?,
                PALETTE => self.palette(chunk)?,
                OLD_PALETTE if !self.has_new_palette => self.old_palette(chunk, |value| value)?,
                SIX_BIT_PALETTE if !self.has_new_palette => self.old_palette(chunk, |value| value << 2 | value >> 4)?,
                SLICE => self.document.slices.push(slice(chunk)?),
                TILESET => self.document.tilesets.extend([tileset(chunk)?]),
                _ => {}
            }
        }
        let duration = if duration > 0 { duration } else { self.speed.max(1) };
        self.document.frames.push(Frame { duration, palette: Arc::clone(&self.palette), cels });
        Ok(())
    }

    fn layer(&mut self, mut chunk: Cursor) -> Result<(), Diagnostic> {
        let (flags, kind, depth) = (chunk.u16()?, chunk.u16()?, usize::from(chunk.u16()?));
        chunk.skip(4)?;
        let (mode, opacity) = (chunk.u16()?, chunk.u8()?);
        chunk.skip(3)?;
        let name = chunk.text()?;
        let kind = match kind {
            0 => LayerKind::Image,
            1 => LayerKind::Group,
            2 => LayerKind::Tilemap { tileset: chunk.u32()? },
            _ => return Err(too_new("a layer")),
        };
        if depth > limits::ASEPRITE_DEPTH {
            return Err(fault!("its groups nest deeper than the limit of {}; flatten them", limits::ASEPRITE_DEPTH));
        }
        let layers = &mut self.document.layers;
        self.ancestors.truncate(depth);
        let parent = self.ancestors.last().copied();
        if parent.is_some_and(|parent| layers[parent].kind != LayerKind::Group) {
            return Err(damaged("a layer lies in one that is no group"));
        }
        self.ancestors.push(layers.len());
        let (is_visible, is_background, is_reference) = (flags & 1 != 0, flags & 8 != 0, flags & 64 != 0);
        let mode =
            if is_background { Mode::Normal } else { Mode::numbered(mode).ok_or_else(|| too_new("a blend mode"))? };
        let opacity = if self.has_layer_opacity && !is_background { opacity } else { 255 };
        layers.push(Layer {
            name,
            kind,
            parent,
            is_visible,
            is_shown: false,
            is_background,
            is_reference,
            mode,
            opacity,
        });
        Ok(())
    }

    /// Returns its layer too.
    fn cel(&self, mut chunk: Cursor) -> Result<(usize, Cel), Diagnostic> {
        let (layer, x, y) = (usize::from(chunk.u16()?), chunk.i16()?.into(), chunk.i16()?.into());
        let (opacity, kind, z) = (chunk.u8()?, chunk.u16()?, chunk.i16()?.into());
        chunk.skip(5)?;
        let picture = match kind {
            1 => {
                let original =
                    self.document.frames.get(usize::from(chunk.u16()?)).and_then(|frame| frame.cels.get(&layer));
                original.ok_or_else(|| damaged("a cel is linked to none"))?.picture.clone()
            }
            0 | 2 | 3 => {
                let size = chunk.size()?;
                let tile_bits = if kind == 3 { Some(tile_bits(&mut chunk)?) } else { None };
                Picture { size, data: chunk.rest, is_compressed: kind != 0, tile_bits }
            }
            _ => return Err(too_new("a cel")),
        };
        match (self.document.layers.get(layer).map(|layer| layer.kind), picture.tile_bits) {
            (Some(LayerKind::Image), None) | (Some(LayerKind::Tilemap { .. }), Some(_)) => {
                Ok((layer, Cel { x, y, opacity, z, picture }))
            }
            _ => Err(damaged("a cel has no layer of its kind")),
        }
    }

    fn tags(&mut self, mut chunk: Cursor) -> Result<(), Diagnostic> {
        let count = chunk.u16()?;
        chunk.skip(8)?;
        for _ in 0..count {
            let (first, last, direction, plays) = (chunk.u16()?, chunk.u16()?, chunk.u8()?, chunk.u16()?);
            chunk.skip(10)?;
            self.document.tags.push(Tag {
                name: Some(chunk.text()?),
                frames: first.into()..usize::from(last) + 1,
                direction: *DIRECTIONS.get(usize::from(direction)).ok_or_else(|| too_new("a direction"))?,
                plays: plays.into(),
            });
        }
        Ok(())
    }

    fn palette(&mut self, mut chunk: Cursor) -> Result<(), Diagnostic> {
        self.has_new_palette = true;
        let (_, first, last) = (chunk.u32()?, chunk.u32()?, chunk.u32()?);
        chunk.skip(8)?;
        // No pixel can name the later ones.
        for index in first..=last.min(255) {
            let has_name = chunk.u16()? & 1 != 0;
            Arc::make_mut(&mut self.palette)[index as usize] = Pixel::from_ne_bytes(chunk.bytes()?);
            if has_name {
                chunk.text()?;
            }
        }
        Ok(())
    }

    fn old_palette(&mut self, mut chunk: Cursor, widened: fn(u8) -> u8) -> Result<(), Diagnostic> {
        let mut index = 0;
        for _ in 0..chunk.u16()? {
            index += usize::from(chunk.u8()?);
            // A count of 0 stands for 256.
            for _ in 0..=chunk.u8()?.wrapping_sub(1) {
                let [red, green, blue] = chunk.bytes()?.map(widened);
                if let Some(entry) = Arc::make_mut(&mut self.palette).get_mut(index) {
                    *entry = Pixel::from_ne_bytes([red, green, blue, 255]);
                }
                index += 1;
            }
        }
        Ok(())
    }
}

fn tile_bits(chunk: &mut Cursor) -> Result<TileBits, Diagnostic> {
    let bits = chunk.u16()?;
    let (number, flip_x, flip_y, flip_diagonal) = (chunk.u32()?, chunk.u32()?, chunk.u32()?, chunk.u32()?);
    chunk.skip(10)?;
    if !matches!(bits, 8 | 16 | 32) {
        return Err(too_new("a tilemap"));
    }
    Ok(TileBits { bytes: usize::from(bits / 8), number, flip_x, flip_y, flip_diagonal })
}

/// Returns its number too.
fn tileset(mut chunk: Cursor) -> Result<(u32, Tileset), Diagnostic> {
    let (number, flags, count, tile) = (chunk.u32()?, chunk.u32()?, chunk.u32()?, chunk.size()?);
    chunk.skip(16)?;
    chunk.text()?;
    let (has_link, has_tiles) = (flags & 1 != 0, flags & 2 != 0);
    chunk.skip(if has_link { 8 } else { 0 })?;
    let mut tileset = Tileset { tile, count, first_is_empty: flags & 4 != 0, data: None };
    if has_tiles {
        let length = chunk.u32()?;
        tileset.data = Some(chunk.take(length as usize)?.rest);
    }
    Ok((number, tileset))
}

fn slice(mut chunk: Cursor) -> Result<Slice, Diagnostic> {
    let (count, flags, _, name) = (chunk.u32()?, chunk.u32()?, chunk.u32()?, chunk.text()?);
    let (has_centre, has_pivot) = (flags & 1 != 0, flags & 2 != 0);
    let mut keys = Vec::new();
    for _ in 0..count {
        let (frame, [x, y], size) = (chunk.u32()?, chunk.point()?, chunk.point()?);
        let mut key = SliceKey { frame, pivot: None, centre: None };
        if has_centre {
            let ([left, top], [w, h]) = (chunk.point()?, chunk.point()?);
            key.centre = (w > 0 && h > 0).then_some([x + left, y + top, x + left + w, y + top + h]);
        }
        if has_pivot {
            let [left, top] = chunk.point()?;
            key.pivot = Some([x + left, y + top]);
        }
        // Without a size it is hidden from this frame on.
        keys.push(if size.contains(&0) { SliceKey { frame, pivot: None, centre: None } } else { key });
    }
    keys.sort_by_key(|key| key.frame);
    Ok(Slice { name, keys })
}

fn too_new(what: &str) -> Diagnostic {
    fault!("the Aseprite file has {what} of an unknown kind; export its frames as PNGs, or update atlasmith")
}
