//! The edits that make the files hold the rows and the values that the router has.
//!
//! | On the router | Where the row is the router's own | Where it is shared or computed |
//! |---|---|---|
//! | a value has changed | it is edited | a row with `$override` |
//! | what the row is known by has changed | it is edited | `$absent`, and a new row |
//! | the row is gone | it is deleted | `$absent` |
//! | a row is new | it is added | it is added |

use std::cell::OnceCell;

use foldhash::HashMap;
use indexmap::IndexMap;

use super::change::{Key, Progress};
use super::editor::{Editor, InMenu, OwnList, OwnRow, Position};
use super::overrides::{self, ABSENT, OVERRIDE, Overrides};
use super::secrets::{Obstacle, References};
use super::selector;
use crate::base::text::{Name, Text};
use crate::catalog::{Kind, Trait};
use crate::desired::expr::OPEN;
use crate::desired::{Declared, DesiredRow, has_key};
use crate::error::Span;
use crate::import::{self, Writer};
use crate::model::{Id, Row, Table, identity};
use crate::plan::{Changed, Differences, MenuDifferences};
use crate::yaml::{Form, Item};

type Entries = Vec<(Name, Item)>;

pub fn edit<'o>(differences: &Differences, editor: &mut Editor<'o>, progress: &mut Progress) {
    let options = import::Options::default();
    let mut writer = Writer::new(&differences.model, &options);
    writer.name_variables(&editor.router.id, editor.texts());
    let mut menus: Vec<&MenuDifferences> = differences.menus.iter().collect();
    menus.sort_by_cached_key(|found| import::menu_rank(&found.menu.path));
    for found in menus {
        let Some(table) = differences.model.table(&found.menu.path) else {
            continue;
        };
        let menu = InMenu {
            menu: &found.menu,
            declared: differences.desired.menus.get(&found.menu.path),
        };
        let mut rows = Rows {
            menu,
            overrides: Overrides::new(menu, table),
            references: References(&differences.desired.references),
            table,
            found,
            editor,
            writer: &mut writer,
            progress,
            layout: OnceCell::new(),
        };
        rows.edit();
    }
}

/// The edits of one menu.
struct Rows<'a, 'o, 'w, 'p> {
    menu: InMenu<'a>,
    overrides: Overrides<'a>,
    references: References<'a>,
    table: &'a Table,
    found: &'a MenuDifferences,
    editor: &'a mut Editor<'o>,
    writer: &'a mut Writer<'w>,
    progress: &'a mut Progress<'p>,
    layout: OnceCell<Layout<'a, 'o>>,
}

/// Where the rules of a menu stand, on the router and in the router's own lists.
#[derive(Default)]
struct Layout<'a, 'o> {
    positions: HashMap<Id, usize>,
    /// By chain, in the router's order.
    own_rules: HashMap<&'a [u8], Vec<OwnRule<'o>>>,
}

struct OwnRule<'o> {
    on_router: usize,
    list: OwnList<'o>,
    in_list: usize,
}

impl<'a, 'o> Rows<'a, 'o, '_, '_> {
    fn edit(&mut self) {
        let (menu, found) = (self.menu.menu, self.found);
        for changed in &found.changed {
            let mut values = changed.renamed.clone();
            if !self.progress.declines(&Key::live(menu, changed.live.id)) {
                values.extend(changed.values.iter().cloned());
            }
            self.change(changed, values);
        }
        let mut missing: IndexMap<Key, Vec<usize>> = IndexMap::new();
        for &number in &found.missing {
            let key = Key::missing(menu, &self.overrides.row(number).values());
            missing.entry(key).or_default().push(number);
        }
        for (key, copies) in missing {
            if !self.progress.declines(&key) {
                self.remove(&copies);
            }
        }
        for stock in &found.lost_stock {
            if !self.progress.declines(&Key::missing(menu, stock)) {
                let row = import::absent_row(stock);
                self.editor.append(self.menu, stock, row, (0, 0));
            }
        }
        for (row, place) in &found.unwanted {
            if !self.progress.declines(&Key::live(menu, row.id)) {
                self.allow(row, place, None);
            }
        }
        for added in &found.added {
            if !self.progress.declines(&Key::live(menu, added.row.id))
                && let Some(mut entries) = self.entries_of(&added.row)
            {
                entries.retain(|(name, _)| !added.kept.contains(name) || menu.key.contains(name));
                self.add(&added.row, entries, None);
            }
        }
    }

    /// The whole row, as an import writes it.
    fn entries_of(&mut self, row: &Row) -> Option<Entries> {
        if let Some(Item::Map(entries)) = self.writer.row(self.table, row) {
            return Some(entries);
        }
        let why = "it names something that was removed, or nothing names it";
        let hint = "Repair or remove it on the router.";
        self.progress
            .leave(self.menu.menu, &row.fields, why, hint, None);
        None
    }

    /// As `entries_of`, but with the references, the kept fields and the directives of the declared row.
    fn entries_in_place_of(&mut self, changed: &Changed) -> Option<Entries> {
        let (row, live) = (self.overrides.row(changed.declared), &changed.live);
        let mut entries = self.entries_of(live)?;
        // What someone else has put into a kept field is not what a new router should start with.
        for name in &changed.kept {
            if self.menu.menu.key.contains(name) {
                continue;
            }
            entries.retain(|(written, _)| written != name);
            if let Some(declared) = row.get(name).filter(|it| !it.secret) {
                entries.push((name.clone(), self.item(row, live, name, declared.text())));
            }
        }
        for declared in row.fields.iter().filter(|it| it.secret) {
            let whole = self.references.for_whole(declared);
            let item = match whole.unwrap_or_else(|| {
                self.with_references(declared, live, live.fields.get(&declared.name))
            }) {
                Ok(item) => item,
                Err(obstacle) => {
                    self.leave_secret(declared, live, obstacle);
                    return None;
                }
            };
            match entries.iter_mut().find(|(name, _)| *name == declared.name) {
                Some((_, written)) => *written = item,
                None => entries.push((declared.name.clone(), item)),
            }
        }
        entries.extend(overrides::directives(row));
        // Among rules that no file declares, nothing else gives it its place on a new router.
        for (side, anchor) in [("$before", &row.before), ("$after", &row.after)] {
            if let Some(item) = anchor.as_deref().and_then(selector::written) {
                entries.push((side.into(), item));
            }
        }
        Some(entries)
    }

    /// The router's `text` for a field that has secrets inside, each under the reference that it has in the files.
    fn with_references(
        &mut self,
        declared: &Declared,
        live: &Row,
        text: Option<&Text>,
    ) -> Result<Item, Obstacle> {
        let menu = self.menu.menu;
        let kept = self.references.for_parts(menu, declared, text)?;
        let field = menu.field(&declared.name).ok_or(Obstacle::NoReference)?;
        let item = self
            .writer
            .item_with(menu, &live.fields, field, &kept.text, &kept.expressions);
        item.ok_or(Obstacle::NoReference)
    }

    fn leave_secret(&mut self, declared: &Declared, live: &Row, obstacle: Obstacle) {
        let (which, hint) = obstacle.words();
        let why = format!("its `{}` comes from a secret, {which}", declared.name);
        self.progress.leave(
            self.menu.menu,
            &live.fields,
            &why,
            hint,
            Some(&declared.value_place),
        );
    }

    /// Declares a live row. It `replaces` the declared row with that number, if any.
    fn add(&mut self, row: &Row, mut entries: Entries, replaces: Option<usize>) {
        let menu = self.menu.menu;
        self.progress.note_fresh(menu, row.id);
        // Without this it would be merged into the row of another file that it looks like.
        if self.overrides.has_namesake(&row.fields, replaces) {
            entries.push(("$was".into(), Item::Null));
        }
        let after = replaces.map_or((0, 0), |it| self.overrides.end_of(it, self.editor));
        let item = Item::Map(entries);
        if menu.kind == Kind::Ordered
            && replaces.is_none()
            && let Some(list) = self.editor.list_for(self.menu, &row.fields, after)
        {
            let position = self.position_beside_neighbours(row, list);
            return self
                .editor
                .patch(list.file)
                .insert(list.part, position, item);
        }
        self.editor.append(self.menu, &row.fields, item, after);
    }

    /// Where in `list` a new rule goes: behind the nearest rule above it on the router, or before the nearest below.
    fn position_beside_neighbours(&self, row: &Row, list: OwnList) -> usize {
        let layout = self.layout.get_or_init(|| self.lay_out());
        let chain = identity::chain(self.menu.menu, &row.fields);
        let rules = layout.own_rules.get(chain).map_or(&[][..], Vec::as_slice);
        let on_router = layout.positions.get(&row.id);
        let (above, below) =
            rules.split_at(rules.partition_point(|rule| Some(&rule.on_router) < on_router));
        let is_in_list = |rule: &&OwnRule| rule.list.is(list);
        match (
            above.iter().rfind(is_in_list),
            below.iter().find(is_in_list),
        ) {
            (Some(above), _) => above.in_list + 1,
            (None, Some(below)) => below.in_list,
            (None, None) => list.part.members.len(),
        }
    }

    fn lay_out(&self) -> Layout<'a, 'o> {
        let mut declared_as = HashMap::default();
        for (number, partner) in self.found.partners.iter().enumerate() {
            declared_as.extend(partner.map(|id| (id, number)));
        }
        let mut layout = Layout::default();
        for (on_router, row) in self.table.rows().enumerate() {
            layout.positions.insert(row.id, on_router);
            if let Some(number) = declared_as.get(&row.id)
                && let Some((list, in_list)) = self.overrides.plain_item(*number, self.editor)
            {
                let chain = identity::chain(self.menu.menu, &row.fields);
                let rule = OwnRule {
                    on_router,
                    list,
                    in_list,
                };
                layout.own_rules.entry(chain).or_default().push(rule);
            }
        }
        layout
    }

    /// Takes away declared rows that are just like each other. No selector tells them apart, so one takes them all.
    fn remove(&mut self, copies: &[usize]) {
        let mut last_shared = None;
        for &number in copies {
            let row = self.overrides.row(number);
            if !row.merged_from.is_empty() || !self.delete(&row.place) {
                last_shared = Some(number);
            }
        }
        if let Some(number) = last_shared {
            self.declare_absent(number, copies);
        }
    }

    /// Deletes the row at `place`, if it is the router's own. Returns whether it was.
    fn delete(&mut self, place: &Span) -> bool {
        let item = self.editor.row_at(place).and_then(|own| own.item);
        let Some((list, position)) = item else {
            return false;
        };
        let patch = self.editor.patch(list.file);
        let can_remove = patch.can_remove(list.part, position);
        if can_remove {
            patch.remove(list.part, position);
        }
        can_remove
    }

    /// Returns whether a selector could be found for it.
    fn declare_absent(&mut self, number: usize, copies: &[usize]) -> bool {
        let is_declared = self
            .overrides
            .declare_absent(number, copies, None, self.editor);
        if !is_declared {
            let row = self.overrides.row(number);
            let why = "it is shared or computed, and nothing tells it from another row";
            let hint = "Give it a comment of its own, in the files and on the router.";
            self.progress
                .leave(self.menu.menu, &row.values(), why, hint, Some(&row.place));
        }
        is_declared
    }

    /// Takes back the `$absent` at `place`. If that is deleted, the next pass finds the row undeclared.
    /// `changed` is given if a declared row has been edited into this one.
    fn allow(&mut self, row: &Row, place: &Span, changed: Option<&Changed>) {
        let own = self.editor.row_at(place);
        if own.is_some_and(|own| own.map.get(ABSENT).is_some()) && self.delete(place) {
            return;
        }
        let entries = match changed {
            Some(changed) => self.entries_in_place_of(changed),
            None => self.entries_of(row),
        };
        if let Some(mut entries) = entries {
            entries.push(overrides::mark(OVERRIDE));
            self.progress.note_fresh(self.menu.menu, row.id);
            let after = self.editor.position(place);
            self.editor
                .append(self.menu, &row.fields, Item::Map(entries), after);
        }
    }

    fn change(&mut self, changed: &Changed, mut values: Vec<(Name, Option<Text>)>) {
        let (number, live) = (changed.declared, &changed.live);
        let row = self.overrides.row(number);
        values.retain(|(name, text)| self.can_write(row, live, name, text.as_ref()));
        if values.is_empty() {
            return;
        }
        // As when a pulled edit is undone by hand. The next pass finds this declaration with no row, and removes it.
        if let Some(place) = self.absent_that_would_fit(row, &values) {
            return self.allow(live, place, Some(changed));
        }
        let own = self
            .editor
            .row_at(row.merged_from.last().unwrap_or(&row.place));
        let (in_place, mut elsewhere): (Vec<_>, Vec<_>) = values
            .iter()
            .partition(|(name, _)| own.is_some_and(|own| self.is_plain(own, name)));
        let is_all_own = row.merged_from.is_empty() && elsewhere.is_empty();
        let names: Vec<&Name> = values.iter().map(|(name, _)| name).collect();
        let identity = self.overrides.identity_despite(number, &names);
        if !is_all_own && identity.is_none() {
            if self.writer.is_as_shipped(self.table, live) {
                self.declare_absent(number, &[]);
            } else if let Some(entries) = self.entries_in_place_of(changed)
                && self.declare_absent(number, &[])
            {
                self.add(live, entries, Some(number));
            }
            return;
        }
        match own {
            Some(own) => self.change_in_place(changed, own, &in_place),
            None => elsewhere.extend(in_place),
        }
        if let Some(mut entries) = identity
            && !elsewhere.is_empty()
        {
            let is_conflict = elsewhere.iter().any(|(name, _)| row.get(name).is_some());
            for (name, text) in elsewhere {
                entries.push((name.clone(), self.item(row, live, name, text.as_ref())));
            }
            if is_conflict || self.menu.menu.kind != Kind::Settings {
                entries.push(overrides::mark(OVERRIDE));
            }
            let after: Position = self.overrides.end_of(number, self.editor);
            self.editor
                .append(self.menu, &live.fields, Item::Map(entries), after);
        }
    }

    /// The place of an `$absent` that `row` would contradict once it has these values.
    fn absent_that_would_fit(
        &self,
        row: &DesiredRow,
        values: &[(Name, Option<Text>)],
    ) -> Option<&'a Span> {
        let mut edited = row.values();
        for (name, text) in values {
            edited.set(name.clone(), text.clone().unwrap_or_default());
        }
        let mut absent = self.menu.declared?.absent.iter();
        let fitting = absent.find(|it| it.matches(self.menu.menu, &edited))?;
        Some(&fitting.place)
    }

    /// Whether a file can be given the router's value. If not, it says why.
    fn can_write(
        &mut self,
        row: &DesiredRow,
        live: &Row,
        name: &Name,
        text: Option<&Text>,
    ) -> bool {
        let menu = self.menu.menu;
        let declared = row.get(name);
        if let Some(declared) = declared.filter(|it| it.secret)
            && let Err(obstacle) = self.references.for_parts(menu, declared, text)
        {
            self.leave_secret(declared, live, obstacle);
            return false;
        }
        if let (Some(field), Some(text)) = (menu.field(name), text)
            && field.has_dead_link(text)
        {
            let why = format!("its `{name}` names something that was removed");
            let hint = "Repair or remove it on the router.";
            let place = declared.map_or(&row.place, |field| &field.value_place);
            self.progress
                .leave(menu, &live.fields, &why, hint, Some(place));
            return false;
        }
        true
    }

    /// Whether the field can be written into `own`: it is not there yet, or is a plain value that nothing repeats.
    fn is_plain(&self, own: OwnRow, name: &str) -> bool {
        let Some(value) = own.map.get(name) else {
            return true;
        };
        let source = self.editor.source_of(own.file, value);
        let is_reference = value.form == Form::Map
            && value.get("hex").is_none()
            && value.get("optional").is_none();
        !value.defines_anchors() && !is_reference && has_only_references(source)
    }

    fn change_in_place(
        &mut self,
        changed: &Changed,
        own: OwnRow<'o>,
        values: &[&(Name, Option<Text>)],
    ) {
        let (menu, row) = (self.menu.menu, self.overrides.row(changed.declared));
        let is_alone = row.merged_from.is_empty();
        let mut keys_left = own
            .map
            .members
            .iter()
            .filter(|it| !it.key.starts_with('$'))
            .count();
        let mut must_override = false;
        for (name, text) in values {
            let position = own.map.position_of(name);
            let is_declared_earlier =
                row.restated.contains(name) || (position.is_none() && row.get(name).is_some());
            must_override |= !is_alone
                && (is_declared_earlier || !has_key(menu, row) && menu.kind != Kind::Settings);
            if let Some(position) = position {
                // Pruning unsets what a row leaves out, and that reads better than `null`.
                let is_unset = text.as_ref().is_none_or(Text::is_empty)
                    && (name == "comment" || menu.field_is(name, Trait::Optional));
                let goes_without_saying = is_unset && changed.is_pruned && is_alone;
                let patch = self.editor.patch(own.file);
                if goes_without_saying
                    && keys_left > 1
                    && own.map.get("<<").is_none()
                    && patch.can_remove(own.map, position)
                {
                    patch.remove(own.map, position);
                    keys_left -= 1;
                    continue;
                }
            }
            let item = self.item(row, &changed.live, name, text.as_ref());
            self.editor.patch(own.file).set(own.map, name, item);
        }
        if must_override {
            overrides::ensure_mark(own, self.editor);
        }
    }

    /// For a value that `can_write` has let through.
    fn item(&mut self, row: &DesiredRow, live: &Row, name: &str, text: Option<&Text>) -> Item {
        if let Some(declared) = row.get(name).filter(|it| it.secret)
            && let Ok(item) = self.with_references(declared, live, text)
        {
            return item;
        }
        let menu = self.menu.menu;
        match (menu.field(name), text) {
            (Some(field), Some(text)) => self.writer.item(menu, &live.fields, field, text),
            _ => Item::Null,
        }
    }
}

/// Whether each expression is a bare `env()` or `secret()`. A pull writes those anew, and would lose any other.
fn has_only_references(source: &str) -> bool {
    source.match_indices(OPEN).all(|(at, _)| {
        let expression = source[at + OPEN.len()..]
            .split("}}")
            .next()
            .unwrap_or_default()
            .trim();
        let is_call = expression.starts_with("env(") || expression.starts_with("secret(");
        source[..at].ends_with('$')
            || (is_call && expression.find(')') == Some(expression.len() - 1))
    })
}
