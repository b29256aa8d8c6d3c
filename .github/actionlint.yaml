# The labels that the example workflows give their runners.
self-hosted-runner:
  labels: [gpu, h100, l40s, history]
