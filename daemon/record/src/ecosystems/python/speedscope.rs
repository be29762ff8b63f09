//! py-spy's files, made into one run.

use std::collections::HashMap;
use std::fs;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::Error;
use crate::error::At;

/// A line is a wait if it was running for less than this part of the time that it was on top of a stack.
const MOSTLY_IDLE: f64 = 0.25;
/// What waits here waits for another thread or process, whose own stack says more.
const WAITS_FOR_OTHERS: [&str; 5] =
    ["threading.py", "queue.py", "subprocess.py", "multiprocessing", "concurrent"];

#[derive(Default)]
pub(super) struct Speedscope {
    frames: Vec<Frame>,
    places: HashMap<Frame, usize>,
    threads: Vec<Thread>,
    exporter: String,
}

#[derive(Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
struct Frame {
    name: String,
    file: Option<String>,
    line: Option<u32>,
}

/// Weights are in seconds.
#[derive(Deserialize)]
struct Thread {
    name: String,
    samples: Vec<Vec<usize>>,
    weights: Vec<f64>,
}

impl Speedscope {
    pub fn read(paths: &[PathBuf]) -> Result<Self, Error> {
        #[derive(Deserialize)]
        struct File {
            profiles: Vec<Thread>,
            shared: HashMap<String, Vec<Frame>>,
            exporter: String,
        }
        let mut whole = Self::default();
        for path in paths {
            let file: File = serde_json::from_slice(&fs::read(path).at(path)?)
                .map_err(|cause| Error::unreadable("py-spy", cause))?;
            let frames: Vec<_> = file.shared.into_values().flatten().collect();
            whole.exporter = file.exporter;
            file.profiles.into_iter().for_each(|thread| whole.add(thread, &frames));
        }
        Ok(whole)
    }

    pub fn is_empty(&self) -> bool {
        self.threads.is_empty()
    }

    /// Adds `seconds` in which nothing ran, under the calls that `all`, a profile of idle threads too, saw waiting.
    ///
    /// A thread in the background may sleep all the time, so the main threads are asked first.
    pub fn add_waiting(&mut self, all: &Self, mut seconds: f64, cpu_seconds: Option<f64>, interval: f64) {
        // py-spy rounds its rate, and a reader counts samples only if they all weigh the same.
        let interval =
            self.threads.iter().find_map(|thread| thread.weights.first().copied()).unwrap_or(interval);
        let (running, on_top) = (self.by_leaf(), all.by_leaf());
        let is_wait = |leaf: &Frame| {
            on_top.get(leaf).is_some_and(|all| running.get(leaf).unwrap_or(&0.0) < &(MOSTLY_IDLE * all))
        };
        // py-spy wakes a sleeping thread to read it, and may find it still running at the next sample.
        let excess = cpu_seconds.map_or(0.0, |cpu| self.seconds() - cpu);
        self.thin_out(excess.min(seconds), is_wait);
        // A thread that waits for a core counts as running too, so on a busy machine all samples outweigh the CPU time.
        let scale = cpu_seconds.map_or(1.0, |cpu| (cpu / self.seconds()).clamp(0.01, 1.0));
        let interval = interval * scale;
        self.threads.iter_mut().flat_map(|thread| &mut thread.weights).for_each(|weight| *weight *= scale);
        let mut by_rank: [Vec<_>; 3] = Default::default();
        for thread in &all.threads {
            for (stack, &weight) in thread.samples.iter().zip(&thread.weights) {
                let files =
                    || stack.iter().rev().take(2).filter_map(|&frame| all.frames[frame].file.as_deref());
                let is_for_others =
                    |file: &str| file.split(['/', '\\']).any(|it| WAITS_FOR_OTHERS.contains(&it));
                let is_passive = files().next().is_some_and(flameline_symbols::library::is_library)
                    && files().any(is_for_others);
                let rank = if is_passive { 2 } else { usize::from(!thread.name.contains("MainThread")) };
                if stack.last().is_some_and(|&leaf| is_wait(&all.frames[leaf])) {
                    by_rank[rank].push((&thread.name, stack, weight));
                }
            }
        }
        let waiting = Frame { name: "(waiting)".into(), ..Frame::default() };
        for waits in by_rank {
            let seen: f64 = waits.iter().map(|&(.., weight)| weight).sum();
            let (part, mut owed) = ((seconds / seen).min(1.5), 0.0);
            for (name, stack, weight) in waits {
                let frames = stack.iter().map(|&frame| &all.frames[frame]).chain([&waiting]);
                let stack: Vec<_> = frames.map(|frame| self.place(frame)).collect();
                owed += part * weight;
                while owed >= interval / 2.0 {
                    let thread = self.thread(name);
                    thread.samples.push(stack.clone());
                    thread.weights.push(interval);
                    (owed, seconds) = (owed - interval, seconds - interval);
                }
            }
        }
    }

    /// Takes full garbage collections out of the lines that happened to set them off. Any edit can move one to another
    /// line. Each line of `noted` has the seconds, the line's number and its file.
    pub fn part_collections(&mut self, noted: &str) {
        let collector = self.place(&Frame { name: "(garbage collector)".into(), ..Frame::default() });
        for entry in noted.lines() {
            let [seconds, line, file] = entry.splitn(3, ' ').collect::<Vec<_>>()[..] else { continue };
            let is_there =
                |frame: &Frame| frame.line == line.parse().ok() && frame.file.as_deref() == Some(file);
            let mut owed: f64 = seconds.parse().unwrap_or(0.0);
            let samples =
                self.threads.iter_mut().flat_map(|thread| thread.samples.iter_mut().zip(&thread.weights));
            for (stack, &weight) in samples {
                if owed >= weight / 2.0 && stack.last().is_some_and(|&leaf| is_there(&self.frames[leaf])) {
                    (*stack, owed) = (vec![collector], owed - weight);
                }
            }
        }
    }

    pub fn into_json(self) -> Value {
        let thread = |Thread { name, samples, weights }| {
            json!({
                "type": "sampled", "name": name, "unit": "seconds", "startValue": 0.0,
                "endValue": weights.iter().sum::<f64>(), "samples": samples, "weights": weights,
            })
        };
        json!({
            "$schema": "https://www.speedscope.app/file-format-schema.json",
            "exporter": self.exporter,
            "name": "py-spy profile",
            "shared": { "frames": self.frames },
            "profiles": self.threads.into_iter().map(thread).collect::<Vec<_>>(),
        })
    }

    /// py-spy roots each stack in frames that name process ids, which would be new functions in every run.
    fn add(&mut self, from: Thread, frames: &[Frame]) {
        let is_hook =
            |frame: &Frame| frame.file.as_ref().is_some_and(|file| file.ends_with("sitecustomize.py"));
        let is_kept = |frame: &Frame| !frame.name.starts_with("process ") && !is_hook(frame);
        let places: Vec<_> = frames.iter().map(|frame| is_kept(frame).then(|| self.place(frame))).collect();
        let is_held = |&at: &usize| frames.get(at).is_some_and(|frame| frame.name == "wait_for_py_spy");
        for (stack, weight) in from.samples.into_iter().zip(from.weights) {
            let kept: Vec<_> = stack.iter().filter_map(|&frame| *places.get(frame)?).collect();
            if !kept.is_empty() && !stack.iter().any(is_held) {
                let kept = self.with_comprehensions_inlined(kept);
                let thread = self.thread(&from.name);
                thread.samples.push(kept);
                thread.weights.push(weight);
            }
        }
    }

    /// A comprehension becomes a part of the function that holds and runs it, as most are from Python 3.12 on. Its time is
    /// then that of the function, whose calls are counted.
    fn with_comprehensions_inlined(&mut self, stack: Vec<usize>) -> Vec<usize> {
        let mut inlined: Vec<usize> = Vec::with_capacity(stack.len());
        for at in stack {
            let frame = &self.frames[at];
            let is_held_by = |caller: &mut usize| {
                let Frame { name, file, .. } = &self.frames[*caller];
                // Only from Python 3.11 on does its name start with the function's.
                super::is_comprehension(&frame.name)
                    && *file == frame.file
                    && (frame.name.starts_with('<') || frame.name.starts_with(&format!("{name}.")))
            };
            let holder = inlined
                .pop_if(is_held_by)
                .map(|caller| Frame { line: frame.line, ..self.frames[caller].clone() });
            inlined.push(holder.map_or(at, |frame| self.place(&frame)));
        }
        inlined
    }

    fn place(&mut self, frame: &Frame) -> usize {
        *self.places.entry(frame.clone()).or_insert_with(|| {
            self.frames.push(frame.clone());
            self.frames.len() - 1
        })
    }

    fn thread(&mut self, name: &str) -> &mut Thread {
        let at = self.threads.iter().rposition(|thread| thread.name == name).unwrap_or_else(|| {
            self.threads.push(Thread { name: name.to_owned(), samples: Vec::new(), weights: Vec::new() });
            self.threads.len() - 1
        });
        &mut self.threads[at]
    }

    fn seconds(&self) -> f64 {
        self.threads.iter().flat_map(|thread| &thread.weights).sum()
    }

    /// Removes up to so many `seconds` of samples, evenly from those whose top frame is chosen.
    fn thin_out(&mut self, seconds: f64, is_chosen: impl Fn(&Frame) -> bool) {
        let chosen: f64 = self.by_leaf().iter().filter(|(leaf, _)| is_chosen(leaf)).map(|(_, it)| it).sum();
        let (part, mut owed) = ((seconds / chosen).clamp(0.0, 1.0), 0.0);
        let mut is_kept = |(stack, weight): &(Vec<usize>, f64)| {
            if !stack.last().is_some_and(|&leaf| is_chosen(&self.frames[leaf])) {
                return true;
            }
            owed += part * weight;
            let is_removed = owed >= weight / 2.0;
            owed -= if is_removed { *weight } else { 0.0 };
            !is_removed
        };
        for Thread { samples, weights, .. } in &mut self.threads {
            (*samples, *weights) = samples.drain(..).zip(weights.drain(..)).filter(&mut is_kept).unzip();
        }
    }

    fn by_leaf(&self) -> HashMap<Frame, f64> {
        let mut weights = vec![0.0; self.frames.len()];
        for (stack, weight) in
            self.threads.iter().flat_map(|thread| thread.samples.iter().zip(&thread.weights))
        {
            stack.last().into_iter().for_each(|&leaf| weights[leaf] += weight);
        }
        self.frames.iter().cloned().zip(weights).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn profile(threads: &[(&str, &[&[usize]])]) -> Speedscope {
        let frames = ["process 12:\"python a.py\"", "work", "nap", "beat"];
        let frames = frames.map(|name| Frame { name: name.into(), ..Frame::default() });
        let mut profile = Speedscope::default();
        for &(name, stacks) in threads {
            let samples = stacks.iter().map(|stack| stack.to_vec()).collect();
            profile.add(Thread { name: name.into(), samples, weights: vec![1.0; stacks.len()] }, &frames);
        }
        profile
    }

    #[test]
    fn waiting_goes_to_the_main_threads_sleep_and_not_to_a_heartbeat() {
        let mut running = profile(&[("MainThread", &[&[0, 1], &[0]])]);
        let all =
            profile(&[("beat", &[&[0, 3], &[0, 3], &[0, 3]]), ("MainThread", &[&[0, 1], &[0, 2], &[0, 2]])]);
        running.add_waiting(&all, 2.0, None, 1.01);
        assert_eq!(running.threads[0].weights, [1.0; 3]);
        let names = |stack: &Vec<usize>| {
            stack.iter().map(|&at| &*running.frames[at].name).collect::<Vec<_>>().join(";")
        };
        let stacks: Vec<_> = running.threads.iter().flat_map(|thread| &thread.samples).map(names).collect();
        assert_eq!(stacks, ["work", "nap;(waiting)", "nap;(waiting)"]);
    }

    #[test]
    fn a_sleep_that_seems_to_run_takes_no_time_from_the_work() {
        // The process worked for 2 s and slept for 10 s. Two samples of the sleep were taken for running.
        let (work, nap): (&[usize], &[usize]) = (&[0, 1], &[0, 2]);
        let mut running = profile(&[("MainThread", &[work, nap, work, nap])]);
        let all = profile(&[("MainThread", &[&[work; 2][..], &[nap; 10]].concat())]);
        running.add_waiting(&all, 10.0, Some(2.0), 1.0);
        let seconds = |name: &str| running.by_leaf()[&Frame { name: name.into(), ..Frame::default() }];
        assert_eq!(["work", "nap", "(waiting)"].map(seconds), [2.0, 0.0, 10.0]);
    }
}
