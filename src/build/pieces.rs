//! `pieces`: which sprites are cut, and whether the atlas gains by it.

use super::cache::LayoutCache;
use super::keep::OldLayout;
use super::layout::{Art, Layout};
use crate::config::Shapes;
use crate::model::{Error, ErrorKind, Result, SpriteId, fault};
use crate::pack::Misfit;
use crate::sprite::{Cuts, Sprite, Tiles};

/// Where layouts come from.
pub(super) enum Placer<'a> {
    Fresh(Option<&'a mut LayoutCache>),
    Around(&'a OldLayout),
}

impl Placer<'_> {
    fn place(&mut self, art: &Art) -> Result<Layout, Misfit> {
        match self {
            Self::Fresh(cache) => art.lay_out(cache.as_deref_mut()),
            Self::Around(old) => old.lay_out(art),
        }
    }
}

/// A layout, with its tiles unless they are the whole sprites.
pub(super) struct Chosen {
    pub pieces: Option<Tiles>,
    pub layout: Layout,
}

/// The tiles of `whole` are the whole sprites.
pub(super) fn lay_out(
    whole: &Art,
    sprites: &[Sprite],
    mut placer: Placer,
    warnings: &mut Vec<String>,
) -> Result<Chosen> {
    let mut costs = costs(whole, sprites);
    let old = match placer {
        _ if costs.iter().all(Option::is_none) => return as_it_is(whole, &mut placer),
        Placer::Around(old) if !old.is_empty() => old,
        _ => return smaller(whole, sprites, &costs, &mut placer, warnings),
    };
    if !old.has_pieces() {
        // Rings need room at the edges of a page, and making that would move sprites.
        let fresh = smaller(whole, sprites, &costs, &mut Placer::Around(&OldLayout::default()), warnings);
        if fresh.is_ok_and(|fresh| fresh.pieces.is_some()) {
            warnings.push(format!("the kept layout{} has whole sprites; use --repack to cut them", whole.at_scale()));
        }
        return as_it_is(whole, &mut placer);
    }
    old.whole_sprites(whole).for_each(|sprite| costs[sprite] = None);
    match in_pieces(whole, sprites, &costs, &mut placer)? {
        Some((pieces, Ok(layout))) => Ok(Chosen { pieces: Some(pieces), layout }),
        Some((pieces, Err(misfit))) => Err(Art { tiles: &pieces, ..*whole }.explain(misfit)),
        None => as_it_is(whole, &mut placer),
    }
}

/// For each sprite that may be cut, the cost of a piece. One that is larger than a page is left to `oversize`.
fn costs(whole: &Art, sprites: &[Sprite]) -> Vec<Option<u32>> {
    let room = whole.request().rules.room();
    let costs = whole.sources.iter().map(|source| Shapes::of(whole.options, source.settings()).piece_cost);
    costs.zip(sprites).map(|(cost, sprite)| cost.filter(|_| sprite.crop.size().fits(room))).collect()
}

fn as_it_is(whole: &Art, placer: &mut Placer) -> Result<Chosen> {
    Ok(Chosen { pieces: None, layout: placer.place(whole).map_err(|misfit| whole.explain(misfit))? })
}

/// In pieces or whole, whichever takes less area.
fn smaller(
    whole: &Art,
    sprites: &[Sprite],
    costs: &[Option<u32>],
    placer: &mut Placer,
    warnings: &mut Vec<String>,
) -> Result<Chosen> {
    match in_pieces(whole, sprites, costs, placer)? {
        Some((pieces, Ok(layout))) => {
            let could_win = whole.tiles.list.iter().map(|tile| tile.size.area()).sum::<u64>() <= layout.area();
            let rival = could_win.then(|| as_it_is(whole, placer).ok()).flatten();
            Ok(rival
                .filter(|rival| rival.layout.area() <= layout.area())
                .unwrap_or(Chosen { pieces: Some(pieces), layout }))
        }
        Some((pieces, Err(misfit))) => {
            let cut = Art { tiles: &pieces, ..*whole };
            let chosen = as_it_is(whole, placer)?;
            let cause = cut.faults(misfit).swap_remove(0);
            warnings.push(format!("no sprite is cut, since pieces with their rings do not fit: {cause}"));
            Ok(chosen)
        }
        None => as_it_is(whole, placer),
    }
}

/// There is nothing if no sprite gains by a cut. One whose pieces end up on several pages stays whole.
fn in_pieces(
    whole: &Art,
    sprites: &[Sprite],
    costs: &[Option<u32>],
    placer: &mut Placer,
) -> Result<Option<(Tiles, Result<Layout, Misfit>)>> {
    let gap = whole.request().rules.gap.max(2 * whole.options.ring());
    let mut cuts = Cuts::new(sprites, whole.tiles, costs, gap, whole.options);
    while !cuts.is_empty() {
        let out_of_memory = |cause| Error::new(ErrorKind::Input, fault!("out of memory ({cause}); split the atlas"));
        let pieces = cuts.tiles().map_err(out_of_memory)?;
        match placer.place(&Art { tiles: &pieces, ..*whole }) {
            Err(Misfit::Split(split)) => split.into_iter().for_each(|sprite: SpriteId| cuts.keep_whole(sprite)),
            outcome => return Ok(Some((pieces, outcome))),
        }
    }
    Ok(None)
}
