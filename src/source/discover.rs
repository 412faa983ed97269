//! Searches the inputs that a user names, which may be folders, images or data files, and lists the files of art.

use std::collections::{BTreeSet, HashSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::file::Content;
use super::walk::{Walker, path_is_not_unicode};
use super::{Listing, Selection, SourceFile};
use crate::config::{MemoryArt, MemoryImage, Settings, check_name, refuse_project};
use crate::decode;
use crate::import::{ImportedPage, Importer, InputPage, Region};
use crate::model::{Diagnostic, Error, ErrorKind, InputType, Result, diagnostic, setting};
use crate::support::sorting::grouped;
use crate::support::{files, limits, names};

/// Lists the files of art in a table's inputs. `outputs` are the real paths of the folders that this run writes to.
pub(crate) fn discover(settings: &Settings, selection: &Selection, outputs: &BTreeSet<PathBuf>) -> Result<Listing> {
    let mut search = Search {
        settings,
        selection,
        walker: Walker::new(selection, outputs),
        importer: Importer::new(settings.options.pivot_relative),
        listing: Listing::default(),
        pages: BTreeSet::new(),
        faults: Vec::new(),
    };
    let mut seen_inputs = HashSet::new();
    let mut sprite_count = 0;
    for input in &settings.inputs {
        if !seen_inputs.insert(files::resolve(input)) {
            continue;
        }
        let first_new = search.listing.files.len();
        search.add_input(input);
        sprite_count += search.listing.files[first_new..].iter().flat_map(SourceFile::listed_paths).count();
        search.check_limits(sprite_count).map_err(|fault| Error::at(ErrorKind::Input, input, fault))?;
    }

    let Search { mut listing, importer, pages, mut faults, .. } = search;
    faults.extend(importer.faults.into_list());
    Error::unless_empty(ErrorKind::Input, faults)?;
    check_page_has_one_data_file(settings)?;

    listing.warnings.extend(importer.warnings);
    listing.warnings.extend(importer.losses);
    listing.other_inputs.extend(importer.data_files);
    selection.keep_maps_with_their_sprites(&mut listing);
    listing.set_pages_aside(pages);
    let is_admitted = |file: &SourceFile| file.bytes_in_memory.is_none() || selection.admits(&file.path);
    listing.files.extend(settings.images.iter().map(file_in_memory).filter(is_admitted));
    listing.mark_ninth_frames();
    selection.report_use_of_globs(&mut listing);
    Ok(listing)
}

/// Fails if `--image` is given, and the inputs do not have exactly one data file whose page it could be.
fn check_page_has_one_data_file(settings: &Settings) -> Result<()> {
    let is_data_file = |input: &&PathBuf| input.is_file() && decode::type_of(&input.to_string_lossy()).is_none();
    if settings.page.is_some() && settings.inputs.iter().filter(is_data_file).count() != 1 {
        let fault =
            diagnostic!(WrongUsage, "{} is the page of one data file; give exactly one as an input", setting("image"));
        return Err(Error::new(ErrorKind::Options, fault));
    }
    Ok(())
}

/// Wraps an image that was handed to the library, so that it goes through the same steps as a file.
fn file_in_memory(memory_image: &MemoryImage) -> SourceFile {
    let path = names::normalize(&memory_image.name).into();
    let file = Path::new(&memory_image.name);
    match &memory_image.art {
        Ok(MemoryArt::Pixels(image)) => SourceFile::new(path, file, Content::Memory(Arc::clone(image))),
        Ok(MemoryArt::File(bytes)) => match decode::type_of(&memory_image.name) {
            Some(kind) => {
                let found = SourceFile::new(path, file, Content::Image(kind));
                SourceFile { is_input: true, bytes_in_memory: Some(Arc::clone(bytes)), ..found }
            }
            None => {
                let fault = diagnostic!(UnsupportedFile, "the name tells no type of art; end it in one such as .png");
                SourceFile::faulty(path, file, fault)
            }
        },
        Err(fault) => SourceFile::faulty(path, file, fault.clone()),
    }
}

/// The state of the search through the inputs of one table.
struct Search<'a> {
    settings: &'a Settings,
    selection: &'a Selection,
    walker: Walker<'a>,
    importer: Importer,
    /// What has been found so far.
    listing: Listing,
    /// The real paths of the pages that data files name.
    pages: BTreeSet<PathBuf>,
    /// An error for each input that cannot be used at all.
    faults: Vec<Diagnostic>,
}

impl Search<'_> {
    /// Adds what one input holds to the listing, or records why it cannot be used.
    fn add_input(&mut self, input: &Path) {
        if let Err(fault) = self.try_add_input(input) {
            self.faults.push(fault.in_file(input));
        }
    }

    fn try_add_input(&mut self, input: &Path) -> Result<(), Diagnostic> {
        let metadata = fs::metadata(input)
            .map_err(|cause| diagnostic!(UnreadableFile, "cannot read this input: {cause}; check the path"))?;
        let name = input.file_name().unwrap_or_default().to_string_lossy();
        if metadata.is_dir() {
            self.listing.absorb(self.walker.list(input, self.settings.options.prefix_folder.then_some(input)));
        } else if !metadata.is_file() {
            return Err(diagnostic!(UnreadableFile, "this is neither a file nor a folder"));
        } else if let Some(kind) = decode::type_of(&name) {
            self.add_image(input, names::normalize(&name).into(), kind);
        } else if let Some(fault) = refuse_project(input) {
            return Err(fault);
        } else {
            self.add_data_file(input);
        }
        Ok(())
    }

    /// Fails if the inputs so far hold too many sprites, or too many files and folders.
    fn check_limits(&self, sprite_count: usize) -> Result<(), Diagnostic> {
        if sprite_count > limits::SPRITES {
            let limit = limits::SPRITES;
            return Err(diagnostic!(
                PastLimit,
                "with this input, the atlas is past the limit of {limit} sprites; split it"
            ));
        }
        if self.walker.is_past_limit() {
            let limit = limits::FOLDER_ENTRIES;
            return Err(diagnostic!(
                PastLimit,
                "the input holds more than the limit of {limit} files and folders; exclude some"
            ));
        }
        Ok(())
    }

    /// Adds an image that is itself an input, unless the globs leave it out. `path` becomes the path of its sprite.
    fn add_image(&mut self, file: &Path, path: String, kind: InputType) {
        if !self.selection.admits(&path) {
            return;
        }
        if file.is_symlink() {
            self.listing.other_inputs.push(files::resolve(file));
        }
        let is_unicode = file.file_name().is_some_and(|name| name.to_str().is_some());
        self.listing.files.push(if is_unicode {
            SourceFile { is_input: true, ..SourceFile::new(path, file, Content::Image(kind)) }
        } else {
            SourceFile::faulty(path, file, path_is_not_unicode())
        });
    }

    /// Adds the regions of an existing atlas, as one [`SourceFile`] for each page and top folder.
    fn add_data_file(&mut self, file: &Path) {
        for imported in self.importer.read(file, self.settings.page.as_deref()) {
            let ImportedPage { data_file, image, facts, regions, animations, .. } = imported;
            self.pages.insert(files::resolve(&image));
            let page = Arc::new(InputPage::new(image, facts, animations));
            for (folder, regions) in self.admitted_by_top_folder(regions) {
                let content = Content::Regions(Arc::clone(&page), regions.into());
                self.listing.files.push(SourceFile::new(folder, &data_file, content));
            }
        }
    }

    /// Drops the regions that the globs leave out, and groups the others by the top folder of their names, so that
    /// `per-folder` can give each group its own atlas. The key ends in `/`, or is empty if no folder can name an atlas.
    fn admitted_by_top_folder(&self, regions: Vec<Region>) -> Vec<(String, Vec<Region>)> {
        let mut with_folders = Vec::new();
        for region in regions {
            if !self.selection.admits(&region.image.name) {
                continue;
            }
            let folder = match names::top_folder(&region.image.name) {
                Some(folder) if check_name(folder).is_ok() => format!("{folder}/"),
                _ => String::new(),
            };
            with_folders.push((folder, region));
        }
        grouped(with_folders)
    }
}
