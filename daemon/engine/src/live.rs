//! A comparison that keeps itself up to date: a task scans its files, loads when they differ, and publishes
//! the result whole.

use std::pin::Pin;
use std::sync::{Arc, Weak};
use std::time::Duration;

use flameline_load::{Input, Sides};
use flameline_model::Progress;
use flameline_source::Sources;
use parking_lot::Mutex;
use tokio::sync::{mpsc, watch};

use crate::error::{Error, Result, blocking};
use crate::history::History;
use crate::outcome::Outcome;
use crate::spec::Spec;
use crate::watch::{Scan, Watch, Watcher};

/// How long a failure must last to be reported over a good result. A profiler that removes its file and
/// writes another is not at fault in between.
const GRACE: Duration = Duration::from_millis(300);

/// Dropping it stops its task and its watches, and frees the profiles that nothing else holds.
pub struct Live {
    spec: Arc<Spec>,
    commands: mpsc::UnboundedSender<Command>,
    condition: watch::Sender<Condition>,
    shared: Arc<Shared>,
}

#[derive(Clone, Default)]
pub struct Condition {
    /// The last good result.
    pub outcome: Option<Arc<Outcome>>,
    /// The load under way, or about to start.
    pub loading: Option<Arc<Progress>>,
    pub error: Option<Arc<Error>>,
    pub cancelled: bool,
    /// Why its files are polled.
    pub polling: Option<String>,
    /// The commands that the task has yet to see. Until it has, the rest describes an older spec.
    unseen: usize,
}

/// What all the comparisons of a session have in common.
pub struct Shared {
    pub watcher: Arc<Watcher>,
    /// Signalled whenever a status may have changed.
    pub changed: watch::Sender<()>,
    pub sources: Mutex<Arc<Sources>>,
    /// Every input that some outcome holds, so that no comparison reads it again.
    inputs: Mutex<Vec<Weak<Input>>>,
}

pub enum Command {
    Follow(Arc<Spec>),
    /// Reads and fetches even what seems unchanged.
    Reload,
    Cancel,
    /// Finds the functions' sources again, once the workspace has other files.
    Relocate,
}

impl Live {
    /// `outcome` is shown until the first load ends, and spares it the files that they share.
    pub fn start(spec: Spec, outcome: Option<Arc<Outcome>>, shared: &Arc<Shared>) -> Self {
        let spec = Arc::new(spec);
        let (commands, inbox) = mpsc::unbounded_channel();
        let condition = watch::Sender::new(Condition { outcome, ..Condition::default() });
        let worker = Worker {
            spec: spec.clone(),
            condition: condition.clone(),
            shared: shared.clone(),
            watch: Arc::new(Watch::new(shared.watcher.clone())),
            scan: Scan::default(),
            history: History::default(),
            stage: Stage::Idle,
            afresh: false,
            relocate: false,
        };
        tokio::spawn(worker.run(inbox));
        let live = Self { spec: spec.clone(), commands, condition, shared: shared.clone() };
        live.send(Command::Follow(spec));
        live
    }

    pub fn spec(&self) -> &Spec {
        &self.spec
    }

    pub fn condition(&self) -> Condition {
        self.condition.borrow().clone()
    }

    pub fn outcome(&self) -> Option<Arc<Outcome>> {
        self.condition.borrow().outcome.clone()
    }

    /// Resolves once `wanted` holds, or the comparison is gone.
    pub fn until(&self, wanted: fn(&Condition) -> bool) -> impl Future<Output = ()> + use<> {
        let mut condition = self.condition.subscribe();
        async move { _ = condition.wait_for(wanted).await }
    }

    pub fn follow(&mut self, spec: Spec) {
        if *self.spec != spec {
            self.spec = Arc::new(spec);
            self.send(Command::Follow(self.spec.clone()));
        }
    }

    pub fn send(&self, command: Command) {
        self.condition.send_modify(|condition| condition.unseen += 1);
        _ = self.commands.send(command);
        self.shared.changed.send_replace(());
    }
}

impl Condition {
    /// Whether another result or error may be on its way.
    pub fn is_busy(&self) -> bool {
        self.unseen > 0 || self.loading.is_some()
    }
}

impl Shared {
    pub fn new() -> Self {
        Self {
            watcher: Arc::new(Watcher::new()),
            changed: watch::Sender::new(()),
            sources: Mutex::default(),
            inputs: Mutex::default(),
        }
    }

    fn known(&self) -> Vec<Arc<Input>> {
        self.inputs.lock().iter().filter_map(Weak::upgrade).collect()
    }

    fn remember(&self, sides: &Sides) {
        let both = sides.baseline.iter().chain([&sides.current]);
        let new: Vec<_> = both.flat_map(|runs| runs.inputs()).map(Arc::downgrade).collect();
        let mut inputs = self.inputs.lock();
        inputs.retain(|old| old.strong_count() > 0 && !new.iter().any(|input| input.ptr_eq(old)));
        // The newest comes first, so of two fetches of a URL it is the one that is found.
        inputs.splice(0..0, new);
    }
}

struct Worker {
    spec: Arc<Spec>,
    condition: watch::Sender<Condition>,
    shared: Arc<Shared>,
    watch: Arc<Watch>,
    scan: Scan,
    history: History,
    stage: Stage,
    /// Whether the next load reads even what seems unchanged.
    afresh: bool,
    /// Whether the workspace's files changed since the last load began.
    relocate: bool,
}

enum Stage {
    Idle,
    /// A load starts as soon as the files have settled.
    Due,
    Running(Running),
    /// It is published if the next scan finds the files as they were before it.
    Done(Loaded),
    /// The graph is out, and the source is being read.
    Hinting(Pin<Box<dyn Future<Output = ()> + Send>>),
}

/// `None` if a file changed while it was read.
type Loaded = Result<Option<(Arc<Outcome>, Box<History>)>>;

/// A load, which is cancelled by dropping it.
struct Running {
    progress: Arc<Progress>,
    loaded: Pin<Box<dyn Future<Output = Loaded> + Send>>,
}

impl Drop for Running {
    fn drop(&mut self) {
        self.progress.cancel();
    }
}

impl Stage {
    /// The stage that follows, once this one's work has ended.
    async fn next(&mut self) -> Self {
        match self {
            Self::Running(running) => Self::Done((&mut running.loaded).await),
            Self::Hinting(hinted) => {
                hinted.await;
                Self::Idle
            }
            _ => std::future::pending().await,
        }
    }
}

impl Worker {
    async fn run(mut self, mut inbox: mpsc::UnboundedReceiver<Command>) {
        loop {
            let mut commands = Vec::new();
            tokio::select! {
                biased;
                count = inbox.recv_many(&mut commands, usize::MAX) => if count == 0 { return },
                next = self.stage.next() => self.stage = next,
                () = self.watch.due(&self.scan) => {}
            }
            let seen = commands.len();
            commands.into_iter().for_each(|command| self.obey(command));
            self.look().await;
            self.step(seen);
        }
    }

    fn obey(&mut self, command: Command) {
        match command {
            Command::Follow(spec) => {
                let unit = |spec: &Spec| spec.choices(None).unit;
                if !spec.previous || spec.current != self.spec.current || unit(&spec) != unit(&self.spec) {
                    self.history = History::default();
                }
                (self.spec, self.stage) = (spec, Stage::Due);
            }
            Command::Reload => (self.afresh, self.stage) = (true, Stage::Due),
            Command::Relocate => self.relocate = true,
            Command::Cancel if matches!(self.stage, Stage::Idle | Stage::Hinting(_)) => {}
            Command::Cancel => {
                self.stage = Stage::Idle;
                self.condition.send_modify(|condition| condition.cancelled = true);
            }
        }
    }

    /// A change of the files supersedes whatever load is under way or has just ended.
    async fn look(&mut self) {
        let (watch, spec) = (self.watch.clone(), self.spec.clone());
        let scan = blocking(move || Ok(watch.scan(&spec.targets()))).await.unwrap_or_default();
        if scan.files != self.scan.files {
            self.stage = Stage::Due;
        }
        self.scan = scan;
    }

    fn step(&mut self, commands_seen: usize) {
        let mut condition = self.condition.borrow().clone();
        self.stage = match std::mem::replace(&mut self.stage, Stage::Idle) {
            _ if self.spec.current.is_empty() => {
                condition = Condition::default();
                Stage::Idle
            }
            Stage::Done(Ok(Some((outcome, history)))) => {
                let last = condition.outcome.replace(outcome.clone());
                (self.history, self.afresh, condition.error) = (*history, false, None);
                self.history.save();
                let hinted = blocking(move || {
                    outcome.in_source.read_sources();
                    // It has kept the unchanged files parsed until now.
                    drop(last);
                    Ok(())
                });
                Stage::Hinting(Box::pin(async { _ = hinted.await }))
            }
            Stage::Done(Ok(None)) => Stage::Due,
            Stage::Done(Err(error)) => {
                tracing::warn!("{error}");
                (condition.error, self.afresh) = (Some(Arc::new(error)), false);
                Stage::Idle
            }
            stage => stage,
        };
        let healthy = condition.outcome.is_some() && condition.error.is_none() && !condition.cancelled;
        if self.relocate && healthy && matches!(self.stage, Stage::Idle) {
            self.stage = Stage::Due;
        }
        if self.scan.settled && matches!(self.stage, Stage::Due) {
            self.stage = Stage::Running(self.start(condition.outcome.clone()));
        }
        self.publish(condition, commands_seen);
    }

    fn start(&mut self, last: Option<Arc<Outcome>>) -> Running {
        self.relocate = false;
        let progress = Arc::new(Progress::default());
        let has_result = last.is_some();
        let (spec, shared, watched) = (self.spec.clone(), self.shared.clone(), progress.clone());
        let (mut history, afresh) = (Box::new(self.history.clone()), self.afresh);
        let loaded = blocking(move || {
            let mut sides = match spec.load(if afresh { Vec::new() } else { shared.known() }, &watched) {
                Err(Error::Load(error)) if error.is_changed() => return Ok(None),
                _ if watched.is_cancelled() => return Ok(None),
                sides => sides?,
            };
            shared.remember(&sides);
            arrange(&spec, &mut history, &mut sides);
            let sources = shared.sources.lock().clone();
            let outcome = Outcome::new(spec, sides, sources, last.as_deref())?;
            outcome.in_source.provenance(last.as_ref().map(|last| &*last.in_source));
            // A status must not block, so what it needs is computed before the outcome is published.
            outcome.headline();
            Ok(Some((Arc::new(outcome), history)))
        });
        let loaded = async move {
            let loaded = loaded.await;
            if has_result && loaded.is_err() {
                tokio::time::sleep(GRACE).await;
            }
            loaded
        };
        Running { progress, loaded: Box::pin(loaded) }
    }

    fn publish(&self, mut new: Condition, commands_seen: usize) {
        new.loading = match &self.stage {
            Stage::Idle => None,
            Stage::Running(running) => Some(running.progress.clone()),
            Stage::Due | Stage::Done(_) => Some(Arc::default()),
            Stage::Hinting(_) => new.loading.take(),
        };
        new.cancelled &= new.loading.is_none();
        new.polling.clone_from(&self.scan.refusal);
        // The old result is freed after the lock is released, since that can take a while.
        self.condition.send_modify(|old| {
            new.unseen = old.unseen - commands_seen;
            std::mem::swap(old, &mut new);
        });
        self.shared.changed.send_replace(());
    }
}

/// Supplies the `previous` baseline, and swaps the sides.
fn arrange(spec: &Spec, history: &mut History, sides: &mut Sides) {
    if spec.previous {
        let previous = history.advance(spec, &sides.current);
        if sides.baseline.is_none() {
            sides.baseline = previous;
            sides.baseline.iter_mut().for_each(|runs| runs.label = format!("previous {}", runs.label));
        }
    }
    if spec.swapped {
        sides.swap();
    }
}
