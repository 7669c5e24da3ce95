/ip/firewall/address-list:
  kind: list
  is: [dynamic-removable, bulky]
  key: [address, list]
  group: list
  unique:
    - {fields: [address, list], enabled: true, says: "already have such entry"}
  state: [dynamic, creation-time]
  fields:
    address: {type: ip-range, or: [hostname], family: 4, is: [masked, restricts]}
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no}
    list: {type: string, is: [required]}
    timeout: {type: duration, range: [0s, 35w3d13h13m56s], is: [countdown]}

/ip/firewall/calea:
  kind: ordered
  is: [harmless]
  group: chain
  state: [bytes, dynamic, invalid, packets]
  fields:
    action: {type: enum, words: [sniff, sniff-pc]}
    address-list: {type: string, defines: /ip/firewall/address-list:list}
    address-list-timeout: {type: duration, words: [none-dynamic, none-static], aliases: {"0": none-dynamic}, range: [0s, 35w3d13h13m56s], evidence: b}
    chain: {type: enum, words: [forward, input, output, postrouting, prerouting], is: [expected]}
    comment: {type: string, is: [cosmetic]}
    connection-bytes: {type: int-range, range: [0, 4294967295], is: [optional, restricts]}
    connection-limit: {type: composite, syntax: "Limit,Netmask", is: [negatable, optional, restricts]}
    connection-mark: {type: ref, words: [no-mark], refers: [/ip/firewall/mangle:new-connection-mark, /ipv6/firewall/mangle:new-connection-mark], is: [soft, negatable, optional, restricts]}
    connection-rate: {type: int-range, range: [0, 4294967295], is: [negatable, optional, guessed, restricts]}
    connection-type: {type: enum, words: [ftp, h323, irc, pptp, quake3, sip, tftp], is: [negatable, optional, restricts]}
    content: {type: string, max-length: 255, is: [negatable, optional, restricts]}
    disabled: {type: bool, default: no}
    dscp: {type: int, range: [0, 63], is: [negatable, optional, restricts]}
    dst-address: {type: ip-range, family: 4, is: [negatable, optional, restricts]}
    dst-address-list: {type: ref, refers: [/ip/firewall/address-list:list], is: [soft, negatable, optional, restricts]}
    dst-address-type: {type: enum, words: [blackhole, broadcast, local, multicast, unicast], is: [set, negatable, optional, restricts]}
    dst-limit: {type: composite, syntax: "Count[/Time],Burst,Mode[/Expire]", implied: ["/1s"], is: [optional, restricts]}
    dst-port: {type: int-range, range: [0, 65535], max-items: 15, is: [set, negatable, optional, restricts]}
    fragment: {type: bool, is: [optional, restricts]}
    hotspot: {type: enum, words: [auth, from-client, http, local-dst, to-client], is: [set, negatable-items, optional, restricts]}
    icmp-options: {type: composite, syntax: "Type[:Code]", implied: [":0-255"], is: [negatable, optional, restricts]}
    in-bridge-port: {type: ref, words: [all-ethernet, all-ppp, all-vlan, all-wireless], refers: [/interface], is: [negatable, optional, restricts]}
    in-bridge-port-list: {type: ref, refers: [/interface/list], is: [negatable, optional, restricts]}
    in-interface: {type: ref, words: [all-ethernet, all-ppp, all-vlan, all-wireless], refers: [/interface], is: [negatable, optional, restricts]}
    in-interface-list: {type: ref, refers: [/interface/list], is: [negatable, optional, restricts]}
    ingress-priority: {type: int, range: [0, 63], is: [negatable, optional, restricts]}
    ipsec-policy: {type: composite, syntax: "Value,ipsec|none", is: [optional, restricts]}
    ipv4-options: {type: enum, words: [any, loose-source-routing, no-record-route, no-router-alert, no-source-routing, no-timestamp, none, record-route, router-alert, strict-source-routing, timestamp], is: [optional, restricts]}
    layer7-protocol: {type: ref, refers: [/ip/firewall/layer7-protocol], is: [negatable, optional, restricts]}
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
    psd: {type: composite, syntax: "WeightThreshold,DelayThreshold,LowPortWeight,HighPortWeight", parts: [any, duration, any, any], evidence: b, is: [optional, restricts]}
    random: {type: int, range: [1, 99], is: [optional, restricts]}
    realm: {type: int, range: [0, 4294967295], is: [negatable, optional, restricts]}
    routing-mark: {type: ref, refers: [/routing/table, /ip/vrf], is: [negatable, optional, restricts]}
    sniff-id: {type: int, range: [0, 4294967295]}
    sniff-target: {type: ip, family: 4}
    sniff-target-port: {type: int, range: [0, 65535]}
    src-address: {type: ip-range, family: 4, is: [negatable, optional, restricts]}
    src-address-list: {type: ref, refers: [/ip/firewall/address-list:list], is: [soft, negatable, optional, restricts]}
    src-address-type: {type: enum, words: [blackhole, broadcast, local, multicast, unicast], is: [set, negatable, optional, restricts]}
    src-mac-address: {type: mac, is: [negatable, optional, restricts]}
    src-port: {type: int-range, range: [0, 65535], max-items: 15, is: [set, negatable, optional, restricts]}
    tcp-mss: {type: int-range, range: [0, 65535], is: [negatable, optional, restricts]}
    time: {type: composite, syntax: "Start-End,Day", parts: [duration, duration, days], evidence: b, is: [negatable, optional, restricts]}
    tls-host: {type: string, is: [negatable, optional, restricts]}
    tos: {type: composite, syntax: "Tos[/Mask]", since: 7.21, is: [negatable, optional, restricts]}
    ttl: {type: composite, syntax: "Value:Num", is: [optional, restricts]}

/ip/firewall/connection/tracking:
  kind: settings
  state: [active-ipv4, active-ipv6, max-entries, total-entries, total-ip4-entries, total-ip6-entries]
  fields:
    enabled: {type: enum, words: [auto, no, yes], default: auto, is: [confirmed]}
    generic-timeout: {type: duration, default: 10m, is: [confirmed]}
    icmp-timeout: {type: duration, default: 10s, is: [confirmed]}
    liberal-tcp-tracking: {type: bool, since: 7.20}
    loose-tcp-tracking: {type: bool, default: yes, is: [confirmed]}
    tcp-close-timeout: {type: duration, default: 10s, is: [confirmed]}
    tcp-close-wait-timeout: {type: duration, default: 10s, is: [confirmed]}
    tcp-established-timeout: {type: duration, default: 1d, is: [confirmed]}
    tcp-fin-wait-timeout: {type: duration, default: 10s, is: [confirmed]}
    tcp-last-ack-timeout: {type: duration, default: 10s, is: [confirmed]}
    tcp-max-retrans-timeout: {type: duration, default: 5m, is: [confirmed]}
    tcp-syn-received-timeout: {type: duration, default: 5s, is: [confirmed]}
    tcp-syn-sent-timeout: {type: duration, default: 5s, is: [confirmed]}
    tcp-time-wait-timeout: {type: duration, default: 10s, is: [confirmed]}
    tcp-unacked-timeout: {type: duration, default: 5m, is: [confirmed]}
    udp-stream-timeout: {type: duration, default: 3m, is: [confirmed]}
    udp-timeout: {type: duration, default: 30s, is: [confirmed]}

/ip/firewall/filter:
  kind: ordered
  group: chain
  checks:
    - {given: [port, src-port, dst-port], needs: {protocol: [tcp, udp, udp-lite, dccp, sctp]}, says: "ports can be specified if proto is tcp,udp,udp-lite,dccp,sctp"}
  state: [bytes, dynamic, invalid, packets]
  fields:
    action: {type: enum, words: [accept, add-dst-to-address-list, add-src-to-address-list, drop, fasttrack-connection, jump, log, passthrough, reject, return, tarpit], default: accept, is: [confirmed, closed]}
    address-list: {type: string, defines: /ip/firewall/address-list:list, is: [optional]}
    address-list-timeout: {type: duration, words: [none-dynamic, none-static], aliases: {"0": none-dynamic}, range: [0s, 35w3d13h13m56s], default: none-dynamic, evidence: b, is: [optional]}
    chain: {type: string, words: [forward, input, output], is: [required]}
    comment: {type: string, is: [cosmetic]}
    connection-bytes: {type: int-range, range: [0, 4294967295], is: [optional, restricts]}
    connection-limit: {type: composite, syntax: "Limit,Netmask", is: [negatable, optional, restricts]}
    connection-mark: {type: ref, words: [no-mark], refers: [/ip/firewall/mangle:new-connection-mark, /ipv6/firewall/mangle:new-connection-mark], is: [soft, negatable, optional, restricts]}
    connection-nat-state: {type: enum, words: [srcnat, dstnat, ein-snat, ein-dnat], is: [set, negatable, optional, restricts]}
    connection-rate: {type: int-range, range: [0, 4294967295], is: [negatable, optional, guessed, restricts]}
    connection-state: {type: enum, words: [invalid, established, related, new, untracked], is: [set, negatable, optional, restricts, closed]}
    connection-type: {type: enum, words: [ftp, h323, irc, pptp, quake3, sip, tftp], is: [negatable, optional, restricts]}
    content: {type: string, max-length: 255, is: [negatable, optional, restricts]}
    disabled: {type: bool, default: no}
    dscp: {type: int, range: [0, 63], is: [negatable, optional, restricts]}
    dst-address: {type: ip-range, family: 4, is: [negatable, optional, restricts]}
    dst-address-list: {type: ref, refers: [/ip/firewall/address-list:list], is: [soft, negatable, optional, restricts]}
    dst-address-type: {type: enum, words: [blackhole, broadcast, local, multicast, unicast], is: [set, negatable, optional, restricts]}
    dst-limit: {type: composite, syntax: "Count[/Time],Burst,Mode[/Expire]", implied: ["/1s"], is: [optional, restricts]}
    dst-port: {type: int-range, range: [0, 65535], max-items: 15, is: [set, negatable, optional, restricts]}
    fragment: {type: bool, is: [optional, restricts]}
    hotspot: {type: enum, words: [auth, from-client, http, local-dst, to-client], is: [set, negatable-items, optional, restricts]}
    icmp-options: {type: composite, syntax: "Type[:Code]", implied: [":0-255"], is: [negatable, optional, restricts]}
    in-bridge-port: {type: ref, words: [all-ethernet, all-ppp, all-vlan, all-wireless], refers: [/interface], is: [negatable, optional, restricts]}
    in-bridge-port-list: {type: ref, refers: [/interface/list], is: [negatable, optional, restricts]}
    in-interface: {type: ref, words: [all-ethernet, all-ppp, all-vlan, all-wireless], refers: [/interface], is: [negatable, optional, restricts]}
    in-interface-list: {type: ref, refers: [/interface/list], is: [negatable, optional, restricts]}
    ingress-priority: {type: int, range: [0, 63], is: [negatable, optional, restricts]}
    ipsec-policy: {type: composite, syntax: "Value,ipsec|none", is: [optional, restricts]}
    ipv4-options: {type: enum, words: [any, loose-source-routing, no-record-route, no-router-alert, no-source-routing, no-timestamp, none, record-route, router-alert, strict-source-routing, timestamp], is: [optional, restricts]}
    jump-target: {type: ref, refers: [/ip/firewall/filter:chain], is: [soft, optional]}
    layer7-protocol: {type: ref, refers: [/ip/firewall/layer7-protocol], is: [negatable, optional, restricts]}
    limit: {type: composite, syntax: "Count[/Time],Burst[:Mode]", implied: ["/1s", ":packet"], is: [negatable, optional, restricts]}
    log: {type: bool, default: no, is: [confirmed, cosmetic]}
    log-prefix: {type: string, max-length: 31, default: "", is: [confirmed, cosmetic]}
    nth: {type: composite, syntax: "Every[,Packet]", is: [negatable, optional, restricts]}
    out-bridge-port: {type: ref, words: [all-ethernet, all-ppp, all-vlan, all-wireless], refers: [/interface], is: [negatable, optional, restricts]}
    out-bridge-port-list: {type: ref, refers: [/interface/list], is: [negatable, optional, restricts]}
    out-interface: {type: ref, words: [all-ethernet, all-ppp, all-vlan, all-wireless], refers: [/interface], is: [negatable, optional, restricts]}
    out-interface-list: {type: ref, refers: [/interface/list], is: [negatable, optional, restricts]}
    p2p: {type: enum, words: [all-p2p, bit-torrent, blubster, direct-connect, edonkey, fasttrack, gnutella, soulseek, warez, winmx], is: [negatable, optional, restricts]}
    packet-mark: {type: ref, words: [no-mark], refers: [/ip/firewall/mangle:new-packet-mark, /ipv6/firewall/mangle:new-packet-mark, /interface/bridge/filter:new-packet-mark, /interface/bridge/nat:new-packet-mark], is: [soft, negatable, optional, restricts]}
    packet-size: {type: int-range, range: [0, 65535], is: [negatable, optional, restricts]}
    per-connection-classifier: {type: composite, syntax: "Value:Denominator/Remainder", is: [negatable, optional, restricts]}
    port: {type: int-range, range: [0, 65535], max-items: 15, is: [set, negatable, optional, restricts]}
    priority: {type: int, range: [0, 63], is: [negatable, optional, restricts]}
    protocol: {type: enum, or: [int], words: [dccp, ddp, egp, encap, etherip, ggp, gre, hmp, icmp, icmpv6, idpr-cmtp, igmp, ipencap, ipip, ipsec-ah, ipsec-esp, ipv6-encap, ipv6-frag, ipv6-nonxt, ipv6-opts, ipv6-route, iso-tp4, l2tp, ospf, pim, pup, rdp, rspf, rsvp, sctp, st, tcp, udp, udp-lite, vmtp, vrrp, xns-idp, xtp], is: [negatable, optional, restricts]}
    psd: {type: composite, syntax: "WeightThreshold,DelayThreshold,LowPortWeight,HighPortWeight", parts: [any, duration, any, any], evidence: b, is: [optional, restricts]}
    random: {type: int, range: [1, 99], is: [optional, restricts]}
    realm: {type: int, range: [0, 4294967295], is: [negatable, optional, restricts]}
    reject-with: {type: enum, words: [icmp-admin-prohibited, icmp-host-prohibited, icmp-host-unreachable, icmp-net-prohibited, icmp-network-unreachable, icmp-port-unreachable, icmp-protocol-unreachable, tcp-reset], is: [optional]}
    routing-mark: {type: ref, refers: [/routing/table, /ip/vrf], is: [negatable, optional, restricts]}
    src-address: {type: ip-range, family: 4, is: [negatable, optional, restricts]}
    src-address-list: {type: ref, refers: [/ip/firewall/address-list:list], is: [soft, negatable, optional, restricts]}
    src-address-type: {type: enum, words: [blackhole, broadcast, local, multicast, unicast], is: [set, negatable, optional, restricts]}
    src-mac-address: {type: mac, is: [negatable, optional, restricts]}
    src-port: {type: int-range, range: [0, 65535], max-items: 15, is: [set, negatable, optional, restricts]}
    tcp-flags: {type: enum, words: [fin, syn, rst, psh, ack, urg, ece, cwr], is: [set, negatable-items, optional, merged, restricts]}
    tcp-mss: {type: int-range, range: [0, 65535], is: [negatable, optional, restricts]}
    time: {type: composite, syntax: "Start-End,Day", parts: [duration, duration, days], evidence: b, is: [negatable, optional, restricts]}
    tls-host: {type: string, is: [negatable, optional, restricts]}
    tos: {type: composite, syntax: "Tos[/Mask]", since: 7.21, is: [negatable, optional, restricts]}
    ttl: {type: composite, syntax: "Value:Num", is: [optional, restricts]}
    hw-offload: {type: bool, until: 7.20, is: [optional, guessed]}

/ip/firewall/layer7-protocol:
  kind: list
  key: [name]
  unique:
    - {fields: [name], says: "already have such name"}
  fields:
    comment: {type: string, is: [cosmetic]}
    name: {type: string, is: [expected, generated]}
    regexp: {type: string}

/ip/firewall/mangle:
  kind: ordered
  group: chain
  checks:
    - {given: [port, src-port, dst-port], needs: {protocol: [tcp, udp, udp-lite, dccp, sctp]}, says: "ports can be specified if proto is tcp,udp,udp-lite,dccp,sctp"}
  state: [bytes, dynamic, invalid, packets]
  fields:
    action: {type: enum, words: [accept, add-dst-to-address-list, add-src-to-address-list, change-dscp, change-mss, change-ttl, clear-df, drop, fasttrack-connection, jump, log, mark-connection, mark-packet, mark-routing, passthrough, return, route, set-priority, sniff-pc, sniff-tzsp, strip-ipv4-options], default: accept, is: [confirmed, closed]}
    address-list: {type: string, defines: /ip/firewall/address-list:list, is: [optional]}
    address-list-timeout: {type: duration, words: [none-dynamic, none-static], aliases: {"0": none-dynamic}, range: [0s, 35w3d13h13m56s], default: none-dynamic, evidence: b, is: [optional]}
    chain: {type: string, words: [forward, input, output, postrouting, prerouting], is: [required]}
    comment: {type: string, is: [cosmetic]}
    connection-bytes: {type: int-range, range: [0, 4294967295], is: [optional, restricts]}
    connection-limit: {type: composite, syntax: "Limit,Netmask", is: [negatable, optional, restricts]}
    connection-mark: {type: ref, words: [no-mark], refers: [/ip/firewall/mangle:new-connection-mark, /ipv6/firewall/mangle:new-connection-mark], is: [soft, negatable, optional, restricts]}
    connection-nat-state: {type: enum, words: [srcnat, dstnat, ein-snat, ein-dnat], is: [set, negatable, optional, guessed, restricts]}
    connection-rate: {type: int-range, range: [0, 4294967295], is: [negatable, optional, guessed, restricts]}
    connection-state: {type: enum, words: [invalid, established, related, new, untracked], is: [set, negatable, optional, restricts, closed]}
    connection-type: {type: enum, words: [ftp, h323, irc, pptp, quake3, sip, tftp], is: [negatable, optional, restricts]}
    content: {type: string, max-length: 255, is: [negatable, optional, restricts]}
    disabled: {type: bool, default: no}
    dscp: {type: int, range: [0, 63], is: [negatable, optional, restricts]}
    dst-address: {type: ip-range, family: 4, is: [negatable, optional, restricts]}
    dst-address-list: {type: ref, refers: [/ip/firewall/address-list:list], is: [soft, negatable, optional, restricts]}
    dst-address-type: {type: enum, words: [blackhole, broadcast, local, multicast, unicast], is: [set, negatable, optional, restricts]}
    dst-limit: {type: composite, syntax: "Count[/Time],Burst,Mode[/Expire]", implied: ["/1s"], is: [optional, restricts]}
    dst-port: {type: int-range, range: [0, 65535], max-items: 15, is: [set, negatable, optional, restricts]}
    fragment: {type: bool, is: [optional, restricts]}
    hotspot: {type: enum, words: [auth, from-client, http, local-dst, to-client], is: [set, negatable-items, optional, restricts]}
    icmp-options: {type: composite, syntax: "Type[:Code]", implied: [":0-255"], is: [negatable, optional, restricts]}
    in-bridge-port: {type: ref, words: [all-ethernet, all-ppp, all-vlan, all-wireless], refers: [/interface], is: [negatable, optional, restricts]}
    in-bridge-port-list: {type: ref, refers: [/interface/list], is: [negatable, optional, restricts]}
    in-interface: {type: ref, words: [all-ethernet, all-ppp, all-vlan, all-wireless], refers: [/interface], is: [negatable, optional, restricts]}
    in-interface-list: {type: ref, refers: [/interface/list], is: [negatable, optional, restricts]}
    ingress-priority: {type: int, range: [0, 63], is: [negatable, optional, restricts]}
    ipsec-policy: {type: composite, syntax: "Value,ipsec|none", is: [optional, restricts]}
    ipv4-options: {type: enum, words: [any, loose-source-routing, no-record-route, no-router-alert, no-source-routing, no-timestamp, none, record-route, router-alert, strict-source-routing, timestamp], is: [optional, restricts]}
    jump-target: {type: ref, refers: [/ip/firewall/mangle:chain], is: [soft, optional]}
    layer7-protocol: {type: ref, refers: [/ip/firewall/layer7-protocol], is: [negatable, optional, restricts]}
    limit: {type: composite, syntax: "Count[/Time],Burst[:Mode]", implied: ["/1s", ":packet"], is: [negatable, optional, restricts]}
    log: {type: bool, default: no, is: [confirmed, cosmetic]}
    log-prefix: {type: string, max-length: 31, default: "", is: [confirmed, cosmetic]}
    new-connection-mark: {type: string, words: [no-mark], is: [optional]}
    new-dscp: {type: int, words: [from-priority, from-priority-to-high-3-bits], range: [0, 63], is: [optional, guessed]}
    new-mss: {type: int, words: [clamp-to-pmtu], range: [40, 65534], is: [optional]}
    new-packet-mark: {type: string, words: [no-mark], is: [optional]}
    new-priority: {type: int, words: [from-dscp, from-dscp-high-3-bits, from-ingress], range: [0, 63], is: [optional]}
    new-routing-mark: {type: ref, refers: [/routing/table, /ip/vrf], is: [optional]}
    new-ttl: {type: composite, syntax: "Value:Num", is: [optional]}
    nth: {type: composite, syntax: "Every[,Packet]", is: [negatable, optional, restricts]}
    out-bridge-port: {type: ref, words: [all-ethernet, all-ppp, all-vlan, all-wireless], refers: [/interface], is: [negatable, optional, restricts]}
    out-bridge-port-list: {type: ref, refers: [/interface/list], is: [negatable, optional, restricts]}
    out-interface: {type: ref, words: [all-ethernet, all-ppp, all-vlan, all-wireless], refers: [/interface], is: [negatable, optional, restricts]}
    out-interface-list: {type: ref, refers: [/interface/list], is: [negatable, optional, restricts]}
    p2p: {type: enum, words: [all-p2p, bit-torrent, blubster, direct-connect, edonkey, fasttrack, gnutella, soulseek, warez, winmx], is: [negatable, optional, restricts]}
    packet-mark: {type: ref, words: [no-mark], refers: [/ip/firewall/mangle:new-packet-mark, /ipv6/firewall/mangle:new-packet-mark, /interface/bridge/filter:new-packet-mark, /interface/bridge/nat:new-packet-mark], is: [soft, negatable, optional, restricts]}
    packet-size: {type: int-range, range: [0, 65535], is: [negatable, optional, restricts]}
    passthrough: {type: bool, default: yes}
    per-connection-classifier: {type: composite, syntax: "Value:Denominator/Remainder", is: [negatable, optional, restricts]}
    port: {type: int-range, range: [0, 65535], max-items: 15, is: [set, negatable, optional, restricts]}
    priority: {type: int, range: [0, 63], is: [negatable, optional, restricts]}
    protocol: {type: enum, or: [int], words: [dccp, ddp, egp, encap, etherip, ggp, gre, hmp, icmp, icmpv6, idpr-cmtp, igmp, ipencap, ipip, ipsec-ah, ipsec-esp, ipv6-encap, ipv6-frag, ipv6-nonxt, ipv6-opts, ipv6-route, iso-tp4, l2tp, ospf, pim, pup, rdp, rspf, rsvp, sctp, st, tcp, udp, udp-lite, vmtp, vrrp, xns-idp, xtp], is: [negatable, optional, restricts]}
    psd: {type: composite, syntax: "WeightThreshold,DelayThreshold,LowPortWeight,HighPortWeight", parts: [any, duration, any, any], evidence: b, is: [optional, restricts]}
    random: {type: int, range: [1, 99], is: [optional, restricts]}
    realm: {type: int, range: [0, 4294967295], is: [negatable, optional, restricts]}
    route-dst: {type: ip, family: 4, is: [optional]}
    routing-mark: {type: ref, refers: [/routing/table, /ip/vrf], is: [negatable, optional, restricts]}
    sniff-id: {type: int, range: [0, 4294967295], is: [optional]}
    sniff-target: {type: ip, family: 4, is: [optional]}
    sniff-target-port: {type: int, range: [0, 65535], is: [optional]}
    src-address: {type: ip-range, family: 4, is: [negatable, optional, restricts]}
    src-address-list: {type: ref, refers: [/ip/firewall/address-list:list], is: [soft, negatable, optional, restricts]}
    src-address-type: {type: enum, words: [blackhole, broadcast, local, multicast, unicast], is: [set, negatable, optional, restricts]}
    src-mac-address: {type: mac, is: [negatable, optional, restricts]}
    src-port: {type: int-range, range: [0, 65535], max-items: 15, is: [set, negatable, optional, restricts]}
    tcp-flags: {type: enum, words: [fin, syn, rst, psh, ack, urg, ece, cwr], is: [set, negatable-items, optional, merged, restricts]}
    tcp-mss: {type: int-range, range: [0, 65535], is: [negatable, optional, restricts]}
    time: {type: composite, syntax: "Start-End,Day", parts: [duration, duration, days], evidence: b, is: [negatable, optional, restricts]}
    tls-host: {type: string, is: [negatable, optional, restricts]}
    tos: {type: composite, syntax: "Tos[/Mask]", since: 7.21, is: [negatable, optional, restricts]}
    ttl: {type: composite, syntax: "Value:Num", is: [optional, restricts]}

/ip/firewall/nat:
  kind: ordered
  group: chain
  checks:
    - {given: [port, src-port, dst-port], needs: {protocol: [tcp, udp, udp-lite, dccp, sctp]}, says: "ports can be specified if proto is tcp,udp,udp-lite,dccp,sctp"}
  state: [bytes, dynamic, invalid, packets]
  fields:
    action: {type: enum, words: [accept, add-dst-to-address-list, add-src-to-address-list, dst-nat, endpoint-independent-nat, jump, log, masquerade, netmap, passthrough, redirect, return, same, socksify, src-nat], default: accept, is: [confirmed, closed]}
    address-list: {type: string, defines: /ip/firewall/address-list:list, is: [optional]}
    address-list-timeout: {type: duration, words: [none-dynamic, none-static], aliases: {"0": none-dynamic}, range: [0s, 35w3d13h13m56s], default: none-dynamic, evidence: b, is: [optional]}
    chain: {type: string, words: [dstnat, input, output, srcnat], is: [required]}
    comment: {type: string, is: [cosmetic]}
    connection-bytes: {type: int-range, range: [0, 4294967295], is: [optional, restricts]}
    connection-limit: {type: composite, syntax: "Limit,Netmask", is: [negatable, optional, restricts]}
    connection-mark: {type: ref, words: [no-mark], refers: [/ip/firewall/mangle:new-connection-mark, /ipv6/firewall/mangle:new-connection-mark], is: [soft, negatable, optional, restricts]}
    connection-rate: {type: int-range, range: [0, 4294967295], is: [negatable, optional, guessed, restricts]}
    connection-type: {type: enum, words: [ftp, h323, irc, pptp, quake3, sip, tftp], is: [negatable, optional, restricts]}
    content: {type: string, max-length: 255, is: [negatable, optional, restricts]}
    disabled: {type: bool, default: no}
    dscp: {type: int, range: [0, 63], is: [negatable, optional, restricts]}
    dst-address: {type: ip-range, family: 4, is: [negatable, optional, restricts]}
    dst-address-list: {type: ref, refers: [/ip/firewall/address-list:list], is: [soft, negatable, optional, restricts]}
    dst-address-type: {type: enum, words: [blackhole, broadcast, local, multicast, unicast], is: [set, negatable, optional, restricts]}
    dst-limit: {type: composite, syntax: "Count[/Time],Burst,Mode[/Expire]", implied: ["/1s"], is: [optional, restricts]}
    dst-port: {type: int-range, range: [0, 65535], max-items: 15, is: [set, negatable, optional, restricts]}
    fragment: {type: bool, is: [optional, restricts]}
    hotspot: {type: enum, words: [auth, from-client, http, local-dst, to-client], is: [set, negatable-items, optional, restricts]}
    icmp-options: {type: composite, syntax: "Type[:Code]", implied: [":0-255"], is: [negatable, optional, restricts]}
    in-bridge-port: {type: ref, words: [all-ethernet, all-ppp, all-vlan, all-wireless], refers: [/interface], is: [negatable, optional, restricts]}
    in-bridge-port-list: {type: ref, refers: [/interface/list], is: [negatable, optional, restricts]}
    in-interface: {type: ref, words: [all-ethernet, all-ppp, all-vlan, all-wireless], refers: [/interface], is: [negatable, optional, restricts]}
    in-interface-list: {type: ref, refers: [/interface/list], is: [negatable, optional, restricts]}
    ingress-priority: {type: int, range: [0, 63], is: [negatable, optional, restricts]}
    ipsec-policy: {type: composite, syntax: "Value,ipsec|none", is: [optional, restricts]}
    ipv4-options: {type: enum, words: [any, loose-source-routing, no-record-route, no-router-alert, no-source-routing, no-timestamp, none, record-route, router-alert, strict-source-routing, timestamp], is: [optional, restricts]}
    jump-target: {type: ref, refers: [/ip/firewall/nat:chain], is: [soft, optional]}
    layer7-protocol: {type: ref, refers: [/ip/firewall/layer7-protocol], is: [negatable, optional, restricts]}
    limit: {type: composite, syntax: "Count[/Time],Burst[:Mode]", implied: ["/1s", ":packet"], is: [negatable, optional, restricts]}
    log: {type: bool, default: no, is: [confirmed, cosmetic]}
    log-prefix: {type: string, max-length: 31, default: "", is: [confirmed, cosmetic]}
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
    psd: {type: composite, syntax: "WeightThreshold,DelayThreshold,LowPortWeight,HighPortWeight", parts: [any, duration, any, any], evidence: b, is: [optional, restricts]}
    random: {type: int, range: [1, 99], is: [optional, restricts]}
    randomise-ports: {type: bool, since: 7.10, is: [optional]}
    realm: {type: int, range: [0, 4294967295], is: [negatable, optional, restricts]}
    routing-mark: {type: ref, refers: [/routing/table, /ip/vrf], is: [negatable, optional, restricts]}
    same-not-by-dst: {type: bool, is: [optional]}
    socks5-port: {type: int, range: [1, 65535], since: 7.20}
    socks5-server: {type: ip, family: 4, since: 7.20}
    socksify-service: {type: ref, refers: [/ip/socksify], since: 7.20}
    src-address: {type: ip-range, family: 4, is: [negatable, optional, restricts]}
    src-address-list: {type: ref, refers: [/ip/firewall/address-list:list], is: [soft, negatable, optional, restricts]}
    src-address-type: {type: enum, words: [blackhole, broadcast, local, multicast, unicast], is: [set, negatable, optional, restricts]}
    src-mac-address: {type: mac, is: [negatable, optional, restricts]}
    src-port: {type: int-range, range: [0, 65535], max-items: 15, is: [set, negatable, optional, restricts]}
    tcp-mss: {type: int-range, range: [0, 65535], is: [negatable, optional, restricts]}
    time: {type: composite, syntax: "Start-End,Day", parts: [duration, duration, days], evidence: b, is: [negatable, optional, restricts]}
    to-addresses: {type: ip-range, family: 4, is: [optional]}
    to-ports: {type: int-range, range: [0, 65535], is: [optional]}
    tos: {type: composite, syntax: "Tos[/Mask]", since: 7.21, is: [negatable, optional, restricts]}
    ttl: {type: composite, syntax: "Value:Num", is: [optional, restricts]}
    tls-host: {type: string, until: 7.15, is: [restricts]}

/ip/firewall/raw:
  kind: ordered
  group: chain
  checks:
    - {given: [port, src-port, dst-port], needs: {protocol: [tcp, udp, udp-lite, dccp, sctp]}, says: "ports can be specified if proto is tcp,udp,udp-lite,dccp,sctp"}
  state: [bytes, dynamic, invalid, packets]
  fields:
    action: {type: enum, words: [accept, add-dst-to-address-list, add-src-to-address-list, drop, jump, log, notrack, passthrough, return], default: accept, is: [confirmed, closed]}
    address-list: {type: string, defines: /ip/firewall/address-list:list, is: [optional]}
    address-list-timeout: {type: duration, words: [none-dynamic, none-static], aliases: {"0": none-dynamic}, range: [0s, 35w3d13h13m56s], default: none-dynamic, evidence: b, is: [optional]}
    chain: {type: string, words: [output, prerouting], is: [required]}
    comment: {type: string, is: [cosmetic]}
    content: {type: string, max-length: 255, is: [negatable, optional, restricts]}
    disabled: {type: bool, default: no}
    dscp: {type: int, range: [0, 63], is: [negatable, optional, restricts]}
    dst-address: {type: ip-range, family: 4, is: [negatable, optional, restricts]}
    dst-address-list: {type: ref, refers: [/ip/firewall/address-list:list], is: [soft, negatable, optional, restricts]}
    dst-address-type: {type: enum, words: [blackhole, broadcast, local, multicast, unicast], is: [set, negatable, optional, restricts]}
    dst-limit: {type: composite, syntax: "Count[/Time],Burst,Mode[/Expire]", implied: ["/1s"], is: [optional, restricts]}
    dst-port: {type: int-range, range: [0, 65535], max-items: 15, is: [set, negatable, optional, restricts]}
    fragment: {type: bool, is: [optional, restricts]}
    hotspot: {type: enum, words: [auth, from-client, http, local-dst, to-client], is: [set, negatable-items, optional, restricts]}
    icmp-options: {type: composite, syntax: "Type[:Code]", implied: [":0-255"], is: [negatable, optional, restricts]}
    in-bridge-port: {type: ref, words: [all-ethernet, all-ppp, all-vlan, all-wireless], refers: [/interface], is: [negatable, optional, restricts]}
    in-bridge-port-list: {type: ref, refers: [/interface/list], is: [negatable, optional, restricts]}
    in-interface: {type: ref, words: [all-ethernet, all-ppp, all-vlan, all-wireless], refers: [/interface], is: [negatable, optional, restricts]}
    in-interface-list: {type: ref, refers: [/interface/list], is: [negatable, optional, restricts]}
    ingress-priority: {type: int, range: [0, 63], is: [negatable, optional, restricts]}
    ipsec-policy: {type: composite, syntax: "Value,ipsec|none", is: [optional, restricts]}
    ipv4-options: {type: enum, words: [any, loose-source-routing, no-record-route, no-router-alert, no-source-routing, no-timestamp, none, record-route, router-alert, strict-source-routing, timestamp], is: [optional, restricts]}
    jump-target: {type: ref, refers: [/ip/firewall/raw:chain], is: [soft, optional]}
    limit: {type: composite, syntax: "Count[/Time],Burst[:Mode]", implied: ["/1s", ":packet"], is: [negatable, optional, restricts]}
    log: {type: bool, default: no, is: [confirmed, cosmetic]}
    log-prefix: {type: string, max-length: 31, default: "", is: [confirmed, cosmetic]}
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
    psd: {type: composite, syntax: "WeightThreshold,DelayThreshold,LowPortWeight,HighPortWeight", parts: [any, duration, any, any], evidence: b, is: [optional, restricts]}
    random: {type: int, range: [1, 99], is: [optional, restricts]}
    src-address: {type: ip-range, family: 4, is: [negatable, optional, restricts]}
    src-address-list: {type: ref, refers: [/ip/firewall/address-list:list], is: [soft, negatable, optional, restricts]}
    src-address-type: {type: enum, words: [blackhole, broadcast, local, multicast, unicast], is: [set, negatable, optional, restricts]}
    src-mac-address: {type: mac, is: [negatable, optional, restricts]}
    src-port: {type: int-range, range: [0, 65535], max-items: 15, is: [set, negatable, optional, restricts]}
    tcp-flags: {type: enum, words: [fin, syn, rst, psh, ack, urg, ece, cwr], is: [set, negatable-items, optional, merged, restricts]}
    tcp-mss: {type: int-range, range: [0, 65535], is: [negatable, optional, restricts]}
    time: {type: composite, syntax: "Start-End,Day", parts: [duration, duration, days], evidence: b, is: [negatable, optional, restricts]}
    tls-host: {type: string, is: [negatable, optional, restricts]}
    tos: {type: composite, syntax: "Tos[/Mask]", since: 7.21, is: [negatable, optional, restricts]}
    ttl: {type: composite, syntax: "Value:Num", is: [optional, restricts]}

/ip/firewall/service-port:
  kind: fixed
  is: [harmless]
  key: [name]
  stock:
    - {name: ftp, ports: 21}
    - {name: tftp, ports: 69}
    - {name: irc, ports: 6667, disabled: yes}
    - {name: h323}
    - {name: sip, ports: "5060,5061"}
    - {name: pptp}
    - {name: rtsp, ports: 554, disabled: yes}
    - {name: udplite}
    - {name: dccp}
    - {name: sctp}
  state: [invalid, name]
  fields:
    disabled: {type: bool, default: no}
    ports: {type: int, range: [0, 65535], max-items: 8, is: [list]}
    sip-direct-media: {type: bool, default: yes, is: [confirmed]}
    sip-timeout: {type: duration, default: 1h, is: [confirmed]}
