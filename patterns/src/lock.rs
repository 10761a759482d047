//! The lock file: a digest of each rule that the solver has proved.

use std::collections::BTreeMap;
use std::fmt;

use crate::digest::Digest;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Lock {
    /// The names are only for people who read the file.
    names: BTreeMap<Digest, String>,
}

impl Lock {
    /// Reads a lock file. The error says which line is wrong.
    pub fn parse(text: &str) -> Result<Lock, String> {
        let mut lock = Lock::default();
        for (number, line) in (1..).zip(text.lines().map(str::trim)) {
            if line.is_empty() || line.starts_with('#') {
                continue;
            }
            let (digits, name) = line.split_once(' ').unwrap_or((line, ""));
            let digest = Digest::parse(digits)
                .ok_or_else(|| format!("line {number} does not start with a rule's digest"))?;
            lock.insert(digest, name);
        }
        Ok(lock)
    }

    pub fn insert(&mut self, digest: Digest, name: &str) {
        self.names.entry(digest).or_insert_with(|| name.to_owned());
    }

    pub fn contains(&self, digest: Digest) -> bool {
        self.names.contains_key(&digest)
    }
}

/// The file's text, in the order of the names, so that a changed rule changes one line.
impl fmt::Display for Lock {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "# The rules that are proved. `patsel prove --lock` writes this file.")?;
        let mut lines: Vec<_> = self.names.iter().map(|(digest, name)| (name, digest)).collect();
        lines.sort_unstable();
        lines.iter().try_for_each(|(name, digest)| writeln!(f, "{digest} {name}"))
    }
}
