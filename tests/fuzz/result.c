/* A result file may come from a fork, and whatever is read from one is then rendered. */
#include "report/csv.h"
#include "report/junit.h"
#include "report/markdown.h"
#include "report/text.h"
#include "store/result_file.h"

#include <sys/mman.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const char *bytes, size_t length);

int LLVMFuzzerTestOneInput(const char *bytes, size_t length)
{
    g_auto(Descriptor) file = memfd_create("result", 0);
    g_assert(write(file, bytes, length) == (ssize_t)length);
    g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", file);
    g_autoptr(GError) error = NULL;
    g_autoptr(Result) result = result_file_read(path, &error);
    g_assert(!result != !error);
    if (result) {
        g_free(report_text(result, false));
        g_free(report_markdown(result, &(MarkdownOptions){.limit = 2000}));
        g_free(report_csv(result));
        g_free(report_junit(result));
    }
    return 0;
}
