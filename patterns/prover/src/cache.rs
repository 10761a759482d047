//! Answers by the digest of their query, in memory and in a file that only grows.
//!
//! The file is a convenience: if it cannot be read or written, proofs only take longer.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::Write;
use std::path::Path;
use std::time::Duration;

use patsel_patterns::digest::Digest;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Entry {
    CanHold(bool),
    /// No answer came in this time.
    Outlasted(Duration),
}

#[derive(Default)]
pub struct Cache {
    entries: HashMap<Digest, Entry>,
    file: Option<File>,
}

impl Cache {
    pub fn open(folder: &Path, solver: &str) -> Cache {
        let path = folder.join(format!("{solver}.answers"));
        let entries = fs::read_to_string(&path).unwrap_or_default().lines().filter_map(parse).collect();
        let file =
            fs::create_dir_all(folder).and_then(|()| File::options().create(true).append(true).open(path));
        Cache { entries, file: file.ok() }
    }

    pub fn get(&self, query: Digest) -> Option<Entry> {
        self.entries.get(&query).copied()
    }

    pub fn insert(&mut self, query: Digest, entry: Entry) {
        self.entries.insert(query, entry);
        let line = match entry {
            Entry::CanHold(true) => format!("{query} sat\n"),
            Entry::CanHold(false) => format!("{query} unsat\n"),
            Entry::Outlasted(time) => format!("{query} {}ms\n", time.as_millis()),
        };
        // One write for a line, so that runs which share the file do not mix theirs.
        self.file.take_if(|file| file.write_all(line.as_bytes()).is_err());
    }
}

fn parse(line: &str) -> Option<(Digest, Entry)> {
    let (query, answer) = line.split_once(' ')?;
    let entry = match answer {
        "sat" => Entry::CanHold(true),
        "unsat" => Entry::CanHold(false),
        _ => Entry::Outlasted(Duration::from_millis(answer.strip_suffix("ms")?.parse().ok()?)),
    };
    Some((Digest::parse(query)?, entry))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn answers_outlive_a_run_and_a_torn_line() {
        let folder = tempfile::tempdir().unwrap();
        let entries = [Entry::CanHold(true), Entry::CanHold(false), Entry::Outlasted(Duration::from_secs(2))];
        let mut cache = Cache::open(folder.path(), "z3");
        (0..).zip(entries).for_each(|(query, entry)| cache.insert(Digest::of([query]), entry));
        write!(cache.file.unwrap(), "{} uns", Digest::of([3])).unwrap();

        let cache = Cache::open(folder.path(), "z3");
        assert_eq!([0, 1, 2].map(|query| cache.get(Digest::of([query]))), entries.map(Some));
        assert_eq!(cache.get(Digest::of([3])), None);
    }
}
