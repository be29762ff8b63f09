//! The Callgrind format, of which Cachegrind's is a part: costs by line and by call, and no stacks.
//!
//! Xdebug, pprof and others write it too. All the parts of a file are added up.

mod graph;
mod names;

use flameline_model::{StringId, Strings};
use rustc_hash::FxHashMap;

use crate::error::quoted;
use crate::recorder::MOST_VALUE_TYPES;
use crate::{Error, Input, Options, Profiles, Result, lines};
use graph::{Context, Costs, Place};

pub(crate) fn detect(head: &[u8]) -> bool {
    let mut lines = lines::of_head(head).skip_while(|line| !line.starts_with("events:"));
    let is_body =
        |line: &str| ["fl=", "fn=", "ob=", "summary:", "totals:"].iter().any(|key| line.starts_with(key));
    head.starts_with(b"# callgrind format") || lines.any(is_body)
}

pub(crate) fn read(input: &mut Input, _: &Options) -> Result<Profiles> {
    let mut parser = Parser::default();
    lines::for_each(input, |_, line| parser.line(line.trim_ascii_start()))?;
    if parser.awaited_end.is_some() || parser.in_call || parser.costs.events.is_empty() {
        return Err(Error::invalid(
            "the text ends before its totals; the file is cut short or still being written",
        ));
    }
    Ok(parser.costs.into_profile(&parser.strings)?.into())
}

/// Each kind of name has numbers of its own.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Kind {
    Object,
    File,
    Function,
}

#[derive(Default)]
struct Parser {
    costs: Costs,
    strings: Strings,
    numbered: FxHashMap<(Kind, u64), StringId>,
    /// For each cost of a line, the index of its event.
    events: Vec<usize>,
    /// What a cost line starts with, such as `instr` and `line`, each with its last value.
    positions: Vec<(String, u64)>,
    object: Option<StringId>,
    /// That of `fl=`, in which the next function lies.
    function_file: Option<StringId>,
    /// That of the next lines, which differs for inlined code.
    file: Option<StringId>,
    function: Option<Context>,
    /// What `cob=`, `cfi=` and `cfn=` said since the last call.
    callee_object: Option<StringId>,
    callee_file: Option<StringId>,
    callee: Option<StringId>,
    /// The next cost line is that of a call.
    in_call: bool,
    /// The key of the line with which Valgrind ends the present part.
    awaited_end: Option<&'static str>,
}

impl Parser {
    fn line(&mut self, line: &str) -> Result<()> {
        if line.starts_with(|first: char| first.is_ascii_digit() || "+-*".contains(first))
            && !self.events.is_empty()
        {
            return self.cost_line(line);
        }
        let key_length = line.bytes().take_while(u8::is_ascii_lowercase).count();
        match line.split_at_checked(key_length + 1) {
            Some((key, value)) if key.ends_with(':') => self.header(key, value.trim_ascii_start()),
            Some((key, value)) if key.ends_with('=') && key_length > 0 => {
                self.name_line(key, value.trim_ascii_start())
            }
            // A banner may stand on top, and Xdebug parts two requests with a row of `=`.
            _ if line.is_empty() || line.starts_with(['#', '=']) || self.events.is_empty() => Ok(()),
            _ => Err(Error::invalid(format!("{} is no line of the Callgrind format", quoted(line)))),
        }
    }

    fn header(&mut self, key: &str, value: &str) -> Result<()> {
        match key {
            "creator:" if value.starts_with("callgrind-") => {
                (self.costs.is_valgrind, self.awaited_end) = (true, Some("totals:"));
            }
            "part:" if self.costs.is_valgrind => self.awaited_end = Some("totals:"),
            "positions:" => {
                self.positions = value.split_ascii_whitespace().map(|name| (name.into(), 0)).collect()
            }
            "events:" => {
                self.events =
                    value.split_ascii_whitespace().map(|name| self.event(name)).collect::<Result<_>>()?;
                // Cachegrind does not name itself.
                if !self.costs.is_valgrind && self.costs.events.first().is_some_and(|event| event == "Ir") {
                    self.costs.counts_instructions = true;
                }
            }
            "desc:" if value.starts_with("I1 cache:") && self.awaited_end.is_none() => {
                self.awaited_end = Some("summary:")
            }
            _ if self.awaited_end == Some(key) => self.awaited_end = None,
            _ => {}
        }
        Ok(())
    }

    fn event(&mut self, name: &str) -> Result<usize> {
        let events = &mut self.costs.events;
        if events.len() == MOST_VALUE_TYPES {
            return Err(Error::invalid(format!("the file has {MOST_VALUE_TYPES} events or more")));
        }
        Ok(events.iter().position(|event| event == name).unwrap_or_else(|| {
            events.push(name.into());
            events.len() - 1
        }))
    }

    fn name_line(&mut self, key: &str, value: &str) -> Result<()> {
        match key {
            "ob=" => self.object = Some(self.name(Kind::Object, value)?),
            "fl=" => {
                self.file = Some(self.name(Kind::File, value)?);
                self.function_file = self.file;
            }
            "fi=" | "fe=" => self.file = Some(self.name(Kind::File, value)?),
            "fn=" => {
                let name = self.name(Kind::Function, value)?;
                self.file = self.function_file;
                self.function = Some(Context { name, file: self.file, object: self.object });
            }
            "cob=" => self.callee_object = Some(self.name(Kind::Object, value)?),
            "cfi=" | "cfl=" => self.callee_file = Some(self.name(Kind::File, value)?),
            "cfn=" => self.callee = Some(self.name(Kind::Function, value)?),
            "calls=" => self.in_call = true,
            // Jumps cost nothing, but their targets may introduce a number.
            "jfi=" => self.name(Kind::File, value).map(drop)?,
            "jfn=" | "frfn=" => self.name(Kind::Function, value).map(drop)?,
            _ => {}
        }
        Ok(())
    }

    /// `NAME`, `(12) NAME`, which gives the name a number, or `(12)`.
    fn name(&mut self, kind: Kind, text: &str) -> Result<StringId> {
        let numbered = text.strip_prefix('(').and_then(|rest| rest.split_once(')'));
        match numbered.and_then(|(number, name)| Some((number.parse().ok()?, name.trim_ascii_start()))) {
            None => Ok(self.strings.intern(text)),
            // pprof writes a file with no name so.
            Some((number, "")) if kind == Kind::File => {
                Ok(*self.numbered.entry((kind, number)).or_insert_with(|| self.strings.intern("")))
            }
            Some((number, "")) => (self.numbered.get(&(kind, number)).copied())
                .ok_or_else(|| Error::invalid(format!("no earlier line gives a name to ({number})"))),
            Some((number, name)) => {
                let name = self.strings.intern(name);
                self.numbered.insert((kind, number), name);
                Ok(name)
            }
        }
    }

    fn cost_line(&mut self, line: &str) -> Result<()> {
        if self.positions.is_empty() {
            self.positions.push(("line".into(), 0));
        }
        let (mut words, mut place) = (line.split_ascii_whitespace(), Place { file: self.file, line: None });
        for ((kind, last), word) in self.positions.iter_mut().zip(&mut words) {
            *last = match word.split_at_checked(1) {
                Some(("*", "")) => *last,
                Some(("+", step)) => last.wrapping_add(number(step)?),
                Some(("-", step)) => last.wrapping_sub(number(step)?),
                _ => number(word)?,
            };
            if kind == "line" {
                place.line = u32::try_from(*last).ok().filter(|&line| line > 0);
            }
        }
        let function = self.function.ok_or_else(|| Error::invalid("a cost comes before any `fn=`"))?;
        let callee = if std::mem::take(&mut self.in_call) { Some(self.take_callee()?) } else { None };
        let sums = self.costs.at(function, place, callee);
        for (&event, word) in self.events.iter().zip(words) {
            sums[event] += match word {
                "." => 0.0,
                // Xdebug's memory can shrink during a call.
                _ if word.starts_with('-') && event > 0 => 0.0,
                _ => number(word)? as f64,
            };
        }
        Ok(())
    }

    /// A callee lies in the caller's object and file unless it says otherwise.
    fn take_callee(&mut self) -> Result<Context> {
        Ok(Context {
            name: self.callee.ok_or_else(|| Error::invalid("a call comes before any `cfn=`"))?,
            file: self.callee_file.take().or(self.file),
            object: self.callee_object.take().or(self.object),
        })
    }
}

fn number(word: &str) -> Result<u64> {
    let parsed =
        word.strip_prefix("0x").map_or_else(|| word.parse(), |digits| u64::from_str_radix(digits, 16));
    parsed.map_err(|_| {
        let advice = if word.starts_with('-') {
            "; in place of `cg_diff`'s output, compare its two inputs"
        } else {
            ""
        };
        Error::invalid(format!("{} is no whole number of 0 or more{advice}", quoted(word)))
    })
}
