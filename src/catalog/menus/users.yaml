/certificate:
  kind: list
  is: [irreplaceable, not-imported]
  key: [name]
  unique:
    - {fields: [name], says: "Name exists, please choose another!"}
  state: [acme-managed, acme-status, akid, authority, ca, ca-crl-host, ca-fingerprint, challenge-password, crl, directory-url, domain-names, dynamic, expired, expires-after, fingerprint, invalid-after, invalid-before, issued, issuer, key-type, private-key, req-fingerprint, revoked, scep-url, serial-number, skid, smart-card-key, status]
  fields:
    active: {type: any, is: [varies]}
    common-name: {type: string, is: [create-only]}
    country: {type: string, is: [create-only]}
    days-valid: {type: int, range: [0, 4294967295], default: 365, is: [create-only]}
    digest-algorithm: {type: enum, words: [md5, sha1, sha256, sha384, sha512], default: sha256}
    inactive: {type: any, is: [varies]}
    key-size: {type: enum, words: [1024, 1536, 2048, 4096, 8192, prime256v1, secp384r1, secp521r1], default: 2048, is: [create-only]}
    key-usage: {type: enum, words: [digital-signature, content-commitment, key-encipherment, data-encipherment, key-agreement, key-cert-sign, crl-sign, encipher-only, decipher-only, tls-server, tls-client, code-sign, email-protect, timestamp, ocsp-sign, dvcs, server-gated-crypto, ipsec-user, ipsec-tunnel, ipsec-end-system], default: "digital-signature,key-encipherment,data-encipherment,key-cert-sign,crl-sign,tls-server,tls-client", is: [set, create-only, guessed]}
    locality: {type: string, is: [create-only]}
    name: {type: string, is: [generated]}
    organization: {type: string, is: [create-only]}
    state: {type: string, is: [create-only]}
    subject-alt-name: {type: composite, syntax: "Type:Value[,Type:Value]", is: [create-only]}
    trust-store: {type: enum, words: [ipsec, wpa-eap, capsman, fetch, sstp, ovpn, mqtt, email, netwatch, radius, container, userman, lora, wiliot, openflow, tr069, dot1x, dns, www, api, reverse-proxy, logging, all], since: 7.21, is: [set, guessed]}
    trusted: {type: bool}
    unit: {type: string, is: [create-only]}

/certificate/crl:
  kind: list
  key: [url]
  state: [akid, cert, dynamic, expired, fingerprint, invalid, last-update, next-update, num, revoked, signature, trust-store]
  fields:
    url: {type: string, is: [url]}

/certificate/scep-server:
  kind: list
  is: [harmless]
  key: [path]
  fields:
    ca-cert: {type: ref, refers: [/certificate], is: [expected]}
    days-valid: {type: int, range: [0, 4294967295]}
    disabled: {type: bool, default: no}
    next-ca-cert: {type: ref, words: [none], refers: [/certificate]}
    path: {type: string, is: [expected]}
    request-lifetime: {type: duration, range: [5m, 7101w3d6h28m15s]}

/certificate/scep-server/ra:
  kind: list
  is: [harmless, accounts]
  key: [name]
  state: [ca-fingerprint, req-fingerprint, smart-card-key, status]
  fields:
    ca-identity: {type: string}
    challenge-password: {type: string, is: [secret]}
    disabled: {type: bool, default: no}
    fingerprint-algorithm: {type: enum, words: [md5, sha1, sha256]}
    name: {type: string, is: [generated]}
    on-smart-card: {type: bool}
    ra-path: {type: string}
    ra-transaction-lifetime: {type: duration, range: [5m, 7101w3d6h28m15s]}
    server-url: {type: string, is: [url]}
    template: {type: ref, refers: [/certificate]}

/certificate/settings:
  kind: settings
  fields:
    builtin-trust-store: {type: enum, words: [ipsec, wpa-eap, capsman, fetch, sstp, ovpn, mqtt, email, netwatch, radius, container, userman, lora, wiliot, openflow, tr069, dot1x, dns, www, api, reverse-proxy, logging, default, all, untrusted], since: 7.21, is: [set, guessed]}
    crl-download: {type: bool, default: no, is: [confirmed]}
    crl-store: {type: enum, words: [ram, system], default: ram, is: [confirmed]}
    crl-use: {type: bool, default: no, is: [confirmed]}
    current-defaults: {type: enum, words: [ipsec, wpa-eap, capsman, fetch, sstp, ovpn, mqtt, email, netwatch, radius, container, userman, lora, wiliot, openflow, tr069, dot1x, dns, www, api, reverse-proxy, logging], since: 7.22.1, is: [set, guessed]}
    builtin-trust-anchors: {type: any, since: 7.19, until: 7.20}

/ppp/aaa:
  kind: settings
  fields:
    accounting: {type: bool, default: yes, is: [confirmed]}
    enable-ipv6-accounting: {type: bool, since: 7.15}
    interim-update: {type: duration, default: 0s, is: [confirmed]}
    use-circuit-id-in-nas-port-id: {type: bool, default: no, is: [confirmed]}
    use-radius: {type: bool, default: no, is: [confirmed]}

/ppp/l2tp-secret:
  kind: list
  key: [address]
  fields:
    address: {type: prefix, is: [restricts]}
    comment: {type: string, is: [cosmetic]}
    secret: {type: string, is: [secret]}

/ppp/profile:
  kind: list
  late-stock: 1
  key: [name]
  unique:
    - {fields: [name], says: "profile with the same name already exists"}
  stock:
    - {name: default, change-tcp-mss: yes}
    - {name: default-encryption, change-tcp-mss: yes, use-encryption: yes}
  state: [default]
  fields:
    address-list: {type: string, default: "", defines: /ip/firewall/address-list:list, is: [list, confirmed]}
    bridge: {type: ref, refers: [/interface/bridge], is: [optional]}
    bridge-horizon: {type: int, words: [none], range: [0, 4294967295], is: [optional]}
    bridge-learning: {type: enum, words: [default, no, yes], default: default, is: [confirmed]}
    bridge-path-cost: {type: int, range: [1, 200000000], is: [optional]}
    bridge-port-priority: {type: hex, range: [0, FF], is: [optional]}
    bridge-port-trusted: {type: bool, since: 7.17, is: [optional]}
    bridge-port-vid: {type: int, range: [1, 4094], since: 7.17, is: [optional]}
    change-tcp-mss: {type: enum, words: [default, no, yes], default: default}
    comment: {type: string, is: [cosmetic]}
    dhcpv6-lease-time: {type: duration, since: 7.20, is: [optional]}
    dhcpv6-pd-pool: {type: ref, refers: [/ipv6/pool, /ipv6/dhcp-client:pool-name], is: [soft]}
    dhcpv6-use-radius: {type: bool, since: 7.20, is: [optional]}
    dns-server: {type: ip, family: 4, max-items: 2, is: [list, optional]}
    idle-timeout: {type: duration, is: [optional]}
    incoming-filter: {type: ref, words: [forward, input, output], refers: [/ip/firewall/filter:chain], is: [soft, optional, restricts]}
    insert-queue-before: {type: ref, words: [bottom, first], refers: [/queue/simple], is: [optional]}
    interface-list: {type: ref, refers: [/interface/list], is: [optional]}
    local-address: {type: ip, or: [ref], family: 4, refers: [/ip/pool], is: [optional]}
    name: {type: string, is: [required, generated]}
    on-down: {type: script, default: "", is: [private, confirmed]}
    on-up: {type: script, default: "", is: [private, confirmed]}
    only-one: {type: enum, words: [default, no, yes], default: default, is: [confirmed]}
    outgoing-filter: {type: ref, words: [forward, input, output], refers: [/ip/firewall/filter:chain], is: [soft, optional, restricts]}
    parent-queue: {type: ref, words: [none], refers: [/queue/simple], is: [optional]}
    queue-type: {type: ref, refers: [/queue/type], is: [pair, optional]}
    rate-limit: {type: string, is: [optional]}
    remote-address: {type: ip, or: [ref], family: 4, refers: [/ip/pool], is: [optional]}
    remote-ipv6-prefix-pool: {type: ref, refers: [/ipv6/pool, /ipv6/dhcp-client:pool-name], is: [soft]}
    remote-ipv6-prefix-reuse: {type: bool, since: 7.20, is: [optional]}
    session-timeout: {type: duration, is: [optional]}
    use-compression: {type: enum, words: [default, no, yes], default: default, is: [confirmed]}
    use-encryption: {type: enum, words: [default, no, required, yes], default: default, is: [guessed, confirmed]}
    use-ipv6: {type: enum, words: [default, no, required, yes], default: yes, is: [guessed, confirmed]}
    use-mpls: {type: enum, words: [default, no, required, yes], default: default, is: [guessed, confirmed]}
    use-upnp: {type: enum, words: [default, no, yes], default: default, is: [confirmed]}
    wins-server: {type: ip, family: 4, max-items: 2, is: [list, optional]}

/ppp/secret:
  kind: list
  is: [accounts]
  key: [name]
  unique:
    - {fields: [name], enabled: true, says: "secret with the same name already exists"}
  state: [last-caller-id, last-disconnect-reason, last-logged-out]
  fields:
    caller-id: {type: string, default: "", is: [restricts]}
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no}
    ipv6-routes: {type: string, default: ""}
    limit-bytes-in: {type: bytes, range: [0, 18446744073709551615], default: 0, is: [guessed]}
    limit-bytes-out: {type: bytes, range: [0, 18446744073709551615], default: 0, is: [guessed]}
    local-address: {type: ip, family: 4, is: [optional]}
    name: {type: string, is: [required, generated]}
    password: {type: string, is: [secret]}
    profile: {type: ref, default: default, refers: [/ppp/profile]}
    remote-address: {type: ip, family: 4, is: [optional]}
    remote-ipv6-prefix: {type: prefix, family: 6, is: [optional]}
    routes: {type: string, is: [optional]}
    service: {type: enum, words: [any, async, l2tp, ovpn, pppoe, pptp, sstp, isdn], default: any, is: [guessed]}

/radius:
  kind: ordered
  state: [status]
  fields:
    accounting-backup: {type: bool, default: no}
    accounting-port: {type: int, range: [1, 65535], default: 1813}
    address: {type: ip, syntax: "Address[@VRF]", default: 0.0.0.0, is: [expected]}
    authentication-port: {type: int, range: [1, 65535], default: 1812}
    called-id: {type: string}
    certificate: {type: ref, words: [none], refers: [/certificate]}
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no}
    domain: {type: string}
    protocol: {type: enum, words: [radsec, udp], default: udp}
    radsec-timeout: {type: duration, range: [10ms, 1m], default: 3300ms, since: 7.19.3}
    realm: {type: string}
    require-message-auth: {type: enum, words: [no, yes-for-request-resp], default: yes-for-request-resp, since: 7.15}
    secret: {type: string, is: [secret]}
    service: {type: enum, words: [ppp, login, hotspot, wireless, dhcp, ipsec, dot1x], is: [set]}
    src-address: {type: ip, aliases: {"": "0.0.0.0"}, default: 0.0.0.0, evidence: c}
    timeout: {type: duration, range: [10ms, 1m], default: 300ms}

/radius/incoming:
  kind: settings
  fields:
    accept: {type: bool, default: no, is: [confirmed]}
    port: {type: int, range: [1, 65535], default: 3799, is: [confirmed]}
    vrf: {type: ref, default: main, refers: [/ip/vrf], is: [confirmed]}

/special-login:
  kind: list
  is: [harmless]
  key: [user]
  fields:
    channel: {type: int, range: [0, 4294967295]}
    disabled: {type: bool, default: no}
    port: {type: ref, refers: [/port]}
    user: {type: ref, refers: [/user]}

/user:
  kind: list
  is: [accounts]
  keeps-one: {with: {group: full}, says: the user is last one with full access permissions}
  key: [name]
  unique:
    - {fields: [name], says: "user with the same name already exists"}
  state: [expired, last-logged-in]
  fields:
    address: {type: prefix, is: [set, restricts]}
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no}
    group: {type: ref, refers: [/user/group], is: [required]}
    inactivity-policy: {type: enum, words: [lockscreen, logout, none], default: none, since: 7.16, is: [confirmed]}
    inactivity-timeout: {type: duration, range: [1m, 1d], default: 10m, since: 7.16, is: [confirmed]}
    name: {type: string, is: [required, generated]}
    password: {type: string, is: [required, secret, write-only]}

/user-manager:
  kind: settings
  package: user-manager
  fields:
    accounting-port: {type: int, range: [1, 65535], is: [guessed]}
    authentication-port: {type: int, range: [1, 65535], is: [guessed]}
    certificate: {type: ref, words: [none], refers: [/certificate], is: [served]}
    enabled: {type: bool, is: [guessed]}
    radsec-certificate: {type: ref, words: [none], refers: [/certificate], since: 7.21}
    require-message-auth: {type: enum, words: [no, yes-access-request], since: 7.15, is: [guessed]}
    use-profiles: {type: bool, is: [guessed]}

/user-manager/advanced:
  kind: settings
  package: user-manager
  fields:
    paypal-allow: {type: bool, is: [guessed]}
    paypal-currency: {type: string}
    paypal-password: {type: string, is: [secret]}
    paypal-signature: {type: string, is: [secret]}
    paypal-use-sandbox: {type: bool, is: [guessed]}
    paypal-user: {type: string}
    web-private-password: {type: string, is: [secret]}
    web-private-username: {type: string}

/user-manager/attribute:
  kind: list
  is: [harmless]
  package: user-manager
  key: [name]
  state: [default, default-name, standard-name]
  fields:
    name: {type: string, is: [generated]}
    packet-types: {type: enum, words: [access-accept, access-challenge], is: [set]}
    type-id: {type: int, is: [expected, guessed]}
    value-type: {type: enum, words: [hex, ip-address, ip6-prefix, macro, string, uint32], is: [guessed]}
    vendor-id: {type: enum, words: [Cisco, Microsoft, Mikrotik, standard], is: [guessed]}

/user-manager/database:
  kind: settings
  is: [harmless]
  package: user-manager
  state: [db-size, found-legacy-db-path, free-disk-space]
  fields:
    db-path: {type: string}

/user-manager/limitation:
  kind: list
  is: [harmless]
  package: user-manager
  key: [name]
  fields:
    comment: {type: string, is: [cosmetic]}
    download-limit: {type: bytes, is: [guessed]}
    name: {type: string, is: [generated]}
    rate-limit-burst-rx: {type: int, is: [guessed]}
    rate-limit-burst-threshold-rx: {type: int, is: [guessed]}
    rate-limit-burst-threshold-tx: {type: int, is: [guessed]}
    rate-limit-burst-time-rx: {type: duration}
    rate-limit-burst-time-tx: {type: duration}
    rate-limit-burst-tx: {type: int, is: [guessed]}
    rate-limit-min-rx: {type: int, is: [guessed]}
    rate-limit-min-tx: {type: int, is: [guessed]}
    rate-limit-priority: {type: int, is: [guessed]}
    rate-limit-rx: {type: int, is: [guessed]}
    rate-limit-tx: {type: int, is: [guessed]}
    reset-counters-interval: {type: duration, words: [disabled, hourly, daily, weekly, monthly]}
    reset-counters-start-time: {type: any}
    transfer-limit: {type: bytes, is: [guessed]}
    upload-limit: {type: bytes, is: [guessed]}
    uptime-limit: {type: duration}

/user-manager/profile:
  kind: list
  is: [harmless]
  package: user-manager
  key: [name]
  fields:
    comment: {type: string, is: [cosmetic]}
    name: {type: string, is: [generated]}
    name-for-users: {type: string}
    override-shared-users: {type: enum, words: [off, unlimited], is: [guessed]}
    price: {type: int, is: [guessed]}
    starts-when: {type: enum, words: [assigned, first-auth], is: [guessed]}
    validity: {type: duration, words: [unlimited], aliases: {"0": unlimited}, evidence: b}

/user-manager/profile-limitation:
  kind: list
  is: [harmless]
  package: user-manager
  key: [profile, limitation]
  fields:
    comment: {type: string, is: [cosmetic]}
    from-time: {type: duration}
    limitation: {type: ref, refers: [/user-manager/limitation], is: [expected]}
    profile: {type: ref, refers: [/user-manager/profile], is: [expected]}
    till-time: {type: duration}
    weekdays: {type: enum, words: [sunday, monday, tuesday, wednesday, thursday, friday, saturday], is: [set]}

/user-manager/router:
  kind: list
  package: user-manager
  is: [accounts]
  key: [name]
  fields:
    address: {type: ip, or: [prefix], is: [expected, guessed]}
    coa-port: {type: int, is: [guessed]}
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no, is: [guessed]}
    name: {type: string, is: [generated]}
    protocol: {type: enum, words: [radsec, udp], since: 7.21, is: [guessed]}
    shared-secret: {type: string, is: [secret]}

/user-manager/user:
  kind: list
  package: user-manager
  is: [accounts]
  key: [name]
  fields:
    attributes: {type: any, is: [list]}
    caller-id: {type: any, is: [restricts]}
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no, is: [guessed]}
    group: {type: ref, refers: [/user-manager/user/group]}
    name: {type: string, is: [generated]}
    otp-secret: {type: string, is: [secret]}
    password: {type: string, is: [secret]}
    shared-users: {type: int, words: [unlimited], is: [guessed]}

/user-manager/user-profile:
  kind: list
  is: [harmless]
  package: user-manager
  key: [user, profile]
  state: [end-time, state]
  fields:
    profile: {type: ref, refers: [/user-manager/profile], is: [expected]}
    user: {type: ref, refers: [/user-manager/user], is: [expected]}

/user-manager/user/group:
  kind: list
  package: user-manager
  key: [name]
  stock:
    - {name: default}
    - {name: default-anonymous}
  state: [default, default-name]
  fields:
    attributes: {type: any, is: [list]}
    comment: {type: string, is: [cosmetic]}
    inner-auths: {type: enum, words: [ttls-pap, ttls-chap, ttls-mschap1, ttls-mschap2, peap-mschap2], is: [set]}
    name: {type: string, is: [generated]}
    outer-auths: {type: enum, words: [pap, chap, mschap1, mschap2, eap-tls, eap-ttls, eap-peap, eap-mschap2], is: [set]}

/user/aaa:
  kind: settings
  fields:
    accounting: {type: bool, default: yes, is: [confirmed]}
    default-group: {type: ref, default: read, refers: [/user/group], is: [confirmed]}
    exclude-groups: {type: ref, default: "", refers: [/user/group], is: [list, confirmed]}
    interim-update: {type: duration, default: 0s, is: [confirmed]}
    use-radius: {type: bool, default: no, is: [confirmed]}

/user/group:
  kind: list
  is: [kept-while-used, stock-unmarked]
  key: [name]
  unique:
    - {fields: [name], says: "group with the same name already exists"}
  stock:
    - {name: read, policy: "local,telnet,ssh,reboot,read,test,winbox,password,web,sniff,sensitive,api,romon,rest-api"}
    - {name: write, policy: "local,telnet,ssh,reboot,read,test,winbox,password,web,sniff,sensitive,api,romon,rest-api,write"}
    - {name: full, policy: "local,telnet,ssh,reboot,read,test,winbox,password,web,sniff,sensitive,api,romon,rest-api,write,ftp,policy"}
  fields:
    comment: {type: string, is: [cosmetic]}
    name: {type: string, is: [expected, generated]}
    policy: {type: enum, words: [local, telnet, ssh, ftp, reboot, read, write, policy, test, winbox, password, web, sniff, sensitive, api, romon, rest-api], is: [set, negatable-items, completed]}
    skin: {type: string, words: [default], default: default, is: [confirmed]}

/user/settings:
  kind: settings
  fields:
    minimum-categories: {type: int, range: [0, 4], default: 0, is: [confirmed]}
    minimum-password-length: {type: int, range: [0, 4294967295], default: 0, is: [confirmed]}

/user/ssh-keys:
  kind: list
  is: [irreplaceable, harmless, not-imported]
  key: [user, fingerprint]
  state: [bits, fingerprint, info, key-type]
  fields:
    comment: {type: string, is: [cosmetic]}
    key: {type: string, shown-as: fingerprint, is: [expected, write-only, create-only]}
    user: {type: ref, refers: [/user], is: [expected, create-only]}
