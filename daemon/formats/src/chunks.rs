//! Parsing the chunks of one text on all cores.

use std::collections::BTreeMap;
use std::io::Read;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

use crate::input::{Position, WINDOW};
use crate::{Input, Result};

/// A chunk is parsed by the core that read it, so it should fit in that core's cache.
const CHUNK: usize = 256 << 10;

/// Reading and committing are serial, so more workers would only wait.
const MOST_WORKERS: usize = 6;

/// How many chunks each worker may parse ahead of the commits.
const AHEAD: usize = 3;

/// Cuts `input` into chunks of whole records, and has each parsed and then committed.
///
/// `last_boundary` gives the length of the whole records in some text, if there are any. `parse` runs on many
/// threads at once, each with a state of its own. `commit` follows with the same state, one chunk at a time
/// and in the file's order, so what it builds does not depend on the number of threads.
///
/// No worker waits for its turn. It leaves its chunk to whichever is committing, and parses another.
pub(crate) fn for_each<State: Default + Send>(
    input: &mut Input,
    last_boundary: impl Fn(&[u8]) -> Option<usize> + Sync,
    parse: impl Fn(&mut State, &[u8]) + Sync,
    mut commit: impl FnMut(&mut State, &[u8]) -> Result<()> + Send,
) -> Result<()> {
    let workers = if input.window().len() < WINDOW / 2 { 1 } else { workers() };
    run(input, workers, last_boundary, parse, |state, chunk| commit(state, chunk).map(|()| chunk.len()))
        .map(drop)
}

/// The same for records that something else follows. `commit` says how much of its chunk it took, and `input` goes
/// on from the first byte that was not taken.
pub(crate) fn while_taken<State: Default + Send>(
    input: &mut Input,
    last_boundary: impl Fn(&[u8]) -> Option<usize> + Sync,
    parse: impl Fn(&mut State, &[u8]) + Sync,
    mut commit: impl FnMut(&mut State, &[u8]) -> usize + Send,
) -> Result<()> {
    let mut position = input.position();
    let rest = run(
        input,
        workers(),
        |text| last_boundary(text).filter(|&length| length > 0).or(Some(text.len())),
        |(state, length): &mut (State, Position), chunk| {
            *length = Position::default().after(chunk);
            parse(state, chunk);
        },
        |(state, length), chunk| {
            let taken = commit(state, chunk);
            position =
                if taken == chunk.len() { position.plus(*length) } else { position.after(&chunk[..taken]) };
            Ok(taken)
        },
    )?;
    input.unread(rest, position);
    Ok(())
}

fn workers() -> usize {
    rayon::current_num_threads().min(MOST_WORKERS)
}

/// Returns what was read and not taken.
fn run<State: Default + Send>(
    input: &mut Input,
    workers: usize,
    last_boundary: impl Fn(&[u8]) -> Option<usize> + Sync,
    parse: impl Fn(&mut State, &[u8]) + Sync,
    commit: impl FnMut(&mut State, &[u8]) -> Result<usize> + Send,
) -> Result<Vec<u8>> {
    let (cutter, commit) =
        (Mutex::new(Cutter { input, carried: Vec::new(), next: 0, ended: false }), Mutex::new(commit));
    let queue = Queue::with_slots(workers * AHEAD);
    let work = || {
        let _guard = StopOnPanic(&queue);
        while let Some(mut slot) = queue.spare() {
            let Some((number, length)) = lock(&cutter).cut(&mut slot.buffer, &last_boundary) else {
                return queue.stop_cutting();
            };
            let length = length.inspect(|&length| parse(&mut slot.state, &slot.buffer[..length]));
            queue.hand_in(number, slot, length, |state, chunk| lock(&commit)(state, chunk));
        }
    };
    std::thread::scope(|scope| {
        for _ in 1..workers {
            scope.spawn(work);
        }
        work();
    });
    let Line { outcome, parsed, .. } = queue.line.into_inner().unwrap_or_else(PoisonError::into_inner);
    let mut rest = outcome?;
    for (slot, length) in parsed.into_values() {
        rest.extend(&slot.buffer[..length?]);
    }
    rest.append(&mut lock(&cutter).carried);
    Ok(rest)
}

struct Cutter<'i, 'a> {
    input: &'i mut Input<'a>,
    /// The start of a record that the last chunk did not hold whole.
    carried: Vec<u8>,
    next: usize,
    ended: bool,
}

impl Cutter<'_, '_> {
    /// Puts the next chunk at the start of `buffer`, and gives its number and length.
    fn cut(
        &mut self,
        buffer: &mut Vec<u8>,
        last_boundary: impl Fn(&[u8]) -> Option<usize>,
    ) -> Option<(usize, Result<usize>)> {
        if self.ended {
            return None;
        }
        let length = self.fill(buffer, last_boundary);
        self.ended |= length.is_err();
        self.next += 1;
        Some((self.next - 1, length))
    }

    fn fill(
        &mut self,
        buffer: &mut Vec<u8>,
        last_boundary: impl Fn(&[u8]) -> Option<usize>,
    ) -> Result<usize> {
        let mut filled = self.carried.len();
        buffer.resize(buffer.len().max(filled), 0);
        buffer[..filled].copy_from_slice(&self.carried);
        self.carried.clear();
        loop {
            let wanted = CHUNK.max(2 * filled);
            buffer.resize(buffer.len().max(wanted), 0);
            while filled < wanted {
                let count = self.input.read(&mut buffer[filled..wanted])?;
                if count == 0 {
                    self.ended = true;
                    return Ok(filled);
                }
                filled += count;
            }
            if let Some(length) = last_boundary(&buffer[..filled]) {
                buffer[length..filled].clone_into(&mut self.carried);
                return Ok(length);
            }
        }
    }
}

/// Room for one chunk.
#[derive(Default)]
struct Slot<State> {
    buffer: Vec<u8>,
    state: State,
}

struct Queue<State> {
    line: Mutex<Line<State>>,
    changed: Condvar,
}

struct Line<State> {
    spare: Vec<Slot<State>>,
    /// By number, each with its length.
    parsed: BTreeMap<usize, (Slot<State>, Result<usize>)>,
    /// The number of the chunk that is due, or that is being committed.
    next: usize,
    /// What was not taken of the chunk at which the commits stopped.
    outcome: Result<Vec<u8>>,
    is_cutting: bool,
}

impl<State> Queue<State> {
    fn with_slots(count: usize) -> Self
    where
        State: Default,
    {
        let spare = std::iter::repeat_with(Slot::default).take(count).collect();
        let line =
            Line { spare, parsed: BTreeMap::new(), next: 0, outcome: Ok(Vec::new()), is_cutting: true };
        Self { line: Mutex::new(line), changed: Condvar::new() }
    }

    /// Waits for a free slot, unless no more chunks are to be cut.
    fn spare(&self) -> Option<Slot<State>> {
        let ready =
            self.changed.wait_while(lock(&self.line), |line| line.spare.is_empty() && line.is_cutting);
        let mut line = ready.unwrap_or_else(PoisonError::into_inner);
        if line.is_cutting { line.spare.pop() } else { None }
    }

    fn stop_cutting(&self) {
        lock(&self.line).is_cutting = false;
        self.changed.notify_all();
    }

    /// Queues a parsed chunk, and commits all that are due unless another worker is at it.
    fn hand_in(
        &self,
        number: usize,
        slot: Slot<State>,
        length: Result<usize>,
        commit: impl Fn(&mut State, &[u8]) -> Result<usize>,
    ) {
        let mut line = lock(&self.line);
        line.parsed.insert(number, (slot, length));
        while let due = line.next
            && let Some((mut slot, length)) = line.parsed.remove(&due)
        {
            drop(line);
            let rest = length.and_then(|length| {
                let chunk = &slot.buffer[..length];
                Ok(chunk[commit(&mut slot.state, chunk)?..].to_vec())
            });
            if !rest.as_ref().is_ok_and(Vec::is_empty) {
                lock(&self.line).outcome = rest;
                return self.stop_cutting();
            }
            line = lock(&self.line);
            line.next += 1;
            line.spare.push(slot);
            self.changed.notify_one();
        }
    }
}

/// Keeps the other workers from waiting for ever on the slot of one that panicked.
struct StopOnPanic<'a, State>(&'a Queue<State>);

impl<State> Drop for StopOnPanic<'_, State> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            self.0.stop_cutting();
        }
    }
}

/// A worker's panic is raised when the scope ends, so the poison says nothing new.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
