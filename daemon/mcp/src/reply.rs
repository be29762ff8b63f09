//! A reply: Markdown for the model, and the same facts as data for a program.

use std::collections::HashSet;

use flameline_engine::{Error, NoDiff, Outcome, RowId};
use flameline_render::format::{self, printable, shorten, shorten_name, shorten_path};
use flameline_render::words;
use rmcp::model::{CallToolResult, ContentBlock};
use serde::Serialize;
use serde_json::{Map, Value, json};

/// A regular expression or a template can have a name that runs to pages.
const LONGEST_NAME: usize = 100;
const LONGEST_LIBRARY_PATH: usize = 40;
const LONGEST_WARNING: usize = 400;
const MOST_WARNINGS: usize = 5;

pub struct Reply {
    paragraphs: Vec<String>,
    data: Map<String, Value>,
    notes: Vec<String>,
}

/// What went wrong, and what to do next.
pub struct Failure(pub String);

pub type Fallible<T> = Result<T, Failure>;

/// A function as every answer names it.
#[derive(Serialize)]
pub struct Named {
    pub name: String,
    /// From the root on for the project's own code, and otherwise as recorded.
    pub file: Option<String>,
    pub line: Option<u64>,
}

impl Reply {
    /// Starts with the conclusion.
    pub fn new(conclusion: impl AsRef<str>) -> Self {
        let mut reply = Self { paragraphs: Vec::new(), data: Map::new(), notes: Vec::new() };
        reply.say(printable(conclusion.as_ref()));
        reply.set("conclusion", conclusion.as_ref());
        reply
    }

    /// A sentence that is in the data too, since some clients show the model nothing else.
    pub fn note(&mut self, sentence: impl AsRef<str>) {
        self.say(printable(sentence.as_ref()));
        self.notes.push(sentence.as_ref().to_owned());
    }

    pub fn say(&mut self, paragraph: impl Into<String>) {
        self.paragraphs.push(paragraph.into());
    }

    pub fn set(&mut self, key: &str, value: impl Serialize) {
        self.data.insert(key.to_owned(), json!(value));
    }

    /// Adds a table of the first `limit` rows, and their data under `key`. An empty table is left out.
    pub fn table<Row>(
        &mut self,
        (key, title): (&str, &str),
        headings: &[&str],
        (rows, limit): (&[Row], usize),
        row: impl Fn(&Row) -> (Vec<String>, Value),
    ) {
        let line = |cells: &[String]| format!("\n| {} |", cells.join(" | "));
        let (cells, data): (Vec<_>, Vec<_>) = rows.iter().take(limit).map(row).unzip();
        self.set(key, data);
        if !rows.is_empty() {
            let escaped = |cells: &Vec<String>| {
                line(&Vec::from_iter(cells.iter().map(|cell| cell.replace('|', r"\|"))))
            };
            let body: String = cells.iter().map(escaped).collect();
            let rest = rows.len() - cells.len();
            let rest =
                if rest > 0 { format!("\n\n{rest} more; raise `limit` for them.") } else { String::new() };
            self.say(format!(
                "## {title}\n\n| {} |\n|{}{body}{rest}",
                headings.join(" | "),
                "-|".repeat(headings.len())
            ));
        }
    }

    /// Ends it with what the figures rest on.
    pub fn grounded(mut self, outcome: &Outcome) -> Self {
        let comparison = &outcome.comparison;
        let sides = comparison.baseline().into_iter().chain([comparison.current()]);
        let sides: Vec<_> = sides.map(|side| code(&side.label)).collect();
        let evidence = format!("From {}: {}.", sides.join(" against "), words::evidence(comparison));
        let sentences = [
            Some(evidence),
            words::caveat(comparison).map(|caveat| printable(caveat).into_owned()),
            words::filter(comparison),
        ];
        self.note(sentences.into_iter().flatten().collect::<Vec<_>>().join(" "));
        self.set("unit", comparison.dimension());

        let mut warnings = [comparison.warnings.clone(), outcome.hints().warnings()].concat();
        // Reading one side of a recording is what `hotspots` is for.
        let mut codes = HashSet::from(["unused-baseline"]);
        warnings.retain(|warning| codes.insert(warning.code));
        for warning in warnings.iter().take(MOST_WARNINGS) {
            self.note(format!("Warning: {}", shorten(&warning.message, LONGEST_WARNING)));
        }
        self
    }
}

impl Named {
    pub fn of(outcome: &Outcome, row: RowId) -> Self {
        let (identity, hints) = (outcome.comparison.identity(row), outcome.hints());
        let (file, line) = match hints.place_inside(row) {
            Some((path, line)) => (Some(hints.portable(&path)), Some(u64::from(line) + 1)),
            None => (
                identity
                    .file
                    .filter(|file| !file.is_empty())
                    .map(|file| shorten_path(file, LONGEST_LIBRARY_PATH).to_owned()),
                identity.line,
            ),
        };
        Self { name: shorten_name(&outcome.comparison.name(row), LONGEST_NAME).into_owned(), file, line }
    }

    pub fn place(&self) -> Option<String> {
        self.file.as_ref().map(|file| format::location(file, self.line))
    }

    pub fn markdown(&self) -> String {
        [Some(self.name.clone()), self.place()]
            .iter()
            .flatten()
            .map(|text| code(text))
            .collect::<Vec<_>>()
            .join(" ")
    }

    /// Its keys, and those of `more`.
    pub fn with(&self, mut more: Value) -> Value {
        (more["name"], more["file"], more["line"]) = (json!(self.name), json!(self.file), json!(self.line));
        more
    }
}

/// Text from a profile as a code span, which it cannot end.
pub fn code(text: &str) -> String {
    format!("`{}`", printable(text).replace('`', "'"))
}

/// To four significant digits, since every digit costs the agent a token.
pub fn rounded(number: f64) -> f64 {
    format!("{number:.3e}").parse().unwrap_or(number)
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let next = match &error {
            Error::NoProfile => {
                return Self(
                    "There is no profile yet. Call `record`, or name a profile inside the project.".into(),
                );
            }
            Error::OneSide(side) | Error::PreviousUnwatched(side) => {
                return Self(format!(
                    "{} is only one side. Give `baseline` and `current`, or call `record` with `against`. \
                     `hotspots` reads a single profile.",
                    code(side)
                ));
            }
            Error::NoDiff(cause) if matches!(**cause, NoDiff::NoBaselineSource) => {
                return Self(
                    "The baseline's source is not known. Give `since`, or call `record` with `against`."
                        .into(),
                );
            }
            Error::NoSuchFunction { wanted, near, .. } if near.is_empty() => {
                return Self(format!(
                    "No function's name contains {}. `hotspots` lists the names.",
                    code(wanted)
                ));
            }
            Error::NoSuchFunction { .. } => "",
            Error::OutsideRoot { .. } => "Copy the profile into the project, or call `record`.",
            error if error.is_missing() => "Paths start at the project's root. `record` makes a profile.",
            Error::Load(_) => "Name another file, or call `record` to make a profile.",
            _ => "Correct that, and call again.",
        };
        Self(format!("{}\n{next}", printable(&error.to_string())))
    }
}

impl From<Reply> for CallToolResult {
    fn from(mut reply: Reply) -> Self {
        reply.data.insert("notes".to_owned(), json!(reply.notes));
        let mut result = Self::success(vec![ContentBlock::text(reply.paragraphs.join("\n\n"))]);
        result.structured_content = Some(reply.data.into());
        result
    }
}

impl From<Failure> for CallToolResult {
    fn from(failure: Failure) -> Self {
        Self::error(vec![ContentBlock::text(failure.0.trim_end())])
    }
}
