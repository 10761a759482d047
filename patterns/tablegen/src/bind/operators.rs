//! The `!` operators: their names, what they take, and the types that they give.

use std::rc::Rc;

use super::Binder;
use super::values::are_constant;
use crate::program::{
    Comparison, DagOperator, Expr, ExprKind, IntegerOperator, Iteration, ListOperator, Operator,
    TextOperator, VariableId,
};
use crate::run::Stop;
use crate::syntax::{Node, Rule};
use crate::types::Type;
use crate::{Diagnostic, Span, Value};

/// What an operand must be.
#[derive(Clone, Copy)]
enum Want {
    Any,
    Number,
    Text,
    List,
    Dag,
    Record,
    /// Of an argument of a dag.
    Key,
    Comparable,
    Sized,
    Countable,
}

impl Want {
    fn accepts(self, ty: &Type) -> bool {
        match (self, ty) {
            (Want::Any, _) | (_, Type::Unknown) => true,
            (Want::Number | Want::Key | Want::Comparable | Want::Countable, _) if ty.is_number() => true,
            (Want::Text | Want::Key | Want::Comparable | Want::Sized, Type::String) => true,
            (Want::List | Want::Sized | Want::Countable, Type::List(_)) => true,
            (Want::Dag | Want::Sized, Type::Dag) => true,
            (Want::Record | Want::Comparable, Type::Record(_)) => true,
            _ => false,
        }
    }

    fn description(self) -> &'static str {
        match self {
            Want::Any => "a value",
            Want::Number => "a number",
            Want::Text => "a string",
            Want::List => "a list",
            Want::Dag => "a dag",
            Want::Record => "a record",
            Want::Key => "an index or a name",
            Want::Comparable => "a number, a string or a record",
            Want::Sized => "a list, a dag or a string",
            Want::Countable => "a number or a list",
        }
    }
}

#[derive(Clone, Copy)]
enum Arity {
    Exact,
    /// The operands after this many may be left out.
    AtLeast(usize),
    /// The last operand may be repeated.
    Variadic,
}

/// These decide what to evaluate, or bind variables.
const SPECIAL_FORMS: [&str; 5] = ["cond", "filter", "foldl", "foreach", "if"];

macro_rules! operators {
    ($($name:literal => $operator:expr, [$($want:ident),*], $arity:expr;)*) => {
        const NAMES: &[&str] = &[$($name),*];

        fn signature(name: &str) -> Option<(Operator, &'static [Want], Arity)> {
            use {Arity::*, Operator::*};
            match name {
                $($name => Some(($operator, &[$(Want::$want),*], $arity)),)*
                _ => None,
            }
        }
    };
}

operators! {
    "add" => Integer(IntegerOperator::Add), [Number, Number], Variadic;
    "and" => Integer(IntegerOperator::And), [Number, Number], Variadic;
    "cast" => Cast, [Any], Exact;
    "con" => Dag(DagOperator::Concat), [Dag, Dag], Variadic;
    "dag" => Dag(DagOperator::Build), [Any, List, List], Exact;
    "div" => Integer(IntegerOperator::Div), [Number, Number], Exact;
    "empty" => Empty, [Sized], Exact;
    "eq" => Compare(Comparison::Eq), [Comparable, Comparable], Exact;
    "exists" => Exists, [Text], Exact;
    "find" => Text(TextOperator::Find), [Text, Text, Number], AtLeast(2);
    "ge" => Compare(Comparison::Ge), [Key, Key], Exact;
    "getdagarg" => Dag(DagOperator::GetArg), [Dag, Key], Exact;
    "getdagname" => Dag(DagOperator::GetName), [Dag, Number], Exact;
    "getdagop" => Dag(DagOperator::GetOp), [Dag], Exact;
    "getdagopname" => Dag(DagOperator::GetOpName), [Dag], Exact;
    "getop" => Dag(DagOperator::GetOp), [Dag], Exact;
    "gt" => Compare(Comparison::Gt), [Key, Key], Exact;
    "head" => List(ListOperator::Head), [List], Exact;
    "initialized" => Initialized, [Any], Exact;
    "instances" => Instances, [Text], AtLeast(0);
    "interleave" => Text(TextOperator::Interleave), [List, Text], Exact;
    "isa" => IsA, [Any], Exact;
    "le" => Compare(Comparison::Le), [Key, Key], Exact;
    "listconcat" => List(ListOperator::Concat), [List, List], Variadic;
    "listflatten" => List(ListOperator::Flatten), [List], Exact;
    "listremove" => List(ListOperator::Remove), [List, List], Exact;
    "listsplat" => List(ListOperator::Splat), [Any, Number], Exact;
    "logtwo" => Integer(IntegerOperator::LogTwo), [Number], Exact;
    "lt" => Compare(Comparison::Lt), [Key, Key], Exact;
    "match" => Text(TextOperator::Match), [Text, Text], Exact;
    "mul" => Integer(IntegerOperator::Mul), [Number, Number], Variadic;
    "ne" => Compare(Comparison::Ne), [Comparable, Comparable], Exact;
    "not" => Integer(IntegerOperator::Not), [Number], Exact;
    "or" => Integer(IntegerOperator::Or), [Number, Number], Variadic;
    "range" => List(ListOperator::Range), [Countable, Number, Number], AtLeast(1);
    "repr" => Repr, [Any], Exact;
    "setdagarg" => Dag(DagOperator::SetArg), [Dag, Key, Any], Exact;
    "setdagname" => Dag(DagOperator::SetName), [Dag, Key, Text], Exact;
    "setdagop" => Dag(DagOperator::SetOp), [Dag, Record], Exact;
    "setdagopname" => Dag(DagOperator::SetOpName), [Dag, Text], Exact;
    "setop" => Dag(DagOperator::SetOp), [Dag, Record], Exact;
    "shl" => Integer(IntegerOperator::Shl), [Number, Number], Exact;
    "size" => Size, [Sized], Exact;
    "sra" => Integer(IntegerOperator::Sra), [Number, Number], Exact;
    "srl" => Integer(IntegerOperator::Srl), [Number, Number], Exact;
    "strconcat" => Text(TextOperator::Concat), [Text, Text], Variadic;
    "sub" => Integer(IntegerOperator::Sub), [Number, Number], Exact;
    "subst" => Subst, [Any, Any, Any], Exact;
    "substr" => Text(TextOperator::Substr), [Text, Number, Number], AtLeast(2);
    "tail" => List(ListOperator::Tail), [List], Exact;
    "tolower" => Text(TextOperator::ToLower), [Text], Exact;
    "toupper" => Text(TextOperator::ToUpper), [Text], Exact;
    "xor" => Integer(IntegerOperator::Xor), [Number, Number], Variadic;
}

/// `!name<written_type>(operands)`
struct Call<'a> {
    name: &'a str,
    span: Span,
    written_type: Option<Type>,
    operands: Vec<Node<'a>>,
}

impl Binder<'_> {
    pub(super) fn operation(&mut self, node: Node) -> Rc<Expr> {
        let (name, span) = (self.machine.names[node.symbol()].clone(), node.span());
        let mut children = node.children();
        let written_type = children.optional(Rule::of_type).map(|written| self.ty(written.first()));
        let call = Call { name: &name, span, written_type, operands: children.collect() };
        if let Some(outcome) = call.operands.iter().find(|operand| matches!(operand.rule(), Rule::outcome))
            && call.name != "cond"
        {
            return self.invalid(outcome.head(), "expected `,` or `)`, found `:`");
        }
        let needs_type = matches!(call.name, "cast" | "exists" | "getdagarg" | "instances" | "isa");
        if needs_type != call.written_type.is_some() && !matches!(call.name, "getdagop" | "getop") {
            let complaint = if needs_type { "needs a type in `<>`" } else { "takes no type in `<>`" };
            return self.invalid(node.head(), format!("`!{name}` {complaint}"));
        }
        let expr = match call.name {
            "if" => self.if_operator(&call),
            "cond" => self.cond(&call),
            "foreach" | "filter" => self.map_or_filter(&call),
            "foldl" => self.foldl(&call),
            _ => match signature(call.name) {
                Some((operator, wants, arity)) => self.strict(&call, operator, wants, arity),
                None => {
                    let error = Diagnostic::error(format!("unknown operator `!{name}`")).at(node.head(), "");
                    let names = NAMES.iter().copied().chain(SPECIAL_FORMS);
                    Some(self.give_up(Stop::Error(error.suggest(&name, names)), span))
                }
            },
        };
        expr.unwrap_or_else(|| Expr::invalid(span))
    }

    fn check_arity(&mut self, call: &Call, least: usize, most: usize) -> Option<()> {
        let found = call.operands.len();
        if (least..=most).contains(&found) {
            return Some(());
        }
        let wanted = match most {
            usize::MAX => format!("at least {least} operands"),
            1 if least == 1 => "1 operand".into(),
            _ if least == most => format!("{least} operands"),
            _ => format!("{least} to {most} operands"),
        };
        self.error(call.span, format!("`!{}` takes {wanted}, but is given {found}", call.name));
        None
    }

    fn operand(&mut self, call: &Call, index: usize, want: Want) -> Rc<Expr> {
        let operand = self.value(call.operands[index]);
        if want.accepts(&operand.ty) {
            return operand;
        }
        let found = self.machine.describe(&operand);
        self.invalid(
            operand.span,
            format!("`!{}` needs {} here, but this is {found}", call.name, want.description()),
        )
    }

    fn strict(&mut self, call: &Call, operator: Operator, wants: &[Want], arity: Arity) -> Option<Rc<Expr>> {
        match arity {
            Arity::Exact => self.check_arity(call, wants.len(), wants.len()),
            Arity::AtLeast(least) => self.check_arity(call, least, wants.len()),
            Arity::Variadic => self.check_arity(call, wants.len(), usize::MAX),
        }?;
        let operands: Vec<_> = (0..call.operands.len())
            .map(|index| self.operand(call, index, wants[index.min(wants.len() - 1)]))
            .collect();
        let argument = call.written_type.clone().unwrap_or_else(Type::any_record);
        let ty = self.result_type(operator, &operands, &argument, call.span)?;
        let (span, is_constant) = (call.span, are_constant(&operands));
        Some(match operator {
            Operator::List(ListOperator::Concat) => self.concatenation(operands, ty, span),
            Operator::IsA
                if operands[0].ty != Type::Unknown
                    && self.machine.classes.converts(&operands[0].ty, &argument) =>
            {
                Expr::constant(Value::Int(1), ty, span)
            }
            // In a record it waits until the record is built.
            Operator::Instances if is_constant && self.record.is_none() => {
                self.machine.snapshot(Expr::new(ExprKind::Apply(operator, operands, argument), ty, span))
            }
            _ => self.folded(ExprKind::Apply(operator, operands, argument), ty, span, is_constant),
        })
    }

    fn result_type(
        &mut self,
        operator: Operator,
        operands: &[Rc<Expr>],
        argument: &Type,
        span: Span,
    ) -> Option<Type> {
        use Operator::*;
        Some(match operator {
            Integer(_) | Empty | Size | IsA | Exists | Initialized | Text(TextOperator::Find) => Type::Int,
            Compare(_) if operands.iter().all(|operand| operand.ty.is_number()) => Type::Bit,
            Compare(_) => self.common_type(operands).map(|_| Type::Bit)?,
            Text(TextOperator::Match) => Type::Bit,
            Text(_) | Repr | Dag(DagOperator::GetName | DagOperator::GetOpName) => Type::String,
            Cast | Dag(DagOperator::GetArg | DagOperator::GetOp) => argument.clone(),
            Dag(_) => Type::Dag,
            Instances => self.list_type(argument.clone(), span),
            Subst => operands[2].ty.clone(),
            List(ListOperator::Concat | ListOperator::Remove) => self.common_type(operands)?,
            List(ListOperator::Head) => operands[0].ty.item(),
            List(ListOperator::Flatten) if matches!(operands[0].ty.item(), Type::List(_)) => {
                operands[0].ty.item()
            }
            List(ListOperator::Range) => Type::list_of(Type::Int),
            List(ListOperator::Splat) => self.list_type(operands[0].ty.clone(), span),
            List(_) => operands[0].ty.clone(),
        })
    }

    fn if_operator(&mut self, call: &Call) -> Option<Rc<Expr>> {
        self.check_arity(call, 3, 3)?;
        let condition = self.condition(call.operands[0]);
        let (then, otherwise) = (self.value(call.operands[1]), self.value(call.operands[2]));
        let ty = self.common_type([&then, &otherwise])?;
        let always = Expr::constant(Value::Int(1), Type::Int, call.span);
        Some(self.choice(vec![(condition, then), (always, otherwise)], ty, call.span))
    }

    fn cond(&mut self, call: &Call) -> Option<Rc<Expr>> {
        let is_case = |pair: &[Node]| matches!(pair, [_, outcome] if outcome.rule() == Rule::outcome);
        if call.operands.is_empty() || !call.operands.chunks(2).all(is_case) {
            return Some(self.invalid(call.span, "`!cond` takes one or more of `condition : value`"));
        }
        let cases: Vec<_> = call
            .operands
            .chunks(2)
            .map(|pair| (self.condition(pair[0]), self.value(pair[1].first())))
            .collect();
        let ty = self.common_type(cases.iter().map(|case| &case.1))?;
        // Unlike `!if`, it converts what it gives.
        let convert =
            |(condition, outcome)| (condition, self.machine.coerce(outcome, &ty, &|_| "this outcome".into()));
        let cases = cases.into_iter().map(convert).collect();
        Some(self.choice(cases, ty, call.span))
    }

    fn choice(&mut self, cases: Vec<(Rc<Expr>, Rc<Expr>)>, ty: Type, span: Span) -> Rc<Expr> {
        let first_possible = cases.iter().find(|case| case.0.value().and_then(Value::as_bool) != Some(false));
        let is_constant =
            first_possible.is_some_and(|(condition, outcome)| are_constant([condition, outcome]));
        self.folded(ExprKind::Choice(cases), ty, span, is_constant)
    }

    fn map_or_filter(&mut self, call: &Call) -> Option<Rc<Expr>> {
        self.check_arity(call, 3, 3)?;
        let is_map = call.name == "foreach";
        let sequence = self.operand(call, 1, if is_map { Want::Sized } else { Want::List });
        let iteration = self.scoped(|binder| {
            let variable = binder.loop_variable(call.operands[0], sequence.ty.item())?;
            let body = binder.operand(call, 2, if is_map { Want::Any } else { Want::Number });
            Some(Iteration { variable, sequence: sequence.clone(), body })
        })?;
        let ty = match sequence.ty {
            Type::List(_) if is_map => self.list_type(iteration.body.ty.clone(), call.span),
            _ => sequence.ty.clone(),
        };
        Some(Expr::new(
            if is_map { ExprKind::Map(iteration) } else { ExprKind::Filter(iteration) },
            ty,
            call.span,
        ))
    }

    fn foldl(&mut self, call: &Call) -> Option<Rc<Expr>> {
        self.check_arity(call, 5, 5)?;
        let (start, sequence) = (self.value(call.operands[0]), self.operand(call, 1, Want::List));
        let (accumulator, iteration) = self.scoped(|binder| {
            let accumulator = binder.loop_variable(call.operands[2], start.ty.clone())?;
            let variable = binder.loop_variable(call.operands[3], sequence.ty.item())?;
            Some((accumulator, Iteration { variable, sequence, body: binder.value(call.operands[4]) }))
        })?;
        let ty = self.common_type([&iteration.body, &start])?;
        Some(Expr::new(ExprKind::Fold { start, accumulator, iteration }, ty, call.span))
    }

    fn loop_variable(&mut self, operand: Node, ty: Type) -> Option<VariableId> {
        let name = operand.first();
        if name.rule() != Rule::reference || name.head() != operand.span() {
            self.error(operand.span(), "expected the name of a variable");
            return None;
        }
        let variable = self.fresh_variable();
        self.declare(name.symbol(), ExprKind::Variable(variable), ty, name.head());
        Some(variable)
    }
}
