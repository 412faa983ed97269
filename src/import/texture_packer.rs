//! Reads TexturePacker's JSON as a hash, an array or a multiatlas, and the dialects of the tools that copied it.

use super::aseprite::{self, Slices};
use super::field::FieldError;
use super::findings::{Findings, FoundPage, NameUse};
use super::raw::RawRegion;
use super::shapes::RawMesh;
use super::tree::Node;
use super::{PageFacts, animations};
use crate::decode;
use crate::model::{Diagnostic, Format, InputType, PageId, diagnostic};
use crate::support::sorting::Sorting;
use crate::support::{limits, names};

/// The keys of an object that is a rectangle.
const RECTANGLE: [&str; 4] = ["x", "y", "w", "h"];
/// The top-level keys of all dialects. Others get a warning.
const KNOWN_ROOT_KEYS: [&str; 7] = ["frames", "textures", "pages", "meta", "animations", "animationSettings", "anims"];
/// The keys of a frame in all dialects. Others get a warning.
#[rustfmt::skip]
const KNOWN_FRAME_KEYS: [&str; 22] = [
    "filename", "key", "name", "frame", "page", "rotated", "trimmed", "spriteSourceSize", "sourceSize", "size", "offset",
    "anchor", "pivot", "borders", "scale9Borders", "scale9", "duration", "data", "vertices", "verticesUV", "triangles",
    "shape",
];

/// Reads a file's pages, frames, animations and links into `findings`. `file_stem` names an animation that has no other
/// name.
pub(super) fn read(root: &Node, file_stem: &str, findings: &mut Findings) -> Result<(), Diagnostic> {
    findings.format = Some(Format::JsonHash);
    let meta = root.section("meta");
    findings.note_unknown_keys(root, &KNOWN_ROOT_KEYS);
    let links = meta.list("related_multi_packs").iter().chain(meta.list("relatedMultiPacks"));
    findings.links = links.filter_map(Node::as_name).take(limits::DATA_FILE_PAGES).collect();
    if root.has("frames") {
        read_sheet(root, meta, file_stem, findings)?;
    } else {
        read_multiatlas(root, meta, findings)?;
    }
    animations::read_frame_lists(root, findings)?;
    animations::read_phaser(root, findings)
}

/// Reads a file that has a list of pages, each with its own frames.
fn read_multiatlas(root: &Node, meta: &Node, findings: &mut Findings) -> Result<(), Diagnostic> {
    let Some(textures) = root.get("textures").or(root.get("pages")) else {
        return Err(diagnostic!(
            InvalidDataFile,
            "there is no `frames`, `textures` or `atlasImages`; export the atlas as a JSON hash or array"
        ));
    };
    for texture in textures.items() {
        let mut page = read_page(texture, texture.text("image").or(texture.text("filename")), findings);
        page.facts.premultiplied |= is_premultiplied(meta);
        let page = findings.add_page(page)?;
        for frame in list_frames(texture, findings)? {
            findings.add_region(page, &frame.name, raw_region(frame.node, 1.0))?;
        }
    }
    Ok(())
}

/// Reads a file that has its frames at the top level, with the tags and slices that Aseprite may have added.
fn read_sheet(root: &Node, meta: &Node, file_stem: &str, findings: &mut Findings) -> Result<(), Diagnostic> {
    let frames = list_frames(root, findings)?;
    add_pages_of_sheet(meta, &frames, findings)?;
    let scale = findings.pages[0].facts.scale.unwrap_or(1.0);
    let slices = Slices::read(meta, frames.len(), findings)?;
    let mut names_in_file_order = vec![""; frames.len()];
    for frame in &frames {
        names_in_file_order[frame.index] = &frame.name;
    }
    let frame_numbers = aseprite::frame_numbers(&names_in_file_order);

    let mut added = Vec::new();
    for ListedFrame { index, name, node } in frames {
        let number = frame_numbers[index];
        let mut raw = raw_region(node, scale);
        let mut duration = None;
        if let Ok(raw) = &mut raw {
            slices.apply(number, raw);
            // The number in `hero 3.aseprite` counts through all tags, so it makes no animation.
            raw.is_still = decode::type_of(&name) == Some(InputType::Aseprite);
            duration = raw.duration;
        }
        let page = PageId(page_index(node, meta).min(findings.pages.len() - 1));
        if let Some(name) = findings.add_region(page, &name, raw)? {
            added.push(aseprite::SheetFrame { number, name, duration });
        }
    }
    if !root.has("animations") {
        added.order_by_key(|frame| frame.number);
        aseprite::add_animations(meta, &added, file_stem, findings)?;
    }
    Ok(())
}

/// The index of the page that a frame of a sheet is on. It is 0, except where the frames of several pages are listed
/// together. LayaAir does that with `idx` and names the pages with commas, and tex-packer with `page` and names none.
fn page_index(frame: &Node, meta: &Node) -> usize {
    let index = if meta.has("image") { frame.section("frame").get("idx") } else { frame.get("page") };
    index.and_then(Node::as_number).map_or(0, |index| index as usize)
}

/// Adds as many pages as the frames of a sheet refer to, and at least one.
fn add_pages_of_sheet(meta: &Node, frames: &[ListedFrame], findings: &mut Findings) -> Result<(), Diagnostic> {
    let last_index = frames.iter().map(|frame| page_index(frame.node, meta)).max().unwrap_or(0);
    let mut names = meta.text("image").unwrap_or_default().splitn(last_index.saturating_add(1), ',');
    for _ in 0..=last_index {
        let page = read_page(meta, names.next(), findings);
        findings.add_page(FoundPage { name_use: NameUse::Optional, ..page })?;
    }
    Ok(())
}

/// Reads what `meta`, or an entry of `textures`, says about the page with this file name.
fn read_page(keys: &Node, name: Option<&str>, findings: &mut Findings) -> FoundPage {
    if keys.has("normalMap") {
        findings.note_loss("its normal map is not read; pack from the art to keep it");
    }
    let scale = keys.lenient_number("scale").or_else(|| scale_in_name(name?));
    FoundPage {
        stated_size: keys.numbers_in("size", ["w", "h"]).unwrap_or_default(),
        facts: PageFacts::new(is_premultiplied(keys), scale, keys.text("format")),
        ..FoundPage::named(name)
    }
}

/// The 2 of `ui@2x.png`. PixiJS goes by that if the file states no scale.
fn scale_in_name(page_name: &str) -> Option<f64> {
    let (_, scale) = names::split_scale(decode::without_image_extension(page_name))?;
    Some(scale)
}

fn is_premultiplied(page: &Node) -> bool {
    ["premultiplyAlpha", "premultipliedAlpha", "premultiplied"].iter().any(|key| page.flag(key))
}

/// One entry of `frames`, whether that is a map or a list.
struct ListedFrame<'a> {
    /// The entry's position in the file, from 0.
    index: usize,
    name: String,
    node: &'a Node,
}

/// Lists the entries of `frames`, and notes those of their keys that are not read. Of frames with one name, the one
/// that engines take comes first, so that it keeps the name: the last of a map, and the first of a list.
fn list_frames<'a>(sheet: &'a Node, findings: &mut Findings) -> Result<Vec<ListedFrame<'a>>, Diagnostic> {
    let mut frames = Vec::new();
    match sheet.get("frames") {
        Some(Node::Map(entries)) => {
            for (index, (name, node)) in entries.iter().enumerate().rev() {
                frames.push(ListedFrame { index, name: name.to_string(), node });
            }
        }
        Some(Node::List(items)) => {
            for (index, node) in items.iter().enumerate() {
                let name = ["filename", "key", "name"].into_iter().find_map(|key| node.get(key)?.as_name());
                // PixiJS calls the frames of a list by their indexes.
                frames.push(ListedFrame { index, name: name.unwrap_or_else(|| index.to_string()), node });
            }
        }
        _ => return Err(diagnostic!(InvalidDataFile, "`frames` is neither a map nor a list; export the atlas again")),
    }
    for frame in &frames {
        findings.note_unknown_keys(frame.node, &KNOWN_FRAME_KEYS);
    }
    if frames.iter().any(|frame| frame.node.has("shape")) {
        findings.note_lost_hit_areas();
    }
    Ok(frames)
}

/// Reads one frame. `scale` is that of its page.
fn raw_region(frame: &Node, scale: f64) -> Result<RawRegion, Diagnostic> {
    let [x, y, w, h] = frame.numbers_in("frame", RECTANGLE)?.ok_or_else(|| FieldError::missing("frame"))?;
    let mut raw = RawRegion { position: [x, y], size: [w, h], ..RawRegion::default() };
    if frame.flag("rotated") {
        raw.rotation = 90.0;
    }
    // MonoGame.Extended gives the angle, and the size on the page.
    if let Some(&Node::Number(90.0)) = frame.get("rotated") {
        raw.size = [h, w];
    }
    read_trim(frame, &mut raw);
    raw.mesh = raw.optional(RawMesh::read(frame));
    raw.data = raw.optional(frame.strings_in("data").map(Some)).unwrap_or_default();
    raw.duration = raw.optional(frame.number("duration"));

    let pivot_key = if frame.has("anchor") { "anchor" } else { "pivot" };
    let pivot = raw.optional(frame.numbers_in(pivot_key, ["x", "y"]));
    raw.pivot = pivot.map(|fraction| raw.fraction_to_pixels(fraction));

    let centre_key = if frame.has("scale9") { "scale9" } else { "scale9Borders" };
    let centre = raw.optional(frame.numbers_in(centre_key, RECTANGLE));
    raw.nine_slice = match raw.optional(frame.numbers_in("borders", ["left", "top", "right", "bottom"])) {
        // PixiJS's borders are the only numbers that are in units of the game, and not in pixels of the page.
        Some(borders) => Some(borders.map(|border| border * scale)),
        None => centre.map(|centre| raw.borders_around(centre)),
    };
    Ok(raw)
}

/// Reads a frame's untrimmed size and its offset in that, and corrects the rectangles that some tools write.
fn read_trim(frame: &Node, raw: &mut RawRegion) {
    let has_short_keys = frame.has("size") && !frame.has("sourceSize");
    let canvas_key = if has_short_keys { "size" } else { "sourceSize" };
    let offset_key = if has_short_keys { "offset" } else { "spriteSourceSize" };
    raw.canvas = raw.optional(frame.numbers_in(canvas_key, ["w", "h"])).filter(|canvas| !canvas.contains(&0.0));
    raw.offset = raw.optional(frame.numbers_in(offset_key, ["x", "y"])).unwrap_or_default();

    if let Ok(Some([crop_w, crop_h])) = frame.numbers_in(offset_key, ["w", "h"]) {
        let [w, h] = raw.size;
        let padding = (w - crop_w) / 2.0;
        if raw.rotation != 0.0 && [h, w] == [crop_w, crop_h] {
            // tex-packer gives the size on the page, and not the upright one.
            raw.size = [crop_w, crop_h];
        } else if padding > 0.0 && h - crop_h == w - crop_w && crop_w > 0.0 {
            // Aseprite counts its inner padding in `frame`.
            raw.position = raw.position.map(|coordinate| coordinate + padding);
            raw.size = [crop_w, crop_h];
        }
    }

    let has_trim = raw.offset != [0.0; 2] || raw.canvas.is_some_and(|canvas| canvas != raw.size);
    let denies_trim = frame.has("trimmed") && !frame.flag("trimmed");
    if has_trim && denies_trim && !raw.size.contains(&0.0) {
        raw.offset = [0.0; 2];
        raw.canvas = None;
        raw.note("`trimmed` is false, so the trim is ignored, as in PixiJS and Phaser");
    }
}
