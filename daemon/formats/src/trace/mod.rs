//! Chrome's trace events, which many other tools write too.

mod event;
mod finish;
mod hermes;
mod sampled;
mod spans;

use std::collections::BTreeMap;
use std::hash::Hash;
use std::io::BufRead;

use flameline_model::{Builder, Frame, FrameId, Identity, StringId, Strings};
use rustc_hash::FxHashMap;
use serde::Deserialize;
use serde_json::Value;

use crate::folded::names::locate;
use crate::json::Json;
use crate::memo::Memo;
use crate::{Error, Input, Options, Profiles, Result};
use event::{Event, Id, ThreadKey};
use sampled::{Embedded, StackFrames};
use spans::Spans;

pub(crate) const KEYS: &[&str] = &["traceEvents", "stackFrames", "[].ph"];

pub(crate) fn read(input: &mut Input, _: &Options) -> Result<Profiles> {
    let (mut json, mut trace) = (Json::new(input), Trace::default());
    if json.peek()? == b'[' {
        trace.read_events(&mut json, Trace::add)?;
    } else {
        trace.read_object(&mut json)?;
    }
    json.end()?;
    trace.finish().map(Profiles::from)
}

#[derive(Default)]
struct Trace {
    builder: Builder,
    /// Ids that are not numbers, and the names by which an `E` finds its `B`.
    texts: Strings,
    /// By an event's name, followed by its args if they give a location.
    frames: Memo<(FrameId, Option<StringId>)>,
    threads: Keyed<ThreadKey, Events>,
    process_names: FxHashMap<Id, String>,
    embedded: Embedded,
    stack_frames: StackFrames,
    /// Points, by process and name.
    counters: Keyed<(Id, StringId), Vec<(f64, f64)>>,
    /// How many events that need a time had none.
    timeless: usize,
}

#[derive(Default)]
struct Events {
    name: Option<String>,
    spans: Spans,
    /// When each header began that clang is still reading.
    headers: Vec<i64>,
    /// Each one's time and stack frame.
    samples: Vec<(i64, Id)>,
}

/// A map that keeps the order in which its keys came.
struct Keyed<Key, Row> {
    rows: Vec<(Key, Row)>,
    index: FxHashMap<Key, usize>,
}

impl Trace {
    fn read_object(&mut self, json: &mut Json) -> Result<()> {
        json.object()?;
        while let Some(key) = json.key()? {
            match key {
                b"traceEvents" => self.read_events(json, Self::add)?,
                b"samples" => self.read_events(json, Self::add_sample)?,
                b"stackFrames" => {
                    self.stack_frames = StackFrames::read(json, &mut self.builder, &mut self.texts)?
                }
                _ => json.skip()?,
            }
        }
        Ok(())
    }

    /// A producer may be stopped between any two events, so the last comma and the `]` are optional.
    fn read_events(&mut self, json: &mut Json, add: fn(&mut Self, &mut Event) -> Result<()>) -> Result<()> {
        let mut event = Event::default();
        json.array()?;
        for number in 0.. {
            if json.try_peek()?.is_none() || !json.element()? {
                break;
            }
            if let None | Some(b']') = json.try_peek()? {
                json.input.consume(json.input.window().len().min(1));
                break;
            }
            event.read(json, &mut self.texts)?;
            add(self, &mut event).map_err(|error| Error::at(format!("the args of event {number}"), error))?;
        }
        Ok(())
    }

    fn add(&mut self, event: &mut Event) -> Result<()> {
        match (event.phase, event.name.as_str(), event.time) {
            (b'M', ..) => self.add_name(event),
            (b'P', "Profile" | "ProfileChunk", _) | (b'I' | b'i', "CpuProfile", _) => {
                return self.embedded.add(event, &mut self.builder);
            }
            (b'P', ..) if event.stack_frame != Id::Absent => return self.add_sample(event),
            (b'B' | b'E' | b'X' | b'C', _, None) => self.timeless += 1,
            // clang repeats the sum of each kind of event on a made-up thread.
            (b'X', name, _) if name.starts_with("Total ") && args(event).contains_key("avg ms") => {}
            // Since version 19, clang writes the time in a header as an async pair, which does nest on its thread.
            (b'b', "Source", Some(time)) if event.category == "Source" => {
                self.threads.entry(event.thread).headers.push(time)
            }
            (b'e', "Source", Some(time)) if event.category == "Source" => {
                event.category.clear();
                let (frame, _) = self.frame(event);
                let thread = self.threads.entry(event.thread);
                if let Some(start) = thread.headers.pop() {
                    thread.spans.complete(start, Some(time - start), frame);
                }
            }
            (b'B', _, Some(time)) => {
                let (frame, name) = self.frame(event);
                self.threads.entry(event.thread).spans.begin(time, name, frame);
            }
            (b'E', name, Some(time)) => {
                let name = self.name(name);
                self.threads.entry(event.thread).spans.end(time, name);
            }
            (b'X', _, Some(time)) => {
                let (frame, _) = self.frame(event);
                self.threads.entry(event.thread).spans.complete(
                    time,
                    event.duration.or(event.thread_duration),
                    frame,
                );
            }
            (b'C', _, Some(time)) => self.add_counts(event, time),
            _ => {}
        }
        Ok(())
    }

    fn add_sample(&mut self, event: &mut Event) -> Result<()> {
        match event.time {
            Some(time) => self.threads.entry(event.thread).samples.push((time, event.stack_frame)),
            None => self.timeless += 1,
        }
        Ok(())
    }

    fn add_name(&mut self, event: &Event) {
        let Some(Value::String(name)) = args(event).remove("name") else { return };
        match event.name.as_str() {
            "thread_name" => self.threads.entry(event.thread).name = Some(name),
            "process_name" => drop(self.process_names.insert(event.thread.pid, name)),
            _ => {}
        }
    }

    /// Each of a counter's args is a series.
    fn add_counts(&mut self, event: &Event, time: i64) {
        for (series, value) in args(event) {
            let Some(value) = value.as_f64().or_else(|| value.as_str()?.parse().ok()) else { continue };
            let series = if series == "value" || series == event.name { "" } else { &series };
            let parts = [&event.name, &event.id.spelled(&self.texts), series];
            let name = parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" ");
            let name = self.texts.intern(&name);
            self.counters.entry((event.thread.pid, name)).push((time as f64 / 1e6, value));
        }
    }

    /// Args are no part of a function's identity, except for the location that py-spy puts there.
    fn frame(&mut self, event: &mut Event) -> (FrameId, Option<StringId>) {
        #[derive(Deserialize)]
        struct Location {
            filename: String,
            line: u64,
        }
        let has_location =
            event.args.len() > 2 && memchr::memmem::find(&event.args, b"\"filename\"").is_some();
        let args_length = if has_location { event.args.len() } else { 0 };
        // The key is built in the buffer of the args, which have no other use.
        event.args.truncate(args_length);
        event.args.push(0);
        event.args.extend(event.name.bytes());
        self.frames.get(&event.args).unwrap_or_else(|| {
            let location = serde_json::from_slice::<Location>(&event.args[..args_length]).ok();
            let identity = match &location {
                Some(Location { filename, line }) => {
                    Identity { name: &event.name, file: Some(filename), line: Some(*line), col: None }
                }
                None => locate(&event.name),
            };
            let ids = (frame_named(identity, &event.category, &mut self.builder), self.name(&event.name));
            self.frames.insert_bounded(&event.args, ids);
            ids
        })
    }

    fn name(&mut self, name: &str) -> Option<StringId> {
        (!name.is_empty()).then(|| self.texts.intern(name))
    }
}

/// The category stands in for the module of what has no file.
fn frame_named(identity: Identity, category: &str, builder: &mut Builder) -> FrameId {
    let function = builder.function(identity);
    if identity.file.is_none() && !category.is_empty() {
        builder.set_module(function, category);
    }
    builder.frame(Frame::of(function))
}

/// Args that are no object, such as Chrome's `"__stripped__"`, are none.
fn args(event: &Event) -> BTreeMap<String, Value> {
    serde_json::from_slice(&event.args).unwrap_or_default()
}

impl<Key, Row> Default for Keyed<Key, Row> {
    fn default() -> Self {
        Self { rows: Vec::new(), index: FxHashMap::default() }
    }
}

impl<Key: Copy + Eq + Hash, Row: Default> Keyed<Key, Row> {
    fn entry(&mut self, key: Key) -> &mut Row {
        let index = *self.index.entry(key).or_insert_with(|| {
            self.rows.push((key, Row::default()));
            self.rows.len() - 1
        });
        &mut self.rows[index].1
    }
}
