//! The output of `/export`, as a model of the router that made it.

mod console;
mod legacy;
mod replay;
mod statement;
mod terminal;

use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};

use crate::base::text::{Name, Printable};
use crate::catalog::{self, INTERFACES, Kind, Menu, MenuTrait, Version};
use crate::desired::menu_path;
use crate::error::{Code, Error, Result, Source, Span, Warning, WarningCode};
use crate::files::input;
use crate::model::Model;
use replay::Replay;
use statement::{Skipped, Statement, Verb};

pub struct Export {
    /// Has the menus that the export mentions, and no others.
    pub model: Model,
    /// From the header. A RouterOS 6 export is translated, so its model has another version.
    pub version: Option<Version>,
    /// The router failed to export them, so they are not known to be empty.
    pub unreadable: Vec<Name>,
    /// The router may have rows in them that the model lacks.
    pub partial: Vec<Name>,
    /// Every command that could not be taken over, or only in part.
    pub notes: Vec<Warning>,
}

#[derive(Default)]
struct Notes {
    all: Vec<Warning>,
    partial: IndexSet<Name>,
    /// A script was skipped that may add rows to any menu.
    has_script: bool,
}

impl Notes {
    fn skipped(&mut self, place: &Span, Skipped { path, why }: Skipped) {
        let subject = path
            .as_ref()
            .map_or("this line".into(), |path| format!("this line of `{path}`"));
        let hint = "Declare it by hand if it matters, or import from the router itself.";
        self.all.push(
            Warning::new(
                WarningCode::NotImported,
                format!("{subject} was left out: {why}"),
                hint,
            )
            .at(place),
        );
        self.partial.extend(path);
    }

    /// Without its last matchers, or with `10.0.0.0/2` for `10.0.0.0/24`, a rule would match more.
    fn cut_short(&mut self, place: &Span, path: &Name) {
        let message = format!(
            "this line of `{path}` was left out: the file ends within it, so it may be cut short"
        );
        let hint = "Export again. If the line is whole, add a line break after it.";
        self.all
            .push(Warning::new(WarningCode::NotImported, message, hint).at(place));
        self.partial.insert(path.clone());
    }

    fn doubt(&mut self, place: &Span, message: String) {
        self.all.push(
            Warning::new(WarningCode::ImportDoubt, message, "Check it in the result.").at(place),
        );
    }
}

/// Its lines are never quoted, since an export can hold secrets anywhere.
fn source(name: &str, bytes: &[u8]) -> Arc<Source> {
    // One byte for one, so that offsets hold.
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        text.extend(chunk.invalid().iter().map(|_| '?'));
    }
    Source::new(
        name,
        if text.contains('\n') {
            text
        } else {
            text.replace('\r', "\n")
        },
    )
}

pub fn read(name: &str, bytes: &[u8]) -> Result<Export> {
    let not_an_export = |why: &str, remedy| {
        Error::new(
            Code::InvalidSyntax,
            format!("{} {why}", Printable(name)),
            remedy,
        )
    };
    let decoded = input::decode(bytes);
    let Some(bytes) = decoded.router_bytes() else {
        let remedy = "Use the .rsc file from `/export file=NAME`, not a .backup. If it was edited, save it as UTF-8.";
        return Err(not_an_export("is not plain text", remedy));
    };
    let bytes = &terminal::without_colours(bytes);
    let source = source(name, bytes);
    let script = console::parse(bytes).map_err(|console::Unreadable { at, why }| {
        Error::new(
            Code::InvalidSyntax,
            why,
            "The export was cut short or edited. Fix the line, or export again.",
        )
        .at(&source.place(at..at))
    })?;
    let comments = || {
        script
            .comments
            .iter()
            .filter_map(|span| Some((source.text().get(span.clone())?, span)))
    };
    let version = comments()
        .find_map(|(text, _)| text.split_once(" by RouterOS ")?.1.parse::<Version>().ok());
    let is_legacy = version.is_some_and(|version| version.major < 7);

    let mut notes = Notes::default();
    let mut statements = statements(&script, &source, &mut notes);
    if statements.is_empty() && version.is_none() && notes.partial.is_empty() {
        return Err(not_an_export(
            "is not a RouterOS export",
            "Make one on the router with `/export file=NAME`.",
        ));
    }
    let mut modernized = IndexSet::new();
    for statement in &mut statements {
        if let Some(since) =
            legacy::modernize(statement).filter(|_| modernized.insert(statement.path.clone()))
        {
            notes.doubt(
                &statement.place,
                format!(
                    "`{}` is written as RouterOS has it from {since}",
                    statement.path
                ),
            );
        }
    }
    if is_legacy {
        statements.retain_mut(|statement| translate(statement, &mut notes));
        statements.splice(..0, legacy::routing_tables(&statements));
    }
    let mut replay = Replay::new(blank(
        version.filter(|_| !is_legacy).unwrap_or(Version::CATALOG),
        &statements,
        &mut notes,
    ));
    for statement in &statements {
        match replay.run(statement) {
            Ok(doubts) => doubts
                .into_iter()
                .for_each(|doubt| notes.doubt(&statement.place, doubt)),
            Err(why) => notes.skipped(
                &statement.place,
                Skipped {
                    path: Some(statement.path.clone()),
                    why,
                },
            ),
        }
    }
    let mut unreadable = Vec::new();
    for (text, span) in comments() {
        if let Some(rest) = text
            .trim_start_matches(['#', ' '])
            .strip_prefix("error exporting")
        {
            let path = menu_path(&rest.split('(').next().unwrap_or_default().replace('"', ""));
            let message = format!(
                "the router failed to export `{}`, so its rows are unknown",
                Printable(&path)
            );
            notes.all.push(
                Warning::new(WarningCode::NotImported, message, "Export again.")
                    .at(&source.place(span.clone())),
            );
            notes.partial.insert(path.clone());
            unreadable.push(path);
        }
    }
    if notes.has_script {
        notes
            .partial
            .extend(replay.model.tables().map(|table| table.menu().path.clone()));
    }
    notes
        .all
        .sort_by_key(|note| note.place.as_ref().map(|place| place.bytes().start));
    Ok(Export {
        model: replay.model,
        version,
        unreadable,
        partial: Vec::from_iter(notes.partial),
        notes: notes.all,
    })
}

fn statements(script: &console::Script, source: &Arc<Source>, notes: &mut Notes) -> Vec<Statement> {
    let (mut statements, mut context) = (Vec::<Statement>::new(), Name::default());
    // `/system reboot` looks like a menu until nothing follows it.
    let mut unused = None;
    let not_a_menu = || Skipped {
        path: None,
        why: "it is not a menu that holds configuration".into(),
    };
    let mut previous = 0..0;
    for command in &script.commands {
        let place = source.place(command.span.clone());
        let previous = std::mem::replace(&mut previous, place.bytes());
        let parsed = statement::parse(&command.words, &place, &mut context);
        if command.runs_into_end_of_file {
            match &parsed {
                Ok(Some(statement)) => {
                    unused.take_if(|_| statement.path == context);
                    notes.cut_short(&place, &statement.path);
                    continue;
                }
                // Such as the `ad` of an `add`: more rows of this menu were to come.
                Err(_) if catalog::menu(&context).is_some() && command.is_start_of_a_verb() => {
                    notes.cut_short(&place, &context);
                    continue;
                }
                _ => {}
            }
        }
        match parsed {
            Ok(None) => {
                let earlier = std::mem::replace(
                    &mut unused,
                    (!statement::is_known(&context)).then_some(place),
                );
                earlier.inspect(|place| notes.skipped(place, not_a_menu()));
            }
            Ok(Some(statement)) => {
                unused = unused.filter(|_| statement.path != context);
                statements.push(statement);
            }
            Err(skipped) => {
                let mut words =
                    source.text()[place.bytes()].split(|c: char| !c.is_alphanumeric() && c != '-');
                notes.has_script |= skipped.path.is_none() && words.any(|word| word == "add");
                // Taken without its other half, a rule would match more.
                let is_cut = |last: &mut Statement| {
                    last.place.bytes() == previous && last.may_go_on_with(&command.words)
                };
                if let Some(Statement { place, path, .. }) =
                    statements.pop_if(|last| skipped.path.is_none() && is_cut(last))
                {
                    let why =
                        "the next line seems to be a part of it, with no `\\` to join them".into();
                    notes.skipped(
                        &place,
                        Skipped {
                            path: Some(path),
                            why,
                        },
                    );
                }
                notes.skipped(&place, skipped);
            }
        }
    }
    unused.inspect(|place| notes.skipped(place, not_a_menu()));
    statements
}

fn translate(statement: &mut Statement, notes: &mut Notes) -> bool {
    let outcome = legacy::translate(statement);
    let Statement { place, path, .. } = &*statement;
    match &outcome {
        Ok(lost) if lost.is_empty() => {}
        Ok(lost) => {
            let message = format!(
                "RouterOS 7 does not take `{}` as this line of `{path}` has it",
                lost.join("`, `")
            );
            notes.all.push(
                Warning::new(
                    WarningCode::NotImported,
                    message,
                    "The rest of the line was taken over.",
                )
                .at(place),
            );
        }
        Err(why) => notes.skipped(
            place,
            Skipped {
                path: Some(path.clone()),
                why: why.clone(),
            },
        ),
    }
    outcome.is_ok()
}

/// The menus that `statements` use, as a blank router has them. The export has the last word on what exists.
fn blank(version: Version, statements: &[Statement], notes: &mut Notes) -> Model {
    let mut menus: IndexMap<&str, Arc<Menu>> = IndexMap::new();
    // Only a verbose export shows that forwarding is on. Its choices cannot be told from defaults without the catalog.
    let is_verbose = statements
        .iter()
        .any(|statement| statement.fields.is_true("ip-forward"));
    for Statement {
        place,
        path,
        verb,
        pick,
        fields,
        ..
    } in statements
    {
        if (pick.is_some() || is_verbose && *verb == Verb::Set) && catalog::menu(path).is_none() {
            continue;
        }
        let menu = menus.entry(path).or_insert_with(|| {
            catalog::menu(path).cloned().unwrap_or_else(|| {
                notes.doubt(
                    place,
                    format!("the catalog lacks `{path}`, so it is taken as it stands"),
                );
                Arc::new(Menu::inspected(
                    path,
                    if *verb == Verb::Add {
                        Kind::List
                    } else {
                        Kind::Settings
                    },
                ))
            })
        });
        for (name, _) in fields.iter() {
            let field = menu.field(name);
            if field.is_some_and(|field| field.exists_in(version)) || menu.is_identity(name) {
                continue;
            }
            if field.is_none() && !menu.is(MenuTrait::Inspected) {
                notes.doubt(
                    place,
                    format!("the catalog lacks `{name}` of `{path}`, so it is taken as it stands"),
                );
            }
            Arc::make_mut(menu).learn_field(name);
        }
    }
    let mut model = Model::new(version);
    let shared = catalog::menu(INTERFACES)
        .filter(|_| menus.values().any(|menu| menu.is(MenuTrait::Interface)));
    shared
        .into_iter()
        .chain(menus.values())
        .for_each(|menu| model.insert_blank(menu));
    model
}
