//! The enum `Inst`, which a `Selector` gives its instructions as.

use std::collections::BTreeSet;

use patsel_patterns::model::{
    ClassId, Immediate, Instruction, InstructionId, NodeId, NodeKind, OperandKind, Program, Rule,
};

use crate::code::{Code, Ident, code, format_code};
use crate::generator::{Generator, number};
use crate::names::distinct;

struct Variant {
    name: String,
    doc: String,
    opcode: Code,
    fields: Vec<(String, Field)>,
    /// Whether a calling convention or a jump table adds operands.
    has_fixed: bool,
}

enum Field {
    /// With its `Access` and its `Constraint`.
    Def(Code, Code),
    Use(Code),
    /// A register or a frame slot.
    Base(Code),
    /// Of this integer type.
    Number(Ident),
    Block,
    /// A symbol, or what may be one.
    Other,
}

pub fn items(generator: &Generator) -> Code {
    let symbolic = symbolic_places(generator.program);
    let records = generator.program.machine.instructions.iter();
    let records = records.filter(|(_, record)| !record.is_pseudo && !record.has_post_isel_hook);
    let mut variants = engine_variants(generator.program);
    variants.extend(records.map(|(id, record)| variant(generator, id, record, &symbolic)));

    let names: Vec<Ident> = distinct(variants.iter().map(|variant| &variant.name)).collect();
    let parts: Vec<Parts> = variants.iter().zip(&names).map(|(variant, name)| variant.parts(name)).collect();
    let column = |part: fn(&Parts) -> &Code| parts.iter().map(part).collect::<Vec<_>>();
    let (declarations, constructors) = (column(|of| &of.declaration), column(|of| &of.constructor));
    let (listings, visits) = (column(|of| &of.listing), column(|of| &of.visit));
    let opcodes = variants.iter().map(|variant| &variant.opcode);
    code! {
        /// An instruction, with a field for each operand but flags. Pseudos are expanded, and are not among them.
        #[derive(Clone, Debug, PartialEq, Eq, Hash)]
        #[allow(missing_docs)]
        pub enum Inst { #(#declarations,)* }

        impl Instruction for Inst {
            fn from_operands(opcode: Opcode, operands: &[Operand]) -> Option<Inst> {
                match (opcode, operands) { #(#constructors,)* _ => None }
            }
        }

        impl Inst {
            /// Which instruction it is.
            pub fn opcode(&self) -> Opcode {
                match self { #(Inst::#names { .. } => #opcodes,)* }
            }

            /// What its record says: whether it loads or branches, the registers and flags that it overwrites.
            pub fn info(&self) -> &'static InstInfo { TABLES.info(self.opcode()) }

            /// Its `outs`, its `ins`, and then any fixed operands.
            pub fn operands(&self) -> ::std::vec::Vec<Operand> {
                match self { #(#listings,)* }
            }

            /// Visits each register that it names, to read it or to put an allocated one in its place.
            pub fn visit_registers(&mut self, mut visit: impl FnMut(&mut Reg, Access, Constraint)) {
                match self { #(#visits)* }
            }
        }
    }
}

/// The engine's instructions that can come out of this target's rules.
fn engine_variants(program: &Program) -> Vec<Variant> {
    let variant = |name: &str, opcode, doc: &str, inputs: &[&str]| {
        let any = || code!(Constraint::Any);
        let input = |&name: &&str| {
            (name.to_owned(), if name == "slot" { Field::Base(any()) } else { Field::Use(any()) })
        };
        let output = (!inputs.is_empty()).then(|| ("to".to_owned(), Field::Def(code!(Def), any())));
        let fields = output.into_iter().chain(inputs.iter().map(input)).collect();
        let opcode = format_code!("{opcode}");
        let (name, doc) = (name.to_owned(), doc.to_owned());
        Variant { name, doc, opcode: code!(Opcode::#opcode), fields, has_fixed: inputs.is_empty() }
    };
    let mut variants = vec![
        variant("Copy", "COPY", "A copy, perhaps between classes or from a hard-wired register.", &["from"]),
        variant(
            "Arguments",
            "ARGUMENTS",
            "Defines the arguments that are used. It starts the entry block.",
            &[],
        ),
    ];
    if program.machine.instructions.values().iter().any(|record| record.base_offset.is_some()) {
        variants.push(variant("SlotAddress", "SLOT_ADDRESS", "The address of a frame slot.", &["slot"]));
    }
    if program.machine.classes.values().iter().any(|class| class.halves.is_some()) {
        variants.extend([
            variant("Pair", "PAIR", "A register from its halves.", &["low", "high"]),
            variant("LowHalf", "LOW_HALF", "The low half of a register.", &["from"]),
            variant("HighHalf", "HIGH_HALF", "The high half of a register.", &["from"]),
        ]);
    }
    variants
}

fn variant(generator: &Generator, id: InstructionId, record: &Instruction, symbolic: &Places) -> Variant {
    let is_tied = |place| record.tied.iter().any(|&(_, input)| input == place);
    let is_base = |place| record.base_offset.is_some_and(|(base, _)| base == place) && !is_tied(place);
    let is_visited_first =
        |&place: &usize| matches!(record.operands[place].kind, OperandKind::Register(_)) && !is_base(place);
    let fields = record.operands.iter().enumerate().filter_map(|(place, operand)| {
        let field = match operand.kind {
            OperandKind::Flags(_) => return None,
            OperandKind::Register(_) if let Some(register) = operand.fixed => {
                let name = &generator.names.registers[register];
                let fixed = code!(Constraint::Fixed(reg::#name));
                if place < record.output_count { Field::Def(code!(Def), fixed) } else { Field::Use(fixed) }
            }
            OperandKind::Register(class) if place < record.output_count => {
                let access =
                    if record.early_clobbers.contains(&place) { code!(EarlyDef) } else { code!(Def) };
                let tied = record.tied.iter().find(|(output, _)| *output == place);
                let tied = tied.map(|&(_, input)| number((0..input).filter(is_visited_first).count()));
                // Where the class has one member, the use is held to it too.
                let tied = tied.filter(|_| generator.program.machine.classes[class].members.len() != 1);
                Field::Def(
                    access,
                    tied.map_or_else(|| constraint(generator, class), |to| code!(Constraint::Tied(#to))),
                )
            }
            OperandKind::Register(class) if is_base(place) => Field::Base(constraint(generator, class)),
            OperandKind::Register(class) => Field::Use(constraint(generator, class)),
            _ if symbolic.contains(&(id, place)) => Field::Other,
            OperandKind::Symbol => Field::Other,
            OperandKind::Block => Field::Block,
            OperandKind::Immediate(kind) => {
                Field::Number(integer(&generator.program.machine.immediates[kind]))
            }
        };
        Some((operand.name.clone(), field))
    });
    let has_block = record.operands.iter().any(|operand| operand.kind == OperandKind::Block);
    let opcode = &generator.names.instructions[id];
    Variant {
        name: record.name.clone(),
        doc: format!("The record `{opcode}`."),
        opcode: code!(opcode::#opcode),
        fields: fields.collect(),
        has_fixed: record.is_call || record.is_return || record.effects.jumps && !has_block,
    }
}

fn constraint(generator: &Generator, class: ClassId) -> Code {
    if let [only] = generator.program.machine.classes[class].members[..] {
        let name = &generator.names.registers[only];
        return code!(Constraint::Fixed(reg::#name));
    }
    let name = &generator.names.classes[class];
    code!(Constraint::Class(class::#name))
}

/// The narrowest type that holds every value.
fn integer(immediate: &Immediate) -> Ident {
    let sign = if immediate.is_signed { "i" } else { "u" };
    format_code!("{sign}{}", immediate.width.next_power_of_two().clamp(8, 64))
}

type Places = BTreeSet<(InstructionId, usize)>;

/// The operands that some rule fills with a symbol, be it one that a pseudo passes on.
fn symbolic_places(program: &Program) -> Places {
    let inputs = |rule: &Rule, node: NodeId| match &rule.nodes[node].kind {
        NodeKind::Instruction { instruction, inputs } => {
            let places =
                (program.machine.instructions[*instruction].output_count..).map(|at| (*instruction, at));
            places.zip(inputs.iter().copied()).collect()
        }
        _ => Vec::new(),
    };
    let mut places = Places::new();
    loop {
        let count = places.len();
        for rule in program.rules.values() {
            let matched = inputs(rule, rule.root);
            for (place, input) in rule.right().flat_map(|(node, _)| inputs(rule, node)) {
                if matches!(rule.nodes[input].kind, NodeKind::Symbol | NodeKind::Relocated { .. })
                    || matched.iter().any(|(from, node)| *node == input && places.contains(from))
                {
                    places.insert(place);
                }
            }
        }
        // A mode passes its parts on to each instruction that has it.
        for (id, address) in
            program.machine.instructions.iter().filter_map(|(id, it)| Some((id, it.address.as_ref()?)))
        {
            let parts = places.iter().filter(|place| place.0 == address.mode);
            let parts: Vec<_> = parts.map(|place| (id, address.first + place.1 - 1)).collect();
            places.extend(parts);
        }
        if places.len() == count {
            return places;
        }
    }
}

/// A variant's declaration, and its arm in `from_operands`, `operands` and `visit_registers`.
struct Parts {
    declaration: Code,
    constructor: Code,
    listing: Code,
    visit: Code,
}

impl Variant {
    fn parts(&self, name: &Ident) -> Parts {
        let names: Vec<Ident> =
            distinct(self.fields.iter().map(|(name, _)| name.as_str()).chain(["fixed"])).collect();
        let (fixed_name, names) = names.split_last().expect("`fixed` is among them");
        // A record's operand may be named like anything in scope, so the arms use names of their own.
        let locals: Vec<Ident> = (0..names.len()).map(|place| format_code!("o{place}")).collect();
        let fixed: Vec<&Ident> = self.has_fixed.then_some(fixed_name).into_iter().collect();
        let fields = || self.fields.iter().map(|(_, field)| field).zip(&locals);

        let types = fields().map(|(field, _)| field.ty());
        let (patterns, values): (Vec<_>, Vec<_>) =
            fields().map(|(field, local)| field.matched(local)).unzip();
        let operands = fields().map(|(field, local)| field.operand(local));
        // A base may be no register, so it comes last, where it shifts no tie.
        let (bases, others): (Vec<_>, Vec<_>) =
            fields().partition(|(field, _)| matches!(field, Field::Base(_)));
        let visits = others.iter().chain(&bases).map(|(field, local)| field.visit(local));

        let bound = code!(Inst::#name { #(#names: #locals,)* #(#fixed: rest)* });
        let when_fixed = |code: Code| self.has_fixed.then_some(code);
        let (rest, chained) = (when_fixed(code!(ref rest @ ..)), when_fixed(code!(&rest[..])));
        let visit_rest = when_fixed(code!(visit_fixed(rest, &mut visit);));
        let (doc, opcode) = (format!(" {}", self.doc), &self.opcode);
        Parts {
            declaration: code!(#[doc = #doc] #name { #(#names: #types,)* #(#fixed: ::std::vec::Vec<Operand>)* }),
            constructor: code! {
                (#opcode, &[#(#patterns,)* #rest]) => Some(Inst::#name { #(#names: #values,)* #(#fixed: rest.to_vec())* })
            },
            listing: code!(#bound => [&[#(#operands),*] as &[Operand], #chained].concat()),
            visit: code!(#bound => { #(#visits)* #visit_rest }),
        }
    }
}

impl Field {
    fn ty(&self) -> Code {
        match self {
            Field::Def(..) | Field::Use(_) => code!(Reg),
            Field::Base(_) => code!(Base),
            Field::Number(ty) => code!(#ty),
            Field::Block => code!(Block),
            Field::Other => code!(Operand),
        }
    }

    /// The pattern of its operand, and the field's value from what that binds.
    fn matched(&self, local: &Ident) -> (Code, Code) {
        match self {
            Field::Def(..) => (code!(Operand::Def(#local)), code!(#local)),
            Field::Use(_) => (code!(Operand::Use(#local)), code!(#local)),
            Field::Base(_) => (code!(#local), code!(Base::of(#local)?)),
            // An operand holds 64 unsigned bits as a negative number.
            Field::Number(ty) if ty.as_str() == "u64" => (code!(Operand::Imm(#local)), code!(#local as u64)),
            Field::Number(ty) => (code!(Operand::Imm(#local)), code!(#ty::try_from(#local).ok()?)),
            Field::Block => (code!(Operand::Block(#local)), code!(#local)),
            Field::Other => (code!(#local), code!(#local)),
        }
    }

    fn operand(&self, local: &Ident) -> Code {
        match self {
            Field::Def(..) => code!(Operand::Def(*#local)),
            Field::Use(_) => code!(Operand::Use(*#local)),
            Field::Base(_) => code!(Operand::from(*#local)),
            Field::Number(_) => code!(Operand::Imm(*#local as i64)),
            Field::Block => code!(Operand::Block(*#local)),
            Field::Other => code!(*#local),
        }
    }

    fn visit(&self, local: &Ident) -> Code {
        match self {
            Field::Def(access, constraint) => code!(visit(#local, Access::#access, #constraint);),
            Field::Use(constraint) => code!(visit(#local, Access::Use, #constraint);),
            Field::Base(constraint) => {
                code!(if let Base::Reg(base) = #local { visit(base, Access::Use, #constraint); })
            }
            Field::Number(_) | Field::Block | Field::Other => Code::default(),
        }
    }
}
