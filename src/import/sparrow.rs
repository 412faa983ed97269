//! Reads the XML of Sparrow, Starling and HaxeFlixel, DragonBones' JSON with the same keys, and TexturePacker's generic
//! XML.

use std::collections::HashMap;

use super::field::FieldError;
use super::findings::{Findings, FoundPage, NameUse};
use super::raw::{Pair, RawRegion};
use super::shapes::RawMesh;
use super::tree::{Node, ValueCounter};
use super::xml::XmlCursor;
use super::{PageFacts, Region};
use crate::model::{Diagnostic, Format, PageId, diagnostic};
use crate::support::xml::StartTag;

/// The attributes of a `<SubTexture>` that are read. Others get a warning.
#[rustfmt::skip]
const KNOWN_SUB_TEXTURE_KEYS: [&str; 16] = [
    "name", "x", "y", "width", "height", "w", "h", "frameX", "frameY", "frameWidth", "frameHeight", "rotated", "flipX",
    "flipY", "pivotX", "pivotY",
];
/// The attributes and children of a `<sprite>` in the generic XML that are read. Others get a warning.
const KNOWN_SPRITE_KEYS: [&str; 15] =
    ["n", "x", "y", "w", "h", "oX", "oY", "oW", "oH", "r", "pX", "pY", "vertices", "verticesUV", "triangles"];

/// Reads the pages and regions under an XML root into `findings`. It takes a `<SubTexture>` at any depth, as Phaser
/// does, and under a root of any name, as HaxeFlixel does.
pub(super) fn read(root: &StartTag, document: &mut XmlCursor, findings: &mut Findings) -> Result<(), Diagnostic> {
    findings.format = Some(Format::Sparrow);
    let mut reader = SparrowReader { document, findings, counter: ValueCounter::default(), page: None };
    reader.read_element(root)?;
    if reader.page.is_none() {
        return Err(not_an_atlas());
    }
    for page in &mut findings.pages {
        copy_pivots_to_other_frames(&mut page.regions);
    }
    Ok(())
}

/// Reads DragonBones' JSON into `findings`.
pub(super) fn read_json(root: &Node, findings: &mut Findings) -> Result<(), Diagnostic> {
    findings.format = Some(Format::Sparrow);
    let page = findings.add_page(read_page(root))?;
    for keys in root.list("SubTexture") {
        add_sub_texture(page, keys, findings)?;
    }
    Ok(())
}

/// The error for XML that is in none of the known formats.
pub(super) fn not_an_atlas() -> Diagnostic {
    diagnostic!(InvalidDataFile, "expected <TextureAtlas> or <plist>; export the atlas as Sparrow XML or for Cocos2d")
}

/// Goes through the elements of an XML file, and adds the pages and regions among them to the findings.
struct SparrowReader<'r, 'a> {
    document: &'r mut XmlCursor<'a>,
    findings: &'r mut Findings,
    counter: ValueCounter,
    /// The page that was added last, to which the following regions belong.
    page: Option<PageId>,
}

impl SparrowReader<'_, '_> {
    /// Reads the element that the document has just entered, and all inside it.
    fn read_element(&mut self, element: &StartTag) -> Result<(), Diagnostic> {
        match element.name() {
            "TextureAtlas" => {
                let keys = Node::Map(self.read_attributes(element)?.into());
                self.page = Some(self.findings.add_page(read_page(&keys))?);
            }
            "SubTexture" => {
                let keys = Node::Map(self.read_attributes(element)?.into());
                add_sub_texture(self.current_page()?, &keys, self.findings)?;
            }
            "sprite" if self.page.is_some() => return self.read_sprite(element),
            _ => {}
        }
        while let Some(child) = self.document.next_child()? {
            self.read_element(&child)?;
        }
        Ok(())
    }

    /// The page that regions are added to. If no `<TextureAtlas>` has come yet, a page without a name is added.
    fn current_page(&mut self) -> Result<PageId, Diagnostic> {
        if let Some(page) = self.page {
            return Ok(page);
        }
        let page = self.findings.add_page(FoundPage::default())?;
        self.page = Some(page);
        Ok(page)
    }

    /// An element's attributes as the entries of a [`Node::Map`], so that XML and JSON share their readers.
    fn read_attributes(&mut self, element: &StartTag) -> Result<Vec<(Box<str>, Node)>, Diagnostic> {
        let mut entries = Vec::new();
        for (key, value) in element.attributes() {
            self.counter.count_in_xml(0, self.document)?;
            entries.push((key.into(), Node::Text(value.into())));
        }
        Ok(entries)
    }

    /// Reads a `<sprite>` of the generic XML. Its children hold its mesh, and are treated as more attributes.
    fn read_sprite(&mut self, element: &StartTag) -> Result<(), Diagnostic> {
        let mut entries = self.read_attributes(element)?;
        while let Some(child) = self.document.next_child()? {
            self.counter.count_in_xml(0, self.document)?;
            entries.push((child.name().into(), Node::Text(self.document.text()?.into())));
        }
        let keys = Node::Map(entries.into());
        let page = self.current_page()?;
        self.findings.note_unknown_keys(&keys, &KNOWN_SPRITE_KEYS);
        self.findings.add_region(page, keys.text("n").unwrap_or_default(), region_of_sprite(&keys))?;
        Ok(())
    }
}

/// Reads what the keys of a `<TextureAtlas>` say about its page.
fn read_page(keys: &Node) -> FoundPage {
    FoundPage {
        name_use: NameUse::Ignored,
        stated_size: keys.numbers(["width", "height"]).ok(),
        facts: PageFacts::new(false, keys.lenient_number("scale"), keys.text("format")),
        ..FoundPage::named(keys.text("imagePath"))
    }
}

/// Adds the region that the keys of a `<SubTexture>` describe.
fn add_sub_texture(page: PageId, keys: &Node, findings: &mut Findings) -> Result<(), Diagnostic> {
    findings.note_unknown_keys(keys, &KNOWN_SUB_TEXTURE_KEYS);
    let name = keys.get("name").and_then(Node::as_name).unwrap_or_default();
    findings.add_region(page, &name, region_of_sub_texture(keys))?;
    Ok(())
}

/// Reads two numbers, of which one that is left out counts as 0. If both are left out, there is no pair.
fn read_pair(keys: &Node, [x_key, y_key]: [&str; 2]) -> Result<Option<Pair>, FieldError> {
    let x = keys.number(x_key)?;
    let y = keys.number(y_key)?;
    if x.is_none() && y.is_none() {
        return Ok(None);
    }
    Ok(Some([x.unwrap_or(0.0), y.unwrap_or(0.0)]))
}

/// Reads a region's rectangle. These formats give its size as it lies on the page, and not upright.
fn read_rectangle(keys: &Node, is_rotated: bool) -> Result<RawRegion, Diagnostic> {
    let [w, h] = keys.numbers(if keys.has("w") { ["w", "h"] } else { ["width", "height"] })?;
    Ok(RawRegion {
        position: read_pair(keys, ["x", "y"])?.unwrap_or_default(),
        size: if is_rotated { [h, w] } else { [w, h] },
        rotation: if is_rotated { 90.0 } else { 0.0 },
        ..RawRegion::default()
    })
}

/// Reads the keys of a `<SubTexture>`. Its "frame" is the canvas, placed relative to the kept pixels.
fn region_of_sub_texture(keys: &Node) -> Result<RawRegion, Diagnostic> {
    let mut raw = read_rectangle(keys, keys.flag("rotated"))?;
    let frame_size = raw.optional(read_pair(keys, ["frameWidth", "frameHeight"]));
    let frame_corner = raw.optional(read_pair(keys, ["frameX", "frameY"]));
    raw.pivot = raw.optional(read_pair(keys, ["pivotX", "pivotY"]));
    raw.flips = [keys.flag("flipX"), keys.flag("flipY")];

    // Starling takes a frame without an area for none, and HaxeFlixel gives a region without any size one pixel.
    let mut canvas = if raw.size.contains(&0.0) { [1.0; 2] } else { raw.size };
    let mut corner = [0.0; 2];
    if let Some([w, h]) = frame_size
        && w > 0.0
        && h > 0.0
    {
        canvas = [w, h];
        corner = frame_corner.unwrap_or_default();
    }
    raw.canvas = Some(canvas);
    // HaxeFlixel mirrors the whole untrimmed image, so a flipped region's offset counts from the other side.
    raw.offset =
        [0, 1].map(|axis| if raw.flips[axis] { canvas[axis] - raw.size[axis] + corner[axis] } else { -corner[axis] });
    Ok(raw)
}

/// Reads the keys of a `<sprite>` in the generic XML.
fn region_of_sprite(keys: &Node) -> Result<RawRegion, Diagnostic> {
    let mut raw = read_rectangle(keys, keys.text("r") == Some("y"))?;
    raw.canvas = raw.optional(read_pair(keys, ["oW", "oH"]));
    raw.offset = raw.optional(read_pair(keys, ["oX", "oY"])).unwrap_or_default();
    raw.pivot = raw.optional(read_pair(keys, ["pX", "pY"])).map(|fraction| raw.fraction_to_pixels(fraction));
    raw.mesh = raw.optional(RawMesh::read(keys));
    Ok(raw)
}

/// Gives each numbered region without a pivot the first pivot of its animation, as Starling does. Adobe Animate writes
/// a pivot only for an animation's first frame.
fn copy_pivots_to_other_frames(regions: &mut [Region]) {
    let mut pivots = HashMap::new();
    for Region { image, .. } in regions.iter() {
        if let Some(pivot) = image.pivot
            && pivot != (0.0, 0.0)
            && let Some(animation) = name_before_number(&image.name)
        {
            pivots.entry(animation.to_owned()).or_insert(pivot);
        }
    }
    for Region { image, .. } in regions {
        if image.pivot.is_none()
            && let Some(animation) = name_before_number(&image.name)
        {
            image.pivot = pivots.get(animation).copied();
        }
    }
}

/// A name without the digits at its end, if it has any: `run` for `run0003`.
fn name_before_number(name: &str) -> Option<&str> {
    let prefix = name.trim_end_matches(|c: char| c.is_ascii_digit());
    (prefix.len() < name.len()).then_some(prefix)
}
