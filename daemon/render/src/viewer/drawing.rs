//! What a layout draws on: it says which frames are worth the trouble, and collects them.

use std::sync::Arc;

use flameline_analysis::{Basis, RowId, Weights};

use super::{ViewError, Window};

pub const MOST_PIXELS: f64 = 32_768.0;
/// One pixel of fill and one of gap.
const LEAST_PIXELS: f64 = 2.0;
const MOST_ROWS: u32 = 1024;

/// A frame, in its place on the plane.
#[derive(Clone, Debug)]
pub struct Bar {
    pub row: i32,
    pub left: f64,
    pub right: f64,
    pub subject: Subject,
    pub weight: Weights,
    pub self_weight: Weights,
    /// The cost that passes through it, and the part of that in its self weight.
    pub costs: [f64; 2],
    /// On a path that runs from callee to caller, the function and the basis that its weight is a part of.
    pub part_of: Option<(RowId, Basis)>,
    pub link: Option<Link>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Subject {
    Function(RowId),
    /// A whole graph or a whole thread, by its name.
    Root(Arc<str>),
}

/// A frame's place in a chain that can fold.
#[derive(Clone, Copy, Debug)]
pub struct Link {
    pub position: u32,
    pub length: u32,
    pub last: RowId,
    pub folded: bool,
}

/// A run of frames that are too narrow to see, and one of their functions.
#[derive(Clone, Copy, Debug)]
pub struct Dust {
    pub row: i32,
    pub left: f64,
    pub right: f64,
    pub function: RowId,
}

#[derive(Clone)]
pub struct Drawing<'a> {
    pub window: Window,
    /// Only every so many rows are wanted.
    pub stride: u32,
    /// The width, on the plane, of the narrowest frame that is wanted.
    pub least: f64,
    /// Each with whether it matches the search.
    pub bars: Vec<(Bar, bool)>,
    pub dust: Vec<Dust>,
    pub top_row: i32,
    pub bottom_row: i32,
    matched: Option<&'a [bool]>,
}

impl<'a> Drawing<'a> {
    pub fn new(window: Window, matched: Option<&'a [bool]>) -> Result<Self, ViewError> {
        let Window { left, right, pixels, rows, .. } = window;
        // Rounding in the page may carry an edge just past the plane's.
        if !(0.0 <= left && left < right && right <= 1.001 && (1.0..=MOST_PIXELS).contains(&pixels)) {
            return Err(ViewError::BadWindow);
        }
        Ok(Self {
            window: Window { rows: rows.min(MOST_ROWS), ..window },
            stride: 1,
            least: LEAST_PIXELS * (right - left) / pixels,
            bars: Vec::new(),
            dust: Vec::new(),
            top_row: 0,
            bottom_row: 0,
            matched,
        })
    }

    /// The rows that are wanted, from the top.
    pub fn rows(&self) -> impl DoubleEndedIterator<Item = i32> + use<> {
        let (first, stride) = (self.window.first_row, self.stride);
        (0..self.window.rows).map(move |band| first.saturating_add_unsigned(band * stride))
    }

    /// Notes that a row holds something, and returns whether it is wanted.
    pub fn reach(&mut self, row: i32) -> bool {
        self.top_row = self.top_row.min(row);
        self.bottom_row = self.bottom_row.max(row);
        let offset = row.abs_diff(self.window.first_row);
        row >= self.window.first_row
            && offset.is_multiple_of(self.stride)
            && offset / self.stride < self.window.rows
    }

    pub fn matches(&self, function: RowId) -> bool {
        self.matched.is_some_and(|matched| matched[function.index()])
    }
}

impl Bar {
    pub fn cost(&self, basis: Basis) -> f64 {
        self.costs[usize::from(basis == Basis::SelfWeight)]
    }

    pub fn function(&self) -> Option<RowId> {
        match self.subject {
            Subject::Function(row) => Some(row),
            Subject::Root(_) => None,
        }
    }
}
