//! The task behind a comparison: it surveys the files, loads when they differ, and publishes the result.

use std::sync::Arc;
use std::time::Duration;

use flameline_model::Progress;
use futures::future::BoxFuture;
use tokio::sync::{mpsc, watch};

use super::history::History;
use super::load::{Load, Loaded};
use super::{Condition, Shared, Spec};
use crate::failure::blocking;
use crate::watch::{Survey, Watch};

/// How long a failure must last to be reported over a good result. A profiler that removes its file and
/// writes another is not at fault in between.
const GRACE: Duration = Duration::from_millis(300);

pub enum Command {
    Follow(Arc<Spec>),
    Reload,
    Cancel,
    Relocate,
}

pub struct Worker {
    spec: Arc<Spec>,
    condition: watch::Sender<Condition>,
    shared: Arc<Shared>,
    watch: Arc<Watch>,
    survey: Survey,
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
    /// It is published if the next survey finds the files as they were before it.
    Done(Loaded),
}

/// A load, which is cancelled by dropping it.
struct Running {
    progress: Arc<Progress>,
    loaded: BoxFuture<'static, Loaded>,
}

impl Drop for Running {
    fn drop(&mut self) {
        self.progress.cancel();
    }
}

impl Worker {
    pub fn new(spec: Arc<Spec>, condition: watch::Sender<Condition>, shared: Arc<Shared>) -> Self {
        let watch = Arc::new(Watch::new(shared.watcher.clone()));
        let (survey, history, stage) = (Survey::default(), History::default(), Stage::Idle);
        Self { spec, condition, shared, watch, survey, history, stage, afresh: false, relocate: false }
    }

    pub async fn run(mut self, mut inbox: mpsc::UnboundedReceiver<Command>) {
        loop {
            let mut commands = Vec::new();
            tokio::select! {
                biased;
                count = inbox.recv_many(&mut commands, usize::MAX) => if count == 0 { return },
                loaded = self.stage.loaded() => self.stage = Stage::Done(loaded),
                () = self.watch.due(&self.survey) => {}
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
            Command::Cancel if matches!(self.stage, Stage::Idle) => {}
            Command::Cancel => {
                self.stage = Stage::Idle;
                self.condition.send_modify(|condition| condition.cancelled = true);
            }
        }
    }

    /// A change of the files supersedes whatever load is under way or has just ended.
    async fn look(&mut self) {
        let (watch, spec) = (self.watch.clone(), self.spec.clone());
        let survey = blocking(move || Ok(watch.survey(&spec.targets()))).await.unwrap_or_default();
        if survey.files != self.survey.files {
            self.history.note_change();
            self.stage = Stage::Due;
        }
        self.survey = survey;
    }

    fn step(&mut self, commands_seen: usize) {
        let mut condition = self.condition.borrow().clone();
        self.stage = match std::mem::replace(&mut self.stage, Stage::Idle) {
            _ if self.spec.current.is_empty() => {
                condition = Condition::default();
                Stage::Idle
            }
            Stage::Done(Loaded::Good(outcome, history)) => {
                (condition.outcome, condition.error) = (Some(outcome), None);
                (self.history, self.afresh) = (*history, false);
                Stage::Idle
            }
            Stage::Done(Loaded::Failed(failure)) => {
                (condition.error, self.afresh) = (Some(failure), false);
                Stage::Idle
            }
            Stage::Done(Loaded::Torn) => Stage::Due,
            stage => stage,
        };
        let healthy = condition.outcome.is_some() && condition.error.is_none() && !condition.cancelled;
        if self.relocate && healthy && matches!(self.stage, Stage::Idle) {
            self.stage = Stage::Due;
        }
        if self.survey.settled && matches!(self.stage, Stage::Due) {
            self.stage = Stage::Running(self.start(&condition));
        }
        self.publish(condition, commands_seen);
    }

    fn start(&mut self, condition: &Condition) -> Running {
        self.relocate = false;
        let progress = Arc::new(Progress::default());
        let load = Load {
            spec: self.spec.clone(),
            shared: self.shared.clone(),
            progress: progress.clone(),
            last: condition.outcome.clone(),
            history: self.history.clone(),
            afresh: self.afresh,
        };
        let patient = load.last.is_some();
        let loaded = blocking(move || Ok(load.run()));
        let loaded = async move {
            let loaded = loaded.await.unwrap_or_else(Loaded::from);
            if patient && matches!(loaded, Loaded::Failed(_)) {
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
        };
        new.cancelled &= new.loading.is_none();
        new.polling.clone_from(&self.survey.refusal);
        // The old result is freed after the lock is released, since that can take a while.
        self.condition.send_modify(|old| {
            new.unseen = old.unseen - commands_seen;
            std::mem::swap(old, &mut new);
        });
        self.shared.changed.notify_one();
    }
}

impl Stage {
    async fn loaded(&mut self) -> Loaded {
        match self {
            Self::Running(running) => (&mut running.loaded).await,
            _ => std::future::pending().await,
        }
    }
}
