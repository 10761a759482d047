//! Records of class `Instruction`.

use patsel_meaning::{Expr, ExprType};
use patsel_tablegen::{Dag, Record, Span};

use super::fields::{Fields, count, error};
use super::scope::code_in;
use super::vocabulary::{Entity, Keyword};
use super::{Context, Result};
use crate::model::{AsmPiece, Effects, Instruction, Operand, OperandKind};

pub(super) fn declare(cx: &mut Context) {
    cx.declare_each("Instruction", |cx, record| {
        let instruction = instruction(cx, record)?;
        Ok(Entity::Instruction(cx.program.machine.instructions.push(instruction)))
    });
}

fn instruction(cx: &Context, record: &Record) -> Result<Instruction> {
    let operands = Operands::of(cx, record)?;
    let semantics = semantics(cx, record, &operands)?;
    let traps = || cx.typed(&code_in(record, "TrapsWhen", 0, record)?, &operands.bindings(), ExprType::Bool);
    let traps = cx.is_a_in_ir(record, "Traps").then(traps).transpose()?;
    let effects = |expr: &Expr| Effects { loads: expr.loads(), stores: expr.stores(), jumps: expr.jumps() };
    let classes = operands.all.iter().filter_map(|operand| match operand.kind {
        OperandKind::Register(class) => Some(&cx.program.machine.classes[class]),
        _ => None,
    });
    let flags = |entity: &Entity| if let Entity::FlagsClass(id) = entity { Some(*id) } else { None };
    let field = |name: &String| match record.field(name).and_then(|field| cx.entity(&field.value)) {
        Some(Entity::Instruction(id)) => Ok(id.0.into()),
        _ if record.is_set(name) => record.int(name),
        _ => Ok(0),
    };
    let mut instruction = Instruction {
        name: record.name().to_owned(),
        origin: cx.origin(record),
        operands: Vec::new(),
        output_count: operands.outputs,
        asm: asm(record, &operands)?,
        effects: semantics.as_ref().map(effects).unwrap_or_default(),
        semantics,
        condition: classes.fold(cx.predicates(record)?, |all, class| all.and(&class.condition)),
        tied: Vec::new(),
        early_clobbers: Vec::new(),
        base_offset: base_offset(record, &operands)?,
        forwarded: operands.listed(record.dag("Forwarded")?)?,
        uses: cx.registers_in(record, "Uses")?,
        defs: cx.registers_in(record, "Defs")?,
        clobbers: cx.entities_in(record, "Clobbers", "flags classes", flags)?,
        size: record.int_in("Size", 0..=255)?,
        cost: record.int_in("Cost", 0..=10_000)?,
        reach: Some(record.int_in("Reach", 0..=i32::MAX as u32)?).filter(|reach| *reach != 0),
        has_side_effects: record.bit("hasSideEffects")? || traps.is_some(),
        traps,
        is_call: record.bit("isCall")?,
        is_return: record.bit("isReturn")?,
        is_trap: record.bit("isTrap")?,
        is_pseudo: record.bit("isPseudo")?,
        has_post_isel_hook: record.bit("hasPostISelHook")?,
        hook: record.method("Hook")?,
        trusted: record.trusted(),
        fields: (cx.program.target.iter().flat_map(|target| &target.instruction_fields).map(field))
            .collect::<Result<_>>()?,
    };
    constrain(&mut instruction, record, &operands)?;
    if instruction.is_pseudo && !instruction.has_post_isel_hook {
        let message = format!("the pseudo `{}` would reach the printer", instruction.name);
        return Err(
            error(record.span(), message, "").help("set `hasPostISelHook`, and give it an `Expand` rule")
        );
    }
    Ok(Instruction { operands: operands.all, ..instruction })
}

struct Operands {
    all: Vec<Operand>,
    outputs: usize,
}

impl Operands {
    fn of(cx: &Context, record: &Record) -> Result<Operands> {
        let outputs = &record.dag("OutOperandList")?.args;
        let mut all: Vec<Operand> = Vec::new();
        for argument in outputs.iter().chain(&record.dag("InOperandList")?.args) {
            let is_output = all.len() < outputs.len();
            let kind = match cx.entity(&argument.value) {
                Some(Entity::Class(id)) => OperandKind::Register(*id),
                Some(Entity::FlagsClass(id)) => OperandKind::Flags(*id),
                _ if is_output => return Err(error(argument.span, "an output is a register or flags", "")),
                Some(Entity::Immediate(id, _)) => OperandKind::Immediate(*id),
                Some(Entity::Keyword(Keyword::Symbol)) => OperandKind::Symbol,
                Some(Entity::Keyword(Keyword::Block)) => OperandKind::Block,
                _ => {
                    let message = "an operand is a register class, flags, an immediate, `symbol` or `block`";
                    return Err(error(argument.span, message, ""));
                }
            };
            match argument.name.as_deref() {
                Some(name) if all.iter().all(|known| known.name != name) => {
                    all.push(Operand { name: name.to_owned(), kind });
                }
                _ => return Err(error(argument.span, "each operand needs a name of its own", "")),
            }
        }
        Ok(Operands { all, outputs: outputs.len() })
    }

    fn named(&self, name: &str, span: Span) -> Result<usize> {
        self.all.iter().position(|operand| operand.name == name).ok_or_else(|| {
            let names = self.all.iter().map(|operand| operand.name.as_str());
            error(span, format!("the instruction has no operand `${name}`"), "").suggest(name, names)
        })
    }

    fn listed(&self, names: &Dag) -> Result<Vec<usize>> {
        names
            .args
            .iter()
            .map(|argument| self.named(argument.name.as_deref().unwrap_or(""), argument.span))
            .collect()
    }

    /// Of an output, an expression may read only the width.
    fn bindings(&self) -> Vec<(&str, bool)> {
        self.all.iter().enumerate().map(|(at, operand)| (operand.name.as_str(), at >= self.outputs)).collect()
    }

    fn is_register(&self, index: usize) -> bool {
        matches!(self.all[index].kind, OperandKind::Register(_))
    }
}

fn semantics(cx: &Context, record: &Record, operands: &Operands) -> Result<Option<Expr>> {
    if !record.is_set("Semantics") || record.text("Semantics")?.trim().is_empty() {
        return Ok(None);
    }
    let code = code_in(record, "Semantics", 0, record)?;
    let expr = cx.expression(&code, &operands.bindings())?;
    let wanted = if operands.outputs == 1 {
        ExprType::Int
    } else {
        ExprType::Tuple(vec![ExprType::Int; operands.outputs])
    };
    if *expr.ty() != wanted {
        let message = format!("`{}` has {}", record.name(), count(operands.outputs, "output"));
        let error = error(code.span, message, format!("expected {wanted}, found {}", expr.ty()));
        let is_test = wanted == ExprType::Int && *expr.ty() == ExprType::Bool;
        return Err(if is_test { error.help("`int(...)` makes 0 or 1 of a condition") } else { error });
    }
    Ok(Some(expr))
}

fn asm(record: &Record, operands: &Operands) -> Result<Vec<AsmPiece>> {
    let span = record.span_of("AsmString");
    let mut pieces = Vec::new();
    let mut rest = record.text("AsmString")?;
    while let Some((text, after)) = rest.split_once('$') {
        let end =
            after.find(|next: char| !next.is_ascii_alphanumeric() && next != '_').unwrap_or(after.len());
        let braced = after.strip_prefix('{').and_then(|inside| inside.split_once('}'));
        let (name, after) = braced.unwrap_or(after.split_at(end));
        if !text.is_empty() {
            pieces.push(AsmPiece::Text(text.to_owned()));
        }
        let operand = operands.named(name, span)?;
        if let OperandKind::Flags(_) = operands.all[operand].kind {
            return Err(error(span, format!("`${name}` is flags, which have no text"), ""));
        }
        pieces.push(AsmPiece::Operand(operand));
        rest = after;
    }
    if !rest.is_empty() {
        pieces.push(AsmPiece::Text(rest.to_owned()));
    }
    Ok(pieces)
}

fn base_offset(record: &Record, operands: &Operands) -> Result<Option<(usize, usize)>> {
    if !record.is_set("BaseOffset") {
        return Ok(None);
    }
    let dag = record.dag("BaseOffset")?;
    let is_immediate = |at: usize| matches!(operands.all[at].kind, OperandKind::Immediate(_));
    match operands.listed(dag)?[..] {
        [base, offset] if base >= operands.outputs && operands.is_register(base) && is_immediate(offset) => {
            Ok(Some((base, offset)))
        }
        _ => Err(error(dag.span, "`BaseOffset` names an input register and an immediate", "")),
    }
}

fn constrain(instruction: &mut Instruction, record: &Record, operands: &Operands) -> Result<()> {
    let span = record.span_of("Constraints");
    for constraint in record.text("Constraints")?.split(',').map(str::trim).filter(|text| !text.is_empty()) {
        let malformed = || {
            error(span, format!("cannot read the constraint `{constraint}`"), "")
                .help("write `$output = $input` or `@earlyclobber $output`, of registers")
        };
        let register = |text: &str| {
            let operand = operands.named(text.trim().strip_prefix('$').ok_or_else(malformed)?, span)?;
            if operands.is_register(operand) { Ok(operand) } else { Err(malformed()) }
        };
        if let Some(output) = constraint.strip_prefix("@earlyclobber") {
            let output = Some(register(output)?).filter(|output| *output < operands.outputs);
            instruction.early_clobbers.push(output.ok_or_else(malformed)?);
        } else {
            let (first, second) = constraint.split_once('=').ok_or_else(malformed)?;
            let (first, second) = (register(first)?, register(second)?);
            let (output, input) = (first.min(second), first.max(second));
            if output >= operands.outputs || input < operands.outputs {
                return Err(malformed());
            }
            instruction.tied.push((output, input));
        }
    }
    Ok(())
}
