/* What is still worse, as Markdown for an issue or a chat. It is a list, since chats draw no
 * tables: the commits, newest first, and under each the metrics that it made worse. */
#pragma once

#include "gate/history/history.h"
#include "util/facts.h"

typedef struct Bulletin Bulletin;

/* `project_urls` is from each project to its web page or "", and must outlive the bulletin. */
Bulletin *bulletin_new(const Facts *project_urls);
void bulletin_free(Bulletin *bulletin);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Bulletin, bulletin_free)

/* Takes note of the changes that fail. */
void bulletin_add(Bulletin *bulletin, const History *history);

/* "3 metrics are still worse" */
char *bulletin_headline(const Bulletin *bulletin);

/* The commits that made something worse, newest first. */
GStrv bulletin_commits(const Bulletin *bulletin);

/* What does not fit in `limit` bytes is left out, and counted. */
char *bulletin_markdown(const Bulletin *bulletin, size_t limit);
