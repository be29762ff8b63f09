//! speedscope's format.

use std::io::{self, BufWriter, Write};

use flameline_model::{Column, FunctionId, Identity, Thread};
use serde::Serialize;

use super::{Samples, unit_name};
use crate::speedscope::SCHEMA;

/// Writes a sampled profile for each thread that has weight, with its samples in their order.
pub fn speedscope(samples: &Samples, out: impl Write) -> io::Result<()> {
    let mut out = BufWriter::with_capacity(1 << 16, out);
    let functions = (0..samples.profile.functions.len()).map(FunctionId::new);
    let frames: Vec<_> = functions.map(|function| Frame::from(samples.profile.identity(function))).collect();
    write!(
        out,
        r#"{{"$schema":"{SCHEMA}","exporter":"flameline@{}","shared":{{"frames":"#,
        env!("CARGO_PKG_VERSION")
    )?;
    serde_json::to_writer(&mut out, &frames)?;
    out.write_all(br#"},"profiles":["#)?;
    // speedscope opens the first profile, which should not be a blank one, but it needs one.
    let has_weight = |(_, column): &(&Thread, &Column)| column.weights.iter().any(|&weight| weight > 0.0);
    let mut threads: Vec<_> = samples.columns().filter(has_weight).collect();
    if threads.is_empty() {
        threads.extend(samples.columns().next());
    }
    for (index, (thread, column)) in threads.into_iter().enumerate() {
        out.write_all(if index == 0 { b"" } else { b"," })?;
        write_thread(samples, thread, column, &mut out)?;
    }
    out.write_all(b"]}\n")?;
    out.flush()
}

fn write_thread(samples: &Samples, thread: &Thread, column: &Column, out: &mut impl Write) -> io::Result<()> {
    let rows = || thread.stacks.iter().zip(&column.weights).filter(|&(_, &weight)| weight > 0.0);
    let (name, unit) = (serde_json::to_string(&thread.name)?, unit_name(column.unit));
    let total = column.weights.iter().fold(0.0, |sum, weight| sum + weight);
    write!(
        out,
        r#"{{"type":"sampled","name":{name},"unit":"{unit}","startValue":0,"endValue":{total},"samples":["#
    )?;
    let (mut frames, mut indices) = (Vec::new(), Vec::new());
    for (sample, (&stack, _)) in rows().enumerate() {
        samples.frames(stack, &mut frames);
        indices.clear();
        indices.extend(frames.iter().rev().map(|frame| samples.profile.frames[frame.index()].function.0));
        out.write_all(if sample == 0 { b"" } else { b"," })?;
        serde_json::to_writer(&mut *out, &indices)?;
    }
    out.write_all(br#"],"weights":["#)?;
    for (sample, (_, weight)) in rows().enumerate() {
        write!(out, "{}{weight}", if sample == 0 { "" } else { "," })?;
    }
    out.write_all(b"]}")
}

/// The schema has no null.
#[derive(Serialize)]
struct Frame<'a> {
    name: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    file: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    line: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    col: Option<u64>,
}

impl<'a> From<Identity<'a>> for Frame<'a> {
    fn from(Identity { name, file, line, col }: Identity<'a>) -> Self {
        Self { name, file, line, col }
    }
}
