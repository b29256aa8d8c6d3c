/* hyperfine's --export-json. A case is named by its command, with each absolute path cut down to
 * its last part, since the folders differ from one checkout to the next. */
#include "runner/formats/readers.h"

#include <math.h>

#define WORD_BREAKS " \t\"'=<>|;&()"

static char *without_folders(const char *command)
{
    GString *name = g_string_new(NULL);
    while (*command) {
        size_t length = MAX(strcspn(command, WORD_BREAKS), 1);
        const char *start = command, *end = command + length;
        if (*command == '/' && length > 1)
            start = (const char *)memrchr(command, '/', length - 1) + 1;
        g_string_append_len(name, start, end - start);
        command = end;
    }
    return g_string_free(name, FALSE);
}

/* With --ignore-failure, a command that crashes at once looks fast. */
static bool any_run_failed(const cJSON *result)
{
    FOR_EACH_JSON (code, json_get(result, "exit_codes")) {
        if (cJSON_GetNumberValue(code) != 0)
            return true;
    }
    return false;
}

static double peak_memory(const cJSON *result)
{
    double peak = NAN;
    FOR_EACH_JSON (bytes, json_get(result, "memory_usage_byte"))
        peak = fmax(peak, cJSON_GetNumberValue(bytes));
    return peak;
}

static void read_times(const cJSON *result, Sheet *sheet)
{
    const char *centre = json_get(result, "median") ? "median" : "mean";
    double cpu = json_get_number(result, "user") + json_get_number(result, "system");
    sheet_add(sheet, (Measure){"time", UNIT_SECONDS, .mean = json_get_number(result, "mean")},
              json_get_number(result, centre));
    sheet_add(sheet, (Measure){"cpu_time", UNIT_SECONDS, ROLE_SHOWN}, cpu);
    if (json_get(result, "memory_usage_byte"))
        sheet_add(sheet, (Measure){"memory", UNIT_BYTES, ROLE_SHOWN}, peak_memory(result));
    if (any_run_failed(result))
        sheet_omit(sheet, "failed", "its exit status was not 0");
}

bool read_hyperfine(const cJSON *document, void *sheet, GError **error)
{
    /* Exporting to standard output repeats the whole list after each command. So results at one
     * position are repetitions, and those at two are different cases. */
    guint position = 0;
    FOR_EACH_JSON (result, json_get(document, "results")) {
        const char *command = json_get_text(result, "command");
        if (!command)
            return fail(error, "a result has no \"command\"");
        g_autofree char *name = without_folders(command);
        g_autoptr(Facts) parameters = facts_new();
        if (!g_str_equal(name, command))
            facts_set(parameters, "command", command);
        FOR_EACH_JSON (given, json_get(result, "parameters")) {
            if (given->string && !parameters_add_json(parameters, given->string, given, error))
                return false;
        }
        sheet_begin(sheet, (Case){name, parameters, .origin = position++});
        read_times(result, sheet);
    }
    return true;
}
