# A compiler and its runtime, gated on the speed of the code that it generates.

build: cmake -B build -DCMAKE_BUILD_TYPE=Release && cmake --build build -j

# If a source changes and these do not, the build is stale and the run is invalid.
artifacts: [build/bin/model-run]
test: ctest --test-dir build --output-on-failure
env: {OMP_NUM_THREADS: 8}

# Weights that git ignores, given to both sides.
inputs: [models/*.gguf]

# A pull request can state what it should do to the generated code. Here: more fused multiply-adds.
#
# expect:
#   - run: objdump -d build/bin/model-run
#     pattern: vfmadd
#     change: more

benchmarks:
  - name: decode
    run: build/bin/model-run --model models/model.gguf --tokens $tokens
    matrix: {tokens: [128, 1024]}
    # The text must be bit-identical on both sides. The timers are on standard error.
    output: stdout
    phases:
      prefill: 'Prefill: {value} ?(?<unit>ms|s)'
      decode: 'Decode: {value} ?(?<unit>ms|s)'

  # For `noisegate compare`: our runtime against llama.cpp, both through llama-bench's format.
  - name: rival
    run: build/bin/model-bench -m models/model.gguf -p 512 -n 128 -t 8 -o json
    format: llama-bench
    variants:
      llama.cpp: llama-bench -m models/model.gguf -p 512 -n 128 -t 8 -o json
      ours: {}
