//! Turns the groups of tiles that should share a page into bundles, which `paging` never parts.
//!
//! Groups that have a tile in common become one bundle if that fits a page, so that the tile is stored only once.

use std::collections::HashMap;

use super::Placement;
use super::cell::{Cell, total_area};
use super::fit::Fitter;
use crate::model::TileId;
use crate::support::parallel;
use crate::support::sets::DisjointSets;
use crate::support::sorting::grouped;

/// Cells that go on a page together.
pub(super) struct Bundle {
    /// The cells, in order of tile.
    pub cells: Vec<Cell>,
    pub area: u64,
    /// The area of its largest cell.
    pub largest: u64,
    /// A layout of the bundle on a page of its own.
    pub alone: Vec<Placement>,
}

impl Bundle {
    fn new(cells: Vec<Cell>, alone: Vec<Placement>) -> Self {
        let largest = cells.iter().map(|cell| cell.size.area()).max().unwrap_or(0);
        Self { area: total_area(&cells), largest, cells, alone }
    }

    /// The bundle of one cell.
    pub fn single(cell: Cell) -> Self {
        Self::new(vec![cell], vec![Placement { tile: cell.tile, x: 0, y: 0, rotated: false }])
    }

    /// The bundle of these tiles, if they fit one page.
    fn if_it_fits(fitter: &Fitter, tiles: impl IntoIterator<Item = TileId>) -> Option<Self> {
        let cells = fitter.cells_for(tiles);
        let alone = fitter.within(&cells, fitter.capacity).or_else(|| fitter.tightest(&cells))?;
        Some(Self::new(cells, alone))
    }

    fn holds_all(&self, tiles: &[TileId]) -> bool {
        tiles.iter().all(|tile| self.cells.binary_search_by_key(tile, |cell| cell.tile).is_ok())
    }
}

/// The tiles of all the bundles. One that several bundles hold comes more than once.
pub(super) fn tiles_of<'a>(bundles: impl IntoIterator<Item = &'a Bundle>) -> impl Iterator<Item = TileId> {
    bundles.into_iter().flat_map(|bundle| bundle.cells.iter().map(|cell| cell.tile))
}

/// Makes bundles of the groups. A group that fits no page gets none, so its cells are placed one by one.
pub(super) fn bundle_groups(fitter: &Fitter, groups: &[Vec<TileId>]) -> Vec<Bundle> {
    let linked = link_groups(groups, fitter.cells.len());
    parallel::flat_map(linked, |groups| bundle_linked(fitter, &groups))
}

/// Gathers the groups that share a tile, directly or through others. A group of one tile needs no care and is dropped.
fn link_groups(groups: &[Vec<TileId>], tile_count: usize) -> Vec<Vec<&[TileId]>> {
    let mut sets = DisjointSets::with_members(tile_count);
    for group in groups {
        for pair in group.windows(2) {
            sets.join(pair[0].0, pair[1].0);
        }
    }
    let mut with_roots: Vec<(usize, &[TileId])> = Vec::new();
    for group in groups {
        if group.iter().any(|&tile| tile != group[0]) {
            with_roots.push((sets.lowest(group[0].0), group));
        }
    }
    grouped(with_roots).into_iter().map(|(_, groups)| groups).collect()
}

/// Makes one bundle of groups that share tiles. If that is too large for a page, each group gets a bundle of its own,
/// and the tiles that they share are repeated.
fn bundle_linked(fitter: &Fitter, groups: &[&[TileId]]) -> Vec<Bundle> {
    if let Some(together) = Bundle::if_it_fits(fitter, groups.concat()) {
        return vec![together];
    }
    if groups.len() == 1 {
        return Vec::new();
    }
    let mut bundles: Vec<Bundle> = Vec::new();
    // For each tile, the indexes of the bundles that hold it.
    let mut holders: HashMap<TileId, Vec<usize>> = HashMap::new();
    for group in groups {
        // The pieces of a frame need no bundle if its animation has one. Such a bundle holds every tile of the group,
        // so it is enough to look at the holders of the tile that has the fewest.
        let holders_by_tile = group.iter().map(|tile| holders.get(tile).map_or(&[][..], Vec::as_slice));
        let candidates = holders_by_tile.min_by_key(|indexes| indexes.len()).unwrap_or_default();
        if candidates.iter().any(|&index| bundles[index].holds_all(group)) {
            continue;
        }
        if let Some(bundle) = Bundle::if_it_fits(fitter, group.iter().copied()) {
            for cell in &bundle.cells {
                holders.entry(cell.tile).or_default().push(bundles.len());
            }
            bundles.push(bundle);
        }
    }
    bundles
}
