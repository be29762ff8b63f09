//! A comparison that keeps itself up to date with its files.

mod history;
mod load;
mod outcome;
mod spec;
mod worker;

use std::sync::Arc;

use flameline_model::Progress;
use tokio::sync::{mpsc, watch};

pub use load::Shared;
pub use outcome::Outcome;
pub use spec::{Keys, Spec, keys_of};
use worker::{Command, Worker};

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
    pub error: Option<LoadFailure>,
    pub cancelled: bool,
    /// Why its files are polled.
    pub polling: Option<String>,
    /// The commands that the task has yet to see. Until it has, the rest describes an older spec.
    unseen: usize,
}

#[derive(Clone, PartialEq)]
pub struct LoadFailure {
    pub message: String,
    /// A profile is not there, which is only to be expected before the first run.
    pub missing: bool,
}

impl Live {
    /// `outcome` is shown until the first load ends, and spares it the files that they share.
    pub fn start(spec: Spec, outcome: Option<Arc<Outcome>>, shared: &Arc<Shared>) -> Self {
        let spec = Arc::new(spec);
        let (commands, inbox) = mpsc::unbounded_channel();
        let condition = watch::Sender::new(Condition { outcome, ..Condition::default() });
        tokio::spawn(Worker::new(spec.clone(), condition.clone(), shared.clone()).run(inbox));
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

    pub fn reload(&self) {
        self.send(Command::Reload);
    }

    pub fn cancel(&self) {
        self.send(Command::Cancel);
    }

    /// Finds the functions' sources again, once the workspace has other files.
    pub fn relocate(&self) {
        self.send(Command::Relocate);
    }

    fn send(&self, command: Command) {
        self.condition.send_modify(|condition| condition.unseen += 1);
        _ = self.commands.send(command);
        self.shared.changed.notify_one();
    }
}

impl Condition {
    /// Whether another result or error may be on its way.
    pub fn is_busy(&self) -> bool {
        self.unseen > 0 || self.loading.is_some()
    }
}
