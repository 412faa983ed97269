//! What atlases cost a player, and the limits that a user sets on that.

use std::iter::Sum;

use serde_json::{Value, json};

use super::{Diagnostic, FromWord, Memory, diagnostic};

/// The bytes that a player downloads for something, and those that it takes on the GPU.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Cost {
    pub download: u64,
    pub memory: u64,
}

impl Cost {
    pub fn add(&mut self, other: Self) {
        self.download += other.download;
        self.memory += other.memory;
    }

    /// By how much each kind of cost is above that of `other`, if it is.
    pub fn less(self, other: Self) -> Self {
        Self {
            download: self.download.saturating_sub(other.download),
            memory: self.memory.saturating_sub(other.memory),
        }
    }

    fn to_json(self) -> Value {
        json!({ "downloadBytes": self.download, "gpuBytes": self.memory })
    }

    fn from_json(stored: &Value) -> Option<Self> {
        Some(Self { download: stored["downloadBytes"].as_u64()?, memory: stored["gpuBytes"].as_u64()? })
    }
}

impl Sum for Cost {
    fn sum<I: Iterator<Item = Self>>(costs: I) -> Self {
        let mut total = Self::default();
        costs.for_each(|cost| total.add(cost));
        total
    }
}

/// What an atlas costs at its largest scale.
#[derive(Clone, Debug, Default)]
pub(crate) struct AtlasCost {
    pub total: Cost,
    /// The few sprites that cost the most, by name.
    pub largest_sprites: Vec<(String, Cost)>,
}

impl AtlasCost {
    /// The cost as a manifest stores it.
    pub fn to_json(&self) -> Value {
        let mut stored = self.total.to_json();
        stored["largest"] = self.largest_sprites.iter().map(|(name, cost)| (name.clone(), cost.to_json())).collect();
        stored
    }

    pub fn from_json(stored: &Value) -> Option<Self> {
        let sprites = stored["largest"].as_object()?.iter();
        let largest_sprites = sprites.filter_map(|(name, cost)| Some((name.clone(), Cost::from_json(cost)?))).collect();
        Some(Self { total: Cost::from_json(stored)?, largest_sprites })
    }
}

/// The limits on the cost of all atlases of a target together.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Budget {
    pub download: Option<Memory>,
    pub memory: Option<Memory>,
    /// Whether it says `none`, which removes the limits of earlier layers.
    pub drops_inherited: bool,
}

impl Budget {
    /// This budget under that of a later layer, which wins limit by limit.
    pub fn merged_with(self, later: Self) -> Self {
        if later.drops_inherited {
            return later;
        }
        Self { download: later.download.or(self.download), memory: later.memory.or(self.memory), ..self }
    }

    /// The words that would follow its flag.
    #[cfg(feature = "cli")]
    pub fn words(self) -> Vec<String> {
        let mut words = Vec::new();
        words.extend(self.download.map(|limit| format!("download={}", limit.exact_word())));
        words.extend(self.memory.map(|limit| format!("memory={}", limit.exact_word())));
        if words.is_empty() {
            words.push("none".to_owned());
        }
        words
    }
}

impl FromWord for Budget {
    /// Reads `download=4MB,memory=64MB`, either half of that, or `none`.
    fn from_word(word: &str) -> Result<Self, Diagnostic> {
        let mut budget = Self::default();
        for pair in word.split(',').map(str::trim).filter(|pair| !pair.is_empty()) {
            match pair.split_once('=') {
                None if pair == "none" => budget.drops_inherited = true,
                Some(("download", amount)) => budget.download = Some(Memory::from_word(amount)?),
                Some(("memory", amount)) => budget.memory = Some(Memory::from_word(amount)?),
                _ => {
                    let expected = "`download` and `memory`, each with an amount such as 4MB";
                    return Err(diagnostic!(InvalidValue, "expected {expected}, found `{pair}`"));
                }
            }
        }
        Ok(budget)
    }
}
