//! Writes the web page that shows an atlas, and the JSON that it reads.
//!
//! The preview embeds the page with its data, and the editor serves it and adds its tools.

pub(crate) mod figures;

use std::collections::HashMap;
use std::fmt::{self, Write};

use serde_json::{Value, json};

use self::figures::{Figures, SpriteFigures};
use super::shapes::piece_numbers;
use crate::encode::Loss;
use crate::model::{
    Animation, AtlasImage, Description, NineSlice, PageDescription, PageReport, PixelFormat, PlacedImage,
};

/// Embeds files from a folder relative to the caller, as a list of pairs of a file's name and its text.
macro_rules! modules {
    ($folder:literal: $($name:literal),+) => {
        &[$(($name, include_str!(concat!($folder, "/", $name)))),+]
    };
}
#[cfg(feature = "cli")]
pub(crate) use modules;

/// The name and the text of each JavaScript module of the viewer. Each comes after those that it imports.
pub(crate) const MODULES: &[(&str, &str)] = modules!("preview":
    "dom.js", "lines.js", "list.js", "atlas.js", "selection.js", "shapes.js", "difference.js", "paint.js", "details.js",
    "surface.js", "viewer.js", "pages.js", "sprites.js", "animations.js", "findings.js", "panels.js"
);

/// The content security policy of a page that may load nothing from outside its own file.
pub(crate) const OFFLINE_POLICY: &str = r#"<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:">"#;

/// The version of a page or a map that has no loss.
pub(crate) const EXACT: &str = "exact";

/// One page and its maps, in files that a browser decodes, with straight alpha.
#[derive(Default)]
pub(crate) struct PreviewPage {
    /// Each picture, after the word that [`version_word`] gives it.
    pub pictures: Vec<(String, Vec<u8>)>,
    /// The reports on the files of the page and its maps among the outputs.
    pub reports: Vec<PageReport>,
    /// The bytes on the GPU of the files that a game loads, which are the first of the page and of each map.
    pub memory: u64,
    /// What `memory` would be if the atlas had each pixel format and no codec.
    pub uncompressed: Vec<(PixelFormat, u64)>,
    /// What the first lossy file of the page's colour has lost of each tile, by the tile's corner.
    pub losses: HashMap<[u32; 2], Loss>,
}

/// The word by which the viewer asks for a picture. `look` is [`EXACT`], or a lossy image format.
pub(crate) fn version_word(map: Option<&str>, look: &str) -> String {
    match map {
        Some(kind) => format!("{kind}~{look}"),
        None => look.to_owned(),
    }
}

impl PreviewPage {
    /// How close a sprite on this page is to its exact pixels, in dB, if the page has a lossy file.
    pub fn psnr_of(&self, image: &AtlasImage) -> Option<f64> {
        let mut loss = Loss::default();
        for rect in image.rects() {
            loss.add(*self.losses.get(&[rect.x, rect.y])?);
        }
        Some(loss.psnr())
    }

    /// The picture with exactly this version word.
    pub fn picture(&self, version: &str) -> Option<&[u8]> {
        self.pictures.iter().find(|(word, _)| word == version).map(|(_, file)| file.as_slice())
    }

    /// The file that the page asks for as `version`. A format that it lacks gives the exact pixels, and a map that it
    /// lacks gives the colour.
    #[cfg(feature = "cli")]
    pub fn file(&self, version: &str) -> &[u8] {
        let map = version.split_once('~').map(|(kind, _)| kind);
        let words = [version, &version_word(map, EXACT), EXACT];
        words.into_iter().find_map(|word| self.picture(word)).unwrap_or_default()
    }
}

/// Writes the viewer's HTML. `head` is markup for the end of its head, and `body` writes that for the end of its body.
pub(crate) fn write_page(out: &mut String, head: &str, body: impl FnOnce(&mut String) -> fmt::Result) -> fmt::Result {
    write_start(out, include_str!("preview/index.html"), include_str!("preview/style.css"), head)?;
    body(out)?;
    out.write_str("</body>\n</html>\n")
}

/// Writes the start of a web page from its `template`, with the markup `head` and a `style` at the end of its head.
pub(crate) fn write_start(out: &mut String, template: &str, style: &str, head: &str) -> fmt::Result {
    // Going by lines gives the same bytes from a checkout with CRLF.
    for line in template.lines() {
        if line == "</head>" {
            writeln!(out, "{head}")?;
            write_element(out, "style", "", style.lines())?;
        }
        writeln!(out, "{line}")?;
    }
    Ok(())
}

/// Writes a value as the text of a script element with this id.
pub(crate) fn write_json(out: &mut String, id: &str, value: &Value) -> fmt::Result {
    // Without a `<`, no name can end the element or open a comment.
    let text = value.to_string().replace('<', "\\u003c");
    write_element(out, "script", &format!(r#" type="application/json" id="{id}""#), [text.as_str()])
}

/// Writes JavaScript modules as one script. They share one scope, since a `file:` page cannot load them.
pub(crate) fn write_modules<'a>(out: &mut String, modules: impl Iterator<Item = &'a str>) -> fmt::Result {
    let lines = modules.flat_map(str::lines).filter(|line| !line.starts_with("import "));
    write_element(out, "script", r#" type="module""#, lines)
}

/// Writes an HTML element that holds these lines, without escaping them. `attributes` is empty or starts with a space.
pub(crate) fn write_element<'a>(
    out: &mut String,
    tag: &str,
    attributes: &str,
    lines: impl IntoIterator<Item = &'a str>,
) -> fmt::Result {
    writeln!(out, "<{tag}{attributes}>")?;
    for line in lines {
        writeln!(out, "{line}")?;
    }
    writeln!(out, "</{tag}>")
}

/// The atlas as the viewer reads it, which the types in `preview/atlas.js` describe.
/// `files` has an entry for each page.
///
/// A user's text is never a key, so `__proto__` is harmless.
pub(crate) fn atlas_json(description: &Description, files: &[PreviewPage]) -> Value {
    let images = description.images();
    let mut index_of = HashMap::with_capacity(images.len());
    for (index, placed) in images.iter().enumerate() {
        index_of.insert(placed.image.name.as_str(), index);
    }
    let pages = description.pages.iter().zip(files).map(|(page, files)| page_json(description, page, files));
    let animations = description.animations.iter().map(|animation| animation_json(animation, &index_of));
    let figures = Figures::of(description, &images, files);
    let sprites = images.iter().zip(&figures.sprites).map(|(placed, figures)| sprite_json(placed, figures));
    let mut atlas =
        json!({ "name": description.stem, "piecesShare": figures.pieces_share, "meshShare": figures.mesh_share });
    // Inside the macro, each list would be copied.
    atlas["pages"] = pages.collect();
    atlas["sprites"] = sprites.collect();
    atlas["animations"] = animations.collect();
    atlas
}

/// A page as the viewer reads it.
fn page_json(description: &Description, page: &PageDescription, preview: &PreviewPage) -> Value {
    let files: Vec<Value> = preview.reports.iter().map(file_json).collect();
    let uncompressed: Vec<_> = preview.uncompressed.iter().map(|(format, bytes)| (format.to_string(), bytes)).collect();
    let storage = match preview.reports.first().and_then(|report| report.format.codec()) {
        Some(codec) => codec.to_string().to_uppercase(),
        None => page.atlas.format.to_string(),
    };
    json!({
        "name": page.atlas.name,
        "w": page.atlas.w,
        "h": page.atlas.h,
        "format": page.atlas.format.to_string(),
        "premultiplied": page.atlas.premultiplied,
        "fill": description.fill(page),
        "storage": storage,
        "memory": preview.memory,
        "uncompressed": uncompressed,
        "files": files,
    })
}

/// The size and the quality of one file of a page, as the viewer reads them.
fn file_json(report: &PageReport) -> Value {
    json!({
        "format": report.format.to_string(),
        "map": report.map,
        "bytes": report.bytes,
        "downloadBytes": report.download_bytes,
        "gpuBytes": report.gpu_bytes,
        "psnr": report.psnr,
    })
}

/// An animation as the viewer reads it. `index_of` gives the place of each sprite in the list of sprites.
fn animation_json(animation: &Animation, index_of: &HashMap<&str, usize>) -> Value {
    let frames: Vec<usize> = animation.frames.iter().map(|frame| index_of[frame.as_str()]).collect();
    let durations: Vec<f64> = animation.all_durations().collect();
    json!({
        "name": animation.name,
        "frames": frames,
        "fps": animation.fps_or_default(),
        "durations": durations,
        "loops": animation.loops(),
    })
}

/// A sprite as the viewer reads it. The viewer has keys and shapes of its own, so this does not go through `fields`.
fn sprite_json(&PlacedImage { page, image }: &PlacedImage, figures: &SpriteFigures) -> Value {
    let data: Vec<_> = image.data_with_boxes().into_iter().collect();
    let pieces: Vec<_> = image.pieces.iter().map(piece_numbers).collect();
    json!({
        "name": image.name,
        "page": page.0,
        "cost": figures.cost,
        "psnr": figures.psnr,
        "duplicateOf": figures.duplicate_of,
        "sharedPieces": figures.shared_pieces,
        "storedPixels": figures.stored_pixels,
        "rect": [image.x, image.y, image.w, image.h],
        "crop": [image.crop_x, image.crop_y, image.crop_w, image.crop_h],
        "source": [image.src_w, image.src_h],
        "rotation": image.rotation,
        "pivot": image.pivot,
        "nineSlice": image.nine_slice.map(NineSlice::sides),
        "data": data,
        "pieces": pieces,
        "mesh": image.mesh.as_ref().map(|mesh| json!({ "vertices": mesh.vertices, "triangles": mesh.triangles })),
        "hitArea": image.hit_area.as_ref().map(|area| json!({ "outlines": area.outlines, "convex": area.convex })),
    })
}
