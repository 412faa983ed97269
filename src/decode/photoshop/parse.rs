//! Parses the bytes of a Photoshop file into a [`Document`].
//!
//! A file has five sections: a header, a palette, image resources, the layers, and the composite.

use super::document::{Colours, Document, Storage};
use super::parse_layers::{self, read_tagged_block, take_block};
use super::{TYPE_NAME, check_size, damaged};
use crate::decode::Profile;
use crate::decode::cursor::Cursor;
use crate::model::{Diagnostic, Size, diagnostic};

// The numbers by which the file tells its image resources.
const ALPHA_NAMES: u16 = 1006;
const ICC_PROFILE: u16 = 1039;
const TRANSPARENT_INDEX: u16 = 1047;
const ALPHA_IDENTIFIERS: u16 = 1053;
const VERSION_INFO: u16 = 1057;

/// What the image resources say.
#[derive(Default)]
struct Resources {
    profile: Option<Profile>,
    transparent_index: Option<u16>,
    lacks_composite: bool,
    /// The id of the first channel after the colours, if it has one. Any but 0 is a saved selection or a spot colour.
    extra_channel_id: Option<u32>,
    has_channel_names: bool,
}

/// Parses a whole file. No layer is marked as shown yet.
pub(super) fn document(bytes: &[u8]) -> Result<Document, Diagnostic> {
    let is_big = bytes.starts_with(b"8BPS\0\x02");
    if !is_big && !bytes.starts_with(b"8BPS\0\x01") {
        return Err(diagnostic!(UnsupportedFile, "this is not a Photoshop file; save it again as one, or exclude it"));
    }
    let mut file = Cursor::new(bytes, TYPE_NAME);
    file.skip(12)?;
    let composite_channels = u32::from(file.big_u16()?);
    let h = file.big_u32()?;
    let size = Size::new(file.big_u32()?, h);
    let bits = file.big_u16()?;
    let mode = file.big_u16()?;
    let palette = take_block(&mut file, false)?.unread;
    let resources = read_resources(take_block(&mut file, false)?)?;
    let colours = match mode {
        1 => Colours::Grey,
        2 if palette.len() >= 768 => Colours::Indexed { palette, transparent_index: resources.transparent_index },
        2 => return Err(damaged("its palette is cut short")),
        3 => Colours::Rgb,
        _ => return Err(unsupported_mode(mode)),
    };
    if !matches!(bits, 8 | 16) {
        return Err(diagnostic!(UnsupportedFile, "it has {bits} bits per channel; choose 8 or 16 under Image > Mode"));
    }
    check_size(size)?;

    let storage = Storage { is_big, sample_bytes: usize::from(bits / 8) };
    let (layer_list, is_marked_transparent) = find_layer_list(take_block(&mut file, is_big)?, is_big)?;
    let (layers, has_negative_count) = parse_layers::layers(layer_list, is_big)?;
    // Other programs mark nothing, but Photoshop describes each channel that is no transparency.
    let is_unexplained = match resources.extra_channel_id {
        Some(id) => id == 0,
        None => layers.is_empty() || !resources.has_channel_names,
    };
    let may_be_transparent = is_marked_transparent || has_negative_count || is_unexplained;
    let mut document = Document {
        size,
        storage,
        colours,
        profile: resources.profile,
        composite: file.unread,
        composite_channels,
        has_composite: !resources.lacks_composite || layers.is_empty(),
        has_transparency: false,
        layers,
        paints_layers: false,
        parts: Vec::new(),
    };
    let Some(other_channels) = composite_channels.checked_sub(document.colour_channels() as u32) else {
        return Err(damaged("it lacks a colour channel"));
    };
    document.has_transparency = may_be_transparent && other_channels > 0;
    Ok(document)
}

fn read_resources(mut section: Cursor) -> Result<Resources, Diagnostic> {
    let mut resources = Resources::default();
    while !section.unread.is_empty() {
        section.skip(4)?;
        let id = section.big_u16()?;
        // The name with its length, and then the data, are each padded to an even length.
        let name_length = usize::from(section.u8()?);
        section.skip(name_length | 1)?;
        let mut data = take_block(&mut section, false)?;
        section.skip((data.unread.len() % 2).min(section.unread.len()))?;
        match id {
            ICC_PROFILE => resources.profile = Profile::from_icc(data.rest()),
            TRANSPARENT_INDEX => resources.transparent_index = Some(data.big_u16()?),
            ALPHA_IDENTIFIERS => resources.extra_channel_id = data.big_u32().ok(),
            ALPHA_NAMES => resources.has_channel_names = !data.unread.is_empty(),
            VERSION_INFO => resources.lacks_composite = data.rest().get(4) == Some(&0),
            _ => {}
        }
    }
    Ok(resources)
}

/// Finds the list of layers in their section, and whether a block there marks the composite as transparent.
///
/// A file of 16 bits leaves the list's usual place empty, and has it in a tagged block.
fn find_layer_list(mut section: Cursor, is_big: bool) -> Result<(Cursor, bool), Diagnostic> {
    if section.unread.is_empty() {
        return Ok((section, false));
    }
    let mut list = take_block(&mut section, is_big)?;
    let mut is_marked_transparent = false;
    // Other programs end the section early, and the blocks that matter here come first.
    let _global_mask = take_block(&mut section, false);
    while let Ok(Some((key, data))) = read_tagged_block(&mut section, is_big) {
        section.skip((data.unread.len().wrapping_neg() % 4).min(section.unread.len()))?;
        match &key {
            b"Layr" | b"Lr16" => list = data,
            b"Mtrn" | b"Mt16" => is_marked_transparent = true,
            _ => {}
        }
    }
    Ok((list, is_marked_transparent))
}

fn unsupported_mode(mode: u16) -> Diagnostic {
    let name = match mode {
        0 => "Bitmap",
        4 => "CMYK",
        7 => "Multichannel",
        8 => "Duotone",
        9 => "Lab",
        _ => "unknown",
    };
    diagnostic!(UnsupportedFile, "its colour mode is {name}; choose RGB under Image > Mode")
}
