//! Files that have been read from the disk, and wait to be decoded.

use std::ops::Range;
use std::sync::Arc;

use super::shared_reads::ReadImage;
use super::sheet::islands::Islands;
use super::{Part, Source, SourceFile};
use crate::model::{Diagnostic, Image, Size, SpriteId};
use crate::support::sorting::Sorting;

/// A file of art with what probing has read of it, so that decoding need not read it again.
#[derive(Clone)]
pub(super) struct OpenFile<'a> {
    pub file: &'a SourceFile,
    /// The index of `file` among the files that are probed.
    pub index: u32,
    pub pixels: Pixels,
    /// A hash of its bytes, if it is an image on the disk.
    pub hash: Option<u128>,
    /// The size of the image, or of each of its frames.
    pub size: Size,
    /// If the file is sliced by a grid, the part of it that the grid accounts for. Nothing may be visible beyond that.
    pub covered: Option<Size>,
    /// Where the file's sources are in [`OpenFiles::sources_by_file`].
    pub source_range: Range<u32>,
}

/// The form in which an open file holds its pixels.
#[derive(Clone)]
pub(super) enum Pixels {
    /// It holds none: the file has not been read, or its pixels are on the page of an existing atlas.
    NotLoaded,
    /// The file's bytes, still to be decoded.
    Encoded(Arc<ReadImage>),
    /// The decoded image, if probing needed it or it was handed over in memory.
    Decoded(Box<DecodedImage>),
}

/// A whole decoded image, with its islands if it is sliced into those.
#[derive(Clone)]
pub(super) struct DecodedImage {
    pub image: Arc<Image>,
    pub islands: Option<Islands>,
}

impl Pixels {
    pub fn decoded(image: Arc<Image>, islands: Option<Islands>) -> Self {
        Self::Decoded(Box::new(DecodedImage { image, islands }))
    }

    /// The image of a file that has one frame. It is decoded now unless it already was.
    pub fn whole_image(&self) -> Result<Arc<Image>, Diagnostic> {
        match self {
            Self::NotLoaded => unreachable!("a page is never asked for as a whole"),
            Self::Encoded(file) => file.whole_image(),
            Self::Decoded(decoded) => Ok(Arc::clone(&decoded.image)),
        }
    }
}

impl<'a> OpenFile<'a> {
    /// An entry for a file of which nothing has been read yet.
    pub fn unread(file: &'a SourceFile, index: u32) -> Self {
        Self {
            file,
            index,
            pixels: Pixels::NotLoaded,
            hash: None,
            size: Size::default(),
            covered: None,
            source_range: 0..0,
        }
    }

    /// The file as it was read, if it holds shapes that can be drawn at any size.
    pub fn drawing(&self) -> Option<&Arc<ReadImage>> {
        match &self.pixels {
            Pixels::Encoded(file) if file.encoded.is_drawing() => Some(file),
            _ => None,
        }
    }

    /// Gives a source of this file a copy of the file, if the source is all of it and it could be the source's own page.
    pub fn offer_as_page(&self, source: &mut Source) {
        if let Some(settings) = &mut source.settings
            && settings.has_own_page()
            && source.part == Part::Whole
            && let Pixels::Encoded(read) = &self.pixels
        {
            settings.original_file = read.encoded.original_file(self.size).map(Arc::new);
        }
    }
}

/// The open files of an atlas's sprites, or of one kind of their maps, and which sources each file holds.
#[derive(Clone)]
pub(crate) struct OpenFiles<'a> {
    pub(super) files: Vec<OpenFile<'a>>,
    /// All sources, sorted by their file and then by their part of it.
    pub(super) sources_by_file: Vec<SpriteId>,
}

impl<'a> OpenFiles<'a> {
    /// Groups the sources by their files.
    pub(super) fn new(mut files: Vec<OpenFile<'a>>, sources: &[Source]) -> Self {
        let mut sources_by_file: Vec<SpriteId> = (0..sources.len()).map(SpriteId).collect();
        sources_by_file.order_by_key(|&id| (sources[id].file_index, sources[id].part, id));
        let mut start = 0;
        for ids in sources_by_file.chunk_by(|&a, &b| sources[a].file_index == sources[b].file_index) {
            let end = start + ids.len() as u32;
            let file_index = sources[ids[0]].file_index;
            files[file_index as usize].source_range = start..end;
            start = end;
        }
        Self { files, sources_by_file }
    }

    /// The sources that a file holds, in the order of their parts.
    pub(super) fn sources_of(&self, file_index: u32) -> &[SpriteId] {
        let Range { start, end } = self.files[file_index as usize].source_range;
        &self.sources_by_file[start as usize..end as usize]
    }

    /// The sources of one layer or slice of a split file, in the order of their frames.
    pub(super) fn sources_of_part(&self, file_index: u32, part: u32, sources: &[Source]) -> &[SpriteId] {
        let ids = self.sources_of(file_index);
        let start_of = |part: u32| ids.partition_point(|&id| sources[id].part < Part::Split(part, None));
        &ids[start_of(part)..start_of(part + 1)]
    }

    /// The layers and slices of the file with this index among those that were probed.
    #[cfg(feature = "cli")]
    pub fn contents_of(&self, file_index: usize) -> crate::decode::Contents {
        match &self.files[file_index].pixels {
            Pixels::Encoded(file) => file.encoded.contents(),
            _ => Default::default(),
        }
    }

    /// A hash of the image file that holds a source.
    #[cfg(feature = "cli")]
    pub fn hash_of_file(&self, source: &Source) -> Option<u128> {
        self.files[source.file_index as usize].hash
    }

    /// Gives a source a copy of its file, if that could be its own page.
    pub fn offer_as_page(&self, source: &mut Source) {
        self.files[source.file_index as usize].offer_as_page(source);
    }

    /// The size of a file's whole image.
    pub(super) fn size_of(&self, file_index: u32) -> Size {
        self.files[file_index as usize].size
    }
}
