/* The table of keys, from which the config is parsed, freed, tightened and described. */
#pragma once

#include "config/config.h"

typedef enum {
    KEY_TEXT,       /* char * */
    KEY_NAME,       /* char *: a part of a metric's id, so without "/" or ":" */
    KEY_PATTERN,    /* char *: a regular expression */
    KEY_FLAG,       /* bool */
    KEY_COUNT,      /* int, from `least` */
    KEY_NUMBER,     /* double */
    KEY_PERCENT,    /* double */
    KEY_DURATION,   /* double */
    KEY_CHOICE,     /* an enum, spelled by `choices` */
    KEY_SET,        /* guint, with a bit for each of `choices`; a list, or true or false for all */
    KEY_TEXTS,      /* GStrv; one may be written without brackets */
    KEY_PATHS,      /* the same, of globs inside the tree */
    KEY_PATTERNS,   /* the same, of regular expressions */
    KEY_MAP,        /* Facts * */
    KEY_ENV,        /* Facts *, whose names are those of variables */
    KEY_THRESHOLDS, /* Facts * from globs to amounts, or NULL; a list of globs gives no amounts */
    KEY_LIMITS,     /* the same, and only as a map */
    KEY_PLACES,     /* Facts * from paths to texts, or NULL; a list of globs gives no texts */
    KEY_SECTION,    /* a struct held by value */
    KEY_LIST,       /* GPtrArray of structs, written as a list */
    KEY_NAMED,      /* GPtrArray of structs, written as a map from their names */
} KeyType;

/* Which of base's and head's values makes the gate stricter. */
typedef enum {
    STRICT_NEITHER, /* head's stands */
    STRICT_SMALLER, /* NaN, for no limit, is the laxest */
    STRICT_LARGER,
    STRICT_PRESENT, /* base's, if head has none */
    STRICT_BASE,    /* base's list, even an empty one; base's text, if it has one */
    STRICT_UNION,
    STRICT_COMMON,
} Strictness;

typedef struct Section Section;

typedef struct {
    const char *name;
    size_t offset;
    KeyType type;
    const char *help;
    const char *fallback; /* the default, as it would be written; spaces separate a list's items */
    bool required;
    const char *needs; /* keys separated by spaces: this one has no effect without one of them */
    bool shared;       /* a benchmark's key that the top level may set for all of them */
    Strictness strictness;
    int least;
    const char *const *choices; /* also limits a KEY_TEXT */
    const Section *section;
} Key;

struct Section {
    const char *noun; /* "a benchmark" */
    size_t size;
    const Key *keys; /* ends at a key without a name */

    /* For KEY_NAMED, whose structs start with their name: the key that a bare value stands for. */
    const char *shorthand;

    /* Checks what no single key can, once all are read. May be NULL. */
    bool (*finish)(void *settings, GError **error);
};

extern const Section config_section, benchmark_section;

#define FOR_EACH_KEY(key, section) for (const Key *key = (section)->keys; key->name; key++)

const Key *section_key(const Section *section, const char *name);

/* Sets every default, in zeroed memory. */
void settings_init(const Section *section, void *settings);
void settings_clear(const Section *section, void *settings);

/* A new struct at the end of a KEY_LIST or KEY_NAMED, with a copy of `name` for the latter. */
void *settings_append(const Key *key, GPtrArray *list, const char *name);

/* The struct in such a list that starts with this name, or NULL. */
void *settings_find(const GPtrArray *list, const char *name);

/* Sets a key that holds one value from its text. */
bool key_assign(const Key *key, void *settings, const char *text, GError **error);

/* Whether the key holds something that has an effect: not `false`, nor a count's least. */
bool key_is_set(const Key *key, const void *settings);

/* Checks one item of a list, or one name of a map. */
bool key_accepts(const Key *key, const char *text, GError **error);

/* Checks one value of a map. */
bool key_accepts_value(const Key *key, const char *text, GError **error);

static inline void *key_slot(const Key *key, const void *settings)
{
    return (char *)settings + key->offset;
}
