# A GPU kernel library with FlashInfer's benchmark script, gated on the CSV that it already writes.

# Each side gets its own virtualenv and JIT cache, so neither can run the other's kernels.
build: python3 -m pip install --no-build-isolation --no-deps -e .

# The script, and so the list of cases, is head's on both sides.
harness: [benchmarks]

# Compiling the kernels takes far longer than running them, and is not timed.
prepare: python3 benchmarks/flashinfer_benchmark.py --testlist benchmarks/gate.txt
prepare_timeout: 1h

benchmarks:
  # A case that fails writes no row, and the script still exits with 0. One that base has and head
  # lacks makes the run invalid.
  - name: kernels
    run: python3 benchmarks/flashinfer_benchmark.py --testlist benchmarks/gate.txt --output_path gate.csv
    format: flashinfer
    results: gate.csv
    threshold: 1%
    forbid: ['Falling back to CUDA events']

  # `noisegate run` gates the first backend. `noisegate compare` sets the others against it.
  - name: decode
    run: >
      python3 benchmarks/flashinfer_benchmark.py --routine BatchDecodeWithPagedKVCacheWrapper
      --backends $backend --batch_size 16 --s_qo 1 --s_kv $s_kv --page_size 16
      --num_qo_heads 64 --num_kv_heads 8 --head_dim_qk 128 --head_dim_vo 128
      --refcheck --output_path decode.csv
    env: {backend: fa2}
    matrix: {s_kv: [1024, 8192]}
    format: flashinfer
    results: decode.csv
    threshold: 1%
    variants:
      fa2: {env: {backend: fa2}}
      cudnn: {env: {backend: cudnn}}
