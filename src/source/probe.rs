//! The files of one atlas to its sprites: named, in natural order, within the limits and with the rules applied.

use std::sync::atomic::Ordering;

use rayon::prelude::*;

use super::file::{Holdings, Totals};
use super::{OpenFile, Source, SourceFile, animation, decode};
use crate::config::{Options, RuleSet, SpriteSettings};
use crate::model::{Diagnostic, Error, ErrorKind, Result, SpriteId, fault};
use crate::support::limits;
use crate::support::names::{self, natural_order};

/// All that the cache and the limits need to know of an atlas's art. Nothing is decoded yet.
pub(crate) struct Probe<'a> {
    pub sources: Vec<Source>,
    pub files: Vec<OpenFile<'a>>,
    /// They wait, to be reported together with the faults of decoding.
    pub faults: Vec<Diagnostic>,
}

/// A source, and the index of the file that holds it.
struct Held {
    source: Source,
    file: usize,
}

pub(crate) fn probe<'a>(files: &'a [SourceFile], options: &Options, rules: &RuleSet) -> Result<Probe<'a>> {
    let totals = Totals::default();
    // Reading stops at a limit, and the limit is then the only fault.
    let opened: Result<Vec<_>> = files.par_iter().map(|file| open(file, options, rules, &totals)).collect();
    let opened = opened?;

    let mut probe = Probe { sources: Vec::new(), files: Vec::with_capacity(files.len()), faults: Vec::new() };
    let mut held = Vec::with_capacity(files.len());
    for (file, holdings) in opened {
        held.extend(holdings.sources.into_iter().map(|source| Held { source, file: probe.files.len() }));
        probe.faults.extend(holdings.faults);
        probe.files.push(file);
    }
    held.par_sort_unstable_by(|a, b| {
        let (a, b) = (&a.source, &b.source);
        natural_order(&a.name, &b.name).then_with(|| (&a.file, &a.path, a.part).cmp(&(&b.file, &b.path, b.part)))
    });
    probe.sources.reserve_exact(held.len());
    for Held { source, file } in held {
        if let Some(first) = probe.sources.last().filter(|last| last.name == source.name) {
            let cause = fault!("{} has the sprite name `{}` too; rename or exclude one", first.label(), first.name);
            probe.faults.push(source.fault(cause));
        } else {
            probe.files[file].sprites.push(SpriteId(probe.sources.len()));
            probe.sources.push(source);
        }
    }
    Ok(probe)
}

fn open<'a>(
    file: &'a SourceFile,
    options: &Options,
    rules: &RuleSet,
    totals: &Totals,
) -> Result<(OpenFile<'a>, Holdings)> {
    let (file, Holdings { mut sources, mut faults }) = file.open(totals);
    sources.retain(|source| match check_scaled_sizes(source, &options.scale) {
        Ok(()) => true,
        Err(fault) => {
            faults.push(fault);
            false
        }
    });
    for source in &mut sources {
        totals.pixels.fetch_add(source.pixels(&options.scale), Ordering::Relaxed);
        apply_rules(rules, &source.path, &mut source.settings);
        let stem = names::without_extension(&source.path);
        if options.trim_names && !stem.is_empty() {
            source.name.truncate(stem.len());
        }
    }
    check_totals(totals)?;
    Ok((file, Holdings { sources, faults }))
}

fn check_scaled_sizes(source: &Source, scales: &[f64]) -> Result<(), Diagnostic> {
    for &scale in scales {
        decode::check_size(source.size.scaled(scale))
            .map_err(|fault| source.fault(fault.prefixed(format_args!("at scale {scale}, "))))?;
    }
    Ok(())
}

fn check_totals(totals: &Totals) -> Result<()> {
    let limit = if totals.pixels.load(Ordering::Relaxed) > limits::TOTAL_PIXELS {
        format!("{} pixels", limits::TOTAL_PIXELS)
    } else if totals.bytes.load(Ordering::Relaxed) > limits::TOTAL_FILE_BYTES {
        format!("{} GiB of files", limits::TOTAL_FILE_BYTES >> 30)
    } else {
        return Ok(());
    };
    let cause = fault!("the images together are past the limit of {limit} for one atlas");
    Err(Error::new(ErrorKind::Input, cause.suffixed("; split it, as --per-folder does")))
}

/// A rule may name a file, a file without its extension, or an animation.
fn apply_rules(rules: &RuleSet, path: &str, settings: &mut SpriteSettings) {
    if rules.list.is_empty() {
        return;
    }
    let stem = names::without_extension(path);
    match animation::split_number(path) {
        Some((animation, _)) => rules.apply(&[path, stem, animation], settings),
        None => rules.apply(&[path, stem], settings),
    }
}

/// Notes the rules that match in files which this run does not probe, so that none of those counts as unused.
pub(crate) fn match_rules(files: &[SourceFile], rules: &RuleSet) {
    for path in files.iter().flat_map(SourceFile::listed_paths) {
        apply_rules(rules, path, &mut SpriteSettings::default());
    }
}
