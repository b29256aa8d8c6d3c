#include "config/schema.h"
#include "cli/command.h"

static bool schema(Call *call, GError **error)
{
    if (!command_parse(call, (GOptionEntry[]){{0}}, error))
        return false;
    g_autoptr(cJSON) document = config_schema();
    return json_write(document, "-", error);
}

const Command command_schema = {
    .name = "schema",
    .summary = "Print the JSON Schema of noisegate.yml, for an editor",
    .example = "noisegate schema > noisegate.schema.json",
    .run = schema,
};
