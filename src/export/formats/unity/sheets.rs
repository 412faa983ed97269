//! The sprites of one scale on their way from the old `.meta` files to the new ones.
//!
//! A sprite takes the user's work along when it changes its page. When it leaves the atlas, that work waits in a note.

use std::collections::{BTreeMap, HashSet};

use super::ids::FileIds;
use super::meta::Meta;
use super::old_frames::OldFrames;
use super::sprite;
use super::sprite_note::SpriteNote;
use super::yaml::YamlNode;
use crate::export::shared::SharedFolder;
use crate::model::{AtlasImage, Code, Description, Diagnostic, Notes, PageDescription};
use crate::support::names::normalize;
use crate::support::wording::{counted, first_few};

/// The key of an absent sprite's note is this and its name. The note has its usual note as a line, and then its YAML.
const AWAY_NOTE: &str = "/away/";
/// The mesh type that the page had before it got outlines.
const MESH_TYPE_NOTE: &str = "/mesh-type";

/// A sprite as a `.meta` had it.
struct OldSprite {
    /// The name of that file.
    meta: String,
    /// The name of its page.
    page: String,
    node: YamlNode,
    note: Option<SpriteNote>,
    /// Whether the page of that file is on the disk. If not, the file may be left over from long ago.
    has_page: bool,
    /// Whether that file was one of the atlas's when they were last written.
    is_current: bool,
    /// Whether the sprite had left the atlas already.
    is_away: bool,
}

pub(super) struct Sheets<'a> {
    description: &'a Description,
    /// By name, the old sprites that no page has taken yet.
    old: BTreeMap<String, Vec<OldSprite>>,
    old_frames: OldFrames<'a>,
    /// The names of the atlas's sprites, without their extensions.
    stems: HashSet<&'a str>,
    /// The sprites that each warning is about.
    moved: Vec<&'a str>,
    gone: Vec<String>,
    in_doubt: Vec<&'a str>,
    with_loose_bones: Vec<&'a str>,
}

impl<'a> Sheets<'a> {
    /// Collects the sprites of the `metas`. `last_pages` are the images that the atlas had when those were written.
    pub fn new<'m>(
        description: &'a Description,
        folder: &'a SharedFolder<'a>,
        metas: impl Iterator<Item = &'m Meta>,
        last_pages: &[String],
    ) -> Self {
        let mut old: BTreeMap<String, Vec<OldSprite>> = BTreeMap::new();
        for meta in metas {
            let has_page = folder.has(meta.image());
            let is_current = last_pages.iter().any(|page| page == meta.image());
            let mut add = |name: String, node: YamlNode, note: Option<SpriteNote>, is_away: bool| {
                let page = meta.image().to_owned();
                let sprite = OldSprite { meta: meta.name.clone(), page, node, note, has_page, is_current, is_away };
                old.entry(name).or_default().push(sprite);
            };
            for (key, text) in &meta.notes {
                if let Some(name) = key.strip_prefix(AWAY_NOTE)
                    && let Some((note, yaml)) = text.split_once('\n')
                    && let Ok(node) = YamlNode::parse(yaml)
                {
                    add(name.to_owned(), node, SpriteNote::parse(note), true);
                }
            }
            for node in meta.sheet().get("sprites").items() {
                let name = normalize(&node.get("name").string()).into_owned();
                let note = meta.notes.get(&name).and_then(|note| SpriteNote::parse(note));
                add(name, node.clone(), note, false);
            }
        }
        let images = description.pages.iter().flat_map(|page| &page.images);
        Self {
            description,
            old,
            old_frames: OldFrames::new(folder),
            stems: images.map(|image| description.stem_of(&image.name)).collect(),
            moved: Vec::new(),
            gone: Vec::new(),
            in_doubt: Vec::new(),
            with_loose_bones: Vec::new(),
        }
    }

    /// The sprite's name in Unity: its own without the extension. If the files spell it as other packers do, it stays
    /// so, and keeps its ids.
    fn name_of(&self, image: &'a AtlasImage, file_ids: &FileIds) -> String {
        let stem = self.description.stem_of(&image.name);
        if self.old.contains_key(stem) {
            return stem.to_owned();
        }
        let is_known = |name: &str| self.old.contains_key(name) || file_ids.has(name);
        spellings(&image.name, stem)
            .into_iter()
            .find(|other| is_known(other) && !self.stems.contains(other.as_str()))
            .unwrap_or_else(|| stem.to_owned())
    }

    /// Puts the page's sprites in place of the file's, and returns their notes.
    pub fn fill(&mut self, meta: &mut Meta, page: &'a PageDescription, file_ids: &FileIds) -> Notes {
        let mut notes = Notes::new();
        let mut sprites = Vec::with_capacity(page.images.len());
        let mut has_changed = false;
        let mut has_new_notes = false;
        for image in &page.images {
            let stem = self.description.stem_of(&image.name);
            let mut name = self.name_of(image, file_ids);
            if notes.contains_key(&name) {
                name = stem.to_owned();
            }
            let old = self.old.remove(&name).and_then(|versions| newest(versions, &meta.name));
            let mut node = old.as_ref().map_or_else(|| sprite::blank(&name), |old| old.node.clone());
            let find_frame = |node: &YamlNode| {
                let old = old.as_ref().filter(|old| !old.is_away)?;
                self.old_frames.find(node, &old.page, image, &page.atlas.name)
            };
            let old_note = old.as_ref().and_then(|old| old.note.as_ref());
            let updated = sprite::update(&mut node, image, page.atlas.h, old_note, find_frame);
            let has_moved = old.as_ref().is_some_and(|old| old.meta != meta.name && !old.is_away);
            has_new_notes |= old_note.is_none_or(|note| !note.agrees_with(&updated.note));
            has_changed |= has_moved || old.is_none_or(|old| old.is_away || old.node != node);
            if has_moved {
                self.moved.push(stem);
            }
            if updated.is_in_doubt {
                self.in_doubt.push(stem);
            }
            if updated.has_loose_bones {
                self.with_loose_bones.push(stem);
            }
            notes.insert(name, updated.note.text());
            sprites.push(node);
        }
        has_changed |= meta.sheet().get("sprites").items().len() != sprites.len();
        if !has_changed && !has_new_notes {
            for (name, note) in &mut notes {
                note.clone_from(&meta.notes[name]);
            }
        }
        set_mesh_type(meta, &sprites, &mut notes);
        if has_changed {
            *meta.sheet_mut().get_or_insert("sprites") = YamlNode::List(sprites);
        }
        notes
    }

    /// The notes that keep the user's work on the sprites which no page has taken.
    pub fn notes_of_absent_sprites(&mut self) -> Notes {
        let mut notes = Notes::new();
        for (name, versions) in std::mem::take(&mut self.old) {
            let Some(old) = newest(versions, "") else { continue };
            if old.is_away || sprite::has_work_of_user(&old.node, old.note.as_ref()) {
                let note = old.note.as_ref().map(SpriteNote::text).unwrap_or_default();
                notes.insert(format!("{AWAY_NOTE}{name}"), format!("{note}\n{}", old.node.to_yaml()));
            }
            if !old.is_away && (old.has_page || old.is_current) {
                self.gone.push(name);
            }
        }
        notes
    }

    /// Adds a warning for each kind of change that needs a look in Unity.
    pub fn report(self, warnings: &mut Vec<Diagnostic>) {
        let kinds = [
            (
                Code::ReferencesLost,
                self.moved,
                "moved to another page, so Unity's scenes lose them",
                "assign them again",
            ),
            (
                Code::ReferencesLost,
                self.gone.iter().map(String::as_str).collect(),
                "left the atlas, so Unity's scenes lose them",
                "they get their ids, pivots and shapes back if they return to their page",
            ),
            (
                Code::CheckInUnity,
                self.in_doubt,
                "had pivots, borders or shapes in the .meta that atlasmith has no record of",
                "check them in Unity, or set them in a rule",
            ),
            (
                Code::CheckInUnity,
                self.with_loose_bones,
                "with bones changed in trim",
                "check them in Unity, and give them a rule with `trim = false`",
            ),
        ];
        for (code, names, what, fix) in kinds.into_iter().filter(|(_, names, ..)| !names.is_empty()) {
            let count = counted(names.len(), "sprite");
            warnings.push(
                Diagnostic::new(
                    code,
                    format!("{count} of {} {what}: {}; {fix}", self.description.stem, first_few(&names)),
                )
                .of_sprites(names),
            );
        }
    }
}

/// The names that a `.meta` may have for a sprite: ours, which is its `stem`, and then those of other packers.
pub(super) fn spellings(name: &str, stem: &str) -> Vec<String> {
    vec![stem.to_owned(), name.to_owned(), stem.replace('/', "-"), name.replace('/', "-")]
}

/// Outlines count only for the mesh type Tight, so the page's first outline sets that type. After that the type is the
/// user's again, and when the last outline goes it is put back. `sprites` are the page's new ones.
fn set_mesh_type(meta: &mut Meta, sprites: &[YamlNode], notes: &mut Notes) {
    const TIGHT: u8 = 1;
    let has_outline = |sprite: &YamlNode| !sprite.get("outline").items().is_empty();
    let had_outlines = meta.sheet().get("sprites").items().iter().any(has_outline);
    let mut replaced_type = meta.notes.get(MESH_TYPE_NOTE).cloned();
    if !sprites.iter().any(has_outline) {
        if let Some(replaced_type) = replaced_type.take().and_then(|number| number.parse::<u8>().ok()) {
            meta.importer_mut().set_number("spriteMeshType", replaced_type);
        }
    } else if !had_outlines {
        replaced_type = meta.importer().get("spriteMeshType").number().map(|number| number.to_string());
        meta.importer_mut().set_number("spriteMeshType", TIGHT);
    }
    notes.extend(replaced_type.map(|number| (MESH_TYPE_NOTE.to_owned(), number)));
}

/// Of the versions of a sprite in several files, the one that was in use last. `own_meta` wins a tie.
fn newest(versions: Vec<OldSprite>, own_meta: &str) -> Option<OldSprite> {
    versions.into_iter().max_by_key(|old| (old.has_page, old.is_current, old.meta == own_meta))
}
