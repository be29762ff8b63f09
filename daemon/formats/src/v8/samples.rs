//! A V8 profile's nodes and samples, and the thread that they make.

use flameline_model::{Builder, Column, Counts, LineTicks, MAX_WEIGHT, StackId, Thread, Timing, Unit};

use super::CallFrames;
use super::nodes::{Nodes, Stacks, whole};
use crate::json::Json;
use crate::{Error, Result};

/// A whole profile, or the part of one that a trace event holds. Times are in microseconds.
#[derive(Default)]
pub(crate) struct Samples {
    pub start: Option<f64>,
    pub end: Option<f64>,
    /// In a trace, who asked for the profile: `Internal`, `Inspector` or `SelfProfiling`.
    pub source: Option<String>,
    /// How far the clock of the parts' own `startTime` and `endTime` is ahead. Rspack starts the whole at 0.
    clock_offset: Option<f64>,
    nodes: Nodes,
    /// The nodes were under `head`. In a CPU profile that old, `start` and `end` are in seconds.
    nested: bool,
    node_ids: Option<Vec<u32>>,
    deltas: Option<Vec<f64>>,
    /// What came before `timeDeltas`.
    timestamps: Option<Vec<f64>>,
}

impl Samples {
    /// Reads an object with a profile's keys, some of which may be under `cpuProfile` or `profile`.
    pub fn read(json: &mut Json, frames: &mut CallFrames, builder: &mut Builder) -> Result<Self> {
        let mut samples = Self::default();
        let mut depth = json.object().map(|()| 1)?;
        while depth > 0 {
            match json.key()? {
                None => depth -= 1,
                Some(b"cpuProfile" | b"profile") => depth += json.object().map(|()| 1)?,
                Some(b"nodes") => samples.nodes = Nodes::read_list(json, frames, builder)?,
                Some(b"head") => {
                    (samples.nodes, samples.nested) = (Nodes::read_head(json, frames, builder)?, true)
                }
                Some(b"samples") => samples.node_ids = Some(json.list(sampled_node)?),
                Some(b"timeDeltas") => samples.deltas = Some(json.list(time)?),
                Some(b"timestamps") => samples.timestamps = Some(json.list(time)?),
                Some(b"startTime") => samples.start = Some(time(json)?),
                Some(b"endTime") => samples.end = Some(time(json)?),
                Some(b"source") => samples.source = json.scalar()?.into_text(),
                Some(_) => json.skip()?,
            }
        }
        if samples.nested {
            [samples.start, samples.end] =
                [samples.start, samples.end].map(|time| time.map(|s| (s * 1e6).round()));
        }
        Ok(samples)
    }

    /// Adds the part that follows.
    pub fn append(&mut self, part: Self) {
        if let (Some(start), Some(own_start), None) = (self.start, part.start, self.clock_offset) {
            self.clock_offset = Some(own_start - start - self.deltas.iter().flatten().sum::<f64>());
        }
        self.start = self.start.or(part.start);
        self.end = part.end.map(|end| end - self.clock_offset.unwrap_or(0.0)).or(self.end);
        self.source = self.source.take().or(part.source);
        self.nodes.append(part.nodes);
        if let Some(ids) = part.node_ids {
            self.node_ids.get_or_insert_default().extend(ids);
        }
        if let Some(deltas) = part.deltas {
            self.deltas.get_or_insert_default().extend(deltas);
        }
    }

    /// See [`Nodes::replace_lost`].
    pub fn replace_lost(&mut self, builder: &mut Builder) -> bool {
        self.nodes.replace_lost(self.node_ids.as_deref().unwrap_or_default(), builder)
    }

    pub fn is_heap(&self) -> bool {
        self.nodes.has_sizes
    }

    /// When the first and the last sample were taken.
    pub fn span(&self) -> Option<(f64, f64)> {
        let (start, deltas) = (self.start.unwrap_or_default(), self.deltas.as_ref()?);
        Some((start + deltas.first()?, start + deltas.iter().sum::<f64>()))
    }

    pub fn duration_ms(&self) -> Option<f64> {
        Some((self.end? - self.start?) / 1e3).filter(|&duration| duration > 0.0)
    }

    /// A thread with no name yet, which will be number `index` of its profile.
    pub fn into_thread(
        mut self,
        builder: &mut Builder,
        index: usize,
        line_ticks: &mut Vec<LineTicks>,
    ) -> Result<Thread> {
        let stacks = self.nodes.stacks(builder)?;
        self.nodes.ticks.sort_unstable();
        line_ticks.extend(self.nodes.ticks.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)).map(|run| {
            let ticks = run.iter().fold(0, |sum: u64, entry| sum.saturating_add(entry.2));
            LineTicks { thread: index, function: run[0].0, line: run[0].1, ticks }
        }));
        match self.node_ids.take() {
            ids if self.is_heap() => Ok(self.sizes(&stacks, &ids.unwrap_or_default())),
            Some(ids) => self.timed(&stacks, &ids),
            None if self.deltas.as_ref().is_some_and(|deltas| !deltas.is_empty()) => {
                Err(Error::invalid("the profile has `timeDeltas` but no `samples`"))
            }
            None => Ok(self.hit_counts(&stacks)),
        }
    }

    /// Each sample lasts until the next, and the last until the end.
    fn timed(mut self, nodes: &Stacks, ids: &[u32]) -> Result<Thread> {
        let stack_of = |(sample, &id): (usize, &u32)| {
            let missing = || Error::at(format!("sample {sample}"), format!("node {id} does not exist"));
            nodes.rows.get(id).map(|row| nodes.by_row[row]).ok_or_else(missing)
        };
        let mut stacks: Vec<StackId> = ids.iter().enumerate().map(stack_of).collect::<Result<_>>()?;
        let mut times = self.times(ids.len())?;
        if !times.is_sorted() {
            let mut pairs: Vec<_> = times.into_iter().zip(stacks).collect();
            pairs.sort_by(|a, b| a.0.total_cmp(&b.0));
            (times, stacks) = pairs.into_iter().unzip();
        }
        let start_ms = times.first().map_or(0.0, |first| first / 1e3);
        for sample in 0..times.len() {
            let next = times.get(sample + 1).copied().or(self.end);
            times[sample] = next.map_or(0.0, |next| (next - times[sample]).max(0.0));
        }
        let column = Column {
            value_type: "cpu".into(),
            unit: Unit::Microseconds,
            weights: times,
            counts: Counts::OnePerRow,
        };
        Ok(Thread {
            stacks,
            columns: vec![column],
            timing: Timing::Consecutive { start_ms },
            ..Thread::default()
        })
    }

    fn times(&mut self, count: usize) -> Result<Vec<f64>> {
        let mut now = self.start.unwrap_or_default();
        let (key, times) = match (self.deltas.take(), self.timestamps.take(), self.duration_ms()) {
            (Some(mut deltas), _, _) => {
                for delta in &mut deltas {
                    now += *delta;
                    *delta = now;
                }
                ("timeDeltas", deltas)
            }
            (None, Some(mut timestamps), _) => {
                // One more than there are samples is the end of the last.
                if timestamps.len() == count + 1 {
                    self.end = timestamps.pop();
                }
                ("timestamps", timestamps)
            }
            (None, None, Some(ms)) => {
                return Ok((0..count).map(|n| now + ms * 1e3 * n as f64 / count as f64).collect());
            }
            (None, None, None) => ("timeDeltas", Vec::new()),
        };
        if times.len() != count {
            let cause = format!(
                "`samples` has {count} entries and `{key}` has {}; they must be equally long",
                times.len()
            );
            return Err(Error::invalid(cause));
        }
        Ok(times)
    }

    /// With no list of samples, the hits share the recording's duration equally.
    fn hit_counts(&self, nodes: &Stacks) -> Thread {
        let (stacks, hits) = self.weighed(nodes);
        let column = match self.duration_ms() {
            Some(duration) => {
                let each = duration / hits.iter().sum::<f64>();
                let weights = hits.iter().map(|hits| hits * each).collect();
                Column {
                    value_type: "cpu".into(),
                    unit: Unit::Milliseconds,
                    weights,
                    counts: Counts::Given(hits),
                }
            }
            None => Column {
                value_type: "samples".into(),
                unit: Unit::Count,
                weights: hits,
                counts: Counts::Weights,
            },
        };
        Thread { stacks, columns: vec![column], ..Thread::default() }
    }

    /// The sizes are the nodes' own. The samples only tell how many allocations they rest on.
    fn sizes(&self, nodes: &Stacks, ids: &[u32]) -> Thread {
        let (stacks, weights) = self.weighed(nodes);
        let mut by_row = vec![0.0; nodes.by_row.len()];
        ids.iter().filter_map(|&id| nodes.rows.get(id)).for_each(|row| by_row[row] += 1.0);
        let counts = self.nodes.weights.iter().map(|&(row, _)| by_row[row]).collect();
        let counts = if ids.is_empty() { Counts::Unknown } else { Counts::Given(counts) };
        let column = Column { value_type: "inuse_space".into(), unit: Unit::Bytes, weights, counts };
        Thread { stacks, columns: vec![column], ..Thread::default() }
    }

    fn weighed(&self, nodes: &Stacks) -> (Vec<StackId>, Vec<f64>) {
        self.nodes.weights.iter().map(|&(row, weight)| (nodes.by_row[row], weight)).unzip()
    }
}

/// A CPU sample is a node's id. A heap sample is an object that holds one.
#[inline]
fn sampled_node(json: &mut Json) -> Result<u32> {
    if json.peek()? != b'{' {
        return whole(json);
    }
    let mut id = None;
    json.object()?;
    while let Some(key) = json.key()? {
        match key {
            b"nodeId" => id = Some(whole(json)?),
            _ => json.skip()?,
        }
    }
    id.ok_or_else(|| json.error("the sample that ends here has no `nodeId`"))
}

#[inline]
fn time(json: &mut Json) -> Result<f64> {
    let time = json.number()?;
    if time.abs() > MAX_WEIGHT {
        return Err(json.error("a time must be within ±(2^53 − 1)"));
    }
    Ok(time)
}
