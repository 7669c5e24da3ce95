# An office has a guest network that reaches only the internet.

tags: [office]

use:
  - module: ../modules/vlan.yaml
    with: {name: guest, id: 20, subnet: "10.20.${{ number }}.0/24", dns: "${{ resolver }}", list: GUESTS}

/ip/dhcp-server: [{name: guest, lease-time: 2h}]

/ip/firewall/filter:
  - {chain: forward, action: drop, in-interface-list: GUESTS, out-interface-list: "!WAN", comment: guests stay out}

expect:
  - {from: guest, to: LAN, deny: all, family: ipv4}
