# A WireGuard hub and its spokes, worked out from routers.yaml.
#
# One router has the tag `hub`, and the others `spoke`. Each has the vars `number`, for its address in the tunnel, and
# `lan`, the network behind it. Its private key is in WG_KEY_<ID>, and the public keys are computed from those.

params:
  network: null # of the tunnel
  name: vpn
  port: 13231

vars:
  hub: ${{ routers | selectattr("tags", "contains", "hub") | first }}
  spokes: ${{ routers | selectattr("tags", "contains", "spoke") | list }}
  is_hub: ${{ router.id == hub.id }}
  me: ${{ routers | selectattr("id", "eq", router.id) | first }}

# Each list owns the rows of this tunnel, so a spoke that leaves routers.yaml also leaves the hub.
prune: true

/interface/wireguard:
  scope: {name: "${{ name }}"}
  rows:
    - name: ${{ name }}
      listen-port: ${{ port }}
      private-key: {env: "WG_KEY_${{ router.id | upper | replace('-', '_') }}"}

/interface/wireguard/peers:
  scope: {interface: "${{ name }}"}
  rows:
    - $each: spokes if is_hub else []
      interface: ${{ name }}
      comment: ${{ item.id }}
      public-key: ${{ env("WG_KEY_" ~ item.id | upper | replace("-", "_")) | wg_public }}
      allowed-address: ["${{ network | host(item.vars.number) }}/32", "${{ item.vars.lan }}"]
    - $if: not is_hub
      interface: ${{ name }}
      comment: ${{ hub.id }}
      public-key: ${{ env("WG_KEY_" ~ hub.id | upper | replace("-", "_")) | wg_public }}
      allowed-address: 0.0.0.0/0 # the routes decide what goes there
      endpoint-address: ${{ hub.host }}
      endpoint-port: ${{ port }}
      persistent-keepalive: 25s # holds a NAT open

/ip/address:
  scope: {interface: "${{ name }}"}
  rows:
    - {interface: "${{ name }}", address: "${{ network | host_cidr(me.vars.number) }}"}

/ip/route:
  scope: {gateway: "${{ name }}"}
  rows:
    - {$if: not is_hub, dst-address: "${{ hub.vars.lan }}", gateway: "${{ name }}", comment: "${{ hub.id }}"}
    - {$each: spokes, $if: item.id != router.id, dst-address: "${{ item.vars.lan }}", gateway: "${{ name }}", comment: "${{ item.id }}"}

/ip/firewall/filter:
  scope: {comment: "${{ name }}: handshakes"}
  rows:
    - $if: is_hub
      chain: input
      action: accept
      protocol: udp
      dst-port: ${{ port }}
      comment: "${{ name }}: handshakes"
      $before: {comment: "defconf: drop all not coming from LAN"}

expect:
  - {$if: is_hub, from: internet, to: router, allow: "udp/${{ port }}", family: ipv4}
  - {$if: not is_hub, from: "${{ me.vars.lan }}", to: "${{ hub.vars.lan }}", allow: tcp/443}
