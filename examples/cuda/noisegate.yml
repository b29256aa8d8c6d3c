# noisegate.h is installed in include/, beside the bin/ that holds noisegate.
build: |
  nvcc -O2 -arch=native app.cu -o app
  nvcc -O2 -arch=native -I"$(dirname "$(command -v noisegate)")/../include" micro.cu -o micro
artifacts: [app, micro]
benchmarks:
  - name: app
    run: ./app
    gpu: true
    threshold: 0.25%
    output: stdout
  - name: micro
    run: ./micro
    gpu: true
    format: json
