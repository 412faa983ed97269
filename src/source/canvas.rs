//! Decodes open files into the canvases of their sources, which are their untrimmed pixels. Each file is decoded once
//! for all of its sources.

use std::ops::Range;

use super::file::Content;
use super::open::{OpenFile, Pixels};
use super::sheet::grid;
use super::{OpenFiles, Part, Source};
use crate::decode::{Encoded, PartFrame, Rows};
use crate::import::{InputPage, Region};
use crate::model::image::cut;
use crate::model::{Diagnostic, Image, Rect, Size, SpriteId};
use crate::support::parallel;
use crate::support::pool::Pool;
use crate::support::sorting::Sorting;

/// About how many pixels of a large sheet are decoded at a time.
const BAND_PIXELS: u32 = 1 << 18;

/// The untrimmed pixels of a source at its own size, and the shapes that they were drawn from, if there are any.
#[derive(Clone, Copy)]
pub(crate) struct Canvas<'a> {
    pub image: &'a Image,
    pub drawing: Option<Drawing<'a>>,
}

/// The part of a file of shapes that is one source.
#[derive(Clone, Copy)]
pub(crate) struct Drawing<'a> {
    file: &'a Encoded,
    area: Rect,
}

impl Drawing<'_> {
    /// Draws a part of the source's canvas so that it fills `size`.
    pub fn draw(self, part: Rect, size: Size) -> Result<Image, Diagnostic> {
        self.file.draw(part.offset_by(self.area), size)
    }
}

impl Source<'_> {
    /// The source's canvas, given its decoded pixels.
    pub fn canvas<'c>(&'c self, image: &'c Image) -> Canvas<'c> {
        let area = if let Part::Cell(rect) = self.part { rect } else { Rect::new(0, 0, self.size) };
        Canvas { image, drawing: self.drawing.as_ref().map(|file| Drawing { file: &file.encoded, area }) }
    }
}

impl OpenFiles<'_> {
    /// Decodes the files in parallel, and calls `visit` with the canvas of each source that `is_needed`. Returns an
    /// error for each file that failed.
    pub fn decode(
        self,
        sources: &[Source],
        is_needed: impl Fn(SpriteId) -> bool + Sync,
        visit: impl Fn(SpriteId, &Image) -> Result<(), Diagnostic> + Sync,
    ) -> Vec<Diagnostic> {
        let visit_if_needed = |id, canvas: &Image| if is_needed(id) { visit(id, canvas) } else { Ok(()) };
        let decoder = CanvasDecoder {
            sources,
            is_needed: &is_needed,
            visit: &visit_if_needed,
            file_buffers: Pool::new(),
            part_buffers: Pool::new(),
        };
        parallel::flat_map(self.files, |file| {
            let ids = &self.sources_by_file[file.source_range.start as usize..file.source_range.end as usize];
            if ids.iter().any(|&id| is_needed(id)) { decoder.decode_file(&file, ids).err() } else { None }
        })
    }
}

/// A range of a sheet's rows of pixels, and the cells that lie in it.
#[derive(Default)]
struct SheetBand {
    rows: Range<u32>,
    cells: Vec<SpriteId>,
}

/// Decodes files and hands the canvases of their sources to a callback. In its methods, `ids` are sources of one file,
/// in the order of their parts.
struct CanvasDecoder<'d> {
    sources: &'d [Source<'d>],
    is_needed: &'d (dyn Fn(SpriteId) -> bool + Sync),
    /// Receives each source's canvas.
    visit: &'d (dyn Fn(SpriteId, &Image) -> Result<(), Diagnostic> + Sync),
    /// Reused images to decode whole files into.
    file_buffers: Pool<Image>,
    /// Reused images to copy cells, islands and the insides of nine-patches into.
    part_buffers: Pool<Image>,
}

impl CanvasDecoder<'_> {
    /// Decodes one file and visits its sources.
    fn decode_file(&self, open: &OpenFile, ids: &[SpriteId]) -> Result<(), Diagnostic> {
        let result = match (&open.pixels, &open.file.content) {
            (_, Content::Regions(page, regions)) => self.visit_regions(page, regions, ids),
            (Pixels::Encoded(file), _) if matches!(self.sources[ids[0]].part, Part::Frame(_)) => {
                file.encoded.decode_frames(&|number, image| self.visit_frame(number, image, ids))
            }
            (Pixels::Encoded(file), _) if matches!(self.sources[ids[0]].part, Part::Split(..)) => {
                self.decode_split(&file.encoded, ids)
            }
            (Pixels::Encoded(file), _) => self.decode_still(open, &file.encoded, ids),
            (Pixels::Decoded(decoded), _) => self.visit_parts(open, &decoded.image, 0, ids),
            (Pixels::NotLoaded, _) => unreachable!("a file that was not read has no sources"),
        };
        result.map_err(|fault| if fault.file().is_some() { fault } else { open.file.locate(fault) })
    }

    /// Decodes the page of an existing atlas, and visits each region as the sprite that it was.
    fn visit_regions(&self, page: &InputPage, regions: &[Region], ids: &[SpriteId]) -> Result<(), Diagnostic> {
        let image = page.decode()?;
        parallel::try_each_index(ids.len(), &|index| {
            let id = ids[index];
            let Part::Region(number) = self.sources[id].part else { unreachable!("a page has only regions") };
            let canvas = regions[number as usize].restore(image, page.facts.premultiplied);
            (self.visit)(id, &canvas)
        })
    }

    /// Paints those layers or slices of a split file that are needed, and visits them.
    fn decode_split(&self, encoded: &Encoded, ids: &[SpriteId]) -> Result<(), Diagnostic> {
        let needed: Vec<SpriteId> = ids.iter().copied().filter(|&id| (self.is_needed)(id)).collect();
        let part_of = |&id: &SpriteId| match self.sources[id].part {
            Part::Split(part, frame) => PartFrame { part, frame: frame.unwrap_or(0) },
            _ => unreachable!("a file is split as a whole"),
        };
        let parts: Vec<PartFrame> = needed.iter().map(part_of).collect();
        encoded.decode_parts(&parts, &|at, image| (self.visit)(needed[at], image))
    }

    /// Visits the sources that are the frame with this number.
    fn visit_frame(&self, number: u32, image: &Image, ids: &[SpriteId]) -> Result<(), Diagnostic> {
        let first = ids.partition_point(|&id| self.sources[id].part < Part::Frame(number));
        for &id in ids[first..].iter().take_while(|&&id| self.sources[id].part == Part::Frame(number)) {
            (self.visit)(id, image)?;
        }
        Ok(())
    }

    /// Decodes a file with one frame and visits its sources. A large grid is decoded in bands if its type allows that.
    fn decode_still(&self, open: &OpenFile, encoded: &Encoded, ids: &[SpriteId]) -> Result<(), Diagnostic> {
        if let Some(bands) = self.split_into_bands(open.size, ids)
            && let Some(rows) = encoded.rows()
        {
            return self.decode_bands(open, &bands, rows);
        }
        self.file_buffers.with(Image::default, |image| {
            encoded.decode_still(image)?;
            self.visit_parts(open, image, 0, ids)
        })
    }

    /// Splits a sheet into bands, between its rows of cells. Returns `None` if the sources are not cells of a grid, or
    /// if there would be only one band.
    fn split_into_bands(&self, sheet: Size, ids: &[SpriteId]) -> Option<Vec<SheetBand>> {
        let mut cells: Vec<(Rect, SpriteId)> = Vec::new();
        for &id in ids {
            let Part::Cell(rect) = self.sources[id].part else { return None };
            cells.push((rect, id));
        }
        cells.order_by_key(|&(rect, id)| (rect.y, id));

        let mut bands = Vec::new();
        let mut band = SheetBand::default();
        for (rect, id) in cells {
            let is_full = band.rows.len() as u32 * sheet.w >= BAND_PIXELS;
            if is_full && rect.y >= band.rows.end {
                let next = SheetBand { rows: band.rows.end..band.rows.end, cells: Vec::new() };
                bands.push(std::mem::replace(&mut band, next));
            }
            band.rows.end = band.rows.end.max(rect.bottom());
            band.cells.push(id);
        }
        band.rows.end = sheet.h;
        bands.push(band);
        if bands.len() > 1 { Some(bands) } else { None }
    }

    /// Decodes a sheet band by band. One thread decodes the next band while the others visit the cells of this one.
    fn decode_bands(&self, open: &OpenFile, bands: &[SheetBand], mut rows: Rows) -> Result<(), Diagnostic> {
        let mut current = Image::default();
        let mut next = Image::default();
        rows.read(bands[0].rows.len() as u32, &mut current)?;
        for (index, band) in bands.iter().enumerate() {
            let read_next = || match bands.get(index + 1) {
                Some(next_band) => rows.read(next_band.rows.len() as u32, &mut next),
                None => Ok(()),
            };
            let visit_current = || self.visit_parts(open, &current, band.rows.start, &band.cells);
            let (read, visited) = parallel::join(read_next, visit_current);
            visited?;
            read?;
            std::mem::swap(&mut current, &mut next);
        }
        Ok(())
    }

    /// Visits sources that lie in `image`, which holds the file's rows from `top` on.
    fn visit_parts(&self, open: &OpenFile, image: &Image, top: u32, ids: &[SpriteId]) -> Result<(), Diagnostic> {
        if let Some(covered) = open.covered {
            grid::check_rest_is_blank(open.size, covered, image, top)?;
        }
        match *ids {
            [id] => self.visit_part(open, image, top, id),
            _ => parallel::try_each_index(ids.len(), &|index| self.visit_part(open, image, top, ids[index])),
        }
    }

    /// Visits one source, after copying it out of `image` unless it is all of that.
    fn visit_part(&self, open: &OpenFile, image: &Image, top: u32, id: SpriteId) -> Result<(), Diagnostic> {
        let part = self.sources[id].part;
        let (Part::Inside(rect) | Part::Cell(rect) | Part::Island(_, rect)) = part else {
            return (self.visit)(id, image);
        };
        self.part_buffers.with(Image::default, |canvas| {
            cut(image, Rect { y: rect.y - top, ..rect }, canvas);
            if let Part::Island(number, _) = part
                && let Pixels::Decoded(decoded) = &open.pixels
                && let Some(islands) = &decoded.islands
            {
                islands.clear_others(number, image, canvas);
            }
            (self.visit)(id, canvas)
        })
    }
}
