//! Shows frames through the `ImageNode` of Bevy's UI.
//!
//! An `ImageNode` has no offset for trimming. So the node is measured as the loose file would be, and after the layout its
//! computed padding is widened to leave only the kept part.

use bevy_app::{App, PostUpdate};
use bevy_asset::{AssetServer, Handle};
use bevy_ecs::prelude::*;
use bevy_image::TRANSPARENT_IMAGE_HANDLE;
use bevy_math::{BVec2, Rect};
use bevy_reflect::Reflect;
use bevy_reflect::std_traits::ReflectDefault;
use bevy_sprite::TextureSlicer;
use bevy_ui::widget::{ImageMeasure, ImageNode, NodeImageMode, update_image_content_size_system};
use bevy_ui::{ComputedNode, ComputedUiRenderTargetInfo, ContentSize, NodeMeasure, UiSystems, VisualBox};

use crate::playback::{self, NamesArt};
use crate::{Atlas, AtlasmithSystems, CurrentFrame, Playback};

/// Shows a sprite or plays an animation in the UI. A pivot plays no part there.
///
/// Set the colour, the flips and `NodeImageMode::Stretch` on the entity's [`ImageNode`], and the size on its `Node`.
#[derive(Component, Reflect, Clone, Debug, Default)]
#[reflect(Component, Default)]
#[require(ImageNode, Playback, ModeWithoutSlices)]
pub struct AtlasNode {
    /// The atlas.
    pub atlas: Handle<Atlas>,
    /// The name of a sprite or an animation.
    pub name: String,
}

/// The mode that a node had before it showed a nine-slice, and gets back after that.
#[derive(Component, Default)]
struct ModeWithoutSlices(Option<NodeImageMode>);

impl AtlasNode {
    /// Shows the sprite or the animation with this name, once the atlas has loaded.
    pub fn new(atlas: Handle<Atlas>, name: impl Into<String>) -> Self {
        Self { atlas, name: name.into() }
    }

    /// Shows what a labelled path such as `ui.bevy.json#panel.png` names.
    pub fn load(assets: &AssetServer, path: &str) -> Self {
        let (atlas, name) = Atlas::load_with_label(assets, path);
        Self::new(atlas, name)
    }
}

impl NamesArt for AtlasNode {
    fn atlas_and_name(&self) -> (&Handle<Atlas>, &str) {
        (&self.atlas, &self.name)
    }
}

pub(crate) fn add_systems(app: &mut App) {
    let show = (playback::advance::<AtlasNode>, playback::choose_frames::<AtlasNode>, show_frames).chain();
    app.add_systems(PostUpdate, show.in_set(AtlasmithSystems));
    app.add_systems(PostUpdate, measure_untrimmed.in_set(UiSystems::Content).after(update_image_content_size_system));
    app.add_systems(PostUpdate, pad_trimmed_borders.after(UiSystems::PostLayout));
}

/// The entities whose `ImageNode` may be out of date.
type Stale = (With<AtlasNode>, Or<(Changed<CurrentFrame>, Changed<ImageNode>)>);

fn show_frames(mut nodes: Query<(&CurrentFrame, &mut ImageNode, &mut ModeWithoutSlices), Stale>) {
    for (current, mut node, mut unsliced) in &mut nodes {
        let Some(frame) = current.get() else {
            node.image = TRANSPARENT_IMAGE_HANDLE;
            continue;
        };
        node.image = frame.page.clone();
        node.rect = Some(frame.rect());
        if frame.sprite.image.nine_slice.is_some() {
            unsliced.0.get_or_insert_with(|| node.image_mode.clone());
            let slicer = match &node.image_mode {
                NodeImageMode::Sliced(slicer) => slicer.clone(),
                _ => TextureSlicer::default(),
            };
            node.image_mode = NodeImageMode::Sliced(frame.slicer(slicer));
            // A panel goes around its padding.
            node.visual_box = VisualBox::BorderBox;
        } else {
            node.image_mode = unsliced.0.take().unwrap_or(node.image_mode.clone());
            node.visual_box = VisualBox::ContentBox;
        }
    }
}

/// The entities that Bevy has just measured by their rectangle on the page.
type Measured = (With<AtlasNode>, Or<(Changed<ImageNode>, Changed<ComputedUiRenderTargetInfo>)>);

/// Gives each node the natural size of its loose file.
fn measure_untrimmed(
    mut nodes: Query<(&CurrentFrame, &ImageNode, &ComputedUiRenderTargetInfo, &mut ContentSize), Measured>,
) {
    for (current, node, target, mut content_size) in &mut nodes {
        if let Some(frame) = current.get().filter(|_| node.image_mode == NodeImageMode::Auto) {
            let size = frame.size() * target.scale_factor();
            content_size.set(NodeMeasure::Image(ImageMeasure { size, visual_box: node.visual_box }));
        }
    }
}

/// Shrinks the box in which each trimmed frame is drawn to its kept part. The next layout sets the padding anew.
fn pad_trimmed_borders(mut nodes: Query<(&CurrentFrame, &ImageNode, &mut ComputedNode), With<AtlasNode>>) {
    for (current, node, mut computed) in &mut nodes {
        let Some(frame) = current.get().filter(|frame| frame.sprite.image.is_trimmed) else { continue };
        let room = computed.content_box();
        let mut loose = room;
        if node.image_mode == NodeImageMode::Auto {
            let zoom = (room.size() / frame.size()).min_element();
            loose = Rect::from_center_size(room.center(), frame.size() * zoom);
        }
        let kept = frame.kept_part(BVec2::new(node.flip_x, node.flip_y));
        let padding = &mut computed.bypass_change_detection().padding;
        padding.min_inset += loose.min + kept.min * loose.size() - room.min;
        padding.max_inset += room.max - (loose.min + kept.max * loose.size());
    }
}
