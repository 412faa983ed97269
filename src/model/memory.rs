//! Amounts of memory, as users write and read them.

use std::fmt;

use super::{Diagnostic, FromWord, diagnostic};

/// The units that users may write, each with its size in bytes.
const UNITS: [(&str, f64); 7] = [
    ("kib", 1024.0),
    ("mib", 1_048_576.0),
    ("gib", 1_073_741_824.0),
    ("kb", 1e3),
    ("mb", 1e6),
    ("gb", 1e9),
    ("b", 1.0),
];

/// An amount of memory in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Memory(pub u64);

impl Memory {
    /// The amount as a user would write it, in the largest unit that it is a whole number of.
    #[cfg(feature = "cli")]
    pub fn exact_word(self) -> String {
        let units =
            [("GB", 1_000_000_000), ("GiB", 1 << 30), ("MB", 1_000_000), ("MiB", 1 << 20), ("kB", 1000), ("KiB", 1024)];
        let (unit, bytes) = units.into_iter().find(|&(_, bytes)| self.0.is_multiple_of(bytes)).unwrap_or(("B", 1));
        format!("{}{unit}", self.0 / bytes)
    }
}

impl FromWord for Memory {
    fn from_word(word: &str) -> Result<Self, Diagnostic> {
        let lower = word.to_ascii_lowercase();
        for (unit, unit_bytes) in UNITS {
            if let Some(number) = lower.strip_suffix(unit)
                && let Ok(count) = number.trim().parse::<f64>()
            {
                let bytes = count * unit_bytes;
                if bytes.is_finite() && bytes >= 1.0 {
                    return Ok(Self(bytes.round() as u64));
                }
            }
        }
        Err(diagnostic!(InvalidValue, "expected an amount like 32MB or 64MiB, found `{word}`"))
    }
}

impl fmt::Display for Memory {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 as f64 {
            bytes if bytes < 1e3 => write!(f, "{bytes} bytes"),
            bytes if bytes < 1e6 => write!(f, "{:.1} kB", bytes / 1e3),
            bytes => write!(f, "{:.2} MB", bytes / 1e6),
        }
    }
}
