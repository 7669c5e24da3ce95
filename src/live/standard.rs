//! The check `standard`: what was up before an apply is up after it.
//!
//! The *baseline* is read before the first write. Something in it is *excused* if the plan removes or disables that
//! very row. So removing a DHCP client excuses the client, but not the default route that it gave: that needs a
//! successor.

use foldhash::{HashMap, HashSet};
use futures_util::future::try_join_all;
use serde::{Deserialize, Serialize};

use super::secrets::{DeclaredSecrets, conceal};
use super::vitals::{self, BGP_CONNECTIONS, Kind, Vital, is_session_of, query, rows};
use crate::base::text::{Name, Text};
use crate::catalog::{INTERFACES, MenuTrait, WATCHED};
use crate::desired::menu_or_unknown;
use crate::error::Result;
use crate::model::{Fields, Id, Row, label, title};
use crate::plan::{Plan, Verb};
use crate::router::Client;

/// A row, by its menu and its id.
type RowKey = (Name, Id);

/// The router before an apply. A journal keeps it, so that a rollback is held to no more than this.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Baseline {
    /// What was up, apart from what comes and goes by itself.
    up: Vec<Vital>,
    /// The default routes that were not active.
    standby: Vec<Vital>,
    invalid: Vec<RowKey>,
}

/// What a plan does to rows, as far as that excuses anything.
#[derive(Default)]
pub struct Changes {
    /// Removed or disabled, with the fields that each had. An interface is listed under `/interface` too.
    withdrawn: HashMap<RowKey, Option<Fields>>,
    created: HashSet<RowKey>,
    written: HashSet<RowKey>,
}

impl Changes {
    /// `real_id` gives the id that the router has for the row of a step.
    pub fn of(plan: &Plan, real_id: impl Fn(Id) -> Option<Id>) -> Self {
        let mut changes = Self::default();
        for step in plan.steps.iter().filter(|step| step.writes()) {
            let Some(id) = real_id(step.row.id) else {
                continue;
            };
            let mut paths = vec![step.menu.path.clone()];
            if step.menu.is(MenuTrait::Interface) {
                paths.push(INTERFACES.into());
            }
            let is_withdrawn = step
                .row
                .new
                .as_ref()
                .is_none_or(|new| !new.fields.is_enabled());
            let old = step.row.old.as_ref().map(|old| &old.fields);
            for path in paths {
                let key = (path, id);
                // Of several steps on one row, the last says how it ends.
                if is_withdrawn {
                    changes
                        .withdrawn
                        .entry(key.clone())
                        .or_insert_with(|| old.cloned());
                } else {
                    changes.withdrawn.remove(&key);
                }
                if step.verb == Verb::Create {
                    changes.created.insert(key.clone());
                }
                changes.written.insert(key);
            }
        }
        changes
    }

    fn excuses(&self, vital: &Vital) -> bool {
        if self.withdrawn.contains_key(&key(vital)) {
            return true;
        }
        let name = vital.text("name");
        self.withdrawn.iter().any(|((menu, _), withdrawn)| {
            let Some(withdrawn) = withdrawn else {
                return false;
            };
            match vital.kind {
                // A session is no row of the configuration, so its connection stands for it.
                Kind::BgpSession => {
                    menu == BGP_CONNECTIONS && is_session_of(&vital.fields, withdrawn)
                }
                // The interface of a VRF has an id of its own.
                Kind::Interface => {
                    withdrawn.get("name") == Some(&name)
                        && menu_or_unknown(menu).is(MenuTrait::MakesInterface)
                }
                _ => false,
            }
        })
    }
}

fn key(vital: &Vital) -> RowKey {
    (vital.kind.menu().into(), vital.id)
}

/// What tells that two readings are of the same thing. One mark in common is enough: a BGP session that is renamed
/// keeps its peer, and one whose peer is renumbered keeps its name.
fn marks(vital: &Vital) -> Vec<(Kind, String)> {
    let field = |name| format!("{name}={}", vital.fields.str(name));
    let marks = match vital.kind {
        Kind::BgpSession => vec![field("name"), field("remote.address")],
        Kind::OspfNeighbor => vec![field("router-id")],
        Kind::DefaultRoute | Kind::Default6Route if vital.fields.is_true("dynamic") => {
            vec![format!("{} {}", field("gateway"), vital.table())]
        }
        _ => vec![vital.id.to_string()],
    };
    marks.into_iter().map(|mark| (vital.kind, mark)).collect()
}

/// Vitals by their marks. Each can stand in for one other only, so two sessions with one peer need two.
struct Pool<'a> {
    vitals: Vec<Option<&'a Vital>>,
    by_mark: HashMap<(Kind, String), Vec<usize>>,
}

impl<'a> Pool<'a> {
    fn new(vitals: impl IntoIterator<Item = &'a Vital>) -> Self {
        let vitals: Vec<_> = vitals.into_iter().map(Some).collect();
        let mut by_mark: HashMap<_, Vec<usize>> = HashMap::default();
        for (position, vital) in vitals.iter().flatten().enumerate() {
            for mark in marks(vital) {
                by_mark.entry(mark).or_default().push(position);
            }
        }
        Self { vitals, by_mark }
    }

    /// Takes out the one that is the same thing as `wanted`.
    fn take(&mut self, wanted: &Vital) -> Option<&'a Vital> {
        for mark in marks(wanted) {
            for position in self.by_mark.get(&mark).into_iter().flatten() {
                if let Some(found) = self.vitals[*position].take() {
                    return Some(found);
                }
            }
        }
        None
    }
}

/// The rows that are marked invalid, apart from those that are disabled or the router's own.
async fn invalid_rows(client: &Client, secrets: &DeclaredSecrets) -> Result<Vec<(Name, Row)>> {
    let menus = &WATCHED.can_turn_invalid;
    let reads = menus
        .iter()
        .map(|menu| rows(client, query(menu, "", &["invalid=true"]), secrets));
    let mut invalid = Vec::new();
    for (menu, table) in menus.iter().zip(try_join_all(reads).await?) {
        for row in table {
            let fields = &row.fields;
            if fields.is_true("invalid") && fields.is_enabled() && !fields.is_routers_own() {
                invalid.push((menu.clone(), row));
            }
        }
    }
    Ok(invalid)
}

/// The bridge ports that carry no tagged VLAN. Their links follow whoever plugs in or switches off.
async fn access_ports(client: &Client) -> Result<HashSet<Text>> {
    let none = DeclaredSecrets::default();
    let ports = query("/interface/bridge/port", "interface,disabled", &[]);
    let vlans = query("/interface/bridge/vlan", "tagged,disabled", &[]);
    let (ports, vlans) = tokio::try_join!(rows(client, ports, &none), rows(client, vlans, &none))?;
    let mut access = HashSet::default();
    for port in ports.iter().filter(|port| port.fields.is_enabled()) {
        access.extend(port.fields.get("interface").cloned());
    }
    for vlan in vlans.iter().filter(|vlan| vlan.fields.is_enabled()) {
        for trunk in vlan.fields.get("tagged").into_iter().flat_map(Text::items) {
            access.remove(trunk);
        }
    }
    Ok(access)
}

fn comes_and_goes(vital: &Vital, access_ports: &HashSet<Text>) -> bool {
    if vital.kind != Kind::Interface {
        return false;
    }
    match vital.fields.str("type") {
        "ether" => access_ports.contains(&vital.text("name")),
        kind => WATCHED.come_and_go.iter().any(|known| known == kind),
    }
}

impl Baseline {
    pub async fn read(client: &Client, secrets: &DeclaredSecrets) -> Result<Self> {
        let (vitals, invalid, access_ports) = tokio::try_join!(
            vitals::read(client, secrets),
            invalid_rows(client, secrets),
            access_ports(client)
        )?;
        let mut baseline = Self::default();
        for vital in vitals {
            if vital.is_up() && !comes_and_goes(&vital, &access_ports) {
                baseline.up.push(vital);
            } else if vital.kind.is_route() {
                baseline.standby.push(vital);
            }
        }
        baseline.invalid = invalid
            .into_iter()
            .map(|(menu, row)| (menu, row.id))
            .collect();
        Ok(baseline)
    }

    /// For a rollback: lets go of what came up only with the apply that is undone, whose baseline is `earlier`.
    pub fn keep_only(&mut self, earlier: &Self) {
        let mut then = Pool::new(&earlier.up);
        self.up.retain(|vital| then.take(vital).is_some());
        self.invalid.extend(earlier.invalid.iter().cloned());
    }

    /// How many things are up.
    pub fn size(&self) -> usize {
        self.up.len()
    }

    /// Reads the router again, and says what has been lost, and in which menu.
    pub async fn losses(
        &self,
        client: &Client,
        secrets: &DeclaredSecrets,
        changes: &Changes,
    ) -> Result<Vec<(Name, String)>> {
        let (now, invalid) =
            tokio::try_join!(vitals::read(client, secrets), invalid_rows(client, secrets))?;
        let mut losses = self.lost_vitals(&now, changes);
        let known: HashSet<&RowKey> = self.invalid.iter().collect();
        for (path, row) in invalid {
            let key = (path, row.id);
            if !known.contains(&key) && !changes.created.contains(&key) {
                let menu = menu_or_unknown(&key.0);
                let mut fields = conceal(&menu, row.fields);
                secrets.mark(&menu.path, &mut fields);
                let title = title(&menu, &label(&menu, &fields));
                losses.push((key.0, format!("{title} has turned invalid")));
            }
        }
        Ok(losses)
    }

    fn lost_vitals(&self, now: &[Vital], changes: &Changes) -> Vec<(Name, String)> {
        let mut up = Pool::new(now.iter().filter(|vital| vital.is_up()));
        let mut down = Pool::new(now.iter().filter(|vital| !vital.is_up()));
        let mut missing = Vec::new();
        for vital in &self.up {
            if up.take(vital).is_none() && !changes.excuses(vital) {
                missing.push(vital);
            }
        }
        let mut losses = Vec::new();
        for vital in missing {
            let remains = down.take(vital);
            if vital.kind.is_route() && self.has_successor(vital, remains, now, changes) {
                continue;
            }
            let loss = match remains {
                Some(remains) => format!("{remains} {}", remains.condition()),
                None => format!("{vital} is gone"),
            };
            losses.push((vital.kind.menu().into(), loss));
        }
        losses
    }

    /// Whether another default route has taken over on purpose: a new one, one that the plan has changed, or one
    /// that merely outranks `lost`, which could still be used. A standby that steps in for a broken route is none.
    fn has_successor(
        &self,
        lost: &Vital,
        remains: Option<&Vital>,
        now: &[Vital],
        changes: &Changes,
    ) -> bool {
        let is_outranked = remains.is_some_and(|route| {
            route.fields.is_enabled() && route.fields.str("inactive") == "false"
        });
        let mut known = Pool::new(self.up.iter().chain(&self.standby));
        now.iter().any(|route| {
            route.kind == lost.kind
                && route.table() == lost.table()
                && route.is_up()
                && (is_outranked
                    || changes.written.contains(&key(route))
                    || known.take(route).is_none())
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each is `id field=value ...`.
    fn vitals(kind: Kind, lines: &[&str]) -> Vec<Vital> {
        let vital = |line: &&str| {
            let (id, rest) = line.split_once(' ').unwrap();
            let fields = rest.split(' ').map(|pair| pair.split_once('=').unwrap());
            Vital {
                kind,
                id: Id(id.parse().unwrap()),
                fields: fields.collect(),
            }
        };
        lines.iter().map(vital).collect()
    }

    fn losses(kind: Kind, before: &[&str], after: &[&str]) -> String {
        let (up, standby) = vitals(kind, before).into_iter().partition(Vital::is_up);
        let baseline = Baseline {
            up,
            standby,
            invalid: Vec::new(),
        };
        let after = vitals(kind, after);
        let lost = baseline.lost_vitals(&after, &Changes::default());
        Vec::from_iter(lost.into_iter().map(|(_, loss)| loss)).join("; ")
    }

    #[test]
    fn a_default_route_may_be_succeeded_but_not_fall_back() {
        let leased = "1 gateway=a dynamic=true active=true";
        let before = [leased, "2 gateway=b inactive=false"];
        let cases: [(&[&str], &str); 8] = [
            (
                &["3 blackhole= active=true"],
                "the default route via `a` is gone",
            ),
            (
                &[
                    "1 gateway=a dynamic=true inactive=false",
                    "3 blackhole=true active=true",
                ],
                "the default route via `a` is not active",
            ),
            (&["9 gateway=a dynamic=true active=true"], ""),
            (&["3 gateway=c active=true"], ""),
            (
                &[
                    "1 gateway=a dynamic=true inactive=false",
                    "2 gateway=b active=true",
                ],
                "",
            ),
            (
                &["2 gateway=b active=true"],
                "the default route via `a` is gone",
            ),
            (
                &["3 gateway=c active=true routing-table=vpn"],
                "the default route via `a` is gone",
            ),
            (
                &[
                    "1 gateway=a dynamic=true inactive=true",
                    "2 gateway=b active=true",
                ],
                "the default route via `a` is not active",
            ),
        ];
        for (after, expected) in cases {
            assert_eq!(
                losses(Kind::DefaultRoute, &before, after),
                expected,
                "{after:?}"
            );
        }
    }

    #[test]
    fn a_session_is_known_by_its_name_or_its_peer_and_stands_for_one_only() {
        let first = "1 name=a-1 remote.address=x established=true";
        let second = "2 name=b-1 remote.address=x established=true";
        let renamed = "7 name=new-1 remote.address=x established=true";
        let renumbered = "8 name=a-1 remote.address=y established=true";
        assert_eq!(losses(Kind::BgpSession, &[first], &[renamed]), "");
        assert_eq!(losses(Kind::BgpSession, &[first], &[renumbered]), "");
        assert_eq!(
            losses(Kind::BgpSession, &[first, second], &[first]),
            "the BGP session `b-1` with x is gone"
        );
    }
}
