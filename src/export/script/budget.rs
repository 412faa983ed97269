//! Limits what one run of a script may use, and stops a script that uses more.

use std::cell::{Cell, RefCell};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use mlua::debug::{Debug, DebugEvent};
use mlua::{HookTriggers, Lua, VmState};

use crate::model::{Diagnostic, diagnostic};

/// The name that Lua knows the user's script by. The script's path would be cut short in messages, and could reach the
/// output.
pub(super) const CHUNK: &str = "script";
/// How many instructions Lua runs between two checks of the budget.
const STEPS_PER_CHECK: u32 = 1000;

/// The most that one run of a script may use. `docs/scripts.md` states these limits for users.
#[derive(Clone, Copy)]
pub(super) struct ScriptLimits {
    /// Instructions of Lua, and the steps that the prelude charges for loops inside C functions.
    pub steps: u64,
    /// Bytes that Lua may have allocated at once.
    pub memory: usize,
    /// Bytes written to the file and to the log together.
    pub output: usize,
    pub time: Duration,
}

impl ScriptLimits {
    /// The limits for a page with this many sprites.
    pub fn for_sprites(count: usize) -> Self {
        Self {
            steps: 100_000_000 + 20_000 * count as u64,
            memory: (256 << 20) + (8 << 10) * count,
            output: (64 << 20) + (4 << 10) * count,
            time: Duration::from_secs(30) + Duration::from_millis(5 * count as u64),
        }
    }
}

/// What one run of a script has used of its limits, and the fault that has stopped it.
pub(super) struct Budget {
    pub limits: ScriptLimits,
    steps_taken: Cell<u64>,
    bytes_written: Cell<usize>,
    /// Whether the time is up. The thread that waits for the script sets it.
    abandoned: Arc<AtomicBool>,
    /// The first fault of the run. Any later one comes only from unwinding the script.
    pub fault: RefCell<Option<Diagnostic>>,
    /// The line of the script that ran last, while lines are traced.
    pub traced_line: Cell<Option<usize>>,
}

impl Budget {
    pub fn new(limits: ScriptLimits, abandoned: Arc<AtomicBool>) -> Self {
        Self {
            limits,
            steps_taken: Cell::new(0),
            bytes_written: Cell::new(0),
            abandoned,
            fault: RefCell::new(None),
            traced_line: Cell::new(None),
        }
    }

    /// When Lua is to call [`Self::on_hook`]: every so many instructions and, with `trace_lines`, on every line.
    pub fn hook_triggers(trace_lines: bool) -> HookTriggers {
        HookTriggers { every_line: trace_lines, ..HookTriggers::new().every_nth_instruction(STEPS_PER_CHECK) }
    }

    /// Records the line that the script has reached, or charges the instructions since the last check.
    pub fn on_hook(&self, lua: &Lua, frame: &Debug) -> mlua::Result<VmState> {
        match frame.event() {
            DebugEvent::Line => {
                if let Some(line) = script_line(frame) {
                    self.traced_line.set(Some(line));
                }
            }
            _ => self.spend(lua, STEPS_PER_CHECK.into())?,
        }
        Ok(VmState::Continue)
    }

    /// Charges these steps, and stops the script if it has taken too many or its time is up.
    pub fn spend(&self, lua: &Lua, steps: u64) -> mlua::Result<()> {
        self.steps_taken.set(self.steps_taken.get().saturating_add(steps));
        if self.steps_taken.get() <= self.limits.steps && !self.abandoned.load(Ordering::Relaxed) {
            return Ok(());
        }
        self.stop(
            lua,
            diagnostic!(ScriptFailed, "past the limit of {} steps; look for an endless loop", self.limits.steps),
        )
    }

    /// Charges these bytes of output, and stops the script if it has written too many.
    pub fn count_output(&self, lua: &Lua, bytes: usize) -> mlua::Result<()> {
        self.bytes_written.set(self.bytes_written.get() + bytes);
        if self.bytes_written.get() <= self.limits.output {
            return Ok(());
        }
        self.stop(
            lua,
            diagnostic!(ScriptFailed, "past the limit of {} MiB of output; write less", self.limits.output >> 20),
        )
    }

    /// The error for a script that has reached its limit of memory.
    pub fn out_of_memory(&self) -> Diagnostic {
        diagnostic!(
            ScriptFailed,
            "past the limit of {} MiB of memory; call `write` piece by piece",
            self.limits.memory >> 20
        )
    }

    /// Ends the script with `fault`, unless it has one already. It always returns an error.
    ///
    /// From here on every instruction fails, so neither `pcall` nor a `__close` method lets the script go on.
    pub fn stop(&self, lua: &Lua, fault: Diagnostic) -> mlua::Result<()> {
        self.fault.borrow_mut().get_or_insert_with(|| at_line_if_known(fault, current_line(lua)));
        lua.set_global_hook(HookTriggers::new().every_nth_instruction(1), |_, _| Err(stopped()))?;
        Err(stopped())
    }
}

/// The error that unwinds a stopped script. The user sees the fault of the budget instead.
fn stopped() -> mlua::Error {
    mlua::Error::runtime("stopped")
}

pub(super) fn at_line_if_known(fault: Diagnostic, line: Option<usize>) -> Diagnostic {
    match line {
        Some(line) => fault.at_line(line),
        None => fault,
    }
}

/// The line that a stack frame is at, if it is in the user's script and not in the prelude.
fn script_line(frame: &Debug) -> Option<usize> {
    frame.current_line().filter(|_| frame.source().short_src.as_deref() == Some(CHUNK))
}

/// The innermost line of the user's script on the stack.
pub(super) fn current_line(lua: &Lua) -> Option<usize> {
    for level in 0..32 {
        // There is no frame past the end of the stack.
        let line = lua.inspect_stack(level, script_line)?;
        if line.is_some() {
            return line;
        }
    }
    None
}
