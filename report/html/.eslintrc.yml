root: true
extends: eslint:recommended
env: {browser: true, es2020: true}
globals: {ResizeObserver: readonly}
rules:
  eqeqeq: error
  prefer-const: error
  max-len: [error, 100]
  no-restricted-properties: [error, {property: innerHTML}, {property: insertAdjacentHTML}]
