/console/settings:
  kind: settings
  is: [harmless]
  since: 7.15
  fields:
    log-script-errors: {type: bool, since: 7.18}
    sanitize-names: {type: bool}
    tab-width: {type: int, range: [1, 8], since: 7.20}

/lcd:
  kind: settings
  is: [hardware, harmless]
  fields:
    backlight-timeout: {type: duration, words: [never], is: [guessed]}
    color-scheme: {type: enum, words: [dark, light], is: [guessed]}
    default-screen: {type: any}
    enabled: {type: bool, is: [guessed]}
    flip-screen: {type: any}
    read-only-mode: {type: any}
    time-interval: {type: enum, words: [daily, hour, min, weekly], is: [guessed]}
    touch-screen: {type: any}

/lcd/interface:
  kind: list
  is: [hardware, harmless]
  key: [interface]
  state: [default-wireless, displayed, inactive]
  fields:
    disabled: {type: bool, default: no, is: [guessed]}
    interface: {type: ref, refers: [/interface], is: [guessed]}
    max-speed: {type: any}
    timeout: {type: duration}

/lcd/interface/pages:
  kind: list
  is: [hardware, harmless]
  fields:
    interfaces: {type: ref, refers: [/interface], is: [list, guessed]}

/lcd/pin:
  kind: settings
  is: [hardware, harmless]
  fields:
    hide-pin-number: {type: any}
    pin-number: {type: any, is: [secret]}

/lcd/screen:
  kind: fixed
  is: [hardware, harmless]
  fields:
    disabled: {type: bool, default: no, is: [guessed]}
    timeout: {type: duration}

/partitions:
  kind: fixed
  is: [hardware, irreplaceable]
  key: [name]
  state: [active, running, size, version]
  fields:
    comment: {type: string, is: [cosmetic]}
    fallback-to: {type: enum, words: [etherboot, next], is: [guessed]}
    name: {type: string, is: [generated]}

/port:
  kind: fixed
  is: [harmless]
  key: [name]
  state: [channels, device, inactive, line-state, used-by]
  fields:
    baud-rate: {type: enum, words: [1000000, 110, 115200, 1152000, 1200, 134, 150, 1500000, 1800, 19200, 200, 2000000, 230400, 2400, 2500000, 300, 3000000, 3500000, 38400, 4000000, 460800, 4800, 50, 500000, 57600, 576000, 600, 75, 921600, 9600, auto], is: [guessed]}
    data-bits: {type: enum, words: [7, 8], is: [guessed]}
    dtr: {type: enum, words: [off, on], is: [guessed]}
    flow-control: {type: enum, words: [hardware, none, xon-xoff], is: [guessed]}
    name: {type: string, is: [generated]}
    parity: {type: enum, words: [even, none, odd], is: [guessed]}
    rts: {type: enum, words: [off, on], is: [guessed]}
    stop-bits: {type: enum, words: [1, 2], is: [guessed]}

/port/remote-access:
  kind: list
  is: [harmless]
  key: [port, channel]
  state: [active, active-peer, active-peer-port, busy, inactive, logging-active]
  fields:
    channel: {type: int, range: [0, 4294967295], default: 0}
    comment: {type: string, since: 7.21, is: [cosmetic]}
    disabled: {type: bool, default: no}
    ip-port: {type: int, range: [1, 65535], since: 7.23}
    local-address: {type: ip, is: [optional]}
    log-file: {type: string, default: ""}
    port: {type: ref, refers: [/port], is: [expected]}
    protocol: {type: enum, words: [raw, rfc2217, tcp-client, tcp-server, udp], default: rfc2217, is: [guessed]}
    remote-addresses: {type: composite, syntax: "Addr0[-Addr1][@Port]", since: 7.23, is: [list, restricts]}
    allowed-addresses: {type: ip-range, family: 4, default: 0.0.0.0/0, until: 7.22, is: [optional, restricts]}
    tcp-port: {type: int, default: 0, until: 7.22, is: [guessed]}

/snmp:
  kind: settings
  is: [harmless]
  fields:
    contact: {type: string, default: "", is: [confirmed]}
    enabled: {type: bool, default: no, is: [confirmed]}
    engine-id-suffix: {type: string, default: "", since: 7.10, is: [confirmed]}
    location: {type: string, default: "", is: [confirmed]}
    src-address: {type: ip, aliases: {"": "::"}, default: "::", evidence: b, is: [confirmed]}
    trap-community: {type: ref, default: public, well-known: public, refers: [/snmp/community], is: [confirmed, credential]}
    trap-generators: {type: enum, words: [interfaces, start-trap, temp-exception], default: temp-exception, is: [set, guessed, confirmed]}
    trap-interfaces: {type: ref, words: [all], default: "", refers: [/interface], is: [list]}
    trap-target: {type: ip, default: "", is: [list, confirmed]}
    trap-version: {type: enum, words: [1, 2, 3], default: 1, is: [confirmed]}
    vrf: {type: ref, default: main, refers: [/ip/vrf], is: [confirmed]}
    engine-id: {type: string, until: 7.9}

/snmp/community:
  kind: list
  is: [harmless, accounts]
  key: [name]
  unique:
    - {fields: [name], says: "community with the same name already exists!"}
  stock:
    - {name: public}
  state: [default]
  fields:
    addresses: {type: prefix, default: "::/0", is: [set, confirmed, restricts]}
    authentication-password: {type: string, default: "", is: [secret, confirmed]}
    authentication-protocol: {type: enum, words: [MD5, SHA1], default: MD5, is: [confirmed]}
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no}
    encryption-password: {type: string, default: "", is: [secret, confirmed]}
    encryption-protocol: {type: enum, words: [AES, DES], default: DES, is: [confirmed]}
    name: {type: string, well-known: public, is: [expected, generated, credential]}
    read-access: {type: bool, default: yes, is: [confirmed]}
    security: {type: enum, words: [authorized, none, private], default: none, is: [confirmed]}
    write-access: {type: bool, default: no, is: [confirmed]}

/system/clock:
  kind: settings
  is: [sets-clock, harmless]
  state: [dst-active, gmt-offset]
  fields:
    date: {type: date, is: [generated, ticking, guessed]}
    time: {type: time, is: [generated, ticking, guessed]}
    time-zone-autodetect: {type: bool, default: yes, is: [confirmed]}
    time-zone-name: {type: string, default: manual, is: [guessed, confirmed]}

/system/clock/manual:
  kind: settings
  is: [sets-clock, harmless]
  fields:
    dst-delta: {type: composite, syntax: "[+|-]HH:MM", default: "+00:00", is: [confirmed]}
    dst-end: {type: datetime, default: "jan/01/1970 00:00:00", is: [confirmed]}
    dst-start: {type: datetime, default: "jan/01/1970 00:00:00", is: [confirmed]}
    time-zone: {type: composite, syntax: "[+|-]HH:MM", default: "+00:00", is: [confirmed]}

/system/console:
  kind: list
  is: [harmless]
  key: [port]
  state: [default, free, used, vcno, wedged]
  fields:
    channel: {type: int, range: [0, 4294967295], default: 0}
    disabled: {type: bool, default: no}
    port: {type: ref, refers: [/port]}
    term: {type: string}

/system/console/screen:
  kind: settings
  is: [harmless]
  fields:
    blank-interval: {type: enum, words: [10min, 1min, 60min, never], default: 10min, is: [guessed, confirmed]}
    line-count: {type: enum, or: [int], words: [25, 40, 50], default: 25, is: [guessed, confirmed]}

/system/gps:
  kind: settings
  is: [sets-clock, harmless]
  package: gps
  fields:
    channel: {type: any}
    coordinate-format: {type: enum, words: [dd, ddmm, dms], is: [guessed]}
    enabled: {type: bool, is: [guessed]}
    gps-antenna-select: {type: enum, words: [external, internal], is: [guessed, varies]}
    init-channel: {type: any}
    init-string: {type: string}
    port: {type: ref, words: [none], refers: [/port]}
    set-system-time: {type: bool, is: [guessed]}

/system/hardware:
  kind: settings
  is: [hardware]
  until: "7.19"
  fields:
    allow-x86-64: {type: any, is: [varies]}
    multi-cpu: {type: any}

/system/health/settings:
  kind: settings
  is: [hardware, harmless]
  state: [active-fan, active-fan2]
  fields:
    cpu-overtemp-check: {type: any}
    cpu-overtemp-startup-delay: {type: duration}
    cpu-overtemp-threshold: {type: any}
    fan-control-interval: {type: duration, default: 30, is: [guessed]}
    fan-full-speed-temp: {type: int, unit: C, default: 65, evidence: c, is: [guessed]}
    fan-min-speed-percent: {type: int, unit: "%", default: 12, evidence: c, is: [guessed]}
    fan-mode: {type: enum, words: [auto, manual], is: [guessed]}
    fan-on-threshold: {type: any}
    fan-switch: {type: enum, words: [auto, off, on], is: [guessed]}
    fan-target-temp: {type: int, unit: C, default: 58, evidence: c, is: [guessed]}
    use-fan: {type: enum, words: [auxiliary, main], is: [guessed]}
    use-fan2: {type: enum, words: [auxiliary, main], is: [guessed, varies]}

/system/identity:
  kind: settings
  is: [harmless]
  fields:
    name: {type: string}

/system/keymat-provider:
  kind: list
  since: 7.24
  is: [accounts]
  key: [name]
  fields:
    disabled: {type: bool, default: no, is: [guessed]}
    hkdf-hash: {type: any}
    hkdf-secret: {type: hexstring, is: [secret]}
    key-size: {type: any}
    name: {type: string, is: [generated]}
    qkd-address: {type: string}
    qkd-cache-size: {type: any}
    qkd-certificate: {type: ref, refers: [/certificate]}
    qkd-kme-id: {type: string}
    qkd-peer-sae-id: {type: string}
    type: {type: any}

/system/leds:
  kind: list
  is: [harmless]
  key: [leds]
  state: [default]
  fields:
    color: {type: hex, words: [blue, blue-cyan, blue-magenta, cyan, green, green-cyan, green-yellow, magenta, none, orange, red, red-magenta, yellow], range: [0, FFFFFF], since: 7.22.1}
    disabled: {type: bool, default: no}
    interface: {type: ref, refers: [/interface], is: [list]}
    leds: {type: any, is: [list]}
    modem-signal-threshold: {type: int}
    type: {type: enum, words: [align-down, align-left, align-right, align-up, ap-cap, fan-fault, flash-access, gps-valid, interface-activity, interface-receive, interface-speed, interface-speed-100G, interface-speed-1G, interface-speed-25G, interface-status, interface-transmit, modem-signal, modem-technology, off, on, poe-fault, poe-out, wireless-signal-strength, wireless-status], is: [guessed]}

/system/leds/settings:
  kind: settings
  is: [harmless]
  fields:
    all-leds-off: {type: enum, words: [after-1h, after-1min, immediate, never], default: never, is: [guessed, confirmed]}

/system/logging:
  kind: list
  is: [stock-removable, harmless]
  key: [topics, action]
  stock:
    - {topics: info, action: memory}
    - {topics: error, action: memory}
    - {topics: warning, action: memory}
    - {topics: critical, action: echo}
  state: [default, invalid, managed]
  fields:
    action: {type: ref, default: memory, refers: [/system/logging/action], is: [confirmed]}
    comment: {type: string, since: 7.22, is: [cosmetic]}
    disabled: {type: bool, default: no}
    prefix: {type: string, default: "", is: [confirmed]}
    regex: {type: string, since: 7.17}
    topics: {type: enum, words: [account, acme-client, amt, async, backup, bfd, bgp, bridge, calc, caps, certificate, clock, container, critical, ddns, debug, dhcp, discover, disk, dns, dot1x, dude, e-mail, error, event, evpn, fetch, firewall, gps, gsm, health, hotspot, igmp-proxy, info, interface, ipsec, iscsi, isdn, isis, kvm, l2tp, ldp, lora, lte, manager, mme, mpls, mqtt, mvrp, natpmp, netwatch, ntp, ospf, ovpn, packet, pim, poe-in, poe-out, ppp, pppoe, pptp, ptp, queue, radius, radvd, raw, read, rip, route, rpki, rproxy, rsvp, script, sertcp, simulator, smb, snmp, socksify, ssh, ssld, sstp, state, store, stp, system, telephony, tftp, timer, tr069, update, upnp, ups, vpls, vrrp, warning, watchdog, web-proxy, wiliot, wireguard, wireless, write, zerotier, cmr], default: "", is: [set, negatable-items, guessed]}

/system/logging/action:
  kind: list
  is: [harmless]
  key: [name]
  unique:
    - {fields: [name], says: "action already exists with such a name"}
  stock:
    - {name: memory, target: memory}
    - {name: disk, target: disk}
    - {name: echo, target: echo}
    - {name: remote, target: remote}
  state: [default, managed]
  fields:
    add-topics-string: {type: bool, since: 7.22}
    cef-event-delimiter: {type: string, default: "\r\n", since: 7.18}
    check-certificate: {type: bool, since: 7.23}
    comment: {type: string, is: [cosmetic]}
    disk-file-count: {type: int, range: [1, 65535], default: 2, shown-if: {target: [disk]}, evidence: a, is: [confirmed]}
    disk-file-name: {type: string, default: log, shown-if: {target: [disk]}, evidence: a, is: [confirmed]}
    disk-lines-per-file: {type: int, range: [1, 65535], default: 1000, shown-if: {target: [disk]}, evidence: a, is: [confirmed]}
    disk-stop-on-full: {type: bool, default: no, shown-if: {target: [disk]}, evidence: a, is: [confirmed]}
    email-cc: {type: string, since: 7.23, shown-if: {target: [email]}, evidence: a, is: [list]}
    email-start-tls: {type: bool, default: no, shown-if: {target: [email]}, evidence: a}
    email-to: {type: string, default: "", shown-if: {target: [email]}, evidence: a}
    memory-lines: {type: int, range: [1, 65535], default: 1000, shown-if: {target: [memory]}, evidence: a, is: [confirmed]}
    memory-stop-on-full: {type: bool, default: no, shown-if: {target: [memory]}, evidence: a, is: [confirmed]}
    name: {type: string, is: [expected, generated]}
    remember: {type: bool, default: yes, shown-if: {target: [echo]}, evidence: a, is: [confirmed]}
    remote: {type: ip, or: [string], aliases: {"": "0.0.0.0"}, default: 0.0.0.0, shown-if: {target: [remote]}, evidence: c, is: [confirmed]}
    remote-log-format: {type: enum, words: [cef, default, syslog], default: default, since: 7.18}
    remote-port: {type: int, range: [0, 65535], default: 514, shown-if: {target: [remote]}, evidence: c, is: [confirmed]}
    remote-protocol: {type: enum, words: [tcp, tls, udp], default: udp, since: 7.18}
    script: {type: ref, refers: [/system/script], since: 7.22}
    src-address: {type: ip, aliases: {"": "0.0.0.0"}, default: 0.0.0.0, shown-if: {target: [remote]}, evidence: c, is: [confirmed]}
    syslog-facility: {type: enum, words: [auth, authpriv, cron, daemon, ftp, kern, local0, local1, local2, local3, local4, local5, local6, local7, lpr, mail, news, ntp, syslog, user, uucp], default: daemon, shown-if: {target: [remote]}, evidence: c, is: [confirmed]}
    syslog-severity: {type: enum, words: [alert, auto, critical, debug, emergency, error, info, notice, warning], default: auto, shown-if: {target: [remote]}, evidence: c, is: [confirmed]}
    syslog-time-format: {type: enum, words: [bsd-syslog, iso8601], default: bsd-syslog, shown-if: {target: [remote]}, evidence: c, is: [confirmed]}
    target: {type: enum, words: [cmr, disk, echo, email, memory, remote, script], is: [decisive, expected]}
    vrf: {type: ref, default: main, refers: [/ip/vrf], since: 7.19.6}
    bsd-syslog: {type: bool, until: 7.17, shown-if: {target: [remote]}, evidence: c, is: [guessed]}

/system/note:
  kind: settings
  is: [harmless]
  fields:
    note: {type: string, default: "", is: [confirmed]}
    show-at-cli-login: {type: bool, default: no, since: 7.14, is: [confirmed]}
    show-at-login: {type: bool, default: yes, is: [confirmed]}

/system/ntp/client:
  kind: settings
  is: [sets-clock, harmless]
  routeros-6: {renamed: {primary-ntp: servers, secondary-ntp: servers, server-dns-names: servers}}
  state: [freq-drift, status, synced-server, synced-stratum, system-offset]
  fields:
    enabled: {type: bool, default: no, is: [confirmed]}
    mode: {type: enum, words: [broadcast, manycast, multicast, unicast], default: unicast, is: [confirmed]}
    servers: {type: ip, or: [string], default: "", is: [list, confirmed]}
    vrf: {type: ref, default: main, refers: [/ip/vrf], is: [confirmed]}

/system/ntp/client/servers:
  kind: list
  is: [sets-clock, harmless]
  key: [address]
  unique:
    - {fields: [address], says: "duplicate address"}
  state: [dynamic, resolved-address]
  fields:
    address: {type: ip, or: [string], is: [expected]}
    auth-key: {type: ref, words: [none], default: none, refers: [/system/ntp/key:key-id]}
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no}
    iburst: {type: bool, default: yes}
    max-poll: {type: int, range: [3, 17], default: 10}
    min-poll: {type: int, range: [3, 17], default: 6}

/system/ntp/key:
  kind: list
  is: [harmless]
  key: [key-id]
  fields:
    comment: {type: string, is: [cosmetic]}
    key-id: {type: int, range: [1, 65535]}
    key-val: {type: string, is: [secret]}

/system/ntp/server:
  kind: settings
  is: [harmless]
  fields:
    auth-key: {type: ref, words: [none], default: none, refers: [/system/ntp/key:key-id], is: [confirmed]}
    broadcast: {type: bool, default: no, is: [confirmed]}
    broadcast-addresses: {type: ip, family: 4, default: "", is: [list, confirmed]}
    enabled: {type: bool, default: no, is: [confirmed]}
    local-clock-stratum: {type: int, range: [1, 16], default: 5, is: [confirmed]}
    manycast: {type: bool, default: no, is: [confirmed]}
    multicast: {type: bool, default: no, is: [confirmed]}
    use-local-clock: {type: bool, default: no, is: [confirmed]}
    vrf: {type: ref, default: main, refers: [/ip/vrf], is: [confirmed]}

/system/package/local-update/mirror:
  kind: settings
  is: [harmless]
  since: 7.17
  state: [software-id]
  fields:
    check-interval: {type: duration, range: [5m, 7101w3d6h28m15s], default: 1d, is: [confirmed]}
    enabled: {type: bool, default: no, is: [confirmed]}
    password: {type: string, is: [secret]}
    primary-server: {type: ip, aliases: {"": "0.0.0.0"}, default: 0.0.0.0, evidence: c, is: [confirmed]}
    secondary-server: {type: ip, aliases: {"": "0.0.0.0"}, default: 0.0.0.0, evidence: c, is: [confirmed]}
    user: {type: string}

/system/package/local-update/update-package-source:
  kind: list
  is: [harmless]
  since: 7.17
  key: [address]
  unique:
    - {fields: [address]}
  fields:
    address: {type: ip}
    password: {type: string, since: 7.22, is: [secret]}
    user: {type: string}

/system/package/update:
  kind: settings
  is: [harmless]
  state: [installed-version, latest-version, status]
  fields:
    channel: {type: enum, words: [development, long-term, stable, testing], default: stable}
    check-certificate: {type: enum, words: [no, yes, yes-without-crl], since: 7.23}
    ip-version: {type: enum, words: [auto, ipv4, ipv6], since: 7.23}
    mode: {type: enum, words: [http, https], since: 7.23}

/system/ptp:
  kind: list
  is: [hardware]
  key: [name]
  state: [inactive]
  fields:
    comment: {type: string, is: [cosmetic]}
    delay-mode: {type: enum, words: [auto, e2e, p2p], is: [guessed]}
    disabled: {type: bool, default: no, is: [guessed]}
    domain: {type: any}
    name: {type: string, is: [generated]}
    priority1: {type: any}
    priority2: {type: any}
    profile: {type: enum, words: [802.1as, aes67, default, g8275.1, smpte], is: [guessed]}
    transport: {type: enum, words: [auto, ipv4, l2-forwardable, l2-non-forwardable], is: [guessed]}

/system/ptp/port:
  kind: list
  is: [hardware]
  key: [ptp, interface]
  state: [inactive]
  fields:
    interface: {type: ref, refers: [/interface], is: [guessed]}
    ptp: {type: ref, refers: [/system/ptp], is: [guessed]}

/system/resource/hardware/usb-settings:
  kind: settings
  since: 7.20
  fields:
    authorization: {type: bool}

/system/resource/irq:
  kind: fixed
  is: [not-imported]
  key: [irq]
  state: [active-cpu, count, irq, per-cpu-count, read-only, users]
  fields:
    cpu: {type: int, words: [auto], default: auto, is: [guessed, confirmed]}

/system/resource/irq/rps:
  kind: fixed
  is: [hardware]
  key: [name]
  state: [name]
  fields:
    disabled: {type: bool, default: yes, evidence: c}

/system/resource/usb/settings:
  kind: settings
  until: "7.19"
  fields:
    authorization: {type: bool}

/system/routerboard/mode-button:
  kind: settings
  is: [hardware, harmless]
  fields:
    enabled: {type: bool, default: no, is: [confirmed]}
    hold-time: {type: composite, syntax: "Min..Max", parts: [duration, duration], default: 0s..1m, evidence: b}
    on-event: {type: script, is: [private]}

/system/routerboard/reset-button:
  kind: settings
  is: [hardware, harmless]
  fields:
    enabled: {type: bool, default: no, is: [confirmed]}
    hold-time: {type: composite, syntax: "Min..Max", parts: [duration, duration], default: 0s..1m, evidence: b, is: [confirmed]}
    on-event: {type: script, is: [private]}

/system/routerboard/settings:
  kind: settings
  is: [hardware]
  state: [safe-cpu-frequency]
  fields:
    auto-upgrade: {type: bool, default: no, is: [confirmed]}
    baud-rate: {type: int, default: 115200, is: [guessed]}
    boot-delay: {type: duration, default: 2s}
    boot-device: {type: enum, words: [ethernet, flash-boot, flash-boot-once-then-nand, nand-if-fail-then-ethernet, nand-only, try-ethernet-once-then-nand], default: nand-if-fail-then-ethernet, is: [guessed, confirmed]}
    boot-os: {type: enum, words: [router-os, swos], default: router-os, is: [guessed]}
    boot-protocol: {type: enum, words: [bootp, dhcp], default: bootp, is: [guessed, confirmed]}
    cpu-frequency: {type: any}
    disable-pci: {type: bool, is: [guessed]}
    enable-jumper-reset: {type: bool, default: yes, is: [guessed]}
    enter-setup-on: {type: enum, words: [any-key, delete-key], is: [guessed]}
    etherboot-port: {type: enum, words: [ether1, ether2], is: [guessed]}
    force-backup-booter: {type: bool, default: no, is: [confirmed]}
    gpio-function: {type: any}
    init-delay: {type: duration}
    memory-data-rate: {type: any, is: [varies]}
    memory-frequency: {type: any, is: [varies]}
    preboot-etherboot: {type: duration, words: [disabled], default: disabled, is: [guessed]}
    preboot-etherboot-server: {type: ip, words: [any], default: any, is: [guessed]}
    preferred-architecture: {type: enum, words: [arm32, arm64], is: [guessed]}
    protected-routerboot: {type: enum, words: [disabled, enabled], default: disabled, is: [guessed, confirmed]}
    reformat-hold-button: {type: duration, default: 20s, is: [confirmed]}
    reformat-hold-button-max: {type: duration, default: 10m, is: [confirmed]}
    silent-boot: {type: bool, default: no, is: [confirmed]}
    cpu-mode: {type: enum, words: [power-save, regular], is: [guessed, varies]}
    regulatory-domain-ce: {type: bool, is: [guessed, varies]}

/system/routerboard/usb:
  kind: settings
  is: [hardware]
  state: [auto-type, bootstrap]
  fields:
    type: {type: enum, words: [auto, mini-PCIe, USB-type-A], is: [guessed]}
    usb-mode: {type: enum, words: [automatic, force-host], is: [guessed]}

/system/routerboard/wps-button:
  kind: settings
  is: [hardware, harmless]
  fields:
    enabled: {type: bool, default: no, is: [confirmed]}
    hold-time: {type: composite, syntax: "Min..Max", parts: [duration, duration], default: 0s..1m, evidence: b}
    on-event: {type: script, is: [private]}

/system/scheduler:
  kind: list
  is: [harmless, has-policies]
  device-mode: scheduler
  key: [name]
  unique:
    - {fields: [name], says: "item with this name already exists"}
  state: [next-run, owner, run-count]
  fields:
    comment: {type: string, is: [cosmetic]}
    days: {type: any, since: 7.24}
    disabled: {type: bool, default: no}
    interval: {type: duration, default: 0s}
    name: {type: string, is: [required, generated]}
    on-event: {type: script, or: [ref], default: "", refers: [/system/script], is: [soft, private]}
    policy: {type: enum, words: [local, telnet, ssh, ftp, reboot, read, write, policy, test, winbox, password, web, sniff, sensitive, api, romon, rest-api], default: "ftp,reboot,read,write,policy,test,password,sniff,sensitive,romon", is: [generated, set, guessed]}
    start-date: {type: date, is: [generated]}
    start-time: {type: time, words: [startup], is: [generated]}

/system/script:
  kind: list
  is: [harmless, has-policies]
  key: [name]
  unique:
    - {fields: [name], says: "item with such name already exists"}
  state: [invalid, last-started, run-count]
  fields:
    comment: {type: string, is: [cosmetic]}
    dont-require-permissions: {type: bool, default: no, is: [confirmed]}
    name: {type: string, is: [generated]}
    owner: {type: string, is: [generated]}
    policy: {type: enum, words: [ftp, reboot, read, write, policy, test, password, sniff, sensitive, romon], default: "ftp,reboot,read,write,policy,test,password,sniff,sensitive,romon", is: [generated, set, guessed]}
    source: {type: script, default: "", is: [private]}

/system/swos:
  kind: settings
  is: [hardware]
  fields:
    address-acquisition-mode: {type: enum, words: [dhcp-only, dhcp-with-fallback, static], is: [guessed]}
    allow-from: {type: any, is: [restricts]}
    allow-from-ports: {type: enum, words: [p1, p2, p3, p4, p5, p6, p7, p8, p9, p10, p11, p12, p13, p14, p15, p16, p17, p18, p19, p20, p21, p22, p23, p24, p25, p26, p27, p28, p29, p30, p31, p32], is: [set, guessed, restricts]}
    allow-from-vlan: {type: any, is: [restricts]}
    identity: {type: string}
    static-ip-address: {type: ip, is: [guessed]}

/system/upgrade/mirror:
  kind: settings
  until: "7.16"
  state: [software-id]
  fields:
    check-interval: {type: duration, default: 1d}
    enabled: {type: bool, default: no}
    password: {type: string, is: [secret]}
    primary-server: {type: ip, aliases: {"": "0.0.0.0"}, default: 0.0.0.0, evidence: c}
    secondary-server: {type: ip, aliases: {"": "0.0.0.0"}, default: 0.0.0.0, evidence: c}
    user: {type: string}

/system/upgrade/upgrade-package-source:
  kind: list
  until: "7.16"
  key: [address]
  fields:
    address: {type: ip}
    user: {type: string}

/system/ups:
  kind: list
  is: [harmless]
  key: [name]
  state: [invalid, load, manufacture-date, model, nominal-battery-voltage, offline-after, on-line, serial, version]
  fields:
    alarm-setting: {type: enum, words: [delayed, immediate, low-battery, none], default: immediate, is: [guessed]}
    check-capabilities: {type: any, clear: yes}
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: yes, is: [guessed]}
    min-runtime: {type: duration, words: [never], default: never}
    name: {type: string, is: [generated]}
    offline-time: {type: duration, default: 0s}
    port: {type: ref, refers: [/port], is: [expected]}

/system/watchdog:
  kind: settings
  fields:
    auto-send-supout: {type: bool, default: no, is: [confirmed]}
    automatic-supout: {type: bool, default: yes, is: [confirmed]}
    ping-start-after-boot: {type: duration, default: 5m, is: [confirmed]}
    ping-timeout: {type: duration, range: [10s, 10m], default: 1m, is: [confirmed]}
    send-email-from: {type: string, default: none}
    send-email-to: {type: string, default: none}
    send-smtp-server: {type: ip, or: [string], family: 4, default: none}
    watch-address: {type: ip, default: none, is: [confirmed]}
    watchdog-timer: {type: bool, default: yes, is: [confirmed]}
