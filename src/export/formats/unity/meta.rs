//! One `.meta`: its guid, and the import settings that a page cannot do without. All the others are the user's.

use std::sync::LazyLock;

use super::yaml::Node;
use super::{ids, notes};
use crate::export::shared::{Found, SharedFolder, shared_file};
use crate::model::{Atlas, Description, Diagnostic, Notes, Result, SharedFile, fault};

const SUFFIX: &str = ".meta";
const IMPORTER: &str = "TextureImporter";
const MOST_SIZE: &str = "maxTextureSize";
/// Values of `textureType`.
const NORMAL_MAP: u8 = 1;
const SPRITE: u8 = 8;
/// Of `spriteMode`.
const MULTIPLE: u8 = 2;

static BLANK: LazyLock<Node> = LazyLock::new(|| Node::parse(include_str!("page.meta.in")).expect("it is valid"));

pub(super) struct Meta {
    pub name: String,
    /// What the last run recorded: in the file itself or, failing that, in the manifest.
    pub notes: Notes,
    root: Node,
    /// The file and what it said, if there is one.
    before: Option<(Found, Node)>,
}

impl Meta {
    /// That of an image, with or without a file. It has no settings if the file has none.
    pub fn open(folder: &SharedFolder, image: &str) -> Result<Self> {
        let name = format!("{image}{SUFFIX}");
        let Some(found) = folder.read(&name)? else {
            let mut root = Node::Map(BLANK.entries()[..2].to_vec());
            *root.at("guid") = Node::Text(ids::guid(folder.path, image));
            return Ok(Self { name, notes: Notes::new(), root, before: None });
        };
        let root = Node::parse(&found.text).and_then(checked).map_err(|cause| found.error(cause))?;
        let notes = notes::read(root.get(IMPORTER)).or_else(|| folder.notes.get(name.as_str()).copied().cloned());
        Ok(Self { name, notes: notes.unwrap_or_default(), before: Some((found, root.clone())), root })
    }

    /// The name of the page or the map that it belongs to.
    pub fn image(&self) -> &str {
        &self.name[..self.name.len() - SUFFIX.len()]
    }

    pub fn set_notes(&mut self, notes: Notes) {
        notes::write(self.importer_mut(), &notes);
        self.notes = notes;
    }

    pub fn guid(&self) -> String {
        self.root.get("guid").string()
    }

    pub fn importer(&self) -> &Node {
        self.root.get(IMPORTER)
    }

    pub fn importer_mut(&mut self) -> &mut Node {
        self.root.at(IMPORTER)
    }

    pub fn sheet(&self) -> &Node {
        self.importer().get("spriteSheet")
    }

    pub fn sheet_mut(&mut self) -> &mut Node {
        self.importer_mut().at("spriteSheet")
    }

    pub fn has_settings(&self) -> bool {
        !self.importer().entries().is_empty()
    }

    pub fn has_changed(&self) -> bool {
        self.before.as_ref().is_none_or(|(_, before)| *before != self.root)
    }

    /// Its settings without its sprites, for new pages to start from. Pixels per unit are those at scale 1.
    pub fn as_model(&self, scale: f64) -> Node {
        let mut importer = self.importer().clone();
        notes::remove(&mut importer);
        importer.entries_mut().retain(|(key, _)| key != "fileIDToRecycleName");
        for key in ["internalIDToNameTable", "serializedVersion", "spriteSheet"] {
            if key != "serializedVersion" || importer.get(key).number() < BLANK.get(IMPORTER).get(key).number() {
                *importer.at(key) = BLANK.get(IMPORTER).get(key).clone();
            }
        }
        scale_units(&mut importer, 1.0 / scale);
        importer
    }

    /// The model for the first pages of an atlas.
    pub fn first_model(description: &Description) -> Node {
        let mut importer = BLANK.get(IMPORTER).clone();
        importer.at("textureSettings").set_number("filterMode", !description.pixel_art);
        importer.at("mipmaps").set_number("enableMipMap", description.has_mipmaps);
        importer
    }

    pub fn make_sprite_sheet(&mut self, model: &Node, scale: f64) {
        if !self.has_settings() {
            *self.importer_mut() = model.clone();
            scale_units(self.importer_mut(), scale);
        }
        let importer = self.importer_mut();
        if importer.get("textureType").number() != Some(SPRITE.into()) {
            // As other types, Unity stretches a page to a power of two.
            importer.set_number("nPOTScale", 0);
            importer.set_number("textureShape", 1);
        }
        importer.set_number("textureType", SPRITE);
        importer.set_number("spriteMode", MULTIPLE);
    }

    /// A new one is filtered and compressed as its `page` is.
    pub fn make_map(&mut self, page: &Self, is_normal: bool) {
        let is_new = !self.has_settings();
        let importer = self.importer_mut();
        if is_new {
            *importer = page.as_model(1.0);
            for key in ["textureType", "spriteMode", "alphaIsTransparency"] {
                importer.set_number(key, 0);
            }
            importer.at("mipmaps").set_number("sRGBTexture", 0);
        }
        importer.set_number("nPOTScale", 0);
        // A user may prefer a plain texture that is not sRGB.
        let is_colour = importer.get("mipmaps").get("sRGBTexture").number() != Some(0.0);
        if is_normal && (is_new || (is_colour && importer.get("textureType").number() != Some(NORMAL_MAP.into()))) {
            importer.set_number("textureType", NORMAL_MAP);
            importer.at("mipmaps").set_number("sRGBTexture", 0);
        }
    }

    /// Raises each limit that would shrink the page. Returns the platforms for which the user had set a lower one.
    pub fn make_room_for(&mut self, page: &Atlas) -> Vec<String> {
        let size = page.w.max(page.h).next_power_of_two().max(32);
        let is_low = |settings: &Node| settings.get(MOST_SIZE).number().unwrap_or(2048.0) < f64::from(size);
        let is_overridden = |platform: &&Node| platform.get("overridden").number() == Some(1.0);
        let target = |platform: &Node| platform.get("buildTarget").string();
        let low = Vec::from_iter(self.importer().get("platformSettings").items().iter().filter(|one| is_low(one)));
        let overridden = Vec::from_iter(low.iter().copied().filter(is_overridden).map(target));
        // Unity adds platforms with limits that do not apply, and those alone are no reason to write the file.
        let matters = !overridden.is_empty() || low.iter().any(|platform| target(platform) == "DefaultTexturePlatform");
        if !low.is_empty()
            && (matters || self.has_changed() || is_low(self.importer()))
            && let Node::List(platforms) = self.importer_mut().at("platformSettings")
        {
            platforms.iter_mut().filter(|one| is_low(one)).for_each(|one| one.set_number(MOST_SIZE, size));
        }
        if is_low(self.importer()) {
            self.importer_mut().set_number(MOST_SIZE, size);
        }
        overridden
    }

    pub fn into_file(self) -> SharedFile {
        let has_changed = self.has_changed();
        let found = self.before.map(|(found, _)| found);
        SharedFile { notes: self.notes, ..shared_file(self.name, found, has_changed, || self.root.text()) }
    }
}

/// So that a sprite is as large in the world at every scale.
fn scale_units(importer: &mut Node, factor: f64) {
    let units = importer.get("spritePixelsToUnits").number().unwrap_or(100.0);
    importer.set_number("spritePixelsToUnits", units * factor);
}

/// Refuses a file of which a merge could lose something.
fn checked(root: Node) -> Result<Node, Diagnostic> {
    let guid = root.get("guid").string();
    if guid.len() != 32 || !guid.bytes().all(|digit| digit.is_ascii_hexdigit()) {
        return Err("it has no guid of 32 hex digits".into());
    }
    if let Some((other, _)) = root.entries().iter().find(|(key, _)| key.ends_with("Importer") && key != IMPORTER) {
        return Err(fault!("it is for a {other}, and not for a texture"));
    }
    let sheet = root.get(IMPORTER).get("spriteSheet");
    let parts = [(&root, IMPORTER), (root.get(IMPORTER), "spriteSheet"), (root.get(IMPORTER), "platformSettings")];
    for (parent, key) in
        parts.into_iter().chain(["sprites", "secondaryTextures", "nameFileIdTable"].map(|key| (sheet, key)))
    {
        if !["", "null", "~"].contains(&parent.get(key).string().as_str()) {
            return Err(fault!("`{key}` is not laid out as Unity writes it"));
        }
        if parent.entries().iter().filter(|entry| entry.0 == key).count() > 1 {
            return Err(fault!("`{key}` is given twice"));
        }
    }
    if sheet.get("sprites").items().iter().any(|sprite| sprite.get("name").string().is_empty()) {
        return Err("one of its sprites has no name".into());
    }
    Ok(root)
}
