//! Adds up what the atlases of a target cost, and holds that against the target's budget.

use std::cmp::Reverse;

use crate::model::{AtlasCost, Budget, Cost, Diagnostic, Memory, TargetReport, diagnostic, setting};
use crate::support::sorting::Sorting;

/// How many atlases and sprites an error names.
const NAMED: usize = 3;

/// The atlases of one target, or of a config without targets, each with its name and its cost.
pub(super) struct TargetCost<'a> {
    pub target: Option<&'a str>,
    pub budget: Budget,
    pub atlases: Vec<(&'a str, AtlasCost)>,
}

impl TargetCost<'_> {
    pub fn report(&self) -> TargetReport {
        let total = self.total();
        TargetReport {
            name: self.target.map(str::to_owned),
            download_bytes: total.download,
            gpu_bytes: total.memory,
            download_budget: self.budget.download.map(|limit| limit.0),
            gpu_budget: self.budget.memory.map(|limit| limit.0),
        }
    }

    /// An error for each limit of the budget that the atlases exceed together.
    pub fn overruns(&self) -> Vec<Diagnostic> {
        let [scale, quality, gpu_quality, image_format] =
            ["scale", "quality", "gpu-quality", "image-format"].map(setting);
        let download_fix = format!("choose a smaller {scale}, {quality}, {gpu_quality} or {image_format}");
        let memory_fix = format!("choose a smaller {scale}, or a GPU codec as {image_format}");
        let download = self.overrun(self.budget.download, "download", |cost| cost.download, &download_fix);
        let memory = self.overrun(self.budget.memory, "GPU memory", |cost| cost.memory, &memory_fix);
        download.into_iter().chain(memory).collect()
    }

    /// The error for one `limit`, if the `amount` of the total is above it. `what` is that amount's name.
    fn overrun(&self, limit: Option<Memory>, what: &str, amount: fn(Cost) -> u64, fix: &str) -> Option<Diagnostic> {
        let total = Memory(amount(self.total()));
        let limit = limit.filter(|&limit| total > limit)?;
        let mut atlases = Vec::new();
        let mut sprites = Vec::new();
        for (atlas, cost) in &self.atlases {
            atlases.push((*atlas, amount(cost.total)));
            sprites.extend(cost.largest_sprites.iter().map(|(name, cost)| (name.as_str(), amount(*cost))));
        }
        let sprites = largest(sprites);
        let fault = diagnostic!(
            OverBudget,
            "the {what} is {total}, which is {} over the {} of {limit}. The largest atlases are {}, and the largest \
            sprites about {}; raise the budget, or {fix}",
            Memory(total.0 - limit.0),
            setting("budget"),
            listed(&largest(atlases)),
            listed(&sprites)
        );
        Some(fault.of_sprites(sprites.iter().map(|(name, _)| name)))
    }

    fn total(&self) -> Cost {
        self.atlases.iter().map(|(_, cost)| cost.total).sum()
    }
}

/// The few largest of some named amounts, from the largest down.
fn largest(mut amounts: Vec<(&str, u64)>) -> Vec<(&str, u64)> {
    amounts.order_by_key(|&(name, bytes)| (Reverse(bytes), name));
    amounts.truncate(NAMED);
    amounts
}

fn listed(amounts: &[(&str, u64)]) -> String {
    let items: Vec<String> = amounts.iter().map(|&(name, bytes)| format!("{name} ({})", Memory(bytes))).collect();
    items.join(", ")
}
