//! How each processor compiles each operation at each type.

use std::collections::{BTreeMap, BTreeSet};

use patsel_core::plan::{Choice, LegalizeAction, Shape};
use patsel_core::{FeatureSet, Op, Type};
use patsel_patterns::coverage::Coverage;
use patsel_patterns::model::{NodeKind, Program};

use crate::html::{Html, element, join, plain, table, text};

/// Tables are cut to so many rows, and stand side by side.
const ROWS: usize = 32;

/// Each with its class in the style sheet, its mark and its meaning.
const KEY: [(&str, &str, &str); 5] = [
    ("one", "1", "at most one instruction"),
    ("several", "n", "a pattern of several"),
    ("lowered", "L", "lowered"),
    ("call", "C", "a call"),
    ("missing", "✗", "missing"),
];

pub fn section(program: &Program) -> Html {
    let coverage = Coverage::of(program);
    let key = KEY
        .iter()
        .map(|(class, mark, words)| element("span", &[("class", class)], text(format!("{mark}  {words}"))));
    let subtargets = program.subtargets.declared().enumerate().map(|(place, (processor, features))| {
        let grid = Grid { program, coverage: &coverage, plan: coverage.plan(program, features) };
        let all = program.subtargets.features.values();
        let names: Vec<&str> = features.indices().map(|index| all[index].attribute.as_str()).collect();
        let summary = element(
            "summary",
            &[],
            join([text(format!("{} ", processor.name)), plain("small", names.join(", "))]),
        );
        let attributes: &[_] = if place == 0 { &[("open", "")] } else { &[] };
        element(
            "details",
            attributes,
            join([summary, element("div", &[("class", "grids")], grid.tables(features))]),
        )
    });
    join([
        element("p", &[("class", "key")], key.collect()),
        plain(
            "p",
            "A cell is the plan for any operands, and leads to its rule. A blank one is neither claimed nor selected.",
        ),
        subtargets.collect(),
    ])
}

struct Grid<'a> {
    program: &'a Program,
    coverage: &'a Coverage,
    plan: Vec<Option<Choice>>,
}

impl Grid<'_> {
    fn tables(&self, features: FeatureSet) -> Html {
        let mode = self.program.subtargets.mode_of(features);
        let claims = self
            .program
            .target
            .iter()
            .flat_map(|target| &target.claims)
            .filter(|claim| claim.condition.holds(features));
        let claimed = claims
            .flat_map(|claim| &claim.shapes)
            .filter(|(_, modes)| mode.is_some_and(|mode| modes.contains(mode)));
        let selected = (0..)
            .zip(&self.coverage.shapes)
            .filter(|(place, _)| matches!(self.action(*place), Some(LegalizeAction::Select(_))));
        let shapes: BTreeSet<Shape> =
            claimed.map(|(shape, _)| *shape).chain(selected.map(|(_, shape)| *shape)).collect();

        // Scalar integers, scalar floats and vectors have their own tables, as few operations take them all.
        let mut groups = BTreeMap::<_, BTreeMap<(Op, u32, String), BTreeMap<_, Shape>>>::new();
        for shape in shapes {
            let (row, ty) = self.place(shape);
            let order = if row.contains(" from ") { shape.operand.size() } else { 0 };
            let group = groups.entry((ty.is_vector(), ty.is_float() && !ty.is_vector())).or_default();
            group.entry((shape.op, order, row)).or_default().insert((ty.size(), ty), shape);
        }
        let mut tables = Vec::new();
        for group in groups.into_values() {
            for rows in Vec::from_iter(group).chunks(ROWS) {
                let columns: BTreeSet<&(u32, Type)> =
                    rows.iter().flat_map(|(_, cells)| cells.keys()).collect();
                let rows = rows.iter().map(|((.., name), cells)| {
                    let cells = columns
                        .iter()
                        .map(|column| cells.get(*column).map_or(plain("td", ""), |shape| self.cell(*shape)));
                    element("tr", &[], [plain("td", name)].into_iter().chain(cells).collect())
                });
                let headings =
                    [String::new()].into_iter().chain(columns.iter().map(|(_, ty)| ty.to_string()));
                tables.push(table("grid", headings, rows));
            }
        }
        tables.into_iter().collect()
    }

    /// A shape's row, and the type of its column.
    fn place(&self, Shape { op, cond, result, operand }: Shape) -> (String, Type) {
        let operation = self.program.operations.get(op);
        let name = operation.map(|operation| operation.name.as_str()).or(op.name()).unwrap_or_default();
        match (operand, result) {
            _ if operation.is_some_and(|operation| !operation.conditions().is_empty()) => {
                (format!("{name} {}", cond.name()), operand)
            }
            (ty, Type::VOID) | (Type::VOID, ty) => (name.to_owned(), ty),
            _ if operand == result || op == Op::LOAD || op == Op::SELECT => (name.to_owned(), result),
            _ if result == Type::I1 && op != Op::TRUNC => (name.to_owned(), operand),
            _ => (format!("{name} from {operand}"), result),
        }
    }

    fn action(&self, place: u32) -> Option<LegalizeAction<patsel_patterns::model::RuleId>> {
        Some(self.coverage.alternatives[self.plan[place as usize]?.alternative as usize].action)
    }

    /// Whether compiling the shape ends in a call. A plan has no circles.
    fn calls(&self, place: u32) -> bool {
        let alternative =
            self.plan[place as usize].map(|choice| &self.coverage.alternatives[choice.alternative as usize]);
        alternative.is_some_and(|alternative| {
            alternative.action == LegalizeAction::Call
                || BTreeSet::from_iter(&alternative.needs).into_iter().any(|need| self.calls(*need))
        })
    }

    fn cell(&self, shape: Shape) -> Html {
        let chosen = self.coverage.index_of(shape).and_then(|place| Some((place, self.action(place)?)));
        let rule = chosen.and_then(|(_, action)| action.rule()).map(|rule| &self.program.rules[rule]);
        let instructions = rule
            .iter()
            .flat_map(|rule| rule.right())
            .filter(|(_, node)| matches!(node.kind, NodeKind::Instruction { .. }));
        let (class, mark, _) = KEY[match chosen {
            Some((_, LegalizeAction::Select(_))) => usize::from(instructions.count() > 1),
            Some((place, _)) => 2 + usize::from(self.calls(place)),
            None => 4,
        }];
        let content = match rule {
            Some(rule) if !rule.origin.is_built_in => {
                element("a", &[("href", &format!("#rule-{}", rule.name))], text(mark))
            }
            _ => text(mark),
        };
        element("td", &[("class", class), ("title", rule.map_or("", |rule| &rule.name))], content)
    }
}
