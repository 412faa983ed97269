//! The places of sprites as a format's shared files record them, for engines that refer to a sprite through its page.

use std::collections::HashMap;

use crate::model::PageId;

/// Where a sprite was. Only the distances between the positions on one page have a meaning.
#[derive(Clone, Copy)]
pub(crate) struct RecordedPlace {
    pub page: PageId,
    pub x: u32,
    pub y: u32,
}

/// The places of the sprites at one scale.
pub(crate) struct RecordedPlaces {
    pub(super) by_name: HashMap<String, RecordedPlace>,
    /// Given a sprite's name with and without its extension, the names that the files may have for it, likeliest first.
    pub(super) spellings: fn(&str, &str) -> Vec<String>,
}

impl RecordedPlaces {
    /// The place of the sprite that has this name, and this `stem` without its extension.
    pub fn find(&self, name: &str, stem: &str) -> Option<RecordedPlace> {
        (self.spellings)(name, stem).iter().find_map(|spelling| self.by_name.get(spelling).copied())
    }
}
