//! From samples that arrive in any order, of any thread and value type, to a profile's threads.

use flameline_model::{
    Builder, Column, Counts, LabelSetId, MAX_WEIGHT, Metric, Profile, StackId, StringId, Strings, Thread,
    Timing, Unit,
};
use rustc_hash::FxHashMap;

use crate::error::quoted;
use crate::{Error, Result};

/// Every sample has a cell in every value type's column, so their number must be bounded.
pub(crate) const MOST_VALUE_TYPES: usize = 64;

#[derive(Default)]
pub(crate) struct Recorder {
    /// Columns with no rows.
    value_types: Vec<Column>,
    threads: Vec<Rows>,
    by_key: FxHashMap<(Option<u64>, Option<u64>, StringId), usize>,
    names: Strings,
    /// On the same clock as the samples.
    pub metrics: Vec<Metric>,
}

/// One row of a thread.
#[derive(Clone, Copy)]
pub(crate) struct Sample {
    pub stack: StackId,
    pub time_ms: Option<f64>,
    /// How many of the profiler's samples the row stands for.
    pub count: f64,
}

/// Whether a value type's weights come from samples whose number is known.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Counted {
    Yes,
    No,
}

#[derive(Default)]
struct Rows {
    thread: Thread,
    /// Shorter than the stacks if a sample had no time.
    times_ms: Vec<f64>,
    counts: Vec<f64>,
    /// By value type. What is missing at the end is 0.
    weights: Vec<Vec<f64>>,
}

impl Recorder {
    /// The index of a value type. The first one is the default.
    pub fn value_type(&mut self, name: &str, unit: Unit, counted: Counted) -> Result<usize> {
        match self.value_types.iter().position(|column| column.value_type == name) {
            Some(index) if self.value_types[index].unit == unit => Ok(index),
            Some(_) => Err(Error::invalid(format!("the value type {} comes in two units", quoted(name)))),
            None if self.value_types.len() == MOST_VALUE_TYPES => Err(Error::invalid(format!(
                "the file has more than {MOST_VALUE_TYPES} value types; record fewer kinds of event"
            ))),
            None => {
                let counts = if counted == Counted::Yes { Counts::OnePerRow } else { Counts::Unknown };
                self.value_types.push(Column { value_type: name.into(), unit, weights: Vec::new(), counts });
                Ok(self.value_types.len() - 1)
            }
        }
    }

    /// The index of the thread with these ids and this name. An id outlives a name: `exec` keeps it for
    /// another program, and the JVM's `main` hands its own on.
    pub fn thread(&mut self, pid: Option<u64>, tid: Option<u64>, name: &str) -> usize {
        let key = (pid, tid, self.names.intern(name));
        self.by_key.get(&key).copied().unwrap_or_else(|| {
            self.by_key.insert(key, self.threads.len());
            self.new_thread(pid, tid, name)
        })
    }

    /// The index of a thread that is apart from all others, whatever its ids.
    pub fn new_thread(&mut self, pid: Option<u64>, tid: Option<u64>, name: &str) -> usize {
        self.threads.push(Rows {
            thread: Thread { name: name.into(), pid, tid, ..Thread::default() },
            ..Rows::default()
        });
        self.threads.len() - 1
    }

    /// Adds a row, with its weight in each value type that it has.
    pub fn push(&mut self, thread: usize, sample: Sample, weights: impl IntoIterator<Item = (usize, f64)>) {
        let rows = &mut self.threads[thread];
        rows.weights.resize_with(self.value_types.len(), Vec::new);
        for (value_type, weight) in weights {
            rows.weights[value_type].resize(rows.thread.stacks.len(), 0.0);
            rows.weights[value_type].push(weight);
        }
        rows.thread.stacks.push(sample.stack);
        rows.times_ms.extend(sample.time_ms.filter(|time| time.abs() <= MAX_WEIGHT));
        rows.counts.push(sample.count);
    }

    /// Gives a thread's last row its labels. A reader does so for every row, or for none.
    pub fn label_last(&mut self, thread: usize, labels: LabelSetId) {
        self.threads[thread].thread.label_last(labels);
    }

    /// Leaves out the threads that have no samples, and starts the clock at the first sample.
    pub fn finish(mut self, builder: Builder, format: &'static str) -> Profile {
        self.threads.retain(|rows| !rows.thread.stacks.is_empty());
        if self.threads.is_empty() {
            self.threads.push(Rows::default());
        }
        if self.value_types.is_empty() {
            self.value_types.push(crate::values::no_time());
        }
        let times = || self.threads.iter().flat_map(|rows| &rows.times_ms).copied();
        let span = times().reduce(f64::min).zip(times().reduce(f64::max));
        let origin = span.map_or(0.0, |(first, _)| first);
        self.metrics.iter_mut().flat_map(|metric| &mut metric.times_ms).for_each(|time| *time -= origin);

        let threads = self.threads.into_iter().map(|rows| rows.into_thread(&self.value_types, origin));
        let mut profile = builder.finish(format, threads.collect());
        profile.duration_ms = span.map(|(first, last)| last - first).filter(|&duration| duration > 0.0);
        profile.metrics = self.metrics;
        profile
    }
}

/// A metric from its `(time in ms, value)` points in any order. Points out of range are left out.
pub(crate) fn metric(name: String, unit: Unit, mut points: Vec<(f64, f64)>) -> Metric {
    points.retain(|(time, value)| time.abs() <= MAX_WEIGHT && value.is_finite());
    points.sort_by(|a, b| a.0.total_cmp(&b.0));
    let (times_ms, values) = points.into_iter().unzip();
    Metric { name, unit, times_ms, values }
}

impl Rows {
    fn into_thread(mut self, value_types: &[Column], origin: f64) -> Thread {
        let length = self.thread.stacks.len();
        self.weights.resize_with(value_types.len(), Vec::new);
        self.weights.iter_mut().for_each(|weights| weights.resize(length, 0.0));
        let fault =
            value_types.iter().zip(&self.weights).find_map(|(column, weights)| fault(column, weights));
        if let Some(fault) = fault {
            self.thread.fault = Some(format!("thread {}, {fault}", quoted(&self.thread.name)));
            self.weights.iter_mut().for_each(|weights| weights.fill(0.0));
        }
        if length > 0 && self.times_ms.len() == length {
            self.sort_by_time();
            self.thread.timing = Timing::At(self.times_ms.into_iter().map(|time| time - origin).collect());
        }
        let column = |(value_type, weights): (&Column, Vec<f64>)| Column {
            counts: if value_type.counts == Counts::Unknown {
                Counts::Unknown
            } else {
                counts(&self.counts, &weights)
            },
            weights,
            ..value_type.clone()
        };
        Thread { columns: value_types.iter().zip(self.weights).map(column).collect(), ..self.thread }
    }

    fn sort_by_time(&mut self) {
        if self.times_ms.is_sorted() {
            return;
        }
        let mut order: Vec<usize> = (0..self.times_ms.len()).collect();
        order.sort_by(|&a, &b| self.times_ms[a].total_cmp(&self.times_ms[b]));
        self.thread.stacks = order.iter().map(|&row| self.thread.stacks[row]).collect();
        if !self.thread.labels.is_empty() {
            self.thread.labels = order.iter().map(|&row| self.thread.labels[row]).collect();
        }
        for column in self.weights.iter_mut().chain([&mut self.times_ms, &mut self.counts]) {
            *column = order.iter().map(|&row| column[row]).collect();
        }
    }
}

fn fault(column: &Column, weights: &[f64]) -> Option<String> {
    let name = quoted(&column.value_type);
    if let Some(row) = weights.iter().position(|&weight| weight < 0.0 || weight.is_nan()) {
        return Some(format!("sample {row}: its {name} weight is {}, but must be 0 or more", weights[row]));
    }
    let sum: f64 = weights.iter().sum();
    (sum.max(column.unit.convert(sum)) > MAX_WEIGHT)
        .then(|| format!("value type {name}: the weights add up to more than 2^53 - 1"))
}

/// A row that has no weight in a value type is no sample of it.
fn counts(of_rows: &[f64], weights: &[f64]) -> Counts {
    let counts =
        || of_rows.iter().zip(weights).map(|(&count, &weight)| if weight > 0.0 { count } else { 0.0 });
    if counts().all(|count| count == 1.0) { Counts::OnePerRow } else { Counts::Given(counts().collect()) }
}
