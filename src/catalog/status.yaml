# Menus that only report. No state can declare them. One that is missing here can be read all the same.
#   kind      `settings` for one record; otherwise it has rows
#   package   what it needs beyond the base system
#   since     the first release that has it
#   hardware  only some boards have it
#   large     it can have a million rows, so it is counted first and filtered on the router
#   shows     fields that rows are known to have. RouterOS leaves out many flags that are not set
#   hides     fields that can hold a secret, though their names do not say so
/caps-man/registration-table: {package: wireless}
/caps-man/remote-cap: {package: wireless}
/container/log: {package: container, hides: [message]}
/interface/detect-internet/state: {}
/interface/dot1x/server/active: {}
/interface/vxlan/fdb: {}
/interface/wifi/capsman/remote-cap: {since: "7.13"}
/interface/wifi/radio: {since: "7.13"}
/interface/wifi/registration-table:
  since: "7.13"
  shows: [interface, ssid, mac-address, uptime, last-activity, signal, band, authorized, tx-rate, rx-rate]
/interface/wireless/registration-table: {package: wireless}
/ip/dns/cache: {large: true, shows: [name, type, data, ttl, static]}
/ip/dns/cache/all: {large: true, shows: [name, type, data, ttl, static, negative]}
/ip/firewall/connection: &connections
  large: true
  shows: [protocol, src-address, src-port, dst-address, dst-port, reply-src-address, reply-src-port, reply-dst-address,
    reply-dst-port, tcp-state, timeout, connection-mark, orig-bytes, orig-packets, orig-rate, repl-bytes, repl-packets,
    repl-rate, assured, confirmed, seen-reply, srcnat, dstnat, fasttrack, dying, expected]
/ip/hotspot/active: {}
/ip/hotspot/cookie: {hides: [cookie]}
/ip/hotspot/host: {}
/ip/ipsec/active-peers:
  shows: [id, local-address, remote-address, state, side, uptime, last-seen, ph2-total, responder, natt-peer]
/ip/ipsec/installed-sa: {}
/ip/ipsec/statistics: {kind: settings}
/ip/neighbor:
  shows: [interface, address, address4, address6, mac-address, identity, platform, board, version, uptime, age]
/ip/pool/used: {shows: [pool, address, owner, info]}
/ipv6/firewall/connection: *connections
/ipv6/pool/used: {}
/log: {shows: [time, topics, message]}
/mpls/forwarding-table: {large: true}
/ppp/active: {shows: [name, service, caller-id, address, uptime, encoding, session-id, radius, comment]}
/routing/bfd/session: {}
/routing/bgp/advertisements: {large: true, shows: [peer, dst, nexthop, origin, as-path, communities]}
/routing/bgp/session:
  shows: [name, established, stopped, limit-exceeded, ebgp, ibgp, uptime, prefix-count, last-started, last-stopped,
    remote.address, remote.as, remote.id, local.address, local.as, local.id, hold-time, keepalive-time]
/routing/isis/neighbor: {}
/routing/nexthop: {}
/routing/ospf/interface: {}
/routing/ospf/lsa: {large: true}
/routing/ospf/neighbor:
  shows: [instance, area, interface, address, router-id, state, state-changes, adjacency, priority, dr, bdr, timeout]
/routing/rip/neighbor: {}
/routing/route:
  large: true
  shows: [afi, dst-address, gateway, immediate-gw, routing-table, distance, belongs-to, active, unreachable, filtered,
    static, connect, bgp, ospf, dhcp]
/routing/rpki/session: {}
/system/default-configuration: {kind: settings, hides: [script, custom-script, caps-mode-script]}
/system/device-mode: {kind: settings}
/system/health: {hardware: true, shows: [name, value, type]}
/system/history: {hides: [redo, undo]}
/system/license: {kind: settings}
/system/package: {}
/system/resource: {kind: settings}
/system/resource/cpu: {}
/system/routerboard: {kind: settings, hardware: true}
/system/script/environment: {hides: [value]}
/system/script/job: {}
/tool/sms/inbox: {hides: [message]}
/tool/sniffer/packet: {large: true, hides: [data]}
/user-manager/session: {package: user-manager, large: true}
/user/active: {}
/zerotier/peer: {package: zerotier}
