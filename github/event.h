/* What started the workflow, from the runner's variables and the event's payload. */
#pragma once

#include "gate/model/result.h"

typedef struct {
    Origin *origin;   /* under workflow_run, it names the run that measured, not this one */
    char *server_url; /* ends in a slash */
    char *api_url;    /* does not end in one */
    cJSON *payload;   /* NULL if there is none */
} Event;

/* What the variables tell is filled in even if the payload cannot be read. */
bool event_read(Event *event, GError **error);
void event_clear(Event *event);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Event, event_clear)

bool event_is(const Event *event, const char *name);

/* The commit that the workflow was started on, or NULL. */
const char *event_head(void);

/* The revision to compare `event_head` with. */
typedef struct {
    char *revision; /* NULL where the event names none, and the repository's own rule holds */
    const char *rule;
    bool tentative;     /* a force push may have made it unreachable, or no ancestor */
    const char *target; /* of a pull request: the branch that it is for; `revision` is on it */
} EventBase;

/* Fails for an event that has no change to measure. */
bool event_base(const Event *event, EventBase *base, GError **error);

/* An id or a count in GitHub's JSON, or 0. They outgrow the int that cJSON offers. */
gint64 json_get_id(const cJSON *object, const char *name);
