# noisegate's gate on itself: the commands whose time grows with what they are given.
build: cmake -B build -DCMAKE_BUILD_TYPE=Release && cmake --build build -j --target noisegate
artifacts: [build/bin/noisegate]
sources: ['cli/*.c', 'config/*.c', 'engine/*.c', 'gate/*.c', 'github/*.c', 'report/*.c', 'store/*.c', 'util/*.c']
ignore: ['*.md', LICENSE, docs, examples, tests]
harness: [bench/gate_inputs.py]
prepare: python3 bench/gate_inputs.py build/inputs
threshold: 5%

benchmarks:
  - name: parse
    run: build/bin/noisegate parse --format go build/inputs/go.txt
  - name: report
    run: build/bin/noisegate report --as $style build/inputs/result.json
    matrix: {style: [text, markdown]}
  - name: changes
    prepare: >-
      build/bin/noisegate import --db build/history.db --format history-csv
      build/inputs/history.csv
    run: build/bin/noisegate changes --db build/history.db
