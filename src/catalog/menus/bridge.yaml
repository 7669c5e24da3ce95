/interface/bridge:
  kind: list
  is: [interface, local-link]
  key: [name]
  state: [actual-mtu, dynamic, l2mtu, mac-address, managed, running]
  fields:
    admin-mac: {type: mac, default: "", shown-if: {auto-mac: [no]}, evidence: a, is: [generated]}
    ageing-time: {type: duration, range: [10s, 1w4d13h46m40s], default: 5m, is: [confirmed]}
    arp: {type: enum, words: [disabled, enabled, local-proxy-arp, proxy-arp, reply-only], default: enabled, is: [confirmed, delicate]}
    arp-timeout: {type: duration, words: [auto], aliases: {"0": auto}, default: auto, evidence: b, is: [confirmed]}
    auto-mac: {type: bool, default: yes, is: [confirmed]}
    comment: {type: string, is: [cosmetic]}
    dhcp-agent-circuit-id: {type: string, since: 7.23, is: [optional]}
    dhcp-agent-remote-id: {type: string, since: 7.23, is: [optional]}
    dhcp-snooping: {type: bool, default: no, is: [confirmed]}
    dhcpv6-agent-circuit-id: {type: string, since: 7.23, is: [optional]}
    dhcpv6-agent-remote-id: {type: string, since: 7.23, is: [optional]}
    dhcpv6-snooping: {type: bool, default: no, since: 7.23}
    disabled: {type: bool, default: no}
    ether-type: {type: enum, words: [0x8100, 0x88a8, 0x9100], default: 0x8100, shown-if: {vlan-filtering: [yes]}, evidence: a, is: [confirmed, delicate]}
    fast-forward: {type: bool, default: yes, is: [confirmed]}
    forward-delay: {type: duration, range: [4s, 30s], default: 15s, is: [confirmed]}
    forward-reserved-addresses: {type: bool, default: no, since: 7.16}
    frame-types: {type: enum, words: [admit-all, admit-only-untagged-and-priority-tagged, admit-only-vlan-tagged], default: admit-all, shown-if: {vlan-filtering: [yes]}, evidence: a, is: [confirmed]}
    igmp-snooping: {type: bool, default: no, is: [confirmed]}
    igmp-version: {type: enum, words: [2, 3], default: 2, shown-if: {igmp-snooping: [yes]}, evidence: a}
    ingress-filtering: {type: bool, default: yes, shown-if: {vlan-filtering: [yes]}, evidence: a}
    last-member-interval: {type: duration, range: [1s, 71w2h27m52s950ms], default: 1s, shown-if: {igmp-snooping: [yes]}, evidence: a}
    last-member-query-count: {type: int, range: [0, 4294967295], default: 2, shown-if: {igmp-snooping: [yes]}, evidence: a}
    max-hops: {type: int, range: [6, 40], default: 20, shown-if: {protocol-mode: [mstp]}, evidence: a}
    max-learned-entries: {type: int, words: [auto, unlimited], range: [0, 4294967295], default: auto, since: 7.16}
    max-message-age: {type: duration, range: [6s, 40s], default: 20s, is: [confirmed]}
    membership-interval: {type: duration, range: [1s, 71w2h27m52s950ms], default: 4m20s, shown-if: {igmp-snooping: [yes]}, evidence: a}
    mlag-heartbeat: {type: duration, words: [none], range: [1s, 10s], since: 7.22}
    mlag-peer-port: {type: ref, words: [none], refers: [/interface], since: 7.22}
    mlag-priority: {type: int, range: [0, 128], since: 7.22}
    mld-version: {type: enum, words: [1, 2], default: 1, shown-if: {igmp-snooping: [yes]}, evidence: a}
    mtu: {type: int, words: [auto], default: auto, is: [confirmed]}
    multicast-querier: {type: bool, default: no, shown-if: {igmp-snooping: [yes]}, evidence: a}
    multicast-router: {type: enum, words: [disabled, permanent, temporary-query], default: temporary-query, shown-if: {igmp-snooping: [yes]}, evidence: a}
    mvrp: {type: bool, default: no, since: 7.15}
    name: {type: string, is: [generated]}
    port-cost-mode: {type: enum, words: [long, short], default: long, since: 7.13}
    priority: {type: hex, range: [0, FFFF], default: 0x8000, is: [confirmed]}
    protocol-mode: {type: enum, words: [mstp, none, rstp, stp], default: rstp, is: [confirmed]}
    pvid: {type: int, range: [1, 4094], default: 1, shown-if: {vlan-filtering: [yes]}, evidence: a, is: [confirmed]}
    querier-interval: {type: duration, range: [1s, 71w2h27m52s950ms], default: 4m15s, shown-if: {igmp-snooping: [yes]}, evidence: a}
    querier-uses-bridge-address: {type: bool, since: 7.24, is: [guessed]}
    query-interval: {type: duration, range: [1s, 71w2h27m52s950ms], default: 2m5s, shown-if: {igmp-snooping: [yes]}, evidence: a}
    query-response-interval: {type: duration, range: [1s, 71w2h27m52s950ms], default: 10s, shown-if: {igmp-snooping: [yes]}, evidence: a}
    ra-guard: {type: bool, since: 7.22}
    region-name: {type: string, default: "", shown-if: {protocol-mode: [mstp]}, evidence: a}
    region-revision: {type: int, range: [0, 65535], default: 0, shown-if: {protocol-mode: [mstp]}, evidence: a}
    startup-query-count: {type: int, range: [0, 4294967295], default: 2, shown-if: {igmp-snooping: [yes]}, evidence: a}
    startup-query-interval: {type: duration, range: [1s, 71w2h27m52s950ms], default: 31s250ms, shown-if: {igmp-snooping: [yes]}, evidence: a}
    transmit-hold-count: {type: int, range: [1, 10], default: 6, is: [confirmed]}
    vlan-filtering: {type: bool, default: no, is: [confirmed, switch]}
    add-dhcp-option82: {type: bool, until: 7.22, shown-if: {dhcp-snooping: [yes]}, evidence: a}

/interface/bridge/calea:
  kind: ordered
  is: [harmless]
  group: chain
  state: [bytes, dynamic, invalid, packets]
  fields:
    802.3-sap: {type: hex, range: [0, FF], is: [negatable, optional, restricts]}
    802.3-type: {type: hex, range: [0, FFFF], is: [negatable, optional, restricts]}
    action: {type: enum, words: [sniff, sniff-pc]}
    arp-dst-address: {type: prefix, family: 4, is: [negatable, optional, restricts]}
    arp-dst-mac-address: {type: composite, syntax: Mac/Mask, parts: [mac, mac], implied-end: "/FF:FF:FF:FF:FF:FF", evidence: b, is: [negatable, optional, restricts]}
    arp-gratuitous: {type: bool, is: [optional, restricts]}
    arp-hardware-type: {type: int, range: [0, 65535], is: [negatable, optional, restricts]}
    arp-opcode: {type: hex, words: [arp-nak, drarp-error, drarp-reply, drarp-request, inarp-reply, inarp-request, reply, reply-reverse, request, request-reverse], aliases: {"1": request, "2": reply, "3": request-reverse, "4": reply-reverse, "5": drarp-request, "6": drarp-reply, "7": drarp-error, "8": inarp-request, "9": inarp-reply, "10": arp-nak}, range: [0, FFFF], evidence: b, is: [negatable, optional, restricts]}
    arp-packet-type: {type: hex, range: [0, FFFF], is: [negatable, optional, restricts]}
    arp-src-address: {type: prefix, family: 4, is: [negatable, optional, restricts]}
    arp-src-mac-address: {type: composite, syntax: Mac/Mask, parts: [mac, mac], implied-end: "/FF:FF:FF:FF:FF:FF", evidence: b, is: [negatable, optional, restricts]}
    chain: {type: enum, words: [forward, input, output], is: [expected]}
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no}
    dst-address: {type: prefix, family: 4, is: [negatable, optional, restricts]}
    dst-address6: {type: prefix, family: 6, is: [negatable, optional, restricts]}
    dst-mac-address: {type: composite, syntax: Mac/Mask, parts: [mac, mac], implied-end: "/FF:FF:FF:FF:FF:FF", evidence: b, is: [negatable, optional, restricts]}
    dst-port: {type: int-range, range: [0, 65535], is: [negatable, optional, restricts]}
    in-bridge: {type: ref, refers: [/interface/bridge], is: [negatable, optional, restricts]}
    in-bridge-list: {type: ref, refers: [/interface/list], is: [negatable, optional, restricts]}
    in-interface: {type: ref, refers: [/interface], is: [negatable, optional, restricts]}
    in-interface-list: {type: ref, refers: [/interface/list], is: [negatable, optional, restricts]}
    ingress-priority: {type: int, range: [0, 63], is: [negatable, optional, restricts]}
    ip-protocol: {type: enum, or: [int], words: [dccp, ddp, egp, encap, etherip, ggp, gre, hmp, icmp, icmpv6, idpr-cmtp, igmp, ipencap, ipip, ipsec-ah, ipsec-esp, ipv6-encap, ipv6-frag, ipv6-nonxt, ipv6-opts, ipv6-route, iso-tp4, l2tp, ospf, pim, pup, rdp, rspf, rsvp, sctp, st, tcp, udp, udp-lite, vmtp, vrrp, xns-idp, xtp], is: [negatable, optional, restricts]}
    limit: {type: composite, syntax: "Count[/Time],Burst", implied: ["/1s"], is: [optional, restricts]}
    log: {type: bool, is: [cosmetic]}
    log-prefix: {type: string, max-length: 31, is: [cosmetic]}
    mac-protocol: {type: hex, words: [802.2, arp, capsman, dot1x, homeplug-av, ip, ipv6, ipx, lacp, length, lldp, loop-protect, macsec, mpls-multicast, mpls-unicast, mvrp, packing-compr, packing-simple, pppoe, pppoe-discovery, rarp, romon, service-vlan, vlan], aliases: {"0x800": ip, "0x806": arp, "0x86DD": ipv6, "0x8100": vlan, "0x8864": pppoe, "0x88CC": lldp, "0x888E": dot1x, "0x8863": pppoe-discovery, "0x88A8": service-vlan}, range: [0, FFFF], evidence: b, is: [negatable, optional, restricts]}
    out-bridge: {type: ref, refers: [/interface/bridge], is: [negatable, optional, restricts]}
    out-bridge-list: {type: ref, refers: [/interface/list], is: [negatable, optional, restricts]}
    out-interface: {type: ref, refers: [/interface], is: [negatable, optional, restricts]}
    out-interface-list: {type: ref, refers: [/interface/list], is: [negatable, optional, restricts]}
    packet-mark: {type: ref, words: [no-mark], refers: [/ip/firewall/mangle:new-packet-mark, /ipv6/firewall/mangle:new-packet-mark, /interface/bridge/filter:new-packet-mark, /interface/bridge/nat:new-packet-mark], is: [soft, negatable, optional, restricts]}
    packet-type: {type: enum, words: [broadcast, host, multicast, other-host], is: [negatable, optional, restricts]}
    sniff-id: {type: int, range: [0, 4294967295]}
    sniff-target: {type: ip, family: 4}
    sniff-target-port: {type: int, range: [0, 65535]}
    src-address: {type: prefix, family: 4, is: [negatable, optional, restricts]}
    src-address6: {type: prefix, family: 6, is: [negatable, optional, restricts]}
    src-mac-address: {type: composite, syntax: Mac/Mask, parts: [mac, mac], implied-end: "/FF:FF:FF:FF:FF:FF", evidence: b, is: [negatable, optional, restricts]}
    src-port: {type: int-range, range: [0, 65535], is: [negatable, optional, restricts]}
    stp-flags: {type: int, words: [topology-change, topology-change-ack], range: [0, 255], is: [negatable, optional, restricts]}
    stp-forward-delay: {type: int-range, range: [0, 65535], is: [negatable, optional, restricts]}
    stp-hello-time: {type: int-range, range: [0, 65535], is: [negatable, optional, restricts]}
    stp-max-age: {type: int-range, range: [0, 65535], is: [negatable, optional, restricts]}
    stp-msg-age: {type: int-range, range: [0, 65535], is: [negatable, optional, restricts]}
    stp-port: {type: int-range, range: [0, 65535], is: [negatable, optional, restricts]}
    stp-root-address: {type: composite, syntax: Mac/Mask, parts: [mac, mac], implied-end: "/FF:FF:FF:FF:FF:FF", evidence: b, is: [negatable, optional, restricts]}
    stp-root-cost: {type: int-range, range: [0, 65535], is: [negatable, optional, restricts]}
    stp-root-priority: {type: int-range, range: [0, 65535], is: [negatable, optional, restricts]}
    stp-sender-address: {type: composite, syntax: Mac/Mask, parts: [mac, mac], implied-end: "/FF:FF:FF:FF:FF:FF", evidence: b, is: [negatable, optional, restricts]}
    stp-sender-priority: {type: int-range, range: [0, 65535], is: [negatable, optional, restricts]}
    stp-type: {type: int, words: [config, tcn], aliases: {"0": config}, range: [0, 255], evidence: b, is: [negatable, optional, restricts]}
    tls-host: {type: string, is: [negatable, optional, restricts]}
    vlan-encap: {type: hex, words: [802.2, arp, capsman, dot1x, homeplug-av, ip, ipv6, ipx, lacp, length, lldp, loop-protect, macsec, mpls-multicast, mpls-unicast, mvrp, packing-compr, packing-simple, pppoe, pppoe-discovery, rarp, romon, service-vlan, vlan], aliases: {"0x800": ip, "0x806": arp, "0x86DD": ipv6, "0x8100": vlan, "0x8864": pppoe, "0x88CC": lldp, "0x888E": dot1x, "0x8863": pppoe-discovery, "0x88A8": service-vlan}, range: [0, FFFF], evidence: b, is: [negatable, optional, restricts]}
    vlan-id: {type: int, range: [0, 4095], is: [negatable, optional, restricts]}
    vlan-priority: {type: int, range: [0, 7], is: [negatable, optional, restricts]}

/interface/bridge/filter:
  kind: ordered
  group: chain
  state: [bytes, dynamic, invalid, packets]
  fields:
    802.3-sap: {type: hex, range: [0, FF], is: [negatable, optional, restricts]}
    802.3-type: {type: hex, range: [0, FFFF], is: [negatable, optional, restricts]}
    action: {type: enum, words: [accept, drop, jump, log, mark-packet, passthrough, return, set-priority], default: accept}
    arp-dst-address: {type: prefix, family: 4, is: [negatable, optional, restricts]}
    arp-dst-mac-address: {type: composite, syntax: Mac/Mask, parts: [mac, mac], implied-end: "/FF:FF:FF:FF:FF:FF", evidence: a, is: [negatable, optional, restricts]}
    arp-gratuitous: {type: bool, is: [optional, restricts]}
    arp-hardware-type: {type: int, range: [0, 65535], is: [negatable, optional, restricts]}
    arp-opcode: {type: hex, words: [arp-nak, drarp-error, drarp-reply, drarp-request, inarp-reply, inarp-request, reply, reply-reverse, request, request-reverse], aliases: {"1": request, "2": reply, "3": request-reverse, "4": reply-reverse, "5": drarp-request, "6": drarp-reply, "7": drarp-error, "8": inarp-request, "9": inarp-reply, "10": arp-nak}, range: [0, FFFF], evidence: b, is: [negatable, optional, restricts]}
    arp-packet-type: {type: hex, range: [0, FFFF], is: [negatable, optional, restricts]}
    arp-src-address: {type: prefix, family: 4, is: [negatable, optional, restricts]}
    arp-src-mac-address: {type: composite, syntax: Mac/Mask, parts: [mac, mac], implied-end: "/FF:FF:FF:FF:FF:FF", evidence: a, is: [negatable, optional, restricts]}
    chain: {type: string, words: [forward, input, output], is: [expected]}
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no}
    dst-address: {type: prefix, family: 4, is: [negatable, optional, restricts]}
    dst-address6: {type: prefix, family: 6, is: [negatable, optional, restricts]}
    dst-mac-address: {type: composite, syntax: Mac/Mask, parts: [mac, mac], implied-end: "/FF:FF:FF:FF:FF:FF", evidence: a, is: [negatable, optional, restricts]}
    dst-port: {type: int-range, range: [0, 65535], is: [negatable, optional, restricts]}
    in-bridge: {type: ref, refers: [/interface/bridge], is: [negatable, optional, restricts]}
    in-bridge-list: {type: ref, refers: [/interface/list], is: [negatable, optional, restricts]}
    in-interface: {type: ref, refers: [/interface], is: [negatable, optional, restricts]}
    in-interface-list: {type: ref, refers: [/interface/list], is: [negatable, optional, restricts]}
    ingress-priority: {type: int, range: [0, 63], is: [negatable, optional, restricts]}
    ip-protocol: {type: enum, or: [int], words: [dccp, ddp, egp, encap, etherip, ggp, gre, hmp, icmp, icmpv6, idpr-cmtp, igmp, ipencap, ipip, ipsec-ah, ipsec-esp, ipv6-encap, ipv6-frag, ipv6-nonxt, ipv6-opts, ipv6-route, iso-tp4, l2tp, ospf, pim, pup, rdp, rspf, rsvp, sctp, st, tcp, udp, udp-lite, vmtp, vrrp, xns-idp, xtp], is: [negatable, optional, guessed, restricts]}
    jump-target: {type: ref, refers: [/interface/bridge/filter:chain], is: [soft]}
    limit: {type: composite, syntax: "Count[/Time],Burst", implied: ["/1s"], is: [optional, restricts]}
    log: {type: bool, is: [cosmetic]}
    log-prefix: {type: string, max-length: 31, is: [cosmetic]}
    mac-protocol: {type: hex, words: [802.2, arp, capsman, dot1x, homeplug-av, ip, ipv6, ipx, lacp, length, lldp, loop-protect, macsec, mpls-multicast, mpls-unicast, mvrp, packing-compr, packing-simple, pppoe, pppoe-discovery, rarp, romon, service-vlan, vlan], aliases: {"0x800": ip, "0x806": arp, "0x86DD": ipv6, "0x8100": vlan, "0x8864": pppoe, "0x88CC": lldp, "0x888E": dot1x, "0x8863": pppoe-discovery, "0x88A8": service-vlan}, range: [0, FFFF], evidence: b, is: [negatable, optional, restricts]}
    new-packet-mark: {type: string, words: [no-mark], is: [optional]}
    new-priority: {type: int, words: [from-ingress], is: [optional, guessed]}
    out-bridge: {type: ref, refers: [/interface/bridge], is: [negatable, optional, restricts]}
    out-bridge-list: {type: ref, refers: [/interface/list], is: [negatable, optional, restricts]}
    out-interface: {type: ref, refers: [/interface], is: [negatable, optional, restricts]}
    out-interface-list: {type: ref, refers: [/interface/list], is: [negatable, optional, restricts]}
    packet-mark: {type: ref, words: [no-mark], refers: [/ip/firewall/mangle:new-packet-mark, /ipv6/firewall/mangle:new-packet-mark, /interface/bridge/filter:new-packet-mark, /interface/bridge/nat:new-packet-mark], is: [soft, negatable, optional, restricts]}
    packet-type: {type: enum, words: [broadcast, host, multicast, other-host], is: [negatable, optional, restricts]}
    passthrough: {type: bool}
    src-address: {type: prefix, family: 4, is: [negatable, optional, restricts]}
    src-address6: {type: prefix, family: 6, is: [negatable, optional, restricts]}
    src-mac-address: {type: composite, syntax: Mac/Mask, parts: [mac, mac], implied-end: "/FF:FF:FF:FF:FF:FF", evidence: a, is: [negatable, optional, restricts]}
    src-port: {type: int-range, range: [0, 65535], is: [negatable, optional, restricts]}
    stp-flags: {type: int, words: [topology-change, topology-change-ack], range: [0, 255], is: [negatable, optional, restricts]}
    stp-forward-delay: {type: int-range, range: [0, 65535], is: [negatable, optional, restricts]}
    stp-hello-time: {type: int-range, range: [0, 65535], is: [negatable, optional, restricts]}
    stp-max-age: {type: int-range, range: [0, 65535], is: [negatable, optional, restricts]}
    stp-msg-age: {type: int-range, range: [0, 65535], is: [negatable, optional, restricts]}
    stp-port: {type: int-range, range: [0, 65535], is: [negatable, optional, restricts]}
    stp-root-address: {type: composite, syntax: Mac/Mask, parts: [mac, mac], implied-end: "/FF:FF:FF:FF:FF:FF", evidence: a, is: [negatable, optional, restricts]}
    stp-root-cost: {type: int-range, range: [0, 65535], is: [negatable, optional, restricts]}
    stp-root-priority: {type: int-range, range: [0, 65535], is: [negatable, optional, restricts]}
    stp-sender-address: {type: composite, syntax: Mac/Mask, parts: [mac, mac], implied-end: "/FF:FF:FF:FF:FF:FF", evidence: a, is: [negatable, optional, restricts]}
    stp-sender-priority: {type: int-range, range: [0, 65535], is: [negatable, optional, restricts]}
    stp-type: {type: int, words: [config, tcn], aliases: {"0": config}, range: [0, 255], evidence: b, is: [negatable, optional, restricts]}
    tls-host: {type: string, is: [negatable, optional, restricts]}
    vlan-encap: {type: hex, words: [802.2, arp, capsman, dot1x, homeplug-av, ip, ipv6, ipx, lacp, length, lldp, loop-protect, macsec, mpls-multicast, mpls-unicast, mvrp, packing-compr, packing-simple, pppoe, pppoe-discovery, rarp, romon, service-vlan, vlan], aliases: {"0x800": ip, "0x806": arp, "0x86DD": ipv6, "0x8100": vlan, "0x8864": pppoe, "0x88CC": lldp, "0x888E": dot1x, "0x8863": pppoe-discovery, "0x88A8": service-vlan}, range: [0, FFFF], evidence: b, is: [negatable, optional, restricts]}
    vlan-id: {type: int, range: [0, 4095], is: [negatable, optional, restricts]}
    vlan-priority: {type: int, range: [0, 7], is: [negatable, optional, restricts]}

/interface/bridge/host:
  kind: list
  key: [bridge, mac-address, vid]
  state: [aged, aged-peer, dhcpv4-expires-after, dhcpv4-ip, dhcpv4-server-id, dhcpv4-status, dynamic, external, invalid, local, on-interface, remote-ip]
  fields:
    bridge: {type: ref, refers: [/interface/bridge]}
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no}
    interface: {type: ref, refers: [/interface]}
    mac-address: {type: mac}
    vid: {type: int, range: [1, 4094], is: [optional]}

/interface/bridge/mdb:
  kind: list
  is: [harmless]
  key: [bridge, group, vid]
  state: [dynamic, invalid, on-interface]
  fields:
    bridge: {type: ref, refers: [/interface/bridge]}
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no}
    group: {type: ip}
    interface: {type: ref, refers: [/interface], since: 7.19, is: [list]}
    vid: {type: int, range: [1, 4094], is: [optional]}
    ports: {type: ref, refers: [/interface], until: 7.18, is: [set, guessed]}

/interface/bridge/mlag:
  kind: settings
  is: [hardware]
  until: "7.21"
  fields:
    bridge: {type: ref, words: [none], default: none, refers: [/interface/bridge], is: [guessed]}
    heartbeat: {type: duration, words: [none], since: 7.18, is: [guessed]}
    peer-port: {type: ref, words: [none], default: none, refers: [/interface], is: [guessed]}
    priority: {type: int, since: 7.17, is: [guessed]}

/interface/bridge/msti:
  kind: list
  key: [bridge, identifier]
  state: [dynamic]
  fields:
    bridge: {type: ref, refers: [/interface/bridge]}
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no}
    identifier: {type: int, range: [1, 31]}
    priority: {type: hex, range: [0, FFFF]}
    vlan-mapping: {type: int-range, range: [1, 4094], is: [set]}

/interface/bridge/nat:
  kind: ordered
  group: chain
  state: [bytes, dynamic, invalid, packets]
  fields:
    802.3-sap: {type: hex, range: [0, FF], is: [negatable, optional, restricts]}
    802.3-type: {type: hex, range: [0, FFFF], is: [negatable, optional, restricts]}
    action: {type: enum, words: [accept, arp-reply, drop, dst-nat, jump, log, mark-packet, passthrough, redirect, return, set-priority, src-nat], default: accept}
    arp-dst-address: {type: prefix, family: 4, is: [negatable, optional, restricts]}
    arp-dst-mac-address: {type: composite, syntax: Mac/Mask, parts: [mac, mac], implied-end: "/FF:FF:FF:FF:FF:FF", evidence: b, is: [negatable, optional, restricts]}
    arp-gratuitous: {type: bool, is: [optional, restricts]}
    arp-hardware-type: {type: int, range: [0, 65535], is: [negatable, optional, restricts]}
    arp-opcode: {type: hex, words: [arp-nak, drarp-error, drarp-reply, drarp-request, inarp-reply, inarp-request, reply, reply-reverse, request, request-reverse], aliases: {"1": request, "2": reply, "3": request-reverse, "4": reply-reverse, "5": drarp-request, "6": drarp-reply, "7": drarp-error, "8": inarp-request, "9": inarp-reply, "10": arp-nak}, range: [0, FFFF], evidence: b, is: [negatable, optional, restricts]}
    arp-packet-type: {type: hex, range: [0, FFFF], is: [negatable, optional, restricts]}
    arp-src-address: {type: prefix, family: 4, is: [negatable, optional, restricts]}
    arp-src-mac-address: {type: composite, syntax: Mac/Mask, parts: [mac, mac], implied-end: "/FF:FF:FF:FF:FF:FF", evidence: b, is: [negatable, optional, restricts]}
    chain: {type: string, words: [dstnat, srcnat], is: [expected]}
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no}
    dst-address: {type: prefix, family: 4, is: [negatable, optional, restricts]}
    dst-address6: {type: prefix, family: 6, is: [negatable, optional, restricts]}
    dst-mac-address: {type: composite, syntax: Mac/Mask, parts: [mac, mac], implied-end: "/FF:FF:FF:FF:FF:FF", evidence: b, is: [negatable, optional, restricts]}
    dst-port: {type: int-range, range: [0, 65535], is: [negatable, optional, restricts]}
    in-bridge: {type: ref, refers: [/interface/bridge], is: [negatable, optional, restricts]}
    in-bridge-list: {type: ref, refers: [/interface/list], is: [negatable, optional, restricts]}
    in-interface: {type: ref, refers: [/interface], is: [negatable, optional, restricts]}
    in-interface-list: {type: ref, refers: [/interface/list], is: [negatable, optional, restricts]}
    ingress-priority: {type: int, range: [0, 63], is: [negatable, optional, restricts]}
    ip-protocol: {type: enum, or: [int], words: [dccp, ddp, egp, encap, etherip, ggp, gre, hmp, icmp, icmpv6, idpr-cmtp, igmp, ipencap, ipip, ipsec-ah, ipsec-esp, ipv6-encap, ipv6-frag, ipv6-nonxt, ipv6-opts, ipv6-route, iso-tp4, l2tp, ospf, pim, pup, rdp, rspf, rsvp, sctp, st, tcp, udp, udp-lite, vmtp, vrrp, xns-idp, xtp], is: [negatable, optional, restricts]}
    jump-target: {type: ref, refers: [/interface/bridge/nat:chain], is: [soft]}
    limit: {type: composite, syntax: "Count[/Time],Burst", implied: ["/1s"], is: [optional, restricts]}
    log: {type: bool, is: [cosmetic]}
    log-prefix: {type: string, max-length: 31, is: [cosmetic]}
    mac-protocol: {type: hex, words: [802.2, arp, capsman, dot1x, homeplug-av, ip, ipv6, ipx, lacp, length, lldp, loop-protect, macsec, mpls-multicast, mpls-unicast, mvrp, packing-compr, packing-simple, pppoe, pppoe-discovery, rarp, romon, service-vlan, vlan], aliases: {"0x800": ip, "0x806": arp, "0x86DD": ipv6, "0x8100": vlan, "0x8864": pppoe, "0x88CC": lldp, "0x888E": dot1x, "0x8863": pppoe-discovery, "0x88A8": service-vlan}, range: [0, FFFF], evidence: b, is: [negatable, optional, restricts]}
    new-packet-mark: {type: string, words: [no-mark]}
    new-priority: {type: int, words: [from-ingress], is: [guessed]}
    out-bridge: {type: ref, refers: [/interface/bridge], is: [negatable, optional, restricts]}
    out-bridge-list: {type: ref, refers: [/interface/list], is: [negatable, optional, restricts]}
    out-interface: {type: ref, refers: [/interface], is: [negatable, optional, restricts]}
    out-interface-list: {type: ref, refers: [/interface/list], is: [negatable, optional, restricts]}
    packet-mark: {type: ref, words: [no-mark], refers: [/ip/firewall/mangle:new-packet-mark, /ipv6/firewall/mangle:new-packet-mark, /interface/bridge/filter:new-packet-mark, /interface/bridge/nat:new-packet-mark], is: [soft, negatable, optional, restricts]}
    packet-type: {type: enum, words: [broadcast, host, multicast, other-host], is: [negatable, optional, restricts]}
    passthrough: {type: bool}
    src-address: {type: prefix, family: 4, is: [negatable, optional, restricts]}
    src-address6: {type: prefix, family: 6, is: [negatable, optional, restricts]}
    src-mac-address: {type: composite, syntax: Mac/Mask, parts: [mac, mac], implied-end: "/FF:FF:FF:FF:FF:FF", evidence: b, is: [negatable, optional, restricts]}
    src-port: {type: int-range, range: [0, 65535], is: [negatable, optional, restricts]}
    stp-flags: {type: int, words: [topology-change, topology-change-ack], range: [0, 255], is: [negatable, optional, restricts]}
    stp-forward-delay: {type: int-range, range: [0, 65535], is: [negatable, optional, restricts]}
    stp-hello-time: {type: int-range, range: [0, 65535], is: [negatable, optional, restricts]}
    stp-max-age: {type: int-range, range: [0, 65535], is: [negatable, optional, restricts]}
    stp-msg-age: {type: int-range, range: [0, 65535], is: [negatable, optional, restricts]}
    stp-port: {type: int-range, range: [0, 65535], is: [negatable, optional, restricts]}
    stp-root-address: {type: composite, syntax: Mac/Mask, parts: [mac, mac], implied-end: "/FF:FF:FF:FF:FF:FF", evidence: b, is: [negatable, optional, restricts]}
    stp-root-cost: {type: int-range, range: [0, 65535], is: [negatable, optional, restricts]}
    stp-root-priority: {type: int-range, range: [0, 65535], is: [negatable, optional, restricts]}
    stp-sender-address: {type: composite, syntax: Mac/Mask, parts: [mac, mac], implied-end: "/FF:FF:FF:FF:FF:FF", evidence: b, is: [negatable, optional, restricts]}
    stp-sender-priority: {type: int-range, range: [0, 65535], is: [negatable, optional, restricts]}
    stp-type: {type: int, words: [config, tcn], aliases: {"0": config}, range: [0, 255], evidence: b, is: [negatable, optional, restricts]}
    tls-host: {type: string, is: [negatable, optional, restricts]}
    to-arp-reply-mac-address: {type: mac}
    to-dst-mac-address: {type: mac}
    to-src-mac-address: {type: mac}
    vlan-encap: {type: hex, words: [802.2, arp, capsman, dot1x, homeplug-av, ip, ipv6, ipx, lacp, length, lldp, loop-protect, macsec, mpls-multicast, mpls-unicast, mvrp, packing-compr, packing-simple, pppoe, pppoe-discovery, rarp, romon, service-vlan, vlan], aliases: {"0x800": ip, "0x806": arp, "0x86DD": ipv6, "0x8100": vlan, "0x8864": pppoe, "0x88CC": lldp, "0x888E": dot1x, "0x8863": pppoe-discovery, "0x88A8": service-vlan}, range: [0, FFFF], evidence: b, is: [negatable, optional, restricts]}
    vlan-id: {type: int, range: [0, 4095], is: [negatable, optional, restricts]}
    vlan-priority: {type: int, range: [0, 7], is: [negatable, optional, restricts]}

/interface/bridge/port:
  kind: list
  is: [movable]
  key: [interface]
  unique:
    - {fields: [interface], says: "device already added as bridge port"}
  state: [actual-path-cost, debug-info, declared-vlan-ids, designated-bridge-id, designated-cost, designated-port-id, discard-transitions, dynamic, edge-port, edge-port-discovery, external-fdb-status, forward-transitions, forwarding, hw-offload, hw-offload-group, inactive, internal-root-path-cost, last-topology-change, learning, managed, parent, point-to-point-port, port-id, registered-vlan-ids, role, root-path-cost, rx-bpdu, rx-tc, sending-rstp, status, topology-changes, tx-bpdu, tx-tc]
  fields:
    auto-isolate: {type: bool, default: no, is: [confirmed]}
    bpdu-guard: {type: bool, default: no, is: [confirmed, delicate]}
    bridge: {type: ref, refers: [/interface/bridge], is: [required]}
    broadcast-flood: {type: bool, default: yes, is: [confirmed]}
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no}
    edge: {type: enum, words: [auto, no, no-discover, yes, yes-discover], default: auto, is: [confirmed]}
    fast-leave: {type: bool, default: no, is: [confirmed]}
    frame-types: {type: enum, words: [admit-all, admit-only-untagged-and-priority-tagged, admit-only-vlan-tagged], default: admit-all, is: [confirmed]}
    horizon: {type: int, words: [none], default: none, is: [confirmed]}
    hw: {type: bool, default: yes, is: [confirmed]}
    ingress-filtering: {type: bool, default: yes}
    interface: {type: ref, refers: [/interface, /interface/list], is: [required, enslaves]}
    internal-path-cost: {type: int, range: [1, 200000000], is: [optional]}
    learn: {type: enum, words: [auto, no, yes], default: auto, is: [confirmed]}
    multicast-router: {type: enum, words: [disabled, permanent, temporary-query], default: temporary-query, is: [confirmed]}
    mvrp-applicant-state: {type: enum, words: [non-participant, normal-participant], default: normal-participant, since: 7.15}
    mvrp-registrar-state: {type: enum, words: [fixed, normal], default: normal, since: 7.15}
    path-cost: {type: int, range: [1, 200000000], is: [optional]}
    point-to-point: {type: enum, words: [auto, no, yes], default: auto, is: [confirmed]}
    priority: {type: hex, range: [0, FF], default: 0x80, is: [confirmed]}
    pvid: {type: int, range: [1, 4094], default: 1, is: [confirmed]}
    restricted-role: {type: bool, default: no, is: [confirmed]}
    restricted-tcn: {type: bool, default: no, is: [confirmed]}
    tag-stacking: {type: bool, default: no, is: [confirmed, delicate]}
    trusted: {type: bool, default: no, is: [confirmed]}
    trusted-dhcpv6: {type: bool, default: no, since: 7.23}
    trusted-ra: {type: bool, since: 7.22}
    unknown-multicast-flood: {type: bool, default: yes, is: [confirmed]}
    unknown-unicast-flood: {type: bool, default: yes, is: [confirmed]}

/interface/bridge/port/mst-override:
  kind: list
  key: [interface, identifier]
  state: [debug-info, dynamic]
  fields:
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no}
    identifier: {type: int, range: [1, 31]}
    interface: {type: ref, refers: [/interface/bridge/port:interface]}
    internal-path-cost: {type: int, range: [1, 200000000], is: [optional]}
    priority: {type: hex, range: [0, FF]}

/interface/bridge/port-controller:
  kind: settings
  until: "7.17"
  fields:
    bridge: {type: ref, words: [none], default: none, refers: [/interface/bridge], is: [guessed]}
    cascade-ports: {type: any, default: ""}
    switch: {type: any, default: none}

/interface/bridge/port-extender:
  kind: settings
  until: "7.17"
  fields:
    control-ports: {type: any, default: ""}
    excluded-ports: {type: any, default: ""}
    switch: {type: any, default: none}

/interface/bridge/settings:
  kind: settings
  state: [bridge-fast-forward-bytes, bridge-fast-forward-packets, bridge-fast-path-active, bridge-fast-path-bytes, bridge-fast-path-packets]
  fields:
    allow-fast-path: {type: bool, default: yes, is: [confirmed]}
    use-ip-firewall: {type: bool, default: no, is: [confirmed, switch]}
    use-ip-firewall-for-pppoe: {type: bool, default: no, is: [confirmed]}
    use-ip-firewall-for-vlan: {type: bool, default: no, is: [confirmed]}

/interface/bridge/vlan:
  kind: list
  key: [vlan-ids, bridge]
  unique:
    - {fields: [vlan-ids, bridge], each: true, says: "vlan already added"}
  state: [current-tagged, current-untagged, dynamic, managed]
  fields:
    bridge: {type: ref, refers: [/interface/bridge], is: [required]}
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no}
    mvrp-forbidden: {type: ref, default: "", refers: [/interface, /interface/list], since: 7.15, is: [set]}
    tagged: {type: ref, default: "", refers: [/interface, /interface/list], is: [set]}
    untagged: {type: ref, default: "", refers: [/interface, /interface/list], is: [set, confirmed]}
    vlan-ids: {type: int-range, range: [1, 4094], is: [set, required]}
