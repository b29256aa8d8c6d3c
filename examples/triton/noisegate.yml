benchmarks:
  - name: iterate
    run: python3 bench.py
    gpu: true
