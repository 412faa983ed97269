//! The audit of one target: where its memory and download go, and what would save most.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::path::Path;
use std::sync::Arc;

use serde_json::{Value, json};
use toml::de::DeTable;

use super::document::{Clip, Document, Frame, Line, Section};
use super::picture::{Picture, decode_versions};
use crate::export::viewer::EXACT;
use crate::export::viewer::figures::Figures;
use crate::import::Region;
use crate::model::{Cost, Finding, Fix, Memory, Result, toml_string};
use crate::pipeline::audit::soft::halved_and_enlarged;
use crate::run::reviewed::ReviewedAtlas;
use crate::run::{Batch, RunOptions};
use crate::support::wording::counted;
use crate::support::{files, limits};

/// How many sprites of a finding have pictures.
const PICTURES_PER_FINDING: usize = 6;
/// How many of the largest sprites are named.
const LARGEST_SPRITES: usize = 10;
/// A finding saves at least one in so many bytes of the target's memory or download.
const LEAST_SHARE: u64 = 1000;

/// The audit of all atlases of one target.
pub(crate) struct TargetAudit {
    pub target: Option<String>,
    pub atlases: Vec<AuditedAtlas>,
}

pub(crate) struct AuditedAtlas {
    /// The name of its table in the config.
    pub table: String,
    pub subfolder: Option<String>,
    pub name: String,
    cost: Cost,
    keeps_layout: bool,
    sprites: Vec<SpriteCost>,
    findings: Vec<ShownFinding>,
}

struct SpriteCost {
    name: String,
    memory: u64,
    /// How close it is to its exact pixels, in dB, if its page has a lossy file.
    psnr: Option<f64>,
}

struct ShownFinding {
    finding: Finding,
    /// The key of the list of rules that its fix goes to, such as `atlas.ui.rule`.
    rule_list: String,
    /// The pictures of its first few sprites, if those are wanted.
    pictures: Vec<Vec<(&'static str, Arc<Frame>)>>,
}

impl TargetAudit {
    /// Audits the batch's reviewed target.
    pub fn of(batch: &Batch, run: &RunOptions, wants_pictures: bool) -> Result<Self> {
        let target = batch.reviewed_target();
        let has_tables = batch.owner.config_file().is_some_and(has_tables);
        let mut atlases = batch.review(true, run, |atlas| {
            let mut findings = Vec::new();
            for finding in atlas.output.largest_scale().audit.iter().flat_map(|audit| &audit.findings) {
                let target = target.filter(|_| finding.fix.is_for_target());
                let rule_list = rule_list(target, Some(atlas.table).filter(|_| has_tables));
                findings.push(ShownFinding { finding: finding.clone(), rule_list, pictures: Vec::new() });
            }
            if wants_pictures {
                add_pictures(&atlas, &mut findings)?;
            }
            Ok(AuditedAtlas::new(&atlas, findings))
        })?;
        let total: Cost = atlases.iter().map(|atlas| atlas.cost).sum();
        for atlas in &mut atlases {
            atlas.findings.retain(|ShownFinding { finding: Finding { fix, saved, .. }, .. }| {
                *fix == Fix::Lossless
                    || saved.memory * LEAST_SHARE >= total.memory
                    || saved.download * LEAST_SHARE >= total.download
            });
        }
        Ok(Self { target: target.map(str::to_owned), atlases })
    }

    fn total(&self) -> Cost {
        self.atlases.iter().map(|atlas| atlas.cost).sum()
    }

    /// The findings of all atlases. Those that save most come first.
    fn shown_findings(&self) -> Vec<(&AuditedAtlas, &ShownFinding)> {
        let mut all: Vec<_> =
            self.atlases.iter().flat_map(|atlas| atlas.findings.iter().map(move |shown| (atlas, shown))).collect();
        all.sort_by_key(|(_, shown)| Reverse(shown.finding.saved.memory + shown.finding.saved.download));
        all
    }

    /// Each finding with its atlas and its JSON form. Those that save most come first.
    pub fn findings(&self) -> impl Iterator<Item = (&AuditedAtlas, &Finding, Value)> {
        self.shown_findings().into_iter().map(|(atlas, ShownFinding { finding, rule_list, .. })| {
            let mut fields = finding.to_json(rule_list);
            fields["atlas"] = json!(atlas.name);
            (atlas, finding, fields)
        })
    }

    pub fn json(&self) -> Value {
        let total = self.total();
        let mut report = json!({ "target": self.target, "gpuBytes": total.memory, "downloadBytes": total.download });
        report["atlases"] = self.atlases.iter().map(AuditedAtlas::json).collect();
        report["findings"] = self.findings().map(|(.., fields)| fields).collect();
        report
    }

    pub fn document(&self) -> Document {
        let total = self.total();
        let findings = self.shown_findings();
        let subject =
            self.target.as_ref().map_or("The atlases take".to_owned(), |target| format!("The target {target} takes"));
        let mut summary = vec![format!(
            "{subject} {} of GPU memory and {} of download.",
            Memory(total.memory),
            Memory(total.download)
        )];
        summary.push(match findings.len() {
            0 => "Nothing was found that is worth changing.".to_owned(),
            count => format!("The audit has {}.", counted(count, "finding")),
        });
        let mut sections = vec![self.section_of_atlases(), self.section_of_largest_sprites()];
        sections.extend(findings.iter().map(|(atlas, shown)| shown.section(&atlas.name)));
        let mut remarks = Vec::new();
        if findings.len() > 1 {
            remarks.push("Each fix was measured by itself, so their savings do not add up exactly.".to_owned());
        }
        if findings.iter().any(|(atlas, _)| atlas.keeps_layout) {
            remarks.push(
                "An atlas that keeps its layout gives the room back only after a build with --repack.".to_owned(),
            );
        }
        Document { title: "Atlas audit".to_owned(), summary, sections, remarks }
    }

    fn section_of_atlases(&self) -> Section {
        let mut atlases: Vec<&AuditedAtlas> = self.atlases.iter().collect();
        atlases.sort_by_key(|atlas| Reverse(atlas.cost.memory));
        let line = |AuditedAtlas { name, cost, sprites, .. }: &AuditedAtlas| {
            let count = counted(sprites.len(), "sprite");
            let note = format!("{} of memory, {} of download, {count}", Memory(cost.memory), Memory(cost.download));
            Line { name: name.clone(), note, ..Line::default() }
        };
        Section { heading: "Atlases".to_owned(), lines: atlases.into_iter().map(line).collect(), ..Section::default() }
    }

    fn section_of_largest_sprites(&self) -> Section {
        let total = self.total().memory as f64;
        let mut sprites: Vec<_> =
            self.atlases.iter().flat_map(|atlas| atlas.sprites.iter().map(move |sprite| (atlas, sprite))).collect();
        sprites.sort_by_key(|(_, sprite)| Reverse(sprite.memory));
        let line = |&(atlas, sprite): &(&AuditedAtlas, &SpriteCost)| Line {
            atlas: (self.atlases.len() > 1).then(|| atlas.name.clone()),
            name: sprite.name.clone(),
            note: format!("{}, {:.1}%", Memory(sprite.memory), 100.0 * sprite.memory as f64 / total),
            ..Line::default()
        };
        let lines = sprites.iter().take(LARGEST_SPRITES).map(line).collect();
        Section { heading: "The sprites that take most memory".to_owned(), lines, ..Section::default() }
    }
}

impl AuditedAtlas {
    fn new(atlas: &ReviewedAtlas, findings: Vec<ShownFinding>) -> Self {
        let scale = atlas.output.largest_scale();
        let images = scale.description.images();
        let figures = Figures::of(&scale.description, &images, atlas.previews());
        let sprites = images.iter().zip(figures.sprites);
        Self {
            table: atlas.table.to_owned(),
            subfolder: atlas.subfolder.map(str::to_owned),
            name: atlas.name.to_owned(),
            cost: atlas.output.summary().cost.total,
            keeps_layout: atlas.options.keep_layout,
            sprites: sprites
                .map(|(placed, own)| SpriteCost { name: placed.image.name.clone(), memory: own.cost, psnr: own.psnr })
                .collect(),
            findings,
        }
    }

    fn json(&self) -> Value {
        let sprite_json = |SpriteCost { name, memory, psnr }: &SpriteCost| {
            let mut sprite = json!({ "name": name, "gpuBytes": memory });
            if let Some(psnr) = *psnr {
                sprite["psnr"] = psnr.into();
            }
            sprite
        };
        let mut atlas = json!({ "name": self.name, "gpuBytes": self.cost.memory, "downloadBytes": self.cost.download });
        atlas["sprites"] = self.sprites.iter().map(sprite_json).collect();
        atlas
    }
}

impl ShownFinding {
    fn section(&self, atlas: &str) -> Section {
        let Self { finding, rule_list, pictures } = self;
        let mut lines = Vec::new();
        for (index, sprite) in finding.sprites.iter().enumerate() {
            let clips =
                pictures.get(index).into_iter().flatten().map(|(label, frame)| Clip::still(label, Arc::clone(frame)));
            lines.push(Line {
                name: sprite.name.clone(),
                note: sprite.note.clone(),
                clips: clips.collect(),
                ..Line::default()
            });
        }
        Section {
            heading: format!("{}. The fix {}. [{}]", finding.fix.cause(), finding.effect(), finding.fix.code()),
            atlas: Some(atlas.to_owned()),
            lines,
            fix: Some(finding.fix_text(rule_list)),
        }
    }
}

/// Whether a config has `[atlas.NAME]` tables. Otherwise its top is its one atlas.
fn has_tables(config: &Path) -> bool {
    let text = files::read_text(config, limits::CONFIG_FILE_BYTES).unwrap_or_default();
    DeTable::parse(&text).is_ok_and(|root| root.get_ref().contains_key("atlas"))
}

/// The key of the list of rules in a target and a table, either of which may be left out.
fn rule_list(target: Option<&str>, table: Option<&str>) -> String {
    let is_bare = |name: &str| name.chars().all(|c| c.is_ascii_alphanumeric() || c == '-' || c == '_');
    let mut key = String::new();
    for (kind, name) in [("target", target), ("atlas", table)] {
        if let Some(name) = name {
            key += &format!("{kind}.{}.", if is_bare(name) { name.to_owned() } else { toml_string(name) });
        }
    }
    key + "rule"
}

/// Gives each finding pictures of its first few sprites: as they are and, where that differs, as a player sees them.
fn add_pictures(atlas: &ReviewedAtlas, findings: &mut [ShownFinding]) -> Result<()> {
    let images = atlas.output.largest_scale().description.images();
    let by_name: HashMap<&str, _> = images.iter().map(|placed| (placed.image.name.as_str(), placed)).collect();
    let mut decoded_pages = HashMap::new();
    for ShownFinding { finding, pictures, .. } in findings {
        for placed in finding.sprites.iter().take(PICTURES_PER_FINDING).map(|sprite| by_name[&*sprite.name]) {
            let page = &atlas.previews()[placed.page];
            if let Entry::Vacant(entry) = decoded_pages.entry(placed.page) {
                entry.insert(decode_versions(page, |version| !version.contains('~'))?);
            }
            let region = Region::of_image(placed.image.clone());
            let picture_in = |version: &str| Picture::of_region(&region, &decoded_pages[&placed.page][version], false);
            let exact = picture_in(EXACT);
            let lossy = page.pictures.iter().map(|(version, _)| version).find(|version| *version != EXACT);
            let shown = match (&finding.fix, lossy) {
                (Fix::Lossless, Some(lossy)) => vec![("Exact", exact), ("On its page", picture_in(lossy))],
                (Fix::Scale(_), _) => {
                    let enlarged = Picture::trimmed(halved_and_enlarged(&exact.untrimmed()), exact.canvas, [0, 0]);
                    vec![("Now", exact), ("Halved, and drawn twice as large", enlarged)]
                }
                _ => vec![("", exact)],
            };
            let framed = |(label, picture)| (label, Arc::new(Frame { picture, image: placed.image.clone() }));
            pictures.push(shown.into_iter().map(framed).collect());
        }
    }
    Ok(())
}
