//! pprof has no threads, only labels on samples. Those that profilers use for threads are read as such.

use flameline_model::{LabelSetId, StackId, Thread};
use rustc_hash::FxHashMap;

use super::columns::ValueTypes;
use super::proto;
use crate::{Error, Result};

pub(super) struct Threads<'a> {
    file: &'a proto::Profile,
    /// What each label key that has been met means.
    keys: FxHashMap<i64, Option<Key>>,
    numbers: FxHashMap<Labels, usize>,
    rows: Vec<(Labels, Rows)>,
}

/// One thread's samples.
#[derive(Default)]
pub(super) struct Rows {
    /// All but its columns.
    thread: Thread,
    /// Each sample's values, end to end.
    values: Vec<i64>,
}

#[derive(Clone, Copy)]
enum Key {
    Name,
    Id,
    Process,
}

/// By [`Key`], a label's string index and number.
type Labels = [Option<(i64, i64)>; 3];

impl Key {
    /// `thread name`, `thread_name`, `thread.name` and `threadName` are all in use.
    fn named(key: &str) -> Option<Self> {
        match &*key.replace([' ', '_', '.', '-'], "").to_lowercase() {
            "thread" | "threadname" => Some(Self::Name),
            "tid" | "threadid" => Some(Self::Id),
            "pid" | "processid" | "processpid" => Some(Self::Process),
            _ => None,
        }
    }
}

impl<'a> Threads<'a> {
    pub fn new(file: &'a proto::Profile) -> Self {
        Self { file, keys: FxHashMap::default(), numbers: FxHashMap::default(), rows: Vec::new() }
    }

    #[inline]
    pub fn add(&mut self, stack: StackId, sample: &proto::Sample, label_set: LabelSetId) -> Result<()> {
        let (given, types) = (sample.values.len(), self.file.sample_types.len());
        if given != types || types == 0 {
            return Err(Error::invalid(format!(
                "it has {given} values, but the profile has {types} sample types"
            )));
        }
        let mut labels = Labels::default();
        for label in &sample.labels {
            if !self.keys.contains_key(&label.key) {
                self.keys.insert(label.key, Key::named(&self.file.string(label.key)?));
            }
            if let Some(key) = self.keys[&label.key] {
                labels[key as usize] = Some((label.text, label.number));
            }
        }
        let number = *self.numbers.entry(labels).or_insert_with(|| {
            self.rows.push((labels, Rows::default()));
            self.rows.len() - 1
        });
        let rows = &mut self.rows[number].1;
        rows.thread.stacks.push(stack);
        rows.thread.label_last(label_set);
        rows.values.extend(&sample.values);
        Ok(())
    }

    /// There is a thread even when there is no sample.
    pub fn finish(mut self) -> Result<Vec<Rows>> {
        if self.rows.is_empty() {
            self.rows.push(Default::default());
        }
        let unnamed = if self.rows.len() == 1 { "main" } else { "unlabelled" };
        let text = |label: Option<(i64, i64)>| match label {
            Some((0, number)) => Ok(Some(number.to_string())),
            label => label.map(|(text, _)| self.file.string(text).map(String::from)).transpose(),
        };
        let named = |(labels, rows): (Labels, Rows)| {
            let [name, tid, pid] = [text(labels[0])?, text(labels[1])?, text(labels[2])?];
            let by_id = tid
                .as_ref()
                .map(|tid| format!("thread {tid}"))
                .or(pid.as_ref().map(|pid| format!("process {pid}")));
            let [tid, pid] = [tid, pid].map(|id| id?.parse().ok());
            let name = name.or(by_id).unwrap_or_else(|| unnamed.into());
            Ok(Rows { thread: Thread { name, pid, tid, ..rows.thread }, values: rows.values })
        };
        self.rows.into_iter().map(named).collect()
    }
}

impl Rows {
    /// Every sample's value number `value`.
    pub fn values(&self, value: usize) -> impl Iterator<Item = i64> {
        let width = self.values.len().checked_div(self.thread.stacks.len()).unwrap_or(1);
        self.values.iter().copied().skip(value).step_by(width)
    }

    /// Replaces each stack by its entry in `new`.
    pub fn replace_stacks(&mut self, new: &[StackId]) {
        self.thread.stacks.iter_mut().for_each(|stack| *stack = new[stack.index()]);
    }

    /// The thread with only the values of one `sign`: 1 for the current side, −1 for the baseline.
    pub fn side(&self, sign: f64, types: &ValueTypes) -> Thread {
        let weight = |value: i64| if value as f64 * sign > 0.0 { value as f64 * sign } else { 0.0 };
        let columns = types.columns(|value| self.values(value).map(weight).collect());
        Thread { columns, ..self.thread.clone() }
    }
}
