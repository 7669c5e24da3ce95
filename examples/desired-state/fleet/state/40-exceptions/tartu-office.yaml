# This office hosts conferences, so its guests' leases are short. Without `$override` this would be a conflict.

routers: [tartu-office]

/ip/dhcp-server:
  - {name: guest, lease-time: 20m, $override: true}
