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

use super::budget::{Budget, CHUNK, Fault, Limits, current_line};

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

/// Runs the top level of the script `text`, and then `task`.
///
/// Nothing can interrupt a call into C, such as the match of a pattern. So when the time is up the caller stops
/// waiting, and the thread ends by itself after that call.
pub(super) fn run<T: Send + 'static>(
    text: &Arc<str>,
    limits: Limits,
    task: impl Fn(&Sandbox) -> mlua::Result<T> + Send + 'static,
) -> Result<T, Fault> {
    let (text, abandoned) = (Arc::clone(text), Arc::new(AtomicBool::new(false)));
    let (flag, (sender, receiver)) = (Arc::clone(&abandoned), mpsc::channel());
    let work = move || {
        let attempt = |trace_lines| {
            let budget = Rc::new(Budget::new(limits, Arc::clone(&flag)));
            let result = Sandbox::new(&budget, trace_lines).and_then(|sandbox| {
                let chunk = sandbox.lua.load(&*text).set_name(format!("={CHUNK}")).set_mode(ChunkMode::Text);
                sandbox.call(chunk.into_function()?, ()).and_then(|()| task(&sandbox))
            });
            (result, budget)
        };
        let (result, budget) = attempt(false);
        let _ = sender.send(result.map_err(|error| match (budget.fault.take(), error) {
            (Some(fault), _) => fault,
            // Lua does not say where memory ran out. A second run takes the same course, and notes each line.
            (None, mlua::Error::MemoryError(_)) => {
                Fault { line: attempt(true).1.traced_line.get(), cause: budget.out_of_memory() }
            }
            (None, mlua::Error::SyntaxError { message, .. } | mlua::Error::RuntimeError(message)) => {
                fault_of(&message, None)
            }
            (None, other) => fault_of(&other.to_string(), None),
        }));
    };
    let unplaced = |cause| Fault { line: None, cause };
    let thread = thread::Builder::new().stack_size(STACK_BYTES).spawn(work);
    thread.map_err(|cause| unplaced(format!("cannot start a thread: {cause}")))?;
    receiver.recv_timeout(limits.time).unwrap_or_else(|cause| {
        assert_eq!(cause, RecvTimeoutError::Timeout, "the script's thread panicked");
        abandoned.store(true, Ordering::Relaxed);
        let seconds = limits.time.as_secs();
        Err(unplaced(format!("past the limit of {seconds} seconds; look for a slow pattern, or `..` on a long string")))
    })
}

/// Takes the place out of one of Lua's messages. A place in the prelude gives way to the script's `line`.
fn fault_of(message: &str, line: Option<usize>) -> Fault {
    let placed = |chunk: &str| {
        let (line, cause) = message.strip_prefix(chunk)?.strip_prefix(':')?.split_once(": ")?;
        Some((line.parse().ok()?, cause))
    };
    match (placed(CHUNK), placed(PRELUDE)) {
        (Some((line, cause)), _) => Fault { line: Some(line), cause: cause.into() },
        (_, in_prelude) => Fault { line, cause: in_prelude.map_or(message, |(_, cause)| cause).into() },
    }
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

    /// The arguments of the prelude.
    fn host_functions(&self) -> mlua::Result<(Function, Function, Function, Function)> {
        let [for_append, for_log, for_spend, for_memory] = [(); 4].map(|()| Rc::clone(&self.budget));
        let output = Rc::clone(&self.output);
        let append = move |lua: &Lua, text: LuaString| {
            let bytes = text.as_bytes();
            for_append.count_output(lua, bytes.len()).map(|()| output.borrow_mut().extend_from_slice(&bytes))
        };
        let log = move |lua: &Lua, text: LuaString| {
            let bytes = text.as_bytes();
            for_log.count_output(lua, bytes.len()).map(|()| drop(std::io::stderr().write_all(&bytes)))
        };
        Ok((
            self.lua.create_function(append)?,
            self.lua.create_function(log)?,
            self.lua.create_function(move |lua, steps: f64| for_spend.spend(lua, steps as u64))?,
            self.lua.create_function(move |lua, ()| for_memory.stop(lua, for_memory.out_of_memory()))?,
        ))
    }

    /// Calls a function of the script. If it fails, the budget has the fault, unless memory ran out.
    pub fn call(&self, function: Function, arguments: impl IntoLuaMulti) -> mlua::Result<()> {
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
        let is_clean = succeeded && self.budget.fault.borrow().is_none();
        is_clean.then_some(()).ok_or(mlua::Error::MemoryError(String::new()))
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
        assert!(fault.cause.contains("look for a slow pattern"), "{fault:?}");
    }
}
