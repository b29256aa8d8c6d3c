/* All of a config's secrets are noted before its first command runs, since a build inherits the
 * variables that only a benchmark's `env` names, and may print them. */
#include "engine/stages.h"

#include "runner/process/environment.h"
#include "util/list.h"

bool stage_note_secrets(Pipeline *pipeline, GError **error G_GNUC_UNUSED)
{
    environment_note_secrets(pipeline->config->env);
    FOR_EACH (const Config, config, pipeline->configs)
        environment_note_secrets(config->env);
    FOR_EACH (const Benchmark, benchmark, pipeline->config->benchmarks) {
        environment_note_secrets(benchmark->env);
        FOR_EACH (const Variant, variant, benchmark->variants)
            environment_note_secrets(variant->env);
    }
    return true;
}
