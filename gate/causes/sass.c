#include "gate/causes/sass.h"

#include "gate/causes/traits.h"
#include "util/list.h"
#include "util/text.h"

#include <math.h>

#define WARP 32

/* Of each kind of instruction that came or went, a shortened diff keeps this many. */
#define EXAMPLES 4

/* The code does not say how often it runs, or how long it waits. So an instruction weighs this much
 * more for each loop around it, for being of a class below, and for being one of the cause's. */
#define HEAVIER 8

/* What is left of the weight of an instruction that base has too. */
#define UNCHANGED 0.05

static const struct {
    const char *name;
    const char *opcodes; /* each between spaces */
    bool by_width;
} classes[] = {
    {"global loads", SASS_LOADS, true},
    {"global stores", SASS_STORES, true},
    {"shared loads", " LDS ", true},
    {"shared stores", " STS ", true},
    {"local loads", " LDL ", true},
    {"local stores", " STL ", true},
    {"generic loads", " LD ", true},
    {"generic stores", " ST ", true},
    {SPILL_LOADS, " LDL "},
    {SPILL_STORES, " STL "},
    {"matrix loads and stores", " LDSM STSM LDTM STTM "},
    {"bulk copies", " UTMALDG UTMASTG UBLKCP "},
    {TENSOR_INSTRUCTIONS, " HMMA IMMA BMMA DMMA QMMA OMMA HGMMA IGMMA BGMMA QGMMA UTCHMMA UTCIMMA "
                          "UTCQMMA UTCOMMA "},
    {FP64_INSTRUCTIONS, SASS_FP64},
    {"conversions", " F2F F2I I2F I2I F2FP F2IP I2FP I2IP FRND "},
    {"special functions", " MUFU "},
    {BARRIERS, SASS_BARRIERS},
    {"atomics", SASS_ATOMICS},
    {"sleeps", " NANOSLEEP "},
    {"branches and calls", SASS_BRANCHES},
};

char *sass_section(const char *listing, const char *symbol)
{
    g_autofree char *label = g_strdup_printf("\n.text.%s:\n", symbol);
    const char *start = strstr(listing, label);
    if (!start)
        return NULL;
    const char *end = strstr(start, "\n//---");
    return end ? g_strndup(start, end - start) : g_strdup(start);
}

char *sass_normalise(const char *section)
{
    GRegexCompileFlags flags = G_REGEX_MULTILINE | G_REGEX_RAW | G_REGEX_OPTIMIZE;
    g_autoptr(GRegex) instruction =
        g_regex_new("^ */\\*[0-9a-f]+\\*/ ++(?!NOP)([ -:<-~]*?) *;", flags, 0, NULL);
    g_autoptr(GRegex) shifting =
        g_regex_new("\\b(U?[RP]|S?B)\\d+\\b|(\\.L)_\\w+|\\.reuse", flags, 0, NULL);

    g_autoptr(GString) lines = g_string_new(NULL);
    FOR_EACH_MATCH (match, instruction, section) {
        g_autofree char *line = g_match_info_fetch(match, 1);
        g_string_append_printf(lines, "%s\n", line);
    }
    return g_regex_replace(shifting, lines->str, -1, 0, "\\1\\2", 0, NULL);
}

/* From a name with its modifiers, such as LDG.E.128.CONSTANT. */
static guint width_of(char *const *parts)
{
    FOR_EACH_TEXT (part, parts) {
        const char *digits = part + (*part == 'U' || *part == 'S');
        guint64 bits;
        if (g_ascii_string_to_unsigned(digits, 10, 8, 256, &bits, NULL))
            return (guint)bits;
    }
    return 32;
}

/* An instruction's opcode with its modifiers, interned. */
static const char *word_of(const char *line)
{
    const char *start = line + (*line == '@' ? strcspn(line, " ") : 0); /* past a predicate */
    start += strspn(start, " ");
    g_autofree char *word = g_strndup(start, strcspn(start, " ;"));
    return g_intern_string(word);
}

static bool is_among(const char *word, const char *opcodes)
{
    g_autofree char *opcode = g_strdup_printf(" %.*s ", (int)strcspn(word, "."), word);
    return opcodes && strstr(opcodes, opcode);
}

static bool has_class(const char *word)
{
    for (size_t i = 0; i < G_N_ELEMENTS(classes); i++) {
        if (is_among(word, classes[i].opcodes))
            return true;
    }
    return false;
}

static void count_instruction(const char *line, Side side, GPtrArray *traits)
{
    const char *word = word_of(line);
    if (!*word)
        return;
    g_auto(GStrv) parts = g_strsplit(word, ".", -1);
    traits_get(traits, INSTRUCTIONS, UNIT_EVENTS, 0)->value[side]++;
    for (size_t i = 0; i < G_N_ELEMENTS(classes); i++) {
        if (!is_among(word, classes[i].opcodes))
            continue;
        g_autofree char *name =
            classes[i].by_width ? g_strdup_printf("%s of %u bits", classes[i].name, width_of(parts))
                                : g_strdup(classes[i].name);
        traits_get(traits, name, UNIT_EVENTS, 0)->value[side]++;
    }
    if (g_str_has_prefix(word, "LDG.") || g_str_has_prefix(word, "LDGSTS")) {
        double *widest = &traits_get(traits, WIDEST_LOAD, UNIT_PLAIN, 0)->value[side];
        *widest = fmax(*widest, width_of(parts));
    }
}

void sass_count(const char *instructions, Side side, GPtrArray *traits)
{
    g_autofree char *copy = g_strdup(instructions);
    for (char *rest = copy, *line; (line = strsep(&rest, "\n"));)
        count_instruction(line, side, traits);
}

/* Adds to the sum that a table keeps for an interned word, and returns the new one. */
static double add_to(GHashTable *sums, const char *word, double amount)
{
    double *sum = g_hash_table_lookup(sums, word);
    if (!sum)
        g_hash_table_insert(sums, (char *)word, sum = g_new0(double, 1));
    return *sum += amount;
}

char *sass_shorten_diff(const char *diff, guint most)
{
    g_auto(GStrv) lines = g_strsplit(diff, "\n", -1);
    guint count = MAX(g_strv_length(lines), 1) - 1, left = most;
    g_autofree bool *kept = g_new0(bool, count + 1);
    g_autoptr(GHashTable) came = g_hash_table_new_full(NULL, NULL, NULL, g_free),
                          went = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    for (guint i = 0; i < count; i++) {
        GHashTable *seen = *lines[i] == '+' ? came : *lines[i] == '-' ? went : NULL;
        const char *word = seen ? word_of(lines[i] + 1) : "";
        kept[i] = left && has_class(word) && add_to(seen, word, 1) <= EXAMPLES;
        left -= kept[i];
    }
    GString *text = g_string_new(NULL);
    for (guint i = 0, skipped = 0; i <= count; i++) {
        if (i < count && !kept[i] && !left) {
            skipped++;
            continue;
        }
        if (skipped)
            g_string_append_printf(text, "@@ %u more lines @@\n", skipped);
        if (i < count)
            g_string_append_printf(text, "%s\n", lines[i]);
        left -= left && !kept[i];
        skipped = 0;
    }
    return g_string_free(text, FALSE);
}

typedef struct {
    const char *word;
    Cost cost;
} Instruction;

/* `loops` leads from a label to the first instruction after it that is not yet known to repeat. A
 * branch back over an exit only returns from a rare path, which was moved out of the way. */
static void close_loop(GArray *code, GHashTable *loops, const char *branch, guint after_exit)
{
    const char *target = strstr(branch, "`(");
    g_autofree char *label = target ? g_strndup(target + 2, strcspn(target + 2, ")")) : NULL;
    void *start;
    if (!label || !g_hash_table_lookup_extended(loops, label, NULL, &start) ||
        GPOINTER_TO_UINT(start) < after_exit)
        return;
    for (guint i = GPOINTER_TO_UINT(start); i < code->len; i++)
        g_array_index(code, Instruction, i).cost.weight *= HEAVIER;
    g_hash_table_insert(loops, g_steal_pointer(&label), GUINT_TO_POINTER(code->len));
}

/* Before the instructions of a line comes `//## File "PATH", line N ...`, once for that and once
 * for each call that it was inlined at. The compiler's own routines are slow paths, and are left
 * out. */
static GArray *read_instructions(const char *section)
{
    GArray *code = g_array_new(FALSE, FALSE, sizeof(Instruction));
    g_autoptr(GHashTable) loops = table_by_text(NULL);
    g_autoptr(GString) pending = g_string_new(NULL);
    g_autofree char *copy = g_strdup(section);
    const char *frames = NULL;
    guint after_exit = 0;
    for (char *rest = copy, *line; (line = strsep(&rest, "\n"));) {
        const char *number = strstr(g_strchug(line), "\", line "), *text = strstr(line, "*/ ");
        if (g_str_has_prefix(line, "$__internal"))
            break;
        if (g_str_has_prefix(line, ".L")) {
            g_hash_table_insert(loops, g_strndup(line, strcspn(line, ":")),
                                GUINT_TO_POINTER(code->len));
        } else if (g_str_has_prefix(line, "//## File \"") && number > strchr(line, '"')) {
            const char *path = strchr(line, '"') + 1;
            g_string_append_printf(pending, "%.*s:%u\n", (int)(number - path), path,
                                   (guint)g_ascii_strtoull(number + strlen("\", line "), NULL, 10));
        } else if (g_str_has_prefix(line, "/*") && text) {
            text += strspn(text, "*/ ");
            frames = pending->len ? g_intern_string(pending->str) : frames;
            g_string_truncate(pending, 0);
            const char *word = word_of(text);
            bool slow = has_class(word) && !is_among(word, SASS_BRANCHES);
            Instruction instruction = {word, {frames, slow ? HEAVIER : 1}};
            if (!g_str_equal(word, "NOP"))
                g_array_append_val(code, instruction);
            if (is_among(word, " BRA "))
                close_loop(code, loops, text, after_exit);
            after_exit = g_str_has_prefix(text, "EXIT") ? code->len : after_exit;
        }
    }
    return code;
}

/* Any change reorders the code, so no instruction is matched with one of base's. Each is taken to
 * be new by as much as the weight of its kind grew. */
GArray *sass_costs(const char *base, const char *head, const char *marks)
{
    g_autoptr(GArray) old = read_instructions(base), new = read_instructions(head);
    g_autoptr(GHashTable) before = g_hash_table_new_full(NULL, NULL, NULL, g_free),
                          after = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    FOR_EACH_VALUE (const Instruction, each, old)
        add_to(before, each->word, each->cost.weight);
    FOR_EACH_VALUE (const Instruction, each, new)
        add_to(after, each->word, each->cost.weight);
    GArray *costs = costs_new();
    FOR_EACH_VALUE (Instruction, each, new) {
        double added = 1 - add_to(before, each->word, 0) / add_to(after, each->word, 0);
        each->cost.weight *= fmax(added, UNCHANGED) * (is_among(each->word, marks) ? HEAVIER : 1);
        if (each->cost.frames)
            g_array_append_val(costs, each->cost);
    }
    return costs;
}

/* An SM has four register files of 16,384, from which a warp gets its share in steps of 256. */
double sass_occupancy(guint architecture, guint registers, guint block)
{
    bool data_centre = architecture < 75 || architecture == 80 ||
                       (architecture >= 90 && architecture < 110 && architecture != 101);
    guint most = architecture == 75 ? 32 : data_centre ? 64 : 48;
    guint for_a_warp = (CLAMP(registers, 1, 255) * WARP + 255) / 256 * 256;
    guint warps = MIN(4 * (16384 / for_a_warp), most);
    guint in_a_block = MAX((block + WARP - 1) / WARP, 1);
    return (double)(warps - warps % in_a_block) / most;
}
