# The part of the JSON Schema of state files that does not come from the catalog.

properties:
  routers: {description: "The ids, or globs, of the routers that this file applies to.", allOf: [{type: [string, number, array], items: {type: [string, number]}}]}
  tags: {description: "The tags of the routers that this file applies to.", allOf: [{type: [string, number, array], items: {type: [string, number]}}]}
  vars: {description: "Values for `${{ }}` expressions.", type: object}
  $if: {description: "An expression that keeps or drops the whole file.", type: [string, boolean]}
  params: {description: "Makes the file a module: each parameter with its default, or `null` if it is required.", type: object}
  use: {description: "The modules that this file uses.", type: array, items: {$ref: "#/definitions/use"}}
  own: {description: "`all`, or globs of the menus in which whatever no file declares is drift.", type: [string, array], items: {type: string}}
  prune: {$ref: "#/definitions/prune"}
  expect:
    description: "What must be true of traffic, or else the plan fails."
    type: array
    items:
      type: object
      properties:
        name: {description: "What errors call it.", type: [string, number]}
        from: &end
          description: "An interface, an interface list, an address, `router`, `internet` or `any`, or a list of those."
          anyOf:
            - &one-end
              anyOf:
                - {type: [string, number, "null"]}
                - type: object
                  properties:
                    interface: {description: "Interfaces or interface lists. A `!` turns it round.", type: [string, number, array]}
                    address: {description: "Addresses, prefixes or ranges. A `!` turns it round.", type: [string, number, array]}
                    address-list: {description: "Address lists. A `!` turns it round.", type: [string, number, array]}
                  additionalProperties: false
            - type: array
              items: *one-end
        to: *end
        allow: {description: "Services that arrive from every source and are answered, such as `tcp/443`.", type: [string, number, array]}
        deny: {description: "Services that never arrive, or `all`.", type: [string, number, array]}
        only: {description: "The only services that may arrive.", type: [string, number, array]}
        family: {description: "By default both.", anyOf: [{enum: [ipv4, ipv6, both]}, {$ref: "#/definitions/indirect"}]}
        $if: {$ref: "#/definitions/if"}
        $each: {$ref: "#/definitions/each"}
        "<<": {}
      required: [from, to]
      anyOf: [{required: [allow]}, {required: [deny]}, {required: [only]}]
      additionalProperties: false
  checks:
    description: "What must work after an apply, or else it is undone."
    type: array
    items:
      anyOf:
        - {const: standard}
        - type: object
          properties:
            standard: {description: "What was up before the apply is up after it.", allOf: [{$ref: "#/definitions/truth"}]}
            ping: {description: "An address or a name that must answer the router's ping.", type: [string, number]}
            from: {description: "The source address of the ping.", type: [string, number]}
            resolve: {description: "A name that the router must resolve.", type: [string, number]}
            menu: {description: "Any menu that can be printed.", type: [string, number]}
            where: {description: "Picks the rows.", allOf: [{$ref: "#/definitions/selector"}]}
            expect: {description: "What the rows must show. A value may compare, as in `>1000`.", allOf: [{$ref: "#/definitions/selector"}]}
            count: {description: "At least so many rows. Without it, all that `where` picks, and at least one.", type: [string, number]}
            name: {description: "What reports call the check.", type: [string, number]}
            within: {description: "How long it may take to pass. Default: 30s.", type: [string, number]}
            $if: {$ref: "#/definitions/if"}
            $each: {$ref: "#/definitions/each"}
            "<<": {}
          oneOf: [{required: [standard]}, {required: [ping]}, {required: [resolve]}, {required: [menu]}]
          additionalProperties: false
  $schema: {type: string}

definitions:
  truth: {anyOf: [{enum: ["yes", "no"]}, {type: boolean}, {type: string, pattern: "^([Yy]es|YES|[Nn]o|NO|[Tt]rue|TRUE|[Ff]alse|FALSE|on|off)$"}]}
  # What any field takes, whatever its type. Globs are for the rows marked `$absent`.
  indirect:
    anyOf:
      - {type: ["null", array]}
      - {type: string, pattern: "\\$\\{\\{|[*?]|^$"}
      - &env {type: object, properties: {env: {type: [string, number]}, optional: {$ref: "#/definitions/truth"}}, required: [env], additionalProperties: false}
      - &file {type: object, properties: {file: {type: [string, number]}, optional: {$ref: "#/definitions/truth"}}, required: [file], additionalProperties: false}
      - &secret {type: object, properties: {secret: {type: [string, number]}, optional: {$ref: "#/definitions/truth"}}, required: [secret], additionalProperties: false}
      - {type: object, properties: {hex: {type: [string, number]}, optional: {$ref: "#/definitions/truth"}}, required: [hex], additionalProperties: false}
  value: {anyOf: [{type: [string, number, boolean]}, {$ref: "#/definitions/indirect"}]}
  yes-or-no: {anyOf: [{$ref: "#/definitions/truth"}, {$ref: "#/definitions/indirect"}]}
  selector: {type: object, minProperties: 1, additionalProperties: {$ref: "#/definitions/value"}}
  prune: {description: "Whether rows that no file declares are removed.", allOf: [{$ref: "#/definitions/truth"}]}
  scope: {description: "The rows that this block owns.", allOf: [{$ref: "#/definitions/selector"}]}
  ignore: {description: "Rows to leave alone.", anyOf: [{$ref: "#/definitions/selector"}, {type: array, items: {$ref: "#/definitions/selector"}}]}
  keep: {description: "Fields that someone else manages: set on create, and otherwise left alone.", type: [string, array], items: {type: string}}
  max-remove: {description: "How many rows one run may remove: `20` or `50%`.", type: [integer, string]}
  use:
    type: object
    properties:
      module: {description: "A file with `params`. The path starts from this file's folder.", type: string}
      each: {description: "A list, or an expression that yields one: a use for each `item`.", type: [string, array]}
      with: {description: "Values for the module's parameters.", type: [object, string]}
      $if: {$ref: "#/definitions/if"}
    required: [module]
    patternProperties: {"^<<$": {}}
    additionalProperties: false
  if: {description: "An expression that keeps or drops what it stands in.", type: [string, boolean]}
  each: {description: "A list, or an expression that yields one: a row for each `item`.", type: [string, array]}
  absent: {description: "The row that matches these fields must not exist.", type: [string, boolean]}
  override: {description: "This row wins where it disagrees with an earlier one.", allOf: [{$ref: "#/definitions/truth"}]}
  was: {description: "The row to change in place.", anyOf: [{$ref: "#/definitions/selector"}, {type: "null"}]}
  replace: {description: "Where the row cannot be edited, remove it and add it again.", allOf: [{$ref: "#/definitions/truth"}]}
  import:
    description: "The PEM file of a certificate, with its chain, and its private key."
    type: object
    properties:
      file: {type: string}
      key:
        anyOf:
          - *env
          - *file
          - *secret
    required: [file]
    additionalProperties: false
  sign:
    description: "Has the router sign the certificate."
    anyOf: [{const: self}, {type: object, properties: {ca: {type: string}}, required: [ca], additionalProperties: false}]
  before: {description: "The row that this one goes before.", allOf: [{$ref: "#/definitions/selector"}]}
  after: {description: "The row that this one goes after.", allOf: [{$ref: "#/definitions/selector"}]}
