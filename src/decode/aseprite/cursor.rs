//! Little-endian fields, read in order from a part of the file.

use std::ops::Range;

use super::damaged;
use crate::model::{Diagnostic, Size};

pub(super) struct Cursor<'a> {
    file: &'a [u8],
    /// What has not been read.
    pub rest: Range<usize>,
}

impl<'a> Cursor<'a> {
    pub fn new(file: &'a [u8]) -> Self {
        Self { file, rest: 0..file.len() }
    }

    /// Moves past the next bytes, and returns a cursor for them.
    pub fn take(&mut self, length: usize) -> Result<Self, Diagnostic> {
        if length > self.rest.len() {
            return Err(damaged("it is cut short"));
        }
        self.rest.start += length;
        Ok(Self { file: self.file, rest: self.rest.start - length..self.rest.start })
    }

    /// As [`Self::take`], for a frame or a chunk. Its length comes first, and counts itself.
    pub fn take_record(&mut self) -> Result<Self, Diagnostic> {
        let length = self.u32()?.saturating_sub(4);
        self.take(length as usize)
    }

    pub fn skip(&mut self, length: usize) -> Result<(), Diagnostic> {
        self.take(length).map(drop)
    }

    pub fn bytes<const N: usize>(&mut self) -> Result<[u8; N], Diagnostic> {
        Ok(self.file[self.take(N)?.rest].try_into().expect("N bytes were taken"))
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

    pub fn size(&mut self) -> Result<Size, Diagnostic> {
        Ok(Size::new(self.u16()?.into(), self.u16()?.into()))
    }

    pub fn point(&mut self) -> Result<[i64; 2], Diagnostic> {
        Ok([self.bytes()?, self.bytes()?].map(|field| i32::from_le_bytes(field).into()))
    }

    pub fn text(&mut self) -> Result<String, Diagnostic> {
        let length = self.u16()?;
        Ok(String::from_utf8_lossy(&self.file[self.take(length.into())?.rest]).into_owned())
    }
}
