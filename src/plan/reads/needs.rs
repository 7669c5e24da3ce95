//! What must be read before each stage of planning.
//!
//! A plan with nothing to do reads only the declared menus. Referents, referrers and the way in
//! are read once there are steps.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use crate::base::text::{Name, Text};
use crate::catalog::{self, GROUPS, INTERFACES, Kind, Menu, MenuTrait, Trait, USERS, Version};
use crate::desired::{Desired, DesiredMenu};
use crate::lockout::{self, ManagementPath, Reachability, Session};
use crate::model::{Fields, ReadScope};
use crate::plan::Role;
use crate::plan::{GUARD_NAME, Goal, GuardMode, Need, Options, Plan, Snapshot, Step, Verb};

pub const DEVICE_MODE: &str = "/system/device-mode";
pub const SCHEDULER: &str = "/system/scheduler";

/// What tells whether the guard can be armed, and with which policies.
const FOR_GUARD: [&str; 3] = [DEVICE_MODE, USERS, GROUPS];

pub(crate) struct Needs<'a> {
    snapshot: &'a Snapshot,
    rows: BTreeMap<Name, ReadScope>,
    descriptions: BTreeMap<Name, Vec<Name>>,
}

fn is_address_list(menu: &Menu) -> bool {
    menu.list_field().is_some()
}

/// The rule tables that can consult this address list.
fn rule_tables(list: &Menu) -> impl Iterator<Item = String> {
    let family = list.path.rsplit_once('/').map_or("", |(family, _)| family);
    ["filter", "raw", "nat", "mangle"]
        .into_iter()
        .map(move |table| format!("{family}/{table}"))
}

impl<'a> Needs<'a> {
    pub fn new(snapshot: &'a Snapshot) -> Self {
        Self {
            snapshot,
            rows: BTreeMap::new(),
            descriptions: BTreeMap::new(),
        }
    }

    fn part(&mut self, path: &str, extent: &ReadScope) {
        self.rows
            .entry(path.into())
            .and_modify(|asked| *asked = asked.union(extent))
            .or_insert_with(|| extent.union(extent));
    }

    /// The menu's static rows, and its dynamic ones where other rows can name them or packets meet them.
    pub fn menu(&mut self, path: &str) {
        let all_dynamic = self.snapshot.menu(path).is_none_or(|menu| {
            !menu.is(MenuTrait::Bulky) && (lockout::can_matter(menu) || menu.key == ["name"])
        });
        self.part(
            path,
            &ReadScope {
                all_dynamic,
                ..ReadScope::default()
            },
        );
    }

    /// As [`Needs::menu`], for a menu that is only looked at.
    fn context(&mut self, path: &str) {
        if path == INTERFACES {
            self.part(
                path,
                &ReadScope {
                    brief: true,
                    ..ReadScope::everything()
                },
            )
        } else {
            self.menu(path)
        }
    }

    fn describe(&mut self, path: &Name, fields: impl Iterator<Item = Name>) {
        if !self.snapshot.is_described(path) {
            let asked = self.descriptions.entry(path.clone()).or_default();
            asked.extend(fields.collect::<BTreeSet<_>>());
        }
    }

    pub fn check(self) -> Result<(), Vec<Need>> {
        let snapshot = self.snapshot;
        let rows = self.rows.into_iter().filter_map(|(path, wanted)| {
            let have = snapshot
                .model
                .table(&path)
                .and_then(crate::model::Table::scope);
            let extent = have.map_or_else(|| wanted.clone(), |have| have.union(&wanted));
            let is_absent = snapshot.model.knows(&path) && snapshot.model.table(&path).is_none();
            let status_menu = || Arc::new(Menu::inspected(&path, Kind::Fixed));
            (have != Some(&extent) && !is_absent).then(|| {
                Need::Rows(
                    snapshot.menu(&path).cloned().unwrap_or_else(status_menu),
                    extent,
                )
            })
        });
        let needs: Vec<Need> = rows
            .chain(
                self.descriptions
                    .into_iter()
                    .map(|(path, fields)| Need::Description(path, fields)),
            )
            .collect();
        if needs.is_empty() { Ok(()) } else { Err(needs) }
    }

    /// Reads a route table or an address list once, in a form that lock-out prediction can use too.
    /// That takes our address and the rules, so it waits for them.
    fn bulky(
        &mut self,
        menu: &Menu,
        mut extent: ReadScope,
        session: Option<&Session>,
        planned: &[(&str, Fields)],
    ) {
        if let Some(session) = session {
            let rules: Vec<String> = if is_address_list(menu) {
                rule_tables(menu).collect()
            } else {
                Vec::new()
            };
            let first = || {
                lockout::WHEREABOUTS
                    .iter()
                    .copied()
                    .chain(rules.iter().map(String::as_str))
            };
            first().for_each(|path| self.menu(path));
            if !first().all(|path| self.snapshot.model.knows(path)) {
                return;
            }
            if !is_address_list(menu)
                || is_consulted(
                    menu,
                    self.snapshot,
                    planned.iter().map(|(path, rule)| (*path, rule)),
                )
            {
                // A list that is read with its dynamic rows is small; the others must not follow suit.
                let covering = lockout::clients(&self.snapshot.model, session)
                    .into_iter()
                    .collect();
                extent = extent.union(&ReadScope {
                    covering,
                    ..ReadScope::default()
                });
            }
        }
        self.part(&menu.path, &extent);
    }
}

/// Whether a rule on the way in, live or planned, looks at address lists.
fn is_consulted<'a>(
    list: &Menu,
    snapshot: &'a Snapshot,
    planned: impl Iterator<Item = (&'a str, &'a Fields)>,
) -> bool {
    let tables: Vec<String> = rule_tables(list).collect();
    let live = tables
        .iter()
        .flat_map(|path| snapshot.model.rows(path))
        .map(|row| &row.fields);
    lockout::consults_address_lists(
        live.chain(
            planned
                .filter(|(path, _)| tables.iter().any(|table| table == path))
                .map(|(_, rule)| rule),
        ),
    )
}

fn watched_session<'a>(snapshot: &'a Snapshot, options: &Options) -> Option<&'a Session> {
    snapshot
        .session
        .as_ref()
        .filter(|_| !options.differences_only)
}

/// The lists that the blocks own, where each names them outright, and those that declared rules use.
fn declared_lists(
    desired: &Desired,
    declared: &DesiredMenu,
    menu: &Menu,
) -> Option<(Name, BTreeSet<Text>)> {
    let group = menu.group.as_ref().filter(|_| {
        declared.absent.is_empty() && declared.rows.iter().all(|row| row.was.is_none())
    })?;
    let mut lists = BTreeSet::new();
    for block in &declared.blocks {
        lists.extend(
            block
                .scope
                .as_ref()?
                .term(group)?
                .literals()?
                .into_iter()
                .cloned(),
        );
    }
    for (other, rows) in desired
        .menus
        .values()
        .filter(|other| other.path != menu.path)
        .filter_map(|other| Some((catalog::menu(&other.path)?, &other.rows)))
    {
        for field in other
            .fields
            .values()
            .filter(|field| field.refers.iter().any(|target| target.menu == menu.path))
        {
            lists.extend(
                rows.iter()
                    .filter_map(|row| row.text(&field.name))
                    .flat_map(|text| field.names(text))
                    .map(Text::from),
            );
        }
    }
    (!lists.is_empty()).then(|| (group.clone(), lists))
}

pub(crate) fn for_goal(
    goal: &Goal,
    snapshot: &Snapshot,
    options: &Options,
) -> Result<(), Vec<Need>> {
    let mut needs = Needs::new(snapshot);
    let session = watched_session(snapshot, options);
    match goal {
        Goal::State(desired) => {
            let has_rules = |menu: &&DesiredMenu| {
                catalog::menu(&menu.path).is_some_and(|menu| menu.holds_rules())
            };
            let rules: Vec<(&str, Fields)> = desired
                .menus
                .values()
                .filter(has_rules)
                .flat_map(|menu| {
                    menu.rows
                        .iter()
                        .map(|row| (menu.path.as_str(), row.values()))
                })
                .collect();
            for declared in desired.menus.values() {
                let fields = || {
                    declared
                        .rows
                        .iter()
                        .flat_map(|row| &row.fields)
                        .map(|field| &field.name)
                };
                let Some(menu) = snapshot.menu(&declared.path) else {
                    needs.describe(&declared.path, fields().cloned());
                    continue;
                };
                if menu.is(MenuTrait::Bulky) {
                    needs.bulky(
                        menu,
                        ReadScope {
                            only: declared_lists(desired, declared, menu),
                            ..ReadScope::default()
                        },
                        session,
                        &rules,
                    );
                } else {
                    needs.menu(&menu.path);
                }
                let is_known = |name: &Name| menu.takes(name, Some(snapshot.model.version));
                // The version is known only after the first read.
                if snapshot.model.knows(&menu.path) && !fields().all(is_known) {
                    needs.describe(&menu.path, fields().cloned());
                }
                if session.is_some() && !menu.is(MenuTrait::Harmless) {
                    needs.part(SCHEDULER, &ReadScope::only("name", [GUARD_NAME.into()]));
                }
            }
        }
        Goal::Requests(requests) => {
            for request in requests.iter().flat_map(crate::plan::Request::and_fallback) {
                let group = snapshot
                    .menu(&request.menu)
                    .and_then(|menu| menu.list_field());
                match (
                    group.and_then(|group| Some((group, request.identifies_by(group)?))),
                    request.includes_dynamic,
                ) {
                    (Some((group, list)), all_dynamic) => {
                        // A change will need the rules, and now they cost no further round trip.
                        let rules = snapshot.menu(&request.menu).filter(|_| session.is_some());
                        rules
                            .into_iter()
                            .flat_map(|menu| rule_tables(menu))
                            .for_each(|path| needs.menu(&path));
                        needs.part(
                            &request.menu,
                            &ReadScope {
                                all_dynamic,
                                ..ReadScope::only(group, [list.clone()])
                            },
                        )
                    }
                    (None, true) => needs.part(&request.menu, &ReadScope::everything()),
                    (None, false) => needs.menu(&request.menu),
                }
            }
        }
        Goal::Undo(changes) => {
            let mut losing_names = BTreeSet::new();
            for change in changes {
                let fields = || {
                    change
                        .rows()
                        .flat_map(Fields::iter)
                        .map(|(name, _)| name.clone())
                };
                match snapshot.menu(&change.menu) {
                    None => needs.describe(&change.menu, fields()),
                    Some(menu) => {
                        match menu.list_field() {
                            Some(group) => {
                                let lists = change.rows().filter_map(|row| row.get(group)).cloned();
                                let all_dynamic = change.rows().any(|row| row.expires(menu));
                                needs.part(
                                    &menu.path,
                                    &ReadScope {
                                        all_dynamic,
                                        ..ReadScope::only(group, lists)
                                    },
                                );
                            }
                            None => needs.menu(&menu.path),
                        }
                        if change.after.is_none()
                            && menu.field("name").is_some()
                            && losing_names.insert(&menu.path)
                        {
                            catalog::referrers(menu)
                                .iter()
                                .for_each(|referrer| needs.menu(&referrer.path));
                        }
                        let is_known = |name: Name| menu.takes(&name, Some(snapshot.model.version));
                        if snapshot.model.knows(&menu.path) && !fields().all(is_known) {
                            needs.describe(&menu.path, fields());
                        }
                    }
                }
            }
        }
    }
    needs.check()
}

/// Returns the way in, if the steps could affect it.
pub(crate) fn for_steps(
    steps: &[Step],
    snapshot: &Snapshot,
    options: &Options,
) -> Result<Option<ManagementPath>, Vec<Need>> {
    let mut needs = Needs::new(snapshot);
    let steps = || steps.iter().filter(|step| step.writes());
    let mut menus: BTreeMap<&str, &Menu> = BTreeMap::new();
    let mut losing_names: BTreeMap<&str, &Menu> = BTreeMap::new();
    let is_newer = snapshot.model.version.series() > Version::CATALOG;
    for step in steps() {
        let menu = &step.menu;
        menus.insert(&menu.path, menu);
        if step.verb == Verb::Remove && step.names().0.is_some() {
            losing_names.insert(&menu.path, menu);
        }
        if step.verb == Verb::Create && menu.device_mode.is_some() && !snapshot.is_offline() {
            needs.menu(DEVICE_MODE);
        }
        if step.may_lose_unseen_secret() && !snapshot.is_offline() {
            [USERS, GROUPS].iter().for_each(|path| needs.menu(path));
        }
        for (field, text) in step
            .written()
            .filter_map(|(name, text)| Some((menu.field(name)?, text)))
        {
            if is_newer || field.is(Trait::Varies) {
                needs.describe(&menu.path, step.changed().cloned());
            }
            let names: Vec<Text> = field.names(text).map(Text::from).collect();
            for target in field.refers.iter().filter(|_| !names.is_empty()) {
                match snapshot.menu(&target.menu) {
                    Some(list) if is_address_list(list) => needs.part(
                        &target.menu,
                        &ReadScope {
                            all_dynamic: false,
                            ..ReadScope::only(&target.field, names.clone())
                        },
                    ),
                    _ => needs.context(&target.menu),
                }
            }
        }
    }
    for referrer in losing_names
        .values()
        .flat_map(|menu| catalog::referrers(menu))
    {
        if referrer
            .since
            .is_none_or(|since| since <= snapshot.model.version)
            || referrer.package.is_some()
        {
            needs.menu(&referrer.path);
        }
    }
    for menu in menus.values() {
        if menu.is(MenuTrait::Interface) {
            needs.context(INTERFACES);
        }
        if menu.fields.values().any(|field| field.is(Trait::Enslaves)) {
            ["/interface/bonding", "/interface/bridge/port"]
                .iter()
                .for_each(|path| needs.menu(path));
        }
    }

    let Some(session) = watched_session(snapshot, options) else {
        return needs.check().map(|()| None);
    };
    let rules: Vec<(&str, Fields)> = steps()
        .filter(|step| step.menu.holds_rules())
        .filter_map(|step| {
            Some((
                step.menu.path.as_str(),
                step.row.new.as_ref()?.fields.clone(),
            ))
        })
        .collect();
    let consulted = |list: &Menu| {
        is_consulted(
            list,
            snapshot,
            rules.iter().map(|(path, rule)| (*path, rule)),
        )
    };
    for list in menus.values().filter(|menu| is_address_list(menu)) {
        rule_tables(list).for_each(|path| needs.menu(&path));
    }
    let matters = menus
        .values()
        .any(|menu| !menu.is(MenuTrait::Harmless) && (!is_address_list(menu) || consulted(menu)));
    if matters || options.guard == GuardMode::Always && !menus.is_empty() {
        for path in lockout::WHEREABOUTS
            .iter()
            .copied()
            .chain(lockout::menus(&snapshot.model, session))
            .chain(FOR_GUARD)
        {
            match snapshot.menu(path).filter(|menu| menu.is(MenuTrait::Bulky)) {
                Some(list)
                    if is_address_list(list)
                        && rule_tables(list).all(|path| snapshot.model.knows(&path))
                        && !consulted(list) => {}
                Some(menu) => needs.bulky(menu, ReadScope::default(), Some(session), &rules),
                None => needs.context(path),
            }
        }
    }
    needs.check()?;
    Ok(matters.then(|| ManagementPath::find(&snapshot.model, session)))
}

/// What only the rehearsal shows the need for.
pub(crate) fn for_rehearsed(
    plan: &Plan,
    snapshot: &Snapshot,
    options: &Options,
) -> Result<(), Vec<Need>> {
    let mut needs = Needs::new(snapshot);
    if watched_session(snapshot, options).is_some()
        && plan.steps.iter().any(|step| step.role == Role::Parking)
    {
        FOR_GUARD.iter().for_each(|path| needs.menu(path));
    }
    // A `maybe` often only means that we do not know our bridge port. The ARP and host tables tell.
    if let Some(session) = &snapshot.session
        && plan
            .steps
            .iter()
            .any(|step| matches!(step.access.risk, Some(Reachability::Maybe(_))))
        && ManagementPath::find(&snapshot.model, session).is_port_uncertain()
    {
        let clients: Vec<Text> = lockout::clients(&snapshot.model, session)
            .iter()
            .map(|address| address.to_string().into())
            .collect();
        let ours = snapshot.model.rows("/ip/arp").filter(|row| {
            row.fields
                .get("address")
                .is_some_and(|address| clients.contains(address))
        });
        let macs: Vec<Text> = ours
            .filter_map(|row| row.fields.get("mac-address").cloned())
            .collect();
        for (path, field, values) in [
            ("/ip/arp", "address", clients),
            ("/interface/bridge/host", "mac-address", macs),
        ] {
            if !values.is_empty() {
                needs.part(path, &ReadScope::only(field, values));
            }
        }
    }
    needs.check()
}
