harness: [bench.py]
benchmarks:
  - name: ops
    run: python3 bench.py
    gpu: true
