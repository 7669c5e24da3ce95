/iot/bluetooth:
  kind: fixed
  is: [harmless]
  package: iot
  key: [name]
  state: [offline, public-address, rx-acl, rx-bytes, rx-errors, rx-evt, tx-acl, tx-bytes, tx-cmd, tx-errors]
  fields:
    antenna: {type: enum, words: [external, internal], is: [guessed]}
    name: {type: string, is: [generated]}
    random-static-address: {type: mac}

/iot/bluetooth/advertisers:
  kind: fixed
  is: [harmless]
  package: iot
  state: [ad-size, device]
  fields:
    ad-structures: {type: any}
    channel-map: {type: enum, words: [37, 38, 39], is: [set]}
    disabled: {type: bool, default: no, is: [guessed]}
    legacy: {type: any, since: 7.21}
    max-interval: {type: any}
    min-interval: {type: any}
    own-address-type: {type: enum, words: [public, random-static, rpa-fallback-to-public, rpa-fallback-to-random], is: [guessed]}
    phy: {type: enum, words: [1M, 2M, CODED], since: 7.21, is: [guessed]}

/iot/bluetooth/advertisers/ad-structures:
  kind: list
  is: [harmless]
  package: iot
  key: [name]
  fields:
    data: {type: string}
    name: {type: string, is: [generated]}
    type: {type: enum, words: [complete-local-name, manufacturer-data, service-data, short-local-name], is: [guessed]}

/iot/bluetooth/scanners:
  kind: fixed
  is: [harmless]
  package: iot
  state: [device]
  fields:
    disabled: {type: bool, default: no, is: [guessed]}
    filter-duplicates: {type: enum, words: [keep-newest, keep-oldest, keep-unique, off], is: [guessed]}
    filter-policy: {type: enum, words: [default, whitelist], is: [guessed]}
    interval: {type: int, is: [guessed]}
    own-address-type: {type: enum, words: [public, random-static, rpa-fallback-to-public, rpa-fallback-to-random], is: [guessed]}
    phy: {type: enum, words: [1M, 2M, CODED], since: 7.21, is: [guessed]}
    type: {type: enum, words: [active, passive], is: [guessed]}
    window: {type: any}

/iot/bluetooth/whitelist:
  kind: list
  is: [harmless]
  package: iot
  fields:
    address: {type: string}
    address-type: {type: enum, words: [any, public, random], is: [guessed]}
    comment: {type: string, is: [cosmetic]}
    device: {type: any}
    disabled: {type: bool, default: no, is: [guessed]}

/iot/gpio/analog:
  kind: fixed
  package: iot
  is: [hardware]
  key: [name]
  state: [name, value]
  fields:
    offset: {type: any}

/iot/gpio/digital:
  kind: fixed
  package: iot
  is: [hardware]
  key: [name]
  state: [input, name]
  fields:
    comment: {type: string, is: [cosmetic]}
    direction: {type: enum, words: [input, output], is: [guessed]}
    disabled: {type: bool, default: no, is: [guessed]}
    output: {type: enum, or: [int], words: [0, 1], is: [guessed]}
    script: {type: script, is: [private]}

/iot/lora:
  kind: fixed
  is: [harmless]
  package: iot
  since: 7.11
  key: [name]
  state: [band, firmware-id, rx-packets, status, tx-packets, tx-toa, version]
  fields:
    alt: {type: any, since: 7.16}
    antenna: {type: enum, words: [external-antenna, internal-antenna], is: [guessed]}
    antenna-gain: {type: int, is: [guessed]}
    channel-plan: {type: enum, words: [2.4-ghz, as-923, au-915-1, au-915-2, custom, eu-868, il-917, in-865, kr-920, ru-864, ru-864-mid, us-915-1, us-915-2, us-915-3, us-915-4, us-915-5, us-915-6, us-915-7, us-915-8], is: [guessed]}
    disabled: {type: bool, default: no, is: [guessed]}
    forward: {type: enum, words: [crc-validation, dev-addr-validation, proprietary-traffic], is: [set]}
    gateway-id: {type: string}
    lat: {type: any, since: 7.16}
    lbt-enabled: {type: bool, is: [guessed]}
    listen-time: {type: any}
    long: {type: any, since: 7.16}
    name: {type: string, is: [generated]}
    network: {type: enum, words: [private, public], is: [guessed]}
    rssi-threshold: {type: any}
    servers: {type: any}
    spoof-gps: {type: any}
    tx-immediate-delay-us: {type: any, since: 7.23}
    src-address: {type: ip, family: 4, until: 7.18}

/iot/lora/channels:
  kind: fixed
  is: [harmless]
  package: iot
  since: 7.11
  state: [freq, type]
  fields:
    bandwidth: {type: enum, words: [125_kHz, 15.6_kHz, 1600_kHz, 200_kHz, 250_kHz, 31.2_kHz, 400_kHz, 500_kHz, 62.5_kHz, 7.8_kHz, 800_kHz], is: [guessed]}
    datarate: {type: any}
    disabled: {type: bool, default: no, is: [guessed]}
    freq-off: {type: any}
    radio: {type: enum, words: [radio0, radio1, radio2, radio3], is: [guessed]}
    spread-factor: {type: enum, words: [SF10, SF11, SF12, SF5, SF6, SF7, SF8, SF9], is: [guessed]}

/iot/lora/joineui:
  kind: list
  is: [harmless]
  package: iot
  since: 7.11
  key: [name]
  fields:
    joineuis: {type: string}
    logging: {type: any, since: 7.16}
    name: {type: string, is: [generated]}
    type: {type: enum, words: [blacklist, whitelist], since: 7.19, is: [guessed]}

/iot/lora/netid:
  kind: list
  is: [harmless]
  package: iot
  since: 7.11
  key: [name]
  fields:
    logging: {type: any, since: 7.16}
    name: {type: string, is: [generated]}
    netids: {type: string}
    type: {type: enum, words: [blacklist, whitelist], since: 7.19, is: [guessed]}

/iot/lora/radios:
  kind: fixed
  is: [harmless]
  package: iot
  since: 7.11
  state: [type]
  fields:
    center-freq: {type: any}
    disabled: {type: bool, default: no, is: [guessed]}
    tx-freq-max: {type: any}
    tx-freq-min: {type: any}
    rssi-off: {type: any, until: 7.16}
    tx-enabled: {type: any, until: 7.16}

/iot/lora/servers:
  kind: list
  is: [harmless, accounts]
  package: iot
  since: 7.11
  key: [name]
  fields:
    address: {type: string}
    certificate: {type: ref, words: [none], refers: [/certificate], since: 7.12}
    down-port: {type: int, is: [guessed]}
    interval: {type: duration, since: 7.13, is: [guessed]}
    joineui: {type: any}
    key: {type: string, since: 7.12, is: [secret]}
    name: {type: string, is: [generated]}
    netid: {type: any}
    port: {type: int, since: 7.12, is: [guessed]}
    protocol: {type: enum, words: [CUPS, LNS, UDP], since: 7.12, is: [guessed]}
    ssl: {type: any, since: 7.12}
    up-port: {type: int, is: [guessed]}

/iot/lora/traffic/options:
  kind: settings
  is: [harmless]
  package: iot
  since: 7.17
  fields:
    crc-errors: {type: any}
    pckt-limit: {type: any, since: 7.19}

/iot/modbus:
  kind: settings
  is: [harmless]
  package: iot
  fields:
    disable-security-rules: {type: any, since: 7.12}
    disabled: {type: bool, default: yes, is: [guessed]}
    hardware-port: {type: any, default: modbus}
    interframe-gap: {type: any, since: 7.22}
    rx-switch-offset: {type: any, since: 7.21}
    tcp-port: {type: int, default: 502, is: [guessed]}
    timeout: {type: int, default: 1000, is: [guessed]}

/iot/modbus/security-rules:
  kind: list
  is: [harmless]
  package: iot
  since: 7.12
  fields:
    allowed-function-codes: {type: int, is: [list, guessed]}
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no, is: [guessed]}
    ip-range: {type: ip-range, family: 4}

/iot/mqtt/brokers:
  kind: list
  is: [harmless, accounts]
  package: iot
  key: [name]
  state: [connected]
  fields:
    address: {type: string}
    auto-connect: {type: bool, since: 7.11, is: [guessed]}
    certificate: {type: ref, words: [none], refers: [/certificate]}
    client-id: {type: string}
    keep-alive: {type: any, since: 7.11}
    name: {type: string, is: [generated]}
    parallel-scripts-limit: {type: int, since: 7.12, is: [guessed]}
    password: {type: string, is: [secret]}
    port: {type: int, is: [guessed]}
    ssl: {type: any}
    username: {type: string}
    will-message: {type: string, since: 7.20}
    will-qos: {type: int, since: 7.20, is: [guessed]}
    will-retain: {type: any, since: 7.20}
    will-topic: {type: string, since: 7.20}

/iot/mqtt/subscriptions:
  kind: list
  is: [harmless]
  package: iot
  since: 7.11
  key: [broker, topic]
  fields:
    broker: {type: ref, refers: [/iot/mqtt/brokers]}
    on-message: {type: script, since: 7.12, is: [private]}
    qos: {type: int, is: [guessed]}
    topic: {type: string}

/iot/wiliot:
  kind: settings
  is: [harmless]
  package: iot
  since: 7.23
  state: [gateway-id, owner, status, type]
  fields:
    advertiser: {type: any}
    features: {type: enum, words: [gateway, bridge], is: [set]}
    lat: {type: any}
    long: {type: any}
    scanner: {type: any}
    server: {type: any}
    spoof-gps: {type: any}
    wi-fi: {type: any}

/iot/wiliot/options:
  kind: settings
  is: [harmless]
  package: iot
  since: 7.23
  fields:
    pckt-limit: {type: any}
    token-refresh-handicap: {type: any}

/iot/wiliot/servers:
  kind: fixed
  is: [harmless]
  package: iot
  since: 7.23
  key: [name]
  fields:
    address: {type: string}
    certificate: {type: ref, words: [none], refers: [/certificate]}
    name: {type: string, is: [generated]}
    port: {type: int, is: [guessed]}
    ssl: {type: any}
