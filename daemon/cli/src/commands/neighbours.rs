//! `flameline callers` and `flameline callees`.

use clap::Args;
use flameline_analysis::{Comparison, Relation, names};
use flameline_render::format::shorten;
use flameline_render::report::{self, json, text};

use crate::Result;
use crate::load::{Baseline, Request};
use crate::options::{Output, ProfileOptions, TableOptions};

#[derive(Args)]
pub struct Neighbours {
    /// A file, - for standard input, a URL, a folder or a quoted glob
    profile: String,
    /// Any part of the function's name, as recorded or as tidied
    name: String,
    /// Take only functions whose whole name is NAME
    #[arg(long)]
    whole_name: bool,
    #[command(flatten)]
    table: TableOptions,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    options: ProfileOptions,
}

impl Neighbours {
    pub fn run(self, relation: Relation) -> Result {
        let loaded = Request::new(vec![self.profile], self.options.into(), Baseline::Unused).load()?;
        let (comparison, wanted) = (&loaded.comparison, &self.name);
        let is_whole = |name: &str| name == wanted || names::tidy(name) == **wanted;
        let (is_matched, verb) = match self.whole_name {
            true => (comparison.row_ids().map(|row| is_whole(comparison.identity(row).name)).collect(), "is"),
            false => (comparison.rows_named(wanted), "contains"),
        };
        let found = report::Neighbours::new(comparison, &is_matched, relation)
            .ok_or_else(|| no_match(comparison, verb, wanted))?;
        if self.table.json {
            self.output.write(|out| json::neighbours(out, &found))
        } else {
            self.output.write_page(loaded, self.table.top, |out, page| text::neighbours(out, &found, page))
        }
    }
}

/// Says that no name is, or contains, `wanted`, and which come close.
pub fn no_match(comparison: &Comparison, verb: &str, wanted: &str) -> String {
    let lowercase = wanted.to_lowercase();
    let scored = |row| {
        let name = shorten(&names::tidy(comparison.identity(row).name), 200).into_owned();
        (likeness(&name.to_lowercase(), &lowercase), name)
    };
    let mut near: Vec<_> = comparison.row_ids().map(scored).filter(|&(likeness, _)| likeness > 0.8).collect();
    near.sort_by(|a, b| b.0.total_cmp(&a.0).then_with(|| a.1.cmp(&b.1)));
    near.dedup();
    let near: Vec<_> = near.iter().take(5).map(|(_, name)| format!("`{name}`")).collect();
    let advice = match &near[..] {
        [] => "`flameline hotspots --top 0` lists names".to_owned(),
        [only] => format!("did you mean {only}?"),
        [others @ .., last] => format!("did you mean {} or {last}?", others.join(", ")),
    };
    format!("{}: no function's name {verb} `{wanted}`; {advice}", comparison.current().label)
}

/// People type a method without its package, so each word of a name is tried as well as the whole.
fn likeness(name: &str, wanted: &str) -> f64 {
    if name.contains(wanted) {
        return 1.0;
    }
    let words = name.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
    words.chain([name]).map(|word| strsim::jaro_winkler(word, wanted)).fold(0.0, f64::max)
}
