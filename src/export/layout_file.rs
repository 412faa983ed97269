//! The file in which `keep-layout` keeps the places. Every line stands alone, so that git can merge it.

use std::collections::BTreeMap;
use std::fmt::Write;

use super::text::{json_string, rendered};
use crate::model::{Diagnostic, PageId, Rect, Size};
use crate::support::{limits, merge};

pub(crate) const SUFFIX: &str = ".layout";
const HEADING: &str = "# atlasmith layout, version 1";
const LEGEND: &str = "# name, page, x, y, size when upright, hash of the pixels";

#[derive(Default)]
pub(crate) struct LayoutFile {
    pub widths: BTreeMap<PageId, u32>,
    /// After a merge, a sprite may have two.
    pub places: Vec<KeptPlace>,
    /// The lines that say neither, and are no conflict markers.
    pub unreadable: Vec<String>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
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

pub(super) fn is_own(text: &str) -> bool {
    text.lines().any(|line| line.trim() == HEADING)
}

impl LayoutFile {
    /// Takes the lines of both sides of a conflict.
    pub fn parse(text: String) -> Result<Self, Diagnostic> {
        if !is_own(&text) && !text.trim().is_empty() {
            return Err("this is no layout that atlasmith can read; restore it, or start afresh with --repack".into());
        }
        let mut file = Self::default();
        for version in merge::versions(text) {
            for line in version.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#')) {
                if let Some((page, width)) = parse_width(line) {
                    let widest = file.widths.entry(page).or_default();
                    *widest = width.max(*widest);
                } else if let Some(place) = parse_place(line) {
                    file.places.push(place);
                } else if !file.unreadable.iter().any(|known| known == line) && file.unreadable.len() < 10 {
                    file.unreadable.push(line.to_owned());
                }
            }
        }
        // The result must not depend on which branch was merged into which.
        file.places.sort();
        file.places.dedup();
        Ok(file)
    }

    pub fn text(mut self) -> String {
        self.places.sort();
        rendered(|out| {
            writeln!(out, "{HEADING}\n{LEGEND}")?;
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
    Some(KeptPlace {
        name: serde_json::from_str(name).ok()?,
        piece,
        page: parse_page(page)?,
        rect: Rect::new(parse_pixels(x)?, parse_pixels(y)?, Size::new(parse_pixels(w)?, parse_pixels(h)?)),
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
