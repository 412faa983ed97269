//! Draws SVG files at any size. Nothing but the file itself decides the result: no font, link or other file is read.

mod effort;
mod support;

use std::sync::{Arc, OnceLock};

use resvg::tiny_skia::{PixmapMut, Transform};
use resvg::usvg::roxmltree::{Document, ParsingOptions};
use resvg::usvg::{self, ImageHrefResolver, ImageKind, Resolvers, Tree};

use self::effort::too_complex;
use super::guard::transparent_image;
use super::{Encoded, LayerChoice, check_size, damaged, type_by_content};
use crate::model::{Diagnostic, Image, InputType, Rect, Size, diagnostic};
use crate::support::{files, limits};

/// A parsed SVG file.
pub(super) struct Svg {
    tree: Tree,
    /// Its own size, rounded to whole pixels.
    pub size: Size,
}

impl Svg {
    pub fn parse(bytes: &[u8]) -> Result<Self, Diagnostic> {
        if bytes.len() as u64 > limits::SVG_FILE_BYTES {
            let limit = limits::SVG_FILE_BYTES >> 20;
            return Err(diagnostic!(PastLimit, "it is past the limit of {limit} MiB for an SVG; export a PNG"));
        }
        let text = files::decode_text(bytes).map_err(|cause| damaged("SVG", cause))?;
        let text = support::with_srgb_fallbacks(&text);
        let options = ParsingOptions { allow_dtd: true, nodes_limit: limits::SVG_NODES, ..ParsingOptions::default() };
        let xml = Document::parse_with_options(&text, options).map_err(|cause| match cause {
            usvg::roxmltree::Error::NodesLimitReached => too_complex(),
            other => damaged("SVG", other),
        })?;
        effort::check_depth(&xml)?;
        support::check(xml.root_element())?;
        let tree = convert(&xml)?;
        let side = |length: f32| (length.round() as u32).max(1);
        let size = Size::new(side(tree.size().width()), side(tree.size().height()));
        check_size(size)?;
        Ok(Self { tree, size })
    }

    /// Draws the part `area` of the picture, which is given in pixels of its own size, so that it fills `size`.
    pub fn draw(&self, area: Rect, size: Size) -> Result<Image, Diagnostic> {
        let own = self.tree.size();
        let transform = Transform::from_scale(self.size.w as f32 / own.width(), self.size.h as f32 / own.height())
            .post_translate(-(area.x as f32), -(area.y as f32))
            .post_scale(size.w as f32 / area.w as f32, size.h as f32 / area.h as f32);
        effort::check_memory(self.tree.root(), size, (transform.sx * transform.sy).into())?;
        let mut image = transparent_image(size)?;
        let mut pixmap = PixmapMut::from_bytes(bytemuck::cast_slice_mut(&mut image.pixels), size.w, size.h)
            .expect("the image has this size");
        resvg::render(&self.tree, transform, &mut pixmap);
        image.divide_by_alpha();
        Ok(image)
    }
}

/// Converts the XML to what the renderer draws. An embedded picture that the renderer would skip is an error.
fn convert(xml: &Document) -> Result<Tree, Diagnostic> {
    let fault = OnceLock::new();
    let image_href = ImageHrefResolver {
        resolve_data: Box::new(|_, data, _, _| embedded_picture(data).map_err(|error| fault.set(error)).ok()),
        resolve_string: Box::new(|link, _, _| {
            if !link.is_empty() {
                fault.get_or_init(|| support::linked_file(link));
            }
            None
        }),
    };
    let options = usvg::Options { max_depth: limits::SVG_DEPTH, ..usvg::Options::default() };
    let tree = Tree::from_xmltree(xml, &options, &Resolvers { image_href }).map_err(|cause| match cause {
        usvg::Error::ElementsLimitReached | usvg::Error::ParsingFailed(usvg::roxmltree::Error::NodesLimitReached) => {
            too_complex()
        }
        other => damaged("SVG", other),
    })?;
    fault.into_inner().map_or(Ok(tree), Err)
}

/// Tells the type of an embedded picture, and checks that it is whole and within the limits.
fn embedded_picture(data: Arc<Vec<u8>>) -> Result<ImageKind, Diagnostic> {
    let (kind, wrap): (_, fn(_) -> _) = match type_by_content(&data) {
        Some(InputType::Apng) => (InputType::Png, ImageKind::PNG),
        Some(InputType::Jpeg) => (InputType::Jpeg, ImageKind::JPEG),
        Some(InputType::Gif) => (InputType::Gif, ImageKind::GIF),
        Some(InputType::Webp) => (InputType::Webp, ImageKind::WEBP),
        _ => {
            return Err(diagnostic!(
                UnsupportedFile,
                "it embeds a picture of another type than PNG, JPEG, GIF or WebP; embed a PNG"
            ));
        }
    };
    let decode = || Encoded::open(data.to_vec(), kind, LayerChoice::default())?.0.decode_still(&mut Image::default());
    decode().map_err(|error| error.prefixed("in an embedded picture, "))?;
    Ok(wrap(data))
}
