build: make
aliases: {b: c, a: y, t: u}
benchmarks:
  - name: c
    run: b
    matrix: {n: [2, 3], m: [x]}
    gate: {u: 5%, p: off}
    limits: {u: 3s}
    format: records
    cases: [n, m]
    metrics: {u: {field: u, unit: us, better: higher}, p: {pattern: 'p {value}', better: lower}}
    phases: {y: 'y {value}(?<unit>s)', z: {pattern: 'z {value}', unit: s, same_as: y, tolerance: 50%}}
    output: stdout
    tolerance: {relative: 1}
  - {name: g, run: g, gpu: true, iterations: adaptive, before: x, service: {start: s, ready: r, reuse: true}}
