//! A module in this process's memory.

use crate::symbol::Owner;
use crate::{Error, Module, Symbol};
use patsel_backend::{Image, Report};
use std::io;

/// A module's functions and data, ready to be called. Dropping it frees them, and its addresses then dangle.
///
/// It needs neither its module nor its back end, and may be sent to and shared by any thread.
#[derive(Debug)]
pub struct Code {
    module: Owner,
    image: Image,
}

impl Module {
    /// Compiles it into this process's memory, and asks `resolve` for the address of each import that is used.
    ///
    /// The back end must have the [host's options](patsel_backend::Options::for_host). The crate `patsel-jit` sees
    /// to both.
    pub fn load(&self, resolve: impl Fn(&str) -> Option<usize>) -> Result<Code, Error> {
        let image = self.compile(|compiler| compiler.load(&resolve, &mut Report::default()))?;
        Ok(Code { module: self.owner, image })
    }
}

impl Code {
    /// The address of a function or of data that the module defined.
    ///
    /// To call a function, transmute its address to the `extern "C" fn` of its signature. You then vouch for that
    /// type, for what the function does, and that this `Code` outlives each call.
    pub fn address(&self, symbol: impl Into<Symbol>) -> Result<*const u8, Error> {
        let id = symbol.into().id_in(self.module).map_err(Error::new)?;
        self.image.address(id.index()).ok_or_else(|| Error::new("the symbol is not defined in this code"))
    }

    /// Appends its functions to `/tmp/perf-PID.map`, where `perf` looks for their names.
    pub fn write_perf_map(&self) -> io::Result<()> {
        self.image.write_perf_map()
    }
}
