#include "runner/measure/probe.h"

void execution_setenv(Execution *execution, const char *name, const char *value)
{
    execution->env = g_environ_setenv(execution->env, name, value, TRUE);
    BenchmarkRun *record = execution->row->arms[execution->arm].record;
    if (record && !execution->warm_up)
        facts_set(record->env, name, value);
}

void row_report(const BenchmarkRow *row, guint arm, Severity severity, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    for (guint head = 1; head < row->arm_count; head++) {
        if (arm == 0 || arm == head)
            comparison_report(row->arms[head].comparison, severity, row->name, "%s", text);
    }
}
