#pragma once

#include "gate/model/result.h"

/* Masks the secrets, as util/secrets.h knows them, in every text of a result. All that is stored,
 * posted or published is made from a result that has been through here. */
void result_redact(Result *result);

/* The same, and drops every finding's detail: a log may hold a secret that nothing marks as one. */
void result_scrub(Result *result);
