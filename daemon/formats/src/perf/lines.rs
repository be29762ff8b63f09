//! The three kinds of line in `perf script` text. `-F` chooses the fields, but never changes their order.

/// `COMM PID/TID [CPU] MISC TIME: PERIOD EVENT: REST`, any of them left out.
#[derive(Debug, Default, PartialEq)]
pub(super) struct Header<'a> {
    pub comm: &'a str,
    pub pid: Option<u64>,
    pub tid: Option<u64>,
    pub time_ms: Option<f64>,
    pub period: Option<u64>,
    pub event: Option<&'a str>,
    /// A tracepoint's fields or, in a recording with no call chains, the sample's only frame.
    pub rest: &'a str,
}

/// `ADDRESS SYMBOL+OFFSET (MODULE)`.
#[derive(Debug, PartialEq)]
pub(super) struct FrameRow<'a> {
    pub symbol: &'a [u8],
    /// `inlined` stands here for a function that has no frame of its own.
    pub module: &'a [u8],
}

/// `FILE:LINE`, below its frame.
#[derive(Debug, PartialEq)]
pub(super) struct SourceRow<'a> {
    /// The line is 0 for code that the compiler merged from several.
    pub place: Option<(&'a str, u32)>,
    pub inlined: bool,
}

impl<'a> Header<'a> {
    /// A line is known for a header by its time or its event, since a thread's name can be anything.
    pub fn parse(line: &'a str) -> Option<Self> {
        Self::around_time(line).or_else(|| Self::around_event(line))
    }

    /// `COMM PID/TID [CPU] MISC`.
    pub fn of_thread(text: &'a str) -> Self {
        let (before, last) = last_word(text);
        let is_misc = last.bytes().all(|byte| b"KUHGgMES".contains(&byte)) && ends_with_id(before);
        let text = without_cpu(if is_misc { before } else { text });
        let (comm, ids) = last_word(text);
        match parse_ids(ids) {
            Some((pid, tid)) => Self { comm: comm.trim_ascii(), pid, tid, ..Self::default() },
            None => Self { comm: text.trim_ascii(), ..Self::default() },
        }
    }

    fn around_time(line: &'a str) -> Option<Self> {
        let (before, time_ms, rest) =
            labels(line).find_map(|(before, label, rest)| Some((before, parse_time(label)?, rest)))?;
        let (word, after_period) = first_word(rest);
        // An address can be all digits too, but no event follows it.
        let is_period = first_word(after_period).0.ends_with(':') || is_period_alone(rest, word);
        let period = word.parse().ok().filter(|_| is_period);
        let rest = if period.is_some() { after_period } else { rest };
        let (word, after_event) = first_word(rest);
        let event = word.strip_suffix(':');
        let rest = if event.is_some() { after_event } else { rest };
        Some(Self { time_ms: Some(time_ms), period, event, rest, ..Self::of_thread(before) })
    }

    fn around_event(line: &'a str) -> Option<Self> {
        let (before, event, rest) = labels(line).next().filter(|(before, ..)| ends_with_id(before))?;
        let (thread, last) = last_word(before);
        let period = last.parse().ok().filter(|_| ends_with_id(thread));
        Some(Self {
            period,
            event: Some(event),
            rest,
            ..Self::of_thread(if period.is_some() { thread } else { before })
        })
    }

    /// Whether it stands for a fork, a mapping or the like, and not for a sample.
    pub fn is_side_band(&self) -> bool {
        self.event.unwrap_or(self.rest).trim_ascii_start().starts_with("PERF_RECORD_")
    }

    /// The frame on the header's own line. `perf record -d` puts a data address before it.
    pub fn frame(&self) -> Option<FrameRow<'a>> {
        let (first, rest) = first_word(self.rest);
        let (second, tail) = first_word(rest);
        let is_address = |word: &str| word.len() >= 4 && word.bytes().all(|byte| byte.is_ascii_hexdigit());
        let has_two = is_address(second) && tail.trim_ascii_start().starts_with(|first| first != '(');
        let row = if has_two { rest } else { Some(self.rest).filter(|_| is_address(first))? };
        FrameRow::parse(row.trim_ascii().as_bytes())
    }
}

impl<'a> FrameRow<'a> {
    /// `row` has no space at either end.
    #[inline]
    pub fn parse(row: &'a [u8]) -> Option<Self> {
        let digits = row.iter().take_while(|byte| byte.is_ascii_hexdigit()).count();
        if digits == 0 || digits > 16 || row.get(digits).is_some_and(|byte| !matches!(byte, b' ' | b'\t')) {
            return None;
        }
        let rest = &row[digits..];
        let (symbol, module) = module_start(rest)
            .map_or((rest, &[][..]), |open| (&rest[..open], &rest[open + 1..rest.len() - 1]));
        Some(Self { symbol: without_offset(symbol.trim_ascii()), module: without_offset(module) })
    }
}

impl<'a> SourceRow<'a> {
    /// Where perf finds no line, it writes `??:0`, `:0`, `FILE:?`, `MODULE[ADDRESS]` or `SYMBOL+OFFSET`.
    pub fn parse(row: &'a str) -> Self {
        let text = row.strip_suffix("(inlined)").unwrap_or(row);
        let place =
            text.rsplit_once(':').and_then(|(file, rest)| Some((file, first_word(rest).0.parse().ok()?)));
        Self { place: place.filter(|&(file, _)| !matches!(file, "" | "??")), inlined: text.len() < row.len() }
    }
}

/// Each word that ends in a colon, without it, between the text before and after it.
fn labels(line: &str) -> impl Iterator<Item = (&str, &str, &str)> {
    let ends_word = |&colon: &usize| line.as_bytes().get(colon + 1).is_none_or(u8::is_ascii_whitespace);
    memchr::memchr_iter(b':', line.as_bytes()).filter(ends_word).map(|colon| {
        let (before, label) = last_word(&line[..colon]);
        (before, label, &line[colon + 1..])
    })
}

/// With no event field, a number after the time is the period if it ends in the period's column.
fn is_period_alone(after_time: &str, word: &str) -> bool {
    const ADDRESS_WIDTH: usize = 16;
    after_time.len() - after_time.trim_ascii_start().len() + word.len() < ADDRESS_WIDTH
}

/// From seconds with a fraction. Going through whole nanoseconds keeps round times round.
fn parse_time(word: &str) -> Option<f64> {
    let (seconds, fraction) = word.split_once('.')?;
    let scale = 10_u64.pow(9_usize.checked_sub(fraction.len())? as u32);
    let nanoseconds = fraction.parse::<u64>().ok()? * scale;
    Some(seconds.parse::<u64>().ok()? as f64 * 1e3 + nanoseconds as f64 / 1e6)
}

/// `TID` or `PID/TID`. A thread that had exited is -1.
fn parse_ids(word: &str) -> Option<(Option<u64>, Option<u64>)> {
    let id = |text: &str| text.parse::<i64>().ok().map(|id| u64::try_from(id).ok());
    match word.split_once('/') {
        Some((pid, tid)) => Some((id(pid)?, id(tid)?)),
        None => Some((None, id(word)?)),
    }
}

fn ends_with_id(text: &str) -> bool {
    parse_ids(last_word(without_cpu(text)).1).is_some()
}

fn without_cpu(text: &str) -> &str {
    let (before, last) = last_word(text);
    let cpu = last.strip_prefix('[').and_then(|rest| rest.strip_suffix(']'));
    if cpu.is_some_and(|cpu| cpu.parse::<i32>().is_ok()) { before } else { text }
}

fn first_word(text: &str) -> (&str, &str) {
    let text = text.trim_ascii_start();
    text.split_at(text.bytes().position(|byte| byte.is_ascii_whitespace()).unwrap_or(text.len()))
}

fn last_word(text: &str) -> (&str, &str) {
    let text = text.trim_ascii_end();
    text.split_at(text.bytes().rposition(|byte| byte.is_ascii_whitespace()).map_or(0, |space| space + 1))
}

/// Where the brackets that end `text` open, if a space precedes them. Symbols and paths hold brackets too.
#[inline]
fn module_start(text: &[u8]) -> Option<usize> {
    let mut depth = 1_usize;
    let open = memchr::memrchr2_iter(b'(', b')', text.strip_suffix(b")")?).find(|&at| {
        depth = if text[at] == b')' { depth + 1 } else { depth - 1 };
        depth == 0
    })?;
    text[..open].ends_with(b" ").then_some(open)
}

#[inline]
fn without_offset(name: &[u8]) -> &[u8] {
    let digits = name.iter().rev().take_while(|byte| byte.is_ascii_hexdigit()).count();
    name[..name.len() - digits].strip_suffix(b"+0x").unwrap_or(name)
}
