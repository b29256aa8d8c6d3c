/* A number is read whole or refused, however it is printed and whichever pattern looks for it. */
#include "runner/formats/scan.h"
#include "tests/unit/test.h"

#include <math.h>

#define ROUNDS 60

/* Each printer keeps at least three digits. */
#define ROUNDING 0.006

typedef char *Printer(double value, const char *style);

static char *as_c(double value, const char *format)
{
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wformat-nonliteral"
    return g_strdup_printf(format, value);
#pragma GCC diagnostic pop
}

/* printf's ' flag, Python's {:,} and {:_}, and Go's message.Printer. */
static char *grouped(double value, const char *mark)
{
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%.9f", value);
    for (int at = (int)strcspn(text->str, ".") - 3; at > (value < 0); at -= 3)
        g_string_insert(text, at, mark);
    return g_string_free(text, FALSE);
}

/* The same in a locale with a decimal comma. */
static char *with_comma(double value, const char *mark)
{
    char *text = g_strdelimit(grouped(value, "#"), ".", ',');
    return g_strdelimit(text, "#", *mark);
}

/* fio's num2str: 20.2k, or 78.9Mi. */
static char *as_fio(double value, const char *binary)
{
    static const char *const prefixes[] = {"", "k", "M", "G", "T"};
    double step = *binary ? 1024 : 1000;
    int power = 0;
    for (; fabs(value) >= 10000; power++)
        value /= step;
    return g_strdup_printf("%.4g%s%s", value, power == 1 && *binary ? "K" : prefixes[power],
                           power ? binary : "");
}

/* Go's time.Duration from a second up, and Python's timedelta. */
static char *as_duration(double value, const char *colon)
{
    const char *sign = value < 0 ? "-" : "";
    double seconds = fmod(fabs(value), 60);
    int minutes = (int)fmod(fabs(value) / 60, 60), hours = (int)(fabs(value) / 3600);
    if (*colon && hours < 24)
        return g_strdup_printf("%s%d:%02d:%012.9f", sign, hours, minutes, seconds);
    if (hours)
        return g_strdup_printf("%s%dh%dm%.9fs", sign, hours, minutes, seconds);
    return minutes ? g_strdup_printf("%s%dm%.9fs", sign, minutes, seconds)
                   : g_strdup_printf("%s%.9fs", sign, seconds);
}

static const struct {
    Printer *print;
    const char *style;
    bool refused; /* even by {value} */
} printers[] = {
    {as_c, "%.9f"},
    {as_c, "%+.9f"},
    {as_c, "%020.9f"},
    {as_c, "%g"},
    {as_c, "%.3g"},
    {as_c, "%.17g"},
    {as_c, "%e"},
    {as_c, "%.2E"},
    {as_c, "%a"},
    {grouped, ","},
    {grouped, "_"},
    {grouped, "'"},
    {as_fio, ""},
    {as_fio, "i"},
    {grouped, "\u202F"},
    {as_duration, ""},
    {as_duration, ":"},
    {with_comma, ".", true},
    {with_comma, "'", true},
};

/* What users write, before or after the number and with or without a word on its other side. */
static const char *const groups[] = {"{value}",
                                     "(?<value>[\\d.]+)",
                                     "(?<value>\\d+)",
                                     "(?<value>[\\d.,]+)",
                                     "(?<value>-?\\d+\\.\\d+)",
                                     "(?<value>[\\d.e+-]+)",
                                     "(?<value>[^\\s=s]+)"};
static const char *const settings[][2] = {{"x=", ""}, {"", "s? end"}, {"x.*", "s? end"}};

typedef struct {
    double number; /* NaN if it was refused */
    char *unit;
} Found;

static bool keep(const Match *match, void *data, GError **error G_GNUC_UNUSED)
{
    Found *found = data;
    g_free(found->unit);
    *found = (Found){match->cut ? NAN : match->number, g_strdup(match->unit)};
    return true;
}

/* In seconds or bytes, where there is a unit. */
static double read_number(const char *text, const char *pattern, const char *unit)
{
    Found found = {.number = NAN};
    g_assert_true(scan_pattern(text, pattern, unit, keep, &found, NULL));
    g_autofree char *printed = found.unit;
    return unit_convert(unit_parse(printed ? printed : ""), found.number);
}

typedef struct {
    const double *values; /* one for each line */
    guint whole;
} Check;

static bool check(const Match *match, void *data, GError **error G_GNUC_UNUSED)
{
    Check *lines = data;
    guint line = 0;
    for (size_t i = 0; i < match->at; i++)
        line += match->text[i] == '\n';
    if (match->cut || isnan(match->number))
        return true;
    if (fabs(match->number / lines->values[line] - 1) > ROUNDING)
        g_error("%s was read as %g, in line %u of\n%s", match->value, match->number, line + 1,
                match->text);
    lines->whole++;
    return true;
}

static void a_number_is_read_whole_or_refused(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (size_t i = 0; i < G_N_ELEMENTS(printers); i++) {
        double values[ROUNDS];
        g_autoptr(GString) log = g_string_new(NULL);
        for (int round = 0; round < ROUNDS; round++) {
            values[round] = (round % 5 ? 1 : -1) * pow(10, g_rand_double_range(random, -6, 11));
            g_autofree char *text = printers[i].print(values[round], printers[i].style);
            g_string_append_printf(log, "x=%s end\n", text);
        }
        for (size_t group = 0; group < G_N_ELEMENTS(groups); group++) {
            for (size_t place = 0; place < G_N_ELEMENTS(settings); place++) {
                g_autofree char *pattern =
                    g_strconcat(settings[place][0], groups[group], settings[place][1], NULL);
                Check lines = {values};
                g_assert_true(scan_pattern(log->str, pattern, NULL, check, &lines, NULL));
                if (group == 0 && place < 2)
                    g_assert_cmpuint(lines.whole, ==, printers[i].refused ? 0 : ROUNDS);
            }
        }
    }
}

static const struct {
    const char *text, *pattern, *unit;
    double number;
} examples[] = {
    /* What only stands beside a number is left alone. */
    {"loading...5 ms", "{value} ms", NULL, 5},
    {"took 1.5.", "took {value}", NULL, 1.5},
    {"level-3", "(?<value>\\d+)", NULL, 3},
    {"p99:12.5", "(?<value>[\\d.]+)$", NULL, 12.5},
    {"[1.5,2.5]", "\\[{value}", NULL, 1.5},
    {"a 2,100.5 ms", ".*{value} ms", NULL, 2100.5},
    {"took 1min 30s", "{value}s", NULL, 90},
    /* So is what the pattern spells out. */
    {"add,128,100,7", "^\\w+,\\d+,{value}", NULL, 100},
    {"add,128,100.5", "^\\w+,\\d+,(?<value>[\\d.]+)", NULL, 100.5},
    {"8:12.5", "^\\d+:(?<value>[\\d.]+)", NULL, 12.5},
    {"real 0m1.5s", "0m(?<value>[\\d.]+)s", NULL, 1.5},
    {"rss 512K", "(?<value>\\d+)K", "KiB", 512 << 10},
    {"rss 512K", "{value}K", "KiB", 512 << 10},
    {"IOPS=20.2k,", "=(?<value>[\\d.]+)k?,", NULL, NAN},
    /* A unit that is printed outranks the config's. */
    {"BW=900KiB/s (922kB/s)", "BW={value}", "MiB/s", 900 << 10},
    {"took 1.5 s", "took {value}", "ms", 1.5},
    {"took 900ms.", "took (?<value>[\\d.]+)", NULL, 0.9},
    {"avg 12 min 3", "avg {value}", "ms", 0.012},
    {"time 12 bytes 4096", "time {value}", "ms", 0.012},
    /* These could be read in two ways. */
    {"took 1min 30s", "(?<value>\\d+)s", NULL, NAN},
    {"took 5m", "took {value}", "s", NAN},
    {"step 10:25.5 ms", "{value} (?<unit>ms)", NULL, NAN},
    {"1.234,567", "{value}", NULL, NAN},
    {"1234,567", "{value}", NULL, NAN},
    {"v 1.2.3", "{value}", NULL, NAN},
};

static void a_number_ends_where_a_reader_would_end_it(void)
{
    for (size_t i = 0; i < G_N_ELEMENTS(examples); i++) {
        double number = read_number(examples[i].text, examples[i].pattern, examples[i].unit);
        if (number != examples[i].number && !(isnan(number) && isnan(examples[i].number)))
            g_error("%s read %g from `%s`", examples[i].pattern, number, examples[i].text);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    ADD_TEST(a_number_is_read_whole_or_refused);
    ADD_TEST(a_number_ends_where_a_reader_would_end_it);
    return g_test_run();
}
