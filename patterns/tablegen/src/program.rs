//! Statements and expressions whose names are resolved and whose types are known: what `bind` hands to `run`.

use std::cell::OnceCell;
use std::rc::Rc;
use std::sync::Arc;

use crate::names::Symbol;
use crate::types::{ClassId, Type};
use crate::{Span, Value};

pub struct Expr {
    pub kind: ExprKind,
    pub ty: Type,
    pub span: Span,
}

impl Expr {
    pub fn new(kind: ExprKind, ty: Type, span: Span) -> Rc<Expr> {
        Rc::new(Expr { kind, ty, span })
    }

    pub fn constant(value: Value, ty: Type, span: Span) -> Rc<Expr> {
        Expr::new(ExprKind::Constant(value), ty, span)
    }

    pub fn invalid(span: Span) -> Rc<Expr> {
        Expr::new(ExprKind::Invalid, Type::Unknown, span)
    }

    pub fn value(&self) -> Option<&Value> {
        if let ExprKind::Constant(value) = &self.kind { Some(value) } else { None }
    }
}

#[derive(Clone)]
pub enum ExprKind {
    Constant(Value),
    /// It had an error, which has been reported.
    Invalid,
    /// A variable of a loop, of a multiclass or of an operator such as `!foreach`.
    Variable(VariableId),
    /// An expression from another scope.
    Deferred(Rc<Thunk>),
    /// A template argument or `defvar` of the record being built, by its index in its class's locals.
    Local(usize),
    /// A field of the record being built.
    Field(Symbol),
    /// The record being built.
    Itself,
    /// `record.field`
    Member(Rc<Expr>, Symbol),
    /// The operand as a value of this expression's type.
    Convert(Rc<Expr>),
    Code {
        text: Arc<str>,
        span: Span,
        captures: Vec<(Arc<str>, Rc<Expr>)>,
    },
    /// The operator, then the arguments.
    Dag(Vec<DagPart>),
    /// `{ a, b }`, the most significant part first.
    Bits(Vec<Rc<Expr>>),
    /// `value{3...0}`, the least significant bit first.
    SelectBits(Rc<Expr>, Rc<[u32]>),
    /// `Class<...>`
    Instance(ClassId, Arguments),
    /// `!cond` and `!if`: conditions, each with its outcome.
    Choice(Vec<(Rc<Expr>, Rc<Expr>)>),
    /// `!foreach`
    Map(Iteration),
    /// `!filter`
    Filter(Iteration),
    /// `!foldl`
    Fold {
        start: Rc<Expr>,
        accumulator: VariableId,
        iteration: Iteration,
    },
    /// An operator that needs only its operands' values, and the type in its `<>`.
    Apply(Operator, Vec<Rc<Expr>>, Type),
}

#[derive(Clone)]
pub struct DagPart {
    pub value: Rc<Expr>,
    pub name: Option<Arc<str>>,
    pub span: Span,
}

#[derive(Clone)]
pub struct Iteration {
    pub variable: VariableId,
    pub sequence: Rc<Expr>,
    pub body: Rc<Expr>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Operator {
    Integer(IntegerOperator),
    Compare(Comparison),
    Text(TextOperator),
    List(ListOperator),
    Dag(DagOperator),
    Cast,
    Empty,
    Exists,
    Initialized,
    Instances,
    IsA,
    Repr,
    Size,
    Subst,
}

#[derive(Clone, Copy, PartialEq)]
pub enum IntegerOperator {
    Add,
    And,
    Div,
    LogTwo,
    Mul,
    Not,
    Or,
    Shl,
    Sra,
    Srl,
    Sub,
    Xor,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Comparison {
    Eq,
    Ge,
    Gt,
    Le,
    Lt,
    Ne,
}

#[derive(Clone, Copy, PartialEq)]
pub enum TextOperator {
    /// `!strconcat`, and `#`.
    Concat,
    Find,
    Interleave,
    Match,
    Substr,
    ToLower,
    ToUpper,
}

#[derive(Clone, Copy, PartialEq)]
pub enum ListOperator {
    /// `[a, b]`
    Build,
    Concat,
    Flatten,
    Head,
    /// `a...b`, which may count down.
    Inclusive,
    /// `list[index]`
    Item,
    Range,
    Remove,
    /// `list[indices]`
    Slice,
    Splat,
    Tail,
}

#[derive(Clone, Copy, PartialEq)]
pub enum DagOperator {
    Build,
    Concat,
    GetArg,
    GetName,
    GetOp,
    GetOpName,
    SetArg,
    SetName,
    SetOp,
    SetOpName,
}

/// Each variable of the source has its own, so one never hides another.
pub type VariableId = u32;

/// The variables that have values, innermost first.
pub type Environment = Option<Rc<Binding>>;

pub struct Binding {
    pub variable: VariableId,
    pub thunk: Thunk,
    pub outer: Environment,
}

/// A value that is computed when it is first needed, since it may name a record that does not exist yet.
pub enum Thunk {
    Ready(Value),
    Waiting { expr: Rc<Expr>, environment: Environment, value: OnceCell<Value> },
}

impl Thunk {
    pub fn new(expr: &Rc<Expr>, environment: &Environment) -> Thunk {
        match &expr.kind {
            ExprKind::Constant(value) => Thunk::Ready(value.clone()),
            _ => Thunk::Waiting {
                expr: expr.clone(),
                environment: environment.clone(),
                value: OnceCell::new(),
            },
        }
    }

    /// The environment `outer`, in which `variable` also stands for this.
    pub fn bind(self, variable: VariableId, outer: &Environment) -> Environment {
        Some(Rc::new(Binding { variable, thunk: self, outer: outer.clone() }))
    }
}

pub struct Parameter {
    pub name: Symbol,
    pub ty: Type,
    pub span: Span,
    pub default: Option<Rc<Expr>>,
}

/// One for each parameter; none where it takes its default.
pub type Arguments = Vec<Option<Rc<Expr>>>;

/// A class or a `def` with all that it inherits laid flat.
///
/// Inheriting appends the parent's locals to the child's. Expressions are shared as they are, so each goes
/// with a `base`: the index at which the locals of the class that it was written in now start.
#[derive(Clone, Default)]
pub struct Template {
    pub fields: Vec<Slot>,
    /// What watched fields were before an enclosing `let` set them, and before any `let` after that.
    pub overridden: Vec<Slot>,
    /// A class's own parameters come first.
    pub locals: Vec<Local>,
    pub checks: Vec<(Check, usize)>,
    pub parents: Vec<ClassId>,
    /// Each class after its own ancestors.
    pub ancestors: Vec<ClassId>,
    pub ancestor_names: Arc<Vec<Arc<str>>>,
    /// A parent had an error, so nothing is to be concluded from what it lacks.
    pub is_incomplete: bool,
}

impl Template {
    pub fn position(&self, name: Symbol) -> Option<usize> {
        // The hottest loop of all; iterators make it several times slower when they are not inlined.
        let (fields, mut index) = (&self.fields[..], 0);
        while index < fields.len() {
            if fields[index].name.0 == name.0 {
                return Some(index);
            }
            index += 1;
        }
        None
    }

    pub fn field(&self, name: Symbol) -> Option<&FieldDefinition> {
        self.position(name).map(|index| &*self.fields[index].definition)
    }
}

#[derive(Clone)]
pub struct Slot {
    pub name: Symbol,
    pub definition: Rc<FieldDefinition>,
    pub base: usize,
}

#[derive(Clone)]
pub struct FieldDefinition {
    pub name: Arc<str>,
    pub ty: Type,
    pub may_be_unresolved: bool,
    pub value: Rc<Expr>,
    /// The later `let`s of some bits only, in order.
    pub patches: Vec<Patch>,
}

#[derive(Clone)]
pub struct Patch {
    pub bits: Rc<[u32]>,
    pub value: Rc<Expr>,
    /// Relative to the slot's.
    pub base: isize,
}

#[derive(Clone)]
pub struct Local {
    /// None for a `defvar`.
    pub parameter: Option<Symbol>,
    pub value: Rc<Expr>,
    pub base: usize,
}

#[derive(Clone)]
pub enum Check {
    Assert { condition: Rc<Expr>, message: Rc<Expr> },
    Dump(Rc<Expr>),
}

/// `name{bits} = value`
#[derive(Clone)]
pub struct Let {
    pub name: Symbol,
    pub span: Span,
    pub bits: Option<Rc<[u32]>>,
    pub value: Rc<Expr>,
}

/// A class in a list of parents.
pub struct Parent {
    pub class: ClassId,
    pub span: Span,
    pub arguments: Arguments,
}

pub struct Multiclass {
    pub name: Arc<str>,
    pub span: Span,
    pub parameters: Rc<[Parameter]>,
    /// The variable of `NAME`. Those of the parameters follow it.
    pub first_variable: VariableId,
    pub body: Vec<Statement>,
}

pub enum Statement {
    Def { name: Rc<Expr>, is_anonymous: bool, span: Span, template: Rc<Template> },
    Defm(Defm),
    Foreach { variable: VariableId, name: Arc<str>, span: Span, list: Rc<Expr>, body: Vec<Statement> },
    If { condition: Rc<Expr>, then: Vec<Statement>, otherwise: Vec<Statement> },
    Defvar(VariableId, Rc<Expr>),
    Check(Check),
}

pub struct Defm {
    pub name: Rc<Expr>,
    pub span: Span,
    pub multiclasses: Vec<(Rc<Multiclass>, Arguments)>,
    /// These classes, and then these `let`s, are applied to every record that it makes.
    pub parents: Vec<Parent>,
    pub lets: Vec<Let>,
}
