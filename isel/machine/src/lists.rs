//! Dense collections that keep their memory between functions.

use std::ops::{Index, Range};

/// Stands for "none" among 32-bit numbers.
pub(crate) const NONE: u32 = u32::MAX;

/// Makes `vector` hold `length` copies of `value`.
pub(crate) fn refill<T: Clone>(vector: &mut Vec<T>, length: usize, value: T) {
    vector.clear();
    vector.resize(length, value);
}

/// Makes `vector` a copy of `items`, with room for what later passes usually add.
pub(crate) fn copy_with_room<T: Clone>(vector: &mut Vec<T>, items: &[T]) {
    vector.clear();
    vector.reserve(items.len() * 3 / 2);
    vector.extend_from_slice(items);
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
        let Some(&(_, filler)) = pairs.first() else { return self.items.clear() };
        self.items.resize(pairs.len(), filler);
        let (starts, items) = (&mut self.starts[..], &mut self.items[..]);
        for &(key, _) in pairs {
            starts[key as usize + 2] += 1;
        }
        let mut total = 0;
        for start in &mut *starts {
            total += *start;
            *start = total;
        }
        for &(key, item) in pairs {
            let next = &mut starts[key as usize + 1];
            items[*next as usize] = item;
            *next += 1;
        }
    }

    /// Starts anew, for about so many short lists that come in the order of their keys.
    pub fn start(&mut self, keys: usize) {
        self.starts.clear();
        self.starts.reserve(keys + 1);
        self.starts.push(0);
        self.items.clear();
        self.items.reserve(2 * keys);
    }

    /// Adds to the list that is open.
    #[inline]
    pub fn push(&mut self, item: T) {
        self.items.push(item);
    }

    /// Ends the open list, and gives it.
    #[inline]
    pub fn close(&mut self) -> &mut [T] {
        let start = self.starts[self.starts.len() - 1];
        self.starts.push(self.items.len() as u32);
        &mut self.items[start as usize..]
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
