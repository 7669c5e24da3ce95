# Every router lets its operators in.

/ip/firewall/address-list:
  - {$each: [198.51.100.0/28, 203.0.113.10], list: operators, address: "${{ item }}"}

/ip/firewall/filter:
  - chain: input
    action: accept
    src-address-list: operators
    protocol: tcp
    dst-port: [22, 8291, 8729]
    comment: operators
    $before: {comment: "defconf: drop all not coming from LAN"}
