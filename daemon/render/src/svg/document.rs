//! The picture's XML: a heading, the frames, an info bar and the script.

use std::fmt::{self, Display};
use std::io::{self, Write};

use flameline_analysis::Comparison;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::Options;
use super::colour::Colours;
use super::heading::{self, Entry, SWATCH};
use super::labels::{Names, Xml, numbers};
use super::layout::{Frame, Graph, Kind, MARGIN};
use super::sector::Sector;

const STYLE: &str = include_str!("style.css");
const SCRIPT: &str = include_str!("script.js");

/// The width of a monospace character, as a part of the font's size.
const ADVANCE: f64 = 0.61;

/// Between a frame's edges and its label, in pixels.
const INSET: f64 = 3.0;

/// The fewest characters that are worth a label.
const SHORTEST_LABEL: usize = 3;

/// Of a radial picture, in pixels.
const THICKEST_RING: f64 = 100.0;

/// How many frames one core spells at a time, and how many such parts are held before they are written.
const PART: usize = 1024;
const PARTS: usize = 32;

pub(super) struct Document<'a> {
    comparison: &'a Comparison,
    graph: &'a Graph,
    colours: Colours<'a>,
    options: &'a Options,
    row_height: f64,
    rows: u32,
}

impl<'a> Document<'a> {
    pub fn new(
        comparison: &'a Comparison,
        graph: &'a Graph,
        colours: Colours<'a>,
        options: &'a Options,
    ) -> Self {
        let rows = graph.frames.iter().map(|frame| frame.depth + 1).max().unwrap_or(1);
        Self {
            comparison,
            graph,
            colours,
            options,
            row_height: (options.font_size + 4.0).ceil().max(16.0),
            rows,
        }
    }

    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        let Options { width, font_size, .. } = *self.options;
        let columns = self.columns(f64::from(width) - 2.0 * MARGIN);
        let heading = heading::entries(self.comparison, self.graph, &self.colours, self.options, columns);
        let top = self.row_height * (f64::from(heading.last().map_or(0, |entry| entry.line)) + 3.5);
        let background = self.colours.background();
        let graph_height =
            if self.graph.is_radial { 2.0 * self.radius() } else { self.row_height * f64::from(self.rows) };
        let height = top + graph_height + 2.0 * self.row_height;
        writeln!(out, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
        writeln!(
            out,
            r#"<svg xmlns="http://www.w3.org/2000/svg" class="flameline" width="{width}" height="{height}" viewBox="0 0 {width} {height}" font-family="Menlo,Consolas,'DejaVu Sans Mono',monospace" font-size="{font_size}">"#
        )?;
        writeln!(out, "<style>\n{STYLE}</style>")?;
        writeln!(out, r#"<rect width="100%" height="100%" fill="{background}"/>"#)?;
        self.write_heading(out, &heading)?;
        self.write_frames(out, top)?;
        // The script zooms rectangles.
        if self.graph.is_radial {
            return writeln!(out, "</svg>");
        }
        self.write_controls(out, height - 0.6 * self.row_height)?;
        writeln!(out, "<script><![CDATA[\n{SCRIPT}]]></script>\n</svg>")
    }

    fn write_heading(&self, out: &mut dyn Write, entries: &[Entry]) -> io::Result<()> {
        let Options { font_size, differential, .. } = *self.options;
        let plain = if differential { "Differential flame graph" } else { "Flame graph" };
        let title = Xml(self.options.title.as_deref().unwrap_or(plain));
        let (y, size) = (Px(1.4 * self.row_height), Px(font_size + 3.0));
        writeln!(out, r#"<text x="{MARGIN}" y="{y}" font-size="{size}" font-weight="bold">{title}</text>"#)?;
        let x_of = |column: usize| MARGIN + column as f64 * ADVANCE * font_size;
        for Entry { line, column, swatch, text } in entries {
            let y = self.row_height * (f64::from(*line) + 2.6);
            if let Some(fill) = swatch {
                let radius = 0.42 * font_size;
                let [x, y, radius] = [x_of(*column) + radius, y - 0.35 * font_size, radius].map(Px);
                writeln!(out, r##"<circle cx="{x}" cy="{y}" r="{radius}" fill="{fill}" stroke="#999"/>"##)?;
            }
            let x = x_of(column + swatch.map_or(0, |_| SWATCH));
            writeln!(out, r##"<text x="{}" y="{}" fill="#444">{}</text>"##, Px(x), Px(y), Xml(text))?;
        }
        Ok(())
    }

    fn write_frames(&self, out: &mut dyn Write, top: f64) -> io::Result<()> {
        let Options { font_size, labels, .. } = *self.options;
        let baseline = (self.row_height - 1.0) / 2.0 + 0.35 * font_size;
        writeln!(
            out,
            r#"<g id="frames" color="{}" data-advance="{}" data-inset="{INSET}" data-baseline="{}" data-shortest="{SHORTEST_LABEL}" data-labels="{labels}">"#,
            self.colours.background(),
            Px(ADVANCE * font_size),
            Px(baseline)
        )?;
        for frames in self.graph.frames.chunks(PART * PARTS) {
            let parts: Vec<_> = frames.par_chunks(PART).map(|part| self.spell(part, top, baseline)).collect();
            parts.into_iter().try_for_each(|part| out.write_all(&part?))?;
        }
        writeln!(out, "</g>")?;
        if self.graph.frames.is_empty() {
            writeln!(
                out,
                r#"<text x="50%" y="{}" text-anchor="middle">No samples</text>"#,
                Px(top + baseline)
            )?;
        }
        Ok(())
    }

    /// `baseline` is that of a label, from its frame's top.
    fn spell(&self, frames: &[Frame], top: f64, baseline: f64) -> io::Result<Vec<u8>> {
        let Options { labels, inverted, .. } = *self.options;
        let mut out = Vec::new();
        let mut known = FxHashMap::default();
        for frame in frames {
            let names = known
                .entry(frame.kind)
                .or_insert_with(|| Names::new(self.comparison, self.graph, frame.kind, self.options));
            let y = top
                + self.row_height
                    * f64::from(if inverted { frame.depth } else { self.rows - 1 - frame.depth });
            // Rounding the edges, and not the widths, keeps children exactly as wide as their parent.
            let [left, right] = [frame.left, frame.right].map(|edge| (edge * 1000.0).round() / 1000.0);
            let fill = self.colours.fill(frame);
            let class = match (matches!(frame.kind, Kind::Function(_)), fill.is_dark()) {
                (true, false) => "",
                (true, true) => r#" class="dark""#,
                (false, false) => r#" class="extra""#,
                (false, true) => r#" class="extra dark""#,
            };
            write!(
                out,
                r#"<g{class}><title>{} ({}){}</title>"#,
                Xml(&names.label),
                numbers(self.comparison, self.graph.totals, frame, self.options),
                names.details,
            )?;
            if self.graph.is_radial {
                let sector = self.sector(frame, top);
                write!(out, r#"<path d="{}" fill="{fill}" stroke="currentColor"/>"#, sector.path())?;
                let place = sector
                    .label(self.options.font_size)
                    .map(|(transform, room)| (transform, self.columns(room - 2.0 * INSET)));
                if let Some((transform, room)) = place.filter(|&(_, room)| labels && room >= SHORTEST_LABEL) {
                    let label = names.fitted(room);
                    write!(
                        out,
                        r#"<text transform="{transform}" dy="0.35em" text-anchor="middle">{}</text>"#,
                        Xml(&label)
                    )?;
                }
                out.extend(b"</g>\n");
                continue;
            }
            write!(
                out,
                r#"<rect x="{}" y="{}" width="{}" height="{}" fill="{fill}"/>"#,
                Px(left),
                Px(y),
                Px(right - left),
                Px(self.row_height - 1.0),
            )?;
            let room = self.columns(right - left - 2.0 * INSET);
            if labels && room >= SHORTEST_LABEL {
                let label = names.fitted(room);
                write!(
                    out,
                    r#"<text x="{}" y="{}">{}</text>"#,
                    Px(left + INSET),
                    Px(y + baseline),
                    Xml(&label)
                )?;
            }
            out.extend(b"</g>\n");
        }
        Ok(out)
    }

    /// Rings get thinner as they get more, until the picture is as high as it is wide.
    fn radius(&self) -> f64 {
        (THICKEST_RING * f64::from(self.rows)).min(f64::from(self.options.width) / 2.0 - MARGIN)
    }

    fn sector(&self, frame: &Frame, top: f64) -> Sector {
        let (width, ring) = (f64::from(self.options.width), self.radius() / f64::from(self.rows));
        Sector {
            centre: [width / 2.0, top + self.radius()],
            angles: [frame.left, frame.right]
                .map(|x| std::f64::consts::TAU * (x - MARGIN) / (width - 2.0 * MARGIN)),
            radii: [frame.depth, frame.depth + 1].map(|depth| ring * f64::from(depth)),
        }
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
