//! Values: literals, names, suffixes and pasting. What has only constant parts is evaluated at once.

use std::rc::Rc;

use super::records::Passing;
use super::{Binder, Identity};
use crate::program::{DagPart, Expr, ExprKind, ListOperator, Operator, TextOperator};
use crate::run::{Stop, within};
use crate::syntax::{Children, Node, Rule};
use crate::types::Type;
use crate::{Diagnostic, Span, Value, limits};

/// How an identifier that is no local variable or field is read.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Mode {
    /// As a record or a global variable.
    Value,
    /// As its own text: in the name of a record, and after a `#` that joins strings.
    Name,
}

impl Binder<'_> {
    pub(super) fn value(&mut self, node: Node) -> Rc<Expr> {
        self.value_in(node, Mode::Value)
    }

    pub(super) fn value_in(&mut self, node: Node, mode: Mode) -> Rc<Expr> {
        let mut rest = node.children();
        let first = self.term(rest.required(), mode);
        if rest.is_empty() {
            return first;
        }
        if let Err(stop) = within(limits::NESTING, rest.clone().count(), node.span()) {
            return self.give_up(stop, node.span());
        }
        let mut operands = vec![first];
        let mut is_pasted = false;
        for suffix in rest {
            if suffix.rule() == Rule::paste {
                is_pasted = true;
                let mode = if matches!(operands[0].ty, Type::List(_)) { Mode::Value } else { Mode::Name };
                operands.extend(suffix.children().next().map(|term| self.term(term, mode)));
            } else if let Some(last) = operands.pop() {
                operands.push(self.suffix(last, suffix));
            }
        }
        if is_pasted { self.paste(operands, node.span()) } else { operands.remove(0) }
    }

    /// An expression, which is evaluated now if its operands are all constants.
    pub(super) fn folded(&mut self, kind: ExprKind, ty: Type, span: Span, is_constant: bool) -> Rc<Expr> {
        let expr = Expr::new(kind, ty, span);
        if is_constant { self.machine.fold(expr) } else { expr }
    }

    pub(super) fn apply(
        &mut self,
        operator: Operator,
        operands: Vec<Rc<Expr>>,
        ty: Type,
        span: Span,
    ) -> Rc<Expr> {
        let is_constant = are_constant(&operands);
        self.folded(ExprKind::Apply(operator, operands, ty.clone()), ty, span, is_constant)
    }

    /// The one type that all the expressions convert to.
    pub(super) fn common_type<'e>(&mut self, exprs: impl IntoIterator<Item = &'e Rc<Expr>>) -> Option<Type> {
        let mut ty = Type::Unknown;
        for expr in exprs {
            let Some(common) = self.machine.classes.common(&ty, &expr.ty) else {
                let (before, found) = (self.machine.classes.show(&ty), self.machine.describe(expr));
                self.error(
                    expr.span,
                    format!("mismatched types: this is {found}, but what precedes it is of type `{before}`"),
                );
                return None;
            };
            ty = common;
        }
        Some(ty)
    }

    fn term(&mut self, node: Node, mode: Mode) -> Rc<Expr> {
        let span = node.span();
        match node.rule() {
            Rule::reference if node.children().is_empty() => match self.local(node.symbol(), span) {
                Some(local) => local,
                None if mode == Mode::Value => self.global(node.symbol(), span),
                None => Expr::constant(
                    Value::String(self.machine.names[node.symbol()].clone()),
                    Type::String,
                    span,
                ),
            },
            Rule::reference => self.instance(node),
            Rule::number => {
                let value = node.literal().clone();
                let ty =
                    if let Value::Bits(bits) = &value { Type::Bits(bits.len() as u32) } else { Type::Int };
                Expr::constant(value, ty, span)
            }
            Rule::string => Expr::constant(node.string(), Type::String, span),
            Rule::boolean => {
                Expr::constant(Value::Int((self.text(node.symbol()) == "true") as i64), Type::Int, span)
            }
            Rule::code => self.code(node),
            Rule::dag => self.dag(node),
            Rule::list => self.list(node),
            Rule::bits => self.bits(node),
            Rule::operation => self.operation(node),
            _ => Expr::constant(Value::Unset, Type::Unknown, span),
        }
    }

    fn instance(&mut self, node: Node) -> Rc<Expr> {
        let Some(id) = self.class_named(node) else { return Expr::invalid(node.span()) };
        let class = &self.machine.classes[id];
        let (ty, parameters) = (class.ty.clone(), class.parameters.clone());
        let arguments = self.arguments(node, &parameters, Passing::Converted);
        let is_unfinished = matches!(&self.record, Some(record) if matches!(record.identity, Identity::Class(own) if own == id));
        let is_constant = !is_unfinished && are_constant(arguments.iter().flatten());
        self.folded(ExprKind::Instance(id, arguments), ty, node.span(), is_constant)
    }

    fn code(&mut self, node: Node) -> Rc<Expr> {
        let (whole, Value::String(text)) = (node.span(), node.literal()) else {
            unreachable!("code is text")
        };
        let span = Span { start: whole.start + 2, end: whole.end - 2 };
        let captures = self.captures(text, span);
        let is_constant = are_constant(captures.iter().map(|capture| &capture.1));
        self.folded(ExprKind::Code { text: text.clone(), span, captures }, Type::String, whole, is_constant)
    }

    fn dag(&mut self, node: Node) -> Rc<Expr> {
        let (mut parts, mut is_constant) = (Vec::new(), true);
        for part in node.children() {
            let (span, mut children) = (part.span(), part.children());
            let value = match children.optional(Rule::value) {
                Some(value) => self.value(value),
                None => Expr::constant(Value::Unset, Type::Unknown, span),
            };
            is_constant &= matches!(value.kind, ExprKind::Constant(_));
            let name = children.next().map(|name| self.machine.names[name.symbol()].clone());
            parts.push(DagPart { value, name, span });
        }
        let operator = node.first().first();
        let first_term = if matches!(operator.rule(), Rule::value) { operator.first() } else { operator };
        let is_allowed = match first_term.rule() {
            Rule::operation => matches!(self.text(first_term.symbol()), "cast" | "getdagop" | "getop"),
            rule => matches!(rule, Rule::reference | Rule::unset | Rule::list),
        };
        if !is_allowed {
            let error =
                Diagnostic::error("expected the operator of a dag: a name, `?`, `!cast` or `!getdagop`");
            let help = "to compute an operator, give it a name with `defvar`";
            return self.give_up(Stop::Error(error.at(operator.span(), "").help(help)), node.span());
        }
        self.folded(ExprKind::Dag(parts), Type::Dag, node.span(), is_constant)
    }

    fn list(&mut self, node: Node) -> Rc<Expr> {
        let (span, mut children, mut items) = (node.span(), node.children(), Vec::new());
        while let Some(item) = children.optional(Rule::value) {
            items.push(self.value(item));
        }
        let Some(mut item) = self.common_type(&items) else { return Expr::invalid(span) };
        if let Some(written) = children.next() {
            let wanted = self.ty(written.first());
            if !self.machine.classes.converts(&item, &wanted) {
                let (wanted, found) = (self.machine.classes.show(&wanted), self.machine.classes.show(&item));
                return self.invalid(
                    span,
                    format!("the items must be of type `{wanted}`, but are of type `{found}`"),
                );
            }
            item = wanted;
        }
        let ty = self.list_type(item, span);
        self.apply(Operator::List(ListOperator::Build), items, ty, span)
    }

    fn bits(&mut self, node: Node) -> Rc<Expr> {
        let (mut parts, mut width) = (Vec::new(), 0);
        for part in node.children() {
            let mut part = self.value(part);
            if !matches!(part.ty, Type::Bits(_)) {
                part = self.machine.coerce(part, &Type::Bit, &|_| "a part of a bits value".into());
            }
            width += if let Type::Bits(width) = part.ty { width as usize } else { 1 };
            parts.push(part);
        }
        let (ty, is_constant) = (self.bits_type(width, node.span()), are_constant(&parts));
        self.folded(ExprKind::Bits(parts), ty, node.span(), is_constant)
    }

    fn paste(&mut self, operands: Vec<Rc<Expr>>, span: Span) -> Rc<Expr> {
        if matches!(operands[0].ty, Type::List(_)) {
            let Some(ty) = self.common_type(&operands) else { return Expr::invalid(span) };
            return self.concatenation(operands, ty, span);
        }
        let as_text = |operand: Rc<Expr>| match operand.ty {
            Type::String => operand,
            Type::List(_) | Type::Dag => {
                let found = self.machine.describe(&operand);
                self.invalid(operand.span, format!("this is {found}, which cannot be pasted into a string"))
            }
            _ => self.apply(Operator::Cast, vec![operand.clone()], Type::String, operand.span),
        };
        let operands = operands.into_iter().map(as_text).collect();
        self.apply(Operator::Text(TextOperator::Concat), operands, Type::String, span)
    }

    pub(super) fn concatenation(&mut self, lists: Vec<Rc<Expr>>, ty: Type, span: Span) -> Rc<Expr> {
        let lists =
            lists.into_iter().map(|list| self.machine.coerce(list, &ty, &|_| "this list".into())).collect();
        self.apply(Operator::List(ListOperator::Concat), lists, ty, span)
    }

    fn suffix(&mut self, operand: Rc<Expr>, suffix: Node) -> Rc<Expr> {
        let span = operand.span.to(suffix.span());
        match (suffix.rule(), &operand.ty) {
            _ if matches!(operand.kind, ExprKind::Invalid) => operand,
            (Rule::member, Type::Record(_) | Type::Unknown) => self.member(operand, suffix.first(), span),
            (Rule::slice, Type::List(_) | Type::Unknown) => self.slice(operand, suffix, span),
            (Rule::bit_ranges, Type::Int) if operand.value().is_none() => {
                self.invalid(span, "only a constant `int` has bits; convert this with `!cast<bits<N>>`")
            }
            (Rule::bit_ranges, Type::Bits(_) | Type::Int | Type::Unknown) => {
                self.select_bits(operand, suffix, span)
            }
            (rule, _) => {
                let parts = match rule {
                    Rule::member => "fields",
                    Rule::slice => "items",
                    _ => "bits",
                };
                self.invalid(
                    span,
                    format!("this is {}, which has no {parts}", self.machine.describe(&operand)),
                )
            }
        }
    }

    fn member(&mut self, record: Rc<Expr>, name: Node, span: Span) -> Rc<Expr> {
        let own = self.record.as_ref();
        let templates = match (&record.kind, &record.ty, own) {
            (ExprKind::Constant(Value::Record(id)), ..) => vec![self.machine.template(*id)],
            (_, Type::Record(classes), _) => (classes.iter())
                .map(|&class| match own {
                    Some(own) if matches!(own.identity, Identity::Class(id) if id == class) => &own.template,
                    _ => &*self.machine.classes[class].template,
                })
                .collect(),
            _ => return Expr::new(ExprKind::Member(record, name.symbol()), Type::Unknown, span),
        };
        let Some(field) = templates.iter().find_map(|template| template.field(name.symbol())) else {
            if templates.iter().any(|template| template.is_incomplete) {
                return Expr::invalid(span);
            }
            let text = self.text(name.symbol());
            let fields =
                templates.iter().flat_map(|template| &template.fields).map(|slot| self.text(slot.name));
            let error = Diagnostic::error(format!("unknown field `{text}`"))
                .at(name.head(), "")
                .label(record.span, format!("this is {}", self.machine.describe(&record)))
                .suggest(text, fields);
            return self.give_up(Stop::Error(error), span);
        };
        let (ty, is_constant) = (field.ty.clone(), record.value().is_some());
        self.folded(ExprKind::Member(record, name.symbol()), ty, span, is_constant)
    }

    /// One plain index gives an item. A range, a list or a comma gives a list.
    fn slice(&mut self, list: Rc<Expr>, suffix: Node, span: Span) -> Rc<Expr> {
        let mut pieces = suffix.children();
        let mut ends = pieces.required().children();
        let first = ends.required();
        let indices = if pieces.is_empty() && ends.is_empty() {
            self.value(first)
        } else {
            self.ranges(suffix.children(), suffix.span())
        };
        let (operator, ty, wanted) = match indices.ty {
            Type::List(_) => (ListOperator::Slice, list.ty.clone(), Type::list_of(Type::Int)),
            _ => (ListOperator::Item, list.ty.item(), Type::Int),
        };
        let indices = self.machine.coerce(indices, &wanted, &|_| "an index".into());
        self.apply(Operator::List(operator), vec![list, indices], ty, span)
    }

    fn select_bits(&mut self, operand: Rc<Expr>, ranges: Node, span: Span) -> Rc<Expr> {
        let Some(indices) = self.bit_indices(ranges) else { return Expr::invalid(span) };
        let width = if let Type::Bits(width) = operand.ty { width } else { 64 };
        if let Some(index) = indices.iter().find(|&&index| index >= width) {
            return self.invalid(span, format!("a value of {width} bits has no bit {index}"));
        }
        let (ty, is_constant) = (Type::Bits(indices.len() as u32), operand.value().is_some());
        self.folded(ExprKind::SelectBits(operand, indices), ty, span, is_constant)
    }

    /// The bits that `{7...4, 0}` names, the last one written first.
    pub(super) fn bit_indices(&mut self, node: Node) -> Option<Rc<[u32]>> {
        let ranges = self.ranges(node.children(), node.span());
        let indices = ranges.value().and_then(Value::as_list).and_then(|indices| {
            indices
                .iter()
                .rev()
                .map(|index| u32::try_from(index.as_int()?).ok())
                .collect::<Option<Rc<[u32]>>>()
        });
        let Some(indices) = indices else {
            self.error(node.span(), "the indices of bits must be constants, and not negative");
            return None;
        };
        let fits = within(limits::BITS, indices.len(), node.span());
        self.machine.reported(fits).map(|()| indices)
    }

    /// The list of all that some ranges stand for.
    pub(super) fn ranges(&mut self, mut nodes: Children, span: Span) -> Rc<Expr> {
        let mut pieces = Vec::new();
        while let Some(range) = nodes.optional(Rule::range) {
            pieces.push(self.range(range));
        }
        if pieces.len() == 1 {
            return pieces.remove(0);
        }
        self.apply(Operator::List(ListOperator::Concat), pieces, Type::list_of(Type::Int), span)
    }

    /// The list that `first...last`, one number, or a list stands for.
    pub(super) fn range(&mut self, node: Node) -> Rc<Expr> {
        let mut ends = node.children();
        let first = self.value(ends.required());
        let last = match ends.next() {
            None if matches!(first.ty, Type::List(_) | Type::Unknown) => return first,
            None if !first.ty.is_number() => {
                let found = self.machine.describe(&first);
                return self.invalid(first.span, format!("expected a list or a range, but this is {found}"));
            }
            None => first.clone(),
            Some(last) if last.rule() == Rule::value => self.value(last),
            Some(last) => match last.literal() {
                Value::Int(negated @ ..=0) => {
                    Expr::constant(Value::Int(negated.wrapping_neg()), Type::Int, last.span())
                }
                _ => return self.invalid(last.span(), "expected `,` or `...` before this number"),
            },
        };
        let ends = [first, last].map(|end| match end.value() {
            Some(Value::Int(..0)) => self.invalid(end.span, "the ends of a range cannot be negative"),
            _ => self.machine.coerce(end, &Type::Int, &|_| "the end of a range".into()),
        });
        self.apply(
            Operator::List(ListOperator::Inclusive),
            ends.into(),
            Type::list_of(Type::Int),
            node.span(),
        )
    }
}

pub(super) fn are_constant<'e>(exprs: impl IntoIterator<Item = &'e Rc<Expr>>) -> bool {
    exprs.into_iter().all(|expr| matches!(expr.kind, ExprKind::Constant(_)))
}
