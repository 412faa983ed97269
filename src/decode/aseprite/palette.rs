//! Reads the chunks that set the palette of an Aseprite file, in their new form and their two old ones.

use std::sync::Arc;

use crate::decode::cursor::Cursor;
use crate::model::{Diagnostic, Pixel};

/// The palette as the chunks so far have set it. Each chunk changes some entries, from its frame on.
pub(super) struct Palette {
    /// The entries, which frames share until a chunk changes one.
    pub colours: Arc<[Pixel; 256]>,
    /// Whether a chunk of the new form was read. Old chunks are then ignored, since they are only for old programs.
    has_new_chunk: bool,
}

impl Palette {
    /// Makes a palette in which every entry is transparent.
    pub fn new() -> Self {
        Self { colours: Arc::new([0; 256]), has_new_chunk: false }
    }

    /// Applies a chunk of the new form, which sets one range of entries, with alpha.
    pub fn read_chunk(&mut self, mut chunk: Cursor) -> Result<(), Diagnostic> {
        self.has_new_chunk = true;
        let _entry_count = chunk.u32()?;
        let first = chunk.u32()?;
        let last = chunk.u32()?;
        chunk.skip(8)?;
        // An index is one byte, so no pixel can refer to the entries after 255.
        for index in first..=last.min(255) {
            let has_name = chunk.u16()? & 1 != 0;
            Arc::make_mut(&mut self.colours)[index as usize] = Pixel::from_ne_bytes(chunk.bytes()?);
            if has_name {
                chunk.text()?;
            }
        }
        Ok(())
    }

    /// Applies a chunk of an old form, which sets runs of opaque entries. `to_eight_bits` converts each channel.
    pub fn read_old_chunk(&mut self, mut chunk: Cursor, to_eight_bits: fn(u8) -> u8) -> Result<(), Diagnostic> {
        if self.has_new_chunk {
            return Ok(());
        }
        let mut index = 0;
        let run_count = chunk.u16()?;
        for _ in 0..run_count {
            let skipped_entries = chunk.u8()?;
            index += usize::from(skipped_entries);
            let run_length = match chunk.u8()? {
                0 => 256,
                length => usize::from(length),
            };
            for _ in 0..run_length {
                let [red, green, blue] = chunk.bytes()?.map(to_eight_bits);
                if let Some(entry) = Arc::make_mut(&mut self.colours).get_mut(index) {
                    *entry = Pixel::from_ne_bytes([red, green, blue, 255]);
                }
                index += 1;
            }
        }
        Ok(())
    }
}
