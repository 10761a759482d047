//! Formats TableGen. Only white space changes: the author chooses where lines break and which rows form a table.
//!
//! `lines` cuts the tokens into lines, `spacing` says what lies between two tokens, `tables` widens that to keep
//! columns, and `indent` says where each line starts.

mod indent;
mod lines;
mod spacing;
mod tables;

use patsel_tablegen::{Diagnostics, FileId, Sources, Syntax};

use lines::Layout;

/// Columns are read from the text, so moving one line can put another in or out of line with it.
const MAX_PASSES: usize = 8;

/// The file's text in the one style, with the line endings that it has. Fails on a syntax error.
pub fn format(sources: &Sources, file: FileId) -> Result<String, Diagnostics> {
    let mut syntax = Syntax::parse(sources, file);
    syntax.errors().clone().into_result(())?;
    for _ in 0..MAX_PASSES {
        let text = pass(&syntax);
        if text == syntax.text() {
            break;
        }
        let mut again = Sources::new(&[]);
        let file = again.add_text("", text);
        syntax = Syntax::parse(&again, file);
    }
    Ok(syntax.text().to_owned())
}

fn pass(syntax: &Syntax) -> String {
    let mut layout = Layout::of(syntax);
    tables::align(&mut layout);
    indent::place(&mut layout);
    layout.print()
}
