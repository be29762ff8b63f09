//! One immutable result, and the questions that it answers.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use flameline_analysis::{Basis, Choices, Comparison, RowId};
use flameline_blame::hints::Jump;
use flameline_blame::{Answer, Blame, Checkout, Hints};
use flameline_load::{Hashes, Sides, overwrite, snapshot};
use flameline_model::Progress;
use flameline_render::report::{Ranking, csv, json};
use flameline_render::viewer::{Context, Picture, ViewRequest, ViewResponse, Viewer};
use flameline_render::{headline, svg};
use flameline_source::Sources;
use flameline_store::atomic;
use flameline_store::pin::Pin;

use crate::error::{Error, Result};
use crate::in_source::InSource;
use crate::memory::TrimOnDrop;
use crate::spec::Spec;
use crate::stacks::Stacks;

static LAST_SERIAL: AtomicU64 = AtomicU64::new(0);

/// Two sides, or one, loaded and compared. Its methods may block.
pub struct Outcome {
    /// Unique in the process.
    pub serial: u64,
    /// The serial of the first outcome with these numbers. Finding the sources again keeps it.
    pub generation: u64,
    pub spec: Arc<Spec>,
    pub choices: Choices,
    pub comparison: Arc<Comparison>,
    pub(crate) sides: Sides,
    pub(crate) in_source: Arc<InSource>,
    viewer: OnceLock<Viewer>,
    headline: OnceLock<String>,
    _memory: TrimOnDrop,
}

/// A complete form of a comparison, as a file.
pub enum Export {
    Json,
    Csv,
    Svg(svg::Options),
    /// What the viewer shows, as SVG.
    View(Picture),
    Snapshot {
        /// It also holds the text of the changed files.
        with_source: bool,
    },
}

impl Spec {
    /// Loads and compares, once. No source file is read until a question needs it.
    pub fn open(self, progress: &Arc<Progress>) -> Result<Outcome> {
        let sides = self.load(Vec::new(), progress)?;
        let sources = Arc::new(Sources::new(vec![self.root.clone()]));
        let outcome = Outcome::new(Arc::new(self), sides, sources, None)?;
        match &*outcome.in_source.versions {
            // A mistyped revision is an error, where a recording from another repository merely has no hunks.
            Err(cause) if outcome.spec.names_baseline_source() => Err(Error::NoDiff(cause.clone())),
            _ => Ok(outcome),
        }
    }
}

impl Outcome {
    /// What the change cost, and which functions and hunks are to blame. The first call reads the changed files.
    pub fn answer(&self) -> &Answer {
        self.in_source.answer()
    }

    /// The answer in a few sentences.
    pub fn headline(&self) -> &str {
        self.headline.get_or_init(|| headline::of(self.answer()))
    }

    /// The rows in the order of a table.
    pub fn ranking(&self) -> Ranking<'_> {
        Ranking::new(self.answer(), &self.choices)
    }

    /// The hashes of the baseline and of the current side.
    pub fn hashes(&self) -> Result<[Hashes; 2]> {
        Ok(self.sides.hashes().ok_or_else(|| Error::OneSide(self.sides.current.label.clone()))??)
    }

    /// The current side's stacks, to write in another format.
    pub fn stacks(&self) -> Stacks<'_> {
        Stacks::of(self.comparison.current())
    }

    /// The hints beside the code. The first call reads the source files of the profiled functions.
    pub fn hints(&self) -> &Arc<Hints> {
        self.in_source.hints()
    }

    /// The diff between the sides' source, with a price on every hunk.
    pub fn blame(&self) -> Result<&Blame> {
        self.answer().blame.as_ref().map_err(|cause| Error::NoDiff(cause.clone()))
    }

    /// Finds recorded files under the root, one at a time. A folder that is merely the working directory is not
    /// searched.
    pub fn checkout(&self) -> Option<Checkout<'_>> {
        self.spec.is_checkout.then(|| Checkout::new(&self.spec.root, &self.spec.settings, &self.comparison))
    }

    /// Where a row's function is defined. It looks outside the workspace too, so call it only on a click.
    pub fn locate(&self, generation: u64, row: u32) -> Result<Jump> {
        Ok(self.hints().jump(self.row(generation, row)?))
    }

    /// Checks a row that a client names.
    pub fn row(&self, generation: u64, row: u32) -> Result<RowId> {
        if generation != self.generation {
            return Err(Error::OldGeneration);
        }
        if row as usize >= self.comparison.rows().len() {
            return Err(Error::NoSuchRow(row));
        }
        Ok(RowId(row))
    }

    /// Checks a path that a client names.
    pub fn inside_root(&self, path: &Path) -> Result<PathBuf> {
        self.spec.confine(&self.spec.root.join(path))
    }

    /// Answers the viewer: a summary, a viewport, a search, a page of the table.
    pub fn view(&self, request: ViewRequest) -> Result<ViewResponse> {
        Ok(self.viewer().answer(request)?)
    }

    fn viewer(&self) -> &Viewer {
        self.viewer.get_or_init(|| {
            let in_source = self.in_source.clone();
            let in_workspace = Box::new(move |row| in_source.hints().in_workspace(row));
            let (metric, cases) = (self.ranking().metric, self.sides.cases.clone());
            let (basis, has_allocations) = (self.choices.basis, self.sides.has_allocations);
            let context = Context { basis, metric, cases, has_allocations, in_workspace };
            Viewer::new(self.in_source.answer().clone(), context)
        })
    }

    pub fn write(&self, what: &Export, out: &mut dyn Write) -> io::Result<()> {
        let Self { sides, comparison, choices, .. } = self;
        match what {
            Export::Json => match sides.hashes().transpose()? {
                Some(hashes) => json::delta(out, self.ranking(), hashes.each_ref()),
                None => json::hotspots(out, self.ranking()),
            },
            Export::Csv => csv::write(out, self.ranking()),
            Export::Svg(options) => {
                let basis = choices.basis.unwrap_or(Basis::Inclusive);
                svg::write(out, self.answer(), basis, self.ranking().metric, options)
            }
            Export::View(picture) => self.viewer().write_svg(out, picture),
            Export::Snapshot { with_source } => {
                let edits = self.blame().ok().map(|blame| blame.stored(comparison, *with_source));
                snapshot::export(out, sides, choices, edits)
            }
        }
    }

    /// Writes a file that the user named, atomically, unless it is one of the inputs.
    pub fn save(&self, path: &Path, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
        overwrite::check(path, &self.sides, self.spec.other_inputs())?;
        Ok(atomic::write(path, fill)?)
    }

    /// Keeps a copy of the baseline in `root` or, if there is none, of the current side.
    pub(crate) fn pin(&self, pin: &Pin, root: &Path) -> Result<()> {
        let Self { sides, spec, choices, .. } = self;
        let kept = match &sides.baseline {
            None => &sides.current,
            Some(it) if spec.baseline.is_empty() && !spec.previous && it.recording.is_none() => {
                return Err(Error::NothingToPin);
            }
            // The side that follows its file stays live, wherever it is shown.
            Some(_) if spec.swapped && !spec.swaps_named_sides() => &sides.current,
            Some(baseline) => baseline,
        };
        Ok(pin
            .save(root, spec.pinned, |out| snapshot::write(out, &Sides::new(None, kept.clone()), choices))?)
    }

    /// What `last` has already computed from the same sides is kept.
    pub(crate) fn new(
        spec: Arc<Spec>,
        mut sides: Sides,
        sources: Arc<Sources>,
        last: Option<&Self>,
    ) -> Result<Self> {
        let choices = spec.choices(sides.saved.as_ref());
        let source = |spec: &Spec| (spec.settings.since.clone(), spec.network);
        let same_rows =
            last.filter(|last| last.has_rows_of(&sides, &choices) && source(&last.spec) == source(&spec));
        let versions = match same_rows {
            // A recording's source stays as it was, but the working tree may have gained a file.
            Some(last) if sides.current.source.is_some() && last.spec.settings == spec.settings => {
                last.in_source.versions.clone()
            }
            _ => Arc::new(spec.versions(&sides).map_err(Arc::new)),
        };
        let comparison = match same_rows {
            Some(last) => last.comparison.clone(),
            None => Arc::new(spec.compare(
                &mut sides,
                &choices,
                versions.as_ref().as_ref().ok().and_then(Option::as_ref),
            )?),
        };
        let serial = LAST_SERIAL.fetch_add(1, Relaxed) + 1;
        Ok(Self {
            serial,
            generation: same_rows
                .filter(|last| last.choices == choices)
                .map_or(serial, |last| last.generation),
            in_source: Arc::new(InSource {
                spec: spec.clone(),
                choices: choices.clone(),
                comparison: comparison.clone(),
                sides: sides.clone(),
                versions,
                sources,
                known: Default::default(),
            }),
            spec,
            choices,
            comparison,
            sides,
            viewer: OnceLock::new(),
            headline: OnceLock::new(),
            _memory: TrimOnDrop,
        })
    }

    fn has_rows_of(&self, sides: &Sides, choices: &Choices) -> bool {
        let of_rows = |choices: &Choices| Choices { basis: None, metric: None, ..choices.clone() };
        let identity = |sides: &Sides| {
            [sides.baseline.as_ref(), Some(&sides.current)].map(|side| {
                side.map(|runs| {
                    (runs.label.clone(), runs.inputs().iter().map(Arc::as_ptr).collect::<Vec<_>>())
                })
            })
        };
        of_rows(&self.choices) == of_rows(choices) && identity(&self.sides) == identity(sides)
    }
}
