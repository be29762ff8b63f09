//! `flameline annotate --function`: whole functions, line by line.

use std::io::{self, Write};

use flameline_engine::{ListedLine, Listing, Outcome, Tone};
use flameline_render::format::{precise_weight, printable};
use flameline_render::report::json;
use flameline_render::report::text::{self, HOT, LESS, MORE, QUIET, STRONG};

use crate::options::{Output, TableOptions};
use crate::{Result, terminal};

pub fn run(outcome: &Outcome, name: &str, table: TableOptions, output: &Output) -> Result {
    let (mut listings, mut refusal) = (Vec::<Listing>::new(), None);
    for row in outcome.functions_named(name)? {
        match outcome.listing(row) {
            Ok(new) if listings.iter().any(|old| (&old.file, old.line) == (&new.file, new.line)) => {}
            Ok(new) => listings.push(new),
            Err(error) => refusal = refusal.or(Some(error)),
        }
    }
    match refusal {
        Some(error) if listings.is_empty() => return Err(error.into()),
        refusal => refusal.iter().for_each(terminal::note),
    }
    if table.json {
        return output.write(outcome, |out| json::write(out, &serde_json::json!({ "functions": listings })));
    }
    output.write_page(outcome, table.top, |out, page| {
        text::sides(out, outcome.answer(), page)?;
        page.first(&listings).iter().try_for_each(|listing| write(out, listing))?;
        page.rest(out, listings.len())
    })
}

pub fn style(tone: Tone) -> anstyle::Style {
    match tone {
        Tone::More => MORE.bold(),
        Tone::Less => LESS.bold(),
        Tone::Hot => HOT,
        Tone::Quiet => QUIET,
    }
}

fn write(out: &mut dyn Write, listing: &Listing) -> io::Result<()> {
    let hint = |hint: &Option<String>, tone| {
        let style = style(tone);
        hint.as_ref().map(|hint| format!("  {style}{hint}{style:#}")).unwrap_or_default()
    };
    let (name, path) = (printable(&listing.name), printable(&listing.path));
    writeln!(
        out,
        "\n{STRONG}{name}{STRONG:#}  {path}:{}{}",
        listing.line,
        hint(&listing.hint, listing.tone)
    )?;
    listing.note.iter().try_for_each(|note| writeln!(out, "{QUIET}{note}{QUIET:#}"))?;

    let has_weights = listing.lines.iter().any(|line| line.inclusive > 0.0);
    let columns = |first: &str, second: &str| {
        if has_weights { format!("{first:>11} {second:>11}") } else { String::new() }
    };
    let weight =
        |weight: f64| if weight > 0.0 { precise_weight(weight, listing.unit) } else { ".".to_owned() };
    if has_weights {
        writeln!(out, "{STRONG}{}{STRONG:#}", columns("self", "inclusive"))?;
    }
    for ListedLine { line, text, self_weight, inclusive, hint: label, tone } in &listing.lines {
        let style = if *inclusive > 0.0 { HOT } else { QUIET };
        let (weights, text) =
            (columns(&weight(*self_weight), &weight(*inclusive)), text.replace('\t', "    "));
        writeln!(
            out,
            "{style}{weights}{style:#} {QUIET}{line:>5}{QUIET:#}  {}{}",
            printable(&text),
            hint(label, *tone)
        )?;
    }
    Ok(())
}
