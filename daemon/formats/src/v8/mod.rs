//! V8's CPU and sampling heap profiles, as Node, Chrome and Deno save them and as Chrome traces embed them.

mod bun;
mod call_frame;
mod nodes;
mod plain;
mod samples;

use flameline_model::Builder;

pub(crate) use call_frame::CallFrames;
pub(crate) use samples::Samples;

use crate::json::Json;
use crate::{Input, Options, Profiles, Result};

/// The inspector's reply has the profile under `profile`.
pub(crate) const KEYS: &[&str] = &["nodes", "timeDeltas", "head", "profile.nodes", "profile.head"];

/// The function that stands for nodes that a trace lacks.
pub(crate) const LOST: &str = "(lost frames)";

pub(crate) fn read(input: &mut Input, _: &Options) -> Result<Profiles> {
    let (mut json, mut builder) = (Json::new(input), Builder::default());
    let samples = Samples::read(&mut json, &mut CallFrames::default(), &mut builder)?;
    json.end()?;
    let format = if samples.is_heap() { "heapprofile" } else { "cpuprofile" };
    let duration_ms = samples.duration_ms();
    let mut line_ticks = Vec::new();
    let mut thread = samples.into_thread(&mut builder, 0, &mut line_ticks)?;
    thread.name = "main".into();
    let mut profile = builder.finish(format, vec![thread]);
    (profile.duration_ms, profile.line_ticks) = (duration_ms, line_ticks);
    bun::mend(&mut profile);
    Ok(profile.into())
}
