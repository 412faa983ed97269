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
    pub sources: Vec<Source<'a>>,
    pub files: Vec<OpenFile<'a>>,
    pub sprites_by_file: SpritesByFile,
    /// They wait, to be reported together with the faults of decoding.
    pub faults: Vec<Diagnostic>,
}

pub(crate) struct SpritesByFile(Vec<SpriteId>);

impl SpritesByFile {
    fn new(sources: &[Source], files: &mut [OpenFile]) -> Self {
        let mut list = Vec::from_iter((0..sources.len()).map(SpriteId));
        list.sort_unstable_by_key(|&id| (sources[id].file_index, id));
        let mut start = 0;
        for of_one_file in list.chunk_by(|&a, &b| sources[a].file_index == sources[b].file_index) {
            files[sources[of_one_file[0]].file_index].sprites = start..start + of_one_file.len();
            start += of_one_file.len();
        }
        Self(list)
    }

    pub fn of(&self, file: &OpenFile) -> &[SpriteId] {
        &self.0[file.sprites.clone()]
    }
}

pub(crate) fn probe<'a>(files: &'a [SourceFile], options: &Options, rules: &RuleSet) -> Result<Probe<'a>> {
    let totals = Totals::default();
    let mut files = Vec::from_iter(files.iter().enumerate().map(|(index, file)| OpenFile::new(index, file)));
    let share = files.len() / 64 + 1;
    // Reading stops at a limit, and the limit is then the only fault.
    let shares = files.par_chunks_mut(share).map(|files| read_all(files, options, rules, &totals));
    let (mut sources, mut faults) = (Vec::new(), Vec::new());
    let shares: Vec<Holdings> = shares.collect::<Result<_>>()?;
    sources.reserve_exact(shares.iter().map(|share| share.sources.len()).sum());
    for share in shares {
        sources.extend(share.sources);
        faults.extend(share.faults);
    }
    sources.par_sort_by(|a, b| {
        natural_order(a.name(), b.name())
            .then_with(|| (&a.file.file, &a.path, a.part).cmp(&(&b.file.file, &b.path, b.part)))
    });
    sources.dedup_by(|later, first| {
        let is_taken = later.name() == first.name();
        if is_taken {
            let cause = fault!("{} has the sprite name `{}` too; rename or exclude one", first.label(), first.name());
            faults.push(later.fault(cause));
        }
        is_taken
    });
    Ok(Probe { sprites_by_file: SpritesByFile::new(&sources, &mut files), sources, files, faults })
}

fn read_all<'a>(
    files: &mut [OpenFile<'a>],
    options: &Options,
    rules: &RuleSet,
    totals: &Totals,
) -> Result<Holdings<'a>> {
    let mut holdings = Holdings { sources: Vec::with_capacity(files.len()), faults: Vec::new() };
    let mut found = Holdings::default();
    for file in files {
        file.read(totals, &mut found);
        for mut source in found.sources.drain(..) {
            if let Err(fault) = check_scaled_sizes(&source, &options.scale) {
                found.faults.push(fault);
                continue;
            }
            totals.pixels.fetch_add(source.pixels(&options.scale), Ordering::Relaxed);
            if !rules.list.is_empty() {
                apply_rules(rules, &source.path, source.settings.get_or_insert_default());
            }
            let stem = names::without_extension(&source.path);
            if options.trim_names && !stem.is_empty() {
                source.name_length = stem.len();
            }
            holdings.sources.push(source);
        }
        check_totals(totals)?;
    }
    Ok(Holdings { faults: found.faults, ..holdings })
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
    let stem = names::without_extension(path);
    match animation::split_number(path) {
        Some((animation, _)) => rules.apply(&[path, stem, animation], settings),
        None => rules.apply(&[path, stem], settings),
    }
}

/// Notes the rules that match in files which this run does not probe, so that none of those counts as unused.
pub(crate) fn match_rules(files: &[SourceFile], rules: &RuleSet) {
    for path in files.iter().flat_map(SourceFile::listed_paths).filter(|_| !rules.list.is_empty()) {
        apply_rules(rules, path, &mut SpriteSettings::default());
    }
}
