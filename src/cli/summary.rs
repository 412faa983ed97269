//! A run's outcome as a line, a table or JSON.

use std::time::Duration;

use serde_json::{Value, json};

use super::console;
use crate::build::batch::Outcome;
use crate::model::{AtlasReport, Error, PageReport, Result};
use crate::support::wording::{counted, first_few};

#[derive(Clone, Copy)]
pub(super) struct Printer {
    pub quiet: bool,
    pub json: bool,
    pub check: bool,
    /// A table even for one atlas.
    pub table: bool,
}

impl Printer {
    /// A run that ended before any atlas still owes `--json` a report.
    pub fn abort(self, error: &Error) {
        if self.json {
            let errors = [json!({ "message": error.to_string() })];
            console::result(json!({ "atlases": [], "removed": [], "warnings": [], "errors": errors }))
                .unwrap_or_else(console::error);
        }
    }

    pub fn outcome(self, outcome: &Outcome, elapsed: Duration) -> Result<()> {
        let Outcome { report, failures, .. } = outcome;
        let is_batch = self.table || report.atlases.len() + failures.len() > 1;
        report.warnings.iter().for_each(console::warning);
        for (name, error) in failures {
            console::error(if is_batch { format!("{name}: {error}") } else { error.to_string() });
        }
        if self.check {
            note_stale_files(outcome);
        }
        match &report.atlases[..] {
            _ if self.quiet => {}
            _ if is_batch => console::note(self.table_of(outcome, elapsed)),
            [atlas] => console::note(self.line(atlas, elapsed)),
            _ => {}
        }
        if self.json {
            console::result(self.to_json(outcome, elapsed))?;
        }
        Ok(())
    }

    fn status(self, atlas: &AtlasReport) -> &'static str {
        match atlas.is_up_to_date() {
            true => "up to date",
            false if self.check => "stale",
            false => "written",
        }
    }

    fn line(self, atlas: &AtlasReport, elapsed: Duration) -> String {
        format!(
            "{}: {}, {}, {} ({}), {} full, {}, {:.2} s; {} in {}",
            atlas.name,
            counted(atlas.sprites, "sprite"),
            counted(atlas.duplicates, "duplicate"),
            counted(atlas.pages.len(), "page"),
            sizes(atlas),
            fill(atlas),
            bytes(atlas),
            elapsed.as_secs_f32(),
            self.status(atlas),
            atlas.output.display()
        )
    }

    fn table_of(self, outcome: &Outcome, elapsed: Duration) -> String {
        let Outcome { report, failures, .. } = outcome;
        let mut rows = vec![["atlas", "status", "sprites", "duplicates", "fill", "PNG", "pages"].map(str::to_owned)];
        for atlas in &report.atlases {
            let (sprites, duplicates) = (atlas.sprites.to_string(), atlas.duplicates.to_string());
            rows.push([
                atlas.name.clone(),
                self.status(atlas).into(),
                sprites,
                duplicates,
                fill(atlas),
                bytes(atlas),
                sizes(atlas),
            ]);
        }
        rows.extend(failures.iter().map(|(name, _)| [name, "failed", "", "", "", "", ""].map(str::to_owned)));
        let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
        let widths: [usize; 7] = std::array::from_fn(width);
        let line = |row: &[String; 7]| {
            let cell = |(column, (text, width)): (usize, (&String, usize))| match column {
                2..=5 => format!("{text:>width$}  "),
                _ => format!("{text:width$}  "),
            };
            row.iter().zip(widths).enumerate().map(cell).collect::<String>().trim_end().to_owned() + "\n"
        };
        let changed = report.atlases.iter().filter(|atlas| !atlas.is_up_to_date()).count();
        let mut totals = vec![format!("{changed} {}", if self.check { "stale" } else { "written" })];
        totals.push(format!("{} up to date", report.atlases.len() - changed));
        totals.extend((!failures.is_empty()).then(|| format!("{} failed", failures.len())));
        totals.extend((!self.check && !report.removed.is_empty()).then(|| {
            format!(
                "removed {}",
                first_few(&Vec::from_iter(
                    report.removed.iter().filter_map(|path| Some(path.file_name()?.to_string_lossy()))
                ))
            )
        }));
        format!(
            "{}{}; {:.2} s",
            rows.iter().filter(|_| rows.len() > 1).map(line).collect::<String>(),
            totals.join(", "),
            elapsed.as_secs_f32()
        )
    }

    fn to_json(self, outcome: &Outcome, elapsed: Duration) -> Value {
        let atlas = |atlas: &AtlasReport| {
            json!({
                "name": atlas.name,
                "output": atlas.output.to_string_lossy(),
                "status": self.status(atlas),
                "cached": atlas.cached,
                "sprites": atlas.sprites,
                "duplicates": atlas.duplicates,
                "pages": Vec::from_iter(atlas.pages.iter().map(PageReport::to_json)),
                "written": atlas.written,
                "removed": atlas.removed,
            })
        };
        let failure = |(name, error): &(String, Error)| json!({ "atlas": name, "message": error.to_string() });
        json!({
            "atlases": Vec::from_iter(outcome.report.atlases.iter().map(atlas)),
            "removed": Vec::from_iter(outcome.report.removed.iter().map(|path| path.to_string_lossy())),
            "warnings": outcome.report.warnings,
            "errors": Vec::from_iter(outcome.failures.iter().map(failure)),
            "seconds": (elapsed.as_secs_f64() * 1e3).round() / 1e3,
        })
    }
}

fn note_stale_files(outcome: &Outcome) {
    let note = |path: &std::path::Path, state| console::note(format_args!("{}: {state}", path.display()));
    for atlas in &outcome.report.atlases {
        for path in atlas.written.iter().map(|file| atlas.output.join(file)) {
            note(&path, if path.exists() { "stale" } else { "missing" });
        }
    }
    let removed =
        outcome.report.atlases.iter().flat_map(|atlas| atlas.removed.iter().map(|file| atlas.output.join(file)));
    removed.chain(outcome.report.removed.clone()).for_each(|path| note(&path, "stale, and no longer needed"));
}

fn sizes(atlas: &AtlasReport) -> String {
    let size = |page: &PageReport| {
        format!("{}x{}{}", page.w, page.h, if page.scale == 1.0 { String::new() } else { format!("@{}x", page.scale) })
    };
    let sizes: Vec<String> = atlas.pages.iter().map(size).collect();
    if sizes.len() <= 6 { sizes.join(", ") } else { first_few(&sizes) }
}

fn fill(atlas: &AtlasReport) -> String {
    let area = |page: &PageReport| f64::from(page.w) * f64::from(page.h);
    let used: f64 = atlas.pages.iter().map(|page| page.fill * area(page)).sum();
    format!("{:.1}%", 100.0 * used / atlas.pages.iter().map(area).sum::<f64>())
}

fn bytes(atlas: &AtlasReport) -> String {
    match atlas.pages.iter().map(|page| page.bytes as f64).sum::<f64>() {
        bytes if bytes < 1e3 => format!("{bytes} bytes"),
        bytes if bytes < 1e6 => format!("{:.1} kB", bytes / 1e3),
        bytes => format!("{:.2} MB", bytes / 1e6),
    }
}
