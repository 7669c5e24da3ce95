# A VLAN on the bridge, with its address, DHCP, a place in an interface list, and a proof that it reaches the internet.

params:
  name: null
  id: null
  subnet: null
  dns: null
  list: null # the interface list that it joins, for firewall rules to name
  pool: yes # with `no`, only static leases get an address

/interface/vlan: [{name: "${{ name }}", vlan-id: "${{ id }}", interface: bridge}]
/interface/list: [{name: "${{ list }}"}]
/interface/list/member: [{list: "${{ list }}", interface: "${{ name }}"}]
/ip/address: [{address: "${{ subnet | host_cidr(1) }}", interface: "${{ name }}"}]
/ip/pool: [{$if: pool, name: "${{ name }}", ranges: "${{ subnet | host(10) }}-${{ subnet | host(-2) }}"}]
/ip/dhcp-server: [{name: "${{ name }}", interface: "${{ name }}", address-pool: "${{ name if pool else 'static-only' }}"}]
/ip/dhcp-server/network: [{address: "${{ subnet }}", gateway: "${{ subnet | host(1) }}", dns-server: "${{ dns }}"}]

expect:
  - {from: "${{ name }}", to: internet, allow: [tcp/443, udp/53], family: ipv4}
