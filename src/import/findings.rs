//! What one data file holds, as its reader finds it. An odd region is mended or left out, and never ends the reading.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::raw::{Pair, RawRegion};
use super::tree::Node;
use super::{Messages, Region, StatedAnimation, shapes};
use crate::decode;
use crate::model::{Diagnostic, PageId, Size, diagnostic, fault};
use crate::support::wording::{counted, first_few, quoted};
use crate::support::{limits, names};

/// What a file says of all regions of a page.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct PageFacts {
    pub premultiplied: bool,
    /// Pixels to a unit of the game, unless that is 1.
    pub scale: Option<f64>,
    /// Unless it is eight bits for each of four channels.
    pub pixel_format: Option<String>,
    /// Only libGDX and Spine have one, such as `Linear, Nearest`.
    pub filter: Option<String>,
}

/// How far a format's engines go by the name that a file gives its page.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Naming {
    #[default]
    Followed,
    /// Some engines are handed the page by the game.
    Optional,
    /// Most are, so the name is often one that the page had before it was renamed.
    Ignored,
}

#[derive(Default)]
pub(super) struct FoundPage {
    pub id: PageId,
    /// What the file calls it, best first.
    pub names: Vec<String>,
    pub naming: Naming,
    pub stated_size: Option<Pair>,
    pub facts: PageFacts,
    pub regions: Vec<Region>,
}

impl FoundPage {
    pub fn named<'a>(names: impl IntoIterator<Item = &'a str>) -> Self {
        Self {
            names: names.into_iter().filter(|name| !name.is_empty()).map(str::to_owned).collect(),
            ..Self::default()
        }
    }
}

impl PageFacts {
    pub fn is_pixel_art(&self) -> bool {
        self.filter.as_ref().is_some_and(|filter| filter.ends_with(", Nearest"))
    }

    pub(super) fn new(premultiplied: bool, scale: Option<f64>, pixel_format: Option<&str>) -> Self {
        // Aseprite's `I8` says how it saved the page, and no engine reads it.
        let is_lossy = |format: &&str| !["", "RGBA8888", "RGB8888", "ARGB8888", "BGRA8888", "I8"].contains(format);
        Self {
            premultiplied,
            scale: scale.filter(|scale| *scale != 1.0 && (0.001..=limits::SCALE).contains(scale)),
            pixel_format: pixel_format.filter(is_lossy).map(str::to_owned),
            filter: None,
        }
    }
}

#[derive(Default)]
pub(super) struct Findings {
    pub pages: Vec<FoundPage>,
    /// The other sheets that belong to it.
    pub links: Vec<String>,
    pub left_out: Messages,
    pub warnings: Messages,
    pub losses: BTreeSet<String>,
    /// The keys that no reader knows.
    pub unread: BTreeSet<String>,
    animations: Vec<StatedAnimation>,
    /// The regions of which each thing is to be said.
    oddities: BTreeMap<String, Vec<String>>,
    /// How many regions have asked for each name.
    claims: HashMap<String, usize>,
    regions: usize,
    pixels: u64,
    frames: usize,
}

impl Findings {
    pub fn add_page(&mut self, page: FoundPage) -> Result<PageId, Diagnostic> {
        if self.pages.len() == limits::DATA_FILE_PAGES {
            return Err(fault!("the file is past the limit of {} pages; split it", limits::DATA_FILE_PAGES));
        }
        let id = PageId(self.pages.len());
        self.pages.push(FoundPage { id, ..page });
        Ok(id)
    }

    /// Returns the name that it gets, unless it is left out. Of regions with one name, the first keeps it.
    pub fn add(
        &mut self,
        page: PageId,
        name: &str,
        raw: Result<RawRegion, Diagnostic>,
    ) -> Result<Option<String>, Diagnostic> {
        self.regions += 1;
        if self.regions > limits::SPRITES {
            return Err(fault!("the file is past the limit of {} regions; split it", limits::SPRITES));
        }
        let added = self.add_if_sound(page, name, raw);
        if self.pixels > limits::TOTAL_PIXELS {
            let limit = limits::TOTAL_PIXELS;
            return Err(fault!("the regions together are past the limit of {limit} pixels; split the file"));
        }
        // A name past the limit may be megabytes long, and every fault holds a copy.
        let shown = &name[..name.floor_char_boundary(limits::NAME_BYTES)];
        Ok(added.map_err(|fault| self.left_out.push(fault.of_sprite(shown))).ok())
    }

    fn add_if_sound(
        &mut self,
        page: PageId,
        name: &str,
        raw: Result<RawRegion, Diagnostic>,
    ) -> Result<String, Diagnostic> {
        if name.len() > limits::NAME_BYTES {
            return Err(fault!("the name is past the limit of {} bytes; rename it", limits::NAME_BYTES));
        }
        let (mut region, oddities) = raw?.judge()?;
        let wanted = if name.is_empty() { "unnamed".into() } else { names::normalize(name) };
        let own = self.free_name(&wanted);
        if name.is_empty() {
            self.note(&own, "a name is empty, so one is made up");
        } else if own != wanted {
            self.note(&own, "a name is repeated, so the repeats get a number");
            region.is_frame = false;
        }
        for oddity in oddities {
            self.note(&own, &oddity);
        }
        region.image.name.clone_from(&own);
        self.pixels += Size::new(region.image.src_w, region.image.src_h).area() + shapes::work(&region.image);
        self.pages[page].regions.push(region);
        Ok(own)
    }

    fn free_name(&mut self, wanted: &str) -> String {
        let (mut name, stem) = (wanted.to_owned(), decode::without_extension(wanted));
        while self.claims.contains_key(&name) {
            let count = self.claims.entry(wanted.to_owned()).or_default();
            *count += 1;
            name = format!("{stem}~{count}{}", &wanted[stem.len()..]);
        }
        self.claims.insert(name.clone(), 1);
        name
    }

    /// Many regions of a file are often odd in one way, and then share a warning.
    pub fn note(&mut self, region: &str, oddity: &str) {
        if self.oddities.len() < limits::MESSAGES || self.oddities.contains_key(oddity) {
            self.oddities.entry(oddity.to_owned()).or_default().push(region.to_owned());
        }
    }

    pub fn note_unread(&mut self, map: &Node, known: &[&str]) {
        for (key, _) in map.entries() {
            if self.unread.len() < limits::MESSAGES && !known.contains(&&**key) && !self.unread.contains(&**key) {
                self.unread.insert(key.to_string());
            }
        }
    }

    pub fn add_animation(&mut self, mut animation: StatedAnimation) -> Result<(), Diagnostic> {
        for name in animation.frames.iter_mut().chain([&mut animation.name]) {
            *name = names::normalize(name).into();
            // A short tag can stand for many long names.
            self.frames += 1 + name.len() / 256;
        }
        if self.frames > limits::ANIMATION_FRAMES {
            let limit = limits::ANIMATION_FRAMES;
            return Err(fault!("the animations together are past the limit of {limit} frames; split the file"));
        }
        match animation.flaw() {
            Some(flaw) => self.warnings.push(diagnostic!(
                OddDataFile,
                "the animation {} {flaw} and is left out",
                quoted(&animation.name)
            )),
            None => self.animations.push(animation),
        }
        Ok(())
    }

    pub fn take_animations(&mut self) -> Vec<StatedAnimation> {
        for animation in &mut self.animations {
            animation.starts_here = self.claims.contains_key(&animation.frames[0]);
        }
        std::mem::take(&mut self.animations)
    }

    pub fn into_warnings(self) -> Vec<Diagnostic> {
        let mut warnings = self.warnings.into_list();
        for (oddity, mut regions) in self.oddities {
            regions.sort_by(|a, b| names::natural_order(a, b));
            let names = first_few(&Vec::from_iter(regions.iter().map(|name| quoted(name))));
            warnings.push(
                diagnostic!(OddDataFile, "{oddity}, for {}: {names}", counted(regions.len(), "region"))
                    .of_sprites(regions),
            );
        }
        for fault in self.left_out.into_list() {
            let line = fault.line().map(|line| format!("line {line}: ")).unwrap_or_default();
            warnings.push(match fault.sprite() {
                Some(name) => {
                    diagnostic!(RegionLeftOut, "region {} is left out: {line}{}", quoted(name), fault.cause())
                        .of_sprite(name)
                }
                None => diagnostic!(RegionLeftOut, "{}", fault.cause()),
            });
        }
        warnings
    }
}
