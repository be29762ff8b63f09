//! The arguments that several commands share.

use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use flameline_engine::{
    Basis, Choices, Filter, Matching, Metric, Normalize, Settings, Unit, parse_size, parse_timeout,
    parse_word,
};
use serde::de::DeserializeOwned;

const READING: &str = "Reading";
const FILTERING: &str = "Filtering";
const COMPARING: &str = "Comparing";

/// Two profiles, or one that holds both sides.
#[derive(Args, Clone, Debug, Default)]
pub struct TwoSides {
    /// The profile before the change. Alone, a snapshot or a file that holds a difference. With neither
    /// side, the newer of those in flameline.toml and the last recording
    #[arg(value_name = "BASELINE")]
    pub first: Option<String>,
    /// The profile after the change
    #[arg(value_name = "CURRENT")]
    pub second: Option<String>,
    /// What a shell makes of a glob without quotes.
    #[arg(hide = true)]
    pub surplus: Vec<String>,
    #[command(flatten)]
    pub options: ComparisonOptions,
}

#[derive(Args, Clone, Debug, Default)]
pub struct OneProfile {
    /// A file, - for standard input, a URL, a folder or a quoted glob [default: `current` in flameline.toml]
    pub profile: Option<String>,
    #[arg(hide = true)]
    pub surplus: Vec<String>,
    #[command(flatten)]
    pub options: ProfileOptions,
}

#[derive(Args, Clone, Debug, Default)]
pub struct ComparisonOptions {
    #[command(flatten)]
    pub profile: ProfileOptions,
    /// The baseline's thread, if it is not the one of --thread
    #[arg(long, value_name = "THREAD", help_heading = READING)]
    pub baseline_thread: Option<String>,
    /// Scale the baseline to the current side's total or duration
    #[arg(long, value_name = "TO", value_parser = words::<Normalize>(Normalize::WORDS), ignore_case = true, help_heading = COMPARING)]
    pub normalize: Option<Normalize>,
    /// The git revision that the baseline was recorded from [default: what `record` noted]
    #[arg(long, value_name = "REV", help_heading = COMPARING)]
    pub since: Option<String>,
    /// A folder that holds the baseline's source
    #[arg(long, value_name = "DIR", conflicts_with = "since", help_heading = COMPARING)]
    pub baseline_root: Option<PathBuf>,
}

/// Each goes over the same key of `flameline.toml`.
#[derive(Args, Clone, Debug, Default)]
pub struct ProfileOptions {
    /// How functions are paired: `follow` sees through moved lines and other checkouts [default: exact,
    /// and follow where the code moved]
    #[arg(long = "match", value_name = "MODE", value_parser = words::<Matching>(Matching::WORDS), ignore_case = true, help_heading = COMPARING)]
    pub matching: Option<Matching>,
    /// Which weight ranks and colours [default: self in tables, inclusive in hints and graphs]
    #[arg(long, value_parser = words::<Basis>(Basis::WORDS), ignore_case = true, help_heading = COMPARING)]
    pub basis: Option<Basis>,
    /// Which delta ranks and colours [default: share; absolute for bytes]
    #[arg(long, value_parser = words::<Metric>(Metric::WORDS), ignore_case = true, help_heading = COMPARING)]
    pub metric: Option<Metric>,
    /// An index, a name or `all` [default: the file's active thread, or else all]
    #[arg(long, help_heading = READING)]
    pub thread: Option<String>,
    /// A value type, such as cpu, or a recording's `allocated` [default: the file's own]
    #[arg(long, value_name = "TYPE", help_heading = READING)]
    pub weight: Option<String>,
    /// One test or benchmark of a recording, by a part of its name
    #[arg(long, value_name = "NAME", help_heading = READING)]
    pub case: Option<String>,
    /// What a folded file's numbers are [default: count]
    #[arg(long, value_parser = words::<Unit>(&["ns", "us", "ms", "s", "bytes", "count"]), ignore_case = true, help_heading = READING)]
    pub unit: Option<Unit>,
    /// The checkout that holds the sources and flameline.toml [default: .]
    #[arg(long, value_name = "DIR", help_heading = READING)]
    pub root: Option<PathBuf>,
    /// The largest input after decompression, such as 64MiB [default: 2GiB]
    #[arg(long, value_name = "SIZE", value_parser = parse_size, help_heading = READING)]
    pub max_input: Option<u64>,
    /// How long a URL may take, such as 5m [default: 60s]
    #[arg(long, value_name = "TIME", value_parser = parse_timeout, help_heading = READING)]
    pub timeout: Option<Duration>,
    #[command(flatten)]
    pub filter: FilterOptions,
}

#[derive(Args, Clone, Debug, Default)]
pub struct FilterOptions {
    /// Keep only the stacks in which a function's name, file or binary matches
    #[arg(long, value_name = "REGEX", help_heading = FILTERING)]
    focus: Option<String>,
    /// Drop the stacks in which one matches
    #[arg(long, value_name = "REGEX", help_heading = FILTERING)]
    ignore: Option<String>,
    /// Remove the frames that match, and charge their callers
    #[arg(long, value_name = "REGEX", help_heading = FILTERING)]
    hide: Option<String>,
    /// Keep only the samples with a label, such as route=/cart or bytes=1mb:
    #[arg(long, value_name = "KEY=VALUE", help_heading = FILTERING)]
    label: Option<String>,
    /// Hide libraries and the runtime
    #[arg(long, help_heading = FILTERING)]
    only_my_code: bool,
}

#[derive(Args, Clone, Copy, Debug)]
pub struct TableOptions {
    /// Rows of text; 0 is all. JSON is always complete
    #[arg(long, value_name = "N", default_value_t = flameline_render::report::text::USUAL_TOP, allow_negative_numbers = true)]
    pub top: usize,
    /// Print JSON
    #[arg(long)]
    pub json: bool,
}

#[derive(Args, Clone, Debug)]
pub struct Output {
    /// Write to this file, and not to standard output
    #[arg(short, long, value_name = "FILE")]
    pub out: Option<PathBuf>,
}

impl ComparisonOptions {
    /// The flags as a layer of settings.
    pub fn settings(&self) -> Settings {
        let ProfileOptions {
            matching,
            basis,
            metric,
            thread,
            weight,
            case,
            unit,
            max_input,
            timeout,
            filter,
            root: _,
        } = self.profile.clone();
        let (baseline_thread, normalize) = (self.baseline_thread.clone(), self.normalize);
        let FilterOptions { focus, ignore, hide, label, only_my_code } = filter;
        let filter = Filter { focus, ignore, hide, label, only_my_code: only_my_code.then_some(true) };
        let choices = Choices {
            matching,
            basis,
            metric,
            thread,
            baseline_thread,
            weight,
            case,
            unit,
            normalize,
            filter,
        };
        let (since, baseline_root) = (self.since.clone(), self.baseline_root.clone());
        Settings { choices, since, baseline_root, max_input, timeout, ..Settings::default() }
    }
}

impl From<ProfileOptions> for ComparisonOptions {
    fn from(profile: ProfileOptions) -> Self {
        Self { profile, ..Self::default() }
    }
}

/// Parses one of an enumeration's words, which help and completions then list.
pub fn words<Word>(words: &'static [&'static str]) -> impl TypedValueParser<Value = Word>
where
    Word: DeserializeOwned + Clone + Send + Sync + 'static,
{
    PossibleValuesParser::new(words).try_map(|word| parse_word::<Word>(&word))
}
