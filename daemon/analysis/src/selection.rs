//! Which threads and value type of a profile are analysed.

use flameline_model::{Column, Dimension, Profile, Warning};

use crate::Error;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Selection {
    pub thread: ThreadChoice,
    /// A value type. `None` is the file's own default.
    pub weight: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum ThreadChoice {
    /// The file's active thread if it names one, else all.
    #[default]
    Default,
    /// All that measure what the first one does.
    All,
    /// An index, or else a name, which may belong to several threads.
    Given(String),
    /// What [`Self::Default`] came to, among several runs: the index of the one thread that all of them show.
    Active(usize),
    /// What a name came to in a run that calls those threads otherwise.
    Matched(Vec<usize>),
}

impl ThreadChoice {
    /// Reads a `--thread` value.
    pub fn parse(text: Option<&str>) -> Self {
        match text {
            None => Self::Default,
            Some(text) if text.eq_ignore_ascii_case("all") => Self::All,
            Some(text) => Self::Given(text.to_owned()),
        }
    }
}

/// A selection, looked up in one profile.
pub(crate) struct Selected {
    /// Each has a column of `value_type` in `dimension`.
    pub threads: Vec<usize>,
    pub value_type: String,
    pub dimension: Dimension,
    pub warning: Option<Warning>,
}

impl Selection {
    pub(crate) fn resolve(&self, label: &str, profile: &Profile) -> Result<Selected, Error> {
        let mut threads = self.threads(label, profile)?;
        let column = self.column(label, profile, &threads)?;
        let value_type = column.map_or("samples", |column| &column.value_type);
        let dimension = column.map_or(Dimension::Unitless, |column| column.unit.dimension());
        let asked = threads.len();
        threads.retain(|&index| {
            let thread = &profile.threads[index];
            let fits = thread.column(value_type).is_some_and(|column| column.unit.dimension() == dimension);
            fits || (thread.columns.is_empty() && thread.fault.is_some())
        });
        if let Some(fault) = threads.iter().find_map(|&index| profile.threads[index].fault.clone()) {
            return Err(Error::ThreadFault { profile: label.to_owned(), fault });
        }
        let expected = if matches!(self.thread, ThreadChoice::Given(_) | ThreadChoice::Matched(_)) {
            asked
        } else {
            profile.threads.len()
        };
        let warning = (threads.len() < expected).then(|| {
            let why = if threads.len() < asked {
                "the others measure something else"
            } else {
                "the file's active one"
            };
            let (shown, all) = (threads.len(), profile.threads.len());
            let message = format!("{label}: showing {shown} of {all} threads ({why}); choose with --thread");
            Warning::new("other-threads", message)
        });
        Ok(Selected { threads, value_type: value_type.to_owned(), dimension, warning })
    }

    fn threads(&self, label: &str, profile: &Profile) -> Result<Vec<usize>, Error> {
        let all = 0..profile.threads.len();
        let wanted = match (&self.thread, profile.active_thread) {
            (ThreadChoice::Given(wanted), _) => wanted,
            (ThreadChoice::Active(thread), _) => return Ok(vec![*thread]),
            (ThreadChoice::Matched(threads), _) => return Ok(threads.clone()),
            (ThreadChoice::Default, Some(active)) if all.contains(&active) => return Ok(vec![active]),
            _ => return Ok(all.collect()),
        };
        if let Some(index) = wanted.parse().ok().filter(|index| all.contains(index)) {
            return Ok(vec![index]);
        }
        Some(crate::thread_names::named(profile, wanted)).filter(|found| !found.is_empty()).ok_or_else(|| {
            let names = profile.threads.iter().enumerate().map(|(index, t)| format!("{index} `{}`", t.name));
            Error::NoSuchThread { profile: label.to_owned(), wanted: wanted.clone(), available: list(names) }
        })
    }

    /// The column that sets the value type and dimension. A profile with no threads has none.
    fn column<'a>(
        &self,
        label: &str,
        profile: &'a Profile,
        threads: &[usize],
    ) -> Result<Option<&'a Column>, Error> {
        let columns = || threads.iter().flat_map(|&index| &profile.threads[index].columns);
        let named = |name: &str| {
            let exact = columns().find(|column| column.value_type == name);
            exact.or_else(|| columns().find(|column| column.value_type.eq_ignore_ascii_case(name)))
        };
        let Some(wanted) = &self.weight else {
            return Ok(profile.default_value_type.as_deref().and_then(named).or_else(|| columns().next()));
        };
        named(wanted).map(Some).ok_or_else(|| {
            let names = profile.value_types().into_iter().filter(|name| named(name).is_some());
            let available = list(names.map(|name| format!("`{name}`")));
            Error::NoSuchValueType { profile: label.to_owned(), wanted: wanted.clone(), available }
        })
    }
}

fn list(mut items: impl Iterator<Item = String>) -> String {
    let shown = items.by_ref().take(12).collect::<Vec<_>>().join(", ");
    match items.count() {
        0 if shown.is_empty() => "none".to_owned(),
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}
