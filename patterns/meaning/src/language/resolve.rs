//! Looks up names, inlines helpers and checks types.

use std::mem;
use std::rc::Rc;
use std::sync::Arc;

use patsel_tablegen::{Diagnostic, Span};

use super::builtin;
use super::syntax::{self, Extent, Form, MAX_DEPTH, Pattern, Syntax};
use crate::{Binary, Code, Expr, ExprType, Input, Kind, Name, Node, Scope, Unary};

/// How large an expression may grow as helpers are inlined.
const MAX_NODES: usize = 50_000;

impl Expr {
    /// Reads `text`, which stands at `span`, and looks its names up at `place` in `scope`.
    pub fn parse<S: Scope>(
        text: &str,
        span: Span,
        place: S::Place,
        scope: &mut S,
    ) -> Result<Expr, Diagnostic> {
        let code = Code { text: Arc::from(text), span, place };
        let mut resolver = Resolver {
            scope,
            code,
            callers: Vec::new(),
            hidden: Vec::new(),
            names: Vec::new(),
            locals: 0,
            depth: 0,
            nodes: 0,
        };
        let typed = resolver.syntax().and_then(|syntax| resolver.value(&syntax))?;
        Ok(Expr::new(typed.node, typed.ty.public()))
    }
}

pub type Checked<T> = Result<T, Diagnostic>;

#[derive(Clone, PartialEq)]
pub enum Type {
    /// With the width that the integer carries, if any.
    Int(Option<Node>),
    Bool,
    Tuple(Vec<Type>),
}

impl Type {
    pub const UNIT: Type = Type::Tuple(Vec::new());

    pub fn public(&self) -> ExprType {
        match self {
            Type::Int(_) => ExprType::Int,
            Type::Bool => ExprType::Bool,
            Type::Tuple(elements) => ExprType::Tuple(elements.iter().map(Type::public).collect()),
        }
    }

    /// The type of a value that may be either.
    pub fn join(&self, other: &Type) -> Option<Type> {
        match (self, other) {
            (Type::Int(a), Type::Int(b)) => Some(Type::Int(if a == b { a.clone() } else { None })),
            (Type::Bool, Type::Bool) => Some(Type::Bool),
            (Type::Tuple(a), Type::Tuple(b)) if a.len() == b.len() => {
                a.iter().zip(b).map(|(a, b)| a.join(b)).collect::<Option<_>>().map(Type::Tuple)
            }
            _ => None,
        }
    }

    /// Forgets the widths that need more than the first `locals` locals.
    pub fn keep_within(&mut self, locals: u32) {
        match self {
            Type::Int(width) => {
                width.take_if(|width| {
                    width.any(&mut |kind| matches!(kind, Kind::Local(slot) if *slot >= locals))
                });
            }
            Type::Bool => {}
            Type::Tuple(elements) => elements.iter_mut().for_each(|element| element.keep_within(locals)),
        }
    }

    fn size(&self) -> usize {
        if let Type::Tuple(elements) = self { 1 + elements.iter().map(Type::size).sum::<usize>() } else { 1 }
    }
}

#[derive(Clone)]
pub struct Typed {
    pub node: Node,
    pub ty: Type,
    /// The name of the run-time binding that this stands for. Its value must not be read.
    run_time: Option<Rc<str>>,
}

impl Typed {
    pub fn new(node: Node, ty: Type) -> Typed {
        Typed { node, ty, run_time: None }
    }

    pub fn int(node: Node) -> Typed {
        Typed::new(node, Type::Int(None))
    }

    pub fn bool(node: Node) -> Typed {
        Typed::new(node, Type::Bool)
    }

    /// An integer that carries `width`, unless that is too complex to be written again at each use.
    pub fn sized(node: Node, width: Node) -> Typed {
        Typed::new(node, Type::Int(is_small(&width, |_| true).then_some(width)))
    }
}

/// Whether `node` is a little arithmetic that always has a value, over leaves that `allows` accepts.
fn is_small(node: &Node, allows: fn(&Kind) -> bool) -> bool {
    fn walk(node: &Node, allows: fn(&Kind) -> bool, budget: &mut u32) -> bool {
        *budget = budget.saturating_sub(1);
        let is_total = match node.kind {
            Kind::Int(_) | Kind::Bool(_) | Kind::Input(_) | Kind::Local(_) | Kind::Element(_) => true,
            Kind::Binary(Binary::Add | Binary::Sub | Binary::Mul | Binary::Min | Binary::Max) => true,
            Kind::Binary(Binary::Div | Binary::Rem | Binary::Shl | Binary::Shr) => {
                matches!(node.operands[1].kind, Kind::Int(amount) if amount > 0 && amount <= 128)
            }
            _ => false,
        };
        is_total
            && *budget > 0
            && allows(&node.kind)
            && node.operands.iter().all(|part| walk(part, allows, budget))
    }
    walk(node, allows, &mut 12)
}

pub struct Resolver<'a, S: Scope> {
    scope: &'a mut S,
    /// The text being resolved, and those that it is inlined into.
    code: Code<S::Place>,
    callers: Vec<Code<S::Place>>,
    /// The `let`s and parameters of the callers, which `code` does not see.
    hidden: Vec<Vec<(String, Typed)>>,
    /// The `let`s and parameters that `code` sees.
    pub names: Vec<(String, Typed)>,
    /// The height of the stack of locals.
    pub locals: u32,
    depth: usize,
    nodes: usize,
}

impl<S: Scope> Resolver<'_, S> {
    pub fn error(&self, (start, end): Extent, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(message).at(self.code.span.slice(start..end), "")
    }

    fn syntax(&self) -> Checked<Rc<Syntax>> {
        syntax::parse(&self.code.text).map_err(|error| self.error(error.at, error.message))
    }

    /// Resolves something whose value is needed.
    pub fn value(&mut self, syntax: &Syntax) -> Checked<Typed> {
        let typed = self.argument(syntax)?;
        self.readable(typed, syntax.at)
    }

    fn readable(&self, typed: Typed, at: Extent) -> Checked<Typed> {
        let Some(name) = &typed.run_time else { return Ok(typed) };
        let error = self.error(at, format!("`{name}` is not a constant, so its value cannot be read here"));
        Err(error.help(format!("bind it as `imm:${name}`, or ask for a fact such as `known_zeros({name})`")))
    }

    pub fn int(&mut self, syntax: &Syntax) -> Checked<Node> {
        let typed = self.value(syntax)?;
        self.expect(typed, ExprType::Int, syntax.at)
    }

    pub fn bool(&mut self, syntax: &Syntax) -> Checked<Node> {
        let typed = self.value(syntax)?;
        self.expect(typed, ExprType::Bool, syntax.at)
    }

    pub fn expect(&self, typed: Typed, wanted: ExprType, at: Extent) -> Checked<Node> {
        let found = typed.ty.public();
        if found == wanted {
            return Ok(typed.node);
        }
        let error = self.error(at, format!("expected `{wanted}`, found `{found}`"));
        Err(match (wanted, found) {
            (ExprType::Int, ExprType::Bool) => error.help("`int(...)` gives 0 or 1"),
            (ExprType::Bool, ExprType::Int) => error.help("compare it: `... != 0`"),
            _ => error,
        })
    }

    /// Resolves something that may be a run-time binding.
    pub fn argument(&mut self, syntax: &Syntax) -> Checked<Typed> {
        if self.depth > MAX_DEPTH || self.nodes > MAX_NODES {
            return Err(self.error(syntax.at, "this expression is too large once its helpers are inlined"));
        }
        self.depth += 1;
        let typed = match &syntax.form {
            Form::Int(value) => Ok(Typed::int(Node::int(*value))),
            Form::Bool(value) => Ok(Typed::bool(Node::leaf(Kind::Bool(*value)))),
            Form::Name(name) => self.name(name, syntax.at),
            Form::Prefix(symbol, operand) => self.prefix(symbol, operand),
            Form::Infix(symbol, operands) => self.infix(symbol, operands),
            Form::Call(name, arguments) => self.call(name, arguments, syntax.at),
            Form::If(parts) => self.conditional(parts, syntax.at),
            Form::Block(statements, result) => self.block(statements, result),
            Form::Tuple(elements) => self.tuple(elements, syntax.at),
            Form::Element(tuple, index) => self.element(tuple, *index, syntax.at),
            Form::Closure(..) => Err(self.error(syntax.at, "only `vector` and `fold` take a closure")),
        }?;
        self.depth -= 1;
        self.nodes += typed.ty.size();
        Ok(typed)
    }

    fn name(&mut self, name: &str, at: Extent) -> Checked<Typed> {
        if let Some((_, typed)) = self.names.iter().rev().find(|(known, _)| known == name) {
            return Ok(typed.clone());
        }
        let input = |input| Node::leaf(Kind::Input(input));
        let binding =
            |index| Typed::new(input(Input::Value(index)), Type::Int(Some(input(Input::Width(index)))));
        match self.scope.lookup(&self.code.place, name) {
            Some(Name::Binding(index)) => Ok(binding(index)),
            Some(Name::RunTime(index)) => Ok(Typed { run_time: Some(name.into()), ..binding(index) }),
            Some(Name::Int(value)) => Ok(Typed::int(Node::int(value))),
            Some(Name::Bool(value)) => Ok(Typed::bool(Node::leaf(Kind::Bool(value)))),
            Some(Name::Parameter(index)) => Ok(Typed::int(input(Input::Parameter(index)))),
            Some(Name::Code(code)) => self.inline(name, code, Vec::new(), at),
            Some(Name::Helper { .. }) => self.helper(name, &[], at),
            None if self.hidden.iter().flatten().any(|(hidden, _)| hidden == name) => Err(self
                .error(at, format!("unknown name `{name}`"))
                .note(format!("the expression that uses this code has a `{name}`, which is its own"))
                .help(format!("pass it to a helper, `def f : Fn<(ops ${name}), [{{ ... }}]>;`, or make it a `code` field too"))),
            None => {
                let locals = self.names.iter().map(|(name, _)| name.clone());
                Err(self.unknown("name", name, locals.collect(), at))
            }
        }
    }

    fn unknown(&self, what: &str, name: &str, mut known: Vec<String>, at: Extent) -> Diagnostic {
        known.extend(self.scope.names(&self.code.place));
        self.error(at, format!("unknown {what} `{name}`")).suggest(name, known.iter().map(String::as_str))
    }

    fn call(&mut self, name: &str, arguments: &[Syntax], at: Extent) -> Checked<Typed> {
        // A file that does not include `floats.pat` may have helpers with the names of these tests.
        let is_fast_math = matches!(crate::Fact::named(name), Some(crate::Fact::Has(flag)) if patsel_core::Flags::FAST.contains(flag));
        if is_fast_math && matches!(self.scope.lookup(&self.code.place, name), Some(Name::Helper { .. })) {
            return self.helper(name, arguments, at);
        }
        self.builtin(name, arguments, at).unwrap_or_else(|| self.helper(name, arguments, at))
    }

    fn helper(&mut self, name: &str, arguments: &[Syntax], at: Extent) -> Checked<Typed> {
        let (parameters, body) = match self.scope.lookup(&self.code.place, name) {
            Some(Name::Helper { parameters, body }) => (parameters, body),
            Some(_) => return Err(self.error(at, format!("`{name}` is not a function"))),
            None => return Err(self.unknown("function", name, builtin::names(), (at.0, at.0 + name.len()))),
        };
        if parameters.len() != arguments.len() {
            return Err(self.error(at, format!("`{name}` is called as `{name}({})`", parameters.join(", "))));
        }
        let (mut statements, mut names) = (Vec::new(), Vec::new());
        for (parameter, argument) in parameters.into_iter().zip(arguments) {
            let typed = self.argument(argument)?;
            names.push((parameter, self.share(typed, &mut statements)));
        }
        let result = self.inline(name, body, names, at)?;
        let result = self.readable(result, at)?;
        Ok(self.close(statements, result))
    }

    fn inline(
        &mut self,
        name: &str,
        code: Code<S::Place>,
        names: Vec<(String, Typed)>,
        at: Extent,
    ) -> Checked<Typed> {
        let mut active = self.callers.iter().chain(std::iter::once(&self.code));
        if active
            .any(|caller| caller.span == code.span && caller.text == code.text && caller.place == code.place)
        {
            return Err(self.error(at, format!("`{name}` is recursive: it is defined in terms of itself")));
        }
        self.hidden.push(mem::replace(&mut self.names, names));
        self.callers.push(mem::replace(&mut self.code, code));
        let result = self.syntax().and_then(|syntax| self.argument(&syntax));
        self.code = self.callers.pop().expect("pushed above");
        self.names = self.hidden.pop().expect("pushed above");
        result
    }

    /// Makes `typed` cheap to mention many times, as a new local if it is not so already.
    pub fn share(&mut self, typed: Typed, statements: &mut Vec<Node>) -> Typed {
        let is_fixed =
            |kind: &Kind| !matches!(kind, Kind::Local(_) | Kind::Input(Input::Value(_) | Input::Fact(..)));
        if typed.node.operands.is_empty() || is_small(&typed.node, is_fixed) {
            return typed;
        }
        statements.push(typed.node);
        self.local(typed.ty)
    }

    pub fn local(&mut self, ty: Type) -> Typed {
        self.locals += 1;
        Typed::new(Node::leaf(Kind::Local(self.locals - 1)), ty)
    }

    /// Ends the scope of the locals that [`Self::share`] made.
    pub fn close(&mut self, mut statements: Vec<Node>, mut result: Typed) -> Typed {
        self.locals -= statements.len() as u32;
        result.ty.keep_within(self.locals);
        statements.push(result.node);
        Typed::new(Node::new(Kind::Block, statements), result.ty)
    }

    pub fn declare(&mut self, pattern: &Pattern, typed: Typed) -> Checked<()> {
        match (pattern, &typed.ty) {
            (Pattern::Name(name), _) if name == "_" => {}
            (Pattern::Name(name), _) => self.names.push((name.clone(), typed)),
            (Pattern::Tuple(patterns, _), Type::Tuple(types)) if patterns.len() == types.len() => {
                for (index, (pattern, ty)) in (0..).zip(patterns.iter().zip(types)) {
                    let element = Node::new(Kind::Element(index), vec![typed.node.clone()]);
                    self.declare(pattern, Typed::new(element, ty.clone()))?;
                }
            }
            (Pattern::Tuple(_, at), ty) => {
                return Err(
                    self.error(*at, format!("this pattern does not fit a value of type `{}`", ty.public()))
                );
            }
        }
        Ok(())
    }

    fn block(&mut self, lets: &[(Pattern, Syntax)], result: &Syntax) -> Checked<Typed> {
        let (outer, mut statements) = (self.names.len(), Vec::new());
        for (pattern, value) in lets {
            let typed = self.argument(value)?;
            let typed = self.share(typed, &mut statements);
            self.declare(pattern, typed)?;
        }
        let result = self.value(result)?;
        self.names.truncate(outer);
        Ok(self.close(statements, result))
    }

    fn conditional(&mut self, [condition, then, otherwise]: &[Syntax; 3], at: Extent) -> Checked<Typed> {
        let (condition, then, otherwise) = (self.bool(condition)?, self.value(then)?, self.value(otherwise)?);
        let Some(ty) = then.ty.join(&otherwise.ty) else {
            let (then, otherwise) = (then.ty.public(), otherwise.ty.public());
            return Err(
                self.error(at, format!("this `if` gives `{then}` if true, but `{otherwise}` if false"))
            );
        };
        Ok(match condition.kind {
            Kind::Bool(true) => then,
            Kind::Bool(false) => otherwise,
            _ => Typed::new(Node::new(Kind::If, vec![condition, then.node, otherwise.node]), ty),
        })
    }

    fn tuple(&mut self, elements: &[Syntax], at: Extent) -> Checked<Typed> {
        let (mut nodes, mut types) = (Vec::new(), Vec::new());
        for element in elements {
            let typed = self.value(element)?;
            nodes.push(typed.node);
            types.push(typed.ty);
        }
        let ty = Type::Tuple(types);
        if ty.size() > MAX_DEPTH {
            return Err(self.error(at, format!("a tuple has at most {MAX_DEPTH} parts")));
        }
        Ok(Typed::new(Node::new(Kind::Tuple, nodes), ty))
    }

    fn element(&mut self, tuple: &Syntax, index: u32, at: Extent) -> Checked<Typed> {
        let Typed { node, ty, .. } = self.value(tuple)?;
        match &ty {
            Type::Tuple(types) if (index as usize) < types.len() => {
                Ok(Typed::new(Node::new(Kind::Element(index), vec![node]), types[index as usize].clone()))
            }
            _ => Err(self.error(at, format!("a value of type `{}` has no element {index}", ty.public()))),
        }
    }

    fn prefix(&mut self, symbol: &str, operand: &Syntax) -> Checked<Typed> {
        let typed = self.value(operand)?;
        if symbol == "!" && typed.ty == Type::Bool {
            return Ok(Typed::bool(Node::unary(Unary::Not, typed.node)));
        }
        let a = self.expect(typed, ExprType::Int, operand.at)?;
        Ok(Typed::int(match symbol {
            "!" => Node::unary(Unary::Complement, a),
            _ => Node::binary(Binary::Sub, Node::int(0), a),
        }))
    }

    fn infix(&mut self, symbol: &str, [left, right]: &[Syntax; 2]) -> Checked<Typed> {
        let (a, b) = (self.value(left)?, self.value(right)?);
        let on_bools = match symbol {
            "&&" | "||" => true,
            "&" | "|" | "^" | "==" | "!=" => a.ty == Type::Bool,
            _ => false,
        };
        let wanted = if on_bools { ExprType::Bool } else { ExprType::Int };
        let (a, b) = (self.expect(a, wanted.clone(), left.at)?, self.expect(b, wanted, right.at)?);
        Ok(operator(symbol, a, b, on_bools))
    }
}

fn operator(symbol: &str, a: Node, b: Node, on_bools: bool) -> Typed {
    let (op, a, b) = match symbol {
        "&&" => return Typed::bool(Node::new(Kind::If, vec![a, b, Node::leaf(Kind::Bool(false))])),
        "||" => return Typed::bool(Node::new(Kind::If, vec![a, Node::leaf(Kind::Bool(true)), b])),
        "==" | "!=" => (Binary::Equal, a, b),
        "<" | ">=" => (Binary::Less, a, b),
        ">" | "<=" => (Binary::Less, b, a),
        "+" => (Binary::Add, a, b),
        "-" => (Binary::Sub, a, b),
        "*" => (Binary::Mul, a, b),
        "/" => (Binary::Div, a, b),
        "%" => (Binary::Rem, a, b),
        "&" => (Binary::And, a, b),
        "|" => (Binary::Or, a, b),
        "^" => (Binary::Xor, a, b),
        "<<" => (Binary::Shl, a, b),
        ">>" => (Binary::Shr, a, b),
        _ => unreachable!("the parser knows no other operator"),
    };
    let node = Node::binary(op, a, b);
    match symbol {
        "!=" | ">=" | "<=" => Typed::bool(Node::unary(Unary::Not, node)),
        _ if on_bools || op.is_test() => Typed::bool(node),
        _ => Typed::int(node),
    }
}
