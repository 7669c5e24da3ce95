# The step tools. `table.rs` says what each key means.

manage_address_list_entry:
  about: One address in a firewall address list.
  menu: /ip/firewall/address-list
  is: [destructive, includes-dynamic]
  actions: [add, remove]
  conflict: ADDRESS_LIST_CONFLICT
  record: entry
  params:
    list: {is: [required, identity]}
    address: {is: [required, identity], about: "An address, a prefix, a range or a host name."}
    comment: {}
    timeout: {is: [countdown], about: "Such as `1d`. The entry then expires, and does not survive a reboot."}

manage_bridge:
  about: A bridge.
  menu: /interface/bridge
  is: [destructive]
  actions: [create, remove]
  conflict: BRIDGE_CONFLICT
  record: bridge
  params:
    name: &interface-name {is: [required, identity], schema: {pattern: "^[a-zA-Z0-9_-]+$", maxLength: 15}}
    comment: &comment {is: [one-line], schema: {maxLength: 255}}
    disabled: &disabled {schema: {type: boolean, default: false}}

manage_bridge_port:
  about: An interface's membership of a bridge.
  menu: /interface/bridge/port
  is: [destructive]
  actions: [add, remove]
  record: port
  params:
    bridge: {is: [required, identity]}
    interface: {is: [required, identity]}

manage_certificate:
  about: A certificate that is already on the router. Removing one cannot be undone.
  menu: /certificate
  is: [destructive, not-idempotent]
  actions: [remove, trust, untrust]
  special:
    trust: {sets: {trusted: "true"}}
    untrust: {sets: {trusted: "false"}}
  not-found: CERT_NOT_FOUND
  params:
    name: &name {is: [required, identity]}

manage_container:
  about: A container. `start` and `stop` are refused, since they cannot be planned.
  menu: /container
  is: [destructive]
  actions: [create, start, stop, remove]
  special: {start: {imperative: true}, stop: {imperative: true}}
  conflict: CONTAINER_CONFLICT
  params:
    name: *name
    remoteImage: {needs: {create: REMOTE_IMAGE_REQUIRED}, about: "Such as `library/alpine:latest`."}
    interface: {needs: {create: INTERFACE_REQUIRED}, about: A veth interface.}
    rootDir: {}
    envlist: {about: The name of a list of container variables.}
    comment: {}

manage_container_config:
  about: The settings that all containers share.
  menu: /container/config
  params:
    registryUrl: {}
    ramHighMb: {field: ram-high, times: 1048576, schema: {type: integer, minimum: 1}, about: The soft memory limit in MiB.}
    vethInterface: {refused: Give `interface` to `manage_container` instead.}

manage_container_env:
  about: One variable in a list of container variables. Its value is never shown.
  menu: /container/envs
  is: [needs-only-to-create]
  actions: [add, remove]
  conflict: CONTAINER_ENV_CONFLICT
  params:
    name: {is: [required, identity], about: The name of the list.}
    key: {is: [required, identity]}
    value: {is: [may-be-empty], needs: {add: ENV_VALUE_REQUIRED}}

manage_container_mount:
  about: A folder of the router that containers can mount.
  menu: /container/mounts
  is: [needs-only-to-create]
  actions: [add, remove]
  conflict: CONTAINER_MOUNT_CONFLICT
  params:
    name: *name
    src: {needs: {add: MOUNT_PATHS_REQUIRED}, about: The path on the router.}
    dst: {needs: {add: MOUNT_PATHS_REQUIRED}, about: The path in the container.}

manage_dhcp_client:
  about: The DHCP client of an interface.
  menu: /ip/dhcp-client
  is: [destructive]
  actions: &switchable [add, remove, enable, disable]
  conflict: DHCP_CLIENT_CONFLICT
  not-found: DHCP_CLIENT_NOT_FOUND
  record: client
  params:
    interface: {is: [required, identity]}
    usePeerDns: {schema: {type: boolean, default: true}}
    usePeerNtp: {schema: {type: boolean, default: false}}
    addDefaultRoute: {schema: {type: boolean, default: true}}
    comment: {schema: {maxLength: 255}}

manage_dhcp_lease:
  about: A DHCP lease, dynamic or static. `make-static` cannot be undone.
  menu: /ip/dhcp-server/lease
  is: [includes-dynamic]
  actions: [make-static, remove]
  special:
    make-static: {command: true, sets: {dynamic: "false"}}
  not-found: DHCP_LEASE_NOT_FOUND
  params:
    macAddress: {is: [required, identity]}

manage_dhcp_server:
  about: A DHCP server.
  menu: /ip/dhcp-server
  is: [destructive]
  actions: *switchable
  conflict: DHCP_SERVER_CONFLICT
  not-found: DHCP_SERVER_NOT_FOUND
  record: server
  params:
    name: *name
    interface: {needs: {add: DHCP_SERVER_INTERFACE_REQUIRED}}
    addressPool: {needs: {add: DHCP_SERVER_POOL_REQUIRED}}
    leaseTime: &duration {about: "A duration, such as `30s` or `1h`."}
    comment: {}

manage_dns_entry:
  about: A static DNS record.
  menu: /ip/dns/static
  is: [destructive, needs-only-to-create]
  actions: [add, remove]
  conflict: DNS_ENTRY_CONFLICT
  record: entry
  params:
    name: {is: [required, identity], schema: {minLength: 1}}
    type: {is: [identity], schema: {enum: [A, CNAME, TXT], default: A}}
    address: {is: [narrows], when: [type, A], needs: {add: DNS_MISSING_ADDRESS}}
    cname: {is: [narrows], when: [type, CNAME], needs: {add: DNS_MISSING_CNAME}}
    text: {is: [narrows], when: [type, TXT], needs: {add: DNS_MISSING_TEXT}}
    ttl: *duration
    comment: *comment
    disabled: *disabled

manage_dns_settings:
  about: The settings of the DNS resolver.
  menu: /ip/dns
  is: [destructive]
  params:
    servers: &commas {about: Separated by commas.}
    allowRemoteRequests: &boolean {schema: {type: boolean}}
    maxUdpPacketSize: {schema: {type: integer, minimum: 512, maximum: 65535}}
    cacheMaxTtl: *duration
    cacheSize: {schema: {type: integer, minimum: 1}, about: In KiB.}

manage_firewall_rule:
  about: A filter or NAT rule, known by its comment. An add without a comment always creates a rule.
  menu: /ip/firewall
  is: [destructive]
  actions: [add, remove, disable, enable]
  conflict: FIREWALL_RULE_CONFLICT
  not-found: FIREWALL_RULE_NOT_FOUND
  record: rule
  params:
    table: {is: [submenu], schema: {enum: [filter, nat], default: filter}}
    chain: {is: [required]}
    ruleAction: {field: action, is: [required], about: "Such as `accept`, `drop` or `masquerade`. A port forward is `dst-nat`, in chain `dstnat`."}
    srcAddress: &exact {is: [exact]}
    dstAddress: *exact
    protocol: {is: [exact], spelled: {all: ""}, schema: {enum: [tcp, udp, icmp, gre, ospf, all]}}
    srcPort: *exact
    dstPort: *exact
    inInterface: *exact
    outInterface: *exact
    inInterfaceList: {about: "Such as `WAN`."}
    outInterfaceList: {}
    srcAddressList: {}
    dstAddressList: {}
    connectionState: {about: "Such as `established,related`."}
    connectionNatState: {about: "`dstnat` matches what a port forward has translated."}
    toAddresses: {about: "With `table: nat`, where a `dst-nat` or `src-nat` rule translates to."}
    toPorts: {}
    comment:
      is: [identity, one-line]
      schema: {maxLength: 255}
      needs: {remove: REMOVE_REQUIRES_COMMENT, enable: TOGGLE_REQUIRES_COMMENT, disable: TOGGLE_REQUIRES_COMMENT}
    disabled: *disabled
    placeBefore: {is: [anchor], about: "The id of a rule, such as `*A`, from `read_state`. Without it the rule goes last."}

manage_interface_list:
  about: An interface list.
  menu: /interface/list
  is: [destructive]
  actions: [add, remove]
  conflict: INTERFACE_LIST_CONFLICT
  params:
    name: *name
    comment: {}

manage_interface_list_member:
  about: An interface's membership of an interface list.
  menu: /interface/list/member
  is: [destructive]
  actions: [add, remove]
  conflict: INTERFACE_LIST_MEMBER_CONFLICT
  params:
    list: {is: [required, identity]}
    interface: {is: [required, identity]}
    comment: {}

manage_ip_address:
  about: An IPv4 address on an interface.
  menu: /ip/address
  is: [destructive]
  actions: &editable [add, update, remove]
  conflict: IP_ADDRESS_CONFLICT
  not-found: IP_ADDRESS_NOT_FOUND
  record: address
  params:
    address: {is: [required, identity, cidr], about: "Such as `192.0.2.1/24`. A bare address is a /32."}
    interface: {is: [required, identity]}
    network: {}
    comment: {is: [exact, one-line], schema: {maxLength: 255}}
    disabled: &exactly-disabled {is: [exact], schema: {type: boolean, default: false}}

manage_ip_pool:
  about: A pool of IPv4 addresses.
  menu: /ip/pool
  actions: [add, remove]
  conflict: IP_POOL_CONFLICT
  record: pool
  params:
    name: *name
    ranges: {needs: {add: IP_POOL_RANGES_REQUIRED}, about: "Such as `192.0.2.10-192.0.2.99`, separated by commas."}
    nextPool: {}

manage_ip_service:
  about: A management service.
  menu: /ip/service
  is: [destructive]
  actions: [enable, disable]
  not-found: IP_SERVICE_NOT_FOUND
  params:
    name: {is: [required, identity], schema: {enum: [api, api-ssl, ssh, telnet, www, www-ssl, winbox, ftp]}}

manage_ipsec_peer:
  about: An IPsec peer.
  menu: /ip/ipsec/peer
  is: [destructive, needs-only-to-create]
  actions: *switchable
  conflict: IPSEC_PEER_CONFLICT
  not-found: IPSEC_PEER_NOT_FOUND
  record: peer
  params:
    name: *name
    address: {needs: {add: IPSEC_PEER_ADDRESS_REQUIRED}}
    localAddress: {}
    exchange: {field: exchange-mode, spelled: {ike1: main}, schema: {enum: [ike1, ike2], default: ike2}}
    profile: {}
    comment: {}

manage_ipsec_policy:
  about: An IPsec policy.
  menu: /ip/ipsec/policy
  is: [destructive, needs-only-to-create]
  actions: *switchable
  conflict: IPSEC_POLICY_CONFLICT
  not-found: IPSEC_POLICY_NOT_FOUND
  record: policy
  params:
    srcAddress: {is: [required, identity]}
    dstAddress: {is: [required, identity]}
    tunnel: {is: [identity], schema: {type: boolean, default: false}}
    ipsecAction: {field: action, needs: {add: IPSEC_POLICY_ACTION_REQUIRED}, schema: {enum: [encrypt, discard, none]}}
    level: {schema: {enum: [require, use, unique], default: require}}
    saSourceAddress: {field: sa-src-address}
    saDstAddress: {}

manage_log_action:
  about: A destination for log lines.
  menu: /system/logging/action
  actions: [add, remove]
  conflict: LOG_ACTION_CONFLICT
  params:
    name: *name
    type: {field: target, needs: {add: LOG_ACTION_TYPE_REQUIRED}, schema: {enum: [memory, disk, remote, echo, email]}}
    remote: {about: The address of the syslog server.}
    remotePort: &port {schema: {type: integer, minimum: 1, maximum: 65535}}
    diskFileName: {}

manage_log_rule:
  about: A rule that sends log topics to a destination.
  menu: /system/logging
  actions: *switchable
  conflict: LOG_RULE_CONFLICT
  not-found: LOG_RULE_NOT_FOUND
  params:
    topics: {is: [required, identity], about: "Such as `firewall,!debug`."}
    logAction: {field: action, is: [required, identity], about: "The destination, such as `memory`."}
    prefix: {}

manage_mangle_rule:
  about: A mangle rule, known by its comment. Its action follows from the one `new...` parameter that is given.
  menu: /ip/firewall/mangle
  is: [destructive]
  actions: *switchable
  conflict: MANGLE_RULE_CONFLICT
  not-found: MANGLE_RULE_NOT_FOUND
  record: rule
  params:
    comment: {is: [required, identity]}
    chain: {needs: {add: CHAIN_REQUIRED}}
    srcAddress: *exact
    dstAddress: *exact
    srcAddressList: *exact
    dstAddressList: *exact
    protocol: {}
    srcPort: {}
    dstPort: {}
    inInterface: {}
    outInterface: {}
    newRoutingMark: {is: [exact], implies: mark-routing, about: The name of a routing table.}
    newConnectionMark: {is: [exact], implies: mark-connection}
    newDscpValue: {field: new-dscp, implies: change-dscp, schema: {type: integer, minimum: 0, maximum: 63}}
    passthrough: *boolean

manage_netwatch_entry:
  about: A Netwatch probe.
  menu: /tool/netwatch
  actions: *switchable
  conflict: NETWATCH_PORT_CONFLICT
  not-found: NETWATCH_ENTRY_NOT_FOUND
  record: entry
  params:
    host: {is: [required, identity]}
    port: {is: [narrows], schema: {type: integer, minimum: 1, maximum: 65535}}
    interval: *duration
    timeout: *duration
    comment: {}

manage_ntp_client:
  about: The settings of the NTP client.
  menu: /system/ntp/client
  params:
    enabled: *boolean
    mode: {schema: {enum: [unicast, broadcast, multicast, manycast]}}
    servers: *commas
    vlanInterface: {refused: The routing table decides which interface NTP uses.}

manage_ovpn_client:
  about: An OpenVPN client.
  menu: /interface/ovpn-client
  is: [destructive]
  actions: *editable
  conflict: OVPN_CLIENT_CONFLICT
  not-found: OVPN_CLIENT_NOT_FOUND
  record: client
  params:
    name: *name
    connectTo: {needs: {add: OVPN_CLIENT_CONNECT_TO_REQUIRED}}
    port: *port
    mode: &ovpn-mode {schema: {enum: [ip, ethernet]}}
    protocol: {spelled: {tcp-client: tcp}, schema: {enum: [tcp-client, udp]}}
    certificate: {}
    user: {}
    password: {}

manage_ovpn_server:
  about: The first OpenVPN server.
  menu: /interface/ovpn-server/server
  is: [destructive]
  actions: [enable, disable, set]
  not-found: OVPN_SERVER_NOT_FOUND
  needs-one: {action: set, of: [port, mode, protocol, certificate, cipher, auth], code: OVPN_SERVER_NO_FIELDS}
  params:
    port: *port
    mode: *ovpn-mode
    protocol: {spelled: {tcp-server: tcp}, schema: {enum: [tcp-server, udp]}}
    certificate: {}
    cipher:
      spelled: {none: "null"}
      schema: {enum: [blowfish128, aes128-cbc, aes192-cbc, aes256-cbc, aes128-gcm, aes256-gcm, none]}
    auth: {schema: {enum: [md5, sha1, sha256, sha512, "null"]}}

manage_package:
  about: An installed package. The change takes effect at the next reboot, and a rollback does not undo it.
  menu: /system/package
  is: [destructive]
  actions: [enable, disable]
  special:
    enable: {command: true, sets: {disabled: "false"}}
    disable: {command: true, sets: {disabled: "true"}}
  not-found: PACKAGE_NOT_FOUND
  params:
    name: *name

manage_ppp_profile:
  about: A PPP profile.
  menu: /ppp/profile
  actions: *editable
  conflict: PPP_PROFILE_CONFLICT
  not-found: PPP_PROFILE_NOT_FOUND
  params:
    name: *name
    localAddress: &address-or-pool {about: "An address, or the name of a pool."}
    remoteAddress: *address-or-pool
    dnsServer: *commas
    rateLimit: &rates {about: "Upload and download, such as `10M/50M`."}
    sessionTimeout: *duration
    comment: {}

manage_pppoe_client:
  about: A PPPoE client.
  menu: /interface/pppoe-client
  is: [destructive]
  actions: *editable
  conflict: PPPOE_CLIENT_CONFLICT
  not-found: PPPOE_CLIENT_NOT_FOUND
  record: client
  params:
    name: *name
    interface: {needs: {add: PPPOE_CLIENT_INTERFACE_REQUIRED}}
    user: {needs: {add: PPPOE_CLIENT_USER_REQUIRED}}
    password: {}
    serviceName: {}
    addDefaultRoute: *boolean
    dialOnDemand: *boolean

manage_queue:
  about: A simple queue.
  menu: /queue/simple
  is: [needs-only-to-create]
  actions: *switchable
  conflict: QUEUE_TARGET_CONFLICT
  not-found: QUEUE_NOT_FOUND
  record: queue
  params:
    name: *name
    target: {needs: {add: QUEUE_TARGET_REQUIRED}, about: Prefixes or interfaces.}
    maxLimit: *rates
    limitAt: *rates
    comment: {}

manage_route:
  about: A static IPv4 route.
  menu: /ip/route
  is: [destructive]
  actions: [add, remove]
  conflict: ROUTE_CONFLICT
  record: route
  params:
    dstAddress: {is: [required, identity, cidr], about: "Such as `198.51.100.0/24`. A bare address is a /32."}
    gateway: {is: [required, identity]}
    distance: {is: [exact, narrows], schema: {type: integer, minimum: 1, maximum: 255, default: 1}}
    comment: *comment
    routingTable: {is: [identity], about: "Without it, `main`."}
    disabled: *exactly-disabled

manage_routing_rule:
  about: A policy routing rule, known by its table and all three matchers.
  menu: /routing/rule
  is: [destructive]
  actions: *switchable
  conflict: ROUTING_RULE_CONFLICT
  not-found: ROUTING_RULE_NOT_FOUND
  record: rule
  needs-one: {action: add, of: [srcAddress, dstAddress, interface], code: MATCH_REQUIRED}
  params:
    table: {is: [required, identity]}
    srcAddress: {is: [identity]}
    dstAddress: {is: [identity]}
    interface: {is: [identity]}
    priority:
      refused: Rules apply in list order, which desired state can set with `$before`.
      schema: {type: integer, minimum: 0, maximum: 4294967295}

manage_routing_table:
  about: A routing table.
  menu: /routing/table
  is: [destructive]
  actions: [add, remove]
  conflict: ROUTING_TABLE_CONFLICT
  record: table
  params:
    name: *name
    fib: {schema: {type: boolean, default: false}, about: Whether its routes forward packets.}

manage_scheduled_job:
  about: A scheduler entry. Its script is never shown.
  menu: /system/scheduler
  actions: [add, update, remove, enable, disable]
  conflict: JOB_CONFLICT
  not-found: JOB_NOT_FOUND
  params:
    name: *name
    onEvent: {needs: {add: ON_EVENT_REQUIRED}, about: "A script, or the name of one."}
    startDate: &date {about: "Such as `2030-01-31`."}
    startTime: {about: "`HH:MM:SS`, or `startup`."}
    interval: *duration
    comment: {}

manage_script:
  about: A stored script. Its source is never shown.
  menu: /system/script
  is: [destructive]
  actions: *editable
  conflict: SCRIPT_CONFLICT
  not-found: SCRIPT_NOT_FOUND
  params:
    name: *name
    source: {needs: {add: SOURCE_REQUIRED}}
    comment: {}
    dontRequirePermissions: *boolean

manage_user:
  about: A RouterOS account. A rollback cannot bring back a removed user or an old password.
  menu: /user
  is: [destructive]
  actions: [add, remove, enable, disable, set-password]
  special:
    set-password: {only: password}
  conflict: USER_CONFLICT
  not-found: USER_NOT_FOUND
  params:
    name: *name
    group: {needs: {add: USER_GROUP_REQUIRED}}
    password: {needs: {add: USER_PASSWORD_REQUIRED, set-password: USER_PASSWORD_REQUIRED}}
    address: {about: The prefixes that it may log in from.}
    comment: {}

manage_user_group:
  about: A group of RouterOS accounts.
  menu: /user/group
  is: [destructive]
  actions: *editable
  conflict: USER_GROUP_CONFLICT
  not-found: USER_GROUP_NOT_FOUND
  params:
    name: *name
    policy: {about: "Such as `read,api,rest-api`. Policies that are not named are denied."}
    skin: {}

manage_vlan:
  about: A VLAN interface.
  menu: /interface/vlan
  is: [destructive]
  actions: *switchable
  conflict: VLAN_NAME_CONFLICT
  not-found: VLAN_NOT_FOUND
  record: vlan
  params:
    name: *interface-name
    vlanId: {needs: {add: VLAN_ID_REQUIRED}, schema: {type: integer, minimum: 1, maximum: 4094}}
    parentInterface: {field: interface, needs: {add: VLAN_PARENT_REQUIRED}}
    mtu: {schema: {type: integer, minimum: 68, maximum: 9000, default: 1500}}
    disabled: *disabled
    comment: *comment

manage_vrrp_instance:
  about: A VRRP interface.
  menu: /interface/vrrp
  is: [destructive]
  actions: *switchable
  conflict: VRRP_CONFLICT
  not-found: VRRP_NOT_FOUND
  record: instance
  params:
    name: *name
    interface: {needs: {add: VRRP_INTERFACE_REQUIRED}}
    vrid: {needs: {add: VRRP_VRID_REQUIRED}, schema: {type: integer, minimum: 1, maximum: 255}}
    priority: {schema: {type: integer, minimum: 1, maximum: 254, default: 100}}
    interval: {schema: {type: integer, minimum: 1}, about: In seconds.}
    version: {schema: {enum: ["2", "3"], default: "3"}}
    comment: {}

manage_wifi_interface:
  about: The SSID or the state of a radio, under either wireless driver.
  menu: /interface/wifi
  fallback: {menu: /interface/wireless, fields: {configuration.ssid: ssid}}
  is: [destructive]
  not-found: WIFI_INTERFACE_NOT_FOUND
  needs-one: {action: update, of: [disabled, ssid], code: NO_CHANGES_SPECIFIED}
  params:
    name: *name
    disabled: *boolean
    ssid: {field: configuration.ssid, schema: {maxLength: 32}}

manage_wireguard_interface:
  about: A WireGuard interface. The router makes the key pair, and an add returns `publicKey`.
  menu: /interface/wireguard
  is: [destructive, returns-public-key]
  actions: *switchable
  conflict: WIREGUARD_IFACE_CONFLICT
  not-found: WIREGUARD_IFACE_NOT_FOUND
  params:
    name: *name
    listenPort: *port
    mtu: {schema: {type: integer, minimum: 1280, maximum: 65535, default: 1420}}
    comment: {}

manage_wireguard_peer:
  about: A WireGuard peer.
  menu: /interface/wireguard/peers
  is: [destructive]
  actions: [add, remove]
  conflict: WIREGUARD_PEER_CONFLICT
  record: peer
  params:
    interface: {is: [required, identity]}
    publicKey: {is: [required, identity], schema: {minLength: 1}}
    allowedAddress: {about: "Prefixes, separated by commas. RouterOS needs it for a new peer."}
    endpoint: {field: endpoint-address, port-field: endpoint-port, about: "`host`, `host:port` or `[IPv6]:port`."}
    comment: *comment

set_system_clock:
  about: The date, the time and the zone. A rollback restores only the zone.
  menu: /system/clock
  params:
    date: *date
    time: {about: "`HH:MM:SS`."}
    timeZoneName: {about: "Such as `Europe/Riga`."}
