#include "config/config.h"
#include "config/rows.h"

int LLVMFuzzerTestOneInput(const char *bytes, size_t length);

int LLVMFuzzerTestOneInput(const char *bytes, size_t length)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Config) config = config_parse(bytes, length, CONFIG_FILE, &error);
    g_assert(config ? !error : g_str_has_prefix(error->message, CONFIG_FILE ":"));
    if (config)
        g_ptr_array_unref(config_rows(config, NULL));
    return 0;
}
