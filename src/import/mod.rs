//! Reads existing atlases: turns their data files into regions, and regions back into sprites.
//!
//! A file that its engine loads is loaded, and read as that engine would. [`detect`] chooses the reader, each format's
//! reader turns text into raw regions, [`raw`] alone checks their numbers, and [`locate`] finds their pages. Every
//! guess gets a warning. [`inherited`] decides which of an old atlas's settings a new one takes over.

mod animations;
mod aseprite;
mod cocos;
mod detect;
mod field;
mod findings;
#[cfg(fuzzing)]
pub(crate) mod fuzzing;
mod inherited;
mod json;
mod libgdx;
mod locate;
mod messages;
mod mlem;
mod numbers;
mod page;
mod paths;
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
pub(crate) use inherited::{Inherited, UsedPage, forget_original_name, inherit_alpha};
pub(crate) use messages::Messages;
pub(crate) use page::{InputPage, PageFacts};
pub(crate) use pixels::Region;

use self::findings::Findings;
use self::locate::Locator;
use crate::decode::page::PageHeader;
use crate::mlem::Pivots;
use crate::model::{Diagnostic, Format, diagnostic};
use crate::support::wording::quoted;
use crate::support::{files, limits};

/// Reads the data files of one table, or of one run of `unpack`, and collects the messages about them. Each file's
/// regions are returned once, however often it is named or linked.
#[derive(Default)]
pub(crate) struct Importer {
    /// Whether the pivots in MLEM's files count from their region, rather than from the page.
    pivot_relative: bool,
    /// The errors of files and pages that cannot be used.
    pub faults: Messages,
    /// Warnings about what was odd in the files, or had to be guessed.
    pub warnings: Vec<Diagnostic>,
    /// Warnings about what the files say and a new atlas cannot carry over.
    pub losses: Vec<Diagnostic>,
    /// The real paths of all data files that have been read.
    pub data_files: BTreeSet<PathBuf>,
    /// The real paths of the data files that were given to [`Self::read`], and whose links have thus been followed.
    named_files: HashSet<PathBuf>,
    locator: Locator,
    /// How many regions all files so far hold.
    region_count: usize,
}

/// One page of an existing atlas, with its regions.
#[cfg_attr(not(feature = "cli"), expect(dead_code, reason = "only `diff` reads some of this"))]
pub(crate) struct ImportedPage {
    pub data_file: PathBuf,
    /// The one of our formats that the data file is in, or is a dialect of.
    pub format: Format,
    /// The path of the page's image.
    pub image: PathBuf,
    pub header: PageHeader,
    /// The path of the page of each kind of map.
    pub maps: Vec<(String, PathBuf)>,
    pub facts: PageFacts,
    pub regions: Vec<Region>,
    /// All animations of the data file, including those on its other pages.
    pub animations: Arc<[StatedAnimation]>,
}

impl Importer {
    pub fn new(pivot_relative: bool) -> Self {
        Self { pivot_relative, ..Self::default() }
    }

    /// Reads a data file and the sheets that it links, and returns their pages. If `image` is given, it is used in
    /// place of the page that the file names. Errors go to [`Self::faults`].
    pub fn read(&mut self, path: &Path, image: Option<&Path>) -> Vec<ImportedPage> {
        let mut pages = Vec::new();
        if !self.named_files.insert(files::resolve(path)) {
            return pages;
        }
        for link in self.read_file(path, image, &mut pages) {
            let Some(linked) = paths::linked_file(path, &link) else {
                let link = quoted(&link);
                let warning = diagnostic!(OddDataFile, "the linked sheet {link} is not there, and is left out");
                self.warnings.push(warning.in_file(path));
                continue;
            };
            if !self.data_files.contains(&files::resolve(&linked)) {
                // As in PixiJS, the links of a linked sheet are not followed.
                self.read_file(&linked, None, &mut pages);
            }
        }
        pages
    }

    /// Reads one data file, and adds its pages unless it has been read before. Either way it returns the names of the
    /// sheets that the file links.
    fn read_file(&mut self, path: &Path, image: Option<&Path>, pages: &mut Vec<ImportedPage>) -> Vec<String> {
        if self.region_count > limits::SPRITES || self.locator.check_limits().is_err() {
            return Vec::new();
        }
        let is_new = self.data_files.insert(files::resolve(path));
        let pivots = if self.pivot_relative { Pivots::Relative } else { Pivots::Absolute };
        let mut findings = Findings::default();
        let parsed = parse_file(path, pivots, &mut findings);
        let links = std::mem::take(&mut findings.links);
        if is_new && let Err(fault) = parsed.and_then(|()| self.add_pages(path, image, findings, pages)) {
            self.faults.push(fault.in_data_file(path));
        }
        links
    }

    /// Finds the image of each page of a parsed file, adds the pages, and records the file's warnings.
    fn add_pages(
        &mut self,
        path: &Path,
        image: Option<&Path>,
        mut findings: Findings,
        pages: &mut Vec<ImportedPage>,
    ) -> Result<(), Diagnostic> {
        let page_count = findings.pages.len();
        if page_count == 0 && findings.left_out.is_empty() {
            return Err(diagnostic!(
                InvalidDataFile,
                "the file holds no region; check that it is an atlas's data file"
            ));
        }
        if page_count == 0 {
            // No region is usable, so the reasons for leaving them out are errors.
            self.faults.absorb(findings.left_out, |fault| fault.in_data_file(path));
            return Ok(());
        }
        if page_count > 1 && image.is_some() {
            return Err(diagnostic!(WrongUsage, "the file has {page_count} pages, and --image names one; drop it"));
        }

        let animations: Arc<[StatedAnimation]> = findings.take_animations().into();
        for mut page in std::mem::take(&mut findings.pages) {
            self.region_count += page.regions.len();
            match self.locator.locate(path, image, &page, page_count == 1, &mut findings) {
                Ok(found) => {
                    page.facts.premultiplied |= found.header.premultiplied;
                    pages.push(ImportedPage {
                        data_file: path.to_owned(),
                        format: findings.format.unwrap_or(Format::Json),
                        image: found.path,
                        header: found.header,
                        maps: page.maps.into_iter().map(|(kind, name)| (kind, path.with_file_name(name))).collect(),
                        facts: page.facts,
                        regions: page.regions,
                        animations: Arc::clone(&animations),
                    });
                }
                Err(fault) => self.faults.push(fault.in_data_file(path)),
            }
            self.locator.check_limits()?;
        }
        if self.region_count > limits::SPRITES {
            let limit = limits::SPRITES;
            return Err(diagnostic!(
                PastLimit,
                "with this file, the regions are past the limit of {limit}; take fewer"
            ));
        }

        self.losses.extend(findings.take_losses().into_iter().map(|loss| loss.in_file(path)));
        self.warnings.extend(findings.into_warnings().into_iter().map(|warning| warning.in_file(path)));
        Ok(())
    }
}

/// Whether a file is the data file of an atlas and has a usable region. Its page need not exist.
pub(crate) fn has_regions(path: &Path) -> bool {
    let mut findings = Findings::default();
    parse_file(path, Pivots::Absolute, &mut findings).is_ok() && !findings.pages.is_empty()
}

/// Whether an image lies beside a file under its name, as the page of a data file usually does.
#[cfg(feature = "cli")]
pub(crate) fn has_namesake_page(file: &Path) -> bool {
    let stem = file.with_file_name(file.file_prefix().unwrap_or_default());
    Locator::default().find_with_any_ending(&stem).is_some()
}

/// Reads a data file into `findings`, keeping only the pages that have regions. It fails only for a fault of the file
/// as a whole.
fn parse_file(path: &Path, pivots: Pivots, findings: &mut Findings) -> Result<(), Diagnostic> {
    paths::check_is_file(path)?;
    let bytes = files::read_bytes(path, limits::DATA_FILE_BYTES)?;
    detect::read(path, &bytes, pivots, findings)?;
    findings.pages.retain(|page| !page.regions.is_empty());
    Ok(())
}
