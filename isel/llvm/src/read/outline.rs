//! The first pass: where each definition is and what it is called, so that any may refer to a later one.

use super::tokens::shown;
use super::{Name, Names, Parser, unsupported};
use patsel_ir::{Error, GlobalId, Label, Result, Source, Types};
use std::ops::Range;

#[derive(Default)]
pub(super) struct Outline<'s> {
    pub triple: Option<String>,
    pub file_name: Option<String>,
    /// With its offset.
    pub data_layout: Option<(String, u32)>,
    /// Each with its text after the `=`; likewise the next two.
    pub types: Vec<(Name<'s>, Range<u32>)>,
    pub attribute_groups: Vec<(u32, Range<u32>)>,
    pub reserved_variables: Vec<(&'s [u8], Range<u32>)>,
    pub assembly: Vec<(String, u32)>,
    /// By global.
    pub globals: Vec<GlobalText>,
    /// Where the list of `!llvm.module.flags` starts.
    pub module_flags: Option<u32>,
}

pub(super) struct GlobalText {
    /// All of it but a body.
    pub text: Range<u32>,
    pub body: Option<Range<u32>>,
}

pub(super) fn scan(source: &[u8]) -> Result<(Outline<'_>, Names<'_>)> {
    if source.starts_with(b"BC\xc0\xde") {
        return Err(Error::new(0, "this is LLVM bitcode; llvm-dis turns it into text"));
    }
    let start = if source.starts_with(Source::BYTE_ORDER_MARK) { Source::BYTE_ORDER_MARK.len() } else { 0 };
    let (no_names, mut no_types) = (Names::default(), Types::default());
    let parser = Parser::new(source, start as u32..source.len() as u32, &no_names, &mut no_types);
    let mut scanner = Scanner { parser, outline: Outline::default(), names: Names::default() };
    while !scanner.parser.is_at_end() {
        scanner.definition()?;
    }
    scanner.number_labels();
    Ok((scanner.outline, scanner.names))
}

struct Scanner<'a, 's> {
    parser: Parser<'a, 's>,
    outline: Outline<'s>,
    names: Names<'s>,
}

impl<'s> Scanner<'_, 's> {
    fn definition(&mut self) -> Result<()> {
        let (start, sigil) = (self.parser.offset(), self.parser.peek());
        if matches!(sigil, b'%' | b'@' | b'!' | b'$') {
            let name = self.parser.name(sigil)?;
            self.parser.expect(b'=')?;
            return self.assignment(sigil, name, start);
        }
        let parser = &mut self.parser;
        if parser.eat_word("define") {
            self.function(start, true)?;
        } else if parser.eat_word("declare") {
            self.function(start, false)?;
        } else if parser.eat_word("attributes") {
            parser.expect(b'#')?;
            let number = parser.number()?;
            parser.expect(b'=')?;
            let start = parser.offset();
            parser.skip_group()?;
            self.outline.attribute_groups.push((number, start..parser.offset()));
        } else if parser.eat_word("source_filename") {
            self.outline.file_name = Some(parser.assigned_string()?.0);
        } else if parser.eat_word("target") {
            if parser.eat_word("triple") {
                self.outline.triple = Some(parser.assigned_string()?.0).filter(|triple| !triple.is_empty());
            } else {
                parser.expect_word("datalayout")?;
                self.outline.data_layout =
                    Some(parser.assigned_string()?).filter(|(text, _)| !text.is_empty());
            }
        } else if parser.eat_word("module") {
            parser.expect_word("asm")?;
            self.outline.assembly.push((parser.assembly_text()?, start));
        } else {
            return Err(parser.expected("a definition"));
        }
        Ok(())
    }

    /// What follows `name =`.
    fn assignment(&mut self, sigil: u8, name: Name<'s>, start: u32) -> Result<()> {
        let twice = || Error::new(start, format!("`{}{name}` is defined twice", sigil as char));
        let value = self.parser.offset();
        if sigil == b'!' {
            self.parser.eat_word("distinct");
            match name {
                Name::Number(number) if self.names.metadata.insert(number, value).is_some() => {
                    return Err(twice());
                }
                Name::Text(b"llvm.module.flags") => self.outline.module_flags = Some(value),
                _ => {}
            }
            return self.parser.skip_metadata();
        }
        if sigil == b'$' {
            self.parser.expect_word("comdat")?;
            if let kind @ (b"exactmatch" | b"largest" | b"nodeduplicate" | b"samesize") =
                self.parser.peek_word()
            {
                return Err(unsupported(
                    self.parser.offset(),
                    format_args!("a comdat of the kind {}", shown(kind)),
                ));
            }
            return self.parser.expect_word("any");
        }
        let end = self.skip_rest()?;
        if sigil == b'%' {
            self.outline.types.push((name, value..end));
            return self.names.types.insert(name, None).map_or(Ok(()), |_| Err(twice()));
        }
        if let Some(reserved) = reserved(name) {
            self.outline.reserved_variables.push((reserved, value..end));
        }
        self.add_global(name, GlobalText { text: start..end, body: None })
    }

    fn function(&mut self, start: u32, has_body: bool) -> Result<()> {
        self.skip_to(b'@', "the function's name")?;
        let name = self.parser.name(b'@')?;
        if !has_body {
            let end = self.skip_rest()?;
            return self.add_global(name, GlobalText { text: start..end, body: None });
        }
        if reserved(name).is_some() {
            return Err(Error::new(
                start,
                format!("`@{name}` cannot be defined: names that start with `llvm.` are LLVM's"),
            ));
        }
        self.skip_to(b'{', "the function's body")?;
        let open = self.parser.offset();
        self.parser.skip_group()?;
        self.add_global(
            name,
            GlobalText { text: start..open, body: Some(open + 1..self.parser.end as u32 - 1) },
        )
    }

    fn add_global(&mut self, name: Name<'s>, entry: GlobalText) -> Result<()> {
        if reserved(name).is_some() {
            self.names.reserved.insert(name);
            return Ok(());
        }
        if self.names.globals.insert(name, GlobalId(self.outline.globals.len() as u32)).is_some() {
            return Err(Error::new(entry.text.start, format!("`@{name}` is defined twice")));
        }
        self.names.spellings.push(name);
        self.outline.globals.push(entry);
        Ok(())
    }

    fn skip_to(&mut self, first_byte: u8, what: &str) -> Result<()> {
        while self.parser.peek() != first_byte {
            if self.is_at_definition() {
                return Err(self.parser.expected(what));
            }
            // An attachment may be a node in braces, which is not the body.
            if self.parser.peek() == b'!' {
                self.parser.attachment().map(drop)
            } else {
                self.parser.skip_token()
            }?;
        }
        Ok(())
    }

    /// Goes to the next definition, and gives its offset.
    fn skip_rest(&mut self) -> Result<u32> {
        while !self.is_at_definition() {
            self.parser.skip_token()?;
        }
        Ok(self.parser.offset())
    }

    fn is_at_definition(&mut self) -> bool {
        let parser = &mut self.parser;
        if let sigil @ (b'%' | b'@' | b'!' | b'$') = parser.peek() {
            let place = (parser.at, parser.end);
            let is_assigned = parser.name(sigil).is_ok() && parser.peek() == b'=';
            (parser.at, parser.end) = place;
            return is_assigned;
        }
        match parser.peek_word() {
            b"define" | b"declare" | b"attributes" | b"source_filename" | b"module" => true,
            word @ b"target" => parser.byte(parser.at + word.len()) != b'(',
            _ => parser.is_at_end(),
        }
    }

    /// Numbers the blocks that `blockaddress` names anywhere, so that no body has to wait for another.
    fn number_labels(&mut self) {
        const WORD: &[u8] = b"blockaddress";
        let Scanner { parser, names, outline } = self;
        for start in memchr::memmem::find_iter(parser.source, WORD) {
            parser.advance_to(start + WORD.len());
            // What does not read here is in a comment, or is reported when its turn comes.
            let Ok((function, block)) = parser.block_address_operands() else { continue };
            let Some(&id) = names.globals.get(&function) else { continue };
            if outline.globals[id.index()].body.is_some() && !names.labels.contains_key(&(id, block)) {
                let label = Label(names.label_texts.len() as u32);
                names.labels.insert((id, block), label);
                names.label_texts.push(start as u32..parser.end as u32);
                names.labelled_blocks.entry(id).or_default().push((block, label));
            }
        }
    }
}

/// The text of a name that starts with `llvm.`.
pub(super) fn reserved(name: Name<'_>) -> Option<&[u8]> {
    if let Name::Text(text) = name { text.starts_with(b"llvm.").then_some(text) } else { None }
}

impl<'s> Parser<'_, 's> {
    /// `= "text"`, with the string's offset.
    fn assigned_string(&mut self) -> Result<(String, u32)> {
        self.expect(b'=')?;
        let offset = self.offset();
        Ok((self.text_string()?, offset))
    }

    /// `(@function, %block)`.
    pub(super) fn block_address_operands(&mut self) -> Result<(Name<'s>, Name<'s>)> {
        self.expect(b'(')?;
        let function = self.name(b'@')?;
        self.expect(b',')?;
        let block = self.name(b'%')?;
        self.expect(b')').map(|()| (function, block))
    }
}
