//! TableGen's types.

use std::rc::Rc;

#[derive(Clone, Debug, PartialEq)]
pub enum Type {
    /// Of `?`, of the items of `[]`, and of whatever had an error: it is checked once there is a value.
    Unknown,
    Bit,
    Int,
    Bits(u32),
    /// `code` is another name for it.
    String,
    Dag,
    List(Rc<Type>),
    /// A record that derives from all of these.
    Record(Rc<[ClassId]>),
}

impl Type {
    pub fn list_of(item: Type) -> Type {
        Type::List(Rc::new(item))
    }

    pub fn any_record() -> Type {
        Type::Record(Rc::new([]))
    }

    /// The type of a list's items.
    pub fn item(&self) -> Type {
        if let Type::List(item) = self { Type::clone(item) } else { Type::Unknown }
    }

    pub fn is_number(&self) -> bool {
        matches!(self, Type::Bit | Type::Int | Type::Bits(_))
    }

    /// How many lists deep it is.
    pub fn depth(&self) -> usize {
        std::iter::successors(Some(self), |ty| if let Type::List(item) = ty { Some(item) } else { None })
            .count()
            - 1
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ClassId(pub u32);
