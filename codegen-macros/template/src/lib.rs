//! The macro `code!` of `patsel-codegen`.

use proc_macro::{Delimiter, Spacing, TokenStream, TokenTree};

/// Like `quote!`, but makes text, in which all between two variables is one string.
///
/// `#name` is a variable. `#(...)*` repeats for each element of the lists or iterators inside it, and may have a
/// separator of one or two marks before its `*`.
#[proc_macro]
pub fn code(template: TokenStream) -> TokenStream {
    let statements = Writer::of(template).finish();
    let block = format!("{{ let mut _code = crate::code::Code::default(); {statements} _code }}");
    block.parse().expect("the statements are Rust")
}

#[derive(Default)]
struct Writer {
    statements: String,
    /// What no statement appends yet.
    text: String,
    variables: Vec<String>,
}

impl Writer {
    fn of(template: TokenStream) -> Writer {
        let mut writer = Writer::default();
        writer.template(template);
        writer
    }

    fn template(&mut self, template: TokenStream) {
        let tokens = Vec::from_iter(template);
        let mut rest = &tokens[..];
        loop {
            rest = match rest {
                [] => return,
                [mark, TokenTree::Ident(name), rest @ ..] if is(mark, '#') => {
                    self.statement(&format!("crate::code::ToCode::append_to(&{name}, &mut _code);"));
                    self.variables.push(name.to_string());
                    rest
                }
                [mark, TokenTree::Group(body), rest @ ..]
                    if is(mark, '#') && body.delimiter() == Delimiter::Parenthesis =>
                {
                    let end = rest.iter().position(|mark| is(mark, '*')).expect("a repetition ends in `*`");
                    self.repetition(body.stream(), &rest[..end]);
                    &rest[end + 1..]
                }
                [token, rest @ ..] => {
                    self.token(token);
                    rest
                }
            };
        }
    }

    fn token(&mut self, token: &TokenTree) {
        match token {
            TokenTree::Group(group) => {
                let (open, close) = match group.delimiter() {
                    Delimiter::Parenthesis | Delimiter::None => ("(", ")"),
                    Delimiter::Brace => ("{", "}"),
                    Delimiter::Bracket => ("[", "]"),
                };
                self.text += open;
                self.template(group.stream());
                self.text += close;
            }
            TokenTree::Punct(mark) if mark.spacing() == Spacing::Joint => self.text.push(mark.as_char()),
            _ => self.text += &format!("{token} "),
        }
    }

    fn repetition(&mut self, body: TokenStream, separator: &[TokenTree]) {
        let mut body = Writer::of(body);
        let mut names = std::mem::take(&mut body.variables);
        names.sort();
        names.dedup();
        let (first, others) = names.split_first().expect("a repetition has a variable");
        let (mut pattern, mut elements) = (first.clone(), format!("{first}.elements()"));
        for name in others {
            (pattern, elements) =
                (format!("({pattern}, {name})"), format!("{elements}.zip({name}.elements())"));
        }
        let (separator, body) =
            (String::from_iter(separator.iter().map(TokenTree::to_string)), body.finish());
        self.statement(&format!(
            "{{
                use crate::code::{{Iterated as _, Listed as _}};
                let mut _separator = \"\";
                for {pattern} in {elements} {{ _code.push(_separator); _separator = {separator:?}; {body} }}
            }}"
        ));
    }

    fn statement(&mut self, statement: &str) {
        if !self.text.is_empty() {
            self.statements += &format!("_code.push({:?});", std::mem::take(&mut self.text));
        }
        self.statements += statement;
    }

    fn finish(mut self) -> String {
        self.statement("");
        self.statements
    }
}

fn is(token: &TokenTree, wanted: char) -> bool {
    matches!(token, TokenTree::Punct(mark) if mark.as_char() == wanted)
}
