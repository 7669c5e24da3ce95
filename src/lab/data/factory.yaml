# A home router's default configuration. What depends on the board's ports is added in seed.rs.
/system/identity: {name: MikroTik}
/interface/bridge:
  - {name: bridge, auto-mac: no, admin-mac: "02:00:5E:00:00:02", comment: defconf}
/interface/list:
  - {name: WAN, comment: defconf}
  - {name: LAN, comment: defconf}
/interface/list/member:
  - {list: LAN, interface: bridge, comment: defconf}
/ip/address:
  - {address: 192.168.88.1/24, interface: bridge, comment: defconf}
/ip/pool:
  - {name: default-dhcp, ranges: 192.168.88.10-192.168.88.254}
/ip/dhcp-server:
  - {name: defconf, interface: bridge, address-pool: default-dhcp}
/ip/dhcp-server/network:
  - {address: 192.168.88.0/24, gateway: 192.168.88.1, dns-server: 192.168.88.1, comment: defconf}
/ip/dns: {allow-remote-requests: yes}
/ip/dns/static:
  - {name: router.lan, type: A, address: 192.168.88.1, comment: defconf}
/ip/neighbor/discovery-settings: {discover-interface-list: LAN}
/tool/mac-server: {allowed-interface-list: LAN}
/tool/mac-server/mac-winbox: {allowed-interface-list: LAN}

/ip/firewall/nat:
  - {chain: srcnat, action: masquerade, out-interface-list: WAN, ipsec-policy: "out,none", comment: "defconf: masquerade"}
/ip/firewall/filter:
  - {chain: input, action: accept, connection-state: "established,related,untracked", comment: "defconf: accept established,related,untracked"}
  - {chain: input, action: drop, connection-state: invalid, comment: "defconf: drop invalid"}
  - {chain: input, action: accept, protocol: icmp, comment: "defconf: accept ICMP"}
  - {chain: input, action: accept, dst-address: 127.0.0.1, comment: "defconf: accept to local loopback (for CAPsMAN)"}
  - {chain: input, action: drop, in-interface-list: "!LAN", comment: "defconf: drop all not coming from LAN"}
  - {chain: forward, action: accept, ipsec-policy: "in,ipsec", comment: "defconf: accept in ipsec policy"}
  - {chain: forward, action: accept, ipsec-policy: "out,ipsec", comment: "defconf: accept out ipsec policy"}
  - {chain: forward, action: fasttrack-connection, connection-state: "established,related", hw-offload: yes, comment: "defconf: fasttrack"}
  - {chain: forward, action: accept, connection-state: "established,related,untracked", comment: "defconf: accept established,related, untracked"}
  - {chain: forward, action: drop, connection-state: invalid, comment: "defconf: drop invalid"}
  - {chain: forward, action: drop, connection-state: new, connection-nat-state: "!dstnat", in-interface-list: WAN, comment: "defconf: drop all from WAN not DSTNATed"}

/ipv6/firewall/address-list:
  - {list: bad_ipv6, address: "::/128", comment: "defconf: unspecified address"}
  - {list: bad_ipv6, address: "::1/128", comment: "defconf: lo"}
  - {list: bad_ipv6, address: "fec0::/10", comment: "defconf: site-local"}
  - {list: bad_ipv6, address: "::ffff:0.0.0.0/96", comment: "defconf: ipv4-mapped"}
  - {list: bad_ipv6, address: "::/96", comment: "defconf: ipv4 compat"}
  - {list: bad_ipv6, address: "100::/64", comment: "defconf: discard only "}
  - {list: bad_ipv6, address: "2001:db8::/32", comment: "defconf: documentation"}
  - {list: bad_ipv6, address: "2001:10::/28", comment: "defconf: ORCHID"}
  - {list: bad_ipv6, address: "3ffe::/16", comment: "defconf: 6bone"}
/ipv6/firewall/filter:
  - {chain: input, action: accept, connection-state: "established,related,untracked", comment: "defconf: accept established,related,untracked"}
  - {chain: input, action: drop, connection-state: invalid, comment: "defconf: drop invalid"}
  - {chain: input, action: accept, protocol: icmpv6, comment: "defconf: accept ICMPv6"}
  - {chain: input, action: accept, protocol: udp, dst-port: 33434-33534, comment: "defconf: accept UDP traceroute"}
  - {chain: input, action: accept, protocol: udp, dst-port: 546, src-address: "fe80::/10", comment: "defconf: accept DHCPv6-Client prefix delegation."}
  - {chain: input, action: accept, protocol: udp, dst-port: "500,4500", comment: "defconf: accept IKE"}
  - {chain: input, action: accept, protocol: ipsec-ah, comment: "defconf: accept ipsec AH"}
  - {chain: input, action: accept, protocol: ipsec-esp, comment: "defconf: accept ipsec ESP"}
  - {chain: input, action: accept, ipsec-policy: "in,ipsec", comment: "defconf: accept all that matches ipsec policy"}
  - {chain: input, action: drop, in-interface-list: "!LAN", comment: "defconf: drop everything else not coming from LAN"}
  - {chain: forward, action: accept, connection-state: "established,related,untracked", comment: "defconf: accept established,related,untracked"}
  - {chain: forward, action: drop, connection-state: invalid, comment: "defconf: drop invalid"}
  - {chain: forward, action: drop, src-address-list: bad_ipv6, comment: "defconf: drop packets with bad src ipv6"}
  - {chain: forward, action: drop, dst-address-list: bad_ipv6, comment: "defconf: drop packets with bad dst ipv6"}
  - {chain: forward, action: drop, protocol: icmpv6, hop-limit: "equal:1", comment: "defconf: rfc4890 drop hop-limit=1"}
  - {chain: forward, action: accept, protocol: icmpv6, comment: "defconf: accept ICMPv6"}
  - {chain: forward, action: accept, protocol: 139, comment: "defconf: accept HIP"}
  - {chain: forward, action: accept, protocol: udp, dst-port: "500,4500", comment: "defconf: accept IKE"}
  - {chain: forward, action: accept, protocol: ipsec-ah, comment: "defconf: accept ipsec AH"}
  - {chain: forward, action: accept, protocol: ipsec-esp, comment: "defconf: accept ipsec ESP"}
  - {chain: forward, action: accept, ipsec-policy: "in,ipsec", comment: "defconf: accept all that matches ipsec policy"}
  - {chain: forward, action: drop, in-interface-list: "!LAN", comment: "defconf: drop everything else not coming from LAN"}
