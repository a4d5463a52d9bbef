rules:
  - name: api-break
    why: Callers' code stops working.
    when: { findings: [breaking, drift, unverified] }
    require: { users: [api-owner] }
