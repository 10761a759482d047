//! Describes a target on one HTML page: what each processor can compile, each instruction and each rule.

mod grid;
mod html;

use std::collections::BTreeMap;

use patsel_patterns::model::{Instruction, Program, Rule};
use patsel_prover::{Outcome, Report};
use patsel_tablegen::{Records, Sources};

use html::{Html, element, join, plain, table, text};

/// What a page is made from.
pub struct Subject<'a> {
    pub title: &'a str,
    pub sources: &'a Sources,
    pub records: &'a Records,
    pub program: &'a Program,
    /// `None` if no proof was tried.
    pub proofs: Option<&'a Report<'a>>,
}

impl Subject<'_> {
    /// The page needs no other file. What the rules' author wrote is only ever text in it.
    pub fn page(&self) -> String {
        let has_target = self.program.target.is_some();
        let sections = [
            has_target.then(|| ("Operations", grid::section(self.program))),
            has_target.then(|| ("Instructions", self.instructions())),
            Some(("Rules", self.rules())),
        ];
        let links = sections
            .iter()
            .flatten()
            .map(|(name, _)| element("a", &[("href", &format!("#{name}"))], text(name)));
        let navigation = element("nav", &[], links.collect());
        let summary = self.proofs.map_or("No proof was tried.".to_owned(), Report::summary);
        let sections = sections.into_iter().flatten();
        let sections =
            sections.map(|(name, body)| element("section", &[("id", name)], join([plain("h2", name), body])));
        html::page(
            self.title,
            join([plain("h1", self.title), plain("p", summary), navigation, sections.collect()]),
        )
    }

    fn instructions(&self) -> Html {
        let row = |instruction: &Instruction| {
            let field = |name| {
                let value = self.records.get(&instruction.name).and_then(|record| record.value(name));
                let shown = value.map(|value| {
                    value.as_str().map_or_else(|| self.records.show(value), |text| text.trim().to_owned())
                });
                shown.unwrap_or_default()
            };
            let name = join([
                plain("b", &instruction.name),
                plain("small", if instruction.is_pseudo { " pseudo" } else { "" }),
            ]);
            let cells = [
                element("td", &[], name),
                code(&field("AsmString")),
                code(&format!("{} {}", field("OutOperandList"), field("InOperandList"))),
                code(&self.meaning(instruction, &field("Semantics"))),
                plain("td", self.program.subtargets.describe(&instruction.condition)),
                plain("td", instruction.cost),
            ];
            element("tr", &[], join(cells))
        };
        let headings = ["name", "assembly", "operands", "meaning", "features", "cost"];
        table("list", headings, self.program.machine.instructions.values().iter().map(row))
    }

    /// A meaning that a class wrote names the record's fields and arguments, so those are given with it.
    fn meaning(&self, instruction: &Instruction, semantics: &str) -> String {
        let Some(record) = self.records.get(&instruction.name) else { return semantics.to_owned() };
        let captures = record
            .value("Semantics")
            .and_then(|value| value.as_code())
            .map_or(&[][..], |code| &code.captures);
        let fields = record.fields().iter().map(|field| (&field.name, &field.value));
        let arguments = record.template_arguments().iter().map(|field| (&field.name, &field.value));
        let named: Vec<_> =
            fields.chain(captures.iter().map(|(name, value)| (name, value))).chain(arguments).collect();
        let mut shown: Vec<&str> = instruction.operands.iter().map(|operand| operand.name.as_str()).collect();
        let (mut lines, mut next) = (vec![semantics.to_owned()], 0);
        while let Some(line) = lines.get(next).cloned() {
            for word in line.split(|letter: char| !letter.is_alphanumeric() && letter != '_') {
                let Some((name, value)) =
                    named.iter().find(|(name, _)| ***name == *word && !shown.contains(&word))
                else {
                    continue;
                };
                let text = value
                    .as_code()
                    .map(|code| code.text.trim().to_owned())
                    .or(value.as_int().map(|number| number.to_string()));
                lines.extend(text.map(|text| format!("where {name} = {text}")));
                shown.push(name);
            }
            next += 1;
        }
        lines.join("\n")
    }

    fn rules(&self) -> Html {
        let own = self.program.rules.values().iter().filter(|rule| !rule.origin.is_built_in);
        let firsts: BTreeMap<_, &Rule> =
            own.rev().map(|rule| ((rule.origin.span, &rule.name), rule)).collect();
        let mut records = BTreeMap::<_, Vec<_>>::new();
        self.records
            .derived_from("Rule")
            .for_each(|record| records.entry(record.span()).or_default().push(record));
        let row = |rule: &Rule| {
            // The records of one `def` differ in the loops and `defm`s that made them.
            let chain = |record: &patsel_tablegen::Record| {
                record.chain(self.records).into_iter().map(|label| (label.span, label.text))
            };
            let mut made = records.get(&rule.origin.span).into_iter().flatten();
            let record = made.find(|record| chain(record).eq(rule.origin.steps.iter().cloned()));
            let field = |name| Some(self.records.show(record?.value(name)?).replace("?:$", "$"));
            let sides = [
                field("From"),
                field("To").map(|to| format!("→ {to}")),
                field("When").filter(|when| when != "[{ true }]").map(|when| format!("when {when}")),
            ];
            let outcome = self
                .proofs
                .and_then(|proofs| proofs.rules.iter().find(|proof| proof.name == rule.name))
                .map(|proof| &proof.outcome);
            let class = match outcome {
                None => "",
                Some(Outcome::Proved) => "proved",
                Some(Outcome::Refuted(_) | Outcome::NeverFires) => "refuted",
                Some(_) => "unproved",
            };
            let position = self.sources.position(rule.origin.span);
            let file = std::path::Path::new(&position.file).file_name().unwrap_or_default().display();
            let cells = [
                element(
                    "td",
                    &[],
                    join([
                        plain("b", &rule.name),
                        plain("small", format!(" {:?}, {file}:{}", rule.kind, position.line)),
                    ]),
                ),
                code(&Vec::from_iter(sides.into_iter().flatten()).join("\n")),
                plain("td", self.program.subtargets.describe(&rule.condition)),
                element(
                    "td",
                    &[("class", class)],
                    text(outcome.map_or("not tried".to_owned(), Outcome::to_string)),
                ),
            ];
            element("tr", &[("id", &format!("rule-{}", rule.name))], join(cells))
        };
        table("list", ["rule", "sides", "features", "proof"], firsts.into_values().map(row))
    }
}

fn code(code: &str) -> Html {
    element("td", &[], plain("code", code))
}
