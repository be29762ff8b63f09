//! The picture's XML: a heading, the frames, an info bar and the script.

use std::fmt::{self, Display};
use std::io::{self, Write};

use flameline_analysis::{Comparison, Metric, Side, Width};
use rustc_hash::FxHashMap;
use unicode_width::UnicodeWidthStr;

use super::Options;
use super::colour::{Colours, Scale, red_or_blue};
use super::labels::{Names, Xml, numbers};
use super::layout::{Frame, Kind, MARGIN};
use crate::format;

const STYLE: &str = include_str!("style.css");
const SCRIPT: &str = include_str!("script.js");

/// The width of a monospace character, as a part of the font's size.
const ADVANCE: f64 = 0.61;

/// Between a frame's edges and its label, in pixels.
const INSET: f64 = 3.0;

/// The fewest characters that are worth a label.
const SHORTEST_LABEL: usize = 3;

pub(super) struct Document<'a> {
    comparison: &'a Comparison,
    frames: &'a [Frame],
    colours: Colours<'a>,
    options: &'a Options,
    row_height: f64,
    rows: u32,
}

/// A line of the heading: pieces of text, each perhaps after a swatch.
type Line = Vec<(Option<String>, String)>;

impl<'a> Document<'a> {
    pub fn new(
        comparison: &'a Comparison,
        frames: &'a [Frame],
        colours: Colours<'a>,
        options: &'a Options,
    ) -> Self {
        let rows = frames.iter().map(|frame| frame.depth + 1).max().unwrap_or(1);
        Self {
            comparison,
            frames,
            colours,
            options,
            row_height: (options.font_size + 4.0).ceil().max(16.0),
            rows,
        }
    }

    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        let Options { width, font_size, .. } = *self.options;
        let lines = self.heading();
        let top = self.row_height * (lines.len() as f64 + 2.5);
        let height = top + self.row_height * (f64::from(self.rows) + 2.0);
        writeln!(out, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
        writeln!(
            out,
            r#"<svg xmlns="http://www.w3.org/2000/svg" class="flameline" width="{width}" height="{height}" viewBox="0 0 {width} {height}" font-family="Menlo,Consolas,'DejaVu Sans Mono',monospace" font-size="{font_size}">"#
        )?;
        writeln!(out, "<style>\n{STYLE}</style>")?;
        writeln!(out, r##"<rect width="100%" height="100%" fill="#efede8"/>"##)?;
        self.write_heading(out, &lines)?;
        self.write_frames(out, top)?;
        self.write_controls(out, height - 0.6 * self.row_height)?;
        writeln!(out, "<script><![CDATA[\n{SCRIPT}]]></script>\n</svg>")
    }

    fn heading(&self) -> Vec<Line> {
        let comparison = self.comparison;
        let total = |side: &Side| {
            let runs = if side.runs().len() > 1 {
                format!(", the mean of {} runs", side.runs().len())
            } else {
                String::new()
            };
            format!(
                "{} {}{runs}",
                format::precise_weight(side.total(), side.dimension()),
                side.runs()[0].value_type
            )
        };
        let named = |role: &str, side: &Side| {
            let room = self
                .columns(f64::from(self.options.width) - 2.0 * MARGIN)
                .saturating_sub(total(side).width() + 13);
            format!("{role} {} · {}", format::shorten_path(&side.label, room), total(side))
        };
        let mut lines = match comparison.baseline().filter(|_| self.options.differential) {
            Some(baseline) => vec![named("baseline:", baseline), named("current:", comparison.current())],
            None => vec![total(comparison.current())],
        };
        if comparison.baseline_scale != 1.0 && self.options.differential {
            lines[0] += &format!(
                ", scaled to {}",
                format::precise_weight(comparison.totals.baseline, comparison.dimension())
            );
        }
        if comparison.current().runs().iter().any(|run| run.profile.exact_totals.is_some()) {
            lines.push(
                "The call paths are an estimate: this profile records only callers and callees.".to_owned(),
            );
        }
        let legend = match self.colours.scale() {
            Some(scale) => self.delta_legend(scale),
            None => {
                self.colours.modules().map(|(name, fill)| (Some(fill.to_owned()), name.to_owned())).collect()
            }
        };
        lines
            .into_iter()
            .map(|text| vec![(None, text)])
            .chain([legend])
            .filter(|line| !line.is_empty())
            .collect()
    }

    fn delta_legend(&self, Scale { basis, metric, largest }: Scale) -> Line {
        let entry = |sign: f64, word: &str| {
            let size = match metric {
                Metric::Share => format::points(sign * largest),
                Metric::Absolute => format::delta(sign * largest, self.comparison.dimension()),
            };
            (
                Some(red_or_blue(sign)),
                if largest > 0.0 { format!("{word}, to {size}") } else { word.to_owned() },
            )
        };
        let widths = match self.options.widths {
            Width::Combined => "both sides combined",
            Width::Baseline => "the baseline",
            Width::Current => "the current side",
        };
        let key = format!("colour: {basis} {metric} delta · width: {widths}");
        vec![
            entry(1.0, "more"),
            entry(-1.0, "less"),
            (Some(red_or_blue(0.0)), "unchanged or noise".to_owned()),
            (None, key),
        ]
    }

    fn write_heading(&self, out: &mut dyn Write, lines: &[Line]) -> io::Result<()> {
        let Options { width, font_size, differential, .. } = *self.options;
        let title = self.options.title.as_deref().unwrap_or(if differential {
            "Differential flame graph"
        } else {
            "Flame graph"
        });
        let y = 1.4 * self.row_height;
        writeln!(
            out,
            r#"<text x="{MARGIN}" y="{}" font-size="{}" font-weight="bold">{}</text>"#,
            Px(y),
            font_size + 3.0,
            Xml(title)
        )?;
        for (line, number) in lines.iter().zip(1..) {
            let (mut x, y) = (MARGIN, y + self.row_height * (f64::from(number) + 0.2));
            for (swatch, text) in line {
                let room = self.columns(
                    f64::from(width) - MARGIN - x - swatch.as_ref().map_or(0.0, |_| 1.3 * font_size),
                );
                if room < SHORTEST_LABEL {
                    break;
                }
                if let Some(fill) = swatch {
                    let (radius, middle) = (Px(0.45 * font_size), Px(y - 0.35 * font_size));
                    writeln!(
                        out,
                        r##"<circle cx="{}" cy="{middle}" r="{radius}" fill="{fill}" stroke="#999"/>"##,
                        Px(x + radius.0)
                    )?;
                    x += 1.3 * font_size;
                }
                writeln!(
                    out,
                    r##"<text x="{}" y="{}" fill="#444">{}</text>"##,
                    Px(x),
                    Px(y),
                    Xml(&format::shorten(text, room))
                )?;
                x += (text.width() + 2) as f64 * ADVANCE * font_size;
            }
        }
        Ok(())
    }

    fn write_frames(&self, out: &mut dyn Write, top: f64) -> io::Result<()> {
        let Options { font_size, labels, inverted, .. } = *self.options;
        let baseline = (self.row_height - 1.0) / 2.0 + 0.35 * font_size;
        writeln!(
            out,
            r#"<g id="frames" data-advance="{}" data-inset="{INSET}" data-baseline="{}" data-shortest="{SHORTEST_LABEL}" data-labels="{labels}">"#,
            Px(ADVANCE * font_size),
            Px(baseline)
        )?;
        let mut known = FxHashMap::default();
        for frame in self.frames {
            let names = known
                .entry(frame.kind)
                .or_insert_with(|| Names::new(self.comparison, frame.kind, self.options));
            let y = top
                + self.row_height
                    * f64::from(if inverted { frame.depth } else { self.rows - 1 - frame.depth });
            // Rounding the edges, and not the widths, keeps children exactly as wide as their parent.
            let [left, right] = [frame.left, frame.right].map(|edge| (edge * 1000.0).round() / 1000.0);
            write!(
                out,
                r#"<g{}><title>{} ({}){}</title><rect x="{}" y="{}" width="{}" height="{}" fill="{}"/>"#,
                if matches!(frame.kind, Kind::Function(_)) { "" } else { r#" class="extra""# },
                Xml(&names.label),
                numbers(self.comparison, frame, self.options),
                names.details,
                Px(left),
                Px(y),
                Px(right - left),
                Px(self.row_height - 1.0),
                self.colours.fill(frame),
            )?;
            let room = self.columns(right - left - 2.0 * INSET);
            if labels && room >= SHORTEST_LABEL {
                let label = format::shorten(&names.label, room);
                write!(
                    out,
                    r#"<text x="{}" y="{}">{}</text>"#,
                    Px(left + INSET),
                    Px(y + baseline),
                    Xml(&label)
                )?;
            }
            out.write_all(b"</g>\n")?;
        }
        writeln!(out, "</g>")?;
        if self.frames.is_empty() {
            writeln!(
                out,
                r#"<text x="50%" y="{}" text-anchor="middle">No samples</text>"#,
                Px(top + baseline)
            )?;
        }
        Ok(())
    }

    /// The controls stay hidden unless the script runs.
    fn write_controls(&self, out: &mut dyn Write, bottom: f64) -> io::Result<()> {
        let right = f64::from(self.options.width) - MARGIN;
        let controls = [("unzoom", "Reset Zoom", 13.0), ("search", "Search", 4.0), ("ignorecase", "ic", 0.0)];
        for (id, label, columns_after) in controls {
            let (x, y) =
                (Px(right - columns_after * ADVANCE * self.options.font_size), Px(1.4 * self.row_height));
            writeln!(
                out,
                r#"<text id="{id}" class="control" x="{x}" y="{y}" text-anchor="end" display="none">{label}</text>"#
            )?;
        }
        writeln!(out, r#"<text id="details" x="{MARGIN}" y="{}"></text>"#, Px(bottom))?;
        writeln!(out, r#"<text id="matched" x="{right}" y="{}" text-anchor="end"></text>"#, Px(bottom))
    }

    fn columns(&self, pixels: f64) -> usize {
        (pixels / (ADVANCE * self.options.font_size)) as usize
    }
}

/// A length to a thousandth of a pixel. Integers print several times faster than floats.
#[derive(Clone, Copy)]
struct Px(f64);

impl Display for Px {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let thousandths = (self.0 * 1000.0).round() as u64;
        match (thousandths / 1000, thousandths % 1000) {
            (whole, 0) => write!(out, "{whole}"),
            (whole, fraction) => write!(out, "{whole}.{fraction:03}"),
        }
    }
}
