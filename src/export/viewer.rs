//! Writes the web page that shows an atlas, and the JSON that it reads.
//!
//! The preview embeds the page with its data, and the editor serves it and adds its tools.

use std::collections::HashMap;
use std::fmt::{self, Write};

use serde_json::{Value, json};

use super::shapes::piece_numbers;
use crate::model::{Animation, Description, ImageFormat, NineSlice, PageDescription, PageReport, PlacedImage};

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
    "dom.js", "list.js", "atlas.js", "selection.js", "shapes.js", "paint.js", "details.js", "surface.js", "viewer.js",
    "pages.js", "sprites.js", "animations.js", "panels.js"
);

/// One page, in files that a browser decodes, with straight alpha.
#[derive(Default)]
pub(crate) struct PreviewPage {
    /// The page without loss.
    pub exact: Vec<u8>,
    /// How the page looks in each lossy image format.
    pub lossy: Vec<(ImageFormat, Vec<u8>)>,
    /// The reports on the page's files among the outputs.
    pub reports: Vec<PageReport>,
}

impl PreviewPage {
    /// The file that the page asks for as `version`. That names a lossy format, and any other word gives the exact pixels.
    #[cfg(feature = "cli")]
    pub fn file(&self, version: &str) -> &[u8] {
        let lossy = self.lossy.iter().find(|(format, _)| format.to_string() == version);
        lossy.map_or(&self.exact, |(_, file)| file)
    }
}

/// Writes the viewer's HTML. `head` is markup for the end of its head, and `body` writes that for the end of its body.
pub(crate) fn write_page(out: &mut String, head: &str, body: impl FnOnce(&mut String) -> fmt::Result) -> fmt::Result {
    // Going by lines gives the same bytes from a checkout with CRLF.
    for line in include_str!("preview/index.html").lines() {
        if line == "</head>" {
            write_element(out, "style", "", include_str!("preview/style.css").lines())?;
            writeln!(out, "{head}")?;
        }
        writeln!(out, "{line}")?;
    }
    body(out)?;
    out.write_str("</body>\n</html>\n")
}

/// Writes an HTML element that holds these lines, without escaping them. `attributes` is empty or starts with a space.
pub(super) fn write_element<'a>(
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
    let mut atlas = json!({ "name": description.stem });
    // Inside the macro, each list would be copied.
    atlas["pages"] = pages.collect();
    atlas["sprites"] = images.iter().map(sprite_json).collect();
    atlas["animations"] = animations.collect();
    atlas
}

/// A page as the viewer reads it.
fn page_json(description: &Description, page: &PageDescription, preview: &PreviewPage) -> Value {
    let files: Vec<Value> = preview.reports.iter().map(file_json).collect();
    json!({
        "name": page.atlas.name,
        "w": page.atlas.w,
        "h": page.atlas.h,
        "format": page.atlas.format.to_string(),
        "premultiplied": page.atlas.premultiplied,
        "fill": description.fill(page),
        "files": files,
    })
}

/// The size and the quality of one file of a page, as the viewer reads them.
fn file_json(report: &PageReport) -> Value {
    json!({
        "format": report.format.to_string(),
        "bytes": report.bytes,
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
fn sprite_json(&PlacedImage { page, image }: &PlacedImage) -> Value {
    let data: Vec<_> = image.data.iter().collect();
    let pieces: Vec<_> = image.pieces.iter().map(piece_numbers).collect();
    json!({
        "name": image.name,
        "page": page.0,
        "rect": [image.x, image.y, image.w, image.h],
        "crop": [image.crop_x, image.crop_y, image.crop_w, image.crop_h],
        "source": [image.src_w, image.src_h],
        "rotation": image.rotation,
        "pivot": image.pivot,
        "nineSlice": image.nine_slice.map(|NineSlice { left, top, right, bottom }| [left, top, right, bottom]),
        "data": data,
        "pieces": pieces,
        "mesh": image.mesh.as_ref().map(|mesh| json!({ "vertices": mesh.vertices, "triangles": mesh.triangles })),
        "hitArea": image.hit_area.as_ref().map(|area| json!({ "outlines": area.outlines, "convex": area.convex })),
    })
}
