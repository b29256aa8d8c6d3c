/* Keeping the user's secrets out of what is stored and shown.
 *
 * A secret is known either by its value, once that has been noted here, or by where it stands: as
 * the credentials or the query of a URL, after `Authorization:`, or after `password=`.
 *
 * A value may be an everyday word, as in POSTGRES_PASSWORD=postgres. So unlike text_mask, which
 * hides GitHub's token in all that is written, these are applied to a finished result
 * (gate/model/redact.h), and before that only to text that is logged or cut short. */
#pragma once

#include "util/facts.h"

/* Notes the value if the variable's name suggests a secret, and any password within it. */
void secrets_note(const char *name, const char *value);
void secrets_note_environment(void);

/* Notes the value whatever its name, unless it is a path or too short to be a secret. */
void secrets_note_value(const char *value);

/* Notes whatever the $NAMES in a config's `env` pass on. */
void secrets_note_passed_on(const Facts *variables);

/* The text with *** for each secret, and for any long piece of one that was cut or wrapped. Masking
 * it again changes nothing. */
char *secrets_mask(const char *text);

/* For a metric's name, which has to stay recognisable: it keeps short values that may be
 * settings or everyday words, and the harmless part of a URL's query. */
char *secrets_mask_name(const char *name);
