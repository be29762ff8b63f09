//! Makes each side ready to be measured: installed, built, and run once.
//!
//! The working tree goes first. What its run uses shows what a checkout must have too.

use std::path::Path;
use std::sync::Arc;
use std::time::SystemTime;

use crate::cases::Plan;
use crate::ecosystems;
use crate::error::Error;
use crate::footprint::Used;
use crate::process::{Child, Output};
use crate::ready::Ready;
use crate::recorder::Recorder;
use crate::request::Observer;
use crate::side::Side;
use crate::timing::{Order, Timed};
use crate::trial::{Trial, Work};
use crate::twin::{Change, Installation, stale_program};

impl Recorder<'_> {
    pub fn steps_to_prepare(&self) -> usize {
        usize::from(self.builds()) + usize::from(self.needs_first_run())
    }

    /// `changed` are the files that differ from the baseline's, if there is one.
    pub fn prepare_working_tree(&self, mut side: Side, changed: Option<&[String]>) -> Result<Ready, Error> {
        self.build(&mut side)?;
        let (first_run, work) = self.try_out(&side)?;
        let mut ready = Ready { side, first_run, work, blind_spot: None };
        let (side, used) = (&ready.side, ready.used());
        let was_built = self.builds() || ready.footprint().is_some_and(|it| !it.built_from.is_empty());
        let own = used.read.into_iter().filter(|it| side.is_own(it)).collect();
        let is_ignored = |path: &Path| !side.files().iter().any(|file| path == Path::new(file));
        let stale =
            stale_program(&side.root, &own, &is_ignored, changed.unwrap_or_else(|| side.files()), was_built);
        ready.blind_spot = stale.map(|sentence| format!("{sentence}. Build it anew"));
        Ok(ready)
    }

    /// `model` is the working tree, if that is the other side.
    pub fn prepare_checkout(&self, mut side: Side, model: Option<&Ready>) -> Result<Ready, Error> {
        let (root, changed) = (side.sources.state.root.clone(), side.changed().to_vec());
        let unknown = Used::new(&root, &side.typed, None);
        let mut used = model.map_or_else(|| unknown.clone(), Ready::used);
        // Cargo builds these for the checkout too. They are old if it found them fresh, but they are never stale.
        used.read.retain(|file| !model.is_some_and(|model| model.side.has_built(file)));
        let started = model.map_or_else(SystemTime::now, |model| model.side.created);
        let change = Change::new(&root, &changed, &used.read);
        let lend_lacking = |side: &mut Side, used: &Used, has_failed: bool| {
            let twin = side.twin.as_mut().expect("a checkout is a twin");
            let lent = twin.loans.lend_lacking(
                &twin.worktree,
                &change,
                (used, started),
                has_failed,
                &*self.observer,
            );
            lent.map_err(|cause| side.blamed(cause))
        };

        let twin = side.twin.as_mut().expect("a checkout is a twin");
        twin.loans.lend_used(&twin.worktree, &change, &used, &*self.observer)?;
        let mut packages =
            Installation::plan(twin, &changed, &mut side.command, &used, self.request.build.is_some());
        if !packages.is_done() {
            self.begin(&format!("Installing the dependencies of {}", side.title()))?;
            packages.install(&self.observer)?;
        }
        // No build is watched, so anything may be what it lacked.
        match self.build(&mut side) {
            Err(cause) if cause.is_commands() && lend_lacking(&mut side, &Used::default(), true)? => {
                self.build(&mut side)
            }
            built => built,
        }
        .map_err(|cause| side.blamed(cause))?;
        // The build may have known where to get them.
        if self.request.build.is_some() {
            packages.install(&self.observer)?;
        }

        let expected = model.and_then(|model| model.first_run.as_ref()).map(Timed::exit_code);
        let (first_run, work) = loop {
            let tried = self.try_out(&side);
            let has_failed = match &tried {
                Ok((run, _)) => run.as_ref().map(Timed::exit_code) != expected.or(Some(0)),
                Err(cause) => cause.is_commands(),
            };
            if (tried.is_err() && !has_failed) || !lend_lacking(&mut side, &used, has_failed)? {
                break tried.map_err(|cause| side.blamed(cause))?;
            }
        };
        let mut ready = Ready { side, first_run, work, blind_spot: None };
        let (own, twin) = (ready.used(), ready.side.twin.as_ref().expect("a checkout is a twin"));
        let change = Change::new(&root, &changed, &(&used.read | &own.read));
        let stand_in = || twin.loans.stand_in(&twin.worktree, &change, &own, ready.side.created);
        ready.blind_spot = packages.blind_spot(twin, &own).or_else(stand_in);
        Ok(ready)
    }

    fn builds(&self) -> bool {
        self.request.build.is_some() || ecosystems::builds(&self.command)
    }

    fn build(&self, side: &mut Side) -> Result<(), Error> {
        if self.builds() {
            self.begin(&format!("Building {}", side.title()))?;
        }
        self.build_with(side, &self.observer)
    }

    /// The `observer` hears what the build prints.
    pub fn build_with(&self, side: &mut Side, observer: &Arc<dyn Observer>) -> Result<(), Error> {
        if let Some((build, typed)) = side.build.as_ref().zip(self.request.build.as_ref()) {
            Child::spawn(ecosystems::build_command(side, build)?, Output::Shown, observer)?
                .wait()?
                .require_success(typed)?;
        }
        side.steps = ecosystems::steps(side, self.is_compared, observer)?;
        Ok(())
    }

    /// Makes the side's debug build now, if it needs one, so that the budget does not pay for it.
    pub fn build_for_profiler(&self, side: &Side) -> Result<(), Error> {
        if let Some(build) = side.debug_build.as_ref().filter(|it| !it.is_made()) {
            self.begin(&format!("Building {} for the profiler", side.title()))?;
            build.steps(side, &self.observer).map_err(|cause| side.blamed(cause))?;
        }
        Ok(())
    }

    /// A first run fills a tool's caches, and shows what the command starts and touches.
    fn try_out(&self, side: &Side) -> Result<(Option<Timed>, Work), Error> {
        if !self.needs_first_run() {
            return Ok((None, Work::default()));
        }
        self.begin(&format!("Trying the command in {}", side.title()))?;
        let mut trial = Trial::new(&side.root, !self.is_compared);
        let order = Order { is_traced: self.is_compared, ..Order::default() };
        let runs = self.runs(side, &Plan::default(), Some(0).filter(|_| !self.is_compared));
        let timed = runs.time(0, &order, Output::Shown, &mut trial)?;
        Ok((Some(timed), trial.work))
    }
}
