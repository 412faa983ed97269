//! The inputs that a user names, to a listing of the files of art.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::file::{Content, PageFile};
use super::walk::{NOT_UNICODE, Walk};
use super::{Selection, SourceFile};
use crate::config::{MemoryImage, Options, Settings, check_name};
use crate::decode;
use crate::import::{ImportedPage, Importer, Region};
use crate::model::{Diagnostic, Error, ErrorKind, InputType, Result, diagnostic, fault};
use crate::support::{files, limits, names};

/// What the inputs of a table hold, in no order.
#[derive(Default)]
pub(crate) struct Listing {
    pub files: Vec<SourceFile>,
    /// Files that are read besides those: the targets of links, data files and their pages.
    pub other_inputs: Vec<PathBuf>,
    /// The folders among the inputs that this run writes to, or in which an earlier one has left a manifest.
    pub output_folders: Vec<PathBuf>,
    /// Those that were passed over for their names.
    pub broken_links: Vec<PathBuf>,
    pub warnings: Vec<Diagnostic>,
    /// The images whose types are not asked for, or cannot be decoded.
    pub other_images: Vec<SourceFile>,
    /// The files that are packed only if they turn out to be maps.
    pub(super) spare_maps: Vec<SourceFile>,
    /// The paths of excluded images, where they may have maps.
    pub(super) excluded: Vec<String>,
    /// Those in the input folders, which are not read as atlases.
    pub data_files: Vec<PathBuf>,
}

/// `outputs` are the real paths of the folders that this run writes to.
pub(crate) fn discover(settings: &Settings, selection: &Selection, outputs: &BTreeSet<PathBuf>) -> Result<Listing> {
    let mut search = Search {
        walk: Walk::new(selection, outputs),
        options: &settings.options,
        listing: Listing::default(),
        importer: Importer::new(settings.options.pivot_relative),
        page: settings.page.as_deref(),
        pages: BTreeSet::new(),
        faults: Vec::new(),
    };
    let mut seen = HashSet::new();
    let mut sprites = 0;
    for input in &settings.inputs {
        if seen.insert(files::resolve(input)) {
            let known = search.listing.files.len();
            search.add_input(input);
            sprites += search.listing.files[known..].iter().flat_map(SourceFile::listed_paths).count();
            search.check_limits(sprites).map_err(|fault| Error::at(ErrorKind::Input, input, fault))?;
        }
    }
    let Search { mut listing, importer, page, pages, mut faults, .. } = search;
    faults.extend(importer.faults.into_list());
    listing.warnings.extend(importer.warnings.into_iter().chain(importer.losses));
    listing.other_inputs.extend(importer.data_files);
    let is_data_file = |input: &&PathBuf| input.is_file() && decode::type_of(&input.to_string_lossy()).is_none();
    if page.is_some() && faults.is_empty() && settings.inputs.iter().filter(is_data_file).count() != 1 {
        return Err(Error::new(
            ErrorKind::Options,
            "--image is the page of one data file; give exactly one as an input",
        ));
    }
    Error::unless_empty(ErrorKind::Input, faults)?;
    selection.let_maps_follow(&mut listing);
    listing.take_in_pages(pages);
    listing.files.extend(settings.images.iter().map(in_memory));
    for glob in selection.unused_includes() {
        listing.warnings.push(diagnostic!(UnusedInclude, "no image matches `{glob}` of include").of_option("include"));
    }
    Ok(listing)
}

fn in_memory(MemoryImage { name, image }: &MemoryImage) -> SourceFile {
    let (path, file) = (names::normalize(name).into(), Path::new(name));
    match image {
        Ok(image) => SourceFile::new(path, file, Content::Memory(Arc::clone(image))),
        Err(fault) => SourceFile::faulty(path, file, fault.clone()),
    }
}

impl Listing {
    pub(super) fn absorb(&mut self, other: Self) {
        self.files.extend(other.files);
        self.other_inputs.extend(other.other_inputs);
        self.output_folders.extend(other.output_folders);
        self.broken_links.extend(other.broken_links);
        self.other_images.extend(other.other_images);
        self.data_files.extend(other.data_files);
        self.spare_maps.extend(other.spare_maps);
        self.excluded.extend(other.excluded);
    }

    /// A page that lies in an input folder comes in through its regions, and not once more as a whole.
    fn take_in_pages(&mut self, pages: BTreeSet<PathBuf>) {
        let leaves: HashSet<_> = pages.iter().map(|page| page.file_name()).collect();
        let is_page = |file: &Path| leaves.contains(&file.file_name()) && pages.contains(&files::resolve(file));
        self.files.retain(|found| !is_page(&found.file));
        self.other_images.retain(|found| !is_page(&found.file));
        self.other_inputs.extend(pages);
    }

    /// An atlas without sprites is a mistake in its inputs or its globs.
    pub fn refuse_if_empty(&self, Settings { inputs, options, .. }: &Settings) -> Result<()> {
        if !self.files.is_empty() {
            return Ok(());
        }
        if inputs.is_empty() {
            return Err(Error::new(ErrorKind::Input, "there is nothing to pack; add an input or an image"));
        }
        let inputs = Vec::from_iter(inputs.iter().map(|input| input.display().to_string())).join(", ");
        let warnings: String = self.warnings.iter().map(|warning| format!(" ({})", warning.cause())).collect();
        let art = if options.input_types == [InputType::Png] { "PNG files" } else { "images" };
        Err(Error::new(ErrorKind::Input, fault!("no {art} in {inputs}{warnings}; check the path and the excludes")))
    }
}

struct Search<'a> {
    walk: Walk<'a>,
    options: &'a Options,
    listing: Listing,
    importer: Importer,
    /// It stands in for the page of a data file.
    page: Option<&'a Path>,
    /// The real paths of the pages that data files name.
    pages: BTreeSet<PathBuf>,
    faults: Vec<Diagnostic>,
}

impl Search<'_> {
    fn add_input(&mut self, input: &Path) {
        let name = input.file_name().unwrap_or_default().to_string_lossy();
        let fault = match (fs::metadata(input), decode::type_of(&name)) {
            (Err(cause), _) => fault!("cannot read this input: {cause}; check the path"),
            (Ok(kind), _) if kind.is_dir() => {
                return self.listing.absorb(self.walk.input(input, self.options.prefix_folder));
            }
            (Ok(kind), _) if !kind.is_file() => "this is neither a file nor a folder".into(),
            (_, Some(kind)) => return self.add_file(input, names::normalize(&name).into(), kind),
            _ if let Some(fault) = crate::config::refuse_project(input) => fault,
            _ => return self.add_data_file(input),
        };
        self.faults.push(fault.in_file(input));
    }

    fn check_limits(&self, sprites: usize) -> Result<(), Diagnostic> {
        if sprites > limits::SPRITES {
            let limit = limits::SPRITES;
            return Err(fault!("with this input, the atlas is past the limit of {limit} sprites; split it"));
        }
        if self.walk.is_past_limit() {
            let limit = limits::FOLDER_ENTRIES;
            return Err(fault!("the input holds more than the limit of {limit} files and folders; exclude some"));
        }
        Ok(())
    }

    fn add_file(&mut self, file: &Path, path: String, kind: InputType) {
        if !self.walk.selection.admits(&path) {
            return;
        }
        if file.is_symlink() {
            self.listing.other_inputs.push(files::resolve(file));
        }
        self.listing.files.push(match file.file_name().and_then(|name| name.to_str()) {
            Some(_) => SourceFile::new(path, file, Content::Image(kind)),
            None => SourceFile::faulty(path, file, NOT_UNICODE),
        });
    }

    fn add_data_file(&mut self, file: &Path) {
        for ImportedPage { data_file, image, facts, regions, animations } in self.importer.read(file, self.page) {
            self.pages.insert(files::resolve(&image));
            let page_file = Arc::new(PageFile::new(image, facts, animations));
            for (folder, regions) in self.by_top_folder(regions) {
                let content = Content::Regions(Arc::clone(&page_file), regions);
                self.listing.files.push(SourceFile::new(folder, &data_file, content));
            }
        }
    }

    /// The regions that are not excluded. With `per-folder`, each top folder that can name an atlas goes to its own.
    fn by_top_folder(&self, regions: Vec<Region>) -> BTreeMap<String, Vec<Region>> {
        let mut folders: BTreeMap<String, Vec<Region>> = BTreeMap::new();
        for region in regions.into_iter().filter(|region| self.walk.selection.admits(&region.image.name)) {
            let folder = names::top_folder(&region.image.name).filter(|folder| check_name(folder).is_ok());
            folders.entry(folder.map(|folder| format!("{folder}/")).unwrap_or_default()).or_default().push(region);
        }
        folders
    }
}
