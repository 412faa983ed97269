//! Sprites to pieces: where to cut them, and the tiles that this gives.

mod likeness;
mod piece;

use std::collections::{HashMap, HashSet};
use std::io;

use rayon::prelude::*;

use super::share::Sharer;
use super::{Sprite, Store, Tile, Tiles};
use crate::config::Options;
use crate::model::{Effort, Image, Rect, Size, SpriteId};
use crate::shape::Mask;
use crate::shape::cut::{self, Prices, Subject};
use crate::support::pool::Pool;

/// Equal sprites are cut once, as one subject.
pub(crate) struct Cuts<'a> {
    sprites: &'a [Sprite],
    options: &'a Options,
    /// For each sprite that is cut, its subject.
    subjects: Vec<Option<usize>>,
    /// For each subject, one of its sprites and the pieces of that one's crop.
    windows: Vec<(&'a Sprite, Vec<Rect>)>,
}

impl<'a> Cuts<'a> {
    /// `costs` has the cost of a piece for each sprite that may be cut, and `gap` is what will lie between pieces.
    pub fn new(sprites: &'a [Sprite], whole: &Tiles, costs: &[Option<u32>], gap: u32, options: &'a Options) -> Self {
        let (subjects, firsts) = subjects(sprites, whole, costs, options);
        let unit = options.gpu_unit();
        let prepare = |&(sprite, cost): &(&Sprite, u32)| {
            let visible = Mask::of_visible(sprite.tile.image.pixels(), sprite.crop.size(), sprite.threshold);
            Subject::new(
                visible.reduced(unit),
                Prices { gap: gap.div_ceil(unit), piece: u64::from(cost / unit / unit) },
            )
        };
        let find_likenesses = || {
            // In a kept layout, a new sprite must not change how another is cut.
            let may_share = options.dedupe && !options.keep_layout && options.effort != Effort::Fast;
            likeness::find(
                &Vec::from_iter(firsts.iter().filter(|_| may_share).map(|(sprite, _)| &sprite.tile)),
                options,
            )
        };
        let (prepared, likenesses) =
            rayon::join(|| firsts.par_iter().map(prepare).collect::<Vec<_>>(), find_likenesses);
        let cuts = cut::cut_all(&prepared, &likenesses, if options.effort == Effort::Best { 4 } else { 2 });

        let mut windows = Vec::with_capacity(cuts.len());
        for ((sprite, _), cells) in firsts.into_iter().zip(cuts) {
            let in_pixels = |Rect { x, y, w, h }| {
                Rect::new(x * unit, y * unit, Size::new(w * unit, h * unit)).intersection(Rect::new(
                    0,
                    0,
                    sprite.crop.size(),
                ))
            };
            windows.push((sprite, Vec::from_iter(cells.into_iter().filter_map(in_pixels))));
        }
        let subjects = subjects.into_iter().map(|subject| subject.filter(|&at| !windows[at].1.is_empty())).collect();
        Self { sprites, options, subjects, windows }
    }

    pub fn is_empty(&self) -> bool {
        self.subjects.iter().all(Option::is_none)
    }

    pub fn keep_whole(&mut self, sprite: SpriteId) {
        self.subjects[sprite] = None;
    }

    /// Fails if memory runs out.
    pub fn tiles(&self) -> io::Result<Tiles> {
        let pixels =
            self.windows.iter().flat_map(|(_, windows)| windows).map(|window| window.size().area()).sum::<u64>();
        let benches = Pool::new();
        let pieces_of = |(sprite, windows): &(&Sprite, Vec<Rect>)| {
            benches.with(
                || (Image::default(), Store::new(2 * pixels)),
                |(image, store)| {
                    windows.iter().map(|&window| piece::new(&sprite.tile, window, self.options, image, store)).collect()
                },
            )
        };
        let pieces: Vec<Vec<Tile>> = self.windows.par_iter().map(pieces_of).collect::<io::Result<_>>()?;
        drop(benches);

        let mut sharer = Sharer::new(pieces.iter().map(Vec::len).sum(), self.options.dedupe);
        for (sprite, subject) in self.sprites.iter().zip(&self.subjects) {
            match *subject {
                Some(at) => sharer.add_pieces(&pieces[at], &self.windows[at].1),
                None => sharer.add_whole(sprite),
            }
        }
        Ok(sharer.tiles)
    }
}

/// The subject of each sprite, and the first sprite of each subject with its cost.
fn subjects<'a>(
    sprites: &'a [Sprite],
    whole: &Tiles,
    costs: &[Option<u32>],
    options: &Options,
) -> (Vec<Option<usize>>, Vec<(&'a Sprite, u32)>) {
    let tiles = &whole.of_sprite.all;
    // The twin of a whole sprite is free as it is. But in a kept layout, a new twin must change nothing.
    let on_the_page: HashSet<_> = tiles
        .iter()
        .zip(costs)
        .filter(|(_, cost)| cost.is_none() && !options.keep_layout)
        .map(|(tile, _)| tile)
        .collect();
    let (mut subjects, mut firsts, mut known) = (Vec::with_capacity(sprites.len()), Vec::new(), HashMap::new());
    for ((sprite, tile), cost) in sprites.iter().zip(tiles).zip(costs) {
        subjects.push(cost.filter(|_| !on_the_page.contains(tile)).map(|cost| {
            *known.entry((tile, piece::edge_masks(&sprite.tile), sprite.threshold, cost)).or_insert_with(|| {
                firsts.push((sprite, cost));
                firsts.len() - 1
            })
        }));
    }
    (subjects, firsts)
}
