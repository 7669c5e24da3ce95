/queue/interface:
  kind: fixed
  key: [interface]
  state: [active-queue, default-queue, interface]
  fields:
    queue: {type: ref, words: [no-queue], refers: [/queue/type]}

/queue/simple:
  kind: ordered
  key: [name]
  unique:
    - {fields: [name], says: "already have such name"}
  state: [bytes, dropped, dynamic, invalid, packet-rate, packets, pcq-queues, queued-bytes, queued-packets, rate, total-bytes, total-dropped, total-packet-rate, total-packets, total-pcq-queues, total-queued-bytes, total-queued-packets, total-rate]
  fields:
    bucket-size: {type: decimal, range: [0, 10], default: 0.1/0.1, is: [pair, confirmed]}
    burst-limit: {type: rate, range: [0, 18446744073709551615], default: 0/0, is: [pair, confirmed]}
    burst-threshold: {type: rate, range: [0, 18446744073709551615], default: 0/0, is: [pair, confirmed]}
    burst-time: {type: duration, default: 0s/0s, is: [pair, confirmed]}
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no}
    dst: {type: prefix, or: [ref], clear: "", refers: [/interface], is: [optional, restricts]}
    limit-at: {type: rate, range: [0, 18446744073709551615], default: 0/0, is: [pair, confirmed]}
    max-limit: {type: rate, range: [0, 18446744073709551615], default: 0/0, is: [pair, confirmed]}
    name: {type: string, is: [generated]}
    packet-marks: {type: ref, words: [no-mark], default: "", refers: [/ip/firewall/mangle:new-packet-mark, /ipv6/firewall/mangle:new-packet-mark, /interface/bridge/filter:new-packet-mark, /interface/bridge/nat:new-packet-mark], is: [soft, list, confirmed, restricts]}
    parent: {type: ref, words: [none], default: none, refers: [/queue/simple], is: [confirmed]}
    priority: {type: int, range: [1, 8], default: 8/8, is: [pair, confirmed]}
    queue: {type: ref, default: default-small/default-small, refers: [/queue/type], is: [pair, confirmed]}
    target: {type: prefix, or: [ref], max-items: 128, refers: [/interface], is: [set, required, restricts]}
    time: {type: composite, syntax: "Start-End,Day", parts: [duration, duration, days], clear: "", evidence: b, is: [negatable, optional, restricts]}
    total-bucket-size: {type: decimal, range: [0, 10]}
    total-burst-limit: {type: rate, range: [0, 18446744073709551615]}
    total-burst-threshold: {type: rate, range: [0, 18446744073709551615]}
    total-burst-time: {type: duration}
    total-limit-at: {type: rate, range: [0, 18446744073709551615]}
    total-max-limit: {type: rate, range: [0, 18446744073709551615]}
    total-priority: {type: int, range: [1, 8]}
    total-queue: {type: ref, refers: [/queue/type]}

/queue/tree:
  kind: list
  key: [name]
  unique:
    - {fields: [name], says: "already have such name"}
  state: [bytes, dropped, invalid, packet-rate, packets, pcq-queues, queued-bytes, queued-packets, rate]
  fields:
    bucket-size: {type: decimal, range: [0, 10], default: 0.1, is: [confirmed]}
    burst-limit: {type: rate, range: [0, 18446744073709551615], default: 0, is: [confirmed]}
    burst-threshold: {type: rate, range: [0, 18446744073709551615], default: 0, is: [confirmed]}
    burst-time: {type: duration, default: 0s, is: [confirmed]}
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no}
    limit-at: {type: rate, range: [0, 18446744073709551615], default: 0, is: [confirmed]}
    max-limit: {type: rate, range: [0, 18446744073709551615], default: 0, is: [confirmed]}
    name: {type: string, is: [generated]}
    packet-mark: {type: ref, words: [no-mark], default: "", refers: [/ip/firewall/mangle:new-packet-mark, /ipv6/firewall/mangle:new-packet-mark, /interface/bridge/filter:new-packet-mark, /interface/bridge/nat:new-packet-mark], is: [soft, list, confirmed]}
    parent: {type: ref, words: [global], refers: [/queue/tree, /interface], is: [required]}
    priority: {type: int, range: [1, 8], default: 8, is: [confirmed]}
    queue: {type: ref, default: default-small, refers: [/queue/type], is: [confirmed]}

/queue/type:
  kind: list
  is: [harmless]
  late-stock: 5
  key: [name]
  unique:
    - {fields: [name], says: "name already used"}
  stock:
    - {name: default, kind: pfifo}
    - {name: ethernet-default, kind: pfifo}
    - {name: wireless-default, kind: sfq}
    - {name: synchronous-default, kind: red}
    - {name: hotspot-default, kind: sfq}
    - {name: pcq-upload-default, kind: pcq, pcq-classifier: src-address}
    - {name: pcq-download-default, kind: pcq, pcq-classifier: dst-address}
    - {name: only-hardware-queue, kind: none}
    - {name: multi-queue-ethernet-default, kind: mq-pfifo}
    - {name: default-small, kind: pfifo, pfifo-limit: 10}
  state: [default]
  fields:
    bfifo-limit: {type: int, range: [1000, 4294967295], default: 15000, shown-if: {kind: [bfifo]}, evidence: a}
    cake-ack-filter: {type: enum, words: [aggressive, filter, none], default: none, shown-if: {kind: [cake]}, evidence: a}
    cake-atm: {type: enum, words: [atm, none, ptm], default: none, shown-if: {kind: [cake]}, evidence: a}
    cake-autorate-ingress: {type: bool, shown-if: {kind: [cake]}, evidence: a, is: [optional]}
    cake-bandwidth: {type: rate, range: [0, 18446744073709551615], clear: 0, shown-if: {kind: [cake]}, evidence: a, is: [guessed]}
    cake-diffserv: {type: enum, words: [besteffort, diffserv3, diffserv4, diffserv8, precedence], default: diffserv3, shown-if: {kind: [cake]}, evidence: a}
    cake-flowmode: {type: enum, words: [dsthost, dual-dsthost, dual-srchost, flowblind, flows, hosts, srchost, triple-isolate], default: triple-isolate, shown-if: {kind: [cake]}, evidence: a}
    cake-memlimit: {type: bytes, range: [0, 4294967295], default: 0, shown-if: {kind: [cake]}, evidence: b}
    cake-mpu: {type: int, range: [0, 256], clear: "", shown-if: {kind: [cake]}, evidence: a}
    cake-nat: {type: bool, clear: no, shown-if: {kind: [cake]}, evidence: a}
    cake-overhead: {type: int, default: 0, shown-if: {kind: [cake]}, evidence: a}
    cake-overhead-scheme: {type: enum, words: [bridged-llcsnap, bridged-ptm, bridged-vcmux, convervative, docsis, ether-vlan, ethernet, ipoa-llcsnap, ipoa-vcmux, pppoa-llc, pppoa-vcmux, pppoe-llcsnap, pppoe-ptm, pppoe-vcmux, raw, via-ethernet], clear: "", shown-if: {kind: [cake]}, evidence: a, is: [set]}
    cake-rtt: {type: duration, unit: ms, default: 100ms, shown-if: {kind: [cake]}, evidence: c}
    cake-rtt-scheme: {type: enum, words: [datacentre, internet, interplanetary, lan, metro, none, oceanic, regional, satellite], default: none, shown-if: {kind: [cake]}, evidence: a}
    cake-wash: {type: bool, clear: no, shown-if: {kind: [cake]}, evidence: a}
    codel-ce-threshold: {type: duration, clear: "", shown-if: {kind: [codel]}, evidence: a}
    codel-ecn: {type: bool, clear: no, shown-if: {kind: [codel]}, evidence: a}
    codel-interval: {type: duration, unit: ms, default: 100ms, shown-if: {kind: [codel]}, evidence: c}
    codel-limit: {type: int, range: [0, 4294967295], default: 1000, shown-if: {kind: [codel]}, evidence: a}
    codel-target: {type: duration, unit: ms, default: 5ms, shown-if: {kind: [codel]}, evidence: c}
    fq-codel-ce-threshold: {type: duration, clear: "", shown-if: {kind: [fq-codel]}, evidence: a}
    fq-codel-ecn: {type: bool, default: yes, shown-if: {kind: [fq-codel]}, evidence: a}
    fq-codel-flows: {type: int, range: [0, 4294967295], default: 1024, shown-if: {kind: [fq-codel]}, evidence: a}
    fq-codel-interval: {type: duration, unit: ms, default: 100ms, shown-if: {kind: [fq-codel]}, evidence: c}
    fq-codel-limit: {type: int, range: [0, 4294967295], default: 10240, shown-if: {kind: [fq-codel]}, evidence: a}
    fq-codel-memlimit: {type: bytes, range: [0, 4294967295], default: 33554432, shown-if: {kind: [fq-codel]}, evidence: b}
    fq-codel-quantum: {type: int, range: [0, 4294967295], default: 1514, shown-if: {kind: [fq-codel]}, evidence: a}
    fq-codel-target: {type: duration, unit: ms, default: 5ms, shown-if: {kind: [fq-codel]}, evidence: c}
    kind: {type: enum, words: [bfifo, cake, codel, fq-codel, mq-pfifo, none, pcq, pfifo, red, sfq], is: [decisive, expected]}
    mq-pfifo-limit: {type: int, range: [1, 4294967295], default: 50, shown-if: {kind: [mq-pfifo]}, evidence: a, is: [confirmed]}
    name: {type: string, is: [expected, generated]}
    pcq-burst-rate: {type: rate, range: [0, 4294967295], default: 0, shown-if: {kind: [pcq]}, evidence: a, is: [guessed, confirmed]}
    pcq-burst-threshold: {type: rate, range: [0, 4294967295], default: 0, shown-if: {kind: [pcq]}, evidence: a, is: [guessed, confirmed]}
    pcq-burst-time: {type: duration, range: [1s, 7101w3d6h28m15s], default: 10s, shown-if: {kind: [pcq]}, evidence: a, is: [confirmed]}
    pcq-classifier: {type: enum, words: [src-address, dst-address, src-port, dst-port], clear: "", shown-if: {kind: [pcq]}, evidence: a, is: [set]}
    pcq-dst-address-mask: {type: ip, or: [int], family: 4, default: 32, shown-if: {kind: [pcq]}, evidence: a, is: [confirmed]}
    pcq-dst-address6-mask: {type: int, range: [0, 128], default: 128, shown-if: {kind: [pcq]}, evidence: a, is: [confirmed]}
    pcq-limit: {type: bytes, range: [1, 4294967295], unit: KiB, default: 50, shown-if: {kind: [pcq]}, evidence: a, is: [confirmed]}
    pcq-rate: {type: rate, range: [0, 4294967295], default: 0, shown-if: {kind: [pcq]}, evidence: a, is: [guessed, confirmed]}
    pcq-src-address-mask: {type: ip, or: [int], family: 4, default: 32, shown-if: {kind: [pcq]}, evidence: a, is: [confirmed]}
    pcq-src-address6-mask: {type: int, range: [0, 128], default: 128, shown-if: {kind: [pcq]}, evidence: a, is: [confirmed]}
    pcq-total-limit: {type: bytes, range: [1, 4294967295], unit: KiB, default: 2000, shown-if: {kind: [pcq]}, evidence: a, is: [confirmed]}
    pfifo-limit: {type: int, range: [1, 4294967295], default: 50, shown-if: {kind: [pfifo]}, evidence: a, is: [confirmed]}
    red-avg-packet: {type: int, range: [1, 65535], default: 1000, shown-if: {kind: [red]}, evidence: a, is: [confirmed]}
    red-burst: {type: int, range: [0, 4294967295], default: 20, shown-if: {kind: [red]}, evidence: a, is: [confirmed]}
    red-limit: {type: int, range: [0, 4294967295], default: 60, shown-if: {kind: [red]}, evidence: a, is: [confirmed]}
    red-max-threshold: {type: int, range: [0, 4294967295], default: 50, shown-if: {kind: [red]}, evidence: a, is: [confirmed]}
    red-min-threshold: {type: int, range: [0, 4294967295], default: 10, shown-if: {kind: [red]}, evidence: a, is: [confirmed]}
    sfq-allot: {type: int, range: [0, 32767], default: 1514, shown-if: {kind: [sfq]}, evidence: a, is: [confirmed]}
    sfq-perturb: {type: int, range: [0, 4294967295], default: 5, shown-if: {kind: [sfq]}, evidence: a, is: [confirmed]}
