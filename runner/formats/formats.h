/* The output of benchmark harnesses, read into one value for each case and measure. A new format
 * is a file in this folder and a row of the table in formats.c. */
#pragma once

#include "config/config.h"
#include "runner/formats/filters.h"
#include "util/file.h"

/* The most output that is read from a harness or a log. */
#define OUTPUT_LIMIT (64 * MEBIBYTE)

typedef struct Format Format;

const Format *format_find(const char *name, GError **error);

/* How to choose cases in the harness of the format called `name`, which may be NULL. */
const CaseFilter *format_find_filter(const char *name, GError **error);

/* Whether its harness can wait for a turn before each case. `format` may be NULL. */
bool format_takes_turns(const Format *format);

typedef struct {
    const char *bytes; /* as they came: any line ends, colour codes and log lines are dealt with */
    size_t length;

    /* The rest may be left out. */
    const Facts *files;     /* in place of `bytes`: the texts of several files, by name */
    const char *log;        /* whatever else the harness printed */
    const char *start_log;  /* of its server, for a pattern that matches nothing else */
    bool *from_start_log;   /* set if there was such a pattern */
    const char *root;       /* the folder that it ran in, which is no part of a case's name */
    const char *row;        /* the benchmark's name with its matrix row, for `rules` */
    const GateRules *rules; /* a value that is not finite is an error only where these gate it */
    bool omits_twins;       /* for imports: two cases of one name are left out, and are no error */
    const Benchmark *benchmark; /* whose `metrics` and `cases` say what to read */
    Side side;                  /* whose output it is */
} HarnessOutput;

/* Appends at least one reading, each finite and with an id of its own, or fails. Whatever looks
 * like a result but yields no reading, such as a case that the harness skipped, adds to `remarks`:
 * a sentence as the name, and any words of the program's own as the value. */
bool format_read(const Format *format, const HarnessOutput *output, Readings *readings,
                 Facts *remarks, GError **error);

/* The same for the patterns in the benchmark's `metrics`, if it has any. Each has to find
 * something. */
bool format_read_patterns(const HarnessOutput *output, Readings *readings, Facts *remarks,
                          GError **error);
