//! The class hierarchy, which orders the types of records.

use std::ops::{Index, IndexMut};
use std::rc::Rc;
use std::sync::Arc;

use crate::Span;
use crate::program::{Parameter, Template};
use crate::types::{ClassId, Type};

pub struct Class {
    pub name: Arc<str>,
    pub span: Span,
    /// The type of its instances.
    pub ty: Type,
    pub parameters: Rc<[Parameter]>,
    pub template: Rc<Template>,
}

#[derive(Default)]
pub struct Classes(Vec<Class>);

impl Classes {
    /// Adds a class with nothing in it yet.
    pub fn declare(&mut self, name: Arc<str>, span: Span) -> ClassId {
        let id = ClassId(self.0.len() as u32);
        let ty = Type::Record(Rc::new([id]));
        self.0.push(Class { name, span, ty, parameters: Rc::new([]), template: Rc::default() });
        id
    }

    pub fn iter(&self) -> impl Iterator<Item = &Class> {
        self.0.iter()
    }

    /// Whether a record of all the classes `have` is one of all the classes `want`.
    pub fn satisfy(&self, have: &[ClassId], want: &[ClassId]) -> bool {
        want.iter().all(|want| {
            have.contains(want) || have.iter().any(|&class| self[class].template.ancestors.contains(want))
        })
    }

    /// Whether a value of type `from` is a `to` as it stands.
    pub fn is_a(&self, from: &Type, to: &Type) -> bool {
        match (from, to) {
            (_, Type::Unknown) => true,
            (Type::Record(have), Type::Record(want)) => self.satisfy(have, want),
            (Type::List(from), Type::List(to)) => self.is_a(from, to),
            _ => from == to,
        }
    }

    /// Whether a value of type `from` may stand where a `to` is wanted, if it fits.
    pub fn converts(&self, from: &Type, to: &Type) -> bool {
        match (from, to) {
            (Type::Unknown, _)
            | (Type::Int, Type::Bit | Type::Bits(_))
            | (Type::Bit, Type::Int | Type::Bits(1))
            | (Type::Bits(_), Type::Int)
            | (Type::Bits(1), Type::Bit) => true,
            (Type::List(from), Type::List(to)) => self.converts(from, to),
            _ => self.is_a(from, to),
        }
    }

    /// The type of a list that holds both, or of a choice between them.
    pub fn common(&self, a: &Type, b: &Type) -> Option<Type> {
        match (a, b) {
            (Type::Unknown, other) | (other, Type::Unknown) => Some(other.clone()),
            (Type::List(a), Type::List(b)) => self.common(a, b).map(Type::list_of),
            (Type::Record(left), Type::Record(right)) if !self.satisfy(right, left) => {
                let mut shared = Vec::new();
                for class in left.iter() {
                    // Most derived first, so that a class hides its ancestors.
                    for &class in std::iter::once(class).chain(self[*class].template.ancestors.iter().rev()) {
                        if self.satisfy(right, &[class]) && !self.satisfy(&shared, &[class]) {
                            shared.push(class);
                        }
                    }
                }
                Some(Type::Record(shared.into()))
            }
            (Type::Record(_), Type::Record(_)) => Some(a.clone()),
            _ if self.converts(a, b) => Some(b.clone()),
            _ => self.converts(b, a).then(|| a.clone()),
        }
    }

    /// The type as it is written.
    pub fn show(&self, ty: &Type) -> String {
        match ty {
            Type::Unknown => "?".into(),
            Type::Bit => "bit".into(),
            Type::Int => "int".into(),
            Type::Bits(width) => format!("bits<{width}>"),
            Type::String => "string".into(),
            Type::Dag => "dag".into(),
            Type::List(item) => format!("list<{}>", self.show(item)),
            Type::Record(classes) => {
                let names = classes.iter().map(|&class| &*self[class].name).collect::<Vec<_>>().join(", ");
                if classes.len() == 1 { names } else { format!("{{{names}}}") }
            }
        }
    }
}

impl Index<ClassId> for Classes {
    type Output = Class;

    fn index(&self, id: ClassId) -> &Class {
        &self.0[id.0 as usize]
    }
}

impl IndexMut<ClassId> for Classes {
    fn index_mut(&mut self, id: ClassId) -> &mut Class {
        &mut self.0[id.0 as usize]
    }
}
