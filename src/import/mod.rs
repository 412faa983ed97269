//! Existing atlases: data files to regions, and regions back to sprites.
//!
//! A file that its engine loads is loaded, as that engine would. One module for each format turns text into raw
//! regions, [`raw`] alone judges their numbers, and [`locate`] finds their pages. A guess gets a warning.

mod animations;
mod aseprite;
mod cocos;
mod detect;
mod findings;
#[cfg(fuzzing)]
pub(crate) mod fuzzing;
mod json;
mod libgdx;
mod locate;
mod messages;
mod mlem;
mod numbers;
mod pixels;
mod plist;
mod raw;
mod shapes;
mod sparrow;
mod texture_packer;
mod tree;
#[cfg(feature = "cli")]
pub(crate) mod unpack;
pub(crate) mod xml;

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub(crate) use animations::StatedAnimation;
pub(crate) use detect::is_data_file;
pub(crate) use findings::PageFacts;
pub(crate) use messages::Messages;
pub(crate) use pixels::{Region, looks_premultiplied};

use self::findings::Findings;
use self::locate::{Locator, check_is_file};
use crate::mlem::Pivots;
use crate::model::{Diagnostic, diagnostic, fault};
use crate::support::wording::{first_few, quoted};
use crate::support::{files, limits};

/// Reads the data files of one table, or of one run of `unpack`. Each is read once, however often it is named or linked.
#[derive(Default)]
pub(crate) struct Importer {
    pivot_relative: bool,
    pub faults: Messages,
    pub warnings: Vec<Diagnostic>,
    /// Warnings about what the files say and no format of ours holds.
    pub losses: Vec<Diagnostic>,
    /// Their real paths.
    pub data_files: BTreeSet<PathBuf>,
    /// Those whose links have been followed.
    named: HashSet<PathBuf>,
    locator: Locator,
    regions: usize,
}

pub(crate) struct ImportedPage {
    pub data_file: PathBuf,
    pub image: PathBuf,
    pub facts: PageFacts,
    pub regions: Vec<Region>,
    /// All those of its data file.
    pub animations: Arc<[StatedAnimation]>,
}

impl Importer {
    pub fn new(pivot_relative: bool) -> Self {
        Self { pivot_relative, ..Self::default() }
    }

    /// The pages of the file and of the sheets that it links. `image` stands in for the file's own page.
    pub fn read(&mut self, path: &Path, image: Option<&Path>) -> Vec<ImportedPage> {
        let mut pages = Vec::new();
        if !self.named.insert(files::resolve(path)) {
            return pages;
        }
        // As in PixiJS, the links of a linked sheet are not followed.
        for link in self.read_one(path, image, &mut pages) {
            match locate::linked_file(path, &link) {
                Some(linked) if self.data_files.contains(&files::resolve(&linked)) => {}
                Some(linked) => drop(self.read_one(&linked, None, &mut pages)),
                None => self.warn(
                    path,
                    diagnostic!(OddDataFile, "the linked sheet {} is not there, and is left out", quoted(&link)),
                ),
            }
        }
        pages
    }

    /// Returns the file's links, even if its pages have been read before.
    fn read_one(&mut self, path: &Path, image: Option<&Path>, pages: &mut Vec<ImportedPage>) -> Vec<String> {
        if self.regions > limits::SPRITES || self.locator.exceeded().is_some() {
            return Vec::new();
        }
        let is_new = self.data_files.insert(files::resolve(path));
        let pivots = if self.pivot_relative { Pivots::Relative } else { Pivots::Absolute };
        let mut findings = Findings::default();
        let outcome = find_regions(path, pivots, &mut findings);
        let links = std::mem::take(&mut findings.links);
        if is_new && let Err(fault) = outcome.and_then(|()| self.take(path, image, findings, pages)) {
            self.faults.push(fault.in_data_file(path));
        }
        links
    }

    fn take(
        &mut self,
        path: &Path,
        image: Option<&Path>,
        mut findings: Findings,
        pages: &mut Vec<ImportedPage>,
    ) -> Result<(), Diagnostic> {
        let count = findings.pages.len();
        if count == 0 && findings.left_out.is_empty() {
            return Err("the file holds no region; check that it is an atlas's data file".into());
        }
        if count == 0 {
            self.faults.absorb(findings.left_out, |fault| fault.in_data_file(path));
            return Ok(());
        }
        if count > 1 && image.is_some() {
            return Err(fault!("the file has {count} pages, and --image names one; drop it"));
        }
        let animations: Arc<[_]> = findings.take_animations().into();
        for page in std::mem::take(&mut findings.pages) {
            self.regions += page.regions.len();
            match self.locator.locate(path, image, &page, count == 1, &mut findings) {
                Ok(found) => pages.push(ImportedPage {
                    data_file: path.to_owned(),
                    image: found.path,
                    facts: PageFacts { premultiplied: page.facts.premultiplied || found.premultiplied, ..page.facts },
                    regions: page.regions,
                    animations: Arc::clone(&animations),
                }),
                Err(fault) => self.faults.push(fault.in_data_file(path)),
            }
            self.locator.exceeded().map_or(Ok(()), Err)?;
        }
        if self.regions > limits::SPRITES {
            return Err(fault!("with this file, the regions are past the limit of {}; take fewer", limits::SPRITES));
        }
        self.report(path, findings);
        Ok(())
    }

    fn report(&mut self, path: &Path, mut findings: Findings) {
        if !findings.unread.is_empty() {
            let keys = first_few(&Vec::from_iter(findings.unread.iter().map(|key| quoted(key))));
            findings.losses.insert(format!("keys that atlasmith does not know are not carried over: {keys}"));
        }
        self.losses.extend(findings.losses.iter().map(|loss| diagnostic!(NotCarriedOver, "{loss}").in_file(path)));
        for warning in findings.into_warnings() {
            self.warn(path, warning);
        }
    }

    fn warn(&mut self, path: &Path, warning: Diagnostic) {
        self.warnings.push(warning.in_file(path));
    }
}

/// Whether it is the data file of an atlas, even one whose page is missing.
pub(crate) fn has_regions(path: &Path) -> bool {
    let mut findings = Findings::default();
    find_regions(path, Pivots::Absolute, &mut findings).is_ok() && !findings.pages.is_empty()
}

/// Keeps only the pages that have regions. An `Err` is a fault of the file as a whole.
fn find_regions(path: &Path, pivots: Pivots, findings: &mut Findings) -> Result<(), Diagnostic> {
    check_is_file(path)?;
    detect::read(path, &files::read_bytes(path, limits::DATA_FILE_BYTES)?, pivots, findings)?;
    findings.pages.retain(|page| !page.regions.is_empty());
    Ok(())
}
