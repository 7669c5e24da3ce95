//! Lock-out prediction, as tables of changes to a few routers.
//!
//! A step is `MENU add FIELDS`, `MENU first FIELDS` (add at the top), `MENU set FIELD=VALUE FIELDS`,
//! `MENU raise FIELD=VALUE` (move to the top) or `MENU remove FIELD=VALUE`. Steps are joined by `;`.

use crate::catalog::{self, Kind, Menu, Version};
use crate::lockout::{
    self, Arrival, Impact, ManagementPath, PacketState, Reach, Reachability, Session,
};
use crate::model::{Fields, Id, Model, Op, Prepared, Row, Table};

const FACTORY: &str = "bridge add name=bridge; port add bridge=bridge interface=ether2
    port add bridge=bridge interface=ether3; list add name=LAN; list add name=WAN
    member add list=LAN interface=bridge; member add list=WAN interface=ether1
    address add address=192.168.88.1/24 interface=bridge
    filter add chain=input action=accept connection-state=established,related,untracked comment=open
    filter add chain=input action=drop connection-state=invalid
    filter add chain=input action=drop in-interface-list=!LAN comment=not-LAN";

const REMOTE: &str = "address add address=203.0.113.2/29 interface=ether1; route add gateway=203.0.113.1
    listed add list=admins address=198.51.100.0/24
    filter add chain=input action=jump jump-target=manage protocol=tcp
    filter add chain=manage action=accept src-address-list=admins; filter add chain=input action=drop comment=rest";

const TAGGED: &str = "bridge add name=bridge; port add bridge=bridge interface=ether1
    vlan add name=mgmt interface=bridge vlan-id=99; address add address=192.0.2.2/24 interface=mgmt";

const LEASED: &str =
    "/ip/dhcp-client add interface=ether1; address add address=10.0.2.15/24 interface=ether1 dynamic=true
    route add dst-address=0.0.0.0/0 gateway=10.0.2.2 dynamic=true dhcp=true";

const TUNNEL: &str =
    "address add address=203.0.113.2/29 interface=ether1; route add gateway=203.0.113.1
    /interface/wireguard add name=wg listen-port=13231; address add address=10.9.0.1/24 interface=wg
    peer add name=us interface=wg public-key=a allowed-address=10.9.0.2/32
    filter add chain=input action=accept protocol=udp dst-port=13231 comment=tunnel
    filter add chain=input action=drop in-interface=ether1 comment=rest";

#[derive(Clone)]
struct Router {
    model: Model,
    session: Session,
    added: u64,
}

fn path(short: &str) -> String {
    match short {
        "filter" | "raw" | "nat" | "mangle" => format!("/ip/firewall/{short}"),
        "address" | "route" | "service" | "arp" => format!("/ip/{short}"),
        "bridge" | "vlan" | "list" | "ethernet" | "bonding" => format!("/interface/{short}"),
        "listed" => "/ip/firewall/address-list".into(),
        "port" => "/interface/bridge/port".into(),
        "tagging" => "/interface/bridge/vlan".into(),
        "member" => "/interface/list/member".into(),
        "peer" => "/interface/wireguard/peers".into(),
        path => path.into(),
    }
}

fn steps(script: &str) -> impl Iterator<Item = &str> {
    script
        .split([';', '\n'])
        .map(str::trim)
        .filter(|step| !step.is_empty())
}

impl Router {
    /// `client` is empty if the router does not show it.
    fn new(script: &str, client: &str) -> Self {
        let mut model = Model::new(Version::CATALOG);
        for menu in catalog::menus().filter(|menu| lockout::can_matter(menu)) {
            model.insert_blank(menu);
        }
        let login = Fields::from([("name", "admin"), ("address", client), ("via", "rest-api")]);
        model.insert(Table::new(
            Menu::inspected("/user/active", Kind::List).into(),
            [Row {
                id: Id(1),
                fields: login,
            }],
        ));
        let session = Session {
            user: "admin".into(),
            service: crate::config::Service::Www,
            host: None,
            port: 80,
            reconnect: None,
        };
        let ports = (1..=4)
            .map(|n| format!("ethernet add name=ether{n} default-name=ether{n};"))
            .collect::<String>();
        Self {
            model,
            session,
            added: 100,
        }
        .with(&ports)
        .with("/user add name=admin group=full")
        .with(script)
    }

    fn with(mut self, script: &str) -> Self {
        for step in steps(script) {
            self.added += 1;
            let prepared = self.prepare(step, Id(self.added));
            self.model.commit(&prepared);
        }
        self
    }

    fn table(&self, step: &str) -> &Table {
        self.model
            .table(&path(step.split(' ').next().unwrap()))
            .unwrap()
    }

    fn prepare(&self, step: &str, new_id: Id) -> Prepared {
        let (table, words) = (self.table(step), step.split(' ').collect::<Vec<_>>());
        let fields = |from: usize| {
            words[from..]
                .iter()
                .map(|word| word.split_once('=').unwrap())
                .collect::<Fields>()
        };
        let top = table.rows().next().map(|row| row.id);
        let id = || match words[2].split_once('=') {
            Some((name, value)) => {
                table
                    .rows()
                    .find(|row| row.fields.str(name) == value)
                    .expect(step)
                    .id
            }
            None => Id::NONE,
        };
        let op = match words[1] {
            "add" => Op::Add {
                fields: fields(2),
                before: None,
            },
            "first" => Op::Add {
                fields: fields(2),
                before: top,
            },
            "set" => Op::Set {
                id: id(),
                fields: fields(3),
                unset: Vec::new(),
            },
            "raise" => Op::Move {
                id: id(),
                before: top,
            },
            _ => Op::Remove { id: id() },
        };
        self.model.prepare(table, &op, new_id)
    }

    /// Rehearses as the planner does, and tells the impact of the last step, or its verdict if it was judged.
    fn predict(&self, script: &str) -> String {
        let (mut router, mut way_in) = (
            self.clone(),
            ManagementPath::find(&self.model, &self.session),
        );
        let (mut outcome, mut verdict) = (String::new(), way_in.judge(&self.model));
        for (number, step) in steps(script).enumerate() {
            let prepared = router.prepare(step, Id::planned(number));

            let impact = way_in.impact_of(&router.model, router.table(step).menu(), &prepared);
            router.model.commit(&prepared);
            let before = std::mem::replace(&mut verdict, way_in.judge(&router.model));
            outcome = match (impact, &verdict) {
                (Impact::Direct, Reachability::Safe) => "safe".into(),
                (Impact::Direct, Reachability::Maybe(cause)) => format!("maybe: {cause}"),
                (Impact::Direct, Reachability::Lost(cause)) => format!("lost: {cause}"),
                _ if before != verdict => {
                    panic!("`{step}` was not to be judged, yet gives {verdict:?}")
                }
                _ => format!("{impact:?}").to_lowercase(),
            };
            if impact == Impact::Direct {
                way_in.advance(&router.model);
            }
        }
        outcome
    }

    /// Each line is `STEPS => how the outcome starts`.
    #[track_caller]
    fn check(&self, cases: &str) {
        let cases = cases
            .lines()
            .map(|line| line.trim().split_once(" => ").unwrap());
        let wrong = cases.filter_map(|(script, expected)| {
            let outcome = self.predict(script);
            (!outcome.starts_with(expected)).then(|| format!("{script}\n  gives {outcome}\n"))
        });
        let wrong: String = wrong.collect();
        assert!(wrong.is_empty(), "{wrong}");
    }
}

fn factory() -> Router {
    Router::new(FACTORY, "192.168.88.254")
}

#[test]
fn rules_are_followed_for_new_and_established_packets() {
    factory().check(
        "filter add chain=forward action=drop => none
        filter first chain=input action=drop protocol=udp => indirect
        filter first chain=input action=drop protocol=tcp dst-port=22,8291 => indirect
        filter first chain=input action=log => indirect
        filter set comment=not-LAN comment=tidied => none
        filter add chain=input action=drop src-address=!192.168.88.0/24 dst-address-type=local => indirect
        filter add chain=input action=accept; filter add chain=input action=drop => safe
        filter add chain=input action=drop => lost: rule `input: drop` in /ip/firewall/filter drops new connections from 192.168.88.254
        filter add chain=input action=reject protocol=tcp tcp-flags=syn,!ack port=1-1024 => lost
        filter add chain=input action=drop connection-state=established => safe
        filter add chain=input action=drop connection-state=established comment=late; filter raise comment=late => lost: rule `input: late` in /ip/firewall/filter drops established
        raw add chain=prerouting action=drop in-interface=bridge => lost
        raw add chain=prerouting action=notrack; filter add chain=input action=drop => safe
        filter add chain=x action=drop => indirect
        filter add chain=x action=drop; filter add chain=input action=jump jump-target=x => lost
        filter add chain=x action=return; filter add chain=input action=jump jump-target=x; filter add chain=x action=drop => safe
        filter add chain=x action=jump jump-target=x; filter add chain=input action=jump jump-target=x => safe
        filter add chain=input action=drop in-interface=!ether3 => safe
        filter add chain=input action=drop in-interface=!ether4; port add bridge=bridge interface=ether4 => safe
        filter add chain=input action=drop limit=5,5:packet comment=flood => maybe: rule `input: flood` in /ip/firewall/filter drops new connections from 192.168.88.254 if its `limit` matches
        /ipv6/firewall/filter add chain=input action=drop => none",
    );
}

#[test]
fn lists_of_interfaces_and_addresses_are_resolved() {
    factory().check(
        "member remove list=LAN => lost: rule `input: not-LAN`
        member add list=LAN interface=ether4 => indirect
        list add name=inside include=LAN; filter set comment=not-LAN in-interface-list=!inside => indirect
        list add name=inside include=all exclude=LAN; filter set comment=not-LAN in-interface-list=!inside => lost
        list remove name=LAN => maybe
        filter add chain=input action=drop in-interface-list=WAN; list remove name=WAN => maybe
        listed add list=blocked address=100.64.0.0/10 => none
        filter add chain=input action=drop src-address-list=blocked; listed add list=blocked address=192.168.88.200-192.168.88.255 => lost
        filter add chain=input action=drop src-address-list=blocked; listed add list=blocked address=a.example => maybe
        filter add chain=input action=drop src-address-list=blocked; listed add list=blocked address=a.example; listed add list=blocked address=b.example => none
        filter add chain=input action=drop src-address-list=seen; filter add chain=input action=add-src-to-address-list address-list=seen => maybe",
    );
}

#[test]
fn rules_that_we_cannot_evaluate_count_only_when_they_come_into_play() {
    let hardened = "filter first chain=input action=drop protocol=tcp psd=21,3s,3,1
        filter first chain=input action=drop connection-mark=bad; filter add chain=input action=accept limit=9,9:packet
        nat add chain=dstnat action=dst-nat src-mac-address=02:00:00:00:00:01 to-addresses=192.168.88.9";
    factory().with(hardened).check(
        "filter first chain=input action=drop connection-state=new src-address=10.0.0.0/8 => indirect
        filter add chain=input action=accept protocol=tcp => safe
        bridge set name=bridge name=lan => safe
        filter add chain=input action=drop => maybe
        mangle add chain=prerouting action=mark-connection new-connection-mark=bad => lost",
    );
    let encrypted = "filter add chain=input action=accept ipsec-policy=in,ipsec comment=vpn; filter add chain=input action=drop";
    factory()
        .with(encrypted)
        .check("filter first chain=input action=accept limit=1,1:packet => safe\nfilter remove comment=vpn => lost");
}

#[test]
fn what_is_not_modelled_is_a_doubt() {
    factory().check(
        "nat add chain=dstnat action=dst-nat protocol=tcp dst-port=80 in-interface-list=WAN to-addresses=192.168.88.9 => indirect
        filter add chain=output action=drop protocol=tcp dst-port=80 => indirect
        mangle add chain=prerouting action=mark-packet new-packet-mark=bulk => safe
        /routing/rule add action=drop dst-address=10.0.0.0/8 => indirect
        /ip/vrf add name=inner interfaces=LAN => maybe
        /interface/bridge/filter add chain=input action=drop => maybe
        /interface/bridge/filter add chain=forward action=drop => indirect
        bridge set name=bridge arp=reply-only => maybe
        /ip/firewall/connection/tracking set - enabled=no => maybe",
    );
}

#[test]
fn the_service_and_our_account_are_checked() {
    factory().check(
        "service set name=telnet disabled=yes => none
        service set name=www disabled=yes => lost: service `www` is disabled
        service set name=www port=8080 => lost
        service set name=www address=192.168.88.0/24 => safe
        service set name=www available-from=10.0.0.0/8 => lost
        /ip/service/webserver set - rest-plain=no => lost
        /user add name=guest group=read => none
        /user set name=admin name=root => lost
        /user set name=admin address=10.0.0.0/8 => lost
        /user set name=admin password=other => maybe: the new password of our user `admin`
        /user set name=admin group=read => maybe: our user `admin` loses the `write` policy
        /user/group set name=full policy=!rest-api => lost",
    );
    let mut secure = factory().with("service set name=www-ssl disabled=no certificate=old");
    (secure.session.service, secure.session.port) = (crate::config::Service::WwwSsl, 443);
    secure
        .check("service set name=www-ssl certificate=new => maybe\nservice set name=www-ssl certificate=none => lost");
}

#[test]
fn bridges_are_followed_from_every_port_that_may_be_ours() {
    factory().check(
        "bridge set name=bridge name=lan => safe
        ethernet set name=ether2 name=desk => safe
        ethernet set name=ether4 disabled=yes => none
        vlan add name=guests interface=bridge vlan-id=20 => indirect
        bridge set name=bridge vlan-filtering=yes => safe
        port remove interface=ether3 => maybe
        port remove interface=ether3; port remove interface=ether2 => lost
        bridge add name=lan; address set interface=bridge interface=lan => lost: address 192.168.88.1 is on `lan`, but we come in through `bridge`
        bridge add name=lan; address set interface=bridge interface=lan; port set interface=ether2 bridge=lan; port set interface=ether3 bridge=lan; member add list=LAN interface=lan => safe
        port remove interface=ether2; port remove interface=ether3; bonding add name=bond slaves=ether2,ether3; port add bridge=bridge interface=bond => maybe",
    );
    let mut seen =
        factory().with("arp add address=192.168.88.254 mac-address=02:00:00:00:00:07 dynamic=true");
    assert!(ManagementPath::find(&seen.model, &seen.session).is_port_uncertain());
    seen.model
        .insert_blank(catalog::menu("/interface/bridge/host").unwrap());
    let seen =
        seen.with("/interface/bridge/host add mac-address=02:00:00:00:00:07 on-interface=ether2");
    assert!(!ManagementPath::find(&seen.model, &seen.session).is_port_uncertain());
    seen.check("port remove interface=ether3 => indirect\nport remove interface=ether2 => lost");
}

#[test]
fn vlan_filtering_needs_its_table_first() {
    Router::new(TAGGED, "192.0.2.50").check(
        "bridge set name=bridge vlan-filtering=yes => lost: bridge `bridge` filters VLANs and does not send VLAN 99 tagged to port `ether1`
        tagging add bridge=bridge vlan-ids=90-99 tagged=bridge,ether1; bridge set name=bridge vlan-filtering=yes => safe
        vlan set name=mgmt vlan-id=98 => lost",
    );
    let filtered = "tagging add bridge=bridge vlan-ids=99 tagged=ether1; bridge set name=bridge vlan-filtering=yes";
    Router::new(TAGGED, "192.0.2.50").with(filtered).check(
        "tagging add bridge=bridge vlan-ids=20 tagged=ether1 => indirect
        tagging remove vlan-ids=99 => lost
        port set interface=ether1 frame-types=admit-only-vlan-tagged => safe
        port set interface=ether1 frame-types=admit-only-untagged-and-priority-tagged => lost",
    );
}

#[test]
fn a_remote_client_needs_a_route_back() {
    Router::new(REMOTE, "198.51.100.7").check(
        "route add dst-address=10.0.0.0/8 gateway=203.0.113.3 => none
        route add gateway=203.0.113.3 distance=5 => safe
        route remove gateway=203.0.113.1 => lost: no route leads back to 198.51.100.7
        route set gateway=203.0.113.1 gateway=203.0.113.3 => maybe
        route add dst-address=198.51.100.0/24 blackhole=yes => lost
        address set interface=ether1 address=203.0.113.2/32 => lost
        address add address=198.51.100.1/24 interface=ether4 => maybe
        /ip/dhcp-client add interface=ether4 => maybe
        listed set list=admins disabled=yes => lost: rule `input: rest`
        bridge add name=wan; port add bridge=wan interface=ether1 => maybe: address 203.0.113.2 is on the slave",
    );
    let spare = "address add address=192.0.2.2/29 interface=ether2 disabled=true
        route add dst-address=198.51.100.0/24 gateway=192.0.2.1 check-gateway=ping inactive=true";
    Router::new(REMOTE, "198.51.100.7")
        .with(spare)
        .check("address set interface=ether2 disabled=no => maybe");
    let doubled = Router::new(REMOTE, "198.51.100.7")
        .with("address add address=203.0.113.2/30 interface=ether2");
    doubled
        .with("service add name=www dynamic=true local=203.0.113.2 remote=198.51.100.7:50000")
        .check("ethernet set name=ether1 disabled=yes => maybe");
    let detour = "address add address=172.16.0.1/24 interface=ether4; route add dst-address=192.0.2.50/32 gateway=172.16.0.9";
    Router::new(TAGGED, "192.0.2.50")
        .with(detour)
        .check("address remove interface=mgmt => lost");
    let mut looped = Router::new(REMOTE, "198.51.100.7")
        .with("bridge add name=loop; address add address=192.0.2.1/32 interface=loop");
    looped.session.host = "192.0.2.1".parse().ok();
    looped.check("raw add chain=prerouting action=drop in-interface=ether1 => lost");
    Router::new(LEASED, "198.51.100.7").check(
        "/ip/dhcp-client set interface=ether1 use-peer-dns=no => safe
        /ip/dhcp-client set interface=ether1 add-default-route=no => lost: no route
        /ip/dhcp-client set interface=ether1 default-route-tables=main => safe
        /ip/dhcp-client set interface=ether1 default-route-tables=isp => maybe
        /ip/dhcp-client remove interface=ether1 => lost: the router no longer has the address 10.0.2.15
        address add address=10.0.2.15/24 interface=ether1; route add gateway=10.0.2.2; /ip/dhcp-client remove interface=ether1 => safe",
    );
}

#[test]
fn a_tunnel_depends_on_what_carries_it() {
    Router::new(TUNNEL, "10.9.0.2").check(
        "peer add name=other interface=wg public-key=b allowed-address=10.9.0.3/32 => indirect
        peer set name=us allowed-address=10.9.0.2/32,10.8.0.0/24 => safe
        peer set name=us public-key=c => maybe
        peer remove name=us => lost: no WireGuard peer has 10.9.0.2
        /interface/wireguard set name=wg name=vpn => safe
        /interface/wireguard set name=wg listen-port=51820 => maybe
        /interface/wireguard set name=wg disabled=yes => lost
        filter first chain=input action=drop protocol=udp dst-port=53 => indirect
        filter remove comment=tunnel => maybe: rule `input: rest` in /ip/firewall/filter may drop the tunnel
        route remove gateway=203.0.113.1 => maybe
        ethernet set name=ether1 disabled=yes => maybe",
    );
    let ipsec = "/ip/ipsec/policy add dst-address=198.51.100.0/24 src-address=203.0.113.2/32 sa-dst-address=192.0.2.9
        filter first chain=input action=accept src-address=192.0.2.9 comment=peer";
    Router::new(REMOTE, "198.51.100.7").with(ipsec).check(
        "filter first chain=input action=drop src-address=10.0.0.0/8 => indirect
        filter remove comment=peer => maybe
        /ip/ipsec/proposal set name=default pfs-group=none => maybe",
    );
}

#[test]
fn ipv6_has_its_own_tables() {
    Router::new(FACTORY, "2001:db8::50")
        .with("/ipv6/address add address=2001:db8::1/64 interface=bridge")
        .check(
            "filter first chain=input action=drop => none
        /ipv6/firewall/filter add chain=input action=drop src-address=!2001:db8::/32 => indirect
        /ipv6/firewall/raw add chain=prerouting action=drop src-address=2001:db8::/64 => lost
        /ipv6/address remove interface=bridge => lost
        /ipv6/settings set - disable-ipv6=yes => maybe",
        );
}

#[test]
fn answering_where_we_will_reconnect_counts_as_in() {
    let mut router = factory();
    router.session.host = "192.168.88.1".parse().ok();
    router.check("address set interface=bridge address=10.0.0.1/24 => lost");
    router.session.reconnect = Some(("10.0.0.1".parse().ok(), None));
    router.check(
        "address set interface=bridge address=10.0.0.1/24 => safe
        address set interface=bridge address=10.0.0.2/24 => lost
        address set interface=bridge address=10.0.0.1/24; filter add chain=input action=drop src-address=10.0.0.0/8 => lost
        address set interface=bridge address=10.0.0.1/24; filter add chain=output action=drop => lost",
    );
    router.session.reconnect = Some((router.session.host, Some(8080)));
    router.check("service set name=www port=8080 => safe\nservice set name=www port=8081 => lost");
}

#[test]
fn without_an_explanation_nothing_near_the_way_in_is_safe() {
    Router::new(FACTORY, "").check(
        "filter add chain=input action=accept => maybe: the router does not show which address we connect from
        port remove interface=ether2 => maybe
        filter add chain=input action=drop protocol=udp => indirect
        listed add list=blocked address=10.0.0.1 => none",
    );
    factory()
        .with("filter add chain=input action=drop")
        .check("member remove list=WAN => maybe: the router's tables do not explain");
}

#[test]
fn only_the_menus_of_our_family_and_path_are_read() {
    let sockets = "service add name=www dynamic=true local=10.9.0.1 remote=10.9.0.2:50000
        service add name=winbox dynamic=true local=10.9.0.1 remote=10.9.0.9:50000";
    let router = Router::new(TUNNEL, "10.9.0.77").with(sockets);
    assert_eq!(
        lockout::clients(&router.model, &router.session),
        ["10.9.0.2".parse::<std::net::IpAddr>().unwrap()]
    );
    let menus = lockout::menus(&router.model, &router.session);
    assert!(menus.contains(&"/interface/wireguard/peers"));
    assert!(
        !menus.iter().any(|menu| menu.starts_with("/ipv6")
            || menu.contains("bridge")
            || menu.contains("dhcp"))
    );

    let rule = |chain| Fields::from([("chain", chain), ("src-address-list", "a")]);
    assert!(lockout::consults_address_lists([rule("manage")].iter()));
    assert!(!lockout::consults_address_lists([rule("forward")].iter()));
}

#[test]
fn a_known_client_is_passed_dropped_or_refused() {
    let (client, local) = (
        "192.168.88.254".parse().unwrap(),
        "192.168.88.1".parse().unwrap(),
    );
    let arrival = Arrival {
        client,
        local,
        port: "ether2".into(),
        vlan: None,
    };
    for (script, expected) in [
        (
            "ethernet set name=ether2 name=desk; port remove interface=ether3",
            [Reach::Pass; 2],
        ),
        ("port remove interface=ether2", [Reach::Dropped; 2]),
        ("member remove list=LAN", [Reach::Dropped, Reach::Pass]),
        (
            "filter first chain=input action=reject",
            [Reach::Refused, Reach::Dropped],
        ),
        (
            "filter add chain=input action=drop limit=5,5:packet",
            [Reach::Dropped, Reach::Pass],
        ),
        (
            "filter add chain=input limit=5,5:packet; filter add chain=input action=drop",
            [Reach::Dropped, Reach::Pass],
        ),
        (
            "service set name=www address=10.0.0.0/8",
            [Reach::Refused, Reach::Pass],
        ),
        ("service set name=www port=8080", [Reach::Refused; 2]),
    ] {
        let model = factory().with(script).model;
        let reach = [PacketState::New, PacketState::Established]
            .map(|state| arrival.reaches_port(&model, "www", 80, state));
        assert_eq!(reach, expected, "{script}");
    }
}

#[test]
fn nat_marks_and_routing_are_followed() {
    factory().check(
        "nat add chain=dstnat action=redirect protocol=tcp dst-port=80 to-ports=8080; service set name=www port=8080 => safe
        nat add chain=dstnat action=accept in-interface=bridge; nat add chain=dstnat action=dst-nat to-addresses=192.168.88.9 => safe
        nat add chain=dstnat action=redirect protocol=tcp dst-port=80 to-ports=8080 comment=proxy => lost: rule `dstnat: proxy` in /ip/firewall/nat diverts our connection
        filter add chain=output action=drop protocol=tcp src-port=80 => lost: rule `output: drop protocol=tcp src-port=80` in /ip/firewall/filter drops the replies to 192.168.88.254
        /routing/rule add action=drop dst-address=192.168.88.0/24 => lost
        mangle add chain=prerouting action=mark-routing new-routing-mark=isp2 in-interface=bridge => safe
        nat add chain=input action=src-nat to-addresses=10.0.0.9 => maybe: rule `input: src-nat to-addresses=10.0.0.9` in /ip/firewall/nat may change the address
        filter add chain=output action=accept connection-state=established; filter add chain=output action=drop => safe
        mangle add chain=prerouting action=mark-packet new-packet-mark=ok; filter add chain=input action=drop packet-mark=!ok => safe",
    );
    let second = "address add address=192.0.2.2/29 interface=ether2; route add gateway=192.0.2.1 routing-table=second";
    Router::new(REMOTE, "198.51.100.7").with(second).check(
        "mangle add chain=output action=mark-routing new-routing-mark=second connection-mark=second => safe
        mangle add chain=output action=mark-routing new-routing-mark=second => maybe: the route to 198.51.100.7 via 192.0.2.1 on `ether2` is new
        mangle add chain=prerouting action=mark-routing new-routing-mark=second comment=all => maybe: rule `prerouting: all` in /ip/firewall/mangle may divert
        /routing/rule add action=lookup table=main => safe
        /routing/rule add action=lookup table=third; route add gateway=192.0.2.9 routing-table=third; address add address=192.0.2.10/29 interface=ether3 => maybe",
    );
    let mut forwarded = factory().with(
        "nat add chain=dstnat action=redirect protocol=tcp dst-port=8080 to-ports=80 comment=ours",
    );
    forwarded.session.port = 8080;
    forwarded.check(
        "nat set comment=ours in-interface=bridge => safe\nnat remove comment=ours => maybe",
    );
}

/// Steps that are judged, after which those that change nothing no longer are.
fn many_judged_steps() -> String {
    "mangle add chain=output action=change-mss;".repeat(16)
}

#[test]
fn thousands_of_rules_that_match_us_are_not_judged_one_by_one() {
    let accepted = "filter add chain=input action=accept comment=us";
    let cases = [
        (
            "filter add chain=input action=add-src-to-address-list address-list=seen",
            "unmodelled",
        ),
        (
            "filter first chain=input action=accept limit=1,1:packet",
            "unmodelled",
        ),
        ("filter add chain=input action=drop", "lost"),
        (
            &format!(
                "{accepted}; filter set comment=us protocol=tcp; filter add chain=input action=drop"
            ),
            "unmodelled",
        ),
        (
            &format!(
                "{accepted}; filter set comment=us protocol=tcp; filter first chain=input action=drop"
            ),
            "lost",
        ),
        (
            &format!("{accepted}; filter add chain=input action=drop; filter remove comment=us"),
            "lost",
        ),
    ];
    for (steps, expected) in cases {
        factory().check(&format!("{}{steps} => {expected}", many_judged_steps()));
    }
}

/// [`Router::predict`] fails if a step that was not judged changes the verdict.
#[test]
fn no_random_rule_changes_the_verdict_without_being_judged() {
    let places = [
        "filter chain=input",
        "filter chain=x",
        "filter chain=output",
        "raw chain=prerouting",
        "mangle chain=prerouting",
    ];
    let matchers = [
        "",
        "protocol=tcp",
        "protocol=udp",
        "in-interface=!ether4",
        "src-address-list=a",
        "packet-mark=m",
        "connection-state=new",
        "nth=2,1",
    ];
    let actions = [
        "accept",
        "accept",
        "accept",
        "drop",
        "return",
        "jump jump-target=x",
        "add-src-to-address-list address-list=a",
        "mark-packet new-packet-mark=m",
    ];
    let mut dice = fastrand::Rng::with_seed(7);
    for _ in 0..12 {
        let mut script = many_judged_steps();
        let mut added = Vec::new();
        for number in 0..20 {
            let (menu, chain) = dice.choice(places).unwrap().split_once(' ').unwrap();
            let step = if !added.is_empty() && dice.u8(..4) == 0 {
                let (menu, number) = added.swap_remove(dice.usize(..added.len()));
                format!(
                    "{menu} {} comment={number}",
                    dice.choice(["remove", "raise"]).unwrap()
                )
            } else {
                added.push((menu, number));
                let [verb, action, matcher] = [&["add", "first"][..], &actions, &matchers]
                    .map(|words| *dice.choice(words).unwrap());
                format!("{menu} {verb} {chain} comment={number} action={action} {matcher}")
            };
            script += &format!("{};", step.trim());
        }
        factory().predict(&script);
    }
}
