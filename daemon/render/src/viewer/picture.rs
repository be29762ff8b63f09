//! What is on the screen as an SVG: the same layout and zoom, with every row and no chain folded.

use std::io::{self, Write};

use flameline_analysis::Width;
use flameline_model::Dimension;

use super::drawing::{Bar, Drawing, Subject};
use super::layout::Layout;
use super::{Picture, Scene, View, ViewError, Viewer, Window};
use crate::svg::{self, Frame, Graph, Kind, MARGIN, Options, Palette};
use crate::{format, headline};

/// Frames are kept down to this fraction of a pixel, for zooming in the picture.
const DETAIL: f64 = 8.0;

impl Viewer {
    pub fn write_svg(&self, out: &mut dyn Write, picture: &Picture) -> io::Result<()> {
        let scene = Scene { fold: false, ..picture.scene.clone() };
        let layout = self.layout(&scene).map_err(io::Error::other)?;
        let differential = layout.is_differential();
        let options = Options {
            inverted: true,
            palette: Palette::Module,
            differential,
            widths: if differential { scene.widths } else { Width::Current },
            ..Options::default()
        };
        let pixels = f64::from(options.width) - 2.0 * MARGIN;
        let bars = bars(&*layout, picture, DETAIL * pixels).map_err(io::Error::other)?;
        let top = bars.iter().map(|bar| bar.row).min().unwrap_or(0);
        let x =
            |x: f64| MARGIN + pixels * ((x - picture.left) / (picture.right - picture.left)).clamp(0.0, 1.0);
        let mut threads = Vec::new();
        let frame = |bar: &Bar| Frame {
            kind: match &bar.subject {
                Subject::Function(row) => Kind::Function(*row),
                Subject::Root(_) if scene.view != View::Timeline => Kind::Root,
                Subject::Root(name) => {
                    threads.push(name.to_string());
                    Kind::Thread(threads.len() - 1)
                }
            },
            depth: bar.row.abs_diff(top),
            left: x(bar.left),
            right: x(bar.right),
            weight: bar.weight,
            self_weight: bar.self_weight,
            costs: bar.costs,
        };
        let frames = bars.iter().map(frame).collect();
        let graph = Graph {
            frames,
            totals: layout.totals(),
            threads,
            caption: Some(self.caption(picture)),
            headline: headline::of(&self.answer),
            is_radial: scene.view == View::Radial,
        };
        let (basis, metric) = (self.functions.graph_basis(), self.functions.context.metric);
        svg::write_graph(out, &self.functions.comparison, &graph, basis, metric, &options)
    }

    /// A picture travels alone, so it says how it was narrowed.
    fn caption(&self, Picture { scene, left, right }: &Picture) -> String {
        let side = self.functions.comparison.current();
        let span = self.span(scene).zip(side.runs()[0].time_extent()).map(|(span, whole)| {
            let time = |time: f64| format::weight(time - whole.start, Dimension::Milliseconds);
            format!("from {} to {}", time(span.start), time(span.end))
        });
        let view = match (scene.view, self.centre(scene)) {
            (View::Timeline, _) => "In the order of time".to_owned(),
            (_, Some(centre)) => format!("Callers and callees of {}", self.functions.name(centre)),
            _ if scene.bottom_up => "Bottom-up".to_owned(),
            _ => "Top-down".to_owned(),
        };
        let is_of_first_run = side.runs().len() > 1 && (span.is_some() || scene.view == View::Timeline);
        let notes = [
            (scene.only_my_code, "only my code"),
            (is_of_first_run, "first run"),
            (right - left < 1.0, "zoomed in"),
        ];
        let notes = notes.into_iter().filter(|&(applies, _)| applies).map(|(_, note)| note.to_owned());
        [view].into_iter().chain(span).chain(notes).collect::<Vec<_>>().join(", ")
    }
}

/// In preorder, which the picture's script relies on. A sandwich's callers come after its callees.
fn bars(layout: &dyn Layout, picture: &Picture, pixels: f64) -> Result<Vec<Bar>, ViewError> {
    let window = Window { left: picture.left, right: picture.right, pixels, first_row: 0, rows: 0 };
    let mut extent = Drawing::new(window, None)?;
    layout.draw(&mut extent);
    let mut drawing = Drawing::new(window, None)?;
    drawing.window.first_row = extent.top_row;
    drawing.window.rows = extent.top_row.abs_diff(extent.bottom_row) + 1;
    layout.draw(&mut drawing);
    let mut bars: Vec<_> = drawing.bars.into_iter().map(|(bar, _)| bar).collect();
    bars.retain(|bar| bar.left < picture.right && bar.right > picture.left);
    let roots = bars.iter().filter(|bar| bar.function().is_none());
    let mut lanes: Vec<_> = roots.map(|bar| bar.row).collect();
    lanes.sort_unstable();
    let lane = |bar: &Bar| (bar.row < 0, lanes.partition_point(|&root| root <= bar.row));
    bars.sort_by(|a, b| {
        lane(a).cmp(&lane(b)).then(a.left.total_cmp(&b.left)).then(a.row.abs().cmp(&b.row.abs()))
    });
    Ok(bars)
}
