//! Records of class `Instruction`.

use patsel_meaning::{Binary, Expr, ExprType, Input};
use patsel_tablegen::{Dag, Record, Span};

use super::fields::{Fields, count, error};
use super::scope::code_in;
use super::vocabulary::{Entity, Keyword};
use super::{Context, Result};
use crate::model::{
    AddressMode, AddressOperand, AsmPiece, Effects, Instruction, Operand, OperandKind, PartDefault, Spelling,
};

pub(super) fn declare(cx: &mut Context) {
    cx.declare_each("Instruction", |cx, record| {
        let instruction = instruction(cx, record)?;
        Ok(Entity::Instruction(cx.program.machine.instructions.push(instruction)))
    });
}

fn instruction(cx: &Context, record: &Record) -> Result<Instruction> {
    let operands = Operands::of(cx, record)?;
    let semantics = semantics(cx, record, &operands)?;
    let test = |field| {
        let test = cx.typed(&code_in(record, field, 0, record)?, &operands.bindings(), ExprType::Bool)?;
        Ok(operands.with_address(cx, test))
    };
    let traps = cx.is_a_in_ir(record, "Traps").then(|| test("TrapsWhen")).transpose()?;
    let faults = cx.is_a_in("faults.pat", record, "Faults").then(|| test("FaultsWhen")).transpose()?;
    if faults.as_ref().is_some_and(|test| test.loads() || test.stores() || test.jumps()) {
        return Err(error(record.span_of("FaultsWhen"), "only `Semantics` may load, store or jump", ""));
    }
    let is_mode = cx.is_a_in("addressing.pat", record, "AddressMode");
    let (asm, address) = operands.text(cx, record.text("AsmString")?, record.span_of("AsmString"))?;
    let mode = address.as_ref().map(|address| (address, &cx.program.machine.instructions[address.mode]));
    let slot_place = mode.and_then(|(address, mode)| {
        let part = |operand: usize| address.first + operand - mode.output_count;
        mode.base_offset.map(|(base, offset)| (part(base), part(offset)))
    });
    let predicates = mode.iter().fold(cx.predicates(record)?, |all, (_, mode)| all.and(&mode.condition));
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
        asm,
        address,
        address_mode: is_mode.then(|| address_mode(cx, record, &operands, semantics.as_ref())).transpose()?,
        faults,
        effects: semantics.as_ref().map(effects).unwrap_or_default(),
        semantics,
        condition: classes.fold(predicates, |all, class| all.and(&class.condition)),
        tied: Vec::new(),
        early_clobbers: Vec::new(),
        base_offset: base_offset(record, &operands)?.or(slot_place),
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
    address: Option<AddressOperand>,
}

impl Operands {
    fn of(cx: &Context, record: &Record) -> Result<Operands> {
        let outputs = &record.dag("OutOperandList")?.args;
        let (mut all, mut address) = (Vec::<Operand>::new(), None::<AddressOperand>);
        for argument in outputs.iter().chain(&record.dag("InOperandList")?.args) {
            let is_output = all.len() < outputs.len();
            let is_new = |name: &&str| {
                all.iter()
                    .map(|known| &known.name)
                    .chain(address.iter().map(|it| &it.name))
                    .all(|known| known != name)
            };
            let Some(name) = argument.name.as_deref().filter(is_new).map(str::to_owned) else {
                return Err(error(argument.span, "each operand needs a name of its own", ""));
            };
            let kind = match cx.entity(&argument.value) {
                Some(Entity::Class(id)) => OperandKind::Register(*id),
                Some(Entity::RegisterOperand(operand)) => {
                    all.push(Operand { name, ..operand.clone() });
                    continue;
                }
                Some(Entity::FlagsClass(id)) => OperandKind::Flags(*id),
                _ if is_output => return Err(error(argument.span, "an output is a register or flags", "")),
                Some(&Entity::Instruction(mode))
                    if cx.program.machine.instructions[mode].address_mode.is_some() =>
                {
                    if address.is_some() {
                        return Err(error(argument.span, "an instruction has at most one `AddressMode`", ""));
                    }
                    let (first, parts) = (all.len(), cx.program.machine.instructions[mode].inputs().iter());
                    all.extend(
                        parts.map(|part| Operand { name: format!("{name}.{}", part.name), ..part.clone() }),
                    );
                    address = Some(AddressOperand { name, mode, first, text: None });
                    continue;
                }
                Some(Entity::Immediate(id, _)) => OperandKind::Immediate(*id),
                Some(Entity::Keyword(Keyword::Symbol)) => OperandKind::Symbol,
                Some(Entity::Keyword(Keyword::Block)) => OperandKind::Block,
                _ => {
                    let message = "an operand is a register class, flags, an immediate, `symbol` or `block`";
                    return Err(error(argument.span, message, ""));
                }
            };
            all.push(Operand { name, kind, part: None, fixed: None });
        }
        Ok(Operands { all, outputs: outputs.len(), address })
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

    /// Of an output, an expression may read only the width. The address comes last.
    fn bindings(&self) -> Vec<(&str, bool)> {
        let operands =
            self.all.iter().enumerate().map(|(at, operand)| (operand.name.as_str(), at >= self.outputs));
        operands.chain(self.address.iter().map(|address| (address.name.as_str(), true))).collect()
    }

    /// An expression over [`Operands::bindings`], with the address worked out from its parts.
    fn with_address(&self, cx: &Context, expr: Expr) -> Expr {
        let Some(address) = &self.address else { return expr };
        let (first, whole) = (address.first as u32, self.all.len() as u32);
        let sum =
            cx.program.machine.instructions[address.mode].semantics.as_ref().expect("a mode has a meaning");
        // The mode's output is as wide as its first part.
        let sum = sum.renumber(|operand| first + operand.saturating_sub(1));
        let sum = sum.combined(Binary::Wrap, &Expr::input(Input::Width(first)));
        let expr = expr.substitute(|input| (input == Input::Value(whole)).then(|| sum.clone()));
        expr.renumber(|operand| if operand == whole { first } else { operand })
    }

    /// Reads assembly text, and notes where the address is in it.
    fn text(
        &self,
        cx: &Context,
        mut rest: &str,
        span: Span,
    ) -> Result<(Vec<AsmPiece>, Option<AddressOperand>)> {
        let (mut pieces, mut text, mut address) = (Vec::new(), String::new(), self.address.clone());
        while let Some((before, after)) = rest.split_once('$') {
            text.push_str(before);
            if let Some(after) = after.strip_prefix('$') {
                text.push('$');
                rest = after;
                continue;
            }
            let end =
                after.find(|next: char| !next.is_ascii_alphanumeric() && next != '_').unwrap_or(after.len());
            let braced = after.strip_prefix('{').and_then(|inside| inside.split_once('}'));
            let (name, after) = braced.unwrap_or(after.split_at(end));
            rest = after;
            pieces.extend((!text.is_empty()).then(|| AsmPiece::Text(std::mem::take(&mut text))));
            if let Some(address) = address.as_mut().filter(|address| address.name == name) {
                let (start, mode) =
                    (pieces.len(), &cx.program.machine.instructions[address.mode].address_mode);
                let longest = mode.iter().filter_map(|mode| mode.spellings.last());
                pieces.extend(longest.flat_map(|spelling| spelling.text_from(address.first)));
                if address.text.replace(start..pieces.len()).is_some() {
                    return Err(error(span, format!("the address `${name}` is printed twice"), ""));
                }
                continue;
            }
            let operand =
                self.named(name, span).map_err(|error| match name.starts_with(char::is_alphabetic) {
                    true => error,
                    false => error.help("`$$` is a `$` in the text"),
                })?;
            if let OperandKind::Flags(_) = self.all[operand].kind {
                return Err(error(span, format!("`${name}` is flags, which have no text"), ""));
            }
            pieces.push(AsmPiece::Operand(operand));
        }
        text.push_str(rest);
        pieces.extend((!text.is_empty()).then_some(AsmPiece::Text(text)));
        Ok((pieces, address))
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
    let expr = operands.with_address(cx, cx.expression(&code, &operands.bindings())?);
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

fn address_mode(
    cx: &Context,
    record: &Record,
    operands: &Operands,
    sum: Option<&Expr>,
) -> Result<AddressMode> {
    let (machine, parts, given) =
        (&cx.program.machine, &operands.all[operands.outputs..], record.dag("Defaults")?);
    let is_pointer = |class| {
        let target = cx.program.target.iter();
        target
            .flat_map(|it| it.pointer.iter())
            .all(|(mode, ty)| machine.classes[class].full_type(mode) == *ty)
    };
    let is_plain = |part: &Operand| {
        matches!(part.kind, OperandKind::Register(_) | OperandKind::Immediate(_)) && part.fixed.is_none()
    };
    let starts_with_pointer = parts.first().is_some_and(|first| {
        first.kind.class().is_some_and(is_pointer)
            && first.part.is_none()
            && first.kind == operands.all[0].kind
    });
    if operands.outputs != 1
        || !starts_with_pointer
        || !parts.iter().all(is_plain)
        || operands.address.is_some()
    {
        let message =
            "the parts of an address are a register as wide as a pointer, then registers and immediates";
        return Err(error(record.span_of("InOperandList"), message, ""));
    }
    if sum.is_none_or(|sum| sum.loads() || sum.stores() || sum.jumps()) {
        return Err(error(record.span_of("Semantics"), "an address is worked out from its parts alone", ""));
    }
    if given.args.len() != parts.len() {
        let message = format!("`{}` has {}", record.name(), count(parts.len(), "part"));
        return Err(error(given.span, message, format!("this has {}", count(given.args.len(), "default"))));
    }
    let defaults = given.args.iter().zip(parts).enumerate().map(|(at, (default, part))| {
        match (part.kind, cx.entity(&default.value), default.value.as_int()) {
            _ if at == 0 && default.value.is_unset() => Ok(None),
            (OperandKind::Register(class), Some(&Entity::Register(id)), _)
                if machine.registers[id].constant.is_some()
                    && machine.classes[class].members.contains(&id) =>
            {
                Ok(Some(PartDefault::Register(id)))
            }
            (OperandKind::Immediate(_), _, Some(number)) => Ok(Some(PartDefault::Number(number))),
            _ => Err(error(
                default.span,
                "a default is a number, or a hard-wired register of the part's class",
                "",
            )),
        }
    });
    let (defaults, span) = (defaults.collect::<Result<Vec<_>>>()?, record.span_of("Spellings"));
    let parts = Operands { all: parts.to_vec(), outputs: 0, address: None };
    let spelling = |text: &String| {
        let text = parts.text(cx, text, span)?.0;
        let omitted =
            (0..defaults.len()).filter(|&part| !text.contains(&AsmPiece::Operand(part))).map(|part| {
                let message =
                    || format!("`${}` has no default, so it is always printed", parts.all[part].name);
                defaults[part].map(|default| (part, default)).ok_or_else(|| error(span, message(), ""))
            });
        Ok(Spelling { omitted: omitted.collect::<Result<_>>()?, text })
    };
    let spellings = record.texts("Spellings")?.iter().map(spelling).collect::<Result<Vec<_>>>()?;
    if spellings.last().is_none_or(|last| !last.omitted.is_empty()) {
        return Err(error(span, "the last spelling must name every part", ""));
    }
    Ok(AddressMode { defaults: defaults[1..].iter().flatten().copied().collect(), spellings })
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
            let is_part = operands.address.is_some() && operands.all[operand].name.contains('.');
            if operands.all[operand].fixed.is_some() || is_part {
                let message = format!("`${}` takes no constraint", operands.all[operand].name);
                return Err(
                    error(span, message, "").help("to tie fixed registers, give both operands the same")
                );
            }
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
