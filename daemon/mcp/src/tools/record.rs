//! `record`: runs a command under a profiler, and answers as `hotspots` or `compare` would.

use std::collections::VecDeque;
use std::num::{NonZeroU64, NonZeroUsize};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use flameline_engine::record::{self, Observer};
use flameline_engine::{Baseline, Basis, Recorder, blocking};
use flameline_render::format::{printable, shorten};
use parking_lot::Mutex;
use rmcp::RoleServer;
use rmcp::model::ProgressNotificationParam;
use rmcp::schemars::{self, JsonSchema};
use rmcp::service::RequestContext;
use serde::Deserialize;
use tokio::sync::watch;

use super::{compare, hotspots};
use crate::arguments::{Options, Sides};
use crate::reply::{Failure, Fallible, Reply};

/// The recorder's flags that are arguments here.
const ARGUMENTS: [&str; 5] = ["against", "build", "case", "load", "profiler"];
/// How much of a failed command's output is quoted.
const LAST_LINES: usize = 15;
const LONGEST_LINE: usize = 200;
/// A client gives up on a call that stays silent, and one run may take minutes.
const HEARTBEAT: Duration = Duration::from_secs(5);

#[derive(Deserialize, JsonSchema)]
pub struct Record {
    /// The program and its arguments, such as `node bench.js`. It runs in the project's root, without a shell, and
    /// should do the same work each time, for a second or more.
    command: CommandLine,
    /// A git revision. The baseline is where HEAD left it. `HEAD` prices the uncommitted edits.
    against: Option<String>,
    /// The baseline is that revision itself, even if it has moved on.
    #[serde(default)]
    no_merge_base: bool,
    /// A shell command to run once on each side first.
    build: Option<String>,
    /// Ends each run after this many seconds.
    duration: Option<NonZeroU64>,
    /// For a server: a shell command that gives it work. Each run ends when that does.
    load: Option<String>,
    /// Profiled runs of each side; by default as many as the answer needs.
    runs: Option<NonZeroUsize>,
    /// By default it is told from the command. `none` only times it.
    profiler: Option<String>,
    /// Half the width of the interval to reach, in per cent; by default 1.5.
    precision: Option<f64>,
    /// Stops measuring after this many seconds.
    budget: Option<NonZeroU64>,
    /// With `against`: measure only the test or benchmark whose name holds this.
    case: Option<String>,
    /// Whether to prove a rise by undoing hunks. By default that is done unless the command uses a server that it did not
    /// start or writes outside its tree; ask the user before you set it to true.
    proof: Option<bool>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(untagged, expecting = "`command` is text, or a list of words")]
#[schemars(inline)]
enum CommandLine {
    Line(String),
    Words(Vec<String>),
}

/// What one call hears of its recording.
struct Listener {
    recorder: Arc<Recorder>,
    call: RequestContext<RoleServer>,
    /// The steps done, their number, and the one that has begun.
    step: watch::Sender<(usize, usize, String)>,
    notes: Mutex<Vec<String>>,
    output: Mutex<VecDeque<String>>,
}

impl Record {
    pub const NAME: &str = "record";
    pub const DESCRIPTION: &str = "Runs a command under its ecosystem's profiler and gives its hot spots. With \
        `against`, it times a git revision too, and says whether the working tree is faster or slower beyond noise. \
        The other tools then read this recording by default.";

    pub async fn run(
        self,
        recorder: &Arc<Recorder>,
        root: &Path,
        call: &RequestContext<RoleServer>,
    ) -> Fallible<Reply> {
        let (request, (step, mut steps)) = (self.request(root), watch::channel(Default::default()));
        let listener = Listener {
            recorder: recorder.clone(),
            call: call.clone(),
            step,
            notes: Mutex::default(),
            output: Mutex::default(),
        };
        let mut reply = std::pin::pin!(blocking(move || Ok(Arc::new(listener).record(&request))));
        let mut beats = 0.0;
        loop {
            tokio::select! {
                biased;
                reply = &mut reply => return reply?,
                Ok(()) = steps.changed() => beats = 0.0,
                () = tokio::time::sleep(HEARTBEAT) => beats += 1.0,
            }
            let (done, total, message) = steps.borrow_and_update().clone();
            if let (Some(token), 1..) = (call.meta.get_progress_token(), total) {
                // Progress must rise each time, so within a step it creeps towards the next.
                let progress = ProgressNotificationParam::new(token, done as f64 + beats / (beats + 10.0));
                _ = call.peer.notify_progress(progress.with_total(total as f64).with_message(message)).await;
            }
        }
    }

    fn request(self, root: &Path) -> record::Request {
        let command = match self.command {
            CommandLine::Line(line) => vec![line],
            CommandLine::Words(words) => words,
        };
        record::Request {
            profiler: self.profiler,
            case: self.case,
            proof: self.proof,
            precision: self.precision.filter(|&percent| percent > 0.0),
            budget: self.budget.map(|seconds| Duration::from_secs(seconds.get())),
            build: self.build,
            runs: self.runs,
            against: self.against,
            no_merge_base: self.no_merge_base,
            duration: self.duration.map(|seconds| Duration::from_secs(seconds.get())),
            load: self.load,
            ..record::Request::new(command, root.to_owned())
        }
    }
}

impl Listener {
    fn record(self: Arc<Self>, request: &record::Request) -> Fallible<Reply> {
        let recorded = self.recorder.record(request, self.clone()).map_err(|error| self.failure(&error))?;
        let text = |side: &Path| side.to_string_lossy().into_owned();
        let sides = Sides {
            baseline: recorded.baseline.as_deref().map(text),
            current: Some(text(&recorded.current)),
            since: None,
        };
        let options = Options::default();
        let outcome = sides.open(&request.folder, &options, Baseline::Optional)?;
        let mut reply = match recorded.baseline {
            Some(_) => compare::of(&outcome, options.limit()),
            None => hotspots::of(&outcome, Basis::SelfWeight, options.limit()),
        };
        self.notes.lock().iter().for_each(|note| reply.note(note));
        Ok(reply)
    }

    fn failure(&self, error: &record::Error) -> Failure {
        // Indented, the output is a code block that it cannot end.
        let output: String = self.output.lock().iter().map(|line| format!("\n    {line}")).collect();
        let output = if output.is_empty() { output } else { format!("\n\nIts last output:\n{output}") };
        let error = error.with_names(|flag| ARGUMENTS.contains(&flag).then(|| format!("`{flag}`")));
        Failure(format!("{error}\nCorrect that, and call `record` again.{output}"))
    }
}

impl Observer for Listener {
    fn step(&self, done: usize, total: usize, message: &str) {
        self.output.lock().clear();
        self.step.send_replace((done, total, message.to_owned()));
    }

    fn note(&self, message: &str) {
        self.notes.lock().push(printable(message).into_owned());
    }

    fn output(&self, line: &[u8]) {
        let mut output = self.output.lock();
        output.push_back(
            shorten(&printable(String::from_utf8_lossy(line).trim_end()), LONGEST_LINE).into_owned(),
        );
        if output.len() > LAST_LINES {
            output.pop_front();
        }
    }

    fn is_cancelled(&self) -> bool {
        self.call.ct.is_cancelled() || self.recorder.is_stopping()
    }
}
