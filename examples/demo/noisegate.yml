build: cc -O2 -o primes primes.c
artifacts: [primes]
benchmarks:
  - name: count
    run: ./primes $limit
    matrix: {limit: [100000, 300000]}
    output: stdout
