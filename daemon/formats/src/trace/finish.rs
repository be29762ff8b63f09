//! From all of a trace's events to its profile.

use flameline_model::{LineMeaning, MAX_WEIGHT, Metric, Profile, Thread, Timing, Unit, Warning};
use rustc_hash::{FxHashMap, FxHashSet};

use super::event::{Id, ThreadKey};
use super::spans::Flaws;
use super::{Events, Trace};
use crate::error::quoted;
use crate::{Error, Result, recorder, v8, values};

impl Trace {
    /// Samples and events measure the same time twice. They have two value types, so they are never added.
    pub(super) fn finish(mut self) -> Result<Profile> {
        let (mut threads, mut line_ticks) = (Vec::new(), Vec::new());
        let mut has_lost_chunks = false;
        for (key, mut samples) in std::mem::take(&mut self.embedded).into_profiles() {
            has_lost_chunks |= samples.replace_lost(&mut self.builder);
            let thread = samples.into_thread(&mut self.builder, threads.len(), &mut line_ticks);
            let thread = thread.map_err(|error| {
                Error::at(format!("the V8 profile of thread {}", quoted(&self.thread_name(key))), error)
            })?;
            threads.extend((!thread.stacks.is_empty()).then_some((key, thread)));
        }
        let has_definitions = !threads.is_empty() || self.stack_frames.has_definitions;
        let (mut evented, mut flaws) = (Vec::new(), Flaws::default());
        for (key, Events { spans, samples, .. }) in &mut self.threads.rows {
            if !samples.is_empty() {
                threads.push((
                    *key,
                    self.stack_frames.thread(std::mem::take(samples), &mut self.builder, &self.texts)?,
                ));
            }
            evented.extend(
                std::mem::take(spans).into_thread(&mut self.builder, &mut flaws).map(|thread| (*key, thread)),
            );
        }
        let sampled: FxHashSet<ThreadKey> = threads.iter().map(|&(key, _)| key).collect();
        let evented = evented.into_iter().map(|(key, thread)| {
            self.named(key, thread, if sampled.contains(&key) { " (events)" } else { "" })
        });
        let mut threads: Vec<Thread> =
            threads.into_iter().map(|(key, thread)| self.named(key, thread, "")).chain(evented).collect();
        if threads.is_empty() {
            threads.push(Thread { columns: vec![values::no_time()], ..Thread::default() });
        }

        let metrics = self.metrics();
        let mut profile = self.builder.finish("Chrome trace", threads);
        (profile.metrics, profile.line_ticks) = (metrics, line_ticks);
        profile.line_meaning = if has_definitions { LineMeaning::Definition } else { LineMeaning::AsWritten };
        profile.warnings.extend(flaws.warnings());
        if has_lost_chunks {
            let message = format!(
                "the trace lacks part of a V8 profile, as when its buffer fills; `{}` stands for the functions \
                 that were named there",
                v8::LOST
            );
            profile.warnings.push(Warning::new("truncated-stacks", message));
        }
        if self.timeless > 0 {
            profile.warnings.push(Warning::new(
                "skipped-events",
                format!("events with no `ts` were skipped ({})", self.timeless),
            ));
        }
        start_clock(&mut profile);
        Ok(profile)
    }

    fn named(&self, key: ThreadKey, thread: Thread, suffix: &str) -> Thread {
        let name = self.thread_name(key) + suffix;
        let is_too_long = thread.columns.iter().any(|column| column.weights.iter().sum::<f64>() > MAX_WEIGHT);
        let fault =
            is_too_long.then(|| format!("thread {}: its times add up to more than 2^53 - 1", quoted(&name)));
        Thread { name, pid: key.pid.number(), tid: key.tid.number(), fault, ..thread }
    }

    fn thread_name(&self, key: ThreadKey) -> String {
        let given = self.threads.index.get(&key).and_then(|&row| self.threads.rows[row].1.name.clone());
        let as_id = || matches!(key.tid, Id::Text(_)).then(|| key.tid.spelled(&self.texts));
        given.or_else(as_id).or_else(|| self.process_names.get(&key.pid).cloned()).unwrap_or_default()
    }

    fn metrics(&mut self) -> Vec<Metric> {
        let mut uses = FxHashMap::<_, usize>::default();
        self.counters.rows.iter().for_each(|((_, name), _)| *uses.entry(*name).or_default() += 1);
        let metrics = self.counters.rows.drain(..).map(|((pid, name), points)| {
            let process =
                if uses[&name] > 1 { format!(" (pid {})", pid.spelled(&self.texts)) } else { String::new() };
            recorder::metric(format!("{}{process}", self.texts.get(name)), Unit::Count, points)
        });
        metrics.collect()
    }
}

/// Moves the first sample or event to time 0, and measures the duration from there.
fn start_clock(profile: &mut Profile) {
    let span = |thread: &Thread| match (&thread.timing, thread.columns.first()) {
        (&Timing::Consecutive { start_ms }, Some(column)) => {
            Some((start_ms, column.unit.convert(column.weights.iter().sum())))
        }
        _ => None,
    };
    let spans: Vec<(f64, f64)> = profile.threads.iter().filter_map(span).collect();
    let origin = spans.iter().map(|&(start, _)| start).reduce(f64::min).unwrap_or(0.0);
    let ends = spans.iter().map(|(start, length)| start - origin + length);
    profile.duration_ms = ends.reduce(f64::max).filter(|&duration| duration > 0.0);
    profile.metrics.iter_mut().flat_map(|metric| &mut metric.times_ms).for_each(|time| *time -= origin);
    for thread in &mut profile.threads {
        if let Timing::Consecutive { start_ms } = &mut thread.timing {
            *start_ms -= origin;
        }
    }
}
