/ipv6/firewall/address-list:
  kind: list
  is: [dynamic-removable, bulky]
  key: [address, list]
  group: list
  unique:
    - {fields: [address, list], enabled: true, says: "already have such entry"}
  state: [dynamic, creation-time]
  fields:
    address: {type: prefix, or: [hostname], family: 6, is: [masked, restricts]}
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no}
    list: {type: string, is: [required]}
    timeout: {type: duration, is: [countdown]}

/ipv6/firewall/filter:
  kind: ordered
  group: chain
  checks:
    - {given: [port, src-port, dst-port], needs: {protocol: [tcp, udp, udp-lite, dccp, sctp]}, says: "ports can be specified if proto is tcp,udp,udp-lite,dccp,sctp"}
  state: [bytes, dynamic, invalid, packets]
  fields:
    action: {type: enum, words: [accept, add-dst-to-address-list, add-src-to-address-list, drop, fasttrack-connection, jump, log, passthrough, reject, return], default: accept, is: [confirmed, closed]}
    address-list: {type: string, defines: /ipv6/firewall/address-list:list, is: [optional]}
    address-list-timeout: {type: duration, words: [none-dynamic, none-static], aliases: {"0": none-dynamic}, range: [0s, 35w3d13h13m56s], default: none-dynamic, evidence: b, is: [optional]}
    chain: {type: string, words: [forward, input, output], is: [required]}
    comment: {type: string, is: [cosmetic]}
    connection-bytes: {type: int-range, range: [0, 4294967295], is: [optional, restricts]}
    connection-limit: {type: composite, syntax: "Limit,PrefixLen", is: [negatable, optional, restricts]}
    connection-mark: {type: ref, words: [no-mark], refers: [/ip/firewall/mangle:new-connection-mark, /ipv6/firewall/mangle:new-connection-mark], is: [soft, negatable, optional, restricts]}
    connection-nat-state: {type: enum, words: [srcnat, dstnat, ein-snat, ein-dnat], is: [set, negatable, optional, guessed, restricts]}
    connection-rate: {type: int-range, range: [0, 4294967295], is: [negatable, optional, guessed, restricts]}
    connection-state: {type: enum, words: [invalid, established, related, new, untracked], is: [set, negatable, optional, restricts, closed]}
    connection-type: {type: enum, words: [ftp, h323, irc, pptp, quake3, sip, tftp], is: [negatable, optional, restricts]}
    content: {type: string, max-length: 255, is: [negatable, optional, restricts]}
    disabled: {type: bool, default: no}
    dscp: {type: int, range: [0, 63], is: [negatable, optional, restricts]}
    dst-address: {type: prefix, family: 6, is: [negatable, optional, restricts]}
    dst-address-list: {type: ref, refers: [/ipv6/firewall/address-list:list], is: [soft, negatable, optional, restricts]}
    dst-address-type: {type: enum, words: [anycast, local, multicast, unicast, unreachable], is: [set, negatable, optional, restricts]}
    dst-limit: {type: composite, syntax: "Count[/Time],Burst,Mode[/Expire]", implied: ["/1s"], is: [optional, restricts]}
    dst-port: {type: int-range, range: [0, 65535], max-items: 15, is: [set, negatable, optional, restricts]}
    headers: {type: composite, syntax: "Value[,Value][:Mode]", is: [negatable, optional, restricts]}
    hop-limit: {type: composite, syntax: "Value:Num", is: [optional, restricts]}
    icmp-options: {type: composite, syntax: "Type[:Code]", implied: [":0-255"], is: [negatable, optional, restricts]}
    in-bridge-port: {type: ref, words: [all-ethernet, all-ppp, all-vlan, all-wireless], refers: [/interface], is: [negatable, optional, restricts]}
    in-bridge-port-list: {type: ref, refers: [/interface/list], is: [negatable, optional, restricts]}
    in-interface: {type: ref, words: [all-ethernet, all-ppp, all-vlan, all-wireless], refers: [/interface], is: [negatable, optional, restricts]}
    in-interface-list: {type: ref, refers: [/interface/list], is: [negatable, optional, restricts]}
    ingress-priority: {type: int, range: [0, 63], is: [negatable, optional, restricts]}
    ipsec-policy: {type: composite, syntax: "Value,ipsec|none", is: [optional, restricts]}
    jump-target: {type: ref, refers: [/ipv6/firewall/filter:chain], is: [soft, optional]}
    limit: {type: composite, syntax: "Count[/Time],Burst[:Mode]", implied: ["/1s", ":packet"], is: [negatable, optional, restricts]}
    log: {type: bool, default: no, is: [cosmetic, confirmed]}
    log-prefix: {type: string, max-length: 31, is: [cosmetic]}
    nth: {type: composite, syntax: "Every[,Packet]", is: [negatable, optional, restricts]}
    out-bridge-port: {type: ref, words: [all-ethernet, all-ppp, all-vlan, all-wireless], refers: [/interface], is: [negatable, optional, restricts]}
    out-bridge-port-list: {type: ref, refers: [/interface/list], is: [negatable, optional, restricts]}
    out-interface: {type: ref, words: [all-ethernet, all-ppp, all-vlan, all-wireless], refers: [/interface], is: [negatable, optional, restricts]}
    out-interface-list: {type: ref, refers: [/interface/list], is: [negatable, optional, restricts]}
    packet-mark: {type: ref, words: [no-mark], refers: [/ip/firewall/mangle:new-packet-mark, /ipv6/firewall/mangle:new-packet-mark, /interface/bridge/filter:new-packet-mark, /interface/bridge/nat:new-packet-mark], is: [soft, negatable, optional, restricts]}
    packet-size: {type: int-range, range: [0, 65535], is: [negatable, optional, restricts]}
    per-connection-classifier: {type: composite, syntax: "Value:Denominator/Remainder", is: [negatable, optional, restricts]}
    port: {type: int-range, range: [0, 65535], max-items: 15, is: [set, negatable, optional, restricts]}
    priority: {type: int, range: [0, 63], is: [negatable, optional, restricts]}
    protocol: {type: enum, or: [int], words: [dccp, ddp, egp, encap, etherip, ggp, gre, hmp, icmp, icmpv6, idpr-cmtp, igmp, ipencap, ipip, ipsec-ah, ipsec-esp, ipv6-encap, ipv6-frag, ipv6-nonxt, ipv6-opts, ipv6-route, iso-tp4, l2tp, ospf, pim, pup, rdp, rspf, rsvp, sctp, st, tcp, udp, udp-lite, vmtp, vrrp, xns-idp, xtp], is: [negatable, optional, restricts]}
    random: {type: int, range: [1, 99], is: [optional, restricts]}
    reject-with: {type: enum, words: [icmp-address-unreachable, icmp-admin-prohibited, icmp-err-src-routing-header, icmp-headers-too-long, icmp-no-route, icmp-not-neighbour, icmp-port-unreachable, tcp-reset]}
    routing-mark: {type: ref, refers: [/routing/table, /ip/vrf], is: [negatable, optional, restricts]}
    src-address: {type: prefix, family: 6, is: [negatable, optional, restricts]}
    src-address-list: {type: ref, refers: [/ipv6/firewall/address-list:list], is: [soft, negatable, optional, restricts]}
    src-address-type: {type: enum, words: [anycast, local, multicast, unicast, unreachable], is: [set, negatable, optional, restricts]}
    src-mac-address: {type: mac, is: [negatable, optional, restricts]}
    src-port: {type: int-range, range: [0, 65535], max-items: 15, is: [set, negatable, optional, restricts]}
    tcp-flags: {type: enum, words: [fin, syn, rst, psh, ack, urg, ece, cwr], is: [set, negatable-items, optional, merged, restricts]}
    tcp-mss: {type: int-range, range: [0, 65535], is: [negatable, optional, restricts]}
    time: {type: composite, syntax: "Start-End,Day", parts: [duration, duration, days], evidence: b, is: [negatable, optional, restricts]}
    tls-host: {type: string, is: [negatable, optional, restricts]}
    tos: {type: composite, syntax: "Tos[/Mask]", since: 7.21, is: [negatable, optional, restricts]}

/ipv6/firewall/mangle:
  kind: ordered
  group: chain
  checks:
    - {given: [port, src-port, dst-port], needs: {protocol: [tcp, udp, udp-lite, dccp, sctp]}, says: "ports can be specified if proto is tcp,udp,udp-lite,dccp,sctp"}
  state: [bytes, dynamic, invalid, packets]
  fields:
    action: {type: enum, words: [accept, add-dst-to-address-list, add-src-to-address-list, change-dscp, change-hop-limit, change-mss, dnpt, drop, jump, log, mark-connection, mark-packet, mark-routing, passthrough, return, set-priority, sniff-pc, sniff-tzsp, snpt], default: accept, is: [confirmed, closed]}
    address-list: {type: string, defines: /ipv6/firewall/address-list:list}
    address-list-timeout: {type: duration, words: [none-dynamic, none-static], aliases: {"0": none-dynamic}, range: [0s, 35w3d13h13m56s], evidence: b}
    chain: {type: string, words: [forward, input, output, postrouting, prerouting], is: [required]}
    comment: {type: string, is: [cosmetic]}
    connection-bytes: {type: int-range, range: [0, 4294967295], is: [optional, restricts]}
    connection-limit: {type: composite, syntax: "Limit,PrefixLen", is: [negatable, optional, restricts]}
    connection-mark: {type: ref, words: [no-mark], refers: [/ip/firewall/mangle:new-connection-mark, /ipv6/firewall/mangle:new-connection-mark], is: [soft, negatable, optional, restricts]}
    connection-nat-state: {type: enum, words: [srcnat, dstnat, ein-snat, ein-dnat], is: [set, negatable, optional, guessed, restricts]}
    connection-rate: {type: int-range, range: [0, 4294967295], is: [negatable, optional, guessed, restricts]}
    connection-state: {type: enum, words: [invalid, established, related, new, untracked], is: [set, negatable, optional, restricts, closed]}
    connection-type: {type: enum, words: [ftp, h323, irc, pptp, quake3, sip, tftp], is: [negatable, optional, restricts]}
    content: {type: string, max-length: 255, is: [negatable, optional, restricts]}
    disabled: {type: bool, default: no}
    dscp: {type: int, range: [0, 63], is: [negatable, optional, restricts]}
    dst-address: {type: prefix, family: 6, is: [negatable, optional, restricts]}
    dst-address-list: {type: ref, refers: [/ipv6/firewall/address-list:list], is: [soft, negatable, optional, restricts]}
    dst-address-type: {type: enum, words: [anycast, local, multicast, unicast, unreachable], is: [set, negatable, optional, restricts]}
    dst-limit: {type: composite, syntax: "Count[/Time],Burst,Mode[/Expire]", implied: ["/1s"], is: [optional, restricts]}
    dst-port: {type: int-range, range: [0, 65535], max-items: 15, is: [set, negatable, optional, restricts]}
    dst-prefix: {type: prefix, family: 6, is: [restricts]}
    headers: {type: composite, syntax: "Value[,Value][:Mode]", is: [negatable, optional, restricts]}
    hop-limit: {type: composite, syntax: "Value:Num", is: [optional, restricts]}
    icmp-options: {type: composite, syntax: "Type[:Code]", implied: [":0-255"], is: [negatable, optional, restricts]}
    in-bridge-port: {type: ref, words: [all-ethernet, all-ppp, all-vlan, all-wireless], refers: [/interface], is: [negatable, optional, restricts]}
    in-bridge-port-list: {type: ref, refers: [/interface/list], is: [negatable, optional, restricts]}
    in-interface: {type: ref, words: [all-ethernet, all-ppp, all-vlan, all-wireless], refers: [/interface], is: [negatable, optional, restricts]}
    in-interface-list: {type: ref, refers: [/interface/list], is: [negatable, optional, restricts]}
    ingress-priority: {type: int, range: [0, 63], is: [negatable, optional, restricts]}
    ipsec-policy: {type: composite, syntax: "Value,ipsec|none", is: [optional, restricts]}
    jump-target: {type: ref, refers: [/ipv6/firewall/mangle:chain], is: [soft]}
    limit: {type: composite, syntax: "Count[/Time],Burst[:Mode]", implied: ["/1s", ":packet"], is: [negatable, optional, restricts]}
    log: {type: bool, is: [cosmetic]}
    log-prefix: {type: string, max-length: 31, is: [cosmetic]}
    new-connection-mark: {type: string, words: [no-mark]}
    new-dscp: {type: int, range: [0, 63], is: [guessed]}
    new-hop-limit: {type: composite, syntax: "Value:Num"}
    new-mss: {type: int, words: [clamp-to-pmtu], range: [40, 65534]}
    new-packet-mark: {type: string, words: [no-mark]}
    new-priority: {type: int, words: [from-dscp, from-dscp-high-3-bits, from-ingress], range: [0, 63], is: [optional]}
    new-routing-mark: {type: ref, refers: [/routing/table, /ip/vrf]}
    nth: {type: composite, syntax: "Every[,Packet]", is: [negatable, optional, restricts]}
    out-bridge-port: {type: ref, words: [all-ethernet, all-ppp, all-vlan, all-wireless], refers: [/interface], is: [negatable, optional, restricts]}
    out-bridge-port-list: {type: ref, refers: [/interface/list], is: [negatable, optional, restricts]}
    out-interface: {type: ref, words: [all-ethernet, all-ppp, all-vlan, all-wireless], refers: [/interface], is: [negatable, optional, restricts]}
    out-interface-list: {type: ref, refers: [/interface/list], is: [negatable, optional, restricts]}
    packet-mark: {type: ref, words: [no-mark], refers: [/ip/firewall/mangle:new-packet-mark, /ipv6/firewall/mangle:new-packet-mark, /interface/bridge/filter:new-packet-mark, /interface/bridge/nat:new-packet-mark], is: [soft, negatable, optional, restricts]}
    packet-size: {type: int-range, range: [0, 65535], is: [negatable, optional, restricts]}
    passthrough: {type: bool}
    per-connection-classifier: {type: composite, syntax: "Value:Denominator/Remainder", is: [negatable, optional, restricts]}
    port: {type: int-range, range: [0, 65535], max-items: 15, is: [set, negatable, optional, restricts]}
    priority: {type: int, range: [0, 63], is: [negatable, optional, restricts]}
    protocol: {type: enum, or: [int], words: [dccp, ddp, egp, encap, etherip, ggp, gre, hmp, icmp, icmpv6, idpr-cmtp, igmp, ipencap, ipip, ipsec-ah, ipsec-esp, ipv6-encap, ipv6-frag, ipv6-nonxt, ipv6-opts, ipv6-route, iso-tp4, l2tp, ospf, pim, pup, rdp, rspf, rsvp, sctp, st, tcp, udp, udp-lite, vmtp, vrrp, xns-idp, xtp], is: [negatable, optional, restricts]}
    random: {type: int, range: [1, 99], is: [optional, restricts]}
    routing-mark: {type: ref, refers: [/routing/table, /ip/vrf], is: [negatable, optional, restricts]}
    sniff-id: {type: int, range: [0, 4294967295]}
    sniff-target: {type: ip, family: 4}
    sniff-target-port: {type: int, range: [0, 65535]}
    src-address: {type: prefix, family: 6, is: [negatable, optional, restricts]}
    src-address-list: {type: ref, refers: [/ipv6/firewall/address-list:list], is: [soft, negatable, optional, restricts]}
    src-address-type: {type: enum, words: [anycast, local, multicast, unicast, unreachable], is: [set, negatable, optional, restricts]}
    src-mac-address: {type: mac, is: [negatable, optional, restricts]}
    src-port: {type: int-range, range: [0, 65535], max-items: 15, is: [set, negatable, optional, restricts]}
    src-prefix: {type: prefix, family: 6, is: [restricts]}
    tcp-flags: {type: enum, words: [fin, syn, rst, psh, ack, urg, ece, cwr], is: [set, negatable-items, optional, merged, restricts]}
    tcp-mss: {type: int-range, range: [0, 65535], is: [negatable, optional, restricts]}
    time: {type: composite, syntax: "Start-End,Day", parts: [duration, duration, days], evidence: b, is: [negatable, optional, restricts]}
    tls-host: {type: string, is: [negatable, optional, restricts]}
    tos: {type: composite, syntax: "Tos[/Mask]", since: 7.21, is: [negatable, optional, restricts]}

/ipv6/firewall/nat:
  kind: ordered
  group: chain
  checks:
    - {given: [port, src-port, dst-port], needs: {protocol: [tcp, udp, udp-lite, dccp, sctp]}, says: "ports can be specified if proto is tcp,udp,udp-lite,dccp,sctp"}
  state: [bytes, dynamic, invalid, packets]
  fields:
    action: {type: enum, words: [accept, add-dst-to-address-list, add-src-to-address-list, dst-nat, jump, log, masquerade, netmap, passthrough, redirect, return, src-nat], default: accept, is: [confirmed, closed]}
    address-list: {type: string, defines: /ipv6/firewall/address-list:list}
    address-list-timeout: {type: duration, words: [none-dynamic, none-static], aliases: {"0": none-dynamic}, range: [0s, 35w3d13h13m56s], evidence: b}
    chain: {type: string, words: [dstnat, input, output, srcnat], is: [required]}
    comment: {type: string, is: [cosmetic]}
    connection-bytes: {type: int-range, range: [0, 4294967295], is: [optional, restricts]}
    connection-limit: {type: composite, syntax: "Limit,PrefixLen", is: [negatable, optional, restricts]}
    connection-mark: {type: ref, words: [no-mark], refers: [/ip/firewall/mangle:new-connection-mark, /ipv6/firewall/mangle:new-connection-mark], is: [soft, negatable, optional, restricts]}
    connection-rate: {type: int-range, range: [0, 4294967295], is: [negatable, optional, guessed, restricts]}
    connection-state: {type: enum, words: [invalid, established, related, new, untracked], is: [set, negatable, optional, restricts]}
    connection-type: {type: enum, words: [ftp, h323, irc, pptp, quake3, sip, tftp], is: [negatable, optional, restricts]}
    content: {type: string, max-length: 255, is: [negatable, optional, restricts]}
    disabled: {type: bool, default: no}
    dscp: {type: int, range: [0, 63], is: [negatable, optional, restricts]}
    dst-address: {type: prefix, family: 6, is: [negatable, optional, restricts]}
    dst-address-list: {type: ref, refers: [/ipv6/firewall/address-list:list], is: [soft, negatable, optional, restricts]}
    dst-address-type: {type: enum, words: [anycast, local, multicast, unicast, unreachable], is: [set, negatable, optional, restricts]}
    dst-limit: {type: composite, syntax: "Count[/Time],Burst,Mode[/Expire]", implied: ["/1s"], is: [optional, restricts]}
    dst-port: {type: int-range, range: [0, 65535], max-items: 15, is: [set, negatable, optional, restricts]}
    headers: {type: composite, syntax: "Value[,Value][:Mode]", is: [negatable, optional, restricts]}
    hop-limit: {type: composite, syntax: "Value:Num", is: [optional, restricts]}
    icmp-options: {type: composite, syntax: "Type[:Code]", implied: [":0-255"], is: [negatable, optional, restricts]}
    in-bridge-port: {type: ref, words: [all-ethernet, all-ppp, all-vlan, all-wireless], refers: [/interface], is: [negatable, optional, restricts]}
    in-bridge-port-list: {type: ref, refers: [/interface/list], is: [negatable, optional, restricts]}
    in-interface: {type: ref, words: [all-ethernet, all-ppp, all-vlan, all-wireless], refers: [/interface], is: [negatable, optional, restricts]}
    in-interface-list: {type: ref, refers: [/interface/list], is: [negatable, optional, restricts]}
    ingress-priority: {type: int, range: [0, 63], is: [negatable, optional, restricts]}
    ipsec-policy: {type: composite, syntax: "Value,ipsec|none", is: [optional, restricts]}
    jump-target: {type: ref, refers: [/ipv6/firewall/nat:chain], is: [soft]}
    limit: {type: composite, syntax: "Count[/Time],Burst[:Mode]", implied: ["/1s", ":packet"], is: [negatable, optional, restricts]}
    log: {type: bool, is: [cosmetic]}
    log-prefix: {type: string, max-length: 31, is: [cosmetic]}
    nth: {type: composite, syntax: "Every[,Packet]", is: [negatable, optional, restricts]}
    out-bridge-port: {type: ref, words: [all-ethernet, all-ppp, all-vlan, all-wireless], refers: [/interface], is: [negatable, optional, restricts]}
    out-bridge-port-list: {type: ref, refers: [/interface/list], is: [negatable, optional, restricts]}
    out-interface: {type: ref, words: [all-ethernet, all-ppp, all-vlan, all-wireless], refers: [/interface], is: [negatable, optional, restricts]}
    out-interface-list: {type: ref, refers: [/interface/list], is: [negatable, optional, restricts]}
    packet-mark: {type: ref, words: [no-mark], refers: [/ip/firewall/mangle:new-packet-mark, /ipv6/firewall/mangle:new-packet-mark, /interface/bridge/filter:new-packet-mark, /interface/bridge/nat:new-packet-mark], is: [soft, negatable, optional, restricts]}
    packet-size: {type: int-range, range: [0, 65535], is: [negatable, optional, restricts]}
    per-connection-classifier: {type: composite, syntax: "Value:Denominator/Remainder", is: [negatable, optional, restricts]}
    port: {type: int-range, range: [0, 65535], max-items: 15, is: [set, negatable, optional, restricts]}
    priority: {type: int, range: [0, 63], is: [negatable, optional, restricts]}
    protocol: {type: enum, or: [int], words: [dccp, ddp, egp, encap, etherip, ggp, gre, hmp, icmp, icmpv6, idpr-cmtp, igmp, ipencap, ipip, ipsec-ah, ipsec-esp, ipv6-encap, ipv6-frag, ipv6-nonxt, ipv6-opts, ipv6-route, iso-tp4, l2tp, ospf, pim, pup, rdp, rspf, rsvp, sctp, st, tcp, udp, udp-lite, vmtp, vrrp, xns-idp, xtp], is: [negatable, optional, restricts]}
    random: {type: int, range: [1, 99], is: [optional, restricts]}
    routing-mark: {type: ref, refers: [/routing/table, /ip/vrf], is: [negatable, optional, restricts]}
    src-address: {type: prefix, family: 6, is: [negatable, optional, restricts]}
    src-address-list: {type: ref, refers: [/ipv6/firewall/address-list:list], is: [soft, negatable, optional, restricts]}
    src-address-type: {type: enum, words: [anycast, local, multicast, unicast, unreachable], is: [set, negatable, optional, restricts]}
    src-mac-address: {type: mac, is: [negatable, optional, restricts]}
    src-port: {type: int-range, range: [0, 65535], max-items: 15, is: [set, negatable, optional, restricts]}
    tcp-flags: {type: enum, words: [fin, syn, rst, psh, ack, urg, ece, cwr], is: [set, negatable-items, optional, merged, restricts]}
    tcp-mss: {type: int-range, range: [0, 65535], is: [negatable, optional, restricts]}
    time: {type: composite, syntax: "Start-End,Day", parts: [duration, duration, days], evidence: b, is: [negatable, optional, restricts]}
    to-address: {type: prefix, family: 6, is: [optional]}
    to-ports: {type: int-range, range: [0, 65535], is: [optional]}
    tos: {type: composite, syntax: "Tos[/Mask]", since: 7.21, is: [negatable, optional, restricts]}
    tls-host: {type: string, until: 7.15, is: [restricts]}

/ipv6/firewall/raw:
  kind: ordered
  group: chain
  checks:
    - {given: [port, src-port, dst-port], needs: {protocol: [tcp, udp, udp-lite, dccp, sctp]}, says: "ports can be specified if proto is tcp,udp,udp-lite,dccp,sctp"}
  state: [bytes, dynamic, invalid, packets]
  fields:
    action: {type: enum, words: [accept, add-dst-to-address-list, add-src-to-address-list, drop, jump, log, notrack, passthrough, return], default: accept, is: [confirmed, closed]}
    address-list: {type: string, defines: /ipv6/firewall/address-list:list}
    address-list-timeout: {type: duration, words: [none-dynamic, none-static], aliases: {"0": none-dynamic}, range: [0s, 35w3d13h13m56s], evidence: b}
    chain: {type: string, words: [output, prerouting], is: [required]}
    comment: {type: string, is: [cosmetic]}
    content: {type: string, max-length: 255, is: [negatable, optional, restricts]}
    disabled: {type: bool, default: no}
    dscp: {type: int, range: [0, 63], is: [negatable, optional, restricts]}
    dst-address: {type: prefix, family: 6, is: [negatable, optional, restricts]}
    dst-address-list: {type: ref, refers: [/ipv6/firewall/address-list:list], is: [soft, negatable, optional, restricts]}
    dst-address-type: {type: enum, words: [anycast, local, multicast, unicast, unreachable], is: [set, negatable, optional, restricts]}
    dst-limit: {type: composite, syntax: "Count[/Time],Burst,Mode[/Expire]", implied: ["/1s"], is: [optional, restricts]}
    dst-port: {type: int-range, range: [0, 65535], max-items: 15, is: [set, negatable, optional, restricts]}
    headers: {type: composite, syntax: "Value[,Value][:Mode]", is: [negatable, optional, restricts]}
    hop-limit: {type: composite, syntax: "Value:Num", is: [optional, restricts]}
    icmp-options: {type: composite, syntax: "Type[:Code]", implied: [":0-255"], is: [negatable, optional, restricts]}
    in-bridge-port: {type: ref, words: [all-ethernet, all-ppp, all-vlan, all-wireless], refers: [/interface], is: [negatable, optional, restricts]}
    in-bridge-port-list: {type: ref, refers: [/interface/list], is: [negatable, optional, restricts]}
    in-interface: {type: ref, words: [all-ethernet, all-ppp, all-vlan, all-wireless], refers: [/interface], is: [negatable, optional, restricts]}
    in-interface-list: {type: ref, refers: [/interface/list], is: [negatable, optional, restricts]}
    ingress-priority: {type: int, range: [0, 63], is: [negatable, optional, restricts]}
    ipsec-policy: {type: composite, syntax: "Value,ipsec|none", is: [optional, restricts]}
    jump-target: {type: ref, refers: [/ipv6/firewall/raw:chain], is: [soft]}
    limit: {type: composite, syntax: "Count[/Time],Burst[:Mode]", implied: ["/1s", ":packet"], is: [negatable, optional, restricts]}
    log: {type: bool, default: no, is: [cosmetic, confirmed]}
    log-prefix: {type: string, max-length: 31, is: [cosmetic]}
    nth: {type: composite, syntax: "Every[,Packet]", is: [negatable, optional, restricts]}
    out-bridge-port: {type: ref, words: [all-ethernet, all-ppp, all-vlan, all-wireless], refers: [/interface], is: [negatable, optional, restricts]}
    out-bridge-port-list: {type: ref, refers: [/interface/list], is: [negatable, optional, restricts]}
    out-interface: {type: ref, words: [all-ethernet, all-ppp, all-vlan, all-wireless], refers: [/interface], is: [negatable, optional, restricts]}
    out-interface-list: {type: ref, refers: [/interface/list], is: [negatable, optional, restricts]}
    packet-mark: {type: ref, words: [no-mark], refers: [/ip/firewall/mangle:new-packet-mark, /ipv6/firewall/mangle:new-packet-mark, /interface/bridge/filter:new-packet-mark, /interface/bridge/nat:new-packet-mark], is: [soft, negatable, optional, restricts]}
    packet-size: {type: int-range, range: [0, 65535], is: [negatable, optional, restricts]}
    per-connection-classifier: {type: composite, syntax: "Value:Denominator/Remainder", is: [negatable, optional, restricts]}
    port: {type: int-range, range: [0, 65535], max-items: 15, is: [set, negatable, optional, restricts]}
    priority: {type: int, range: [0, 63], is: [negatable, optional, restricts]}
    protocol: {type: enum, or: [int], words: [dccp, ddp, egp, encap, etherip, ggp, gre, hmp, icmp, icmpv6, idpr-cmtp, igmp, ipencap, ipip, ipsec-ah, ipsec-esp, ipv6-encap, ipv6-frag, ipv6-nonxt, ipv6-opts, ipv6-route, iso-tp4, l2tp, ospf, pim, pup, rdp, rspf, rsvp, sctp, st, tcp, udp, udp-lite, vmtp, vrrp, xns-idp, xtp], is: [negatable, optional, restricts]}
    random: {type: int, range: [1, 99], is: [optional, restricts]}
    src-address: {type: prefix, family: 6, is: [negatable, optional, restricts]}
    src-address-list: {type: ref, refers: [/ipv6/firewall/address-list:list], is: [soft, negatable, optional, restricts]}
    src-address-type: {type: enum, words: [anycast, local, multicast, unicast, unreachable], is: [set, negatable, optional, restricts]}
    src-mac-address: {type: mac, is: [negatable, optional, restricts]}
    src-port: {type: int-range, range: [0, 65535], max-items: 15, is: [set, negatable, optional, restricts]}
    tcp-flags: {type: enum, words: [fin, syn, rst, psh, ack, urg, ece, cwr], is: [set, negatable-items, optional, merged, restricts]}
    tcp-mss: {type: int-range, range: [0, 65535], is: [negatable, optional, restricts]}
    time: {type: composite, syntax: "Start-End,Day", parts: [duration, duration, days], evidence: b, is: [negatable, optional, restricts]}
    tls-host: {type: string, is: [negatable, optional, restricts]}
    tos: {type: composite, syntax: "Tos[/Mask]", since: 7.21, is: [negatable, optional, restricts]}
