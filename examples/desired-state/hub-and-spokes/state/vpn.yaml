prune: false

/ip/address:
  - {address: "${{ lan | host_cidr(1) }}", interface: bridge}

use:
  - module: modules/wireguard.yaml
    with: {network: 10.99.0.0/24}
