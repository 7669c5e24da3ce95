//! Follows an export from line to line, as the console would, and collects its instructions.
//!
//! A *menu line* such as `/ip pool` has no verb. It sets the *current menu*, to which the lines below it belong.

use std::ops::Range;
use std::sync::Arc;

use super::instruction::Instruction;
use super::notes::Notes;
use super::path::{is_known, resolve};
use crate::base::text::Name;
use crate::catalog;
use crate::error::{Source, Span};
use crate::rsc::{Argument, Command, Line};

pub fn instructions(lines: Vec<Line>, source: &Arc<Source>, notes: &mut Notes) -> Vec<Instruction> {
    let mut console = Console {
        source,
        notes,
        instructions: Vec::with_capacity(lines.len()),
        menu: Name::default(),
        unproven_menu: None,
        previous_line: 0..0,
    };
    for line in lines {
        let place = source.place(line.span.clone());
        console.follow(&line, &place);
        console.previous_line = place.bytes();
    }
    console.leave_menu();
    console.instructions
}

/// What a line turns out to be.
enum Meaning {
    MenuLine,
    Instruction(Instruction),
    /// It cannot be followed. `path` is its menu, if that is known.
    Skipped {
        path: Option<Name>,
        why: String,
    },
}

struct Console<'a> {
    source: &'a Source,
    notes: &'a mut Notes,
    instructions: Vec<Instruction>,
    /// Empty before the first menu line, and after one that cannot be read.
    menu: Name,
    /// A menu line that the catalog lacks, while no instruction has followed it. It may be a command: `/system reboot`.
    unproven_menu: Option<Span>,
    previous_line: Range<usize>,
}

impl Console<'_> {
    fn follow(&mut self, line: &Line, place: &Span) {
        match self.meaning(line, place) {
            Meaning::MenuLine => {
                self.leave_menu();
                if !is_known(&self.menu) {
                    self.unproven_menu = Some(place.clone());
                }
            }
            Meaning::Instruction(instruction) => {
                if instruction.path == self.menu {
                    self.unproven_menu = None;
                }
                if line.runs_into_end_of_file && !instruction.is_safe_if_cut() {
                    self.notes.cut_short(place, &instruction.path);
                } else {
                    self.instructions.push(instruction);
                }
            }
            Meaning::Skipped { .. } if self.ends_within_a_verb(line) => {
                self.notes.cut_short(place, &self.menu);
            }
            Meaning::Skipped { path, why } => {
                if path.is_none() {
                    let mut words = self.source.text()[place.bytes()]
                        .split(|c: char| !c.is_alphanumeric() && c != '-');
                    self.notes.has_script |= words.any(|word| word == "add");
                    self.drop_first_half(line);
                }
                self.notes.skipped(place, path.as_ref(), &why);
            }
        }
    }

    /// Moves to another menu if `line` says so.
    fn meaning(&mut self, line: &Line, place: &Span) -> Meaning {
        let not_configuration = || Meaning::Skipped {
            path: None,
            why: "it is a script or a command, not configuration".into(),
        };
        let Some(command) = line.command() else {
            return not_configuration();
        };
        let path = resolve(&self.menu, &command.menu);
        if command.verb.is_empty() {
            return if self.enter(command, path) {
                Meaning::MenuLine
            } else {
                not_configuration()
            };
        }
        if path.is_empty() {
            let why = format!("no menu comes before this `{}`", command.verb);
            return Meaning::Skipped { path: None, why };
        }
        match Instruction::read(command, &path, place) {
            Ok(instruction) => Meaning::Instruction(instruction),
            Err(why) => Meaning::Skipped {
                path: Some(path),
                why,
            },
        }
    }

    /// Makes `path` the current menu, if a command with no verb is a menu line.
    fn enter(&mut self, command: &Command, path: Name) -> bool {
        let is_absolute = command.menu.starts_with('/');
        if command.arguments.is_empty() && (is_absolute || is_known(&path)) {
            self.menu = path;
            return true;
        }
        // The rows under a menu line that cannot be read must not land in the menu before it.
        let has_values = command
            .arguments
            .iter()
            .any(|argument| matches!(argument, Argument::Named(..)));
        if is_absolute && !has_values {
            self.menu = Name::default();
        }
        false
    }

    fn leave_menu(&mut self) {
        if let Some(place) = self.unproven_menu.take() {
            self.notes
                .skipped(&place, None, "it is not a menu that holds configuration");
        }
    }

    /// Whether the file ends in, say, the `ad` of an `add`: more rows of the current menu were to come.
    fn ends_within_a_verb(&self, line: &Line) -> bool {
        let is_start_of_verb = |command: &Command| {
            command.verb.is_empty()
                && command.arguments.is_empty()
                && ["add", "set"]
                    .iter()
                    .any(|verb| verb.starts_with(command.menu.as_str()))
        };
        line.runs_into_end_of_file
            && catalog::menu(&self.menu).is_some()
            && line.command().is_some_and(is_start_of_verb)
    }

    /// Takes back the last instruction if `line` seems to be its second half. Alone, this rule would drop everything:
    ///
    /// ```text
    /// add action=drop chain=input
    /// in-interface-list=!LAN
    /// ```
    fn drop_first_half(&mut self, line: &Line) {
        let Some(command) = line.command() else {
            return;
        };
        let is_first_half = |last: &mut Instruction| {
            last.place.bytes() == self.previous_line && last.may_go_on_with(command)
        };
        if let Some(half) = self.instructions.pop_if(is_first_half) {
            let why = "the next line seems to be a part of it, with no `\\` to join them";
            self.notes.skipped(&half.place, Some(&half.path), why);
        }
    }
}
