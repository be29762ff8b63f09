//! Exact counts, edits that never ran, and allocations. Every expected figure follows from its program's text.

mod allocations;
mod counts;

use serde_json::Value;

use super::Project;

/// Commits each file with the first of every `«old|new»`, and leaves the second in the working tree.
fn edited(files: &[(&str, &str)]) -> Project {
    let old = Vec::from_iter(files.iter().map(|(_, text)| version(text, 0)));
    let project =
        Project::commit(&Vec::from_iter(files.iter().zip(&old).map(|((name, _), text)| (*name, &**text))));
    files.iter().for_each(|(name, text)| project.write(name, &version(text, 1)));
    project
}

fn version(text: &str, side: usize) -> String {
    let part = |(at, part): (usize, &str)| {
        if at % 2 == 0 { part.to_owned() } else { part.split('|').nth(side).unwrap().into() }
    };
    text.split(['«', '»']).enumerate().map(part).collect()
}

impl Project {
    /// Records with no proof, and gives what `blame --json` prints.
    #[track_caller]
    fn explain(&self, arguments: &str) -> Value {
        self.run(&format!(
            "flameline record --against HEAD --runs 1 --precision 40 --budget 10m --no-proof {arguments}"
        ))
        .text();
        self.run("flameline blame --json").json()
    }

    /// The hunk that holds the first line with this text.
    #[track_caller]
    fn hunk<'a>(&self, blame: &'a Value, file: &str, text: &str) -> &'a Value {
        let source = self.run(&format!("cat {file}")).text();
        let line = source.lines().position(|line| line.contains(text)).unwrap() as u64 + 1;
        let holds = |hunk: &&Value| {
            let [first, count] = ["line", "lines"].map(|key| hunk[key].as_u64().unwrap());
            hunk["path"] == file && (first..first + count).contains(&line)
        };
        blame["hunks"]
            .as_array()
            .unwrap()
            .iter()
            .find(holds)
            .unwrap_or_else(|| panic!("no hunk at {text}: {blame:#}"))
    }
}
