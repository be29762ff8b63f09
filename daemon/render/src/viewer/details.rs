//! Finds the frame that a click, a key or a name means, and describes it.

use std::sync::Arc;

use flameline_analysis::{Change, RowId};

use super::drawing::{Bar, Subject};
use super::functions::{brief, file_name, measure, place};
use super::layout::{Heading, Layout, Located};
use super::{
    Address, ChainMembership, Details, Measures, Scene, StackEntry, Step, Target, View, ViewError, Viewer,
};
use crate::words;

/// How much of a stack the details list.
const LONGEST_STACK: usize = 200;

impl Viewer {
    pub(super) fn details(
        &self,
        scene: &Scene,
        target: &Target,
        step: Option<Step>,
    ) -> Result<Option<Details>, ViewError> {
        let layout = self.layout(scene)?;
        let mut frame = self.locate(&*layout, target);
        if let Some(step) = step {
            frame = frame.and_then(|frame| neighbour(&*layout, &frame.bar, step));
        }
        Ok(frame.map(|frame| self.describe(scene, &*layout, frame)))
    }

    pub(super) fn stack(&self, scene: &Scene, address: &Address) -> Result<String, ViewError> {
        let Some(mut frame) = self.find(&*self.layout(scene)?, address) else { return Ok(String::new()) };
        if frame.bar.part_of.is_some() {
            frame.path.reverse();
        }
        let line = |&row: &RowId| match place(self.functions.comparison.identity(row)) {
            Some(place) => format!("{} ({place})", self.functions.name(row)),
            None => self.functions.name(row).to_owned(),
        };
        Ok(frame.path.iter().map(line).collect::<Vec<_>>().join("\n"))
    }

    fn locate(&self, layout: &dyn Layout, target: &Target) -> Option<Located> {
        match *target {
            Target::Point { row, x } => {
                layout.seek(row, x, Heading::Right).filter(|found| found.bar.left <= x)
            }
            Target::Address { ref address } => self.find(layout, address),
            Target::Function { key } => self.most_telling(layout, self.functions.row(key)?),
            Target::Row { row } => self.most_telling(layout, RowId(row)),
            Target::Match { ref search, index } => layout.nth(&self.matches(search)?.rows, index),
        }
    }

    /// An address from another view or another run may lead nowhere, but its function is likely still there.
    fn find(&self, layout: &dyn Layout, address: &Address) -> Option<Located> {
        let deepest = layout.find(address);
        if deepest.as_ref().is_some_and(|found| found.path.len() == address.path.len()) {
            return deepest;
        }
        let function = address.path.last().and_then(|&key| self.functions.row(key));
        function.and_then(|row| self.most_telling(layout, row)).or(deepest)
    }

    /// The call that changed most or, if none did, the widest.
    fn most_telling(&self, layout: &dyn Layout, function: RowId) -> Option<Located> {
        let percent = match self.answer.change(function) {
            Change::Own(difference) => Some(difference.cost.percent),
            Change::Via(via) => Some(via.percent),
            _ => None,
        };
        let changed = percent.and_then(|percent| layout.most_changed(function, percent.signum()));
        let rows: Arc<[bool]> = self.functions.comparison.row_ids().map(|row| row == function).collect();
        changed.or_else(|| layout.widest(&rows))
    }

    fn describe(
        &self,
        scene: &Scene,
        layout: &dyn Layout,
        Located { bar, path, moment, time }: Located,
    ) -> Details {
        let functions = &self.functions;
        let (totals, differential) = (layout.totals(), layout.is_differential());
        let cost = functions.own_cost(&bar);
        let explain = |(row, basis)| {
            let comparison = &functions.comparison;
            format!(
                "{} {}",
                words::of_change(&self.answer, row, comparison.change(row)),
                words::grounds(comparison, row, basis)
            )
        };
        let judged = bar.part_of.or(bar.function().map(|row| (row, functions.graph_basis())));
        let judged = judged.filter(|&(row, _)| differential && Some(row) == bar.function());
        let entry = |&row: &RowId| StackEntry {
            name: brief(functions.name(row)),
            place: place(functions.comparison.identity(row)).map(|place| file_name(&place).to_owned()),
            slot: functions.slot(row),
        };
        // A sandwich shows its centre, whoever's code that is.
        let whole = |row: RowId| {
            let only_my_code = scene.only_my_code && functions.in_workspace()[row.index()];
            let span = match scene.view {
                // Its frames are those of the first run, so the mean of all runs would not be their sum.
                View::Timeline => functions.comparison.current().runs()[0].time_extent(),
                View::Diff => None,
                _ => scene.span,
            };
            functions.summary(row, &self.scope(span, only_my_code), functions.table_basis())
        };
        let keys = path.iter().map(|&row| functions.key(row)).collect();
        Details {
            address: Address { path: keys, callers: bar.row < 0, moment },
            row: bar.row,
            left: bar.left,
            right: bar.right,
            name: match &bar.subject {
                Subject::Function(row) => functions.name(*row).to_owned(),
                Subject::Root(name) => name.to_string(),
            },
            function: bar.function().map(whole),
            instance: Measures {
                own: measure(bar.self_weight, totals, cost),
                inclusive: measure(bar.weight, totals, cost),
            },
            differential,
            upward: bar.part_of.is_some(),
            explanation: judged.map(explain),
            time,
            chain: bar.link.map(|link| ChainMembership {
                length: link.length,
                position: link.position,
                folded: link.folded,
            }),
            stack: path.iter().rev().take(LONGEST_STACK).map(entry).collect(),
        }
    }
}

fn neighbour(layout: &dyn Layout, bar: &Bar, step: Step) -> Option<Located> {
    // Edges are sums, so the search starts a hair inside or outside the frame rather than on one.
    let hair = (bar.right - bar.left) * 1e-6;
    let vertical = |row| {
        layout.seek(row, bar.left + hair, Heading::Right).filter(|found| found.bar.left < bar.right - hair)
    };
    match step {
        Step::Up => vertical(bar.row - 1),
        Step::Down => vertical(bar.row + 1),
        Step::Left => layout.seek(bar.row, bar.left - hair, Heading::Left),
        Step::Right => layout.seek(bar.row, bar.right + hair, Heading::Right),
    }
}
