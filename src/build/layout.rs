//! The bridge to the packing stage: tiles become sizes, and a misfit becomes an error that names the files.

use crate::config::Options;
use crate::model::{Error, ErrorKind, Result};
use crate::pack;
use crate::pack::{Item, Misfit, PageLayout, PageRules, Request};
use crate::source::Source;
use crate::source::animation::Sequence;
use crate::sprite::Tiles;
use crate::support::limits;

pub(crate) struct Layout {
    pub pages: Vec<PageLayout>,
    /// For each animation, the tiles of its frames.
    pub groups: Vec<Vec<usize>>,
    pub gap: u32,
}

pub(crate) fn lay_out(
    sources: &[Source],
    tiles: &Tiles,
    sequences: &[Sequence],
    options: &Options,
    scale: f64,
) -> Result<Layout> {
    let extrusion = sources.iter().map(|source| source.settings.extrude.unwrap_or(options.extrude)).max().unwrap_or(0);
    let &Options { max_size: max, border, align, pot, square, algorithm, effort, single_page, pot_split, .. } = options;
    let frame = PageRules { max, gap: options.padding.max(2 * extrusion), border, align, pot, square };
    let items: Vec<Item> =
        tiles.list.iter().map(|tile| Item { size: tile.image.size, may_rotate: tile.may_rotate }).collect();
    let tiles_of = |sequence: &Sequence| sequence.frames.iter().map(|&frame| tiles.of_sprite[frame]).collect();
    let groups: Vec<Vec<usize>> = sequences.iter().map(tiles_of).collect();
    let at_scale = if scale == 1.0 { String::new() } else { format!(" at scale {scale}") };
    let faults = match pack::arrange(&items, &groups, Request { frame, algorithm, effort, single_page, pot_split }) {
        Ok(pages) => return Ok(Layout { pages, groups, gap: frame.gap }),
        Err(Misfit::TooLarge(too_large)) => {
            let fault = |(source, &tile): (&Source, &usize)| {
                let (size, room) = (items[tile].size, frame.room());
                source.fault(&format!(
                    "{size} after trimming{at_scale}, but a page has room for {room}; raise --max-size"
                ))
            };
            sources
                .iter()
                .zip(&tiles.of_sprite)
                .filter(|(_, tile)| too_large.binary_search(tile).is_ok())
                .map(fault)
                .collect()
        }
        Err(Misfit::NeedsLargerPage(needed)) => {
            let fix = needed.map_or_else(
                || {
                    format!(
                        "they need more than the limit of {} pixels a side, so drop --single-page",
                        limits::PAGE_SIDE
                    )
                },
                |size| format!("they need --max-size {size}, or drop --single-page"),
            );
            vec![format!("the sprites{at_scale} do not fit one page of {}; {fix}", frame.largest())]
        }
        Err(Misfit::TooManyForGuillotine) => vec![format!(
            "{} distinct sprites are past the guillotine algorithm's limit of {}; use --algorithm skyline",
            items.len(),
            limits::GUILLOTINE_SPRITES
        )],
        Err(Misfit::Invalid(cause)) => {
            vec![format!("the layout failed its check: {cause}; this is a bug, please report it")]
        }
    };
    Err(Error::listing(ErrorKind::DoesNotFit, faults))
}
