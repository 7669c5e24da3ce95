/app:
  kind: list
  formerly: [{until: 7.21, kind: fixed, evidence: a}]
  package: container
  since: 7.21
  is: [irreplaceable, harmless, not-imported, accounts]
  key: [name]
  state: [app-size, app-store-url, category, cmds, configs, containers, cpu-usage, custom, data-size, default-credentials, default-network, description, from-app-store, interface, ip-address, memory-current, name, project-page, running, status, ui-url, variables-to-use-in-environment]
  fields:
    auto-update: {type: any}
    container-command-lines: {type: string, since: 7.23}
    devices: {type: any, since: 7.23}
    disabled: {type: bool, default: no, is: [guessed]}
    environment: {type: string, is: [private]}
    extra-mounts: {type: string}
    firewall-redirects: {type: any}
    network: {type: any}
    network-outgoing-access: {type: any, since: 7.23}
    network-pvid: {type: int, since: 7.23, is: [guessed]}
    required-hw-devices: {type: string, since: 7.23}
    required-mounts: {type: string}
    secrets: {type: string, since: 7.23, is: [secret]}
    use-https: {type: any, since: 7.22}
    yaml: {type: string, since: 7.22, is: [private]}
    hw-device-access: {type: any, until: 7.22}
    pvid: {type: int, since: 7.22, until: 7.22, is: [guessed]}

/app/settings:
  kind: settings
  is: [harmless, not-imported]
  package: container
  since: 7.21
  state: [assumed-download-path, assumed-lan-bridge, assumed-media-path, assumed-router-ip, certificate, certificate-status]
  fields:
    app-store-urls: {type: string, since: 7.22, is: [url]}
    auto-update: {type: any}
    disk: {type: any}
    download-path: {type: string}
    lan-bridge: {type: any}
    media-path: {type: string}
    registry-mirrors: {type: string}
    router-ip: {type: ip, family: 4}
    show-in-webfig: {type: any}

/container:
  kind: list
  device-mode: container
  package: container
  is: [irreplaceable, harmless]
  key: [name]
  other-keys: [[root-dir, name], [interface, name, root-dir, remote-image]]
  state: [arch, config-json, container-size, cpu-usage, data-size, default-cmd, default-entrypoint, default-healthcheck-cmd, default-healthcheck-interval, default-healthcheck-retries, default-healthcheck-start-interval, default-healthcheck-start-period, default-healthcheck-timeout, default-shell, default-stop-signal, default-user, default-workdir, deleting, env-current, healthy, image-id, layers, memory-current, os, restart-count, running, starting, starting-with-healthcheck, repo, status, stopped, stopping, tag, unhealthy]
  fields:
    check-certificate: {type: bool, since: 7.20, is: [guessed]}
    cmd: {type: string}
    comment: {type: string, is: [cosmetic]}
    cpu-list: {type: any, since: 7.21}
    default-dns: {type: ip, since: 7.23, is: [list, guessed]}
    devices: {type: any, since: 7.20, is: [list]}
    dns: {type: ip, is: [list, guessed]}
    domain-name: {type: string}
    entrypoint: {type: string}
    env: {type: string, since: 7.21, is: [private]}
    envlists: {type: ref, refers: [/container/envs:list], since: 7.20, is: [list]}
    file: {type: string, shown-since: 7.20, evidence: b, is: [create-only]}
    healthcheck-cmd: {type: string, since: 7.22}
    healthcheck-interval: {type: duration, range: [1s, 7w17h2m47s295ms], since: 7.22}
    healthcheck-retries: {type: int, since: 7.22, is: [guessed]}
    healthcheck-start-interval: {type: duration, range: [1s, 7w17h2m47s295ms], since: 7.22}
    healthcheck-start-period: {type: duration, since: 7.22}
    healthcheck-status: {type: string, since: 7.22}
    healthcheck-timeout: {type: duration, range: [1s, 7w17h2m47s295ms], since: 7.22}
    hostname: {type: string}
    hosts: {type: string, since: 7.21}
    ignore-remote-image-change: {type: any, since: 7.23.2}
    interface: {type: ref, refers: [/interface/veth], is: [list, expected]}
    layer-dir: {type: string, implied-start: /, since: 7.21, evidence: c}
    logging: {type: bool, is: [guessed]}
    memory-high: {type: bytes, or: [string], words: [unlimited], aliases: {"0": unlimited}, since: 7.20, evidence: b, is: [guessed]}
    memory-max: {type: bytes, or: [string], words: [unlimited], aliases: {"0": unlimited}, since: 7.23, evidence: c, is: [guessed]}
    mount: {type: any, since: 7.21}
    mountlists: {type: ref, refers: [/container/mounts:list], since: 7.21, is: [list]}
    name: {type: string, since: 7.19, is: [generated]}
    privileged: {type: any, since: 7.24}
    remote-image: {type: string, implied-end: ":latest", shown-as: image, shown-in: [repo, tag], shown-since: 7.20, evidence: a, is: [create-only]}
    restart-interval: {type: duration, since: 7.23}
    restart-max-count: {type: any, since: 7.23}
    restart-policy: {type: enum, words: [always, no, on-failure], since: 7.23, is: [guessed]}
    root-dir: {type: string, implied-start: /, evidence: c}
    shell: {type: string, since: 7.23}
    shm-size: {type: bytes, or: [string], since: 7.21.2, is: [guessed]}
    start-on-boot: {type: bool, is: [guessed]}
    stop-on-unhealthy: {type: any, since: 7.23}
    stop-signal: {type: enum, words: [1-SIGHUP, 10-SIGUSR1, 11-SIGSEGV, 12-SIGUSR2, 13-SIGPIPE, 14-SIGALRM, 15-SIGTERM, 16-SIGSTKFLT, 17-SIGCHLD, 18-SIGCONT, 19-SIGSTOP, 2-SIGINT, 20-SIGTSTP, 21-SIGTTIN, 22-SIGTTOU, 23-SIGURG, 24-SIGXCPU, 25-SIGXFSZ, 26-SIGVTALRM, 27-SIGPROF, 28-SIGWINCH, 29-SIGIO, 3-SIGQUIT, 30-SIGPWR, 31-SIGSYS, 4-SIGILL, 5-SIGTRAP, 6-SIGABTR, 7-SIGBUS, 8-SIGFPE, 9-SIGKILL], is: [guessed]}
    stop-time: {type: duration, since: 7.21}
    swap-max: {type: bytes, words: [unlimited], since: 7.24, evidence: c, is: [guessed]}
    tmpfs: {type: string, since: 7.21.2}
    user: {type: string}
    workdir: {type: string}
    auto-restart-interval: {type: duration, since: 7.20, until: 7.22}
    envlist: {type: ref, refers: [/container/envs:list], until: 7.19, becomes: envlists, is: [list]}
    mounts: {type: any, until: 7.20, is: [list]}

/container/config:
  kind: settings
  is: [harmless]
  package: container
  state: [assumed-registry-url, memory-current]
  fields:
    layer-dir: {type: string, implied-start: /, since: 7.11, evidence: c}
    memory-high: {type: bytes, or: [string], words: [unlimited], aliases: {"0": unlimited}, since: 7.20, evidence: b, is: [guessed]}
    memory-max: {type: bytes, or: [string], words: [unlimited], aliases: {"0": unlimited}, since: 7.23, evidence: c, is: [guessed]}
    password: {type: string, is: [secret]}
    registry-url: {type: string, is: [url]}
    swap-max: {type: bytes, words: [unlimited], since: 7.24, evidence: c, is: [guessed]}
    tmpdir: {type: string, implied-start: /, evidence: c}
    username: {type: string}
    ram-high: {type: bytes, words: [unlimited], aliases: {"0": unlimited}, until: 7.19, becomes: memory-high, evidence: c, is: [guessed]}

/container/envs:
  kind: list
  is: [harmless]
  package: container
  key: [key, list, name]
  fields:
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no, since: 7.21, is: [guessed]}
    key: {type: string, is: [expected]}
    list: {type: string, since: 7.20}
    value: {type: string, is: [expected, private]}
    name: {type: string, until: 7.19, becomes: list, is: [generated]}

/container/mounts:
  kind: list
  is: [harmless]
  package: container
  key: [dst, list, name]
  fields:
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no, since: 7.21, is: [guessed]}
    dst: {type: string, implied-start: /, evidence: b, is: [expected]}
    list: {type: string, since: 7.21}
    mode: {type: enum, words: [ro, "ro,noexec", rw, "rw,noexec"], since: 7.23, is: [guessed]}
    src: {type: string, implied-start: /, default: /, evidence: b}
    name: {type: string, until: 7.20, becomes: list, is: [generated]}
    read-only: {type: bool, default: no, since: 7.20, until: 7.22, is: [guessed]}

/disk:
  kind: list
  is: [irreplaceable, harmless]
  key: [slot]
  state: [acquired, active-time, available-spare, available-spare-threshold, block-device, controller-busy-time, critical-temperature, critical-temperature-time, critical-warning, discard-bytes, discard-merges, discard-ops, discard-time, empty, encrypted, flush-ops, flush-time, formatting, free, free-inodes, fs, fs-label, fs-uuid, fw-version, guid-partition-table, host-read-bytes, host-read-cmds, host-write-bytes, host-write-cmds, in-flight-ops, interface, interface-speed, io-errors, io-ops, model, mount-point, mounted, nvme-tcp-secret, nvme-tcp-server-secret, partition, percentage-used, power-cycles, power-on-time, raid-member, raid-member-state, raid-uuid, read-bytes, read-merges, read-ops, read-ops-per-second, read-rate, read-time, sector-size, self-encrypted-and-locked, self-encryption-enabled, self-encryption-supported, serial, size, slot-default, sshfs-local-user, state, swap-enabled, temperature, temperatures, total-inodes, unrecovered-integrity-errors, unsafe-shutdowns, use, wait-time, warning-temperature, warning-temperature-time, write-bytes, write-merges, write-ops, write-ops-per-second, write-rate, write-time]
  fields:
    comment: {type: string, is: [cosmetic]}
    compress: {type: bool, since: 7.18}
    crypted-backend: {type: any}
    disabled: {type: bool, default: no}
    encryption-key: {type: string, is: [secret]}
    file-offset: {type: int, range: [0, 18446744073709551615], since: 7.17}
    file-path: {type: string, since: 7.17}
    file-size: {type: bytes, words: [auto], since: 7.17, is: [guessed]}
    iscsi-address: {type: ip, family: 4}
    iscsi-export: {type: bool}
    iscsi-iqn: {type: string}
    iscsi-port: {type: int, is: [guessed]}
    iscsi-server-iqn: {type: string, since: 7.21}
    iscsi-server-port: {type: int, since: 7.21, is: [guessed]}
    media-interface: {type: ref, words: [none], refers: [/interface], since: 7.15}
    media-sharing: {type: bool, since: 7.15}
    mount-filesystem: {type: bool, since: 7.17}
    mount-point-template: {type: string, since: 7.17, is: [optional]}
    mount-read-only: {type: bool, since: 7.17}
    nfs-address: {type: ip, family: 4}
    nfs-share: {type: string}
    nfs-sharing: {type: bool, since: 7.14}
    nvme-tcp-address: {type: ip, family: 4}
    nvme-tcp-export: {type: bool}
    nvme-tcp-host-name: {type: string}
    nvme-tcp-nqn: {type: string, since: 7.21}
    nvme-tcp-password: {type: string, is: [secret]}
    nvme-tcp-port: {type: int, is: [guessed]}
    nvme-tcp-server-allow-host-name: {type: string, is: [restricts]}
    nvme-tcp-server-nqn: {type: string, since: 7.21}
    nvme-tcp-server-password: {type: string, is: [secret]}
    nvme-tcp-server-port: {type: int, is: [guessed]}
    parent: {type: any}
    partition-number: {type: int, range: [1, 128]}
    partition-offset: {type: int, words: [auto], is: [guessed]}
    partition-size: {type: int, range: [0, 18446744073709551615]}
    raid-chunk-size: {type: enum, words: [128K, 1M, 256K, 2M, 4M, 512K, 64K], is: [guessed]}
    raid-device-count: {type: int, is: [guessed]}
    raid-master: {type: any}
    raid-max-component-size: {type: bytes, or: [string], is: [guessed]}
    raid-member-failed: {type: bool}
    raid-role: {type: any}
    raid-type: {type: enum, or: [int], words: [0, 1, 4, 5, 6, faulty, linear], is: [guessed]}
    ramdisk-size: {type: bytes, or: [string], is: [guessed]}
    self-encryption-password: {type: string, is: [secret]}
    slot: {type: string}
    smb-address: {type: ip, family: 4}
    smb-encryption: {type: bool}
    smb-password: {type: string, is: [secret]}
    smb-server-encryption: {type: bool, since: 7.21}
    smb-server-password: {type: string, since: 7.21, is: [secret]}
    smb-server-user: {type: ref, refers: [/ip/smb/users], since: 7.21}
    smb-share: {type: string}
    smb-sharing: {type: bool, since: 7.14}
    smb-user: {type: string}
    sshfs-address: {type: string, since: 7.17}
    sshfs-password: {type: string, since: 7.17, is: [secret]}
    sshfs-path: {type: string, since: 7.17}
    sshfs-port: {type: int, range: [0, 65535], since: 7.17}
    sshfs-user: {type: string, since: 7.17}
    swap: {type: bool, since: 7.17}
    tmpfs-max-size: {type: int, range: [0, 18446744073709551615]}
    type: {type: enum, words: [crypted, file, hardware, iscsi, nfs, nvme-tcp, partition, raid, ramdisk, smb, sshfs, tmpfs], is: [guessed]}
    nfs-export: {type: any, until: 7.13}
    nvme-tcp-name: {type: string, until: 7.20}
    smb-export: {type: any, until: 7.13}

/disk/btrfs/filesystem:
  kind: fixed
  is: [harmless, not-imported]
  package: rose-storage
  since: 7.18
  state: [balance-status, balancing, corruption-errors, dev-ids, devs, flush-errors, generation-errors, missing-devs, read-errors, replace-status, replacing, scrub-status, scrubbing, spaces, total-devs, uuid, write-errors]
  fields:
    default-subvolume: {type: any}
    label: {type: string}

/disk/btrfs/subvolume:
  kind: list
  package: rose-storage
  since: 7.18
  is: [irreplaceable, harmless, not-imported]
  key: [name]
  state: [creation-time, dead, fullname, generation, mounted, path, received-uuid, recv-time, recv-trans-id, send-time, send-trans-id, snapshot, snapshots, subvolume-id, top-level, uuid]
  fields:
    fs: {type: any}
    mount: {type: any}
    mountpoint: {type: string}
    name: {type: string, is: [generated]}
    parent: {type: any}
    read-only: {type: bool, is: [guessed]}

/disk/settings:
  kind: settings
  is: [harmless]
  since: 7.14
  fields:
    auto-media-interface: {type: ref, words: [none], default: none, refers: [/interface], since: 7.15, is: [incidental, confirmed]}
    auto-media-sharing: {type: bool, default: no, since: 7.15, is: [confirmed]}
    auto-smb-sharing: {type: bool, default: no, is: [confirmed]}
    auto-smb-user: {type: ref, default: guest, refers: [/ip/smb/users], is: [confirmed]}
    default-mount-point-template: {type: string, default: "[slot]", since: 7.17, is: [confirmed]}

/disk/smb-share:
  kind: list
  package: rose-storage
  since: 7.10
  until: "7.13"
  key: [name]
  fields:
    comment: {type: string, is: [cosmetic]}
    directory: {type: string}
    disabled: {type: bool, default: no, is: [guessed]}
    invalid-users: {type: any}
    name: {type: string}
    read-only: {type: bool, is: [guessed]}
    require-encryption: {type: bool, is: [guessed]}
    valid-users: {type: any}

/disk/smb-user:
  kind: list
  package: rose-storage
  since: 7.10
  until: "7.13"
  key: [name]
  fields:
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no, is: [guessed]}
    name: {type: string}
    password: {type: string, is: [secret]}

/dude:
  kind: settings
  is: [harmless, not-imported]
  package: dude
  state: [status]
  fields:
    data-directory: {type: string}
    enabled: {type: bool, is: [guessed]}

/dude/agent:
  kind: list
  is: [harmless, not-imported]
  package: dude
  key: [name]
  fields:
    comment: {type: string, is: [cosmetic]}
    name: {type: string, is: [generated]}

/dude/device:
  kind: list
  is: [harmless, not-imported]
  package: dude
  key: [name]
  fields:
    comment: {type: string, is: [cosmetic]}
    name: {type: string, is: [generated]}

/dude/device-type:
  kind: list
  is: [harmless, not-imported]
  package: dude
  key: [name]
  fields:
    comment: {type: string, is: [cosmetic]}
    name: {type: string, is: [generated]}

/dude/notification:
  kind: list
  is: [harmless, not-imported]
  package: dude
  key: [name]
  fields:
    comment: {type: string, is: [cosmetic]}
    name: {type: string, is: [generated]}

/dude/probe:
  kind: list
  is: [harmless, not-imported]
  package: dude
  key: [name]
  fields:
    comment: {type: string, is: [cosmetic]}
    name: {type: string, is: [generated]}

/dude/service:
  kind: list
  is: [harmless, not-imported]
  package: dude
  key: [name]
  fields:
    comment: {type: string, is: [cosmetic]}
    name: {type: string, is: [generated]}

/file:
  kind: list
  is: [irreplaceable, harmless, not-imported]
  key: [name]
  unique:
    - {fields: [name]}
  state: [last-modified, package-architecture, package-build-time, package-name, package-version, shared, size, url]
  fields:
    contents: {type: string, max-length: 61440, is: [private, file-contents]}
    name: {type: string, is: [generated]}
    type: {type: string, words: [directory, file], default: file, since: 7.15}

/file/rsync-daemon:
  kind: settings
  is: [harmless, not-imported]
  package: rose-storage
  since: 7.16
  fields:
    enabled: {type: bool, is: [guessed]}

/file/sync:
  kind: list
  is: [harmless, not-imported]
  package: rose-storage
  state: [invalid]
  fields:
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no, is: [guessed]}
    local-path: {type: string}
    mode: {type: enum, words: [download, upload], is: [guessed]}
    password: {type: string, is: [secret]}
    remote-address: {type: string, since: 7.16}
    remote-path: {type: string}
    user: {type: string}
    remote-addrs: {type: string, until: 7.15}
    status: {type: string, until: 7.15}

/rsync-daemon:
  kind: settings
  package: rose-storage
  until: "7.15"
  fields:
    enabled: {type: bool, is: [guessed]}

/tr069-client:
  kind: settings
  package: tr069-client
  state: [last-session-error, retry-count, status]
  fields:
    acs-url: {type: string, is: [url]}
    check-certificate: {type: enum, words: [no, yes], is: [guessed]}
    client-certificate: {type: ref, words: [none], refers: [/certificate]}
    connection-request-password: {type: string, is: [secret]}
    connection-request-port: {type: int, is: [guessed]}
    connection-request-username: {type: string}
    enabled: {type: bool, is: [guessed]}
    password: {type: string, is: [secret]}
    periodic-inform-enabled: {type: any}
    periodic-inform-interval: {type: duration, range: [1s, 7101w3d6h28m15s]}
    provisioning-code: {type: string}
    username: {type: string}

/zerotier:
  kind: list
  device-mode: zerotier
  package: zerotier
  is: [hardware, accounts]
  key: [name]
  state: [identity-public, identity.public, moons, online, state, tcp-fallback]
  fields:
    backup-priorities: {type: any}
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no, is: [guessed]}
    identity: {type: any, is: [secret]}
    interfaces: {type: ref, refers: [/interface], is: [list]}
    name: {type: string, is: [generated]}
    port: {type: int, range: [1, 65535], is: [guessed]}
    route-distance: {type: int, is: [guessed]}

/zerotier/controller:
  kind: list
  package: zerotier
  is: [hardware]
  key: [name]
  state: [inactive]
  fields:
    broadcast: {type: bool, is: [guessed]}
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no, is: [guessed]}
    instance: {type: ref, refers: [/zerotier], is: [expected]}
    ip-range: {type: any}
    ip6-6plane: {type: bool, is: [guessed]}
    ip6-range: {type: any}
    ip6-rfc4193: {type: bool, is: [guessed]}
    mtu: {type: int, range: [1, 65535], is: [guessed]}
    multicast-limit: {type: int, is: [guessed]}
    name: {type: string, is: [generated]}
    network: {type: string, is: [expected, guessed]}
    private: {type: bool, is: [guessed]}
    routes: {type: any, is: [list]}

/zerotier/controller/member:
  kind: list
  package: zerotier
  is: [hardware]
  key: [network, zt-address]
  state: [inactive, last-seen, lost]
  fields:
    authorized: {type: bool, is: [guessed]}
    bridge: {type: bool, is: [guessed]}
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no, is: [guessed]}
    ip-address: {type: any}
    name: {type: string, is: [generated]}
    network: {type: any}
    zt-address: {type: string}

/zerotier/interface:
  kind: list
  package: zerotier
  is: [hardware, interface]
  listed-as: zerotier
  key: [name]
  state: [bridge, dhcp, mac-address, mtu, network-name, running, status, type]
  fields:
    allow-default: {type: bool, is: [guessed]}
    allow-global: {type: bool, is: [guessed]}
    allow-managed: {type: bool, is: [guessed]}
    arp-timeout: {type: duration, words: [auto], aliases: {"0": auto}, evidence: b, is: [guessed]}
    comment: {type: string, is: [cosmetic]}
    disable-running-check: {type: bool, is: [guessed]}
    disabled: {type: bool, default: no, is: [guessed]}
    instance: {type: ref, refers: [/zerotier], is: [expected]}
    name: {type: string, is: [generated]}
    network: {type: string, is: [expected]}

/zerotier/peer/hint:
  kind: list
  package: zerotier
  is: [hardware]
  fields:
    addresses: {type: any}
    comment: {type: string, is: [cosmetic]}
    disabled: {type: bool, default: no, is: [guessed]}
    identity: {type: string}
    instance: {type: any}
