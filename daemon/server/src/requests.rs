//! The `flameline/…` requests, each one call of the engine.
//!
//! What a handler does before its first `await` happens in the order of the client's messages. Whatever may
//! be slow goes through [`blocking`], on an outcome that cannot change under it.

use std::path::Path;

use flameline_engine::{
    Error, Export, Hint, Jump, Kind, ListedFunction, NewTab, Position, Remark, Which, Width, blocking,
};
use flameline_render::svg;
use tower_lsp::lsp_types::Url;

use crate::context::{Context, Fallible};
use crate::documents::{parse_path, path_of, uri_of};
use crate::hints::Hinted;
use crate::protocol::*;

const DEFAULT_CHANGES: usize = 50;

pub trait Handle: Method + Send + 'static {
    fn handle(self, context: &Context) -> impl Future<Output = Fallible<Self::Result>> + Send;
}

impl Handle for VersionParams {
    async fn handle(self, _: &Context) -> Fallible<VersionResult> {
        Ok(VersionResult { version: VERSION.to_owned(), protocol: PROTOCOL_VERSION })
    }
}

impl Handle for SetTrustParams {
    async fn handle(self, context: &Context) -> Fallible<()> {
        context.session.set_trust(self.trusted.into());
        Ok(())
    }
}

impl Handle for ComparisonsParams {
    async fn handle(self, context: &Context) -> Fallible<Vec<ComparisonStatus>> {
        Ok(context.session.statuses())
    }
}

impl Handle for OpenParams {
    async fn handle(self, context: &Context) -> Fallible<ComparisonStatus> {
        let Self { id, current, baseline, folder, overrides } = self;
        Ok(context.session.open(NewTab { id, current, baseline, folder, overrides })?)
    }
}

impl Handle for ReleaseParams {
    async fn handle(self, context: &Context) -> Fallible<()> {
        context.session.close(&self.id);
        Ok(())
    }
}

impl Handle for SetSidesParams {
    async fn handle(self, context: &Context) -> Fallible<ComparisonStatus> {
        Ok(context.session.set_sides(&self.id, self.baseline, self.current, self.matching)?)
    }
}

impl Handle for SetOptionsParams {
    async fn handle(self, context: &Context) -> Fallible<ComparisonStatus> {
        Ok(context.session.set_choices(&self.id, self.options)?)
    }
}

impl Handle for SwapParams {
    async fn handle(self, context: &Context) -> Fallible<ComparisonStatus> {
        Ok(context.session.swap(&self.id)?)
    }
}

impl Handle for ClearParams {
    async fn handle(self, context: &Context) -> Fallible<ComparisonStatus> {
        Ok(context.session.set_sides(&self.id, Some(Vec::new()), Some(Vec::new()), None)?)
    }
}

impl Handle for PinParams {
    async fn handle(self, Context { session, .. }: &Context) -> Fallible<ComparisonStatus> {
        Ok(if self.pinned { session.pin(&self.id).await? } else { session.unpin(&self.id)? })
    }
}

impl Handle for CancelParams {
    async fn handle(self, context: &Context) -> Fallible<ComparisonStatus> {
        Ok(context.session.cancel(&self.id)?)
    }
}

impl Handle for ReloadParams {
    async fn handle(self, context: &Context) -> Fallible<ComparisonStatus> {
        Ok(context.session.reload(&self.id)?)
    }
}

impl Handle for ViewParams {
    async fn handle(self, context: &Context) -> Fallible<ViewResult> {
        let outcome = context.session.outcome(&self.id)?;
        let generation = outcome.generation;
        Ok(ViewResult { generation, response: blocking(move || outcome.view(self.request)).await? })
    }
}

impl Handle for AnnotationsParams {
    async fn handle(self, context: &Context) -> Fallible<AnnotationsResult> {
        let uri = Url::parse(&self.uri)?;
        // Taken first: if an edit slips in, the client sees an old version and asks again.
        let version = path_of(&uri).and_then(|path| context.versions.lock().get(&path).copied());
        let result = Hinted::ask(context, &uri, move |document| {
            let drawn = |hint: Hint| DocumentHint {
                hover: document.hover(&hint),
                line: hint.position.line,
                kind: hint.kind(),
                label: document.label(&hint),
                tone: hint.tone,
                stale: hint.stale,
                strength: hint.strength,
            };
            let of_remark = |hint: Remark| DocumentHint {
                hover: hint.hover,
                line: hint.position.line,
                kind: Kind::Function,
                label: hint.label,
                tone: hint.tone,
                stale: false,
                strength: 1.0,
            };
            let (hints, remarks) = document.hints_and_remarks()?;
            let mut annotations =
                Vec::from_iter(hints.into_iter().map(drawn).chain(remarks.into_iter().map(of_remark)));
            annotations.sort_by_key(|hint| hint.line);
            Some(AnnotationsResult { generation: document.outcome.generation, version, annotations })
        });
        Ok(result.await?.unwrap_or(AnnotationsResult { version, ..AnnotationsResult::default() }))
    }
}

impl Handle for FunctionAtParams {
    async fn handle(self, context: &Context) -> Fallible<Option<ShowInGraphArgs>> {
        let position = Position { line: self.line, character: self.character };
        Hinted::ask(context, &Url::parse(&self.uri)?, move |document| {
            Some(document.in_graph(&document.outcome.hints().enclosing(&document.path, position)?))
        })
        .await
    }
}

impl Handle for LargestChangesParams {
    async fn handle(self, context: &Context) -> Fallible<LargestChangesResult> {
        let outcome = match context.session.outcome(&self.id) {
            Err(Error::NotLoaded | Error::LastLoad(_)) => return Ok(LargestChangesResult::default()),
            outcome => outcome?,
        };
        let (generation, limit) = (outcome.generation, self.limit.unwrap_or(DEFAULT_CHANGES));
        let largest = blocking(move || Ok(outcome.largest_changes(limit))).await?;
        let change = |ListedFunction { row, name, label, tone, place: found }| {
            let place = found.map(|(path, position)| place(&path, position)).transpose()?;
            Ok(LargestChange { name, label, tone, place, row: row.0 })
        };
        Ok(LargestChangesResult {
            generation,
            changes: largest.into_iter().map(change).collect::<Fallible<_>>()?,
        })
    }
}

impl Handle for CasesParams {
    async fn handle(self, context: &Context) -> Fallible<Vec<ListedCase>> {
        let outcome = context.session.outcome(&self.id)?;
        Ok(blocking(move || Ok(outcome.changed_cases())).await?)
    }
}

impl Handle for BlameParams {
    async fn handle(self, context: &Context) -> Fallible<Option<PricedDiff>> {
        let outcome = match context.session.outcome(&self.id) {
            Err(Error::NotLoaded | Error::LastLoad(_)) => return Ok(None),
            outcome => outcome?,
        };
        Ok(blocking(move || Ok(outcome.priced_diff().ok())).await?)
    }
}

impl Handle for BaselineSourceParams {
    async fn handle(self, context: &Context) -> Fallible<Option<String>> {
        let outcome = context.session.outcome(&self.id)?;
        let side = self.side.unwrap_or(Which::Baseline);
        let text = move || Some(outcome.blame().ok()?.file(side, &self.path)?.text().to_string());
        Ok(blocking(move || Ok(text())).await?)
    }
}

impl Handle for LocateParams {
    async fn handle(self, context: &Context) -> Fallible<LocateResult> {
        let outcome = context.session.outcome(&self.id)?;
        located(blocking(move || outcome.locate(self.generation, self.row)).await?)
    }
}

impl Handle for PickSourceParams {
    async fn handle(self, context: &Context) -> Fallible<LocateResult> {
        located(
            context.session.pick_source(&self.id, self.generation, self.row, &parse_path(&self.uri)).await?,
        )
    }
}

impl Handle for ExportParams {
    async fn handle(self, context: &Context) -> Fallible<()> {
        let what = match (self.format, self.picture) {
            (ExportFormat::Json, _) => Export::Json,
            (ExportFormat::Csv, _) => Export::Csv,
            (ExportFormat::Svg, Some(picture)) => Export::View(picture),
            (ExportFormat::Svg, None) => Export::Svg(svg::Options {
                differential: self.differential.unwrap_or(true),
                widths: match self.widths {
                    Some(ExportWidths::Combined) => Width::Combined,
                    Some(ExportWidths::Current) | None => Width::Current,
                },
                // The viewer shows every frame, so its export has no limit of depth.
                max_depth: 0,
                ..svg::Options::default()
            }),
        };
        save(context, &self.id, &self.path, what).await
    }
}

impl Handle for SaveSnapshotParams {
    async fn handle(self, context: &Context) -> Fallible<()> {
        save(context, &self.id, &self.path, Export::Snapshot { with_source: false }).await
    }
}

async fn save(context: &Context, id: &str, path: &str, what: Export) -> Fallible<()> {
    let outcome = context.session.outcome(id)?;
    let path = outcome.spec.root.join(parse_path(path));
    Ok(blocking(move || outcome.save(&path, |out| outcome.write(&what, out))).await?)
}

fn place(path: &Path, position: Position) -> Fallible<SourcePlace> {
    Ok(SourcePlace { uri: uri_of(path)?.into(), line: position.line, character: position.character })
}

fn located(jump: Jump) -> Fallible<LocateResult> {
    let nothing = LocateResult::default();
    Ok(match jump {
        Jump::Found { path, range } => LocateResult { place: Some(place(&path, range.start)?), ..nothing },
        Jump::Gone { path } => {
            LocateResult { place: Some(place(&path, Position::default())?), gone: true, ..nothing }
        }
        Jump::NotFound { recorded, tried } => LocateResult { recorded, tried, ..nothing },
        Jump::Ambiguous { recorded, candidates } => {
            let candidates =
                candidates.iter().map(|path| Ok(uri_of(path)?.into())).collect::<Fallible<_>>()?;
            LocateResult { recorded: Some(recorded), candidates, ..nothing }
        }
    })
}
