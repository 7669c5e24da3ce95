/ipv6/address:
  kind: list
  key: [address, interface]
  state: [actual-interface, deprecated, dynamic, global, invalid, link-local, preferred, slave, valid, vrf]
  fields:
    address: {type: prefix, family: 6, bare-length: 64, completed-by: {from-pool: prefix, eui-64: host}, evidence: a}
    advertise: {type: bool, default: yes, is: [confirmed]}
    auto-link-local: {type: bool, since: 7.18}
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no}
    eui-64: {type: bool, default: no, is: [confirmed]}
    from-pool: {type: ref, default: "", refers: [/ipv6/pool, /ipv6/dhcp-client:pool-name], is: [soft, confirmed]}
    from-pool-policy: {type: enum, words: [recommended, strict, without-acquire], default: recommended, since: 7.23}
    interface: {type: ref, refers: [/interface], is: [required]}
    no-dad: {type: bool, default: no, is: [confirmed]}

/ipv6/dhcp-client:
  kind: list
  key: [interface]
  unique:
    - {fields: [interface], enabled: true, guessed: true}
  state: [address, dhcp-server-v6, duid, dynamic, invalid, prefix, reconfigure-key, reconfigure-last-counter, status]
  fields:
    accept-prefix-without-address: {type: bool, since: 7.20}
    add-default-route: {type: bool, default: no}
    allow-reconfigure: {type: bool, since: 7.17}
    check-gateway: {type: enum, words: [arp, bfd, none, ping], since: 7.19}
    comment: {type: string, is: [cosmetic]}
    custom-duid: {type: hexstring, default: "", since: 7.18}
    custom-iana-id: {type: hex, range: [0, 4294967295], since: 7.20, is: [optional, guessed]}
    custom-iapd-id: {type: hex, range: [0, 4294967295], since: 7.20, is: [optional, guessed]}
    default-route-distance: {type: int, range: [1, 255], default: 1, shown-if: {add-default-route: [yes]}, evidence: a}
    default-route-tables: {type: composite, or: [ref], refers: [/routing/table], since: 7.19, is: [list]}
    dhcp-options: {type: ref, default: "", refers: [/ipv6/dhcp-client/option], is: [list]}
    disabled: {type: bool, default: no}
    interface: {type: ref, refers: [/interface], is: [expected]}
    pool-name: {type: string, defines: /ipv6/pool}
    pool-prefix-length: {type: int, range: [32, 128], default: 64, is: [optional]}
    prefix-address-lists: {type: string, defines: /ipv6/firewall/address-list:list, since: 7.17, is: [list]}
    prefix-hint: {type: prefix, family: 6, default: "::/0"}
    rapid-commit: {type: bool}
    request: {type: enum, words: [info, address, prefix], is: [set, expected]}
    script: {type: script, default: "", is: [private]}
    use-interface-duid: {type: bool, default: no}
    use-peer-dns: {type: bool, default: yes}
    validate-server-duid: {type: bool, default: yes, since: 7.18}

/ipv6/dhcp-client/option:
  kind: list
  key: [name]
  unique:
    - {fields: [name]}
  state: [default, raw-value]
  fields:
    code: {type: int, range: [1, 65535], is: [expected]}
    comment: {type: string, since: 7.16, is: [cosmetic]}
    name: {type: string, is: [generated]}
    value: {type: string}

/ipv6/dhcp-relay:
  kind: list
  is: [harmless]
  key: [name]
  state: [invalid]
  fields:
    comment: {type: string, is: [cosmetic]}
    delay-threshold: {type: duration, words: [none], aliases: {"0": none}, evidence: b}
    dhcp-options: {type: ref, refers: [/ipv6/dhcp-relay/option], since: 7.21, is: [list]}
    dhcp-server: {type: composite, or: [ip], syntax: "Address6%Interface", is: [list]}
    disabled: {type: bool, default: no}
    interface: {type: ref, refers: [/interface]}
    link-address: {type: ip, family: 6}
    name: {type: string, is: [generated]}
    store-relayed-bindings: {type: bool, since: 7.18}

/ipv6/dhcp-relay/option:
  kind: list
  is: [harmless]
  since: 7.21
  key: [name]
  unique:
    - {fields: [name]}
  stock:
    - {name: client_mac}
  state: [default, raw-value]
  fields:
    code: {type: int, range: [1, 65535]}
    comment: {type: string, is: [cosmetic]}
    name: {type: string, is: [generated]}
    only-if-mac-available: {type: bool}
    value: {type: string}

/ipv6/dhcp-server:
  kind: list
  key: [name]
  unique:
    - {fields: [name]}
  state: [duid, dynamic, invalid]
  fields:
    address-lists: {type: string, default: "", defines: /ipv6/firewall/address-list:list, since: 7.17, is: [list]}
    address-pool: {type: ref, words: [static-only], default: static-only, refers: [/ipv6/pool]}
    allow-dual-stack-queue: {type: bool, clear: yes}
    binding-script: {type: script, clear: "", is: [private]}
    comment: {type: string, is: [cosmetic]}
    dhcp-option: {type: ref, default: "", refers: [/ipv6/dhcp-server/option], is: [list]}
    disabled: {type: bool, default: no}
    ignore-ia-na-bindings: {type: bool, default: no, since: 7.20}
    insert-queue-before: {type: ref, words: [bottom, first], clear: first, refers: [/queue/simple]}
    interface: {type: ref, refers: [/interface], is: [expected]}
    lease-time: {type: duration, default: 3d}
    name: {type: string, is: [expected, generated]}
    parent-queue: {type: ref, words: [none], clear: none, refers: [/queue/simple]}
    preference: {type: int, range: [0, 255], default: 255}
    prefix-pool: {type: ref, words: [static-only], default: static-only, refers: [/ipv6/pool], since: 7.17}
    rapid-commit: {type: bool, default: yes}
    route-distance: {type: int, range: [1, 255], default: 1}
    use-radius: {type: enum, words: [accounting, no, yes], default: no}
    use-reconfigure: {type: bool, default: no, since: 7.17}

/ipv6/dhcp-server/binding:
  kind: list
  key: [duid, iaid, server]
  state: [active-server, client-address, dynamic, expires-after, invalid, last-seen, radius, reconfigure-key, reconfigure-last-sent, reconfigure-status, status]
  fields:
    address: {type: prefix, family: 6}
    address-lists: {type: string, defines: /ipv6/firewall/address-list:list, is: [list]}
    allow-dual-stack-queue: {type: bool, is: [optional]}
    comment: {type: string, is: [cosmetic]}
    dhcp-option: {type: ref, refers: [/ipv6/dhcp-server/option], is: [list]}
    disabled: {type: bool, default: no}
    duid: {type: string}
    ia-type: {type: enum, words: [na, pd], since: 7.17}
    iaid: {type: int, range: [0, 4294967295]}
    insert-queue-before: {type: ref, words: [bottom, first], refers: [/queue/simple], is: [optional]}
    life-time: {type: duration}
    parent-queue: {type: ref, words: [none], refers: [/queue/simple], since: 7.16, is: [optional]}
    prefix-pool: {type: ref, refers: [/ipv6/pool]}
    queue-type: {type: ref, refers: [/queue/type], is: [optional]}
    rate-limit: {type: string}
    server: {type: ref, words: [all], refers: [/ipv6/dhcp-server]}

/ipv6/dhcp-server/option:
  kind: list
  is: [harmless]
  key: [name]
  unique:
    - {fields: [name]}
  state: [raw-value]
  fields:
    code: {type: int, range: [1, 65535], is: [expected]}
    comment: {type: string, since: 7.16, is: [cosmetic]}
    name: {type: string, is: [generated]}
    value: {type: string, default: ""}

/ipv6/dhcp-server/option/sets:
  kind: list
  is: [harmless]
  key: [name]
  unique:
    - {fields: [name]}
  fields:
    comment: {type: string, since: 7.23, is: [cosmetic]}
    name: {type: string, is: [generated]}
    options: {type: ref, refers: [/ipv6/dhcp-server/option], is: [list]}

/ipv6/nd:
  kind: list
  key: [interface]
  unique:
    - {fields: [interface], says: "configuration for this interface already exists"}
  stock:
    - {interface: all}
  state: [default, invalid]
  fields:
    advertise-dns: {type: enum, words: [no, self, yes], default: yes, is: [confirmed]}
    advertise-mac-address: {type: bool, default: yes, is: [confirmed]}
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no}
    dns: {type: ip, family: 6, default: "", is: [list]}
    hop-limit: {type: int, words: [unspecified], aliases: {"0": unspecified}, range: [0, 255], default: unspecified, evidence: b, is: [confirmed]}
    interface: {type: ref, words: [all], refers: [/interface]}
    managed-address-configuration: {type: bool, default: no, is: [confirmed]}
    mtu: {type: int, words: [unspecified], aliases: {"0": unspecified}, range: [0, 4294967295], default: unspecified, evidence: b, is: [confirmed]}
    other-configuration: {type: bool, default: no, is: [confirmed]}
    pref64: {type: prefix, family: 6, is: [set]}
    ra-delay: {type: duration, default: 3s, is: [confirmed]}
    ra-interval: {type: composite, syntax: "Min[-Max]", parts: [duration, duration], default: 3m20s-10m, evidence: b, is: [confirmed]}
    ra-lifetime: {type: duration, words: [none], aliases: {"0": none}, range: [0s, 2h30m], default: 30m, evidence: b, is: [confirmed]}
    ra-preference: {type: enum, words: [high, low, medium], default: medium, is: [confirmed]}
    reachable-time: {type: duration, words: [unspecified], aliases: {"0": unspecified}, range: [0s, 1h], default: unspecified, evidence: b, is: [confirmed]}
    retransmit-interval: {type: duration, words: [unspecified], aliases: {"0": unspecified}, default: unspecified, evidence: b, is: [confirmed]}

/ipv6/nd/prefix:
  kind: list
  key: [prefix, interface]
  state: [dynamic, invalid]
  fields:
    6to4-interface: {type: ref, words: [none], default: none, refers: [/interface]}
    autonomous: {type: bool}
    comment: {type: string, is: [cosmetic]}
    dhcp6-pd-preferred: {type: bool, since: 7.22}
    disabled: {type: bool, default: no}
    interface: {type: ref, refers: [/interface], is: [expected]}
    on-link: {type: bool, default: yes}
    preferred-lifetime: {type: duration, words: [infinity]}
    prefix: {type: prefix, words: [none], family: 6}
    valid-lifetime: {type: duration, words: [infinity]}

/ipv6/nd/prefix/default:
  kind: settings
  fields:
    autonomous: {type: bool, default: yes, is: [confirmed]}
    dhcp6-pd-preferred: {type: bool, since: 7.22}
    preferred-lifetime: {type: duration, words: [infinity], default: 1w, is: [confirmed]}
    valid-lifetime: {type: duration, words: [infinity], default: 4w2d, is: [confirmed]}

/ipv6/nd/proxy:
  kind: list
  since: 7.20
  key: [address, interface]
  fields:
    address: {type: ip, family: 6}
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no}
    interface: {type: ref, refers: [/interface]}

/ipv6/nd/settings:
  kind: settings
  since: 7.23
  fields:
    router-advertisement-ignored-options: {type: enum, words: [dns, mtu], is: [set]}
    router-advertisement-route-distance: {type: int, range: [0, 255]}

/ipv6/neighbor:
  kind: list
  since: 7.18
  is: [not-imported]
  key: [address, interface]
  state: [dynamic, router, status, vrf]
  fields:
    address: {type: ip, family: 6}
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no}
    interface: {type: ref, refers: [/interface]}
    mac-address: {type: mac}

/ipv6/pool:
  kind: list
  key: [name]
  unique:
    - {fields: [name], says: "two pools cannot have the same name!"}
  state: [actual-prefix, dynamic, inactive, preferred-lifetime, valid-lifetime]
  fields:
    comment: {type: string, is: [cosmetic]}
    from-pool: {type: ref, refers: [/ipv6/pool, /ipv6/dhcp-client:pool-name], since: 7.22, is: [soft]}
    name: {type: string, is: [expected, generated]}
    prefix: {type: prefix, family: 6}
    prefix-length: {type: int, range: [1, 128], is: [expected]}

/ipv6/route:
  kind: list
  is: [bulky]
  key: [dst-address, gateway, routing-table]
  state: [active, bgp, bgp-mpls-vpn, connect, dhcp, dynamic, ecmp, hw-offloaded, immediate-gw, inactive, is-is, modem, ospf, rip, slaac, static, vpn]
  fields:
    blackhole: {type: flag, is: [optional]}
    check-gateway: {type: enum, words: [arp, none, ping, bfd], is: [optional, guessed]}
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no}
    distance: {type: int, range: [1, 255], default: 1, is: [optional, confirmed]}
    dst-address: {type: prefix, family: 6, default: "::/0", is: [masked, restricts]}
    gateway: {type: ip, or: [string, ref], family: 6, syntax: "Address[%Interface][@VRF]", refers: [/interface], is: [optional]}
    pref-src: {type: ip, family: 6, clear: "", since: 7.20, is: [optional]}
    routing-table: {type: ref, default: main, refers: [/routing/table, /ip/vrf], is: [confirmed]}
    scope: {type: int, range: [0, 255], default: 30, is: [optional, confirmed]}
    target-scope: {type: int, range: [0, 255], default: 10, is: [optional, confirmed]}
    vrf-interface: {type: ref, refers: [/interface], is: [optional]}
    suppress-hw-offload: {type: bool, default: no, since: 7.12, until: 7.20, is: [confirmed]}

/ipv6/settings:
  kind: settings
  state: [ipv6-fast-path-active, ipv6-fast-path-bytes, ipv6-fast-path-packets, ipv6-fasttrack-active, ipv6-fasttrack-bytes, ipv6-fasttrack-packets]
  fields:
    accept-redirects: {type: enum, words: [no, yes-if-forwarding-disabled], default: yes-if-forwarding-disabled, is: [guessed, confirmed]}
    accept-router-advertisements: {type: enum, words: [no, yes, yes-if-forwarding-disabled], default: yes-if-forwarding-disabled, is: [confirmed]}
    accept-router-advertisements-on: {type: ref, refers: [/interface/list], since: 7.21}
    allow-fast-path: {type: bool, default: yes, since: 7.18}
    disable-ipv6: {type: bool, default: no, is: [confirmed]}
    disable-link-local-address: {type: bool, default: no, since: 7.18}
    forward: {type: bool, default: yes, is: [confirmed]}
    max-neighbor-entries: {type: int, range: [0, 2147483647]}
    min-neighbor-entries: {type: int, range: [0, 4294967295], since: 7.17}
    multipath-hash-policy: {type: enum, words: [l3, l3-inner, l4], default: l3, since: 7.16, is: [confirmed]}
    soft-max-neighbor-entries: {type: int, range: [0, 4294967295], since: 7.17}
    stale-neighbor-detect-interval: {type: int, range: [0, 4294967295], unit: s, default: 30, since: 7.17, evidence: c, is: [confirmed]}
    stale-neighbor-timeout: {type: int, range: [0, 4294967295], unit: s, default: 60, since: 7.17, evidence: c, is: [confirmed]}
