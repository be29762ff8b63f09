//! Telling formats apart by content.

use std::io::BufRead;

use flameline_model::Warning;

use crate::json::Json;
use crate::{Error, Input, Options, Profiles, Result, unread};

/// How many lines that look like JSON are tried, since a banner may hold some that are not the profile.
const MOST_JSON_STARTS: usize = 8;

type Read = fn(&mut Input, &Options) -> Result<Profiles>;

/// One format: how to recognise it, and how to read it.
pub(crate) struct Reader {
    sign: Sign,
    read: Read,
}

enum Sign {
    Binary(fn(&[u8]) -> bool),
    Json(&'static [&'static str]),
    Text(fn(&[u8]) -> bool),
}

impl Reader {
    /// `detect` sees the first 256 KiB.
    pub const fn binary(detect: fn(&[u8]) -> bool, read: Read) -> Self {
        Self { sign: Sign::Binary(detect), read }
    }

    /// Any one of `keys` tells the format. A key is a path from the top, such as `shared.frames` or `[].ph`.
    /// The document is held in memory until one is found, so name every key that can be large.
    pub const fn json(keys: &'static [&'static str], read: Read) -> Self {
        Self { sign: Sign::Json(keys), read }
    }

    /// `detect` sees the first 256 KiB, which may end inside a line.
    pub const fn text(detect: fn(&[u8]) -> bool, read: Read) -> Self {
        Self { sign: Sign::Text(detect), read }
    }
}

/// Reads `input` with the first of `readers` that recognises it.
pub(crate) fn read(readers: &[Reader], input: &mut Input, options: &Options) -> Result<Profiles> {
    let head = input.fill_buf()?;
    if head.is_empty() {
        return Err(Error::invalid("the file is empty"));
    }
    if let Some(reader) =
        readers.iter().find(|reader| matches!(reader.sign, Sign::Binary(fits) if fits(head)))
    {
        return (reader.read)(input, options);
    }
    if let Some(advice) = unread::advice(head) {
        return Err(if unread::PICTURES.contains(&advice) {
            Error::Picture(advice)
        } else {
            Error::invalid(advice)
        });
    }
    for start in json_starts(head) {
        if let Some(reader) = input.look_ahead(|input| json_reader(readers, input, start))? {
            return read_below_banner(reader, input, start, options);
        }
    }
    let head = input.window();
    match readers.iter().find(|reader| matches!(reader.sign, Sign::Text(fits) if fits(head))) {
        Some(reader) => (reader.read)(input, options),
        None => Err(Error::UnknownFormat("the content is in no known format".into())),
    }
}

/// Where the document starts in a file that was read as JSON.
pub(crate) fn json_start(bytes: &[u8]) -> Result<usize> {
    let mut input = Input::new(bytes);
    for start in json_starts(input.fill_buf()?) {
        if input.look_ahead(|input| json_reader(crate::READERS, input, start))?.is_some() {
            return Ok(start);
        }
    }
    Err(Error::invalid("it is not JSON"))
}

/// Where lines open with `{"`, `[{` or an empty pair. Folded stacks start with `{main}` or `[unknown]` too.
fn json_starts(head: &[u8]) -> Vec<usize> {
    let lines = std::iter::once(0).chain(memchr::memchr_iter(b'\n', head).map(|end| end + 1));
    let text_starts = lines.map(|at| at + head[at..].iter().take_while(|byte| b" \t".contains(byte)).count());
    let opens = |&at: &usize| match &head[at..] {
        [b'{', rest @ ..] => matches!(rest.trim_ascii_start(), [] | [b'"' | b'}', ..]),
        [b'[', b'\r' | b'\n', ..] => true,
        [b'[', rest @ ..] => matches!(rest.trim_ascii_start(), [] | [b'{' | b']', ..]),
        _ => false,
    };
    let is_stack = |at: usize| {
        let line = head[at..].split(|&byte| byte == b'\n').next().unwrap_or_default();
        line.contains(&b';') && crate::folded::starts_with_sample(line)
    };
    // What follows a folded stack is not below a banner.
    text_starts.take_while(|&at| !is_stack(at)).filter(opens).take(MOST_JSON_STARTS).collect()
}

/// The reader of the JSON at `start`, or `None` if that is only a line of some text.
fn json_reader<'r>(readers: &'r [Reader], input: &mut Input, start: usize) -> Result<Option<&'r Reader>> {
    let keys_of = |reader: &Reader| if let Sign::Json(keys) = reader.sign { keys } else { &[] };
    let known = readers.iter().flat_map(keys_of).copied().chain(unread::json_keys()).collect();
    let mut search = KeySearch { known, found: Vec::new() };
    let on_top = input.split_off(start).trim_ascii().is_empty();
    let is_sample = crate::folded::starts_with_sample(input.window());
    // Indented JSON has lines such as `"size": 5`, which must not pass for folded stacks.
    let spans_lines = input.window().get(1).is_some_and(|byte| b"\r\n".contains(byte));
    let mut json = Json::new(input);
    let walked = search.walk(&mut json, "");
    if let Some(advice) = unread::json_advice(&search.found) {
        return Err(Error::invalid(advice));
    }
    if let Some(reader) =
        readers.iter().find(|reader| keys_of(reader).iter().any(|key| search.found.contains(key)))
    {
        return Ok(Some(reader));
    }
    match walked {
        Ok(()) if json.try_peek()?.is_none() && (on_top || spans_lines) => {
            Err(Error::UnknownFormat("the JSON has none of the keys of one".into()))
        }
        Err(Error::Invalid(_)) if !(on_top || spans_lines) || is_sample => Ok(None),
        walked => walked.map(|()| None),
    }
}

fn read_below_banner(
    reader: &Reader,
    input: &mut Input,
    start: usize,
    options: &Options,
) -> Result<Profiles> {
    let lines = input.split_off(start).split(|&byte| byte == b'\n');
    let banner: Vec<usize> =
        (1..).zip(lines).filter(|(_, line)| !line.trim_ascii().is_empty()).map(|(n, _)| n).collect();
    let mut profiles = (reader.read)(input, options)?;
    if let Some(first) = banner.first() {
        let lines = if banner.len() == 1 { "1 line".to_owned() } else { format!("{} lines", banner.len()) };
        let message = format!("skipped {lines} above the JSON; the first is line {first}");
        profiles.current.warnings.push(Warning::new("skipped-lines", message));
    }
    Ok(profiles)
}

struct KeySearch {
    known: Vec<&'static str>,
    found: Vec<&'static str>,
}

impl KeySearch {
    /// Recurses no deeper than the known paths go.
    fn walk(&mut self, json: &mut Json, path: &str) -> Result<()> {
        if let Some(&key) = self.known.iter().find(|&&key| key == path && !self.found.contains(&key)) {
            self.found.push(key);
            // The rest of the window may still hold a key that ranks higher.
            json.input.freeze();
        }
        let leads_on = self.known.iter().any(|key| key.len() > path.len() && key.starts_with(path));
        match json.peek()? {
            b'{' if leads_on => {
                json.object()?;
                while let Some(key) = json.key()? {
                    let dot = if path.is_empty() { "" } else { "." };
                    // An empty key must lengthen the path too, or the recursion would have no end.
                    let key = if key.is_empty() { "?".into() } else { String::from_utf8_lossy(key) };
                    let inner = format!("{path}{dot}{key}");
                    self.walk(json, &inner)?;
                }
                Ok(())
            }
            b'[' if leads_on => {
                let inner = format!("{path}[]");
                json.list(|json| self.walk(json, &inner)).map(drop)
            }
            _ => json.skip(),
        }
    }
}
