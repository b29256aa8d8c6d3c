#include "gate/causes/sass.h"
#include "gate/causes/traits.h"
#include "tests/unit/test.h"

static const char listing[] =
    "//--------------------- .text.a   ----\n"
    ".text.a:\n"
    "        /*0000*/                   LDG.E.128 R4, desc[UR4][R2.64] ;\n"
    "        /*0010*/              @!P0 LDG.E.U16 R12, desc[UR6][R2.64+0x2] ;\n"
    "        /*0020*/                   HFMA2.MMA R1, -RZ, R3.reuse, 0, 0 ;\n"
    "        /*0030*/                   DEPBAR.LE SB0, 0x1 ;\n"
    "        /*0040*/                   STL.64 [R1+0x8], R2 ;\n"
    ".L_x_7:\n"
    "        /*0050*/                   BRA `(.L_x_7);\n"
    "        /*0060*/                   NOP;\n"
    "//--------------------- .text.ab  ----\n"
    ".text.ab:\n"
    "        /*0000*/                   DFMA R2, R2, R4, R6 ;\n";

static char *normalised(const char *symbol)
{
    g_autofree char *section = sass_section(listing, symbol);
    return sass_normalise(section);
}

static void a_listing_loses_what_shifts_when_code_is_added(void)
{
    g_autofree char *lines = normalised("a"), *last = normalised("ab");
    g_assert_cmpstr(lines, ==,
                    "LDG.E.128 R, desc[UR][R.64]\n@!P LDG.E.U16 R, desc[UR][R.64+0x2]\n"
                    "HFMA2.MMA R, -RZ, R, 0, 0\nDEPBAR.LE SB, 0x1\nSTL.64 [R+0x8], R\nBRA `(.L)\n");
    g_assert_cmpstr(last, ==, "DFMA R, R, R, R\n");
    g_assert_null(sass_section(listing, "b"));
}

static void instructions_are_counted_by_class_and_width(void)
{
    g_autofree char *lines = normalised("a");
    g_autoptr(GPtrArray) traits = record_list_new();
    sass_count(lines, SIDE_HEAD, traits);
    g_autofree char *all = traits_phrase(traits, G_MAXUINT);
    g_assert_cmpstr(
        all, ==,
        "0 → 6 instructions, 0 → 1 global loads of 128 bits, 0 → 128 bits in the widest "
        "global load, 0 → 1 global loads of 16 bits, 0 → 1 local stores of 64 bits, "
        "0 → 1 spill stores, and 0 → 1 branches and calls");
}

static void a_shortened_diff_keeps_each_kind_that_changed(void)
{
    g_autoptr(GString) diff = g_string_new(NULL);
    for (int i = 0; i < 2000; i++)
        g_string_append(diff, "+FFMA R, R\n-LDG.E R, [R]\n");
    g_string_append(diff, "+@P STL [R], R\n EXIT\n");
    g_autofree char *shortened = sass_shorten_diff(diff->str, 8), *empty = sass_shorten_diff("", 8);
    g_assert_cmpstr(shortened, ==,
                    "+FFMA R, R\n-LDG.E R, [R]\n+FFMA R, R\n-LDG.E R, [R]\n+FFMA R, R\n"
                    "-LDG.E R, [R]\n@@ 1 more lines @@\n-LDG.E R, [R]\n@@ 3992 more lines @@\n"
                    "+@P STL [R], R\n@@ 1 more lines @@\n");
    g_autofree char *whole = sass_shorten_diff(diff->str, 4002);
    g_assert_cmpstr(whole, ==, diff->str);
    g_assert_cmpstr(empty, ==, "");
}

static void an_instruction_weighs_by_its_loops_its_class_and_its_novelty(void)
{
    static const char head[] =
        "\t//## File \"/a b.h\", line 7 inlined at \"/k.cu\", line 2\n"
        "\t//## File \"/k.cu\", line 2\n"
        "        /*0000*/                   LDG.E.128 R4, desc[UR4][R2.64] ;\n"
        ".L_x_1:\n"
        "\t//## File \"/k.cu\", line 3\n"
        "        /*0010*/                   REDG.E.ADD desc[UR4][R2.64], R4 ;\n"
        "        /*0020*/               @P0 BRA `(.L_x_1) ;\n"
        "        /*0030*/                   EXIT ;\n"
        "        /*0040*/                   BRA `(.L_x_1) ;\n"
        "$__internal_0_$__cuda_sm20_div:\n"
        "        /*0050*/                   DFMA R2, R2, R4, R6 ;\n";
    g_autofree char *base = sass_section(listing, "a");
    g_autoptr(GArray) costs = sass_costs(base, head, SASS_ATOMICS),
                      none = sass_costs(NULL, base, NULL);
    const Cost *cost = (Cost *)costs->data;
    g_assert_cmpuint(costs->len, ==, 5);
    g_assert_cmpstr(cost[0].frames, ==, "/a b.h:7\n/k.cu:2\n");
    g_assert_cmpfloat_with_epsilon(cost[0].weight, 8 * 0.05, 1e-9);
    g_assert_cmpstr(cost[2].frames, ==, "/k.cu:3\n");
    g_assert_cmpfloat(cost[1].weight, ==, 8 * 8 * 8);
    g_assert_cmpuint(none->len, ==, 0);
}

/* The first four are what ncu gives for kernels in the recordings. */
static void registers_limit_occupancy(void)
{
    g_assert_cmpfloat(sass_occupancy(90, 32, 256), ==, 1);
    g_assert_cmpfloat(sass_occupancy(90, 40, 256), ==, 0.75);
    g_assert_cmpfloat(sass_occupancy(90, 55, 256), ==, 0.5);
    g_assert_cmpfloat(sass_occupancy(90, 128, 256), ==, 0.25);
    g_assert_cmpfloat(sass_occupancy(90, 55, 0), ==, 36. / 64);
    g_assert_cmpfloat(sass_occupancy(86, 40, 128), ==, 1);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    ADD_TEST(a_listing_loses_what_shifts_when_code_is_added);
    ADD_TEST(instructions_are_counted_by_class_and_width);
    ADD_TEST(a_shortened_diff_keeps_each_kind_that_changed);
    ADD_TEST(an_instruction_weighs_by_its_loops_its_class_and_its_novelty);
    ADD_TEST(registers_limit_occupancy);
    return g_test_run();
}
