//! The `sinter` command.

mod command;

use std::process::ExitCode;

use clap::Parser;
use sinter_types::heap;

use self::command::CommandLine;
use self::command::output::{Failure, without_passwords};

#[global_allocator]
static ALLOCATOR: heap::Counted = heap::Counted;

/// As clap has it.
const BAD_USAGE: u8 = 2;

fn main() -> ExitCode {
    let command_line = match CommandLine::try_parse() {
        Ok(command_line) => command_line,
        Err(help) if !help.use_stderr() => help.exit(),
        Err(error) => {
            eprint!("{}", without_passwords(&error.to_string()));
            return BAD_USAGE.into();
        }
    };
    match command_line.run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(Failure(message)) => {
            eprintln!("sinter: {}", without_passwords(&message));
            ExitCode::FAILURE
        }
    }
}
