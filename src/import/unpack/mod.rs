//! Atlases back to loose PNGs. Every fault is looked for before a page is decoded, and all files are written or none.

mod file_names;
mod targets;

use std::io::Write;
use std::iter;
use std::ops::Range;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use self::targets::Targets;
use crate::decode;
use crate::import::{ImportedPage, Importer, Messages, Region};
use crate::model::{AtlasImage, Diagnostic, Error, ErrorKind, File, Image, Pixel, Result, Size, diagnostic};
use crate::support::names::natural_order;
use crate::support::wording::quoted;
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

/// A page, and for each of its regions the path in the output folder.
struct Job {
    page: ImportedPage,
    paths: Vec<String>,
}

/// Atlases that are ready to become loose files.
pub(crate) struct Unpacked {
    pub sprites: usize,
    /// Whether the data files say more than a PNG holds.
    pub had_more: bool,
    jobs: Vec<Job>,
}

impl Unpacked {
    /// The PNGs, which are made only as they are asked for.
    pub fn files(&self) -> impl Iterator<Item = Result<File>> {
        self.jobs.iter().flat_map(Job::files)
    }
}

impl Unpacker<'_> {
    /// Reads the data files, and chooses a file for every region. No page is decoded yet.
    pub fn prepare(&self, warnings: &mut Vec<Diagnostic>) -> Result<Unpacked> {
        let mut importer = Importer::new(self.pivot_relative);
        let pages = Vec::from_iter(self.data_files.iter().flat_map(|file| importer.read(file, self.image)));
        warnings.append(&mut importer.warnings);
        let had_more = !importer.losses.is_empty() || pages.iter().any(has_more_than_pixels);
        let jobs = self.plan(pages, &mut importer, warnings);
        Error::unless_empty(ErrorKind::Input, importer.faults.into_list())?;
        Ok(Unpacked { sprites: jobs.iter().map(|job| job.paths.len()).sum(), had_more, jobs })
    }

    fn plan(&self, pages: Vec<ImportedPage>, importer: &mut Importer, warnings: &mut Vec<Diagnostic>) -> Vec<Job> {
        let inputs = pages.iter().map(|page| &page.image).chain(&importer.data_files);
        let mut targets = Targets::new(self.output, self.force, inputs.map(PathBuf::as_path));
        let (mut jobs, mut renames) = (Vec::new(), Messages::default());
        for mut page in pages {
            page.regions.sort_by(|a, b| natural_order(&a.image.name, &b.image.name));
            let (file, mut paths) = (&page.data_file, Vec::new());
            for name in page.regions.iter().map(|region| &region.image.name) {
                match targets.reserve(name) {
                    Ok((path, is_renamed)) => {
                        if is_renamed {
                            renames.push(
                                diagnostic!(
                                    RegionRenamed,
                                    "region {} cannot have a file of its name, and becomes {path}",
                                    quoted(name)
                                )
                                .in_file(file)
                                .of_sprite(name),
                            );
                        }
                        paths.push(path);
                    }
                    Err(fault) => importer.faults.push(fault.of_sprite(name).in_data_file(file)),
                }
            }
            if let Some(fault) = targets.exceeded() {
                importer.faults.push(fault.suffixed("; unpack less at once").in_data_file(file));
                break;
            }
            jobs.push(Job { page, paths });
        }
        warnings.extend(renames.into_list());
        jobs
    }
}

fn has_more_than_pixels(page: &ImportedPage) -> bool {
    let has_more = |image: &AtlasImage| image.pivot.is_some() || image.nine_slice.is_some() || !image.data.is_empty();
    !page.animations.is_empty() || page.regions.iter().any(|region| has_more(&region.image))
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
        decode::page::decode(files::read_bytes(&self.page.image, limits::IMAGE_FILE_BYTES)?, &self.page.image)
    }

    fn files_of_batch(&self, page: &Image, batch: Range<usize>) -> Vec<Result<File>> {
        batch.into_par_iter().map(|at| self.file(page, &self.page.regions[at], &self.paths[at])).collect()
    }

    fn file(&self, page: &Image, region: &Region, path: &str) -> Result<File> {
        let png = encode(&region.kept_pixels(page, self.page.facts.premultiplied), &region.image);
        let png = png.map_err(|cause| Error::writing(Path::new(path), &cause.into()))?;
        Ok(File::new(path.to_owned(), png))
    }
}

/// Runs of regions within [`BATCH_PIXELS`]. A larger region is a batch of its own.
fn batches(regions: &[Region]) -> Vec<Range<usize>> {
    let mut batches: Vec<Range<usize>> = Vec::new();
    let mut pixels = 0;
    for (at, region) in regions.iter().enumerate() {
        let area = Size::new(region.image.src_w, region.image.src_h).area();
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
