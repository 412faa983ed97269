//! One run of a script: a new Lua state, on a thread of its own, with nothing in reach but `write`.

use std::cell::RefCell;
use std::io::Write;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;

use mlua::chunk::ChunkMode;
use mlua::{Function, IntoLuaMulti, Lua, LuaOptions, LuaString, StdLib, Value};

use super::budget::{Budget, CHUNK, Limits, at_line_if_known, current_line};
use crate::model::{Diagnostic, fault};

const PRELUDE: &str = "prelude";
/// Lua nests up to 200 calls through C.
const STACK_BYTES: usize = 16 << 20;

pub(super) struct Sandbox {
    pub lua: Lua,
    budget: Rc<Budget>,
    output: Rc<RefCell<Vec<u8>>>,
    /// Lua's own, which calls its handler while the failing line is still on the stack.
    xpcall: Function,
}

/// Why a run ended early.
pub(super) enum Failure {
    Fault(Diagnostic),
    /// Lua does not say where that happened.
    OutOfMemory,
}

impl From<mlua::Error> for Failure {
    fn from(error: mlua::Error) -> Self {
        match error {
            mlua::Error::MemoryError(_) => Self::OutOfMemory,
            mlua::Error::SyntaxError { message, .. } | mlua::Error::RuntimeError(message) => {
                Self::Fault(fault_of(&message, None))
            }
            other => Self::Fault(fault_of(&other.to_string(), None)),
        }
    }
}

/// Runs the top level of the script `text`, and then `task`.
///
/// Nothing can interrupt a call into C, such as the match of a pattern. So when the time is up the caller stops
/// waiting, and the thread ends by itself after that call.
pub(super) fn run<T: Send + 'static>(
    text: &Arc<str>,
    limits: Limits,
    task: impl Fn(&Sandbox) -> Result<T, Failure> + Send + 'static,
) -> Result<T, Diagnostic> {
    let abandoned = Arc::new(AtomicBool::new(false));
    let script = Script { text: Arc::clone(text), limits, abandoned: Arc::clone(&abandoned) };
    let (sender, receiver) = mpsc::channel();
    let thread = thread::Builder::new().stack_size(STACK_BYTES).spawn(move || {
        // Nobody receives once the time is up.
        let _ = sender.send(script.run(&task));
    });
    let thread = thread.map_err(|cause| fault!("cannot start a thread: {cause}"))?;
    match receiver.recv_timeout(limits.time) {
        Ok(result) => thread.join().map(|()| result).expect("sending is the last that it does"),
        Err(RecvTimeoutError::Disconnected) => panic!("the script's thread panicked"),
        Err(RecvTimeoutError::Timeout) => {
            abandoned.store(true, Ordering::Relaxed);
            let seconds = limits.time.as_secs();
            Err(fault!("past the limit of {seconds} seconds; look for a slow pattern, or `..` on a long string"))
        }
    }
}

type Task<T> = dyn Fn(&Sandbox) -> Result<T, Failure>;

/// What the script's thread takes with it.
struct Script {
    text: Arc<str>,
    limits: Limits,
    abandoned: Arc<AtomicBool>,
}

impl Script {
    fn run<T>(&self, task: &Task<T>) -> Result<T, Diagnostic> {
        let budget = self.new_budget();
        match self.attempt(&budget, false, task) {
            Ok(value) => Ok(value),
            // A fault in the budget came first, and any other is only the script being unwound.
            Err(failure) => Err(match budget.fault.take().map_or(failure, Failure::Fault) {
                Failure::Fault(fault) => fault,
                Failure::OutOfMemory => at_line_if_known(budget.out_of_memory(), self.last_line(task)),
            }),
        }
    }

    /// Where a run ends. A second run takes the same course as the first, and notes each line.
    fn last_line<T>(&self, task: &Task<T>) -> Option<usize> {
        let budget = self.new_budget();
        let _ = self.attempt(&budget, true, task);
        budget.traced_line.get()
    }

    fn attempt<T>(&self, budget: &Rc<Budget>, trace_lines: bool, task: &Task<T>) -> Result<T, Failure> {
        let sandbox = Sandbox::new(budget, trace_lines)?;
        let chunk = sandbox.lua.load(&*self.text).set_name(format!("={CHUNK}")).set_mode(ChunkMode::Text);
        sandbox.call(chunk.into_function()?, ())?;
        task(&sandbox)
    }

    fn new_budget(&self) -> Rc<Budget> {
        Rc::new(Budget::new(self.limits, Arc::clone(&self.abandoned)))
    }
}

/// Takes the place out of one of Lua's messages. A place in the prelude gives way to the script's `line`.
fn fault_of(message: &str, line: Option<usize>) -> Diagnostic {
    if let Some(fault) = fault_in(CHUNK, message) {
        return fault;
    }
    let cause = match fault_in(PRELUDE, message) {
        Some(fault) => fault.cause().to_owned(),
        None => message.to_owned(),
    };
    at_line_if_known(cause.into(), line)
}

/// Reads a message of the form `chunk:3: cause`.
fn fault_in(chunk: &str, message: &str) -> Option<Diagnostic> {
    let (line, cause) = message.strip_prefix(chunk)?.strip_prefix(':')?.split_once(": ")?;
    Some(Diagnostic::from(cause).at_line(line.parse().ok()?))
}

impl Sandbox {
    fn new(budget: &Rc<Budget>, trace_lines: bool) -> mlua::Result<Self> {
        let lua = Lua::new_with(StdLib::STRING | StdLib::TABLE | StdLib::MATH | StdLib::UTF8, LuaOptions::new())?;
        let xpcall = lua.globals().get("xpcall")?;
        let sandbox = Self { lua, budget: Rc::clone(budget), output: Rc::default(), xpcall };
        let prelude = sandbox.lua.load(include_str!("prelude.lua")).set_name(format!("={PRELUDE}"));
        prelude.call::<()>(sandbox.host_functions()?)?;
        sandbox.lua.set_memory_limit(budget.limits.memory)?;
        let budget = Rc::clone(budget);
        sandbox.lua.set_global_hook(Budget::triggers(trace_lines), move |lua, frame| budget.on_hook(lua, frame))?;
        Ok(sandbox)
    }

    /// The arguments of the prelude, in its order.
    fn host_functions(&self) -> mlua::Result<impl IntoLuaMulti> {
        let (budget, output) = (Rc::clone(&self.budget), Rc::clone(&self.output));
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

    /// Calls a function of the script.
    pub fn call(&self, function: Function, arguments: impl IntoLuaMulti) -> Result<(), Failure> {
        let budget = Rc::clone(&self.budget);
        let record = self.lua.create_function(move |lua, error: Value| {
            let message = match lua.coerce_string(error.clone())? {
                Some(message) => message.to_string_lossy(),
                None => format!("an error whose value is of type {}", error.type_name()),
            };
            budget.fault.borrow_mut().get_or_insert_with(|| fault_of(&message, current_line(lua)));
            Ok(())
        })?;
        let succeeded: bool = self.xpcall.call((function, record, arguments.into_lua_multi(&self.lua)?))?;
        if let Some(fault) = &*self.budget.fault.borrow() {
            return Err(Failure::Fault(fault.clone()));
        }
        // Lua calls the handler for every error but a lack of memory.
        if succeeded { Ok(()) } else { Err(Failure::OutOfMemory) }
    }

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
        let limits = Limits { time: Duration::from_millis(20), ..Limits::for_sprites(0) };
        let fault = run(&"string.find(('a'):rep(400), '.-.-.-b')".into(), limits, |_| Ok(())).unwrap_err();
        assert!(fault.cause().contains("look for a slow pattern"), "{fault:?}");
    }
}
