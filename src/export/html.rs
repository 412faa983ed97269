//! A preview in one HTML file.

use super::{Exporter, Turn, Writer};

pub(super) const EXPORTER: Exporter =
    Exporter { suffix: ".html", turn: Turn::Either, check: |_| {}, write: Writer::Preview(|_, _, _| Ok(())) };
