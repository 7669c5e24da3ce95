# What the check `standard` watches, besides routes, DHCP clients, BGP and OSPF.

# Menus whose rows RouterOS marks `invalid` when they have stopped working. Only those rows are read.
can-turn-invalid:
  - /interface/bridge/filter
  - /interface/bridge/nat
  - /interface/pppoe-client
  - /interface/pppoe-server/server
  - /interface/vrrp
  - /ip/address
  - /ip/dhcp-client
  - /ip/dhcp-relay
  - /ip/dhcp-server
  - /ip/firewall/filter
  - /ip/firewall/mangle
  - /ip/firewall/nat
  - /ip/firewall/raw
  - /ip/hotspot
  - /ip/ipsec/policy
  - /ip/service
  - /ipv6/address
  - /ipv6/dhcp-client
  - /ipv6/dhcp-relay
  - /ipv6/dhcp-server
  - /ipv6/firewall/filter
  - /ipv6/firewall/mangle
  - /ipv6/firewall/nat
  - /ipv6/firewall/raw
  - /ipv6/nd
  - /queue/simple
  - /queue/tree
  - /routing/table

# Interfaces of these types stop running by themselves: a radio when its last client leaves, a server's binding when
# its user hangs up, VRRP when the other router takes over.
come-and-go: [wlan, wifi, wifiwave2, cap, wds, vrrp, pppoe-in, pptp-in, l2tp-in, sstp-in, ovpn-in]
