//! Makes the state files say what a router has: the way back from a hand edit. Nothing here writes a file.
//!
//! A document is the router's *own* if it applies to no other router, and *shared* otherwise. A plain value in an own
//! document is edited in place. Whatever is shared or computed stays, and an own document overrides it.
//!
//! The work goes in *passes*. Each compares the files with the router as a plan would, edits them in memory, and reads
//! them again. `rows` deals with what the rows hold, and once that is settled, `order` with their order. It ends with a
//! pass that finds nothing to edit, so the planner has the last word on whether the files are right.
//!
//! `change` names the differences, so that a person can decline some. `editor` knows where in the files an edit can go,
//! and `overrides` and `selector` how to point at a row. `secrets` keeps the references of what is written anew.

mod change;
mod editor;
mod order;
mod overrides;
mod rows;
mod secrets;
mod selector;

use std::sync::Arc;

use crate::base::text::Printable;
use crate::catalog::{self, Menu, MenuTrait};
use crate::desired::{Files, Resolved, StateFile, Subject};
use crate::error::{Code, Error, Result, Warning, WarningCode};
use crate::model::Id;
use crate::plan::{self, Differences, Goal, Known, Plan, Snapshot};
pub use change::Change;
use change::{Key, Progress};
use editor::Editor;

/// An edit can bring another to light, as a deleted `$absent` does its row. Three passes nearly always do.
const MOST_PASSES: usize = 10;

/// A router as it has been read.
pub struct Router<'a> {
    pub subject: &'a Subject,
    pub snapshot: &'a Snapshot,
    /// That of the files as they were read.
    pub plan: &'a Plan,
    /// Only its choice of menus counts.
    pub options: &'a plan::Options,
    /// Evaluates files for this router.
    pub resolve: &'a dyn Fn(&Files) -> Resolved,
}

/// What one router has that the files do not say.
pub struct Pull<'a> {
    router: Router<'a>,
    files: Files,
    first: Arc<Differences>,
}

/// The files after a pull.
pub struct Pulled {
    pub files: Files,
    /// The differences that stay although they were not declined.
    pub left: Vec<Warning>,
}

/// One file, before and after.
pub struct Revision<'f> {
    /// `None` for a new file.
    pub old: Option<&'f StateFile>,
    pub new: &'f StateFile,
}

impl<'a> Pull<'a> {
    pub fn new(router: Router<'a>, files: &Files) -> Result<Self> {
        let first = Arc::new(compare(&router, files, &Progress::new(router.options))?);
        Ok(Self {
            router,
            files: files.clone(),
            first,
        })
    }

    /// The differences that a person can take or decline one by one.
    pub fn changes(&self) -> Vec<Change> {
        let mut changes = change::list(&self.first);
        changes.retain(|change| self.router.options.includes_menu(&change.menu));
        changes
    }

    /// The files with every change but those that are `declined`. It fails unless they then say what the router has.
    pub fn without(&self, declined: &[&Change]) -> Result<Pulled> {
        let mut progress = Progress::new(self.router.options);
        progress.decline(declined, &self.first);
        let is_partial = !declined.is_empty() || !self.router.options.menus.is_empty();
        let mut files = self.files.clone();
        let mut differences = Arc::clone(&self.first);
        if is_partial && differences.has_renames {
            differences = Arc::new(compare(&self.router, &files, &progress)?);
        }
        for _ in 0..MOST_PASSES {
            progress.left.clear();
            let Some(edited) = self.pass(&files, &differences, &mut progress)? else {
                if !is_partial && progress.left.is_empty() {
                    progress.left = self.check_plan(&differences)?;
                }
                self.check_text(&files)?;
                let mut left = progress.left;
                left.extend(self.beyond_import());
                left.extend(differences.problems.iter().map(lacking_menu));
                return Ok(Pulled { files, left });
            };
            files = edited;
            differences = Arc::new(compare(&self.router, &files, &progress).map_err(spoiled)?);
        }
        let mut remaining = change::list(&differences);
        remaining.retain(|change| !progress.declines(&change.key));
        let what = remaining
            .first()
            .map_or("its rules", |change| &change.title);
        Err(not_settled(what))
    }

    /// `None` if there was nothing to edit.
    fn pass(
        &self,
        files: &Files,
        differences: &Differences,
        progress: &mut Progress,
    ) -> Result<Option<Files>> {
        if differences.menus.is_empty() {
            return Ok(None);
        }
        let own_files = editor::own_files(files, self.router.subject)?;
        let mut editor = Editor::new(files, &own_files, self.router.subject);
        rows::edit(differences, &mut editor, progress);
        if editor.is_empty() {
            order::edit(differences, &mut editor, progress);
        }
        if editor.is_empty() {
            return Ok(None);
        }
        editor.finish().map(Some)
    }

    /// Makes the plan that the next run would, which must be empty. Returns the problems that it still has.
    fn check_plan(&self, differences: &Differences) -> Result<Vec<Warning>> {
        let goal = Goal::State(Arc::clone(&differences.desired));
        let snapshot = self.router.snapshot.clone();
        let plan = plan::plan_offline(&goal, snapshot, self.router.options);
        let mut changes = plan.steps.iter().filter(|step| step.is_change());
        if let Some(step) = changes.find(|step| !step.menu.is(MenuTrait::NotImported)) {
            return Err(not_settled(&step.title()));
        }
        let problems = plan.problems.into_iter().filter(|it| !is_lacking_menu(it));
        Ok(problems.map(Warning::from).collect())
    }

    /// A warning for each difference in a menu that an import leaves alone, such as that of the certificates.
    fn beyond_import(&self) -> Vec<Warning> {
        let mut warnings = Vec::new();
        for step in &self.router.plan.steps {
            if step.is_change() && step.menu.is(MenuTrait::NotImported) {
                let message = format!(
                    "{} differs, and cannot be read back into a file",
                    step.title()
                );
                let hint = "Edit the files by hand, or apply to take it back.";
                warnings
                    .push(Warning::new(WarningCode::NotPulled, message, hint).at(step.source()));
            }
        }
        warnings
    }

    /// Refuses an edit that has lost a comment, or has reached into what other routers have.
    fn check_text(&self, edited: &Files) -> Result<()> {
        let subject = self.router.subject;
        for Revision { old, new } in revisions(&self.files, edited) {
            let shared_after = shared_text_and_comments(new, subject);
            let shared_before = match old {
                Some(old) => shared_text_and_comments(old, subject),
                None => Some(Default::default()),
            };
            let is_sound = match (shared_before, shared_after) {
                (Some((shared, comments)), Some((still_shared, new_comments))) => {
                    shared == still_shared && has_all(&new_comments, &comments)
                }
                _ => false,
            };
            if !is_sound {
                let message = format!(
                    "{} cannot be edited without losing a comment or changing another router",
                    Printable(new.source.name())
                );
                return Err(Error::new(Code::PullRefused, message, BY_HAND));
            }
        }
        Ok(())
    }
}

const BY_HAND: &str =
    "Nothing was written for this router. Edit that by hand, or pull the other menus.";

fn not_settled(what: &str) -> Error {
    let message =
        format!("no edit was found that makes the files say what the router has in {what}");
    Error::new(Code::PullRefused, message, BY_HAND)
}

/// A problem of the files that only our edit has brought about.
fn spoiled(cause: Error) -> Error {
    let message = format!(
        "the edit would leave the files with a problem: {}",
        cause.message
    );
    Error::new(Code::PullRefused, message, BY_HAND).at(cause.place.as_ref())
}

/// The only `problems` that it leaves in the result are those of menus that the router lacks.
fn compare(router: &Router, files: &Files, progress: &Progress) -> Result<Differences> {
    let resolved = (router.resolve)(files);
    Error::all(resolved.problems)?;
    let known = Known {
        is_reverted: &|menu: &Menu, id: Id| progress.declines(&Key::live(menu, id)),
        is_fresh: &|menu: &Menu, id: Id| progress.is_fresh(menu, id),
    };
    let mut differences = plan::differences(resolved.desired, router.snapshot, &known);
    let problems = &mut differences.problems;
    problems.retain(|it| menu_of(it).is_none_or(|menu| router.options.includes_menu(menu)));
    Error::all(problems.extract_if(.., |it| !is_lacking_menu(it)))?;
    Ok(differences)
}

fn menu_of(problem: &Error) -> Option<&str> {
    problem.details.get("menu")?.as_str()
}

/// Whether the files declare a menu that this router lacks, and that another may have.
fn is_lacking_menu(problem: &Error) -> bool {
    problem.code == Code::UnknownMenu
        && menu_of(problem).is_some_and(|path| !catalog::is_mistyped_menu(path))
}

/// No override can take a whole menu away, and only the author knows which routers it is meant for.
fn lacking_menu(problem: &Error) -> Warning {
    let hint = format!(
        "{} If it is meant for other routers only, give its block an `$if`.",
        problem.remedy
    );
    Warning::new(WarningCode::NotPulled, &problem.message, hint).at(problem.place.as_ref())
}

/// The documents of a file that are not the router's own, as they are written, and its comments in sorted order.
fn shared_text_and_comments<'f>(
    file: &'f StateFile,
    router: &Subject,
) -> Option<(Vec<&'f str>, Vec<&'f str>)> {
    let outline = file.outline()?;
    let mut shared = Vec::new();
    for document in &file.documents {
        if !document.is_only_for(router) {
            shared.push(outline.source_of(outline.document_at(document.offset)?));
        }
    }
    let comments = outline.comments.iter();
    let mut comments: Vec<&str> = comments.map(|it| &outline.text[it.clone()]).collect();
    comments.sort_unstable();
    Some((shared, comments))
}

/// Whether one sorted list has each item of another, as often as that has it.
fn has_all(whole: &[&str], part: &[&str]) -> bool {
    let mut rest = whole.iter();
    part.iter().all(|wanted| rest.any(|item| item == wanted))
}

/// Each file that a pull has changed or added. It keeps the files in their order, and adds new ones at the end.
pub fn revisions<'f>(before: &'f Files, after: &'f Files) -> Vec<Revision<'f>> {
    let mut revisions = Vec::new();
    let mut old_files = before.state_files();
    for new in after.state_files() {
        let old = old_files.next();
        let is_same =
            |old: &StateFile| std::ptr::eq(old, new) || old.source.text() == new.source.text();
        if !old.is_some_and(is_same) {
            revisions.push(Revision { old, new });
        }
    }
    revisions
}
