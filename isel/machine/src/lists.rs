//! Dense collections that keep their memory between functions.

use std::ops::{Index, Range};

/// Stands for "none" among 32-bit numbers.
pub(crate) const NONE: u32 = u32::MAX;

/// Makes `vector` hold `length` copies of `value`.
pub(crate) fn refill<T: Clone>(vector: &mut Vec<T>, length: usize, value: T) {
    vector.clear();
    vector.resize(length, value);
}

/// A list for each small number, all in one array.
#[derive(Debug)]
pub(crate) struct Lists<T> {
    starts: Vec<u32>,
    items: Vec<T>,
}

impl<T> Default for Lists<T> {
    fn default() -> Self {
        Lists { starts: Vec::new(), items: Vec::new() }
    }
}

impl<T: Copy> Lists<T> {
    /// Sorts `pairs` into a list for each key below `keys`, keeping their order within each.
    pub fn group(&mut self, keys: usize, pairs: &[(u32, T)]) {
        refill(&mut self.starts, keys + 2, 0);
        self.items.clear();
        let Some(&(_, filler)) = pairs.first() else { return };
        self.items.resize(pairs.len(), filler);
        for &(key, _) in pairs {
            self.starts[key as usize + 2] += 1;
        }
        let mut total = 0;
        for start in &mut self.starts {
            total += *start;
            *start = total;
        }
        for &(key, item) in pairs {
            let next = &mut self.starts[key as usize + 1];
            self.items[*next as usize] = item;
            *next += 1;
        }
    }

    pub fn of(pairs: &[(u32, T)], keys: usize) -> Lists<T> {
        let mut lists = Lists::default();
        lists.group(keys, pairs);
        lists
    }

    /// Where the list of `key` lies among the items of all lists.
    #[inline]
    pub fn range(&self, key: usize) -> Range<usize> {
        self.starts[key] as usize..self.starts[key + 1] as usize
    }

    pub fn items(&self) -> &[T] {
        &self.items
    }

    pub fn list_mut(&mut self, key: usize) -> &mut [T] {
        let range = self.range(key);
        &mut self.items[range]
    }
}

impl<T: Copy> Index<usize> for Lists<T> {
    type Output = [T];
    #[inline]
    fn index(&self, key: usize) -> &[T] {
        &self.items[self.range(key)]
    }
}

/// Disjoint sets of small numbers.
#[derive(Debug, Default)]
pub(crate) struct Partition(Vec<u32>);

impl Partition {
    pub fn reset(&mut self, length: usize) {
        self.0.clear();
        self.0.extend(0..length as u32);
    }

    #[inline]
    pub fn find(&mut self, mut member: u32) -> u32 {
        while self.0[member as usize] != member {
            let grandparent = self.0[self.0[member as usize] as usize];
            self.0[member as usize] = grandparent;
            member = grandparent;
        }
        member
    }

    /// Joins two sets under the name of the first.
    #[inline]
    pub fn join(&mut self, keep: u32, other: u32) {
        let (keep, other) = (self.find(keep), self.find(other));
        self.0[other as usize] = keep;
    }
}
