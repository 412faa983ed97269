//! What one run of a script may use, and the stopping of a script that uses more.

use std::cell::{Cell, RefCell};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use mlua::debug::{Debug, DebugEvent};
use mlua::{HookTriggers, Lua, VmState};

use crate::model::{Diagnostic, fault};

/// What Lua calls the user's script. Its path would be cut short in messages, and could reach the output.
pub(super) const CHUNK: &str = "script";
const STEPS_PER_CHECK: u32 = 1000;

/// `docs/scripts.md` states these for users.
#[derive(Clone, Copy)]
pub(super) struct Limits {
    pub steps: u64,
    pub memory: usize,
    pub output: usize,
    pub time: Duration,
}

impl Limits {
    pub fn for_sprites(count: usize) -> Self {
        Self {
            steps: 100_000_000 + 20_000 * count as u64,
            memory: (256 << 20) + (8 << 10) * count,
            output: (64 << 20) + (4 << 10) * count,
            time: Duration::from_secs(30) + Duration::from_millis(5 * count as u64),
        }
    }
}

pub(super) struct Budget {
    pub limits: Limits,
    steps: Cell<u64>,
    written: Cell<usize>,
    /// Set by the waiting thread once the time is up.
    abandoned: Arc<AtomicBool>,
    /// The first fault. What follows it is only the script being unwound.
    pub fault: RefCell<Option<Diagnostic>>,
    /// The line that ran last, while lines are traced.
    pub traced_line: Cell<Option<usize>>,
}

impl Budget {
    pub fn new(limits: Limits, abandoned: Arc<AtomicBool>) -> Self {
        Self {
            limits,
            steps: Cell::new(0),
            written: Cell::new(0),
            abandoned,
            fault: RefCell::new(None),
            traced_line: Cell::new(None),
        }
    }

    pub fn triggers(trace_lines: bool) -> HookTriggers {
        HookTriggers { every_line: trace_lines, ..HookTriggers::new().every_nth_instruction(STEPS_PER_CHECK) }
    }

    pub fn on_hook(&self, lua: &Lua, frame: &Debug) -> mlua::Result<VmState> {
        match frame.event() {
            DebugEvent::Line => self.traced_line.set(script_line(frame).or(self.traced_line.get())),
            _ => self.spend(lua, STEPS_PER_CHECK.into())?,
        }
        Ok(VmState::Continue)
    }

    pub fn spend(&self, lua: &Lua, steps: u64) -> mlua::Result<()> {
        self.steps.set(self.steps.get().saturating_add(steps));
        if self.steps.get() <= self.limits.steps && !self.abandoned.load(Ordering::Relaxed) {
            return Ok(());
        }
        self.stop(lua, fault!("past the limit of {} steps; look for an endless loop", self.limits.steps))
    }

    pub fn count_output(&self, lua: &Lua, bytes: usize) -> mlua::Result<()> {
        self.written.set(self.written.get() + bytes);
        if self.written.get() <= self.limits.output {
            return Ok(());
        }
        self.stop(lua, fault!("past the limit of {} MiB of output; write less", self.limits.output >> 20))
    }

    pub fn out_of_memory(&self) -> Diagnostic {
        fault!("past the limit of {} MiB of memory; call `write` piece by piece", self.limits.memory >> 20)
    }

    /// From here on every instruction fails, so neither `pcall` nor a `__close` method lets the script go on.
    pub fn stop(&self, lua: &Lua, fault: Diagnostic) -> mlua::Result<()> {
        self.fault.borrow_mut().get_or_insert_with(|| at_line_if_known(fault, current_line(lua)));
        lua.set_global_hook(HookTriggers::new().every_nth_instruction(1), |_, _| Err(stopped()))?;
        Err(stopped())
    }
}

fn stopped() -> mlua::Error {
    mlua::Error::runtime("stopped")
}

pub(super) fn at_line_if_known(fault: Diagnostic, line: Option<usize>) -> Diagnostic {
    match line {
        Some(line) => fault.at_line(line),
        None => fault,
    }
}

fn script_line(frame: &Debug) -> Option<usize> {
    frame.current_line().filter(|_| frame.source().short_src.as_deref() == Some(CHUNK))
}

/// The innermost line of the user's script on the stack.
pub(super) fn current_line(lua: &Lua) -> Option<usize> {
    (0..32).map_while(|level| lua.inspect_stack(level, script_line)).flatten().next()
}
