//! The server as an editor sees it.

use std::path::PathBuf;

use lsp_server::{Message, Notification, Request};
use patsel_lsp::{Connection, Options};
use serde_json::{Value, json};

const CLASSES: &str = "// Undoes an operation.\nclass Cancels<Op there, Op back> : Combine<(back (there $x, $y), $y), (value $x)>;\n";
const RULES: &str = r#"include "std.pat"
include "sub folder/classes.pat"
/* é𝔵 */ def plus : Cancels<add, sub>;
def fits : Fn<(ops $sum, $x), [{ sum < width(x) }]>;
let When = [{ fits(a + b, x) }] in
def gather : Combine<(shl (shl $x, imm:$a), imm:$b), (shl $x, [{ a + b }])>;
"#;

struct Editor {
    connection: Connection,
    folder: tempfile::TempDir,
    uri: String,
    text: String,
}

impl Editor {
    /// It has one file open, and has heard that the file has no errors.
    fn on(name: &str) -> Editor {
        let folder = tempfile::tempdir().unwrap();
        std::fs::create_dir(folder.path().join("sub folder")).unwrap();
        std::fs::write(folder.path().join("sub folder/classes.pat"), CLASSES).unwrap();
        std::fs::write(folder.path().join("rules.pat"), RULES).unwrap();
        let (connection, other_end) = Connection::memory();
        let options = Options {
            folder: folder.path().join(".cache"),
            include_dirs: Vec::new(),
            prover: Default::default(),
            generate: |program, _| {
                Ok(program
                    .rules
                    .values()
                    .iter()
                    .map(|rule| format!("/// `{}`, at here\n", rule.name))
                    .collect())
            },
        };
        std::thread::spawn(|| patsel_lsp::serve(other_end, options).unwrap());
        let root = format!("file://{}", folder.path().display());
        let text = std::fs::read_to_string(folder.path().join(name)).unwrap();
        let editor = Editor { connection, folder, uri: format!("{root}/{}", name.replace(' ', "%20")), text };
        editor.ask("initialize", json!({ "rootUri": root, "capabilities": {} })).unwrap();
        editor.tell("initialized", json!({}));
        editor.tell(
            "textDocument/didOpen",
            json!({ "textDocument": { "uri": editor.uri, "text": editor.text } }),
        );
        assert_eq!(editor.diagnostics(), json!([]));
        editor
    }

    fn tell(&self, method: &str, params: Value) {
        self.connection.sender.send(Notification::new(method.to_owned(), params).into()).unwrap();
    }

    fn ask(&self, method: &str, params: Value) -> Result<Value, String> {
        self.connection.sender.send(Request::new(1.into(), method.to_owned(), params).into()).unwrap();
        let mut messages = self.connection.receiver.iter();
        let response = messages.find(|message| matches!(message, Message::Response(_))).unwrap();
        let response = serde_json::to_value(response).unwrap();
        response["error"]["message"]
            .as_str()
            .map_or(Ok(response["result"].clone()), |why| Err(why.to_owned()))
    }

    fn diagnostics(&self) -> Value {
        let own = self.connection.receiver.iter().find_map(|message| match message {
            Message::Notification(Notification { params, .. }) if params["uri"] == self.uri => Some(params),
            _ => None,
        });
        own.unwrap()["diagnostics"].clone()
    }

    fn edit(&mut self, text: String) -> Value {
        self.tell(
            "textDocument/didChange",
            json!({ "textDocument": { "uri": self.uri }, "contentChanges": [{ "text": text }] }),
        );
        self.text = text;
        self.diagnostics()
    }

    /// Asks about the place of the `|` in `context`.
    fn at(&self, method: &str, context: &str, mut params: Value) -> Result<Value, String> {
        let before =
            &self.text[..self.text.find(&context.replace('|', "")).unwrap() + context.find('|').unwrap()];
        let line = before.rsplit('\n').next().unwrap();
        let position =
            json!({ "line": before.matches('\n').count(), "character": line.encode_utf16().count() });
        params["textDocument"] = json!({ "uri": self.uri });
        params["range"] = json!({ "start": position, "end": position });
        params["position"] = position;
        self.ask(&format!("textDocument/{method}"), params)
    }

    fn answer(&self, method: &str, context: &str) -> Value {
        self.at(method, context, json!({})).unwrap()
    }

    /// Each location as its file's name, its line and its column.
    fn places(&self, method: &str, context: &str) -> Vec<String> {
        let place = |location: &Value| {
            let (name, start) =
                (location["uri"].as_str().unwrap().rsplit('/').next().unwrap(), &location["range"]["start"]);
            format!("{name}:{}:{}", start["line"], start["character"])
        };
        self.answer(method, context).as_array().unwrap().iter().map(place).collect()
    }

    fn completions(&self, context: &str) -> Vec<String> {
        let items = self.answer("completion", context);
        items.as_array().unwrap().iter().map(|item| item["label"].as_str().unwrap().to_owned()).collect()
    }
}

#[track_caller]
fn has(answer: &Value, words: &[&str]) {
    words.iter().for_each(|words| assert!(answer.to_string().contains(words), "no `{words}` in {answer}"));
}

#[test]
fn unsaved_text_is_checked() {
    let mut editor = Editor::on("rules.pat");
    let refuted = editor.edit(RULES.replace("sum < ", "sum <= "));
    has(&refuted, &["counterexample"]);
    assert_eq!(refuted[0]["range"]["start"], json!({ "line": 5, "character": 0 }));
    let broken = editor.edit(RULES.replace("add, sub>", "add sub>").replace("$a), imm", "$a) imm"));
    assert_eq!(broken[0]["range"]["start"], json!({ "line": 2, "character": 33 }));
    assert_eq!(broken[1]["range"]["start"]["line"], 5);
    assert_eq!(editor.edit(RULES.to_owned()), json!([]));
}

#[test]
fn an_included_file_is_checked_within_its_root() {
    let mut editor = Editor::on("sub folder/classes.pat");
    assert_eq!(editor.places("references", "Can|cels"), ["classes.pat:1:6", "rules.pat:2:21"]);
    has(&editor.edit(CLASSES.replace("(value $x)", "(value $z)")), &["$z"]);
}

#[test]
fn definitions_and_references() {
    let editor = Editor::on("rules.pat");
    assert_eq!(editor.places("definition", "Can|cels"), ["classes.pat:1:6"]);
    assert_eq!(editor.places("definition", "fol|der"), ["classes.pat:0:0"]);
    assert_eq!(editor.places("definition", "fi|ts(a"), ["rules.pat:3:4"]);
    assert_eq!(editor.places("definition", "fits(|a"), ["rules.pat:5:40"]);
    assert_eq!(
        editor.places("references", "imm:$|b"),
        ["rules.pat:4:23", "rules.pat:5:49", "rules.pat:5:69"]
    );
    for (context, line) in [("(s|hl (", "def shl "), ("Wh|en", "code When")] {
        let location = &editor.answer("definition", context)[0];
        let path = PathBuf::from(location["uri"].as_str().unwrap().strip_prefix("file://").unwrap());
        assert!(path.starts_with(editor.folder.path()));
        let text = std::fs::read_to_string(path).unwrap();
        assert!(
            text.lines()
                .nth(location["range"]["start"]["line"].as_u64().unwrap() as usize)
                .unwrap()
                .contains(line)
        );
    }
    has(&editor.answer("documentSymbol", "|include"), &["plus", "fits", "gather"]);
    has(&editor.ask("workspace/symbol", json!({ "query": "cancel" })).unwrap(), &["classes.pat"]);
}

#[test]
fn renaming_reaches_into_code_and_refuses_what_would_break() {
    let editor = Editor::on("rules.pat");
    let rename = |context, name: &str| editor.at("rename", context, json!({ "newName": name }));
    let count = |answer: Result<Value, String>| answer.unwrap().to_string().matches("newText").count();
    assert_eq!(count(rename("imm:$|a", "$first")), 3);
    assert_eq!(count(rename("def fi|ts", "is_short")), 2);
    assert_eq!(count(rename("Can|cels", "Undoes")), 2);
    for (context, name, why) in [
        ("(s|hl (", "left", "is built in"),
        ("imm:$|a", "b", "is taken"),
        ("def pl|us", "1+", "not a name"),
        ("def pl|us", "class", "would break"),
    ] {
        assert!(rename(context, name).unwrap_err().contains(why), "{why}");
    }
}

#[test]
fn hovers() {
    let editor = Editor::on("rules.pat");
    has(&editor.answer("hover", "(s|hl ("), &["a << shift_amount(b)", "Poison = [{ b >= width(a) }]"]);
    has(&editor.answer("hover", "Can|cels"), &["// Undoes an operation.", "Op there"]);
    has(
        &editor.answer("hover", "gat|her"),
        &["types: i8; i16; i32; i64; and vectors", "features: any", "proof: "],
    );
    has(&editor.answer("hover", "wid|th"), &["width(x)"]);
}

#[test]
fn unfinished_text_is_completed() {
    let mut editor = Editor::on("rules.pat");
    let is_offered = |names: Vec<String>, wanted: &str, unwanted: &str| {
        assert!(
            names.iter().any(|name| name == wanted) && names.iter().all(|name| name != unwanted),
            "{names:?}"
        );
    };
    is_offered(editor.completions("[{ a + |b }])"), "known_zeros", "shl");
    is_offered(editor.completions("[{ a + |b }])"), "fits", "sum");
    is_offered(editor.completions("let Wh|en"), "Types", "shl");
    editor.edit(format!("{RULES}def more : Combine<(sub $left, (us"));
    is_offered(editor.completions("(us|"), "usub_sat", "known_zeros");
    is_offered(editor.completions("more : Com|"), "Cancels", "plus");
    editor.edit(format!("{RULES}def more : Combine<(sub $left, $"));
    assert_eq!(editor.completions("left, $|"), ["left"]);
}

#[test]
fn signatures() {
    let editor = Editor::on("rules.pat");
    for (context, label, active) in [
        ("<add, |sub", "Cancels<Op there, Op back>", 1),
        ("(shl $x, |imm", "shl AnyInt:$a, AnyInt:$b", 1),
        ("fits(a + b, |x", "fits(sum, x)", 1),
        ("width(|x", "width(x)", 0),
    ] {
        let help = editor.answer("signatureHelp", context);
        assert_eq!(
            (&help["signatures"][0]["label"], &help["activeParameter"]),
            (&json!(label), &json!(active))
        );
    }
}

#[test]
fn formatting_and_the_generated_rust() {
    let mut editor = Editor::on("rules.pat");
    let actions = editor.at("codeAction", "def gat|her", json!({ "context": { "triggerKind": 2 } })).unwrap();
    let shown = editor.ask("workspace/executeCommand", actions[0]["command"].clone()).unwrap();
    let code = std::fs::read_to_string(&shown["uri"].as_str().unwrap()["file://".len()..]).unwrap();
    assert!(
        code.lines()
            .nth(shown["selection"]["start"]["line"].as_u64().unwrap() as usize)
            .unwrap()
            .contains("gather")
    );

    assert_eq!(editor.answer("formatting", "|include"), json!([]));
    editor.edit(RULES.replace("def fits :", "def   fits:"));
    assert_eq!(editor.answer("formatting", "|include")[0]["newText"], RULES);
}

#[test]
fn odd_requests_get_answers() {
    let editor = Editor::on("rules.pat");
    assert!(editor.ask("textDocument/moniker", json!({})).is_err());
    let methods = ["hover", "completion", "definition", "references", "signatureHelp", "codeAction"];
    for method in methods.map(|method| format!("textDocument/{method}")) {
        assert_eq!(editor.ask(&method, json!({ "textDocument": { "uri": "untitled:1" } })), Ok(Value::Null));
        for (line, character) in [(0, 0), (2, 5), (2, 999), (999, 0)] {
            let position = json!({ "line": line, "character": character });
            let params = json!({ "textDocument": { "uri": editor.uri }, "position": position, "context": { "triggerKind": 2 } });
            assert!(editor.ask(&method, params).is_ok());
        }
    }
}

#[test]
#[ignore = "needs z3"]
fn a_guard_is_a_quick_fix() {
    let mut editor = Editor::on("rules.pat");
    editor.edit(RULES.replace("let When = [{ fits(a + b, x) }] in\n", ""));
    let actions = editor.answer("codeAction", "def gat|her");
    assert_eq!(actions[0]["kind"], "quickfix");
    has(&actions[0]["edit"], &["let When = [{ a + b < width(x) }];"]);
}
