//! The current side's first run in the order of time, with one lane for each thread.

mod lane;
mod minima;
mod paths;
mod samples;
mod tracks;

use std::sync::Arc;

use flameline_analysis::{RowId, Run, Span, Weights, Which};

use self::lane::Lane;
use self::paths::{PathId, Paths};
use self::samples::{Pause, pauses, samples};
use super::{Heading, Layout, Located};
use crate::viewer::drawing::{Bar, Drawing, Dust, Subject};
use crate::viewer::functions::Functions;
use crate::viewer::{Address, Scene, Track, ViewError, Viewer, Window};

const MOST_MATCHES: usize = 5_000_000;
const PIXELS_PER_TRACK_STEP: f64 = 3.0;

pub fn layout<'a>(viewer: &'a Viewer, scene: &Scene) -> Result<Timeline<'a>, ViewError> {
    let functions = &viewer.functions;
    let built =
        viewer.layouts.timelines.get(scene.only_my_code, || Lanes::new(functions, scene.only_my_code));
    let whole = built.whole.ok_or(ViewError::NoTiming)?;
    Ok(Timeline { functions, built, whole })
}

pub struct Lanes {
    paths: Paths,
    /// Each with the row of its root.
    lanes: Vec<(i32, Lane)>,
    whole: Option<Span>,
    pauses: Vec<Pause>,
}

pub struct Timeline<'a> {
    functions: &'a Functions,
    built: Arc<Lanes>,
    whole: Span,
}

/// The frame at `depth` in one segment of a lane.
#[derive(Clone, Copy)]
struct Spot {
    lane: usize,
    segment: usize,
    depth: u32,
}

impl Lanes {
    fn new(functions: &Functions, only_my_code: bool) -> Self {
        let run = first_run(functions);
        let is_shown = |row: &RowId| !only_my_code || functions.in_workspace()[row.index()];
        let row_of = |function| functions.comparison.row_of(Which::Current, 0, function).filter(is_shown);
        let mut paths = Paths::new(&run.profile, row_of);
        let pauses = pauses(&run.profile, &paths);
        let lane = |&index: &usize| {
            let thread = &run.profile.threads[index];
            let name = if thread.name.is_empty() { "all" } else { &thread.name };
            let samples = samples(run.intervals(index), &pauses, &mut paths);
            Lane::new(
                name,
                run.tree.scale() * thread.column(&run.value_type)?.unit.convert(1.0),
                &samples,
                &paths,
            )
        };
        let mut lanes: Vec<_> = run.threads.iter().filter_map(lane).map(|lane| (0, lane)).collect();
        // Only the first lane is sure to be in sight.
        lanes.sort_by(|(_, a), (_, b)| b.total().total_cmp(&a.total()));
        let mut next_row = 0;
        for (row, lane) in &mut lanes {
            *row = next_row;
            // One row for the root, and an empty one before the next lane.
            next_row += lane.depth as i32 + 2;
        }
        Self { paths, lanes, whole: run.time_extent(), pauses }
    }
}

impl Timeline<'_> {
    fn lane(&self, index: usize) -> &Lane {
        &self.built.lanes[index].1
    }

    fn time_at(&self, x: f64) -> f64 {
        self.whole.start + x * (self.whole.end - self.whole.start)
    }

    fn depth_of(&self, lane: usize, segment: usize) -> u32 {
        self.built.paths.get(self.lane(lane).segments[segment]).depth
    }

    fn path_of(&self, spot: Spot) -> PathId {
        self.built.paths.ancestor(self.lane(spot.lane).segments[spot.segment], spot.depth)
    }

    fn span_of(&self, spot: Spot) -> Span {
        let lane = self.lane(spot.lane);
        lane.span(&lane.frame(spot.segment, spot.depth))
    }

    fn bar(&self, spot: Spot) -> Bar {
        let (first_row, lane) = &self.built.lanes[spot.lane];
        let (segments, path) = (lane.frame(spot.segment, spot.depth), self.path_of(spot));
        // A root spans the plane, so that every thread's name is in sight.
        let (subject, span) = match spot.depth {
            0 => (Subject::Root(lane.name.clone()), self.whole),
            _ => (Subject::Function(self.built.paths.get(path).function), lane.span(&segments)),
        };
        let x = |time: f64| (time - self.whole.start) / (self.whole.end - self.whole.start);
        // A pause is its function's own weight or, where that is hidden, the root's.
        let function = (spot.depth > 0).then(|| self.built.paths.get(path).function);
        let is_owner = self.built.pauses.iter().any(|pause| pause.row == function);
        let paused = |counts: bool| if counts { lane.paused(&segments) } else { 0.0 };
        let weight = lane.weight(&segments) + paused(spot.depth == 0 || is_owner);
        let self_weight = lane.self_weight(&segments, path) + paused(is_owner);
        Bar {
            costs: [0.0; 2],
            row: first_row + spot.depth as i32,
            left: x(span.start),
            right: x(span.end),
            subject,
            weight: Weights { baseline: 0.0, current: weight },
            self_weight: Weights { baseline: 0.0, current: self_weight },
            part_of: None,
            link: None,
        }
    }

    fn located(&self, spot: Spot) -> Located {
        let time = self.span_of(spot);
        Located {
            bar: self.bar(spot),
            path: self.built.paths.functions(self.path_of(spot)),
            moment: Some((spot.lane, time.start.midpoint(time.end))),
            time: Some(time),
        }
    }

    /// Probes the lane at steps of the least width, which hits every frame that is wide enough to see.
    fn draw_lane(&self, index: usize, drawing: &mut Drawing<'_>) {
        let &(first_row, ref lane) = &self.built.lanes[index];
        drawing.reach(first_row + lane.depth as i32);
        if drawing.reach(first_row) {
            drawing.bars.push((self.bar(Spot { lane: index, segment: 0, depth: 0 }), false));
        }
        let depths = drawing.rows().filter_map(|row| u32::try_from(row.checked_sub(first_row)?).ok());
        // Each wanted depth, with the segment before which its frames are already drawn.
        let mut rows: Vec<_> =
            depths.filter(|depth| (1..=lane.depth).contains(depth)).map(|depth| (depth, 0)).collect();
        let (least, Window { left, right, .. }) = (drawing.least, drawing.window);
        let least_time = least * (self.whole.end - self.whole.start);
        // Probes lie on a grid of the plane and not of the window, so that dust holds still while panning.
        let probes = if rows.is_empty() { 0 } else { ((right - left) / least) as u32 + 2 };
        for cell in (0..probes).map(|probe| ((left / least).floor() + f64::from(probe)) * least) {
            let Some(segment) = lane.segment_at(self.time_at(cell + least / 2.0)) else { continue };
            let deepest = self.depth_of(index, segment);
            for (depth, drawn_until) in rows.iter_mut().filter(|row| row.0 <= deepest && row.1 <= segment) {
                let spot = Spot { lane: index, segment, depth: *depth };
                let frame = lane.frame(segment, *depth);
                let (span, function) = (lane.span(&frame), self.built.paths.get(self.path_of(spot)).function);
                if span.end - span.start >= least_time {
                    *drawn_until = frame.end;
                    drawing.bars.push((self.bar(spot), drawing.matches(function)));
                } else {
                    let row = first_row + *depth as i32;
                    drawing.dust.push(Dust { row, left: cell, right: cell + least, function });
                }
            }
        }
    }

    /// Each matching frame once, in the segment where it starts.
    fn matches(&self, matched: &[bool], mut visit: impl FnMut(Spot)) -> (usize, bool) {
        let paths = &self.built.paths;
        let innermost = paths.innermost_matches(matched);
        let (mut count, mut depths) = (0, Vec::new());
        for (index, (_, lane)) in self.built.lanes.iter().enumerate() {
            for (segment, path) in lane.segments.iter().enumerate() {
                let mut found = paths.get(innermost[path.index()]);
                while found.depth > lane.shared.get(segment) {
                    depths.push(found.depth);
                    found = paths.get(innermost[found.parent.index()]);
                }
                count += depths.len();
                depths.drain(..).rev().for_each(|depth| visit(Spot { lane: index, segment, depth }));
                if count >= MOST_MATCHES {
                    return (count, false);
                }
            }
        }
        (count, true)
    }
}

impl Layout for Timeline<'_> {
    fn totals(&self) -> Weights {
        Weights { baseline: 0.0, current: first_run(self.functions).total }
    }

    fn is_differential(&self) -> bool {
        false
    }

    fn draw(&self, drawing: &mut Drawing<'_>) {
        (0..self.built.lanes.len()).for_each(|lane| self.draw_lane(lane, drawing));
    }

    fn tracks(&self, window: Window) -> Vec<Track> {
        let span = Span { start: self.time_at(window.left), end: self.time_at(window.right) };
        let steps = (window.pixels / PIXELS_PER_TRACK_STEP).ceil() as usize;
        tracks::tracks(&first_run(self.functions).profile.metrics, span, steps)
    }

    fn seek(&self, row: i32, x: f64, heading: Heading) -> Option<Located> {
        let lanes = &self.built.lanes;
        let lane = lanes.partition_point(|&(first_row, _)| first_row <= row).checked_sub(1)?;
        let depth = row.abs_diff(lanes[lane].0);
        if depth == 0 {
            // Beside a thread's root is the next thread's, which is how the keyboard gets there.
            let lane = (lane + usize::from(x > 1.0)).checked_sub(usize::from(x < 0.0))?;
            return (lane < lanes.len()).then(|| self.located(Spot { lane, segment: 0, depth }));
        }
        let (passed, count) =
            (self.lane(lane).boundaries_until(self.time_at(x)), self.lane(lane).segments.len());
        let is_deep_enough = |&segment: &usize| self.depth_of(lane, segment) >= depth;
        let segment = match heading {
            Heading::Right => (passed.saturating_sub(1)..count).find(is_deep_enough),
            Heading::Left => (0..passed.min(count)).rfind(is_deep_enough),
        }?;
        Some(self.located(Spot { lane, segment, depth }))
    }

    fn find(&self, address: &Address) -> Option<Located> {
        let (lane, time) = address.moment?;
        let segment = self.built.lanes.get(lane)?.1.segment_at(time)?;
        let functions = self.built.paths.functions(self.lane(lane).segments[segment]);
        let agrees = |&(&key, row): &(_, RowId)| self.functions.pick(key, [(row, ())].into_iter()).is_some();
        let depth = address.path.iter().zip(functions).take_while(agrees).count() as u32;
        Some(self.located(Spot { lane, segment, depth }))
    }

    fn widest(&self, matched: &Arc<[bool]>) -> Option<Located> {
        let (mut widest, mut longest) = (None, -1.0);
        self.matches(matched, |spot| {
            let Span { start, end } = self.span_of(spot);
            if end - start > longest {
                (widest, longest) = (Some(spot), end - start);
            }
        });
        widest.map(|spot| self.located(spot))
    }

    fn count(&self, matched: &Arc<[bool]>) -> (usize, bool) {
        self.matches(matched, |_| ())
    }

    fn nth(&self, matched: &Arc<[bool]>, index: usize) -> Option<Located> {
        let (mut found, mut passed) = (None, 0);
        self.matches(matched, |spot| {
            found = found.or((passed == index).then_some(spot));
            passed += 1;
        });
        found.map(|spot| self.located(spot))
    }
}

fn first_run(functions: &Functions) -> &Run {
    &functions.comparison.current().runs()[0]
}
