//! What must be read to say what a plan does to traffic, and to prove its expectations.
//!
//! Most of it is small, and goes out with a round that is due anyway. Routes, address lists and the menus that fill
//! lists can be huge, so they are counted first. What stays unread is a free variable to `flow`, never a guess.

use std::collections::BTreeSet;

use super::wanted::{Needs, is_address_list};
use crate::base::text::Text;
use crate::catalog::{INTERFACES, MenuTrait};
use crate::desired::{Desired, EndKind};
use crate::lockout::WHEREABOUTS;
use crate::model::{Fields, Model, ReadScope};
use crate::net::{self, Family};
use crate::plan::{Goal, Options, Step};
use crate::traffic::DHCP_MENUS;

/// Past this many rows a menu is left unread: for the lines of a plan, and for a proof.
const MOST_FOR_LINES: usize = 5_000;
const MOST_FOR_PROOF: usize = 250_000;
/// Past this many routes only the static ones are read, and those that a routing protocol brings are unknown.
/// A proof reads up to [`net::MOST_ROUTES`].
const MOST_ROUTES_FOR_LINES: usize = 200;

const LIST_MATCHERS: [&str; 2] = ["src-address-list", "dst-address-list"];

/// Menus that are read only because their rows can put addresses on lists.
const FILLERS: [&str; 2] = ["/ip/dns/static", "/ip/dhcp-server/lease"];

/// The state, if it has expectations that are to be proved.
pub(crate) fn with_expectations<'g>(goal: &'g Goal, options: &Options) -> Option<&'g Desired> {
    match goal {
        _ if options.no_expect || options.differences_only => None,
        Goal::State(desired) if !desired.expect.is_empty() => Some(desired),
        _ => None,
    }
}

pub(crate) fn wants_lines(options: &Options) -> bool {
    !options.no_traffic && !options.differences_only
}

/// Whether the step writes more than a comment to a menu that packets meet.
pub(crate) fn may_affect_traffic(step: &Step) -> bool {
    let is_cosmetic = step.changed().next().is_some() && step.changed().all(|it| it == "comment");
    let fills_nothing = FILLERS.contains(&step.menu.path.as_str())
        && step
            .row
            .old
            .iter()
            .chain(&step.row.new)
            .all(|row| !row.fields.has("address-list") && !row.fields.has("address-lists"));
    step.writes() && !is_cosmetic && !fills_nothing && net::can_affect_traffic(&step.menu.path)
}

/// The address lists that some rule of `families` names, on the router or after `steps`.
fn lists_in_use(model: &Model, steps: &[Step], families: &[Family]) -> BTreeSet<Text> {
    let mut rules: Vec<&Fields> = Vec::new();
    for path in families.iter().flat_map(|family| family.rules()) {
        rules.extend(model.rows(path).map(|row| &row.fields));
        for step in steps.iter().filter(|step| step.menu.path == path) {
            rules.extend(step.row.new.iter().map(|row| &row.fields));
        }
    }
    let mut lists = BTreeSet::new();
    for rule in rules {
        for name in LIST_MATCHERS {
            let Some(list) = rule.get(name).map(Text::as_bytes) else {
                continue;
            };
            lists.insert(list.strip_prefix(b"!").unwrap_or(list).into());
        }
    }
    lists
}

/// Whether any step can change what becomes of a packet, as far as the rules are known.
pub(crate) fn affects_traffic(steps: &[Step], model: &Model) -> bool {
    let mut relevant = steps.iter().filter(|step| may_affect_traffic(step));
    // An address list matters only to the rules that name it.
    if relevant.clone().any(|step| !is_address_list(&step.menu)) {
        return true;
    }
    let lists = lists_in_use(model, &[], &Family::BOTH);
    relevant.any(|step| {
        let mut rows = step.row.old.iter().chain(&step.row.new);
        rows.any(|row| row.fields.get("list").is_some_and(|it| lists.contains(it)))
    })
}

/// Expectations are judged even if nothing changes, so their menus are read with the declared ones.
pub(super) fn for_goal(needs: &mut Needs, goal: &Goal, options: &Options) {
    if with_expectations(goal, options).is_some() {
        small_menus(needs, true);
        needs.menus(net::RARE_MENUS.iter().copied());
        needs.menus(net::RADIO_MENUS);
        for family in Family::BOTH {
            needs.count(family.route());
            needs.count(family.address_list());
        }
        for path in FILLERS {
            needs.count(path);
        }
    } else if let (Goal::State(desired), true) = (goal, wants_lines(options)) {
        // With these counts, the lists and what fills them can come in the round that brings the rules.
        let mut declared = desired.menus.keys().map(|path| path.as_str());
        let is_list = |path: &str| Family::BOTH.iter().any(|it| it.address_list() == path);
        if !declared
            .any(|path| net::can_affect_traffic(path) && !is_list(path) && !FILLERS.contains(&path))
        {
            return;
        }
        for family in Family::BOTH {
            needs.count_alongside(family.address_list());
        }
        for path in FILLERS {
            if !desired.menus.contains_key(path) {
                needs.count_alongside(path);
            }
        }
    }
}

pub(super) fn for_steps(needs: &mut Needs, steps: &[Step], goal: &Goal, options: &Options) {
    let model = &needs.snapshot.model;
    let expecting = with_expectations(goal, options);
    let writes_to = |paths: &[&str]| {
        let mut writes = steps.iter().filter(|step| step.writes());
        writes.any(|step| paths.contains(&step.menu.path.as_str()))
    };
    if wants_lines(options) && writes_to(&[&DHCP_MENUS[..], &[Family::V4.address()]].concat()) {
        needs.context(INTERFACES);
        needs.menus([DHCP_MENUS[0], DHCP_MENUS[1], Family::V4.address()]);
        needs.menu(net::menu::PORTS);
    }
    if expecting.is_none() && !(wants_lines(options) && affects_traffic(steps, model)) {
        return;
    }
    let has_new_interface = steps.iter().any(|step| step.menu.is(MenuTrait::Interface));
    small_menus(needs, has_new_interface);
    if writes_to(&net::RADIO_MENUS) {
        needs.menus(net::RADIO_MENUS);
    }
    let is_proof = expecting.is_some();
    let (most, most_routes) = if is_proof {
        (MOST_FOR_PROOF, net::MOST_ROUTES)
    } else {
        (MOST_FOR_LINES, MOST_ROUTES_FOR_LINES)
    };
    let mut uses_lists = false;
    for family in Family::BOTH {
        let mut lists = lists_in_use(model, steps, &[family]);
        lists.extend(expecting.into_iter().flat_map(lists_in_expectations));
        uses_lists |= !lists.is_empty();
        let statics = ReadScope::default();
        if !large_menu(needs, family.route(), &statics, most_routes, is_proof)
            && needs.count_routes(family.route())
        {
            // Lock-out prediction searches this table too, once it knows where we are. One search serves both.
            let is_located = WHEREABOUTS.iter().all(|path| model.knows(path));
            if is_located || needs.snapshot.session.is_none() {
                needs.part(family.route(), &statics);
            } else {
                needs.menus(WHEREABOUTS);
            }
        }
        if !family.rules().iter().all(|path| model.knows(path)) {
            read_if_short(needs, family.address_list(), &ReadScope::everything());
        } else if !lists.is_empty() {
            let named = ReadScope {
                all_dynamic: false,
                ..ReadScope::only("list", lists.iter().cloned())
            };
            large_menu(needs, family.address_list(), &named, most, is_proof);
        }
    }
    for path in FILLERS {
        if !uses_lists {
            if !Family::V4.rules().iter().all(|path| model.knows(path)) {
                read_if_short(needs, path, &ReadScope::default());
            }
        } else if !model.knows(path) {
            match model.size(path) {
                None => needs.count(path),
                Some(rows) if rows <= most => needs.menu(path),
                Some(_) => {}
            }
        }
    }
}

/// For a menu that rules which are not known yet may need: a short one costs less than a further round would.
fn read_if_short(needs: &mut Needs, path: &str, scope: &ReadScope) {
    const SHORT: usize = 200;
    match needs.snapshot.model.size(path) {
        Some(rows) if rows <= SHORT => needs.part_alongside(path, scope),
        _ => needs.count(path),
    }
}

/// `all` takes in the menus of those types of interface that the router has none of yet.
fn small_menus(needs: &mut Needs, all: bool) {
    let mut paths: Vec<&str> = if all {
        net::MENUS.to_vec()
    } else {
        let wanted = net::needs(&needs.snapshot.model).into_iter();
        wanted.map(|(path, _)| path).collect()
    };
    paths.retain(|path| {
        let is_large = |family: &Family| *path == family.route() || *path == family.address_list();
        !Family::BOTH.iter().any(is_large) && !FILLERS.contains(path)
    });
    for path in paths {
        needs.context(path);
    }
}

/// Counts a menu, and then reads `statics` with their dynamic rows. False if it has more than `most` rows.
///
/// Where the static rows are known already, only a proof is worth a round trip for the others.
fn large_menu(
    needs: &mut Needs,
    path: &str,
    statics: &ReadScope,
    most: usize,
    is_proof: bool,
) -> bool {
    let is_needed = is_proof || !needs.has(path, statics);
    let whole = ReadScope {
        all_dynamic: true,
        ..statics.clone()
    };
    match needs.snapshot.model.size(path) {
        _ if needs.has(path, &whole) => {}
        None if is_needed => needs.count(path),
        None => needs.count_alongside(path),
        Some(rows) if rows > most => return false,
        Some(_) if is_needed => needs.part(path, &whole),
        Some(_) => needs.part_alongside(path, &whole),
    }
    true
}

fn lists_in_expectations(desired: &Desired) -> Vec<Text> {
    let mut lists = Vec::new();
    for expectation in &desired.expect {
        for end in expectation.from.iter().chain(&expectation.to) {
            if let EndKind::Hosts(hosts) = &end.kind {
                let named = hosts.address_lists.only.iter();
                let named = named.chain(&hosts.address_lists.except);
                lists.extend(named.map(|name| Text::from(name.as_str())));
            }
        }
    }
    lists
}
