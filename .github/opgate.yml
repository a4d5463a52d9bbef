# opgate on itself. The built-in `gate` rule already covers this file and the workflows.
rules:
  - name: shipping
    why: Users run the Action with a token that can write.
    when: { paths: [action.yml, Dockerfile, scripts/pin-action.sh, examples/workflows/**] }
    require: { permission: write }
  - name: dependencies
    why: A dependency's code runs in every user's CI.
    when: { paths: [Cargo.lock] }
    require: { permission: write }
  - name: unsafe-code
    why: The compiler no longer checks this code.
    when: { paths: ["src/**"], added: '\bunsafe\s*(\{|fn\b|impl\b)' }
    require: { permission: write }
  - name: no-blobs
    why: Tests make their own large inputs.
    when: { status: [added], file-size: ">1MB" }
    forbid: true
