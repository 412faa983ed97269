//! Names the atlases that share an output folder, so that no two can ever write the same file.

use std::collections::BTreeMap;

use super::text::first_free;
use crate::config::check_name;
use crate::support::names::fold_case;

/// The longest stem of a new name, in bytes. It leaves room for a number.
const MAX_STEM_BYTES: usize = 150;

/// The names that have been given so far.
pub(super) struct AtlasNames {
    /// The names, with their case folded.
    taken: Vec<String>,
    /// What the pages of maps add to the name of their atlas.
    map_suffixes: Vec<&'static str>,
}

impl AtlasNames {
    pub fn new(map_suffixes: Vec<&'static str>) -> Self {
        Self { taken: Vec::new(), map_suffixes }
    }

    /// Names the atlas of each folder. Returns the new name of each that cannot have its folder's.
    pub fn name_folders<'a>(&mut self, folders: &[&'a str]) -> BTreeMap<&'a str, String> {
        // Of `ui` and `ui-2`, the first keeps its name.
        let mut by_length = folders.to_vec();
        by_length.sort_by_key(|folder| folder.len());
        let mut refused = Vec::new();
        for folder in by_length {
            if self.is_free(folder) {
                self.taken.push(fold_case(folder));
            } else {
                refused.push(folder);
            }
        }
        refused.into_iter().map(|folder| (folder, self.take_like(folder))).collect()
    }

    /// Takes a free name of letters, digits and `_` that resembles `wish`.
    pub fn take_like(&mut self, wish: &str) -> String {
        let stem = wish[..wish.floor_char_boundary(MAX_STEM_BYTES)].replace(|c: char| !c.is_alphanumeric(), "_");
        let name = first_free(&stem, "_", |name| self.is_free(name));
        self.taken.push(fold_case(&name));
        name
    }

    fn is_free(&self, name: &str) -> bool {
        let folded = fold_case(name);
        let clashes =
            |other: &String| self.could_name_file_of(&folded, other) || self.could_name_file_of(other, &folded);
        check_name(name).is_ok() && !self.taken.iter().any(clashes)
    }

    /// Whether `name` is that of `atlas` with what its files add: a page's number, a map's suffix, a scale or a type.
    fn could_name_file_of(&self, name: &str, atlas: &str) -> bool {
        let Some(mut rest) = name.strip_prefix(atlas) else { return false };
        if let Some(number) = rest.strip_prefix('-')
            && number.starts_with(|c: char| c.is_ascii_digit())
        {
            rest = number.trim_start_matches(|c: char| c.is_ascii_digit());
        }
        let without_suffix = self.map_suffixes.iter().filter_map(|suffix| rest.strip_prefix(suffix));
        without_suffix.chain([rest]).any(|rest| rest.is_empty() || rest.starts_with(['.', '@']))
    }
}
