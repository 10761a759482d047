//! The lock file: a digest of each rule that is proved, or that its author has vouched for.

use std::collections::BTreeSet;
use std::fmt;
use std::fs::File;
use std::path::Path;

use patsel_tablegen::read_text;

use crate::digest::Digest;
use crate::model::Rule;

/// The first release wrote digests of this many digits, by a method that is gone.
const FIRST_RELEASE_DIGITS: usize = 32;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Lock {
    /// The names are for people who read the file, and for replacing a rule's lines.
    entries: BTreeSet<(Digest, Standing, String)>,
    /// The lines that the first release wrote: names and digits.
    outdated: BTreeSet<(String, String)>,
}

/// What a lock says of a rule that it admits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standing {
    Proved,
    /// It could not be proved, and has a reason to be believed.
    Trusted,
    /// The first release proved a rule of its name, which may have changed since.
    Outdated,
}

impl Lock {
    pub fn read(path: &Path) -> Result<Lock, String> {
        Lock::parse(&File::open(path).and_then(read_text).map_err(|cause| cause.to_string())?)
    }

    /// The error says which line is wrong.
    pub fn parse(text: &str) -> Result<Lock, String> {
        let mut lock = Lock::default();
        for (number, line) in (1..).zip(text.lines().map(str::trim)) {
            if line.is_empty() || line.starts_with('#') {
                continue;
            }
            let (digits, rest) = line.split_once(' ').unwrap_or((line, ""));
            match (Digest::parse(digits), rest.split_once(' ').unwrap_or((rest, ""))) {
                (Some(digest), ("proved", name)) => {
                    _ = lock.entries.insert((digest, Standing::Proved, name.to_owned()))
                }
                (Some(digest), ("trusted", name)) => {
                    _ = lock.entries.insert((digest, Standing::Trusted, name.to_owned()))
                }
                (Some(_), _) => return Err(format!("line {number} says neither `proved` nor `trusted`")),
                _ if digits.len() == FIRST_RELEASE_DIGITS
                    && digits.bytes().all(|digit| digit.is_ascii_hexdigit()) =>
                {
                    lock.outdated.insert((rest.to_owned(), digits.to_owned()));
                }
                _ => return Err(format!("line {number} does not start with a rule's digest")),
            }
        }
        Ok(lock)
    }

    /// Admits a record, by the digests of its forms.
    pub fn add(&mut self, name: &str, standing: Standing, digests: impl IntoIterator<Item = Digest>) {
        self.entries.extend(digests.into_iter().map(|digest| (digest, standing, on_one_line(name))));
    }

    /// Puts what `newer` has under each name in place of all that this has under it.
    pub fn update(&mut self, newer: Lock) {
        let names: BTreeSet<&String> = newer.entries.iter().map(|(.., name)| name).collect();
        self.entries.retain(|(.., name)| !names.contains(name));
        self.outdated.retain(|(name, _)| !names.contains(name));
        self.entries.extend(newer.entries);
    }

    /// `None` if the lock does not admit `rule`, whose digest is given.
    pub fn standing(&self, rule: &Rule, digest: Digest) -> Option<Standing> {
        let first = self.entries.range((digest, Standing::Proved, String::new())..).next();
        match first.filter(|(found, ..)| *found == digest) {
            Some((_, Standing::Trusted, _)) => rule.trusted.as_ref().map(|_| Standing::Trusted),
            Some((_, standing, _)) => Some(*standing),
            None => {
                let first = self.outdated.range((rule.name.clone(), String::new())..).next();
                first.filter(|(name, _)| *name == rule.name).map(|_| Standing::Outdated)
            }
        }
    }

    /// Whether it has lines that the first release wrote.
    pub fn is_outdated(&self) -> bool {
        !self.outdated.is_empty()
    }
}

fn on_one_line(name: &str) -> String {
    name.trim().replace(char::is_control, " ")
}

/// The file's text, in the order of the names, so that a changed rule changes one line.
impl fmt::Display for Lock {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "# The rules that are proved or trusted. `patsel prove --lock` writes this file.")?;
        let mut lines: Vec<_> =
            self.entries.iter().map(|(digest, standing, name)| (name, digest, standing)).collect();
        lines.sort_unstable();
        for (name, digest, standing) in lines {
            writeln!(
                f,
                "{digest} {} {name}",
                if *standing == Standing::Proved { "proved" } else { "trusted" }
            )?;
        }
        self.outdated.iter().try_for_each(|(name, digits)| writeln!(f, "{digits} {name}"))
    }
}
