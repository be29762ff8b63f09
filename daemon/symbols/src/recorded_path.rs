//! A path as a profiler wrote it, on whatever system that was.
//!
//! Nothing here touches the disk or depends on the host, so a Windows path reads the same on Linux.

use std::path::{Component, Path, PathBuf};

use percent_encoding::percent_decode_str;

use crate::library::{self, DEPENDENCY_FOLDERS};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RecordedPath {
    pub origin: Origin,
    /// Never `.` or empty, and `..` only at the start of a relative path. A drive or a host is the first.
    pub segments: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    Relative,
    /// `/home/dev/a.js`
    Unix,
    /// `C:\dev\a.js`
    Drive,
    /// `\\host\share\a.js`, where a mere look is a network request.
    Network,
    /// `https://host/a.js`, `webpack://app/./a.js`
    Url,
}

impl RecordedPath {
    /// Absent for what names no file: `node:fs`, `<built-in>`, `[eval]`, cProfile's `~`.
    pub fn of_file(text: &str) -> Option<Self> {
        Some(Self::parse(text)).filter(|path| !library::is_built_in(text) && !path.segments.is_empty())
    }

    pub fn parse(text: &str) -> Self {
        let text = text.replace('\\', "/");
        let url = text.split_once(":/").filter(|(scheme, _)| scheme.len() > 1 && !scheme.contains('/'));
        let Some((scheme, rest)) = url else { return Self::parse_plain(&text) };
        let rest = percent_decode_str(rest.split(['?', '#']).next().unwrap_or_default()).decode_utf8_lossy();
        let rest = rest.replace('\\', "/");
        if !scheme.eq_ignore_ascii_case("file") {
            return Self::new(Origin::Url, &rest);
        }
        match rest.strip_prefix('/') {
            Some(local) if local.starts_with('/') || has_drive(local) => Self::parse_plain(local),
            Some(local) if local.starts_with("localhost/") => Self::parse_plain(&local["localhost".len()..]),
            Some(remote) => Self::new(Origin::Network, remote),
            None => Self::parse_plain(&format!("/{rest}")),
        }
    }

    pub fn of_local(path: &Path) -> Self {
        Self::parse_plain(&path.to_string_lossy().replace('\\', "/"))
    }

    pub fn base_name(&self) -> &str {
        self.segments.last().map_or("", String::as_str)
    }

    /// Windows ignores letter case.
    pub fn same_segment(&self, ours: &str, theirs: &str) -> bool {
        let ignores_case = matches!(self.origin, Origin::Drive | Origin::Network);
        ours == theirs || (ignores_case && ours.to_lowercase() == theirs.to_lowercase())
    }

    /// What follows `prefix`, if this path starts with it.
    pub fn after(&self, prefix: &Self) -> Option<&[String]> {
        let (head, rest) = self.segments.split_at_checked(prefix.segments.len())?;
        let agrees = head.iter().zip(&prefix.segments).all(|(ours, theirs)| self.same_segment(ours, theirs));
        (self.origin == prefix.origin && agrees).then_some(rest)
    }

    /// How many segments this path and a local one end with alike.
    pub fn common_suffix(&self, local: &Path) -> usize {
        let pairs = self.segments.iter().rev().zip(local.iter().rev());
        pairs.take_while(|(ours, theirs)| self.same_segment(ours, &theirs.to_string_lossy())).count()
    }

    /// For a file of a package manager or a toolchain, its path from the package's own name on.
    pub fn within_dependency(&self) -> Option<&[String]> {
        let segments = &self.segments;
        let start = library::find(segments).map(|(_, start)| start);
        // With `-trimpath`, a Go module's path starts at its name and version.
        let is_module =
            || segments.iter().any(|segment| segment.contains("@v")) && self.origin == Origin::Relative;
        segments.get(start.or_else(|| is_module().then_some(0))?..)
    }

    /// The path on this host, if it is absolute here and reaching it needs no network.
    pub fn on_this_host(&self) -> Option<PathBuf> {
        match self.origin {
            Origin::Unix if cfg!(unix) => join(Path::new("/"), &self.segments),
            Origin::Drive if cfg!(windows) => {
                join(Path::new(&format!("{}\\", self.segments[0])), &self.segments[1..])
            }
            _ => None,
        }
    }

    /// The first `count` segments, spelled so that parsing gives them back.
    pub fn prefix_text(&self, count: usize) -> String {
        let joined = self.segments[..count].join("/");
        match self.origin {
            Origin::Relative if count == 0 => ".".into(),
            Origin::Relative => joined,
            Origin::Drive => format!("{joined}{}", if count == 1 { "/" } else { "" }),
            Origin::Unix => format!("/{joined}"),
            Origin::Network => format!("//{joined}"),
            Origin::Url => format!("https://{joined}"),
        }
    }

    fn parse_plain(text: &str) -> Self {
        if let Some(share) = text.strip_prefix("//?/UNC/") {
            return Self::new(Origin::Network, share);
        }
        let local = text.strip_prefix("//?/").or_else(|| text.strip_prefix('/')).unwrap_or(text);
        match text {
            _ if has_drive(local) => Self::new(Origin::Drive, local),
            _ if text.starts_with("//") => Self::new(Origin::Network, text),
            _ if text.starts_with('/') => Self::new(Origin::Unix, text),
            _ => Self::new(Origin::Relative, text),
        }
    }

    fn new(origin: Origin, text: &str) -> Self {
        let fixed = usize::from(matches!(origin, Origin::Drive | Origin::Network));
        let mut segments: Vec<String> = Vec::new();
        for segment in text.split('/') {
            match segment {
                "" | "." => {}
                ".." if segments.len() > fixed && segments.last().is_some_and(|last| last != "..") => {
                    segments.pop();
                }
                ".." if origin != Origin::Relative => {}
                _ => segments.push(segment.into()),
            }
        }
        Self { origin, segments }
    }
}

/// `base` with `segments` below it. Absent if one of them would lead elsewhere, as `..` and `C:` do.
pub fn join(base: &Path, segments: &[String]) -> Option<PathBuf> {
    let is_plain =
        |segment: &String| Path::new(segment).components().all(|part| matches!(part, Component::Normal(_)));
    segments
        .iter()
        .all(is_plain)
        .then(|| segments.iter().fold(base.into(), |path: PathBuf, next| path.join(next)))
}

/// Whether a path below a workspace root leads through a folder of dependencies.
pub fn is_dependency(relative: &Path) -> bool {
    relative.iter().any(|folder| DEPENDENCY_FOLDERS.iter().any(|name| folder == *name))
}

fn has_drive(text: &str) -> bool {
    matches!(text.as_bytes(), [letter, b':'] | [letter, b':', b'/', ..] if letter.is_ascii_alphabetic())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_of_every_system_read_the_same_on_any_host() {
        let cases = [
            ("/home/dev/./x/../a.js", Origin::Unix, "home dev a.js"),
            ("file:///home/my%20app/a.js?v=2", Origin::Unix, "home my app a.js"),
            ("file://localhost/srv/a.js", Origin::Unix, "srv a.js"),
            ("file:/srv/a.js", Origin::Unix, "srv a.js"),
            ("/srv/100%25/a.js", Origin::Unix, "srv 100%25 a.js"),
            ("/../../etc/passwd", Origin::Unix, "etc passwd"),
            (r"C:\dev\src\a.py", Origin::Drive, "C: dev src a.py"),
            (r"\\?\C:\dev\..\..\a.py", Origin::Drive, "C: a.py"),
            ("file:///c%3A/dev/a.js", Origin::Drive, "c: dev a.js"),
            (r"\\host\share\a.py", Origin::Network, "host share a.py"),
            (r"\\?\UNC\host\share\a.py", Origin::Network, "host share a.py"),
            ("file://host/share/a.js", Origin::Network, "host share a.js"),
            ("file:////host/share/a.js", Origin::Network, "host share a.js"),
            ("webpack://app/./src/a.ts", Origin::Url, "app src a.ts"),
            (r"..\..\src\a.c", Origin::Relative, ".. .. src a.c"),
        ];
        for (text, origin, segments) in cases {
            let path = RecordedPath::parse(text);
            assert_eq!((path.origin, path.segments.join(" ").as_str()), (origin, segments), "{text}");
        }
    }

    #[test]
    fn runtimes_name_no_file() {
        for text in ["", "node:internal/main", "<built-in>", "<frozen importlib._bootstrap>", "[eval]", "~"] {
            assert_eq!(RecordedPath::of_file(text), None, "{text}");
        }
    }

    #[test]
    fn a_network_path_is_never_looked_at() {
        assert_eq!(RecordedPath::parse(r"\\host\share\a.py").on_this_host(), None);
    }
}
