#include "github/token.h"

#include "util/list.h"
#include "util/text.h"

#include <stdlib.h>
#include <sys/prctl.h>

/* Anything shorter could be part of an innocent variable by chance. */
#define SHORTEST_TOKEN 12

static void wipe_variable(const char *name)
{
    char *value = getenv(name);
    if (value)
        explicit_bzero(value, strlen(value));
    g_unsetenv(name);
}

static void wipe_copies(const char *token)
{
    g_auto(GStrv) names = g_listenv();
    FOR_EACH_TEXT (name, names) {
        const char *value = g_getenv(name);
        if (value && strstr(value, token))
            wipe_variable(name);
    }
}

static char *take_variable(const char *name)
{
    const char *value = g_getenv(name);
    g_autofree char *token = g_strstrip(g_strdup(value ? value : ""));
    if (!*token)
        return NULL;
    text_add_secret(token);
    wipe_variable(name);
    if (strlen(token) >= SHORTEST_TOKEN)
        wipe_copies(token);
    prctl(PR_SET_DUMPABLE, 0);
    return g_steal_pointer(&token);
}

char *token_take(void)
{
    char *token = take_variable("GITHUB_TOKEN");
    g_autofree char *other = take_variable("GH_TOKEN");
    return token ? token : g_steal_pointer(&other);
}

char *token_git_header(const char *token)
{
    g_autofree char *login = g_strconcat("x-access-token:", token, NULL);
    g_autofree char *encoded = g_base64_encode((const guchar *)login, strlen(login));
    text_add_secret(encoded);
    return g_strconcat("Authorization: Basic ", encoded, NULL);
}
