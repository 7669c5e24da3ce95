# A tower serves its rows of subscribers.csv. Deleting a line there removes the lease and the queue.

tags: [tower]

vars:
  network: 100.64.${{ number }}.0/24
  subscribers: ${{ data("subscribers.csv") | selectattr("router", "eq", router.id) | list }}

use:
  - module: ../modules/vlan.yaml
    with: {name: access, id: 100, subnet: "${{ network }}", dns: "${{ resolver }}", list: SUBSCRIBERS, pool: no}

/ip/dhcp-server/lease:
  keep: [disabled] # billing suspends a subscriber
  rows:
    - $each: subscribers
      server: access
      mac-address: ${{ item.mac }}
      address: ${{ network | host(item.host) }}
      comment: ${{ item.name }}

/queue/simple:
  - $each: subscribers
    name: ${{ item.name }}
    target: ${{ network | host(item.host) }}/32
    max-limit: ${{ item.up }}M/${{ item.down }}M

# Fasttracked connections would bypass the queues, so subscribers are let through ahead of that rule.
x-early: &early {chain: forward, action: accept, connection-state: [established, related], $before: {comment: "defconf: fasttrack"}}
/ip/firewall/filter:
  - {<<: *early, in-interface-list: SUBSCRIBERS, comment: from subscribers}
  - {<<: *early, out-interface-list: SUBSCRIBERS, comment: to subscribers}
