//! The project as one text of the config and the files of art make it. The page shows this, and edits are checked on it.

use std::path::{Path, PathBuf};

use super::document::Document;
use super::protocol::AtlasId;
use crate::config::{Config, Settings};
use crate::model::{Diagnostic, Result, diagnostic};
use crate::run::Batch;
use crate::run::resolved::ResolvedAtlas;
use crate::source::SharedReads;
use crate::support::files;
use crate::support::names::natural_order;

/// A config that loads, resolved for one of its targets.
pub(super) struct Project {
    pub file: PathBuf,
    /// The text of the config, with Unix line ends.
    pub text: String,
    /// The tables and the targets that the text gives.
    pub config: Config,
    /// The target that it is resolved for, if the config has targets. Only an edit looks at one without.
    pub target: Option<String>,
    /// In the natural order of their names.
    pub atlases: Vec<ResolvedAtlas>,
}

impl Project {
    /// Resolves `text` as that of `file`. It takes the `wanted` target if the text has that, and else the first.
    pub fn resolve(file: &Path, text: String, wanted: Option<&str>, reads: &SharedReads) -> Result<Self> {
        let config = Config::parse(&text, file)?;
        let names: Vec<&str> = config.targets.iter().map(|target| target.name.as_str()).collect();
        let target = shown_target(&names, wanted);
        Ok(Self::of_target(file, text, config, target, reads))
    }

    /// Resolves another text of the same file, for the same target.
    pub fn with_text(&self, text: String, reads: &SharedReads) -> Result<Self> {
        if self.target.is_none() && !self.config.targets.is_empty() {
            let config = Config::parse(&text, &self.file)?;
            return Ok(Self::of_target(&self.file, text, config, None, reads));
        }
        Self::resolve(&self.file, text, self.target.as_deref(), reads)
    }

    /// The project in one of its targets or, for `None`, as it is before any target changes it.
    pub fn in_target(&self, target: Option<&str>, reads: &SharedReads) -> Self {
        Self::of_target(&self.file, self.text.clone(), self.config.clone(), target.map(str::to_owned), reads)
    }

    fn of_target(file: &Path, text: String, config: Config, target: Option<String>, reads: &SharedReads) -> Self {
        let mut built = config.clone();
        if target.is_none() {
            built.targets.clear();
        }
        let mut atlases = Batch::of_config(built, file).resolve(target.as_deref(), reads);
        atlases.sort_by(|a, b| natural_order(&a.name, &b.name));
        Self { file: file.to_owned(), text, config, target, atlases }
    }

    /// Whether some target has rules of its own.
    pub fn has_rules_for_targets(&self) -> bool {
        if self.config.targets.is_empty() {
            return false;
        }
        let document = self.document();
        document.layers().iter().any(|layer| layer.target.is_some() && document.has_key(layer, "rule"))
    }

    pub fn document(&self) -> Document<'_> {
        Document::parse(&self.text).expect("a config that loads is TOML")
    }

    pub fn find(&self, id: &AtlasId) -> Option<&ResolvedAtlas> {
        self.atlases.iter().find(|atlas| atlas.table == id.table && atlas.subfolder == id.folder)
    }

    /// As [`Self::find`], but with the reason to refuse an edit if there is no such atlas.
    pub fn atlas(&self, id: &AtlasId) -> Result<&ResolvedAtlas, Diagnostic> {
        self.find(id).ok_or_else(|| diagnostic!(ChangeRefused, "there is no such atlas any more"))
    }

    /// The settings of a table, before any target changes them.
    pub fn table(&self, name: &str) -> Result<&Settings, Diagnostic> {
        let found = self.config.atlases.iter().find(|(table, _)| table == name);
        found.map(|(_, settings)| settings).ok_or_else(|| diagnostic!(ChangeRefused, "there is no table `{name}`"))
    }

    pub fn has_target(&self, name: &str) -> bool {
        self.config.targets.iter().any(|target| target.name == name)
    }

    /// The folder of the config, which its paths start from.
    pub fn folder(&self) -> &Path {
        files::folder_of(&self.file)
    }

    /// A path as the config would write it.
    pub fn relative(&self, path: &Path) -> String {
        let relative = files::relative(&files::resolve(path), &files::resolve(self.folder()));
        if relative.is_empty() { ".".to_owned() } else { relative }
    }

    /// Whether the page would show nothing else for `other`.
    pub fn equals(&self, other: &Self) -> bool {
        let has_same_art = |(a, b): (&ResolvedAtlas, &ResolvedAtlas)| {
            a.name == b.name && a.sprites == b.sprites && a.sheets == b.sheets
        };
        (&self.text, &self.target, self.atlases.len()) == (&other.text, &other.target, other.atlases.len())
            && self.atlases.iter().zip(&other.atlases).all(has_same_art)
    }
}

pub(super) fn id_of(atlas: &ResolvedAtlas) -> AtlasId {
    AtlasId { table: atlas.table.clone(), folder: atlas.subfolder.clone() }
}

/// The `wanted` target if it is among these `names`, and else the first.
pub(super) fn shown_target(names: &[&str], wanted: Option<&str>) -> Option<String> {
    wanted.filter(|wanted| names.contains(wanted)).or(names.first().copied()).map(str::to_owned)
}
