# What a router has from the factory stays as it is.

/interface/list: &factory {ignore: [{comment: "defconf*"}], rows: []}
/interface/list/member: *factory
/ip/address: *factory
/ip/dhcp-server/network: *factory
/ip/firewall/filter: *factory
/ip/firewall/nat: *factory
/ip/pool: {ignore: [{name: default-dhcp}], rows: []}
/ip/dhcp-server: {ignore: [{name: defconf}], rows: []}
