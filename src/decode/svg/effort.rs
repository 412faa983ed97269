//! Refuses an SVG that would exhaust the stack or the memory of the renderer, which checks neither.

use std::collections::HashMap;

use resvg::usvg::roxmltree::{self, Document, NodeId};
use resvg::usvg::{Group, Node, Paint, Path};

use crate::model::{Diagnostic, Size, diagnostic};
use crate::support::limits;

pub(super) fn too_complex() -> Diagnostic {
    let limit = format!("{} elements, nested {} deep", limits::SVG_NODES, limits::SVG_DEPTH);
    diagnostic!(PastLimit, "it is past the limit of {limit}; simplify it, or export a PNG")
}

/// Fails if elements nest too deep. One that another refers to, such as a mask, counts as inside that.
pub(super) fn check_depth(xml: &Document) -> Result<(), Diagnostic> {
    let by_id = xml.descendants().filter_map(|node| Some((node.attribute("id")?, node))).collect();
    DepthMeter { by_id, heights: HashMap::new() }.height(xml.root_element(), 0).map(drop)
}

struct DepthMeter<'a> {
    by_id: HashMap<&'a str, roxmltree::Node<'a, 'a>>,
    /// How many levels lie below each element that has been seen.
    heights: HashMap<NodeId, u32>,
}

impl<'a> DepthMeter<'a> {
    fn height(&mut self, element: roxmltree::Node<'a, 'a>, depth: u32) -> Result<u32, Diagnostic> {
        let known = self.heights.get(&element.id()).copied();
        if depth + known.unwrap_or(0) > limits::SVG_DEPTH {
            return Err(too_complex());
        }
        if let Some(height) = known {
            return Ok(height);
        }
        // A reference that leads back here ends here. The renderer breaks such circles too.
        self.heights.insert(element.id(), 0);
        let after_marks = element.attributes().flat_map(|attribute| attribute.value().split('#').skip(1));
        let ids = after_marks.filter_map(|text| text.split([')', '"', '\'', ' ']).next());
        let mut inner: Vec<_> = ids.filter_map(|id| self.by_id.get(id).copied()).collect();
        inner.extend(element.children().filter(roxmltree::Node::is_element));
        let mut height = 0;
        for other in inner {
            height = height.max(1 + self.height(other, depth + 1)?);
        }
        self.heights.insert(element.id(), height);
        Ok(height)
    }
}

/// Fails if drawing a picture at `size` needs too many pixels besides its own. `zoom` is by how much its area grows.
pub(super) fn check_memory(root: &Group, size: Size, zoom: f64) -> Result<(), Diagnostic> {
    // The renderer cuts a layer off two canvases beyond each edge.
    let largest_layer = 25.0 * size.area() as f64;
    let pixels = MemoryMeter { zoom, largest_layer, nodes: 0 }.peak_of_children(root)?;
    let limit = limits::SVG_LAYER_PIXELS;
    if pixels > limit as f64 {
        let cause = format!("at {size}, its filters, masks, patterns and groups are past the limit of {limit} pixels");
        return Err(diagnostic!(PastLimit, "{cause}; make it smaller, or export a PNG"));
    }
    Ok(())
}

struct MemoryMeter {
    zoom: f64,
    largest_layer: f64,
    /// How many nodes have been counted. One that is drawn several times counts each time.
    nodes: u32,
}

impl MemoryMeter {
    /// About the most pixels that are held at once while the children of a group are drawn.
    fn peak_of_children(&mut self, group: &Group) -> Result<f64, Diagnostic> {
        group.children().iter().try_fold(0.0, |peak: f64, node| Ok(peak.max(self.peak(node)?)))
    }

    fn peak(&mut self, node: &Node) -> Result<f64, Diagnostic> {
        self.nodes += 1;
        if self.nodes > limits::SVG_NODES {
            return Err(too_complex());
        }
        let mut of_references: Result<f64, Diagnostic> = Ok(0.0);
        node.subroots(|root| {
            of_references = of_references.clone().and_then(|peak: f64| Ok(peak.max(self.peak_of_children(root)?)));
        });
        let own = match node {
            Node::Group(group) => self.layer_pixels(group) + self.peak_of_children(group)?,
            Node::Path(path) => self.tile_pixels(path),
            _ => 0.0,
        };
        Ok(own + of_references?)
    }

    /// The pixels of a group's own layer, with one more for each mask and each step of its filters.
    fn layer_pixels(&self, group: &Group) -> f64 {
        let Some(bounds) = group.abs_layer_bounding_box() else { return 0.0 };
        let steps: usize = group.filters().iter().map(|filter| 1 + filter.nodes().len()).sum();
        let others = [group.should_isolate(), group.mask().is_some(), group.clip_path().is_some()];
        let layers = steps + others.into_iter().filter(|&is_there| is_there).count();
        (f64::from(bounds.width()) * f64::from(bounds.height()) * self.zoom).min(self.largest_layer) * layers as f64
    }

    /// The pixels of the tiles of a path's patterns.
    fn tile_pixels(&self, path: &Path) -> f64 {
        let paints = [path.fill().map(|fill| fill.paint()), path.stroke().map(|stroke| stroke.paint())];
        let tile_of = |paint: &Paint| {
            let Paint::Pattern(pattern) = paint else { return 0.0 };
            let (across, down) = path.abs_transform().pre_concat(pattern.transform()).get_scale();
            f64::from(pattern.rect().width() * across) * f64::from(pattern.rect().height() * down) * self.zoom
        };
        paints.into_iter().flatten().map(tile_of).sum()
    }
}
