#include "config/schema.h"
#include "cli/command.h"

bool command_schema(Call *call, GError **error)
{
    if (!command_parse(call, (GOptionEntry[]){{0}}, error))
        return false;
    g_autoptr(cJSON) document = config_schema();
    return json_write(document, "-", error);
}
