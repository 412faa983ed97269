//! The inputs and excludes that give a project's sprites the names that they have had.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::cover::{self, Reach, Rule, Wish};
use super::places::{folder_of, settled};
use super::project::Project;
use crate::config::{OtherPacker, Settings};
use crate::decode;
use crate::model::{Error, ErrorKind, InputType, Result};
use crate::source::{self, Selection, SourceFile, hints};
use crate::support::names;
use crate::support::wording::first_few;

/// It keeps each input to the files that are directly in it.
pub(super) const SUBFOLDERS: &str = "*/*";
/// Those that TexturePacker reads and atlasmith does not.
const TEXTURE_PACKERS_OWN: [&str; 5] = ["psd", "svg", "tif", "tiff", "ico"];

pub(super) struct Art {
    pub inputs: Vec<PathBuf>,
    /// Whether names start with their input folder's.
    pub has_prefix: bool,
    pub excludes: Vec<String>,
    /// What these give, in natural order.
    pub files: Vec<SourceFile>,
}

fn types_read_by(packer: OtherPacker) -> &'static [InputType] {
    use InputType::{Bmp, Gif, Jpeg, Png, Tga, Webp};
    match packer {
        OtherPacker::TexturePacker => &[Png, Jpeg, Webp, Gif, Bmp, Tga],
        OtherPacker::Libgdx => &[Png, Jpeg],
        OtherPacker::FreeTexPacker => &[Png, Jpeg, Gif],
    }
}

impl Art {
    /// Images of the types that either packer does not read are excluded.
    pub fn find(project: &mut Project, mut inputs: Vec<PathBuf>, has_prefix: bool) -> Result<Self> {
        let is_readable = |input: &mut PathBuf| input.is_dir() || decode::type_of(&input.to_string_lossy()).is_some();
        let others = inputs.extract_if(.., |input| !is_readable(input));
        let mut unreadable = Vec::from_iter(others.map(|input| leaf(&input)));
        let mut art = Self { inputs, has_prefix, excludes: Vec::new(), files: Vec::new() };
        let mut extensions = BTreeSet::new();
        for other in art.list(project)? {
            let extension = names::split_extension(&other.path).1;
            extensions.insert(format!("*.{extension}"));
            if project.packer == OtherPacker::TexturePacker && TEXTURE_PACKERS_OWN.contains(&&*extension.to_lowercase())
            {
                unreadable.push(other.path);
            }
        }
        art.excludes.extend(extensions);
        if !unreadable.is_empty() {
            unreadable.sort();
            project.lost.push(format!("{}: atlasmith cannot read such files; export PNGs", first_few(&unreadable)));
        }
        Ok(art)
    }

    /// Fills `files`, and returns the images of other types.
    fn list(&mut self, project: &Project) -> Result<Vec<SourceFile>> {
        let mut settings = Settings { inputs: self.inputs.clone(), ..Settings::default() };
        settings.options.input_types = types_read_by(project.packer).to_vec();
        settings.options.prefix_folder = self.has_prefix;
        settings.options.exclude = self.excludes.clone();
        let selection = Selection::new(&settings).map_err(|fault| Error::new(ErrorKind::Input, fault))?;
        let listing = source::discover(&settings, &selection, &BTreeSet::new())?;
        self.files = listing.files;
        // A build reports those that it cannot read.
        self.files.retain(|file| file.kind().is_some());
        self.files.sort_by(|a, b| names::natural_order(&a.path, &b.path));
        Ok(listing.other_images)
    }

    /// Leaves out what the globs match.
    pub fn exclude(&mut self, project: &Project, globs: Vec<String>) -> Result<()> {
        if !globs.is_empty() {
            self.excludes.extend(globs);
            self.list(project)?;
        }
        Ok(())
    }

    /// Leaves out the files that pass the test.
    pub fn leave_out(
        &mut self,
        project: &mut Project,
        reach: Reach,
        is_out: impl Fn(&SourceFile) -> bool,
    ) -> Result<()> {
        // A file that is an input itself needs no glob, which could match a namesake.
        let named: HashSet<&Path> = self.files.iter().filter(|file| is_out(file)).map(|file| &*file.file).collect();
        let count = self.inputs.len();
        self.inputs.retain(|input| !named.contains(&**input));
        if self.inputs.len() < count {
            self.list(project)?;
        }
        let rules = self.rules(project, reach, None, |file| is_out(file).then(|| "exclude".to_owned()));
        self.exclude(project, rules.into_iter().flat_map(|rule| rule.globs).collect())
    }

    /// Takes the folders out of the names of the files that pass the test.
    pub fn flatten(&mut self, project: &mut Project, is_flat: impl Fn(&SourceFile) -> bool) -> Result<()> {
        let is_to_move = |file: &SourceFile| file.path.contains('/') && is_flat(file);
        if !self.files.iter().any(is_to_move) {
            return Ok(());
        }
        if self.files.iter().any(|file| file.path.contains('/') && !is_flat(file)) {
            let moved = Vec::from_iter(self.files.iter().filter(|file| is_to_move(file)).map(|file| file.file.clone()));
            self.leave_out(project, Reach::Folders, is_to_move)?;
            self.inputs.extend(moved);
        } else {
            let mut folders = HashSet::new();
            let homes = self.files.iter().filter(|file| is_to_move(file)).map(|file| folder_of(&file.file));
            self.inputs.extend(homes.filter(|&folder| folders.insert(folder)).map(Path::to_owned));
            self.excludes.push(SUBFOLDERS.to_owned());
        }
        self.list(project).map(drop)
    }

    /// The rules that give each file its line.
    pub fn rules(
        &self,
        project: &mut Project,
        reach: Reach,
        reset: Option<&str>,
        line_of: impl Fn(&SourceFile) -> Option<String>,
    ) -> Vec<Rule> {
        let wishes = Vec::from_iter(self.files.iter().map(|file| Wish { file, line: line_of(file) }));
        self.rules_for(project, &wishes, reach, reset)
    }

    /// As [`Self::rules`], where it does not matter what the other files get.
    pub fn rules_for(&self, project: &mut Project, wishes: &[Wish], reach: Reach, reset: Option<&str>) -> Vec<Rule> {
        if wishes.iter().all(|wish| wish.line.is_none()) {
            return Vec::new();
        }
        let cover = cover::cover(wishes, self.has_prefix, reach, reset);
        if !cover.strays.is_empty() {
            let strays = first_few(&cover.strays);
            project.lost.push(format!("{strays}: the glob for a sprite of a shorter name matches too; rename one"));
        }
        cover.rules
    }

    /// Names a folder in place of its files, where these are all that it holds.
    pub fn fold_inputs(&mut self) {
        let mut listed: HashMap<&Path, HashSet<&Path>> = HashMap::new();
        for input in self.inputs.iter().filter(|input| !self.has_prefix && input.is_file()) {
            listed.entry(folder_of(input)).or_default().insert(input);
        }
        listed.retain(|folder, files| files.len() > 3 && holds_only(folder, files));
        let mut seen = HashSet::new();
        let is_folded = |input: &Path| listed.get(folder_of(input)).is_some_and(|files| files.contains(input));
        let inputs = self.inputs.iter().map(|input| if is_folded(input) { folder_of(input) } else { input });
        self.inputs = inputs.filter(|&input| seen.insert(input)).map(Path::to_owned).collect();
    }

    /// What a build would name in another way than the other packer, or refuse.
    pub fn objections(&self, has_bare_names: bool) -> Vec<String> {
        let mut objections = Vec::new();
        let is_animated = |file: &&SourceFile| {
            matches!(file.kind(), Some(InputType::Gif | InputType::Webp)) && hints::has_frames(file)
        };
        let animated = Vec::from_iter(self.files.iter().filter(is_animated).map(|file| &file.path));
        if !animated.is_empty() {
            objections.push(format!("{}: each frame becomes a sprite, with its number", first_few(&animated)));
        }
        let mut owners = HashMap::new();
        let mut twins = BTreeSet::new();
        for file in &self.files {
            let name = if has_bare_names { file.stem() } else { &file.path };
            if owners.insert(name, &file.file).is_some_and(|other| settled(other) != settled(&file.file)) {
                twins.insert(name);
            }
        }
        if !twins.is_empty() {
            let twins = first_few(&Vec::from_iter(twins));
            objections.push(format!("{twins}: two files have this name, which a build refuses; rename or remove one"));
        }
        objections
    }
}

fn leaf(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

fn holds_only(folder: &Path, files: &HashSet<&Path>) -> bool {
    let Ok(entries) = folder.read_dir() else { return false };
    // A walk passes over hidden files.
    let visible = entries.flatten().map(|entry| entry.path()).filter(|path| !leaf(path).starts_with('.'));
    let visible = Vec::from_iter(visible);
    visible.len() == files.len() && visible.iter().all(|path| files.contains(&**path))
}
