//! Open files to the untrimmed pixels of their sources. Each is decoded once for all of them.

use std::ops::Range;

use rayon::prelude::*;

use super::file::Content;
use super::open::{OpenFile, Pixels};
use super::sheet::grid;
use super::{OpenFiles, Part, Source};
use crate::decode::Rows;
use crate::model::image::cut;
use crate::model::{Diagnostic, Image, Rect, Size, SpriteId};
use crate::support::pool::Pool;

/// A sheet is decoded in bands of about this many pixels.
const BAND_PIXELS: u32 = 1 << 18;

impl OpenFiles<'_> {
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

/// Some rows of a sheet, and the cells in them.
#[derive(Default)]
struct Band {
    rows: Range<u32>,
    cells: Vec<SpriteId>,
}

struct Decoding<'d> {
    sources: &'d [Source<'d>],
    visit: &'d (dyn Fn(SpriteId, &Image) -> Result<(), Diagnostic> + Sync),
    images: Pool<Image>,
    cuts: Pool<Image>,
}

impl Decoding<'_> {
    fn file(&self, open: &OpenFile, ids: &[SpriteId]) -> Result<(), Diagnostic> {
        let in_file = |fault: Diagnostic| if fault.file().is_some() { fault } else { open.file.fault(fault) };
        let result = match (&open.pixels, &open.file.content) {
            (_, Content::Regions(page, regions)) => {
                let image = page.decode()?;
                ids.par_iter().try_for_each(|&id| {
                    let Part::Region(number) = self.sources[id].part else { unreachable!("a page has only regions") };
                    (self.visit)(id, &regions[number as usize].restore(image, page.facts.premultiplied))
                })
            }
            (Pixels::Encoded(encoded), _) if matches!(self.sources[ids[0]].part, Part::Frame(_)) => {
                encoded.frames(&|number, image| self.frame(number, image, ids))
            }
            (Pixels::Encoded(encoded), _) => {
                match self.bands(open.size, ids).and_then(|bands| Some((bands, encoded.rows()?))) {
                    Some((bands, rows)) => self.band_by_band(open, &bands, rows),
                    None => self.images.with(Image::default, |image| {
                        encoded.still(image)?;
                        self.parts(open, image, 0, ids)
                    }),
                }
            }
            (Pixels::Decoded(sheet), _) => self.parts(open, &sheet.image, 0, ids),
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

    /// Cuts a sheet between its rows of cells. There are none if it is no sheet, or would be one band.
    fn bands(&self, sheet: Size, ids: &[SpriteId]) -> Option<Vec<Band>> {
        let cell = |&id: &SpriteId| if let Part::Cell(rect) = self.sources[id].part { Some((rect, id)) } else { None };
        let mut cells: Vec<(Rect, SpriteId)> = ids.iter().map(cell).collect::<Option<_>>()?;
        cells.sort_unstable_by_key(|&(rect, id)| (rect.y, id));
        let (mut bands, mut band) = (Vec::new(), Band::default());
        for (rect, id) in cells {
            if rect.y >= band.rows.end && band.rows.len() as u32 * sheet.w >= BAND_PIXELS {
                let next = Band { rows: band.rows.end..band.rows.end, cells: Vec::new() };
                bands.push(std::mem::replace(&mut band, next));
            }
            band.rows.end = band.rows.end.max(rect.bottom());
            band.cells.push(id);
        }
        bands.push(Band { rows: band.rows.start..sheet.h, ..band });
        Some(bands).filter(|bands| bands.len() > 1)
    }

    /// One thread decodes the next band while the others work on the cells of this one.
    fn band_by_band(&self, open: &OpenFile, bands: &[Band], mut rows: Rows) -> Result<(), Diagnostic> {
        let (mut current, mut next) = (Image::default(), Image::default());
        rows.read(bands[0].rows.len() as u32, &mut current)?;
        for (at, band) in bands.iter().enumerate() {
            let read_next = || bands.get(at + 1).map_or(Ok(()), |band| rows.read(band.rows.len() as u32, &mut next));
            let (read, visited) = rayon::join(read_next, || self.parts(open, &current, band.rows.start, &band.cells));
            visited.and(read)?;
            std::mem::swap(&mut current, &mut next);
        }
        Ok(())
    }

    /// `image` is the file's from the row `top` on.
    fn parts(&self, open: &OpenFile, image: &Image, top: u32, ids: &[SpriteId]) -> Result<(), Diagnostic> {
        if let Some(covered) = open.covered {
            grid::check_nothing_is_left(open.size, covered, image, top)?;
        }
        match *ids {
            [id] => self.part(open, image, top, id),
            _ => ids.par_iter().try_for_each(|&id| self.part(open, image, top, id)),
        }
    }

    fn part(&self, open: &OpenFile, image: &Image, top: u32, id: SpriteId) -> Result<(), Diagnostic> {
        let part = self.sources[id].part;
        let (Part::Inside(rect) | Part::Cell(rect) | Part::Island(_, rect)) = part else {
            return (self.visit)(id, image);
        };
        self.cuts.with(Image::default, |canvas| {
            cut(image, Rect { y: rect.y - top, ..rect }, canvas);
            if let (Part::Island(number, _), Pixels::Decoded(sheet)) = (part, &open.pixels)
                && let Some(islands) = &sheet.islands
            {
                islands.clear_others(number, image, canvas);
            }
            (self.visit)(id, canvas)
        })
    }
}
