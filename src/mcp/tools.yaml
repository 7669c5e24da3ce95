# The tools. Each output schema also admits the error object.

error:
  type: object
  required: [name, category, code, message, recoverability, errorClass, retryable, error]
  properties:
    name: {const: MikroMCPError}
    category: &string {type: string}
    code: *string
    message: *string
    details: &object {type: object}
    recoverability:
      type: object
      required: [retryable, suggestedAction]
      properties:
        retryable: &boolean {type: boolean}
        retryAfterMs: &integer {type: integer}
        suggestedAction: *string
        alternativeTools: &strings {type: array, items: *string}
    errorClass: *string
    statusCode: *integer
    retryable: *boolean
    error: {type: object, required: [type, code, message]}

step-output:
  type: object
  required: [routerId, action]
  properties:
    routerId: *string
    action: &action {enum: [created, updated, removed, already_exists, no_change, already_removed, dry_run, would_fail, rolled_back]}
    diff: &diff
      type: array
      items: {type: object, required: [property, before, after], properties: {property: *string}}
    journalId: *string
    warnings: &warnings
      type: array
      items: {type: object, required: [code, message], properties: {code: *string, message: *string, hint: *string}}

tools:
  list_routers:
    risk: read
    description: >-
      Lists the routers that you may use, without contacting them. Their ids are the `routerId` of the other tools.
    input:
      type: object
      additionalProperties: false
      properties:
        tags: {type: array, items: *string, description: Keeps the routers that have any of these tags.}
        offset: &offset {type: integer, minimum: 0, default: 0, description: The `nextOffset` of the page before.}
        limit: {type: integer, minimum: 1, maximum: 1000, default: 200}
    output:
      type: object
      required: [routers, total, returned]
      properties:
        routers:
          type: array
          items:
            type: object
            required: [id, host, port, deviceType, tlsEnabled, tags, rosVersion, isDefault]
            properties: {id: *string, host: *string, port: *integer, deviceType: *string, tlsEnabled: *boolean, tags: *strings, rosVersion: *string, isDefault: *boolean}
        total: *integer
        returned: *integer
        nextOffset: *integer

  check_router_health:
    risk: read
    description: >-
      Asks a router for its version, uptime, load and memory. One that does not answer gives `healthy: false`.
    input:
      type: object
      additionalProperties: false
      properties:
        routerId: &router {type: string, description: "From `list_routers`. Omit it for the default router."}
    output:
      type: object
      required: [routerId, healthy, latencyMs]
      properties:
        routerId: *string
        healthy: *boolean
        rosVersion: *string
        uptime: *string
        cpuLoad: &number {type: number}
        freeMemory: *number
        totalMemory: *number
        latencyMs: *number
        error: *string
        code: *string

  describe_menu:
    risk: read
    description: >-
      Reference for writing changes; it contacts no router. For a menu, such as `/ip/dns/static`, it gives the fields
      with their types, defaults and references, what identifies a row, and the schemas of the step tools that write
      it. For anything else, such as `dhcp`, it lists the menus whose paths contain that.
    input:
      type: object
      additionalProperties: false
      properties:
        menu: {type: string, description: "A menu's path, or part of one. Omit it to list every menu."}
    output:
      type: object
      required: [menus]
      properties:
        menus: *strings
        menu: *string
        kind: {enum: [list, ordered, fixed, settings]}
        key: *strings
        fields: {type: object, additionalProperties: {type: object, required: [type]}}
        readOnly: *strings
        stepTools: *object

  read_state:
    risk: read
    description: >-
      Reads menus of a router as desired state, in the form that `plan_changes` takes as `desiredState`. It leaves out
      fields at their default and dynamic rows, and only names built-in rows that are unchanged. Secrets, scripts and
      container values are left out and named under `hidden`; leaving them out of a state keeps them as they are.
      `ids` has the id of each row returned. Narrow big menus with `where`, and page with `offset`.
    input:
      type: object
      additionalProperties: false
      required: [menus]
      properties:
        routerId: *router
        menus: {type: array, items: *string, minItems: 1, maxItems: 50, description: "Paths such as `/ip/address`."}
        where:
          type: object
          additionalProperties: {type: [string, number, boolean]}
          description: 'Keeps the rows whose fields match, by meaning or with `*`: `{"list": "blocked", "address": "10.*"}`.'
        offset: *offset
        limit: &limit {type: integer, minimum: 1, maximum: 1000, default: 100}
    output:
      type: object
      required: [routerId, rosVersion, state, menus, total, returned]
      properties:
        routerId: *string
        rosVersion: *string
        state: *object
        menus:
          type: array
          items:
            type: object
            required: [menu, present]
            properties: {menu: *string, present: *boolean, total: *integer, ids: *strings, hidden: *strings, unchangedBuiltIn: *strings}
        total: *integer
        returned: *integer
        nextOffset: *integer
        warnings: *warnings

  plan_changes:
    risk: plan
    one-of: [steps, desiredState, path]
    description: |-
      Rehearses a change on a model of the router and says what each step would do, or why it would fail. It writes nothing. Show the user the result, then pass its `planId` to `apply_plan` within 15 minutes. A plan that would fail has no `planId`. Give exactly one of:
      - `desiredState`: rows as they should be, in any menu. The order of writes is worked out for you, undeclared rows and fields stay, and a failed apply is undone. Prefer this.
      - `path`: state files in the server's state folder.
      - `steps`: single changes in the order given, each seeing those before it. The step tools follow: `*` is always required, `+` is needed to add, and the type is string unless shown. `describe_menu` has their full schemas.
    input:
      type: object
      additionalProperties: false
      properties:
        routerId: *router
        steps: &steps
          type: array
          minItems: 1
          description: 'Such as `[{"tool": "manage_route", "params": {"action": "add", "dstAddress": "198.51.100.0/24", "gateway": "192.0.2.1"}}]`.'
          items:
            type: object
            additionalProperties: false
            required: [tool, params]
            properties:
              tool: {type: string, minLength: 1}
              params: *object
        desiredState:
          type: [string, object]
          description: >-
            YAML text or an object, from menu paths to a list of rows, or to a mapping for a settings menu, with
            RouterOS's own field names: `{"/ip/dns/static": [{"name": "nas.lan", "address": "192.0.2.5"}], "/ip/dns":
            {"servers": "9.9.9.9"}}`. `null` unsets a field. In a row, `"$absent": true` removes it, `"$was": {field: old}`
            changes it in place, `"$was": null` adds it beside one with the same comment, and `"$before": {field: value}` or `"$after"` places a rule.
        path: {type: string, description: "A file or folder under the server's `--state-dir`; `.` is all of it."}
        offset: {type: integer, minimum: 0, default: 0, description: "Pages the steps of a state's plan, as does `limit`."}
        limit: *limit
    output:
      type: object
      required: [routerId, status, summary, steps, warnings]
      properties:
        routerId: *string
        status: {enum: [no_change, changes, would_fail]}
        planId: *string
        expiresAt: *string
        summary: &summary {type: object, additionalProperties: *integer}
        steps:
          type: array
          items:
            anyOf:
              - type: object
                required: [stepIndex, tool, params, currentState, dryRunResult, structuredDryRun]
                properties:
                  stepIndex: *integer
                  tool: *string
                  params: *object
                  currentState: {type: object, additionalProperties: {type: array, items: *object}}
                  dryRunResult: *string
                  structuredDryRun: {type: object, required: [action], properties: {action: *action, diff: *diff, error: *string, errorDetails: *object}}
              - &state-step
                type: object
                required: [id, menu, op, row, action, diff]
                properties: {id: *integer, menu: *string, op: {enum: [create, update, move, remove]}, row: *string, action: *action, diff: *diff, error: *object}
        omittedSteps: *integer
        nextOffset: *integer
        warnings: *warnings
        error: *object

  apply_plan:
    risk: destructive
    one-of: [steps, planId]
    description: >-
      Writes to a router. Give the `planId` from `plan_changes`, which is refused with PLAN_STALE if the changes are no
      longer the ones shown, or else `steps` as described there. Nothing is written if a step is known to fail or would
      cut off this connection. If the router refuses a write, desired state is undone, while finished `steps` stay.
      On CONFIRMATION_REQUIRED, show the user the changes; if they agree, repeat the call with the `confirmationToken`.
      `rollback_change` undoes the `journalId` of the whole apply, or that of one step.
    input:
      type: object
      additionalProperties: false
      properties:
        routerId: *router
        steps: *steps
        planId: *string
        confirmationToken: &token {type: string, description: From the CONFIRMATION_REQUIRED answer to this same call.}
    output:
      type: object
      required: [status, routerId, steps, note]
      properties:
        status: {const: success}
        routerId: *string
        journalId: *string
        summary: *summary
        steps:
          type: array
          items:
            anyOf:
              - type: object
                required: [stepIndex, tool, status, action, journalId, result]
                properties: {stepIndex: *integer, tool: *string, status: {const: success}, action: *action, journalId: *string, result: *string, publicKey: *string}
              - *state-step
        omittedSteps: *integer
        warnings: *warnings
        note: *string

  rollback_change:
    risk: destructive
    description: >-
      Undoes an apply, or one step of it, and nothing else. It is refused with ROLLBACK_CONFLICT if what the apply wrote
      has been changed since. Preview it with `dryRun`. A rollback has an id of its own, `rollbackJournalId`, and can be
      undone in turn. Removed users and old passwords cannot be brought back.
    input:
      type: object
      additionalProperties: false
      required: [journalId]
      properties:
        routerId: *router
        journalId: {type: string, description: From `apply_plan` or `list_changes`.}
        dryRun: {type: boolean, default: false}
        confirmationToken: *token
    output:
      type: object
      required: [action, journalId]
      properties:
        action: {enum: [rolled_back, dry_run, no_snapshot]}
        journalId: *string
        rollbackJournalId: *string
        summary: *summary
        restorePlans:
          type: array
          items:
            type: object
            required: [path, toCreate, toRemove, toUpdate, warnings]
            properties:
              path: *string
              toCreate: {type: array, items: *object}
              toRemove: *strings
              toUpdate: {type: array, items: {type: object, required: [currentId, data]}}
              warnings: *strings
        omittedSteps: *integer
        warnings: *strings

  list_changes:
    risk: read
    description: Lists past applies, newest first, with the `journalId` that `rollback_change` takes.
    input:
      type: object
      additionalProperties: false
      properties:
        routerId: {type: string, description: Omit it for every router that you may use.}
        offset: *offset
        limit: {type: integer, minimum: 1, maximum: 1000, default: 20}
    output:
      type: object
      required: [changes, total, returned]
      properties:
        changes:
          type: array
          items:
            type: object
            required: [journalId, routerId, startedAt, identity, status, summary, menus]
            properties: {journalId: *string, routerId: *string, startedAt: *string, identity: *string, status: *string, undoes: *string, summary: *summary, menus: *strings}
        total: *integer
        returned: *integer
        nextOffset: *integer
