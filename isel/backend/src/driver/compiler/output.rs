//! From a module's compiled functions to a whole file.

use super::{Compiler, Listing};
use crate::driver::input::Input;
use crate::driver::logger::Report;
use crate::driver::support::Needs;
use crate::driver::worker::{Draft, Job, Worker};
use crate::options::Error;
use crate::passes::emit::{Body, DebugWriter, Emitter, Form, Names, inline};
use crate::{Configuration, Summary};
use patsel_ir::{Attributes, Definition};
use patsel_llvm::File;
use patsel_machine::Encoder;
use patsel_object::{Object, ObjectFormat, SymbolId, UnwindTables};

/// The text of a file, in pieces to be written one after another.
pub type Assembly = Vec<Vec<u8>>;

/// A compiled module, before it has a form.
pub(super) struct Output {
    pub object: Object,
    /// The symbol of each global, and then those of the support functions.
    pub symbols: Vec<SymbolId>,
    /// What the target noted of the functions.
    notes: Vec<String>,
}

impl Compiler<'_> {
    /// Compiles the module to text. `report` hears of all that was done, even after an error.
    pub fn assembly(&self, report: &mut Report) -> Result<Assembly, Error> {
        let configuration = self.widest_configuration();
        let Output { object, notes, .. } = self.output(Form::Text, &configuration, report)?;
        let (start, end) =
            (self.target.file_start(&configuration), self.target.file_end(&configuration, &notes));
        let start = start + &inline::text_of(self.module());
        let text = patsel_object::assembly(object, self.target.syntax().type_prefix);
        Ok([start.into_bytes()].into_iter().chain(text).chain([end.into_bytes()]).collect())
    }

    /// Compiles the module to a relocatable ELF file.
    pub fn elf(&self, report: &mut Report) -> Result<Vec<u8>, Error> {
        let (output, format) = self.encode(report)?;
        Ok(patsel_object::elf(&output.object, &format)?)
    }

    pub(super) fn encode(&self, report: &mut Report) -> Result<(Output, ObjectFormat), Error> {
        let (configuration, description) = (self.widest_configuration(), self.target.description());
        let has_encodings = Encoder::new(description.tables, configuration.features).is_some();
        let Some(format) = self.target.object_format(&configuration).filter(|_| has_encodings) else {
            let lack = if has_encodings { "object format" } else { "encodings" };
            return Err(Error::Options(format!(
                "{} has no {lack}, and compiles only to assembly",
                description.name
            )));
        };
        Ok((self.output(Form::Bytes, &configuration, report)?, format))
    }

    fn output(&self, form: Form, file: &Configuration, report: &mut Report) -> Result<Output, Error> {
        let (module, least_align) = (self.module(), self.target.syntax().function_align);
        let pointer_width = self.subtargets[0].rules.pointer.width();
        let finish = |worker: &mut Worker, job: &Job, draft: &mut Draft| {
            let summary = Summary { code: &draft.code, global: &module[job.id], types: &module.types };
            let note = self.target.function_note(&job.subtarget.configuration, summary);
            let needs = Needs::of(&draft.code.externals, pointer_width);
            Ok((worker.emit(job, draft, form, self.target, file)?, needs, note))
        };
        let (mut bodies, needs, notes): (Vec<Body>, Vec<_>, Vec<_>) =
            self.compile_each(&self.listing(), report, finish)?.into_iter().collect();

        let mut object = Object::new((pointer_width / 8) as u8);
        object.file_name.clone_from(&module.file_name);
        if let Some((info, subprograms)) = self.input.debug_info(&mut bodies)? {
            let mut writer = DebugWriter::new(&info, object.pointer_size());
            subprograms
                .into_iter()
                .for_each(|(body, subprogram)| writer.function(&mut bodies[body], subprogram));
            writer.finish(form, &mut object)?;
        }
        let mut emitter = Emitter::new(&mut object, module, &self.names, self.options);
        if form == Form::Bytes {
            // As in text, it is in the instruction set that the top of the file names.
            let set = self.target.instruction_set(file, file);
            let mut subtargets = self.subtargets.iter();
            let first = subtargets.find(|own| self.target.instruction_set(&own.configuration, file) == set);
            emitter.module_assembly(first.unwrap_or(&self.subtargets[0]), set, least_align)?;
        }
        let mut tables = UnwindTables::default();
        bodies.into_iter().try_for_each(|body| emitter.function(body, least_align, &mut tables))?;
        emitter.data()?;
        emitter.define_labels()?;
        emitter.property_note(self.target.vocabulary().unwrap_or_default().property);
        let symbols = module.ids().map(|id| emitter.symbol(id)).collect();
        let mut output = Output { object, symbols, notes: notes.into_iter().flatten().collect() };
        self.add_support(&needs, form, file, &mut output, &mut tables)?;
        tables.finish(&mut output.object, self.options.in_memory)?;
        Ok(output)
    }

    /// Adds the support functions, given what each of the module's functions needs.
    fn add_support(
        &self,
        needs: &[Needs],
        form: Form,
        file: &Configuration,
        output: &mut Output,
        tables: &mut UnwindTables,
    ) -> Result<(), Error> {
        let Some(caller) = needs.iter().position(|needs| *needs != Needs::default()) else {
            return Ok(());
        };
        let (caller, place) = self.functions[caller];
        let is_defined =
            |name: &str| self.module().globals.iter().any(|own| own.name == name && !own.is_declaration());
        let Some(source) = needs.iter().copied().fold(Needs::default(), Needs::and).source(is_defined) else {
            return Ok(());
        };
        let mut add = || -> Result<(), Error> {
            let options =
                patsel_llvm::Options { data_layout: &|_| Some(self.data_layout), ..Default::default() };
            let mut support = File::read(&source, &options)?;
            let unwinding = Attributes::NO_UNWIND | Attributes::UNWIND_TABLE;
            let inherited =
                self.module()[caller].header().map_or(unwinding, |own| own.attributes & unwinding);
            for global in &mut support.module.globals {
                if let Definition::Function(header) = &mut global.definition {
                    header.attributes |= inherited;
                }
            }
            let input = &Input::Text(Box::new(support));
            let module = input.module();
            let (names, functions) = (
                &Names::of(module, &self.target.syntax())?,
                &Vec::from_iter(module.bodies().map(|id| (id, place))),
            );
            let listing =
                Listing { input, names, functions, first_number: self.module().globals.len() as u32 };
            let bodies = self.compile_each(&listing, &mut Report::default(), |worker, job, draft| {
                worker.emit(job, draft, form, self.target, file)
            })?;
            let mut emitter = Emitter::new(&mut output.object, module, names, self.options);
            output.symbols.extend(module.bodies().map(|id| emitter.symbol(id)));
            Ok(bodies
                .into_iter()
                .try_for_each(|body| emitter.function(body, self.target.syntax().function_align, tables))?)
        };
        // The user has no such file to look at.
        add().map_err(|_| {
            let message = "the run-time support that this function needs cannot be compiled here";
            patsel_ir::Error::new(self.module()[caller].offset, message).into()
        })
    }

    /// A configuration with every feature that some function has.
    fn widest_configuration(&self) -> Configuration {
        let first = self.functions.first().map_or(0, |&(_, place)| place);
        let mut widest = self.subtargets[first].configuration.clone();
        widest.features |= self.flagged;
        for &(_, place) in &self.functions {
            widest.features |= self.subtargets[place].configuration.features;
        }
        widest
    }
}
