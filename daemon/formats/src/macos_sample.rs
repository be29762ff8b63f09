//! The report of macOS's `sample`, which Activity Monitor saves too: for each thread, a tree of inclusive counts.

use flameline_model::{Builder, Frame, Identity, StackId, Unit};

use crate::error::quoted;
use crate::recorder::{Counted, Recorder, Sample};
use crate::{Error, Input, Options, Profiles, Result, address, lines};

const TITLE: &str = "Analysis of sampling ";
const START: &str = "Call graph:";

/// The headings that can follow the tree.
const ENDS: [&str; 3] = ["Total number in stack", "Sort by top of stack", "Binary Images:"];

/// What a row is indented with.
const GUIDES: [char; 5] = [' ', '+', '!', ':', '|'];

pub(crate) fn detect(head: &[u8]) -> bool {
    let mut lines = lines::of_head(head);
    let is_thread = |line: &str| row(line).is_some_and(|(.., text)| text.starts_with("Thread_"));
    lines.clone().any(|line| line.starts_with(TITLE))
        || lines.any(|line| line == START) && lines.next().is_some_and(is_thread)
}

pub(crate) fn read(input: &mut Input, _: &Options) -> Result<Profiles> {
    let (mut tree, mut in_tree, mut has_ended) = (Tree::default(), false, false);
    lines::for_each(input, |_, line| {
        if !in_tree {
            tree.interval_ms = interval_ms(line).or(tree.interval_ms);
            in_tree = line == START;
        } else if ENDS.iter().any(|end| line.starts_with(end)) {
            (in_tree, has_ended) = (false, true);
            tree.close_from(0)?;
        } else if !line.is_empty() {
            let (indent, count, text) = row(line)
                .ok_or_else(|| Error::invalid(format!("{} is no row of the call graph", quoted(line))))?;
            tree.add(indent, count, text)?;
        }
        Ok(())
    })?;
    if in_tree || !has_ended {
        return Err(Error::invalid("the text ends before its call graph does; the file is cut short"));
    }
    Ok(tree.recorder.finish(tree.builder, "macOS sample").into())
}

#[derive(Default)]
struct Tree {
    builder: Builder,
    recorder: Recorder,
    interval_ms: Option<f64>,
    thread: usize,
    /// The last row and its ancestors, the thread's row first.
    open: Vec<Row>,
}

struct Row {
    indent: usize,
    stack: StackId,
    /// Its count, less those of its children so far.
    own: u64,
}

impl Tree {
    fn add(&mut self, indent: usize, count: u64, text: &str) -> Result<()> {
        self.close_from(indent)?;
        let stack = if let Some(parent) = self.open.last_mut() {
            let excess = || Error::invalid("the calls count for more than their caller does");
            parent.own = parent.own.checked_sub(count).ok_or_else(excess)?;
            let frame = frame(text, &mut self.builder);
            let frame = self.builder.frame(frame);
            self.builder.stack(parent.stack, frame)
        } else {
            let (tid, name) = thread(text)?;
            self.thread = self.recorder.thread(None, tid, name);
            StackId::EMPTY
        };
        self.open.push(Row { indent, stack, own: count });
        Ok(())
    }

    /// Records the rows that are indented at least so far.
    fn close_from(&mut self, indent: usize) -> Result<()> {
        while let Some(Row { stack, own, .. }) = self.open.pop_if(|row| row.indent >= indent) {
            let count = own as f64;
            let time = |interval| {
                self.recorder
                    .value_type("time", Unit::Milliseconds, Counted::Yes)
                    .map(|time| (time, count * interval))
            };
            let time = self.interval_ms.map(time).transpose()?;
            let samples = (self.recorder.value_type("samples", Unit::Count, Counted::Yes)?, count);
            if own > 0 {
                self.recorder.push(
                    self.thread,
                    Sample { stack, time_ms: None, count },
                    time.into_iter().chain([samples]),
                );
            }
        }
        Ok(())
    }
}

/// From `Analysis of sampling NAME (pid 1) every 10 milliseconds`.
fn interval_ms(line: &str) -> Option<f64> {
    let (number, unit) = line.strip_prefix(TITLE)?.rsplit_once(" every ")?.1.split_once(' ')?;
    let (unit, scale) = crate::values::unit_named(unit);
    let interval = unit.convert(number.parse::<f64>().ok()? * scale);
    (unit != Unit::Count && interval > 0.0 && interval.is_finite()).then_some(interval)
}

/// A row's indent, count and text.
fn row(line: &str) -> Option<(usize, u64, &str)> {
    let rest = line.trim_start_matches(GUIDES);
    let (count, text) = rest.split_once(' ')?;
    Some((line.len() - rest.len(), count.parse().ok()?, text.trim_ascii_start()))
}

/// From `Thread_ID`, `Thread_ID: NAME` or `Thread_ID   DispatchQueue_1: NAME  (serial)`.
fn thread(text: &str) -> Result<(Option<u64>, &str)> {
    let missing =
        || Error::invalid(format!("expected a thread, as `COUNT Thread_ID`, but found {}", quoted(text)));
    let rest = text.strip_prefix("Thread_").ok_or_else(missing)?;
    let tid = rest.split([':', ' ']).next().and_then(|id| id.parse().ok());
    let name = rest.split_once(": ").and_then(|(_, name)| name.split("  ").next());
    Ok((tid, name.unwrap_or("thread")))
}

/// From `SYMBOL  (in MODULE) + OFFSETS  [ADDRESSES]  FILE:LINE`. Code with no symbol is `???`.
fn frame(text: &str, builder: &mut Builder) -> Frame {
    let (symbol, rest) =
        text.split_once("  (in ").unwrap_or((text.split("  [0x").next().unwrap_or(text), ""));
    let module = [") + ", ")  "].iter().find_map(|end| rest.split_once(end)).map(|(module, _)| module);
    let module =
        module.or(rest.strip_suffix(')')).filter(|module| !module.starts_with('<')).unwrap_or_default();
    let function = if symbol == "???" || symbol.starts_with("0x") {
        address::unnamed_code(builder, module)
    } else {
        builder.function(Identity::named(symbol))
    };
    if !module.is_empty() {
        builder.set_module(function, module);
    }
    let place = rest.rsplit_once("]  ").and_then(|(_, place)| place.rsplit_once(':'));
    match place.and_then(|(file, line)| Some((file, line.parse().ok().filter(|&line| line > 0)?))) {
        Some((file, line)) => {
            Frame { file: Some(builder.string(file)), line: Some(line), ..Frame::of(function) }
        }
        None => Frame::of(function),
    }
}
