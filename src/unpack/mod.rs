//! Atlases back to loose PNGs. Every fault is looked for before a page is decoded, and all files are written or none.

mod targets;

use std::collections::HashSet;
use std::io::Write;
use std::iter;
use std::ops::Range;
use std::path::Path;

use rayon::prelude::*;

use self::targets::Targets;
use crate::model::{AtlasImage, Diagnostic, Error, ErrorKind, File, Image, Pixel, Result, Size, fault};
use crate::output;
use crate::source::decode::{self, decode_page};
use crate::source::existing::{self, ImportedPage, Messages};
use crate::support::{files, limits};

/// Sprites are encoded side by side until they hold this many pixels together, which bounds the memory.
const BATCH_PIXELS: u64 = 1 << 24;

pub(crate) struct Unpacker<'a> {
    pub data_files: Vec<&'a Path>,
    pub output: &'a Path,
    /// The page, instead of the one that the data file names.
    pub image: Option<&'a Path>,
    pub force: bool,
    pub pivot_relative: bool,
}

/// A page, and the data file that lists it.
struct ListedPage<'a> {
    data_file: &'a Path,
    page: ImportedPage,
}

/// A page, and for each of its regions the path in the output folder.
struct Job {
    page: ImportedPage,
    paths: Vec<String>,
}

impl Unpacker<'_> {
    /// Returns the number of files written.
    pub fn run(&self, warnings: &mut Vec<String>) -> Result<usize> {
        let mut faults = Messages::default();
        let pages = self.read_data_files(warnings, &mut faults);
        let jobs = self.plan(pages, &mut faults);
        Error::unless_empty(ErrorKind::Input, faults.into_list())?;
        output::write_files(self.output, jobs.iter().flat_map(Job::files))?;
        Ok(jobs.iter().map(|job| job.paths.len()).sum())
    }

    fn read_data_files(&self, warnings: &mut Vec<String>, faults: &mut Messages<Diagnostic>) -> Vec<ListedPage<'_>> {
        let mut pages = Vec::new();
        let mut seen = HashSet::new();
        for &data_file in &self.data_files {
            if !seen.insert(files::resolve(data_file)) {
                continue;
            }
            let imported = existing::read_sound_parts(data_file, self.image, self.pivot_relative, faults);
            warnings.extend(imported.warnings);
            pages.extend(imported.pages.into_iter().map(|page| ListedPage { data_file, page }));
        }
        pages
    }

    fn plan(&self, pages: Vec<ListedPage>, faults: &mut Messages<Diagnostic>) -> Vec<Job> {
        let images = pages.iter().map(|listed| listed.page.image.as_path());
        let mut targets = Targets::new(self.output, self.force, images.chain(self.data_files.iter().copied()));
        let mut load = Load::default();
        let mut paths_of_pages = Vec::new();
        for listed in &pages {
            let size = match load.page_size(&listed.page.image) {
                Ok(size) => Some(size),
                Err(fault) => {
                    faults.push(fault.in_file(&listed.page.image));
                    None
                }
            };
            paths_of_pages.push(listed.reserve_paths(size, &mut targets, faults));
            if let Some(fault) = load.exceeded().or_else(|| targets.exceeded()) {
                faults.push(fault.suffixed("; unpack less at once").in_data_file(listed.data_file));
                break;
            }
        }
        pages.into_iter().zip(paths_of_pages).map(|(listed, paths)| Job { page: listed.page, paths }).collect()
    }
}

impl ListedPage<'_> {
    /// The path of each region. Also checks that it lies on the page, if the page's `size` could be read.
    fn reserve_paths<'a>(
        &'a self,
        size: Option<Size>,
        targets: &mut Targets<'a>,
        faults: &mut Messages<Diagnostic>,
    ) -> Vec<String> {
        let mut paths = Vec::new();
        for region in &self.page.regions {
            match targets.reserve(self.data_file, &region.name) {
                Ok(path) => paths.push(path),
                Err(fault) => faults.push(fault.of_sprite(&region.name).in_data_file(self.data_file)),
            }
            if let Some(size) = size
                && let Err(fault) = existing::check_on_page(region, size)
            {
                faults.push(fault.of_sprite(&region.name).in_data_file(self.data_file));
            }
        }
        paths
    }
}

/// What the pages so far will take to read. A short data file can name one large page over and over.
#[derive(Default)]
struct Load {
    bytes: u64,
    pixels: u64,
}

impl Load {
    fn page_size(&mut self, image: &Path) -> Result<Size, Diagnostic> {
        let bytes = files::read_bytes(image, limits::IMAGE_FILE_BYTES)?;
        self.bytes += bytes.len() as u64;
        let size = decode::page_size(&bytes)?;
        self.pixels += size.area();
        Ok(size)
    }

    fn exceeded(&self) -> Option<Diagnostic> {
        let (pixels, bytes) = (limits::TOTAL_PIXELS, limits::TOTAL_FILE_BYTES);
        if self.pixels <= pixels && self.bytes <= bytes {
            return None;
        }
        Some(fault!("the pages together are past the limit of {pixels} pixels or {} GiB", bytes >> 30))
    }
}

impl Job {
    /// One page is in memory at a time, with one batch of its sprites.
    fn files(&self) -> Box<dyn Iterator<Item = Result<File>> + '_> {
        match self.decode() {
            Ok(page) => {
                let batches = batches(&self.page.regions).into_iter();
                Box::new(batches.flat_map(move |batch| self.files_of_batch(&page, batch)))
            }
            Err(fault) => Box::new(iter::once(Err(Error::at(ErrorKind::Input, &self.page.image, fault)))),
        }
    }

    fn decode(&self) -> Result<Image, Diagnostic> {
        let mut page = Image::default();
        decode_page(&files::read_bytes(&self.page.image, limits::IMAGE_FILE_BYTES)?, &mut page)?;
        // The file may have changed since its header was read.
        for region in &self.page.regions {
            existing::check_on_page(region, page.size)?;
        }
        Ok(page)
    }

    fn files_of_batch(&self, page: &Image, batch: Range<usize>) -> Vec<Result<File>> {
        batch.into_par_iter().map(|at| self.file(page, &self.page.regions[at], &self.paths[at])).collect()
    }

    fn file(&self, page: &Image, region: &AtlasImage, path: &str) -> Result<File> {
        let png = encode(&existing::kept_pixels(page, region, self.page.premultiplied), region);
        let png = png.map_err(|cause| Error::writing(Path::new(path), &cause.into()))?;
        Ok(File::new(path.to_owned(), png))
    }
}

/// Runs of regions within [`BATCH_PIXELS`]. A larger region is a batch of its own.
fn batches(regions: &[AtlasImage]) -> Vec<Range<usize>> {
    let mut batches: Vec<Range<usize>> = Vec::new();
    let mut pixels = 0;
    for (at, region) in regions.iter().enumerate() {
        let area = Size::new(region.src_w, region.src_h).area();
        if let Some(batch) = batches.last_mut()
            && pixels + area <= BATCH_PIXELS
        {
            batch.end += 1;
            pixels += area;
        } else {
            batches.push(at..at + 1);
            pixels = area;
        }
    }
    batches
}

/// The canvas is made row by row, so that a large one around a few pixels takes no memory.
fn encode(kept: &Image, region: &AtlasImage) -> Result<Vec<u8>, png::EncodingError> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, region.src_w, region.src_h);
    encoder.set_color(png::ColorType::Rgba);
    let mut writer = encoder.write_header()?;
    let mut rows = writer.stream_writer_with_size(1 << 16)?;
    let mut row: Vec<Pixel> = vec![0; region.src_w as usize];
    for y in 0..region.src_h {
        let inside = &mut row[region.crop_x as usize..][..kept.size.w as usize];
        match y.checked_sub(region.crop_y).filter(|&y| y < kept.size.h) {
            Some(y) => inside.copy_from_slice(kept.row(y)),
            None => inside.fill(0),
        }
        rows.write_all(bytemuck::cast_slice(&row))?;
    }
    rows.finish()?;
    writer.finish()?;
    Ok(bytes)
}
