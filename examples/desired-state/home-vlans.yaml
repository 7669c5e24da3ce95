# Moves a factory router onto four filtered VLANs in one apply, from a computer on ether2.
#
#   ether2    home (VLAN 10), which takes over 192.168.88.1/24 and the factory's DHCP server
#   ether3    iot (VLAN 20)
#   ether4    guest (VLAN 30)
#   ether5    a trunk with those three, and cameras (VLAN 40)

prune: false

vars:
  others:
    - {name: iot, id: 20}
    - {name: guest, id: 30}
    - {name: cameras, id: 40}

/interface/bridge:
  - {name: bridge, vlan-filtering: yes, pvid: 1, frame-types: admit-only-vlan-tagged}

/interface/bridge/port:
  - {interface: ether2, bridge: bridge, pvid: 10, frame-types: admit-only-untagged-and-priority-tagged}
  - {interface: ether3, bridge: bridge, pvid: 20, frame-types: admit-only-untagged-and-priority-tagged}
  - {interface: ether4, bridge: bridge, pvid: 30, frame-types: admit-only-untagged-and-priority-tagged}
  - {interface: ether5, bridge: bridge, frame-types: admit-only-vlan-tagged}

/interface/bridge/vlan:
  - {bridge: bridge, vlan-ids: 10, tagged: [bridge, ether5], untagged: ether2}
  - {bridge: bridge, vlan-ids: 20, tagged: [bridge, ether5], untagged: ether3}
  - {bridge: bridge, vlan-ids: 30, tagged: [bridge, ether5], untagged: ether4}
  - {bridge: bridge, vlan-ids: 40, tagged: [bridge, ether5]}

/interface/vlan:
  - {name: home, interface: bridge, vlan-id: 10}
  - {$each: others, name: "${{ item.name }}", interface: bridge, vlan-id: "${{ item.id }}"}

# The factory firewall lets only the list LAN reach the router.
/interface/list/member:
  - {list: LAN, interface: home, $was: {list: LAN, interface: bridge}}

/ip/address:
  - {address: 192.168.88.1/24, interface: home, $was: {interface: bridge}}
  - {$each: others, address: "192.168.${{ item.id }}.1/24", interface: "${{ item.name }}"}

/ip/pool:
  - {$each: others, name: "${{ item.name }}", ranges: "192.168.${{ item.id }}.10-192.168.${{ item.id }}.254"}

/ip/dhcp-server:
  - {name: defconf, interface: home}
  - {$each: others, name: "${{ item.name }}", interface: "${{ item.name }}", address-pool: "${{ item.name }}"}

# These three cannot reach the router's resolver, so they are given a public one.
/ip/dhcp-server/network:
  - {$each: others, address: "192.168.${{ item.id }}.0/24", gateway: "192.168.${{ item.id }}.1", dns-server: 9.9.9.9}

/ip/firewall/filter:
  - chain: forward
    action: drop
    in-interface-list: "!LAN"
    out-interface: all-vlan
    connection-state: new
    connection-nat-state: "!dstnat"
    comment: only home may reach other VLANs

expect:
  - {from: [home, iot, guest, cameras], to: internet, allow: [tcp/443, udp/53]}
  - {from: home, to: [router, iot, cameras], allow: tcp/443}
  - {name: nothing reaches home, from: [iot, guest, cameras, internet], to: home, deny: all}
  - {from: guest, to: [iot, cameras], deny: all}
  - {from: [iot, guest, cameras, internet], to: router, only: icmp, family: ipv4}
