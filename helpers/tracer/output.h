/* The trace. Any thread may write, and lines wait in memory until output_commit. */
#pragma once

#include "helpers/tracer/tracer.h"

#define NUMBERS(...) (const uint64_t[]){__VA_ARGS__}, COUNT(((const uint64_t[]){__VA_ARGS__}))
#define NO_NUMBERS NULL, 0

void output_line(TraceTag tag, const uint64_t *numbers, size_t count, const char *text);
void output_commit(void);
void output_fault(const char *format, ...) __attribute__((format(printf, 1, 2)));
uint64_t output_thread(void);

/* The trace's clock. */
uint64_t output_time(void);
