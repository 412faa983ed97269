//! Calls the packing stage, which sees only sizes, and turns its errors into messages that name the sprites.

use super::cache::{self, LayoutCache};
use super::packing::{pack_options_of, page_fault};
use crate::config::Options;
use crate::model::{
    Diagnostic, Error, ErrorKind, ImageFormat, Oversize, PageId, Parts, Remedy, Size, SpriteId, TileId, Wrap,
    diagnostic, setting,
};
use crate::pack::{self, Item, PackError, PackOptions, PageLayout, SpriteItems, SpriteLocation};
use crate::source::Source;
use crate::sprite::{Tile, Tiles};
use crate::support::limits;
use crate::support::sorting::distinct;

/// An atlas at one scale, before it has a layout.
#[derive(Clone, Copy)]
pub(crate) struct LayoutInput<'a> {
    pub sources: &'a [Source<'a>],
    /// The sprites that should share a page.
    pub groups: &'a [Vec<SpriteId>],
    pub tiles: &'a Tiles,
    pub options: &'a Options,
    pub scale: f64,
}

/// The pages of an atlas at one scale, and where each sprite is on them.
pub(crate) struct Layout {
    pub pages: Vec<PageLayout>,
    /// For each page, the number that its name has. Only a kept layout has gaps in them.
    pub numbers: Vec<PageId>,
    /// For each sprite, the location of each of its parts.
    pub locations: Parts<SpriteLocation>,
    /// The least distance between two sprites.
    pub gap: u32,
}

impl Layout {
    /// Takes the pages with the numbers in their names, in that order. `locations` refer to those numbers too, and are
    /// changed to indexes.
    pub(super) fn new(
        pages: impl IntoIterator<Item = (PageId, PageLayout)>,
        mut locations: Parts<SpriteLocation>,
        gap: u32,
    ) -> Self {
        let (numbers, pages): (Vec<PageId>, _) = pages.into_iter().unzip();
        for location in &mut locations.all {
            location.page = PageId(numbers.partition_point(|&number| number < location.page));
        }
        Self { pages, numbers, locations, gap }
    }

    /// Gives every page the largest width and the largest height of any. That size obeys every rule that each page does.
    pub(super) fn grow_pages_to_one_size(&mut self) {
        let largest = Size::covering(self.pages.iter().map(|page| page.size));
        for page in &mut self.pages {
            page.size = largest;
        }
    }

    pub(super) fn area(&self) -> u64 {
        self.pages.iter().map(|page| page.size.area()).sum()
    }
}

impl LayoutInput<'_> {
    /// Searches for a fresh layout, unless the cache has one for the same sizes.
    pub fn lay_out(&self, mut cache: Option<&mut LayoutCache>) -> Result<Layout, PackError> {
        let items = self.items();
        // The blocks of a GPU file and of a JPEG gain nothing from what lies beside them.
        let copies_pixels = matches!(self.options.image_format[0], ImageFormat::PNG | ImageFormat::WEBP);
        let neighbours_are_alike = copies_pixels && self.tiles.are_alike_in_name_order();
        let pack_options = PackOptions { neighbours_are_alike, ..self.pack_options() };
        let groups = self.sprites(&items).tile_groups();
        let key = cache::layout_key(&items, &groups, pack_options);
        let pages = match cache.as_mut().and_then(|cache| cache.take(key)) {
            Some(pages) => pages,
            None => pack::arrange(&items, &groups, pack_options)?,
        };
        if let Some(cache) = cache {
            cache.keep(key, &pages);
        }
        let locations = self.sprites(&items).locations(&pages)?;
        // A page may hold only copies of tiles that every sprite found a better page for.
        let used = distinct(locations.all.iter().map(|location| location.page));
        let pages = PageId::of_each(pages).filter(|(page, _)| used.binary_search(page).is_ok());
        let layout = Layout::new(pages, locations, pack_options.rules.gap);
        Ok(Layout { numbers: (0..layout.pages.len()).map(PageId).collect(), ..layout })
    }

    /// What the packing stage needs to know of each tile.
    pub(super) fn items(&self) -> Vec<Item> {
        let item = |&Tile { size, may_rotate, page_kind, wrap, extrusion, .. }: &Tile| Item {
            size: if page_kind.is_own { self.options.own_page_size(size, page_kind) } else { size },
            may_rotate,
            page_kind,
            // At the edge of a page the GPU repeats the edge, which does not continue a tile.
            border: if wrap == Wrap::None { 0 } else { extrusion[0] },
        };
        self.tiles.list.iter().map(item).collect()
    }

    /// Which tiles each sprite has, and which sprites should share a page.
    pub(super) fn sprites<'a>(&'a self, items: &'a [Item]) -> SpriteItems<'a> {
        SpriteItems { items, tiles: &self.tiles.of_sprite, groups: self.groups }
    }

    /// The options in the form that the packing stage takes.
    pub(super) fn pack_options(&self) -> PackOptions {
        let options = self.options;
        let sharing = self.sources.iter().map(Source::settings).filter(|settings| !settings.has_own_page());
        let extrusions = sharing.map(|settings| options.extrusion(settings.extrude));
        let gap = options.padding.max(2 * extrusions.fold(self.tiles.ring, u32::max));
        pack_options_of(options, gap, options.border.max(self.tiles.ring))
    }

    /// The words " at scale 0.5" for a message, or none at scale 1.
    pub(super) fn at_scale(&self) -> String {
        if self.scale == 1.0 { String::new() } else { format!(" at scale {}", self.scale) }
    }

    /// Turns an error of the packing stage into one for the user.
    pub(super) fn explain(&self, error: PackError) -> Error {
        Error::listing(ErrorKind::DoesNotFit, self.faults(error))
    }

    /// The messages for an error of the packing stage. There is at least one.
    pub(super) fn faults(&self, error: PackError) -> Vec<Diagnostic> {
        let at_scale = self.at_scale();
        let page = self.pack_options().rules.largest();
        let fault = match error {
            PackError::TooLarge(tiles) => return self.faults_of_large_sprites(&tiles),
            PackError::Split(sprites) => {
                let fault = || diagnostic!(SpriteTooLarge, "its pieces fit no one page; raise {}", setting("max-size"));
                return sprites.into_iter().map(|sprite| self.sources[sprite].locate(fault())).collect();
            }
            PackError::NoRoomAroundKept => diagnostic!(
                DoesNotFit,
                "the new sprites{at_scale} do not fit one page of {page} around the kept ones; use {}",
                Remedy::Repack
            ),
            PackError::NeedsPageApart(tile) => {
                let key = if self.tiles.list[tile].page_kind.is_own { "own-page" } else { "lossless" };
                let cause = format!("its rule with `{key}` adds a page");
                let fault = diagnostic!(ConflictingOptions, "{cause}; drop that or {}", setting("single-page"));
                let sprite = self.tiles.of_sprite.by_sprite().find(|(_, tiles)| tiles.contains(&tile));
                self.sources[sprite.expect("every tile has a sprite").0].locate(fault)
            }
            other => page_fault(other, &format!("the sprites{at_scale}"), page),
        };
        vec![fault]
    }

    /// An error for each sprite that has one of these tiles, which are in ascending order and larger than a page.
    fn faults_of_large_sprites(&self, too_large: &[TileId]) -> Vec<Diagnostic> {
        let at_scale = self.at_scale();
        let items = self.items();
        // The tiles of one error all have their own pages, or are all of one kind.
        let kind = items[too_large[0]].page_kind;
        let of_kind: Vec<Item> = items.iter().copied().filter(|item| item.page_kind == kind).collect();
        let room = self.pack_options().rules.with_border_for(&of_kind).room();
        let fix = match self.options.oversize {
            Oversize::Error => {
                let largest = Size::covering(too_large.iter().map(|&tile| items[tile].size));
                self.larger_pages_fix(largest, room) + &self.options.or_set_oversize()
            }
            Oversize::OwnPage => "no page can be large enough, so make it or the border smaller".to_owned(),
        };
        let rounding = self.rounding_of_max_size();
        let mut faults = Vec::new();
        for (source, (_, tiles)) in self.sources.iter().zip(self.tiles.of_sprite.by_sprite()) {
            if let Some(&tile) = tiles.iter().find(|tile| too_large.binary_search(tile).is_ok()) {
                let size = self.tiles.list[tile].size;
                let fault = if kind.is_own {
                    let cause = format!("its page{at_scale} would be {}", items[tile].size);
                    diagnostic!(
                        SpriteTooLarge,
                        "{cause}, past the limit of {} a side; make it smaller",
                        limits::PAGE_SIDE
                    )
                } else {
                    diagnostic!(
                        SpriteTooLarge,
                        "{size} after trimming{at_scale}, but a page has room for {room}{rounding}; {fix}"
                    )
                };
                faults.push(source.locate(fault));
            }
        }
        faults
    }

    /// The clause that says that pages are smaller than `max-size` for being powers of two. It is empty if they are not.
    fn rounding_of_max_size(&self) -> String {
        let Options { pot, max_size, .. } = *self.options;
        if !pot || (max_size.w.is_power_of_two() && max_size.h.is_power_of_two()) {
            return String::new();
        }
        let who = if self.options.is_set("pot") { setting("pot") } else { "the engine".to_owned() };
        format!(", since {who} rounds {} down to a power of two", setting("max-size"))
    }

    /// The advice to raise `max-size` for a tile of this size, where a page has less `room`. For powers of two it names
    /// the side, since a smaller step would change nothing.
    fn larger_pages_fix(&self, tile: Size, room: Size) -> String {
        let raise = format!("raise {}", setting("max-size"));
        if !self.options.pot {
            return raise;
        }
        let page = self.pack_options().rules.largest();
        let needed = (page.w + tile.w.saturating_sub(room.w)).max(page.h + tile.h.saturating_sub(room.h));
        match needed.next_power_of_two() {
            side if side <= limits::PAGE_SIDE => format!("{raise} to {side}"),
            _ => "make it smaller".to_owned(),
        }
    }
}
