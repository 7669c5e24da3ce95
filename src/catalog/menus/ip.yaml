/ip/address:
  kind: list
  key: [address, interface]
  unique:
    - {fields: [address, interface], enabled: true}
  state: [actual-interface, dynamic, invalid, slave, vrf]
  fields:
    address: {type: prefix, family: 4, is: [required]}
    broadcast: {type: ip, family: 4, shown-as: broadcast, is: [write-only]}
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no}
    interface: {type: ref, refers: [/interface], is: [required]}
    netmask: {type: ip, family: 4, shown-as: netmask, is: [write-only]}
    network: {type: ip, family: 4, is: [generated]}

/ip/arp:
  kind: list
  key: [address, interface]
  state: [complete, dhcp, dynamic, invalid, status, vrf]
  fields:
    address: {type: ip, family: 4, default: 0.0.0.0}
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no}
    interface: {type: ref, refers: [/interface], is: [required]}
    mac-address: {type: mac, default: "00:00:00:00:00:00"}
    published: {type: bool, default: no}

/ip/cloud:
  kind: settings
  state: [dns-name, public-address, public-address-ipv6, status, vpn-dns-name, vpn-interface, vpn-peer-private-key, vpn-peer-public-key, vpn-port, vpn-private-key, vpn-public-key, vpn-relay-addressess, vpn-relay-addressess-ipv6, vpn-relay-ipv4-status, vpn-relay-ipv6-status, vpn-relay-regions, vpn-relay-rtts, vpn-status, vpn-wireguard-client-config, vpn-wireguard-client-config-qrcode, warning]
  fields:
    back-to-home-vpn: {type: enum, words: [enabled, revoked-and-disabled], is: [guessed, varies]}
    ddns-enabled: {type: enum, words: [auto, yes, no], default: auto, is: [guessed, confirmed], formerly: [{until: 7.16, type: bool, words: [], default: no, evidence: b}]}
    ddns-update-interval: {type: duration, words: [none], range: [1m, 7101w3d6h28m15s], default: none, is: [confirmed]}
    update-time: {type: bool, default: yes, is: [confirmed]}
    vpn-prefer-relay-code: {type: string, is: [varies]}

/ip/cloud/advanced:
  kind: settings
  is: [harmless]
  fields:
    use-local-address: {type: bool, default: no, is: [confirmed]}

/ip/cloud/back-to-home-file:
  kind: list
  is: [hardware, harmless, not-imported]
  state: [direct-url, downloads, invalid, key, url]
  fields:
    allow-uploads: {type: bool, is: [guessed]}
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no, is: [guessed]}
    expires: {type: any}
    path: {type: string}

/ip/cloud/back-to-home-file/settings:
  kind: settings
  is: [hardware, harmless, not-imported]
  state: [certificate, dns-name, enabled, relay-addressess, relay-addressess-ipv6, relay-ipv4-status, relay-ipv6-status, relay-regions, relay-rtts, status]
  fields:
    prefer-relay-code: {type: string}

/ip/cloud/back-to-home-user:
  kind: list
  is: [hardware, not-imported, accounts]
  key: [name]
  state: [active, client-address, file-access-token]
  fields:
    allow-lan: {type: bool, is: [guessed]}
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no, is: [guessed]}
    expires: {type: any}
    file-access: {type: enum, words: [disabled, full, read-only], is: [guessed]}
    file-access-path: {type: string}
    name: {type: string, is: [generated]}
    private-key: {type: string, is: [secret]}
    public-key: {type: any}

/ip/cloud/back-to-home-users:
  kind: list
  is: [hardware, not-imported, accounts]
  until: "7.19"
  key: [name]
  state: [active, client-address, file-access-token]
  fields:
    allow-lan: {type: bool, is: [guessed]}
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no, is: [guessed]}
    expires: {type: any}
    file-access: {type: enum, words: [disabled, full, read-only], is: [guessed]}
    file-access-path: {type: string}
    name: {type: string, is: [generated]}
    private-key: {type: string, is: [secret]}
    public-key: {type: any}

/ip/hotspot:
  kind: list
  device-mode: hotspot
  key: [name]
  unique:
    - {fields: [name]}
  state: [HTTPS, invalid, ip-of-dns-name, proxy-status]
  fields:
    address-pool: {type: ref, words: [none], default: none, refers: [/ip/pool], evidence: a, is: [hidden-default]}
    addresses-per-mac: {type: int, words: [unlimited], default: 2, is: [guessed]}
    disabled: {type: bool, default: yes}
    idle-timeout: {type: duration, words: [none], aliases: {"0": none}, default: 5m, evidence: b}
    interface: {type: ref, refers: [/interface], is: [expected]}
    keepalive-timeout: {type: duration, words: [none], aliases: {"0": none}, default: none, evidence: b}
    login-timeout: {type: duration, words: [none], aliases: {"0": none}, default: none, evidence: b}
    name: {type: string, is: [generated]}
    profile: {type: ref, default: default, refers: [/ip/hotspot/profile]}

/ip/hotspot/ip-binding:
  kind: ordered
  state: [blocked, bypassed]
  fields:
    address: {type: ip-range, family: 4, is: [restricts]}
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no}
    mac-address: {type: mac, is: [restricts]}
    server: {type: ref, words: [all], refers: [/ip/hotspot], is: [restricts]}
    to-address: {type: ip, family: 4}
    type: {type: enum, words: [blocked, bypassed, regular]}

/ip/hotspot/profile:
  kind: list
  is: [accounts]
  key: [name]
  unique:
    - {fields: [name]}
  stock:
    - {name: default}
  state: [default]
  fields:
    dns-name: {type: string, default: "", is: [confirmed]}
    hotspot-address: {type: ip, aliases: {"": "0.0.0.0"}, family: 4, default: 0.0.0.0, evidence: c, is: [confirmed]}
    html-directory: {type: string, default: hotspot}
    html-directory-override: {type: string, default: "", is: [confirmed]}
    http-cookie-lifetime: {type: duration, default: 3d, is: [confirmed]}
    http-proxy: {type: composite, syntax: "Address:Port", default: "0.0.0.0:0", is: [confirmed]}
    install-hotspot-queue: {type: bool, default: no, is: [confirmed]}
    login-by: {type: enum, words: [mac, cookie, http-chap, https, http-pap, trial, mac-cookie], default: "cookie,http-chap", is: [set, confirmed]}
    mac-auth-mode: {type: enum, words: [mac-as-username, mac-as-username-and-password], default: mac-as-username}
    mac-auth-password: {type: string, is: [secret]}
    name: {type: string, is: [generated]}
    nas-port-type: {type: enum, words: [cable, ethernet, wireless-802.11], default: wireless-802.11, shown-if: {use-radius: [yes]}, evidence: a}
    radius-accounting: {type: bool, default: yes, shown-if: {use-radius: [yes]}, evidence: a}
    radius-default-domain: {type: string, default: ""}
    radius-interim-update: {type: duration, words: [received], aliases: {"0": received}, default: received, evidence: b, shown-if: {use-radius: [yes]}}
    radius-location-id: {type: string, default: ""}
    radius-location-name: {type: string, default: ""}
    radius-mac-format: {type: enum, words: ["XX XX XX XX XX XX", XX-XX-XX-XX-XX-XX, "XX:XX:XX:XX:XX:XX", "XXXX:XXXX:XXXX", XXXXXX-XXXXXX, "XXXXXX:XXXXXX", XXXXXXXXXXXX], default: "XX:XX:XX:XX:XX:XX", shown-if: {use-radius: [yes]}, evidence: a, is: [guessed]}
    rate-limit: {type: string}
    smtp-server: {type: ip, aliases: {"": "0.0.0.0"}, family: 4, default: 0.0.0.0, evidence: c, is: [confirmed]}
    split-user-domain: {type: bool, default: no, is: [confirmed]}
    ssl-certificate: {type: ref, words: [none], refers: [/certificate], is: [served]}
    trial-uptime-limit: {type: duration, default: 30m}
    trial-uptime-reset: {type: duration, default: 1d}
    trial-user-profile: {type: ref, default: default, refers: [/ip/hotspot/user/profile]}
    use-radius: {type: bool, default: no, is: [confirmed]}

/ip/hotspot/service-port:
  kind: fixed
  is: [harmless]
  key: [name]
  stock:
    - {name: ftp, ports: 21}
  state: [name]
  fields:
    disabled: {type: bool, default: no}
    ports: {type: int, range: [1, 65535], max-items: 8, is: [list]}

/ip/hotspot/user:
  kind: list
  is: [harmless, accounts]
  key: [name]
  unique:
    - {fields: [name], enabled: true}
  stock:
    - {name: default-trial, comment: counters and limits for trial users}
  state: [bytes-in, bytes-out, default, dynamic, packets-in, packets-out, uptime]
  fields:
    address: {type: ip, family: 4}
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no}
    email: {type: string}
    limit-bytes-in: {type: bytes, range: [0, 18446744073709551615], is: [guessed]}
    limit-bytes-out: {type: bytes, range: [0, 18446744073709551615], is: [guessed]}
    limit-bytes-total: {type: bytes, range: [0, 18446744073709551615], is: [guessed]}
    limit-uptime: {type: duration}
    mac-address: {type: mac, is: [restricts]}
    name: {type: string, is: [expected, generated]}
    otp-secret: {type: string, since: 7.21.3, is: [secret]}
    password: {type: string, is: [secret]}
    profile: {type: ref, default: default, refers: [/ip/hotspot/user/profile]}
    routes: {type: string}
    server: {type: ref, words: [all], default: all, refers: [/ip/hotspot], evidence: a, is: [restricts, hidden-default]}
    totp-secret: {type: string, since: 7.21, until: 7.21.2, is: [secret]}

/ip/hotspot/user/profile:
  kind: list
  is: [harmless]
  key: [name]
  unique:
    - {fields: [name]}
  stock:
    - {name: default}
  state: [default]
  fields:
    add-mac-cookie: {type: bool, default: yes, is: [confirmed]}
    address-list: {type: string, default: "", defines: /ip/firewall/address-list:list, is: [list, confirmed]}
    address-pool: {type: ref, words: [none], default: none, refers: [/ip/pool], evidence: a, is: [hidden-default]}
    advertise: {type: bool, default: no}
    advertise-interval: {type: duration, max-items: 20, is: [list]}
    advertise-timeout: {type: duration, words: [immediately, never], aliases: {"0": immediately}, evidence: b}
    advertise-url: {type: string, max-items: 50, is: [list, url]}
    idle-timeout: {type: duration, words: [none], aliases: {"0": none}, default: none, evidence: b, is: [optional, confirmed]}
    incoming-filter: {type: ref, refers: [/ip/firewall/filter:chain], is: [soft, restricts]}
    incoming-packet-mark: {type: string}
    insert-queue-before: {type: ref, words: [bottom, first], refers: [/queue/simple], is: [optional]}
    keepalive-timeout: {type: duration, words: [none], aliases: {"0": none}, default: 2m, clear: none, evidence: b, is: [optional, confirmed]}
    mac-cookie-timeout: {type: duration, default: 3d, is: [optional, confirmed]}
    name: {type: string, is: [generated]}
    on-login: {type: script, is: [private]}
    on-logout: {type: script, is: [private]}
    open-status-page: {type: enum, words: [always, http-login], default: always}
    outgoing-filter: {type: ref, refers: [/ip/firewall/filter:chain], is: [soft, restricts]}
    outgoing-packet-mark: {type: string}
    parent-queue: {type: ref, words: [none], refers: [/queue/simple], is: [optional]}
    queue-type: {type: ref, refers: [/queue/type], is: [optional]}
    rate-limit: {type: string}
    session-timeout: {type: duration}
    shared-users: {type: int, words: [unlimited], default: 1, is: [guessed, confirmed]}
    status-autorefresh: {type: duration, words: [none], aliases: {"0": none}, default: 1m, evidence: b, is: [confirmed]}
    transparent-proxy: {type: bool, default: no, is: [confirmed]}

/ip/hotspot/walled-garden:
  kind: ordered
  state: [dst-address, dynamic, hits]
  fields:
    action: {type: enum, words: [allow, deny], default: allow}
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no}
    dst-host: {type: string, is: [negatable, optional, restricts]}
    dst-port: {type: int-range, range: [0, 65535], max-items: 10, is: [set, negatable, optional, restricts]}
    method: {type: string, words: [CONNECT, DELETE, GET, HEAD, OPTIONS, POST, PUT, TRACE], is: [negatable, optional, restricts]}
    path: {type: string, is: [negatable, optional, restricts]}
    server: {type: ref, refers: [/ip/hotspot], is: [negatable, optional, restricts]}
    src-address: {type: ip-range, family: 4, is: [negatable, optional, restricts]}

/ip/hotspot/walled-garden/ip:
  kind: ordered
  state: [invalid]
  fields:
    action: {type: enum, words: [accept, drop, reject], default: accept}
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no}
    dst-address: {type: ip-range, family: 4, clear: "", is: [negatable, optional, restricts]}
    dst-address-list: {type: ref, clear: "", refers: [/ip/firewall/address-list:list], is: [soft, negatable, optional, restricts]}
    dst-host: {type: string, is: [restricts]}
    dst-port: {type: int-range, range: [0, 65535], is: [negatable, optional, restricts]}
    protocol: {type: enum, or: [int], words: [dccp, ddp, egp, encap, etherip, ggp, gre, hmp, icmp, icmpv6, idpr-cmtp, igmp, ipencap, ipip, ipsec-ah, ipsec-esp, ipv6-encap, ipv6-frag, ipv6-nonxt, ipv6-opts, ipv6-route, iso-tp4, l2tp, ospf, pim, pup, rdp, rspf, rsvp, sctp, st, tcp, udp, udp-lite, vmtp, vrrp, xns-idp, xtp], is: [negatable, optional, restricts]}
    server: {type: ref, refers: [/ip/hotspot], is: [negatable, optional, restricts]}
    src-address: {type: ip-range, family: 4, is: [negatable, optional, restricts]}
    src-address-list: {type: ref, refers: [/ip/firewall/address-list:list], is: [soft, negatable, optional, restricts]}

/ip/ipsec/identity:
  kind: list
  key: [peer, remote-id]
  state: [dynamic]
  fields:
    auth-method: {type: enum, words: [digital-signature, eap, eap-radius, pre-shared-key, pre-shared-key-xauth, rsa-key, rsa-signature-hybrid], default: pre-shared-key, is: [confirmed]}
    certificate: {type: ref, refers: [/certificate], is: [list]}
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no}
    eap-methods: {type: enum, words: [eap-mschapv2, eap-peap, eap-tls, eap-ttls], default: eap-tls, is: [list]}
    generate-policy: {type: enum, words: [no, port-override, port-strict], default: no, is: [confirmed]}
    key: {type: ref, refers: [/ip/ipsec/key/rsa]}
    match-by: {type: enum, words: [certificate, remote-id], clear: remote-id}
    mode-config: {type: ref, words: [none], clear: none, refers: [/ip/ipsec/mode-config]}
    my-id: {type: composite, syntax: "Value[:Id]", clear: auto}
    notrack-chain: {type: ref, words: [output, prerouting], clear: "", refers: [/ip/firewall/raw:chain], is: [soft]}
    password: {type: string, is: [secret]}
    peer: {type: ref, refers: [/ip/ipsec/peer], is: [expected]}
    policy-template-group: {type: ref, clear: default, refers: [/ip/ipsec/policy/group]}
    remote-certificate: {type: ref, words: [none], refers: [/certificate]}
    remote-id: {type: composite, syntax: "Value[:Id]", clear: auto}
    remote-key: {type: ref, refers: [/ip/ipsec/key/rsa]}
    secret: {type: string, default: "", is: [secret]}
    username: {type: string}

/ip/ipsec/key:
  kind: fixed
  until: 7.19
  is: [irreplaceable]
  key: [name]
  state: [key-size, private-key, rsa]
  fields:
    name: {type: string, is: [generated]}

/ip/ipsec/key/psk:
  kind: list
  since: 7.21
  key: [peer, id]
  fields:
    id: {type: string}
    key: {type: hexstring, is: [secret]}
    peer: {type: ref, refers: [/ip/ipsec/peer]}

/ip/ipsec/key/qkd:
  kind: settings
  since: 7.21
  until: "7.23"
  state: [cache-state, total-keys-received]
  fields:
    address: {type: string}
    cache-size: {type: any}
    certificate: {type: any}
    enabled: {type: any}
    key-size: {type: any}
    kme-id: {type: string}
    peer-sae-id: {type: string}

/ip/ipsec/key/rsa:
  kind: fixed
  since: 7.20
  is: [irreplaceable]
  key: [name]
  state: [key-size, private-key, rsa]
  fields:
    name: {type: string, is: [generated]}

/ip/ipsec/mode-config:
  kind: list
  key: [name]
  unique:
    - {fields: [name]}
  stock:
    - {name: request-only, responder: no, use-responder-dns: exclusively}
  state: [default]
  fields:
    address: {type: ip, family: 4, clear: 0.0.0.0}
    address-pool: {type: ref, words: [none], clear: none, refers: [/ip/pool]}
    address-prefix-length: {type: int, range: [1, 32]}
    connection-mark: {type: ref, words: [no-mark], refers: [/ip/firewall/mangle:new-connection-mark, /ipv6/firewall/mangle:new-connection-mark], is: [soft]}
    name: {type: string, is: [generated]}
    responder: {type: bool, default: no, is: [confirmed]}
    split-dns: {type: string, clear: "", is: [list]}
    split-include: {type: prefix, family: 4, clear: "", is: [set]}
    src-address-list: {type: ref, clear: "", refers: [/ip/firewall/address-list:list], is: [soft]}
    static-dns: {type: ip, family: 4, clear: "", is: [list]}
    system-dns: {type: bool, default: no}
    use-responder-dns: {type: enum, words: [exclusively, no, yes]}

/ip/ipsec/peer:
  kind: list
  is: [accounts]
  key: [name]
  unique:
    - {fields: [name]}
  state: [current-address, dynamic, responder]
  fields:
    address: {type: prefix, or: [string], clear: "", is: [restricts]}
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no}
    exchange-mode: {type: enum, words: [aggressive, base, ike2, main], default: main, is: [confirmed]}
    local-address: {type: ip, clear: 0.0.0.0}
    name: {type: string, is: [generated]}
    passive: {type: bool, clear: no}
    port: {type: int, range: [0, 65535], clear: 500}
    ppk-secret: {type: string, since: 7.21, is: [secret]}
    profile: {type: ref, default: default, refers: [/ip/ipsec/profile]}
    send-initial-contact: {type: bool, default: yes, is: [confirmed]}

/ip/ipsec/policy:
  kind: ordered
  stock:
    - {template: yes, src-address: "::/0", dst-address: "::/0"}
  state: [active, backup, default, dynamic, invalid, ph2-count, ph2-state]
  fields:
    action: {type: enum, words: [discard, encrypt, none], default: encrypt, is: [confirmed]}
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no}
    dst-address: {type: prefix, is: [restricts]}
    dst-port: {type: int, words: [any], default: any, is: [guessed, confirmed, restricts]}
    group: {type: ref, clear: default, refers: [/ip/ipsec/policy/group]}
    ipsec-protocols: {type: enum, words: [ah, esp], default: esp, is: [confirmed]}
    level: {type: enum, words: [require, unique, use], default: require, is: [confirmed]}
    peer: {type: ref, max-items: 2, refers: [/ip/ipsec/peer], is: [list]}
    proposal: {type: ref, default: default, refers: [/ip/ipsec/proposal], is: [confirmed]}
    protocol: {type: enum, or: [int], words: [all, dccp, ddp, egp, encap, etherip, ggp, gre, hmp, icmp, icmpv6, idpr-cmtp, igmp, ipencap, ipip, ipsec-ah, ipsec-esp, ipv6-encap, ipv6-frag, ipv6-nonxt, ipv6-opts, ipv6-route, iso-tp4, l2tp, ospf, pim, pup, rdp, rspf, rsvp, sctp, st, tcp, udp, udp-lite, vmtp, vrrp, xns-idp, xtp], default: all, is: [confirmed, restricts]}
    sa-dst-address: {type: ip}
    sa-src-address: {type: ip}
    src-address: {type: prefix, is: [restricts]}
    src-port: {type: int, words: [any], default: any, is: [guessed, confirmed, restricts]}
    template: {type: bool, clear: no}
    tunnel: {type: bool, default: no}

/ip/ipsec/policy/group:
  kind: list
  key: [name]
  unique:
    - {fields: [name]}
  stock:
    - {name: default}
  state: [default]
  fields:
    comment: {type: string, is: [cosmetic]}
    name: {type: string, is: [generated]}

/ip/ipsec/profile:
  kind: list
  key: [name]
  unique:
    - {fields: [name]}
  stock:
    - {name: default}
  state: [default]
  fields:
    dh-group: {type: enum, words: [x25519, ecp256, ecp384, ecp521, modp8192, modp6144, modp4096, modp3072, modp2048, modp1536, modp1024, modp768], default: "modp2048,modp1024", is: [set, confirmed]}
    dpd-interval: {type: duration, words: [disable-dpd], aliases: {"0": disable-dpd}, range: [0s, 1h], default: 8s, evidence: b}
    dpd-maximum-failures: {type: int, range: [1, 100], default: 4}
    enc-algorithm: {type: enum, words: [aes-256, aes-192, aes-128, 3des, des, blowfish, camellia-128, camellia-192, camellia-256], default: "aes-128,3des", is: [set, guessed, confirmed]}
    hash-algorithm: {type: enum, words: [md5, sha1, sha256, sha384, sha512], default: sha1, is: [confirmed]}
    lifebytes: {type: int, range: [0, 4294967295], clear: 0}
    lifetime: {type: duration, default: 1d, is: [confirmed]}
    name: {type: string, is: [expected, generated]}
    nat-traversal: {type: bool, default: yes, is: [confirmed]}
    ppk: {type: enum, words: [no, psk, psk-ike-initial, qkd], since: 7.21}
    prf-algorithm: {type: enum, words: [auto, sha1, sha256, sha384, sha512], clear: auto}
    proposal-check: {type: enum, words: [claim, exact, obey, strict], default: obey, is: [confirmed]}

/ip/ipsec/proposal:
  kind: list
  key: [name]
  unique:
    - {fields: [name]}
  stock:
    - {name: default}
  state: [default]
  fields:
    auth-algorithms: {type: enum, words: [sha512, sha256, sha1, md5, "null"], default: sha1, is: [set, confirmed]}
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no}
    enc-algorithms: {type: enum, words: [chacha20poly1305, aes-256-cbc, aes-256-ctr, aes-256-gcm, camellia-256, aes-192-cbc, aes-192-ctr, aes-192-gcm, camellia-192, aes-128-cbc, aes-128-ctr, aes-128-gcm, camellia-128, 3des, blowfish, twofish, des, "null"], default: "aes-256-cbc,aes-192-cbc,aes-128-cbc", is: [set, confirmed]}
    lifetime: {type: duration, default: 30m, is: [confirmed]}
    name: {type: string, is: [generated]}
    pfs-group: {type: enum, words: [ecp256, ecp384, ecp521, modp1024, modp1536, modp2048, modp3072, modp4096, modp6144, modp768, modp8192, none], default: modp1024, is: [confirmed]}

/ip/ipsec/settings:
  kind: settings
  fields:
    accounting: {type: bool, default: yes, is: [confirmed]}
    ddos-cookie-threshold: {type: int, range: [0, 4294967295], since: 7.22}
    interim-update: {type: duration, default: 0s, is: [confirmed]}
    xauth-use-radius: {type: bool, default: no, is: [confirmed]}

/ip/kid-control:
  kind: list
  key: [name]
  unique:
    - {fields: [name]}
  state: [blocked, pause-left, pause-till, paused, rate-limited]
  fields:
    disabled: {type: bool, default: no}
    fri: {type: composite, max-items: 32, syntax: Start-End, parts: [duration, duration], evidence: b, is: [list]}
    mon: {type: composite, max-items: 32, syntax: Start-End, parts: [duration, duration], evidence: b, is: [list]}
    name: {type: string, is: [generated]}
    rate-limit: {type: string}
    sat: {type: composite, max-items: 32, syntax: Start-End, parts: [duration, duration], evidence: b, is: [list]}
    sun: {type: composite, max-items: 32, syntax: Start-End, parts: [duration, duration], evidence: b, is: [list]}
    thu: {type: composite, max-items: 32, syntax: Start-End, parts: [duration, duration], evidence: b, is: [list]}
    tue: {type: composite, max-items: 32, syntax: Start-End, parts: [duration, duration], evidence: b, is: [list]}
    tur-fri: {type: composite, max-items: 32, syntax: Start-End, parts: [duration, duration], evidence: b, is: [list]}
    tur-mon: {type: composite, max-items: 32, syntax: Start-End, parts: [duration, duration], evidence: b, is: [list]}
    tur-sat: {type: composite, max-items: 32, syntax: Start-End, parts: [duration, duration], evidence: b, is: [list]}
    tur-sun: {type: composite, max-items: 32, syntax: Start-End, parts: [duration, duration], evidence: b, is: [list]}
    tur-thu: {type: composite, max-items: 32, syntax: Start-End, parts: [duration, duration], evidence: b, is: [list]}
    tur-tue: {type: composite, max-items: 32, syntax: Start-End, parts: [duration, duration], evidence: b, is: [list]}
    tur-wed: {type: composite, max-items: 32, syntax: Start-End, parts: [duration, duration], evidence: b, is: [list]}
    wed: {type: composite, max-items: 32, syntax: Start-End, parts: [duration, duration], evidence: b, is: [list]}

/ip/kid-control/device:
  kind: list
  key: [name]
  state: [activity, blocked, bytes-down, bytes-up, dynamic, idle-time, inactive, ip-address, limited, rate-down, rate-up]
  fields:
    disabled: {type: bool, default: no}
    mac-address: {type: mac}
    name: {type: string, is: [generated]}
    user: {type: ref, refers: [/ip/kid-control]}

/ip/media:
  kind: list
  is: [harmless]
  since: 7.15
  key: [path, interface]
  state: [dynamic, status]
  fields:
    allowed-hostname: {type: string, is: [restricts]}
    allowed-ip: {type: ip, family: 4, is: [restricts]}
    disabled: {type: bool, default: no}
    friendly-name: {type: string}
    interface: {type: ref, refers: [/interface]}
    path: {type: string}

/ip/media/settings:
  kind: settings
  is: [harmless]
  since: 7.15
  fields:
    thumbnails: {type: string}

/ip/nat-pmp:
  kind: settings
  is: [harmless]
  since: 7.13
  fields:
    enabled: {type: bool}

/ip/nat-pmp/interfaces:
  kind: list
  is: [harmless]
  since: 7.13
  key: [interface]
  unique:
    - {fields: [interface]}
  state: [dynamic]
  fields:
    disabled: {type: bool, default: no}
    forced-ip: {type: ip, family: 4, is: [optional]}
    interface: {type: ref, refers: [/interface], is: [expected]}
    type: {type: enum, words: [external, internal], is: [optional]}

/ip/neighbor/discovery-settings:
  kind: settings
  is: [harmless]
  fields:
    add-dns-entries: {type: bool, since: 7.23}
    add-dns-entries-suffix: {type: string, max-length: 64, since: 7.23}
    discover-interface-list: {type: ref, default: static, refers: [/interface/list], is: [negatable, confirmed]}
    discover-interval: {type: duration, range: [5s, 9h6m7s], default: 30s, since: 7.16, is: [confirmed]}
    dying-gasp: {type: any, since: 7.24}
    lldp-mac-phy-config: {type: bool, default: no, since: 7.15, is: [confirmed]}
    lldp-max-frame-size: {type: bool, default: no, since: 7.15, is: [confirmed]}
    lldp-med: {type: bool, since: 7.23}
    lldp-med-net-policy-vlan: {type: int, words: [disabled], range: [0, 4094], default: disabled, is: [confirmed]}
    lldp-vlan-info: {type: bool, default: no, since: 7.16, is: [confirmed]}
    mode: {type: enum, words: [rx-only, tx-and-rx, tx-only], default: tx-and-rx, is: [confirmed]}
    protocol: {type: enum, words: [cdp, lldp, mndp], default: "cdp,lldp,mndp", is: [set, confirmed]}
    lldp-dcbx: {type: bool, default: no, is: [guessed, varies]}
    lldp-poe-power: {type: bool, is: [guessed, varies]}

/ip/packing:
  kind: list
  key: [interface]
  unique:
    - {fields: [interface]}
  fields:
    aggregated-size: {type: int, range: [20, 16384]}
    disabled: {type: bool, default: no}
    interface: {type: ref, refers: [/interface]}
    packing: {type: enum, words: [compress-all, compress-headers, none, simple]}
    unpacking: {type: enum, words: [compress-all, compress-headers, none, simple]}

/ip/proxy:
  kind: settings
  fields:
    always-from-cache: {type: bool, default: no, is: [confirmed]}
    anonymous: {type: bool, default: no, is: [confirmed]}
    cache-administrator: {type: string, default: webmaster, is: [confirmed]}
    cache-hit-dscp: {type: int, range: [0, 63], default: 4, is: [confirmed]}
    cache-on-disk: {type: bool, default: no, is: [confirmed]}
    cache-path: {type: string, default: web-proxy, is: [confirmed]}
    enabled: {type: bool, default: no, is: [confirmed]}
    max-cache-object-size: {type: bytes, range: [1, 4294967295], unit: KiB, default: 2048KiB, is: [confirmed]}
    max-cache-size: {type: bytes, words: [none, unlimited], aliases: {"0": none}, range: [0, 4294967295], unit: KiB, default: unlimited, evidence: b, is: [confirmed]}
    max-client-connections: {type: int, range: [1, 4294967295], default: 600, is: [confirmed]}
    max-fresh-time: {type: duration, default: 3d, is: [confirmed]}
    max-server-connections: {type: int, range: [1, 4294967295], default: 600, is: [confirmed]}
    parent-proxy: {type: ip, aliases: {"": "::"}, default: "::", evidence: c, is: [confirmed]}
    parent-proxy-port: {type: int, range: [0, 65535], default: 0, is: [confirmed]}
    port: {type: int, range: [1, 65535], default: 8080, is: [list, confirmed]}
    serialize-connections: {type: bool, default: no, is: [confirmed]}
    src-address: {type: ip, aliases: {"": "::"}, default: "::", evidence: c, is: [list, confirmed]}

/ip/proxy/access:
  kind: ordered
  is: [harmless]
  state: [hits]
  fields:
    action: {type: enum, words: [allow, deny, redirect, url-append]}
    action-data: {type: string}
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no}
    dst-address: {type: ip-range, or: [prefix], is: [negatable, optional, restricts]}
    dst-host: {type: string, is: [negatable, optional, restricts]}
    dst-port: {type: int-range, range: [0, 65535], max-items: 10, is: [set, negatable, optional, restricts]}
    local-port: {type: int, range: [0, 65535], is: [negatable, optional, restricts]}
    method: {type: string, words: [CONNECT, DELETE, GET, HEAD, OPTIONS, POST, PUT, TRACE], is: [negatable, optional, restricts]}
    path: {type: string, is: [negatable, optional, restricts]}
    src-address: {type: ip-range, or: [prefix], is: [negatable, optional, restricts]}

/ip/proxy/cache:
  kind: ordered
  is: [harmless]
  state: [hits]
  fields:
    action: {type: enum, words: [allow, deny]}
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no}
    dst-address: {type: ip-range, or: [prefix], is: [negatable, optional, restricts]}
    dst-host: {type: string, is: [negatable, optional, restricts]}
    dst-port: {type: int-range, range: [0, 65535], max-items: 10, is: [set, negatable, optional, restricts]}
    local-port: {type: int, range: [0, 65535], is: [negatable, optional, restricts]}
    method: {type: string, words: [CONNECT, DELETE, GET, HEAD, OPTIONS, POST, PUT, TRACE], is: [negatable, optional, restricts]}
    path: {type: string, is: [negatable, optional, restricts]}
    src-address: {type: ip-range, or: [prefix], is: [negatable, optional, restricts]}

/ip/proxy/direct:
  kind: ordered
  is: [harmless]
  state: [hits]
  fields:
    action: {type: enum, words: [allow, deny]}
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no}
    dst-address: {type: ip-range, or: [prefix], is: [negatable, optional, restricts]}
    dst-host: {type: string, is: [negatable, optional, restricts]}
    dst-port: {type: int-range, range: [0, 65535], max-items: 10, is: [set, negatable, optional, restricts]}
    local-port: {type: int, range: [0, 65535], is: [negatable, optional, restricts]}
    method: {type: string, words: [CONNECT, DELETE, GET, HEAD, OPTIONS, POST, PUT, TRACE], is: [negatable, optional, restricts]}
    path: {type: string, is: [negatable, optional, restricts]}
    src-address: {type: ip-range, or: [prefix], is: [negatable, optional, restricts]}

/ip/reverse-proxy:
  kind: list
  since: 7.22
  key: [sni]
  state: [dynamic]
  fields:
    certificate: {type: ref, words: [none], refers: [/certificate], is: [served]}
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no}
    ip-address: {type: ip}
    port: {type: int, range: [0, 65535]}
    sni: {type: string}
    vrf: {type: ref, refers: [/ip/vrf], since: 7.23}

/ip/route:
  kind: list
  is: [bulky]
  routeros-6: {renamed: {routing-mark: routing-table}}
  key: [dst-address, gateway, routing-table]
  state: [active, bgp, bgp-mpls-vpn, connect, dhcp, dynamic, ecmp, hw-offloaded, immediate-gw, inactive, is-is, local-address, modem, ospf, rip, static, vpn]
  fields:
    blackhole: {type: flag, is: [optional]}
    check-gateway: {type: enum, words: [arp, none, ping, bfd, bfd-multihop], is: [optional, guessed]}
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no}
    distance: {type: int, range: [1, 255], default: 1, is: [optional, confirmed]}
    dst-address: {type: prefix, family: 4, default: 0.0.0.0/0, is: [masked, restricts]}
    gateway: {type: ip, or: [ref], syntax: "Address[%Interface][@VRF]", refers: [/interface], is: [optional]}
    pref-src: {type: ip, family: 4, clear: "", is: [optional]}
    routing-table: {type: ref, default: main, refers: [/routing/table, /ip/vrf], is: [confirmed]}
    scope: {type: int, range: [0, 255], default: 30, is: [optional, confirmed]}
    target-scope: {type: int, range: [0, 255], default: 10, is: [optional, confirmed]}
    vrf-interface: {type: ref, refers: [/interface], is: [optional]}
    suppress-hw-offload: {type: bool, default: no, until: 7.20, is: [confirmed]}

/ip/service:
  kind: fixed
  key: [name]
  stock:
    - {name: telnet, port: 23}
    - {name: ftp, port: 21}
    - {name: www, port: 80}
    - {name: ssh, port: 22}
    - {name: www-ssl, port: 443, disabled: yes, certificate: none}
    - {name: api, port: 8728}
    - {name: winbox, port: 8291}
    - {name: api-ssl, port: 8729, certificate: none}
  state: [connection, container, dynamic, invalid, local, name, netns, proto, remote]
  fields:
    address: {type: prefix, becomes: available-from, is: [set, network, restricts]}
    available-from: {type: prefix, since: 7.24, is: [set, network, restricts]}
    certificate: {type: ref, words: [none], refers: [/certificate], is: [served]}
    disabled: {type: bool, default: no}
    max-sessions: {type: int, range: [1, 1000], default: 20, since: 7.16, is: [confirmed]}
    port: {type: int, range: [1, 65535]}
    tls-version: {type: enum, words: [any, only-1.2], default: any, is: [confirmed]}
    vrf: {type: ref, default: main, refers: [/ip/vrf], is: [confirmed]}

/ip/service/webserver:
  kind: settings
  since: 7.21
  fields:
    acme-plain: {type: bool}
    crl-plain: {type: bool}
    graphs-plain: {type: bool}
    graphs-secure: {type: bool}
    index-plain: {type: bool}
    index-secure: {type: bool}
    rest-plain: {type: bool}
    rest-secure: {type: bool}
    scep-plain: {type: bool}
    webfig-plain: {type: bool}
    webfig-secure: {type: bool}

/ip/settings:
  kind: settings
  state: [ipv4-fast-path-active, ipv4-fast-path-bytes, ipv4-fast-path-packets, ipv4-fasttrack-active, ipv4-fasttrack-bytes, ipv4-fasttrack-packets]
  fields:
    accept-redirects: {type: bool, default: no, is: [confirmed]}
    accept-source-route: {type: bool, default: no, is: [confirmed]}
    allow-fast-path: {type: bool, default: yes, is: [confirmed]}
    arp-timeout: {type: duration, default: 30s, is: [confirmed]}
    icmp-errors-use-inbound-interface-address: {type: bool, default: no, since: 7.17, is: [confirmed]}
    icmp-rate-limit: {type: int, range: [0, 4294967295], default: 10, is: [confirmed]}
    icmp-rate-mask: {type: hex, range: [0, FFFFFFFF], default: 0x1818, is: [confirmed]}
    ip-forward: {type: bool, default: yes, is: [confirmed]}
    ipv4-fragment-time: {type: int, range: [0, 4294967295], since: 7.23}
    ipv4-high-fragment-thresh: {type: int, range: [0, 4294967295], since: 7.23}
    ipv4-multipath-hash-policy: {type: enum, words: [l3, l3-inner, l4], default: l3, since: 7.16, is: [confirmed]}
    max-neighbor-entries: {type: int, range: [0, 2147483647], default: 8192}
    rp-filter: {type: enum, words: [loose, no, strict], default: no, is: [confirmed, switch]}
    secure-redirects: {type: bool, default: yes, is: [confirmed]}
    send-redirects: {type: bool, default: yes, is: [confirmed]}
    tcp-syncookies: {type: bool, default: no, is: [confirmed]}
    tcp-timestamps: {type: enum, words: [disabled, enabled, random-offset], default: random-offset, since: 7.17, is: [confirmed]}
    route-cache: {type: bool, until: 7.12, is: [guessed]}

/ip/smb:
  kind: settings
  is: [harmless]
  state: [status]
  fields:
    comment: {type: string, default: MikrotikSMB, is: [cosmetic, confirmed]}
    domain: {type: string, default: MSHOME, is: [confirmed]}
    enabled: {type: enum, words: [auto, no, yes], default: auto, is: [confirmed]}
    interfaces: {type: ref, words: [all], default: all, refers: [/interface], is: [list, confirmed, restricts]}
    allow-guests: {type: any, until: 7.13}

/ip/smb/shares:
  kind: list
  is: [harmless]
  key: [name]
  unique:
    - {fields: [name]}
  stock:
    - {name: pub, directory: pub, disabled: yes}
  state: [default, dynamic]
  fields:
    comment: {type: string, is: [cosmetic]}
    directory: {type: string}
    disabled: {type: bool, default: no}
    invalid-users: {type: ref, refers: [/ip/smb/users], since: 7.14, is: [list]}
    name: {type: string, is: [generated]}
    read-only: {type: bool, default: no, since: 7.14, is: [confirmed]}
    require-encryption: {type: bool, default: no, since: 7.14, is: [confirmed]}
    valid-users: {type: ref, refers: [/ip/smb/users], since: 7.14, is: [list]}
    max-sessions: {type: int, until: 7.13, is: [guessed]}

/ip/smb/users:
  kind: list
  is: [harmless, accounts]
  key: [name]
  unique:
    - {fields: [name]}
  stock:
    - {name: guest, read-only: yes}
  state: [default, dynamic]
  fields:
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no}
    name: {type: string, is: [generated]}
    password: {type: string, is: [secret]}
    read-only: {type: bool}

/ip/socks:
  kind: settings
  fields:
    auth-method: {type: enum, words: [none, password], default: none, is: [confirmed]}
    connection-idle-timeout: {type: duration, default: 2m, is: [confirmed]}
    enabled: {type: bool, default: no, is: [confirmed]}
    max-connections: {type: int, range: [1, 500], default: 200, is: [confirmed]}
    port: {type: int, range: [1, 65535], default: 1080, is: [confirmed]}
    version: {type: enum, words: [4, 5], default: 4, is: [confirmed]}
    vrf: {type: ref, default: main, refers: [/ip/vrf], is: [confirmed]}

/ip/socks/access:
  kind: ordered
  is: [harmless]
  fields:
    action: {type: enum, words: [allow, deny], default: allow}
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no}
    dst-address: {type: ip-range, or: [prefix, string], is: [negatable, optional, restricts]}
    dst-port: {type: int-range, range: [0, 65535], is: [negatable, optional, restricts]}
    src-address: {type: ip-range, or: [prefix], is: [negatable, optional, restricts]}
    src-port: {type: int-range, range: [0, 65535], is: [negatable, optional, restricts]}

/ip/socks/users:
  kind: list
  is: [harmless, accounts]
  key: [name]
  fields:
    disabled: {type: bool, default: no}
    name: {type: string, max-length: 255, is: [expected, generated]}
    only-one: {type: bool, default: no}
    password: {type: string, max-length: 255, is: [expected, secret]}
    rate-limit: {type: string}

/ip/socksify:
  kind: list
  since: 7.20
  is: [accounts]
  key: [name]
  unique:
    - {fields: [name]}
  state: [dynamic]
  fields:
    comment: {type: string, is: [cosmetic]}
    connection-timeout: {type: int, range: [0, 3000], default: 60}
    disabled: {type: bool, default: yes}
    name: {type: string, is: [generated]}
    port: {type: int, range: [1, 65535], default: 952}
    socks5-password: {type: string, is: [secret]}
    socks5-port: {type: int, range: [1, 65535], default: 1080}
    socks5-server: {type: ip, aliases: {"": "0.0.0.0"}, family: 4, default: 0.0.0.0, evidence: c}
    socks5-user: {type: string}

/ip/ssh:
  kind: settings
  is: [harmless]
  fields:
    ciphers: {type: enum, words: [3des-cbc, aes-cbc, aes-ctr, aes-gcm, auto, "null"], default: auto, since: 7.17, is: [set, confirmed]}
    forwarding-enabled: {type: enum, words: [both, local, no, remote], default: no, is: [confirmed]}
    host-key-size: {type: enum, words: [1024, 1536, 2048, 4096, 8192], default: 2048, is: [confirmed]}
    host-key-type: {type: enum, words: [ed25519, rsa], default: rsa, is: [confirmed]}
    password-authentication: {type: enum, words: [no, yes, yes-if-no-key], since: 7.21}
    publickey-authentication-options: {type: enum, words: [none, touch-required, verify-required], since: 7.21}
    strong-crypto: {type: bool, default: no, is: [confirmed]}
    allow-none-crypto: {type: bool, until: 7.16, is: [guessed]}
    always-allow-password-login: {type: bool, until: 7.20, becomes: password-authentication, is: [guessed]}

/ip/tftp:
  kind: ordered
  is: [harmless]
  state: [hits]
  fields:
    allow: {type: bool}
    allow-overwrite: {type: bool}
    allow-rollover: {type: bool}
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no}
    ip-addresses: {type: prefix, or: [ip-range], is: [set, restricts]}
    read-only: {type: bool}
    reading-window-size: {type: enum, words: [none, pipelining]}
    real-filename: {type: string}
    req-filename: {type: string, is: [restricts]}

/ip/tftp/settings:
  kind: settings
  is: [harmless]
  fields:
    max-block-size: {type: int, default: 4096, is: [guessed, confirmed]}

/ip/traffic-flow:
  kind: settings
  is: [harmless]
  fields:
    active-flow-timeout: {type: duration, range: [1s, 7101w3d6h28m15s], default: 30m, is: [confirmed]}
    cache-entries: {type: enum, words: [128k, 16M, 16k, 1M, 1k, 256k, 2M, 2k, 32M, 32k, 4M, 4k, 512k, 64k, 8M, 8k], default: 32k}
    enabled: {type: bool, default: no, is: [confirmed]}
    inactive-flow-timeout: {type: duration, range: [1s, 7101w3d6h28m15s], default: 15s, is: [confirmed]}
    interfaces: {type: ref, words: [local, all], max-items: 16, default: all, refers: [/interface, /interface/list], is: [list, confirmed]}
    packet-sampling: {type: bool, default: no, is: [confirmed]}
    sampling-interval: {type: int, range: [0, 4294967295], default: 0, is: [confirmed]}
    sampling-space: {type: int, range: [0, 4294967295], default: 0, is: [confirmed]}

/ip/traffic-flow/ipfix:
  kind: settings
  is: [harmless]
  fields:
    bytes: {type: bool, default: yes, is: [confirmed]}
    dst-address: {type: bool, default: yes, is: [confirmed]}
    dst-address-mask: {type: bool, default: yes, is: [confirmed]}
    dst-mac-address: {type: bool, default: yes, is: [confirmed]}
    dst-port: {type: bool, default: yes, is: [confirmed]}
    first-forwarded: {type: bool, default: yes, is: [confirmed]}
    gateway: {type: bool, default: yes, is: [confirmed]}
    icmp-code: {type: bool, default: yes, is: [confirmed]}
    icmp-type: {type: bool, default: yes, is: [confirmed]}
    igmp-type: {type: bool, default: yes, is: [confirmed]}
    in-interface: {type: bool, default: yes, is: [confirmed]}
    ip-header-length: {type: bool, default: yes, is: [confirmed]}
    ip-total-length: {type: bool, default: yes, is: [confirmed]}
    ipv6-flow-label: {type: bool, default: yes, is: [confirmed]}
    is-multicast: {type: bool, default: yes, is: [confirmed]}
    last-forwarded: {type: bool, default: yes, is: [confirmed]}
    nat-dst-address: {type: bool, default: yes, is: [confirmed]}
    nat-dst-port: {type: bool, default: yes, is: [confirmed]}
    nat-events: {type: bool, default: no, is: [optional, confirmed]}
    nat-src-address: {type: bool, default: yes, is: [confirmed]}
    nat-src-port: {type: bool, default: yes, is: [confirmed]}
    out-interface: {type: bool, default: yes, is: [confirmed]}
    packets: {type: bool, default: yes, is: [confirmed]}
    protocol: {type: bool, default: yes, is: [confirmed]}
    src-address: {type: bool, default: yes, is: [confirmed]}
    src-address-mask: {type: bool, default: yes, is: [confirmed]}
    src-mac-address: {type: bool, default: yes, is: [confirmed]}
    src-port: {type: bool, default: yes, is: [confirmed]}
    sys-init-time: {type: bool, default: yes, is: [confirmed]}
    tcp-ack-num: {type: bool, default: yes, is: [confirmed]}
    tcp-flags: {type: bool, default: yes, is: [confirmed]}
    tcp-seq-num: {type: bool, default: yes, is: [confirmed]}
    tcp-window-size: {type: bool, default: yes, is: [confirmed]}
    tos: {type: bool, default: yes, is: [confirmed]}
    ttl: {type: bool, default: yes, is: [confirmed]}
    udp-length: {type: bool, default: yes, is: [confirmed]}

/ip/traffic-flow/target:
  kind: list
  is: [harmless]
  key: [dst-address, port]
  fields:
    disabled: {type: bool, default: no}
    dst-address: {type: ip}
    port: {type: int, range: [1, 65535], default: 2055, is: [confirmed]}
    src-address: {type: ip}
    v9-template-refresh: {type: int, range: [1, 4294967295], default: 20, is: [confirmed]}
    v9-template-timeout: {type: duration, range: [1s, 7101w3d6h28m15s]}
    version: {type: enum, words: [1, 5, 9, IPFIX, ipfix], is: [guessed]}

/ip/upnp:
  kind: settings
  is: [harmless]
  fields:
    allow-disable-external-interface: {type: bool, default: no, is: [confirmed]}
    enabled: {type: bool, default: no, is: [confirmed]}
    show-dummy-rule: {type: bool, default: yes, is: [confirmed]}

/ip/upnp/interfaces:
  kind: list
  is: [harmless]
  key: [interface]
  unique:
    - {fields: [interface]}
  state: [dynamic]
  fields:
    disabled: {type: bool, default: no}
    forced-ip: {type: ip, family: 4, is: [optional]}
    interface: {type: ref, refers: [/interface], is: [expected]}
    type: {type: enum, words: [external, internal], is: [optional]}

/ip/vrf:
  kind: list
  formerly: [{until: 7.13, is-not: [makes-interface], evidence: b}]
  is: [movable, makes-interface]
  key: [name]
  unique:
    - {fields: [name], says: "vrf already exists: {name}"}
  stock:
    - {name: main, builtin: true}
  state: [builtin]
  fields:
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no}
    interfaces: {type: ref, refers: [/interface, /interface/list], is: [list, expected]}
    name: {type: string, is: [expected, generated]}
