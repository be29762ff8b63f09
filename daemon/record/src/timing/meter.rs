//! Watches a timed run's threads, to tell how many cores it keeps busy and how much memory its processes hold together.
//!
//! It counts the threads that could run, and not those that have a core, so other programs do not change the answer.

use std::collections::HashMap;
use std::thread::available_parallelism;
use std::time::{Duration, Instant};

use crate::activity;

/// On a shared core, threads take turns of a few milliseconds. Over this long, each gets its part.
const STRETCH: Duration = Duration::from_millis(60);
/// The meter rests for this many times as long as a look takes, so that it does not slow the run.
const REST: u32 = 20;

pub(super) struct Meter {
    /// Each thread's CPU time at the last look.
    known: HashMap<u32, Duration>,
    stretch: Stretch,
    next_look: Instant,
    cores: usize,
    /// The CPU time that was seen, and for how long the same work would have taken on an idle machine.
    cpu: Duration,
    working: Duration,
    /// The most memory that several processes held together.
    pub peak_bytes: f64,
}

/// A short part of a run.
struct Stretch {
    start: Instant,
    /// By thread.
    cpu: HashMap<u32, Duration>,
    /// For each look at which any thread could run, how many could.
    runnable: Vec<usize>,
}

impl Meter {
    pub fn new() -> Self {
        Self {
            known: HashMap::new(),
            stretch: Stretch::new(),
            next_look: Instant::now(),
            cores: available_parallelism().map_or(1, usize::from),
            cpu: Duration::ZERO,
            working: Duration::ZERO,
            peak_bytes: 0.0,
        }
    }

    /// `supervisor` is no part of the run. A server's `load` is part of its time, but not of its memory.
    pub fn look(&mut self, supervisor: u32, load: Option<u32>) {
        let start = Instant::now();
        if start < self.next_look {
            return;
        }
        let own = activity::processes(&[supervisor]).split_off(1);
        let all = [own.clone(), activity::processes(load.as_slice())].concat();
        let mut runnable = 0;
        for thread in activity::threads_of(&all) {
            let before = self.known.insert(thread.id, thread.cpu).unwrap_or_default();
            *self.stretch.cpu.entry(thread.id).or_default() += thread.cpu.saturating_sub(before);
            runnable += usize::from(thread.can_run);
        }
        self.stretch.runnable.extend((runnable > 0).then_some(runnable.min(self.cores)));
        if self.stretch.start.elapsed() >= STRETCH {
            self.end_stretch();
            // The system tells the peak of a single process exactly.
            if own.len() > 1 {
                self.peak_bytes = self.peak_bytes.max(own.into_iter().filter_map(activity::memory).sum());
            }
        }
        self.next_look = start + start.elapsed() * REST;
    }

    /// The CPU time that has been seen so far.
    pub fn cpu(&self) -> Duration {
        self.known.values().sum()
    }

    /// Forgets how many cores were busy until now.
    pub fn restart(&mut self) {
        (self.stretch, self.cpu, self.working) = (Stretch::new(), Duration::ZERO, Duration::ZERO);
    }

    /// How many cores the run kept busy while it worked, or would have on an idle machine.
    pub fn cores_used(&mut self) -> f64 {
        self.end_stretch();
        if self.working.is_zero() { 1.0 } else { self.cpu.div_duration_f64(self.working) }
    }

    fn end_stretch(&mut self) {
        let Stretch { cpu, runnable, .. } = std::mem::replace(&mut self.stretch, Stretch::new());
        let at_once = (runnable.iter().sum::<usize>() as f64 / runnable.len().max(1) as f64).max(1.0);
        let (all, busiest) = (cpu.values().sum::<Duration>(), cpu.into_values().max().unwrap_or_default());
        self.cpu += all;
        // A thread that is woken only to find a lock taken can run for a long time on a busy machine, and adds nothing.
        self.working += all.div_f64(at_once).max(busiest);
    }
}

impl Stretch {
    fn new() -> Self {
        Self { start: Instant::now(), cpu: HashMap::new(), runnable: Vec::new() }
    }
}
