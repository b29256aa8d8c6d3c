"""Whole gates on reused servers, with default settings: `servers.py SERVER TRIAL...`.

SERVER is `redis`, for the redis-server and redis-benchmark on PATH at three levels of concurrency.
Or it is the path of a script with the commands `serve PORT` and `bench PORT TOKENS REQUESTS`. The
trials are `comment`, which must pass, and `slower`, which must fail: a tenth more time for each
Redis request, or 21 tokens in place of 20. The folder RESULTS, if set, keeps the results.
"""

import json
import os
import sys
import time
from pathlib import Path
from typing import Any

from common import commit, result, scratch
from gpu import summary

FUNCTION = """\
#!lua name=work
redis.register_function('work', function() local s = 0 for i = 1, %d do s = s + i end return s end)
"""

REDIS = {
    "name": "redis",
    "service": {
        "start": "redis-server redis.conf --port $port",
        "ready": "redis-cli -p $port ping",
        "warmup": "redis-cli -p $port -x function load replace < work.lua",
        "reuse": True,
    },
    "run": "redis-benchmark -p $port -c $clients -n 320 --csv fcall work 0",
    "matrix": {"clients": [1, 8, 32]},
    "metrics": {"rate": {"pattern": '^"fcall[^"]*","{value}"', "unit": "ops/s"}},
}

TOKENS = {
    "name": "tokens",
    "service": {
        "start": "python3 server.py serve $port",
        "ready": "curl -fs http://127.0.0.1:$port/health",
        "warmup": "curl -fs http://127.0.0.1:$port/generate?$(cat tokens)",
        "reuse": True,
    },
    "run": "python3 -S server.py bench $port $(cat tokens) 1",
    "format": "json",
}


def sides(server: str, slower: bool) -> tuple[Any, dict[str, str], dict[str, str]]:
    if server == "redis":
        base = {"redis.conf": 'save ""\nbind 127.0.0.1\n', "work.lua": FUNCTION % 30000}
        head = {"redis.conf": base["redis.conf"] + "# a comment\n"}
        return REDIS, base, {"work.lua": FUNCTION % 33300} if slower else head
    base = {"server.py": Path(server).read_text(), "tokens": "20"}
    head = {"server.py": base["server.py"] + "# a comment\n"}
    return TOKENS, base, {"tokens": "21"} if slower else head


def main() -> None:
    with scratch() as home:
        for number, trial in enumerate(sys.argv[2:]):
            benchmark, base, head = sides(sys.argv[1], trial == "slower")
            repository = home / str(number)
            commit(repository, base | {"noisegate.yml": json.dumps({"benchmarks": [benchmark]})})
            commit(repository, head)
            began = time.perf_counter()
            document = result(["run"], repository)
            seconds = time.perf_counter() - began
            starts = 2 + 2 * max(row["pairs"] or 0 for row in document["benchmarks"])
            print(f"{trial}, {seconds:.0f} s, {starts} starts: {summary(document)}", flush=True)
            name = f"{benchmark['name']}-{trial}-{number}.json"
            Path(os.environ.get("RESULTS", home), name).write_text(json.dumps(document))


if __name__ == "__main__":
    main()
