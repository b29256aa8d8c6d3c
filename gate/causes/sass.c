#include "gate/causes/sass.h"

#include "gate/causes/traits.h"
#include "util/list.h"

#include <math.h>

#define WARP 32

static const struct {
    const char *name;
    const char *opcodes; /* each between spaces */
    bool by_width;
} classes[] = {
    {"global loads", " LDG LDGSTS ", true},
    {"global stores", " STG ", true},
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
    {FP64_INSTRUCTIONS, " DADD DMUL DFMA DSETP DMNMX "},
    {"conversions", " F2F F2I I2F I2I F2FP F2IP I2FP I2IP FRND "},
    {"special functions", " MUFU "},
    {"barriers", " BAR MEMBAR SYNCS "},
    {"atomics", " ATOM ATOMG ATOMS RED REDG REDAS "},
    {"branches and calls", " BRA BRX CALL "},
};

char *sass_normalise(const char *listing, const char *symbol)
{
    g_autofree char *label = g_strdup_printf("\n.text.%s:\n", symbol);
    const char *start = strstr(listing, label);
    if (!start)
        return NULL;
    const char *end = strstr(start, "\n//---");
    g_autofree char *section = end ? g_strndup(start, end - start) : g_strdup(start);
    GRegexCompileFlags flags = G_REGEX_MULTILINE | G_REGEX_RAW | G_REGEX_OPTIMIZE;
    g_autoptr(GRegex) instruction =
        g_regex_new("^ */\\*[0-9a-f]+\\*/ ++(?!NOP)([ -:<-~]*?) *;", flags, 0, NULL);
    g_autoptr(GRegex) shifting =
        g_regex_new("\\b(U?[RP]|S?B)\\d+\\b|(\\.L)_\\w+|\\.reuse", flags, 0, NULL);

    g_autoptr(GString) lines = g_string_new(NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(instruction, section, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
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

static void count_instruction(const char *line, Side side, GPtrArray *traits)
{
    const char *start = line + (*line == '@' ? strcspn(line, " ") : 0); /* past a predicate */
    start += strspn(start, " ");
    g_autofree char *word = g_strndup(start, strcspn(start, " "));
    g_auto(GStrv) parts = g_strsplit(word, ".", -1);
    if (!*word)
        return;
    g_autofree char *opcode = g_strdup_printf(" %s ", parts[0]);
    traits_get(traits, INSTRUCTIONS, UNIT_EVENTS, 0)->value[side]++;
    for (size_t i = 0; i < G_N_ELEMENTS(classes); i++) {
        if (!strstr(classes[i].opcodes, opcode))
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
