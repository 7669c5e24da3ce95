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
    arp-timeout: {type: duration, words: [auto], aliases: {"0": auto}, default: auto, evidence: b, is: [confirmed]}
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
    passthrough-interface: {type: ref, words: [none], refers: [/interface], is: [guessed, varies]}
    rx-flow-control: {type: enum, words: [auto, off, on], default: off, is: [guessed, confirmed]}
    sfp-ignore-rx-los: {type: bool, since: 7.15}
    sfp-rate-select: {type: enum, words: [high, low], default: high, is: [guessed]}
    sfp-shutdown-temperature: {type: int, range: [0, 4294967295], unit: C, default: 95, evidence: c, is: [optional]}
    speed: {type: enum, words: [100G-baseCR2, 100G-baseCR4, 100G-baseSR2-LR2, 100G-baseSR4-LR4, 100M-baseFX-full, 100M-baseFX-half, 100M-baseT-full, 100M-baseT-half, 10G-baseCR, 10G-baseSR-LR, 10G-baseT, 10M-baseT-full, 10M-baseT-half, 1G-baseT-full, 1G-baseT-half, 1G-baseX, 2.5G-baseT, 2.5G-baseX, 200G-baseCR4, 200G-baseSR4-LR4, 25G-baseCR, 25G-baseSR-LR, 400G-baseCR8, 400G-baseSR8-LR8, 40G-baseCR4, 40G-baseSR4-LR4, 50G-baseCR, 50G-baseCR2, 50G-baseSR-LR, 50G-baseSR2-LR2, 5G-baseT, 10Mbps, 100Mbps, 1Gbps, 2.5Gbps, 5Gbps, 10Gbps, 25Gbps, 40Gbps, 100Gbps], is: [guessed, delicate]}
    tx-flow-control: {type: enum, words: [auto, off, on], default: off, is: [guessed, confirmed]}
    poe-out: {type: enum, words: [auto-on, forced-on, off, forced-on-a, forced-on-bt], clear: auto-on, is: [guessed, varies]}
    poe-priority: {type: int, range: [0, 99], clear: 10, is: [guessed, varies]}
    poe-voltage: {type: enum, words: [auto, high, low], is: [optional, guessed, varies]}
    power-cycle-interval: {type: duration, words: [none], aliases: {"0": none}, evidence: b, is: [guessed, varies]}
    power-cycle-ping-address: {type: ip, or: [mac], is: [optional, guessed, varies]}
    power-cycle-ping-enabled: {type: bool, is: [guessed, varies]}
    power-cycle-ping-timeout: {type: duration, is: [optional, varies]}
    full-duplex: {type: bool, until: 7.11, is: [guessed, delicate]}

/interface/ethernet/poe:
  kind: fixed
  is: [hardware, view]
  key: [name]
  state: [poe-controller]
  fields:
    name: {type: string, is: [generated]}
    poe-out: {type: enum, words: [auto-on, forced-on, off], default: auto-on, is: [guessed]}
    poe-priority: {type: int, default: 10, is: [guessed]}
    poe-voltage: {type: enum, words: [auto, high, low], default: auto, is: [guessed]}
    power-cycle-interval: {type: duration, words: [none], aliases: {"0": none}, default: none, evidence: b, is: [guessed]}
    power-cycle-ping-address: {type: ip, or: [mac], is: [optional, guessed]}
    power-cycle-ping-enabled: {type: bool, default: no, is: [guessed]}
    power-cycle-ping-timeout: {type: duration, is: [optional]}

/interface/ethernet/poe/settings:
  kind: settings
  is: [hardware]
  state: [2pin-poe-out-max-power, 2pin1-poe-out-max-power, 2pin2-poe-out-max-power, jack-poe-out-max-power, jack1-poe-out-max-power, jack2-poe-out-max-power, poe-in-poe-out-max-power, poe-out-limit-power, psu-poe-out-max-power, psu1-poe-out-max-power, psu2-poe-out-max-power, routerboard-max-self-power, version]
  fields:
    2pin-max-power: {type: decimal, unit: W, evidence: b, is: [guessed]}
    2pin1-max-power: {type: decimal, unit: W, evidence: b, is: [guessed]}
    2pin2-max-power: {type: decimal, unit: W, evidence: b, is: [guessed]}
    ether1-poe-in-long-cable: {type: any}
    jack-max-power: {type: decimal, unit: W, evidence: b, is: [guessed]}
    jack1-max-power: {type: decimal, unit: W, evidence: b, is: [guessed]}
    jack2-max-power: {type: decimal, unit: W, evidence: b, is: [guessed]}
    poe-in-max-power: {type: decimal, unit: W, evidence: b, is: [guessed]}
    psu-max-power: {type: decimal, unit: W, evidence: b, is: [guessed]}
    psu1-max-power: {type: decimal, unit: W, evidence: b, is: [guessed]}
    psu2-max-power: {type: decimal, unit: W, evidence: b, is: [guessed]}

/interface/ethernet/switch:
  kind: fixed
  is: [hardware]
  key: [name]
  state: [invalid, type]
  fields:
    cpu-flow-control: {type: bool, is: [guessed]}
    l3-hw-offloading: {type: bool, is: [guessed, varies]}
    mirror-egress-target: {type: any, is: [varies]}
    mirror-source: {type: any, default: none, is: [confirmed]}
    mirror-target: {type: any, default: none, is: [confirmed]}
    name: {type: string, is: [generated]}
    qos-hw-offloading: {type: any, is: [varies]}
    rspan: {type: bool, is: [guessed, varies]}
    rspan-egress-vlan-id: {type: int, is: [guessed, varies]}
    rspan-ingress-vlan-id: {type: int, is: [guessed, varies]}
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
    unicast-fdb-timeout: {type: duration, is: [varies]}
    unknown-vlan-lookup-mode: {type: enum, words: [ivl, svl], is: [guessed, varies]}
    use-cvid-in-one2one-vlan-lookup: {type: bool, is: [guessed, varies]}
    use-svid-in-one2one-vlan-lookup: {type: bool, is: [guessed, varies]}
    vlan-uses: {type: enum, words: [mirror0, mirror1], is: [guessed, varies]}

/interface/ethernet/switch/acl:
  kind: ordered
  is: [hardware]
  state: [invalid]
  fields:
    action: {type: enum, words: [copy-to-cpu, drop, forward, redirect-to-cpu, send-to-new-dst-ports], is: [guessed]}
    attack-filter-bypass: {type: bool, is: [guessed]}
    comment: {type: string, is: [cosmetic]}
    custom-fields: {type: any, is: [restricts]}
    customer-dei: {type: int, is: [guessed, restricts]}
    customer-pcp: {type: int, is: [guessed, restricts]}
    customer-tag: {type: enum, words: [priority-tagged, tagged, tagged-or-priority-tagged, untagged], is: [guessed, restricts]}
    customer-vid: {type: int-range, is: [negatable, guessed, restricts]}
    disabled: {type: bool, default: no, is: [guessed]}
    drop-precedence: {type: any, is: [restricts]}
    dscp: {type: int, is: [guessed, restricts]}
    dst-addr-registered: {type: any, is: [restricts]}
    dst-l3-port: {type: int-range, is: [negatable, guessed, restricts]}
    dst-ports: {type: any, is: [restricts]}
    ecn: {type: int, is: [guessed, restricts]}
    egress-vlan-filter-bypass: {type: bool, is: [guessed]}
    egress-vlan-translate-bypass: {type: bool, is: [guessed]}
    first-fragment: {type: any, is: [restricts]}
    flow-id: {type: int, is: [guessed, restricts]}
    fragmented: {type: any, is: [restricts]}
    ingress-vlan-filter-bypass: {type: bool, is: [guessed]}
    invert-match: {type: bool, is: [guessed]}
    ip-dst: {type: any, is: [restricts]}
    ip-protocol: {type: enum, words: [other, tcp, udp, udp-lite], is: [guessed, restricts]}
    ip-src: {type: any, is: [restricts]}
    ipv6-dst: {type: any, is: [restricts]}
    ipv6-src: {type: any, is: [restricts]}
    isolation-filter-bypass: {type: bool, is: [guessed]}
    lookup-vid: {type: int, is: [guessed, restricts]}
    mac-dst-address: {type: any, is: [restricts]}
    mac-isolation-profile: {type: enum, words: [community1, community2, isolated, promiscuous], is: [guessed, restricts]}
    mac-protocol: {type: any, is: [restricts]}
    mac-src-address: {type: any, is: [restricts]}
    mirror-to: {type: enum, words: [mirror0, mirror1], is: [guessed]}
    new-customer-dei: {type: int, is: [guessed]}
    new-customer-pcp: {type: int, is: [guessed]}
    new-customer-vid: {type: int, is: [guessed]}
    new-drop-precedence: {type: any}
    new-dscp: {type: int, is: [guessed]}
    new-dst-ports: {type: ref, refers: [/interface/ethernet/switch/port], is: [list, guessed]}
    new-flow-id: {type: int, is: [guessed]}
    new-priority: {type: int, is: [guessed]}
    new-registered-state: {type: any}
    new-service-dei: {type: int, is: [guessed]}
    new-service-pcp: {type: int, is: [guessed]}
    new-service-vid: {type: int, is: [guessed]}
    policer: {type: any}
    priority: {type: int, is: [guessed, restricts]}
    service-dei: {type: int, is: [guessed, restricts]}
    service-pcp: {type: int, is: [guessed, restricts]}
    service-tag: {type: enum, words: [priority-tagged, tagged, tagged-or-priority-tagged, untagged], is: [guessed, restricts]}
    service-vid: {type: int-range, is: [negatable, guessed, restricts]}
    src-l3-port: {type: int-range, is: [negatable, guessed, restricts]}
    src-mac-addr-state: {type: enum, words: [dynamic-station-move, sa-found, sa-not-found, static-station-move], is: [guessed, restricts]}
    src-mac-learn: {type: any}
    src-ports: {type: any, is: [restricts]}
    switch: {type: string, is: [varies]}
    table: {type: enum, words: [egress, ingress], is: [guessed]}
    ttl: {type: enum, or: [int], words: [0, 1, max, other], is: [guessed, restricts]}

/interface/ethernet/switch/acl/policer:
  kind: list
  is: [hardware]
  key: [name]
  state: [green-counter, invalid, red-counter, yellow-counter]
  fields:
    bucket-coupling: {type: any}
    color-awareness: {type: any}
    meter-len: {type: enum, words: [layer-1, layer-2, layer-3], is: [guessed]}
    meter-unit: {type: enum, words: [bit, packet], is: [guessed]}
    name: {type: string, is: [generated]}
    new-dei-for-red: {type: int, words: [remap], is: [guessed]}
    new-dei-for-yellow: {type: int, words: [remap], is: [guessed]}
    new-dscp-for-red: {type: int, words: [remap], is: [guessed]}
    new-dscp-for-yellow: {type: int, words: [remap], is: [guessed]}
    new-pcp-for-red: {type: int, words: [remap], is: [guessed]}
    new-pcp-for-yellow: {type: int, words: [remap], is: [guessed]}
    red-action: {type: enum, words: [drop, forward, remark], is: [guessed]}
    red-burst: {type: any}
    red-rate: {type: rate, or: [string], is: [guessed]}
    switch: {type: string, is: [varies]}
    yellow-action: {type: enum, words: [drop, forward, remark], is: [guessed]}
    yellow-burst: {type: any}
    yellow-rate: {type: rate, or: [string], is: [guessed]}

/interface/ethernet/switch/dscp-qos-map:
  kind: fixed
  is: [hardware]
  state: [dscp, hex, invalid]
  fields:
    dei: {type: int, is: [guessed]}
    drop-precedence: {type: any}
    pcp: {type: int, is: [guessed]}
    priority: {type: int, is: [guessed]}
    switch: {type: string, is: [varies]}

/interface/ethernet/switch/dscp-to-dscp:
  kind: fixed
  is: [hardware]
  state: [hex, invalid, original-dscp]
  fields:
    new-dscp: {type: int, is: [guessed]}
    switch: {type: string, is: [varies]}

/interface/ethernet/switch/egress-vlan-tag:
  kind: list
  is: [hardware]
  state: [dynamic, invalid]
  fields:
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no, is: [guessed]}
    switch: {type: string, is: [varies]}
    tagged-ports: {type: ref, refers: [/interface/ethernet/switch/port], is: [list, guessed]}
    vlan-id: {type: int, range: [0, 4094], is: [guessed]}

/interface/ethernet/switch/egress-vlan-translation:
  kind: ordered
  is: [hardware]
  state: [dynamic, invalid]
  fields:
    comment: {type: string, is: [cosmetic]}
    customer-dei: {type: int, is: [guessed]}
    customer-pcp: {type: int, is: [guessed]}
    customer-vid: {type: int, is: [guessed, restricts]}
    customer-vlan-format: {type: enum, words: [any, priority-tagged-or-tagged, tagged, untagged-or-tagged], is: [guessed]}
    disabled: {type: bool, default: no, is: [guessed]}
    new-customer-vid: {type: int, words: [service-vid], is: [guessed]}
    new-service-vid: {type: int, words: [customer-vid], is: [guessed]}
    pcp-propagation: {type: bool, is: [guessed]}
    ports: {type: ref, refers: [/interface/ethernet/switch/port], is: [list, guessed, restricts]}
    service-dei: {type: int, is: [guessed]}
    service-pcp: {type: int, is: [guessed]}
    service-vid: {type: int, is: [guessed, restricts]}
    service-vlan-format: {type: enum, words: [any, priority-tagged-or-tagged, tagged, untagged-or-tagged], is: [guessed]}
    swap-vids: {type: enum, words: [assign-cvid-to-svid, no], is: [guessed]}
    switch: {type: string, is: [varies]}

/interface/ethernet/switch/host:
  kind: list
  is: [hardware]
  key: [switch, mac-address, vlan-id]
  state: [dynamic, invalid, timeout]
  fields:
    copy-to-cpu: {type: bool, is: [guessed]}
    drop: {type: bool, is: [guessed]}
    mac-address: {type: mac}
    mirror: {type: bool, is: [guessed]}
    ports: {type: ref, refers: [/interface/ethernet/switch/port], is: [list, expected]}
    redirect-to-cpu: {type: bool, is: [guessed]}
    share-vlan-learned: {type: bool, is: [guessed]}
    switch: {type: ref, refers: [/interface/ethernet/switch], is: [expected]}
    vlan-id: {type: int, range: [0, 4094], is: [guessed]}

/interface/ethernet/switch/ingress-port-policer:
  kind: list
  is: [hardware]
  state: [invalid]
  fields:
    burst: {type: any}
    disabled: {type: bool, default: no, is: [guessed]}
    meter-len: {type: enum, words: [layer-1, layer-2, layer-3], is: [guessed]}
    meter-unit: {type: enum, words: [bit, packet], is: [guessed]}
    new-dei-for-yellow: {type: int, words: [remap], is: [guessed]}
    new-dscp-for-yellow: {type: int, words: [remap], is: [guessed]}
    new-pcp-for-yellow: {type: int, words: [remap], is: [guessed]}
    packet-types: {type: enum, words: [arp-or-nd, tcp-control, broadcast, unregistered-multicast, registered-multicast, unknown-unicast, known-unicast], is: [set, guessed]}
    port: {type: any}
    rate: {type: rate, or: [string], is: [guessed]}
    switch: {type: string, is: [varies]}
    yellow-action: {type: enum, words: [drop, forward, remark], is: [guessed]}

/interface/ethernet/switch/ingress-vlan-translation:
  kind: ordered
  is: [hardware]
  state: [dynamic, invalid]
  fields:
    comment: {type: string, is: [cosmetic]}
    customer-dei: {type: int, is: [guessed]}
    customer-pcp: {type: int, is: [guessed]}
    customer-vid: {type: int, is: [guessed, restricts]}
    customer-vlan-format: {type: enum, words: [any, priority-tagged-or-tagged, tagged, untagged-or-tagged], is: [guessed]}
    disabled: {type: bool, default: no, is: [guessed]}
    new-customer-vid: {type: int, words: [service-vid], is: [guessed]}
    new-service-vid: {type: int, words: [customer-vid], is: [guessed]}
    pcp-propagation: {type: bool, is: [guessed]}
    ports: {type: ref, refers: [/interface/ethernet/switch/port], is: [list, guessed, restricts]}
    protocol: {type: any, is: [guessed, restricts]}
    sa-learning: {type: bool, is: [guessed]}
    service-dei: {type: int, is: [guessed]}
    service-pcp: {type: int, is: [guessed]}
    service-vid: {type: int, is: [guessed, restricts]}
    service-vlan-format: {type: enum, words: [any, priority-tagged-or-tagged, tagged, untagged-or-tagged], is: [guessed]}
    swap-vids: {type: enum, words: [assign-cvid-to-svid, no], is: [guessed]}
    switch: {type: string, is: [varies]}

/interface/ethernet/switch/l3hw-settings:
  kind: settings
  is: [hardware]
  state: [hw-supports-fasttrack]
  fields:
    autorestart: {type: bool, is: [guessed]}
    fasttrack-hw: {type: bool, default: yes, is: [guessed, varies]}
    icmp-reply-on-error: {type: any}
    ipv6-hw: {type: bool, is: [guessed]}

/interface/ethernet/switch/l3hw-settings/advanced:
  kind: settings
  is: [hardware]
  fields:
    neigh-discovery-burst-delay: {type: duration}
    neigh-discovery-burst-limit: {type: int, is: [guessed]}
    neigh-discovery-interval: {type: duration}
    neigh-dump-retries: {type: int, is: [guessed]}
    neigh-keepalive-interval: {type: duration}
    partial-offload-chunk: {type: any, is: [varies]}
    route-index-delay-max: {type: duration}
    route-index-delay-min: {type: duration}
    route-queue-limit-high: {type: int, is: [guessed]}
    route-queue-limit-low: {type: int, is: [guessed]}
    shwp-reset-counter: {type: any}

/interface/ethernet/switch/mac-based-vlan:
  kind: list
  is: [hardware]
  state: [invalid]
  fields:
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no, is: [guessed]}
    new-customer-vid: {type: int, is: [guessed]}
    new-service-vid: {type: int, is: [guessed]}
    src-mac-address: {type: mac}
    switch: {type: string, is: [varies]}

/interface/ethernet/switch/multicast-fdb:
  kind: list
  is: [hardware, harmless]
  state: [invalid]
  fields:
    address: {type: any}
    bypass-vlan-filter: {type: bool, is: [guessed]}
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no, is: [guessed]}
    ports: {type: ref, refers: [/interface/ethernet/switch/port], is: [list, guessed]}
    qos-group: {type: any}
    svl: {type: bool, is: [guessed]}
    switch: {type: string, is: [varies]}
    vlan-id: {type: int, is: [guessed]}

/interface/ethernet/switch/one2one-vlan-switching:
  kind: list
  is: [hardware]
  state: [invalid]
  fields:
    comment: {type: string, is: [cosmetic]}
    customer-vid: {type: int, is: [guessed]}
    disabled: {type: bool, default: no, is: [guessed]}
    dst-port: {type: any}
    service-vid: {type: int, is: [guessed]}
    switch: {type: string, is: [varies]}

/interface/ethernet/switch/policer-qos-map:
  kind: fixed
  is: [hardware]
  state: [invalid, priority]
  fields:
    dei-for-red: {type: int, is: [guessed]}
    dei-for-yellow: {type: int, is: [guessed]}
    dscp-for-red: {type: int, is: [guessed]}
    dscp-for-yellow: {type: int, is: [guessed]}
    pcp-for-red: {type: int, is: [guessed]}
    pcp-for-yellow: {type: int, is: [guessed]}
    switch: {type: string, is: [varies]}

/interface/ethernet/switch/port:
  kind: fixed
  is: [hardware]
  key: [name]
  state: [egress-customer-tpid, egress-service-tpid, ingress-customer-tpid, ingress-service-tpid, invalid, isolation-leakage-profile, learn, name, running, switch]
  fields:
    default-vlan-id: {type: int, words: [auto], is: [guessed]}
    vlan-header: {type: enum, words: [add-if-missing, always-strip, leave-as-is], default: leave-as-is, is: [guessed, confirmed]}
    vlan-mode: {type: enum, words: [check, disabled, fallback, secure], default: disabled, is: [guessed, confirmed]}
    action-on-static-station-move: {type: enum, words: [copy-to-cpu, drop, forward, redirect-to-cpu], is: [guessed, varies]}
    allow-fdb-based-vlan-translate: {type: bool, is: [guessed, varies]}
    allow-mac-based-customer-vlan-assignment-for: {type: enum, words: [all, none, tagged-frame-only, untagged-and-priority-tagged-frame-only], is: [guessed, varies]}
    allow-mac-based-service-vlan-assignment-for: {type: enum, words: [all, none, tagged-frame-only, untagged-and-priority-tagged-frame-only], is: [guessed, varies]}
    allow-multicast-loopback: {type: bool, is: [guessed, varies]}
    allow-unicast-loopback: {type: bool, is: [guessed, varies]}
    custom-drop-counter-includes: {type: enum, words: [device-loopback, fdb-hash-violation, exceeded-port-learn-limitation, dynamic-station-move, static-station-move, ufdb-source-drop, host-source-drop, unknown-host, ingress-vlan-filtered], is: [set, guessed, varies]}
    default-customer-pcp: {type: int, is: [guessed, varies]}
    default-service-pcp: {type: int, is: [guessed, varies]}
    drop-dynamic-mac-move: {type: bool, is: [guessed, varies]}
    drop-secure-static-mac-move: {type: any, is: [varies]}
    drop-when-ufdb-entry-src-drop: {type: any, is: [varies]}
    dscp-based-qos-dscp-to-dscp-mapping: {type: any, is: [varies]}
    egress-customer-tpid-override: {type: any, is: [varies]}
    egress-mirror-to: {type: enum, words: [mirror0, mirror1, none], is: [guessed, varies]}
    egress-pcp-propagation: {type: bool, is: [guessed, varies]}
    egress-rate: {type: rate, or: [string], is: [guessed, varies]}
    egress-service-tpid-override: {type: any, is: [varies]}
    egress-vlan-mode: {type: enum, words: [tagged, unmodified, untagged], is: [guessed, varies]}
    egress-vlan-tag-table-lookup-key: {type: enum, words: [according-to-bridge-type, egress-vid], is: [guessed, varies]}
    filter-priority-tagged-frame: {type: bool, is: [guessed, varies]}
    filter-tagged-frame: {type: bool, is: [guessed, varies]}
    filter-untagged-frame: {type: bool, is: [guessed, varies]}
    ingress-customer-tpid-override: {type: any, is: [varies]}
    ingress-mirror-to: {type: enum, words: [mirror0, mirror1, none], is: [guessed, varies]}
    ingress-mirroring-according-to-vlan: {type: bool, is: [guessed, varies]}
    ingress-rate: {type: rate, or: [string], is: [guessed, varies]}
    ingress-service-tpid-override: {type: any, is: [varies]}
    isolation-leakage-profile-override: {type: any, is: [varies]}
    l3-hw-offloading: {type: bool, is: [guessed, varies]}
    learn-limit: {type: any, is: [varies]}
    limit-broadcasts: {type: any, is: [varies]}
    limit-unknown-multicasts: {type: bool, is: [guessed, varies]}
    limit-unknown-unicasts: {type: bool, is: [guessed, varies]}
    mirror-egress: {type: bool, is: [guessed, varies]}
    mirror-ingress: {type: bool, is: [guessed, varies]}
    mirror-ingress-target: {type: any, is: [varies]}
    pcp-based-qos-dei-mapping: {type: any, is: [varies]}
    pcp-based-qos-drop-precedence-mapping: {type: any, is: [varies]}
    pcp-based-qos-dscp-mapping: {type: any, is: [varies]}
    pcp-based-qos-pcp-mapping: {type: any, is: [varies]}
    pcp-based-qos-priority-mapping: {type: any, is: [varies]}
    pcp-or-dscp-based-qos-change-dei: {type: bool, is: [guessed, varies]}
    pcp-or-dscp-based-qos-change-dscp: {type: bool, is: [guessed, varies]}
    pcp-or-dscp-based-qos-change-pcp: {type: bool, is: [guessed, varies]}
    pcp-propagation-for-initial-pcp: {type: bool, is: [guessed, varies]}
    per-queue-scheduling: {type: any, is: [varies]}
    policy-drop-counter-includes: {type: enum, words: [ingress-policing, ingress-acl, egress-policing, egress-acl], is: [set, guessed, varies]}
    priority-to-queue: {type: any, is: [varies]}
    qos-scheme-precedence: {type: enum, words: [pcp-based, vlan-based, protocol-based, da-based, sa-based, dscp-based, ingress-acl-based], is: [list, guessed, varies]}
    queue-custom-drop-counter0-includes: {type: enum, words: [red, yellow, green, queue0, queue1, queue2, queue3, queue4, queue5, queue6, queue7], is: [set, guessed, varies]}
    queue-custom-drop-counter1-includes: {type: enum, words: [red, yellow, green, queue0, queue1, queue2, queue3, queue4, queue5, queue6, queue7], is: [set, guessed, varies]}
    storm-rate: {type: any, is: [varies]}
    vlan-type: {type: enum, words: [edge-port, network-port], is: [guessed, varies]}

/interface/ethernet/switch/port-isolation:
  kind: fixed
  is: [hardware]
  key: [name]
  state: [invalid, switch, name]
  fields:
    forwarding-override: {type: ref, refers: [/interface/ethernet/switch/port], is: [list, optional]}
    comment: {type: string, is: [varies, cosmetic]}
    disabled: {type: bool, default: no, is: [guessed, varies]}
    flow-id: {type: int, is: [guessed, varies]}
    forwarding-type: {type: enum, words: [bridged, routed], is: [set, guessed, varies]}
    mac-profile: {type: enum, words: [community1, community2, isolated, promiscuous], is: [guessed, varies]}
    port-profile: {type: any, is: [varies]}
    ports: {type: ref, refers: [/interface/ethernet/switch/port], is: [list, varies]}
    protocol-type: {type: enum, words: [arp, nd, dhcpv4, dhcpv6, ripv1], is: [set, guessed, varies]}
    registration-status: {type: enum, words: [known, unknown], is: [set, guessed, varies]}
    traffic-type: {type: enum, words: [unicast, multicast, broadcast], is: [set, guessed, varies]}
    type: {type: enum, words: [dst, src], is: [guessed, varies]}
    vlan-profile: {type: enum, words: [community1, community2, isolated, promiscuous], is: [guessed, varies]}

/interface/ethernet/switch/port-leakage:
  kind: list
  is: [hardware]
  state: [invalid]
  fields:
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no, is: [guessed]}
    flow-id: {type: int, is: [guessed]}
    forwarding-type: {type: enum, words: [bridged, routed], is: [set, guessed]}
    mac-profile: {type: enum, words: [community1, community2, isolated, promiscuous], is: [guessed]}
    port-profile: {type: any}
    ports: {type: ref, refers: [/interface/ethernet/switch/port], is: [list, guessed]}
    protocol-type: {type: enum, words: [arp, nd, dhcpv4, dhcpv6, ripv1], is: [set, guessed]}
    registration-status: {type: enum, words: [known, unknown], is: [set, guessed]}
    switch: {type: string, is: [varies]}
    traffic-type: {type: enum, words: [unicast, multicast, broadcast], is: [set, guessed]}
    type: {type: enum, words: [dst, src], is: [guessed]}
    vlan-profile: {type: enum, words: [community1, community2, isolated, promiscuous], is: [guessed]}

/interface/ethernet/switch/protocol-based-vlan:
  kind: list
  is: [hardware]
  state: [invalid]
  fields:
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no, is: [guessed]}
    frame-type: {type: enum, words: [ethernet, llc, rfc-1042], is: [guessed]}
    new-customer-vid: {type: int, is: [guessed]}
    new-service-vid: {type: int, is: [guessed]}
    ports: {type: ref, refers: [/interface/ethernet/switch/port], is: [list, guessed]}
    protocol: {type: any}
    qos-group: {type: any}
    set-customer-vid-for: {type: enum, words: [all, none, tagged, untagged-or-priority-tagged], is: [guessed]}
    set-qos-for: {type: enum, words: [all, none, tagged, untagged-or-priority-tagged], is: [guessed]}
    set-service-vid-for: {type: enum, words: [all, none, tagged, untagged-or-priority-tagged], is: [guessed]}
    switch: {type: string, is: [varies]}

/interface/ethernet/switch/qos-group:
  kind: list
  is: [hardware]
  key: [name]
  state: [invalid]
  fields:
    dei: {type: int, is: [guessed]}
    disabled: {type: bool, default: no, is: [guessed]}
    drop-precedence: {type: any}
    dscp: {type: int, is: [guessed]}
    name: {type: string, is: [generated]}
    pcp: {type: int, is: [guessed]}
    priority: {type: int, is: [guessed]}
    switch: {type: string, is: [varies]}

/interface/ethernet/switch/qos/map:
  kind: list
  is: [hardware]
  key: [name]
  state: [hw-id, hw-offloaded, inactive]
  fields:
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no, is: [guessed]}
    name: {type: string, is: [generated]}

/interface/ethernet/switch/qos/map/ip:
  kind: list
  is: [hardware]
  state: [hw-offloaded, inactive]
  fields:
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no, is: [guessed]}
    dscp: {type: int-range, is: [set, guessed]}
    map: {type: any}
    profile: {type: any}

/interface/ethernet/switch/qos/map/vlan:
  kind: list
  is: [hardware]
  state: [hw-offloaded, inactive]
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
  state: [byte-max, byte-use, invalid, packet-use, pfc-paused-tc, pfc-rx, pfc-tx, pfc-unknown, pfc0-pause-threshold, pfc0-resume-threshold, pfc0-use, pfc1-pause-threshold, pfc1-resume-threshold, pfc1-use, pfc2-pause-threshold, pfc2-resume-threshold, pfc2-use, pfc3-pause-threshold, pfc3-resume-threshold, pfc3-use, pfc4-pause-threshold, pfc4-resume-threshold, pfc4-use, pfc5-pause-threshold, pfc5-resume-threshold, pfc5-use, pfc6-pause-threshold, pfc6-resume-threshold, pfc6-use, pfc7-pause-threshold, pfc7-resume-threshold, pfc7-use, queue0-byte-cap, queue0-byte-max, queue0-byte-use, queue0-packet-cap, queue0-packet-use, queue0-shared-byte-cap, queue0-shared-packet-cap, queue1-byte-cap, queue1-byte-max, queue1-byte-use, queue1-packet-cap, queue1-packet-use, queue1-shared-byte-cap, queue1-shared-packet-cap, queue2-byte-cap, queue2-byte-max, queue2-byte-use, queue2-packet-cap, queue2-packet-use, queue2-shared-byte-cap, queue2-shared-packet-cap, queue3-byte-cap, queue3-byte-max, queue3-byte-use, queue3-packet-cap, queue3-packet-use, queue3-shared-byte-cap, queue3-shared-packet-cap, queue4-byte-cap, queue4-byte-max, queue4-byte-use, queue4-packet-cap, queue4-packet-use, queue4-shared-byte-cap, queue4-shared-packet-cap, queue5-byte-cap, queue5-byte-max, queue5-byte-use, queue5-packet-cap, queue5-packet-use, queue5-shared-byte-cap, queue5-shared-packet-cap, queue6-byte-cap, queue6-byte-max, queue6-byte-use, queue6-packet-cap, queue6-packet-use, queue6-shared-byte-cap, queue6-shared-packet-cap, queue7-byte-cap, queue7-byte-max, queue7-byte-use, queue7-packet-cap, queue7-packet-use, queue7-shared-byte-cap, queue7-shared-packet-cap, running, rx-pause, switch, tx-bytes, tx-drop-byte, tx-drop-packet, tx-drop-queue0-byte, tx-drop-queue0-packet, tx-drop-queue1-byte, tx-drop-queue1-packet, tx-drop-queue2-byte, tx-drop-queue2-packet, tx-drop-queue3-byte, tx-drop-queue3-packet, tx-drop-queue4-byte, tx-drop-queue4-packet, tx-drop-queue5-byte, tx-drop-queue5-packet, tx-drop-queue6-byte, tx-drop-queue6-packet, tx-drop-queue7-byte, tx-drop-queue7-packet, tx-packet, tx-pause, tx-queue0-byte, tx-queue0-packet, tx-queue1-byte, tx-queue1-packet, tx-queue2-byte, tx-queue2-packet, tx-queue3-byte, tx-queue3-packet, tx-queue4-byte, tx-queue4-packet, tx-queue5-byte, tx-queue5-packet, tx-queue6-byte, tx-queue6-packet, tx-queue7-byte, tx-queue7-packet]
  fields:
    egress-rate-queue0: {type: rate, or: [string], is: [guessed]}
    egress-rate-queue1: {type: rate, or: [string], is: [guessed]}
    egress-rate-queue2: {type: rate, or: [string], is: [guessed]}
    egress-rate-queue3: {type: rate, or: [string], is: [guessed]}
    egress-rate-queue4: {type: rate, or: [string], is: [guessed]}
    egress-rate-queue5: {type: rate, or: [string], is: [guessed]}
    egress-rate-queue6: {type: rate, or: [string], is: [guessed]}
    egress-rate-queue7: {type: rate, or: [string], is: [guessed]}
    map: {type: any}
    pfc: {type: any, is: [varies]}
    profile: {type: any}
    trust-l2: {type: enum, words: [ignore, keep, trust], is: [guessed]}
    trust-l3: {type: enum, words: [ignore, keep, trust], is: [guessed]}
    tx-manager: {type: any}

/interface/ethernet/switch/qos/priority-flow-control:
  kind: list
  is: [hardware]
  key: [name]
  state: [default, hw-id, hw-offloaded, inactive]
  fields:
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no, is: [guessed]}
    name: {type: string, is: [generated]}
    pause-threshold: {type: any}
    resume-threshold: {type: any}
    rx: {type: any}
    traffic-class: {type: any}
    tx: {type: bool, is: [guessed]}

/interface/ethernet/switch/qos/profile:
  kind: list
  is: [hardware]
  key: [name]
  state: [hw-id, hw-offloaded, inactive]
  fields:
    automap: {type: any, is: [varies]}
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no, is: [guessed]}
    dscp: {type: int, is: [guessed]}
    name: {type: string, is: [generated]}
    pcp: {type: int, is: [guessed]}
    traffic-class: {type: int, is: [guessed]}

/interface/ethernet/switch/qos/settings:
  kind: settings
  is: [hardware]
  fields:
    lossless-buffers: {type: any, is: [varies]}
    lossless-traffic-class: {type: any, is: [varies]}
    mirror-buffers: {type: any}
    mirror-profile: {type: any}
    multicast-buffers: {type: any}
    shared-buffers: {type: any}
    wred-threshold: {type: enum, words: [high, low, medium], is: [guessed, varies]}

/interface/ethernet/switch/qos/tx-manager:
  kind: list
  is: [hardware]
  key: [name]
  state: [hw-id, hw-offloaded, inactive]
  fields:
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no, is: [guessed]}
    name: {type: string, is: [generated]}
    queue-buffers: {type: any}

/interface/ethernet/switch/qos/tx-manager/queue:
  kind: fixed
  is: [hardware]
  state: [ecn-actual, hw-offloaded, inactive, traffic-class, tx-manager, wred-actual]
  fields:
    comment: {type: string, is: [cosmetic]}
    ecn: {type: any, is: [varies]}
    queue-buffers: {type: any}
    schedule: {type: enum, words: [high-priority-group, low-priority-group, strict-priority], is: [guessed]}
    use-shared-buffers: {type: any}
    weight: {type: int, is: [guessed]}
    wred: {type: any, is: [varies]}

/interface/ethernet/switch/reserved-fdb:
  kind: list
  is: [hardware]
  state: [invalid]
  fields:
    action: {type: enum, words: [copy-to-cpu, drop, forward, redirect-to-cpu], is: [guessed]}
    bypass-ingress-port-policing: {type: bool, is: [guessed]}
    bypass-ingress-vlan-filter: {type: bool, is: [guessed]}
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no, is: [guessed]}
    mac-address: {type: mac}
    qos-group: {type: any}
    switch: {type: string, is: [varies]}

/interface/ethernet/switch/rule:
  kind: ordered
  is: [hardware]
  state: [dynamic, internal-priority, invalid]
  fields:
    comment: {type: string, is: [cosmetic]}
    copy-to-cpu: {type: bool, is: [guessed]}
    disabled: {type: bool, default: no, is: [guessed]}
    dscp: {type: int, range: [0, 63], is: [optional, guessed, restricts]}
    dst-address: {type: any, is: [optional, restricts]}
    dst-address6: {type: any, is: [optional, restricts]}
    dst-mac-address: {type: any, is: [optional, restricts]}
    dst-port: {type: int-range, is: [optional, guessed, restricts]}
    flow-label: {type: int, range: [0, 1048575], is: [optional, guessed, restricts]}
    mac-protocol: {type: any, is: [optional, restricts]}
    mirror: {type: bool, is: [guessed]}
    new-dst-ports: {type: ref, refers: [/interface/ethernet/switch/port], is: [list, optional]}
    new-vlan-id: {type: int, range: [0, 4094], is: [optional, guessed]}
    new-vlan-priority: {type: int, range: [0, 7], is: [optional, guessed]}
    new-vrf: {type: any, is: [varies]}
    ports: {type: ref, refers: [/interface/ethernet/switch/port], is: [list, expected, optional, restricts]}
    protocol: {type: any, is: [optional, restricts]}
    rate: {type: int, is: [optional, guessed]}
    redirect-to-cpu: {type: bool, is: [guessed]}
    src-address: {type: any, is: [optional, restricts]}
    src-address6: {type: any, is: [optional, restricts]}
    src-mac-address: {type: any, is: [optional, restricts]}
    src-port: {type: int-range, is: [optional, guessed, restricts]}
    switch: {type: ref, refers: [/interface/ethernet/switch], is: [expected]}
    traffic-class: {type: int, range: [0, 255], is: [optional, guessed, restricts]}
    vlan-header: {type: enum, words: [not-present, present], is: [optional, guessed, restricts]}
    vlan-id: {type: int, range: [0, 4094], is: [optional, guessed, restricts]}
    vlan-priority: {type: int, range: [0, 7], is: [optional, guessed, restricts]}
    keep-qos-fields: {type: bool, is: [guessed, varies]}
    mirror-ports: {type: any, is: [list, varies]}
    new-qos-profile: {type: any, is: [varies]}

/interface/ethernet/switch/shaper:
  kind: list
  is: [hardware]
  state: [invalid]
  fields:
    burst: {type: any}
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no, is: [guessed]}
    meter-unit: {type: enum, words: [bit, packet], is: [guessed]}
    port: {type: any}
    rate: {type: rate, or: [string], is: [guessed]}
    switch: {type: string, is: [varies]}
    target: {type: enum, words: [port, queue0, queue1, queue2, queue3, queue4, queue5, queue6, queue7, wrr-group0, wrr-group1], is: [guessed]}

/interface/ethernet/switch/trunk:
  kind: list
  is: [hardware]
  key: [name]
  state: [invalid]
  fields:
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no, is: [guessed]}
    member-ports: {type: ref, refers: [/interface/ethernet/switch/port], is: [list, guessed]}
    name: {type: string, is: [generated]}
    switch: {type: string, is: [varies]}

/interface/ethernet/switch/unicast-fdb:
  kind: list
  is: [hardware]
  state: [active, age, invalid]
  fields:
    action: {type: enum, words: [dst-drop, dst-redirect-to-cpu, forward, ingress-port-policing-bypass, src-and-dst-drop, src-and-dst-redirect-to-cpu, src-drop, src-redirect-to-cpu], is: [guessed]}
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no, is: [guessed]}
    isolation-profile: {type: enum, words: [community1, community2, isolated, promiscuous], is: [guessed]}
    mac-address: {type: mac}
    mirror: {type: bool, is: [guessed]}
    port: {type: any}
    qos-group: {type: any}
    svl: {type: bool, is: [guessed]}
    switch: {type: string, is: [varies]}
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

/interface/pwr-line:
  kind: fixed
  is: [interface, hardware]
  key: [default-name]
  other-keys: [[name]]
  state: [default-name, loop-protect-status, running, slave, switch]
  fields:
    arp: {type: enum, words: [disabled, enabled, local-proxy-arp, proxy-arp, reply-only], is: [guessed]}
    arp-timeout: {type: duration, words: [auto], aliases: {"0": auto}, evidence: b}
    bandwidth: {type: any}
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no, is: [guessed]}
    l2mtu: {type: int, is: [guessed, generated]}
    loop-protect: {type: enum, words: [default, off, on], is: [guessed]}
    loop-protect-disable-time: {type: duration}
    loop-protect-send-interval: {type: duration}
    mac-address: {type: mac, is: [generated]}
    mtu: {type: int, is: [guessed]}
    name: {type: string, is: [generated]}
    orig-mac-address: {type: mac, is: [generated]}
    rx-flow-control: {type: enum, words: [auto, off, on], is: [guessed]}
    tx-flow-control: {type: enum, words: [auto, off, on], is: [guessed]}
