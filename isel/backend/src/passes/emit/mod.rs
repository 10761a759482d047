//! The text of an ELF assembly file, around the bodies of its functions.

/// Appends a formatted line.
macro_rules! line {
    ($out:expr, $($format:tt)*) => {{
        std::io::Write::write_fmt($out, format_args!($($format)*)).expect("writing to memory cannot fail");
        $out.push(b'\n');
    }};
}

mod data;
mod names;
mod sections;

pub(crate) use names::Names;
pub(crate) use sections::is_section_pragma;

use crate::context::subtarget::TargetMachine;
use crate::{Configuration, Options, Syntax, Target};
use patsel_ir::{Base, Definition, Global, GlobalId, Label, Linkage, Module, Structor, Visibility};
use patsel_machine as machine;
use sections::Sections;

/// The priority of a constructor that names none.
const LAST_PRIORITY: u32 = 65535;

pub(crate) struct Printer<'a> {
    module: &'a Module,
    target: &'a dyn Target,
    names: &'a Names,
    syntax: Syntax,
    sections: Sections<'a>,
}

impl<'a> Printer<'a> {
    pub fn new(module: &'a Module, target: &'a dyn Target, names: &'a Names, options: &'a Options) -> Self {
        let syntax = target.syntax();
        Printer { module, target, names, sections: Sections::of(module, options, syntax.type_prefix), syntax }
    }

    pub fn file_start(&self, configuration: &Configuration, out: &mut Vec<u8>) {
        out.extend(self.target.file_start(configuration).bytes());
        if let Some(name) = &self.module.file_name {
            data::string(".file", name.as_bytes(), out);
        }
    }

    pub fn function(
        &self,
        id: GlobalId,
        subtarget: &TargetMachine,
        labels: &[(Label, Option<machine::Block>)],
        code: &machine::Function,
        out: &mut Vec<u8>,
    ) {
        let (global, name) = (&self.module[id], self.names.global(id));
        let machine = &subtarget.machine;
        self.start_definition(id, global.align.bytes().max(self.syntax.function_align.into()), out);
        code.write_body(machine, self.names, out);
        line!(out, "\t.size\t{name}, .-{name}");
        for &(label, block) in labels {
            out.extend(format!("\t.set\t{}, ", self.names.base(Base::Label(label))).bytes());
            // Nothing jumps to a block that is gone, so any address will do for it.
            match block {
                Some(block) => machine::write_block_label(code.number, block, out),
                None => out.extend(name.bytes()),
            }
            out.push(b'\n');
        }
        if code.has_data() {
            self.sections.enter_data_of(global, out);
            code.write_data(machine, out);
        }
        out.extend(self.target.function_end(&subtarget.configuration, name, code).bytes());
    }

    /// Variables, aliases, constructors, and what the linker must know of other files' symbols.
    pub fn file_end(&self, out: &mut Vec<u8>) -> patsel_ir::Result<()> {
        for (id, global) in self.module.ids().zip(&self.module.globals) {
            let name = self.names.global(id);
            match &global.definition {
                _ if global.is_declaration() => self.binding(global, name, out),
                Definition::Function(_) => {}
                Definition::Variable(variable)
                    if global.linkage == Linkage::Common && global.thread_local.is_none() =>
                {
                    self.binding(global, name, out);
                    line!(out, "\t.comm\t{name},{},{}", variable.size.max(1), global.align.bytes());
                }
                Definition::Variable(variable) => {
                    self.start_definition(id, global.align.bytes(), out);
                    data::initializer(global, variable, self.names, out)?;
                    line!(out, "\t.size\t{name}, {}", variable.size);
                }
                Definition::Alias(address) => {
                    self.binding(global, name, out);
                    line!(out, "\t.set\t{name}, {}", self.names.address(*address));
                }
            }
        }
        self.structors(&self.module.constructors, "init_array", out);
        self.structors(&self.module.destructors, "fini_array", out);
        line!(out, "\t.section\t.note.GNU-stack,\"\",{}progbits", self.syntax.type_prefix);
        Ok(())
    }

    fn start_definition(&self, id: GlobalId, align: u64, out: &mut Vec<u8>) {
        let (global, name) = (&self.module[id], self.names.global(id));
        out.push(b'\n');
        self.sections.enter(id, global, out);
        self.binding(global, name, out);
        if align > 1 {
            line!(out, "\t.p2align\t{}", align.ilog2());
        }
        let kind = if global.header().is_some() { "function" } else { "object" };
        line!(out, "\t.type\t{name},{}{kind}\n{name}:", self.syntax.type_prefix);
    }

    fn binding(&self, global: &Global, name: &str, out: &mut Vec<u8>) {
        match global.linkage {
            Linkage::Weak | Linkage::LinkOnce | Linkage::ExternWeak => line!(out, "\t.weak\t{name}"),
            Linkage::External | Linkage::Common if global.is_declaration() => {}
            // Without section groups, the linker keeps one of several equal definitions only if they are weak.
            Linkage::External if global.comdat.is_some() => line!(out, "\t.weak\t{name}"),
            Linkage::External | Linkage::Common => line!(out, "\t.globl\t{name}"),
            Linkage::Internal | Linkage::Private | Linkage::AvailableExternally => {}
        }
        match global.visibility {
            Visibility::Default => {}
            Visibility::Hidden => line!(out, "\t.hidden\t{name}"),
            Visibility::Protected => line!(out, "\t.protected\t{name}"),
        }
    }

    fn structors(&self, structors: &[Structor], kind: &str, out: &mut Vec<u8>) {
        let size = self.module.types.layout().pointer_width(0) / 8;
        for &Structor { priority, function } in structors {
            let suffix = if priority == LAST_PRIORITY { String::new() } else { format!(".{priority:05}") };
            line!(out, "\t.section\t.{kind}{suffix},\"aw\",{}{kind}", self.syntax.type_prefix);
            line!(out, "\t.p2align\t{}\n\t.{size}byte\t{}", size.ilog2(), self.names.global(function));
        }
    }
}
