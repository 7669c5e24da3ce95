# A small provider: two sites, each with an office and a tower. Try it on simulated routers:
#
#   mikromcp apply --lab --config examples/desired-state/fleet/routers.yaml --all
#
# Tags choose a router's layers, and `number` gives it its addresses.

state: [state]

defaults:
  transport: api
  credentials: {source: env, envPrefix: FLEET}
  rosVersion: "7.20"

routers:
  riga-office: {host: 192.0.2.1, tags: [office, riga], vars: {number: 1}}
  riga-tower: {host: 192.0.2.2, tags: [tower, riga], vars: {number: 2}}
  tartu-office: {host: 192.0.2.3, tags: [office, tartu], vars: {number: 3}}
  tartu-tower: {host: 192.0.2.4, tags: [tower, tartu], vars: {number: 4}, rosVersion: "7.15"}
