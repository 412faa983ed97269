//! Builds one atlas for all targets, one after the other, so that they can share their work.
//!
//! Each file is read once and decoded once. Equal layouts are searched for once, and equal pages encoded once.

use std::collections::HashMap;
use std::sync::Mutex;

use super::cache::WrittenPages;
use super::job::{Built, Job, JobContext, Start};
use crate::encode::EncodedPage;
use crate::model::{AtlasReport, Diagnostic, Result};
use crate::pipeline::SharedWork;
use crate::source::SharedReads;
use crate::support::locks::lock;

/// How far a job has come, with the warnings that it had found by then.
pub(super) struct JobOutcome<'a> {
    pub warnings: Vec<Diagnostic>,
    pub result: Result<Reached<'a>>,
}

/// The end of a job that has not failed.
pub(super) enum Reached<'a> {
    Done(Box<AtlasReport>),
    /// Its files wait in memory, until it is known whether its target keeps to its budget.
    Held(Box<Built<'a>>),
}

/// Groups the jobs that make the same atlas for different targets. Each group has indexes into `jobs`.
pub(super) fn families(jobs: &[&Job]) -> Vec<Vec<usize>> {
    let mut families: Vec<Vec<usize>> = Vec::new();
    let mut index_by_atlas = HashMap::new();
    for (index, job) in jobs.iter().enumerate() {
        let family = *index_by_atlas.entry((&job.config.name, &job.art.subfolder)).or_insert(families.len());
        if family == families.len() {
            families.push(Vec::new());
        }
        families[family].push(index);
    }
    families
}

/// Brings the files of each job up to date or, for a check, finds out whether they are.
pub(super) fn run<'a>(jobs: &[&'a Job<'a>], context: &'a JobContext<'a>) -> Vec<JobOutcome<'a>> {
    // Read the art of all, and see which have work to do.
    let reads = (jobs.len() > 1).then(SharedReads::default);
    let mut started = Vec::new();
    for job in jobs {
        let mut warnings = job.art.warnings.clone();
        started.push((job.start(context, reads.as_ref(), &mut warnings), warnings));
    }
    drop(reads);

    let mut shared = SharedWork::default();
    let mut pixels = 0;
    let mut builds = 0;
    for (turn, (job, (start, _))) in jobs.iter().zip(&started).enumerate() {
        if let Ok(Start::Stale(stale)) = start {
            let options = &job.settings.options;
            pixels += stale.probe.sources.iter().map(|source| source.pixel_cost(options)).sum::<u64>();
            if builds > 0 {
                shared.sprites.ask(turn, &stale.probe, options);
            }
            builds += 1;
        }
    }
    let _share_of_memory = (builds > 0).then(|| context.budget.take(pixels));

    // Build and write each in turn.
    let mut outcomes: Vec<JobOutcome> = Vec::new();
    let mut written_pages = Vec::new();
    let last_pages = Mutex::new(HashMap::new());
    for (turn, (job, (start, mut warnings))) in jobs.iter().zip(started).enumerate() {
        let find_page = |key| take_page(key, &last_pages).or_else(|| find_page(key, &outcomes, &written_pages));
        let result = start.and_then(|start| match start {
            Start::UpToDate(report) => Ok(Reached::Done(report)),
            Start::Stale(stale) => {
                let built = job.build(context, *stale, (builds > 1).then_some(&mut shared), &find_page)?;
                shared.sprites.end_turn(turn);
                if job.settings.options.budget.is_some() {
                    Ok(Reached::Held(Box::new(built)))
                } else {
                    let written = job.write(context, built, &mut warnings)?;
                    *lock(&last_pages) = written.pages;
                    Ok(Reached::Done(Box::new(written.report)))
                }
            }
        });
        if turn + 1 < jobs.len() && builds > 0 && matches!(result, Ok(Reached::Done(_))) {
            written_pages.push(WrittenPages::in_folder(job.output.folder, job.name));
        }
        outcomes.push(JobOutcome { warnings, result });
    }
    outcomes
}

/// Takes a page of the target that was written last. If it has no such page, the others are freed before one is encoded.
fn take_page(key: u128, last_pages: &Mutex<HashMap<u128, EncodedPage>>) -> Option<EncodedPage> {
    let mut pages = lock(last_pages);
    let page = pages.remove(&key);
    if page.is_none() {
        pages.clear();
    }
    page
}

/// The page with this key, if an earlier target of the family holds it or has written it.
fn find_page(key: u128, earlier: &[JobOutcome], written: &[WrittenPages]) -> Option<EncodedPage> {
    for outcome in earlier {
        if let Ok(Reached::Held(built)) = &outcome.result
            && let Some(page) = built.output.pages().find(|page| page.cache_entry.key == key)
        {
            let lost_colours = page.cache_entry.lost_colours;
            return Some(EncodedPage { chunks: page.file.chunks.clone(), lost_colours, psnr: page.report.psnr });
        }
    }
    written.iter().find_map(|pages| pages.read(key))
}
