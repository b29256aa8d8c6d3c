#!/bin/bash
# Prints a digest of the source beside this script. A release publishes its own as the file SOURCE.
set -euo pipefail
cd "$(dirname "$0")/.."
find CMakeLists.txt cli config engine gate github helpers include report runner store util \
    -name __pycache__ -prune -o -type f -print0 |
    LC_ALL=C sort -z | xargs -0 sha256sum | sha256sum | cut -d' ' -f1
