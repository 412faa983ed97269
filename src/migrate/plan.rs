//! What a first config does with each file of a folder, and the text that says so.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::Path;

use super::atlas_names::AtlasNames;
use super::backgrounds;
use super::copies::is_working_file;
use super::needs::ArtNeeds;
use super::targets::{self, TargetDraft};
use super::text::{comment, exact_glob, list, quoted};
use crate::export::engines::EngineSpec;
use crate::model::{Engine, FromWord, InputType};
use crate::source::SourceFile;
use crate::support::names::{natural_order, top_folder};
use crate::support::wording::{counted, first_few};

/// Folders that hold other programs' PNGs.
pub(crate) const NOT_ART: [&str; 2] = ["target", "node_modules"];

/// Those of the folders for other programs' files that `folder` has.
pub(super) fn folders_without_art(folder: &Path) -> impl Iterator<Item = String> {
    NOT_ART.into_iter().filter(|name| folder.join(name).symlink_metadata().is_ok()).map(str::to_owned)
}

/// The choices from which a config is written. All paths of files are those inside the input.
#[derive(Clone)]
pub(super) struct Plan<'a> {
    /// The folder that the config goes to.
    pub folder: &'a Path,
    /// The folder of the art, as the config names it.
    pub input: &'a str,
    pub output: &'a str,
    pub preview: &'a str,
    pub engine: Option<&'a EngineSpec>,
    /// The files in the input, in natural order.
    pub art: &'a [SourceFile],
    pub needs: &'a ArtNeeds,
    /// The files that show nothing but what another does, each with that original.
    pub copies: &'a BTreeMap<&'a str, &'a str>,
    /// The large opaque pictures, which get pages of their own.
    pub backgrounds: &'a HashSet<&'a str>,
    /// The files that cannot be packed at all, each with the reason.
    pub unusable: BTreeMap<String, String>,
    /// The files that cannot be in the first table, each with the index of the one that they are in.
    pub moved: BTreeMap<String, usize>,
    pub large_sprites: LargeSprites,
    pub targets: Vec<TargetDraft>,
}

/// How a config makes room for sprites that are larger than a page.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum LargeSprites {
    /// There are none.
    Absent,
    OwnPages,
    /// Pages may have sides of this length, for an engine that wants them all of one size.
    LargerPages(u32),
}

/// The names of the tables and atlases of a config.
struct Names<'a> {
    /// The subfolders of the input that each get an atlas.
    subfolders: Vec<&'a str>,
    /// The atlases of those that cannot have their folder's name.
    renamed: BTreeMap<&'a str, String>,
    tables: Vec<String>,
}

impl<'a> Plan<'a> {
    /// The files that are packed, in any table.
    pub fn packed(&self) -> impl Iterator<Item = &'a str> {
        let paths = self.art.iter().map(|file| file.path.trim_end_matches('/'));
        paths.filter(|&path| !self.unusable.contains_key(path) && !self.is_spare_copy(path))
    }

    /// The index of the table that a file is meant for.
    pub fn table_of(&self, path: &str) -> usize {
        self.moved.get(path).copied().unwrap_or(0)
    }

    /// Leaves out a file that no config can name without naming another too.
    pub fn leave_out_as_ambiguous(&mut self, path: &str) {
        self.unusable.insert(path.to_owned(), "no glob tells its name from that of another file".to_owned());
    }

    /// Whether no choice differs from that of an `earlier` state of this plan.
    pub fn has_choices_of(&self, earlier: &Self) -> bool {
        self.unusable == earlier.unusable && self.moved == earlier.moved && self.large_sprites == earlier.large_sprites
    }

    /// The name of the first atlas.
    pub fn first_atlas(&self) -> String {
        let Names { subfolders, renamed, tables } = self.names();
        match subfolders.first() {
            Some(&folder) => renamed.get(folder).map_or(folder, String::as_str).to_owned(),
            None => tables[0].clone(),
        }
    }

    /// What the user should know before building.
    pub fn notes(&self) -> Vec<String> {
        let names = self.names();
        let mut notes = self.needs.notes();
        let (working_files, copies): (Vec<&str>, Vec<&str>) =
            self.spare_copies().into_iter().partition(|path| is_working_file(path));
        if !working_files.is_empty() {
            notes.push(format!("working files whose exports are packed are excluded: {}", first_few(&working_files)));
        }
        if !copies.is_empty() {
            notes.push(format!("copies of other files, pixel for pixel, are excluded: {}", first_few(&copies)));
        }
        let backgrounds: Vec<&str> = self.packed().filter(|path| self.backgrounds.contains(path)).collect();
        if !backgrounds.is_empty() {
            notes.push(format!("large opaque pictures get pages of their own: {}", first_few(&backgrounds)));
        }
        for (folder, name) in &names.renamed {
            notes.push(format!(
                "the atlas of the folder `{folder}` is `{name}`, so that its files have names of their own"
            ));
        }
        for (table, name) in names.tables.iter().enumerate().skip(1) {
            let files = first_few(&self.files_of(table));
            notes.push(format!("these files do not go together with others, so they make the atlas `{name}`: {files}"));
        }
        notes
    }

    /// The whole config.
    pub fn config_text(&self) -> String {
        let names = self.names();
        let engines = comment(&format!("The engine that draws the atlases: {}.", Engine::CHOICES.join(", ")));
        let choice = match self.engine {
            Some(spec) => format!("engine = \"{}\"\n", spec.engine),
            None if self.needs.is_skin => "engine = \"libgdx\"\n".to_owned(),
            None => "# Without one, the data files are MLEM's .atlas and a JSON.\n# engine = \"godot\"\n".to_owned(),
        };
        let max_size = match self.large_sprites {
            LargeSprites::Absent => "# max-size = 4096".to_owned(),
            LargeSprites::OwnPages => {
                "# max-size = 4096\n# Some pictures are larger, and each gets a page of its own.\noversize = \"own-page\"".to_owned()
            }
            LargeSprites::LargerPages(side) => format!("# The largest picture needs this much.\nmax-size = {side}"),
        };
        let example_glob = names.subfolders.first().map_or("*.png".to_owned(), |folder| exact_glob(folder) + "/**");
        let text = format!(
            include_str!("init.toml.in"),
            output = self.output,
            preview = self.preview,
            engine = engines + &choice,
            filter = if self.needs.types.contains(&InputType::Aseprite) { "" } else { "# " },
            max_size = max_size,
            name = names.tables[0],
            table = self.first_table(&names),
            glob = quoted(&example_glob),
        );
        text + &self.further_tables(&names) + &targets::tables(&self.targets)
    }

    /// Whether a file is a copy of one that is packed.
    fn is_spare_copy(&self, path: &str) -> bool {
        self.copies.get(path).is_some_and(|&original| !self.unusable.contains_key(original))
    }

    fn spare_copies(&self) -> Vec<&'a str> {
        self.copies.keys().copied().filter(|path| self.is_spare_copy(path)).collect()
    }

    fn files_of(&self, table: usize) -> Vec<&'a str> {
        self.packed().filter(|path| self.table_of(path) == table).collect()
    }

    fn names(&self) -> Names<'a> {
        let mut subfolders = Vec::new();
        // A skin names its regions in one atlas.
        if !self.needs.is_skin && !self.engine.is_some_and(|engine| engine.wants_one_atlas) {
            let distinct: BTreeSet<&str> = self.files_of(0).into_iter().filter_map(top_folder).collect();
            subfolders.extend(distinct);
            subfolders.sort_by(|a, b| natural_order(a, b));
        }
        let mut names = AtlasNames::new(self.needs.map_suffixes());
        let renamed = names.name_folders(&subfolders);
        let mut tables = vec![names.take_like("sprites")];
        for _ in 0..self.moved.values().copied().max().unwrap_or(0) {
            tables.push(names.take_like("extra"));
        }
        Names { subfolders, renamed, tables }
    }

    /// The lines under the header of the first table.
    fn first_table(&self, names: &Names) -> String {
        let mut excludes = self.common_excludes();
        for path in self.spare_copies() {
            let relation = if is_working_file(path) { "The working file" } else { "A copy" };
            excludes.push((exact_glob(path), format!("{relation} of {}.", self.copies[path])));
        }
        for (path, &table) in &self.moved {
            excludes.push((exact_glob(path), format!("It is in the atlas `{}`.", names.tables[table])));
        }
        let mut text = format!("input = [{}]\n{}", quoted(self.input), exclude_lines(&excludes));
        if names.subfolders.is_empty() {
            text += "# With subfolders, this makes one atlas of each.\n# per-folder = true\n";
        } else {
            text += &comment(&format!("One atlas for each subfolder: {}.", first_few(&names.subfolders)));
            text += "per-folder = true\n";
        }
        text += &self.needs.type_lines();
        text += &self.needs.lines(&names.tables[0]);
        text + &backgrounds::rule(&names.tables[0], &self.files_of(0), self.backgrounds)
    }

    /// The tables that rename the atlases of folders, and those of the files that have moved.
    fn further_tables(&self, names: &Names) -> String {
        let mut text = String::new();
        for (folder, name) in &names.renamed {
            text += "\n# Files cannot have this folder's name, or those of another atlas may have it.\n";
            text += &format!("[atlas.{}.folder.{}]\nname = {}\n", names.tables[0], quoted(folder), quoted(name));
        }
        for (table, name) in names.tables.iter().enumerate().skip(1) {
            let globs: Vec<String> = self.files_of(table).into_iter().map(exact_glob).collect();
            text += "\n";
            text += &comment(&format!(
                "{} cannot be in the atlases above. Most often a name clashes there, or a map does not match its sprite.",
                counted(globs.len(), "file")
            ));
            text += &format!("[atlas.{name}]\ninput = [{}]\ninclude = {}\n", quoted(self.input), list(&globs));
            text += &exclude_lines(&self.common_excludes());
            text += &self.needs.type_lines();
            text += &backgrounds::rule(name, &self.files_of(table), self.backgrounds);
        }
        text
    }

    /// The globs that every table excludes, each with the reason.
    fn common_excludes(&self) -> Vec<(String, String)> {
        let mut excludes = Vec::new();
        if self.input == "." {
            excludes.extend(folders_without_art(self.folder).map(|name| (name, "Another program's files.".to_owned())));
            // So that what is exported there stays out of the art when `output` is changed.
            excludes.push((exact_glob(self.output), "The atlases.".to_owned()));
        }
        for (path, reason) in &self.unusable {
            excludes.push((exact_glob(path), format!("It cannot be packed: {reason}.")));
        }
        excludes
    }
}

/// The option `exclude`, with the reason above each glob. It is empty if there are no globs.
fn exclude_lines(excludes: &[(String, String)]) -> String {
    if excludes.is_empty() {
        return String::new();
    }
    let mut text = String::from("exclude = [\n");
    let mut last_reason = "";
    for (glob, reason) in excludes {
        if reason != last_reason {
            for line in comment(reason).lines() {
                text += &format!("    {line}\n");
            }
        }
        last_reason = reason;
        text += &format!("    {},\n", quoted(glob));
    }
    text + "]\n"
}
