//! Functions and data that are compiled together.

use crate::error::{Checked, Site};
use crate::prototype::Prototype;
use crate::symbol::{Declaration, Owner};
use crate::{Body, Data, Error, Function, Signature, Symbol};
use patsel_backend::{self as backend, Backend, Compiler, Report};
use patsel_ir::{self as ir, Definition, Global, GlobalId, Hardening, Header};
use rustc_hash::FxHashSet;
use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

/// Who defines a symbol, and who sees it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Linkage {
    /// It is defined elsewhere, and found by its name.
    Import,
    /// It is defined here, and no linker sees it. Several may have one name.
    Local,
    /// It is defined here, under its name. As in C, one such as `memcpy` takes the place of the C library's.
    Export,
}

/// Functions and data that are compiled together, for one [`Backend`].
///
/// Declare a symbol before anything refers to it, and define it at any time before the module is compiled.
/// `Display` lists the functions' IR, for reading.
pub struct Module {
    pub(crate) owner: Owner,
    backend: Backend,
    ir: ir::Module,
    bodies: BTreeMap<GlobalId, ir::Function>,
    /// By global.
    linkages: Vec<Linkage>,
    linked_names: FxHashSet<String>,
    /// The calls that made each declaration and each body, with the offset of the first. The offsets rise.
    sites: Vec<(u32, GlobalId, Vec<Site>)>,
}

impl Module {
    /// An empty one.
    pub fn new(backend: &Backend) -> Module {
        Module {
            owner: Owner::new(),
            backend: backend.clone(),
            ir: ir::Module { numbers_internal_names: true, ..ir::Module::new(backend.types().clone()) },
            bodies: BTreeMap::new(),
            linkages: Vec::new(),
            linked_names: FxHashSet::default(),
            sites: Vec::new(),
        }
    }

    /// Declares a function, to be called or given to a [`Builder`](crate::Builder).
    #[track_caller]
    pub fn declare_function(
        &mut self,
        name: &str,
        linkage: Linkage,
        signature: &Signature,
    ) -> Result<Function, Error> {
        let site = Site::here("declare_function");
        let prototype =
            Prototype::new(signature, &self.backend).map_err(|message| site.error(name, message))?;
        let symbol = self.declare(site, name, linkage, Definition::Function(Header::default()))?;
        Ok(Function(Arc::new(Declaration {
            symbol,
            name: name.into(),
            prototype,
            backend: self.backend.clone(),
        })))
    }

    /// Declares data.
    #[track_caller]
    pub fn declare_data(&mut self, name: &str, linkage: Linkage) -> Result<Symbol, Error> {
        let variable = ir::Variable { size: 0, is_constant: false, initializer: None };
        self.declare(Site::here("declare_data"), name, linkage, Definition::Variable(variable))
    }

    /// Gives a function the body that was built for it.
    #[track_caller]
    pub fn define_function(&mut self, body: Body) -> Result<(), Error> {
        let (site, Body { function, mut ir, sites, personality, lines }) =
            (Site::here("define_function"), body);
        let id =
            self.undefined(function.0.symbol).map_err(|message| site.error(&function.0.name, message))?;
        lines.attach(&mut self.ir.debug, &mut self.ir.globals[id.index()], &mut ir);
        ir.shift_offsets(self.add_sites(id, sites));
        // A Rust program counts on the guard page below each of its stacks.
        let hardening = Hardening { probes_stack: self.backend.is_in_memory(), ..Hardening::default() };
        let signature = ir.signature.clone();
        let header = Header { signature, personality, hardening, has_body: true, ..Header::default() };
        self.ir.globals[id.index()].definition = Definition::Function(header);
        self.bodies.insert(id, ir);
        Ok(())
    }

    /// Gives data its first contents.
    #[track_caller]
    pub fn define_data(&mut self, symbol: Symbol, data: Data) -> Result<(), Error> {
        let site = Site::here("define_data");
        let define = || {
            let id = self.undefined(symbol)?;
            let pointer_size = (self.backend.pointer_type().width() / 8) as u8;
            match self.ir[id].header() {
                Some(_) => Err("it is a function".into()),
                None => Ok((id, data.into_variable(self.owner, pointer_size)?)),
            }
        };
        let name = self.global(symbol).map_or("?", |global| &global.name);
        let (id, (variable, align)) = define().map_err(|message: String| site.error(name, message))?;
        let global = &mut self.ir.globals[id.index()];
        (global.definition, global.align) = (Definition::Variable(variable), align);
        Ok(())
    }

    /// Compiles it to assembly.
    pub fn assembly(&self) -> Result<String, Error> {
        let pieces = self.compile(|compiler| compiler.assembly(&mut Report::default()))?;
        String::from_utf8(pieces.concat()).map_err(Error::new)
    }

    /// Compiles it to a relocatable ELF file.
    pub fn object(&self) -> Result<Vec<u8>, Error> {
        self.compile(|compiler| compiler.elf(&mut Report::default()))
    }

    /// Compiles it only for the traces, listings and times that the back end's options ask for.
    pub fn report(&self) -> Result<Report, Error> {
        let mut report = Report::default();
        self.compile(|compiler| compiler.assembly(&mut report))?;
        Ok(report)
    }

    pub(crate) fn compile<T>(
        &self,
        run: impl FnOnce(&Compiler) -> Result<T, backend::Error>,
    ) -> Result<T, Error> {
        let mut globals = self.ir.globals.iter().zip(&self.linkages);
        if let Some((global, _)) =
            globals.find(|(global, linkage)| global.is_declaration() && **linkage != Linkage::Import)
        {
            return Err(self.error_at(global.offset, "it is not imported, and was never defined"));
        }
        let compiled =
            Compiler::from_ir(&self.ir, &self.bodies, &self.backend).and_then(|compiler| run(&compiler));
        compiled.map_err(|error| match error {
            backend::Error::Input(error) => self.error_at(error.offset(), error.message()),
            other => other.into(),
        })
    }

    fn declare(
        &mut self,
        site: Site,
        name: &str,
        linkage: Linkage,
        definition: Definition,
    ) -> Result<Symbol, Error> {
        if name.is_empty() || name.contains(char::is_control) {
            return Err(site.error(name, "a name is not empty, and has no control characters"));
        }
        if linkage != Linkage::Local && !self.linked_names.insert(name.into()) {
            return Err(site.error(name, "it is declared already"));
        }
        let mut global = Global::new(name, definition);
        global.offset = self.add_sites(GlobalId(self.ir.globals.len() as u32), vec![site]);
        (global.linkage, global.dso_local) = match linkage {
            Linkage::Import => (ir::Linkage::External, false),
            Linkage::Local => (ir::Linkage::Internal, true),
            Linkage::Export => (ir::Linkage::External, !self.backend.is_position_independent()),
        };
        self.linkages.push(linkage);
        Ok(Symbol { module: self.owner, id: self.ir.add(global) })
    }

    fn global(&self, symbol: Symbol) -> Option<&Global> {
        self.ir.globals.get(symbol.id_in(self.owner).ok()?.index())
    }

    fn undefined(&self, symbol: Symbol) -> Checked<GlobalId> {
        match self.global(symbol) {
            None => Err("the symbol is another module's".into()),
            Some(_) if self.linkages[symbol.id.index()] == Linkage::Import => Err("it is imported".into()),
            Some(global) if !global.is_declaration() => Err("it is defined already".into()),
            Some(_) => Ok(symbol.id),
        }
    }

    /// Gives the offset of the first.
    fn add_sites(&mut self, id: GlobalId, sites: Vec<Site>) -> u32 {
        let first = self.sites.last().map_or(0, |(first, _, sites)| first.saturating_add(sites.len() as u32));
        self.sites.push((first, id, sites));
        first
    }

    fn error_at(&self, offset: u32, message: &str) -> Error {
        let found = self.sites.iter().rfind(|(first, ..)| *first <= offset).and_then(|(first, id, sites)| {
            Some(sites.get((offset - first) as usize)?.error(&self.ir[*id].name, message))
        });
        found.unwrap_or_else(|| Error::new(message))
    }
}

impl fmt::Display for Module {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.bodies
            .iter()
            .try_for_each(|(&id, body)| write!(f, "@{} {}", self.ir[id].name, body.dump(&self.ir)))
    }
}

impl fmt::Debug for Module {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Module ")?;
        f.debug_list().entries(self.ir.globals.iter().map(|global| &global.name)).finish()
    }
}
