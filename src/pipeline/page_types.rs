//! Decides which files each page of an atlas is written as. Rules can make the pages of one atlas differ in that.

use std::collections::HashMap;

use super::layout::LayoutInput;
use crate::config::Options;
use crate::encode::Encoding;
use crate::export;
use crate::model::{ImageFormat, MapKind, OriginalFile, PageKind, PixelFormat, Size};
use crate::pack::PageLayout;

/// The files of one page. Each list starts with the file that data files name.
pub(super) struct PageType<'a> {
    pub colour: Vec<FileType<'a>>,
    /// The files of each kind of map in the options.
    pub maps: Vec<Vec<FileType<'a>>>,
    pub kind: PageKind,
}

/// How one file of a page is made.
#[derive(Clone, Copy)]
pub(super) struct FileType<'a> {
    pub encoding: Encoding,
    /// The file of art that is copied in place of encoding anything, if one is.
    pub original: Option<&'a OriginalFile>,
}

impl<'a> PageType<'a> {
    /// The type of each of these pages, which hold the tiles of `input`.
    pub fn of_each(pages: &[PageLayout], input: &LayoutInput<'a>) -> Vec<Self> {
        let originals = input.sources.iter().filter_map(|source| source.settings().original_file.as_deref());
        let originals: HashMap<u128, &OriginalFile> = originals.map(|original| (original.hash, original)).collect();
        let options = input.options;
        let mut types = Vec::with_capacity(pages.len());
        for page in pages {
            let tile = &input.tiles.list[page.placements[0].tile];
            let kind = tile.page_kind;
            let original = tile.copied_file.map(|hash| originals[&hash]);
            types.push(Self {
                colour: file_types(options, kind, None, original),
                maps: options.map.iter().map(|map| file_types(options, kind, Some(map), None)).collect(),
                kind,
            });
        }
        types
    }

    /// The bytes on the GPU of the files that a game loads, for a page of this size.
    pub fn gpu_bytes(&self, size: Size) -> u64 {
        [&self.colour].into_iter().chain(&self.maps).map(|files| files[0].encoding.gpu_bytes(size)).sum()
    }

    /// Drops the files in further image formats, which data files do not name.
    pub fn keep_only_main_files(&mut self) {
        [&mut self.colour].into_iter().chain(&mut self.maps).for_each(|files| files.truncate(1));
    }

    /// The files of the kind of map with this index, or those of the colour.
    pub fn files(&self, map: Option<usize>) -> &[FileType<'a>] {
        map.map_or(&self.colour, |index| &self.maps[index])
    }
}

/// The files of a page's colour or of one of its maps, with at most one in each image format.
fn file_types<'a>(
    options: &Options,
    kind: PageKind,
    map: Option<&MapKind>,
    original: Option<&'a OriginalFile>,
) -> Vec<FileType<'a>> {
    let mut files: Vec<FileType> = Vec::new();
    for format in options.image_formats_of(kind) {
        let original = original.filter(|original| options.copies(original, format, kind));
        let mut encoding = encoding(options, original.map_or(format, |original| original.format), map);
        // A copy is opaque, so RGB888 is as true of it as RGBA8888.
        if kind.is_exact || (original.is_some() && encoding.pixel_format != PixelFormat::Rgb888) {
            encoding = encoding.exact();
        }
        if files.iter().all(|file| file.encoding.image_format != encoding.image_format) {
            files.push(FileType { encoding, original });
        }
    }
    files
}

/// How a page or a map is encoded in this image format, given what the atlas's engines expect.
fn encoding(options: &Options, format: ImageFormat, map: Option<&MapKind>) -> Encoding {
    let mut encoding = Encoding::of(options, format, map);
    encoding.declares_srgb &= format.codec().is_none() || export::allows_srgb(options, format);
    encoding
}
