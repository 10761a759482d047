//! The text of one instruction.

use crate::{Opcode, Operand, OperandInfo, Reg, Spelled, Tables};
use patsel_core::FeatureSet;

impl Tables {
    /// An instruction as its record spells it, with `%3` for a virtual register.
    ///
    /// `name` spells each block, symbol and frame slot. The engine's instructions are a name and a list.
    pub fn assembly(
        &self,
        features: FeatureSet,
        opcode: Opcode,
        operands: &[Operand],
        name: impl Fn(Operand) -> String,
    ) -> String {
        let info = self.info(opcode);
        let spell = |place: usize| match (operands[place], info.operands.get(place)) {
            (operand, _) if let Some(reg) = operand.reg() => self.register_name(reg),
            (Operand::Imm(value), Some(OperandInfo::Imm(kind))) => {
                let mut text = Vec::new();
                kind.format.write(value, features, &mut text);
                String::from_utf8_lossy(&text).into_owned()
            }
            (symbol @ Operand::Symbol { relocation: relocation @ 1.., .. }, _) => {
                let (before, after) = self.relocations[usize::from(relocation) - 1];
                format!("{before}{}{after}", name(symbol))
            }
            (operand, _) => name(operand),
        };
        if opcode.index() >= self.instructions.len() {
            let operands: Vec<String> = (0..operands.len()).map(spell).collect();
            return format!("{} {}", info.name, operands.join(", ")).trim_end().to_owned();
        }
        let mut line = String::new();
        info.spell(operands, &mut |piece| match piece {
            Spelled::Text(text) => line.push_str(text),
            Spelled::Operand(place) => line.push_str(&spell(place)),
        });
        line
    }

    fn register_name(&self, reg: Reg) -> String {
        match reg.as_physical() {
            Some(register) => self.register(register).name.to_owned(),
            None => format!("%{}", reg.index()),
        }
    }
}
