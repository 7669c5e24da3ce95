# An office has a guest network that reaches only the internet. 10-base/roles.yaml takes it down when the tag goes.

tags: [office]
prune: false

vars:
  guests: ${{ "10.20.0.0/16" | subnet(24, number) }}

/interface/vlan:
  - {name: guest, interface: bridge, vlan-id: 20}

/ip/address:
  - address: ${{ guests | host_cidr(1) }}
    interface: guest

/ip/pool:
  - name: guest
    ranges: ${{ guests | host(10) }}-${{ guests | host(250) }}

/ip/dhcp-server:
  - {name: guest, interface: guest, address-pool: guest, lease-time: 2h}

/ip/dhcp-server/network:
  - address: ${{ guests }}
    gateway: ${{ guests | host(1) }}
    dns-server: ${{ resolver }}

/ip/firewall/filter:
  prune: true
  ignore: [{comment: "defconf*"}]
  rows:
    - chain: forward
      action: drop
      in-interface: guest
      out-interface-list: "!WAN"
      comment: guests reach only the internet
