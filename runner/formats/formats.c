#include "runner/formats/readers.h"
#include "util/list.h"
#include "util/text.h"

struct Format {
    const char *name;
    DocumentReader *read_document; /* one of these two */
    TextReader *read_text;
    const char *expected;     /* said when nothing is found */
    const char *remedy;       /* said when two cases have one name */
    const CaseFilter *filter; /* NULL if the harness cannot be told which cases to run */
    bool takes_turns;         /* by a plugin of ours, such as helpers/python/noisegate_pytest.py */
};

static const Format formats[] = {
    {"json", read_json, NULL,
     "JSON like [{\"name\": \"decode\", \"value\": 1.5, \"unit\": \"ms\"}]",
     "give each entry its own \"name\" or \"measure\""},
    {"google-benchmark", read_google_benchmark, NULL,
     "the JSON of --benchmark_format=json or --benchmark_out=FILE",
     "rename one, or leave both out with --benchmark_filter", &filter_google_benchmark},
    {"nvbench", read_nvbench, NULL, "the JSON of --json FILE", "rename one", &filter_nvbench},
    {"flashinfer", NULL, read_flashinfer,
     "the CSV of --output_path FILE, with rows below its header", "give each its own --case_tag"},
    {"llama-bench", NULL, read_llama_bench, "the output of -o json, -o jsonl or -o csv",
     "read the output of one build at a time"},
    {"pytest-benchmark", read_pytest_benchmark, NULL, "the JSON of --benchmark-json FILE",
     "rename one", &filter_pytest, .takes_turns = true},
    {"hyperfine", read_hyperfine, NULL, "the JSON of --export-json FILE",
     "name each with --command-name"},
    {"go", NULL, read_go, "the lines of `go test -bench .`, without -json", "rename one",
     &filter_go},
    {"cargo", NULL, read_cargo, "the lines of `cargo bench`, from libtest, Criterion or divan",
     "rename one, or add 2>&1 to the command so that cargo's output names their targets",
     &filter_cargo},
    {"catch2", NULL, read_catch2, "the XML of --reporter xml, with benchmarks in it",
     "put what differs between them in the BENCHMARK's name", &filter_catch2},
    {"bencher", read_bencher, NULL, "JSON like {\"decode\": {\"latency\": {\"value\": 1500}}}",
     "rename one"},
    {"records", NULL, read_records, "CSV below a header, JSON or JSON Lines",
     "add the field that tells them apart to `cases:`, or write `repeated: true` if they "
     "repeat one case"},
};

const Format *format_find(const char *name, GError **error)
{
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
        if (g_ascii_strcasecmp(name, formats[i].name) == 0)
            return &formats[i];
    }
    text_choose(format_names, name, &(int){0}, error);
    return fail_within(error, "unknown format: "), NULL;
}

const CaseFilter *format_find_filter(const char *name, GError **error)
{
    g_auto(GStrv) known = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
        if (!formats[i].filter)
            continue;
        if (g_strcmp0(name, formats[i].name) == 0)
            return formats[i].filter;
        strv_add(&known, formats[i].name);
    }
    g_autofree char *names = g_strjoinv(", ", known);
    fail(error, "`$cases` needs a `format` whose harness has a filter: %s", names);
    return NULL;
}

bool format_takes_turns(const Format *format)
{
    return format && format->takes_turns;
}

static bool check_bytes(const char *bytes, size_t length, GError **error)
{
    if (length > OUTPUT_LIMIT)
        return fail(error, "it is larger than the limit of %zu MiB", OUTPUT_LIMIT / MEBIBYTE);
    return length < 2 || memcmp(bytes, "\xFF\xFE", 2) != 0 ||
           fail(error, "it is UTF-16; save it as UTF-8");
}

static bool read_file(const Format *format, const char *bytes, size_t length, Sheet *sheet,
                      GError **error)
{
    if (!check_bytes(bytes, length, error))
        return false;
    g_autofree char *text = text_decode(bytes, length);
    if (format->read_text ? !format->read_text(text, sheet, error)
                          : !scan_json(text, format->read_document, sheet, sheet, error))
        return false;
    return sheet_end_file(sheet) ||
           fail(error, "%s; the format `%s` is %s",
                length ? "no results were found in it, as UTF-8 text" : "it is empty", format->name,
                format->expected);
}

bool format_read(const Format *format, const HarnessOutput *output, Readings *readings,
                 Facts *remarks, GError **error)
{
    g_autoptr(Sheet) sheet = sheet_new(output, remarks);
    if (!output->files && !read_file(format, output->bytes, output->length, sheet, error))
        return false;
    FOR_EACH (const Fact, file, output->files) {
        if (!read_file(format, file->value, strlen(file->value), sheet, error))
            return fail_within(error, "%s: ", file->name);
    }
    return sheet_finish(sheet, format->remedy, readings, error);
}

bool format_read_patterns(const HarnessOutput *output, Readings *readings, Facts *remarks,
                          GError **error)
{
    if (!benchmark_reads(output->benchmark, READS_PATTERN))
        return true;
    if (!check_bytes(output->bytes, output->length, error))
        return false;
    g_autoptr(Sheet) sheet = sheet_new(output, remarks);
    g_autofree char *text = text_decode_redrawn(output->bytes, output->length);
    return read_patterns(text, sheet, error) &&
           sheet_finish(
               sheet,
               "capture more of the line as `name`, or write `repeated: true` if they repeat "
               "one case",
               readings, error);
}
