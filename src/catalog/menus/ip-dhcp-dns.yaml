/ip/dhcp-client:
  kind: list
  routeros-6: {started-disabled: true}
  key: [interface]
  other-keys: [[name]]
  unique:
    - {fields: [interface], enabled: true}
    - {fields: [name], says: "client with such name already exists"}
  state: [address, caps-managers, custom-hostname-suffix, custom-source-mac-address, dhcp-server, dynamic, expires-after, gateway, invalid, netmask, primary-dns, primary-ntp, reconfigure-key, reconfigure-last-counter, secondary-dns, secondary-ntp, status]
  fields:
    add-default-route: {type: enum, words: [no, special-classless, yes], default: yes, is: [confirmed]}
    allow-reconfigure: {type: bool, default: no, since: 7.19}
    check-gateway: {type: enum, words: [arp, bfd, none, ping], default: none, since: 7.19}
    comment: {type: string, is: [cosmetic]}
    default-route-distance: {type: int, range: [1, 255], default: 1, is: [confirmed]}
    default-route-tables: {type: composite, or: [ref], refers: [/routing/table], since: 7.18, is: [list]}
    dhcp-options: {type: ref, default: "hostname,clientid", clear: "", refers: [/ip/dhcp-client/option], is: [list, optional, confirmed]}
    disabled: {type: bool, default: no}
    dscp: {type: int, range: [0, 63], default: 0, since: 7.20}
    interface: {type: ref, refers: [/interface], is: [required]}
    name: {type: string, since: 7.22, is: [generated]}
    script: {type: script, is: [private]}
    use-broadcast: {type: enum, words: [always, both, never], default: both, since: 7.20}
    use-peer-dns: {type: bool, default: yes, is: [confirmed]}
    use-peer-ntp: {type: bool, default: yes, is: [confirmed]}
    vlan-priority: {type: int, range: [0, 7], default: 0, since: 7.20}

/ip/dhcp-client/option:
  kind: list
  key: [name]
  unique:
    - {fields: [name]}
  stock:
    - {name: clientid_duid, code: 61, value: "0xff$(CLIENT_DUID)"}
    - {name: clientid, code: 61, value: "0x01$(CLIENT_MAC)"}
    - {name: hostname, code: 12, value: "$(HOSTNAME)"}
  state: [default, raw-value]
  fields:
    code: {type: int, words: [client-id, hostname, vendor-class-id, vendor-specific], aliases: {hostname: 12, vendor-specific: 43, vendor-class-id: 60, client-id: 61}, range: [1, 254], evidence: b, is: [expected]}
    comment: {type: string, since: 7.16, is: [cosmetic]}
    name: {type: string, is: [generated]}
    value: {type: string}

/ip/dhcp-relay:
  kind: list
  is: [harmless]
  key: [name]
  state: [invalid]
  fields:
    add-relay-info: {type: bool, default: no}
    delay-threshold: {type: duration, words: [none], aliases: {"0": none}, clear: none, evidence: b}
    dhcp-server: {type: ip, family: 4, max-items: 10, is: [list, expected]}
    dhcp-server-vrf: {type: ref, refers: [/ip/vrf], since: 7.15}
    disabled: {type: bool, default: yes}
    interface: {type: ref, refers: [/interface], is: [expected]}
    local-address: {type: ip, family: 4, clear: 0.0.0.0}
    local-address-as-src-ip: {type: bool, since: 7.17}
    name: {type: string, is: [generated]}
    relay-info-remote-id: {type: string, is: [optional]}

/ip/dhcp-server:
  kind: list
  is: [harmless]
  routeros-6: {renamed: {address-list: address-lists}, started-disabled: true}
  key: [name]
  unique:
    - {fields: [name], says: "server with such name already exists"}
    - {fields: [interface, relay], enabled: true}
  state: [dynamic, invalid]
  fields:
    add-arp: {type: bool, default: no}
    add-dns-entries: {type: bool, since: 7.23}
    add-dns-entries-suffix: {type: string, max-length: 64, since: 7.23}
    address-lists: {type: string, defines: /ip/firewall/address-list:list, since: 7.17, is: [list]}
    address-pool: {type: ref, words: [static-only], default: static-only, refers: [/ip/pool]}
    allow-dual-stack-queue: {type: bool, clear: yes}
    always-broadcast: {type: bool, clear: no}
    authoritative: {type: enum, words: [after-10sec-delay, after-2sec-delay, no, yes], default: yes, is: [confirmed]}
    bootp-lease-time: {type: duration, words: [forever, lease-time], aliases: {"0": lease-time}, default: forever, evidence: b}
    bootp-support: {type: enum, words: [dynamic, none, static], clear: static}
    client-mac-limit: {type: int, words: [unlimited], clear: unlimited, is: [guessed]}
    comment: {type: string, is: [cosmetic]}
    conflict-detection: {type: bool, clear: yes}
    delay-threshold: {type: duration, words: [none], aliases: {"0": none}, clear: none, evidence: b}
    dhcp-option-set: {type: ref, words: [none], clear: none, refers: [/ip/dhcp-server/option/sets]}
    disabled: {type: bool, default: no}
    dynamic-lease-identifiers: {type: enum, words: [client-mac, client-id, opt-82], since: 7.21, is: [set]}
    insert-queue-before: {type: ref, words: [bottom, first], clear: first, refers: [/queue/simple]}
    interface: {type: ref, refers: [/interface], is: [required]}
    lease-script: {type: script, default: "", is: [private, confirmed]}
    lease-time: {type: duration, range: [1s, 7101w3d6h28m15s], default: 30m, is: [confirmed]}
    name: {type: string, is: [generated]}
    parent-queue: {type: ref, words: [none], clear: none, refers: [/queue/simple]}
    relay: {type: ip, aliases: {"": "0.0.0.0"}, family: 4, default: 0.0.0.0, evidence: c}
    server-address: {type: ip, family: 4, clear: 0.0.0.0}
    support-broadband-tr101: {type: bool, since: 7.21}
    use-framed-as-classless: {type: bool, clear: yes}
    use-radius: {type: enum, words: [accounting, no, yes], default: no, is: [confirmed]}
    use-reconfigure: {type: bool, since: 7.19}

/ip/dhcp-server/alert:
  kind: list
  is: [harmless]
  key: [interface]
  state: [invalid, unknown-server]
  fields:
    alert-timeout: {type: duration, words: [none], aliases: {"0": none}, evidence: b}
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: yes}
    interface: {type: ref, refers: [/interface]}
    on-alert: {type: script, is: [private]}
    valid-server: {type: mac, max-items: 10, is: [list]}

/ip/dhcp-server/config:
  kind: settings
  is: [harmless]
  fields:
    accounting: {type: bool, default: yes, is: [confirmed]}
    interim-update: {type: duration, default: 0s, is: [confirmed]}
    radius-password: {type: string, words: [empty, same-as-user], default: empty, is: [secret, confirmed]}
    store-leases-disk: {type: duration, words: [immediately, never], aliases: {"0": immediately}, default: 5m, evidence: b, is: [confirmed]}

/ip/dhcp-server/lease:
  kind: list
  is: [dynamic-removable, harmless]
  key: [mac-address, server]
  other-keys: [[client-id, server], [address, server]]
  unique:
    - {fields: [mac-address, client-id, server], enabled: true, wildcard: all, says: "already have static lease for this client"}
    - {fields: [address], says: "already have static lease with this IP address"}
  checks:
    - {one-of: [mac-address, client-id]}
  state: [active-address, active-agent-circuit-id, active-agent-remote-id, active-client-id, active-mac-address, active-server, age, blocked, class-id, dynamic, expires-after, host-name, last-seen, radius, reconfigure-key, reconfigure-last-sent, reconfigure-status, src-mac-address, status]
  fields:
    address: {type: ip, or: [ref], family: 4, refers: [/ip/pool]}
    address-lists: {type: string, default: "", defines: /ip/firewall/address-list:list, is: [list, confirmed]}
    agent-circuit-id: {type: hexstring, since: 7.21}
    agent-remote-id: {type: hexstring, since: 7.21}
    allow-dual-stack-queue: {type: bool, is: [optional]}
    always-broadcast: {type: bool}
    block-access: {type: bool}
    client-id: {type: string, clear: ""}
    comment: {type: string, is: [cosmetic]}
    dhcp-option: {type: ref, default: "", refers: [/ip/dhcp-server/option], is: [list, confirmed]}
    dhcp-option-set: {type: ref, words: [none], refers: [/ip/dhcp-server/option/sets]}
    disabled: {type: bool, default: no}
    insert-queue-before: {type: ref, words: [bottom, first], refers: [/queue/simple], is: [optional]}
    lease-time: {type: duration}
    mac-address: {type: mac, clear: ""}
    parent-queue: {type: ref, words: [none], refers: [/queue/simple], is: [optional]}
    queue-type: {type: ref, refers: [/queue/type], is: [optional]}
    rate-limit: {type: string}
    routes: {type: composite, syntax: "DstAddress[ Gateway]", is: [list]}
    server: {type: ref, words: [all], default: all, refers: [/ip/dhcp-server], evidence: a, is: [hidden-default]}
    use-src-mac: {type: bool}

/ip/dhcp-server/matcher:
  kind: list
  is: [harmless]
  key: [name]
  unique:
    - {fields: [name], enabled: true, says: "item already exists (7)"}
  fields:
    address-pool: {type: ref, words: [static-only], default: none, refers: [/ip/pool]}
    code: {type: int, words: [vendor-specific], aliases: {vendor-specific: 43}, range: [1, 254], evidence: b, is: [expected]}
    comment: {type: string, since: 7.16, is: [cosmetic]}
    disabled: {type: bool, default: no}
    matching-type: {type: enum, words: [exact, substring], since: 7.16}
    name: {type: string, is: [expected, generated]}
    option-set: {type: ref, words: [none], refers: [/ip/dhcp-server/option/sets]}
    server: {type: ref, words: [all], default: all, refers: [/ip/dhcp-server]}
    value: {type: string, max-length: 510, is: [expected]}

/ip/dhcp-server/network:
  kind: list
  is: [harmless]
  key: [address]
  unique:
    - {fields: [address], says: "such network already exists"}
  state: [dynamic]
  fields:
    address: {type: prefix, family: 4, is: [network, restricts]}
    boot-file-name: {type: string, default: ""}
    caps-manager: {type: ip, family: 4, max-items: 100, default: "", is: [list, confirmed]}
    comment: {type: string, is: [cosmetic]}
    dhcp-option: {type: ref, default: "", refers: [/ip/dhcp-server/option], is: [list, confirmed]}
    dhcp-option-set: {type: ref, words: [none], default: "", refers: [/ip/dhcp-server/option/sets]}
    dns-none: {type: bool, default: no}
    dns-server: {type: ip, family: 4, max-items: 100, default: "", is: [list]}
    domain: {type: string, default: ""}
    gateway: {type: ip, family: 4, max-items: 100, default: "", is: [list]}
    netmask: {type: int, range: [0, 32], clear: 0, is: [guessed]}
    next-server: {type: ip, family: 4, is: [optional]}
    ntp-none: {type: bool, since: 7.20}
    ntp-server: {type: ip, family: 4, max-items: 100, default: "", is: [list, confirmed]}
    wins-server: {type: ip, family: 4, max-items: 100, default: "", is: [list, confirmed]}

/ip/dhcp-server/option:
  kind: list
  is: [harmless]
  key: [name]
  unique:
    - {fields: [name], says: "option with such name already exists"}
  state: [raw-value]
  fields:
    code: {type: int, words: [vendor-specific], aliases: {vendor-specific: 43}, range: [1, 254], evidence: b, is: [required]}
    comment: {type: string, since: 7.16, is: [cosmetic]}
    force: {type: bool, default: no}
    name: {type: string, is: [required, generated]}
    value: {type: string, default: ""}

/ip/dhcp-server/option/sets:
  kind: list
  is: [harmless]
  key: [name]
  unique:
    - {fields: [name]}
  fields:
    comment: {type: string, since: 7.23, is: [cosmetic]}
    name: {type: string, is: [expected, generated]}
    options: {type: ref, refers: [/ip/dhcp-server/option], is: [list]}

/ip/dns:
  kind: settings
  is: [harmless]
  state: [cache-used, dynamic-servers]
  fields:
    address-list-extra-time: {type: duration, default: 0s, since: 7.10, is: [confirmed]}
    allow-remote-requests: {type: bool, default: no, is: [confirmed]}
    cache-max-ttl: {type: duration, default: 1w, is: [confirmed]}
    cache-size: {type: bytes, range: [64, 4294967295], unit: KiB, default: 2048KiB, is: [confirmed]}
    doh-max-concurrent-queries: {type: int, range: [0, 4294967295], default: 50, is: [confirmed]}
    doh-max-server-connections: {type: int, range: [0, 4294967295], default: 5, is: [confirmed]}
    doh-timeout: {type: duration, default: 5s, is: [confirmed]}
    max-concurrent-queries: {type: int, range: [0, 4294967295], default: 100, is: [confirmed]}
    max-concurrent-tcp-sessions: {type: int, range: [0, 4294967295], default: 20, is: [confirmed]}
    max-udp-packet-size: {type: int, range: [50, 65507], default: 4096, is: [confirmed]}
    mdns-repeat-ifaces: {type: ref, refers: [/interface], since: 7.16, is: [list]}
    query-server-timeout: {type: duration, default: 2s, is: [confirmed]}
    query-total-timeout: {type: duration, default: 10s, is: [confirmed]}
    servers: {type: ip, syntax: "Address[@VRF]", default: "", is: [list]}
    use-doh-server: {type: string, default: "", is: [confirmed, url]}
    verify-doh-cert: {type: bool, default: no, is: [confirmed]}
    vrf: {type: ref, default: main, refers: [/ip/vrf], since: 7.15, is: [confirmed]}

/ip/dns/adlist:
  kind: list
  is: [harmless]
  since: 7.15
  key: [url, file]
  state: [match-count, name-count]
  fields:
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no}
    file: {type: string, default: ""}
    ssl-verify: {type: bool, default: yes}
    url: {type: string, default: "", is: [url]}

/ip/dns/forwarders:
  kind: list
  is: [harmless]
  since: 7.17
  key: [name]
  unique:
    - {fields: [name]}
  fields:
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no}
    dns-servers: {type: ip, or: [hostname], default: "", is: [list, guessed]}
    doh-servers: {type: string, default: "", is: [list, url]}
    name: {type: string, is: [expected, generated]}
    verify-doh-cert: {type: bool, default: yes}

/ip/dns/static:
  kind: ordered
  is: [harmless]
  key: [name, regexp, type, address, cname, text, mx-exchange, srv-target, forward-to, ns]
  unique:
    - {fields: [name, regexp, type, address, cname, text, mx-exchange, srv-target, forward-to, ns], enabled: true, says: "entry already exists"}
  checks:
    - {one-of: [name, regexp], says: "name or regexp required"}
    - {not-both: [name, regexp], says: "only name or regexp allowed"}
    - {when: {type: MX}, one-of: [mx-exchange], says: "bad MX data"}
  state: [dynamic]
  fields:
    address: {type: ip}
    address-list: {type: string, defines: /ip/firewall/address-list:list}
    cname: {type: string}
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no}
    forward-to: {type: ip, or: [string, ref], refers: [/ip/dns/forwarders], is: [soft]}
    match-subdomain: {type: bool, default: no}
    mx-exchange: {type: string}
    mx-preference: {type: int, range: [0, 65535]}
    name: {type: string}
    ns: {type: string}
    regexp: {type: string}
    srv-port: {type: int, range: [0, 65535]}
    srv-priority: {type: int, range: [0, 65535]}
    srv-target: {type: string}
    srv-weight: {type: int, range: [0, 65535]}
    text: {type: string}
    ttl: {type: duration, default: 1d, is: [confirmed]}
    type: {type: enum, words: [A, AAAA, CNAME, FWD, MX, NS, NXDOMAIN, SRV, TXT], default: A, is: [decisive, confirmed]}

/ip/pool:
  kind: list
  is: [harmless]
  key: [name]
  unique:
    - {fields: [name], says: "pool with such name exists"}
  state: [available, total, used]
  fields:
    comment: {type: string, is: [cosmetic]}
    name: {type: string, is: [generated]}
    next-pool: {type: ref, words: [none], default: none, refers: [/ip/pool], evidence: a, is: [hidden-default]}
    ranges: {type: ip-range, family: 4, max-items: 100, is: [list, required]}
