//! Compiles for this process.

use super::{Compiler, at_directive};
use crate::context::subtarget::is_named_by;
use crate::driver::logger::Report;
use crate::options::{Error, Options};
use crate::{RelocationModel, Target};
use patsel_object::Image;
use std::env::consts::{ARCH, OS};

impl Options {
    /// Options for [`Compiler::load`]: this computer, with the features that its processor has.
    /// It is an error unless the system is Linux, and one of `targets` is the processor.
    pub fn for_host(targets: &[&dyn Target]) -> Result<Options, Error> {
        if OS != "linux" {
            return Err(Error::Options(format!("the JIT does not run on {OS}")));
        }
        let features = targets.iter().find_map(|target| target.host_features());
        let features = features.ok_or_else(|| Error::Options(format!("the JIT has no target for {ARCH}")))?;
        let triple = Some(format!("{ARCH}-unknown-linux-gnu"));
        Ok(Options {
            triple,
            features,
            relocation_model: RelocationModel::Pic,
            in_memory: true,
            ..Options::default()
        })
    }
}

impl Compiler<'_> {
    /// Compiles the module into this process's memory. The options must come from [`Options::for_host`].
    ///
    /// `resolve` gives the address, at any distance, of each symbol that the module uses and does not define.
    /// [`process_symbol`](crate::process_symbol) finds those of the process.
    pub fn load(&self, resolve: &dyn Fn(&str) -> Option<usize>, report: &mut Report) -> Result<Image, Error> {
        let host = self.target.architectures().iter().find(|known| is_named_by(known, ARCH));
        let triple = &self.subtargets[0].configuration.triple;
        let Some(host) = host.filter(|host| self.options.in_memory && is_named_by(host, triple)) else {
            return Err(Error::Options(
                "only code for the host can be loaded: start from `Options::for_host`".into(),
            ));
        };
        // A front end has already applied the other machine's calling convention.
        if let Some(own) = self.module().triple.as_deref().filter(|own| !is_named_by(host, own)) {
            return Err(at_directive(
                self.input.source(),
                "triple",
                format!("code for `{own}` cannot run on {ARCH}"),
            ));
        }
        let (output, format) = self.encode(report)?;
        Ok(Image::load(&output.object, &format, &output.symbols, resolve)?)
    }
}
