//! Files that have been read, and wait to be decoded.

use std::ops::Range;
use std::sync::Arc;

use super::sheet::islands::Islands;
use super::{Source, SourceFile};
use crate::decode::Encoded;
use crate::model::{Diagnostic, Image, Size, SpriteId};

pub(super) struct OpenFile<'a> {
    pub file: &'a SourceFile,
    pub index: u32,
    pub pixels: Pixels,
    /// Of the image, or of each of its frames.
    pub size: Size,
    /// Of a grid, the part of the sheet beyond which nothing may be visible.
    pub covered: Option<Size>,
    /// Where its sources are in the list by files.
    pub sources: Range<u32>,
}

pub(super) enum Pixels {
    /// They are on the page of an existing atlas, if anywhere.
    Elsewhere,
    Encoded(Encoded),
    Decoded(Box<Sheet>),
}

pub(super) struct Sheet {
    pub image: Arc<Image>,
    pub islands: Option<Islands>,
}

impl Pixels {
    /// Of a file with one frame.
    pub fn whole_image(&self) -> Result<Arc<Image>, Diagnostic> {
        let mut image = Image::default();
        match self {
            Self::Elsewhere => unreachable!("a page is never asked for as a whole"),
            Self::Encoded(encoded) => encoded.still(&mut image).map(|()| Arc::new(image)),
            Self::Decoded(sheet) => Ok(Arc::clone(&sheet.image)),
        }
    }
}

impl<'a> OpenFile<'a> {
    pub fn all(files: &'a [SourceFile]) -> Vec<Self> {
        let open = |(index, file)| Self {
            file,
            index: index as u32,
            pixels: Pixels::Elsewhere,
            size: Size::default(),
            covered: None,
            sources: 0..0,
        };
        files.iter().enumerate().map(open).collect()
    }
}

/// The files of some sources.
pub(crate) struct OpenFiles<'a> {
    pub(super) files: Vec<OpenFile<'a>>,
    /// The sources by file, and then in the order of their parts.
    pub(super) order: Vec<SpriteId>,
}

impl<'a> OpenFiles<'a> {
    pub(super) fn new(mut files: Vec<OpenFile<'a>>, sources: &[Source]) -> Self {
        let mut order = Vec::from_iter((0..sources.len()).map(SpriteId));
        order.sort_unstable_by_key(|&id| (sources[id].file_index, sources[id].part, id));
        let mut start = 0;
        for of_one_file in order.chunk_by(|&a, &b| sources[a].file_index == sources[b].file_index) {
            let end = start + of_one_file.len() as u32;
            files[sources[of_one_file[0]].file_index as usize].sources = start..end;
            start = end;
        }
        Self { files, order }
    }

    pub(super) fn sources_of(&self, file_index: u32) -> &[SpriteId] {
        let Range { start, end } = self.files[file_index as usize].sources;
        &self.order[start as usize..end as usize]
    }

    pub(super) fn size_of(&self, file_index: u32) -> Size {
        self.files[file_index as usize].size
    }
}
