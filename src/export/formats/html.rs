//! A preview in one HTML file, which holds its pages, its data and its script, and so works offline.

use std::fmt;

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;

use crate::export::spec::{FormatSpec, Premultiplied, Rotation, ShapeSupport, Writer};
use crate::export::viewer::{self, PreviewPage, write_element};
use crate::model::{Description, Finding};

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

/// Writes the viewer with the atlas's JSON, the files of its pages and the script inside it.
fn write(out: &mut String, description: &Description, pages: &[PreviewPage], findings: &[Finding]) -> fmt::Result {
    viewer::write_page(out, viewer::OFFLINE_POLICY, |out| {
        viewer::write_json(out, "atlas", &viewer::atlas_json(description, pages))?;
        viewer::write_json(out, "savings", &findings.iter().map(|finding| finding.to_json("rule")).collect())?;
        for (index, page) in pages.iter().enumerate() {
            for (version, file) in &page.pictures {
                write_file(out, index, version, file)?;
            }
        }
        let modules = viewer::MODULES.iter().map(|&(_, text)| text);
        viewer::write_modules(out, modules.chain([include_str!("../preview/main.js")]))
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
