//! The stages of one atlas, in order. Nothing here touches the disk.

use super::layout;
use crate::build::describe::Variant;
use crate::config::Plan;
use crate::encode::png;
use crate::model::{Description, File, Meter, PageReport, Result, Summary};
use crate::source::{Loaded, Source, animation};
use crate::sprite;
use crate::sprite::prepare;
use crate::sprite::prepare::Memo;

#[derive(Default)]
pub(crate) struct Product {
    /// One for each scale.
    pub descriptions: Vec<Description>,
    /// One for each sheet of each description.
    pub pages: Vec<File>,
    pub data_files: Vec<File>,
    pub summary: Summary,
}

pub(crate) fn build(
    plan: &Plan,
    sources: &[Source],
    loaded: Vec<Result<Loaded, String>>,
    memo: Option<&mut Memo>,
    meter: Meter,
) -> Result<Product> {
    let (name, options, rotation) = (meter.atlas, &plan.options, plan.exporters.rotation);
    let mut product = Product::default();
    let Summary { sprites: count, duplicates, pages: reports, warnings } = &mut product.summary;
    *count = sources.len();
    let sequences = &animation::find(sources, name);
    plan.exporters.check(sources, sequences, warnings)?;
    let by_scale = prepare::prepare(sources, loaded, options, memo, &meter, warnings)?;

    for (&scale, sprites) in options.scale.iter().zip(by_scale) {
        meter.stage("packing", 1);
        let tiles = &sprite::share(&sprites, options.dedupe);
        let layout = &layout::lay_out(sources, tiles, sequences, options, scale)?;
        let variant = Variant { name, scale, options, rotation, sources, sequences, sprites: &sprites, tiles, layout };
        let (pngs, (description, data_files)) = rayon::join(
            || png::encode(layout, &tiles.list, options, rotation, meter),
            || {
                let description = variant.describe(warnings);
                let data_files = plan.exporters.export(&description);
                (description, data_files)
            },
        );
        let first_page = product.pages.len();
        for (sheet, png) in description.pages.iter().zip(pngs) {
            warnings.extend(
                png.lost_colours.then(|| format!("{} has more than 256 colours, so some changed", sheet.atlas.name)),
            );
            let file = File { path: sheet.atlas.name.clone(), parts: png.parts };
            reports.push(PageReport::new(sheet, description.fill(sheet), file.len()));
            product.pages.push(file);
        }
        if product.descriptions.is_empty() {
            *duplicates = sprites.len() - tiles.list.len();
        }
        product.data_files.extend(data_files?);
        product.data_files.extend(plan.exporters.preview(&description, &product.pages[first_page..]));
        product.descriptions.push(description);
    }
    Ok(product)
}
