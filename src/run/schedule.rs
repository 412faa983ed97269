//! Runs the jobs of a batch: the atlases side by side, and those of a target with a budget only if they keep to it.

use std::collections::{HashMap, HashSet};
use std::sync::Mutex;

use super::budget::TargetCost;
use super::family::{self, JobOutcome, Reached};
use super::job::{Job, JobContext};
use super::outcome::Outcome;
use super::threads::in_parallel;
use crate::model::{AtlasCost, AtlasReport, Diagnostic, Error, ErrorKind, Result};
use crate::output::Manifest;
use crate::support::locks;
use crate::support::sorting::Sorting;

/// The most atlases that are built at once. More would take more memory without keeping the cores any busier.
const MOST_AT_ONCE: usize = 4;

/// How a job has ended.
pub(super) struct Ended {
    pub warnings: Vec<Diagnostic>,
    /// There is none if the atlas was built, but not written since its target is over its budget.
    pub result: Option<Result<AtlasReport>>,
}

/// Runs the `jobs`, and returns how each has ended, in order. The totals of their targets, and the failures of those,
/// go to `outcome`. `all_jobs` also has the atlases that `--only` leaves out, which count towards a budget as they are.
pub(super) fn run<'a>(
    jobs: &[&'a Job<'a>],
    all_jobs: &'a [Job<'a>],
    context: &'a JobContext<'a>,
    outcome: &mut Outcome,
) -> Vec<Ended> {
    let threads = context.workers.count().min(MOST_AT_ONCE);
    let families = family::families(jobs);
    let run_family =
        |indexes: &Vec<usize>| family::run(&indexes.iter().map(|&index| jobs[index]).collect::<Vec<_>>(), context);
    let by_family = in_parallel(&families, threads, run_family);
    let mut reached: Vec<(usize, JobOutcome)> =
        families.into_iter().flatten().zip(by_family.into_iter().flatten()).collect();
    reached.order_by_key(|&(index, _)| index);

    let mut over_budget = HashSet::new();
    for cost in costs(jobs, &reached, all_jobs) {
        // A table whose search has failed has no jobs, so the totals would lack it.
        if outcome.failures.iter().all(|failure| failure.target.as_deref() != cost.target) {
            outcome.report.targets.push(cost.report());
        }
        if let Err(error) = Error::unless_empty(ErrorKind::DoesNotFit, cost.overruns()) {
            outcome.fail_target(cost.target, error);
            over_budget.insert(cost.target);
        }
    }

    let end = |job: &'a Job<'a>, JobOutcome { mut warnings, result }: JobOutcome<'a>| {
        let result = match result {
            Ok(Reached::Held(_)) if over_budget.contains(&job.target()) => None,
            Ok(Reached::Held(built)) => Some(job.write(context, *built, &mut warnings).map(|written| written.report)),
            Ok(Reached::Done(report)) => Some(Ok(*report)),
            Err(error) => Some(Err(error)),
        };
        warnings.retain(|warning| !job.settings.options.allows(warning));
        Ended { warnings, result }
    };
    let has_held_jobs = jobs.iter().any(|job| job.settings.options.budget.is_some());
    let waiting: Vec<_> =
        reached.into_iter().map(|(index, outcome)| (jobs[index], Mutex::new(Some(outcome)))).collect();
    let mut ended = in_parallel(&waiting, if has_held_jobs { threads } else { 1 }, |(job, outcome)| {
        end(job, locks::lock(outcome).take().expect("each job is taken once"))
    });

    // One atlas may have given up the name of a file just after another was refused it.
    let has_removed_files = |ended: &Ended| matches!(&ended.result, Some(Ok(report)) if !report.removed.is_empty());
    if !context.run.check && ended.iter().any(has_removed_files) {
        for (&job, ended) in jobs.iter().zip(&mut ended) {
            if matches!(&ended.result, Some(Err(error)) if error.kind() == ErrorKind::Output) {
                *ended = end(job, family::run(&[job], context).remove(0));
            }
        }
    }
    ended
}

/// What each target of the `jobs` costs. An atlas that was not built counts as it is on the disk.
fn costs<'a>(jobs: &[&Job], reached: &[(usize, JobOutcome)], all_jobs: &'a [Job]) -> Vec<TargetCost<'a>> {
    let mut known: HashMap<*const Job, &AtlasCost> = HashMap::new();
    for (&job, (_, outcome)) in jobs.iter().zip(reached) {
        match &outcome.result {
            Ok(Reached::Done(report)) => known.insert(job, &report.cost),
            Ok(Reached::Held(built)) => known.insert(job, &built.summary.cost),
            Err(_) => None,
        };
    }
    let built_targets: HashSet<Option<&str>> = jobs.iter().map(|job| job.target()).collect();
    let mut costs = Vec::new();
    for of_target in all_jobs.chunk_by(|a, b| a.target() == b.target()) {
        let target = of_target[0].target();
        let budget = of_target[0].settings.options.budget;
        if !built_targets.contains(&target) || (target.is_none() && budget.is_none()) {
            continue;
        }
        let cost_of = |job: &Job| match known.get(&std::ptr::from_ref(job)) {
            Some(&cost) => cost.clone(),
            None => Manifest::read(job.output.folder, job.name).unwrap_or_default().summary.cost,
        };
        let atlases = of_target.iter().map(|job| (job.name, cost_of(job))).collect();
        costs.push(TargetCost { target, budget: budget.unwrap_or_default(), atlases });
    }
    costs
}
