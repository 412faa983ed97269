//! The `.meta` of each page, which makes Unity cut it into sprites. Unity and the user write these files too.

mod frame;
mod ids;
mod meta;
mod notes;
mod old_frames;
mod places;
mod sheets;
mod sprite;
mod sprite_note;
mod yaml;

use std::collections::BTreeSet;

use self::ids::FileIds;
use self::meta::Meta;
use self::sheets::Sheets;
use self::yaml::YamlNode;
use crate::config::Options;
use crate::export::engines::EngineSpec;
use crate::export::format_check::FormatCheck;
use crate::export::loader::{Loader, Need, Setting, no_gpu_files};
use crate::export::shared::{Merged, SharedFolder};
use crate::export::spec::{FormatSpec, Metadata, Premultiplied, Rotation, ShapeSupport, Writer};
use crate::model::{
    Atlas, Description, Engine, Format, ImageFormat, Notes, PageDescription, Result, diagnostic, setting,
};
use crate::support::wording::first_few;

/// What the format `unity` writes and can express, and what its engine needs.
pub(super) const SPEC: FormatSpec = FormatSpec {
    suffix: ".png.meta",
    writer: Writer::Shared { merge, read_places: Some(places::read) },
    project_file: None,
    check,
    rotation: Rotation::Never,
    premultiplied_alpha: Premultiplied::Refused,
    shapes: ShapeSupport { pieces: false, mesh: true, hit_area: true },
    metadata: &[Metadata::Pivot, Metadata::NineSlice, Metadata::Filter, Metadata::Scale],
    cannot_play_across_pages: None,
    loader: Some(&LOADER),
};

/// The formats and conventions that suit Unity.
pub(in crate::export) const ENGINE: EngineSpec = EngineSpec {
    engine: Engine::Unity,
    label: "Unity",
    formats: &[Format::Unity],
    conventions: &[Setting::TRIM_NAMES],
    loader: Some(&LOADER),
    platforms: &[],
    wants_one_atlas: false,
    assets_folder: None,
    next_step: "set `output` to a folder inside Assets, and commit NAME.png.meta and NAME.layout with the page",
    loading_code: &[],
};

/// What Unity needs of the pages. Its editor imports pictures, and makes its own GPU files of them.
const LOADER: Loader = Loader {
    name: "Unity",
    images: &[ImageFormat::PNG, ImageFormat::JPG],
    containers: no_gpu_files,
    allows_srgb: |_| true,
    needs,
    check: |_| Ok(()),
};

fn needs(_: &Options) -> Vec<Need> {
    let reason = "scenes lose a sprite that moves to another page";
    vec![Need::Preferred(Setting { key: "keep-layout", value: "true", reason }), Need::SidesOfWholeBlocks]
}

/// The most maps that Unity links to one texture.
const MAX_SECONDARY_TEXTURES: usize = 8;
/// The longest name of a sprite. A name is a key in the file, and YAML allows a key no more.
const MAX_KEY_BYTES: usize = 1000;
/// The key of the note in which a page lists the guids of its maps. A page's other notes are mostly for its sprites.
const MAPS_NOTE: &str = "/maps";
/// The key of the note that holds a page's scale.
const SCALE_NOTE: &str = "/scale";
/// The key of the note in which the first page of a scale names all pages of that scale, if there are several.
const PAGES_NOTE: &str = "/pages";

/// Refuses the names that Unity cannot hold or tell apart, hashes in the names of files, and too many maps.
fn check(checker: &mut FormatCheck) {
    checker
        .refuse_names("unity", |name| (yaml::literal(name).len() > MAX_KEY_BYTES).then_some("it is too long for YAML"));
    checker.refuse_clashes("Unity sprite", &checker.sprite_names(str::to_owned));
    if checker.options.file_names().has_hash() {
        let cause = "for Unity a page with a new name is a new texture, which no scene refers to";
        let fix = format!("drop {{hash}} from {}", setting("file-name"));
        checker.faults.push(diagnostic!(UnsupportedByFormat, "{cause}; {fix}"));
    }
    if checker.options.map.len() > MAX_SECONDARY_TEXTURES {
        let cause = format!("Unity takes {MAX_SECONDARY_TEXTURES} kinds of maps at most");
        checker.faults.push(diagnostic!(UnsupportedByFormat, "{cause}; drop some from {}", setting("map")));
    }
}

/// The old `.meta` files of one scale.
struct OldMetas {
    /// One for each page that the atlas has now. A new page has one without settings.
    of_pages: Vec<Meta>,
    /// Those of the pages that the last run had and this one has not.
    former: Vec<Meta>,
    /// The file names of the pages that the last run wrote.
    last_pages: Vec<String>,
}

/// A page whose `.meta` has got its sprites, and is yet to get its maps and its notes.
struct FilledPage<'a> {
    page: &'a PageDescription,
    meta: Meta,
    /// The ids that the file had for its sprites.
    file_ids: FileIds,
    notes: Notes,
}

/// Brings the `.meta` files of every scale in line with their sprites, and starts those of new pages.
fn merge(descriptions: &[Description], folder: &SharedFolder, merged: &mut Merged) -> Result<()> {
    let mut scales = Vec::new();
    for description in descriptions {
        let metas = OldMetas::open(description, folder)?;
        let model = metas.all().find(|meta| meta.has_settings()).map(|meta| meta.as_model(scale_of(description)));
        scales.push((description, metas, model));
    }
    // A new page is imported as the others of its scale are, or else as those of another.
    let any_model = scales.iter().find_map(|(_, _, model)| model.clone());
    let any_model = any_model.unwrap_or_else(|| Meta::first_model(&descriptions[0]));
    for (description, metas, model) in scales {
        merge_scale(description, metas, model.as_ref().unwrap_or(&any_model), folder, merged)?;
    }
    Ok(())
}

/// Brings the `.meta` of each page at one scale in line with its sprites. A new one starts from `model`.
fn merge_scale(
    description: &Description,
    metas: OldMetas,
    model: &YamlNode,
    folder: &SharedFolder,
    merged: &mut Merged,
) -> Result<()> {
    let mut sheets = Sheets::new(description, folder, metas.all(), &metas.last_pages);
    let mut filled = Vec::new();
    for (page, mut meta) in description.pages.iter().zip(metas.of_pages) {
        meta.make_sprite_sheet(model, page.atlas.scale);
        let file_ids = FileIds::of(meta.importer());
        let mut notes = sheets.fill(&mut meta, page, &file_ids);
        notes.insert(SCALE_NOTE.to_owned(), page.atlas.scale.to_string());
        filled.push(FilledPage { page, meta, file_ids, notes });
    }
    let notes_of_first = &mut filled[0].notes;
    notes_of_first.extend(sheets.notes_of_absent_sprites());
    if description.pages.len() > 1 {
        let names: Vec<String> = description.pages.iter().map(|page| notes::escape(&page.atlas.name)).collect();
        notes_of_first.insert(PAGES_NOTE.to_owned(), names.join(" "));
    }
    for FilledPage { page, mut meta, file_ids, mut notes } in filled {
        link_maps(&mut meta, &page.atlas, &mut notes, folder, merged)?;
        meta.set_notes(notes);
        raise_max_size(&mut meta, &page.atlas, folder, merged);
        // Versions of Unity differ in where they keep ids, which alone is no reason to write the file.
        if meta.has_changed() {
            file_ids.complete(meta.sheet_mut());
        }
        merged.files.push(meta.into_file());
    }
    sheets.report(&mut merged.warnings);
    Ok(())
}

/// The scale that the pages of a description state.
fn scale_of(description: &Description) -> f64 {
    description.pages[0].atlas.scale
}

impl OldMetas {
    /// Reads the `.meta` files of a description's pages, and those of the pages that the last run had at its scale.
    fn open(description: &Description, folder: &SharedFolder) -> Result<Self> {
        let of_pages = description.pages.iter().map(|page| Meta::open(folder, &page.atlas.name));
        let of_pages = of_pages.collect::<Result<Vec<Meta>>>()?;
        let last_pages = match of_pages.iter().find(|meta| meta.notes.contains_key(SCALE_NOTE)) {
            Some(first) if let Some(names) = first.notes.get(PAGES_NOTE) => {
                names.split(' ').map(notes::unescape).collect()
            }
            Some(only) => vec![only.image().to_owned()],
            None => Vec::new(),
        };
        // The manifest knows the pages even where the first one has changed its name.
        let scale = scale_of(description).to_string();
        let listed = folder.notes.iter().filter(|(_, notes)| notes.get(SCALE_NOTE) == Some(&scale));
        let mut images: BTreeSet<&str> = listed.filter_map(|(name, _)| name.strip_suffix(".meta")).collect();
        images.extend(last_pages.iter().map(String::as_str).filter(|image| !image.contains(['/', '\\'])));
        for meta in &of_pages {
            images.remove(meta.image());
        }
        let former = images.into_iter().map(|image| Meta::open(folder, image)).collect::<Result<_>>()?;
        Ok(Self { of_pages, former, last_pages })
    }

    /// The files of the present pages, and then those of the former ones.
    fn all(&self) -> impl Iterator<Item = &Meta> {
        self.of_pages.iter().chain(&self.former)
    }
}

/// The name by which a shader gets a map.
fn shader_name(kind: &str) -> String {
    match kind {
        "normal" => "_NormalMap".to_owned(),
        "mask" => "_MaskTex".to_owned(),
        _ => format!("_{}{}", kind[..1].to_ascii_uppercase(), kind[1..].replace('-', "_")),
    }
}

/// Gives each map's page a `.meta`, and makes it a secondary texture. The user may rename those, and add others.
fn link_maps(
    meta: &mut Meta,
    page: &Atlas,
    notes: &mut Notes,
    folder: &SharedFolder,
    merged: &mut Merged,
) -> Result<()> {
    let guid_of = |link: &YamlNode| link.get("texture").field("guid").unwrap_or_default();
    let mut links = meta.sheet().get("secondaryTextures").items().to_vec();
    let mut guids = Vec::new();
    for (kind, image) in &page.maps {
        let mut map = Meta::open(folder, image)?;
        map.make_map(meta, kind);
        raise_max_size(&mut map, page, folder, merged);
        let guid = map.guid();
        let name = shader_name(kind);
        if links.iter().all(|link| guid_of(link) != guid) {
            links.retain(|link| link.get("name").string() != name);
            let texture = YamlNode::Text(format!("{{fileID: 2800000, guid: {guid}, type: 3}}"));
            links.push(YamlNode::Map(vec![("texture".into(), texture), ("name".into(), YamlNode::of_string(&name))]));
        }
        guids.push(guid);
        merged.files.push(map.into_file());
    }
    // Drop the links that an earlier run has made to maps which are gone.
    let earlier = meta.notes.get(MAPS_NOTE);
    let was_linked = |guid: &str| earlier.is_some_and(|earlier| earlier.split(' ').any(|other| other == guid));
    links.retain(|link| guids.contains(&guid_of(link)) || !was_linked(&guid_of(link)));
    if links != meta.sheet().get("secondaryTextures").items() {
        *meta.sheet_mut().get_or_insert("secondaryTextures") = YamlNode::List(links);
    }
    if !guids.is_empty() {
        notes.insert(MAPS_NOTE.to_owned(), guids.join(" "));
    }
    Ok(())
}

/// Raises each Max Size in a `.meta` that would shrink the page, and warns where that was the setting of a platform.
fn raise_max_size(meta: &mut Meta, page: &Atlas, folder: &SharedFolder, merged: &mut Merged) {
    let platforms = meta.make_room_for(page);
    if !platforms.is_empty() {
        let file = folder.label(&meta.name);
        let platforms = first_few(&platforms);
        let fix = format!("for smaller pages, lower {} or add a {}", setting("max-size"), setting("scale"));
        merged.warnings.push(diagnostic!(
            CheckInUnity,
            "{file}: Max Size for {platforms} would shrink the page, so it is raised; {fix}"
        ));
    }
}
