benchmarks:
  - name: train
    run: python3 train.py
    gpu: true
    range: step
