/tool/bandwidth-server:
  kind: settings
  is: [harmless]
  fields:
    allocate-udp-ports-from: {type: int, range: [1000, 64000], default: 2000, is: [confirmed]}
    allowed-addresses4: {type: prefix, family: 4, since: 7.18, is: [set, restricts]}
    allowed-addresses6: {type: prefix, family: 6, since: 7.18, is: [set, restricts]}
    authenticate: {type: bool, default: yes, is: [confirmed]}
    enabled: {type: bool, default: yes, is: [confirmed]}
    max-sessions: {type: int, range: [1, 1000], default: 100, is: [confirmed]}

/tool/calea:
  kind: list
  is: [harmless]
  package: calea
  state: [access-session-id, bytes, packets]
  fields:
    action: {type: enum, words: [limited, pcap], is: [guessed]}
    case-id: {type: int, is: [guessed]}
    case-name: {type: string}
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no, is: [guessed]}
    file-root: {type: string}
    intercept-ip: {type: ip, family: 4}
    intercept-port: {type: int, is: [guessed]}
    limited-file-hash-method: {type: enum, words: [md5, none, sha1, sha256], is: [guessed]}
    limited-file-stop-interval: {type: duration}
    pcap-file-hash-method: {type: enum, words: [md5, none, sha1, sha256], is: [guessed]}
    pcap-file-stop-count: {type: any}
    pcap-file-stop-interval: {type: duration}
    pcap-file-stop-size: {type: any}

/tool/e-mail:
  kind: settings
  is: [harmless]
  routeros-6: {renamed: {address: server, start-tls: tls}}
  state: [last-address, last-status]
  fields:
    certificate-verification: {type: enum, words: [no, yes, yes-without-crl], since: 7.21}
    from: {type: string, default: "<>", is: [confirmed]}
    password: {type: string, max-length: 255, default: "", is: [secret, confirmed]}
    port: {type: int, range: [0, 65535], default: 25, is: [confirmed]}
    server: {type: ip, or: [string], aliases: {"": "0.0.0.0"}, default: 0.0.0.0, since: 7.12, evidence: c, is: [confirmed]}
    tls: {type: enum, words: [no, starttls, yes], default: no, is: [confirmed]}
    user: {type: string, max-length: 255, default: "", is: [confirmed]}
    vrf: {type: ref, default: main, refers: [/ip/vrf], is: [confirmed]}
    address: {type: ip, or: [hostname], until: 7.11}

/tool/graphing:
  kind: settings
  is: [harmless]
  fields:
    page-refresh: {type: int, words: [never], unit: s, default: 300, evidence: c, is: [guessed, confirmed]}
    store-every: {type: enum, words: [24hours, 5min, hour], default: 5min, is: [confirmed]}

/tool/graphing/interface:
  kind: list
  is: [harmless]
  key: [interface, allow-address]
  fields:
    allow-address: {type: prefix, default: 0.0.0.0/0, is: [restricts]}
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no}
    interface: {type: ref, words: [all], default: all, refers: [/interface]}
    store-on-disk: {type: bool, default: yes}

/tool/graphing/queue:
  kind: list
  is: [harmless]
  key: [simple-queue, allow-address]
  fields:
    allow-address: {type: prefix, is: [restricts]}
    allow-target: {type: bool}
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no}
    simple-queue: {type: ref, words: [all], refers: [/queue/simple]}
    store-on-disk: {type: bool}

/tool/graphing/resource:
  kind: list
  is: [harmless]
  key: [allow-address]
  fields:
    allow-address: {type: prefix, default: 0.0.0.0/0, is: [restricts]}
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no}
    store-on-disk: {type: bool, default: yes}

/tool/mac-server:
  kind: settings
  is: [harmless]
  fields:
    allowed-interface-list: {type: ref, default: all, refers: [/interface/list], is: [confirmed, restricts]}

/tool/mac-server/mac-winbox:
  kind: settings
  is: [harmless]
  fields:
    allowed-interface-list: {type: ref, default: all, refers: [/interface/list], is: [confirmed, restricts]}

/tool/mac-server/ping:
  kind: settings
  is: [harmless]
  fields:
    enabled: {type: bool, default: yes, is: [confirmed]}

/tool/netinstall:
  kind: ordered
  is: [harmless]
  package: netinstall
  since: 7.24
  fields:
    allow-etherboot: {type: any}
    allow-flashfig: {type: any}
    apply-default-configuration: {type: any}
    auto-reboot: {type: any}
    branding-package: {type: any}
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no, is: [guessed]}
    extra-packages: {type: any}
    install-once: {type: any}
    interface: {type: ref, refers: [/interface]}
    ip-range: {type: ip-range, family: 4}
    keep-old-configuration: {type: any}
    mac-address: {type: mac, is: [restricts]}
    mode-file: {type: string}
    remove-branding: {type: any}
    script-file: {type: string}
    version: {type: string}
    wait: {type: any}

/tool/netinstall/settings:
  kind: settings
  is: [harmless]
  package: netinstall
  since: 7.24
  fields:
    cache-directory: {type: any}

/tool/netwatch:
  kind: list
  is: [harmless]
  key: [host, type]
  other-keys: [[name], [host, type]]
  state: [done-tests, failed-tests, http-resp-time, http-status-code, ip, ip6, loss-count, loss-percent, mail-servers, name-servers, response-count, rtt-avg, rtt-jitter, rtt-max, rtt-min, rtt-stdev, sent-count, since, status, tcp-connect-time]
  fields:
    accept-icmp-time-exceeded: {type: bool, default: no, since: 7.16, is: [optional]}
    certificate: {type: ref, words: [none], refers: [/certificate], is: [optional]}
    check-certificate: {type: bool, is: [optional]}
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no}
    dns-server: {type: ip, since: 7.16, is: [optional]}
    down-script: {type: script, is: [optional, private]}
    early-failure-detection: {type: bool, since: 7.20, is: [optional]}
    early-success-detection: {type: bool, since: 7.20, is: [optional]}
    host: {type: ip, or: [string], syntax: "Address[%Interface][@VRF]", refers: [/interface], is: [soft, required]}
    http-codes: {type: int-range, range: [100, 599], is: [set, optional]}
    ignore-initial-down: {type: bool, since: 7.17, is: [optional]}
    ignore-initial-up: {type: bool, since: 7.17, is: [optional]}
    interval: {type: duration, range: [1s, 71w2h27m52s950ms], is: [optional]}
    name: {type: string, is: [generated]}
    packet-count: {type: int, range: [1, 4294967295], is: [optional]}
    packet-interval: {type: duration, range: [20ms, 71w2h27m52s950ms], is: [optional]}
    packet-size: {type: int, range: [54, 1400], is: [optional]}
    port: {type: int, range: [1, 65535], is: [optional]}
    record-type: {type: enum, words: [A, AAAA, MX, NS], since: 7.16, is: [optional]}
    src-address: {type: ip, since: 7.11, is: [optional]}
    start-delay: {type: duration, range: [0s, 1h], is: [optional]}
    startup-delay: {type: duration, range: [0s, 1h], is: [optional]}
    test-script: {type: script, is: [optional, private]}
    thr-avg: {type: duration, is: [optional]}
    thr-http-time: {type: duration, is: [optional]}
    thr-jitter: {type: duration, is: [optional]}
    thr-loss-count: {type: int, range: [0, 4294967295], is: [optional]}
    thr-loss-percent: {type: decimal, unit: "%", evidence: b, is: [optional, guessed]}
    thr-max: {type: duration, is: [optional]}
    thr-stdev: {type: duration, is: [optional]}
    thr-tcp-conn-time: {type: duration, range: [0s, 30s], is: [optional]}
    timeout: {type: duration, range: [10ms, 4w], is: [optional]}
    ttl: {type: int, range: [1, 255], default: 255, since: 7.16, is: [optional]}
    type: {type: enum, words: [dns, http-get, https-get, icmp, simple, tcp-conn], default: simple, is: [confirmed]}
    up-script: {type: script, is: [optional, private]}

/tool/romon:
  kind: settings
  is: [harmless]
  state: [current-id]
  fields:
    enabled: {type: bool, default: no, is: [confirmed]}
    id: {type: mac, default: "00:00:00:00:00:00", is: [confirmed]}
    secrets: {type: string, default: "", is: [list, secret, confirmed]}

/tool/romon/port:
  kind: list
  is: [harmless]
  key: [interface]
  stock:
    - {interface: all}
  state: [default, dynamic]
  fields:
    comment: {type: string, is: [cosmetic]}
    cost: {type: int, range: [0, 4294967295], default: 100, is: [confirmed]}
    disabled: {type: bool, default: no}
    forbid: {type: bool, default: no, is: [confirmed]}
    interface: {type: ref, words: [all], refers: [/interface, /interface/list]}
    secrets: {type: string, is: [list, secret]}

/tool/sms:
  kind: settings
  is: [harmless]
  state: [last-ussd, status]
  fields:
    allowed-number: {type: string, default: "", is: [list, confirmed, restricts]}
    channel: {type: int, range: [0, 4294967295], default: 0, is: [confirmed]}
    polling: {type: bool, default: no, since: 7.16, is: [confirmed]}
    port: {type: string, words: [none], default: none, is: [guessed, confirmed]}
    receive-enabled: {type: bool, default: no, is: [confirmed]}
    remove-sent-sms-after-send: {type: bool, since: 7.20}
    secret: {type: string, default: "", is: [secret, confirmed]}
    sim-pin: {type: string, default: "", is: [secret, confirmed]}
    sms-storage: {type: enum, words: [modem, sim, combined], default: sim, since: 7.15, is: [confirmed]}
    auto-erase: {type: any, until: 7.12}

/tool/sniffer:
  kind: settings
  is: [harmless]
  state: [running]
  fields:
    file-limit: {type: bytes, range: [10, 4294967295], unit: KiB, default: 1000KiB, is: [confirmed]}
    file-name: {type: string, default: "", is: [confirmed]}
    filter-cpu: {type: int, range: [0, 4294967295], default: "", is: [list, negatable-items, confirmed]}
    filter-direction: {type: enum, words: [any, rx, tx], default: any, is: [confirmed]}
    filter-dst-ip-address: {type: prefix, family: 4, is: [set, negatable-items]}
    filter-dst-ipv6-address: {type: prefix, family: 6, is: [set, negatable-items]}
    filter-dst-mac-address: {type: composite, syntax: "Mac[/Mask]", implied: ["/FF:FF:FF:FF:FF:FF"], is: [list, negatable-items]}
    filter-dst-port: {type: int, or: [hostname], is: [set, negatable, guessed]}
    filter-interface: {type: ref, words: [all], default: "", refers: [/interface], is: [list, confirmed]}
    filter-ip-address: {type: prefix, family: 4, default: "", is: [set, negatable-items, confirmed]}
    filter-ip-protocol: {type: enum, or: [int], words: [dccp, ddp, egp, encap, etherip, ggp, gre, hmp, icmp, icmpv6, idpr-cmtp, igmp, ipencap, ipip, ipsec-ah, ipsec-esp, ipv6-encap, ipv6-frag, ipv6-nonxt, ipv6-opts, ipv6-route, iso-tp4, l2tp, ospf, pim, pup, rdp, rspf, rsvp, sctp, st, tcp, udp, udp-lite, vmtp, vrrp, xns-idp, xtp], default: "", is: [set, negatable, guessed, confirmed]}
    filter-ipv6-address: {type: prefix, family: 6, default: "", is: [set, negatable-items, confirmed]}
    filter-mac-address: {type: composite, syntax: "Mac[/Mask]", implied: ["/FF:FF:FF:FF:FF:FF"], default: "", is: [list, negatable-items, confirmed]}
    filter-mac-protocol: {type: hex, words: [802.2, arp, capsman, dot1x, homeplug-av, ip, ipv6, ipx, lacp, lldp, loop-protect, macsec, mpls-multicast, mpls-unicast, mvrp, packing-compr, packing-simple, pppoe, pppoe-discovery, rarp, romon, service-vlan, vlan], aliases: {"0x800": ip, "0x806": arp, "0x86DD": ipv6, "0x8100": vlan, "0x8864": pppoe, "0x88CC": lldp, "0x888E": dot1x, "0x8863": pppoe-discovery, "0x88A8": service-vlan}, range: [0, FFFF], default: "", evidence: b, is: [list, negatable-items, confirmed]}
    filter-operator-between-entries: {type: enum, words: [and, or], default: or, is: [confirmed]}
    filter-port: {type: int, or: [hostname], default: "", is: [set, negatable, guessed, confirmed]}
    filter-size: {type: int-range, range: [0, 65535], default: "", is: [set, negatable-items, confirmed]}
    filter-src-ip-address: {type: prefix, family: 4, is: [set, negatable-items]}
    filter-src-ipv6-address: {type: prefix, family: 6, is: [set, negatable-items]}
    filter-src-mac-address: {type: composite, syntax: "Mac[/Mask]", implied: ["/FF:FF:FF:FF:FF:FF"], is: [list, negatable-items]}
    filter-src-port: {type: int, or: [hostname], is: [set, negatable, guessed]}
    filter-stream: {type: bool, default: no, is: [confirmed]}
    filter-vlan: {type: int, range: [0, 4095], is: [list, negatable-items]}
    max-packet-size: {type: int, range: [2048, 65536], since: 7.19}
    memory-limit: {type: bytes, range: [10, 4294967295], unit: KiB, default: 100KiB, is: [confirmed]}
    memory-scroll: {type: bool, default: yes, is: [confirmed]}
    only-headers: {type: bool, default: no, is: [confirmed]}
    quick-rows: {type: int, range: [1, 4294967295], default: 20, since: 7.15, is: [confirmed]}
    quick-show-frame: {type: bool, default: no, since: 7.15, is: [confirmed]}
    streaming-enabled: {type: bool, default: no, is: [confirmed]}
    streaming-server: {type: composite, syntax: "Ip[:Port]", default: "0.0.0.0:37008", is: [confirmed]}

/tool/traffic-generator:
  kind: settings
  is: [harmless]
  state: [latency-distribution-measure-interval, latency-distribution-samples, running]
  fields:
    latency-distribution-max: {type: duration, default: 100us, is: [confirmed]}
    measure-out-of-order: {type: bool, default: no}
    stats-samples-to-keep: {type: int, range: [0, 4294967295], default: 100, is: [confirmed]}
    test-id: {type: int, range: [0, 255], default: 0, is: [confirmed]}

/tool/traffic-generator/packet-template:
  kind: list
  is: [harmless]
  key: [name]
  unique:
    - {fields: [name]}
  state: [assumed-interface, assumed-ip-dscp, assumed-ip-dst, assumed-ip-frag-off, assumed-ip-id, assumed-ip-protocol, assumed-ip-src, assumed-ip-ttl, assumed-ipv6-dst, assumed-ipv6-flow-label, assumed-ipv6-hop-limit, assumed-ipv6-next-header, assumed-ipv6-src, assumed-ipv6-traffic-class, assumed-mac-dst, assumed-mac-protocol, assumed-mac-src, assumed-port, assumed-raw-header, assumed-tcp-ack, assumed-tcp-data-offset, assumed-tcp-dst-port, assumed-tcp-flags, assumed-tcp-src-port, assumed-tcp-syn, assumed-tcp-urgent-pointer, assumed-tcp-window-size, assumed-udp-checksum, assumed-udp-dst-port, assumed-udp-src-port, assumed-vlan-id, assumed-vlan-priority, assumed-vlan-protocol]
  fields:
    comment: {type: string, is: [cosmetic]}
    compute-checksum-from-offset: {type: int, words: [no-checksum], is: [guessed]}
    data: {type: enum, words: [incrementing, random, specific-byte, uninitialized]}
    data-byte: {type: hex, range: [0, FF]}
    header-stack: {type: enum, words: [ip, ipv6, mac, raw, tcp, udp, vlan], is: [list]}
    interface: {type: ref, refers: [/interface], is: [optional]}
    ip-dscp: {type: int, range: [0, 255], max-items: 16, is: [list, optional]}
    ip-dst: {type: ip-range, family: 4, max-items: 16, is: [set, optional]}
    ip-frag-off: {type: int, range: [0, 65535], max-items: 16, is: [list, optional]}
    ip-gateway: {type: ip, family: 4, is: [optional]}
    ip-id: {type: int, range: [0, 65535], max-items: 16, is: [list, optional]}
    ip-protocol: {type: enum, or: [int], words: [dccp, ddp, egp, encap, etherip, ggp, gre, hmp, icmp, icmpv6, idpr-cmtp, igmp, ipencap, ipip, ipsec-ah, ipsec-esp, ipv6-encap, ipv6-frag, ipv6-nonxt, ipv6-opts, ipv6-route, iso-tp4, l2tp, ospf, pim, pup, rdp, rspf, rsvp, sctp, st, tcp, udp, udp-lite, vmtp, vrrp, xns-idp, xtp], is: [list, optional]}
    ip-src: {type: ip-range, family: 4, max-items: 16, is: [set, optional]}
    ip-ttl: {type: int, range: [0, 255], max-items: 16, is: [list, optional]}
    ipv6-dst: {type: prefix, family: 6, max-items: 16, is: [set, optional]}
    ipv6-flow-label: {type: int, range: [0, 1048575], max-items: 16, is: [list, optional]}
    ipv6-gateway: {type: ip, family: 6, is: [optional]}
    ipv6-hop-limit: {type: int, range: [0, 255], max-items: 16, is: [list, optional]}
    ipv6-next-header: {type: enum, or: [int], words: [dccp, ddp, egp, encap, etherip, ggp, gre, hmp, icmp, icmpv6, idpr-cmtp, igmp, ipencap, ipip, ipsec-ah, ipsec-esp, ipv6-encap, ipv6-frag, ipv6-nonxt, ipv6-opts, ipv6-route, iso-tp4, l2tp, ospf, pim, pup, rdp, rspf, rsvp, sctp, st, tcp, udp, udp-lite, vmtp, vrrp, xns-idp, xtp], is: [list, optional, guessed]}
    ipv6-src: {type: prefix, family: 6, max-items: 16, is: [set, optional]}
    ipv6-traffic-class: {type: int, range: [0, 255], max-items: 16, is: [list, optional]}
    mac-dst: {type: composite, max-items: 16, syntax: "Mac[/Mask]", implied: ["/FF:FF:FF:FF:FF:FF"], is: [list, optional]}
    mac-protocol: {type: hex, words: [802.2, arp, capsman, dot1x, homeplug-av, ip, ipv6, ipx, lacp, lldp, loop-protect, macsec, mpls-multicast, mpls-unicast, mvrp, packing-compr, packing-simple, pppoe, pppoe-discovery, rarp, romon, service-vlan, vlan], aliases: {"0x800": ip, "0x806": arp, "0x86DD": ipv6, "0x8100": vlan, "0x8864": pppoe, "0x88CC": lldp, "0x888E": dot1x, "0x8863": pppoe-discovery, "0x88A8": service-vlan}, range: [0, FFFF], max-items: 16, evidence: b, is: [list, optional]}
    mac-src: {type: composite, max-items: 16, syntax: "Mac[/Mask]", implied: ["/FF:FF:FF:FF:FF:FF"], is: [list, optional]}
    name: {type: string, is: [generated]}
    port: {type: ref, refers: [/tool/traffic-generator/port, /interface], is: [optional]}
    random-byte-offsets-and-masks: {type: composite, max-items: 16, syntax: "Offset:Mask", is: [list]}
    random-ranges: {type: composite, max-items: 16, syntax: "Offset:Width:Range", is: [list]}
    raw-header: {type: string, max-items: 16, is: [list, optional]}
    special-footer: {type: bool}
    tcp-ack: {type: int-range, range: [0, 4294967295], max-items: 16, is: [set, optional]}
    tcp-data-offset: {type: int, range: [0, 15], max-items: 16, is: [list, optional]}
    tcp-dst-port: {type: int-range, range: [0, 65535], max-items: 16, is: [set, optional]}
    tcp-flags: {type: enum, words: [fin, syn, rst, psh, ack, urg, ece, cwr, ns, res0, res1, res2], is: [set, optional]}
    tcp-src-port: {type: int-range, range: [0, 65535], max-items: 16, is: [set, optional]}
    tcp-syn: {type: int-range, range: [0, 4294967295], max-items: 16, is: [set, optional]}
    tcp-urgent-pointer: {type: int, range: [0, 65535], max-items: 16, is: [list, optional]}
    tcp-window-size: {type: int, range: [0, 65535], max-items: 16, is: [list, optional]}
    udp-checksum: {type: enum, or: [int], words: [compute], is: [list, optional, guessed]}
    udp-dst-port: {type: int-range, range: [0, 65535], max-items: 16, is: [set, optional]}
    udp-src-port: {type: int-range, range: [0, 65535], max-items: 16, is: [set, optional]}
    vlan-id: {type: int, range: [0, 4095], max-items: 16, is: [list, optional]}
    vlan-priority: {type: int, range: [0, 7], max-items: 16, is: [list, optional]}
    vlan-protocol: {type: hex, words: [802.2, arp, capsman, dot1x, homeplug-av, ip, ipv6, ipx, lacp, lldp, loop-protect, macsec, mpls-multicast, mpls-unicast, mvrp, packing-compr, packing-simple, pppoe, pppoe-discovery, rarp, romon, service-vlan, vlan], aliases: {"0x800": ip, "0x806": arp, "0x86DD": ipv6, "0x8100": vlan, "0x8864": pppoe, "0x88CC": lldp, "0x888E": dot1x, "0x8863": pppoe-discovery, "0x88A8": service-vlan}, range: [0, FFFF], max-items: 16, evidence: b, is: [list, optional]}

/tool/traffic-generator/port:
  kind: list
  is: [harmless]
  key: [name]
  state: [dynamic, first-header, invalid]
  fields:
    disabled: {type: bool, default: no}
    interface: {type: ref, refers: [/interface]}
    name: {type: string, is: [generated]}

/tool/traffic-generator/raw-packet-template:
  kind: list
  is: [harmless]
  key: [name]
  unique:
    - {fields: [name]}
  state: [dynamic, header-length]
  fields:
    comment: {type: string, is: [cosmetic]}
    compute-checksum-from-offset: {type: int, words: [no-checksum], is: [guessed]}
    data: {type: enum, words: [incrementing, random, specific-byte, uninitialized]}
    data-byte: {type: hex, range: [0, FF]}
    header: {type: string}
    ip-header-offset: {type: int, range: [0, 65535], max-items: 2, is: [list]}
    ipv6-header-offset: {type: int, range: [0, 65535], max-items: 2, is: [list]}
    name: {type: string, is: [generated]}
    port: {type: ref, refers: [/tool/traffic-generator/port, /interface], is: [optional]}
    random-byte-offsets-and-masks: {type: composite, max-items: 16, syntax: "Offset:Mask", is: [list]}
    random-ranges: {type: composite, max-items: 16, syntax: "Offset:Width:Range", is: [list]}
    special-footer: {type: bool}
    tcp-header-offset: {type: int, range: [0, 65535], max-items: 1, is: [list]}
    udp-compute-checksum: {type: bool}
    udp-header-offset: {type: int, range: [0, 65535], max-items: 1, is: [list]}

/tool/traffic-generator/stream:
  kind: list
  is: [harmless]
  key: [name]
  state: [default-port, invalid]
  fields:
    cpu-core: {type: int-range, range: [0, 255]}
    disabled: {type: bool, default: no}
    id: {type: int, range: [0, 255]}
    mbps: {type: int, range: [0, 4294967295]}
    name: {type: string, is: [generated]}
    packet-count: {type: int, words: [unlimited], is: [guessed]}
    packet-size: {type: int-range, range: [1, 65535]}
    port: {type: ref, refers: [/tool/traffic-generator/port, /interface], is: [optional]}
    pps: {type: int, range: [0, 4294967295]}
    tx-template: {type: ref, refers: [/tool/traffic-generator/packet-template, /tool/traffic-generator/raw-packet-template]}

/tool/traffic-monitor:
  kind: list
  is: [harmless]
  key: [name]
  state: [invalid]
  fields:
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no}
    interface: {type: ref, refers: [/interface]}
    name: {type: string, is: [generated]}
    on-event: {type: script, is: [private]}
    threshold: {type: int, range: [0, 4294967295]}
    traffic: {type: enum, words: [received, transmitted]}
    trigger: {type: enum, words: [above, always, below]}
