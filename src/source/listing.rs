//! The files that the inputs of a table hold, sorted into art and the rest.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use super::SourceFile;
use super::select::bare_stem;
use crate::config::Settings;
use crate::model::{Diagnostic, Error, ErrorKind, InputType, Result, diagnostic};
use crate::support::sorting::Sorting;
use crate::support::wording::{counted, first_few};
use crate::support::{files, names};

/// What the inputs of a table hold. Nothing may depend on the order of these lists.
#[derive(Clone, Default)]
pub(crate) struct Listing {
    /// The files to pack, including those that are already known to be faulty.
    pub files: Vec<SourceFile>,
    /// The other files that the build reads: the targets of links, and data files with their pages.
    pub other_inputs: Vec<PathBuf>,
    /// The files that an overlay has replaced.
    pub replaced_files: Vec<PathBuf>,
    /// The folders among the inputs that this run writes to, or in which an earlier run has left a manifest.
    pub output_folders: Vec<PathBuf>,
    /// The links that lead nowhere, and that are no error because their names do not suggest art.
    pub broken_links: Vec<PathBuf>,
    pub warnings: Vec<Diagnostic>,
    /// The images that are skipped because their types are not asked for, or cannot be decoded.
    pub other_images: Vec<SourceFile>,
    /// The images that are skipped because a sync program has made them in a conflict.
    pub(super) conflict_copies: Vec<SourceFile>,
    /// The globs of `exclude` that have matched something.
    pub used_excludes: Vec<String>,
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
        self.conflict_copies.extend(other.conflict_copies);
        self.data_files.extend(other.data_files);
        self.spare_maps.extend(other.spare_maps);
        self.excluded.extend(other.excluded);
    }

    /// Every list of images, packed or not.
    pub(super) fn images(&mut self) -> [&mut Vec<SourceFile>; 4] {
        [&mut self.files, &mut self.spare_maps, &mut self.other_images, &mut self.conflict_copies]
    }

    /// Marks each `.9.png` that has a `.8.png` or a `.10.png` beside it as a frame of their animation. Its pixels could
    /// not tell, since a black outline that touches the edge looks like the mark of a nine-patch.
    pub(super) fn mark_ninth_frames(&mut self) {
        if self.files.iter().all(|file| names::strip_ending(&file.path, ".9.png").is_none()) {
            return;
        }
        let stem_of_neighbour = |file: &SourceFile| {
            [".8.png", ".10.png"].iter().find_map(|ending| names::strip_ending(&file.path, ending)).map(str::to_owned)
        };
        let animations: HashSet<String> = self.files.iter().filter_map(stem_of_neighbour).collect();
        for file in &mut self.files {
            file.is_ninth_frame =
                names::strip_ending(&file.path, ".9.png").is_some_and(|stem| animations.contains(stem));
        }
    }

    /// Forgets each skipped image whose export is packed, as `hero.png` is for `hero.psd`, since nothing is missing.
    /// One from an overlay stays, since it was meant to replace the packed one.
    pub fn forget_exported_images(&mut self) {
        if !self.other_images.is_empty() {
            let packed: HashSet<&str> = self.files.iter().map(|file| bare_stem(&file.path)).collect();
            self.other_images.retain(|image| image.is_in_overlay || !packed.contains(bare_stem(&image.path)));
        }
    }

    /// The warning for the conflict copies that were skipped, if there are any.
    pub fn conflict_warning(&self) -> Option<Diagnostic> {
        if self.conflict_copies.is_empty() {
            return None;
        }
        let paths: Vec<&String> = self.conflict_copies.iter().map(|file| &file.path).collect();
        let count = counted(paths.len(), "image");
        let cause = format!("skipped {count} that a sync program has copied in a conflict: {}", first_few(&paths));
        Some(diagnostic!(ConflictCopy, "{cause}; keep the right version under the original name, and delete the copy"))
    }

    /// Sorts the lists of files, so that their order is the same on every file system.
    pub(super) fn sort(&mut self) {
        for images in self.images() {
            images.order_by(|a, b| names::natural_order(&a.path, &b.path).then_with(|| a.disk_path.cmp(&b.disk_path)));
        }
        for paths in [&mut self.other_inputs, &mut self.broken_links, &mut self.data_files] {
            paths.order();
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
        let excludes = if settings.options.is_set("exclude") { " and the excludes" } else { "" };
        let fault = diagnostic!(NoArt, "no {art} in {inputs}{warnings}; check the path{excludes}");
        Err(Error::new(ErrorKind::Input, fault))
    }
}
