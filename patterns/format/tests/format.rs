//! Each rule of the style, and what formatting must never do.

use std::path::{Path, PathBuf};

use patsel_tablegen::{Sources, Syntax};

fn formatted(text: &str) -> String {
    let mut sources = Sources::new(&[]);
    let file = sources.add_text("test.pat", text);
    patsel_format::format(&sources, file)
        .unwrap_or_else(|errors| panic!("{}", errors.render(&sources, false)))
}

fn tokens(text: &str) -> Vec<String> {
    let mut sources = Sources::new(&[]);
    let file = sources.add_text("test.pat", text);
    let syntax = Syntax::parse(&sources, file);
    syntax.tokens().iter().map(|token| syntax.text_of(token).trim_end().to_owned()).collect()
}

#[track_caller]
fn becomes(before: &str, after: &str) {
    assert_eq!(formatted(before), after);
    assert_eq!(formatted(after), after);
}

#[test]
fn spaces() {
    becomes(
        "\n\n include\t\"a.pat\" \n\n\n  def  x:C< ( f(g $a,i8 : $b) : $c , [{  a+b }] ),[ 1,2 ] >{let y=z [ 0 ... 3 ].w;}//c ",
        "include \"a.pat\"\n\ndef x : C<(f (g $a, i8:$b):$c, [{  a+b }]), [1, 2]> { let y = z[0...3].w; }  //c\n",
    );
    becomes("def a{let b {3 -0}=!cast< T > ( c#d );}", "def a { let b{3-0} = !cast<T>(c#d); }\n");
    becomes("defvar a = [ { 0,1 } ] #b;", "defvar a = [ {0, 1}] # b;\n");
    becomes("foreach i={0-3}in def a#i#:B{ }", "foreach i = {0-3} in def a#i# : B {}\n");
}

#[test]
fn indents() {
    becomes(
        "let a = 1 in {\n// first\nforeach i = [1] in\n      def x : C<\n(f),\n[\n1,\n]> {\nlet b = 2;\n// last\n    }\n}\n",
        "let a = 1 in {\n  // first\n  foreach i = [1] in\n  def x : C<\n      (f),\n      [\n        1,\n      ]> {\n    let b = 2;\n    // last\n  }\n}\n",
    );
    becomes("class A\n: B;\n  #ifdef X\n#endif\n", "class A\n    : B;\n#ifdef X\n#endif\n");
    becomes("let a = 1 in {\n\n   def x;\n\n}\n", "let a = 1 in {\n\ndef x;\n\n}\n");
}

#[test]
fn a_line_that_starts_under_an_operand_stays_under_it() {
    becomes("def x:C<a,\n        b>;\n", "def x : C<a,\n          b>;\n");
}

#[test]
fn tables_keep_their_columns() {
    becomes(
        "def a      :R<  1,x>; // one\ndef longer :R<100,y>; // two\n\ndef b   : R;\n",
        "def a      : R<  1, x>;  // one\ndef longer : R<100, y>;  // two\n\ndef b : R;\n",
    );
    becomes("def a : R;\ndef longer : R;\n", "def a : R;\ndef longer : R;\n");
}

#[test]
fn code_and_comments_are_not_touched() {
    let text = "def a {\n  code c = [{\n\tif (x)   \n      return  1;\n }];\n /* a\n   *  b */\n}\n";
    becomes(text, text);
}

#[test]
fn line_endings_are_kept() {
    becomes("def  a; // b\r\n\r\n\r\ndef c;", "def a;  // b\r\n\r\ndef c;\r\n");
}

#[test]
fn a_file_with_a_syntax_error_is_refused() {
    let mut sources = Sources::new(&[]);
    let file = sources.add_text("test.pat", "def a : B<1;\ndef c");
    assert_eq!(patsel_format::format(&sources, file).unwrap_err().len(), 2);
}

fn rule_files(folder: &Path, found: &mut Vec<PathBuf>) {
    for entry in std::fs::read_dir(folder).unwrap() {
        match entry.unwrap().path() {
            path if path.is_dir() && !path.ends_with("target") => rule_files(&path, found),
            path if path.extension().is_some_and(|extension| extension == "pat") => found.push(path),
            _ => {}
        }
    }
}

fn own_rules() -> Vec<(PathBuf, String)> {
    let (root, mut paths) = (Path::new(env!("CARGO_MANIFEST_DIR")).join("../.."), Vec::new());
    ["patterns/std", "isel/library/rules", "targets", "examples"]
        .iter()
        .for_each(|folder| rule_files(&root.join(folder), &mut paths));
    paths.sort();
    paths.into_iter().map(|path| (path.clone(), std::fs::read_to_string(path).unwrap())).collect()
}

#[test]
fn any_layout_keeps_its_tokens_and_settles() {
    for (seed, (path, text)) in own_rules().into_iter().enumerate().step_by(7) {
        let gaps = [" ", " ", "  ", " ", "     ", " ", "\t"];
        let pieces = text.split(' ').enumerate();
        let messy: String =
            pieces.flat_map(|(place, piece)| [piece, gaps[(place * place + seed) % gaps.len()]]).collect();
        let tidy = formatted(&messy);
        assert_eq!(tokens(&tidy), tokens(&messy), "{}", path.display());
        assert_eq!(formatted(&tidy), tidy, "{}", path.display());
    }
}

#[test]
fn our_own_rules_are_formatted() {
    let files = own_rules();
    let untidy: Vec<&PathBuf> =
        files.iter().filter(|(_, text)| formatted(text) != *text).map(|(path, _)| path).collect();
    assert!(files.len() > 50 && untidy.is_empty(), "run `patsel fmt` on {untidy:#?}");
}
