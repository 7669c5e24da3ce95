tags: [riga]

vars:
  timezone: Europe/Riga
  ntp: 198.51.100.123
  resolver: 198.51.100.53
