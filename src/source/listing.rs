//! The files that the inputs of a table hold, sorted into art and the rest.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use super::SourceFile;
use crate::config::Settings;
use crate::model::{Diagnostic, Error, ErrorKind, InputType, Result, diagnostic};
use crate::support::{files, names};

/// What the inputs of a table hold. Nothing may depend on the order of these lists.
#[derive(Default)]
pub(crate) struct Listing {
    /// The files to pack, including those that are already known to be faulty.
    pub files: Vec<SourceFile>,
    /// The other files that the build reads: the targets of links, and data files with their pages.
    pub other_inputs: Vec<PathBuf>,
    /// The folders among the inputs that this run writes to, or in which an earlier run has left a manifest.
    pub output_folders: Vec<PathBuf>,
    /// The links that lead nowhere, and that are no error because their names do not suggest art.
    pub broken_links: Vec<PathBuf>,
    pub warnings: Vec<Diagnostic>,
    /// The images that are skipped because their types are not asked for, or cannot be decoded.
    pub other_images: Vec<SourceFile>,
    /// The images that `include` leaves out but that are named as maps. Each is packed only if its sprite is.
    pub(super) spare_maps: Vec<SourceFile>,
    /// The paths of excluded images, so that their maps can be excluded too. It is empty if no maps are declared.
    pub(super) excluded: Vec<String>,
    /// The files in the input folders that are named like the data file of an atlas. They are not read as atlases.
    pub data_files: Vec<PathBuf>,
}

impl Listing {
    /// Appends the files and folders of another listing.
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

    /// Sorts the lists of files, so that their order is the same on every file system.
    pub(super) fn sort(&mut self) {
        for images in [&mut self.files, &mut self.spare_maps, &mut self.other_images] {
            images.sort_unstable_by(|a, b| {
                names::natural_order(&a.path, &b.path).then_with(|| a.disk_path.cmp(&b.disk_path))
            });
        }
        for paths in [&mut self.other_inputs, &mut self.broken_links, &mut self.data_files] {
            paths.sort_unstable();
        }
    }

    /// Moves the pages of existing atlases, given as real paths, from the images to the other inputs. A page that lies
    /// in an input folder is packed through its regions, and must not be packed once more as a whole.
    pub(super) fn set_pages_aside(&mut self, pages: BTreeSet<PathBuf>) {
        // Comparing the names first spares resolving the path of every file.
        let page_names: HashSet<_> = pages.iter().map(|page| page.file_name()).collect();
        let is_page = |file: &Path| page_names.contains(&file.file_name()) && pages.contains(&files::resolve(file));
        self.files.retain(|found| !is_page(&found.disk_path));
        self.other_images.retain(|found| !is_page(&found.disk_path));
        self.other_inputs.extend(pages);
    }

    /// Fails if there is no file to pack, which points to a mistake in the inputs or the globs.
    pub fn refuse_if_empty(&self, settings: &Settings) -> Result<()> {
        if !self.files.is_empty() {
            return Ok(());
        }
        if settings.inputs.is_empty() {
            let fault = diagnostic!(NoArt, "there is nothing to pack; add an input or an image");
            return Err(Error::new(ErrorKind::Input, fault));
        }
        let inputs: Vec<String> = settings.inputs.iter().map(|input| input.display().to_string()).collect();
        let inputs = inputs.join(", ");
        let warnings: String = self.warnings.iter().map(|warning| format!(" ({})", warning.cause())).collect();
        let art = if settings.options.input_types == [InputType::Png] { "PNG files" } else { "images" };
        let fault = diagnostic!(NoArt, "no {art} in {inputs}{warnings}; check the path and the excludes");
        Err(Error::new(ErrorKind::Input, fault))
    }
}
