/* A stamp has at least seven characters. So wherever it lies, it wholly covers one "group": four
 * bytes that start at a multiple of four. The search looks only at groups, each in a small table,
 * which keeps it near the speed of hashing however many stamps there are. */
#include "runner/artifacts/stamps.h"

#include "util/list.h"

#define GROUP 4
#define STRIDE (16 * GROUP)
#define SHORTEST (2 * GROUP - 1)
#define LONGEST 64 /* a SHA-256 commit id */
#define LONGEST_PERIOD (24 * 60 * 60)

typedef enum { MATCH_NONE, MATCH_PARTIAL, MATCH_COMMIT, MATCH_TIME } Match;

struct Stamps {
    GHashTable *prefixes; /* every start of a stamp, of SHORTEST or more, to its Match */
    bool groups[1 << 16]; /* by slot: whether a stamp's first whole group may be this one */
};

static guint16 slot(const char *group)
{
    guint32 bits;
    memcpy(&bits, group, sizeof bits);
    return bits * 0x9E3779B1U >> 16;
}

Stamps *stamps_new(void)
{
    Stamps *stamps = g_new0(Stamps, 1);
    stamps->prefixes = table_by_text(NULL);
    return stamps;
}

void stamps_free(Stamps *stamps)
{
    g_hash_table_unref(stamps->prefixes);
    g_free(stamps);
}

static void add(Stamps *stamps, const char *text, Match whole, Match abbreviated)
{
    size_t length = strnlen(text, LONGEST);
    for (size_t offset = 0; length >= SHORTEST && offset < GROUP; offset++)
        stamps->groups[slot(text + offset)] = true;
    for (size_t end = SHORTEST; end <= length; end++) {
        char *prefix = g_strndup(text, end);
        Match known = GPOINTER_TO_INT(g_hash_table_lookup(stamps->prefixes, prefix));
        Match match = MAX(known, end == length ? whole : abbreviated);
        g_hash_table_insert(stamps->prefixes, prefix, GINT_TO_POINTER(match));
    }
}

void stamps_add_commit(Stamps *stamps, const char *id)
{
    add(stamps, id, MATCH_COMMIT, MATCH_COMMIT);
}

static void add_time(Stamps *stamps, GDateTime *time)
{
    static const char *const formats[] = {
        "%T",        "%I:%M:%S", "%s",        "%F",           "%F %T",         "%FT%T",
        "%F %R",     "%FT%R",    "%Y%m%d",    "%Y%m%d%H%M%S", "%Y%m%dT%H%M%S", "%Y/%m/%d",
        "%b %_d %Y", "%d %b %Y", "%a %b %_d",
    };
    for (size_t i = 0; time && i < G_N_ELEMENTS(formats); i++) {
        g_autofree char *text = g_date_time_format(time, formats[i]);
        add(stamps, text, MATCH_TIME, MATCH_PARTIAL);
    }
}

void stamps_add_period(Stamps *stamps, gint64 first, gint64 last)
{
    for (gint64 second = MAX(first, last - LONGEST_PERIOD); second <= last; second++) {
        g_autoptr(GDateTime) utc = g_date_time_new_from_unix_utc(second);
        g_autoptr(GDateTime) local = g_date_time_new_from_unix_local(second);
        add_time(stamps, utc);
        add_time(stamps, local);
    }
}

/* A time takes its fraction of a second with it. */
static size_t with_fraction(Extent bytes, size_t length)
{
    if (length + 1 < bytes.size && (bytes.data[length] == '.' || bytes.data[length] == ',') &&
        g_ascii_isdigit(bytes.data[length + 1]))
        length++;
    size_t most = MIN(bytes.size, length + 9);
    while (length < most && g_ascii_isdigit(bytes.data[length]))
        length++;
    return length;
}

/* Of the longest stamp that `bytes` starts with, or 0. */
static size_t stamp_length(const Stamps *stamps, Extent bytes)
{
    char text[LONGEST + 1] = "";
    size_t longest = 0;
    for (size_t length = 1; length <= MIN(bytes.size, LONGEST); length++) {
        text[length - 1] = bytes.data[length - 1];
        if (!g_ascii_isprint(text[length - 1]))
            break;
        if (length < SHORTEST)
            continue;
        Match match = GPOINTER_TO_INT(g_hash_table_lookup(stamps->prefixes, text));
        if (match == MATCH_NONE)
            break;
        if (match != MATCH_PARTIAL)
            longest = match == MATCH_TIME ? with_fraction(bytes, length) : length;
    }
    return longest;
}

/* `git describe` puts "-COUNT-g" before an id, and the count changes with it. */
static size_t with_commit_count(Extent bytes, size_t start)
{
    if (start < 2 || memcmp(bytes.data + start - 2, "-g", 2) != 0)
        return start;
    for (start -= 2; start > 0 && g_ascii_isdigit(bytes.data[start - 1]);)
        start--;
    return start;
}

/* The first group from `at` that may be a stamp's, or `end`. Nearly all the time goes here. */
static size_t next_candidate(const Stamps *stamps, const char *data, size_t at, size_t end)
{
    for (; at + STRIDE <= end; at += STRIDE) {
        bool any = false;
        __builtin_prefetch(data + MIN(at + 32 * STRIDE, end));
#pragma GCC unroll 16
        for (size_t offset = 0; offset < STRIDE; offset += GROUP)
            any |= stamps->groups[slot(data + at + offset)];
        if (any)
            break;
    }
    for (; at + GROUP <= end; at += GROUP) {
        if (stamps->groups[slot(data + at)] && data[at]) /* zeros may share a stamp's slot */
            return at;
    }
    return end;
}

bool stamps_find(const Stamps *stamps, Extent bytes, size_t limit, Extent *stamp)
{
    size_t end = MIN(bytes.size, limit + SHORTEST);
    for (size_t at = 0; (at = next_candidate(stamps, bytes.data, at, end)) < end; at += GROUP) {
        for (size_t start = at ? at - (GROUP - 1) : 0; start <= at; start++) {
            size_t length = stamp_length(stamps, extent_skip(bytes, start));
            if (length) {
                size_t first = with_commit_count(bytes, start);
                return extent_slice(bytes, first, start + length - first, stamp);
            }
        }
    }
    return false;
}
