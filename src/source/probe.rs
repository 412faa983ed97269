//! The files of one atlas to its sprites: named, in natural order, within the limits and with the rules applied.

use std::collections::BTreeSet;

use rayon::prelude::*;

use super::animation::{self, Sequence};
use super::maps::{self, MapNames};
use super::open::OpenFile;
use super::read::{Pass, ProbeResult, Totals};
use super::{MapSources, OpenFiles, Source, SourceFile};
use crate::config::{ClipSet, Options, RuleSet, SpriteSettings};
use crate::decode;
use crate::model::{Diagnostic, Error, ErrorKind, Result, diagnostic, fault};
use crate::support::names::natural_order;
use crate::support::wording::{counted, first_few};

/// All that the cache and the limits need to know of an atlas's art.
pub(crate) struct Probe<'a> {
    pub sources: Vec<Source<'a>>,
    pub files: OpenFiles<'a>,
    /// One for each kind of the options.
    pub maps: Vec<MapSources<'a>>,
    /// The animations that files hold and those written by hand. Numbered sprites are looked at later.
    pub listed: Vec<Sequence>,
    /// They wait, to be reported together with the faults of decoding.
    pub faults: Vec<Diagnostic>,
    pub warnings: Vec<Diagnostic>,
}

/// What the user has asked of an atlas's art.
#[derive(Clone, Copy)]
pub(crate) struct Wanted<'w> {
    pub options: &'w Options,
    pub rules: &'w RuleSet,
    pub clips: &'w ClipSet,
}

pub(crate) fn probe<'a>(files: &'a [SourceFile], wanted: Wanted) -> Result<Probe<'a>> {
    let (Wanted { options, rules, .. }, totals, mut warnings) = (wanted, &Totals::default(), Vec::new());
    let map_names = &MapNames::new(files, options, &mut warnings);
    let pass = Pass { options, rules, totals, map_names, map: None };
    let (mut found, open) = read_all(files, pass)?;
    let (mut sources, tags) = (std::mem::take(&mut found.sources), std::mem::take(&mut found.tags));
    put_in_order(&mut sources, &mut found.faults);
    let art = OpenFiles::new(open, &sources);

    let mut maps = Vec::new();
    for (at, kind) in options.map.iter().enumerate() {
        let (mut of_kind, open) = read_all(files, Pass { map: Some(at), ..pass })?;
        let pictures = std::mem::take(&mut of_kind.sources);
        found.absorb(of_kind);
        maps.push(maps::pair(&sources, &art, (pictures, open), kind, &mut found.faults));
    }
    // A file that failed would be blamed once more, for the frames that are missing.
    let mut listed = Vec::new();
    if found.faults.is_empty() {
        match animation::listed(&mut sources, &art, tags, wanted, &mut warnings) {
            Ok(sequences) => listed = sequences,
            Err(faults) => found.faults = faults,
        }
    }
    add_warnings(&mut found, &mut warnings);
    warnings.extend(warning_of_rules_for_parts(&sources, rules));
    Ok(Probe { sources, files: art, maps, listed, faults: found.faults, warnings })
}

fn read_all<'a>(files: &'a [SourceFile], pass: Pass) -> Result<(ProbeResult<'a>, Vec<OpenFile<'a>>)> {
    let mut open = OpenFile::all(files);
    // Reading stops at a limit, and the limit is then the only fault.
    let shares = open.par_chunks_mut(files.len() / 64 + 1).map(|files| read_share(files, pass));
    let shares: Vec<ProbeResult> = shares.collect::<Result<_>>()?;
    let mut all = ProbeResult::default();
    all.sources.reserve_exact(shares.iter().map(|share| share.sources.len()).sum());
    for share in shares {
        all.absorb(share);
    }
    Ok((all, open))
}

fn read_share<'a>(files: &mut [OpenFile<'a>], pass: Pass) -> Result<ProbeResult<'a>> {
    let (mut found, mut sources) = (ProbeResult::default(), Vec::with_capacity(files.len()));
    for file in files {
        pass.read(file, &mut found);
        for mut source in found.sources.drain(..) {
            match if pass.map.is_none() { settle(&mut source, pass) } else { Ok(()) } {
                Ok(()) => sources.push(source),
                Err(fault) => found.faults.push(source.fault(fault)),
            }
        }
        if let Some(limit) = pass.totals.passed_limit() {
            let cause = fault!("the images together are past the limit of {limit} for one atlas");
            return Err(Error::new(ErrorKind::Input, cause.suffixed("; split it, as --per-folder does")));
        }
    }
    Ok(ProbeResult { sources, ..found })
}

/// Holds a sprite to the limits, and gives it its name and its settings.
fn settle(source: &mut Source, Pass { options, rules, totals, .. }: Pass) -> Result<(), Diagnostic> {
    for (scale, factor) in options.scale.iter().zip(options.factors()) {
        decode::check_size(source.size.scaled(factor))
            .map_err(|fault| fault.prefixed(format_args!("at scale {scale}, ")))?;
    }
    totals.add_pixels(source.pixels(options));
    if !rules.list.is_empty() {
        let mut settings = source.settings.take().unwrap_or_default();
        rules.apply(&source.aliases(), &mut settings);
        source.settings = Some(settings);
    }
    source.is_name_trimmed = options.trim_names;
    source.is_name_trimmed &= !source.name().is_empty();
    Ok(())
}

/// Of two sources with one name, the second becomes a fault.
fn put_in_order(sources: &mut Vec<Source>, faults: &mut Vec<Diagnostic>) {
    sources.par_sort_by(|a, b| {
        natural_order(a.name(), b.name())
            .then_with(|| (&a.file.file, &a.path, a.part).cmp(&(&b.file.file, &b.path, b.part)))
    });
    sources.dedup_by(|later, first| {
        let is_taken = later.name() == first.name();
        if is_taken {
            let is_other_folder = later.file.path == first.file.path && later.file.prefix_length == 0;
            let fix = if is_other_folder {
                "rename or exclude one, or pack their folders with prefix-folder"
            } else {
                "rename or exclude one"
            };
            faults.push(later.fault(fault!("{} has the sprite name `{}` too; {fix}", first.label(), first.name())));
        }
        is_taken
    });
}

fn add_warnings(found: &mut ProbeResult, warnings: &mut Vec<Diagnostic>) {
    found.warnings.sort_by_cached_key(Diagnostic::message);
    warnings.append(&mut found.warnings);
    if !found.stills.is_empty() {
        found.stills.sort_by(|a, b| natural_order(a, b));
        let (count, names) = (counted(found.stills.len(), "sprite"), first_few(&found.stills));
        warnings.push(diagnostic!(AnimatedPngAsStill,
            "only the still image of an animated PNG is packed, for {count}: {names}; add apng to input-types for the frames"
        ).of_sprites(&found.stills));
    }
    let with_match = |has_match| {
        BTreeSet::from_iter(found.layer_globs.iter().filter(|glob| glob.1 == has_match).map(|glob| &glob.0))
    };
    for glob in with_match(false).difference(&with_match(true)) {
        warnings.push(diagnostic!(UnusedLayer, "no layer matches `{glob}` in the files that its rule is for"));
    }
}

/// A file is read before its cells, frames and tags have names, so a rule for those comes too late to say how.
fn warning_of_rules_for_parts(sources: &[Source], rules: &RuleSet) -> Option<Diagnostic> {
    let (mut names, mut last_file, mut of_file) = (Vec::new(), None, SpriteSettings::default());
    for source in sources.iter().filter(|source| rules.concern_files && source.file.kind().is_some()) {
        if last_file.replace(source.file_index) != Some(source.file_index) {
            of_file = source.file.settings(rules);
        }
        let own = source.settings();
        if (own.slice, &own.layers, &own.hide_layers) != (of_file.slice, &of_file.layers, &of_file.hide_layers) {
            names.push(source.name());
        }
    }
    let cause = "slice, layers and hide-layers apply to whole files";
    (!names.is_empty()).then(|| {
        diagnostic!(RuleForPartOfFile, "{cause}, and not to {}; match the file's name", first_few(&names))
            .of_sprites(&names)
    })
}

/// Notes the rules that match in files which this run does not probe, so that none of those counts as unused.
pub(crate) fn match_rules(files: &[SourceFile], rules: &RuleSet) {
    for file in files.iter().filter(|_| !rules.list.is_empty()) {
        for (path, stem) in file.listed_paths() {
            let mut aliases = Vec::new();
            file.add_aliases(path, stem, &mut aliases);
            rules.apply(&aliases, &mut SpriteSettings::default());
        }
    }
}
