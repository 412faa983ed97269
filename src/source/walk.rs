//! Lists the art in an input folder and its subfolders. `walkdir` descends, follows links and detects loops, and this
//! file decides what each entry is.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::io;
use std::path::{Path, PathBuf};

use walkdir::{FileType, WalkDir};

use super::file::Content;
use super::select::{FileFilter, InputPath};
use super::{Listing, Selection, SourceFile, litter};
use crate::model::{Diagnostic, InputType, diagnostic};
use crate::support::parallel;
use crate::support::sorting::Sorting;
use crate::support::{files, limits, names};
use crate::{decode, import};

/// The extensions of images that atlasmith cannot decode. Such files get a warning, where others are skipped silently.
const UNDECODABLE_EXTENSIONS: [&str; 11] =
    ["avif", "dds", "exr", "heic", "ico", "jxl", "krz", "svgz", "tif", "tiff", "xcf"];

/// The most file handles that one walk holds. Without a bound, a deep tree could use up those of the process.
const MAX_OPEN_HANDLES: usize = 20;

/// Lists the input folders of one table, and counts the entries of all of them against one limit.
pub(super) struct Walker<'a> {
    selection: &'a Selection,
    /// The real paths of the folders that this run writes to.
    outputs: &'a BTreeSet<PathBuf>,
    /// How many files and folders have been seen so far.
    entry_count: usize,
}

/// A folder that the walk has entered, and what it has found directly in it.
struct Folder {
    /// The path on the disk, starting with the input as the user wrote it.
    location: PathBuf,
    /// The path with all links resolved, for recognising an output folder.
    real_path: PathBuf,
    /// What the paths of the folder's sprites start with. It is empty or ends in `/`.
    path: String,
    /// The length of the input folder's own name at the start of `path`, which `prefix-folder` puts there.
    prefix_length: usize,
    /// Whether every name in `path` was valid Unicode.
    is_unicode: bool,
    /// Whether it is, or lies in, a copy that a sync program has made in a conflict.
    is_conflict_copy: bool,
    listing: Listing,
}

/// A file, folder or link in a folder.
struct FolderEntry<'e> {
    name: &'e OsStr,
    is_link: bool,
    /// Its type or, for a link, the type of the target. The error says why a link cannot be followed.
    file_type: Result<FileType, &'e io::Error>,
}

/// What an entry that is not a folder means for the atlas.
enum FileRole {
    /// An image to pack.
    Art(InputType),
    /// An image that `include` leaves out, but that is named as a map. It is packed if its sprite is.
    SpareMap(InputType),
    /// An image whose type is not asked for, or cannot be decoded.
    OtherImage,
    /// An image that would be packed, had a sync program not made it in a conflict.
    ConflictCopy(InputType),
    /// A file that is named like the data file of an atlas.
    DataFile,
    /// A link that leads nowhere, and whose name does not suggest art.
    BrokenLink,
    Irrelevant,
}

impl<'a> Walker<'a> {
    pub fn new(selection: &'a Selection, outputs: &'a BTreeSet<PathBuf>) -> Self {
        Self { selection, outputs, entry_count: 0 }
    }

    /// Whether the inputs hold too many files and folders, so that the walk has stopped early.
    pub fn is_past_limit(&self) -> bool {
        self.entry_count > limits::FOLDER_ENTRIES
    }

    /// Lists everything under an input folder. The paths start with the name of the folder `prefix_of`, if any.
    pub fn list(&mut self, input: &Path, prefix_of: Option<&Path>) -> Listing {
        let mut folders = vec![Folder::of_input(input, prefix_of)];
        self.try_excludes_on_outputs(&folders[0]);
        // For each depth, the index in `folders` of the folder that the walk is in.
        let mut ancestors = vec![0];
        let mut walk = WalkDir::new(input)
            .follow_links(true)
            .min_depth(1)
            .max_depth(limits::FOLDER_DEPTH + 1)
            .max_open(MAX_OPEN_HANDLES)
            .into_iter();

        while !self.is_past_limit()
            && let Some(step) = walk.next()
        {
            self.entry_count += 1;
            match step {
                Ok(found) => {
                    ancestors.truncate(found.depth());
                    let parent = &mut folders[ancestors[found.depth() - 1]];
                    let file_type = found.file_type();
                    let entry = FolderEntry {
                        name: found.file_name(),
                        is_link: found.path_is_symlink(),
                        file_type: Ok(file_type),
                    };
                    if let Some(subfolder) = self.visit(parent, &entry, found.depth()) {
                        ancestors.push(folders.len());
                        folders.push(subfolder);
                    } else if file_type.is_dir() {
                        walk.skip_current_dir();
                    }
                }
                Err(error) => {
                    // An error is about a folder that the walk has reached, or else about a link that leads nowhere.
                    let path = error.path().unwrap_or(input);
                    if let Some(depth) = ancestors.iter().position(|&index| folders[index].location == path) {
                        folders[ancestors[depth]].record_failure(&error);
                        let failed_while_reading = error.depth() > depth;
                        if failed_while_reading {
                            walk.skip_current_dir();
                        }
                    } else if let Some((name, cause)) = path.file_name().zip(error.io_error()) {
                        let parent = &mut folders[ancestors[error.depth() - 1]];
                        self.visit(parent, &FolderEntry { name, is_link: true, file_type: Err(cause) }, error.depth());
                    }
                }
            }
        }
        self.merge(folders)
    }

    /// Lets `exclude` match the output folders inside an input, which do not exist before the first build.
    fn try_excludes_on_outputs(&self, input: &Folder) {
        for inside in self.outputs.iter().filter_map(|output| output.strip_prefix(&input.real_path).ok()) {
            let page = format!("{}{}", input.path, inside.join("page.png").to_string_lossy().replace('\\', "/"));
            let path = InputPath { whole: &page, prefix_length: input.prefix_length };
            self.selection.filter_for(path).excludes(path);
        }
    }

    /// Records an entry in the listing of its folder. Returns the entry as a folder if the walk should descend into it.
    fn visit(&self, parent: &mut Folder, entry: &FolderEntry, depth: usize) -> Option<Folder> {
        let name = entry.name.to_string_lossy();
        if names::atlas_of_manifest(&name).is_some() {
            parent.mark_as_output();
        }

        let path = [&parent.path, &*names::normalize(&name)].concat();
        let input_path = InputPath { whole: &path, prefix_length: parent.prefix_length };
        let filter = self.selection.filter_for(input_path);
        if filter.excludes(input_path) {
            if filter.has_maps() && decode::type_of(&name).is_some() {
                parent.listing.excluded.push(path);
            }
            return None;
        }
        if litter::is_hidden(&name) {
            return None;
        }

        if !entry.file_type.is_ok_and(|file_type| file_type.is_dir()) {
            let role = parent.role_of(entry, input_path, filter);
            parent.add_file(entry, path, role);
            return None;
        }
        if depth > limits::FOLDER_DEPTH {
            let limit = limits::FOLDER_DEPTH;
            let fault = diagnostic!(PastLimit, "folders nest deeper than the limit of {limit}; flatten them");
            parent.add_file(entry, path, Err(fault));
            return None;
        }
        Some(parent.subfolder(entry, path))
    }

    /// Joins the folders' listings in natural order. So the order in which the file system lists entries has no effect,
    /// and the sprites need little sorting later.
    fn merge(&self, mut folders: Vec<Folder>) -> Listing {
        folders.order_by(|a, b| names::natural_order(&a.path, &b.path).then_with(|| a.location.cmp(&b.location)));
        parallel::for_each(folders.iter_mut(), |folder| folder.listing.sort());

        let mut listing = Listing::default();
        for mut folder in folders {
            if self.outputs.contains(&folder.real_path) {
                folder.mark_as_output();
            }
            for file in folder.listing.images().into_iter().flatten() {
                file.prefix_length = folder.prefix_length;
            }
            listing.absorb(folder.listing);
        }
        listing
    }
}

impl Folder {
    /// The input folder itself, where the walk starts.
    fn of_input(input: &Path, prefix_of: Option<&Path>) -> Self {
        let real_path = files::resolve(input);
        let mut path = String::new();
        let mut is_unicode = true;
        // `.` and `..` have no name, so they take that of the real folder. A link keeps its own.
        let name_of = |folder: &Path| folder.file_name().or(files::resolve(folder).file_name()).map(OsStr::to_owned);
        if let Some(name) = prefix_of.and_then(name_of) {
            path = format!("{}/", names::normalize(&name.to_string_lossy()));
            is_unicode = name.to_str().is_some();
        }
        let prefix_length = path.len();
        let location = input.to_owned();
        Self {
            location,
            real_path,
            path,
            prefix_length,
            is_unicode,
            is_conflict_copy: false,
            listing: Listing::default(),
        }
    }

    /// The folder that an entry of this one is or links to. `path` is the entry's path inside the input.
    fn subfolder(&self, entry: &FolderEntry, path: String) -> Self {
        let location = self.location.join(entry.name);
        let real_path = if entry.is_link { files::resolve(&location) } else { self.real_path.join(entry.name) };
        Self {
            location,
            real_path,
            path: path + "/",
            prefix_length: self.prefix_length,
            is_unicode: self.is_unicode && entry.name.to_str().is_some(),
            is_conflict_copy: self.is_conflict_copy || litter::is_conflict_copy(&entry.name.to_string_lossy()),
            listing: Listing::default(),
        }
    }

    /// Lists this folder as one that atlasmith writes to, unless it is listed already.
    fn mark_as_output(&mut self) {
        if self.listing.output_folders.is_empty() {
            self.listing.output_folders.push(self.location.clone());
        }
    }

    /// Records why the walk could not enter this folder, or could not read it to its end.
    fn record_failure(&mut self, error: &walkdir::Error) {
        let faulty = if let Some(cause) = error.io_error() {
            let fault = diagnostic!(UnreadableFile, "cannot read the folder: {cause}; check its permissions");
            SourceFile::faulty(self.path.clone(), &self.location, fault)
        } else {
            // The link is not followed, so it leads to no folder. It counts as a faulty file of the folder above.
            self.real_path.clear();
            let fault = diagnostic!(
                UnreadableFile,
                "this link leads back to a folder that holds it, which is a loop; remove or exclude it"
            );
            SourceFile::faulty(self.path.trim_end_matches('/').to_owned(), &self.location, fault)
        };
        self.listing.files.push(faulty);
    }

    /// Decides what an entry that is neither a folder nor excluded means for the atlas.
    fn role_of(&self, entry: &FolderEntry, path: InputPath, filter: &FileFilter) -> Result<FileRole, Diagnostic> {
        let name = &path.whole[self.path.len()..];
        let decodable_type = decode::type_of(name);
        let is_image = decodable_type.is_some() || is_undecodable_image(name);
        if is_image && litter::is_backup(&self.location, name) {
            return Ok(FileRole::Irrelevant);
        }
        let is_included = is_image && filter.includes(path);
        let is_wanted = is_included || filter.sprite_of_map(path.whole).is_some();
        let art_type = decodable_type.filter(|kind| is_wanted && kind.is_among(&filter.types));

        let file_type = match entry.file_type {
            Ok(file_type) => file_type,
            // A link without an extension may have led to a folder of sprites.
            Err(cause) if art_type.is_some() || !name.contains('.') => {
                return Err(diagnostic!(
                    UnreadableFile,
                    "cannot follow this link: {cause}; mend, remove or exclude it"
                ));
            }
            Err(_) => return Ok(FileRole::BrokenLink),
        };
        let Some(art_type) = art_type else {
            return Ok(if is_included {
                FileRole::OtherImage
            } else if import::is_data_file(Path::new(name)) {
                FileRole::DataFile
            } else {
                FileRole::Irrelevant
            });
        };
        if self.is_conflict_copy || litter::is_conflict_copy(name) {
            return Ok(if is_included { FileRole::ConflictCopy(art_type) } else { FileRole::Irrelevant });
        }
        if !file_type.is_file() {
            return Err(diagnostic!(UnreadableFile, "this is not a regular file; remove or exclude it"));
        }
        if !self.is_unicode || entry.name.to_str().is_none() {
            return Err(path_is_not_unicode());
        }
        Ok(if is_included { FileRole::Art(art_type) } else { FileRole::SpareMap(art_type) })
    }

    /// Puts an entry on the list for its role. One with a fault goes among the art, to be reported with the others.
    fn add_file(&mut self, entry: &FolderEntry, path: String, role: Result<FileRole, Diagnostic>) {
        let listing = &mut self.listing;
        let location = self.location.join(entry.name);
        if entry.is_link && matches!(role, Ok(FileRole::Art(_) | FileRole::SpareMap(_))) {
            listing.other_inputs.push(files::resolve(&location));
        }
        match role {
            Ok(FileRole::Art(kind)) => listing.files.push(SourceFile::new(path, location, Content::Image(kind))),
            Ok(FileRole::SpareMap(kind)) => {
                listing.spare_maps.push(SourceFile::new(path, location, Content::Image(kind)));
            }
            Ok(FileRole::OtherImage) => {
                let fault = diagnostic!(UnsupportedFile, "it is skipped");
                listing.other_images.push(SourceFile::faulty(path, &location, fault));
            }
            Ok(FileRole::ConflictCopy(kind)) => {
                listing.conflict_copies.push(SourceFile::new(path, location, Content::Image(kind)));
            }
            Ok(FileRole::DataFile) => listing.data_files.push(location),
            Ok(FileRole::BrokenLink) => listing.broken_links.push(location),
            Ok(FileRole::Irrelevant) => {}
            Err(fault) => listing.files.push(SourceFile::faulty(path, &location, fault)),
        }
    }
}

/// The error for an image whose path cannot become a sprite's name.
pub(super) fn path_is_not_unicode() -> Diagnostic {
    diagnostic!(InvalidName, "the path is not valid Unicode, so no data file can hold it; rename it")
}

fn is_undecodable_image(file_name: &str) -> bool {
    let (_, extension) = names::split_extension(file_name);
    UNDECODABLE_EXTENSIONS.iter().any(|known| known.eq_ignore_ascii_case(extension))
}
