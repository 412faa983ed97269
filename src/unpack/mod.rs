//! Atlases back to loose PNGs. Every fault is looked for before a page is decoded, and all files are written or none.

mod targets;

use std::collections::HashSet;
use std::io::Write;
use std::iter;
use std::path::Path;

use rayon::prelude::*;

use crate::model::{AtlasImage, Error, ErrorKind, File, Image, Pixel, Result, Size};
use crate::source::existing;
use crate::source::existing::{ImportedPage, Messages};
use crate::support::{files, limits};
use crate::{output, sprite};
use targets::Targets;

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

    fn read_data_files(&self, warnings: &mut Vec<String>, faults: &mut Messages) -> Vec<(&Path, ImportedPage)> {
        let (mut pages, mut seen) = (Vec::new(), HashSet::new());
        for &file in self.data_files.iter().filter(|file| seen.insert(files::resolve(file))) {
            let imported = existing::read_sound_parts(file, self.image, self.pivot_relative, faults);
            warnings.extend(imported.warnings);
            pages.extend(imported.pages.into_iter().map(|page| (file, page)));
        }
        pages
    }

    fn plan(&self, pages: Vec<(&Path, ImportedPage)>, faults: &mut Messages) -> Vec<Job> {
        let images = pages.iter().map(|(_, page)| page.image.as_path());
        let mut targets = Targets::new(self.output, self.force, images.chain(self.data_files.iter().copied()));
        let mut load = Load::default();
        let mut paths_of_pages = Vec::new();
        for (file, page) in &pages {
            let size = load.page_size(&page.image);
            let size = size.map_err(|cause| faults.push(format!("{}: {cause}", page.image.display()))).ok();
            let mut paths = Vec::new();
            for region in &page.regions {
                let on_page = size.map_or(Ok(()), |size| existing::check_on_page(region, size));
                let path = targets.reserve(file, &region.name).map(|path| paths.push(path));
                for cause in [path, on_page].into_iter().filter_map(Result::err) {
                    faults.push(format!(
                        "{}: region {}: {cause}",
                        file.display(),
                        crate::support::wording::quoted(&region.name)
                    ));
                }
            }
            paths_of_pages.push(paths);
            if let Some(cause) = load.exceeded().or_else(|| targets.exceeded()) {
                faults.push(format!("{}: {cause}; unpack less at once", file.display()));
                break;
            }
        }
        pages.into_iter().zip(paths_of_pages).map(|((_, page), paths)| Job { page, paths }).collect()
    }
}

/// What the pages so far will take to read. A short data file can name one large page over and over.
#[derive(Default)]
struct Load {
    bytes: u64,
    pixels: u64,
}

impl Load {
    fn page_size(&mut self, image: &Path) -> Result<Size, String> {
        let bytes = files::read_bytes(image, limits::PNG_FILE_BYTES)?;
        self.bytes += bytes.len() as u64;
        crate::source::decode::png_size(&bytes).inspect(|size| self.pixels += size.area())
    }

    fn exceeded(&self) -> Option<String> {
        let (pixels, bytes) = (limits::TOTAL_PIXELS, limits::TOTAL_FILE_BYTES);
        (self.pixels > pixels || self.bytes > bytes)
            .then(|| format!("the pages together are past the limit of {pixels} pixels or {} GiB", bytes >> 30))
    }
}

impl Job {
    /// One page is in memory at a time, with one batch of its sprites.
    fn files(&self) -> impl Iterator<Item = Result<File>> {
        let (page, fault) = match self.decode() {
            Ok(page) => (Some(page), None),
            Err(cause) => (None, Some(Err(Error::at(ErrorKind::Input, &self.page.image, cause)))),
        };
        let (mut regions, mut paths) = (self.page.regions.as_slice(), self.paths.as_slice());
        let batches = iter::from_fn(move || {
            let page = page.as_ref().filter(|_| !regions.is_empty())?;
            let count = batch_length(regions);
            let batch = regions.split_off(..count)?.par_iter().zip(paths.split_off(..count)?);
            Some(batch.map(|(region, path)| self.file(page, region, path)).collect::<Vec<_>>())
        });
        fault.into_iter().chain(batches.flatten())
    }

    fn decode(&self) -> Result<Image, String> {
        let mut page = Image::default();
        crate::source::decode::decode_png(&files::read_bytes(&self.page.image, limits::PNG_FILE_BYTES)?, &mut page)?;
        // The file may have changed since its header was read.
        self.page.regions.iter().try_for_each(|region| existing::check_on_page(region, page.size)).map(|()| page)
    }

    fn file(&self, page: &Image, region: &AtlasImage, path: &str) -> Result<File> {
        let png = encode(&existing::kept_pixels(page, region, self.page.premultiplied), region);
        let png = png.map_err(|cause| Error::writing(Path::new(path), &cause.into()))?;
        Ok(File::new(path.to_owned(), png))
    }
}

fn batch_length(regions: &[AtlasImage]) -> usize {
    let mut pixels = 0;
    let has_room = |region: &&AtlasImage| {
        pixels += Size::new(region.src_w, region.src_h).area();
        pixels <= BATCH_PIXELS
    };
    regions.iter().take_while(has_room).count().max(1)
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
    writer.finish().map(|()| bytes)
}
