//! The fill of each frame.

use std::fmt::{self, Display};

use flameline_analysis::{Basis, Comparison, Metric};
use flameline_symbols::names;
use serde::Deserialize;

use super::Options;
use super::layout::{Frame, Kind};
use crate::palette::{self, FILLS, module_of_row, unit_hash};

/// How a single profile's frames are coloured.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Palette {
    /// From dark red to yellow, by a hash of the name.
    Hot,
    /// By module, as in the viewer.
    #[serde(alias = "modules")]
    Module,
}

/// For frames that are no function.
const PLAIN: Rgb = Rgb([226, 222, 214]);

#[derive(Clone, Copy)]
pub(super) struct Rgb([u8; 3]);

impl Rgb {
    /// Whether white text reads better on it than black, by its luma.
    pub fn is_dark(self) -> bool {
        let [red, green, blue] = self.0.map(u32::from);
        299 * red + 587 * green + 114 * blue < 110_000
    }

    fn of_slot(slot: u8) -> Self {
        let hex = &FILLS[usize::from(slot)].light[1..];
        let [_, channels @ ..] = u32::from_str_radix(hex, 16).expect("a fill is #rrggbb").to_be_bytes();
        Self(channels)
    }
}

impl Display for Rgb {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [red, green, blue] = self.0;
        write!(out, "rgb({red},{green},{blue})")
    }
}

pub(super) struct Colours<'a> {
    comparison: &'a Comparison,
    scheme: Scheme,
}

enum Scheme {
    Hot,
    Module(palette::Palette),
    Delta(Scale),
}

#[derive(Clone, Copy)]
pub(super) struct Scale {
    pub basis: Basis,
    pub metric: Metric,
    /// The cost that gets the full colour.
    pub largest: f64,
}

impl<'a> Colours<'a> {
    pub fn new(
        comparison: &'a Comparison,
        frames: &[Frame],
        basis: Basis,
        metric: Metric,
        options: &Options,
    ) -> Self {
        let scheme = match options.palette {
            _ if options.differential => {
                let scale = Scale { basis, metric, largest: 0.0 };
                let costs = frames
                    .iter()
                    .filter(|frame| frame.kind != Kind::Root)
                    .map(|frame| scale.cost(frame).abs());
                let largest = costs.fold(0.0, f64::max);
                Scheme::Delta(Scale { largest, ..scale })
            }
            Palette::Hot => Scheme::Hot,
            Palette::Module => Scheme::Module(palette::Palette::of(comparison)),
        };
        Self { comparison, scheme }
    }

    pub fn scale(&self) -> Option<Scale> {
        if let Scheme::Delta(scale) = self.scheme { Some(scale) } else { None }
    }

    /// Darker under a differential graph, whose frames are mostly white or nearly so.
    pub fn background(&self) -> &'static str {
        if self.scale().is_some() { "#dedcd7" } else { "#f7f6f2" }
    }

    /// The heaviest modules and their fills, if colour is by module.
    pub fn modules(&self) -> impl Iterator<Item = (&str, Rgb)> {
        let legend = if let Scheme::Module(palette) = &self.scheme { palette.legend() } else { &[] };
        legend.iter().map(|(module, slot)| (module.as_str(), Rgb::of_slot(*slot)))
    }

    pub fn fill(&self, frame: &Frame) -> Rgb {
        match (&self.scheme, frame.kind) {
            (Scheme::Delta(scale), _) => match (scale.cost(frame), scale.delta(self.comparison, frame)) {
                (0.0, 0.0) => red_or_blue(0.0),
                (0.0, delta) => tinted(delta, 238),
                (cost, _) => red_or_blue(cost / scale.largest.max(cost.abs())),
            },
            (Scheme::Hot, Kind::Function(row)) => hot(self.comparison.identity(row).name),
            (Scheme::Module(palette), Kind::Function(row)) => {
                Rgb::of_slot(palette.slot(&module_of_row(self.comparison, row)))
            }
            _ => PLAIN,
        }
    }
}

impl Scale {
    fn cost(&self, frame: &Frame) -> f64 {
        frame.costs[usize::from(self.basis == Basis::SelfWeight)]
    }

    /// What tints a frame through which no cost passes.
    fn delta(&self, comparison: &Comparison, frame: &Frame) -> f64 {
        let weights = if self.basis == Basis::Inclusive { frame.weight } else { frame.self_weight };
        weights.change(self.metric, comparison.totals).filter(|_| weights.delta() != 0.0).unwrap_or(0.0)
    }
}

/// From full blue at -1, through white at 0 alone, to full red at 1.
pub(super) fn red_or_blue(fraction: f64) -> Rgb {
    tinted(fraction, if fraction == 0.0 { 255 } else { (210.0 * (1.0 - fraction.abs())).round() as u8 })
}

fn tinted(sign: f64, others: u8) -> Rgb {
    Rgb(if sign > 0.0 { [255, others, others] } else { [others, others, 255] })
}

fn hot(name: &str) -> Rgb {
    let hash = unit_hash(&names::tidy(name));
    let part = |range: f64| (range * hash) as u8;
    Rgb([205 + part(50.0), part(230.0), part(55.0)])
}
