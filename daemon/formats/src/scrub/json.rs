//! Copying the parts of a JSON document that a rule names.

use std::borrow::Cow;

use rustc_hash::FxHashSet;

use crate::json::Json;
use crate::secrets::Masks;
use crate::{Input, Result, detect};

/// What is kept of a value. A rule for an object applies to each element of an array too.
pub(crate) enum Rule {
    /// All of it, with its URLs masked.
    Whole,
    /// The keys of each group, by that group's rule. The key `*` stands for any other.
    Keys(&'static [(&'static [&'static str], &'static Rule)]),
    /// A table of strings, in which those that are not [`Copier::used`] become empty.
    UsedStrings,
    /// An object's rule depends on what it holds. Without one it is left out of its array.
    Chosen(fn(&[u8]) -> Option<&'static Rule>),
    /// All of it if it passes, or else null.
    If(fn(&[u8]) -> bool),
}

pub(crate) struct Copier<'a> {
    masks: &'a Masks,
    pub used: FxHashSet<&'a str>,
    out: Vec<u8>,
    has_changed: bool,
}

/// No rule nests as deep, unless it holds itself.
const DEEPEST: usize = 32;

pub(crate) fn rewrite(bytes: &[u8], rule: &Rule, masks: &Masks) -> Result<Option<Vec<u8>>> {
    Copier::new(masks).rewrite(bytes, rule)
}

impl<'a> Copier<'a> {
    pub fn new(masks: &'a Masks) -> Self {
        Self { masks, used: FxHashSet::default(), out: Vec::new(), has_changed: false }
    }

    /// `None` if the rule keeps all of it. A banner is no part of a profile.
    pub fn rewrite(mut self, bytes: &[u8], rule: &Rule) -> Result<Option<Vec<u8>>> {
        let (banner, document) = bytes.split_at(detect::json_start(bytes)?);
        self.has_changed = !banner.trim_ascii().is_empty();
        let mut input = Input::new(document);
        let mut json = Json::new(&mut input);
        self.copy(&mut json, rule, 0)?;
        // samply's symbol file may follow its profile.
        if json.try_peek()? == Some(b'{') {
            self.copy(&mut json, &Rule::Whole, 0)?;
        }
        Ok(self.has_changed.then_some(self.out))
    }

    /// False if the value was left out.
    fn copy(&mut self, json: &mut Json, rule: &Rule, depth: usize) -> Result<bool> {
        match (rule, json.peek()?) {
            _ if depth > DEEPEST => return Err(json.error("it nests too deep")),
            (Rule::Whole, _) => self.copy_whole(json.raw()?)?,
            (Rule::If(passes), _) => match json.raw()? {
                raw if passes(raw) => self.copy_whole(raw)?,
                raw => self.replace(raw, b"null"),
            },
            (_, b'[') => self.copy_array(json, rule, depth)?,
            (Rule::Keys(groups), b'{') => self.copy_object(json, groups, depth)?,
            (Rule::Chosen(choose), _) => {
                let raw = json.raw()?;
                let Some(rule) = choose(raw) else { return Ok(false) };
                self.copy(&mut Json::new(&mut Input::of(raw.to_vec())), rule, depth + 1)?;
            }
            (Rule::UsedStrings, b'"') => match json.raw()? {
                raw if self.used.contains(&*serde_json::from_slice::<String>(raw)?) => {
                    self.copy_whole(raw)?
                }
                raw => self.replace(raw, b"\"\""),
            },
            _ => self.replace(json.raw()?, b"null"),
        }
        Ok(true)
    }

    /// A trace may lack its last `]`, or have a comma before it.
    fn copy_array(&mut self, json: &mut Json, rule: &Rule, depth: usize) -> Result<()> {
        json.array()?;
        self.out.push(b'[');
        let start = self.out.len();
        while json.try_peek()?.is_some() && json.element()? {
            if let None | Some(b']') = json.try_peek()? {
                json.input.split_off(json.input.window().len().min(1));
                break;
            }
            let before = self.out.len();
            self.out.extend((before > start).then_some(b','));
            if !self.copy(json, rule, depth + 1)? {
                self.out.truncate(before);
                self.has_changed = true;
            }
        }
        self.out.push(b']');
        Ok(())
    }

    fn copy_object(&mut self, json: &mut Json, groups: &[(&[&str], &Rule)], depth: usize) -> Result<()> {
        json.object()?;
        self.out.push(b'{');
        let start = self.out.len();
        while let Some(key) = json.key()? {
            let key = String::from_utf8_lossy(key);
            let Some((_, rule)) = groups.iter().find(|(keys, _)| keys.contains(&&*key) || *keys == ["*"])
            else {
                json.skip()?;
                self.has_changed = true;
                continue;
            };
            self.out.extend((self.out.len() > start).then_some(b','));
            let masked = self.masks.apply(&key);
            self.has_changed |= masked != key;
            serde_json::to_writer(&mut self.out, &masked)?;
            self.out.push(b':');
            if !self.copy(json, rule, depth + 1)? {
                self.replace(b"", b"null");
            }
        }
        self.out.push(b'}');
        Ok(())
    }

    /// `raw` is valid JSON, so its strings are what lies between quotes that are not escaped.
    fn copy_whole(&mut self, mut raw: &[u8]) -> Result<()> {
        while let Some(start) = memchr::memchr(b'"', raw) {
            let mut end = start + 1;
            while raw[end] != b'"' {
                end += if raw[end] == b'\\' { 2 } else { 1 };
            }
            self.out.extend(&raw[..start]);
            let string = &raw[start..=end];
            let text =
                string.contains(&b':').then(|| serde_json::from_slice::<String>(string).ok()).flatten();
            match text.as_deref().map(|text| self.masks.apply(text)) {
                Some(Cow::Owned(masked)) => self.replace(string, &serde_json::to_vec(&masked)?),
                _ => self.out.extend(string),
            }
            raw = &raw[end + 1..];
        }
        self.out.extend(raw);
        Ok(())
    }

    fn replace(&mut self, old: &[u8], new: &[u8]) {
        self.has_changed |= old != new;
        self.out.extend(new);
    }
}
