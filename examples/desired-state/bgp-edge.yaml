# A BGP edge on a blank router with RouterOS 7.20 or later: two upstreams, one prefix announced.
# It is managed from 10.0.2.0/24 through ether1.

prune: true

/system/identity:
  name: edge-01

/interface/ethernet:
  - {default-name: ether2, name: transit-a}
  - {default-name: ether3, name: transit-b}
  - {default-name: ether4, name: core}

/interface/list:
  - name: TRANSIT

/interface/list/member:
  - {list: TRANSIT, interface: transit-a}
  - {list: TRANSIT, interface: transit-b}

/ip/address:
  - {address: 198.51.100.2/30, interface: transit-a}
  - {address: 198.51.100.6/30, interface: transit-b}
  - {address: 203.0.113.1/26, interface: core}

# BGP announces a prefix only while the table has a route for it.
/ip/route:
  - {dst-address: 203.0.113.0/24, blackhole: yes, comment: our aggregate}

/ip/firewall/address-list:
  - {list: announced, address: 203.0.113.0/24}
  - {list: peers, address: 198.51.100.1}
  - {list: peers, address: 198.51.100.5}
  - {list: admins, address: 10.0.2.0/24}

/routing/filter/rule:
  - {chain: transit-in, rule: "if (dst in 203.0.113.0/24) { reject }"}
  - {chain: transit-in, rule: "if (dst-len > 24) { reject }"}
  - {chain: transit-in, rule: accept}
  - {chain: transit-out, rule: "if (dst == 203.0.113.0/24) { accept }"}

/routing/bgp/instance:
  - {name: main, as: 64496, router-id: 203.0.113.1}

/routing/bgp/connection:
  - &transit
    name: transit-a
    instance: main
    local.role: ebgp
    remote.address: 198.51.100.1
    remote.as: 64500
    input.filter: transit-in
    output.filter-chain: transit-out
    output.network: announced
  - <<: *transit
    name: transit-b
    remote.address: 198.51.100.5
    remote.as: 64501

/ip/firewall/raw:
  - {chain: prerouting, action: drop, in-interface-list: TRANSIT, src-address-list: announced, comment: spoofed}

/ip/firewall/filter:
  - {chain: input, action: accept, connection-state: [established, related], comment: replies}
  - {chain: input, action: accept, protocol: icmp, comment: ping}
  - {chain: input, action: accept, src-address-list: peers, protocol: tcp, dst-port: 179, comment: bgp}
  - {chain: input, action: accept, src-address-list: admins, comment: management}
  - {chain: input, action: drop, comment: everything else}

expect:
  - {from: {interface: TRANSIT, address-list: peers}, to: router, allow: tcp/179}
  - {from: {interface: TRANSIT, address-list: "!peers,admins"}, to: router, only: icmp, family: ipv4}
  - {name: nobody forges our prefix, from: {interface: TRANSIT, address: 203.0.113.0/24}, to: any, deny: all}
