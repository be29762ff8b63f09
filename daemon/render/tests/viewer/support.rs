//! Asks a viewer as the webview does, and reads its answers back as text.

use std::collections::BTreeMap;
use std::sync::Arc;

use flameline_analysis::{Comparison, Metric, Options};
use flameline_blame::Answer;
use flameline_model::{Profile, Timing};
use flameline_render::viewer::{
    Context, Details, FunctionKey, Scene, SearchResult, Step, TablePage, TableQuery, TableRange, Target,
    View, ViewRequest, ViewResponse, Viewer, Viewport, Window,
};

use crate::sketch;

/// A thousand pixels, so that a frame's width in tenths of a pixel is its share in hundredths of a per cent.
pub const WHOLE: Window = Window { left: 0.0, right: 1.0, pixels: 1000.0, first_row: -20, rows: 60 };

pub struct Page {
    pub viewer: Viewer,
    pub scene: Scene,
}

impl Page {
    pub fn alone(text: &str) -> Self {
        Self::new(sketch::alone(text), View::Aggregated, Metric::Share)
    }

    pub fn compared(baseline: &str, current: &str) -> Self {
        Self::new(sketch::compare(baseline, current), View::Diff, Metric::Share)
    }

    pub fn timeline(profile: Profile) -> Self {
        let comparison = Comparison::new(None, sketch::side([profile]), Options::default()).unwrap();
        Self::new(comparison, View::Timeline, Metric::Share)
    }

    /// A function whose name starts with `lib` or a bracket is outside the workspace.
    pub fn new(comparison: Comparison, view: View, metric: Metric) -> Self {
        let comparison = Arc::new(comparison);
        let names = comparison.clone();
        let in_workspace = Box::new(move |row| {
            !["lib", "("].iter().any(|start| names.identity(row).name.starts_with(start))
        });
        let context =
            Context { cases: Vec::new(), has_allocations: false, basis: None, metric, in_workspace };
        Self {
            viewer: Viewer::new(Arc::new(Answer::without_diff(comparison)), context),
            scene: Scene { view, ..Scene::default() },
        }
    }

    pub fn with(mut self, change: impl FnOnce(&mut Scene)) -> Self {
        change(&mut self.scene);
        self
    }

    pub fn centred_on(self, name: &str) -> Self {
        let centre = Some(self.key(name));
        self.with(|scene| (scene.view, scene.centre) = (View::Sandwich, centre))
    }

    pub fn ask(&self, request: ViewRequest) -> ViewResponse {
        self.viewer.answer(request).unwrap()
    }

    pub fn viewport(&self, window: Window, search: &str) -> Viewport {
        match self.ask(ViewRequest::Viewport { scene: self.scene.clone(), window, search: search.into() }) {
            ViewResponse::Viewport(viewport) => *viewport,
            other => panic!("{other:?}"),
        }
    }

    /// A line for each row, with each frame's edges in per cent: `parse 0-60, print (2) 60-90`.
    pub fn rows(&self) -> Vec<String> {
        rows_of(&self.viewport(WHOLE, ""))
    }

    pub fn details(&self, target: Target, step: Option<Step>) -> Option<Details> {
        match self.ask(ViewRequest::Details { scene: self.scene.clone(), target, step }) {
            ViewResponse::Details(details) => details.map(|details| *details),
            other => panic!("{other:?}"),
        }
    }

    pub fn at(&self, row: i32, x: f64) -> Details {
        self.details(Target::Point { row, x }, None).unwrap()
    }

    pub fn search(&self, search: &str) -> SearchResult {
        match self.ask(ViewRequest::Search { scene: self.scene.clone(), search: search.into() }) {
            ViewResponse::Search(result) => result,
            other => panic!("{other:?}"),
        }
    }

    pub fn table(&self, query: TableQuery, page: TableRange) -> TablePage {
        match self.ask(ViewRequest::Table { query, page }) {
            ViewResponse::Table(page) => page,
            other => panic!("{other:?}"),
        }
    }

    pub fn key(&self, name: &str) -> FunctionKey {
        let query = TableQuery { search: format!("^{name}$"), ..TableQuery::default() };
        self.table(query, TableRange { count: 1, ..TableRange::default() }).rows[0].key
    }
}

/// The lines of `text` follow one another in time, from 0.
pub fn timed(text: &str) -> Profile {
    let mut profile = sketch::profile(text);
    profile.threads[0].timing = Timing::Consecutive { start_ms: 0.0 };
    profile
}

pub fn name_of(viewport: &Viewport, frame: usize) -> &str {
    &viewport.labels.name[viewport.frames.label[frame] as usize]
}

pub fn rows_of(viewport: &Viewport) -> Vec<String> {
    let (frames, shapes) = (&viewport.frames, &viewport.frames.shapes);
    let mut rows = BTreeMap::<i32, BTreeMap<i32, String>>::new();
    for (frame, &x) in shapes.x.iter().enumerate() {
        let chain = frames.chains.iter().find(|chain| chain.frame as usize == frame && chain.folded);
        let badge = chain.map(|chain| format!(" ({})", chain.length)).unwrap_or_default();
        let [left, right] = [x, x + shapes.width[frame]].map(|edge| (f64::from(edge) / 100.0).round());
        let text = format!("{}{badge} {left}-{right}", name_of(viewport, frame));
        rows.entry(shapes.row[frame]).or_default().insert(x, text);
    }
    rows.into_values().map(|row| row.into_values().collect::<Vec<_>>().join(", ")).collect()
}
