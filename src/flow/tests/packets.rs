//! Single packets, one subject at a time.

use super::{check, check_net, office, router};
use crate::model::{ReadScope, Table};
use crate::net::{Net, Source};

#[test]
fn frames_follow_the_vlan_table() {
    check(
        &office(""),
        "ether3 10.0.10.2 10.0.20.2 icmp => forwarded guest; returns
        ether2 10.0.10.2 10.0.10.1 tcp/22 vlan=10 => delivered; returns
        staff 10.0.10.2 10.0.10.1 tcp/22 => delivered; returns
        ether2 10.0.10.2 10.0.10.1 tcp/22 => dropped: port `ether2` of bridge `bridge` does not admit such untagged frames
        ether4 10.0.10.2 10.0.10.1 tcp/22 vlan=10 => dropped: bridge `bridge` filters VLANs and does not send VLAN 10 tagged to port `ether4`
        ether3 10.0.10.2 10.0.10.1 tcp/22 vlan=10 => delivered; lost: no port or VLAN carries it
        ether1 198.51.100.7 203.0.113.2 icmp vlan=5 => dropped: no VLAN interface on `ether1` takes such frames in VLAN 5
        ether3 10.0.10.2 10.0.10.3 udp/53 switched=true => forwarded -; returns
        ether1 198.51.100.7 203.0.113.3 udp/53 switched=true => dropped: no port or VLAN carries it",
    );
    check(
        &office("/interface bridge port set [ find interface=ether4 ] ingress-filtering=no"),
        "ether4 10.0.10.2 10.0.10.1 tcp/22 vlan=10 => delivered; lost: no port or VLAN carries it",
    );
    check(
        &office(
            "/interface bridge port set [ find interface=ether2 ] horizon=1; /interface bridge port set [ find interface=ether3 ] horizon=1",
        ),
        "ether3 10.0.10.2 10.0.10.3 udp/53 switched=true => dropped: no port or VLAN carries it",
    );
}

#[test]
fn the_filter_sees_the_new_destination_and_the_old_source() {
    let rules = "/ip firewall nat
        add chain=dstnat action=dst-nat dst-address=203.0.113.2 protocol=tcp dst-port=8443 to-addresses=10.0.10.5 to-ports=443
        add chain=dstnat action=redirect in-interface=guest protocol=udp dst-port=53
        add chain=dstnat action=netmap dst-address=203.0.113.64/28 to-addresses=10.0.10.16/28
        add chain=srcnat action=masquerade src-address=10.0.10.128/25 dst-address=10.0.10.5
        /ip firewall filter
        add chain=forward connection-state=established
        add chain=forward dst-address=10.0.10.5 protocol=tcp dst-port=443 connection-nat-state=dstnat
        add chain=forward src-address=10.0.20.0/24 out-interface=ether1
        add chain=forward action=jump jump-target=mapped in-interface-list=WAN
        add chain=forward action=reject comment=rest
        add chain=mapped action=return dst-address=10.0.10.31
        add chain=mapped dst-address=10.0.10.16/28";
    check(
        &office(rules),
        "ether1 198.51.100.7 203.0.113.2 tcp/8443 => forwarded staff as 198.51.100.7:40000 -> 10.0.10.5:443 by filter#1; returns
        ether1 198.51.100.7 10.0.10.5 tcp/443 => dropped: `forward: rest` rejects it
        ether3 10.0.10.2 203.0.113.2 tcp/8443 => forwarded staff as 10.0.10.2:40000 -> 10.0.10.5:443 by filter#1; lost: the host answers its neighbour directly, so nothing undoes the NAT
        ether3 10.0.10.130 203.0.113.2 tcp/8443 => forwarded staff as 10.0.10.1:40000 -> 10.0.10.5:443 by filter#1; returns
        ether4 10.0.20.2 192.0.2.53 udp/53 => delivered as 10.0.20.2:40000 -> 10.0.20.1:53; returns
        ether4 10.0.20.2 192.0.2.53 icmp => forwarded ether1 as 203.0.113.2 -> 192.0.2.53 by filter#2; returns
        ether1 198.51.100.7 203.0.113.70 icmp => forwarded staff as 198.51.100.7 -> 10.0.10.22 by filter#6; returns
        ether1 198.51.100.7 203.0.113.79 icmp => dropped: `forward: rest` rejects it",
    );
}

#[test]
fn a_packet_without_a_connection_is_not_translated() {
    check(
        &office("/ip firewall raw add chain=prerouting action=notrack src-address=10.0.10.9; /ip firewall filter add chain=forward action=drop connection-state=invalid comment=invalid"),
        "ether3 10.0.10.9 192.0.2.9 udp/53 => forwarded ether1; lost: it leaves with a private source, which the internet cannot answer
        ether3 10.0.10.9 10.0.20.2 tcp/22 => forwarded guest; lost: `forward: invalid` drops it
        ether3 10.0.10.2 10.0.20.2 tcp/22 tcp-flags=syn,fin => dropped: `forward: invalid` drops it
        ether3 10.0.10.2 10.0.20.2 icmp icmp-type=0 => dropped: `forward: invalid` drops it
        ether3 10.0.10.2 10.0.20.2 tcp/22 tcp-flags=ack => forwarded guest",
    );
}

#[test]
fn marks_come_before_own_addresses_and_routing_rules_after() {
    let second = "/ip address add address=198.51.100.2/29 interface=ether5; /routing table add name=second fib
        /ip route; add gateway=198.51.100.1 routing-table=second; add dst-address=172.16.0.0/12 blackhole
        /routing rule; add interface=guest dst-address=10.0.0.0/8 action=drop comment=apart
        /ip firewall mangle; add chain=prerouting src-address=10.0.10.9 action=mark-routing new-routing-mark=second
        add chain=prerouting in-interface=ether5 protocol=tcp action=mark-connection new-connection-mark=second
        add chain=output connection-mark=second action=mark-routing new-routing-mark=second";
    check(
        &office(second),
        "ether3 10.0.10.9 10.0.10.1 tcp/22 => forwarded ether5; lost: no host can have its source or its destination
        ether4 10.0.20.2 10.0.10.1 tcp/22 => delivered; returns
        ether4 10.0.20.2 10.0.10.2 tcp/22 => dropped: the routing rule `apart` stops it
        ether3 10.0.10.2 172.16.0.1 icmp => dropped: a blackhole route swallows it
        ether3 10.0.10.2 10.0.20.2 icmp ttl=1 => dropped: its TTL runs out
        ether3 10.0.20.1 10.0.20.2 icmp => dropped: no host can have its source or its destination
        ether5 192.0.2.9 198.51.100.2 tcp/22 => delivered; returns
        ether5 192.0.2.9 198.51.100.2 icmp => delivered; lost: the reply leaves by `ether1`",
    );
    check(
        &office("/ip settings set rp-filter=strict"),
        "ether4 10.0.10.2 10.0.20.1 icmp => dropped: `rp-filter` finds no route back to its source",
    );
}

#[test]
fn ipv6_has_its_own_rules() {
    let ipv6 = "/ipv6 address; add address=2001:db8:10::1/64 interface=staff; add address=2001:db8:20::1/64 interface=guest
        /ip firewall filter add chain=forward action=drop
        /ipv6 firewall filter add chain=forward action=drop protocol=icmpv6 hop-limit=equal:1 comment=last";
    check(
        &office(ipv6),
        "ether4 2001:db8:20::2 2001:db8:10::2 icmp => forwarded staff; returns
        ether4 2001:db8:20::2 2001:db8:10::2 icmp ttl=2 => dropped: `forward: last` drops it
        ether4 fe80::2 fe80::1 udp/547 => delivered; returns
        ether4 2001:db8:20::2 2001:db8:30::2 icmp => dropped: no route leads there",
    );
}

#[test]
fn tunnels_carry_only_what_their_peers_and_policies_cover() {
    let tunnels = "/interface wireguard add name=wg; /ip address add address=10.9.0.1/24 interface=wg
        /interface wireguard peers add interface=wg allowed-address=10.9.0.2/32 public-key=\"AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA=\"
        /ip ipsec policy add src-address=10.0.10.0/24 dst-address=10.8.0.0/24 tunnel=yes
        /ip firewall filter; add chain=forward ipsec-policy=in,ipsec; add chain=forward in-interface=ether1 action=drop comment=rest";
    check(
        &office(tunnels),
        "wg 10.9.0.2 10.0.10.2 icmp => forwarded staff; returns
        wg 10.9.0.3 10.0.10.2 icmp => dropped: no WireGuard peer has that address in its `allowed-address`
        ether3 10.0.10.2 10.9.0.3 icmp => dropped: no WireGuard peer has that address in its `allowed-address`
        ether1 10.8.0.2 10.0.10.2 icmp => forwarded staff by filter#0; returns
        ether1 10.8.0.2 10.0.20.2 icmp => dropped: `forward: rest` drops it
        ether3 10.0.10.2 10.8.0.2 icmp => forwarded ether1 as 203.0.113.2 -> 10.8.0.2; lost: `forward: rest` drops it",
    );
}

#[test]
fn what_is_not_known_is_named_and_only_where_it_matters() {
    let rules = "/ip firewall address-list; add list=admins address=10.0.10.2; add list=admins address=office.example
        /ip firewall filter
        add chain=input protocol=icmp limit=5,5:packet comment=ping
        add chain=input protocol=tcp dst-port=22 src-address-list=admins
        add chain=input protocol=tcp dst-port=23 action=drop src-address-list=seen
        add chain=input protocol=tcp dst-port=23 action=add-src-to-address-list address-list=seen
        add chain=input protocol=tcp dst-port=23 src-address-list=seen
        add chain=input protocol=udp time=8h-17h,mon
        add chain=input protocol=udp time=!8h-17h,mon
        add chain=input protocol=gre per-connection-classifier=src-address:2/0
        add chain=input protocol=gre per-connection-classifier=src-address:2/1
        add chain=input action=drop";
    check(
        &office(rules),
        "ether3 10.0.10.2 10.0.10.1 icmp => unsure: `limit` of rule `input: ping`
        ether3 10.0.10.2 10.0.10.1 tcp/22 => delivered by filter#1; returns
        ether3 10.0.10.3 10.0.10.1 tcp/22 => unsure: what the host names in list `admins` resolve to
        ether3 10.0.10.3 10.0.10.1 tcp/23 => unsure: the dynamic entries of list `seen`
        ether3 10.0.10.3 10.0.10.1 udp/53 => delivered; returns
        ether3 10.0.10.3 10.0.10.1 gre => delivered; returns",
    );
}

#[test]
fn a_feature_that_is_not_modelled_is_never_a_proof() {
    let blocked = "/ip firewall filter add chain=forward action=drop comment=all";
    let features = [
        (
            "/ip hotspot add name=h interface=guest disabled=no",
            "the hotspot on `guest`",
        ),
        ("/ip vrf add name=v interfaces=guest", "VRF `v`"),
        (
            "/interface ethernet switch set 0 l3-hw-offloading=yes",
            "L3 hardware offloading",
        ),
        (
            "/ip firewall mangle add chain=prerouting action=route route-dst=10.0.10.9 comment=r",
            "the action of rule `prerouting: r`",
        ),
    ];
    for (feature, name) in features {
        check(
            &office(&format!("{blocked};{feature}")),
            &format!("ether4 10.0.20.2 10.0.10.2 icmp => unsure: {name}"),
        );
    }
    check(
        &office("/interface bridge filter add chain=forward action=drop in-interface=ether4"),
        "ether4 10.0.20.2 10.0.20.3 icmp switched=true => unsure: the rules in /interface/bridge/filter
        ether3 10.0.10.2 10.0.10.3 icmp switched=true => forwarded -; returns
        ether4 10.0.20.2 10.0.20.1 icmp => delivered; returns",
    );
}

#[test]
fn a_lease_that_is_not_shown_is_any_address() {
    let rules = "/ip firewall filter; add chain=input protocol=tcp dst-address=192.0.2.9 comment=one; add chain=input protocol=icmp
        add chain=input action=drop comment=rest; add chain=forward in-interface=ether1 connection-state=new action=drop comment=wan";
    check(
        &router("/ip dhcp-client add interface=ether1", rules),
        "ether3 10.0.10.2 192.0.2.7 icmp => forwarded ether1 as 203.0.113.254 -> 192.0.2.7; returns
        ether1 192.0.2.7 203.0.113.254 icmp => delivered by filter#1; returns
        ether1 192.0.2.7 203.0.113.254 tcp/22 => unsure: the address that `ether1` is leased
        ether1 192.0.2.7 192.0.2.8 udp/53 => dropped: `forward: wan` drops it
        ether1 192.0.2.7 192.0.2.8 icmp => unsure: whether `ether1` is leased that address (203.0.113.254 stands for the one that it is)",
    );
}

#[test]
fn a_menu_that_was_not_read_whole_is_never_taken_for_empty() {
    let mut model = office(
        "/ip firewall address-list add list=other address=10.9.9.9; /ip firewall filter add chain=forward action=drop src-address-list=blocked",
    );
    for (path, name) in [
        (
            "/ip/firewall/raw",
            "/ip/firewall/raw, which was not read, the entries of list `blocked`, since /ip/firewall/raw was not read in full",
        ),
        ("/ip/route", "/ip/route, which was not read"),
        (
            "/ip/firewall/address-list",
            "the entries of list `blocked`, since /ip/firewall/address-list was not read in full",
        ),
    ] {
        let source = Source {
            as_read: None,
            is_export: true,
            unreadable: &[path.into()],
        };
        check_net(
            &Net::new(&model, source),
            &format!("ether3 10.0.10.2 10.0.20.2 icmp => unsure: {name}"),
        );
    }

    for menu in crate::net::MENUS
        .iter()
        .filter_map(|path| crate::catalog::menu(path))
    {
        if !model.knows(&menu.path) {
            model.insert_blank(menu);
        }
    }
    let unread = "unsure: the entries of list `blocked`, since /ip/firewall/address-list was not read in full";
    for (scope, expected) in [
        (
            ReadScope::only("list", ["blocked".into()]),
            "forwarded guest; returns",
        ),
        (ReadScope::only("list", ["other".into()]), unread),
        (ReadScope::default(), unread),
    ] {
        let lists = Table::clone(model.table("/ip/firewall/address-list").unwrap());
        model.insert(lists.read_in(Some(scope)));
        check_net(
            &Net::new(&model, Source::default()),
            &format!("ether3 10.0.10.2 10.0.20.2 icmp => {expected}"),
        );
    }
}
