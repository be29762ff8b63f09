//! The page, and its requests. `vscode-extension/webview/hosts/browser` is their only client.

use std::sync::Arc;

use axum::extract::{DefaultBodyLimit, State};
use axum::http::StatusCode;
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_TYPE};
use axum::response::sse::{Event, KeepAlive, Sse};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use flameline_engine::{Error, Export, Keys, Listing, PricedDiff, blocking};
use flameline_render::viewer::{Picture, ViewRequest};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::Subject;

/// A request may hold call paths, each of thousands of frames.
const LARGEST_REQUEST: usize = 32 << 20;

type Shared = State<Arc<Subject>>;
type Answer<T> = Result<T, Failure>;

pub fn all(subject: Subject) -> Router {
    let asset = |kind: &'static str, text: &'static str| get(async move || ([(CONTENT_TYPE, kind)], text));
    Router::new()
        .route("/", asset("text/html; charset=utf-8", include_str!("../assets/index.html")))
        .route("/icon.svg", asset("image/svg+xml", include_str!("../assets/icon.svg")))
        .route("/viewer.js", asset("text/javascript; charset=utf-8", include_str!("../assets/viewer.js")))
        .route("/viewer.css", asset("text/css; charset=utf-8", include_str!("../assets/viewer.css")))
        .route("/status", get(statuses))
        .route("/view", post(view))
        .route("/choose", post(choose))
        .route("/action", post(act))
        .route("/source", post(source))
        .route("/blame", post(blame))
        .route("/edit", post(edit))
        .route("/export", post(export))
        .layer(DefaultBodyLimit::max(LARGEST_REQUEST))
        .with_state(Arc::new(subject))
}

/// The status now, and again whenever it changes.
async fn statuses(State(subject): Shared) -> impl IntoResponse {
    let events = futures::stream::unfold((subject, None), async |(subject, sent)| {
        let status = subject.session.next_status(&subject.id, sent.as_ref()).await.ok()?;
        let event =
            Event::default().json_data(json!({ "status": status, "hasEditor": subject.editor.is_some() }));
        Some((event, (subject, Some(status))))
    });
    Sse::new(events).keep_alive(KeepAlive::default())
}

async fn view(State(subject): Shared, Json(request): Json<ViewRequest>) -> Answer<Json<Value>> {
    let outcome = subject.session.outcome(&subject.id)?;
    let answer = move || Ok(json!({ "generation": outcome.generation, "response": outcome.view(request)? }));
    Ok(Json(blocking(answer).await?))
}

async fn choose(State(subject): Shared, Json(choices): Json<Keys>) -> Answer<Json<()>> {
    Ok(Json(subject.session.set_choices(&subject.id, choices).map(drop)?))
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Action {
    Swap,
    Cancel,
    Reload,
}

async fn act(State(subject): Shared, Json(action): Json<Action>) -> Answer<Json<()>> {
    let Subject { session, id, .. } = &*subject;
    match action {
        Action::Swap => session.swap(id)?,
        Action::Cancel => session.cancel(id)?,
        Action::Reload => session.reload(id)?,
    };
    Ok(Json(()))
}

#[derive(Deserialize)]
struct Function {
    generation: u64,
    row: u32,
}

async fn source(State(subject): Shared, Json(function): Json<Function>) -> Answer<Json<Listing>> {
    let outcome = subject.session.outcome(&subject.id)?;
    Ok(Json(blocking(move || outcome.listing(outcome.row(function.generation, function.row)?)).await?))
}

async fn blame(State(subject): Shared) -> Answer<Json<PricedDiff>> {
    let outcome = subject.session.outcome(&subject.id)?;
    Ok(Json(blocking(move || outcome.priced_diff()).await?))
}

#[derive(Deserialize)]
struct Place {
    file: std::path::PathBuf,
    line: u32,
}

async fn edit(State(subject): Shared, Json(Place { file, line }): Json<Place>) -> Answer<Json<()>> {
    let file = subject.session.outcome(&subject.id)?.inside_root(&file)?;
    subject.editor.iter().for_each(|show| show(file.clone(), line));
    Ok(Json(()))
}

#[derive(Deserialize)]
#[serde(tag = "format", rename_all = "lowercase")]
enum Download {
    Json,
    Csv,
    Svg { picture: Picture },
    Snapshot,
}

async fn export(State(subject): Shared, Json(download): Json<Download>) -> Answer<Response> {
    let (what, extension) = match download {
        Download::Json => (Export::Json, "json"),
        Download::Csv => (Export::Csv, "csv"),
        Download::Svg { picture } => (Export::View(picture), "svg"),
        Download::Snapshot => (Export::Snapshot { with_source: false }, "flameline"),
    };
    let outcome = subject.session.outcome(&subject.id)?;
    let name = if outcome.comparison.baseline().is_some() { "comparison" } else { "profile" };
    let bytes = blocking(move || {
        let mut bytes = Vec::new();
        outcome.write(&what, &mut bytes)?;
        Ok(bytes)
    });
    Ok(([(CONTENT_DISPOSITION, format!("attachment; filename={name}.{extension}"))], bytes.await?)
        .into_response())
}

/// A request that was well formed and could not be done. Its body is a sentence for the user.
struct Failure(Error);

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self(error)
    }
}

impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        let status = if matches!(self.0, Error::OutsideRoot { .. }) {
            StatusCode::FORBIDDEN
        } else {
            StatusCode::CONFLICT
        };
        (status, self.0.to_string()).into_response()
    }
}
