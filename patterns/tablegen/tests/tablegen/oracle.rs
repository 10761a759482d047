//! Compares every named record, and all that it refers to, with `llvm-tblgen --dump-json`.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::process::Command;

use patsel_tablegen::{Bit, Record, RecordId, Records, Sources, Value, evaluate};
use serde_json::Value as Json;

const TBLGEN: &str = "/usr/lib/llvm-22/bin/llvm-tblgen";
const INCLUDE: &str = "/usr/include/llvm-22";

#[test]
#[ignore = "needs LLVM 22's llvm-tblgen and headers"]
fn records_are_those_of_llvm_tblgen() {
    let llvm = ["Target/Target.td", "IR/RuntimeLibcalls.td"]
        .map(|name| PathBuf::from(INCLUDE).join("llvm").join(name));
    crate::cases().iter().chain(&llvm).for_each(|path| compare(path, &[INCLUDE.into()]));

    // Each is `llvm/lib/Target/NAME/NAME.td` in LLVM's sources.
    for target in std::env::var_os("PATSEL_LLVM_TARGETS").iter().flat_map(std::env::split_paths) {
        let folder = target.parent().unwrap();
        compare(&target, &[folder.into(), folder.join("../../../include")]);
    }
}

fn compare(path: &Path, include_dirs: &[PathBuf]) {
    let flags = include_dirs.iter().map(|folder| format!("-I{}", folder.display()));
    let output = Command::new(TBLGEN).arg("--dump-json").args(flags).arg(path).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let theirs: Json = serde_json::from_slice(&output.stdout).unwrap();

    let mut sources = Sources::default().with_include_dirs(include_dirs);
    let root = sources.open(path).unwrap();
    let ours =
        evaluate(&mut sources, root).unwrap_or_else(|errors| panic!("{}", errors.render(&sources, false)));

    let named = || ours.iter().filter(|record| !record.is_anonymous());
    let their_named = theirs.as_object().unwrap().values().filter(|record| record["!anonymous"] == false);
    assert_eq!(named().count(), their_named.count(), "{}", path.display());
    let mut comparison = Comparison { ours: &ours, theirs: &theirs, seen: HashSet::new() };
    for record in named().filter(|record| !is_numbered(record)) {
        comparison.record(record, &theirs[record.name()]);
    }
}

/// An unnamed `defm` puts its number into the names of its records.
fn is_numbered(record: &Record) -> bool {
    record.name().contains("anonymous_")
}

struct Comparison<'a> {
    ours: &'a Records,
    theirs: &'a Json,
    /// Anonymous records are numbered differently, and so are compared by content.
    seen: HashSet<(RecordId, &'a str)>,
}

impl<'a> Comparison<'a> {
    fn record(&mut self, ours: &Record, theirs: &'a Json) {
        let name = ours.name();
        let classes: BTreeSet<_> = array(&theirs["!superclasses"]).iter().filter_map(Json::as_str).collect();
        assert_eq!(classes, ours.superclasses().collect(), "{name}");
        let fields = theirs.as_object().unwrap().keys().filter(|key| !key.starts_with('!'));
        assert_eq!(fields.count(), ours.fields().len(), "{name}");
        for field in ours.fields() {
            let json = &theirs[&*field.name];
            let agrees =
                if field.is_unresolved { json["kind"] == "complex" } else { self.agrees(&field.value, json) };
            assert!(agrees, "{name}.{} is {}, not {json}", field.name, self.ours.show(&field.value));
        }
    }

    fn agrees(&mut self, ours: &Value, theirs: &'a Json) -> bool {
        match ours {
            Value::Unset => theirs.is_null(),
            Value::Bit(_) | Value::Int(_) => ours.as_int() == theirs.as_i64(),
            Value::String(_) | Value::Code(_) => ours.as_str() == theirs.as_str(),
            Value::Bits(bits) => pairwise(bits, theirs, |bit, json| match bit {
                Bit::Known(bit) => *json == u8::from(*bit),
                Bit::Unset => json.is_null(),
                Bit::Of { .. } => json["printable"] == bit.to_string(),
                Bit::Unresolved => json["kind"] == "complex",
            }),
            Value::List(items) => pairwise(items, theirs, |item, json| self.agrees(item, json)),
            Value::Dag(dag) => {
                self.agrees(&dag.operator.value, &theirs["operator"])
                    && dag.operator.name.as_deref() == theirs["name"].as_str()
                    && pairwise(&dag.args, &theirs["args"], |argument, json| {
                        self.agrees(&argument.value, &json[0]) && argument.name.as_deref() == json[1].as_str()
                    })
            }
            Value::Record(id) => {
                let (record, Some(name)) = (&self.ours[*id], theirs["def"].as_str()) else { return false };
                if is_numbered(record) && self.seen.insert((*id, name)) {
                    self.record(record, &self.theirs[name]);
                }
                is_numbered(record) || record.name() == name
            }
        }
    }
}

fn array(json: &Json) -> &[Json] {
    json.as_array().map_or(&[], Vec::as_slice)
}

fn pairwise<'a, T>(ours: &[T], theirs: &'a Json, mut agree: impl FnMut(&T, &'a Json) -> bool) -> bool {
    theirs.is_array()
        && ours.len() == array(theirs).len()
        && ours.iter().zip(array(theirs)).all(|(a, b)| agree(a, b))
}
