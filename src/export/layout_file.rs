//! The file in which `keep-layout` keeps the places. Every line stands alone, so that git can merge it.

use std::collections::{BTreeMap, HashSet};
use std::fmt::Write;

use super::text::{json_string, rendered};
use crate::model::{Diagnostic, PageId, Rect, Size, fault};
use crate::support::{limits, merge};

pub(crate) const SUFFIX: &str = ".layout";
const HEADING: &str = "# atlasmith layout, version 1";
const LEGEND: &str = "# name, page, x, y, size when upright, hash of the pixels";

#[derive(Default)]
pub(crate) struct LayoutFile {
    pub widths: BTreeMap<PageId, u32>,
    /// After a merge, a sprite may have two.
    pub places: Vec<KeptPlace>,
    /// The user's comments. Lines that cannot be read are kept among them, so that no text is lost.
    pub comments: Vec<String>,
    /// Those lines as they were found.
    pub unreadable: Vec<String>,
    /// Whether git has left conflict markers in it.
    pub has_conflict: bool,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct KeptPlace {
    pub name: String,
    /// From 0, if the sprite is in pieces.
    pub piece: Option<usize>,
    pub page: PageId,
    /// Its size is the upright one.
    pub rect: Rect,
    pub rotated: bool,
    /// It tells a renamed sprite from a new one.
    pub pixels: u32,
}

impl LayoutFile {
    /// Reads the text of a layout file, which may be empty. It takes the lines of both sides of a conflict.
    pub fn parse(text: String) -> Result<Self, Diagnostic> {
        if !text.trim().is_empty() && text.lines().all(|line| line.trim() != HEADING) {
            let fix = "restore it, or move it away to start afresh, or replace it with --repack --force";
            return Err(fault!("this is no layout that atlasmith can read; {fix}"));
        }
        let versions = merge::versions(text);
        let mut file = Self { has_conflict: versions.len() > 1, ..Self::default() };
        let mut seen = HashSet::from(["", HEADING, LEGEND]);
        for line in versions.iter().flat_map(|version| version.lines()).map(str::trim) {
            if let Some((page, width)) = parse_width(line) {
                let widest = file.widths.entry(page).or_default();
                *widest = width.max(*widest);
            } else if let Some(place) = parse_place(line) {
                file.places.push(place);
            } else if !seen.insert(line) {
                continue;
            } else if line.starts_with('#') {
                file.comments.push(line.to_owned());
            } else {
                file.comments.push(format!("# {line}"));
                file.unreadable.push(line.to_owned());
            }
        }
        let mut seen = HashSet::new();
        file.comments.retain(|comment| seen.insert(comment.clone()));
        // The result must not depend on which branch was merged into which.
        file.places.sort();
        file.places.dedup();
        Ok(file)
    }

    pub fn text(mut self) -> String {
        self.places.sort();
        rendered(|out| {
            writeln!(out, "{HEADING}\n{LEGEND}")?;
            for comment in &self.comments {
                writeln!(out, "{comment}")?;
            }
            for (page, width) in &self.widths {
                writeln!(out, "page {} width {width}", page.0 + 1)?;
            }
            for KeptPlace { name, piece, page, rect, rotated, pixels } in &self.places {
                let (name, page, rotated) = (json_string(name), page.0 + 1, if *rotated { " rotated" } else { "" });
                let piece = piece.map_or(String::new(), |piece| format!(" piece {}", piece + 1));
                writeln!(out, "{name} {page} {} {} {} {pixels:08x}{rotated}{piece}", rect.x, rect.y, rect.size())?;
            }
            Ok(())
        })
    }
}

fn parse_width(line: &str) -> Option<(PageId, u32)> {
    let ["page", page, "width", width] = Vec::from_iter(line.split_whitespace())[..] else { return None };
    Some((parse_page(page)?, parse_pixels(width)?))
}

fn parse_place(line: &str) -> Option<KeptPlace> {
    let (name, numbers) = line.split_at(line.rfind('"')? + 1);
    let (numbers, piece) = match numbers.split_once("piece") {
        Some((numbers, piece)) => (numbers, Some(piece.trim().parse::<usize>().ok()?.checked_sub(1)?)),
        None => (numbers, None),
    };
    let (numbers, rotated) = numbers.strip_suffix("rotated").map_or((numbers, false), |numbers| (numbers, true));
    let [page, x, y, size, pixels] = Vec::from_iter(numbers.split_whitespace())[..] else { return None };
    let (w, h) = size.split_once('x')?;
    let size = Some(Size::new(parse_pixels(w)?, parse_pixels(h)?)).filter(|size| size.area() > 0)?;
    Some(KeptPlace {
        name: serde_json::from_str(name).ok()?,
        piece,
        page: parse_page(page)?,
        rect: Rect::new(parse_pixels(x)?, parse_pixels(y)?, size),
        rotated,
        pixels: u32::from_str_radix(pixels, 16).ok()?,
    })
}

fn parse_page(word: &str) -> Option<PageId> {
    word.parse::<usize>().ok()?.checked_sub(1).filter(|&page| page < limits::SPRITES).map(PageId)
}

fn parse_pixels(word: &str) -> Option<u32> {
    word.parse().ok().filter(|&pixels| pixels <= limits::PAGE_SIDE)
}
