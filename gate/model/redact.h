#pragma once

#include "gate/model/result.h"

/* Masks the secrets, as util/secrets.h knows them, wherever a result holds a piece of a log, a
 * command or a URL. */
void result_redact(Result *result);
