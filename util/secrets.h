/* Keeping the user's secrets out of what is stored and shown.
 *
 * A secret is known either by its value, once that has been noted here, or by where it stands: as
 * the credentials or the query of a URL, after `Authorization:`, or after `SOME_TOKEN=`.
 *
 * A value may be an everyday word, as in POSTGRES_PASSWORD=postgres. So unlike text_mask, which
 * hides GitHub's token in all that is written, these are applied only to text that nothing is
 * looked up by: logs, commands and URLs. */
#pragma once

#include <glib.h>

/* Notes the value if the variable's name suggests a secret, and the password of a URL in it. */
void secrets_note(const char *name, const char *value);
void secrets_note_environment(void);

/* Notes the value whatever its name, unless it is a path or too short to be a secret. */
void secrets_note_value(const char *value);

/* The text with *** for each secret, and for any long piece of one that was cut or wrapped. Masking
 * it again changes nothing. */
char *secrets_mask(const char *text);

/* For a metric's name, which has to stay recognisable: hides only the credentials of URLs, and the
 * long values of variables and query parameters with secret-like names. */
char *secrets_mask_name(const char *name);
