//! Chooses the inputs and excludes that give a project's sprites the names that they have had.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::cover::{self, GlobReach, RuleDraft, WantedLine};
use super::migration::Migration;
use crate::config::{OtherPacker, Settings};
use crate::decode;
use crate::model::{Error, ErrorKind, InputType, Result};
use crate::source::{self, Selection, SourceFile, hints};
use crate::support::wording::first_few;
use crate::support::{files, names};

/// The glob that, as an exclude, keeps each input to the files that are directly in it.
pub(super) const SUBFOLDERS: &str = "*/*";
/// The extensions of the images that TexturePacker reads and atlasmith does not.
const ONLY_IN_TEXTURE_PACKER: [&str; 3] = ["tif", "tiff", "ico"];

/// The settings that choose the art of one atlas, and the files that they give.
pub(super) struct AtlasInputs {
    /// The files and folders for the key `input`.
    pub inputs: Vec<PathBuf>,
    /// Whether a sprite's name starts with that of its input folder, as with `prefix-folder`.
    pub has_prefix: bool,
    /// The globs for the key `exclude`.
    pub excludes: Vec<String>,
    /// The files that a build would pack with these settings, in natural order.
    pub files: Vec<SourceFile>,
}

/// The types of images that both this packer and atlasmith read.
fn types_read_by(packer: OtherPacker) -> &'static [InputType] {
    use InputType::{Bmp, Gif, Jpeg, Png, Psd, Svg, Tga, Webp};
    match packer {
        OtherPacker::TexturePacker => &[Png, Jpeg, Webp, Gif, Bmp, Tga, Psd, Svg],
        OtherPacker::Libgdx => &[Png, Jpeg],
        OtherPacker::FreeTexPacker => &[Png, Jpeg, Gif],
    }
}

impl AtlasInputs {
    /// Lists the art in these inputs. Images of a type that either packer does not read are excluded.
    pub fn find(migration: &mut Migration, mut inputs: Vec<PathBuf>, has_prefix: bool) -> Result<Self> {
        let is_readable = |input: &mut PathBuf| input.is_dir() || decode::type_of(&input.to_string_lossy()).is_some();
        let mut unreadable: Vec<String> =
            inputs.extract_if(.., |input| !is_readable(input)).map(|input| file_name(&input)).collect();
        let mut art = Self { inputs, has_prefix, excludes: Vec::new(), files: Vec::new() };
        let mut extensions = BTreeSet::new();
        for other in art.list_files(migration)? {
            let (_, extension) = names::split_extension(&other.path);
            extensions.insert(format!("*.{extension}"));
            if migration.packer == OtherPacker::TexturePacker
                && ONLY_IN_TEXTURE_PACKER.contains(&&*extension.to_lowercase())
            {
                unreadable.push(other.path);
            }
        }
        art.excludes.extend(extensions);
        if !unreadable.is_empty() {
            unreadable.sort();
            migration.lost.push(format!("{}: atlasmith cannot read such files; export PNGs", first_few(&unreadable)));
        }
        Ok(art)
    }

    /// Fills `files` from the inputs and excludes as they are now, and returns the images of other types.
    fn list_files(&mut self, migration: &Migration) -> Result<Vec<SourceFile>> {
        let mut settings = Settings { inputs: self.inputs.clone(), ..Settings::default() };
        settings.options.input_types = types_read_by(migration.packer).to_vec();
        settings.options.prefix_folder = self.has_prefix;
        settings.options.exclude = self.excludes.clone();
        let selection = Selection::new(&settings).map_err(|fault| Error::new(ErrorKind::Input, fault))?;
        let listing = source::discover(&settings, &selection, &BTreeSet::new())?;
        self.files = listing.files;
        // Those that cannot be read are excluded when the config is tried.
        self.files.retain(|file| file.input_type().is_some());
        self.files.sort_by(|a, b| names::natural_order(&a.path, &b.path));
        Ok(listing.other_images)
    }

    /// Leaves out what the globs match.
    pub fn exclude(&mut self, migration: &Migration, globs: Vec<String>) -> Result<()> {
        if !globs.is_empty() {
            self.excludes.extend(globs);
            self.list_files(migration)?;
        }
        Ok(())
    }

    /// Leaves out the files that pass the test.
    pub fn leave_out(
        &mut self,
        migration: &mut Migration,
        reach: GlobReach,
        is_out: impl Fn(&SourceFile) -> bool,
    ) -> Result<()> {
        // A file that is an input itself needs no glob, which could match a namesake.
        let named: HashSet<&Path> =
            self.files.iter().filter(|file| is_out(file)).map(|file| &*file.disk_path).collect();
        let count = self.inputs.len();
        self.inputs.retain(|input| !named.contains(&**input));
        if self.inputs.len() < count {
            self.list_files(migration)?;
        }
        let rules = self.rules(migration, reach, None, |file| is_out(file).then(|| "exclude".to_owned()));
        self.exclude(migration, rules.into_iter().flat_map(|rule| rule.globs).collect())
    }

    /// Takes the folders out of the names of the files that pass the test.
    pub fn flatten(&mut self, migration: &mut Migration, is_flat: impl Fn(&SourceFile) -> bool) -> Result<()> {
        let is_to_move = |file: &SourceFile| file.path.contains('/') && is_flat(file);
        if !self.files.iter().any(is_to_move) {
            return Ok(());
        }
        if self.files.iter().any(|file| file.path.contains('/') && !is_flat(file)) {
            // Some names keep their folders, so each file that moves becomes an input of its own.
            let moved: Vec<PathBuf> =
                self.files.iter().filter(|file| is_to_move(file)).map(|file| file.disk_path.clone()).collect();
            self.leave_out(migration, GlobReach::Folders, is_to_move)?;
            self.inputs.extend(moved);
        } else {
            // No name keeps its folders, so each folder becomes an input of its own.
            let mut seen = HashSet::new();
            for file in self.files.iter().filter(|file| is_to_move(file)) {
                let folder = files::folder_of(&file.disk_path);
                if seen.insert(folder) {
                    self.inputs.push(folder.to_owned());
                }
            }
            self.excludes.push(SUBFOLDERS.to_owned());
        }
        self.list_files(migration).map(drop)
    }

    /// The rules that give each file the line of TOML that `line_of` returns for it, and no line to the others.
    ///
    /// `reset` is the line that undoes those lines, if there is one.
    pub fn rules(
        &self,
        migration: &mut Migration,
        reach: GlobReach,
        reset: Option<&str>,
        line_of: impl Fn(&SourceFile) -> Option<String>,
    ) -> Vec<RuleDraft> {
        let wanted_lines: Vec<WantedLine> =
            self.files.iter().map(|file| WantedLine { file, line: line_of(file) }).collect();
        self.rules_for(migration, &wanted_lines, reach, reset)
    }

    /// As [`Self::rules`] for only some files, where it does not matter what the others get.
    pub fn rules_for(
        &self,
        migration: &mut Migration,
        wanted_lines: &[WantedLine],
        reach: GlobReach,
        reset: Option<&str>,
    ) -> Vec<RuleDraft> {
        if wanted_lines.iter().all(|wanted| wanted.line.is_none()) {
            return Vec::new();
        }
        let cover = cover::cover(wanted_lines, self.has_prefix, reach, reset);
        if !cover.wrongly_matched.is_empty() {
            let names = first_few(&cover.wrongly_matched);
            migration.lost.push(format!("{names}: the glob for a sprite of a shorter name matches too; rename one"));
        }
        cover.rules
    }

    /// Replaces inputs that are files by their folder, where there are more than three and the folder holds nothing
    /// else.
    pub fn merge_files_into_folders(&mut self) {
        let mut listed: HashMap<&Path, HashSet<&Path>> = HashMap::new();
        for input in self.inputs.iter().filter(|input| !self.has_prefix && input.is_file()) {
            listed.entry(files::folder_of(input)).or_default().insert(input);
        }
        listed.retain(|folder, files| files.len() > 3 && holds_only(folder, files));
        let mut seen = HashSet::new();
        let is_folded = |input: &Path| listed.get(files::folder_of(input)).is_some_and(|files| files.contains(input));
        let inputs = self.inputs.iter().map(|input| if is_folded(input) { files::folder_of(input) } else { input });
        self.inputs = inputs.filter(|&input| seen.insert(input)).map(Path::to_owned).collect();
    }

    /// A message about the files with frames, if there are any. Other packers make one sprite of such a file.
    pub fn note_on_animated_files(&self) -> Option<String> {
        let is_animated = |file: &&SourceFile| {
            matches!(file.input_type(), Some(InputType::Gif | InputType::Webp)) && hints::has_frames(file)
        };
        let animated: Vec<&String> = self.files.iter().filter(is_animated).map(|file| &file.path).collect();
        (!animated.is_empty())
            .then(|| format!("{}: each frame becomes a sprite, with its number", first_few(&animated)))
    }
}

fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// Whether these files are all that the folder holds.
fn holds_only(folder: &Path, files: &HashSet<&Path>) -> bool {
    let Ok(entries) = folder.read_dir() else { return false };
    // A walk passes over hidden files.
    let visible: Vec<PathBuf> =
        entries.flatten().map(|entry| entry.path()).filter(|path| !file_name(path).starts_with('.')).collect();
    visible.len() == files.len() && visible.iter().all(|path| files.contains(&**path))
}
