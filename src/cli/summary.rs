//! Prints a run's outcome: its warnings and errors, and then a line or a table.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::{console, json_report};
use crate::model::{
    AtlasReport, Error, Failure, ImageFormat, Memory, PageReport, Result, TargetReport, label_of_atlas,
};
use crate::run::Outcome;
use crate::support::files;
use crate::support::wording::{counted, first_few};

/// The flags that decide what is printed.
#[derive(Clone, Copy)]
pub(super) struct Printer {
    pub quiet: bool,
    pub json: bool,
    pub check: bool,
    /// Whether to print a table even for one atlas.
    pub table: bool,
}

impl Printer {
    /// Prints the JSON report of a run that ended before any atlas, if one was asked for.
    pub fn abort(self, error: &Error) {
        if self.json
            && let Err(error) = console::result(json_report::of_error(error))
        {
            console::error(None, &error);
        }
    }

    /// Prints everything about a run that has ended.
    pub fn outcome(self, outcome: &Outcome, elapsed: Duration) -> Result<()> {
        let Outcome { report, failures, .. } = outcome;
        let is_batch = self.table || !report.removed.is_empty() || report.atlases.len() + failures.len() > 1;
        report.diagnostics.iter().for_each(console::warning);
        print_failures(failures, is_batch);
        if self.check {
            note_stale_files(outcome);
        }
        match &report.atlases[..] {
            _ if self.quiet => {}
            _ if is_batch => console::note(self.table_of(outcome, elapsed)),
            [atlas] => console::note(self.line(atlas, elapsed)),
            _ => {}
        }
        if !self.quiet {
            // With targets these lines would be many, and the totals are what counts.
            report.atlases.iter().filter(|atlas| atlas.target.is_none()).for_each(note_page_files);
            report.targets.iter().for_each(note_totals);
            note_missing_data_files(&report.atlases);
        }
        if self.json {
            console::result(json_report::of_outcome(outcome, self.check, elapsed))?;
        }
        Ok(())
    }

    /// The summary of a run that has one atlas.
    fn line(self, atlas: &AtlasReport, elapsed: Duration) -> String {
        format!(
            "{}: {}, {}, {} ({}), {} full, {}, {:.2} s; {} in {}{}",
            atlas.name,
            counted(atlas.sprites, "sprite"),
            counted(atlas.duplicates, "duplicate"),
            counted(main_pages(atlas).count(), "page"),
            page_sizes(atlas),
            fill(atlas),
            file_size(atlas),
            elapsed.as_secs_f32(),
            status(atlas, self.check),
            atlas.output.display(),
            self.removals(atlas.removed.iter().map(Path::new))
        )
    }

    /// A table with a row for each atlas, and the totals below it.
    fn table_of(self, outcome: &Outcome, elapsed: Duration) -> String {
        let mut rows = Vec::new();
        for atlas in &outcome.report.atlases {
            rows.push([
                label_of_atlas(atlas.target.as_deref(), &atlas.name),
                status(atlas, self.check).to_owned(),
                atlas.sprites.to_string(),
                atlas.duplicates.to_string(),
                fill(atlas),
                file_size(atlas),
                page_sizes(atlas),
            ]);
        }
        for failure in &outcome.failures {
            rows.push([&failure.label(), "failed", "", "", "", "", ""].map(str::to_owned));
        }
        if !rows.is_empty() {
            let size = if outcome.report.atlases.iter().all(has_pngs_alone) { "PNG" } else { "size" };
            rows.insert(0, ["atlas", "status", "sprites", "duplicates", "fill", size, "pages"].map(str::to_owned));
        }
        format!("{}{}; {:.2} s", aligned(&rows), self.totals(outcome), elapsed.as_secs_f32())
    }

    /// How many atlases were written, were up to date, and failed.
    fn totals(self, Outcome { report, failures, .. }: &Outcome) -> String {
        let changed = report.atlases.iter().filter(|atlas| !atlas.is_up_to_date()).count();
        let state = if self.check { "stale" } else { "written" };
        let mut totals = format!("{changed} {state}, {} up to date", report.atlases.len() - changed);
        if !failures.is_empty() {
            totals += &format!(", {} failed", failures.len());
        }
        let of_live_atlases = report.atlases.iter().flat_map(|atlas| &atlas.removed).map(Path::new);
        totals + &self.removals(of_live_atlases.chain(report.removed.iter().map(PathBuf::as_path)))
    }

    /// The end of the summary that names the files which the run has deleted. A check lists them one by one instead.
    fn removals<'a>(self, files: impl Iterator<Item = &'a Path>) -> String {
        let names: Vec<_> = files.filter_map(Path::file_name).map(|name| name.to_string_lossy()).collect();
        if self.check || names.is_empty() { String::new() } else { format!(", removed {}", first_few(&names)) }
    }
}

/// Prints each error. One that an atlas has in several targets is printed once, with all their names.
fn print_failures(failures: &[Failure], with_names: bool) {
    let mut printed: Vec<(&Failure, Vec<String>)> = Vec::new();
    let mut index_by_error = HashMap::new();
    for failure in failures {
        let index = *index_by_error.entry((&failure.name, failure.error.to_string())).or_insert(printed.len());
        if index == printed.len() {
            printed.push((failure, Vec::new()));
        }
        printed[index].1.push(failure.label());
    }
    for (failure, labels) in printed {
        console::error(with_names.then_some(&labels.join(", ")), &failure.error);
    }
}

/// Prints what a target costs a player, with its budget.
fn note_totals(target: &TargetReport) {
    let amount = |bytes: u64, budget: Option<u64>| match budget {
        Some(budget) => format!("{} of {}", Memory(bytes), Memory(budget)),
        None => Memory(bytes).to_string(),
    };
    console::note(format_args!(
        "{}: {} to download, {} on the GPU",
        target.name.as_deref().unwrap_or("all atlases"),
        amount(target.download_bytes, target.download_budget),
        amount(target.gpu_bytes, target.gpu_budget)
    ));
}

/// The word for what a run did to an atlas or, for a `check`, found of it.
pub(super) fn status(atlas: &AtlasReport, check: bool) -> &'static str {
    if atlas.is_up_to_date() {
        "up to date"
    } else if check {
        "stale"
    } else {
        "written"
    }
}

/// The rows as lines, with the columns of numbers flush right.
fn aligned(rows: &[[String; 7]]) -> String {
    let widths: [usize; 7] =
        std::array::from_fn(|column| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0));
    let mut lines = String::new();
    for row in rows {
        let mut line = String::new();
        for (column, (text, width)) in row.iter().zip(widths).enumerate() {
            line += &if (2..=5).contains(&column) { format!("{text:>width$}  ") } else { format!("{text:width$}  ") };
        }
        lines += line.trim_end();
        lines.push('\n');
    }
    lines
}

/// Prints each file that a check has found missing, stale or left over.
fn note_stale_files(Outcome { report, .. }: &Outcome) {
    let mut needless = Vec::new();
    for atlas in &report.atlases {
        for path in atlas.written.iter().map(|file| atlas.output.join(file)) {
            console::note(format_args!("{}: {}", path.display(), if path.exists() { "stale" } else { "missing" }));
        }
        needless.extend(atlas.removed.iter().map(|file| atlas.output.join(file)));
    }
    // The files of gone atlases have their real paths.
    let here = files::resolve(Path::new("."));
    needless.extend(report.removed.iter().map(|path| files::relative(path, &here).into()));
    for path in needless {
        console::note(format_args!("{}: stale, and no longer needed", path.display()));
    }
}

/// The sizes of the pages, and the kinds of maps, such as `512x256, 256x128@0.5x + normal`.
fn page_sizes(atlas: &AtlasReport) -> String {
    let size = |page: &PageReport| {
        format!("{}x{}{}", page.w, page.h, if page.scale == 1.0 { String::new() } else { format!("@{}x", page.scale) })
    };
    let sizes: Vec<String> = main_pages(atlas).map(size).collect();
    let kinds: BTreeSet<&String> = atlas.pages.iter().filter_map(|page| page.map.as_ref()).collect();
    let maps: String = kinds.into_iter().map(|kind| format!(" + {kind}")).collect();
    (if sizes.len() <= 6 { sizes.join(", ") } else { first_few(&sizes) }) + &maps
}

/// The share of all pages that sprites take, in percent.
fn fill(atlas: &AtlasReport) -> String {
    let area = |page: &PageReport| f64::from(page.w) * f64::from(page.h);
    let used: f64 = atlas.pages.iter().map(|page| page.fill * area(page)).sum();
    format!("{:.1}%", 100.0 * used / atlas.pages.iter().map(area).sum::<f64>())
}

/// The files that the data files name: one for each page.
fn main_pages(atlas: &AtlasReport) -> impl Iterator<Item = &PageReport> {
    PageReport::main_files(&atlas.pages).filter(|page| page.map.is_none())
}

fn has_pngs_alone(atlas: &AtlasReport) -> bool {
    atlas.pages.iter().all(|page| page.format == ImageFormat::PNG)
}

/// The size of the pages in the first image format, together.
fn file_size(atlas: &AtlasReport) -> String {
    Memory(PageReport::main_files(&atlas.pages).map(|page| page.bytes).sum()).to_string()
}

/// Names the atlases that have pages alone, since an empty `format` may be a script's unset variable.
fn note_missing_data_files(atlases: &[AtlasReport]) {
    let names: Vec<&String> = atlases.iter().filter(|atlas| !atlas.has_data_files).map(|atlas| &atlas.name).collect();
    if !names.is_empty() {
        let cause = "`format` names none, and there is no script";
        console::note(format_args!("note: no data file is written for {}, since {cause}", first_few(&names)));
    }
}

/// Prints a line for each encoded file of a page, unless all are PNGs, so that the user can choose between the image
/// formats.
fn note_page_files(atlas: &AtlasReport) {
    let encoded = atlas.pages.iter().filter(|page| !page.is_copied_jpeg());
    if encoded.clone().all(|page| page.format == ImageFormat::PNG) {
        return;
    }
    for PageReport { file, bytes, download_bytes, gpu_bytes, psnr, .. } in encoded {
        let quality = psnr.map_or("lossless".to_owned(), |psnr| format!("{psnr:.1} dB"));
        let condition = if download_bytes < bytes { " with gzip" } else { "" };
        console::note(format_args!(
            "  {file}: {} to download{condition}, {} on the GPU, {quality}",
            Memory(*download_bytes),
            Memory(*gpu_bytes)
        ));
    }
}
