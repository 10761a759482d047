//! The lossless tree, and reading on after a mistake.

use patsel_tablegen::{Rule, Sources, Syntax, TokenKind};

use crate::{cases, run};

fn parse(text: &str) -> (Sources, Syntax) {
    let mut sources = Sources::new(&[]);
    let file = sources.add_text("test.td", text);
    let syntax = Syntax::parse(&sources, file);
    (sources, syntax)
}

const BROKEN: &str = r#"class A<int a, int b>;
def one : A<1, 2;
def two : A<1 2> { let x = 1; let y = 2; }
let z = 1 in {
  def three { int x = ; let y = 2; }
  def fine : A<1, 2>;
  def four { string s = "\q"; }
  clas five;
}
def six : A<1, @>;
def last : A<1, 2>;
"#;

#[test]
fn each_broken_statement_gets_one_error() {
    let (sources, Err(errors)) = run(BROKEN) else { panic!("it is refused") };
    let lines: Vec<usize> = errors.iter().map(|error| sources.position(error.span().unwrap()).line).collect();
    // `clas` starts no statement, so that mistake may follow from the one before it.
    assert_eq!(lines, [2, 3, 5, 7, 10], "{}", errors.render(&sources, false));
    assert_eq!(parse(BROKEN).1.errors(), &errors);
}

#[test]
fn statements_after_a_mistake_are_in_the_tree() {
    let (_, syntax) = parse(BROKEN);
    let names = syntax.nodes().filter(|node| node.rule() == Rule::record_name).map(|node| node.text());
    assert_eq!(Vec::from_iter(names), ["one", "two", "three", "fine", "four", "six", "last"]);
}

#[test]
fn includes_and_directives_are_kept_and_not_obeyed() {
    use TokenKind::{Comment, Directive, Identifier, Include, IncludedName, Keyword, Punctuation};
    let (_, syntax) = parse("#ifdef A // why\ninclude \"none.td\"\n#else\ndef a;\n#endif\n");
    let kinds: Vec<TokenKind> = syntax.tokens().iter().map(|token| token.kind).collect();
    let expected =
        [Directive, Comment, Include, IncludedName, Directive, Keyword, Identifier, Punctuation, Directive];
    assert_eq!(kinds, expected);
    assert!(syntax.errors().is_empty());
}

#[test]
fn only_white_space_is_left_out_of_any_text() {
    for path in cases() {
        let whole = std::fs::read_to_string(path).unwrap();
        for cut in (0..whole.len() - 5).step_by(211) {
            let text = format!("{}{}", &whole[..cut], &whole[cut + cut % 5..]);
            let (_, syntax) = parse(&text);
            let mut end = 0;
            for token in syntax.tokens() {
                assert_eq!(text[end..token.bytes.start].trim(), "");
                assert!(syntax.parent_of(token).bytes().contains(&token.bytes.start));
                end = token.bytes.end;
            }
            assert_eq!(text[end..].trim(), "");
        }
    }
}

#[test]
fn stray_brackets_do_not_get_round_the_limit_on_nesting() {
    let (sources, syntax) = parse(&"let a = 1 in { ) ".repeat(10_000));
    assert!(syntax.errors().render(&sources, false).contains("levels of nesting"));
}
