//! The outcome of a command that ends by itself.

use std::process::Command;

pub trait Finish {
    /// Its standard output, and then its standard error.
    fn succeeds(&mut self) -> String;

    /// Its standard error.
    fn fails(&mut self) -> String;

    #[track_caller]
    fn fails_with(&mut self, expected: &str) {
        let message = self.fails();
        assert!(message.contains(expected), "expected {expected:?} in {message:?}");
    }
}

impl Finish for Command {
    #[track_caller]
    fn succeeds(&mut self) -> String {
        let output = self.output().unwrap();
        let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert!(output.status.success(), "{self:?}: {text}");
        text
    }

    #[track_caller]
    fn fails(&mut self) -> String {
        let output = self.output().unwrap();
        let message = String::from_utf8(output.stderr).unwrap();
        assert_eq!(output.status.code(), Some(1), "{self:?}: {message}");
        message
    }
}
