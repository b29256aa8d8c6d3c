# An engine that runs as a server and is timed from its own logs, on two backends.

build: make -j
artifacts: [build/engine]
env: {PORT: 8085}

# The first TensorRT run builds its engines. Each side, and each variant, has a cache of its own.
prepare: build/engine --build-engines $NOISEGATE_CACHE/engines
prepare_timeout: 45m

benchmarks:
  - name: generate
    service:
      start: build/engine --serve $PORT --engines $NOISEGATE_CACHE/engines --backend $backend
      ready: curl -fs http://127.0.0.1:$PORT/health
      warmup: curl -fsS http://127.0.0.1:$PORT/generate?seconds=5
    run: curl -fsS http://127.0.0.1:$PORT/generate?seconds=$seconds
    env: {backend: trt}
    matrix: {seconds: [30]}
    budget: 45m

    phases:
      # The engine's own timers, from its standard error.
      denoise: '\[DiT-Generate\] (?:\w+ )?Total: {value} (?<unit>ms)'
      vae: '\[VAE-Decode Batch\d+\] Decode: {value} (?<unit>ms)'
      # Every row of the table that the server writes for each generation.
      stages:
        log: logs/*/generations/gen_*.log
        pattern: '\[Timing\] +(?<name>.+?) +{value}(?<unit>s) +\S+%'
      # That table times the arrival of log lines, so check it against the engine's timer.
      denoise-by-arrival:
        log: logs/*/generations/gen_*.log
        pattern: 'DiT Denoising +{value}(?<unit>s)'
        same_as: denoise

    # A run without its weights is fast, and void.
    forbid: ['No weights matched']

    # `noisegate compare` shows which backend wins which phase.
    variants:
      ggml: {env: {backend: ggml}}
      tensorrt: {env: {backend: trt}}
