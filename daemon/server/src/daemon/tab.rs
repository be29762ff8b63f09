//! A tab: a comparison of its own, or a window on its folder's active one.

use std::sync::Arc;

use flameline_workspace::settings::{Choices, Settings};

use super::Folder;
use super::overrides::Overrides;
use crate::failure::Fallible;
use crate::live::{Keys, Live, Shared, Spec};

pub struct Tab {
    pub id: String,
    pub folder: String,
    pub baseline: Vec<String>,
    pub current: Vec<String>,
    /// Its own choices, which apply while it does not show the active comparison.
    pub overrides: Overrides,
    /// `None` while it shows the active comparison.
    pub own: Option<Live>,
}

impl Tab {
    /// Attaches to the active comparison or leaves it. Call it before `folder` follows `active`, while the
    /// result that the tab has been showing is still there to carry over.
    pub fn reconcile(&mut self, folder: &Folder, active: &Spec, shared: &Arc<Shared>) {
        // A tab stays attached through a swap, but a baseline that is merely opened is shown alone.
        self.overrides.attached = self.is_shown_by(active)
            && (self.overrides.attached
                || !self.baseline.is_empty()
                || active.is_same_side(&active.current, &self.current));
        let outcome = folder.live.outcome().filter(|outcome| self.is_shown_by(&outcome.spec));
        if self.overrides.attached {
            let failed = folder.live.spec() == active && !folder.live.condition().is_busy();
            if outcome.is_some() || failed {
                self.own = None;
            }
            return;
        }
        let spec = self.own_spec(active);
        match &mut self.own {
            Some(own) => own.follow(spec),
            None => self.own = Some(Live::start(spec, outcome, shared)),
        }
    }

    pub fn is_shown_by(&self, spec: &Spec) -> bool {
        let sides = [&self.baseline, &self.current];
        !spec.current.is_empty() && sides.into_iter().all(|side| side.is_empty() || spec.has_side(side))
    }

    pub fn set_choices(&mut self, choices: Keys) {
        choices.into_iter().for_each(|(key, value)| self.overrides.set(&key, value, &Settings::default()));
    }

    pub fn swap(&mut self) -> Fallible<()> {
        if let Some(own) = &self.own {
            self.overrides.swap_threads(own, &Settings::default())?;
            self.overrides.swapped ^= true;
        }
        Ok(())
    }

    /// Threads and value types belong to one profile, so the folder's are not inherited.
    fn own_spec(&self, active: &Spec) -> Spec {
        let Choices { matching, basis, metric, unit, .. } = active.settings.choices;
        let choices = Choices { matching, basis, metric, unit, ..Choices::default() };
        Spec {
            root: active.root.clone(),
            baseline: self.baseline.clone(),
            current: self.current.clone(),
            previous: false,
            swapped: self.overrides.swapped,
            settings: Settings { choices, ..active.settings.clone() },
            chosen: self.overrides.choices(),
            trusted: active.trusted,
        }
    }
}
