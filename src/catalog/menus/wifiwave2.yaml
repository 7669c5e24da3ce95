/interface/wifiwave2:
  kind: list
  package: wifiwave2
  is: [interface, local-link]
  factory-names: [wifi]
  inherits-from: [configuration]
  until: "7.12"
  key: [name]
  state: [bound, cap, default-name, dynamic, inactive, master, network, running]
  fields:
    aaa: {type: ref, refers: [/interface/wifiwave2/aaa], is: [optional, guessed]}
    aaa.called-format: {type: string, is: [optional]}
    aaa.calling-format: {type: string, is: [optional]}
    aaa.interim-update: {type: duration, words: [disabled], range: [1s, 7101w3d6h28m15s], is: [optional, guessed]}
    aaa.mac-caching: {type: duration, words: [disabled], aliases: {"0": disabled}, evidence: c, is: [optional, guessed]}
    aaa.nas-identifier: {type: string, is: [optional]}
    aaa.password-format: {type: string, is: [optional]}
    aaa.username-format: {type: string, is: [optional]}
    arp: {type: enum, words: [disabled, enabled, local-proxy-arp, proxy-arp, reply-only], is: [optional, guessed]}
    arp-timeout: {type: duration, words: [auto], aliases: {"0": auto}, evidence: c, is: [guessed]}
    channel: {type: ref, refers: [/interface/wifiwave2/channel], is: [optional, guessed]}
    channel.band: {type: enum, words: [2ghz-ax, 2ghz-be, 2ghz-g, 2ghz-n, 5ghz-a, 5ghz-ac, 5ghz-ax, 5ghz-be, 5ghz-n, 60ghz-ad, 6ghz-ax, 6ghz-be, s1ghz-ah], is: [optional, guessed]}
    channel.frequency: {type: composite, syntax: "Start[-End][:RangeStep]", is: [list, optional, guessed]}
    channel.secondary-frequency: {type: int, words: [disabled], range: [0, 4294967295], is: [list, optional, guessed]}
    channel.skip-dfs-channels: {type: enum, words: [10min-cac, all, disabled], is: [optional, guessed]}
    channel.width: {type: enum, words: [1/2/4/8mhz, 1/2/4mhz, 1/2mhz, 1mhz, 20/40/80+80mhz, 20/40/80/160/320mhz, 20/40/80/160mhz, 20/40/80mhz, 20/40mhz, 20/40mhz-Ce, 20/40mhz-eC, 20mhz, 2160/4320/2160/4320/2160/4320/6480mhz, 2160/4320/6480/8640mhz, 2160/4320mhz, 2160mhz], is: [optional, guessed]}
    comment: {type: string, is: [cosmetic]}
    configuration: {type: ref, refers: [/interface/wifiwave2/configuration], is: [optional, guessed]}
    configuration.antenna-gain: {type: int, range: [0, 30], is: [optional, guessed]}
    configuration.beacon-interval: {type: duration, range: [100ms, 1s], is: [optional, guessed]}
    configuration.chains: {type: enum, words: [0, 1, 2, 3, 4, 5, 6, 7], is: [set, optional, guessed]}
    configuration.country: {type: enum, words: [Afghanistan, "Aland Islands", Albania, Algeria, "American Samoa", Andora, Anguilla, "Antigua and Barbuda", Argentina, Armenia, Aruba, Australia, Austria, Azerbaijan, Bahamas, Bahrain, Bangladesh, Barbados, Belarus, Belgium, Belize, Bermuda, Bhutan, Bolivia, "Bosnia and Herzegovina", Brazil, "British Virgin Islands", "Brunei Darussalam", Bulgaria, "Burkina Faso", Cambodia, Cameroon, Canada, "Cayman Islands", "Central Africa Republic", Chad, Chile, China, "Christmas Island", Colombia, "Cook Islands", "Costa Rica", Croatia, Cyprus, Czech, Denmark, Dominica, "Dominican Republic", "ETSI 5.5-5.7 Outdoor", Ecuador, Egypt, "El Salvador", Estonia, Ethiopia, "Falkland Islands", "Faroe Islands", Finland, France, "French Guiana", "French Polynesia", "French Southern Territories", Georgia, Germany, Ghana, Gibraltar, Greece, Greenland, Grenada, Guadeloupe, Guam, Guatemala, Guernsey, Guyana, Haiti, "Heard Island and McDonald Islands", "Holy See", Honduras, "Hong Kong", Hungary, Iceland, India, Indonesia, Iraq, Ireland, "Isle of Man", Israel, Italy, "Ivory Coast", Jamaica, Japan, Jersey, Jordan, Kazakhstan, Kenya, Kuwait, Latvia, Lebanon, Lesotho, Liechtenstein, Lithuania, Luxembourg, Macau, Malawi, Malaysia, Maldives, Malta, "Marshall Islands", Martinique, Mauritania, Mauritius, Mayotte, Mexico, Micronesia, Moldova, Monaco, Mongolia, Montenegro, Montserrat, Morocco, Myanmar, Namibia, Nepal, Netherlands, "Netherlands Antilles", "New Caledonia", "New Zealand", Nicaragua, Nigeria, Niue, "Norfolk Island", "North Macedonia", "Northern Mariana Islands", Norway, Oman, Pakistan, Palau, Panama, "Papua New Guinea", Paraguay, Peru, Philippines, Poland, Portugal, "Puerto Rico", Qatar, Reunion, Romania, Russia, Rwanda, "Saint Barthelemy", "Saint Helena, Ascension and Tristan da Cunha", "Saint Kitts and Nevis", "Saint Lucia", "Saint Martin", "Saint Pierre and Miquelon", "Saint Vincent and the Grenadines", Samoa, "San Marino", "Sao Tome and Principe", "Saudi Arabia", Senegal, Serbia, Singapore, "Sint Maarten", Slovakia, Slovenia, "South Africa", "South Korea", Spain, "Sri Lanka", Superchannel, Suriname, "Svalbard and Jan Mayen", Sweden, Switzerland, Taiwan, Tanzania, Thailand, Togo, "Trinidad and Tobago", Tunisia, Turkey, "Turks and Caicos", "UK 5.8 fixed", Uganda, Ukraine, "United Arab Emirates", "United Kingdom", "United States", "United States Minor Outlying Islands", Uruguay, Uzbekistan, Vanuatu, Venezuela, "Viet Nam", "Virgin Islands", "Wallis and Futuna", Yemen, Zimbabwe], is: [optional, guessed]}
    configuration.dtim-period: {type: int, range: [1, 255], is: [optional, guessed]}
    configuration.hide-ssid: {type: bool, is: [optional, guessed]}
    configuration.manager: {type: enum, words: [capsman, capsman-or-local, local], is: [optional, guessed]}
    configuration.mode: {type: enum, words: [ap, station, station-bridge, station-pseudobridge], is: [optional, guessed]}
    configuration.multicast-enhance: {type: enum, words: [disabled, enabled], since: 7.12, is: [optional, guessed]}
    configuration.qos-classifier: {type: enum, words: [dscp-high-3-bits, priority], since: 7.12, is: [optional, guessed]}
    configuration.rrm: {type: any, until: 7.10}
    configuration.ssid: {type: string, max-length: 32, is: [optional]}
    configuration.tx-chains: {type: enum, words: [0, 1, 2, 3, 4, 5, 6, 7], is: [set, optional, guessed]}
    configuration.tx-power: {type: int, range: [0, 40], is: [optional, guessed]}
    datapath: {type: ref, refers: [/interface/wifiwave2/datapath], is: [optional, guessed]}
    datapath.bridge: {type: ref, words: [none], refers: [/interface/bridge], is: [optional, guessed]}
    datapath.bridge-cost: {type: int, range: [1, 200000000], is: [optional, guessed]}
    datapath.bridge-horizon: {type: int, words: [none], is: [optional, guessed]}
    datapath.client-isolation: {type: bool, is: [optional, guessed]}
    datapath.interface-list: {type: ref, refers: [/interface/list], is: [optional, guessed]}
    datapath.openflow-switch: {type: ref, refers: [/openflow], is: [guessed]}
    datapath.vlan-id: {type: int, words: [none], is: [optional, guessed]}
    disable-running-check: {type: bool, is: [optional, guessed]}
    disabled: {type: bool, default: yes, is: [guessed]}
    interworking: {type: ref, refers: [/interface/wifiwave2/interworking], is: [optional, guessed]}
    interworking.3gpp-info: {type: composite, syntax: 3gppMcc/3gppMnc, is: [list, optional, guessed]}
    interworking.authentication-types: {type: composite, syntax: "Value[:Url]", is: [list, optional, guessed]}
    interworking.connection-capabilities: {type: composite, syntax: "Protocol:ConnectionCap2", is: [list, optional, guessed]}
    interworking.domain-names: {type: string, is: [list, optional]}
    interworking.esr: {type: bool, is: [optional, guessed]}
    interworking.hessid: {type: mac, is: [optional, guessed]}
    interworking.hotspot20: {type: bool, is: [optional, guessed]}
    interworking.hotspot20-dgaf: {type: bool, is: [optional, guessed]}
    interworking.internet: {type: bool, is: [optional, guessed]}
    interworking.ipv4-availability: {type: enum, words: [double-nated, not-available, port-restricted, port-restricted-double-nated, port-restricted-single-nated, public, single-nated, unknown], is: [optional, guessed]}
    interworking.ipv6-availability: {type: enum, words: [available, not-available, unknown], is: [optional, guessed]}
    interworking.network-type: {type: enum, words: [emergency-only, personal-device, private, private-with-guest, public-chargeable, public-free, test, wildcard], is: [optional, guessed]}
    interworking.operational-classes: {type: int, range: [0, 4294967295], is: [list, optional, guessed]}
    interworking.operator-names: {type: composite, syntax: "OperatorNameName:OperatorNameLang", is: [list, optional, guessed]}
    interworking.realms: {type: composite, syntax: "RealmName:RealmAuth", is: [list, optional, guessed]}
    interworking.roaming-ois: {type: string, is: [list, optional]}
    interworking.uesa: {type: bool, is: [optional, guessed]}
    interworking.venue: {type: enum, words: [assembly-amphitheater, assembly-amusement-park, assembly-arena, assembly-bar, assembly-coffee-shop, assembly-convention-center, assembly-emergency-cc, assembly-library, assembly-museum, assembly-place-of-worship, assembly-restaurant, assembly-stadium, assembly-terminal, assembly-theater, assembly-unspecified, assembly-zoo, business-attorney-office, business-bank, business-doctor, business-fire-station, business-police-station, business-post-office, business-professional-office, business-rd-facility, business-unspecified, disabled, educational-primary-school, educational-secondary-school, educational-university-or-college, educational-unspecified, industrial-factory, industrial-unspecified, institutional-group-home, institutional-hospital, institutional-long-term-care, institutional-prison, institutional-rehab-center, institutional-unspecified, mercantile-automotive-service, mercantile-gas-station, mercantile-grocery-market, mercantile-retail-store, mercantile-shopping-mall, mercantile-unspecified, outdoor-bus-stop, outdoor-city-park, outdoor-kiosk, outdoor-muni-mesh, outdoor-rest-area, outdoor-traffic-control, outdoor-unspecified, residential-boarding-house, residential-dormitory, residential-hotel, residential-private, residential-unspecified, storage-unspecified, unspecified, utility-unspecified, vehicular-airplane, vehicular-automobile, vehicular-bus, vehicular-ferry, vehicular-motorbike, vehicular-ship, vehicular-train, vehicular-unspecified], is: [optional, guessed]}
    interworking.venue-names: {type: composite, syntax: "VenueNameName:VenueNameLang", is: [list, optional, guessed]}
    interworking.wan-at-capacity: {type: bool, is: [optional, guessed]}
    interworking.wan-downlink: {type: int, range: [0, 4294967295], is: [optional, guessed]}
    interworking.wan-downlink-load: {type: int, range: [0, 4294967295], is: [optional, guessed]}
    interworking.wan-measurement-duration: {type: int, range: [0, 4294967295], is: [optional, guessed]}
    interworking.wan-status: {type: enum, words: [down, reserved, test, up], is: [optional, guessed]}
    interworking.wan-symmetric: {type: bool, is: [optional, guessed]}
    interworking.wan-uplink: {type: int, range: [0, 4294967295], is: [optional, guessed]}
    interworking.wan-uplink-load: {type: int, range: [0, 4294967295], is: [optional, guessed]}
    l2mtu: {type: int, range: [32, 2290], is: [optional, generated, guessed]}
    mac-address: {type: mac, is: [generated, guessed]}
    master-interface: {type: ref, refers: [/interface/wifiwave2], is: [optional, guessed]}
    mtu: {type: int, range: [32, 2290], is: [optional, guessed]}
    name: {type: string, is: [generated]}
    radio-mac: {type: mac, since: 7.12, is: [optional, generated, guessed]}
    security: {type: ref, refers: [/interface/wifiwave2/security], is: [optional, restricts, guessed]}
    security.authentication-types: {type: enum, words: [wpa-psk, wpa2-psk, wpa2-psk-sha2, wpa-eap, wpa2-eap, wpa3-psk, owe, wpa3-eap, wpa3-eap-192, wpa3-psk-gd, dpp], is: [set, optional, guessed, restricts]}
    security.connect-group: {type: string, since: 7.11, is: [optional]}
    security.connect-priority: {type: composite, syntax: "ConnectAcceptPriority[/ConnectHoldPriority]", since: 7.11, is: [optional, guessed]}
    security.dh-groups: {type: enum, words: [19, 20, 21], is: [set, optional, guessed]}
    security.disable-pmkid: {type: bool, is: [optional, guessed]}
    security.eap-accounting: {type: bool, is: [optional, guessed]}
    security.eap-anonymous-identity: {type: string, is: [optional]}
    security.eap-certificate-mode: {type: enum, words: [dont-verify-certificate, no-certificates, verify-certificate, verify-certificate-with-crl], is: [optional, guessed]}
    security.eap-methods: {type: enum, words: [peap, tls, ttls], is: [list, optional, guessed]}
    security.eap-password: {type: string, is: [optional, secret]}
    security.eap-tls-certificate: {type: ref, words: [none], refers: [/certificate], is: [optional, guessed]}
    security.eap-username: {type: string, is: [optional]}
    security.encryption: {type: enum, words: [tkip, ccmp, gcmp, ccmp-256, gcmp-256], is: [set, optional, guessed]}
    security.ft: {type: bool, is: [optional, guessed]}
    security.ft-mobility-domain: {type: hex, range: [0, FFFF], is: [optional, guessed]}
    security.ft-nas-identifier: {type: string, max-length: 96, is: [optional]}
    security.ft-over-ds: {type: bool, is: [optional, guessed]}
    security.ft-preserve-vlanid: {type: bool, is: [optional, guessed]}
    security.ft-r0-key-lifetime: {type: duration, range: [1s, 6w3d12h15m], is: [optional, guessed]}
    security.ft-reassociation-deadline: {type: duration, range: [0s, 1m10s], is: [optional, guessed]}
    security.group-encryption: {type: enum, words: [ccmp, ccmp-256, gcmp, gcmp-256, tkip], is: [optional, guessed]}
    security.group-key-update: {type: duration, range: [30s, 7101w3d6h28m15s], is: [optional, guessed]}
    security.management-encryption: {type: enum, words: [cmac, cmac-256, gmac, gmac-256], is: [optional, guessed]}
    security.management-protection: {type: enum, words: [allowed, disabled, required], is: [optional, guessed]}
    security.owe-transition-interface: {type: ref, words: [auto], refers: [/interface/wifiwave2], is: [optional, guessed]}
    security.passphrase: {type: string, is: [optional, secret]}
    security.sae-anti-clogging-threshold: {type: int, words: [disabled], is: [optional, guessed]}
    security.sae-max-failure-rate: {type: int, words: [disabled], is: [optional, guessed]}
    security.sae-pwe: {type: enum, words: [both, hash-to-element, hunting-and-pecking], is: [optional, guessed]}
    security.wps: {type: enum, words: [disable, push-button], is: [optional, guessed]}
    steering: {type: ref, refers: [/interface/wifiwave2/steering], since: 7.11, is: [optional, guessed]}
    steering.neighbor-group: {type: string, since: 7.11, is: [list, optional]}
    steering.rrm: {type: bool, since: 7.11, is: [optional, guessed]}
    steering.wnm: {type: bool, since: 7.11, is: [optional, guessed]}

/interface/wifiwave2/aaa:
  kind: list
  package: wifiwave2
  until: "7.12"
  key: [name]
  unique:
    - {fields: [name], says: "must use unique name"}
  fields:
    called-format: {type: string, is: [optional]}
    calling-format: {type: string, is: [optional]}
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no, is: [guessed]}
    interim-update: {type: duration, words: [disabled], range: [1s, 7101w3d6h28m15s], is: [optional, guessed]}
    mac-caching: {type: duration, words: [disabled], aliases: {"0": disabled}, evidence: c, is: [optional, guessed]}
    name: {type: string, is: [generated]}
    nas-identifier: {type: string, is: [optional]}
    password-format: {type: string, is: [optional]}
    username-format: {type: string, is: [optional]}

/interface/wifiwave2/access-list:
  kind: ordered
  package: wifiwave2
  until: "7.12"
  state: [last-logged-in, last-logged-out, match-count]
  fields:
    action: {type: enum, words: [accept, query-radius, reject], default: accept, is: [optional, guessed]}
    allow-signal-out-of-range: {type: duration, words: [always], aliases: {"0": always}, evidence: c, is: [optional, guessed]}
    client-isolation: {type: bool, is: [optional, guessed]}
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no, is: [guessed]}
    interface: {type: ref, words: [any], refers: [/interface, /interface/list], is: [optional, guessed, restricts]}
    mac-address: {type: mac, is: [optional, restricts, guessed]}
    mac-address-mask: {type: mac, is: [optional, restricts, guessed]}
    passphrase: {type: string, is: [optional, secret]}
    radius-accounting: {type: bool, is: [optional, guessed]}
    signal-range: {type: composite, syntax: Min..Max, is: [optional, restricts, guessed]}
    ssid-regexp: {type: string, is: [optional, restricts]}
    time: {type: composite, syntax: Start-End, parts: [duration, duration, days], evidence: c, is: [optional, restricts, guessed]}
    vlan-id: {type: int, words: [none], is: [optional, guessed]}

/interface/wifiwave2/cap:
  kind: settings
  package: wifiwave2
  until: "7.12"
  state: [current-caps-man-address, current-caps-man-identity, locked-caps-man-common-name, requested-certificate]
  fields:
    caps-man-addresses: {type: ip, or: [string], syntax: "Address[%Interface]", default: "", refers: [/interface], is: [soft, list, optional, guessed]}
    caps-man-certificate-common-names: {type: string, default: "", is: [list, optional]}
    caps-man-names: {type: string, default: "", is: [list, optional]}
    certificate: {type: ref, words: [none, request], default: none, refers: [/certificate], is: [optional, guessed]}
    discovery-interfaces: {type: ref, default: "", refers: [/interface, /interface/list], is: [list, optional, guessed]}
    enabled: {type: bool, default: no, is: [confirmed, guessed]}
    lock-to-caps-man: {type: bool, default: no, is: [optional, guessed]}
    slaves-datapath: {type: ref, refers: [/interface/wifiwave2/datapath], is: [optional, guessed]}
    slaves-static: {type: bool, is: [optional, guessed]}

/interface/wifiwave2/capsman:
  kind: settings
  package: wifiwave2
  until: "7.12"
  state: [generated-ca-certificate, generated-certificate]
  fields:
    ca-certificate: {type: ref, words: [auto, none], default: "", refers: [/certificate], is: [optional, guessed]}
    certificate: {type: ref, words: [auto], default: none, refers: [/certificate], is: [optional, guessed]}
    enabled: {type: bool, default: no, is: [confirmed, guessed]}
    interfaces: {type: ref, default: "", refers: [/interface, /interface/list], is: [list, optional, restricts, guessed]}
    package-path: {type: string, default: ""}
    require-peer-certificate: {type: bool, default: no, is: [guessed]}
    upgrade-policy: {type: enum, words: [none, require-same-version, suggest-same-version], default: none, is: [guessed]}

/interface/wifiwave2/channel:
  kind: list
  package: wifiwave2
  until: "7.12"
  key: [name]
  unique:
    - {fields: [name], says: "must use unique name"}
  fields:
    band: {type: enum, words: [2ghz-ax, 2ghz-be, 2ghz-g, 2ghz-n, 5ghz-a, 5ghz-ac, 5ghz-ax, 5ghz-be, 5ghz-n, 60ghz-ad, 6ghz-ax, 6ghz-be, s1ghz-ah], is: [optional, guessed]}
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no, is: [guessed]}
    frequency: {type: composite, syntax: "Start[-End][:RangeStep]", is: [list, optional, guessed]}
    name: {type: string, is: [generated]}
    secondary-frequency: {type: int, words: [disabled], range: [0, 4294967295], is: [list, optional, guessed]}
    skip-dfs-channels: {type: enum, words: [10min-cac, all, disabled], is: [optional, guessed]}
    width: {type: enum, words: [1/2/4/8mhz, 1/2/4mhz, 1/2mhz, 1mhz, 20/40/80+80mhz, 20/40/80/160/320mhz, 20/40/80/160mhz, 20/40/80mhz, 20/40mhz, 20/40mhz-Ce, 20/40mhz-eC, 20mhz, 2160/4320/2160/4320/2160/4320/6480mhz, 2160/4320/6480/8640mhz, 2160/4320mhz, 2160mhz], is: [optional, guessed]}

/interface/wifiwave2/configuration:
  kind: list
  is: [accounts]
  package: wifiwave2
  until: "7.12"
  key: [name]
  unique:
    - {fields: [name], says: "must use unique name"}
  fields:
    aaa: {type: ref, refers: [/interface/wifiwave2/aaa], is: [optional, guessed]}
    aaa.called-format: {type: string, is: [optional]}
    aaa.calling-format: {type: string, is: [optional]}
    aaa.interim-update: {type: duration, words: [disabled], range: [1s, 7101w3d6h28m15s], is: [optional, guessed]}
    aaa.mac-caching: {type: duration, words: [disabled], aliases: {"0": disabled}, evidence: c, is: [optional, guessed]}
    aaa.nas-identifier: {type: string, is: [optional]}
    aaa.password-format: {type: string, is: [optional]}
    aaa.username-format: {type: string, is: [optional]}
    antenna-gain: {type: int, range: [0, 30], is: [optional, guessed]}
    beacon-interval: {type: duration, range: [100ms, 1s], is: [optional, guessed]}
    chains: {type: enum, words: [0, 1, 2, 3, 4, 5, 6, 7], is: [set, optional, guessed]}
    channel: {type: ref, refers: [/interface/wifiwave2/channel], is: [optional, guessed]}
    channel.band: {type: enum, words: [2ghz-ax, 2ghz-be, 2ghz-g, 2ghz-n, 5ghz-a, 5ghz-ac, 5ghz-ax, 5ghz-be, 5ghz-n, 60ghz-ad, 6ghz-ax, 6ghz-be, s1ghz-ah], is: [optional, guessed]}
    channel.frequency: {type: composite, syntax: "Start[-End][:RangeStep]", is: [list, optional, guessed]}
    channel.secondary-frequency: {type: int, words: [disabled], range: [0, 4294967295], is: [list, optional, guessed]}
    channel.skip-dfs-channels: {type: enum, words: [10min-cac, all, disabled], is: [optional, guessed]}
    channel.width: {type: enum, words: [1/2/4/8mhz, 1/2/4mhz, 1/2mhz, 1mhz, 20/40/80+80mhz, 20/40/80/160/320mhz, 20/40/80/160mhz, 20/40/80mhz, 20/40mhz, 20/40mhz-Ce, 20/40mhz-eC, 20mhz, 2160/4320/2160/4320/2160/4320/6480mhz, 2160/4320/6480/8640mhz, 2160/4320mhz, 2160mhz], is: [optional, guessed]}
    comment: {type: string, is: [cosmetic]}
    country: {type: enum, words: [Afghanistan, "Aland Islands", Albania, Algeria, "American Samoa", Andora, Anguilla, "Antigua and Barbuda", Argentina, Armenia, Aruba, Australia, Austria, Azerbaijan, Bahamas, Bahrain, Bangladesh, Barbados, Belarus, Belgium, Belize, Bermuda, Bhutan, Bolivia, "Bosnia and Herzegovina", Brazil, "British Virgin Islands", "Brunei Darussalam", Bulgaria, "Burkina Faso", Cambodia, Cameroon, Canada, "Cayman Islands", "Central Africa Republic", Chad, Chile, China, "Christmas Island", Colombia, "Cook Islands", "Costa Rica", Croatia, Cyprus, Czech, Denmark, Dominica, "Dominican Republic", "ETSI 5.5-5.7 Outdoor", Ecuador, Egypt, "El Salvador", Estonia, Ethiopia, "Falkland Islands", "Faroe Islands", Finland, France, "French Guiana", "French Polynesia", "French Southern Territories", Georgia, Germany, Ghana, Gibraltar, Greece, Greenland, Grenada, Guadeloupe, Guam, Guatemala, Guernsey, Guyana, Haiti, "Heard Island and McDonald Islands", "Holy See", Honduras, "Hong Kong", Hungary, Iceland, India, Indonesia, Iraq, Ireland, "Isle of Man", Israel, Italy, "Ivory Coast", Jamaica, Japan, Jersey, Jordan, Kazakhstan, Kenya, Kuwait, Latvia, Lebanon, Lesotho, Liechtenstein, Lithuania, Luxembourg, Macau, Malawi, Malaysia, Maldives, Malta, "Marshall Islands", Martinique, Mauritania, Mauritius, Mayotte, Mexico, Micronesia, Moldova, Monaco, Mongolia, Montenegro, Montserrat, Morocco, Myanmar, Namibia, Nepal, Netherlands, "Netherlands Antilles", "New Caledonia", "New Zealand", Nicaragua, Nigeria, Niue, "Norfolk Island", "North Macedonia", "Northern Mariana Islands", Norway, Oman, Pakistan, Palau, Panama, "Papua New Guinea", Paraguay, Peru, Philippines, Poland, Portugal, "Puerto Rico", Qatar, Reunion, Romania, Russia, Rwanda, "Saint Barthelemy", "Saint Helena, Ascension and Tristan da Cunha", "Saint Kitts and Nevis", "Saint Lucia", "Saint Martin", "Saint Pierre and Miquelon", "Saint Vincent and the Grenadines", Samoa, "San Marino", "Sao Tome and Principe", "Saudi Arabia", Senegal, Serbia, Singapore, "Sint Maarten", Slovakia, Slovenia, "South Africa", "South Korea", Spain, "Sri Lanka", Superchannel, Suriname, "Svalbard and Jan Mayen", Sweden, Switzerland, Taiwan, Tanzania, Thailand, Togo, "Trinidad and Tobago", Tunisia, Turkey, "Turks and Caicos", "UK 5.8 fixed", Uganda, Ukraine, "United Arab Emirates", "United Kingdom", "United States", "United States Minor Outlying Islands", Uruguay, Uzbekistan, Vanuatu, Venezuela, "Viet Nam", "Virgin Islands", "Wallis and Futuna", Yemen, Zimbabwe], is: [optional, guessed]}
    datapath: {type: ref, refers: [/interface/wifiwave2/datapath], is: [optional, guessed]}
    datapath.bridge: {type: ref, words: [none], refers: [/interface/bridge], is: [optional, guessed]}
    datapath.bridge-cost: {type: int, range: [1, 200000000], is: [optional, guessed]}
    datapath.bridge-horizon: {type: int, words: [none], is: [optional, guessed]}
    datapath.client-isolation: {type: bool, is: [optional, guessed]}
    datapath.interface-list: {type: ref, refers: [/interface/list], is: [optional, guessed]}
    datapath.openflow-switch: {type: ref, refers: [/openflow], is: [guessed]}
    datapath.vlan-id: {type: int, words: [none], is: [optional, guessed]}
    disabled: {type: bool, default: no, is: [guessed]}
    dtim-period: {type: int, range: [1, 255], is: [optional, guessed]}
    hide-ssid: {type: bool, default: no, is: [optional, guessed]}
    interworking: {type: ref, refers: [/interface/wifiwave2/interworking], is: [optional, guessed]}
    interworking.3gpp-info: {type: composite, syntax: 3gppMcc/3gppMnc, is: [list, optional, guessed]}
    interworking.authentication-types: {type: composite, syntax: "Value[:Url]", is: [list, optional, guessed]}
    interworking.connection-capabilities: {type: composite, syntax: "Protocol:ConnectionCap2", is: [list, optional, guessed]}
    interworking.domain-names: {type: string, is: [list, optional]}
    interworking.esr: {type: bool, is: [optional, guessed]}
    interworking.hessid: {type: mac, is: [optional, guessed]}
    interworking.hotspot20: {type: bool, is: [optional, guessed]}
    interworking.hotspot20-dgaf: {type: bool, is: [optional, guessed]}
    interworking.internet: {type: bool, is: [optional, guessed]}
    interworking.ipv4-availability: {type: enum, words: [double-nated, not-available, port-restricted, port-restricted-double-nated, port-restricted-single-nated, public, single-nated, unknown], is: [optional, guessed]}
    interworking.ipv6-availability: {type: enum, words: [available, not-available, unknown], is: [optional, guessed]}
    interworking.network-type: {type: enum, words: [emergency-only, personal-device, private, private-with-guest, public-chargeable, public-free, test, wildcard], is: [optional, guessed]}
    interworking.operational-classes: {type: int, range: [0, 4294967295], is: [list, optional, guessed]}
    interworking.operator-names: {type: composite, syntax: "OperatorNameName:OperatorNameLang", is: [list, optional, guessed]}
    interworking.realms: {type: composite, syntax: "RealmName:RealmAuth", is: [list, optional, guessed]}
    interworking.roaming-ois: {type: string, is: [list, optional]}
    interworking.uesa: {type: bool, is: [optional, guessed]}
    interworking.venue: {type: enum, words: [assembly-amphitheater, assembly-amusement-park, assembly-arena, assembly-bar, assembly-coffee-shop, assembly-convention-center, assembly-emergency-cc, assembly-library, assembly-museum, assembly-place-of-worship, assembly-restaurant, assembly-stadium, assembly-terminal, assembly-theater, assembly-unspecified, assembly-zoo, business-attorney-office, business-bank, business-doctor, business-fire-station, business-police-station, business-post-office, business-professional-office, business-rd-facility, business-unspecified, disabled, educational-primary-school, educational-secondary-school, educational-university-or-college, educational-unspecified, industrial-factory, industrial-unspecified, institutional-group-home, institutional-hospital, institutional-long-term-care, institutional-prison, institutional-rehab-center, institutional-unspecified, mercantile-automotive-service, mercantile-gas-station, mercantile-grocery-market, mercantile-retail-store, mercantile-shopping-mall, mercantile-unspecified, outdoor-bus-stop, outdoor-city-park, outdoor-kiosk, outdoor-muni-mesh, outdoor-rest-area, outdoor-traffic-control, outdoor-unspecified, residential-boarding-house, residential-dormitory, residential-hotel, residential-private, residential-unspecified, storage-unspecified, unspecified, utility-unspecified, vehicular-airplane, vehicular-automobile, vehicular-bus, vehicular-ferry, vehicular-motorbike, vehicular-ship, vehicular-train, vehicular-unspecified], is: [optional, guessed]}
    interworking.venue-names: {type: composite, syntax: "VenueNameName:VenueNameLang", is: [list, optional, guessed]}
    interworking.wan-at-capacity: {type: bool, is: [optional, guessed]}
    interworking.wan-downlink: {type: int, range: [0, 4294967295], is: [optional, guessed]}
    interworking.wan-downlink-load: {type: int, range: [0, 4294967295], is: [optional, guessed]}
    interworking.wan-measurement-duration: {type: int, range: [0, 4294967295], is: [optional, guessed]}
    interworking.wan-status: {type: enum, words: [down, reserved, test, up], is: [optional, guessed]}
    interworking.wan-symmetric: {type: bool, is: [optional, guessed]}
    interworking.wan-uplink: {type: int, range: [0, 4294967295], is: [optional, guessed]}
    interworking.wan-uplink-load: {type: int, range: [0, 4294967295], is: [optional, guessed]}
    manager: {type: enum, words: [capsman, capsman-or-local, local], is: [optional, guessed]}
    mode: {type: enum, words: [ap, station, station-bridge, station-pseudobridge], is: [optional, guessed]}
    multicast-enhance: {type: enum, words: [disabled, enabled], since: 7.12, is: [optional, guessed]}
    name: {type: string, is: [generated]}
    qos-classifier: {type: enum, words: [dscp-high-3-bits, priority], since: 7.12, is: [optional, guessed]}
    rrm: {type: any, until: 7.10}
    security: {type: ref, refers: [/interface/wifiwave2/security], is: [optional, restricts, guessed]}
    security.authentication-types: {type: enum, words: [wpa-psk, wpa2-psk, wpa2-psk-sha2, wpa-eap, wpa2-eap, wpa3-psk, owe, wpa3-eap, wpa3-eap-192, wpa3-psk-gd, dpp], is: [set, optional, guessed, restricts]}
    security.connect-group: {type: string, since: 7.11, is: [optional]}
    security.connect-priority: {type: composite, syntax: "ConnectAcceptPriority[/ConnectHoldPriority]", since: 7.11, is: [optional, guessed]}
    security.dh-groups: {type: enum, words: [19, 20, 21], is: [set, optional, guessed]}
    security.disable-pmkid: {type: bool, is: [optional, guessed]}
    security.eap-accounting: {type: bool, is: [optional, guessed]}
    security.eap-anonymous-identity: {type: string, is: [optional]}
    security.eap-certificate-mode: {type: enum, words: [dont-verify-certificate, no-certificates, verify-certificate, verify-certificate-with-crl], is: [optional, guessed]}
    security.eap-methods: {type: enum, words: [peap, tls, ttls], is: [list, optional, guessed]}
    security.eap-password: {type: string, is: [optional, secret]}
    security.eap-tls-certificate: {type: ref, words: [none], refers: [/certificate], is: [optional, guessed]}
    security.eap-username: {type: string, is: [optional]}
    security.encryption: {type: enum, words: [tkip, ccmp, gcmp, ccmp-256, gcmp-256], is: [set, optional, guessed]}
    security.ft: {type: bool, is: [optional, guessed]}
    security.ft-mobility-domain: {type: hex, range: [0, FFFF], is: [optional, guessed]}
    security.ft-nas-identifier: {type: string, max-length: 96, is: [optional]}
    security.ft-over-ds: {type: bool, is: [optional, guessed]}
    security.ft-preserve-vlanid: {type: bool, is: [optional, guessed]}
    security.ft-r0-key-lifetime: {type: duration, range: [1s, 6w3d12h15m], is: [optional, guessed]}
    security.ft-reassociation-deadline: {type: duration, range: [0s, 1m10s], is: [optional, guessed]}
    security.group-encryption: {type: enum, words: [ccmp, ccmp-256, gcmp, gcmp-256, tkip], is: [optional, guessed]}
    security.group-key-update: {type: duration, range: [30s, 7101w3d6h28m15s], is: [optional, guessed]}
    security.management-encryption: {type: enum, words: [cmac, cmac-256, gmac, gmac-256], is: [optional, guessed]}
    security.management-protection: {type: enum, words: [allowed, disabled, required], is: [optional, guessed]}
    security.owe-transition-interface: {type: ref, words: [auto], refers: [/interface/wifiwave2], is: [optional, guessed]}
    security.passphrase: {type: string, is: [optional, secret]}
    security.sae-anti-clogging-threshold: {type: int, words: [disabled], is: [optional, guessed]}
    security.sae-max-failure-rate: {type: int, words: [disabled], is: [optional, guessed]}
    security.sae-pwe: {type: enum, words: [both, hash-to-element, hunting-and-pecking], is: [optional, guessed]}
    security.wps: {type: enum, words: [disable, push-button], is: [optional, guessed]}
    ssid: {type: string, max-length: 32, is: [optional]}
    steering: {type: ref, refers: [/interface/wifiwave2/steering], since: 7.11, is: [optional, guessed]}
    steering.neighbor-group: {type: string, since: 7.11, is: [list, optional]}
    steering.rrm: {type: bool, since: 7.11, is: [optional, guessed]}
    steering.wnm: {type: bool, since: 7.11, is: [optional, guessed]}
    tx-chains: {type: enum, words: [0, 1, 2, 3, 4, 5, 6, 7], is: [set, optional, guessed]}
    tx-power: {type: int, range: [0, 40], is: [optional, guessed]}

/interface/wifiwave2/datapath:
  kind: list
  package: wifiwave2
  until: "7.12"
  key: [name]
  unique:
    - {fields: [name], says: "must use unique name"}
  fields:
    bridge: {type: ref, words: [none], refers: [/interface/bridge], is: [optional, guessed]}
    bridge-cost: {type: int, range: [1, 200000000], is: [optional, guessed]}
    bridge-horizon: {type: int, words: [none], is: [optional, guessed]}
    client-isolation: {type: bool, is: [optional, guessed]}
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no, is: [guessed]}
    interface-list: {type: ref, refers: [/interface/list], is: [optional, guessed]}
    name: {type: string, is: [generated]}
    openflow-switch: {type: ref, refers: [/openflow], is: [guessed]}
    vlan-id: {type: int, words: [none], is: [optional, guessed]}

/interface/wifiwave2/interworking:
  kind: list
  package: wifiwave2
  until: "7.12"
  key: [name]
  unique:
    - {fields: [name], says: "must use unique name"}
  fields:
    3gpp-info: {type: composite, syntax: 3gppMcc/3gppMnc, is: [list, optional, guessed]}
    authentication-types: {type: composite, syntax: "Value[:Url]", is: [set, optional, guessed]}
    comment: {type: string, is: [cosmetic]}
    connection-capabilities: {type: composite, syntax: "Protocol:ConnectionCap2", is: [list, optional, guessed]}
    disabled: {type: bool, default: no, is: [guessed]}
    domain-names: {type: string, is: [list, optional]}
    esr: {type: bool, is: [optional, guessed]}
    hessid: {type: mac, is: [optional, guessed]}
    hotspot20: {type: bool, is: [optional, guessed]}
    hotspot20-dgaf: {type: bool, is: [optional, guessed]}
    internet: {type: bool, is: [optional, guessed]}
    ipv4-availability: {type: enum, words: [double-nated, not-available, port-restricted, port-restricted-double-nated, port-restricted-single-nated, public, single-nated, unknown], is: [optional, guessed]}
    ipv6-availability: {type: enum, words: [available, not-available, unknown], is: [optional, guessed]}
    name: {type: string, is: [generated]}
    network-type: {type: enum, words: [emergency-only, personal-device, private, private-with-guest, public-chargeable, public-free, test, wildcard], is: [optional, guessed]}
    operational-classes: {type: int, range: [0, 4294967295], is: [list, optional, guessed]}
    operator-names: {type: composite, syntax: "OperatorNameName:OperatorNameLang", is: [list, optional, guessed]}
    realms: {type: composite, syntax: "RealmName:RealmAuth", is: [list, optional, guessed]}
    roaming-ois: {type: string, is: [list, optional]}
    uesa: {type: bool, is: [optional, guessed]}
    venue: {type: enum, words: [assembly-amphitheater, assembly-amusement-park, assembly-arena, assembly-bar, assembly-coffee-shop, assembly-convention-center, assembly-emergency-cc, assembly-library, assembly-museum, assembly-place-of-worship, assembly-restaurant, assembly-stadium, assembly-terminal, assembly-theater, assembly-unspecified, assembly-zoo, business-attorney-office, business-bank, business-doctor, business-fire-station, business-police-station, business-post-office, business-professional-office, business-rd-facility, business-unspecified, disabled, educational-primary-school, educational-secondary-school, educational-university-or-college, educational-unspecified, industrial-factory, industrial-unspecified, institutional-group-home, institutional-hospital, institutional-long-term-care, institutional-prison, institutional-rehab-center, institutional-unspecified, mercantile-automotive-service, mercantile-gas-station, mercantile-grocery-market, mercantile-retail-store, mercantile-shopping-mall, mercantile-unspecified, outdoor-bus-stop, outdoor-city-park, outdoor-kiosk, outdoor-muni-mesh, outdoor-rest-area, outdoor-traffic-control, outdoor-unspecified, residential-boarding-house, residential-dormitory, residential-hotel, residential-private, residential-unspecified, storage-unspecified, unspecified, utility-unspecified, vehicular-airplane, vehicular-automobile, vehicular-bus, vehicular-ferry, vehicular-motorbike, vehicular-ship, vehicular-train, vehicular-unspecified], is: [optional, guessed]}
    venue-names: {type: composite, syntax: "VenueNameName:VenueNameLang", is: [list, optional, guessed]}
    wan-at-capacity: {type: bool, is: [optional, guessed]}
    wan-downlink: {type: int, range: [0, 4294967295], is: [optional, guessed]}
    wan-downlink-load: {type: int, range: [0, 4294967295], is: [optional, guessed]}
    wan-measurement-duration: {type: int, range: [0, 4294967295], is: [optional, guessed]}
    wan-status: {type: enum, words: [down, reserved, test, up], is: [optional, guessed]}
    wan-symmetric: {type: bool, is: [optional, guessed]}
    wan-uplink: {type: int, range: [0, 4294967295], is: [optional, guessed]}
    wan-uplink-load: {type: int, range: [0, 4294967295], is: [optional, guessed]}

/interface/wifiwave2/provisioning:
  kind: ordered
  package: wifiwave2
  until: "7.12"
  fields:
    action: {type: enum, words: [create-disabled, create-dynamic-enabled, create-enabled, none, use-network-config], default: none, is: [guessed]}
    address-ranges: {type: composite, syntax: AddressRangeStart-AddressRangeEnd, is: [list, optional, restricts, guessed]}
    comment: {type: string, is: [cosmetic]}
    common-name-regexp: {type: string, is: [optional, restricts]}
    disabled: {type: bool, default: no, is: [guessed]}
    identity-regexp: {type: string, is: [optional, restricts]}
    master-configuration: {type: ref, refers: [/interface/wifiwave2/configuration], is: [optional, guessed]}
    name-format: {type: string}
    radio-mac: {type: mac, is: [optional, restricts, guessed]}
    slave-configurations: {type: ref, refers: [/interface/wifiwave2/configuration], is: [list, optional, guessed]}
    supported-bands: {type: enum, words: [2ghz-ax, 2ghz-be, 2ghz-g, 2ghz-n, 5ghz-a, 5ghz-ac, 5ghz-ax, 5ghz-be, 5ghz-n, 60ghz-ad, 6ghz-ax, 6ghz-be, s1ghz-ah], is: [set, optional, guessed, restricts]}

/interface/wifiwave2/security:
  kind: list
  is: [accounts]
  package: wifiwave2
  until: "7.12"
  key: [name]
  unique:
    - {fields: [name], says: "must use unique name"}
  fields:
    authentication-types: {type: enum, words: [wpa-psk, wpa2-psk, wpa2-psk-sha2, wpa-eap, wpa2-eap, wpa3-psk, owe, wpa3-eap, wpa3-eap-192, wpa3-psk-gd, dpp], is: [set, optional, guessed, restricts]}
    comment: {type: string, is: [cosmetic]}
    connect-group: {type: string, since: 7.11, is: [optional]}
    connect-priority: {type: composite, syntax: "ConnectAcceptPriority[/ConnectHoldPriority]", since: 7.11, is: [optional, guessed]}
    dh-groups: {type: enum, words: [19, 20, 21], is: [set, optional, guessed]}
    disable-pmkid: {type: bool, is: [optional, guessed]}
    disabled: {type: bool, default: no, is: [guessed]}
    eap-accounting: {type: bool, is: [optional, guessed]}
    eap-anonymous-identity: {type: string, is: [optional]}
    eap-certificate-mode: {type: enum, words: [dont-verify-certificate, no-certificates, verify-certificate, verify-certificate-with-crl], is: [optional, guessed]}
    eap-methods: {type: enum, words: [peap, tls, ttls], is: [set, optional, guessed]}
    eap-password: {type: string, is: [optional, secret]}
    eap-tls-certificate: {type: ref, words: [none], refers: [/certificate], is: [optional, guessed]}
    eap-username: {type: string, is: [optional]}
    encryption: {type: enum, words: [tkip, ccmp, gcmp, ccmp-256, gcmp-256], is: [set, optional, guessed]}
    ft: {type: bool, is: [optional, guessed]}
    ft-mobility-domain: {type: hex, range: [0, FFFF], is: [optional, guessed]}
    ft-nas-identifier: {type: string, max-length: 96, is: [optional]}
    ft-over-ds: {type: bool, is: [optional, guessed]}
    ft-preserve-vlanid: {type: bool, is: [optional, guessed]}
    ft-r0-key-lifetime: {type: duration, range: [1s, 6w3d12h15m], is: [optional, guessed]}
    ft-reassociation-deadline: {type: duration, range: [0s, 1m10s], is: [optional, guessed]}
    group-encryption: {type: enum, words: [ccmp, ccmp-256, gcmp, gcmp-256, tkip], is: [optional, guessed]}
    group-key-update: {type: duration, range: [30s, 7101w3d6h28m15s], is: [optional, guessed]}
    management-encryption: {type: enum, words: [cmac, cmac-256, gmac, gmac-256], is: [optional, guessed]}
    management-protection: {type: enum, words: [allowed, disabled, required], is: [optional, guessed]}
    name: {type: string, is: [generated]}
    owe-transition-interface: {type: ref, words: [auto], refers: [/interface/wifiwave2], is: [optional, guessed]}
    passphrase: {type: string, is: [optional, secret]}
    sae-anti-clogging-threshold: {type: int, words: [disabled], is: [optional, guessed]}
    sae-max-failure-rate: {type: int, words: [disabled], is: [optional, guessed]}
    sae-pwe: {type: enum, words: [both, hash-to-element, hunting-and-pecking], is: [optional, guessed]}
    wps: {type: enum, words: [disable, push-button], is: [optional, guessed]}

/interface/wifiwave2/steering:
  kind: list
  package: wifiwave2
  since: 7.11
  until: "7.12"
  key: [name]
  unique:
    - {fields: [name], says: "must use unique name"}
  fields:
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no, is: [guessed]}
    name: {type: string, is: [generated]}
    neighbor-group: {type: string, is: [list, optional]}
    rrm: {type: bool, is: [optional, guessed]}
    wnm: {type: bool, is: [optional, guessed]}
