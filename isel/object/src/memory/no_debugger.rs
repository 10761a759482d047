//! Where debuggers are not told of an image.

#[derive(Debug)]
pub(super) struct Registration;

impl Registration {
    pub fn new(_: Vec<u8>) -> Registration {
        Registration
    }
}
