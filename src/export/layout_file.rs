//! Reads and writes the file in which `keep-layout` keeps the place of each sprite. Every line stands alone, so that
//! git can merge it.

use std::collections::{BTreeMap, HashSet};
use std::fmt::Write;

use super::text::{json_string, rendered};
use crate::model::{Diagnostic, PageId, PageKind, Rect, Remedy, Size, diagnostic};
use crate::support::sorting::Sorting;
use crate::support::{limits, merge};

/// The end of a layout file's name.
pub(crate) const SUFFIX: &str = ".layout";
/// The first line, by which a layout file is recognised.
const HEADING: &str = "# atlasmith layout, version 1";
/// The second line, which names the columns for a person who opens the file.
const LEGEND: &str = "# name, page, x, y, size when upright, hash of the pixels";

/// The content of one layout file.
#[derive(Default)]
pub(crate) struct LayoutFile {
    /// The width of each page. Where a merge has left two, it is the larger.
    pub widths: BTreeMap<PageId, u32>,
    /// The kind of each page. Where a merge has left two, it is the later in their order.
    pub kinds: BTreeMap<PageId, PageKind>,
    /// The places of the sprites and pieces. After a merge, one of them may have two.
    pub places: Vec<KeptPlace>,
    /// The user's comments. Lines that cannot be read are kept among them, so that no text is lost.
    pub comments: Vec<String>,
    /// The lines that cannot be read, as they were found.
    pub unreadable: Vec<String>,
    /// Whether git has left conflict markers in the file.
    pub has_conflict: bool,
}

/// Where one sprite, or one piece of it, lies on a page. It is one line of the file.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct KeptPlace {
    /// The name of the sprite.
    pub name: String,
    /// The index of the piece, from 0, if the sprite is in pieces.
    pub piece: Option<usize>,
    pub page: PageId,
    /// The position on the page, with the size before any rotation.
    pub rect: Rect,
    pub rotated: bool,
    /// A hash of the pixels, which tells a renamed sprite from a new one.
    pub pixel_hash: u32,
}

impl LayoutFile {
    /// Reads the text of a layout file, which may be empty. It takes the lines of both sides of a conflict.
    pub fn parse(text: String) -> Result<Self, Diagnostic> {
        if !text.trim().is_empty() && text.lines().all(|line| line.trim() != HEADING) {
            let fix =
                format!("restore it, or move it away to start afresh, or replace it with {}", Remedy::RepackAndForce);
            return Err(diagnostic!(InvalidSharedFile, "this is no layout that atlasmith can read; {fix}"));
        }
        let versions = merge::versions(text);
        let mut file = Self { has_conflict: versions.len() > 1, ..Self::default() };
        let mut seen_lines = HashSet::from(["", HEADING, LEGEND]);
        for line in versions.iter().flat_map(|version| version.lines()).map(str::trim) {
            if let Some((page, width, kind)) = parse_page_line(line) {
                let widest = file.widths.entry(page).or_default();
                *widest = width.max(*widest);
                let latest = file.kinds.entry(page).or_default();
                *latest = kind.max(*latest);
            } else if let Some(place) = parse_place(line) {
                file.places.push(place);
            } else if !seen_lines.insert(line) {
                continue;
            } else if line.starts_with('#') {
                file.comments.push(line.to_owned());
            } else {
                file.comments.push(format!("# {line}"));
                file.unreadable.push(line.to_owned());
            }
        }
        // One side may have as a comment what the other has as an unreadable line.
        let mut seen_comments = HashSet::new();
        file.comments.retain(|comment| seen_comments.insert(comment.clone()));
        // The result must not depend on which branch was merged into which.
        file.places.order();
        file.places.dedup();
        Ok(file)
    }

    /// The text of the file, with the places sorted by name. Pages and pieces are counted from 1 there.
    pub fn text(mut self) -> String {
        self.places.order();
        rendered(|out| {
            writeln!(out, "{HEADING}\n{LEGEND}")?;
            for comment in &self.comments {
                writeln!(out, "{comment}")?;
            }
            for (page, width) in &self.widths {
                let kind = self.kinds.get(page).copied().unwrap_or_default();
                let own = if kind.is_own { " own-page" } else { "" };
                let exact = if kind.is_exact { " lossless" } else { "" };
                writeln!(out, "page {} width {width}{own}{exact}", page.0 + 1)?;
            }
            for KeptPlace { name, piece, page, rect, rotated, pixel_hash } in &self.places {
                let name = json_string(name);
                let page = page.0 + 1;
                let rotated = if *rotated { " rotated" } else { "" };
                let piece = piece.map_or(String::new(), |piece| format!(" piece {}", piece + 1));
                writeln!(out, "{name} {page} {} {} {} {pixel_hash:08x}{rotated}{piece}", rect.x, rect.y, rect.size())?;
            }
            Ok(())
        })
    }
}

/// Reads a line such as `page 1 width 512`, which may go on with `own-page` and with `lossless`.
fn parse_page_line(line: &str) -> Option<(PageId, u32, PageKind)> {
    let words: Vec<&str> = line.split_whitespace().collect();
    let ["page", page, "width", width, ref marks @ ..] = words[..] else { return None };
    if !matches!(marks, [] | ["own-page" | "lossless"] | ["own-page", "lossless"]) {
        return None;
    }
    let kind = PageKind { is_own: marks.contains(&"own-page"), is_exact: marks.contains(&"lossless") };
    Some((parse_page(page)?, parse_pixels(width)?, kind))
}

/// Reads a line such as `"hero.png" 1 64 0 32x48 0badcafe`, which may go on with `rotated` and with `piece 2`.
fn parse_place(line: &str) -> Option<KeptPlace> {
    let (name, rest) = line.split_at(line.rfind('"')? + 1);
    let (rest, piece) = match rest.split_once("piece") {
        Some((rest, piece)) => (rest.trim_end(), Some(parse_index(piece.trim())?)),
        None => (rest, None),
    };
    let rotated = rest.ends_with("rotated");
    let words: Vec<&str> = rest.strip_suffix("rotated").unwrap_or(rest).split_whitespace().collect();
    let [page, x, y, size, pixel_hash] = words[..] else { return None };
    let (w, h) = size.split_once('x')?;
    let size = Size::new(parse_pixels(w)?, parse_pixels(h)?);
    if size.area() == 0 {
        return None;
    }
    Some(KeptPlace {
        name: serde_json::from_str(name).ok()?,
        piece,
        page: parse_page(page)?,
        rect: Rect::new(parse_pixels(x)?, parse_pixels(y)?, size),
        rotated,
        pixel_hash: u32::from_str_radix(pixel_hash, 16).ok()?,
    })
}

/// Reads a number that counts from 1 as an index that counts from 0.
fn parse_index(word: &str) -> Option<usize> {
    word.parse::<usize>().ok()?.checked_sub(1)
}

/// Reads the number of a page. There are never more pages than sprites.
fn parse_page(word: &str) -> Option<PageId> {
    parse_index(word).filter(|&index| index < limits::SPRITES).map(PageId)
}

/// Reads a coordinate or a length, which must fit on the largest page.
fn parse_pixels(word: &str) -> Option<u32> {
    word.parse().ok().filter(|&pixels| pixels <= limits::PAGE_SIDE)
}
