//! The config as a TOML document that keeps its comments, order and spelling, and the tables of its atlases in it.

use toml_edit::{DocumentMut, InlineTable, Item, Table, TableLike};

use super::keys::text_of;
use crate::model::{Diagnostic, diagnostic};

/// A part of the config that holds options: the top of the file, the table of an atlas, or that of a subfolder.
#[derive(Clone, Copy)]
pub(super) struct Scope<'a> {
    /// The `NAME` of `[atlas.NAME]`.
    pub table: Option<&'a str>,
    /// The `FOLDER` of `[atlas.NAME.folder.FOLDER]`.
    pub subfolder: Option<&'a str>,
}

impl Scope<'_> {
    /// The top of the file.
    pub const TOP: Self = Self { table: None, subfolder: None };

    /// This scope, that of its table, and the top of the file, in that order. They need not differ.
    pub fn and_wider(self) -> [Self; 3] {
        [self, Self { subfolder: None, ..self }, Self::TOP]
    }
}

/// A parsed config. Whatever is not changed is written back as it was.
pub(super) struct Document(DocumentMut);

impl Document {
    pub fn parse(text: &str) -> Result<Self, Diagnostic> {
        let not_toml = |_| diagnostic!(InvalidConfig, "the file is not TOML; mend it in a text editor first");
        text.parse().map(Self).map_err(not_toml)
    }

    pub fn into_text(self) -> String {
        self.0.to_string()
    }

    /// The TOML table of a scope, if the file has it.
    pub fn get(&self, scope: Scope) -> Option<&dyn TableLike> {
        let mut item = self.0.as_item();
        for key in self.keys_to(scope) {
            item = item.get(key)?;
        }
        item.as_table_like()
    }

    /// The TOML table of a scope, to be changed. That of a subfolder is created if it is missing, but not that of an
    /// atlas.
    pub fn get_or_create(&mut self, scope: Scope) -> Result<&mut Item, Diagnostic> {
        let keys = self.keys_to(scope);
        let mut item = self.0.as_item_mut();
        for (depth, key) in keys.into_iter().enumerate() {
            let empty = empty_table_for(item);
            // The first two keys are `atlas` and the atlas's name.
            let may_create = depth > 1;
            let Some(parent) = item.as_table_like_mut().filter(|parent| may_create || parent.contains_key(key)) else {
                return Err(diagnostic!(ChangeRefused, "the file has no table `{key}`"));
            };
            item = parent.entry(key).or_insert(empty);
        }
        Ok(item)
    }

    /// Adds lines of comment to the end of the file. It is for comments whose entry has been removed.
    pub fn append_comments(&mut self, comments: &str) {
        let trailing = format!("{}{comments}", text_of(Some(self.0.trailing())));
        self.0.set_trailing(trailing);
    }

    /// The keys that lead from the top of the file to a scope. In a file without tables, the top is the one atlas.
    fn keys_to<'a>(&self, scope: Scope<'a>) -> Vec<&'a str> {
        if !self.0.contains_key("atlas") {
            return Vec::new();
        }
        match (scope.table, scope.subfolder) {
            (Some(table), Some(subfolder)) => vec!["atlas", table, "folder", subfolder],
            (Some(table), None) => vec!["atlas", table],
            (None, _) => Vec::new(),
        }
    }
}

/// An empty table that can go into `parent`: one with a header, or one in braces if the parent is in braces.
fn empty_table_for(parent: &Item) -> Item {
    if !parent.is_table() {
        return Item::Value(InlineTable::new().into());
    }
    let mut table = Table::new();
    table.set_implicit(true);
    Item::Table(table)
}
