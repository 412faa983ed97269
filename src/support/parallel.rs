//! Parallel steps that share one copy of rayon's code.
//!
//! Rayon is generic, so each direct use compiles its machinery again, and a game waits for that in its first build.
//! Here an item costs a lock and an indirect call. Loops over single blocks or pixels use rayon directly.

use std::sync::{Mutex, PoisonError};

use rayon::prelude::*;

use super::locks;

/// The least number of tasks that many items are divided into. Items differ widely in cost, so with fewer one core
/// could be left with all the large ones.
const TASKS: usize = 256;

/// Applies `work` to the items on the threads of the current pool, and returns the results in order.
pub(crate) fn map<T: Send, R: Send>(items: impl IntoIterator<Item = T>, work: impl Fn(T) -> R + Sync) -> Vec<R> {
    let mut slots = Vec::new();
    for item in items {
        slots.push(Mutex::new((Some(item), None)));
    }
    for_each_index(slots.len(), &|index| {
        let (item, result) = &mut *locks::lock(&slots[index]);
        *result = item.take().map(&work);
    });
    let mut results = Vec::with_capacity(slots.len());
    for slot in slots {
        results.push(slot.into_inner().unwrap_or_else(PoisonError::into_inner).1.expect("every item has had its turn"));
    }
    results
}

/// As [`map`], for work that has any number of results.
pub(crate) fn flat_map<T: Send, R: IntoIterator + Send>(
    items: impl IntoIterator<Item = T>,
    work: impl Fn(T) -> R + Sync,
) -> Vec<R::Item> {
    let mut all = Vec::new();
    for results in map(items, work) {
        all.extend(results);
    }
    all
}

/// As [`map`], for work that has no result.
pub(crate) fn for_each<T: Send>(items: impl IntoIterator<Item = T>, work: impl Fn(T) + Sync) {
    map(items, work);
}

/// Calls `work` with each index below `count`, on the threads of the current pool.
fn for_each_index(count: usize, work: &(dyn Fn(usize) + Sync)) {
    (0..count).into_par_iter().with_max_len(count / TASKS + 1).for_each(work);
}

/// Calls `work` with each index below `count`, and fails with the error of the lowest that has one.
pub(crate) fn try_each_index<E: Send>(count: usize, work: &(dyn Fn(usize) -> Result<(), E> + Sync)) -> Result<(), E> {
    (0..count).into_par_iter().find_map_first(|index| work(index).err()).map_or(Ok(()), Err)
}

/// Runs two tasks, side by side if a thread is free.
pub(crate) fn join<A: Send, B: Send>(first: impl FnOnce() -> A + Send, second: impl FnOnce() -> B + Send) -> (A, B) {
    let mut of_second = None;
    let of_first = erased(first, |first| of_second = Some(erased(second, |second| join_tasks(first, second))));
    (of_first, of_second.expect("both tasks have run"))
}

fn join_tasks(first: Task, second: Task) {
    rayon::join(first, second);
}

/// A task without its type, which can be called once.
pub(crate) type Task<'a> = &'a mut (dyn FnMut() + Send);

/// Has `run` call `work` as a [`Task`], and returns the result of `work`.
pub(crate) fn erased<T: Send>(work: impl FnOnce() -> T + Send, run: impl FnOnce(Task)) -> T {
    let mut work = Some(work);
    let mut result = None;
    run(&mut || result = work.take().map(|work| work()));
    result.expect("the task has run")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn results_and_errors_come_in_order() {
        let words = Vec::from_iter((0..1000).map(|number| number.to_string()));
        assert_eq!(map(words, |word| word.parse::<usize>().unwrap()), Vec::from_iter(0..1000));
        assert_eq!(try_each_index(1000, &|index| if index % 300 == 299 { Err(index) } else { Ok(()) }), Err(299));
        assert_eq!(join(|| 1, || "two"), (1, "two"));
    }
}
