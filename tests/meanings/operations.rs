//! Every generic operation's meaning against lli, wherever the meaning says that the result is defined.

use crate::samples::Samples;
use crate::{agree, is_nan, llvm, output_of};
use patsel::{Cond, Type};
use patsel_meaning::Expr;
use patsel_patterns::model::{ModeId, Operation, Program, Relation, Slot, TypeKind};
use patsel_simulator::{Binding, Bits, Meaning};
use patsel_tablegen::Sources;
use std::fmt::Write;

const CASES: usize = 100;
/// A case is a slot for each of up to three operands, and one for the result.
const SLOT: usize = 16;
const CASE: usize = 4 * SLOT;

/// These give no value, or their meaning is the built-in that every instruction's meaning uses too.
const NOT_COMPARED: [&str; 9] =
    ["load", "store", "br", "br_if", "br_indirect", "call", "tail_call", "ret", "trap"];

/// An operation at some types.
struct Instance<'a> {
    operation: &'a Operation,
    /// The operands', and then the result's.
    types: Vec<Type>,
    cond: Option<Cond>,
}

#[test]
#[ignore = "needs LLVM"]
fn meanings_agree_with_lli() {
    let mut sources = Sources::new(patsel_patterns::BUILT_IN_FILES);
    let root = sources.add_text("operations.pat", "include \"lowering.pat\"");
    let model = patsel_patterns::load_meanings(&mut sources, root).unwrap();
    let operations = model.operations.iter().map(|(_, operation)| operation);
    let operations = operations.filter(|operation| !NOT_COMPARED.contains(&&*operation.name));
    let instances: Vec<Instance> = operations.flat_map(|operation| instances(&model, operation)).collect();

    let cases: Vec<Vec<Vec<Bits>>> = instances.iter().map(|instance| instance.cases(&model)).collect();
    let mut table = Vec::new();
    for case in cases.iter().flatten() {
        let start = table.len();
        table.resize(start + CASE, 0);
        for (slot, operand) in table[start..].chunks_mut(SLOT).zip(&case[..case.len() - 1]) {
            slot[..operand.len()].copy_from_slice(operand);
        }
    }
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("table"), &table).unwrap();
    std::fs::write(folder.path().join("cases.ll"), module(&instances)).unwrap();
    let input = std::fs::File::open(folder.path().join("table")).unwrap();
    let results = output_of(
        llvm("lli").current_dir(&folder).args(["--jit-kind=mcjit", "-O0", "cases.ll"]).stdin(input),
    );
    assert_eq!(results.len(), table.len());

    let mut faults = Vec::new();
    for ((instance, cases), results) in instances.iter().zip(&cases).zip(results.chunks(CASES * CASE)) {
        let result = instance.result();
        let floats = result.is_float().then(|| result.width());
        faults.extend(cases.iter().zip(results.chunks(CASE)).find_map(|(case, slots)| {
            let (meant, operands) = case.split_last().unwrap();
            let found = Bits::new(Bits::from(&slots[3 * SLOT..]).number(), result.size());
            // Of two NaNs, either may come out.
            let chooses = matches!(&*instance.operation.name, "minnum" | "maxnum");
            let both_are_nan = chooses && [meant, &found].iter().all(|bits| is_nan(bits, result.width()));
            let what = instance.name();
            (!both_are_nan && !agree(meant, &found, floats.as_slice()))
                .then(|| format!("{what} of {operands:?} is {found:?}, not {meant:?}"))
        }));
    }
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
}

/// Each well-typed choice from the ordinary scalars, and from a few vectors for what takes them whole.
fn instances<'a>(model: &Program, operation: &'a Operation) -> Vec<Instance<'a>> {
    let scalars = [1, 8, 16, 32, 64, 128].map(Type::int).into_iter().chain([Type::F32, Type::F64]);
    let vectors =
        [Type::I8.with_lanes(16), Type::I16.with_lanes(4), Type::I32.with_lanes(2), Type::I32.with_lanes(4)];
    let all: Vec<Type> = scalars.chain(vectors.into_iter().filter(|_| !operation.is_lane_wise)).collect();
    let signature = &operation.signature;
    let mut choices = vec![Vec::new()];
    for kind in &signature.variables {
        let fits = |ty: &&Type| match kind {
            TypeKind::Int => ty.is_int(),
            TypeKind::Float => ty.is_float(),
            TypeKind::Any | TypeKind::Pointer => true,
        };
        let extend = |chosen: &Vec<Type>| {
            all.iter().filter(fits).map(|&ty| [chosen, &[ty][..]].concat()).collect::<Vec<_>>()
        };
        choices = choices.iter().flat_map(extend).collect();
    }
    choices.retain(|types| {
        signature.relations.iter().all(|&(relation, a, b)| relates(relation, types[a], types[b]))
    });

    let mut conds: Vec<Option<Cond>> = signature.conditions.iter().copied().map(Some).collect();
    conds.resize(conds.len().max(1), None);
    let mut instances = Vec::new();
    for chosen in choices {
        let slots = signature.operands.iter().map(|(_, slot)| slot).chain([&signature.result]);
        let type_of = |slot: &Slot| match slot {
            Slot::Variable(index) => chosen[*index],
            Slot::Fixed(ty) => ty.values()[0],
            Slot::Block => unreachable!("branches are not compared"),
        };
        let types: Vec<Type> = slots.map(type_of).collect();
        instances.extend(conds.iter().map(|&cond| Instance { operation, types: types.clone(), cond }));
    }
    instances.retain(|instance| {
        holds(&mut instance.lower(model, &operation.accepts, 1), &vec![Bits::default(); 5])
    });
    assert!(!instances.is_empty(), "{} has no instance", operation.name);
    instances
}

fn relates(relation: Relation, first: Type, second: Type) -> bool {
    match relation {
        Relation::WiderThan => first.width() > second.width(),
        Relation::HalfOf => second.half() == Some(first),
        Relation::SameSizeAs => first.size() == second.size(),
        Relation::LaneOf | Relation::FillsLaneOf => second.is_vector() && second.lane() == first,
    }
}

fn value(meaning: &mut Meaning, values: &[Bits]) -> Option<Bits> {
    Some(meaning.run(values, &mut |_| 0)?.outputs.remove(0))
}

fn holds(test: &mut Meaning, values: &[Bits]) -> bool {
    value(test, values).is_some_and(|bits| bits.number() == 1)
}

impl Instance<'_> {
    fn result(&self) -> Type {
        self.types[self.types.len() - 1]
    }

    fn operands(&self) -> &[Type] {
        &self.types[..self.types.len() - 1]
    }

    fn name(&self) -> String {
        let types = self.types.iter().map(|&ty| format!(" {}", spell(ty)));
        format!("{} {}{}", self.operation.name, self.cond.map_or("at", Cond::name), types.collect::<String>())
    }

    fn lower(&self, model: &Program, expr: &Expr, size: u32) -> Meaning {
        let bindings: Vec<Binding> = self.types.iter().chain([&Type::I8]).map(|&ty| ty.into()).collect();
        Meaning::new(expr, &bindings, &[size], model, ModeId(0))
            .unwrap_or_else(|error| panic!("{}: {error}", self.name()))
    }

    /// The operands of each, and then the result that the meaning gives.
    fn cases(&self, model: &Program) -> Vec<Vec<Bits>> {
        let mut semantics = self.lower(model, &self.operation.semantics, self.result().size());
        let mut faults =
            [&self.operation.poison, &self.operation.undefined].map(|test| self.lower(model, test, 1));
        let samples = &mut Samples::for_name(&self.name());
        let draw = |_| {
            samples.start_case();
            let mut case: Vec<Bits> =
                self.operands().iter().map(|ty| samples.lanes(ty.lane(), ty.size())).collect();
            if matches!(self.operands(), [first, second, ..] if first == second) && samples.echoes() {
                case[1] = samples.echo(&case[0], self.types[0].size());
            }
            let cond = Bits::new(self.cond.map_or(0, Cond::to_bits).into(), 8);
            let values = [&case[..], &[Bits::default(), cond]].concat();
            if faults.iter_mut().any(|fault| holds(fault, &values)) {
                return None;
            }
            case.push(
                value(&mut semantics, &values).unwrap_or_else(|| panic!("{} has no value", self.name())),
            );
            Some(case)
        };
        let cases: Vec<_> = (0..CASES * 100).filter_map(draw).take(CASES).collect();
        assert_eq!(cases.len(), CASES, "{} is seldom defined", self.name());
        cases
    }

    /// Instructions that make `%r` from `%0`, `%1` and `%2`.
    fn in_llvm(&self) -> String {
        let (name, r, t) = (&*self.operation.name, spell(self.result()), spell(self.types[0]));
        let typed = self.operands().iter().enumerate().map(|(index, &ty)| format!("{} %{index}", spell(ty)));
        let all = typed.collect::<Vec<_>>().join(", ");
        let (size, lanes) = (self.types[0].size(), self.result().lanes());
        let (bits, double, half) = (format!("i{size}"), format!("i{}", size * 2), size / 2);
        let widened =
            |extend: &str| format!("%a = {extend} {t} %0 to {double}\n%b = {extend} {t} %1 to {double}\n");
        match name {
            "add" | "sub" | "mul" | "udiv" | "sdiv" | "urem" | "srem" | "and" | "or" | "xor" | "shl"
            | "lshr" | "ashr" | "fadd" | "fsub" | "fmul" | "fdiv" | "frem" => {
                format!("%r = {name} {t} %0, %1")
            }
            "trunc" | "zext" | "sext" | "bitcast" | "fptrunc" | "fpext" | "fptoui" | "fptosi" | "uitofp"
            | "sitofp" => {
                format!("%r = {name} {all} to {r}")
            }
            "fneg" | "freeze" | "select" | "extractelement" | "insertelement" => format!("%r = {name} {all}"),
            "select_whole" => format!("%r = select {all}"),
            "icmp" | "fcmp" => {
                format!("%r = {name} {} {t} %0, %1", self.cond.unwrap().name().trim_start_matches("fcmp_"))
            }
            "abs" | "ctlz" | "cttz" => format!("%r = call {r} @llvm.{name}({all}, i1 false)"),
            // These two order the zeros, and take any NaN as missing.
            "minnum" | "maxnum" => format!("%r = call {r} @llvm.{}imumnum({all})", &name[..3]),
            "mulhu" | "mulhs" => {
                widened(if name == "mulhu" { "zext" } else { "sext" })
                    + &format!(
                        "%p = mul {double} %a, %b\n%h = lshr {double} %p, {size}\n%r = trunc {double} %h to {r}"
                    )
            }
            "splat_vector" => format!(
                "%v = insertelement {r} poison, {all}, i32 0\n\
                 %r = shufflevector {r} %v, {r} poison, <{lanes} x i32> zeroinitializer"
            ),
            "low_half" | "high_half" => format!(
                "%a = bitcast {all} to {bits}\n%b = lshr {bits} %a, {}\n\
                 %c = trunc {bits} %b to i{half}\n%r = bitcast i{half} %c to {r}",
                if name == "low_half" { 0 } else { half }
            ),
            "pair" => format!(
                "%l = bitcast {t} %0 to {bits}\n%h = bitcast {t} %1 to {bits}\n\
                 %a = zext {bits} %l to {double}\n%b = zext {bits} %h to {double}\n\
                 %c = shl {double} %b, {size}\n%d = or {double} %a, %c\n%r = bitcast {double} %d to {r}"
            ),
            _ => match name.strip_suffix("_overflow") {
                Some(stem) => format!(
                    "%p = call {{{t}, i1}} @llvm.{stem}.with.overflow({all})\n%r = extractvalue {{{t}, i1}} %p, 1"
                ),
                None => format!("%r = call {r} @llvm.{}({all})", name.replace('_', ".")),
            },
        }
    }
}

fn spell(ty: Type) -> String {
    match ty {
        Type::F32 => "float".into(),
        Type::F64 => "double".into(),
        _ if ty.is_vector() => format!("<{} x {}>", ty.lanes(), spell(ty.lane())),
        _ => ty.to_string(),
    }
}

/// A program that reads the table, fills in each case's result, and writes the table.
fn module(instances: &[Instance]) -> String {
    let (mut text, size) = (String::new(), instances.len() * CASES * CASE);
    for (number, instance) in instances.iter().enumerate() {
        writeln!(text, "define void @case{number}(ptr %case) {{\nentry:").unwrap();
        for (index, &ty) in instance.operands().iter().enumerate() {
            writeln!(text, "%at{index} = getelementptr i8, ptr %case, i64 {}", index * SLOT).unwrap();
            writeln!(text, "%{index} = load {}, ptr %at{index}", spell(ty)).unwrap();
        }
        writeln!(text, "{}\n%out = getelementptr i8, ptr %case, i64 {}", instance.in_llvm(), 3 * SLOT)
            .unwrap();
        writeln!(text, "store {} %r, ptr %out\nret void\n}}", spell(instance.result())).unwrap();
    }
    let functions: Vec<String> = (0..instances.len()).map(|number| format!("ptr @case{number}")).collect();
    let (functions, count) = (functions.join(", "), instances.len());
    text + &format!(
        "@functions = constant [{count} x ptr] [{functions}]
        @table = global [{size} x i8] zeroinitializer, align {SLOT}
        declare i64 @read(i32, ptr, i64)
        declare i64 @write(i32, ptr, i64)
        define i32 @main() {{
        entry:
          call i64 @read(i32 0, ptr @table, i64 {size})
          br label %loop
        loop:
          %index = phi i64 [0, %entry], [%next, %loop]
          %number = udiv i64 %index, {CASES}
          %place = getelementptr ptr, ptr @functions, i64 %number
          %function = load ptr, ptr %place
          %case = getelementptr [{CASE} x i8], ptr @table, i64 %index
          call void %function(ptr %case)
          %next = add i64 %index, 1
          %is_done = icmp eq i64 %next, {}
          br i1 %is_done, label %done, label %loop
        done:
          call i64 @write(i32 1, ptr @table, i64 {size})
          ret i32 0
        }}",
        count * CASES
    )
}
