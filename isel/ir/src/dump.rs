//! A function at any stage, for people to read.

use crate::{Address, Base, Function, Module, Value, host};
use patsel_core::{Op, Type};

#[doc(hidden)]
impl Function {
    /// The blocks and their instructions, with values by their ids.
    pub fn dump(&self, module: &Module) -> String {
        self.dump_with(module, &host::name)
    }

    /// As [`Function::dump`], for a function that has operations whose names only `name` knows.
    pub fn dump_with(&self, module: &Module, name: &dyn Fn(Op) -> Option<&'static str>) -> String {
        let typed = |&argument: &Value| format!("{argument:?}: {}", self.types.brief(self.ty(argument)));
        let mut text = format!("arguments ({})\n", list(self.arguments().iter().map(typed)));
        for block in self.blocks().filter(|&block| self.first(block).is_some()) {
            let from = list(self.predecessors(block).iter().map(|edge| format!("{:?}", edge.block)));
            text +=
                &if from.is_empty() { format!("{block:?}:\n") } else { format!("{block:?}: from {from}\n") };
            for value in self.instructions(block) {
                text += &format!("  {}", self.dump_instruction(module, value, name(self.op(value))));
                if self.next(value).is_none() && !self.successors(block).is_empty() {
                    text += &format!(
                        " -> {}",
                        list(self.successors(block).iter().map(|edge| format!("{:?}", edge.block)))
                    );
                }
                text.push('\n');
            }
        }
        text
    }

    /// One line of [`Function::dump`].
    pub fn dump_instruction(&self, module: &Module, value: Value, name: Option<&str>) -> String {
        let (op, ty) = (self.op(value), self.ty(value));
        let mut words = Vec::new();
        if ty != Type::VOID {
            words.push(format!("{value:?}: {} =", self.types.brief(ty)));
        }
        words.push(name.map_or_else(|| format!("{op:?}"), str::to_owned));
        words.extend(self.flags(value).iter().map(|(_, name)| name.to_owned()));
        if matches!(op, Op::ICMP | Op::FCMP) {
            words.push(self.cond(value).name().to_owned());
        }
        words.push(list(self.operands(value).iter().map(|&operand| self.dump_operand(module, operand))));
        words.extend(self.dump_details(value).map(|details| format!("[{details}]")));
        words.retain(|word| !word.is_empty());
        words.join(" ")
    }

    fn dump_details(&self, value: Value) -> Option<String> {
        Some(match self.op(value) {
            host::GEP => {
                let (offset, strides) = self.offset_and_strides(value);
                list(
                    [format!("offset {offset}")]
                        .into_iter()
                        .chain(strides.iter().map(|stride| format!("stride {stride}"))),
                )
            }
            host::ALLOCA => {
                format!("size {}, align {}", self.slot(value).size, self.slot(value).align.bytes())
            }
            host::EXTRACT_VALUE | host::INSERT_VALUE | host::SHUFFLE => {
                list(self.numbers(value).iter().map(i64::to_string))
            }
            host::INTRINSIC => format!("{:?}", self.intrinsic(value)),
            host::SWITCH => {
                list(self.cases(value).iter().map(|case| format!("{}: {}", case.value, case.successor)))
            }
            Op::LOAD
            | Op::STORE
            | host::ATOMIC_LOAD
            | host::ATOMIC_STORE
            | host::ATOMIC_RMW
            | host::CMPXCHG
            | host::FENCE => {
                let access = self.access(value);
                let parts = [
                    (self.op(value) == host::ATOMIC_RMW).then(|| format!("{:?}", self.atomic_op(value))),
                    (self.op(value) != host::FENCE).then(|| format!("align {}", access.align.bytes())),
                    access.volatile.then(|| "volatile".to_owned()),
                    access.ordering.map(|ordering| format!("{ordering:?}")),
                ];
                list(parts.into_iter().flatten())
            }
            _ => return None,
        })
    }

    /// A value as [`Function::dump`] shows it among operands.
    pub fn dump_operand(&self, module: &Module, value: Value) -> String {
        let ty = self.ty(value);
        match (self.op(value), self.constant_bits(value), self.address(value)) {
            (_, Some(bits), _) if ty.is_int() => {
                format!("{} {}", self.types.brief(ty), host::signed(bits, ty))
            }
            (_, Some(bits), _) => format!("{} {bits:#x}", self.types.brief(ty)),
            (.., Some(Address { base, offset })) => {
                let name = match base {
                    Base::Global(id) => match module.globals.get(id.index()) {
                        Some(global) => format!("@{}", global.name),
                        // A constant or a jump table that the back end has made.
                        None => format!("data {value:?}"),
                    },
                    Base::Label(label) => format!("label{}", label.0),
                    Base::External(name) => format!("@{name}"),
                };
                if offset == 0 { name } else { format!("{name}{offset:+}") }
            }
            (Op::FRAME_SLOT, ..) => format!("slot {value:?}"),
            (host::VECTOR | host::AGGREGATE, ..) => {
                format!(
                    "{{{}}}",
                    list(self.operands(value).iter().map(|&member| self.dump_operand(module, member)))
                )
            }
            _ => format!("{value:?}"),
        }
    }
}

fn list(items: impl Iterator<Item = String>) -> String {
    items.collect::<Vec<_>>().join(", ")
}
