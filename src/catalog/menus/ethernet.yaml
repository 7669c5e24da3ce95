/interface/ethernet:
  kind: fixed
  is: [interface, local-link]
  listed-as: ether
  factory-names: [ether, sfp, qsfp, combo]
  key: [default-name]
  other-keys: [[name]]
  state: [current-learned, custom-drop-packet, default-name, driver-rx-byte, driver-rx-packet, driver-tx-byte, driver-tx-packet, fc-fec-block-corrected, fc-fec-block-uncorrected, fc-fec-rx-block, loop-protect-status, not-learned, policy-drop-packet, rs-fec-codewords, rs-fec-corrected, rs-fec-symbol-error, rs-fec-uncorrected, running, rx-1024-1518, rx-1024-max, rx-128-255, rx-1519-max, rx-256-511, rx-512-1023, rx-64, rx-65-127, rx-align-error, rx-broadcast, rx-bytes, rx-carrier-error, rx-code-error, rx-control, rx-drop, rx-error-events, rx-fcs-error, rx-fragment, rx-ip-header-checksum-error, rx-jabber, rx-length-error, rx-multicast, rx-overflow, rx-packet, rx-pause, rx-tcp-checksum-error, rx-too-long, rx-too-short, rx-udp-checksum-error, rx-unicast, rx-unknown-op, slave, switch, tx-1024-1518, tx-1024-max, tx-128-255, tx-1519-max, tx-256-511, tx-512-1023, tx-64, tx-65-127, tx-broadcast, tx-bytes, tx-carrier-sense-error, tx-collision, tx-control, tx-deferred, tx-drop, tx-drop-byte, tx-drop-packet, tx-drop-queue0-byte, tx-drop-queue0-packet, tx-drop-queue1-byte, tx-drop-queue1-packet, tx-drop-queue2-byte, tx-drop-queue2-packet, tx-drop-queue3-byte, tx-drop-queue3-packet, tx-drop-queue4-byte, tx-drop-queue4-packet, tx-drop-queue5-byte, tx-drop-queue5-packet, tx-drop-queue6-byte, tx-drop-queue6-packet, tx-drop-queue7-byte, tx-drop-queue7-packet, tx-excessive-collision, tx-excessive-deferred, tx-fcs-error, tx-fragment, tx-jabber, tx-late-collision, tx-multicast, tx-multiple-collision, tx-packet, tx-pause, tx-pause-honored, tx-queue-custom0-drop-byte, tx-queue-custom0-drop-packet, tx-queue-custom1-drop-byte, tx-queue-custom1-drop-packet, tx-queue0-byte, tx-queue0-packet, tx-queue1-byte, tx-queue1-packet, tx-queue2-byte, tx-queue2-packet, tx-queue3-byte, tx-queue3-packet, tx-queue4-byte, tx-queue4-packet, tx-queue5-byte, tx-queue5-packet, tx-queue6-byte, tx-queue6-packet, tx-queue7-byte, tx-queue7-packet, tx-rx-1024-1518, tx-rx-1024-max, tx-rx-128-255, tx-rx-1519-max, tx-rx-256-511, tx-rx-512-1023, tx-rx-64, tx-rx-65-127, tx-single-collision, tx-too-long, tx-too-short, tx-total-collision, tx-underrun, tx-unicast]
  fields:
    advertise: {type: enum, words: [100G-baseCR2, 100G-baseCR4, 100G-baseSR2-LR2, 100G-baseSR4-LR4, 100M-baseFX-full, 100M-baseFX-half, 100M-baseT-full, 100M-baseT-half, 10G-baseCR, 10G-baseSR-LR, 10G-baseT, 10M-baseT-full, 10M-baseT-half, 1G-baseT-full, 1G-baseT-half, 1G-baseX, 2.5G-baseT, 2.5G-baseX, 200G-baseCR4, 200G-baseSR4-LR4, 25G-baseCR, 25G-baseSR-LR, 400G-baseCR8, 400G-baseSR8-LR8, 40G-baseCR4, 40G-baseSR4-LR4, 50G-baseCR, 50G-baseCR2, 50G-baseSR-LR, 50G-baseSR2-LR2, 5G-baseT, 10M-half, 10M-full, 100M-half, 100M-full, 1000M-half, 1000M-full, 2500M-full, 5000M-full, 10000M-full], is: [set, guessed, delicate]}
    arp: {type: enum, words: [disabled, enabled, local-proxy-arp, proxy-arp, reply-only], default: enabled, is: [guessed, confirmed, delicate]}
    arp-timeout: {type: duration, words: [auto], default: auto, is: [confirmed]}
    auto-negotiation: {type: bool, default: yes, is: [confirmed, delicate]}
    bandwidth: {type: rate, words: [unlimited], default: unlimited/unlimited, is: [pair, guessed, varies, confirmed]}
    cable-settings: {type: enum, words: [default, short, standard], default: default, is: [guessed, confirmed]}
    combo-mode: {type: enum, words: [auto, copper, sfp], is: [optional, guessed, delicate]}
    comment: {type: string, is: [cosmetic]}
    disable-running-check: {type: bool, default: yes, is: [confirmed]}
    disabled: {type: bool, default: no}
    fec-mode: {type: enum, words: [auto, fec74, fec91, off], clear: auto, is: [guessed, delicate]}
    l2mtu: {type: int, range: [0, 65536], is: [generated]}
    loop-protect: {type: enum, words: [default, off, on], default: default, is: [guessed, confirmed]}
    loop-protect-disable-time: {type: duration, default: 5m, is: [confirmed]}
    loop-protect-send-interval: {type: duration, range: [1s, 7101w3d6h28m15s], default: 5s, is: [confirmed]}
    mac-address: {type: mac, is: [generated]}
    mdix-enable: {type: bool}
    mtu: {type: int, range: [0, 65536], default: 1500, is: [confirmed]}
    name: {type: string, is: [generated]}
    orig-mac-address: {type: mac, is: [generated]}
    rx-flow-control: {type: enum, words: [auto, off, on], default: off, is: [guessed, confirmed]}
    sfp-ignore-rx-los: {type: bool, since: 7.15}
    sfp-rate-select: {type: enum, words: [high, low], default: high, is: [guessed]}
    sfp-shutdown-temperature: {type: int, range: [0, 4294967295], default: 95, is: [optional]}
    speed: {type: enum, words: [100G-baseCR2, 100G-baseCR4, 100G-baseSR2-LR2, 100G-baseSR4-LR4, 100M-baseFX-full, 100M-baseFX-half, 100M-baseT-full, 100M-baseT-half, 10G-baseCR, 10G-baseSR-LR, 10G-baseT, 10M-baseT-full, 10M-baseT-half, 1G-baseT-full, 1G-baseT-half, 1G-baseX, 2.5G-baseT, 2.5G-baseX, 200G-baseCR4, 200G-baseSR4-LR4, 25G-baseCR, 25G-baseSR-LR, 400G-baseCR8, 400G-baseSR8-LR8, 40G-baseCR4, 40G-baseSR4-LR4, 50G-baseCR, 50G-baseCR2, 50G-baseSR-LR, 50G-baseSR2-LR2, 5G-baseT, 10Mbps, 100Mbps, 1Gbps, 2.5Gbps, 5Gbps, 10Gbps], is: [guessed, delicate]}
    tx-flow-control: {type: enum, words: [auto, off, on], default: off, is: [guessed, confirmed]}
    poe-out: {type: enum, words: [auto-on, forced-on, off], clear: auto-on, is: [guessed, varies]}
    poe-priority: {type: int, range: [0, 99], clear: 10, is: [guessed, varies]}
    poe-voltage: {type: enum, words: [auto, high, low], is: [optional, guessed, varies]}
    power-cycle-interval: {type: any, is: [varies]}
    power-cycle-ping-address: {type: any, is: [optional, varies]}
    power-cycle-ping-enabled: {type: bool, is: [guessed, varies]}
    power-cycle-ping-timeout: {type: any, is: [optional, varies]}
    full-duplex: {type: bool, until: 7.11, is: [guessed, delicate]}

/interface/ethernet/poe:
  kind: fixed
  is: [hardware, view]
  key: [name]
  fields:
    name: {type: string, is: [generated]}
    poe-out: {type: any, default: auto-on}
    poe-priority: {type: int, default: 10, is: [guessed]}
    poe-voltage: {type: any, default: auto}
    power-cycle-interval: {type: any, default: none}
    power-cycle-ping-address: {type: any, is: [optional]}
    power-cycle-ping-enabled: {type: bool, default: no, is: [guessed]}
    power-cycle-ping-timeout: {type: any, is: [optional]}

/interface/ethernet/switch:
  kind: fixed
  is: [hardware]
  key: [name]
  state: [invalid, type]
  fields:
    cpu-flow-control: {type: bool, is: [guessed]}
    mirror-source: {type: any, default: none, is: [confirmed]}
    mirror-target: {type: any, default: none, is: [confirmed]}
    name: {type: string, is: [generated]}
    switch-all-ports: {type: any}
    bridge-type: {type: enum, words: [customer-vid-used-as-lookup-vid, service-vid-used-as-lookup-vid], is: [guessed, varies]}
    bypass-ingress-port-policing-for: {type: any, is: [list, varies]}
    bypass-l2-security-check-filter-for: {type: any, is: [list, varies]}
    bypass-vlan-ingress-filter-for: {type: any, is: [list, varies]}
    drop-if-invalid-or-src-port-not-member-of-vlan-on-ports: {type: any, is: [list, varies]}
    drop-if-no-vlan-assignment-on-ports: {type: any, is: [list, varies]}
    egress-mirror-ratio: {type: any, is: [varies]}
    egress-mirror0: {type: any, is: [list, varies]}
    egress-mirror1: {type: any, is: [list, varies]}
    fdb-uses: {type: enum, words: [mirror0, mirror1], is: [guessed, varies]}
    forward-unknown-vlan: {type: bool, is: [guessed, varies]}
    ingress-mirror-ratio: {type: any, is: [varies]}
    ingress-mirror0: {type: any, is: [list, varies]}
    ingress-mirror1: {type: any, is: [list, varies]}
    mac-level-isolation: {type: bool, is: [guessed, varies]}
    mirror-egress-if-ingress-mirrored: {type: bool, is: [guessed, varies]}
    mirror-tx-on-mirror-port: {type: bool, is: [guessed, varies]}
    mirrored-packet-drop-precedence: {type: enum, words: [drop, green, red, yellow], is: [guessed, varies]}
    mirrored-packet-qos-priority: {type: int, range: [0, 7], is: [guessed, varies]}
    multicast-lookup-mode: {type: enum, words: [dst-ip-and-vid-for-ipv4, dst-mac-and-vid-always], is: [guessed, varies]}
    override-existing-when-ufdb-full: {type: bool, is: [guessed, varies]}
    unicast-fdb-timeout: {type: duration, is: [guessed, varies]}
    unknown-vlan-lookup-mode: {type: enum, words: [ivl, svl], is: [guessed, varies]}
    use-cvid-in-one2one-vlan-lookup: {type: bool, is: [guessed, varies]}
    use-svid-in-one2one-vlan-lookup: {type: bool, is: [guessed, varies]}
    vlan-uses: {type: enum, words: [mirror0, mirror1], is: [guessed, varies]}

/interface/ethernet/switch/acl:
  kind: ordered
  is: [hardware]
  fields:
    action: {type: any}
    attack-filter-bypass: {type: any}
    comment: {type: string, is: [cosmetic]}
    custom-fields: {type: any, is: [restricts]}
    customer-dei: {type: any, is: [restricts]}
    customer-pcp: {type: any, is: [restricts]}
    customer-tag: {type: any, is: [restricts]}
    customer-vid: {type: any, is: [restricts]}
    disabled: {type: bool, default: no, is: [guessed]}
    drop-precedence: {type: any, is: [restricts]}
    dscp: {type: int, is: [guessed, restricts]}
    dst-addr-registered: {type: any, is: [restricts]}
    dst-l3-port: {type: any, is: [restricts]}
    dst-ports: {type: any, is: [restricts]}
    ecn: {type: any, is: [restricts]}
    egress-vlan-filter-bypass: {type: any}
    egress-vlan-translate-bypass: {type: any}
    first-fragment: {type: any, is: [restricts]}
    flow-id: {type: any, is: [restricts]}
    fragmented: {type: any, is: [restricts]}
    ingress-vlan-filter-bypass: {type: any}
    invert-match: {type: any}
    ip-dst: {type: any, is: [restricts]}
    ip-protocol: {type: any, is: [restricts]}
    ip-src: {type: any, is: [restricts]}
    ipv6-dst: {type: any, is: [restricts]}
    ipv6-src: {type: any, is: [restricts]}
    isolation-filter-bypass: {type: any}
    lookup-vid: {type: any, is: [restricts]}
    mac-dst-address: {type: any, is: [restricts]}
    mac-isolation-profile: {type: any, is: [restricts]}
    mac-protocol: {type: any, is: [restricts]}
    mac-src-address: {type: any, is: [restricts]}
    mirror-to: {type: any}
    new-customer-dei: {type: any}
    new-customer-pcp: {type: any}
    new-customer-vid: {type: any}
    new-drop-precedence: {type: any}
    new-dscp: {type: any}
    new-dst-ports: {type: ref, refers: [/interface/ethernet/switch/port], is: [list, guessed]}
    new-flow-id: {type: any}
    new-priority: {type: int, is: [guessed]}
    new-registered-state: {type: any}
    new-service-dei: {type: any}
    new-service-pcp: {type: any}
    new-service-vid: {type: any}
    policer: {type: any}
    priority: {type: any, is: [restricts]}
    service-dei: {type: any, is: [restricts]}
    service-pcp: {type: any, is: [restricts]}
    service-tag: {type: any, is: [restricts]}
    service-vid: {type: any, is: [restricts]}
    src-l3-port: {type: any, is: [restricts]}
    src-mac-addr-state: {type: any, is: [restricts]}
    src-mac-learn: {type: any}
    src-ports: {type: any, is: [restricts]}
    table: {type: any}
    ttl: {type: any, is: [restricts]}

/interface/ethernet/switch/acl/policer:
  kind: list
  is: [hardware]
  key: [name]
  fields:
    bucket-coupling: {type: any}
    color-awareness: {type: any}
    meter-len: {type: any}
    meter-unit: {type: any}
    name: {type: string, is: [generated]}
    new-dei-for-red: {type: any}
    new-dei-for-yellow: {type: any}
    new-dscp-for-red: {type: any}
    new-dscp-for-yellow: {type: any}
    new-pcp-for-red: {type: any}
    new-pcp-for-yellow: {type: any}
    red-action: {type: any}
    red-burst: {type: any}
    red-rate: {type: any}
    yellow-action: {type: any}
    yellow-burst: {type: any}
    yellow-rate: {type: any}

/interface/ethernet/switch/dscp-qos-map:
  kind: fixed
  is: [hardware]
  fields:
    dei: {type: any}
    drop-precedence: {type: any}
    pcp: {type: any}
    priority: {type: any}

/interface/ethernet/switch/dscp-to-dscp:
  kind: fixed
  is: [hardware]
  fields:
    new-dscp: {type: any}

/interface/ethernet/switch/egress-vlan-tag:
  kind: list
  is: [hardware]
  state: [dynamic]
  fields:
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no, is: [guessed]}
    tagged-ports: {type: ref, refers: [/interface/ethernet/switch/port], is: [list, guessed]}
    vlan-id: {type: int, range: [0, 4094], is: [guessed]}

/interface/ethernet/switch/egress-vlan-translation:
  kind: ordered
  is: [hardware]
  state: [dynamic]
  fields:
    comment: {type: string, is: [cosmetic]}
    customer-dei: {type: any}
    customer-pcp: {type: any}
    customer-vid: {type: int, is: [guessed, restricts]}
    customer-vlan-format: {type: enum, words: [any, priority-tagged-or-tagged, tagged, untagged-or-tagged], is: [guessed]}
    disabled: {type: bool, default: no, is: [guessed]}
    new-customer-vid: {type: int, is: [guessed]}
    new-service-vid: {type: any}
    pcp-propagation: {type: bool, is: [guessed]}
    ports: {type: ref, refers: [/interface/ethernet/switch/port], is: [list, guessed, restricts]}
    service-dei: {type: any}
    service-pcp: {type: any}
    service-vid: {type: any, is: [restricts]}
    service-vlan-format: {type: enum, words: [any, priority-tagged-or-tagged, tagged, untagged-or-tagged], is: [guessed]}
    swap-vids: {type: any}

/interface/ethernet/switch/host:
  kind: list
  is: [hardware]
  key: [switch, mac-address, vlan-id]
  state: [dynamic, invalid]
  fields:
    copy-to-cpu: {type: bool, is: [guessed]}
    drop: {type: bool, is: [guessed]}
    mac-address: {type: mac, is: [guessed]}
    mirror: {type: bool, is: [guessed]}
    ports: {type: ref, refers: [/interface/ethernet/switch/port], is: [list, expected]}
    redirect-to-cpu: {type: bool, is: [guessed]}
    share-vlan-learned: {type: bool, is: [guessed]}
    switch: {type: ref, refers: [/interface/ethernet/switch], is: [expected]}
    vlan-id: {type: int, range: [0, 4094], is: [guessed]}

/interface/ethernet/switch/ingress-port-policer:
  kind: list
  is: [hardware]
  fields:
    burst: {type: any}
    disabled: {type: bool, default: no, is: [guessed]}
    meter-len: {type: any}
    meter-unit: {type: any}
    new-dei-for-yellow: {type: any}
    new-dscp-for-yellow: {type: any}
    new-pcp-for-yellow: {type: any}
    packet-types: {type: any}
    port: {type: any}
    rate: {type: any}
    yellow-action: {type: any}

/interface/ethernet/switch/ingress-vlan-translation:
  kind: ordered
  is: [hardware]
  state: [dynamic]
  fields:
    comment: {type: string, is: [cosmetic]}
    customer-dei: {type: any}
    customer-pcp: {type: any}
    customer-vid: {type: int, is: [guessed, restricts]}
    customer-vlan-format: {type: enum, words: [any, priority-tagged-or-tagged, tagged, untagged-or-tagged], is: [guessed]}
    disabled: {type: bool, default: no, is: [guessed]}
    new-customer-vid: {type: int, is: [guessed]}
    new-service-vid: {type: any}
    pcp-propagation: {type: bool, is: [guessed]}
    ports: {type: ref, refers: [/interface/ethernet/switch/port], is: [list, guessed, restricts]}
    protocol: {type: enum, words: [protocols], is: [guessed, restricts]}
    sa-learning: {type: bool, is: [guessed]}
    service-dei: {type: any}
    service-pcp: {type: any}
    service-vid: {type: any, is: [restricts]}
    service-vlan-format: {type: enum, words: [any, priority-tagged-or-tagged, tagged, untagged-or-tagged], is: [guessed]}
    swap-vids: {type: any}

/interface/ethernet/switch/l3hw-settings:
  kind: settings
  is: [hardware]
  fields:
    autorestart: {type: any}
    icmp-reply-on-error: {type: any}
    ipv6-hw: {type: any}

/interface/ethernet/switch/l3hw-settings/advanced:
  kind: settings
  is: [hardware]
  fields:
    neigh-discovery-burst-delay: {type: any}
    neigh-discovery-burst-limit: {type: any}
    neigh-discovery-interval: {type: any}
    neigh-dump-retries: {type: any}
    neigh-keepalive-interval: {type: any}
    route-index-delay-max: {type: any}
    route-index-delay-min: {type: any}
    route-queue-limit-high: {type: any}
    route-queue-limit-low: {type: any}
    shwp-reset-counter: {type: any}

/interface/ethernet/switch/mac-based-vlan:
  kind: list
  is: [hardware]
  fields:
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no, is: [guessed]}
    new-customer-vid: {type: any}
    new-service-vid: {type: any}
    src-mac-address: {type: any}

/interface/ethernet/switch/multicast-fdb:
  kind: list
  is: [hardware, harmless]
  fields:
    address: {type: any}
    bypass-vlan-filter: {type: any}
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no, is: [guessed]}
    ports: {type: ref, refers: [/interface/ethernet/switch/port], is: [list, guessed]}
    qos-group: {type: any}
    svl: {type: any}
    vlan-id: {type: int, is: [guessed]}

/interface/ethernet/switch/one2one-vlan-switching:
  kind: list
  is: [hardware]
  fields:
    comment: {type: string, is: [cosmetic]}
    customer-vid: {type: any}
    disabled: {type: bool, default: no, is: [guessed]}
    dst-port: {type: any}
    service-vid: {type: any}

/interface/ethernet/switch/policer-qos-map:
  kind: fixed
  is: [hardware]
  fields:
    dei-for-red: {type: any}
    dei-for-yellow: {type: any}
    dscp-for-red: {type: any}
    dscp-for-yellow: {type: any}
    pcp-for-red: {type: any}
    pcp-for-yellow: {type: any}

/interface/ethernet/switch/port:
  kind: fixed
  is: [hardware]
  key: [name]
  state: [invalid, name, running, switch]
  fields:
    default-vlan-id: {type: int, is: [guessed]}
    vlan-header: {type: enum, words: [add-if-missing, always-strip, leave-as-is], default: leave-as-is, is: [guessed, confirmed]}
    vlan-mode: {type: enum, words: [check, disabled, fallback, secure], default: disabled, is: [guessed, confirmed]}
    action-on-static-station-move: {type: any, is: [varies]}
    allow-fdb-based-vlan-translate: {type: any, is: [varies]}
    allow-mac-based-customer-vlan-assignment-for: {type: any, is: [varies]}
    allow-mac-based-service-vlan-assignment-for: {type: any, is: [varies]}
    allow-multicast-loopback: {type: any, is: [varies]}
    allow-unicast-loopback: {type: any, is: [varies]}
    custom-drop-counter-includes: {type: any, is: [varies]}
    default-customer-pcp: {type: any, is: [varies]}
    default-service-pcp: {type: any, is: [varies]}
    drop-dynamic-mac-move: {type: any, is: [varies]}
    drop-secure-static-mac-move: {type: any, is: [varies]}
    drop-when-ufdb-entry-src-drop: {type: any, is: [varies]}
    dscp-based-qos-dscp-to-dscp-mapping: {type: any, is: [varies]}
    egress-customer-tpid-override: {type: any, is: [varies]}
    egress-mirror-to: {type: any, is: [varies]}
    egress-pcp-propagation: {type: any, is: [varies]}
    egress-rate: {type: any, is: [varies]}
    egress-service-tpid-override: {type: any, is: [varies]}
    egress-vlan-mode: {type: any, is: [varies]}
    egress-vlan-tag-table-lookup-key: {type: any, is: [varies]}
    filter-priority-tagged-frame: {type: any, is: [varies]}
    filter-tagged-frame: {type: any, is: [varies]}
    filter-untagged-frame: {type: any, is: [varies]}
    ingress-customer-tpid-override: {type: any, is: [varies]}
    ingress-mirror-to: {type: any, is: [varies]}
    ingress-mirroring-according-to-vlan: {type: any, is: [varies]}
    ingress-rate: {type: any, is: [varies]}
    ingress-service-tpid-override: {type: any, is: [varies]}
    isolation-leakage-profile-override: {type: any, is: [varies]}
    l3-hw-offloading: {type: bool, is: [guessed, varies]}
    learn-limit: {type: any, is: [varies]}
    limit-broadcasts: {type: any, is: [varies]}
    limit-unknown-multicasts: {type: any, is: [varies]}
    limit-unknown-unicasts: {type: any, is: [varies]}
    mirror-egress: {type: bool, is: [guessed, varies]}
    mirror-ingress: {type: bool, is: [guessed, varies]}
    mirror-ingress-target: {type: any, is: [varies]}
    pcp-based-qos-dei-mapping: {type: any, is: [varies]}
    pcp-based-qos-drop-precedence-mapping: {type: any, is: [varies]}
    pcp-based-qos-dscp-mapping: {type: any, is: [varies]}
    pcp-based-qos-pcp-mapping: {type: any, is: [varies]}
    pcp-based-qos-priority-mapping: {type: any, is: [varies]}
    pcp-or-dscp-based-qos-change-dei: {type: any, is: [varies]}
    pcp-or-dscp-based-qos-change-dscp: {type: any, is: [varies]}
    pcp-or-dscp-based-qos-change-pcp: {type: any, is: [varies]}
    pcp-propagation-for-initial-pcp: {type: any, is: [varies]}
    per-queue-scheduling: {type: any, is: [varies]}
    policy-drop-counter-includes: {type: any, is: [varies]}
    priority-to-queue: {type: any, is: [varies]}
    qos-scheme-precedence: {type: any, is: [varies]}
    queue-custom-drop-counter0-includes: {type: any, is: [varies]}
    queue-custom-drop-counter1-includes: {type: any, is: [varies]}
    storm-rate: {type: any, is: [varies]}
    vlan-type: {type: any, is: [varies]}

/interface/ethernet/switch/port-isolation:
  kind: fixed
  is: [hardware]
  key: [name]
  state: [invalid, switch, name]
  fields:
    forwarding-override: {type: ref, refers: [/interface/ethernet/switch/port], is: [list, optional]}
    comment: {type: string, is: [varies, cosmetic]}
    disabled: {type: bool, default: no, is: [guessed, varies]}
    flow-id: {type: any, is: [varies]}
    forwarding-type: {type: any, is: [varies]}
    mac-profile: {type: any, is: [varies]}
    port-profile: {type: any, is: [varies]}
    ports: {type: ref, refers: [/interface/ethernet/switch/port], is: [list, varies]}
    protocol-type: {type: any, is: [varies]}
    registration-status: {type: any, is: [varies]}
    traffic-type: {type: any, is: [varies]}
    type: {type: any, is: [varies]}
    vlan-profile: {type: any, is: [varies]}

/interface/ethernet/switch/port-leakage:
  kind: list
  is: [hardware]
  fields:
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no, is: [guessed]}
    flow-id: {type: any}
    forwarding-type: {type: any}
    mac-profile: {type: any}
    port-profile: {type: any}
    ports: {type: ref, refers: [/interface/ethernet/switch/port], is: [list, guessed]}
    protocol-type: {type: any}
    registration-status: {type: any}
    traffic-type: {type: any}
    type: {type: any}
    vlan-profile: {type: any}

/interface/ethernet/switch/protocol-based-vlan:
  kind: list
  is: [hardware]
  fields:
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no, is: [guessed]}
    frame-type: {type: any}
    new-customer-vid: {type: any}
    new-service-vid: {type: any}
    ports: {type: ref, refers: [/interface/ethernet/switch/port], is: [list, guessed]}
    protocol: {type: any}
    qos-group: {type: any}
    set-customer-vid-for: {type: any}
    set-qos-for: {type: any}
    set-service-vid-for: {type: any}

/interface/ethernet/switch/qos-group:
  kind: list
  is: [hardware]
  key: [name]
  fields:
    dei: {type: any}
    disabled: {type: bool, default: no, is: [guessed]}
    drop-precedence: {type: any}
    dscp: {type: int, is: [guessed]}
    name: {type: string, is: [generated]}
    pcp: {type: any}
    priority: {type: any}

/interface/ethernet/switch/qos/map:
  kind: list
  is: [hardware]
  key: [name]
  fields:
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no, is: [guessed]}
    name: {type: string, is: [generated]}

/interface/ethernet/switch/qos/map/ip:
  kind: list
  is: [hardware]
  fields:
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no, is: [guessed]}
    dscp: {type: int, is: [guessed]}
    map: {type: any}
    profile: {type: any}

/interface/ethernet/switch/qos/map/vlan:
  kind: list
  is: [hardware]
  fields:
    comment: {type: string, is: [cosmetic]}
    dei-only: {type: any}
    disabled: {type: bool, default: no, is: [guessed]}
    map: {type: any}
    pcp: {type: any}
    profile: {type: any}

/interface/ethernet/switch/qos/port:
  kind: fixed
  is: [hardware]
  fields:
    egress-rate-queue0: {type: any}
    egress-rate-queue1: {type: any}
    egress-rate-queue2: {type: any}
    egress-rate-queue3: {type: any}
    egress-rate-queue4: {type: any}
    egress-rate-queue5: {type: any}
    egress-rate-queue6: {type: any}
    egress-rate-queue7: {type: any}
    map: {type: any}
    profile: {type: any}
    trust-l2: {type: any}
    trust-l3: {type: any}
    tx-manager: {type: any}

/interface/ethernet/switch/qos/profile:
  kind: list
  is: [hardware]
  key: [name]
  fields:
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no, is: [guessed]}
    dscp: {type: int, is: [guessed]}
    name: {type: string, is: [generated]}
    pcp: {type: any}
    traffic-class: {type: any}

/interface/ethernet/switch/qos/settings:
  kind: settings
  is: [hardware]
  fields:
    mirror-buffers: {type: any}
    mirror-profile: {type: any}
    multicast-buffers: {type: any}
    shared-buffers: {type: any}

/interface/ethernet/switch/qos/tx-manager:
  kind: list
  is: [hardware]
  key: [name]
  fields:
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no, is: [guessed]}
    name: {type: string, is: [generated]}
    queue-buffers: {type: any}

/interface/ethernet/switch/qos/tx-manager/queue:
  kind: fixed
  is: [hardware]
  fields:
    comment: {type: string, is: [cosmetic]}
    queue-buffers: {type: any}
    schedule: {type: any}
    use-shared-buffers: {type: any}
    weight: {type: any}

/interface/ethernet/switch/reserved-fdb:
  kind: list
  is: [hardware]
  fields:
    action: {type: any}
    bypass-ingress-port-policing: {type: any}
    bypass-ingress-vlan-filter: {type: any}
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no, is: [guessed]}
    mac-address: {type: mac, is: [guessed]}
    qos-group: {type: any}

/interface/ethernet/switch/rule:
  kind: ordered
  is: [hardware]
  state: [dynamic, invalid]
  fields:
    comment: {type: string, is: [cosmetic]}
    copy-to-cpu: {type: bool, is: [guessed]}
    disabled: {type: bool, default: no, is: [guessed]}
    dscp: {type: int, range: [0, 63], is: [optional, guessed, restricts]}
    dst-address: {type: any, is: [optional, restricts]}
    dst-address6: {type: any, is: [optional, restricts]}
    dst-mac-address: {type: any, is: [optional, restricts]}
    dst-port: {type: int, is: [optional, guessed, restricts]}
    flow-label: {type: int, range: [0, 1048575], is: [optional, guessed, restricts]}
    mac-protocol: {type: any, is: [optional, restricts]}
    mirror: {type: bool, is: [guessed]}
    new-dst-ports: {type: ref, refers: [/interface/ethernet/switch/port], is: [list, optional]}
    new-vlan-id: {type: int, range: [0, 4094], is: [optional, guessed]}
    new-vlan-priority: {type: int, range: [0, 7], is: [optional, guessed]}
    ports: {type: ref, refers: [/interface/ethernet/switch/port], is: [list, expected, optional, restricts]}
    protocol: {type: any, is: [optional, restricts]}
    rate: {type: int, is: [optional, guessed]}
    redirect-to-cpu: {type: bool, is: [guessed]}
    src-address: {type: any, is: [optional, restricts]}
    src-address6: {type: any, is: [optional, restricts]}
    src-mac-address: {type: any, is: [optional, restricts]}
    src-port: {type: int, is: [optional, guessed, restricts]}
    switch: {type: ref, refers: [/interface/ethernet/switch], is: [expected]}
    traffic-class: {type: int, range: [0, 255], is: [optional, guessed, restricts]}
    vlan-header: {type: enum, words: [not-present, present], is: [optional, guessed, restricts]}
    vlan-id: {type: int, range: [0, 4094], is: [optional, guessed, restricts]}
    vlan-priority: {type: int, range: [0, 7], is: [optional, guessed, restricts]}
    keep-qos-fields: {type: any, is: [varies]}
    mirror-ports: {type: any, is: [list, varies]}
    new-qos-profile: {type: any, is: [varies]}

/interface/ethernet/switch/shaper:
  kind: list
  is: [hardware]
  fields:
    burst: {type: any}
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no, is: [guessed]}
    meter-unit: {type: any}
    port: {type: any}
    rate: {type: any}
    target: {type: any}

/interface/ethernet/switch/trunk:
  kind: list
  is: [hardware]
  key: [name]
  fields:
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no, is: [guessed]}
    member-ports: {type: ref, refers: [/interface/ethernet/switch/port], is: [list, guessed]}
    name: {type: string, is: [generated]}

/interface/ethernet/switch/unicast-fdb:
  kind: list
  is: [hardware]
  fields:
    action: {type: any}
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no, is: [guessed]}
    isolation-profile: {type: any}
    mac-address: {type: mac, is: [guessed]}
    mirror: {type: any}
    port: {type: any}
    qos-group: {type: any}
    svl: {type: any}
    vlan-id: {type: int, is: [guessed]}

/interface/ethernet/switch/vlan:
  kind: list
  is: [hardware]
  key: [switch, vlan-id]
  state: [dynamic, invalid]
  fields:
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no, is: [guessed]}
    independent-learning: {type: bool, is: [guessed]}
    ports: {type: ref, refers: [/interface/ethernet/switch/port], is: [list, expected]}
    switch: {type: ref, refers: [/interface/ethernet/switch], is: [expected]}
    vlan-id: {type: int, range: [0, 4094], is: [guessed]}
    flood: {type: bool, is: [guessed, varies]}
    ingress-mirror: {type: bool, is: [guessed, varies]}
    learn: {type: bool, is: [guessed, varies]}
    qos-group: {type: any, is: [varies]}
    svl: {type: bool, is: [guessed, varies]}
