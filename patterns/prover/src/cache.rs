//! Answers by the digest of their query, in memory and in a file.
//!
//! The file is a convenience: if it cannot be read or written, proofs only take longer. Each line ends with a digest
//! of itself, so that damage can lose an answer but not change one.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::Write;
use std::path::Path;
use std::time::Duration;

use patsel_patterns::digest::Digest;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CachedAnswer {
    CanHold(bool),
    /// No answer came in this time.
    Outlasted(Duration),
}

#[derive(Default)]
pub struct Cache {
    entries: HashMap<Digest, CachedAnswer>,
    file: Option<File>,
}

impl Cache {
    pub fn open(folder: &Path, solver: &str) -> Cache {
        let path = folder.join(format!("{solver}.answers"));
        let text = String::from_utf8_lossy(&fs::read(&path).unwrap_or_default()).into_owned();
        let lines = || text.split_inclusive('\n');
        let entries: Vec<(Digest, CachedAnswer)> = lines().filter_map(parse).collect();
        let file = fs::create_dir_all(folder).and_then(|()| {
            if entries.len() < lines().count() {
                fs::write(
                    &path,
                    entries.iter().map(|&(query, entry)| line(query, entry)).collect::<String>(),
                )?;
            }
            File::options().create(true).append(true).open(&path)
        });
        Cache { entries: entries.into_iter().collect(), file: file.ok() }
    }

    pub fn get(&self, query: Digest) -> Option<CachedAnswer> {
        self.entries.get(&query).copied()
    }

    pub fn insert(&mut self, query: Digest, entry: CachedAnswer) {
        self.entries.insert(query, entry);
        // One write for a line, so that runs which share the file do not mix theirs.
        self.file.take_if(|file| file.write_all(line(query, entry).as_bytes()).is_err());
    }
}

fn line(query: Digest, entry: CachedAnswer) -> String {
    let text = match entry {
        CachedAnswer::CanHold(true) => format!("{query} sat"),
        CachedAnswer::CanHold(false) => format!("{query} unsat"),
        CachedAnswer::Outlasted(time) => format!("{query} {}ms", time.as_millis()),
    };
    format!("{text} {}\n", Digest::of(&text))
}

fn parse(line: &str) -> Option<(Digest, CachedAnswer)> {
    let (text, seal) = line.strip_suffix('\n')?.rsplit_once(' ')?;
    let (query, answer) = text.split_once(' ').filter(|_| Digest::parse(seal) == Some(Digest::of(text)))?;
    let entry = match answer {
        "sat" => CachedAnswer::CanHold(true),
        "unsat" => CachedAnswer::CanHold(false),
        _ => CachedAnswer::Outlasted(Duration::from_millis(answer.strip_suffix("ms")?.parse().ok()?)),
    };
    Some((Digest::parse(query)?, entry))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn answers_outlive_a_run_and_a_torn_line() {
        let folder = tempfile::tempdir().unwrap();
        let entries = [
            CachedAnswer::CanHold(true),
            CachedAnswer::CanHold(false),
            CachedAnswer::Outlasted(Duration::from_secs(2)),
        ];
        let mut cache = Cache::open(folder.path(), "z3");
        (0..).zip(entries).for_each(|(query, entry)| cache.insert(Digest::of([query]), entry));
        write!(cache.file.unwrap(), "{} uns", Digest::of([3])).unwrap();

        let cache = Cache::open(folder.path(), "z3");
        assert_eq!([0, 1, 2].map(|query| cache.get(Digest::of([query]))), entries.map(Some));
        assert_eq!(cache.get(Digest::of([3])), None);
    }

    #[test]
    fn damage_loses_only_its_own_lines_and_is_cleared_away() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("z3.answers");
        let [altered, whole, added] =
            [0, 1, 2].map(|query| line(Digest::of([query]), CachedAnswer::CanHold(true)));
        let altered = altered.replace(" sat", " unsat");
        fs::write(&path, [altered.as_bytes(), b"\xff\0\n", whole.as_bytes(), b"torn"].concat()).unwrap();

        let mut cache = Cache::open(folder.path(), "z3");
        assert_eq!(
            [0, 1].map(|query| cache.get(Digest::of([query]))),
            [None, Some(CachedAnswer::CanHold(true))]
        );
        cache.insert(Digest::of([2]), CachedAnswer::CanHold(true));
        assert_eq!(fs::read_to_string(&path).unwrap(), whole + &added);
    }
}
