//! Evaluates an expression on known integers, without building terms.

use ethnum::I256;

use crate::{Expr, Failure, Input, Kind, Node};

impl Expr {
    /// The value of an integer, or of a condition as 0 or 1, where `input` knows all that is read.
    pub fn evaluate(&self, mut input: impl FnMut(Input) -> Option<I256>) -> Result<I256, Failure> {
        Evaluator { input: &mut input, locals: Vec::new() }.int(self.root())
    }
}

#[derive(Clone)]
enum Known {
    Int(I256),
    Tuple(Vec<Known>),
}

struct Evaluator<'a> {
    input: &'a mut dyn FnMut(Input) -> Option<I256>,
    locals: Vec<Known>,
}

impl Evaluator<'_> {
    fn int(&mut self, node: &Node) -> Result<I256, Failure> {
        match self.value(node)? {
            Known::Int(value) => Ok(value),
            Known::Tuple(_) => Err(Failure::Unknown),
        }
    }

    fn value(&mut self, node: &Node) -> Result<Known, Failure> {
        Ok(match (node.kind, &node.operands[..]) {
            (Kind::Int(value), _) => Known::Int(value),
            (Kind::Bool(value), _) => Known::Int(value.into()),
            (Kind::Input(input), _) => Known::Int((self.input)(input).ok_or(Failure::Unknown)?),
            (Kind::Local(slot), _) => self.locals[slot as usize].clone(),
            (Kind::Unary(op), [a]) => Known::Int(op.apply(self.int(a)?)?),
            (Kind::Binary(op), [a, b]) => Known::Int(op.apply(self.int(a)?, self.int(b)?)?),
            (Kind::If, [condition, then, otherwise]) => {
                let taken = if self.int(condition)? != 0 { then } else { otherwise };
                self.value(taken)?
            }
            (Kind::Block, [statements @ .., result]) => {
                let outer = self.locals.len();
                for statement in statements {
                    let value = self.value(statement)?;
                    self.locals.push(value);
                }
                let result = self.value(result)?;
                self.locals.truncate(outer);
                result
            }
            (Kind::Tuple, elements) => {
                Known::Tuple(elements.iter().map(|element| self.value(element)).collect::<Result<_, _>>()?)
            }
            (Kind::Element(index), [tuple]) => match self.value(tuple)? {
                Known::Tuple(mut elements) => elements.swap_remove(index as usize),
                Known::Int(_) => unreachable!("types were checked"),
            },
            _ => return Err(Failure::Unknown),
        })
    }
}
