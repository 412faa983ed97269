//! Puts proposals together to findings, and keeps those that are worth a line.
//!
//! Sprites that belong together get one finding. So do all the small ones of a fix, which keeps the list short and the
//! number of trials within a bound.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};

use super::Subject;
use super::proposal::Proposal;
use super::trial::{Outcome, Trials};
use crate::config::escape_glob;
use crate::model::{Cost, Finding, Fix, FoundSprite, SpriteId};
use crate::support::names::natural_order;
use crate::support::parallel;
use crate::support::sets::DisjointSets;
use crate::support::sorting::Sorting;

/// How many bundles of one fix get a finding of their own.
const MOST_ALONE: usize = 4;
/// A finding saves at least one in so many bytes of its atlas's memory or download.
const LEAST_SHARE: u64 = 100;
/// It also saves at least this many bytes of that.
const LEAST_BYTES: u64 = 8000;
/// The PSNR, in dB, from which on a photo does not suffer from a lossy page.
const LEAST_PHOTO_PSNR: f64 = 33.0;

/// Proposals for one fix that are applied together.
type Bundle<'p, 'a> = Vec<&'p Proposal<'a>>;

/// The findings for proposals that are ordered by their fixes. Those that save most come first.
pub(super) fn findings(subject: Subject, proposals: &[Proposal]) -> Vec<Finding> {
    if proposals.is_empty() {
        return Vec::new();
    }
    let trials = Trials::new(subject);
    let by_fix: Vec<&[Proposal]> = proposals.chunk_by(|a, b| a.fix == b.fix).collect();
    let mut findings: Vec<Finding> = parallel::flat_map(&by_fix, |same| findings_of_fix(&trials, same));
    findings.order_by_key(|finding| Reverse(finding.saved.memory + finding.saved.download));
    findings
}

fn findings_of_fix(trials: &Trials, proposals: &[Proposal]) -> Vec<Finding> {
    let subject = trials.subject;
    if matches!(proposals[0].fix, Fix::Lossless | Fix::DrawFrom(_) | Fix::MoveToJpeg) {
        return try_bundle(trials, &proposals.iter().collect()).into_iter().collect();
    }
    let mut bundles = bundles(subject, proposals);
    bundles.order_by_cached_key(|bundle| Reverse(freed_area(subject, bundle)));
    let is_large = |bundle: &&Bundle| freed_area(subject, bundle) * LEAST_SHARE >= subject.atlas.layout.area();
    let alone = bundles.iter().take(MOST_ALONE).take_while(is_large).count();
    let mut findings: Vec<Option<Finding>> = parallel::map(&bundles[..alone], |one| try_bundle(trials, one));

    // What saves too little alone may still do with others, as where pages are powers of two.
    let mut together: Bundle = Vec::new();
    for (index, bundle) in bundles.iter().enumerate() {
        if findings.get(index).is_none_or(Option::is_none) {
            together.extend(bundle);
        }
    }
    if bundles[..alone].iter().all(|tried| tried.len() != together.len() || tried[0].id != together[0].id) {
        findings.push(try_bundle(trials, &together));
    }
    findings.into_iter().flatten().collect()
}

/// Joins the proposals for sprites that share their pixels or an animation. A new scale must suit all of those.
fn bundles<'p, 'a>(subject: Subject, proposals: &'p [Proposal<'a>]) -> Vec<Bundle<'p, 'a>> {
    let atlas = subject.atlas;
    let mut sets = DisjointSets::with_members(atlas.sprites.len());
    let mut first_users = vec![None; atlas.whole_tiles.list.len()];
    for (id, tiles) in atlas.whole_tiles.of_sprite.by_sprite().filter(|&(id, _)| !is_blank(subject, id)) {
        sets.join(id.0, *first_users[tiles[0].0].get_or_insert(id.0));
    }
    for frames in atlas.sequences.iter().map(|sequence| &sequence.frames) {
        frames.iter().for_each(|frame| sets.join(frames[0].0, frame.0));
    }
    let mut bundles: BTreeMap<usize, Bundle> = BTreeMap::new();
    for proposal in proposals {
        bundles.entry(sets.lowest(proposal.id.0)).or_default().push(proposal);
    }
    if let Fix::Scale(_) = proposals[0].fix {
        let mut members = vec![0; atlas.sprites.len()];
        (0..atlas.sprites.len()).for_each(|id| members[sets.lowest(id)] += 1);
        bundles.retain(|&lowest, bundle| bundle.len() == members[lowest]);
    }
    bundles.into_values().collect()
}

fn is_blank(subject: Subject, id: SpriteId) -> bool {
    subject.atlas.sprites[id].tile.size.area() == 1
}

/// About how much room a bundle frees on the pages that its sprites are on now.
fn freed_area(subject: Subject, bundle: &Bundle) -> u64 {
    let mut seen = HashSet::new();
    let mut freed = 0;
    for proposal in bundle {
        let old = &subject.atlas.sprites[proposal.id].tile;
        let stays = proposal.sprite.as_ref().map(|new| &new.tile).filter(|new| new.page_kind == old.page_kind);
        if seen.insert(old.hash) {
            freed += old.size.area().saturating_sub(stays.map_or(0, |new| new.size.area()));
        }
    }
    freed
}

/// The finding for a bundle, if its fix can be applied and is worth a line.
fn try_bundle(trials: &Trials, bundle: &Bundle) -> Option<Finding> {
    let subject = trials.subject;
    let fix = bundle.first()?.fix.clone();
    // No trial is needed for a fix that frees far too little.
    if fix != Fix::Lossless && freed_area(subject, bundle) * LEAST_SHARE * 2 < subject.atlas.layout.area() {
        return None;
    }
    let Outcome { before, after, own_download, psnr } = trials.run(bundle)?;
    let saved = before.less(after);
    let is_much = |amount: fn(Cost) -> u64| amount(saved) >= LEAST_BYTES.max(amount(subject.cost) / LEAST_SHARE);
    let is_worth_it = match fix {
        Fix::Lossless => true,
        Fix::OwnPage | Fix::MoveToJpeg | Fix::AllowLoss => {
            let is_halved = saved.download * 2 >= own_download || fix == Fix::AllowLoss;
            is_halved
                && psnr.is_none_or(|psnr| psnr >= LEAST_PHOTO_PSNR)
                && is_much(|cost| cost.download.max(cost.memory / 4))
        }
        _ => is_much(|cost| cost.memory) || is_much(|cost| cost.download),
    };
    let mut sprites: Vec<FoundSprite> = bundle.iter().filter_map(|proposal| found_sprite(proposal)).collect();
    if fix == Fix::Lossless {
        sprites.order_by(|a, b| natural_order(&a.note, &b.note));
    }
    is_worth_it.then(|| Finding { fix, sprites, saved, added: after.less(before) })
}

fn found_sprite(Proposal { source, note, .. }: &Proposal) -> Option<FoundSprite> {
    let path = source.path();
    Some(FoundSprite {
        name: source.name().to_owned(),
        path: path.to_owned(),
        glob: escape_glob(path),
        note: note.clone()?,
    })
}
