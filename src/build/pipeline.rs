//! The stages of one atlas, in order. Nothing here writes to the disk.

use std::collections::BTreeSet;
use std::mem::take;

use super::cache::{Earlier, LiveCache};
use super::describe::Variant;
use super::keep::{self, Kept, OldLayout};
use super::layout::Art;
use super::pages::{self, Known, PageFile};
use super::pieces::{self, Chosen, Placer};
use super::plan::Plan;
use super::preview::{Encoded, ShownPages};
use super::vet::vet;
use super::view::View;
use super::workers::Workers;
use super::{Run, Table, hashed, preview, shared};
use crate::export::{Exporters, index_file};
use crate::model::{Atlas, Description, File, Meter, Notes, PageReport, Result, SharedFile, Size, Summary};
use crate::output::Drawing;
use crate::source::animation::{self, Sequence};
use crate::source::{self, Inherited, Probe};
use crate::sprite;

/// In dB. Below it, edges and colours are seen to change.
const VISIBLE_LOSS: f64 = 30.0;

#[derive(Default)]
pub(crate) struct Product {
    /// One for each scale.
    pub descriptions: Vec<Description>,
    /// As the summary lists them.
    pub pages: Vec<File>,
    pub drawings: Vec<Drawing>,
    pub data_files: Vec<File>,
    /// The files of `keep-layout`, one for each scale.
    pub layouts: Vec<SharedFile>,
    /// Those that have a folder of their own.
    pub previews: Vec<File>,
    pub summary: Summary,
    /// Warnings about this run alone, which the next will not repeat.
    pub news: Vec<String>,
    /// It is filled only for the editor.
    pub view: View,
    is_viewed: bool,
    shown_before: Vec<ShownPages>,
    /// The plain and the hashed names of the files so far.
    index: Vec<(String, String)>,
}

pub(super) fn build(plan: &Plan, mut probe: Probe, earlier: Earlier, meter: Meter) -> Result<Product> {
    let (name, options, exporters) = (meter.atlas, &plan.options, &plan.exporters);
    let (sprite_cache, mut layout_cache, blocks) = match earlier.live {
        Some(LiveCache { sprites, layouts, blocks, .. }) => (Some(sprites), Some(layouts), Some(&*blocks)),
        None => (None, None, None),
    };
    if let Some(layouts) = &mut layout_cache {
        layouts.start_run();
    }
    let mut product = Product {
        is_viewed: earlier.shown.is_some(),
        shown_before: earlier.shown.unwrap_or_default(),
        ..Product::default()
    };
    let (mut warnings, mut old_places) = (take(&mut probe.warnings), earlier.places.into_iter());

    let sequences = &audited_sequences(plan, &mut probe, name, &mut warnings)?;
    let groups = &animation::groups(sequences);
    let inherited = &Inherited::of(&probe.sources, options, &mut warnings);
    let prepared = sprite::prepare(probe, options, sprite_cache, meter, &mut warnings)?;
    let sources = &prepared.sources;
    for (&scale, sprites) in options.scale.iter().zip(prepared.by_scale) {
        meter.stage("packing", 1);
        let (sprites, whole) = (&sprites, &sprite::share(&sprites, options.dedupe));
        if product.descriptions.is_empty() {
            product.summary.sprites = sprites.len();
            product.summary.duplicates = sprites.len() - whole.list.len();
        }
        let art = Art { sources, groups, tiles: whole, options, scale };
        let old = old_places.next().map(OldLayout::parse).transpose()?;
        let placer = old.as_ref().map_or(Placer::Fresh(layout_cache.as_deref_mut()), Placer::Around);
        let Chosen { pieces, mut layout } = pieces::lay_out(&art, sprites, placer, &mut warnings)?;
        let tiles = pieces.as_ref().unwrap_or(whole);
        if let Some(old) = old {
            product.add_kept(old.renew(&Art { tiles, ..art }, name, &layout, plan.is_one_off), &mut warnings);
        }
        if exporters.need_pages_of_one_size() {
            layout.grow_pages_to_one_size();
        }
        let (rotation, layout) = (exporters.rotation, &layout);
        let variant = Variant {
            name,
            scale,
            options,
            inherited,
            rotation,
            sources,
            sequences,
            sprites,
            tiles,
            layout,
            hashes: None,
        };
        product.add_variant(&variant, exporters, Known { pages: &earlier.pages, blocks }, meter, &mut warnings)?;
    }
    if product.is_viewed {
        product.view.add_art(sources, sequences, options);
    }
    if let Some(blocks) = blocks {
        // Twice as many as all files hold.
        blocks.limit_to(product.summary.pages.iter().map(|page| page.gpu_bytes / 8).sum());
    }
    if !product.index.is_empty() {
        product.data_files.push(index_file::file(name, take(&mut product.index)));
    }
    product.summary.warnings = warnings;
    Ok(product)
}

/// The animations, once the formats have agreed to all names. One odd region does not cost its sheet.
fn audited_sequences(plan: &Plan, probe: &mut Probe, atlas: &str, warnings: &mut Vec<String>) -> Result<Vec<Sequence>> {
    let mut sequences = animation::all(&probe.sources, take(&mut probe.listed), atlas, warnings);
    let known = warnings.len();
    if let Err(error) = plan.exporters.check(atlas, &probe.sources, &sequences, &plan.options, warnings) {
        warnings.truncate(known);
        warnings.extend(source::rename_refused(&mut probe.sources, &mut sequences, error.diagnostics()));
        plan.exporters.check(atlas, &probe.sources, &sequences, &plan.options, warnings).map_err(|_| error)?;
    }
    Ok(sequences)
}

impl Product {
    fn add_variant(
        &mut self,
        variant: &Variant,
        exporters: &Exporters,
        known: Known,
        meter: Meter,
        warnings: &mut Vec<String>,
    ) -> Result<()> {
        vet(variant)?;
        let export = || {
            let description = variant.describe(warnings);
            (exporters.export(&description), description)
        };
        let (pages, (data_files, plain)) = rayon::join(|| pages::encode(variant, known, meter), export);
        let (mut pages, mut data_files, mut hashed) = (pages?, data_files?, None);
        if variant.options.file_names().has_hash() {
            let renamed = hashed::rename((variant, exporters), (&plain, &data_files), &mut pages, &mut self.index)?;
            (hashed, data_files) = (Some(renamed.0), renamed.1);
        }
        let first_page = self.pages.len();
        self.add_pages(&plain, pages, warnings);
        self.data_files.extend(data_files);
        if exporters.has_preview() || self.is_viewed {
            let (reports, files, drawings) =
                (&self.summary.pages[first_page..], &self.pages[first_page..], &self.drawings[first_page..]);
            let shown = preview::pages(variant, Encoded { reports, files, drawings }, &self.shown_before, meter)?;
            let previews = exporters.preview(&plain, &shown.pages);
            self.view.shown.extend(Some(shown).filter(|_| self.is_viewed));
            let list = if variant.options.preview.is_some() { &mut self.previews } else { &mut self.data_files };
            list.extend(previews);
        }
        self.descriptions.push(hashed.unwrap_or(plain));
        Ok(())
    }

    fn add_kept(&mut self, kept: Kept, warnings: &mut Vec<String>) {
        self.layouts.push(SharedFile { file: kept.file, notes: Notes::new() });
        self.news.extend(kept.news);
        warnings.extend(kept.warnings);
    }

    fn add_pages(&mut self, description: &Description, files: Vec<PageFile>, warnings: &mut Vec<String>) {
        for PageFile { page, map, encoding, psnr, file, drawing } in files {
            let page = &description.pages[page];
            if drawing.lost_colours {
                warnings.push(format!("{} has more than 256 colours, so some changed", file.path));
            }
            if let Some(psnr) = psnr.filter(|&psnr| psnr < VISIBLE_LOSS) {
                let fix = if encoding.file.codec().is_some() { "choose a finer codec" } else { "raise --quality" };
                warnings.push(format!(
                    "{} differs visibly from the art, at {psnr} dB; {fix}, or for pixel art take a lossless format",
                    file.path
                ));
            }
            let Atlas { scale, w, h, .. } = page.atlas;
            self.summary.pages.push(PageReport {
                file: file.path.clone(),
                scale,
                w,
                h,
                fill: (description.fill(page) * 1e4).round() / 1e4,
                bytes: file.len(),
                map: map.map(|kind| kind.name.clone()),
                format: encoding.file,
                gpu_bytes: encoding.gpu_bytes(Size::new(w, h)),
                psnr,
            });
            self.pages.push(file);
            self.drawings.push(drawing);
        }
    }
}

/// Builds a table that makes one atlas, without a cache and without writing. The summary has every warning.
pub(crate) fn in_memory(table: &Table, run: &Run) -> Result<Product> {
    Workers::start(run.threads)?.install(|| {
        let found = table.find(&BTreeSet::new())?;
        let (plan, atlas) = (&found.plans[0], &found.atlases[0]);
        let probe = source::probe(&atlas.files, plan.wanted())?;
        let earlier = Earlier { places: keep::read(plan, &atlas.name, run)?, ..Earlier::default() };
        let mut product = build(plan, probe, earlier, run.meter(&atlas.name))?;
        let merged = shared::merge(plan, &atlas.name, &product.descriptions)?;
        let shared_files = take(&mut product.layouts).into_iter().chain(merged.files);
        product.data_files.extend(shared_files.map(|shared| shared.file));
        product.news.extend(merged.news);
        let unused = plan.warnings_by_use(false);
        product.summary.warnings.splice(..0, found.listing.warnings.iter().cloned().chain(unused));
        product.summary.warnings.append(&mut product.news);
        Ok(product)
    })
}
