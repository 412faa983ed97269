//! A short list for each sprite, without an allocation for each.

use std::ops::{Index, IndexMut, Range};

use super::SpriteId;

/// A value for each part of each sprite. A whole sprite has one part, and any other one for each of its pieces.
#[derive(Clone)]
pub(crate) struct Parts<T> {
    pub all: Vec<T>,
    ends: Vec<usize>,
}

impl<T> Default for Parts<T> {
    fn default() -> Self {
        Self { all: Vec::new(), ends: Vec::new() }
    }
}

impl<T> Parts<T> {
    /// Adds the next sprite.
    pub fn push(&mut self, parts: impl IntoIterator<Item = T>) {
        self.all.extend(parts);
        self.ends.push(self.all.len());
    }

    pub fn by_sprite(&self) -> impl Iterator<Item = (SpriteId, &[T])> {
        (0..self.ends.len()).map(SpriteId).map(|sprite| (sprite, &self[sprite]))
    }

    pub fn map<U>(&self, change: impl FnMut(&T) -> U) -> Parts<U> {
        Parts { all: self.all.iter().map(change).collect(), ends: self.ends.clone() }
    }

    fn span(&self, SpriteId(sprite): SpriteId) -> Range<usize> {
        sprite.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[sprite]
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
