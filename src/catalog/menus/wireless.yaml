/caps-man/aaa:
  kind: settings
  formerly: [{until: 7.12, built-in: true, evidence: a}]
  package: wireless
  fields:
    called-format: {type: enum, words: [mac, mac:ssid, ssid], default: mac:ssid, is: [guessed, confirmed]}
    interim-update: {type: duration, words: [disabled], aliases: {"0": disabled}, default: disabled, evidence: b, is: [confirmed]}
    mac-caching: {type: duration, words: [disabled], aliases: {"0": disabled}, default: disabled, evidence: b, is: [confirmed]}
    mac-format: {type: string, default: "XX:XX:XX:XX:XX:XX", is: [confirmed]}
    mac-mode: {type: enum, words: [as-username, as-username-and-password], default: as-username, is: [guessed, confirmed]}

/caps-man/access-list:
  kind: ordered
  formerly: [{until: 7.12, built-in: true, evidence: a}]
  package: wireless
  fields:
    action: {type: enum, words: [accept, reject, query-radius], is: [optional, guessed]}
    allow-signal-out-of-range: {type: duration, words: [always], aliases: {"0": always}, evidence: b, is: [optional]}
    ap-tx-limit: {type: int, is: [optional, guessed]}
    client-to-client-forwarding: {type: bool, is: [optional, guessed]}
    client-tx-limit: {type: int, is: [optional, guessed]}
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no, is: [guessed]}
    interface: {type: ref, words: [any], refers: [/interface, /interface/list], is: [optional, restricts]}
    mac-address: {type: mac, is: [optional, restricts]}
    mac-address-mask: {type: mac, is: [optional, restricts]}
    private-passphrase: {type: string, is: [optional, secret]}
    radius-accounting: {type: bool, is: [optional, guessed]}
    signal-range: {type: any, is: [optional, restricts]}
    ssid-regexp: {type: string, is: [restricts]}
    time: {type: composite, syntax: "Start-End[,Day]", parts: [duration, duration, days], evidence: b, is: [optional, restricts]}
    vlan-id: {type: int, range: [0, 4094], is: [optional, guessed]}
    vlan-mode: {type: enum, words: [no-tag, use-service-tag, use-tag], is: [optional, guessed]}

/caps-man/channel:
  kind: list
  formerly: [{until: 7.12, built-in: true, evidence: a}]
  package: wireless
  key: [name]
  fields:
    band: {type: enum, words: [2ghz-b, 2ghz-b/g, 2ghz-b/g/n, 2ghz-g/n, 2ghz-onlyg, 2ghz-onlyn, 5ghz-a, 5ghz-a/n, 5ghz-a/n/ac, 5ghz-n/ac, 5ghz-onlyac, 5ghz-onlyn], is: [optional, guessed]}
    comment: {type: string, is: [cosmetic]}
    control-channel-width: {type: enum, words: [5mhz, 10mhz, 20mhz, 40mhz-turbo], is: [optional, guessed]}
    extension-channel: {type: enum, words: [Ce, Ceee, Ceeeeeee, eC, eCee, eCeeeeee, eeCe, eeCeeeee, eeeC, eeeCeeee, eeeeCeee, eeeeeCee, eeeeeeCe, eeeeeeeC, disabled, XX, XXXX, XXXXXXXX], is: [optional, guessed]}
    frequency: {type: int, is: [list, optional, guessed]}
    name: {type: string, is: [generated]}
    reselect-interval: {type: composite, syntax: "Min[..Max]", parts: [duration, duration], evidence: b, is: [optional]}
    save-selected: {type: bool, is: [optional, guessed]}
    secondary-frequency: {type: int, words: [disabled], is: [list, optional, guessed]}
    skip-dfs-channels: {type: bool, is: [optional, guessed]}
    tx-power: {type: int, range: ["-30", 40], is: [optional, guessed]}

/caps-man/configuration:
  kind: list
  formerly: [{until: 7.12, built-in: true, evidence: a}]
  package: wireless
  is: [accounts]
  key: [name]
  fields:
    channel: {type: ref, refers: [/caps-man/channel], is: [optional]}
    channel.band: {type: enum, words: [2ghz-b, 2ghz-b/g, 2ghz-b/g/n, 2ghz-g/n, 2ghz-onlyg, 2ghz-onlyn, 5ghz-a, 5ghz-a/n, 5ghz-a/n/ac, 5ghz-n/ac, 5ghz-onlyac, 5ghz-onlyn], is: [optional, guessed]}
    channel.control-channel-width: {type: enum, words: [10mhz, 20mhz, 40mhz-turbo, 5mhz], is: [optional, guessed]}
    channel.extension-channel: {type: enum, words: [Ce, Ceee, Ceeeeeee, XX, XXXX, XXXXXXXX, disabled, eC, eCee, eCeeeeee, eeCe, eeCeeeee, eeeC, eeeCeeee, eeeeCeee, eeeeeCee, eeeeeeCe, eeeeeeeC], is: [optional, guessed]}
    channel.frequency: {type: int, is: [list, optional, guessed]}
    channel.reselect-interval: {type: composite, syntax: "Min[..Max]", parts: [duration, duration], evidence: b, is: [optional]}
    channel.save-selected: {type: bool, is: [optional, guessed]}
    channel.secondary-frequency: {type: int, words: [disabled], is: [list, optional, guessed]}
    channel.skip-dfs-channels: {type: any, is: [optional]}
    channel.tx-power: {type: int, is: [optional, guessed]}
    comment: {type: string, is: [cosmetic]}
    country: {type: any, is: [optional]}
    datapath: {type: ref, refers: [/caps-man/datapath], is: [optional]}
    datapath.arp: {type: enum, words: [disabled, enabled, local-proxy-arp, proxy-arp, reply-only], is: [guessed]}
    datapath.bridge: {type: ref, refers: [/interface/bridge], is: [optional]}
    datapath.bridge-cost: {type: int, is: [optional, guessed]}
    datapath.bridge-horizon: {type: any, is: [optional]}
    datapath.client-to-client-forwarding: {type: bool, is: [optional, guessed]}
    datapath.interface-list: {type: ref, refers: [/interface/list], is: [optional]}
    datapath.l2mtu: {type: int, is: [guessed]}
    datapath.local-forwarding: {type: bool, is: [optional, guessed]}
    datapath.mtu: {type: int, is: [guessed]}
    datapath.openflow-switch: {type: ref, refers: [/openflow], is: [optional]}
    datapath.vlan-id: {type: int, is: [optional, guessed]}
    datapath.vlan-mode: {type: enum, words: [no-tag, use-service-tag, use-tag], is: [optional, guessed]}
    disconnect-timeout: {type: duration, range: [0s, 15s], is: [optional]}
    distance: {type: any, is: [optional]}
    frame-lifetime: {type: duration, range: [0s, 15s], is: [optional]}
    guard-interval: {type: enum, words: [long, any], is: [optional, guessed]}
    hide-ssid: {type: bool, is: [optional, guessed]}
    hw-protection-mode: {type: enum, words: [cts-to-self, none, rts-cts], is: [optional, guessed]}
    hw-retries: {type: int, range: [0, 15], is: [optional, guessed]}
    installation: {type: enum, words: [any, indoor, outdoor], is: [optional, guessed]}
    keepalive-frames: {type: enum, words: [enabled, disabled], is: [optional, guessed]}
    load-balancing-group: {type: any, is: [optional]}
    max-sta-count: {type: int, range: [1, 2007], is: [optional, guessed]}
    mode: {type: enum, words: [ap], is: [optional, guessed]}
    multicast-helper: {type: enum, words: [default, disabled, full, dhcp], is: [optional, guessed]}
    name: {type: string, is: [generated]}
    rates: {type: ref, refers: [/caps-man/rates], is: [optional]}
    rates.basic: {type: enum, words: [1Mbps, 2Mbps, 5.5Mbps, 11Mbps, 6Mbps, 9Mbps, 12Mbps, 18Mbps, 24Mbps, 36Mbps, 48Mbps, 54Mbps], is: [set, optional, guessed]}
    rates.ht-basic-mcs: {type: enum, words: [mcs-0, mcs-1, mcs-2, mcs-3, mcs-4, mcs-5, mcs-6, mcs-7, mcs-8, mcs-9, mcs-10, mcs-11, mcs-12, mcs-13, mcs-14, mcs-15, mcs-16, mcs-17, mcs-18, mcs-19, mcs-20, mcs-21, mcs-22, mcs-23], is: [set, optional, guessed]}
    rates.ht-supported-mcs: {type: enum, words: [mcs-0, mcs-1, mcs-2, mcs-3, mcs-4, mcs-5, mcs-6, mcs-7, mcs-8, mcs-9, mcs-10, mcs-11, mcs-12, mcs-13, mcs-14, mcs-15, mcs-16, mcs-17, mcs-18, mcs-19, mcs-20, mcs-21, mcs-22, mcs-23], is: [set, optional, guessed]}
    rates.supported: {type: enum, words: [1Mbps, 2Mbps, 5.5Mbps, 11Mbps, 6Mbps, 9Mbps, 12Mbps, 18Mbps, 24Mbps, 36Mbps, 48Mbps, 54Mbps], is: [set, optional, guessed]}
    rates.vht-basic-mcs: {type: enum, words: [none, mcs0-7, mcs0-8, mcs0-9], is: [list, optional, guessed]}
    rates.vht-supported-mcs: {type: enum, words: [none, mcs0-7, mcs0-8, mcs0-9], is: [list, optional, guessed]}
    rx-chains: {type: enum, words: [0, 1, 2, 3], is: [set, optional, guessed]}
    security: {type: ref, refers: [/caps-man/security], is: [optional, restricts]}
    security.authentication-types: {type: enum, words: [wpa-psk, wpa2-psk, wpa-eap, wpa2-eap], is: [set, optional, guessed, restricts]}
    security.disable-pmkid: {type: bool, is: [optional, guessed]}
    security.eap-methods: {type: enum, words: [eap-tls, passthrough], is: [list, optional, guessed]}
    security.eap-radius-accounting: {type: bool, is: [optional, guessed]}
    security.encryption: {type: enum, words: [aes-ccm, tkip], is: [set, optional, guessed]}
    security.group-encryption: {type: enum, words: [aes-ccm, tkip], is: [optional, guessed]}
    security.group-key-update: {type: duration, range: [30s, 1d]}
    security.passphrase: {type: string, max-length: 63, is: [optional, secret]}
    security.tls-certificate: {type: ref, words: [none], refers: [/certificate]}
    security.tls-mode: {type: enum, words: [dont-verify-certificate, no-certificates, verify-certificate, verify-certificate-with-crl], is: [guessed]}
    ssid: {type: string, max-length: 32, is: [optional]}
    tx-chains: {type: enum, words: [0, 1, 2, 3], is: [set, optional, guessed]}

/caps-man/datapath:
  kind: list
  formerly: [{until: 7.12, built-in: true, evidence: a}]
  package: wireless
  key: [name]
  fields:
    arp: {type: enum, words: [disabled, enabled, local-proxy-arp, proxy-arp, reply-only], is: [guessed]}
    bridge: {type: ref, refers: [/interface/bridge], is: [optional]}
    bridge-cost: {type: int, is: [optional, guessed]}
    bridge-horizon: {type: int, words: [none], is: [optional, guessed]}
    client-to-client-forwarding: {type: bool, is: [optional, guessed]}
    comment: {type: string, is: [cosmetic]}
    interface-list: {type: ref, refers: [/interface/list], is: [optional]}
    l2mtu: {type: int, is: [generated, guessed]}
    local-forwarding: {type: bool, is: [optional, guessed]}
    mtu: {type: int, is: [guessed]}
    name: {type: string, is: [generated]}
    openflow-switch: {type: ref, refers: [/openflow], is: [optional]}
    vlan-id: {type: int, range: [0, 4094], is: [optional, guessed]}
    vlan-mode: {type: enum, words: [no-tag, use-service-tag, use-tag], is: [optional, guessed]}

/caps-man/interface:
  kind: list
  formerly: [{until: 7.12, built-in: true, evidence: a}]
  package: wireless
  is: [interface, local-link]
  listed-as: cap
  inherits-from: [configuration]
  key: [name]
  state: [bound, current-authorized-clients, current-basic-rate-set, current-channel, current-rate-set, current-registered-clients, current-state, inactive, master, running]
  fields:
    arp: {type: enum, words: [disabled, enabled, local-proxy-arp, proxy-arp, reply-only], is: [guessed]}
    arp-timeout: {type: duration, words: [auto], aliases: {"0": auto}, evidence: b}
    channel: {type: ref, refers: [/caps-man/channel], is: [optional]}
    channel.band: {type: enum, words: [2ghz-b, 2ghz-b/g, 2ghz-b/g/n, 2ghz-g/n, 2ghz-onlyg, 2ghz-onlyn, 5ghz-a, 5ghz-a/n, 5ghz-a/n/ac, 5ghz-n/ac, 5ghz-onlyac, 5ghz-onlyn], is: [optional, guessed]}
    channel.control-channel-width: {type: enum, words: [10mhz, 20mhz, 40mhz-turbo, 5mhz], is: [optional, guessed]}
    channel.extension-channel: {type: enum, words: [Ce, Ceee, Ceeeeeee, XX, XXXX, XXXXXXXX, disabled, eC, eCee, eCeeeeee, eeCe, eeCeeeee, eeeC, eeeCeeee, eeeeCeee, eeeeeCee, eeeeeeCe, eeeeeeeC], is: [optional, guessed]}
    channel.frequency: {type: int, is: [list, optional, guessed]}
    channel.reselect-interval: {type: composite, syntax: "Min[..Max]", parts: [duration, duration], evidence: b, is: [optional]}
    channel.save-selected: {type: bool, is: [optional, guessed]}
    channel.secondary-frequency: {type: int, words: [disabled], is: [list, optional, guessed]}
    channel.skip-dfs-channels: {type: any, is: [optional]}
    channel.tx-power: {type: int, is: [optional, guessed]}
    comment: {type: string, is: [cosmetic]}
    configuration: {type: ref, refers: [/caps-man/configuration], is: [optional]}
    configuration.country: {type: any, is: [optional]}
    configuration.disconnect-timeout: {type: duration, range: [0s, 15s], is: [optional]}
    configuration.distance: {type: any, is: [optional]}
    configuration.frame-lifetime: {type: duration, range: [0s, 15s], is: [optional]}
    configuration.guard-interval: {type: enum, words: [any, long], is: [optional, guessed]}
    configuration.hide-ssid: {type: bool, is: [optional, guessed]}
    configuration.hw-protection-mode: {type: enum, words: [cts-to-self, none, rts-cts], is: [optional, guessed]}
    configuration.hw-retries: {type: int, is: [optional, guessed]}
    configuration.installation: {type: enum, words: [any, indoor, outdoor], is: [optional, guessed]}
    configuration.keepalive-frames: {type: enum, words: [disabled, enabled], is: [optional, guessed]}
    configuration.load-balancing-group: {type: any, is: [optional]}
    configuration.max-sta-count: {type: any, is: [optional]}
    configuration.mode: {type: any, is: [optional]}
    configuration.multicast-helper: {type: enum, words: [default, dhcp, disabled, full], is: [optional, guessed]}
    configuration.rx-chains: {type: enum, words: [0, 1, 2, 3], is: [set, optional, guessed]}
    configuration.ssid: {type: string, max-length: 32, is: [optional]}
    configuration.tx-chains: {type: enum, words: [0, 1, 2, 3], is: [set, optional, guessed]}
    datapath: {type: ref, refers: [/caps-man/datapath], is: [optional]}
    datapath.bridge: {type: ref, refers: [/interface/bridge], is: [optional]}
    datapath.bridge-cost: {type: int, is: [optional, guessed]}
    datapath.bridge-horizon: {type: any, is: [optional]}
    datapath.client-to-client-forwarding: {type: bool, is: [optional, guessed]}
    datapath.interface-list: {type: ref, refers: [/interface/list], is: [optional]}
    datapath.local-forwarding: {type: bool, is: [optional, guessed]}
    datapath.openflow-switch: {type: ref, refers: [/openflow], is: [optional]}
    datapath.vlan-id: {type: int, is: [optional, guessed]}
    datapath.vlan-mode: {type: enum, words: [no-tag, use-service-tag, use-tag], is: [optional, guessed]}
    disable-running-check: {type: bool, is: [guessed]}
    disabled: {type: bool, default: yes, is: [guessed]}
    l2mtu: {type: int, is: [generated, guessed]}
    mac-address: {type: mac, is: [generated]}
    master-interface: {type: ref, words: [none], refers: [/caps-man/interface]}
    mtu: {type: int, is: [guessed]}
    name: {type: string, is: [generated]}
    radio-mac: {type: mac, is: [generated]}
    radio-name: {type: string}
    rates: {type: ref, refers: [/caps-man/rates], is: [optional]}
    rates.basic: {type: enum, words: [1Mbps, 2Mbps, 5.5Mbps, 11Mbps, 6Mbps, 9Mbps, 12Mbps, 18Mbps, 24Mbps, 36Mbps, 48Mbps, 54Mbps], is: [set, optional, guessed]}
    rates.ht-basic-mcs: {type: enum, words: [mcs-0, mcs-1, mcs-2, mcs-3, mcs-4, mcs-5, mcs-6, mcs-7, mcs-8, mcs-9, mcs-10, mcs-11, mcs-12, mcs-13, mcs-14, mcs-15, mcs-16, mcs-17, mcs-18, mcs-19, mcs-20, mcs-21, mcs-22, mcs-23], is: [set, optional, guessed]}
    rates.ht-supported-mcs: {type: enum, words: [mcs-0, mcs-1, mcs-2, mcs-3, mcs-4, mcs-5, mcs-6, mcs-7, mcs-8, mcs-9, mcs-10, mcs-11, mcs-12, mcs-13, mcs-14, mcs-15, mcs-16, mcs-17, mcs-18, mcs-19, mcs-20, mcs-21, mcs-22, mcs-23], is: [set, optional, guessed]}
    rates.supported: {type: enum, words: [1Mbps, 2Mbps, 5.5Mbps, 11Mbps, 6Mbps, 9Mbps, 12Mbps, 18Mbps, 24Mbps, 36Mbps, 48Mbps, 54Mbps], is: [set, optional, guessed]}
    rates.vht-basic-mcs: {type: enum, words: [none, mcs0-7, mcs0-8, mcs0-9], is: [list, optional, guessed]}
    rates.vht-supported-mcs: {type: enum, words: [none, mcs0-7, mcs0-8, mcs0-9], is: [list, optional, guessed]}
    security: {type: ref, refers: [/caps-man/security], is: [optional, restricts]}
    security.authentication-types: {type: enum, words: [wpa-psk, wpa2-psk, wpa-eap, wpa2-eap], is: [set, optional, guessed, restricts]}
    security.disable-pmkid: {type: bool, is: [optional, guessed]}
    security.eap-methods: {type: enum, words: [eap-tls, passthrough], is: [list, optional, guessed]}
    security.eap-radius-accounting: {type: bool, is: [optional, guessed]}
    security.encryption: {type: enum, words: [aes-ccm, tkip], is: [set, optional, guessed]}
    security.group-encryption: {type: enum, words: [aes-ccm, tkip], is: [optional, guessed]}
    security.group-key-update: {type: duration, range: [30s, 1d]}
    security.passphrase: {type: string, max-length: 63, is: [optional, secret]}
    security.tls-certificate: {type: ref, words: [none], refers: [/certificate]}
    security.tls-mode: {type: enum, words: [dont-verify-certificate, no-certificates, verify-certificate, verify-certificate-with-crl], is: [guessed]}

/caps-man/manager:
  kind: settings
  formerly: [{until: 7.12, built-in: true, evidence: a}]
  package: wireless
  state: [generated-ca-certificate, generated-certificate]
  fields:
    ca-certificate: {type: ref, words: [none, auto], default: none, refers: [/certificate], is: [confirmed]}
    certificate: {type: ref, words: [none, auto], default: none, refers: [/certificate], is: [confirmed]}
    enabled: {type: bool, default: no, is: [confirmed]}
    package-path: {type: string, default: "", is: [confirmed]}
    require-peer-certificate: {type: bool, default: no, is: [confirmed]}
    upgrade-policy: {type: enum, words: [none, require-same-version, suggest-same-version], default: none, is: [guessed, confirmed]}

/caps-man/manager/interface:
  kind: list
  formerly: [{until: 7.12, built-in: true, evidence: a}]
  package: wireless
  key: [interface]
  stock:
    - {interface: all}
  state: [default, dynamic]
  fields:
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no, is: [guessed]}
    forbid: {type: bool, default: no, is: [confirmed]}
    interface: {type: ref, words: [all], refers: [/interface], is: [expected]}

/caps-man/provisioning:
  kind: ordered
  formerly: [{until: 7.12, built-in: true, evidence: a}]
  package: wireless
  fields:
    action: {type: enum, words: [create-disabled, create-enabled, create-dynamic-enabled, none], default: none, is: [guessed]}
    comment: {type: string, is: [cosmetic]}
    common-name-regexp: {type: string, default: "", is: [restricts]}
    disabled: {type: bool, default: no, is: [guessed]}
    hw-supported-modes: {type: enum, words: [a, a-turbo, ac, an, b, g, g-turbo, gn], default: "", is: [set, guessed, restricts]}
    identity-regexp: {type: string, default: "", is: [restricts]}
    ip-address-ranges: {type: ip-range, family: 4, default: "", is: [set, restricts]}
    master-configuration: {type: ref, default: "*FFFFFFFF", refers: [/caps-man/configuration]}
    name-format: {type: enum, words: [cap, identity, prefix, prefix-identity], default: cap, is: [guessed]}
    name-prefix: {type: string, default: ""}
    radio-mac: {type: mac, default: "00:00:00:00:00:00", is: [restricts]}
    slave-configurations: {type: ref, default: "", refers: [/caps-man/configuration], is: [list]}

/caps-man/rates:
  kind: list
  formerly: [{until: 7.12, built-in: true, evidence: a}]
  package: wireless
  key: [name]
  fields:
    basic: {type: enum, words: [1Mbps, 2Mbps, 5.5Mbps, 11Mbps, 6Mbps, 9Mbps, 12Mbps, 18Mbps, 24Mbps, 36Mbps, 48Mbps, 54Mbps], is: [set, optional, guessed]}
    comment: {type: string, is: [cosmetic]}
    ht-basic-mcs: {type: enum, words: [mcs-0, mcs-1, mcs-2, mcs-3, mcs-4, mcs-5, mcs-6, mcs-7, mcs-8, mcs-9, mcs-10, mcs-11, mcs-12, mcs-13, mcs-14, mcs-15, mcs-16, mcs-17, mcs-18, mcs-19, mcs-20, mcs-21, mcs-22, mcs-23], is: [set, optional, guessed]}
    ht-supported-mcs: {type: enum, words: [mcs-0, mcs-1, mcs-2, mcs-3, mcs-4, mcs-5, mcs-6, mcs-7, mcs-8, mcs-9, mcs-10, mcs-11, mcs-12, mcs-13, mcs-14, mcs-15, mcs-16, mcs-17, mcs-18, mcs-19, mcs-20, mcs-21, mcs-22, mcs-23], is: [set, optional, guessed]}
    name: {type: string, is: [generated]}
    supported: {type: enum, words: [1Mbps, 2Mbps, 5.5Mbps, 11Mbps, 6Mbps, 9Mbps, 12Mbps, 18Mbps, 24Mbps, 36Mbps, 48Mbps, 54Mbps], is: [set, optional, guessed]}
    vht-basic-mcs: {type: enum, words: [none, mcs0-7, mcs0-8, mcs0-9], is: [list, optional, guessed]}
    vht-supported-mcs: {type: enum, words: [none, mcs0-7, mcs0-8, mcs0-9], is: [list, optional, guessed]}

/caps-man/security:
  kind: list
  formerly: [{until: 7.12, built-in: true, evidence: a}]
  package: wireless
  is: [accounts]
  key: [name]
  fields:
    authentication-types: {type: enum, words: [wpa-psk, wpa2-psk, wpa-eap, wpa2-eap], is: [set, optional, guessed, restricts]}
    comment: {type: string, is: [cosmetic]}
    disable-pmkid: {type: bool, is: [optional, guessed]}
    eap-methods: {type: enum, words: [eap-tls, passthrough], is: [list, optional, guessed]}
    eap-radius-accounting: {type: bool, is: [optional, guessed]}
    encryption: {type: enum, words: [aes-ccm, tkip], is: [set, optional, guessed]}
    group-encryption: {type: enum, words: [aes-ccm, tkip], is: [optional, guessed]}
    group-key-update: {type: duration, range: [30s, 1d]}
    name: {type: string, is: [generated]}
    passphrase: {type: string, max-length: 63, is: [optional, secret]}
    tls-certificate: {type: ref, words: [none], refers: [/certificate]}
    tls-mode: {type: enum, words: [verify-certificate, dont-verify-certificate, no-certificates, verify-certificate-with-crl], is: [guessed]}

/interface/w60g:
  kind: fixed
  formerly: [{until: 7.12, built-in: true, evidence: a}]
  package: wireless
  is: [interface, hardware]
  key: [default-name]
  other-keys: [[name]]
  state: [beamforming-event, default-name, default-scan-list, running, rx-mpdu-crc-err, rx-mpdu-crc-ok, rx-ppdu, tx-fw-msdu, tx-io-msdu, tx-mpdu-new, tx-mpdu-retry, tx-mpdu-total, tx-ppdu, tx-ppdu-from-q, tx-sw-msdu]
  fields:
    arp: {type: enum, words: [disabled, enabled, local-proxy-arp, proxy-arp, reply-only], is: [guessed]}
    arp-timeout: {type: duration, words: [auto], aliases: {"0": auto}, evidence: b}
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no, is: [guessed]}
    frequency: {type: enum, or: [int], words: [58320, 60480, 62640, 64800, 66000, 66960, 69120, auto], is: [guessed]}
    isolate-stations: {type: bool, default: yes, is: [guessed]}
    l2mtu: {type: int, is: [guessed, generated]}
    mac-address: {type: mac, is: [generated]}
    mdmg-fix: {type: bool, is: [guessed]}
    mode: {type: enum, words: [ap-bridge, bridge, debug, sniff, station-bridge, terragraph], is: [guessed]}
    mtu: {type: int, is: [guessed]}
    name: {type: string, is: [generated]}
    password: {type: string, is: [secret]}
    put-stations-in-bridge: {type: ref, words: [none], refers: [/interface], is: [guessed]}
    region: {type: enum, words: [asia, australia, canada, china, eu, japan, no-region-set, usa], is: [guessed]}
    scan-list: {type: enum, words: [58320, 60480, 62640, 64800, 66000, 66960, 69120], is: [list, guessed]}
    ssid: {type: string}
    tx-sector: {type: any}

/interface/w60g/station:
  kind: list
  formerly: [{until: 7.12, built-in: true, evidence: a}]
  package: wireless
  is: [interface, hardware]
  key: [name]
  state: [beamforming-event, default-name, running]
  fields:
    arp: {type: enum, words: [disabled, enabled, local-proxy-arp, proxy-arp, reply-only], is: [guessed]}
    arp-timeout: {type: duration, words: [auto], aliases: {"0": auto}, evidence: b}
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no, is: [guessed]}
    mac-address: {type: mac, is: [generated]}
    mtu: {type: int, is: [guessed]}
    name: {type: string, is: [generated]}
    parent: {type: ref, refers: [/interface], is: [guessed]}
    put-in-bridge: {type: ref, words: [none, parent], refers: [/interface], is: [guessed]}
    remote-address: {type: mac}

/interface/wireless:
  kind: list
  formerly: [{until: 7.12, built-in: true, evidence: a}]
  package: wireless
  is: [interface, local-link]
  listed-as: wlan
  factory-names: [wlan]
  key: [name]
  state: [default-name, interface-type, pci-info, running]
  fields:
    adaptive-noise-immunity: {type: enum, words: [ap-and-client-mode, client-mode, none], default: none, is: [guessed, confirmed]}
    allow-sharedkey: {type: bool, default: no, is: [confirmed]}
    ampdu-priorities: {type: enum, words: [0, 1, 2, 3, 4, 5, 6, 7], default: 0, is: [set, guessed, confirmed]}
    amsdu-limit: {type: int, range: [0, 8192], default: 8192, is: [guessed, confirmed]}
    amsdu-threshold: {type: int, range: [0, 8192], default: 8192, is: [guessed, confirmed]}
    antenna-gain: {type: int, default: 0, is: [guessed]}
    antenna-mode: {type: enum, words: [ant-a, ant-b, rxa-txb, txa-rxb], is: [guessed]}
    area: {type: string, default: "", is: [confirmed]}
    arp: {type: enum, words: [disabled, enabled, local-proxy-arp, proxy-arp, reply-only], default: enabled, is: [guessed, confirmed]}
    arp-timeout: {type: duration, words: [auto], aliases: {"0": auto}, default: auto, evidence: b, is: [confirmed]}
    band: {type: enum, words: [2ghz-b, 2ghz-b/g, 2ghz-b/g/n, 2ghz-g/n, 2ghz-onlyg, 2ghz-onlyn, 5ghz-a, 5ghz-a/n, 5ghz-onlyn, 5ghz-a/n/ac, 5ghz-onlyac, 5ghz-n/ac], is: [guessed]}
    basic-rates-a/g: {type: enum, words: [6Mbps, 9Mbps, 12Mbps, 18Mbps, 24Mbps, 36Mbps, 48Mbps, 54Mbps], default: 6Mbps, is: [set, guessed]}
    basic-rates-b: {type: enum, words: [1Mbps, 2Mbps, 5.5Mbps, 11Mbps], default: 1Mbps, is: [set, guessed, confirmed]}
    bridge-mode: {type: enum, words: [disabled, enabled], default: enabled, is: [guessed, confirmed]}
    burst-time: {type: int, words: [disabled], is: [guessed]}
    channel-width: {type: enum, words: [10mhz, 20/40/80/160mhz-Ceeeeeee, 20/40/80/160mhz-XXXXXXXX, 20/40/80/160mhz-eCeeeeee, 20/40/80/160mhz-eeCeeeee, 20/40/80/160mhz-eeeCeeee, 20/40/80/160mhz-eeeeCeee, 20/40/80/160mhz-eeeeeCee, 20/40/80/160mhz-eeeeeeCe, 20/40/80/160mhz-eeeeeeeC, 20/40/80mhz-Ceee, 20/40/80mhz-XXXX, 20/40/80mhz-eCee, 20/40/80mhz-eeCe, 20/40/80mhz-eeeC, 20/40mhz-Ce, 20/40mhz-XX, 20/40mhz-eC, 20mhz, 40mhz-turbo, 5mhz], default: 20mhz, is: [guessed, confirmed]}
    comment: {type: string, is: [cosmetic]}
    compression: {type: bool, default: no, is: [confirmed]}
    country: {type: any, default: etsi, is: [confirmed]}
    default-ap-tx-limit: {type: int, default: 0, is: [guessed, confirmed]}
    default-authentication: {type: bool, default: yes, is: [confirmed]}
    default-client-tx-limit: {type: int, default: 0, is: [guessed, confirmed]}
    default-forwarding: {type: bool, default: yes, is: [confirmed]}
    disable-running-check: {type: bool, default: no, is: [confirmed]}
    disabled: {type: bool, default: yes, is: [guessed]}
    disconnect-timeout: {type: duration, range: [0s, 15s], default: 3s, is: [confirmed]}
    distance: {type: any, default: dynamic, is: [confirmed]}
    frame-lifetime: {type: int, default: 0, is: [guessed, confirmed]}
    frequency: {type: decimal, or: [string], words: [auto], is: [guessed]}
    frequency-mode: {type: enum, words: [manual-txpower, regulatory-domain, superchannel], default: regulatory-domain, is: [guessed, confirmed]}
    frequency-offset: {type: int, default: 0, is: [guessed, confirmed]}
    guard-interval: {type: enum, words: [any, long], default: any, is: [guessed, confirmed]}
    hide-ssid: {type: bool, default: no, is: [confirmed]}
    ht-basic-mcs: {type: enum, words: [mcs-0, mcs-1, mcs-2, mcs-3, mcs-4, mcs-5, mcs-6, mcs-7, mcs-8, mcs-9, mcs-10, mcs-11, mcs-12, mcs-13, mcs-14, mcs-15, mcs-16, mcs-17, mcs-18, mcs-19, mcs-20, mcs-21, mcs-22, mcs-23, mcs-24, mcs-25, mcs-26, mcs-27, mcs-28, mcs-29, mcs-30, mcs-31], is: [set, guessed]}
    ht-supported-mcs: {type: enum, words: [mcs-0, mcs-1, mcs-2, mcs-3, mcs-4, mcs-5, mcs-6, mcs-7, mcs-8, mcs-9, mcs-10, mcs-11, mcs-12, mcs-13, mcs-14, mcs-15, mcs-16, mcs-17, mcs-18, mcs-19, mcs-20, mcs-21, mcs-22, mcs-23, mcs-24, mcs-25, mcs-26, mcs-27, mcs-28, mcs-29, mcs-30, mcs-31], is: [set, guessed]}
    hw-fragmentation-threshold: {type: any, default: disabled, is: [confirmed]}
    hw-protection-mode: {type: enum, words: [cts-to-self, none, rts-cts], default: none, is: [guessed, confirmed]}
    hw-protection-threshold: {type: int, default: 0, is: [guessed, confirmed]}
    hw-retries: {type: int, range: [0, 15], default: 7, is: [guessed, confirmed]}
    installation: {type: enum, words: [any, indoor, outdoor], default: any, is: [guessed, confirmed]}
    interworking-profile: {type: ref, words: [disabled, enabled], default: disabled, refers: [/interface/wireless/interworking-profiles], is: [confirmed]}
    keepalive-frames: {type: enum, words: [enabled, disabled], default: enabled, is: [guessed, confirmed]}
    l2mtu: {type: int, range: [1, 65535], default: 1600, is: [generated, guessed, confirmed]}
    mac-address: {type: mac, is: [generated]}
    master-interface: {type: ref, words: [none], refers: [/interface/wireless]}
    max-station-count: {type: int, range: [1, 2007], default: 2007, is: [guessed, confirmed]}
    mode: {type: enum, words: [station, station-wds, ap-bridge, bridge, alignment-only, nstreme-dual-slave, wds-slave, station-pseudobridge, station-pseudobridge-clone, station-bridge], default: ap-bridge, is: [guessed]}
    mtu: {type: int, default: 1500, is: [guessed, confirmed]}
    multicast-buffering: {type: enum, words: [disabled, enabled], default: enabled, is: [guessed, confirmed]}
    multicast-helper: {type: enum, words: [default, disabled, full, dhcp], default: default, is: [guessed, confirmed]}
    name: {type: string, is: [generated]}
    noise-floor-threshold: {type: int, words: [default], default: default, is: [guessed, confirmed]}
    nv2-cell-radius: {type: int, range: [10, 200], default: 30, is: [guessed, confirmed]}
    nv2-downlink-ratio: {type: int, range: [20, 80], default: 50, is: [guessed, confirmed]}
    nv2-mode: {type: enum, words: [dynamic-downlink, fixed-downlink, sync-master, sync-slave], default: dynamic-downlink, is: [guessed, confirmed]}
    nv2-noise-floor-offset: {type: int, words: [default], default: default, is: [guessed, confirmed]}
    nv2-preshared-key: {type: string, default: "", is: [secret]}
    nv2-qos: {type: enum, words: [default, frame-priority], default: default, is: [guessed, confirmed]}
    nv2-queue-count: {type: int, range: [2, 8], default: 2, is: [guessed, confirmed]}
    nv2-security: {type: enum, words: [disabled, enabled], default: disabled, is: [guessed, confirmed]}
    nv2-sync-secret: {type: string, max-length: 32, default: "", is: [secret, confirmed]}
    on-fail-retry-time: {type: duration, range: [100ms, 1s], default: 100ms, is: [confirmed]}
    preamble-mode: {type: enum, words: [both, long, short], default: both, is: [guessed, confirmed]}
    prism-cardtype: {type: enum, words: [100mW, 200mW, 30mW], is: [guessed]}
    radio-name: {type: string}
    rate-selection: {type: enum, words: [advanced, legacy], default: advanced, is: [guessed, confirmed]}
    rate-set: {type: enum, words: [configured, default], default: default, is: [guessed, confirmed]}
    rx-chains: {type: enum, words: [0, 1, 2, 3], default: "0,1", is: [set, guessed, confirmed]}
    scan-list: {type: any, default: default, is: [confirmed]}
    secondary-frequency: {type: int, words: [auto], default: "", is: [list, optional, guessed]}
    security-profile: {type: ref, default: default, refers: [/interface/wireless/security-profiles], is: [confirmed]}
    skip-dfs-channels: {type: enum, words: [10min-cac, all, disabled], default: disabled, is: [guessed, confirmed]}
    ssid: {type: string}
    station-bridge-clone-mac: {type: mac}
    station-roaming: {type: enum, words: [disabled, enabled], default: disabled, is: [guessed]}
    supported-rates-a/g: {type: enum, words: [6Mbps, 9Mbps, 12Mbps, 18Mbps, 24Mbps, 36Mbps, 48Mbps, 54Mbps], is: [set, guessed]}
    supported-rates-b: {type: enum, words: [1Mbps, 2Mbps, 5.5Mbps, 11Mbps], is: [set, guessed]}
    tdma-period-size: {type: int, words: [auto], range: [1, 10], default: 2, is: [guessed, confirmed]}
    tx-chains: {type: enum, words: [0, 1, 2, 3], is: [set, guessed]}
    tx-power: {type: int, range: ["-30", 40], default: "", is: [guessed]}
    tx-power-mode: {type: enum, words: [default, card-rates, all-rates-fixed, manual-table], default: default, is: [guessed, confirmed]}
    update-stats-interval: {type: duration, words: [disabled], range: [10s, 5h], default: disabled, is: [confirmed]}
    vht-basic-mcs: {type: enum, words: [none, mcs0-7, mcs0-8, mcs0-9], is: [list, guessed]}
    vht-supported-mcs: {type: enum, words: [none, mcs0-7, mcs0-8, mcs0-9], is: [list, guessed]}
    vlan-id: {type: int, range: [0, 4094], default: 1, is: [guessed, confirmed]}
    vlan-mode: {type: enum, words: [default, no-tag, use-service-tag, use-tag], default: no-tag, is: [guessed, confirmed]}
    wds-cost-range: {type: int-range, default: 50-150, is: [guessed, confirmed]}
    wds-default-bridge: {type: ref, words: [none], default: none, refers: [/interface/bridge], is: [confirmed]}
    wds-default-cost: {type: int, range: [0, 200000000], default: 100, is: [guessed, confirmed]}
    wds-ignore-ssid: {type: bool, default: no, is: [confirmed]}
    wds-mode: {type: enum, words: [disabled, dynamic, dynamic-mesh, static, static-mesh], default: disabled, is: [guessed, confirmed]}
    wireless-protocol: {type: enum, words: [802.11, any, nstreme, nv2, nv2-nstreme, nv2-nstreme-802.11, unspecified], default: any, is: [guessed, confirmed]}
    wmm-support: {type: enum, words: [disabled, enabled, required], default: disabled, is: [guessed, confirmed]}
    wps-mode: {type: enum, words: [disabled, push-button, push-button-virtual-only, push-button-5s], default: push-button, is: [guessed, confirmed]}

/interface/wireless/access-list:
  kind: ordered
  formerly: [{until: 7.12, built-in: true, evidence: a}]
  package: wireless
  fields:
    allow-signal-out-of-range: {type: duration, words: [always], aliases: {"0": always}, default: 10s, evidence: b}
    ap-tx-limit: {type: int, default: 0, is: [guessed]}
    authentication: {type: bool, default: yes, is: [guessed]}
    client-tx-limit: {type: int, default: 0, is: [guessed]}
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no, is: [guessed]}
    forwarding: {type: bool, default: yes, is: [guessed]}
    interface: {type: ref, words: [any], default: any, refers: [/interface, /interface/list], is: [restricts]}
    mac-address: {type: mac, default: "00:00:00:00:00:00", is: [restricts]}
    management-protection-key: {type: string, default: "", is: [secret]}
    private-algo: {type: enum, words: [104bit-wep, 40bit-wep, aes-ccm, none, tkip], default: none, is: [guessed]}
    private-key: {type: string, default: "", is: [secret]}
    private-pre-shared-key: {type: string, default: "", is: [secret]}
    signal-range: {type: any, default: "-120..120", is: [restricts]}
    time: {type: composite, syntax: "Start-End[,Day]", parts: [duration, duration, days], evidence: b, is: [optional, restricts]}
    vlan-id: {type: int, range: [0, 4094], default: 1, is: [guessed]}
    vlan-mode: {type: enum, words: [default, no-tag, use-service-tag, use-tag], default: default, is: [guessed]}

/interface/wireless/align:
  kind: settings
  formerly: [{until: 7.12, built-in: true, evidence: a}]
  package: wireless
  fields:
    active-mode: {type: bool, default: yes, is: [confirmed]}
    audio-max: {type: int, default: "-20", is: [guessed, confirmed]}
    audio-min: {type: int, default: "-100", is: [guessed, confirmed]}
    audio-monitor: {type: mac, default: "00:00:00:00:00:00", is: [confirmed]}
    filter-mac: {type: mac, default: "00:00:00:00:00:00", is: [confirmed]}
    frame-size: {type: int, default: 300, is: [guessed, confirmed]}
    frames-per-second: {type: int, default: 25, is: [guessed, confirmed]}
    receive-all: {type: bool, default: no, is: [confirmed]}
    ssid-all: {type: bool, default: no, is: [confirmed]}

/interface/wireless/cap:
  kind: settings
  formerly: [{until: 7.12, built-in: true, evidence: a}]
  package: wireless
  state: [locked-caps-man-common-name, requested-certificate]
  fields:
    bridge: {type: ref, words: [none], default: none, refers: [/interface/bridge], is: [confirmed]}
    caps-man-addresses: {type: ip, default: "", is: [list, confirmed]}
    caps-man-certificate-common-names: {type: string, default: "", is: [list, confirmed]}
    caps-man-names: {type: string, default: "", is: [list, confirmed]}
    certificate: {type: ref, words: [request, none], default: none, refers: [/certificate], is: [confirmed]}
    discovery-interfaces: {type: ref, default: "", refers: [/interface], is: [list, confirmed]}
    enabled: {type: bool, default: no, is: [confirmed]}
    interfaces: {type: ref, default: "", refers: [/interface], is: [list, confirmed]}
    lock-to-caps-man: {type: bool, default: no, is: [confirmed]}
    static-virtual: {type: bool, default: no, is: [confirmed]}

/interface/wireless/channels:
  kind: list
  formerly: [{until: 7.12, built-in: true, evidence: a}]
  package: wireless
  is: [movable]
  key: [list, name]
  fields:
    band: {type: enum, words: [2ghz-b, 2ghz-b/g, 2ghz-b/g/n, 2ghz-g/n, 2ghz-onlyg, 2ghz-onlyn, 5ghz-a, 5ghz-a/n, 5ghz-a/n/ac, 5ghz-n/ac, 5ghz-onlyac, 5ghz-onlyn], is: [guessed]}
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no, is: [guessed]}
    extension-channel: {type: enum, words: [Ce, Ceee, disabled, eC, eCee, eeCe, eeeC], is: [guessed]}
    frequency: {type: any}
    list: {type: string}
    name: {type: string, is: [generated]}
    width: {type: any}

/interface/wireless/connect-list:
  kind: ordered
  formerly: [{until: 7.12, built-in: true, evidence: a}]
  package: wireless
  fields:
    3gpp: {type: string, default: ""}
    allow-signal-out-of-range: {type: duration, words: [always], aliases: {"0": always}, default: 10s, evidence: b}
    area-prefix: {type: string, default: "", is: [restricts]}
    comment: {type: string, is: [cosmetic]}
    connect: {type: bool, default: yes, is: [guessed]}
    disabled: {type: bool, default: no, is: [guessed]}
    interface: {type: ref, refers: [/interface], is: [expected]}
    interworking: {type: any, default: any}
    iw-asra: {type: any, default: any}
    iw-authentication-types: {type: any}
    iw-connection-capabilities: {type: any}
    iw-esr: {type: any, default: any}
    iw-hessid: {type: mac, default: "00:00:00:00:00:00"}
    iw-hotspot20: {type: any, default: any}
    iw-hotspot20-dgaf: {type: any, default: any}
    iw-internet: {type: any, default: any}
    iw-ipv4-availability: {type: enum, words: [any, double-nated, not-available, port-restricted, port-restricted-double-nated, port-restricted-single-nated, public, single-nated, unknown], default: any, is: [guessed]}
    iw-ipv6-availability: {type: enum, words: [any, available, not-available, unknown], default: any, is: [guessed]}
    iw-network-type: {type: any, default: wildcard}
    iw-realms: {type: string}
    iw-roaming-ois: {type: string, default: ""}
    iw-uesa: {type: any, default: any}
    iw-venue: {type: enum, words: [any, assembly, business, educational, industrial, institutional, mercantile, outdoor, residential, storage, utility, vehicular], default: any, is: [guessed]}
    mac-address: {type: mac, default: "00:00:00:00:00:00", is: [restricts]}
    security-profile: {type: ref, words: [none], default: none, refers: [/interface/wireless/security-profiles]}
    signal-range: {type: any, default: "-120..120", is: [restricts]}
    ssid: {type: string, default: "", is: [restricts]}
    wireless-protocol: {type: enum, words: [802.11, any, nstreme, tdma], default: any, is: [guessed]}

/interface/wireless/interworking-profiles:
  kind: list
  formerly: [{until: 7.12, built-in: true, evidence: a}]
  package: wireless
  key: [name]
  fields:
    3gpp-info: {type: string, max-length: 3}
    3gpp-raw: {type: string}
    asra: {type: bool, is: [guessed]}
    authentication-types: {type: any}
    comment: {type: string, is: [cosmetic]}
    connection-capabilities: {type: any}
    domain-names: {type: string}
    esr: {type: bool, is: [guessed]}
    hessid: {type: mac}
    hotspot20: {type: bool, is: [guessed]}
    hotspot20-dgaf: {type: bool, is: [guessed]}
    internet: {type: bool, is: [guessed]}
    ipv4-availability: {type: enum, words: [double-nated, not-available, port-restricted, port-restricted-double-nated, port-restricted-single-nated, public, single-nated, unknown], is: [guessed]}
    ipv6-availability: {type: enum, words: [available, not-available, unknown], is: [guessed]}
    name: {type: string, is: [generated]}
    network-type: {type: enum, words: [emergency-only, personal-device, private, private-with-guest, public-chargeable, public-free, test, wildcard], is: [guessed]}
    operational-classes: {type: int, is: [list, guessed]}
    operator-names: {type: string}
    realms: {type: string}
    realms-raw: {type: string}
    roaming-ois: {type: string}
    uesa: {type: bool, is: [guessed]}
    venue: {type: enum, words: [disabled, unspecified], is: [guessed]}
    venue-names: {type: string}
    wan-at-capacity: {type: bool, is: [guessed]}
    wan-downlink: {type: int, is: [guessed]}
    wan-downlink-load: {type: int, is: [guessed]}
    wan-measurement-duration: {type: int, is: [guessed]}
    wan-status: {type: enum, words: [down, reserved, test, up], is: [guessed]}
    wan-symmetric: {type: bool, is: [guessed]}
    wan-uplink: {type: int, is: [guessed]}
    wan-uplink-load: {type: int, is: [guessed]}

/interface/wireless/manual-tx-power-table:
  kind: fixed
  formerly: [{until: 7.12, built-in: true, evidence: a}]
  package: wireless
  key: [name]
  state: [name]
  fields:
    comment: {type: string, is: [cosmetic]}
    manual-tx-powers: {type: any}

/interface/wireless/nstreme:
  kind: fixed
  formerly: [{until: 7.12, built-in: true, evidence: a}]
  package: wireless
  key: [name]
  state: [name]
  fields:
    comment: {type: string, is: [cosmetic]}
    disable-csma: {type: bool, default: no, is: [guessed, confirmed]}
    enable-nstreme: {type: bool, default: no, is: [guessed, confirmed]}
    enable-polling: {type: bool, default: yes, is: [guessed, confirmed]}
    framer-limit: {type: int, default: 3200, is: [guessed, confirmed]}
    framer-policy: {type: enum, words: [best-fit, dynamic-size, exact-size, none], default: none, is: [guessed, confirmed]}

/interface/wireless/nstreme-dual:
  kind: list
  formerly: [{until: 7.12, built-in: true, evidence: a}]
  package: wireless
  is: [interface]
  key: [name]
  state: [mac-address, running]
  fields:
    arp: {type: enum, words: [disabled, enabled, local-proxy-arp, proxy-arp, reply-only], is: [guessed]}
    arp-timeout: {type: duration, words: [auto], aliases: {"0": auto}, evidence: b}
    comment: {type: string, is: [cosmetic]}
    disable-csma: {type: bool, is: [guessed]}
    disable-running-check: {type: bool, is: [guessed]}
    disabled: {type: bool, default: no, is: [guessed]}
    framer-limit: {type: int, is: [guessed]}
    framer-policy: {type: enum, words: [best-fit, exact-size, none], is: [guessed]}
    ht-channel-width: {type: enum, words: [2040mhz, 20mhz, 40mhz], is: [guessed]}
    ht-guard-interval: {type: enum, words: [both, long, short], is: [guessed]}
    ht-rates: {type: enum, words: [1, 2, 3, 4, 5, 6, 7, 8], is: [set, guessed]}
    ht-streams: {type: enum, words: [both, double, single], is: [guessed]}
    l2mtu: {type: int, is: [generated, guessed]}
    mtu: {type: int, is: [guessed]}
    name: {type: string, is: [generated]}
    rates-a/g: {type: enum, words: [6Mbps, 9Mbps, 12Mbps, 18Mbps, 24Mbps, 36Mbps, 48Mbps, 54Mbps], is: [set, guessed]}
    rates-b: {type: enum, words: [1Mbps, 2Mbps, 5.5Mbps, 11Mbps], is: [set, guessed]}
    remote-mac: {type: mac}
    rx-band: {type: enum, words: [2ghz-b, 2ghz-b/g, 2ghz-b/g/n, 2ghz-g/n, 2ghz-onlyg, 2ghz-onlyn, 5ghz-a, 5ghz-a/n, 5ghz-onlyn], is: [guessed]}
    rx-channel-width: {type: enum, words: [10mhz, 20mhz, 40mhz, 5mhz], is: [guessed]}
    rx-frequency: {type: int, is: [guessed]}
    rx-radio: {type: any}
    tx-band: {type: enum, words: [2ghz-b, 2ghz-b/g, 2ghz-b/g/n, 2ghz-g/n, 2ghz-onlyg, 2ghz-onlyn, 5ghz-a, 5ghz-a/n, 5ghz-onlyn], is: [guessed]}
    tx-channel-width: {type: enum, words: [10mhz, 20mhz, 40mhz, 5mhz], is: [guessed]}
    tx-frequency: {type: int, is: [guessed]}
    tx-radio: {type: any}

/interface/wireless/security-profiles:
  kind: list
  formerly: [{until: 7.12, built-in: true, evidence: a}]
  package: wireless
  is: [accounts]
  key: [name]
  unique:
    - {fields: [name], guessed: true}
  stock:
    - {name: default, supplicant-identity: MikroTik, eap-methods: passthrough, group-ciphers: aes-ccm, unicast-ciphers: aes-ccm, interim-update: 0s, radius-called-format: "mac:ssid", static-transmit-key: key-0, tls-mode: no-certificates}
  state: [default]
  fields:
    authentication-types: {type: enum, words: [wpa-psk, wpa2-psk, wpa-eap, wpa2-eap], is: [set, guessed, restricts]}
    comment: {type: string, is: [cosmetic]}
    disable-pmkid: {type: bool, default: no, is: [confirmed]}
    eap-methods: {type: enum, words: [eap-tls, eap-ttls-mschapv2, passthrough, peap], is: [list, guessed]}
    group-ciphers: {type: enum, words: [tkip, aes-ccm], is: [set, guessed]}
    group-key-update: {type: duration, range: [30s, 1d], default: 5m, is: [confirmed]}
    interim-update: {type: duration}
    management-protection: {type: enum, words: [disabled, allowed, required], default: disabled, is: [guessed, confirmed]}
    management-protection-key: {type: string, default: "", is: [secret]}
    mode: {type: enum, words: [none, static-keys-optional, static-keys-required, dynamic-keys], default: none, is: [guessed, confirmed]}
    mschapv2-password: {type: string, default: "", is: [secret]}
    mschapv2-username: {type: string, default: "", is: [confirmed]}
    name: {type: string, is: [generated]}
    radius-called-format: {type: enum, words: [mac, mac:ssid, ssid], is: [guessed]}
    radius-eap-accounting: {type: bool, default: no, is: [confirmed]}
    radius-mac-accounting: {type: bool, default: no, is: [confirmed]}
    radius-mac-authentication: {type: bool, default: no, is: [confirmed]}
    radius-mac-caching: {type: duration, words: [disabled], aliases: {"0": disabled}, default: disabled, evidence: b, is: [confirmed]}
    radius-mac-format: {type: enum, words: ["XX:XX:XX:XX:XX:XX", "XXXX:XXXX:XXXX", "XXXXXX:XXXXXX", XX-XX-XX-XX-XX-XX, XXXXXX-XXXXXX, XXXXXXXXXXXX, "XX XX XX XX XX XX", "xx:xx:xx:xx:xx:xx", "xxxx:xxxx:xxxx", "xxxxxx:xxxxxx", xx-xx-xx-xx-xx-xx, xxxxxx-xxxxxx, xxxxxxxxxxxx, "xx xx xx xx xx xx"], default: "XX:XX:XX:XX:XX:XX", is: [guessed, confirmed]}
    radius-mac-mode: {type: enum, words: [as-username, as-username-and-password], default: as-username, is: [guessed, confirmed]}
    static-algo-0: {type: enum, words: [none, 40bit-wep, 104bit-wep, tkip, aes-ccm], default: none, is: [guessed, confirmed]}
    static-algo-1: {type: enum, words: [none, 40bit-wep, 104bit-wep, tkip, aes-ccm], default: none, is: [guessed, confirmed]}
    static-algo-2: {type: enum, words: [none, 40bit-wep, 104bit-wep, tkip, aes-ccm], default: none, is: [guessed, confirmed]}
    static-algo-3: {type: enum, words: [none, 40bit-wep, 104bit-wep, tkip, aes-ccm], default: none, is: [guessed, confirmed]}
    static-key-0: {type: string, is: [secret]}
    static-key-1: {type: string, is: [secret]}
    static-key-2: {type: string, is: [secret]}
    static-key-3: {type: string, is: [secret]}
    static-sta-private-algo: {type: enum, words: [none, 40bit-wep, 104bit-wep, tkip, aes-ccm], default: none, is: [guessed, confirmed]}
    static-sta-private-key: {type: string, is: [secret]}
    static-transmit-key: {type: enum, words: [key-0, key-1, key-2, key-3], is: [guessed]}
    supplicant-identity: {type: string, default: ""}
    tls-certificate: {type: ref, words: [none], default: none, refers: [/certificate], is: [confirmed]}
    tls-mode: {type: enum, words: [verify-certificate, dont-verify-certificate, no-certificates, verify-certificate-with-crl], is: [guessed]}
    unicast-ciphers: {type: enum, words: [tkip, aes-ccm], is: [set, guessed]}
    wpa-pre-shared-key: {type: string, is: [secret]}
    wpa2-pre-shared-key: {type: string, is: [secret]}

/interface/wireless/sniffer:
  kind: settings
  formerly: [{until: 7.12, built-in: true, evidence: a}]
  package: wireless
  fields:
    channel-time: {type: duration, default: 200ms, is: [confirmed]}
    file-limit: {type: bytes, unit: KiB, default: 10, evidence: c, is: [guessed, confirmed]}
    file-name: {type: string, default: "", is: [confirmed]}
    memory-limit: {type: bytes, unit: KiB, default: 10, evidence: c, is: [guessed, confirmed]}
    multiple-channels: {type: bool, default: no, is: [confirmed]}
    only-headers: {type: bool, default: no, is: [confirmed]}
    receive-errors: {type: bool, default: no, is: [confirmed]}
    streaming-enabled: {type: bool, default: no, is: [confirmed]}
    streaming-max-rate: {type: int, default: 0, is: [guessed, confirmed]}
    streaming-server: {type: ip, aliases: {"": "0.0.0.0"}, family: 4, default: 0.0.0.0, evidence: c, is: [confirmed]}

/interface/wireless/snooper:
  kind: settings
  formerly: [{until: 7.12, built-in: true, evidence: a}]
  package: wireless
  fields:
    channel-time: {type: duration, default: 200ms, is: [confirmed]}
    multiple-channels: {type: bool, default: yes, is: [confirmed]}
    receive-errors: {type: bool, default: no, is: [confirmed]}

/interface/wireless/wds:
  kind: list
  formerly: [{until: 7.12, built-in: true, evidence: a}]
  package: wireless
  is: [interface]
  key: [name]
  state: [mac-address, running]
  fields:
    arp: {type: enum, words: [disabled, enabled, local-proxy-arp, proxy-arp, reply-only], is: [guessed]}
    arp-timeout: {type: duration, words: [auto], aliases: {"0": auto}, evidence: b}
    comment: {type: string, is: [cosmetic]}
    disable-running-check: {type: bool, is: [guessed]}
    disabled: {type: bool, default: yes, is: [guessed]}
    l2mtu: {type: int, is: [generated, guessed]}
    master-interface: {type: ref, words: [none], refers: [/interface/wireless]}
    mtu: {type: int, is: [guessed]}
    name: {type: string, is: [generated]}
    wds-address: {type: mac}
