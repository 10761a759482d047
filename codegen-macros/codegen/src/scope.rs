//! The variables of one rule's function: the values that matched, their types, and what expressions read.
//!
//! A body is written first, and asks for what it needs. The parameters and the opening lines follow from that.

use std::collections::BTreeSet;

use patsel_core::Type;
use patsel_meaning::{Expr, Fact, I256, Input};
use patsel_patterns::matcher::TypeKey;
use patsel_patterns::model::{Id, NodeId, NodeKind, ParameterId, Rule, RuleId, RuleKind, TypeVar};

use crate::code::{Code, Ident, code, format_code};
use crate::expression::{Compiler, Operand};
use crate::generator::{self, Generator, Reader, number};
use crate::names;

pub struct Scope<'a> {
    pub generator: &'a Generator<'a>,
    pub id: RuleId,
    pub rule: &'a Rule,
    /// Leaves the function when the rule does not apply.
    pub exit: Code,
    features: Code,
    keys: Vec<TypeKey>,
    /// The nodes of the left side whose values are used, and those whose numbers are.
    values: BTreeSet<NodeId>,
    numbers: BTreeSet<NodeId>,
    /// The nodes whose known bits are read.
    known: BTreeSet<NodeId>,
    /// The types that are used and are not the same in every instance.
    types: BTreeSet<TypeVar>,
}

/// The largest number of `width` bits. No constant has more than 128.
pub fn largest(width: u32) -> I256 {
    (I256::ONE << width.min(Type::MAX_WIDTH)) - 1
}

/// The value or condition of a node.
pub fn value_name(node: NodeId) -> Ident {
    format_code!("v{}", node.0)
}

/// The bits of a constant or an immediate, as a `u128`.
pub fn number_name(node: NodeId) -> Ident {
    format_code!("c{}", node.0)
}

/// The code for a `ModeValue`.
pub fn parameter(generator: &Generator, features: &Code, parameter: u32) -> Operand {
    let values = generator.program.subtargets.parameters[ParameterId(parameter)].values.values();
    let literals: Vec<_> = values.iter().map(|value| code!(#value)).collect();
    let bound = |value: Option<&i64>| I256::from(value.copied().unwrap_or_default());
    Operand::int(
        generator.by_mode(features, &literals),
        bound(values.iter().min()),
        bound(values.iter().max()),
    )
}

impl<'a> Scope<'a> {
    /// The function's context is `cx`, unless it runs after allocation and has only `features`.
    pub fn new(generator: &'a Generator<'a>, id: RuleId, exit: Code) -> Scope<'a> {
        let rule = &generator.program.rules[id];
        let keys = if rule.kind <= RuleKind::Pat { TypeKey::of(generator.program, rule) } else { Vec::new() };
        let features = if rule.kind <= RuleKind::Expand { code!(cx.features()) } else { code!(features) };
        let (values, numbers, known, types) = Default::default();
        Scope { generator, id, rule, exit, features, keys, values, numbers, known, types }
    }

    pub fn value(&mut self, node: NodeId) -> Code {
        if let NodeKind::Cond(cond) = self.rule.nodes[node].kind {
            return generator::cond(cond);
        }
        if self.rule.is_left(node) {
            self.values.insert(node);
        }
        let name = value_name(node);
        code!(#name)
    }

    pub fn ty(&mut self, node: NodeId) -> Code {
        let (rule, variable) = (self.rule, self.rule.nodes[node].ty);
        let first = rule.type_of(node, &rule.instances[0]);
        let varies = rule.is_lane_wise && first != Type::VOID;
        if !varies && rule.instances.iter().all(|instance| instance.types[variable] == first) {
            return self.generator.ty(first);
        }
        self.types.insert(variable);
        let name = format_code!("t{}", variable.0);
        code!(#name)
    }

    /// The least and the greatest that `measure` gives for the node's type.
    fn span_of(&self, node: NodeId, measure: fn(Type) -> u32) -> (u32, u32) {
        let measures = self.rule.instances.iter().map(|instance| measure(self.rule.type_of(node, instance)));
        measures.fold((u32::MAX, 0), |(least, most), measure| (least.min(measure), most.max(measure)))
    }

    pub fn widest(&self, node: NodeId) -> u32 {
        self.span_of(node, Type::width).1
    }

    pub fn condition(&mut self, expr: &Expr) -> Code {
        self.compile(|compiler| compiler.condition(expr))
    }

    /// A `u128`, cut to the type of `node`.
    pub fn bits(&mut self, expr: &Expr, node: NodeId) -> Code {
        let width = self.widest(node);
        let (bits, ty) = (self.compile(|compiler| compiler.bits(expr, width)), self.ty(node));
        code!(#bits & #ty.mask())
    }

    pub fn signed(&mut self, expr: &Expr) -> Code {
        self.compile(|compiler| compiler.signed(expr))
    }

    /// Defines the number of a `Literal` or `Computed` node of the right side.
    pub fn define_constant(&mut self, node: NodeId) -> Code {
        let bits = match &self.rule.nodes[node].kind {
            NodeKind::Computed(expr) => self.bits(expr, node),
            &NodeKind::Literal(literal) => self.bits(&Expr::int(literal), node),
            _ => return Code::default(),
        };
        let name = number_name(node);
        code!(let #name: u128 = #bits;)
    }

    fn compile(&mut self, run: impl FnOnce(&mut Compiler) -> Code) -> Code {
        let exit = self.exit.clone();
        run(&mut Compiler::new(&mut |input| self.input(input), exit))
    }

    fn input(&mut self, input: Input) -> Operand {
        match input {
            Input::Value(node) => self.number(NodeId(node)),
            Input::Width(node) => self.measure(NodeId(node), Type::width, code!(width)),
            // The rule was checked on one lane.
            Input::Lanes(_) if self.rule.is_lane_wise => Operand::int(code!(1), I256::ONE, I256::ONE),
            Input::Lanes(node) => self.measure(NodeId(node), Type::lanes, code!(lanes)),
            Input::Fact(fact, node) => self.fact(fact, NodeId(node)),
            Input::Parameter(number) => parameter(self.generator, &self.features, number),
        }
    }

    fn measure(&mut self, node: NodeId, measure: fn(Type) -> u32, method: Code) -> Operand {
        let (least, most) = self.span_of(node, measure);
        let ty = if least == most { Code::default() } else { self.ty(node) };
        Operand::int(code!(#ty.#method()), least.into(), most.into())
    }

    fn number(&mut self, node: NodeId) -> Operand {
        match self.rule.nodes[node].kind {
            NodeKind::Cond(cond) => {
                Operand::int(Code::default(), cond.to_bits().into(), cond.to_bits().into())
            }
            NodeKind::AnyCond | NodeKind::ComputedCond(_) => {
                let cond = self.value(node);
                Operand::int(code!(#cond.to_bits()), I256::ZERO, 31.into())
            }
            _ => {
                if self.rule.is_left(node) {
                    self.value(node);
                    self.numbers.insert(node);
                }
                let name = number_name(node);
                Operand::int(code!(#name), I256::ZERO, largest(self.widest(node)))
            }
        }
    }

    fn fact(&mut self, fact: Fact, node: NodeId) -> Operand {
        let (value, width) = (self.value(node), self.widest(node));
        let mask = |code| Operand::int(code, I256::ZERO, largest(width));
        match fact {
            Fact::KnownZeros => mask(self.known_bits(node, code!(zeros))),
            Fact::KnownOnes => mask(self.known_bits(node, code!(ones))),
            Fact::Demanded => mask(code!(cx.demanded(#value))),
            Fact::SignBits => Operand::int(code!(cx.sign_bits(#value)), I256::ONE, width.into()),
            Fact::Alignment => {
                let mut alignment = code!(cx.alignment(#value));
                if self.rule.nodes[node].kind == NodeKind::Value {
                    alignment = code!((if may_be_access(cx.ir().op(#value)) { 1 } else { #alignment }));
                }
                Operand::int(alignment, I256::ONE, I256::ONE << Fact::MAX_ALIGNMENT_LOG2)
            }
            Fact::AddressSpace => {
                Operand::int(code!(cx.address_space(#value)), I256::ZERO, largest(Fact::ADDRESS_SPACE_BITS))
            }
            Fact::IsLocal => Operand::bool(code!(cx.is_local(#value))),
            Fact::IsUniform => Operand::bool(code!(cx.is_uniform(#value))),
            Fact::IsPoison => Operand::bool(code!(false)),
            Fact::Has(flags) => {
                let flags = generator::flags(flags);
                Operand::bool(code!(cx.ir().flags(#value).contains(#flags)))
            }
        }
    }

    /// The combiner has these at hand, and its rules mention them many times, so each is asked for once.
    fn known_bits(&mut self, node: NodeId, field: Code) -> Code {
        let (value, name) = (value_name(node), format_code!("k{}", node.0));
        if self.rule.kind > RuleKind::DemandedBits {
            return code!(cx.known_bits(#value).#field);
        }
        self.known.insert(node);
        code!(#name.#field)
    }

    /// Defines the known bits that the body reads.
    pub fn known_bits_read(&self) -> Code {
        let names = self.known.iter().map(|node| format_code!("k{}", node.0));
        let values = self.known.iter().map(|&node| value_name(node));
        code!(#(let #names = cx.known_bits(#values);)*)
    }

    /// Leaves the function unless the guards hold.
    pub fn guards(&mut self) -> Code {
        let mut tests: Vec<Code> = self.rule.guards.iter().map(|guard| self.condition(guard)).collect();
        let phis: Vec<NodeId> =
            self.rule.phis(self.generator.program).filter(|&phi| self.rule.is_left(phi)).collect();
        for pair in phis.windows(2) {
            let (first, second) = (self.value(pair[0]), self.value(pair[1]));
            tests.push(code!((cx.phi_block(#first) == cx.phi_block(#second))));
        }
        // The selector asks this of all that a `Pat` folds.
        if !self.rule.kind.emits_instructions() {
            for load in self.rule.moved_accesses(self.generator.program) {
                let (load, root) = (self.value(load), self.value(self.rule.root));
                tests.push(code!(cx.may_move(#load, #root)));
            }
        }
        if let Some(name) = &self.rule.rust_guard {
            let (name, root) = (names::identifier(name), self.value(self.rule.root));
            tests.push(code!(<Rules as Hooks<I>>::#name(cx.ir(), #root)));
        }
        let exit = &self.exit;
        tests.iter().map(|test| code!(if !#test { #exit; })).collect()
    }

    /// The nodes of the left side whose numbers the body reads.
    pub fn numbers_read(&self) -> &BTreeSet<NodeId> {
        &self.numbers
    }

    /// The nodes of the left side that the body and [`Scope::instance`] use.
    pub fn values_used(&self) -> Vec<NodeId> {
        self.values.iter().copied().collect()
    }

    /// Defines the types that the body uses, and leaves the function unless they are those of an instance.
    pub fn instance(&mut self) -> Code {
        let keys = std::mem::take(&mut self.keys);
        let mut columns: Vec<TypeVar> = keys.iter().map(|key| self.rule.nodes[key.node].ty).collect();
        let on_the_right: Vec<TypeVar> =
            self.types.iter().copied().filter(|variable| !columns.contains(variable)).collect();
        let needs_table = self.rule.kind == RuleKind::Lower
            || !on_the_right.is_empty()
            || !self.tree_decides(&keys, &columns);
        columns.extend(on_the_right);

        let mut unnamed = std::mem::take(&mut self.types);
        let names: Vec<Option<Ident>> = columns
            .iter()
            .map(|variable| unnamed.remove(variable).then(|| format_code!("t{}", variable.0)))
            .collect();
        let has_lengths = self.rule.is_lane_wise && keys.len() > 1;
        let mut type_of = |key: &TypeKey| {
            let value = self.value(key.node);
            code!(cx.ir().ty(#value))
        };
        if !needs_table {
            // The tree does not compare the lengths of vectors.
            let key: Vec<Code> = keys.iter().filter(|_| has_lengths).map(&mut type_of).collect();
            let named =
                names.iter().zip(&keys).filter_map(|(name, key)| Some((name.as_ref()?, type_of(key))));
            let (named, exit): (Code, _) =
                (named.map(|(name, ty)| code!(let #name = #ty;)).collect(), &self.exit);
            let test = has_lengths.then(|| code!(if !instances::have_one_length([#(#key),*]) { #exit; }));
            return code!(#test #named);
        }
        let key: Vec<Code> = keys.iter().map(type_of).collect();
        let names = names.iter().map(|name| name.as_ref().map_or(code!(_), |name| code!(#name)));
        let find = if self.rule.is_lane_wise && !keys.is_empty() { code!(find_lanes) } else { code!(find) };
        let (rows, mode, exit) =
            (self.rows(&columns, keys.len()), self.generator.mode(&self.features), &self.exit);
        code!(let Some([#(#names,)* _]) = instances::#find(#rows, #mode, [#(#key),*]) else { #exit };)
    }

    /// Whether the instances are just all choices from the types that the tree lets through, in every mode.
    fn tree_decides(&self, keys: &[TypeKey], columns: &[TypeVar]) -> bool {
        if !keys.iter().all(TypeKey::is_tested) {
            return false;
        }
        let mut modes = std::collections::BTreeMap::<Vec<Type>, u32>::new();
        for instance in &self.rule.instances {
            *modes.entry(columns.iter().map(|&variable| instance.types[variable]).collect()).or_default() |=
                instance.modes.0;
        }
        let choices = keys.iter().fold(1usize, |product, key| product.saturating_mul(key.types.len()));
        modes.len() == choices && modes.values().all(|&modes| modes == self.generator.all_modes().0)
    }

    fn rows(&self, columns: &[TypeVar], key_length: usize) -> Code {
        let instances = self.rule.instances.iter();
        let cells = instances.flat_map(|instance| {
            columns.iter().map(|&variable| instance.types[variable].to_bits()).chain([instance.modes.0])
        });
        let (mut cells, length): (Vec<u32>, _) = (cells.collect(), columns.len() + 1);
        // The planner has chosen a lowering's instance, and gives its number.
        if self.rule.kind == RuleKind::Lower {
            let table = self.generator.instance_table(self.id, length, cells);
            return code!(instances::only(&#table, instance));
        }
        let mut rows: Vec<&[u32]> = cells.chunks(length).collect();
        rows.sort_by_key(|row| &row[..key_length]);
        cells = rows.concat();
        let table = self.generator.instance_table(self.id, length, cells);
        code!(&#table)
    }

    /// The comment above the rule's function.
    pub fn doc(&self) -> Option<Code> {
        (self.generator.reader == Reader::Person).then(|| {
            let doc = format!(" `{}`, at {}", self.rule.name, self.generator.position(self.rule.origin.span));
            code!(#[doc = #doc])
        })
    }

    /// A hard-wired register, as an operand.
    pub fn register(&self, register: patsel_patterns::model::RegisterId) -> Code {
        let name = &self.generator.names.registers[register];
        code!(Operand::read(reg::#name))
    }

    /// The number that a machine operand gives for a relocation.
    pub fn relocation(relocation: patsel_patterns::model::RelocationId) -> Code {
        number(relocation.index() + 1)
    }
}
