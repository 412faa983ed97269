//! Refuses what the renderer would leave out or draw wrong without a word.

use std::borrow::Cow;

use resvg::usvg::roxmltree::Node;

use crate::model::{Diagnostic, diagnostic};
use crate::support::wording::quoted;

const PAINT_PROPERTIES: [&str; 5] = ["fill", "stroke", "color", "stop-color", "flood-color"];
const XHTML: &str = "http://www.w3.org/1999/xhtml";

/// Disables each Display P3 colour that follows the same property in sRGB, as Figma writes them. Pages are sRGB.
pub(super) fn with_srgb_fallbacks(text: &str) -> Cow<'_, str> {
    const WIDE_COLOUR: &str = ":color(display-p3 ";
    if !text.contains(WIDE_COLOUR) {
        return text.into();
    }
    let mut result = String::with_capacity(text.len());
    for piece in text.split_inclusive(WIDE_COLOUR) {
        let before = piece.strip_suffix(WIDE_COLOUR).unwrap_or_default();
        let mut earlier = before.rsplit([';', '"', '\'']);
        match (earlier.next(), earlier.next().and_then(|previous| previous.split_once(':'))) {
            (Some(property), Some((previous, _))) if property == previous => {
                result.extend([before, "-in-p3", WIDE_COLOUR]);
            }
            _ => result.push_str(piece),
        }
    }
    result.into()
}

/// Fails if an element that shows, or any inside it, needs a font, another file or a feature that the renderer lacks.
pub(super) fn check(element: Node) -> Result<(), Diagnostic> {
    if properties(element).any(|property| property == ("display", "none")) && !element.has_tag_name("style") {
        return Ok(());
    }
    let name = element.tag_name().name();
    if matches!(name, "text" | "flowRoot") {
        let mut texts = element.descendants().filter(Node::is_text).filter_map(|node| node.text()).map(str::trim);
        if let Some(text) = texts.find(|text| !text.is_empty()) {
            let cause = format!("its text {} needs a font, and fonts differ between machines", quoted(text));
            return Err(diagnostic!(UnsupportedFile, "{cause}; convert the text to paths"));
        }
    }
    let is_html = |child: Node| child.tag_name().namespace() == Some(XHTML);
    if name == "foreignObject" && element.children().any(is_html) {
        return Err(lacking("HTML, such as Figma writes for an angular gradient or a background blur"));
    }
    if name.eq_ignore_ascii_case("meshgradient") {
        return Err(lacking("a mesh gradient"));
    }
    let links = element.attributes().filter(|attribute| attribute.name() == "href").map(|href| href.value().trim());
    for link in links.filter(|_| matches!(name, "image" | "feImage" | "use")) {
        if !link.is_empty() && !link.starts_with('#') && !link.starts_with("data:") {
            return Err(linked_file(link));
        }
    }
    properties(element).try_for_each(check_property)?;
    element.children().filter(Node::is_element).try_for_each(check)
}

/// The names and values of an element's own attributes and of its `style`, and for a style sheet those of its rules.
fn properties<'a>(element: Node<'a, '_>) -> impl Iterator<Item = (&'a str, &'a str)> {
    let sheet = element.children().filter(move |_| element.has_tag_name("style")).filter_map(|node| node.text());
    let declarations = sheet.chain(element.attribute("style")).flat_map(|css| css.split([';', '{', '}']));
    let own = element.attributes().filter(|attribute| attribute.namespace().is_none() && attribute.name() != "style");
    let pairs = own.map(|one| (one.name(), one.value())).chain(declarations.filter_map(|one| one.split_once(':')));
    pairs.map(|(name, value)| (name.trim(), value.trim().trim_end_matches("!important").trim()))
}

fn check_property((name, value): (&str, &str)) -> Result<(), Diagnostic> {
    let is_paint = PAINT_PROPERTIES.contains(&name) && !value.is_empty();
    if value.starts_with("var(") || (is_paint && svgtypes::Paint::from_str(value).is_err()) {
        let cause = format!("it has {} as its {}, which cannot be read", quoted(value), quoted(name));
        return Err(diagnostic!(UnsupportedFile, "{cause}; write a plain value, such as #ff8800 for a colour"));
    }
    if (name, value) == ("vector-effect", "non-scaling-stroke") {
        return Err(diagnostic!(UnsupportedFile, "it has a stroke that does not scale; convert that stroke to a path"));
    }
    Ok(())
}

fn lacking(feature: &str) -> Diagnostic {
    diagnostic!(UnsupportedFile, "it holds {feature}, which cannot be drawn; rasterize that part, or export a PNG")
}

pub(super) fn linked_file(link: &str) -> Diagnostic {
    diagnostic!(UnsupportedFile, "it links to {}, and links are never followed; embed that in the SVG", quoted(link))
}
