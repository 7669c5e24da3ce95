# How rows read back, beyond the catalog's defaults.
#   shows            what a row shows for a field that it lacks
#   only-if-written  defaults that are left out until someone writes them
#   omits            values of read-only fields that are never shown

# Read-only fields, in whichever menus have them.
state:
  shows: {dynamic: false, invalid: false, inactive: false, default: false, builtin: false, bytes: 0, packets: 0,
    run-count: 0, vrf: main, loop-protect-status: off}

/interface:
  shows: {mtu: 1500, actual-mtu: 1500, link-downs: 0, rx-byte: 0, tx-byte: 0, rx-packet: 0, tx-packet: 0,
    rx-drop: 0, tx-drop: 0, rx-error: 0, tx-error: 0, tx-queue-drop: 0}
  omits: {dynamic: false, inactive: false}
/interface/bridge/vlan:
  shows: {current-tagged: "", current-untagged: ""}
/interface/ethernet:
  only-if-written: [sfp-rate-select]
/ip/dhcp-server/lease:
  shows: {status: waiting, last-seen: never, blocked: false, radius: false}
/ip/firewall/filter: &rule
  only-if-written: [disabled, log, log-prefix]
/ip/firewall/mangle: &mangle
  only-if-written: [disabled, log, log-prefix, passthrough]
/ip/firewall/nat: *rule
/ip/firewall/raw: *rule
/ipv6/firewall/filter: *rule
/ipv6/firewall/mangle: *mangle
/ipv6/firewall/nat: *rule
/ipv6/firewall/raw: *rule
/ip/route: &route
  only-if-written: [disabled]
/ipv6/route: *route
/ip/service:
  shows: {address: "", available-from: "", proto: tcp, vrf: main}
/queue/simple:
  shows: {bytes: 0/0, packets: 0/0, dropped: 0/0, rate: 0/0, packet-rate: 0/0, queued-bytes: 0/0, queued-packets: 0/0}
/queue/tree:
  shows: {dropped: 0, rate: 0, packet-rate: 0, queued-bytes: 0, queued-packets: 0}
/routing/table:
  only-if-written: [disabled]
/system/clock:
  shows: {dst-active: false}
/tool/netwatch:
  shows: {status: unknown}
  only-if-written: [disabled]
/user:
  shows: {address: "", expired: false}
