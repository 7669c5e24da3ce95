# Every router. Files are read in name order, so each later layer builds on the ones before.

/system/identity:
  name: ${{ router.id }}

/system/clock:
  time-zone-name: ${{ timezone }} # from the site's layer

/system/ntp/client:
  enabled: yes

/system/ntp/client/servers:
  prune: true
  rows:
    - address: ${{ ntp }}

/ip/service:
  prune: false
  rows:
    - {name: telnet, disabled: yes}
    - {name: ftp, disabled: yes}
