#include "util/facts.h"

#include "util/list.h"
#include "util/text.h"

static void fact_free(void *data)
{
    Fact *fact = data;
    g_free(fact->name);
    g_free(fact->value);
    g_free(fact);
}

static Fact *find(const Facts *facts, const char *name)
{
    FOR_EACH (Fact, fact, facts) {
        if (g_str_equal(fact->name, name))
            return fact;
    }
    return NULL;
}

Facts *facts_new(void)
{
    return g_ptr_array_new_with_free_func(fact_free);
}

void facts_append(Facts *facts, const char *name, const char *value)
{
    Fact fact = {g_strdup(name), g_strdup(value)};
    g_ptr_array_add(facts, g_memdup2(&fact, sizeof fact));
}

Facts *facts_copy(const Facts *facts)
{
    Facts *copy = facts_new();
    FOR_EACH (const Fact, fact, facts)
        facts_append(copy, fact->name, fact->value);
    return copy;
}

void facts_set(Facts *facts, const char *name, const char *value)
{
    facts_printf(facts, name, "%s", value);
}

void facts_printf(Facts *facts, const char *name, const char *format, ...)
{
    Fact *fact = find(facts, name);
    if (!fact) {
        facts_append(facts, name, NULL);
        fact = facts->pdata[facts->len - 1];
    }
    g_autofree char *replaced = fact->value; /* outlives the formatting, which may read it */
    fact->value = FORMATTED(format);
}

void facts_merge(Facts *facts, const Facts *more)
{
    FOR_EACH (const Fact, fact, more)
        facts_set(facts, fact->name, fact->value);
}

const char *facts_get(const Facts *facts, const char *name)
{
    const Fact *fact = find(facts, name);
    return fact ? fact->value : NULL;
}

char *facts_join(const Facts *facts, const char *separator)
{
    GString *text = g_string_new(NULL);
    FOR_EACH (const Fact, fact, facts)
        text_add(text, separator, "%s=%s", fact->name, fact->value);
    return g_string_free(text, FALSE);
}
