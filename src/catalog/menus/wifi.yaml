/interface/wifi:
  kind: list
  since: 7.13
  is: [interface, local-link]
  factory-names: [wifi]
  inherits-from: [configuration]
  key: [name]
  state: [bound, cap, default-name, dynamic, inactive, master, network, running]
  fields:
    aaa: {type: ref, refers: [/interface/wifi/aaa], is: [optional]}
    aaa.called-format: {type: string, is: [optional]}
    aaa.calling-format: {type: string, is: [optional]}
    aaa.interim-update: {type: duration, words: [disabled], range: [1s, 7101w3d6h28m15s], is: [optional]}
    aaa.mac-caching: {type: duration, words: [disabled], aliases: {"0": disabled}, evidence: b, is: [optional]}
    aaa.nas-identifier: {type: string, is: [optional]}
    aaa.password-format: {type: string, is: [optional]}
    aaa.username-format: {type: string, is: [optional]}
    arp: {type: enum, words: [disabled, enabled, local-proxy-arp, proxy-arp, reply-only], is: [optional, guessed]}
    arp-timeout: {type: duration, words: [auto], aliases: {"0": auto}, evidence: b}
    channel: {type: ref, refers: [/interface/wifi/channel], is: [optional]}
    channel.afc: {type: any, since: 7.24}
    channel.band: {type: enum, words: [2ghz-ax, 2ghz-be, 2ghz-g, 2ghz-n, 5ghz-a, 5ghz-ac, 5ghz-ax, 5ghz-be, 5ghz-n, 60ghz-ad, 6ghz-ax, 6ghz-be, s1ghz-ah], is: [optional, guessed]}
    channel.deprioritize-unii-3-4: {type: bool, since: 7.20, is: [optional]}
    channel.frequency: {type: composite, syntax: "Start[-End][:RangeStep]", is: [list, optional]}
    channel.preamble-puncturing: {type: bool, since: 7.22, is: [optional]}
    channel.reselect-interval: {type: composite, syntax: "ReselectIntervalMin[..ReselectIntervalMax]", parts: [duration, duration], since: 7.15, evidence: b, is: [optional]}
    channel.reselect-time: {type: composite, syntax: "ReselectTimeMin[..ReselectTimeMax]", since: 7.19, is: [optional]}
    channel.secondary-frequency: {type: int, words: [disabled], range: [0, 4294967295], is: [list, optional]}
    channel.skip-dfs-channels: {type: enum, words: [10min-cac, all, disabled], is: [optional, guessed]}
    channel.width: {type: enum, words: [1/2/4/8mhz, 1/2/4mhz, 1/2mhz, 1mhz, 20/40/80+80mhz, 20/40/80/160/320mhz, 20/40/80/160mhz, 20/40/80mhz, 20/40mhz, 20/40mhz-Ce, 20/40mhz-eC, 20mhz, 2160/4320/2160/4320/2160/4320/6480mhz, 2160/4320/6480/8640mhz, 2160/4320mhz, 2160mhz], is: [optional, guessed]}
    comment: {type: string, is: [cosmetic]}
    configuration: {type: ref, refers: [/interface/wifi/configuration], is: [optional]}
    configuration.antenna-gain: {type: int, range: [0, 30], is: [optional]}
    configuration.beacon-interval: {type: duration, range: [100ms, 1s], is: [optional]}
    configuration.chains: {type: enum, words: [0, 1, 2, 3, 4, 5, 6, 7], is: [set, optional, guessed]}
    configuration.country: {type: enum, words: [Afghanistan, "Aland Islands", Albania, Algeria, "American Samoa", Andora, Anguilla, "Antigua and Barbuda", Argentina, Armenia, Aruba, Australia, Austria, Azerbaijan, Bahamas, Bahrain, Bangladesh, Barbados, Belarus, Belgium, Belize, Bermuda, Bhutan, Bolivia, "Bosnia and Herzegovina", Brazil, "British Virgin Islands", "Brunei Darussalam", Bulgaria, "Burkina Faso", Cambodia, Cameroon, Canada, "Cayman Islands", "Central Africa Republic", Chad, Chile, China, "Christmas Island", Colombia, "Cook Islands", "Costa Rica", Croatia, Cyprus, Czech, Denmark, Dominica, "Dominican Republic", "ETSI 5.5-5.7 Outdoor", Ecuador, Egypt, "El Salvador", Estonia, Ethiopia, "Falkland Islands", "Faroe Islands", Finland, France, "French Guiana", "French Polynesia", "French Southern Territories", Georgia, Germany, Ghana, Gibraltar, Greece, Greenland, Grenada, Guadeloupe, Guam, Guatemala, Guernsey, Guyana, Haiti, "Heard Island and McDonald Islands", "Holy See", Honduras, "Hong Kong", Hungary, Iceland, India, Indonesia, Iraq, Ireland, "Isle of Man", Israel, Italy, "Ivory Coast", Jamaica, Japan, Jersey, Jordan, Kazakhstan, Kenya, Kuwait, Latvia, Lebanon, Lesotho, Liechtenstein, Lithuania, Luxembourg, Macau, Malawi, Malaysia, Maldives, Malta, "Marshall Islands", Martinique, Mauritania, Mauritius, Mayotte, Mexico, Micronesia, Moldova, Monaco, Mongolia, Montenegro, Montserrat, Morocco, Myanmar, Namibia, Nepal, Netherlands, "Netherlands Antilles", "New Caledonia", "New Zealand", Nicaragua, Nigeria, Niue, "Norfolk Island", "North Macedonia", "Northern Mariana Islands", Norway, Oman, Pakistan, Palau, Panama, "Papua New Guinea", Paraguay, Peru, Philippines, Poland, Portugal, "Puerto Rico", Qatar, Reunion, Romania, Russia, Rwanda, "Saint Barthelemy", "Saint Helena, Ascension and Tristan da Cunha", "Saint Kitts and Nevis", "Saint Lucia", "Saint Martin", "Saint Pierre and Miquelon", "Saint Vincent and the Grenadines", Samoa, "San Marino", "Sao Tome and Principe", "Saudi Arabia", Senegal, Serbia, Singapore, "Sint Maarten", Slovakia, Slovenia, "South Africa", "South Korea", Spain, "Sri Lanka", Superchannel, Suriname, "Svalbard and Jan Mayen", Sweden, Switzerland, Taiwan, Tanzania, Thailand, Togo, "Trinidad and Tobago", Tunisia, Turkey, "Turks and Caicos", "UK 5.8 fixed", Uganda, Ukraine, "United Arab Emirates", "United Kingdom", "United States", "United States Minor Outlying Islands", Uruguay, Uzbekistan, Vanuatu, Venezuela, "Viet Nam", "Virgin Islands", "Wallis and Futuna", Yemen, Zimbabwe], is: [optional, guessed]}
    configuration.distance: {type: decimal, words: [indoors, dynamic], range: [0, 4294967.295], since: 7.14, is: [optional]}
    configuration.dtim-period: {type: int, range: [1, 255], is: [optional]}
    configuration.hide-ssid: {type: bool, is: [optional]}
    configuration.hw-protection-mode: {type: enum, words: [cts-to-self, none, rts-cts], since: 7.21, is: [optional, guessed]}
    configuration.installation: {type: enum, words: [indoor, outdoor, any], since: 7.17, is: [optional, guessed]}
    configuration.manager: {type: enum, words: [capsman, capsman-or-local, local], is: [optional, guessed]}
    configuration.max-clients: {type: int, range: [1, 1000], since: 7.18, is: [optional]}
    configuration.mode: {type: enum, words: [ap, station, station-bridge, station-pseudobridge], is: [optional, guessed]}
    configuration.multicast-enhance: {type: enum, words: [disabled, enabled], is: [optional, guessed]}
    configuration.qos-classifier: {type: enum, words: [dscp-high-3-bits, priority], is: [optional, guessed]}
    configuration.ssid: {type: string, max-length: 32, is: [optional]}
    configuration.station-roaming: {type: bool, since: 7.17, is: [optional]}
    configuration.tx-chains: {type: enum, words: [0, 1, 2, 3, 4, 5, 6, 7], is: [set, optional, guessed]}
    configuration.tx-power: {type: int, range: [0, 40], is: [optional]}
    datapath: {type: ref, refers: [/interface/wifi/datapath], is: [optional]}
    datapath.bridge: {type: ref, words: [none], refers: [/interface/bridge], is: [optional]}
    datapath.bridge-cost: {type: int, range: [1, 200000000], is: [optional]}
    datapath.bridge-horizon: {type: int, words: [none], is: [optional, guessed]}
    datapath.client-isolation: {type: bool, is: [optional]}
    datapath.interface-list: {type: ref, refers: [/interface/list], is: [optional]}
    datapath.openflow-switch: {type: ref, refers: [/openflow], since: 7.20}
    datapath.traffic-processing: {type: enum, words: [on-cap, on-capsman, on-capsman-secure], since: 7.19, is: [optional, guessed]}
    datapath.vlan-id: {type: int, words: [none], is: [optional, guessed]}
    disable-running-check: {type: bool, is: [optional]}
    disabled: {type: bool, default: yes}
    interworking: {type: ref, refers: [/interface/wifi/interworking], is: [optional]}
    interworking.3gpp-info: {type: composite, syntax: 3gppMcc/3gppMnc, is: [list, optional]}
    interworking.3gpp-info-raw: {type: hexstring, since: 7.21, is: [optional]}
    interworking.authentication-types: {type: composite, syntax: "Value[:Url]", is: [list, optional]}
    interworking.connection-capabilities: {type: composite, syntax: "Protocol:ConnectionCap2", is: [list, optional]}
    interworking.domain-names: {type: string, is: [list, optional]}
    interworking.esr: {type: bool, is: [optional]}
    interworking.hessid: {type: mac, is: [optional]}
    interworking.hotspot20: {type: bool, is: [optional]}
    interworking.hotspot20-dgaf: {type: bool, is: [optional]}
    interworking.internet: {type: bool, is: [optional]}
    interworking.ipv4-availability: {type: enum, words: [double-nated, not-available, port-restricted, port-restricted-double-nated, port-restricted-single-nated, public, single-nated, unknown], is: [optional, guessed]}
    interworking.ipv6-availability: {type: enum, words: [available, not-available, unknown], is: [optional, guessed]}
    interworking.network-type: {type: enum, words: [emergency-only, personal-device, private, private-with-guest, public-chargeable, public-free, test, wildcard], is: [optional, guessed]}
    interworking.operational-classes: {type: int, range: [0, 4294967295], is: [list, optional]}
    interworking.operator-names: {type: composite, syntax: "OperatorNameName:OperatorNameLang", is: [list, optional]}
    interworking.realms: {type: composite, syntax: "RealmName:RealmAuth", is: [list, optional]}
    interworking.realms-raw: {type: hexstring, since: 7.21, is: [list, optional]}
    interworking.roaming-ois: {type: string, is: [list, optional]}
    interworking.uesa: {type: bool, is: [optional]}
    interworking.venue: {type: enum, words: [assembly-amphitheater, assembly-amusement-park, assembly-arena, assembly-bar, assembly-coffee-shop, assembly-convention-center, assembly-emergency-cc, assembly-library, assembly-museum, assembly-place-of-worship, assembly-restaurant, assembly-stadium, assembly-terminal, assembly-theater, assembly-unspecified, assembly-zoo, business-attorney-office, business-bank, business-doctor, business-fire-station, business-police-station, business-post-office, business-professional-office, business-rd-facility, business-unspecified, disabled, educational-primary-school, educational-secondary-school, educational-university-or-college, educational-unspecified, industrial-factory, industrial-unspecified, institutional-group-home, institutional-hospital, institutional-long-term-care, institutional-prison, institutional-rehab-center, institutional-unspecified, mercantile-automotive-service, mercantile-gas-station, mercantile-grocery-market, mercantile-retail-store, mercantile-shopping-mall, mercantile-unspecified, outdoor-bus-stop, outdoor-city-park, outdoor-kiosk, outdoor-muni-mesh, outdoor-rest-area, outdoor-traffic-control, outdoor-unspecified, residential-boarding-house, residential-dormitory, residential-hotel, residential-private, residential-unspecified, storage-unspecified, unspecified, utility-unspecified, vehicular-airplane, vehicular-automobile, vehicular-bus, vehicular-ferry, vehicular-motorbike, vehicular-ship, vehicular-train, vehicular-unspecified], is: [optional, guessed]}
    interworking.venue-names: {type: composite, syntax: "VenueNameName:VenueNameLang", is: [list, optional]}
    interworking.wan-at-capacity: {type: bool, is: [optional]}
    interworking.wan-downlink: {type: int, range: [0, 4294967295], is: [optional]}
    interworking.wan-downlink-load: {type: int, range: [0, 4294967295], is: [optional]}
    interworking.wan-measurement-duration: {type: int, range: [0, 4294967295], is: [optional]}
    interworking.wan-status: {type: enum, words: [down, reserved, test, up], is: [optional, guessed]}
    interworking.wan-symmetric: {type: bool, is: [optional]}
    interworking.wan-uplink: {type: int, range: [0, 4294967295], is: [optional]}
    interworking.wan-uplink-load: {type: int, range: [0, 4294967295], is: [optional]}
    l2mtu: {type: int, range: [32, 2290], is: [optional, generated]}
    mac-address: {type: mac, is: [generated]}
    master-interface: {type: ref, refers: [/interface/wifi], is: [optional]}
    mld-interface: {type: ref, refers: [/interface/wifi], since: 7.22, is: [optional]}
    mld-name: {type: string, since: 7.22, is: [optional]}
    mtu: {type: int, range: [32, 2290], is: [optional]}
    name: {type: string, is: [generated]}
    radio-mac: {type: mac, is: [optional, generated]}
    security: {type: ref, refers: [/interface/wifi/security], is: [optional, restricts]}
    security.authentication-types: {type: enum, words: [wpa-psk, wpa2-psk, wpa2-psk-sha2, wpa-eap, wpa2-eap, wpa3-psk, owe, wpa3-eap, wpa3-eap-192, wpa3-psk-gd, dpp], is: [set, optional, guessed, restricts]}
    security.beacon-protection: {type: enum, words: [disabled, enabled], since: 7.21, is: [optional, guessed]}
    security.connect-group: {type: string, is: [optional]}
    security.connect-priority: {type: composite, syntax: "ConnectAcceptPriority[/ConnectHoldPriority]", is: [optional]}
    security.dh-groups: {type: enum, words: [19, 20, 21], is: [set, optional, guessed]}
    security.disable-pmkid: {type: bool, is: [optional]}
    security.eap-accounting: {type: bool, is: [optional]}
    security.eap-anonymous-identity: {type: string, is: [optional]}
    security.eap-certificate-mode: {type: enum, words: [dont-verify-certificate, no-certificates, verify-certificate, verify-certificate-with-crl], is: [optional, guessed]}
    security.eap-methods: {type: enum, words: [peap, tls, ttls], is: [list, optional, guessed]}
    security.eap-password: {type: string, is: [optional, secret]}
    security.eap-tls-certificate: {type: ref, words: [none], refers: [/certificate], is: [optional]}
    security.eap-username: {type: string, is: [optional]}
    security.encryption: {type: enum, words: [tkip, ccmp, gcmp, ccmp-256, gcmp-256], is: [set, optional, guessed]}
    security.ft: {type: bool, is: [optional]}
    security.ft-mobility-domain: {type: hex, range: [0, FFFF], is: [optional]}
    security.ft-nas-identifier: {type: string, max-length: 96, is: [optional]}
    security.ft-over-ds: {type: bool, is: [optional]}
    security.ft-preserve-vlanid: {type: bool, is: [optional]}
    security.ft-r0-key-lifetime: {type: duration, range: [1s, 6w3d12h15m], is: [optional]}
    security.ft-reassociation-deadline: {type: duration, range: [0s, 1m10s], is: [optional]}
    security.group-encryption: {type: enum, words: [ccmp, ccmp-256, gcmp, gcmp-256, tkip], is: [optional, guessed]}
    security.group-key-update: {type: duration, range: [30s, 7101w3d6h28m15s], is: [optional]}
    security.management-encryption: {type: enum, words: [cmac, cmac-256, gmac, gmac-256], is: [optional, guessed]}
    security.management-protection: {type: enum, words: [allowed, disabled, required], is: [optional, guessed]}
    security.multi-passphrase-group: {type: ref, refers: [/interface/wifi/security/multi-passphrase:group], since: 7.17, is: [soft, optional]}
    security.owe-transition-interface: {type: ref, words: [auto], refers: [/interface/wifi], is: [optional]}
    security.passphrase: {type: string, is: [optional, secret]}
    security.sae-anti-clogging-threshold: {type: int, words: [disabled], is: [optional, guessed]}
    security.sae-max-failure-rate: {type: int, words: [disabled], is: [optional, guessed]}
    security.sae-pwe: {type: enum, words: [both, hash-to-element, hunting-and-pecking], is: [optional, guessed]}
    security.wps: {type: enum, words: [disable, push-button], is: [optional, guessed]}
    steering: {type: ref, refers: [/interface/wifi/steering], is: [optional]}
    steering.2g-probe-delay: {type: bool, since: 7.18, is: [optional]}
    steering.neighbor-group: {type: string, is: [list, optional]}
    steering.rrm: {type: bool, is: [optional]}
    steering.transition-request-count: {type: int, words: [unlimited], since: 7.21, is: [optional, guessed]}
    steering.transition-request-period: {type: duration, since: 7.21, is: [optional]}
    steering.transition-threshold: {type: int, since: 7.21, is: [optional]}
    steering.transition-threshold-time: {type: duration, since: 7.21, is: [optional]}
    steering.transition-time: {type: duration, words: [immediate, unlimited], aliases: {"0": immediate}, since: 7.21, evidence: b, is: [optional]}
    steering.wnm: {type: bool, is: [optional]}

/interface/wifi/aaa:
  kind: list
  since: 7.13
  key: [name]
  unique:
    - {fields: [name], says: "must use unique name"}
  fields:
    called-format: {type: string, is: [optional]}
    calling-format: {type: string, is: [optional]}
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no}
    interim-update: {type: duration, words: [disabled], range: [1s, 7101w3d6h28m15s], is: [optional]}
    mac-caching: {type: duration, words: [disabled], aliases: {"0": disabled}, evidence: b, is: [optional]}
    name: {type: string, is: [generated]}
    nas-identifier: {type: string, is: [optional]}
    password-format: {type: string, is: [optional]}
    username-format: {type: string, is: [optional]}

/interface/wifi/access-list:
  kind: ordered
  since: 7.13
  state: [last-logged-in, last-logged-out, match-count]
  fields:
    action: {type: enum, words: [accept, query-radius, reject], default: accept, is: [optional, guessed]}
    allow-signal-out-of-range: {type: duration, words: [always], aliases: {"0": always}, evidence: b, is: [optional]}
    client-isolation: {type: bool, is: [optional]}
    comment: {type: string, is: [cosmetic]}
    days: {type: enum, words: [sun, mon, tue, wed, thu, fri, sat], since: 7.21, is: [set, optional, guessed, restricts]}
    disabled: {type: bool, default: no}
    interface: {type: ref, words: [any], refers: [/interface, /interface/list], is: [optional, guessed, restricts]}
    mac-address: {type: mac, is: [optional, restricts]}
    mac-address-mask: {type: mac, is: [optional, restricts]}
    multi-passphrase-group: {type: ref, refers: [/interface/wifi/security/multi-passphrase:group], since: 7.17, is: [soft, optional]}
    passphrase: {type: string, is: [optional, secret]}
    radius-accounting: {type: bool, is: [optional]}
    signal-range: {type: composite, syntax: Min..Max, is: [optional, restricts]}
    ssid-regexp: {type: string, is: [optional, restricts]}
    time: {type: composite, syntax: Start-End, parts: [duration, duration, days], evidence: b, is: [optional, restricts]}
    vlan-id: {type: int, words: [none], is: [optional, guessed]}

/interface/wifi/cap:
  kind: settings
  since: 7.13
  state: [current-caps-man-address, current-caps-man-identity, locked-caps-man-common-name, requested-certificate]
  fields:
    caps-man-addresses: {type: ip, or: [string], syntax: "Address[%Interface]", default: "", refers: [/interface], is: [soft, list, optional]}
    caps-man-certificate-common-names: {type: string, default: "", is: [list, optional]}
    caps-man-names: {type: string, default: "", is: [list, optional]}
    certificate: {type: ref, words: [none, request], default: none, refers: [/certificate], is: [optional]}
    discovery-interfaces: {type: ref, default: "", refers: [/interface, /interface/list], is: [list, optional]}
    enabled: {type: bool, default: no, is: [confirmed]}
    lock-to-caps-man: {type: bool, default: no, is: [optional]}
    mld-datapath: {type: ref, refers: [/interface/wifi/datapath], since: 7.22.1}
    mld-static: {type: bool, since: 7.22}
    slaves-datapath: {type: ref, refers: [/interface/wifi/datapath], is: [optional]}
    slaves-static: {type: bool, is: [optional]}

/interface/wifi/capsman:
  kind: settings
  since: 7.13
  state: [generated-ca-certificate, generated-certificate]
  fields:
    ca-certificate: {type: ref, words: [auto, none], default: "", refers: [/certificate], is: [optional]}
    certificate: {type: ref, words: [auto, none], default: none, refers: [/certificate], is: [optional]}
    enabled: {type: bool, default: no, is: [confirmed]}
    interfaces: {type: ref, default: "", refers: [/interface, /interface/list], is: [list, optional, restricts]}
    package-path: {type: string, default: ""}
    require-peer-certificate: {type: bool, default: no}
    upgrade-policy: {type: enum, words: [none, require-same-version, suggest-same-version], default: none, is: [guessed]}

/interface/wifi/channel:
  kind: list
  since: 7.13
  key: [name]
  unique:
    - {fields: [name], says: "must use unique name"}
  fields:
    afc: {type: any, since: 7.24}
    band: {type: enum, words: [2ghz-ax, 2ghz-be, 2ghz-g, 2ghz-n, 5ghz-a, 5ghz-ac, 5ghz-ax, 5ghz-be, 5ghz-n, 60ghz-ad, 6ghz-ax, 6ghz-be, s1ghz-ah], is: [optional, guessed]}
    comment: {type: string, is: [cosmetic]}
    deprioritize-unii-3-4: {type: bool, since: 7.20, is: [optional]}
    disabled: {type: bool, default: no}
    frequency: {type: composite, syntax: "Start[-End][:RangeStep]", is: [list, optional]}
    name: {type: string, is: [generated]}
    preamble-puncturing: {type: bool, since: 7.22, is: [optional]}
    reselect-interval: {type: composite, syntax: "ReselectIntervalMin[..ReselectIntervalMax]", parts: [duration, duration], since: 7.15, evidence: b, is: [optional]}
    reselect-time: {type: composite, syntax: "ReselectTimeMin[..ReselectTimeMax]", since: 7.19, is: [optional]}
    secondary-frequency: {type: int, words: [disabled], range: [0, 4294967295], is: [list, optional]}
    skip-dfs-channels: {type: enum, words: [10min-cac, all, disabled], is: [optional, guessed]}
    width: {type: enum, words: [1/2/4/8mhz, 1/2/4mhz, 1/2mhz, 1mhz, 20/40/80+80mhz, 20/40/80/160/320mhz, 20/40/80/160mhz, 20/40/80mhz, 20/40mhz, 20/40mhz-Ce, 20/40mhz-eC, 20mhz, 2160/4320/2160/4320/2160/4320/6480mhz, 2160/4320/6480/8640mhz, 2160/4320mhz, 2160mhz], is: [optional, guessed]}

/interface/wifi/configuration:
  kind: list
  since: 7.13
  is: [accounts]
  key: [name]
  unique:
    - {fields: [name], says: "must use unique name"}
  fields:
    aaa: {type: ref, refers: [/interface/wifi/aaa], is: [optional]}
    aaa.called-format: {type: string, is: [optional]}
    aaa.calling-format: {type: string, is: [optional]}
    aaa.interim-update: {type: duration, words: [disabled], range: [1s, 7101w3d6h28m15s], is: [optional]}
    aaa.mac-caching: {type: duration, words: [disabled], aliases: {"0": disabled}, evidence: b, is: [optional]}
    aaa.nas-identifier: {type: string, is: [optional]}
    aaa.password-format: {type: string, is: [optional]}
    aaa.username-format: {type: string, is: [optional]}
    antenna-gain: {type: int, range: [0, 30], is: [optional]}
    beacon-interval: {type: duration, range: [100ms, 1s], is: [optional]}
    chains: {type: enum, words: [0, 1, 2, 3, 4, 5, 6, 7], is: [set, optional, guessed]}
    channel: {type: ref, refers: [/interface/wifi/channel], is: [optional]}
    channel.afc: {type: any, since: 7.24}
    channel.band: {type: enum, words: [2ghz-ax, 2ghz-be, 2ghz-g, 2ghz-n, 5ghz-a, 5ghz-ac, 5ghz-ax, 5ghz-be, 5ghz-n, 60ghz-ad, 6ghz-ax, 6ghz-be, s1ghz-ah], is: [optional, guessed]}
    channel.deprioritize-unii-3-4: {type: bool, since: 7.20, is: [optional]}
    channel.frequency: {type: composite, syntax: "Start[-End][:RangeStep]", is: [list, optional]}
    channel.preamble-puncturing: {type: bool, since: 7.22, is: [optional]}
    channel.reselect-interval: {type: composite, syntax: "ReselectIntervalMin[..ReselectIntervalMax]", parts: [duration, duration], since: 7.15, evidence: b, is: [optional]}
    channel.reselect-time: {type: composite, syntax: "ReselectTimeMin[..ReselectTimeMax]", since: 7.19, is: [optional]}
    channel.secondary-frequency: {type: int, words: [disabled], range: [0, 4294967295], is: [list, optional]}
    channel.skip-dfs-channels: {type: enum, words: [10min-cac, all, disabled], is: [optional, guessed]}
    channel.width: {type: enum, words: [1/2/4/8mhz, 1/2/4mhz, 1/2mhz, 1mhz, 20/40/80+80mhz, 20/40/80/160/320mhz, 20/40/80/160mhz, 20/40/80mhz, 20/40mhz, 20/40mhz-Ce, 20/40mhz-eC, 20mhz, 2160/4320/2160/4320/2160/4320/6480mhz, 2160/4320/6480/8640mhz, 2160/4320mhz, 2160mhz], is: [optional, guessed]}
    comment: {type: string, is: [cosmetic]}
    country: {type: enum, words: [Afghanistan, "Aland Islands", Albania, Algeria, "American Samoa", Andora, Anguilla, "Antigua and Barbuda", Argentina, Armenia, Aruba, Australia, Austria, Azerbaijan, Bahamas, Bahrain, Bangladesh, Barbados, Belarus, Belgium, Belize, Bermuda, Bhutan, Bolivia, "Bosnia and Herzegovina", Brazil, "British Virgin Islands", "Brunei Darussalam", Bulgaria, "Burkina Faso", Cambodia, Cameroon, Canada, "Cayman Islands", "Central Africa Republic", Chad, Chile, China, "Christmas Island", Colombia, "Cook Islands", "Costa Rica", Croatia, Cyprus, Czech, Denmark, Dominica, "Dominican Republic", "ETSI 5.5-5.7 Outdoor", Ecuador, Egypt, "El Salvador", Estonia, Ethiopia, "Falkland Islands", "Faroe Islands", Finland, France, "French Guiana", "French Polynesia", "French Southern Territories", Georgia, Germany, Ghana, Gibraltar, Greece, Greenland, Grenada, Guadeloupe, Guam, Guatemala, Guernsey, Guyana, Haiti, "Heard Island and McDonald Islands", "Holy See", Honduras, "Hong Kong", Hungary, Iceland, India, Indonesia, Iraq, Ireland, "Isle of Man", Israel, Italy, "Ivory Coast", Jamaica, Japan, Jersey, Jordan, Kazakhstan, Kenya, Kuwait, Latvia, Lebanon, Lesotho, Liechtenstein, Lithuania, Luxembourg, Macau, Malawi, Malaysia, Maldives, Malta, "Marshall Islands", Martinique, Mauritania, Mauritius, Mayotte, Mexico, Micronesia, Moldova, Monaco, Mongolia, Montenegro, Montserrat, Morocco, Myanmar, Namibia, Nepal, Netherlands, "Netherlands Antilles", "New Caledonia", "New Zealand", Nicaragua, Nigeria, Niue, "Norfolk Island", "North Macedonia", "Northern Mariana Islands", Norway, Oman, Pakistan, Palau, Panama, "Papua New Guinea", Paraguay, Peru, Philippines, Poland, Portugal, "Puerto Rico", Qatar, Reunion, Romania, Russia, Rwanda, "Saint Barthelemy", "Saint Helena, Ascension and Tristan da Cunha", "Saint Kitts and Nevis", "Saint Lucia", "Saint Martin", "Saint Pierre and Miquelon", "Saint Vincent and the Grenadines", Samoa, "San Marino", "Sao Tome and Principe", "Saudi Arabia", Senegal, Serbia, Singapore, "Sint Maarten", Slovakia, Slovenia, "South Africa", "South Korea", Spain, "Sri Lanka", Superchannel, Suriname, "Svalbard and Jan Mayen", Sweden, Switzerland, Taiwan, Tanzania, Thailand, Togo, "Trinidad and Tobago", Tunisia, Turkey, "Turks and Caicos", "UK 5.8 fixed", Uganda, Ukraine, "United Arab Emirates", "United Kingdom", "United States", "United States Minor Outlying Islands", Uruguay, Uzbekistan, Vanuatu, Venezuela, "Viet Nam", "Virgin Islands", "Wallis and Futuna", Yemen, Zimbabwe], is: [optional, guessed]}
    datapath: {type: ref, refers: [/interface/wifi/datapath], is: [optional]}
    datapath.bridge: {type: ref, words: [none], refers: [/interface/bridge], is: [optional]}
    datapath.bridge-cost: {type: int, range: [1, 200000000], is: [optional]}
    datapath.bridge-horizon: {type: int, words: [none], is: [optional, guessed]}
    datapath.client-isolation: {type: bool, is: [optional]}
    datapath.interface-list: {type: ref, refers: [/interface/list], is: [optional]}
    datapath.openflow-switch: {type: ref, refers: [/openflow], since: 7.20}
    datapath.traffic-processing: {type: enum, words: [on-cap, on-capsman, on-capsman-secure], since: 7.19, is: [optional, guessed]}
    datapath.vlan-id: {type: int, words: [none], is: [optional, guessed]}
    disabled: {type: bool, default: no}
    distance: {type: decimal, words: [indoors, dynamic], range: [0, 4294967.295], since: 7.14, is: [optional]}
    dtim-period: {type: int, range: [1, 255], is: [optional]}
    hide-ssid: {type: bool, default: no, is: [optional]}
    hw-protection-mode: {type: enum, words: [cts-to-self, none, rts-cts], since: 7.21, is: [optional, guessed]}
    installation: {type: enum, words: [indoor, outdoor, any], since: 7.17, is: [optional, guessed]}
    interworking: {type: ref, refers: [/interface/wifi/interworking], is: [optional]}
    interworking.3gpp-info: {type: composite, syntax: 3gppMcc/3gppMnc, is: [list, optional]}
    interworking.3gpp-info-raw: {type: hexstring, since: 7.21, is: [optional]}
    interworking.authentication-types: {type: composite, syntax: "Value[:Url]", is: [list, optional]}
    interworking.connection-capabilities: {type: composite, syntax: "Protocol:ConnectionCap2", is: [list, optional]}
    interworking.domain-names: {type: string, is: [list, optional]}
    interworking.esr: {type: bool, is: [optional]}
    interworking.hessid: {type: mac, is: [optional]}
    interworking.hotspot20: {type: bool, is: [optional]}
    interworking.hotspot20-dgaf: {type: bool, is: [optional]}
    interworking.internet: {type: bool, is: [optional]}
    interworking.ipv4-availability: {type: enum, words: [double-nated, not-available, port-restricted, port-restricted-double-nated, port-restricted-single-nated, public, single-nated, unknown], is: [optional, guessed]}
    interworking.ipv6-availability: {type: enum, words: [available, not-available, unknown], is: [optional, guessed]}
    interworking.network-type: {type: enum, words: [emergency-only, personal-device, private, private-with-guest, public-chargeable, public-free, test, wildcard], is: [optional, guessed]}
    interworking.operational-classes: {type: int, range: [0, 4294967295], is: [list, optional]}
    interworking.operator-names: {type: composite, syntax: "OperatorNameName:OperatorNameLang", is: [list, optional]}
    interworking.realms: {type: composite, syntax: "RealmName:RealmAuth", is: [list, optional]}
    interworking.realms-raw: {type: hexstring, since: 7.21, is: [list, optional]}
    interworking.roaming-ois: {type: string, is: [list, optional]}
    interworking.uesa: {type: bool, is: [optional]}
    interworking.venue: {type: enum, words: [assembly-amphitheater, assembly-amusement-park, assembly-arena, assembly-bar, assembly-coffee-shop, assembly-convention-center, assembly-emergency-cc, assembly-library, assembly-museum, assembly-place-of-worship, assembly-restaurant, assembly-stadium, assembly-terminal, assembly-theater, assembly-unspecified, assembly-zoo, business-attorney-office, business-bank, business-doctor, business-fire-station, business-police-station, business-post-office, business-professional-office, business-rd-facility, business-unspecified, disabled, educational-primary-school, educational-secondary-school, educational-university-or-college, educational-unspecified, industrial-factory, industrial-unspecified, institutional-group-home, institutional-hospital, institutional-long-term-care, institutional-prison, institutional-rehab-center, institutional-unspecified, mercantile-automotive-service, mercantile-gas-station, mercantile-grocery-market, mercantile-retail-store, mercantile-shopping-mall, mercantile-unspecified, outdoor-bus-stop, outdoor-city-park, outdoor-kiosk, outdoor-muni-mesh, outdoor-rest-area, outdoor-traffic-control, outdoor-unspecified, residential-boarding-house, residential-dormitory, residential-hotel, residential-private, residential-unspecified, storage-unspecified, unspecified, utility-unspecified, vehicular-airplane, vehicular-automobile, vehicular-bus, vehicular-ferry, vehicular-motorbike, vehicular-ship, vehicular-train, vehicular-unspecified], is: [optional, guessed]}
    interworking.venue-names: {type: composite, syntax: "VenueNameName:VenueNameLang", is: [list, optional]}
    interworking.wan-at-capacity: {type: bool, is: [optional]}
    interworking.wan-downlink: {type: int, range: [0, 4294967295], is: [optional]}
    interworking.wan-downlink-load: {type: int, range: [0, 4294967295], is: [optional]}
    interworking.wan-measurement-duration: {type: int, range: [0, 4294967295], is: [optional]}
    interworking.wan-status: {type: enum, words: [down, reserved, test, up], is: [optional, guessed]}
    interworking.wan-symmetric: {type: bool, is: [optional]}
    interworking.wan-uplink: {type: int, range: [0, 4294967295], is: [optional]}
    interworking.wan-uplink-load: {type: int, range: [0, 4294967295], is: [optional]}
    manager: {type: enum, words: [capsman, capsman-or-local, local], is: [optional, guessed]}
    max-clients: {type: int, range: [1, 1000], since: 7.18, is: [optional]}
    mode: {type: enum, words: [ap, station, station-bridge, station-pseudobridge], is: [optional, guessed]}
    multicast-enhance: {type: enum, words: [disabled, enabled], is: [optional, guessed]}
    name: {type: string, is: [generated]}
    qos-classifier: {type: enum, words: [dscp-high-3-bits, priority], is: [optional, guessed]}
    security: {type: ref, refers: [/interface/wifi/security], is: [optional, restricts]}
    security.authentication-types: {type: enum, words: [wpa-psk, wpa2-psk, wpa2-psk-sha2, wpa-eap, wpa2-eap, wpa3-psk, owe, wpa3-eap, wpa3-eap-192, wpa3-psk-gd, dpp], is: [set, optional, guessed, restricts]}
    security.beacon-protection: {type: enum, words: [disabled, enabled], since: 7.21, is: [optional, guessed]}
    security.connect-group: {type: string, is: [optional]}
    security.connect-priority: {type: composite, syntax: "ConnectAcceptPriority[/ConnectHoldPriority]", is: [optional]}
    security.dh-groups: {type: enum, words: [19, 20, 21], is: [set, optional, guessed]}
    security.disable-pmkid: {type: bool, is: [optional]}
    security.eap-accounting: {type: bool, is: [optional]}
    security.eap-anonymous-identity: {type: string, is: [optional]}
    security.eap-certificate-mode: {type: enum, words: [dont-verify-certificate, no-certificates, verify-certificate, verify-certificate-with-crl], is: [optional, guessed]}
    security.eap-methods: {type: enum, words: [peap, tls, ttls], is: [list, optional, guessed]}
    security.eap-password: {type: string, is: [optional, secret]}
    security.eap-tls-certificate: {type: ref, words: [none], refers: [/certificate], is: [optional]}
    security.eap-username: {type: string, is: [optional]}
    security.encryption: {type: enum, words: [tkip, ccmp, gcmp, ccmp-256, gcmp-256], is: [set, optional, guessed]}
    security.ft: {type: bool, is: [optional]}
    security.ft-mobility-domain: {type: hex, range: [0, FFFF], is: [optional]}
    security.ft-nas-identifier: {type: string, max-length: 96, is: [optional]}
    security.ft-over-ds: {type: bool, is: [optional]}
    security.ft-preserve-vlanid: {type: bool, is: [optional]}
    security.ft-r0-key-lifetime: {type: duration, range: [1s, 6w3d12h15m], is: [optional]}
    security.ft-reassociation-deadline: {type: duration, range: [0s, 1m10s], is: [optional]}
    security.group-encryption: {type: enum, words: [ccmp, ccmp-256, gcmp, gcmp-256, tkip], is: [optional, guessed]}
    security.group-key-update: {type: duration, range: [30s, 7101w3d6h28m15s], is: [optional]}
    security.management-encryption: {type: enum, words: [cmac, cmac-256, gmac, gmac-256], is: [optional, guessed]}
    security.management-protection: {type: enum, words: [allowed, disabled, required], is: [optional, guessed]}
    security.multi-passphrase-group: {type: ref, refers: [/interface/wifi/security/multi-passphrase:group], since: 7.17, is: [soft, optional]}
    security.owe-transition-interface: {type: ref, words: [auto], refers: [/interface/wifi], is: [optional]}
    security.passphrase: {type: string, is: [optional, secret]}
    security.sae-anti-clogging-threshold: {type: int, words: [disabled], is: [optional, guessed]}
    security.sae-max-failure-rate: {type: int, words: [disabled], is: [optional, guessed]}
    security.sae-pwe: {type: enum, words: [both, hash-to-element, hunting-and-pecking], is: [optional, guessed]}
    security.wps: {type: enum, words: [disable, push-button], is: [optional, guessed]}
    ssid: {type: string, max-length: 32, is: [optional]}
    station-roaming: {type: bool, since: 7.17, is: [optional]}
    steering: {type: ref, refers: [/interface/wifi/steering], is: [optional]}
    steering.2g-probe-delay: {type: bool, since: 7.18, is: [optional]}
    steering.neighbor-group: {type: string, is: [list, optional]}
    steering.rrm: {type: bool, is: [optional]}
    steering.transition-request-count: {type: int, words: [unlimited], since: 7.21, is: [optional, guessed]}
    steering.transition-request-period: {type: duration, since: 7.21, is: [optional]}
    steering.transition-threshold: {type: int, since: 7.21, is: [optional]}
    steering.transition-threshold-time: {type: duration, since: 7.21, is: [optional]}
    steering.transition-time: {type: duration, words: [immediate, unlimited], aliases: {"0": immediate}, since: 7.21, evidence: b, is: [optional]}
    steering.wnm: {type: bool, is: [optional]}
    tx-chains: {type: enum, words: [0, 1, 2, 3, 4, 5, 6, 7], is: [set, optional, guessed]}
    tx-power: {type: int, range: [0, 40], is: [optional]}

/interface/wifi/datapath:
  kind: list
  since: 7.13
  key: [name]
  unique:
    - {fields: [name], says: "must use unique name"}
  fields:
    bridge: {type: ref, words: [none], refers: [/interface/bridge], is: [optional]}
    bridge-cost: {type: int, range: [1, 200000000], is: [optional]}
    bridge-horizon: {type: int, words: [none], is: [optional, guessed]}
    client-isolation: {type: bool, is: [optional]}
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no}
    interface-list: {type: ref, refers: [/interface/list], is: [optional]}
    name: {type: string, is: [generated]}
    openflow-switch: {type: ref, refers: [/openflow], since: 7.20}
    traffic-processing: {type: enum, words: [on-cap, on-capsman, on-capsman-secure], since: 7.19, is: [optional, guessed]}
    vlan-id: {type: int, words: [none], is: [optional, guessed]}

/interface/wifi/interworking:
  kind: list
  since: 7.13
  key: [name]
  unique:
    - {fields: [name], says: "must use unique name"}
  fields:
    3gpp-info: {type: composite, syntax: 3gppMcc/3gppMnc, is: [list, optional]}
    3gpp-info-raw: {type: hexstring, since: 7.21, is: [optional]}
    authentication-types: {type: composite, syntax: "Value[:Url]", is: [set, optional]}
    comment: {type: string, is: [cosmetic]}
    connection-capabilities: {type: composite, syntax: "Protocol:ConnectionCap2", is: [list, optional]}
    disabled: {type: bool, default: no}
    domain-names: {type: string, is: [list, optional]}
    esr: {type: bool, is: [optional]}
    hessid: {type: mac, is: [optional]}
    hotspot20: {type: bool, is: [optional]}
    hotspot20-dgaf: {type: bool, is: [optional]}
    internet: {type: bool, is: [optional]}
    ipv4-availability: {type: enum, words: [double-nated, not-available, port-restricted, port-restricted-double-nated, port-restricted-single-nated, public, single-nated, unknown], is: [optional, guessed]}
    ipv6-availability: {type: enum, words: [available, not-available, unknown], is: [optional, guessed]}
    name: {type: string, is: [generated]}
    network-type: {type: enum, words: [emergency-only, personal-device, private, private-with-guest, public-chargeable, public-free, test, wildcard], is: [optional, guessed]}
    operational-classes: {type: int, range: [0, 4294967295], is: [list, optional]}
    operator-names: {type: composite, syntax: "OperatorNameName:OperatorNameLang", is: [list, optional]}
    realms: {type: composite, syntax: "RealmName:RealmAuth", is: [list, optional]}
    realms-raw: {type: hexstring, since: 7.21, is: [list, optional]}
    roaming-ois: {type: string, is: [list, optional]}
    uesa: {type: bool, is: [optional]}
    venue: {type: enum, words: [assembly-amphitheater, assembly-amusement-park, assembly-arena, assembly-bar, assembly-coffee-shop, assembly-convention-center, assembly-emergency-cc, assembly-library, assembly-museum, assembly-place-of-worship, assembly-restaurant, assembly-stadium, assembly-terminal, assembly-theater, assembly-unspecified, assembly-zoo, business-attorney-office, business-bank, business-doctor, business-fire-station, business-police-station, business-post-office, business-professional-office, business-rd-facility, business-unspecified, disabled, educational-primary-school, educational-secondary-school, educational-university-or-college, educational-unspecified, industrial-factory, industrial-unspecified, institutional-group-home, institutional-hospital, institutional-long-term-care, institutional-prison, institutional-rehab-center, institutional-unspecified, mercantile-automotive-service, mercantile-gas-station, mercantile-grocery-market, mercantile-retail-store, mercantile-shopping-mall, mercantile-unspecified, outdoor-bus-stop, outdoor-city-park, outdoor-kiosk, outdoor-muni-mesh, outdoor-rest-area, outdoor-traffic-control, outdoor-unspecified, residential-boarding-house, residential-dormitory, residential-hotel, residential-private, residential-unspecified, storage-unspecified, unspecified, utility-unspecified, vehicular-airplane, vehicular-automobile, vehicular-bus, vehicular-ferry, vehicular-motorbike, vehicular-ship, vehicular-train, vehicular-unspecified], is: [optional, guessed]}
    venue-names: {type: composite, syntax: "VenueNameName:VenueNameLang", is: [list, optional]}
    wan-at-capacity: {type: bool, is: [optional]}
    wan-downlink: {type: int, range: [0, 4294967295], is: [optional]}
    wan-downlink-load: {type: int, range: [0, 4294967295], is: [optional]}
    wan-measurement-duration: {type: int, range: [0, 4294967295], is: [optional]}
    wan-status: {type: enum, words: [down, reserved, test, up], is: [optional, guessed]}
    wan-symmetric: {type: bool, is: [optional]}
    wan-uplink: {type: int, range: [0, 4294967295], is: [optional]}
    wan-uplink-load: {type: int, range: [0, 4294967295], is: [optional]}

/interface/wifi/network:
  kind: list
  since: 7.22
  state: [managed]
  fields:
    beacon-interval: {type: duration, range: [100ms, 1s], is: [optional]}
    comment: {type: string, is: [cosmetic]}
    datapath.bridge: {type: ref, words: [none], refers: [/interface/bridge], is: [optional]}
    datapath.bridge-cost: {type: int, range: [1, 200000000], is: [optional]}
    datapath.bridge-horizon: {type: int, words: [none], is: [optional, guessed]}
    datapath.client-isolation: {type: bool, is: [optional]}
    datapath.interface-list: {type: ref, refers: [/interface/list], is: [optional]}
    datapath.openflow-switch: {type: ref, refers: [/openflow]}
    datapath.traffic-processing: {type: enum, words: [on-cap, on-capsman, on-capsman-secure], is: [optional, guessed]}
    datapath.vlan-id: {type: int, words: [none], is: [optional, guessed]}
    disabled: {type: bool, default: no}
    dtim-period: {type: int, range: [1, 255], is: [optional]}
    hide-ssid: {type: bool, is: [optional]}
    hw-protection-mode: {type: enum, words: [cts-to-self, none, rts-cts], is: [optional, guessed]}
    labels: {type: string, is: [list, optional, guessed]}
    max-clients: {type: int, range: [1, 1000], is: [optional]}
    mlo: {type: bool, is: [optional]}
    mode: {type: enum, words: [ap, meshpoint, station, station-bridge, station-pseudobridge], is: [optional, guessed]}
    multicast-enhance: {type: enum, words: [disabled, enabled], is: [optional, guessed]}
    qos-classifier: {type: enum, words: [dscp-high-3-bits, priority], is: [optional, guessed]}
    security.authentication-types: {type: enum, words: [wpa-psk, wpa2-psk, wpa2-psk-sha2, wpa-eap, wpa2-eap, wpa3-psk, owe, wpa3-eap, wpa3-eap-192, wpa3-psk-gd, dpp], is: [set, optional, guessed, restricts]}
    security.beacon-protection: {type: enum, words: [disabled, enabled], is: [optional, guessed]}
    security.connect-group: {type: string, is: [optional]}
    security.connect-priority: {type: composite, syntax: "ConnectAcceptPriority[/ConnectHoldPriority]", is: [optional]}
    security.dh-groups: {type: enum, words: [19, 20, 21], is: [set, optional, guessed]}
    security.disable-pmkid: {type: bool, is: [optional]}
    security.eap-accounting: {type: bool, is: [optional]}
    security.eap-anonymous-identity: {type: string, is: [optional]}
    security.eap-certificate-mode: {type: enum, words: [dont-verify-certificate, no-certificates, verify-certificate, verify-certificate-with-crl], is: [optional, guessed]}
    security.eap-methods: {type: enum, words: [peap, tls, ttls], is: [list, optional, guessed]}
    security.eap-password: {type: string, is: [optional, secret]}
    security.eap-tls-certificate: {type: ref, words: [none], refers: [/certificate], is: [optional]}
    security.eap-username: {type: string, is: [optional]}
    security.encryption: {type: enum, words: [tkip, ccmp, gcmp, ccmp-256, gcmp-256], is: [set, optional, guessed]}
    security.ft: {type: bool, is: [optional]}
    security.ft-mobility-domain: {type: hex, range: [0, FFFF], is: [optional]}
    security.ft-nas-identifier: {type: string, max-length: 96, is: [optional]}
    security.ft-over-ds: {type: bool, is: [optional]}
    security.ft-preserve-vlanid: {type: bool, is: [optional]}
    security.ft-r0-key-lifetime: {type: duration, range: [1s, 6w3d12h15m], is: [optional]}
    security.ft-reassociation-deadline: {type: duration, range: [0s, 1m10s], is: [optional]}
    security.group-encryption: {type: enum, words: [ccmp, ccmp-256, gcmp, gcmp-256, tkip], is: [optional, guessed]}
    security.group-key-update: {type: duration, range: [30s, 7101w3d6h28m15s], is: [optional]}
    security.management-encryption: {type: enum, words: [cmac, cmac-256, gmac, gmac-256], is: [optional, guessed]}
    security.management-protection: {type: enum, words: [allowed, disabled, required], is: [optional, guessed]}
    security.multi-passphrase-group: {type: ref, refers: [/interface/wifi/security/multi-passphrase:group], is: [soft, optional]}
    security.owe-transition-interface: {type: ref, words: [auto], refers: [/interface/wifi], is: [optional]}
    security.passphrase: {type: string, is: [optional, secret]}
    security.sae-anti-clogging-threshold: {type: int, words: [disabled], is: [optional, guessed]}
    security.sae-max-failure-rate: {type: int, words: [disabled], is: [optional, guessed]}
    security.sae-pwe: {type: enum, words: [both, hash-to-element, hunting-and-pecking], is: [optional, guessed]}
    security.wps: {type: enum, words: [disable, push-button], is: [optional, guessed]}
    ssid: {type: string, max-length: 32, is: [optional]}
    station-roaming: {type: bool, is: [optional]}

/interface/wifi/network/radio:
  kind: list
  since: 7.22
  state: [managed]
  fields:
    channel.afc: {type: any, since: 7.24}
    channel.band: {type: enum, words: [2ghz-ax, 2ghz-be, 2ghz-g, 2ghz-n, 5ghz-a, 5ghz-ac, 5ghz-ax, 5ghz-be, 5ghz-n, 60ghz-ad, 6ghz-ax, 6ghz-be, s1ghz-ah], is: [optional, guessed]}
    channel.deprioritize-unii-3-4: {type: bool, is: [optional]}
    channel.frequency: {type: composite, syntax: "Start[-End][:RangeStep]", is: [list, optional]}
    channel.preamble-puncturing: {type: bool, is: [optional]}
    channel.reselect-interval: {type: composite, syntax: "ReselectIntervalMin[..ReselectIntervalMax]", parts: [duration, duration], evidence: b, is: [optional]}
    channel.reselect-time: {type: composite, syntax: "ReselectTimeMin[..ReselectTimeMax]", is: [optional]}
    channel.secondary-frequency: {type: int, words: [disabled], range: [0, 4294967295], is: [list, optional]}
    channel.skip-dfs-channels: {type: enum, words: [10min-cac, all, disabled], is: [optional, guessed]}
    channel.width: {type: enum, words: [1/2/4/8mhz, 1/2/4mhz, 1/2mhz, 1mhz, 20/40/80+80mhz, 20/40/80/160/320mhz, 20/40/80/160mhz, 20/40/80mhz, 20/40mhz, 20/40mhz-Ce, 20/40mhz-eC, 20mhz, 2160/4320/2160/4320/2160/4320/6480mhz, 2160/4320/6480/8640mhz, 2160/4320mhz, 2160mhz], is: [optional, guessed]}
    comment: {type: string, is: [cosmetic]}
    configuration.antenna-gain: {type: int, range: [0, 30], is: [optional]}
    configuration.chains: {type: enum, words: [0, 1, 2, 3, 4, 5, 6, 7], is: [set, optional, guessed]}
    configuration.country: {type: enum, words: [Afghanistan, "Aland Islands", Albania, Algeria, "American Samoa", Andora, Anguilla, "Antigua and Barbuda", Argentina, Armenia, Aruba, Australia, Austria, Azerbaijan, Bahamas, Bahrain, Bangladesh, Barbados, Belarus, Belgium, Belize, Bermuda, Bhutan, Bolivia, "Bosnia and Herzegovina", Brazil, "British Virgin Islands", "Brunei Darussalam", Bulgaria, "Burkina Faso", Cambodia, Cameroon, Canada, "Cayman Islands", "Central Africa Republic", Chad, Chile, China, "Christmas Island", Colombia, "Cook Islands", "Costa Rica", Croatia, Cyprus, Czech, Denmark, Dominica, "Dominican Republic", "ETSI 5.5-5.7 Outdoor", Ecuador, Egypt, "El Salvador", Estonia, Ethiopia, "Falkland Islands", "Faroe Islands", Finland, France, "French Guiana", "French Polynesia", "French Southern Territories", Georgia, Germany, Ghana, Gibraltar, Greece, Greenland, Grenada, Guadeloupe, Guam, Guatemala, Guernsey, Guyana, Haiti, "Heard Island and McDonald Islands", "Holy See", Honduras, "Hong Kong", Hungary, Iceland, India, Indonesia, Iraq, Ireland, "Isle of Man", Israel, Italy, "Ivory Coast", Jamaica, Japan, Jersey, Jordan, Kazakhstan, Kenya, Kuwait, Latvia, Lebanon, Lesotho, Liechtenstein, Lithuania, Luxembourg, Macau, Malawi, Malaysia, Maldives, Malta, "Marshall Islands", Martinique, Mauritania, Mauritius, Mayotte, Mexico, Micronesia, Moldova, Monaco, Mongolia, Montenegro, Montserrat, Morocco, Myanmar, Namibia, Nepal, Netherlands, "Netherlands Antilles", "New Caledonia", "New Zealand", Nicaragua, Nigeria, Niue, "Norfolk Island", "North Macedonia", "Northern Mariana Islands", Norway, Oman, Pakistan, Palau, Panama, "Papua New Guinea", Paraguay, Peru, Philippines, Poland, Portugal, "Puerto Rico", Qatar, Reunion, Romania, Russia, Rwanda, "Saint Barthelemy", "Saint Helena, Ascension and Tristan da Cunha", "Saint Kitts and Nevis", "Saint Lucia", "Saint Martin", "Saint Pierre and Miquelon", "Saint Vincent and the Grenadines", Samoa, "San Marino", "Sao Tome and Principe", "Saudi Arabia", Senegal, Serbia, Singapore, "Sint Maarten", Slovakia, Slovenia, "South Africa", "South Korea", Spain, "Sri Lanka", Superchannel, Suriname, "Svalbard and Jan Mayen", Sweden, Switzerland, Taiwan, Tanzania, Thailand, Togo, "Trinidad and Tobago", Tunisia, Turkey, "Turks and Caicos", "UK 5.8 fixed", Uganda, Ukraine, "United Arab Emirates", "United Kingdom", "United States", "United States Minor Outlying Islands", Uruguay, Uzbekistan, Vanuatu, Venezuela, "Viet Nam", "Virgin Islands", "Wallis and Futuna", Yemen, Zimbabwe], is: [optional, guessed]}
    configuration.distance: {type: decimal, words: [indoors, dynamic], range: [0, 4294967.295], is: [optional]}
    configuration.installation: {type: enum, words: [indoor, outdoor, any], is: [optional, guessed]}
    configuration.tx-chains: {type: enum, words: [0, 1, 2, 3, 4, 5, 6, 7], is: [set, optional, guessed]}
    configuration.tx-power: {type: int, range: [0, 40], is: [optional]}
    disabled: {type: bool, default: no}
    extra-labels: {type: string, is: [list, optional]}
    labels: {type: string, is: [list, optional, guessed]}
    security.authentication-types: {type: enum, words: [wpa-psk, wpa2-psk, wpa2-psk-sha2, wpa-eap, wpa2-eap, wpa3-psk, owe, wpa3-eap, wpa3-eap-192, wpa3-psk-gd, dpp], is: [set, optional, guessed]}

/interface/wifi/provisioning:
  kind: ordered
  since: 7.13
  fields:
    action: {type: enum, words: [create-disabled, create-dynamic-enabled, create-enabled, none, use-network-config], default: none, is: [guessed]}
    address-ranges: {type: composite, syntax: AddressRangeStart-AddressRangeEnd, is: [list, optional, restricts]}
    comment: {type: string, is: [cosmetic]}
    common-name-regexp: {type: string, is: [optional, restricts]}
    disabled: {type: bool, default: no}
    identity-regexp: {type: string, is: [optional, restricts]}
    master-configuration: {type: ref, refers: [/interface/wifi/configuration], is: [optional]}
    multi-link-mode: {type: enum, words: [all, auto, disabled, master], since: 7.22, is: [optional, guessed]}
    name-format: {type: string}
    radio-mac: {type: mac, is: [optional, restricts]}
    slave-configurations: {type: ref, refers: [/interface/wifi/configuration], is: [list, optional]}
    slave-name-format: {type: string, since: 7.16}
    supported-bands: {type: enum, words: [2ghz-ax, 2ghz-be, 2ghz-g, 2ghz-n, 5ghz-a, 5ghz-ac, 5ghz-ax, 5ghz-be, 5ghz-n, 60ghz-ad, 6ghz-ax, 6ghz-be, s1ghz-ah], is: [set, optional, guessed, restricts]}
    supported-hw-caps: {type: enum, words: [beacon-protection, channel-switch, hw-protection-mode, mlo, qos-classifier-dscp, sniffer, spectral], since: 7.22, is: [list, optional, guessed]}

/interface/wifi/radio/settings:
  kind: settings
  since: 7.17
  fields:
    external-antenna: {type: bool, is: [optional]}
    wifi-band: {type: enum, words: [2.4GHz, 5GHz], is: [optional, guessed]}

/interface/wifi/security:
  kind: list
  since: 7.13
  is: [accounts]
  key: [name]
  unique:
    - {fields: [name], says: "must use unique name"}
  fields:
    authentication-types: {type: enum, words: [wpa-psk, wpa2-psk, wpa2-psk-sha2, wpa-eap, wpa2-eap, wpa3-psk, owe, wpa3-eap, wpa3-eap-192, wpa3-psk-gd, dpp], is: [set, optional, guessed, restricts]}
    beacon-protection: {type: enum, words: [disabled, enabled], since: 7.21, is: [optional, guessed]}
    comment: {type: string, is: [cosmetic]}
    connect-group: {type: string, is: [optional]}
    connect-priority: {type: composite, syntax: "ConnectAcceptPriority[/ConnectHoldPriority]", is: [optional]}
    dh-groups: {type: enum, words: [19, 20, 21], is: [set, optional, guessed]}
    disable-pmkid: {type: bool, is: [optional]}
    disabled: {type: bool, default: no}
    eap-accounting: {type: bool, is: [optional]}
    eap-anonymous-identity: {type: string, is: [optional]}
    eap-certificate-mode: {type: enum, words: [dont-verify-certificate, no-certificates, verify-certificate, verify-certificate-with-crl], is: [optional, guessed]}
    eap-methods: {type: enum, words: [peap, tls, ttls], is: [set, optional, guessed]}
    eap-password: {type: string, is: [optional, secret]}
    eap-tls-certificate: {type: ref, words: [none], refers: [/certificate], is: [optional]}
    eap-username: {type: string, is: [optional]}
    encryption: {type: enum, words: [tkip, ccmp, gcmp, ccmp-256, gcmp-256], is: [set, optional, guessed]}
    ft: {type: bool, is: [optional]}
    ft-mobility-domain: {type: hex, range: [0, FFFF], is: [optional]}
    ft-nas-identifier: {type: string, max-length: 96, is: [optional]}
    ft-over-ds: {type: bool, is: [optional]}
    ft-preserve-vlanid: {type: bool, is: [optional]}
    ft-r0-key-lifetime: {type: duration, range: [1s, 6w3d12h15m], is: [optional]}
    ft-reassociation-deadline: {type: duration, range: [0s, 1m10s], is: [optional]}
    group-encryption: {type: enum, words: [ccmp, ccmp-256, gcmp, gcmp-256, tkip], is: [optional, guessed]}
    group-key-update: {type: duration, range: [30s, 7101w3d6h28m15s], is: [optional]}
    management-encryption: {type: enum, words: [cmac, cmac-256, gmac, gmac-256], is: [optional, guessed]}
    management-protection: {type: enum, words: [allowed, disabled, required], is: [optional, guessed]}
    multi-passphrase-group: {type: ref, refers: [/interface/wifi/security/multi-passphrase:group], since: 7.17, is: [soft, optional]}
    name: {type: string, is: [generated]}
    owe-transition-interface: {type: ref, words: [auto], refers: [/interface/wifi], is: [optional]}
    passphrase: {type: string, is: [optional, secret]}
    sae-anti-clogging-threshold: {type: int, words: [disabled], is: [optional, guessed]}
    sae-max-failure-rate: {type: int, words: [disabled], is: [optional, guessed]}
    sae-pwe: {type: enum, words: [both, hash-to-element, hunting-and-pecking], is: [optional, guessed]}
    wps: {type: enum, words: [disable, push-button], is: [optional, guessed]}

/interface/wifi/security/multi-passphrase:
  kind: list
  since: 7.17
  state: [expired]
  fields:
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no}
    expires: {type: datetime, is: [optional]}
    group: {type: string, is: [expected]}
    isolation: {type: bool, is: [optional]}
    passphrase: {type: string, max-length: 64, is: [secret, distinguishing]}
    vlan-id: {type: int, words: [none], is: [optional, guessed]}

/interface/wifi/steering:
  kind: list
  since: 7.13
  key: [name]
  unique:
    - {fields: [name], says: "must use unique name"}
  fields:
    2g-probe-delay: {type: bool, since: 7.18, is: [optional]}
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no}
    name: {type: string, is: [generated]}
    neighbor-group: {type: string, is: [list, optional]}
    rrm: {type: bool, is: [optional]}
    transition-request-count: {type: int, words: [unlimited], since: 7.21, is: [optional, guessed]}
    transition-request-period: {type: duration, since: 7.21, is: [optional]}
    transition-threshold: {type: int, since: 7.21, is: [optional]}
    transition-threshold-time: {type: duration, since: 7.21, is: [optional]}
    transition-time: {type: duration, words: [immediate, unlimited], aliases: {"0": immediate}, since: 7.21, evidence: b, is: [optional]}
    wnm: {type: bool, is: [optional]}
