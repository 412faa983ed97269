//! Finds the image file that is the page of some regions. Many engines are handed the page by the game, so the name in
//! a data file is often stale, or a path on the artist's machine.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use super::findings::{Findings, FoundPage, NameUse};
use super::numbers::format_number;
use super::paths::{
    PAGE_ENDINGS, check_is_file, lowercase_name, lowercase_stem, path_of_name, stem_after_data_file,
    without_page_ending,
};
use crate::decode::page::{self, PageHeader};
use crate::model::{Code, Codec, Container, Diagnostic, diagnostic};
use crate::support::sorting::Sorting;
use crate::support::wording::quoted;
use crate::support::{files, limits};

/// The names of the folders in which games commonly keep their images.
const IMAGE_FOLDERS: [&str; 8] = ["images", "image", "img", "textures", "sprites", "graphics", "gfx", "assets"];

/// Finds the images of pages, and counts how much reading them takes. That needs a limit, since a short data file can
/// name one large page over and over.
#[derive(Default)]
pub(super) struct Locator {
    /// The file names in each folder that has been searched, by their lower-case form.
    folders: HashMap<PathBuf, HashMap<String, PathBuf>>,
    /// The size of all image files that have been tried.
    bytes: u64,
    /// The area of all pages that have been found.
    pixels: u64,
}

/// An image file whose header has been read, and that may be the page that is looked for.
pub(super) struct CandidateImage {
    pub path: PathBuf,
    pub header: PageHeader,
}

/// How well an image suits a page. A greater value is better, and the first field counts most.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Fit {
    holds_all_regions: bool,
    has_stated_size: bool,
}

impl CandidateImage {
    fn fit(&self, page: &FoundPage) -> Fit {
        let size = self.header.size;
        Fit {
            holds_all_regions: page.regions.iter().all(|region| region.coverage(size).outside == 0),
            has_stated_size: page.stated_size == Some([size.w, size.h].map(f64::from)),
        }
    }
}

impl Locator {
    /// Fails if the pages so far have too many pixels or bytes together.
    pub fn check_limits(&self) -> Result<(), Diagnostic> {
        if self.pixels > limits::TOTAL_PIXELS || self.bytes > limits::TOTAL_FILE_BYTES {
            let pixels = limits::TOTAL_PIXELS;
            let gibibytes = limits::TOTAL_FILE_BYTES >> 30;
            return Err(diagnostic!(
                PastLimit,
                "the pages together are past the limit of {pixels} pixels or {gibibytes} GiB; take fewer"
            ));
        }
        Ok(())
    }

    /// Finds the image of a page and checks its regions against it. If `image` is given, that file is taken without a
    /// search. `is_only_page` is whether the data file has no other page.
    pub fn locate(
        &mut self,
        data_file: &Path,
        image: Option<&Path>,
        page: &FoundPage,
        is_only_page: bool,
        findings: &mut Findings,
    ) -> Result<CandidateImage, Diagnostic> {
        let found = match image {
            Some(image) => self.open(image)?,
            None if page.names.is_empty() => self.find_unnamed(data_file, page, is_only_page, findings)?,
            None => self.find_named(data_file, page, is_only_page, findings)?,
        };
        self.pixels += found.header.size.area();
        check_regions(page, &found, findings)?;
        Ok(found)
    }

    /// Finds the image of a page that the data file does not name, by the data file's own name.
    fn find_unnamed(
        &mut self,
        data_file: &Path,
        page: &FoundPage,
        is_only_page: bool,
        findings: &mut Findings,
    ) -> Result<CandidateImage, Diagnostic> {
        let stem = stem_after_data_file(data_file, page.id, is_only_page);
        let mut path = self.find_with_any_ending(&stem);
        if path.is_none() && is_only_page {
            // The page of `ui.phaser.json` may be `ui.png`.
            path = self.find_with_any_ending(&stem.with_extension(""));
        }
        let path = path.unwrap_or_else(|| stem.with_added_extension("png"));
        if path.is_file() && lowercase_stem(&path) != lowercase_name(&stem) {
            findings.warnings.push(diagnostic!(GuessedPage, "it names no page, so {} is taken", path.display()));
        }
        self.open(&path).map_err(suggest_image_flag)
    }

    /// Finds the image of a page that the data file names. The only page of a file may instead be its namesake, the
    /// image that has the data file's own name.
    fn find_named(
        &mut self,
        data_file: &Path,
        page: &FoundPage,
        is_only_page: bool,
        findings: &mut Findings,
    ) -> Result<CandidateImage, Diagnostic> {
        let name = quoted(&page.names[0]);
        let mut namesake = None;
        if is_only_page {
            namesake = self.find_with_any_ending(&stem_after_data_file(data_file, page.id, is_only_page));
        }
        let named = match self.open_best_named(data_file, page) {
            Ok(named) => named,
            Err(fault) => {
                let guess = self.guess(data_file, page, namesake).ok_or_else(|| suggest_image_flag(fault))?;
                let taken = guess.path.display();
                let warning = diagnostic!(GuessedPage, "its page {name} cannot be read there, so {taken} is taken");
                findings.warnings.push(warning);
                return Ok(guess);
            }
        };

        let namesake = namesake.filter(|path| lowercase_stem(path) != lowercase_stem(&named.path));
        let Some(namesake) = namesake.and_then(|path| self.open(&path).ok()) else { return Ok(named) };
        let prefers_namesake = if page.name_use == NameUse::Ignored {
            namesake.fit(page) >= named.fit(page)
        } else {
            namesake.fit(page) > named.fit(page)
        };
        let [taken, other] = if prefers_namesake { [namesake, named] } else { [named, namesake] };
        if prefers_namesake || page.name_use != NameUse::Followed {
            findings.warnings.push(diagnostic!(
                GuessedPage,
                "it names the page {name} and has another's name; {} is taken, and --image can choose {}",
                taken.path.display(),
                other.path.display()
            ));
        }
        Ok(taken)
    }

    /// Opens the best fitting of the files that the page's names lead to. If none opens, the error is the first's.
    fn open_best_named(&mut self, data_file: &Path, page: &FoundPage) -> Result<CandidateImage, Diagnostic> {
        let mut best = self.open(&path_of_name(data_file, &page.names[0])?);
        for name in &page.names[1..] {
            let Ok(other) = path_of_name(data_file, name).and_then(|path| self.open(&path)) else { continue };
            if !best.as_ref().is_ok_and(|best| best.fit(page) >= other.fit(page)) {
                best = Ok(other);
            }
        }
        best
    }

    /// Looks for a stand-in for a page that cannot be read: a file of its name in another case, folder or type, or the
    /// data file's namesake.
    fn guess(&mut self, data_file: &Path, page: &FoundPage, namesake: Option<PathBuf>) -> Option<CandidateImage> {
        let mut paths = Vec::new();
        for name in &page.names {
            let Ok(named) = path_of_name(data_file, name) else { continue };
            let beside_data_file = data_file.with_file_name(named.file_name().unwrap_or_default());
            for path in [beside_data_file, named] {
                paths.extend(self.find_in_any_case(&path));
                paths.extend(self.find_with_any_ending(&without_page_ending(&path)));
            }
        }
        if let Some(namesake) = namesake {
            // Where engines go by the name, a page that is there and damaged is no reason to take another picture.
            if page.name_use == NameUse::Ignored {
                paths.insert(0, namesake);
            } else if !paths.iter().any(|path| path.is_file()) {
                paths.push(namesake);
            }
        }
        let candidates: Vec<CandidateImage> = paths.iter().filter_map(|path| self.open(path).ok()).collect();
        // Of equally good ones, `max_by_key` takes the last, and the first is wanted.
        let best = candidates.into_iter().rev().max_by_key(|candidate| candidate.fit(page));
        best.or_else(|| self.find_in_image_folders(data_file, page))
    }

    /// Looks for a missing page in the usual folders for images near the data file. Games that are handed their pages
    /// often keep `json/` apart from `images/`, and Cocos2d searches its root.
    fn find_in_image_folders(&mut self, data_file: &Path, page: &FoundPage) -> Option<CandidateImage> {
        let named = path_of_name(data_file, &page.names[0]).ok()?;
        if named.exists() {
            return None;
        }
        let file_name = named.file_name()?;
        let mut folders = Vec::new();
        for name in IMAGE_FOLDERS {
            folders.extend(["", "../", "../assets/"].map(|parent| format!("{parent}{name}")));
        }
        folders.push("..".to_owned());
        for folder in folders {
            if let Some(path) = self.find_in_any_case(&data_file.with_file_name(folder).join(file_name))
                && let Ok(candidate) = self.open(&path)
                && candidate.fit(page).holds_all_regions
            {
                return Some(candidate);
            }
        }
        None
    }

    /// Reads an image file for its size. The error names the file as the data file's page.
    fn open(&mut self, path: &Path) -> Result<CandidateImage, Diagnostic> {
        match self.read_header(path) {
            Ok(header) => Ok(CandidateImage { path: path.to_owned(), header }),
            Err(fault) => Err(fault.prefixed(format_args!("its page {}: ", path.display()))),
        }
    }

    fn read_header(&mut self, path: &Path) -> Result<PageHeader, Diagnostic> {
        check_is_file(path).map_err(|fault| fault.with_code(Code::MissingPage))?;
        let bytes = files::read_bytes(path, limits::IMAGE_FILE_BYTES)?;
        self.bytes += bytes.len() as u64;
        page::header(bytes, path)
    }

    /// Finds a file whose path is `stem` plus the ending of a page, in any case.
    pub fn find_with_any_ending(&mut self, stem: &Path) -> Option<PathBuf> {
        let in_each_container = |codec| Container::ALL.iter().map(move |container| format!("{codec}.{container}"));
        let plain = PAGE_ENDINGS.iter().map(|ending| ending[1..].to_owned());
        let mut extensions = plain.chain(Codec::ALL.iter().flat_map(in_each_container));
        extensions.find_map(|extension| self.find_in_any_case(&stem.with_added_extension(extension)))
    }

    /// Finds the file at this path, or else one in the same folder whose name differs only in case.
    fn find_in_any_case(&mut self, path: &Path) -> Option<PathBuf> {
        if path.is_file() {
            return Some(path.to_owned());
        }
        let folder = files::resolve(path.parent()?);
        let names = self.folders.entry(folder).or_insert_with_key(|folder| names_by_lowercase(folder));
        names.get(&lowercase_name(path)).map(|name| path.with_file_name(name))
    }
}

/// The names in a folder by their lower-case form. A folder that cannot be read has none.
fn names_by_lowercase(folder: &Path) -> HashMap<String, PathBuf> {
    let Ok(entries) = fs::read_dir(folder) else { return HashMap::new() };
    let mut names: Vec<PathBuf> = entries.flatten().map(|entry| entry.file_name().into()).collect();
    // Of names that differ only in case, the same one must win on every file system.
    names.order();
    names.into_iter().map(|name| (lowercase_name(&name), name)).collect()
}

/// Adds `--image` to the fixes of an error about a page.
fn suggest_image_flag(fault: Diagnostic) -> Diagnostic {
    fault.suffixed(", or give the page with --image")
}

/// Warns if an image has another size than the data file states, or if regions reach past it. Engines draw such
/// regions, so it fails only if no region is on the image at all.
fn check_regions(page: &FoundPage, image: &CandidateImage, findings: &mut Findings) -> Result<(), Diagnostic> {
    let path = image.path.display();
    let size = image.header.size;
    if let Some(stated) = page.stated_size
        && !stated.contains(&0.0)
        && !image.fit(page).has_stated_size
    {
        let [w, h] = stated.map(format_number);
        let fix = "if that was resized, the sprites are wrong, so take the original";
        let warning = diagnostic!(GuessedPage, "it is made for a page of {w}x{h}, and {path} is {size}; {fix}");
        findings.warnings.push(warning);
    }
    let mut has_pixels_inside = false;
    let mut has_pixels_outside = false;
    for region in &page.regions {
        let coverage = region.coverage(size);
        has_pixels_inside |= coverage.inside > 0;
        if coverage.outside > 0 {
            has_pixels_outside = true;
            let oddity = format!("pixels lie outside the page of {size}, so they are transparent");
            findings.note_oddity(&region.image.name, &oddity);
        }
    }
    if has_pixels_outside && !has_pixels_inside {
        return Err(diagnostic!(
            InvalidDataFile,
            "its regions are outside the page of {size}; check that it belongs with {path}"
        ));
    }
    Ok(())
}
