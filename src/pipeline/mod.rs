//! One atlas, from its sources to its files in memory. [`run_stages`] is the list of the stages.
//!
//! Nothing here writes to the disk or decides what is cached. The caller hands in what earlier runs have left.

pub(crate) mod audit;
mod cache;
pub(crate) mod cost;
mod describe;
mod hashed;
mod kept_layout;
pub(crate) mod layout;
mod names;
mod packing;
mod page_types;
mod pages;
mod pieces;
mod preview;
mod rects;
#[cfg(feature = "cli")]
mod rehearsal;
mod same_pages;
mod settings;
mod shapes;
mod validate;

use std::sync::Arc;

pub(crate) use self::audit::{Audit, EarlierSprites};
pub(crate) use self::cache::{CacheKey, FindPage, MemoryCache, PreviousRun, SharedWork};
use self::describe::ScaledAtlas;
pub(crate) use self::kept_layout::{OldLayout, layout_file_name};
use self::layout::LayoutInput;
use self::page_types::PageType;
pub(crate) use self::pages::{DrawnPage, PageFile};
use self::pieces::Placer;
pub(crate) use self::preview::PreviewPages;
#[cfg(feature = "cli")]
pub(crate) use self::preview::plain_png;
pub(crate) use self::rects::pack_rects;
#[cfg(feature = "cli")]
pub(crate) use self::rehearsal::rehearse;
pub(crate) use self::settings::CheckedSettings;
use crate::export::index_file;
use crate::model::{Description, Diagnostic, File, ProgressReporter, Result, SharedFile, SpriteId, Summary};
use crate::source::animation::{self, Sequence};
use crate::source::{Inherited, OpenFiles, Probe, Source};
use crate::sprite::{self, SharedSprites, Sprite};
use crate::support::parallel;

/// What the pipeline is asked to build.
#[derive(Clone, Copy)]
pub(crate) struct BuildRequest<'a> {
    pub name: &'a str,
    pub settings: &'a CheckedSettings,
    /// Whether the caller wants the pages in a form that a browser can show, even if no format needs that.
    pub wants_previews: bool,
    /// The sprites of the other atlases, if the caller wants an audit even if no format needs that.
    pub audit_after: Option<&'a EarlierSprites>,
    pub progress: ProgressReporter<'a>,
}

/// A finished atlas in memory.
pub(crate) struct BuildOutput<'a> {
    pub sources: Vec<Source<'a>>,
    pub scales: Vec<ScaleOutput>,
    /// The files that hold only the names of sprites. A game compiles them, so they are no part of its download.
    pub name_files: Vec<File>,
    /// The file that leads from plain names to those with hashes, if names have hashes.
    pub index: Option<File>,
    /// The warnings that hold for as long as the art and the settings stay the same.
    pub warnings: Vec<Diagnostic>,
}

/// The files of an atlas at one scale.
pub(crate) struct ScaleOutput {
    pub description: Description,
    /// How many sprites share the rectangle of another.
    pub duplicates: usize,
    /// Those that the data files name come first.
    pub pages: Vec<PageFile>,
    pub data_files: Vec<File>,
    /// The HTML preview, if it goes to a folder of its own.
    pub preview_files: Vec<File>,
    /// The pages as a browser can show them, if the request or a format wants those.
    pub preview_pages: Option<PreviewPages>,
    /// What would make the atlas cheaper, if this is its largest scale and the request or a format wants that.
    pub audit: Option<Arc<Audit>>,
    /// The file of `keep-layout`.
    pub layout_file: Option<SharedFile>,
    /// The warnings about what this run changes, which the next run will not repeat.
    pub one_time_warnings: Vec<Diagnostic>,
    /// The plain and the hashed name of each file, if names have hashes.
    hashed_names: Vec<(String, String)>,
}

/// What all scales of an atlas have in common.
struct Art<'a> {
    sources: &'a [Source<'a>],
    sequences: &'a [Sequence],
    /// The sprites that should share a page.
    groups: &'a [Vec<SpriteId>],
    inherited: &'a Inherited,
    /// The files of the sources, if an audit will decode some of them again.
    files: Option<OpenFiles<'a>>,
}

/// One scale of an atlas whose sprites have their places.
struct LaidOut<'a> {
    request: BuildRequest<'a>,
    art: &'a Art<'a>,
    atlas: ScaledAtlas<'a>,
    layout_file: Option<SharedFile>,
    one_time_warnings: Vec<Diagnostic>,
}

/// The last stages, which make a `T` of one scale and may add warnings.
type Finish<T> = fn(LaidOut, &mut PreviousRun, &mut Vec<Diagnostic>) -> Result<T>;

/// Builds an atlas from the sources that a probe has found.
pub(crate) fn build<'a>(request: BuildRequest, probe: Probe<'a>, previous: PreviousRun) -> Result<BuildOutput<'a>> {
    let CheckedSettings { options, exporters, .. } = request.settings;
    let mut warnings = Vec::new();
    let (sources, scales) = run_stages(request, probe, previous, &mut warnings, make_files)?;

    let descriptions: Vec<_> = scales.iter().map(|scale| &scale.description).collect();
    let name_files = exporters.name_files(&descriptions, options);
    let hashed_names: Vec<_> = scales.iter().flat_map(|scale| &scale.hashed_names).cloned().collect();
    let index = (!hashed_names.is_empty()).then(|| index_file::file(request.name, hashed_names));
    Ok(BuildOutput { sources, scales, name_files, index, warnings })
}

/// As [`build`], but it ends with the pixels of the pages, and makes no file.
pub(crate) fn draw(
    request: BuildRequest,
    probe: Probe,
    previous: PreviousRun,
    warnings: &mut Vec<Diagnostic>,
) -> Result<Vec<DrawnPage>> {
    let draw_pages: Finish<_> = |laid_out, _, warnings| Ok(pages::draw(&laid_out.atlas, warnings));
    let (_, scales) = run_stages(request, probe, previous, warnings, draw_pages)?;
    Ok(scales.into_iter().flatten().collect())
}

/// Takes the art through the stages. Returns its sources, and what `finish` has made of each scale.
fn run_stages<'a, T>(
    request: BuildRequest,
    mut probe: Probe<'a>,
    mut previous: PreviousRun,
    warnings: &mut Vec<Diagnostic>,
    finish: Finish<T>,
) -> Result<(Vec<Source<'a>>, Vec<T>)> {
    let options = &request.settings.options;

    // Find the animations, and check that every format can hold every name.
    let sequences = names::find_animations_and_check(request, &mut probe, warnings)?;
    let groups = animation::groups(&sequences);
    let inherited = Inherited::of(&probe.sources, options, warnings);

    // Decode, scale and trim.
    let is_audited = request.audit_after.is_some() || request.settings.exporters.has_preview();
    let files = is_audited.then(|| probe.files.clone());
    let sprite_cache = previous.memory.as_mut().map(|memory| &mut memory.sprites);
    let unshared = SharedSprites::default();
    let shared = previous.shared.as_ref().map_or(&unshared, |shared| &shared.sprites);
    let prepared = sprite::prepare(probe, options, sprite_cache, shared, request.progress, warnings)?;

    // Pack and finish one scale after the other.
    let art = Art { sources: &prepared.sources, sequences: &sequences, groups: &groups, inherited: &inherited, files };
    let mut scales = Vec::new();
    for (&scale, sprites) in options.scale.iter().zip(prepared.by_scale) {
        scales.push(lay_out_scale(request, &art, scale, &sprites, &mut previous, warnings, finish)?);
    }
    Ok((prepared.sources, scales))
}

/// Gives the sprites of one scale their places, and hands the result to `finish`.
fn lay_out_scale<T>(
    request: BuildRequest,
    art: &Art,
    scale: f64,
    sprites: &[Sprite],
    previous: &mut PreviousRun,
    warnings: &mut Vec<Diagnostic>,
    finish: Finish<T>,
) -> Result<T> {
    let BuildRequest { name, settings, progress, .. } = request;
    let CheckedSettings { options, exporters, .. } = settings;
    progress.stage("packing", 1);

    // Let equal sprites share a tile.
    let whole_tiles = sprite::whole_tiles(sprites, options.dedupe);
    let whole = LayoutInput { sources: art.sources, groups: art.groups, tiles: &whole_tiles, options, scale };

    // Give each tile a place, after cutting sprites into pieces where that pays.
    let old_layout = previous.layouts.pop_front();
    let placer = match &old_layout {
        Some(old_layout) => Placer::Around(old_layout),
        None => Placer::Fresh(previous.layout_cache()),
    };
    let mut placed = pieces::lay_out(&whole, sprites, placer, warnings)?;
    let tiles = placed.pieces.as_ref().unwrap_or(&whole_tiles);
    let mut one_time_warnings = Vec::new();
    let layout_file = old_layout.filter(|_| options.keep_layout).map(|old_layout| {
        let input = LayoutInput { tiles, ..whole };
        warnings.extend(kept_layout::repack_advice(&input, name, &placed.layout));
        old_layout.updated_file(&input, name, &placed.layout, settings.is_one_off, &mut one_time_warnings)
    });
    if options.derived.pages_of_one_size {
        placed.layout.grow_pages_to_one_size();
    }

    let page_types = PageType::of_each(&placed.layout.pages, &LayoutInput { tiles, ..whole });
    let atlas = ScaledAtlas {
        name,
        scale,
        options,
        inherited: art.inherited,
        exporters,
        sources: art.sources,
        sequences: art.sequences,
        sprites,
        tiles,
        whole_tiles: &whole_tiles,
        layout: &placed.layout,
        page_types: &page_types,
        hashes: None,
    };
    validate::validate(&atlas)?;
    warnings.extend(validate::alpha_lost_to_bc5(&atlas));
    if atlas.is_largest() {
        warnings.extend(audit::stray_pixels_warning(&atlas));
    }
    finish(LaidOut { request, art, atlas, layout_file, one_time_warnings }, previous, warnings)
}

/// Makes the pages, the data files and the preview of one scale.
fn make_files(laid_out: LaidOut, previous: &mut PreviousRun, warnings: &mut Vec<Diagnostic>) -> Result<ScaleOutput> {
    let LaidOut { request, art, atlas, layout_file, one_time_warnings } = laid_out;
    let ScaledAtlas { options, exporters, sprites, whole_tiles, .. } = atlas;
    let progress = request.progress;

    // Encode the pages while the data files are written.
    let encode_cache = previous.encode_cache();
    let export = || {
        let description = atlas.describe(warnings);
        (exporters.export(&description), description)
    };
    let (encoded, (data_files, plain)) = parallel::join(|| pages::encode(&atlas, encode_cache, progress), export);
    let mut encoded = encoded?;
    let mut data_files = data_files?;

    // Put hashes of the content into the names.
    let mut hashed = None;
    if options.file_names().has_hash() {
        hashed = Some(hashed::rename(&atlas, &plain, &mut encoded, &mut data_files)?);
    }
    let pages = pages::with_reports(encoded, &plain, warnings);
    warnings.extend(exporters.too_many_pages(&plain));

    // Make the preview, with what an audit finds.
    let mut preview_pages = None;
    let mut preview_files = Vec::new();
    let mut audit = None;
    if art.files.is_some() || request.wants_previews {
        let memory = previous.memory.as_deref();
        let known = memory.map_or(&[][..], |memory| &memory.previews);
        let previews = &*preview_pages.insert(preview::for_pages(&atlas, &pages, known, progress)?);
        if let Some(files) = art.files.as_ref().filter(|_| atlas.is_largest()) {
            let description = hashed.as_ref().map_or(&plain, |hashed| &hashed.description);
            let subject = audit::Subject {
                atlas: &atlas,
                description,
                previews,
                groups: art.groups,
                earlier: request.audit_after,
                cost: cost::of_pages(description, &pages),
                data_bytes: data_files.iter().map(File::len).sum(),
            };
            let known = memory.and_then(|memory| memory.audit.clone()).filter(|known| known.key == subject.key());
            audit = Some(known.unwrap_or_else(|| Arc::new(subject.audit(files.clone()))));
        }
        let findings = audit.as_ref().map_or(&[][..], |audit| &audit.findings);
        let destination = if options.preview.is_some() { &mut preview_files } else { &mut data_files };
        destination.extend(exporters.preview(&plain, &previews.pages, findings));
    }

    let (description, hashed_names) = match hashed {
        Some(hashed) => (hashed.description, hashed.names),
        None => (plain, Vec::new()),
    };
    Ok(ScaleOutput {
        description,
        duplicates: sprites.len() - whole_tiles.list.len(),
        pages,
        data_files,
        preview_files,
        preview_pages,
        audit,
        layout_file,
        one_time_warnings,
        hashed_names,
    })
}

impl BuildOutput<'_> {
    /// The files of the pages, scale by scale.
    pub fn pages(&self) -> impl Iterator<Item = &PageFile> {
        self.scales.iter().flat_map(|scale| &scale.pages)
    }

    /// The files of the largest scale, which are those that count as the atlas's cost.
    pub fn largest_scale(&self) -> &ScaleOutput {
        let scale_of = |output: &ScaleOutput| output.description.pages[0].atlas.scale;
        self.scales.iter().max_by(|a, b| scale_of(a).total_cmp(&scale_of(b))).expect("an atlas has a scale")
    }

    /// The part of the report that follows from the art and the settings.
    pub fn summary(&self) -> Summary {
        let mut cost = cost::of(self.largest_scale());
        cost.total.download += self.index.as_ref().map_or(0, File::len);
        Summary {
            sprites: self.sources.len(),
            duplicates: self.scales[0].duplicates,
            pages: self.pages().map(|page| page.report.clone()).collect(),
            cost,
            warnings: self.warnings.clone(),
        }
    }
}
