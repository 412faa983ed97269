//! Parses the list of layers of a Photoshop file.
//!
//! It is a record for each layer, from the bottom up, and then the channels of all. A group is a marker below its
//! layers, and its own record above them.

use super::blend::BlendMode;
use super::damaged;
use super::document::{Bounds, Flaw, Layer, Mask};
use crate::decode::cursor::Cursor;
use crate::decode::too_deep;
use crate::model::{Diagnostic, Size};
use crate::support::limits;

/// The keys of the tagged blocks whose length takes 8 bytes in a PSB.
const LONG_KEYS: [&[u8; 4]; 13] = [
    b"LMsk", b"Lr16", b"Lr32", b"Layr", b"Mt16", b"Mt32", b"Mtrn", b"Alph", b"FMsk", b"lnk2", b"FEid", b"FXid", b"PxSD",
];
/// The keys of the tagged blocks that make a layer an adjustment.
const ADJUSTMENT_KEYS: [&[u8; 4]; 17] = [
    b"brit", b"levl", b"curv", b"expA", b"vibA", b"hue ", b"hue2", b"blnc", b"blwh", b"phfl", b"mixr", b"clrL",
    b"nvrt", b"post", b"thrs", b"grdm", b"selc",
];

/// A layer as its record has it, before its place among the groups is known.
#[derive(Default)]
struct Record {
    layer: Layer,
    /// Whether it only marks where a group begins.
    is_marker: bool,
    is_clipped: bool,
    /// The id and the length of each channel.
    channel_lengths: Vec<(i16, usize)>,
}

/// Reads the layers. Also returns whether their count is negative, which marks the composite as transparent.
pub(super) fn layers(mut list: Cursor, is_big: bool) -> Result<(Vec<Layer>, bool), Diagnostic> {
    if list.unread.is_empty() {
        return Ok((Vec::new(), false));
    }
    let count = i16::from_be_bytes(list.bytes()?);
    let mut records: Vec<Record> =
        (0..count.unsigned_abs()).map(|_| read_record(&mut list, is_big)).collect::<Result<_, _>>()?;
    for record in &mut records {
        for &(id, length) in &record.channel_lengths {
            record.layer.channels.push((id, list.take(length)?.unread));
        }
    }
    Ok((nest(records)?, count < 0))
}

/// Puts each group in the place of its marker, and gives each layer its group and the layer that it is clipped to.
fn nest(records: Vec<Record>) -> Result<Vec<Layer>, Diagnostic> {
    let mut layers: Vec<Layer> = Vec::new();
    // For each group that has begun, its index and the `base` outside it.
    let mut open_groups: Vec<(usize, Option<usize>)> = Vec::new();
    // The latest layer of the current group that is not clipped.
    let mut base = None;
    for Record { mut layer, is_marker, is_clipped, .. } in records {
        let mut index = layers.len();
        if is_marker {
            if open_groups.len() == limits::LAYER_DEPTH {
                return Err(too_deep());
            }
            open_groups.push((index, base.take()));
            layers.push(Layer::default());
            continue;
        }
        if layer.is_group {
            (index, base) = open_groups.pop().ok_or_else(|| damaged("a group has no beginning"))?;
        } else {
            layers.push(Layer::default());
        }
        layer.parent = open_groups.last().map(|&(group, _)| group);
        layer.clipped_to = base.filter(|_| is_clipped);
        base = layer.clipped_to.or(Some(index));
        layers[index] = layer;
    }
    if open_groups.is_empty() { Ok(layers) } else { Err(damaged("a group has no end")) }
}

fn read_record(list: &mut Cursor, is_big: bool) -> Result<Record, Diagnostic> {
    let mut record = Record::default();
    let bounds = read_bounds(list)?;
    for _ in 0..list.big_u16()? {
        record.channel_lengths.push((i16::from_be_bytes(list.bytes()?), read_length(list, is_big)?));
    }
    list.skip(4)?;
    let blend_mode = BlendMode::from_key(list.bytes()?);
    let [opacity, clipping, flags, _] = list.bytes()?;
    record.is_clipped = clipping != 0;
    let is_visible = flags & 2 == 0;
    record.layer =
        Layer { bounds, blend_mode, opacity, is_visible, fill: 255, blends_clipped_as_group: true, ..Layer::default() };

    let mut extra = take_block(list, false)?;
    read_mask(take_block(&mut extra, false)?, &mut record.layer)?;
    let blend_ranges = take_block(&mut extra, false)?.rest();
    if blend_ranges.chunks_exact(4).any(|range| range != [0, 0, 255, 255]) {
        record.layer.flaw = Some(Flaw::BlendingOptions);
    }
    // With its length, the name is padded to a multiple of 4 bytes.
    let name_length = usize::from(extra.u8()?);
    record.layer.name = String::from_utf8_lossy(extra.slice(name_length)?).into_owned();
    extra.skip((3 - name_length % 4).min(extra.unread.len()))?;
    read_blocks(extra, is_big, &mut record)?;
    Ok(record)
}

fn read_bounds(cursor: &mut Cursor) -> Result<Bounds, Diagnostic> {
    let mut edges = [0; 4];
    for edge in &mut edges {
        *edge = i64::from(i32::from_be_bytes(cursor.bytes()?));
    }
    let [top, left, bottom, right] = edges;
    Ok(Bounds { left, top, size: Size::new((right - left).max(0) as u32, (bottom - top).max(0) as u32) })
}

fn read_mask(mut data: Cursor, layer: &mut Layer) -> Result<(), Diagnostic> {
    const IS_DISABLED: u8 = 2;
    const IS_FROM_VECTORS: u8 = 8;
    const HAS_DENSITY_OR_FEATHER: u8 = 16;
    if data.unread.is_empty() {
        return Ok(());
    }
    let bounds = read_bounds(&mut data)?;
    let [outside, flags] = data.bytes()?;
    if flags & IS_DISABLED == 0 {
        layer.mask = Some(Mask { bounds, outside, is_from_vectors: flags & IS_FROM_VECTORS != 0 });
        if flags & HAS_DENSITY_OR_FEATHER != 0 {
            layer.flaw = Some(Flaw::MaskOptions);
        }
    }
    Ok(())
}

/// Reads the tagged blocks at the end of a record, which hold all that later versions of Photoshop have added.
fn read_blocks(mut blocks: Cursor, is_big: bool, record: &mut Record) -> Result<(), Diagnostic> {
    const IS_DISABLED: u32 = 4;
    const SECOND_MASK_CHANNEL: i16 = -3;
    let layer = &mut record.layer;
    let mut has_effects = None;
    let mut has_legacy_effects = false;
    let mut is_shape = false;
    let mut has_vector_mask = false;
    while let Some((key, mut data)) = read_tagged_block(&mut blocks, is_big)? {
        match &key {
            b"luni" => {
                let length = data.big_u32()? as usize;
                let bytes = data.slice(length.saturating_mul(2))?;
                layer.name = encoding_rs::UTF_16BE.decode_without_bom_handling(bytes).0.trim_end_matches('\0').into();
            }
            b"lsct" | b"lsdk" => {
                let kind = data.big_u32()?;
                layer.is_group = matches!(kind, 1 | 2);
                record.is_marker = kind == 3;
                if layer.is_group && data.skip(4).is_ok() {
                    layer.blend_mode = BlendMode::from_key(data.bytes()?);
                }
            }
            b"iOpa" => layer.fill = data.u8()?,
            b"clbl" => layer.blends_clipped_as_group = data.u8()? != 0,
            b"lfx2" | b"lfxs" | b"lmfx" => {
                has_effects = Some(has_effects == Some(true) || is_any_effect_on(data.rest()))
            }
            b"lrFX" => has_legacy_effects = true,
            b"SoCo" | b"GdFl" | b"PtFl" | b"vscg" => is_shape = true,
            b"vmsk" | b"vsms" => has_vector_mask = data.skip(4).and_then(|()| data.big_u32())? & IS_DISABLED == 0,
            b"artb" | b"artd" | b"abdd" => layer.flaw = Some(Flaw::Artboard),
            b"knko" if data.u8()? != 0 => layer.flaw = Some(Flaw::BlendingOptions),
            b"brst" if !data.unread.is_empty() => layer.flaw = Some(Flaw::BlendingOptions),
            key if ADJUSTMENT_KEYS.contains(&key) => layer.flaw = Some(Flaw::Adjustment),
            _ => {}
        }
    }
    // Photoshop usually stores a shape's pixels, and those of a vector mask. Nothing else can be drawn from.
    let has_rendered_mask = layer.mask.as_ref().is_some_and(|mask| mask.is_from_vectors);
    if is_shape {
        // The outline is in the pixels already.
        layer.mask.take_if(|mask| mask.is_from_vectors);
        if layer.bounds.size.area() == 0 || record.channel_lengths.iter().any(|&(id, _)| id == SECOND_MASK_CHANNEL) {
            layer.flaw = Some(Flaw::Shape);
        }
    } else if has_vector_mask && !has_rendered_mask {
        layer.flaw = Some(Flaw::VectorMask);
    }
    if has_effects.unwrap_or(has_legacy_effects) {
        layer.flaw = Some(Flaw::Effect);
    }
    Ok(())
}

/// Whether a layer's effects are switched on as a whole, and at least one of them is.
///
/// They are a descriptor, in which each value follows its key and its type.
fn is_any_effect_on(descriptor: &[u8]) -> bool {
    let has = |entry: &[u8]| descriptor.windows(entry.len()).any(|window| window == entry);
    has(b"enabbool\x01") && !has(b"masterFXSwitchbool\x00")
}

/// Reads the key and the data of the next tagged block, or returns `None` if only padding is left.
pub(super) fn read_tagged_block<'a>(
    blocks: &mut Cursor<'a>,
    is_big: bool,
) -> Result<Option<([u8; 4], Cursor<'a>)>, Diagnostic> {
    if blocks.unread.len() < 12 {
        return Ok(None);
    }
    let signature: [u8; 4] = blocks.bytes()?;
    if !matches!(&signature, b"8BIM" | b"8B64") {
        return Err(damaged("a block of a layer has no signature"));
    }
    let key = blocks.bytes()?;
    let is_long = is_big && (&signature == b"8B64" || LONG_KEYS.contains(&&key));
    Ok(Some((key, take_block(blocks, is_long)?)))
}

/// Reads a length, moves past that many bytes, and returns a cursor over just those.
pub(super) fn take_block<'a>(cursor: &mut Cursor<'a>, is_long: bool) -> Result<Cursor<'a>, Diagnostic> {
    let length = read_length(cursor, is_long)?;
    cursor.take(length)
}

/// Reads a length of 8 bytes if it `is_long`, and otherwise of 4.
fn read_length(cursor: &mut Cursor, is_long: bool) -> Result<usize, Diagnostic> {
    let number = if is_long { u64::from_be_bytes(cursor.bytes()?) } else { cursor.big_u32()?.into() };
    Ok(number.try_into().unwrap_or(usize::MAX))
}
