# Three branches that reach each other through a WireGuard hub. Try it on simulated routers:
#
#   for id in HQ RIGA TARTU OULU; do export WG_KEY_$id=$(head -c 32 /dev/urandom | base64); done
#   mikromcp apply --lab --config examples/desired-state/hub-and-spokes/routers.yaml --all
#
# A new branch takes one line here, and a key. Only the hub needs an address that the others can reach.

state: [state]

defaults:
  credentials: {source: env, envPrefix: FLEET}
  tags: [spoke]

routers:
  hq: {host: 192.0.2.1, tags: [hub], vars: {number: 1, lan: 10.1.0.0/24}}
  riga: {host: 192.0.2.2, vars: {number: 2, lan: 10.2.0.0/24}}
  tartu: {host: 192.0.2.3, vars: {number: 3, lan: 10.3.0.0/24}}
  oulu: {host: 192.0.2.4, vars: {number: 4, lan: 10.4.0.0/24}}
