//! Debug information: locations, and the scopes and files that they lead to. A node is read when it is first asked for.

use super::tokens::{shown, unescape};
use super::{File, Parser};
use patsel_ir::debug::{CompileUnit, DebugInfo, DebugKey, Location, Namespace, SourcePosition, Subprogram};
use patsel_ir::{Error, Result, Types};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// How deeply inlined calls may nest, and namespaces.
const MAX_NESTING: u32 = 1000;

/// Fills the tables of a [`DebugInfo`] from a file's metadata.
pub struct DebugReader<'m, 's> {
    file: &'m File<'s>,
    types: Types,
    info: DebugInfo,
    /// By a node's offset: its index and its depth, or `None` while the nodes around it are read.
    known: FxHashMap<(Table, DebugKey), Option<(u32, u32)>>,
    scopes: Vec<Scope>,
    /// Whether each compile unit wants debug information.
    units: Vec<bool>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Table {
    Files,
    Units,
    Namespaces,
    Scopes,
    Locations,
}

/// A subprogram, or a block within one.
#[derive(Clone, Copy)]
struct Scope {
    file: u32,
    subprogram: u32,
    is_wanted: bool,
}

/// `!Kind(name: value, ...)`.
struct Node<'s> {
    offset: u32,
    kind: &'s [u8],
    fields: SmallVec<[Field<'s>; 16]>,
}

struct Field<'s> {
    name: &'s [u8],
    text: &'s [u8],
    offset: u32,
    node: Option<DebugKey>,
}

impl<'s> Node<'s> {
    fn field(&self, name: &str) -> Option<&Field<'s>> {
        self.fields.iter().find(|field| field.name == name.as_bytes())
    }

    fn node(&self, name: &str) -> Option<DebugKey> {
        self.field(name)?.node
    }

    /// A string or a word; empty if there is none.
    fn text(&self, name: &str) -> Result<String> {
        let Some(&Field { text, offset, .. }) = self.field(name) else { return Ok(String::new()) };
        let bytes = unescape(if let [b'"', inside @ .., b'"'] = text { inside } else { text });
        match bytes.contains(&0) {
            true => Err(Error::new(offset, "a name in debug information has no zero byte")),
            false => Ok(String::from_utf8_lossy(&bytes).into_owned()),
        }
    }

    /// 0 if there is none.
    fn number(&self, name: &str) -> Result<u32> {
        let Some(&Field { text, offset, .. }) = self.field(name) else { return Ok(0) };
        let number = std::str::from_utf8(text).ok().and_then(|digits| digits.parse().ok());
        number
            .ok_or_else(|| Error::new(offset, format!("expected a number of 32 bits, found {}", shown(text))))
    }

    fn expect(&self, kind: &str) -> Result<()> {
        match self.kind == kind.as_bytes() {
            true => Ok(()),
            false => Err(Error::new(self.offset, format!("expected a `{kind}`, found {}", shown(self.kind)))),
        }
    }

    fn lacks(&self, name: &str) -> Error {
        Error::new(self.offset, format!("this {} has no `{name}`", shown(self.kind)))
    }

    fn is_block(&self) -> bool {
        matches!(self.kind, b"DILexicalBlock" | b"DILexicalBlockFile" | b"DICommonBlock")
    }

    fn is_namespace(&self) -> bool {
        matches!(self.kind, b"DINamespace" | b"DIModule" | b"DICompositeType")
    }
}

/// Adds `entry` and gives its index.
fn push<T>(table: &mut Vec<T>, entry: T) -> u32 {
    table.push(entry);
    table.len() as u32 - 1
}

/// The index of what holds functions but is no namespace, such as a file.
const TOP_LEVEL: u32 = u32::MAX;

impl<'m, 's> DebugReader<'m, 's> {
    pub fn new(file: &'m File<'s>) -> Self {
        let (types, info, known, scopes, units) = Default::default();
        DebugReader { file, types, info, known, scopes, units }
    }

    pub fn finish(self) -> DebugInfo {
        self.info
    }

    /// The index of a subprogram, unless its compile unit wants no debug information.
    pub fn subprogram(&mut self, key: DebugKey) -> Result<Option<u32>> {
        self.scope(key).map(|scope| scope.is_wanted.then_some(scope.subprogram))
    }

    /// The index of a location.
    pub fn location(&mut self, key: DebugKey) -> Result<u32> {
        self.entry(
            Table::Locations,
            key,
            |node| node.node("inlinedAt"),
            |reader, node, inlined_at| {
                node.expect("DILocation")?;
                let Scope { file, subprogram, .. } =
                    reader.scope(node.node("scope").ok_or_else(|| node.lacks("scope"))?)?;
                let position =
                    SourcePosition { file, line: node.number("line")?, column: node.number("column")? };
                Ok(push(&mut reader.info.locations, Location { position, subprogram, inlined_at }))
            },
        )
    }

    fn scope(&mut self, key: DebugKey) -> Result<Scope> {
        let around = |node: &Node| node.node("scope").filter(|_| node.is_block());
        let index = self.entry(Table::Scopes, key, around, |reader, node, outer| {
            let file = node.node("file").map(|file| reader.source_file(file)).transpose()?;
            let scope = match outer.map(|outer| reader.scopes[outer as usize]) {
                Some(outer) => Scope { file: file.unwrap_or(outer.file), ..outer },
                None => reader.outermost_scope(node, file)?,
            };
            Ok(push(&mut reader.scopes, scope))
        })?;
        Ok(self.scopes[index as usize])
    }

    fn outermost_scope(&mut self, node: &Node, file: Option<u32>) -> Result<Scope> {
        node.expect("DISubprogram")?;
        let is_wanted = node.node("unit").map_or(Ok(true), |unit| self.unit(unit))?;
        let (file, line) = (file.unwrap_or_else(|| self.add_file("")), node.number("line")?);
        let subprogram = Subprogram {
            name: node.text("name")?,
            linkage_name: node.text("linkageName")?,
            namespace: node.node("scope").map_or(Ok(None), |scope| self.namespace(scope))?,
            declaration: SourcePosition { file, line, column: 0 },
            first_line: node.field("scopeLine").map_or(Ok(line), |_| node.number("scopeLine"))?,
            is_external: !node.text("spFlags")?.contains("DISPFlagLocalToUnit")
                && node.text("isLocal")? != "true",
        };
        Ok(Scope { file, subprogram: push(&mut self.info.subprograms, subprogram), is_wanted })
    }

    fn namespace(&mut self, key: DebugKey) -> Result<Option<u32>> {
        let around = |node: &Node| node.node("scope").filter(|_| node.is_namespace());
        let index = self.entry(Table::Namespaces, key, around, |reader, node, parent| {
            if !node.is_namespace() {
                return Ok(TOP_LEVEL);
            }
            let parent = parent.filter(|&parent| parent != TOP_LEVEL);
            Ok(push(&mut reader.info.namespaces, Namespace { name: node.text("name")?, parent }))
        })?;
        Ok((index != TOP_LEVEL).then_some(index))
    }

    /// Answers whether it wants debug information. The first that does speaks for the module.
    fn unit(&mut self, key: DebugKey) -> Result<bool> {
        let index = self.entry(
            Table::Units,
            key,
            |_| None,
            |reader, node, _| {
                node.expect("DICompileUnit")?;
                let is_wanted = !matches!(&*node.text("emissionKind")?, "NoDebug" | "0");
                if is_wanted && !reader.units.contains(&true) {
                    let file = reader.node(node.node("file").ok_or_else(|| node.lacks("file"))?)?;
                    let (name, directory) = (file.text("filename")?, file.text("directory")?);
                    let (producer, language) = (node.text("producer")?, node.text("language")?);
                    reader.info.unit = CompileUnit { name, directory, producer, language };
                }
                Ok(push(&mut reader.units, is_wanted))
            },
        )?;
        Ok(self.units[index as usize])
    }

    fn source_file(&mut self, key: DebugKey) -> Result<u32> {
        self.entry(
            Table::Files,
            key,
            |_| None,
            |reader, node, _| {
                node.expect("DIFile")?;
                let (directory, name) = (node.text("directory")?, node.text("filename")?);
                let is_whole = directory.is_empty() || name.is_empty() || name.starts_with('/');
                Ok(reader.add_file(&if is_whole {
                    name
                } else {
                    format!("{}/{name}", directory.trim_end_matches('/'))
                }))
            },
        )
    }

    fn add_file(&mut self, path: &str) -> u32 {
        self.info.add_file(if path.is_empty() { "<unknown>" } else { path })
    }

    /// The index of a node in `table`. `around` leads to the node that it lies in, which is added first, and whose
    /// index `add` is given. Such chains can be long, so this does not recurse.
    fn entry(
        &mut self,
        table: Table,
        key: DebugKey,
        around: impl Fn(&Node) -> Option<DebugKey>,
        add: impl Fn(&mut Self, &Node, Option<u32>) -> Result<u32>,
    ) -> Result<u32> {
        let (mut unknown, mut outer, mut next) = (Vec::new(), None, Some(key));
        while let Some(key) = next {
            if let Some(&known) = self.known.get(&(table, key)) {
                outer = Some(
                    known
                        .ok_or_else(|| Error::new(key.get(), "this debug information lies within itself"))?,
                );
                break;
            }
            self.known.insert((table, key), None);
            let node = self.node(key)?;
            next = around(&node);
            unknown.push((key, node));
        }
        while let Some((key, node)) = unknown.pop() {
            let depth = outer.map_or(0, |(_, depth)| depth + 1);
            if depth > MAX_NESTING && table != Table::Scopes {
                let message = format!("inlined calls and namespaces may nest at most {MAX_NESTING} deep");
                return Err(Error::new(key.get(), message));
            }
            outer = Some((add(self, &node, outer.map(|(index, _)| index))?, depth));
            self.known.insert((table, key), outer);
        }
        Ok(outer.expect("the node was known, or has been added").0)
    }

    fn node(&mut self, key: DebugKey) -> Result<Node<'s>> {
        let (source, offset) = (&self.file.source.text[..], key.get());
        let mut parser = Parser::new(source, offset..source.len() as u32, &self.file.names, &mut self.types);
        parser.eat_word("distinct");
        parser.expect(b'!')?;
        let (kind, mut fields) = (parser.word(), SmallVec::new());
        if kind.first().is_some_and(u8::is_ascii_digit) {
            return Err(Error::new(offset, format!("unknown metadata `!{}`", String::from_utf8_lossy(kind))));
        }
        parser.expect(b'(')?;
        parser.list(b')', |parser| {
            let name = parser.word();
            parser.expect(b':')?;
            let offset = parser.offset();
            let node = (parser.peek() == b'!').then(|| parser.definition_of(offset)).flatten();
            parser.skip_operand()?;
            fields.push(Field { name, text: parser.since(offset), offset, node });
            Ok(())
        })?;
        Ok(Node { offset, kind, fields })
    }
}
