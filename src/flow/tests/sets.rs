//! Whole sets: what a change opens, which rules are dead, and where the engine gives up.

use std::fmt::Write;

use super::{EXPORT, office, summary};
use crate::flow::{Field, Router, Space, TooLarge, Why, trace};
use crate::net::{Addresses, Net, Ranges, RuleRef};

#[test]
fn what_two_routers_let_through_can_be_subtracted() {
    let rules = "/ip firewall filter; add chain=forward protocol=icmp limit=5,5:packet; add chain=forward connection-state=established";
    let last = "add chain=forward action=drop";
    let before = office(&format!("{rules};{last}"));
    let after = office(&format!(
        "{rules};add chain=forward in-interface=guest dst-address=10.0.10.5 protocol=tcp dst-port=631,9100;{last}"
    ));
    let (before, after) = (Net::new(&before, EXPORT), Net::new(&after, EXPORT));
    let space = Space::new(&[&before, &after]);
    let [guest, staff] =
        [&b"guest"[..], b"staff"].map(|name| after.interface_named(name).unwrap().id);
    let [old, new] = [&before, &after].map(|net| {
        let router = Router::new(net, &space);
        let sent = space.ordinary() & &router.entering(guest) & &router.answered_through(guest);
        router.follow(&sent).unwrap().to_interface(staff)
    });
    assert_eq!(
        new.unknowns(),
        ["`limit` of rule `forward: accept limit=5,5:packet protocol=icmp`"]
    );
    assert!(old.is_subset(&new));
    let opened = new - &old;
    assert_eq!(opened.must(), opened.may());
    assert_eq!(opened.services().tcp, Ranges::parse("631,9100").unwrap());
    assert_eq!(opened.services().protocols, Ranges::one(6));
    assert_eq!(opened.destinations(), Addresses::listed("10.0.10.5"));
    assert_eq!(
        opened.sources(),
        Addresses::listed("10.0.20.0,10.0.20.2-10.0.20.254")
    );

    let example = Router::new(&after, &space).example(&opened).unwrap();
    assert_eq!(
        example.to_string(),
        "tcp 10.0.20.2:40000 -> 10.0.10.5:631 on ether4"
    );
    assert_eq!(
        summary(&trace(&after, &[example]).unwrap()[0]),
        "forwarded staff by filter#2; returns"
    );
}

#[test]
fn a_rule_is_dead_only_if_no_packet_in_any_state_gets_to_it() {
    let model = office(
        "/ip firewall filter
        add chain=input connection-state=established,related comment=known
        add chain=input src-address=10.0.10.0/25 comment=low
        add chain=input src-address=10.0.10.128/25 comment=high
        add chain=input src-address=10.0.10.0/24 connection-state=new comment=both
        add chain=input action=jump jump-target=udp protocol=udp
        add chain=input action=drop in-interface-list=!LAN comment=not-LAN
        add chain=input in-interface-list=WAN protocol=tcp comment=late
        add chain=input connection-state=untracked comment=alive
        add chain=input in-interface=ether3 comment=slave
        add chain=udp protocol=tcp comment=tcp
        add chain=udp limit=1,1:packet comment=some
        add chain=udp limit=1,1:packet comment=more
        add chain=typo comment=typo
        add chain=forward src-address-list=none comment=empty
        add chain=forward ipsec-policy=in,ipsec comment=ipsec
        /ip firewall mangle
        add chain=prerouting packet-mark=a comment=first
        add chain=prerouting action=mark-packet new-packet-mark=a
        add chain=prerouting packet-mark=a comment=again",
    );
    let net = Net::new(&model, EXPORT);
    let dead = Router::new(&net, &Space::new(&[&net]))
        .dead_rules()
        .unwrap();
    let mut found = String::new();
    for dead in dead {
        match dead.why {
            Why::Shadowed(by) => writeln!(
                found,
                "{} by {:?}",
                dead.rule.label(),
                Vec::from_iter(by.iter().map(RuleRef::label))
            ),
            why => writeln!(found, "{} {why:?}", dead.rule.label()),
        }
        .unwrap();
    }
    insta::assert_snapshot!(found, @r#"
    input: both by ["input: low", "input: high"]
    input: late by ["input: not-LAN"]
    input: slave Invalid
    udp: tcp NotInChain
    typo: typo ChainNotEntered
    forward: empty MatchesNothing
    "#);
}

#[test]
fn a_long_list_is_exact() {
    let mut rows = "/ip firewall raw add chain=prerouting action=drop src-address-list=feed; /ip firewall address-list".to_owned();
    let mut listed = Vec::new();
    for number in 0..200 {
        listed.push(format!("100.{number}.7.0/24"));
        write!(rows, ";add list=feed address={}", listed[number]).unwrap();
    }
    let model = office(&rows);
    let net = Net::new(&model, EXPORT);
    let space = Space::new(&[&net]);
    let fate = Router::new(&net, &space).follow(&space.ordinary()).unwrap();
    let (_, dropped) = fate
        .dropped
        .iter()
        .find(|(cause, _)| cause.rule().is_some())
        .unwrap();
    assert_eq!(dropped.sources(), Addresses::listed(&listed.join(",")));
}

#[test]
fn past_its_bounds_the_engine_gives_no_answer() {
    let model = office("");
    let net = Net::new(&model, EXPORT);
    let space = Space::new(&[&net]);
    assert_eq!(space.charge(usize::MAX), Err(TooLarge));
    let router = Router::new(&net, &space);
    assert!(router.follow(&space.all()).is_err());
    assert!(router.dead_rules().is_err());
}

#[test]
fn a_search_among_many_parts_finds_what_trying_each_does() {
    let mut rules = String::from("/ip firewall filter");
    for n in 0..24 {
        let matchers = [
            format!("dst-address=10.0.20.{n} in-interface=staff"),
            format!("src-address=10.0.10.{n} protocol=udp"),
            format!("protocol=tcp dst-port={n} limit=1,1:packet"),
        ];
        rules += &format!(";add chain=forward {}", matchers[n % 3]);
    }
    let model = office(&rules);
    let net = Net::new(&model, EXPORT);
    let space = Space::new(&[&net]);
    let fate = Router::new(&net, &space).follow(&space.all()).unwrap();
    let parts = &fate.accepted_by;
    assert!(parts.iter().count() > 20);
    for (_, part) in parts.iter() {
        for field in [Field::Dst, Field::Place, Field::Src, Field::DstPort] {
            let packets = part.forget(&[field]);
            let tried = parts.iter().filter(|(_, set)| set.intersects(&packets));
            assert!(parts.meeting(&packets).eq(tried), "{field:?}");
        }
    }
}
