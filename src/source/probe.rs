//! Finds the sprites in the files of one atlas: named, in natural order, within the limits and with the rules applied.

use std::collections::HashMap;

use super::animation::{self, Sequence};
use super::maps::{self, MapNames};
use super::open::OpenFile;
use super::pass::{Pass, ProbeResult};
use super::totals::Totals;
use super::{MapSources, OpenFiles, SharedReads, Source, SourceFile};
use crate::config::{ClipSet, Options, RuleSet, Shapes, SpriteSettings};
use crate::decode;
use crate::model::{Borders, Diagnostic, Error, ErrorKind, Oversize, Pivot, Result, diagnostic, setting};
use crate::support::names::natural_order;
use crate::support::parallel;
use crate::support::sorting::Sorting;

/// An atlas's art after its files have been read, but before they are decoded. It is all that the cache and the limits
/// need to know.
pub(crate) struct Probe<'a> {
    /// The sprites, in the natural order of their names.
    pub sources: Vec<Source<'a>>,
    /// The files that hold the sprites.
    pub files: OpenFiles<'a>,
    /// The sprites' maps, with one entry for each kind that the options declare.
    pub maps: Vec<MapSources<'a>>,
    /// The animations whose frames a file or the config lists. Those of numbered sprites are found later.
    pub listed_animations: Vec<Sequence>,
    /// The errors so far. They are reported together with those of decoding, so that one run names every bad file.
    pub faults: Vec<Diagnostic>,
    pub warnings: Vec<Diagnostic>,
}

/// The settings that decide how an atlas's files become sprites and animations.
#[derive(Clone, Copy)]
pub(crate) struct ProbeSettings<'w> {
    pub options: &'w Options,
    pub rules: &'w RuleSet,
    /// The animations that are written by hand.
    pub clips: &'w ClipSet,
    /// The files that other targets of the atlas have read, if it has several.
    pub shared_reads: Option<&'w SharedReads>,
}

/// Reads the files, and finds their sprites, maps and listed animations. It fails only if the files together or the frames
/// of an animation are past a limit. Other errors are collected in [`Probe::faults`].
pub(crate) fn probe<'a>(files: &'a [SourceFile], probe_settings: ProbeSettings) -> Result<Probe<'a>> {
    let ProbeSettings { options, rules, shared_reads, .. } = probe_settings;
    let mut warnings = Vec::new();
    let totals = Totals::default();
    let map_names = MapNames::new(files, options, &mut warnings);

    // Read the sprites.
    let sprite_pass = Pass {
        options,
        rules,
        shared_reads,
        totals: &totals,
        map_names: &map_names,
        map_kind: None,
        split_files: &HashMap::new(),
    };
    let (mut found, open_files) = read_files(files, sprite_pass)?;
    let mut sources = std::mem::take(&mut found.sources);
    let tags = std::mem::take(&mut found.tags);
    sort_and_refuse_duplicates(&mut sources, options, &mut found.faults);
    let sprite_files = OpenFiles::new(open_files, &sources);

    // Read their maps, one kind after the other.
    let mut maps = Vec::new();
    let split_sources = sources.iter().filter(|source| !options.map.is_empty() && source.path_in_file().is_some());
    let split_files = &split_sources.map(|source| (source.file.picture_stem(options), source.file)).collect();
    for (index, kind) in options.map.iter().enumerate() {
        let (mut found_maps, map_files) =
            read_files(files, Pass { map_kind: Some(index), split_files, ..sprite_pass })?;
        let whole_maps = std::mem::take(&mut found_maps.sources);
        found.absorb(found_maps);
        maps.push(maps::pair_with_sprites(
            &sources,
            &sprite_files,
            &whole_maps,
            map_files,
            kind,
            options,
            &mut found.faults,
        ));
    }

    // Find the animations. A file that has failed is not blamed once more, for the frames that are missing.
    let mut faults = Vec::new();
    let listed = animation::find_listed(&mut sources, &sprite_files, tags, probe_settings, &mut faults, &mut warnings);
    let listed_animations = listed.map_err(|fault| faults.push(fault)).unwrap_or_default();
    if found.faults.is_empty() {
        found.faults = faults;
    }

    // A rule for an animation may have given its frames another scale.
    for &frame in listed_animations.iter().flat_map(|sequence| &sequence.frames) {
        let source = &sources[frame];
        check_scaled_size(source, options).map_err(|fault| Error::new(ErrorKind::Input, source.locate(fault)))?;
    }

    super::warnings::add_all(&mut found, &sources, options, rules, &mut warnings);
    Ok(Probe { sources, files: sprite_files, maps, listed_animations, faults: found.faults, warnings })
}

/// Runs one pass over all files in parallel. Returns what it has found, and the files with their bytes.
fn read_files<'a>(files: &'a [SourceFile], pass: Pass) -> Result<(ProbeResult<'a>, Vec<OpenFile<'a>>)> {
    let mut open_files: Vec<OpenFile> =
        files.iter().enumerate().map(|(index, file)| OpenFile::unread(file, index as u32)).collect();
    let batches = open_files.chunks_mut(files.len() / 64 + 1);
    // Reading stops at a limit, and the limit is then the only fault.
    let results: Vec<ProbeResult> =
        parallel::map(batches, |batch| read_batch(batch, pass)).into_iter().collect::<Result<_>>()?;

    let mut found = ProbeResult::default();
    found.sources.reserve_exact(results.iter().map(|result| result.sources.len()).sum());
    for result in results {
        found.absorb(result);
    }
    Ok((found, open_files))
}

/// Reads some files one after the other. Fails as soon as the atlas as a whole is past a limit.
fn read_batch<'a>(files: &mut [OpenFile<'a>], pass: Pass) -> Result<ProbeResult<'a>> {
    let mut found = ProbeResult::default();
    let mut sources = Vec::with_capacity(files.len());
    for file in files {
        pass.read(file, &mut found);
        for mut source in found.sources.drain(..) {
            if pass.is_for_sprites()
                && let Err(fault) = finish_sprite(&mut source, pass)
            {
                found.faults.push(source.locate(fault));
            } else {
                file.offer_as_page(&mut source);
                sources.push(source);
            }
        }
        if let Some(limit) = pass.totals.exceeded_limit() {
            let fault = diagnostic!(
                PastLimit,
                "the images together are past the limit of {limit} for one atlas; split it, as {} does",
                setting("per-folder")
            );
            return Err(Error::new(ErrorKind::Input, fault));
        }
    }
    Ok(ProbeResult { sources, ..found })
}

/// Applies the rules to a sprite, checks its size at every scale, counts its pixels, and trims its name if asked to.
fn finish_sprite(source: &mut Source, pass: Pass) -> Result<(), Diagnostic> {
    let Pass { options, rules, totals, .. } = pass;
    apply_options(source, options);
    if !rules.is_empty() {
        let mut settings = source.settings.take().unwrap_or_default();
        rules.apply(&source.aliases(), &mut settings);
        source.settings = Some(settings);
    }
    check_scaled_size(source, options)?;
    totals.add_pixels(source.pixel_cost(options));
    if !source.settings().trim.unwrap_or(options.trim) {
        totals.add_held_pixels(source.pixel_cost(options));
    }
    source.is_name_trimmed = options.trim_names;
    if source.name().is_empty() {
        source.is_name_trimmed = false;
    }
    Ok(())
}

/// Fails if a sprite would be past a limit at some scale.
fn check_scaled_size(source: &Source, options: &Options) -> Result<(), Diagnostic> {
    let own_scale = source.settings().own_scale();
    for (scale, factor) in options.scale.iter().zip(options.factors()) {
        decode::check_size(source.size.scaled(factor * own_scale))
            .map_err(|fault| fault.prefixed(format_args!("at scale {}, ", scale * own_scale)))?;
    }
    refuse_huge_untrimmed(source, options)
}

/// Lays `pivot` and `nine-slice` of the options under what a sprite's file says. Only `none` wins over the file.
fn apply_options(source: &mut Source, options: &Options) {
    if options.pivot == Some(Pivot::None)
        && let Some(settings) = &mut source.settings
    {
        settings.pivot = None;
    }
    if let Some(Borders(borders)) = options.nine_slice {
        let settings = source.settings.get_or_insert_default();
        if borders.is_none() || settings.nine_slice.is_none() {
            settings.nine_slice = borders;
        }
    }
}

/// Fails if a sprite is huge, and its header already shows that it fits no page. Decoding it could exhaust the memory.
/// Smaller sprites are left to the layout, which knows exactly how much room a page has.
fn refuse_huge_untrimmed(source: &Source, options: &Options) -> Result<(), Diagnostic> {
    const HUGE_PIXELS: u64 = 1 << 25;
    let settings = source.settings();
    let is_cut = Shapes::of(options, settings).piece_cost.is_some();
    if options.trims(settings) || settings.has_own_page() || is_cut || options.oversize == Oversize::OwnPage {
        return Ok(());
    }
    let page = options.max_size;
    for factor in options.factors() {
        let size = source.size.scaled(factor * settings.own_scale());
        if size.area() > HUGE_PIXELS && !size.fits(page) && !size.rotated_if(options.may_rotate(settings)).fits(page) {
            let fix = format!("trim it, or raise {}{}", setting("max-size"), options.or_set_oversize());
            return Err(diagnostic!(SpriteTooLarge, "{size} without trimming, but a page is at most {page}; {fix}"));
        }
    }
    Ok(())
}

/// Sorts the sources by name. Of several with one name, the first stays and each other becomes a fault.
fn sort_and_refuse_duplicates(sources: &mut Vec<Source>, options: &Options, faults: &mut Vec<Diagnostic>) {
    sources.order_by(|a, b| {
        natural_order(a.name(), b.name())
            .then_with(|| (&a.file.disk_path, &a.path, a.part).cmp(&(&b.file.disk_path, &b.path, b.part)))
    });
    sources.dedup_by(|later, first| {
        let is_duplicate = later.name() == first.name();
        if is_duplicate {
            faults.push(duplicate_name(later, first, options));
        }
        is_duplicate
    });
}

/// The error for a source that has the same name as `first`.
fn duplicate_name(source: &Source, first: &Source, options: &Options) -> Diagnostic {
    let mut reason = String::new();
    if source.path() != first.path() {
        let who = if options.is_set("trim-names") { setting("trim-names") } else { "the engine".to_owned() };
        reason = format!(", since {who} drops extensions");
    }
    let mut fault = diagnostic!(
        DuplicateName,
        "{} has the sprite name `{}` too{reason}; rename or exclude one",
        first.label(),
        first.name()
    );
    let is_same_path_in_other_input = source.file.path == first.file.path && source.file.prefix_length == 0;
    if is_same_path_in_other_input {
        fault = fault.suffixed(format_args!(", or pack their folders with {}", setting("prefix-folder")));
    }
    source.locate(fault)
}

/// Marks the rules that match any of these files as used, without reading the files. It is for the atlases that a run
/// does not probe, whose rules would otherwise be reported as unused.
pub(crate) fn mark_used_rules(files: &[SourceFile], rules: &RuleSet) {
    if rules.is_empty() {
        return;
    }
    for file in files {
        for (path, stem) in file.listed_paths() {
            let mut aliases = Vec::new();
            file.add_aliases(path, stem, &mut aliases);
            rules.apply(&aliases, &mut SpriteSettings::default());
        }
    }
}
