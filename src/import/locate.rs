//! Which file is the page of some regions. Many engines are handed the page by the game, so the name in a data file is
//! often stale, or a path on the artist's machine.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use percent_encoding::percent_decode_str;

use super::findings::{Findings, FoundPage, Naming};
use super::numbers::shown;
use crate::decode::page::{self, PageHeader};
use crate::model::{Diagnostic, PageId, Size, diagnostic, fault};
use crate::support::wording::quoted;
use crate::support::{files, limits, names};

/// Best first.
const ENDINGS: [&str; 10] = [".png", ".webp", ".jpg", ".jpeg", ".gif", ".bmp", ".tga", ".pvr.ccz", ".pvr.gz", ".pvr"];
const IMAGE_FOLDERS: [&str; 8] = ["images", "image", "img", "textures", "sprites", "graphics", "gfx", "assets"];

#[derive(Default)]
pub(super) struct Locator {
    /// The files of each folder, by their names in lower case.
    folders: HashMap<PathBuf, HashMap<String, PathBuf>>,
    /// What the pages so far take to read. A short data file can name one large page over and over.
    bytes: u64,
    pixels: u64,
}

pub(super) struct Candidate {
    pub path: PathBuf,
    size: Size,
    /// Whether the picture itself says so.
    pub premultiplied: bool,
}

impl Candidate {
    /// The greater, the better it suits the page.
    fn fit(&self, page: &FoundPage) -> (bool, bool) {
        let holds_all = page.regions.iter().all(|region| region.reach(self.size)[1] == 0);
        (holds_all, page.stated_size == Some([self.size.w, self.size.h].map(f64::from)))
    }
}

impl Locator {
    pub fn exceeded(&self) -> Option<Diagnostic> {
        let (pixels, bytes) = (limits::TOTAL_PIXELS, limits::TOTAL_FILE_BYTES);
        (self.pixels > pixels || self.bytes > bytes).then(|| {
            fault!("the pages together are past the limit of {pixels} pixels or {} GiB; take fewer", bytes >> 30)
        })
    }

    /// `image` stands in for the page. `is_alone` is whether the file has no other.
    pub fn locate(
        &mut self,
        data_file: &Path,
        image: Option<&Path>,
        page: &FoundPage,
        is_alone: bool,
        findings: &mut Findings,
    ) -> Result<Candidate, Diagnostic> {
        let found = match image {
            Some(image) => self.open(image)?,
            None => self.choose(data_file, page, is_alone, findings)?,
        };
        self.pixels += found.size.area();
        check_regions(page, &found, findings)?;
        Ok(found)
    }

    fn choose(
        &mut self,
        data_file: &Path,
        page: &FoundPage,
        is_alone: bool,
        findings: &mut Findings,
    ) -> Result<Candidate, Diagnostic> {
        let own_stem = stem_of_unnamed_page(data_file, page.id, is_alone);
        let namesake = self.with_any_ending(&own_stem).filter(|_| is_alone || page.names.is_empty());
        let Some(name) = page.names.first() else {
            let other = || self.with_any_ending(&own_stem.with_extension("")).filter(|_| is_alone);
            let path = namesake.or_else(other).unwrap_or_else(|| own_stem.with_added_extension("png"));
            if path.is_file() && lower_leaf(&without_ending(&path)) != lower_leaf(&own_stem) {
                findings.warnings.push(diagnostic!(GuessedPage, "it names no page, so {} is taken", path.display()));
            }
            return self.open(&path).map_err(with_fix);
        };
        let named = match self.open_named(data_file, page) {
            Ok(named) => named,
            Err(fault) => {
                let guess = self.guess(data_file, page, namesake).ok_or_else(|| with_fix(fault))?;
                let (name, taken) = (quoted(name), guess.path.display());
                findings
                    .warnings
                    .push(diagnostic!(GuessedPage, "its page {name} cannot be read there, so {taken} is taken"));
                return Ok(guess);
            }
        };
        let is_other = |path: &PathBuf| lower_leaf(&without_ending(path)) != lower_leaf(&without_ending(&named.path));
        let Some(rival) = namesake.filter(is_other).and_then(|path| self.open(&path).ok()) else { return Ok(named) };
        let rival_wins = (rival.fit(page), page.naming == Naming::Ignored) > (named.fit(page), false);
        let [taken, other] = if rival_wins { [rival, named] } else { [named, rival] };
        if rival_wins || page.naming != Naming::Followed {
            let (name, taken, other) = (quoted(name), taken.path.display(), other.path.display());
            findings.warnings.push(diagnostic!(
                GuessedPage,
                "it names the page {name} and has another's name; {taken} is taken, and --image can choose {other}"
            ));
        }
        Ok(taken)
    }

    /// The best of the files that the page's names lead to.
    fn open_named(&mut self, data_file: &Path, page: &FoundPage) -> Result<Candidate, Diagnostic> {
        let mut best = self.open(&path_of_name(data_file, &page.names[0])?);
        for name in &page.names[1..] {
            if let Ok(other) = path_of_name(data_file, name).and_then(|path| self.open(&path))
                && best.as_ref().map_or(true, |best| other.fit(page) > best.fit(page))
            {
                best = Ok(other);
            }
        }
        best
    }

    /// A file with the page's name in another case, place or type, or else one with the data file's.
    fn guess(&mut self, data_file: &Path, page: &FoundPage, namesake: Option<PathBuf>) -> Option<Candidate> {
        let mut paths = Vec::new();
        for named in page.names.iter().filter_map(|name| path_of_name(data_file, name).ok()) {
            for path in [data_file.with_file_name(named.file_name().unwrap_or_default()), named] {
                paths.extend(self.in_any_case(&path).into_iter().chain(self.with_any_ending(&without_ending(&path))));
            }
        }
        // A page that is there and damaged is no reason to take another picture.
        if !paths.iter().any(|path| path.is_file()) || page.naming == Naming::Ignored {
            let at = if page.naming == Naming::Ignored { 0 } else { paths.len() };
            paths.splice(at..at, namesake);
        }
        let candidates = Vec::from_iter(paths.iter().filter_map(|path| self.open(path).ok()));
        let best = candidates.into_iter().rev().max_by_key(|candidate| candidate.fit(page));
        best.or_else(|| self.in_folder_of_images(data_file, page))
    }

    /// Games that are handed their pages often keep `json/` apart from `images/`, and Cocos2d searches its root.
    fn in_folder_of_images(&mut self, data_file: &Path, page: &FoundPage) -> Option<Candidate> {
        let named = path_of_name(data_file, &page.names[0]).ok().filter(|path| !path.exists())?;
        let leaf = named.file_name()?;
        let mut folders = Vec::new();
        for name in IMAGE_FOLDERS {
            folders.extend(["", "../", "../assets/"].map(|way| format!("{way}{name}")));
        }
        folders.push("..".to_owned());
        folders.into_iter().find_map(|folder| {
            let path = self.in_any_case(&data_file.with_file_name(folder).join(leaf))?;
            self.open(&path).ok().filter(|candidate| candidate.fit(page).0)
        })
    }

    fn open(&mut self, path: &Path) -> Result<Candidate, Diagnostic> {
        let mut read_header = || {
            check_is_file(path)?;
            let bytes = files::read_bytes(path, limits::IMAGE_FILE_BYTES)?;
            self.bytes += bytes.len() as u64;
            page::header(bytes, path)
        };
        let PageHeader { size, premultiplied } =
            read_header().map_err(|fault| fault.prefixed(format_args!("its page {}: ", path.display())))?;
        Ok(Candidate { path: path.to_owned(), size, premultiplied })
    }

    fn with_any_ending(&mut self, stem: &Path) -> Option<PathBuf> {
        ENDINGS.iter().find_map(|ending| self.in_any_case(&stem.with_added_extension(&ending[1..])))
    }

    fn in_any_case(&mut self, path: &Path) -> Option<PathBuf> {
        if path.is_file() {
            return Some(path.to_owned());
        }
        let folder = self.folders.entry(files::resolve(path.parent()?)).or_insert_with_key(|folder| {
            let mut leaves =
                Vec::from_iter(fs::read_dir(folder).into_iter().flatten().flatten().map(|one| one.file_name()));
            leaves.sort();
            leaves.into_iter().map(PathBuf::from).map(|leaf| (lower_leaf(&leaf), leaf)).collect()
        });
        folder.get(&lower_leaf(path)).map(|leaf| path.with_file_name(leaf))
    }
}

fn with_fix(fault: Diagnostic) -> Diagnostic {
    fault.suffixed(", or give the page with --image")
}

/// Engines draw a region that reaches past its page, so that is a fault only where none is on it.
fn check_regions(page: &FoundPage, found: &Candidate, findings: &mut Findings) -> Result<(), Diagnostic> {
    let (path, size) = (found.path.display(), found.size);
    if let Some(stated) = page.stated_size.filter(|stated| !stated.contains(&0.0) && !found.fit(page).1) {
        let [w, h] = stated.map(shown);
        findings.warnings.push(diagnostic!(GuessedPage,
            "it is made for a page of {w}x{h}, and {path} is {size}; if that was resized, the sprites are wrong, so take the original"
        ));
    }
    let (mut inside, mut outside) = (0, 0);
    for region in &page.regions {
        let [own_inside, own_outside] = region.reach(size);
        if own_outside > 0 {
            findings
                .note(&region.image.name, &format!("pixels lie outside the page of {size}, so they are transparent"));
        }
        (inside, outside) = (inside + own_inside, outside + own_outside);
    }
    if inside == 0 && outside > 0 {
        return Err(fault!("its regions are outside the page of {size}; check that it belongs with {path}"));
    }
    Ok(())
}

/// Opening a pipe or a device could wait for ever.
pub(super) fn check_is_file(path: &Path) -> Result<(), Diagnostic> {
    match fs::metadata(path) {
        Ok(kind) if kind.is_file() => Ok(()),
        Ok(_) => Err("this is not a regular file; check the path".into()),
        Err(cause) => Err(fault!("cannot read: {cause}; check the path")),
    }
}

pub(super) fn linked_file(data_file: &Path, name: &str) -> Option<PathBuf> {
    path_of_name(data_file, name).ok().filter(|path| path.is_file())
}

fn path_of_name(data_file: &Path, name: &str) -> Result<PathBuf, Diagnostic> {
    if name.len() > limits::NAME_BYTES || name.starts_with("data:") {
        return Err(fault!("its page {} is not a file name; save the page as a PNG and name that", quoted(name)));
    }
    let beside = |name: &str| data_file.with_file_name(name.replace('\\', "/"));
    // To a web engine the name is a URL.
    let url = percent_decode_str(name.split('?').next().unwrap_or(name)).decode_utf8_lossy();
    let (plain, decoded) = (beside(name), beside(&url));
    Ok(if !plain.exists() && decoded.exists() { decoded } else { plain })
}

/// A page without a name is called after its data file: `ui`, or `ui_0` and `ui_1`.
fn stem_of_unnamed_page(data_file: &Path, page: PageId, is_alone: bool) -> PathBuf {
    let mut stem = data_file.with_extension("");
    if ending_of(&stem).is_some() || lower_leaf(&stem).ends_with(".atlas") {
        stem = stem.with_extension("");
    } else if !is_alone || page != PageId(0) {
        stem.as_mut_os_string().push(format!("_{}", page.0));
    }
    stem
}

fn ending_of(path: &Path) -> Option<&'static str> {
    let leaf = lower_leaf(path);
    ENDINGS.into_iter().chain([".atf", ".dds", ".ktx", ".ktx2", ".pkm", ".svg"]).find(|ending| leaf.ends_with(ending))
}

fn without_ending(path: &Path) -> PathBuf {
    let dots = ending_of(path).map_or(0, |ending| ending.matches('.').count());
    (0..dots).fold(path.to_owned(), |path, _| path.with_extension(""))
}

fn lower_leaf(path: &Path) -> String {
    names::normalize(&path.file_name().unwrap_or_default().to_string_lossy()).to_lowercase()
}
