# What every lab router reports about itself.
/system/resource:
  architecture-name: x86_64
  board-name: CHR (simulated)
  build-time: 2026-01-01 00:00:00
  cpu: simulated
  cpu-count: 1
  cpu-frequency: 1000
  cpu-load: 1
  factory-software: 7.1
  free-hdd-space: 67108864
  free-memory: 268435456
  platform: MikroTik
  total-hdd-space: 134217728
  total-memory: 536870912
  write-sect-since-reboot: 0
  write-sect-total: 0
/system/device-mode: {mode: advanced, allowed-versions: "", flagged: false, flagging-enabled: true, attempt-count: 0,
  scheduler: true, socks: true, fetch: true, pptp: true, l2tp: true, bandwidth-test: true, traffic-gen: false,
  sniffer: true, ipsec: true, romon: true, proxy: true, hotspot: true, smb: true, email: true, zerotier: true,
  container: false, install-any-version: false, partitions: false, routerboard: false}
