//! Running statements: loops, multiclasses and definitions.

use std::rc::Rc;
use std::sync::Arc;

use super::instance::Blueprint;
use super::{Context, Machine, Outcome, Stop};
use crate::program::{Check, Defm, Environment, Expr, ExprKind, Let, Parent, Statement, Template, Thunk};
use crate::record::{Cause, Expansion};
use crate::{Diagnostic, RecordId, Span, Value};

/// What the enclosing loops and `defm`s have set up.
#[derive(Clone, Default)]
struct Frame {
    environment: Environment,
    expansion: Option<Arc<Expansion>>,
    amendment: Option<Rc<Amendment>>,
}

impl Frame {
    fn context(&self) -> Context<'_> {
        Context::outside_records(&self.environment)
    }

    fn because(&self, span: Span, cause: Cause) -> Option<Arc<Expansion>> {
        Some(Arc::new(Expansion { span, cause, outer: self.expansion.clone() }))
    }

    /// `expr` in a form that means the same in any scope.
    fn close(&self, expr: &Rc<Expr>) -> Rc<Expr> {
        if expr.value().is_some() {
            return expr.clone();
        }
        Expr::new(
            ExprKind::Deferred(Rc::new(Thunk::new(expr, &self.environment))),
            expr.ty.clone(),
            expr.span,
        )
    }
}

/// What a `defm` does to each record that it makes, before the `defm`s around it have their turn.
struct Amendment {
    parents: Vec<Parent>,
    lets: Vec<Let>,
    outer: Option<Rc<Amendment>>,
}

impl Machine {
    /// Runs a statement that is in no loop or multiclass.
    pub fn run(&mut self, statement: Statement) {
        self.run_block(&[statement], Frame::default());
    }

    fn run_block(&mut self, statements: &[Statement], mut frame: Frame) {
        for statement in statements {
            if self.is_halted {
                return;
            }
            if let Err(stop) = self.run_statement(statement, &mut frame) {
                let chain = self.records.chain(frame.expansion.as_deref());
                self.report_stop(stop.map(|error| error.labels(chain)));
            }
        }
    }

    fn run_nested(&mut self, statements: &[Statement], frame: Frame, span: Span) -> Outcome<()> {
        self.charge(8, span)?;
        self.enter(span)?;
        self.run_block(statements, frame);
        self.depth -= 1;
        if self.is_halted { Err(Stop::Reported) } else { Ok(()) }
    }

    fn run_statement(&mut self, statement: &Statement, frame: &mut Frame) -> Outcome<()> {
        match statement {
            Statement::Def { name, is_anonymous, span, template } => {
                self.run_def(name, *is_anonymous, *span, template, frame)
            }
            Statement::Defm(defm) => self.run_defm(defm, frame),
            Statement::Foreach { variable, name, span, list, body } => {
                let items = self.evaluate(list, frame.context())?;
                for item in self.items(&items, list.span)? {
                    let inner = Frame {
                        environment: Thunk::Ready(item.clone()).bind(*variable, &frame.environment),
                        expansion: frame
                            .because(*span, Cause::Iteration { variable: name.clone(), value: item.clone() }),
                        amendment: frame.amendment.clone(),
                    };
                    self.run_nested(body, inner, *span)?;
                }
                Ok(())
            }
            Statement::If { condition, then, otherwise } => {
                let branch = if self.holds(condition, frame.context())? { then } else { otherwise };
                self.run_nested(branch, frame.clone(), condition.span)
            }
            Statement::Defvar(variable, value) => {
                frame.environment = Thunk::new(value, &frame.environment).bind(*variable, &frame.environment);
                self.charge(4, value.span)
            }
            Statement::Check(check) => self.check(check, frame.context()),
        }
    }

    fn run_def(
        &mut self,
        name: &Expr,
        is_anonymous: bool,
        span: Span,
        template: &Rc<Template>,
        frame: &Frame,
    ) -> Outcome<()> {
        let mut name = match self.evaluate(name, frame.context())? {
            Value::String(name) => name,
            other => self.text(&other, name.span)?.into(),
        };
        while is_anonymous && self.records.by_name.contains_key(&name) {
            name = self.anonymous_name();
        }
        if self.records.by_name.contains_key(&name) {
            self.check_name_is_free(&name, span)?;
        }
        let template = self.amended(template, frame, span)?;
        let (expansion, environment) = (frame.expansion.clone(), frame.environment.clone());
        let id = self.define(Blueprint { name, is_anonymous, span, expansion, template, environment })?;
        self.add_to_defsets(id, span)
    }

    pub fn check_name_is_free(&self, name: &str, span: Span) -> Outcome<()> {
        let (first, chain) = match (self.records.get(name), self.globals.get(name)) {
            (Some(record), _) => (record.span, record.chain(&self.records)),
            (None, Some(variable)) => (variable.span, Vec::new()),
            (None, None) => return Ok(()),
        };
        let error = Diagnostic::error(format!("`{name}` is already defined")).at(span, "defined again here");
        Err(Stop::Error(if first == span {
            error.help("paste the loop's variable or `NAME` into the name, with `#`")
        } else {
            error.label(first, "first defined here").labels(chain)
        }))
    }

    fn amended(&mut self, template: &Rc<Template>, frame: &Frame, span: Span) -> Outcome<Rc<Template>> {
        let mut template = template.clone();
        for amendment in std::iter::successors(frame.amendment.as_deref(), |inner| inner.outer.as_deref()) {
            let template = Rc::make_mut(&mut template);
            let in_this_record = |stop: Stop| stop.map(|error| error.label(span, "applied to this record"));
            for parent in &amendment.parents {
                self.inherit(template, parent).map_err(in_this_record)?;
            }
            for binding in &amendment.lets {
                self.apply_outer_let(template, binding).map_err(in_this_record)?;
            }
        }
        Ok(template)
    }

    fn add_to_defsets(&mut self, id: RecordId, span: Span) -> Outcome<()> {
        self.charge(self.defsets.len(), span)?;
        if let Some(set) = self.defsets.iter().find(|set| !self.is_instance(id, &set.item)) {
            let (name, item) = (&self.records[id].name, self.classes.show(&set.item));
            let error = Diagnostic::error(format!("`{name}` is not of type `{item}`")).at(span, "");
            return Err(Stop::Error(error.label(set.span, "as the records of this `defset` must be")));
        }
        self.defsets.iter_mut().for_each(|set| set.members.push(Value::Record(id)));
        Ok(())
    }

    fn run_defm(&mut self, defm: &Defm, frame: &Frame) -> Outcome<()> {
        let name = self.evaluate(&defm.name, frame.context())?;
        self.text(&name, defm.name.span)?;
        self.charge(4 * (defm.parents.len() + defm.lets.len()), defm.span)?;
        let amendment = amendment(defm, frame);
        for (multiclass, arguments) in &defm.multiclasses {
            self.charge(4 * arguments.len(), defm.span)?;
            let mut environment = Thunk::Ready(name.clone()).bind(multiclass.first_variable, &None);
            let parameters = multiclass.parameters.iter().zip(arguments);
            for (variable, (parameter, argument)) in (multiclass.first_variable + 1..).zip(parameters) {
                let thunk = match (argument, &parameter.default) {
                    (Some(argument), _) => Thunk::new(argument, &frame.environment),
                    (None, Some(default)) => Thunk::new(default, &environment),
                    (None, None) => return Err(Stop::Reported),
                };
                environment = thunk.bind(variable, &environment);
            }
            let expansion = frame.because(defm.span, Cause::Defm { multiclass: multiclass.name.clone() });
            let inner = Frame { environment, expansion, amendment: amendment.clone() };
            self.run_nested(&multiclass.body, inner, defm.span)?;
        }
        Ok(())
    }

    pub(super) fn check(&mut self, check: &Check, context: Context) -> Outcome<()> {
        match check {
            Check::Assert { condition, message } => {
                if self.holds(condition, context)? {
                    return Ok(());
                }
                let message = self.message(message, context)?;
                let error = Diagnostic::error(format!("assertion failed: {message}"));
                Err(Stop::Error(error.at(condition.span, "this is false")))
            }
            Check::Dump(message) => {
                let text = self.message(message, context)?;
                self.charge(self.records.dumps.len(), message.span)?;
                self.records.dumps.push(Diagnostic::remark(text).at(message.span, ""));
                Ok(())
            }
        }
    }

    fn message(&mut self, message: &Expr, context: Context) -> Outcome<String> {
        let value = self.evaluate(message, context)?;
        let text = match value.as_str() {
            Some(text) => text.to_owned(),
            None => self.repr(&value, message.span)?,
        };
        self.charge(text.len() / 8, message.span)?;
        Ok(text)
    }
}

fn amendment(defm: &Defm, frame: &Frame) -> Option<Rc<Amendment>> {
    if defm.parents.is_empty() && defm.lets.is_empty() {
        return frame.amendment.clone();
    }
    let parents = defm.parents.iter().map(|parent| {
        let arguments =
            parent.arguments.iter().map(|argument| argument.as_ref().map(|value| frame.close(value)));
        Parent { arguments: arguments.collect(), ..*parent }
    });
    let lets = defm.lets.iter().map(|binding| Let { value: frame.close(&binding.value), ..binding.clone() });
    Some(Rc::new(Amendment {
        parents: parents.collect(),
        lets: lets.collect(),
        outer: frame.amendment.clone(),
    }))
}
