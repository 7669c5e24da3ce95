//! The pages that are made from the code. `INSTA_UPDATE=always cargo test` writes them again.

use std::fmt::Write;

use clap::{Arg, Command, CommandFactory};

use crate::error::{Code, WarningCode};
use crate::render::reference::meaning;

fn check(name: &str, page: &str) {
    let path = format!("{}/docs/{name}", env!("CARGO_MANIFEST_DIR"));
    let page =
        format!("<!-- Made from the code by `INSTA_UPDATE=always cargo test docs`. -->\n\n{page}");
    if std::env::var("INSTA_UPDATE").is_ok_and(|when| when == "always") {
        std::fs::write(&path, &page).unwrap();
    }
    let stored = std::fs::read_to_string(path)
        .unwrap_or_default()
        .replace("\r\n", "\n");
    assert!(
        stored == page,
        "docs/{name} is stale; run `INSTA_UPDATE=always cargo test docs`"
    );
}

fn row(argument: &Arg) -> String {
    let takes_value = argument.get_action().takes_values();
    let choices: Vec<_> = argument
        .get_possible_values()
        .iter()
        .map(|value| format!("`{}`", value.get_name()))
        .collect();
    let mut help = argument
        .get_help()
        .map(ToString::to_string)
        .unwrap_or_default();
    if takes_value && !choices.is_empty() {
        help += &format!(": {}", choices.join(", "));
    }
    if let (true, [default]) = (takes_value, argument.get_default_values()) {
        help += &format!(". Default: `{}`", default.display());
    }
    let short = argument
        .get_short()
        .map_or_else(String::new, |short| format!("`-{short}`, "));
    format!(
        "| {short}`{}` | {help} |\n",
        argument.to_string().replace('|', "\\|")
    )
}

fn options(command: &Command, global: bool) -> String {
    let shown = |argument: &&Arg| {
        argument.is_global_set() == global
            && !["help", "version"].contains(&argument.get_id().as_str())
    };
    let rows: String = command
        .get_positionals()
        .chain(command.get_arguments().filter(|it| !it.is_positional()))
        .filter(shown)
        .map(row)
        .collect();
    if rows.is_empty() {
        rows
    } else {
        format!("\n| argument | meaning |\n|---|---|\n{rows}")
    }
}

#[test]
fn commands_md_is_current() {
    let mut root = crate::cli::Cli::command();
    root.build();
    let mut page = format!(
        "# Commands\n\nWith no command, `mikromcp` prints its help on a terminal, and otherwise runs `serve`. Durations are written \
         `90s`.\n[Output](output.md) has the formats and exit codes, and [Fleets](fleets.md) how routers are chosen.\n\n\
         ## Every command\n{}",
        options(&root, true)
    );
    for command in root
        .get_subcommands_mut()
        .filter(|command| command.get_name() != "help")
    {
        let usage = command.render_usage().to_string().replace("Usage: ", "");
        let (name, about) = (command.get_name(), command.get_about().unwrap());
        write!(
            page,
            "\n## {name}\n\n{about}.\n\n```text\n{usage}\n```\n{}",
            options(command, false)
        )
        .unwrap();
    }
    check("commands.md", &page);
}

#[test]
fn errors_md_is_current() {
    let mut page = String::from(
        "# Errors and warnings\n\nPlan and apply, the command line and MCP share these codes. `mikromcp explain CODE` prints one, and\n\
         [Output](output.md#the-error-object) describes the JSON object.\n\n## Errors\n\n| code | category | meaning |\n|---|---|---|\n",
    );
    for code in Code::ALL {
        writeln!(
            page,
            "| `{code}` | `{}` | {} |",
            code.category(),
            meaning(code)
        )
        .unwrap();
    }
    writeln!(
        page,
        "| `HTTP_<status>` | by status | {} |",
        meaning(&crate::router::code_of_status(400))
    )
    .unwrap();
    page += "\n## Warnings\n\nA warning stops nothing. It may also bear an error's code, where the evidence is too thin to refuse.\n\n\
             | code | meaning |\n|---|---|\n";
    for code in WarningCode::ALL {
        writeln!(page, "| `{}` | {} |", code.as_str(), code.meaning()).unwrap();
    }
    page += "\n## Step tools\n\nThe [step tools](mcp.md#step-tools) of the MCP server have codes of their own.\n\n\
             | code | category | meaning |\n|---|---|---|\n";
    for (code, meaning) in crate::mcp::step_codes() {
        writeln!(page, "| `{code}` | `{}` | {meaning} |", code.category()).unwrap();
    }
    check("errors.md", &page);
}
