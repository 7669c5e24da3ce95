# Every router owns the rows that a role can make, whether or not it has that role.
#
# A file says nothing about a router that has lost its tag. Without this one, such a router would lose the role's
# firewall rules, which firewall.yaml prunes, and keep the network that they were there to fence in.

prune: true

/interface/vlan:
  scope: {name: [guest, access]}
  rows: []

/ip/address:
  scope: {interface: [guest, access]}
  rows: []

/ip/pool:
  scope: {name: guest}
  rows: []

/ip/dhcp-server:
  scope: {name: [guest, access]}
  rows: []

/ip/dhcp-server/network:
  scope: {address: ["10.20.*", "100.64.*"]}
  rows: []

/ip/dhcp-server/lease:
  scope: {server: access}
  rows: []

/queue/simple:
  scope: {target: "100.64.*"}
  rows: []
