//! Turns a drawing into the columns of a message, of bounded size.

use flameline_analysis::Weights;
use rustc_hash::FxHashMap;

use super::drawing::{Bar, Drawing, Subject};
use super::functions::{FULL_COST, Functions, brief};
use super::layout::Layout;
use super::{Chain, Frames, Labels, Minimap, Rounded, Scene, Shapes, ViewError, Viewer, Viewport, Window};
use crate::palette::NEUTRAL;

/// With these a message stays near 100 KB. Frames beyond the widest so many are drawn as dust.
const MOST_FRAMES: usize = 1200;
const MOST_DUST: usize = 3000;
/// Shapes are cut off this many pixels outside the window.
const OVERHANG: f64 = 50.0;
/// The minimap goes twice as deep as the frames that have this much of the width, and a few rows more.
const BROAD: f64 = 0.02;
const SPARE_ROWS: i32 = 4;

impl Viewer {
    pub(super) fn viewport(
        &self,
        scene: &Scene,
        window: Window,
        search: &str,
    ) -> Result<Viewport, ViewError> {
        let layout = self.layout(scene)?;
        let matches = self.matches(search);
        let blank = Drawing::new(window, matches.as_deref().map(|matches| &matches.rows[..]))?;
        let painter = Painter::new(&self.functions, &*layout);
        let (drawing, dust) = painter.draw(blank, MOST_FRAMES);
        let mut namer = Namer::new(&self.functions);
        Ok(Viewport {
            frames: painter.frames(&drawing, &mut namer),
            dust: columns(&dust, window),
            labels: namer.labels,
            top_row: drawing.top_row,
            bottom_row: drawing.bottom_row,
            totals: painter.totals.into(),
            differential: painter.differential,
            tracks: layout.tracks(window),
        })
    }

    pub(super) fn minimap(
        &self,
        scene: &Scene,
        pixels: f64,
        bands: u32,
        search: &str,
    ) -> Result<Minimap, ViewError> {
        let layout = self.layout(scene)?;
        let matches = self.matches(search);
        let whole = Window { left: 0.0, right: 1.0, pixels, first_row: 0, rows: 0 };
        let extent = |least: f64| {
            let mut drawing = Drawing::new(whole, None)?;
            drawing.least = drawing.least.max(least);
            layout.draw(&mut drawing);
            Ok((drawing.top_row, drawing.bottom_row))
        };
        // One thin, deep stack, such as a module loader's, must not squash all the rest.
        let (all, broad) = (extent(0.0)?, extent(BROAD)?);
        let (top_row, bottom_row) =
            (all.0.max(2 * broad.0 - SPARE_ROWS), all.1.min(2 * broad.1 + SPARE_ROWS));
        let rows = top_row.abs_diff(bottom_row) + 1;
        let stride = rows.div_ceil(bands.max(1));
        let window = Window { first_row: top_row, rows: rows.div_ceil(stride), ..whole };
        let mut blank = Drawing::new(window, matches.as_deref().map(|matches| &matches.rows[..]))?;
        blank.stride = stride;
        let painter = Painter::new(&self.functions, &*layout);
        let mut shapes = columns(&painter.draw(blank, 0).1, window);
        shapes.row.iter_mut().for_each(|row| *row = (*row - top_row) / stride as i32);
        Ok(Minimap {
            shapes,
            pixels,
            bands: window.rows,
            top_row,
            bottom_row,
            differential: painter.differential,
        })
    }
}

#[derive(Clone, Copy)]
struct Shape {
    row: i32,
    left: f64,
    right: f64,
    colour: i8,
    matched: bool,
}

struct Painter<'a> {
    functions: &'a Functions,
    layout: &'a dyn Layout,
    totals: Weights,
    differential: bool,
}

impl<'a> Painter<'a> {
    fn new(functions: &'a Functions, layout: &'a dyn Layout) -> Self {
        Self { functions, layout, totals: layout.totals(), differential: layout.is_differential() }
    }

    /// Draws ever more coarsely until the result is small enough. Returns the widest frames, and the dust.
    fn draw<'m>(&self, mut blank: Drawing<'m>, most_frames: usize) -> (Drawing<'m>, Vec<Shape>) {
        loop {
            let mut drawing = blank.clone();
            self.layout.draw(&mut drawing);
            drawing.bars.sort_by(|(a, _), (b, _)| (b.right - b.left).total_cmp(&(a.right - a.left)));
            let narrow = drawing.bars.split_off(most_frames.min(drawing.bars.len()));
            let dust = self.dust(&drawing, &narrow);
            if dust.len() <= MOST_DUST || blank.least > 1.0 {
                return (drawing, dust);
            }
            blank.least *= (dust.len() as f64 / MOST_DUST as f64).max(1.5);
        }
    }

    /// Neighbours that look alike become one shape.
    fn dust(&self, drawing: &Drawing<'_>, narrow: &[(Bar, bool)]) -> Vec<Shape> {
        let specks = drawing.dust.iter().map(|dust| Shape {
            row: dust.row,
            left: dust.left,
            right: dust.right,
            colour: if self.differential { 0 } else { self.functions.slot(dust.function) as i8 },
            matched: drawing.matches(dust.function),
        });
        let mut shapes: Vec<_> = specks.chain(narrow.iter().map(|bar| self.shape(bar))).collect();
        shapes.sort_by(|a, b| a.row.cmp(&b.row).then(a.left.total_cmp(&b.left)));
        shapes.dedup_by(|next, run| {
            let looks = |shape: &Shape| (shape.row, shape.colour, shape.matched);
            let joins = looks(next) == looks(run) && next.left <= run.right + drawing.least / 4.0;
            if joins {
                run.right = run.right.max(next.right);
            }
            joins
        });
        shapes
    }

    fn shape(&self, (bar, matched): &(Bar, bool)) -> Shape {
        Shape { row: bar.row, left: bar.left, right: bar.right, colour: self.colour(bar), matched: *matched }
    }

    fn colour(&self, bar: &Bar) -> i8 {
        let functions = self.functions;
        if !self.differential {
            return bar.function().map_or(NEUTRAL, |row| functions.slot(row)) as i8;
        }
        let cost = bar.function().map_or(0.0, |_| bar.cost(functions.graph_basis()));
        (100.0 * (cost / FULL_COST).clamp(-1.0, 1.0)).round() as i8
    }

    fn frames(&self, drawing: &Drawing<'_>, namer: &mut Namer<'_>) -> Frames {
        let shapes: Vec<_> = drawing.bars.iter().map(|bar| self.shape(bar)).collect();
        let mut frames = Frames { shapes: columns(&shapes, drawing.window), ..Frames::default() };
        for (frame, (bar, _)) in (0..).zip(&drawing.bars) {
            frames.label.push(namer.label(&bar.subject));
            frames.current.push(Rounded(bar.weight.current));
            frames.current_self.push(Rounded(bar.self_weight.current));
            if self.differential {
                frames.baseline.push(Rounded(bar.weight.baseline));
                frames.baseline_self.push(Rounded(bar.self_weight.baseline));
                frames.costs.extend(self.functions.own_cost(bar).map(|cost| (frame, Rounded(cost))));
            }
            if let Some(link) = bar.link.filter(|link| link.position == 0) {
                let last = namer.label(&Subject::Function(link.last));
                frames.chains.push(Chain { frame, length: link.length, folded: link.folded, last });
            }
        }
        frames
    }
}

fn columns(shapes: &[Shape], window: Window) -> Shapes {
    let tenths = |x: f64| {
        let pixels = (x - window.left) / (window.right - window.left) * window.pixels;
        (10.0 * pixels.clamp(-OVERHANG, window.pixels + OVERHANG)).round() as i32
    };
    let mut columns = Shapes::default();
    for (index, shape) in (0..).zip(shapes) {
        columns.row.push(shape.row);
        columns.x.push(tenths(shape.left));
        columns.width.push(tenths(shape.right) - tenths(shape.left));
        columns.colour.push(shape.colour);
        columns.matched.extend(shape.matched.then_some(index));
    }
    columns
}

/// Lists each function and each file once.
struct Namer<'a> {
    functions: &'a Functions,
    labels: Labels,
    subjects: FxHashMap<Subject, u32>,
    files: FxHashMap<&'a str, u32>,
}

impl<'a> Namer<'a> {
    fn new(functions: &'a Functions) -> Self {
        Self {
            functions,
            labels: Labels::default(),
            subjects: FxHashMap::default(),
            files: FxHashMap::default(),
        }
    }

    fn label(&mut self, subject: &Subject) -> u32 {
        let next = self.subjects.len() as u32;
        let index = *self.subjects.entry(subject.clone()).or_insert(next);
        if index == next {
            self.add(subject);
        }
        index
    }

    fn add(&mut self, subject: &Subject) {
        let Self { functions, labels, files, .. } = self;
        let (row, name) = match subject {
            Subject::Function(row) => (Some(*row), functions.name(*row)),
            Subject::Root(name) => (None, &**name),
        };
        let identity = row.map(|row| functions.comparison.identity(row));
        let file = identity.and_then(|identity| identity.file).map(|file| {
            *files.entry(file).or_insert_with(|| {
                labels.files.push(brief(file));
                labels.files.len() as u32 - 1
            })
        });
        let recorded = identity.map(|identity| identity.name);
        labels.row.push(row.map(|row| row.0));
        labels.key.push(row.map(|row| functions.key(row)));
        labels.name.push(brief(name));
        labels
            .recorded
            .push(recorded.filter(|&recorded| recorded != name && !recorded.is_empty()).map(brief));
        labels.file.push(file);
        labels.line.push(identity.and_then(|identity| identity.line));
    }
}
