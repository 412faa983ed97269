//! Decides where to cut sprites into pieces, and makes the tiles of those pieces.

mod overlays;
mod piece;

use std::collections::{HashMap, HashSet};
use std::io;

use super::tiles::TilesBuilder;
use super::{Sprite, Store, Tile, Tiles};
use crate::config::Options;
use crate::model::{Effort, Image, Rect, Size, SpriteId};
use crate::shape::Mask;
use crate::shape::cut::{self, Picture, PieceCosts};
use crate::support::parallel;
use crate::support::pool::Pool;

/// The plan of where each sprite of an atlas is cut into pieces.
///
/// Equal sprites are cut only once. Each such set of sprites is called a picture.
pub(crate) struct Cuts<'a> {
    sprites: &'a [Sprite],
    options: &'a Options,
    /// For each sprite, the index of its picture in `picture_cuts`, or `None` if it stays whole.
    picture_of_sprite: Vec<Option<usize>>,
    picture_cuts: Vec<PictureCut<'a>>,
}

/// A picture that is yet to be cut: the first of its sprites, and what each piece costs, in pixels.
struct UncutPicture<'a> {
    sprite: &'a Sprite,
    piece_cost: u32,
}

/// Where a picture is cut: the first of its sprites, and the rectangle of each piece in that sprite's crop.
struct PictureCut<'a> {
    sprite: &'a Sprite,
    windows: Vec<Rect>,
}

impl<'a> Cuts<'a> {
    /// Searches for the cheapest way to cut each sprite.
    ///
    /// `whole` holds the tiles of the uncut sprites. `costs` has the cost of a piece for each sprite that may be cut,
    /// and `gap` is how many pixels will lie between pieces on the page.
    pub fn new(sprites: &'a [Sprite], whole: &Tiles, costs: &[Option<u32>], gap: u32, options: &'a Options) -> Self {
        let (mut picture_of_sprite, uncut) = group_into_pictures(sprites, whole, costs, options);

        // The search works on a grid, whose cells have this many pixels a side.
        let unit = options.gpu_unit();
        let to_picture = |&UncutPicture { sprite, piece_cost }: &UncutPicture| {
            let visible = Mask::of_visible(sprite.tile.image.pixels(), sprite.crop.size(), sprite.trim_threshold);
            let piece_costs = PieceCosts { gap: gap.div_ceil(unit), piece: u64::from(piece_cost / unit / unit) };
            Picture::new(visible.downscaled(unit), piece_costs)
        };
        let find_overlays = || {
            // In a kept layout, a new sprite must not change how another is cut.
            let may_share = options.dedupe && !options.keep_layout && options.effort != Effort::Fast;
            if !may_share {
                return Vec::new();
            }
            let tiles: Vec<&Tile> = uncut.iter().map(|picture| &picture.sprite.tile).collect();
            overlays::find(&tiles, options)
        };
        let (pictures, overlays) = parallel::join(|| parallel::map(&uncut, to_picture), find_overlays);
        let cuts = cut::cut_all(&pictures, &overlays, if options.effort == Effort::Best { 4 } else { 2 });

        let mut picture_cuts = Vec::with_capacity(cuts.len());
        for (UncutPicture { sprite, .. }, rects_in_cells) in uncut.into_iter().zip(cuts) {
            let bounds = Rect::new(0, 0, sprite.crop.size());
            let to_pixels = |Rect { x, y, w, h }| Rect::new(x * unit, y * unit, Size::new(w * unit, h * unit));
            let windows = rects_in_cells.into_iter().filter_map(|rect| to_pixels(rect).intersection(bounds)).collect();
            picture_cuts.push(PictureCut { sprite, windows });
        }
        // A sprite with nothing visible has no pieces, and stays whole.
        for picture in &mut picture_of_sprite {
            if picture.is_some_and(|index| picture_cuts[index].windows.is_empty()) {
                *picture = None;
            }
        }
        Self { sprites, options, picture_of_sprite, picture_cuts }
    }

    /// Whether every sprite stays whole.
    pub fn is_empty(&self) -> bool {
        self.picture_of_sprite.iter().all(Option::is_none)
    }

    /// Changes the plan so that this sprite is not cut.
    pub fn keep_whole(&mut self, sprite: SpriteId) {
        self.picture_of_sprite[sprite] = None;
    }

    /// Carries out the plan, and returns the tiles of all pieces and whole sprites. Fails if memory runs out.
    pub fn tiles(&self) -> io::Result<Tiles> {
        let all_windows = self.picture_cuts.iter().flat_map(|cut| &cut.windows);
        let pixels: u64 = all_windows.map(|window| window.size().area()).sum();
        let scratch_pool = Pool::new();
        let new_scratch = || (Image::default(), Store::new(2 * pixels));
        let cut_pieces = |cut: &PictureCut| {
            scratch_pool.with(new_scratch, |(image, store)| {
                let cut_tile = |&window: &Rect| piece::cut_tile(&cut.sprite.tile, window, self.options, image, store);
                cut.windows.iter().map(cut_tile).collect()
            })
        };
        let pieces: Vec<Vec<Tile>> =
            parallel::map(&self.picture_cuts, cut_pieces).into_iter().collect::<io::Result<_>>()?;
        // The pixels can be read only once their stores are dropped.
        drop(scratch_pool);

        let mut builder = TilesBuilder::new(pieces.iter().map(Vec::len).sum(), self.options.dedupe);
        for (sprite, picture) in self.sprites.iter().zip(&self.picture_of_sprite) {
            match *picture {
                Some(index) => builder.add_pieces(&pieces[index], &self.picture_cuts[index].windows),
                None => builder.add_whole(sprite),
            }
        }
        Ok(builder.tiles)
    }
}

/// Groups the sprites that would be cut alike. Returns the index of each sprite's picture, if any, and the pictures.
fn group_into_pictures<'a>(
    sprites: &'a [Sprite],
    whole: &Tiles,
    costs: &[Option<u32>],
    options: &Options,
) -> (Vec<Option<usize>>, Vec<UncutPicture<'a>>) {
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

    let mut picture_of_sprite = Vec::with_capacity(sprites.len());
    let mut pictures = Vec::new();
    let mut index_by_key = HashMap::new();
    for ((sprite, tile_id), &cost) in sprites.iter().zip(tile_ids).zip(costs) {
        if let Some(piece_cost) = cost
            && !tiles_that_stay_whole.contains(tile_id)
        {
            let key = (tile_id, piece::edge_masks(&sprite.tile), sprite.trim_threshold, piece_cost);
            let index = *index_by_key.entry(key).or_insert(pictures.len());
            if index == pictures.len() {
                pictures.push(UncutPicture { sprite, piece_cost });
            }
            picture_of_sprite.push(Some(index));
        } else {
            picture_of_sprite.push(None);
        }
    }
    (picture_of_sprite, pictures)
}
