# A VLAN switch on a blank router, managed through ether1, which stays outside the bridge.
#
#   ether2-3    an LACP trunk to the core
#   ether4      office (VLAN 10)
#   ether5      cameras (VLAN 40)

prune: true

/system/identity:
  name: switch-01

/interface/ethernet:
  - {default-name: ether4, comment: office}
  - {default-name: ether5, comment: cameras}

/interface/bonding:
  - {name: uplink, mode: 802.3ad, slaves: [ether2, ether3], transmit-hash-policy: layer-2-and-3}

/interface/bridge:
  - {name: switch, vlan-filtering: yes, frame-types: admit-only-vlan-tagged, priority: 0x9000}

/interface/bridge/port:
  - {interface: uplink, bridge: switch, frame-types: admit-only-vlan-tagged}
  - {interface: ether4, bridge: switch, pvid: 10, frame-types: admit-only-untagged-and-priority-tagged, edge: yes}
  - {interface: ether5, bridge: switch, pvid: 40, frame-types: admit-only-untagged-and-priority-tagged, edge: yes}

/interface/bridge/vlan:
  - {bridge: switch, vlan-ids: 10, tagged: uplink, untagged: ether4}
  - {bridge: switch, vlan-ids: 40, tagged: uplink, untagged: ether5}
  - {bridge: switch, vlan-ids: 99, tagged: [switch, uplink], comment: management}

/interface/vlan:
  - {name: management, interface: switch, vlan-id: 99}

/ip/address:
  - {address: 10.99.0.11/24, interface: management}

/ip/settings:
  ip-forward: no

expect:
  - {name: cameras stay among themselves, from: ether5, to: [ether4, router], deny: all}
