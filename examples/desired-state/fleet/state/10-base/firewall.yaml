# Every router. The factory's rules stay, and any other rule that no layer declares is removed.

prune: true

vars:
  operators: [198.51.100.0/28, 203.0.113.10]

/ip/firewall/address-list:
  scope: {list: operators}
  rows:
    - $each: operators
      list: operators
      address: ${{ item }}

/ip/firewall/filter:
  ignore: [{comment: "defconf*"}]
  rows:
    - chain: input
      action: accept
      src-address-list: operators
      protocol: tcp
      dst-port: [22, 8291, 8729]
      comment: operators
      $before: {comment: "defconf: drop all not coming from LAN"}
