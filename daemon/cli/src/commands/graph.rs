//! `flameline svg` and `flameline diff`.

use std::ops::RangeInclusive;

use clap::Args;
use flameline_engine::{Export, Width};
use flameline_render::svg::{Options, Palette};

use crate::load::{Baseline, Request};
use crate::options::{OneProfile, Output, TwoSides, words};
use crate::{Result, terminal};

/// Draw a flame graph as one interactive SVG file
#[derive(Args)]
#[command(after_help = "\
Examples:
  flameline cpu.pb.gz -o flame.svg
  flameline svg stacks.folded --unit ns --inverted --palette module -o icicle.svg")]
pub struct Svg {
    #[command(flatten)]
    picture: Picture,
    #[command(flatten)]
    profile: OneProfile,
}

/// Draw a differential flame graph as SVG: red is more, blue is less
#[derive(Args)]
#[command(after_help = "\
Examples:
  flameline diff before.cpuprofile after.cpuprofile -o diff.svg
  flameline diff review.flameline --widths combined -o diff.svg")]
pub struct Diff {
    #[command(flatten)]
    picture: Picture,
    #[command(flatten)]
    sides: TwoSides,
}

#[derive(Args)]
struct Picture {
    #[command(flatten)]
    output: Output,
    /// The picture's width
    #[arg(long, value_name = "PIXELS", default_value_t = Options::default().width, value_parser = clap::value_parser!(u32).range(50..=1_000_000))]
    width: u32,
    /// Gather deeper frames into `(deeper)`; 0 is no limit
    #[arg(long, value_name = "N", default_value_t = Options::default().max_depth, allow_negative_numbers = true)]
    max_depth: u32,
    /// Put the root on top
    #[arg(long)]
    inverted: bool,
    /// Leave out narrower frames
    #[arg(long, value_name = "PIXELS", default_value_t = Options::default().min_width, value_parser = pixels(0.0..=1e6))]
    min_width: f64,
    /// The size of the text. Above 12, rows grow with it
    #[arg(long, value_name = "PIXELS", default_value_t = Options::default().font_size, value_parser = pixels(1.0..=200.0))]
    font_size: f64,
    /// Write no names on the frames
    #[arg(long)]
    no_labels: bool,
    /// Show names as recorded, not demangled or tidied
    #[arg(long)]
    raw_names: bool,
    /// The colours of a single profile: warm ones by name, or the viewer's by module
    #[arg(long, default_value = "hot", value_parser = words::<Palette>(&["hot", "module"]), ignore_case = true)]
    palette: Palette,
    /// The widths of a differential graph; `combined` shows what vanished too
    #[arg(long, value_name = "SIDE", default_value = "current", value_parser = words::<Width>(&["current", "combined", "baseline"]), ignore_case = true)]
    widths: Width,
    /// The picture's heading
    #[arg(long, value_name = "TEXT")]
    title: Option<String>,
}

impl Svg {
    pub fn run(self) -> Result {
        self.picture.draw(&self.profile.request(Baseline::IfHeld))
    }
}

impl Diff {
    pub fn run(self) -> Result {
        self.picture.draw(&self.sides.request(Baseline::Required))
    }
}

impl Picture {
    fn draw(self, request: &Request) -> Result {
        let Self {
            output,
            width,
            max_depth,
            inverted,
            min_width,
            font_size,
            no_labels,
            raw_names,
            palette,
            widths,
            title,
        } = self;
        let outcome = request.load()?;
        let totals = outcome.comparison.totals;
        if widths.of(totals) == 0.0 && totals.combined() > 0.0 && outcome.comparison.baseline().is_some() {
            terminal::note(&"--widths combined shows the other side's stacks");
        }
        let labels = !no_labels;
        let options = Options {
            width,
            max_depth,
            inverted,
            min_width,
            font_size,
            labels,
            raw_names,
            palette,
            widths,
            title,
            differential: true,
        };
        output.export(outcome, &Export::Svg(options))
    }
}

fn pixels(range: RangeInclusive<f64>) -> impl Fn(&str) -> std::result::Result<f64, String> + Clone {
    move |text| {
        let number = text.parse().ok().filter(|number| range.contains(number));
        number.ok_or_else(|| format!("expected a number from {} to {}", range.start(), range.end()))
    }
}
