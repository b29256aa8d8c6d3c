#include "gate/verdict/output_diff.h"

#include <float.h>
#include <math.h>

#define CONTEXT 40 /* bytes shown on each side of a difference */
#define LONGEST_CONTEXT 300
#define LONGEST_NUMBER 350

/* An excerpt goes on to the end of a word, since part of a secret might not be known for one. */
static bool extends(char next, size_t distance)
{
    return next != '\n' && distance < (g_ascii_isgraph(next) ? LONGEST_CONTEXT : CONTEXT);
}

static char *excerpt(Bytes output, size_t at)
{
    if (at == output.size)
        return g_strdup("(ends here)");
    size_t start = at, end = at;
    while (start > 0 && extends(output.data[start - 1], at - start))
        start--;
    while (end < output.size && extends(output.data[end], end - at))
        end++;
    GString *shown = g_string_new(NULL);
    bool text = g_utf8_validate_len(output.data + start, end - start, NULL);
    for (size_t i = start; i < end; i++) {
        guchar byte = output.data[i];
        bool plain = g_ascii_isprint(byte) || (text && byte >= 0x80);
        g_string_append_printf(shown, plain ? "%c" : "\\x%02x", byte);
    }
    return g_string_free(shown, FALSE);
}

static char *describe(const Bytes outputs[2], const char *const labels[2], const size_t at[2])
{
    size_t line = 1;
    for (size_t i = 0; i < at[0]; i++)
        line += outputs[0].data[i] == '\n';
    g_autofree char *first = excerpt(outputs[0], at[0]);
    g_autofree char *second = excerpt(outputs[1], at[1]);
    return g_strdup_printf("line %zu, byte %zu\n%s: %s\n%s: %s", line, at[0] + 1, labels[0], first,
                           labels[1], second);
}

char *difference_exact(const Bytes outputs[2], const char *const labels[2])
{
    size_t at = 0, shorter = MIN(outputs[0].size, outputs[1].size);
    while (at < shorter && outputs[0].data[at] == outputs[1].data[at])
        at++;
    bool same = at == outputs[0].size && at == outputs[1].size;
    return same ? NULL : describe(outputs, labels, (size_t[]){at, at});
}

static size_t run_length(Bytes output, size_t at, const char *allowed, size_t most)
{
    size_t length = 0;
    while (length < most && at + length < output.size && output.data[at + length] &&
           strchr(allowed, output.data[at + length]))
        length++;
    return length;
}

/* How many bytes the number at `at` takes, or 0. Digits within a word, as in "sm90" or "0x1f",
 * are part of a name. */
static size_t read_number(Bytes output, size_t at, double *value)
{
    if (at > 0 && (g_ascii_isalnum(output.data[at - 1]) || output.data[at - 1] == '_'))
        return 0;
    char text[LONGEST_NUMBER + 1], *end;
    size_t length = run_length(output, at, "0123456789+-.eE", LONGEST_NUMBER);
    memcpy(text, output.data + at, length);
    text[length] = '\0';
    *value = g_ascii_strtod(text, &end);
    return isfinite(*value) ? end - text : 0;
}

static bool within(const double values[2], Deviation allowed, Deviation *largest)
{
    double error = fabs(values[1] - values[0]), size = fabs(values[0]);
    largest->absolute = fmax(largest->absolute, error);
    if (size > 0)
        largest->relative = fmax(largest->relative, error / size);
    /* In binary, 1.1 - 1.0 is a little over 0.1. */
    return error <= allowed.absolute + (allowed.relative + 2 * DBL_EPSILON) * size;
}

/* Moves past a number, or blanks, or one equal byte. False if there is no such thing in both. */
static bool step(const Bytes outputs[2], size_t at[2], double values[2])
{
    size_t numbers[2], blanks[2];
    for (int i = 0; i < 2; i++) {
        numbers[i] = read_number(outputs[i], at[i], &values[i]);
        blanks[i] = run_length(outputs[i], at[i], " \t", G_MAXSIZE);
    }
    const size_t *taken = numbers;
    static const size_t one_each[] = {1, 1};
    if (!numbers[0] || !numbers[1]) {
        values[0] = values[1] = 0;
        taken = blanks[0] || blanks[1] ? blanks : one_each;
    }
    if (taken == one_each && (at[0] == outputs[0].size || at[1] == outputs[1].size ||
                              outputs[0].data[at[0]] != outputs[1].data[at[1]]))
        return false;
    at[0] += taken[0];
    at[1] += taken[1];
    return true;
}

char *difference_beyond(const Bytes outputs[2], const char *const labels[2], Deviation allowed,
                        Deviation *largest)
{
    char *first = NULL;
    size_t at[2] = {0, 0};
    for (bool aligned = true; aligned && (at[0] < outputs[0].size || at[1] < outputs[1].size);) {
        const size_t before[] = {at[0], at[1]};
        double values[2];
        aligned = step(outputs, at, values);
        if (!(aligned && within(values, allowed, largest)) && !first)
            first = describe(outputs, labels, before);
    }
    return first;
}
