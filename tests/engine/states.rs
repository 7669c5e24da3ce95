//! Seeds and states that tests of several subjects use.

pub const UPLINK: &str = "/interface/pppoe-client: [{name: isp, interface: ether1, user: old, password: before, disabled: no}]";

pub const ADMINS_ONLY: &str = "
/ip/address: [{address: 192.0.2.1/24, interface: ether2}]
/ip/firewall/filter:
  - {chain: input, action: accept, connection-state: [established, related]}
  - {chain: input, action: accept, src-address: 192.0.2.0/24}
  - {chain: input, action: drop}
";

pub const LEAVE_LAN: &str =
    "prune: false\n/interface/list/member: [{list: LAN, interface: bridge, $absent: true}]";

pub const POOLS: &str = "prune: false\n/ip/pool: [{name: a, ranges: 192.0.2.1-192.0.2.9}]\n/ip/dhcp-server: [{name: a, interface: ether2, address-pool: a}]";
