/interface:
  kind: fixed
  is: [view]
  factory-names: [pwr-line]
  key: [name]
  unique:
    - {fields: [name], says: "already have interface with name {name}"}
  stock:
    - {name: lo, type: loopback}
  state: [actual-mtu, default-name, dynamic, fp-rps-drop, fp-rx-byte, fp-rx-packet, fp-tx-byte, fp-tx-packet, inactive, last-link-down-time, last-link-up-time, link-downs, mac-address, max-l2mtu, passthrough, power-limited, running, rx-byte, rx-drop, rx-error, rx-packet, slave, tx-byte, tx-drop, tx-error, tx-packet, tx-queue-drop, type, vrf]
  fields:
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no}
    l2mtu: {type: int, range: [0, 65536], is: [generated]}
    mtu: {type: int, words: [auto]}
    name: {type: string, is: [generated]}

/interface/6to4:
  kind: list
  is: [interface]
  key: [name]
  state: [actual-mtu, current-remote-address, running]
  fields:
    clamp-tcp-mss: {type: bool, default: yes}
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no}
    dont-fragment: {type: enum, words: [inherit, no], default: no}
    dscp: {type: int, words: [inherit], default: inherit}
    ipsec-secret: {type: string, is: [optional, secret]}
    keepalive: {type: composite, syntax: "KeepaliveInterval[,KeepaliveRetries]", parts: [duration, any], implied-end: ",10", preset: "10s,10", evidence: a, is: [optional]}
    local-address: {type: ip, aliases: {"": "0.0.0.0"}, family: 4, default: 0.0.0.0, evidence: c}
    mtu: {type: int, words: [auto], default: auto}
    name: {type: string, is: [generated]}
    remote-address: {type: ip, or: [string], family: 4}

/interface/bonding:
  kind: list
  is: [interface, local-link]
  listed-as: bond
  key: [name]
  checks:
    - {one-of: [slaves], says: "need at least one slave interface"}
  state: [mac-address, running]
  fields:
    arp: {type: enum, words: [disabled, enabled, local-proxy-arp, proxy-arp, reply-only], default: enabled, is: [delicate]}
    arp-interval: {type: duration, default: 100ms}
    arp-ip-targets: {type: ip, family: 4, max-items: 16, default: "", is: [list]}
    arp-timeout: {type: duration, words: [auto], aliases: {"0": auto}, default: auto, evidence: b}
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no}
    down-delay: {type: duration, default: 0ms}
    forced-mac-address: {type: mac, is: [optional]}
    lacp-mode: {type: enum, words: [active, passive], since: 7.19}
    lacp-rate: {type: enum, words: [1sec, 30secs], default: 30secs}
    lacp-system-id: {type: mac, since: 7.21, is: [optional]}
    lacp-system-priority: {type: int, range: [1, 65535], since: 7.21}
    lacp-user-key: {type: int, range: [0, 1023], clear: 0}
    link-monitoring: {type: enum, words: [arp, mii, none], default: mii}
    mii-interval: {type: duration, default: 100ms}
    min-links: {type: int, range: [0, 4294967295], default: 0, is: [delicate]}
    mlag-id: {type: int, range: [0, 4294967295], clear: 0, is: [varies]}
    mode: {type: enum, words: [802.3ad, active-backup, balance-alb, balance-rr, balance-tlb, balance-xor, broadcast], default: balance-rr, is: [delicate]}
    mtu: {type: int, range: [0, 65536], default: 1500}
    name: {type: string, is: [generated]}
    primary: {type: ref, words: [none], default: none, refers: [/interface]}
    slaves: {type: ref, max-items: 100, refers: [/interface], is: [list, enslaves]}
    transmit-hash-policy: {type: enum, words: [encap-2-and-3, encap-3-and-4, layer-2, layer-2-and-3, layer-3-and-4], default: layer-2}
    up-delay: {type: duration, default: 0ms}

/interface/detect-internet:
  kind: settings
  fields:
    detect-interface-list: {type: ref, default: none, refers: [/interface/list], is: [confirmed]}
    internet-interface-list: {type: ref, default: none, refers: [/interface/list], is: [confirmed]}
    lan-interface-list: {type: ref, default: none, refers: [/interface/list], is: [confirmed]}
    request-interval: {type: duration, range: [1m, 1d], since: 7.22}
    wan-interface-list: {type: ref, default: none, refers: [/interface/list], is: [confirmed]}

/interface/dot1x/client:
  kind: list
  key: [interface]
  state: [inactive, status]
  fields:
    anon-identity: {type: string, default: ""}
    certificate: {type: ref, words: [none], default: none, refers: [/certificate]}
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no}
    eap-methods: {type: enum, words: [eap-mschapv2, eap-peap, eap-tls, eap-ttls], is: [list, expected]}
    identity: {type: string, is: [expected]}
    interface: {type: ref, refers: [/interface], is: [expected]}
    password: {type: string, is: [secret]}

/interface/dot1x/server:
  kind: list
  key: [interface]
  state: [inactive]
  fields:
    accounting: {type: bool, default: yes}
    auth-timeout: {type: duration, range: [100ms, 71w2h27m52s950ms], default: 1m}
    auth-types: {type: enum, words: [dot1x, mac-auth], default: dot1x, is: [set]}
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no}
    guest-vlan-id: {type: int, range: [1, 4094], is: [optional]}
    interface: {type: ref, refers: [/interface, /interface/list], is: [expected]}
    interim-update: {type: duration, default: 0s}
    mac-auth-mode: {type: enum, words: [mac-as-username, mac-as-username-and-password], default: mac-as-username}
    radius-mac-format: {type: enum, words: [XX-XX-XX-XX-XX-XX, "XX:XX:XX:XX:XX:XX", XXXXXXXXXXXX, xx-xx-xx-xx-xx-xx, "xx:xx:xx:xx:xx:xx", xxxxxxxxxxxx], default: "XX:XX:XX:XX:XX:XX"}
    reauth-period: {type: duration, range: [1s, 7101w3d6h28m15s], since: 7.24}
    reauth-timeout: {type: duration, range: [1s, 7101w3d6h28m15s], is: [optional]}
    reject-vlan-id: {type: int, range: [1, 4094], is: [optional]}
    retrans-timeout: {type: duration, range: [100ms, 71w2h27m52s950ms], default: 30s}
    server-fail-vlan-id: {type: int, range: [1, 4094], is: [optional]}

/interface/eoip:
  kind: list
  is: [interface]
  key: [name]
  unique:
    - {fields: [remote-address, tunnel-id], says: "already have such tunnel"}
  state: [actual-mtu, current-remote-address, l2mtu, loop-protect-status, running]
  fields:
    allow-fast-path: {type: bool, default: yes}
    arp: {type: enum, words: [disabled, enabled, local-proxy-arp, proxy-arp, reply-only], default: enabled}
    arp-timeout: {type: duration, words: [auto], aliases: {"0": auto}, default: auto, evidence: b}
    clamp-tcp-mss: {type: bool, default: yes}
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no}
    dont-fragment: {type: enum, words: [inherit, no], default: no}
    dscp: {type: int, words: [inherit], default: inherit}
    ipsec-secret: {type: string, is: [optional, secret]}
    keepalive: {type: composite, syntax: "KeepaliveInterval[,KeepaliveRetries]", parts: [duration, any], implied-end: ",10", preset: "10s,10", evidence: b, is: [optional]}
    local-address: {type: ip, aliases: {"": "0.0.0.0"}, family: 4, default: 0.0.0.0, evidence: c}
    loop-protect: {type: enum, words: [default, off, on], default: default}
    loop-protect-disable-time: {type: duration, default: 5m}
    loop-protect-send-interval: {type: duration, range: [1s, 7101w3d6h28m15s], default: 5s}
    mac-address: {type: mac, is: [generated]}
    mtu: {type: int, words: [auto], default: auto}
    name: {type: string, is: [generated]}
    remote-address: {type: ip, or: [string], family: 4, syntax: "Address[@VRF]", is: [expected]}
    tunnel-id: {type: int, range: [0, 65535], is: [expected]}

/interface/eoipv6:
  kind: list
  is: [interface]
  key: [name]
  state: [actual-mtu, current-remote-address, l2mtu, loop-protect-status, running]
  fields:
    arp: {type: enum, words: [disabled, enabled, local-proxy-arp, proxy-arp, reply-only]}
    arp-timeout: {type: duration, words: [auto], aliases: {"0": auto}, evidence: b}
    clamp-tcp-mss: {type: bool}
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no}
    dont-fragment: {type: enum, words: [inherit, no], since: 7.21}
    dscp: {type: int, words: [inherit]}
    ipsec-secret: {type: string, is: [optional, secret]}
    keepalive: {type: composite, syntax: "KeepaliveInterval[,KeepaliveRetries]", parts: [duration, any], implied-end: ",10", evidence: b, is: [optional]}
    local-address: {type: ip, family: 6}
    loop-protect: {type: enum, words: [default, off, on]}
    loop-protect-disable-time: {type: duration}
    loop-protect-send-interval: {type: duration, range: [1s, 7101w3d6h28m15s]}
    mac-address: {type: mac, is: [generated]}
    mtu: {type: int, words: [auto]}
    name: {type: string, is: [generated]}
    remote-address: {type: ip, or: [string], family: 6, syntax: "Address[%Interface][@VRF]", refers: [/interface], is: [soft]}
    tunnel-id: {type: int, range: [0, 4095]}

/interface/gre:
  kind: list
  is: [interface]
  listed-as: gre-tunnel
  key: [name]
  state: [actual-mtu, current-remote-address, running]
  fields:
    allow-fast-path: {type: bool, default: yes}
    clamp-tcp-mss: {type: bool, default: yes}
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no}
    dont-fragment: {type: enum, words: [inherit, no], default: no}
    dscp: {type: int, words: [inherit], default: inherit}
    ipsec-secret: {type: string, is: [optional, secret]}
    keepalive: {type: composite, syntax: "KeepaliveInterval[,KeepaliveRetries]", parts: [duration, any], implied-end: ",10", preset: "10s,10", evidence: b, is: [optional]}
    local-address: {type: ip, aliases: {"": "0.0.0.0"}, family: 4, default: 0.0.0.0, evidence: c}
    mtu: {type: int, words: [auto], default: auto}
    name: {type: string, is: [generated]}
    remote-address: {type: ip, or: [string], family: 4, syntax: "Address[@VRF]", is: [expected]}

/interface/gre6:
  kind: list
  is: [interface]
  key: [name]
  state: [actual-mtu, current-remote-address, running]
  fields:
    clamp-tcp-mss: {type: bool, default: yes}
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no}
    dont-fragment: {type: enum, words: [inherit, no], since: 7.21}
    dscp: {type: int, words: [inherit], default: inherit}
    ipsec-secret: {type: string, is: [optional, secret]}
    keepalive: {type: composite, syntax: "KeepaliveInterval[,KeepaliveRetries]", parts: [duration, any], implied-end: ",10", preset: "10s,10", evidence: b, is: [optional]}
    local-address: {type: ip, aliases: {"": "::"}, family: 6, default: "::", evidence: c}
    mtu: {type: int, words: [auto], default: auto}
    name: {type: string, is: [generated]}
    remote-address: {type: ip, or: [string], family: 6, syntax: "Address[%Interface][@VRF]", refers: [/interface], is: [soft, expected]}

/interface/ipip:
  kind: list
  is: [interface]
  key: [name]
  state: [actual-mtu, current-remote-address, dynamic, running]
  fields:
    allow-fast-path: {type: bool}
    clamp-tcp-mss: {type: bool}
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no}
    dont-fragment: {type: enum, words: [inherit, no]}
    dscp: {type: int, words: [inherit]}
    ipsec-secret: {type: string, is: [optional, secret]}
    keepalive: {type: composite, syntax: "KeepaliveInterval[,KeepaliveRetries]", parts: [duration, any], implied-end: ",10", evidence: b, is: [optional]}
    local-address: {type: ip, family: 4}
    mtu: {type: int, words: [auto]}
    name: {type: string, is: [generated]}
    remote-address: {type: ip, or: [string], family: 4, syntax: "Address[@VRF]"}

/interface/ipipv6:
  kind: list
  is: [interface]
  key: [name]
  state: [actual-mtu, current-remote-address, running]
  fields:
    clamp-tcp-mss: {type: bool}
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no}
    dont-fragment: {type: enum, words: [inherit, no], since: 7.21}
    dscp: {type: int, words: [inherit]}
    ipsec-secret: {type: string, is: [optional, secret]}
    keepalive: {type: composite, syntax: "KeepaliveInterval[,KeepaliveRetries]", parts: [duration, any], implied-end: ",10", evidence: b, is: [optional]}
    local-address: {type: ip, family: 6}
    mtu: {type: int, words: [auto]}
    name: {type: string, is: [generated]}
    remote-address: {type: ip, or: [string], family: 6, syntax: "Address[%Interface][@VRF]", refers: [/interface], is: [soft]}

/interface/l2tp-client:
  kind: list
  is: [interface]
  listed-as: l2tp-out
  key: [name]
  state: [running]
  fields:
    add-default-route: {type: bool, default: no}
    allow: {type: enum, words: [pap, chap, mschap1, mschap2], default: "pap,chap,mschap1,mschap2", is: [set]}
    allow-fast-path: {type: bool, default: no}
    comment: {type: string, is: [cosmetic]}
    connect-to: {type: ip, or: [string], syntax: "Address[@VRF]", is: [expected]}
    default-route-distance: {type: int, range: [1, 255], default: 1, shown-if: {add-default-route: [yes]}, evidence: a}
    dial-on-demand: {type: bool, default: no}
    disabled: {type: bool, default: yes}
    ipsec-secret: {type: string, default: "", is: [secret]}
    keepalive-timeout: {type: int, words: [disabled], aliases: {"0": disabled}, unit: s, default: 60, evidence: b, is: [guessed]}
    l2tp-proto-version: {type: enum, words: [l2tpv2, l2tpv3-ip, l2tpv3-udp], default: l2tpv2, is: [guessed]}
    l2tpv3-circuit-id: {type: string}
    l2tpv3-cookie-length: {type: enum, words: [0, 4-bytes, 8-bytes], default: 0}
    l2tpv3-digest-hash: {type: enum, words: [md5, none, sha1], default: md5}
    max-mru: {type: int, range: [512, 65535], default: 1450}
    max-mtu: {type: int, range: [512, 65535], default: 1450}
    mrru: {type: int, words: [disabled], default: disabled}
    name: {type: string, is: [generated]}
    password: {type: string, is: [secret]}
    profile: {type: ref, default: default-encryption, refers: [/ppp/profile]}
    random-source-port: {type: bool, since: 7.18}
    src-address: {type: ip, family: 4}
    use-ipsec: {type: bool, default: no}
    use-peer-dns: {type: enum, words: [exclusively, no, yes], default: no}
    user: {type: string, is: [expected]}

/interface/l2tp-ether:
  kind: list
  is: [interface]
  key: [name]
  state: [actual-mtu, dynamic, running, unmanaged]
  fields:
    allow-fast-path: {type: bool}
    circuit-id: {type: string}
    comment: {type: string, is: [cosmetic]}
    connect-to: {type: ip, or: [string], syntax: "Address[@VRF]"}
    cookie-length: {type: enum, words: [0, 4-bytes, 8-bytes]}
    digest-hash: {type: enum, words: [md5, none, sha1]}
    disabled: {type: bool, default: no}
    ipsec-secret: {type: string, is: [secret]}
    l2tp-proto-version: {type: enum, words: [l2tpv3-ip, l2tpv3-udp]}
    local-address: {type: ip}
    local-session-id: {type: int, range: [0, 65535]}
    local-tunnel-id: {type: int, range: [0, 65535]}
    mac-address: {type: mac, is: [optional, generated]}
    mtu: {type: int, words: [auto]}
    name: {type: string, is: [generated]}
    peer-cookie: {type: string, max-length: 16}
    remote-session-id: {type: int, range: [0, 65535]}
    remote-tunnel-id: {type: int, range: [0, 65535]}
    send-cookie: {type: string, max-length: 16}
    unmanaged-mode: {type: bool}
    use-ipsec: {type: bool}
    use-l2-specific-sublayer: {type: bool}

/interface/l2tp-server:
  kind: list
  is: [interface]
  listed-as: l2tp-in
  key: [name]
  state: [client-address, dynamic, encoding, mru, mtu, running, uptime]
  fields:
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no}
    name: {type: string, is: [generated]}
    user: {type: ref, refers: [/ppp/secret], is: [soft]}

/interface/l2tp-server/server:
  kind: settings
  fields:
    accept-proto-version: {type: enum, words: [all, l2tpv2, l2tpv3], default: all, is: [confirmed]}
    accept-pseudowire-type: {type: enum, words: [all, ether, ppp], default: all, is: [confirmed]}
    allow-fast-path: {type: bool, default: no, is: [confirmed]}
    authentication: {type: enum, words: [pap, chap, mschap1, mschap2], default: "pap,chap,mschap1,mschap2", is: [set, confirmed]}
    caller-id-type: {type: enum, words: [ip-address, number], default: ip-address, is: [confirmed]}
    default-profile: {type: ref, default: default-encryption, refers: [/ppp/profile], is: [confirmed]}
    enabled: {type: bool, default: no, is: [confirmed]}
    ipsec-secret: {type: string, default: "", is: [secret, confirmed]}
    keepalive-timeout: {type: int, words: [disabled], aliases: {"0": disabled}, unit: s, default: 30, evidence: c, is: [guessed, confirmed]}
    l2tpv3-circuit-id: {type: string}
    l2tpv3-cookie-length: {type: enum, words: [0, 4-bytes, 8-bytes], default: 0, is: [confirmed]}
    l2tpv3-digest-hash: {type: enum, words: [md5, none, sha1], default: md5, is: [confirmed]}
    l2tpv3-ether-interface-list: {type: ref, refers: [/interface/list], is: [optional]}
    max-mru: {type: int, range: [512, 65535], default: 1450, is: [confirmed]}
    max-mtu: {type: int, range: [512, 65535], default: 1450, is: [confirmed]}
    max-sessions: {type: int, words: [unlimited], default: unlimited, is: [guessed, confirmed]}
    mrru: {type: int, words: [disabled], default: disabled, is: [confirmed]}
    one-session-per-host: {type: bool, default: no, is: [confirmed]}
    use-ipsec: {type: enum, words: [no, required, yes], default: no, is: [confirmed]}

/interface/list:
  kind: list
  key: [name]
  unique:
    - {fields: [name], says: "already have interface list with such name"}
  stock:
    - {name: all, builtin: true}
    - {name: none, builtin: true}
    - {name: dynamic, builtin: true}
    - {name: static, builtin: true}
  state: [builtin, dynamic]
  fields:
    comment: {type: string, is: [cosmetic]}
    exclude: {type: ref, default: "", refers: [/interface/list], is: [set, confirmed]}
    include: {type: ref, default: "", refers: [/interface/list], is: [set, confirmed]}
    name: {type: string, is: [required, generated]}

/interface/list/member:
  kind: list
  key: [interface, list]
  unique:
    - {fields: [list, interface]}
  state: [dynamic]
  fields:
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no}
    interface: {type: ref, refers: [/interface], is: [required]}
    list: {type: ref, refers: [/interface/list], is: [no-builtin, required]}

/interface/lte:
  kind: fixed
  is: [interface, local-link]
  factory-names: [lte]
  key: [default-name]
  other-keys: [[name]]
  state: [advertised-mtu, default-name, inactive, running]
  fields:
    allow-roaming: {type: bool, is: [optional]}
    apn-profiles: {type: ref, refers: [/interface/lte/apn], is: [list]}
    band: {type: int, range: [0, 4294967295], is: [list]}
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no}
    modem-init: {type: string, is: [optional]}
    mtu: {type: int, words: [auto], is: [guessed]}
    name: {type: string, is: [generated]}
    network-mode: {type: enum, words: [3g, gsm, lte, 5g], is: [list, optional, guessed]}
    nr-band: {type: int, range: [0, 4294967295], is: [list]}
    operator: {type: string}
    pin: {type: string, is: [secret]}
    sms-protocol: {type: enum, words: [at, auto, mbim], since: 7.16, is: [guessed]}
    sms-read: {type: bool, since: 7.13}
    master: {type: any, until: 7.14}

/interface/lte/apn:
  kind: list
  is: [accounts]
  key: [name]
  unique:
    - {fields: [name]}
  stock:
    - {name: default, apn: internet, add-default-route: yes, authentication: none, default-route-distance: 2, ip-type: auto, use-network-apn: yes, use-peer-dns: yes}
  state: [default]
  fields:
    add-default-route: {type: bool}
    apn: {type: string, is: [expected]}
    authentication: {type: enum, words: [chap, none, pap], is: [guessed]}
    comment: {type: string, is: [cosmetic]}
    default-route-distance: {type: int, range: [1, 4294967295]}
    ip-type: {type: enum, words: [auto, ipv4, ipv6, ipv4-ipv6], is: [guessed]}
    ipv6-interface: {type: ref, words: [none], refers: [/interface]}
    name: {type: string, is: [generated]}
    passthrough-interface: {type: ref, words: [none], refers: [/interface]}
    passthrough-mac: {type: mac, words: [auto, static]}
    passthrough-subnet-size: {type: int, words: [32, auto], range: [16, 32], since: 7.13}
    password: {type: string, is: [secret]}
    use-network-apn: {type: bool}
    use-peer-dns: {type: bool}
    user: {type: string}
    passthrough-subnet-selection: {type: any, until: 7.12}

/interface/lte/settings:
  kind: settings
  state: [external-antenna-selected]
  fields:
    esim-channel: {type: enum, words: [at, auto, qmi, mbim], default: auto, since: 7.17, is: [guessed, confirmed]}
    external-antenna: {type: enum, words: [auto, both, div, main, none], is: [guessed, varies]}
    firmware-path: {type: string, default: firmware, is: [confirmed]}
    info-polling-interval: {type: any, since: 7.13}
    link-recovery-timer: {type: int, range: [120, 4294967295], since: 7.19}
    log-dir: {type: string, is: [varies]}
    mode: {type: enum, words: [auto, mbim, qmi, serial, user], default: auto, is: [guessed, confirmed]}
    sim-link: {type: string, is: [varies]}
    sim-slot: {type: string, is: [varies]}

/interface/macsec:
  kind: list
  is: [interface, local-link]
  key: [name]
  state: [hw-offloaded, inactive, running, rx-bad-tag, rx-no-sci, rx-no-tag, rx-overrun, rx-sa-invalid, rx-sa-not-using-sa, rx-sa-not-valid, rx-sa-ok, rx-sa-unused-sa, rx-sc-decrypted-byte, rx-sc-delayed, rx-sc-invalid, rx-sc-late, rx-sc-not-using-sa, rx-sc-not-valid, rx-sc-ok, rx-sc-unchecked, rx-sc-unused-sa, rx-sc-validated-byte, rx-unknown-sci, rx-untagged, status, tx-sa-encrypted, tx-sa-protected, tx-sc-encrypted-byte, tx-sc-encrypted-packet, tx-sc-protected-byte, tx-sc-protected-packet, tx-too-long, tx-untagged]
  fields:
    cak: {type: hexstring, max-length: 16, is: [secret]}
    ckn: {type: hexstring, max-length: 32}
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no}
    interface: {type: ref, refers: [/interface]}
    mtu: {type: int, range: [64, 65536]}
    name: {type: string, is: [generated]}
    profile: {type: ref, refers: [/interface/macsec/profile]}

/interface/macsec/profile:
  kind: list
  key: [name]
  unique:
    - {fields: [name]}
  stock:
    - {name: default}
  state: [default, default-name]
  fields:
    ciphers: {type: enum, words: [aes-gcm-128, aes-gcm-xpn-128], since: 7.23, is: [list]}
    name: {type: string, is: [generated]}
    server-priority: {type: int, range: [0, 255], default: 10, is: [confirmed]}

/interface/macvlan:
  kind: list
  since: 7.12
  is: [interface, local-link]
  key: [name]
  state: [l2mtu, loop-protect-status, running]
  fields:
    arp: {type: enum, words: [disabled, enabled, local-proxy-arp, proxy-arp, reply-only]}
    arp-timeout: {type: duration, words: [auto], aliases: {"0": auto}, evidence: b}
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no}
    interface: {type: ref, refers: [/interface], is: [expected]}
    loop-protect: {type: enum, words: [default, off, on]}
    loop-protect-disable-time: {type: duration}
    loop-protect-send-interval: {type: duration, range: [1s, 7101w3d6h28m15s]}
    mac-address: {type: mac, is: [generated]}
    mode: {type: enum, words: [private, bridge], is: [set]}
    mtu: {type: int, range: [68, 65535]}
    name: {type: string, is: [generated]}

/interface/mesh:
  kind: list
  is: [interface]
  key: [name]
  state: [mac-address, running]
  fields:
    admin-mac: {type: mac, is: [generated]}
    arp: {type: enum, words: [disabled, enabled, local-proxy-arp, proxy-arp, reply-only]}
    arp-timeout: {type: duration, words: [auto], aliases: {"0": auto}, evidence: b}
    auto-mac: {type: bool}
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no}
    hwmp-default-hoplimit: {type: int, range: [1, 255]}
    hwmp-prep-lifetime: {type: duration, range: [0s, 1h]}
    hwmp-preq-destination-only: {type: bool}
    hwmp-preq-reply-and-forward: {type: bool}
    hwmp-preq-retries: {type: int, range: [0, 10]}
    hwmp-preq-waiting-time: {type: duration, range: [1s, 30s]}
    hwmp-rann-interval: {type: duration, range: [0s, 30m]}
    hwmp-rann-lifetime: {type: duration, range: [0s, 1h]}
    hwmp-rann-propagation-delay: {type: decimal, range: [0.1, 5]}
    mesh-portal: {type: bool}
    mtu: {type: int, range: [0, 65536]}
    name: {type: string, is: [generated]}
    reoptimize-paths: {type: bool}

/interface/mesh/port:
  kind: list
  key: [interface]
  state: [active-port-type, dr-address, dynamic, inactive]
  fields:
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no}
    hello-interval: {type: duration, range: [1s, 1m]}
    interface: {type: ref, refers: [/interface]}
    mesh: {type: ref, refers: [/interface/mesh]}
    path-cost: {type: int, range: [0, 4294967295]}
    port-type: {type: enum, words: [WDS, auto, ethernet, wireless]}

/interface/ovpn-client:
  kind: list
  is: [interface]
  listed-as: ovpn-out
  key: [name]
  state: [hw-crypto, running, tls-auth, tls-crypt]
  fields:
    add-default-route: {type: bool, default: no}
    auth: {type: enum, words: [md5, "null", sha1, sha256, sha384, sha512], default: sha1}
    certificate: {type: ref, words: [none], refers: [/certificate]}
    cipher: {type: enum, words: [aes128-cbc, aes128-gcm, aes192-cbc, aes192-gcm, aes256-cbc, aes256-gcm, blowfish128, "null", aes128, aes192, aes256], default: blowfish128, is: [guessed]}
    comment: {type: string, is: [cosmetic]}
    connect-to: {type: ip, or: [string], syntax: "Address[@VRF]", is: [expected]}
    disabled: {type: bool, default: no}
    disconnect-notify: {type: bool}
    mac-address: {type: mac, is: [generated]}
    max-mtu: {type: int, range: [64, 65535], default: 1500}
    mode: {type: enum, words: [ethernet, ip], default: ip}
    name: {type: string, is: [generated]}
    password: {type: string, max-length: 1000, is: [secret]}
    port: {type: int, range: [1, 65535], default: 1194}
    profile: {type: ref, default: default, refers: [/ppp/profile]}
    protocol: {type: enum, words: [tcp, udp], default: tcp}
    route-nopull: {type: bool, default: no}
    tls-version: {type: enum, words: [any, only-1.2], default: any}
    use-peer-dns: {type: enum, words: [exclusively, no, yes], default: yes}
    user: {type: string, is: [expected]}
    verify-server-certificate: {type: bool, default: no}

/interface/ovpn-server:
  kind: list
  is: [interface]
  listed-as: ovpn-in
  key: [name]
  state: [client-address, dynamic, encoding, hw-crypto, mtu, running, uptime]
  fields:
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no}
    name: {type: string, is: [generated]}
    user: {type: ref, refers: [/ppp/secret], is: [soft]}

/interface/ovpn-server/server:
  kind: list
  formerly: [{until: 7.16, kind: settings, opposites: {disabled: enabled}, evidence: a}]
  key: [name]
  state: [inactive]
  fields:
    auth: {type: enum, words: [sha1, md5, sha256, sha384, sha512, "null"], is: [set]}
    certificate: {type: ref, words: [none], refers: [/certificate], is: [served]}
    cipher: {type: enum, words: [blowfish128, aes128-cbc, aes192-cbc, aes256-cbc, aes128-gcm, aes192-gcm, aes256-gcm, "null", aes128, aes192, aes256], is: [set, guessed]}
    comment: {type: string, since: 7.17, is: [cosmetic]}
    default-profile: {type: ref, default: default, refers: [/ppp/profile], is: [confirmed]}
    disabled: {type: bool, default: yes, since: 7.17}
    enable-tun-ipv6: {type: bool}
    ipv6-prefix-len: {type: int, range: [1, 128]}
    keepalive-timeout: {type: int, words: [disabled], aliases: {"0": disabled}, unit: s, default: 60, evidence: c, is: [guessed, confirmed]}
    mac-address: {type: mac, is: [generated]}
    max-mtu: {type: int, range: [64, 65535], default: 1500, is: [confirmed]}
    mode: {type: enum, words: [ethernet, ip], default: ip, is: [confirmed]}
    name: {type: string, default: "", since: 7.17, is: [generated]}
    netmask: {type: ip, or: [int], family: 4, default: 24, is: [confirmed]}
    port: {type: int, range: [1, 65535], default: 1194, is: [confirmed]}
    protocol: {type: enum, words: [tcp, udp], default: tcp}
    push-routes: {type: string, since: 7.14}
    push-routes-ipv6: {type: string, since: 7.21}
    redirect-gateway: {type: enum, words: [disabled, def1, ipv6], is: [set]}
    reneg-sec: {type: int, range: [0, 4294967295]}
    require-client-certificate: {type: bool, default: no, is: [confirmed]}
    tls-version: {type: enum, words: [any, only-1.2]}
    tun-server-ipv6: {type: ip, family: 6}
    user-auth-method: {type: enum, words: [mschap2, pap], since: 7.17}
    vrf: {type: ref, default: main, refers: [/ip/vrf], since: 7.17}
    enabled: {type: bool, default: no, until: 7.16, is: [confirmed]}

/interface/ppp-client:
  kind: list
  is: [interface]
  listed-as: ppp-out
  key: [name]
  state: [running]
  fields:
    add-default-route: {type: bool, default: yes}
    allow: {type: enum, words: [pap, chap, mschap1, mschap2], default: "pap,chap,mschap1,mschap2", is: [set]}
    apn: {type: string, default: internet}
    comment: {type: string, is: [cosmetic]}
    data-channel: {type: int, range: [0, 4294967295], default: 0}
    default-route-distance: {type: int, range: [1, 255], default: 1}
    dial-command: {type: string, default: ATDT}
    dial-on-demand: {type: bool, default: yes}
    disabled: {type: bool, default: yes}
    info-channel: {type: int, range: [0, 4294967295], default: 0}
    keepalive-timeout: {type: int, range: [0, 4294967295], unit: s, default: 30, evidence: c}
    max-mru: {type: int, range: [512, 1600], default: 1500}
    max-mtu: {type: int, range: [512, 1600], default: 1500}
    modem-init: {type: string, default: ""}
    mrru: {type: int, words: [disabled], default: disabled}
    name: {type: string, is: [generated]}
    network-mode: {type: enum, words: [auto, lte-m, nb-iot], since: 7.20, is: [optional]}
    null-modem: {type: bool, default: no}
    password: {type: string, default: "", is: [secret]}
    phone: {type: string, default: ""}
    pin: {type: string, default: "", is: [secret]}
    port: {type: ref, refers: [/port]}
    profile: {type: ref, default: default, refers: [/ppp/profile]}
    remote-address: {type: ip, family: 4}
    use-peer-dns: {type: bool, default: yes}
    user: {type: string, default: ""}

/interface/ppp-server:
  kind: list
  is: [interface]
  listed-as: ppp-in
  key: [name]
  state: [running]
  fields:
    authentication: {type: enum, words: [pap, chap, mschap1, mschap2], default: "pap,chap,mschap1,mschap2", is: [set]}
    comment: {type: string, is: [cosmetic]}
    data-channel: {type: int, range: [0, 4294967295], default: 0}
    disabled: {type: bool, default: yes}
    max-mru: {type: int, range: [512, 1600], default: 1500}
    max-mtu: {type: int, range: [512, 1600], default: 1500}
    modem-init: {type: string, default: ""}
    mrru: {type: int, words: [disabled], default: disabled}
    name: {type: string, is: [generated]}
    null-modem: {type: bool, default: no}
    port: {type: ref, default: "*FFFFFFFF", refers: [/port]}
    profile: {type: ref, default: default, refers: [/ppp/profile]}
    ring-count: {type: int, range: [1, 100], default: 1}

/interface/pppoe-client:
  kind: list
  is: [interface, local-link]
  listed-as: pppoe-out
  key: [name]
  state: [invalid, running]
  fields:
    ac-name: {type: string, default: ""}
    add-default-route: {type: bool, default: no, is: [confirmed]}
    allow: {type: enum, words: [pap, chap, mschap1, mschap2], default: "pap,chap,mschap1,mschap2", is: [set]}
    comment: {type: string, is: [cosmetic]}
    default-route-distance: {type: int, range: [1, 255], default: 1}
    dial-on-demand: {type: bool, default: no}
    disabled: {type: bool, default: yes}
    host-uniq: {type: hex, or: [string], evidence: c, is: [optional, guessed]}
    interface: {type: ref, refers: [/interface], is: [list, expected]}
    keepalive-timeout: {type: int, words: [disabled], aliases: {"0": disabled}, unit: s, default: 10, evidence: b, is: [guessed]}
    max-mru: {type: int, words: [auto], default: auto}
    max-mtu: {type: int, words: [auto], default: auto}
    mrru: {type: int, words: [disabled], default: disabled}
    name: {type: string, is: [generated]}
    password: {type: string, default: "", is: [secret]}
    profile: {type: ref, default: default, refers: [/ppp/profile]}
    service-name: {type: string, default: ""}
    use-peer-dns: {type: bool, default: no, is: [confirmed]}
    user: {type: string, default: ""}

/interface/pppoe-server:
  kind: list
  is: [interface, local-link]
  listed-as: pppoe-in
  key: [name]
  state: [dynamic, encoding, interface, mru, mtu, remote-address, running, uptime, vid]
  fields:
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no}
    name: {type: string, is: [generated]}
    service: {type: string}
    user: {type: ref, refers: [/ppp/secret], is: [soft]}

/interface/pppoe-server/server:
  kind: list
  key: [interface, service-name]
  unique:
    - {fields: [interface, service-name]}
  state: [invalid]
  fields:
    accept-empty-service: {type: bool, default: yes}
    accept-untagged: {type: bool, default: yes, since: 7.20}
    authentication: {type: enum, words: [pap, chap, mschap1, mschap2], default: "pap,chap,mschap1,mschap2", is: [set]}
    comment: {type: string, is: [cosmetic]}
    default-profile: {type: ref, default: default, refers: [/ppp/profile]}
    disabled: {type: bool, default: yes}
    interface: {type: ref, refers: [/interface], is: [expected]}
    keepalive-timeout: {type: int, words: [disabled], aliases: {"0": disabled}, unit: s, default: 10, evidence: c, is: [guessed]}
    max-mru: {type: int, words: [auto], default: auto}
    max-mtu: {type: int, words: [auto], default: auto}
    max-sessions: {type: int, words: [unlimited], default: unlimited, is: [guessed]}
    mrru: {type: int, words: [disabled], default: disabled}
    one-session-per-host: {type: bool, default: no}
    pado-delay: {type: int, range: [0, 10000], default: 0}
    pppoe-over-vlan-range: {type: int-range, range: [1, 4094], default: "", since: 7.17, is: [set]}
    service-name: {type: string, default: ""}

/interface/pptp-client:
  kind: list
  is: [interface]
  listed-as: pptp-out
  key: [name]
  state: [running]
  fields:
    add-default-route: {type: bool, default: no}
    allow: {type: enum, words: [pap, chap, mschap1, mschap2], default: "pap,chap,mschap1,mschap2", is: [set]}
    comment: {type: string, is: [cosmetic]}
    connect-to: {type: ip, or: [string], family: 4, is: [expected]}
    default-route-distance: {type: int, range: [1, 255], default: 1}
    dial-on-demand: {type: bool, default: no}
    disabled: {type: bool, default: yes}
    keepalive-timeout: {type: int, words: [disabled], aliases: {"0": disabled}, unit: s, default: 60, evidence: c, is: [guessed]}
    max-mru: {type: int, range: [512, 1500], default: 1450}
    max-mtu: {type: int, range: [512, 1500], default: 1450}
    mrru: {type: int, words: [disabled], default: disabled}
    name: {type: string, is: [generated]}
    password: {type: string, default: "", is: [secret]}
    profile: {type: ref, default: default-encryption, refers: [/ppp/profile]}
    use-peer-dns: {type: enum, words: [exclusively, no, yes], default: no}
    user: {type: string, is: [expected]}

/interface/pptp-server:
  kind: list
  is: [interface]
  listed-as: pptp-in
  key: [name]
  state: [client-address, dynamic, encoding, mru, mtu, running, uptime]
  fields:
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no}
    name: {type: string, is: [generated]}
    user: {type: ref, refers: [/ppp/secret], is: [soft, expected]}

/interface/pptp-server/server:
  kind: settings
  fields:
    authentication: {type: enum, words: [pap, chap, mschap1, mschap2], default: "mschap1,mschap2", is: [set, confirmed]}
    default-profile: {type: ref, default: default-encryption, refers: [/ppp/profile], is: [confirmed]}
    enabled: {type: bool, default: no, is: [confirmed]}
    keepalive-timeout: {type: int, words: [disabled], aliases: {"0": disabled}, unit: s, default: 30, evidence: c, is: [guessed, confirmed]}
    max-mru: {type: int, range: [512, 1500], default: 1450, is: [confirmed]}
    max-mtu: {type: int, range: [512, 1500], default: 1450, is: [confirmed]}
    mrru: {type: int, words: [disabled], default: disabled, is: [confirmed]}

/interface/sstp-client:
  kind: list
  is: [interface]
  listed-as: sstp-out
  key: [name]
  state: [hw-crypto, running]
  fields:
    add-default-route: {type: bool, default: no}
    add-sni: {type: bool, default: no, since: 7.15}
    authentication: {type: enum, words: [pap, chap, mschap1, mschap2], default: "pap,chap,mschap1,mschap2", is: [set, confirmed]}
    certificate: {type: ref, words: [none], default: none, refers: [/certificate]}
    ciphers: {type: enum, words: [aes256-sha, aes256-gcm-sha384], default: aes256-sha, since: 7.14, is: [set]}
    comment: {type: string, is: [cosmetic]}
    connect-to: {type: ip, or: [string], syntax: "Address[@VRF]", is: [expected]}
    default-route-distance: {type: int, range: [1, 255], default: 1, shown-if: {add-default-route: [yes]}, evidence: a}
    dial-on-demand: {type: bool, default: no, is: [confirmed]}
    disabled: {type: bool, default: yes}
    http-proxy: {type: ip, or: [string], aliases: {"": "::"}, default: "::", evidence: c}
    keepalive-timeout: {type: int, words: [disabled], aliases: {"0": disabled}, unit: s, default: 60, evidence: c, is: [guessed, confirmed]}
    max-mru: {type: int, range: [512, 65535], default: 1460}
    max-mtu: {type: int, range: [512, 65535], default: 1460}
    mrru: {type: int, words: [disabled], default: disabled}
    name: {type: string, is: [generated]}
    password: {type: string, default: "", is: [secret]}
    pfs: {type: enum, words: [no, required, yes], default: no, is: [confirmed]}
    port: {type: int, range: [1, 65535], default: 443}
    profile: {type: ref, default: default, refers: [/ppp/profile], is: [confirmed]}
    proxy-port: {type: int, range: [1, 65535], default: 443}
    tls-version: {type: enum, words: [any, only-1.2], default: any, is: [confirmed]}
    user: {type: string, is: [expected]}
    verify-server-address-from-certificate: {type: bool, default: no, is: [confirmed]}
    verify-server-certificate: {type: bool, default: no}

/interface/sstp-server:
  kind: list
  is: [interface]
  listed-as: sstp-in
  key: [name]
  state: [client-address, dynamic, encoding, hw-crypto, mtu, running, uptime]
  fields:
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no}
    name: {type: string, is: [generated]}
    user: {type: ref, refers: [/ppp/secret], is: [soft, expected]}

/interface/sstp-server/server:
  kind: settings
  fields:
    authentication: {type: enum, words: [pap, chap, mschap1, mschap2], default: "pap,chap,mschap1,mschap2", is: [set, confirmed]}
    certificate: {type: ref, words: [none], default: none, refers: [/certificate], is: [served, confirmed]}
    ciphers: {type: enum, words: [aes256-sha, aes256-gcm-sha384], default: "aes256-sha,aes256-gcm-sha384", since: 7.14, is: [set, confirmed]}
    default-profile: {type: ref, default: default, refers: [/ppp/profile], is: [confirmed]}
    enabled: {type: bool, default: no, is: [confirmed]}
    keepalive-timeout: {type: int, words: [disabled], aliases: {"0": disabled}, unit: s, default: 60, evidence: c, is: [guessed, confirmed]}
    max-mru: {type: int, range: [512, 18432], default: 1500, is: [confirmed]}
    max-mtu: {type: int, range: [512, 18432], default: 1500, is: [confirmed]}
    mrru: {type: int, words: [disabled], default: disabled, is: [confirmed]}
    pfs: {type: enum, words: [no, required, yes], default: no, is: [confirmed]}
    port: {type: int, range: [1, 65535], default: 443, is: [confirmed]}
    tls-version: {type: enum, words: [any, only-1.2], default: any, is: [confirmed]}
    verify-client-certificate: {type: bool, default: no, is: [confirmed]}

/interface/veth:
  kind: list
  formerly: [{until: 7.20, built-in: true, evidence: a}]
  package: container
  is: [interface, local-link]
  key: [name]
  state: [dhcp-address, running]
  fields:
    address: {type: prefix, default: "", is: [list, guessed]}
    comment: {type: string, is: [cosmetic]}
    container-mac-address: {type: mac, default: "00:00:00:00:00:00", since: 7.21}
    dhcp: {type: bool, default: no, since: 7.20, is: [guessed]}
    disabled: {type: bool, default: no, is: [guessed]}
    gateway: {type: ip, default: ""}
    gateway6: {type: ip, family: 6, default: "", since: 7.11}
    mac-address: {type: mac, default: "00:00:00:00:00:00", since: 7.20, is: [generated]}
    name: {type: string, is: [generated]}

/interface/vlan:
  kind: list
  is: [interface, local-link]
  key: [name]
  unique:
    - {fields: [interface, vlan-id, use-service-tag], enabled: true}
  state: [hw-offloaded, l2mtu, loop-protect-status, mac-address, running]
  fields:
    arp: {type: enum, words: [disabled, enabled, local-proxy-arp, proxy-arp, reply-only], default: enabled, is: [confirmed, delicate]}
    arp-timeout: {type: duration, words: [auto], aliases: {"0": auto}, default: auto, evidence: b, is: [confirmed]}
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no}
    interface: {type: ref, refers: [/interface], is: [required]}
    loop-protect: {type: enum, words: [default, off, on], default: default, is: [confirmed]}
    loop-protect-disable-time: {type: duration, default: 5m, is: [confirmed]}
    loop-protect-send-interval: {type: duration, range: [1s, 7101w3d6h28m15s], default: 5s, is: [confirmed]}
    mtu: {type: int, range: [68, 65535], default: 1500}
    mvrp: {type: bool, default: no, since: 7.15}
    name: {type: string, is: [generated]}
    use-service-tag: {type: bool, default: no, is: [confirmed, delicate]}
    vlan-id: {type: int, range: [1, 4094], is: [required]}
    l3-hw-offloading: {type: bool, is: [guessed, varies]}

/interface/vpls:
  kind: list
  is: [interface]
  routeros-6: {differs: true}
  key: [name]
  state: [bgp-signaled, bgp-vpls, bgp-vpls-prfx, cisco-bgp-signaled, dynamic, running]
  fields:
    arp: {type: enum, words: [disabled, enabled, local-proxy-arp, proxy-arp, reply-only], default: enabled}
    arp-timeout: {type: duration, words: [auto], aliases: {"0": auto}, default: auto, evidence: b}
    bridge: {type: ref, refers: [/interface/bridge], is: [optional]}
    bridge-cost: {type: int, range: [1, 200000000], default: 1, is: [optional]}
    bridge-horizon: {type: int, words: [none], default: none, is: [optional, guessed]}
    bridge-pvid: {type: int, range: [1, 4094], default: 1, since: 7.17, is: [optional]}
    cisco-static-id: {type: int, range: [0, 4294967295], is: [optional]}
    comment: {type: string, is: [cosmetic]}
    disable-running-check: {type: bool, default: no}
    disabled: {type: bool, default: yes}
    mac-address: {type: mac, is: [generated]}
    mtu: {type: int, range: [32, 65535], default: 1500}
    name: {type: string, is: [generated]}
    peer: {type: ip, syntax: "Address[@VRF]", is: [expected]}
    pw-control-word: {type: enum, words: [default, disabled, enabled], default: default, is: [optional]}
    pw-l2mtu: {type: int, range: [32, 65535], default: 1500, is: [optional]}
    pw-type: {type: enum, words: [raw-ethernet, tagged-ethernet, vpls], default: raw-ethernet, is: [optional]}
    vpls-id: {type: composite, syntax: "Address[&RD]", is: [optional]}

/interface/vrrp:
  kind: list
  is: [interface, local-link]
  key: [name]
  unique:
    - {fields: [interface, vrid, v3-protocol], says: "vrrp with such interface and vrid already exists"}
  state: [backup, failure, grp-authority, grp-member, invalid, mac-address, master, running]
  fields:
    arp: {type: enum, words: [disabled, enabled, local-proxy-arp, proxy-arp, reply-only], default: enabled}
    arp-timeout: {type: duration, words: [auto], aliases: {"0": auto}, default: auto, evidence: b}
    authentication: {type: enum, words: [ah, none, simple], default: none}
    comment: {type: string, is: [cosmetic]}
    connection-tracking-mode: {type: enum, words: [active-active, passive-active], default: passive-active, since: 7.20}
    connection-tracking-port: {type: int, range: [1, 65535], default: 8275, since: 7.20}
    disabled: {type: bool, default: no}
    group-authority: {type: ref, words: [none, self], aliases: {none: ""}, default: "", refers: [/interface/vrrp], since: 7.10, is: [names-itself], evidence: b}
    group-master: {type: ref, words: [none, self], aliases: {none: ""}, default: "", refers: [/interface/vrrp], is: [names-itself], evidence: b}
    interface: {type: ref, refers: [/interface], is: [expected]}
    interval: {type: duration, range: [10ms, 4m15s], default: 1s}
    name: {type: string, is: [generated]}
    on-backup: {type: script, default: "", is: [private]}
    on-fail: {type: script, default: "", is: [private]}
    on-master: {type: script, default: "", is: [private]}
    password: {type: string, max-length: 16, default: "", is: [secret]}
    preemption-mode: {type: bool, default: yes}
    priority: {type: int, range: [1, 254], default: 100}
    remote-address: {type: ip, family: 4}
    sync-connection-tracking: {type: bool, default: no}
    v3-checksum-as-v2: {type: bool, since: 7.24, is: [guessed]}
    v3-protocol: {type: enum, words: [ipv4, ipv6], default: ipv4}
    version: {type: enum, words: [2, 3], default: 3}
    vrid: {type: int, range: [0, 255], default: 1}
    mtu: {type: int, range: [0, 4294967295], until: 7.19}

/interface/vxlan:
  kind: list
  is: [interface]
  key: [name]
  state: [hw-offloaded, l2mtu, loop-protect-status, running]
  fields:
    allow-fast-path: {type: bool, default: yes}
    arp: {type: enum, words: [disabled, enabled, local-proxy-arp, proxy-arp, reply-only], default: enabled}
    arp-timeout: {type: duration, words: [auto], aliases: {"0": auto}, default: auto, evidence: b}
    bridge: {type: ref, refers: [/interface/bridge], since: 7.18, is: [optional]}
    bridge-pvid: {type: int, range: [1, 4094], default: 1, since: 7.18}
    checksum: {type: bool, default: no, since: 7.20}
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no}
    dont-fragment: {type: enum, words: [auto, disabled, enabled, inherit], default: auto}
    group: {type: ip, is: [optional]}
    hw: {type: bool, default: yes, since: 7.18}
    interface: {type: ref, refers: [/interface], is: [optional]}
    learning: {type: bool, default: yes, since: 7.20}
    local-address: {type: ip, is: [optional]}
    loop-protect: {type: enum, words: [default, off, on], default: default}
    loop-protect-disable-time: {type: duration, default: 5m}
    loop-protect-send-interval: {type: duration, range: [1s, 7101w3d6h28m15s], default: 5s}
    mac-address: {type: mac, is: [generated]}
    max-fdb-size: {type: int, range: [1, 65535], default: 4096}
    mtu: {type: int, range: [68, 65535], default: 1500}
    name: {type: string, default: vxlan1, is: [generated]}
    port: {type: int, range: [1, 65535], default: 4789}
    rem-csum: {type: enum, words: [both, none, rx, tx], default: none, since: 7.20}
    ttl: {type: int, words: [auto], default: auto, since: 7.18, is: [guessed]}
    vni: {type: int, range: [1, 16777216], is: [expected]}
    vtep-vrf: {type: ref, default: main, refers: [/ip/vrf], since: 7.20}
    vteps-ip-version: {type: enum, words: [ipv4, ipv6], default: ipv4}
    vrf: {type: ref, refers: [/ip/vrf], until: 7.19, becomes: vtep-vrf}

/interface/vxlan/vteps:
  kind: list
  key: [interface, remote-ip]
  state: [dynamic, hw-offloaded]
  fields:
    comment: {type: string, since: 7.16, is: [cosmetic]}
    disabled: {type: bool, default: no, since: 7.18}
    interface: {type: ref, refers: [/interface/vxlan], is: [expected]}
    remote-ip: {type: ip}
    port: {type: int, until: 7.17, is: [guessed]}

/interface/wireguard:
  kind: list
  is: [interface]
  listed-as: wg
  key: [name]
  state: [public-key, running]
  fields:
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no}
    listen-port: {type: int, range: [0, 4294967295], is: [generated]}
    mtu: {type: int, words: [auto], default: 1420, is: [confirmed]}
    name: {type: string, is: [generated]}
    private-key: {type: string, is: [secret, generated]}
    vrf: {type: ref, refers: [/ip/vrf], since: 7.21}

/interface/wireguard/peers:
  kind: list
  is: [movable]
  key: [public-key, interface]
  other-keys: [[name], [public-key, interface]]
  unique:
    - {fields: [public-key, interface], guessed: true}
    - {fields: [name], says: "entry with this name already exists"}
  state: [current-endpoint-address, current-endpoint-port, dynamic, last-handshake, rx, tx]
  fields:
    allowed-address: {type: prefix, is: [set, required]}
    client-address: {type: prefix, since: 7.12, is: [set]}
    client-allowed-address: {type: prefix, since: 7.21, is: [set]}
    client-dns: {type: ip, since: 7.12, is: [list]}
    client-endpoint: {type: ip, or: [string], since: 7.12}
    client-keepalive: {type: duration, range: [0s, 18h12m15s], since: 7.12}
    client-listen-port: {type: int, range: [0, 4294967295], since: 7.12}
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no}
    endpoint-address: {type: ip, or: [string], default: "", is: [confirmed]}
    endpoint-port: {type: int, range: [0, 4294967295], default: 0, is: [confirmed]}
    interface: {type: ref, refers: [/interface/wireguard], is: [required]}
    name: {type: string, since: 7.15, is: [generated]}
    persistent-keepalive: {type: duration, range: [0s, 18h12m15s], clear: 0}
    preshared-key: {type: string, words: [auto, none], clear: "", is: [secret]}
    private-key: {type: string, words: [auto, none], since: 7.12, is: [secret, generated]}
    public-key: {type: string}
    responder: {type: bool, default: no, since: 7.17, is: [confirmed]}
    is-responder: {type: bool, since: 7.15, until: 7.16, becomes: responder, is: [guessed]}
