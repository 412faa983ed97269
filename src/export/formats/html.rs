//! A preview in one HTML file, which holds its pages, its data and its script, and so works offline.

use std::fmt;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use super::{Abilities, Exporter, Premultiplied, Rotation, ShapeSupport, Writer};
use crate::export::page_needs;
use crate::export::viewer::{self, PreviewPage, write_element};
use crate::model::Description;

pub(crate) const EXPORTER: Exporter = Exporter {
    suffix: ".html",
    abilities: Abilities {
        rotation: Rotation::Either,
        premultiplied_alpha: Premultiplied::Understood,
        pages: page_needs::NONE,
        shapes: ShapeSupport::ALL,
    },
    check: |_| {},
    write: Writer::Preview(write),
};

const POLICY: &str = r#"<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:">"#;

fn write(out: &mut String, description: &Description, pages: &[PreviewPage]) -> fmt::Result {
    viewer::write_page(out, POLICY, |out| {
        // Without a `<`, no name can end the element or open a comment.
        let data = viewer::atlas_json(description, pages).to_string().replace('<', "\\u003c");
        write_element(out, "script", r#" type="application/json" id="atlas""#, [data.as_str()])?;
        for page in pages {
            write_file(out, "exact", &page.exact)?;
            for (format, file) in &page.lossy {
                write_file(out, &format.to_string(), file)?;
            }
        }
        // The modules share one scope, since a `file:` page cannot load them.
        let modules = viewer::MODULES.iter().map(|&(_, text)| text).chain([include_str!("../preview/main.js")]);
        let lines = modules.flat_map(str::lines).filter(|line| !line.starts_with("import "));
        write_element(out, "script", r#" type="module""#, lines)
    })
}

fn write_file(out: &mut String, version: &str, file: &[u8]) -> fmt::Result {
    let base64 = STANDARD.encode(file);
    write_element(out, "script", &format!(r#" type="text/plain" data-version="{version}""#), [base64.as_str()])
}
