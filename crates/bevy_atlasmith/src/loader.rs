//! Reads a `.bevy.json` file, with its pages.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use atlasmith_data::{AtlasFile, Sprite, SpriteSet};
use bevy_asset::io::Reader;
use bevy_asset::{AssetLoader, AssetPath, LoadContext, LoadDirectError, LoadedAsset};
use bevy_image::{Image, ImageLoaderSettings, ImageSampler};
use bevy_reflect::TypePath;

use crate::{Art, Atlas, Frame};

#[derive(TypePath)]
pub(crate) struct AtlasLoader;

impl AssetLoader for AtlasLoader {
    type Asset = Atlas;
    type Settings = ();
    type Error = Box<dyn std::error::Error + Send + Sync>;

    async fn load(
        &self,
        reader: &mut dyn Reader,
        (): &(),
        context: &mut LoadContext<'_>,
    ) -> Result<Atlas, Self::Error> {
        let mut bytes = Vec::new();
        reader.read_to_end(&mut bytes).await?;
        let AtlasFile { pixel_art, data_maps, pages, .. } = AtlasFile::from_json(bytes).map_err(explain)?;
        let set = SpriteSet::new(pages)?;
        set.sprites().try_for_each(check_is_drawable)?;

        let mut pages = Vec::new();
        for (index, page) in set.pages().iter().enumerate() {
            // No sprite's name starts with a slash, so these labels are free.
            let colour = load_image(context, &page.name, true, pixel_art).await?;
            let colour = context.add_loaded_labeled_asset(format!("/{index}"), colour);
            let mut maps = BTreeMap::new();
            for (kind, file) in &page.maps {
                let map = load_image(context, file, !data_maps.contains(kind), pixel_art).await?;
                maps.insert(kind.clone(), context.add_loaded_labeled_asset(format!("/{index}/{kind}"), map));
            }
            pages.push((colour, Arc::new(maps)));
        }

        let mut frames = HashMap::new();
        let mut art = HashMap::new();
        let mut add =
            |name: &str, one: Art| art.insert(name.to_owned(), context.add_labeled_asset(name.to_owned(), one));
        for sprite in set.sprites() {
            let (page, maps) = pages[sprite.page_index].clone();
            let frame = Arc::new(Frame { sprite: sprite.clone(), page, maps });
            frames.insert(&sprite.image.name, Arc::clone(&frame));
            add(&sprite.image.name, Art { frames: vec![frame], animation: None });
        }
        for (name, animation) in set.animations() {
            let frames = animation.frames().iter().map(|frame| Arc::clone(&frames[frame])).collect();
            add(name, Art { frames, animation: Some(Arc::new(animation.clone())) });
        }
        Ok(Atlas { art })
    }

    fn extensions(&self) -> &[&str] {
        &["bevy.json"]
    }
}

fn explain(error: atlasmith_data::Error) -> String {
    match error {
        atlasmith_data::Error::Json(cause) => format!("{cause}; pack it again with `engine = \"bevy\"`"),
        other => other.to_string(),
    }
}

/// Fails for what the format `bevy` never holds, and Bevy would draw wrongly.
fn check_is_drawable(sprite: &Sprite) -> Result<(), String> {
    let image = &sprite.image;
    if image.rotation == 0 && image.pieces.is_empty() && !sprite.page.premultiplied {
        return Ok(());
    }
    Err(format!("`{}` is rotated, in pieces or premultiplied; pack it with `engine = \"bevy\"`", image.name))
}

/// Loads the image `file`, which lies beside the atlas.
///
/// It becomes a part of the atlas. As an asset of its own it would reload at another moment than the rectangles, and
/// sprites would meanwhile show the pixels of others.
async fn load_image(
    context: &mut LoadContext<'_>,
    file: &str,
    is_srgb: bool,
    is_pixel_art: bool,
) -> Result<LoadedAsset<Image>, LoadDirectError> {
    // The name is not parsed as an asset path, in which a `#` would start a label.
    let path = AssetPath::from_path_buf(context.path().path().with_file_name(file));
    let path = path.with_source(context.path().source().clone_owned());
    let configure = move |settings: &mut ImageLoaderSettings| {
        settings.is_srgb = is_srgb;
        if is_pixel_art {
            settings.sampler = ImageSampler::nearest();
        }
    };
    context.load_builder().with_settings(configure).load_value(path).await
}
