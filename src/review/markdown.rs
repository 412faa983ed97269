//! Writes a report as a short comment for a pull request.

use std::fmt::Write;

use super::document::{Document, Section};

/// How many lines of a section a comment shows.
const MOST_LINES: usize = 10;

impl Document {
    pub fn markdown(&self) -> String {
        let mut text = format!("### {}\n\n{}", self.title, self.summary.join("\n\n"));
        for Section { heading, lines, .. } in &self.sections {
            let _ = write!(text, "\n\n**{heading}**\n");
            for line in lines.iter().take(MOST_LINES) {
                let _ = write!(text, "\n- {}", line.text(code_span));
            }
            if lines.len() > MOST_LINES {
                let _ = write!(text, "\n- and {} more", lines.len() - MOST_LINES);
            }
        }
        for remark in &self.remarks {
            let _ = write!(text, "\n\n{remark}");
        }
        text
    }
}

/// A name as inline code, in which nothing is markup, a link or a mention.
fn code_span(name: &str) -> String {
    let mut shown = String::new();
    for c in name.chars() {
        if c.is_control() { shown.extend(c.escape_default()) } else { shown.push(c) }
    }
    let longest_run = shown.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run + 1);
    // Markdown drops one space on each side, which keeps the fence apart from a backtick.
    let space = if longest_run > 0 || shown.starts_with(' ') { " " } else { "" };
    format!("{fence}{space}{shown}{space}{fence}")
}
