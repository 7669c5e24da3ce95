//! What must be read before each stage of planning.
//!
//! A plan with nothing to do reads only the declared and the owned menus. Once there are steps, it reads their
//! *referents*, the rows that they name; the *referrers* of the rows that they remove; and the way in.

use std::collections::{BTreeMap, BTreeSet};

use super::traffic;
pub(crate) use super::wanted::Needs;
use super::wanted::{PlannedRule, before_bulky, is_address_list, is_consulted, rule_tables};
use crate::base::text::{Name, Text};
use crate::catalog::{
    self, CERTIFICATES, GROUPS, INTERFACES, Menu, MenuTrait, Trait, USERS, Version,
};
use crate::desired::{Desired, DesiredMenu};
use crate::lockout::{self, ManagementPath, Reachability, Session};
use crate::model::{Fields, ReadScope};
use crate::net::Family;
use crate::plan::{
    GUARD_NAME, Goal, Need, Options, Plan, Request, Role, Snapshot, Step, UndoRecord, Verb,
};

/// The menu that says which features the router allows.
pub const DEVICE_MODE: &str = "/system/device-mode";
/// The menu that holds the guard.
pub const SCHEDULER: &str = "/system/scheduler";

/// What tells whether the guard can be armed, and with which policies.
const FOR_GUARD: [&str; 3] = [DEVICE_MODE, USERS, GROUPS];

/// Our login, unless the plan will never be applied and so cannot cut it.
fn session_at_risk<'a>(snapshot: &'a Snapshot, options: &Options) -> Option<&'a Session> {
    if options.differences_only {
        None
    } else {
        snapshot.session.as_ref()
    }
}

/// What it takes to make the steps.
pub(crate) fn for_goal(
    goal: &Goal,
    snapshot: &Snapshot,
    options: &Options,
) -> Result<(), Vec<Need>> {
    let mut needs = Needs::new(snapshot);
    let session = session_at_risk(snapshot, options);
    match goal {
        Goal::State(desired) => {
            for_state(&mut needs, desired, session);
            for_owned(&mut needs, desired, session);
        }
        Goal::Requests(requests) => {
            for request in requests.iter().flat_map(Request::and_fallback) {
                for_request(&mut needs, request, session);
            }
        }
        Goal::Undo(records) => for_undo(&mut needs, records),
    }
    traffic::for_goal(&mut needs, goal, options);
    needs.check()
}

fn for_state(needs: &mut Needs, desired: &Desired, session: Option<&Session>) {
    for declared in desired.menus.values() {
        let fields = declared
            .rows
            .iter()
            .flat_map(|row| &row.fields)
            .map(|field| &field.name);
        let Some(menu) = needs.snapshot.menu(&declared.path) else {
            needs.describe(&declared.path, fields);
            continue;
        };
        if menu.is(MenuTrait::Bulky) {
            let scope = ReadScope {
                only: declared_lists(desired, declared, menu),
                ..ReadScope::default()
            };
            needs.part(&menu.path, &scope);
            // A change will need the rows that hold our address. With these known, they come in the next round.
            if session.is_some() {
                needs.menus(before_bulky(menu));
            }
            // If the count is that of the static entries, the apply need not search for dynamic ones in their way.
            // Nor need it search for a guard's marker, if the device-mode has a scheduler.
            if session.is_some() && is_address_list(menu) {
                needs.count_alongside(&menu.path);
                needs.part_alongside(DEVICE_MODE, &ReadScope::everything());
            }
        } else {
            needs.menu(&menu.path);
        }
        if needs.doubts(menu, fields.clone()) {
            needs.describe(&menu.path, fields);
        }
        // Their expiry is worth a warning even when nothing changes.
        if !needs.snapshot.is_offline() && uses_certificate(menu, declared) {
            needs.menu(CERTIFICATES);
        }
        if session.is_some() && !menu.is(MenuTrait::Harmless) {
            needs.part(SCHEDULER, &ReadScope::only("name", [GUARD_NAME.into()]));
        }
        // A change of rules will need the routes. Counted now, they come with the rest of the way in.
        if session.is_some() && menu.holds_rules() {
            for family in Family::BOTH {
                needs.count_alongside(family.route());
            }
        }
    }
}

/// The static rows of the menus that `own` takes, and the profiles that those rows may inherit from.
fn for_owned(needs: &mut Needs, desired: &Desired, session: Option<&Session>) {
    let model = &needs.snapshot.model;
    for path in desired.owned.keys() {
        let Some(table) = model.table(path) else {
            if !model.knows(path) && !desired.menus.contains_key(path) {
                needs.part(path, &ReadScope::default());
            }
            continue;
        };
        // Another stage may have read only a part of it.
        if !desired.menus.contains_key(path) {
            needs.part(path, &ReadScope::default());
        }
        if table.is_empty() {
            continue;
        }
        for field in table.menu().profile_fields() {
            for target in &field.refers {
                needs.part(&target.menu, &ReadScope::default());
            }
        }
    }
    if session.is_some() && !desired.owned.is_empty() && !desired.owned.contains_key(SCHEDULER) {
        needs.part(SCHEDULER, &ReadScope::only("name", [GUARD_NAME.into()]));
    }
}

fn uses_certificate(menu: &Menu, declared: &DesiredMenu) -> bool {
    menu.certificate_fields().any(|field| {
        let mut values = declared.rows.iter().filter_map(|row| row.text(&field.name));
        values.any(|text| field.names(text).next().is_some())
    })
}

/// The address lists that the blocks own, and those that declared rules use. `None` if any list may be
/// meant: a block has no `scope: {list: NAME}`, or a `$was` or an `$absent` may reach outside it.
fn declared_lists(
    desired: &Desired,
    declared: &DesiredMenu,
    menu: &Menu,
) -> Option<(Name, BTreeSet<Text>)> {
    let group = menu.group.as_ref()?;
    if !declared.absent.is_empty() || declared.rows.iter().any(|row| row.was.is_some()) {
        return None;
    }
    let mut lists = BTreeSet::new();
    for block in &declared.blocks {
        let owned = block.scope.as_ref()?.term(group)?.literals()?;
        lists.extend(owned.into_iter().cloned());
    }
    for other in desired
        .menus
        .values()
        .filter(|other| other.path != menu.path)
    {
        let Some(other_menu) = catalog::menu(&other.path) else {
            continue;
        };
        for field in other_menu.fields.values() {
            if field.refers_to(&menu.path) {
                let values = other.rows.iter().filter_map(|row| row.text(&field.name));
                lists.extend(values.flat_map(|text| field.names(text)).map(Text::from));
            }
        }
    }
    (!lists.is_empty()).then(|| (group.clone(), lists))
}

fn for_request(needs: &mut Needs, request: &Request, session: Option<&Session>) {
    if let Some(menu) = needs.snapshot.menu(&request.menu)
        && let Some(group) = menu.list_field()
        && let Some(list) = request.identifies_by(group)
    {
        // A change will need the rules, and now they cost no further round trip.
        if session.is_some() {
            needs.menus(rule_tables(menu));
        }
        let scope = ReadScope {
            all_dynamic: request.includes_dynamic,
            ..ReadScope::only(group, [list.clone()])
        };
        needs.part(&request.menu, &scope);
    } else if request.includes_dynamic {
        needs.part(&request.menu, &ReadScope::everything());
    } else {
        needs.menu(&request.menu);
    }
}

fn for_undo(needs: &mut Needs, records: &[UndoRecord]) {
    let mut losing_names = foldhash::HashSet::default();
    for record in records {
        let fields = || record.rows().flat_map(Fields::iter).map(|(name, _)| name);
        let Some(menu) = needs.snapshot.menu(&record.menu) else {
            needs.describe(&record.menu, fields());
            continue;
        };
        if let Some(group) = menu.list_field() {
            let lists = record.rows().filter_map(|row| row.get(group)).cloned();
            let all_dynamic = record.rows().any(|row| row.expires(menu));
            needs.part(
                &menu.path,
                &ReadScope {
                    all_dynamic,
                    ..ReadScope::only(group, lists)
                },
            );
        } else {
            needs.menu(&menu.path);
        }
        // The rows that named a removed one have dead links now, which the undo mends.
        if record.after.is_none() && menu.field("name").is_some() && losing_names.insert(&menu.path)
        {
            needs.menus(
                catalog::referrers(menu)
                    .iter()
                    .map(|referrer| &referrer.path),
            );
        }
        if needs.doubts(menu, fields()) {
            needs.describe(&menu.path, fields());
        }
    }
}

/// What it takes to rehearse the steps. Returns the way in, if they could affect it.
pub(crate) fn for_steps(
    steps: &[Step],
    goal: &Goal,
    snapshot: &Snapshot,
    options: &Options,
) -> Result<Option<ManagementPath>, Vec<Need>> {
    let mut needs = Needs::new(snapshot);
    traffic::for_steps(&mut needs, steps, goal, options);
    let mut written: BTreeMap<&str, &Menu> = BTreeMap::new();
    let mut losing_names = foldhash::HashSet::default();
    for step in steps.iter().filter(|step| step.writes()) {
        written.insert(&step.menu.path, &step.menu);
        for_step(&mut needs, step);
        if step.verb == Verb::Remove
            && step.names().0.is_some()
            && losing_names.insert(&step.menu.path)
        {
            for_referrers(&mut needs, &step.menu);
        }
    }
    let written: Vec<&Menu> = written.into_values().collect();
    for menu in &written {
        if menu.is(MenuTrait::Interface) {
            needs.context(INTERFACES);
        }
        if menu.fields.values().any(|field| field.is(Trait::Enslaves)) {
            needs.menus(["/interface/bonding", "/interface/bridge/port"]);
        }
    }
    let Some(session) = session_at_risk(snapshot, options) else {
        return needs.check().map(|()| None);
    };

    let rules = planned_rules(steps);
    let mut matters = false;
    for menu in &written {
        if is_address_list(menu) {
            needs.menus(rule_tables(menu));
        }
        let is_unused_list = is_address_list(menu) && !is_consulted(menu, snapshot, &rules);
        if !menu.is(MenuTrait::Harmless) && !is_unused_list {
            matters = true;
        }
    }
    if matters || (options.guards_every_step() && !written.is_empty()) {
        for_way_in(&mut needs, session, &rules);
    }
    needs.check()?;
    Ok(matters.then(|| ManagementPath::find(&snapshot.model, session)))
}

/// The referents of one step, and what else tells whether the router would take it.
fn for_step(needs: &mut Needs, step: &Step) {
    let (snapshot, menu) = (needs.snapshot, &step.menu);
    if step.verb == Verb::Create && menu.device_mode.is_some() && !snapshot.is_offline() {
        needs.menu(DEVICE_MODE);
    }
    let depends_on_policies = step.may_lose_unseen_secret()
        || menu.is(MenuTrait::HasPolicies)
        || menu.path == CERTIFICATES;
    if depends_on_policies && !snapshot.is_offline() {
        needs.menus([USERS, GROUPS]);
    }
    let is_newer = snapshot.model.version.series() > Version::CATALOG;
    for (name, text) in step.written() {
        let Some(field) = menu.field(name) else {
            continue;
        };
        if is_newer || field.is(Trait::Varies) {
            needs.describe(&menu.path, step.changed());
        }
        if field.names(text).next().is_none() {
            continue;
        }
        for target in &field.refers {
            if snapshot
                .menu(&target.menu)
                .is_some_and(|menu| is_address_list(menu))
            {
                let lists = ReadScope::only(&target.field, field.names(text).map(Text::from));
                needs.part(
                    &target.menu,
                    &ReadScope {
                        all_dynamic: false,
                        ..lists
                    },
                );
            } else {
                needs.context(&target.menu);
            }
        }
    }
}

/// The menus that could name a row of `menu`, as far as this release can have them.
fn for_referrers(needs: &mut Needs, menu: &Menu) {
    let version = needs.snapshot.model.version;
    for referrer in catalog::referrers(menu) {
        if referrer.package.is_some() || referrer.exists_in(version) {
            needs.menu(&referrer.path);
        }
    }
}

fn planned_rules(steps: &[Step]) -> Vec<PlannedRule<'_>> {
    let mut rules = Vec::new();
    for step in steps {
        if step.writes()
            && step.menu.holds_rules()
            && let Some(new) = &step.row.new
        {
            rules.push((step.menu.path.as_str(), new.fields.clone()));
        }
    }
    rules
}

/// Small menus that most ways in lead through. Which of them ours does is known only as the others come in, and asking
/// for them in turn would take three more rounds.
fn likely_way_in(session: &Session) -> &'static [&'static str] {
    if session.host.is_some_and(|host| host.is_ipv6()) {
        return &[INTERFACES, "/ipv6/address"];
    }
    &[
        INTERFACES,
        "/interface/bridge",
        "/interface/bridge/port",
        "/interface/bridge/vlan",
        "/interface/list",
        "/interface/list/member",
        "/interface/vlan",
        "/ip/address",
        "/ip/dhcp-client",
        "/ip/firewall/mangle",
        "/ip/firewall/nat",
    ]
}

/// What lock-out prediction and the guard look at.
fn for_way_in(needs: &mut Needs, session: &Session, rules: &[PlannedRule]) {
    let snapshot = needs.snapshot;
    // Counted in the round that finds our address, the routes cost no round trip of their own.
    needs.count_routes(lockout::likely_routes(session));
    let paths = [
        lockout::WHEREABOUTS,
        &lockout::menus(&snapshot.model, session),
        &FOR_GUARD,
        likely_way_in(session),
    ]
    .concat();
    for path in paths {
        let Some(menu) = snapshot.menu(path).filter(|menu| menu.is(MenuTrait::Bulky)) else {
            needs.context(path);
            continue;
        };
        if !is_address_list(menu) && !needs.count_routes(path) {
            continue;
        }
        needs.bulky(menu, session, rules);
    }
}

/// What only the rehearsal shows the need for.
pub(crate) fn for_rehearsed(
    plan: &Plan,
    snapshot: &Snapshot,
    options: &Options,
) -> Result<(), Vec<Need>> {
    let mut needs = Needs::new(snapshot);
    let parks_a_row = plan.steps.iter().any(|step| step.role == Role::Parking);
    if parks_a_row && session_at_risk(snapshot, options).is_some() {
        needs.menus(FOR_GUARD);
    }
    let is_doubtful = |step: &Step| matches!(step.access.risk, Some(Reachability::Maybe(_)));
    if let Some(session) = &snapshot.session
        && plan.steps.iter().any(is_doubtful)
        && ManagementPath::find(&snapshot.model, session).is_port_uncertain()
    {
        for_our_port(&mut needs, session);
    }
    needs.check()
}

/// A `maybe` often only means that we do not know our bridge port. The ARP table gives our MAC
/// address, and in the next round the host table gives the port where that was seen.
fn for_our_port(needs: &mut Needs, session: &Session) {
    const ARP: &str = "/ip/arp";
    let model = &needs.snapshot.model;
    let clients: Vec<Text> = lockout::clients(model, session)
        .iter()
        .map(|address| address.to_string().into())
        .collect();
    let mut macs = Vec::new();
    for entry in model.rows(ARP) {
        if entry
            .fields
            .get("address")
            .is_some_and(|address| clients.contains(address))
        {
            macs.extend(entry.fields.get("mac-address").cloned());
        }
    }
    if !clients.is_empty() {
        needs.part(ARP, &ReadScope::only("address", clients));
    }
    if !macs.is_empty() {
        needs.part(
            "/interface/bridge/host",
            &ReadScope::only("mac-address", macs),
        );
    }
}
