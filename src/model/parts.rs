//! A short list for each sprite, without an allocation for each.

use std::ops::{Index, IndexMut, Range};

use super::SpriteId;

/// A value for each part of each sprite. A whole sprite has one part, and a cut sprite has one for each of its pieces.
#[derive(Clone)]
pub(crate) struct Parts<T> {
    /// The values of all parts, sprite by sprite.
    pub all: Vec<T>,
    /// For each sprite, where its values end in `all`.
    ends: Vec<usize>,
}

impl<T> Default for Parts<T> {
    fn default() -> Self {
        Self { all: Vec::new(), ends: Vec::new() }
    }
}

impl<T> Parts<T> {
    /// Adds the next sprite, with the values of its parts.
    pub fn push(&mut self, parts: impl IntoIterator<Item = T>) {
        self.all.extend(parts);
        self.ends.push(self.all.len());
    }

    /// Each sprite with the values of its parts.
    pub fn by_sprite(&self) -> impl Iterator<Item = (SpriteId, &[T])> {
        (0..self.ends.len()).map(SpriteId).map(|sprite| (sprite, &self[sprite]))
    }

    pub fn map<U>(&self, change: impl FnMut(&T) -> U) -> Parts<U> {
        Parts { all: self.all.iter().map(change).collect(), ends: self.ends.clone() }
    }

    /// Where a sprite's values are in `all`.
    fn span(&self, SpriteId(sprite): SpriteId) -> Range<usize> {
        let start = if sprite == 0 { 0 } else { self.ends[sprite - 1] };
        start..self.ends[sprite]
    }
}

impl<T> Index<SpriteId> for Parts<T> {
    type Output = [T];

    fn index(&self, sprite: SpriteId) -> &[T] {
        &self.all[self.span(sprite)]
    }
}

impl<T> IndexMut<SpriteId> for Parts<T> {
    fn index_mut(&mut self, sprite: SpriteId) -> &mut [T] {
        let span = self.span(sprite);
        &mut self.all[span]
    }
}
