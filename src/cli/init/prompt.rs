//! Asking for the engine on a terminal.

use std::io::{self, IsTerminal, Write};

use crate::cli::console;
use crate::export::engines::EngineSpec;
use crate::model::{Error, ErrorKind, Result, diagnostic};

/// Whether there is a person to ask.
pub(super) fn has_terminal() -> bool {
    io::stdin().is_terminal() && io::stderr().is_terminal()
}

/// Lists the engines, and asks until the answer is one of them or is empty.
pub(super) fn ask_for_engine() -> Result<Option<&'static EngineSpec>> {
    let engines: Vec<&EngineSpec> = EngineSpec::all().collect();
    console::note("Which engine is the art for?");
    let rows = engines.len().div_ceil(2);
    let item = |at: usize| engines.get(at).map_or(String::new(), |engine| format!("{:>3} {}", at + 1, engine.label));
    for row in 0..rows {
        console::note(format!("{:36}{}", item(row), item(row + rows)).trim_end());
    }
    loop {
        let _ = write!(io::stderr(), "A number or a name, or Enter for the default formats: ");
        let mut answer = String::new();
        if !io::stdin().read_line(&mut answer).is_ok_and(|length| length > 0) {
            console::note("");
            return Err(Error::new(
                ErrorKind::Input,
                diagnostic!(WrongUsage, "there was no answer, so nothing is written; pass --engine NAME"),
            ));
        }
        let answer = answer.trim();
        match answer.parse::<usize>() {
            _ if answer.is_empty() => return Ok(None),
            Ok(number) if (1..=engines.len()).contains(&number) => return Ok(Some(engines[number - 1])),
            Ok(_) => console::note(format_args!("expected a number from 1 to {}", engines.len())),
            Err(_) => match EngineSpec::named(answer) {
                Ok(engine) => return Ok(Some(engine)),
                Err(fault) => console::note(fault),
            },
        }
    }
}
