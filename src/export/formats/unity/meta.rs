//! Reads and changes one `.meta` file: its guid, and the import settings that a page cannot do without. All other
//! settings are the user's.

use std::sync::LazyLock;

use super::yaml::YamlNode;
use super::{ids, notes};
use crate::export::shared::{ExistingFile, SharedFolder, shared_file};
use crate::model::{Atlas, Description, Diagnostic, MapKind, Notes, Result, SharedFile, diagnostic};

const SUFFIX: &str = ".meta";
/// The key under which a `.meta` holds the import settings of a texture.
const IMPORTER: &str = "TextureImporter";
/// The key of the longest side that Unity imports a texture with. It shrinks a larger one.
const MAX_SIZE: &str = "maxTextureSize";
/// The `textureType` of a normal map.
const NORMAL_MAP: u8 = 1;
/// The `textureType` of a texture with sprites.
const SPRITE: u8 = 8;
/// The `spriteMode` of a texture with several sprites.
const MULTIPLE: u8 = 2;

/// The `.meta` of a new page, with default settings and no sprites.
static TEMPLATE: LazyLock<YamlNode> =
    LazyLock::new(|| YamlNode::parse(include_str!("page.meta.in")).expect("the template is valid"));

/// The `.meta` file of one page or map, while it is being brought up to date.
pub(super) struct Meta {
    /// The name of the file, such as `atlas.png.meta`.
    pub name: String,
    /// What the last run recorded: in the file itself or, failing that, in the manifest.
    pub notes: Notes,
    /// The content as it is to be written.
    root: YamlNode,
    /// The file on the disk and its content before any change, if there is such a file.
    before: Option<(ExistingFile, YamlNode)>,
}

impl Meta {
    /// Reads the `.meta` of `image`. If there is none, it starts one that has a guid and no settings yet.
    pub fn open(folder: &SharedFolder, image: &str) -> Result<Self> {
        let name = format!("{image}{SUFFIX}");
        let Some(found) = folder.read(&name)? else {
            // The template starts with `fileFormatVersion` and `guid`.
            let mut root = YamlNode::Map(TEMPLATE.entries()[..2].to_vec());
            *root.get_or_insert("guid") = YamlNode::Text(ids::guid(folder.path, image));
            return Ok(Self { name, notes: Notes::new(), root, before: None });
        };
        let root = YamlNode::parse(&found.text).map_err(|cause| found.error(cause))?;
        validate(&root).map_err(|cause| found.error(cause))?;
        let notes = notes::read(root.get(IMPORTER)).or_else(|| folder.notes.get(name.as_str()).copied().cloned());
        Ok(Self { name, notes: notes.unwrap_or_default(), before: Some((found, root.clone())), root })
    }

    /// The name of the page or the map that this `.meta` belongs to.
    pub fn image(&self) -> &str {
        &self.name[..self.name.len() - SUFFIX.len()]
    }

    /// Replaces the notes for the next run, both in the file and for the manifest.
    pub fn set_notes(&mut self, notes: Notes) {
        notes::write(self.importer_mut(), &notes);
        self.notes = notes;
    }

    pub fn guid(&self) -> String {
        self.root.get("guid").string()
    }

    /// The import settings, which hold the sprite sheet too.
    pub fn importer(&self) -> &YamlNode {
        self.root.get(IMPORTER)
    }

    pub fn importer_mut(&mut self) -> &mut YamlNode {
        self.root.get_or_insert(IMPORTER)
    }

    /// The `spriteSheet` of the import settings, which lists the sprites and the maps.
    pub fn sheet(&self) -> &YamlNode {
        self.importer().get("spriteSheet")
    }

    pub fn sheet_mut(&mut self) -> &mut YamlNode {
        self.importer_mut().get_or_insert("spriteSheet")
    }

    /// Whether there are any import settings. A new `.meta` has none.
    pub fn has_settings(&self) -> bool {
        !self.importer().entries().is_empty()
    }

    /// Whether the content differs from that of the file on the disk, or there is no file yet.
    pub fn has_changed(&self) -> bool {
        self.before.as_ref().is_none_or(|(_, before)| *before != self.root)
    }

    /// A copy of the import settings without the sprites, for new pages to start from.
    ///
    /// `scale` is that of this page. The copy has the pixels per unit of scale 1.
    pub fn as_model(&self, scale: f64) -> YamlNode {
        let template = TEMPLATE.get(IMPORTER);
        let mut importer = self.importer().clone();
        notes::remove(&mut importer);
        importer.entries_mut().retain(|(key, _)| key != "fileIDToRecycleName");
        *importer.get_or_insert("internalIDToNameTable") = template.get("internalIDToNameTable").clone();
        if importer.get("serializedVersion").number() < template.get("serializedVersion").number() {
            *importer.get_or_insert("serializedVersion") = template.get("serializedVersion").clone();
        }
        *importer.get_or_insert("spriteSheet") = template.get("spriteSheet").clone();
        scale_pixels_per_unit(&mut importer, 1.0 / scale);
        importer
    }

    /// The import settings that new pages start from when the atlas has no page with settings yet.
    pub fn first_model(description: &Description) -> YamlNode {
        let mut importer = TEMPLATE.get(IMPORTER).clone();
        importer.get_or_insert("textureSettings").set_number("filterMode", !description.pixel_art);
        importer.get_or_insert("mipmaps").set_number("enableMipMap", description.has_mipmaps);
        importer
    }

    /// Makes Unity import the image as a sheet of several sprites. Without settings of its own, it takes those of
    /// `model`, adjusted to its `scale`.
    pub fn make_sprite_sheet(&mut self, model: &YamlNode, scale: f64) {
        if !self.has_settings() {
            *self.importer_mut() = model.clone();
            scale_pixels_per_unit(self.importer_mut(), scale);
        }
        let importer = self.importer_mut();
        if importer.get("textureType").number() != Some(SPRITE.into()) {
            // Unity stretches a texture of any other type to a power of two.
            importer.set_number("nPOTScale", 0);
            importer.set_number("textureShape", 1);
        }
        importer.set_number("textureType", SPRITE);
        importer.set_number("spriteMode", MULTIPLE);
    }

    /// Makes Unity import the image as this `kind` of map for `page`. A new map is filtered and compressed as its page is.
    pub fn make_map(&mut self, page: &Self, kind: &str) {
        let is_new = !self.has_settings();
        let importer = self.importer_mut();
        if is_new {
            *importer = page.as_model(1.0);
            for key in ["textureType", "spriteMode", "alphaIsTransparency"] {
                importer.set_number(key, 0);
            }
            importer.get_or_insert("mipmaps").set_number("sRGBTexture", MapKind::holds_colours(kind));
        }
        importer.set_number("nPOTScale", 0);
        // A user may prefer a plain texture that is not sRGB.
        let is_colour = importer.get("mipmaps").get("sRGBTexture").number() != Some(0.0);
        let is_marked_normal = importer.get("textureType").number() == Some(NORMAL_MAP.into());
        if kind == "normal" && (is_new || (is_colour && !is_marked_normal)) {
            importer.set_number("textureType", NORMAL_MAP);
            importer.get_or_insert("mipmaps").set_number("sRGBTexture", 0);
        }
    }

    /// Raises each `maxTextureSize` that would shrink `page`. Returns the platforms for which the user had set a lower
    /// one.
    pub fn make_room_for(&mut self, page: &Atlas) -> Vec<String> {
        let size = page.w.max(page.h).next_power_of_two().max(32);
        let is_too_low = |settings: &YamlNode| settings.get(MAX_SIZE).number().unwrap_or(2048.0) < f64::from(size);

        let mut overridden = Vec::new();
        let mut has_low_platform = false;
        let mut has_low_default = false;
        for platform in self.importer().get("platformSettings").items() {
            if is_too_low(platform) {
                let target = platform.get("buildTarget").string();
                has_low_platform = true;
                has_low_default |= target == "DefaultTexturePlatform";
                if platform.get("overridden").number() == Some(1.0) {
                    overridden.push(target);
                }
            }
        }
        // Unity adds platforms with limits that do not apply, and those alone are no reason to write the file.
        let would_shrink = !overridden.is_empty() || has_low_default || is_too_low(self.importer());
        if has_low_platform
            && (would_shrink || self.has_changed())
            && let YamlNode::List(platforms) = self.importer_mut().get_or_insert("platformSettings")
        {
            for platform in platforms {
                if is_too_low(platform) {
                    platform.set_number(MAX_SIZE, size);
                }
            }
        }
        if is_too_low(self.importer()) {
            self.importer_mut().set_number(MAX_SIZE, size);
        }
        overridden
    }

    /// The file to write. If nothing has changed, it has the very bytes that were found.
    pub fn into_file(self) -> SharedFile {
        let has_changed = self.has_changed();
        let found = self.before.map(|(found, _)| found);
        SharedFile { notes: self.notes, ..shared_file(self.name, found, has_changed, || self.root.to_yaml()) }
    }
}

/// Multiplies the pixels per unit by `factor`, so that a sprite is as large in the world at every scale.
fn scale_pixels_per_unit(importer: &mut YamlNode, factor: f64) {
    let pixels_per_unit = importer.get("spritePixelsToUnits").number().unwrap_or(100.0);
    importer.set_number("spritePixelsToUnits", pixels_per_unit * factor);
}

/// Fails if the content of a `.meta` is such that merging into it could lose something.
fn validate(root: &YamlNode) -> Result<(), Diagnostic> {
    let guid = root.get("guid").string();
    if guid.len() != 32 || !guid.bytes().all(|digit| digit.is_ascii_hexdigit()) {
        return Err(diagnostic!(InvalidSharedFile, "it has no guid of 32 hex digits"));
    }
    if let Some((other, _)) = root.entries().iter().find(|(key, _)| key.ends_with("Importer") && key != IMPORTER) {
        return Err(diagnostic!(InvalidSharedFile, "it is for a {other}, and not for a texture"));
    }
    let importer = root.get(IMPORTER);
    let sheet = importer.get("spriteSheet");
    validate_block(root, IMPORTER)?;
    validate_block(importer, "spriteSheet")?;
    validate_block(importer, "platformSettings")?;
    validate_block(sheet, "sprites")?;
    validate_block(sheet, "secondaryTextures")?;
    validate_block(sheet, "nameFileIdTable")?;
    if sheet.get("sprites").items().iter().any(|sprite| sprite.get("name").string().is_empty()) {
        return Err(diagnostic!(InvalidSharedFile, "one of its sprites has no name"));
    }
    Ok(())
}

/// Fails if `parent` has `key` twice, or if its value is text where Unity writes an indented list or map.
fn validate_block(parent: &YamlNode, key: &str) -> Result<(), Diagnostic> {
    if !["", "null", "~"].contains(&parent.get(key).string().as_str()) {
        return Err(diagnostic!(InvalidSharedFile, "`{key}` is not laid out as Unity writes it"));
    }
    if parent.entries().iter().filter(|(written, _)| written == key).count() > 1 {
        return Err(diagnostic!(InvalidSharedFile, "`{key}` is given twice"));
    }
    Ok(())
}
