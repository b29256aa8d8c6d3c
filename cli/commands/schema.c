#include "config/schema.h"
#include "cli/command.h"

static int schema(GStrv *arguments, GError **error)
{
    if (!command_parse(&command_schema, (GOptionEntry[]){{0}}, arguments, error))
        return EXIT_ERROR;
    g_autoptr(cJSON) document = config_schema();
    return json_write(document, "-", error) ? 0 : EXIT_ERROR;
}

const Command command_schema = {
    .name = "schema",
    .summary = "Print the JSON Schema of noisegate.yml, for an editor",
    .example = "noisegate schema > noisegate.schema.json",
    .run = schema,
};
