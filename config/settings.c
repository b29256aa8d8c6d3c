/* Making, setting and freeing the structs that the table of keys describes. */
#include "config/keys.h"

#include "config/values.h"
#include "gate/verdict/amounts.h"
#include "util/list.h"
#include "util/text.h"

#include <math.h>

#define LARGEST_COUNT 1000000000

static bool holds_text(KeyType type)
{
    return type == KEY_TEXT || type == KEY_NAME || type == KEY_PATTERN;
}

static bool holds_texts(KeyType type)
{
    return type == KEY_TEXTS || type == KEY_PATHS || type == KEY_PATTERNS;
}

static bool holds_facts(KeyType type)
{
    return type == KEY_MAP || type == KEY_ENV || type == KEY_THRESHOLDS || type == KEY_LIMITS ||
           type == KEY_PLACES;
}

void settings_init(const Section *section, void *settings)
{
    FOR_EACH_KEY (key, section) {
        void *slot = key_slot(key, settings);
        if (key->fallback && holds_texts(key->type))
            *(GStrv *)slot = g_strsplit(key->fallback, " ", -1);
        else if (key->fallback)
            key_assign(key, settings, key->fallback, NULL);
        else if (key->type == KEY_NUMBER || key->type == KEY_PERCENT)
            *(double *)slot = NAN;
        else if (key->type == KEY_COUNT)
            *(int *)slot = -1;
        else if (key->type == KEY_MAP || key->type == KEY_ENV)
            *(Facts **)slot = facts_new();
        else if (key->type == KEY_LIST || key->type == KEY_NAMED)
            *(GPtrArray **)slot = g_ptr_array_new_with_free_func(g_free);
        else if (key->type == KEY_SECTION)
            settings_init(key->section, slot);
    }
}

bool key_is_set(const Key *key, const void *settings)
{
    const void *slot = key_slot(key, settings);
    if (holds_text(key->type))
        return *(char *const *)slot;
    if (holds_texts(key->type))
        return !strv_empty(*(const GStrv *)slot);
    if (key->type == KEY_LIST || key->type == KEY_NAMED)
        return (*(GPtrArray *const *)slot)->len > 0;
    if (key->type == KEY_COUNT)
        return *(const int *)slot > key->least;
    return key->type != KEY_FLAG || *(const bool *)slot;
}

static void clear_list(const Key *key, GPtrArray *list)
{
    FOR_EACH (void, item, list) {
        settings_clear(key->section, item);
        if (key->type == KEY_NAMED)
            g_free(*(char **)item);
    }
    g_ptr_array_unref(list);
}

void settings_clear(const Section *section, void *settings)
{
    FOR_EACH_KEY (key, section) {
        void *slot = key_slot(key, settings);
        if (holds_text(key->type))
            g_free(*(char **)slot);
        else if (holds_texts(key->type))
            g_strfreev(*(GStrv *)slot);
        else if (holds_facts(key->type))
            g_clear_pointer((Facts **)slot, g_ptr_array_unref);
        else if (key->type == KEY_LIST || key->type == KEY_NAMED)
            clear_list(key, *(GPtrArray **)slot);
        else if (key->type == KEY_SECTION)
            settings_clear(key->section, slot);
    }
}

void *settings_append(const Key *key, GPtrArray *list, const char *name)
{
    void *item = g_malloc0(key->section->size);
    settings_init(key->section, item);
    if (name)
        *(char **)item = g_strdup(name);
    g_ptr_array_add(list, item);
    return item;
}

void *settings_find(const GPtrArray *list, const char *name)
{
    FOR_EACH (void, item, list) {
        if (g_strcmp0(*(char **)item, name) == 0)
            return item;
    }
    return NULL;
}

static bool assign_flag(bool *flag, const char *text, GError **error)
{
    static const char *const spellings[] = {"false", "true", "no", "yes", "off", "on", NULL};
    int choice = strv_find(spellings, text);
    *flag = choice % 2;
    return choice >= 0 || fail(error, "`%s` is neither true nor false", text);
}

/* `text` is a flag, or names separated by spaces. */
static bool assign_set(const Key *key, guint *set, const char *text, GError **error)
{
    bool all;
    *set = 0;
    if (assign_flag(&all, text, NULL)) {
        *set = all ? G_MAXUINT : 0;
        return true;
    }
    g_auto(GStrv) names = g_strsplit(text, " ", -1);
    FOR_EACH_TEXT (name, names) {
        int choice;
        if (!text_choose(key->choices, name, &choice, error))
            return false;
        *set |= 1U << choice;
    }
    return true;
}

static bool assign_count(const Key *key, int *count, const char *text, GError **error)
{
    gint64 number;
    if (!g_ascii_string_to_signed(text, 10, key->least, LARGEST_COUNT, &number, NULL))
        return fail(error, "`%s` is not a whole number of %d or more", text, key->least);
    *count = (int)number;
    return true;
}

static bool check_pattern(const char *text, GError **error)
{
    g_autoptr(GRegex) regex = g_regex_new(text, CONFIG_PATTERN_FLAGS, 0, error);
    return regex;
}

static bool check_path(const char *text, GError **error)
{
    g_autofree char *enclosed = g_strconcat("/", text, "/", NULL);
    return (!g_path_is_absolute(text) && !strstr(enclosed, "/../")) ||
           fail(error, "`%s` is outside the tree; give a path from the repository's root", text);
}

bool key_accepts(const Key *key, const char *text, GError **error)
{
    if (text[strspn(text, " \t\n")] == '\0')
        return fail(error, "it is empty; give it a value, or remove it");
    switch (key->type) {
    case KEY_NAME:
        return !strpbrk(text, "/:\n") ||
               fail(error,
                    "`%s` holds `/` or `:`, which separate the parts of a metric's id; use `-`",
                    text);
    case KEY_PATTERN:
    case KEY_PATTERNS:
        return check_pattern(text, error);
    case KEY_PATHS:
    case KEY_PLACES:
        return check_path(text, error);
    case KEY_ENV:
        return value_variable_name(text, error);
    default:
        return true;
    }
}

bool key_accepts_value(const Key *key, const char *text, GError **error)
{
    Amount amount;
    if (key->type == KEY_THRESHOLDS && !amount_parse(text, AMOUNT_THRESHOLD, &amount))
        return fail(error, "`%s` is not a threshold; write it like 2%%, 1.5ms or off", text);
    if (key->type == KEY_LIMITS && !amount_parse(text, AMOUNT_LIMIT, &amount))
        return fail(error, "`%s` is not a limit; write it like 500ms or 900 tok/s", text);
    return true;
}

bool key_assign(const Key *key, void *settings, const char *text, GError **error)
{
    void *slot = key_slot(key, settings);
    int choice;
    switch (key->type) {
    case KEY_FLAG:
        return assign_flag(slot, text, error);
    case KEY_SET:
        return assign_set(key, slot, text, error);
    case KEY_COUNT:
        return assign_count(key, slot, text, error);
    case KEY_NUMBER:
        return value_number(text, slot, error);
    case KEY_PERCENT:
        return value_percentage(text, slot, error);
    case KEY_DURATION:
        return value_duration(text, slot, error);
    case KEY_CHOICE:
        return text_choose(key->choices, text, slot, error);
    default:
        if (!key_accepts(key, text, error) ||
            (key->choices && !text_choose(key->choices, text, &choice, error)))
            return false;
        g_free(*(char **)slot);
        *(char **)slot = g_strdup(key->choices ? key->choices[choice] : text);
        return true;
    }
}
