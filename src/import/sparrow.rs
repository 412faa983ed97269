//! The XML of Sparrow, Starling and HaxeFlixel, DragonBones' JSON with the same keys, and TexturePacker's generic XML.

use std::collections::HashMap;

use super::findings::{Findings, FoundPage, Naming};
use super::raw::{Pair, RawRegion};
use super::shapes::RawMesh;
use super::tree::{Budget, Node};
use super::xml::{Document, Element};
use super::{PageFacts, Region};
use crate::model::{Diagnostic, PageId};

#[rustfmt::skip]
const KEYS: [&str; 16] = [
    "name", "x", "y", "width", "height", "w", "h", "frameX", "frameY", "frameWidth", "frameHeight", "rotated", "flipX",
    "flipY", "pivotX", "pivotY",
];
const GENERIC_KEYS: [&str; 15] =
    ["n", "x", "y", "w", "h", "oX", "oY", "oW", "oH", "r", "pX", "pY", "vertices", "verticesUV", "triangles"];

/// Phaser takes a SubTexture at any depth, and HaxeFlixel under a root of any name.
pub(super) fn read(root: &Element, document: &mut Document, findings: &mut Findings) -> Result<(), Diagnostic> {
    let mut reader = Reader { document, findings, budget: Budget::default(), page: None };
    reader.element(root)?;
    if reader.page.is_none() {
        return Err("expected <TextureAtlas> or <plist>; export the atlas as Sparrow XML or for Cocos2d".into());
    }
    findings.pages.iter_mut().for_each(|page| spread_pivots(&mut page.regions));
    Ok(())
}

pub(super) fn read_json(root: &Node, findings: &mut Findings) -> Result<(), Diagnostic> {
    let page = findings.add_page(page_of(root))?;
    root.list("SubTexture").iter().try_for_each(|keys| add_sub_texture(page, keys, findings))
}

struct Reader<'r, 'a> {
    document: &'r mut Document<'a>,
    findings: &'r mut Findings,
    budget: Budget,
    page: Option<PageId>,
}

impl Reader<'_, '_> {
    fn element(&mut self, element: &Element) -> Result<(), Diagnostic> {
        match element.name() {
            "TextureAtlas" => {
                let page = page_of(&Node::Map(self.attributes(element)?.into()));
                self.page = Some(self.findings.add_page(page)?);
            }
            "SubTexture" => {
                let keys = Node::Map(self.attributes(element)?.into());
                add_sub_texture(self.page()?, &keys, self.findings)?;
            }
            "sprite" if self.page.is_some() => return self.sprite(element),
            _ => {}
        }
        while let Some(child) = self.document.next_child()? {
            self.element(&child)?;
        }
        Ok(())
    }

    fn page(&mut self) -> Result<PageId, Diagnostic> {
        let page = self.page.map_or_else(|| self.findings.add_page(FoundPage::default()), Ok)?;
        Ok(*self.page.insert(page))
    }

    fn attributes(&mut self, element: &Element) -> Result<Vec<(Box<str>, Node)>, Diagnostic> {
        let mut keys = Vec::new();
        for (key, value) in element.attributes() {
            self.budget.spend(0).map_err(|fault| self.document.fault(fault.suffixed("; split it")))?;
            keys.push((key.into(), Node::Text(value.into())));
        }
        Ok(keys)
    }

    /// Its children hold its mesh.
    fn sprite(&mut self, element: &Element) -> Result<(), Diagnostic> {
        let mut keys = self.attributes(element)?;
        while let Some(child) = self.document.next_child()? {
            self.budget.spend(0).map_err(|fault| self.document.fault(fault.suffixed("; split it")))?;
            keys.push((child.name().into(), Node::Text(self.document.text()?.into())));
        }
        let (keys, page) = (Node::Map(keys.into()), self.page()?);
        self.findings.note_unread(&keys, &GENERIC_KEYS);
        self.findings.add(page, keys.text("n").unwrap_or_default(), generic_region(&keys)).map(drop)
    }
}

fn page_of(keys: &Node) -> FoundPage {
    FoundPage {
        naming: Naming::Ignored,
        stated_size: keys.numbers(["width", "height"]).ok(),
        facts: PageFacts::new(false, keys.get("scale").and_then(Node::as_number), keys.text("format")),
        ..FoundPage::named(keys.text("imagePath"))
    }
}

fn add_sub_texture(page: PageId, keys: &Node, findings: &mut Findings) -> Result<(), Diagnostic> {
    findings.note_unread(keys, &KEYS);
    findings.add(page, &keys.get("name").and_then(Node::as_name).unwrap_or_default(), raw_region(keys)).map(drop)
}

/// Two numbers of which either may be left out for 0.
fn pair(keys: &Node, [across, down]: [&str; 2]) -> Result<Option<Pair>, Diagnostic> {
    match (keys.number(across)?, keys.number(down)?) {
        (None, None) => Ok(None),
        (across, down) => Ok(Some([across.unwrap_or(0.0), down.unwrap_or(0.0)])),
    }
}

/// The size is that on the page.
fn placed(keys: &Node, is_rotated: bool) -> Result<RawRegion, Diagnostic> {
    let [w, h] = keys.numbers(if keys.has("w") { ["w", "h"] } else { ["width", "height"] })?;
    Ok(RawRegion {
        position: pair(keys, ["x", "y"])?.unwrap_or_default(),
        size: if is_rotated { [h, w] } else { [w, h] },
        rotation: if is_rotated { 90.0 } else { 0.0 },
        ..RawRegion::default()
    })
}

fn raw_region(keys: &Node) -> Result<RawRegion, Diagnostic> {
    let mut raw = placed(keys, keys.flag("rotated"))?;
    // Starling takes a frame without an area for none.
    raw.canvas = raw.optional(pair(keys, ["frameWidth", "frameHeight"])).filter(|[w, h]| *w > 0.0 && *h > 0.0);
    let corner = raw.optional(pair(keys, ["frameX", "frameY"])).filter(|_| raw.canvas.is_some()).unwrap_or_default();
    raw.pivot = raw.optional(pair(keys, ["pivotX", "pivotY"]));
    // HaxeFlixel mirrors the whole untrimmed image, and gives a frame without any size one pixel.
    raw.flips = [keys.flag("flipX"), keys.flag("flipY")];
    let canvas = *raw.canvas.get_or_insert(if raw.size.contains(&0.0) { [1.0; 2] } else { raw.size });
    raw.offset =
        [0, 1].map(|axis| if raw.flips[axis] { canvas[axis] - raw.size[axis] + corner[axis] } else { -corner[axis] });
    Ok(raw)
}

fn generic_region(keys: &Node) -> Result<RawRegion, Diagnostic> {
    let mut raw = placed(keys, keys.text("r") == Some("y"))?;
    raw.canvas = raw.optional(pair(keys, ["oW", "oH"]));
    raw.offset = raw.optional(pair(keys, ["oX", "oY"])).unwrap_or_default();
    raw.pivot = raw.optional(pair(keys, ["pX", "pY"])).map(|fraction| raw.on_canvas(fraction));
    raw.mesh = raw.optional(RawMesh::of(keys));
    Ok(raw)
}

/// Adobe Animate gives only the first frame of an animation its pivot, and Starling copies it to the others.
fn spread_pivots(regions: &mut [Region]) {
    fn series(name: &str) -> Option<&str> {
        Some(name.trim_end_matches(|c: char| c.is_ascii_digit())).filter(|series| series.len() < name.len())
    }
    let mut pivots = HashMap::new();
    for Region { image, .. } in regions.iter() {
        if let (Some(pivot), Some(series)) = (image.pivot.filter(|&pivot| pivot != (0.0, 0.0)), series(&image.name)) {
            pivots.entry(series.to_owned()).or_insert(pivot);
        }
    }
    for Region { image, .. } in regions {
        image.pivot = image.pivot.or_else(|| pivots.get(series(&image.name)?).copied());
    }
}
