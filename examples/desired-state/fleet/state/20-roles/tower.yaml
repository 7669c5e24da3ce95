# A tower serves its rows of subscribers.csv. Deleting a line there removes the lease and the queue.

tags: [tower]
prune: false

vars:
  network: ${{ "100.64.0.0/16" | subnet(24, number) }}
  subscribers: ${{ data("subscribers.csv") | selectattr("router", "eq", router.id) | list }}

/interface/vlan:
  - {name: access, interface: bridge, vlan-id: 100}

/ip/address:
  - address: ${{ network | host_cidr(1) }}
    interface: access

/ip/dhcp-server:
  - {name: access, interface: access, address-pool: static-only}

/ip/dhcp-server/network:
  - address: ${{ network }}
    gateway: ${{ network | host(1) }}
    dns-server: ${{ resolver }}

/ip/dhcp-server/lease:
  prune: true
  scope: {server: access}
  rows:
    - $each: subscribers
      server: access
      mac-address: ${{ item.mac }}
      address: ${{ network | host(item.host) }}
      comment: ${{ item.name }}

/queue/simple:
  prune: true
  rows:
    - $each: subscribers
      name: ${{ item.name }}
      target: ${{ network | host(item.host) }}/32
      max-limit: ${{ item.up }}M/${{ item.down }}M

# Fasttracked connections would bypass the queues, so subscribers are let through ahead of that rule.
/ip/firewall/filter:
  prune: true
  ignore: [{comment: "defconf*"}]
  rows:
    - chain: forward
      action: accept
      in-interface: access
      connection-state: [established, related]
      comment: from subscribers
      $before: {comment: "defconf: fasttrack"}
    - chain: forward
      action: accept
      out-interface: access
      connection-state: [established, related]
      comment: to subscribers
      $before: {comment: "defconf: fasttrack"}
