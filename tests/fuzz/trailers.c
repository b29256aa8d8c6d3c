#include "gate/verdict/acceptance.h"
#include "util/list.h"
#include "util/text.h"

int LLVMFuzzerTestOneInput(const char *bytes, size_t length);

int LLVMFuzzerTestOneInput(const char *bytes, size_t length)
{
    g_autofree char *message = text_decode(bytes, length);
    g_autoptr(Waivers) waivers = waivers_new();
    g_autoptr(GError) error = NULL;
    g_assert(waivers_add_trailers(waivers, message, &error) == !error);
    FOR_EACH (const Waiver, waiver, waivers)
        g_assert(*waiver->glob && (waiver->kind != WAIVE_REGRESSION || waiver->limit >= 0));
    return 0;
}
