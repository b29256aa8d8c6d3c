/* A result file may come from a fork, and whatever is read from one is then rendered. */
#include "gate/model/redact.h"
#include "report/brief.h"
#include "report/csv.h"
#include "report/html/html.h"
#include "report/junit.h"
#include "report/markdown.h"
#include "report/text.h"
#include "store/result_file.h"
#include "tests/fuzz/scratch.h"

int LLVMFuzzerTestOneInput(const char *bytes, size_t length);

int LLVMFuzzerTestOneInput(const char *bytes, size_t length)
{
    g_auto(Scratch) scratch = scratch_with(bytes, length);
    g_autoptr(GError) error = NULL;
    g_autoptr(Result) result = result_file_read(scratch.input, &error);
    g_assert(!result != !error);
    if (result) {
        result_redact(result);
        g_free(report_text(result, false));
        g_free(report_brief(result));
        g_free(report_markdown(result, &(MarkdownOptions){.limit = 2000}));
        g_free(report_html(result));
        g_free(report_csv(result));
        g_free(report_junit(result));
    }
    return 0;
}
