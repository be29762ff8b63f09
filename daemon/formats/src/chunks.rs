//! Parsing the chunks of one text on all cores.

use std::io::Read;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

use crate::{Input, Result};

/// A chunk is parsed by the core that read it, so it should fit in that core's cache.
const CHUNK: usize = 256 << 10;

/// Reading and committing are serial, so more workers would only wait.
const MOST_WORKERS: usize = 6;

/// Cuts `input` into chunks of whole records, and has each parsed and then committed.
///
/// `last_boundary` gives the length of the whole records in some text, if there are any. `parse` runs on many
/// threads at once, each with a state of its own. `commit` follows with the same state, one chunk at a time
/// and in the file's order, so what it builds does not depend on the number of threads.
pub(crate) fn for_each<State: Default>(
    input: &mut Input,
    last_boundary: impl Fn(&[u8]) -> Option<usize> + Sync,
    parse: impl Fn(&mut State, &[u8]) + Sync,
    commit: impl FnMut(&mut State, &[u8]) -> Result<()> + Send,
) -> Result<()> {
    let workers =
        if input.window().len() < CHUNK / 2 { 1 } else { rayon::current_num_threads().min(MOST_WORKERS) };
    let cutter = Mutex::new(Cutter { input, carried: Vec::new(), next: 0, ended: false });
    let turns = Turns {
        state: Mutex::new(Turn { commit, next: 0, outcome: Ok(()), stopped: false }),
        changed: Condvar::new(),
    };
    let work = || {
        let _guard = StopOnPanic(&turns);
        let (mut state, mut buffer) = (State::default(), Vec::new());
        loop {
            let Some((number, length)) = lock(&cutter).cut(&mut buffer, &last_boundary) else { return };
            let chunk = length.map(|length| &buffer[..length]).inspect(|chunk| parse(&mut state, chunk));
            if !turns.take(number, |commit| commit(&mut state, chunk?)) {
                return;
            }
        }
    };
    std::thread::scope(|scope| {
        for _ in 1..workers {
            scope.spawn(work);
        }
        work();
    });
    turns.state.into_inner().unwrap_or_else(PoisonError::into_inner).outcome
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

struct Turns<Commit> {
    state: Mutex<Turn<Commit>>,
    changed: Condvar,
}

struct Turn<Commit> {
    commit: Commit,
    next: usize,
    outcome: Result<()>,
    stopped: bool,
}

impl<Commit> Turns<Commit> {
    /// Waits until chunk `number` is due, and says whether to go on after it.
    fn take(&self, number: usize, act: impl FnOnce(&mut Commit) -> Result<()>) -> bool {
        let due = self.changed.wait_while(lock(&self.state), |turn| turn.next != number && !turn.stopped);
        let mut turn = due.unwrap_or_else(PoisonError::into_inner);
        if !turn.stopped {
            turn.outcome = act(&mut turn.commit);
            turn.stopped = turn.outcome.is_err();
            turn.next += 1;
            self.changed.notify_all();
        }
        !turn.stopped
    }
}

/// Keeps the other workers from waiting for ever on the turn of one that panicked.
struct StopOnPanic<'a, Commit>(&'a Turns<Commit>);

impl<Commit> Drop for StopOnPanic<'_, Commit> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            lock(&self.0.state).stopped = true;
            self.0.changed.notify_all();
        }
    }
}

/// A worker's panic is raised when the scope ends, so the poison says nothing new.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
