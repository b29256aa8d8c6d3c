#pragma once

#include "util/json.h"

/* The JSON Schema of noisegate.yml, for editors. */
cJSON *config_schema(void);
