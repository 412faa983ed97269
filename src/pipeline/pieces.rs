//! `pieces`: decides which sprites are cut, and whether the atlas gains by it.

use super::OldLayout;
use super::cache::LayoutCache;
use super::layout::{Layout, LayoutInput};
use crate::config::Shapes;
use crate::model::{Diagnostic, Error, ErrorKind, Remedy, Result, diagnostic};
use crate::pack::PackError;
use crate::sprite::{Cuts, Sprite, Tiles};

/// Makes layouts, either afresh or around the places of a kept one.
pub(super) enum Placer<'a> {
    Fresh(Option<&'a mut LayoutCache>),
    Around(&'a OldLayout),
}

impl Placer<'_> {
    fn place(&mut self, input: &LayoutInput) -> Result<Layout, PackError> {
        match self {
            Self::Fresh(cache) => input.lay_out(cache.as_deref_mut()),
            Self::Around(old) => old.lay_out(input),
        }
    }
}

/// A layout, and the tiles that it places if those are not the whole sprites.
pub(super) struct Placed {
    pub pieces: Option<Tiles>,
    pub layout: Layout,
}

/// Sprites that were cut, and the outcome of placing their pieces.
struct Attempt {
    pieces: Tiles,
    layout: Result<Layout, PackError>,
}

/// Places the sprites, whole or in pieces. The tiles of `whole` are the whole sprites.
pub(super) fn lay_out(
    whole: &LayoutInput,
    sprites: &[Sprite],
    mut placer: Placer,
    warnings: &mut Vec<Diagnostic>,
) -> Result<Placed> {
    let mut costs = piece_costs(whole, sprites);
    if costs.iter().all(Option::is_none) {
        return place_whole(whole, &mut placer);
    }
    let old = match placer {
        Placer::Around(old) if !old.is_empty() => old,
        _ => return place_smaller(whole, sprites, &costs, &mut placer, warnings),
    };
    if !old.has_pieces() {
        // Pieces need a ring of pixels around them, also at the edges of a page. Making that room would move sprites.
        let fresh = place_smaller(whole, sprites, &costs, &mut Placer::Around(&OldLayout::default()), warnings);
        if fresh.is_ok_and(|fresh| fresh.pieces.is_some()) {
            let at_scale = whole.at_scale();
            warnings.push(diagnostic!(
                SpritesNotCut,
                "the kept layout{at_scale} has whole sprites; use {} to cut them",
                Remedy::Repack
            ));
        }
        return place_whole(whole, &mut placer);
    }
    for sprite in old.whole_sprites(whole) {
        costs[sprite] = None;
    }
    match cut_and_place(whole, sprites, &costs, &mut placer)? {
        Some(Attempt { pieces, layout: Ok(layout) }) => Ok(Placed { pieces: Some(pieces), layout }),
        Some(Attempt { pieces, layout: Err(error) }) => Err(LayoutInput { tiles: &pieces, ..*whole }.explain(error)),
        None => place_whole(whole, &mut placer),
    }
}

/// For each sprite that may be cut, the pixels that a piece must save. One larger than a page is left to `oversize`.
fn piece_costs(whole: &LayoutInput, sprites: &[Sprite]) -> Vec<Option<u32>> {
    let room = whole.pack_options().rules.room();
    let costs = whole.sources.iter().map(|source| Shapes::of(whole.options, source.settings()).piece_cost);
    costs.zip(sprites).map(|(cost, sprite)| cost.filter(|_| sprite.crop.size().fits(room))).collect()
}

fn place_whole(whole: &LayoutInput, placer: &mut Placer) -> Result<Placed> {
    let layout = placer.place(whole).map_err(|error| whole.explain(error))?;
    Ok(Placed { pieces: None, layout })
}

/// Places the sprites in pieces or whole, whichever takes less area.
fn place_smaller(
    whole: &LayoutInput,
    sprites: &[Sprite],
    costs: &[Option<u32>],
    placer: &mut Placer,
    warnings: &mut Vec<Diagnostic>,
) -> Result<Placed> {
    let Some(Attempt { pieces, layout }) = cut_and_place(whole, sprites, costs, placer)? else {
        return place_whole(whole, placer);
    };
    let layout = match layout {
        Ok(layout) => layout,
        Err(error) => {
            let placed = place_whole(whole, placer)?;
            let fault = LayoutInput { tiles: &pieces, ..*whole }.faults(error).swap_remove(0);
            let sprite = fault.sprite().map(|name| format!("{name}: ")).unwrap_or_default();
            let cause = "no sprite is cut, since pieces with their rings do not fit";
            warnings.push(diagnostic!(SpritesNotCut, "{cause}: {sprite}{}", fault.cause()).of_sprites(fault.sprites()));
            return Ok(placed);
        }
    };
    let area_of_whole_sprites: u64 = whole.tiles.list.iter().map(|tile| tile.size.area()).sum();
    if area_of_whole_sprites <= layout.area()
        && let Ok(uncut) = place_whole(whole, placer)
        && uncut.layout.area() <= layout.area()
    {
        return Ok(uncut);
    }
    Ok(Placed { pieces: Some(pieces), layout })
}

/// Cuts the sprites and places the pieces, unless no sprite gains by a cut. A sprite whose pieces would end up on
/// several pages stays whole.
fn cut_and_place(
    whole: &LayoutInput,
    sprites: &[Sprite],
    costs: &[Option<u32>],
    placer: &mut Placer,
) -> Result<Option<Attempt>> {
    let gap = whole.pack_options().rules.gap.max(2 * whole.options.piece_margin());
    let mut cuts = Cuts::new(sprites, whole.tiles, costs, gap, whole.options);
    while !cuts.is_empty() {
        let pieces = cuts.tiles().map_err(|cause| {
            Error::new(ErrorKind::Input, diagnostic!(OutOfResources, "out of memory ({cause}); split the atlas"))
        })?;
        match placer.place(&LayoutInput { tiles: &pieces, ..*whole }) {
            Err(PackError::Split(split)) => {
                for sprite in split {
                    cuts.keep_whole(sprite);
                }
            }
            layout => return Ok(Some(Attempt { pieces, layout })),
        }
    }
    Ok(None)
}
