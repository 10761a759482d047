//! A rule while it is being read: its nodes, their names, and what is known of their types.

use patsel_meaning::{Code, Expr, Name};
use patsel_tablegen::{Argument, Dag, Diagnostic, Record, Span, Value};

use crate::elaborate::fields::{count, error};
use crate::elaborate::scope::{Bindings, Place};
use crate::elaborate::typing::{Typing, Variable};
use crate::elaborate::vocabulary::Entity;
use crate::elaborate::{Context, Result};
use crate::model::{ClassId, Condition, InstructionId, NodeId, NodeKind, RuleKind, Table};

const MAX_NODES: usize = 4000;
const MAX_DEPTH: usize = 100;

/// The name space of the rule itself.
pub(super) const RULE_SPACE: usize = 0;

pub(super) struct Draft<'a> {
    pub cx: &'a Context<'a>,
    pub record: &'a Record,
    pub kind: RuleKind,
    pub choices: &'a mut Choices,
    pub nodes: Table<NodeId, DraftNode<'a>>,
    /// How many of the nodes are the left side's, once that is read.
    pub left_len: usize,
    pub root: Option<NodeId>,
    pub spaces: Vec<Space<'a>>,
    pub typing: Typing<'a>,
    /// Types that belong to no node: those of the halves of a selected `pair`.
    pub halves: Vec<Variable>,
    pub condition: Condition,
    pub guards: Vec<(Expr, Span)>,
    /// Code is read last, since it may name any node.
    pub postponed: Vec<(Use, Code<Place>)>,
    /// Whether this form exchanges the operands of each `both` and `phi`, once it has met one.
    pub is_mirrored: Option<bool>,
    /// The address of the instruction that is the left side: its name, its mode and its parts.
    pub address: Option<(&'a str, InstructionId, Vec<NodeId>)>,
    depth: usize,
    visits: usize,
}

pub(super) struct DraftNode<'a> {
    pub kind: NodeKind,
    pub ty: Variable,
    pub class: Option<ClassId>,
    /// Whether it is the content of a register or of the flags, and not a value of the IR.
    pub is_machine: bool,
    pub name: Option<&'a str>,
    pub span: Span,
    /// The node that this leaf turned out to be, when its name was given again.
    pub same_as: Option<NodeId>,
}

/// The names of the rule, or of one use of a fragment.
pub(super) struct Space<'a> {
    pub record: &'a Record,
    pub names: Vec<(&'a str, Bound<'a>)>,
}

#[derive(Clone, Copy)]
pub(super) enum Bound<'a> {
    Node(NodeId),
    /// A piece of right side, with its name space. What it means depends on where it is put.
    Piece(&'a Argument, usize),
}

/// What a piece of postponed code is for.
#[derive(Clone, Copy)]
pub(super) enum Use {
    Guard,
    /// The expression of a computed node.
    Node(NodeId),
    /// One of an operation's `flags_if`.
    Flag(NodeId, usize),
}

/// A piece of a side, without its name.
#[derive(Clone, Copy)]
pub(super) struct Piece<'a> {
    pub value: &'a Value,
    pub span: Span,
    pub space: usize,
}

impl<'a> Draft<'a> {
    pub fn new(
        cx: &'a Context<'a>,
        record: &'a Record,
        kind: RuleKind,
        choices: &'a mut Choices,
    ) -> Result<Self> {
        Ok(Draft {
            cx,
            record,
            kind,
            choices,
            nodes: Table::default(),
            left_len: usize::MAX,
            root: None,
            spaces: vec![Space { record, names: Vec::new() }],
            typing: Typing::new(&cx.program),
            halves: Vec::new(),
            condition: cx.predicates(record)?,
            guards: Vec::new(),
            postponed: Vec::new(),
            is_mirrored: None,
            address: None,
            depth: 0,
            visits: 0,
        })
    }

    pub fn add(&mut self, kind: NodeKind, span: Span) -> NodeId {
        let ty = self.typing.variable();
        self.nodes.push(DraftNode {
            kind,
            ty,
            class: None,
            is_machine: false,
            name: None,
            span,
            same_as: None,
        })
    }

    pub fn ty(&self, node: NodeId) -> Variable {
        self.nodes[node].ty
    }

    pub fn resolve(&self, mut node: NodeId) -> NodeId {
        while let Some(next) = self.nodes[node].same_as {
            node = next;
        }
        node
    }

    pub fn is_left(&self, node: NodeId) -> bool {
        (node.0 as usize) < self.left_len
    }

    pub fn open_space(&mut self, record: &'a Record, names: Vec<(&'a str, Bound<'a>)>) -> usize {
        self.spaces.push(Space { record, names });
        self.spaces.len() - 1
    }

    pub fn bound(&self, space: usize, name: &str) -> Option<Bound<'a>> {
        match self.spaces[space].names.iter().find(|(known, _)| *known == name)?.1 {
            Bound::Node(node) => Some(Bound::Node(self.resolve(node))),
            piece => Some(piece),
        }
    }

    pub fn bind(&mut self, space: usize, name: &'a str, node: NodeId) {
        self.spaces[space].names.push((name, Bound::Node(node)));
        if space == RULE_SPACE || self.nodes[node].name.is_none() {
            self.nodes[node].name = Some(name);
        }
    }

    /// Runs one level of a walk over a side, within the limits that keep it quick and the stack small.
    pub fn nested<T>(&mut self, span: Span, walk: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.visits += 1;
        if self.depth == MAX_DEPTH || self.visits > MAX_NODES {
            let message = format!("a rule has at most {MAX_NODES} parts, nested at most {MAX_DEPTH} deep");
            return Err(
                error(span, message, "").help("name a part that is used again, as in `(add $a, $b):$sum`")
            );
        }
        self.depth += 1;
        let result = walk(self);
        self.depth -= 1;
        result
    }

    /// The record at the head of `dag`, and what it is.
    pub fn operator(&self, dag: &Dag) -> Result<(&'a Record, &'a Entity)> {
        let value = &dag.operator.value;
        let record = value.as_record().map(|id| &self.cx.records[id]);
        record
            .zip(self.cx.entity(value))
            .ok_or_else(|| self.misplaced(value, dag.operator.span, "an operation"))
    }

    pub fn misplaced(&self, value: &Value, span: Span, wanted: &str) -> Diagnostic {
        let found = match value {
            Value::Record(id) => format!("`{}`", self.cx.records[*id].name()),
            value => value.kind().to_owned(),
        };
        error(span, format!("expected {wanted}, found {found}"), "")
    }
}

pub(super) fn expect_operands(dag: &Dag, name: &str, wanted: usize) -> Result<()> {
    if dag.args.len() == wanted {
        return Ok(());
    }
    let message = format!("`{name}` takes {}", count(wanted, "operand"));
    Err(error(dag.span, message, format!("this has {}", dag.args.len())))
}

impl Bindings for Draft<'_> {
    fn lookup(&self, space: usize, name: &str) -> Option<Name<Place>> {
        let root = self.root.filter(|_| name == "result").map(Bound::Node);
        let (mut bound, mut hops) = (self.bound(space, name).or(root)?, 0..MAX_DEPTH);
        loop {
            let (argument, space) = match bound {
                Bound::Piece(argument, space) => (argument, space),
                Bound::Node(node) => {
                    return Some(match self.nodes[node].kind {
                        _ if !self.is_left(node) => Name::RunTime(node.0),
                        NodeKind::Constant | NodeKind::Literal(_) | NodeKind::AnyCond | NodeKind::Cond(_) => {
                            Name::Binding(node.0)
                        }
                        _ => Name::RunTime(node.0),
                    });
                }
            };
            match argument.name.as_deref().and_then(|name| self.bound(space, name)) {
                Some(next) => bound = hops.next().map(|_| next)?,
                None => {
                    let place =
                        Place { names: Some(space), record: self.spaces[space].record.id(), code: None };
                    return self.cx.name_of(&argument.value, argument.span, &place);
                }
            }
        }
    }

    fn names(&self, space: usize) -> Vec<String> {
        self.spaces[space].names.iter().map(|(name, _)| *name).chain(["result"]).map(str::to_owned).collect()
    }
}

/// Counts through the choices of forms, like an odometer whose wheels are found as it turns.
#[derive(Default)]
pub(super) struct Choices {
    /// For each place where there was a choice: which was taken, and of how many.
    wheels: Vec<(usize, usize)>,
    next: usize,
}

impl Choices {
    pub fn choose(&mut self, among: usize) -> usize {
        if self.next == self.wheels.len() {
            self.wheels.push((0, among));
        }
        self.next += 1;
        self.wheels[self.next - 1].0
    }

    /// Moves on to the next combination, if there is one.
    pub fn advance(&mut self) -> bool {
        self.next = 0;
        while let Some((taken, among)) = self.wheels.pop() {
            if taken + 1 < among {
                self.wheels.push((taken + 1, among));
                return true;
            }
        }
        false
    }
}
