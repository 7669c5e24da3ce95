//! What RouterOS checks before it runs any of a script: the syntax, the menus and the verbs.

use crate::lab::command::Trap;
use crate::lab::device::Device;
use crate::rsc::{self, Argument, Block, SyntaxError};

/// A script with a mistake anywhere runs nowhere.
pub fn compile(
    source: &[u8],
    device: &mut Device,
    checks_parameters: bool,
) -> Result<Block, SyntaxError> {
    let parsed = rsc::parse(source)?;
    for command in &parsed.commands {
        check(command, device, checks_parameters)?;
    }
    Ok(parsed.script.0.into())
}

/// What RouterOS finds wrong with a command while it compiles.
fn check(
    call: &rsc::Command,
    device: &mut Device,
    checks_parameters: bool,
) -> Result<(), SyntaxError> {
    let fail = |message: String| {
        Err(SyntaxError {
            message,
            position: call.position,
        })
    };
    let menu = match device.menu_with(&call.menu, &call.verb) {
        Ok(menu) => menu,
        Err(Trap::NoMenu(word)) => return fail(format!("bad command name {word}")),
        Err(_) if call.verb.is_empty() => return Ok(()),
        Err(_) => return fail(format!("bad command name {}", call.verb)),
    };
    if checks_parameters && matches!(call.verb.as_str(), "add" | "set") {
        let known = device.parameters(&menu, &call.verb);
        for argument in &call.arguments {
            if let Argument::Named(name, _) | Argument::Unset(name) = argument
                && !known.contains(name.as_str())
            {
                return fail("expected end of command".into());
            }
        }
    }
    Ok(())
}
