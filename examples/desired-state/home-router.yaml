# A home router, starting from the factory configuration.
#
#   ether1      the internet
#   ether2-3    the family's network, untagged, as it came
#   ether4      smart devices (VLAN 30)
#   ether5      an access point: the family's network untagged, guests and devices tagged
#   wg-home     WireGuard, for phones and laptops away from home

# Rows that this file does not mention stay, except where a menu below says otherwise.
prune: false

/system/identity:
  name: home

/system/clock:
  time-zone-name: Europe/Riga

/system/ntp/client:
  enabled: yes

/system/ntp/client/servers:
  - address: pool.ntp.org

/interface/bridge:
  - {name: bridge, vlan-filtering: yes, pvid: 1, frame-types: admit-all}

/interface/vlan:
  - {name: guest, interface: bridge, vlan-id: 20}
  - {name: iot, interface: bridge, vlan-id: 30}

/interface/bridge/port:
  - {interface: ether2, bridge: bridge}
  - {interface: ether3, bridge: bridge}
  - {interface: ether4, bridge: bridge, pvid: 30}
  - {interface: ether5, bridge: bridge}

/interface/bridge/vlan:
  - {bridge: bridge, vlan-ids: 20, tagged: [bridge, ether5]}
  - {bridge: bridge, vlan-ids: 30, tagged: [bridge, ether5], untagged: ether4}

# The router makes its own private key. To bring one: `private-key: {env: WG_PRIVATE_KEY}`.
/interface/wireguard:
  - {name: wg-home, listen-port: 51820}

/interface/wireguard/peers:
  prune: true
  rows:
    - name: phone
      interface: wg-home
      public-key: bWlrcm9tY3AgZXhhbXBsZSBrZXk6IGEgcGhvbmUuLi4=
      allowed-address: 192.168.99.2/32

/interface/list:
  - name: WAN
  - name: LAN
  - name: UNTRUSTED

/interface/list/member:
  - {list: WAN, interface: ether1}
  - {list: LAN, interface: bridge}
  - {list: LAN, interface: wg-home}
  - {list: UNTRUSTED, interface: guest}
  - {list: UNTRUSTED, interface: iot}

/ip/address:
  - {address: 192.168.88.1/24, interface: bridge}
  - {address: 192.168.20.1/24, interface: guest}
  - {address: 192.168.30.1/24, interface: iot}
  - {address: 192.168.99.1/24, interface: wg-home}

/ip/pool:
  - {name: guest, ranges: 192.168.20.10-192.168.20.250}
  - {name: iot, ranges: 192.168.30.10-192.168.30.250}

/ip/dhcp-server:
  - {name: guest, interface: guest, address-pool: guest, lease-time: 2h}
  - {name: iot, interface: iot, address-pool: iot, lease-time: 1d}

/ip/dhcp-server/network:
  - {address: 192.168.20.0/24, gateway: 192.168.20.1, dns-server: 192.168.20.1}
  - {address: 192.168.30.0/24, gateway: 192.168.30.1, dns-server: 192.168.30.1}

/ip/dhcp-server/lease:
  - {mac-address: "00:00:5E:00:53:10", server: defconf, address: 192.168.88.5, comment: nas}

/ip/dns/static:
  - {name: nas.home.arpa, address: 192.168.88.5}

/ip/service:
  - {name: telnet, disabled: yes}
  - {name: ftp, disabled: yes}

/ip/firewall/nat:
  prune: true
  scope: {chain: dstnat}
  rows:
    - chain: dstnat
      action: dst-nat
      in-interface-list: WAN
      protocol: tcp
      dst-port: 8443
      to-addresses: 192.168.88.5
      to-ports: 443
      comment: nas

# The factory's rules stay. Ours go among them.
/ip/firewall/filter:
  prune: true
  ignore: [{comment: "defconf*"}]
  rows:
    - chain: input
      action: accept
      protocol: udp
      dst-port: 51820
      comment: wireguard
      $before: {comment: "defconf: drop all not coming from LAN"}
    - chain: input
      action: accept
      in-interface-list: UNTRUSTED
      protocol: udp
      dst-port: [53, 67]
      comment: dns and dhcp for guests and devices
      $before: {comment: "defconf: drop all not coming from LAN"}
    - chain: forward
      action: drop
      in-interface-list: UNTRUSTED
      out-interface-list: "!WAN"
      comment: guests and devices reach only the internet

# Proved on every plan, for every packet. A change that breaks one of these is refused.
expect:
  - {from: [LAN, UNTRUSTED], to: internet, allow: [tcp/443, udp/53]}
  - {from: UNTRUSTED, to: LAN, deny: all}
  - {from: UNTRUSTED, to: router, only: [icmp, udp/53, udp/67, udp/51820], family: ipv4}
  - {from: internet, to: 192.168.88.5, allow: tcp/8443}
  - name: nothing else faces the internet
    from: internet
    to: router
    only: [icmp, udp/51820]
    family: ipv4
