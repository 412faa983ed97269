//! Tells a difference as JSON, and as a document for people.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::sync::Arc;

use serde_json::{Value, json};

use super::changes::{Change, Comparison, Diff};
use super::likeness::{BLOCK_SIDE, Precision, Tolerance};
use super::side::{Holds, Side, SideSprite};
use crate::model::{Cost, Memory};
use crate::review::document::{Clip, Document, Line, Section, signed};
use crate::support::wording::counted;

/// How many sprites are named as the causes of a change in cost.
const MOST_CAUSES: usize = 5;
/// A cause accounts for at least one in so many bytes of the largest.
const LEAST_SHARE: u64 = 50;

/// A smaller change in the download alone is within the error of its estimate.
const LEAST_DOWNLOAD: u64 = 100;

/// The indexes of an old and a new item. One that was added or removed has only one of them.
type Pair = [Option<usize>; 2];

/// How much more a sprite costs than before, in bytes.
struct Cause<'a> {
    sprite: &'a SideSprite,
    memory: i64,
    download: i64,
}

/// Whether sprites or animations are meant.
#[derive(Clone, Copy, PartialEq)]
enum Items {
    Sprites,
    Animations,
}

impl Diff {
    pub fn json(&self) -> Value {
        let mut report = self.json_of(Items::Sprites);
        report["animations"] = self.json_of(Items::Animations);
        report["gpuBytes"] = json!({ "old": self.old.cost.memory, "new": self.new.cost.memory });
        report["downloadBytes"] = json!({ "old": self.old.cost.download, "new": self.new.cost.download });
        let cause_json = |Cause { sprite, memory, download }| json!({ "name": sprite.name(), "atlas": &*sprite.atlas, "gpuBytes": memory, "downloadBytes": download });
        report["causes"] = self.causes().into_iter().map(cause_json).collect();
        report["notCompared"] = self.not_compared().into();
        if let Some(Tolerance { block, sprite }) = self.tolerance() {
            report["tolerance"] = json!({ "blockSide": BLOCK_SIDE, "block": block, "sprite": sprite });
        }
        report
    }

    fn json_of(&self, items: Items) -> Value {
        let comparison = self.comparison(items);
        let old_name = |index| self.old.name_of(items, index).1;
        let new_name = |index| self.new.name_of(items, index).1;
        let changed = comparison.changed.iter().map(|changed| {
            let (atlas, name) = self.new.name_of(items, changed.new);
            json!({ "name": name, "atlas": atlas, "what": changed.changes.iter().map(|change| change.what).collect::<Value>() })
        });
        json!({
            "added": comparison.pairing.added().map(new_name).collect::<Value>(),
            "removed": comparison.pairing.removed().map(old_name).collect::<Value>(),
            "renamed": comparison.renamed().map(|(old, new)| json!({ "from": old_name(old), "to": new_name(new) })).collect::<Value>(),
            "changed": changed.collect::<Value>(),
        })
    }

    pub fn document(&self) -> Document {
        let mut summary = vec![self.tally(Items::Sprites).unwrap_or("No sprite differs.".to_owned())];
        summary.extend(self.tally(Items::Animations));
        summary.push(self.cost_sentence("GPU memory", |cost| cost.memory));
        summary.push(self.cost_sentence("The download", |cost| cost.download));

        let names_atlases = [&self.old, &self.new].iter().any(|side| {
            side.has_atlas_names && side.sprites.iter().any(|sprite| sprite.atlas != side.sprites[0].atlas)
        });
        let mut sections = vec![self.section_of_causes()];
        sections.extend(self.sections_of(Items::Sprites, ["Changed", "Added", "Removed", "Renamed"]));
        sections.extend(self.sections_of(
            Items::Animations,
            ["Changed animations", "Added animations", "Removed animations", "Renamed animations"],
        ));
        sections.push(self.section_of_repainted_animations());
        sections.retain(|section| !section.lines.is_empty());
        for line in sections.iter_mut().flat_map(|section| &mut section.lines).filter(|_| !names_atlases) {
            line.atlas = None;
        }

        let mut remarks = Vec::new();
        if let Some(Tolerance { block, sprite }) = self.tolerance() {
            remarks.push(format!(
                "Sprites on lossy pages count as the same while their mean colour stays within {block} of 255 in each \
                square of {BLOCK_SIDE} pixels, and within {sprite} over the whole sprite."
            ));
        }
        let not_compared = self.not_compared();
        if !not_compared.is_empty() {
            remarks.push(format!(
                "These were not compared, since a side does not state them: {}.",
                not_compared.join(", ")
            ));
        }
        Document { title: "Atlas changes".to_owned(), summary, sections, remarks }
    }

    fn comparison(&self, items: Items) -> &Comparison {
        if items == Items::Sprites { &self.sprites } else { &self.animations }
    }

    /// The changed, the added, the removed and the renamed items, each with what there is to say of it.
    fn lists(&self, items: Items) -> [Vec<(Pair, String)>; 4] {
        let comparison = self.comparison(items);
        let changed = comparison.changed.iter();
        [
            changed.map(|changed| ([Some(changed.old), Some(changed.new)], note_of(&changed.changes))).collect(),
            comparison.pairing.added().map(|new| ([None, Some(new)], String::new())).collect(),
            comparison.pairing.removed().map(|old| ([Some(old), None], String::new())).collect(),
            comparison.renamed().map(|(old, new)| ([Some(old), Some(new)], String::new())).collect(),
        ]
    }

    /// A sentence such as "Sprites: 2 changed, 1 added.", unless nothing differs.
    fn tally(&self, items: Items) -> Option<String> {
        let counts =
            self.lists(items).map(|list| list.len()).into_iter().zip(["changed", "added", "removed", "renamed"]);
        let parts: Vec<String> =
            counts.filter(|&(count, _)| count > 0).map(|(count, word)| format!("{count} {word}")).collect();
        let subject = if items == Items::Sprites { "Sprites" } else { "Animations" };
        (!parts.is_empty()).then(|| format!("{subject}: {}.", parts.join(", ")))
    }

    fn cost_sentence(&self, subject: &str, amount: fn(Cost) -> u64) -> String {
        let [old, new] = [self.old.cost, self.new.cost].map(amount);
        if old == new {
            return format!("{subject} stays at {}.", Memory(new));
        }
        let change = new as i64 - old as i64;
        let percent = 100.0 * change as f64 / old as f64;
        format!("{subject} goes from {} to {} ({}, {percent:+.1}%).", Memory(old), Memory(new), signed(change))
    }

    fn sections_of(&self, items: Items, headings: [&str; 4]) -> impl Iterator<Item = Section> {
        self.lists(items).into_iter().zip(headings).map(move |(list, heading)| Section {
            heading: heading.to_owned(),
            lines: list.into_iter().map(|(pair, note)| self.line(items, pair, note)).collect(),
            ..Section::default()
        })
    }

    /// The animations that are the same, but have frames whose pixels are not.
    fn section_of_repainted_animations(&self) -> Section {
        let has_new_pixels = |changes: &[Change]| changes.iter().any(|change| change.what == "pixels");
        let repainted: HashSet<usize> =
            self.sprites.changed.iter().filter(|one| has_new_pixels(&one.changes)).map(|one| one.new).collect();
        let listed: HashSet<usize> = self.animations.changed.iter().map(|changed| changed.new).collect();
        let mut lines = Vec::new();
        for (old, new) in self.animations.pairing.pairs().filter(|(_, new)| !listed.contains(new)) {
            let count = self.frames[1][new].iter().filter(|frame| repainted.contains(frame)).count();
            if count > 0 {
                lines.push(self.line(Items::Animations, [Some(old), Some(new)], counted(count, "changed frame")));
            }
        }
        Section { heading: "Animations with changed frames".to_owned(), lines, ..Section::default() }
    }

    fn line(&self, items: Items, pair: Pair, note: String) -> Line {
        let mut line = Line { note, ..Line::default() };
        for (position, (side, label)) in [(&self.old, "Before"), (&self.new, "After")].into_iter().enumerate() {
            let Some(index) = pair[position] else { continue };
            let (atlas, name) = side.name_of(items, index);
            line.old_name = Some(std::mem::replace(&mut line.name, name.to_owned()));
            line.atlas = Some(atlas.to_owned());
            let frame = |&sprite: &usize| Arc::clone(&side.sprites[sprite].frame);
            line.clips.push(match items {
                Items::Sprites => Clip::still(label, frame(&index)),
                Items::Animations => {
                    let frames = self.frames[position][index].iter().map(frame).collect();
                    Clip { label, frames, durations: side.animations[index].durations.clone() }
                }
            });
        }
        let is_renamed = pair[1].is_some() && pair[0].is_some_and(|old| self.comparison(items).pairing.is_renamed[old]);
        line.old_name.take_if(|_| !is_renamed);
        line.clips.retain(|clip| !clip.frames.is_empty());
        line
    }

    /// The sprites whose cost has changed most. That of the download is an estimate, and only for those that differ.
    fn causes(&self) -> Vec<Cause<'_>> {
        if self.is_empty() && self.old.cost.memory == self.new.cost.memory {
            return Vec::new();
        }
        let pairing = &self.sprites.pairing;
        let changed: HashSet<usize> = self.sprites.changed.iter().map(|one| one.new).collect();
        let mut causes = Vec::new();
        for (index, sprite) in self.new.sprites.iter().enumerate() {
            let old = pairing.old_of[index].map(|old| self.old.sprites[old].cost);
            let mut cause = Cause::new(sprite, old.unwrap_or_default(), sprite.cost);
            if old.is_some() && !changed.contains(&index) {
                cause.download = 0;
            }
            causes.push(cause);
        }
        let removed = pairing.removed().map(|index| &self.old.sprites[index]);
        causes.extend(removed.map(|sprite| Cause::new(sprite, sprite.cost, Cost::default())));

        let all: u64 = causes.iter().map(Cause::weight).sum();
        causes.sort_by_key(|cause| Reverse(cause.weight()));
        causes.truncate(MOST_CAUSES);
        let largest = causes.first().map_or(0, Cause::weight);
        causes.retain(|cause| {
            (cause.memory != 0 || cause.weight() >= LEAST_DOWNLOAD) && cause.weight() * LEAST_SHARE >= largest
        });
        // Other options change the cost of every sprite a little, and then none is the cause.
        if self.is_empty()
            && causes.iter().map(Cause::weight).sum::<u64>() * 4
                < all.max(self.old.cost.memory.abs_diff(self.new.cost.memory))
        {
            causes.clear();
        }
        causes
    }

    fn section_of_causes(&self) -> Section {
        let line = |Cause { sprite, memory, download }| {
            let of_memory = (memory != 0).then(|| format!("{} of memory", signed(memory)));
            let of_download = (download != 0).then(|| format!("about {} of download", signed(download)));
            let note = of_memory.into_iter().chain(of_download).collect::<Vec<_>>().join(", ");
            Line { atlas: Some(sprite.atlas.to_string()), name: sprite.name().to_owned(), note, ..Line::default() }
        };
        let lines = self.causes().into_iter().map(line).collect();
        Section { heading: "Most of the change in cost".to_owned(), lines, ..Section::default() }
    }

    /// The widest tolerance that any sprite was compared with, if some page is lossy.
    fn tolerance(&self) -> Option<Tolerance> {
        match self.old.sprites.iter().chain(&self.new.sprites).map(|sprite| sprite.precision).max()? {
            Precision::Lossy(tolerance) => Some(tolerance),
            Precision::Exact | Precision::Rounded => None,
        }
    }

    /// The words for what some side cannot state.
    fn not_compared(&self) -> Vec<&'static str> {
        let Holds { pivots, borders, data, animations, shapes } = self.old.holds.and(self.new.holds);
        let all =
            [(pivots, "pivots"), (borders, "borders"), (shapes, "shapes"), (data, "data"), (animations, "animations")];
        let has_maps = |side: &Side| side.sprites.iter().any(|sprite| !sprite.maps.is_empty());
        let maps = (shapes || has_maps(&self.old) == has_maps(&self.new), "maps");
        all.into_iter().chain([maps]).filter(|&(is_held, _)| !is_held).map(|(_, word)| word).collect()
    }
}

impl<'a> Cause<'a> {
    fn new(sprite: &'a SideSprite, old: Cost, new: Cost) -> Self {
        Self {
            sprite,
            memory: new.memory as i64 - old.memory as i64,
            download: new.download as i64 - old.download as i64,
        }
    }

    fn weight(&self) -> u64 {
        self.memory.unsigned_abs() + self.download.unsigned_abs()
    }
}

impl Side {
    /// The atlas and the name of a sprite or an animation.
    fn name_of(&self, items: Items, index: usize) -> (&str, &str) {
        match items {
            Items::Sprites => (&self.sprites[index].atlas, self.sprites[index].name()),
            Items::Animations => (&self.animations[index].atlas, &self.animations[index].name),
        }
    }
}

/// The changes as words, such as "pixels, pivot 3,4 to 5,6".
fn note_of(changes: &[Change]) -> String {
    let words = |Change { what, values }: &Change| match values {
        Some([old, new]) => format!("{what} ({old} to {new})"),
        None => (*what).to_owned(),
    };
    changes.iter().map(words).collect::<Vec<_>>().join(", ")
}
