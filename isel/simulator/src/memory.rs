//! Memory: named regions, with nothing between them.

use crate::{Bits, Error, Result};
use fastrand::Rng;
use std::ops::Range;

/// The addresses that a program may use.
#[derive(Default)]
pub struct Memory {
    /// By rising address.
    regions: Vec<Region>,
}

/// What a region allows, and what it holds at first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Contents {
    /// Zeros.
    Variable,
    /// Zeros, which only the loader may change.
    Constant,
    /// Random bytes from this seed.
    Unknown(u64),
    /// Nothing: it has addresses, but no bytes.
    Missing,
}

struct Region {
    name: String,
    start: u64,
    contents: Contents,
    /// How each byte differs from what it was at first. A large stack so costs nothing until it is used.
    changes: Vec<u8>,
}

impl Region {
    fn at_first(&self, offset: usize) -> u8 {
        match self.contents {
            Contents::Unknown(seed) => Rng::with_seed(seed ^ offset as u64).u64(..) as u8,
            _ => 0,
        }
    }

    fn byte(&self, offset: usize) -> Option<u8> {
        Some(self.changes.get(offset)? ^ self.at_first(offset))
    }
}

impl Memory {
    /// Adds a region above all others. Errors call it `name`.
    pub fn map(&mut self, name: impl Into<String>, addresses: Range<u64>, contents: Contents) {
        debug_assert!(self.regions.last().is_none_or(|last| last.start <= addresses.start));
        let size = if contents == Contents::Missing { 0 } else { addresses.end - addresses.start };
        let changes = vec![0; size as usize];
        self.regions.push(Region { name: name.into(), start: addresses.start, contents, changes });
    }

    /// The last region that starts at or below `address`.
    fn below(&self, address: u64) -> Option<usize> {
        self.regions.partition_point(|region| region.start <= address).checked_sub(1)
    }

    /// The byte at `address`, or 0 if there is none.
    pub fn peek(&self, address: u64) -> u8 {
        let region = self.below(address).map(|index| &self.regions[index]);
        region.and_then(|region| region.byte(usize::try_from(address - region.start).ok()?)).unwrap_or(0)
    }

    /// The region that holds all of some bytes, and their place in it.
    fn locate(&self, verb: &str, address: u64, size: usize) -> Result<(usize, Range<usize>)> {
        let held = self.below(address).and_then(|index| {
            let start = usize::try_from(address - self.regions[index].start).ok()?;
            let end = start.checked_add(size).filter(|&end| end <= self.regions[index].changes.len())?;
            Some((index, start..end))
        });
        held.ok_or_else(|| {
            let (place, plural) = (self.describe(address), if size == 1 { "" } else { "s" });
            Error::new(format!("bad address: it {verb} {size} byte{plural} at {address:#x}{place}"))
        })
    }

    /// Says which region a bad address has strayed from, if one is near.
    fn describe(&self, address: u64) -> String {
        const NEAR: u64 = 1 << 16;
        let distance = |region: &&Region| {
            let last = region.start + region.changes.len().saturating_sub(1) as u64;
            address.abs_diff(address.clamp(region.start, last))
        };
        match self.regions.iter().min_by_key(distance).filter(|region| distance(region) < NEAR) {
            None => String::new(),
            Some(Region { name, contents: Contents::Missing, .. }) => {
                format!(", in {name}, which is not defined")
            }
            Some(Region { name, start, .. }) if address < *start => format!(", below {name}"),
            Some(Region { name, .. }) => format!(", past the end of {name}"),
        }
    }

    /// Fails unless these bytes can be read.
    pub(crate) fn check_read(&self, address: u64, size: usize) -> Result<()> {
        self.locate("reads", address, size).map(drop)
    }

    /// The bytes at `address`.
    pub fn read(&self, address: u64, size: usize) -> Result<Bits> {
        let (index, range) = self.locate("reads", address, size)?;
        Ok(range.filter_map(|offset| self.regions[index].byte(offset)).collect())
    }

    /// Stores bytes, as the program does.
    pub fn write(&mut self, address: u64, bytes: &[u8]) -> Result<()> {
        self.check_write(address, bytes.len())?;
        self.initialize(address, bytes)
    }

    /// Fails unless these bytes can be written.
    pub(crate) fn check_write(&self, address: u64, size: usize) -> Result<()> {
        match &self.regions[self.locate("writes", address, size)?.0] {
            Region { name, contents: Contents::Constant, .. } => {
                Err(Error::new(format!("bad address: it writes to {name}, which is constant")))
            }
            _ => Ok(()),
        }
    }

    /// Stores bytes, even in a constant.
    pub(crate) fn initialize(&mut self, address: u64, bytes: &[u8]) -> Result<()> {
        let (index, range) = self.locate("writes", address, bytes.len())?;
        let region = &mut self.regions[index];
        for (offset, byte) in range.zip(bytes) {
            region.changes[offset] = byte ^ region.at_first(offset);
        }
        Ok(())
    }
}
