//! TexturePacker's JSON as a hash, an array or a multiatlas, and the dialects of the tools that copied it.

use super::aseprite::{self, Frame, Slices};
use super::findings::{Findings, FoundPage, Naming};
use super::numbers::missing;
use super::raw::RawRegion;
use super::shapes::RawMesh;
use super::tree::Node;
use super::{PageFacts, animations};
use crate::decode;
use crate::model::{Diagnostic, InputType, PageId};
use crate::support::{limits, names};

const RECTANGLE: [&str; 4] = ["x", "y", "w", "h"];
const ROOT_KEYS: [&str; 7] = ["frames", "textures", "pages", "meta", "animations", "animationSettings", "anims"];
#[rustfmt::skip]
const FRAME_KEYS: [&str; 22] = [
    "filename", "key", "name", "frame", "page", "rotated", "trimmed", "spriteSourceSize", "sourceSize", "size", "offset",
    "anchor", "pivot", "borders", "scale9Borders", "scale9", "duration", "data", "vertices", "verticesUV", "triangles",
    "shape",
];

/// `stem` is the name of an animation that has no other.
pub(super) fn read(root: &Node, stem: &str, findings: &mut Findings) -> Result<(), Diagnostic> {
    let meta = root.section("meta");
    findings.note_unread(root, &ROOT_KEYS);
    let links = meta.list("related_multi_packs").iter().chain(meta.list("relatedMultiPacks"));
    findings.links = links.filter_map(Node::as_name).take(limits::DATA_FILE_PAGES).collect();
    if root.has("frames") {
        read_sheet(root, meta, stem, findings)?;
    } else {
        let unknown = "there is no `frames`, `textures` or `atlasImages`; export the atlas as a JSON hash or array";
        for texture in root.get("textures").or(root.get("pages")).ok_or(unknown)?.items() {
            let mut page = page_of(texture, texture.text("image").or(texture.text("filename")), findings);
            page.facts.premultiplied |= is_premultiplied(meta);
            let page = findings.add_page(page)?;
            for frame in frames_of(texture, findings)? {
                findings.add(page, &frame.name, raw_region(frame.node, 1.0))?;
            }
        }
    }
    animations::read_lists(root, findings)?;
    animations::read_of_phaser(root, findings)
}

/// A file with its frames at the top level.
fn read_sheet(root: &Node, meta: &Node, stem: &str, findings: &mut Findings) -> Result<(), Diagnostic> {
    let mut frames = frames_of(root, findings)?;
    let first_page = add_pages(meta, &frames, findings)?;
    let scale = findings.pages[first_page].facts.scale.unwrap_or(1.0);
    let slices = Slices::of(meta, frames.len(), findings)?;
    let mut in_order = Vec::from_iter(frames.iter().map(|frame| (frame.place, frame.name.as_str())));
    in_order.sort_unstable();
    let numbers = aseprite::frame_numbers(&Vec::from_iter(in_order.into_iter().map(|(_, name)| name)));
    let mut added = Vec::new();
    for Listed { place, name, node } in frames.drain(..) {
        let number = numbers[place];
        let raw = raw_region(node, scale).map(|mut raw| {
            slices.apply(number, &mut raw);
            // The number in `hero 3.aseprite` counts through all tags.
            raw.is_still = decode::type_of(&name) == Some(InputType::Aseprite);
            raw
        });
        let duration = raw.as_ref().ok().and_then(|raw| raw.duration);
        let page = PageId(page_number(node, meta).min(findings.pages.len() - 1));
        added.extend(findings.add(page, &name, raw)?.map(|name| Frame { number, name, duration }));
    }
    added.sort_by_key(|frame| frame.number);
    if root.has("animations") { Ok(()) } else { aseprite::add_animations(meta, &added, stem, findings) }
}

/// tex-packer and LayaAir list the frames of all pages together. The one names no page, the other all with commas.
fn page_number(frame: &Node, meta: &Node) -> usize {
    let number = if meta.has("image") { frame.section("frame").get("idx") } else { frame.get("page") };
    number.and_then(Node::as_number).map_or(0, |number| number as usize)
}

fn add_pages(meta: &Node, frames: &[Listed], findings: &mut Findings) -> Result<PageId, Diagnostic> {
    let last = frames.iter().map(|frame| page_number(frame.node, meta)).max().unwrap_or(0);
    let mut names = meta.text("image").into_iter().flat_map(|names| names.splitn(last.saturating_add(1), ','));
    for _ in 0..=last {
        let page = page_of(meta, names.next(), findings);
        findings.add_page(FoundPage { naming: Naming::Optional, ..page })?;
    }
    Ok(PageId(0))
}

fn page_of(keys: &Node, name: Option<&str>, findings: &mut Findings) -> FoundPage {
    if keys.has("normalMap") {
        findings.losses.insert("its normal map is not read; pack from the art to keep it".into());
    }
    // Without a scale, PixiJS goes by the `@2x` in the page's name.
    let marked = || names::strip_ending(decode::without_extension(name?), "x")?.rsplit_once('@')?.1.parse().ok();
    let scale = keys.get("scale").and_then(Node::as_number).or_else(marked);
    FoundPage {
        stated_size: keys.numbers_in("size", ["w", "h"]).unwrap_or_default(),
        facts: PageFacts::new(is_premultiplied(keys), scale, keys.text("format")),
        ..FoundPage::named(name)
    }
}

fn is_premultiplied(page: &Node) -> bool {
    ["premultiplyAlpha", "premultipliedAlpha", "premultiplied"].iter().any(|key| page.flag(key))
}

struct Listed<'a> {
    place: usize,
    name: String,
    node: &'a Node,
}

/// Of frames with one name, the one that engines take comes first: the last of a map, and the first of a list.
fn frames_of<'a>(sheet: &'a Node, findings: &mut Findings) -> Result<Vec<Listed<'a>>, Diagnostic> {
    let mut frames = Vec::new();
    match sheet.get("frames") {
        Some(Node::Map(entries)) => {
            for (place, (name, node)) in entries.iter().enumerate().rev() {
                frames.push(Listed { place, name: name.to_string(), node });
            }
        }
        Some(Node::List(items)) => {
            for (place, node) in items.iter().enumerate() {
                let name = ["filename", "key", "name"].into_iter().find_map(|key| node.get(key)?.as_name());
                // PixiJS calls the frames of a list by their places.
                frames.push(Listed { place, name: name.unwrap_or_else(|| place.to_string()), node });
            }
        }
        _ => return Err("`frames` is neither a map nor a list; export the atlas again".into()),
    }
    for Listed { node, .. } in &frames {
        findings.note_unread(node, &FRAME_KEYS);
        if node.has("shape") {
            findings.losses.insert("its hit areas are not read; set `hit-area` to trace them again".into());
        }
    }
    Ok(frames)
}

fn raw_region(frame: &Node, scale: f64) -> Result<RawRegion, Diagnostic> {
    let [x, y, w, h] = frame.numbers_in("frame", RECTANGLE)?.ok_or_else(|| missing("frame"))?;
    let mut raw = RawRegion { position: [x, y], size: [w, h], ..RawRegion::default() };
    if frame.flag("rotated") {
        raw.rotation = 90.0;
    }
    // MonoGame.Extended gives the angle, and the size on the page.
    if let Some(&Node::Number(90.0)) = frame.get("rotated") {
        raw.size = [h, w];
    }
    add_trim(frame, &mut raw);
    raw.mesh = raw.optional(RawMesh::of(frame));
    raw.data = raw.optional(frame.strings_in("data").map(Some)).unwrap_or_default();
    raw.duration = raw.optional(frame.number("duration"));
    let fraction = raw.optional(frame.numbers_in(if frame.has("anchor") { "anchor" } else { "pivot" }, ["x", "y"]));
    raw.pivot = fraction.map(|fraction| raw.on_canvas(fraction));
    let centre =
        raw.optional(frame.numbers_in(if frame.has("scale9") { "scale9" } else { "scale9Borders" }, RECTANGLE));
    // PixiJS's borders alone are not in pixels of the page.
    let borders = raw.optional(frame.numbers_in("borders", ["left", "top", "right", "bottom"]));
    raw.nine_slice = borders.map(|borders| borders.map(|border| border * scale)).or(centre.map(|one| raw.around(one)));
    Ok(raw)
}

fn add_trim(frame: &Node, raw: &mut RawRegion) {
    let [canvas_key, offset_key] = if frame.has("sourceSize") || !frame.has("size") {
        ["sourceSize", "spriteSourceSize"]
    } else {
        ["size", "offset"]
    };
    raw.canvas = raw.optional(frame.numbers_in(canvas_key, ["w", "h"])).filter(|canvas| !canvas.contains(&0.0));
    raw.offset = raw.optional(frame.numbers_in(offset_key, ["x", "y"])).unwrap_or_default();
    if let Ok(Some([crop_w, crop_h])) = frame.numbers_in(offset_key, ["w", "h"]) {
        let ([x, y], [w, h]) = (raw.position, raw.size);
        let padding = (w - crop_w) / 2.0;
        if raw.rotation != 0.0 && [h, w] == [crop_w, crop_h] {
            // tex-packer gives the size on the page, and not the upright one.
            raw.size = [crop_w, crop_h];
        } else if padding > 0.0 && h - crop_h == w - crop_w && crop_w > 0.0 {
            // Aseprite counts its inner padding in `frame`.
            (raw.position, raw.size) = ([x + padding, y + padding], [crop_w, crop_h]);
        }
    }
    let has_trim = raw.offset != [0.0; 2] || raw.canvas.is_some_and(|canvas| canvas != raw.size);
    if has_trim && frame.has("trimmed") && !frame.flag("trimmed") && !raw.size.contains(&0.0) {
        (raw.offset, raw.canvas) = ([0.0; 2], None);
        raw.oddities.push("`trimmed` is false, so the trim is ignored, as in PixiJS and Phaser".into());
    }
}
