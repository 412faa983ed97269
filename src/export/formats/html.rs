//! A preview in one HTML file, which holds its pages, its data and its script, and so works offline.

use std::fmt;

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;

use crate::export::spec::{FormatSpec, Premultiplied, Rotation, ShapeSupport, Writer};
use crate::export::viewer::{self, PreviewPage, write_element};
use crate::model::Description;

/// What the format `html` writes and can show.
pub(super) const SPEC: FormatSpec = FormatSpec {
    suffix: ".html",
    writer: Writer::Preview(write),
    project_file: None,
    check: |_| {},
    rotation: Rotation::Either,
    premultiplied_alpha: Premultiplied::Understood,
    shapes: ShapeSupport { pieces: true, mesh: true, hit_area: true },
    metadata: &[],
    cannot_play_across_pages: None,
    // The preview embeds its own copy of each page.
    loader: None,
};

/// The content security policy, which lets the preview load nothing from outside its own file.
const POLICY: &str = r#"<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:">"#;

/// Writes the viewer with the atlas's JSON, the files of its pages and the script inside it.
fn write(out: &mut String, description: &Description, pages: &[PreviewPage]) -> fmt::Result {
    viewer::write_page(out, POLICY, |out| {
        // Without a `<`, no name can end the element or open a comment.
        let data = viewer::atlas_json(description, pages).to_string().replace('<', "\\u003c");
        write_element(out, "script", r#" type="application/json" id="atlas""#, [data.as_str()])?;
        for (index, page) in pages.iter().enumerate() {
            for (version, file) in &page.pictures {
                write_file(out, index, version, file)?;
            }
        }
        // The modules share one scope, since a `file:` page cannot load them.
        let modules = viewer::MODULES.iter().map(|&(_, text)| text).chain([include_str!("../preview/main.js")]);
        let lines = modules.flat_map(str::lines).filter(|line| !line.starts_with("import "));
        write_element(out, "script", r#" type="module""#, lines)
    })
}

/// Embeds one file of a page in Base64. `version` is the word by which the viewer asks for it.
fn write_file(out: &mut String, page: usize, version: &str, file: &[u8]) -> fmt::Result {
    let base64 = STANDARD.encode(file);
    write_element(
        out,
        "script",
        &format!(r#" type="text/plain" data-page="{page}" data-version="{version}""#),
        [base64.as_str()],
    )
}
