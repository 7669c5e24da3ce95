tags: [tartu]

vars:
  timezone: Europe/Tallinn
  ntp: 203.0.113.123
  resolver: 203.0.113.53
