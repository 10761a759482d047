//! The second pass: named types, attribute groups, variables, aliases and the headers of functions.

use super::attributes::FunctionAttributes;
use super::initializer::Members;
use super::outline::{GlobalText, Outline};
use super::tokens::{shown, unescape};
use super::types::{UNSIZED, has_size};
use super::{File, Name, Names, Options, Parser, unsupported};
use patsel_core::Type;
use patsel_ir::{
    Address, Align, Attribute, Base, DataLayout, Definition, Error, Global, GlobalId, Header, Hook, Linkage,
    Module, Parameter, PointerType, Result, Signature, Source, Structor, ThreadLocal, Types, Variable,
    Visibility,
};
use rustc_hash::{FxHashMap, FxHashSet};
use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

pub(super) fn read<'s>(
    source: &'s Source,
    options: &Options<'_, 's>,
    outline: Outline<'s>,
    mut names: Names<'s>,
) -> Result<File<'s>> {
    let text = &source.text[..];
    let mut types = Types::new(data_layout(&outline, options)?);
    read_named_types(text, &outline.types, &mut names, &mut types)?;
    let mut last = FunctionAttributes::default();
    for (number, range) in outline.attribute_groups {
        let mut group = Parser::new(text, range, &names, &mut types).attribute_group_body()?;
        group.share_subtarget(&mut last);
        names.attribute_groups.insert(number, group);
    }

    let mut globals = Vec::with_capacity(outline.globals.len());
    for (index, entry) in outline.globals.iter().enumerate() {
        let mut parameters = Vec::new();
        let mut parser = Parser::new(text, entry.text.clone(), &names, &mut types);
        globals.push(parser.global_definition(names.spellings[index], entry, &mut parameters)?);
        names.parameters.push(parameters);
    }

    let (mut constructors, mut destructors) = (Vec::new(), Vec::new());
    for (name, range) in outline.reserved_variables {
        let mut parser = Parser::new(text, range.clone(), &names, &mut types);
        match name {
            b"llvm.global_ctors" => constructors = parser.structors()?,
            b"llvm.global_dtors" => destructors = parser.structors()?,
            b"llvm.used" => {
                parser.used_globals()?.iter().for_each(|id| globals[id.index()].is_retained = true)
            }
            // No global is ever dropped before the linker, so these have nothing to say.
            b"llvm.compiler.used" | b"llvm.global.annotations" => {}
            _ => return Err(unsupported(range.start, format_args!("the variable {}", shown(name)))),
        }
    }
    let mut parser = Parser::new(text, 0..0, &names, &mut types);
    let flags = outline.module_flags.map_or(Ok(Vec::new()), |offset| parser.module_flags(offset))?;

    let bodies = outline.globals.into_iter().map(|entry| entry.body).collect();
    let Outline { triple, file_name, assembly, .. } = outline;
    let module = Module {
        triple,
        file_name,
        globals,
        constructors,
        destructors,
        flags,
        assembly,
        ..Module::new(Arc::new(types))
    };
    Ok(File { source, module, bodies, names, intrinsic: options.intrinsic, target_ops: Vec::new() })
}

fn data_layout(outline: &Outline, options: &Options) -> Result<DataLayout> {
    let (text, offset) = match &outline.data_layout {
        Some((text, offset)) => (text.as_str(), *offset),
        None => ((options.data_layout)(outline.triple.as_deref()).unwrap_or_default(), 0),
    };
    let fault =
        |part: &str| Error::new(offset, format!("cannot read {} in the data layout", shown(part.as_bytes())));
    DataLayout::parse(text).map_err(fault)
}

/// Reads each named type after those that it holds by value. None is read more than twice.
fn read_named_types<'s>(
    text: &'s [u8],
    definitions: &[(Name<'s>, Range<u32>)],
    names: &mut Names<'s>,
    types: &mut Types,
) -> Result<()> {
    let ranges: FxHashMap<_, _> = definitions.iter().cloned().collect();
    let mut pending: Vec<Name> = definitions.iter().rev().map(|(name, _)| *name).collect();
    let mut begun = FxHashSet::default();
    while let Some(name) = pending.pop() {
        if names.types[&name].is_some() {
            continue;
        }
        let mut parser = Parser::new(text, ranges[&name].clone(), names, types);
        parser.expect_word("type")?;
        let ty = if parser.eat_word("opaque") { UNSIZED } else { parser.ty()? };
        parser.expect_end()?;
        let missing = parser.missing;
        begun.insert(name);
        if let Some((name, offset)) = missing.iter().find(|(name, _)| begun.contains(name)) {
            return Err(Error::new(*offset, format!("the type `%{name}` contains itself")));
        } else if missing.is_empty() {
            names.types.insert(name, Some(if has_size(ty) { ty } else { UNSIZED }));
        } else {
            pending.push(name);
            pending.extend(missing.iter().map(|(name, _)| *name));
        }
    }
    Ok(())
}

/// The name that the linker sees.
fn symbol_name(name: Name<'_>, offset: u32) -> Result<Cow<'_, str>> {
    let bytes = match name {
        Name::Number(number) => return Ok(format!("__unnamed_{number}").into()),
        // A first byte of 1 only tells LLVM to add no prefix.
        Name::Text(text) => unescape(text.strip_prefix(b"\\01").unwrap_or(text)),
    };
    let text = match bytes {
        Cow::Borrowed(bytes) => std::str::from_utf8(bytes).ok().map(Cow::Borrowed),
        Cow::Owned(bytes) => String::from_utf8(bytes).ok().map(Cow::Owned),
    };
    let fault = || Error::new(offset, format!("the name `@{name}` is not printable UTF-8"));
    text.filter(|text| !text.is_empty() && !text.contains(char::is_control)).ok_or_else(fault)
}

type ParameterNames<'s> = Vec<(Option<Name<'s>>, u32)>;

impl<'s> Parser<'_, 's> {
    fn expect_end(&self) -> Result<()> {
        if self.is_at_end() { Ok(()) } else { Err(self.expected("the end of the definition")) }
    }

    fn global_definition(
        &mut self,
        name: Name<'s>,
        entry: &GlobalText,
        names: &mut ParameterNames<'s>,
    ) -> Result<Global> {
        let offset = self.offset();
        let mut global = Global::new(symbol_name(name, offset)?, Definition::Function(Header::default()));
        global.offset = offset;
        global.definition = if self.peek() == b'@' {
            self.name(b'@')?;
            self.expect(b'=')?;
            self.variable_or_alias(&mut global)?
        } else {
            Definition::Function(Header {
                has_body: entry.body.is_some(),
                ..self.header(&mut global, names)?
            })
        };
        self.expect_end()?;
        let is_hidden = global.visibility != Visibility::Default && global.linkage != Linkage::ExternWeak;
        global.dso_local |= global.linkage.is_local() || is_hidden;
        Ok(global)
    }

    /// Reads the next word that says how a global is linked, if there is one.
    fn qualifier(&mut self, global: &mut Global) -> Result<bool> {
        if let Some(space) = self.address_space()? {
            global.address_space = space;
            return Ok(true);
        }
        let word = self.peek_word();
        match word {
            b"external" => global.linkage = Linkage::External,
            b"internal" => global.linkage = Linkage::Internal,
            b"private" => global.linkage = Linkage::Private,
            b"weak" | b"weak_odr" => global.linkage = Linkage::Weak,
            b"linkonce" | b"linkonce_odr" => global.linkage = Linkage::LinkOnce,
            b"common" => global.linkage = Linkage::Common,
            b"extern_weak" => global.linkage = Linkage::ExternWeak,
            b"available_externally" => global.linkage = Linkage::AvailableExternally,
            b"hidden" => global.visibility = Visibility::Hidden,
            b"protected" => global.visibility = Visibility::Protected,
            b"dso_local" => global.dso_local = true,
            b"unnamed_addr" => global.unnamed_addr = true,
            b"default" | b"dso_preemptable" | b"local_unnamed_addr" | b"externally_initialized" => {}
            b"no_sanitize_address" | b"no_sanitize_hwaddress" | b"sanitize_address_dyninit" => {}
            b"thread_local" => {
                self.pass(word);
                global.thread_local = Some(self.thread_local_model()?);
                return Ok(true);
            }
            b"appending" | b"dllimport" | b"dllexport" | b"ifunc" | b"partition" | b"gc" | b"prefix"
            | b"prologue" | b"code_model" | b"sanitize_memtag" => {
                return Err(unsupported(self.offset(), shown(word)));
            }
            _ => return Ok(false),
        }
        self.pass(word);
        Ok(true)
    }

    fn thread_local_model(&mut self) -> Result<ThreadLocal> {
        if !self.eat(b'(') {
            return Ok(ThreadLocal::GeneralDynamic);
        }
        let model = self.keyword(|word| match word {
            b"localdynamic" => Some(ThreadLocal::LocalDynamic),
            b"initialexec" => Some(ThreadLocal::InitialExec),
            b"localexec" => Some(ThreadLocal::LocalExec),
            _ => None,
        });
        let model = model.ok_or_else(|| self.expected("a model of thread-local storage"))?;
        self.expect(b')').map(|()| model)
    }

    /// Reads the next thing that says where a global goes, or an attachment, if there is one.
    fn placement(&mut self, global: &mut Global) -> Result<bool> {
        if self.eat_word("section") {
            global.section = Some(self.text_string()?).filter(|name| !name.is_empty());
        } else if self.eat_word("align") {
            global.align = self.alignment()?;
        } else if self.eat_word("comdat") {
            global.comdat = Some(global.name.to_string());
            if self.eat(b'(') {
                let offset = self.offset();
                global.comdat = Some(symbol_name(self.name(b'$')?, offset)?.into_owned());
                self.expect(b')')?;
            }
        } else if self.peek() == b'!' {
            self.global_attachment(global)?;
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    /// Metadata may be dropped, but for these few kinds.
    fn global_attachment(&mut self, global: &mut Global) -> Result<()> {
        let (offset, (kind, node)) = (self.offset(), self.attachment()?);
        if kind == b"dbg" {
            global.subprogram = self.definition_of(node);
        }
        if matches!(
            kind,
            b"absolute_symbol" | b"associated" | b"exclude" | b"func_sanitize" | b"kcfi_type" | b"pcsections"
        ) {
            let name = format!("!{}", String::from_utf8_lossy(kind));
            global.other_attributes.push(Attribute { name, value: String::new(), offset });
        }
        Ok(())
    }

    fn variable_or_alias(&mut self, global: &mut Global) -> Result<Definition> {
        let is_declaration = matches!(self.peek_word(), b"external" | b"extern_weak");
        while self.qualifier(global)? {}
        if self.eat_word("alias") {
            return self.aliasee().map(Definition::Alias);
        }
        let is_constant = self.eat_word("constant");
        if !is_constant && !self.eat_word("global") {
            return Err(self.expected("`global`, `constant` or `alias`"));
        }
        let ty = if is_declaration { self.ty()? } else { self.sized_type()? };
        let (size, align) =
            if has_size(ty) { (self.types.size(ty), self.types.align(ty)) } else { (0, Align::ONE) };
        let initializer = if is_declaration { None } else { Some(self.initializer(ty)?) };
        global.align = align;
        while self.eat(b',') {
            if !self.placement(global)? && !self.qualifier(global)? {
                return Err(self.expected("`section`, `align`, `comdat` or metadata"));
            }
        }
        let mut all = FunctionAttributes::default();
        while self.function_attribute(&mut all)? {}
        global.other_attributes.append(&mut all.others);
        Ok(Definition::Variable(Variable { size, is_constant, initializer }))
    }

    fn aliasee(&mut self) -> Result<Address> {
        self.ty()?;
        self.expect(b',')?;
        let is_typed = !matches!(self.peek_word(), b"getelementptr" | b"bitcast");
        let ty = if is_typed { self.sized_type()? } else { Type::POINTER };
        let (offset, scalar) = (self.offset(), self.scalar(ty)?);
        let address = scalar.address().filter(|_| scalar.minus.is_none());
        address.ok_or_else(|| Error::new(offset, "an alias must be the address of a global"))
    }

    fn header(&mut self, global: &mut Global, names: &mut ParameterNames<'s>) -> Result<Header> {
        self.word();
        while self.peek() == b'!' {
            self.global_attachment(global)?;
        }
        while self.qualifier(global)? {}
        let (convention, abi, offset) = (self.convention()?, self.parameter_attributes()?, self.offset());
        let ty = match self.ty()? {
            Type::VOID => Type::VOID,
            ty => self.check_value_type(ty, offset)?,
        };
        let name = self.name(b'@')?;
        self.expect(b'(')?;
        let mut parameters = Vec::new();
        let is_variadic = self.parameters(|parser| {
            parameters.push(Parameter { ty: parser.value_type()?, abi: parser.parameter_attributes()? });
            let offset = parser.offset();
            names.push((if parser.peek() == b'%' { Some(parser.name(b'%')?) } else { None }, offset));
            Ok(())
        })?;
        let mut all = FunctionAttributes::default();
        let mut personality = None;
        while self.placement(global)?
            || self.qualifier(global)?
            || self.function_attribute(&mut all)?
            || self.personality(&mut personality)?
        {}
        let signature = Signature::new(convention, Parameter { ty, abi }, parameters, is_variadic);
        global.other_attributes.append(&mut all.others);
        let FunctionAttributes { flags: attributes, hardening, cpu, mut features, .. } = all;
        let listed = features.as_deref().unwrap_or_default();
        if all.has_soft_floats && !listed.contains("+soft-float") {
            features = Some(format!("{listed},+soft-float").into());
        }
        let id = self.names.globals.get(&name).copied();
        let hook = |name: &'static str| Hook { name, function: id.filter(|_| name.starts_with("__cyg")) };
        let (entry_hook, exit_hook) = (all.entry_hook.map(hook), all.exit_hook.map(hook));
        Ok(Header {
            signature,
            attributes,
            hardening,
            cpu,
            features,
            entry_hook,
            exit_hook,
            personality,
            has_body: false,
        })
    }

    /// Reads a function's personality, if that is next.
    fn personality(&mut self, personality: &mut Option<GlobalId>) -> Result<bool> {
        if !self.eat_word("personality") {
            return Ok(false);
        }
        let (offset, ty) = (self.offset(), self.sized_type()?);
        let scalar = self.scalar(ty)?;
        *personality = match scalar.address().filter(|_| scalar.minus.is_none()) {
            Some(Address { base: Base::Global(id), offset: 0 }) => Some(id),
            _ if scalar.as_number() == Some(0) => None,
            _ => return Err(Error::new(offset, "a personality must be the address of a function")),
        };
        Ok(true)
    }

    /// An array of addresses.
    fn used_globals(&mut self) -> Result<Vec<GlobalId>> {
        let (ty, mut used) = (self.appending_array()?, Vec::new());
        if self.eat_zero() {
            return Ok(used);
        }
        let mut entries = Members::open(self, ty)?;
        while let Some((entry, _)) = entries.next(self)? {
            match self.offset() {
                _ if entry.is_pointer()
                    && let Some(Base::Global(id)) = self.scalar(entry)?.plus =>
                {
                    used.push(id)
                }
                offset => return Err(Error::new(offset, "expected the address of a global")),
            }
        }
        Ok(used)
    }

    /// What stands before the value of one of LLVM's own arrays. It gives the type.
    fn appending_array(&mut self) -> Result<Type> {
        self.expect_word("appending")?;
        self.address_space()?;
        self.expect_word("global")?;
        self.sized_type()
    }

    /// An array of `{priority, function, data}`.
    fn structors(&mut self) -> Result<Vec<Structor>> {
        let (ty, mut structors) = (self.appending_array()?, Vec::new());
        if self.eat_zero() {
            return Ok(structors);
        }
        let mut entries = Members::open(self, ty)?;
        while let Some((entry, _)) = entries.next(self)? {
            let (offset, mut values) = (self.offset(), Vec::new());
            let mut fields = Members::open(self, entry)?;
            while let Some((field, _)) = fields.next(self)?.filter(|(field, _)| !field.is_vector()) {
                values.push(self.scalar(field)?);
            }
            match values[..] {
                [priority, function, ..] if let Some(Base::Global(function)) = function.plus => {
                    let key = match values.get(2).and_then(|key| key.plus) {
                        Some(Base::Global(key)) => Some(key),
                        _ => None,
                    };
                    structors.push(Structor { priority: priority.number as u32, function, key });
                }
                _ => return Err(Error::new(offset, "expected a priority and a function")),
            }
        }
        Ok(structors)
    }
}
