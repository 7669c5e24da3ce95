# 2026-03-04 10:11:12 by RouterOS 7.20.1
# software id = TEST-0001
#
# model = C53UiG+5HPaxD2HPaxD
/interface bridge
add admin-mac=02:00:5E:00:53:10 auto-mac=no comment="B\C3\BCro" name=\
    "Office LAN"
/interface ethernet
set [ find default-name=ether1 ] name=wan
set [ find default-name=ether5 ] comment="\C4\EE\EC" disabled=yes
/interface wifi
set [ find default-name=wifi1 ] configuration.mode=ap .ssid="Flat 4" \
    disabled=no security.authentication-types=wpa2-psk,wpa3-psk .ft=yes
set [ find default-name=wifi2 ] configuration.ssid=Spare
/interface pppoe-client
add add-default-route=yes disabled=no interface=wan name=isp password=hunter2 \
    user=customer
/interface list
add name=LAN
/ip pool
add name=dhcp ranges=192.168.7.10-192.168.7.99
/ip dhcp-server
add address-pool=dhcp interface="Office LAN" lease-time=1d name=office
/ppp profile
set *FFFFFFFE dns-server=192.168.7.1
/queue type
add kind=sfq name=fair
set 6 pcq-rate=2M
/queue simple
add max-limit=25M/100M name=guests target=192.168.7.64/26
/routing table
add disabled=no fib name=vpn
/snmp community
set [ find default=yes ] name=monitor
/interface bridge port
add bridge="Office LAN" interface=ether2
/interface list member
add interface="Office LAN" list=LAN
/ip address
add address=192.168.7.1/24 interface="Office LAN" network=192.168.7.0
/ip dns
set allow-remote-requests=yes servers=192.0.2.53,198.51.100.53
/ip firewall filter
add action=accept chain=input connection-state=established,related
add action=accept chain=input comment="50% \"off\" \$x; \${{ a }} # [c]" \
    dst-port=!80,443 protocol=tcp
add action=drop chain=input in-interface-list=!LAN
/ip firewall nat
# no interface
add action=masquerade chain=srcnat out-interface=*1A
add action=masquerade chain=srcnat out-interface=isp
/ip route
add blackhole disabled=no dst-address=10.0.0.0/8 gateway="" routing-table=vpn
/ip service
set telnet disabled=yes
set www-ssl disabled=no
/system identity
set name=flat-4
/system logging
set 0 topics=info,!dhcp
/system scheduler
add interval=1d name=nightly on-event=":log info \"good\
    \_night\"\r\
    \n:put \$a\r\
    \n" policy=read,write start-date=2026-01-01 start-time=03:00:00
#error exporting "/system/routerboard/settings" (timeout)
