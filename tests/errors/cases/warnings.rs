#![deny(warnings)]

patsel::rules!("warnings.pat");

impl<I: patsel::Ir> Hooks<I> for Rules {
    fn covers(_: &I, _: I::Value) -> bool {
        false
    }
}

fn main() {}
