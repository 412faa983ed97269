//! Runs a script in a new Lua state, on a thread of its own, with nothing in reach but `write`.

use std::cell::RefCell;
use std::io::Write;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;

use mlua::chunk::ChunkMode;
use mlua::{Function, IntoLuaMulti, Lua, LuaOptions, LuaString, StdLib, Value};

use super::budget::{Budget, CHUNK, ScriptLimits, at_line_if_known, current_line};
use crate::model::{Diagnostic, diagnostic};

/// The name that Lua knows `prelude.lua` by.
const PRELUDE: &str = "prelude";
/// The size of the stack of a script's thread. Lua nests up to 200 calls through C.
const STACK_BYTES: usize = 16 << 20;

/// A Lua state that the prelude has shut off from the outside, and that is held to a budget.
pub(super) struct Sandbox {
    pub lua: Lua,
    budget: Rc<Budget>,
    /// What the script has passed to `write` so far.
    output: Rc<RefCell<Vec<u8>>>,
    /// Lua's own `xpcall`, which the prelude replaces. It calls its handler while the failing line is still on the
    /// stack.
    xpcall: Function,
}

/// Why a run ended early.
pub(super) enum ScriptFailure {
    Fault(Diagnostic),
    /// The script has reached its limit of memory. Lua does not say on which line.
    OutOfMemory,
}

impl From<mlua::Error> for ScriptFailure {
    fn from(error: mlua::Error) -> Self {
        match error {
            mlua::Error::MemoryError(_) => Self::OutOfMemory,
            mlua::Error::SyntaxError { message, .. } | mlua::Error::RuntimeError(message) => {
                Self::Fault(fault_from_message(&message, None))
            }
            other => Self::Fault(fault_from_message(&other.to_string(), None)),
        }
    }
}

/// Runs the top level of the script `text`, and then `task`.
///
/// Nothing can interrupt a call into C, such as the match of a pattern. So when the time is up the caller stops
/// waiting, and the thread ends by itself after that call.
pub(super) fn run<T: Send + 'static>(
    text: &Arc<str>,
    limits: ScriptLimits,
    task: impl Fn(&Sandbox) -> Result<T, ScriptFailure> + Send + 'static,
) -> Result<T, Diagnostic> {
    let abandoned = Arc::new(AtomicBool::new(false));
    let script = Script { text: Arc::clone(text), limits, abandoned: Arc::clone(&abandoned) };
    let (sender, receiver) = mpsc::channel();
    let thread = thread::Builder::new().stack_size(STACK_BYTES).spawn(move || {
        // Nobody receives once the time is up.
        let _ = sender.send(script.run(&task));
    });
    let thread = thread.map_err(|cause| diagnostic!(OutOfResources, "cannot start a thread: {cause}"))?;
    match receiver.recv_timeout(limits.time) {
        Ok(result) => thread.join().map(|()| result).expect("the thread ends once it has sent"),
        Err(RecvTimeoutError::Disconnected) => panic!("the script's thread panicked"),
        Err(RecvTimeoutError::Timeout) => {
            abandoned.store(true, Ordering::Relaxed);
            let seconds = limits.time.as_secs();
            Err(diagnostic!(
                ScriptFailed,
                "past the limit of {seconds} seconds; look for a slow pattern, or `..` on a long string"
            ))
        }
    }
}

/// What is done with a sandbox once the script's top level has run.
type SandboxTask<T> = dyn Fn(&Sandbox) -> Result<T, ScriptFailure>;

/// A script with its limits, as its thread owns it.
struct Script {
    text: Arc<str>,
    limits: ScriptLimits,
    /// Whether the caller has stopped waiting, since the time is up.
    abandoned: Arc<AtomicBool>,
}

impl Script {
    /// Runs the script and then `task`, and finds the cause and the line of a failure.
    fn run<T>(&self, task: &SandboxTask<T>) -> Result<T, Diagnostic> {
        let budget = self.new_budget();
        let failure = match self.attempt(&budget, false, task) {
            Ok(value) => return Ok(value),
            Err(failure) => failure,
        };
        // A fault in the budget came first, and any other is only the script being unwound.
        if let Some(fault) = budget.fault.take() {
            return Err(fault);
        }
        match failure {
            ScriptFailure::Fault(fault) => Err(fault),
            ScriptFailure::OutOfMemory => Err(at_line_if_known(budget.out_of_memory(), self.last_line(task))),
        }
    }

    /// The line on which a run ends. To find it, the script runs again, takes the same course, and has each line
    /// traced.
    fn last_line<T>(&self, task: &SandboxTask<T>) -> Option<usize> {
        let budget = self.new_budget();
        let _ = self.attempt(&budget, true, task);
        budget.traced_line.get()
    }

    /// Runs the top level of the script in a new sandbox, and then `task`.
    fn attempt<T>(&self, budget: &Rc<Budget>, trace_lines: bool, task: &SandboxTask<T>) -> Result<T, ScriptFailure> {
        let sandbox = Sandbox::new(budget, trace_lines)?;
        let chunk = sandbox.lua.load(&*self.text).set_name(format!("={CHUNK}")).set_mode(ChunkMode::Text);
        sandbox.call(chunk.into_function()?, ())?;
        task(&sandbox)
    }

    fn new_budget(&self) -> Rc<Budget> {
        Rc::new(Budget::new(self.limits, Arc::clone(&self.abandoned)))
    }
}

/// Turns one of Lua's error messages into a diagnostic. It is on the line of the script that the message names, or else
/// on `current_line`. A line of the prelude would mean nothing to the user, and is dropped.
fn fault_from_message(message: &str, current_line: Option<usize>) -> Diagnostic {
    if let Some((line, cause)) = split_line_and_cause(CHUNK, message) {
        return diagnostic!(ScriptFailed, "{cause}").at_line(line);
    }
    let cause = split_line_and_cause(PRELUDE, message).map_or(message, |(_, cause)| cause);
    at_line_if_known(diagnostic!(ScriptFailed, "{cause}"), current_line)
}

/// Splits a message of the form `chunk:3: cause`, if it is about this `chunk`.
fn split_line_and_cause<'a>(chunk: &str, message: &'a str) -> Option<(usize, &'a str)> {
    let (line, cause) = message.strip_prefix(chunk)?.strip_prefix(':')?.split_once(": ")?;
    Some((line.parse().ok()?, cause))
}

impl Sandbox {
    /// Makes a Lua state, runs the prelude in it, and from then on holds it to `budget`.
    fn new(budget: &Rc<Budget>, trace_lines: bool) -> mlua::Result<Self> {
        let lua = Lua::new_with(StdLib::STRING | StdLib::TABLE | StdLib::MATH | StdLib::UTF8, LuaOptions::new())?;
        let xpcall = lua.globals().get("xpcall")?;
        let sandbox = Self { lua, budget: Rc::clone(budget), output: Rc::default(), xpcall };
        let prelude = sandbox.lua.load(include_str!("prelude.lua")).set_name(format!("={PRELUDE}"));
        prelude.call::<()>(sandbox.host_functions()?)?;
        sandbox.lua.set_memory_limit(budget.limits.memory)?;
        let budget = Rc::clone(budget);
        sandbox
            .lua
            .set_global_hook(Budget::hook_triggers(trace_lines), move |lua, frame| budget.on_hook(lua, frame))?;
        Ok(sandbox)
    }

    /// The Rust functions that the prelude takes as its arguments, in its order.
    fn host_functions(&self) -> mlua::Result<impl IntoLuaMulti> {
        let budget = Rc::clone(&self.budget);
        let output = Rc::clone(&self.output);
        let append = self.lua.create_function(move |lua, text: LuaString| {
            let bytes = text.as_bytes();
            budget.count_output(lua, bytes.len())?;
            output.borrow_mut().extend_from_slice(&bytes);
            Ok(())
        })?;
        let budget = Rc::clone(&self.budget);
        let log = self.lua.create_function(move |lua, text: LuaString| {
            let bytes = text.as_bytes();
            budget.count_output(lua, bytes.len())?;
            let _ = std::io::stderr().write_all(&bytes);
            Ok(())
        })?;
        let budget = Rc::clone(&self.budget);
        let spend = self.lua.create_function(move |lua, steps: f64| budget.spend(lua, steps as u64))?;
        let budget = Rc::clone(&self.budget);
        let stop_for_memory = self.lua.create_function(move |lua, ()| budget.stop(lua, budget.out_of_memory()))?;
        Ok((append, log, spend, stop_for_memory))
    }

    /// Calls a function of the script. Fails if that raises an error or passes a limit.
    pub fn call(&self, function: Function, arguments: impl IntoLuaMulti) -> Result<(), ScriptFailure> {
        let budget = Rc::clone(&self.budget);
        let record_fault = self.lua.create_function(move |lua, error: Value| {
            let message = match lua.coerce_string(error.clone())? {
                Some(message) => message.to_string_lossy(),
                None => format!("an error whose value is of type {}", error.type_name()),
            };
            budget.fault.borrow_mut().get_or_insert_with(|| fault_from_message(&message, current_line(lua)));
            Ok(())
        })?;
        let succeeded: bool = self.xpcall.call((function, record_fault, arguments.into_lua_multi(&self.lua)?))?;
        if let Some(fault) = &*self.budget.fault.borrow() {
            return Err(ScriptFailure::Fault(fault.clone()));
        }
        // Lua calls the handler for every error but a lack of memory.
        if succeeded { Ok(()) } else { Err(ScriptFailure::OutOfMemory) }
    }

    /// Takes the bytes that the script has written.
    pub fn take_output(&self) -> Vec<u8> {
        self.output.take()
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[test]
    fn the_caller_does_not_wait_for_a_pattern_past_the_time_limit() {
        let limits = ScriptLimits { time: Duration::from_millis(20), ..ScriptLimits::for_sprites(0) };
        let fault = run(&"string.find(('a'):rep(400), '.-.-.-b')".into(), limits, |_| Ok(())).unwrap_err();
        assert!(fault.cause().contains("look for a slow pattern"), "{fault:?}");
    }
}
