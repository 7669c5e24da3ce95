/iot/bluetooth:
  kind: fixed
  is: [harmless]
  package: iot
  key: [name]
  fields:
    antenna: {type: any}
    name: {type: string, is: [generated]}
    random-static-address: {type: mac}

/iot/bluetooth/advertisers:
  kind: fixed
  is: [harmless]
  package: iot
  fields:
    ad-structures: {type: any}
    channel-map: {type: enum, words: [37, 38, 39], is: [set]}
    disabled: {type: bool, default: no, is: [guessed]}
    legacy: {type: any, since: 7.21}
    max-interval: {type: any}
    min-interval: {type: any}
    own-address-type: {type: any}
    phy: {type: any, since: 7.21}

/iot/bluetooth/advertisers/ad-structures:
  kind: list
  is: [harmless]
  package: iot
  key: [name]
  fields:
    data: {type: string}
    name: {type: string, is: [generated]}
    type: {type: any}

/iot/bluetooth/scanners:
  kind: fixed
  is: [harmless]
  package: iot
  fields:
    disabled: {type: bool, default: no, is: [guessed]}
    filter-duplicates: {type: any}
    filter-policy: {type: any}
    interval: {type: duration, is: [guessed]}
    own-address-type: {type: any}
    phy: {type: any, since: 7.21}
    type: {type: any}
    window: {type: any}

/iot/bluetooth/whitelist:
  kind: list
  is: [harmless]
  package: iot
  fields:
    address: {type: string}
    address-type: {type: any}
    comment: {type: string, is: [cosmetic]}
    device: {type: any}
    disabled: {type: bool, default: no, is: [guessed]}

/iot/lora:
  kind: fixed
  is: [harmless]
  package: iot
  since: 7.11
  key: [name]
  fields:
    alt: {type: any, since: 7.16}
    antenna: {type: any}
    antenna-gain: {type: int, is: [guessed]}
    channel-plan: {type: any}
    disabled: {type: bool, default: no, is: [guessed]}
    forward: {type: enum, words: [crc-validation, dev-addr-validation, proprietary-traffic], is: [set]}
    gateway-id: {type: string}
    lat: {type: any, since: 7.16}
    lbt-enabled: {type: any}
    listen-time: {type: any}
    long: {type: any, since: 7.16}
    name: {type: string, is: [generated]}
    network: {type: any}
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
  fields:
    bandwidth: {type: any}
    datarate: {type: any}
    disabled: {type: bool, default: no, is: [guessed]}
    freq-off: {type: any}
    radio: {type: any}
    spread-factor: {type: any}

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
    type: {type: any, since: 7.19}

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
    type: {type: any, since: 7.19}

/iot/lora/radios:
  kind: fixed
  is: [harmless]
  package: iot
  since: 7.11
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
    certificate: {type: ref, refers: [/certificate], since: 7.12}
    down-port: {type: any}
    interval: {type: duration, since: 7.13, is: [guessed]}
    joineui: {type: any}
    key: {type: string, since: 7.12, is: [secret]}
    name: {type: string, is: [generated]}
    netid: {type: any}
    port: {type: any, since: 7.12}
    protocol: {type: any, since: 7.12}
    ssl: {type: any, since: 7.12}
    up-port: {type: any}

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
    allowed-function-codes: {type: any}
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no, is: [guessed]}
    ip-range: {type: ip-range, family: 4}

/iot/mqtt/brokers:
  kind: list
  is: [harmless, accounts]
  package: iot
  key: [name]
  fields:
    address: {type: string}
    auto-connect: {type: any, since: 7.11}
    certificate: {type: ref, refers: [/certificate]}
    client-id: {type: string}
    keep-alive: {type: any, since: 7.11}
    name: {type: string, is: [generated]}
    parallel-scripts-limit: {type: any, since: 7.12}
    password: {type: string, is: [secret]}
    port: {type: any}
    ssl: {type: any}
    username: {type: string}
    will-message: {type: string, since: 7.20}
    will-qos: {type: any, since: 7.20}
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
    qos: {type: any}
    topic: {type: string}

/iot/wiliot:
  kind: settings
  is: [harmless]
  package: iot
  since: 7.23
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
    certificate: {type: ref, refers: [/certificate]}
    name: {type: string, is: [generated]}
    port: {type: any}
    ssl: {type: any}
