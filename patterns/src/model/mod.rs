//! What a `.pat` file says, resolved and typed. Elaboration builds it; all later phases only read it.

mod addresses;
mod dataflow;
mod effects;
pub mod encoding;
mod floats;
mod homes;
mod ids;
mod jump;
mod layout;
mod operation;
mod own_ir;
mod rule;
mod subtarget;
mod target;

use patsel_core::{Op, Type};
use patsel_tablegen::{Diagnostic, Span};

pub use ids::*;
pub use layout::*;
pub use operation::*;
pub use own_ir::*;
pub use rule::*;
pub use subtarget::*;
pub use target::*;

/// Everything that one `.pat` file declares, with what it includes.
#[derive(Debug, Default)]
pub struct Program {
    pub operations: Operations,
    /// By kind, and within a kind in the order in which they are tried.
    pub rules: Table<RuleId, Rule>,
    /// What records claim, such as that an operation commutes. These are checked and proved, but never run.
    pub claims: Vec<Rule>,
    pub examples: Vec<Example>,
    pub subtargets: Subtargets,
    /// Empty where the file describes no machine.
    pub machine: Machine,
    pub target: Option<Target>,
    pub encodings: Option<encoding::Encodings>,
    /// Without one, the rules are over LLVM's meanings.
    pub own_ir: Option<OwnIr>,
    /// What is suspect in the records. The checks and the prover pass these on.
    pub warnings: Vec<Diagnostic>,
}

impl Program {
    pub fn has_poison(&self) -> bool {
        self.own_ir.as_ref().is_none_or(|ir| ir.has_poison)
    }

    pub fn operation(&self, op: Op) -> &Operation {
        &self.operations[op]
    }

    /// The rules of one kind, in the order in which they are tried.
    pub fn rules_of(&self, kind: RuleKind) -> impl Iterator<Item = (RuleId, &Rule)> {
        self.rules.iter().filter(move |(_, rule)| rule.kind == kind)
    }

    /// All that must be shown to be right.
    pub fn rules_and_claims(&self) -> impl Iterator<Item = &Rule> + Clone {
        self.rules.values().iter().chain(&self.claims)
    }

    /// The type that fills an instruction's operand.
    pub fn operand_type(&self, kind: OperandKind, mode: ModeId) -> Type {
        match kind {
            OperandKind::Register(class) => self.machine.classes[class].full_type(mode),
            OperandKind::Flags(flags) => Type::int(self.machine.flags[flags].width),
            OperandKind::Immediate(id) => Type::int(self.machine.immediates[id].width),
            OperandKind::Symbol | OperandKind::Block => {
                self.target.as_ref().map_or(Type::I64, |target| target.pointer[mode])
            }
        }
    }

    /// The class in which a value of type `ty` lives.
    pub fn home_class(&self, ty: Type, features: patsel_core::FeatureSet) -> Option<ClassId> {
        let mode = self.subtargets.mode_of(features)?;
        let holds = |class: &RegisterClass| class.condition.holds(features) && class.holds(ty, mode);
        self.machine.classes.iter().find(|(_, class)| holds(class)).map(|(id, _)| id)
    }
}

/// Where a record comes from.
#[derive(Clone, Debug)]
pub struct Origin {
    /// The `def`.
    pub span: Span,
    /// The `defm`s, `foreach`s and classes that made it, each with words to show beside it.
    pub steps: Vec<(Span, String)>,
    /// Whether all of those are in built-in files.
    pub is_built_in: bool,
}

impl Origin {
    /// Puts a message at the record, with the chain that made it.
    pub fn locate(&self, message: Diagnostic, label: &str) -> Diagnostic {
        self.steps
            .iter()
            .fold(message.at(self.span, label), |message, (span, text)| message.label(*span, text))
    }
}
