//! A decision tree as nested `match` and `if`, with a function for each root operation and for each rule.

use std::collections::BTreeMap;
use std::mem::{replace, take};

use patsel_core::Op;
use patsel_patterns::matcher::{Binding, Decision, Key, Matcher, Order, Test};
use patsel_patterns::model::{BindingId, Id, NodeId, NodeKind, RuleId, RuleKind};

use crate::code::{Code, Ident, code, format_code};
use crate::generator::{self, Generator, apart, number, signed_number};
use crate::scope::{Scope, number_name, value_name};

/// How many rules one function tries, at most. rustc's time grows with the square of a function's length.
const MOST_TRIES: usize = 256;
/// More tests in a row are not nested, since all that reads Rust recurses into each level.
const MOST_NESTED: usize = 24;
/// An operation with more tries has a module, so that an edit compiles no other's matcher. Each module costs its imports.
const MOST_UNSEPARATED: usize = 32;

/// What all the functions for one kind of rule have in common.
pub struct Family<'a> {
    pub generator: &'a Generator<'a>,
    pub kind: RuleKind,
    /// Whether these are the rules with `both`, whose root is an array of two values.
    pub takes_pair: bool,
    /// What a rule gives when it applies; nothing for one that only says so.
    pub answer: Option<Code>,
    /// Writes what a rule does once its guards hold.
    pub body: fn(&mut Scope) -> Code,
}

impl Family<'_> {
    /// The function `name`, which tries all the family's rules in order on a value, and the functions that it calls.
    pub fn functions(&self, name: &str) -> Code {
        let program = self.generator.program;
        let rules = program
            .rules_of(self.kind)
            .filter(|(_, rule)| rule.two_results(program).is_some() == self.takes_pair);
        let rules: Vec<RuleId> = rules.map(|(id, _)| id).collect();
        self.modules(name, [(format_code!("{name}"), rules)])
    }

    /// For each of `matchers`, a function of that name that tries those rules. The modules are named after `stem`.
    ///
    /// The rules' functions share the parameters of one `impl`, since rustc spends more on those than on a short body.
    pub fn modules(&self, stem: &str, matchers: impl IntoIterator<Item = (Ident, Vec<RuleId>)>) -> Code {
        let (owner, mut code, mut functions) =
            (format_code!("Rules_{stem}"), Code::default(), BTreeMap::new());
        for (name, rules) in matchers {
            code.append(self.matcher(&name, &owner, &rules, &mut functions));
        }
        let ((parameters, types), hooks) = (self.generics(), crate::hooks::bound(self.generator));
        let functions = functions.values();
        let rules = code! {
            pub(super) struct #owner<#parameters>(::core::marker::PhantomData<dyn Fn(&I, #(&#types),*)>);
            impl<#parameters> #owner<I, #(#types),*> #hooks { #(#functions)* }
        };
        Code::from_iter([apart(&format!("{stem}_matcher"), code), apart(&format!("{stem}_rules"), rules)])
    }

    /// Adds the rules to `functions`. They are sorted by name, so that moving one does not change the `impl`.
    fn matcher(
        &self,
        name: &Ident,
        owner: &Ident,
        rules: &[RuleId],
        functions: &mut BTreeMap<Ident, Code>,
    ) -> Code {
        let mut writer = Writer {
            family: self,
            name: name.clone(),
            owner,
            matcher: &Matcher::build(self.generator.program, rules.iter().copied()),
            parameters: BTreeMap::new(),
            in_scope: vec![Matcher::ROOT],
            outlined: BTreeMap::new(),
            items: Code::default(),
        };
        for &rule in rules {
            functions.insert(self.generator.names.rules[rule].clone(), writer.rule_function(rule));
        }
        let steps = writer.steps(&writer.matcher.steps, !self.is_planned());
        let (root, ty, no_match) = (variable(Matcher::ROOT), self.root_type(), self.no_match());
        let (entry, items) = (self.function(name, code!(#root: #ty), code!(#steps #no_match)), writer.items);
        code!(#entry #items)
    }

    /// Whether the caller has chosen the rule and its instance.
    fn is_planned(&self) -> bool {
        self.kind == RuleKind::Lower
    }

    fn root_type(&self) -> Code {
        if self.takes_pair { code!([I::Value; 2]) } else { code!(I::Value) }
    }

    fn no_match(&self) -> Code {
        if self.answer.is_some() { code!(None) } else { code!(false) }
    }

    /// The type parameters with their bounds, and the names of those after `I`.
    fn generics(&self) -> (Code, Vec<Code>) {
        if self.kind.selects() {
            (code!(I: Ir, H: Host<I, S>, S: Sink), vec![code!(H), code!(S)])
        } else {
            (code!(I: Ir, C: Context<I> + ?Sized), vec![code!(C)])
        }
    }

    /// All the parameters of a function that has these of its own, and its result.
    fn signature(&self, parameters: Code) -> Code {
        let result = self.answer.as_ref().map_or_else(|| code!(bool), |answer| code!(Option<#answer>));
        let context = if self.kind.selects() { code!(Selector<'_, H, I, S>) } else { code!(C) };
        let choice = self.is_planned().then(|| code!(rule: RuleId, instance: u32,));
        code!((cx: &mut #context, #choice #parameters) -> #result)
    }

    fn function(&self, name: &Ident, parameters: Code, body: Code) -> Code {
        let (generics, signature) = (self.generics().0, self.signature(parameters));
        let hooks = crate::hooks::bound(self.generator);
        code!(pub(super) fn #name<#generics> #signature #hooks { #body })
    }

    /// The type arguments of a call. A `Selector` implies them.
    fn type_arguments(&self) -> Option<Code> {
        (!self.kind.selects()).then(|| code!(::<I, C>))
    }

    /// Calls a function of the family, and returns its answer if it has one.
    fn attempt(&self, function: Code, rule: Option<RuleId>, arguments: &[Ident]) -> Code {
        let rule = if self.is_planned() {
            Some(code!(rule, instance))
        } else {
            rule.map(|rule| self.generator.rule_id(rule))
        };
        let rule = rule.iter();
        let call = code!(#function(cx, #(#rule,)* #(#arguments),*));
        if self.answer.is_some() {
            code!(if let answer @ Some(_) = #call { return answer; })
        } else {
            code!(if #call { return true; })
        }
    }
}

fn tries(steps: &[Decision]) -> usize {
    let of_step = |step: &Decision| match step {
        Decision::Switch { arms, .. } => arms.iter().map(|(_, steps)| tries(steps)).sum(),
        Decision::If { then, .. } | Decision::BothOrders { then, .. } => tries(then),
        Decision::Try { .. } => 1,
    };
    steps.iter().map(of_step).sum()
}

/// The tests with one outcome that follow each other from `first` on, each with all that is inside it.
fn chain(first: &Decision) -> impl Iterator<Item = (&Decision, &[Decision])> {
    fn link(steps: &[Decision]) -> Option<(&Decision, &[Decision])> {
        match steps {
            [step @ Decision::If { then, .. }] => Some((step, then)),
            [step @ Decision::Switch { arms, .. }] if arms.len() == 1 => Some((step, &arms[0].1)),
            _ => None,
        }
    }
    std::iter::successors(link(std::slice::from_ref(first)), |&(_, inside)| link(inside))
}

/// Cuts `items` into runs, each of one item or of at most [`MOST_TRIES`] tries.
fn short_runs<T>(items: &[T], tries: impl Fn(&T) -> usize) -> Vec<&[T]> {
    let (mut runs, mut start, mut total) = (Vec::new(), 0, 0);
    for (place, count) in items.iter().map(tries).enumerate() {
        if place > start && total + count > MOST_TRIES {
            runs.push(&items[start..place]);
            (start, total) = (place, 0);
        }
        total += count;
    }
    runs.push(&items[start..]);
    runs
}

fn variable(binding: BindingId) -> Ident {
    format_code!("b{}", binding.0)
}

fn exchange_variable(binding: BindingId) -> Ident {
    format_code!("exchange{}", binding.0)
}

struct Writer<'a> {
    family: &'a Family<'a>,
    /// What the names of outlined functions start with.
    name: Ident,
    /// The type that has the rules' functions.
    owner: &'a Ident,
    matcher: &'a Matcher,
    /// The nodes that each rule's function takes.
    parameters: BTreeMap<RuleId, Vec<NodeId>>,
    /// The bindings that have a variable at this point.
    in_scope: Vec<BindingId>,
    /// How many functions have been given each name.
    outlined: BTreeMap<Ident, usize>,
    items: Code,
}

impl<'a> Writer<'a> {
    fn rule_function(&mut self, id: RuleId) -> Code {
        let (family, no_match) = (self.family, self.family.no_match());
        let mut scope = Scope::new(family.generator, id, code!(return #no_match));
        let (guards, body) = (scope.guards(), (family.body)(&mut scope));
        let instance = scope.instance();
        let numbers = scope.numbers_read().iter().map(|&node| number_name(node));
        let constants = scope.numbers_read().iter().map(|&node| value_name(node));
        let known = scope.known_bits_read();
        let body = code! {
            #instance
            #(let #numbers = cx.ir().constant(#constants);)*
            #known
            #guards
            if !cx.is_enabled(rule) { return #no_match; }
            #body
        };

        let nodes = scope.values_used();
        let parameters = nodes.iter().map(|&node| {
            let ty =
                if scope.rule.nodes[node].kind == NodeKind::AnyCond { code!(Cond) } else { code!(I::Value) };
            let name = value_name(node);
            code!(#name: #ty)
        });
        let (name, rule) =
            (&family.generator.names.rules[id], (!family.is_planned()).then(|| code!(rule: RuleId,)));
        let (doc, signature) = (scope.doc(), family.signature(code!(#rule #(#parameters),*)));
        self.parameters.insert(id, nodes);
        code!(#doc pub(super) fn #name #signature { #body })
    }

    /// With `by_operation`, each arm of a switch on an operation is a function.
    fn steps(&mut self, steps: &'a [Decision], by_operation: bool) -> Code {
        let runs = short_runs(steps, |step| if by_operation { 0 } else { tries(std::slice::from_ref(step)) });
        if runs.len() > 1 {
            return runs.into_iter().map(|run| self.outline(|writer| writer.steps(run, false))).collect();
        }
        let outer = self.in_scope.len();
        let mut code = Code::default();
        for step in steps {
            self.step(step, by_operation, &mut code);
        }
        self.in_scope.truncate(outer);
        code
    }

    fn step(&mut self, step: &'a Decision, by_operation: bool, code: &mut Code) {
        for binding in self.bindings_of(step) {
            self.declare(binding, code);
        }
        code.append(match step {
            Decision::Switch { on, arms } if arms.len() > 1 || by_operation => {
                self.switch(*on, arms, by_operation)
            }
            _ if chain(step).nth(MOST_NESTED).is_some() => self.early_exits(step),
            Decision::Switch { .. } | Decision::If { .. } => self.conjunction(step),
            Decision::BothOrders { of, then } => {
                let (exchange, then) = (exchange_variable(*of), self.steps(then, false));
                code!(for #exchange in 0..2usize { #then })
            }
            Decision::Try { rule, .. } => {
                let arguments: Vec<Ident> = self.bindings_of(step).into_iter().map(variable).collect();
                let (owner, types) = (self.owner, self.family.type_arguments());
                let name = &self.family.generator.names.rules[*rule];
                self.family.attempt(code!(#owner #types::#name), Some(*rule), &arguments)
            }
        });
    }

    fn switch(&mut self, on: BindingId, arms: &'a [(Key, Vec<Decision>)], by_operation: bool) -> Code {
        let runs = short_runs(arms, |(_, steps)| if by_operation { 0 } else { tries(steps) });
        let (is_split, mut code) = (runs.len() > 1, Code::default());
        for run in if is_split { runs } else { arms.chunks(1).collect() } {
            let keys: Vec<Code> = run.iter().map(|(key, _)| self.key(*key)).collect();
            let arm = match run {
                [(Key::Op(op), steps)] if by_operation => self.operation(*op, steps),
                [(_, steps)] if !is_split => self.steps(steps, false),
                _ => self.outline(|writer| writer.switch(on, run, false)),
            };
            let guard = self.may_fold(on, run[0].0).filter(|_| !is_split).into_iter();
            code.append(code!(#(#keys)|* #(if #guard)* => { #arm }));
        }
        let subject = self.subject(on, arms[0].0);
        code!(match #subject { #code _ => {} })
    }

    /// Outlines the `steps` for one root operation. Nothing in them is named after its place among the others.
    fn operation(&mut self, op: Op, steps: &'a [Decision]) -> Code {
        let name = self.fresh_name(op.name().unwrap_or("declared"));
        let (outer, others) = (replace(&mut self.name, name.clone()), take(&mut self.items));
        let call = self.outline_as(&name, |writer| writer.steps(steps, false));
        let own = replace(&mut self.items, others);
        self.items.append(if tries(steps) > MOST_UNSEPARATED { apart(name.as_str(), own) } else { own });
        self.name = outer;
        call
    }

    fn fresh_name(&mut self, label: &str) -> Ident {
        let name = format_code!("{}_{label}", self.name);
        let count = self.outlined.entry(name.clone()).or_default();
        *count += 1;
        format_code!("{name}_{count}")
    }

    fn outline(&mut self, write: impl FnOnce(&mut Self) -> Code) -> Code {
        let name = self.fresh_name("part");
        self.outline_as(&name, write)
    }

    /// Puts what `write` gives in a function that takes the variables in scope, and calls it.
    fn outline_as(&mut self, name: &Ident, write: impl FnOnce(&mut Self) -> Code) -> Code {
        let variables: Vec<Ident> = self.in_scope.iter().copied().map(variable).collect();
        let (code, no_match) = (write(self), self.family.no_match());
        let types = self.in_scope.iter().map(|&binding| match self.matcher.bindings[binding] {
            Binding::Root => self.family.root_type(),
            Binding::Cond { .. } => code!(Cond),
            _ => code!(I::Value),
        });
        self.items.append(self.family.function(name, code!(#(#variables: #types),*), code!(#code #no_match)));
        let types = self.family.type_arguments();
        self.family.attempt(code!(#name #types), None, &variables)
    }

    /// One `if` for a test, and for all the single tests inside it that need no new variable.
    fn conjunction(&mut self, first: &'a Decision) -> Code {
        let (mut tests, mut inside) = (Vec::new(), std::slice::from_ref(first));
        for (step, then) in chain(first) {
            if !self.bindings_of(step).iter().all(|binding| self.in_scope.contains(binding)) {
                break;
            }
            tests.push(self.condition(step));
            inside = then;
        }
        let then = self.steps(inside, false);
        code!(if #(#tests)&&* { #then })
    }

    /// A block that is left as soon as a test of the chain fails.
    fn early_exits(&mut self, first: &'a Decision) -> Code {
        let (outer, mut code, mut inside) = (self.in_scope.len(), Code::default(), &[][..]);
        for (step, then) in chain(first) {
            for binding in self.bindings_of(step) {
                self.declare(binding, &mut code);
            }
            let condition = self.condition(step);
            code.append(code!(if !(#condition) { break 'tests; }));
            inside = then;
        }
        let then = self.steps(inside, false);
        self.in_scope.truncate(outer);
        code!('tests: { #code #then })
    }

    /// What a step of a [`chain`] asks.
    fn condition(&self, step: &Decision) -> Code {
        match step {
            Decision::If { test, .. } => self.test(test),
            Decision::Switch { on, arms } => {
                let key = arms[0].0;
                let (subject, wanted) = (self.subject(*on, key), self.key(key));
                let may_fold = self.may_fold(*on, key).into_iter();
                code!(#subject == #wanted #(&& #may_fold)*)
            }
            Decision::BothOrders { .. } | Decision::Try { .. } => unreachable!("a chain has only tests"),
        }
    }

    fn bindings_of(&self, step: &Decision) -> Vec<BindingId> {
        match step {
            Decision::Switch { on: binding, .. } | Decision::BothOrders { of: binding, .. } => vec![*binding],
            Decision::If { test, .. } => test.bindings().collect(),
            Decision::Try { rule, nodes } => {
                self.parameters[rule].iter().filter_map(|node| nodes[node.index()]).collect()
            }
        }
    }

    fn declare(&mut self, id: BindingId, code: &mut Code) {
        let binding = self.matcher.bindings[id];
        let Some(of) = binding.parent().filter(|_| !self.in_scope.contains(&id)) else { return };
        self.declare(of, code);
        self.in_scope.push(id);
        let (name, parent, exchange) = (variable(id), variable(of), exchange_variable(of));
        let value = match binding {
            Binding::Root => code!(#parent),
            Binding::Operand { of: Matcher::ROOT, index } if self.family.takes_pair => {
                code!(#parent[#index])
            }
            Binding::Operand { index, .. } | Binding::EitherOperand { index, .. } => {
                let exchange = matches!(binding, Binding::EitherOperand { .. }).then(|| code!(^ #exchange));
                let index = number(index);
                code!(cx.ir().operand(#parent, #index #exchange))
            }
            Binding::Cond { order: Order::Straight, .. } => code!(cx.ir().cond(#parent)),
            Binding::Cond { order: Order::Exchanged, .. } => code!(cx.ir().cond(#parent).swapped()),
            Binding::Cond { order: Order::Either, .. } => {
                code!(if #exchange == 0 { cx.ir().cond(#parent) } else { cx.ir().cond(#parent).swapped() })
            }
        };
        code.append(code!(let #name = #value;));
    }

    /// A `Pat` takes an instruction below its root only if the selector may move that work to the root.
    fn may_fold(&self, binding: BindingId, key: Key) -> Option<Code> {
        let is_instruction =
            matches!(key, Key::Op(op) if !matches!(op, Op::CONSTANT | Op::SYMBOL | Op::FRAME_SLOT));
        let value = variable(binding);
        (self.family.kind.selects() && binding != Matcher::ROOT && is_instruction)
            .then(|| code!(cx.may_fold(#value)))
    }

    fn key(&self, key: Key) -> Code {
        match key {
            Key::Op(op) => self.family.generator.op(op),
            Key::Cond(cond) => generator::cond(cond),
            Key::Type(ty) => self.family.generator.ty(ty),
            Key::Bits(bits) => {
                let bits = number(bits);
                code!(#bits)
            }
        }
    }

    fn test(&self, test: &Test) -> Code {
        let generator = self.family.generator;
        let mut variables = test.bindings().map(variable);
        let (first, second) = (variables.next(), variables.next());
        match test {
            Test::TypeAmong { types, by_lane, .. } => {
                let (types, lane) =
                    (types.iter().map(|&ty| generator.ty(ty)), by_lane.then(|| code!(.lane())));
                code!(match cx.ir().ty(#first) #lane { #(#types)|* => true, _ => false })
            }
            Test::Negative(_, value) => {
                let value = signed_number(*value);
                code!(is_negative_literal(cx.ir(), #first, #value))
            }
            Test::Equal(..) => code!(#first == #second),
            Test::Flags(_, flags) => {
                let flags = generator::flags(*flags);
                code!(cx.ir().flags(#first).contains(#flags))
            }
            Test::OneUse(_) => code!(cx.ir().has_one_use(#first)),
            Test::Subtarget(condition) => {
                let holds = generator.condition(condition);
                code!(#holds(cx.features()))
            }
        }
    }

    /// What a binding has of the kind of `key`.
    fn subject(&self, binding: BindingId, key: Key) -> Code {
        let (generator, value) = (self.family.generator, variable(binding));
        match key {
            Key::Op(both) if binding == Matcher::ROOT && self.family.takes_pair => generator.op(both),
            Key::Op(_) => {
                match (self.family.kind == RuleKind::Combine).then(|| generator.program.phi()).flatten() {
                    Some(phi) => {
                        let phi = generator.op(phi);
                        code!((if cx.phi_block(#value).is_some() { #phi } else { cx.ir().op(#value) }))
                    }
                    None => code!(cx.ir().op(#value)),
                }
            }
            Key::Cond(_) => code!(#value),
            Key::Type(_) => code!(cx.ir().ty(#value)),
            Key::Bits(_) => code!(cx.ir().constant(#value)),
        }
    }
}
