//! Turns atlases back into loose PNGs. Every fault is looked for before a page is decoded, so that either all files are
//! written or none.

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
use crate::model::{AtlasImage, Diagnostic, Error, ErrorKind, File, Image, Pixel, Result, diagnostic};
use crate::support::names::natural_order;
use crate::support::wording::quoted;

/// The most pixels of sprites that are encoded in parallel. It bounds the memory.
const BATCH_PIXELS: u64 = 1 << 24;

/// The arguments of one run of `unpack`.
pub(crate) struct Unpacker<'a> {
    /// The data files of the atlases to unpack.
    pub data_files: Vec<&'a Path>,
    /// The folder that the PNGs go to.
    pub output: &'a Path,
    /// The page to use instead of the one that the data file names.
    pub image: Option<&'a Path>,
    /// Whether files that are already in the output folder may be replaced.
    pub force: bool,
    /// Whether the pivots in MLEM's files count from their region, rather than from the page.
    pub pivot_relative: bool,
}

/// A page to unpack, and where its regions go.
struct PlannedPage {
    page: ImportedPage,
    /// For each of the page's regions, the path of its PNG inside the output folder.
    paths: Vec<String>,
}

/// Atlases that have been read and checked, and are ready to become loose files.
pub(crate) struct Unpacked {
    /// How many PNGs there will be.
    pub sprites: usize,
    /// Whether the data files say more than a PNG can hold, such as pivots or animations.
    pub loses_data: bool,
    pages: Vec<PlannedPage>,
}

impl Unpacked {
    /// The PNGs. They are decoded and encoded only as the iterator is advanced.
    pub fn files(&self) -> impl Iterator<Item = Result<File>> {
        self.pages.iter().flat_map(PlannedPage::files)
    }
}

impl Unpacker<'_> {
    /// Reads the data files, and chooses a file for every region. No page is decoded yet.
    pub fn prepare(&self, warnings: &mut Vec<Diagnostic>) -> Result<Unpacked> {
        let mut importer = Importer::new(self.pivot_relative);
        let imported: Vec<ImportedPage> =
            self.data_files.iter().flat_map(|file| importer.read(file, self.image)).collect();
        warnings.append(&mut importer.warnings);
        let loses_data = !importer.losses.is_empty() || imported.iter().any(has_more_than_pixels);
        let pages = self.choose_paths(imported, &mut importer, warnings);
        Error::unless_empty(ErrorKind::Input, importer.faults.into_list())?;
        let sprites = pages.iter().map(|page| page.paths.len()).sum();
        Ok(Unpacked { sprites, loses_data, pages })
    }

    /// Chooses a path in the output folder for every region. Errors go to the importer's faults.
    fn choose_paths(
        &self,
        pages: Vec<ImportedPage>,
        importer: &mut Importer,
        warnings: &mut Vec<Diagnostic>,
    ) -> Vec<PlannedPage> {
        let inputs = pages.iter().map(|page| &page.image).chain(&importer.data_files);
        let mut targets = Targets::new(self.output, self.force, inputs.map(PathBuf::as_path));
        let mut planned = Vec::new();
        let mut renames = Messages::default();
        for mut page in pages {
            page.regions.sort_by(|a, b| natural_order(&a.image.name, &b.image.name));
            let mut paths = Vec::new();
            for region in &page.regions {
                let name = &region.image.name;
                match targets.reserve(name) {
                    Ok(target) => {
                        if target.is_renamed {
                            renames.push(renamed_warning(name, &target.path).in_file(&page.data_file));
                        }
                        paths.push(target.path);
                    }
                    Err(fault) => importer.faults.push(fault.of_sprite(name).in_data_file(&page.data_file)),
                }
            }
            if let Err(fault) = targets.check_limit() {
                importer.faults.push(fault.in_data_file(&page.data_file));
                break;
            }
            planned.push(PlannedPage { page, paths });
        }
        warnings.extend(renames.into_list());
        planned
    }
}

/// The warning that a region's file gets another name than the region.
fn renamed_warning(region: &str, path: &str) -> Diagnostic {
    diagnostic!(RegionRenamed, "region {} cannot have a file of its name, and becomes {path}", quoted(region))
        .of_sprite(region)
}

/// Whether a page has animations, or regions with a pivot, a nine-slice or data. PNGs hold none of those.
fn has_more_than_pixels(page: &ImportedPage) -> bool {
    let has_more =
        |image: &AtlasImage| image.pivot.is_some() || image.nine_slice.is_some() || !image.data_with_boxes().is_empty();
    !page.animations.is_empty() || page.regions.iter().any(|region| has_more(&region.image))
}

impl PlannedPage {
    /// Decodes the page, and yields the PNGs of its regions. Only one batch of those is in memory at a time.
    fn files(&self) -> Box<dyn Iterator<Item = Result<File>> + '_> {
        match decode::page::load(&self.page.image) {
            Ok(page) => {
                let batches = split_into_batches(&self.page.regions).into_iter();
                Box::new(batches.flat_map(move |batch| self.files_of_batch(&page, batch)))
            }
            Err(fault) => Box::new(iter::once(Err(Error::at(ErrorKind::Input, &self.page.image, fault)))),
        }
    }

    /// Encodes the regions with these indexes in parallel.
    fn files_of_batch(&self, page: &Image, batch: Range<usize>) -> Vec<Result<File>> {
        batch.into_par_iter().map(|index| self.file_of_region(page, index)).collect()
    }

    /// Encodes the region with this index as a PNG.
    fn file_of_region(&self, page: &Image, index: usize) -> Result<File> {
        let region = &self.page.regions[index];
        let path = &self.paths[index];
        let kept = region.kept_pixels(page, self.page.facts.premultiplied);
        let png =
            encode_untrimmed(&kept, &region.image).map_err(|cause| Error::writing(Path::new(path), &cause.into()))?;
        Ok(File::new(path.to_owned(), png))
    }
}

/// Splits regions into ranges of indexes with at most [`BATCH_PIXELS`] each.
/// A larger region is a batch of its own.
fn split_into_batches(regions: &[Region]) -> Vec<Range<usize>> {
    let mut batches: Vec<Range<usize>> = Vec::new();
    let mut pixels = 0;
    for (index, region) in regions.iter().enumerate() {
        let area = region.canvas_size().area();
        if let Some(batch) = batches.last_mut()
            && pixels + area <= BATCH_PIXELS
        {
            batch.end += 1;
            pixels += area;
        } else {
            batches.push(index..index + 1);
            pixels = area;
        }
    }
    batches
}

/// Encodes a region's kept pixels on their untrimmed canvas as a PNG. The canvas is made row by row, so that a large
/// one around a few pixels takes no memory.
fn encode_untrimmed(kept: &Image, region: &AtlasImage) -> Result<Vec<u8>, png::EncodingError> {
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
