//! Files that have been read, to the untrimmed pixels of their sources. Each is decoded once for all of them.

use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;

use super::decode::Encoded;
use super::file::Content;
use super::sheet::grid;
use super::sheet::islands::Islands;
use super::{Part, Source, SourceFile, existing};
use crate::model::image::cut;
use crate::model::{Diagnostic, Image, Size, SpriteId};
use crate::support::pool::Pool;

pub(super) struct OpenFile<'a> {
    pub file: &'a SourceFile,
    pub index: u32,
    pub pixels: Pixels,
    /// Of the image, or of each of its frames.
    pub size: Size,
    /// Of a grid, the part of the sheet beyond which nothing may be visible.
    pub covered: Option<Size>,
    /// Where its sources are in the list by files.
    sources: Range<u32>,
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
    files: Vec<OpenFile<'a>>,
    /// The sources by file, and then in the order of their parts.
    order: Vec<SpriteId>,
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

    /// Hands `visit` the canvas of each source that is needed, in parallel. Returns the faults.
    pub fn decode(
        self,
        sources: &[Source],
        is_needed: impl Fn(SpriteId) -> bool + Sync,
        visit: impl Fn(SpriteId, &Image) -> Result<(), Diagnostic> + Sync,
    ) -> Vec<Diagnostic> {
        let visit = &|id, canvas: &Image| if is_needed(id) { visit(id, canvas) } else { Ok(()) };
        let decoding = Decoding { sources, visit, images: Pool::new(), cuts: Pool::new() };
        // Sizes differ widely, so long runs would leave one core with the large files.
        let longest_run = self.files.len() / 64 + 1;
        let faults = self.files.into_par_iter().with_max_len(longest_run).filter_map(|file| {
            let ids = &self.order[file.sources.start as usize..file.sources.end as usize];
            if ids.iter().any(|&id| is_needed(id)) { decoding.file(&file, ids).err() } else { None }
        });
        faults.collect()
    }
}

struct Decoding<'d> {
    sources: &'d [Source<'d>],
    visit: &'d (dyn Fn(SpriteId, &Image) -> Result<(), Diagnostic> + Sync),
    images: Pool<Image>,
    cuts: Pool<Image>,
}

impl Decoding<'_> {
    fn file(&self, open: &OpenFile, ids: &[SpriteId]) -> Result<(), Diagnostic> {
        let in_file = |fault: Diagnostic| if fault.file.is_some() { fault } else { open.file.fault(fault) };
        let result = match (&open.pixels, &open.file.content) {
            (_, Content::Regions(page, regions)) => {
                let image = page.decode()?;
                ids.par_iter().try_for_each(|&id| {
                    let Part::Region(number) = self.sources[id].part else { unreachable!("a page has only regions") };
                    (self.visit)(id, &existing::restore(image, &regions[number as usize], page.premultiplied))
                })
            }
            (Pixels::Encoded(encoded), _) if matches!(self.sources[ids[0]].part, Part::Frame(_)) => {
                encoded.frames(&|number, image| self.frame(number, image, ids))
            }
            (Pixels::Encoded(encoded), _) => self.images.with(Image::default, |image| {
                encoded.still(image)?;
                self.parts(open, image, None, ids)
            }),
            (Pixels::Decoded(sheet), _) => self.parts(open, &sheet.image, sheet.islands.as_ref(), ids),
            (Pixels::Elsewhere, _) => unreachable!("a file that was not read has no sources"),
        };
        result.map_err(in_file)
    }

    fn frame(&self, number: u32, image: &Image, ids: &[SpriteId]) -> Result<(), Diagnostic> {
        let first = ids.partition_point(|&id| self.sources[id].part < Part::Frame(number));
        for &id in ids[first..].iter().take_while(|&&id| self.sources[id].part == Part::Frame(number)) {
            (self.visit)(id, image)?;
        }
        Ok(())
    }

    fn parts(
        &self,
        open: &OpenFile,
        image: &Image,
        islands: Option<&Islands>,
        ids: &[SpriteId],
    ) -> Result<(), Diagnostic> {
        if let Some(covered) = open.covered {
            grid::check_nothing_is_left(image, covered)?;
        }
        match *ids {
            [id] => self.part(image, islands, id),
            _ => ids.par_iter().try_for_each(|&id| self.part(image, islands, id)),
        }
    }

    fn part(&self, image: &Image, islands: Option<&Islands>, id: SpriteId) -> Result<(), Diagnostic> {
        let part = self.sources[id].part;
        let (Part::Inside(rect) | Part::Cell(rect) | Part::Island(_, rect)) = part else {
            return (self.visit)(id, image);
        };
        self.cuts.with(Image::default, |canvas| {
            cut(image, rect, canvas);
            if let (Part::Island(number, _), Some(islands)) = (part, islands) {
                islands.clear_others(number, image, canvas);
            }
            (self.visit)(id, canvas)
        })
    }
}
