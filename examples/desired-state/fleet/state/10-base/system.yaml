# Every router. Files are read in name order, so each later layer builds on the ones before.

# Here, whatever no file declares is drift. So a router that loses a role's tag loses the role's rows.
own: [/interface/vlan, "/interface/list*", /ip/address, /ip/pool, "/ip/dhcp-server*", /ip/route, "/ip/firewall/*",
      /ip/socks, /queue/simple, "/system/ntp/*", /system/scheduler, /system/script]

/system/identity: {name: "${{ router.id }}"}
/system/clock: {time-zone-name: "${{ timezone }}"} # from the site's layer
/system/ntp/client: {enabled: yes}
/system/ntp/client/servers: [{address: "${{ ntp }}"}]

/ip/service:
  prune: false
  rows: [{name: telnet, disabled: yes}, {name: ftp, disabled: yes}]
