//! Runs bound statements, and keeps the records that they make.

mod convert;
mod dags;
mod expression;
mod inherit;
mod instance;
mod lists;
mod numbers;
mod operators;
mod statement;
mod text;

use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use self::instance::Instance;
use crate::classes::Classes;
use crate::limits::{self, Limit};
use crate::names::Names;
use crate::program::{Environment, Expr, ExprKind, Template, Thunk};
use crate::types::{ClassId, Type};
use crate::{Diagnostic, Diagnostics, RecordId, Records, Span, Value};

/// Why an expression has no value.
pub enum Stop {
    /// Because of an error that has been reported.
    Reported,
    Error(Diagnostic),
    /// It names a record that may yet be defined.
    Undefined(Diagnostic),
    /// TableGen would leave it as an expression, for instance because it computes with `?`. That is no
    /// error in a field that is declared with `field` or belongs to a class instance, until it is used.
    Unresolved(Diagnostic),
    /// Nothing more is to be evaluated.
    Limit(Diagnostic),
}

pub type Outcome<T = Value> = Result<T, Stop>;

impl Stop {
    fn error(span: Span, message: impl Into<String>) -> Stop {
        Stop::Error(Diagnostic::error(message).at(span, ""))
    }

    fn unresolved(span: Span, message: impl Into<String>) -> Stop {
        Stop::Unresolved(Diagnostic::error(message).at(span, ""))
    }

    fn map(self, change: impl FnOnce(Diagnostic) -> Diagnostic) -> Stop {
        match self {
            Stop::Reported => Stop::Reported,
            Stop::Error(cause) => Stop::Error(change(cause)),
            Stop::Undefined(cause) => Stop::Undefined(change(cause)),
            Stop::Unresolved(cause) => Stop::Unresolved(change(cause)),
            Stop::Limit(cause) => Stop::Limit(change(cause)),
        }
    }
}

/// Where an expression is evaluated.
#[derive(Clone, Copy)]
struct Context<'a> {
    environment: &'a Environment,
    /// Which of the records being built has the fields and locals; unused outside a record.
    instance: usize,
    base: usize,
}

impl<'a> Context<'a> {
    fn outside_records(environment: &'a Environment) -> Self {
        Context { environment, instance: usize::MAX, base: 0 }
    }
}

/// The records of a `defset` so far.
pub struct Defset {
    pub item: Type,
    pub span: Span,
    pub members: Vec<Value>,
}

pub struct Machine {
    pub names: Names,
    /// The names and texts of the built-in files, for saying which one an unknown name is in.
    pub built_in: &'static [(&'static str, &'static str)],
    pub advice: &'static [(&'static str, &'static str)],
    pub later_fields: &'static [(&'static str, &'static str)],
    pub watched_fields: &'static [&'static str],
    pub classes: Classes,
    pub records: Records,
    /// What each record was made from, by id: it has the types.
    templates: Vec<Rc<Template>>,
    /// The records being built, outermost first.
    building: Vec<Instance>,
    instances: FxHashMap<(ClassId, Vec<Option<Value>>), RecordId>,
    /// Why each field that was left unresolved is so, by record and index.
    unresolved: FxHashMap<(RecordId, usize), Diagnostic>,
    /// Global variables, which share a namespace with records.
    pub globals: FxHashMap<Arc<str>, Rc<Expr>>,
    pub defsets: Vec<Defset>,
    regexes: FxHashMap<String, regex_lite::Regex>,
    anonymous_count: usize,

    errors: Diagnostics,
    /// Counts repeats too.
    failures: usize,
    pub is_halted: bool,
    /// How many callers would throw an error away.
    attempts: usize,
    /// Counts the answers that a later `def` could change. What depends on one is not remembered.
    passing_answers: usize,
    steps: usize,
    step_limit: Limit,
    depth: usize,
}

impl Machine {
    pub fn new(names: Names, errors: Diagnostics, tokens: usize) -> Self {
        Machine {
            names,
            built_in: &[],
            advice: &[],
            later_fields: &[],
            watched_fields: &[],
            classes: Classes::default(),
            records: Records::default(),
            templates: Vec::new(),
            building: Vec::new(),
            instances: FxHashMap::default(),
            unresolved: FxHashMap::default(),
            globals: FxHashMap::default(),
            defsets: Vec::new(),
            regexes: FxHashMap::default(),
            anonymous_count: 0,
            errors,
            failures: 0,
            is_halted: false,
            attempts: 0,
            passing_answers: 0,
            steps: 0,
            step_limit: limits::steps(tokens),
            depth: 0,
        }
    }

    pub fn finish(mut self) -> Result<Records, Diagnostics> {
        if !self.errors.is_empty() {
            let dumps = self.records.dumps.into_iter().take(limits::ERRORS);
            return Err(dumps.chain(self.errors).collect());
        }
        self.records.classes = self.classes.iter().map(|class| class.name.clone()).collect();
        Ok(self.records)
    }

    pub fn report(&mut self, error: Diagnostic) {
        if !self.is_halted {
            self.errors.push(error);
            self.failures += 1;
            // A loop may make one mistake any number of times.
            self.is_halted = self.errors.len() >= limits::ERRORS || self.failures >= 10 * limits::ERRORS;
        }
    }

    pub fn report_stop(&mut self, stop: Stop) {
        match stop {
            Stop::Reported => {}
            Stop::Error(error) | Stop::Undefined(error) | Stop::Unresolved(error) => self.report(error),
            Stop::Limit(error) => {
                self.report(error);
                self.is_halted = true;
            }
        }
    }

    /// The result, or else none once the error is reported.
    pub fn reported<T>(&mut self, outcome: Outcome<T>) -> Option<T> {
        outcome.map_err(|stop| self.report_stop(stop)).ok()
    }

    /// Counts work against the limit on steps. A step also stands for a few dozen bytes of memory.
    pub fn charge(&mut self, steps: usize, span: Span) -> Outcome<()> {
        self.steps += steps;
        if self.steps > self.step_limit.most {
            Err(Stop::Limit(self.step_limit.exceeded(span)))
        } else {
            Ok(())
        }
    }

    pub fn anonymous_name(&mut self) -> Arc<str> {
        self.anonymous_count += 1;
        format!("anonymous_{}", self.anonymous_count - 1).into()
    }

    pub fn template(&self, record: RecordId) -> &Template {
        &self.templates[record.index()]
    }

    pub fn type_of(&self, record: RecordId) -> Type {
        let template = self.template(record);
        if template.is_incomplete { Type::Unknown } else { Type::Record(template.parents[..].into()) }
    }

    /// Replaces an expression that uses no variable or field by its value, if that is settled.
    /// An error is left for when the value is needed, as it may never be.
    pub fn fold(&mut self, expr: Rc<Expr>) -> Rc<Expr> {
        match self.settled_value(&expr) {
            Ok(Some(value)) => Expr::constant(value, expr.ty.clone(), expr.span),
            Err(stop @ Stop::Limit(_)) => self.give_up(stop, expr.span),
            _ => expr,
        }
    }

    /// Replaces such an expression by the value that it has now.
    pub fn snapshot(&mut self, expr: Rc<Expr>) -> Rc<Expr> {
        match self.evaluate(&expr, Context::outside_records(&None)) {
            Ok(value) => Expr::constant(value, expr.ty.clone(), expr.span),
            Err(stop) => self.give_up(stop, expr.span),
        }
    }

    /// What a variable outside all loops and records stands for.
    pub fn settle(&mut self, expr: Rc<Expr>) -> Rc<Expr> {
        let kind = match self.settled_value(&expr) {
            Ok(Some(value)) => ExprKind::Constant(value),
            Ok(None) | Err(Stop::Undefined(_) | Stop::Unresolved(_)) => {
                ExprKind::Deferred(Rc::new(Thunk::new(&expr, &None)))
            }
            Err(stop) => return self.give_up(stop, expr.span),
        };
        Expr::new(kind, expr.ty.clone(), expr.span)
    }

    /// Reports why an expression is invalid, and gives what stands in its place.
    pub fn give_up(&mut self, stop: Stop, span: Span) -> Rc<Expr> {
        self.report_stop(stop);
        Expr::invalid(span)
    }

    fn settled_value(&mut self, expr: &Expr) -> Outcome<Option<Value>> {
        if self.is_halted {
            return Err(Stop::Reported);
        }
        let before = self.passing_answers;
        let value = self.attempt(|machine| machine.evaluate(expr, Context::outside_records(&None)))?;
        Ok((self.passing_answers == before).then_some(value))
    }

    /// Runs something whose error may be thrown away, so that no trouble is taken over the message.
    fn attempt<T>(&mut self, action: impl FnOnce(&mut Self) -> T) -> T {
        self.attempts += 1;
        let result = action(self);
        self.attempts -= 1;
        result
    }

    /// The value, or none if there is any error short of a limit.
    fn optional(&mut self, action: impl FnOnce(&mut Self) -> Outcome) -> Outcome<Option<Value>> {
        match self.attempt(action) {
            Ok(value) => Ok(Some(value)),
            Err(stop @ Stop::Limit(_)) => Err(stop),
            Err(_) => Ok(None),
        }
    }

    /// Lets a new value through if it is within the limits.
    fn admit(&self, value: Value, span: Span) -> Outcome {
        let extent = value.extent();
        within(limits::VALUE_SIZE, extent.size, span)?;
        within(limits::VALUE_DEPTH, extent.depth, span)?;
        Ok(value)
    }

    /// Asks leave to build a value of this many items.
    fn reserve(&mut self, items: usize, span: Span) -> Outcome<()> {
        within(limits::VALUE_SIZE, items, span)?;
        self.charge(items, span)
    }

    /// A value for a message: short enough to read.
    fn quote(&self, value: &Value) -> String {
        if value.extent().size > 20 { value.kind().into() } else { format!("`{}`", self.records.show(value)) }
    }

    /// The complaint that `value` is not `wanted`.
    fn expected(&self, wanted: &str, value: &Value, span: Span) -> Stop {
        let error = Diagnostic::error(format!("expected {wanted}, found {}", self.quote(value))).at(span, "");
        match value {
            Value::Unset => Stop::Unresolved(error),
            Value::Bits(bits) if bits.iter().any(|bit| bit.as_bool().is_none()) => Stop::Unresolved(error),
            _ => Stop::Error(error),
        }
    }
}

pub fn within(limit: Limit, count: usize, span: Span) -> Outcome<()> {
    if count <= limit.most { Ok(()) } else { Err(Stop::Limit(limit.exceeded(span))) }
}
