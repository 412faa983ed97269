//! Reads fields in order from a part of a binary file. Numbers are little-endian unless a method says `big`.

use std::ops::Range;

use super::damaged;
use crate::model::{Diagnostic, Size};

/// A reader of one range of the file. Each method moves past what it reads, and fails if the range is too short.
pub(super) struct Cursor<'a> {
    file: &'a [u8],
    /// How the error for a range that is too short names the file's type.
    type_name: &'static str,
    /// The bytes that are left, as positions in the whole file.
    pub unread: Range<usize>,
}

impl<'a> Cursor<'a> {
    pub fn new(file: &'a [u8], type_name: &'static str) -> Self {
        Self { file, type_name, unread: 0..file.len() }
    }

    /// Moves past the next `length` bytes, and returns a cursor over just those.
    pub fn take(&mut self, length: usize) -> Result<Self, Diagnostic> {
        if length > self.unread.len() {
            return Err(damaged(self.type_name, "it is cut short"));
        }
        let start = self.unread.start;
        self.unread.start += length;
        Ok(Self { unread: start..start + length, ..*self })
    }

    /// Moves past a frame or a chunk of Aseprite, and returns a cursor over what follows its length field, which counts itself.
    pub fn take_record(&mut self) -> Result<Self, Diagnostic> {
        let length = self.u32()?.saturating_sub(4);
        self.take(length as usize)
    }

    pub fn skip(&mut self, length: usize) -> Result<(), Diagnostic> {
        self.take(length).map(drop)
    }

    /// Reads the next `length` bytes as they are.
    pub fn slice(&mut self, length: usize) -> Result<&'a [u8], Diagnostic> {
        Ok(&self.file[self.take(length)?.unread])
    }

    /// Reads the next `N` bytes as they are.
    pub fn bytes<const N: usize>(&mut self) -> Result<[u8; N], Diagnostic> {
        Ok(self.file[self.take(N)?.unread].try_into().expect("N bytes were taken"))
    }

    pub fn u8(&mut self) -> Result<u8, Diagnostic> {
        self.bytes().map(u8::from_le_bytes)
    }

    pub fn u16(&mut self) -> Result<u16, Diagnostic> {
        self.bytes().map(u16::from_le_bytes)
    }

    pub fn i16(&mut self) -> Result<i16, Diagnostic> {
        self.bytes().map(i16::from_le_bytes)
    }

    pub fn u32(&mut self) -> Result<u32, Diagnostic> {
        self.bytes().map(u32::from_le_bytes)
    }

    /// Reads a width and a height of 16 bits each.
    pub fn size(&mut self) -> Result<Size, Diagnostic> {
        Ok(Size::new(self.u16()?.into(), self.u16()?.into()))
    }

    /// Reads a point or a size of two signed 32-bit numbers. They are widened, so that sums of them cannot overflow.
    pub fn i32_pair(&mut self) -> Result<[i64; 2], Diagnostic> {
        let first = i32::from_le_bytes(self.bytes()?);
        let second = i32::from_le_bytes(self.bytes()?);
        Ok([first.into(), second.into()])
    }

    /// Reads a string that follows its 16-bit length. Bytes that are not UTF-8 are replaced.
    pub fn text(&mut self) -> Result<String, Diagnostic> {
        let length = self.u16()?;
        let range = self.take(length.into())?.unread;
        Ok(String::from_utf8_lossy(&self.file[range]).into_owned())
    }
}

#[cfg(feature = "psd")]
impl<'a> Cursor<'a> {
    /// The bytes that are left.
    pub fn rest(self) -> &'a [u8] {
        &self.file[self.unread]
    }

    pub fn big_u16(&mut self) -> Result<u16, Diagnostic> {
        self.bytes().map(u16::from_be_bytes)
    }

    pub fn big_u32(&mut self) -> Result<u32, Diagnostic> {
        self.bytes().map(u32::from_be_bytes)
    }
}
