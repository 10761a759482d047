//! `patsel records`.

use crate::failure::{Failure, Outcome, colour, tell};
use crate::files;
use crate::rule_file::RuleFile;
use patsel_tablegen::{Bit, Field, Record, Records, Sources, Value};
use serde_json::{Map, Value as Json, json};

/// Print the records of a .pat or .td file as JSON, as `llvm-tblgen --dump-json` does
#[derive(clap::Args)]
#[command(after_help = "Example:\n  patsel records rules.pat | jq '.[\"!instanceof\"].Combine'")]
pub struct PrintRecords {
    #[command(flatten)]
    rules: RuleFile,
}

impl PrintRecords {
    pub fn run(self) -> Outcome {
        let (mut sources, root) = self.rules.open()?;
        let records = patsel_tablegen::evaluate(&mut sources, root)
            .map_err(|errors| Failure::in_rules(&errors, &sources))?;
        if !records.dumps().is_empty() {
            tell(&records.dumps().render(&sources, colour()));
        }
        // A record at a time, since the tree of a large file takes many times the memory of its text.
        files::print(
            format!("{{\"!instanceof\":{},\"!tablegen_json_version\":1", instances(&records)).as_bytes(),
        )?;
        let mut sorted: Vec<&Record> = records.iter().collect();
        sorted.sort_by_key(|record| record.name());
        for record in sorted {
            files::print(
                format!(",\n{}:{}", json!(record.name()), object(record, &records, &sources)).as_bytes(),
            )?;
        }
        files::print(b"}\n")
    }
}

/// For each class, the names of its records.
fn instances(records: &Records) -> Json {
    let of_class = |class| {
        let mut names: Vec<&str> = records.derived_from(class).map(Record::name).collect();
        names.sort_unstable();
        (class, names)
    };
    records.classes().map(of_class).collect()
}

fn object(record: &Record, records: &Records, sources: &Sources) -> Json {
    let position = sources.position(record.span());
    let marked = record.fields().iter().filter(|field| field.may_be_unresolved).map(|field| &*field.name);
    let mut object = Map::new();
    object.insert("!anonymous".into(), record.is_anonymous().into());
    object.insert("!fields".into(), marked.collect());
    object.insert("!locs".into(), json!([format!("{}:{}", position.file, position.line)]));
    object.insert("!name".into(), record.name().into());
    object.insert("!superclasses".into(), record.superclasses().collect());
    for Field { name, value, is_unresolved, span, .. } in record.fields() {
        let json = match is_unresolved.then(|| sources.text(*span)) {
            None => translate(value, records),
            Some(text) if record.field(text).is_some() => variable(text),
            Some(text) => complex(text),
        };
        object.insert(name.to_string(), json);
    }
    object.into()
}

fn translate(value: &Value, records: &Records) -> Json {
    match value {
        Value::Unset => Json::Null,
        Value::Bit(_) | Value::Int(_) => value.as_int().into(),
        Value::String(_) | Value::Code(_) => value.as_str().into(),
        Value::Bits(bits) => bits.iter().map(translate_bit).collect(),
        Value::List(items) => items.iter().map(|item| translate(item, records)).collect(),
        Value::Record(id) => {
            json!({ "kind": "def", "def": records[*id].name(), "printable": records[*id].name() })
        }
        Value::Dag(dag) => {
            let mut object = json!({ "kind": "dag", "printable": records.show(value) });
            object["operator"] = translate(&dag.operator.value, records);
            object["args"] = (dag.args.iter())
                .map(|argument| vec![translate(&argument.value, records), argument.name.as_deref().into()])
                .collect();
            if let Some(name) = dag.operator.name.as_deref() {
                object["name"] = name.into();
            }
            object
        }
    }
}

fn translate_bit(bit: &Bit) -> Json {
    match bit {
        Bit::Known(bit) => u8::from(*bit).into(),
        Bit::Unset => Json::Null,
        Bit::Of { field, index: None } => variable(field),
        Bit::Of { field, index } => {
            json!({ "kind": "varbit", "var": **field, "index": index, "printable": bit.to_string() })
        }
        Bit::Unresolved => complex("?"),
    }
}

fn variable(name: &str) -> Json {
    json!({ "kind": "var", "var": name, "printable": name })
}

fn complex(printable: &str) -> Json {
    json!({ "kind": "complex", "printable": printable })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_record_is_written_as_llvm_tblgen_writes_it() {
        let mut sources = Sources::default();
        let text = "class C; def op;\ndef r : C { bits<1> u; field bits<2> b = {1, u}; dag d = (op:$o [{c}]:$a, $b); }";
        let root = sources.add_text("r.td", text);
        let records = patsel_tablegen::evaluate(&mut sources, root).unwrap();
        let wanted = json!({
            "!anonymous": false, "!fields": ["b"], "!locs": ["r.td:2"], "!name": "r", "!superclasses": ["C"],
            "u": [null],
            "b": [{ "kind": "varbit", "var": "u", "index": 0, "printable": "u{0}" }, 1],
            "d": {
                "kind": "dag", "name": "o", "args": [["c", "a"], [null, "b"]],
                "operator": { "kind": "def", "def": "op", "printable": "op" },
                "printable": "(op:$o [{c}]:$a, ?:$b)",
            },
        });
        assert_eq!(object(records.get("r").unwrap(), &records, &sources), wanted);
        assert_eq!(instances(&records), json!({ "C": ["r"] }));
    }
}
