//! Parses the bytes of an Aseprite file into a [`Document`].
//!
//! A file is a header and a list of frames, and each frame is a header and a list of chunks.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::blend::BlendMode;
use super::document::{
    AsepriteSlice, Cel, CelContent, Document, Frame, Layer, LayerKind, SliceKey, TileFormat, Tileset,
};
use super::palette::Palette;
use super::user_data::{self, UserData};
use super::{TYPE_NAME, damaged};
use crate::decode::cursor::Cursor;
use crate::decode::{Profile, Tag, too_deep};
use crate::model::{Diagnostic, Direction, Size, diagnostic};
use crate::support::limits;
use crate::support::sorting::Sorting;

const FILE_HEADER_BYTES: usize = 128;
const FILE_MAGIC: u16 = 0xa5e0;
const FRAME_MAGIC: u16 = 0xf1fa;

// The numbers by which the file tells the kinds of chunk.
const OLD_PALETTE_CHUNK: u16 = 0x0004;
const SIX_BIT_PALETTE_CHUNK: u16 = 0x0011;
const LAYER_CHUNK: u16 = 0x2004;
const CEL_CHUNK: u16 = 0x2005;
const PROFILE_CHUNK: u16 = 0x2007;
const TAGS_CHUNK: u16 = 0x2018;
const PALETTE_CHUNK: u16 = 0x2019;
const USER_DATA_CHUNK: u16 = 0x2020;
const SLICE_CHUNK: u16 = 0x2022;
const TILESET_CHUNK: u16 = 0x2023;

// The numbers by which the file tells the kinds of cel.
const RAW_CEL: u16 = 0;
const LINKED_CEL: u16 = 1;
const COMPRESSED_CEL: u16 = 2;
const TILEMAP_CEL: u16 = 3;

/// The directions of a tag, in the order of their numbers in the file.
const DIRECTIONS: [Direction; 4] =
    [Direction::Forward, Direction::Reverse, Direction::Pingpong, Direction::PingpongReverse];

/// The document so far, and the state that is needed to read the rest of it.
struct Parser {
    document: Document,
    /// Whether the opacity field of a layer is valid, which it is not in old files.
    has_layer_opacity: bool,
    /// The milliseconds for which a frame without a duration of its own is shown.
    default_duration: u16,
    /// The index of the latest layer at each depth of nesting, which gives the next layer its parent.
    ancestors: Vec<usize>,
    palette: Palette,
    data_owner: DataOwner,
}

/// What the next chunk of user data belongs to. The chunks before it decide that.
#[derive(Clone, Copy)]
enum DataOwner {
    File,
    LastLayer,
    LastSlice,
    /// The tag with this index. The data of the later tags follows in order.
    Tag(usize),
    /// A cel or a tileset, whose data no sprite gets.
    Other,
}

/// Parses a whole file. No layer is marked as shown yet.
pub(super) fn document(bytes: &[u8]) -> Result<Document, Diagnostic> {
    if bytes.starts_with(b"ASEF") {
        return Err(diagnostic!(
            UnsupportedFile,
            "this is one of Adobe's swatch files, not an Aseprite file; exclude it"
        ));
    }
    let mut file = Cursor::new(bytes, TYPE_NAME);
    let mut header = file.take(FILE_HEADER_BYTES)?;
    header.skip(4)?;
    if header.u16()? != FILE_MAGIC {
        return Err(diagnostic!(
            UnsupportedFile,
            "this is not an Aseprite file; save it again from Aseprite, or exclude it"
        ));
    }
    let frame_count = header.u16()?;
    let size = header.size()?;
    let pixel_bits = header.u16()?;
    let flags = header.u32()?;
    let default_duration = header.u16()?;
    header.skip(8)?;
    let transparent_index = header.u8()?;
    header.skip(5)?;
    let pixel_ratio = header.bytes()?;
    if frame_count == 0 || !matches!(pixel_bits, 8 | 16 | 32) {
        return Err(damaged("it has no frames, or an unknown colour mode"));
    }

    let pixel_bytes = usize::from(pixel_bits / 8);
    let has_layer_opacity = flags & 1 != 0;
    let composes_groups = flags & 2 != 0;
    let document =
        Document { size, pixel_ratio, pixel_bytes, transparent_index, composes_groups, ..Document::default() };
    let mut parser = Parser {
        document,
        has_layer_opacity,
        default_duration,
        ancestors: Vec::new(),
        palette: Palette::new(),
        data_owner: DataOwner::File,
    };
    for _ in 0..frame_count {
        parser.add_frame(file.take_record()?)?;
    }
    Ok(parser.document)
}

impl Parser {
    /// Reads a frame, and adds it to the document with all that its chunks define.
    fn add_frame(&mut self, mut frame: Cursor) -> Result<(), Diagnostic> {
        if frame.u16()? != FRAME_MAGIC {
            return Err(damaged("a frame has no header"));
        }
        let old_chunk_count = frame.u16()?;
        let duration = frame.u16()?;
        frame.skip(2)?;
        let new_chunk_count = frame.u32()?;
        let chunk_count = if new_chunk_count == 0 { old_chunk_count.into() } else { new_chunk_count };

        let mut cels = BTreeMap::new();
        for _ in 0..chunk_count {
            let mut chunk = frame.take_record()?;
            let kind = chunk.u16()?;
            self.data_owner = match kind {
                LAYER_CHUNK => DataOwner::LastLayer,
                SLICE_CHUNK => DataOwner::LastSlice,
                TAGS_CHUNK => DataOwner::Tag(self.document.tags.len()),
                CEL_CHUNK | TILESET_CHUNK => DataOwner::Other,
                _ => self.data_owner,
            };
            match kind {
                LAYER_CHUNK => self.add_layer(chunk)?,
                USER_DATA_CHUNK => self.add_user_data(chunk),
                CEL_CHUNK => {
                    let (layer_index, cel) = self.read_cel(chunk)?;
                    cels.insert(layer_index, cel);
                }
                PROFILE_CHUNK => self.document.profile = read_profile(chunk)?,
                TAGS_CHUNK => self.add_tags(chunk)?,
                PALETTE_CHUNK => self.palette.read_chunk(chunk)?,
                OLD_PALETTE_CHUNK => self.palette.read_old_chunk(chunk, |value| value)?,
                SIX_BIT_PALETTE_CHUNK => self.palette.read_old_chunk(chunk, |value| value << 2 | value >> 4)?,
                SLICE_CHUNK => self.document.slices.push(read_slice(chunk)?),
                TILESET_CHUNK => {
                    let (id, tileset) = read_tileset(chunk)?;
                    self.document.tilesets.insert(id, tileset);
                }
                _ => {}
            }
        }
        let duration = if duration > 0 { duration } else { self.default_duration.max(1) };
        self.document.frames.push(Frame { duration, palette: Arc::clone(&self.palette.colours), cels });
        Ok(())
    }

    /// Reads a user data chunk, and gives the data to what it belongs to.
    fn add_user_data(&mut self, chunk: Cursor) {
        let document = &mut self.document;
        let owner = std::mem::replace(&mut self.data_owner, DataOwner::Other);
        let data = match owner {
            DataOwner::File => Some(&mut document.data),
            DataOwner::LastLayer => document.layers.last_mut().map(|layer| &mut layer.data),
            DataOwner::LastSlice => document.slices.last_mut().map(|slice| &mut slice.data),
            DataOwner::Tag(index) => {
                self.data_owner = DataOwner::Tag(index + 1);
                document.tag_data.get_mut(index)
            }
            DataOwner::Other => None,
        };
        if data.is_some_and(|data| user_data::read(chunk, data).is_err()) {
            document.has_unreadable_data = true;
        }
    }

    /// Reads a layer chunk, and adds the layer to the document.
    fn add_layer(&mut self, mut chunk: Cursor) -> Result<(), Diagnostic> {
        let flags = chunk.u16()?;
        let kind_number = chunk.u16()?;
        let depth = usize::from(chunk.u16()?);
        chunk.skip(4)?;
        let blend_mode_number = chunk.u16()?;
        let opacity = chunk.u8()?;
        chunk.skip(3)?;
        let name = chunk.text()?;
        let kind = match kind_number {
            0 => LayerKind::Image,
            1 => LayerKind::Group,
            2 => LayerKind::Tilemap { tileset_id: chunk.u32()? },
            _ => return Err(unknown_kind("a layer")),
        };

        if depth > limits::LAYER_DEPTH {
            return Err(too_deep());
        }
        let layers = &mut self.document.layers;
        self.ancestors.truncate(depth);
        let parent = self.ancestors.last().copied();
        if parent.is_some_and(|parent| layers[parent].kind != LayerKind::Group) {
            return Err(damaged("a layer lies in one that is no group"));
        }
        self.ancestors.push(layers.len());

        let is_background = flags & 8 != 0;
        let blend_mode = if is_background {
            BlendMode::Normal
        } else {
            BlendMode::from_number(blend_mode_number).ok_or_else(|| unknown_kind("a blend mode"))?
        };
        layers.push(Layer {
            name,
            kind,
            parent,
            is_visible: flags & 1 != 0,
            is_shown: false,
            is_background,
            is_reference: flags & 64 != 0,
            blend_mode,
            opacity: if self.has_layer_opacity && !is_background { opacity } else { 255 },
            data: UserData::new(),
        });
        Ok(())
    }

    /// Reads a cel chunk, and returns the index of the cel's layer with the cel.
    fn read_cel(&self, mut chunk: Cursor) -> Result<(usize, Cel), Diagnostic> {
        let layer_index = usize::from(chunk.u16()?);
        let x = chunk.i16()?.into();
        let y = chunk.i16()?.into();
        let opacity = chunk.u8()?;
        let kind = chunk.u16()?;
        let z_index = chunk.i16()?.into();
        chunk.skip(5)?;
        let content = match kind {
            LINKED_CEL => {
                let linked_frame = self.document.frames.get(usize::from(chunk.u16()?));
                let linked_cel = linked_frame.and_then(|frame| frame.cels.get(&layer_index));
                linked_cel.ok_or_else(|| damaged("a cel is linked to none"))?.content.clone()
            }
            RAW_CEL | COMPRESSED_CEL | TILEMAP_CEL => {
                let size = chunk.size()?;
                let tile_format = if kind == TILEMAP_CEL { Some(read_tile_format(&mut chunk)?) } else { None };
                CelContent { size, data: chunk.unread, is_compressed: kind != RAW_CEL, tile_format }
            }
            _ => return Err(unknown_kind("a cel")),
        };
        let suits_layer = match self.document.layers.get(layer_index).map(|layer| layer.kind) {
            Some(LayerKind::Image) => content.tile_format.is_none(),
            Some(LayerKind::Tilemap { .. }) => content.tile_format.is_some(),
            Some(LayerKind::Group) | None => false,
        };
        if !suits_layer {
            return Err(damaged("a cel has no layer of its kind"));
        }
        Ok((layer_index, Cel { x, y, opacity, z_index, content }))
    }

    /// Reads a tags chunk, and adds its tags to the document.
    fn add_tags(&mut self, mut chunk: Cursor) -> Result<(), Diagnostic> {
        let tag_count = chunk.u16()?;
        chunk.skip(8)?;
        for _ in 0..tag_count {
            let first_frame = usize::from(chunk.u16()?);
            let last_frame = usize::from(chunk.u16()?);
            let direction_number = usize::from(chunk.u8()?);
            let plays = chunk.u16()?.into();
            chunk.skip(10)?;
            let name = chunk.text()?;
            let direction = *DIRECTIONS.get(direction_number).ok_or_else(|| unknown_kind("a direction"))?;
            self.document.tags.push(Tag { name: Some(name), frames: first_frame..last_frame + 1, direction, plays });
            self.document.tag_data.push(UserData::new());
        }
        Ok(())
    }
}

/// Reads a colour profile chunk. Returns `None` if the colours are sRGB.
fn read_profile(mut chunk: Cursor) -> Result<Option<Profile>, Diagnostic> {
    const SRGB_PRIMARIES: u16 = 1;
    const ICC_PROFILE: u16 = 2;
    let kind = chunk.u16()?;
    let has_gamma = chunk.u16()? & 1 != 0;
    let gamma = f64::from(chunk.u32()?) / 65536.0;
    chunk.skip(8)?;
    Ok(match kind {
        SRGB_PRIMARIES if has_gamma => Profile::from_gamma(gamma),
        ICC_PROFILE => {
            let length = chunk.u32()?;
            Profile::from_icc(chunk.slice(length as usize)?)
        }
        _ => None,
    })
}

/// Reads the part of a tilemap's cel chunk that says how each tile is stored.
fn read_tile_format(chunk: &mut Cursor) -> Result<TileFormat, Diagnostic> {
    let bits = chunk.u16()?;
    let index_mask = chunk.u32()?;
    let flip_x_mask = chunk.u32()?;
    let flip_y_mask = chunk.u32()?;
    let flip_diagonal_mask = chunk.u32()?;
    chunk.skip(10)?;
    if !matches!(bits, 8 | 16 | 32) {
        return Err(unknown_kind("a tilemap"));
    }
    Ok(TileFormat { bytes: usize::from(bits / 8), index_mask, flip_x_mask, flip_y_mask, flip_diagonal_mask })
}

/// Reads a tileset chunk, and returns the tileset's id with the tileset.
fn read_tileset(mut chunk: Cursor) -> Result<(u32, Tileset), Diagnostic> {
    let id = chunk.u32()?;
    let flags = chunk.u32()?;
    let tile_count = chunk.u32()?;
    let tile_size = chunk.size()?;
    chunk.skip(16)?;
    let _name = chunk.text()?;

    let links_to_other_file = flags & 1 != 0;
    let has_tiles = flags & 2 != 0;
    let first_is_empty = flags & 4 != 0;
    if links_to_other_file {
        chunk.skip(8)?;
    }
    let mut data = None;
    if has_tiles {
        let length = chunk.u32()?;
        data = Some(chunk.take(length as usize)?.unread);
    }
    Ok((id, Tileset { tile_size, tile_count, first_is_empty, data }))
}

/// Reads a slice chunk. The file measures pivots and centres from the slice's corner, and the result from the canvas's.
fn read_slice(mut chunk: Cursor) -> Result<AsepriteSlice, Diagnostic> {
    let key_count = chunk.u32()?;
    let flags = chunk.u32()?;
    chunk.skip(4)?;
    let name = chunk.text()?;
    let has_centre = flags & 1 != 0;
    let has_pivot = flags & 2 != 0;

    let mut keys = Vec::new();
    for _ in 0..key_count {
        let first_frame = chunk.u32()?;
        let [x, y] = chunk.i32_pair()?;
        let [w, h] = chunk.i32_pair()?.map(|side| side.max(0) as u32);
        let mut key = SliceKey { first_frame, corner: [x, y], size: Size::new(w, h), pivot: None, centre: None };
        let is_hidden = key.size.area() == 0;
        if has_centre {
            let [left, top] = chunk.i32_pair()?;
            let [w, h] = chunk.i32_pair()?;
            if !is_hidden && w > 0 && h > 0 {
                key.centre = Some([x + left, y + top, x + left + w, y + top + h]);
            }
        }
        if has_pivot {
            let [left, top] = chunk.i32_pair()?;
            if !is_hidden {
                key.pivot = Some([x + left, y + top]);
            }
        }
        keys.push(key);
    }
    keys.order_by_key(|key| key.first_frame);
    Ok(AsepriteSlice { name, keys, data: UserData::new() })
}

/// The error for something that only a newer Aseprite can have written. `item` is a phrase such as "a layer".
fn unknown_kind(item: &str) -> Diagnostic {
    diagnostic!(
        UnsupportedFile,
        "the Aseprite file has {item} of an unknown kind; export its frames as PNGs, or update atlasmith"
    )
}
