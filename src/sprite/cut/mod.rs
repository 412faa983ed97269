//! Decides where to cut sprites into pieces, and makes the tiles of those pieces.

mod likeness;
mod piece;

use std::collections::{HashMap, HashSet};
use std::io;

use rayon::prelude::*;

use super::share::TilesBuilder;
use super::{Sprite, Store, Tile, Tiles};
use crate::config::Options;
use crate::model::{Effort, Image, Rect, Size, SpriteId};
use crate::shape::Mask;
use crate::shape::cut::{self, Prices, Subject};
use crate::support::pool::Pool;

/// The plan of where each sprite of an atlas is cut into pieces.
///
/// Equal sprites are cut only once. Each such set of sprites is called a subject.
pub(crate) struct Cuts<'a> {
    sprites: &'a [Sprite],
    options: &'a Options,
    /// For each sprite, the index of its subject in `subject_cuts`, or `None` if it stays whole.
    subject_of_sprite: Vec<Option<usize>>,
    subject_cuts: Vec<SubjectCut<'a>>,
}

/// A subject that is yet to be cut: the first of its sprites, and what each piece costs, in pixels.
struct UncutSubject<'a> {
    sprite: &'a Sprite,
    piece_cost: u32,
}

/// Where a subject is cut: the first of its sprites, and the rectangle of each piece in that sprite's crop.
struct SubjectCut<'a> {
    sprite: &'a Sprite,
    windows: Vec<Rect>,
}

impl<'a> Cuts<'a> {
    /// Searches for the cheapest way to cut each sprite.
    ///
    /// `whole` holds the tiles of the uncut sprites. `costs` has the cost of a piece for each sprite that may be cut,
    /// and `gap` is how many pixels will lie between pieces on the page.
    pub fn new(sprites: &'a [Sprite], whole: &Tiles, costs: &[Option<u32>], gap: u32, options: &'a Options) -> Self {
        let (mut subject_of_sprite, uncut) = group_into_subjects(sprites, whole, costs, options);

        // The search works on a grid, whose cells have this many pixels a side.
        let unit = options.gpu_unit();
        let to_subject = |&UncutSubject { sprite, piece_cost }: &UncutSubject| {
            let visible = Mask::of_visible(sprite.tile.image.pixels(), sprite.crop.size(), sprite.trim_threshold);
            let prices = Prices { gap: gap.div_ceil(unit), piece: u64::from(piece_cost / unit / unit) };
            Subject::new(visible.reduced(unit), prices)
        };
        let find_likenesses = || {
            // In a kept layout, a new sprite must not change how another is cut.
            let may_share = options.dedupe && !options.keep_layout && options.effort != Effort::Fast;
            if !may_share {
                return Vec::new();
            }
            let tiles: Vec<&Tile> = uncut.iter().map(|subject| &subject.sprite.tile).collect();
            likeness::find(&tiles, options)
        };
        let (subjects, likenesses) =
            rayon::join(|| uncut.par_iter().map(to_subject).collect::<Vec<_>>(), find_likenesses);
        let cuts = cut::cut_all(&subjects, &likenesses, if options.effort == Effort::Best { 4 } else { 2 });

        let mut subject_cuts = Vec::with_capacity(cuts.len());
        for (UncutSubject { sprite, .. }, rects_in_cells) in uncut.into_iter().zip(cuts) {
            let bounds = Rect::new(0, 0, sprite.crop.size());
            let to_pixels = |Rect { x, y, w, h }| Rect::new(x * unit, y * unit, Size::new(w * unit, h * unit));
            let windows = rects_in_cells.into_iter().filter_map(|rect| to_pixels(rect).intersection(bounds)).collect();
            subject_cuts.push(SubjectCut { sprite, windows });
        }
        // A sprite with nothing visible has no pieces, and stays whole.
        for subject in &mut subject_of_sprite {
            if subject.is_some_and(|index| subject_cuts[index].windows.is_empty()) {
                *subject = None;
            }
        }
        Self { sprites, options, subject_of_sprite, subject_cuts }
    }

    /// Whether every sprite stays whole.
    pub fn is_empty(&self) -> bool {
        self.subject_of_sprite.iter().all(Option::is_none)
    }

    /// Changes the plan so that this sprite is not cut.
    pub fn keep_whole(&mut self, sprite: SpriteId) {
        self.subject_of_sprite[sprite] = None;
    }

    /// Carries out the plan, and returns the tiles of all pieces and whole sprites. Fails if memory runs out.
    pub fn tiles(&self) -> io::Result<Tiles> {
        let all_windows = self.subject_cuts.iter().flat_map(|cut| &cut.windows);
        let pixels: u64 = all_windows.map(|window| window.size().area()).sum();
        let scratch_pool = Pool::new();
        let new_scratch = || (Image::default(), Store::new(2 * pixels));
        let cut_pieces = |cut: &SubjectCut| {
            scratch_pool.with(new_scratch, |(image, store)| {
                let cut_tile = |&window: &Rect| piece::cut_tile(&cut.sprite.tile, window, self.options, image, store);
                cut.windows.iter().map(cut_tile).collect()
            })
        };
        let pieces: Vec<Vec<Tile>> = self.subject_cuts.par_iter().map(cut_pieces).collect::<io::Result<_>>()?;
        // The pixels can be read only once their stores are dropped.
        drop(scratch_pool);

        let mut builder = TilesBuilder::new(pieces.iter().map(Vec::len).sum(), self.options.dedupe);
        for (sprite, subject) in self.sprites.iter().zip(&self.subject_of_sprite) {
            match *subject {
                Some(index) => builder.add_pieces(&pieces[index], &self.subject_cuts[index].windows),
                None => builder.add_whole(sprite),
            }
        }
        Ok(builder.tiles)
    }
}

/// Groups the sprites that would be cut alike. Returns the index of each sprite's subject, if any, and the subjects.
fn group_into_subjects<'a>(
    sprites: &'a [Sprite],
    whole: &Tiles,
    costs: &[Option<u32>],
    options: &Options,
) -> (Vec<Option<usize>>, Vec<UncutSubject<'a>>) {
    let tile_ids = &whole.of_sprite.all;
    // A sprite that equals one which stays whole takes no room as it is, so it is not cut. But in a kept layout, a new
    // sprite must not change how another is cut.
    let mut tiles_that_stay_whole = HashSet::new();
    if !options.keep_layout {
        for (tile_id, cost) in tile_ids.iter().zip(costs) {
            if cost.is_none() {
                tiles_that_stay_whole.insert(tile_id);
            }
        }
    }

    let mut subject_of_sprite = Vec::with_capacity(sprites.len());
    let mut subjects = Vec::new();
    let mut index_by_key = HashMap::new();
    for ((sprite, tile_id), &cost) in sprites.iter().zip(tile_ids).zip(costs) {
        if let Some(piece_cost) = cost
            && !tiles_that_stay_whole.contains(tile_id)
        {
            let key = (tile_id, piece::edge_masks(&sprite.tile), sprite.trim_threshold, piece_cost);
            let index = *index_by_key.entry(key).or_insert(subjects.len());
            if index == subjects.len() {
                subjects.push(UncutSubject { sprite, piece_cost });
            }
            subject_of_sprite.push(Some(index));
        } else {
            subject_of_sprite.push(None);
        }
    }
    (subject_of_sprite, subjects)
}
