/* The readers, each of which has its own file in this folder. */
#pragma once

#include "runner/formats/scan.h"

/* Their data is the Sheet. */
DocumentReader read_json, read_google_benchmark, read_nvbench, read_pytest_benchmark,
    read_hyperfine, read_bencher;
TextReader read_flashinfer, read_llama_bench, read_go, read_cargo, read_divan, read_catch2,
    read_records, read_patterns;
