use patsel_jit::{Block, Builder, CType, Cond, Function, Jit, Linkage, Module, Op, Signature};
use patsel_jit::{Type, Value, Variable};
use std::collections::HashMap;
use std::process::ExitCode;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

fn is_word(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

fn tokenize(source: &str) -> Vec<&str> {
    let (mut tokens, mut rest) = (Vec::new(), source.trim_start());
    while let Some(first) = rest.chars().next() {
        let length = match first {
            _ if is_word(first) => rest.find(|letter| !is_word(letter)).unwrap_or(rest.len()),
            '<' | '>' | '=' | '!' if rest[1..].starts_with('=') => 2,
            _ => first.len_utf8(),
        };
        tokens.push(&rest[..length]);
        rest = rest[length..].trim_start();
    }
    tokens
}

extern "C" fn print(number: i64) -> i64 {
    println!("{number}");
    number
}

extern "C" fn divided_by_zero() -> ! {
    eprintln!("error: division by zero");
    std::process::exit(1)
}

struct Declarations<'a> {
    functions: HashMap<&'a str, Function>,
    divided_by_zero: Function,
}

fn declare<'a>(module: &mut Module, tokens: &[&'a str]) -> Result<Declarations<'a>> {
    let taking = |count| Signature::new(vec![CType::I64; count], CType::I64);
    let mut functions = HashMap::new();
    functions.insert("print", module.declare_function("print", Linkage::Import, &taking(1))?);
    for definition in tokens.split(|&token| token == "fn").skip(1) {
        let [name, "(", rest @ ..] = definition else {
            return Err("expected a name and `(` after `fn`".into());
        };
        let count = rest.iter().take_while(|&&token| token != ")").filter(|&&token| token != ",").count();
        functions.insert(*name, module.declare_function(name, Linkage::Export, &taking(count))?);
    }
    let divided_by_zero = module.declare_function("divided by zero", Linkage::Import, &taking(0))?;
    Ok(Declarations { functions, divided_by_zero })
}

struct Parser<'a> {
    tokens: &'a [&'a str],
    declarations: &'a Declarations<'a>,
    /// The innermost is last.
    scope: Vec<(&'a str, Variable)>,
    b: Builder,
}

impl<'a> Parser<'a> {
    fn next(&mut self) -> Result<&'a str> {
        Ok(self.tokens.split_off_first().ok_or("the function ends too soon")?)
    }

    fn eat(&mut self, wanted: &str) -> bool {
        self.tokens.first() == Some(&wanted) && self.next().is_ok()
    }

    fn expect(&mut self, wanted: &str) -> Result<()> {
        let found = self.next()?;
        if found == wanted { Ok(()) } else { Err(format!("expected `{wanted}`, not `{found}`").into()) }
    }

    /// What stands between commas, up to a closing parenthesis.
    fn list<T>(&mut self, item: fn(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = Vec::new();
        while !self.eat(")") {
            if !items.is_empty() {
                self.expect(",")?;
            }
            items.push(item(self)?);
        }
        Ok(items)
    }

    fn bind(&mut self, name: &'a str, value: Value) {
        let variable = self.b.variable(Type::I64);
        self.b.set(variable, value);
        self.scope.push((name, variable));
    }

    fn variable(&self, name: &str) -> Result<Variable> {
        let found = self.scope.iter().rfind(|(known, _)| *known == name);
        Ok(found.ok_or(format!("`{name}` is not a variable"))?.1)
    }
}

/// From the loosest to the tightest.
const LEVELS: [&[&str]; 3] = [&["==", "!=", "<", "<=", ">", ">="], &["+", "-"], &["*", "/", "%"]];

impl Parser<'_> {
    fn expression(&mut self) -> Result<Value> {
        self.operators(0)
    }

    fn operators(&mut self, level: usize) -> Result<Value> {
        let Some(operators) = LEVELS.get(level) else { return self.operand() };
        let mut left = self.operators(level + 1)?;
        while let Some(&operator) = operators.iter().find(|operator| self.eat(operator)) {
            let right = self.operators(level + 1)?;
            left = match operator {
                "+" => self.b.binary(Op::ADD, left, right),
                "-" => self.b.binary(Op::SUB, left, right),
                "*" => self.b.binary(Op::MUL, left, right),
                "/" => self.divide(Op::SDIV, left, right),
                "%" => self.divide(Op::SREM, left, right),
                "==" => self.compare(Cond::EQ, left, right),
                "!=" => self.compare(Cond::NE, left, right),
                "<" => self.compare(Cond::SLT, left, right),
                "<=" => self.compare(Cond::SLE, left, right),
                ">" => self.compare(Cond::SGT, left, right),
                _ => self.compare(Cond::SGE, left, right),
            };
        }
        Ok(left)
    }

    fn operand(&mut self) -> Result<Value> {
        Ok(match self.next()? {
            "(" => (self.expression()?, self.expect(")")?).0,
            "-" => {
                let (zero, operand) = (self.b.constant(Type::I64, 0), self.operand()?);
                self.b.binary(Op::SUB, zero, operand)
            }
            digits if let Ok(number) = digits.parse::<i64>() => self.b.constant(Type::I64, number),
            name if self.eat("(") => {
                let function = self.declarations.functions.get(name);
                let arguments = self.list(Self::expression)?;
                self.b.call(function.ok_or(format!("`{name}` is not a function"))?, &arguments)
            }
            name => self.b.get(self.variable(name)?),
        })
    }

    fn compare(&mut self, cond: Cond, left: Value, right: Value) -> Value {
        let truth = self.b.compare(cond, left, right);
        self.b.convert(Op::ZEXT, Type::I64, truth)
    }

    fn divide(&mut self, op: Op, left: Value, right: Value) -> Value {
        let (fine, failure) = (self.b.block(), self.b.block());
        self.branch(right, fine, failure);
        let b = &mut self.b;
        b.mark_cold(failure);
        b.switch_to(failure);
        b.call(&self.declarations.divided_by_zero, &[]);
        b.unreachable();

        b.switch_to(fine);
        let [zero, one, minus_one] = [0, 1, -1].map(|number| b.constant(Type::I64, number));
        let (negates, negated) = (b.compare(Cond::EQ, right, minus_one), b.binary(Op::SUB, zero, left));
        let (left, right) = (b.select(negates, negated, left), b.select(negates, one, right));
        b.binary(op, left, right)
    }

    fn branch(&mut self, number: Value, then: Block, otherwise: Block) {
        let zero = self.b.constant(Type::I64, 0);
        let truth = self.b.compare(Cond::NE, number, zero);
        self.b.branch(truth, then, otherwise);
    }
}

impl Parser<'_> {
    fn function(&mut self) -> Result<()> {
        for (index, name) in self.list(Self::next)?.into_iter().enumerate() {
            let parameter = self.b.parameter(index);
            self.bind(name, parameter);
        }
        self.braces()?;
        let zero = self.b.constant(Type::I64, 0);
        self.b.ret(zero);
        self.tokens.first().map_or(Ok(()), |_| self.expect("fn"))
    }

    fn braces(&mut self) -> Result<()> {
        let outer = self.scope.len();
        self.expect("{")?;
        while !self.eat("}") {
            self.statement()?;
        }
        self.scope.truncate(outer);
        Ok(())
    }

    fn statement(&mut self) -> Result<()> {
        if self.eat("if") {
            return self.conditional();
        } else if self.eat("while") {
            return self.repetition();
        } else if self.eat("return") {
            let (result, dead) = (self.expression()?, self.b.block());
            self.b.ret(result);
            self.b.switch_to(dead);
        } else if self.eat("let") {
            let (name, (), value) = (self.next()?, self.expect("=")?, self.expression()?);
            self.bind(name, value);
        } else if self.tokens.get(1) == Some(&"=") {
            let (name, (), value) = (self.next()?, self.expect("=")?, self.expression()?);
            self.b.set(self.variable(name)?, value);
        } else {
            self.expression()?;
        }
        self.expect(";")
    }

    fn conditional(&mut self) -> Result<()> {
        let (condition, [then, otherwise, after]) = (self.expression()?, [(); 3].map(|()| self.b.block()));
        self.branch(condition, then, otherwise);
        self.b.switch_to(then);
        self.braces()?;
        self.b.jump(after);
        self.b.switch_to(otherwise);
        if self.eat("else") {
            self.braces()?;
        }
        self.b.jump(after);
        self.b.switch_to(after);
        Ok(())
    }

    fn repetition(&mut self) -> Result<()> {
        let [head, body, after] = [(); 3].map(|()| self.b.block());
        self.b.jump(head);
        self.b.switch_to(head);
        let condition = self.expression()?;
        self.branch(condition, body, after);
        self.b.switch_to(body);
        self.braces()?;
        self.b.jump(head);
        self.b.switch_to(after);
        Ok(())
    }
}

fn run(source: &str) -> Result<()> {
    let mut jit = Jit::new()?;
    jit.define("print", print as *const u8);
    jit.define("divided by zero", divided_by_zero as *const u8);

    let (tokens, mut module) = (tokenize(source), jit.module());
    let declarations = &declare(&mut module, &tokens)?;
    let has_main = tokens.windows(4).any(|start| start == ["fn", "main", "(", ")"]);
    if tokens.first() != Some(&"fn") || !has_main {
        return Err("a program is a list of functions, and one is `fn main()`".into());
    }
    for definition in tokens.split(|&token| token == "fn").skip(1) {
        let b = Builder::new(&declarations.functions[definition[0]]);
        let mut parser = Parser { tokens: &definition[2..], declarations, scope: Vec::new(), b };
        parser.function().map_err(|error| format!("in `{}`: {error}", definition[0]))?;
        module.define_function(parser.b.finish()?)?;
    }

    let code = jit.compile(&module)?;
    let address = code.address(&declarations.functions["main"])?;
    // SAFETY: that is the signature of `main`, Finch cannot touch memory, and `code` outlives the call.
    #[allow(unsafe_code)]
    let main = unsafe { std::mem::transmute::<*const u8, extern "C" fn() -> i64>(address) };
    main();
    Ok(())
}

fn main() -> ExitCode {
    let path = std::env::args().nth(1).ok_or("usage: finch FILE");
    let Err(error) = (|| run(&std::fs::read_to_string(path?)?))() else { return ExitCode::SUCCESS };
    eprintln!("error: {error}");
    ExitCode::FAILURE
}
