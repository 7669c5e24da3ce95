/mpls/interface:
  kind: ordered
  routeros-6: {differs: true}
  state: [builtin]
  fields:
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no}
    input: {type: bool, is: [optional]}
    interface: {type: ref, refers: [/interface, /interface/list], is: [expected]}
    mpls-mtu: {type: int, range: [512, 65535], is: [optional]}

/mpls/ldp:
  kind: list
  routeros-6: {differs: true}
  key: [vrf]
  state: [inactive]
  fields:
    afi: {type: enum, words: [ip, ipv6], is: [set, optional]}
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no}
    distribute-for-default: {type: bool, is: [optional]}
    hop-limit: {type: int, range: [0, 255], is: [optional]}
    loop-detect: {type: bool, is: [optional]}
    lsr-id: {type: ip, family: 4, is: [optional]}
    path-vector-limit: {type: int, range: [0, 255], is: [optional]}
    preferred-afi: {type: enum, words: [ip, ipv6], is: [optional]}
    transport-addresses: {type: ip, is: [list, optional]}
    use-explicit-null: {type: bool, is: [optional]}
    vrf: {type: ref, refers: [/ip/vrf], is: [optional]}

/mpls/ldp/accept-filter:
  kind: ordered
  routeros-6: {differs: true}
  fields:
    accept: {type: bool, is: [optional]}
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no}
    neighbor: {type: prefix, is: [optional, restricts]}
    prefix: {type: prefix, is: [optional, restricts]}
    vrf: {type: ref, words: [any], refers: [/ip/vrf], is: [optional]}

/mpls/ldp/advertise-filter:
  kind: ordered
  routeros-6: {differs: true}
  fields:
    advertise: {type: bool, is: [optional]}
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no}
    neighbor: {type: prefix, is: [optional, restricts]}
    prefix: {type: prefix, is: [optional, restricts]}
    vrf: {type: ref, words: [any], refers: [/ip/vrf], is: [optional]}

/mpls/ldp/interface:
  kind: list
  routeros-6: {differs: true}
  key: [interface]
  fields:
    accept-dynamic-neighbors: {type: bool, is: [optional]}
    afi: {type: enum, words: [ip, ipv6], is: [set, optional]}
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no}
    hello-interval: {type: duration, is: [optional]}
    hold-time: {type: duration, is: [optional]}
    interface: {type: ref, refers: [/interface, /interface/list], is: [expected]}
    transport-addresses: {type: ip, is: [list, optional]}

/mpls/ldp/local-mapping:
  kind: list
  routeros-6: {differs: true}
  key: [dst-address, vrf]
  state: [adv-path, dynamic, egress, gateway, inactive, local, peers, pw-fec, vpls]
  fields:
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no}
    dst-address: {type: prefix, is: [optional]}
    label: {type: int, words: [alert, expl-null, expl-null6, impl-null], range: [16, 1048576]}
    vrf: {type: ref, refers: [/ip/vrf], is: [optional]}

/mpls/ldp/neighbor:
  kind: list
  routeros-6: {differs: true}
  key: [transport]
  state: [active-connect, addresses, dynamic, inactive, local-transport, on-demand, operational, passive, passive-wait, path-vector-limit, peer, sending-targeted-hello, throttled, used-afi, vpls]
  fields:
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no}
    send-targeted: {type: bool, is: [optional]}
    transport: {type: ip, syntax: "Address[%Interface][@VRF]", refers: [/interface], is: [soft]}

/mpls/ldp/remote-mapping:
  kind: list
  routeros-6: {differs: true}
  key: [dst-address, nexthop, vrf]
  state: [dynamic, inactive, path, peer, pw-fec, vpls]
  fields:
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no}
    dst-address: {type: prefix}
    label: {type: int, words: [alert, expl-null, expl-null6, impl-null], range: [16, 1048576]}
    nexthop: {type: ip, or: [ref], syntax: "Address[%Interface]", refers: [/interface], is: [soft]}
    vrf: {type: ref, refers: [/ip/vrf], is: [optional]}

/mpls/mangle:
  kind: list
  since: 7.17
  routeros-6: {differs: true}
  state: [packets]
  fields:
    chain: {type: enum, words: [forward, output], is: [set, optional]}
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no}
    exp: {type: enum, words: [0, 1, 2, 3, 4, 5, 6, 7], is: [set, optional]}
    set-exp: {type: enum, words: [0, 1, 2, 3, 4, 5, 6, 7], is: [optional]}
    set-mark: {type: string, words: [no-mark], is: [optional]}

/mpls/settings:
  kind: settings
  since: 7.10
  routeros-6: {differs: true}
  state: [mpls-fast-path-bytes, mpls-fast-path-packets]
  fields:
    allow-fast-path: {type: bool, default: yes, is: [confirmed]}
    dynamic-label-range: {type: int-range, range: [16, 1048575], default: 16-1048575, is: [confirmed]}
    propagate-ttl: {type: bool, default: yes, is: [confirmed]}

/mpls/traffic-eng/interface:
  kind: list
  routeros-6: {differs: true}
  key: [interface]
  state: [invalid, lih, local-address-ip, local-address-ip6, remaining-bw, remaining-bw-prios]
  fields:
    bandwidth: {type: rate, range: [0, 18446744073709551615], is: [optional, guessed]}
    blockade-k-factor: {type: int, range: [0, 4294967295], is: [optional]}
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no}
    down-flood-thresholds: {type: int, range: [0, 100], is: [list, optional]}
    igp-flood-period: {type: duration, is: [optional]}
    interface: {type: ref, refers: [/interface]}
    k-factor: {type: int, range: [0, 4294967295], is: [optional]}
    refresh-time: {type: duration, is: [optional]}
    resource-class: {type: hex, range: [0, FFFFFFFF], is: [optional]}
    te-metric: {type: int, range: [0, 4294967295], is: [optional]}
    up-flood-thresholds: {type: int, range: [0, 100], is: [list, optional]}
    use-udp: {type: bool, is: [optional]}

/mpls/traffic-eng/path:
  kind: list
  routeros-6: {differs: true}
  key: [name]
  fields:
    affinity-exclude: {type: int, range: [0, 4294967295], is: [optional]}
    affinity-include-all: {type: int, range: [0, 4294967295], is: [optional]}
    affinity-include-any: {type: int, range: [0, 4294967295], is: [optional]}
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no}
    holding-priority: {type: int, range: [0, 7], is: [optional]}
    hops: {type: composite, syntax: "Address/Strictness[,Address/Strictness]", is: [optional]}
    name: {type: string, is: [generated]}
    record-route: {type: bool, is: [optional]}
    reoptimize-interval: {type: duration, is: [optional]}
    setup-priority: {type: int, range: [0, 7], is: [optional]}
    use-cspf: {type: bool, is: [optional]}

/mpls/traffic-eng/tunnel:
  kind: list
  routeros-6: {differs: true}
  key: [name]
  state: [forwarding, forwarding-on, invalid, primary, primary-pending, secondary, secondary-pending, session]
  fields:
    affinity-exclude: {type: int, range: [0, 4294967295], is: [optional]}
    affinity-include-all: {type: int, range: [0, 4294967295], is: [optional]}
    affinity-include-any: {type: int, range: [0, 4294967295], is: [optional]}
    auto-bandwidth-avg-interval: {type: duration, range: [1s, 71w2h27m52s950ms], is: [optional]}
    auto-bandwidth-range: {type: int-range, range: [1, 18446744073709551615], is: [optional]}
    auto-bandwidth-reserve: {type: decimal, unit: "%", evidence: c, is: [optional, guessed]}
    auto-bandwidth-update-interval: {type: duration, range: [1m, 71w2h27m52s950ms], is: [optional]}
    bandwidth: {type: rate, range: [0, 18446744073709551615], is: [optional, guessed]}
    bandwidth-limit: {type: int, words: [disabled], is: [optional, guessed]}
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no}
    from-address: {type: ip, is: [optional]}
    holding-priority: {type: int, range: [0, 7], is: [optional]}
    name: {type: string, is: [generated]}
    primary-path: {type: ref, refers: [/mpls/traffic-eng/path], is: [optional]}
    primary-retry-interval: {type: duration, is: [optional]}
    record-route: {type: bool, is: [optional]}
    reoptimize-interval: {type: duration, is: [optional]}
    secondary-paths: {type: ref, refers: [/mpls/traffic-eng/path], is: [list, optional]}
    secondary-standby: {type: bool, is: [optional]}
    setup-priority: {type: int, range: [0, 7], is: [optional]}
    to-address: {type: ip}
    vrf: {type: ref, refers: [/ip/vrf], is: [optional]}

/openflow:
  kind: list
  package: openflow
  since: 7.20
  key: [name]
  state: [openflow-fast-path-bytes, openflow-fast-path-packets]
  fields:
    certificate: {type: ref, words: [none], refers: [/certificate], is: [optional]}
    comment: {type: string, is: [cosmetic]}
    controllers: {type: any}
    datapath-id: {type: any}
    disabled: {type: bool, default: no, is: [guessed]}
    isolate-controllers: {type: bool, is: [optional, guessed]}
    name: {type: string, is: [generated]}
    passive-port: {type: int, is: [guessed]}
    verify-peer: {type: enum, words: [if-cert-present, none, required], is: [optional, guessed]}
    version: {type: enum, or: [int], words: [1, 1.3, default], is: [guessed]}

/openflow/port:
  kind: list
  package: openflow
  since: 7.20
  key: [interface]
  state: [inactive, rx-bytes, rx-packets, tx-bytes, tx-packets]
  fields:
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no, is: [guessed]}
    interface: {type: ref, refers: [/interface]}
    port-id: {type: int, is: [guessed]}
    switch: {type: ref, refers: [/openflow]}

/routing/bfd/configuration:
  kind: ordered
  since: 7.10
  routeros-6: {differs: true}
  state: [inactive]
  fields:
    address-list: {type: ref, refers: [/ip/firewall/address-list:list, /ipv6/firewall/address-list:list], is: [soft, optional, restricts]}
    addresses: {type: prefix, is: [set, optional, restricts]}
    comment: {type: string, since: 7.11, is: [cosmetic]}
    disabled: {type: bool, default: no}
    forbid-bfd: {type: bool, is: [optional]}
    interfaces: {type: ref, refers: [/interface, /interface/list], is: [list, optional, restricts]}
    min-rx: {type: duration, is: [optional]}
    min-tx: {type: duration, is: [optional]}
    multiplier: {type: int, range: [1, 255], is: [optional]}
    vrf: {type: ref, refers: [/ip/vrf], is: [optional]}

/routing/bgp/connection:
  kind: list
  is: [accounts]
  inherits-from: [templates]
  routeros-6: {differs: true}
  key: [name]
  state: [dynamic, inactive, local.default-address]
  fields:
    afi: {type: enum, words: [ip, ipv6, l2vpn, l2vpn-cisco, vpnv4, vpnv6, evpn], since: 7.19, is: [set, optional]}
    as: {type: int, range: [0, 4294967295], syntax: "As[/SubAs]", is: [optional]}
    cisco-vpls-nlri-len-fmt: {type: enum, words: [auto-bits, auto-bytes, bits, bytes], is: [optional]}
    comment: {type: string, is: [cosmetic]}
    connect: {type: bool, default: yes}
    disabled: {type: bool, default: no}
    hold-time: {type: duration, words: [infinity], range: [3s, 18h12m15s], is: [optional]}
    input.accept-communities: {type: ref, refers: [/routing/filter/community-list:list], is: [soft, optional, restricts]}
    input.accept-ext-communities: {type: ref, refers: [/routing/filter/community-ext-list:list], is: [soft, optional, restricts]}
    input.accept-large-communities: {type: ref, refers: [/routing/filter/community-large-list:list], is: [soft, optional, restricts]}
    input.accept-nlri: {type: ref, refers: [/ip/firewall/address-list:list, /ipv6/firewall/address-list:list], is: [soft, optional, restricts]}
    input.add-path: {type: enum, words: [ip, ipv6], since: 7.22, is: [set, optional]}
    input.affinity: {type: enum, words: [afi, alone, instance, main, remote-as, vrf], is: [optional], formerly: [{until: 7.12, or: [int], evidence: c}]}
    input.allow-as: {type: int, range: [0, 10], is: [optional]}
    input.attr-error-handling: {type: enum, words: [default, revised], since: 7.20.8, is: [varies]}
    input.filter: {type: ref, refers: [/routing/filter/rule:chain], is: [soft, optional, restricts]}
    input.filter-communities: {type: ref, refers: [/routing/filter/community-list:list], since: 7.19, is: [soft, optional]}
    input.filter-ext-communities: {type: ref, refers: [/routing/filter/community-ext-list:list], since: 7.19, is: [soft, optional]}
    input.filter-large-communities: {type: ref, refers: [/routing/filter/community-large-list:list], since: 7.19, is: [soft, optional]}
    input.filter-nlri: {type: ref, refers: [/ip/firewall/address-list:list, /ipv6/firewall/address-list:list], since: 7.20, is: [soft, optional]}
    input.filter-unknown: {type: string, since: 7.19, is: [optional]}
    input.limit-process-routes-ipv4: {type: int, is: [optional, guessed]}
    input.limit-process-routes-ipv6: {type: int, is: [optional, guessed]}
    instance: {type: ref, refers: [/routing/bgp/instance], since: 7.20, is: [expected]}
    keepalive-time: {type: duration, range: [1s, 30m], is: [optional]}
    listen: {type: bool, default: yes}
    local.address: {type: ip, or: [ref], syntax: "Address[%Interface]", refers: [/interface], is: [soft, optional]}
    local.port: {type: int, range: [0, 4294967295], is: [optional]}
    local.role: {type: enum, words: [ebgp, ebgp-customer, ebgp-peer, ebgp-provider, ebgp-rs, ebgp-rs-client, ibgp, ibgp-rr], is: [expected, guessed]}
    local.ttl: {type: int, range: [1, 255]}
    multihop: {type: bool, is: [optional]}
    name: {type: string, is: [expected, generated]}
    nexthop-choice: {type: enum, words: [default, force-self, propagate], is: [optional]}
    output.add-path: {type: enum, words: [ip, ipv6], since: 7.22, is: [set, optional]}
    output.affinity: {type: enum, words: [afi, alone, input, instance, main, remote-as, vrf], is: [optional], formerly: [{until: 7.12, or: [int], evidence: c}]}
    output.as-override: {type: bool, since: 7.10, is: [optional]}
    output.default-originate: {type: enum, words: [always, if-installed, never], is: [optional]}
    output.default-prepend: {type: int, range: [0, 255], is: [optional]}
    output.filter-chain: {type: ref, refers: [/routing/filter/rule:chain], is: [soft, optional, restricts]}
    output.filter-select: {type: ref, refers: [/routing/filter/select-rule:chain], is: [soft, optional, restricts]}
    output.keep-sent-attributes: {type: bool, is: [optional]}
    output.network: {type: ref, refers: [/ip/firewall/address-list:list, /ipv6/firewall/address-list:list], is: [soft, optional]}
    output.network-blackhole: {type: bool, since: 7.20.1, is: [optional]}
    output.no-client-to-client-reflection: {type: bool, is: [optional]}
    output.no-early-cut: {type: bool, is: [optional]}
    output.redistribute: {type: enum, words: [connected, static, rip, ospf, isis, bgp, vpn, dhcp, fantasy, modem, bgp-mpls-vpn, slaac, copy], is: [set, optional]}
    output.remove-private-as: {type: bool, since: 7.10, is: [optional]}
    remote.address: {type: prefix, syntax: "Address[+Address]", refers: [/interface], is: [soft, expected, optional, restricts]}
    remote.allowed-as: {type: string, is: [optional, restricts]}
    remote.as: {type: int, range: [0, 4294967295], syntax: "As[/SubAs]", is: [optional, restricts]}
    remote.port: {type: int, range: [0, 4294967295], is: [optional]}
    remote.ttl: {type: int, range: [1, 255]}
    routing-table: {type: ref, refers: [/routing/table, /ip/vrf], is: [optional]}
    save-to: {type: string, is: [optional]}
    tcp-md5-key: {type: string, max-length: 80, is: [optional, secret]}
    templates: {type: ref, refers: [/routing/bgp/template], is: [list, optional]}
    use-bfd: {type: bool, is: [optional]}
    vrf: {type: ref, refers: [/ip/vrf], is: [optional]}
    add-path-out: {type: enum, words: [all, none], until: 7.21, is: [guessed]}
    address-families: {type: enum, words: [ip, ipv6, l2vpn, l2vpn-cisco, vpnv4, vpnv6], until: 7.18, becomes: afi, is: [set, guessed]}
    as-override: {type: bool, until: 7.9, is: [guessed]}
    cluster-id: {type: ip, family: 4, until: 7.19}
    input.accept-unknown: {type: any, until: 7.18}
    input.ignore-as-path-len: {type: bool, until: 7.19, is: [guessed]}
    remove-private-as: {type: bool, until: 7.9, is: [guessed]}
    router-id: {type: ip, or: [ref], family: 4, refers: [/routing/id], until: 7.19}

/routing/bgp/evpn:
  kind: list
  since: 7.20
  is: [movable]
  routeros-6: {differs: true}
  key: [name]
  fields:
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no}
    export.route-targets: {type: composite, syntax: "Address[&RD]", is: [list, optional]}
    import.route-targets: {type: composite, syntax: "Address[&RD]", is: [list, optional]}
    instance: {type: ref, refers: [/routing/bgp/instance], is: [expected]}
    name: {type: string, is: [optional, generated]}
    rd: {type: composite, syntax: "Address[&RD]", is: [optional]}
    vni: {type: int-range, range: [0, 4294967295], is: [set, optional]}
    vrf: {type: ref, refers: [/ip/vrf], is: [optional]}

/routing/bgp/instance:
  kind: list
  since: 7.20
  routeros-6: {differs: true}
  key: [name]
  state: [inactive]
  fields:
    as: {type: int, range: [0, 4294967295], syntax: "As[/SubAs]", is: [optional]}
    cluster-id: {type: ip, family: 4, is: [optional]}
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no}
    ignore-as-path-len: {type: bool, is: [optional]}
    multipath: {type: int, range: [0, 4294967295], since: 7.22, is: [optional]}
    name: {type: string, is: [generated]}
    router-id: {type: ip, or: [ref], family: 4, refers: [/routing/id], is: [optional]}
    routing-table: {type: ref, refers: [/routing/table, /ip/vrf], is: [optional]}
    vrf: {type: ref, refers: [/ip/vrf], is: [optional]}

/routing/bgp/template:
  kind: list
  inherits-from: [templates]
  routeros-6: {differs: true}
  key: [name]
  stock:
    - {name: default, as: 65530}
  state: [default, inactive]
  fields:
    afi: {type: enum, words: [ip, ipv6, l2vpn, l2vpn-cisco, vpnv4, vpnv6, evpn], since: 7.19, is: [set, optional]}
    as: {type: int, range: [0, 4294967295], syntax: "As[/SubAs]", is: [optional]}
    cisco-vpls-nlri-len-fmt: {type: enum, words: [auto-bits, auto-bytes, bits, bytes], is: [optional]}
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no}
    hold-time: {type: duration, words: [infinity], range: [3s, 18h12m15s], default: 3m, is: [optional]}
    input.accept-communities: {type: ref, refers: [/routing/filter/community-list:list], is: [soft, optional, restricts]}
    input.accept-ext-communities: {type: ref, refers: [/routing/filter/community-ext-list:list], is: [soft, optional, restricts]}
    input.accept-large-communities: {type: ref, refers: [/routing/filter/community-large-list:list], is: [soft, optional, restricts]}
    input.accept-nlri: {type: ref, refers: [/ip/firewall/address-list:list, /ipv6/firewall/address-list:list], is: [soft, optional, restricts]}
    input.add-path: {type: enum, words: [ip, ipv6], since: 7.22, is: [set, optional]}
    input.affinity: {type: enum, words: [afi, alone, instance, main, remote-as, vrf], is: [optional], formerly: [{until: 7.12, or: [int], evidence: a}]}
    input.allow-as: {type: int, range: [0, 10], is: [optional]}
    input.attr-error-handling: {type: enum, words: [default, revised], since: 7.20.8, is: [varies]}
    input.filter: {type: ref, refers: [/routing/filter/rule:chain], is: [soft, optional, restricts]}
    input.filter-communities: {type: ref, refers: [/routing/filter/community-list:list], since: 7.19, is: [soft, optional]}
    input.filter-ext-communities: {type: ref, refers: [/routing/filter/community-ext-list:list], since: 7.19, is: [soft, optional]}
    input.filter-large-communities: {type: ref, refers: [/routing/filter/community-large-list:list], since: 7.19, is: [soft, optional]}
    input.filter-nlri: {type: ref, refers: [/ip/firewall/address-list:list, /ipv6/firewall/address-list:list], since: 7.20, is: [soft, optional]}
    input.filter-unknown: {type: string, since: 7.19, is: [optional]}
    input.limit-process-routes-ipv4: {type: int, is: [optional, guessed]}
    input.limit-process-routes-ipv6: {type: int, is: [optional, guessed]}
    keepalive-time: {type: duration, range: [1s, 30m], default: 3m, is: [optional]}
    multihop: {type: bool, default: no, is: [optional]}
    name: {type: string, is: [generated]}
    nexthop-choice: {type: enum, words: [default, force-self, propagate], default: default, is: [optional]}
    output.add-path: {type: enum, words: [ip, ipv6], since: 7.22, is: [set, optional]}
    output.affinity: {type: enum, words: [afi, alone, input, instance, main, remote-as, vrf], is: [optional], formerly: [{until: 7.12, or: [int], evidence: a}]}
    output.as-override: {type: bool, since: 7.10, is: [optional]}
    output.default-originate: {type: enum, words: [always, if-installed, never], default: never, is: [optional]}
    output.default-prepend: {type: int, range: [0, 255], is: [optional]}
    output.filter-chain: {type: ref, refers: [/routing/filter/rule:chain], is: [soft, optional, restricts]}
    output.filter-select: {type: ref, refers: [/routing/filter/select-rule:chain], is: [soft, optional, restricts]}
    output.keep-sent-attributes: {type: bool, default: no, is: [optional]}
    output.network: {type: ref, refers: [/ip/firewall/address-list:list, /ipv6/firewall/address-list:list], is: [soft, optional]}
    output.network-blackhole: {type: bool, since: 7.20.1, is: [optional]}
    output.no-client-to-client-reflection: {type: bool, is: [optional]}
    output.no-early-cut: {type: bool, is: [optional]}
    output.redistribute: {type: enum, words: [connected, static, rip, ospf, isis, bgp, vpn, dhcp, fantasy, modem, bgp-mpls-vpn, slaac, copy], is: [set, optional]}
    output.remove-private-as: {type: bool, default: no, since: 7.10, is: [optional]}
    routing-table: {type: ref, default: main, refers: [/routing/table, /ip/vrf], is: [optional]}
    save-to: {type: string, is: [optional]}
    templates: {type: ref, refers: [/routing/bgp/template], is: [list, optional]}
    use-bfd: {type: bool, default: no, is: [optional]}
    vrf: {type: ref, default: main, refers: [/ip/vrf], is: [optional]}
    add-path-out: {type: enum, words: [all, none], until: 7.21, is: [guessed]}
    address-families: {type: enum, words: [ip, ipv6, l2vpn, l2vpn-cisco, vpnv4, vpnv6], until: 7.18, becomes: afi, is: [set, guessed]}
    as-override: {type: bool, until: 7.9, is: [guessed]}
    cluster-id: {type: ip, family: 4, until: 7.19}
    input.accept-unknown: {type: any, until: 7.18}
    input.ignore-as-path-len: {type: bool, until: 7.19, is: [guessed]}
    remove-private-as: {type: bool, until: 7.9, is: [guessed]}
    router-id: {type: ip, or: [ref], family: 4, refers: [/routing/id], until: 7.19}

/routing/bgp/vpls:
  kind: list
  routeros-6: {differs: true}
  key: [name]
  state: [current-peers, inactive]
  fields:
    bridge: {type: ref, refers: [/interface/bridge], is: [optional]}
    bridge-cost: {type: int, range: [1, 200000000], is: [optional]}
    bridge-horizon: {type: int, words: [none], is: [optional, guessed]}
    bridge-pvid: {type: int, range: [1, 4094], since: 7.17, is: [optional]}
    cisco-id: {type: composite, syntax: "Address[&RD]", is: [optional]}
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no}
    export-route-targets: {type: composite, syntax: "Address[&RD]", is: [list, optional]}
    import-route-targets: {type: composite, syntax: "Address[&RD]", is: [list, optional]}
    interface-list: {type: ref, refers: [/interface/list], since: 7.23.2}
    local-pref: {type: int, range: [0, 4294967295], is: [optional]}
    name: {type: string, is: [optional, generated]}
    pw-control-word: {type: enum, words: [default, disabled, enabled], is: [optional]}
    pw-l2mtu: {type: int, range: [32, 65535], is: [optional]}
    pw-type: {type: enum, words: [raw-ethernet, tagged-ethernet, vpls], is: [optional]}
    rd: {type: composite, syntax: "Address[&RD]", is: [optional]}
    site-id: {type: int, range: [0, 65535], is: [optional]}
    vrf: {type: ref, refers: [/ip/vrf], is: [optional]}

/routing/bgp/vpn:
  kind: list
  routeros-6: {differs: true}
  key: [name]
  state: [inactive]
  fields:
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no}
    export.filter-chain: {type: ref, refers: [/routing/filter/rule:chain], is: [soft, optional, restricts]}
    export.filter-select: {type: ref, refers: [/routing/filter/select-rule:chain], is: [soft, optional, restricts]}
    export.redistribute: {type: enum, words: [connected, static, rip, ospf, isis, bgp, vpn, dhcp, fantasy, modem, slaac], is: [set, optional]}
    export.route-targets: {type: composite, syntax: "Address[&RD]", is: [list, optional]}
    import.filter-chain: {type: ref, refers: [/routing/filter/rule:chain], is: [soft, optional, restricts]}
    import.route-targets: {type: composite, syntax: "Address[&RD]", is: [list, optional]}
    instance: {type: ref, refers: [/routing/bgp/instance], since: 7.20}
    label-allocation-policy: {type: enum, words: [per-prefix, per-vrf]}
    name: {type: string, is: [optional, generated]}
    route-distinguisher: {type: string, is: [expected]}
    vrf: {type: ref, refers: [/ip/vrf]}
    import.router-id: {type: ip, or: [ref], family: 4, refers: [/routing/id], until: 7.19}

/routing/fantasy:
  kind: list
  key: [name]
  state: [invalid]
  fields:
    comment: {type: string, is: [cosmetic]}
    count: {type: int, range: [0, 4294967295]}
    dealer-id: {type: int-range, range: [0, 4294967295]}
    disabled: {type: bool, default: no}
    dst-address: {type: prefix, syntax: "Address[/Prefix][%Interface][@RTab]", refers: [/interface], is: [guessed, soft]}
    gateway: {type: prefix, or: [ref], syntax: "Address[/Prefix][%Interface][@VRF]", refers: [/interface], is: [soft]}
    instance-id: {type: int-range, range: [0, 4294967295]}
    name: {type: string, is: [generated]}
    offset: {type: int, range: [0, 4294967295]}
    prefix-length: {type: int-range, range: [0, 128]}
    priv-offs: {type: int-range, range: [0, 4294967295]}
    priv-size: {type: int-range, range: [0, 100000]}
    scope: {type: int-range, range: [0, 255]}
    seed: {type: string}
    target-scope: {type: int-range, range: [0, 255]}
    use-hold: {type: bool}

/routing/filter/community-ext-list:
  kind: list
  is: [movable]
  routeros-6: {differs: true}
  key: [list, communities, regexp]
  fields:
    comment: {type: string, is: [cosmetic]}
    communities: {type: composite, or: [int], syntax: "Type:Value", is: [list, optional]}
    disabled: {type: bool, default: no}
    list: {type: string}
    regexp: {type: string, is: [optional]}

/routing/filter/community-large-list:
  kind: list
  is: [movable]
  routeros-6: {differs: true}
  key: [list, communities, regexp]
  fields:
    comment: {type: string, is: [cosmetic]}
    communities: {type: composite, syntax: "Admin:Value1:Value2", is: [list, optional]}
    disabled: {type: bool, default: no}
    list: {type: string}
    regexp: {type: string, is: [optional]}

/routing/filter/community-list:
  kind: list
  is: [movable]
  routeros-6: {differs: true}
  key: [list, communities, regexp]
  fields:
    comment: {type: string, is: [cosmetic]}
    communities: {type: composite, syntax: "As:Number", is: [list, optional]}
    disabled: {type: bool, default: no, is: [optional]}
    list: {type: string, is: [expected]}
    regexp: {type: string, is: [optional]}

/routing/filter/num-list:
  kind: list
  is: [movable]
  routeros-6: {differs: true}
  key: [list, range]
  fields:
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no, is: [optional]}
    list: {type: string, is: [expected]}
    range: {type: int-range, range: [0, 18446744073709551615], is: [optional]}

/routing/filter/rule:
  kind: ordered
  group: chain
  routeros-6: {differs: true}
  state: [inactive]
  fields:
    chain: {type: string, is: [expected]}
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no, is: [optional]}
    rule: {type: string, is: [optional]}

/routing/filter/select-rule:
  kind: ordered
  group: chain
  routeros-6: {differs: true}
  state: [invalid]
  fields:
    chain: {type: string, is: [expected, optional]}
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no, is: [optional]}
    do-group-num: {type: composite, syntax: "Value>Argument", is: [optional]}
    do-group-prfx: {type: composite, syntax: "Value>Argument", is: [optional]}
    do-jump: {type: ref, refers: [/routing/filter/select-rule:chain], is: [soft, optional]}
    do-select-num: {type: composite, syntax: "Value>Argument", is: [optional]}
    do-select-prfx: {type: composite, syntax: "Value>Argument", is: [optional]}
    do-take: {type: int, is: [optional]}
    do-where: {type: string, is: [optional]}

/routing/gmp:
  kind: list
  is: [harmless]
  fields:
    comment: {type: string, since: 7.23.2, is: [cosmetic]}
    disabled: {type: bool, default: no}
    exclude: {type: flag, is: [optional]}
    groups: {type: ip, is: [list]}
    interfaces: {type: ref, refers: [/interface, /interface/list], is: [list]}
    sources: {type: ip, is: [list, optional]}

/routing/id:
  kind: list
  key: [name]
  stock:
    - {name: main, dynamic: true}
  state: [dynamic, dynamic-id, inactive]
  fields:
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no}
    id: {type: ip, family: 4, is: [optional]}
    name: {type: string, is: [generated]}
    select-dynamic-id: {type: enum, words: [any, only-static, only-loopback, only-vrf, only-active, lowest], default: any, is: [set, optional, guessed]}
    select-from-vrf: {type: ref, refers: [/ip/vrf], is: [optional]}

/routing/igmp-proxy:
  kind: settings
  is: [harmless]
  fields:
    query-interval: {type: duration, range: [1s, 1h], default: 2m5s, is: [confirmed]}
    query-response-interval: {type: duration, range: [1s, 1h], default: 10s, is: [confirmed]}
    quick-leave: {type: bool, default: no, is: [confirmed]}

/routing/igmp-proxy/interface:
  kind: list
  is: [harmless]
  key: [interface]
  unique:
    - {fields: [interface]}
  state: [dynamic, inactive, querier, rx-bytes, rx-packets, source-ip-address, tx-bytes, tx-packets]
  fields:
    alternative-subnets: {type: prefix, family: 4, default: "", is: [set]}
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no}
    interface: {type: ref, words: [all], refers: [/interface], is: [expected]}
    threshold: {type: int, range: [0, 4294967295]}
    upstream: {type: bool, default: no}

/routing/igmp-proxy/mfc:
  kind: list
  is: [harmless]
  key: [group, source]
  state: [active, active-downstream-interfaces, bytes, dynamic, packets, wrong-packets]
  fields:
    disabled: {type: bool, default: no}
    downstream-interfaces: {type: ref, refers: [/interface], is: [list]}
    group: {type: ip, family: 4}
    source: {type: ip, family: 4}
    upstream-interface: {type: ref, refers: [/interface]}

/routing/isis/instance:
  kind: list
  since: 7.13
  key: [name]
  state: [inactive]
  fields:
    afi: {type: enum, words: [ip, ipv6], is: [set]}
    areas: {type: string, is: [list]}
    areas-max: {type: int, range: [0, 4294967295]}
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no}
    in-filter-chain: {type: ref, refers: [/routing/filter/rule:chain], is: [soft, optional, restricts]}
    l1.lsp-max-age: {type: int, range: [0, 4294967295], is: [optional]}
    l1.lsp-max-size: {type: int, range: [0, 4294967295], is: [optional]}
    l1.lsp-refresh-interval: {type: int, range: [0, 4294967295], is: [optional]}
    l1.lsp-update-interval: {type: int, range: [0, 4294967295], is: [optional]}
    l1.originate-default: {type: enum, words: [always, if-installed, never], is: [optional, guessed]}
    l1.out-filter-chain: {type: ref, refers: [/routing/filter/rule:chain], is: [soft, optional, restricts]}
    l1.out-filter-select: {type: ref, refers: [/routing/filter/select-rule:chain], is: [soft, optional]}
    l1.redistribute: {type: enum, words: [connected, static, rip, ospf, bgp, vpn, dhcp, fantasy, modem, bgp-mpls-vpn, slaac], is: [set, optional, guessed]}
    l2.lsp-max-age: {type: int, range: [0, 4294967295], is: [optional]}
    l2.lsp-max-size: {type: int, range: [0, 4294967295], is: [optional]}
    l2.lsp-refresh-interval: {type: int, range: [0, 4294967295], since: 7.21.5, is: [varies]}
    l2.lsp-update-interval: {type: int, range: [0, 4294967295], is: [optional]}
    l2.originate-default: {type: enum, words: [always, if-installed, never], is: [optional, guessed]}
    l2.out-filter-chain: {type: ref, refers: [/routing/filter/rule:chain], is: [soft, optional, restricts]}
    l2.out-filter-select: {type: ref, refers: [/routing/filter/select-rule:chain], is: [soft, optional]}
    l2.redistribute: {type: enum, words: [connected, static, rip, ospf, bgp, vpn, dhcp, fantasy, modem, bgp-mpls-vpn, slaac], is: [set, optional, guessed]}
    metric-type: {type: enum, words: [both, old, wide], since: 7.21.5, is: [varies]}
    name: {type: string, is: [generated]}
    system-id: {type: string}
    vrf: {type: ref, refers: [/ip/vrf]}

/routing/isis/interface-template:
  kind: ordered
  since: 7.13
  state: [inactive]
  fields:
    bcast.l1.csnp-interval: {type: int, range: [0, 4294967295], is: [optional]}
    bcast.l1.hello-interval: {type: int, range: [0, 4294967295], is: [optional]}
    bcast.l1.hello-interval-dr: {type: int, range: [0, 4294967295], is: [optional]}
    bcast.l1.hello-multiplier: {type: int, range: [0, 4294967295], is: [optional]}
    bcast.l1.metric: {type: int, range: [0, 4294967295], is: [optional]}
    bcast.l1.priority: {type: int, range: [0, 4294967295], is: [optional]}
    bcast.l1.psnp-interval: {type: int, range: [0, 4294967295], is: [optional]}
    bcast.l2.csnp-interval: {type: int, range: [0, 4294967295], is: [optional]}
    bcast.l2.hello-interval: {type: int, range: [0, 4294967295], is: [optional]}
    bcast.l2.hello-interval-dr: {type: int, range: [0, 4294967295], is: [optional]}
    bcast.l2.hello-multiplier: {type: int, range: [0, 4294967295], is: [optional]}
    bcast.l2.metric: {type: int, range: [0, 4294967295], is: [optional]}
    bcast.l2.priority: {type: int, range: [0, 4294967295], is: [optional]}
    bcast.l2.psnp-interval: {type: int, range: [0, 4294967295], is: [optional]}
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no, since: 7.17}
    instance: {type: ref, refers: [/routing/isis/instance]}
    interfaces: {type: ref, refers: [/interface, /interface/list], is: [list, optional, restricts]}
    levels: {type: enum, words: [l1, l2], is: [set]}
    passive: {type: flag, since: 7.20, is: [optional]}
    ptp: {type: flag, is: [optional]}
    ptp.hello-3way: {type: flag, is: [optional]}
    ptp.hello-interval: {type: int, range: [0, 4294967295], is: [optional]}
    ptp.hello-multiplier: {type: int, range: [0, 4294967295], is: [optional]}
    ptp.l1.csnp-interval: {type: int, range: [0, 4294967295], is: [optional]}
    ptp.l1.metric: {type: int, range: [0, 4294967295], is: [optional]}
    ptp.l1.psnp-interval: {type: int, range: [0, 4294967295], is: [optional]}
    ptp.l2.csnp-interval: {type: int, range: [0, 4294967295], is: [optional]}
    ptp.l2.metric: {type: int, range: [0, 4294967295], is: [optional]}
    ptp.l2.psnp-interval: {type: int, range: [0, 4294967295], is: [optional]}

/routing/ospf/area:
  kind: list
  routeros-6: {differs: true}
  key: [name]
  state: [dynamic, inactive, transit-capable]
  fields:
    area-id: {type: ip, family: 4, default: 0.0.0.0, is: [confirmed]}
    comment: {type: string, is: [cosmetic]}
    default-cost: {type: int, range: [0, 4294967295], is: [optional]}
    disabled: {type: bool, default: no}
    instance: {type: ref, refers: [/routing/ospf/instance], is: [expected]}
    name: {type: string, is: [expected, generated]}
    no-summaries: {type: flag, is: [optional]}
    nssa-translator: {type: enum, words: [candidate, no, yes], is: [optional]}
    type: {type: enum, words: [default, nssa, stub], default: default, is: [confirmed]}

/routing/ospf/area/range:
  kind: list
  routeros-6: {differs: true}
  key: [area, prefix]
  state: [inactive]
  fields:
    advertise: {type: bool, default: yes}
    area: {type: ref, refers: [/routing/ospf/area], is: [expected]}
    comment: {type: string, is: [cosmetic]}
    cost: {type: int, range: [0, 4294967295], is: [optional]}
    disabled: {type: bool, default: no}
    prefix: {type: prefix, is: [expected]}

/routing/ospf/instance:
  kind: list
  routeros-6: {differs: true}
  key: [name]
  state: [inactive]
  fields:
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no}
    domain-id: {type: composite, syntax: "Address[&RD]", is: [optional]}
    domain-tag: {type: int, range: [0, 4294967295], is: [optional]}
    in-filter-chain: {type: ref, refers: [/routing/filter/rule:chain], is: [soft, optional, restricts]}
    mpls-te-address: {type: ip, is: [optional]}
    mpls-te-area: {type: ip, family: 4, is: [optional]}
    name: {type: string, is: [expected, generated]}
    originate-default: {type: enum, words: [always, if-installed, never], is: [optional]}
    out-filter-chain: {type: ref, refers: [/routing/filter/rule:chain], is: [soft, optional, restricts]}
    out-filter-select: {type: ref, refers: [/routing/filter/select-rule:chain], is: [soft, optional, restricts]}
    redistribute: {type: enum, words: [connected, static, rip, ospf, isis, bgp, vpn, dhcp, fantasy, modem, bgp-mpls-vpn, slaac, copy], is: [set, optional, guessed]}
    router-id: {type: ip, or: [ref], family: 4, default: main, refers: [/routing/id]}
    routing-table: {type: ref, refers: [/routing/table, /ip/vrf], is: [optional]}
    use-dn: {type: bool, is: [optional]}
    version: {type: enum, words: [2, 3], default: 2}
    vrf: {type: ref, default: main, refers: [/ip/vrf]}

/routing/ospf/interface-template:
  kind: ordered
  routeros-6: {differs: true}
  state: [inactive]
  fields:
    area: {type: ref, refers: [/routing/ospf/area], is: [expected]}
    auth: {type: enum, words: [md5, sha1, sha256, sha384, sha512, simple], is: [optional]}
    auth-id: {type: int, range: [0, 255], is: [optional]}
    auth-key: {type: string, is: [optional, secret]}
    comment: {type: string, is: [cosmetic]}
    cost: {type: int, range: [1, 65535], default: 1}
    dead-interval: {type: duration, range: [1s, 18h12m15s], default: 40s}
    disabled: {type: bool, default: no}
    hello-interval: {type: duration, range: [1s, 18h12m15s], default: 10s}
    instance-id: {type: int, range: [0, 255], default: 0}
    interfaces: {type: ref, refers: [/interface, /interface/list], is: [list, optional, restricts]}
    networks: {type: prefix, is: [set, optional, restricts]}
    passive: {type: flag, is: [optional]}
    prefix-list: {type: ref, refers: [/ip/firewall/address-list:list, /ipv6/firewall/address-list:list], is: [soft, optional, restricts]}
    priority: {type: int, range: [0, 255], default: 128}
    retransmit-interval: {type: duration, range: [1s, 18h12m15s], default: 5s}
    transmit-delay: {type: duration, range: [1s, 18h12m15s], default: 1s}
    type: {type: enum, words: [broadcast, nbma, ptmp, ptmp-broadcast, ptp, ptp-unnumbered, virtual-link], default: broadcast, is: [guessed]}
    use-bfd: {type: bool, default: no, since: 7.10, is: [optional]}
    vlink-neighbor-id: {type: ip, family: 4, until: 7.22, is: [optional]}
    vlink-transit-area: {type: ref, refers: [/routing/ospf/area], until: 7.22, is: [optional]}

/routing/ospf/static-neighbor:
  kind: list
  routeros-6: {differs: true}
  key: [area, address]
  state: [inactive]
  fields:
    address: {type: ip, syntax: "Address[%Interface]", refers: [/interface], is: [soft, expected]}
    area: {type: ref, refers: [/routing/ospf/area], is: [expected]}
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no}
    instance-id: {type: int, range: [0, 255], default: 0}
    poll-interval: {type: duration, default: 2m}

/routing/pimsm/bsr/candidate:
  kind: list
  is: [harmless]
  routeros-6: {differs: true}
  state: [inactive, state]
  fields:
    address: {type: ip, syntax: "Address[%Interface]", refers: [/interface], is: [soft]}
    disabled: {type: bool, default: no}
    hash-mask-length: {type: any, since: 7.24}
    instance: {type: ref, refers: [/routing/pimsm/instance]}
    priority: {type: int, range: [0, 255]}
    scope4: {type: prefix, family: 4, is: [optional]}
    scope6: {type: int, range: [0, 4294967295], is: [optional]}
    hashmask-length: {type: int, range: [0, 4294967295], until: 7.23}

/routing/pimsm/bsr/rp-candidate:
  kind: list
  is: [harmless]
  routeros-6: {differs: true}
  state: [inactive]
  fields:
    address: {type: ip, syntax: "Address[%Interface]", refers: [/interface], is: [soft]}
    disabled: {type: bool, default: no}
    group: {type: prefix}
    holdtime: {type: int, range: [150, 65535]}
    instance: {type: ref, refers: [/routing/pimsm/instance]}
    priority: {type: int, range: [0, 255]}

/routing/pimsm/igmp-interface-template:
  kind: fixed
  is: [harmless]
  routeros-6: {differs: true}
  fields:
    instance: {type: ref, refers: [/routing/pimsm/instance]}
    interfaces: {type: ref, refers: [/interface, /interface/list], is: [list, optional]}

/routing/pimsm/instance:
  kind: list
  is: [harmless]
  routeros-6: {differs: true}
  key: [name]
  state: [inactive]
  fields:
    afi: {type: enum, words: [ip, ipv6], formerly: [{until: 7.18, words: [ipv4, ipv6, ip], evidence: c}]}
    bsm-forward-back: {type: bool}
    crp-advertise-contained: {type: bool}
    disabled: {type: bool, default: no}
    name: {type: string, is: [generated]}
    rp-hash-mask-length: {type: int, range: [0, 4294967295]}
    rp-static-override: {type: bool, default: no}
    ssm-range: {type: prefix}
    switch-to-spt: {type: bool, default: yes}
    switch-to-spt-bytes: {type: int, range: [0, 4294967295], default: 0}
    switch-to-spt-interval: {type: duration}
    vrf: {type: ref, default: main, refers: [/ip/vrf]}

/routing/pimsm/interface-template:
  kind: ordered
  is: [harmless]
  routeros-6: {differs: true}
  state: [inactive]
  fields:
    disabled: {type: bool, default: no}
    hello-delay: {type: duration, default: 5s}
    hello-period: {type: duration, default: 30s}
    instance: {type: ref, refers: [/routing/pimsm/instance], is: [expected]}
    interfaces: {type: ref, refers: [/interface, /interface/list], is: [list, optional, restricts]}
    join-prune-period: {type: duration, default: 1m}
    join-tracking-support: {type: bool, default: yes}
    override-interval: {type: duration, default: 2s500ms}
    priority: {type: int, range: [0, 4294967295], default: 1}
    propagation-delay: {type: duration, default: 500ms}
    source-addresses: {type: ip, is: [list, optional, restricts]}

/routing/pimsm/static-rp:
  kind: list
  is: [harmless]
  routeros-6: {differs: true}
  key: [instance, group]
  state: [inactive]
  fields:
    address: {type: ip}
    comment: {type: string, since: 7.20.5, is: [cosmetic]}
    disabled: {type: bool, default: no}
    group: {type: prefix}
    instance: {type: ref, refers: [/routing/pimsm/instance]}

/routing/rip/instance:
  kind: list
  routeros-6: {differs: true}
  key: [name]
  fields:
    afi: {type: enum, words: [ip, ipv6], formerly: [{until: 7.18, words: [ipv4, ipv6, ip], evidence: b}]}
    disabled: {type: bool, default: no}
    in-filter-chain: {type: ref, refers: [/routing/filter/rule:chain], is: [soft, optional, restricts]}
    name: {type: string, is: [generated]}
    originate-default: {type: enum, words: [always, if-installed, never], is: [optional]}
    out-filter-chain: {type: ref, refers: [/routing/filter/rule:chain], is: [soft, optional, restricts]}
    out-filter-select: {type: ref, refers: [/routing/filter/select-rule:chain], is: [soft, optional, restricts]}
    redistribute: {type: enum, words: [connected, static, rip, ospf, isis, bgp, vpn, dhcp, fantasy, modem, bgp-mpls-vpn, slaac], is: [set, optional]}
    route-gc-timeout: {type: int, range: [0, 4294967295]}
    route-timeout: {type: int, range: [0, 4294967295]}
    routing-table: {type: ref, refers: [/routing/table, /ip/vrf], is: [optional]}
    update-interval: {type: int, range: [0, 4294967295]}
    vrf: {type: ref, refers: [/ip/vrf]}

/routing/rip/interface-template:
  kind: list
  routeros-6: {differs: true}
  fields:
    cost: {type: int, range: [0, 4294967295]}
    disabled: {type: bool, default: no}
    instance: {type: ref, refers: [/routing/rip/instance]}
    interfaces: {type: ref, refers: [/interface, /interface/list], is: [list, optional, restricts]}
    key-chain: {type: ref, refers: [/routing/rip/keys:chain], is: [optional]}
    mode: {type: enum, words: [passive, strict], is: [optional]}
    password: {type: string, max-length: 16, is: [optional, secret]}
    poison-reverse: {type: bool}
    source-addresses: {type: ip, is: [list, optional]}
    split-horizon: {type: bool}
    use-bfd: {type: bool, since: 7.12, is: [optional]}

/routing/rip/keys:
  kind: list
  routeros-6: {differs: true}
  key: [chain, key-id]
  fields:
    chain: {type: string}
    disabled: {type: bool, default: no}
    key: {type: string, max-length: 16, is: [secret]}
    key-id: {type: int, range: [0, 254]}
    valid-from: {type: datetime}
    valid-till: {type: datetime}

/routing/rip/static-neighbor:
  kind: list
  routeros-6: {differs: true}
  key: [instance, address]
  fields:
    address: {type: ip, syntax: "Address[%Interface]", refers: [/interface], is: [soft]}
    disabled: {type: bool, default: no}
    instance: {type: ref, refers: [/routing/rip/instance]}

/routing/rpki:
  kind: list
  key: [group, address]
  fields:
    address: {type: ip}
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no}
    expire-interval: {type: int, range: [600, 172800], is: [optional]}
    group: {type: string}
    port: {type: int, range: [0, 65535]}
    preference: {type: int, range: [0, 4294967295], is: [optional]}
    refresh-interval: {type: int, range: [1, 86400], is: [optional]}
    retry-interval: {type: int, range: [1, 7200], is: [optional]}
    vrf: {type: ref, refers: [/ip/vrf], is: [optional]}

/routing/rule:
  kind: ordered
  routeros-6: {path: /ip/route/rule}
  state: [default, inactive]
  fields:
    action: {type: enum, words: [drop, lookup, lookup-only-in-table, mangle, unreachable], is: [optional]}
    chain: {type: string, words: [local, main, mangle, user, vrf-lookup, vrf-unreach], since: 7.22, is: [optional]}
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no}
    dst-address: {type: prefix, syntax: "Address[/Prefix][%Interface][@VRF]", refers: [/interface], is: [soft, optional, guessed, restricts]}
    interface: {type: ref, refers: [/interface], is: [optional, restricts]}
    min-prefix: {type: int, range: [0, 4294967295], is: [optional]}
    realm: {type: int, range: [0, 4294967295], since: 7.22, is: [optional]}
    routing-mark: {type: ref, refers: [/routing/table, /ip/vrf], is: [optional, restricts]}
    src-address: {type: prefix, syntax: "Address[/Prefix][%Interface][@VRF]", refers: [/interface], is: [soft, optional, guessed, restricts]}
    table: {type: ref, words: [local], refers: [/routing/table, /ip/vrf], is: [optional]}
    vrf: {type: any, since: 7.22, is: [optional]}

/routing/settings:
  kind: settings
  since: 7.12
  fields:
    check-gateway-ping-count: {type: int, range: [0, 65535], since: 7.21}
    check-gateway-ping-interval: {type: duration, range: [100ms, 10m], since: 7.21}
    check-gateway-ping-timeout: {type: duration, range: [1ms, 1s], since: 7.21}
    connected-in-chain: {type: ref, refers: [/routing/filter/rule:chain], since: 7.19, is: [soft]}
    dynamic-in-chain: {type: ref, refers: [/routing/filter/rule:chain], since: 7.19, is: [soft]}
    policy-rules: {type: enum, words: [local, main, mangle, user, vrf-lookup, vrf-unreach], since: 7.22, is: [list, guessed]}
    single-process: {type: bool}

/routing/table:
  kind: list
  key: [name]
  unique:
    - {fields: [name], enabled: true, says: "root table already exists with name: {name}"}
  stock:
    - {name: main, fib: "", dynamic: true}
  state: [dynamic, invalid, used]
  fields:
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no}
    fib: {type: flag, is: [optional]}
    name: {type: string, is: [generated]}
