//! Collects what a reader finds in one data file. An odd region is mended or left out, and never ends the reading.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::raw::{Pair, RawRegion};
use super::tree::Node;
use super::{Messages, PageFacts, Region, StatedAnimation, shapes};
use crate::decode;
use crate::model::{Diagnostic, Format, PageId, diagnostic, setting};
use crate::support::sorting::Sorting;
use crate::support::wording::{counted, first_few, quoted};
use crate::support::{limits, names};

/// How far the engines that load a format go by the name that a data file gives its page.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum NameUse {
    /// All of them load the file of that name.
    #[default]
    Followed,
    /// Some do, and others are handed the page by the game.
    Optional,
    /// Most are handed the page by the game, so the name is often one that the page had before it was renamed.
    Ignored,
}

/// A page as a data file describes it, before its image has been looked for.
#[derive(Default)]
pub(super) struct FoundPage {
    /// The page's index in its data file.
    pub id: PageId,
    /// The file names that the data file gives the page, with the most likely first. There may be none.
    pub names: Vec<String>,
    pub name_use: NameUse,
    /// The size that the data file says the page has.
    pub stated_size: Option<Pair>,
    pub facts: PageFacts,
    pub regions: Vec<Region>,
    /// The file name of the page of each kind of map.
    pub maps: BTreeMap<String, String>,
}

impl FoundPage {
    /// A page of which only its file names are known. Empty names are dropped.
    pub fn named<'a>(names: impl IntoIterator<Item = &'a str>) -> Self {
        let names = names.into_iter().filter(|name| !name.is_empty()).map(str::to_owned).collect();
        Self { names, ..Self::default() }
    }
}

/// Everything that has been read from one data file so far, and the messages about it.
#[derive(Default)]
pub(super) struct Findings {
    /// The one of our formats that the file is in, or is a dialect of.
    pub format: Option<Format>,
    pub pages: Vec<FoundPage>,
    /// The names of the other data files that belong to the same atlas.
    pub links: Vec<String>,
    /// For each region that cannot be used, the error that says why.
    pub left_out: Messages,
    /// Warnings about the file as a whole.
    pub warnings: Messages,
    /// What the file says and a new atlas cannot carry over, each as the text of a warning.
    losses: BTreeSet<String>,
    /// The keys in the file that its reader does not know.
    unknown_keys: BTreeSet<String>,
    animations: Vec<StatedAnimation>,
    /// The names of the regions that are odd, by the words that say how.
    regions_by_oddity: BTreeMap<String, Vec<String>>,
    /// Every name that a region has got, with the last number that was tried for a repeat of it.
    taken_names: HashMap<String, usize>,
    /// How many regions the file has, including those that are left out.
    region_count: usize,
    /// How much work restoring the regions is, in pixels.
    pixel_count: u64,
    /// How many frames the animations have. A long name counts as several.
    frame_count: usize,
}

impl Findings {
    /// Adds a page without regions, and returns the id with which to add those.
    pub fn add_page(&mut self, page: FoundPage) -> Result<PageId, Diagnostic> {
        let limit = limits::DATA_FILE_PAGES;
        if self.pages.len() == limit {
            return Err(diagnostic!(PastLimit, "the file is past the limit of {limit} pages; split it"));
        }
        let id = PageId(self.pages.len());
        self.pages.push(FoundPage { id, ..page });
        Ok(id)
    }

    /// Adds a region to a page, or leaves it out with a message if it is faulty. Returns the unique name that it gets,
    /// unless it is left out. It fails only if the file is past a limit.
    pub fn add_region(
        &mut self,
        page: PageId,
        name: &str,
        raw: Result<RawRegion, Diagnostic>,
    ) -> Result<Option<String>, Diagnostic> {
        self.region_count += 1;
        if self.region_count > limits::SPRITES {
            return Err(diagnostic!(PastLimit, "the file is past the limit of {} regions; split it", limits::SPRITES));
        }
        let added = self.try_add_region(page, name, raw);
        if self.pixel_count > limits::TOTAL_PIXELS {
            let limit = limits::TOTAL_PIXELS;
            return Err(diagnostic!(
                PastLimit,
                "the regions together are past the limit of {limit} pixels; split the file"
            ));
        }
        match added {
            Ok(unique_name) => Ok(Some(unique_name)),
            Err(fault) => {
                // A name past the limit may be megabytes long, and every fault holds a copy.
                let short_name = &name[..name.floor_char_boundary(limits::NAME_BYTES)];
                self.left_out.push(fault.of_sprite(short_name));
                Ok(None)
            }
        }
    }

    /// Validates a region, and adds it to its page under a unique name, which it returns.
    fn try_add_region(
        &mut self,
        page: PageId,
        name: &str,
        raw: Result<RawRegion, Diagnostic>,
    ) -> Result<String, Diagnostic> {
        if name.len() > limits::NAME_BYTES {
            let limit = limits::NAME_BYTES;
            return Err(diagnostic!(PastLimit, "the name is past the limit of {limit} bytes; rename it"));
        }
        let (mut region, oddities) = raw?.validate()?;
        let wanted_name = if name.is_empty() { "unnamed".into() } else { names::normalize(name) };
        let unique_name = self.take_name(&wanted_name);
        if name.is_empty() {
            self.note_oddity(&unique_name, "a name is empty, so one is made up");
        } else if unique_name != wanted_name {
            self.note_oddity(&unique_name, "a name is repeated, so the repeats get a number");
            region.is_frame = false;
        }
        for oddity in oddities {
            self.note_oddity(&unique_name, &oddity);
        }
        region.image.name.clone_from(&unique_name);
        self.pixel_count += region.canvas_size().area() + shapes::cost_in_pixels(&region.image);
        self.pages[page].regions.push(region);
        Ok(unique_name)
    }

    /// Reserves a name for a region. The first to want a name gets it, and the others get `~2`, `~3` and so on before
    /// the extension.
    fn take_name(&mut self, wanted: &str) -> String {
        let (stem, extension) = wanted.split_at(decode::without_image_extension(wanted).len());
        let mut name = wanted.to_owned();
        while self.taken_names.contains_key(&name) {
            let number = self.taken_names.entry(wanted.to_owned()).or_default();
            *number += 1;
            name = format!("{stem}~{number}{extension}");
        }
        self.taken_names.insert(name.clone(), 1);
        name
    }

    /// Records that a region is odd. All regions that are odd in the same words share one warning, since there are
    /// often many.
    pub fn note_oddity(&mut self, region: &str, oddity: &str) {
        if self.regions_by_oddity.len() < limits::MESSAGES || self.regions_by_oddity.contains_key(oddity) {
            self.regions_by_oddity.entry(oddity.to_owned()).or_default().push(region.to_owned());
        }
    }

    /// Records the text of a warning about something that a new atlas cannot carry over. Repeats count once.
    pub fn note_loss(&mut self, loss: impl Into<String>) {
        self.losses.insert(loss.into());
    }

    /// Records that the file has hit areas, which no reader takes over.
    pub fn note_lost_hit_areas(&mut self) {
        self.note_loss(format!("its hit areas are not read; set {} to trace them again", setting("hit-area")));
    }

    /// Records the keys of a map that are not among the `known` ones, for a warning.
    pub fn note_unknown_keys(&mut self, map: &Node, known: &[&str]) {
        for (key, _) in map.entries() {
            let key: &str = key;
            if self.unknown_keys.len() < limits::MESSAGES && !known.contains(&key) && !self.unknown_keys.contains(key) {
                self.unknown_keys.insert(key.to_owned());
            }
        }
    }

    /// Adds an animation, or leaves it out with a warning if it cannot be played. It fails only at the limit on frames.
    pub fn add_animation(&mut self, mut animation: StatedAnimation) -> Result<(), Diagnostic> {
        for name in animation.frames.iter_mut().chain([&mut animation.name]) {
            *name = names::normalize(name).into();
            // Long names count for more, since a short tag in the file can stand for many of them.
            self.frame_count += 1 + name.len() / 256;
        }
        if self.frame_count > limits::ANIMATION_FRAMES {
            let limit = limits::ANIMATION_FRAMES;
            return Err(diagnostic!(
                PastLimit,
                "the animations together are past the limit of {limit} frames; split the file"
            ));
        }
        if let Some(reason) = animation.unplayable_reason() {
            let name = quoted(&animation.name);
            self.warnings.push(diagnostic!(OddDataFile, "the animation {name} {reason} and is left out"));
        } else {
            self.animations.push(animation);
        }
        Ok(())
    }

    /// Removes and returns the animations. Call it after all regions are added, as it checks where each one starts.
    pub fn take_animations(&mut self) -> Vec<StatedAnimation> {
        for animation in &mut self.animations {
            animation.starts_in_own_file = self.taken_names.contains_key(&animation.frames[0]);
        }
        std::mem::take(&mut self.animations)
    }

    /// Removes and returns the warnings about what a new atlas cannot carry over, including unknown keys.
    pub fn take_losses(&mut self) -> Vec<Diagnostic> {
        let keys: Vec<String> = std::mem::take(&mut self.unknown_keys).iter().map(|key| quoted(key)).collect();
        if !keys.is_empty() {
            self.note_loss(format!("keys that atlasmith does not know are not carried over: {}", first_few(&keys)));
        }
        std::mem::take(&mut self.losses).iter().map(|loss| diagnostic!(NotCarriedOver, "{loss}")).collect()
    }

    /// The warnings about the file as a whole, about its odd regions, and about those that are left out.
    pub fn into_warnings(self) -> Vec<Diagnostic> {
        let mut warnings = self.warnings.into_list();
        for (oddity, mut regions) in self.regions_by_oddity {
            regions.order_by(|a, b| names::natural_order(a, b));
            let count = counted(regions.len(), "region");
            let names: Vec<String> = regions.iter().map(|name| quoted(name)).collect();
            warnings.push(diagnostic!(OddDataFile, "{oddity}, for {count}: {}", first_few(&names)).of_sprites(regions));
        }
        warnings.extend(self.left_out.into_list().iter().map(left_out_warning));
        warnings
    }
}

/// Turns the error about a region into the warning that the region is left out.
fn left_out_warning(fault: &Diagnostic) -> Diagnostic {
    let cause = fault.cause();
    // The "and 12 more" at the end of a long list is about no region.
    let Some(name) = fault.sprite() else { return diagnostic!(RegionLeftOut, "{cause}") };
    let line = fault.line().map(|line| format!("line {line}: ")).unwrap_or_default();
    diagnostic!(RegionLeftOut, "region {} is left out: {line}{cause}", quoted(name)).of_sprite(name)
}
